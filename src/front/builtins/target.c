/* Target builtins, typed from the IR's table of intrinsics. */
#include "front/check.h"
#include "ir/intrinsics/intrinsic.h"

bool is_target_builtin(const COptions *options, const char *name, bool must_exist)
{
    Intrinsic intrinsic;
    return intrinsic_from_builtin(name, &intrinsic) &&
           (!must_exist || intrinsic_exists_on(intrinsic, *options->target));
}

static const CType *operand_type(Parser *parser, IntrinsicOperand operand)
{
    static const CTypeKind kinds[] = {
        [TYPE_VOID] = CTYPE_VOID,  [TYPE_I1] = CTYPE_BOOL,   [TYPE_I8] = CTYPE_UCHAR,     [TYPE_I16] = CTYPE_USHORT,
        [TYPE_I32] = CTYPE_UINT,   [TYPE_I64] = CTYPE_ULONG, [TYPE_I128] = CTYPE_UINT128, [TYPE_F16] = CTYPE_FLOAT16,
        [TYPE_BF16] = CTYPE_SHORT, [TYPE_F32] = CTYPE_FLOAT, [TYPE_F64] = CTYPE_DOUBLE,   [TYPE_F80] = CTYPE_LDOUBLE,
    };
    CTypes *types = parser->types;
    if (is_pointer(operand.type))
        return ctype_pointer(types, ctype_in_address_space(types, types->basic[CTYPE_VOID], type_space(operand.type)));
    bool is_signed = operand.traits & OPERAND_SIGNED && is_integer(operand.type) && type_kind(operand.type) != TYPE_I1;
    bool has_long_lanes = is_vector(operand.type) && type_kind(operand.type) == TYPE_I64; /* as clang types them */
    const CType *element = types->basic[(has_long_lanes ? CTYPE_ULLONG : kinds[type_kind(operand.type)]) - is_signed];
    if (operand.traits & OPERAND_BFLOAT)
        element = types->basic[CTYPE_BF16];
    return is_vector(operand.type) ? ctype_vector(types, element, type_lanes(operand.type), true) : element;
}

static Expr *check_word(Parser *parser, const Expr *argument)
{
    const StringLiteral *word = string_of(argument);
    int32_t number = word ? intrinsic_word((const char *)word->bytes.at) : -1;
    if (!word)
        return fail_at(parser, start_of(argument), "this argument must be a string literal");
    if (number < 0)
        return fail_at(parser, argument->loc, "unknown scope or memory '%s'", word->bytes.at);
    return make_integer(parser, number, basic_type(parser, CTYPE_UINT), argument->loc);
}

static Expr *check_output(Parser *parser, Expr *argument, const CType *type)
{
    if (argument->type->kind == CTYPE_POINTER && argument->type->element->size == type->size &&
        !(argument->type->element->qualifiers & QUALIFIER_CONST))
        return argument;
    return fail_at(parser, start_of(argument), "this argument must point to a modifiable %s", quoted(parser, type));
}

static Expr *check_operand(Parser *parser, Expr *argument, IntrinsicOperand operand, const CType **any_type)
{
    argument = make_rvalue(parser, argument);
    const CType *from = argument->type;
    if (is_error(argument))
        return argument;
    if (operand.traits & OPERAND_WORD)
        return check_word(parser, argument);
    if (operand.traits & OPERAND_ANY_TYPE) {
        if (!ctype_is_real(from) && from->kind != CTYPE_POINTER && from->kind != CTYPE_VECTOR)
            return fail_at(parser, start_of(argument), "this argument cannot have type %s", quoted(parser, from));
        *any_type = *any_type ? *any_type : from;
        return convert_as_assigned(parser, argument, *any_type, PASSING);
    }
    const CType *type = operand_type(parser, operand);
    Int128 value;
    if (operand.traits & OPERAND_OUTPUT)
        return check_output(parser, argument, type);
    if (operand.traits & OPERAND_CONSTANT)
        return require_integer_constant(parser, argument, &value) ? make_integer(parser, value, type, argument->loc)
                                                                  : error_expr(parser, argument->loc);
    if (from->kind == type->kind &&
        (from->kind == CTYPE_POINTER || (from->kind == CTYPE_VECTOR && from->size == type->size)))
        return convert_to(parser, argument, type);
    return convert_as_assigned(parser, argument, type, PASSING);
}

Expr *check_target_builtin(Parser *parser, const BuiltinCall *call)
{
    Intrinsic intrinsic;
    intrinsic_from_builtin(call->name, &intrinsic);
    const IntrinsicInfo *info = intrinsic_info(intrinsic);
    Target target = *parser->options->target;
    /* On the host it may be meant for a device, whose back end will check. */
    if (target_is_gpu(target) && !intrinsic_exists_on(intrinsic, target) && !parser->unreachable &&
        !parser->unevaluated && info->llvm)
        return fail_at(parser, call->loc, "'%s' is not available on %s", call->name, target_processor_name(target));
    uint32_t most = intrinsic_operand_count(info), least = most;
    while (least && info->operands[least - 1].traits & OPERAND_OPTIONAL)
        least--;
    if (!check_argument_count(parser, call->count, least, most, call->loc))
        return error_expr(parser, call->loc);
    const CType *any_type = NULL;
    for (uint32_t i = 0; i < call->count; i++)
        call->arguments[i] = check_operand(parser, call->arguments[i], info->operands[i], &any_type);
    const CType *result =
        info->result.traits & OPERAND_ANY_TYPE && any_type ? any_type : operand_type(parser, info->result);
    Expr *expr = new_call(parser, EXPR_INTRINSIC, result, call->arguments, call->count, call->loc);
    if (!is_error(expr))
        expr->intrinsic = intrinsic;
    return expr;
}
