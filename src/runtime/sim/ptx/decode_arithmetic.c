/* PTX's arithmetic, logic, comparisons, conversions and moves, as lane operations. */
#include "runtime/sim/ptx/reader.h"

#include <stdlib.h>
#include <string.h>

static uint64_t extract_field(uint64_t x, uint64_t start, uint64_t length, uint32_t bits, bool is_signed)
{
    start &= 255;
    length &= 255;
    if (!length || (start >= bits && !is_signed))
        return 0;
    start = min_u64(start, bits - 1);
    length = min_u64(length, bits - start);
    return is_signed ? (uint64_t)sign_extend(x >> start, (uint32_t)length)
                     : x >> start & low_bits_mask((uint32_t)length);
}

static uint64_t insert_field(uint64_t field, uint64_t into, uint64_t start, uint32_t length)
{
    return start > 63 ? into : into ^ ((into ^ field << start) & low_bits_mask(length) << start);
}

static uint64_t join_words(uint64_t low, uint64_t high)
{
    return (uint32_t)low | high << 32;
}

static uint64_t permute_bytes(uint64_t bytes, uint64_t selectors)
{
    uint64_t result = 0;
    for (uint32_t i = 0; i < 4; i++, selectors >>= 4) {
        uint64_t byte = bytes >> 8 * (selectors & 7) & 255;
        result |= (selectors & 8 ? (byte >> 7) * 255 : byte) << 8 * i;
    }
    return result;
}

static uint64_t look_up_bits(uint64_t a, uint64_t b, uint64_t c, uint64_t table)
{
    uint64_t result = 0;
    for (uint32_t row = 0; row < 8; row++)
        result |= table >> row & 1 ? (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) : 0;
    return result;
}

/* `signs` says which of the two hold signed bytes. */
static uint64_t dot_bytes(uint64_t a, uint64_t b, uint64_t sum, uint64_t signs)
{
    for (uint32_t i = 0; i < 32; i += 8)
        sum += extract_field(a, i, 8, 32, signs & 1) * extract_field(b, i, 8, 32, signs & 2);
    return sum;
}

/* The halves of `a`, with the two bytes of `b` from bit `first`. */
static uint64_t dot_halves(uint64_t a, uint64_t b, uint64_t sum, uint64_t signs, uint32_t first)
{
    for (uint32_t i = 0; i < 2; i++)
        sum +=
            extract_field(a, 16 * (uint64_t)i, 16, 32, signs & 1) * extract_field(b, first + 8 * i, 8, 32, signs & 2);
    return sum;
}

static uint64_t byte_distance(uint64_t a, uint64_t b, uint32_t position, uint64_t signs)
{
    return (uint64_t)llabs(
        (int64_t)(extract_field(a, position, 8, 32, signs & 1) - extract_field(b, position, 8, 32, signs & 2)));
}

static uint64_t byte_distances(uint64_t a, uint64_t b, uint64_t unused, uint64_t signs)
{
    (void)unused;
    uint64_t result = 0;
    for (uint32_t i = 0; i < 32; i += 8)
        result |= (byte_distance(a, b, i, signs) & 255) << i;
    return result;
}

static uint64_t sum_of_byte_distances(uint64_t a, uint64_t b, uint64_t sum, uint64_t signs)
{
    for (uint32_t i = 0; i < 32; i += 8)
        sum += byte_distance(a, b, i, signs);
    return sum;
}

/* The position of the set bit that is `count` on from `base`, which counts as the first; downward if negative. */
static uint64_t find_nth(uint32_t mask, uint32_t base, int32_t count)
{
    if (!count)
        return base < 32 && mask >> base & 1 ? base : UINT32_MAX;
    uint32_t left = (uint32_t)llabs(count);
    for (uint32_t position = base; position<32; position += count> 0 ? 1 : UINT32_MAX) {
        if (mask >> position & 1 && !--left)
            return position;
    }
    return UINT32_MAX;
}

static uint32_t limited_count(uint64_t count, bool wraps)
{
    return wraps ? count & 31 : min_u32((uint32_t)count, 32);
}

static uint64_t find_highest(uint64_t x, uint32_t bits, bool is_signed, bool as_shift)
{
    x = (is_signed && sign_extend(x, bits) < 0 ? ~x : x) & low_bits_mask(bits);
    return !x ? UINT32_MAX : as_shift ? bits - 1 - log2_floor(x) : log2_floor(x);
}

