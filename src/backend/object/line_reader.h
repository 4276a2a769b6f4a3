/* Reads the .debug_line section of a linked file, in DWARF 2 to 5. What is malformed is passed over. */
#ifndef HEDDLE_BACKEND_OBJECT_LINE_READER_H
#define HEDDLE_BACKEND_OBJECT_LINE_READER_H

#include "base/buffer.h"

/* The code from one place in the source. */
typedef struct LineSpan {
    uint64_t start, end;
    const char *file; /* in the arena */
    uint32_t line, column;
} LineSpan;

typedef void LineVisitor(void *context, const LineSpan *span);

/* `line_strings` is .debug_line_str, which may be empty. */
void read_line_spans(Arena *arena, Bytes lines, Bytes line_strings, LineVisitor *visit, void *context);

#endif
