// half, bfloat16 and the 8-bit formats, on both sides, against a search for the nearest number.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: env HEDDLE_DEVICE=cpu %t
#include "Inputs/expect.h"

#include <cuda_fp8.h>

enum { CASES = 512, RESULTS = 12 };
template <class T> struct Case {
    T a, b, c, results[RESULTS];
    double x;
    long long n;
};

template <class T, class Pair> __host__ __device__ void compute(Case<T> &t)
{
    Pair sums = Pair(t.a, t.c) - Pair(t.c, t.b), fused = __hfma2(Pair(t.c, t.a), Pair(t.a, t.b), Pair(t.b, t.c));
    T results[] = {t.a + t.b, t.a * t.b, t.a / t.b, __hfma(t.a, t.b, t.c), sums.x, sums.y, fused.x, fused.y,
                   (Pair(t.a, t.b) * Pair(t.b, t.c)).y, t.x, t.n, __hmax(t.a, t.b)};
    memcpy(t.results, results, sizeof results);
}

template <class T, class Pair> __global__ void compute_all(Case<T> *cases)
{
    compute<T, Pair>(cases[blockIdx.x * blockDim.x + threadIdx.x]);
}

/* `lost` is what `x` itself could not hold. */
float nearest(long double x, int digits, int least_exponent, float largest, long double lost = 0)
{
    if (x == 0 || !std::isfinite(x))
        return x;
    long double unit = ldexpl(1, std::max(ilogbl(x), least_exponent) - digits + 1), units = x / unit;
    long double rounded = unit * (lost && units - floorl(units) == 0.5 ? units + copysignl(0.5, lost) : rintl(units));
    return copysignl(fabsl(rounded) > largest ? INFINITY : rounded, x);
}

template <class T, class Pair> void compare(int digits, int least_exponent, float largest)
{
    Case<T> *cases = shared_array<Case<T>>(CASES);
    for (int i = 0; i < CASES; i++) {
        Case<T> &t = cases[i];
        t.a = bits_as<T>(random_bits()), t.b = bits_as<T>(random_bits()), t.c = bits_as<T>(random_bits());
        /* A product, a double and an integer that are all but halfway between two numbers. */
        if (i % 4 == 0)
            t.a = 1.5f, t.b = (1 << (digits - 1)) + 1 + i % 16 / 2, t.c = bits_as<T>(i % 3 ? 1 : 0x8001);
        t.x = ldexp((1 << digits) + i + (i % 3 - 1) * 1e-12, i % 50 - 40);
        t.n = ((1LL << digits) + i << i % 50) + i % 3 - 1;
    }
    compute_all<T, Pair><<<CASES / 64, 64>>>(cases);
    finish();
    auto round = [=](long double x, long double lost = 0) { return nearest(x, digits, least_exponent, largest, lost); };
    auto fuse = [=](long double p, long double q) { return round(p + q, fabsl(p) > fabsl(q) ? p - (p + q) + q : q - (p + q) + p); };
    for (int i = 0; i < CASES; i++) {
        Case<T> host = cases[i];
        compute<T, Pair>(host);
        long double a = (float)host.a, b = (float)host.b, c = (float)host.c;
        float exact[] = {round(a + b), round(a * b), round(a / b), fuse(a * b, c), round(a - c), round(c - b), fuse(c * a, b),
                         fuse(a * b, c), round(b * c), round(host.x), round(host.n), (float)fmaxl(a, b)};
        for (int k = 0; k < RESULTS; k++)
            EXPECT_ON_HOST(same<float>(host.results[k], exact[k]) && same<float>(cases[i].results[k], exact[k]), "%d digits, result %d of %La %La %La: %a and %a, not %a\n",
                           digits, k, a, b, c, (float)host.results[k], (float)cases[i].results[k], exact[k]);
    }
}

__global__ void edges(float one)
{
    half nan = CUDART_NAN_FP16, x = one;
    EXPECT(__half2float(__float2half_rd(one * 2049)) == 2048 && __half2float(__float2half_ru(one * 2049)) == 2050);
    EXPECT(__float2half_rz(one * 1e9f) == CUDART_MAX_NORMAL_FP16 && __hisinf(__float2half_rd(one * -1e9f)) == -1);
    EXPECT(__half_as_ushort(__float2half_ru(one * 1e-30f)) == 1 && (float)__int2bfloat16_rz(one * 259) == 258);
    EXPECT(__half2int_rn(half(2.5)) == 2 && __half2short_rz(CUDART_INF_FP16) == 32767 && __bfloat162uint_ru(nv_bfloat16(-3)) == 0);
    EXPECT(!__hne(nan, x) && __hneu(nan, x) && nan != x && !(nan <= x) && __hgeu(nan, x) && __hisnan(__hmin_nan(x, nan)));
    EXPECT(__hgt2_mask(half2(x, x), half2(0, 2)) == 0xffff && __hlt2(half2(x, x), half2(0, 2)) == half2(0, 1));
    EXPECT(__hadd_sat(x, x) == x && __hfma_relu(x, -x, -x) == CUDART_ZERO_FP16 && x++ == half(1) && x == half(2));
    EXPECT(hexp2(x) == half(4) && h2sqrt(half2(4, 9)) == half2(x, 3) && hrcp(nv_bfloat16(x)) == nv_bfloat16(0.5f));
    EXPECT(__shfl_xor_sync(3, half2(threadIdx.x, x), 1) == half2(1 - threadIdx.x, x) && __shfl_sync(3, nv_bfloat16(threadIdx.x), 1) == CUDART_ONE_BF16);
    EXPECT((float)__nv_fp8_e4m3(one * 1000) == 448 && __nv_cvt_float_to_fp8(one * 1e9f, __NV_NOSAT, __NV_E5M2) == 0x7c);
}

int main()
{
    compare<half, half2>(11, -14, 65504);
    compare<nv_bfloat16, nv_bfloat162>(8, -126, 0x1.fep127f);
    for (float x = 0x1p-20f; x < 448; x *= 1.03125f) {
        EXPECT_ON_HOST((float)__nv_fp8_e4m3(-x) == nearest(-x, 4, -6, 448), "e4m3 of %a\n", x);
        EXPECT_ON_HOST((float)__nv_fp8_e5m2(x) == nearest(x, 3, -14, 57344), "e5m2 of %a\n", x);
    }
    edges<<<1, 2>>>(1);
    return verdict();
}
