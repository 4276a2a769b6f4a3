// Cooperative groups of every kind.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: env HEDDLE_DEVICE=cpu %t
#include "Inputs/expect.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

struct Triple {
    short a, b, c;
};

__device__ int sum_through(cg::thread_group group, int *slots, int x)
{
    int total = 0;
    slots[group.thread_rank()] = x;
    group.sync();
    for (unsigned i = 0; i < group.size(); i++)
        total += slots[i];
    cg::sync(group);
    return total;
}

__global__ void tiles()
{
    __shared__ int slots[96];
    cg::thread_block block = cg::this_thread_block();
    int self = block.thread_rank(), rank = self % 8, first = self - rank;
    EXPECT(self == threadIdx.y * 12 + threadIdx.x && block.group_dim().y == 8 && sum_through(block, slots, 2) == 192);
    cg::thread_block_tile<8, cg::thread_block> tile = cg::tiled_partition<8>(block);
    EXPECT(tile.thread_rank() == rank && tile.meta_group_rank() == self / 8 && tile.meta_group_size() == 12);
    EXPECT(sum_through(tile, slots + first, rank) == 28);
    EXPECT(tile.shfl(Triple{1, 2, (short)self}, 3).c == first + 3);
    EXPECT(tile.ballot(rank == self / 8 % 8) == 1 << self / 8 % 8);
    EXPECT(tile.match_any(rank / 4) == (rank < 4 ? 0x0f : 0xf0));
    EXPECT(cg::reduce(tile, self + 0.5, cg::less<double>()) == first + 0.5);
    EXPECT(cg::inclusive_scan(tile, 1) == rank + 1);
    EXPECT(cg::exclusive_scan(tile, rank) == rank * (rank - 1) / 2);

    cg::coalesced_group thirds = cg::labeled_partition(tile, rank % 3);
    EXPECT(thirds.size() == (rank % 3 == 2 ? 2 : 3) && thirds.thread_rank() == rank / 3);
    EXPECT(thirds.shfl(self, 1) == first + rank % 3 + 3);
    EXPECT(thirds.ballot(rank >= 3) == (1u << thirds.size()) - 2);
    EXPECT(cg::reduce(thirds, 1 << rank, cg::bit_or<int>()) == (0x49 << rank % 3 & 0xff));
    EXPECT(cg::binary_partition(tile, rank < 3).size() == (rank < 3 ? 3 : 5));
    EXPECT(sum_through(cg::tiled_partition(block, 4), slots + (self & -4), 1) == 4);
    if (self % 32 == 5)
        EXPECT(cg::coalesced_threads().size() == 1);
}

__global__ void rotate(int *slots)
{
    cg::grid_group grid = cg::this_grid();
    int self = grid.thread_rank(), size = grid.size(), held = self;
    for (int round = 0; round < 3; round++) {
        slots[self] = held;
        grid.sync();
        held = slots[(self + 50) % size];
        grid.sync();
    }
    EXPECT(size == 192 && held == (self + 150) % size);
}

int main()
{
    int *slots = shared_array<int>(192);
    void *arguments[] = {&slots};
    tiles<<<1, dim3(12, 8)>>>();
    cudaLaunchCooperativeKernel((void *)rotate, 3, 64, arguments, 0, 0);
    return verdict();
}
