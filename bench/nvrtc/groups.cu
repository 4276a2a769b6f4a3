/* A sum by cooperative groups. */
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

extern "C" __global__ void sum(float *total, const float *x, int n)
{
    __shared__ float parts[32];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> tile = cg::tiled_partition<32>(block);
    float part = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        part += x[i];
    for (int distance = tile.size() / 2; distance; distance /= 2)
        part += tile.shfl_down(part, distance);
    if (tile.thread_rank() == 0)
        parts[tile.meta_group_rank()] = part;
    block.sync();
    if (block.thread_rank() < tile.meta_group_size())
        atomicAdd(total, parts[block.thread_rank()]);
}
