/* The formats of printf and scanf, checked against their arguments. */
#include "base/bits.h"
#include "base/text.h"
#include "front/check.h"

#include <stdlib.h>
#include <string.h>

typedef struct FormatChecker {
    Parser *parser;
    const Expr *call;
    SourceLoc loc;
    const char *at;
    uint32_t next_argument; /* past the end if they come as a va_list */
    uint32_t first_argument;
    bool is_scanf, has_arguments, uses_positions;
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

static const char *suggest_conversion(const FormatChecker *checker, const CType *type)
{
    static const char *const conversions[BASIC_CTYPE_COUNT] = {
        [CTYPE_SHORT] = "hd", [CTYPE_USHORT] = "hu", [CTYPE_INT] = "d",      [CTYPE_UINT] = "u",
        [CTYPE_LONG] = "ld",  [CTYPE_ULONG] = "lu",  [CTYPE_LLONG] = "lld",  [CTYPE_ULLONG] = "llu",
        [CTYPE_FLOAT] = "f",  [CTYPE_DOUBLE] = "lf", [CTYPE_LDOUBLE] = "Lf",
    };
    bool is_pointer = type->kind == CTYPE_POINTER;
    if (checker->is_scanf && !is_pointer)
        return ctype_is_real(type) ? "; is a '&' missing?" : "";
    const CType *value = checker->is_scanf ? type->element : type;
    const char *text = value->kind < CTYPE_COMPLEX ? conversions[value->kind] : NULL;
    if (is_pointer && type->element->kind == CTYPE_CHAR)
        text = "s";
    else if (!checker->is_scanf && (is_pointer || type->kind == CTYPE_DOUBLE))
        text = is_pointer ? "p" : "f";
    else if (value->alias && strcmp(value->alias->name->text, "size_t") == 0)
        text = "zu";
    return text ? arena_printf(&checker->parser->scratch, "; did you mean '%%%s'?", text) : "";
}

static void take_argument(FormatChecker *checker, Wanted wanted)
{
    Parser *parser = checker->parser;
    if (!checker->has_arguments)
        return;
    if (checker->next_argument >= checker->call->argument_count) {
        warn_at(parser, WARNING_FORMAT_INSUFFICIENT_ARGS, checker->loc, "more '%%' conversions than data arguments");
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
    warn_at(parser, WARNING_FORMAT, start_of(argument), "format specifies type %s but the argument has type %s%s",
            quoted(parser, type), quoted(parser, without_conversions(argument)->type),
            suggest_conversion(checker, argument->type));
}

static bool skip(FormatChecker *checker, const char *text)
{
    bool is_there = starts_with(checker->at, text);
    checker->at += is_there ? strlen(text) : 0;
    return is_there;
}

/* The argument that a `2$` names, from 1; or 0. */
static uint32_t read_position(FormatChecker *checker)
{
    size_t digits = strspn(checker->at, "0123456789");
    if (!digits || digits > 4 || checker->at[digits] != '$' || *checker->at == '0')
        return 0;
    uint32_t position = (uint32_t)strtoul(checker->at, NULL, 10);
    checker->at += digits + 1;
    checker->uses_positions = true;
    return position;
}

static void move_to(FormatChecker *checker, uint32_t position)
{
    if (position)
        checker->next_argument = checker->first_argument + position - 1;
}

static void read_amount(FormatChecker *checker)
{
    if (!checker->is_scanf && skip(checker, "*")) {
        move_to(checker, read_position(checker));
        take_argument(checker, (Wanted){.kind = CTYPE_INT});
    }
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
    uint32_t position = read_position(checker);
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
        if (!*checker->at)
            warn_at(checker->parser, WARNING_FORMAT, checker->loc, "no closing ']' for '%%[' in the format");
    }
    if (!letter)
        warn_at(checker->parser, WARNING_FORMAT, checker->loc, "incomplete format specifier");
    else if (!wanted.kind)
        warn_at(checker->parser, WARNING_FORMAT_INVALID_SPECIFIER, checker->loc, "invalid conversion specifier '%c'",
                letter > ' ' ? letter : ' ');
    else if (strchr("csp", letter) && length != CTYPE_INT && (length != CTYPE_LONG || letter == 'p'))
        warn_at(checker->parser, WARNING_FORMAT, checker->loc, "the length modifier does not suit '%%%c'", letter);
    move_to(checker, position);
    wanted.pointers += allocates;
    if (wanted.kind && !is_suppressed)
        take_argument(checker, wanted);
    return wanted.kind != CTYPE_ERROR;
}

/* Returns the first argument that the format leaves unused, if that is known. */
static uint32_t check_string(Parser *parser, const Expr *call, const DeclDetails *details, const Expr *format)
{
    const Expr *choice = without_conversions(format);
    if (choice->kind == EXPR_CONDITIONAL) {
        uint32_t unused = check_string(parser, call, details, choice->left);
        return max_u32(unused, check_string(parser, call, details, choice->right));
    }
    const StringLiteral *string = string_of(format);
    uint32_t first = details->format_first_argument;
    if (!string || string->element_size != 1) {
        const Expr *written = without_conversions(format);
        if (first > call->argument_count && written->kind == EXPR_LOAD &&
            !(written->operand->type->qualifiers & QUALIFIER_CONST))
            warn_at(parser, WARNING_FORMAT_SECURITY, start_of(format),
                    "format string is not a string literal (potentially insecure)");
        return UINT32_MAX;
    }
    FormatChecker checker = {.parser = parser,
                             .call = call,
                             .loc = start_of(format),
                             .at = (const char *)string->bytes.at,
                             .next_argument = first - 1,
                             .first_argument = first - 1,
                             .is_scanf = details->is_scanf_format,
                             .has_arguments = first != 0};
    while ((checker.at = strchr(checker.at, '%'))) {
        checker.at++;
        if (!check_conversion(&checker))
            return UINT32_MAX;
    }
    return checker.has_arguments && !checker.uses_positions ? checker.next_argument : UINT32_MAX;
}

void check_format(Parser *parser, const Expr *call, const DeclDetails *details)
{
    uint32_t unused = check_string(parser, call, details, call->arguments[details->format_parameter - 1]);
    if (unused < call->argument_count)
        warn_at(parser, WARNING_FORMAT_EXTRA_ARGS, start_of(call->arguments[unused]),
                "data argument not used by format string");
}
