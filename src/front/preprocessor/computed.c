/* Macros whose value is worked out at each use: __LINE__, __has_include and their kin. */
#include "base/bits.h"
#include "base/prefix_map.h"
#include "front/features.h"
#include "front/literal.h"
#include "front/preprocessor/preprocessor.h"
#include "ir/target.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

bool become_number(Preprocessor *pp, Token *token, uint64_t value)
{
    pp->spelling.size = 0;
    buffer_printf(&pp->spelling, "%" PRIu64, value);
    return token_from_spelling(pp, token);
}

static bool become_string(Preprocessor *pp, Token *token, const char *text)
{
    pp->spelling.size = 0;
    write_quoted(&pp->spelling, text);
    return token_from_spelling(pp, token);
}

static bool compute_line(Preprocessor *pp, Token *token)
{
    return become_number(pp, token, source_position(pp->context->sources, token->loc).line);
}

static bool compute_file(Preprocessor *pp, Token *token)
{
    const char *path = source_position(pp->context->sources, token->loc).file->text, *slash = strrchr(path, '/');
    return become_string(pp, token,
                         slash && token_is(token, "__FILE_NAME__")
                             ? slash + 1
                             : map_path_prefix(pp->arena, pp->options->prefix_maps, path));
}

static bool compute_base_file(Preprocessor *pp, Token *token)
{
    return become_string(pp, token, map_path_prefix(pp->arena, pp->options->prefix_maps, pp->source->path));
}

static bool compute_counter(Preprocessor *pp, Token *token)
{
    return become_number(pp, token, pp->counter++);
}

static bool compute_include_level(Preprocessor *pp, Token *token)
{
    return become_number(pp, token, pp->files.count - 1);
}

static bool compute_time(Preprocessor *pp, Token *token)
{
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec", days[] = "SunMonTueWedThuFriSat";
    const char *fixed = getenv("SOURCE_DATE_EPOCH");
    if (!pp->start_time)
        pp->start_time = fixed ? strtoll(fixed, NULL, 10) : time(NULL);
    struct tm now = {0};
    (fixed ? gmtime_r : localtime_r)(&(time_t){pp->start_time}, &now);
    const char *date = arena_printf(pp->arena, "%.3s %2d", months + 3 * now.tm_mon, now.tm_mday);
    const char *clock = arena_printf(pp->arena, "%02d:%02d:%02d", now.tm_hour, now.tm_min, now.tm_sec);
    if (token_is(token, "__TIME__"))
        return become_string(pp, token, clock);
    if (token_is(token, "__DATE__"))
        return become_string(pp, token, arena_printf(pp->arena, "%s %d", date, now.tm_year + 1900));
    return become_string(
        pp, token, arena_printf(pp->arena, "%.3s %s %s %d", days + 3 * now.tm_wday, date, clock, now.tm_year + 1900));
}

static void expect_parenthesis(Preprocessor *pp, const Token *operator, TokenKind kind)
{
    Token token;
    next_unexpanded(pp, &token);
    if (token.kind != kind)
        report_fatal(pp->diagnostics, token.loc, "missing '%s' after '%s'",
                     token_kind_text(kind), operator->identifier->name->text);
}

static bool compute_has_include(Preprocessor *pp, Token *token)
{
    if (!pp->lexer.in_directive || pp->is_testing_header)
        report_fatal(pp->diagnostics, token->loc, "'%s' must be used directly in a directive",
                     token->identifier->name->text);
    expect_parenthesis(pp, token, TOKEN_LEFT_PAREN);
    pp->is_testing_header = true;
    HeaderName name = read_header_name(pp);
    pp->is_testing_header = false;
    if (name.text)
        expect_parenthesis(pp, token, TOKEN_RIGHT_PAREN);
    return become_number(pp, token, name.text && header_exists(pp, name, token_is(token, "__has_include_next")));
}

/* The operand's text, without spaces. */
static const char *read_operand(Preprocessor *pp, const Token *operator)
{
    expect_parenthesis(pp, operator, TOKEN_LEFT_PAREN);
    TokenArray tokens = take_token_array(pp);
    read_parenthesized(pp, &tokens);
    Buffer text = buffer_make(pp->arena);
    for (uint32_t i = 0; i < tokens.count; i++)
        append_spelling(&text, &tokens.at[i]);
    return_token_array(pp, tokens);
    return buffer_string(&text);
}

static bool compute_has_builtin(Preprocessor *pp, Token *token)
{
    return become_number(pp, token, has_builtin(pp->options, read_operand(pp, token)));
}

static bool compute_has_attribute(Preprocessor *pp, Token *token)
{
    return become_number(pp, token, has_attribute(read_operand(pp, token)));
}

