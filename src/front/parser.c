/* The parser's entry, its stream of tokens, and its recovery from errors. */
#include "front/check.h"
#include "front/declaration.h"
#include "front/literal.h"
#include "front/preprocessor/preprocessor.h"
#include "front/tree/input_limits.h"
#include "ir/target.h"

enum { MAX_SUGGESTIONS = 20 };

static void note_pragma_position(Parser *parser, SourceLoc after)
{
    if (parser->before_pragmas != after)
        parser->warnings_before_pragmas = parser->warnings_after_pragmas;
    parser->before_pragmas = after;
    parser->warnings_after_pragmas = parser->diagnostics->warnings;
    if (parser->function.body && !warns(parser, WARNING_SOMETIMES_UNINITIALIZED))
        parser->function.body->allows_uninitialized = true;
}

static inline void fetch(Parser *parser, Token *token)
{
    if (parser->stored) {
        *token = *parser->stored;
        parser->stored += token->kind != TOKEN_END;
        return;
    }
    if (parser->replayed.count) {
        *token = array_pop(&parser->replayed);
        return;
    }
    for (;;) {
        next_token(parser->preprocessor, token);
        if (token->kind == TOKEN_IDENTIFIER)
            token->kind = token->identifier->kind;
        if (token->kind != TOKEN_PRAGMA)
            return;
        note_pragma_position(parser, token == &parser->lookahead ? parser->token.loc : parser->previous_loc);
        run_parser_pragma(parser);
    }
}

void advance(Parser *parser)
{
    if (parser->is_stalled)
        return;
    parser->previous_end = parser->token.loc + parser->token.length;
    parser->previous_loc = parser->token.loc;
    if (parser->has_lookahead) {
        parser->token = parser->lookahead;
        parser->has_lookahead = false;
    } else {
        fetch(parser, &parser->token);
    }
}

const Token *peek(Parser *parser)
{
    if (parser->is_stalled)
        return &parser->token;
    if (!parser->has_lookahead)
        fetch(parser, &parser->lookahead);
    parser->has_lookahead = true;
    return &parser->lookahead;
}

void replay_tokens(Parser *parser, TokenArray tokens)
{
    if (parser->is_stalled)
        return;
    if (parser->has_lookahead)
        array_push(&parser->scratch, &parser->replayed, parser->lookahead);
    parser->has_lookahead = false;
    array_push(&parser->scratch, &parser->replayed, parser->token);
    while (tokens.count)
        array_push(&parser->scratch, &parser->replayed, array_pop(&tokens));
    advance(parser);
}

Identifier *identifier_of(Parser *parser, const Name *name)
{
    return find_identifier(&parser->preprocessor->identifiers, name->text, name->length);
}

/* ---- Errors ---- */

void syntax_error(Parser *parser, SourceLoc loc, const char *format, ...)
{
    parser->diagnostics->is_dropping_notes = true;
    if (parser->is_stalled)
        return;
    if (at(parser, TOKEN_OTHER)) {
        report_stray_token(parser->diagnostics, &parser->token);
        parser->diagnostics->is_dropping_notes = true;
    } else {
        va_list arguments;
        va_start(arguments, format);
        report_list(parser->diagnostics, SEVERITY_ERROR, loc, format, arguments);
        va_end(arguments);
    }
    stall(parser);
}

void stall(Parser *parser)
{
    if (parser->is_stalled)
        return;
    parser->is_stalled = true;
    parser->stalled_kind = parser->token.kind;
    parser->token.kind = TOKEN_END;
}

__attribute__((format(printf, 3, 0))) static void report_unless_stalled(Parser *parser, SourceLoc loc,
                                                                        const char *format, va_list arguments)
{
    parser->diagnostics->is_dropping_notes = true;
    if (!parser->is_stalled)
        report_list(parser->diagnostics, SEVERITY_ERROR, loc, format, arguments);
}

void error_at(Parser *parser, SourceLoc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_unless_stalled(parser, loc, format, arguments);
    va_end(arguments);
}

Expr *fail_at(Parser *parser, SourceLoc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_unless_stalled(parser, loc, format, arguments);
    va_end(arguments);
    return error_expr(parser, loc);
}

void note_at(Parser *parser, SourceLoc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (loc)
        report_list(parser->diagnostics, SEVERITY_NOTE, loc, format, arguments);
    va_end(arguments);
}

