// Threads that wait for each other make progress, in a block and across more blocks than there are cores.
// RUN: %openmp -O2 %s -o %t
// RUN: env OMP_NUM_THREADS=1 timeout 60 %t && timeout 60 %t && env HEDDLE_CPU=scalar timeout 60 %t
// RUN: %if avx2 %{ env HEDDLE_CPU=avx2 timeout 60 %t %}
#include "../runtime/Inputs/expect.h"
#include <cooperative_groups.h>

enum { MOST_BLOCKS = 300 };
__managed__ unsigned arrivals, words[MOST_BLOCKS], total, lock;

__device__ void meet_grid(unsigned round)
{
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(&arrivals, 1);
        while (*(volatile unsigned *)&arrivals < round * gridDim.x) {
        }
    }
    __syncthreads();
}

// Shared memory and a thread's own array must survive while other blocks run.
template <bool is_cooperative> __global__ void rotate(int rounds)
{
    __shared__ unsigned held;
    unsigned history[8];
    for (int round = 0; round < rounds; round++) {
        if (threadIdx.x == 0)
            held = words[(blockIdx.x + 1) % gridDim.x];
        is_cooperative ? cooperative_groups::this_grid().sync() : meet_grid(2 * round + 1);
        history[round] = held;
        if (threadIdx.x == blockDim.x - 1)
            words[blockIdx.x] = held;
        is_cooperative ? cooperative_groups::this_grid().sync() : meet_grid(2 * round + 2);
    }
    for (int round = 0; round < rounds; round++)
        atomicAdd(&total, history[round] == (blockIdx.x + round + 1) % gridDim.x);
}

__global__ void chain(volatile unsigned *sums)
{
    unsigned before = 1;
    while (blockIdx.x && !(before = sums[blockIdx.x - 1])) {
    }
    __syncthreads();
    sums[blockIdx.x] = before + 2;
}

__global__ void first_waits_for_all()
{
    if (blockIdx.x)
        atomicAdd(&arrivals, 1);
    while (!blockIdx.x && *(volatile unsigned *)&arrivals < (gridDim.x - 1) * blockDim.x) {
    }
}

__global__ void take_turns()
{
    __shared__ volatile unsigned turn;
    turn = blockDim.x - 1;
    __syncthreads();
    while (turn != threadIdx.x) {
    }
    while (atomicCAS(&lock, 0, 1)) {
    }
    *(volatile unsigned *)&total = *(volatile unsigned *)&total + 1;
    __threadfence();
    atomicExch(&lock, 0);
    turn = threadIdx.x - 1;
}

// It looks like the probe of a hash table, but there are fewer places than lanes.
__global__ void borrow_from_pool(unsigned *is_taken)
{
    unsigned place = threadIdx.x % 3;
    while (atomicCAS(&is_taken[place], 0, 1))
        place = (place + 1) % 3;
    atomicAdd(&total, 1);
    atomicExch(&is_taken[place], 0);
}

// It looks like drawing tickets, but the winner puts the counter back.
__global__ void lock_by_counting()
{
    while (atomicAdd(&lock, 1)) {
    }
    *(volatile unsigned *)&total = *(volatile unsigned *)&total + 1;
    __threadfence();
    *(volatile unsigned *)&lock = 0;
}

__device__ __noinline__ unsigned peek(unsigned *word)
{
    return atomicAdd(word, 0);
}

// Two lanes of one warp wait for each other, and only a callee looks.
__global__ void shake_hands()
{
    if (threadIdx.x == 7) {
        while (!peek(&words[0])) {
        }
        atomicExch(&words[1], 1);
    } else if (threadIdx.x == 3) {
        atomicExch(&words[0], 1);
        while (!peek(&words[1])) {
        }
    }
    atomicAdd(&total, 1);
}

