/* AMD's instructions: one table for four processors, and one form of an instruction that the back end
 * builds, the encoder and printer take, and the decoder gives. */
#ifndef HEDDLE_TARGET_AMDGPU_ISA_H
#define HEDDLE_TARGET_AMDGPU_ISA_H

#include "base/buffer.h"
#include "ir/target.h"
#include "target/amdgpu/isa_opcodes.h"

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
} AmdFormat;

/* How a VOP1, VOP2 or VOPC row is encoded. Other rows use AMD_FORM_NATIVE. */
typedef enum { AMD_FORM_NATIVE, AMD_FORM_E64, AMD_FORM_DPP, AMD_FORM_DPP8, AMD_FORM_SDWA } AmdForm;

/* gfx942 calls the first two sc0 and nt. On gfx1200 see `scope`; there AMD_GLC makes an atomic return. */
enum { AMD_GLC = 1, AMD_SLC = 2, AMD_DLC = 4, AMD_SC1 = 8 };

enum { AMD_MAX_SOURCES = 5 };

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
 *     SOPP, SOPK     `offset` is the 16-bit immediate; dst or src[0] is SOPK's register */
typedef struct AmdInstruction {
    uint16_t opcode; /* AmdOpcode */
    uint8_t form;    /* AmdForm */
    uint16_t dst, carry;
    uint16_t src[AMD_MAX_SOURCES];
    uint32_t literal; /* of any AMD_LITERAL source; the high half of a double */
    int32_t offset;
    uint8_t neg, abs; /* a bit for each source. VOP3P: neg_lo and neg_hi */
    uint8_t op_sel, op_sel_hi, omod;
    bool clamp;
    uint8_t cache;    /* AMD_GLC... */
    uint8_t scope;    /* gfx1200: 0 CU, 1 SE, 2 device, 3 system */
    uint32_t control; /* the second word of DPP, DPP8 or SDWA, without its src0 field; MFMA's cbsz, abid, blgp */
} AmdInstruction;

/* With every operand absent. */
static inline AmdInstruction amd_instruction(AmdOpcode opcode)
{
    return (AmdInstruction){.opcode = (uint16_t)opcode,
                            .dst = AMD_ABSENT,
                            .carry = AMD_ABSENT,
                            .src = {AMD_ABSENT, AMD_ABSENT, AMD_ABSENT, AMD_ABSENT, AMD_ABSENT}};
}

bool amd_has(AmdProcessor processor, AmdOpcode opcode);
/* An instruction can be VOP2 on one processor and VOP3 only on another. */
AmdFormat amd_format(AmdProcessor processor, AmdOpcode opcode);

void amd_encode(AmdProcessor processor, const AmdInstruction *instruction, Buffer *out);
/* As llvm-mc reads it, with no indent or newline. `symbolic`, if not null, stands for the literal or a branch's target.
 */
void amd_print(AmdProcessor processor, const AmdInstruction *instruction, const char *symbolic, Buffer *out);

#endif
