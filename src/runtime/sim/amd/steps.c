/* Decodes an instruction once into a step: what it does, and which registers it touches. */
#include "runtime/sim/amd/wave.h"

#include <string.h>

enum { BOTH_HALVES = 3 };

static bool is_constant(uint32_t code)
{
    return code >= SCALAR_CODES && code < AMD_VGPR0;
}

static void add_run(AmdStep *step, bool writes, uint32_t code, uint32_t words, uint32_t halves)
{
    if (!words || code == AMD_NULL || is_constant(code))
        return;
    uint16_t *end = code >= AMD_AGPR0   ? &step->accumulator_end
                    : code >= AMD_VGPR0 ? &step->vector_end
                                        : &step->scalar_end;
    /* vcc, exec and their kin are outside the descriptor's count, but no run may leave the scalar file. */
    if (code < AMD_FLAT_SCRATCH || code + words > SCALAR_CODES)
        *end = (uint16_t)max_u32(*end, (code & 255) + words);
    RegisterRun run = {(uint16_t)code, (uint8_t)words, (uint8_t)halves};
    if (writes)
        step->writes[step->write_count++] = run;
    else
        step->reads[step->read_count++] = run;
}

/* From gfx1100 on, the halves of a register can have separate lives. */
static uint32_t halves_used(const AmdProcessor *processor, AmdType type, bool is_high)
{
    return !amd_supports(processor, AMD_FEATURE_REGISTER_HALVES) || (type != AMD_TYPE_B16 && type != AMD_TYPE_F16)
               ? BOTH_HALVES
           : is_high ? 2
                     : 1;
}

static void list_registers(AmdStep *step, const AmdProcessor *processor, const AmdInstruction *instruction)
{
    const AmdRow *row = &amd_rows[instruction->opcode];
    bool is_memory = step->format >= AMD_DS, is_narrow = is_memory && step->access.size < 4;
    uint32_t mask_size = amd_type_words(processor, AMD_TYPE_MASK),
             result_words = amd_result_words(processor, instruction);
    for (uint32_t i = 0; i < AMD_MAX_SOURCES; i++) {
        uint32_t halves = is_narrow && i == 1 ? halves_used(processor, AMD_TYPE_B16, step->high_half)
                                              : halves_used(processor, row->sources[i], instruction->op_sel >> i & 1);
        add_run(step, false, instruction->src[i], amd_source_words(processor, instruction, i), halves);
    }
    uint32_t halves = step->high_half || step->low_half ? halves_used(processor, AMD_TYPE_B16, step->high_half)
                                                        : halves_used(processor, row->result, instruction->op_sel & 8);
    if (row->traits & AMD_READS_RESULT && !is_memory && instruction->opcode != V_WRITELANE_B32)
        add_run(step, false, instruction->dst, result_words, halves);
    if (instruction->opcode == V_DIV_FMAS_F32 || instruction->opcode == V_DIV_FMAS_F64 ||
        instruction->opcode == S_CBRANCH_VCCZ || instruction->opcode == S_CBRANCH_VCCNZ)
        add_run(step, false, AMD_VCC, mask_size, BOTH_HALVES);
    add_run(step, true, instruction->dst, result_words, halves);
    if (amd_swaps_lanes(instruction->opcode))
        add_run(step, true, instruction->src[0], 1, BOTH_HALVES);
    add_run(step, true, instruction->carry, instruction->carry == AMD_ABSENT ? 0 : mask_size, BOTH_HALVES);
}

void amd_list_registers(AmdStep *step, const AmdProcessor *processor)
{
    step->read_count = step->write_count = 0;
    list_registers(step, processor, &step->instruction);
    if (step->partner)
        list_registers(step, processor, &step->partner->instruction);
}

static bool are_aligned(const RegisterRun *runs, uint32_t count, const AmdProcessor *processor)
{
    for (const RegisterRun *run = runs; run < runs + count; run++) {
        uint32_t alignment = 1;
        if (run->first < SCALAR_CODES)
            alignment = run->count > 2 ? 4 : run->count;
        else if (amd_supports(processor, AMD_FEATURE_UNIFIED_REGISTERS))
            alignment = min_u32(run->count, 2);
        if (run->first % alignment)
            return false;
    }
    return true;
}

