/* C's types, laid out as on x86-64 System V. Device code shares that layout.
 *
 * Qualifiers and typedef names live in copies of a type, so every field can be read from any copy.
 * An enumeration has the kind of its underlying integer type, and a tag. */
#ifndef HEDDLE_FRONT_TREE_TYPE_H
#define HEDDLE_FRONT_TREE_TYPE_H

#include "base/array.h"
#include "base/enum_class.h"
#include "base/source.h"

typedef struct CType CType;
typedef struct Decl Decl;

/* Integer kinds, then floating kinds, are in order of rank. */
typedef enum {
    CTYPE_ERROR, /* never in a tree that was accepted */
    CTYPE_VOID,
    CTYPE_BOOL,
    CTYPE_CHAR,
    CTYPE_SCHAR,
    CTYPE_UCHAR,
    CTYPE_SHORT,
    CTYPE_USHORT,
    CTYPE_INT,
    CTYPE_UINT,
    CTYPE_LONG,
    CTYPE_ULONG,
    CTYPE_LLONG,
    CTYPE_ULLONG,
    CTYPE_INT128,
    CTYPE_UINT128,
    CTYPE_BF16, /* __bf16: stored as the upper half of a float, promoted to float */
    CTYPE_FP16, /* __fp16: stored as half, promoted to float */
    CTYPE_FLOAT16,
    CTYPE_FLOAT,
    CTYPE_DOUBLE,
    CTYPE_LDOUBLE,
    CTYPE_COMPLEX, /* of a floating or an integer element */
    CTYPE_NULLPTR,
    CTYPE_POINTER,
    CTYPE_VECTOR,
    CTYPE_ARRAY,
    CTYPE_STRUCT,
    CTYPE_UNION,
    CTYPE_FUNCTION,
} CTypeKind;

#define CTYPES_CHARACTER ANY_OF(CTYPE_CHAR, CTYPE_SCHAR, CTYPE_UCHAR)
/* Narrower than int. */
#define CTYPES_PROMOTED ANY_OF(CTYPE_BOOL, CTYPES_CHARACTER, CTYPE_SHORT, CTYPE_USHORT)
#define CTYPES_LONG_LONG ANY_OF(CTYPE_LLONG, CTYPE_ULLONG)
#define CTYPES_INT128 ANY_OF(CTYPE_INT128, CTYPE_UINT128)
/* The integers of up to 64 bits, but for bool. */
#define CTYPES_STANDARD_INTEGER                                                                         \
    ANY_OF(CTYPES_CHARACTER, CTYPE_SHORT, CTYPE_USHORT, CTYPE_INT, CTYPE_UINT, CTYPE_LONG, CTYPE_ULONG, \
           CTYPES_LONG_LONG)
#define CTYPES_INTEGER ANY_OF(CTYPE_BOOL, CTYPES_STANDARD_INTEGER, CTYPES_INT128)
#define CTYPES_HALF ANY_OF(CTYPE_BF16, CTYPE_FP16, CTYPE_FLOAT16)
#define CTYPES_STANDARD_FLOATING ANY_OF(CTYPE_FLOAT, CTYPE_DOUBLE, CTYPE_LDOUBLE)
#define CTYPES_FLOATING ANY_OF(CTYPES_HALF, CTYPES_STANDARD_FLOATING)
#define CTYPES_REAL ANY_OF(CTYPES_INTEGER, CTYPES_FLOATING)
#define CTYPES_ADDRESS ANY_OF(CTYPE_NULLPTR, CTYPE_POINTER)
#define CTYPES_AGGREGATE ANY_OF(CTYPE_ARRAY, CTYPE_STRUCT, CTYPE_UNION)
#define CTYPES_WITHOUT_VALUE ANY_OF(CTYPE_ERROR, CTYPE_VOID)

enum { BASIC_CTYPE_COUNT = CTYPE_LDOUBLE + 1 };

typedef enum {
    QUALIFIER_CONST = 1,
    QUALIFIER_VOLATILE = 2,
    QUALIFIER_RESTRICT = 4,
    QUALIFIER_ATOMIC = 8,      /* leaves the size alone; aligns a size of 2, 4, 8 or 16 to itself */
    QUALIFIER_BIG_ENDIAN = 16, /* a number in a struct or union that has that `scalar_storage_order` */
} Qualifier;

