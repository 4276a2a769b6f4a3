#include "ir/analysis/range.h"

static uint64_t sign_bit(Range range)
{
    return range.mask / 2 + 1;
}

uint64_t range_unsigned_min(Range range)
{
    return range_has(range, 0) ? 0 : range.first;
}

uint64_t range_unsigned_max(Range range)
{
    return range_has(range, range.mask) ? range.mask : range_last(range);
}

int64_t range_signed_min(Range range)
{
    return (int64_t)(range_unsigned_min(range_shifted(range, sign_bit(range))) - sign_bit(range));
}

int64_t range_signed_max(Range range)
{
    return (int64_t)(range_unsigned_max(range_shifted(range, sign_bit(range))) - sign_bit(range));
}

bool range_satisfying(Predicate predicate, Range other, Range *result)
{
    /* Adding the sign bit turns signed order into unsigned order. */
    uint64_t mask = other.mask, bias = predicate_is_signed(predicate) ? sign_bit(other) : 0;
    uint64_t least = range_unsigned_min(range_shifted(other, bias));
    uint64_t greatest = range_unsigned_max(range_shifted(other, bias));
    Range found = other;
    switch (predicate_as_unsigned(predicate)) {
    case ICMP_NE: found = other.span ? (Range){0, mask, mask} : range_complement(other); break;
    case ICMP_UGT:
        if (least == mask)
            return false;
        found = (Range){least + 1, mask - least - 1, mask};
        break;
    case ICMP_UGE: found = (Range){least, mask - least, mask}; break;
    case ICMP_ULT:
        if (!greatest)
            return false;
        found = (Range){0, greatest - 1, mask};
        break;
    case ICMP_ULE: found = (Range){0, greatest, mask}; break;
    default: break;
    }
    *result = range_shifted(found, bias);
    return true;
}

static Range from_first_to_last(Range from, Range to)
{
    return (Range){from.first, (range_last(to) - from.first) & from.mask, from.mask};
}

static Range smaller(Range a, Range b)
{
    return a.span <= b.span ? a : b;
}

Range range_intersection(Range a, Range b)
{
    if (!ranges_overlap(a, b) || range_includes(b, a))
        return a;
    if (range_includes(a, b))
        return b;
    if (range_has(a, b.first) && range_has(b, a.first)) /* they meet at both ends */
        return smaller(a, b);
    return range_has(a, b.first) ? from_first_to_last(b, a) : from_first_to_last(a, b);
}

Range range_union(Range a, Range b)
{
    if (range_includes(a, b))
        return a;
    if (range_includes(b, a))
        return b;
    if (!ranges_overlap(a, b))
        return smaller(from_first_to_last(a, b), from_first_to_last(b, a));
    if (range_has(a, b.first) && range_has(b, a.first))
        return (Range){0, a.mask, a.mask};
    return range_has(a, b.first) ? from_first_to_last(a, b) : from_first_to_last(b, a);
}

Range range_sum(Range a, Range b)
{
    if (a.span >= a.mask - b.span)
        return (Range){0, a.mask, a.mask};
    return (Range){(a.first + b.first) & a.mask, a.span + b.span, a.mask};
}

Range range_resized(Range range, uint32_t bits, bool is_signed)
{
    uint64_t mask = low_bits_mask(bits);
    if (mask <= range.mask)
        return range.span >= mask ? full_range(bits) : (Range){range.first & mask, range.span, mask};
    if (is_signed)
        return range_between((uint64_t)range_signed_min(range), (uint64_t)range_signed_max(range), bits);
    return range_between(range_unsigned_min(range), range_unsigned_max(range), bits);
}

Truth compare_ranges(Predicate predicate, Range a, Range b)
{
    Range allowed;
    if (!range_satisfying(predicate, b, &allowed) || !ranges_overlap(a, allowed))
        return KNOWN_FALSE;
    if (!range_satisfying(predicate_negated(predicate), b, &allowed) || !ranges_overlap(a, allowed))
        return KNOWN_TRUE;
    return UNKNOWN;
}
