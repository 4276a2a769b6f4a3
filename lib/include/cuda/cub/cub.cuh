/* cub's primitives for warps and blocks. Each has one method, whatever algorithm is asked for. */
#ifndef __HEDDLE_CUB_H
#define __HEDDLE_CUB_H
#pragma GCC system_header

#include "../cooperative_groups.h"

/* clang-format off */
namespace cub {

/* ---- Functors ---- */

#define __HEDDLE_FUNCTOR(name, ...) \
    struct name { \
        template <class _A, class _B> __host__ __HEDDLE_DEVICE auto operator()(const _A &a, const _B &b) const \
            -> decltype(__plain(__VA_ARGS__)) __HEDDLE_IS(__VA_ARGS__) \
    };
template <class _T> __host__ __device__ _T __plain(_T);
__HEDDLE_FUNCTOR(Sum, a + b) __HEDDLE_FUNCTOR(Difference, a - b) __HEDDLE_FUNCTOR(Division, a / b)
__HEDDLE_FUNCTOR(Max, b > a ? b : a) __HEDDLE_FUNCTOR(Min, b < a ? b : a)
__HEDDLE_FUNCTOR(Equality, a == b) __HEDDLE_FUNCTOR(Inequality, a != b)

template <class _Key, class _Value> struct KeyValuePair {
    typedef _Key Key;
    typedef _Value Value;
    Key key;
    Value value;
    KeyValuePair() = default;
    __host__ __HEDDLE_DEVICE KeyValuePair(const Key &key, const Value &value) : key(key), value(value) {}
};

/* Of equal values, the one with the lower key wins. */
__HEDDLE_FUNCTOR(ArgMax, b.value > a.value || (a.value == b.value && b.key < a.key) ? b : a)
__HEDDLE_FUNCTOR(ArgMin, b.value < a.value || (a.value == b.value && b.key < a.key) ? b : a)

/* ---- What the primitives share ---- */

/* Room for objects, which runs no constructor. */
template <class _T, int _N> struct __Room {
    alignas(_T) char __bytes[_N * sizeof(_T)];
    __HEDDLE_DEVICE _T &operator[](int i) __HEDDLE_IS(reinterpret_cast<_T *>(__bytes)[i])
};

__HEDDLE_DEVICE int __thread_rank() __HEDDLE_IS(cooperative_groups::thread_block::thread_rank())

/* Neighbouring lanes of one warp. */
struct __Lanes {
    int __rank, __count;
    cooperative_groups::__lanes __mask;

    __HEDDLE_DEVICE __Lanes(int thread, int rank, int count)
        : __rank(rank), __count(count), __mask(~0ULL >> (64 - count) << (thread - rank) % warpSize) {}

#define __HEDDLE_SHUFFLE(name, shuffle) \
    template <class _T> __HEDDLE_DEVICE _T name(_T x, int n) const \
        __HEDDLE_IS(cooperative_groups::__by_words(x, [=](unsigned word) { return shuffle; }))
    __HEDDLE_SHUFFLE(__up, __shfl_up_sync(__mask, word, n))
    __HEDDLE_SHUFFLE(__down, __shfl_down_sync(__mask, word, n))
    __HEDDLE_SHUFFLE(__from, __shfl_sync(__mask, word, __ffsll(__mask) - 1 + n))

    /* The first lane gets the result. `_Most` bounds the count. */
    template <int _Most, class _T, class _Op> __HEDDLE_DEVICE _T __reduce(_T x, _Op op, int valid) const
    {
#pragma unroll
        for (int gap = 1; gap < _Most; gap *= 2) {
            _T later = __down(x, gap);
            if (__rank + gap < valid)
                x = op(x, later);
        }
        return x;
    }

