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
    const AmdInstruction *instruction = &step->instruction;
    if (instruction->form == AMD_FORM_SDWA)
        return step->format != AMD_VOPC && (instruction->control >> 8 & 7) != 6;
    return step->format == AMD_VOP3 && instruction->op_sel & 8;
}

static uint32_t distance_after_matrix(const AmdWave *wave, const AmdStep *writer, const AmdStep *step, uint32_t code)
{
    bool is_accumulated =
        step->row->traits & AMD_MFMA && code - step->instruction.src[2] < amd_fixed_words(step->row->result);
    return is_accumulated ? 0 : amd_matrix_wait_states(wave->processor, &writer->instruction, step->format >= AMD_DS);
}

/* The wait states between a vector instruction that wrote a register and `step`, which reads it. */
static uint32_t distance_after_write(const AmdWave *wave, const AmdStep *writer, const AmdStep *step, uint32_t code)
{
    AmdOpcode opcode = step->instruction.opcode;
    bool is_slow = amd_suffers(wave->processor, AMD_ERRATUM_SLOW_FORWARDING),
         selects_lane = opcode == V_READLANE_B32 || opcode == V_WRITELANE_B32;
    if (writer->row->traits & AMD_MFMA)
        return distance_after_matrix(wave, writer, step, code);
    if (!amd_is_vector_alu(step->format))
        return code < SCALAR_CODES && step->format > AMD_DS ? 5 : 0;
    if (code < SCALAR_CODES) {
        bool is_fmas = opcode == V_DIV_FMAS_F32 || opcode == V_DIV_FMAS_F64;
        return (selects_lane && code == step->instruction.src[1]) || (is_fmas && (code & ~1U) == AMD_VCC) ? 4
               : is_slow                                                                                  ? 2
                                                                                                          : 0;
    }
    if (step->instruction.form == AMD_FORM_DPP || step->row->traits & AMD_MFMA || amd_swaps_lanes(opcode))
        return 2;
    bool is_late = (writer->row->traits & ~step->row->traits & AMD_TRANSCENDENTAL) || writes_part(writer);
    return is_slow && (is_late || opcode == V_READLANE_B32 || opcode == V_READFIRSTLANE_B32);
}

