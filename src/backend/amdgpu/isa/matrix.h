/* What a matrix instruction multiplies, and how long it takes. */
#ifndef HEDDLE_BACKEND_AMDGPU_ISA_MATRIX_H
#define HEDDLE_BACKEND_AMDGPU_ISA_MATRIX_H

#include "backend/amdgpu/isa/isa.h"

/* The sources of a scaled MFMA that follow A, B and C. op_sel and op_sel_hi choose a byte of each. */
enum { AMD_FIRST_SCALE = 3 };

enum { AMD_LONGEST_MATRIX_WAIT = 20 };

/* MFMA's `control`. With AMD_ELEMENT_CHOSEN, cbsz is the format of A, and blgp that of B. */
typedef struct AmdMatrixControls {
    uint32_t cbsz, abid, blgp;
} AmdMatrixControls;

static inline uint32_t amd_matrix_control_word(AmdMatrixControls controls)
{
    return controls.cbsz | controls.abid << 3 | controls.blgp << 7;
}

static inline AmdMatrixControls amd_matrix_controls(const AmdInstruction *instruction)
{
    return (AmdMatrixControls){instruction->control & 7, instruction->control >> 3 & 15, instruction->control >> 7 & 7};
}

static inline bool amd_is_scaled(const AmdRow *row)
{
    return row->traits & AMD_MFMA && row->sources[AMD_FIRST_SCALE];
}

uint32_t amd_element_bits(AmdElement element);
/* Of A, which is source 0, or of B. */
AmdElement amd_factor_element(const AmdInstruction *instruction, uint32_t source);
/* Of a factor whose format the instruction chooses. */
uint32_t amd_chosen_words(AmdElement element);
/* Whether the bits of blgp negate A, B and C. */
bool amd_negates_by_blgp(const AmdProcessor *processor, const AmdInstruction *instruction);
/* Between an MFMA and the first use of its result, other than as the next one's accumulator. */
uint32_t amd_matrix_wait_states(const AmdProcessor *processor, const AmdInstruction *instruction, bool is_for_memory);

#endif
