/* __builtin_object_size, and the inline wrappers through which glibc checks calls under _FORTIFY_SOURCE.
 *
 * Such a wrapper has the name of the function that it wraps, and may call that. So direct calls go to a private copy
 * of it, and the name keeps meaning the library's function. The IR knows whole objects, but not members: after its
 * own parameters the copy takes one more for each, with the room in the member that the argument points into. */
#include "front/tree/object_size.h"
#include "lower/lowering.h"

bool is_inline_wrapper(const UnitLowering *unit, const Decl *function)
{
    const FunctionBody *body = function->body;
    return function->is_inline_only && function->attributes & CATTR_ALWAYS_INLINE && body && body->asks_object_size &&
           !function->omp && unit->options->optimize;
}

static const Signature *wrapper_signature(UnitLowering *unit, const Decl *wrapper)
{
    Signature signature = *signature_for_decl(unit, wrapper);
    uint32_t count = signature.param_count + wrapper->type->parameter_count;
    Param *params = arena_uninitialized(&unit->arena, Param, count);
    for (uint32_t i = 0; i < count; i++)
        params[i] = i < signature.param_count ? signature.params[i] : (Param){.type = TYPE_I64};
    signature.params = params;
    signature.param_count = signature.fixed_count = count;
    return intern_signature(unit->module, signature);
}

static const Global *copy_of_wrapper(UnitLowering *unit, const Decl *wrapper)
{
    Global *copy = map_get(&unit->wrapper_copies, wrapper->index).pointer;
    if (copy)
        return copy;
    copy = module_add_internal(unit->module, GLOBAL_FUNCTION,
                               arena_printf(&unit->arena, "%s.inline", wrapper->name->text));
    map_slot(&unit->arena, &unit->wrapper_copies, wrapper->index)->pointer = copy;
    copy->signature = wrapper_signature(unit, wrapper);
    copy->attributes = ATTR_ALWAYS_INLINE | ATTR_NO_BUILTIN;
    copy->loc = wrapper->loc;
    lower_function(unit, wrapper, copy);
    return copy;
}

static Value room_as_written(FunctionLowering *fl, const Expr *pointer)
{
    return const_bits(fl->fn, TYPE_I64, most_bytes_left_in_member(pointer, fl->unit->options->host.flexible_arrays));
}

Value call_inline_wrapper(FunctionLowering *fl, const Decl *wrapper, const Expr *call, ValueList arguments)
{
    const Global *copy = copy_of_wrapper(fl->unit, wrapper);
    ValueList all = {arena_uninitialized(&fl->arena, Value, copy->signature->param_count), 0};
    for (uint32_t i = 0; i < arguments.count; i++)
        all.at[all.count++] = arguments.at[i];
    for (uint32_t i = 0; i < call->argument_count; i++)
        all.at[all.count++] = room_as_written(fl, call->arguments[i]);
    return build_call(&fl->b, copy->signature, const_global(fl->fn, copy, 0), all);
}

static Value room_in_member(FunctionLowering *fl, const Expr *pointer)
{
    const Expr *source = pointer;
    while (source->kind == EXPR_CONVERT || source->kind == EXPR_LOAD)
        source = source->operand;
    bool is_copy = map_get(&fl->unit->wrapper_copies, fl->decl->index).pointer == fl->fn->global;
    const FunctionBody *body = fl->decl->body;
    for (uint32_t i = 0; is_copy && source->kind == EXPR_DECL && i < body->parameter_count; i++) {
        if (source->decl == body->parameters[i] && !source->decl->is_written && !source->decl->is_address_taken)
            return fl->fn->params.at[fl->fn->params.count - body->parameter_count + i];
    }
    return room_as_written(fl, pointer);
}

Value lower_object_size(FunctionLowering *fl, const Expr *query)
{
    const Expr *pointer = query->arguments[0];
    uint64_t mode = (uint64_t)query->arguments[1]->integer;
    if (!fl->unit->options->optimize)
        return const_bits(fl->fn, TYPE_I64, unknown_object_size(mode));

    uint64_t wanted = mode & SIZE_AT_LEAST ? OBJECT_SIZE_AT_LEAST : 0;
    if (query->builtin == BUILTIN_DYNAMIC_OBJECT_SIZE)
        wanted |= OBJECT_SIZE_MAY_VARY;
    Value address = lower_value(fl, pointer);
    Value size =
        build_intrinsic(&fl->b, INTRINSIC_OBJECT_SIZE, TYPE_I64, VALUES(address, const_bits(fl->fn, TYPE_I32, wanted)));
    return mode & SIZE_IN_SUBOBJECT ? build_binary(&fl->b, OP_UMIN, size, room_in_member(fl, pointer)) : size;
}
