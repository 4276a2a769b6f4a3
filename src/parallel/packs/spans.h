/* Intervals for the 32-bit arithmetic that C makes of bytes and shorts. They say what fits a narrower lane. */
#ifndef HEDDLE_PARALLEL_PACKS_SPANS_H
#define HEDDLE_PARALLEL_PACKS_SPANS_H

#include "ir/match.h"

/* Both ends are included, and the value is read as signed. */
typedef struct Span {
    int64_t low, high;
} Span;

/* Worked out when first needed. */
typedef struct Spans {
    const Function *fn;
    Arena *arena;
    Map known;
} Spans;

/* For an i32. */
Span span_of(Spans *spans, Value value);

static inline bool span_fits(Span span, uint32_t bits, bool is_signed)
{
    int64_t count = (int64_t)1 << bits;
    return is_signed ? span.low >= -count / 2 && span.high < count / 2 : span.low >= 0 && span.high < count;
}

/* The operation that does the same to numbers that are not negative, without reading a sign. */
Opcode unsigned_form(Opcode op);

#endif
