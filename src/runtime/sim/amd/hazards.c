/* Stops a wave at an instruction that comes too soon after another, where the hardware does not interlock.
 * docs/simulator.md lists the rules. They are checked along the path that the wave really takes. */
#include "backend/amdgpu/isa/matrix.h"
#include "runtime/sim/amd/wave.h"

#define for_each_register(runs, run_count, code)                             \
    for (const RegisterRun *run = (runs); run < (runs) + (run_count); run++) \
        for (uint32_t code = run->first; (code) < run->first + run->count; (code)++)

static bool overlaps(RegisterRun a, RegisterRun b)
{
    return a.first < b.first + b.count && b.first < a.first + a.count;
}

static bool writes_into(const AmdStep *step, RegisterRun run)
{
    for (uint32_t i = 0; i < step->write_count; i++) {
        if (overlaps(step->writes[i], run))
            return true;
    }
    return false;
}

static bool writes_what_is_read(const AmdStep *writer, const AmdStep *reader)
{
    for (uint32_t i = 0; i < reader->read_count; i++) {
        if (writes_into(writer, reader->reads[i]))
            return true;
    }
    return false;
}

static _Noreturn void fault_hazard(AmdWave *wave, const AmdStep *step, const AmdStep *earlier, const char *remedy)
{
    machine_fault(wave->machine, active_lanes(wave), "hazard: '%s' needs %s after '%s'", amd_step_text(wave, step),
                  remedy, amd_step_text(wave, earlier));
}

/* ---- CDNA ---- */

static void require_distance(AmdWave *wave, const AmdStep *step, Event earlier, uint32_t wait_states)
{
    if (earlier.step && wave->hazards.clock - earlier.time < wait_states)
        fault_hazard(wave, step, earlier.step,
                     arena_printf(&wave->machine->arena, "%u wait state%s", wait_states, wait_states == 1 ? "" : "s"));
}

static bool writes_part(const AmdStep *step)
{
    enum { SDWA_WHOLE_WORD = 6, SELECTS_HIGH_RESULT = 8 };
    const AmdInstruction *instruction = &step->instruction;
    if (instruction->form == AMD_FORM_SDWA)
        return step->format != AMD_VOPC && (instruction->control >> 8 & 7) != SDWA_WHOLE_WORD;
    return step->format == AMD_VOP3 && instruction->op_sel & SELECTS_HIGH_RESULT;
}

static bool is_vector_memory(const AmdStep *step)
{
    return step->format > AMD_DS;
}

static bool reads_one_lane(AmdOpcode opcode)
{
    return opcode == V_READLANE_B32 || opcode == V_READFIRSTLANE_B32;
}

static bool divides_by_vcc(AmdOpcode opcode)
{
    return opcode == V_DIV_FMAS_F32 || opcode == V_DIV_FMAS_F64;
}

static bool forwards_slowly(const AmdWave *wave)
{
    return amd_suffers(wave->processor, AMD_ERRATUM_SLOW_FORWARDING);
}

static uint32_t distance_after_matrix(const AmdWave *wave, const AmdStep *writer, const AmdStep *step, uint32_t code)
{
    bool is_accumulated =
        step->row->traits & AMD_MFMA && code - step->instruction.src[2] < amd_fixed_words(step->row->result);
    return is_accumulated ? 0 : amd_matrix_wait_states(wave->processor, &writer->instruction, step->format >= AMD_DS);
}

static uint32_t distance_after_scalar_result(const AmdWave *wave, const AmdStep *step, uint32_t code)
{
    AmdOpcode opcode = step->instruction.opcode;
    if (!amd_is_vector_alu(step->format))
        return is_vector_memory(step) ? 5 : 0;
    bool is_lane_number = (opcode == V_READLANE_B32 || opcode == V_WRITELANE_B32) && code == step->instruction.src[1];
    bool is_scale_flag = divides_by_vcc(opcode) && (code & ~1U) == AMD_VCC;
    if (is_lane_number || is_scale_flag)
        return 4;
    return forwards_slowly(wave) ? 2 : 0;
}

