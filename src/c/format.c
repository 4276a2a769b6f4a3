/* The formats of printf and scanf, checked against their arguments. */
#include "c/check.h"

#include <string.h>

typedef struct FormatChecker {
    Parser *parser;
    const Expr *call;
    SourceLoc loc;
    const char *at;
    uint32_t next_argument; /* past the end if they come as a va_list */
    bool is_scanf, has_arguments;
} FormatChecker;

/* What a conversion wants. */
typedef struct Wanted {
    CTypeKind kind;
    uint32_t pointers; /* 1: a pointer to that */
} Wanted;

static CTypeKind signed_kind(CTypeKind kind)
{
    if (kind == CTYPE_CHAR)
        return CTYPE_SCHAR;
    return kind >= CTYPE_SCHAR && kind <= CTYPE_UINT128 ? kind - (kind - CTYPE_SCHAR) % 2 : kind;
}

static bool suits(const CType *type, Wanted wanted)
{
    for (uint32_t i = 0; i < wanted.pointers; i++, type = type->element) {
        if (type->kind != CTYPE_POINTER)
            return type->kind == CTYPE_NULLPTR && wanted.kind == CTYPE_VOID;
    }
    return wanted.kind == CTYPE_VOID || signed_kind(type->kind) == signed_kind(wanted.kind);
}

static void take_argument(FormatChecker *checker, Wanted wanted)
{
    Parser *parser = checker->parser;
    if (!checker->has_arguments)
        return;
    if (checker->next_argument >= checker->call->argument_count) {
        warn_at(parser, WARNING_FORMAT, checker->loc, "more '%%' conversions than data arguments");
        checker->has_arguments = false;
        return;
    }
    const Expr *argument = checker->call->arguments[checker->next_argument++];
    const CType *type = basic_type(parser, wanted.kind);
    if (!wanted.pointers && wanted.kind < CTYPE_INT)
        wanted.kind = CTYPE_INT;
    if (suits(argument->type, wanted))
        return;
    for (uint32_t i = 0; i < wanted.pointers; i++)
        type = ctype_pointer(parser->types, type);
    warn_at(parser, WARNING_FORMAT, start_of(argument), "format specifies type %s but the argument has type %s",
            quoted(parser, type), quoted(parser, without_conversions(argument)->type));
}

static bool skip(FormatChecker *checker, const char *text)
{
    bool is_there = strncmp(checker->at, text, strlen(text)) == 0;
    checker->at += is_there ? strlen(text) : 0;
    return is_there;
}

static void read_amount(FormatChecker *checker)
{
    if (!checker->is_scanf && skip(checker, "*"))
        take_argument(checker, (Wanted){.kind = CTYPE_INT});
    checker->at += strspn(checker->at, "0123456789");
}

/* The integer type that the length modifier asks for. */
static CTypeKind read_length(FormatChecker *checker)
{
    static const struct {
        const char *text;
        CTypeKind kind;
    } lengths[] = {{"hh", CTYPE_SCHAR}, {"h", CTYPE_SHORT}, {"ll", CTYPE_LLONG}, {"l", CTYPE_LONG}, {"L", CTYPE_LLONG},
                   {"q", CTYPE_LLONG},  {"j", CTYPE_LONG},  {"z", CTYPE_LONG},   {"Z", CTYPE_LONG}, {"t", CTYPE_LONG}};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        if (skip(checker, lengths[i].text))
            return lengths[i].kind;
    }
    return CTYPE_INT;
}

/* CTYPE_ERROR if the letter is no conversion. */
static Wanted wanted_by(char letter, CTypeKind length, bool is_scanf)
{
    CTypeKind character = length == CTYPE_LONG || letter == 'C' || letter == 'S' ? CTYPE_INT : CTYPE_CHAR;
    if (strchr("di", letter))
        return (Wanted){length, is_scanf};
    if (strchr("ouxXbB", letter))
        return (Wanted){length + 1, is_scanf};
    if (strchr("aAeEfFgG", letter))
        return (Wanted){length == CTYPE_LLONG              ? CTYPE_LDOUBLE
                        : is_scanf && length != CTYPE_LONG ? CTYPE_FLOAT
                                                           : CTYPE_DOUBLE,
                        is_scanf};
    if (strchr("cC", letter))
        return (Wanted){is_scanf ? character : CTYPE_INT, is_scanf};
    if (strchr("sS", letter) || (letter == '[' && is_scanf))
        return (Wanted){character, 1};
    return letter == 'p' ? (Wanted){CTYPE_VOID, 1U + is_scanf} : (Wanted){letter == 'n' ? length : CTYPE_ERROR, 1};
}

/* From after the `%`. False if the rest of the format cannot be followed. */
static bool check_conversion(FormatChecker *checker)
{
    if (checker->at[strspn(checker->at, "0123456789")] == '$')
        return false;
    bool is_suppressed = checker->is_scanf && skip(checker, "*");
    checker->at += strspn(checker->at, checker->is_scanf ? "'" : "-+ #0'I");
    read_amount(checker);
    if (!checker->is_scanf && skip(checker, "."))
        read_amount(checker);
    if (skip(checker, "%") || (!checker->is_scanf && skip(checker, "m")))
        return true;
    bool allocates = skip(checker, "m");
    CTypeKind length = read_length(checker);
    char letter = *checker->at++;
    Wanted wanted = letter ? wanted_by(letter, length, checker->is_scanf) : (Wanted){0};
    if (letter == '[' && wanted.kind) {
        skip(checker, "^");
        skip(checker, "]");
        checker->at += strcspn(checker->at, "]");
    }
    if (!letter)
        warn_at(checker->parser, WARNING_FORMAT, checker->loc, "incomplete format specifier");
    else if (!wanted.kind)
        warn_at(checker->parser, WARNING_FORMAT, checker->loc, "invalid conversion specifier '%c'",
                letter > ' ' ? letter : ' ');
    wanted.pointers += allocates;
    if (wanted.kind && !is_suppressed)
        take_argument(checker, wanted);
    return wanted.kind != CTYPE_ERROR;
}

void check_format(Parser *parser, const Expr *call, const DeclDetails *details)
{
    const Expr *format = call->arguments[details->format_parameter - 1];
    const StringLiteral *string = string_of(format);
    uint32_t first = details->format_first_argument;
    if (!string || string->element_size != 1) {
        const Expr *written = without_conversions(format);
        if (first > call->argument_count && written->kind == EXPR_LOAD &&
            !(written->operand->type->qualifiers & QUALIFIER_CONST))
            warn_at(parser, WARNING_FORMAT_SECURITY, start_of(format),
                    "format string is not a string literal (potentially insecure)");
        return;
    }
    FormatChecker checker = {
        parser,    call, start_of(format), (const char *)string->bytes.at, first - 1, details->is_scanf_format,
        first != 0};
    while ((checker.at = strchr(checker.at, '%'))) {
        checker.at++;
        if (!check_conversion(&checker))
            return;
    }
    if (checker.has_arguments && checker.next_argument < call->argument_count)
        warn_at(parser, WARNING_FORMAT_EXTRA_ARGS, start_of(call->arguments[checker.next_argument]),
                "data argument not used by format string");
}
