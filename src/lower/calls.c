/* Calls. Arguments keep C's shape: an aggregate is passed as its address, with its layout in the signature. */
#include "lower/lowering.h"

#include <string.h>

static const Decl *named_function(const Expr *callee)
{
    while (callee->kind == EXPR_ADDRESS && callee->operand->kind == EXPR_DEREF)
        callee = callee->operand->operand;
    return callee->kind == EXPR_ADDRESS && callee->operand->kind == EXPR_DECL &&
                   callee->operand->decl->kind == DECL_FUNCTION
               ? callee->operand->decl
               : NULL;
}

static Value constant_text(FunctionLowering *fl, const char *text)
{
    Global *constant =
        module_add_constant(fl->unit->module, ".str", (Bytes){(const uint8_t *)text, strlen(text) + 1}, 1);
    return const_global(fl->fn, constant, 0);
}

static void build_report(FunctionLowering *fl, SourceLoc loc, const char *message)
{
    SourcePosition at = source_position(fl->unit->context->sources, loc);
    const char *text =
        arena_printf(&fl->arena, "%s:%u:%u: runtime error: %s\n", at.file->text, at.line, at.column, message);
    Value line = constant_text(fl, text);
    if (fl->unit->module->target.arch != ARCH_NVPTX) {
        build_call_named(&fl->b, "__heddle_report_error", TYPE_VOID, VALUES(line));
        return;
    }
    Value arguments = add_slot(fl->fn, sizeof(uint64_t), sizeof(uint64_t));
    build_store(&fl->b, arguments, line, natural_access(TYPE_PTR));
    build_call_named(&fl->b, "vprintf", TYPE_I32, VALUES(constant_text(fl, "%s"), arguments));
}

void check_nonnull(FunctionLowering *fl, Value pointer, unsigned check, SourceLoc loc, const char *message)
{
    const LowerOptions *options = fl->unit->options;
    if (!(options->checks & check))
        return;
    /* Outside OpenMP, only an NVIDIA kernel has somewhere to print. */
    bool only_traps = options->trapping_checks & check || IS_AMONG(options->target.arch, ARCH_AMDGPU, ARCH_BLOCKS);
    Block passed = NO_BLOCK;
    fl->b.loc = loc;
    branch_to(fl, test_nonzero(fl, (Rvalue){.value = pointer}), FLAG_LIKELY, &passed, NULL);
    if (!only_traps)
        build_report(fl, loc, message);
    if (only_traps || options->fatal_checks & check)
        lower_trap(fl);
    continue_at(fl, &passed);
}

static void check_arguments(FunctionLowering *fl, const Decl *callee, const Expr *call, const Value *arguments)
{
    for (uint32_t i = 0; i < call->argument_count; i++) {
        if (promises_nonnull(callee, i) && call->arguments[i]->type->kind == CTYPE_POINTER)
            check_nonnull(fl, arguments[i], CHECK_NONNULL_ARGUMENTS, call->arguments[i]->loc,
                          arena_printf(&fl->arena,
                                       "null pointer passed as argument %u, which is declared to never be null",
                                       i + 1));
    }
}

/* Whether the arguments are passed just as the function's own signature says. */
static bool matches_declaration(const Decl *callee, const Expr *call)
{
    const CType *type = callee->type;
    if (type->parameter_count != call->argument_count || type->is_variadic || (!type->has_prototype && !callee->body))
        return false;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const CType *declared = type->parameters[i], *passed = call->arguments[i]->type;
        if (declared->kind != passed->kind ||
            (declared->plain != passed->plain && !ctypes_compatible_unqualified(declared, passed) &&
             declared->kind != CTYPE_POINTER))
            return false;
    }
    return type->element->kind == call->type->kind;
}

static const Signature *signature_of_call(FunctionLowering *fl, const Decl *callee, const Expr *call)
{
    if (callee && matches_declaration(callee, call))
        return signature_for_decl(fl->unit, callee);
    const CType *type = call->callee->type->element;
    const CType **passed = arena_uninitialized(&fl->arena, const CType *, call->argument_count);
    bool is_variadic = type->is_variadic;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        passed[i] = call->arguments[i]->type;
        /* A function without a prototype may be variadic, which matters only to floating-point registers. */
        is_variadic |= !type->has_prototype && !ctype_is_integer(passed[i]) && passed[i]->kind != CTYPE_POINTER;
    }
    uint32_t fixed_count = type->is_variadic ? type->parameter_count : call->argument_count;
    return lower_signature(fl->unit, call->type, passed, call->argument_count, fixed_count, is_variadic);
}

Rvalue lower_call(FunctionLowering *fl, const Expr *call, Value result)
{
    const Decl *callee = named_function(call->callee);
    Rvalue inline_result;
    bool checks = callee && callee->details && fl->unit->options->checks & CHECK_NONNULL_ARGUMENTS;
    if (callee && !(checks && callee->details->nonnull_parameters) &&
        lower_library_call(fl, callee, call, &inline_result))
        return inline_result;

    bool is_wrapped =
        callee && is_inline_wrapper(fl->unit, callee) && matches_declaration(callee, call) && call != fl->tail_call;
    Value address = NO_VALUE;
    if (!is_wrapped)
        address = callee ? variable_address(fl, callee) : lower_value(fl, call->callee);
    uint32_t first = is_aggregate(call->type);
    ValueList arguments = {arena_uninitialized(&fl->arena, Value, first + call->argument_count),
                           first + call->argument_count};
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const Expr *argument = call->arguments[i];
        if (has_identity(argument->type)) {
            arguments.at[first + i] = lower_address(fl, argument);
            continue;
        }
        Rvalue value = lower_rvalue(fl, argument);
        arguments.at[first + i] = is_aggregate(argument->type) ? spill(fl, value, argument->type).address
                                                               : to_passed(fl, value.value, argument->type);
    }
    if (checks)
        check_arguments(fl, callee, call, arguments.at + first);
    if (first)
        arguments.at[0] = result ? result : new_temporary(fl, call->type).address;

    fl->b.loc = call->loc;
    Value value = is_wrapped ? call_inline_wrapper(fl, callee, call, arguments)
                             : build_call(&fl->b, signature_of_call(fl, callee, call), address, arguments);
    if (!is_wrapped)
        describe_math_call(fl, value);
    if (call == fl->tail_call)
        inst_of(fl->fn, value)->flags |= FLAG_MUST_TAIL;
    if (call->callee->type->element->is_noreturn || (callee && callee->attributes & CATTR_NORETURN)) {
        build_unreachable(&fl->b);
        end_flow(fl);
    }
    if (first)
        return call->type->kind == CTYPE_COMPLEX ? load_place(fl, place_at(fl, arguments.at[0], call->type->plain))
                                                 : (Rvalue){.value = arguments.at[0]};
    return (Rvalue){.value = call->type->kind == CTYPE_VOID ? NO_VALUE : from_passed(fl, value, call->type)};
}
