#include "base/diagnostic.h"

#include <string.h>

static void add(Diagnostics *diagnostics, Diagnostic diagnostic)
{
    if (diagnostic.severity == SEVERITY_ERROR && diagnostics->error_limit &&
        diagnostics->error_count >= diagnostics->error_limit)
        report_fatal(diagnostics, 0, "too many errors emitted, stopping now");
    array_push(diagnostics->arena, &diagnostics->list, diagnostic);
    diagnostics->error_count += diagnostic.severity >= SEVERITY_ERROR;
    diagnostics->is_dropping_notes = false;
}

void report_list(Diagnostics *diagnostics, Severity severity, SourceLoc loc, const char *format, va_list arguments)
{
    if (severity != SEVERITY_NOTE || !diagnostics->is_dropping_notes)
        add(diagnostics, (Diagnostic){severity, loc, arena_vprintf(diagnostics->arena, format, arguments), NULL});
}

void report_warning_list(Diagnostics *diagnostics, Warning warning, SourceLoc loc, const char *format,
                         va_list arguments)
{
    WarningLevel level = warning_level(&diagnostics->warnings, warning);
    bool shows_anywhere = diagnostics->warnings.in_system_headers || warning == WARNING_CPP;
    SourceLoc blamed = warning_blames_macro_use(warning) ? source_outermost(diagnostics->sources, loc) : loc;
    if (level == WARNING_IS_IGNORED || (!shows_anywhere && source_is_system(diagnostics->sources, blamed))) {
        diagnostics->is_dropping_notes = true;
        return;
    }
    const char *option = warning_flag(warning);
    if (level == WARNING_IS_ERROR && warning_level(&(WarningState){0}, warning) != WARNING_IS_ERROR)
        option = arena_printf(diagnostics->arena, "-Werror,%s", option);
    Severity severity = level == WARNING_IS_ERROR ? SEVERITY_ERROR : SEVERITY_WARNING;
    add(diagnostics, (Diagnostic){severity, loc, arena_vprintf(diagnostics->arena, format, arguments), option});
    diagnostics->promoted_count += severity == SEVERITY_ERROR;
}

void report_error(Diagnostics *diagnostics, SourceLoc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_list(diagnostics, SEVERITY_ERROR, loc, format, arguments);
    va_end(arguments);
}

void report_note(Diagnostics *diagnostics, SourceLoc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_list(diagnostics, SEVERITY_NOTE, loc, format, arguments);
    va_end(arguments);
}

void report_warning(Diagnostics *diagnostics, Warning warning, SourceLoc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_warning_list(diagnostics, warning, loc, format, arguments);
    va_end(arguments);
}

void report_remark(Diagnostics *diagnostics, SourceLoc loc, const char *option, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(diagnostics, (Diagnostic){SEVERITY_REMARK, loc, arena_vprintf(diagnostics->arena, format, arguments), option});
    va_end(arguments);
}

void report_fatal(Diagnostics *diagnostics, SourceLoc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_list(diagnostics, SEVERITY_FATAL, loc, format, arguments);
    va_end(arguments);
    pool_escape(diagnostics->arena->pool, ESCAPE_FATAL_ERROR);
}

/* ---- Rendering ---- */

enum { TAB_WIDTH = 8, EXCERPT_WIDTH = 160, MACRO_NOTES_AT_EACH_END = 3, INCLUDE_LINES_AT_EACH_END = 5 };

#define BOLD "\033[1m"
#define GREEN "\033[0;1;32m"
#define PLAIN "\033[0m"

static const struct {
    const char *word, *colour;
} severities[] = {
    [SEVERITY_NOTE] = {"note", "\033[0;1;36m"},         [SEVERITY_REMARK] = {"remark", "\033[0;1;34m"},
    [SEVERITY_WARNING] = {"warning", "\033[0;1;35m"},   [SEVERITY_ERROR] = {"error", "\033[0;1;31m"},
    [SEVERITY_FATAL] = {"fatal error", "\033[0;1;31m"},
};

typedef struct Renderer {
    Sources *sources;
    Buffer *out;
    bool colour;
    SourceLoc last_include;
} Renderer;

static void set_style(Renderer *renderer, const char *style)
{
    if (renderer->colour)
        buffer_puts(renderer->out, style);
}

