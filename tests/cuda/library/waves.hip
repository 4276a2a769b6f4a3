// HIP's warps are the device's waves, and its vectors have operators.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: env HEDDLE_DEVICE=cpu %t
// RUN: env HEDDLE_DEVICE=sim:gfx1100 %t
#include "Inputs/expect.h"

#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp8.h>

__global__ void waves(float *lowest)
{
    int self = threadIdx.x, lane = self % warpSize;
    EXPECT(__popcll(__ballot(1)) == warpSize && __lane_id() == lane);
    EXPECT(__shfl(self, warpSize - 1) == (self | (warpSize - 1)));
    EXPECT(__shfl_down(self, 32) == (lane + 32 < warpSize ? self + 32 : self));
    EXPECT(__shfl_xor(self + 0.5, warpSize / 2) == (self ^ warpSize / 2) + 0.5);
    EXPECT(__any(lane == warpSize - 1) && !__all(lane));
    auto tile = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
    EXPECT(tile.ballot(self % 32 == self / 32) == 1u << self / 32);
    atomicMin(lowest, 7.5f - self);

    float4 v = make_float4(1, 2, 3, self);
    v += 2 * v - float4(1);
    EXPECT(v == make_float4(2, 5, 8, 3 * self - 1) && -v / 2 != v);
    EXPECT((int2{self, 5} << 1 | 1) == make_int2(2 * self + 1, 11));
    EXPECT(hipCabsf(make_hipFloatComplex(3, 4)) == 5);
    EXPECT(__hip_cvt_float_to_fp8(1000, __HIP_SATFINITE, __HIP_E4M3_FNUZ) == 0x7f);
    EXPECT(__hip_cvt_float_to_fp8(-1, __HIP_NOSAT, __HIP_E5M2_FNUZ) == 0xc0);
}

int main()
{
    float *lowest = shared_array<float>(1);
    waves<<<1, 128>>>(lowest);
    finish();
    EXPECT_ON_HOST(*lowest == -119.5f, "the lowest is %f\n", *lowest);
    return verdict();
}
