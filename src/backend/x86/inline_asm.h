/* Inline assembly in machine IR.
 *
 * After the statement's number come its operands in the template's order, each as an immediate that holds an
 * AsmOperandInfo and then its own machine operands. What the statement clobbers comes last. */
#ifndef HEDDLE_BACKEND_X86_INLINE_ASM_H
#define HEDDLE_BACKEND_X86_INLINE_ASM_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { ASM_REGISTER, ASM_MEMORY, ASM_CONSTANT, ASM_X87_TOP, ASM_X87_SECOND, ASM_FLAGS } AsmPlace;

typedef union AsmOperandInfo {
    struct {
        uint8_t place; /* AsmPlace */
        uint8_t size;  /* X86Size */
        uint8_t operand_count;
        uint8_t scale;
        bool thread_relative;
    };
    int64_t bits;
} AsmOperandInfo;

#endif
