/* Intervals of integers of up to 64 bits. They may wrap around, so one form serves signed and unsigned values. */
#ifndef HEDDLE_IR_ANALYSIS_RANGE_H
#define HEDDLE_IR_ANALYSIS_RANGE_H

#include "base/bits.h"
#include "ir/opcode.h"

/* The values from `first` to `first + span`, modulo `mask + 1`. Never empty. */
typedef struct Range {
    uint64_t first, span;
    uint64_t mask;
} Range;

typedef enum { UNKNOWN, KNOWN_FALSE, KNOWN_TRUE } Truth;

static inline Truth truth_of(bool holds)
{
    return holds ? KNOWN_TRUE : KNOWN_FALSE;
}

static inline Range range_between(uint64_t first, uint64_t last, uint32_t bits)
{
    uint64_t mask = low_bits_mask(bits);
    return (Range){first & mask, (last - first) & mask, mask};
}
static inline Range full_range(uint32_t bits)
{
    return range_between(0, UINT64_MAX, bits);
}
static inline bool range_is_full(Range range)
{
    return range.span == range.mask;
}
static inline uint64_t range_last(Range range)
{
    return (range.first + range.span) & range.mask;
}
static inline bool range_has(Range range, uint64_t value)
{
    return ((value - range.first) & range.mask) <= range.span;
}
static inline Range range_shifted(Range range, uint64_t addend)
{
    return (Range){(range.first + addend) & range.mask, range.span, range.mask};
}
/* Of a range that is not full. */
static inline Range range_complement(Range range)
{
    return (Range){(range_last(range) + 1) & range.mask, range.mask - range.span - 1, range.mask};
}
static inline bool ranges_overlap(Range a, Range b)
{
    return range_has(a, b.first) || range_has(b, a.first);
}
static inline bool range_includes(Range outer, Range inner)
{
    return range_is_full(outer) || !ranges_overlap(range_complement(outer), inner);
}

uint64_t range_unsigned_min(Range range);
uint64_t range_unsigned_max(Range range);
int64_t range_signed_min(Range range);
int64_t range_signed_max(Range range);

/* The values x for which `x predicate y` holds for some y in `other`. False if there are none. */
bool range_satisfying(Predicate predicate, Range other, Range *result);
/* The smallest range that holds the common values, or `a` if there are none. */
Range range_intersection(Range a, Range b);
/* The smallest range that holds both. */
Range range_union(Range a, Range b);
Range range_sum(Range a, Range b);
Range range_resized(Range range, uint32_t bits, bool is_signed);
Truth compare_ranges(Predicate predicate, Range a, Range b);

#endif
