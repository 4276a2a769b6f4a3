/* Short vectors, such as float4, with their make_ functions; and dim3. HIP's vectors also have operators.
 * The guards of these headers are NVIDIA's, so that a library such as cuBLAS does not bring in a second copy. */
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__
#pragma GCC system_header

#ifdef __HEDDLE_CUDA__
/* Messages about these functions point to their callers. */
#define __HEDDLE_BOTH __host__ __device__ __attribute__((__artificial__)) inline
#define __HEDDLE_DEVICE __device__ __attribute__((__artificial__)) inline
#else
#define __HEDDLE_BOTH inline
#endif

/* The body of a function that is one expression. */
#define __HEDDLE_IS(...)    \
    {                       \
        return __VA_ARGS__; \
    }

#define __HEDDLE_ALIGNED(bytes) __attribute__((__aligned__(bytes)))

#if defined(__HIPCC__) && defined(__cplusplus)
#include "hip/hip_vector_templates.h"
#define __HEDDLE_VECTOR(name, count, T, alignment, ...) typedef HIP_vector_type<T, count> name##count;
#else
#define __HEDDLE_VECTOR(name, count, T, alignment, ...) \
    struct __HEDDLE_ALIGNED(alignment) name##count {    \
        T __VA_ARGS__;                                  \
    };                                                  \
    __HEDDLE_TYPEDEF(name##count)
#endif

#ifdef __cplusplus
#define __HEDDLE_TYPEDEF(name)
#define __HEDDLE_MAKE(V, parameters, ...) \
    __HEDDLE_BOTH V make_##V parameters   \
    {                                     \
        return V{__VA_ARGS__};            \
    }
#else
#define __HEDDLE_TYPEDEF(name) typedef struct name name;
#define __HEDDLE_MAKE(V, parameters, ...) \
    static inline V make_##V parameters   \
    {                                     \
        return (V){__VA_ARGS__};          \
    }
#endif

#define __HEDDLE_VECTORS(name, T, size, alignment_of_four)     \
    __HEDDLE_VECTOR(name, 1, T, size, x)                       \
    __HEDDLE_VECTOR(name, 2, T, 2 * size, x, y)                \
    __HEDDLE_VECTOR(name, 3, T, size, x, y, z)                 \
    __HEDDLE_VECTOR(name, 4, T, alignment_of_four, x, y, z, w) \
    __HEDDLE_MAKE(name##1, (T x), x)                           \
    __HEDDLE_MAKE(name##2, (T x, T y), x, y)                   \
    __HEDDLE_MAKE(name##3, (T x, T y, T z), x, y, z)           \
    __HEDDLE_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)

#ifdef __HIPCC__
__HEDDLE_VECTORS(char, char, 1, 4)
#else
__HEDDLE_VECTORS(char, signed char, 1, 4)
#endif
__HEDDLE_VECTORS(uchar, unsigned char, 1, 4)
__HEDDLE_VECTORS(short, short, 2, 8)
__HEDDLE_VECTORS(ushort, unsigned short, 2, 8)
__HEDDLE_VECTORS(int, int, 4, 16)
__HEDDLE_VECTORS(uint, unsigned, 4, 16)
__HEDDLE_VECTORS(long, long, 8, 16)
__HEDDLE_VECTORS(ulong, unsigned long, 8, 16)
__HEDDLE_VECTORS(longlong, long long, 8, 16)
__HEDDLE_VECTORS(ulonglong, unsigned long long, 8, 16)
__HEDDLE_VECTORS(float, float, 4, 16)
__HEDDLE_VECTORS(double, double, 8, 16)

struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    __HEDDLE_BOTH constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1) : x(__x), y(__y), z(__z)
    {
    }
    __HEDDLE_BOTH constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z)
    {
    }
    __HEDDLE_BOTH constexpr operator uint3() const
    {
        return uint3{x, y, z};
    }
#endif
};
__HEDDLE_TYPEDEF(dim3)

#undef __HEDDLE_VECTORS
#undef __HEDDLE_VECTOR
#undef __HEDDLE_MAKE
#undef __HEDDLE_TYPEDEF

#endif
