/* AMD's own builtins. Each row of ir/intrinsics/amdgcn.def names one of these functions, and its opcodes. */
#include "backend/amdgpu/isa/matrix.h"
#include "backend/amdgpu/select/selector.h"

typedef struct Call {
    Selector *s;
    Value value;
    ValueList operands;
    uint32_t width;   /* of a result that is no tuple */
    AmdOpcode opcode; /* the row's first that the processor has */
    const AmdOpcode *opcodes;
} Call;

static Source argument(const Call *call, uint32_t position)
{
    return unflagged(whole_of(call->s, call->operands.at[position]));
}

static Source vector_argument(const Call *call, uint32_t position)
{
    return unflagged(in_vgpr(call->s, argument(call, position)));
}

static const char *name_of(const Call *call)
{
    return intrinsic_info(inst_of(call->s->fn, call->value)->detail)->builtin;
}

static uint32_t control(const Call *call, uint32_t position, uint32_t most)
{
    uint64_t number = immediate_of(call->s->fn, call->operands.at[position]);
    if (number > most)
        refuse_to_select(call->s, call->value,
                         arena_printf(call->s->arena, "argument %u of '%s' must be from 0 to %u", position + 1,
                                      name_of(call), most));
    return (uint32_t)number;
}

static void hold_result(const Call *call, uint32_t position, Source source)
{
    Value result = result_of(call->s, call->value, position);
    if (result)
        hold(call->s, result, source);
}

/* A field that names VGPRs which the instruction updates. They start as `old`. */
static Source draft_update(Draft *draft, Field field, Source old)
{
    uint32_t partner = draft_operand(draft, source_operand(draft->selector, old));
    Source result = draft_define(draft, field, VECTOR_FILE, old.width, OPERAND_TIED);
    draft->operands[draft->operand_count - 1].partner = (uint8_t)partner;
    draft->codes[draft->code_count - 1].traits |= field == FIELD_DST ? CODE_READS_DST : 0;
    return result;
}

/* ---- Arithmetic ---- */

static void by_arithmetic(const Call *call)
{
    Selector *s = call->s;
    Source sources[3] = {0};

    for (uint32_t i = 0; i < call->operands.count; i++) {
        if (is_float(type_of(s->fn, call->operands.at[i])))
            sources[i] = float_source(s, call->operands.at[i]);
        else if (amd_rows[call->opcode].sources[i] == AMD_TYPE_B16)
            sources[i] = flagged(vector_argument(call, i), SOURCE_HALF);
        else
            sources[i] = argument(call, i);
    }
    if (type_of(s->fn, call->value) == TYPE_I1)
        hold(s, call->value, vector_compare(s, call->opcode, sources[0], sources[1]));
    else
        hold(s, call->value, vector_op(s, call->opcode, call->width, sources[0], sources[1], sources[2]));
}

static void by_truth_table(const Call *call)
{
    Source sources[3];
    Draft draft;

    for (uint32_t i = 0; i < COUNT_OF(sources); i++)
        sources[i] = call->opcode == V_BITOP3_B16 ? vector_argument(call, i) : argument(call, i);
    legalize_vector_sources(call->s, call->opcode, sources, true);
    draft_begin(&draft, call->s);
    draft_code(&draft, call->opcode)->instruction.control = control(call, 3, UINT32_MAX) & UINT8_MAX;
    hold(call->s, call->value, draft_define(&draft, FIELD_DST, VECTOR_FILE, 1, 0));
    for (uint32_t i = 0; i < COUNT_OF(sources); i++)
        draft_read(&draft, i, sources[i]);
    draft_commit(&draft, INSTRUCTION_PURE);
}

static void by_dot(const Call *call)
{
    Source sources[3];
    Draft draft;

    for (uint32_t i = 0; i < COUNT_OF(sources); i++)
        sources[i] = vector_argument(call, i);
    draft_begin(&draft, call->s);
    Code *code = draft_code(&draft, call->opcode);
    code->instruction.op_sel_hi = 7; /* each pair's high half is its own */
    code->instruction.clamp = control(call, 3, 1);
    hold(call->s, call->value, draft_define(&draft, FIELD_DST, VECTOR_FILE, 1, 0));
    for (uint32_t i = 0; i < COUNT_OF(sources); i++)
        draft_read(&draft, i, sources[i]);
    draft_commit(&draft, INSTRUCTION_PURE);
}

