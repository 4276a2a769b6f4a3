/* The builtins of front/tree/builtin.h. */
#include "lower/lowering.h"

#include <assert.h>
#include <float.h>
#include <setjmp.h>

/* The most arguments that a builtin evaluates. */
enum { MAX_EVALUATED = 6 };

/* ---- Integers ---- */

static Value count_bits(FunctionLowering *fl, Builtin builtin, Value x)
{
    Builder *b = &fl->b;
    Type type = type_of(fl->fn, x);
    switch (builtin) {
    case BUILTIN_CLZ:
    case BUILTIN_CTZ:
        return build_inst(
            b, (Inst){.op = builtin == BUILTIN_CLZ ? OP_CLZ : OP_CTZ, .flags = FLAG_NONZERO, .type = type}, VALUES(x));
    case BUILTIN_CLRSB: {
        Value magnitude = build_binary(b, OP_XOR, x, build_binary_const(b, OP_ASHR, x, element_bits(type) - 1));
        return build_binary_const(b, OP_SUB, build_unary(b, OP_CLZ, magnitude), 1);
    }
    case BUILTIN_FFS: {
        Value position = build_binary_const(b, OP_ADD, count_bits(fl, BUILTIN_CTZ, x), 1);
        return build_select(b, build_compare_const(b, ICMP_EQ, x, 0), x, position);
    }
    case BUILTIN_PARITY: return build_binary_const(b, OP_AND, build_unary(b, OP_POPCOUNT, x), 1);
    default: assert(builtin == BUILTIN_POPCOUNT); return build_unary(b, OP_POPCOUNT, x);
    }
}

/* An integer one bit wider than its type: low - 2^width if it is negative. */
typedef struct Exact {
    Value low, is_negative;
    Value is_lost; /* the true value needs more bits still */
} Exact;

static Exact exact_value(FunctionLowering *fl, Value x, bool is_signed)
{
    Value no = const_bits(fl->fn, TYPE_I1, 0);
    return (Exact){x, is_signed ? build_compare_const(&fl->b, ICMP_SLT, x, 0) : no, no};
}

static Value negate_if(Builder *b, Value condition, Value x)
{
    return build_select(b, condition, build_negate(b, x), x);
}

static Exact exact_product(Builder *b, Exact x, Exact y)
{
    Value left = negate_if(b, x.is_negative, x.low), right = negate_if(b, y.is_negative, y.low);
    Value product = build_binary(b, OP_MUL, left, right);
    Value signs_differ = build_binary(b, OP_XOR, x.is_negative, y.is_negative);
    Exact result = {.low = negate_if(b, signs_differ, product)};
    result.is_negative = build_binary(b, OP_AND, signs_differ, build_compare_const(b, ICMP_NE, product, 0));
    result.is_lost = build_inst(b, (Inst){.op = OP_UMUL_OVERFLOWS, .type = TYPE_I1}, VALUES(left, right));
    return result;
}

static Exact exact_sum(Builder *b, Opcode op, Exact x, Exact y)
{
    Opcode carries = op == OP_ADD ? OP_UADD_OVERFLOWS : OP_USUB_OVERFLOWS;
    Value carry = build_inst(b, (Inst){.op = carries, .type = TYPE_I1}, VALUES(x.low, y.low));
    Value high = build_resize(b, TYPE_I32, x.is_negative, true);
    high = build_binary(b, op, high, build_resize(b, TYPE_I32, y.is_negative, true));
    high = build_binary(b, op, high, build_resize(b, TYPE_I32, carry, false));
    Exact result = {.low = build_binary(b, op, x.low, y.low)};
    result.is_negative = build_compare_const(b, ICMP_SLT, high, 0);
    result.is_lost = build_compare_const(b, ICMP_UGT, build_binary_const(b, OP_ADD, high, 1), 1);
    return result;
}

