/* Whether lanes pay, and how many to run in a step.
 *
 * Method: costs are in issue slots, and a block counts LOOP_TRIPS times for each loop around it. The verdict is
 *         for AVX2 and holds for every level, so that results do not depend on the processor. A step is several
 *         registers wide, to hide latency, as long as what is live still fits the register file.
 * Cost:   linear. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"

#include <assert.h>

enum { DEEPEST_WEIGHED_LOOP = 4, MOST_REGISTERS_PER_STEP = 4, AVX2_BITS = 256, CACHE_LINE = 64 };

static const float mispredicted_branch = 6, gathered_lane = 3, scattered_lane = 5, serial_lane = 6, packed_lane = 1.5F,
                   rare_share = 0.001F;
/* How much longer the slowest of its lanes keeps a loop running than the average one does. */
static const float divergent_loop_waste = 1.5F;

/* The widest element that the instruction reads or gives. */
static uint32_t working_bits(const Function *fn, Value value)
{
    uint32_t bits = element_bits(type_of(fn, value));
    if (op_of(fn, value) == OP_LOAD)
        return bits;
    for (uint32_t i = op_of(fn, value) == OP_STORE; i < operand_count(fn, value); i++)
        bits = max_u32(bits, element_bits(type_of(fn, operand(fn, value, i))));
    return bits;
}

/* AVX2 has no instruction for these. */
static bool is_emulated(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    if (op == OP_FPTOSI || op == OP_FPTOUI)
        return type_of(fn, value) == TYPE_I64;
    if (op == OP_SITOFP || op == OP_UITOFP)
        return type_of(fn, operand(fn, value, 0)) == TYPE_I64;
    if (opcode_has(op, TRAIT_DIVISION) || op == OP_SMULH || op == OP_UMULH)
        return type_of(fn, value) == TYPE_I64;
    return opcode_has(op, TRAIT_OVERFLOW_TEST) || IS_AMONG(op, OP_POPCOUNT, OP_CLZ, OP_CTZ, OP_BSWAP, OP_BITREVERSE);
}

static bool is_tally(const LaneLoop *loop, Value value)
{
    for (uint32_t i = 0; i < loop->tallies.count; i++) {
        if (loop->tallies.at[i] == value)
            return true;
    }
    return false;
}

bool is_masked(const LaneLoop *loop, Value value)
{
    Block block = block_of(loop->iteration, value);
    while (loop->plan.blocks[block].same_lanes_as)
        block = loop->plan.blocks[block].same_lanes_as;
    return block != ENTRY_BLOCK;
}

static float store_group_cost(const LaneLoop *loop, const AccessGroup *group)
{
    uint32_t stride = small_stride(loop, group->leader), count = group->members.count;
    if (!is_stored_as_registers(group, stride, CPU_AVX2, !is_masked(loop, group->leader)))
        return scattered_lane * (float)count;
    return (float)(stride * (count + (count < stride ? 3 : 1)) * group->element_size) * 8 / AVX2_BITS;
}

static float load_group_cost(const LaneLoop *loop, const AccessGroup *group)
{
    float sorting = 4.0F * (float)(group->members.count * max_u32(group->element_size, 2)) * 8 / AVX2_BITS;
    int32_t stride = shape_of(&loop->plan.divergence, operand(loop->iteration, group->leader, 0)).stride;
    bool has_table = !stride || is_masked(loop, group->leader);
    if (!has_table && stride > 0 && (uint32_t)stride <= 4 * group->element_size)
        return 1.5F * sorting;
    float loading = has_table ? gathered_lane / 3 + (is_masked(loop, group->leader) ? 1.5F : 0) : 0;
    for (uint32_t first = 0; first < group->members.count; first += next_window(group, first).count)
        loading += gathered_lane * 2 / 3;
    if (walks_along_row(loop, group->leader))
        return loading / (float)min_u32(ROW_TRIPS, LARGEST_WINDOW / group->element_size) + sorting;
    return loading + (group->members.count > 1 ? sorting : 0);
}

