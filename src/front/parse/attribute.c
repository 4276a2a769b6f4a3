/* GNU and C23 attributes. One that would change the program's meaning is honoured or refused, never ignored. */
#include "base/bits.h"
#include "base/text.h"
#include "front/check.h"
#include "front/declaration.h"
#include "front/features.h"
#include "front/tree/input_limits.h"
#include "ir/type.h"

#include <assert.h>
#include <string.h>

enum { DEFAULT_PRIORITY = 65535, BIGGEST_ALIGNMENT = 16 };

DeclDetails *change_details(Parser *parser, const DeclDetails **details)
{
    DeclDetails *copy = arena_new(parser->arena, DeclDetails);
    *copy = *details ? **details
                     : (DeclDetails){.constructor_priority = DEFAULT_PRIORITY, .destructor_priority = DEFAULT_PRIORITY};
    *details = copy;
    return copy;
}

/* ---- Arguments. Each function starts after the `(`, and stops at the `)`. ---- */

/* Returns `least` after an error. */
static uint32_t parse_number_between(Parser *parser, uint32_t least, uint32_t most)
{
    SourceLoc loc = parser->token.loc;
    Int128 value;
    if (!parse_integer_constant(parser, &value))
        return least;
    if (value >= least && value <= most)
        return (uint32_t)value;
    error_at(parser, loc, "the attribute's argument must be between %u and %u", least, most);
    return least;
}

static const Name *parse_name_string(Parser *parser)
{
    return intern_string(&parser->context->names, parse_string_text(parser));
}

/* Whether `text` is NAME or __NAME__. */
static bool is_spelling_of(const char *text, const char *name)
{
    if (text[0] != '_' || text[1] != '_')
        return *text == *name && strcmp(text, name) == 0;
    return text[2] == *name && starts_with(text + 2, name) && strcmp(text + 2 + strlen(name), "__") == 0;
}

static void parse_aligned(Parser *parser, Attributes *attributes)
{
    SourceLoc loc = parser->token.loc;
    uint32_t alignment = parse_number_between(parser, 0, MAX_ALIGNMENT);
    if (alignment & (alignment - 1))
        error_at(parser, loc, "requested alignment is not a power of 2");
    else
        attributes->alignment = max_u32(attributes->alignment, alignment);
}

static void parse_vector_size(Parser *parser, Attributes *attributes)
{
    attributes->vector = parse_number_between(parser, 1, INT32_MAX);
}

static void parse_ext_vector_type(Parser *parser, Attributes *attributes)
{
    parse_vector_size(parser, attributes);
    attributes->is_ext_vector = true;
}

static void parse_address_space(Parser *parser, Attributes *attributes)
{
    attributes->address_space = (uint8_t)parse_number_between(parser, 0, MAX_ADDRESS_SPACE);
}

static void parse_mode(Parser *parser, Attributes *attributes)
{
    static const struct {
        const char *name;
        CTypeKind kind;
    } modes[] = {
        {"QI", CTYPE_SCHAR},   {"byte", CTYPE_SCHAR}, {"HI", CTYPE_SHORT},     {"SI", CTYPE_INT},
        {"DI", CTYPE_LONG},    {"word", CTYPE_LONG},  {"pointer", CTYPE_LONG}, {"unwind_word", CTYPE_LONG},
        {"TI", CTYPE_INT128},  {"HF", CTYPE_FLOAT16}, {"SF", CTYPE_FLOAT},     {"DF", CTYPE_DOUBLE},
        {"XF", CTYPE_LDOUBLE}, {"SC", CTYPE_FLOAT},   {"DC", CTYPE_DOUBLE},    {"XC", CTYPE_LDOUBLE},
    };
    SourceLoc loc = parser->token.loc;
    const Identifier *mode = expect_identifier(parser);
    for (size_t i = 0; mode && i < COUNT_OF(modes); i++) {
        if (is_spelling_of(mode->name->text, modes[i].name)) {
            attributes->mode = modes[i].kind;
            return;
        }
    }
    error_at(parser, loc, "this machine mode is not supported");
}

static void parse_storage_order(Parser *parser, Attributes *attributes)
{
    SourceLoc loc = parser->token.loc;
    const char *order = parse_string_text(parser);
    attributes->is_big_endian = strcmp(order, "big-endian") == 0;
    if (!attributes->is_big_endian && strcmp(order, "little-endian") != 0)
        error_at(parser, loc, "the storage order must be \"big-endian\" or \"little-endian\"");
}

