/* What the way a pointer is written says about the room behind it, for __builtin_object_size. */
#ifndef HEDDLE_FRONT_TREE_OBJECT_SIZE_H
#define HEDDLE_FRONT_TREE_OBJECT_SIZE_H

#include "front/tree/ast.h"
#include "ir/host_rules.h"

/* The bits of the builtin's second argument. */
enum { SIZE_IN_SUBOBJECT = 1, SIZE_AT_LEAST = 2 };

/* The bytes from a pointer to the end of its variable, or of the closest member or row. It is -1 unless the pointer is
 * written as a fixed address within a named variable. */
Int128 bytes_left_in_variable(const Expr *pointer, bool in_subobject);

/* At most so many bytes lie between a pointer and the end of the struct member that it is written to point into,
 * wherever the struct is. UINT64_MAX if there is no such member, or if programs may allocate past its end. */
uint64_t most_bytes_left_in_member(const Expr *pointer, FlexibleArrays flexible);

/* The builtin's answer when nothing is known. */
static inline uint64_t unknown_object_size(uint64_t mode)
{
    return mode & SIZE_AT_LEAST ? 0 : UINT64_MAX;
}

#endif
