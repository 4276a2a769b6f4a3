/* The state of reading one PTX module, shared by the lexer, the declarations and the instructions. */
#ifndef HEDDLE_RUNTIME_SIM_PTX_READER_H
#define HEDDLE_RUNTIME_SIM_PTX_READER_H

#include "base/map.h"
#include "base/name.h"
#include "runtime/sim/ptx/program.h"

typedef enum {
    PTX_TOKEN_END,
    PTX_TOKEN_WORD,
    PTX_TOKEN_DOTTED, /* a directive or modifier, with its dot */
    PTX_TOKEN_INTEGER,
    PTX_TOKEN_FLOAT32,
    PTX_TOKEN_FLOAT64,
    PTX_TOKEN_STRING,
    PTX_TOKEN_PUNCTUATION,
} PtxTokenKind;

typedef struct PtxToken {
    PtxTokenKind kind;
    const Name *name; /* the spelling; a string's contents */
    uint64_t bits;
    uint32_t line;
} PtxToken;

typedef struct PtxType {
    LaneType lane;
    bool paired;
    bool is_untyped;   /* .b32 and its kin */
    bool may_be_wider; /* of an operand: a larger register will do */
} PtxType;

#define PTX_U32 ((LaneType){NUMBER_UNSIGNED, 32})
#define PTX_U64 ((LaneType){NUMBER_UNSIGNED, 64})
#define PTX_PREDICATE ((LaneType){NUMBER_UNSIGNED, 1})
#define PTX_WORD ((PtxType){.lane = PTX_U32})
#define PTX_ADDRESS ((PtxType){.lane = PTX_U64})
#define PTX_FLAG ((PtxType){.lane = PTX_PREDICATE})

static inline uint32_t ptx_type_bits(PtxType type)
{
    return (uint32_t)type.lane.bits << type.paired;
}

/* A bit for each type. Those of one kind follow each other by size. Halves and bfloats share theirs. */
typedef enum {
    PTX_PREDICATE_TYPE = 1 << 0,
    PTX_B8_TYPE = 1 << 1,
    PTX_B16_TYPE = 1 << 2,
    PTX_B32_TYPE = 1 << 3,
    PTX_B64_TYPE = 1 << 4,
    PTX_U8_TYPE = 1 << 5,
    PTX_U16_TYPE = 1 << 6,
    PTX_U32_TYPE = 1 << 7,
    PTX_U64_TYPE = 1 << 8,
    PTX_S8_TYPE = 1 << 9,
    PTX_S16_TYPE = 1 << 10,
    PTX_S32_TYPE = 1 << 11,
    PTX_S64_TYPE = 1 << 12,
    PTX_F16_TYPE = 1 << 13,
    PTX_F32_TYPE = 1 << 14,
    PTX_F64_TYPE = 1 << 15,
    PTX_INTEGER_PAIR_TYPES = 1 << 16,
    PTX_HALF_PAIR_TYPES = 1 << 17,

    PTX_BIT_TYPES = PTX_B16_TYPE | PTX_B32_TYPE | PTX_B64_TYPE,
    PTX_LONG_BIT_TYPES = PTX_B32_TYPE | PTX_B64_TYPE,
    PTX_LOGIC_TYPES = PTX_BIT_TYPES | PTX_PREDICATE_TYPE,
    PTX_SIGNED_TYPES = PTX_S16_TYPE | PTX_S32_TYPE | PTX_S64_TYPE,
    PTX_INTEGER_TYPES = PTX_SIGNED_TYPES | PTX_U16_TYPE | PTX_U32_TYPE | PTX_U64_TYPE,
    PTX_WORD_TYPES = PTX_U32_TYPE | PTX_S32_TYPE,
    PTX_LONG_INTEGER_TYPES = PTX_WORD_TYPES | PTX_U64_TYPE | PTX_S64_TYPE,
    PTX_HALF_TYPES = PTX_F16_TYPE | PTX_HALF_PAIR_TYPES,
    PTX_LONG_FLOAT_TYPES = PTX_F32_TYPE | PTX_F64_TYPE,
    PTX_FLOAT_TYPES = PTX_LONG_FLOAT_TYPES | PTX_HALF_TYPES,
    PTX_NUMBER_TYPES = PTX_INTEGER_TYPES | PTX_FLOAT_TYPES,
    PTX_MOVED_TYPES = PTX_BIT_TYPES | PTX_INTEGER_TYPES | PTX_LONG_FLOAT_TYPES,
    PTX_MEMORY_TYPES = PTX_MOVED_TYPES | PTX_B8_TYPE | PTX_U8_TYPE | PTX_S8_TYPE,
} PtxTypeSet;

