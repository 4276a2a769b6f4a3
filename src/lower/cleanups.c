/* Cleanups that also run when the stack is unwound, under -fexceptions.
 *
 * Unwinding adds no edges to the flow. A pair of markers says where a cleanup is owed, and the back end gives each
 * call between them a landing pad. A pad has the frame but none of the registers, so the first marker names a slot
 * that holds the variable's address, and a function that takes that slot and does the cleanup. */
#include "lower/lowering.h"

static bool runs_when_unwinding(const FunctionLowering *fl, const Decl *variable)
{
    return fl->unit->options->host.has_exceptions && variable->details && variable->details->cleanup_function;
}

static const Global *define_cleanup_function(FunctionLowering *outer, const Decl *variable)
{
    Module *module = outer->unit->module;
    Global *global = module_add_internal(module, GLOBAL_FUNCTION,
                                         arena_printf(&outer->arena, "%s.cleanup", outer->decl->name->text));
    global->signature = simple_signature(module, TYPE_VOID, 1, &(Type){TYPE_PTR});
    global->attributes = ATTR_COLD;
    global->loc = variable->loc;

    FunctionLowering fl;
    begin_function(&fl, outer->unit, outer->decl, global);
    fl.locals[variable->index].address = build_load(&fl.b, TYPE_PTR, fl.fn->params.at[0], natural_access(TYPE_PTR));
    lower_for_effect(&fl, variable->cleanup);
    if (!flow_is_dead(&fl))
        build_return(&fl.b, NO_VALUES);
    end_function(&fl);
    return global;
}

void begin_cleanup_scope(FunctionLowering *fl, const Decl *variable)
{
    if (!runs_when_unwinding(fl, variable) || flow_is_dead(fl))
        return;
    Value holder = add_slot(fl->fn, sizeof(uint64_t), sizeof(uint64_t));
    build_store(&fl->b, holder, variable_address(fl, variable), natural_access(TYPE_PTR));
    Value function = const_global(fl->fn, define_cleanup_function(fl, variable), 0);
    build_intrinsic(&fl->b, INTRINSIC_CLEANUP_BEGIN, TYPE_VOID, VALUES(holder, function));
}

void end_cleanup_scope(FunctionLowering *fl, const Decl *variable)
{
    if (runs_when_unwinding(fl, variable))
        build_intrinsic(&fl->b, INTRINSIC_CLEANUP_END, TYPE_VOID, NO_VALUES);
}
