/* What tells AMD's processors apart. Each is a row of amd_processors.def, which the compiler, the simulator and the
 * HIP device all read. Code asks a row for a field, a feature or an erratum, and never which processor it is. */
#ifndef HEDDLE_IR_AMD_PROCESSOR_H
#define HEDDLE_IR_AMD_PROCESSOR_H

#include <stdbool.h>
#include <stdint.h>

/* The processors of a family share their encodings, their mnemonics and their kinds of cache. CDNA 1 is a part of
 * CDNA 2. */
typedef enum { AMD_CDNA2, AMD_CDNA3, AMD_RDNA2, AMD_RDNA3, AMD_RDNA4, AMD_FAMILY_COUNT } AmdFamily;

typedef enum {
    AMD_FEATURE_NONE, /* every processor has it */

    /* How a wave runs */
    AMD_FEATURE_XNACK,               /* accesses may be replayed after a page fault */
    AMD_FEATURE_SRAM_ECC,            /* a 16-bit load may lose the other half of its register */
    AMD_FEATURE_READY_SCRATCH,       /* the hardware sets up flat_scratch; an access may have two addresses, or none */
    AMD_FEATURE_READY_BLOCK_IDS,     /* they are in trap registers, where any function can read them */
    AMD_FEATURE_SEPARATE_THREAD_IDS, /* a kernel finds them in v0 to v2, and not packed in v0 */
    AMD_FEATURE_UNIFIED_REGISTERS, /* vector registers and accumulators share a file, whose tuples start at even ones */
    AMD_FEATURE_L2_CONTROL,        /* code must write back and invalidate that cache for the host */
    AMD_FEATURE_IEEE_MODE,         /* a descriptor has the IEEE and DX10 clamp bits */
    AMD_FEATURE_SPLIT_WAITS,       /* each counter has its own wait instruction */
    AMD_FEATURE_REGISTER_HALVES,   /* a 16-bit operand names half of a register */
    AMD_FEATURE_DUAL_ISSUE,

    /* What instructions and builtins need */
    AMD_FEATURE_HALF_SWAP, /* the halves of a wave of 64 can trade values */
    AMD_FEATURE_LANE_PERMUTES,
    AMD_FEATURE_REAL_TIME_READ,
    AMD_FEATURE_MESSAGE_RESULTS,
    AMD_FEATURE_SCALAR_FLOATS,
    AMD_FEATURE_WIDE_ARITHMETIC, /* pairs of floats, and v_fmac_f64 */
    AMD_FEATURE_ROW_SHARING,     /* DPP can give one lane to its whole row */
    AMD_FEATURE_PLAIN_DOTS,      /* dot products of halves and of unsigned bytes, which need no wait states */
    AMD_FEATURE_EARLY_DOTS,      /* also those of shorts and of signed bytes, which RDNA 3 dropped */
    AMD_FEATURE_F64_ATOMICS,
    AMD_FEATURE_F64_MIN_MAX, /* as atomics on global memory */
    AMD_FEATURE_GLOBAL_F32_ADD,
    AMD_FEATURE_FLAT_F32_ADD,
    AMD_FEATURE_GLOBAL_F16_ADD,
    AMD_FEATURE_PACKED_ADDS,
    AMD_FEATURE_TRANSPOSED_LOADS,
    AMD_FEATURE_RAYS,
    AMD_FEATURE_RAY_STACK,
    AMD_FEATURE_WIDE_RAYS,
    AMD_FEATURE_MFMA,
    AMD_FEATURE_MFMA_CDNA2, /* the shapes that CDNA 3 dropped */
    AMD_FEATURE_MFMA_CDNA3,
    AMD_FEATURE_MFMA_CDNA4,
    AMD_FEATURE_CDNA4_INSTRUCTIONS, /* lane swaps, transposing reads of shared memory, truth tables and conversions */
    AMD_FEATURE_MINIMUM3,
    AMD_FEATURE_OCP_FLOATS, /* 8-bit floats have the Open Compute Project's formats */
    AMD_FEATURE_WMMA_RDNA3,
    AMD_FEATURE_WMMA_RDNA4,
    AMD_FEATURE_COUNT
} AmdFeature;

