/* Intel's intrinsics for x86: their types, constants and macros. The compiler knows the functions. */
#ifndef __HEDDLE_IMMINTRIN_H
#define __HEDDLE_IMMINTRIN_H

#ifndef __x86_64__
#error "<immintrin.h> and its kin are only for x86-64"
#endif

#if __STDC_HOSTED__
#include <mm_malloc.h>
#endif

/* Once this is declared, so is each intrinsic that a program calls. */
typedef int __heddle_x86_intrinsics;

typedef long long __m64 __attribute__((__vector_size__(8), __may_alias__));
typedef float __m128 __attribute__((__vector_size__(16), __may_alias__));
typedef double __m128d __attribute__((__vector_size__(16), __may_alias__));
typedef long long __m128i __attribute__((__vector_size__(16), __may_alias__));
typedef float __m256 __attribute__((__vector_size__(32), __may_alias__));
typedef double __m256d __attribute__((__vector_size__(32), __may_alias__));
typedef long long __m256i __attribute__((__vector_size__(32), __may_alias__));
typedef float __m512 __attribute__((__vector_size__(64), __may_alias__));
typedef double __m512d __attribute__((__vector_size__(64), __may_alias__));
typedef long long __m512i __attribute__((__vector_size__(64), __may_alias__));
/* Only the types of AVX512-FP16 are here. */
typedef _Float16 __m128h __attribute__((__vector_size__(16), __may_alias__));
typedef _Float16 __m256h __attribute__((__vector_size__(32), __may_alias__));
typedef _Float16 __m512h __attribute__((__vector_size__(64), __may_alias__));

typedef __m128 __m128_u __attribute__((__aligned__(1)));
typedef __m128d __m128d_u __attribute__((__aligned__(1)));
typedef __m128i __m128i_u __attribute__((__aligned__(1)));
typedef __m256 __m256_u __attribute__((__aligned__(1)));
typedef __m256d __m256d_u __attribute__((__aligned__(1)));
typedef __m256i __m256i_u __attribute__((__aligned__(1)));
typedef __m512 __m512_u __attribute__((__aligned__(1)));
typedef __m512d __m512d_u __attribute__((__aligned__(1)));
typedef __m512i __m512i_u __attribute__((__aligned__(1)));

typedef unsigned char __mmask8;
typedef unsigned short __mmask16;
typedef unsigned __mmask32;
typedef unsigned long long __mmask64;

/* gcc's and clang's names for vectors by their lanes, which programs borrow. */
#define __VECTORS(lane, letters, in_16, in_32, in_64)                      \
    typedef lane __v##in_16##letters __attribute__((__vector_size__(16))); \
    typedef lane __v##in_32##letters __attribute__((__vector_size__(32))); \
    typedef lane __v##in_64##letters __attribute__((__vector_size__(64)))
__VECTORS(char, qi, 16, 32, 64);
__VECTORS(unsigned char, qu, 16, 32, 64);
__VECTORS(short, hi, 8, 16, 32);
__VECTORS(unsigned short, hu, 8, 16, 32);
__VECTORS(int, si, 4, 8, 16);
__VECTORS(unsigned, su, 4, 8, 16);
__VECTORS(long long, di, 2, 4, 8);
__VECTORS(unsigned long long, du, 2, 4, 8);
__VECTORS(float, sf, 4, 8, 16);
__VECTORS(double, df, 2, 4, 8);
#undef __VECTORS

/* ---- The control register ---- */

#define _MM_EXCEPT_INVALID 0x0001U
#define _MM_EXCEPT_DENORM 0x0002U
#define _MM_EXCEPT_DIV_ZERO 0x0004U
#define _MM_EXCEPT_OVERFLOW 0x0008U
#define _MM_EXCEPT_UNDERFLOW 0x0010U
#define _MM_EXCEPT_INEXACT 0x0020U
#define _MM_EXCEPT_MASK 0x003fU
#define _MM_MASK_INVALID 0x0080U
#define _MM_MASK_DENORM 0x0100U
#define _MM_MASK_DIV_ZERO 0x0200U
#define _MM_MASK_OVERFLOW 0x0400U
#define _MM_MASK_UNDERFLOW 0x0800U
#define _MM_MASK_INEXACT 0x1000U
#define _MM_MASK_MASK 0x1f80U
#define _MM_ROUND_NEAREST 0x0000U
#define _MM_ROUND_DOWN 0x2000U
#define _MM_ROUND_UP 0x4000U
#define _MM_ROUND_TOWARD_ZERO 0x6000U
#define _MM_ROUND_MASK 0x6000U
#define _MM_FLUSH_ZERO_OFF 0x0000U
#define _MM_FLUSH_ZERO_ON 0x8000U
#define _MM_FLUSH_ZERO_MASK 0x8000U
#define _MM_DENORMALS_ZERO_OFF 0x0000U
#define _MM_DENORMALS_ZERO_ON 0x0040U
#define _MM_DENORMALS_ZERO_MASK 0x0040U

