/* Cheaper forms of calls to <math.h>: constants, small powers, square roots in line, and one call for a sine and its
 * cosine.
 *
 * Keeps:  errno, wherever the call may set it. Only a call with FLAG_APPROXIMATE may become less accurate.
 * Cost:   linear. */
#include "opt/calls/math_calls.h"

#include "ir/analysis/alias.h"
#include "ir/fold/rules.h"
#include "opt/calls/library_calls.h"

#include <math.h>
#include <string.h>

enum { LARGEST_EXPANDED_POWER = 32, SIGN_SEARCH_DEPTH = 6, MOST_OPEN_ANGLES = 16 };

bool is_math_call(const Function *fn, Value value, const char *name, uint32_t count)
{
    Type type = type_of(fn, value);
    if (op_of(fn, value) != OP_CALL || (type != TYPE_F32 && type != TYPE_F64) || operand_count(fn, value) != count + 1)
        return false;
    for (uint32_t i = 1; i <= count; i++) {
        if (type_of(fn, operand(fn, value, i)) != type)
            return false;
    }
    const char *called = library_callee(fn, value);
    size_t length = strlen(name);
    return strncmp(called, name, length) == 0 && strcmp(called + length, type == TYPE_F32 ? "f" : "") == 0 &&
           !function_has(fn, ATTR_STRICT_FP);
}

/* ---- Constant arguments ---- */

static const struct {
    const char *name;
    long double (*of_one)(long double);
    long double (*of_two)(long double, long double);
} evaluators[] = {
    {"acos", .of_one = acosl}, {"asin", .of_one = asinl},   {"atan", .of_one = atanl}, {"atan2", .of_two = atan2l},
    {"cbrt", .of_one = cbrtl}, {"cos", .of_one = cosl},     {"cosh", .of_one = coshl}, {"exp", .of_one = expl},
    {"exp2", .of_one = exp2l}, {"hypot", .of_two = hypotl}, {"log", .of_one = logl},   {"log10", .of_one = log10l},
    {"log2", .of_one = log2l}, {"pow", .of_two = powl},     {"sin", .of_one = sinl},   {"sinh", .of_one = sinhl},
    {"tan", .of_one = tanl},   {"tanh", .of_one = tanhl},
};

static double rounded_to(Type type, long double number)
{
    return type == TYPE_F32 ? (double)(float)number : (double)number;
}

/* The correctly rounded result, which is the same on every machine. So it must be a normal number, which also means
 * that the call sets no errno, and not so near a tie that an error in the estimate could change it. */
static Value round_estimate(Function *fn, Type type, long double estimate)
{
    static const long double doubt = 0x1p-60L;
    double result = rounded_to(type, estimate * (1 - doubt));
    bool is_normal = type == TYPE_F32 ? isnormal((float)result) : isnormal(result);
    return is_normal && result == rounded_to(type, estimate * (1 + doubt)) ? const_float(fn, type, result) : NO_VALUE;
}

static Value fold_constant_call(Function *fn, Value call)
{
    double x, y;
    if (is_for_gpu(fn) || !match_float(fn, operand(fn, call, 1), &x) ||
        !match_float(fn, operand(fn, call, operand_count(fn, call) - 1), &y))
        return NO_VALUE;
    for (size_t i = 0; i < COUNT_OF(evaluators); i++) {
        bool takes_one = evaluators[i].of_one;
        if (is_math_call(fn, call, evaluators[i].name, takes_one ? 1 : 2))
            return round_estimate(fn, type_of(fn, call),
                                  takes_one ? evaluators[i].of_one(x) : evaluators[i].of_two(x, y));
    }
    return NO_VALUE;
}

/* ---- Powers ---- */

static Value build_loose(Builder *b, Opcode op, Value x, Value y)
{
    return build_binary_flagged(b, op, FLAG_REASSOCIATE, x, y);
}