/* An operand that has been read, and whose type is still to be checked. */
typedef struct PtxOperand {
    PtxValue value;
    PtxTokenKind kind; /* a word for a register; a literal's own; PTX_TOKEN_END for what suits any type */
    PtxType type;      /* of a register */
    const Name *name;
} PtxOperand;

typedef enum {
    PTX_SYMBOL_REGISTER,
    PTX_SYMBOL_GLOBAL,
    PTX_SYMBOL_SHARED,
    PTX_SYMBOL_LOCAL, /* also a .param of a function or a call */
    PTX_SYMBOL_ARGUMENT,
    PTX_SYMBOL_FUNCTION,
    PTX_SYMBOL_TARGETS,
} PtxSymbolKind;

typedef struct PtxSymbol {
    PtxSymbolKind kind;
    const Name *name;
    struct PtxSymbol *shadowed;
    uint32_t serial;
    uint32_t numbered; /* the N of %r<N>, or 0 */
    PtxType type;      /* of a register, or of a variable's elements */
    uint64_t address, size;
    uint32_t shared_index;
    uint32_t vector_length; /* of a register; or 0 */
    bool is_external, is_used;
    Allocation *allocation;
    PtxFunction *function;
    IndexArray *targets;
} PtxSymbol;

typedef struct PtxLabel {
    const Name *name;
    uint32_t instruction; /* UINT32_MAX until it is defined */
} PtxLabel;

/* A file's name may be given after the .loc lines that use it. */
typedef struct PtxFileUse {
    PtxFunction *function;
    uint32_t first_instruction, file;
} PtxFileUse;

enum { PTX_MAX_MODIFIERS = 12 };

typedef struct PtxMnemonic PtxMnemonic;

typedef struct PtxReader {
    SimModule *module;
    PtxProgram *program;
    Arena *arena; /* the module's */
    Arena scratch;
    NameTable names;
    const char *next;
    uint32_t line;
    PtxToken token;

    Map symbols, constants, files;
    Array(PtxSymbol *) declared;
    Array(PtxFileUse) file_uses;
    uint32_t symbol_count, shared_end;
    bool has_vector_registers;

    /* The function being read. */
    PtxFunction *function;
    Map registers, label_numbers;
    Array(PtxLabel) labels;
    IndexArray labels_in_scope; /* the defined ones */
    uint32_t frame_end;

    /* The instruction being read. */
    PtxInstruction pattern; /* its guard and site */
    const char *mnemonic;
    const char *modifiers[PTX_MAX_MODIFIERS];
    uint32_t modifier_count;
} PtxReader;

/* ---- lexer.c ---- */

_Noreturn void ptx_refuse(PtxReader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));
_Noreturn void ptx_refuse_token(PtxReader *reader, const char *expected);
/* Returns the current token, and moves to the next. */
PtxToken ptx_advance(PtxReader *reader);
bool ptx_at(const PtxReader *reader, const char *spelling);
bool ptx_accept(PtxReader *reader, const char *spelling);
void ptx_expect(PtxReader *reader, const char *spelling);
PtxToken ptx_expect_kind(PtxReader *reader, PtxTokenKind kind, const char *expected);
uint32_t ptx_expect_count(PtxReader *reader);
void ptx_skip_line(PtxReader *reader, uint32_t line);

/* ---- types.c ---- */

bool ptx_type_named(const char *spelling, PtxType *type);
void ptx_check_operand(PtxReader *reader, PtxOperand operand, PtxType wanted);
void ptx_check_elements(PtxReader *reader, const PtxOperand *elements, uint32_t count, PtxType wanted);
void ptx_check_instruction_type(PtxReader *reader, PtxType type, PtxTypeSet allowed);

