/* Static estimates of how often each edge is taken and each block runs. */
#ifndef HEDDLE_IR_ANALYSIS_FREQUENCY_H
#define HEDDLE_IR_ANALYSIS_FREQUENCY_H

#include "ir/analysis/loops.h"

typedef struct Frequencies {
    float *of_block;       /* runs for each call of the function, finite; 0 only if unreachable */
    float **probabilities; /* by block, then by position among its successors; each row sums to 1 */
    BitSet cold;           /* blocks from which every path ends in a cold or noreturn call, or is unreachable */
} Frequencies;

Frequencies estimate_frequencies(const Function *fn, const LoopForest *forest, Arena *arena);

static inline float edge_frequency(const Frequencies *frequencies, Block from, uint32_t successor_position)
{
    return frequencies->of_block[from] * frequencies->probabilities[from][successor_position];
}

#endif
