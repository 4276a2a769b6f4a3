/* AMD's instructions: one table for four processors, and one form of an instruction that the back end
 * builds, the encoder and printer take, and the decoder gives. */
#ifndef HEDDLE_BACKEND_AMDGPU_ISA_ISA_H
#define HEDDLE_BACKEND_AMDGPU_ISA_ISA_H

#include "backend/amdgpu/isa/opcodes.h"
#include "base/buffer.h"
#include "ir/target.h"

/* Operand codes are gfx9's nine-bit source encoding on every processor. */
enum {
    AMD_SGPR_COUNT = 106,
    AMD_FLAT_SCRATCH = 102, /* gfx90a and gfx942 */
    AMD_VCC = 106,
    AMD_TTMP0 = 108,
    AMD_M0 = 124,
    AMD_NULL = 125, /* gfx1100 and gfx1200 */
    AMD_EXEC = 126,
    AMD_INTEGER_0 = 128,       /* up to 64 */
    AMD_INTEGER_MINUS_1 = 193, /* down to -16 */
    AMD_SHARED_BASE = 235,
    AMD_PRIVATE_BASE = 237,
    AMD_FLOAT_HALF = 240, /* 0.5, -0.5, 1, -1, 2, -2, 4, -4, 1/(2 pi) */
    AMD_SCC = 253,
    AMD_LITERAL = 255,
    AMD_VGPR0 = 256,
    AMD_AGPR0 = 512,
    AMD_ABSENT = UINT16_MAX, /* "off", or an operand that the row does not have */
};

typedef enum {
    AMD_NO_FORMAT,
    AMD_SOP1,
    AMD_SOP2,
    AMD_SOPK,
    AMD_SOPC,
    AMD_SOPP,
    AMD_SMEM,
    AMD_VOP1,
    AMD_VOP2,
    AMD_VOPC,
    AMD_VOP3,
    AMD_VOP3P,
    AMD_DS,
    AMD_FLAT,
    AMD_GLOBAL,
    AMD_SCRATCH,
    AMD_MUBUF,
    AMD_MIMG,
    AMD_FORMAT_COUNT
} AmdFormat;

/* How a VOP1, VOP2 or VOPC row is encoded. Other rows use AMD_FORM_NATIVE. */
typedef enum { AMD_FORM_NATIVE, AMD_FORM_E64, AMD_FORM_DPP, AMD_FORM_DPP8, AMD_FORM_SDWA } AmdForm;

/* gfx942 calls the first two sc0 and nt. On gfx1200 see `scope`; there AMD_GLC makes an atomic return. */
enum { AMD_GLC = 1, AMD_SLC = 2, AMD_DLC = 4, AMD_SC1 = 8 };

enum { AMD_MAX_SOURCES = 6 };

/* The operands of each format:
 *
 *     SOP*, VOP*     dst, src[0..2]. A compare's mask is `dst`; a carry-out or div_scale's flag is `carry`; a
 *                    carry-in or cndmask's mask is src[2]. They say AMD_VCC where the short form implies it.
 *                    v_fmac and v_writelane also read `dst`.
 *     SMEM           dst, src[0] base, src[1] offset register; `offset`
 *     DS             dst, src[0] address, src[1] and src[2] data; `offset`, or offset0 | offset1 << 8
 *     FLAT, GLOBAL,  dst, src[0] vector address, src[1] data, src[2] scalar address; `offset`. An atomic
 *     SCRATCH        has a `dst` exactly when it has AMD_GLC
 *     MUBUF          dst, src[0] vector offset (offen), src[1] data, src[2] resource, src[3] scalar offset
 *     MIMG           dst, src[0..4] addresses, src[5] resource; `control` is 1 for a16, which has no src[4].
 *                    See `amd_keeps_ray_together`
 *     SOPP, SOPK     `offset` is the 16-bit immediate; dst or src[0] is SOPK's register */
typedef struct AmdInstruction {
    uint16_t opcode; /* AmdOpcode */
    uint8_t form;    /* AmdForm */
    uint16_t dst, carry;
    uint16_t src[AMD_MAX_SOURCES];
    uint32_t literal; /* of any AMD_LITERAL source; the high half of a double */
    int32_t offset;
    uint8_t neg, abs;                /* a bit for each source. VOP3P: neg_lo and neg_hi */
    uint8_t op_sel, op_sel_hi, omod; /* op_sel: a bit for each source's high half, and bit 3 for the result's */
    bool clamp;
    uint8_t cache;    /* AMD_GLC... */
    uint8_t scope;    /* gfx1200: 0 CU, 1 SE, 2 device, 3 system */
    uint32_t control; /* the second word of DPP, DPP8 or SDWA, without its src0 field; MFMA's cbsz, abid, blgp;
                         a truth table */
} AmdInstruction;

/* With every operand absent. */
static inline AmdInstruction amd_instruction(AmdOpcode opcode)
{
    return (AmdInstruction){.opcode = (uint16_t)opcode,
                            .dst = AMD_ABSENT,
                            .carry = AMD_ABSENT,
                            .src = {AMD_ABSENT, AMD_ABSENT, AMD_ABSENT, AMD_ABSENT, AMD_ABSENT, AMD_ABSENT}};
}