/* The cost for each lane of an access that lanes do not share. */
static float access_cost(const LaneLoop *loop, Value access)
{
    const AccessGroup *group = group_of(loop, access);
    if (group && group->leader != access)
        return 0;
    if (group)
        return (op_of(loop->iteration, access) == OP_LOAD ? load_group_cost : store_group_cost)(loop, group);
    uint32_t bits = working_bits(loop->iteration, access);
    float whole = bits < 32 && is_masked(loop, access) ? gathered_lane : (float)bits / AVX2_BITS;
    switch (access_pattern(loop, access)) {
    case PATTERN_UNIFORM: return 0.5F;
    case PATTERN_CONSECUTIVE: return whole;
    case PATTERN_REVERSED: return 2 * whole;
    case PATTERN_MOSTLY_CONSECUTIVE: return whole + 0.5F;
    default: assert(IS_AMONG(access_pattern(loop, access), PATTERN_STRIDED, PATTERN_INDEXED)); return scattered_lane;
    }
}

static float lane_cost(const LaneLoop *loop, Value value, BitSet in_vectors)
{
    const Function *fn = loop->iteration;
    float cost = operation_cost(fn, value);
    if (is_tally(loop, value) || (memory_sum_of(loop, value) && !memory_sum_of(loop, value)->combine))
        return serial_lane;
    if (is_packed(loop, value))
        return packed_lane;
    if (runs_lane_by_lane(loop, value))
        return cost + serial_lane;
    if ((op_of(fn, value) == OP_LOAD || op_of(fn, value) == OP_STORE) && !is_uniform(&loop->plan.divergence, value))
        return access_cost(loop, value);
    if (op_of(fn, value) == OP_BRANCH && !is_uniform(&loop->plan.divergence, value))
        return 0.5F;
    if (!bitset_has(in_vectors, value))
        return is_varying(&loop->plan.divergence, value) ? 0 : cost / 16;
    if (is_emulated(fn, value))
        return cost + 2;
    if (op_of(fn, value) == OP_PHI &&
        loop->plan.divergence.steps[loop->plan.divergence.step_of[block_of(fn, value)]].is_join)
        cost = 2 * (float)(operand_count(fn, value) - 1);
    if (op_of(fn, value) == OP_MUL && type_of(fn, value) == TYPE_I64)
        cost = 6;
    return (cost > 1 ? cost : 1.33F * cost) * (float)max_u32(working_bits(fn, value), 16) / AVX2_BITS;
}

/* ---- What lives in vector registers ---- */

/* Calls `visit` for each operand that the instruction needs as a vector. Most arithmetic on addresses needs none. */
static void visit_vector_operands(const LaneLoop *loop, Value value, void (*visit)(void *, Value), void *context)
{
    const Function *fn = loop->iteration;
    bool is_access = op_of(fn, value) == OP_LOAD || op_of(fn, value) == OP_STORE || is_tally(loop, value);
    const AccessGroup *group = group_of(loop, value);
    if (is_access && is_varying(&loop->plan.divergence, operand(fn, value, 0)) && (!group || group->leader == value))
        visit(context, split_address(loop, operand(fn, value, 0)).index);
    for (uint32_t i = is_access; i < operand_count(fn, value); i++)
        visit(context, operand(fn, value, i));
}

typedef struct Marker {
    const LaneLoop *loop;
    BitSet in_vectors;
    ValueArray pending;
} Marker;

static void mark_vector(void *context, Value value)
{
    Marker *marker = context;
    if (is_varying(&marker->loop->plan.divergence, value) && !bitset_has(marker->in_vectors, value)) {
        bitset_add(marker->in_vectors, value);
        array_push(marker->loop->arena, &marker->pending, value);
    }
}

static BitSet find_vectors(const LaneLoop *loop)
{
    const Function *fn = loop->iteration;
    Marker marker = {loop, bitset_make(loop->arena, fn->value_count), {0}};
    for (Value value = 1; value < fn->value_count; value++) {
        if (block_of(fn, value) && type_of(fn, value) == TYPE_VOID)
            array_push(loop->arena, &marker.pending, value);
        else if (IS_AMONG(op_of(fn, value), OP_ATOMIC_RMW, OP_CMPXCHG))
            array_push(loop->arena, &marker.pending, value);
    }
    while (marker.pending.count)
        visit_vector_operands(loop, array_pop(&marker.pending), mark_vector, &marker);
    return marker.in_vectors;
}

typedef struct Pressure {
    const Function *fn;
    BitSet in_vectors, live;
    uint32_t bits;
} Pressure;

static uint32_t register_bits(const Function *fn, Value value)
{
    return max_u32(element_bits(type_of(fn, value)), 8);
}

