/* Cooperative groups: the grid, a block, tiles of a warp, and any set of a warp's lanes. */
#ifndef __HEDDLE_COOPERATIVE_GROUPS_H
#define __HEDDLE_COOPERATIVE_GROUPS_H
#pragma GCC system_header

#include "vector_types.h"

/* clang-format off */
namespace cooperative_groups {

#ifdef __HIPCC__
typedef unsigned long long __lanes;
#else
typedef unsigned __lanes;
#endif

/* Any of the groups. Those that derive from it know their kind when they are compiled. */
class thread_group {
public:
    enum __Kind { __LANES, __BLOCK, __GRID } __kind;
    __lanes __mask;
    /* The group's place among the tiles of its parent. */
    unsigned __tile = 0, __tiles = 1;

    __HEDDLE_DEVICE explicit thread_group(__Kind kind, __lanes mask = 0) : __kind(kind), __mask(mask) {}
    __HEDDLE_DEVICE unsigned long long size() const;
    __HEDDLE_DEVICE unsigned long long num_threads() const __HEDDLE_IS(size())
    __HEDDLE_DEVICE unsigned long long thread_rank() const;
    __HEDDLE_DEVICE void sync() const;
};

class thread_block : public thread_group {
public:
    __HEDDLE_DEVICE thread_block() : thread_group(__BLOCK) {}
    static __HEDDLE_DEVICE void sync() __HEDDLE_IS(__syncthreads())
    static __HEDDLE_DEVICE unsigned size() __HEDDLE_IS(blockDim.x * blockDim.y * blockDim.z)
    static __HEDDLE_DEVICE unsigned num_threads() __HEDDLE_IS(size())
    static __HEDDLE_DEVICE unsigned thread_rank()
        __HEDDLE_IS((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
    static __HEDDLE_DEVICE dim3 group_index() __HEDDLE_IS(blockIdx)
    static __HEDDLE_DEVICE dim3 thread_index() __HEDDLE_IS(threadIdx)
    static __HEDDLE_DEVICE dim3 group_dim() __HEDDLE_IS(blockDim)
    static __HEDDLE_DEVICE dim3 dim_threads() __HEDDLE_IS(blockDim)
};

class grid_group : public thread_group {
public:
    __HEDDLE_DEVICE grid_group() : thread_group(__GRID) {}
    static __HEDDLE_DEVICE void sync() __HEDDLE_IS(__heddle_sync_grid())
    static __HEDDLE_DEVICE unsigned long long num_blocks()
        __HEDDLE_IS((unsigned long long)gridDim.x * gridDim.y * gridDim.z)
    static __HEDDLE_DEVICE unsigned long long block_rank()
        __HEDDLE_IS(((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x)
    static __HEDDLE_DEVICE unsigned long long size() __HEDDLE_IS(num_blocks() * thread_block::size())
    static __HEDDLE_DEVICE unsigned long long num_threads() __HEDDLE_IS(size())
    static __HEDDLE_DEVICE unsigned long long thread_rank()
        __HEDDLE_IS(block_rank() * thread_block::size() + thread_block::thread_rank())
    static __HEDDLE_DEVICE dim3 block_index() __HEDDLE_IS(blockIdx)
    static __HEDDLE_DEVICE dim3 group_dim() __HEDDLE_IS(gridDim)
    static __HEDDLE_DEVICE dim3 dim_blocks() __HEDDLE_IS(gridDim)
};

/* Passes an object of any type through `move`, a word at a time. */
template <class _T, class Move> __HEDDLE_DEVICE _T __by_words(_T x, Move move)
{
    unsigned words[(sizeof(_T) + 3) / 4] = {};
    __builtin_memcpy(words, &x, sizeof x);
    for (unsigned i = 0; i < (sizeof(_T) + 3) / 4; i++)
        words[i] = move(words[i]);
    __builtin_memcpy(&x, words, sizeof x);
    return x;
}

/* What the groups within a warp share. `__to_ranks` turns a set of lanes into one of ranks. */
#define __HEDDLE_LANE_GROUP_MEMBERS \
    __HEDDLE_DEVICE void sync() const __HEDDLE_IS(__syncwarp(__members())) \
    __HEDDLE_DEVICE unsigned meta_group_rank() const __HEDDLE_IS(__tile) \
    __HEDDLE_DEVICE unsigned meta_group_size() const __HEDDLE_IS(__tiles) \
    __HEDDLE_DEVICE int any(int vote) const __HEDDLE_IS(__any_sync(__members(), vote)) \
    __HEDDLE_DEVICE int all(int vote) const __HEDDLE_IS(__all_sync(__members(), vote)) \
    __HEDDLE_DEVICE __lanes ballot(int vote) const __HEDDLE_IS(__to_ranks(__ballot_sync(__members(), vote))) \
    template <class _T> __HEDDLE_DEVICE __lanes match_any(_T x) const \
        __HEDDLE_IS(__to_ranks(__match_any_sync(__members(), x))) \
    template <class _T> __HEDDLE_DEVICE __lanes match_all(_T x, int &agree) const \
        __HEDDLE_IS(__to_ranks(__match_all_sync(__members(), x, &agree)))

class coalesced_group : public thread_group {
public:
    __HEDDLE_DEVICE explicit coalesced_group(__lanes mask) : thread_group(__LANES, mask) {}
    __HEDDLE_DEVICE __lanes __members() const __HEDDLE_IS(__mask)
    __HEDDLE_DEVICE unsigned __rank_of(unsigned lane) const __HEDDLE_IS(__popcll(__mask & ((1ULL << lane) - 1)))
    /* The members from a rank on. */
    __HEDDLE_DEVICE __lanes __from(unsigned rank) const
    {
        __lanes left = __mask;
        for (; rank && left; rank--)
            left &= left - 1;
        return left;
    }
    __HEDDLE_DEVICE __lanes __to_ranks(__lanes lanes) const
    {
        __lanes ranks = 0;
        for (; lanes; lanes &= lanes - 1)
            ranks |= (__lanes)1 << __rank_of(__ffsll(lanes) - 1);
        return ranks;
    }

    __HEDDLE_DEVICE unsigned size() const __HEDDLE_IS(__popcll(__mask))
    __HEDDLE_DEVICE unsigned num_threads() const __HEDDLE_IS(size())
    __HEDDLE_DEVICE unsigned thread_rank() const __HEDDLE_IS(__rank_of(__lane_id()))
    template <class _T> __HEDDLE_DEVICE _T shfl(_T x, unsigned rank) const
    {
        __lanes mask = __mask;
        int lane = __ffsll(__from(rank % size())) - 1;
        return __by_words(x, [=](unsigned word) { return __shfl_sync(mask, word, lane); });
    }
    template <class _T> __HEDDLE_DEVICE _T shfl_up(_T x, unsigned n) const
        __HEDDLE_IS(shfl(x, thread_rank() - (n <= thread_rank() ? n : 0)))
    template <class _T> __HEDDLE_DEVICE _T shfl_down(_T x, unsigned n) const
        __HEDDLE_IS(shfl(x, thread_rank() + (n < size() - thread_rank() ? n : 0)))
    __HEDDLE_LANE_GROUP_MEMBERS
};

template <unsigned Size, class Parent = void> class thread_block_tile;

#define __HEDDLE_TILE_SHUFFLE(name) \
    template <class _T> __HEDDLE_DEVICE _T name(_T x, unsigned n) const \
    { \
        __lanes mask = __members(); \
        return __by_words(x, [=](unsigned word) { return __##name##_sync(mask, word, n, Size); }); \
    }

template <unsigned Size> class thread_block_tile<Size, void> : public thread_group {
    static_assert(Size && Size <= 8 * sizeof(__lanes) && !(Size & (Size - 1)),
            "a tile's size must be a power of two, and at most a warp");

public:
    __HEDDLE_DEVICE thread_block_tile(unsigned tile, unsigned tiles) : thread_group(__LANES, __members())
    {
        if (Size > warpSize)
            __trap();
        __tile = tile;
        __tiles = tiles;
    }
    static __HEDDLE_DEVICE unsigned __first_lane() __HEDDLE_IS(Size == warpSize ? 0 : __lane_id() & -Size)
    static __HEDDLE_DEVICE __lanes __members() __HEDDLE_IS(~0ULL >> (64 - Size) << __first_lane())
    static __HEDDLE_DEVICE __lanes __to_ranks(__lanes lanes) __HEDDLE_IS(lanes >> __first_lane())

    static __host__ __device__ constexpr unsigned size() __HEDDLE_IS(Size)
    static __host__ __device__ constexpr unsigned num_threads() __HEDDLE_IS(Size)
    static __HEDDLE_DEVICE unsigned thread_rank() __HEDDLE_IS(__lane_id() & (Size - 1))
    __HEDDLE_TILE_SHUFFLE(shfl)
    __HEDDLE_TILE_SHUFFLE(shfl_up)
    __HEDDLE_TILE_SHUFFLE(shfl_down)
    __HEDDLE_TILE_SHUFFLE(shfl_xor)
    __HEDDLE_LANE_GROUP_MEMBERS
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size, void> {
public:
    __HEDDLE_DEVICE thread_block_tile(const thread_block_tile<Size, void> &tile)
        : thread_block_tile<Size, void>(tile) {}
};

#define __HEDDLE_BY_KIND(call) \
    __HEDDLE_IS(__kind == __LANES ? coalesced_group(__mask).call : __kind == __BLOCK ? thread_block::call \
            : grid_group::call)
__HEDDLE_DEVICE unsigned long long thread_group::size() const __HEDDLE_BY_KIND(size())
__HEDDLE_DEVICE unsigned long long thread_group::thread_rank() const __HEDDLE_BY_KIND(thread_rank())
__HEDDLE_DEVICE void thread_group::sync() const __HEDDLE_BY_KIND(sync())

__HEDDLE_DEVICE grid_group this_grid() __HEDDLE_IS(grid_group())
__HEDDLE_DEVICE thread_block this_thread_block() __HEDDLE_IS(thread_block())
__HEDDLE_DEVICE coalesced_group coalesced_threads() __HEDDLE_IS(coalesced_group(__activemask()))

template <unsigned Size, class Parent> __HEDDLE_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent)
{
    static_assert(!__is_base_of(coalesced_group, Parent),
            "the tiles of a coalesced group take their size as an argument");
    return thread_block_tile<Size>(parent.thread_rank() / Size, (parent.size() + Size - 1) / Size);
}
__HEDDLE_DEVICE thread_block_tile<1> this_thread() __HEDDLE_IS(tiled_partition<1>(thread_block()))

__HEDDLE_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size)
{
    if (!size || size > warpSize || size & (size - 1))
        __trap();
    unsigned rank = parent.thread_rank();
    coalesced_group around(parent.__mask), tile(~0ULL >> (64 - size) << (__lane_id() & -size));
    if (parent.__kind == thread_group::__LANES)
        tile.__mask = around.__from(rank & -size) ^ around.__from((rank & -size) + size);
    tile.__tile = rank / size;
    tile.__tiles = (parent.size() + size - 1) / size;
    return tile;
}

template <class Group, class Label> __HEDDLE_DEVICE coalesced_group labeled_partition(const Group &parent, Label label)
    __HEDDLE_IS(coalesced_group(__match_any_sync(parent.__members(), (unsigned long long)label)))

template <class Group> __HEDDLE_DEVICE coalesced_group binary_partition(const Group &parent, bool side)
{
    __lanes one_side = __ballot_sync(parent.__members(), side), other_side = __ballot_sync(parent.__members(), !side);
    return coalesced_group(side ? one_side : other_side);
}

template <class Group> __HEDDLE_DEVICE void sync(const Group &group) __HEDDLE_IS(group.sync())
template <class Group> __HEDDLE_DEVICE void synchronize(const Group &group) __HEDDLE_IS(group.sync())
template <class Group> __HEDDLE_DEVICE unsigned long long thread_rank(const Group &group)
    __HEDDLE_IS(group.thread_rank())
template <class Group> __HEDDLE_DEVICE unsigned long long group_size(const Group &group) __HEDDLE_IS(group.size())

}
/* clang-format on */

#endif
