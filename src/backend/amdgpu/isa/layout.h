/* Where the fields of each format lie. The encoder and the decoder both work from these. */
#ifndef HEDDLE_BACKEND_AMDGPU_ISA_LAYOUT_H
#define HEDDLE_BACKEND_AMDGPU_ISA_LAYOUT_H

#include "backend/amdgpu/isa/isa.h"

typedef enum {
    FIELD_END,
    FIELD_OPCODE,
    FIELD_DST,
    FIELD_CARRY, /* overlaps FIELD_ABS and FIELD_OP_SEL */
    FIELD_SRC0,
    FIELD_SRC1,
    FIELD_SRC2,
    FIELD_SRC3,
    FIELD_SRC4,
    FIELD_SRC5,
    FIELD_OFFSET,
    FIELD_NEG,
    FIELD_ABS,
    FIELD_OP_SEL,
    FIELD_OP_SEL_HI,
    FIELD_OMOD,
    FIELD_CLAMP,
    FIELD_CACHE,
    FIELD_SCOPE,
    FIELD_CONTROL,
    FIELD_HAS_ADDRESS,       /* MUBUF's offen, SCRATCH's sve */
    FIELD_HAS_OFFSET,        /* gfx9 SMEM */
    FIELD_HAS_SCALAR_OFFSET, /* gfx9 SMEM */
    FIELD_ACCUMULATORS,      /* AGPRs in place of VGPRs: bit 0 for the result or data, then MFMA's sources */
    FIELD_UNSUPPORTED,       /* modes that Heddle neither writes nor reads */
    FIELD_COUNT
} AmdField;

/* `width` bits of the field, from its bit `shift`, lie at bit `at` of the instruction. */
typedef struct AmdSlice {
    uint8_t field, at, width, shift;
} AmdSlice;

typedef struct AmdLayout {
    uint32_t mask, match; /* of the first word */
    uint8_t words;
    AmdSlice slices[14];
} AmdLayout;

/* Null if the processor lacks the format. */
const AmdLayout *amd_layout(const AmdProcessor *processor, AmdFormat format);
/* What a short form's opcode number gains in the long form. */
uint32_t amd_long_form_base(const AmdProcessor *processor, AmdFormat format);

enum { SOURCE_DPP8 = 233, SOURCE_SDWA = 249, SOURCE_DPP = 250, ADDRESS_OFF = 127, DUAL_MATCH = 0x32 };

/* A scaled MFMA is two packed instructions: one with SCALE_NUMBER that loads the scales, and then the plain MFMA with
 * an abid of 1. Its row has the plain one's number plus SCALED_NUMBER, which the field is too narrow to hold. */
enum { SCALE_NUMBER = 44, SCALED_NUMBER = 128 };

/* By their numbers in VOPD. */
extern const uint16_t amd_dual_opcodes[32];

/* From gfx1100 on, m0 and null have each other's codes. */
static inline uint32_t swapped_m0(uint32_t code)
{
    return code == AMD_M0 || code == AMD_NULL ? code ^ 1 : code;
}

static inline uint32_t amd_swap_m0(const AmdProcessor *processor, uint32_t code)
{
    return has_gfx11_encodings(processor) ? swapped_m0(code) : code;
}

static inline bool amd_is_half(AmdType type)
{
    return type == AMD_TYPE_B16 || type == AMD_TYPE_F16;
}

#endif
