/* Reads what a C++ preprocessor prints, line by line. */
#include "base/bits.h"
#include "base/map.h"
#include "front/cuda/cuda.h"

#include <ctype.h>
#include <string.h>

typedef enum { LINE_CODE, LINE_MARKER, LINE_DEFINE, LINE_UNDEFINE, LINE_UNROLL } LineKind;

typedef struct LineReader {
    Bytes rest;
    Bytes line; /* without its end */
    LineKind kind;
    Bytes operand; /* a marker's path, as it is written; or what follows another directive's name */
    bool is_system;
    bool is_library; /* in a header that only the host may see */
} LineReader;

static bool contains(Bytes text, const char *part)
{
    return memmem(text.at, text.size, part, strlen(part)) != NULL;
}

static Bytes after(Bytes text, size_t count)
{
    return (Bytes){text.at + count, text.size - count};
}

/* Such as /usr/include/c++/12/vector, or /usr/include/x86_64-linux-gnu/c++/12/bits/c++config.h. */
static bool is_library_path(Bytes path)
{
    const uint8_t *folder = memmem(path.at, path.size, "/c++/", strlen("/c++/"));
    if (!folder)
        return false;
    const uint8_t *version = folder + strlen("/c++/");
    return isdigit(version[*version == 'v']) && contains((Bytes){path.at, (size_t)(version - path.at)}, "/include/");
}

/* `# 12 "path" 1 3` */
static void read_marker(LineReader *reader)
{
    Bytes line = reader->line;
    const uint8_t *opening = memchr(line.at, '"', line.size), *closing = memrchr(line.at, '"', line.size);
    if (opening == closing)
        return;
    reader->kind = LINE_MARKER;
    reader->operand = (Bytes){opening + 1, (size_t)(closing - opening - 1)};
    reader->is_system = contains(after(line, (size_t)(closing - line.at)), " 3");
    reader->is_library = is_library_path(reader->operand) || contains(reader->operand, "/heddle/host_only.h");
}

static void read_directive(LineReader *reader)
{
    static const struct {
        const char *start;
        LineKind kind;
    } directives[] = {{"#define ", LINE_DEFINE}, {"#undef ", LINE_UNDEFINE}, {"#pragma unroll", LINE_UNROLL}};
    Bytes line = reader->line;
    if (line.size > 2 && line.at[1] == ' ' && isdigit(line.at[2]))
        read_marker(reader);
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        size_t length = strlen(directives[i].start);
        if (line.size >= length && memcmp(line.at, directives[i].start, length) == 0) {
            reader->kind = directives[i].kind;
            reader->operand = after(line, length);
        }
    }
}

static bool next_line(LineReader *reader)
{
    Bytes rest = reader->rest;
    if (!rest.size)
        return false;
    const uint8_t *end = memchr(rest.at, '\n', rest.size);
    reader->line = (Bytes){rest.at, end ? (size_t)(end - rest.at) : rest.size};
    reader->rest = after(rest, reader->line.size + (end != NULL));
    reader->kind = LINE_CODE;
    if (*rest.at == '#')
        read_directive(reader);
    return true;
}

static bool is_hidden(const LineReader *reader)
{
    return reader->is_library || reader->kind == LINE_DEFINE || reader->kind == LINE_UNDEFINE;
}

Bytes blank_library(Arena *arena, Bytes text)
{
    uint8_t *copy = arena_copy(arena, text.at, text.size);
    for (LineReader reader = {.rest = text}; next_line(&reader);) {
        if (is_hidden(&reader))
            memset(copy + (reader.line.at - text.at), ' ', reader.line.size);
    }
    return (Bytes){copy, text.size};
}

/* ---- Special functions ----
 *
 * Every source gets <cmath>. Since C++17 that has templates for the likes of Bessel's functions, and those take a
 * quarter of the time that g++ spends on a small program. */

static bool holds_special_functions(Bytes path)
{
    bool is_implementation = contains(path, "/tr1/") && contains(path, ".tcc");
    return is_library_path(path) && (is_implementation || contains(path, "/bits/specfun.h"));
}

static bool may_name_special_function(Bytes text)
{
    static const char *const stems[] = {"airy_",  "beta",     "cyl_",     "ellint_", "expint",      "hermite",
                                        "hyperg", "laguerre", "legendre", "sph_",    "riemann_zeta"};
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        if (contains(text, stems[i]))
            return true;
    }
    return false;
}

