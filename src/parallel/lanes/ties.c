/* What belongs to the thread that runs a loop, and so would be shared by its lanes: its stack frame, with the
 * `firstprivate` and `lastprivate` copies, and whatever it finds by asking which thread it is.
 *
 * Method: follow addresses back from the loop's inputs, since the optimizer may have hoisted their arithmetic, and then
 *         forward through the iteration. Once one is put in memory, any word that is loaded may be it.
 * Cost:   linear in the function for each input, and in the iteration for each level of nesting. */
#include "parallel/lanes/lane_loop.h"

enum { DEEPEST_CALLEE = 4 };

/* Whether operand `i` goes into the result in the way that is being followed. */
typedef bool Passes(const Function *fn, Value value, uint32_t i);

static bool derives_from(const LaneLoop *loop, Value start, Passes *passes, bool (*is_source)(const Function *, Value))
{
    const Function *fn = loop->fn;
    Map seen = {0};
    ValueArray pending = {0};
    array_push(loop->arena, &pending, start);
    while (pending.count) {
        Value value = array_pop(&pending);
        if (is_source(fn, value))
            return true;
        for (uint32_t i = 0; i < operand_count(fn, value); i++) {
            Value from = operand(fn, value, i);
            if (passes(fn, value, i) && !map_get(&seen, from).number) {
                map_slot(loop->arena, &seen, from)->number = true;
                array_push(loop->arena, &pending, from);
            }
        }
    }
    return false;
}

/* ---- Which thread this is ---- */

static bool depends_within(const Function *fn, Value value, uint32_t depth);

static bool body_depends_on_thread(const Function *fn, uint32_t depth)
{
    for (Value value = 1; value < fn->value_count; value++) {
        if (depends_within(fn, value, depth))
            return true;
    }
    return false;
}

static bool depends_within(const Function *fn, Value value, uint32_t depth)
{
    if (op_of(fn, value) == OP_GLOBAL)
        return global_of(fn, value)->attributes & ATTR_THREAD_LOCAL;
    /* Any other call keeps the loop scalar, and is never hoisted out of it. */
    const Global *callee = op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
    if (!callee || !(callee->attributes & ATTR_NO_MEMORY))
        return false;
    /* With no argument, as for errno and `pthread_self`, the thread is all that it can go by. */
    if (operand_count(fn, value) == 1)
        return true;
    if (!callee->body)
        return is_pointer(type_of(fn, value));
    return !depth || body_depends_on_thread(callee->body, depth - 1);
}

bool depends_on_thread(const Function *fn, Value value)
{
    return depends_within(fn, value, DEEPEST_CALLEE);
}

static bool passes_anything(const Function *fn, Value value, uint32_t i)
{
    (void)fn, (void)value, (void)i;
    return true;
}

bool inputs_depend_on_thread(const LaneLoop *loop)
{
    for (uint32_t i = 0; i < loop->inputs.count; i++) {
        if (derives_from(loop, loop->inputs.at[i], passes_anything, depends_on_thread))
            return true;
    }
    return false;
}

/* ---- The thread's frame ---- */

static bool is_frame_address(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_SLOT || op_of(fn, value) == OP_ALLOCA;
}

static bool can_hold_address(const Function *fn, Value value)
{
    return is_pointer(type_of(fn, value)) || type_of(fn, value) == TYPE_I64;
}

static bool passes_address(const Function *fn, Value value, uint32_t i)
{
    Opcode op = op_of(fn, value);
    if (op == OP_PTR_ADD)
        return i == 0;
    const Global *callee = op == OP_CALL ? direct_callee(fn, value) : NULL;
    bool is_computed = opcode_has(op, TRAIT_PURE) || op == OP_PHI || (callee && callee->attributes & ATTR_NO_MEMORY);
    return is_computed && can_hold_address(fn, value);
}

typedef struct FramePointers {
    BitSet values;
    bool are_in_memory;
} FramePointers;

/* Says whether it found out anything new. */
static bool spread_to(const Function *fn, Value value, FramePointers *found)
{
    Opcode op = op_of(fn, value);
    if (op == OP_STORE && !found->are_in_memory)
        return found->are_in_memory = bitset_has(found->values, operand(fn, value, 1));
    if (bitset_has(found->values, value))
        return false;
    bool is_frame_pointer = op == OP_LOAD && found->are_in_memory && can_hold_address(fn, value);
    for (uint32_t i = 0; i < operand_count(fn, value); i++)
        is_frame_pointer |= bitset_has(found->values, operand(fn, value, i)) && passes_address(fn, value, i);
    if (is_frame_pointer)
        bitset_add(found->values, value);
    return is_frame_pointer;
}

BitSet find_frame_pointers(const LaneLoop *loop)
{
    const Function *fn = loop->iteration;
    FramePointers found = {.values = bitset_make(loop->arena, fn->value_count)};
    bool has_grown = false;
    for (uint32_t i = 0; loop->permission != LANES_IF_PROVEN && i < fn->params.count; i++) {
        if (derives_from(loop, argument_of(loop, fn->params.at[i]), passes_address, is_frame_address)) {
            bitset_add(found.values, fn->params.at[i]);
            has_grown = true;
        }
    }
    while (has_grown) {
        has_grown = false;
        for_each_block (fn, block) {
            for_each_value (fn, block, value)
                has_grown |= spread_to(fn, value, &found);
        }
    }
    return found.values;
}