static bool compute_has_c_attribute(Preprocessor *pp, Token *token)
{
    const char *name = read_operand(pp, token), *colons = strstr(name, "::");
    bool is_ours = colons && (strstr(name, "gnu") || strstr(name, "lang"));
    return become_number(pp, token, colons ? is_ours && has_attribute(colons + 2) : standard_attribute_version(name));
}

static bool compute_has_feature(Preprocessor *pp, Token *token)
{
    static const char *const features[] = {
        "c_alignas",
        "c_alignof",
        "c_atomic",
        "c_generic_selections",
        "c_static_assert",
        "c_thread_local",
        "c_attributes",
        "c_fixed_enum",
        "attribute_ext_vector_type",
        "attribute_deprecated_with_message",
        "enumerator_attributes",
        "gnu_asm",
        "nullability",
        "tls",
    };
    const char *name = read_operand(pp, token);
    size_t length = strlen(name);
    if (length > 4 && strncmp(name, "__", 2) == 0 && strcmp(name + length - 2, "__") == 0)
        name = arena_printf(pp->arena, "%.*s", (int)length - 4, name + 2);
    bool has_it = false;
    for (size_t i = 0; i < COUNT_OF(features); i++)
        has_it |= strcmp(features[i], name) == 0;
    return become_number(pp, token, has_it);
}

static bool compute_has_warning(Preprocessor *pp, Token *token)
{
    const char *text = read_operand(pp, token);
    bool is_flag = strncmp(text, "\"-W", 3) == 0;
    const char *flag = is_flag ? arena_printf(pp->arena, "%.*s", (int)strlen(text) - 2, text + 1) : "";
    return become_number(pp, token, warning_state_apply(&(WarningState){0}, flag));
}

static bool compute_is_identifier(Preprocessor *pp, Token *token)
{
    const Identifier *identifier = find_identifier_string(&pp->identifiers, read_operand(pp, token));
    return become_number(pp, token, identifier->kind == TOKEN_IDENTIFIER);
}

/* Headers put these questions to any clang, about things that Heddle has none of. */
static bool compute_no(Preprocessor *pp, Token *token)
{
    read_operand(pp, token);
    return become_number(pp, token, 0);
}

static bool compute_is_target(Preprocessor *pp, Token *token)
{
    static const char *const questions[] = {"__is_target_arch", "__is_target_vendor", "__is_target_os",
                                            "__is_target_environment"};
    const char *name = read_operand(pp, token);
    char *parts = arena_printf(pp->arena, "%s", target_triple(*pp->options->target));
    bool matches = false;
    for (size_t i = 0; i < COUNT_OF(questions) && parts; i++) {
        const char *part = strsep(&parts, "-");
        matches |= token_is(token, questions[i]) && strcasecmp(name, part) == 0;
    }
    return become_number(pp, token, matches);
}

void define_computed_macros(Preprocessor *pp)
{
    static const struct {
        const char *name;
        bool (*compute)(Preprocessor *pp, Token *token);
    } macros[] = {
        {"__LINE__", compute_line},
        {"__FILE__", compute_file},
        {"__FILE_NAME__", compute_file},
        {"__BASE_FILE__", compute_base_file},
        {"__COUNTER__", compute_counter},
        {"__INCLUDE_LEVEL__", compute_include_level},
        {"__DATE__", compute_time},
        {"__TIME__", compute_time},
        {"__TIMESTAMP__", compute_time},
        {"_Pragma", compute_pragma_operator},
        {"__has_include", compute_has_include},
        {"__has_include_next", compute_has_include},
        {"__has_embed", compute_has_embed},
        {"__has_builtin", compute_has_builtin},
        {"__has_attribute", compute_has_attribute},
        {"__has_c_attribute", compute_has_c_attribute},
        {"__has_feature", compute_has_feature},
        {"__has_extension", compute_has_feature},
        {"__has_warning", compute_has_warning},
        {"__is_identifier", compute_is_identifier},
        {"__has_declspec_attribute", compute_no},
        {"__has_constexpr_builtin", compute_no},
        {"__building_module", compute_no},
        {"__is_target_arch", compute_is_target},
        {"__is_target_vendor", compute_is_target},
        {"__is_target_os", compute_is_target},
        {"__is_target_environment", compute_is_target},
    };
    for (size_t i = 0; i < COUNT_OF(macros); i++) {
        Identifier *identifier = find_identifier_string(&pp->identifiers, macros[i].name);
        identifier->macro = arena_new(pp->arena, Macro);
        identifier->macro->name = identifier->name;
        identifier->macro->compute = macros[i].compute;
    }
}