    template <int _Most, class _T, class _Op> __HEDDLE_DEVICE _T __scan(_T x, _Op op) const
    {
#pragma unroll
        for (int gap = 1; gap < _Most; gap *= 2) {
            _T earlier = __up(x, gap);
            if (__rank >= gap)
                x = op(earlier, x);
        }
        return x;
    }
};

/* ---- Warps. A size of 0, the default, is that of the device's. ---- */

template <int _Size> struct __Warp : __Lanes {
    struct TempStorage {};
    static constexpr int __most = _Size ? _Size : 8 * sizeof(cooperative_groups::__lanes);
    __HEDDLE_DEVICE static int __size() __HEDDLE_IS(_Size ? _Size : warpSize)
    __HEDDLE_DEVICE __Warp(TempStorage &) : __Lanes(__thread_rank(), __thread_rank() % warpSize % __size(), __size())
    {
        if (_Size > warpSize)
            __assert_fail("a logical warp fits in the device's", __FILE__, __LINE__, "cub");
    }
};

template <class _T, int _Size = 0, int = 0> struct WarpReduce : __Warp<_Size> {
    using __Warp<_Size>::__Warp;
    template <class _Op> __HEDDLE_DEVICE _T Reduce(_T x, _Op op, int valid = 64)
        __HEDDLE_IS(this->template __reduce<__Warp<_Size>::__most>(x, op, min(valid, this->__count)))
    __HEDDLE_DEVICE _T Sum(_T x, int valid = 64) __HEDDLE_IS(Reduce(x, cub::Sum(), valid))
};

template <class _T, int _Size = 0, int = 0> struct WarpScan : __Warp<_Size> {
    using __Warp<_Size>::__Warp;
    __HEDDLE_DEVICE _T Broadcast(_T x, unsigned lane) __HEDDLE_IS(this->__from(x, lane))

    template <class _Op> __HEDDLE_DEVICE void InclusiveScan(_T x, _T &result, _Op op)
        { result = this->template __scan<__Warp<_Size>::__most>(x, op); }
    template <class _Op> __HEDDLE_DEVICE void InclusiveScan(_T x, _T &result, _Op op, _T &total)
        { InclusiveScan(x, result, op), total = Broadcast(result, this->__count - 1); }

    /* With no initial value, the first lane's exclusive result means nothing. */
    template <class _Op> __HEDDLE_DEVICE void Scan(_T x, _T &inclusive, _T &exclusive, _Op op)
        { InclusiveScan(x, inclusive, op), exclusive = this->__up(inclusive, 1); }
    template <class _Op> __HEDDLE_DEVICE void Scan(_T x, _T &inclusive, _T &exclusive, _T initial, _Op op)
        { ExclusiveScan(x, exclusive, initial, op), inclusive = op(exclusive, x); }
    template <class _Op> __HEDDLE_DEVICE void ExclusiveScan(_T x, _T &result, _Op op) { Scan(x, x, result, op); }
    template <class _Op> __HEDDLE_DEVICE void ExclusiveScan(_T x, _T &result, _Op op, _T &total)
        { Scan(x, x, result, op), total = Broadcast(x, this->__count - 1); }
    template <class _Op> __HEDDLE_DEVICE void ExclusiveScan(_T x, _T &result, _T initial, _Op op)
        { ExclusiveScan(x, result, op), result = this->__rank ? _T(op(initial, result)) : initial; }
    template <class _Op> __HEDDLE_DEVICE void ExclusiveScan(_T x, _T &result, _T initial, _Op op, _T &total)
        { ExclusiveScan(x, result, op, total), result = this->__rank ? _T(op(initial, result)) : initial; }

    __HEDDLE_DEVICE void InclusiveSum(_T x, _T &result) { InclusiveScan(x, result, Sum()); }
    __HEDDLE_DEVICE void InclusiveSum(_T x, _T &result, _T &total) { InclusiveScan(x, result, Sum(), total); }
    __HEDDLE_DEVICE void ExclusiveSum(_T x, _T &result) { ExclusiveScan(x, result, _T(), Sum()); }
    __HEDDLE_DEVICE void ExclusiveSum(_T x, _T &result, _T &total) { ExclusiveScan(x, result, _T(), Sum(), total); }
};

/* ---- Blocks. They work in groups of 32 threads, whatever the size of a warp. ---- */

template <class _Storage, int _Threads> struct __Block {
    typedef _Storage TempStorage;
    static constexpr int __groups = (_Threads + 31) / 32;
    _Storage &__storage;
    int __self;

    __HEDDLE_DEVICE __Block(_Storage &storage) : __storage(storage), __self(__thread_rank()) {}
    __HEDDLE_DEVICE __Lanes __group() const
        __HEDDLE_IS(__Lanes(__self, __self % 32, _Threads % 32 ? min(32, _Threads - __self / 32 * 32) : 32))
};

/* Without storage from the program, each kind of primitive has its own. */
#define __HEDDLE_CONSTRUCTORS(name, ...) \
    typedef __Block<__VA_ARGS__, _X * _Y * _Z> __Base; \
    typedef typename __Base::TempStorage TempStorage; \
    __HEDDLE_DEVICE static TempStorage &__own_storage() { __shared__ TempStorage storage; return storage; } \
    __HEDDLE_DEVICE name() : __Base(__own_storage()) {} \
    __HEDDLE_DEVICE name(TempStorage &storage) : __Base(storage) {}

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };

