#include "base/warning.h"

#include "base/bits.h"

#include <string.h>

typedef struct WarningInfo {
    const char *flag;
    WarningLevel level; /* by default */
    const char *group;
} WarningInfo;

static const WarningInfo warnings[WARNING_COUNT] = {
    [WARNING_ARRAY_BOUNDS] = {.flag = "-Warray-bounds", .level = WARNING_IS_SHOWN},
    [WARNING_ATTRIBUTES] = {.flag = "-Wattributes", .level = WARNING_IS_SHOWN},
    [WARNING_CHAR_SUBSCRIPTS] = {.flag = "-Wchar-subscripts", .level = WARNING_IS_IGNORED, .group = "all"},
    [WARNING_COMPARE_DISTINCT_POINTER_TYPES] = {.flag = "-Wcompare-distinct-pointer-types", .level = WARNING_IS_SHOWN},
    [WARNING_CONDITIONAL_TYPE_MISMATCH] = {.flag = "-Wconditional-type-mismatch", .level = WARNING_IS_SHOWN},
    [WARNING_CONSTANT_CONVERSION] = {.flag = "-Wconstant-conversion", .level = WARNING_IS_SHOWN},
    [WARNING_CPP] = {.flag = "-W#warnings", .level = WARNING_IS_SHOWN, .group = "cpp"},
    [WARNING_DEPRECATED_DECLARATIONS] = {.flag = "-Wdeprecated-declarations", .level = WARNING_IS_SHOWN},
    [WARNING_DEPRECATED_NON_PROTOTYPE] = {.flag = "-Wdeprecated-non-prototype", .level = WARNING_IS_SHOWN},
    [WARNING_DIVISION_BY_ZERO] = {.flag = "-Wdivision-by-zero", .level = WARNING_IS_SHOWN},
    [WARNING_EMPTY_BODY] = {.flag = "-Wempty-body", .level = WARNING_IS_SHOWN},
    [WARNING_EXCESS_INITIALIZERS] = {.flag = "-Wexcess-initializers", .level = WARNING_IS_SHOWN},
    [WARNING_EXTRA_TOKENS] = {.flag = "-Wextra-tokens", .level = WARNING_IS_SHOWN},
    [WARNING_FORMAT] = {.flag = "-Wformat", .level = WARNING_IS_SHOWN},
    [WARNING_FORMAT_EXTRA_ARGS] = {.flag = "-Wformat-extra-args", .level = WARNING_IS_SHOWN, .group = "format"},
    [WARNING_FORMAT_SECURITY] = {.flag = "-Wformat-security", .level = WARNING_IS_SHOWN, .group = "format"},
    [WARNING_IMPLICITLY_UNSIGNED_LITERAL] = {.flag = "-Wimplicitly-unsigned-literal", .level = WARNING_IS_SHOWN},
    [WARNING_IMPLICIT_FUNCTION_DECLARATION] = {.flag = "-Wimplicit-function-declaration",
                                               .level = WARNING_IS_ERROR,
                                               .group = "all"},
    [WARNING_IMPLICIT_INT] = {.flag = "-Wimplicit-int", .level = WARNING_IS_ERROR, .group = "all"},
    [WARNING_INCOMPATIBLE_FUNCTION_POINTER_TYPES] = {.flag = "-Wincompatible-function-pointer-types",
                                                     .level = WARNING_IS_ERROR,
                                                     .group = "incompatible-pointer-types"},
    [WARNING_INCOMPATIBLE_POINTER_TYPES] = {.flag = "-Wincompatible-pointer-types", .level = WARNING_IS_ERROR},
    [WARNING_INCOMPATIBLE_POINTER_TYPES_DISCARDS_QUALIFIERS] = {.flag =
                                                                    "-Wincompatible-pointer-types-discards-qualifiers",
                                                                .level = WARNING_IS_SHOWN,
                                                                .group = "incompatible-pointer-types"},
    [WARNING_INTEGER_OVERFLOW] = {.flag = "-Winteger-overflow", .level = WARNING_IS_SHOWN},
    [WARNING_INT_CONVERSION] = {.flag = "-Wint-conversion", .level = WARNING_IS_ERROR},
    [WARNING_INT_TO_POINTER_CAST] = {.flag = "-Wint-to-pointer-cast", .level = WARNING_IS_SHOWN},
    [WARNING_LITERAL_RANGE] = {.flag = "-Wliteral-range", .level = WARNING_IS_SHOWN},
    [WARNING_LOGICAL_OP_PARENTHESES] = {.flag = "-Wlogical-op-parentheses",
                                        .level = WARNING_IS_IGNORED,
                                        .group = "parentheses"},
    [WARNING_MACRO_REDEFINED] = {.flag = "-Wmacro-redefined", .level = WARNING_IS_SHOWN},
    [WARNING_MAIN_RETURN_TYPE] = {.flag = "-Wmain-return-type", .level = WARNING_IS_SHOWN},
    [WARNING_MISSING_DECLARATIONS] = {.flag = "-Wmissing-declarations", .level = WARNING_IS_SHOWN},
    [WARNING_MISSING_PROTOTYPES] = {.flag = "-Wmissing-prototypes", .level = WARNING_IS_IGNORED},
    [WARNING_MULTICHAR] = {.flag = "-Wmultichar", .level = WARNING_IS_SHOWN},
    [WARNING_NONNULL] = {.flag = "-Wnonnull", .level = WARNING_IS_SHOWN},
    [WARNING_OPENMP] = {.flag = "-Wopenmp", .level = WARNING_IS_SHOWN},
    [WARNING_OPENMP_TARGET] = {.flag = "-Wopenmp-target", .level = WARNING_IS_SHOWN, .group = "openmp"},
    [WARNING_PARENTHESES] = {.flag = "-Wparentheses", .level = WARNING_IS_SHOWN, .group = "all"},
    [WARNING_POINTER_INTEGER_COMPARE] = {.flag = "-Wpointer-integer-compare", .level = WARNING_IS_SHOWN},
    [WARNING_POINTER_SIGN] = {.flag = "-Wpointer-sign", .level = WARNING_IS_SHOWN},
    [WARNING_POINTER_TO_INT_CAST] = {.flag = "-Wpointer-to-int-cast", .level = WARNING_IS_SHOWN},
    [WARNING_POINTER_TYPE_MISMATCH] = {.flag = "-Wpointer-type-mismatch", .level = WARNING_IS_SHOWN},
    [WARNING_PRAGMAS] = {.flag = "-Wpragmas", .level = WARNING_IS_SHOWN},
    [WARNING_PRAGMA_MESSAGES] = {.flag = "-W#pragma-messages", .level = WARNING_IS_SHOWN},
    [WARNING_RETURN_MISMATCH] = {.flag = "-Wreturn-mismatch", .level = WARNING_IS_ERROR, .group = "return-type"},
    [WARNING_RETURN_STACK_ADDRESS] = {.flag = "-Wreturn-stack-address", .level = WARNING_IS_SHOWN},
    [WARNING_RETURN_TYPE] = {.flag = "-Wreturn-type", .level = WARNING_IS_SHOWN, .group = "all"},
    [WARNING_SHADOW] = {.flag = "-Wshadow", .level = WARNING_IS_IGNORED},
    [WARNING_SHIFT_COUNT_NEGATIVE] = {.flag = "-Wshift-count-negative", .level = WARNING_IS_SHOWN},
    [WARNING_SHIFT_COUNT_OVERFLOW] = {.flag = "-Wshift-count-overflow", .level = WARNING_IS_SHOWN},
    [WARNING_SIGN_COMPARE] = {.flag = "-Wsign-compare", .level = WARNING_IS_IGNORED, .group = "extra"},
    [WARNING_SIZEOF_ARRAY_ARGUMENT] = {.flag = "-Wsizeof-array-argument", .level = WARNING_IS_SHOWN},
    [WARNING_SOMETIMES_UNINITIALIZED] = {.flag = "-Wsometimes-uninitialized",
                                         .level = WARNING_IS_IGNORED,
                                         .group = "uninitialized"},
    [WARNING_SOURCE_USES_OPENMP] = {.flag = "-Wsource-uses-openmp", .level = WARNING_IS_IGNORED},
    [WARNING_STRICT_PROTOTYPES] = {.flag = "-Wstrict-prototypes", .level = WARNING_IS_IGNORED},
    [WARNING_STRING_COMPARE] = {.flag = "-Wstring-compare", .level = WARNING_IS_SHOWN},
    [WARNING_SWITCH] = {.flag = "-Wswitch", .level = WARNING_IS_SHOWN, .group = "all"},
    [WARNING_TENTATIVE_DEFINITION_ARRAY] = {.flag = "-Wtentative-definition-array", .level = WARNING_IS_SHOWN},
    [WARNING_UNDEF] = {.flag = "-Wundef", .level = WARNING_IS_IGNORED},
    [WARNING_UNDEFINED_INTERNAL] = {.flag = "-Wundefined-internal", .level = WARNING_IS_SHOWN},
    [WARNING_UNINITIALIZED] = {.flag = "-Wuninitialized", .level = WARNING_IS_IGNORED, .group = "all"},
    [WARNING_UNKNOWN_ATTRIBUTES] = {.flag = "-Wunknown-attributes", .level = WARNING_IS_SHOWN, .group = "attributes"},
    [WARNING_UNKNOWN_ESCAPE_SEQUENCE] = {.flag = "-Wunknown-escape-sequence", .level = WARNING_IS_SHOWN},
    [WARNING_UNKNOWN_PRAGMAS] = {.flag = "-Wunknown-pragmas", .level = WARNING_IS_IGNORED, .group = "all"},
    [WARNING_UNUSED_BUT_SET_VARIABLE] = {.flag = "-Wunused-but-set-variable",
                                         .level = WARNING_IS_IGNORED,
                                         .group = "unused"},
    [WARNING_UNUSED_COMMAND_LINE_ARGUMENT] = {.flag = "-Wunused-command-line-argument", .level = WARNING_IS_SHOWN},
    [WARNING_UNUSED_FUNCTION] = {.flag = "-Wunused-function", .level = WARNING_IS_IGNORED, .group = "unused"},
    [WARNING_UNUSED_LABEL] = {.flag = "-Wunused-label", .level = WARNING_IS_IGNORED, .group = "unused"},
    [WARNING_UNUSED_PARAMETER] = {.flag = "-Wunused-parameter", .level = WARNING_IS_IGNORED, .group = "extra"},
    [WARNING_UNUSED_RESULT] = {.flag = "-Wunused-result", .level = WARNING_IS_SHOWN, .group = "unused-value"},
    [WARNING_UNUSED_VALUE] = {.flag = "-Wunused-value", .level = WARNING_IS_SHOWN, .group = "unused"},
    [WARNING_UNUSED_VARIABLE] = {.flag = "-Wunused-variable", .level = WARNING_IS_IGNORED, .group = "unused"},
    [WARNING_VARARGS] = {.flag = "-Wvarargs", .level = WARNING_IS_SHOWN},
    [WARNING_VISIBILITY] = {.flag = "-Wvisibility", .level = WARNING_IS_SHOWN},
    [WARNING_VLA] = {.flag = "-Wvla", .level = WARNING_IS_IGNORED},
};

