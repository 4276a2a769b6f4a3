/* The values of lane operations. The choice of operation is made once, outside the loop over lanes. */
#include "runtime/sim/estimates.h"
#include "runtime/sim/floats.h"
#include "runtime/sim/lanes.h"

#include <assert.h>
#include <fenv.h>
#include <math.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef struct Loop {
    uint64_t *result;
    const uint64_t *a, *b, *c, *d;
    size_t first, end;
} Loop;

/* The result may be a source, but never overlaps one in part. */
#if defined(__clang__)
#define LANES_ARE_INDEPENDENT
#else
#define LANES_ARE_INDEPENDENT _Pragma("GCC ivdep")
#endif

#define EACH(expression)                           \
    LANES_ARE_INDEPENDENT                          \
    for (size_t i = loop.first; i < loop.end; i++) \
        loop.result[i] = (uint64_t)(expression);   \
    return

#define A loop.a[i]
#define B loop.b[i]
#define C loop.c[i]

/* ---- Integers ---- */

static uint64_t reverse_bits(uint64_t x)
{
    x = (x & 0x5555555555555555U) << 1 | (x >> 1 & 0x5555555555555555U);
    x = (x & 0x3333333333333333U) << 2 | (x >> 2 & 0x3333333333333333U);
    x = (x & 0x0f0f0f0f0f0f0f0fU) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0fU);
    return __builtin_bswap64(x);
}

static __int128 integer_value(uint64_t x, LaneType type)
{
    return type.kind == NUMBER_SIGNED ? (__int128)sign_extend(x, type.bits) : (__int128)(x & low_bits_mask(type.bits));
}

static uint64_t saturate_integer(__int128 x, LaneType type)
{
    __int128 highest = low_bits_mask(type.bits - (type.kind == NUMBER_SIGNED));
    __int128 lowest = type.kind == NUMBER_SIGNED ? -highest - 1 : 0;
    return (uint64_t)(x < lowest ? lowest : x > highest ? highest : x);
}

