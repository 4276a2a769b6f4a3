/* Shuffles, votes, matches and reductions across a warp. CUDA's warps have 32 lanes, so a wave of 64 holds two of them.
 * HIP's are the device's waves. */
#ifdef __HIPCC__
typedef ULL __heddle_lanes;
__heddle_property inline int warpSize() IS(__builtin_heddle_lane_count())
#define WAVE_HOLDS_TWO false
#define LANE_BITS(n) (n)
#define IS_FAR(n) ((n) > 31)
#else
typedef unsigned __heddle_lanes;
constexpr int warpSize = 32;
#define WAVE_HOLDS_TWO (__builtin_heddle_lane_count() > 32)
#define LANE_BITS(n) ((n) & 31)
#define IS_FAR(n) false
#endif
#define LANES __heddle_lanes

/* The wave's lane that is the warp's first. */
inline unsigned __heddle_warp_start() IS(WAVE_HOLDS_TWO ? __builtin_heddle_lane_id() & 32 : 0)
inline unsigned __lane_id() IS(__builtin_heddle_lane_id() - __heddle_warp_start())

inline unsigned long __heddle_in_wave(LANES mask) IS((unsigned long)mask << __heddle_warp_start())

inline LANES __activemask() IS(__builtin_heddle_active_lanes() >> __heddle_warp_start())
inline void __syncwarp(LANES mask = ~0ULL) IS(__builtin_heddle_sync_lanes(__heddle_in_wave(mask)))

inline LANES __ballot_sync(LANES mask, int vote)
{
    LANES votes = __builtin_heddle_vote(__heddle_in_wave(mask), vote != 0) >> __heddle_warp_start();
    return __builtin_heddle_capability() ? votes : votes & mask;
}
inline int __any_sync(LANES mask, int vote) IS(__ballot_sync(mask, vote) != 0)
inline int __all_sync(LANES mask, int vote) IS(__ballot_sync(mask, !vote) == 0)
inline int __uni_sync(LANES mask, int vote) IS(__all_sync(mask, vote) | !__any_sync(mask, vote))
inline LANES __ballot(int vote) IS(__ballot_sync(__activemask(), vote))
inline int __any(int vote) IS(__any_sync(__activemask(), vote))
inline int __all(int vote) IS(__all_sync(__activemask(), vote))

/* Each reads a word from another lane of the caller's group of `width`, or its own if there is no such lane. */
#define SHUFFLE_WORD(name, mode, limit, source) \
    inline unsigned __heddle_##name(LANES mask, unsigned x, unsigned n, unsigned width) \
    { \
        if (!IS_FAR(n | (width - 1))) \
            ON_NVIDIA(unsigned, r, "shfl.sync." #mode ".b32 %0, %1, %2, %3, %4;", \
                      "r"(x), "r"(n), "r"((32 - width) << 8 | limit), "r"((unsigned)mask)) \
        unsigned self = __builtin_heddle_lane_id(), last = width - 1; \
        n = LANE_BITS(n); \
        return __builtin_heddle_shuffle(__heddle_in_wave(mask), source, x); \
    }
SHUFFLE_WORD(shfl, idx, 31, (self & ~last) | (n & last))
SHUFFLE_WORD(shfl_up, up, 0, (self & last) < n ? self : self - n)
SHUFFLE_WORD(shfl_down, down, 31, (self & last) + n > last ? self : self + n)
SHUFFLE_WORD(shfl_xor, bfly, 31, n > last && (self ^ n) > (self | last) ? self : self ^ n)