static void by_parts(const Call *call)
{
    Selector *s = call->s;
    Source x = float_source(s, call->operands.at[0]), exponent = vector_unary(s, call->opcodes[1], 1, x);
    hold_result(call, 0, vector_unary(s, call->opcodes[0], x.width, x));
    hold_result(call, 1, x.flags & SOURCE_HALF ? extract_bits(s, exponent, 0, 16, true) : exponent);
}

static void by_divide_scale(const Call *call)
{
    Source numerator = plain_float_source(call->s, call->operands.at[0]);
    Source flag, denominator = plain_float_source(call->s, call->operands.at[1]);
    hold_result(call, 0, divide_scale(call->s, numerator, denominator, control(call, 2, 1), &flag));
    hold_result(call, 1, flag);
}

static void by_divide_fmas(const Call *call)
{
    Source a = argument(call, 0), b = argument(call, 1), c = argument(call, 2);
    hold(call->s, call->value, divide_fmas(call->s, call->width, a, b, c, argument(call, 3)));
}

/* The environment's low word is the mode register, and its high word the exception flags. */
static int32_t environment_field(const Selector *s, uint32_t word)
{
    enum { MODE = 1, TRAP_STATUS = 3, USER_EXCEPTIONS = 18, MODE_BITS = 23, FLAG_BITS = 5, SIZE_SHIFT = 11 };
    if (!word)
        return MODE | (MODE_BITS - 1) << SIZE_SHIFT;
    return (s->processor->family == AMD_RDNA4 ? USER_EXCEPTIONS : TRAP_STATUS) | (FLAG_BITS - 1) << SIZE_SHIFT;
}

static void by_get_environment(const Call *call)
{
    Source words[2];
    Draft draft;
    for (uint32_t i = 0; i < 2; i++) {
        draft_begin(&draft, call->s);
        draft_code(&draft, S_GETREG_B32)->instruction.offset = environment_field(call->s, i);
        words[i] = draft_define(&draft, FIELD_DST, SCALAR_FILE, 1, 0);
        draft_commit(&draft, 0);
    }
    hold_words(call->s, call->value, words, 2);
}

static void by_set_environment(const Call *call)
{
    Draft draft;
    for (uint32_t i = 0; i < 2; i++) {
        Source word = in_sgpr(call->s, read_first_lane(call->s, word_of(call->s, call->operands.at[0], i)));
        draft_begin(&draft, call->s);
        draft_code(&draft, S_SETREG_B32)->instruction.offset = environment_field(call->s, i);
        draft_read(&draft, 0, word);
        draft_commit(&draft, 0);
    }
}

/* ---- Across lanes ---- */

static void require_words(const Call *call, uint32_t most)
{
    if (call->width > most || type_kind(type_of(call->s->fn, call->value)) == TYPE_I1)
        refuse_to_select(call->s, call->value,
                         arena_printf(call->s->arena, "'%s' cannot move a value of this type", name_of(call)));
}

static void by_read_lane(const Call *call)
{
    Selector *s = call->s;
    Source words[MAX_WORDS], lane = call->operands.count > 1 ? read_first_lane(s, argument(call, 1)) : NO_SOURCE;

    require_words(call, MAX_WORDS);
    for (uint32_t i = 0; i < call->width; i++) {
        Source word = word_of(s, call->operands.at[0], i);
        words[i] = lane.kind ? read_one_lane(s, word, lane) : read_first_lane(s, word);
    }
    hold_words(s, call->value, words, call->width);
}

static void by_permute(const Call *call)
{
    Source address = argument(call, 0);
    hold(call->s, call->value, permute_lanes(call->s, call->opcode, address, argument(call, 1)));
}