/* After a page fault a run of loads is replayed from its start, so none may overwrite what one of them reads. */
static void check_clause(AmdWave *wave, const AmdStep *step)
{
    Hazards *hazards = &wave->hazards;
    bool is_load = (step->format == AMD_SMEM || step->format > AMD_DS) && step->write_count;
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

static void check_gfx9_vector(AmdWave *wave, const AmdStep *step)
{
    Hazards *hazards = &wave->hazards;
    AmdOpcode opcode = step->instruction.opcode;
    if (step->instruction.form == AMD_FORM_DPP)
        require_distance(wave, step, hazards->vector_writes[AMD_EXEC], 5);
    if (amd_suffers(wave->processor, AMD_ERRATUM_SLOW_FORWARDING) &&
        (opcode == V_READLANE_B32 || opcode == V_READFIRSTLANE_B32 || opcode == V_WRITELANE_B32))
        require_distance(wave, step, hazards->vector_writes[AMD_EXEC], 4);
    for (uint32_t i = 0; i < COUNT_OF(hazards->wide_stores); i++) {
        Event store = hazards->wide_stores[i];
        if (store.step && hazards->clock - store.time < 2 &&
            writes_into(step, (RegisterRun){store.step->instruction.src[1], store.step->element_count, 3}))
            require_distance(wave, step, store, amd_suffers(wave->processor, AMD_ERRATUM_SLOW_FORWARDING) ? 2 : 1);
    }
}

static void check_gfx9(AmdWave *wave, const AmdStep *step)
{
    Hazards *hazards = &wave->hazards;
    const AmdInstruction *instruction = &step->instruction;
    AmdOpcode opcode = instruction->opcode;
    bool is_vector = amd_is_vector_alu(step->format),
         sets_register = opcode == S_SETREG_B32 || opcode == S_SETREG_IMM32_B32;
    for_each_register(step->reads, step->format > AMD_SMEM ? step->read_count : 0, code)
    {
        Event write = hazards->vector_writes[code];
        if (write.step &&
            hazards->clock - write.time < (write.step->row->traits & AMD_MFMA ? AMD_LONGEST_MATRIX_WAIT : 5))
            require_distance(wave, step, write, distance_after_write(wave, write.step, step, code));
    }
    if (is_vector)
        check_gfx9_vector(wave, step);
    if ((sets_register || opcode == S_GETREG_B32) && hazards->set_register.step &&
        ((hazards->set_register.step->instruction.offset ^ instruction->offset) & 63) == 0)
        require_distance(wave, step, hazards->set_register, 2);
    if (wave->program->may_replay)
        check_clause(wave, step);

    hazards->clock += opcode == S_NOP ? (instruction->offset & 15U) + 1 : 1;
    Event event = {step, hazards->clock};
    for_each_register(step->writes, is_vector ? step->write_count : 0, code) hazards->vector_writes[code] = event;
    if (is_vector && step->row->traits & AMD_WRITES_EXEC)
        hazards->vector_writes[AMD_EXEC] = event;
    if (sets_register)
        hazards->set_register = event;
    if (step->format > AMD_DS && !step->row->result && step->element_count > 2 &&
        (step->format != AMD_MUBUF || instruction->src[3] >= SCALAR_CODES)) {
        hazards->wide_stores[1] = hazards->wide_stores[0];
        hazards->wide_stores[0] = event;
    }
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

static void check_sgpr_reads(AmdWave *wave, const AmdStep *step)
{
    const unsigned __int128 one = 1, vcc = (one | one << 1) << AMD_VCC;
    Hazards *hazards = &wave->hazards;
    bool is_vector = amd_is_vector_alu(step->format), is_memory = !is_vector && step->format >= AMD_SMEM;
    bool settles = is_memory && step->format != AMD_DS;
    if (settles || waits_for(step, WAIT_SCALAR_WRITES))
        hazards->scalar_wrote = 0;
    if (settles || waits_for(step, WAIT_VECTOR_VCC))
        hazards->vector_wrote &= ~vcc;
    if (settles || waits_for(step, WAIT_VECTOR_SCALARS))
        hazards->vector_wrote &= vcc;
    if (is_memory)
        return;
    for_each_register(step->reads, step->read_count, code)
    {
        if (code >= AMD_M0)
            continue;
        if (!is_vector) {
            /* The scalar unit waits for vector results by itself, whichever register it reads. */
            hazards->vector_wrote &= vcc >> code & 1 ? ~vcc : vcc;
            continue;
        }
        if ((hazards->scalar_wrote | hazards->vector_wrote) >> code & 1)
            fault_hazard(wave, step, hazards->vector_writes[code].step, "s_wait_alu");
        hazards->pairs_read_by_vector |= lane_bit(code / 2);
    }
    for_each_register(step->writes, step->write_count, code)
    {
        if (code >= AMD_M0 || !(hazards->pairs_read_by_vector >> code / 2 & 1))
            continue;
        if (vcc >> code & 1) {
            hazards->scalar_wrote &= ~vcc;
            hazards->vector_wrote &= ~vcc;
        }
        *(is_vector ? &hazards->vector_wrote : &hazards->scalar_wrote) |= one << code;
        hazards->vector_writes[code].step = step;
    }
}

/* Once read as a lane mask and then written, a scalar register must be waited for before it is read again. */
static void check_mask_writes(AmdWave *wave, const AmdStep *step)
{
    const unsigned __int128 one = 1, vcc = (one | one << 1) << AMD_VCC;
    Hazards *hazards = &wave->hazards;
    AmdOpcode opcode = step->instruction.opcode;
    bool is_vector = amd_is_vector_alu(step->format);
    if (waits_for(step, WAIT_SCALAR_WRITES))
        hazards->scalar_wrote = 0;
    if (waits_for(step, WAIT_VECTOR_VCC))
        hazards->vector_wrote &= ~vcc;
    if (waits_for(step, WAIT_VECTOR_SCALARS))
        hazards->vector_wrote &= vcc;
    /* LLVM, whose rule this is, does not follow it across a call or a return. */
    if (opcode == S_SWAPPC_B64 || opcode == S_SETPC_B64)
        hazards->read_as_mask = 0;
    if (!is_vector && step->format >= AMD_SMEM)
        return;
    /* The scalar unit waits for vector results by itself. */
    unsigned __int128 unsafe = hazards->scalar_wrote | (is_vector ? hazards->vector_wrote : 0);
    for_each_register(step->reads, step->read_count, code)
    {
        if (code < AMD_M0 && unsafe >> code & 1)
            fault_hazard(wave, step, hazards->vector_writes[code].step, "s_waitcnt_depctr");
    }
    for_each_register(step->writes, step->write_count, code)
    {
        if (code >= AMD_M0 || !(hazards->read_as_mask >> code & 1))
            continue;
        hazards->read_as_mask &= ~(one << code);
        *(is_vector ? &hazards->vector_wrote : &hazards->scalar_wrote) |= one << code;
        hazards->vector_writes[code].step = step;
    }
    if (opcode == V_DIV_FMAS_F32 || opcode == V_DIV_FMAS_F64)
        hazards->read_as_mask |= vcc;
    else if (step->row->sources[2] == AMD_TYPE_MASK && step->instruction.src[2] < AMD_M0)
        hazards->read_as_mask |= (one | one << 1) << step->instruction.src[2];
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
