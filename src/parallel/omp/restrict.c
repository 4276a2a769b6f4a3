/* Takes `restrict` from the parameters of a region that might come upon another copy of one.
 *
 *     kept = p;  #pragma omp parallel  { p[0] = 1; kept[0] = 2; }   =>   inside, p is a plain pointer
 *
 * Needs:  the calls that lowering left, unoptimized. Lowering has ruled out copies among the region's own captures.
 * Method: a copy that was made before the region is based on the variable, but not on the parameter that stands for it.
 *         So the promise holds only if the region, with all that it calls, gets no pointer from elsewhere.
 * Cost:   linear in the code that such regions reach. */
#include "parallel/omp/omp.h"

#include "opt/pass.h"
#include "parallel/omp/calls.h"

typedef enum { UNSEEN, MAY_FIND_POINTERS, FINDS_NONE } Verdict;

static bool may_find_pointers(uint8_t *verdicts, const Global *function);

static bool call_may_find_pointers(uint8_t *verdicts, const Function *fn, Value call)
{
    const Global *callee = direct_callee(fn, call);
    OmpTraits traits = omp_traits_of_call(fn, call);
    if (traits.fork || traits.starts_task)
        return may_find_pointers(verdicts, omp_body_of_entry(omp_fork_entry(fn, call))->global);
    if (!callee)
        return true;
    /* A function with no place in the source is one that lowering called. */
    if (!callee->loc)
        return false;
    if (callee->is_in_c_library || omp_is_routine(callee) || callee->attributes & ATTR_NO_MEMORY)
        return is_pointer(type_of(fn, call));
    return may_find_pointers(verdicts, callee);
}

static bool may_find_pointer(uint8_t *verdicts, const Function *fn, Value value)
{
    switch (op_of(fn, value)) {
    case OP_CALL: return call_may_find_pointers(verdicts, fn, value);
    case OP_MEMCPY:
    case OP_MEMMOVE: return op_of(fn, left_of(fn, value)) == OP_SLOT;
    case OP_LOAD: return is_pointer(type_of(fn, value)) && op_of(fn, left_of(fn, value)) != OP_SLOT;
    default: return is_pointer(type_of(fn, value)) && !IS_AMONG(op_of(fn, value), OP_PTR_ADD, OP_PHI, OP_SELECT);
    }
}

/* A recursive function counts as one that may. */
static bool may_find_pointers(uint8_t *verdicts, const Global *function)
{
    const Function *fn = function->body;
    if (verdicts[function->id] != UNSEEN)
        return verdicts[function->id] == MAY_FIND_POINTERS;
    verdicts[function->id] = MAY_FIND_POINTERS;
    if (!fn || !definition_is_final(function))
        return true;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (may_find_pointer(verdicts, fn, value))
                return true;
        }
    }
    verdicts[function->id] = FINDS_NONE;
    return false;
}

static void drop_restrict(Function *entry, Value call, Arena *arena)
{
    Global *body = direct_callee(entry, call);
    Signature signature = *body->signature;
    Param *params = arena_copy(arena, signature.params, signature.param_count * sizeof *params);
    for (uint32_t i = 0; i < signature.param_count; i++)
        params[i].attributes &= (uint8_t)~PARAM_NOALIAS;
    signature.params = params;
    body->signature = intern_signature(entry->module, signature);
    inst_of(entry, call)->detail = body->signature->id;
}

void omp_limit_restrict(Module *module)
{
    Arena arena = arena_make(module->arena->pool);
    uint8_t *verdicts = arena_zeroed(&arena, uint8_t, module->globals.count);
    for_each_function (module, fn) {
        if (!function_has(fn, ATTR_OUTLINED))
            continue;
        for_each_value (fn, ENTRY_BLOCK, value) {
            const Global *body = op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
            if (body && body->attributes & ATTR_OUTLINED && has_restrict_parameter(body->signature) &&
                may_find_pointers(verdicts, body))
                drop_restrict(fn, value, &arena);
        }
    }
    arena_release(&arena);
}