static const char *const groups_in_all[] = {"unused", "unused-value", "parentheses",
                                            "format", "return-type",  "uninitialized"};

static bool belongs_to(const WarningInfo *info, const char *name)
{
    if (strcmp(info->flag + strlen("-W"), name) == 0 || strcmp(name, "everything") == 0)
        return true;
    if (!info->group)
        return false;
    for (size_t i = 0; strcmp(name, "all") == 0 && i < COUNT_OF(groups_in_all); i++) {
        if (strcmp(info->group, groups_in_all[i]) == 0)
            return true;
    }
    return strcmp(info->group, name) == 0;
}

/* A setting of 0 is left as it is. */
static bool set_group(WarningState *state, const char *name, int8_t enabled, int8_t is_error)
{
    bool is_known = false;
    for (Warning warning = 0; warning < WARNING_COUNT; warning++) {
        if (!belongs_to(&warnings[warning], name))
            continue;
        is_known = true;
        if (enabled)
            state->enabled[warning] = enabled;
        if (is_error)
            state->is_error[warning] = is_error;
    }
    return is_known;
}

static bool skip_prefix(const char **text, const char *prefix)
{
    if (strncmp(*text, prefix, strlen(prefix)) != 0)
        return false;
    *text += strlen(prefix);
    return true;
}