/* Those that depend on the type get it as a last source: its bits, plus 1 if it is signed. */
LANE_FUNCTION(field_extract, extract_field(a, b, c, (uint32_t)d & ~1U, d & 1))
LANE_FUNCTION(field_insert, insert_field(a, b, c & 255, d & 255))
LANE_FUNCTION(highest_bit, find_highest(a, (uint32_t)c & ~1U, c & 1, b))
LANE_FUNCTION(extend_low_bits, extract_field(a, 0, limited_count(b, c), 32, d & 1))
LANE_FUNCTION(byte_permute, permute_bytes(join_words(a, b), c))
LANE_FUNCTION(funnel_left, join_words(a, b) << limited_count(c, d) >> 32)
LANE_FUNCTION(funnel_right, join_words(a, b) >> limited_count(c, d))
LANE_FUNCTION(bit_mask, low_bits_mask(limited_count(b, c)) << limited_count(a, c))
LANE_FUNCTION(nth_set_bit, find_nth((uint32_t)a, (uint32_t)b, (int32_t)c))
LANE_FUNCTION(dot_low_halves, dot_halves(a, b, c, d, 0))
LANE_FUNCTION(dot_high_halves, dot_halves(a, b, c, d, 16))
LANE_FUNCTION(join_fields, (a & low_bits_mask((uint32_t)c)) | b << c)
/* Of a + b + c, at d bits. */
LANE_FUNCTION(carry_out,
              (uint64_t)(((unsigned __int128)(a & low_bits_mask((uint32_t)d)) + (b & low_bits_mask((uint32_t)d)) + c) >>
                         d))

/* An instruction's operation, and the types of its operands. */
typedef struct Form {
    Operation op;
    PtxType result, sources[MAX_SOURCES];
} Form;

static Form take_form(PtxReader *reader, const PtxMnemonic *row)
{
    PtxType type = ptx_take_type(reader, row->types);
    Form form = {{row->code, row->source_count, type.lane, type.lane, .paired = type.paired},
                 .result = row->words & PTX_RESULT ? PTX_WORD : type};
    for (uint32_t i = 0; i < MAX_SOURCES; i++)
        form.sources[i] = row->words & PTX_SOURCE_0 << i ? PTX_WORD : type;
    int rounding = ptx_take_choice(reader, PTX_CHOICES(".rn", ".rp", ".rm", ".rz"));
    form.op.rounding = (uint8_t)(rounding < 0 ? ROUND_NEAREST : rounding);
    form.op.flushes = ptx_take(reader, ".ftz");
    form.op.saturates = ptx_take(reader, ".sat");
    return form;
}

static PtxValue read_operands(PtxReader *reader, const Form *form, uint32_t count, PtxValue sources[MAX_SOURCES])
{
    PtxValue result = ptx_read_result(reader, form->result);
    for (uint32_t i = 0; i < count; i++)
        sources[i] = ptx_next_source(reader, form->sources[i], PTX_TEMPORARY + i);
    return result;
}

static void apply_relu(PtxReader *reader, PtxType type, PtxValue result)
{
    Operation clamp = {LANE_MAXIMUM, 2, type.lane, type.lane, .keeps_nan = true, .paired = type.paired};
    if (ptx_take(reader, ".relu"))
        ptx_emit_compute(reader, clamp, result, (PtxValue[]){result, PTX_ZERO});
}

static void emit_with_operands(PtxReader *reader, const Form *form)
{
    PtxValue sources[MAX_SOURCES], result = read_operands(reader, form, form->op.source_count, sources);
    ptx_emit_compute(reader, form->op, result, sources);
    apply_relu(reader, form->result, result);
}

static Operation custom(LaneOpcode code, LaneFunction *function, uint32_t source_count, LaneType type)
{
    return (Operation){(uint8_t)code, (uint8_t)source_count, type, type, .custom = function};
}

static PtxValue type_as_source(PtxReader *reader, LaneType type)
{
    return ptx_constant(reader, (uint64_t)type.bits + (type.kind == NUMBER_SIGNED));
}

static void decode_plain(PtxReader *reader, const PtxMnemonic *row)
{
    Form form = take_form(reader, row);
    form.op.keeps_nan = ptx_take(reader, ".NaN");
    if (ptx_take(reader, ".approx") || ptx_take(reader, ".full"))
        form.op.estimate = ESTIMATE_AS_NVIDIA;
    if (row->code == LANE_SELECT)
        form.sources[2] = PTX_FLAG;
    emit_with_operands(reader, &form);
}

/* a + b or a - b, with the carry flag in, out, or both. A card subtracts as a + ~b + 1, so the flag means no borrow. */
static void emit_with_carry(PtxReader *reader, Operation op, PtxValue result, PtxValue a, PtxValue b)
{
    bool carries_in = strlen(reader->mnemonic) == 4, carries_out = ptx_take(reader, ".cc");
    if (!carries_in && !carries_out) {
        ptx_emit_compute(reader, op, result, (PtxValue[]){a, b});
        return;
    }
    PtxValue carry = carries_in ? PTX_CARRY : PTX_ZERO, sum = PTX_TEMPORARY + 3;
    if (op.code == LANE_SUBTRACT) {
        b = ptx_emit_binary(reader, LANE_XOR, PTX_TEMPORARY + 1, b, PTX_ALL_ONES);
        carry = carries_in ? PTX_CARRY : ptx_constant(reader, 1);
    }
    ptx_emit_binary(reader, LANE_ADD, sum, a, b);
    ptx_emit_binary(reader, LANE_ADD, sum, sum, carry);
    Operation flag = custom(LANE_CUSTOM_BITWISE, carry_out, 4, op.type);
    if (carries_out)
        ptx_emit_compute(reader, flag, PTX_CARRY, (PtxValue[]){a, b, carry, ptx_constant(reader, op.type.bits)});
    ptx_emit_binary(reader, LANE_MOVE, result, sum, PTX_ZERO);
}