/* The first thread gets the result. */
template <class _T, int _X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int _Y = 1, int _Z = 1, int = 0>
struct BlockReduce : __Block<__Room<_T, (_X * _Y * _Z + 31) / 32>, _X * _Y * _Z> {
    __HEDDLE_CONSTRUCTORS(BlockReduce, __Room<_T, (_X * _Y * _Z + 31) / 32>)

    template <class _Op> __HEDDLE_DEVICE _T Reduce(_T x, _Op op, int valid = _X * _Y * _Z)
    {
        __Lanes group = this->__group();
        x = group.__reduce<32>(x, op, min(valid - this->__self / 32 * 32, group.__count));
        if (!group.__rank)
            this->__storage[this->__self / 32] = x;
        __syncthreads();
        for (int i = 1; !this->__self && i < __Base::__groups && 32 * i < valid; i++)
            x = op(x, this->__storage[i]);
        return x;
    }
    template <int _N, class _Op> __HEDDLE_DEVICE _T Reduce(_T (&items)[_N], _Op op)
    {
        _T x = items[0];
        for (int i = 1; i < _N; i++)
            x = op(x, items[i]);
        return Reduce(x, op);
    }
    __HEDDLE_DEVICE _T Sum(_T x, int valid = _X * _Y * _Z) __HEDDLE_IS(Reduce(x, cub::Sum(), valid))
    template <int _N> __HEDDLE_DEVICE _T Sum(_T (&items)[_N]) __HEDDLE_IS(Reduce(items, cub::Sum()))
};

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

template <class _T, int _X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int _Y = 1, int _Z = 1, int = 0>
struct BlockScan : __Block<__Room<_T, (_X * _Y * _Z + 63) / 32>, _X * _Y * _Z> {
    __HEDDLE_CONSTRUCTORS(BlockScan, __Room<_T, (_X * _Y * _Z + 63) / 32>)

    /* Gives what the threads before this one add up to, which means nothing for the first. */
    template <int _N, class _Op> __HEDDLE_DEVICE _T __before(const _T *items, _Op op, _T &total)
    {
        __Lanes group = this->__group();
        _T own = items[0];
        for (int i = 1; i < _N; i++)
            own = op(own, items[i]);
        own = group.__scan<32>(own, op);
        _T before = group.__up(own, 1);
        if (group.__rank == group.__count - 1)
            this->__storage[this->__self / 32] = own;
        __syncthreads();
        _T sum = this->__storage[0];
        for (int i = 1; i < __Base::__groups; i++) {
            if (i == this->__self / 32)
                before = group.__rank ? _T(op(sum, before)) : sum;
            sum = op(sum, this->__storage[i]);
        }
        total = sum;
        return before;
    }

    template <bool _IsInclusive, int _N, class _Op>
    __HEDDLE_DEVICE void __finish(const _T *items, _T *results, _Op op, _T before, const _T *initial)
    {
        if (initial)
            before = this->__self ? _T(op(*initial, before)) : *initial;
        for (int i = 0; i < _N; i++) {
            _T after = i || this->__self || initial ? _T(op(before, items[i])) : items[i];
            results[i] = _IsInclusive ? after : before;
            before = after;
        }
    }

    template <bool _IsInclusive, int _N, class _Op>
    __HEDDLE_DEVICE void __scan(const _T *items, _T *results, const _T *initial, _Op op, _T &total)
        { __finish<_IsInclusive, _N>(items, results, op, __before<_N>(items, op, total), initial); }

