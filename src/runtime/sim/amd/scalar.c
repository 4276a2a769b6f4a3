/* The scalar unit: arithmetic, branches, calls, barriers and hardware registers. */
#include "runtime/sim/amd/wave.h"

#include <string.h>

enum { HARDWARE_MODE = 1, HARDWARE_TRAP_STATUS = 3, HARDWARE_USER_EXCEPTIONS = 18 };

static Scalar apply(const Operation *op, Scalar sources[MAX_SOURCES])
{
    if (!(sources[0].undefined | sources[1].undefined | sources[2].undefined))
        return (Scalar){.bits = lane_compute(op, sources[0].bits, sources[1].bits, sources[2].bits, sources[3].bits)};
    Scalar result = {0};
    Lanes in[MAX_SOURCES], out = {.bits = &result.bits, .undefined = &result.undefined};
    for (uint32_t i = 0; i < MAX_SOURCES; i++)
        in[i] =
            (Lanes){.bits = &sources[i].bits, .undefined = &sources[i].undefined, .tainted = sources[i].undefined != 0};
    lanes_apply(op, 1, &out, (const Lanes *const[]){&in[0], &in[1], &in[2], &in[3]});
    return result;
}

static Scalar is_nonzero(Scalar value, uint32_t words)
{
    uint64_t mask = low_bits_mask(32 * words);
    return (Scalar){(value.bits & mask) != 0, !(value.bits & ~value.undefined & mask) && value.undefined & mask};
}

static void gather_sources(AmdWave *wave, const AmdStep *step, Scalar sources[MAX_SOURCES])
{
    const AmdInstruction *instruction = &step->instruction;
    LaneType type = step->formula.first.type;
    uint32_t count = 0;
    for (; step->row->sources[count]; count++)
        sources[count] = amd_read_scalar(wave, step, instruction->src[count], step->row->sources[count]);
    if (step->format == AMD_SOPK)
        sources[count++].bits = step->row->result || type.kind == NUMBER_SIGNED ? (uint64_t)instruction->offset
                                                                                : (uint16_t)instruction->offset;
    if (step->row->traits & (AMD_READS_RESULT | AMD_WRITES_EXEC))
        sources[count] = amd_read_scalar(wave, step, step->row->traits & AMD_WRITES_EXEC ? AMD_EXEC : instruction->dst,
                                         step->row->result);
    if (step->formula.reads_scc)
        sources[2] = wave->scc;
    sources[3].bits = (uint64_t)type.bits + (type.kind == NUMBER_SIGNED);
}

static void compute_scalar(AmdWave *wave, const AmdStep *step)
{
    const Formula *formula = &step->formula;
    Scalar sources[MAX_SOURCES] = {0};
    gather_sources(wave, step, sources);
    Operation op = amd_in_mode(wave, formula, formula->first);
    Scalar result = apply(&op, sources);
    uint32_t words = step->row->result == AMD_TYPE_B64 ? 2 : 1;
    if (!step->row->result) {
        if (result.undefined)
            machine_note_guess(wave->machine, active_lanes(wave));
        wave->scc = result;
        return;
    }
    if (formula->flag.custom)
        wave->scc = apply(&formula->flag, sources);
    else if (formula->tests_result)
        wave->scc = is_nonzero(result, words);
    if (step->row->traits & AMD_WRITES_EXEC) {
        amd_write_scalar(wave, AMD_EXEC, words, result);
        result = sources[1];
    }
    amd_write_scalar(wave, step->instruction.dst, words, result);
}

