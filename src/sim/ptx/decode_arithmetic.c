/* PTX's arithmetic, logic, comparisons, conversions and moves, as lane operations. */
#include "sim/ptx/reader.h"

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

static uint64_t find_highest(uint64_t x, uint32_t bits, bool is_signed, bool as_shift)
{
    x = (is_signed && sign_extend(x, bits) < 0 ? ~x : x) & low_bits_mask(bits);
    return !x ? UINT32_MAX : as_shift ? bits - 1 - log2_floor(x) : log2_floor(x);
}

/* Those that depend on the type get it as a last source: its bits, plus 1 if it is signed. */
LANE_FUNCTION(field_extract, extract_field(a, b, c, (uint32_t)d & ~1U, d & 1))
LANE_FUNCTION(field_insert, insert_field(a, b, c & 255, d & 255))
LANE_FUNCTION(highest_bit, find_highest(a, (uint32_t)c & ~1U, c & 1, b))
LANE_FUNCTION(extend_low_bits, extract_field(a, 0, c ? b & 31 : min_u32((uint32_t)b, 32), 32, d & 1))
LANE_FUNCTION(byte_permute, permute_bytes(join_words(a, b), c))
LANE_FUNCTION(funnel_left, join_words(a, b) << (d ? c & 31 : min_u32((uint32_t)c, 32)) >> 32)
LANE_FUNCTION(funnel_right, join_words(a, b) >> (d ? c & 31 : min_u32((uint32_t)c, 32)))
LANE_FUNCTION(join_fields, (a & low_bits_mask((uint32_t)c)) | b << c)
/* Of a + b + c or a - b - c, at d bits. */
LANE_FUNCTION(carry_out,
              (uint64_t)(((unsigned __int128)(a & low_bits_mask((uint32_t)d)) + (b & low_bits_mask((uint32_t)d)) + c) >>
                         d))
LANE_FUNCTION(borrow_out, (a & low_bits_mask((uint32_t)d)) < (unsigned __int128)(b & low_bits_mask((uint32_t)d)) + c)

static Operation take_operation(PtxReader *reader, LaneOpcode code, uint32_t source_count)
{
    PtxType type = ptx_take_type(reader);
    Operation op = {(uint8_t)code, (uint8_t)source_count, type.lane, type.lane, .paired = type.paired};
    int rounding = ptx_take_choice(reader, PTX_CHOICES(".rn", ".rp", ".rm", ".rz"));
    op.rounding = (uint8_t)(rounding < 0 ? ROUND_NEAREST : rounding);
    op.flushes = ptx_take(reader, ".ftz");
    op.saturates = ptx_take(reader, ".sat");
    return op;
}

static PtxValue read_operands(PtxReader *reader, LaneType type, uint32_t count, PtxValue sources[MAX_SOURCES])
{
    PtxValue result = ptx_read_result(reader);
    for (uint32_t i = 0; i < count; i++)
        sources[i] = ptx_next_source(reader, type, PTX_TEMPORARY + i);
    return result;
}

static void emit_with_operands(PtxReader *reader, Operation op)
{
    PtxValue sources[MAX_SOURCES], result = read_operands(reader, op.type, op.source_count, sources);
    ptx_emit_compute(reader, op, result, sources);
}

static Operation custom(LaneOpcode code, LaneFunction *function, uint32_t source_count, LaneType type)
{
    return (Operation){(uint8_t)code, (uint8_t)source_count, type, type, .custom = function};
}

static PtxValue type_as_source(PtxReader *reader, LaneType type)
{
    return ptx_constant(reader, (uint64_t)type.bits + (type.kind == NUMBER_SIGNED));
}

static void require_kind(PtxReader *reader, LaneType type, bool is_float)
{
    if (lane_type_is_float(type) != is_float)
        ptx_refuse(reader, "'%s' needs %s type", reader->mnemonic, is_float ? "a floating-point" : "an integer");
}

