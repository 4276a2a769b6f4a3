/* What every stage of one compilation shares. Compilations with separate contexts may run at once. */
#ifndef HEDDLE_BASE_CONTEXT_H
#define HEDDLE_BASE_CONTEXT_H

#include "base/diagnostic.h"

typedef struct Context {
    Pool pool;
    Arena arena; /* lives as long as the context */
    NameTable names;
    Sources *sources;
    Diagnostics diagnostics;
} Context;

/* Null if memory is short. Use the context only under `pool_guard(&context->pool, ...)`. */
Context *context_create(void);
/* `pool_guard` for a compilation within someone's program, which may have changed how floats are rounded or trap. */
Escape context_guard(Context *context, void (*work)(void *argument), void *argument);
/* Takes null too. */
void context_destroy(Context *context);
/* What it has reported, as text that the caller frees. Null if memory is short. Needs no guard. */
char *copy_diagnostics(Context *context);

#endif
