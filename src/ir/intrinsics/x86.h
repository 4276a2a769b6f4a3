/* One x86 instruction in the IR, as <immintrin.h> asks for it.
 *
 * The operands of INTRINSIC_X86_COMPUTE, _LOAD and _ACT are the mnemonic, an X86Use, the sources in Intel's
 * order, and then a write mask and a merged value if the use has them. A pointer stands for the memory that it points
 * to, and an immediate is the last source. The back end finds the row of its table that fits. */
#ifndef HEDDLE_IR_INTRINSICS_X86_H
#define HEDDLE_IR_INTRINSICS_X86_H

#include "ir/intrinsics/intrinsic.h"

#define INTRINSICS_X86 ANY_OF(INTRINSIC_X86_COMPUTE, INTRINSIC_X86_LOAD, INTRINSIC_X86_ACT)

enum { X86_MNEMONIC_OPERAND, X86_USE_OPERAND, X86_FIRST_SOURCE, X86_MOST_OPERANDS = 8 };

/* A mnemonic has no leading "v". It is a constant vector of this many bytes, which ends with zeros. */
enum { X86_MNEMONIC_SIZE = 16 };

/* What an instruction that only sets the flags gives as its result. */
typedef enum { X86_NO_FLAG, X86_ZERO_FLAG, X86_CARRY_FLAG, X86_NEITHER_FLAG, X86_SIGN_FLAG, X86_OVERFLOW_FLAG } X86Flag;

/* Intel's numbers. The low two bits of a quiet one may choose the direction. */
enum { X86_ROUND_BY_MODE = 4, X86_ROUND_QUIETLY = 8 };

typedef union X86Use {
    struct {
        uint32_t is_masked : 1;
        uint32_t zeroes : 1; /* the disabled lanes; or else they keep what the destination holds */
        uint32_t merges : 1; /* the destination starts as the last operand */
        uint32_t gives_mask : 1;
        uint32_t flag : 3;     /* X86Flag */
        uint32_t rounding : 4; /* X86_ROUND_..., or 0 */
    };
    uint32_t bits;
} X86Use;

#endif