static void by_swizzle(const Call *call)
{
    Source word = vector_argument(call, 0);
    Draft draft;

    draft_begin(&draft, call->s);
    draft_code(&draft, call->opcode)->instruction.offset = (int32_t)control(call, 1, UINT16_MAX);
    hold(call->s, call->value, draft_define(&draft, FIELD_DST, VECTOR_FILE, 1, 0));
    draft_read(&draft, 0, word);
    draft_commit(&draft, INSTRUCTION_PURE | INSTRUCTION_LOADS);
}

/* With `has_old`, the first operand gives the lanes that are not written. */
static void move_across_lanes(const Call *call, AmdForm form, uint32_t controls, bool has_old)
{
    Selector *s = call->s;
    Source words[2];
    Draft draft;

    require_words(call, COUNT_OF(words));
    for (uint32_t i = 0; i < call->width; i++) {
        Source old = in_vgpr(s, word_of(s, call->operands.at[0], i));
        Source word = in_vgpr(s, word_of(s, call->operands.at[has_old], i));
        draft_begin(&draft, s);
        Code *code = draft_code(&draft, V_MOV_B32);
        code->instruction.form = form;
        code->instruction.control = controls;
        words[i] = draft_update(&draft, FIELD_DST, old);
        draft_read(&draft, 0, word);
        draft_commit(&draft, INSTRUCTION_PURE);
    }
    hold_words(s, call->value, words, call->width);
}

static bool has_dpp_pattern(const AmdProcessor *processor, uint32_t pattern)
{
    enum { ROW_SHIFTS = 0x100, WAVE_SHIFTS = 0x130, MIRRORS = 0x140, BROADCASTS = 0x142, SHARES = 0x150, XORS = 0x160 };
    if (pattern < WAVE_SHIFTS)
        return pattern < ROW_SHIFTS || pattern % 16;
    if (pattern < MIRRORS)
        return is_cdna(processor) && pattern % 4 == 0;
    if (pattern < SHARES)
        return pattern < BROADCASTS + (is_cdna(processor) ? 2 : 0);
    return amd_supports(processor, AMD_FEATURE_ROW_SHARING) && pattern < XORS + (is_cdna(processor) ? 0 : 16);
}

static void by_dpp(const Call *call)
{
    uint32_t first = call->operands.count - 4, pattern = control(call, first, UINT32_MAX);
    if (!has_dpp_pattern(call->s->processor, pattern))
        refuse_to_select(call->s, call->value,
                         arena_printf(call->s->arena, "%#x is not a DPP pattern of %s", pattern,
                                      target_processor_name(call->s->fn->module->target)));
    uint32_t rows = control(call, first + 1, 15), banks = control(call, first + 2, 15),
             reads_zero = control(call, first + 3, 1);
    move_across_lanes(call, AMD_FORM_DPP, pattern << 8 | reads_zero << 19 | banks << 24 | rows << 28, first == 2);
}

static void by_dpp8(const Call *call)
{
    move_across_lanes(call, AMD_FORM_DPP8, control(call, 1, (1 << 24) - 1) << 8, false);
}

static void by_permute_rows(const Call *call)
{
    Selector *s = call->s;
    Source sources[4];
    Draft draft;

    for (uint32_t i = 0; i < COUNT_OF(sources); i++)
        sources[i] = i < 2 ? vector_argument(call, i) : in_sgpr(s, read_first_lane(s, argument(call, i)));
    draft_begin(&draft, s);
    draft_code(&draft, call->opcode)->instruction.op_sel = (uint8_t)(control(call, 4, 1) | control(call, 5, 1) << 1);
    hold(s, call->value, draft_update(&draft, FIELD_DST, sources[0]));
    for (uint32_t i = 1; i < COUNT_OF(sources); i++)
        draft_read(&draft, i - 1, sources[i]);
    draft_commit(&draft, INSTRUCTION_PURE);
}

static void by_swap_lanes(const Call *call)
{
    Source first = vector_argument(call, 0), second = vector_argument(call, 1), words[2];
    Draft draft;

    /* One register cannot be tied to both results. */
    if (first.value == second.value)
        second = copy_to_vgpr(call->s, second);
    draft_begin(&draft, call->s);
    Code *code = draft_code(&draft, call->opcode);
    code->traits = CODE_WRITES_ADDRESS;
    code->instruction.op_sel = (uint8_t)(control(call, 2, 1) | control(call, 3, 1) << 1);
    code->instruction.form = code->instruction.op_sel ? AMD_FORM_E64 : AMD_FORM_NATIVE;
    words[0] = draft_update(&draft, FIELD_DST, first);
    words[1] = draft_update(&draft, FIELD_SRC0, second);
    draft_commit(&draft, INSTRUCTION_PURE);
    hold_words(call->s, call->value, words, 2);
}

