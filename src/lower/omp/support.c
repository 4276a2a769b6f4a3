/* Small pieces of IR that several OpenMP constructs need. */
#include "lower/omp/omp_lowering.h"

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

/* ---- Iterators ---- */

static Value count_values(FunctionLowering *fl, const OmpIterator *iterator)
{
    Builder *b = &fl->b;
    Value begin = lower_value(fl, iterator->begin), end = lower_value(fl, iterator->end),
          step = lower_value(fl, iterator->step);
    Value toward_zero =
        build_select(b, build_compare_const(b, ICMP_SLT, step, 0), omp_i64(fl, 1), omp_i64(fl, UINT64_MAX));
    Value distance =
        build_binary(b, OP_ADD, build_binary(b, OP_SUB, end, begin), build_binary(b, OP_ADD, step, toward_zero));
    return build_binary_const(b, OP_SMAX, build_binary(b, OP_SDIV, distance, step), 0);
}

Value omp_count_combinations(FunctionLowering *fl, const OmpIterator *iterator)
{
    Value count = omp_i64(fl, 1);
    for (; iterator; iterator = iterator->next)
        count = build_binary(&fl->b, OP_MUL, count, count_values(fl, iterator));
    return count;
}

void omp_set_iterators(FunctionLowering *fl, const OmpIterator *iterator, Value combination)
{
    Builder *b = &fl->b;
    for (; iterator; iterator = iterator->next) {
        Value position = combination;
        if (iterator->next) {
            Value count = count_values(fl, iterator);
            position = build_binary(b, OP_UREM, combination, count);
            combination = build_binary(b, OP_UDIV, combination, count);
        }
        Value distance = build_binary(b, OP_MUL, position, lower_value(fl, iterator->step));
        Value value = build_binary(b, OP_ADD, lower_value(fl, iterator->begin), distance);
        value = build_resize(b, lower_type(fl->unit, iterator->variable->type), value, true);
        store_place(fl, variable_place(fl, iterator->variable), (Rvalue){.value = value});
    }
}

Value omp_new_array(FunctionLowering *fl, Value count, size_t element_size)
{
    Value size = build_binary(&fl->b, OP_MUL, count, omp_i64(fl, element_size));
    if (is_const(fl->fn, size))
        return add_slot(fl->fn, max_u64(immediate_of(fl->fn, size), 8), 8);
    return build_inst(&fl->b, (Inst){.op = OP_ALLOCA, .type = TYPE_PTR, .detail = log2_floor(8)}, VALUES(size));
}

Value omp_element(FunctionLowering *fl, Value array, Value index, size_t element_size)
{
    return build_ptr_add(&fl->b, array, build_binary(&fl->b, OP_MUL, index, omp_i64(fl, element_size)), FLAG_INBOUNDS);
}

/* ---- Dependences ---- */

/* Gives the position after them. */
static Value list_dependence(FunctionLowering *fl, const OmpDependence *dependence, Value list, Value position,
                             Value count)
{
    CountedLoop loop = omp_begin_counted(fl, count);
    omp_set_iterators(fl, dependence->iterators, loop.index);
    Value address = lower_address(fl, dependence->object);
    omp_put(fl, omp_element(fl, list, build_binary(&fl->b, OP_ADD, position, loop.index), 8), 0, address);
    omp_end_counted(fl, &loop);
    return build_binary(&fl->b, OP_ADD, position, count);
}

Value omp_dependences(FunctionLowering *fl, const OmpDirective *directive)
{
    static const uint32_t groups[] = {[OMP_DEPEND_OUT] = 0,
                                      [OMP_DEPEND_INOUT] = 0,
                                      [OMP_DEPEND_MUTEX] = 1,
                                      [OMP_DEPEND_IN] = 2,
                                      [OMP_DEPEND_OBJECT] = 3};
    Builder *b = &fl->b;
    const OmpDependence *dependences = directive->dependences.at;
    uint32_t count = directive->dependences.count;
    if (!count)
        return omp_null(fl);
    Value *counts = arena_zeroed(&fl->arena, Value, count), total = omp_i64(fl, 0);
    for (uint32_t i = 0; i < count; i++) {
        counts[i] = omp_count_combinations(fl, dependences[i].iterators);
        total = build_binary(b, OP_ADD, total, counts[i]);
    }
    Value position = omp_i64(fl, HEDDLE_DEPENDENCE_HEADER);
    Value list = omp_new_array(fl, build_binary(b, OP_ADD, position, total), 8);
    omp_put(fl, list, 0, omp_i64(fl, 0));
    omp_put(fl, list, 8, total);
    for (uint32_t group = 0; group <= groups[OMP_DEPEND_OBJECT]; group++) {
        Value first = position;
        for (uint32_t i = 0; i < count; i++) {
            if (groups[dependences[i].kind] == group)
                position = list_dependence(fl, &dependences[i], list, position, counts[i]);
        }
        if (group != groups[OMP_DEPEND_OBJECT])
            omp_put(fl, list, 8 * (size_t)(2 + group), build_binary(b, OP_SUB, position, first));
    }
    return list;
}
