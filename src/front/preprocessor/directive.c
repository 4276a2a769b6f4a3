/* Directives, and the skipping of groups that a conditional excludes. */
#include "base/bits.h"
#include "front/literal.h"
#include "front/preprocessor/preprocessor.h"
#include "front/unicode.h"

typedef enum {
    NOT_A_DIRECTIVE,
    DIRECTIVE_IF,
    DIRECTIVE_IFDEF,
    DIRECTIVE_IFNDEF,
    DIRECTIVE_ELIF,
    DIRECTIVE_ELIFDEF,
    DIRECTIVE_ELIFNDEF,
    DIRECTIVE_ELSE,
    DIRECTIVE_ENDIF,
    DIRECTIVE_DEFINE,
    DIRECTIVE_UNDEF,
    DIRECTIVE_INCLUDE,
    DIRECTIVE_INCLUDE_NEXT,
    DIRECTIVE_IMPORT,
    DIRECTIVE_EMBED,
    DIRECTIVE_LINE,
    DIRECTIVE_ERROR,
    DIRECTIVE_WARNING,
    DIRECTIVE_PRAGMA,
    DIRECTIVE_IDENT,
    DIRECTIVE_COUNT,
} Directive;

#define DIRECTIVES_OPENING ANY_OF(DIRECTIVE_IF, DIRECTIVE_IFDEF, DIRECTIVE_IFNDEF)
#define DIRECTIVES_CONTINUING \
    ANY_OF(DIRECTIVE_ELIF, DIRECTIVE_ELIFDEF, DIRECTIVE_ELIFNDEF, DIRECTIVE_ELSE, DIRECTIVE_ENDIF)

static const char *const directive_names[DIRECTIVE_COUNT] = {
    [DIRECTIVE_IF] = "if",         [DIRECTIVE_IFDEF] = "ifdef",     [DIRECTIVE_IFNDEF] = "ifndef",
    [DIRECTIVE_ELIF] = "elif",     [DIRECTIVE_ELIFDEF] = "elifdef", [DIRECTIVE_ELIFNDEF] = "elifndef",
    [DIRECTIVE_ELSE] = "else",     [DIRECTIVE_ENDIF] = "endif",     [DIRECTIVE_DEFINE] = "define",
    [DIRECTIVE_UNDEF] = "undef",   [DIRECTIVE_INCLUDE] = "include", [DIRECTIVE_INCLUDE_NEXT] = "include_next",
    [DIRECTIVE_IMPORT] = "import", [DIRECTIVE_EMBED] = "embed",     [DIRECTIVE_LINE] = "line",
    [DIRECTIVE_ERROR] = "error",   [DIRECTIVE_WARNING] = "warning", [DIRECTIVE_PRAGMA] = "pragma",
    [DIRECTIVE_IDENT] = "ident",
};

void register_directives(Preprocessor *pp)
{
    for (Directive directive = DIRECTIVE_IF; directive < DIRECTIVE_COUNT; directive++)
        find_identifier_string(&pp->identifiers, directive_names[directive])->directive = (uint8_t)directive;
}

static Directive directive_of(const Token *name)
{
    return name->kind == TOKEN_IDENTIFIER ? name->identifier->directive : NOT_A_DIRECTIVE;
}

/* Reads to the end of the line. If `name` is given, there should be nothing left. */
void finish_directive(Preprocessor *pp, const char *name)
{
    Token token;
    next_unexpanded(pp, &token);
    if (token.kind != TOKEN_NEWLINE && name)
        report_warning(pp->diagnostics, WARNING_EXTRA_TOKENS, token.loc, "extra tokens at end of #%s directive", name);
    while (token.kind != TOKEN_NEWLINE)
        next_unexpanded(pp, &token);
}

bool read_parenthesized(Preprocessor *pp, TokenArray *tokens)
{
    for (uint32_t depth = 0;;) {
        Token token;
        next_unexpanded(pp, &token);
        if (token.kind == TOKEN_NEWLINE || token.kind == TOKEN_END) {
            report_error(pp->diagnostics, token.loc, "expected ')'");
            return false;
        }
        if (token.kind == TOKEN_RIGHT_PAREN && !depth--)
            return true;
        depth += token.kind == TOKEN_LEFT_PAREN;
        array_push(pp->arena, tokens, token);
    }
}

