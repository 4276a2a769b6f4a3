/* LLVM's intrinsics on numbers: as operations of the IR where it has them, else as a few, or as calls. */
#include "ir/edit/expand.h"
#include "ir/text/intrinsic_site.h"
#include "ir/text/spelling.h"

#include <string.h>

static Value any_argument(const Site *s, uint32_t i)
{
    return leaf_value(s->r, intrinsic_operand(s, i));
}

static Value float_argument(const Site *s, uint32_t i)
{
    if (!is_float(type_of(s->b->fn, any_argument(s, i))))
        refuse_intrinsic(s, "needs a floating-point argument");
    return any_argument(s, i);
}

static Operand pair_result(const Site *s, Value first, Value second)
{
    if (s->call->result->leaf_count != 2)
        refuse_intrinsic(s, "has the wrong result type");
    return (Operand){s->call->result, arena_copy(s->r->arena, (Value[]){first, second}, 2 * sizeof(Value))};
}

/* ---- Integers ---- */

/* The operations whose result depends on the width. */
static Value odd_width_arithmetic(const Site *s, Opcode op, int64_t bits)
{
    Builder *b = s->b;
    Value x = leaf_value(s->r, intrinsic_operand(s, 0));
    int64_t padding = element_bits(s->type) - bits;
    if (op == OP_CLZ)
        return build_binary_const(b, OP_SUB, build_unary(b, op, x), padding);
    if (op == OP_CTZ)
        return build_binary_const(b, OP_UMIN, build_unary(b, op, x), bits);
    if (op == OP_BSWAP || op == OP_BITREVERSE)
        return build_binary_const(b, OP_LSHR, build_unary(b, op, x), padding);
    Value count = build_binary_const(b, OP_UREM, leaf_value(s->r, intrinsic_operand(s, 2)), bits);
    Value rest = build_binary(b, OP_SUB, intrinsic_constant(s, bits), count);
    Value low = build_binary(b, OP_LSHR, leaf_value(s->r, intrinsic_operand(s, 1)), op == OP_FSHL ? rest : count);
    return build_binary(b, OP_OR, build_binary(b, OP_SHL, x, op == OP_FSHL ? count : rest), low);
}

static Value arithmetic(const Site *s)
{
    Opcode op = (Opcode)s->choice;
    if (s->call->result->odd_bits && opcode_has(op, TRAIT_BIT_POSITIONS))
        return odd_width_arithmetic(s, op, s->call->result->odd_bits);
    Value operands[INLINE_OPERANDS];
    uint32_t count = opcode_table[op].operand_count;
    bool is_signed = op == OP_SMIN || op == OP_SMAX || op == OP_ABS;
    for (uint32_t i = 0; i < count; i++)
        operands[i] =
            is_signed ? signed_form(s->r, intrinsic_operand(s, i)) : leaf_value(s->r, intrinsic_operand(s, i));
    uint8_t flags = (op == OP_CLZ || op == OP_CTZ) && intrinsic_immediate(s, 1) ? FLAG_NONZERO : s->call->flags;
    return build_inst(s->b, (Inst){.op = op, .flags = flags, .type = s->type}, (ValueList){operands, count});
}

/* An integer in at least a byte, extended with its sign or with zeros. */
static Value extended_argument(const Site *s, uint32_t i, bool is_signed)
{
    Operand x = intrinsic_operand(s, i);
    if (!is_integer(x.type->leaf))
        refuse_intrinsic(s, "needs an integer argument");
    Value value = is_signed ? signed_form(s->r, x) : leaf_value(s->r, x);
    return lane_width(x.type) == 1 ? build_resize(s->b, with_element(x.type->leaf, TYPE_I8), value, is_signed) : value;
}

static int64_t padding_of(const Site *s)
{
    const TextType *type = intrinsic_operand(s, 0).type;
    return max_u32(element_bits(type->leaf), 8) - lane_width(type);
}

/* In the top bits of its type, an integer of any width overflows and compares as that type does. */
static Value raised_argument(const Site *s, uint32_t i)
{
    Value x = extended_argument(s, i, false);
    return padding_of(s) ? build_binary_const(s->b, OP_SHL, x, padding_of(s)) : x;
}

