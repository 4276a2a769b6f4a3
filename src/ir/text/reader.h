/* What the parts of the reader of LLVM's text share.
 *
 * LLVM's types are richer than the IR's. An aggregate value becomes the list of its leaves; an integer of odd
 * width lives zero-extended in the next wider type; a vector of one element is a scalar. */
#ifndef HEDDLE_IR_TEXT_READER_H
#define HEDDLE_IR_TEXT_READER_H

#include "ir/fold/builder.h"

typedef enum {
    LEXEME_END,
    LEXEME_WORD,
    LEXEME_LABEL,      /* name: */
    LEXEME_LOCAL,      /* %name */
    LEXEME_GLOBAL,     /* @name */
    LEXEME_METADATA,   /* !name, or a bare ! */
    LEXEME_ATTRIBUTES, /* #number */
    LEXEME_NUMBER,
    LEXEME_STRING,
    LEXEME_PUNCTUATION,
} LexemeKind;

typedef struct Lexeme {
    LexemeKind kind;
    const Name *name; /* without its sigil, quotes and escapes */
    SourceLoc loc;
    bool starts_line;
} Lexeme;

typedef enum { FORM_LEAF, FORM_ARRAY, FORM_STRUCT, FORM_FUNCTION, FORM_OPAQUE } TypeForm;

typedef struct TextType TextType;
typedef Array(TextType *) TextTypes;

struct TextType {
    TypeForm form;
    Type leaf;
    uint32_t odd_bits; /* an integer's or a lane's width, if narrower than `leaf` has it */
    TextType *element; /* of an array; a function's result */
    uint64_t length;
    TextTypes members; /* of a struct; a function's parameters */
    bool is_packed, is_variadic;

    /* Set by `measure_type`. */
    bool is_measured;
    uint64_t size, leaf_count;
    uint32_t align;
    uint64_t *offsets;
};

static inline uint32_t lane_width(const TextType *type)
{
    return type->odd_bits ? type->odd_bits : element_bits(type->leaf);
}

typedef struct Leaf {
    const TextType *type;
    uint64_t offset;
} Leaf;

typedef Array(Leaf) Leaves;

typedef struct Operand {
    TextType *type;
    Value *leaves;
} Operand;

/* An address in a constant. Its blocks are still labels, since their function may come later. */
typedef struct TextAddress {
    DataAddress address;
    const Name *label, *minus_label;
    bool is_relative; /* to the variable that holds it */
    SourceLoc loc;
} TextAddress;

typedef struct ConstantData {
    Buffer bytes;
    Array(TextAddress) addresses;
    uint8_t undefined_byte;
} ConstantData;

typedef struct PendingPhi {
    Value phi, input;
    Block from;
} PendingPhi;

typedef struct Local {
    Operand operand;
    Lexeme first_use;
    bool is_defined;
} Local;

typedef struct PendingAddress {
    Global *owner;
    uint32_t index;
    TextAddress text;
} PendingAddress;

typedef struct FunctionAttributes {
    uint32_t attributes, max_threads;
    FeatureSet processor; /* "target-cpu" */
    Cpu switches;         /* "target-features" */
} FunctionAttributes;

typedef struct GroupUse {
    Global *global;
    const Name *group;
} GroupUse;

typedef struct Reader {
    Module *module;
    Arena *arena;
    Bytes text;
    size_t position;
    SourceLoc start;
    Lexeme next;
    uint32_t depth;

    Map named_types, leaf_types, groups;
    Map labels; /* by function and name */
    Array(PendingAddress) block_addresses;
    Array(GroupUse) group_uses;

    const Global *variable; /* whose initial value is being read */
    Function *fn;
    Builder b;
    Builder prologue; /* for the instructions that constant expressions need */
    bool in_expression;
    Block first_block;
    uint32_t next_number; /* the name of the next unnamed value or block */
    Map locals;
    Array(Local *) forward_locals;
    Array(Lexeme) label_uses;
    Array(PendingPhi) phis;
} Reader;

/* lexer.c */
_Noreturn void refuse_at(Reader *r, SourceLoc loc, const char *format, ...) REPORT_FORMAT(3);
#define refuse(r, ...) refuse_at(r, (r)->next.loc, __VA_ARGS__)
Lexeme take_lexeme(Reader *r);
Lexeme expect_lexeme(Reader *r, LexemeKind kind, const char *description);
bool at_text(const Reader *r, const char *text); /* a word or punctuation */
bool accept_text(Reader *r, const char *text);
void expect_text(Reader *r, const char *text);
bool accept_comma_and(Reader *r, const char *word);
bool accept_operand_comma(Reader *r); /* one that is not followed by metadata */
/* The position of the next word among `words`, or -1. The second also takes it. */
int32_t find_one_of(const Reader *r, const char *const *words, uint32_t count);
int32_t accept_one_of(Reader *r, const char *const *words, uint32_t count);
uint64_t read_count(Reader *r);
uint32_t read_alignment(Reader *r);
void skip_brackets(Reader *r);
void skip_rest_of_line(Reader *r);
void enter_nesting(Reader *r);

