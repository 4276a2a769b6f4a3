/* The tables of x86-64 features and of processors, and the rules by which switches change a set. */
#include "ir/cpu.h"

#include "base/bits.h"
#include "base/text.h"

#include <string.h>
#include <sys/platform/x86.h>

#define F FEATURE

const FeatureRow feature_rows[FEATURE_COUNT] = {
    [FEATURE_SSE2] = {"sse2", .macro = "__SSE2__", .cpuid_bit = x86_cpu_SSE2},
    [FEATURE_SSE] = {"sse", .macro = "__SSE__", .cpuid_bit = x86_cpu_SSE},
    [FEATURE_MMX] = {"mmx", .cpuid_bit = x86_cpu_MMX},
    [FEATURE_CMOV] = {"cmov", .cpuid_bit = x86_cpu_CMOV},
    [FEATURE_SSE3] = {"sse3", .macro = "__SSE3__", .cpuid_bit = x86_cpu_SSE3},
    [FEATURE_SSSE3] = {"ssse3", F(SSE3), .macro = "__SSSE3__", .cpuid_bit = x86_cpu_SSSE3},
    [FEATURE_SSE4_1] = {"sse4.1", F(SSSE3), .macro = "__SSE4_1__", .cpuid_bit = x86_cpu_SSE4_1},
    [FEATURE_SSE4_2] = {"sse4.2", F(SSE4_1), .macro = "__SSE4_2__", .cpuid_bit = x86_cpu_SSE4_2},
    [FEATURE_SSE4A] = {"sse4a", F(SSE3), .cpuid_bit = x86_cpu_SSE4A},
    [FEATURE_POPCNT] = {"popcnt", .macro = "__POPCNT__", .cpuid_bit = x86_cpu_POPCNT},
    [FEATURE_LZCNT] = {"lzcnt", .macro = "__LZCNT__", .cpuid_bit = x86_cpu_LZCNT},
    [FEATURE_BMI] = {"bmi", .macro = "__BMI__", .cpuid_bit = x86_cpu_BMI1},
    [FEATURE_BMI2] = {"bmi2", .macro = "__BMI2__", .cpuid_bit = x86_cpu_BMI2},
    [FEATURE_ADX] = {"adx", .macro = "__ADX__", .cpuid_bit = x86_cpu_ADX},
    [FEATURE_MOVBE] = {"movbe", .cpuid_bit = x86_cpu_MOVBE},
    [FEATURE_CRC32] = {"crc32", .macro = "__CRC32__", .cpuid_bit = x86_cpu_SSE4_2},
    [FEATURE_CX16] = {"cx16", .macro = "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16", .cpuid_bit = x86_cpu_CMPXCHG16B},
    [FEATURE_AES] = {"aes", .macro = "__AES__", .cpuid_bit = x86_cpu_AES},
    [FEATURE_PCLMUL] = {"pclmul", .macro = "__PCLMUL__", .cpuid_bit = x86_cpu_PCLMULQDQ},
    [FEATURE_SHA] = {"sha", .macro = "__SHA__", .cpuid_bit = x86_cpu_SHA},
    [FEATURE_GFNI] = {"gfni", .cpuid_bit = x86_cpu_GFNI},
    [FEATURE_RDRND] = {"rdrnd", .cpuid_bit = x86_cpu_RDRAND},
    [FEATURE_RDSEED] = {"rdseed", .cpuid_bit = x86_cpu_RDSEED},
    [FEATURE_AVX] = {"avx", F(SSE4_2), .macro = "__AVX__", .cpuid_bit = x86_cpu_AVX},
    [FEATURE_F16C] = {"f16c", F(AVX), .macro = "__F16C__", .cpuid_bit = x86_cpu_F16C},
    [FEATURE_FMA] = {"fma", F(AVX), .macro = "__FMA__", .cpuid_bit = x86_cpu_FMA},
    [FEATURE_FMA4] = {"fma4", F(AVX) | F(SSE4A), .cpuid_bit = x86_cpu_FMA4},
    [FEATURE_XOP] = {"xop", F(FMA4), .cpuid_bit = x86_cpu_XOP},
    [FEATURE_AVX2] = {"avx2", F(AVX), .macro = "__AVX2__", .cpuid_bit = x86_cpu_AVX2},
    [FEATURE_AVXVNNI] = {"avxvnni", F(AVX2), .cpuid_bit = x86_cpu_AVX_VNNI},
    [FEATURE_VAES] = {"vaes", F(AVX2) | F(AES), .cpuid_bit = x86_cpu_VAES},
    [FEATURE_VPCLMULQDQ] = {"vpclmulqdq", F(AVX) | F(PCLMUL), .cpuid_bit = x86_cpu_VPCLMULQDQ},
    [FEATURE_AVX512F] = {"avx512f", F(AVX2) | F(FMA) | F(F16C), .macro = "__AVX512F__", .cpuid_bit = x86_cpu_AVX512F},
    [FEATURE_AVX512VL] = {"avx512vl", F(AVX512F), .macro = "__AVX512VL__", .cpuid_bit = x86_cpu_AVX512VL},
    [FEATURE_AVX512BW] = {"avx512bw", F(AVX512F), .macro = "__AVX512BW__", .cpuid_bit = x86_cpu_AVX512BW},
    [FEATURE_AVX512DQ] = {"avx512dq", F(AVX512F), .macro = "__AVX512DQ__", .cpuid_bit = x86_cpu_AVX512DQ},
    [FEATURE_AVX512CD] = {"avx512cd", F(AVX512F), .macro = "__AVX512CD__", .cpuid_bit = x86_cpu_AVX512CD},
    [FEATURE_AVX512IFMA] = {"avx512ifma", F(AVX512F), .cpuid_bit = x86_cpu_AVX512_IFMA},
    [FEATURE_AVX512VBMI] = {"avx512vbmi", F(AVX512BW), .cpuid_bit = x86_cpu_AVX512_VBMI},
    [FEATURE_AVX512VBMI2] = {"avx512vbmi2", F(AVX512BW), .cpuid_bit = x86_cpu_AVX512_VBMI2},
    [FEATURE_AVX512VNNI] = {"avx512vnni", F(AVX512F), .macro = "__AVX512VNNI__", .cpuid_bit = x86_cpu_AVX512_VNNI},
    [FEATURE_AVX512BITALG] = {"avx512bitalg", F(AVX512BW), .cpuid_bit = x86_cpu_AVX512_BITALG},
    [FEATURE_AVX512VPOPCNTDQ] = {"avx512vpopcntdq", F(AVX512F), .cpuid_bit = x86_cpu_AVX512_VPOPCNTDQ},
    [FEATURE_AVX512BF16] = {"avx512bf16", F(AVX512BW), .cpuid_bit = x86_cpu_AVX512_BF16},
    [FEATURE_AVX512FP16] = {"avx512fp16", F(AVX512BW), .cpuid_bit = x86_cpu_AVX512_FP16},
    [FEATURE_AVX512VP2INTERSECT] = {"avx512vp2intersect", F(AVX512F), .cpuid_bit = x86_cpu_AVX512_VP2INTERSECT},
};