    /* The first warp calls back with the total, and its first thread's answer is the initial value. */
    template <bool _IsInclusive, int _N, class _Op, class _Callback>
    __HEDDLE_DEVICE void __scan(const _T *items, _T *results, const _T *, _Op op, _Callback &callback)
    {
        _T initial = items[0], before = __before<_N>(items, op, initial);
        if (this->__self < warpSize)
            initial = callback(initial);
        if (!this->__self)
            this->__storage[__Base::__groups] = initial;
        __syncthreads();
        initial = this->__storage[__Base::__groups];
        __finish<_IsInclusive, _N>(items, results, op, before, &initial);
    }

    /* Each form takes one item or an array. Its `last` argument, if any, gets the total or is the callback. */
#define __HEDDLE_UNWRAP(...) __VA_ARGS__
#define __HEDDLE_SCAN(name, types, parameters, is_inclusive, setup, ...) \
    template <int = 0 __HEDDLE_UNWRAP types> __HEDDLE_DEVICE void name(_T item, _T &result __HEDDLE_UNWRAP parameters) \
        { _T total = item; setup; __scan<is_inclusive, 1>(&item, &result, __VA_ARGS__); } \
    template <int _N __HEDDLE_UNWRAP types> \
    __HEDDLE_DEVICE void name(_T (&items)[_N], _T (&results)[_N] __HEDDLE_UNWRAP parameters) \
        { _T total = items[0]; setup; __scan<is_inclusive, _N>(items, results, __VA_ARGS__); }
    __HEDDLE_SCAN(InclusiveSum, (), (), true, , nullptr, Sum(), total)
    __HEDDLE_SCAN(InclusiveSum, (, class _Last), (, _Last &last), true, , nullptr, Sum(), last)
    __HEDDLE_SCAN(ExclusiveSum, (), (), false, _T zero = _T(), &zero, Sum(), total)
    __HEDDLE_SCAN(ExclusiveSum, (, class _Last), (, _Last &last), false, _T zero = _T(), &zero, Sum(), last)
    __HEDDLE_SCAN(InclusiveScan, (, class _Op), (, _Op op), true, , nullptr, op, total)
    __HEDDLE_SCAN(InclusiveScan, (, class _Op, class _Last), (, _Op op, _Last &last), true, , nullptr, op, last)
    __HEDDLE_SCAN(ExclusiveScan, (, class _Op), (, _T initial, _Op op), false, , &initial, op, total)
    __HEDDLE_SCAN(ExclusiveScan, (, class _Op), (, _T initial, _Op op, _T &last), false, , &initial, op, last)
    __HEDDLE_SCAN(ExclusiveScan, (, class _Op, class _Last), (, _Op op, _Last &last), false, , nullptr, op, last)
};

/* ---- Arrangements. Blocked, each thread has neighbouring items. Striped, neighbouring threads have. ---- */

#define __HEDDLE_ARRANGEMENT(name, header, place) \
    template <__HEDDLE_UNWRAP header class _T, int _N, class _At> \
    __HEDDLE_DEVICE void LoadDirect##name(int thread, _At from, _T (&items)[_N], int valid = __INT_MAX__) \
    { \
        for (int i = 0; i < _N; i++) \
            if (valid == __INT_MAX__ || place < valid) items[i] = from[place]; \
    } \
    template <__HEDDLE_UNWRAP header class _T, int _N, class _At, class _Other> \
    __HEDDLE_DEVICE void LoadDirect##name(int thread, _At from, _T (&items)[_N], int valid, _Other otherwise) \
    { \
        for (int i = 0; i < _N; i++) \
            if (place < valid) items[i] = from[place]; else items[i] = otherwise; \
    } \
    template <__HEDDLE_UNWRAP header class _T, int _N, class _At> \
    __HEDDLE_DEVICE void StoreDirect##name(int thread, _At to, _T (&items)[_N], int valid = __INT_MAX__) \
    { \
        for (int i = 0; i < _N; i++) \
            if (valid == __INT_MAX__ || place < valid) to[place] = items[i]; \
    }
