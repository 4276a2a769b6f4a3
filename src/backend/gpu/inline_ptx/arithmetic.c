/* Inline PTX's moves, arithmetic, comparisons and conversions, as IR. */
#include "backend/gpu/inline_ptx/reader.h"
#include "ir/edit/expand.h"

#include <string.h>

/* The types that a mnemonic takes. */
typedef enum {
    FOR_INTEGERS = 1,
    FOR_WORDS = 2,
    FOR_FLOATS = 4,
    FOR_SINGLES = 8,
    FOR_ALL = FOR_INTEGERS | FOR_FLOATS
} TypeSet;

typedef struct Mnemonic Mnemonic;

/* An instruction with one result, whose first source has been read. */
typedef struct Computation {
    const Mnemonic *row;
    InlineType type;
    Value x;
} Computation;

struct Mnemonic {
    const char *name;
    Value (*compute)(InlineReader *r, Computation c);
    TypeSet types;
    Opcode for_unsigned, for_signed, for_floats;
};

static Value word(InlineReader *r, int64_t number)
{
    return const_int(r->b.fn, TYPE_I32, number);
}

static Opcode opcode_for(Computation c)
{
    if (is_float(c.type.type))
        return c.row->for_floats;
    return c.type.is_signed && c.row->for_signed ? c.row->for_signed : c.row->for_unsigned;
}

static Value unary(InlineReader *r, Computation c)
{
    return build_unary(&r->b, opcode_for(c), c.x);
}

static Value binary(InlineReader *r, Computation c)
{
    return build_binary(&r->b, opcode_for(c), c.x, inline_next_source(r, c.type));
}

static Value negate(InlineReader *r, Computation c)
{
    return is_float(c.type.type) ? build_unary(&r->b, OP_FNEG, c.x) : build_negate(&r->b, c.x);
}

static Value invert(InlineReader *r, Computation c)
{
    return build_not(&r->b, c.x);
}

static Value choose(InlineReader *r, Computation c)
{
    Value otherwise = inline_next_source(r, c.type);
    return build_select(&r->b, inline_next_source(r, INLINE_FLAG), c.x, otherwise);
}

/* ---- Sums and products ---- */

/* A card subtracts as x + ~y + 1, so after that the carry means no borrow. */
static Value add_with_carry(InlineReader *r, Opcode op, Value x, Value y)
{
    Builder *b = &r->b;
    bool carries_in = r->mnemonic[strlen(r->mnemonic) - 1] == 'c', carries_out = inline_take(r, ".cc");
    if (!carries_in && !carries_out)
        return build_binary(b, op, x, y);
    if ((carries_in || r->guard) && !r->carry) {
        inline_fail(r, "'%s' needs a carry, which must be set before it with no branch or call between", r->mnemonic);
        return x;
    }
    y = op == OP_SUB ? build_not(b, y) : y;
    Value carry = carries_in ? r->carry : const_bits(b->fn, TYPE_I1, op == OP_SUB);
    Value partial = build_binary(b, OP_ADD, x, y);
    Value sum = build_binary(b, OP_ADD, partial, build_resize(b, type_of(b->fn, x), carry, false));
    if (carries_out) {
        Value wrapped = build_compare(b, ICMP_ULT, partial, x);
        wrapped = build_binary(b, OP_OR, wrapped, build_compare(b, ICMP_ULT, sum, partial));
        r->carry = r->guard ? build_select(b, r->guard, wrapped, r->carry) : wrapped;
    }
    return sum;
}

static Value add(InlineReader *r, Computation c)
{
    if (is_float(c.type.type))
        return binary(r, c);
    return add_with_carry(r, opcode_for(c), c.x, inline_next_source(r, c.type));
}