bool warning_state_apply(WarningState *state, const char *flag)
{
    if (strcmp(flag, "-w") == 0) {
        state->ignore_all = true;
        return true;
    }
    if (!skip_prefix(&flag, "-W"))
        return false;
    bool on = !skip_prefix(&flag, "no-");
    if (strcmp(flag, "error") == 0) {
        state->all_are_errors = on;
        return true;
    }
    if (strcmp(flag, "system-headers") == 0) {
        state->in_system_headers = on;
        return true;
    }
    if (skip_prefix(&flag, "error=") || skip_prefix(&flag, "error-"))
        return set_group(state, flag, on ? 1 : 0, on ? 1 : -1);
    return set_group(state, *flag ? flag : "extra", on ? 1 : -1, 0);
}

bool warning_state_set(WarningState *state, const char *name, WarningLevel level)
{
    return set_group(state, name, level == WARNING_IS_IGNORED ? -1 : 1, level == WARNING_IS_ERROR ? 1 : -1);
}

WarningLevel warning_level(const WarningState *state, Warning warning)
{
    WarningLevel usual = warnings[warning].level;
    if (state->enabled[warning] ? state->enabled[warning] < 0 : usual == WARNING_IS_IGNORED)
        return WARNING_IS_IGNORED;
    /* As in clang, -w leaves alone what is an error by default. */
    if (usual == WARNING_IS_ERROR && state->is_error[warning] >= 0)
        return WARNING_IS_ERROR;
    if (state->ignore_all)
        return WARNING_IS_IGNORED;
    bool is_error = state->is_error[warning] ? state->is_error[warning] > 0 : state->all_are_errors;
    return is_error ? WARNING_IS_ERROR : WARNING_IS_SHOWN;
}

const char *warning_flag(Warning warning)
{
    return warnings[warning].flag;
}
