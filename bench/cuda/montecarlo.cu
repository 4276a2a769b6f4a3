/* The twin of ../montecarlo.c. */
#include "twin.cuh"

__device__ float uniform(uint32_t *state)
{
    uint32_t h = *state = *state * 1664525u + 1013904223u;
    h = (h ^ h >> 16) * 0x85ebca6bu;
    return (int)(((h ^ h >> 13) >> 8) + 1) * 0x1p-24f;
}

/* 1 if the neutron is reflected, 7 if it is transmitted, else the depth at which it is absorbed. */
__device__ float history(uint32_t state, float thickness, float absorption)
{
    for (float x = 0, mu = 1;; mu = 2 * uniform(&state) - 1) {
        x -= mu * logf(uniform(&state));
        if (x < 0) return 1;
        if (x > thickness) return 7;
        if (uniform(&state) < absorption) return x;
    }
}

__global__ void transport(int n, uint32_t batch, float thickness, float absorption, double *total)
{
    int i = thread_x();
    add_block_sum(i < n ? history((batch * n + i) * 0x9e3779b1u, thickness, absorption) : 0, total);
}

int main(int argc, char **argv)
{
    int n = lround(500000 * scale_of(argc, argv)) + 3;
    Mirrored<double> sum(1);
    double checksum = 0, seconds = time_steps(8, [&](int batch) {
        check(cudaMemsetAsync(sum.device, 0, sizeof(double)));
        transport<<<blocks_for(n), BLOCK>>>(n, batch + 1, 5.0f, 0.1f, sum.device);
        download(sum);
        checksum += (batch + 2) * sum[0];
    });
    report(checksum, seconds);
}
