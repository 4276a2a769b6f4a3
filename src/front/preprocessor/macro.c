/* Macro definitions. */
#include "front/preprocessor/preprocessor.h"
#include "front/tree/input_limits.h"

#include <string.h>

static bool refuse(Preprocessor *pp, const Token *token, const char *message)
{
    report_error(pp->diagnostics, token->loc, "%s", message);
    return false;
}

/* While a definition is read, each parameter's identifier holds its position. */
static bool add_macro_parameter(Preprocessor *pp, TokenArray *names, Token name)
{
    if (name.identifier->parameter_number)
        return refuse(pp, &name, "duplicate macro parameter name");
    if (names->count == MAX_MACRO_PARAMETERS)
        return refuse(pp, &name, "too many macro parameters");
    array_push(pp->arena, names, name);
    name.identifier->parameter_number = (uint16_t)names->count;
    return true;
}

static bool read_parameters(Preprocessor *pp, Macro *macro, TokenArray *names)
{
    Token token;
    do {
        lex(&pp->lexer, &token);
        if (token.kind == TOKEN_RIGHT_PAREN && !names->count)
            return true;
        Token name = token;
        if (token.kind == TOKEN_IDENTIFIER)
            lex(&pp->lexer, &token);
        else if (token.kind == TOKEN_ELLIPSIS)
            name.identifier = pp->va_args;
        else
            return refuse(pp, &token, "expected a parameter name in the macro's parameter list");
        if (!add_macro_parameter(pp, names, name))
            return false;
        macro->is_variadic = token.kind == TOKEN_ELLIPSIS;
        if (macro->is_variadic)
            lex(&pp->lexer, &token);
    } while (token.kind == TOKEN_COMMA && !macro->is_variadic);
    return token.kind == TOKEN_RIGHT_PAREN || refuse(pp, &token, "expected ')' in the macro's parameter list");
}

static void recognize_parameter(const Preprocessor *pp, const Macro *macro, Token *token)
{
    if (token->kind != TOKEN_IDENTIFIER)
        return;
    if (token->identifier->parameter_number) {
        token->kind = TOKEN_PARAMETER;
        token->index = token->identifier->parameter_number - 1U;
    } else if (token->identifier == pp->va_opt && macro->is_variadic) {
        token->kind = TOKEN_VA_OPT;
    }
}

static bool read_replacement(Preprocessor *pp, Macro *macro, Token *token, TokenArray *body, bool in_va_opt);

static bool read_va_opt(Preprocessor *pp, Macro *macro, Token *token, TokenArray *body)
{
    uint32_t start = body->count;
    lex(&pp->lexer, token);
    if (token->kind != TOKEN_LEFT_PAREN)
        return refuse(pp, token, "missing '(' following __VA_OPT__");
    lex(&pp->lexer, token);
    if (!read_replacement(pp, macro, token, body, true))
        return false;
    body->at[start - 1].index = body->count - start;
    return token->kind == TOKEN_RIGHT_PAREN || refuse(pp, token, "missing ')' after __VA_OPT__");
}

/* Reads from `token` to the end of the line, or to the `)` that closes __VA_OPT__. */
static bool read_replacement(Preprocessor *pp, Macro *macro, Token *token, TokenArray *body, bool in_va_opt)
{
    uint32_t first = body->count, last = first, depth = 0;
    for (; token->kind != TOKEN_NEWLINE; lex(&pp->lexer, token)) {
        if (in_va_opt && token->kind == TOKEN_RIGHT_PAREN && !depth--)
            break;
        depth += token->kind == TOKEN_LEFT_PAREN;
        if (token->kind == TOKEN_HASH_HASH) {
            if (body->count == first)
                return refuse(pp, token, "'##' cannot appear at the start of a macro expansion");
            body->at[last].flags |= TOKEN_PASTES;
            macro->pastes = true;
            continue;
        }
        recognize_parameter(pp, macro, token);
        bool is_parameter = token->kind == TOKEN_PARAMETER || token->kind == TOKEN_VA_OPT;
        if (macro->is_function_like && body->count > first && body->at[last].kind == TOKEN_HASH && is_parameter) {
            token->flags = TOKEN_STRINGIFIED | (array_pop(body).flags & TOKEN_AFTER_SPACE);
        } else if (macro->is_function_like && body->count > first && body->at[last].kind == TOKEN_HASH &&
                   !pp->options->is_assembly) {
            break;
        }
        last = body->count;
        array_push(pp->arena, body, *token);
        if (token->kind == TOKEN_VA_OPT && in_va_opt)
            return refuse(pp, token, "__VA_OPT__ cannot be nested");
        if (token->kind == TOKEN_VA_OPT && !read_va_opt(pp, macro, token, body))
            return false;
    }
    if (body->count == first)
        return true;
    if (macro->is_function_like && body->at[last].kind == TOKEN_HASH && !pp->options->is_assembly)
        return refuse(pp, &body->at[last], "'#' is not followed by a macro parameter");
    body->at[first].flags &= (uint8_t)~TOKEN_AFTER_SPACE;
    return !(body->at[last].flags & TOKEN_PASTES) ||
           refuse(pp, token, "'##' cannot appear at the end of a macro expansion");
}

