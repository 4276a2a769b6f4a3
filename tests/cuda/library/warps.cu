// Warps have 32 lanes on every device, even where a wave holds two of them.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: env HEDDLE_DEVICE=cpu %t
// RUN: env HEDDLE_DEVICE=sim:gfx1100 %t
#include "Inputs/expect.h"

const unsigned ALL = ~0u;

__global__ void shuffles()
{
    int self = threadIdx.x, lane = self % 32;
    EXPECT(warpSize == 32 && __activemask() >> lane & 1);
    for (int width = 2; width <= 32; width *= 4) {
        int rank = self % width, first = self - rank;
        for (int n = 1; n < 32; n += 5) {
            EXPECT(__shfl_sync(ALL, self, n, width) == first + n % width);
            EXPECT(__shfl_up_sync(ALL, self, n, width) == (rank >= n ? self - n : self));
            EXPECT(__shfl_down_sync(ALL, self, n, width) == (rank + n < width ? self + n : self));
            EXPECT(__shfl_xor_sync(ALL, self, n, width) == ((self ^ n) < first + width ? self ^ n : self));
        }
    }
    EXPECT(__shfl_xor_sync(ALL, self + 0.1, 16) == (self ^ 16) + 0.1);
    EXPECT(__shfl_down_sync(ALL, self * 0.5f, 4) == (lane < 28 ? self + 4 : self) * 0.5f);
    EXPECT(__shfl_up_sync(ALL, self * 0x100000001LL, 3, 8) == (self % 8 < 3 ? self : self - 3) * 0x100000001LL);
    EXPECT(__shfl_down_sync(ALL, self, 2, 8) == (self % 8 < 6 ? self + 2 : self));
    EXPECT(__shfl_xor_sync(ALL, self, 8, 8) == (self & 8 ? self - 8 : self));
    EXPECT(__shfl_sync(ALL, (short)self, -1) == (self | 31));
}

__global__ void votes()
{
    int self = threadIdx.x, lane = self % 32, warp = self / 32, agree;
    EXPECT(__ballot_sync(ALL, lane <= warp) == (2u << warp) - 1);
    EXPECT(__any_sync(ALL, self == 40) == (warp == 1));
    EXPECT(__all_sync(ALL, self != 70) == (warp != 2));
    EXPECT(__uni_sync(ALL, self < 40) == (warp != 1));
    EXPECT(__match_any_sync(ALL, self % 4) == 0x11111111u << self % 4);
    EXPECT(__match_any_sync(ALL, lane < 16 ? nanf("") : 1.0f) == (lane < 16 ? 0xffffu : 0xffff0000u));
    EXPECT(__match_all_sync(ALL, (long)(self / 48) << 40, &agree) == (warp == 1 ? 0 : ALL) && agree == (warp != 1));
    EXPECT(__reduce_add_sync(ALL, self) == 1024 * warp + 496);
    EXPECT(__reduce_min_sync(ALL, -self) == -(self | 31));

    /* Two sets of lanes that go the same way. */
    unsigned mine = lane % 2 ? 0xaaaaaaaa : 0x55555555;
    EXPECT(__ballot_sync(mine, 1) == mine);
    EXPECT(__reduce_max_sync(mine, (unsigned)self) == 32 * warp + 30 + lane % 2);
}

__global__ void barriers()
{
    if (threadIdx.x < 3 || threadIdx.x >= 90)
        return;
    EXPECT(__syncthreads_count(threadIdx.x % 3) == 58);
    EXPECT(__syncthreads_and(threadIdx.x < 90) && !__syncthreads_and(threadIdx.x < 89));
    EXPECT(__syncthreads_or(threadIdx.x == 77) && !__syncthreads_or(threadIdx.x == 1));
}

int main()
{
    shuffles<<<1, 96>>>();
    votes<<<1, 96>>>();
    barriers<<<2, 128>>>();
    return verdict();
}