static void branch(AmdWave *wave, const AmdStep *step)
{
    AmdOpcode opcode = step->instruction.opcode;
    Scalar condition = {.bits = 1};
    if (opcode == S_CBRANCH_SCC0 || opcode == S_CBRANCH_SCC1)
        condition = wave->scc;
    else if (opcode != S_BRANCH)
        condition = is_nonzero(
            amd_read_scalar(wave, step, opcode == S_CBRANCH_VCCZ || opcode == S_CBRANCH_VCCNZ ? AMD_VCC : AMD_EXEC,
                            AMD_TYPE_MASK),
            2);
    if (condition.undefined)
        machine_fault_undefined(wave->machine, active_lanes(wave), "a branch");
    wave->machine->counters.branches++;
    if (condition.bits == (opcode == S_CBRANCH_SCC0 || opcode == S_CBRANCH_VCCZ || opcode == S_CBRANCH_EXECZ))
        return;
    wave->next += 4 * (uint64_t)step->instruction.offset;
    wave->ends_turn = step->instruction.offset < 0 && wave->machine->polled;
}

static void get_address(AmdWave *wave, const AmdStep *step)
{
    amd_write_scalar(wave, step->instruction.dst, 2, (Scalar){.bits = wave->program->image->address + wave->next});
}

static void jump(AmdWave *wave, const AmdStep *step)
{
    const AmdProgram *program = wave->program;
    Scalar target = amd_read_scalar(wave, step, step->instruction.src[0], AMD_TYPE_B64);
    uint64_t offset = target.bits - program->image->address;
    if (target.undefined)
        machine_fault_undefined(wave->machine, active_lanes(wave), "which function is called");
    if (offset < program->text_start || offset >= program->text_end || offset % 4)
        machine_fault_call(wave->machine, active_lanes(wave), target.bits);
    if (step->instruction.opcode == S_SWAPPC_B64) {
        get_address(wave, step);
        wave->calls[wave->call_depth++ % REMEMBERED_CALLS] = (CallRecord){wave->next, &step->site};
    } else if (wave->call_depth && wave->calls[(wave->call_depth - 1) % REMEMBERED_CALLS].return_offset == offset) {
        wave->call_depth--;
    }
    wave->machine->counters.branches++;
    wave->next = offset;
}

static void meet_at_barrier(AmdWave *wave, const AmdStep *step)
{
    Machine *machine = wave->machine;
    Warp *warp = machine->warp;
    if (step->instruction.opcode == S_BARRIER_SIGNAL) {
        wave->has_signalled = true;
        return;
    }
    if (step->instruction.opcode == S_BARRIER_WAIT && !wave->has_signalled)
        machine_fault(machine, active_lanes(wave), "deadlock: the wave waits at a barrier that it has not signalled");
    wave->has_signalled = false;
    warp->waiting = WAITS_AT_BARRIER;
    warp->waiting_lanes = warp->present;
    warp->site = &step->site;
    machine_arrive(machine, (Arrival){.lanes = active_lanes(wave) & warp->present, .waits = true});
    wave->ends_turn = true;
}

static uint32_t *hardware_register(AmdWave *wave, uint32_t number)
{
    AmdFamily family = wave->processor->family;
    if (number == HARDWARE_MODE)
        return &wave->mode;
    if (number == HARDWARE_TRAP_STATUS || (number == HARDWARE_USER_EXCEPTIONS && family == AMD_RDNA4))
        return &wave->trap_status;
    if (number - AMD_HARDWARE_FLAT_SCRATCH < COUNT_OF(wave->flat_scratch) && family == AMD_RDNA2)
        return &wave->flat_scratch[number - AMD_HARDWARE_FLAT_SCRATCH];
    machine_fault(wave->machine, active_lanes(wave), "the simulator does not model hardware register %u", number);
}

static void access_hardware_register(AmdWave *wave, const AmdStep *step)
{
    uint32_t field = (uint16_t)step->instruction.offset, number = field & 63, position = field >> 6 & 31;
    uint32_t mask = (uint32_t)(low_bits_mask((field >> 11) + 1) << position);
    uint32_t *contents = hardware_register(wave, number);
    if (step->instruction.opcode == S_GETREG_B32) {
        amd_write_scalar(wave, step->instruction.dst, 1, (Scalar){.bits = (*contents & mask) >> position});
        return;
    }
    uint32_t value = (uint32_t)amd_read_scalar(wave, step, step->instruction.src[0], AMD_TYPE_B32).bits;
    *contents = (*contents & ~mask) | (value << position & mask);
}

