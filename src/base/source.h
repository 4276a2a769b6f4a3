/* Source files and positions in them.
 *
 * A SourceLoc is 32 bits, and means the same in tokens, the tree, the IR and machine code. Lines and
 * columns are worked out only when someone asks. */
#ifndef HEDDLE_BASE_SOURCE_H
#define HEDDLE_BASE_SOURCE_H

#include "base/buffer.h"
#include "base/name.h"

typedef uint32_t SourceLoc; /* 0: nowhere */

typedef struct SourcePosition {
    const Name *file; /* null: nowhere */
    uint32_t line, column;
} SourcePosition;

typedef struct Sources Sources;

Sources *sources_create(Arena *arena, NameTable *names);

/* Registers text that outlives the table. Its byte `i` is at the returned location plus `i`. */
SourceLoc sources_add_text(Sources *sources, const Name *path, Bytes text, SourceLoc included_from);

/* A location for a position whose text is not at hand, such as one read from stored IR. */
SourceLoc sources_add_position(Sources *sources, SourcePosition position);

/* Where the user sees `loc`: after #line, and at the outermost use of a macro. */
SourcePosition source_position(Sources *sources, SourceLoc loc);

#endif