static void decode_add(PtxReader *reader, const PtxMnemonic *row)
{
    Form form = take_form(reader, row);
    PtxValue sources[MAX_SOURCES], result = read_operands(reader, &form, 2, sources);
    emit_with_carry(reader, form.op, result, sources[0], sources[1]);
}

static void decode_multiply(PtxReader *reader, const PtxMnemonic *row)
{
    Form form = take_form(reader, row);
    Operation op = form.op;
    if (lane_type_is_float(op.type) ||
        (row->name[3] != 'c' && reader->modifier_count == 1 && ptx_take(reader, ".lo"))) {
        emit_with_operands(reader, &form);
        return;
    }
    static const LaneOpcode parts[] = {LANE_MULTIPLY, LANE_MULTIPLY_HIGH, LANE_MULTIPLY_WIDE};
    op.code = (uint8_t)parts[ptx_require_choice(reader, PTX_CHOICES(".lo", ".hi", ".wide"))];
    if (op.code == LANE_MULTIPLY_WIDE) {
        ptx_check_instruction_type(reader, form.result, PTX_WORD_TYPES | PTX_U16_TYPE | PTX_S16_TYPE);
        op.result.bits *= 2;
        form.result.lane = form.sources[2].lane = op.result;
    }
    PtxValue sources[MAX_SOURCES], result = read_operands(reader, &form, op.source_count, sources);
    op.source_count = 2;
    ptx_emit_compute(reader, op, row->source_count == 2 ? result : PTX_TEMPORARY, sources);
    if (row->source_count == 3) {
        Operation add = {LANE_ADD, 2, op.result, op.result, .saturates = op.saturates};
        emit_with_carry(reader, add, result, PTX_TEMPORARY, sources[2]);
    }
}

static void decode_multiply_24(PtxReader *reader, const PtxMnemonic *row)
{
    Form form = take_form(reader, row);
    PtxValue sources[MAX_SOURCES] = {[2] = PTX_ZERO}, result = read_operands(reader, &form, row->source_count, sources);
    Operation op = {LANE_MULTIPLY_WIDE, 2, {form.op.type.kind, 24}, .result = PTX_U64};
    if (form.op.saturates)
        ptx_refuse(reader, "the simulator does not model '%s' with '.sat'", row->name);
    ptx_emit_compute(reader, op, PTX_TEMPORARY, sources);
    if (ptx_require_choice(reader, PTX_CHOICES(".lo", ".hi")))
        ptx_emit_binary(reader, LANE_SHIFT_RIGHT, PTX_TEMPORARY, PTX_TEMPORARY, ptx_constant(reader, 16));
    ptx_emit_binary(reader, LANE_ADD, result, PTX_TEMPORARY, sources[2]);
}

static void decode_absolute_difference(PtxReader *reader, const PtxMnemonic *row)
{
    Form form = take_form(reader, row);
    Operation op = form.op;
    op.source_count = 2;
    PtxValue sources[MAX_SOURCES], result = read_operands(reader, &form, 3, sources);
    PtxValue greater = ptx_emit_compute(reader, op, PTX_TEMPORARY + 3, sources);
    op.code = LANE_MINIMUM;
    ptx_emit_binary(reader, LANE_SUBTRACT, greater, greater, ptx_emit_compute(reader, op, PTX_TEMPORARY, sources));
    ptx_emit_binary(reader, LANE_ADD, result, greater, sources[2]);
}

typedef enum {
    BITS_EXTRACT,
    BITS_INSERT,
    BITS_FIND,
    BITS_FIND_NTH,
    BITS_EXTEND,
    BITS_MASK,
    BITS_PERMUTE,
    BITS_FUNNEL,
    BITS_LOOK_UP
} BitsKind;

static void decode_bits(PtxReader *reader, const PtxMnemonic *row)
{
    static LaneFunction *const functions[] = {
        [BITS_EXTRACT] = field_extract, [BITS_INSERT] = field_insert,    [BITS_FIND] = highest_bit,
        [BITS_FIND_NTH] = nth_set_bit,  [BITS_EXTEND] = extend_low_bits, [BITS_MASK] = bit_mask,
        [BITS_PERMUTE] = byte_permute,  [BITS_FUNNEL] = funnel_right,    [BITS_LOOK_UP] = look_up_bits,
    };
    Form form = take_form(reader, row);
    Operation op = custom(LANE_CUSTOM_BITWISE, functions[row->code], MAX_SOURCES, form.op.type);
    PtxValue of_type = type_as_source(reader, op.type), sources[MAX_SOURCES] = {of_type, of_type, of_type, of_type};
    PtxValue result = read_operands(reader, &form, row->source_count, sources);
    if (row->code == BITS_FIND)
        sources[1] = ptx_take(reader, ".shiftamt") ? PTX_ALL_ONES : PTX_ZERO;
    if (row->code == BITS_FUNNEL && ptx_require_choice(reader, PTX_CHOICES(".r", ".l")))
        op.custom = funnel_left;
    if (row->code == BITS_FUNNEL || row->code == BITS_EXTEND || row->code == BITS_MASK)
        sources[row->source_count] =
            ptx_require_choice(reader, PTX_CHOICES(".clamp", ".wrap")) ? PTX_ALL_ONES : PTX_ZERO;
    ptx_emit_compute(reader, op, result, sources);
}

