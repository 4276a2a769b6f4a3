/* Moving about in the tokens: trials that can be taken back, and detours to other declarations. */
#include "front/cxx/cxx.h"
#include "front/preprocessor/preprocessor.h"
#include "front/tree/input_limits.h"

enum { MOST_EXPLAINED_REQUESTS = 10 };

TokenIndex position(const Parser *parser)
{
    return (TokenIndex)(parser->stored - parser->cxx->tokens.list.at) - 1 - parser->has_lookahead;
}

static void jump(Parser *parser, TokenIndex to)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    parser->is_stalled = parser->has_lookahead = false;
    /* There is nothing to read at no token. */
    to = to ? to : tokens->list.count - 1;
    parser->token = *token_at(tokens, to - 1);
    parser->stored = token_at(tokens, to);
    advance(parser);
}

void seek(Parser *parser, TokenIndex to)
{
    if (!parser->is_stalled)
        jump(parser, to);
}

TokenKind kind_ahead(const Parser *parser, uint32_t distance)
{
    return parser->is_stalled ? TOKEN_END : kind_at(&parser->cxx->tokens, position(parser) + distance);
}

void skip_group(Parser *parser)
{
    seek(parser, after_group(&parser->cxx->tokens, position(parser)));
}

Identifier *identifier_named(Parser *parser, const char *text)
{
    return find_identifier_string(&parser->preprocessor->identifiers, text);
}

bool enter_brackets(Parser *parser)
{
    bool was_in_arguments = parser->cxx->context.in_arguments;
    parser->cxx->context.in_arguments = false;
    return was_in_arguments;
}

void leave_brackets(Parser *parser, bool was_in_arguments)
{
    parser->cxx->context.in_arguments = was_in_arguments;
}

/* ---- Trials ---- */

Mark mark(const Parser *parser)
{
    return (Mark){position(parser), parser->is_stalled, parser->diagnostics->list.count,
                  parser->diagnostics->error_count, parser->cxx->temporaries.count};
}

bool has_failed_since(const Parser *parser, Mark since)
{
    return parser->diagnostics->error_count != since.error_count;
}

/* The first error, with its notes. */
static Failure errors_since(Parser *parser, Mark since)
{
    const Diagnostics *diagnostics = parser->diagnostics;
    Failure failure = {0};
    for (uint32_t i = since.diagnostic_count; i < diagnostics->list.count; i++) {
        Diagnostic diagnostic = diagnostics->list.at[i];
        if (failure.count && diagnostic.severity != SEVERITY_NOTE)
            break;
        if (failure.count || diagnostic.severity == SEVERITY_ERROR)
            array_push(&parser->scratch, &failure, diagnostic);
    }
    return failure;
}

Failure take_errors(Parser *parser, Mark since)
{
    Failure failure = errors_since(parser, since);
    parser->diagnostics->list.count = since.diagnostic_count;
    parser->diagnostics->error_count = since.error_count;
    return failure;
}

void rewind_to(Parser *parser, Mark to)
{
    parser->diagnostics->list.count = to.diagnostic_count;
    parser->diagnostics->error_count = to.error_count;
    parser->cxx->temporaries.count = to.temporary_count;
    if (!to.was_stalled)
        jump(parser, to.position);
}

bool repeat_failure(Parser *parser, Failure failure)
{
    for (uint32_t i = 0; i < failure.count; i++)
        (i ? report_note : report_error)(parser->diagnostics, failure.at[i].loc, "%s", failure.at[i].message);
    return !failure.count;
}

/* ---- Detours ---- */

Detour begin_detour(Parser *parser, NameScope *scope, TokenIndex to)
{
    CxxContext *context = &parser->cxx->context;
    Detour detour = {mark(parser),     parser->token,       parser->stalled_kind, *context,
                     parser->function, parser->unevaluated, parser->unreachable,  parser->statement_expression_depth};
    begin_nested(parser);
    context->scope = scope;
    context->substituted = NULL;
    context->in_arguments = false;
    jump(parser, to);
    return detour;
}

Detour begin_apart(Parser *parser, NameScope *scope, TokenIndex to, const Request *request)
{
    Detour detour = begin_detour(parser, scope, to);
    parser->cxx->context =
        (CxxContext){.scope = scope, .request = request, .first_temporary = parser->cxx->temporaries.count};
    parser->function = (FunctionState){0};
    parser->unevaluated = parser->unreachable = parser->statement_expression_depth = 0;
    return detour;
}

Failure end_detour(Parser *parser, const Detour *detour)
{
    Cxx *cxx = parser->cxx;
    if (parser->function.body != detour->function.body || !parser->function.body)
        cxx->temporaries.count = detour->mark.temporary_count;
    jump(parser, detour->mark.position);
    parser->token = detour->token;
    parser->is_stalled = detour->mark.was_stalled;
    parser->stalled_kind = detour->stalled_kind;
    parser->abandoned_braces = 0;
    cxx->context = detour->context;
    parser->function = detour->function;
    parser->unevaluated = detour->unevaluated;
    parser->unreachable = detour->unreachable;
    parser->statement_expression_depth = detour->statement_expression_depth;
    end_nested(parser);
    return errors_since(parser, detour->mark);
}

const Request *new_request(Parser *parser, const char *instance, SourceLoc loc)
{
    const Request *outer = parser->cxx->context.request;
    Request request = {outer, instance, loc, outer ? outer->depth + (instance != NULL) : 0};
    if (request.depth > MAX_INSTANTIATION_DEPTH)
        report_fatal(parser->diagnostics, loc, "templates are instantiated more than %d levels deep",
                     MAX_INSTANTIATION_DEPTH);
    return arena_copy(&parser->scratch, &request, sizeof request);
}

void explain_request(Parser *parser, const Request *request)
{
    parser->diagnostics->is_dropping_notes = false;
    for (uint32_t count = 0; request && count < MOST_EXPLAINED_REQUESTS; request = request->outer) {
        if (request->instance)
            note_at(parser, request->loc, "in instantiation of '%s' requested here", request->instance);
        count += request->instance != NULL;
    }
}
