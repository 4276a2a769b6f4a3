/* The device's side of a CUDA or HIP source: its kernels and variables, and all that they reach. */
#include "front/cxx/cxx.h"
#include "front/cxx/packed.h"
#include "front/preprocessor/preprocessor.h"

#include <string.h>

/* Reads the whole source. Pragmas run as it goes, so that those among the host's declarations count too.
 * Returns where the name expressions start. */
static IndexArray gather_tokens(Parser *parser, Cxx *cxx)
{
    const Identifier *marker = identifier_named(parser, NAME_EXPRESSION_MARKER);
    IndexArray marked = {0};
    uint32_t pack = 0;
    for (advance(parser);; advance(parser)) {
        if (parser->pragmas.pack != pack) {
            array_push(&parser->scratch, &cxx->packing, cxx->tokens.list.count);
            array_push(&parser->scratch, &cxx->packing, pack = parser->pragmas.pack);
        }
        if (at(parser, TOKEN_IDENTIFIER) && parser->token.identifier == marker)
            array_push(&parser->scratch, &marked, cxx->tokens.list.count);
        else
            cxx_tokens_add(&cxx->tokens, parser->token);
        if (at(parser, TOKEN_END))
            return marked;
    }
}

static void set_up(Parser *parser, Cxx *cxx)
{
    cxx->context.scope = cxx->global = new_scope(parser, SCOPE_NAMESPACE, NULL);
    cxx->constructor = identifier_named(parser, "(constructor)");
    cxx->destructor = identifier_named(parser, "(destructor)");
    cxx->conversion = identifier_named(parser, "(conversion)");
    cxx->this_name = identifier_named(parser, "this");
    cxx->auto_type = new_placeholder(parser, PLACEHOLDER_PARAMETER, "auto");
    cxx->decltype_auto = new_placeholder(parser, PLACEHOLDER_PARAMETER, "decltype(auto)");
    cxx->opaque_type = new_placeholder(parser, PLACEHOLDER_OPAQUE, "a dependent type");
    open_packed_headers(parser);
    declare_character_types(parser);
    static const char *const predeclared[] = {"__builtin_va_list", "__int128_t", "__uint128_t"};
    for (size_t i = 0; i < COUNT_OF(predeclared); i++) {
        Identifier *name = identifier_named(parser, predeclared[i]);
        declare_name(parser, cxx->global, name, (Entity){ENTITY_TYPE, .type = look_up(name)->type});
    }
}

/* ---- Kernels ---- */

static Callable *kernel_named(Parser *parser, const NameUse *name, const CType *type)
{
    Expr *overloads = new_unresolved(parser, (Unresolved){.name = *name}, name->loc);
    return choose_overload(parser, overloads, type);
}

/* At `void name<arguments>(parameters)` or a part of that. The parameters are read only if they are needed. */
static Callable *parse_kernel_name(Parser *parser)
{
    accept_token(parser, KEYWORD_VOID);
    NameUse name = parse_cxx_name(parser, NAME_IN_USE, NULL);
    Callable *kernel = name.identifier ? kernel_named(parser, &name, NULL) : NULL;
    if (!kernel && name.identifier && at(parser, TOKEN_LEFT_PAREN))
        kernel = kernel_named(parser, &name, parse_prototype(parser, basic_type(parser, CTYPE_VOID), &(Prototype){0}));
    /* Says why the instance cannot be made. */
    for (uint32_t i = 0; !kernel && i < name.found.count; i++) {
        if (name.found.at[i]->kind == ENTITY_TEMPLATE)
            deduce_from_type(parser, name.found.at[i]->generic, &name.arguments, NULL, name.loc);
    }
    return kernel && kernel->words & WORD_GLOBAL ? kernel : NULL;
}

