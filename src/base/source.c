/* Each text, and each stored position, takes the next range of the lower half of the locations; each macro
 * expansion takes the next range of the upper half. Both lists are therefore sorted. */
#include "base/source.h"

#include "base/array.h"

#include <string.h>

#define FIRST_EXPANSION ((SourceLoc)1 << FIRST_EXPANSION_BIT)

enum { MAX_EXPANSIONS = 1 << 22 };

typedef struct LineMark {
    uint32_t offset; /* where the mark takes effect: the start of a line */
    uint32_t line_shift;
    const Name *file;
    bool is_system;
} LineMark;

typedef struct Text {
    const Name *path;
    Bytes bytes;
    SourceLoc included_from;
    uint32_t system_from;   /* an offset, or UINT32_MAX */
    IndexArray line_starts; /* filled when first needed */
    uint32_t recent_line;
    Array(LineMark) marks;
} Text;

typedef struct Range {
    Text *text; /* null for a stored position or a copy */
    SourcePosition position;
    SourceLoc original; /* of a copy */
    uint32_t mark;
} Range;

typedef struct Expansion {
    const Name *macro;
    SourceLoc body, use;
} Expansion;

struct Sources {
    Arena *arena;
    IndexArray range_starts, expansion_starts;
    Array(Range) ranges;
    Array(Expansion) expansions;
    SourceLoc next, next_expansion;
};

Sources *sources_create(Arena *arena, NameTable *names)
{
    (void)names;
    Sources *sources = arena_new(arena, Sources);
    sources->arena = arena;
    sources->next_expansion = FIRST_EXPANSION;
    sources_add_position(sources, (SourcePosition){0});
    return sources;
}

/* The index of the last start that is at most `value`. */
static uint32_t find_start(const IndexArray *starts, uint32_t value)
{
    uint32_t low = 0;
    for (uint32_t size = starts->count; size > 1; size -= size / 2) {
        if (starts->at[low + size / 2] <= value)
            low += size / 2;
    }
    return low;
}

static SourceLoc add_range(Sources *sources, Range range, size_t size)
{
    SourceLoc start = sources->next;
    if (size >= FIRST_EXPANSION - start)
        return 0;
    array_push(sources->arena, &sources->range_starts, start);
    array_push(sources->arena, &sources->ranges, range);
    sources->next += (uint32_t)size;
    return start;
}

SourceLoc sources_add_text(Sources *sources, const Name *path, Bytes bytes, SourceLoc included_from)
{
    Text *text = arena_new(sources->arena, Text);
    *text = (Text){.path = path, .bytes = bytes, .included_from = included_from, .system_from = UINT32_MAX};
    return add_range(sources, (Range){.text = text}, bytes.size + 1);
}

SourceLoc sources_add_position(Sources *sources, SourcePosition position)
{
    return add_range(sources, (Range){.position = position}, 1);
}

SourceLoc sources_add_copy(Sources *sources, SourceLoc original, uint32_t mark)
{
    return original ? add_range(sources, (Range){.original = original, .mark = mark}, 1) : 0;
}

uint32_t source_unwrap_copy(const Sources *sources, SourceLoc *loc)
{
    if (source_is_from_macro(*loc))
        return 0;
    const Range *range = &sources->ranges.at[find_start(&sources->range_starts, *loc)];
    *loc = range->mark ? range->original : *loc;
    return range->mark;
}

SourceLoc sources_add_expansion(Sources *sources, const Name *macro, SourceLoc body, uint32_t size, SourceLoc use)
{
    SourceLoc start = sources->next_expansion;
    if (size >= UINT32_MAX - start || sources->expansions.count == MAX_EXPANSIONS)
        return 0;
    array_push(sources->arena, &sources->expansion_starts, start);
    array_push(sources->arena, &sources->expansions, (Expansion){macro, body, use});
    sources->next_expansion += size + 1;
    return start;
}

MacroStep source_macro_step(const Sources *sources, SourceLoc loc)
{
    uint32_t index = find_start(&sources->expansion_starts, loc);
    const Expansion *expansion = &sources->expansions.at[index];
    return (MacroStep){expansion->macro, expansion->body + (loc - sources->expansion_starts.at[index]), expansion->use};
}

