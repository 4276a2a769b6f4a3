#include "backend/amdgpu/isa/layout.h"

#define AT(name, position, bits)                                 \
    {                                                            \
        .field = FIELD_##name, .at = (position), .width = (bits) \
    }
#define PART(name, from, position, bits)                                          \
    {                                                                             \
        .field = FIELD_##name, .at = (position), .width = (bits), .shift = (from) \
    }

#define VOP3_SLICES                                                                                         \
    AT(OPCODE, 16, 10), AT(DST, 0, 8), AT(CARRY, 8, 7), AT(ABS, 8, 3), AT(OP_SEL, 11, 4), AT(CLAMP, 15, 1), \
        AT(SRC0, 32, 9), AT(SRC1, 41, 9), AT(SRC2, 50, 9), AT(OMOD, 59, 2), AT(NEG, 61, 3)
#define VOP3P_SLICES                                                                                                 \
    AT(OPCODE, 16, 7), AT(DST, 0, 8), AT(ABS, 8, 3), AT(OP_SEL, 11, 3), PART(OP_SEL_HI, 2, 14, 1), AT(CLAMP, 15, 1), \
        AT(SRC0, 32, 9), AT(SRC1, 41, 9), AT(SRC2, 50, 9), AT(OP_SEL_HI, 59, 2), AT(NEG, 61, 3)
#define DS_SLICES AT(OFFSET, 0, 16), AT(SRC0, 32, 8), AT(SRC1, 40, 8), AT(SRC2, 48, 8), AT(DST, 56, 8)
#define FLAT_SLICES(offset_bits) \
    AT(OPCODE, 18, 7), AT(OFFSET, 0, offset_bits), AT(SRC0, 32, 8), AT(SRC1, 40, 8), AT(SRC2, 48, 7), AT(DST, 56, 8)
#define GFX9_FLAT(segment)                                                                                            \
    {                                                                                                                 \
        0xfc00c000, 0xdc000000 | (segment) << 14, 2,                                                                  \
        {                                                                                                             \
            FLAT_SLICES(13), AT(HAS_ADDRESS, 13, 1), AT(CACHE, 16, 2), PART(CACHE, 3, 25, 1), AT(ACCUMULATORS, 55, 1) \
        }                                                                                                             \
    }
#define GFX10_FLAT(segment)                                                                  \
    {                                                                                        \
        0xfc00c000, 0xdc000000 | (segment) << 14, 2,                                         \
        {                                                                                    \
            FLAT_SLICES(12), PART(CACHE, 2, 12, 1), AT(UNSUPPORTED, 13, 1), AT(CACHE, 16, 2) \
        }                                                                                    \
    }
#define GFX11_FLAT(segment)                                                                  \
    {                                                                                        \
        0xfc030000, 0xdc000000 | (segment) << 16, 2,                                         \
        {                                                                                    \
            FLAT_SLICES(13), PART(CACHE, 2, 13, 1), AT(CACHE, 14, 2), AT(HAS_ADDRESS, 55, 1) \
        }                                                                                    \
    }
#define GFX12_FLAT(segment)                                                                              \
    {                                                                                                    \
        0xff000000, 0xec000000 | (segment) << 24, 3,                                                     \
        {                                                                                                \
            AT(OPCODE, 14, 8), AT(SRC2, 0, 7), AT(DST, 32, 8), AT(HAS_ADDRESS, 49, 1), AT(SCOPE, 50, 2), \
                AT(CACHE, 52, 3), AT(SRC1, 55, 8), AT(SRC0, 64, 8), AT(OFFSET, 72, 24)                   \
        }                                                                                                \
    }

