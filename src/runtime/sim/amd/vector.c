/* The vector unit's arithmetic: fetches and modifies the sources, applies the formula, and places the result. */
#include "runtime/sim/amd/wave.h"
#include "runtime/sim/floats.h"

enum { SELECT_WORD_0 = 4, SELECT_DWORD = 6, UNUSED_EXTENDS = 1, UNUSED_KEEPS = 2 };

/* One instruction in flight. A packed one makes two passes, one for each half. */
typedef struct Work {
    AmdWave *wave;
    const AmdStep *step;
    LaneMask active;
    uint32_t half;
    const Lanes *sources[MAX_SOURCES];
    LaneStorage rooms[MAX_SOURCES], result, low_result, flag;
} Work;

static const Lanes *no_lanes(void)
{
    static const uint64_t zeros[MAX_WARP_SIZE];
    static const Lanes lanes = {.bits = (uint64_t *)zeros};
    return &lanes;
}

static uint32_t float_width(AmdType type)
{
    return type == AMD_TYPE_F16 || type == AMD_TYPE_PAIR_F16   ? 16
           : type == AMD_TYPE_F32 || type == AMD_TYPE_PAIR_F32 ? 32
           : type == AMD_TYPE_F64                              ? 64
                                                               : 0;
}

static bool is_packed(AmdType type)
{
    return type == AMD_TYPE_PAIR_B16 || type == AMD_TYPE_PAIR_F16 || type == AMD_TYPE_PAIR_F32;
}

typedef struct Part {
    uint32_t position, width;
    bool extends;
} Part;

static Part sdwa_part(uint32_t selector, bool extends)
{
    if (selector >= SELECT_DWORD)
        return (Part){.width = 32};
    return selector < SELECT_WORD_0 ? (Part){8 * selector, 8, extends}
                                    : (Part){16 * (selector - SELECT_WORD_0), 16, extends};
}

static uint64_t take_part(uint64_t x, Part part)
{
    return part.extends ? (uint64_t)sign_extend(x >> part.position, part.width)
                        : x >> part.position & low_bits_mask(part.width);
}

static Part source_part(const Work *work, uint32_t index, AmdType type)
{
    const AmdInstruction *instruction = &work->step->instruction;
    if (instruction->form == AMD_FORM_SDWA && index < 2)
        return sdwa_part(instruction->control >> (16 + 8 * index) & 7, instruction->control >> (19 + 8 * index) & 1);
    bool is_high = (work->half ? instruction->op_sel_hi : instruction->op_sel) >> index & 1;
    return (Part){.position = !is_high ? 0 : type == AMD_TYPE_PAIR_F32 ? 32 : 16, .width = 64};
}

static const Lanes *modify_source(Work *work, uint32_t index, AmdType type, const Lanes *value)
{
    const AmdInstruction *instruction = &work->step->instruction;
    bool by_halves = is_packed(work->step->row->result);
    bool negates = (by_halves && work->half ? instruction->abs : instruction->neg) >> index & 1;
    bool widens = work->step->row->traits & AMD_MIXED && type == AMD_TYPE_F16;
    Part part = source_part(work, index, type);
    uint64_t sign = float_width(type) ? lane_bit(float_width(type) - 1) : 0;
    uint64_t cleared = !by_halves && instruction->abs >> index & 1 ? sign : 0, flipped = negates ? sign : 0;
    if (!part.position && part.width == 64 && !cleared && !flipped && !widens)
        return value;

    Lanes from = *value, *to = lanes_in(&work->rooms[index]);
    for_each_lane (work->active, lane) {
        uint64_t bits = (take_part(from.bits[lane], part) & ~cleared) ^ flipped,
                 undefined = take_part(lane_undefined(&from, lane), part);
        if (widens)
            lane_set(to, lane, f32_bits((float)f16_value(bits)), (uint16_t)undefined ? UINT32_MAX : 0);
        else
            lane_set(to, lane, bits, undefined);
    }
    return to;
}

