#include "backend/object/debug_spans.h"

#include "base/bits.h"

#include <stdlib.h>

typedef struct FrameFinder {
    const Module *module;
    Arena *arena;
    Map children; /* by the caller's number and the call */
    Extent extent;
    InlinedFrame *outermost_call;
} FrameFinder;

static uint64_t position_key(const Object *object, SourceLoc loc)
{
    SourcePosition position = source_position(object->context->sources, loc);
    return pair_key(position.line, position.column);
}

static void add_extent(Arena *arena, ExtentArray *extents, Extent extent)
{
    if (extents->count && array_last(extents).end == extent.start)
        array_last(extents).end = extent.end;
    else if (extent.start != extent.end)
        array_push(arena, extents, extent);
}

static InlinedFrame *enter_call(FrameFinder *finder, InlinedFrame *caller, DebugId call)
{
    MapValue *known = map_slot(finder->arena, &finder->children, pair_key(caller->number, call));
    if (!known->pointer) {
        InlinedFrame *frame = known->pointer = arena_new(finder->arena, InlinedFrame);
        *frame = (InlinedFrame){finder->children.count, call, .call_loc = debug_record(finder->module, call)->loc};
        array_push(finder->arena, &caller->children, frame);
    }
    InlinedFrame *frame = known->pointer;
    add_extent(finder->arena, &frame->extents, finder->extent);
    finder->outermost_call = finder->outermost_call ? finder->outermost_call : frame;
    return frame;
}

/* Both a call and the code copied for it may have been inlined before. */
static InlinedFrame *enter_frames(FrameFinder *finder, InlinedFrame *frame, SourceLoc loc)
{
    for (DebugId call; (call = source_unwrap_copy(finder->module->context->sources, &loc));)
        frame = enter_call(finder, enter_frames(finder, frame, debug_record(finder->module, call)->loc), call);
    return frame;
}

static int compare_positions(const void *left, const void *right)
{
    const Span *a = left, *b = right;
    return a->position != b->position ? (a->position > b->position) - (a->position < b->position)
                                      : (a->extent.start > b->extent.start) - (a->extent.start < b->extent.start);
}

FunctionSpans find_spans(const Object *object, const Module *module, const CodeRange *function, Arena *arena)
{
    SpanList spans = {.at = arena_uninitialized(arena, Span, function->row_count + 1)};
    InlinedFrame *root = arena_new(arena, InlinedFrame);
    FrameFinder finder = {module, .arena = arena};
    for (uint32_t i = function->first_row, end = i + function->row_count; i < end; i++) {
        const LineRow *row = &object->line_rows.at[i];
        finder.extent = (Extent){row->offset, i + 1 < end ? row[1].offset : function->end};
        finder.outermost_call = NULL;
        if (finder.extent.start == finder.extent.end)
            continue;
        enter_frames(&finder, root, row->loc);
        SourceLoc loc = finder.outermost_call ? finder.outermost_call->call_loc : row->loc;
        spans.at[spans.count++] = (Span){position_key(object, loc), finder.extent, finder.outermost_call};
    }
    qsort(spans.at, spans.count, sizeof(Span), compare_positions);
    return (FunctionSpans){spans, root};
}

static uint32_t first_span_from(SpanList spans, uint64_t position)
{
    uint32_t low = 0, high = spans.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (spans.at[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SpanList spans_in_scope(const Object *object, const FunctionSpans *function, const DebugRecord *scope)
{
    uint32_t first = first_span_from(function->spans, position_key(object, scope->loc));
    uint32_t end = first_span_from(function->spans, position_key(object, scope->end_loc) | UINT32_MAX);
    return (SpanList){function->spans.at + first, first < end ? end - first : 0};
}

static int compare_starts(const void *left, const void *right)
{
    const Extent *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

ExtentArray extents_of_spans(SpanList spans, Arena *arena)
{
    Extent *sorted = arena_uninitialized(arena, Extent, spans.count + 1);
    for (uint32_t i = 0; i < spans.count; i++)
        sorted[i] = spans.at[i].extent;
    qsort(sorted, spans.count, sizeof(Extent), compare_starts);
    ExtentArray joined = {0};
    for (uint32_t i = 0; i < spans.count; i++)
        add_extent(arena, &joined, sorted[i]);
    return joined;
}
