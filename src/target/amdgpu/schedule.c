/* Load scheduling: start several loads before waiting for the first.
 *
 * Needs:  machine IR in SSA form.
 * Method: within a block, put off whatever depends on a load of the current batch, so that later loads and their
 *         addresses move up. The batch ends when it holds enough registers, or at an instruction with an effect.
 * Cost:   linear, because a bounded number of instructions is put off at a time. */
#include "target/amdgpu/backend.h"

enum { BATCH_REGISTERS = 24, MOST_PUT_OFF = 96 };

typedef struct Scheduler {
    MachineFunction *fn;
    uint32_t *waits_in; /* by value: the batch during which it is not ready */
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

static void offer(Scheduler *scheduler, const MachineInstruction *instruction)
{
    bool is_load = instruction->flags & INSTRUCTION_LOADS;
    bool waits = must_wait(scheduler, instruction) || (is_load && scheduler->batch_registers >= BATCH_REGISTERS);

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
    Scheduler scheduler = {
        .fn = unit->machine, .waits_in = arena_zeroed(unit->arena, uint32_t, unit->machine->values.count), .batch = 1};

    for (uint32_t i = 0; i < unit->machine->blocks.count; i++) {
        MachineBlock *block = &unit->machine->blocks.at[i];
        scheduler.out = block->instructions.at;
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
