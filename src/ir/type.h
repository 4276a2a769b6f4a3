/* The types of IR values: scalars, and vectors of them. Aggregates exist only in memory. */
#ifndef HEDDLE_IR_TYPE_H
#define HEDDLE_IR_TYPE_H

#include <stdbool.h>
#include <stdint.h>

/* Bits 0-3 hold the kind, 4-7 a pointer's address space, 8-15 the lane count (0 for a scalar).
 * So each kind below is also a scalar type, and TYPE_PTR is the generic pointer. */
typedef uint16_t Type;

typedef enum {
    TYPE_VOID,
    TYPE_I1, /* never loaded or stored; a vector of these is a mask */
    TYPE_I8,
    TYPE_I16,
    TYPE_I32,
    TYPE_I64,
    TYPE_I128,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F32,
    TYPE_F64,
    TYPE_F80,
    TYPE_F128,
    TYPE_PTR,
    TYPE_PTR32, /* AMDGPU's shared and private pointers */
    TYPE_TUPLE, /* several results, which only OP_RESULT reads */
} TypeKind;

/* LLVM's numbers, on which NVPTX and AMDGPU agree. */
typedef enum {
    SPACE_GENERIC = 0,
    SPACE_GLOBAL = 1,
    SPACE_SHARED = 3,
    SPACE_CONSTANT = 4,
    SPACE_PRIVATE = 5
} AddressSpace;

enum { MAX_LANES = 128, MAX_ADDRESS_SPACE = 15 };

static inline TypeKind type_kind(Type type)
{
    return (TypeKind)(type & 15);
}
static inline AddressSpace type_space(Type type)
{
    return (AddressSpace)(type >> 4 & 15);
}
static inline bool is_vector(Type type)
{
    return type >> 8;
}
static inline uint32_t type_lanes(Type type)
{
    return is_vector(type) ? type >> 8 : 1;
}
static inline Type element_type(Type type)
{
    return type & 255;
}
/* One lane gives the scalar. */
static inline Type vector_type(Type element, uint32_t lanes)
{
    return (Type)((element & 255) | (lanes > 1 ? lanes << 8 : 0));
}
/* As many lanes as `shape` has, of another element. */
static inline Type with_element(Type shape, Type element)
{
    return (Type)((shape & 0xff00) | (element & 255));
}

/* These look at a vector's elements. */
static inline bool is_integer(Type type)
{
    return type_kind(type) >= TYPE_I1 && type_kind(type) <= TYPE_I128;
}
static inline bool is_float(Type type)
{
    return type_kind(type) >= TYPE_F16 && type_kind(type) <= TYPE_F128;
}
static inline bool is_pointer(Type type)
{
    return type_kind(type) == TYPE_PTR || type_kind(type) == TYPE_PTR32;
}

static inline uint32_t element_bits(Type type)
{
    static const uint8_t bits[16] = {
        [TYPE_I1] = 1,     [TYPE_I8] = 8,     [TYPE_I16] = 16,  [TYPE_I32] = 32,   [TYPE_I64] = 64,
        [TYPE_I128] = 128, [TYPE_F16] = 16,   [TYPE_BF16] = 16, [TYPE_F32] = 32,   [TYPE_F64] = 64,
        [TYPE_F80] = 80,   [TYPE_F128] = 128, [TYPE_PTR] = 64,  [TYPE_PTR32] = 32,
    };
    return bits[type_kind(type)];
}

static inline uint32_t type_bits(Type type)
{
    return element_bits(type) * type_lanes(type);
}
/* The bytes that a load or store touches: 10 for TYPE_F80, 12 for three floats. */
static inline uint32_t type_size(Type type)
{
    return (type_bits(type) + 7) / 8;
}

/* A truth value is kept in a byte. */
static inline Type type_in_memory(Type type)
{
    return type_kind(type) == TYPE_I1 ? with_element(type, TYPE_I8) : type;
}

/* The narrowest integer type of at least `bits`, up to 128. */
static inline Type integer_type(uint32_t bits)
{
    return bits <= 1 ? TYPE_I1 : bits <= 8 ? TYPE_I8 : (Type)(TYPE_I8 + 29 - __builtin_clz(bits - 1));
}

/* The integer or integer vector of the same shape; for a pointer, the type of its offsets. */
static inline Type as_integer(Type type)
{
    return with_element(type, integer_type(element_bits(type)));
}

#endif
