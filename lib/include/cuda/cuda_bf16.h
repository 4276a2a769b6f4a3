/* __nv_bfloat16 and its pair: the upper half of a float. */
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__
#pragma GCC system_header

#include "cuda_fp16.h"

__HEDDLE_BOTH float __heddle_widen_bfloat16(unsigned short x)
{
    return __heddle_cast<float>((unsigned)x << 16);
}

/* The device has its own. */
inline unsigned short __heddle_narrow_bfloat16(float x)
{
    unsigned bits = __heddle_cast<unsigned>(x);
    return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/* A float result that lies halfway between two of the format may have been rounded there. What it lost then decides. */
__HEDDLE_BOTH unsigned short __heddle_fuse_bfloat16(unsigned short x, unsigned short y, unsigned short z)
{
    float a = __heddle_widen_bfloat16(x), b = __heddle_widen_bfloat16(y), c = __heddle_widen_bfloat16(z);
    unsigned bits = __heddle_cast<unsigned>(__builtin_fmaf(a, b, c));
    if ((bits & 0xffff) == 0x8000) {
        double product = (double)a * b, nearest = __heddle_cast<float>(bits);
        double lost = __builtin_fabs(product) > __builtin_fabs(c) ? product - nearest + c : c - nearest + product;
        bits += (lost * nearest > 0) - (lost * nearest < 0);
    }
    return __heddle_narrow_bfloat16(__heddle_cast<float>(bits));
}

__HEDDLE_THROUGH_FLOAT(__HEDDLE_BOTH, bfloat16)
__HEDDLE_ON_PAIRS(__HEDDLE_BOTH, bfloat16)

#define __HEDDLE_T __nv_bfloat16
#define __HEDDLE_T2 __nv_bfloat162
#define __HEDDLE_RAW __nv_bfloat16_raw
#define __HEDDLE_RAW2 __nv_bfloat162_raw
#define __HEDDLE_NAMED(a, b) a##bfloat16##b
#define __HEDDLE_WORD_TWICE(a, b, c) a##bfloat16##b##bfloat16##c
#define __HEDDLE_INFINITY 0x7f80
#define __HEDDLE_WHOLE(x) __heddle_odd_double(+x)
#include "short_real.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#endif