void warn_at(Parser *parser, Warning warning, SourceLoc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    parser->diagnostics->is_dropping_notes = true;
    WarningState ahead = parser->diagnostics->warnings;
    if (parser->before_pragmas == parser->token.loc ||
        (parser->before_pragmas == parser->previous_loc && loc != parser->token.loc))
        parser->diagnostics->warnings = parser->warnings_before_pragmas;
    if (!parser->is_stalled)
        report_warning_list(parser->diagnostics, warning, loc, format, arguments);
    parser->diagnostics->warnings = ahead;
    va_end(arguments);
}

void note_extension(Parser *parser, Warning warning, SourceLoc loc, const char *what)
{
    if (!parser->extension_depth && warns(parser, warning))
        warn_at(parser, warning, loc, "%s is an extension to C%02d", what, parser->standard % 100);
}

void note_later_feature(Parser *parser, CStandard since, SourceLoc loc, const char *what)
{
    if (parser->standard >= since)
        return;
    if (since == STANDARD_C23)
        note_extension(parser, WARNING_C23_EXTENSIONS, loc, what);
    else
        note_extension(parser, since == STANDARD_C99 ? WARNING_C99_EXTENSIONS : WARNING_C11_EXTENSIONS, loc, what);
}

const char *quoted(Parser *parser, const CType *type)
{
    return ctype_quoted(&parser->scratch, type);
}

/* Just past the last token; or, if that came from a macro, where that was used. */
static SourceLoc after_previous(const Parser *parser)
{
    Sources *sources = parser->context->sources;
    if (source_is_from_macro(parser->previous_loc))
        return source_outermost(sources, parser->previous_loc);
    Bytes line = source_line_text(sources, parser->previous_loc);
    bool is_on_line =
        source_position(sources, parser->previous_loc).column + (parser->previous_end - parser->previous_loc) <=
        line.size + 1;
    return is_on_line ? parser->previous_end : parser->previous_loc;
}

static SourceLoc where_expected(const Parser *parser)
{
    return parser->token.flags & TOKEN_STARTS_LINE || at(parser, TOKEN_END) ? after_previous(parser)
                                                                            : parser->token.loc;
}

bool expect(Parser *parser, TokenKind kind)
{
    if (accept_token(parser, kind))
        return true;
    syntax_error(parser, where_expected(parser), "expected '%s'", token_kind_text(kind));
    return false;
}

bool expect_closing(Parser *parser, TokenKind kind, SourceLoc opening)
{
    if (expect(parser, kind))
        return true;
    note_at(parser, opening, "to match this '%s'", token_kind_text(kind - 1));
    return false;
}

void expect_semicolon(Parser *parser, const char *after)
{
    if (accept_token(parser, TOKEN_SEMICOLON))
        return;
    /* At the end of a line it was just forgotten, and parsing can go on. */
    if ((parser->token.flags & TOKEN_STARTS_LINE || at(parser, TOKEN_RIGHT_BRACE)) && !at(parser, TOKEN_OTHER) &&
        !at(parser, TOKEN_LEFT_BRACE))
        error_at(parser, after_previous(parser), "expected ';' after %s", after);
    else
        syntax_error(parser, after_previous(parser), "expected ';' after %s", after);
}

Identifier *expect_identifier(Parser *parser)
{
    if (!at(parser, TOKEN_IDENTIFIER)) {
        syntax_error(parser, parser->token.loc, "expected identifier");
        return NULL;
    }
    Identifier *identifier = parser->token.identifier;
    advance(parser);
    return identifier;
}

/* At the end of the file the stall stays, so that nothing more is reported. */
static bool end_stall(Parser *parser)
{
    if (!parser->is_stalled || parser->stalled_kind == TOKEN_END)
        return false;
    parser->is_stalled = false;
    parser->token.kind = parser->stalled_kind;
    return true;
}

void recover(Parser *parser)
{
    if (!end_stall(parser))
        return;
    uint32_t depth = parser->abandoned_braces;
    bool is_in_list = depth > 0;
    parser->abandoned_braces = 0;
    /* The semicolons in the head of a `for` end nothing. */
    for (; parser->is_in_for_head && !at(parser, TOKEN_END) && !(parser->token.flags & TOKEN_STARTS_LINE);
         advance(parser)) {
        if (at(parser, TOKEN_LEFT_BRACE) || at(parser, TOKEN_RIGHT_BRACE))
            break;
    }
    parser->is_in_for_head = false;
    while (!at(parser, TOKEN_END) && (depth || !at(parser, TOKEN_RIGHT_BRACE))) {
        TokenKind kind = parser->token.kind;
        bool is_unclosed = kind == TOKEN_OTHER && parser->token.length > 3;
        depth += (kind == TOKEN_LEFT_BRACE) - (kind == TOKEN_RIGHT_BRACE);
        advance(parser);
        bool closes_block = kind == TOKEN_RIGHT_BRACE && !is_in_list && !at(parser, KEYWORD_ELSE);
        if (!depth && (kind == TOKEN_SEMICOLON || kind == TOKEN_PRAGMA_END || closes_block || is_unclosed))
            return;
    }
    if (at(parser, TOKEN_END)) {
        parser->is_stalled = true;
        parser->stalled_kind = TOKEN_END;
    }
}