static void decode_any(PtxReader *reader, const PtxMnemonic *row)
{
    Operation op = take_operation(reader, row->code, row->source_count);
    op.keeps_nan = ptx_take(reader, ".NaN");
    /* An approximation is given exactly: no program may count on its error. */
    ptx_take_choice(reader, PTX_CHOICES(".approx", ".full"));
    emit_with_operands(reader, op);
}

static void decode_integer(PtxReader *reader, const PtxMnemonic *row)
{
    decode_any(reader, row);
    require_kind(reader, array_last(&reader->function->code).op.type, false);
}

static void decode_float(PtxReader *reader, const PtxMnemonic *row)
{
    decode_any(reader, row);
    require_kind(reader, array_last(&reader->function->code).op.type, true);
}

/* a + b or a - b, with the carry flag in, out, or both. */
static void emit_with_carry(PtxReader *reader, Operation op, PtxValue result, PtxValue a, PtxValue b)
{
    bool carries_in = strlen(reader->mnemonic) == 4, carries_out = ptx_take(reader, ".cc");
    if (!carries_in && !carries_out) {
        ptx_emit_compute(reader, op, result, (PtxValue[]){a, b});
        return;
    }
    PtxValue carry = carries_in ? PTX_CARRY : PTX_ZERO, sum = PTX_TEMPORARY + 3;
    ptx_emit_binary(reader, op.code, sum, a, b);
    ptx_emit_binary(reader, op.code, sum, sum, carry);
    Operation flag = custom(LANE_CUSTOM_BITWISE, op.code == LANE_ADD ? carry_out : borrow_out, 4, op.type);
    if (carries_out)
        ptx_emit_compute(reader, flag, PTX_CARRY, (PtxValue[]){a, b, carry, ptx_constant(reader, op.type.bits)});
    ptx_emit_binary(reader, LANE_MOVE, result, sum, PTX_ZERO);
}

static void decode_add(PtxReader *reader, const PtxMnemonic *row)
{
    Operation op = take_operation(reader, row->code, 2);
    PtxValue sources[MAX_SOURCES], result = read_operands(reader, op.type, 2, sources);
    emit_with_carry(reader, op, result, sources[0], sources[1]);
}

static void decode_multiply(PtxReader *reader, const PtxMnemonic *row)
{
    Operation op = take_operation(reader, row->code, row->source_count);
    if (lane_type_is_float(op.type) ||
        (row->name[3] != 'c' && reader->modifier_count == 1 && ptx_take(reader, ".lo"))) {
        emit_with_operands(reader, op);
        return;
    }
    static const LaneOpcode parts[] = {LANE_MULTIPLY, LANE_MULTIPLY_HIGH, LANE_MULTIPLY_WIDE};
    PtxValue sources[MAX_SOURCES], result = read_operands(reader, op.type, op.source_count, sources);
    op.code = (uint8_t)parts[ptx_require_choice(reader, PTX_CHOICES(".lo", ".hi", ".wide"))];
    op.result.bits = (uint8_t)min_u32(64, (uint32_t)op.type.bits << (op.code == LANE_MULTIPLY_WIDE));
    op.source_count = 2;
    ptx_emit_compute(reader, op, row->source_count == 2 ? result : PTX_TEMPORARY, sources);
    if (row->source_count == 3) {
        Operation add = {LANE_ADD, 2, op.result, op.result, .saturates = op.saturates};
        emit_with_carry(reader, add, result, PTX_TEMPORARY, sources[2]);
    }
}

static void decode_multiply_24(PtxReader *reader, const PtxMnemonic *row)
{
    LaneType type = ptx_take_type(reader).lane;
    require_kind(reader, type, false);
    PtxValue sources[MAX_SOURCES] = {[2] = PTX_ZERO}, result = read_operands(reader, type, row->source_count, sources);
    Operation op = {LANE_MULTIPLY_WIDE, 2, {type.kind, 24}, .result = PTX_U64};
    ptx_emit_compute(reader, op, PTX_TEMPORARY, sources);
    if (ptx_require_choice(reader, PTX_CHOICES(".lo", ".hi")))
        ptx_emit_binary(reader, LANE_SHIFT_RIGHT, PTX_TEMPORARY, PTX_TEMPORARY, ptx_constant(reader, 16));
    ptx_emit_binary(reader, LANE_ADD, result, PTX_TEMPORARY, sources[2]);
}

