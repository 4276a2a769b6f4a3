// CUDA's own math functions against the host's long double, and the overloads of the standard ones.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: env HEDDLE_DEVICE=cpu %t
#include "Inputs/expect.h"

#include <cuComplex.h>
#include <math_constants.h>
#include <type_traits>

enum { CASES = 128, FUNCTIONS = 12 };
struct Case {
    double x, fraction, tail, results[FUNCTIONS];
};

__global__ void evaluate(Case *cases)
{
    Case &t = cases[threadIdx.x];
    double results[] = {sinpi(t.x), cospi(t.x), sinpif(t.x), erfinv(t.fraction), erfcinv(t.tail), normcdf(-t.x),
                        erfcx(t.x), rsqrtf(t.x), rcbrt(t.x), norm3d(t.x, 1e300, 1e300), __expf(-t.x), __logf(t.x * 0x1p-130f)};
    memcpy(t.results, results, sizeof results);
}

__global__ void overloads(float one)
{
    static_assert(std::is_same<decltype(sqrt(one) + std::pow(one, one) + abs(one) + rsqrt(one)), float>::value, "");
    static_assert(std::is_same<decltype(sqrt(4)), double>::value && std::is_same<decltype(pow(one, 2)), double>::value, "");
    int exponent;
    float whole, sine, cosine;
    EXPECT(frexp(one * 8, &exponent) == 0.5f && exponent == 4 && modf(one * 2.5f, &whole) == 0.5f && whole == 2);
    EXPECT(ldexp(3, 2) == 12 && fma(one, 2, 3.0) == 5 && lrintf(one * 2.5f) == 2 && llround(one * 2.5) == 3 && rsqrt(4) == 0.5);
    EXPECT(std::isnan(CUDART_NAN_F * one) && isinf(CUDART_INF * one) && signbit(-one) && isfinite(3) && j0f(one - 1) == 1);
    sincospif(one * 1e30f, &sine, &cosine);
    EXPECT(sine == 0 && cosine == 1 && signbit(sinpi(-one)) && !signbit(cospi(one * 1.5)) && isnan(sinpi(one / 0)));
    EXPECT(erfinv(one) == INFINITY && erfcinv(one * 2) == -INFINITY && isnan(erfinvf(one * 2)) && normcdfinv(one / 2) == 0);
    EXPECT(rsqrtf(one * 0x1p-140f) == 0x1p70f && __fdividef(0x1p-139f, one * 0x1p-140f) == 2 && __powf(one * 4, 2) == 16);
    float parts[] = {2, 3, 6 * one};
    EXPECT(normf(3, parts) == 7 && rhypot(one * 3, 4) == 0.2);
    cuDoubleComplex quotient = cuCdiv(make_cuDoubleComplex(-5e200, 10e200), make_cuDoubleComplex(one * 3e200, 4e200));
    EXPECT(fabs(cuCreal(quotient) - 1) < 1e-15 && fabs(cuCimag(quotient) - 2) < 1e-15);
}

template <class Rising> long double solve(Rising rising, long double target)
{
    long double low = -30, high = 30;
    for (int i = 0; i < 100; i++)
        (rising((low + high) / 2) < target ? low : high) = (low + high) / 2;
    return low;
}

int main()
{
    const long double pi = acosl(-1);
    Case *cases = shared_array<Case>(CASES);
    for (int i = 0; i < CASES; i++) {
        cases[i].x = (random_bits() % (35 << 15) | 1) * 0x1p-15;
        cases[i].fraction = (double)(int64_t)random_bits() * 0x1p-63;
        cases[i].tail = ldexp(1 + cases[i].fraction, -i * i / 17);
    }
    evaluate<<<1, CASES>>>(cases);
    overloads<<<1, 1>>>(1);
    finish();
    for (int i = 0; i < CASES; i++) {
        const Case &t = cases[i];
        long double x = t.x, turn = remainderl(x, 2), cosine = sinl(pi * (0.5L - fabsl(turn)));
        long double exact[] = {sinl(pi * turn), cosine, sinl(pi * turn), solve(erfl, t.fraction),
                               solve([](long double y) { return -erfcl(y); }, -t.tail), erfcl(x / sqrtl(2)) / 2,
                               expl(x * x) * erfcl(x), 1 / sqrtl(x), 1 / cbrtl(x), sqrtl(2) * 1e300, expl(-x), logl(x * 0x1p-130L)};
        const double D = 0x1p-52, F = 0x1p-23, bounds[] = {2 * D, 2 * D, 2 * F, 5 * D, 6 * D, 5 * D, 5 * D, 2 * F, 2 * D, 2 * D, 45 * F, 3 * F};
        for (int k = 0; k < FUNCTIONS; k++)
            EXPECT_ON_HOST(fabsl(t.results[k] / exact[k] - 1) <= bounds[k], "function %d of case %d: %a, not %La\n", k, i, t.results[k], exact[k]);
    }
    return verdict();
}