static Value lower_checked_arithmetic(FunctionLowering *fl, const Expr *expr, const Value *arguments)
{
    static const struct {
        Opcode op, unsigned_check, signed_check;
    } rows[] = {{OP_ADD, OP_UADD_OVERFLOWS, OP_SADD_OVERFLOWS},
                {OP_SUB, OP_USUB_OVERFLOWS, OP_SSUB_OVERFLOWS},
                {OP_MUL, OP_UMUL_OVERFLOWS, OP_SMUL_OVERFLOWS}};
    Builder *b = &fl->b;
    uint32_t row = expr->builtin - BUILTIN_ADD_OVERFLOW;
    const CType *left = expr->arguments[0]->type, *right = expr->arguments[1]->type,
                *result = expr->arguments[2]->type->element;
    uint64_t size = max_u64(max_u64(left->size, right->size), result->size);
    Type wide = integer_type((uint32_t)size * 8);
    Value x = build_resize(b, wide, arguments[0], left->is_signed),
          y = build_resize(b, wide, arguments[1], right->is_signed);
    bool left_signed = left->is_signed && !(is_const(fl->fn, x) && signed_const(fl->fn, x) >= 0);
    bool right_signed = right->is_signed && !(is_const(fl->fn, y) && signed_const(fl->fn, y) >= 0);
    bool is_uniform = result->is_signed
                          ? (left->is_signed || left->size < size) && (right->is_signed || right->size < size)
                          : !left_signed && !right_signed;

    Value low, overflows;
    if (is_uniform) {
        low = build_binary(b, rows[row].op, x, y);
        overflows = build_inst(
            b, (Inst){.op = result->is_signed ? rows[row].signed_check : rows[row].unsigned_check, .type = TYPE_I1},
            VALUES(x, y));
    } else {
        Exact exact_x = exact_value(fl, x, left_signed), exact_y = exact_value(fl, y, right_signed);
        Exact exact =
            rows[row].op == OP_MUL ? exact_product(b, exact_x, exact_y) : exact_sum(b, rows[row].op, exact_x, exact_y);
        low = exact.low;
        Value wrong_sign =
            build_binary(b, OP_XOR, exact.is_negative, exact_value(fl, low, result->is_signed).is_negative);
        overflows = build_binary(b, OP_OR, exact.is_lost, wrong_sign);
    }
    Value narrow = build_resize(b, lower_type(fl->unit, result), low, false);
    store_place(fl, place_at(fl, arguments[2], result), (Rvalue){.value = narrow});
    if (result->size == size)
        return overflows;
    return build_binary(b, OP_OR, overflows,
                        build_compare(b, ICMP_NE, build_resize(b, wide, narrow, result->is_signed), low));
}

/* ---- Floating point ---- */

static Value smallest_normal(FunctionLowering *fl, Type type)
{
    static const uint64_t extended[2] = {UINT64_C(1) << 63, 1}, quad[2] = {0, UINT64_C(1) << 48};
    if (element_bits(type) > 64)
        return const_from_bytes(fl->fn, type, type == TYPE_F80 ? extended : quad);
    return const_float(fl->fn, type, type == TYPE_F64 ? DBL_MIN : type == TYPE_F16 ? 0x1p-14 : FLT_MIN);
}

static Value has_sign_bit(FunctionLowering *fl, Value x)
{
    Type type = type_of(fl->fn, x);
    if (type != TYPE_F80)
        return build_compare_const(&fl->b, ICMP_SLT, build_reinterpret(&fl->b, as_integer(type), x), 0);
    Value sign = build_binary(&fl->b, OP_COPYSIGN, const_float(fl->fn, type, 1), x);
    return build_compare(&fl->b, FCMP_OLT, sign, const_float(fl->fn, type, 0));
}

static Value classify(FunctionLowering *fl, Builtin builtin, Value x)
{
    Builder *b = &fl->b;
    Type type = type_of(fl->fn, x);
    if (builtin == BUILTIN_ISNAN)
        return build_compare(b, FCMP_UNO, x, x);
    Value size = build_unary(b, OP_FABS, x);
    Value result = build_compare(b, builtin == BUILTIN_ISINF ? FCMP_OEQ : FCMP_ONE, size,
                                 const_float(fl->fn, type, __builtin_inf()));
    if (builtin == BUILTIN_ISNORMAL)
        result = build_binary(b, OP_AND, result, build_compare(b, FCMP_OGE, size, smallest_normal(fl, type)));
    return result;
}

static Value infinity_sign(FunctionLowering *fl, Value x)
{
    Value is_infinite = build_resize(&fl->b, TYPE_I32, classify(fl, BUILTIN_ISINF, x), false);
    return negate_if(&fl->b, has_sign_bit(fl, x), is_infinite);
}