static void parse_section(Parser *parser, Attributes *attributes)
{
    change_details(parser, &attributes->details)->section = parse_name_string(parser);
}

static void parse_alias(Parser *parser, Attributes *attributes)
{
    change_details(parser, &attributes->details)->alias_target = parse_name_string(parser);
}

static void parse_resolver(Parser *parser, Attributes *attributes)
{
    parse_alias(parser, attributes);
    change_details(parser, &attributes->details)->target_is_resolver = true;
}

static void parse_visibility(Parser *parser, Attributes *attributes)
{
    SourceLoc loc = parser->token.loc;
    attributes->visibility = visibility_named(parse_string_text(parser));
    if (!attributes->visibility)
        error_at(parser, loc, "visibility must be \"default\", \"hidden\", \"internal\" or \"protected\"");
}

CVisibility visibility_named(const char *name)
{
    if (strcmp(name, "hidden") == 0 || strcmp(name, "internal") == 0)
        return CVISIBILITY_HIDDEN;
    return strcmp(name, "default") == 0     ? CVISIBILITY_DEFAULT
           : strcmp(name, "protected") == 0 ? CVISIBILITY_PROTECTED
                                            : CVISIBILITY_UNSET;
}

static void parse_constructor(Parser *parser, Attributes *attributes)
{
    change_details(parser, &attributes->details)->constructor_priority =
        parse_number_between(parser, 0, DEFAULT_PRIORITY);
}

static void parse_destructor(Parser *parser, Attributes *attributes)
{
    change_details(parser, &attributes->details)->destructor_priority =
        parse_number_between(parser, 0, DEFAULT_PRIORITY);
}

static void parse_nonnull(Parser *parser, Attributes *attributes)
{
    DeclDetails *details = change_details(parser, &attributes->details);
    do {
        uint32_t position = parse_number_between(parser, 1, INT32_MAX);
        details->nonnull_parameters |= position <= 64 ? (uint64_t)1 << (position - 1) : 0;
    } while (accept_token(parser, TOKEN_COMMA));
}

static void parse_format(Parser *parser, Attributes *attributes)
{
    const Identifier *style = expect_identifier(parser);
    expect(parser, TOKEN_COMMA);
    uint32_t format = parse_number_between(parser, 1, INT32_MAX);
    expect(parser, TOKEN_COMMA);
    uint32_t first = parse_number_between(parser, 0, INT32_MAX);
    if (!style || (!strstr(style->name->text, "printf") && !strstr(style->name->text, "scanf")))
        return;
    DeclDetails *details = change_details(parser, &attributes->details);
    details->format_parameter = format;
    details->format_first_argument = first;
    details->is_scanf_format = strstr(style->name->text, "scanf") != NULL;
}

static void parse_cleanup(Parser *parser, Attributes *attributes)
{
    SourceLoc loc = parser->token.loc;
    const Identifier *name = expect_identifier(parser);
    if (!name || !name->decl || name->decl->kind != DECL_FUNCTION) {
        error_at(parser, loc, "the argument of 'cleanup' is not a function");
        return;
    }
    note_decl_use(parser, name->decl, loc, ACTION_CALLS);
    change_details(parser, &attributes->details)->cleanup_function = name->decl;
}

static void parse_alloc_size(Parser *parser, Attributes *attributes)
{
    DeclDetails *details = change_details(parser, &attributes->details);
    details->size_parameter = (uint16_t)parse_number_between(parser, 1, UINT16_MAX);
    if (accept_token(parser, TOKEN_COMMA))
        details->count_parameter = (uint16_t)parse_number_between(parser, 1, UINT16_MAX);
}

static void parse_tls_model(Parser *parser, Attributes *attributes)
{
    static const char *const names[] = {[TLS_GLOBAL_DYNAMIC] = "global-dynamic",
                                        [TLS_LOCAL_DYNAMIC] = "local-dynamic",
                                        [TLS_INITIAL_EXEC] = "initial-exec",
                                        [TLS_LOCAL_EXEC] = "local-exec"};
    SourceLoc loc = parser->token.loc;
    const char *name = parse_string_text(parser);
    for (size_t model = 0; model < COUNT_OF(names); model++) {
        if (strcmp(name, names[model]) == 0) {
            change_details(parser, &attributes->details)->tls_model = (uint8_t)(model + 1);
            return;
        }
    }
    error_at(parser, loc,
             "the model must be \"global-dynamic\", \"local-dynamic\", \"initial-exec\" or \"local-exec\"");
}

