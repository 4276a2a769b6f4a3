/* Measures the math library against MPFR, and fails if a function exceeds the bound that docs/math.md states.
 * Usage: accuracy [SAMPLES [NAME]] */
#include <float.h>
#include <math.h>
#include <mpfr.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Name, MPFR's function, the bound in ULP, and the interval where most arguments are drawn. */
#define UNARY(X) \
    X(exp, mpfr_exp, 1, -105, 90) \
    X(exp2, mpfr_exp2, 1, -151, 129) \
    X(exp10, mpfr_exp10, 1, -46, 39) \
    X(expm1, mpfr_expm1, 1.5, -2, 2) \
    X(log, mpfr_log, 1, 0.25, 3) \
    X(log2, mpfr_log2, 1.5, 0.25, 3) \
    X(log10, mpfr_log10, 1, 0.25, 3) \
    X(log1p, mpfr_log1p, 1.5, -1, 2) \
    X(sin, mpfr_sin, 1, -50, 50) \
    X(cos, mpfr_cos, 1, -50, 50) \
    X(tan, mpfr_tan, 1.5, -50, 50) \
    X(asin, mpfr_asin, 1.5, -1, 1) \
    X(acos, mpfr_acos, 1.5, -1, 1) \
    X(atan, mpfr_atan, 2, -3, 3) \
    X(sinh, mpfr_sinh, 2.5, -3, 3) \
    X(cosh, mpfr_cosh, 1.5, -3, 3) \
    X(tanh, mpfr_tanh, 2.5, -3, 3) \
    X(asinh, mpfr_asinh, 2, -3, 3) \
    X(acosh, mpfr_acosh, 2.5, 1, 3) \
    X(atanh, mpfr_atanh, 2.5, -1, 1) \
    X(cbrt, mpfr_cbrt, 1, -9, 9) \
    X(erf, mpfr_erf, 1.5, -3, 3) \
    X(erfc, mpfr_erfc, 3, -2, 11) \
    X(tgamma, mpfr_gamma, 2, -30, 36) \
    X(lgamma, log_abs_gamma, 4, 0, 14) \
    X(sqrt, mpfr_sqrt, 0.5, 0, 9) \
    X(floor, mpfr_rint_floor, 0, -9, 9) \
    X(ceil, mpfr_rint_ceil, 0, -9, 9) \
    X(trunc, mpfr_rint_trunc, 0, -9, 9) \
    X(round, mpfr_rint_round, 0, -9, 9) \
    X(rint, mpfr_rint_roundeven, 0, -9, 9)

/* Name, function, order, bound and interval. */
#define BESSEL(X) \
    X(j0, jn, 0, 1, 0, 40) \
    X(j1, jn, 1, 1, -40, 40) \
    X(j2, jn, 2, 1, -40, 40) \
    X(j_minus_7, jn, -7, 1, -40, 40) \
    X(j40, jn, 40, 1, 0, 80) \
    X(j101, jn, 101, 1, 0, 140) \
    X(y0, yn, 0, 1, 0, 40) \
    X(y1, yn, 1, 1, 0, 40) \
    X(y2, yn, 2, 1, 0, 40) \
    X(y_minus_7, yn, -7, 1, 0, 40) \
    X(y40, yn, 40, 1, 0, 80)

#define BINARY(X) \
    X(pow, mpfr_pow, 1, 0, 9) \
    X(atan2, mpfr_atan2, 2, -3, 3) \
    X(hypot, mpfr_hypot, 1.5, -3, 3) \
    X(fmod, mpfr_fmod, 0, -99, 99) \
    X(remainder, mpfr_remainder, 0, -99, 99) \
    X(fdim, mpfr_dim, 0.5, -9, 9)

static int log_abs_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    int sign;
    return mpfr_lgamma(result, &sign, x, rounding);
}

#define DECLARE_UNARY(name, ...) \
    double __heddle_##name(double); \
    float __heddle_##name##f(float);
#define DECLARE_BINARY(name, ...) \
    double __heddle_##name(double, double); \
    float __heddle_##name##f(float, float);
UNARY(DECLARE_UNARY)
BINARY(DECLARE_BINARY)

#define DEFINE_BESSEL(name, function, order, ...) \
    double __heddle_libc_##function(int, double); \
    float __heddle_libc_##function##f(int, float); \
    static double our_##name(double x) { return __heddle_libc_##function(order, x); } \
    static float our_##name##f(float x) { return __heddle_libc_##function##f(order, x); } \
    static int judge_##name(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) \
    { \
        mpfr_##function(result, abs(order), x, rounding); \
        return mpfr_mul_si(result, result, order < 0 && order % 2 ? -1 : 1, rounding); \
    }
BESSEL(DEFINE_BESSEL)

typedef struct {
    const char *name;
    double bound, low, high;
    double (*unary)(double), (*binary)(double, double);
    float (*unary_float)(float), (*binary_float)(float, float);
    int (*unary_judge)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary_judge)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    bool is_bessel;
    int order;
} Subject;