/* Each generation lists the formats that changed in it. */
static const AmdLayout gfx9[AMD_FORMAT_COUNT] = {
    [AMD_SOP1] = {0xff800000, 0xbe800000, 1, {AT(OPCODE, 8, 8), AT(DST, 16, 7), AT(SRC0, 0, 8)}},
    [AMD_SOP2] = {0xc0000000, 0x80000000, 1, {AT(OPCODE, 23, 7), AT(DST, 16, 7), AT(SRC0, 0, 8), AT(SRC1, 8, 8)}},
    [AMD_SOPK] = {0xf0000000, 0xb0000000, 1, {AT(OPCODE, 23, 5), AT(DST, 16, 7), AT(OFFSET, 0, 16)}},
    [AMD_SOPC] = {0xff800000, 0xbf000000, 1, {AT(OPCODE, 16, 7), AT(SRC0, 0, 8), AT(SRC1, 8, 8)}},
    [AMD_SOPP] = {0xff800000, 0xbf800000, 1, {AT(OPCODE, 16, 7), AT(OFFSET, 0, 16)}},
    [AMD_SMEM] = {0xfc000000,
                  0xc0000000,
                  2,
                  {AT(OPCODE, 18, 8), PART(SRC0, 1, 0, 6), AT(DST, 6, 7), AT(HAS_SCALAR_OFFSET, 14, 1),
                   AT(CACHE, 16, 1), AT(HAS_OFFSET, 17, 1), AT(OFFSET, 32, 21), AT(SRC1, 57, 7)}},
    [AMD_VOP1] = {0xfe000000, 0x7e000000, 1, {AT(OPCODE, 9, 8), AT(DST, 17, 8), AT(SRC0, 0, 9)}},
    [AMD_VOP2] = {0x80000000, 0x00000000, 1, {AT(OPCODE, 25, 6), AT(DST, 17, 8), AT(SRC0, 0, 9), AT(SRC1, 9, 8)}},
    [AMD_VOPC] = {0xfe000000, 0x7c000000, 1, {AT(OPCODE, 17, 8), AT(SRC0, 0, 9), AT(SRC1, 9, 8)}},
    [AMD_VOP3] = {0xfc000000, 0xd0000000, 2, {VOP3_SLICES}},
    [AMD_VOP3P] = {0xff800000, 0xd3800000, 2, {VOP3P_SLICES}},
    [AMD_DS] = {0xfc000000,
                0xd8000000,
                2,
                {AT(OPCODE, 17, 8), DS_SLICES, AT(UNSUPPORTED, 16, 1), AT(ACCUMULATORS, 25, 1)}},
    [AMD_FLAT] = GFX9_FLAT(0),
    [AMD_SCRATCH] = GFX9_FLAT(1),
    [AMD_GLOBAL] = GFX9_FLAT(2),
    [AMD_MUBUF] = {0xfc000000,
                   0xe0000000,
                   2,
                   {AT(OPCODE, 18, 7), AT(OFFSET, 0, 12), AT(HAS_ADDRESS, 12, 1), AT(UNSUPPORTED, 13, 1),
                    AT(CACHE, 14, 1), PART(CACHE, 3, 15, 1), PART(UNSUPPORTED, 1, 16, 1), PART(CACHE, 1, 17, 1),
                    AT(SRC0, 32, 8), AT(SRC1, 40, 8), PART(SRC2, 2, 48, 5), AT(ACCUMULATORS, 55, 1), AT(SRC3, 56, 8)}},
};

static const AmdLayout gfx10[AMD_FORMAT_COUNT] = {
    [AMD_SMEM] = {0xfc000000,
                  0xf4000000,
                  2,
                  {AT(OPCODE, 18, 8), PART(SRC0, 1, 0, 6), AT(DST, 6, 7), PART(CACHE, 2, 14, 1), AT(CACHE, 16, 1),
                   AT(OFFSET, 32, 21), AT(SRC1, 57, 7)}},
    [AMD_VOP3] = {0xfc000000, 0xd4000000, 2, {VOP3_SLICES}},
    [AMD_VOP3P] = {0xff000000, 0xcc000000, 2, {VOP3P_SLICES}},
    [AMD_DS] = {0xfc000000, 0xd8000000, 2, {AT(OPCODE, 18, 8), DS_SLICES, AT(UNSUPPORTED, 17, 1)}},
    [AMD_FLAT] = GFX10_FLAT(0),
    [AMD_SCRATCH] = GFX10_FLAT(1),
    [AMD_GLOBAL] = GFX10_FLAT(2),
    [AMD_MUBUF] = {0xfe000000,
                   0xe0000000,
                   2,
                   {AT(OPCODE, 18, 7), AT(OFFSET, 0, 12), AT(HAS_ADDRESS, 12, 1), AT(UNSUPPORTED, 13, 1),
                    AT(CACHE, 14, 1), PART(CACHE, 2, 15, 1), PART(UNSUPPORTED, 1, 16, 1), AT(SRC0, 32, 8),
                    AT(SRC1, 40, 8), PART(SRC2, 2, 48, 5), PART(CACHE, 1, 54, 1), AT(SRC3, 56, 8)}},
    /* With one run of address registers, all four components, unnormalized coordinates and a 128-bit resource. */
    [AMD_MIMG] = {0xfc009f06,
                  0xf0009f00,
                  2,
                  {AT(OPCODE, 18, 7), PART(OPCODE, 7, 0, 1), AT(SRC0, 32, 8), AT(DST, 40, 8), PART(SRC5, 2, 48, 5),
                   AT(CONTROL, 62, 1)}},
};