/* ---- The table ---- */

typedef enum {
    AMD_TYPE_NONE,
    AMD_TYPE_B16,
    AMD_TYPE_F16,
    AMD_TYPE_B32,
    AMD_TYPE_F32,
    AMD_TYPE_PAIR_B16,
    AMD_TYPE_PAIR_F16,
    AMD_TYPE_AGPR,
    AMD_TYPE_MASK, /* a bit for each lane */
    AMD_TYPE_B64,
    AMD_TYPE_F64,
    AMD_TYPE_PAIR_F32,
    AMD_TYPE_WORDS_3,
    AMD_TYPE_WORDS_4,
    AMD_TYPE_WORDS_8,
    AMD_TYPE_WORDS_10,
    AMD_TYPE_WORDS_16,
    AMD_TYPE_WORDS_32,
} AmdType;

typedef enum {
    AMD_CARRY_OUT = 1 << 0,      /* has a `carry` */
    AMD_READS_RESULT = 1 << 1,   /* accumulates into `dst`, or keeps part of it */
    AMD_SCALAR_RESULT = 1 << 2,  /* of a vector instruction that is no compare */
    AMD_WRITES_EXEC = 1 << 3,    /* from gfx1100 on, v_cmpx writes nothing else, and its `dst` is AMD_EXEC */
    AMD_LITERAL_MIDDLE = 1 << 4, /* src[1] is always AMD_LITERAL */
    AMD_LITERAL_LAST = 1 << 5,   /* the last source is */
    AMD_ONE_FORM = 1 << 6,       /* a VOP1 or VOP2 row with no long form */
    AMD_TRANSCENDENTAL = 1 << 7,
    AMD_ATOMIC = 1 << 8,
    AMD_TWO_OFFSETS = 1 << 9,
    AMD_BRANCH = 1 << 10,    /* `offset` counts words from the next instruction */
    AMD_IMMEDIATE = 1 << 11, /* a SOPP or SOP1 row that uses `offset` */
    AMD_MIXED = 1 << 12,     /* v_fma_mix: op_sel_hi marks the sources that are halves */
    AMD_MFMA = 1 << 13,
    AMD_WMMA = 1 << 14,
    AMD_PACKED = 1 << 15,         /* works on both halves, and op_sel_hi chooses the high one's sources */
    AMD_LOW_HALF = 1 << 16,       /* loads into 16 bits of a register */
    AMD_HIGH_HALF = 1 << 17,      /* loads into, or stores from, the other 16 */
    AMD_STRIDES_64 = 1 << 18,     /* its two offsets count 64 elements each */
    AMD_INDEXES_SOURCE = 1 << 19, /* M0 is added to the number of that register */
    AMD_INDEXES_RESULT = 1 << 20,
    AMD_WAITS = 1 << 21, /* for a counter */
    AMD_TRACES_RAYS = 1 << 22,
} AmdTrait;

/* The first five are in the order of their numbers in an instruction that chooses among them. */
typedef enum {
    AMD_ELEMENT_FP8, /* 4 bits of exponent and 3 of fraction */
    AMD_ELEMENT_BF8, /* 5 and 2 */
    AMD_ELEMENT_FP6, /* 2 and 3 */
    AMD_ELEMENT_BF6, /* 3 and 2 */
    AMD_ELEMENT_FP4, /* 2 and 1 */
    AMD_ELEMENT_F16,
    AMD_ELEMENT_BF16,
    AMD_ELEMENT_F32,
    AMD_ELEMENT_F64,
    AMD_ELEMENT_I4,
    AMD_ELEMENT_I8,
    AMD_ELEMENT_I32,
    AMD_ELEMENT_CHOSEN,
} AmdElement;

/* D = A * B + C for each of several tiles. C and D are `size` square, and each of their elements sums `depth` terms. */
typedef struct AmdMatrix {
    uint8_t size, depth, tiles;
    uint8_t a, b, sum; /* AmdElement */
    uint8_t passes;    /* of four cycles each, through MFMA's pipeline */
    bool has_copies;   /* each half of the wave holds all of A and B */
} AmdMatrix;

typedef struct AmdCode {
    uint8_t format; /* AMD_NO_FORMAT where the family lacks the instruction */
    uint16_t number;
} AmdCode;

typedef struct AmdRow {
    const char *name;                                 /* in capitals */
    const char *gfx10_name, *gfx11_name, *gfx12_name; /* where it changed */
    uint8_t result, sources[AMD_MAX_SOURCES];         /* AmdType */
    uint32_t traits;
    uint8_t needs; /* an AmdFeature, where only some processors of a family have the instruction */
    AmdCode codes[AMD_FAMILY_COUNT];
    AmdMatrix matrix;
    uint8_t transposed_bits; /* of the elements of a transposing load */
    uint8_t narrow_bytes;    /* of a load or store of less than a word */
    bool sign_extends;
} AmdRow;

extern const AmdRow amd_rows[AMD_OPCODE_COUNT];

