/* Complex multiplication and division for GPUs, with the infinities of C17 annex G. The float forms work in double,
 * where no intermediate result can overflow. */
#include <stdbool.h>

typedef struct Pair {
    double real, imaginary;
} Pair;

static bool is_infinite(Pair z)
{
    return __builtin_isinf(z.real) || __builtin_isinf(z.imaginary);
}

static bool is_finite(Pair z)
{
    return __builtin_isfinite(z.real) && __builtin_isfinite(z.imaginary);
}

static bool is_lost(Pair z)
{
    return __builtin_isnan(z.real) && __builtin_isnan(z.imaginary);
}

/* An infinity as its direction, and anything else with zeros for its NaNs. */
static Pair tamed(Pair z)
{
    if (is_infinite(z))
        return (Pair){__builtin_copysign(__builtin_isinf(z.real) ? 1 : 0, z.real),
                      __builtin_copysign(__builtin_isinf(z.imaginary) ? 1 : 0, z.imaginary)};
    return (Pair){__builtin_isnan(z.real) ? 0 : z.real, __builtin_isnan(z.imaginary) ? 0 : z.imaginary};
}

static Pair product(Pair x, Pair y)
{
#pragma STDC FP_CONTRACT OFF
    return (Pair){x.real * y.real - x.imaginary * y.imaginary, x.real * y.imaginary + x.imaginary * y.real};
}

static Pair scaled(double factor, Pair z)
{
    return (Pair){factor * z.real, factor * z.imaginary};
}

/* Smith's method. */
static Pair quotient(Pair x, Pair y)
{
    if (__builtin_fabs(y.real) < __builtin_fabs(y.imaginary)) {
        x = (Pair){x.imaginary, -x.real};
        y = (Pair){y.imaginary, -y.real};
    }
    double ratio = y.imaginary / y.real, divisor = y.real + y.imaginary * ratio;
    return (Pair){(x.real + x.imaginary * ratio) / divisor, (x.imaginary - x.real * ratio) / divisor};
}

double _Complex __muldc3(double a, double b, double c, double d)
{
    Pair x = {a, b}, y = {c, d}, z = product(x, y);
    if (is_lost(z) &&
        (is_infinite(x) || is_infinite(y) || is_infinite((Pair){a * c, b * d}) || is_infinite((Pair){a * d, b * c})))
        z = scaled(__builtin_inf(), product(tamed(x), tamed(y)));
    return __builtin_complex(z.real, z.imaginary);
}

double _Complex __divdc3(double a, double b, double c, double d)
{
    Pair x = {a, b}, y = {c, d}, z = quotient(x, y);
    if (is_lost(z) && c == 0 && d == 0)
        z = scaled(__builtin_copysign(__builtin_inf(), c), x);
    else if (is_lost(z) && is_infinite(x) && is_finite(y))
        z = scaled(__builtin_inf(), product(tamed(x), (Pair){c, -d}));
    else if (is_lost(z) && is_finite(x) && is_infinite(y))
        z = scaled(0, product(x, tamed((Pair){c, -d})));
    return __builtin_complex(z.real, z.imaginary);
}

float _Complex __mulsc3(float a, float b, float c, float d)
{
    return (float _Complex)__muldc3(a, b, c, d);
}

float _Complex __divsc3(float a, float b, float c, float d)
{
    return (float _Complex)__divdc3(a, b, c, d);
}