static const AmdLayout gfx11[AMD_FORMAT_COUNT] = {
    [AMD_SMEM] = {0xfc000000,
                  0xf4000000,
                  2,
                  {AT(OPCODE, 18, 8), PART(SRC0, 1, 0, 6), AT(DST, 6, 7), PART(CACHE, 2, 13, 1), AT(CACHE, 14, 1),
                   AT(OFFSET, 32, 21), AT(SRC1, 57, 7)}},
    [AMD_FLAT] = GFX11_FLAT(0),
    [AMD_SCRATCH] = GFX11_FLAT(1),
    [AMD_GLOBAL] = GFX11_FLAT(2),
    [AMD_MUBUF] = {0xfc000000,
                   0xe0000000,
                   2,
                   {AT(OPCODE, 18, 8), AT(OFFSET, 0, 12), PART(CACHE, 1, 12, 2), AT(CACHE, 14, 1), AT(SRC0, 32, 8),
                    AT(SRC1, 40, 8), PART(SRC2, 2, 48, 5), AT(HAS_ADDRESS, 54, 1), AT(UNSUPPORTED, 55, 1),
                    AT(SRC3, 56, 8)}},
    /* With separate address registers, all four components, unnormalized coordinates and a 128-bit resource. */
    [AMD_MIMG] = {0xfc008f81,
                  0xf0008f81,
                  3,
                  {AT(OPCODE, 18, 8), AT(CONTROL, 16, 1), AT(SRC0, 32, 8), AT(DST, 40, 8), PART(SRC5, 2, 48, 5),
                   AT(SRC1, 64, 8), AT(SRC2, 72, 8), AT(SRC3, 80, 8), AT(SRC4, 88, 8)}},
};

static const AmdLayout gfx12[AMD_FORMAT_COUNT] = {
    [AMD_SMEM] = {0xfc000000,
                  0xf4000000,
                  2,
                  {AT(OPCODE, 13, 6), PART(SRC0, 1, 0, 6), AT(DST, 6, 7), AT(SCOPE, 21, 2), AT(CACHE, 23, 2),
                   AT(OFFSET, 32, 24), AT(SRC1, 57, 7)}},
    [AMD_FLAT] = GFX12_FLAT(0),
    [AMD_SCRATCH] = GFX12_FLAT(1),
    [AMD_GLOBAL] = GFX12_FLAT(2),
    [AMD_MUBUF] = {0xfc000000,
                   0xc4000000,
                   3,
                   {AT(OPCODE, 14, 8), AT(SRC3, 0, 7), AT(SRC1, 32, 8), AT(SRC2, 41, 9), AT(SCOPE, 50, 2),
                    AT(CACHE, 52, 3), AT(CONTROL, 55, 7), AT(HAS_ADDRESS, 62, 1), AT(UNSUPPORTED, 63, 1),
                    AT(SRC0, 64, 8), AT(OFFSET, 72, 24)}},
    [AMD_MIMG] = {0xffc00010,
                  0xd3c00010,
                  3,
                  {AT(OPCODE, 14, 8), AT(CONTROL, 6, 1), AT(DST, 32, 8), AT(SRC5, 41, 9), AT(SRC4, 56, 8),
                   AT(SRC0, 64, 8), AT(SRC1, 72, 8), AT(SRC2, 80, 8), AT(SRC3, 88, 8)}},
};

const AmdLayout *amd_layout(const AmdProcessor *processor, AmdFormat format)
{
    if (processor->family == AMD_RDNA4 && gfx12[format].words)
        return &gfx12[format];
    if (has_gfx11_encodings(processor) && gfx11[format].words)
        return &gfx11[format];
    if (!is_cdna(processor) && gfx10[format].words)
        return &gfx10[format];
    return gfx9[format].words ? &gfx9[format] : NULL;
}

uint32_t amd_long_form_base(const AmdProcessor *processor, AmdFormat format)
{
    return format == AMD_VOP2 ? 0x100 : format != AMD_VOP1 ? 0 : is_cdna(processor) ? 0x140 : 0x180;
}

const uint16_t amd_dual_opcodes[32] = {
    [0] = V_FMAC_F32, [1] = V_FMAAK_F32,      [2] = V_FMAMK_F32, [3] = V_MUL_F32,      [4] = V_ADD_F32,
    [5] = V_SUB_F32,  [6] = V_SUBREV_F32,     [8] = V_MOV_B32,   [9] = V_CNDMASK_B32,  [10] = V_MAX_F32,
    [11] = V_MIN_F32, [12] = V_DOT2C_F32_F16, [16] = V_ADD_U32,  [17] = V_LSHLREV_B32, [18] = V_AND_B32,
};
