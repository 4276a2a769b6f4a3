/* The numbers of the stored form. Released images hold them, so they never change; new ones go at the end. */
#ifndef HEDDLE_IR_STORED_FORMAT_H
#define HEDDLE_IR_STORED_FORMAT_H

#include "ir/ir.h"

#define STORED_MAGIC "HEDDLEIR"

/* The magic, then 32-bit words: the version, the image's size, and the counts of strings and of globals. Tables of
 * 32-bit offsets follow, one for each string and then one for each global. */
enum { STORED_MAGIC_SIZE = 8, STORED_HEADER_SIZE = STORED_MAGIC_SIZE + 16 };

/* The low bits of an operand's first number. */
typedef enum {
    STORED_VALUE,
    STORED_CONST,
    STORED_WIDE_CONST,
    STORED_UNDEF,
    STORED_GLOBAL,
    STORED_BLOCK_ADDRESS
} StoredOperand;
enum { STORED_OPERAND_BITS = 3 };

/* An operation's stored number is its position here. */
extern const uint8_t stored_opcodes[];
extern const uint32_t stored_opcode_count;
/* Inline assembly has two numbers. This one, which is only read, has nothing but the text. */
enum { STORED_ASSEMBLY_TEXT = 92 };

uint64_t pack_access(Access access);
Access unpack_access(uint64_t bits);

#endif