/* ---- Matrices ---- */

/* A wave of 32 has no other half. */
static void by_half_swap(const Call *call)
{
    Source word = vector_argument(call, 0);
    Draft draft;

    if (call->s->mask_width == 1) {
        hold(call->s, call->value, word);
        return;
    }
    draft_begin(&draft, call->s);
    draft_code(&draft, call->opcode);
    hold(call->s, call->value, draft_define(&draft, FIELD_DST, VECTOR_FILE, 1, 0));
    draft_read(&draft, 0, word);
    draft_commit(&draft, INSTRUCTION_PURE);
}

/* The sources are A, B, the accumulator and a sparse matrix's index. A flag before A or B says that it is signed; one
 * at the end saturates integers, or chooses the high halves. */
static void by_matrix(const Call *call)
{
    Selector *s = call->s;
    bool is_mfma = amd_rows[call->opcode].traits & AMD_MFMA;
    Source sources[4] = {0};
    uint32_t count = 0, flags = 0;
    Draft draft;

    for (uint32_t i = 0; i < (is_mfma ? 3 : call->operands.count); i++) {
        if (type_of(s->fn, call->operands.at[i]) == TYPE_I1)
            flags |= control(call, i, 1) << min_u32(count, 2);
        else
            sources[count++] = vector_argument(call, i);
    }
    draft_begin(&draft, s);
    Code *code = draft_code(&draft, call->opcode);
    if (is_mfma)
        code->instruction.control = amd_matrix_control_word(
            (AmdMatrixControls){control(call, 3, 7), control(call, 4, 15), control(call, 5, 7)});
    else if (element_type(type_of(s->fn, call->value)) == TYPE_I32)
        code->instruction.clamp = flags >> 2;
    else
        code->instruction.op_sel = flags & 4;
    code->instruction.neg = flags & 3;
    hold(s, call->value, draft_update(&draft, FIELD_DST, sources[2]));
    if (count == 3)
        draft_refer(&draft, FIELD_SRC0 + 2, draft.operand_count - 1, 0, sources[2].width);
    else
        draft_read(&draft, 2, sources[3]);
    draft_read(&draft, 0, sources[0]);
    draft_read(&draft, 1, sources[1]);
    draft_commit(&draft, INSTRUCTION_PURE);
}

/* After A, B and the accumulator come the formats of A and B, and then a byte's number and a word of scales for each.
 * As in clang, two scales that are the constant zero mean no scaling. */
static void by_scaled_matrix(const Call *call)
{
    enum { FORMATS = 3, BYTES = 5, SCALES = 6 };
    Selector *s = call->s;
    const Value *x = call->operands.at;
    bool is_scaled = !const_equals(s->fn, x[SCALES], 0) || !const_equals(s->fn, x[SCALES + 2], 0);
    Source factors[2], scales[2] = {0}, sums = vector_argument(call, 2);
    uint32_t formats[2];
    Draft draft;

    for (uint32_t i = 0; i < 2; i++) {
        formats[i] = control(call, FORMATS + i, AMD_ELEMENT_FP4);
        factors[i] = unflagged(in_vgpr(s, words_of(s, x[i], 0, amd_chosen_words(formats[i]))));
        if (is_scaled)
            scales[i] = vector_argument(call, SCALES + 2 * i);
    }
    draft_begin(&draft, s);
    AmdInstruction *instruction = &draft_code(&draft, call->opcodes[is_scaled])->instruction;
    instruction->control = amd_matrix_control_word((AmdMatrixControls){.cbsz = formats[0], .blgp = formats[1]});
    hold(s, call->value, draft_update(&draft, FIELD_DST, sums));
    draft_refer(&draft, FIELD_SRC0 + 2, draft.operand_count - 1, 0, sums.width);
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t byte = is_scaled ? control(call, BYTES + 2 * i, 3) : 0;
        instruction->op_sel |= (uint8_t)((byte & 1) << i);
        instruction->op_sel_hi |= (uint8_t)(byte >> 1 << i);
        draft_read(&draft, i, factors[i]);
        draft_read(&draft, AMD_FIRST_SCALE + i, scales[i]);
    }
    draft_commit(&draft, INSTRUCTION_PURE);
}

