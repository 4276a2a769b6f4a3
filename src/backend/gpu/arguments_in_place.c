/* Lets a kernel read a by-value aggregate where it lies, instead of from a copy on each thread's stack.
 *
 *     s = slot;  memcpy s, argument;  load s + i   =>   load argument + i
 *
 * Needs:  inlining, which shows what callees do with the address. Copies with constant indices are gone by then.
 * Keeps:  the control-flow graph. It leaves a cast to a generic pointer, which address-space inference then removes.
 * Method: find all pointers that derive from the slot. They must mix with no others, and only be read through.
 * Cost:   for each such copy, a walk for each level of loop nesting. */
#include "backend/gpu/gpu.h"

static bool is_whole_argument(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_PARAM &&
           fn->global->signature->params[inst_of(fn, value)->detail].passing == PASS_BY_VALUE;
}

/* Its loads may count on the slot's alignment. */
static bool copies_argument(const Function *fn, Value copy)
{
    if (op_of(fn, copy) != OP_MEMCPY || inst_of(fn, copy)->access.is_volatile)
        return false;
    Value slot = operand(fn, copy, 0), source = operand(fn, copy, 1);
    if (op_of(fn, source) == OP_PTR_ADD && is_const(fn, operand(fn, source, 1)))
        source = operand(fn, source, 0);
    return op_of(fn, slot) == OP_SLOT && is_whole_argument(fn, source) &&
           inst_of(fn, slot)->detail <= inst_of(fn, copy)->access.align_log2;
}

static bool passes_pointer_on(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    return type_of(fn, value) == TYPE_PTR && (op == OP_PTR_ADD || op == OP_SELECT || op == OP_PHI);
}

static bool uses_any(const Function *fn, Value user, const bool *is_derived)
{
    ValueList operands = operands_of(fn, user);
    for (uint32_t i = 0; i < operands.count; i++) {
        if (is_derived[operands.at[i]])
            return true;
    }
    return false;
}

static const bool *find_derived(const Function *fn, Value slot, Arena *arena)
{
    bool *is_derived = arena_zeroed(arena, bool, fn->value_count);
    is_derived[slot] = true;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                if (!is_derived[value] && passes_pointer_on(fn, value) && uses_any(fn, value, is_derived))
                    is_derived[value] = has_grown = true;
            }
        }
    }
    return is_derived;
}

static bool uses_no_other_pointer(const Function *fn, Value user, const bool *is_derived)
{
    ValueList operands = operands_of(fn, user);
    for (uint32_t i = 0; i < operands.count; i++) {
        if (is_pointer(type_of(fn, operands.at[i])) && !is_derived[operands.at[i]])
            return false;
    }
    return true;
}

static bool is_marker(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_SLOT_BEGIN || op_of(fn, value) == OP_SLOT_END;
}

static bool only_reads(const Function *fn, Value user, const bool *is_derived)
{
    if (passes_pointer_on(fn, user) || op_of(fn, user) == OP_ICMP)
        return uses_no_other_pointer(fn, user, is_derived);
    if (op_of(fn, user) == OP_MEMCPY)
        return !is_derived[operand(fn, user, 0)] && !inst_of(fn, user)->access.is_volatile;
    return is_plain_load(fn, user) || is_marker(fn, user);
}

static bool is_only_write(const Function *fn, Value copy, const bool *is_derived)
{
    for_each_block (fn, block) {
        for_each_value (fn, block, user) {
            if (user != copy && uses_any(fn, user, is_derived) && !only_reads(fn, user, is_derived))
                return false;
        }
    }
    return true;
}

static void remove_copy(Function *fn, Value copy)
{
    Value slot = operand(fn, copy, 0), source = operand(fn, copy, 1);
    remove_value(fn, copy);
    for (Value value = 1; value < fn->value_count; value++) {
        if (block_of(fn, value) && is_marker(fn, value) && operand(fn, value, 0) == slot)
            remove_value(fn, value);
    }
    Builder b = builder_before(fn, first_value(fn, ENTRY_BLOCK));
    b.is_verbatim = true;
    if (op_of(fn, source) == OP_PTR_ADD)
        source = build_inst(&b, *inst_of(fn, source), VALUES(operand(fn, source, 0), operand(fn, source, 1)));
    replace_value(fn, slot, build_convert(&b, OP_SPACE_CAST, TYPE_PTR, source));
}

bool read_arguments_in_place(Function *fn)
{
    if (!function_has(fn, ATTR_KERNEL))
        return false;
    Arena scratch = scratch_arena(fn);
    bool has_changed = false;
    for (Value copy = 1; copy < fn->value_count; copy++) {
        if (block_of(fn, copy) && copies_argument(fn, copy) &&
            is_only_write(fn, copy, find_derived(fn, operand(fn, copy, 0), &scratch))) {
            remove_copy(fn, copy);
            has_changed = true;
        }
    }
    arena_release(&scratch);
    return has_changed;
}
