/* Floating-point numbers of 8 bits, which are for storage: they only convert. */
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__
#pragma GCC system_header

#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

/* The bits of the nearest size, ties to even. They go on past the format's largest number. */
__HEDDLE_BOTH unsigned __heddle_round_to_byte(float x, int fraction_bits, int bias)
{
    unsigned size = __heddle_cast<unsigned>(x) & 0x7fffffff, dropped = 23 - fraction_bits;
    if (size >= (unsigned)(128 - bias) << 23)
        return (size - ((127 - bias) << 23) + (1 << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
    /* This float's last place is that of the subnormal numbers. */
    unsigned rounder = (128 - bias + dropped) << 23;
    return __heddle_cast<unsigned>(__builtin_fabsf(x) + __heddle_cast<float>(rounder)) - rounder;
}

__HEDDLE_BOTH __nv_fp8_storage_t __nv_cvt_float_to_fp8(float x, __nv_saturation_t saturation,
                                                       __nv_fp8_interpretation_t format)
{
    bool is_e4m3 = format == __NV_E4M3;
    unsigned largest = is_e4m3 ? 0x7e : 0x7b, limit = saturation == __NV_SATFINITE ? largest : largest + 1;
    unsigned size = __heddle_round_to_byte(x, is_e4m3 ? 3 : 2, is_e4m3 ? 7 : 15);
    return x != x ? 0x7f : (__heddle_cast<unsigned>(x) >> 24 & 0x80) | (size < limit ? size : limit);
}

__HEDDLE_BOTH __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturation,
                                                        __nv_fp8_interpretation_t format)
{
    return __nv_cvt_float_to_fp8(__heddle_odd_float(x), saturation, format);
}

__HEDDLE_BOTH __nv_fp8x2_storage_t __nv_cvt_float2_to_fp8x2(float2 v, __nv_saturation_t saturation,
                                                            __nv_fp8_interpretation_t format)
{
    return __nv_cvt_float_to_fp8(v.x, saturation, format) | __nv_cvt_float_to_fp8(v.y, saturation, format) << 8;
}

__HEDDLE_BOTH __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format)
{
    if (format == __NV_E5M2)
        return __ushort_as_half(x << 8);
    if ((x & 0x7f) == 0x7f)
        return CUDART_NAN_FP16;
    return __hmul(__ushort_as_half((x & 0x80) << 8 | (x & 0x7f) << 7), 256.0f);
}

#define __HEDDLE_BYTE_REAL(T, format)                                                             \
    struct T {                                                                                    \
        __nv_fp8_storage_t __x;                                                                   \
        T() = default;                                                                            \
        __HEDDLE_BOTH explicit T(float x) : __x(__nv_cvt_float_to_fp8(x, __NV_SATFINITE, format)) \
        {                                                                                         \
        }                                                                                         \
        template <class _U> __HEDDLE_BOTH explicit T(_U x) : T(__heddle_odd_float((double)x))     \
        {                                                                                         \
        }                                                                                         \
        __HEDDLE_BOTH explicit operator float() const                                             \
        {                                                                                         \
            return __half(__nv_cvt_fp8_to_halfraw(__x, format));                                  \
        }                                                                                         \
        __HEDDLE_BOTH explicit operator double() const                                            \
        {                                                                                         \
            return (float)*this;                                                                  \
        }                                                                                         \
    };
__HEDDLE_BYTE_REAL(__nv_fp8_e4m3, __NV_E4M3)
__HEDDLE_BYTE_REAL(__nv_fp8_e5m2, __NV_E5M2)

#endif