static void fetch_sources(Work *work)
{
    const AmdStep *step = work->step;
    const AmdInstruction *instruction = &step->instruction;
    bool is_modified = instruction->neg || instruction->abs || instruction->op_sel || instruction->op_sel_hi ||
                       instruction->form == AMD_FORM_SDWA;
    uint32_t count = 0;
    for (; step->row->sources[count]; count++) {
        AmdType type = step->row->traits & AMD_MIXED && instruction->op_sel_hi >> count & 1 ? AMD_TYPE_F16
                                                                                            : step->row->sources[count];
        LaneStorage *room = &work->rooms[count];
        const Lanes *value = count == 0 && (instruction->form == AMD_FORM_DPP || instruction->form == AMD_FORM_DPP8)
                                 ? amd_read_moved_lanes(work->wave, step, &work->active, room)
                                 : amd_read_lanes(work->wave, step, instruction->src[count], type, work->active, room);
        work->sources[count] = is_modified ? modify_source(work, count, type, value) : value;
    }
    for (uint32_t i = count; i < MAX_SOURCES; i++)
        work->sources[i] = no_lanes();
    if (step->row->traits & AMD_READS_RESULT) {
        const Lanes *old =
            amd_read_lanes(work->wave, step, instruction->dst, step->row->result, work->active, &work->rooms[2]);
        Operation shift = {LANE_SHIFT_RIGHT, 2, {NUMBER_UNSIGNED, 32}, .result = {NUMBER_UNSIGNED, 32}};
        work->sources[2] = instruction->op_sel & 8 ? lanes_in(&work->rooms[2]) : old;
        if (instruction->op_sel & 8 && work->active)
            lanes_apply(&shift, work->active, &work->rooms[2].lanes,
                        (const Lanes *const[]){old, amd_broadcast((Scalar){.bits = 16}, work->active, &work->flag),
                                               no_lanes(), no_lanes()});
    }
    if (step->formula.is_reversed) {
        const Lanes *first = work->sources[0];
        work->sources[0] = work->sources[1];
        work->sources[1] = first;
    }
    LaneType type = step->formula.first.type;
    if (instruction->opcode == V_DIV_FMAS_F32 || instruction->opcode == V_DIV_FMAS_F64)
        work->sources[3] = amd_read_lanes(work->wave, step, AMD_VCC, AMD_TYPE_MASK, work->active, &work->rooms[3]);
    else if (amd_has_truth_table(instruction->opcode))
        work->sources[3] = amd_broadcast((Scalar){.bits = instruction->control}, work->active, &work->rooms[3]);
    else if (step->formula.first.custom || step->formula.flag.custom)
        work->sources[3] = amd_broadcast((Scalar){.bits = (uint64_t)type.bits + (type.kind == NUMBER_SIGNED)},
                                         work->active, &work->rooms[3]);
}

static void apply_to(Work *work, Operation op, Lanes *result, const Lanes *a, const Lanes *b)
{
    lanes_apply(&op, work->active, result, (const Lanes *const[]){a, b, no_lanes(), no_lanes()});
}

static void scale_and_clamp(Work *work, Lanes *result)
{
    static const double factors[] = {1, 2, 4, 0.5};
    const AmdInstruction *instruction = &work->step->instruction;
    LaneType type = work->step->formula.first.result, twice = {NUMBER_FLOAT, 64};
    Scalar factor = {.bits = lane_compute(&(Operation){LANE_CONVERT, 1, twice, .result = type},
                                          f64_bits(factors[instruction->omod]), 0, 0, 0)};
    apply_to(work, (Operation){LANE_MULTIPLY, 2, type, type, .saturates = instruction->clamp}, result, result,
             amd_broadcast(factor, work->active, &work->rooms[3]));
}

/* `result` may be one of the sources. */
static void evaluate(Work *work, Lanes *result)
{
    const AmdStep *step = work->step;
    const Formula *formula = &step->formula;
    if (formula->flag.custom && step->instruction.carry != AMD_NULL)
        lanes_apply(&formula->flag, work->active, lanes_in(&work->flag), work->sources);
    Operation first = amd_in_mode(work->wave, formula, formula->first);
    if (formula->then.code) {
        Lanes *partial = lanes_in(&work->rooms[3]);
        lanes_apply(&first, work->active, partial, work->sources);
        apply_to(work, amd_in_mode(work->wave, formula, formula->then), result, partial,
                 work->sources[step->row->sources[2] || step->row->traits & AMD_READS_RESULT ? 2 : 1]);
    } else {
        lanes_apply(&first, work->active, result, work->sources);
    }
    machine_note_arithmetic(work->wave->machine, &first, result, work->active);
    if ((step->instruction.omod || step->instruction.clamp) && lane_type_is_float(first.result))
        scale_and_clamp(work, result);
}

static void write_mask(Work *work, uint32_t code, const Lanes *values)
{
    Scalar mask = {0};
    if (work->active && code != AMD_NULL)
        mask = (Scalar){lanes_true(values, work->active), lanes_undefined(values, work->active, 1)};
    amd_write_scalar(work->wave, code, mask_words(work->wave), mask);
}

static void write_sdwa_result(Work *work, Lanes *to)
{
    uint32_t control = work->step->instruction.control, unused = control >> 11 & 3;
    Part part = sdwa_part(control >> 8 & 7, false);
    Lanes *result = &work->result.lanes;
    if (work->step->formula.first.result.bits == 16)
        amd_write_part(result, work->active, result, 0, 16, 0);
    if (unused == UNUSED_EXTENDS) {
        apply_to(work,
                 (Operation){LANE_CONVERT, 1, {NUMBER_SIGNED, (uint8_t)part.width}, .result = {NUMBER_SIGNED, 32}},
                 result, result, no_lanes());
        part.width = 32 - part.position;
    }
    amd_write_part(to, work->active, result, part.position, part.width, unused == UNUSED_KEEPS ? UINT32_MAX : 0);
}