static Value multiply(InlineReader *r, Computation c)
{
    enum { LOW, HIGH, WIDE };
    if (is_float(c.type.type))
        return binary(r, c);
    Builder *b = &r->b;
    int part = inline_require_choice(r, INLINE_CHOICES(".lo", ".hi", ".wide"));
    Value y = inline_next_source(r, c.type);
    if (part == HIGH)
        return build_binary(b, c.type.is_signed ? OP_SMULH : OP_UMULH, c.x, y);
    Type type = integer_type(type_bits(c.type.type) << (part == WIDE));
    Value x = build_resize(b, type, c.x, c.type.is_signed);
    return build_binary(b, OP_MUL, x, build_resize(b, type, y, c.type.is_signed));
}

static Value multiply_add(InlineReader *r, Computation c)
{
    if (is_float(c.type.type)) {
        Value y = inline_next_source(r, c.type);
        return build_ternary(&r->b, OP_FMA, c.x, y, inline_next_source(r, c.type));
    }
    Value product = multiply(r, c);
    return add_with_carry(r, OP_ADD, product, inline_next_source(r, (InlineType){.type = type_of(r->b.fn, product)}));
}

/* ---- Bits ---- */

/* `count` is a word, and may be the width of x or more. */
static Value shifted(InlineReader *r, Opcode op, Value x, Value count)
{
    Builder *b = &r->b;
    Type type = type_of(b->fn, x);
    Value limited = build_binary_const(b, OP_UMIN, count, type_bits(type) - 1);
    Value result = build_binary(b, op, x, build_resize(b, type, limited, false));
    if (op == OP_ASHR)
        return result;
    return build_select(b, build_compare_const(b, ICMP_ULT, count, type_bits(type)), result, const_int(b->fn, type, 0));
}

static Value shift(InlineReader *r, Computation c)
{
    return shifted(r, opcode_for(c), c.x, inline_next_source(r, INLINE_WORD));
}

static Value funnel_shift(InlineReader *r, Computation c)
{
    Builder *b = &r->b;
    bool is_left = inline_require_choice(r, INLINE_CHOICES(".r", ".l"));
    Value high = inline_next_source(r, c.type), count = inline_next_source(r, INLINE_WORD);
    Value wrapped = build_ternary(b, is_left ? OP_FSHL : OP_FSHR, high, c.x, count);
    if (inline_require_choice(r, INLINE_CHOICES(".clamp", ".wrap")))
        return wrapped;
    return build_select(b, build_compare_const(b, ICMP_ULT, count, 32), wrapped, is_left ? c.x : high);
}

static Value count_bits(InlineReader *r, Computation c)
{
    return build_resize(&r->b, TYPE_I32, unary(r, c), false);
}

static Value find_highest(InlineReader *r, Computation c)
{
    Builder *b = &r->b;
    uint32_t bits = type_bits(c.type.type);
    if (c.type.is_signed)
        c.x = build_binary(b, OP_XOR, c.x, build_binary_const(b, OP_ASHR, c.x, bits - 1));
    Value zeros = count_bits(r, c);
    if (inline_take(r, ".shiftamt"))
        return build_select(b, build_compare_const(b, ICMP_EQ, zeros, bits), word(r, -1), zeros);
    return build_binary(b, OP_SUB, word(r, bits - 1), zeros);
}

static Value next_byte(InlineReader *r)
{
    return build_binary_const(&r->b, OP_AND, inline_next_source(r, INLINE_WORD), UINT8_MAX);
}

static Value low_ones(InlineReader *r, Type type, Value count)
{
    return build_not(&r->b, shifted(r, OP_SHL, const_int(r->b.fn, type, -1), count));
}

static Value extract_field(InlineReader *r, Computation c)
{
    Builder *b = &r->b;
    Value moved = shifted(r, opcode_for(c), c.x, next_byte(r)), mask = low_ones(r, c.type.type, next_byte(r));
    Value field = build_binary(b, OP_AND, moved, mask);
    if (!c.type.is_signed)
        return field;
    Value sign = build_binary(b, OP_XOR, mask, build_binary_const(b, OP_LSHR, mask, 1));
    return build_binary(b, OP_SUB, build_binary(b, OP_XOR, field, sign), sign);
}