static void parse_nocommon(Parser *parser, Attributes *attributes)
{
    change_details(parser, &attributes->details)->is_never_common = true;
}

static void parse_uninitialized(Parser *parser, Attributes *attributes)
{
    change_details(parser, &attributes->details)->stays_uninitialized = true;
}

static void parse_group_sizes(Parser *parser, Attributes *attributes)
{
    DeclDetails *details = change_details(parser, &attributes->details);
    details->min_threads = parse_number_between(parser, 0, 1024);
    expect(parser, TOKEN_COMMA);
    details->max_threads = parse_number_between(parser, details->min_threads, 1024);
}

static void parse_launch_bounds(Parser *parser, Attributes *attributes)
{
    change_details(parser, &attributes->details)->max_threads = parse_number_between(parser, 0, 1024);
    while (accept_token(parser, TOKEN_COMMA))
        parse_number_between(parser, 0, INT32_MAX);
}

/* ---- The table ---- */

typedef enum {
    IS_HONOURED,
    IS_UNUSED_PROMISE,
    IS_TUNING,
    IS_USUAL,
    IS_FOR_MESSAGES,
    IS_FOR_TOOLS,
    IS_FOR_REFUSED_OPTIONS,
    IS_A_BOUND
} WhyIgnored;

static const char *const reasons_to_ignore[] = {
    [IS_UNUSED_PROMISE] = "They promise something that an optimizer may use, and need not.",
    [IS_TUNING] = "They tune code, and change no result.",
    [IS_USUAL] = "They ask for what Heddle does anyway, or mean nothing on x86-64.",
    [IS_FOR_MESSAGES] = "They only add or drop a message of the compiler.",
    [IS_FOR_TOOLS] = "They are notes for debuggers and static analyzers.",
    [IS_FOR_REFUSED_OPTIONS] = "They exempt code from instrumentation that Heddle refuses to add.",
    [IS_A_BOUND] = "They tell a size that __builtin_object_size may leave unknown.",
};

typedef struct AttributeInfo {
    const char *name;
    uint32_t flags;
    void (*parse_arguments)(Parser *parser, Attributes *attributes); /* if null, any are skipped */
    bool needs_arguments, is_refused;
    WhyIgnored ignored;
    uint32_t standard_version;
} AttributeInfo;

#define TAKES(parse) .parse_arguments = (parse), .needs_arguments = true

