// A HIP program's masks reach across the whole wave.
// RUN: %openmp -O2 %s -o %t
// RUN: for device in sim:sm_90 sim:gfx942 sim:gfx1100 cpu; do HEDDLE_DEVICE=$device %t || exit 1; done
#include <hip/hip_runtime.h>

#include "Inputs/expect.h"

__global__ void halves(const int *ones)
{
    int self = threadIdx.x, half = warpSize / 2, got;
    if (self & half)
        got = __shfl_xor_sync(~0ULL, self, half) + 1000;
    else
        got = -__shfl_xor_sync(~0ULL, self, half);
    EXPECT(got == (self & half ? (self ^ half) + 1000 : -(self ^ half)));

    unsigned long long pair = (1ULL | (unsigned long long)ones[self] << half) << self % half;
    for (int i = 0; i < 2 * ones[0]; i++) {
        if (i == !(self & half))
            EXPECT(__ballot_sync(pair, 1) == pair);
    }
}

int main()
{
    int *ones = shared_array<int>(128);
    for (int i = 0; i < 128; i++)
        ones[i] = 1;
    halves<<<1, 128>>>(ones);
    return verdict();
}
