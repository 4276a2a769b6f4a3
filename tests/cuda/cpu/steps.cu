// What lanes and scalar steps must get right, for blocks of several shapes.
// RUN: %openmp -O2 %s -o %t
// RUN: %t && env HEDDLE_CPU=scalar %t
// RUN: %if avx2 %{ env HEDDLE_CPU=avx2 %t %}
#include "../runtime/Inputs/expect.h"

#include <climits>
#include <cmath>
#include <cstring>
#include <initializer_list>

enum { ROOM = 1 << 16 };
__managed__ int in[ROOM], out[ROOM];

__device__ int rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
__device__ int size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ int place() { return (blockIdx.y * gridDim.x + blockIdx.x) * size() + rank(); }

// The threads that return have written before the others go on.
__global__ void leave_early(int staying)
{
    extern __shared__ int row[];
    if (rank() >= staying) {
        row[rank()] = -rank();
        return;
    }
    row[rank()] = rank();
    __syncthreads();
    out[place()] = row[size() - 1 - rank()];
}

__global__ void leave_in_turn()
{
    extern __shared__ int row[];
    int sum = 0;
    for (int round = 0; round < rank() % 5; round++) {
        __syncthreads();
        sum += round < size() ? row[round] : 0;
    }
    row[rank()] = rank() + 1;
    out[place()] = sum;
}

// Each kind of value lives across the barriers.
__global__ void survive(int rounds)
{
    extern __shared__ int row[];
    int own[4] = {rank(), 1, 2, 3};
    bool is_odd = in[place()] & 1;
    char small = in[place()];
    double half = in[place()] / 2.0;
    for (int round = 0; round < rounds; round++) {
        row[rank()] = own[round % 4];
        __syncthreads();
        own[(round + 1) % 4] = row[(rank() + 1) % size()];
        __syncthreads();
    }
    out[place()] = own[rounds % 4] + is_odd + small + (int)(2 * half);
}

__device__ __noinline__ int descend(int depth) { return depth ? descend(depth - 1) * 2 % 1000 + rank() : blockIdx.x; }
__global__ void recurse() { out[place()] = descend(in[place()] % 4); }

__device__ __noinline__ int own_block() { return blockIdx.x; }
__global__ void ask_block() { out[place()] = own_block(); }

__global__ void stream() { out[place()] = in[place()] + blockIdx.x; }

// Lanes are better laid along y.
__global__ void by_columns()
{
    int column = threadIdx.z * blockDim.x + threadIdx.x;
    int i = (blockIdx.y * gridDim.x + blockIdx.x) * size() + column * blockDim.y + threadIdx.y;
    out[i] = in[i] + threadIdx.x;
}

// A warp may span rows, which lie apart in memory. Some of the rows wrap around.
__global__ void by_warps()
{
    unsigned x = (threadIdx.x + threadIdx.y % 2) % blockDim.x, row = threadIdx.y + blockDim.y * threadIdx.z;
    __syncwarp(__activemask());
    out[place()] = threadIdx.x ? in[row * 50 + threadIdx.x] + in[row * 50 + x] : 0;
}

// The table is larger than a core's counters, and the second kernel reads its own addition back.
__global__ void count(int *table, float *total)
{
    atomicAdd(&table[in[place()] * 37 % ROOM], 2);
    atomicAdd(total, 1);
}
__global__ void count_and_read(int *table, int *seen)
{
    atomicAdd(&table[place()], 5);
    seen[place()] = ((volatile int *)table)[place()];
}
__global__ void count_astride(float *words) { atomicAdd((double *)(words + 1) + rank() % 2, 1.5); }
__global__ void draw(int *next) { out[atomicAdd(next, 1)] += 1; }