/* Each row has an effect, is refused, or says why it is safe to ignore. Those that headers use most come first. */
static const AttributeInfo attribute_table[] = {
    {"nothrow", .ignored = IS_UNUSED_PROMISE},
    {"leaf", .ignored = IS_UNUSED_PROMISE},
    {"nonnull", .parse_arguments = parse_nonnull},
    {"const", .flags = CATTR_CONST},
    {"pure", .flags = CATTR_PURE},
    {"malloc", .flags = CATTR_MALLOC},
    {"format", TAKES(parse_format)},
    {"noreturn", CATTR_NORETURN, .standard_version = 202202},
    {"_Noreturn", CATTR_NORETURN, .standard_version = 202202},
    {"warn_unused_result", .flags = CATTR_NODISCARD},
    {"nodiscard", CATTR_NODISCARD, .standard_version = 202003},
    {"deprecated", CATTR_DEPRECATED, .standard_version = 201904},
    {"always_inline", .flags = CATTR_ALWAYS_INLINE},
    {"artificial", .flags = CATTR_ARTIFICIAL},
    {"gnu_inline", .flags = CATTR_GNU_INLINE},
    {"noinline", .flags = CATTR_NOINLINE},
    {"noipa", .flags = CATTR_NOINLINE},
    {"unused", .flags = CATTR_UNUSED},
    {"maybe_unused", CATTR_UNUSED, .standard_version = 202106},
    {"fallthrough", CATTR_FALLTHROUGH, .standard_version = 201910},
    {"unsequenced", .ignored = IS_UNUSED_PROMISE, .standard_version = 202207},
    {"reproducible", .ignored = IS_UNUSED_PROMISE, .standard_version = 202207},
    {"aligned", .parse_arguments = parse_aligned},
    {"packed", .flags = CATTR_PACKED},
    {"used", .flags = CATTR_USED},
    {"retain", .flags = CATTR_USED | CATTR_RETAIN},
    {"cold", .flags = CATTR_COLD},
    {"hot", .ignored = IS_TUNING},
    {"returns_twice", .flags = CATTR_RETURNS_TWICE},
    {"returns_nonnull", .flags = CATTR_RETURNS_NONNULL},
    {"weak", .flags = CATTR_WEAK},
    {"weak_import", .flags = CATTR_WEAK},
    {"weakref", CATTR_WEAKREF, .parse_arguments = parse_alias},
    {"alias", TAKES(parse_alias)},
    {"ifunc", TAKES(parse_resolver)},
    {"target", TAKES(parse_target_attribute)},
    {"optimize", TAKES(parse_optimize_attribute)},
    {"section", TAKES(parse_section)},
    {"visibility", TAKES(parse_visibility)},
    {"constructor", CATTR_CONSTRUCTOR, .parse_arguments = parse_constructor},
    {"destructor", CATTR_DESTRUCTOR, .parse_arguments = parse_destructor},
    {"cleanup", TAKES(parse_cleanup)},
    {"common", .flags = CATTR_COMMON},
    {"flatten", .flags = CATTR_FLATTEN},
    {"optnone", .flags = CATTR_OPTNONE},
    {"no_stack_protector", .flags = CATTR_NO_STACK_PROTECTOR},
    {"alloc_size", TAKES(parse_alloc_size)},
    {"tls_model", TAKES(parse_tls_model)},
    {"uninitialized", .parse_arguments = parse_uninitialized},
    {"musttail", .flags = CATTR_MUSTTAIL},
    {"mode", TAKES(parse_mode)},
    {"vector_size", TAKES(parse_vector_size)},
    {"ext_vector_type", TAKES(parse_ext_vector_type)},
    {"address_space", TAKES(parse_address_space)},
    {"scalar_storage_order", TAKES(parse_storage_order)},
    {"may_alias", .flags = CATTR_MAY_ALIAS},
    {"transparent_union", .flags = CATTR_TRANSPARENT_UNION},
    {"amdgpu_kernel", .flags = CATTR_KERNEL},
    {"nvptx_kernel", .flags = CATTR_KERNEL},
    {"device_kernel", .flags = CATTR_KERNEL},
    {"amdgpu_flat_work_group_size", TAKES(parse_group_sizes)},
    {"launch_bounds", TAKES(parse_launch_bounds)},
    {"loader_uninitialized", .flags = CATTR_LOADER_UNINITIALIZED},
    {"convergent", .flags = CATTR_CONVERGENT},
    {"access", .ignored = IS_A_BOUND},
    {"alloc_align", .ignored = IS_UNUSED_PROMISE},
    {"amdgpu_num_sgpr", .ignored = IS_TUNING},
    {"amdgpu_num_vgpr", .ignored = IS_TUNING},
    {"amdgpu_waves_per_eu", .ignored = IS_TUNING},
    {"annotate", .ignored = IS_FOR_TOOLS},
    {"assume_aligned", .ignored = IS_UNUSED_PROMISE},
    {"cdecl", .ignored = IS_USUAL},
    {"counted_by", .ignored = IS_A_BOUND},
    {"designated_init", .ignored = IS_FOR_MESSAGES},
    {"enum_extensibility", .ignored = IS_FOR_MESSAGES},
    {"error", .ignored = IS_FOR_MESSAGES},
    {"externally_visible", .ignored = IS_USUAL},
    {"flag_enum", .ignored = IS_FOR_MESSAGES},
    {"format_arg", .ignored = IS_FOR_MESSAGES},
    {"gcc_struct", .ignored = IS_USUAL},
    {"minsize", .ignored = IS_TUNING},
    {"min_vector_width", .ignored = IS_TUNING},
    {"no_instrument_function", .ignored = IS_FOR_REFUSED_OPTIONS},
    {"no_profile_instrument_function", .ignored = IS_FOR_REFUSED_OPTIONS},
    {"no_sanitize", TAKES(parse_no_sanitize_attribute)},
    {"no_sanitize_address", .ignored = IS_FOR_REFUSED_OPTIONS},
    {"no_sanitize_memory", .ignored = IS_FOR_REFUSED_OPTIONS},
    {"no_sanitize_thread", .ignored = IS_FOR_REFUSED_OPTIONS},
    {"noclone", .ignored = IS_TUNING},
    {"nocommon", .parse_arguments = parse_nocommon},
    {"nodebug", .ignored = IS_FOR_TOOLS},
    {"noescape", .ignored = IS_UNUSED_PROMISE},
    {"nonstring", .ignored = IS_FOR_MESSAGES},
    {"noplt", .ignored = IS_TUNING},
    {"regparm", .ignored = IS_USUAL},
    {"sentinel", .ignored = IS_FOR_MESSAGES},
    {"strict_flex_array", .ignored = IS_A_BOUND},
    {"sysv_abi", .ignored = IS_USUAL},
    {"target_clones", .ignored = IS_TUNING},
    {"warning", .ignored = IS_FOR_MESSAGES},
    {"availability", .ignored = IS_FOR_MESSAGES},
    {"diagnose_if", .ignored = IS_FOR_MESSAGES},
    {"unavailable", .ignored = IS_FOR_MESSAGES},
    {"fastcall", .ignored = IS_USUAL},
    {"stdcall", .ignored = IS_USUAL},
    {"acquire_capability", .ignored = IS_FOR_TOOLS},
    {"acquire_shared_capability", .ignored = IS_FOR_TOOLS},
    {"acquired_after", .ignored = IS_FOR_TOOLS},
    {"acquired_before", .ignored = IS_FOR_TOOLS},
    {"analyzer_noreturn", .ignored = IS_FOR_TOOLS},
    {"assert_capability", .ignored = IS_FOR_TOOLS},
    {"capability", .ignored = IS_FOR_TOOLS},
    {"guarded_by", .ignored = IS_FOR_TOOLS},
    {"lock_returned", .ignored = IS_FOR_TOOLS},
    {"lockable", .ignored = IS_FOR_TOOLS},
    {"locks_excluded", .ignored = IS_FOR_TOOLS},
    {"no_thread_safety_analysis", .ignored = IS_FOR_TOOLS},
    {"pt_guarded_by", .ignored = IS_FOR_TOOLS},
    {"release_capability", .ignored = IS_FOR_TOOLS},
    {"release_shared_capability", .ignored = IS_FOR_TOOLS},
    {"requires_capability", .ignored = IS_FOR_TOOLS},
    {"requires_shared_capability", .ignored = IS_FOR_TOOLS},
    {"try_acquire_capability", .ignored = IS_FOR_TOOLS},
    {"copy", .is_refused = true},
    {"cpu_dispatch", .is_refused = true},
    {"cpu_specific", .is_refused = true},
    {"enable_if", .is_refused = true},
    {"force_align_arg_pointer", .is_refused = true},
    {"function_return", .is_refused = true},
    {"hardbool", .is_refused = true},
    {"indirect_branch", .is_refused = true},
    {"intel_ocl_bicc", .is_refused = true},
    {"internal_linkage", .is_refused = true},
    {"interrupt", .is_refused = true},
    {"matrix_type", .is_refused = true},
    {"ms_abi", .is_refused = true},
    {"ms_struct", .is_refused = true},
    {"naked", .is_refused = true},
    {"no_builtin", .is_refused = true},
    {"no_caller_saved_registers", .is_refused = true},
    {"noinit", .is_refused = true},
    {"overloadable", .is_refused = true},
    {"pass_dynamic_object_size", .is_refused = true},
    {"pass_object_size", .is_refused = true},
    {"patchable_function_entry", .is_refused = true},
    {"persistent", .is_refused = true},
    {"preserve_all", .is_refused = true},
    {"preserve_most", .is_refused = true},
    {"preserve_none", .is_refused = true},
    {"regcall", .is_refused = true},
    {"selectany", .is_refused = true},
    {"stack_protect", .is_refused = true},
    {"swiftasynccall", .is_refused = true},
    {"swiftcall", .is_refused = true},
    {"symver", .is_refused = true},
    {"vectorcall", .is_refused = true},
    {"zero_call_used_regs", .is_refused = true},
};