static void write_vector_result(Work *work)
{
    const AmdStep *step = work->step;
    const AmdInstruction *instruction = &step->instruction;
    Lanes *to = vector_register(work->wave, instruction->dst), *result = &work->result.lanes;
    AmdType type = step->row->result;
    if (instruction->form == AMD_FORM_SDWA) {
        write_sdwa_result(work, to);
    } else if (type == AMD_TYPE_PAIR_F32) {
        lanes_copy(work->active, to, &work->low_result.lanes);
        lanes_copy(work->active, to + 1, result);
    } else if (is_packed(type)) {
        lanes_copy(work->active, to, &work->low_result.lanes);
        amd_write_part(to, work->active, result, 16, 16, UINT16_MAX);
    } else if (instruction->opcode == V_FMA_MIXLO_F16 || instruction->opcode == V_FMA_MIXHI_F16) {
        apply_to(work, (Operation){LANE_CONVERT, 1, {NUMBER_FLOAT, 32}, .result = {NUMBER_FLOAT, 16}}, result, result,
                 no_lanes());
        amd_write_part(to, work->active, result, instruction->opcode == V_FMA_MIXHI_F16 ? 16 : 0, 16, UINT32_MAX);
    } else if (type == AMD_TYPE_B16 || type == AMD_TYPE_F16) {
        /* On gfx9, the instructions that predate op_sel clear the other half. */
        bool is_old = step->format != AMD_VOP3 || instruction->opcode == V_MAD_LEGACY_U16 ||
                      instruction->opcode == V_MAD_LEGACY_I16;
        amd_write_part(to, work->active, result, instruction->op_sel & 8 ? 16 : 0, 16,
                       is_old && is_cdna(work->wave->processor) ? 0 : UINT32_MAX);
    } else {
        amd_write_lanes(work->wave, instruction->dst, type > AMD_TYPE_MASK ? 2 : 1, work->active, result);
    }
}

static void start_work(Work *work, AmdWave *wave, const AmdStep *step)
{
    work->wave = wave;
    work->step = step;
    work->active = step->row->traits & AMD_SCALAR_RESULT ? 1 : active_lanes(wave);
    work->half = 0;
    lanes_in(&work->result);
    if (work->active)
        fetch_sources(work);
}

/* One word in each lane, written in place. */
static void compute_word(AmdWave *wave, const AmdStep *step)
{
    Work work;
    start_work(&work, wave, step);
    if (work.active)
        evaluate(&work, vector_register(wave, step->instruction.dst));
    if (step->row->traits & AMD_CARRY_OUT)
        write_mask(&work, step->instruction.carry, &work.flag.lanes);
}

static void compute_any(AmdWave *wave, const AmdStep *step)
{
    Work work;
    start_work(&work, wave, step);
    if (work.active && is_packed(step->row->result)) {
        evaluate(&work, lanes_in(&work.low_result));
        work.half = 1;
        fetch_sources(&work);
    }
    if (work.active)
        evaluate(&work, &work.result.lanes);
    if (step->row->result == AMD_TYPE_MASK) {
        if (work.result.lanes.tainted)
            machine_note_guess(wave->machine, work.result.lanes.tainted);
        write_mask(&work, step->instruction.dst, &work.result.lanes);
        if (step->row->traits & AMD_WRITES_EXEC)
            write_mask(&work, AMD_EXEC, &work.result.lanes);
    } else if (step->row->traits & AMD_SCALAR_RESULT) {
        amd_write_scalar(wave, step->instruction.dst, 1,
                         (Scalar){work.result.bits[0], lane_undefined(&work.result.lanes, 0)});
    } else if (work.active) {
        write_vector_result(&work);
    }
    if (step->row->traits & AMD_CARRY_OUT)
        write_mask(&work, step->instruction.carry, &work.flag.lanes);
}

/* Both instructions read their sources before either writes. */
static void compute_dual(AmdWave *wave, const AmdStep *step)
{
    Work work;
    start_work(&work, wave, step);
    if (!work.active)
        return;
    evaluate(&work, &work.result.lanes);
    compute_word(wave, step->partner);
    write_vector_result(&work);
}

static void move_pair(AmdWave *wave, const AmdStep *step)
{
    Work work;
    start_work(&work, wave, step);
    if (!work.active)
        return;
    lanes_copy(work.active, lanes_in(&work.low_result), work.sources[0]);
    lanes_copy(work.active, &work.result.lanes, work.sources[1]);
    write_vector_result(&work);
}

void amd_prepare_vector(AmdStep *step)
{
    AmdType type = step->row->result;
    bool is_word = (type == AMD_TYPE_B32 || type == AMD_TYPE_F32 || type == AMD_TYPE_AGPR) &&
                   step->instruction.form != AMD_FORM_SDWA && !(step->row->traits & (AMD_SCALAR_RESULT | AMD_MIXED));
    step->action = step->row->matrix.size ? amd_multiply_matrices : amd_cross_lane_action(step->instruction.opcode);
    if (step->action || !amd_find_formula(&step->instruction, &step->formula))
        return;
    step->action = step->partner                              ? compute_dual
                   : step->instruction.opcode == V_PK_MOV_B32 ? move_pair
                   : is_word                                  ? compute_word
                                                              : compute_any;
}
