/* The integer intrinsics. */
inline int __popc(unsigned x) IS(__builtin_popcount(x))
inline int __popcll(ULL x) IS(__builtin_popcountll(x))
inline int __clz(int x) IS(__builtin_clzg((unsigned)x, 32))
inline int __clzll(long long x) IS(__builtin_clzg((ULL)x, 64))
inline int __ffs(int x) IS(__builtin_ffs(x))
inline int __ffsll(long long x) IS(__builtin_ffsll(x))
inline unsigned __brev(unsigned x) IS(__builtin_bitreverse32(x))
inline ULL __brevll(ULL x) IS(__builtin_bitreverse64(x))

inline int __mul24(int a, int b) IS((unsigned)((int)((unsigned)a << 8) >> 8) * ((int)((unsigned)b << 8) >> 8))
inline unsigned __umul24(unsigned a, unsigned b) IS((a & 0xffffff) * (b & 0xffffff))
inline int __mulhi(int a, int b) IS((long)a * b >> 32)
inline unsigned __umulhi(unsigned a, unsigned b) IS((ULL)a * b >> 32)
inline long long __mul64hi(long long a, long long b) IS((__int128)a * b >> 64)
inline ULL __umul64hi(ULL a, ULL b) IS((unsigned __int128)a * b >> 64)

inline int __hadd(int a, int b) IS((a & b) + ((a ^ b) >> 1))
inline int __rhadd(int a, int b) IS((a | b) - ((a ^ b) >> 1))
inline unsigned __uhadd(unsigned a, unsigned b) IS((a & b) + ((a ^ b) >> 1))
inline unsigned __urhadd(unsigned a, unsigned b) IS((a | b) - ((a ^ b) >> 1))
inline unsigned __sad(int a, int b, unsigned c) IS(c + (a < b ? (unsigned)b - a : (unsigned)a - b))
inline unsigned __usad(unsigned a, unsigned b, unsigned c) IS(c + (a < b ? b - a : a - b))

#define JOINED(low, high) ((ULL)high << 32 | low)
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned n) IS(JOINED(low, high) << (n & 31) >> 32)
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned n) IS(JOINED(low, high) >> (n & 31))
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned n)
    IS(JOINED(low, high) << (n < 32 ? n : 32) >> 32)
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned n) IS(JOINED(low, high) >> (n < 32 ? n : 32))

#define PICKED(i) ((unsigned)(JOINED(low, high) >> (selector >> 4 * i & 7) * 8 & 0xff) << 8 * i)
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector)
{
    ON_NVIDIA(unsigned, r, "prmt.b32 %0, %1, %2, %3;", "r"(low), "r"(high), "r"(selector & 0x7777))
    return PICKED(0) | PICKED(1) | PICKED(2) | PICKED(3);
}

/* The `offset`th set bit from bit `base`: upwards if that is positive, else downwards. */
inline unsigned __fns(unsigned mask, unsigned base, int offset)
{
    if (offset == 0)
        return mask >> base & 1 ? base : ~0U;
    for (int step = offset > 0 ? 1 : -1; base < 32; base += step) {
        if (mask >> base & 1 && (offset -= step) == 0)
            return base;
    }
    return ~0U;
}

#define PRODUCT(Byte, i) (Byte)(a >> 8 * i) * (Byte)(b >> 8 * i)
#define DOT(T, type, Byte, Half, Vector) \
    inline T __dp4a(T a, T b, T c) \
    { \
        FROM_SM(61, T, r, "dp4a." #type "." #type " %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)) \
        return (unsigned)c + PRODUCT(Byte, 0) + PRODUCT(Byte, 1) + PRODUCT(Byte, 2) + PRODUCT(Byte, 3); \
    } \
    inline T __dp4a(Vector a, Vector b, T c) IS(__dp4a(BITS(T, a), BITS(T, b), c)) \
    inline T __dp2a_lo(T a, T b, T c) IS((unsigned)c + (Half)a * (Byte)b + (Half)(a >> 16) * (Byte)(b >> 8)) \
    inline T __dp2a_hi(T a, T b, T c) IS(__dp2a_lo(a, b >> 16, c))
DOT(int, s32, signed char, short, char4)
DOT(unsigned, u32, unsigned char, unsigned short, uchar4)

/* The SIMD functions treat a word as two or four numbers of type T. */
template <class T> inline int __heddle_saturate(int x)
{
    int low = std::numeric_limits<T>::min(), high = std::numeric_limits<T>::max();
    return x < low ? low : x > high ? high : x;
}
#define EACH_PART(name, T, parameters, second, step) \
    inline unsigned name parameters \
    { \
        typedef T Part; \
        unsigned result = 0, width = 8 * sizeof(T); \
        for (unsigned at = 0; at < 32; at += width) { \
            int a = (T)(x >> at), b = (T)(second >> at); \
            result += step; \
        } \
        return result; \
    }
#define IN_PLACE(value) ((value) & ((1U << width) - 1)) << at
#define SIMD(name, sign, ...) \
    EACH_PART(__v##name##2, sign short, __VA_ARGS__) EACH_PART(__v##name##4, sign char, __VA_ARGS__)
#define SIMD_1(name, value) SIMD(name, signed, (unsigned x), 0, IN_PLACE(value))
#define SIMD_2(name, sign, value) SIMD(name, sign, (unsigned x, unsigned y), y, IN_PLACE(value))
#define SIMD_SIGNS(name, value) SIMD_2(name##s, signed, value) SIMD_2(name##u, unsigned, value)
#define SIMD_ORDER(name, op) SIMD_SIGNS(cmp##name, -(a op b)) SIMD_SIGNS(set##name, a op b)
SIMD_1(abs, abs(a)) SIMD_1(neg, -a) SIMD_1(absss, __heddle_saturate<Part>(abs(a)))
SIMD_1(negss, __heddle_saturate<Part>(-a))
SIMD_2(add, unsigned, a + b) SIMD_2(sub, unsigned, a - b) SIMD_2(haddu, unsigned, (a + b) / 2)
SIMD_2(addss, signed, __heddle_saturate<Part>(a + b)) SIMD_2(addus, unsigned, __heddle_saturate<Part>(a + b))
SIMD_2(subss, signed, __heddle_saturate<Part>(a - b)) SIMD_2(subus, unsigned, __heddle_saturate<Part>(a - b))
SIMD_2(cmpeq, unsigned, -(a == b)) SIMD_2(cmpne, unsigned, -(a != b)) SIMD_2(seteq, unsigned, a == b)
SIMD_2(setne, unsigned, a != b)
SIMD_SIGNS(min, a < b ? a : b) SIMD_SIGNS(max, a > b ? a : b) SIMD_SIGNS(absdiff, abs(a - b))
SIMD_SIGNS(avg, (a + b + (a + b >= 0)) >> 1)
SIMD_ORDER(lt, <) SIMD_ORDER(le, <=) SIMD_ORDER(gt, >) SIMD_ORDER(ge, >=)
SIMD(sads, signed, (unsigned x, unsigned y), y, abs(a - b))
SIMD(sadu, unsigned, (unsigned x, unsigned y), y, abs(a - b))