static const AttributeInfo *find_attribute(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(attribute_table); i++) {
        if (is_spelling_of(name, attribute_table[i].name))
            return &attribute_table[i];
    }
    return NULL;
}

void list_ignored_attributes(Buffer *out)
{
    for (WhyIgnored why = IS_HONOURED + 1; why < COUNT_OF(reasons_to_ignore); why++) {
        buffer_printf(out, "%s\n", reasons_to_ignore[why]);
        for (const AttributeInfo *info = attribute_table; info < attribute_table + COUNT_OF(attribute_table); info++) {
            assert(info->flags || info->parse_arguments || info->is_refused || info->ignored);
            if (info->ignored == why)
                buffer_printf(out, "  __attribute__((%s))\n", info->name);
        }
    }
}

bool is_ignored_attribute(const char *name)
{
    const AttributeInfo *info = find_attribute(name);
    return info && info->ignored;
}

bool has_attribute(const char *name)
{
    const AttributeInfo *info = find_attribute(name);
    return info && !info->is_refused;
}

uint32_t standard_attribute_version(const char *name)
{
    const AttributeInfo *info = find_attribute(name);
    return info ? info->standard_version : 0;
}

/* ---- Lists ---- */

static void parse_attribute(Parser *parser, Attributes *attributes)
{
    Token name = parser->token;
    advance(parser);
    if (at(parser, TOKEN_COLON) && peek(parser)->kind == TOKEN_COLON) {
        if (parser->options->openmp && token_is(&name, "omp"))
            error_at(parser, name.loc, "OpenMP directives as attributes are not supported: use '#pragma omp'");
        advance(parser);
        advance(parser);
        name = parser->token;
        advance(parser);
    }
    if (!token_is_word(&name)) {
        syntax_error(parser, name.loc, "expected the name of an attribute");
        return;
    }
    const char *text = name.identifier->name->text;
    const AttributeInfo *info = find_attribute(text);
    if (!info)
        warn_at(parser, WARNING_UNKNOWN_ATTRIBUTES, name.loc, "unknown attribute '%s' ignored", text);
    else if (info->is_refused)
        error_at(parser, name.loc, "the '%s' attribute is not supported", info->name);
    attributes->flags |= info ? info->flags : 0;
    attributes->loc = name.loc;

    bool has_list = at(parser, TOKEN_LEFT_PAREN);
    if (has_list && info && info->parse_arguments && peek(parser)->kind != TOKEN_RIGHT_PAREN) {
        advance(parser);
        info->parse_arguments(parser, attributes);
        expect(parser, TOKEN_RIGHT_PAREN);
        return;
    }
    if (has_list)
        skip_balanced(parser);
    if (!info || !info->parse_arguments)
        return;
    if (info->needs_arguments)
        error_at(parser, name.loc, "the '%s' attribute needs an argument", info->name);
    else if (info->parse_arguments == parse_uninitialized || info->parse_arguments == parse_nocommon)
        info->parse_arguments(parser, attributes);
    else if (info->parse_arguments == parse_aligned)
        attributes->alignment = max_u32(attributes->alignment, BIGGEST_ALIGNMENT);
    else
        change_details(parser, &attributes->details)->nonnull_parameters |=
            info->parse_arguments == parse_nonnull ? UINT64_MAX : 0;
}

