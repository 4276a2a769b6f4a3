// cub's primitives agree with plain loops, also for blocks that end inside a warp, and under hipCUB's name on waves of 64.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=cpu %t
// RUN: %openmp -O2 -x hip %s -o %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
#ifdef __HIPCC__
#include <hipcub/hipcub.hpp>
namespace lib = hipcub;
#define cudaDeviceSynchronize hipDeviceSynchronize
#else
#include <cub/block/block_reduce.cuh>
#include <cub/cub.cuh>
namespace lib = cub;
#endif

__device__ int item(int i) { return i * 37 % 101 - 30; }
__device__ int sum(int first, int end) { int total = 0; while (first < end) total += item(first++); return total; }

// A run of neighbours, which only joins in order.
struct Run { short first, last; };
struct Join { __device__ Run operator()(Run a, Run b) const { assert(a.last + 1 == b.first); return {a.first, b.last}; } };
struct Running { int total; __device__ int operator()(int more) { return total += more, total - more; } };

template <int Size> __global__ void warps()
{
    typedef lib::WarpReduce<int, Size> Reduce;
    typedef lib::WarpScan<int, Size> Scan;
    __shared__ union { typename Reduce::TempStorage reduce; typename Scan::TempStorage scan; };
    int size = Size ? Size : warpSize, self = threadIdx.x, first = self / size * size, x = item(self), result, total;
    int whole = Reduce(reduce).Sum(x), some = Reduce(reduce).Sum(x, 3);
    assert(self != first || (whole == sum(first, first + size) && some == sum(first, first + 3)));
    Scan(scan).InclusiveSum(x, result, total);
    assert(result == sum(first, self + 1) && total == sum(first, first + size));
    Scan(scan).ExclusiveScan(x, result, 5, lib::Sum());
    assert(result == 5 + sum(first, self));
    assert(Scan(scan).Broadcast(x, 2) == item(first + 2));
}

template <int X, int Y> __global__ void blocks()
{
    constexpr int N = X * Y;
    typedef lib::KeyValuePair<int, float> Pair;
    typedef lib::BlockScan<int, X, lib::BLOCK_SCAN_RAKING, Y> Scan;
    __shared__ typename Scan::TempStorage storage;
    int self = threadIdx.y * X + threadIdx.x, pair[2] = {item(2 * self), item(2 * self + 1)}, results[2], result, total;
    Run own = {short(self), short(self)}, run;

    total = lib::BlockReduce<int, X, lib::BLOCK_REDUCE_RAKING, Y>().Sum(pair);
    run = lib::BlockReduce<Run, X, lib::BLOCK_REDUCE_RAKING, Y>().Reduce(own, Join(), N - 2);
    Pair best = lib::BlockReduce<Pair, X, lib::BLOCK_REDUCE_RAKING, Y>().Reduce(Pair(self, self % 5), lib::ArgMax());
    assert(self || (total == sum(0, 2 * N) && run.last == N - 3 && best.key == 4));

    lib::BlockScan<Run, X, lib::BLOCK_SCAN_RAKING, Y>().InclusiveScan(own, run, Join());
    assert(run.first == 0 && run.last == self);
    Scan(storage).ExclusiveSum(pair, results, total);
    assert(results[1] == sum(0, 2 * self + 1) && total == sum(0, 2 * N));
    __syncthreads();
    Scan(storage).ExclusiveScan(self, result, 3, lib::Max());
    assert(result == max(3, self - 1));
    Running running = {10};
    for (int round = 0; round < 2; round++) {
        __syncthreads();
        Scan(storage).InclusiveSum(1, result, running);
        assert(result == 10 + round * N + self + 1);
    }
}

__device__ int from[96], to[96];

template <lib::BlockLoadAlgorithm Loading, lib::BlockStoreAlgorithm Storing> __global__ void tiles()
{
    int self = threadIdx.x, items[3];
    for (int i = self; i < 96; i += 32)
        from[i] = item(i), to[i] = -1;
    __syncthreads();
    lib::BlockLoad<int, 32, 3, Loading>().Load(from, items, 90, 7);
    int place = Loading == lib::BLOCK_LOAD_STRIPED ? 64 + self : 3 * self + 2;
    assert(items[2] == (place < 90 ? item(place) : 7));
    lib::BlockStore<int, 32, 3, Storing>().Store(to, items, 92);
    __syncthreads();
    for (int i = self; i < 96; i += 32)
        assert(to[i] == (i < 90 ? item(i) : i < 92 ? 7 : -1));
}

int main()
{
    warps<0><<<1, 64>>>();
    warps<8><<<1, 64>>>();
    blocks<20, 1><<<1, 20>>>();
    blocks<25, 4><<<1, dim3(25, 4)>>>();
    tiles<lib::BLOCK_LOAD_DIRECT, lib::BLOCK_STORE_TRANSPOSE><<<1, 32>>>();
    tiles<lib::BLOCK_LOAD_WARP_TRANSPOSE, lib::BLOCK_STORE_VECTORIZE><<<1, 32>>>();
    tiles<lib::BLOCK_LOAD_STRIPED, lib::BLOCK_STORE_STRIPED><<<1, 32>>>();
    return cudaDeviceSynchronize();
}