#define V2 (F(SSE4_2) | F(POPCNT) | F(CRC32) | F(CX16))
#define V3 (V2 | F(AVX2) | F(FMA) | F(F16C) | F(BMI) | F(BMI2) | F(LZCNT) | F(MOVBE))
#define V4 (V3 | AVX512_CORE)

#define SILVERMONT (V2 | F(PCLMUL) | F(MOVBE) | F(RDRND))
#define GOLDMONT (SILVERMONT | F(AES) | F(SHA) | F(RDSEED))
#define HASWELL (V3 | F(PCLMUL) | F(RDRND))
#define BROADWELL (HASWELL | F(ADX) | F(RDSEED))
#define SKYLAKE (BROADWELL | F(AES))
#define XEON_PHI (SKYLAKE | F(AVX512F) | F(AVX512CD))
#define WIDE_CRYPTO (F(VAES) | F(VPCLMULQDQ))
#define CANNONLAKE (SKYLAKE | V4 | F(SHA) | F(AVX512IFMA) | F(AVX512VBMI))
#define ICELAKE \
    (CANNONLAKE | WIDE_CRYPTO | F(GFNI) | F(AVX512VBMI2) | F(AVX512VNNI) | F(AVX512BITALG) | F(AVX512VPOPCNTDQ))
#define BARCELONA (F(SSE4A) | F(POPCNT) | F(LZCNT) | F(CX16))
#define BULLDOZER (BARCELONA | V2 | F(XOP) | F(AES) | F(PCLMUL))
#define ZEN (SKYLAKE | F(SSE4A) | F(SHA))
#define ZEN4 (ZEN | ICELAKE | F(AVX512BF16))

/* Switches that have no bit of their own: names for several features, and features that only inline assembly can use,
 * of which only what they imply matters. Here and below, each name ends with a space. */
