/* What the lanes of one warp have in common, where a wave may hold two warps; and what their masks are made of. */
#include "ir/analysis/known_bits.h"
#include "ir/intrinsics/match.h"
#include "ir/match.h"
#include "parallel/lockstep/stops.h"

enum { CUDA_WARP_SIZE = 32, DEEPEST_LOOK = 6 };

StopKind intrinsic_stop(const Function *fn, Value value)
{
    if (op_of(fn, value) != OP_INTRINSIC)
        return NO_STOP;
    switch (inst_of(fn, value)->detail) {
    case INTRINSIC_SHUFFLE: return STOP_SHUFFLE;
    case INTRINSIC_VOTE: return STOP_VOTE;
    case INTRINSIC_SYNC_LANES: return STOP_SYNC;
    case INTRINSIC_SYNC_THREADS:
    case INTRINSIC_SYNC_THREADS_UNALIGNED: return STOP_BARRIER;
    default: return NO_STOP;
    }
}

/* ---- Masks ---- */

static Value without_resizing(const Function *fn, Value value)
{
    while (is_extension(fn, value) || op_of(fn, value) == OP_TRUNC)
        value = left_of(fn, value);
    return value;
}

static bool is_warp_start(const Function *fn, Value value)
{
    Value lane;
    uint64_t bits;
    return match_with_const(fn, without_resizing(fn, value), OP_AND, &lane, &bits) &&
           (bits & (2 * CUDA_WARP_SIZE - 1)) == CUDA_WARP_SIZE &&
           is_intrinsic(fn, without_resizing(fn, lane), INTRINSIC_LANE_ID);
}

Value mask_within_warp(const Function *fn, Value mask)
{
    return op_of(fn, mask) == OP_SHL && is_warp_start(fn, right_of(fn, mask)) ? left_of(fn, mask) : mask;
}

Value active_lanes_behind(const Function *fn, Value mask)
{
    for (;;) {
        mask = without_resizing(fn, mask);
        bool changes_half = IS_AMONG(op_of(fn, mask), OP_SHL, OP_LSHR) && is_warp_start(fn, right_of(fn, mask));
        if (!changes_half && op_of(fn, mask) != OP_AND)
            return is_intrinsic(fn, mask, INTRINSIC_ACTIVE_LANES) ? mask : NO_VALUE;
        mask = left_of(fn, mask);
    }
}

Warps describe_warps(const Function *fn, BlockRows rows, bool has_waits)
{
    Warps warps = {.size = CUDA_WARP_SIZE, .have_one_row = rows == ROWS_OF_WHOLE_WARPS};
    bool tells_rows_apart = !function_has(fn, ATTR_KERNEL);
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            tells_rows_apart |=
                is_intrinsic(fn, value, INTRINSIC_THREAD_ID) && !const_equals(fn, operand(fn, value, 0), 0);
            if (has_members(intrinsic_stop(fn, value)) &&
                mask_within_warp(fn, operand(fn, value, 0)) == operand(fn, value, 0))
                warps.size = target_wave_size(fn->module->target);
        }
    }
    if (has_waits)
        warps.size = target_wave_size(fn->module->target);
    /* A kernel that never asks for a thread's row is taken to have one. */
    warps.have_aligned_x = rows == ROWS_UNKNOWN ? !tells_rows_apart : warps.have_one_row;
    return warps;
}

/* ---- Values ---- */

static bool is_multiple_of_warp(const Function *fn, const Warps *warps, Value value)
{
    return (~known_bits(fn, value).zeros & (warps->size - 1)) == 0;
}

static bool is_same_in_warp(const Function *fn, const Warps *warps, Value value, uint32_t depth);

/* Whether it is the lane's number within its warp, plus a multiple of the warp's size that the lanes share. */
static bool counts_lanes(const Function *fn, const Warps *warps, Value value, uint32_t depth)
{
    if (is_extension(fn, value))
        return counts_lanes(fn, warps, left_of(fn, value), depth);
    if (is_intrinsic(fn, value, INTRINSIC_THREAD_ID))
        return warps->have_aligned_x && const_equals(fn, operand(fn, value, 0), 0);
    for (uint32_t i = 0; depth && IS_AMONG(op_of(fn, value), OP_ADD, OP_OR) && i < 2; i++) {
        Value base = operand(fn, value, i);
        if (is_multiple_of_warp(fn, warps, base) && is_same_in_warp(fn, warps, base, depth - 1))
            return counts_lanes(fn, warps, operand(fn, value, 1 - i), depth - 1);
    }
    return is_intrinsic(fn, value, INTRINSIC_LANE_ID);
}

/* As `x / 32`, `x & -32` and `x < 64` do. */
static bool ignores_lane_bits(const Function *fn, const Warps *warps, Value value)
{
    uint64_t bits, lane_bits = warps->size - 1;
    if (operand_count(fn, value) != 2 || !match_const(fn, operand(fn, value, 1), &bits))
        return false;
    switch (op_of(fn, value)) {
    case OP_LSHR:
    case OP_ASHR: return bits >= log2_floor(warps->size);
    case OP_SDIV: return !(bits & lane_bits) && is_known_nonnegative(fn, left_of(fn, value));
    case OP_UDIV:
    case OP_AND: return !(bits & lane_bits);
    case OP_ICMP:
        if (IS_AMONG(predicate_of(fn, value), ICMP_ULT, ICMP_SLT, ICMP_UGE, ICMP_SGE))
            return !(bits & lane_bits);
        return !is_equality(predicate_of(fn, value)) && (bits & lane_bits) == lane_bits;
    default: return false;
    }
}

/* Whether the lanes agree on a value although its operands, or the wave's lanes, may not. */
static bool is_agreed_on(const Function *fn, const Warps *warps, Value value, uint32_t depth)
{
    if (is_intrinsic(fn, value, INTRINSIC_THREAD_ID))
        return warps->have_one_row && !const_equals(fn, operand(fn, value, 0), 0);
    if (is_intrinsic(fn, value, INTRINSIC_SHUFFLE))
        return is_same_in_warp(fn, warps, operand(fn, value, 1), depth);
    if (is_intrinsic(fn, value, INTRINSIC_VOTE))
        return true;
    return ignores_lane_bits(fn, warps, value) && counts_lanes(fn, warps, left_of(fn, value), depth);
}

/* Judges by the instructions alone, so it gives up at a phi. */
static bool is_same_in_warp(const Function *fn, const Warps *warps, Value value, uint32_t depth)
{
    if (!depth || op_of(fn, value) == OP_PHI)
        return false;
    if (is_agreed_on(fn, warps, value, depth - 1))
        return true;
    LaneShape given = gpu_divergence_source(NULL, fn, value);
    for (uint32_t i = 0; given.kind == SHAPE_UNKNOWN && i < operand_count(fn, value); i++) {
        if (!is_same_in_warp(fn, warps, operand(fn, value, i), depth - 1))
            return false;
    }
    return given.kind != SHAPE_VARYING;
}

LaneShape warp_divergence_source(void *context, const Function *fn, Value value)
{
    return is_agreed_on(fn, context, value, DEEPEST_LOOK) ? UNIFORM_SHAPE : gpu_divergence_source(NULL, fn, value);
}
