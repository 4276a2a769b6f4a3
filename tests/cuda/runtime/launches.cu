// Arguments, the limits of a launch, and barriers that returned threads or other blocks take part in.
// RUN: %openmp %s -o %t && %everywhere %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t together && env HEDDLE_DEVICE=sim:gfx942 %t together
// RUN: env HEDDLE_DEVICE=sim:gfx1100 %t together && env HEDDLE_DEVICE=cpu %t together
#include "Inputs/expect.h"
#include <cooperative_groups.h>

struct Odd { char tag; short parts[2]; };

__global__ void mix(bool flag, Odd odd, double scale, char letter, float4 four, int *out)
{
    *out = flag + odd.tag + odd.parts[1] * scale + letter + four.w;
}

__global__ void __launch_bounds__(64) far_end(int *out, int count)
{
    extern __shared__ int room[];
    room[count - 1] = count;
    *out = room[count - 1];
}

__global__ void reverse(int *out, int count)
{
    __shared__ int copy[192];
    copy[threadIdx.x] = threadIdx.x;
    if (threadIdx.x >= count)
        return;
    __syncthreads();
    out[threadIdx.x] = copy[191 - threadIdx.x];
}

__global__ void rotate(int *ring, int steps)
{
    __shared__ int own;
    int next = (blockIdx.x + 1) % gridDim.x;
    if (threadIdx.x == 0)
        own = ring[blockIdx.x] = blockIdx.x;
    for (int step = 0; step < steps; step++) {
        cooperative_groups::this_grid().sync();
        int seen = ring[next];
        cooperative_groups::this_grid().sync();
        if (threadIdx.x == 70)
            ring[blockIdx.x] = seen + 10 * own;
    }
}

static void together(int *out)
{
    int steps = 2;
    void *arguments[] = {&out, &steps};
    for (int again = 0; again < 2; again++) {
        OK(cudaLaunchCooperativeKernel(rotate, 3, 96, arguments));
        OK(cudaDeviceSynchronize());
        EXPECT(out[0] == 12 && out[1] == 30 && out[2] == 21);
    }
    FAILS(cudaErrorCooperativeLaunchTooLarge, cudaLaunchCooperativeKernel(rotate, 100000, 96, arguments));
}

int main(int count, char **)
{
    int *out;
    OK(cudaMallocManaged(&out, 192 * sizeof *out));
    if (count > 1)
        together(out);

    mix<<<1, 1>>>(true, Odd{2, {0, 3}}, 10, 100, make_float4(0, 0, 0, 1000), out);
    OK(cudaDeviceSynchronize());
    EXPECT(*out == 1133);

    reverse<<<1, 192>>>(out, 70);
    OK(cudaDeviceSynchronize());
    EXPECT(out[0] == 191 && out[69] == 122);

    int words = 15000;
    void *arguments[] = {&out, &words};
    FAILS(cudaErrorInvalidValue, cudaLaunchKernel(far_end, 1, 1, arguments, 4 * words));
    OK(cudaFuncSetAttribute(far_end, cudaFuncAttributeMaxDynamicSharedMemorySize, 4 * words));
    far_end<<<1, 1, 4 * words>>>(out, words);
    OK(cudaDeviceSynchronize());
    EXPECT(*out == words);
    FAILS(cudaErrorLaunchOutOfResources, cudaLaunchKernel(far_end, 1, 65, arguments));
    FAILS(cudaErrorInvalidConfiguration, cudaLaunchKernel(far_end, dim3(1, 65536), 1, arguments));
    FAILS(cudaErrorInvalidConfiguration, cudaLaunchKernel(far_end, 1, dim3(65536, 65536), arguments));
    FAILS(cudaErrorInvalidDeviceFunction, cudaLaunchKernel(together, 1, 1, arguments));

    int grid, block, warp;
    OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, far_end));
    EXPECT(grid > 0 && block == 64);
    OK(cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0));
    EXPECT(warp == 32);
    size_t heap;
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 300 << 20));
    OK(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize));
    EXPECT(heap == 300 << 20);
    FAILS(cudaErrorInvalidDevice, cudaSetDevice(1));
    OK(cudaFree(out));
}