static Value choose_by_class(FunctionLowering *fl, const Value *arguments)
{
    enum { IF_NAN, IF_INFINITE, IF_NORMAL, IF_SUBNORMAL, IF_ZERO, NUMBER };
    Builder *b = &fl->b;
    Value x = arguments[NUMBER];
    Value result = build_select(b, test_nonzero(fl, (Rvalue){.value = x}), arguments[IF_SUBNORMAL], arguments[IF_ZERO]);
    result = build_select(b, classify(fl, BUILTIN_ISNORMAL, x), arguments[IF_NORMAL], result);
    result = build_select(b, classify(fl, BUILTIN_ISINF, x), arguments[IF_INFINITE], result);
    return build_select(b, classify(fl, BUILTIN_ISNAN, x), arguments[IF_NAN], result);
}

static Value lower_power(FunctionLowering *fl, Value base, Value exponent)
{
    Type type = type_of(fl->fn, base);
    const char *routine = type == TYPE_F32 ? "__powisf2" : type == TYPE_F64 ? "__powidf2" : "__powixf2";
    return build_call_named(&fl->b, routine, type, VALUES(base, exponent));
}

/* ---- Numbers or vectors ---- */

static Value lower_lane_operation(FunctionLowering *fl, const Expr *expr, Value x, Value y)
{
    static const struct {
        Opcode for_unsigned, for_signed, for_floats;
    } rows[BUILTIN_REDUCE_XOR + 1] = {
        [BUILTIN_ABS] = {OP_ABS, OP_ABS, OP_FABS},
        [BUILTIN_MIN] = {OP_UMIN, OP_SMIN, OP_FMIN},
        [BUILTIN_MAX] = {OP_UMAX, OP_SMAX, OP_FMAX},
        [BUILTIN_REDUCE_MIN] = {OP_UMIN, OP_SMIN, OP_FMIN},
        [BUILTIN_REDUCE_MAX] = {OP_UMAX, OP_SMAX, OP_FMAX},
        [BUILTIN_REDUCE_ADD] = {OP_ADD, .for_signed = OP_ADD},
        [BUILTIN_REDUCE_MUL] = {OP_MUL, .for_signed = OP_MUL},
        [BUILTIN_REDUCE_AND] = {OP_AND, .for_signed = OP_AND},
        [BUILTIN_REDUCE_OR] = {OP_OR, .for_signed = OP_OR},
        [BUILTIN_REDUCE_XOR] = {OP_XOR, .for_signed = OP_XOR},
    };
    const CType *element = expr->type->kind == CTYPE_VECTOR ? expr->type->element : expr->type;
    Opcode op = element->is_signed ? rows[expr->builtin].for_signed : rows[expr->builtin].for_unsigned;
    if (ctype_is_floating(element))
        op = rows[expr->builtin].for_floats;
    if (expr->builtin < BUILTIN_REDUCE_MIN)
        return y ? build_binary(&fl->b, op, x, y) : build_unary(&fl->b, op, x);
    return is_vector(type_of(fl->fn, x)) ? build_reduce(&fl->b, op, x) : x;
}

/* ---- The stack ---- */

static Rvalue lower_va_arg(FunctionLowering *fl, const Expr *expr)
{
    Value list = lower_value(fl, expr->arguments[0]);
    const Signature *signature = lower_signature(fl->unit, expr->type, NULL, 0, 0, false);
    Inst inst = {.op = OP_VA_ARG, .type = signature_result(signature), .detail = signature->id};
    fl->b.loc = expr->loc;
    if (!is_aggregate(expr->type))
        return (Rvalue){.value = from_passed(fl, build_inst(&fl->b, inst, VALUES(list)), expr->type)};
    Place result = new_temporary(fl, expr->type);
    build_inst(&fl->b, inst, VALUES(list, result.address));
    return load_place(fl, result);
}

/* The builtin's five words cannot hold the registers, so they point to a jmp_buf in the frame. */
static Value lower_setjmp(FunctionLowering *fl, Value words)
{
    Value state = add_slot(fl->fn, sizeof(jmp_buf), _Alignof(jmp_buf));
    build_store(&fl->b, words, state, natural_access(TYPE_PTR));
    Value call = build_call_named(&fl->b, "_setjmp", TYPE_I32, VALUES(state));
    direct_callee(fl->fn, call)->attributes |= ATTR_RETURNS_TWICE;
    return call;
}