/* The distinct scalar registers, and the literal, that a vector instruction reads. */
static uint32_t count_scalar_sources(const AmdStep *step)
{
    const uint16_t *sources = step->instruction.src;
    uint32_t count = step->instruction.opcode == V_DIV_FMAS_F32 || step->instruction.opcode == V_DIV_FMAS_F64;
    for (uint32_t i = 0; i < 3; i++) {
        bool is_scalar = (sources[i] < SCALAR_CODES && sources[i] != AMD_NULL) || sources[i] == AMD_LITERAL;
        bool is_repeated = (i > 0 && sources[i] == sources[0]) || (i > 1 && sources[i] == sources[1]);
        count += is_scalar && !is_repeated;
    }
    return count;
}

/* The rules that an encoding can break. The result finishes "'INSTRUCTION' ...". */
static const char *find_flaw(const AmdStep *step, const AmdProcessor *processor)
{
    enum { LONGEST_ADDRESS_SHIFT = 4 };
    const AmdInstruction *instruction = &step->instruction;
    AmdOpcode opcode = instruction->opcode;
    if (!are_aligned(step->reads, step->read_count, processor) ||
        (opcode != DS_READ_B96_TR_B6 && !are_aligned(step->writes, step->write_count, processor)))
        return "uses registers that are not aligned";
    if (is_constant(instruction->dst) || is_constant(instruction->carry) ||
        (step->format == AMD_SMEM && instruction->dst == AMD_NULL))
        return "writes to something that is not a register";
    if (step->partner && processor->wave_size != 32)
        return "needs a wave of 32";
    if (!amd_is_vector_alu(step->format) || opcode == V_WRITELANE_B32)
        return NULL;
    bool is_wide_shift = opcode == V_LSHLREV_B64 || opcode == V_LSHRREV_B64 || opcode == V_ASHRREV_I64;
    if (count_scalar_sources(step) > (is_cdna(processor) || is_wide_shift ? 1 : 2))
        return "reads more scalar values than the constant bus carries";
    if (is_cdna(processor) && instruction->literal && (step->format >= AMD_VOP3 || instruction->form == AMD_FORM_E64))
        return "has a literal, which its long form cannot hold";
    if (opcode == V_LSHL_ADD_U64 && instruction->src[1] > AMD_INTEGER_0 + LONGEST_ADDRESS_SHIFT &&
        instruction->src[1] < AMD_VGPR0)
        return "shifts by more than 4";
    return NULL;
}

static AmdStep *make_step(const AmdProgram *program, const AmdInstruction *instruction, AmdStep *partner, Arena *arena)
{
    AmdStep *step = arena_new(arena, AmdStep);
    step->instruction = *instruction;
    step->row = &amd_rows[instruction->opcode];
    step->format = amd_format(program->processor, instruction->opcode);
    step->partner = partner;
    /* Only packed and mixed instructions choose their high halves, and scaled ones their bytes. */
    if (step->format == AMD_VOP3P && !(step->row->traits & (AMD_PACKED | AMD_MIXED | AMD_MFMA)))
        step->instruction.op_sel_hi = 0;
    if (step->format < AMD_SMEM)
        amd_prepare_scalar(step);
    else if (amd_is_vector_alu(step->format))
        amd_prepare_vector(step);
    else
        amd_prepare_memory(step, program->processor);
    amd_list_registers(step, program->processor);
    step->flaw = find_flaw(step, program->processor);
    if (step->row->traits & AMD_INDEXES_SOURCE)
        step->indexed = INDEXED_SOURCE;
    else if (step->row->traits & AMD_INDEXES_RESULT)
        step->indexed = INDEXED_RESULT;
    return step;
}

AmdStep *amd_prepare_step(const AmdProgram *program, uint64_t offset, Arena *arena)
{
    AmdInstruction decoded[2];
    uint32_t size =
        amd_decode(&program->decoder, (Bytes){program->image->data + offset, program->text_end - offset}, decoded);
    if (!size || !amd_has(program->processor, decoded[0].opcode) ||
        (decoded[1].opcode && !amd_has(program->processor, decoded[1].opcode)))
        return NULL;
    AmdStep *step =
        make_step(program, &decoded[0], decoded[1].opcode ? make_step(program, &decoded[1], NULL, arena) : NULL, arena);
    const Site *site = program->sites[(offset - program->text_start) / 4];
    step->size = size;
    step->site = site ? *site : (Site){0};
    step->site.place = (uint32_t)offset;
    return step;
}
