// The rounded forms give what the host's arithmetic does in each of its rounding modes.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: env HEDDLE_DEVICE=cpu %t
#include "Inputs/expect.h"

#include <cfenv>

enum { CASES = 512, MODES = 4, FLOATS = 9, DOUBLES = 7 };
struct Case {
    double x, y, doubles[MODES][DOUBLES];
    float a, b, c, floats[MODES][FLOATS];
    long long n;
};

#define ROUND(mode, r) \
    { \
        float floats[] = {__fadd_##r(t.a, t.b), __fsub_##r(t.a, t.c), __fmul_##r(t.a, t.b), __fdiv_##r(t.a, t.b), __fsqrt_##r(t.a), \
                          __fmaf_##r(t.a, t.b, t.c), __double2float_##r(t.x), __ll2float_##r(t.n), __uint2float_##r(t.n)}; \
        double doubles[] = {__dadd_##r(t.x, t.y), __dmul_##r(t.x, t.y), __ddiv_##r(t.x, t.y), __drcp_##r(t.y), __dsqrt_##r(t.x), \
                            __ll2double_##r(t.n), __ull2double_##r(t.n)}; \
        memcpy(t.floats[mode], floats, sizeof floats); \
        memcpy(t.doubles[mode], doubles, sizeof doubles); \
    }

__global__ void round_all(Case *cases)
{
    Case &t = cases[blockIdx.x * blockDim.x + threadIdx.x];
    ROUND(0, rn) ROUND(1, rz) ROUND(2, ru) ROUND(3, rd)
}

__global__ void stay_apart(float x)
{
    EXPECT(__fmul_rn(x, x) - 1 == 0x1p-11f && __fadd_rn(x * x, -1) == 0x1p-11f);
}

template <class T> T pick(int edge)
{
    typedef std::numeric_limits<T> Limits;
    const T edges[] = {0, 1, 3, Limits::max(), Limits::min(), Limits::denorm_min(), Limits::infinity()};
    T ordinary = random_bits() % 2 ? bits_as<T>(random_bits()) : (T)(int)random_bits() / 4096;
    return edge < 14 ? edges[edge / 2] * (edge % 2 ? -1 : 1) : ordinary;
}

int main()
{
    Case *cases = shared_array<Case>(CASES);
    for (int i = 0; i < CASES; i++) {
        int first = i < 256 ? i / 16 : 99, second = i < 256 ? i % 16 : 99;
        cases[i].x = pick<double>(first), cases[i].y = pick<double>(second);
        cases[i].a = pick<float>(first), cases[i].b = pick<float>(second), cases[i].c = pick<float>(i % 37);
        cases[i].n = (long long)random_bits() >> i % 64;
    }
    round_all<<<CASES / 64, 64>>>(cases);
    stay_apart<<<1, 1>>>(1 + 0x1p-12f);
    finish();
    const int modes[MODES] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    for (int mode = 0; mode < MODES; mode++) {
        fesetround(modes[mode]);
        for (int i = 0; i < CASES; i++) {
            volatile Case &t = cases[i];
            float floats[] = {t.a + t.b, t.a - t.c, t.a * t.b, t.a / t.b, sqrtf(t.a), fmaf(t.a, t.b, t.c), (float)t.x, (float)t.n, (float)(unsigned)t.n};
            double doubles[] = {t.x + t.y, t.x * t.y, t.x / t.y, 1 / t.y, sqrt(t.x), (double)t.n, (double)(unsigned long long)t.n};
            for (int k = 0; k < FLOATS; k++)
                EXPECT_ON_HOST(same<float>(floats[k], t.floats[mode][k]), "mode %d, float %d of %a %a: %a\n", mode, k, t.a, t.b, t.floats[mode][k]);
            for (int k = 0; k < DOUBLES; k++)
                EXPECT_ON_HOST(same<double>(doubles[k], t.doubles[mode][k]), "mode %d, double %d of %a %a: %a\n", mode, k, t.x, t.y, t.doubles[mode][k]);
        }
    }
    return verdict();
}
