/* Functions of <math.h> made of a GPU's estimating instructions. src/compile/gpu_math.c says which calls come here, and
 * docs/math.md states their errors. */
#include "math/single_format.h"

#include "math/real.h"

#define INLINED __attribute__((always_inline))
#define ESTIMATED(name) __heddle_estimated_##name

#define LOG2_10 0x1.a934fp+1F
#define LOG10_2 0x1.344136p-2F

/* Below 1, too much would cancel for the estimates' errors to stay within the bound. */
INLINED float __heddle_gpu_tanhf(float x)
{
    float square = x * x, size = absolute(x);
    float small = size * (square * tanh_polynomial(square)) + size;
    float large = 1 - 2 * __builtin_heddle_estimate_reciprocal(1 + __builtin_heddle_estimate_exp2(size * (2 * LOG2_E)));
    return times_sign(size >= 1 ? large : small, x);
}

INLINED float ESTIMATED(exp2f)(float x)
{
    return __builtin_heddle_estimate_exp2(x);
}

INLINED float ESTIMATED(expf)(float x)
{
    return __builtin_heddle_estimate_exp2(x * LOG2_E);
}

INLINED float ESTIMATED(exp10f)(float x)
{
    return __builtin_heddle_estimate_exp2(x * LOG2_10);
}

INLINED float ESTIMATED(log2f)(float x)
{
    return __builtin_heddle_estimate_log2(x);
}

INLINED float ESTIMATED(logf)(float x)
{
    return __builtin_heddle_estimate_log2(x) * LN2;
}

INLINED float ESTIMATED(log10f)(float x)
{
    return __builtin_heddle_estimate_log2(x) * LOG10_2;
}

/* A negative base has a whole exponent, or the result would not be finite. */
INLINED float ESTIMATED(powf)(float x, float y)
{
    float size = y == 0 ? 1 : __builtin_heddle_estimate_exp2(y * __builtin_heddle_estimate_log2(absolute(x)));
    return x < 0 && round_even(y / 2) != y / 2 ? -size : size;
}

INLINED float ESTIMATED(sinf)(float x)
{
    return __builtin_heddle_estimate_sine(x);
}

INLINED float ESTIMATED(cosf)(float x)
{
    return __builtin_heddle_estimate_cosine(x);
}