static void lower_longjmp(FunctionLowering *fl, Value words)
{
    Value state = build_load(&fl->b, TYPE_PTR, words, natural_access(TYPE_PTR));
    build_call_named(&fl->b, "_longjmp", TYPE_VOID, VALUES(state, const_int(fl->fn, TYPE_I32, 1)));
    build_unreachable(&fl->b);
    end_flow(fl);
}

/* ---- The rest ---- */

static Value lower_shuffle(FunctionLowering *fl, const Expr *expr)
{
    Builder *b = &fl->b;
    Value x = lower_value(fl, expr->arguments[0]), y = lower_value(fl, expr->arguments[1]);
    Type type = lower_type(fl->unit, expr->type);
    int32_t lanes[MAX_LANES], width = (int32_t)type_lanes(type_of(fl->fn, x));
    for (uint32_t i = 0; i < type_lanes(type); i++)
        lanes[i] = (int32_t)expr->arguments[i + 2]->integer;
    if (width == 1) {
        Value pair = build_insert(b, build_splat(b, 2, x), y, 1);
        x = y = pair;
        width = 2;
    }
    if (is_vector(type))
        return build_shuffle(b, x, y, type_lanes(type), lanes);
    return build_extract(b, lanes[0] < width ? x : y, lanes[0] < 0 ? 0 : (uint32_t)(lanes[0] % width));
}

static Value lower_constant_p(FunctionLowering *fl, const Expr *operand)
{
    if (!fl->unit->options->optimize || !ctype_is_real(operand->type))
        return const_bits(fl->fn, TYPE_I1, 0);
    return build_intrinsic(&fl->b, INTRINSIC_IS_CONSTANT, TYPE_I1, VALUES(lower_value(fl, operand)));
}

static Value lower_alloca(FunctionLowering *fl, Value size, uint64_t align)
{
    protect_stack_from(fl, PROTECT_BUFFERS);
    Value address =
        build_inst(&fl->b, (Inst){.op = OP_ALLOCA, .type = TYPE_PTR, .detail = log2_floor(align)}, VALUES(size));
    fill_uninitialized(fl, address, size, NULL);
    return address;
}

static Value call_intrinsic(FunctionLowering *fl, Intrinsic intrinsic, const Value *arguments)
{
    const IntrinsicInfo *info = intrinsic_info(intrinsic);
    Value operands[MAX_EVALUATED];
    ValueList list = {operands, intrinsic_operand_count(info)};
    for (uint32_t i = 0; i < list.count; i++)
        operands[i] = is_integer(info->operands[i].type)
                          ? build_resize(&fl->b, info->operands[i].type, arguments[i], false)
                          : arguments[i];
    return build_intrinsic(&fl->b, intrinsic, info->result.type, list);
}