static void decode_absolute_difference(PtxReader *reader, const PtxMnemonic *row)
{
    Operation op = take_operation(reader, row->code, 2);
    PtxValue sources[MAX_SOURCES], result = read_operands(reader, op.type, 3, sources);
    PtxValue greater = ptx_emit_compute(reader, op, PTX_TEMPORARY + 3, sources);
    op.code = LANE_MINIMUM;
    ptx_emit_binary(reader, LANE_SUBTRACT, greater, greater, ptx_emit_compute(reader, op, PTX_TEMPORARY, sources));
    ptx_emit_binary(reader, LANE_ADD, result, greater, sources[2]);
}

typedef enum {
    BITS_EXTRACT,
    BITS_INSERT,
    BITS_FIND,
    BITS_EXTEND,
    BITS_PERMUTE,
    BITS_FUNNEL,
    BITS_LOOK_UP,
    BITS_DOT
} BitsKind;

static void decode_bits(PtxReader *reader, const PtxMnemonic *row)
{
    static LaneFunction *const functions[] = {
        [BITS_EXTRACT] = field_extract,  [BITS_INSERT] = field_insert,  [BITS_FIND] = highest_bit,
        [BITS_EXTEND] = extend_low_bits, [BITS_PERMUTE] = byte_permute, [BITS_FUNNEL] = funnel_right,
        [BITS_LOOK_UP] = look_up_bits,   [BITS_DOT] = dot_bytes,
    };
    LaneType type = ptx_take_type(reader).lane;
    Operation op = custom(LANE_CUSTOM_BITWISE, functions[row->code], MAX_SOURCES, type);
    PtxValue of_type = type_as_source(reader, type), sources[MAX_SOURCES] = {of_type, of_type, of_type, of_type};
    PtxValue result = read_operands(reader, type, row->source_count, sources);
    if (row->code == BITS_FIND)
        sources[1] = ptx_take(reader, ".shiftamt") ? PTX_ALL_ONES : PTX_ZERO;
    if (row->code == BITS_FUNNEL && ptx_require_choice(reader, PTX_CHOICES(".r", ".l")))
        op.custom = funnel_left;
    if (row->code == BITS_FUNNEL || row->code == BITS_EXTEND)
        sources[row->source_count] =
            ptx_require_choice(reader, PTX_CHOICES(".clamp", ".wrap")) ? PTX_ALL_ONES : PTX_ZERO;
    if (row->code == BITS_DOT)
        sources[3] = ptx_constant(reader, type.kind | (uint64_t)ptx_take_type(reader).lane.kind << 1);
    ptx_emit_compute(reader, op, result, sources);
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

static void decode_compare(PtxReader *reader, const PtxMnemonic *row)
{
    static const LaneOpcode combinations[] = {LANE_AND, LANE_OR, LANE_XOR};
    Operation op = take_operation(reader, row->code, 2);
    op.condition = take_condition(reader);
    op.result = PTX_PREDICATE;
    int combination = ptx_take_choice(reader, PTX_CHOICES(".and", ".or", ".xor"));
    PtxValue first = ptx_read_result(reader), second = ptx_accept(reader, "|") ? ptx_read_result(reader) : PTX_SINK;
    PtxValue sources[2];
    for (uint32_t i = 0; i < 2; i++)
        sources[i] = ptx_next_source(reader, op.type, PTX_TEMPORARY + i);
    if (combination < 0 && second == PTX_SINK) {
        ptx_emit_compute(reader, op, first, sources);
        return;
    }
    PtxValue other = combination < 0 ? PTX_ALL_ONES : ptx_next_source(reader, PTX_PREDICATE, PTX_TEMPORARY + 2);
    LaneOpcode combine = combination < 0 ? LANE_AND : combinations[combination];
    PtxValue holds = ptx_emit_compute(reader, op, PTX_TEMPORARY, sources), opposite = PTX_TEMPORARY + 1;
    if (op.paired)
        ptx_emit_binary(reader, LANE_SHIFT_RIGHT, opposite, holds, ptx_constant(reader, 16));
    else
        ptx_emit_binary(reader, LANE_XOR, opposite, holds, PTX_ALL_ONES);
    ptx_emit_binary(reader, combine, opposite, opposite, other);
    ptx_emit_binary(reader, combine, first, holds, other);
    ptx_emit_binary(reader, LANE_MOVE, second, opposite, PTX_ZERO);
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
    Operation op = take_operation(reader, row->code, 2);
    require_kind(reader, op.type, true);
    op.result = PTX_PREDICATE;
    PtxValue sources[MAX_SOURCES] = {[1] = ptx_constant(reader, classes[test])};
    PtxValue result = read_operands(reader, op.type, 1, sources);
    ptx_emit_compute(reader, op, result, sources);
}

static void emit_join(PtxReader *reader, PtxValue result, PtxValue low, PtxValue high, uint32_t low_bits)
{
    ptx_emit_compute(reader, custom(LANE_CUSTOM_BITWISE, join_fields, 3, PTX_U64), result,
                     (PtxValue[]){low, high, ptx_constant(reader, low_bits)});
}

static void decode_convert(PtxReader *reader, const PtxMnemonic *row)
{
    Operation op = take_operation(reader, row->code, 1);
    op.type = ptx_take_type(reader).lane;
    int to_integer = ptx_take_choice(reader, PTX_CHOICES(".rni", ".rpi", ".rmi", ".rzi"));
    if (to_integer >= 0) {
        require_kind(reader, op.type, true);
        op.rounding = (uint8_t)to_integer;
        op.code = lane_type_is_float(op.result) ? LANE_ROUND : LANE_CONVERT;
    }
    if (!op.paired) {
        emit_with_operands(reader, op);
        return;
    }
    op.paired = false;
    PtxValue sources[MAX_SOURCES], result = read_operands(reader, op.type, 2, sources);
    PtxValue high = ptx_emit_compute(reader, op, PTX_TEMPORARY, sources);
    emit_join(reader, result, ptx_emit_compute(reader, op, PTX_TEMPORARY + 1, sources + 1), high, 16);
}

static void decode_unpack(PtxReader *reader, LaneType type)
{
    PtxValue parts[4];
    uint32_t count = 0;
    do
        parts[count++] = ptx_read_result(reader);
    while (count < COUNT_OF(parts) && ptx_accept(reader, ","));
    ptx_expect(reader, "}");
    PtxValue whole = ptx_next_source(reader, type, PTX_TEMPORARY);
    for (uint32_t i = 0; i < count; i++)
        ptx_emit_binary(reader, LANE_SHIFT_RIGHT, parts[i], whole, ptx_constant(reader, i * type.bits / count));
}

static void decode_pack(PtxReader *reader, LaneType type, PtxValue result)
{
    PtxValue parts[4];
    uint32_t count = 0;
    do {
        parts[count] = ptx_read_source(reader, PTX_U32, PTX_TEMPORARY + count);
    } while (++count < COUNT_OF(parts) && ptx_accept(reader, ","));
    ptx_expect(reader, "}");
    if (count == 1)
        ptx_emit_binary(reader, LANE_MOVE, result, parts[0], PTX_ZERO);
    for (uint32_t i = 1; i < count; i++)
        emit_join(reader, result, i == 1 ? parts[0] : result, parts[i], i * type.bits / count);
}

static void decode_move(PtxReader *reader, const PtxMnemonic *row)
{
    Operation op = take_operation(reader, row->code, 1);
    if (ptx_accept(reader, "{")) {
        decode_unpack(reader, op.type);
        return;
    }
    PtxValue result = ptx_read_result(reader);
    ptx_expect(reader, ",");
    if (ptx_accept(reader, "{")) {
        decode_pack(reader, op.type, result);
        return;
    }
    uint32_t emitted = reader->function->code.count;
    PtxValue source = ptx_read_source(reader, op.type, result);
    if (reader->function->code.count == emitted)
        ptx_emit_compute(reader, op, result, &source);
}

const PtxMnemonic ptx_arithmetic_mnemonics[] = {
    {"mov", decode_move, LANE_MOVE, .source_count = 1},
    {"add", decode_add, LANE_ADD, .source_count = 2},
    {"addc", decode_add, LANE_ADD, .source_count = 2},
    {"sub", decode_add, LANE_SUBTRACT, .source_count = 2},
    {"subc", decode_add, LANE_SUBTRACT, .source_count = 2},
    {"mul", decode_multiply, LANE_MULTIPLY, .source_count = 2},
    {"mad", decode_multiply, LANE_MULTIPLY_ADD, .source_count = 3},
    {"madc", decode_multiply, LANE_MULTIPLY_ADD, .source_count = 3},
    {"mul24", decode_multiply_24, .source_count = 2},
    {"mad24", decode_multiply_24, .source_count = 3},
    {"sad", decode_absolute_difference, LANE_MAXIMUM, .source_count = 3},
    {"fma", decode_float, LANE_MULTIPLY_ADD, .source_count = 3},
    {"div", decode_any, LANE_DIVIDE, .source_count = 2},
    {"rem", decode_integer, LANE_REMAINDER, .source_count = 2},
    {"min", decode_any, LANE_MINIMUM, .source_count = 2},
    {"max", decode_any, LANE_MAXIMUM, .source_count = 2},
    {"abs", decode_any, LANE_ABSOLUTE, .source_count = 1},
    {"neg", decode_any, LANE_NEGATE, .source_count = 1},
    {"and", decode_integer, LANE_AND, .source_count = 2},
    {"or", decode_integer, LANE_OR, .source_count = 2},
    {"xor", decode_integer, LANE_XOR, .source_count = 2},
    {"not", decode_integer, LANE_NOT, .source_count = 1},
    {"shl", decode_integer, LANE_SHIFT_LEFT, .source_count = 2},
    {"shr", decode_integer, LANE_SHIFT_RIGHT, .source_count = 2},
    {"popc", decode_integer, LANE_COUNT_ONES, .source_count = 1},
    {"clz", decode_integer, LANE_LEADING_ZEROS, .source_count = 1},
    {"brev", decode_integer, LANE_REVERSE_BITS, .source_count = 1},
    {"selp", decode_any, LANE_SELECT, .source_count = 3},
    {"setp", decode_compare, LANE_COMPARE, .source_count = 2},
    {"testp", decode_test, LANE_CLASSIFY, .source_count = 1},
    {"cvt", decode_convert, LANE_CONVERT, .source_count = 1},
    {"copysign", decode_float, LANE_COPY_SIGN, .source_count = 2},
    {"sqrt", decode_float, LANE_SQUARE_ROOT, .source_count = 1},
    {"rcp", decode_float, LANE_RECIPROCAL, .source_count = 1},
    {"rsqrt", decode_float, LANE_RECIPROCAL_ROOT, .source_count = 1},
    {"sin", decode_float, LANE_SINE, .source_count = 1},
    {"cos", decode_float, LANE_COSINE, .source_count = 1},
    {"tanh", decode_float, LANE_TANH, .source_count = 1},
    {"ex2", decode_float, LANE_EXP2, .source_count = 1},
    {"lg2", decode_float, LANE_LOG2, .source_count = 1},
    {"bfe", decode_bits, BITS_EXTRACT, .source_count = 3},
    {"bfi", decode_bits, BITS_INSERT, .source_count = 4},
    {"bfind", decode_bits, BITS_FIND, .source_count = 1},
    {"szext", decode_bits, BITS_EXTEND, .source_count = 2},
    {"prmt", decode_bits, BITS_PERMUTE, .source_count = 3},
    {"shf", decode_bits, BITS_FUNNEL, .source_count = 3},
    {"lop3", decode_bits, BITS_LOOK_UP, .source_count = 4},
    {"dp4a", decode_bits, BITS_DOT, .source_count = 3},
    {0},
};
