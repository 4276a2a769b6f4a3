/* x86-64 instructions: the table that describes them, and single instructions as bytes and as text. */
#ifndef HEDDLE_BACKEND_X86_ISA_INSTRUCTIONS_H
#define HEDDLE_BACKEND_X86_ISA_INSTRUCTIONS_H

#include "backend/x86/isa/opcodes.h"
#include "base/buffer.h"
#include "ir/cpu.h"

// clang-format off
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15, RIP, NO_ADDRESS_REGISTER };

/* In the processor's order, where the low bit negates. */
typedef enum {
    CC_O, CC_NO, CC_B, CC_AE, CC_E, CC_NE, CC_BE, CC_A, CC_S, CC_NS, CC_P, CC_NP, CC_L, CC_GE, CC_LE, CC_G,
    CC_E_AND_NP, CC_NE_OR_P, /* floating-point equality, which takes two instructions */
} X86Condition;
// clang-format on

/* A size is the logarithm of a number of bytes. */
typedef enum { SIZE_8, SIZE_16, SIZE_32, SIZE_64, SIZE_128, SIZE_256, SIZE_512 } X86Size;

/* Where an operand's register number goes. */
typedef enum { FIELD_NONE, FIELD_REG, FIELD_RM, FIELD_VVVV, FIELD_OPCODE, FIELD_IMMEDIATE, FIELD_CL } X86Field;

typedef enum {
    KIND_GPR8,
    KIND_GPR16,
    KIND_GPR32,
    KIND_GPR64,
    KIND_GPR,    /* of the instruction's size */
    KIND_VECTOR, /* of the instruction's length, and fractions of it */
    KIND_HALF,
    KIND_QUARTER,
    KIND_EIGHTH,
    KIND_XMM, /* in memory, one element */
    KIND_MASK,
} X86Kind;

typedef enum { ACCESS_READ = 1, ACCESS_WRITE = 2, ACCESS_UPDATE = ACCESS_READ | ACCESS_WRITE } X86Access;

typedef struct X86OperandForm {
    uint8_t field;  /* X86Field */
    uint8_t kind;   /* X86Kind */
    uint8_t access; /* X86Access */
} X86OperandForm;

/* A vector instruction's legacy form has no VVVV operand: it overwrites its first source. */
typedef enum { LEGACY = 1, VEX = 2, EVEX = 4 } X86Form;
typedef enum { MAP_PLAIN, MAP_0F, MAP_0F38, MAP_0F3A } X86Map;
typedef enum { PREFIX_NONE, PREFIX_66, PREFIX_F3, PREFIX_F2 } X86Prefix;

typedef enum {
    IMMEDIATE_NONE,
    IMMEDIATE_BYTE,
    IMMEDIATE_SIZED,     /* of the instruction's size, at most 32 bits */
    IMMEDIATE_SHRINKING, /* the same, or a signed byte under opcode + 2 */
    IMMEDIATE_FULL,      /* of the instruction's size */
    IMMEDIATE_RELATIVE,  /* a 32-bit distance */
} X86Immediate;

typedef enum {
    COMMUTES = 1 << 0,
    SIZED = 1 << 1,     /* has 32-bit and 64-bit forms */
    WORD_FORM = 1 << 2, /* and a 16-bit one */
    BYTE_FORM = 1 << 3, /* and an 8-bit one, at opcode - 1 */
    CONDITIONAL = 1 << 4,
    MEMORY_ONLY = 1 << 5,
    REGISTER_ONLY = 1 << 6,
    VECTOR_INDEX = 1 << 7, /* the address's index is a vector, of the r/m operand's kind */
    FIXED_MODRM = 1 << 8,  /* `digit` is the whole byte */
    SETS_W = 1 << 9,
    SETS_L = 1 << 10,
    EVEX_SETS_W = 1 << 11, /* implied by 8-byte elements */
    MASKABLE = 1 << 12,
    BROADCASTS = 1 << 13,
    NOT_128 = 1 << 14,
    ONLY_512 = 1 << 15,
    V_NAMED = 1 << 16,       /* the VEX and EVEX mnemonics start with a "v" */
    LENGTH_SUFFIX = 1 << 17, /* with a memory operand, the mnemonic ends in x or y */
    INDIRECT = 1 << 18,
    WIDE_NEEDS_AVX2 = 1 << 19, /* AVX has it only for 16 bytes */
    ROUNDS = 1 << 20,          /* EVEX can fix its rounding, for registers of 64 bytes and for scalars */
    QUIETS = 1 << 21,          /* there EVEX can only suppress its exceptions */
    SOME_LANES = 1 << 22,      /* its mask says how much memory it touches */
    /* Registers that it uses without naming them. */
    READS_XMM0 = 1 << 23,
    READS_RDI = 1 << 24,
    READS_EAX_EDX = 1 << 25,
    WRITES_XMM0 = 1 << 26,
    WRITES_ECX = 1 << 27,
} X86Trait;