/* The symbol of a kernel with C's linkage does not tell its namespace. */
static NameScope *scope_of_request(Parser *parser, const KernelRequest *request)
{
    const Cxx *cxx = parser->cxx;
    for (uint32_t i = 0; i < cxx->roots.count; i++) {
        const Outline *outline = &cxx->roots.at[i]->outline;
        if (outline->words & WORD_GLOBAL && token_is(token_at(&cxx->tokens, outline->name), request->symbol))
            return cxx->roots.at[i]->scope;
    }
    return cxx->global;
}

static void add_requested_kernel(Parser *parser, const KernelRequest *request, TokenIndex first)
{
    Detour detour = begin_apart(parser, scope_of_request(parser, request), first, NULL);
    Callable *kernel = parse_kernel_name(parser);
    if (kernel) {
        kernel->decl->symbol = intern_string(&parser->context->names, request->symbol);
        kernel->request =
            new_request(parser, kernel->generic ? callable_text(parser, kernel) : NULL, kernel->decl->loc);
        require_definition(parser, kernel);
    } else if (!has_failed_since(parser, detour.mark)) {
        error_at(parser, parser->token.loc, "the device code has no kernel '%s'", request->text);
    }
    end_detour(parser, &detour);
}

/* ---- Name expressions ---- */

static Decl *named_declaration(Parser *parser, Expr *expr)
{
    while (IS_AMONG(expr->kind, EXPR_CONVERT, EXPR_BITCAST, EXPR_ADDRESS, EXPR_DEREF))
        expr = expr->operand;
    Callable *kernel = overloads_of(expr) ? choose_overload(parser, expr, NULL) : NULL;
    if (expr->kind == EXPR_DECL && expr->decl->kind == DECL_VARIABLE)
        return expr->decl->attributes & CATTR_USED ? expr->decl : NULL;
    if (expr->kind == EXPR_DECL)
        kernel = callable_of(parser, expr->decl);
    if (!kernel || !(kernel->words & WORD_GLOBAL))
        return NULL;
    if (!kernel->request)
        kernel->request = new_request(parser, kernel->generic ? callable_text(parser, kernel) : NULL, expr->loc);
    require_definition(parser, kernel);
    return kernel->decl;
}

static Decl *parse_name_expression(Parser *parser, TokenIndex first)
{
    Detour detour = begin_apart(parser, parser->cxx->global, first, NULL);
    SourceLoc loc = parser->token.loc;
    parser->unevaluated++;
    Decl *decl = named_declaration(parser, parse_comma_expression(parser));
    if (!has_failed_since(parser, detour.mark) && !(decl && at(parser, TOKEN_SEMICOLON)))
        error_at(parser, loc, "this must name one __global__ function, or a __device__ or __constant__ variable");
    end_detour(parser, &detour);
    return decl;
}

/* ---- What the host and other files may use ---- */

static void add_root(Parser *parser, Pending *pending, bool takes_kernels)
{
    const Outline *outline = &pending->outline;
    if (outline->words & WORD_GLOBAL && !takes_kernels)
        return;
    Detour detour = begin_apart(parser, pending->scope, outline->name_start, NULL);
    if (outline->is_instantiation) {
        Callable *kernel = outline->words & WORD_GLOBAL ? parse_kernel_name(parser) : NULL;
        if (kernel)
            require_definition(parser, kernel);
    } else if (outline->kind != OUTLINE_FUNCTION && !outline->is_qualified) {
        parse_pending(parser, pending);
    } else if (outline->body) {
        NameScope *scope =
            outline->is_qualified ? parse_cxx_name(parser, NAME_DECLARED, NULL).qualifier : pending->scope;
        EntityList found = scope && (!scope->record || open_class(parser, scope->record))
                               ? look_up_everywhere(parser, scope, declared_name(parser, outline, outline->name))
                               : (EntityList){0};
        for (uint32_t i = 0; i < found.count; i++) {
            Callable *callable = found.at[i]->kind == ENTITY_FUNCTION ? found.at[i]->callable : NULL;
            if (callable && !callable->is_host_only && (callable->source == pending || outline->is_qualified))
                require_definition(parser, callable);
        }
    }
    end_detour(parser, &detour);
}