static void make_live(void *context, Value value)
{
    Pressure *pressure = context;
    if (bitset_has(pressure->in_vectors, value) && !bitset_has(pressure->live, value)) {
        bitset_add(pressure->live, value);
        pressure->bits += register_bits(pressure->fn, value);
    }
}

/* The most bits that a lane keeps live in some blocks, of the values that those blocks use. */
static uint32_t measure_pressure(const LaneLoop *loop, PlanStep first, PlanStep last, BitSet in_vectors)
{
    const Function *fn = loop->iteration;
    const Divergence *divergence = &loop->plan.divergence;
    Pressure pressure = {fn, in_vectors, bitset_make(loop->arena, fn->value_count), 0};
    uint32_t most = 0;
    /* The second walk starts with what the first left live, which stays live around a loop. */
    for (uint32_t walk = 0; walk < 2; walk++) {
        for (PlanStep step = last; step >= first; step--) {
            for_each_value_reversed (fn, divergence->steps[step].block, value) {
                if (bitset_has(pressure.live, value)) {
                    bitset_remove(pressure.live, value);
                    pressure.bits -= register_bits(fn, value);
                }
                if (op_of(fn, value) != OP_PHI || step != first)
                    visit_vector_operands(loop, value, make_live, &pressure);
                most = max_u32(most, pressure.bits);
            }
        }
    }
    return most;
}

/* ---- The verdict ---- */

typedef struct Totals {
    float scalar, wide;
    float by_bits[4]; /* the work on elements of 8, 16, 32 and 64 bits */
    float heaviest;
    const Loop *heaviest_loop;
} Totals;

static bool is_seldom_entered(const Function *fn, Block block)
{
    if (predecessors_of(fn, block).count != 1)
        return false;
    Block from = predecessors_of(fn, block).at[0];
    Value branch = terminator_of(fn, from);
    return op_of(fn, branch) == OP_BRANCH &&
           flags_of(fn, branch) & (successors_of(fn, from).at[0] == block ? FLAG_UNLIKELY : FLAG_LIKELY);
}

static void weigh_block(LaneLoop *loop, PlanStep step, BitSet in_vectors, Totals *totals)
{
    const Function *fn = loop->iteration;
    const Divergence *divergence = &loop->plan.divergence;
    const StepInfo *info = &divergence->steps[step];
    float runs = 1, waste = 1, scalar = 0, wide = 0;
    for (const Loop *around = info->loop; around; around = around->parent) {
        runs *= around->depth <= DEEPEST_WEIGHED_LOOP ? LOOP_TRIPS : 1;
        waste *= divergence->loops[around->index].is_divergent ? divergent_loop_waste : 1;
    }
    if (bitset_has(loop->rare_steps, info->dominator) || is_seldom_entered(fn, info->block)) {
        bitset_add(loop->rare_steps, step);
        runs *= rare_share;
    }
    bool is_conditional = loop->plan.blocks[info->block].skip_to && info->waiting->step < divergence->step_count &&
                          divergence->steps[info->waiting->step].block;
    for_each_value (fn, info->block, value) {
        bool is_addressing = op_of(fn, value) == OP_PTR_ADD || op_of(fn, value) == OP_BRANCH ||
                             (type_of(fn, value) == TYPE_I64 && !bitset_has(in_vectors, value) &&
                              (is_extension(fn, value) || op_of(fn, value) == OP_SHL || op_of(fn, value) == OP_ADD));
        scalar += is_addressing ? 0 : operation_cost(fn, value);
        wide += lane_cost(loop, value, in_vectors);
        if ((bitset_has(in_vectors, value) || op_of(fn, value) == OP_STORE) && working_bits(fn, value) >= 8)
            totals->by_bits[log2_floor(working_bits(fn, value)) - 3] += runs;
    }
    if (ends_in_divergent_branch(fn, divergence, info->block))
        scalar += is_conditional || !info->loop ? mispredicted_branch : mispredicted_branch / 4;
    totals->scalar += runs * scalar * (is_conditional ? 0.6F : 1);
    totals->wide += runs * waste * wide;
    loop->step_costs[step + 1] = wide;
    if (runs * wide > totals->heaviest) {
        totals->heaviest = runs * wide;
        totals->heaviest_loop = info->loop;
    }
}

