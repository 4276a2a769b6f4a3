/* Whether two accesses may touch the same memory: by base and offset, object, escape, `restrict`, type and address
 * space. Queries work out and remember what they need, and stay right for values that are added or replaced after the
 * analysis. A slot that is added later must not escape. */
#ifndef HEDDLE_IR_ANALYSIS_ALIAS_H
#define HEDDLE_IR_ANALYSIS_ALIAS_H

#include "ir/ir.h"

typedef struct Aliasing {
    Function *fn;
    Value *objects; /* by pointer: the value that it is derived from */
    uint32_t value_count;
    BitSet escaped; /* objects that a pointer of unknown origin may point into; has NO_VALUE once it is filled in */
} Aliasing;

/* The function must have no unreachable blocks. */
Aliasing analyze_aliasing(Function *fn, Arena *arena);

enum { UNKNOWN_SIZE = 0 };

/* `size` bytes at `base + offset`. With UNKNOWN_SIZE, anywhere in the object. */
typedef struct Location {
    Value base, object;
    int64_t offset;
    uint64_t size;
    Access access;
} Location;

/* Strips constant offsets from an address, and adds them to `offset`. */
Value address_base(Function *fn, Value address, int64_t *offset);
Value object_of(const Aliasing *aliasing, Value pointer);

Location location_at(const Aliasing *aliasing, Value address, uint64_t size, Access access);
/* What the first operand of an instruction with an Access, or of a slot's marker, addresses. */
Location location_of(const Aliasing *aliasing, Value access);
/* What an OP_MEMCPY or OP_MEMMOVE reads. */
Location source_of(const Aliasing *aliasing, Value copy);

/* Equal bases are taken to be equal addresses, so ask only where a loop cannot have changed them in between. */
bool may_alias(const Aliasing *aliasing, const Location *a, const Location *b);
/* The same for two accesses, wherever in their objects they may be. */
bool may_share_object(const Aliasing *aliasing, Value first, Value second);
bool may_clobber(const Aliasing *aliasing, Value value, const Location *location);
bool may_observe(const Aliasing *aliasing, Value value, const Location *location);

bool may_touch_errno(const Aliasing *aliasing, Value value);

/* Errno is an int, and no struct's member. */
static inline bool has_type_of_errno(Access access)
{
    return !access.alias_member && (access.alias_type == ALIAS_ANY || access.alias_type == ALIAS_INT);
}

static inline bool location_covers(const Location *outer, const Location *inner)
{
    return outer->base == inner->base && inner->size != UNKNOWN_SIZE && inner->size <= outer->size &&
           (uint64_t)inner->offset - (uint64_t)outer->offset <= outer->size - inner->size;
}

/* A slot or a by-value parameter: it dies when the function returns. */
bool is_frame_object(const Function *fn, Value object);
/* Whether the function may leave a copy of a pointer into the object, other than one that is derived from it. */
bool has_escaped(const Aliasing *aliasing, Value object);
/* Whether it is memory of this call that only pointers derived from it can reach. */
bool is_private_object(const Aliasing *aliasing, Value object);
/* Whether reading the location cannot fault, or show as a race on a GPU, wherever that is done. */
bool is_always_readable(const Function *fn, const Location *location);

#endif
