/* Sends calls of <math.h> to the versions in lib/libc/gpu_math.c, which use a GPU's estimating instructions. */
#include "compile/gpu_library.h"
#include "ir/match.h"

typedef struct StandIn {
    const char *name, *replacement;
    bool keeps_bound; /* that docs/math.md states, so that it needs no -ffast-math */
} StandIn;

static const StandIn stand_ins[] = {
    {"tanhf", "__heddle_gpu_tanhf", .keeps_bound = true},   {"expf", .replacement = "__heddle_estimated_expf"},
    {"exp2f", .replacement = "__heddle_estimated_exp2f"},   {"exp10f", .replacement = "__heddle_estimated_exp10f"},
    {"logf", .replacement = "__heddle_estimated_logf"},     {"log2f", .replacement = "__heddle_estimated_log2f"},
    {"log10f", .replacement = "__heddle_estimated_log10f"}, {"powf", .replacement = "__heddle_estimated_powf"},
    {"sinf", .replacement = "__heddle_estimated_sinf"},     {"cosf", .replacement = "__heddle_estimated_cosf"},
};

static void redirect_calls(Function *fn, const Global *callee, const StandIn *stand_in)
{
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (op_of(fn, value) != OP_CALL || direct_callee(fn, value) != callee)
                continue;
            if (!stand_in->keeps_bound && !(flags_of(fn, value) & FLAG_APPROXIMATE))
                continue;
            const Global *replacement = module_declare_function(fn->module, stand_in->replacement, callee->signature);
            set_operand(fn, value, 0, const_global(fn, replacement, 0));
        }
    }
}

void choose_gpu_math(Module *module)
{
    for (const StandIn *stand_in = stand_ins; stand_in < stand_ins + COUNT_OF(stand_ins); stand_in++) {
        const Global *callee = module_find_named(module, stand_in->name);
        if (!callee || callee->is_defined || callee->kind != GLOBAL_FUNCTION)
            continue;
        for_each_function (module, fn)
            redirect_calls(fn, callee, stand_in);
    }
}