static void render_includes(Renderer *renderer, SourceLoc include, uint32_t depth)
{
    if (!include)
        return;
    uint32_t outer_count = 0;
    SourceLoc outer = source_included_from(renderer->sources, include);
    for (SourceLoc loc = outer; loc; loc = source_included_from(renderer->sources, loc))
        outer_count++;
    render_includes(renderer, outer, depth + 1);
    SourcePosition position = source_position(renderer->sources, include);
    if (depth < INCLUDE_LINES_AT_EACH_END || outer_count < INCLUDE_LINES_AT_EACH_END)
        buffer_printf(renderer->out, "In file included from %s:%u:\n", position.file->text, position.line);
}

static bool continues_character(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Of a long line, only the part around the caret. */
static void render_excerpt(Renderer *renderer, Bytes line, SourcePosition position)
{
    Buffer *out = renderer->out;
    size_t caret = position.column - 1 < line.size ? position.column - 1 : line.size;
    size_t start = caret > EXCERPT_WIDTH ? caret - EXCERPT_WIDTH / 2 : 0;
    size_t end = line.size - caret > EXCERPT_WIDTH ? caret + EXCERPT_WIDTH / 2 : line.size;
    while (start < caret && continues_character(line.at[start]))
        start++;
    while (end < line.size && continues_character(line.at[end]))
        end++;

    size_t gutter = out->size;
    buffer_printf(out, "%5u ", position.line);
    gutter = out->size - gutter;
    buffer_puts(out, start ? "| ..." : "| ");
    size_t width = start ? strlen("...") : 0, caret_width = width;
    for (size_t i = start; i < end; i++) {
        uint8_t byte = line.at[i];
        size_t count = byte == '\t' ? TAB_WIDTH - width % TAB_WIDTH : 1;
        buffer_fill(out, byte < ' ' || byte == 0x7f ? ' ' : byte, count);
        width += continues_character(byte) ? 0 : count;
        if (i < caret)
            caret_width = width;
    }
    buffer_puts(out, end < line.size ? "...\n" : "\n");
    buffer_fill(out, ' ', gutter);
    buffer_puts(out, "| ");
    buffer_fill(out, ' ', caret_width);
    set_style(renderer, GREEN);
    buffer_puts(out, "^");
    set_style(renderer, PLAIN);
    buffer_puts(out, "\n");
}

static void render_one(Renderer *renderer, Diagnostic diagnostic)
{
    Buffer *out = renderer->out;
    SourcePosition position = source_position(renderer->sources, diagnostic.loc);
    SourceLoc include = source_included_from(renderer->sources, diagnostic.loc);
    if (diagnostic.severity != SEVERITY_NOTE) {
        if (include != renderer->last_include)
            render_includes(renderer, include, 0);
        renderer->last_include = include;
    }
    set_style(renderer, BOLD);
    if (position.file)
        buffer_printf(out, "%s:%u:%u: ", position.file->text, position.line, position.column);
    else
        buffer_puts(out, "heddle: ");
    set_style(renderer, severities[diagnostic.severity].colour);
    buffer_printf(out, "%s: ", severities[diagnostic.severity].word);
    set_style(renderer, diagnostic.severity == SEVERITY_NOTE ? PLAIN : PLAIN BOLD);
    buffer_puts(out, diagnostic.message);
    if (diagnostic.option)
        buffer_printf(out, " [%s]", diagnostic.option);
    set_style(renderer, PLAIN);
    buffer_puts(out, "\n");
    Bytes line = source_line_text(renderer->sources, diagnostic.loc);
    if (line.at)
        render_excerpt(renderer, line, position);
}

/* Outermost first, leaving out the middle of a long chain. */
static void render_macro_chain(Renderer *renderer, SourceLoc loc)
{
    Array(MacroStep) steps = {0};
    for (; source_is_from_macro(loc); loc = array_last(&steps).use)
        array_push(renderer->out->arena, &steps, source_macro_step(renderer->sources, loc));
    for (uint32_t i = steps.count; i-- > 0;) {
        if (i >= MACRO_NOTES_AT_EACH_END && i + MACRO_NOTES_AT_EACH_END < steps.count)
            continue;
        const char *message = arena_printf(renderer->out->arena, "expanded from macro '%s'", steps.at[i].macro->text);
        render_one(renderer, (Diagnostic){SEVERITY_NOTE, steps.at[i].spelling, message, NULL});
    }
}

void render_diagnostics(const Diagnostics *diagnostics, bool colour, Buffer *out)
{
    Renderer renderer = {.sources = diagnostics->sources, .out = out, .colour = colour};
    for (uint32_t i = 0; i < diagnostics->list.count; i++) {
        render_one(&renderer, diagnostics->list.at[i]);
        render_macro_chain(&renderer, diagnostics->list.at[i].loc);
    }
}
