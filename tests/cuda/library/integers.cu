// The integer intrinsics and conversions, at their edges.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: env HEDDLE_DEVICE=cpu %t
#include "Inputs/expect.h"

__global__ void integers(unsigned zero)
{
    unsigned ones = ~zero, word = 0x80ff017f + zero, other = 0x7f02ff01 + zero;
    EXPECT(__clz(zero) == 32 && __clzll(zero) == 64 && __clz(word) == 0 && __ffs(zero) == 0 && __ffsll(1ll << 63) == 64);
    EXPECT(__popc(word) == 17 && __popcll(~0ull << zero) == 64 && __brev(word) == 0xfe80ff01 && __brevll(zero + 2) == 1ull << 62);
    EXPECT(__mul24(0x12ffffff + zero, 5) == -5 && __umul24(0x12ffffff + zero, 2) == 0x1fffffe);
    EXPECT(__mulhi(ones, 5) == -1 && __umulhi(ones, 5) == 4 && __mul64hi((int)ones, 5) == -1 && __umul64hi((int)ones, 5) == 4);
    EXPECT(__hadd((int)ones, -2) == -2 && __rhadd(ones, -2) == -1 && __uhadd(ones, ones - 1) == ones - 1 && __urhadd(ones, 0) == 1u << 31);
    EXPECT(__sad(ones, 3, 10) == 14 && __usad(ones, 3, 10) == 6);
    EXPECT(__funnelshift_l(word, other, 40) == 0x02ff0180 && __funnelshift_lc(word, other, 40) == word);
    EXPECT(__funnelshift_r(word, other, 40) == 0x0180ff01 && __funnelshift_rc(word, other, 40) == other);
    EXPECT(__byte_perm(word, other, 0x7304) == 0x7f807f01);
    EXPECT(__fns(0xaaaaaaaa + zero, 3, 2) == 5 && __fns(0xaaaaaaaa, 2, -1) == 1 && __fns(0xaaaaaaaa, 2, 0) == ones);
    EXPECT(__dp4a((int)word, (int)other, 1) == 1 - 128 * 127 - 2 - 1 + 127 && __dp4a(word, other, 1u) == 1 + 128 * 127 + 510 + 255 + 127);
    EXPECT(__dp4a(make_char4(1, -2, 3, 4), make_char4(5, 6, 7, zero), 0) == 14 && __dp2a_hi((int)0xffff0003, (int)other, 0) == 6 - 127);
    EXPECT(__vadd4(word, other) == 0xff010080 && __vaddss4(word, other) == 0xff01007f && __vaddus4(word, other) == 0xffffff80);
    EXPECT(__vsub2(word, other) == 0x01fd027e && __vsubus4(word, other) == 0x01fd007e && __vabsss4(word) == 0x7f01017f);
    EXPECT(__vmaxs4(word, other) == 0x7f02017f && __vminu2(word, other) == 0x7f02017f && __vneg2(word) == 0x7f01fe81);
    EXPECT(__vcmpgtu4(word, other) == 0xffff00ff && __vsetlts4(word, other) == 0x01010000 && __vcmpeq2(word, 0x17f) == 0xffff);
    EXPECT(__vavgs4(word, other) == 0xff010040 && __vsadu4(word, other) == 1 + 253 + 254 + 126);
    EXPECT(min(-1, zero + 1) == 1 && max(-1ll, 2ll) == 2 && min(NAN, 1.0f) == 1 && umax(ones, 1) == ones && abs(-3l - zero) == 3);

    float half = 0.5f + zero;
    EXPECT(__float2int_rn(half + 2) == 2 && __float2int_ru(half) == 1 && __float2int_rd(-half) == -1 && __float2int_rz(-half) == 0);
    EXPECT(__float2int_rn(half * 1e20f) == INT32_MAX && __float2int_rz(half * -1e20f) == INT32_MIN && __float2uint_rd(-half) == 0);
    EXPECT(__float2int_rn(half * NAN) == 0 && __double2ull_rz(half * 1e30) == ~0ull && __double2int_ru(2147483646.0 + half) == INT32_MAX);
    EXPECT(__hiloint2double(__double2hiint(0.1 + zero), __double2loint(0.1)) == 0.1 && __float_as_uint(half) == 0x3f000000);
    EXPECT(__saturatef(half * NAN) == 0 && __saturatef(half * 3) == 1);

    int *block = (int *)malloc(8);
    memset(block, 1, 8);
    EXPECT(block[1] == 0x01010101);
    free(block);
}

int main()
{
    integers<<<1, 1>>>(0);
    return verdict();
}
