/* An x86-64 processor, as a set of features. */
#ifndef HEDDLE_IR_CPU_H
#define HEDDLE_IR_CPU_H

#include <stdbool.h>
#include <stdint.h>

// clang-format off
/* A feature comes after those that it implies. */
typedef enum {
    FEATURE_SSE2, FEATURE_SSE, FEATURE_MMX, FEATURE_CMOV,
    FEATURE_SSE3, FEATURE_SSSE3, FEATURE_SSE4_1, FEATURE_SSE4_2, FEATURE_SSE4A,
    FEATURE_POPCNT, FEATURE_LZCNT, FEATURE_BMI, FEATURE_BMI2, FEATURE_ADX, FEATURE_MOVBE, FEATURE_CRC32, FEATURE_CX16,
    FEATURE_AES, FEATURE_PCLMUL, FEATURE_SHA, FEATURE_GFNI, FEATURE_RDRND, FEATURE_RDSEED,
    FEATURE_AVX, FEATURE_F16C, FEATURE_FMA, FEATURE_FMA4, FEATURE_XOP,
    FEATURE_AVX2, FEATURE_AVXVNNI, FEATURE_VAES, FEATURE_VPCLMULQDQ,
    FEATURE_AVX512F, FEATURE_AVX512VL, FEATURE_AVX512BW, FEATURE_AVX512DQ, FEATURE_AVX512CD,
    FEATURE_AVX512IFMA, FEATURE_AVX512VBMI, FEATURE_AVX512VBMI2, FEATURE_AVX512VNNI, FEATURE_AVX512BITALG,
    FEATURE_AVX512VPOPCNTDQ, FEATURE_AVX512BF16, FEATURE_AVX512FP16, FEATURE_AVX512VP2INTERSECT,
    FEATURE_COUNT
} Feature;
// clang-format on

/* A bit for each feature, and for all that it implies. What every processor has is left out, so 0 is plain x86-64. */
typedef uint64_t FeatureSet;

#define FEATURE(name) ((FeatureSet)1 << FEATURE_##name)
#define UNIVERSAL_FEATURES (FEATURE(SSE2) | FEATURE(SSE) | FEATURE(MMX) | FEATURE(CMOV))
#define AVX512_CORE (FEATURE(AVX512F) | FEATURE(AVX512VL) | FEATURE(AVX512BW) | FEATURE(AVX512DQ) | FEATURE(AVX512CD))

typedef struct FeatureRow {
    const char *name;   /* as in -mNAME and target("NAME") */
    FeatureSet implies; /* directly */
    const char *macro;  /* only once Heddle has all that programs expect when they see it */
    uint32_t cpuid_bit; /* in the numbering of <sys/platform/x86.h> */
} FeatureRow;

extern const FeatureRow feature_rows[FEATURE_COUNT];

static inline FeatureSet feature_bit(Feature feature)
{
    return (FeatureSet)1 << feature & ~UNIVERSAL_FEATURES;
}

static inline bool has_features(FeatureSet set, FeatureSet wanted)
{
    return (set & wanted) == wanted;
}

static inline bool has_feature(FeatureSet set, Feature feature)
{
    return has_features(set, feature_bit(feature));
}

bool feature_from_name(const char *name, Feature *feature);
/* Reads a name that -march takes, other than "native". */
bool features_of_processor(const char *name, FeatureSet *features);
/* Of the processor that runs this. */
FeatureSet native_features(void);
/* "x86-64", or the highest of "x86-64-v2" to "x86-64-v4" that the set includes. */
const char *standard_processor_within(FeatureSet features);

/* What code may use. */
typedef struct Cpu {
    FeatureSet assumed;
    FeatureSet forbidden; /* even after a check at run time */
} Cpu;

typedef enum { SWITCH_DONE, SWITCH_UNKNOWN, SWITCH_UNSUPPORTED } SwitchResult;

/* Applies "avx2", which also adds what that implies, or "no-avx2", which also forbids what implies that. */
SwitchResult switch_feature(Cpu *cpu, const char *text);
/* `base` after the switches that made `switches` out of plain x86-64. */
Cpu cpu_with_switches(Cpu base, Cpu switches);
/* Heddle uses 64-byte registers and masks only with all of AVX512_CORE, which every processor that has AVX512F has but
 * the Xeon Phi. So in a file that uses intrinsics, the one stands for all, unless the set is a Xeon Phi's. */
Cpu cpu_for_intrinsics(Cpu cpu);

/* The three ways to compute with vectors. Each has the features of those before it. */
typedef enum {
    CPU_BASELINE, /* in 16 bytes */
    CPU_AVX2,     /* in 32 */
    CPU_AVX512,   /* in 64, with mask registers: F, BW, CD, DQ and VL */
} CpuLevel;

CpuLevel cpu_level_of(FeatureSet features);
/* What code may use once lib/support/cpu_level.c has found that level. */
Cpu cpu_at_level(Cpu cpu, CpuLevel level);

/* The size in bytes of the widest vector that is passed in a register. */
static inline uint32_t widest_vector_register(FeatureSet features)
{
    if (has_feature(features, FEATURE_AVX512F))
        return 64;
    return has_feature(features, FEATURE_AVX) ? 32 : 16;
}

#endif
