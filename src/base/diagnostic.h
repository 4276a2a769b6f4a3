/* Errors and warnings, collected as data. Only the command and the offload runtime print them. */
#ifndef HEDDLE_BASE_DIAGNOSTIC_H
#define HEDDLE_BASE_DIAGNOSTIC_H

#include "base/array.h"
#include "base/source.h"
#include "base/warning.h"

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
    uint32_t promoted_count; /* of those errors, the ones that are warnings made errors */
    uint32_t error_limit;    /* the error after this many is fatal; 0: no limit */
    WarningState warnings;
    bool is_dropping_notes;
} Diagnostics;

#define REPORT_FORMAT(position) __attribute__((format(printf, position, (position) + 1)))

void report_error(Diagnostics *diagnostics, SourceLoc loc, const char *format, ...) REPORT_FORMAT(3);
/* Belongs to the diagnostic before it, and is dropped with it. */
void report_note(Diagnostics *diagnostics, SourceLoc loc, const char *format, ...) REPORT_FORMAT(3);
/* `option` is the flag that asked for the remark, such as "-Rpass=vectorize". */
void report_remark(Diagnostics *diagnostics, SourceLoc loc, const char *option, const char *format, ...)
    REPORT_FORMAT(4);
/* Records the error, then leaves through the pool's escape point. */
_Noreturn void report_fatal(Diagnostics *diagnostics, SourceLoc loc, const char *format, ...) REPORT_FORMAT(3);

/* Reported as the flags and pragmas say: as a warning, as an error, or not at all. */
void report_warning(Diagnostics *diagnostics, Warning warning, SourceLoc loc, const char *format, ...) REPORT_FORMAT(4);

void report_list(Diagnostics *diagnostics, Severity severity, SourceLoc loc, const char *format, va_list arguments)
    __attribute__((format(printf, 4, 0)));
void report_warning_list(Diagnostics *diagnostics, Warning warning, SourceLoc loc, const char *format,
                         va_list arguments) __attribute__((format(printf, 4, 0)));

/* Applies -w, -Wall, -Wextra, -Werror, -WNAME, -Wno-NAME, -Werror=NAME or -Wno-error=NAME, in command-line order.
 * False if Heddle has no warning of that name, which is harmless. */
static inline bool diagnostics_apply_flag(Diagnostics *diagnostics, const char *flag)
{
    return warning_state_apply(&diagnostics->warnings, flag);
}

/* The errors that leave the program without a meaning. */
static inline uint32_t hard_error_count(const Diagnostics *diagnostics)
{
    return diagnostics->error_count - diagnostics->promoted_count;
}

/* Appends every diagnostic in clang's form: position, message, source line and caret. */
void render_diagnostics(const Diagnostics *diagnostics, bool colour, Buffer *out);

#endif