#define SHUFFLE_32(T, name) \
    inline T __##name##_sync(LANES mask, T x, int n, int width = warpSize) \
        IS(BITS(T, __heddle_##name(mask, BITS(unsigned, x), n, width)))
#define SHUFFLE_64(T, name) \
    inline T __##name##_sync(LANES mask, T x, int n, int width = warpSize) \
    { \
        ULL bits = BITS(ULL, x), high = __heddle_##name(mask, bits >> 32, n, width); \
        return BITS(T, high << 32 | __heddle_##name(mask, bits, n, width)); \
    }
#define SHUFFLES(name) \
    SHUFFLE_32(int, name) SHUFFLE_32(unsigned, name) SHUFFLE_32(float, name) SHUFFLE_64(double, name) \
    SHUFFLE_64(long, name) SHUFFLE_64(unsigned long, name) SHUFFLE_64(long long, name) SHUFFLE_64(ULL, name) \
    template <class T, class Bits = typename T::__heddle_bits> \
    inline T __##name##_sync(LANES mask, T x, int n, int width = warpSize) \
        IS(__heddle_cast<T>((Bits)__heddle_##name(mask, __heddle_cast<Bits>(x), n, width))) \
    template <class T> inline auto __##name(T x, int n, int width = warpSize) \
        IS(__##name##_sync(__activemask(), x, n, width))
SHUFFLES(shfl)
SHUFFLES(shfl_up)
SHUFFLES(shfl_down)
SHUFFLES(shfl_xor)

/* Matching compares bits, so that a NaN matches itself. */
template <class T> inline T __heddle_key(T x) IS(x)
inline unsigned __heddle_key(float x) IS(BITS(unsigned, x))
inline ULL __heddle_key(double x) IS(BITS(ULL, x))

template <class T> inline LANES __match_any_sync(LANES mask, T x)
{
    auto key = __heddle_key(+x);
    if constexpr (sizeof key == 4) {
        FROM_SM(70, unsigned, r, "match.any.sync.b32 %0, %1, %2;", "r"(key), "r"((unsigned)mask))
    } else {
        FROM_SM(70, unsigned, r, "match.any.sync.b64 %0, %1, %2;", "l"(key), "r"((unsigned)mask))
    }
    LANES match = 0;
    for (LANES left = __ballot_sync(mask, 1); left;) {
        bool is_same = key == __shfl_sync(mask, key, __builtin_ctzll(left));
        LANES same = __ballot_sync(mask, is_same);
        match = is_same ? same : match;
        left &= ~same;
    }
    return match;
}

template <class T> inline LANES __match_all_sync(LANES mask, T x, int *agree)
{
    auto key = __heddle_key(+x);
    *agree = __all_sync(mask, key == __shfl_sync(mask, key, __builtin_ctzll(__ballot_sync(mask, 1))));
    return *agree ? mask : 0;
}

/* A whole warp folds in halves. Any other set of lanes is read one lane at a time. */
#define REDUCTION(T, name, type, combined) \
    inline T __reduce_##name##_sync(LANES mask, T x) \
    { \
        FROM_SM(80, T, r, "redux.sync." #name "." #type " %0, %1, %2;", "r"(x), "r"((unsigned)mask)) \
        LANES left = __ballot_sync(mask, 1); \
        T a = x, b; \
        if (__builtin_popcountll(left) == warpSize) { \
            for (int gap = warpSize / 2; gap; gap /= 2) \
                b = __shfl_xor_sync(mask, a, gap), a = combined; \
            return a; \
        } \
        for (a = __shfl_sync(mask, x, __builtin_ctzll(left)); left &= left - 1;) \
            b = __shfl_sync(mask, x, __builtin_ctzll(left)), a = combined; \
        return a; \
    }
REDUCTION(unsigned, add, u32, a + b) REDUCTION(unsigned, and, b32, a & b) REDUCTION(unsigned, or, b32, a | b)
REDUCTION(unsigned, xor, b32, a ^ b)
REDUCTION(unsigned, min, u32, a < b ? a : b) REDUCTION(unsigned, max, u32, a > b ? a : b)
REDUCTION(int, min, s32, a < b ? a : b) REDUCTION(int, max, s32, a > b ? a : b)
inline int __reduce_add_sync(LANES mask, int x) IS(__reduce_add_sync(mask, (unsigned)x))