static Value insert_field(InlineReader *r, Computation c)
{
    Builder *b = &r->b;
    Value into = inline_next_source(r, c.type), start = next_byte(r);
    Value mask = shifted(r, OP_SHL, low_ones(r, c.type.type, next_byte(r)), start);
    Value changes = build_binary(b, OP_XOR, into, shifted(r, OP_SHL, c.x, start));
    return build_binary(b, OP_XOR, into, build_binary(b, OP_AND, changes, mask));
}

/* `part` goes into `whole` from bit `position`. */
static Value joined(InlineReader *r, Value whole, Value part, uint32_t position)
{
    Builder *b = &r->b;
    Value wide = build_resize(b, type_of(b->fn, whole), part, false);
    return build_binary(b, OP_OR, whole, build_binary_const(b, OP_SHL, wide, position));
}

static Value permute_bytes(InlineReader *r, Computation c)
{
    Builder *b = &r->b;
    Value bytes = joined(r, build_resize(b, TYPE_I64, c.x, false), inline_next_source(r, c.type), 32);
    Value selectors = inline_next_source(r, c.type), result = word(r, 0);
    for (uint32_t i = 0; i < 4; i++) {
        Value selector = build_binary_const(b, OP_LSHR, selectors, 4 * (int64_t)i);
        Value position = build_binary_const(b, OP_SHL, build_binary_const(b, OP_AND, selector, 7), 3);
        Value byte = build_resize(b, TYPE_I8, shifted(r, OP_LSHR, bytes, position), false);
        Value wants_sign = build_compare_const(b, ICMP_NE, build_binary_const(b, OP_AND, selector, 8), 0);
        result = joined(r, result, build_select(b, wants_sign, build_binary_const(b, OP_ASHR, byte, 7), byte), 8 * i);
    }
    return result;
}

static Value look_up_bits(InlineReader *r, Computation c)
{
    Builder *b = &r->b;
    Value inputs[] = {NO_VALUE, NO_VALUE, c.x}, result = word(r, 0);
    inputs[1] = inline_next_source(r, c.type);
    inputs[0] = inline_next_source(r, c.type);
    Value table = inline_next_source(r, c.type);
    for (uint32_t row = 0; row < 8; row++) {
        Value term = build_negate(b, build_binary_const(b, OP_AND, build_binary_const(b, OP_LSHR, table, row), 1));
        for (uint32_t i = 0; i < COUNT_OF(inputs); i++)
            term = build_binary(b, OP_AND, term, row >> i & 1 ? inputs[i] : build_not(b, inputs[i]));
        result = build_binary(b, OP_OR, result, term);
    }
    return result;
}

static Value dot_bytes(InlineReader *r, Computation c)
{
    Builder *b = &r->b;
    bool are_signed[] = {c.type.is_signed, inline_take_type(r).is_signed};
    Value factors[] = {c.x, inline_next_source(r, c.type)}, sum = inline_next_source(r, c.type);
    for (uint32_t position = 0; position < 32; position += 8) {
        Value product = word(r, 1);
        for (uint32_t i = 0; i < COUNT_OF(factors); i++) {
            Value byte = build_resize(b, TYPE_I8, build_binary_const(b, OP_LSHR, factors[i], position), false);
            product = build_binary(b, OP_MUL, product, build_resize(b, TYPE_I32, byte, are_signed[i]));
        }
        sum = build_binary(b, OP_ADD, sum, product);
    }
    return sum;
}

/* ---- Floats ---- */

static Value copy_sign(InlineReader *r, Computation c)
{
    return build_binary(&r->b, OP_COPYSIGN, inline_next_source(r, c.type), c.x);
}

static Value reciprocal(InlineReader *r, Computation c)
{
    return build_binary(&r->b, OP_FDIV, const_float(r->b.fn, c.type.type, 1), c.row->for_floats ? unary(r, c) : c.x);
}

static Value estimate(InlineReader *r, Intrinsic intrinsic, Value x)
{
    return build_intrinsic(&r->b, intrinsic, TYPE_F32, VALUES(x));
}