/* An instruction can be VOP2 on one processor and VOP3 only on another. */
static inline AmdFormat amd_format(const AmdProcessor *processor, AmdOpcode opcode)
{
    return (AmdFormat)amd_rows[opcode].codes[processor->family].format;
}

static inline bool amd_has(const AmdProcessor *processor, AmdOpcode opcode)
{
    if (amd_rows[opcode].traits & AMD_MFMA && !amd_supports(processor, AMD_FEATURE_MFMA))
        return false;
    return amd_format(processor, opcode) != AMD_NO_FORMAT && amd_supports(processor, amd_rows[opcode].needs);
}

static inline bool amd_is_vector_alu(AmdFormat format)
{
    return format >= AMD_VOP1 && format <= AMD_VOP3P;
}

static inline bool amd_has_truth_table(AmdOpcode opcode)
{
    return opcode == V_BITOP3_B16 || opcode == V_BITOP3_B32;
}

static inline bool amd_swaps_lanes(AmdOpcode opcode)
{
    return opcode == V_PERMLANE16_SWAP_B32 || opcode == V_PERMLANE32_SWAP_B32;
}

/* The v_cmpx for a v_cmp. The table lists both kinds in the same order. */
static inline AmdOpcode amd_exec_compare(AmdOpcode compare)
{
    return (AmdOpcode)(compare + (V_CMPX_CLASS_F16 - V_CMP_CLASS_F16));
}

/* Of any type but a lane mask, whose size is the wave's. */
uint32_t amd_fixed_words(AmdType type);
/* The width of the signed offset of FLAT, GLOBAL and SCRATCH. */
static inline uint32_t amd_flat_offset_bits(const AmdProcessor *processor)
{
    if (processor->family == AMD_RDNA2)
        return 12;
    return processor->family == AMD_RDNA4 ? 24 : 13;
}

/* Whether a ray test takes its node and its ray as one run of registers, in src[0]. */
static inline bool amd_keeps_ray_together(const AmdProcessor *processor)
{
    return processor->family == AMD_RDNA2;
}

uint32_t amd_type_words(const AmdProcessor *processor, AmdType type);
/* The registers that an operand covers; 0 if it is absent. */
uint32_t amd_result_words(const AmdProcessor *processor, const AmdInstruction *instruction);
uint32_t amd_source_words(const AmdProcessor *processor, const AmdInstruction *instruction, uint32_t source);

/* The value of a free constant's code, as an operand of `type`. False for other codes. */
bool amd_constant_bits(uint32_t code, AmdType type, uint64_t *bits);

/* s_waitcnt's immediate. A count above the counter's range waits for nothing. */
typedef struct AmdWaitCounts {
    uint32_t vm, lgkm;
} AmdWaitCounts;

int32_t amd_wait_immediate(const AmdProcessor *processor, AmdWaitCounts counts);
AmdWaitCounts amd_wait_counts(const AmdProcessor *processor, int32_t immediate);

/* ---- Hardware registers, traps and messages ---- */

/* RDNA 2's flat_scratch is this hardware register and the next. */
enum { AMD_HARDWARE_FLAT_SCRATCH = 20 };

/* The immediate of s_getreg and s_setreg, for a register's low bits. */
static inline int32_t amd_hardware_field(uint32_t number, uint32_t bits)
{
    return (int32_t)(number | (bits - 1) << 11);
}

enum { AMD_TRAP_ABORT = 2, AMD_TRAP_DEBUG = 3 };
enum { AMD_MESSAGE_INTERRUPT = 1, AMD_MESSAGE_GET_DOORBELL = 128, AMD_MESSAGE_GET_REAL_TIME = 131 };
/* In m0 at an interrupt. The bits below it hold the queue's doorbell. */
enum { AMD_INTERRUPT_ABORTS = 1 << 10 };

/* ---- Bytes and text ----
 *
 * From gfx1100 on, the short form reaches only v0 to v127 with 16-bit operands. */

void amd_encode(const AmdProcessor *processor, const AmdInstruction *instruction, Buffer *out);
/* As llvm-mc reads it, with no indent or newline. `symbolic`, if not null, stands for the literal or a branch's target.
 */
void amd_print(const AmdProcessor *processor, const AmdInstruction *instruction, const char *symbolic, Buffer *out);

/* gfx1100 and gfx1200: two short instructions issued as one (VOPD). False if either has no place there.
 * The caller sees to the rules on register banks. */
bool amd_encode_dual(const AmdProcessor *processor, const AmdInstruction pair[2], Buffer *out);
void amd_print_dual(const AmdProcessor *processor, const AmdInstruction pair[2], Buffer *out);

typedef struct AmdDecoder {
    const AmdProcessor *processor;
    uint16_t opcodes[AMD_FORMAT_COUNT][1024];
} AmdDecoder;

void amd_decoder_init(AmdDecoder *decoder, const AmdProcessor *processor);
/* Returns the bytes used, or 0 if they are not in the table. The second instruction is AMD_NO_OPCODE
 * unless the two are issued as one. */
uint32_t amd_decode(const AmdDecoder *decoder, Bytes code, AmdInstruction decoded[2]);

#endif