/* read_type.c */
TextType *read_type(Reader *r);
TextType *named_type(Reader *r, const Name *name);
TextType *leaf_type(Reader *r, Type type);
/* Lanes of the same type as those of `type`. */
TextType *with_lane_count(Reader *r, const TextType *type, uint32_t lanes);
TextType *measure_type(Reader *r, TextType *type);
Leaves leaves_of(Reader *r, TextType *type);
/* The type of member `index`, whose byte offset is added to `offset`. */
TextType *member_type(Reader *r, TextType *aggregate, uint64_t index, uint64_t *offset);
AddressSpace read_address_space(Reader *r); /* after the word addrspace */

/* packed.c */

/* Integers of `width` bits each, end to end, the lowest first. */
typedef struct BitString {
    Value *pieces;
    uint32_t count, width;
} BitString;

bool is_bit_packed(const TextType *type);
uint32_t packed_size(const TextType *type);
BitString bits_of_lanes(Reader *r, const TextType *type, Value value);
/* In the narrowest type that holds it, where the bits above `width` are unspecified. */
Value bits_at(Reader *r, BitString string, uint32_t start, uint32_t width);
Value lanes_from_bits(Reader *r, const TextType *type, BitString string);
/* Between a constant's form in memory and that with a whole element for each lane. */
void repack_constant(const TextType *type, uint8_t *to, const uint8_t *from, bool packs);
/* What an argument or a result is while it crosses a call. */
Type type_in_call(Type type);
Value value_in_call(Reader *r, const TextType *type, Value value, Param param);
Operand received_operand(Reader *r, Operand passed);

/* read_constant.c */
Global *referenced_global(Reader *r, const Name *name, AddressSpace space);
void read_constant_data(Reader *r, TextType *type, uint64_t offset, ConstantData *data);
Operand read_constant_operand(Reader *r, TextType *type);

/* read_expression.c */
bool at_computed_constant(const Reader *r);
Operand read_computed_constant(Reader *r, TextType *type);
void open_operands(Reader *r); /* a constant expression has them in brackets */

/* read_attribute.c */
typedef Array(Param) Params;
void read_param_attributes(Reader *r, Param *param);
/* Appends one for each leaf of the type. */
void append_params(Reader *r, Params *params, TextType *type, Param attributes);
bool read_function_attribute(Reader *r, FunctionAttributes *found);
void apply_cpu_attributes(Reader *r, Global *global, const FunctionAttributes *found);
/* Skips linkage, calling convention and the like, recording in `global`, if given, what matters. */
void read_prefix_words(Reader *r, Global *global);

/* read_function.c */
void read_function(Reader *r, bool is_definition);
Block labelled_block(Reader *r, Lexeme label);
Operand read_operand(Reader *r, TextType *type);
Operand read_typed_operand(Reader *r);
Value leaf_value(Reader *r, Operand operand); /* refuses an aggregate */
Operand leaf_operand(Reader *r, TextType *type, Value value);

/* read_instruction.c, read_memory.c, read_call.c, read_intrinsic.c. An instruction with no result has a null type. */
Operand read_instruction(Reader *r);
bool read_memory_instruction(Reader *r, const char *word, Operand *result);
Operand read_call(Reader *r);
uint8_t read_flags(Reader *r);
Value signed_value(Reader *r, const TextType *type, Value value);
Value signed_form(Reader *r, Operand integer);
/* Clears the bits that an odd-width integer lacks. */
Value wrapped_value(Reader *r, const TextType *type, Value value);
Operand wrapped_operand(Reader *r, TextType *type, Value value);

typedef struct CallText {
    Lexeme callee;
    TextType *result;
    Array(Operand) arguments;
    Array(Param) attributes; /* of each argument */
    uint8_t flags;
} CallText;

void read_arguments(Reader *r, CallText *call);
/* The result or results of a call-like instruction. */
Operand results_operand(Reader *r, TextType *type, Value value);
Operand read_assembly(Reader *r, CallText *call); /* after the word asm */
Operand build_intrinsic_call(Reader *r, const CallText *call);
/* Calls the C library's function for the type of the first argument, such as fmodf for "fmod", on each lane. */
Value build_math_call(Reader *r, const char *name, Type result, ValueList arguments);
bool restate_amdgcn_call(Reader *r, const CallText *call, Operand *result); /* false if it needs no restating */
bool is_intrinsic_name(const Name *name);
bool is_type_suffix(const char *suffix); /* such as ".v4f32", or nothing */

#endif
