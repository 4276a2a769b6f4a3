/* Symbols' names, as the Itanium C++ ABI spells them. A dependent type or value that only an expression describes is
 * spelled by its value in the instance, where g++ would spell the expression. */
#include "front/cxx/cxx.h"

#include <string.h>

/* Something that may be named again by its number. */
typedef struct Substitution {
    const CType *type;
    const void *entity; /* a namespace or a template */
} Substitution;

typedef struct Mangler {
    Parser *parser;
    Buffer out;
    Array(Substitution) seen;
    bool has_local_class; /* whose name means nothing to another file */
} Mangler;

static void write_type(Mangler *m, const CType *type);

static bool write_substitution(Mangler *m, Substitution wanted)
{
    for (uint32_t i = 0; i < m->seen.count; i++) {
        Substitution seen = m->seen.at[i];
        if (wanted.type ? !seen.type || !same_type(seen.type, wanted.type) : seen.entity != wanted.entity)
            continue;
        char digits[8], *first = digits + sizeof digits - 1;
        *first = '\0';
        for (uint32_t rest = i - 1; i && (rest || !*first); rest /= 36)
            *--first = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[rest % 36];
        buffer_printf(&m->out, "S%s_", first);
        return true;
    }
    return false;
}

static void remember(Mangler *m, Substitution substitution)
{
    array_push(&m->parser->scratch, &m->seen, substitution);
}

static void write_identifier(Mangler *m, const char *text)
{
    buffer_printf(&m->out, "%zu%s", strlen(text), text);
}

static void write_parameter(Mangler *m, uint32_t index)
{
    buffer_printf(&m->out, index ? "T%u_" : "T_", index - 1);
}

static void write_arguments(Mangler *m, char opening, ArgumentList arguments);
static void write_prefix(Mangler *m, const NameScope *scope);
static void write_template(Mangler *m, const Template *generic);

/* Overloads and instances share a name, so only the symbol tells them apart. */
static void write_address(Mangler *m, const Decl *decl)
{
    const Name *symbol = decl->symbol ? decl->symbol : decl->name;
    if (strncmp(symbol->text, "_Z", 2) == 0)
        buffer_printf(&m->out, "XadL%sEE", symbol->text);
    else
        buffer_printf(&m->out, "XadL_Z%u%sEE", symbol->length, symbol->text);
}

static void write_argument(Mangler *m, const TemplateArgument *argument)
{
    if (argument->kind == ARGUMENT_TYPE) {
        write_type(m, argument->type);
    } else if (argument->kind == ARGUMENT_PACK) {
        write_arguments(m, 'J', argument->pack);
    } else if (argument->kind == ARGUMENT_TEMPLATE) {
        write_template(m, argument->generic);
    } else if (argument->kind == ARGUMENT_PARAMETER) {
        buffer_puts(&m->out, "X");
        write_parameter(m, argument->index);
        buffer_puts(&m->out, "E");
    } else if (argument->address) {
        write_address(m, argument->address);
    } else if (argument->kind == ARGUMENT_VALUE) {
        buffer_puts(&m->out, "L");
        write_type(m, argument->type);
        buffer_printf(&m->out, "%s%lluE", argument->value < 0 ? "n" : "",
                      (unsigned long long)(argument->value < 0 ? -argument->value : argument->value));
    }
}

static void write_arguments(Mangler *m, char opening, ArgumentList arguments)
{
    buffer_u8(&m->out, (uint8_t)opening);
    for (uint32_t i = 0; i < arguments.count; i++)
        write_argument(m, &arguments.at[i]);
    buffer_puts(&m->out, "E");
}

/* ---- Names ---- */

static const NameScope *named_scope(const NameScope *scope)
{
    while (scope->kind != SCOPE_NAMESPACE && !scope->record)
        scope = scope->parent;
    return scope;
}

static bool is_within_function(const NameScope *scope)
{
    while (scope && scope->kind != SCOPE_BLOCK)
        scope = scope->parent;
    return scope != NULL;
}

static bool is_nested(const NameScope *scope)
{
    scope = named_scope(scope);
    return scope->parent && !is_namespace_std(scope);
}