static uint32_t distance_after_vector_result(const AmdWave *wave, const AmdStep *writer, const AmdStep *step)
{
    AmdOpcode opcode = step->instruction.opcode;
    if (!amd_is_vector_alu(step->format))
        return 0;
    if (step->instruction.form == AMD_FORM_DPP || step->row->traits & AMD_MFMA || amd_swaps_lanes(opcode))
        return 2;
    bool leaves_transcendental_unit = writer->row->traits & ~step->row->traits & AMD_TRANSCENDENTAL;
    bool is_late = leaves_transcendental_unit || writes_part(writer) || reads_one_lane(opcode);
    return is_late && forwards_slowly(wave) ? 1 : 0;
}

/* The wait states between a vector instruction that wrote a register and `step`, which reads it. */
static uint32_t distance_after_write(const AmdWave *wave, const AmdStep *writer, const AmdStep *step, uint32_t code)
{
    if (writer->row->traits & AMD_MFMA)
        return distance_after_matrix(wave, writer, step, code);
    if (code < SCALAR_CODES)
        return distance_after_scalar_result(wave, step, code);
    return distance_after_vector_result(wave, writer, step);
}

/* After a page fault a run of loads is replayed from its start, so none may overwrite what one of them reads. */
static void check_clause(AmdWave *wave, const AmdStep *step)
{
    Hazards *hazards = &wave->hazards;
    bool is_load = (step->format == AMD_SMEM || is_vector_memory(step)) && step->write_count;
    if (!is_load || (hazards->clause_length && (hazards->clause[0]->format == AMD_SMEM) != (step->format == AMD_SMEM)))
        hazards->clause_length = 0;
    if (!is_load)
        return;
    for (uint32_t i = 0; i < min_u32(hazards->clause_length, CLAUSE_LIMIT); i++) {
        if (writes_what_is_read(step, hazards->clause[i]) || writes_what_is_read(step, step))
            fault_hazard(wave, step, hazards->clause[i], "1 wait state, in case of a replay,");
    }
    hazards->clause[hazards->clause_length++ % CLAUSE_LIMIT] = step;
}

static void check_recent_writes(AmdWave *wave, const AmdStep *step)
{
    enum { LONGEST_OTHER_WAIT = 5 };
    const Hazards *hazards = &wave->hazards;
    for_each_register(step->reads, step->read_count, code)
    {
        Event write = hazards->vector_writes[code];
        if (!write.step)
            continue;
        uint32_t reach = write.step->row->traits & AMD_MFMA ? AMD_LONGEST_MATRIX_WAIT : LONGEST_OTHER_WAIT;
        if (hazards->clock - write.time < reach)
            require_distance(wave, step, write, distance_after_write(wave, write.step, step, code));
    }
}

static void check_recent_exec_write(AmdWave *wave, const AmdStep *step)
{
    AmdOpcode opcode = step->instruction.opcode;
    Event write = wave->hazards.vector_writes[AMD_EXEC];
    if (step->instruction.form == AMD_FORM_DPP)
        require_distance(wave, step, write, 5);
    if (forwards_slowly(wave) && (reads_one_lane(opcode) || opcode == V_WRITELANE_B32))
        require_distance(wave, step, write, 4);
}

/* A store of more than two words is still reading its data when the next instruction starts. */
static bool is_wide_store(const AmdStep *step)
{
    if (!is_vector_memory(step) || step->row->result || step->element_count <= 2)
        return false;
    bool has_offset_register = step->format == AMD_MUBUF && step->instruction.src[3] < SCALAR_CODES;
    return !has_offset_register;
}

static void check_wide_stores(AmdWave *wave, const AmdStep *step)
{
    const Hazards *hazards = &wave->hazards;
    for (uint32_t i = 0; i < COUNT_OF(hazards->wide_stores); i++) {
        Event store = hazards->wide_stores[i];
        if (!store.step || hazards->clock - store.time >= 2)
            continue;
        RegisterRun data = {.first = store.step->instruction.src[1], .count = store.step->element_count};
        if (writes_into(step, data))
            require_distance(wave, step, store, forwards_slowly(wave) ? 2 : 1);
    }
}

