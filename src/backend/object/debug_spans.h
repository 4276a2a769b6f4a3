/* Which code of a function belongs to each scope, and to each call that was inlined. Found from the line table. */
#ifndef HEDDLE_BACKEND_OBJECT_DEBUG_SPANS_H
#define HEDDLE_BACKEND_OBJECT_DEBUG_SPANS_H

#include "backend/object/object.h"
#include "ir/debug.h"

typedef struct Extent {
    CodeOffset start, end;
} Extent;

typedef Array(Extent) ExtentArray;

/* The function itself, or one copy of a callee inside it. */
typedef struct InlinedFrame {
    uint32_t number;
    DebugId call; /* both 0 for the function itself */
    SourceLoc call_loc;
    ExtentArray extents; /* with those of the frames inside it */
    Array(struct InlinedFrame *) children;
    bool is_written;
} InlinedFrame;

/* The code of one row of the line table. Inlined code counts as being where the outermost call is. */
typedef struct Span {
    uint64_t position; /* line, then column */
    Extent extent;
    InlinedFrame *outermost_call; /* or null */
} Span;

typedef struct SpanList {
    Span *at;
    uint32_t count;
} SpanList;

typedef struct FunctionSpans {
    SpanList spans; /* by position */
    InlinedFrame *frame;
} FunctionSpans;

FunctionSpans find_spans(const Object *object, const Module *module, const CodeRange *function, Arena *arena);
SpanList spans_in_scope(const Object *object, const FunctionSpans *function, const DebugRecord *scope);
/* In order, with neighbours joined. */
ExtentArray extents_of_spans(SpanList spans, Arena *arena);

#endif
