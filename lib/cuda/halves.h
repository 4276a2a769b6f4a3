/* The instructions under <cuda_fp16.h> and <cuda_bf16.h>, on bits. Those headers have the host's versions. */
#define HALF(bits) BITS(_Float16, bits)
#define SHORT unsigned short

inline float __heddle_widen_half(SHORT x) IS(HALF(x))
inline SHORT __heddle_narrow_half(float x) IS(BITS(SHORT, (_Float16)x))
#define OPERATION(name, mnemonic, op) \
    inline SHORT __heddle_##name##_half(SHORT x, SHORT y) \
    { \
        FROM_SM(53, SHORT, h, #mnemonic ".rn.f16 %0, %1, %2;", "h"(x), "h"(y)) \
        return BITS(SHORT, (_Float16)(HALF(x) op HALF(y))); \
    }
OPERATION(add, add, +)
OPERATION(multiply, mul, *)
inline SHORT __heddle_fuse_half(SHORT x, SHORT y, SHORT z) IS(__builtin_heddle_fuse_halves(x, y, z))
inline unsigned __heddle_add_half2(unsigned x, unsigned y) IS(__builtin_heddle_add_halves(x, y))
inline unsigned __heddle_multiply_half2(unsigned x, unsigned y) IS(__builtin_heddle_multiply_halves(x, y))
inline unsigned __heddle_fuse_half2(unsigned x, unsigned y, unsigned z) IS(__builtin_heddle_fuse_halves(x, y, z))

inline SHORT __heddle_narrow_bfloat16(float x)
{
    FROM_SM(80, SHORT, h, "cvt.rn.bf16.f32 %0, %1;", "f"(x))
    return BITS(SHORT, (__bf16)x);
}

template <class T> inline T __heddle_atomic_sum(T *p, T x)
{
    typedef typename T::__heddle_bits Bits;
    Bits seen = __scoped_atomic_load_n((Bits *)p, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE), expected;
    do {
        expected = seen;
        seen = atomicCAS((Bits *)p, expected, __heddle_cast<Bits>(__heddle_cast<T>(expected) + x));
    } while (seen != expected);
    return __heddle_cast<T>(seen);
}