static void write_template(Mangler *m, const Template *generic)
{
    if (write_substitution(m, (Substitution){.entity = generic}))
        return;
    write_prefix(m, generic->scope);
    write_identifier(m, generic->name->name->text);
    remember(m, (Substitution){.entity = generic});
}

static void write_class_name(Mangler *m, const Class *record)
{
    if (record->generic || record->placeholder) {
        write_template(m, record->placeholder ? record->instance_head.generic : record->generic);
        write_arguments(m, 'I', record->arguments);
    } else {
        m->has_local_class |= !record->name || record->is_closure || is_within_function(record->home);
        write_prefix(m, record->home);
        write_identifier(m, record->name && !record->is_closure
                                ? record->name->name->text
                                : arena_printf(&m->parser->scratch, "_%u", record->tag->index));
    }
    remember(m, (Substitution){.type = record->tag->type});
}

static void write_prefix(Mangler *m, const NameScope *scope)
{
    scope = named_scope(scope);
    if (!scope->parent || write_substitution(m, scope->record ? (Substitution){.type = scope->record->tag->type}
                                                              : (Substitution){.entity = scope}))
        return;
    if (scope->record) {
        write_class_name(m, scope->record);
    } else if (is_namespace_std(scope)) {
        buffer_puts(&m->out, "St");
    } else {
        write_prefix(m, scope->parent);
        write_identifier(m, scope->name ? scope->name->name->text : "_GLOBAL__N_1");
        remember(m, (Substitution){.entity = scope});
    }
}

/* ---- Types ---- */

static void write_class(Mangler *m, const Class *record)
{
    if (record->placeholder == PLACEHOLDER_PARAMETER) {
        write_parameter(m, record->index);
        remember(m, (Substitution){.type = record->tag->type});
        return;
    }
    if (member_pointed_to(record->tag->type)) {
        buffer_puts(&m->out, "M");
        write_type(m, record->arguments.at[1].type);
        write_type(m, record->arguments.at[0].type);
        remember(m, (Substitution){.type = record->tag->type});
        return;
    }
    bool nests = is_nested(record->placeholder ? record->instance_head.generic->scope : record->home);
    buffer_puts(&m->out, nests ? "N" : "");
    write_class_name(m, record);
    buffer_puts(&m->out, nests ? "E" : "");
}

static void write_parameters(Mangler *m, const CType *function)
{
    for (uint32_t i = 0; i < function->parameter_count; i++)
        write_type(m, function->parameters[i]);
    buffer_puts(&m->out, function->is_variadic ? "z" : function->parameter_count ? "" : "v");
}

static void write_derived(Mangler *m, const CType *type)
{
    if (cv_of(type) && type->kind != CTYPE_ARRAY) {
        buffer_printf(&m->out, "%s%s", type->qualifiers & QUALIFIER_VOLATILE ? "V" : "",
                      type->qualifiers & QUALIFIER_CONST ? "K" : "");
        write_type(m, unqualified(m->parser, type));
        return;
    }
    if (type->kind == CTYPE_POINTER)
        buffer_puts(&m->out, type->reference == RVALUE_REFERENCE ? "O" : type->reference ? "R" : "P");
    else if (type->kind == CTYPE_ARRAY || type->kind == CTYPE_VECTOR)
        buffer_printf(&m->out, "%s%llu_", type->kind == CTYPE_ARRAY ? "A" : "Dv", (unsigned long long)type->length);
    else
        buffer_puts(&m->out, type->kind == CTYPE_FUNCTION ? "F" : "C");
    write_type(m, type->element);
    if (type->kind == CTYPE_FUNCTION) {
        write_parameters(m, type);
        buffer_puts(&m->out, "E");
    }
}

