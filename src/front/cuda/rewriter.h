/* The host's side of a source is made by replacing tokens, so that all else stays as it was written. */
#ifndef HEDDLE_FRONT_CUDA_REWRITER_H
#define HEDDLE_FRONT_CUDA_REWRITER_H

#include "front/cuda/cuda.h"
#include "front/cxx/outline/device_lambda.h"

typedef struct Rewriter {
    Arena *arena;
    Diagnostics *diagnostics;
    CxxTokens tokens;
    const char **replacements; /* by token: null for one that stays */
    uint32_t managed_count;
} Rewriter;

static inline SourceLoc loc_at(const Rewriter *rewriter, TokenIndex at)
{
    return token_at(&rewriter->tokens, at)->loc;
}

static inline bool is_replaced(const Rewriter *rewriter, TokenIndex at)
{
    return rewriter->replacements[at] != NULL;
}

static inline void replace_tokens(Rewriter *rewriter, TokenIndex first, TokenIndex end, const char *text)
{
    for (TokenIndex at = first; at < end; at++)
        rewriter->replacements[at] = at == first ? text : "";
}

static inline void replace_token(Rewriter *rewriter, TokenIndex at, const char *text)
{
    replace_tokens(rewriter, at, at + 1, text);
}

static inline const char *token_text(Rewriter *rewriter, TokenIndex at)
{
    Bytes spelling = token_spelling(token_at(&rewriter->tokens, at));
    return arena_printf(rewriter->arena, "%.*s", (int)spelling.size, spelling.at);
}

/* The tokens up to `end`, on one line. */
static inline const char *text_between(Rewriter *rewriter, TokenIndex first, TokenIndex end)
{
    Buffer text = buffer_make(rewriter->arena);
    for (TokenIndex at = first; at < end; at++) {
        bool is_apart = token_at(&rewriter->tokens, at)->flags & (TOKEN_AFTER_SPACE | TOKEN_STARTS_LINE);
        buffer_printf(&text, is_apart ? " %s" : "%s", token_text(rewriter, at));
    }
    return buffer_string(&text);
}

/* launch.c: rewrites the launch whose `<<<` starts here, if one does. */
void rewrite_launch(Rewriter *rewriter, TokenIndex at);

/* lambda.c: makes each `__device__` lambda of a host function something that a kernel can take. */
void rewrite_device_lambdas(Rewriter *rewriter, Sources *sources);

/* stub.c: a kernel's body becomes a call of the runtime. */
void write_kernel_stub(Rewriter *rewriter, const Outline *kernel);

#endif
