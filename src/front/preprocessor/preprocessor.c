/* Setting the preprocessor up: keywords, and what the command line defines and includes. */
#include "front/preprocessor/preprocessor.h"

#include "base/bits.h"

#include <assert.h>
#include <string.h>

typedef struct Keyword {
    const char *text;
    TokenKind kind;
    CStandard since;
    bool is_gnu;                /* also a keyword in earlier GNU dialects */
    bool has_underscored_forms; /* __NAME and __NAME__, in every dialect */
} Keyword;

#define NO_STANDARD ((CStandard)9999)

static const Keyword keywords[] = {
    {"void", .kind = KEYWORD_VOID},
    {"_Bool", .kind = KEYWORD_BOOL},
    {"bool", KEYWORD_BOOL, .since = STANDARD_C23},
    {"char", .kind = KEYWORD_CHAR},
    {"int", .kind = KEYWORD_INT},
    {"__int128", .kind = KEYWORD_INT128},
    {"__bf16", .kind = KEYWORD_BF16},
    {"__fp16", .kind = KEYWORD_FP16},
    {"_Float16", .kind = KEYWORD_FLOAT16},
    {"float", .kind = KEYWORD_FLOAT},
    {"double", .kind = KEYWORD_DOUBLE},
    {"short", .kind = KEYWORD_SHORT},
    {"long", .kind = KEYWORD_LONG},
    {"signed", KEYWORD_SIGNED, .has_underscored_forms = true},
    {"unsigned", .kind = KEYWORD_UNSIGNED},
    {"_Complex", .kind = KEYWORD_COMPLEX},
    {"complex", KEYWORD_COMPLEX, NO_STANDARD, .has_underscored_forms = true},
    {"struct", .kind = KEYWORD_STRUCT},
    {"union", .kind = KEYWORD_UNION},
    {"enum", .kind = KEYWORD_ENUM},
    {"typeof", KEYWORD_TYPEOF, STANDARD_C23, .is_gnu = true, .has_underscored_forms = true},
    {"typeof_unqual", KEYWORD_TYPEOF_UNQUAL, STANDARD_C23, .has_underscored_forms = true},
    {"__auto_type", .kind = KEYWORD_AUTO_TYPE},
    {"_BitInt", .kind = KEYWORD_UNSUPPORTED_TYPE},
    {"_Imaginary", .kind = KEYWORD_UNSUPPORTED_TYPE},
    {"_Decimal32", .kind = KEYWORD_UNSUPPORTED_TYPE},
    {"_Decimal64", .kind = KEYWORD_UNSUPPORTED_TYPE},
    {"_Decimal128", .kind = KEYWORD_UNSUPPORTED_TYPE},
    {"__float128", .kind = KEYWORD_UNSUPPORTED_TYPE},
    {"const", KEYWORD_CONST, .has_underscored_forms = true},
    {"volatile", KEYWORD_VOLATILE, .has_underscored_forms = true},
    {"restrict", KEYWORD_RESTRICT, STANDARD_C99, .has_underscored_forms = true},
    {"_Atomic", .kind = KEYWORD_ATOMIC},
    {"_Nonnull", .kind = KEYWORD_NULLABILITY},
    {"_Nullable", .kind = KEYWORD_NULLABILITY},
    {"_Null_unspecified", .kind = KEYWORD_NULLABILITY},
    {"_Alignas", .kind = KEYWORD_ALIGNAS},
    {"alignas", KEYWORD_ALIGNAS, .since = STANDARD_C23},
    {"attribute", KEYWORD_ATTRIBUTE, NO_STANDARD, .has_underscored_forms = true},
    {"typedef", .kind = KEYWORD_TYPEDEF},
    {"extern", .kind = KEYWORD_EXTERN},
    {"static", .kind = KEYWORD_STATIC},
    {"auto", .kind = KEYWORD_AUTO},
    {"register", .kind = KEYWORD_REGISTER},
    {"_Thread_local", .kind = KEYWORD_THREAD_LOCAL},
    {"__thread", .kind = KEYWORD_THREAD_LOCAL},
    {"thread_local", KEYWORD_THREAD_LOCAL, .since = STANDARD_C23},
    {"constexpr", KEYWORD_CONSTEXPR, .since = STANDARD_C23},
    {"inline", KEYWORD_INLINE, STANDARD_C99, .is_gnu = true, .has_underscored_forms = true},
    {"_Noreturn", .kind = KEYWORD_NORETURN},
    {"_Static_assert", .kind = KEYWORD_STATIC_ASSERT},
    {"static_assert", KEYWORD_STATIC_ASSERT, .since = STANDARD_C23},
    {"if", .kind = KEYWORD_IF},
    {"else", .kind = KEYWORD_ELSE},
    {"while", .kind = KEYWORD_WHILE},
    {"do", .kind = KEYWORD_DO},
    {"for", .kind = KEYWORD_FOR},
    {"switch", .kind = KEYWORD_SWITCH},
    {"case", .kind = KEYWORD_CASE},
    {"default", .kind = KEYWORD_DEFAULT},
    {"break", .kind = KEYWORD_BREAK},
    {"continue", .kind = KEYWORD_CONTINUE},
    {"goto", .kind = KEYWORD_GOTO},
    {"return", .kind = KEYWORD_RETURN},
    {"asm", KEYWORD_ASM, NO_STANDARD, .is_gnu = true, .has_underscored_forms = true},
    {"__label__", .kind = KEYWORD_LABEL},
    {"__extension__", .kind = KEYWORD_EXTENSION},
    {"sizeof", .kind = KEYWORD_SIZEOF},
    {"_Alignof", .kind = KEYWORD_ALIGNOF},
    {"alignof", KEYWORD_ALIGNOF, STANDARD_C23, .has_underscored_forms = true},
    {"_Generic", .kind = KEYWORD_GENERIC},
    {"real", KEYWORD_REAL, NO_STANDARD, .has_underscored_forms = true},
    {"imag", KEYWORD_IMAG, NO_STANDARD, .has_underscored_forms = true},
    {"true", KEYWORD_TRUE, .since = STANDARD_C23},
    {"false", KEYWORD_FALSE, .since = STANDARD_C23},
    {"nullptr", KEYWORD_NULLPTR, .since = STANDARD_C23},
    {"__func__", .kind = KEYWORD_FUNC},
    {"__FUNCTION__", .kind = KEYWORD_FUNC},
    {"__PRETTY_FUNCTION__", .kind = KEYWORD_PRETTY_FUNCTION},
};