/* By squaring. A half that is left over is a square root. */
static Value build_power(Builder *b, Value x, double exponent)
{
    Value one = const_float(b->fn, type_of(b->fn, x), 1);
    uint32_t halves = (uint32_t)fabs(2 * exponent);
    Value product = halves % 2 ? build_unary(b, OP_SQRT, x) : one;
    for (uint32_t whole = halves / 2; whole; whole /= 2) {
        if (whole % 2)
            product = build_loose(b, OP_FMUL, product, x);
        if (whole > 1)
            x = build_loose(b, OP_FMUL, x, x);
    }
    return exponent < 0 ? build_loose(b, OP_FDIV, one, product) : product;
}

static Value fold_power(Builder *b, Value call)
{
    Function *fn = b->fn;
    Value x = operand(fn, call, 1);
    double exponent;
    if (!match_float(fn, operand(fn, call, 2), &exponent))
        return NO_VALUE;
    bool is_small = fabs(exponent) <= LARGEST_EXPANDED_POWER && floor(2 * exponent) == 2 * exponent;
    if (is_small && flags_of(fn, call) & FLAG_APPROXIMATE)
        return build_power(b, x, exponent);
    if (exponent == 2)
        return build_binary(b, OP_FMUL, x, x);
    if (exponent == -1 && !has_effects(fn, call))
        return build_binary(b, OP_FDIV, const_float(fn, type_of(fn, x), 1), x);
    return exponent == 1 ? x : NO_VALUE;
}

/* ---- Square roots ---- */

/* A NaN counts, since its root sets no errno either. */
static bool is_never_negative(const Function *fn, Value value, uint32_t depth)
{
    double number;
    if (match_float(fn, value, &number))
        return number >= 0;
    if (!depth--)
        return false;
    switch (op_of(fn, value)) {
    case OP_FABS:
    case OP_SQRT:
    case OP_UITOFP: return true;
    case OP_FPEXT:
    case OP_FPTRUNC: return is_never_negative(fn, left_of(fn, value), depth);
    case OP_FMA:
    case OP_FMULADD:
        return left_of(fn, value) == right_of(fn, value) && is_never_negative(fn, operand(fn, value, 2), depth);
    case OP_FMUL:
    case OP_FADD:
        if (op_of(fn, value) == OP_FMUL && left_of(fn, value) == right_of(fn, value))
            return true;
        return is_never_negative(fn, left_of(fn, value), depth) && is_never_negative(fn, right_of(fn, value), depth);
    default: return false;
    }
}

Value simplify_math_call(Function *fn, Value call)
{
    Builder b = builder_before(fn, call);
    Value constant = is_float(type_of(fn, call)) ? fold_constant_call(fn, call) : NO_VALUE;
    if (constant)
        return constant;
    if (is_math_call(fn, call, "pow", 2))
        return fold_power(&b, call);
    if (is_math_call(fn, call, "sqrt", 1) && is_never_negative(fn, operand(fn, call, 1), SIGN_SEARCH_DEPTH))
        return build_unary(&b, OP_SQRT, operand(fn, call, 1));
    return NO_VALUE;
}

void inline_square_root(Function *fn, Value call)
{
    Builder b = builder_before(fn, call);
    Value x = operand(fn, call, 1), root = build_unary(&b, OP_SQRT, x);
    Value is_negative = build_compare(&b, FCMP_OLT, x, const_float(fn, type_of(fn, x), 0));
    Block rest = split_block(fn, call), rare = add_block(fn);
    builder_move_to_end(&b, b.block);
    Value branch = build_branch(&b, is_negative, rare, rest);
    inst_of(fn, branch)->flags = FLAG_UNLIKELY;
    builder_move_to_end(&b, rare);
    build_call(&b, signature_of(fn, call), operand(fn, call, 0), VALUES(x));
    build_jump(&b, rest);
    replace_value(fn, call, root);
}

/* ---- Sines and cosines ---- */

/* The first call for an angle in a block, and once it has a partner, what `sincos` gives. */
typedef struct Angle {
    Value first_call, sine, cosine;
} Angle;