#define UNARY_ROW(name, judge, ...) \
    {#name, __VA_ARGS__, .unary = __heddle_##name, .unary_float = __heddle_##name##f, .unary_judge = judge},
#define BINARY_ROW(name, judge, ...) \
    {#name, __VA_ARGS__, .binary = __heddle_##name, .binary_float = __heddle_##name##f, .binary_judge = judge},
#define BESSEL_ROW(name, function, n, ...) \
    {#name, __VA_ARGS__, .unary = our_##name, .unary_float = our_##name##f, .unary_judge = judge_##name, .is_bessel = true, .order = n},
static const Subject subjects[] = {UNARY(UNARY_ROW) BINARY(BINARY_ROW) BESSEL(BESSEL_ROW)};

/* Each is tried with both signs. The last two are the float and the double nearest to a multiple of pi/2. */
static const double edges[] = {0, 0.5, 1, 1.5, 2, 2.5, 3, 10, 1000, 27, 88.72, 89.4, 103.9, 171.6, 180.5, 709.78, 710.4, 745.1,
    0x1p-149, 0x1p-1074, FLT_MIN, DBL_MIN, FLT_MAX, DBL_MAX, 0x1p23, 0x1p52, 0x1p52 + 1, 0x1.fffffep-2,
    0x1.fffffffffffffp-2, INFINITY, NAN, 0x1.f37c8ap+95, 0x1.6ac5b262ca1ffp+849};
enum { EDGES = 2 * sizeof edges / sizeof *edges };

static double edge(int i) { return i % 2 ? -edges[i / 2] : edges[i / 2]; }

static uint64_t random_state = 1;

static double uniform(double low, double high)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * ((double)(random_state >> 11) * 0x1p-53);
}

static double draw(const Subject *subject, bool single)
{
    double kind = uniform(0, 1), range = single ? 150 : 1075;
    if (kind < 0.5)
        return uniform(subject->low, subject->high);
    if (kind < 0.6)
        return uniform(subject->low, subject->high) * 8;
    if (kind < 0.7)
        return M_PI_2 * floor(exp2(uniform(0, single ? 20 : 44)));
    return ldexp(uniform(-2, 2), (int)(kind < 0.85 ? uniform(-30, 30) : uniform(-range, range)));
}

static double error_at(const Subject *subject, bool single, double x, double y)
{
    MPFR_DECL_INIT(first, 53);
    MPFR_DECL_INIT(second, 53);
    MPFR_DECL_INIT(exact, 80);
    mpfr_set_d(first, single ? (float)x : x, MPFR_RNDN);
    mpfr_set_d(second, single ? (float)y : y, MPFR_RNDN);
    double ours;
    if (subject->unary) {
        ours = single ? subject->unary_float((float)x) : subject->unary(x);
        subject->unary_judge(exact, first, MPFR_RNDN);
    } else {
        ours = single ? subject->binary_float((float)x, (float)y) : subject->binary(x, y);
        subject->binary_judge(exact, first, second, MPFR_RNDN);
    }
    double nearest = single ? mpfr_get_flt(exact, MPFR_RNDN) : mpfr_get_d(exact, MPFR_RNDN);
    if (isnan(nearest) || isnan(ours))
        return isnan(nearest) && isnan(ours) ? 0 : INFINITY;
    if (!signbit(nearest) != !signbit(ours) && !(subject->is_bessel && mpfr_inf_p(first)))
        return INFINITY;
    if (isinf(nearest) || mpfr_zero_p(exact))
        return ours == nearest ? 0 : INFINITY;
    long unit = mpfr_get_exp(exact) - (single ? FLT_MANT_DIG : DBL_MANT_DIG), smallest = single ? -149 : -1074;
    /* Near its zeros on the negative axis, lgamma is bounded in units of the last place of 1. */
    if (subject->unary_judge == log_abs_gamma && x < 0)
        smallest = single ? -23 : -52;
    /* Where a Bessel function oscillates, it is bounded in units of the last place of its amplitude. */
    if (subject->is_bessel && fabs(x) > fmax(abs(subject->order), 0.5))
        smallest = ilogb(sqrt(M_2_PI) / sqrt(fabs(x))) + (single ? -23 : -52);
    mpfr_sub_d(exact, exact, ours, MPFR_RNDN);
    mpfr_mul_2si(exact, exact, unit < smallest ? -smallest : -unit, MPFR_RNDN);
    return fabs(mpfr_get_d(exact, MPFR_RNDN));
}

static bool within_bound(const Subject *subject, bool single, int samples)
{
    double worst = 0, worst_x = 0, worst_y = 0;
    for (int i = -(subject->unary ? EDGES : EDGES * EDGES); i < samples; i++) {
        double x = i < 0 ? edge(~i % EDGES) : draw(subject, single);
        double y = i < 0 ? edge(~i / EDGES) : draw(subject, single);
        if (subject->binary_judge == mpfr_pow && i > 0 && i % 2) /* results across the whole range */
            y = (single ? uniform(-150, 128) : uniform(-1075, 1024)) / log2(fabs(x));
        double error = error_at(subject, single, x, y);
        if (error > worst) {
            worst = error;
            worst_x = x;
            worst_y = y;
        }
    }
    printf("%s%s %.3f", subject->name, single ? "f" : "", worst);
    if (worst > subject->bound)
        printf(" exceeds %g at %a, %a", subject->bound, worst_x, worst_y);
    printf("\n");
    return worst <= subject->bound;
}

int main(int argc, char **argv)
{
    int samples = argc > 1 ? atoi(argv[1]) : 2000, failures = 0;
    for (size_t i = 0; i < sizeof subjects / sizeof *subjects; i++) {
        if (argc < 3 || !strcmp(argv[2], subjects[i].name))
            failures += !within_bound(&subjects[i], true, samples) + !within_bound(&subjects[i], false, samples);
    }
    mpfr_free_cache();
    return failures != 0;
}
