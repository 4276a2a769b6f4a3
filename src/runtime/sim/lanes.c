/* Applies an operation to the active lanes, and follows undefined bits through it.
 *
 * Method: when a source has undefined bits, run the operation again with those bits changed. The
 *         bits of the result that change are undefined. So a mask, a select or a shift that drops
 *         padding gives a defined result, and no operation needs a rule of its own.
 * Cost:   one test of lane masks while everything is defined. */
#include "runtime/sim/lanes.h"

#include <string.h>

static bool mixes_bits(const Operation *op)
{
    if (op->code == LANE_CONVERT)
        return lane_type_is_float(op->type) || lane_type_is_float(op->result);
    return op->code >= LANE_CUSTOM && !op->paired;
}

/* The result's bits that vary when the undefined bits are all clear, all set, or flipped one source at a time. */
static uint64_t varying_bits(const Operation *op, const uint64_t *bits, const uint64_t *undefined, uint64_t actual)
{
    uint64_t varying = 0;
    for (uint32_t trial = 0; trial < op->source_count + 2U; trial++) {
        if (trial >= 2 && !undefined[trial - 2])
            continue;
        uint64_t changed[MAX_SOURCES];
        for (uint32_t s = 0; s < MAX_SOURCES; s++) {
            changed[s] = trial == 0       ? bits[s] & ~undefined[s]
                         : trial == 1     ? bits[s] | undefined[s]
                         : trial == s + 2 ? bits[s] ^ undefined[s]
                                          : bits[s];
        }
        varying |= actual ^ lane_compute(op, changed[0], changed[1], changed[2], changed[3]);
    }
    return varying & low_bits_mask(op->code == LANE_CONVERT ? 64 : op->result.bits << op->paired);
}

static uint64_t undefined_result(const Operation *op, const Lanes *const *sources, uint64_t lane, uint64_t actual)
{
    uint64_t bits[MAX_SOURCES] = {0}, undefined[MAX_SOURCES] = {0};
    uint64_t whole = low_bits_mask(op->type.bits);
    bool wholly_undefined = false;
    for (uint32_t s = 0; s < op->source_count; s++) {
        bits[s] = sources[s]->bits[lane];
        undefined[s] = lane_undefined(sources[s], lane);
        wholly_undefined |= (undefined[s] & whole) == whole;
    }
    if (op->code == LANE_MOVE)
        return undefined[0];
    if (op->code == LANE_COMPARE) {
        if (wholly_undefined)
            return 1;
        /* A compare-and-swap loop on one byte compares a word, and the byte's unwritten neighbours, with itself. */
        if (((bits[0] ^ bits[1]) & whole) == 0)
            return 0;
    }
    uint64_t varying = varying_bits(op, bits, undefined, actual);
    if (!varying || !wholly_undefined || !mixes_bits(op))
        return varying;
    return (lane_type_is_float(op->result) ? UINT64_MAX : varying | -varying) & low_bits_mask(op->result.bits);
}

/* Where other undefined bits come in too, these may be the ones that reach the result. */
static const struct Site *stray_shuffle_behind(const Operation *op, const Lanes *const *sources, uint64_t lane)
{
    const struct Site *shuffle = NULL;
    for (uint32_t s = 0; s < op->source_count; s++) {
        if (!lane_undefined(sources[s], lane))
            continue;
        shuffle = lane_stray_shuffle(sources[s], lane);
        if (!shuffle)
            break;
    }
    return shuffle;
}

void lanes_apply(const Operation *op, LaneMask active, Lanes *result, const Lanes *const sources[MAX_SOURCES])
{
    const uint64_t *const values[MAX_SOURCES] = {sources[0]->bits, sources[1]->bits, sources[2]->bits,
                                                 sources[3]->bits};
    LaneMask tainted = (sources[0]->tainted | sources[1]->tainted | sources[2]->tainted | sources[3]->tainted) & active;
    uint32_t first = trailing_zeros(active), end = 64 - leading_zeros(active);
    bool has_gaps = ((active >> first) + 1) & active >> first;

    if (!tainted && !has_gaps) {
        lanes_compute(op, result->bits, values, first, end);
        result->tainted &= ~active;
        return;
    }
    uint64_t computed[MAX_WARP_SIZE];
    lanes_compute(op, computed, values, first, end);
    for_each_lane (tainted, lane) {
        const struct Site *shuffle = stray_shuffle_behind(op, sources, lane);
        lane_set(result, lane, computed[lane], undefined_result(op, sources, lane, computed[lane]));
        lane_set_stray_shuffle(result, lane, shuffle);
    }
    for_each_lane (active & ~tainted, lane)
        result->bits[lane] = computed[lane];
    result->tainted &= ~active | tainted;
}

void lanes_copy(LaneMask active, Lanes *to, const Lanes *from)
{
    LaneMask tainted = from->tainted & active;
    if (lanes_are_first(active)) {
        memmove(to->bits, from->bits, (64 - leading_zeros(active)) * sizeof *to->bits);
    } else {
        for_each_lane (active, lane)
            to->bits[lane] = from->bits[lane];
    }
    for_each_lane (tainted, lane) {
        to->undefined[lane] = from->undefined[lane];
        lane_set_stray_shuffle(to, lane, lane_stray_shuffle(from, lane));
    }
    to->tainted = (to->tainted & ~active) | tainted;
}

WITH_AVX2 static LaneMask lowest_bits_of_32(const uint64_t *bits)
{
    LaneMask mask = 0;
    for (uint64_t lane = 0; lane < 32; lane++)
        mask |= (bits[lane] & 1) << lane;
    return mask;
}

LaneMask lanes_true(const Lanes *lanes, LaneMask active)
{
    LaneMask mask = 0;
    if (active >> 31 & 1 && has_avx2()) {
        mask = lowest_bits_of_32(lanes->bits) | (active >> 32 ? lowest_bits_of_32(lanes->bits + 32) << 32 : 0);
    } else {
        for_each_lane (active, lane)
            mask |= (lanes->bits[lane] & 1) << lane;
    }
    return mask & active;
}

LaneMask lanes_undefined(const Lanes *lanes, LaneMask active, uint64_t bits)
{
    LaneMask mask = 0;
    for_each_lane (lanes->tainted &active, lane)
        mask |= lanes->undefined[lane] & bits ? lane_bit(lane) : 0;
    return mask;
}