static Value lowered(const Site *s, Value raised)
{
    Value x = padding_of(s) ? build_binary_const(s->b, OP_LSHR, raised, padding_of(s)) : raised;
    return build_resize(s->b, intrinsic_operand(s, 0).type->leaf, x, false);
}

typedef struct CheckedOperation {
    Opcode test, wrapping;
    bool is_signed;
} CheckedOperation;

static const CheckedOperation checked_operations[] = {
    {OP_SADD_OVERFLOWS, OP_ADD, true},  {OP_UADD_OVERFLOWS, OP_ADD, false}, {OP_SSUB_OVERFLOWS, OP_SUB, true},
    {OP_USUB_OVERFLOWS, OP_SUB, false}, {OP_SMUL_OVERFLOWS, OP_MUL, true},  {OP_UMUL_OVERFLOWS, OP_MUL, false},
};

/* Null for an opcode of another kind. */
static const CheckedOperation *checked_operation(Opcode test)
{
    for (size_t i = 0; i < COUNT_OF(checked_operations); i++) {
        if (checked_operations[i].test == test)
            return &checked_operations[i];
    }
    return NULL;
}

static Operand with_overflow(const Site *s, const CheckedOperation *op)
{
    Value x = raised_argument(s, 0);
    Value y = op->wrapping == OP_MUL ? extended_argument(s, 1, op->is_signed) : raised_argument(s, 1);
    Value wrapped = lowered(s, build_binary(s->b, op->wrapping, x, y));
    return pair_result(s, wrapped, build_binary(s->b, op->test, x, y));
}

/* The end of the signed range on the side of `x`. */
static Value signed_limit(Builder *b, Value x)
{
    Type type = type_of(b->fn, x);
    Value sign = build_binary_const(b, OP_ASHR, x, element_bits(type) - 1);
    return build_binary(b, OP_XOR, sign, build_binary_const(b, OP_LSHR, const_int(b->fn, type, -1), 1));
}

static Value saturating(const Site *s)
{
    Builder *b = s->b;
    const CheckedOperation *op = checked_operation((Opcode)s->choice);
    Value x = raised_argument(s, 0), y = raised_argument(s, 1), wrapped = build_binary(b, op->wrapping, x, y);
    Value limit =
        op->is_signed ? signed_limit(b, x) : const_int(b->fn, type_of(b->fn, x), op->wrapping == OP_ADD ? -1 : 0);
    return lowered(s, build_select(b, build_binary(b, op->test, x, y), limit, wrapped));
}

/* The choice is the shift that would undo it. */
static Value saturating_shift(const Site *s)
{
    Builder *b = s->b;
    Value x = raised_argument(s, 0), count = extended_argument(s, 1, false),
          shifted = build_binary(b, OP_SHL, x, count);
    Value limit = s->choice == OP_ASHR ? signed_limit(b, x) : const_int(b->fn, type_of(b->fn, x), -1);
    Value is_exact = build_compare(b, ICMP_EQ, build_binary(b, (Opcode)s->choice, shifted, count), x);
    return lowered(s, build_select(b, is_exact, shifted, limit));
}

static Value three_way_compare(const Site *s)
{
    Predicate less = (Predicate)s->choice;
    Value x = raised_argument(s, 0), y = raised_argument(s, 1);
    Value above = build_convert(s->b, OP_ZEXT, s->type, build_compare(s->b, less, y, x));
    return build_select(s->b, build_compare(s->b, less, x, y), intrinsic_constant(s, -1), above);
}

/* ---- Floating point ---- */

static Value extreme(const Site *s)
{
    return build_ordered_extreme(s->b, (Opcode)s->choice, NAN_WINS, float_argument(s, 0), float_argument(s, 1));
}

static Value extreme_number(const Site *s)
{
    return build_ordered_extreme(s->b, (Opcode)s->choice, NUMBER_WINS, float_argument(s, 0), float_argument(s, 1));
}

