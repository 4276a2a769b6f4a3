/* On the host a kernel is a stub, which hands the runtime the address and size of each argument.
 *
 * The C++ compiler emits the stub's marker once for each instance of a template, and so lists the instances. */
#include "front/cuda/rewriter.h"

typedef struct Parameter {
    TokenIndex place; /* of its name, or of the token before which a name would stand */
    bool has_name, is_pack;
} Parameter;

static Parameter scan_parameter(const CxxTokens *tokens, TokenIndex at)
{
    Parameter parameter = {0};
    for (bool has_type = false;;) {
        parameter.place = at = after_attributes(tokens, at);
        TokenKind kind = kind_at(tokens, at);
        bool is_inner = kind == TOKEN_LEFT_PAREN && opens_declarator(tokens, at);
        parameter.has_name = kind == TOKEN_IDENTIFIER && has_type && !after_member_pointer(tokens, at);
        if (parameter.has_name || IS_AMONG(kind, TOKENS_CLOSING, TOKEN_COMMA, TOKEN_ASSIGN, TOKEN_END) ||
            (IS_AMONG(kind, TOKENS_OPENING) && !is_inner))
            return parameter;
        parameter.is_pack |= kind == TOKEN_ELLIPSIS;
        if (IS_AMONG(kind, TOKEN_IDENTIFIER, TOKEN_SCOPE, KEYWORD_DECLTYPE, KEYWORD_TYPEOF)) {
            at = after_qualified_name(tokens, at + IS_AMONG(kind, KEYWORD_DECLTYPE, KEYWORD_TYPEOF));
            has_type = true;
        } else {
            has_type |= IS_AMONG(kind, KEYWORDS_TYPE_SPECIFIER, KEYWORD_AUTO) &&
                        !IS_AMONG(kind, KEYWORD_STRUCT, KEYWORD_UNION, KEYWORD_ENUM);
            at++;
        }
    }
}

static const char *name_parameter(Rewriter *rewriter, Parameter parameter)
{
    const char *written = token_text(rewriter, parameter.place);
    if (parameter.has_name)
        return written;
    const char *name = arena_printf(rewriter->arena, "__heddle_parameter_%u", parameter.place);
    replace_token(rewriter, parameter.place, arena_printf(rewriter->arena, " %s%s", name, written));
    return name;
}

/* A pack can expand only to one argument for each of its elements. So an address and a size go as one structure,
 * which the calling convention passes just as it would the two. */
static void write_argument(Parameter parameter, const char *name, Buffer *out)
{
    buffer_printf(out, ", __heddle_argument{__builtin_addressof(%s), sizeof(decltype(%s))}", name, name);
    buffer_puts(out, parameter.is_pack ? "..." : "");
}

static TokenIndex end_of_parameter(const CxxTokens *tokens, Parameter parameter, TokenIndex first, TokenIndex closing)
{
    TokenIndex end = end_of_element(tokens, first, false);
    return end < parameter.place || end > closing ? closing : end;
}

void write_kernel_stub(Rewriter *rewriter, const Outline *kernel)
{
    const CxxTokens *tokens = &rewriter->tokens;
    Buffer count = buffer_make(rewriter->arena), arguments = buffer_make(rewriter->arena);
    TokenIndex at = kernel->parameters + 1, closing = tokens->partners.at[kernel->parameters];
    at += kind_at(tokens, at) == KEYWORD_VOID && at + 1 == closing;
    while (at < closing) {
        Parameter parameter = scan_parameter(tokens, at);
        const char *name = name_parameter(rewriter, parameter);
        buffer_printf(&count, parameter.is_pack ? " + sizeof...(%s)" : " + 1", name);
        write_argument(parameter, name, &arguments);
        at = end_of_parameter(tokens, parameter, at, closing) + 1;
    }
    const char *body = arena_printf(rewriter->arena,
                                    "{ struct __heddle_argument { const volatile void *at; unsigned long size; }; "
                                    "__attribute__((used)) static char " KERNEL_MARKER " = 1; "
                                    "__heddle_launch(&" KERNEL_MARKER ", 0%s%s); }",
                                    buffer_string(&count), buffer_string(&arguments));
    replace_tokens(rewriter, kernel->body, kernel->end, body);
}