typedef enum { PACKED_DOT_BYTES, PACKED_DOT_HALVES, PACKED_DISTANCES } PackedKind;

/* Words of bytes or halves, signed or not as each of two types says. */
static void decode_packed(PtxReader *reader, const PtxMnemonic *row)
{
    LaneFunction *function = dot_bytes;
    if (row->code == PACKED_DOT_HALVES)
        function = ptx_require_choice(reader, PTX_CHOICES(".lo", ".hi")) ? dot_high_halves : dot_low_halves;
    if (row->code == PACKED_DISTANCES) {
        function = ptx_take(reader, ".add") ? sum_of_byte_distances : byte_distances;
        ptx_take_type(reader, row->types);
    }
    bool first_is_signed = ptx_take_type(reader, row->types).lane.kind == NUMBER_SIGNED;
    bool second_is_signed = ptx_take_type(reader, row->types).lane.kind == NUMBER_SIGNED;
    PtxValue sources[MAX_SOURCES] = {[3] = ptx_constant(reader, first_is_signed | (uint64_t)second_is_signed << 1)};
    PtxValue result =
        read_operands(reader, &(Form){.result = PTX_WORD, .sources = {PTX_WORD, PTX_WORD, PTX_WORD}}, 3, sources);
    ptx_emit_compute(reader, custom(LANE_CUSTOM_BITWISE, function, MAX_SOURCES, PTX_U32), result, sources);
}

/* The video shifts, of whole words. */
static void decode_video_shift(PtxReader *reader, const PtxMnemonic *row)
{
    ptx_take_type(reader, row->types);
    LaneType type = ptx_take_type(reader, row->types).lane;
    ptx_take_type(reader, PTX_U32_TYPE);
    Operation shift = {row->code, 2, type, type, .wraps = ptx_require_choice(reader, PTX_CHOICES(".clamp", ".wrap"))};
    Form form = {.result = PTX_WORD, .sources = {PTX_WORD, PTX_WORD, PTX_WORD}};
    PtxValue sources[MAX_SOURCES] = {[2] = PTX_ZERO};
    PtxValue result = read_operands(reader, &form, ptx_take(reader, ".add") ? 3 : 2, sources);
    ptx_emit_binary(reader, LANE_ADD, result, ptx_emit_compute(reader, shift, PTX_TEMPORARY, sources), sources[2]);
}

static uint8_t take_condition(PtxReader *reader)
{
    /* In the order of their sets of outcomes, and then the unsigned names. */
    int index =
        ptx_require_choice(reader, PTX_CHOICES(".lt", ".eq", ".le", ".gt", ".ne", ".ge", ".num", ".nan", ".ltu", ".equ",
                                               ".leu", ".gtu", ".neu", ".geu", ".lo", ".ls", ".hi", ".hs"));
    static const uint8_t unsigned_names[] = {WHEN_LESS, WHEN_LESS | WHEN_EQUAL, WHEN_GREATER,
                                             WHEN_GREATER | WHEN_EQUAL};
    return index < 14 ? (uint8_t)(index + 1) : unsigned_names[index - 14];
}

/* How a comparison is joined with one more predicate; LANE_MOVE if it is not. */
static LaneOpcode take_combination(PtxReader *reader)
{
    static const LaneOpcode combinations[] = {LANE_MOVE, LANE_AND, LANE_OR, LANE_XOR};
    return combinations[1 + ptx_take_choice(reader, PTX_CHOICES(".and", ".or", ".xor"))];
}

static Form take_comparison(PtxReader *reader, const PtxMnemonic *row)
{
    Form form = take_form(reader, row);
    form.op.condition = take_condition(reader);
    form.op.result = PTX_PREDICATE;
    form.sources[2] = PTX_FLAG;
    if (form.result.is_untyped && form.op.condition != WHEN_EQUAL && form.op.condition != (WHEN_LESS | WHEN_GREATER))
        ptx_refuse(reader, "'%s' can compare bits only for equality", row->name);
    return form;
}

