/* Complex numbers as pairs: x is the real part, and y the imaginary one. */
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include "vector_types.h"

#include <math.h>

#ifdef __cplusplus
#define __HEDDLE_COMPLEX_FUNCTION __HEDDLE_BOTH
#else
#define __HEDDLE_COMPLEX_FUNCTION static inline
#endif

#define __HEDDLE_COMPLEX(C, T, prefix, s)                                                   \
    typedef T##2 C;                                                                         \
    __HEDDLE_COMPLEX_FUNCTION C make_##C(T x, T y)                                          \
    {                                                                                       \
        return make_##T##2(x, y);                                                           \
    }                                                                                       \
    __HEDDLE_COMPLEX_FUNCTION T prefix##Creal##s(C a)                                       \
    {                                                                                       \
        return a.x;                                                                         \
    }                                                                                       \
    __HEDDLE_COMPLEX_FUNCTION T prefix##Cimag##s(C a)                                       \
    {                                                                                       \
        return a.y;                                                                         \
    }                                                                                       \
    __HEDDLE_COMPLEX_FUNCTION T prefix##Cabs##s(C a)                                        \
    {                                                                                       \
        return hypot##s(a.x, a.y);                                                          \
    }                                                                                       \
    __HEDDLE_COMPLEX_FUNCTION C prefix##Conj##s(C a)                                        \
    {                                                                                       \
        return make_##C(a.x, -a.y);                                                         \
    }                                                                                       \
    __HEDDLE_COMPLEX_FUNCTION C prefix##Cadd##s(C a, C b)                                   \
    {                                                                                       \
        return make_##C(a.x + b.x, a.y + b.y);                                              \
    }                                                                                       \
    __HEDDLE_COMPLEX_FUNCTION C prefix##Csub##s(C a, C b)                                   \
    {                                                                                       \
        return make_##C(a.x - b.x, a.y - b.y);                                              \
    }                                                                                       \
    __HEDDLE_COMPLEX_FUNCTION C prefix##Cmul##s(C a, C b)                                   \
    {                                                                                       \
        return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                      \
    }                                                                                       \
    __HEDDLE_COMPLEX_FUNCTION C prefix##Cfma##s(C a, C b, C c)                              \
    {                                                                                       \
        return make_##C(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);          \
    }                                                                                       \
    /* With the divisor brought to about 1, its square neither overflows nor vanishes. */   \
    __HEDDLE_COMPLEX_FUNCTION C prefix##Cdiv##s(C a, C b)                                   \
    {                                                                                       \
        T size = fmax##s(fabs##s(b.x), fabs##s(b.y));                                       \
        C unit = make_##C(b.x / size, b.y / size);                                          \
        C above = prefix##Cmul##s(make_##C(a.x / size, a.y / size), prefix##Conj##s(unit)); \
        T below = unit.x * unit.x + unit.y * unit.y;                                        \
        return make_##C(above.x / below, above.y / below);                                  \
    }

#define __HEDDLE_COMPLEX_TYPES(prefix)                                        \
    __HEDDLE_COMPLEX(prefix##FloatComplex, float, prefix, f)                  \
    __HEDDLE_COMPLEX(prefix##DoubleComplex, double, prefix, )                 \
    typedef float2 prefix##Complex;                                           \
    __HEDDLE_COMPLEX_FUNCTION float2 make_##prefix##Complex(float x, float y) \
    {                                                                         \
        return make_float2(x, y);                                             \
    }                                                                         \
    __HEDDLE_COMPLEX_FUNCTION float2 prefix##ComplexDoubleToFloat(double2 a)  \
    {                                                                         \
        return make_float2((float)a.x, (float)a.y);                           \
    }                                                                         \
    __HEDDLE_COMPLEX_FUNCTION double2 prefix##ComplexFloatToDouble(float2 a)  \
    {                                                                         \
        return make_double2(a.x, a.y);                                        \
    }

__HEDDLE_COMPLEX_TYPES(cu)

#endif
