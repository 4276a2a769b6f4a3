/* Completes queued `nowait` constructs before control passes to code that may not be ours. A `taskwait` or barrier
 * that another compiler built asks only libgomp, which knows nothing of them.
 *
 *     target nowait;  unknown();   =>   target nowait;  wait_for_jobs();  unknown();
 *
 * Needs:  the calls that lowering left, with device code already copied out.
 * Method: a function queues if it has such a construct, or calls one that may return with jobs queued. It waits before
 *         each call that may lead out of the module, and before it returns to a caller that is not known. The wait
 *         costs next to nothing when no job is queued, so the order of the function's statements is ignored.
 * Cost:   a few walks over the module, if it has such a construct. */
#include "parallel/omp/omp.h"

#include "parallel/omp/calls.h"

enum {
    QUEUES = 1,
    LEADS_OUT = 2, /* it may call unknown code */
    HAS_UNKNOWN_CALLERS = 4,
};

static bool may_stay_queued(const Global *global)
{
    return omp_is_site(global) && ((const HeddleSite *)global->data.at)->flags & HEDDLE_SITE_MAY_STAY_QUEUED;
}

/* A function with no place in the source is one that lowering called. */
static bool is_unknown_code(const Global *function)
{
    if (!function->loc || function->is_in_c_library || omp_is_routine(function))
        return false;
    return !function->body || !definition_is_final(function) || function->linkage == LINKAGE_INLINE_ONLY;
}

/* A callee that queues has waits of its own. */
static bool leads_out(const uint8_t *marks, const Function *fn, Value call)
{
    const Global *callee = direct_callee(fn, call);
    return !callee || is_unknown_code(callee) || (marks[callee->id] & (LEADS_OUT | QUEUES)) == LEADS_OUT;
}

static bool returns_with_jobs(const uint8_t *marks, const Global *function)
{
    return function && (marks[function->id] & (QUEUES | HAS_UNKNOWN_CALLERS)) == QUEUES;
}

static void note_references(uint8_t *marks, const Global *global)
{
    if (!global_is_local(global) || global->attributes & (ATTR_USED | ATTR_OUTLINED))
        marks[global->id] |= HAS_UNKNOWN_CALLERS;
    if (global->aliasee)
        marks[global->aliasee->id] |= HAS_UNKNOWN_CALLERS;
    for (uint32_t i = 0; i < global->addresses.count; i++)
        marks[global->addresses.at[i].target->id] |= HAS_UNKNOWN_CALLERS;
}

static void note_operands(uint8_t *marks, const Function *fn, Value value)
{
    for (uint32_t i = op_of(fn, value) == OP_CALL; i < operand_count(fn, value); i++) {
        if (op_of(fn, operand(fn, value, i)) != OP_GLOBAL)
            continue;
        const Global *named = global_of(fn, operand(fn, value, i));
        marks[named->id] |= HAS_UNKNOWN_CALLERS;
        if (may_stay_queued(named))
            marks[fn->global->id] |= QUEUES;
    }
}

/* Returns whether the function has gained a mark. */
static bool inherit_from_callees(uint8_t *marks, const Function *fn)
{
    uint8_t *own = &marks[fn->global->id], before = *own;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (op_of(fn, value) != OP_CALL)
                continue;
            *own |= leads_out(marks, fn, value) ? LEADS_OUT : 0;
            *own |= returns_with_jobs(marks, direct_callee(fn, value)) ? QUEUES : 0;
        }
    }
    return *own != before;
}

static void add_waits(const uint8_t *marks, Function *fn)
{
    bool has_unknown_callers = marks[fn->global->id] & HAS_UNKNOWN_CALLERS;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            Opcode op = op_of(fn, value);
            if ((op == OP_CALL && leads_out(marks, fn, value)) || (op == OP_RETURN && has_unknown_callers)) {
                Builder b = builder_before(fn, value);
                build_call_named(&b, OFFLOAD_ENTRY_PREFIX "wait_for_jobs", TYPE_VOID, NO_VALUES);
            }
        }
    }
}

static bool has_queued_constructs(const Module *module)
{
    for_each_global (module, global) {
        if (may_stay_queued(global))
            return true;
    }
    return false;
}

void omp_confine_queued_jobs(Module *module)
{
    if (!has_queued_constructs(module))
        return;
    Arena arena = arena_make(module->arena->pool);
    /* One more for the declaration of the wait. */
    uint8_t *marks = arena_zeroed(&arena, uint8_t, module->globals.count + 1);
    for_each_global (module, global)
        note_references(marks, global);
    for_each_function (module, fn) {
        for_each_block (fn, block) {
            for_each_value (fn, block, value)
                note_operands(marks, fn, value);
        }
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for_each_function (module, fn)
            has_changed |= inherit_from_callees(marks, fn);
    }
    for_each_function (module, fn) {
        if (marks[fn->global->id] & QUEUES)
            add_waits(marks, fn);
    }
    arena_release(&arena);
}