static bool sets_hardware_register(AmdOpcode opcode)
{
    return opcode == S_SETREG_B32 || opcode == S_SETREG_IMM32_B32;
}

static void check_hardware_register(AmdWave *wave, const AmdStep *step)
{
    enum { REGISTER_NUMBER_MASK = 63 };
    Event set = wave->hazards.set_register;
    if (set.step && ((set.step->instruction.offset ^ step->instruction.offset) & REGISTER_NUMBER_MASK) == 0)
        require_distance(wave, step, set, 2);
}

static void record_gfx9(Hazards *hazards, const AmdStep *step)
{
    const AmdInstruction *instruction = &step->instruction;
    hazards->clock += instruction->opcode == S_NOP ? (instruction->offset & 15U) + 1 : 1;
    Event event = {step, hazards->clock};
    if (amd_is_vector_alu(step->format)) {
        for_each_register(step->writes, step->write_count, code) hazards->vector_writes[code] = event;
        if (step->row->traits & AMD_WRITES_EXEC)
            hazards->vector_writes[AMD_EXEC] = event;
    } else if (sets_hardware_register(instruction->opcode)) {
        hazards->set_register = event;
    } else if (is_wide_store(step)) {
        hazards->wide_stores[1] = hazards->wide_stores[0];
        hazards->wide_stores[0] = event;
    }
}

static void check_gfx9(AmdWave *wave, const AmdStep *step)
{
    AmdOpcode opcode = step->instruction.opcode;
    if (step->format > AMD_SMEM)
        check_recent_writes(wave, step);
    if (amd_is_vector_alu(step->format)) {
        check_recent_exec_write(wave, step);
        check_wide_stores(wave, step);
    }
    if (sets_hardware_register(opcode) || opcode == S_GETREG_B32)
        check_hardware_register(wave, step);
    if (wave->program->may_replay)
        check_clause(wave, step);
    record_gfx9(&wave->hazards, step);
}

/* ---- RDNA ---- */

enum { WAIT_SCALAR_WRITES = 1, WAIT_VECTOR_VCC = 1 << 1, WAIT_VECTOR_SCALARS = 7 << 9, WAIT_VECTOR_RESULTS = 15 << 12 };

static bool waits_for(const AmdStep *step, uint32_t field)
{
    return step->instruction.opcode == S_WAITCNT_DEPCTR && !((uint32_t)step->instruction.offset & field);
}

/* The addend's high word is left out: compilers reuse it where only the low word of the result matters. */
static bool overwrites_own_source(const AmdStep *step)
{
    for (uint32_t i = 0; i < step->read_count; i++) {
        if (overlaps(step->writes[0], (RegisterRun){.first = step->reads[i].first, .count = 1}))
            return true;
    }
    return false;
}

static void check_multiply_add(AmdWave *wave, const AmdStep *step)
{
    AmdOpcode opcode = step->instruction.opcode;
    if ((opcode == V_MAD_U64_U32 || opcode == V_MAD_I64_I32) && overwrites_own_source(step))
        machine_fault(wave->machine, active_lanes(wave), "hazard: on %s the result of '%s' must not overlap a source",
                      wave->processor->name, amd_step_text(wave, step));
}

static void check_transcendental_use(AmdWave *wave, const AmdStep *step)
{
    enum { TRANSCENDENTAL_SHADOW = 5 };
    Hazards *hazards = &wave->hazards;
    if (step->format >= AMD_DS || waits_for(step, WAIT_VECTOR_RESULTS))
        hazards->transcendentals[0] = hazards->transcendentals[1] = (Event){0};
    if (!amd_is_vector_alu(step->format))
        return;
    for (uint32_t i = 0; i < COUNT_OF(hazards->transcendentals); i++) {
        Event earlier = hazards->transcendentals[i];
        if (earlier.step && hazards->clock - earlier.time <= TRANSCENDENTAL_SHADOW &&
            writes_what_is_read(earlier.step, step))
            fault_hazard(wave, step, earlier.step, "s_waitcnt_depctr with va_vdst(0)");
    }
    hazards->clock++;
    if (step->row->traits & AMD_TRANSCENDENTAL) {
        hazards->transcendentals[1] = hazards->transcendentals[0];
        hazards->transcendentals[0] = (Event){step, hazards->clock};
    }
}