static const struct {
    const char *names;
    FeatureSet on, off;
} other_switches[] = {
    {"sse4 ", .on = F(SSE4_2), .off = F(SSE4_1)},
    {"abm ", .on = F(LZCNT) | F(POPCNT), .off = F(LZCNT)},
    {"sm3 ", .on = F(AVX)},
    {"avxifma avxneconvert avxvnniint8 avxvnniint16 sha512 sm4 ", .on = F(AVX2)},
    {"avx512er avx512pf avx5124fmaps avx5124vnniw ", .on = F(AVX512F)},
    {"avx10.1 avx10.2 ", .on = AVX512_CORE | F(AVX512IFMA) | F(AVX512VBMI) | F(AVX512VBMI2) | F(AVX512VNNI) |
                               F(AVX512BITALG) | F(AVX512VPOPCNTDQ) | F(AVX512BF16) | F(AVX512FP16)},
    {.names = "3dnow 3dnowa amx-bf16 amx-complex amx-fp16 amx-int8 amx-tile cldemote clflushopt clwb clzero cmpccxadd "
              "cx8 enqcmd evex512 fsgsbase fxsr hle hreset invpcid kl lwp movdir64b movdiri mwait mwaitx pconfig pku "
              "prefetchi prefetchwt1 prfchw ptwrite raoint rdpid rdpru rtm sahf serialize sgx shstk tbm tsxldtrk uintr "
              "waitpkg wbnoinvd widekl xsave xsavec xsaveopt xsaves "},
};

// NOLINTBEGIN(misc-redundant-expression): the sets that a processor joins may overlap
static const struct {
    const char *names;
    FeatureSet features;
} processors[] = {
    {"x86-64 k8 opteron athlon64 athlon-fx ", 0},
    {"x86-64-v2 nehalem corei7 ", V2},
    {"x86-64-v3 ", V3},
    {"x86-64-v4 ", V4},

    {"nocona ", F(SSE3) | F(CX16)},
    {"core2 ", F(SSSE3) | F(CX16)},
    {"penryn ", F(SSE4_1) | F(CX16)},
    {"westmere ", V2 | F(PCLMUL)},
    {"sandybridge corei7-avx ", V2 | F(PCLMUL) | F(AVX)},
    {"ivybridge core-avx-i ", V2 | F(PCLMUL) | F(F16C) | F(RDRND)},
    {"haswell core-avx2 ", HASWELL},
    {"broadwell ", BROADWELL},
    {"skylake ", SKYLAKE},
    {"alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake pantherlake gracemont sierraforest grandridge "
     "clearwaterforest ",
     SKYLAKE | WIDE_CRYPTO | F(SHA) | F(GFNI) | F(AVXVNNI)},
    {"knl ", XEON_PHI},
    {"skylake-avx512 ", SKYLAKE | V4},
    {"cascadelake ", SKYLAKE | V4 | F(AVX512VNNI)},
    {"cooperlake ", SKYLAKE | V4 | F(AVX512VNNI) | F(AVX512BF16)},
    {"cannonlake ", CANNONLAKE},
    {"icelake-client icelake-server rocketlake ", ICELAKE},
    {"tigerlake ", ICELAKE | F(AVX512VP2INTERSECT)},
    {"sapphirerapids emeraldrapids graniterapids graniterapids-d ",
     ICELAKE | F(AVXVNNI) | F(AVX512BF16) | F(AVX512FP16)},
    {"atom bonnell ", F(SSSE3) | F(CX16) | F(MOVBE)},
    {"silvermont slm ", SILVERMONT},
    {"goldmont goldmont-plus ", GOLDMONT},
    {"tremont ", GOLDMONT | F(GFNI)},

    {"k8-sse3 opteron-sse3 athlon64-sse3 ", F(SSE3)},
    {"amdfam10 barcelona ", BARCELONA},
    {"btver1 ", BARCELONA | F(SSSE3)},
    {"btver2 ", BARCELONA | V2 | F(F16C) | F(BMI) | F(MOVBE) | F(AES) | F(PCLMUL)},
    {"bdver1 ", BULLDOZER},
    {"bdver2 bdver3 ", BULLDOZER | F(FMA) | F(F16C) | F(BMI)},
    {"bdver4 ", BULLDOZER | HASWELL},
    {"znver1 znver2 ", ZEN},
    {"znver3 ", ZEN | WIDE_CRYPTO},
    {"znver4 ", ZEN4},
    {"znver5 ", ZEN4 | F(AVXVNNI) | F(AVX512VP2INTERSECT)},
};
// NOLINTEND(misc-redundant-expression)