// The middle warp must stay at the last barrier for as long as the other two take turns.
__global__ void hand_over(int rounds)
{
    __shared__ volatile unsigned turn, parcel[32], sums[32];
    unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    turn = sums[lane] = 0;
    __syncthreads();
    for (int round = 0; warp != 1 && round < rounds; round++) {
        while (turn != 2 * round + (warp == 0)) {
        }
        if (warp)
            parcel[lane] = lane;
        else
            sums[lane] = sums[lane] + parcel[31 - lane];
        __syncwarp();
        if (!lane)
            turn = turn + 1;
    }
    __syncthreads();
    atomicAdd(&total, sums[lane] == rounds * (31 - lane));
}

__global__ void wait_with_timeout()
{
    if (threadIdx.x == blockDim.x - 1)
        atomicExch(&arrivals, 1);
    for (int tries = 0; !atomicAdd(&arrivals, 0); tries++) {
        if (tries > 1000000)
            __trap();
        __nanosleep(20);
    }
    atomicAdd(&total, 1);
}

// It does not wait, and must still look at the flag each time, and show how far it has come.
__global__ void work_until_stopped(volatile unsigned *progress, volatile float *stop, long most)
{
    float x = threadIdx.x;
    for (long i = 0; i < most; i++) {
        if (*stop)
            break;
        x = x * 0.5F + 1;
        *progress = i;
    }
    atomicAdd(&total, x < 32);
}

__device__ __noinline__ int descend(int depth, int *cells)
{
    if (!depth)
        return 0;
    __syncthreads();
    cells[threadIdx.x] = depth + threadIdx.x;
    __syncthreads();
    int other = cells[(threadIdx.x + 1) % blockDim.x];
    return descend(depth - 1, cells) ^ __shfl_xor_sync(~0U, other, 1);
}

__global__ void meet_in_recursion(int depth)
{
    __shared__ int cells[1024];
    int expected = 0;
    for (int i = 1; i <= depth; i++)
        expected ^= i + ((threadIdx.x ^ 1) + 1) % blockDim.x;
    atomicAdd(&total, descend(depth, cells) == expected);
}

static void reset(unsigned step)
{
    OK(cudaDeviceSynchronize());
    arrivals = total = 0;
    for (unsigned i = 0; i < MOST_BLOCKS; i++)
        words[i] = step * i;
}

static void expect_total(unsigned expected)
{
    OK(cudaGetLastError());
    OK(cudaDeviceSynchronize());
    EXPECT(total == expected);
}

int main()
{
    int rounds = 5, per_core, cores;
    reset(1);
    rotate<false><<<108, 96>>>(rounds);
    expect_total(108 * 96 * rounds);

    reset(1);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_core, rotate<true>, 64, 0));
    OK(cudaDeviceGetAttribute(&cores, cudaDevAttrMultiProcessorCount, 0));
    void *arguments[] = {&rounds};
    OK(cudaLaunchCooperativeKernel((void *)rotate<true>, per_core * cores, 64, arguments));
    expect_total(per_core * cores * 64 * rounds);

    reset(0);
    chain<<<MOST_BLOCKS, 33>>>(words);
    OK(cudaDeviceSynchronize());
    EXPECT(words[MOST_BLOCKS - 1] == 2 * MOST_BLOCKS + 1);

    first_waits_for_all<<<20000, 2>>>();
    reset(0);
    take_turns<<<9, 70>>>();
    expect_total(9 * 70);

    reset(0);
    borrow_from_pool<<<4, 64>>>(words);
    expect_total(4 * 64);

    reset(0);
    lock_by_counting<<<2, 40>>>();
    expect_total(2 * 40);

    reset(0);
    shake_hands<<<1, 64>>>();
    expect_total(64);

    reset(0);
    hand_over<<<5, 96>>>(rounds);
    expect_total(5 * 96);

    reset(0);
    wait_with_timeout<<<1, 200>>>();
    expect_total(200);

    reset(0);
    work_until_stopped<<<1, 32>>>(words, (float *)words + 1, 1L << 60);
    while (*(volatile unsigned *)words < 1000) {
    }
    ((volatile float *)words)[1] = 1;
    expect_total(32);

    reset(0);
    meet_in_recursion<<<3, 1024>>>(20);
    expect_total(3 * 1024);
}
