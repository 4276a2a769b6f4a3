/* What the optimizer may assume of the functions of <math.h> that take and give only numbers. */
#include "base/text.h"
#include "front/check.h"
#include "lower/lowering.h"

static bool takes_only_numbers(const Signature *signature)
{
    if (!signature->param_count || !is_float(signature->params[0].type) || signature->result_count != 1)
        return false;
    for (uint32_t i = 1; i < signature->param_count; i++) {
        if (is_pointer(signature->params[i].type))
            return false;
    }
    return !signature->is_variadic;
}

static bool has_every_liberty(const LowerOptions *options)
{
    return options->reassociates && options->finite_math && options->no_math_errno;
}

void describe_math_function(const UnitLowering *unit, const Decl *function, Global *global)
{
    if (global->attributes & ATTR_NO_BUILTIN || !takes_only_numbers(global->signature) || !function->symbol)
        return;
    const char *name = function->symbol->text;
    bool sets_signgam = starts_with(name, "lgamma");
    if (sets_signgam || !is_library_function(name))
        return;
    global->sets_only_errno = true;
    global->has_loose_bits = has_every_liberty(unit->command_options);
    if (unit->command_options->no_math_errno)
        global->attributes |= ATTR_NO_MEMORY;
}

void describe_math_call(FunctionLowering *fl, Value call)
{
    Global *callee = direct_callee(fl->fn, call);
    if (!callee || !callee->sets_only_errno)
        return;
    const LowerOptions *options = fl->unit->options;
    if (fl->liberties & MAY_REASSOCIATE && fl->liberties & MAY_ASSUME_FINITE && options->no_math_errno)
        inst_of(fl->fn, call)->flags |= FLAG_APPROXIMATE;
    /* One function has asked for errno again. */
    if (!options->no_math_errno && fl->unit->command_options->no_math_errno) {
        callee->attributes &= ~(uint32_t)ATTR_NO_MEMORY;
        callee->has_loose_bits = false;
    }
}