/* Each lane of a gather takes instructions of its own, and each lane that walks along a row a line of the cache. */
static uint32_t limit_for_accesses(const LaneLoop *loop)
{
    uint32_t most = loop->has_private_slots ? loop->slot_lanes : MOST_LANES;
    /* The scalar loop repeats the step that stops. */
    if (loop->early_exits.count)
        most = min_u32(most, MOST_LANES / 2);
    for_each_block (loop->iteration, block) {
        for_each_value (loop->iteration, block, value) {
            Opcode op = op_of(loop->iteration, value);
            if ((op == OP_LOAD || op == OP_STORE) && access_pattern(loop, value) >= PATTERN_MOSTLY_CONSECUTIVE)
                most = min_u32(most, walks_along_row(loop, value) ? 16 : 32);
            /* The registers of one step would go up through memory, and mislead the prefetcher. */
            if ((op == OP_LOAD || op == OP_STORE) && access_pattern(loop, value) == PATTERN_REVERSED)
                most = min_u32(most, CACHE_LINE / type_size(accessed_type(loop->iteration, value)));
        }
    }
    return most;
}

void estimate_costs(LaneLoop *loop)
{
    const Divergence *divergence = &loop->plan.divergence;
    BitSet in_vectors = find_vectors(loop);
    Totals totals = {.scalar = 1.5F, .wide = 0.1F};
    loop->rare_steps = bitset_make(loop->arena, divergence->step_count);
    loop->most_lanes = limit_for_accesses(loop);
    loop->step_costs = arena_zeroed(loop->arena, float, divergence->step_count + 1);
    for (PlanStep step = FIRST_STEP; step < divergence->step_count; step++) {
        if (divergence->steps[step].block)
            weigh_block(loop, step, in_vectors, &totals);
        loop->step_costs[step + 1] += loop->step_costs[step];
    }

    uint32_t busiest = 2;
    for (uint32_t i = 0; i < COUNT_OF(totals.by_bits); i++)
        busiest = totals.by_bits[i] > totals.by_bits[busiest] ? i : busiest;
    loop->lanes_bits = 8U << busiest;
    const Loop *hot = totals.heaviest_loop;
    loop->live_bits =
        hot ? measure_pressure(loop, divergence->step_of[hot->header], divergence->loops[hot->index].end, in_vectors)
            : measure_pressure(loop, FIRST_STEP, divergence->step_count - 1, in_vectors);
    loop->scalar_cost = totals.scalar;
    loop->wide_cost = totals.wide;
}

bool is_worth_widening(LaneLoop *loop)
{
    if (loop->hint.safe_lanes && loop->hint.safe_lanes < FEWEST_LANES)
        return refuse(loop, "fewer than %d iterations may run together", FEWEST_LANES);
    float needed = loop->permission == LANES_IF_PROVEN ? 2 : 1.2F;
    return loop->hint.wanted_lanes || loop->scalar_cost >= needed * loop->wide_cost ||
           refuse(loop, "lanes would not be faster");
}

static uint32_t within_limits(const LaneLoop *loop, uint32_t lanes)
{
    lanes = min_u32(lanes, loop->has_private_slots ? loop->slot_lanes : MOST_LANES);
    return 1U << log2_floor(
               max_u32(loop->hint.safe_lanes ? min_u32(lanes, loop->hint.safe_lanes) : lanes, FEWEST_LANES));
}

uint32_t register_lanes(const LaneLoop *loop, CpuLevel level)
{
    return min_u32(vector_bits(level) / loop->lanes_bits, choose_width(loop, level));
}

uint32_t choose_width(const LaneLoop *loop, CpuLevel level)
{
    if (loop->hint.wanted_lanes)
        return within_limits(loop, loop->hint.wanted_lanes);
    /* More than there are: a few spills cost less than the latency that they hide. */
    uint32_t free_registers = level == CPU_AVX512 ? 40 : 22;
    uint32_t one = vector_bits(level) / loop->lanes_bits, registers = MOST_REGISTERS_PER_STEP;
    for (uint32_t i = 0; i < loop->analysis.forest.loops.count; i++)
        registers = loop->plan.divergence.loops[i].is_divergent ? MOST_REGISTERS_PER_STEP / 2 : registers;
    while (registers > 1 && registers * one * loop->live_bits > free_registers * vector_bits(level))
        registers /= 2;
    return within_limits(loop, min_u32(registers * one, loop->most_lanes));
}