/* Null if the name means something else here, or if this function may be what implements it. */
static Global *declare_sincos(Function *fn, Type type)
{
    const Signature *signature = simple_signature(fn->module, TYPE_VOID, 3, (Type[]){type, TYPE_PTR, TYPE_PTR});
    Global *global = module_declare_function(fn->module, type == TYPE_F32 ? "sincosf" : "sincos", signature);
    bool is_library = global->kind == GLOBAL_FUNCTION && !global->is_defined && !(global->attributes & ATTR_NO_BUILTIN);
    return is_library && global->signature == signature ? global : NULL;
}

static bool compute_both(Function *fn, Angle *angle)
{
    Type type = type_of(fn, angle->first_call);
    const Global *both = declare_sincos(fn, type);
    if (!both)
        return false;
    Builder b = builder_before(fn, angle->first_call);
    Value sine = add_slot(fn, type_size(type), type_size(type)),
          cosine = add_slot(fn, type_size(type), type_size(type));
    build_call(&b, both->signature, const_global(fn, both, 0), VALUES(operand(fn, angle->first_call, 1), sine, cosine));
    angle->sine = build_load(&b, type, sine, natural_access(type));
    angle->cosine = build_load(&b, type, cosine, natural_access(type));
    return true;
}

typedef struct Pairer {
    Function *fn;
    Aliasing aliasing;
    Angle angles[MOST_OPEN_ANGLES];
    uint32_t count;
    bool has_changed;
} Pairer;

static void take_result(Pairer *pairer, const Angle *angle, Value call)
{
    replace_value(pairer->fn, call, is_math_call(pairer->fn, call, "sin", 1) ? angle->sine : angle->cosine);
    pairer->has_changed = true;
}

static void close_angles(Pairer *pairer)
{
    for (; pairer->count; pairer->count--) {
        const Angle *angle = &pairer->angles[pairer->count - 1];
        if (angle->sine)
            take_result(pairer, angle, angle->first_call);
    }
}

static void pair_call(Pairer *pairer, Value call)
{
    Function *fn = pairer->fn;
    for (Angle *angle = pairer->angles; angle < pairer->angles + pairer->count; angle++) {
        if (operand(fn, angle->first_call, 1) != operand(fn, call, 1))
            continue;
        bool is_other = direct_callee(fn, call) != direct_callee(fn, angle->first_call);
        if (angle->sine || (is_other && compute_both(fn, angle)))
            take_result(pairer, angle, call);
        return;
    }
    if (pairer->count == MOST_OPEN_ANGLES)
        close_angles(pairer);
    pairer->angles[pairer->count++] = (Angle){.first_call = call};
}

/* A later call is dropped, so nothing but another of them, whose error is the same, may touch errno in between. */
static void pair_in_block(Pairer *pairer, Block block)
{
    const Function *fn = pairer->fn;
    for_each_value (fn, block, value) {
        if (is_math_call(fn, value, "sin", 1) || is_math_call(fn, value, "cos", 1))
            pair_call(pairer, value);
        else if (pairer->count && has_effects(fn, pairer->angles[0].first_call) &&
                 may_touch_errno(&pairer->aliasing, value))
            close_angles(pairer);
    }
    close_angles(pairer);
}

/* For the host, after lanes have had their chance at the plain calls. */
Change shape_math_calls(Optimizer *opt)
{
    Function *fn = opt->fn;
    ValueArray roots = {0};
    bool has_sine = false;
    for (Value value = 1; value < fn->value_count; value++) {
        if (op_of(fn, value) != OP_CALL || !block_of(fn, value) || flags_of(fn, value) & FLAG_MUST_TAIL)
            continue;
        has_sine |= is_math_call(fn, value, "sin", 1);
        if (is_math_call(fn, value, "sqrt", 1))
            array_push(&opt->scratch, &roots, value);
    }
    Pairer pairer = {.fn = fn};
    if (has_sine) {
        pairer.aliasing = analyze_aliasing(fn, &opt->scratch);
        for_each_block (fn, block)
            pair_in_block(&pairer, block);
    }
    /* From the last back, so that splitting a block moves little. */
    for (uint32_t i = roots.count; i--;)
        inline_square_root(fn, roots.at[i]);
    if (roots.count)
        return CHANGED_FLOW;
    return pairer.has_changed ? CHANGED_VALUES : UNCHANGED;
}
