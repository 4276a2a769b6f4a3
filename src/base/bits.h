/* Integer helpers and fixed-size bit sets. */
#ifndef HEDDLE_BASE_BITS_H
#define HEDDLE_BASE_BITS_H

#include "base/arena.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}
static inline uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}
static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}
static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}
static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}
static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline bool is_power_of_two(uint64_t x)
{
    return x && !(x & (x - 1));
}
static inline uint32_t count_ones(uint64_t x)
{
    return (uint32_t)__builtin_popcountll(x);
}
static inline uint32_t trailing_zeros(uint64_t x)
{
    return x ? (uint32_t)__builtin_ctzll(x) : 64;
}
static inline uint32_t leading_zeros(uint64_t x)
{
    return x ? (uint32_t)__builtin_clzll(x) : 64;
}
static inline uint32_t log2_floor(uint64_t x)
{
    return 63 - leading_zeros(x | 1);
}
static inline uint32_t log2_ceil(uint64_t x)
{
    return x <= 1 ? 0 : log2_floor(x - 1) + 1;
}

/* The greatest, of two numbers that are not negative. */
static inline int64_t common_divisor(int64_t a, int64_t b)
{
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* `alignment` is a power of two. */
static inline uint64_t align_up(uint64_t x, uint64_t alignment)
{
    return (x + alignment - 1) & ~(alignment - 1);
}

static inline uint64_t low_bits_mask(uint32_t bits)
{
    return bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
}

/* The value of the low `bits` (at least 1) of `x`, read as signed. */
static inline int64_t sign_extend(uint64_t x, uint32_t bits)
{
    return bits >= 64 ? (int64_t)x : (int64_t)(x << (64 - bits)) >> (64 - bits);
}

static inline bool fits_signed(int64_t x, uint32_t bits)
{
    return sign_extend((uint64_t)x, bits) == x;
}

static inline uint64_t hash_mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * 0x9e3779b97f4a7c15U;
    return state ^ state >> 32;
}

typedef struct BitSet {
    uint64_t *words;
    uint32_t word_count;
} BitSet;

static inline BitSet bitset_make(Arena *arena, uint32_t size)
{
    uint32_t word_count = size / 64 + 1;
    return (BitSet){arena_zeroed(arena, uint64_t, word_count), word_count};
}

static inline bool bitset_has(BitSet set, uint32_t i)
{
    return set.words[i / 64] >> (i % 64) & 1;
}
static inline void bitset_add(BitSet set, uint32_t i)
{
    set.words[i / 64] |= (uint64_t)1 << (i % 64);
}
static inline void bitset_remove(BitSet set, uint32_t i)
{
    set.words[i / 64] &= ~((uint64_t)1 << (i % 64));
}

/* The first member at or after `from`, or UINT32_MAX. */
static inline uint32_t bitset_next(BitSet set, uint32_t from)
{
    uint64_t wanted = UINT64_MAX << (from % 64);
    for (uint32_t word = from / 64; word < set.word_count; word++, wanted = UINT64_MAX) {
        if (set.words[word] & wanted)
            return word * 64 + trailing_zeros(set.words[word] & wanted);
    }
    return UINT32_MAX;
}

#define for_each_bit(set, i) for (uint32_t i = bitset_next(set, 0); (i) != UINT32_MAX; (i) = bitset_next(set, (i) + 1))

#endif