static Value saturating_conversion(const Site *s)
{
    if (!is_integer(s->type))
        refuse_intrinsic(s, "has the wrong result type");
    return build_saturating_conversion(s->b, s->type, lane_width(s->call->result), float_argument(s, 0),
                                       s->choice == OP_FPTOSI);
}

/* Only a signalling NaN is not canonical already. */
static Value canonical(const Site *s)
{
    Value x = float_argument(s, 0), quiet = build_binary(s->b, OP_FADD, x, x);
    return build_select(s->b, build_compare(s->b, FCMP_UNO, x, x), quiet, x);
}

/* Orders the classes by the magnitude of their bits: each is one range. */
static Value float_class(const Site *s)
{
    enum { SIGNALLING, QUIET, FIRST_NEGATIVE = 2, FIRST_POSITIVE = 6, CLASS_COUNT = 10 };
    static const uint8_t fraction_bits[16] = {[TYPE_F16] = 10, [TYPE_BF16] = 7, [TYPE_F32] = 23, [TYPE_F64] = 52};
    Builder *b = s->b;
    Type type = type_of(b->fn, intrinsic_argument(s, 0));
    if (!fraction_bits[type_kind(type)])
        refuse_intrinsic(s, "is not supported on this type");
    uint64_t sign = (uint64_t)1 << (element_bits(type) - 1), normal = (uint64_t)1 << fraction_bits[type_kind(type)],
             infinity = sign - normal;
    const uint64_t starts[] = {0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign};
    Value bits = build_reinterpret(b, as_integer(type), intrinsic_argument(s, 0)), result = intrinsic_constant(s, 0);

    for (uint32_t kind = 0; kind < CLASS_COUNT; kind++) {
        if (!(intrinsic_immediate(s, 1) >> kind & 1))
            continue;
        uint32_t range = kind <= QUIET           ? 4 + kind
                         : kind < FIRST_POSITIVE ? FIRST_POSITIVE - 1 - kind
                                                 : kind - FIRST_POSITIVE;
        uint64_t start = starts[range] | (kind >= FIRST_NEGATIVE && kind < FIRST_POSITIVE ? sign : 0);
        Value x = kind <= QUIET ? build_binary_const(b, OP_AND, bits, (int64_t)(sign - 1)) : bits;
        x = build_binary_const(b, OP_SUB, x, (int64_t)start);
        result = build_binary(b, OP_OR, result,
                              build_compare_const(b, ICMP_ULT, x, (int64_t)(starts[range + 1] - starts[range])));
    }
    return result;
}

/* ---- Across lanes ---- */

Opcode named_combiner(const Site *s)
{
    for (Opcode op = 0; op < OPCODE_COUNT && *s->suffix; op++) {
        if (!opcode_has(op, TRAIT_ARITHMETIC) || opcode_table[op].operand_count != 2)
            continue;
        size_t length = strlen(reduction_word(op));
        if (strncmp(s->suffix + 1, reduction_word(op), length) == 0 &&
            (s->suffix[length + 1] == '.' || !s->suffix[length + 1]))
            return op;
    }
    refuse_intrinsic(s, "is not supported");
}

static Value reduction(const Site *s)
{
    Opcode combine = named_combiner(s);
    if (combine == OP_SMIN || combine == OP_SMAX)
        return build_reduce(s->b, combine, signed_form(s->r, intrinsic_operand(s, 0)));
    if (combine != OP_FADD && combine != OP_FMUL)
        return build_reduce(s->b, combine, any_argument(s, 0));
    Value total = intrinsic_argument(s, 0), vector = intrinsic_argument(s, 1);
    if (s->call->flags & FLAG_REASSOCIATE)
        return build_binary(s->b, combine, total, build_reduce(s->b, combine, vector));
    for (uint32_t lane = 0; lane < type_lanes(type_of(s->b->fn, vector)); lane++)
        total = build_binary(s->b, combine, total, build_extract(s->b, vector, lane));
    return total;
}