__HEDDLE_ARRANGEMENT(Blocked, (), thread * _N + i)
__HEDDLE_ARRANGEMENT(Striped, (int _Threads, ), i * _Threads + thread)

template <class _T, int _X, int _N, bool = false, int _Y = 1, int _Z = 1, int = 0>
struct BlockExchange : __Block<__Room<_T, _X * _Y * _Z * _N>, _X * _Y * _Z> {
    __HEDDLE_CONSTRUCTORS(BlockExchange, __Room<_T, _X * _Y * _Z * _N>)

#define __HEDDLE_EXCHANGE(name, Store, Load) \
    template <class _Result> __HEDDLE_DEVICE void name(_T (&items)[_N], _Result (&results)[_N]) \
    { \
        Store(this->__self, &this->__storage[0], items); \
        __syncthreads(); \
        Load(this->__self, &this->__storage[0], results); \
    } \
    __HEDDLE_DEVICE void name(_T (&items)[_N]) { name(items, items); }
    __HEDDLE_EXCHANGE(StripedToBlocked, StoreDirectStriped<_X * _Y * _Z>, LoadDirectBlocked)
    __HEDDLE_EXCHANGE(BlockedToStriped, StoreDirectBlocked, LoadDirectStriped<_X * _Y * _Z>)
};


enum BlockLoadAlgorithm { BLOCK_LOAD_DIRECT, BLOCK_LOAD_STRIPED, BLOCK_LOAD_VECTORIZE, BLOCK_LOAD_TRANSPOSE,
                          BLOCK_LOAD_WARP_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED };
enum BlockStoreAlgorithm { BLOCK_STORE_DIRECT, BLOCK_STORE_STRIPED, BLOCK_STORE_VECTORIZE, BLOCK_STORE_TRANSPOSE,
                           BLOCK_STORE_WARP_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED };
/* These access memory in stripes, and exchange the items. Slicing is asked for to save shared memory, so it uses none. */
#define __HEDDLE_TRANSPOSES (int(_How) == BLOCK_LOAD_TRANSPOSE || int(_How) == BLOCK_LOAD_WARP_TRANSPOSE)
#define __HEDDLE_TILE __Room<_T, (__HEDDLE_TRANSPOSES ? _X * _Y * _Z * _N : 1)>

template <class _T, int _X, int _N, BlockLoadAlgorithm _How = BLOCK_LOAD_DIRECT, int _Y = 1, int _Z = 1, int = 0>
struct BlockLoad : __Block<__HEDDLE_TILE, _X * _Y * _Z> {
    __HEDDLE_CONSTRUCTORS(BlockLoad, __HEDDLE_TILE)

    template <class _At, class... _Limits> __HEDDLE_DEVICE void Load(_At from, _T (&items)[_N], _Limits... limits)
    {
        if constexpr (_How == BLOCK_LOAD_STRIPED || __HEDDLE_TRANSPOSES)
            LoadDirectStriped<_X * _Y * _Z>(this->__self, from, items, limits...);
        else
            LoadDirectBlocked(this->__self, from, items, limits...);
        if constexpr (__HEDDLE_TRANSPOSES)
            BlockExchange<_T, _X, _N, false, _Y, _Z>(this->__storage).StripedToBlocked(items);
    }
};

template <class _T, int _X, int _N, BlockStoreAlgorithm _How = BLOCK_STORE_DIRECT, int _Y = 1, int _Z = 1, int = 0>
struct BlockStore : __Block<__HEDDLE_TILE, _X * _Y * _Z> {
    __HEDDLE_CONSTRUCTORS(BlockStore, __HEDDLE_TILE)

    template <class _At> __HEDDLE_DEVICE void Store(_At to, _T (&items)[_N], int valid = __INT_MAX__)
    {
        if constexpr (__HEDDLE_TRANSPOSES)
            BlockExchange<_T, _X, _N, false, _Y, _Z>(this->__storage).BlockedToStriped(items);
        if constexpr (_How == BLOCK_STORE_STRIPED || __HEDDLE_TRANSPOSES)
            StoreDirectStriped<_X * _Y * _Z>(this->__self, to, items, valid);
        else
            StoreDirectBlocked(this->__self, to, items, valid);
    }
};

}

#endif
