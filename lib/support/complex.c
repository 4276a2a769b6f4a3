/* Complex multiplication and division of floats and doubles. */
#include <float.h>

#ifdef __heddle__
#pragma STDC FP_CONTRACT OFF
#endif

typedef double Real;
#define REAL_MIN DBL_MIN
#define REAL_MAX DBL_MAX
#define REAL_EPSILON DBL_EPSILON
#define real_abs __builtin_fabs
#define real_copysign __builtin_copysign
#include "complex_arithmetic.h"

DEFINE_MULTIPLICATION(float, __mulsc3)
DEFINE_MULTIPLICATION(double, __muldc3)

double _Complex __divdc3(double a, double b, double c, double d)
{
    Pair z = quotient((Pair){a, b}, (Pair){c, d});
    return __builtin_complex(z.real, z.imaginary);
}

/* Products of floats are exact in double, and stay within its range, so they need no scaling. */
float _Complex __divsc3(float a, float b, float c, float d)
{
    Pair x = {a, b}, y = {c, d}, top = plain_product(x, conjugate(y));
    double norm = plain_product(y, conjugate(y)).real;
    Pair z = with_infinities((Pair){top.real / norm, top.imaginary / norm}, x, y);
    return __builtin_complex((float)z.real, (float)z.imaginary);
}
