/* Complex multiplication and division with the infinities of C17 annex G. The host, lanes and GPUs all use this code,
 * and so give the same bits.
 *
 * Define before including: the type `Real`, its REAL_MIN, REAL_MAX and REAL_EPSILON, and `real_abs` and
 * `real_copysign`. */
#include <stdbool.h>

typedef struct Pair {
    Real real, imaginary;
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
        return (Pair){real_copysign(__builtin_isinf(z.real) ? 1 : 0, z.real),
                      real_copysign(__builtin_isinf(z.imaginary) ? 1 : 0, z.imaginary)};
    return (Pair){__builtin_isnan(z.real) ? real_copysign(0, z.real) : z.real,
                  __builtin_isnan(z.imaginary) ? real_copysign(0, z.imaginary) : z.imaginary};
}

static Pair conjugate(Pair z)
{
    return (Pair){z.real, -z.imaginary};
}

static Pair scaled(Real factor, Pair z)
{
    return (Pair){factor * z.real, factor * z.imaginary};
}

static Pair plain_product(Pair x, Pair y)
{
    return (Pair){x.real * y.real - x.imaginary * y.imaginary, x.real * y.imaginary + x.imaginary * y.real};
}

/* A multiplication that rounds as `Part` does. */
#define DEFINE_MULTIPLICATION(Part, name)                                             \
    Part _Complex name(Part a, Part b, Part c, Part d)                                \
    {                                                                                 \
        Part ac = a * c, bd = b * d, ad = a * d, bc = b * c;                          \
        Pair x = {a, b}, y = {c, d}, z = {ac - bd, ad + bc};                          \
        bool overflowed = is_infinite((Pair){ac, bd}) || is_infinite((Pair){ad, bc}); \
        if (is_lost(z) && (is_infinite(x) || is_infinite(y) || overflowed))           \
            z = scaled(__builtin_inf(), plain_product(tamed(x), tamed(y)));           \
        return __builtin_complex((Part)z.real, (Part)z.imaginary);                    \
    }

/* A power of two that moves `z` away from both ends of the range. */
static Real safe_scale(Pair z)
{
    Real size = real_abs(z.real) < real_abs(z.imaginary) ? real_abs(z.imaginary) : real_abs(z.real);
    if (size >= REAL_MAX / 2)
        return (Real)1 / 2;
    return size <= REAL_MIN / REAL_EPSILON ? 1 / (REAL_EPSILON * REAL_EPSILON) : 1;
}

/* (a + b * r) / divisor, where r is y.imaginary / y.real, in an order that survives when r or b * r underflows. */
static Real quotient_part(Real a, Real b, Pair y, Real divisor)
{
    Real ratio = y.imaginary / y.real;
    if (real_abs(ratio) < REAL_MIN && y.imaginary != 0)
        return (a + y.imaginary * (b / y.real)) / divisor;
    if (real_abs(b * ratio) < REAL_MIN && b != 0 && ratio != 0)
        return a / divisor + b / divisor * ratio;
    return (a + b * ratio) / divisor;
}

/* Smith's method, with the scaling of Baudin and Smith, "A Robust Complex Division in Scilab". */
static Pair finite_quotient(Pair x, Pair y)
{
    if (real_abs(y.real) < real_abs(y.imaginary)) {
        x = (Pair){x.imaginary, -x.real};
        y = (Pair){y.imaginary, -y.real};
    }
    Real x_scale = safe_scale(x), y_scale = safe_scale(y);
    x = scaled(x_scale, x);
    y = scaled(y_scale, y);
    Real divisor = y.real + y.imaginary * (y.imaginary / y.real);
    Pair z = {quotient_part(x.real, x.imaginary, y, divisor), quotient_part(x.imaginary, -x.real, y, divisor)};
    return x_scale == y_scale ? z : scaled(y_scale / x_scale, z);
}

/* `z` is the quotient as finite operands would give it. */
static Pair with_infinities(Pair z, Pair x, Pair y)
{
    if (!is_lost(z))
        return z;
    if (y.real == 0 && y.imaginary == 0)
        return scaled(real_copysign(__builtin_inf(), y.real), x);
    if (is_infinite(x) && is_finite(y))
        return scaled(__builtin_inf(), plain_product(tamed(x), conjugate(y)));
    if (is_infinite(y) && is_finite(x))
        return scaled(0, plain_product(x, conjugate(tamed(y))));
    return z;
}

static Pair quotient(Pair x, Pair y)
{
    return with_infinities(finite_quotient(x, y), x, y);
}
