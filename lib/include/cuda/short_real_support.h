/* What half and bfloat16 both need. */
#ifndef __HEDDLE_SHORT_REAL_SUPPORT_H
#define __HEDDLE_SHORT_REAL_SUPPORT_H
#pragma GCC system_header

#include "vector_types.h"

/* A plain C++ source has the types too, but no function that only the device has. */
#ifdef __HEDDLE_CUDA__
#define __HEDDLE_ON_DEVICE(...) __HEDDLE_DEVICE __VA_ARGS__
#else
#define __HEDDLE_ON_DEVICE(...)
#endif

template <class To, class From> __HEDDLE_BOTH To __heddle_cast(From from)
{
    To to;
    __builtin_memcpy((void *)&to, &from, sizeof to);
    return to;
}

/* Rounds to odd: an inexact result has its last bit set. Rounding that to fewer bits is like rounding just once. */
__HEDDLE_BOTH float __heddle_odd_float(double x)
{
    float nearest = (float)x;
    double size = __builtin_fabs(x), found = __builtin_fabsf(nearest);
    return __heddle_cast<float>((__heddle_cast<unsigned>(nearest) - (found > size)) | (found < size || found > size));
}

template <class Integer> __HEDDLE_BOTH double __heddle_odd_double(Integer x)
{
    bool may_be_inexact = sizeof x == 8 && ((double)x >= 9e15 || (double)x <= -9e15);
    return (double)(may_be_inexact && x & 0x7ff ? (x & ~(Integer)0x7ff) | 0x800 : x);
}

/* Applies a function on bits to each half of its arguments. */
#define __HEDDLE_ON_PAIRS(marks, format)                                                                            \
    marks unsigned __heddle_add_##format##2(unsigned x, unsigned y)                                                 \
    {                                                                                                               \
        return __heddle_add_##format(x, y) | (unsigned)__heddle_add_##format(x >> 16, y >> 16) << 16;               \
    }                                                                                                               \
    marks unsigned __heddle_multiply_##format##2(unsigned x, unsigned y)                                            \
    {                                                                                                               \
        return __heddle_multiply_##format(x, y) | (unsigned)__heddle_multiply_##format(x >> 16, y >> 16) << 16;     \
    }                                                                                                               \
    marks unsigned __heddle_fuse_##format##2(unsigned x, unsigned y, unsigned z)                                    \
    {                                                                                                               \
        return __heddle_fuse_##format(x, y, z) | (unsigned)__heddle_fuse_##format(x >> 16, y >> 16, z >> 16) << 16; \
    }

/* A float has over twice the bits of either format, so rounding to it first does no harm. */
#define __HEDDLE_THROUGH_FLOAT(marks, format)                                                     \
    marks unsigned short __heddle_add_##format(unsigned short x, unsigned short y)                \
    {                                                                                             \
        return __heddle_narrow_##format(__heddle_widen_##format(x) + __heddle_widen_##format(y)); \
    }                                                                                             \
    marks unsigned short __heddle_multiply_##format(unsigned short x, unsigned short y)           \
    {                                                                                             \
        return __heddle_narrow_##format(__heddle_widen_##format(x) * __heddle_widen_##format(y)); \
    }

#endif