/* A reference of C++ is a pointer with one of these. */
typedef enum { NO_REFERENCE, LVALUE_REFERENCE, RVALUE_REFERENCE } ReferenceKind;

/* In C++ these are types of their own. Each has the kind of the integer type that it is stored as. */
typedef enum {
    NO_CHARACTER,
    CHARACTER_UTF8,
    CHARACTER_UTF16,
    CHARACTER_UTF32,
    CHARACTER_WIDE,
    CHARACTER_COUNT
} Character;

typedef struct Member {
    const Name *name; /* null for an anonymous struct or union, and for an unnamed bit-field */
    const CType *type;
    /* In bytes. A bit-field starts `bit_offset` (0 to 7) bits into this byte. */
    uint64_t offset;
    /* The bytes of the run of adjacent bit-fields that holds this one: an access may touch these and no others. */
    uint64_t run_offset, run_size;
    SourceLoc loc;
    uint32_t alignment; /* after packing */
    uint8_t bit_offset, bit_width;
    bool is_bit_field, is_packed;
    bool is_base; /* of a C++ class; it has no name */
} Member;

/* What a struct, union or enum specifier declares. */
typedef struct Tag {
    const Name *name; /* or null */
    CType *type;
    SourceLoc loc;
    uint32_t index; /* dense, for side tables */
    Member *members;
    uint32_t member_count;
    Array(Decl *) enumerators;
    bool is_enum, is_transparent_union, has_flexible_array, has_const_member, has_volatile_member;
    bool has_short_pointer;
    /* A C++ class that cannot be copied as bytes. It is built in place, and calls take its address. */
    bool has_identity;
    uint64_t data_size;   /* the bytes that it takes as a base */
    struct Class *record; /* in C++, while parsing */

    /* Used while parsing. */
    bool is_defined, is_being_defined, has_fixed_type;
    const Name *first_alias;  /* the first typedef of it; or null */
    const struct Tag *holder; /* of which it is an anonymous member; or null */
    uint32_t depth;           /* of the records and arrays inside it */
    Array(CType *) incomplete_copies;
} Tag;

struct CType {
    CTypeKind kind : 8;
    uint8_t qualifiers; /* an array has those of its element */
    uint8_t address_space;
    bool is_complete : 1;
    bool is_signed : 1;            /* integers */
    bool is_variably_modified : 1; /* a variable-length array, or derived from one */
    bool has_variable_size : 1;    /* an array whose length, or whose element's size, is found at run time */
    bool has_variable_length : 1;
    bool is_variadic : 1, has_prototype : 1, is_noreturn : 1; /* functions */
    bool is_ext_vector : 1;                                   /* ext_vector_type, not vector_size */
    bool may_alias : 1;
    ReferenceKind reference : 2;
    Character character : 3; /* an enumeration has that of its underlying type */
    uint16_t depth;          /* the number of derivations below it */
    uint32_t alignment;
    uint64_t size; /* 0 if incomplete or variable; 1 for void and functions, as in GNU C */

    const CType *plain;   /* without qualifiers, typedef name or alignment of its own */
    const CType *element; /* of an array, vector or complex type; a pointer's target; a function's result */
    union {
        struct {
            uint64_t length;       /* arrays and vectors; a vector of 3 has the size of one of 4 */
            Decl *length_variable; /* a hidden size_t local, set where the type is declared; or null */
        };
        struct {
            const CType *const *parameters; /* after adjustment */
            uint32_t parameter_count;
        };
    };
    Tag *tag;          /* structs, unions and enumerations; else null */
    const Decl *alias; /* the typedef that it was written as; or null */

    /* Types derived from this one, so that each is made once. */
    CType *pointer, *next_qualified;
    const CType *unqualified; /* what a qualified copy was made from */
};