/* The four directions are in the processor's order. */
typedef enum {
    ROUNDING_OF_MXCSR,
    ROUNDING_TO_NEAREST,
    ROUNDING_DOWN,
    ROUNDING_UP,
    ROUNDING_TO_ZERO,
    ROUNDING_QUIETLY,
} X86Rounding;

enum { X86_MAX_OPERANDS = 4, X86_MAX_LENGTH = 15 };

typedef struct X86Row {
    const char *mnemonic;
    const char *evex_mnemonic;                 /* where it differs */
    X86OperandForm operands[X86_MAX_OPERANDS]; /* destination first */
    uint8_t forms;                             /* X86Form bits */
    uint8_t feature;      /* that the legacy and VEX forms need; a vector's VEX form needs AVX too */
    uint8_t evex_feature; /* that the EVEX form needs beside AVX512F, and AVX512VL if it is short */
    uint8_t prefix, map, opcode;
    uint8_t digit;     /* the ModRM reg field, where no operand fills it */
    uint8_t immediate; /* X86Immediate */
    uint8_t element;   /* bytes in a lane of the r/m operand, where that matters */
    uint32_t traits;
} X86Row;

extern const X86Row x86_rows[X86_ROW_COUNT];

typedef struct X86Address {
    uint8_t base, index;
    uint8_t scale; /* a logarithm */
    bool has_index;
    bool thread_relative; /* through fs */
    bool symbolic;        /* the displacement is completed later, so it takes 32 bits */
    int32_t displacement;
} X86Address;

typedef struct X86Instruction {
    uint16_t opcode; /* X86Opcode */
    uint8_t size;    /* X86Size of general registers */
    uint8_t length;  /* X86Size of vectors; less than SIZE_128 counts as SIZE_128 */
    uint8_t condition;
    uint8_t rounding; /* X86Rounding */
    uint8_t mask;     /* a mask register, or 0 */
    bool zeroing, broadcast, lock;
    bool avx;    /* never take the legacy form of a vector instruction */
    bool memory; /* the r/m operand is `address` */
    uint8_t registers[X86_MAX_OPERANDS];
    X86Address address;
    int64_t immediate;
} X86Instruction;

typedef struct X86Encoded {
    uint8_t length;
    uint8_t displacement_at; /* of the address, or of the relative immediate */
    bool has_rex;
} X86Encoded;

X86Form x86_form_of(const X86Instruction *instruction);
/* What a processor must have to run it. */
FeatureSet x86_needed_features(const X86Instruction *instruction);
/* Whether the set has the row in some form; at every length, if that form is EVEX. */
bool x86_has_row(FeatureSet features, X86Opcode opcode);
X86Size x86_operand_size(const X86Instruction *instruction, X86Kind kind);

/* `out` has room for X86_MAX_LENGTH + 8 bytes. */
X86Encoded x86_encode(const X86Instruction *instruction, uint8_t *out);

/* Appends one line in AT&T syntax. `symbol` is the text of a symbolic displacement or of a branch's target. */
void x86_print(const X86Instruction *instruction, const char *symbol, Buffer *out);
void x86_print_register(X86Kind kind, X86Size size, uint32_t number, Buffer *out);
void x86_print_address(const X86Address *address, const char *symbol, Buffer *out);

#endif
