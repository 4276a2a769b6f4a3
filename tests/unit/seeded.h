/* Numbers that look random and are the same on every run. */
#ifndef HEDDLE_TESTS_UNIT_SEEDED_H
#define HEDDLE_TESTS_UNIT_SEEDED_H

#include <stdint.h>

static inline uint32_t draw_below(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % limit;
}

#endif