/* A bit for each scalar register. */
typedef unsigned __int128 ScalarSet;

static const ScalarSet vcc = (ScalarSet)3 << AMD_VCC;

static bool holds(ScalarSet set, uint32_t code)
{
    return code < AMD_M0 && set >> code & 1;
}

static void forget_awaited_writes(Hazards *hazards, const AmdStep *step)
{
    if (waits_for(step, WAIT_SCALAR_WRITES))
        hazards->scalar_wrote = 0;
    if (waits_for(step, WAIT_VECTOR_VCC))
        hazards->vector_wrote &= ~vcc;
    if (waits_for(step, WAIT_VECTOR_SCALARS))
        hazards->vector_wrote &= vcc;
}

static void note_write_in_flight(Hazards *hazards, const AmdStep *step, uint32_t code)
{
    if (amd_is_vector_alu(step->format))
        hazards->vector_wrote |= (ScalarSet)1 << code;
    else
        hazards->scalar_wrote |= (ScalarSet)1 << code;
    hazards->vector_writes[code].step = step;
}

static void check_sgpr_reads(AmdWave *wave, const AmdStep *step)
{
    Hazards *hazards = &wave->hazards;
    bool is_vector = amd_is_vector_alu(step->format), is_memory = !is_vector && step->format >= AMD_SMEM;
    forget_awaited_writes(hazards, step);
    if (is_memory && step->format != AMD_DS)
        hazards->scalar_wrote = hazards->vector_wrote = 0;
    if (is_memory)
        return;
    for_each_register(step->reads, step->read_count, code)
    {
        if (code >= AMD_M0)
            continue;
        if (!is_vector) {
            /* The scalar unit waits for vector results by itself, whichever register it reads. */
            hazards->vector_wrote &= holds(vcc, code) ? ~vcc : vcc;
            continue;
        }
        if (holds(hazards->scalar_wrote | hazards->vector_wrote, code))
            fault_hazard(wave, step, hazards->vector_writes[code].step, "s_wait_alu");
        hazards->pairs_read_by_vector |= lane_bit(code / 2);
    }
    for_each_register(step->writes, step->write_count, code)
    {
        if (code >= AMD_M0 || !(hazards->pairs_read_by_vector >> code / 2 & 1))
            continue;
        if (holds(vcc, code)) {
            hazards->scalar_wrote &= ~vcc;
            hazards->vector_wrote &= ~vcc;
        }
        note_write_in_flight(hazards, step, code);
    }
}

/* Once read as a lane mask and then written, a scalar register must be waited for before it is read again. */
static void check_mask_writes(AmdWave *wave, const AmdStep *step)
{
    Hazards *hazards = &wave->hazards;
    AmdOpcode opcode = step->instruction.opcode;
    bool is_vector = amd_is_vector_alu(step->format);
    forget_awaited_writes(hazards, step);
    /* LLVM, whose rule this is, does not follow it across a call or a return. */
    if (opcode == S_SWAPPC_B64 || opcode == S_SETPC_B64)
        hazards->read_as_mask = 0;
    if (!is_vector && step->format >= AMD_SMEM)
        return;
    /* The scalar unit waits for vector results by itself. */
    ScalarSet unsafe = hazards->scalar_wrote | (is_vector ? hazards->vector_wrote : 0);
    for_each_register(step->reads, step->read_count, code)
    {
        if (holds(unsafe, code))
            fault_hazard(wave, step, hazards->vector_writes[code].step, "s_waitcnt_depctr");
    }
    for_each_register(step->writes, step->write_count, code)
    {
        if (!holds(hazards->read_as_mask, code))
            continue;
        hazards->read_as_mask &= ~((ScalarSet)1 << code);
        note_write_in_flight(hazards, step, code);
    }
    if (divides_by_vcc(opcode))
        hazards->read_as_mask |= vcc;
    else if (step->row->sources[2] == AMD_TYPE_MASK && step->instruction.src[2] < AMD_M0)
        hazards->read_as_mask |= (ScalarSet)3 << step->instruction.src[2];
}

