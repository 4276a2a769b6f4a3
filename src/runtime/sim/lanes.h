/* Arithmetic on all lanes of a warp at once. Both instruction sets decode to these operations.
 *
 * A lane holds 64 bits. Those above an operation's type are junk: readers ignore them, and only
 * conversions and loads promise to extend. Beside its value, a lane records which of its bits came
 * from memory that nothing wrote. */
#ifndef HEDDLE_RUNTIME_SIM_LANES_H
#define HEDDLE_RUNTIME_SIM_LANES_H

#include "base/bits.h"

enum { MAX_WARP_SIZE = 64, MAX_SOURCES = 4 };

typedef uint64_t LaneMask;

#define for_each_lane(mask, lane)                                                                                \
    for (uint64_t lane##_rest = (mask), lane; lane##_rest && (lane = (uint64_t)__builtin_ctzll(lane##_rest), 1); \
         lane##_rest &= lane##_rest - 1)

static inline LaneMask lane_bit(uint64_t lane)
{
    return (LaneMask)1 << lane;
}

/* Whether the lanes are 0 up to some last one, as in a warp that has not diverged. */
static inline bool lanes_are_first(LaneMask mask)
{
    return !(mask & (mask + 1));
}

/* Runs a short statement for each lane. Where the warp has not diverged, the loop is one that can be vectorized. */
#define do_for_each_lane(mask, lane, ...)                                                             \
    do {                                                                                              \
        if (lanes_are_first(mask)) {                                                                  \
            for (uint64_t lane = 0, lane##_end = 64 - leading_zeros(mask); lane < lane##_end; lane++) \
                __VA_ARGS__;                                                                          \
        } else {                                                                                      \
            for_each_lane (mask, lane)                                                                \
                __VA_ARGS__;                                                                          \
        }                                                                                             \
    } while (0)

/* Compiles a function, with all that it calls in its file, for processors of which `has_avx2` holds. */
#define WITH_AVX2 __attribute__((target("avx2,fma"), flatten))

static inline bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

typedef struct Lanes {
    uint64_t *bits;
    uint64_t *undefined; /* meaningful in tainted lanes only */
    LaneMask tainted;
    LaneMask strays; /* the tainted lanes whose undefined bits were shuffled from a lane that took no part */
    const struct Site *stray_shuffle;
} Lanes;

static inline uint64_t lane_undefined(const Lanes *lanes, uint64_t lane)
{
    return lanes->tainted >> lane & 1 ? lanes->undefined[lane] : 0;
}

static inline void lane_set(Lanes *lanes, uint64_t lane, uint64_t bits, uint64_t undefined)
{
    lanes->bits[lane] = bits;
    lanes->tainted &= ~lane_bit(lane);
    if (undefined) {
        lanes->undefined[lane] = undefined;
        lanes->tainted |= lane_bit(lane);
        lanes->strays &= ~lane_bit(lane);
    }
}

/* The shuffle that a lane's undefined bits came from, or null. */
static inline const struct Site *lane_stray_shuffle(const Lanes *lanes, uint64_t lane)
{
    return (lanes->tainted & lanes->strays) >> lane & 1 ? lanes->stray_shuffle : NULL;
}

static inline void lane_set_stray_shuffle(Lanes *lanes, uint64_t lane, const struct Site *shuffle)
{
    lanes->strays &= ~lane_bit(lane);
    if (shuffle) {
        lanes->strays |= lane_bit(lane);
        lanes->stray_shuffle = shuffle;
    }
}

/* Room for a temporary. */
typedef struct LaneStorage {
    Lanes lanes;
    uint64_t bits[MAX_WARP_SIZE], undefined[MAX_WARP_SIZE];
} LaneStorage;

static inline Lanes *lanes_in(LaneStorage *storage)
{
    storage->lanes = (Lanes){.bits = storage->bits, .undefined = storage->undefined};
    return &storage->lanes;
}

typedef enum { NUMBER_UNSIGNED, NUMBER_SIGNED, NUMBER_FLOAT, NUMBER_BFLOAT } NumberKind;

typedef struct LaneType {
    uint8_t kind; /* NumberKind */
    uint8_t bits;
} LaneType;

static inline bool lane_type_is_float(LaneType type)
{
    return type.kind >= NUMBER_FLOAT;
}

typedef enum {
    /* Each bit of the result comes from a few bits of the sources. */
    LANE_MOVE,
    LANE_AND,
    LANE_OR,
    LANE_XOR,
    LANE_NOT,
    LANE_SHIFT_LEFT, /* counts are 32 bits, and clamp unless `wraps` */
    LANE_SHIFT_RIGHT,
    LANE_SELECT,    /* c ? a : b */
    LANE_COPY_SIGN, /* of a, onto b */
    LANE_CUSTOM_BITWISE,
    /* The rest mix their sources. */
    LANE_CUSTOM,
    LANE_ADD,
    LANE_SUBTRACT,
    LANE_MULTIPLY,
    LANE_MULTIPLY_HIGH,
    LANE_MULTIPLY_WIDE,
    LANE_MULTIPLY_ADD, /* fused */
    LANE_DIVIDE,
    LANE_REMAINDER,
    LANE_MINIMUM,
    LANE_MAXIMUM,
    LANE_ABSOLUTE,
    LANE_NEGATE,
    LANE_COUNT_ONES,
    LANE_LEADING_ZEROS,
    LANE_REVERSE_BITS,
    LANE_COMPARE,
    LANE_CLASSIFY, /* whether a's FloatClass is in the mask b */
    LANE_CONVERT,  /* from `type` to `result` */
    LANE_ROUND,
    LANE_SQUARE_ROOT,
    LANE_RECIPROCAL,
    LANE_RECIPROCAL_ROOT,
    LANE_SINE,
    LANE_COSINE,
    LANE_TANH,
    LANE_EXP2,
    LANE_LOG2,
} LaneOpcode;

typedef enum { ROUND_NEAREST, ROUND_UP, ROUND_DOWN, ROUND_TO_ZERO } Rounding;

/* A comparison is the set of outcomes for which it holds. */
enum { WHEN_LESS = 1, WHEN_EQUAL = 2, WHEN_GREATER = 4, WHEN_UNORDERED = 8 };

typedef enum {
    FLOAT_SIGNALING_NAN = 1,
    FLOAT_QUIET_NAN = 2,
    FLOAT_INFINITE = 4 | 512,
    FLOAT_NORMAL = 8 | 256,
    FLOAT_SUBNORMAL = 16 | 128,
    FLOAT_ZERO = 32 | 64,
    FLOAT_NEGATIVE = 4 | 8 | 16 | 32,
} FloatClass;

typedef uint64_t LaneFunction(uint64_t a, uint64_t b, uint64_t c, uint64_t d);

#define LANE_FUNCTION(name, ...)                                         \
    static uint64_t name(uint64_t a, uint64_t b, uint64_t c, uint64_t d) \
    {                                                                    \
        (void)a, (void)b, (void)c, (void)d;                              \
        return __VA_ARGS__;                                              \
    }

typedef enum { NO_ESTIMATE, ESTIMATE_AS_NVIDIA, ESTIMATE_AS_AMD } Estimate;

typedef struct Operation {
    uint8_t code; /* LaneOpcode */
    uint8_t source_count;
    LaneType type, result;
    uint8_t rounding;
    uint8_t condition;
    bool wraps : 1;
    bool saturates : 1;   /* integers to their range, floats to [0, 1] */
    bool flushes : 1;     /* subnormal sources and results to zero */
    bool keeps_nan : 1;   /* minimum and maximum */
    bool paired : 1;      /* two 16-bit values side by side */
    uint8_t estimate : 2; /* Estimate; for a float of 32 bits */
    LaneFunction *custom;
} Operation;

/* Values only, for lanes `first` up to `end`. `result` may be one of the sources. */
void lanes_compute(const Operation *op, uint64_t *result, const uint64_t *const sources[MAX_SOURCES], uint32_t first,
                   uint32_t end);
uint64_t lane_compute(const Operation *op, uint64_t a, uint64_t b, uint64_t c, uint64_t d);

/* Values and their undefined bits, for the active lanes (at least one). */
void lanes_apply(const Operation *op, LaneMask active, Lanes *result, const Lanes *const sources[MAX_SOURCES]);
void lanes_copy(LaneMask active, Lanes *to, const Lanes *from);

/* The lanes among `active` whose lowest bit is set. */
LaneMask lanes_true(const Lanes *lanes, LaneMask active);
/* The lanes among `active` in which any of `bits` is undefined. */
LaneMask lanes_undefined(const Lanes *lanes, LaneMask active, uint64_t bits);

#endif
