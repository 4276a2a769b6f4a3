#include "front/references.h"

#include <stdlib.h>

void add_reference(References *references, Reference reference, const Expr *expr)
{
    Arena *arena = &references->context->arena;
    array_push(arena, &references->list, reference);
    if (expr)
        map_slot(arena, &references->by_expr, (uintptr_t)expr)->number = references->list.count;
}

/* The object or function that an lvalue is part of, or stands for; or null. */
static const Expr *outer_lvalue(const Expr *lvalue, Action action)
{
    if (lvalue->kind == EXPR_DEREF) {
        const Expr *pointer = lvalue->operand->kind == EXPR_POINTER_ADD ? lvalue->operand->left : lvalue->operand;
        bool is_function_pointer = action == ACTION_CALLS && pointer->kind == EXPR_LOAD && !lvalue->is_subscript;
        return pointer->kind == EXPR_ADDRESS || is_function_pointer ? pointer->operand : NULL;
    }
    if (action == ACTION_CALLS || !IS_AMONG(lvalue->kind, EXPRS_PART))
        return NULL;
    return lvalue->kind == EXPR_ELEMENT ? lvalue->left : lvalue->operand;
}

void change_action(References *references, const Expr *lvalue, Action action)
{
    for (; lvalue; lvalue = outer_lvalue(lvalue, action)) {
        uint64_t position = map_get(&references->by_expr, (uintptr_t)lvalue).number;
        if (position)
            references->list.at[position - 1].action = action;
    }
}

/* A stretch of source, from a function's name to its closing brace, or a single use. */
typedef struct Extent {
    SourceLoc start, end;
    uint32_t index; /* of the definition or the use */
} Extent;

static int compare_extents(const void *left, const void *right)
{
    const Extent *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

/* The position, from 1, of the definition that holds `loc` or the #include that led to it; or 0. */
static uint32_t find_enclosing(const Sources *sources, const Extent *functions, uint32_t count, SourceLoc loc)
{
    for (; loc; loc = source_included_from(sources, loc)) {
        uint32_t low = 0, high = count;
        while (low < high) {
            uint32_t middle = (low + high) / 2;
            if (functions[middle].start <= loc)
                low = middle + 1;
            else
                high = middle;
        }
        if (low && loc <= functions[low - 1].end)
            return functions[low - 1].index + 1;
    }
    return 0;
}

void finish_references(References *references, const TranslationUnit *unit)
{
    Arena *arena = &references->context->arena;
    const Sources *sources = references->context->sources;
    Extent *functions = arena_uninitialized(arena, Extent, unit->definitions.count);
    uint32_t function_count = 0, count = references->list.count;
    for (uint32_t i = 0; i < unit->definitions.count; i++) {
        const Decl *decl = unit->definitions.at[i];
        if (decl->kind == DECL_FUNCTION && decl->body && decl->body->block)
            functions[function_count++] = (Extent){source_outermost(sources, decl->loc),
                                                   source_outermost(sources, decl->body->block->end_loc), i};
    }
    qsort(functions, function_count, sizeof *functions, compare_extents);

    const Reference *found = arena_copy(arena, references->list.at, count * sizeof *found);
    Extent *uses = arena_uninitialized(arena, Extent, count);
    for (uint32_t i = 0; i < count; i++)
        uses[i] = (Extent){.start = source_outermost(sources, found[i].loc), .index = i};
    qsort(uses, count, sizeof *uses, compare_extents);
    for (uint32_t i = 0; i < count; i++) {
        Reference *reference = &references->list.at[i];
        *reference = found[uses[i].index];
        uint32_t position = find_enclosing(sources, functions, function_count, uses[i].start);
        const Decl *function = position ? unit->definitions.at[position - 1] : NULL;
        reference->function = function && function->loc != reference->loc ? function : NULL;
    }
}