static void write_replacement(const Macro *macro, const Token *token, const Token *end, Buffer *out)
{
    for (; token < end; token++) {
        uint8_t flags = token->flags;
        buffer_puts(out, flags & TOKEN_AFTER_SPACE ? " " : "");
        buffer_puts(out, flags & TOKEN_STRINGIFIED ? "#" : "");
        if (token->kind == TOKEN_PARAMETER) {
            buffer_puts(out, macro->parameters[token->index]->name->text);
        } else if (token->kind == TOKEN_VA_OPT) {
            buffer_puts(out, "__VA_OPT__(");
            write_replacement(macro, token + 1, token + 1 + token->index, out);
            buffer_puts(out, ")");
            token += token->index;
        } else {
            append_spelling(out, token);
        }
        if (flags & TOKEN_PASTES)
            buffer_puts(out, token[1].flags & TOKEN_AFTER_SPACE ? " ##" : "##");
    }
}

void write_macro_definition(const Macro *macro, Buffer *out)
{
    buffer_printf(out, "#define %s%s", macro->name->text, macro->is_function_like ? "(" : "");
    for (uint32_t i = 0; i < macro->parameter_count; i++) {
        const char *name = macro->parameters[i]->name->text;
        buffer_printf(out, "%s%s", i ? "," : "", strcmp(name, "__VA_ARGS__") == 0 ? "" : name);
    }
    buffer_puts(out, macro->is_variadic ? "...) " : macro->is_function_like ? ") " : " ");
    if (macro->length)
        write_replacement(macro, macro->body, macro->body + macro->length, out);
}

static void check_redefinition(Preprocessor *pp, const Macro *old, const Macro *macro)
{
    if (source_is_system(pp->context->sources, macro->loc))
        return;
    Buffer *text = &pp->spelling;
    text->size = 0;
    write_macro_definition(old, text);
    size_t old_size = text->size;
    write_macro_definition(macro, text);
    if (!old->compute && text->size == 2 * old_size && memcmp(text->at, text->at + old_size, old_size) == 0)
        return;
    report_warning(pp->diagnostics, WARNING_MACRO_REDEFINED, macro->loc, "'%s' macro redefined", macro->name->text);
    if (old->loc)
        report_note(pp->diagnostics, old->loc, "previous definition is here");
}

void define_macro(Preprocessor *pp, const Token *name)
{
    Macro *macro = arena_new(pp->arena, Macro);
    macro->name = name->identifier->name;
    macro->loc = name->loc;
    TokenArray names = take_token_array(pp), body = take_token_array(pp);
    Token token;
    lex(&pp->lexer, &token);
    bool is_valid = true;
    if (token.kind == TOKEN_LEFT_PAREN && !(token.flags & TOKEN_AFTER_SPACE)) {
        macro->is_function_like = true;
        is_valid = read_parameters(pp, macro, &names);
        lex(&pp->lexer, &token);
    }
    is_valid = is_valid && read_replacement(pp, macro, &token, &body, false);

    macro->parameter_count = names.count;
    macro->parameters = names.count ? arena_uninitialized(pp->arena, Identifier *, names.count) : NULL;
    for (uint32_t i = 0; i < names.count; i++) {
        macro->parameters[i] = names.at[i].identifier;
        macro->parameters[i]->parameter_number = 0;
    }
    if (is_valid && body.count) {
        macro->length = body.count;
        macro->body = arena_copy(pp->arena, body.at, body.count * sizeof(Token));
        macro->body_span = token.loc - body.at[0].loc;
    }
    return_token_array(pp, body);
    return_token_array(pp, names);
    if (!is_valid) {
        finish_directive(pp, NULL);
        return;
    }
    if (name->identifier->macro)
        check_redefinition(pp, name->identifier->macro, macro);
    name->identifier->macro = macro;
}
