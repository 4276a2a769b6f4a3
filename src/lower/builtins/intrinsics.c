/* Calls of the builtins that ir/intrinsics/intrinsic.h describes. Their operands follow the table's row. */
#include "lower/lowering.h"

static Value lower_operand(FunctionLowering *fl, IntrinsicOperand wanted, const Expr *argument)
{
    if (!argument)
        return const_int(fl->fn, wanted.type ? wanted.type : TYPE_I32, 0);
    Value value = lower_value(fl, argument);
    Type type = type_of(fl->fn, value);
    if (wanted.traits & OPERAND_ANY_TYPE || !wanted.type || type == wanted.type)
        return value;
    if (wanted.type == TYPE_I1)
        return test_nonzero(fl, (Rvalue){.value = value});
    if (is_pointer(type) && is_pointer(wanted.type))
        return convert_pointer(fl, convert_pointer(fl, value, TYPE_PTR), wanted.type);
    if (type_bits(type) == type_bits(wanted.type))
        return build_reinterpret(&fl->b, wanted.type, value);
    return build_resize(&fl->b, wanted.type, value, argument->type->is_signed);
}

/* A value of the row's type as C has it. */
static Value as_c_value(FunctionLowering *fl, Value value, const CType *type)
{
    Type wanted = lower_type(fl->unit, type);
    return type_of(fl->fn, value) == TYPE_I1 ? build_resize(&fl->b, wanted, value, false)
                                             : build_reinterpret(&fl->b, wanted, value);
}

Rvalue lower_intrinsic(FunctionLowering *fl, const Expr *expr)
{
    const IntrinsicInfo *info = intrinsic_info((Intrinsic)expr->intrinsic);
    Value operands[MAX_INTRINSIC_OPERANDS], pointers[MAX_INTRINSIC_OPERANDS] = {0};
    ValueList list = {operands, 0};
    uint32_t count = intrinsic_operand_count(info);
    for (uint32_t i = 0; i < count; i++) {
        const Expr *argument = i < expr->argument_count ? expr->arguments[i] : NULL;
        if (info->operands[i].traits & OPERAND_OUTPUT)
            pointers[i] = lower_value(fl, argument);
        else
            operands[list.count++] = lower_operand(fl, info->operands[i], argument);
    }
    if (info->traits & INTRINSIC_MAKES_STRICT)
        fl->fn->global->attributes |= ATTR_STRICT_FP;

    fl->b.loc = expr->loc;
    Type type = info->result.traits & OPERAND_ANY_TYPE ? lower_type(fl->unit, expr->type) : info->result.type;
    Value call = build_intrinsic(&fl->b, (Intrinsic)expr->intrinsic, list.count < count ? TYPE_TUPLE : type, list);
    Value result = list.count < count && type ? build_result(&fl->b, type, call, 0) : call;
    for (uint32_t i = 0, position = type != TYPE_VOID; i < count; i++) {
        if (!pointers[i])
            continue;
        Value output = build_result(&fl->b, info->operands[i].type, call, position++);
        if (info->operands[i].type == TYPE_I1)
            output = build_resize(&fl->b, TYPE_I8, output, false);
        build_store(&fl->b, pointers[i], output, natural_access(type_of(fl->fn, output)));
    }
    if (info->traits & INTRINSIC_NORETURN) {
        build_unreachable(&fl->b);
        end_flow(fl);
    }
    return (Rvalue){.value = type ? as_c_value(fl, result, expr->type) : NO_VALUE};
}