static Value extreme_lane(const Site *s)
{
    Value vector = float_argument(s, 0), best = build_extract(s->b, vector, 0);
    for (uint32_t lane = 1; lane < type_lanes(type_of(s->b->fn, vector)); lane++)
        best = build_ordered_extreme(s->b, (Opcode)s->choice, NAN_WINS, best, build_extract(s->b, vector, lane));
    return best;
}

static Value reversed(const Site *s)
{
    Value vector = any_argument(s, 0);
    uint32_t count = type_lanes(type_of(s->b->fn, vector));
    int32_t lanes[MAX_LANES];
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = (int32_t)(count - 1 - i);
    return count > 1 ? build_shuffle(s->b, vector, vector, count, lanes) : vector;
}

/* ---- The math library ---- */

/* The library has no functions of 16-bit floats. */
static Type library_type(Type type)
{
    return is_float(type) && element_bits(type) == 16 ? with_element(type, TYPE_F32) : type;
}

static const char *library_name(Reader *r, const char *name, Type type)
{
    static const char *const suffixes[] = {[TYPE_F32] = "f", [TYPE_F64] = "", [TYPE_F80] = "l", [TYPE_F128] = "f128"};
    if (!is_float(type))
        refuse_at(r, r->b.loc, "'%s' needs a floating-point operand", name);
    return arena_printf(r->arena, "%s%s", name, suffixes[type_kind(library_type(type))]);
}

/* A scalar argument serves every lane. */
static Value call_on_lane(Builder *b, const char *name, Type result, ValueList arguments, uint32_t lane)
{
    Value scalars[INLINE_OPERANDS];
    for (uint32_t i = 0; i < arguments.count; i++) {
        Value x =
            is_vector(type_of(b->fn, arguments.at[i])) ? build_extract(b, arguments.at[i], lane) : arguments.at[i];
        scalars[i] = build_convert(b, OP_FPEXT, library_type(type_of(b->fn, x)), x);
    }
    Value value = build_call_named(b, name, library_type(result), (ValueList){scalars, arguments.count});
    return build_convert(b, OP_FPTRUNC, result, value);
}

static Value call_on_each_lane(Builder *b, const char *name, Type type, ValueList arguments)
{
    Value result = const_undef(b->fn, type);
    for (uint32_t lane = 0; lane < type_lanes(type); lane++)
        result = build_insert(b, result, call_on_lane(b, name, element_type(type), arguments, lane), lane);
    return result;
}

Value build_math_call(Reader *r, const char *name, Type result, ValueList arguments)
{
    return call_on_each_lane(&r->b, library_name(r, name, type_of(r->fn, arguments.at[0])), result, arguments);
}

static Value math_function(const Site *s, const char *name)
{
    Value arguments[] = {intrinsic_argument(s, 0), s->call->arguments.count > 1 ? intrinsic_argument(s, 1) : NO_VALUE};
    if (!element_bits(s->type))
        refuse_intrinsic(s, "has the wrong result type");
    return build_math_call(s->r, name, s->type, (ValueList){arguments, arguments[1] ? 2 : 1});
}

static Value integer_power(const Site *s)
{
    static const char *const names[] = {
        [TYPE_F32] = "__powisf2", [TYPE_F64] = "__powidf2", [TYPE_F80] = "__powixf2", [TYPE_F128] = "__powitf2"};
    Value base = float_argument(s, 0), exponent = build_resize(s->b, TYPE_I32, intrinsic_argument(s, 1), true);
    Type type = type_of(s->b->fn, base);
    return call_on_each_lane(s->b, names[type_kind(library_type(type))], type, VALUES(base, exponent));
}

/* frexp or modf, which give their second result through a pointer. */
static Operand split_number(const Site *s, const char *name, bool gives_exponent)
{
    Builder *b = s->b;
    Value x = float_argument(s, 0);
    Type type = type_of(b->fn, x), second_type = gives_exponent ? with_element(type, TYPE_I32) : type;
    Type stored = library_type(element_type(second_type));
    Value first = const_undef(b->fn, type), second = const_undef(b->fn, second_type), slot = add_slot(b->fn, 16, 16);
    for (uint32_t lane = 0; lane < type_lanes(type); lane++) {
        Value fraction = call_on_lane(b, library_name(s->r, name, type), element_type(type), VALUES(x, slot), lane);
        Value other = build_load(b, stored, slot, aligned_access(16));
        first = build_insert(b, first, fraction, lane);
        second = build_insert(b, second, build_convert(b, OP_FPTRUNC, element_type(second_type), other), lane);
    }
    return pair_result(s, first, second);
}