/* ---- The wave ---- */

static void by_input(const Call *call)
{
    Input input = input_of_builtin(inst_of(call->s->fn, call->value)->detail);
    hold(call->s, call->value, input == INPUT_HIDDEN ? hidden_address(call->s) : call->s->inputs[input]);
}

/* Code that fences only after its barrier still expects its writes to shared memory to be seen. */
static void by_barrier(const Call *call)
{
    emit_drain(call->s, 1 << COUNTER_SHARED);
    emit_barrier(call->s);
}

static void by_ordering_point(const Call *call)
{
    emit_drain(call->s, 0);
}

/* The counts that the source names were meant for another compiler's order of accesses. */
static void by_wait(const Call *call)
{
    emit_drain(call->s, ALL_COUNTERS);
}

static void by_immediate(const Call *call)
{
    emit_simple(call->s, call->opcode, call->operands.count ? (int32_t)control(call, 0, UINT16_MAX) : 0);
}

static void by_message(const Call *call)
{
    hold(call->s, call->value, send_message(call->s, control(call, 0, UINT8_MAX), call->width));
}

static void by_real_time(const Call *call)
{
    hold(call->s, call->value, read_real_time(call->s));
}

static void by_stack_top(const Call *call)
{
    hold(call->s, call->value, stack_top(call->s));
}

static void by_call_stack(const Call *call)
{
    call->s->call_stack = in_sgpr(call->s, argument(call, 0));
}

/* ---- Memory ---- */

static void by_atomic(const Call *call)
{
    bool returns = call->s->use_counts[call->value];
    Access access = {.ordering = ORDER_RELAXED, .scope = SCOPE_DEVICE};
    emit_atomic(call->s, call->value, returns && call->opcodes[1] ? call->opcodes[1] : call->opcode, returns, access,
                argument(call, 1), NO_SOURCE);
}

static void by_counter(const Call *call)
{
    Source address = read_first_lane(call->s, argument(call, 0));
    Draft draft;

    draft_begin(&draft, call->s);
    set_field(draft_code(&draft, S_MOV_B32), FIELD_DST, AMD_M0, 1);
    draft_read(&draft, 0, address);
    draft_code(&draft, call->opcode)->traits = CODE_READS_M0;
    hold(call->s, call->value, draft_define(&draft, FIELD_DST, VECTOR_FILE, 1, 0));
    draft_commit(&draft, 0);
}

static void set_buffer_policy(const Call *call, Code *code, uint32_t position)
{
    enum { POLICY_BITS = 31, CDNA_SC1 = 16, RDNA4_SCOPE_SHIFT = 3 };
    static const uint8_t known[] = {[AMD_CDNA2] = 3 | CDNA_SC1,
                                    [AMD_CDNA3] = 3 | CDNA_SC1,
                                    [AMD_RDNA2] = 7,
                                    [AMD_RDNA3] = 7,
                                    [AMD_RDNA4] = POLICY_BITS};
    uint32_t policy = control(call, position, UINT32_MAX);

    bool lacks_scope = is_cdna(call->s->processor) && !amd_supports(call->s->processor, AMD_FEATURE_L2_CONTROL);
    if (policy & ~(uint32_t)known[call->s->processor->family] || (lacks_scope && policy & CDNA_SC1))
        refuse_to_select(call->s, call->value,
                         arena_printf(call->s->arena, "the cache policy %#x is not supported", policy));
    code->instruction.cache = (policy & 7) | (is_cdna(call->s->processor) && policy & CDNA_SC1 ? AMD_SC1 : 0);
    code->instruction.scope = call->s->processor->family == AMD_RDNA4 ? (uint8_t)(policy >> RDNA4_SCOPE_SHIFT) : 0;
}

