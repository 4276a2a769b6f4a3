/* How many trips repay a call to the wide function. Fewer are left to parallel/packs, or to the scalar loop. */
#include "parallel/lanes/lane_loop.h"
#include "parallel/packs/packs.h"

enum { FEWEST_UNMARKED_TRIPS = 24, BYTES_IN_PLACE = 128 };
/* Steps in place are then as wide as the widened loop's, which gains only by unrolling and by aligning its stores. */
enum { BYTES_IN_PLACE_WITH_AVX512 = 1024 };

static CpuLevel own_level(const LaneLoop *loop)
{
    return cpu_level_of(cpu_of(loop->fn->module, loop->fn->global).assumed);
}

/* Then no result shows whether lanes ran, but for the order of a reduction. */
static bool is_plain_arithmetic(const LaneLoop *loop)
{
    return loop->is_straight && !loop->is_in_target && !loop->has_bundled_math && !loop->analysis.forest.loops.count;
}

static bool carries_only_sums(const LaneLoop *loop)
{
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        const Carried *carried = &loop->carried.at[i];
        if (carried->kind == CARRY_INDUCTION)
            continue;
        if (carried->kind != CARRY_REDUCTION ||
            !sum_operation(loop->iteration, iteration_result(loop, carried->result)))
            return false;
    }
    return true;
}

/* Sets `*narrowest` to the size of the smallest element that it moves. */
static bool suits_packs(const LaneLoop *loop, uint32_t *narrowest)
{
    const Function *fn = loop->iteration;
    if (!may_pack(loop->options->optimizer) || loop->permission == LANES_IF_UNTIED || !is_plain_arithmetic(loop) ||
        loop->leading_trips || loop->bound_load || loop->memory_sums.count || loop->assumptions.count ||
        loop->has_private_slots || loop->hint.wanted_lanes ||
        inst_of(loop->fn, terminator_of(loop->fn, loop->exit.block))->loop_hint.vectorize == VECTORIZE_NEVER ||
        !carries_only_sums(loop))
        return false;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            Opcode op = op_of(fn, value);
            if (op == OP_LOAD || op == OP_STORE) {
                Type type = accessed_type(fn, value);
                if (access_pattern(loop, value) > PATTERN_REVERSED || !is_packable_type(type))
                    return false;
                *narrowest = min_u32(*narrowest, type_size(type));
            } else if (!IS_AMONG(op, OP_PTR_ADD, OP_JUMP, OP_RETURN) && !has_packed_form(fn, value, own_level(loop))) {
                return false;
            }
        }
    }
    return true;
}

static int64_t fewest_trips(const LaneLoop *loop, uint32_t narrowest)
{
    uint32_t bytes = own_level(loop) == CPU_AVX512 ? BYTES_IN_PLACE_WITH_AVX512 : BYTES_IN_PLACE;
    if (loop->has_steps_in_place)
        return max_i64(bytes / max_u32(narrowest, 2), FEWEST_UNMARKED_TRIPS);
    bool is_marked = loop->permission != LANES_IF_PROVEN;
    if (is_marked && (loop->permission == LANES_IF_UNTIED || !is_plain_arithmetic(loop) || loop->hint.wanted_lanes))
        return 1;
    /* The dearer an iteration, the fewer repay the call. */
    float even = (is_marked ? 2 : 4) * CALL_COST / (loop->scalar_cost - loop->wide_cost);
    return even > 0 && even < FEWEST_UNMARKED_TRIPS ? max_i64((int64_t)even, FEWEST_LANES) : FEWEST_UNMARKED_TRIPS;
}

/* Packs keep a group of statements together, have idioms for bytes and shorts, and reload what an earlier trip did. */
bool may_be_better_in_place(const LaneLoop *loop)
{
    if (!may_pack(loop->options->optimizer) || loop->permission != LANES_IF_PROVEN || !is_plain_arithmetic(loop))
        return false;
    const Function *fn = loop->iteration;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (op_of(fn, value) == OP_LOAD && type_size(type_of(fn, value)) < 4)
                return true;
        }
    }
    return loop->access_groups.count || carries(loop, CARRY_PREVIOUS);
}

void plan_short_runs(LaneLoop *loop)
{
    uint32_t narrowest = 8;
    loop->has_steps_in_place = suits_packs(loop, &narrowest);
    loop->fewest_trips = fewest_trips(loop, narrowest);
}