static void decode_compare(PtxReader *reader, const PtxMnemonic *row)
{
    Form form = take_comparison(reader, row);
    LaneOpcode combine = take_combination(reader);
    PtxValue first = ptx_read_result(reader, PTX_FLAG);
    PtxValue second = ptx_accept(reader, "|") ? ptx_read_result(reader, PTX_FLAG) : PTX_SINK;
    PtxValue sources[] = {PTX_ZERO, PTX_ZERO, PTX_ZERO};
    for (uint32_t i = 0; i < (combine == LANE_MOVE ? 2 : 3); i++)
        sources[i] = ptx_next_source(reader, form.sources[i], PTX_TEMPORARY + i);
    if (combine == LANE_MOVE && second == PTX_SINK) {
        ptx_emit_compute(reader, form.op, first, sources);
        return;
    }
    PtxValue holds = ptx_emit_compute(reader, form.op, PTX_TEMPORARY, sources), opposite = PTX_TEMPORARY + 1;
    if (form.op.paired)
        ptx_emit_binary(reader, LANE_SHIFT_RIGHT, opposite, holds, ptx_constant(reader, 16));
    else
        ptx_emit_binary(reader, LANE_XOR, opposite, holds, PTX_ALL_ONES);
    ptx_emit_binary(reader, combine, opposite, opposite, sources[2]);
    ptx_emit_binary(reader, combine, first, holds, sources[2]);
    ptx_emit_binary(reader, LANE_MOVE, second, opposite, PTX_ZERO);
}

/* 1.0 for a float, and all ones for an integer. */
static uint64_t truth_in(LaneType type)
{
    enum { HALF_ONE = 0x3c00, BFLOAT_ONE = 0x3f80, FLOAT_ONE = 0x3f800000 };
    if (!lane_type_is_float(type))
        return low_bits_mask(type.bits);
    if (type.kind == NUMBER_BFLOAT)
        return BFLOAT_ONE;
    return type.bits == 16 ? HALF_ONE : FLOAT_ONE;
}

/* A comparison whose result is a number. A pair's comparison gives bits 0 and 16. */
static void decode_set(PtxReader *reader, const PtxMnemonic *row)
{
    PtxType type = ptx_take_type(reader, PTX_WORD_TYPES | PTX_U16_TYPE | PTX_S16_TYPE | PTX_HALF_TYPES | PTX_F32_TYPE);
    Form form = take_comparison(reader, row);
    form.result = type;
    form.result.is_untyped = type.paired && type.lane.kind == NUMBER_BFLOAT;
    LaneOpcode combine = take_combination(reader);
    PtxValue sources[MAX_SOURCES], result = read_operands(reader, &form, combine == LANE_MOVE ? 2 : 3, sources);
    PtxValue holds = ptx_emit_compute(reader, form.op, PTX_TEMPORARY, sources);
    Operation choose = {LANE_SELECT, 3, PTX_U64, .result = PTX_U64};
    if (combine != LANE_MOVE) {
        PtxValue other =
            ptx_emit_compute(reader, choose, PTX_TEMPORARY + 2, (PtxValue[]){PTX_ALL_ONES, PTX_ZERO, sources[2]});
        ptx_emit_binary(reader, combine, holds, holds, other);
    }
    if (form.op.paired)
        type.lane.bits = 16;
    ptx_emit_binary(reader, LANE_AND, holds, holds, ptx_constant(reader, form.op.paired ? 0x10001 : 1));
    ptx_emit_binary(reader, LANE_MULTIPLY, result, holds, ptx_constant(reader, truth_in(type.lane)));
}

/* slct: c >= 0 ? a : b */
static void decode_select_by_sign(PtxReader *reader, const PtxMnemonic *row)
{
    Form form = take_form(reader, row);
    form.sources[2] = ptx_take_type(reader, PTX_S32_TYPE | PTX_F32_TYPE);
    PtxValue sources[MAX_SOURCES], result = read_operands(reader, &form, 3, sources);
    Operation test = {LANE_COMPARE,
                      2,
                      form.sources[2].lane,
                      PTX_PREDICATE,
                      .condition = WHEN_GREATER | WHEN_EQUAL,
                      .flushes = form.op.flushes};
    sources[2] = ptx_emit_compute(reader, test, PTX_TEMPORARY + 2, (PtxValue[]){sources[2], PTX_ZERO});
    form.op.flushes = false;
    ptx_emit_compute(reader, form.op, result, sources);
}

static void decode_logical_not(PtxReader *reader, const PtxMnemonic *row)
{
    Form form = take_form(reader, row);
    PtxValue sources[MAX_SOURCES] = {[1] = PTX_ZERO}, result = read_operands(reader, &form, 1, sources);
    Operation test = {LANE_COMPARE, 2, form.op.type, PTX_PREDICATE, .condition = WHEN_EQUAL};
    ptx_emit_binary(reader, LANE_AND, result, ptx_emit_compute(reader, test, PTX_TEMPORARY, sources),
                    ptx_constant(reader, 1));
}