SourceLoc source_outermost(const Sources *sources, SourceLoc loc)
{
    while (source_is_from_macro(loc))
        loc = source_macro_step(sources, loc).use;
    return loc;
}

static const Range *find_range(const Sources *sources, SourceLoc loc, uint32_t *offset)
{
    loc = source_outermost(sources, loc);
    uint32_t index = find_start(&sources->range_starts, loc);
    const Range *range = &sources->ranges.at[index];
    *offset = loc - sources->range_starts.at[index];
    return range->mark ? find_range(sources, range->original, offset) : range;
}

static void find_line_starts(Arena *arena, Text *text)
{
    const uint8_t *start = text->bytes.at, *end = start + text->bytes.size;
    array_push(arena, &text->line_starts, 0);
    for (const uint8_t *at = start; at < end && (at = memchr(at, '\n', (size_t)(end - at)));)
        array_push(arena, &text->line_starts, (uint32_t)(++at - start));
}

/* Counts from 0. Queries mostly move forward a line at a time. */
static uint32_t find_line(Sources *sources, Text *text, uint32_t offset)
{
    const IndexArray *starts = &text->line_starts;
    if (!starts->count)
        find_line_starts(sources->arena, text);
    for (uint32_t line = text->recent_line; line < text->recent_line + 2 && line + 1 < starts->count; line++) {
        if (starts->at[line] <= offset && offset < starts->at[line + 1])
            return text->recent_line = line;
    }
    return text->recent_line = find_start(starts, offset);
}

static const LineMark *find_mark(const Text *text, uint32_t offset)
{
    uint32_t low = 0, high = text->marks.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (text->marks.at[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &text->marks.at[low - 1] : NULL;
}

SourcePosition source_position(Sources *sources, SourceLoc loc)
{
    uint32_t offset;
    const Range *range = find_range(sources, loc, &offset);
    Text *text = range->text;
    if (!text)
        return range->position;
    uint32_t line = find_line(sources, text, offset), column = offset - text->line_starts.at[line] + 1;
    const LineMark *mark = find_mark(text, offset);
    if (mark)
        return (SourcePosition){mark->file, line + mark->line_shift, column};
    return (SourcePosition){text->path, line + 1, column};
}

void sources_set_line(Sources *sources, SourceLoc loc, uint32_t line, const Name *file, bool is_system)
{
    uint32_t offset;
    Text *text = find_range(sources, loc, &offset)->text;
    uint32_t next_line = find_line(sources, text, offset) + 1;
    if (next_line == text->line_starts.count)
        return;
    LineMark mark = {.offset = text->line_starts.at[next_line],
                     .line_shift = line - next_line,
                     .file = file ? file : source_position(sources, loc).file,
                     .is_system = is_system};
    array_push(sources->arena, &text->marks, mark);
}

void sources_mark_system(Sources *sources, SourceLoc loc)
{
    uint32_t offset;
    Text *text = find_range(sources, loc, &offset)->text;
    if (offset < text->system_from)
        text->system_from = offset;
}

bool source_is_system(const Sources *sources, SourceLoc loc)
{
    uint32_t offset;
    SourceLoc spelling = source_is_from_macro(loc) ? source_macro_step(sources, loc).spelling : loc;
    const Text *text = find_range(sources, spelling, &offset)->text;
    if (!text)
        return false;
    const LineMark *mark = find_mark(text, offset);
    return offset >= text->system_from || (mark && mark->is_system);
}

SourceLoc source_included_from(const Sources *sources, SourceLoc loc)
{
    uint32_t offset;
    const Text *text = find_range(sources, loc, &offset)->text;
    return text ? text->included_from : 0;
}

Bytes source_line_text(Sources *sources, SourceLoc loc)
{
    uint32_t offset;
    Text *text = find_range(sources, loc, &offset)->text;
    if (!text)
        return (Bytes){0};
    uint32_t line = find_line(sources, text, offset), start = text->line_starts.at[line];
    size_t end = line + 1 < text->line_starts.count ? text->line_starts.at[line + 1] - 1 : text->bytes.size;
    if (end > start && text->bytes.at[end - 1] == '\r')
        end--;
    return (Bytes){text->bytes.at + start, end - start};
}