/* C++ has C23's keywords, but for two, and these. */
static void register_cxx_keywords(Preprocessor *pp)
{
    static const struct {
        TokenKind kind;
        const char *words;
    } added[] = {
        {TOKEN_IDENTIFIER, "restrict typeof_unqual"},
        {KEYWORD_STRUCT, "class"},
        {KEYWORD_TYPENAME, "typename"},
        {KEYWORD_TEMPLATE, "template"},
        {KEYWORD_NAMESPACE, "namespace"},
        {KEYWORD_USING, "using"},
        {KEYWORD_OPERATOR, "operator"},
        {KEYWORD_THIS, "this"},
        {KEYWORD_DECLTYPE, "decltype __decltype"},
        {KEYWORD_NEW, "new"},
        {KEYWORD_DELETE, "delete"},
        {KEYWORD_NOEXCEPT, "noexcept"},
        {KEYWORD_CAST, "static_cast reinterpret_cast const_cast dynamic_cast"},
        {KEYWORD_ACCESS, "public protected private"},
        {KEYWORD_MEMBER_SPECIFIER, "friend virtual explicit mutable"},
        {KEYWORD_CUDA_SPECIFIER, "__host__ __device__ __global__ __shared__ __constant__ __managed__ __noinline__ "
                                 "__grid_constant__ __heddle_property"},
        {KEYWORD_LAUNCH_BOUNDS, "__launch_bounds__"},
        {KEYWORD_HOST_ONLY, "try catch throw typeid"},
        {TOKEN_AND, "and"},
        {TOKEN_OR, "or"},
        {TOKEN_BANG, "not"},
        {TOKEN_CARET, "xor"},
        {TOKEN_AMPERSAND, "bitand"},
        {TOKEN_BAR, "bitor"},
        {TOKEN_TILDE, "compl"},
        {TOKEN_NOT_EQUAL, "not_eq"},
        {TOKEN_AMPERSAND_ASSIGN, "and_eq"},
        {TOKEN_BAR_ASSIGN, "or_eq"},
        {TOKEN_CARET_ASSIGN, "xor_eq"},
    };
    for (size_t i = 0; i < COUNT_OF(added); i++) {
        for (const char *word = added[i].words; *word; word += strspn(word, " ")) {
            size_t length = strcspn(word, " ");
            find_identifier(&pp->identifiers, word, length)->kind = added[i].kind;
            word += length;
        }
    }
}

