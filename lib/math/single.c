/* <math.h> for float. Each family of functions is written once, over the type `real`. */
#include "single_format.h"

#include "complex_functions.h"
#include "error_function.h"
#include "exact.h"
#include "exponential.h"
#include "hyperbolic.h"
#include "logarithm.h"
#include "power.h"
#include "trigonometric.h"

float __heddle_tgammaf(float x)
{
    return (float)__heddle_tgamma((double)x);
}
float __heddle_lgammaf(float x)
{
    return (float)__heddle_lgamma((double)x);
}
float KERNEL_ONLY(lgammaf_r)(float x, int *sign)
{
    return (float)KERNEL_ONLY(lgamma_r)((double)x, sign);
}

float KERNEL_ONLY(jnf)(int n, float x)
{
    return (float)KERNEL_ONLY(jn)(n, (double)x);
}
float KERNEL_ONLY(j0f)(float x)
{
    return KERNEL_ONLY(jnf)(0, x);
}
float KERNEL_ONLY(j1f)(float x)
{
    return KERNEL_ONLY(jnf)(1, x);
}
float KERNEL_ONLY(ynf)(int n, float x)
{
    return (float)KERNEL_ONLY(yn)(n, (double)x);
}
float KERNEL_ONLY(y0f)(float x)
{
    return KERNEL_ONLY(ynf)(0, x);
}
float KERNEL_ONLY(y1f)(float x)
{
    return KERNEL_ONLY(ynf)(1, x);
}
