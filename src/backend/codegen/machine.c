#include "backend/codegen/machine.h"

#include <inttypes.h>
#include <string.h>

MachineFunction *machine_function_create(Arena *arena, const RegisterInfo *registers)
{
    MachineFunction *fn = arena_new(arena, MachineFunction);
    fn->arena = arena;
    fn->registers = registers;
    machine_add_value(fn, 0, 1, 1);
    return fn;
}

uint32_t machine_add_block(MachineFunction *fn, float frequency)
{
    array_push(fn->arena, &fn->blocks, (MachineBlock){.frequency = frequency});
    return fn->blocks.count - 1;
}

static MachineEdge *find_edge(const MachineEdgeArray *edges, uint32_t block)
{
    for (uint32_t i = edges->count; i-- > 0;) {
        if (edges->at[i].block == block)
            return &edges->at[i];
    }
    return NULL;
}

uint32_t machine_add_edge(MachineFunction *fn, EdgeKind kind, uint32_t from, uint32_t to, float probability)
{
    MachineEdgeArray *successors = &fn->blocks.at[from].successors[kind];
    MachineEdgeArray *predecessors = &fn->blocks.at[to].predecessors[kind];

    /* One of the lists may be as long as a switch, so ask the other. */
    if (successors->count < predecessors->count ? find_edge(successors, to) : find_edge(predecessors, from)) {
        MachineEdge *edge = find_edge(successors, to);
        edge->probability += probability;
        find_edge(predecessors, from)->probability += probability;
        return (uint32_t)(edge - successors->at);
    }
    array_push(fn->arena, successors, (MachineEdge){to, probability});
    array_push(fn->arena, predecessors, (MachineEdge){from, probability});
    return successors->count - 1;
}

uint32_t machine_split_edge(MachineFunction *fn, uint32_t from, uint32_t successor_index, uint32_t predecessor_index)
{
    MachineEdge edge = fn->blocks.at[from].successors[EDGES_LINEAR].at[successor_index];
    uint32_t index = machine_add_block(fn, fn->blocks.at[from].frequency * edge.probability);
    MachineBlock *source = &fn->blocks.at[from], *middle = &fn->blocks.at[index], *target = &fn->blocks.at[edge.block];

    source->successors[EDGES_LINEAR].at[successor_index].block = index;
    target->predecessors[EDGES_LINEAR].at[predecessor_index] = (MachineEdge){index, 1};
    array_push(fn->arena, &middle->predecessors[EDGES_LINEAR], (MachineEdge){from, edge.probability});
    array_push(fn->arena, &middle->successors[EDGES_LINEAR], (MachineEdge){edge.block, 1});
    if (array_last(&source->instructions).flags & INSTRUCTION_JUMPS_INDIRECTLY) {
        middle->label = target->label;
        target->label = 0;
    }
    machine_append(fn, index, MACHINE_JUMP, 0, NULL, 0);
    return index;
}

void machine_copy_instructions(MachineFunction *fn, uint32_t to, uint32_t from)
{
    for_each_instruction (&fn->blocks.at[from], instruction) {
        MachineInstruction copy = *instruction;
        if (copy.operand_count)
            copy.operands = arena_copy(fn->arena, copy.operands, copy.operand_count * sizeof *copy.operands);
        array_push(fn->arena, &fn->blocks.at[to].instructions, copy);
    }
}

uint32_t machine_add_slot(MachineFunction *fn, uint64_t size, uint32_t alignment)
{
    array_push(fn->arena, &fn->slots, (FrameSlot){.size = size, .alignment = alignment});
    return fn->slots.count - 1;
}

MachineInstruction machine_instruction(MachineFunction *fn, uint32_t opcode, SourceLoc loc,
                                       const MachineOperand *operands, uint32_t operand_count)
{
    MachineOperand *copy = arena_uninitialized(fn->arena, MachineOperand, operand_count);
    for (uint32_t i = 0; i < operand_count; i++)
        copy[i] = operands ? operands[i] : (MachineOperand){0};
    return (MachineInstruction){
        .opcode = (uint16_t)opcode, .operand_count = operand_count, .loc = loc, .operands = copy};
}