Bytes drop_unused_special_functions(Arena *arena, Bytes text)
{
    Buffer kept = buffer_make(arena);
    bool is_dropped = false;
    const uint8_t *start = text.at; /* of the lines since the last marker */
    for (LineReader reader = {.rest = text}; next_line(&reader);) {
        if (reader.kind != LINE_MARKER && reader.rest.size)
            continue;
        const uint8_t *end = reader.kind == LINE_MARKER ? reader.line.at : reader.rest.at;
        if (!is_dropped && may_name_special_function((Bytes){start, (size_t)(end - start)}))
            return text;
        start = is_dropped ? end : start;
        buffer_append(&kept, start, (size_t)(reader.rest.at - start));
        start = reader.rest.at;
        is_dropped = holds_special_functions(reader.operand);
    }
    return buffer_bytes(&kept);
}

/* ---- The device's side ---- */

/* The preprocessor does not know `#pragma unroll`, and so leaves the macros in it. */
typedef struct Macros {
    Context *context;
    Map bodies; /* by name: the Bytes after it, which start with `(` if it has parameters */
} Macros;

enum { MAX_EXPANSIONS = 256 }; /* in one pragma */

static size_t word_length(Bytes text)
{
    size_t length = 0;
    while (length < text.size && (isalnum(text.at[length]) || text.at[length] == '_'))
        length++;
    return length;
}

static MapValue *body_slot(Macros *macros, Bytes text)
{
    const Name *name = intern(&macros->context->names, (const char *)text.at, word_length(text));
    return map_slot(&macros->context->arena, &macros->bodies, name->id);
}

static void note_macro(Macros *macros, const LineReader *reader)
{
    Bytes body = after(reader->operand, word_length(reader->operand));
    void *kept = reader->kind == LINE_DEFINE ? arena_copy(&macros->context->arena, &body, sizeof body) : NULL;
    body_slot(macros, reader->operand)->pointer = kept;
}

/* False if a macro has parameters, or names itself. */
static bool expand(Macros *macros, Bytes text, uint32_t *budget, Buffer *out)
{
    for (size_t length; text.size; text = after(text, length)) {
        length = word_length(text);
        const Bytes *body = length ? body_slot(macros, text)->pointer : NULL;
        length += !length;
        if (!body)
            buffer_append(out, text.at, length);
        else if ((body->size && *body->at == '(') || !(*budget)-- || !expand(macros, *body, budget, out))
            return false;
    }
    return true;
}

/* The pragma is a hint, so one that cannot be read is left out. */
static void write_unroll_pragma(Macros *macros, Bytes count, Buffer *out)
{
    size_t start = out->size;
    buffer_puts(out, "#pragma unroll");
    if (!expand(macros, count, &(uint32_t){MAX_EXPANSIONS}, out))
        out->size = start;
}

void write_device_side(Context *context, Bytes text, Buffer *out)
{
    Macros macros = {.context = context};
    for (LineReader reader = {.rest = text}; next_line(&reader);) {
        if (reader.is_library)
            continue;
        if (reader.kind == LINE_UNROLL)
            write_unroll_pragma(&macros, reader.operand, out);
        else if (!is_hidden(&reader))
            buffer_append(out, reader.line.at, reader.line.size);
        else if (!reader.is_system)
            note_macro(&macros, &reader);
        buffer_u8(out, '\n');
    }
}

/* ---- Files ---- */

static const Name *read_path(Context *context, Bytes written)
{
    Buffer path = buffer_make(&context->arena);
    for (size_t i = 0; i < written.size; i++)
        buffer_u8(&path, written.at[i += written.at[i] == '\\']);
    return intern_string(&context->names, buffer_string(&path));
}

void list_included_files(Context *context, Bytes text, CSource *source)
{
    Map listed = {0};
    for (uint32_t i = 0; i < source->dependencies.count; i++)
        map_slot(&context->arena, &listed, source->dependencies.at[i].path->id)->number = true;
    for (LineReader reader = {.rest = text}; next_line(&reader);) {
        if (reader.kind != LINE_MARKER)
            continue;
        Bytes flags = after(reader.line, (size_t)(reader.operand.at + reader.operand.size - reader.line.at));
        bool is_entered = reader.line.at == text.at || contains(flags, "\" 1");
        if (!is_entered || *reader.operand.at == '<')
            continue;
        const Name *path = read_path(context, reader.operand);
        if (!map_slot(&context->arena, &listed, path->id)->number++)
            array_push(&context->arena, &source->dependencies, (Dependency){path, reader.is_system});
    }
}