static void decode_test(PtxReader *reader, const PtxMnemonic *row)
{
    enum { FINITE = FLOAT_ZERO | FLOAT_SUBNORMAL | FLOAT_NORMAL };
    static const uint32_t classes[] = {FINITE,
                                       FLOAT_INFINITE,
                                       FINITE | FLOAT_INFINITE,
                                       FLOAT_QUIET_NAN | FLOAT_SIGNALING_NAN,
                                       FLOAT_NORMAL | FLOAT_ZERO,
                                       FLOAT_SUBNORMAL};
    int test = ptx_require_choice(
        reader, PTX_CHOICES(".finite", ".infinite", ".number", ".notanumber", ".normal", ".subnormal"));
    Form form = take_form(reader, row);
    form.op.result = PTX_PREDICATE;
    form.op.source_count = 2;
    form.result = PTX_FLAG;
    PtxValue sources[MAX_SOURCES] = {[1] = ptx_constant(reader, classes[test])};
    PtxValue result = read_operands(reader, &form, 1, sources);
    ptx_emit_compute(reader, form.op, result, sources);
}

static void emit_join(PtxReader *reader, PtxValue result, PtxValue low, PtxValue high, uint32_t low_bits)
{
    ptx_emit_compute(reader, custom(LANE_CUSTOM_BITWISE, join_fields, 3, PTX_U64), result,
                     (PtxValue[]){low, high, ptx_constant(reader, low_bits)});
}

static void decode_convert(PtxReader *reader, const PtxMnemonic *row)
{
    if (ptx_decode_special_conversion(reader))
        return;
    Form form = take_form(reader, row);
    PtxType from = ptx_take_type(reader, row->types & ~PTX_HALF_PAIR_TYPES);
    from.may_be_wider = form.result.may_be_wider =
        from.lane.kind != NUMBER_BFLOAT && form.result.lane.kind != NUMBER_BFLOAT;
    form.sources[0] = form.sources[1] = from;
    form.op.type = from.lane;
    int to_integer = ptx_take_choice(reader, PTX_CHOICES(".rni", ".rpi", ".rmi", ".rzi"));
    if (to_integer >= 0) {
        ptx_check_instruction_type(reader, from, PTX_FLOAT_TYPES);
        form.op.rounding = (uint8_t)to_integer;
        form.op.code = lane_type_is_float(form.op.result) ? LANE_ROUND : LANE_CONVERT;
    }
    if (!form.op.paired) {
        emit_with_operands(reader, &form);
        return;
    }
    ptx_check_instruction_type(reader, from, PTX_F32_TYPE);
    form.op.paired = false;
    PtxValue sources[MAX_SOURCES], result = read_operands(reader, &form, 2, sources);
    PtxValue high = ptx_emit_compute(reader, form.op, PTX_TEMPORARY, sources);
    emit_join(reader, result, ptx_emit_compute(reader, form.op, PTX_TEMPORARY + 1, sources + 1), high, 16);
    apply_relu(reader, form.result, result);
}

typedef struct Parts {
    PtxOperand at[PTX_MAX_VECTOR_LENGTH];
    uint32_t count;
} Parts;

/* A vector register or a list in braces. There are no parts if neither is next. */
static Parts accept_parts(PtxReader *reader, bool are_results, LaneType type)
{
    Parts parts;
    parts.count = ptx_accept_vector(reader, parts.at);
    if (parts.count || !ptx_accept(reader, "{"))
        return parts;
    do {
        parts.at[parts.count] = are_results ? ptx_read_unchecked_result(reader)
                                            : ptx_read_unchecked_source(reader, type, PTX_TEMPORARY + parts.count);
    } while (++parts.count < PTX_MAX_VECTOR_LENGTH && ptx_accept(reader, ","));
    ptx_expect(reader, "}");
    return parts;
}

/* Returns the bits of each. */
static uint32_t check_parts(PtxReader *reader, const Parts *parts, PtxType whole)
{
    if (parts->count > 1)
        ptx_check_instruction_type(reader, whole, PTX_BIT_TYPES);
    whole.lane.bits /= parts->count;
    ptx_check_elements(reader, parts->at, parts->count, whole);
    return whole.lane.bits;
}

static void decode_unpack(PtxReader *reader, PtxType type, const Parts *parts)
{
    uint64_t bits = check_parts(reader, parts, type);
    PtxValue whole = ptx_next_source(reader, type, PTX_TEMPORARY);
    for (uint32_t i = 0; i < parts->count; i++)
        ptx_emit_binary(reader, LANE_SHIFT_RIGHT, parts->at[i].value, whole, ptx_constant(reader, i * bits));
}

static void decode_pack(PtxReader *reader, PtxType type, PtxValue result, const Parts *parts)
{
    uint32_t bits = check_parts(reader, parts, type);
    if (parts->count == 1)
        ptx_emit_binary(reader, LANE_MOVE, result, parts->at[0].value, PTX_ZERO);
    for (uint32_t i = 1; i < parts->count; i++)
        emit_join(reader, result, i == 1 ? parts->at[0].value : result, parts->at[i].value, i * bits);
}