MachineInstruction *machine_append(MachineFunction *fn, uint32_t block, uint32_t opcode, SourceLoc loc,
                                   const MachineOperand *operands, uint32_t operand_count)
{
    MachineInstruction instruction = machine_instruction(fn, opcode, loc, operands, operand_count);
    InstructionArray *instructions = &fn->blocks.at[block].instructions;
    array_push(fn->arena, instructions, instruction);
    return &array_last(instructions);
}

static void print_operand(const MachineOperand *operand, Buffer *out)
{
    switch (operand->kind) {
    case OPERAND_NONE: buffer_puts(out, "_"); return;
    case OPERAND_IMMEDIATE: buffer_printf(out, "%" PRId64, operand->immediate); return;
    case OPERAND_SLOT: buffer_printf(out, "slot%u%+d", operand->index, operand->offset); return;
    case OPERAND_SYMBOL: buffer_printf(out, "symbol%u%+d", operand->index, operand->offset); return;
    case OPERAND_REGISTER: break;
    default: buffer_printf(out, "kind%u(%#" PRIx64 ")", operand->kind, operand->immediate); return;
    }
    if (operand->flags & OPERAND_DEFINES)
        buffer_puts(out, operand->flags & OPERAND_TIED ? "tied " : operand->flags & OPERAND_EARLY ? "early " : "def ");
    if (operand->value)
        buffer_printf(out, "%%%u", operand->value);
    if (operand->width)
        buffer_printf(out, "[%u+%u]", operand->part, operand->width);
    if (operand->reg != NO_REGISTER)
        buffer_printf(out, "%sr%u", operand->flags & OPERAND_FIXED ? "!" : ":", operand->reg);
}

static void print_instruction(const MachineInstruction *instruction, OpcodePrinter *print_opcode, const void *target,
                              Buffer *out)
{
    static const char *const shared_names[MACHINE_FIRST_TARGET_OPCODE] = {
        [MACHINE_PHI] = "phi",         [MACHINE_COPY] = "copy",
        [MACHINE_COLLECT] = "collect", [MACHINE_UNDEFINED] = "undefined",
        [MACHINE_ENTRY] = "entry",     [MACHINE_JUMP] = "jump",
        [MACHINE_MOVE] = "move",       [MACHINE_SWAP] = "swap",
    };
    uint32_t opcode = instruction->opcode;

    buffer_puts(out, "    ");
    if (opcode < MACHINE_FIRST_TARGET_OPCODE)
        buffer_puts(out, shared_names[opcode]);
    else
        print_opcode(target, instruction, out);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        buffer_puts(out, i ? ", " : " ");
        print_operand(&instruction->operands[i], out);
        if (opcode == MACHINE_PHI && i)
            buffer_printf(out, " from b%u", instruction->operands[i].predecessor);
    }
    buffer_puts(out, instruction->clobbers ? " (clobbers)\n" : "\n");
}

void print_machine_function(const MachineFunction *fn, OpcodePrinter *print_opcode, const void *target, Buffer *out)
{
    for (uint32_t i = 0; i < (fn->layout.count ? fn->layout.count : fn->blocks.count); i++) {
        uint32_t index = fn->layout.count ? fn->layout.at[i] : i;
        const MachineBlock *block = &fn->blocks.at[index];

        buffer_printf(out, "b%u: frequency %g", index, (double)block->frequency);
        for (EdgeKind kind = 0; kind < EDGE_KINDS; kind++) {
            for (uint32_t j = 0; j < block->successors[kind].count; j++)
                buffer_printf(out, " %s b%u", kind == EDGES_LINEAR ? "->" : "=>", block->successors[kind].at[j].block);
        }
        buffer_u8(out, '\n');
        for_each_instruction (block, instruction)
            print_instruction(instruction, print_opcode, target, out);
    }
}
