// cuRAND's generators give NVIDIA's sequences. Inputs/curand.expected is what this prints as host code, with NVIDIA's headers.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t | diff %S/Inputs/curand.expected -
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t | diff %S/Inputs/curand.expected -
#include <curand.h>
#include <curand_kernel.h>
#include <stdio.h>

#define SHOW(format, ...) printf(" " format, __VA_ARGS__)

template <class State> __device__ State draw(unsigned long long seed, unsigned long long subsequence, unsigned long long offset)
{
    State state;
    curand_init(seed, subsequence, offset, &state);
    for (int i = 0; i < 5; i++)
        SHOW("%08x", curand(&state));
    skipahead(offset + 3, &state);
    skipahead_sequence(2, &state);
    SHOW("%.9g", curand_uniform(&state));
    SHOW("%.17g", curand_uniform_double(&state));
    for (int i = 0; i < 3; i++) {
        SHOW("%.2f", curand_normal(&state));
        SHOW("%.9f", curand_normal_double(&state));
    }
    for (int i = 0; i < 2; i++) {
        SHOW("%.2f", curand_log_normal(&state, 0.5f, 0.25f));
        SHOW("%.9f", curand_log_normal_double(&state, 0.5, 0.25));
    }
    SHOW("%.2f", curand_normal2(&state).y);
    SHOW("%.9f", curand_log_normal2_double(&state, 0, 1).y);
    SHOW("%08x\n", curand(&state));
    return state;
}

__device__ void run()
{
    const unsigned long long starts[][3] = {{0, 0, 0}, {1234, 77, 1}, {0xfedcba9876543210, 1ULL << 33 | 5, 0x3fffffffe}};
    for (auto &start : starts) {
        draw<curandState>(start[0], start[1], start[2]);
        auto state = draw<curandStatePhilox4_32_10_t>(start[0], start[1], start[2]);
        uint4 bits = curand4(&state);
        SHOW("%08x %08x %08x %08x", bits.x, bits.y, bits.z, bits.w);
        SHOW("%.9g", curand_uniform4(&state).z);
        SHOW("%.17g", curand_uniform4_double(&state).w);
        SHOW("%.2f", curand_normal4(&state).z);
        SHOW("%.2f", curand_log_normal4(&state, 0, 0.5f).w);
        SHOW("%.9f\n", curand_normal4_double(&state).z);
    }
    printf("%d %d\n", (int)sizeof(curandState), (int)sizeof(curandStatePhilox4_32_10_t));
}

#ifdef __CUDACC__
__global__ void kernel() { run(); }
int main() { kernel<<<1, 1>>>(); return cudaDeviceSynchronize(); }
#else
int main() { run(); }
#endif
