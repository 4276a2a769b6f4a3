/* Small pieces of IR that several OpenMP constructs need. */
#include "lower/omp_lowering.h"

#include <string.h>

OmpRegionLowering *omp_region(FunctionLowering *fl)
{
    if (!fl->omp)
        fl->omp = arena_new(&fl->arena, OmpRegionLowering);
    return fl->omp;
}

Value omp_call(FunctionLowering *fl, const char *operation, Type result, ValueList arguments)
{
    return build_call_named(&fl->b, arena_printf(&fl->arena, OMP_OPERATION_PREFIX "%s", operation), result, arguments);
}

Value omp_test(FunctionLowering *fl, const char *operation, ValueList arguments)
{
    return build_compare_const(&fl->b, ICMP_NE, omp_call(fl, operation, TYPE_I32, arguments), 0);
}

Value omp_is_on_gpu(FunctionLowering *fl)
{
    return build_compare_const(&fl->b, ICMP_NE, omp_call(fl, "architecture", TYPE_I32, NO_VALUES), ARCH_X86_64);
}

Value omp_value_or(FunctionLowering *fl, const Expr *expr, Type type, int64_t otherwise)
{
    return expr ? lower_value(fl, expr) : const_int(fl->fn, type, otherwise);
}

Value omp_function_address(FunctionLowering *fl, const Decl *function)
{
    return const_global(fl->fn, global_for_decl(fl->unit, function), 0);
}

Global *omp_string(UnitLowering *unit, const char *text)
{
    return module_add_constant(unit->module, "omp.text", (Bytes){(const uint8_t *)text, strlen(text) + 1}, 1);
}

void omp_put(FunctionLowering *fl, Value record, size_t offset, Value value)
{
    build_store(&fl->b, build_offset(&fl->b, record, (int64_t)offset), value, natural_access(type_of(fl->fn, value)));
}

Value omp_get(FunctionLowering *fl, Type type, Value record, size_t offset)
{
    return build_load(&fl->b, type, build_offset(&fl->b, record, (int64_t)offset), natural_access(type));
}

Value omp_new_cell(FunctionLowering *fl, Value initial)
{
    uint32_t size = type_size(type_of(fl->fn, initial));
    Value cell = add_slot(fl->fn, size, size);
    omp_put(fl, cell, 0, initial);
    return cell;
}

void omp_copy_object(FunctionLowering *fl, Value to, Value from, const CType *type)
{
    if (type->kind == CTYPE_ARRAY)
        build_memory(&fl->b, OP_MEMCPY, TYPE_VOID, aligned_access(type->alignment),
                     VALUES(to, from, lower_size(fl, type)));
    else
        copy_place(fl, place_at(fl, to, type->plain), place_at(fl, from, type->plain));
}

CountedLoop omp_begin_counted(FunctionLowering *fl, Value count)
{
    CountedLoop loop = {.index = omp_i64(fl, 0)};
    if (const_equals(fl->fn, count, 1))
        return loop;
    loop.cell = omp_new_cell(fl, loop.index);
    begin_block(fl, &loop.head);
    loop.index = omp_get(fl, TYPE_I64, loop.cell, 0);
    branch_to(fl, build_compare(&fl->b, ICMP_ULT, loop.index, count), 0, NULL, &loop.done);
    return loop;
}

void omp_end_counted(FunctionLowering *fl, CountedLoop *loop)
{
    if (!loop->cell)
        return;
    omp_put(fl, loop->cell, 0, build_binary_const(&fl->b, OP_ADD, loop->index, 1));
    jump_to(fl, &loop->head);
    continue_at(fl, &loop->done);
}

/* The lanes of a wave go through one by one: if they all spun on the lock, those that lost could keep the one that
 * won from running. */
Exclusive omp_begin_exclusive(FunctionLowering *fl, Value lock)
{
    Exclusive exclusive = {.lock = lock, .turns = omp_new_cell(fl, omp_call(fl, "turns", TYPE_I64, NO_VALUES))};
    begin_block(fl, &exclusive.head);
    branch_to(fl, omp_test(fl, "has_turn", VALUES(omp_get(fl, TYPE_I64, exclusive.turns, 0))), 0, NULL,
              &exclusive.next);
    if (lock)
        omp_call(fl, "enter_critical", TYPE_VOID, VALUES(lock));
    else
        omp_call(fl, "enter_atomic", TYPE_VOID, NO_VALUES);
    return exclusive;
}

void omp_end_exclusive(FunctionLowering *fl, Exclusive *exclusive)
{
    if (exclusive->lock)
        omp_call(fl, "leave_critical", TYPE_VOID, VALUES(exclusive->lock));
    else
        omp_call(fl, "leave_atomic", TYPE_VOID, NO_VALUES);
    continue_at(fl, &exclusive->next);
    Value rest = omp_call(fl, "pass_turn", TYPE_I64, VALUES(omp_get(fl, TYPE_I64, exclusive->turns, 0)));
    omp_put(fl, exclusive->turns, 0, rest);
    branch_to(fl, build_compare_const(&fl->b, ICMP_NE, rest, 0), 0, &exclusive->head, NULL);
}

void omp_leave_if(FunctionLowering *fl, Value condition, CancelTarget *target)
{
    Block stays = NO_BLOCK;
    branch_to(fl, condition, FLAG_UNLIKELY, NULL, &stays);
    leave_guarded(fl, target->guarded);
    jump_to(fl, &target->block);
    continue_at(fl, &stays);
}

void omp_barrier(FunctionLowering *fl)
{
    CancelTarget *target = omp_region(fl)->cancelled_parallel;
    if (target)
        omp_leave_if(fl, omp_test(fl, "cancellable_barrier", NO_VALUES), target);
    else
        omp_call(fl, "barrier", TYPE_VOID, NO_VALUES);
}

Value omp_dependences(FunctionLowering *fl, const OmpDirective *directive)
{
    static const uint32_t groups[] = {[OMP_DEPEND_OUT] = 0,
                                      [OMP_DEPEND_INOUT] = 0,
                                      [OMP_DEPEND_MUTEX] = 1,
                                      [OMP_DEPEND_IN] = 2,
                                      [OMP_DEPEND_OBJECT] = 3};
    uint32_t count = directive->dependences.count, position = HEDDLE_DEPENDENCE_HEADER;
    if (!count)
        return omp_null(fl);
    Value list = add_slot(fl->fn, 8 * (uint64_t)(HEDDLE_DEPENDENCE_HEADER + count), 8);
    omp_put(fl, list, 0, omp_i64(fl, 0));
    omp_put(fl, list, 8, omp_i64(fl, count));
    for (uint32_t group = 0; group <= groups[OMP_DEPEND_OBJECT]; group++) {
        uint32_t first = position;
        for (uint32_t i = 0; i < count; i++) {
            if (groups[directive->dependences.at[i].kind] == group)
                omp_put(fl, list, 8 * (size_t)position++, lower_address(fl, directive->dependences.at[i].object));
        }
        if (group != groups[OMP_DEPEND_OBJECT])
            omp_put(fl, list, 8 * (size_t)(2 + group), omp_i64(fl, position - first));
    }
    return list;
}