/* Through temporaries, since the two sides may share registers. */
static void decode_vector_move(PtxReader *reader, PtxType type, uint32_t length)
{
    Parts to = accept_parts(reader, true, type.lane);
    ptx_expect(reader, ",");
    Parts from = accept_parts(reader, false, type.lane);
    if (to.count != length || from.count != length)
        ptx_refuse(reader, "'mov' has a vector of the wrong length");
    ptx_check_elements(reader, to.at, length, type);
    ptx_check_elements(reader, from.at, length, type);
    for (uint32_t i = 0; i < length; i++)
        ptx_emit_binary(reader, LANE_MOVE, PTX_TEMPORARY + i, from.at[i].value, PTX_ZERO);
    for (uint32_t i = 0; i < length; i++)
        ptx_emit_binary(reader, LANE_MOVE, to.at[i].value, PTX_TEMPORARY + i, PTX_ZERO);
}

static void decode_move(PtxReader *reader, const PtxMnemonic *row)
{
    Form form = take_form(reader, row);
    int vector = ptx_take_choice(reader, PTX_CHOICES(".v2", ".v4"));
    if (vector >= 0) {
        decode_vector_move(reader, form.result, 2U << vector);
        return;
    }
    Parts parts = accept_parts(reader, true, PTX_U32);
    if (parts.count) {
        decode_unpack(reader, form.result, &parts);
        return;
    }
    PtxValue result = ptx_read_result(reader, form.result);
    ptx_expect(reader, ",");
    parts = accept_parts(reader, false, PTX_U32);
    if (parts.count) {
        decode_pack(reader, form.result, result, &parts);
        return;
    }
    uint32_t emitted = reader->function->code.count;
    PtxValue source = ptx_read_source(reader, form.result, result);
    if (reader->function->code.count == emitted)
        ptx_emit_compute(reader, form.op, result, &source);
}

