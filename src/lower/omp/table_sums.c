/* A reduction of an array of integers to which a device's loop only adds, as in a histogram.
 *
 * Sums of integers do not depend on their order. So on a GPU the threads of a team have one copy between them, in
 * shared memory, and add to it atomically. The host's threads have a copy each, as in any reduction. */
#include "lower/omp/omp_lowering.h"

bool omp_is_table_sum(const OmpDirective *directive, const PrivateCopy *copy)
{
    const OmpReduction *reduction = copy->reduction;
    const CType *type = reduction->reducer->type;
    bool has_whole_teams = directive->leaves & LEAF(TEAMS) && directive->leaves & LEAF(PARALLEL) &&
                           !directive->is_cancelled && omp_is_in_target_region(directive);
    bool adds_words = reduction->reducer->operation == OMP_REDUCE_ADD && ctype_is_integer(type) &&
                      (type->size == 4 || type->size == 8);
    bool is_usual =
        !reduction->is_scan && !reduction->takes_tasks && !reduction->is_joined && !copy->variable->allocator;
    return has_whole_teams && adds_words && is_usual && omp_only_adds_to_elements(directive, reduction);
}

void omp_begin_table_sum(FunctionLowering *fl, Privates *privates, PrivateCopy *copy, Value size)
{
    map_slot(&fl->arena, &omp_region(fl)->table_sums, (uintptr_t)copy->variable->decl)->number = true;
    Value offset = privates->table_bytes ? privates->table_bytes : omp_i64(fl, 0);
    privates->table_bytes = build_binary(&fl->b, OP_ADD, offset, omp_reduction_bytes(fl, size));
    copy->table = (TableSum){offset, size};
}

static Value call_on_table(FunctionLowering *fl, const char *operation, Type result, const PrivateCopy *copy)
{
    Value element_size = omp_i64(fl, copy->reduction->reducer->type->size);
    return omp_call(fl, operation, result, VALUES(copy->original, copy->table.offset, copy->table.size, element_size));
}

Value omp_open_table(FunctionLowering *fl, const PrivateCopy *copy)
{
    return call_on_table(fl, "open_table", TYPE_PTR, copy);
}

void omp_close_table(FunctionLowering *fl, const PrivateCopy *copy)
{
    call_on_table(fl, "close_table", TYPE_VOID, copy);
}

bool omp_lower_table_update(FunctionLowering *fl, const Expr *expr)
{
    const Decl *table = fl->omp->table_sums.count ? omp_array_added_to(expr) : NULL;
    if (!table || !map_get(&fl->omp->table_sums, (uintptr_t)table).number)
        return false;
    Rvalue right = lower_rvalue(fl, expr->right);
    Place place = lower_place(fl, expr->left);
    fl->b.loc = expr->loc;

    Block on_host = NO_BLOCK, done = NO_BLOCK;
    branch_to(fl, omp_is_on_gpu(fl), 0, NULL, &on_host);
    atomic_update_place(fl, place, expr, right, (Atomicity){.ordering = ORDER_RELAXED, .scope = SCOPE_DEVICE});
    jump_to(fl, &done);

    continue_at(fl, &on_host);
    Value old = load_place(fl, place).value;
    Value amount = build_resize(&fl->b, type_of(fl->fn, old), right.value, expr->right->type->is_signed);
    store_place(fl, place,
                (Rvalue){.value = build_binary(&fl->b, expr->operation == EXPR_ADD ? OP_ADD : OP_SUB, old, amount)});
    continue_at(fl, &done);
    return true;
}
