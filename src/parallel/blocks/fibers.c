/* The form that can run any kernel: each thread is a fiber, and calls the device wherever it meets others.
 *
 * Method: where a program counts on its warp to run in step, the thread gives its place, and the device runs the lowest
 *         places first. They are numbered in the order of the flow, with each loop together and callees first, so
 *         threads that part at a branch meet again where they would in lanes.
 * Cost:   linear. */
#include "parallel/blocks/blocks.h"

#include "ir/cfg.h"
#include "opt/calls/summary.h"

static Value call_routine(Builder *b, const char *name, Type result, ValueList arguments)
{
    return build_call_named(b, arena_printf(b->fn->module->arena, "__heddle_block_%s", name), result, arguments);
}

static Value converge(Builder *b, uint32_t *place)
{
    Value next = const_int(b->fn, TYPE_I32, ++*place);
    return call_routine(b, "converge", TYPE_I32, VALUES(next));
}

static Value members(Builder *b, Value meeting)
{
    return build_convert(b, OP_TRUNC, TYPE_I32, operand(b->fn, meeting, 0));
}

static Value read_first_lane(Builder *b, Value meeting)
{
    Value mask = members(b, meeting);
    Value present = call_routine(b, "ballot", TYPE_I32, VALUES(mask, const_int(b->fn, TYPE_I32, 1)));
    return call_routine(b, "shuffle", TYPE_I32,
                        VALUES(mask, build_unary(b, OP_CTZ, present), operand(b->fn, meeting, 1)));
}

/* Gives NO_VALUE if the intrinsic is no meeting. */
static Value build_meeting(Builder *b, Value value, uint32_t *place)
{
    Function *fn = b->fn;
    switch ((Intrinsic)inst_of(fn, value)->detail) {
    case INTRINSIC_SYNC_THREADS:
    case INTRINSIC_SYNC_THREADS_UNALIGNED: return call_routine(b, "barrier", TYPE_VOID, NO_VALUES);
    case INTRINSIC_EXIT: return call_routine(b, "exit", TYPE_VOID, NO_VALUES);
    case INTRINSIC_SYNC_LANES: return call_routine(b, "sync_lanes", TYPE_VOID, VALUES(members(b, value)));
    case INTRINSIC_ACTIVE_LANES: return build_convert(b, OP_ZEXT, TYPE_I64, converge(b, place));
    case INTRINSIC_READ_FIRST_LANE: return read_first_lane(b, value);
    case INTRINSIC_SHUFFLE:
        return call_routine(b, "shuffle", TYPE_I32,
                            VALUES(members(b, value), operand(fn, value, 1), operand(fn, value, 2)));
    case INTRINSIC_BALLOT:
    case INTRINSIC_VOTE: {
        Value vote = build_convert(b, OP_ZEXT, TYPE_I32, operand(fn, value, 1));
        return build_convert(b, OP_ZEXT, TYPE_I64,
                             call_routine(b, "ballot", TYPE_I32, VALUES(members(b, value), vote)));
    }
    default: return NO_VALUE;
    }
}

static void route_meetings(Function *fn, uint32_t *place, Arena *arena)
{
    Dominators dominators = compute_dominators(fn, arena);
    BlockArray order = find_loops(fn, &dominators, arena).order;
    for (uint32_t i = 0; i < order.count; i++) {
        for_each_value (fn, order.at[i], value) {
            Builder b = builder_before(fn, value);
            if (counts_on_lockstep(fn, value))
                converge(&b, place);
            Value met = op_of(fn, value) == OP_INTRINSIC ? build_meeting(&b, value, place) : NO_VALUE;
            if (met)
                replace_value(fn, value, met);
        }
    }
}

void meet_in_fibers(Module *module, const Needs *needs)
{
    GlobalArray order = order_callees_first(module, needs->arena);
    uint32_t place = 0;
    for (uint32_t i = 0; i < order.count; i++) {
        Function *fn = order.at[i]->body;
        uint32_t needed = order.at[i]->id < needs->global_count ? needs->by_global[order.at[i]->id] : 0;
        if (!(needed & NEEDS_OTHERS))
            continue;
        remove_unreachable_blocks(fn);
        fn->global->attributes &= ~(uint32_t)(ATTR_NO_MEMORY | ATTR_READS_ONLY);
        route_meetings(fn, &place, needs->arena);
    }
}

void route_traps_and_sleeps(Function *fn)
{
    for (Value value = fn->value_count; --value;) {
        if (!block_of(fn, value))
            continue;
        Builder b = builder_before(fn, value);
        if (is_intrinsic(fn, value, INTRINSIC_TRAP) || is_intrinsic(fn, value, INTRINSIC_DEBUG_TRAP))
            replace_value(fn, value, call_routine(&b, "trap", TYPE_VOID, NO_VALUES));
        else if (is_intrinsic(fn, value, INTRINSIC_SLEEP))
            replace_value(fn, value, call_routine(&b, "yield", TYPE_VOID, NO_VALUES));
    }
}
