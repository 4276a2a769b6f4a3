/* The output of -E. */
#include "front/literal.h"
#include "front/preprocessor/preprocessor.h"

#include <string.h>

/* A longer gap gets a line marker instead. */
enum { MAX_BLANK_LINES = 8 };

struct Printer {
    Preprocessor *pp;
    Buffer *out;
    const Name *file;
    uint32_t line;
    bool is_mid_line;
    Token previous;
};

static void end_line(Printer *printer)
{
    if (!printer->is_mid_line)
        return;
    buffer_u8(printer->out, '\n');
    printer->line++;
    printer->is_mid_line = false;
}

static void print_marker(Printer *printer, SourceLoc loc, uint32_t lines_after, const char *flag)
{
    Sources *sources = printer->pp->context->sources;
    SourcePosition position = source_position(sources, loc);
    end_line(printer);
    printer->file = position.file;
    printer->line = position.line + lines_after;
    if (printer->pp->options->no_line_markers)
        return;
    buffer_printf(printer->out, "# %u ", printer->line);
    write_quoted(printer->out, position.file->text);
    buffer_printf(printer->out, "%s%s\n", flag, source_is_system(sources, source_outermost(sources, loc)) ? " 3" : "");
}

/* Starts the line of `loc`, and returns its column. */
static uint32_t start_line(Printer *printer, SourceLoc loc)
{
    SourcePosition position = source_position(printer->pp->context->sources, loc);
    end_line(printer);
    if (position.file != printer->file || position.line - printer->line > MAX_BLANK_LINES)
        print_marker(printer, loc, 0, "");
    else if (!printer->pp->options->no_line_markers)
        buffer_fill(printer->out, '\n', position.line - printer->line);
    printer->line = position.line;
    return position.column;
}

void print_file_change(Preprocessor *pp, FileChange change)
{
    static const char *const flags[] = {[FILE_STARTED] = "", [FILE_ENTERED] = " 1", [FILE_RESUMED] = " 2"};
    if (!pp->printer || pp->options->list_macros_only)
        return;
    const uint8_t *at = change == FILE_RESUMED ? pp->lexer.at : pp->lexer.start;
    print_marker(pp->printer, lexer_loc(&pp->lexer, at), change == FILE_RESUMED, flags[change]);
}

void print_macro_change(Preprocessor *pp, const Token *name)
{
    Printer *printer = pp->printer;
    if (!printer || !pp->options->keep_defines || pp->options->list_macros_only)
        return;
    start_line(printer, name->loc);
    if (name->identifier->macro)
        write_macro_definition(name->identifier->macro, printer->out);
    else
        buffer_printf(printer->out, "#undef %s", name->identifier->name->text);
    printer->is_mid_line = true;
    end_line(printer);
}

static bool needs_space(const Printer *printer, const Token *token, Bytes spelling)
{
    const Token *previous = &printer->previous;
    uint8_t last = printer->out->at[printer->out->size - 1];
    if (token->flags & TOKEN_AFTER_SPACE || IS_AMONG(previous->kind, TOKENS_PRAGMA))
        return true;
    /* Neighbours in the source did not join there. */
    if (previous->loc + previous->length == token->loc && previous->length)
        return false;
    if (previous->kind == TOKEN_OTHER ||
        (previous->kind == TOKEN_IDENTIFIER && token->kind >= (TokenKind)FIRST_PUNCTUATOR))
        return false;
    return characters_could_join(last, *spelling.at);
}

static void print_token(Printer *printer, const Token *token)
{
    if (token->kind == TOKEN_PRAGMA_END) {
        end_line(printer);
        return;
    }
    Bytes spelling = token_spelling(token);
    if (IS_AMONG(token->kind, TOKENS_PRAGMA)) {
        start_line(printer, token->loc);
    } else if (token->flags & TOKEN_STARTS_LINE || !printer->is_mid_line) {
        uint32_t column = start_line(printer, token->loc);
        buffer_fill(printer->out, ' ',
                    token->flags & TOKEN_STARTS_LINE && column > 1 ? column - 1 : token->kind == TOKEN_HASH);
    } else if (needs_space(printer, token, spelling)) {
        buffer_u8(printer->out, ' ');
    }
    buffer_append(printer->out, spelling.at, spelling.size);
    printer->is_mid_line = true;
    printer->previous = *token;
}

static void print_macros(const Preprocessor *pp, Buffer *out)
{
    for (uint32_t i = 0; i < pp->identifiers.all.count; i++) {
        const Macro *macro = pp->identifiers.all.at[i]->macro;
        if (macro && !macro->compute) {
            write_macro_definition(macro, out);
            buffer_u8(out, '\n');
        }
    }
}

bool c_preprocess(Context *context, const COptions *options, CSource *source, Buffer *out)
{
    uint32_t errors_before = context->diagnostics.error_count;
    WarningState warnings = context->diagnostics.warnings;
    Arena arena = arena_make(&context->pool);
    Preprocessor *pp = preprocessor_create(context, &arena, options, source);
    Printer printer = {.pp = pp, .out = out};
    bool prints_tokens = out && !options->list_macros_only;
    if (prints_tokens) {
        pp->printer = &printer;
        print_marker(&printer, pp->files.count > 1 ? pp->files.at[1].includer.start_loc : pp->lexer.start_loc, 0, "");
    }
    Token token;
    for (next_token(pp, &token); token.kind != TOKEN_END; next_token(pp, &token)) {
        if (prints_tokens)
            print_token(&printer, &token);
    }
    end_line(&printer);
    if (out && options->list_macros_only)
        print_macros(pp, out);
    arena_release(&arena);
    context->diagnostics.warnings = warnings;
    return context->diagnostics.error_count == errors_before;
}
