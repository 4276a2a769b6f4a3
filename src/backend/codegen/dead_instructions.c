/* Dead instructions: drop what selection produced and then found no use for.
 *
 * Needs:  SSA form.
 * Keeps:  the control-flow graph.
 * Method: mark from the instructions that have effects, through the values they read; then sweep.
 * Cost:   linear. */
#include "backend/codegen/machine.h"

typedef struct Marker {
    const MachineInstruction **definition;
    bool *is_needed;
    VirtualRegister *pending;
    uint32_t pending_count;
} Marker;

static bool is_removable(const MachineInstruction *instruction)
{
    return instruction->opcode <= MACHINE_UNDEFINED ||
           instruction->flags & (INSTRUCTION_PURE | INSTRUCTION_REMATERIALIZES);
}

static void mark_operands(Marker *marker, const MachineInstruction *instruction)
{
    for_each_machine_operand (instruction, operand) {
        if (!is_value_operand(operand) || marker->is_needed[operand->value])
            continue;
        marker->is_needed[operand->value] = true;
        if (!(operand->flags & OPERAND_DEFINES))
            marker->pending[marker->pending_count++] = operand->value;
    }
}

static bool defines_needed_value(const Marker *marker, const MachineInstruction *instruction)
{
    for_each_machine_operand (instruction, operand) {
        if (is_value_operand(operand) && operand->flags & OPERAND_DEFINES && marker->is_needed[operand->value])
            return true;
    }
    return false;
}

void remove_dead_instructions(MachineFunction *fn)
{
    Arena scratch = arena_make(fn->arena->pool);
    Marker marker = {
        .definition = arena_zeroed(&scratch, const MachineInstruction *, fn->values.count),
        .is_needed = arena_zeroed(&scratch, bool, fn->values.count),
        .pending = arena_uninitialized(&scratch, VirtualRegister, fn->values.count),
    };

    for (uint32_t i = 0; i < fn->blocks.count; i++) {
        for_each_instruction (&fn->blocks.at[i], instruction) {
            if (!is_removable(instruction)) {
                mark_operands(&marker, instruction);
                continue;
            }
            for_each_machine_operand (instruction, operand) {
                if (is_value_operand(operand) && operand->flags & OPERAND_DEFINES)
                    marker.definition[operand->value] = instruction;
            }
        }
    }
    while (marker.pending_count) {
        const MachineInstruction *instruction = marker.definition[marker.pending[--marker.pending_count]];
        if (instruction)
            mark_operands(&marker, instruction);
    }
    for (uint32_t i = 0; i < fn->blocks.count; i++) {
        MachineBlock *block = &fn->blocks.at[i];
        uint32_t kept = 0;
        for_each_instruction (block, instruction) {
            if (!is_removable(instruction) || defines_needed_value(&marker, instruction))
                block->instructions.at[kept++] = *instruction;
        }
        block->instructions.count = kept;
    }
    arena_release(&scratch);
}