static Value single(InlineReader *r, double number)
{
    return const_float(r->b.fn, TYPE_F32, number);
}

/* The estimates flush subnormal numbers, so these two scale around them. */
static Value power_of_two(InlineReader *r, Computation c)
{
    Builder *b = &r->b;
    Value is_tiny = build_compare(b, FCMP_OLT, c.x, single(r, -126));
    Value raised = build_select(b, is_tiny, build_binary(b, OP_FADD, c.x, single(r, 32)), c.x);
    Value power = estimate(r, INTRINSIC_ESTIMATE_EXP2, raised);
    return build_select(b, is_tiny, build_binary(b, OP_FMUL, power, single(r, 0x1p-32)), power);
}

static Value logarithm(InlineReader *r, Computation c)
{
    Builder *b = &r->b;
    Value is_tiny = build_compare(b, FCMP_OLT, c.x, single(r, 0x1p-126));
    Value raised = build_select(b, is_tiny, build_binary(b, OP_FMUL, c.x, single(r, 0x1p32)), c.x);
    Value exponent = estimate(r, INTRINSIC_ESTIMATE_LOG2, raised);
    return build_select(b, is_tiny, build_binary(b, OP_FSUB, exponent, single(r, 32)), exponent);
}

static Value sine(InlineReader *r, Computation c)
{
    return estimate(r, INTRINSIC_ESTIMATE_SINE, c.x);
}

static Value cosine(InlineReader *r, Computation c)
{
    return estimate(r, INTRINSIC_ESTIMATE_COSINE, c.x);
}

static const Mnemonic mnemonics[] = {
    {"add", add, FOR_ALL, OP_ADD, .for_floats = OP_FADD},
    {"sub", add, FOR_ALL, OP_SUB, .for_floats = OP_FSUB},
    {"addc", add, FOR_INTEGERS, .for_unsigned = OP_ADD},
    {"subc", add, FOR_INTEGERS, .for_unsigned = OP_SUB},
    {"mul", multiply, FOR_ALL, .for_floats = OP_FMUL},
    {"mad", multiply_add, .types = FOR_ALL},
    {"madc", multiply_add, .types = FOR_INTEGERS},
    {"fma", multiply_add, .types = FOR_FLOATS},
    {"div", binary, FOR_ALL, OP_UDIV, OP_SDIV, OP_FDIV},
    {"rem", binary, FOR_INTEGERS, OP_UREM, .for_signed = OP_SREM},
    {"min", binary, FOR_ALL, OP_UMIN, OP_SMIN, OP_FMIN},
    {"max", binary, FOR_ALL, OP_UMAX, OP_SMAX, OP_FMAX},
    {"abs", unary, FOR_ALL, OP_ABS, .for_floats = OP_FABS},
    {"neg", negate, .types = FOR_ALL},
    {"selp", choose, .types = FOR_ALL},
    {"and", binary, FOR_INTEGERS, .for_unsigned = OP_AND},
    {"or", binary, FOR_INTEGERS, .for_unsigned = OP_OR},
    {"xor", binary, FOR_INTEGERS, .for_unsigned = OP_XOR},
    {"not", invert, .types = FOR_INTEGERS},
    {"shl", shift, FOR_INTEGERS, .for_unsigned = OP_SHL},
    {"shr", shift, FOR_INTEGERS, OP_LSHR, .for_signed = OP_ASHR},
    {"shf", funnel_shift, .types = FOR_WORDS},
    {"popc", count_bits, FOR_INTEGERS, .for_unsigned = OP_POPCOUNT},
    {"clz", count_bits, FOR_INTEGERS, .for_unsigned = OP_CLZ},
    {"bfind", find_highest, FOR_INTEGERS, .for_unsigned = OP_CLZ},
    {"brev", unary, FOR_INTEGERS, .for_unsigned = OP_BITREVERSE},
    {"bfe", extract_field, FOR_INTEGERS, OP_LSHR, .for_signed = OP_ASHR},
    {"bfi", insert_field, .types = FOR_INTEGERS},
    {"prmt", permute_bytes, .types = FOR_WORDS},
    {"lop3", look_up_bits, .types = FOR_WORDS},
    {"dp4a", dot_bytes, .types = FOR_WORDS},
    {"copysign", copy_sign, .types = FOR_FLOATS},
    {"sqrt", unary, FOR_FLOATS, .for_floats = OP_SQRT},
    {"rcp", reciprocal, .types = FOR_FLOATS},
    {"rsqrt", reciprocal, FOR_FLOATS, .for_floats = OP_SQRT},
    {"ex2", power_of_two, .types = FOR_SINGLES},
    {"lg2", logarithm, .types = FOR_SINGLES},
    {"sin", sine, .types = FOR_SINGLES},
    {"cos", cosine, .types = FOR_SINGLES},
};