const PtxMnemonic ptx_arithmetic_mnemonics[] = {
    {"mov", decode_move, LANE_MOVE, .source_count = 1, .types = PTX_MOVED_TYPES | PTX_PREDICATE_TYPE},
    {"add", decode_add, LANE_ADD, .source_count = 2, .types = PTX_NUMBER_TYPES | PTX_INTEGER_PAIR_TYPES},
    {"addc", decode_add, LANE_ADD, .source_count = 2, .types = PTX_INTEGER_TYPES},
    {"sub", decode_add, LANE_SUBTRACT, .source_count = 2, .types = PTX_NUMBER_TYPES},
    {"subc", decode_add, LANE_SUBTRACT, .source_count = 2, .types = PTX_INTEGER_TYPES},
    {"mul", decode_multiply, LANE_MULTIPLY, .source_count = 2, .types = PTX_NUMBER_TYPES},
    {"mad", decode_multiply, LANE_MULTIPLY_ADD, .source_count = 3, .types = PTX_INTEGER_TYPES | PTX_LONG_FLOAT_TYPES},
    {"madc", decode_multiply, LANE_MULTIPLY_ADD, .source_count = 3, .types = PTX_LONG_INTEGER_TYPES},
    {"mul24", decode_multiply_24, .source_count = 2, .types = PTX_WORD_TYPES},
    {"mad24", decode_multiply_24, .source_count = 3, .types = PTX_WORD_TYPES},
    {"sad", decode_absolute_difference, LANE_MAXIMUM, .source_count = 3, .types = PTX_INTEGER_TYPES},
    {"fma", decode_plain, LANE_MULTIPLY_ADD, .source_count = 3, .types = PTX_FLOAT_TYPES},
    {"div", decode_plain, LANE_DIVIDE, .source_count = 2, .types = PTX_INTEGER_TYPES | PTX_LONG_FLOAT_TYPES},
    {"rem", decode_plain, LANE_REMAINDER, .source_count = 2, .types = PTX_INTEGER_TYPES},
    {"min", decode_plain, LANE_MINIMUM, .source_count = 2, .types = PTX_NUMBER_TYPES | PTX_INTEGER_PAIR_TYPES},
    {"max", decode_plain, LANE_MAXIMUM, .source_count = 2, .types = PTX_NUMBER_TYPES | PTX_INTEGER_PAIR_TYPES},
    {"abs", decode_plain, LANE_ABSOLUTE, .source_count = 1, .types = PTX_SIGNED_TYPES | PTX_FLOAT_TYPES},
    {"neg", decode_plain, LANE_NEGATE, .source_count = 1, .types = PTX_SIGNED_TYPES | PTX_FLOAT_TYPES},
    {"and", decode_plain, LANE_AND, .source_count = 2, .types = PTX_LOGIC_TYPES},
    {"or", decode_plain, LANE_OR, .source_count = 2, .types = PTX_LOGIC_TYPES},
    {"xor", decode_plain, LANE_XOR, .source_count = 2, .types = PTX_LOGIC_TYPES},
    {"not", decode_plain, LANE_NOT, .source_count = 1, .types = PTX_LOGIC_TYPES},
    {"cnot", decode_logical_not, .source_count = 1, .types = PTX_BIT_TYPES},
    {"shl", decode_plain, LANE_SHIFT_LEFT, .source_count = 2, .words = PTX_SOURCE_1, .types = PTX_BIT_TYPES},
    {"shr", decode_plain, LANE_SHIFT_RIGHT, .source_count = 2, .words = PTX_SOURCE_1,
     .types = PTX_BIT_TYPES | PTX_INTEGER_TYPES},
    {"popc", decode_plain, LANE_COUNT_ONES, .source_count = 1, .words = PTX_RESULT, .types = PTX_LONG_BIT_TYPES},
    {"clz", decode_plain, LANE_LEADING_ZEROS, .source_count = 1, .words = PTX_RESULT, .types = PTX_LONG_BIT_TYPES},
    {"brev", decode_plain, LANE_REVERSE_BITS, .source_count = 1, .types = PTX_LONG_BIT_TYPES},
    {"selp", decode_plain, LANE_SELECT, .source_count = 3, .types = PTX_MOVED_TYPES},
    {"slct", decode_select_by_sign, LANE_SELECT, .source_count = 3, .types = PTX_MOVED_TYPES},
    {"setp", decode_compare, LANE_COMPARE, .source_count = 2, .types = PTX_NUMBER_TYPES | PTX_BIT_TYPES},
    {"set", decode_set, LANE_COMPARE, .source_count = 2, .types = PTX_NUMBER_TYPES | PTX_BIT_TYPES},
    {"testp", decode_test, LANE_CLASSIFY, .source_count = 1, .types = PTX_LONG_FLOAT_TYPES},
    {"cvt", decode_convert, LANE_CONVERT, .source_count = 1, .types = PTX_NUMBER_TYPES | PTX_U8_TYPE | PTX_S8_TYPE},
    {"copysign", decode_plain, LANE_COPY_SIGN, .source_count = 2, .types = PTX_LONG_FLOAT_TYPES},
    {"sqrt", decode_plain, LANE_SQUARE_ROOT, .source_count = 1, .types = PTX_LONG_FLOAT_TYPES},
    {"rcp", decode_plain, LANE_RECIPROCAL, .source_count = 1, .types = PTX_LONG_FLOAT_TYPES},
    {"rsqrt", decode_plain, LANE_RECIPROCAL_ROOT, .source_count = 1, .types = PTX_LONG_FLOAT_TYPES},
    {"sin", decode_plain, LANE_SINE, .source_count = 1, .types = PTX_F32_TYPE},
    {"cos", decode_plain, LANE_COSINE, .source_count = 1, .types = PTX_F32_TYPE},
    {"tanh", decode_plain, LANE_TANH, .source_count = 1, .types = PTX_F32_TYPE | PTX_HALF_TYPES},
    {"ex2", decode_plain, LANE_EXP2, .source_count = 1, .types = PTX_F32_TYPE | PTX_HALF_TYPES},
    {"lg2", decode_plain, LANE_LOG2, .source_count = 1, .types = PTX_F32_TYPE},
    {"bfe", decode_bits, BITS_EXTRACT, .source_count = 3, .words = PTX_SOURCE_1 | PTX_SOURCE_2,
     .types = PTX_LONG_INTEGER_TYPES},
    {"bfi", decode_bits, BITS_INSERT, .source_count = 4, .words = PTX_SOURCE_2 | PTX_SOURCE_3,
     .types = PTX_LONG_BIT_TYPES},
    {"bfind", decode_bits, BITS_FIND, .source_count = 1, .words = PTX_RESULT, .types = PTX_LONG_INTEGER_TYPES},
    {"fns", decode_bits, BITS_FIND_NTH, .source_count = 3, .types = PTX_B32_TYPE},
    {"szext", decode_bits, BITS_EXTEND, .source_count = 2, .types = PTX_WORD_TYPES},
    {"bmsk", decode_bits, BITS_MASK, .source_count = 2, .words = PTX_RESULT | PTX_SOURCE_0 | PTX_SOURCE_1,
     .types = PTX_B32_TYPE},
    {"prmt", decode_bits, BITS_PERMUTE, .source_count = 3, .types = PTX_B32_TYPE},
    {"shf", decode_bits, BITS_FUNNEL, .source_count = 3, .words = PTX_SOURCE_2, .types = PTX_B32_TYPE},
    {"lop3", decode_bits, BITS_LOOK_UP, .source_count = 4, .types = PTX_B32_TYPE},
    {"dp4a", decode_packed, PACKED_DOT_BYTES, .source_count = 3, .types = PTX_WORD_TYPES},
    {"dp2a", decode_packed, PACKED_DOT_HALVES, .source_count = 3, .types = PTX_WORD_TYPES},
    {"vshl", decode_video_shift, LANE_SHIFT_LEFT, .types = PTX_WORD_TYPES},
    {"vshr", decode_video_shift, LANE_SHIFT_RIGHT, .types = PTX_WORD_TYPES},
    {"vabsdiff4", decode_packed, PACKED_DISTANCES, .source_count = 3, .types = PTX_WORD_TYPES},
    {0},
};