static void by_buffer(const Call *call)
{
    Selector *s = call->s;
    uint32_t first = !call->width;
    Source data = call->width ? NO_SOURCE : vector_argument(call, 0), descriptor = in_sgpr(s, argument(call, first));
    Source offset = vector_argument(call, first + 1), scalar_offset = argument(call, first + 2);
    Draft draft;

    if (!source_equals(scalar_offset, 0))
        scalar_offset = in_sgpr(s, scalar_offset);
    else if (s->processor->family == AMD_RDNA4)
        scalar_offset = fixed_source(AMD_NULL, 1);
    draft_begin(&draft, s);
    set_buffer_policy(call, draft_code(&draft, call->opcode), first + 3);
    if (call->width)
        hold(s, call->value, draft_define(&draft, FIELD_DST, VECTOR_FILE, call->width, 0));
    draft_read(&draft, 0, offset);
    draft_read(&draft, 1, data);
    draft_read(&draft, 2, descriptor);
    draft_read(&draft, 3, scalar_offset);
    draft_commit(&draft,
                 INSTRUCTION_IN_GLOBAL | (call->width ? INSTRUCTION_PURE | INSTRUCTION_LOADS : INSTRUCTION_STORES));
}

static void by_transposed_load(const Call *call)
{
    Address address = match_address(call->s, call->operands.at[0], 4 * call->width);
    Draft draft;

    draft_begin(&draft, call->s);
    draft_code(&draft, call->opcode);
    hold(call->s, call->value, draft_define(&draft, FIELD_DST, VECTOR_FILE, call->width, 0));
    draft_address(&draft, address);
    draft_commit(&draft, INSTRUCTION_PURE | INSTRUCTION_LOADS |
                             (address.space == SPACE_SHARED ? INSTRUCTION_IN_SHARED : INSTRUCTION_IN_GLOBAL));
}

/* ---- Ray tracing ---- */

enum { LOW_HALVES = 0x05040100, HIGH_HALVES = 0x07060302 }; /* for v_perm_b32 */

static void commit_ray_test(Draft *draft)
{
    if (amd_supports(draft->selector->processor, AMD_FEATURE_SPLIT_WAITS))
        draft_code(draft, S_WAIT_BVHCNT);
    draft_commit(draft, 0);
}

/* The halves of the direction follow one another, and then those of the inverse. */
static Source chain_directions(const Call *call, Value direction, Value inverse)
{
    Selector *s = call->s;
    Source words[3] = {word_of(s, direction, 0)};
    words[1] = vector_op(s, V_PERM_B32, 1, word_of(s, inverse, 0), word_of(s, direction, 1), constant_word(LOW_HALVES));
    words[2] = vector_op(s, V_ALIGNBIT_B32, 1, word_of(s, inverse, 1), word_of(s, inverse, 0), constant_word(16));
    return join_words(s, (Source[]){in_vgpr(s, words[0]), words[1], words[2]}, 3);
}

/* Makes the first source of them all, and drops the others. */
static void gather_ray(Selector *s, Source *sources, uint32_t count)
{
    Source words[MAX_WORDS];
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t word = 0; word < sources[i].width; word++)
            words[total++] = part_of(sources[i], word, 1);
        sources[i] = NO_SOURCE;
    }
    sources[0] = join_words(s, words, total);
}

/* Each word holds one component of the direction, and above it that of the inverse. */
static Source pack_directions(const Call *call, Value direction, Value inverse)
{

    Selector *s = call->s;
    Source words[3];
    for (uint32_t i = 0; i < 3; i++)
        words[i] = vector_op(s, V_PERM_B32, 1, word_of(s, inverse, i / 2), word_of(s, direction, i / 2),
                             constant_word(i % 2 ? HIGH_HALVES : LOW_HALVES));
    return join_words(s, words, 3);
}

