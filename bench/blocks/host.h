/* The host code that the programs of this folder share. */
#pragma once

#include "../noise.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

inline double digest(long n, const float *x) /* signed weights: one wrong element does not average out */
{
    double part[7] = {0}, sum = 0;
    for (long i = 0; i < n; i++)
        part[i % 7] += (noise(i, 98) < 0.5f ? -1.0 : 1.0) * (1 + noise(i, 99)) * x[i];
    for (int k = 0; k < 7; k++)
        sum += fabs(part[k]);
    return sum;
}

inline double digest(long n, const unsigned *x)
{
    uint64_t sum = 0;
    for (long i = 0; i < n; i++)
        sum = (sum + (uint32_t)x[i]) * 618033989 % 999999937;
    return sum;
}

inline void *on_device(const void *host, size_t size)
{
    void *device;
    cudaMalloc(&device, size);
    cudaMemcpy(device, host, size, cudaMemcpyHostToDevice);
    return device;
}

inline double when_idle(void)
{
    struct timespec now;
    cudaDeviceSynchronize();
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}
