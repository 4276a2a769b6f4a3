/* What the CUDA twins of bench/ share. Each does the work of the C program of its name and prints the same two lines. */
#pragma once

#include "../noise.h"

#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int BLOCK = 256;

inline void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

/* An array on the host, and its copy on the card. */
template <typename T> struct Mirrored : std::vector<T> {
    T *device;
    explicit Mirrored(size_t count) : std::vector<T>(count) { check(cudaMalloc(&device, count * sizeof(T))); }
    ~Mirrored() { cudaFree(device); }
    void upload() { check(cudaMemcpy(device, this->data(), this->size() * sizeof(T), cudaMemcpyHostToDevice)); }
    void download() { check(cudaMemcpy(this->data(), device, this->size() * sizeof(T), cudaMemcpyDeviceToHost)); }
};

template <typename... Arrays> void upload(Arrays &...arrays) { (arrays.upload(), ...); }
template <typename... Arrays> void download(Arrays &...arrays) { (arrays.download(), ...); }

inline double scale_of(int argc, char **argv) { return argc > 1 ? atof(argv[1]) : 1; }
inline unsigned blocks_for(long threads) { return (unsigned)((threads + BLOCK - 1) / BLOCK); }

/* Tiles of 32 by 8 threads that cover a rectangle. */
inline const dim3 TILE(32, 8);
inline dim3 tiles_for(int width, int height) { return dim3((width + 31) / 32, (height + 7) / 8); }

__device__ inline int thread_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int thread_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

/* Adds the `x` of every thread of the block to `*total`. */
__device__ inline void add_block_sum(double x, double *total)
{
    __shared__ double of_warp[BLOCK / 32];
    for (int distance = 16; distance; distance /= 2)
        x += __shfl_down_sync(~0u, x, distance);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = x;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < BLOCK / 32; warp++)
            x += of_warp[warp];
        atomicAdd(total, x);
    }
}

/* Runs `step(-1)` to warm up, then times `step(0)` to `step(count - 1)`. Like a target region, each is waited for. */
template <typename Step> double time_steps(int count, Step step)
{
    std::chrono::steady_clock::time_point start;
    for (int i = -1; i < count; i++) {
        if (i == 0)
            start = std::chrono::steady_clock::now();
        step(i);
        check(cudaGetLastError());
        check(cudaDeviceSynchronize());
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <typename Element> double weighted_checksum(long count, Element element)
{
    double part[7] = {0}, checksum = 0;
    for (long i = 0; i < count; i++)
        part[i % 7] += (noise(i, 99) - 0.5) * element(i);
    for (double sum : part)
        checksum += fabs(sum);
    return checksum;
}

template <typename Element> double image_checksum(long pixels, Element element)
{
    double checksum = 0;
    for (long i = 0; i < pixels; i++)
        checksum += (1 + i % 13 + 13.0 * i / pixels) * element(i);
    return checksum;
}

inline double exact_checksum(const std::vector<uint32_t> &words)
{
    uint64_t digest = 0;
    for (uint32_t word : words)
        digest = (digest + word) * 618033989 % 999999937;
    return (double)digest;
}

inline void report(double checksum, double seconds) { printf("checksum %.9g\nseconds %.6f\n", checksum, seconds); }
