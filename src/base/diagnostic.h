/* Errors and warnings, collected as data. Only the command and the offload runtime print them. */
#ifndef HEDDLE_BASE_DIAGNOSTIC_H
#define HEDDLE_BASE_DIAGNOSTIC_H

#include "base/array.h"
#include "base/source.h"

typedef enum { SEVERITY_NOTE, SEVERITY_REMARK, SEVERITY_WARNING, SEVERITY_ERROR, SEVERITY_FATAL } Severity;

typedef struct Diagnostic {
    Severity severity;
    SourceLoc loc;
    const char *message;
    const char *option; /* the flag that controls it, such as "-Wformat"; or null */
} Diagnostic;

typedef struct Diagnostics {
    Arena *arena;
    Sources *sources;
    Array(Diagnostic) list;
    uint32_t error_count;
} Diagnostics;

#define REPORT_FORMAT(position) __attribute__((format(printf, position, (position) + 1)))

void report_error(Diagnostics *diagnostics, SourceLoc loc, const char *format, ...) REPORT_FORMAT(3);
/* Belongs to the diagnostic before it, and is dropped with it. */
void report_note(Diagnostics *diagnostics, SourceLoc loc, const char *format, ...) REPORT_FORMAT(3);
/* `option` is the flag that asked for the remark, such as "-Rpass=vectorize". */
void report_remark(Diagnostics *diagnostics, SourceLoc loc, const char *option, const char *format, ...) REPORT_FORMAT(4);
/* Records the error, then leaves through the pool's escape point. */
_Noreturn void report_fatal(Diagnostics *diagnostics, SourceLoc loc, const char *format, ...) REPORT_FORMAT(3);

/* Appends every diagnostic in clang's form: position, message, source line and caret. */
void render_diagnostics(const Diagnostics *diagnostics, bool colour, Buffer *out);

#endif
