/* half and half2: IEEE's floating-point numbers of 16 bits. */
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__
#pragma GCC system_header

#include "short_real_support.h"

/* The functions with no mark are the host's. The device has instructions for them. */
inline float __heddle_widen_half(unsigned short x)
{
    unsigned sign = (x & 0x8000U) << 16, size = x & 0x7fff;
    if (size < 0x400)
        return __heddle_cast<float>(sign | __heddle_cast<unsigned>((float)size / (1 << 24)));
    return __heddle_cast<float>(sign | ((size << 13) + (size >= 0x7c00 ? 0x70000000 : 0x38000000)));
}

inline unsigned short __heddle_narrow_half(float x)
{
    unsigned bits = __heddle_cast<unsigned>(x), sign = bits >> 16 & 0x8000, size = bits & 0x7fffffff;
    if (size > 0x7f800000)
        return 0x7fff;
    if (size >= 0x47800000)
        return sign | 0x7c00;
    /* The last place of 1/2 in a float is that of a subnormal half. */
    if (size < 0x38800000)
        return sign | (__heddle_cast<unsigned>(__builtin_fabsf(x) + 0.5f) - 0x3f000000);
    return sign | (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
}

inline unsigned short __heddle_fuse_half(unsigned short x, unsigned short y, unsigned short z)
{
    double product = (double)__heddle_widen_half(x) * __heddle_widen_half(y);
    return __heddle_narrow_half(__heddle_odd_float(product + __heddle_widen_half(z)));
}

__HEDDLE_THROUGH_FLOAT(inline, half)
__HEDDLE_ON_PAIRS(inline, half)

#define __HEDDLE_T __half
#define __HEDDLE_T2 __half2
#define __HEDDLE_RAW __half_raw
#define __HEDDLE_RAW2 __half2_raw
#define __HEDDLE_NAMED(a, b) a##half##b
#define __HEDDLE_WORD_TWICE(a, b, c) a##half##b##half##c
#define __HEDDLE_INFINITY 0x7c00
#define __HEDDLE_WHOLE(x) (float)x
#include "short_real.h"

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#endif