static Operand sine_and_cosine(const Site *s)
{
    Value x = float_argument(s, 0), sine = build_math_call(s->r, "sin", type_of(s->b->fn, x), VALUES(x));
    return pair_result(s, sine, build_math_call(s->r, "cos", type_of(s->b->fn, x), VALUES(x)));
}

static bool translate_to_call(Site *s, Operand *result)
{
    static const char *const names[] = {"sin",  "cos",   "tan",    "asin",    "acos",  "atan",   "atan2", "sinh",
                                        "cosh", "tanh",  "exp",    "exp2",    "exp10", "log",    "log2",  "log10",
                                        "pow",  "round", "lround", "llround", "lrint", "llrint", "ldexp"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (match_intrinsic(s, "llvm.", names[i])) {
            *result = intrinsic_result(s, math_function(s, names[i]));
            return true;
        }
    }
    if (match_intrinsic(s, "llvm.", "frexp"))
        *result = split_number(s, "frexp", true);
    else if (match_intrinsic(s, "llvm.", "modf"))
        *result = split_number(s, "modf", false);
    else if (match_intrinsic(s, "llvm.", "sincos"))
        *result = sine_and_cosine(s);
    else
        return false;
    return true;
}

static const Translation translations[] = {
    {"llvm.nearbyint", arithmetic, OP_RINT},
    {"llvm.roundeven", arithmetic, OP_RINT},
    {"llvm.minimum", extreme, OP_FMIN},
    {"llvm.maximum", extreme, OP_FMAX},
    {"llvm.minimumnum", extreme_number, OP_FMIN},
    {"llvm.maximumnum", extreme_number, OP_FMAX},
    {"llvm.canonicalize", canonical, 0},
    {"llvm.powi", integer_power, 0},
    {"llvm.fptosi.sat", saturating_conversion, OP_FPTOSI},
    {"llvm.fptoui.sat", saturating_conversion, OP_FPTOUI},
    {"llvm.sadd.sat", saturating, OP_SADD_OVERFLOWS},
    {"llvm.uadd.sat", saturating, OP_UADD_OVERFLOWS},
    {"llvm.ssub.sat", saturating, OP_SSUB_OVERFLOWS},
    {"llvm.usub.sat", saturating, OP_USUB_OVERFLOWS},
    {"llvm.sshl.sat", saturating_shift, OP_ASHR},
    {"llvm.ushl.sat", saturating_shift, OP_LSHR},
    {"llvm.scmp", three_way_compare, ICMP_SLT},
    {"llvm.ucmp", three_way_compare, ICMP_ULT},
    {"llvm.is.fpclass", float_class, 0},
    {"llvm.vector.reverse", reversed, 0},
    {"llvm.vector.reduce.fminimum", extreme_lane, OP_FMIN},
    {"llvm.vector.reduce.fmaximum", extreme_lane, OP_FMAX},
    {"llvm.vector.reduce", reduction, 0},
};

bool translate_numeric_intrinsic(Site *s, Operand *result)
{
    if (translate_intrinsic(s, translations, COUNT_OF(translations), result))
        return true;
    for (Opcode op = 0; op < OPCODE_COUNT; op++) {
        if (!opcode_has(op, TRAIT_ARITHMETIC) || is_llvm_operator(op) || op == OP_SMULH || op == OP_UMULH)
            continue;
        s->choice = op;
        if (match_intrinsic(s, "llvm.", opcode_table[op].name)) {
            *result =
                checked_operation(op) ? with_overflow(s, checked_operation(op)) : intrinsic_result(s, arithmetic(s));
            return true;
        }
    }
    return translate_to_call(s, result);
}