void skip_pragma(Parser *parser)
{
    end_stall(parser);
    parser->abandoned_braces = 0;
    while (!at(parser, TOKEN_END) && !accept_token(parser, TOKEN_PRAGMA_END))
        advance(parser);
}

void skip_balanced(Parser *parser)
{
    TokenKind opening = parser->token.kind, closing = opening + 1;
    SourceLoc loc = parser->token.loc;
    advance(parser);
    for (uint32_t depth = 0; !at(parser, TOKEN_END) && (depth || !at(parser, closing)); advance(parser))
        depth += at(parser, opening) - at(parser, closing);
    expect_closing(parser, closing, loc);
}

void begin_nested(Parser *parser)
{
    if (++parser->nesting > MAX_NESTING)
        report_fatal(parser->diagnostics, parser->token.loc, "the program is nested more than %d levels deep",
                     MAX_NESTING);
}

/* ---- The unit ---- */

static void predeclare_type(Parser *parser, const char *name, const CType *type)
{
    Identifier *identifier = find_identifier_string(&parser->preprocessor->identifiers, name);
    bind_decl(parser, identifier, new_decl(parser, DECL_TYPEDEF, identifier->name, type, 0));
}

static void set_up_types(Parser *parser)
{
    CTypes *types = parser->types;
    Target target = *parser->options->target;
    ctypes_init(types, parser->arena, parser->options->char_is_unsigned);
    for (AddressSpace space = SPACE_GENERIC; space <= SPACE_PRIVATE; space++)
        types->short_pointer_spaces |= (uint8_t)((type_kind(pointer_type(target, space)) == TYPE_PTR32) << space);
    types->va_list = target_is_gpu(target) ? ctype_pointer(types, types->basic[CTYPE_CHAR]) : make_va_list_type(parser);
    predeclare_type(parser, "__builtin_va_list", types->va_list);
    predeclare_type(parser, "__int128_t", types->basic[CTYPE_INT128]);
    predeclare_type(parser, "__uint128_t", types->basic[CTYPE_UINT128]);
    if (target.arch == ARCH_AMDGPU)
        predeclare_type(parser, "__amdgpu_buffer_rsrc_t", ctype_vector(types, types->basic[CTYPE_UINT], 4, true));
}

TranslationUnit *c_parse(Context *context, Arena *arena, const COptions *options, CSource *source)
{
    uint32_t errors_before = context->diagnostics.error_count;
    WarningState warnings = context->diagnostics.warnings;
    TranslationUnit *unit = arena_new(arena, TranslationUnit);
    unit->path = intern_string(&context->names, source->path);
    Parser parser = {.context = context,
                     .diagnostics = &context->diagnostics,
                     .options = options,
                     .arena = arena,
                     .scratch = arena_make(&context->pool),
                     .unit = unit,
                     .types = &unit->types,
                     .references = source->references,
                     .warnings_before_pragmas = warnings,
                     .warnings_after_pragmas = warnings,
                     .suggestions_left = MAX_SUGGESTIONS};
    parser.preprocessor = preprocessor_create(context, &parser.scratch, options, source);
    parser.standard = parser.preprocessor->standard;
    set_up_types(&parser);
    register_library_functions(&parser);

    if (options->is_cxx) {
        cxx_parse_unit(&parser, source);
    } else {
        for (advance(&parser); !at(&parser, TOKEN_END);)
            parse_external_declaration(&parser);
    }
    parser.warnings_before_pragmas = parser.warnings_after_pragmas;
    if (parser.omp)
        omp_finish_unit(&parser);
    finish_declarations(&parser);
    if (parser.references)
        finish_references(parser.references, unit);

    arena_release(&parser.scratch);
    context->diagnostics.warnings = warnings;
    return context->diagnostics.error_count == errors_before ? unit : NULL;
}
