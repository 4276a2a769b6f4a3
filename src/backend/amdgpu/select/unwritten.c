/* Which loads read memory that nothing has written during the launch. Only those may use the scalar cache,
 * which does not see vector stores. If nothing writes it later either, they may move past any store. */
#include "backend/amdgpu/select/selector.h"

/* The parameter or global that a pointer is surely derived from, or NO_VALUE. */
static Value underlying_object(const Function *fn, Value pointer, uint32_t depth)
{
    while (op_of(fn, pointer) == OP_PTR_ADD || op_of(fn, pointer) == OP_SPACE_CAST)
        pointer = left_of(fn, pointer);
    if (op_of(fn, pointer) != OP_PHI)
        return op_of(fn, pointer) == OP_PARAM || op_of(fn, pointer) == OP_GLOBAL || op_of(fn, pointer) == OP_SLOT
                   ? pointer
                   : NO_VALUE;

    Value object = NO_VALUE;
    for (uint32_t i = 0; depth && i < operand_count(fn, pointer); i++) {
        Value input = operand(fn, pointer, i);
        while (op_of(fn, input) == OP_PTR_ADD)
            input = left_of(fn, input);
        if (input == pointer)
            continue;
        Value found = operand_count(fn, pointer) <= 2 ? underlying_object(fn, input, depth - 1) : NO_VALUE;
        if (!found || (object && found != object))
            return NO_VALUE;
        object = found;
    }
    return object;
}

static bool is_restricted(const Function *fn, Value object)
{
    return op_of(fn, object) == OP_PARAM &&
           fn->global->signature->params[inst_of(fn, object)->detail].attributes & PARAM_NOALIAS;
}

enum { OBJECT_SEARCH_DEPTH = 3 };

typedef struct Writes {
    PlanStep first;    /* the earliest step from which global memory may have changed */
    Value first_write; /* in that step; none if it is the header of a loop */
    bool are_untraced;
    bool *to_object; /* by value */
} Writes;

static void note_write(const Selector *s, Writes *writes, PlanStep step, Value value)
{
    const Function *fn = s->fn;
    Opcode op = op_of(fn, value);
    bool has_address = op == OP_STORE || op == OP_ATOMIC_RMW || op == OP_CMPXCHG;
    AddressSpace space = has_address ? space_of(fn, left_of(fn, value)) : SPACE_GENERIC;
    bool only_orders = op == OP_FENCE || op == OP_LOAD ||
                       (op == OP_INTRINSIC && is_convergent(fn, value) && type_of(fn, value) == TYPE_VOID);

    if (has_address && (space == SPACE_SHARED || space == SPACE_PRIVATE) &&
        inst_of(fn, value)->access.ordering <= ORDER_RELAXED)
        return;
    Value object = has_address ? underlying_object(fn, left_of(fn, value), OBJECT_SEARCH_DEPTH) : NO_VALUE;
    writes->to_object[object] = true;
    writes->are_untraced |= !object && !only_orders;

    /* Another wave's later write can come first in time, but it takes synchronization to rely on that. */
    const Loop *loop = s->divergence->steps[step].loop;
    while (loop && loop->parent)
        loop = loop->parent;
    step = loop ? s->divergence->step_of[loop->header] : step;
    if (step < writes->first) {
        writes->first = step;
        writes->first_write = loop ? NO_VALUE : value;
    }
}

void find_unwritten_loads(Selector *s)
{
    const Function *fn = s->fn;
    const Divergence *divergence = s->divergence;
    Writes writes = {.first = divergence->step_count, .to_object = arena_zeroed(s->arena, bool, fn->value_count)};

    for (PlanStep step = FIRST_STEP; step < divergence->step_count; step++) {
        for_each_value (fn, divergence->steps[step].block, value) {
            if (may_write_memory(fn, value))
                note_write(s, &writes, step, value);
        }
    }
    bool is_pristine = s->unit->is_kernel;
    for (PlanStep step = FIRST_STEP; step < divergence->step_count; step++) {
        is_pristine &= step < writes.first || writes.first_write;
        for_each_value (fn, divergence->steps[step].block, value) {
            is_pristine &= value != writes.first_write;
            if (op_of(fn, value) != OP_LOAD || !access_is_plain(inst_of(fn, value)->access) ||
                space_of(fn, left_of(fn, value)) != SPACE_GLOBAL)
                continue;
            Value object = underlying_object(fn, left_of(fn, value), OBJECT_SEARCH_DEPTH);
            bool is_constant_memory =
                type_space(type_of(fn, left_of(fn, value))) == SPACE_CONSTANT ||
                (op_of(fn, object) == OP_GLOBAL && global_of(fn, object)->attributes & ATTR_CONSTANT);
            bool is_only_read = flags_of(fn, value) & FLAG_INVARIANT ||
                                (is_restricted(fn, object) && !writes.to_object[object] && !writes.are_untraced);
            bool is_never_written = s->unit->is_kernel && (is_only_read || writes.first == divergence->step_count);
            s->is_invariant[value] = is_constant_memory || is_never_written;
            s->is_unwritten[value] = s->is_invariant[value] || is_pristine;
        }
    }
}
