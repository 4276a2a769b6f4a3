/* Reductions and scans over a tile or a coalesced group. */
#ifndef __HEDDLE_COOPERATIVE_GROUPS_REDUCE_H
#define __HEDDLE_COOPERATIVE_GROUPS_REDUCE_H
#pragma GCC system_header

#include "../cooperative_groups.h"

namespace cooperative_groups
{

/* Whether a warp has one function that reduces with it. */
template <class Combine> struct __has_reduction {
    enum { value = false };
};

#define __HEDDLE_REDUCES(Combine)                 \
    template <> struct __has_reduction<Combine> { \
        enum { value = true };                    \
    };
#define __HEDDLE_COMBINER(name, operation, result)           \
    template <class _T> struct name {                        \
        __HEDDLE_DEVICE _T operator()(_T a, _T b) const      \
        {                                                    \
            return result;                                   \
        }                                                    \
        static __HEDDLE_DEVICE _T __over(__lanes mask, _T x) \
        {                                                    \
            return __reduce_##operation##_sync(mask, x);     \
        }                                                    \
    };                                                       \
    __HEDDLE_REDUCES(name<int>) __HEDDLE_REDUCES(name<unsigned>)
__HEDDLE_COMBINER(plus, add, (a + b))
__HEDDLE_COMBINER(less, min, (b < a ? b : a))
__HEDDLE_COMBINER(greater, max, (a < b ? b : a))
__HEDDLE_COMBINER(bit_and, and, (a & b))
__HEDDLE_COMBINER(bit_or, or, (a | b))
__HEDDLE_COMBINER(bit_xor, xor, (a ^ b))

template <class Group, class _T, class Combine = plus<_T>>
__HEDDLE_DEVICE _T inclusive_scan(const Group &group, _T x, Combine combine = Combine())
{
    for (unsigned gap = 1; gap < group.size(); gap *= 2) {
        _T earlier = group.shfl_up(x, gap);
        if (group.thread_rank() >= gap)
            x = combine(earlier, x);
    }
    return x;
}

template <class Group, class _T, class Combine = plus<_T>>
__HEDDLE_DEVICE _T exclusive_scan(const Group &group, _T x, Combine combine = Combine())
{
    _T earlier = group.shfl_up(inclusive_scan(group, x, combine), 1);
    return group.thread_rank() ? earlier : _T();
}

template <unsigned Size, class Parent, class _T, class Combine>
__HEDDLE_DEVICE auto reduce(const thread_block_tile<Size, Parent> &tile, _T x, Combine combine)
    -> decltype(combine(x, x))
{
    auto result = decltype(combine(x, x))(x);
    if constexpr (__has_reduction<Combine>::value) {
        if (Size == warpSize)
            return Combine::__over(tile.__members(), result);
    }
#pragma unroll
    for (unsigned gap = Size / 2; gap; gap /= 2)
        result = combine(result, tile.shfl_xor(result, gap));
    return result;
}

template <class _T, class Combine>
__HEDDLE_DEVICE auto reduce(const coalesced_group &group, _T x, Combine combine) -> decltype(combine(x, x))
{
    return group.shfl(inclusive_scan(group, decltype(combine(x, x))(x), combine), group.size() - 1);
}

} /* namespace cooperative_groups */

#endif
