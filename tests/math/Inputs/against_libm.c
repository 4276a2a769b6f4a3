/* Compares what MPFR does not cover with the system's libm: the complex functions with their long double forms, and
 * the exact functions bit for bit. */
#define _GNU_SOURCE
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define COMPLEX(X) \
    X(cexp) X(clog) X(csqrt) X(csin) X(ccos) X(ctan) X(csinh) X(ccosh) X(ctanh) X(casin) X(cacos) X(catan) X(casinh) \
    X(cacosh) X(catanh) X(cproj) X(conj)
#define EXACT(X) \
    X(frexp) X(ldexp) X(scalbn) X(modf) X(logb) X(ilogb) X(nextafter) X(remquo) X(fmin) X(fmax) X(lround) X(cpow) X(__fpclassify)
#define DECLARE(name) __typeof__(name) __heddle_##name; __typeof__(name##f) __heddle_##name##f;
COMPLEX(DECLARE)
EXACT(DECLARE)

enum { COMPLEX_BOUND = 6 }; /* for each part, in ULP */

static const double edges[] = {0, 0.3, 0.6, 0.8, 1, 1.0000001, 2.5, 7, 30, 1e-9, 1e9, 0x1p-140, 0x1p-1060, 1e38, 1e308, INFINITY, NAN};
enum { EDGES = 2 * sizeof edges / sizeof *edges };
static int failures;

static double edge(int i) { return i % 2 ? -edges[i / 2] : edges[i / 2]; }

static void expect(bool holds, const char *what, double x, double y)
{
    if (!holds && failures++ < 40)
        printf("%s is wrong at %g, %g\n", what, x, y);
}

static bool same(double a, double b) { return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b); }

/* C leaves some signs open where an argument is not finite. */
static bool close_to(double ours, long double exact, bool single, bool signs_matter)
{
    double nearest = single ? (float)exact : (double)exact;
    if (!signs_matter && (!isfinite(nearest) || nearest == 0))
        return same(fabs(ours), fabs(nearest));
    if (!isfinite(nearest) || exact == 0)
        return same(ours, nearest);
    long double unit = single ? fmaxl(ldexpl(FLT_EPSILON, ilogbl(exact)), 0x1p-149L) : fmaxl(ldexpl(DBL_EPSILON, ilogbl(exact)), 0x1p-1074L);
    return fabsl(ours - exact) <= COMPLEX_BOUND * unit;
}

static void expect_close(const char *name, double complex ours, long double complex exact, double complex z, bool single)
{
    bool is_finite = isfinite(creal(z)) && isfinite(cimag(z));
    expect(close_to(creal(ours), creall(exact), single, is_finite) && close_to(cimag(ours), cimagl(exact), single, is_finite), name, creal(z), cimag(z));
}

static void check_complex(double x, double y)
{
    double complex z = __builtin_complex(x, y);
    float complex rounded = (float complex)z;
#define CHECK(name) \
    expect_close(#name, __heddle_##name(z), name##l(z), z, false); \
    expect_close(#name "f", __heddle_##name##f(rounded), name##l(rounded), rounded, true);
    COMPLEX(CHECK)
}

#define CHECK_EXACT(T, f) \
    static void check_exact##f(T x, T y, int n) \
    { \
        int ours, theirs; \
        T our_whole, their_whole; \
        expect(same(__heddle_frexp##f(x, &ours), frexp##f(x, &theirs)) && ours == theirs, "frexp" #f, x, 0); \
        expect(same(__heddle_modf##f(x, &our_whole), modf##f(x, &their_whole)) && same(our_whole, their_whole), "modf" #f, x, 0); \
        expect(same(__heddle_ldexp##f(x, n), ldexp##f(x, n)) && same(__heddle_scalbn##f(x, n / 8), scalbn##f(x, n / 8)), "ldexp" #f, x, n); \
        expect(same(__heddle_logb##f(x), logb##f(x)) && __heddle_ilogb##f(x) == ilogb##f(x), "logb" #f, x, 0); \
        expect(same(__heddle_nextafter##f(x, y), nextafter##f(x, y)), "nextafter" #f, x, y); \
        expect(x == y || (same(__heddle_fmin##f(x, y), fmin##f(x, y)) && same(__heddle_fmax##f(x, y), fmax##f(x, y))), "fmin" #f, x, y); \
        expect(!(fabs(x) < 1e18) || __heddle_lround##f(x) == lround##f(x), "lround" #f, x, 0); \
        expect(__heddle___fpclassify##f(x) == fpclassify(x), "fpclassify" #f, x, 0); \
        T rest = remquo##f(x, y, &theirs); \
        expect(same(__heddle_remquo##f(x, y, &ours), rest) && (isnan(rest) || ours % 8 == theirs % 8), "remquo" #f, x, y); \
    }
CHECK_EXACT(double, )
CHECK_EXACT(float, f)

static void check(double x, double y)
{
    int n = (int)(lrand48() % 4400) - 2200;
    check_complex(x, y);
    check_exact(x, y, n);
    check_exactf((float)x, (float)y, n);
}

int main(void)
{
    for (int i = 0; i < EDGES * EDGES; i++)
        check(edge(i / EDGES), edge(i % EDGES));
    for (int i = 0; i < 5000; i++) {
        double range = i % 2 ? 4 : 40, x = range * (drand48() - 0.5), y = range * (drand48() - 0.5);
        check(x, y);
        double complex base = x + y * I, exponent = 2 * drand48() - drand48() * I, power = cpow(base, exponent);
        expect(cabs(__heddle_cpow(base, exponent) - power) < 1e-14 * cabs(power), "cpow", x, y);
        expect(cabs(__heddle_cpowf(base, exponent) - power) < 1e-5 * cabs(power), "cpowf", x, y);
    }
    return failures != 0;
}