static void write_type(Mangler *m, const CType *type)
{
    static const char *const codes[] = {
        [CTYPE_ERROR] = "v",    [CTYPE_VOID] = "v",    [CTYPE_BOOL] = "b",        [CTYPE_CHAR] = "c",
        [CTYPE_SCHAR] = "a",    [CTYPE_UCHAR] = "h",   [CTYPE_SHORT] = "s",       [CTYPE_USHORT] = "t",
        [CTYPE_INT] = "i",      [CTYPE_UINT] = "j",    [CTYPE_LONG] = "l",        [CTYPE_ULONG] = "m",
        [CTYPE_LLONG] = "x",    [CTYPE_ULLONG] = "y",  [CTYPE_INT128] = "n",      [CTYPE_UINT128] = "o",
        [CTYPE_BF16] = "DF16b", [CTYPE_FP16] = "Dh",   [CTYPE_FLOAT16] = "DF16_", [CTYPE_FLOAT] = "f",
        [CTYPE_DOUBLE] = "d",   [CTYPE_LDOUBLE] = "e", [CTYPE_NULLPTR] = "Dn"};
    static const char *const character_codes[] = {
        [CHARACTER_UTF8] = "Du", [CHARACTER_UTF16] = "Ds", [CHARACTER_UTF32] = "Di", [CHARACTER_WIDE] = "w"};
    if (!type->tag && !type->element && !cv_of(type)) {
        buffer_puts(&m->out, type->character ? character_codes[type->character] : codes[type->kind]);
    } else if (write_substitution(m, (Substitution){.type = type})) {
        return;
    } else if (type->tag && !cv_of(type)) {
        write_class(m, type->tag->record);
    } else {
        write_derived(m, type);
        remember(m, (Substitution){.type = type});
    }
}

/* Whether the pattern has only parameters, and types that are built from them. */
static bool is_transparent(const CType *type)
{
    const Class *record = class_of(type);
    if (!record || !record->placeholder)
        return type->kind != CTYPE_FUNCTION
                   ? !type->has_variable_length && (type->tag || !type->element || is_transparent(type->element))
                   : !is_dependent_type(type);
    if (record->placeholder != PLACEHOLDER_INSTANCE)
        return record->placeholder == PLACEHOLDER_PARAMETER && record->generic;
    const TemplateArgument *head = &record->instance_head;
    bool is_whole = head->kind == ARGUMENT_TEMPLATE && head->generic->parameters.count == record->arguments.count;
    for (uint32_t i = 0; is_whole && i < record->arguments.count; i++) {
        const TemplateArgument *argument = &record->arguments.at[i];
        is_whole = !argument->is_expansion && argument->kind != ARGUMENT_OPAQUE &&
                   (argument->kind != ARGUMENT_TYPE || is_transparent(argument->type));
    }
    return is_whole;
}

/* ---- Functions and variables ---- */

static void write_function_name(Mangler *m, const Callable *callable)
{
    static const char *const operators[][2] = {
        {"+", "pl"},  {"-", "mi"},   {"*", "ml"},    {"/", "dv"},      {"%", "rm"},       {"&", "an"},
        {"|", "or"},  {"^", "eo"},   {"=", "aS"},    {"+=", "pL"},     {"-=", "mI"},      {"*=", "mL"},
        {"/=", "dV"}, {"%=", "rM"},  {"&=", "aN"},   {"|=", "oR"},     {"^=", "eO"},      {"<<", "ls"},
        {">>", "rs"}, {"<<=", "lS"}, {">>=", "rS"},  {"==", "eq"},     {"!=", "ne"},      {"<", "lt"},
        {">", "gt"},  {"<=", "le"},  {">=", "ge"},   {"!", "nt"},      {"&&", "aa"},      {"||", "oo"},
        {"++", "pp"}, {"--", "mm"},  {",", "cm"},    {"->", "pt"},     {"()", "cl"},      {"[]", "ix"},
        {"~", "co"},  {"->*", "pm"}, {" new", "nw"}, {" new[]", "na"}, {" delete", "dl"}, {" delete[]", "da"}};
    static const char *const unary[] = {"ps", "ng", "de", NULL, NULL, "ad"};
    const char *name = callable->name->name->text;
    if (callable->role != ROLE_PLAIN) {
        buffer_puts(&m->out, callable->role == ROLE_CONSTRUCTOR  ? "C1"
                             : callable->role == ROLE_DESTRUCTOR ? "D1"
                                                                 : "cv");
        if (callable->role == ROLE_CONVERSION)
            write_type(m, callable->type->element);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(operators) && strncmp(name, "operator", strlen("operator")) == 0; i++) {
        if (strcmp(name + strlen("operator"), operators[i][0]) == 0) {
            bool is_unary = callable->decl->type->parameter_count == 1 && i < COUNT_OF(unary) && unary[i];
            buffer_puts(&m->out, is_unary ? unary[i] : operators[i][1]);
            return;
        }
    }
    buffer_puts(&m->out, callable->words & WORD_STATIC && !callable->owner && !callable->generic ? "L" : "");
    const char *quote = strrchr(name, '"');
    buffer_puts(&m->out, quote ? "li" : "");
    write_identifier(m, quote ? quote + 1 : name);
}