bool at_standard_attribute(Parser *parser)
{
    return at(parser, TOKEN_LEFT_BRACKET) && peek(parser)->kind == TOKEN_LEFT_BRACKET;
}

void parse_attributes(Parser *parser, Attributes *attributes)
{
    while (at(parser, KEYWORD_ATTRIBUTE) || at_standard_attribute(parser)) {
        TokenKind opening = accept_token(parser, KEYWORD_ATTRIBUTE) ? TOKEN_LEFT_PAREN : TOKEN_LEFT_BRACKET,
                  closing = opening + 1;
        expect(parser, opening);
        expect(parser, opening);
        do {
            if (!at(parser, TOKEN_COMMA) && !at(parser, closing))
                parse_attribute(parser, attributes);
        } while (accept_token(parser, TOKEN_COMMA));
        expect(parser, closing);
        expect(parser, closing);
    }
}

void parse_alignas(Parser *parser, Attributes *attributes)
{
    attributes->alignas_loc = parser->token.loc;
    advance(parser);
    expect(parser, TOKEN_LEFT_PAREN);
    if (parser->cxx ? cxx_at_type(parser) : starts_type_name(&parser->token)) {
        const CType *type = parse_type_name(parser);
        if (type->kind == CTYPE_ARRAY || require_complete(parser, type, attributes->alignas_loc, "'_Alignas' operand"))
            attributes->alignment = max_u32(attributes->alignment, type->alignment);
    } else {
        parse_aligned(parser, attributes);
    }
    expect(parser, TOKEN_RIGHT_PAREN);
}

/* ---- Effects ---- */

