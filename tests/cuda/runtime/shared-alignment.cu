// Dynamic shared memory has the alignment that it asks for, behind static variables too.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=cpu %t && env HEDDLE_DEVICE=sim:sm_90 %t && env HEDDLE_DEVICE=sim:gfx942 %t
#include "Inputs/expect.h"

__managed__ int misalignment = -1;

__global__ void use_first()
{
    extern __shared__ int cells[];
    misalignment = cells[threadIdx.x];
}

__global__ void measure()
{
    __shared__ char few[3];
    extern __shared__ __align__(1024) char tile[];
    char *volatile addresses[] = {few, tile};
    misalignment = (size_t)addresses[1] % 1024;
}

// The same memory, under a name that asks for less.
__global__ void use_last()
{
    extern __shared__ char bytes[];
    misalignment = bytes[threadIdx.x];
}

int main()
{
    measure<<<1, 1, 1024>>>();
    OK(cudaDeviceSynchronize());
    EXPECT(misalignment == 0);
}
