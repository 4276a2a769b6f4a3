/* The x86 CPUID instruction, under the names that gcc and clang give it. */
#ifndef __HEDDLE_CPUID_H
#define __HEDDLE_CPUID_H

/* Leaf 1, edx. */
#define bit_CMOV (1U << 15)
#define bit_MMX (1U << 23)
#define bit_SSE (1U << 25)
#define bit_SSE2 (1U << 26)

/* Leaf 1, ecx. */
#define bit_SSE3 (1U << 0)
#define bit_PCLMUL (1U << 1)
#define bit_SSSE3 (1U << 9)
#define bit_FMA (1U << 12)
#define bit_CMPXCHG16B (1U << 13)
#define bit_SSE4_1 (1U << 19)
#define bit_SSE4_2 (1U << 20)
#define bit_MOVBE (1U << 22)
#define bit_POPCNT (1U << 23)
#define bit_AES (1U << 25)
#define bit_XSAVE (1U << 26)
#define bit_OSXSAVE (1U << 27)
#define bit_AVX (1U << 28)
#define bit_F16C (1U << 29)
#define bit_RDRND (1U << 30)

/* Leaf 7, ebx. */
#define bit_BMI (1U << 3)
#define bit_AVX2 (1U << 5)
#define bit_BMI2 (1U << 8)
#define bit_AVX512F (1U << 16)
#define bit_AVX512DQ (1U << 17)
#define bit_RDSEED (1U << 18)
#define bit_ADX (1U << 19)
#define bit_AVX512IFMA (1U << 21)
#define bit_AVX512CD (1U << 28)
#define bit_SHA (1U << 29)
#define bit_AVX512BW (1U << 30)
#define bit_AVX512VL (1U << 31)

/* Leaf 7, ecx. */
#define bit_AVX512VBMI (1U << 1)
#define bit_AVX512VBMI2 (1U << 6)
#define bit_GFNI (1U << 8)
#define bit_VAES (1U << 9)
#define bit_VPCLMULQDQ (1U << 10)
#define bit_AVX512VNNI (1U << 11)
#define bit_AVX512BITALG (1U << 12)
#define bit_AVX512VPOPCNTDQ (1U << 14)

/* Leaf 0x80000001, ecx. */
#define bit_LZCNT (1U << 5)
#define bit_ABM bit_LZCNT
#define bit_SSE4a (1U << 6)
#define bit_PRFCHW (1U << 8)

#define __cpuid_count(leaf, subleaf, a, b, c, d) \
    __asm__ volatile("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "0"(leaf), "2"(subleaf))
#define __cpuid(leaf, a, b, c, d) __cpuid_count(leaf, 0, a, b, c, d)

/* The last leaf of the range that starts at `__first`. */
static __inline unsigned __get_cpuid_max(unsigned __first, unsigned *__signature)
{
    unsigned __a, __b, __c, __d;
    __cpuid(__first, __a, __b, __c, __d);
    if (__signature)
        *__signature = __b;
    return __a;
}

static __inline int __get_cpuid_count(unsigned __leaf, unsigned __subleaf, unsigned *__a, unsigned *__b, unsigned *__c,
                                      unsigned *__d)
{
    if (__get_cpuid_max(__leaf & 0x80000000U, 0) < __leaf)
        return 0;
    __cpuid_count(__leaf, __subleaf, *__a, *__b, *__c, *__d);
    return 1;
}

static __inline int __get_cpuid(unsigned __leaf, unsigned *__a, unsigned *__b, unsigned *__c, unsigned *__d)
{
    return __get_cpuid_count(__leaf, 0, __a, __b, __c, __d);
}

#endif