static void by_intersect(const Call *call)
{
    Selector *s = call->s;
    const Value *x = call->operands.at;
    bool has_halves = element_type(type_of(s->fn, x[3])) == TYPE_F16;
    bool is_one_run = amd_keeps_ray_together(s->processor);
    Source sources[AMD_MAX_SOURCES] = {0};
    Draft draft;

    for (uint32_t i = 0; i < (has_halves ? 3U : 5U); i++)
        sources[i] = i < 2 ? vector_argument(call, i) : in_vgpr(s, words_of(s, x[i], 0, 3));
    if (has_halves)
        sources[3] = (is_one_run ? chain_directions : pack_directions)(call, x[3], x[4]);
    if (is_one_run)
        gather_ray(s, sources, has_halves ? 4 : 5);
    sources[5] = in_sgpr(s, argument(call, 5));
    draft_begin(&draft, s);
    draft_code(&draft, call->opcode)->instruction.control = has_halves;
    hold(s, call->value, draft_define(&draft, FIELD_DST, VECTOR_FILE, call->width, 0));
    for (uint32_t i = 0; i < AMD_MAX_SOURCES; i++)
        draft_read(&draft, i, sources[i]);
    commit_ray_test(&draft);
}

static void by_intersect_wide(const Call *call)
{
    Selector *s = call->s;
    Source node = vector_argument(call, 0), extent = vector_argument(call, 1);
    Source limits = join_pair(s, extent, extended(s, call->operands.at[2], false));
    Source origin = vector_argument(call, 3), direction = vector_argument(call, 4), offsets = vector_argument(call, 5);
    Source descriptor = in_sgpr(s, argument(call, 6));
    Draft draft;

    draft_begin(&draft, s);
    draft_code(&draft, call->opcode)->traits = CODE_WRITES_RAY;
    hold_result(
        call, 0,
        draft_define(&draft, FIELD_DST, VECTOR_FILE, amd_type_words(s->processor, amd_rows[call->opcode].result), 0));
    draft_read(&draft, 0, node);
    draft_read(&draft, 1, limits);
    hold_result(call, 1, draft_update(&draft, FIELD_SRC0 + 2, origin));
    hold_result(call, 2, draft_update(&draft, FIELD_SRC0 + 3, direction));
    draft_read(&draft, 4, offsets);
    draft_read(&draft, 5, descriptor);
    commit_ray_test(&draft);
}

static void by_ray_stack(const Call *call)
{
    Source address = vector_argument(call, 0), last = vector_argument(call, 1), nodes = vector_argument(call, 2);
    uint32_t half = call->width / 2;
    Source words[4] = {[3] = constant_word(0)};
    Draft draft;

    draft_begin(&draft, call->s);
    Code *code = draft_code(&draft, call->opcode);
    code->traits = CODE_WRITES_ADDRESS;
    code->instruction.offset = (int32_t)control(call, 3, UINT16_MAX);
    Source popped = draft_define(&draft, FIELD_DST, VECTOR_FILE, half, 0);
    words[half] = draft_update(&draft, FIELD_SRC0, address);
    draft_read(&draft, 1, last);
    draft_read(&draft, 2, nodes);
    draft_commit(&draft, 0);
    for (uint32_t i = 0; i < half; i++)
        words[i] = part_of(popped, i, 1);
    hold_words(call->s, call->value, words, call->width);
}

/* ---- The table ---- */

typedef struct Selection {
    void (*select)(const Call *call);
    AmdOpcode opcodes[3];
} Selection;

// clang-format off
#define TRANSLATED {0}
#define BY(...) BY_METHOD(__VA_ARGS__, AMD_NO_OPCODE)
#define BY_METHOD(method, ...) {by_##method, {__VA_ARGS__}}
#define BUILTIN(id, name, llvm, targets, traits, selection, ...) selection,
// clang-format on

static const Selection selections[] = {
#include "ir/intrinsics/amdgcn.def"
};

void select_builtin(Selector *s, Value value)
{
    const Selection *selection = &selections[inst_of(s->fn, value)->detail - FIRST_AMDGCN_INTRINSIC];
    Call call = {
        .s = s,
        .value = value,
        .operands = operands_of(s->fn, value),
        .width = word_count(type_of(s->fn, value)),
        .opcode = selection->opcodes[!amd_has(s->processor, selection->opcodes[0])],
        .opcodes = selection->opcodes,
    };
    selection->select(&call);
}
