/* nvcuda::wmma: products of small matrices that a warp holds. Each operation is one of NVIDIA's instructions. */
#ifndef __HEDDLE_MMA_H
#define __HEDDLE_MMA_H
#pragma GCC system_header

#include "cuda_bf16.h"

/* clang-format off */
namespace nvcuda { namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision { struct tf32; }

/* Only the shapes and types at the end of this file are defined. */
template <class Use, int _M, int _N, int _K, class _T, class Layout = void> class fragment;

template <class _T, int Count> struct __HEDDLE_ALIGNED(8) __elements {
    typedef _T element_type, storage_element_type;
    enum { num_elements = Count, num_storage_elements = Count };
    _T x[Count];
};

template <class _T, int Count, class _U> __HEDDLE_DEVICE void fill_fragment(__elements<_T, Count> &f, const _U &value)
{
#pragma unroll
    for (int i = 0; i < Count; i++)
        f.x[i] = _T(value);
}

__HEDDLE_DEVICE float __float_to_tf32(float x)
{
    unsigned bits;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
    return __uint_as_float(bits);
}

/* The registers of a fragment are operands with names, such as %[a0], of a kind: r, f or d. */
#define __HEDDLE_REGISTER_r unsigned
#define __HEDDLE_REGISTER_f float
#define __HEDDLE_REGISTER_d double
#define __HEDDLE_TEXT_1(v) "%[" #v "0]"
#define __HEDDLE_TEXT_2(v) __HEDDLE_TEXT_1(v) ", %[" #v "1]"
#define __HEDDLE_TEXT_4(v) __HEDDLE_TEXT_2(v) ", %[" #v "2], %[" #v "3]"
#define __HEDDLE_TEXT_8(v) __HEDDLE_TEXT_4(v) ", %[" #v "4], %[" #v "5], %[" #v "6], %[" #v "7]"
#define __HEDDLE_OPERANDS_1(how, v) [v##0] how(v##_[0])
#define __HEDDLE_OPERANDS_2(how, v) __HEDDLE_OPERANDS_1(how, v), [v##1] how(v##_[1])
#define __HEDDLE_OPERANDS_4(how, v) __HEDDLE_OPERANDS_2(how, v), [v##2] how(v##_[2]), [v##3] how(v##_[3])
#define __HEDDLE_OPERANDS_8(how, v) \
    __HEDDLE_OPERANDS_4(how, v), [v##4] how(v##_[4]), [v##5] how(v##_[5]), [v##6] how(v##_[6]), [v##7] how(v##_[7])
#define __HEDDLE_LIST(count, v) "{" __HEDDLE_TEXT_##count(v) "}"
#define __HEDDLE_DECLARE(kind, count, v) __HEDDLE_REGISTER_##kind v##_[count]
#define __HEDDLE_UNPACK(kind, count, v) __HEDDLE_DECLARE(kind, count, v); __builtin_memcpy(v##_, v.x, sizeof v##_)
#define __HEDDLE_PACK(v) __builtin_memcpy(v.x, v##_, sizeof v##_)
#define __HEDDLE_SHAPE(m, n, k) ".m" #m "n" #n "k" #k

#define __HEDDLE_FRAGMENT(Stored, kind, count, ...) \
    template <> class fragment<__VA_ARGS__> \
        : public __elements<Stored, count * sizeof(__HEDDLE_REGISTER_##kind) / sizeof(Stored)> {};
#define __HEDDLE_LOAD(letter, order, shape, type, kind, count) \
    asm volatile("wmma.load." #letter ".sync.aligned." #order shape "." #type " " \
                 __HEDDLE_LIST(count, f) ", [%[p]], %[stride];" \
                 : __HEDDLE_OPERANDS_##count("=" #kind, f) : [p] "l"(p), [stride] "r"(stride) : "memory")
#define __HEDDLE_STORE(order, shape, type, kind, count) \
    asm volatile("wmma.store.d.sync.aligned." #order shape "." #type " [%[p]], " \
                 __HEDDLE_LIST(count, f) ", %[stride];" \
                 : : __HEDDLE_OPERANDS_##count(#kind, f), [p] "l"(p), [stride] "r"(stride) : "memory")

#define __HEDDLE_FACTOR(letter, order, m, n, k, T, Stored, type, kind, count) \
    __HEDDLE_FRAGMENT(Stored, kind, count, matrix_##letter, m, n, k, T, order##_major) \
    __HEDDLE_DEVICE void load_matrix_sync(fragment<matrix_##letter, m, n, k, T, order##_major> &f, const Stored *p, \
                                          unsigned stride) \
    { \
        __HEDDLE_DECLARE(kind, count, f); \
        __HEDDLE_LOAD(letter, order, __HEDDLE_SHAPE(m, n, k), type, kind, count); \
        __HEDDLE_PACK(f); \
    }
#define __HEDDLE_FACTORS(a_count, b_count, ...) \
    __HEDDLE_FACTOR(a, row, __VA_ARGS__, a_count) __HEDDLE_FACTOR(a, col, __VA_ARGS__, a_count) \
    __HEDDLE_FACTOR(b, row, __VA_ARGS__, b_count) __HEDDLE_FACTOR(b, col, __VA_ARGS__, b_count)

#define __HEDDLE_ACCUMULATOR(m, n, k, T, type, kind, count) \
    __HEDDLE_FRAGMENT(T, kind, count, accumulator, m, n, k, T) \
    __HEDDLE_DEVICE void load_matrix_sync(fragment<accumulator, m, n, k, T> &f, const T *p, unsigned stride, \
                                          layout_t layout) \
    { \
        __HEDDLE_DECLARE(kind, count, f); \
        if (layout == mem_row_major) \
            __HEDDLE_LOAD(c, row, __HEDDLE_SHAPE(m, n, k), type, kind, count); \
        else \
            __HEDDLE_LOAD(c, col, __HEDDLE_SHAPE(m, n, k), type, kind, count); \
        __HEDDLE_PACK(f); \
    } \
    __HEDDLE_DEVICE void store_matrix_sync(T *p, const fragment<accumulator, m, n, k, T> &f, unsigned stride, \
                                          layout_t layout) \
    { \
        __HEDDLE_UNPACK(kind, count, f); \
        if (layout == mem_row_major) \
            __HEDDLE_STORE(row, __HEDDLE_SHAPE(m, n, k), type, kind, count); \
        else \
            __HEDDLE_STORE(col, __HEDDLE_SHAPE(m, n, k), type, kind, count); \
    }

#define __HEDDLE_PRODUCT(a_order, b_order, m, n, k, T, kind, a_count, b_count, Sum, sum_kind, count, types) \
    __HEDDLE_DEVICE void mma_sync(fragment<accumulator, m, n, k, Sum> &d, \
                                  const fragment<matrix_a, m, n, k, T, a_order##_major> &a, \
                                  const fragment<matrix_b, m, n, k, T, b_order##_major> &b, \
                                  const fragment<accumulator, m, n, k, Sum> &c) \
    { \
        __HEDDLE_UNPACK(kind, a_count, a); \
        __HEDDLE_UNPACK(kind, b_count, b); \
        __HEDDLE_UNPACK(sum_kind, count, c); \
        __HEDDLE_DECLARE(sum_kind, count, d); \
        asm volatile("wmma.mma.sync.aligned." #a_order "." #b_order __HEDDLE_SHAPE(m, n, k) types " " \
                     __HEDDLE_LIST(count, d) ", " \
                     __HEDDLE_LIST(a_count, a) ", " __HEDDLE_LIST(b_count, b) ", " __HEDDLE_LIST(count, c) ";" \
                     : __HEDDLE_OPERANDS_##count("=" #sum_kind, d) \
                     : __HEDDLE_OPERANDS_##a_count(#kind, a), __HEDDLE_OPERANDS_##b_count(#kind, b), \
                             __HEDDLE_OPERANDS_##count(#sum_kind, c)); \
        __HEDDLE_PACK(d); \
    }
#define __HEDDLE_PRODUCTS(...) \
    __HEDDLE_PRODUCT(row, row, __VA_ARGS__) __HEDDLE_PRODUCT(row, col, __VA_ARGS__) \
    __HEDDLE_PRODUCT(col, row, __VA_ARGS__) __HEDDLE_PRODUCT(col, col, __VA_ARGS__)

/* The counts are the registers that the two factors take, as bfloat16 and as bytes. */
#define __HEDDLE_SHORT_SHAPE(m, n, bfloat_a, bfloat_b, byte_a, byte_b) \
    __HEDDLE_ACCUMULATOR(m, n, 16, __half, f16, r, 4) \
    __HEDDLE_ACCUMULATOR(m, n, 16, float, f32, f, 8) \
    __HEDDLE_ACCUMULATOR(m, n, 16, int, s32, r, 8) \
    __HEDDLE_FACTORS(8, 8, m, n, 16, __half, __half, f16, r) \
    __HEDDLE_FACTORS(bfloat_a, bfloat_b, m, n, 16, __nv_bfloat16, __nv_bfloat16, bf16, r) \
    __HEDDLE_FACTORS(byte_a, byte_b, m, n, 16, signed char, signed char, s8, r) \
    __HEDDLE_FACTORS(byte_a, byte_b, m, n, 16, unsigned char, unsigned char, u8, r) \
    __HEDDLE_PRODUCTS(m, n, 16, __half, r, 8, 8, __half, r, 4, ".f16.f16") \
    __HEDDLE_PRODUCTS(m, n, 16, __half, r, 8, 8, float, f, 8, ".f32.f32") \
    __HEDDLE_PRODUCTS(m, n, 16, __nv_bfloat16, r, bfloat_a, bfloat_b, float, f, 8, ".f32.bf16.bf16.f32") \
    __HEDDLE_PRODUCTS(m, n, 16, signed char, r, byte_a, byte_b, int, r, 8, ".s32.s8.s8.s32") \
    __HEDDLE_PRODUCTS(m, n, 16, unsigned char, r, byte_a, byte_b, int, r, 8, ".s32.u8.u8.s32")

__HEDDLE_SHORT_SHAPE(16, 16, 4, 4, 2, 2)
__HEDDLE_SHORT_SHAPE(32, 8, 8, 2, 4, 1)
__HEDDLE_SHORT_SHAPE(8, 32, 2, 8, 1, 4)

__HEDDLE_ACCUMULATOR(16, 16, 8, float, f32, f, 8)
__HEDDLE_FACTORS(4, 4, 16, 16, 8, precision::tf32, float, tf32, r)
__HEDDLE_PRODUCTS(16, 16, 8, precision::tf32, r, 4, 4, float, f, 8, ".f32.tf32.tf32.f32")

__HEDDLE_ACCUMULATOR(8, 8, 4, double, f64, d, 2)
__HEDDLE_FACTORS(1, 1, 8, 8, 4, double, double, f64, d)
__HEDDLE_PRODUCTS(8, 8, 4, double, d, 1, 1, double, d, 2, ".f64.f64.f64.f64")

}}
/* clang-format on */

#endif