static TypeSet sets_of(Type type)
{
    if (is_float(type))
        return FOR_FLOATS | (type == TYPE_F32 ? FOR_SINGLES : 0);
    return FOR_INTEGERS | (type == TYPE_I32 ? FOR_WORDS : 0);
}

static void read_computation(InlineReader *r, const Mnemonic *row)
{
    InlineType type = inline_take_type(r);
    if (!(sets_of(type.type) & row->types) || type.type == TYPE_BF16) {
        inline_fail(r, "'%s' is not supported for this type", row->name);
        return;
    }
    if (is_float(type.type))
        inline_take_choice(r, INLINE_CHOICES(".rn", ".approx", ".full"));
    r->flushes = type.type == TYPE_F32 && inline_take(r, ".ftz");
    int result = inline_read_result(r);
    inline_set(r, result, row->compute(r, (Computation){row, type, inline_next_source(r, type)}), false);
}

/* ---- Instructions with forms of their own ---- */

enum { MAX_PARTS = 4 };

/* Looks ahead, from after the opening brace. */
static uint32_t count_parts(InlineReader *r, InlineType whole)
{
    uint32_t count = 1;
    for (const char *at = r->next; *at && *at != '}'; at++)
        count += *at == ',';
    if (count <= MAX_PARTS && is_power_of_two(count) && type_bits(whole.type) >= 8 * count && is_integer(whole.type))
        return count;
    inline_fail(r, "'mov' cannot make this type of %u parts", count);
    return 0;
}

static void read_unpacking(InlineReader *r, InlineType type)
{
    int results[MAX_PARTS];
    uint32_t count = count_parts(r, type);
    for (uint32_t i = 0; i < count; i++) {
        results[i] = inline_read_result(r);
        inline_expect(r, i + 1 < count ? "," : "}");
    }
    Value whole = inline_next_source(r, type);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits = type_bits(type.type) / count;
        Value part = build_binary_const(&r->b, OP_LSHR, whole, (int64_t)i * bits);
        inline_set(r, results[i], build_resize(&r->b, integer_type(bits), part, false), false);
    }
}

static Value read_packed(InlineReader *r, InlineType type)
{
    Value whole = const_bits(r->b.fn, type.type, 0);
    for (uint32_t i = 0, count = count_parts(r, type); i < count; i++) {
        uint32_t bits = type_bits(type.type) / count;
        whole = joined(r, whole, inline_read_source(r, (InlineType){.type = integer_type(bits)}), i * bits);
        inline_expect(r, i + 1 < count ? "," : "}");
    }
    return whole;
}

static void read_move(InlineReader *r)
{
    InlineType type = inline_take_type(r);
    if (inline_accept(r, "{")) {
        read_unpacking(r, type);
        return;
    }
    int result = inline_read_result(r);
    inline_expect(r, ",");
    inline_set(r, result, inline_accept(r, "{") ? read_packed(r, type) : inline_read_source(r, type), false);
}

