/* What the instructions that make an integer say about its bits and its range, in every lane.
 *
 * These look a few instructions deep and never through a phi, so they are safe while a function is being built.
 * They know nothing of integers wider than 64 bits. */
#ifndef HEDDLE_IR_ANALYSIS_KNOWN_BITS_H
#define HEDDLE_IR_ANALYSIS_KNOWN_BITS_H

#include "ir/analysis/range.h"
#include "ir/ir.h"

typedef struct KnownBits {
    uint64_t zeros, ones; /* within the type's width */
} KnownBits;

KnownBits known_bits(const Function *fn, Value value);
/* How many of the top bits are copies of the sign, itself included. */
uint32_t known_sign_bits(const Function *fn, Value value);
bool is_known_nonnegative(const Function *fn, Value value);
/* For pointers too. */
bool is_known_nonzero(const Function *fn, Value value);
/* For at most 64 bits. */
Range known_range(const Function *fn, Value value);

#endif
