/* Complex multiplication and division with the infinities of C17 annex G, and powers to an integer. */
#include "support.h"

#include <float.h>

typedef long double Wide;

typedef struct Pair {
    Wide real, imaginary;
} Pair;

static bool is_infinite(Pair z)
{
    return __builtin_isinf(z.real) || __builtin_isinf(z.imaginary);
}

static bool is_finite(Pair z)
{
    return __builtin_isfinite(z.real) && __builtin_isfinite(z.imaginary);
}

/* An infinity as a direction: each part becomes 1 if it is infinite, else 0, with its sign. */
static Pair direction(Pair z)
{
    return (Pair){__builtin_copysignl(__builtin_isinf(z.real) ? 1 : 0, z.real),
                  __builtin_copysignl(__builtin_isinf(z.imaginary) ? 1 : 0, z.imaginary)};
}

static Pair without_nans(Pair z)
{
    return (Pair){__builtin_isnan(z.real) ? __builtin_copysignl(0, z.real) : z.real,
                  __builtin_isnan(z.imaginary) ? __builtin_copysignl(0, z.imaginary) : z.imaginary};
}

static Pair scaled_product(Wide scale, Pair x, Pair y)
{
    return (Pair){scale * (x.real * y.real - x.imaginary * y.imaginary),
                  scale * (x.real * y.imaginary + x.imaginary * y.real)};
}

static Pair conjugate(Pair z)
{
    return (Pair){z.real, -z.imaginary};
}

static Pair infinite_product(Pair x, Pair y)
{
    return scaled_product(__builtin_infl(), is_infinite(x) ? direction(x) : without_nans(x),
                          is_infinite(y) ? direction(y) : without_nans(y));
}

/* x * small / large, in an order that survives when the ratio of the two underflows. */
static Wide times_ratio(Wide x, Wide small, Wide large)
{
    Wide ratio = small / large;
    return __builtin_isnormal(ratio) ? x * ratio : small * (x / large);
}

/* Smith's method, on operands moved away from both ends of the range. */
static Pair finite_quotient(Pair x, Pair y)
{
    if (__builtin_fabsl(y.real) < __builtin_fabsl(y.imaginary))
        return finite_quotient((Pair){x.imaginary, -x.real}, (Pair){y.imaginary, -y.real});
    Wide size = __builtin_fabsl(y.real), factor = size >= LDBL_MAX / 2 ? 0.5L : 1;
    if (size < 1 && __builtin_fabsl(x.real) + __builtin_fabsl(x.imaginary) < LDBL_MAX * LDBL_EPSILON / 2)
        factor = 1 / LDBL_EPSILON;
    x = (Pair){x.real * factor, x.imaginary * factor};
    y = (Pair){y.real * factor, y.imaginary * factor};
    Wide scale = y.real + times_ratio(y.imaginary, y.imaginary, y.real);
    return (Pair){(x.real + times_ratio(x.imaginary, y.imaginary, y.real)) / scale,
                  (x.imaginary - times_ratio(x.real, y.imaginary, y.real)) / scale};
}

static Pair quotient(Pair x, Pair y)
{
    Pair z = finite_quotient(x, y);
    if (!__builtin_isnan(z.real) || !__builtin_isnan(z.imaginary))
        return z;
    if (y.real == 0 && y.imaginary == 0) {
        Wide infinity = __builtin_copysignl(__builtin_infl(), y.real);
        return (Pair){infinity * x.real, infinity * x.imaginary};
    }
    if (is_infinite(x) && is_finite(y))
        return scaled_product(__builtin_infl(), direction(x), conjugate(y));
    if (is_infinite(y) && is_finite(x))
        return scaled_product(0, x, conjugate(direction(y)));
    return z;
}

#define DEFINE_FOR(Real, multiply, divide, power)                                     \
    Real _Complex multiply(Real a, Real b, Real c, Real d)                            \
    {                                                                                 \
        Real ac = a * c, bd = b * d, ad = a * d, bc = b * c;                          \
        Pair x = {a, b}, y = {c, d}, z = {ac - bd, ad + bc};                          \
        bool overflowed = is_infinite((Pair){ac, bd}) || is_infinite((Pair){ad, bc}); \
        if (__builtin_isnan(z.real) && __builtin_isnan(z.imaginary) &&                \
            (is_infinite(x) || is_infinite(y) || overflowed))                         \
            z = infinite_product(x, y);                                               \
        return __builtin_complex((Real)z.real, (Real)z.imaginary);                    \
    }                                                                                 \
                                                                                      \
    Real _Complex divide(Real a, Real b, Real c, Real d)                              \
    {                                                                                 \
        Pair z = quotient((Pair){a, b}, (Pair){c, d});                                \
        return __builtin_complex((Real)z.real, (Real)z.imaginary);                    \
    }                                                                                 \
                                                                                      \
    Real power(Real base, int exponent)                                               \
    {                                                                                 \
        Real result = 1;                                                              \
        for (unsigned rest = (unsigned)magnitude(exponent); rest; rest >>= 1) {       \
            if (rest & 1)                                                             \
                result *= base;                                                       \
            if (rest > 1)                                                             \
                base *= base;                                                         \
        }                                                                             \
        return exponent < 0 ? 1 / result : result;                                    \
    }

DEFINE_FOR(float, __mulsc3, __divsc3, __powisf2)
DEFINE_FOR(double, __muldc3, __divdc3, __powidf2)
DEFINE_FOR(long double, __mulxc3, __divxc3, __powixf2)