/* For builtins that evaluate each argument to a scalar. An integer result may have any width. */
static Value apply_builtin(FunctionLowering *fl, const Expr *expr, const Value *arguments)
{
    static const Predicate predicates[] = {FCMP_OGT, FCMP_OGE, FCMP_OLT, FCMP_OLE, FCMP_ONE, FCMP_UNO};
    Builder *b = &fl->b;
    Value x = arguments[0], y = arguments[1];
    switch (expr->builtin) {
    case BUILTIN_VA_START: return build_inst(b, (Inst){.op = OP_VA_START}, VALUES(x));
    case BUILTIN_VA_COPY:
        return build_memcpy(b, x, y, fl->unit->tree->types.va_list->size, fl->unit->tree->types.va_list->alignment);
    case BUILTIN_UNREACHABLE:
        build_unreachable(b);
        end_flow(fl);
        return NO_VALUE;
    case BUILTIN_TRAP: lower_trap(fl); return NO_VALUE;
    case BUILTIN_DEBUGTRAP: return call_intrinsic(fl, INTRINSIC_DEBUG_TRAP, arguments);
    case BUILTIN_PREFETCH: return call_intrinsic(fl, INTRINSIC_PREFETCH, arguments);
    case BUILTIN_FRAME_ADDRESS: return call_intrinsic(fl, INTRINSIC_FRAME_ADDRESS, arguments);
    case BUILTIN_RETURN_ADDRESS: return call_intrinsic(fl, INTRINSIC_RETURN_ADDRESS, arguments);
    case BUILTIN_CYCLE_COUNTER:
        return target_is_gpu(fl->unit->module->target)
                   ? call_intrinsic(fl, INTRINSIC_CLOCK, arguments)
                   : build_call_named(b, "__heddle_read_cycle_counter", TYPE_I64, NO_VALUES);
    case BUILTIN_PAUSE ... BUILTIN_CPU_SUPPORTS: return lower_host_builtin(fl, expr->builtin, x);
    case BUILTIN_ABS ... BUILTIN_REDUCE_XOR: return lower_lane_operation(fl, expr, x, y);
    case BUILTIN_FMA: return build_ternary(b, OP_FMA, x, y, arguments[2]);
    case BUILTIN_POWI: return lower_power(fl, x, y);
    case BUILTIN_ALLOCA: return lower_alloca(fl, x, immediate_of(fl->fn, y));
    case BUILTIN_SETJMP: return lower_setjmp(fl, x);
    case BUILTIN_LONGJMP: lower_longjmp(fl, x); return NO_VALUE;
    case BUILTIN_CLZ ... BUILTIN_PARITY: return count_bits(fl, expr->builtin, x);
    case BUILTIN_BSWAP: return build_unary(b, OP_BSWAP, x);
    case BUILTIN_BITREVERSE: return build_unary(b, OP_BITREVERSE, x);
    case BUILTIN_ROTATE_LEFT: return build_ternary(b, OP_FSHL, x, x, y);
    case BUILTIN_ROTATE_RIGHT: return build_ternary(b, OP_FSHR, x, x, y);
    case BUILTIN_ADD_OVERFLOW ... BUILTIN_MUL_OVERFLOW: return lower_checked_arithmetic(fl, expr, arguments);
    case BUILTIN_ISNAN:
    case BUILTIN_ISINF:
    case BUILTIN_ISFINITE:
    case BUILTIN_ISNORMAL: return classify(fl, expr->builtin, x);
    case BUILTIN_ISINF_SIGN: return infinity_sign(fl, x);
    case BUILTIN_SIGNBIT: return has_sign_bit(fl, x);
    case BUILTIN_FPCLASSIFY: return choose_by_class(fl, arguments);
    case BUILTIN_ISGREATER ... BUILTIN_ISUNORDERED:
        return build_compare(b, predicates[expr->builtin - BUILTIN_ISGREATER], x, y);
    default: return x;
    }
}

Rvalue lower_builtin(FunctionLowering *fl, const Expr *expr)
{
    Value arguments[MAX_EVALUATED] = {0}, result;
    if (expr->builtin == BUILTIN_VA_ARG)
        return lower_va_arg(fl, expr);
    if (expr->builtin == BUILTIN_ASSUME)
        return (Rvalue){0};
    if (expr->builtin == BUILTIN_NEEDS_FEATURES) {
        check_x86_features(fl, expr);
        return (Rvalue){0};
    }
    if (expr->builtin == BUILTIN_X86_INSTRUCTION) {
        result = lower_x86_instruction(fl, expr);
    } else if (expr->builtin == BUILTIN_SHUFFLEVECTOR) {
        result = lower_shuffle(fl, expr);
    } else if (expr->builtin == BUILTIN_CONSTANT_P) {
        result = lower_constant_p(fl, expr->arguments[0]);
    } else if (expr->builtin == BUILTIN_OBJECT_SIZE || expr->builtin == BUILTIN_DYNAMIC_OBJECT_SIZE) {
        result = lower_object_size(fl, expr);
    } else {
        for (uint32_t i = 0; i < expr->argument_count && i < MAX_EVALUATED; i++)
            arguments[i] = lower_value(fl, expr->arguments[i]);
        fl->b.loc = expr->loc;
        result = apply_builtin(fl, expr, arguments);
    }
    if (ctype_is_integer(expr->type))
        result = build_resize(&fl->b, lower_type(fl->unit, expr->type), result, false);
    return (Rvalue){expr->type->kind == CTYPE_VOID ? NO_VALUE : result,
                    expr->builtin == BUILTIN_COMPLEX ? arguments[1] : NO_VALUE};
}
