/* The table of AMD's processors. */
#include "ir/amd_processor.h"

#include "base/bits.h"

_Static_assert(AMD_FEATURE_COUNT <= 64, "a row's features are one word");

#define FEATURE(name) (UINT64_C(1) << AMD_FEATURE_##name)
#define ERRATUM(name) (UINT64_C(1) << AMD_ERRATUM_##name)

#define GFX9_FEATURES (FEATURE(XNACK) | FEATURE(SRAM_ECC) | FEATURE(IEEE_MODE) | FEATURE(REAL_TIME_READ))
#define CDNA1_FEATURES (GFX9_FEATURES | FEATURE(SEPARATE_THREAD_IDS) | FEATURE(PLAIN_DOTS) | FEATURE(EARLY_DOTS))
#define CDNA_FEATURES                                                                               \
    (GFX9_FEATURES | FEATURE(UNIFIED_REGISTERS) | FEATURE(L2_CONTROL) | FEATURE(WIDE_ARITHMETIC) |  \
     FEATURE(ROW_SHARING) | FEATURE(F64_MIN_MAX) | FEATURE(F64_ATOMICS) | FEATURE(GLOBAL_F32_ADD) | \
     FEATURE(GLOBAL_F16_ADD) | FEATURE(MFMA))
#define CDNA2_FEATURES (CDNA_FEATURES | FEATURE(MFMA_CDNA2))
#define CDNA3_FEATURES \
    (CDNA_FEATURES | FEATURE(READY_SCRATCH) | FEATURE(FLAT_F32_ADD) | FEATURE(PACKED_ADDS) | FEATURE(MFMA_CDNA3))
#define CDNA4_FEATURES \
    (CDNA3_FEATURES | FEATURE(MFMA_CDNA4) | FEATURE(CDNA4_INSTRUCTIONS) | FEATURE(MINIMUM3) | FEATURE(OCP_FLOATS))

#define RDNA_FEATURES (FEATURE(ROW_SHARING) | FEATURE(LANE_PERMUTES) | FEATURE(RAYS) | FEATURE(PLAIN_DOTS))
#define RDNA2_FEATURES                                                                                                \
    (RDNA_FEATURES | FEATURE(SEPARATE_THREAD_IDS) | FEATURE(F64_MIN_MAX) | FEATURE(EARLY_DOTS) | FEATURE(IEEE_MODE) | \
     FEATURE(REAL_TIME_READ))
#define GFX11_FEATURES                                                                             \
    (RDNA_FEATURES | FEATURE(GLOBAL_F32_ADD) | FEATURE(READY_SCRATCH) | FEATURE(REGISTER_HALVES) | \
     FEATURE(DUAL_ISSUE) | FEATURE(HALF_SWAP) | FEATURE(MESSAGE_RESULTS) | FEATURE(RAY_STACK))
#define RDNA3_FEATURES (GFX11_FEATURES | FEATURE(IEEE_MODE) | FEATURE(WMMA_RDNA3))
#define RDNA4_FEATURES                                                                                 \
    (GFX11_FEATURES | FEATURE(READY_BLOCK_IDS) | FEATURE(SPLIT_WAITS) | FEATURE(SCALAR_FLOATS) |       \
     FEATURE(GLOBAL_F16_ADD) | FEATURE(PACKED_ADDS) | FEATURE(TRANSPOSED_LOADS) | FEATURE(WIDE_RAYS) | \
     FEATURE(WMMA_RDNA4) | FEATURE(MINIMUM3) | FEATURE(OCP_FLOATS))

#define RDNA3_ERRATA \
    (ERRATUM(EARLY_PERMUTE) | ERRATUM(MASK_WRITE) | ERRATUM(PARTIAL_FORWARDING) | ERRATUM(HALF_WAVE_PERMUTE))
#define RDNA3_0_ERRATA (RDNA3_ERRATA | ERRATUM(TRANSCENDENTAL_USE) | ERRATUM(MAD_FORWARDING) | ERRATUM(IGNORED_TRAP))
#define RDNA4_ERRATA (ERRATUM(EARLY_PERMUTE) | ERRATUM(SGPR_READ) | ERRATUM(SHORT_PC))

/* Each processor with its default waves, and next to it with waves of 64. */
static const AmdProcessor processors[][2] = {
#define ROW(text, lanes, shared_kib, ...)                                                 \
    {                                                                                     \
        .name = text, .wave_size = lanes, .shared_bytes = (shared_kib) << 10, __VA_ARGS__ \
    }
#define PROCESSOR(text, architecture, lanes, ...) {ROW(text, lanes, __VA_ARGS__), ROW(text, 64, __VA_ARGS__)},
#include "ir/amd_processors.def"
#undef PROCESSOR
};

const AmdProcessor *amd_processor(uint32_t index)
{
    return index < COUNT_OF(processors) ? processors[index] : NULL;
}

const char *amd_processor_names(void)
{
#define PROCESSOR(text, ...) " " text
    return
#include "ir/amd_processors.def"
        ;
#undef PROCESSOR
}

const AmdProcessor *amd_in_wave64(const AmdProcessor *processor)
{
    return processor->wave_size == 64 ? processor : processor + 1;
}