static Predicate take_predicate(InlineReader *r, InlineType type)
{
    /* In the order of Predicate. */
    if (is_float(type.type))
        return FCMP_OEQ +
               inline_require_choice(r, INLINE_CHOICES(".eq", ".gt", ".ge", ".lt", ".le", ".ne", ".num", ".nan", ".equ",
                                                       ".gtu", ".geu", ".ltu", ".leu", ".neu"));
    Predicate predicate = ICMP_EQ + inline_require_choice(r, INLINE_CHOICES(".eq", ".ne", ".hi", ".hs", ".lo", ".ls",
                                                                            ".gt", ".ge", ".lt", ".le"));
    return type.is_signed ? predicate : predicate_as_unsigned(predicate);
}

static void read_comparison(InlineReader *r)
{
    static const Opcode combinations[] = {OP_AND, OP_OR, OP_XOR};
    Builder *b = &r->b;
    InlineType type = inline_take_type(r);
    if (is_vector(type.type) || type.type == TYPE_BF16) {
        inline_fail(r, "'setp' is not supported for this type");
        return;
    }
    r->flushes = type.type == TYPE_F32 && inline_take(r, ".ftz");
    int results[] = {inline_read_result(r), INLINE_SINK};
    if (inline_accept(r, "|"))
        results[1] = inline_read_result(r);
    Value x = inline_next_source(r, type), y = inline_next_source(r, type);
    Value holds = build_compare(b, take_predicate(r, type), x, y);
    int combination = inline_take_choice(r, INLINE_CHOICES(".and", ".or", ".xor"));
    Value other = combination < 0 ? NO_VALUE : inline_next_source(r, INLINE_FLAG);
    for (uint32_t i = 0; i < COUNT_OF(results); i++, holds = build_not(b, holds))
        inline_set(r, results[i], other ? build_binary(b, combinations[combination], holds, other) : holds, false);
}

static Value converted(InlineReader *r, InlineType to, InlineType from, Value x)
{
    static const Opcode roundings[] = {OP_RINT, OP_FTRUNC, OP_FLOOR, OP_CEIL};
    Builder *b = &r->b;
    if (!is_float(from.type) && !is_float(to.type))
        return build_resize(b, to.type, x, from.is_signed);
    inline_take(r, ".rn");
    if (!is_float(from.type))
        return build_convert(b, from.is_signed ? OP_SITOFP : OP_UITOFP, to.type, x);
    if (type_bits(from.type) == 16)
        x = build_convert(b, OP_FPEXT, TYPE_F32, x);
    int rounding = inline_take_choice(r, INLINE_CHOICES(".rni", ".rzi", ".rmi", ".rpi"));
    if (rounding >= 0)
        x = build_unary(b, roundings[rounding], x);
    if (is_float(to.type))
        return build_convert(b, type_bits(to.type) > type_bits(type_of(b->fn, x)) ? OP_FPEXT : OP_FPTRUNC, to.type, x);
    inline_take(r, ".sat");
    return build_saturating_conversion(b, to.type, type_bits(to.type), x, to.is_signed);
}

static void read_conversion(InlineReader *r)
{
    InlineType to = inline_take_type(r), from = inline_take_type(r);
    if (is_vector(to.type) || is_vector(from.type)) {
        inline_fail(r, "'cvt' is not supported for pairs");
        return;
    }
    r->flushes = inline_take(r, ".ftz");
    int result = inline_read_result(r);
    inline_set(r, result, converted(r, to, from, inline_next_source(r, from)), to.is_signed);
}

bool inline_read_arithmetic(InlineReader *r)
{
    for (const Mnemonic *row = mnemonics; row < mnemonics + COUNT_OF(mnemonics); row++) {
        if (strcmp(row->name, r->mnemonic) == 0) {
            read_computation(r, row);
            return true;
        }
    }
    if (strcmp(r->mnemonic, "mov") == 0)
        read_move(r);
    else if (strcmp(r->mnemonic, "setp") == 0)
        read_comparison(r);
    else if (strcmp(r->mnemonic, "cvt") == 0)
        read_conversion(r);
    else
        return false;
    return true;
}