/* ---- operands.c ---- */

PtxSymbol *ptx_find_symbol(const PtxReader *reader, const Name *name);
PtxSymbol *ptx_expect_symbol(PtxReader *reader);
PtxValue ptx_constant(PtxReader *reader, uint64_t bits);
uint32_t ptx_label_number(PtxReader *reader, const Name *name);
/* A number with an optional minus sign, as the bits of `type`. */
uint64_t ptx_read_literal(PtxReader *reader, LaneType type);
uint64_t ptx_read_offset(PtxReader *reader);

/* The result is valid until the next instruction is added. */
PtxInstruction *ptx_emit(PtxReader *reader, PtxKind kind, PtxValue result);
PtxValue ptx_emit_compute(PtxReader *reader, Operation op, PtxValue result, const PtxValue *sources);
/* An operation on all 64 bits. */
PtxValue ptx_emit_binary(PtxReader *reader, LaneOpcode code, PtxValue result, PtxValue a, PtxValue b);

enum { PTX_MAX_VECTOR_LENGTH = 4 };
/* Reads a whole vector register and returns its length; or returns 0 if none is next. */
uint32_t ptx_accept_vector(PtxReader *reader, PtxOperand elements[PTX_MAX_VECTOR_LENGTH]);
/* Adds a slot for a register, or for each element of a vector. */
void ptx_read_register_slots(PtxReader *reader, PtxSlots *slots);
PtxOperand ptx_read_unchecked_result(PtxReader *reader);
PtxValue ptx_read_result(PtxReader *reader, PtxType type);
/* Special registers, addresses of variables and negated predicates are computed into `temporary`. */
PtxOperand ptx_read_unchecked_source(PtxReader *reader, LaneType type, PtxValue temporary);
PtxValue ptx_read_source(PtxReader *reader, PtxType type, PtxValue temporary);

typedef struct PtxAddress {
    PtxValue base;
    uint64_t offset;
    MemoryKind space;
} PtxAddress;

/* `is_parameter`: the instruction names the .param space, which is not one of the machine's. */
PtxAddress ptx_read_address(PtxReader *reader, MemoryKind space, bool is_parameter);

/* ---- instructions.c, decode_*.c ---- */

/* Reads from the modifiers to the semicolon. */
void ptx_read_instruction(PtxReader *reader, const Name *mnemonic);
/* Removes the modifier from the instruction's, if it is there. Any that are left in the end are refused. */
bool ptx_take(PtxReader *reader, const char *modifier);
/* The index of the first of `choices`, a list that ends with null, that is taken; or -1. */
int ptx_take_choice(PtxReader *reader, const char *const *choices);
int ptx_require_choice(PtxReader *reader, const char *const *choices);
PtxType ptx_take_type(PtxReader *reader, PtxTypeSet allowed);
MemoryKind ptx_take_space(PtxReader *reader);
PtxValue ptx_next_source(PtxReader *reader, PtxType type, PtxValue temporary);

/* Reads the rest of a `cvt` and returns true, if it packs integers or has a format that no register holds. */
bool ptx_decode_special_conversion(PtxReader *reader);

#define PTX_CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Positions of operands. */
enum { PTX_RESULT = 1, PTX_SOURCE_0 = 2, PTX_SOURCE_1 = 4, PTX_SOURCE_2 = 8, PTX_SOURCE_3 = 16 };

struct PtxMnemonic {
    const char *name;
    void (*decode)(PtxReader *reader, const PtxMnemonic *row);
    uint8_t code; /* a LaneOpcode or a PtxKind, as `decode` has it */
    uint8_t source_count;
    uint8_t words; /* the positions of operands that are 32-bit integers whatever the type */
    PtxTypeSet types;
};

/* Each ends with a row without a name. */
extern const PtxMnemonic ptx_arithmetic_mnemonics[], ptx_memory_mnemonics[], ptx_control_mnemonics[],
    ptx_matrix_mnemonics[], ptx_texture_mnemonics[];

#endif
