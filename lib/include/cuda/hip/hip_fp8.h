/* HIP's conversions to 8 bits. Its FNUZ formats have no infinity or -0, and 0x80 is their NaN. */
#ifndef __HEDDLE_HIP_FP8_H
#define __HEDDLE_HIP_FP8_H
#pragma GCC system_header

#include "../cuda_fp8.h"
#include "hip_bf16.h"

typedef unsigned char __hip_fp8_storage_t;
typedef __nv_fp8_e4m3 __hip_fp8_e4m3;
typedef __nv_fp8_e5m2 __hip_fp8_e5m2;
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };

__HEDDLE_BOTH __hip_fp8_storage_t __hip_cvt_float_to_fp8(float x, __hip_saturation_t saturation,
                                                         __hip_fp8_interpretation_t format)
{
    if (format == __HIP_E4M3 || format == __HIP_E5M2)
        return __nv_cvt_float_to_fp8(x, (__nv_saturation_t)saturation, (__nv_fp8_interpretation_t)format);
    bool is_e4m3 = format == __HIP_E4M3_FNUZ;
    unsigned size = __heddle_round_to_byte(x, is_e4m3 ? 3 : 2, is_e4m3 ? 8 : 16);
    if (!__builtin_isfinite(x) || (size > 0x7f && saturation == __HIP_NOSAT))
        return 0x80;
    return size ? (x < 0 ? 0x80 : 0) | (size < 0x7f ? size : 0x7f) : 0;
}

#endif
