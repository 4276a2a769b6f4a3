/* Powers to an integer. */
#include "support.h"

#define DEFINE_POWER(Real, name)                                                \
    Real name(Real base, int exponent)                                          \
    {                                                                           \
        Real result = 1;                                                        \
        for (unsigned rest = (unsigned)magnitude(exponent); rest; rest >>= 1) { \
            if (rest & 1)                                                       \
                result *= base;                                                 \
            if (rest > 1)                                                       \
                base *= base;                                                   \
        }                                                                       \
        return exponent < 0 ? 1 / result : result;                              \
    }

DEFINE_POWER(float, __powisf2)
DEFINE_POWER(double, __powidf2)
DEFINE_POWER(long double, __powixf2)
