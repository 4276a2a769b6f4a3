#include "base/context.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

/* glibc keeps twice the largest block that it has unmapped. So after one such chunk it stops returning a small
 * compilation's pages to the system, and the next compilation does not fault them all in again. */
enum { FIRST_CHUNK_BYTES = 1000 * 1000 };

static void fill_context(void *argument)
{
    Context *context = argument;
    context->arena.next = arena_allocate_from_new_chunk(&context->arena, FIRST_CHUNK_BYTES);
    context->sources = sources_create(&context->arena, &context->names);
    context->diagnostics = (Diagnostics){.arena = &context->arena, .sources = context->sources};
}

Context *context_create(void)
{
    Context *context = calloc(1, sizeof *context);
    if (!context)
        return NULL;
    context->arena = arena_make(&context->pool);
    context->names.arena = &context->arena;
    if (pool_guard(&context->pool, fill_context, context) == ESCAPE_NONE)
        return context;
    context_destroy(context);
    return NULL;
}

Escape context_guard(Context *context, void (*work)(void *argument), void *argument)
{
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    Escape escape = pool_guard(&context->pool, work, argument);
    fesetenv(&environment);
    return escape;
}

void context_destroy(Context *context)
{
    if (context)
        pool_release(&context->pool);
    free(context);
}

typedef struct Rendering {
    Context *context;
    char *text;
} Rendering;

static void render(void *argument)
{
    Rendering *rendering = argument;
    Buffer text = buffer_make(&rendering->context->arena);
    render_diagnostics(&rendering->context->diagnostics, false, &text);
    rendering->text = strdup(buffer_string(&text));
}

char *copy_diagnostics(Context *context)
{
    Rendering rendering = {.context = context};
    pool_guard(&context->pool, render, &rendering);
    return rendering.text;
}