static void check_shape(dim3 block)
{
    const dim3 grid(5, 2);
    const int n = block.x * block.y * block.z, all = 10 * n, bytes = n * sizeof(int);
    auto each = [&](auto expected) {
        OK(cudaDeviceSynchronize());
        int wrong = 0;
        for (int i = 0; i < all; i++)
            wrong += out[i] != expected(i, i % n);
        EXPECT(!wrong);
        memset(out, 0, sizeof out);
    };
    leave_early<<<grid, block, bytes>>>(n - n / 3);
    each([&](int, int t) { return t >= n - n / 3 ? 0 : t < n / 3 ? t + 1 - n : n - 1 - t; });
    leave_in_turn<<<grid, block, bytes>>>();
    each([&](int, int t) { return t % 5 * (t % 5 + 1) / 2; });
    survive<<<grid, block, bytes>>>(7);
    each([&](int i, int t) { return (t + 7) % n + in[i] % 2 + (char)in[i] + in[i]; });
    recurse<<<grid, block>>>();
    each([&](int i, int t) {
        int result = i / n % 5;
        for (int depth = 0; depth < in[i] % 4; depth++)
            result = result * 2 % 1000 + t;
        return result;
    });
    ask_block<<<grid, block>>>();
    each([&](int i, int) { return i / n % 5; });
    stream<<<grid, block>>>();
    each([&](int i, int) { return in[i] + i / n % 5; });
    by_columns<<<grid, block>>>();
    each([&](int i, int t) { return in[i] + t / block.y % block.x; });
    by_warps<<<grid, block>>>();
    each([&](int, int t) {
        int x = t % block.x, row = t / block.x;
        return x ? in[row * 50 + x] + in[row * 50 + (x + row % block.y % 2) % block.x] : 0;
    });

    int *table;
    OK(cudaMallocManaged(&table, (ROOM + 2) * sizeof(int)));
    memset(table, 0, (ROOM + 2) * sizeof(int));
    count<<<grid, block>>>(table, (float *)(table + ROOM));
    draw<<<grid, block>>>(table + ROOM + 1);
    each([&](int, int) { return 1; });
    for (int i = 0; i < all; i++)
        table[in[i] * 37 % ROOM] -= 2;
    EXPECT(*(float *)(table + ROOM) == all);
    count_and_read<<<grid, block>>>(table, out);
    each([&](int, int) { return 5; });
    memset(table, 0, 3 * sizeof(double));
    count_astride<<<grid, block>>>((float *)table + 1);
    OK(cudaDeviceSynchronize());
    EXPECT(((double *)table)[1] + ((double *)table)[2] == 1.5 * all);
    OK(cudaFree(table));
}

__global__ void sum_in_lockstep()
{
    __shared__ int row[64];
    volatile int *v = row;
    int t = threadIdx.x;
    row[t] = in[t];
    __syncthreads();
    for (int gap = 32; gap && t < 32; gap /= 2)
        v[t] += v[t + gap];
    if (t == 0)
        out[0] = v[0];
}

// x86 would trap at the first two, and give the lowest int for the others.
__global__ void forgive(int zero, int lowest, float huge)
{
    out[5] = in[1] / zero + lowest / (zero - 1) + (long)in[threadIdx.x] % zero;
    out[0] = huge, out[1] = -huge, out[2] = huge * zero, out[3] = (unsigned)-huge;
}

// An index in the grid passes the end of an int.
__global__ void reach_far()
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == INT_MIN)
        out[0] = blockIdx.x;
}

int main()
{
    for (int i = 0; i < ROOM; i++)
        in[i] = i * 7 % 10007;
    for (dim3 block : {dim3(1), dim3(2, 3), dim3(33), dim3(128), dim3(16, 16), dim3(8, 5), dim3(1, 40), dim3(12, 5, 3), dim3(1000)})
        check_shape(block);

    sum_in_lockstep<<<1, 64>>>();
    OK(cudaDeviceSynchronize());
    EXPECT(out[0] == 7 * 63 * 32);
    forgive<<<1, 32>>>(0, INT_MIN, INFINITY);
    OK(cudaDeviceSynchronize());
    EXPECT(out[0] == INT_MAX && out[1] == INT_MIN && out[2] == 0 && out[3] == 0);
    reach_far<<<(1 << 21) + 1, 1024>>>();
    OK(cudaDeviceSynchronize());
    EXPECT(out[0] == 1 << 21);
}