static void write_instance_signature(Mangler *m, const Callable *callable)
{
    const Callable *pattern = callable->generic->pattern;
    bool is_spelled = is_transparent(pattern->type->element);
    for (uint32_t i = 0; i < pattern->type->parameter_count; i++)
        is_spelled &= is_transparent(pattern->type->parameters[i]);
    write_type(m, is_spelled ? pattern->type->element : callable->type->element);
    if (!is_spelled || !pattern->type->parameter_count) {
        write_parameters(m, callable->type);
        return;
    }
    for (uint32_t i = 0; i < pattern->type->parameter_count; i++) {
        buffer_puts(&m->out, pattern->prototype->parameters.at[i].is_expansion ? "Dp" : "");
        write_type(m, pattern->type->parameters[i]);
    }
}

static void write_function(Mangler *m, const Callable *callable)
{
    bool nests = is_nested(callable->home);
    unsigned qualifiers = callable->prototype->qualifiers;
    buffer_printf(&m->out, "%s%s%s", nests ? "N" : "", qualifiers & QUALIFIER_VOLATILE ? "V" : "",
                  qualifiers & QUALIFIER_CONST ? "K" : "");
    write_prefix(m, callable->home);
    write_function_name(m, callable);
    if (callable->generic) {
        remember(m, (Substitution){.entity = callable->generic});
        write_arguments(m, 'I', callable->arguments);
    }
    buffer_puts(&m->out, nests ? "E" : "");
    if (callable->generic)
        write_instance_signature(m, callable);
    else
        write_parameters(m, callable->type);
}

const Name *mangle_function(Parser *parser, const Callable *callable)
{
    Mangler m = {parser, .out = buffer_make(&parser->scratch)};
    buffer_puts(&m.out, "_Z");
    write_function(&m, callable);
    return intern_string(&parser->context->names, buffer_string(&m.out));
}

const Name *mangle_static_local(Parser *parser, const Callable *function, const Name *name, uint32_t place)
{
    Mangler m = {parser, .out = buffer_make(&parser->scratch)};
    buffer_puts(&m.out, "_ZZ");
    write_function(&m, function);
    buffer_puts(&m.out, "E");
    write_identifier(&m, name->text);
    buffer_printf(&m.out, "__%u_", place);
    const Name *symbol = intern_string(&parser->context->names, buffer_string(&m.out));
    return m.has_local_class || is_in_unnamed_namespace(symbol) ? NULL : symbol;
}

const Name *mangle_variable(Parser *parser, const NameScope *home, const Identifier *name, bool is_static,
                            const VariableInstance *instance)
{
    if (!home->parent && !is_static && !instance)
        return name->name;
    Mangler m = {parser, .out = buffer_make(&parser->scratch)};
    buffer_puts(&m.out, is_nested(home) ? "_ZN" : "_Z");
    write_prefix(&m, home);
    buffer_puts(&m.out, is_static && !home->record && (!instance || home->parent) ? "L" : "");
    write_identifier(&m, name->name->text);
    if (instance) {
        remember(&m, (Substitution){.entity = instance->generic});
        write_arguments(&m, 'I', instance->arguments);
    }
    buffer_puts(&m.out, is_nested(home) ? "E" : "");
    return intern_string(&parser->context->names, buffer_string(&m.out));
}

bool is_in_unnamed_namespace(const Name *symbol)
{
    return strstr(symbol->text, "_GLOBAL__N_") != NULL;
}