static bool read_macro_name(Preprocessor *pp, Token *name)
{
    lex(&pp->lexer, name);
    if (name->kind == TOKEN_IDENTIFIER && name->identifier != pp->defined)
        return true;
    report_error(pp->diagnostics, name->loc,
                 name->kind == TOKEN_NEWLINE      ? "macro name missing"
                 : name->kind == TOKEN_IDENTIFIER ? "'defined' cannot be used as a macro name"
                                                  : "macro name must be an identifier");
    finish_directive(pp, NULL);
    return false;
}

/* ---- Conditionals ---- */

/* For `#ifndef NAME`, sets `*guard`. */
static bool test_condition(Preprocessor *pp, Directive directive, Identifier **guard)
{
    if (directive == DIRECTIVE_IF || directive == DIRECTIVE_ELIF)
        return evaluate_if(pp);
    Token name;
    if (directive != DIRECTIVE_ELSE && !read_macro_name(pp, &name))
        return false;
    finish_directive(pp, directive_names[directive]);
    if (directive == DIRECTIVE_IFNDEF)
        *guard = name.identifier;
    if (directive == DIRECTIVE_ELSE)
        return true;
    note_macro_use(pp, &name, ACTION_READS);
    return (name.identifier->macro != NULL) == (directive == DIRECTIVE_IFDEF || directive == DIRECTIVE_ELIFDEF);
}

static void end_conditional(Preprocessor *pp)
{
    finish_directive(pp, "endif");
    Identifier *guard = array_pop(&pp->conditionals).guard;
    if (!guard)
        return;
    Lexer rest = pp->lexer;
    rest.in_directive = false;
    Token next;
    lex(&rest, &next);
    if (next.kind == TOKEN_END)
        array_last(&pp->files).file->guard = guard;
}

/* Handles `#else` or an `#elif`, and says whether its group is the one to read. */
static bool start_alternative(Preprocessor *pp, const Token *name)
{
    Directive directive = directive_of(name);
    Conditional *conditional = &array_last(&pp->conditionals);
    if (conditional->has_else)
        report_error(pp->diagnostics, name->loc, "#%s after #else", directive_names[directive]);
    conditional->has_else |= directive == DIRECTIVE_ELSE;
    conditional->guard = NULL;
    if (conditional->was_taken)
        return false;
    return conditional->was_taken = test_condition(pp, directive, &conditional->guard);
}

static void skip_groups(Preprocessor *pp)
{
    for (uint32_t depth = 0; skip_to_directive(&pp->lexer);) {
        Token name;
        lex(&pp->lexer, &name);
        Directive directive = directive_of(&name);
        if (!IS_AMONG(directive, DIRECTIVES_OPENING, DIRECTIVES_CONTINUING))
            continue;
        if (IS_AMONG(directive, DIRECTIVES_OPENING)) {
            depth++;
        } else if (depth) {
            depth -= directive == DIRECTIVE_ENDIF;
        } else if (directive == DIRECTIVE_ENDIF) {
            end_conditional(pp);
            return;
        } else if (start_alternative(pp, &name)) {
            return;
        }
    }
}

static void start_conditional(Preprocessor *pp, const Token *hash, const Token *name)
{
    Conditional conditional = {.loc = name->loc};
    conditional.was_taken = test_condition(pp, directive_of(name), &conditional.guard);
    if (hash->loc != array_last(&pp->files).first_token)
        conditional.guard = NULL;
    array_push(pp->arena, &pp->conditionals, conditional);
    if (!conditional.was_taken)
        skip_groups(pp);
}

static void continue_conditional(Preprocessor *pp, const Token *name)
{
    if (pp->conditionals.count == array_last(&pp->files).conditional_count) {
        report_error(pp->diagnostics, name->loc, "#%s without #if", name->identifier->name->text);
        finish_directive(pp, NULL);
    } else if (directive_of(name) == DIRECTIVE_ENDIF) {
        end_conditional(pp);
    } else {
        start_alternative(pp, name);
        skip_groups(pp);
    }
}

/* ---- The others ---- */

static void run_definition(Preprocessor *pp, Directive directive)
{
    Token name;
    if (!read_macro_name(pp, &name))
        return;
    note_macro_use(pp, &name, directive == DIRECTIVE_DEFINE ? ACTION_DECLARES : ACTION_WRITES);
    if (directive == DIRECTIVE_DEFINE) {
        define_macro(pp, &name);
    } else {
        name.identifier->macro = NULL;
        finish_directive(pp, "undef");
    }
    print_macro_change(pp, &name);
}

