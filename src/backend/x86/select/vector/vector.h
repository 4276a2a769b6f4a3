/* What the parts of vector selection share. See selector.h for how vectors and masks are held. */
#ifndef HEDDLE_BACKEND_X86_SELECT_VECTOR_VECTOR_H
#define HEDDLE_BACKEND_X86_SELECT_VECTOR_VECTOR_H

#include "backend/x86/select/selector.h"

typedef struct Parts {
    VectorShape shape;
    Virtual *at;
} Parts;

static inline Parts new_parts(Selector *s, VectorShape shape)
{
    return (Parts){shape, arena_uninitialized(s->scratch, Virtual, shape.count)};
}

/* As many lanes, of another size. */
static inline VectorShape reshaped(const Selector *s, VectorShape shape, X86Size lane)
{
    return x86_shape_of_lanes(s->level, shape.lanes * shape.count, lane);
}

/* ---- resize.c ---- */

Parts x86_use_parts(Selector *s, Value value);
void x86_define_parts(Selector *s, Value value, Parts parts);
/* A register that starts with `size` bytes of `reg`, from `offset` on. */
Virtual x86_extract_piece(Selector *s, Virtual reg, X86Size whole, uint32_t offset, X86Size size);
Virtual x86_concatenate(Selector *s, Virtual low, Virtual high, X86Size half);
/* Joins pieces of `size`, in place, into the parts of a shape. */
Parts x86_join_pieces(Selector *s, Virtual *pieces, X86Size size, VectorShape shape);
/* Signed lanes that `fit` need no care to be narrowed. */
Parts x86_resize_lanes(Selector *s, Parts parts, X86Size lane, bool is_signed, bool fit);
void x86_select_vector_conversion(Selector *s, Value value);

/* ---- mask.c ---- */

void x86_select_mask(Selector *s, Value value); /* an operation that gives one */
/* A bit for each of up to 64 lanes. */
Virtual x86_mask_bits(Selector *s, Value mask);
Virtual x86_constant_mask(Selector *s, VectorShape shape, uint64_t bits);
void x86_select_blend(Selector *s, Value value);

/* ---- shuffle.c ---- */

Virtual x86_broadcast_general(Selector *s, VectorShape shape, Virtual x);
void x86_select_splat(Selector *s, Value value);
void x86_select_extract(Selector *s, Value value);
void x86_select_insert(Selector *s, Value value);
void x86_select_shuffle(Selector *s, Value value);

/* ---- masked_memory.c ---- */

void x86_select_masked_access(Selector *s, Value value);
void x86_select_indexed_access(Selector *s, Value value);

/* One gather or scatter. */
typedef struct IndexedAccess {
    X86Opcode row;
    X86Size length; /* of the wider of its data and its indices */
    Address address;
    Virtual enabled; /* or 0 for all lanes */
    Virtual stored;
    Virtual merged; /* what a gather's disabled lanes hold, or 0 for zeros */
} IndexedAccess;

/* An address that has room for an index. */
Address x86_indexed_base(Selector *s, Value pointer);
/* Returns what it gathers. */
Virtual x86_emit_indexed_access(Selector *s, const IndexedAccess *access);

/* ---- vector.c ---- */

/* The one instruction that computes a simple binary operation, if there is one. */
X86Opcode x86_lanewise_opcode(const Selector *s, Value value);
/* One part of `x op y`, with an operand in memory if possible. */
Virtual x86_emit_lanewise(Selector *s, Request request, Value x, Value y, uint32_t part);

#endif