/* The types of one translation unit. */
typedef struct CTypes {
    Arena *arena;
    const CType *basic[BASIC_CTYPE_COUNT]; /* by kind; size_t is CTYPE_ULONG and ptrdiff_t CTYPE_LONG */
    const CType *complex[BASIC_CTYPE_COUNT];
    const CType *nullptr_type;
    const CType *va_list;         /* an array of one struct on x86-64, a pointer on GPUs */
    uint8_t short_pointer_spaces; /* bit N: a pointer into address space N has 32 bits */
    uint32_t tag_count;
} CTypes;

static inline bool ctype_is_integer(const CType *type)
{
    return IS_AMONG(type->kind, CTYPES_INTEGER);
}
static inline bool ctype_is_floating(const CType *type)
{
    return IS_AMONG(type->kind, CTYPES_FLOATING);
}
static inline bool ctype_is_real(const CType *type)
{
    return IS_AMONG(type->kind, CTYPES_REAL);
}
static inline bool ctype_is_arithmetic(const CType *type)
{
    return IS_AMONG(type->kind, CTYPES_REAL, CTYPE_COMPLEX);
}
static inline bool ctype_is_scalar(const CType *type)
{
    return IS_AMONG(type->kind, CTYPES_REAL, CTYPE_COMPLEX, CTYPES_ADDRESS);
}
static inline bool ctype_is_record(const CType *type)
{
    return type->kind == CTYPE_STRUCT || type->kind == CTYPE_UNION;
}
static inline bool ctype_is_enum(const CType *type)
{
    return type->tag && type->tag->is_enum;
}
/* One to AMDGPU's shared or private memory. Address 0 exists there, so its null is all ones. */
static inline bool ctype_is_short_pointer(const CType *type)
{
    return type->kind == CTYPE_POINTER && type->size == sizeof(uint32_t);
}
static inline bool ctype_holds_short_pointer(const CType *type)
{
    while (type->kind == CTYPE_ARRAY)
        type = type->element;
    return ctype_is_record(type) ? type->tag->has_short_pointer : ctype_is_short_pointer(type);
}

void ctypes_init(CTypes *types, Arena *arena, bool char_is_unsigned);

const CType *ctype_pointer(CTypes *types, const CType *target);
const CType *ctype_array(CTypes *types, const CType *element, uint64_t length);
const CType *ctype_unsized_array(CTypes *types, const CType *element);
/* A null `length_variable` stands for `[*]`. */
const CType *ctype_variable_array(CTypes *types, const CType *element, Decl *length_variable);
const CType *ctype_vector(CTypes *types, const CType *element, uint64_t length, bool is_ext_vector);
/* Has a prototype and is not variadic, until the caller says otherwise. Keeps `parameters`. */
CType *ctype_function(CTypes *types, const CType *result, const CType *const *parameters, uint32_t parameter_count);
/* A new, incomplete struct, union or (for an integer kind) enumeration. */
Tag *ctype_new_tag(CTypes *types, CTypeKind kind, const Name *name, SourceLoc loc);
/* Carries the layout of `tag->type`, now complete, to the copies that were made of it. */
void ctype_complete_tag(Tag *tag);
CType *ctype_copy(CTypes *types, const CType *type);

/* Adds qualifiers. */
const CType *ctype_qualified(CTypes *types, const CType *type, unsigned qualifiers);
const CType *ctype_in_address_space(CTypes *types, const CType *type, unsigned address_space);
/* Drops qualifiers and the address space, and keeps a typedef name that has none. */
const CType *ctype_unqualified(CTypes *types, const CType *type);

bool ctypes_compatible(const CType *a, const CType *b);
/* The same, ignoring the outermost qualifiers. */
bool ctypes_compatible_unqualified(const CType *a, const CType *b);
/* Compatible, and neither says more than the other. */
bool ctypes_identical(const CType *a, const CType *b);
const CType *ctype_composite(CTypes *types, const CType *a, const CType *b);

const char *ctype_character_word(Character character);
/* "struct", "union" or "enum". */
const char *ctype_tag_word(const Tag *tag);
/* The type as C spells it. */
const char *ctype_text(Arena *arena, const CType *type);
/* For messages: `'size_t' (aka 'unsigned long')`. */
const char *ctype_quoted(Arena *arena, const CType *type);

#endif
