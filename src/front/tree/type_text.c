/* Types as C spells them. A declarator's name would stand between the prefix and the suffix. */
#include "front/tree/ast.h"

#include <inttypes.h>
#include <string.h>

/* Typedefs can make a short program's types exponentially long. */
enum { MAX_TEXT_SIZE = 2048 };

typedef struct Speller {
    Buffer out;
    bool uses_aliases;
} Speller;

static const char *const basic_names[BASIC_CTYPE_COUNT] = {
    [CTYPE_ERROR] = "<error>",     [CTYPE_VOID] = "void",
    [CTYPE_BOOL] = "_Bool",        [CTYPE_CHAR] = "char",
    [CTYPE_SCHAR] = "signed char", [CTYPE_UCHAR] = "unsigned char",
    [CTYPE_SHORT] = "short",       [CTYPE_USHORT] = "unsigned short",
    [CTYPE_INT] = "int",           [CTYPE_UINT] = "unsigned int",
    [CTYPE_LONG] = "long",         [CTYPE_ULONG] = "unsigned long",
    [CTYPE_LLONG] = "long long",   [CTYPE_ULLONG] = "unsigned long long",
    [CTYPE_INT128] = "__int128",   [CTYPE_UINT128] = "unsigned __int128",
    [CTYPE_BF16] = "__bf16",       [CTYPE_FP16] = "__fp16",
    [CTYPE_FLOAT16] = "_Float16",  [CTYPE_FLOAT] = "float",
    [CTYPE_DOUBLE] = "double",     [CTYPE_LDOUBLE] = "long double",
};

const char *ctype_character_word(Character character)
{
    static const char *const words[CHARACTER_COUNT] = {[CHARACTER_UTF8] = "char8_t",
                                                       [CHARACTER_UTF16] = "char16_t",
                                                       [CHARACTER_UTF32] = "char32_t",
                                                       [CHARACTER_WIDE] = "wchar_t"};
    return words[character];
}

const char *ctype_tag_word(const Tag *tag)
{
    return tag->is_enum ? "enum" : tag->type->kind == CTYPE_UNION ? "union" : "struct";
}

static void write_word(Speller *speller, const char *word)
{
    Buffer *out = &speller->out;
    if (out->size && !strchr("*( ", out->at[out->size - 1]))
        buffer_u8(out, ' ');
    buffer_puts(out, word);
}

static void write_qualifiers(Speller *speller, const CType *type, unsigned implied)
{
    static const char *const words[] = {"const", "volatile", "restrict", "_Atomic", "big-endian"};
    for (unsigned i = 0; i < sizeof words / sizeof *words; i++) {
        if ((type->qualifiers & ~implied) >> i & 1)
            write_word(speller, words[i]);
    }
    if (type->address_space)
        write_word(speller,
                   arena_printf(speller->out.arena, "__attribute__((address_space(%u)))", type->address_space));
}

static bool is_named(const Speller *speller, const CType *type)
{
    return type->alias && (speller->uses_aliases || (type->tag && !type->tag->name));
}

static bool needs_parentheses(const Speller *speller, const CType *target)
{
    return !is_named(speller, target) && (target->kind == CTYPE_ARRAY || target->kind == CTYPE_FUNCTION);
}

static void write_specifier(Speller *speller, const CType *type)
{
    if (type->tag) {
        if (!type->tag->record)
            write_word(speller, ctype_tag_word(type->tag));
        write_word(speller, type->tag->name ? type->tag->name->text : "(unnamed)");
    } else if (type->character) {
        write_word(speller, ctype_character_word(type->character));
    } else if (type->kind == CTYPE_COMPLEX) {
        write_word(speller, "_Complex");
        write_specifier(speller, type->element);
    } else if (type->kind == CTYPE_VECTOR) {
        write_specifier(speller, type->element);
        buffer_printf(&speller->out, " __attribute__((%s(%" PRIu64 ")))",
                      type->is_ext_vector ? "ext_vector_type" : "vector_size",
                      type->is_ext_vector ? type->length : type->size);
    } else {
        write_word(speller, type->kind == CTYPE_NULLPTR ? "nullptr_t" : basic_names[type->kind]);
    }
}

static void write_prefix(Speller *speller, const CType *type)
{
    if (is_named(speller, type)) {
        write_qualifiers(speller, type, type->alias->type->qualifiers);
        write_word(speller, type->alias->name->text);
    } else if (type->kind == CTYPE_POINTER) {
        write_prefix(speller, type->element);
        static const char *const signs[] = {
            [NO_REFERENCE] = "(*", [LVALUE_REFERENCE] = "(&", [RVALUE_REFERENCE] = "(&&"};
        write_word(speller, signs[type->reference] + !needs_parentheses(speller, type->element));
        write_qualifiers(speller, type, 0);
    } else if (type->kind == CTYPE_ARRAY || type->kind == CTYPE_FUNCTION) {
        write_prefix(speller, type->element);
    } else {
        write_qualifiers(speller, type, 0);
        write_specifier(speller, type);
    }
}

static void write_suffix(Speller *speller, const CType *type);

static void write_parameters(Speller *speller, const CType *function)
{
    Buffer *out = &speller->out;
    if (out->at[out->size - 1] == ')')
        buffer_puts(out, "(");
    else
        write_word(speller, "(");
    for (uint32_t i = 0; function->has_prototype && i < function->parameter_count && out->size < MAX_TEXT_SIZE; i++) {
        buffer_puts(out, i ? ", " : "");
        write_prefix(speller, function->parameters[i]);
        write_suffix(speller, function->parameters[i]);
    }
    if (function->is_variadic)
        buffer_puts(out, function->parameter_count ? ", ..." : "...");
    else if (function->has_prototype && !function->parameter_count)
        buffer_puts(out, "void");
    buffer_puts(out, ")");
}

static void write_suffix(Speller *speller, const CType *type)
{
    for (; !is_named(speller, type); type = type->element) {
        if (type->kind == CTYPE_POINTER)
            buffer_puts(&speller->out, needs_parentheses(speller, type->element) ? ")" : "");
        else if (type->kind == CTYPE_FUNCTION)
            write_parameters(speller, type);
        else if (type->kind != CTYPE_ARRAY)
            return;
        else if (!type->is_complete || type->has_variable_length)
            buffer_puts(&speller->out, "[]");
        else
            buffer_printf(&speller->out, "[%" PRIu64 "]", type->length);
    }
}

static const char *spell(Arena *arena, const CType *type, bool uses_aliases)
{
    Speller speller = {buffer_make(arena), uses_aliases};
    write_prefix(&speller, type);
    write_suffix(&speller, type);
    return buffer_string(&speller.out);
}

const char *ctype_text(Arena *arena, const CType *type)
{
    return spell(arena, type, true);
}

/* The expression for the length is not kept, so the type's text has only empty brackets there. */
static const char *variable_length_remark(const CType *type)
{
    bool is_array = true;
    for (; type->kind == CTYPE_ARRAY || type->kind == CTYPE_POINTER; type = type->element) {
        is_array &= type->kind == CTYPE_ARRAY;
        if (type->kind == CTYPE_ARRAY && type->has_variable_length)
            return is_array ? " (a variable-length array)" : " (with a variable-length array)";
    }
    return "";
}

const char *ctype_quoted(Arena *arena, const CType *type)
{
    const char *written = spell(arena, type, true), *meaning = spell(arena, type, false);
    if (strcmp(written, meaning) == 0)
        return arena_printf(arena, "'%s'%s", written, variable_length_remark(type));
    return arena_printf(arena, "'%s' (aka '%s')%s", written, meaning, variable_length_remark(type));
}
