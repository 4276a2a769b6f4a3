/* Load scheduling: start several loads before waiting for the first.
 *
 * Needs:  machine IR in SSA form.
 * Method: within a block, put off whatever depends on a load of the current batch, so that later loads and their
 *         addresses move up. The batch ends when it holds enough registers, or at an instruction with an effect.
 * Cost:   linear, because a bounded number of instructions is put off at a time. */
#include "backend/amdgpu/backend.h"

enum { BATCH_REGISTERS = 24, MOST_PUT_OFF = 96 };

typedef struct Scheduler {
    MachineFunction *fn;
    uint32_t *waits_in;  /* by value: the batch during which it is not ready */
    bool *leads_to_load; /* by value: it is loaded, or a load in its block needs it */
    uint32_t batch, batch_registers;
    uint32_t read_spaces, written_spaces; /* by what is put off */
    MachineInstruction put_off[MOST_PUT_OFF];
    uint32_t put_off_count;
    MachineInstruction *out;
} Scheduler;

static bool must_wait(const Scheduler *scheduler, const MachineInstruction *instruction)
{
    for_each_machine_operand (instruction, operand) {
        if (is_value_operand(operand) && !(operand->flags & OPERAND_DEFINES) &&
            scheduler->waits_in[operand->value] == scheduler->batch)
            return true;
    }
    return instruction->flags &
           (scheduler->written_spaces | (instruction->flags & INSTRUCTION_STORES ? scheduler->read_spaces : 0));
}

static bool defines_for_load(const Scheduler *scheduler, const MachineInstruction *instruction)
{
    for_each_machine_operand (instruction, operand) {
        if (is_value_operand(operand) && operand->flags & OPERAND_DEFINES && scheduler->leads_to_load[operand->value])
            return true;
    }
    return instruction->flags & INSTRUCTION_LOADS;
}

/* Anything else would only hold its register for longer. */
static bool gains_by_moving_up(const Scheduler *scheduler, const MachineInstruction *instruction)
{
    return instruction->flags & INSTRUCTION_STORES || defines_for_load(scheduler, instruction);
}

static void find_load_operands(Scheduler *scheduler, const MachineBlock *block)
{
    for (const MachineInstruction *instruction = block->instructions.at + block->instructions.count;
         instruction-- > block->instructions.at;) {
        if (instruction->opcode == MACHINE_PHI || !defines_for_load(scheduler, instruction))
            continue;
        for_each_machine_operand (instruction, operand) {
            if (is_value_operand(operand))
                scheduler->leads_to_load[operand->value] = true;
        }
    }
}

static void offer(Scheduler *scheduler, const MachineInstruction *instruction)
{
    bool is_load = instruction->flags & INSTRUCTION_LOADS;
    bool waits = must_wait(scheduler, instruction) ||
                 (scheduler->put_off_count && !gains_by_moving_up(scheduler, instruction)) ||
                 (is_load && scheduler->batch_registers >= BATCH_REGISTERS);

    for_each_machine_operand (instruction, operand) {
        if ((waits || is_load) && is_value_operand(operand) && operand->flags & OPERAND_DEFINES) {
            scheduler->waits_in[operand->value] = scheduler->batch;
            scheduler->batch_registers += waits || scheduler->fn->values.at[operand->value].file == SCALAR_FILE
                                              ? 0
                                              : scheduler->fn->values.at[operand->value].width;
        }
    }
    if (!waits) {
        *scheduler->out++ = *instruction;
        return;
    }
    *(instruction->flags & INSTRUCTION_STORES ? &scheduler->written_spaces : &scheduler->read_spaces) |=
        instruction->flags & INSTRUCTION_IN_ANY;
    scheduler->put_off[scheduler->put_off_count++] = *instruction;
}

static void start_batch(Scheduler *scheduler)
{
    uint32_t count = scheduler->put_off_count;
    scheduler->batch++;
    scheduler->batch_registers = scheduler->read_spaces = scheduler->written_spaces = scheduler->put_off_count = 0;
    for (uint32_t i = 0; i < count; i++)
        offer(scheduler, &scheduler->put_off[i]);
}

static bool may_move(const MachineInstruction *instruction)
{
    return instruction->opcode == MACHINE_COLLECT ||
           instruction->flags & (INSTRUCTION_PURE | INSTRUCTION_REMATERIALIZES | INSTRUCTION_STORES);
}

void schedule_loads(Unit *unit)
{
    Scheduler scheduler = {.fn = unit->machine,
                           .waits_in = arena_zeroed(unit->arena, uint32_t, unit->machine->values.count),
                           .leads_to_load = arena_zeroed(unit->arena, bool, unit->machine->values.count),
                           .batch = 1};

    for (uint32_t i = 0; i < unit->machine->blocks.count; i++) {
        MachineBlock *block = &unit->machine->blocks.at[i];
        scheduler.out = block->instructions.at;
        find_load_operands(&scheduler, block);
        for_each_instruction (block, instruction) {
            if (!may_move(instruction)) {
                do
                    start_batch(&scheduler);
                while (scheduler.put_off_count);
                *scheduler.out++ = *instruction;
                continue;
            }
            while (scheduler.put_off_count == MOST_PUT_OFF || scheduler.batch_registers >= BATCH_REGISTERS)
                start_batch(&scheduler);
            offer(&scheduler, instruction);
        }
    }
}

void reserve_vcc(Unit *unit)
{
    enum { FARTHEST_USE = 1 }; /* in blocks: a branch's mask is read by the gate after it */
    MachineFunction *fn = unit->machine;
    MachineOperand **definitions = arena_zeroed(unit->arena, MachineOperand *, fn->values.count);
    uint32_t *blocks = arena_zeroed(unit->arena, uint32_t, fn->values.count);

    for (uint32_t i = 0; i < fn->blocks.count; i++) {
        for_each_instruction (&fn->blocks.at[i], instruction) {
            for_each_machine_operand (instruction, operand) {
                if (is_value_operand(operand) && operand->flags & OPERAND_HINTED) {
                    definitions[operand->value] = operand;
                    blocks[operand->value] = i;
                } else if (is_value_operand(operand) && definitions[operand->value] &&
                           i > blocks[operand->value] + FARTHEST_USE) {
                    definitions[operand->value]->flags &= ~OPERAND_HINTED;
                }
            }
        }
    }
}