#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_EXCEPT_MASK) | (bits))
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(bits) _mm_setcsr((_mm_getcsr() & ~_MM_MASK_MASK) | (bits))
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_ROUND_MASK) | (bits))
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_FLUSH_ZERO_MASK) | (bits))
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_DENORMALS_ZERO_MASK) | (bits))

/* ---- Immediates ---- */

#define _MM_HINT_NTA 0
#define _MM_HINT_T2 1
#define _MM_HINT_T1 2
#define _MM_HINT_T0 3
#define _MM_HINT_ET1 6
#define _MM_HINT_ET0 7

#define _MM_FROUND_TO_NEAREST_INT 0x00
#define _MM_FROUND_TO_NEG_INF 0x01
#define _MM_FROUND_TO_POS_INF 0x02
#define _MM_FROUND_TO_ZERO 0x03
#define _MM_FROUND_CUR_DIRECTION 0x04
#define _MM_FROUND_RAISE_EXC 0x00
#define _MM_FROUND_NO_EXC 0x08
#define _MM_FROUND_NINT _MM_FROUND_TO_NEAREST_INT
#define _MM_FROUND_FLOOR _MM_FROUND_TO_NEG_INF
#define _MM_FROUND_CEIL _MM_FROUND_TO_POS_INF
#define _MM_FROUND_TRUNC _MM_FROUND_TO_ZERO
#define _MM_FROUND_RINT _MM_FROUND_CUR_DIRECTION
#define _MM_FROUND_NEARBYINT (_MM_FROUND_CUR_DIRECTION | _MM_FROUND_NO_EXC)

#define _CMP_EQ_OQ 0x00
#define _CMP_LT_OS 0x01
#define _CMP_LE_OS 0x02
#define _CMP_UNORD_Q 0x03
#define _CMP_NEQ_UQ 0x04
#define _CMP_NLT_US 0x05
#define _CMP_NLE_US 0x06
#define _CMP_ORD_Q 0x07
#define _CMP_EQ_UQ 0x08
#define _CMP_NGE_US 0x09
#define _CMP_NGT_US 0x0a
#define _CMP_FALSE_OQ 0x0b
#define _CMP_NEQ_OQ 0x0c
#define _CMP_GE_OS 0x0d
#define _CMP_GT_OS 0x0e
#define _CMP_TRUE_UQ 0x0f
#define _CMP_EQ_OS 0x10
#define _CMP_LT_OQ 0x11
#define _CMP_LE_OQ 0x12
#define _CMP_UNORD_S 0x13
#define _CMP_NEQ_US 0x14
#define _CMP_NLT_UQ 0x15
#define _CMP_NLE_UQ 0x16
#define _CMP_ORD_S 0x17
#define _CMP_EQ_US 0x18
#define _CMP_NGE_UQ 0x19
#define _CMP_NGT_UQ 0x1a
#define _CMP_FALSE_OS 0x1b
#define _CMP_NEQ_OS 0x1c
#define _CMP_GE_OQ 0x1d
#define _CMP_GT_OQ 0x1e
#define _CMP_TRUE_US 0x1f

#define _SIDD_UBYTE_OPS 0x00
#define _SIDD_UWORD_OPS 0x01
#define _SIDD_SBYTE_OPS 0x02
#define _SIDD_SWORD_OPS 0x03
#define _SIDD_CMP_EQUAL_ANY 0x00
#define _SIDD_CMP_RANGES 0x04
#define _SIDD_CMP_EQUAL_EACH 0x08
#define _SIDD_CMP_EQUAL_ORDERED 0x0c
#define _SIDD_POSITIVE_POLARITY 0x00
#define _SIDD_NEGATIVE_POLARITY 0x10
#define _SIDD_MASKED_POSITIVE_POLARITY 0x20
#define _SIDD_MASKED_NEGATIVE_POLARITY 0x30
#define _SIDD_LEAST_SIGNIFICANT 0x00
#define _SIDD_MOST_SIGNIFICANT 0x40
#define _SIDD_BIT_MASK 0x00
#define _SIDD_UNIT_MASK 0x40

typedef enum {
    _MM_CMPINT_EQ,
    _MM_CMPINT_LT,
    _MM_CMPINT_LE,
    _MM_CMPINT_UNUSED,
    _MM_CMPINT_NE,
    _MM_CMPINT_NLT,
    _MM_CMPINT_NLE
} _MM_CMPINT_ENUM;
#define _MM_CMPINT_GE _MM_CMPINT_NLT
#define _MM_CMPINT_GT _MM_CMPINT_NLE

