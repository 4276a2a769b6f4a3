#include "base/context.h"

#include <stdlib.h>

static void create_sources(void *argument)
{
    Context *context = argument;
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
    if (pool_guard(&context->pool, create_sources, context) == ESCAPE_NONE)
        return context;
    context_destroy(context);
    return NULL;
}

void context_destroy(Context *context)
{
    pool_release(&context->pool);
    free(context);
}
