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

/* Registers text that outlives the table. Its byte `i` is at the returned location plus `i`.
 * Returns 0 if all the texts together would pass 2 GiB. */
SourceLoc sources_add_text(Sources *sources, const Name *path, Bytes bytes, SourceLoc included_from);

/* A location for a position whose text is not at hand, such as one read from stored IR. */
SourceLoc sources_add_position(Sources *sources, SourcePosition position);

/* A location that means the same as `original`, and carries a nonzero `mark`: for code that was inlined. */
SourceLoc sources_add_copy(Sources *sources, SourceLoc original, uint32_t mark);
/* If `*loc` is a copy, returns its mark and replaces it by its original, which may be a copy too. Else 0. */
uint32_t source_unwrap_copy(const Sources *sources, SourceLoc *loc);

/* Where the user sees `loc`: after #line, and at the outermost use of a macro. */
SourcePosition source_position(Sources *sources, SourceLoc loc);

/* ---- For the preprocessor and for diagnostics ---- */

/* From the line after the one that holds `loc`, count lines from `line`, in `file` unless that is null. */
void sources_set_line(Sources *sources, SourceLoc loc, uint32_t line, const Name *file, bool is_system);
/* Marks the text from `loc` to the end of its file as a system header's. */
void sources_mark_system(Sources *sources, SourceLoc loc);

/* Registers one use of a macro whose body is the `size` bytes at `body`. The body's byte `i`, as expanded there, is
 * at the returned location plus `i`. Returns 0 once locations run short: then use `use` for all of it. */
SourceLoc sources_add_expansion(Sources *sources, const Name *macro, SourceLoc body, uint32_t size, SourceLoc use);

enum { FIRST_EXPANSION_BIT = 31 };

static inline bool source_is_from_macro(SourceLoc loc)
{
    return loc >> FIRST_EXPANSION_BIT;
}

typedef struct MacroStep {
    const Name *macro;
    SourceLoc spelling; /* in the macro's definition */
    SourceLoc use;      /* perhaps in another expansion */
} MacroStep;

/* For a location that is from a macro. */
MacroStep source_macro_step(const Sources *sources, SourceLoc loc);
SourceLoc source_outermost(const Sources *sources, SourceLoc loc);
/* Whether the text at `loc` was written in a system header. */
bool source_is_system(const Sources *sources, SourceLoc loc);
/* The #include that brought in the file of `loc`; or 0. */
SourceLoc source_included_from(const Sources *sources, SourceLoc loc);
/* The line that holds `loc`, without its end; `at` is null if the text is not at hand. */
Bytes source_line_text(Sources *sources, SourceLoc loc);

#endif