static bool read_line_number(const Token *token, uint32_t *line)
{
    uint64_t value = 0;
    for (uint32_t i = 0; token->kind == TOKEN_NUMBER && i < token->length; i++) {
        uint32_t digit = digit_value((uint8_t)token->text[i]);
        value = min_u64(digit < 10 ? value * 10 + digit : UINT32_MAX, UINT32_MAX);
    }
    *line = (uint32_t)value;
    return token->kind == TOKEN_NUMBER && value <= INT32_MAX;
}

/* `#line 7 "file"`, or the marker `# 7 "file" flags` that -E prints. */
static void run_line(Preprocessor *pp, Token token, bool is_marker)
{
    Sources *sources = pp->context->sources;
    uint32_t line;
    if (!read_line_number(&token, &line)) {
        report_error(pp->diagnostics, token.loc, "#line directive requires a simple digit sequence");
        finish_directive(pp, NULL);
        return;
    }
    const Name *file = NULL;
    next_token(pp, &token);
    if (token.kind == TOKEN_STRING && *token.text == '"') {
        Buffer path = buffer_make(pp->arena);
        read_string(pp->diagnostics, &token, 1, &path);
        file = intern_string(&pp->context->names, buffer_string(&path));
    } else if (token.kind != TOKEN_NEWLINE) {
        report_error(pp->diagnostics, token.loc, "invalid filename for #line directive");
    }
    bool is_system = !is_marker && source_is_system(sources, lexer_loc(&pp->lexer, pp->lexer.at));
    for (; token.kind != TOKEN_NEWLINE; next_token(pp, &token))
        is_system |= is_marker && token.kind == TOKEN_NUMBER && *token.text == '3';
    sources_set_line(sources, token.loc, line, file, is_system);
}

static void run_message(Preprocessor *pp, const Token *name)
{
    Bytes text = lex_rest_of_line(&pp->lexer);
    if (directive_of(name) == DIRECTIVE_ERROR)
        report_error(pp->diagnostics, name->loc, "%.*s", (int)text.size, text.at);
    else
        report_warning(pp->diagnostics, WARNING_CPP, name->loc, "%.*s", (int)text.size, text.at);
}

static void run_include(Preprocessor *pp, Directive directive)
{
    HeaderName header = read_header_name(pp);
    finish_directive(pp, header.text ? directive_names[directive] : NULL);
    pp->lexer.in_directive = false;
    if (header.text && pp->is_collecting)
        report_fatal(pp->diagnostics, header.loc, "an #include directive within macro arguments is not supported");
    if (header.text)
        include_header(pp, header, directive == DIRECTIVE_INCLUDE_NEXT, directive == DIRECTIVE_IMPORT);
}

static void run_unknown(Preprocessor *pp, const Token *hash, Token name)
{
    if (name.kind == TOKEN_NEWLINE)
        return;
    if (pp->options->is_assembly) {
        /* There it opens a comment. */
        lex_rest_of_line(&pp->lexer);
    } else if (name.kind == TOKEN_NUMBER) {
        run_line(pp, name, true);
    } else {
        Bytes spelling = token_spelling(&name);
        report_error(pp->diagnostics, name.kind == TOKEN_IDENTIFIER ? name.loc : hash->loc,
                     "invalid preprocessing directive #%.*s", (int)spelling.size, spelling.at);
        finish_directive(pp, NULL);
    }
}

void run_directive(Preprocessor *pp, const Token *hash)
{
    Token name;
    pp->lexer.in_directive = true;
    pp->carried_flags = 0;
    lex(&pp->lexer, &name);
    Directive directive = directive_of(&name);
    switch (directive) {
    case DIRECTIVES_OPENING: start_conditional(pp, hash, &name); break;
    case DIRECTIVES_CONTINUING: continue_conditional(pp, &name); break;
    case DIRECTIVE_DEFINE:
    case DIRECTIVE_UNDEF: run_definition(pp, directive); break;
    case DIRECTIVE_INCLUDE:
    case DIRECTIVE_INCLUDE_NEXT:
    case DIRECTIVE_IMPORT: run_include(pp, directive); break;
    case DIRECTIVE_EMBED: run_embed(pp); break;
    case DIRECTIVE_LINE:
        next_token(pp, &name);
        run_line(pp, name, false);
        break;
    case DIRECTIVE_ERROR:
    case DIRECTIVE_WARNING: run_message(pp, &name); break;
    case DIRECTIVE_PRAGMA: run_pragma(pp, hash->loc); break;
    case DIRECTIVE_IDENT: finish_directive(pp, NULL); break;
    default: run_unknown(pp, hash, name); break;
    }
    pp->lexer.in_directive = false;
}