/* Division by zero gives all ones, and the dividend as remainder, as NVIDIA's hardware does. */
static uint64_t divide(uint64_t a, uint64_t b, bool is_signed)
{
    if (!is_signed || b == 0)
        return b ? a / b : UINT64_MAX;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t multiply_high(uint64_t a, uint64_t b, LaneType type)
{
    return (uint64_t)((unsigned __int128)integer_value(a, type) * (unsigned __int128)integer_value(b, type) >>
                      type.bits);
}

static void compare_integers(const Operation *op, Loop loop)
{
    uint64_t mask = low_bits_mask(op->type.bits);
    uint64_t bias = op->type.kind == NUMBER_SIGNED ? lane_bit(op->type.bits - 1U) : 0;
#define KEY(x) (((x)&mask) ^ bias)
    switch (op->condition & ~WHEN_UNORDERED) {
    case WHEN_LESS: EACH(KEY(A) < KEY(B));
    case WHEN_LESS | WHEN_EQUAL: EACH(KEY(A) <= KEY(B));
    case WHEN_GREATER: EACH(KEY(A) > KEY(B));
    case WHEN_GREATER | WHEN_EQUAL: EACH(KEY(A) >= KEY(B));
    case WHEN_EQUAL: EACH(((A ^ B) & mask) == 0);
    case WHEN_LESS | WHEN_GREATER: EACH(((A ^ B) & mask) != 0);
    default: EACH(op->condition & 1);
    }
}

static void compute_saturating(const Operation *op, Loop loop)
{
    LaneType type = op->type;
    switch (op->code) {
    case LANE_ADD: EACH(saturate_integer(integer_value(A, type) + integer_value(B, type), type));
    case LANE_SUBTRACT: EACH(saturate_integer(integer_value(A, type) - integer_value(B, type), type));
    default: EACH(saturate_integer(integer_value(A, type), op->result));
    }
}

static void compute_integers(const Operation *op, Loop loop)
{
    if (op->saturates && (op->code == LANE_ADD || op->code == LANE_SUBTRACT || op->code == LANE_CONVERT)) {
        compute_saturating(op, loop);
        return;
    }
    uint32_t bits = op->type.bits, count_mask = op->wraps ? bits - 1 : UINT32_MAX;
    bool is_signed = op->type.kind == NUMBER_SIGNED;
    uint64_t mask = low_bits_mask(bits), bias = is_signed ? lane_bit(bits - 1) : 0;
#define EXTENDED(x) (KEY(x) - bias)
#define COUNT (B & count_mask)
    switch (op->code) {
    case LANE_ADD: EACH(A + B);
    case LANE_SUBTRACT: EACH(A - B);
    case LANE_MULTIPLY: EACH(A * B);
    case LANE_MULTIPLY_ADD: EACH(A * B + C);
    case LANE_MULTIPLY_WIDE: EACH(EXTENDED(A) * EXTENDED(B));
    case LANE_MULTIPLY_HIGH: EACH(bits < 64 ? EXTENDED(A) * EXTENDED(B) >> bits : multiply_high(A, B, op->type));
    case LANE_DIVIDE: EACH(divide(EXTENDED(A), EXTENDED(B), is_signed));
    case LANE_REMAINDER: EACH(A - B * divide(EXTENDED(A), EXTENDED(B), is_signed));
    case LANE_SHIFT_LEFT: EACH(COUNT < bits ? A << COUNT : 0);
    case LANE_SHIFT_RIGHT:
        if (is_signed) {
            EACH((int64_t)EXTENDED(A) >> (COUNT < bits ? COUNT : 63));
        }
        EACH(COUNT < bits ? (A & mask) >> COUNT : 0);
    case LANE_MINIMUM: EACH(KEY(A) < KEY(B) ? A : B);
    case LANE_MAXIMUM: EACH(KEY(A) > KEY(B) ? A : B);
    case LANE_ABSOLUTE: EACH(A & bias ? -A : A);
    case LANE_NEGATE: EACH(-A);
    case LANE_COUNT_ONES: EACH(count_ones(A & mask));
    case LANE_LEADING_ZEROS: EACH(leading_zeros(A & mask) - (64 - bits));
    case LANE_REVERSE_BITS: EACH(reverse_bits(A) >> (64 - bits));
    case LANE_COMPARE: compare_integers(op, loop); return;
    default: assert(op->code == LANE_CONVERT);
    }
    uint64_t result_mask = low_bits_mask(op->result.bits);
    uint64_t result_bias = op->result.kind == NUMBER_SIGNED ? lane_bit(op->result.bits - 1U) : 0;
    EACH(((EXTENDED(A) & result_mask) ^ result_bias) - result_bias);
}

/* ---- Floats ----
 *
 * Narrow formats are computed in double. For + - * / and square root, rounding twice then gives
 * the same bits as rounding once. */

ALWAYS_INLINE double float_value(uint64_t x, LaneType type)
{
    if (type.bits == 16)
        return type.kind == NUMBER_BFLOAT ? bf16_value(x) : f16_value(x);
    return type.bits == 32 ? f32_value(x) : f64_value(x);
}

ALWAYS_INLINE uint64_t float_bits(double x, LaneType type)
{
    if (type.bits == 16)
        return type.kind == NUMBER_BFLOAT ? bf16_bits(x) : f16_bits(x);
    return type.bits == 32 ? f32_bits((float)x) : f64_bits(x);
}

static uint32_t fraction_bits(LaneType type)
{
    return type.bits == 64 ? 52 : type.bits == 32 ? 23 : type.kind == NUMBER_BFLOAT ? 7 : 10;
}

static uint32_t float_class(uint64_t x, LaneType type)
{
    uint64_t magnitude = x & low_bits_mask(type.bits - 1U), smallest_normal = lane_bit(fraction_bits(type));
    uint64_t infinity = low_bits_mask(type.bits - 1U) & -smallest_normal;
    if (magnitude > infinity)
        return x & smallest_normal >> 1 ? FLOAT_QUIET_NAN : FLOAT_SIGNALING_NAN;
    uint32_t either_sign = magnitude == infinity          ? FLOAT_INFINITE
                           : magnitude >= smallest_normal ? FLOAT_NORMAL
                           : magnitude                    ? FLOAT_SUBNORMAL
                                                          : FLOAT_ZERO;
    return either_sign & (x >> (type.bits - 1) & 1 ? FLOAT_NEGATIVE : ~(uint32_t)FLOAT_NEGATIVE);
}

ALWAYS_INLINE uint32_t float_outcome(double a, double b)
{
    return a < b ? WHEN_LESS : a > b ? WHEN_GREATER : a == b ? WHEN_EQUAL : WHEN_UNORDERED;
}

static double float_extreme(double a, double b, bool wants_greater, bool keeps_nan)
{
    if (isnan(a) || isnan(b))
        return keeps_nan ? NAN : isnan(a) ? b : a;
    bool a_is_less = a < b || (a == b && signbit(a));
    return a_is_less == wants_greater ? b : a;
}

static uint64_t float_to_integer(double x, LaneType type)
{
    x = nearbyint(x);
    return isnan(x) ? 0 : saturate_integer((__int128)fmax(fmin(x, 0x1p65), -0x1p65), type);
}

ALWAYS_INLINE void compute_floats_of_type(const Operation *op, Loop loop, LaneType type)
{
#define X float_value(A, type)
#define Y float_value(B, type)
#define EACH_FLOAT(expression) EACH(float_bits(expression, type))
    uint64_t sign = lane_bit(type.bits - 1U);
    switch (op->code) {
    case LANE_ADD: EACH_FLOAT(X + Y);
    case LANE_SUBTRACT: EACH_FLOAT(X - Y);
    case LANE_MULTIPLY: EACH_FLOAT(X * Y);
    case LANE_DIVIDE: EACH_FLOAT(X / Y);
    case LANE_MULTIPLY_ADD:
        if (type.bits == 32) {
            EACH(f32_bits(fmaf(f32_value(A), f32_value(B), f32_value(C))));
        }
        EACH_FLOAT(fma(X, Y, float_value(C, type)));
    case LANE_MINIMUM:
    case LANE_MAXIMUM: EACH_FLOAT(float_extreme(X, Y, op->code == LANE_MAXIMUM, op->keeps_nan));
    case LANE_ABSOLUTE: EACH(A & ~sign);
    case LANE_NEGATE: EACH(A ^ sign);
    case LANE_COMPARE: EACH((float_outcome(X, Y) & op->condition) != 0);
    case LANE_CLASSIFY: EACH((float_class(A, type) & B) != 0);
    case LANE_ROUND: EACH_FLOAT(nearbyint(X));
    case LANE_SQUARE_ROOT: EACH_FLOAT(sqrt(X));
    case LANE_RECIPROCAL: EACH_FLOAT(1 / X);
    case LANE_RECIPROCAL_ROOT: EACH_FLOAT(1 / sqrt(X));
    case LANE_SINE: EACH_FLOAT(sin(X));
    case LANE_COSINE: EACH_FLOAT(cos(X));
    case LANE_TANH: EACH_FLOAT(tanh(X));
    case LANE_EXP2: EACH_FLOAT(exp2(X));
    case LANE_LOG2: EACH_FLOAT(log2(X));
    default: assert(op->code == LANE_CONVERT);
    }
    EACH(lane_type_is_float(op->result) ? float_bits(X, op->result) : float_to_integer(X, op->result));
}

static void convert_integers_to_floats(const Operation *op, Loop loop)
{
    uint64_t mask = low_bits_mask(op->type.bits);
    uint32_t bits = op->type.bits;
    bool is_signed = op->type.kind == NUMBER_SIGNED;
    if (op->result.bits == 32) {
        EACH(f32_bits(is_signed ? (float)sign_extend(A, bits) : (float)(A & mask)));
    }
    EACH(float_bits(is_signed ? (double)sign_extend(A, bits) : (double)(A & mask), op->result));
}

static void compute_estimates(const Operation *op, Loop loop)
{
    EACH(f32_bits(estimate_float(op, f32_value(A), op->code == LANE_DIVIDE ? f32_value(B) : 0)));
}

static void compute_floats(const Operation *op, Loop loop)
{
    if (!lane_type_is_float(op->type))
        convert_integers_to_floats(op, loop);
    else if (op->type.bits == 32 && op->estimate)
        compute_estimates(op, loop);
    else if (op->type.bits == 32)
        compute_floats_of_type(op, loop, (LaneType){NUMBER_FLOAT, 32});
    else if (op->type.bits == 64)
        compute_floats_of_type(op, loop, (LaneType){NUMBER_FLOAT, 64});
    else
        compute_floats_of_type(op, loop, (LaneType){op->type.kind, 16});
}

static uint64_t flush_subnormal(uint64_t x, LaneType type)
{
    return lane_type_is_float(type) && float_class(x, type) & FLOAT_SUBNORMAL ? x & lane_bit(type.bits - 1U) : x;
}

static uint64_t saturate_float(uint64_t x, LaneType type)
{
    double value = float_value(x, type);
    return value > 1 ? float_bits(1, type) : value > 0 ? x : 0;
}

static void compute_floats_in_mode(const Operation *op, Loop loop)
{
    static const int host_modes[] = {[ROUND_NEAREST] = FE_TONEAREST,
                                     [ROUND_UP] = FE_UPWARD,
                                     [ROUND_DOWN] = FE_DOWNWARD,
                                     [ROUND_TO_ZERO] = FE_TOWARDZERO};
    uint64_t flushed[3][MAX_WARP_SIZE];
    const uint64_t **sources[3] = {&loop.a, &loop.b, &loop.c};
    for (uint32_t s = 0; op->flushes && op->code != LANE_CLASSIFY && s < op->source_count; s++) {
        for (size_t i = loop.first; i < loop.end; i++)
            flushed[s][i] = flush_subnormal((*sources[s])[i], op->type);
        *sources[s] = flushed[s];
    }
    if (op->rounding)
        fesetround(host_modes[op->rounding]);
    compute_floats(op, loop);
    if (op->rounding)
        fesetround(FE_TONEAREST);
    for (size_t i = loop.first; i < loop.end && lane_type_is_float(op->result); i++) {
        if (op->flushes)
            loop.result[i] = flush_subnormal(loop.result[i], op->result);
        if (op->saturates)
            loop.result[i] = saturate_float(loop.result[i], op->result);
    }
}

/* ---- Any type ---- */

static void compute_pairs(const Operation *op, Loop loop)
{
    Operation half = *op;
    half.paired = false;
    EACH((lane_compute(&half, A, B, C, 0) & 0xffff) | lane_compute(&half, A >> 16, B >> 16, C >> 16, 0) << 16);
}

/* Whether its result is that of one instruction of the host, or nearly. */
static bool is_plain(const Operation *op)
{
    return !(op->paired || op->rounding || op->flushes || op->saturates || op->estimate);
}

static inline void compute(const Operation *op, Loop loop, bool is_known_plain)
{
    uint64_t sign = lane_bit(op->type.bits - 1U);
    switch (op->code) {
    case LANE_MOVE: EACH(A);
    case LANE_AND: EACH(A & B);
    case LANE_OR: EACH(A | B);
    case LANE_XOR: EACH(A ^ B);
    case LANE_NOT: EACH(~A);
    case LANE_SELECT: EACH(B ^ ((A ^ B) & -(C & 1)));
    case LANE_COPY_SIGN: EACH((A & sign) | (B & ~sign));
    case LANE_CUSTOM:
    case LANE_CUSTOM_BITWISE: EACH(op->custom(A, B, C, loop.d[i]));
    default: break;
    }
    if (!is_known_plain && op->paired)
        compute_pairs(op, loop);
    else if (!lane_type_is_float(op->type) && !lane_type_is_float(op->result))
        compute_integers(op, loop);
    else if (!is_known_plain && (op->rounding || op->flushes || op->saturates))
        compute_floats_in_mode(op, loop);
    else
        compute_floats(op, loop);
}

enum { SPAN = 32 };

/* The usual case. With a fixed count, the loops become straight vector code. */
WITH_AVX2 static void compute_span(const Operation *op, uint64_t *result, const uint64_t *const sources[MAX_SOURCES],
                                   size_t first)
{
    Loop loop = {
        result + first, sources[0] + first, sources[1] + first, sources[2] + first, sources[3] + first, 0, SPAN};
    compute(op, loop, true);
}

static __attribute__((noinline)) void compute_range(const Operation *op, uint64_t *result,
                                                    const uint64_t *const sources[MAX_SOURCES], uint32_t first,
                                                    uint32_t end)
{
    compute(op, (Loop){result, sources[0], sources[1], sources[2], sources[3], first, end}, false);
}

void lanes_compute(const Operation *op, uint64_t *result, const uint64_t *const sources[MAX_SOURCES], uint32_t first,
                   uint32_t end)
{
    if ((end - first) % SPAN || !is_plain(op) || !has_avx2()) {
        compute_range(op, result, sources, first, end);
        return;
    }
    for (; first < end; first += SPAN)
        compute_span(op, result, sources, first);
}

uint64_t lane_compute(const Operation *op, uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    uint64_t result;
    compute_range(op, &result, (const uint64_t *const[]){&a, &b, &c, &d}, 0, 1);
    return result;
}