typedef enum {
    _MM_MANT_NORM_1_2,
    _MM_MANT_NORM_p5_2,
    _MM_MANT_NORM_p5_1,
    _MM_MANT_NORM_p75_1p5
} _MM_MANTISSA_NORM_ENUM;
typedef enum { _MM_MANT_SIGN_src, _MM_MANT_SIGN_zero, _MM_MANT_SIGN_nan } _MM_MANTISSA_SIGN_ENUM;
typedef enum { _MM_TERNLOG_A = 0xf0, _MM_TERNLOG_B = 0xcc, _MM_TERNLOG_C = 0xaa } _MM_TERNLOG_ENUM;

/* _MM_PERM_AAAA to _MM_PERM_DDDD count from 0 in base four. */
#define __LAST_LETTER(start) start##A, start##B, start##C, start##D
#define __TWO_LETTERS(start) \
    __LAST_LETTER(start##A), __LAST_LETTER(start##B), __LAST_LETTER(start##C), __LAST_LETTER(start##D)
#define __THREE_LETTERS(start) \
    __TWO_LETTERS(start##A), __TWO_LETTERS(start##B), __TWO_LETTERS(start##C), __TWO_LETTERS(start##D)
typedef enum {
    __THREE_LETTERS(_MM_PERM_A),
    __THREE_LETTERS(_MM_PERM_B),
    __THREE_LETTERS(_MM_PERM_C),
    __THREE_LETTERS(_MM_PERM_D)
} _MM_PERM_ENUM;
#undef __LAST_LETTER
#undef __TWO_LETTERS
#undef __THREE_LETTERS

#define _MM_SHUFFLE(d, c, b, a) ((d) << 6 | (c) << 4 | (b) << 2 | (a))
#define _MM_SHUFFLE2(b, a) ((b) << 1 | (a))
#define _MM_MK_INSERTPS_NDX(from, to, zeroed) ((from) << 6 | (to) << 4 | (zeroed))

/* ---- Macros ---- */

#define _MM_ALIGN16 __attribute__((__aligned__(16)))
#define _MM_EXTRACT_FLOAT(to, vector, lane) ((to) = ((__m128)(vector))[(lane)&3])
#define _MM_PICK_OUT_PS(vector, lane) _mm_insert_ps(_mm_setzero_ps(), vector, _MM_MK_INSERTPS_NDX(lane, 0, 0x0e))

#define _MM_TRANSPOSE4_PS(a, b, c, d)                                               \
    do {                                                                            \
        __m128 __low_ab = _mm_unpacklo_ps(a, b), __high_ab = _mm_unpackhi_ps(a, b); \
        __m128 __low_cd = _mm_unpacklo_ps(c, d), __high_cd = _mm_unpackhi_ps(c, d); \
        (a) = _mm_movelh_ps(__low_ab, __low_cd);                                    \
        (b) = _mm_movehl_ps(__low_cd, __low_ab);                                    \
        (c) = _mm_movelh_ps(__high_ab, __high_cd);                                  \
        (d) = _mm_movehl_ps(__high_cd, __high_ab);                                  \
    } while (0)

/* ---- What works on fixed registers, or on all of them ---- */

#define __FUNCTION static __inline __attribute__((__always_inline__))
#define __LOW_VECTORS                                                                                          \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", \
        "xmm13", "xmm14", "xmm15"

__FUNCTION void _mm256_zeroupper(void)
{
    __asm__ __volatile__("vzeroupper" : : : __LOW_VECTORS);
}

__FUNCTION void _mm256_zeroall(void)
{
    __asm__ __volatile__("vzeroall" : : : __LOW_VECTORS);
}

__FUNCTION void _mm_monitor(const void *__address, unsigned __extensions, unsigned __hints)
{
    __asm__ __volatile__("monitor" : : "a"(__address), "c"(__extensions), "d"(__hints) : "memory");
}

__FUNCTION void _mm_mwait(unsigned __extensions, unsigned __hints)
{
    __asm__ __volatile__("mwait" : : "c"(__extensions), "a"(__hints) : "memory");
}

#define _XCR_XFEATURE_ENABLED_MASK 0
/* A macro, since programs that define their own test for one. */
#define _xgetbv(index) __heddle_xgetbv(index)

__FUNCTION unsigned long long __heddle_xgetbv(unsigned __index)
{
    unsigned __low, __high;
    __asm__ __volatile__("xgetbv" : "=a"(__low), "=d"(__high) : "c"(__index));
    return (unsigned long long)__high << 32 | __low;
}

__FUNCTION unsigned long long __rdtscp(unsigned *__processor)
{
    unsigned __low, __high;
    __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(*__processor));
    return (unsigned long long)__high << 32 | __low;
}

#undef __FUNCTION
#undef __LOW_VECTORS

#endif