/* Two sources must not come from just before and just after a scalar write to exec. */
static void check_partial_forwarding(AmdWave *wave, const AmdStep *step)
{
    enum { BETWEEN_WRITES = 2, AFTER_SECOND_WRITE = 4 };
    Hazards *hazards = &wave->hazards;
    if (step->format >= AMD_DS || waits_for(step, WAIT_VECTOR_RESULTS))
        hazards->drained_at = hazards->vector_count;
    if (!amd_is_vector_alu(step->format)) {
        if (step->row->traits & AMD_WRITES_EXEC || writes_into(step, (RegisterRun){.first = AMD_EXEC, .count = 2}))
            hazards->exec_write = (Event){step, hazards->vector_count};
        return;
    }
    uint64_t before = 0, after = 0;
    for (const RegisterRun *run = step->reads; run < step->reads + step->read_count; run++) {
        uint64_t written = 0;
        for (uint32_t i = 0; run->first >= AMD_VGPR0 && i < run->count; i++)
            written = max_u64(written, hazards->vector_writes[run->first + i].time);
        uint64_t *latest = written > hazards->exec_write.time ? &after : &before;
        *latest = max_u64(*latest, written);
    }
    if (after && before > hazards->drained_at && after - before - 1 <= BETWEEN_WRITES &&
        hazards->vector_count - after <= AFTER_SECOND_WRITE)
        fault_hazard(wave, step, hazards->exec_write.step, "s_waitcnt_depctr with va_vdst(0)");
    hazards->vector_count++;
    for_each_register(step->writes, step->write_count, code) hazards->vector_writes[code].time = hazards->vector_count;
}

static void check_permute(AmdWave *wave, const AmdStep *step)
{
    const AmdStep *last = wave->hazards.last_vector;
    AmdOpcode opcode = step->instruction.opcode;
    if ((opcode == V_PERMLANE16_B32 || opcode == V_PERMLANEX16_B32 || opcode == V_PERMLANE64_B32) && last &&
        last->row->traits & AMD_WRITES_EXEC)
        fault_hazard(wave, step, last, "a vector instruction");
    if (amd_is_vector_alu(step->format) && opcode != V_NOP)
        wave->hazards.last_vector = step;
}

void amd_check_hazards(AmdWave *wave, const AmdStep *step)
{
    if (is_cdna(wave->processor)) {
        check_gfx9(wave, step);
        return;
    }
    if (amd_suffers(wave->processor, AMD_ERRATUM_EARLY_PERMUTE))
        check_permute(wave, step);
    if (amd_suffers(wave->processor, AMD_ERRATUM_MAD_FORWARDING))
        check_multiply_add(wave, step);
    if (amd_suffers(wave->processor, AMD_ERRATUM_TRANSCENDENTAL_USE))
        check_transcendental_use(wave, step);
    if (amd_suffers(wave->processor, AMD_ERRATUM_SGPR_READ))
        check_sgpr_reads(wave, step);
    if (wave->processor->wave_size == 64 && amd_suffers(wave->processor, AMD_ERRATUM_MASK_WRITE))
        check_mask_writes(wave, step);
    if (wave->processor->wave_size == 64 && amd_suffers(wave->processor, AMD_ERRATUM_PARTIAL_FORWARDING))
        check_partial_forwarding(wave, step);
}

void amd_forget_hazards(Hazards *hazards)
{
    hazards->clock += AMD_LONGEST_MATRIX_WAIT; /* as far as any hazard reaches */
    hazards->clause_length = 0;
    hazards->last_vector = NULL;
    hazards->pairs_read_by_vector = 0;
    hazards->scalar_wrote = hazards->vector_wrote = hazards->read_as_mask = 0;
    hazards->drained_at = hazards->vector_count;
}
