/* Complex multiplication and division of long doubles. */
#include <float.h>

typedef long double Real;
#define REAL_MIN LDBL_MIN
#define REAL_MAX LDBL_MAX
#define REAL_EPSILON LDBL_EPSILON
#define real_abs __builtin_fabsl
#define real_copysign __builtin_copysignl
#include "complex_arithmetic.h"

DEFINE_MULTIPLICATION(long double, __mulxc3)

long double _Complex __divxc3(long double a, long double b, long double c, long double d)
{
    Pair z = quotient((Pair){a, b}, (Pair){c, d});
    return __builtin_complex(z.real, z.imaginary);
}