/* Faults and hazards that only some processors have. docs/amdgpu.md gives the remedies. */
typedef enum {
    AMD_ERRATUM_SHIFT_BY_LAST_VGPR, /* a 64-bit shift misreads a count in the wave's last register */
    AMD_ERRATUM_BUSY_BARRIER,       /* a wave at a barrier must have no access in flight, in case one faults */
    AMD_ERRATUM_SLOW_FORWARDING,    /* more results of the vector unit need wait states */
    AMD_ERRATUM_LATE_MATRICES,      /* the results of MFMA need more wait states */
    AMD_ERRATUM_FEW_INITIAL_SGPRS,  /* a wave of 32 must start with at least 16 */
    AMD_ERRATUM_TRANSCENDENTAL_USE, /* its result may be read too early */
    AMD_ERRATUM_MAD_FORWARDING,     /* a 64-bit multiply-add must not overwrite a source */
    AMD_ERRATUM_IGNORED_TRAP,       /* waves run with privilege, where the abort trap does nothing */
    AMD_ERRATUM_EARLY_PERMUTE,      /* v_permlane must not follow v_cmpx */
    AMD_ERRATUM_MASK_WRITE,         /* in a wave of 64, a lane mask may be overwritten too early */
    AMD_ERRATUM_PARTIAL_FORWARDING, /* in a wave of 64, results from both sides of a change of exec get mixed */
    AMD_ERRATUM_HALF_WAVE_PERMUTE,  /* in a wave of 64, ds_bpermute stays within 32 lanes */
    AMD_ERRATUM_SGPR_READ,          /* a scalar register that the vector unit has read may be stale after a write */
    AMD_ERRATUM_SHORT_PC,           /* s_getpc_b64 does not extend the sign of its 48 bits */
} AmdErratum;

typedef struct AmdProcessor {
    const char *name;
    uint32_t elf_flags; /* the machine; and where they exist, that xnack and sramecc may be on or off */
    AmdFamily family;
    uint32_t wave_size;
    uint32_t shared_bytes;         /* for one block */
    uint32_t register_kib;         /* the vector registers of one SIMD */
    uint32_t nanoseconds_per_tick; /* of the real-time clock */
    uint64_t features, errata;     /* a bit for each */
} AmdProcessor;

/* The processors in turn, then null. The first is the default. */
const AmdProcessor *amd_processor(uint32_t index);
/* Every name, each after a space. */
const char *amd_processor_names(void);
/* The same processor running waves of 64, which every one can. */
const AmdProcessor *amd_in_wave64(const AmdProcessor *processor);

static inline bool amd_supports(const AmdProcessor *processor, AmdFeature feature)
{
    return feature == AMD_FEATURE_NONE || processor->features >> feature & 1;
}

static inline bool amd_suffers(const AmdProcessor *processor, AmdErratum erratum)
{
    return processor->errata >> erratum & 1;
}

static inline bool is_cdna(const AmdProcessor *processor)
{
    return processor->family == AMD_CDNA2 || processor->family == AMD_CDNA3;
}

/* RDNA 3 renamed and renumbered much, and RDNA 4 kept most of that. */
static inline bool has_gfx11_encodings(const AmdProcessor *processor)
{
    return processor->family == AMD_RDNA3 || processor->family == AMD_RDNA4;
}

/* ds_permute and ds_bpermute stay within aligned groups of this many lanes. */
static inline uint32_t amd_permute_reach(const AmdProcessor *processor)
{
    return amd_suffers(processor, AMD_ERRATUM_HALF_WAVE_PERMUTE) ? 32 : processor->wave_size;
}

/* A kernel's descriptor counts vector registers in units of this many. */
static inline uint32_t amd_descriptor_granule(const AmdProcessor *processor)
{
    return amd_supports(processor, AMD_FEATURE_UNIFIED_REGISTERS) || processor->wave_size == 32 ? 8 : 4;
}

#endif