static const CType *apply_mode(Parser *parser, const CType *type, CTypeKind mode, SourceLoc loc)
{
    if (ctype_is_integer(type) && mode <= CTYPE_INT128)
        return basic_type(parser, mode + !type->is_signed);
    if (ctype_is_floating(type) && mode > CTYPE_INT128)
        return basic_type(parser, mode);
    if (type->kind == CTYPE_COMPLEX)
        return parser->types->complex[mode];
    error_at(parser, loc, "the machine mode does not suit type %s", quoted(parser, type));
    return type;
}

static const CType *apply_vector(Parser *parser, const CType *element, const Attributes *attributes)
{
    if (!ctype_is_real(element) || element->kind == CTYPE_BOOL || !element->is_complete) {
        error_at(parser, attributes->loc, "invalid vector element type %s", quoted(parser, element));
        return element;
    }
    uint64_t length = attributes->is_ext_vector ? attributes->vector : attributes->vector / element->size;
    if (!attributes->is_ext_vector && attributes->vector % element->size)
        error_at(parser, attributes->loc, "vector size is not a multiple of the element's size");
    else if (length > MAX_LANES)
        error_at(parser, attributes->loc, "vectors of more than %d elements are not supported", MAX_LANES);
    else
        return ctype_vector(parser->types, element->plain, length, attributes->is_ext_vector);
    return basic_type(parser, CTYPE_ERROR);
}

const CType *apply_type_attributes(Parser *parser, const CType *type, Attributes *attributes)
{
    if (attributes->is_big_endian)
        error_at(parser, attributes->loc,
                 "'scalar_storage_order' is supported only where a struct or union is defined");
    attributes->is_big_endian = false;
    if (!attributes->mode && !attributes->vector && !attributes->address_space)
        return type;
    CTypes *types = parser->types;
    const CType *changed = type;
    if (attributes->mode && type->kind != CTYPE_ERROR)
        changed = apply_mode(parser, changed, attributes->mode, attributes->loc);
    if (attributes->vector && type->kind != CTYPE_ERROR)
        changed = apply_vector(parser, changed, attributes);
    changed = ctype_qualified(types, changed, type->qualifiers);
    if (type->kind != CTYPE_FUNCTION)
        changed = ctype_in_address_space(types, changed,
                                         attributes->address_space ? attributes->address_space : type->address_space);
    attributes->mode = 0;
    attributes->vector = attributes->address_space = 0;
    return changed;
}

static uint64_t pointer_parameters(const CType *type)
{
    uint64_t mask = 0;
    for (uint32_t i = 0; type->kind == CTYPE_FUNCTION && i < min_u32(type->parameter_count, 64); i++)
        mask |= (uint64_t)(type->parameters[i]->kind == CTYPE_POINTER) << i;
    return mask;
}

static void merge_details(Parser *parser, Decl *decl, const DeclDetails *added)
{
    DeclDetails *details = change_details(parser, &decl->details);
    details->section = added->section ? added->section : details->section;
    details->alias_target = added->alias_target ? added->alias_target : details->alias_target;
    details->target_is_resolver |= added->target_is_resolver;
    details->cleanup_function = added->cleanup_function;
    details->options = merge_function_options(parser, details->options, added->options);
    details->constructor_priority = min_u32(details->constructor_priority, added->constructor_priority);
    details->destructor_priority = min_u32(details->destructor_priority, added->destructor_priority);
    details->nonnull_parameters |= added->nonnull_parameters & pointer_parameters(decl->type);
    details->is_never_common |= added->is_never_common;
    details->stays_uninitialized |= added->stays_uninitialized;
    if (added->tls_model)
        details->tls_model = added->tls_model;
    if (added->size_parameter) {
        details->size_parameter = added->size_parameter;
        details->count_parameter = added->count_parameter;
    }
    if (added->max_threads) {
        details->min_threads = added->min_threads;
        details->max_threads = added->max_threads;
    }
    if (added->format_parameter) {
        details->format_parameter = added->format_parameter;
        details->format_first_argument = added->format_first_argument;
        details->is_scanf_format = added->is_scanf_format;
    }
}

void apply_decl_attributes(Parser *parser, Decl *decl, const Attributes *attributes)
{
    decl->attributes |= attributes->flags & (CATTR_MAY_ALIAS - 1);
    decl->alignment = max_u32(decl->alignment, attributes->alignment);
    if (attributes->visibility)
        decl->visibility = attributes->visibility;
    if (attributes->details)
        merge_details(parser, decl, attributes->details);
}
