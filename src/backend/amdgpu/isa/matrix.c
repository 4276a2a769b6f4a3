/* Facts that follow from a matrix instruction's shape. */
#include "backend/amdgpu/isa/matrix.h"

#include <assert.h>

uint32_t amd_element_bits(AmdElement element)
{
    static const uint8_t bits[] = {
        [AMD_ELEMENT_FP8] = 8, [AMD_ELEMENT_BF8] = 8,  [AMD_ELEMENT_FP6] = 6,   [AMD_ELEMENT_BF6] = 6,
        [AMD_ELEMENT_FP4] = 4, [AMD_ELEMENT_F16] = 16, [AMD_ELEMENT_BF16] = 16, [AMD_ELEMENT_F32] = 32,
        [AMD_ELEMENT_I4] = 4,  [AMD_ELEMENT_I8] = 8,   [AMD_ELEMENT_I32] = 32,  [AMD_ELEMENT_F64] = 64,
    };
    assert(element < AMD_ELEMENT_CHOSEN);
    return bits[element];
}

AmdElement amd_factor_element(const AmdInstruction *instruction, uint32_t source)
{
    const AmdMatrix *shape = &amd_rows[instruction->opcode].matrix;
    assert(source < 2);
    if (shape->a != AMD_ELEMENT_CHOSEN)
        return source ? shape->b : shape->a;
    AmdMatrixControls controls = amd_matrix_controls(instruction);
    return source ? controls.blgp : controls.cbsz;
}

uint32_t amd_chosen_words(AmdElement element)
{
    return amd_element_bits(element); /* a lane has as many elements as a word has bits */
}

bool amd_negates_by_blgp(const AmdProcessor *processor, const AmdInstruction *instruction)
{
    return processor->family == AMD_CDNA3 && amd_rows[instruction->opcode].matrix.a == AMD_ELEMENT_F64;
}

static uint32_t passes_of(const AmdInstruction *instruction)
{
    const AmdMatrix *shape = &amd_rows[instruction->opcode].matrix;
    bool is_doubled = shape->a == AMD_ELEMENT_CHOSEN && amd_element_bits(amd_factor_element(instruction, 0)) < 8 &&
                      amd_element_bits(amd_factor_element(instruction, 1)) < 8;
    return is_doubled ? shape->passes / 2U : shape->passes;
}

/* The numbers are those of checkMAIVALUHazards, in LLVM's GCNHazardRecognizer.cpp. */
uint32_t amd_matrix_wait_states(const AmdProcessor *processor, const AmdInstruction *instruction, bool is_for_memory)
{
    const AmdMatrix *shape = &amd_rows[instruction->opcode].matrix;
    bool is_late = amd_suffers(processor, AMD_ERRATUM_LATE_MATRICES);
    assert(amd_rows[instruction->opcode].traits & AMD_MFMA);

    if (shape->a == AMD_ELEMENT_F64 && shape->size == 4)
        return is_for_memory ? 9 : 6;
    if (shape->a == AMD_ELEMENT_F64 && is_for_memory)
        return 18;
    if (shape->a == AMD_ELEMENT_F64)
        return is_late ? 19 : 11;
    uint32_t passes = passes_of(instruction);
    if (shape->a == AMD_ELEMENT_F32 && processor->family == AMD_CDNA3)
        return passes + 2;
    return passes + 3 + (is_late && passes > 2);
}