/* Each use of something that failed has reported it again. */
static void drop_repeated_errors(Diagnostics *diagnostics, uint32_t first, uint32_t limit)
{
    uint32_t count = first, errors = 0;
    bool is_dropping = false;
    for (uint32_t i = first; i < diagnostics->list.count; i++) {
        Diagnostic diagnostic = diagnostics->list.at[i];
        if (diagnostic.severity != SEVERITY_NOTE)
            is_dropping = limit && errors >= limit;
        for (uint32_t k = first; diagnostic.severity == SEVERITY_ERROR && k < count && !is_dropping; k++)
            is_dropping = diagnostics->list.at[k].loc == diagnostic.loc &&
                          strcmp(diagnostics->list.at[k].message, diagnostic.message) == 0;
        if (!is_dropping)
            diagnostics->list.at[count++] = diagnostic;
        if (diagnostic.severity == SEVERITY_ERROR && is_dropping)
            diagnostics->error_count--;
        else
            errors += diagnostic.severity == SEVERITY_ERROR;
    }
    diagnostics->list.count = count;
}

/* The source ends with the requests' texts, each followed by `;`. */
static TokenIndex first_request(const CxxTokens *tokens, uint32_t count)
{
    TokenIndex at = tokens->list.count - 1;
    for (uint32_t semicolons = 0; count && at > tokens->first && semicolons <= count;)
        semicolons += kind_at(tokens, --at) == TOKEN_SEMICOLON;
    return at + (count != 0);
}

void cxx_parse_unit(Parser *parser, CSource *source)
{
    const KernelRequests *requests = source->kernels;
    Diagnostics *diagnostics = parser->diagnostics;
    uint32_t first_diagnostic = diagnostics->list.count, limit = diagnostics->error_limit;
    Cxx cxx = {.tokens = cxx_tokens_make_with_room(&parser->scratch, parser->options->packed->token_count + 1)};
    diagnostics->error_limit = 0;
    IndexArray expressions = gather_tokens(parser, &cxx);
    /* The warnings are written for C. */
    diagnostics_apply_flag(diagnostics, "-w");
    parser->warnings_before_pragmas = parser->warnings_after_pragmas = diagnostics->warnings;
    parser->cxx = &cxx;
    parser->stored = cxx.tokens.list.at;
    advance(parser);
    set_up(parser, &cxx);
    TokenIndex at = cxx.requests_at = first_request(&cxx.tokens, requests ? requests->count : 0);
    index_declarations(parser, cxx.global, cxx.tokens.first, expressions.count ? expressions.at[0] : at);

    for (uint32_t i = 0; requests && i < requests->count; i++) {
        add_requested_kernel(parser, &requests->at[i], at);
        while (kind_at(&cxx.tokens, at) != TOKEN_END && kind_at(&cxx.tokens, at++) != TOKEN_SEMICOLON)
            continue;
    }
    for (uint32_t i = 0; i < cxx.roots.count; i++)
        add_root(parser, cxx.roots.at[i], !requests);
    Decl **named = arena_zeroed(&parser->scratch, Decl *, expressions.count);
    for (uint32_t i = 0; i < expressions.count; i++)
        named[i] = parse_name_expression(parser, expressions.at[i]);
    for (uint32_t i = 0; i < cxx.queue.count; i++)
        define_callable(parser, cxx.queue.at[i]);
    for (uint32_t i = 0; i < expressions.count; i++) {
        if (named[i] && named[i]->symbol)
            array_push(&parser->context->arena, &source->named_symbols, named[i]->symbol->text);
    }
    drop_repeated_errors(diagnostics, first_diagnostic, limit);
    diagnostics->error_limit = limit;
    parser->cxx = NULL;
}