static void set_float_mode(AmdWave *wave, const AmdStep *step)
{
    uint32_t position = step->instruction.opcode == S_DENORM_MODE ? 4 : 0;
    wave->mode = (wave->mode & ~(15U << position)) | (step->instruction.offset & 15U) << position;
}

static void set_index_mode(AmdWave *wave, const AmdStep *step)
{
    bool is_on = step->instruction.opcode == S_SET_GPR_IDX_ON;
    wave->index_mode = is_on ? step->instruction.offset & 15 : 0;
    if (is_on) {
        Scalar index = amd_read_scalar(wave, step, step->instruction.src[0], AMD_TYPE_B32);
        amd_write_scalar(wave, AMD_M0, 1, (Scalar){index.bits & 255, index.undefined & 255});
    }
}

static void answer_message(AmdWave *wave, const AmdStep *step)
{
    Scalar answer = {.bits = step->instruction.offset == AMD_MESSAGE_GET_REAL_TIME ? real_time_ticks(wave) : 0};
    amd_write_scalar(wave, step->instruction.dst, amd_result_words(wave->processor, &step->instruction), answer);
}

static bool stops_the_queue(const AmdWave *wave, const AmdInstruction *instruction)
{
    if (instruction->opcode == S_TRAP)
        return instruction->offset != AMD_TRAP_ABORT || !amd_suffers(wave->processor, AMD_ERRATUM_IGNORED_TRAP);
    return instruction->opcode == S_SENDMSG && instruction->offset == AMD_MESSAGE_INTERRUPT &&
           wave->scalars[AMD_M0] & AMD_INTERRUPT_ABORTS;
}

static void control_wave(AmdWave *wave, const AmdStep *step)
{
    if (stops_the_queue(wave, &step->instruction))
        machine_fault(wave->machine, active_lanes(wave), "the kernel stopped at a trap");
    if (step->instruction.opcode == S_SETHALT && step->instruction.offset)
        machine_fault(wave->machine, active_lanes(wave), "deadlock: the wave halts without telling the driver");
    if (step->instruction.opcode == S_CODE_END)
        machine_fault(wave->machine, active_lanes(wave), "the wave has run past the end of the code");
    if (step->instruction.opcode == S_SLEEP)
        wave->machine->polled = true;
    if (step->instruction.opcode == S_ENDPGM) {
        wave->machine->warp->live = 0;
        wave->ends_turn = true;
    }
}

static StepAction *scalar_action(AmdStep *step)
{
    switch (step->instruction.opcode) {
    case S_GETPC_B64: return get_address;
    case S_SETPC_B64:
    case S_SWAPPC_B64: return jump;
    case S_BARRIER:
    case S_BARRIER_SIGNAL:
    case S_BARRIER_WAIT: return meet_at_barrier;
    case S_GETREG_B32:
    case S_SETREG_B32:
    case S_SETREG_IMM32_B32: return access_hardware_register;
    case S_SET_GPR_IDX_ON:
    case S_SET_GPR_IDX_OFF: return set_index_mode;
    case S_DENORM_MODE:
    case S_ROUND_MODE: return set_float_mode;
    case S_SENDMSG_RTN_B32:
    case S_SENDMSG_RTN_B64: return answer_message;
    default: break;
    }
    if (step->row->traits & AMD_WAITS)
        return amd_wait;
    if (step->format == AMD_SOPP)
        return step->row->traits & AMD_BRANCH ? branch : control_wave;
    return amd_find_formula(&step->instruction, &step->formula) ? compute_scalar : NULL;
}

void amd_prepare_scalar(AmdStep *step)
{
    step->action = scalar_action(step);
}