static bool is_among(const char *name, const char *words)
{
    size_t length = strlen(name);
    for (const char *word = words; *word; word = strchr(word, ' ') + 1) {
        if (strcspn(word, " ") == length && strncmp(word, name, length) == 0)
            return true;
    }
    return false;
}

static FeatureSet with_implied(FeatureSet set)
{
    for (Feature feature = FEATURE_COUNT; feature--;) {
        if (set & feature_bit(feature))
            set |= feature_rows[feature].implies;
    }
    return set;
}

static FeatureSet with_dependents(FeatureSet set)
{
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (set & feature_rows[feature].implies)
            set |= feature_bit(feature);
    }
    return set;
}

bool feature_from_name(const char *name, Feature *feature)
{
    for (*feature = 0; *feature < FEATURE_COUNT; ++*feature) {
        if (strcmp(name, feature_rows[*feature].name) == 0)
            return true;
    }
    return false;
}

bool features_of_processor(const char *name, FeatureSet *features)
{
    for (size_t i = 0; i < COUNT_OF(processors); i++) {
        if (is_among(name, processors[i].names)) {
            *features = with_implied(processors[i].features);
            return true;
        }
    }
    return false;
}

const char *standard_processor_within(FeatureSet features)
{
    if (has_features(features, V4))
        return "x86-64-v4";
    if (has_features(features, V3))
        return "x86-64-v3";
    return has_features(features, V2) ? "x86-64-v2" : "x86-64";
}

static void allow(Cpu *cpu, FeatureSet features)
{
    features = with_implied(features);
    cpu->assumed |= features;
    cpu->forbidden &= ~features;
}

static void forbid(Cpu *cpu, FeatureSet features)
{
    cpu->forbidden |= with_dependents(features);
    cpu->assumed &= ~cpu->forbidden;
}

SwitchResult switch_feature(Cpu *cpu, const char *text)
{
    bool is_on = !starts_with(text, "no-");
    const char *name = is_on ? text : text + strlen("no-");
    Feature feature;
    void (*change)(Cpu *, FeatureSet) = is_on ? allow : forbid;
    if (feature_from_name(name, &feature)) {
        bool is_always_used = !feature_bit(feature) && feature != FEATURE_MMX;
        if (is_always_used && !is_on)
            return SWITCH_UNSUPPORTED;
        change(cpu, feature_bit(feature));
        return SWITCH_DONE;
    }
    for (size_t i = 0; i < COUNT_OF(other_switches); i++) {
        if (is_among(name, other_switches[i].names)) {
            change(cpu, is_on ? other_switches[i].on : other_switches[i].off);
            return SWITCH_DONE;
        }
    }
    return SWITCH_UNKNOWN;
}

Cpu cpu_with_switches(Cpu base, Cpu switches)
{
    FeatureSet forbidden = (base.forbidden & ~switches.assumed) | switches.forbidden;
    FeatureSet assumed = (base.assumed | switches.assumed) & ~forbidden;
    /* These come with SSE4.2, but are switched off apart from it. */
    if (has_feature(assumed, FEATURE_SSE4_2))
        assumed |= (F(POPCNT) | F(CRC32)) & ~forbidden;
    return (Cpu){.assumed = assumed, .forbidden = forbidden};
}

Cpu cpu_for_intrinsics(Cpu cpu)
{
    if (has_feature(cpu.assumed, FEATURE_AVX512F) && cpu.assumed != with_implied(XEON_PHI))
        cpu.assumed |= AVX512_CORE & ~cpu.forbidden;
    return cpu;
}

CpuLevel cpu_level_of(FeatureSet features)
{
    if (has_features(features, AVX512_CORE))
        return CPU_AVX512;
    return has_feature(features, FEATURE_AVX2) ? CPU_AVX2 : CPU_BASELINE;
}

Cpu cpu_at_level(Cpu cpu, CpuLevel level)
{
    static const FeatureSet found[] = {[CPU_BASELINE] = 0, [CPU_AVX2] = V3, [CPU_AVX512] = V4};
    cpu.assumed |= with_implied(found[level]) & ~cpu.forbidden;
    return cpu;
}

/* glibc's own test overflows an int at a register's last bit. */
static bool is_active(uint32_t cpuid_bit)
{
    return __x86_get_cpuid_feature_leaf(cpuid_bit / 128)->active_array[cpuid_bit / 32 % 4] >> cpuid_bit % 32 & 1;
}

FeatureSet native_features(void)
{
    FeatureSet features = 0;
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (is_active(feature_rows[feature].cpuid_bit) && has_features(features, feature_rows[feature].implies))
            features |= feature_bit(feature);
    }
    return features;
}