static void register_keywords(Preprocessor *pp)
{
    for (const Keyword *keyword = keywords; keyword < keywords + COUNT_OF(keywords); keyword++) {
        if (pp->standard >= keyword->since || (keyword->is_gnu && !pp->options->is_strict))
            find_identifier_string(&pp->identifiers, keyword->text)->kind = keyword->kind;
        if (!keyword->has_underscored_forms)
            continue;
        const char *text = arena_printf(pp->arena, "__%s__", keyword->text);
        find_identifier_string(&pp->identifiers, text)->kind = keyword->kind;
        find_identifier(&pp->identifiers, text, strlen(text) - strlen("__"))->kind = keyword->kind;
    }
}

static void write_macro_option(Buffer *out, MacroOption option)
{
    int length = (int)strcspn(option.text, "\n"), name_length = (int)strcspn(option.text, "=\n");
    if (option.is_undefine)
        buffer_printf(out, "#undef %.*s\n", name_length, option.text);
    else if (name_length == length)
        buffer_printf(out, "#define %.*s 1\n", length, option.text);
    else /* The comment keeps a final backslash from joining the next line. */
        buffer_printf(out, "#define %.*s %.*s%s\n", name_length, option.text, length - name_length - 1,
                      option.text + name_length + 1, option.text[length - 1] == '\\' ? "/**/" : "");
}

/* Files are stacked, so what is to be read first is entered last. */
static void enter_preamble(Preprocessor *pp)
{
    const COptions *options = pp->options;
    Buffer text = buffer_make(pp->arena);
    for (uint32_t i = 0; i < options->macros.count; i++)
        write_macro_option(&text, options->macros.at[i]);
    if (options->first_include)
        buffer_printf(&text, "#include <%s>\n", options->first_include);
    for (uint32_t i = 0; i < options->forced_includes.count; i++)
        buffer_printf(&text, "#include \"%s\"\n", options->forced_includes.at[i]);
    if (text.size)
        enter_text(pp, "<command line>", buffer_bytes(&text));
    text.size = 0;
    write_predefined_macros(pp, &text);
    enter_text(pp, "<built-in>", buffer_bytes(&text));
}

Preprocessor *preprocessor_create(Context *context, Arena *arena, const COptions *options, CSource *source)
{
    Preprocessor *pp = arena_new(arena, Preprocessor);
    pp->context = context;
    pp->diagnostics = &context->diagnostics;
    pp->arena = arena;
    pp->options = options;
    pp->standard = options->standard ? options->standard : STANDARD_C17;
    assert(!options->is_cxx || pp->standard == STANDARD_C23);
    pp->source = source;
    pp->references = source->references;
    pp->spelling = buffer_make(arena);
    pp->identifiers = (IdentifierTable){.arena = arena, .names = &context->names};
    pp->lexer = (Lexer){.identifiers = &pp->identifiers,
                        .diagnostics = pp->diagnostics,
                        .is_assembly = options->is_assembly,
                        .has_raw_strings = options->is_cxx,
                        .has_digit_separators = pp->standard >= STANDARD_C23,
                        .has_utf8_characters = pp->standard >= STANDARD_C23,
                        .has_unicode_literals = pp->standard >= STANDARD_C11,
                        .has_line_comments = pp->standard >= STANDARD_C99 || !options->is_strict};
    pp->defined = find_identifier_string(&pp->identifiers, "defined");
    pp->va_args = find_identifier_string(&pp->identifiers, "__VA_ARGS__");
    pp->va_opt = find_identifier_string(&pp->identifiers, "__VA_OPT__");
    register_keywords(pp);
    if (options->is_cxx)
        register_cxx_keywords(pp);
    register_directives(pp);
    define_computed_macros(pp);
    set_up_search(pp);
    enter_main_file(pp);
    if (!options->is_preprocessed)
        enter_preamble(pp);
    return pp;
}
