/* The atomic construct: one instruction where there is one, else a compare-and-swap loop, or a lock if the target is
 * not a word. */
#include "lower/omp/omp_lowering.h"

#include <assert.h>

Ordering omp_ordering(OmpOrder order)
{
    static const Ordering orderings[] = {
        [OMP_ORDER_UNSET] = ORDER_RELAXED, [OMP_RELAXED] = ORDER_RELAXED, [OMP_ACQUIRE] = ORDER_ACQUIRE,
        [OMP_RELEASE] = ORDER_RELEASE,     [OMP_ACQ_REL] = ORDER_ACQ_REL, [OMP_SEQ_CST] = ORDER_SEQ_CST,
    };
    return orderings[order];
}

static Atomicity for_reading(Atomicity how)
{
    how.ordering = how.ordering == ORDER_RELEASE   ? ORDER_RELAXED
                   : how.ordering == ORDER_ACQ_REL ? ORDER_ACQUIRE
                                                   : how.ordering;
    return how;
}

static Atomicity for_writing(Atomicity how)
{
    how.ordering = how.ordering == ORDER_ACQUIRE   ? ORDER_RELAXED
                   : how.ordering == ORDER_ACQ_REL ? ORDER_RELEASE
                                                   : how.ordering;
    return how;
}

static AtomicOperation direct_operation(const OmpAtomic *atomic)
{
    const CType *type = atomic->target->type;
    switch (atomic->operation) {
    case EXPR_ADD: return ctype_is_floating(type) ? ATOMIC_FADD : ATOMIC_ADD;
    case EXPR_SUBTRACT: return ctype_is_floating(type) ? ATOMIC_FSUB : ATOMIC_SUB;
    case EXPR_BIT_AND: return ATOMIC_AND;
    case EXPR_BIT_OR: return ATOMIC_OR;
    case EXPR_BIT_XOR: return ATOMIC_XOR;
    case EXPR_LESS: return type->is_signed ? ATOMIC_SMIN : ATOMIC_UMIN;
    default: assert(atomic->operation == EXPR_GREATER); return type->is_signed ? ATOMIC_SMAX : ATOMIC_UMAX;
    }
}

/* Sets `before` and `after` from the value that was found, and goes to `unchanged` if the condition fails. */
static Rvalue work_out_result(FunctionLowering *fl, const OmpAtomic *atomic, Rvalue found, Block *unchanged)
{
    store_place(fl, variable_place(fl, atomic->before), found);
    store_place(fl, variable_place(fl, atomic->after), found);
    if (!atomic->result) {
        jump_to(fl, unchanged);
        return found;
    }
    if (atomic->condition)
        lower_branch(fl, atomic->condition, NULL, unchanged);
    return store_place(fl, variable_place(fl, atomic->after), lower_rvalue(fl, atomic->result));
}

static void update_under_lock(FunctionLowering *fl, const OmpAtomic *atomic, Place target)
{
    Block unchanged = NO_BLOCK;
    Exclusive exclusive = omp_begin_exclusive(fl, NO_VALUE);
    Rvalue result = work_out_result(fl, atomic, load_place(fl, target), &unchanged);
    store_place(fl, variable_place(fl, atomic->after), store_place(fl, target, result));
    continue_at(fl, &unchanged);
    omp_end_exclusive(fl, &exclusive);
}

static void update_by_swapping(FunctionLowering *fl, const OmpAtomic *atomic, Place target, Atomicity how)
{
    Place before = variable_place(fl, atomic->before);
    Block retry = NO_BLOCK, done = NO_BLOCK;
    store_place(
        fl, before,
        atomic_load_place(fl, target, atomic->condition ? for_reading(how) : (Atomicity){ORDER_RELAXED, how.scope}));
    begin_block(fl, &retry);
    Rvalue found = load_place(fl, before), result = work_out_result(fl, atomic, found, &done);
    branch_to(fl, atomic_compare_exchange_place(fl, target, &found, result, how), FLAG_LIKELY, &done, NULL);
    store_place(fl, before, found);
    jump_to(fl, &retry);
    continue_at(fl, &done);
}

static void update_in_one_step(FunctionLowering *fl, const OmpAtomic *atomic, Place target, Atomicity how)
{
    Rvalue found = {0};
    if (!atomic->result) {
        found = atomic_load_place(fl, target, for_reading(how));
    } else if (atomic->operation == EXPR_ASSIGN && !atomic->capture.count) {
        atomic_store_place(fl, target, lower_rvalue(fl, atomic->operand), for_writing(how));
    } else if (atomic->operation == EXPR_ASSIGN) {
        found = atomic_exchange_place(fl, target, lower_rvalue(fl, atomic->operand), how);
    } else {
        Value operand = lower_value(fl, atomic->operand);
        Access access = target.access;
        access.ordering = how.ordering & 7;
        access.scope = how.scope & 7;
        access.operation = direct_operation(atomic) & 31;
        found.value =
            build_memory(&fl->b, OP_ATOMIC_RMW, type_of(fl->fn, operand), access, VALUES(target.address, operand));
    }
    Block unchanged = NO_BLOCK;
    if (atomic->capture.count)
        work_out_result(fl, atomic, found, &unchanged);
    continue_at(fl, &unchanged);
}

void omp_lower_atomic(FunctionLowering *fl, const OmpDirective *directive)
{
    const OmpAtomic *atomic = directive->atomic;
    Atomicity how = {omp_ordering(directive->order), SCOPE_DEVICE};
    for (uint32_t i = 0; i < atomic->setup.count; i++)
        lower_for_effect(fl, atomic->setup.at[i]);
    Place target = lower_place(fl, atomic->target);
    fl->b.loc = directive->body->loc;
    uint64_t size = atomic->target->type->size;
    if (target.bit_field || target.vector || size > 8 || access_align(target.access) < size)
        update_under_lock(fl, atomic, target);
    else if (atomic->result && atomic->operation == EXPR_ERROR)
        update_by_swapping(fl, atomic, target, how);
    else
        update_in_one_step(fl, atomic, target, how);
    for (uint32_t i = 0; i < atomic->capture.count; i++)
        lower_for_effect(fl, atomic->capture.at[i]);
}
