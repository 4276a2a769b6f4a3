#include "base/warning.h"

#include "base/bits.h"
#include "base/text.h"

#include <string.h>

typedef struct WarningInfo {
    const char *flag;
    WarningLevel level; /* by default */
    const char *group;
    bool is_violation; /* the standard requires a message, so -pedantic-errors makes it an error */
} WarningInfo;

static const WarningInfo warnings[WARNING_COUNT] = {
    [WARNING_ABSOLUTE_VALUE] = {"-Wabsolute-value", .level = WARNING_IS_SHOWN},
    [WARNING_ARRAY_BOUNDS] = {"-Warray-bounds", .level = WARNING_IS_SHOWN},
    [WARNING_ATTRIBUTES] = {"-Wattributes", .level = WARNING_IS_SHOWN},
    [WARNING_BITFIELD_CONSTANT_CONVERSION] = {"-Wbitfield-constant-conversion", WARNING_IS_SHOWN,
                                              .group = "constant-conversion"},
    [WARNING_BITWISE_OP_PARENTHESES] = {"-Wbitwise-op-parentheses", WARNING_IS_IGNORED, .group = "parentheses"},
    [WARNING_BOOL_OPERATION] = {"-Wbool-operation", WARNING_IS_IGNORED, .group = "all"},
    [WARNING_CHAR_SUBSCRIPTS] = {"-Wchar-subscripts", WARNING_IS_IGNORED, .group = "all"},
    [WARNING_COMPARE_DISTINCT_POINTER_TYPES] = {"-Wcompare-distinct-pointer-types", .level = WARNING_IS_SHOWN,
                                                .is_violation = true},
    [WARNING_CONDITIONAL_TYPE_MISMATCH] = {"-Wconditional-type-mismatch", .level = WARNING_IS_SHOWN,
                                           .is_violation = true},
    [WARNING_CONSTANT_CONVERSION] = {"-Wconstant-conversion", .level = WARNING_IS_SHOWN},
    [WARNING_CONSTANT_LOGICAL_OPERAND] = {"-Wconstant-logical-operand", .level = WARNING_IS_SHOWN},
    [WARNING_CPP] = {"-W#warnings", WARNING_IS_SHOWN, .group = "cpp"},
    [WARNING_DANGLING_ELSE] = {"-Wdangling-else", WARNING_IS_SHOWN, .group = "parentheses"},
    [WARNING_DEPRECATED_DECLARATIONS] = {"-Wdeprecated-declarations", .level = WARNING_IS_SHOWN},
    [WARNING_DEPRECATED_NON_PROTOTYPE] = {"-Wdeprecated-non-prototype", .level = WARNING_IS_SHOWN},
    [WARNING_DIVISION_BY_ZERO] = {"-Wdivision-by-zero", .level = WARNING_IS_SHOWN},
    [WARNING_EMPTY_BODY] = {"-Wempty-body", .level = WARNING_IS_SHOWN},
    [WARNING_ENUM_COMPARE] = {"-Wenum-compare", .level = WARNING_IS_SHOWN},
    [WARNING_ENUM_CONVERSION] = {"-Wenum-conversion", .level = WARNING_IS_SHOWN},
    [WARNING_EXCESS_INITIALIZERS] = {"-Wexcess-initializers", .level = WARNING_IS_SHOWN, .is_violation = true},
    [WARNING_EXTERN_INITIALIZER] = {"-Wextern-initializer", .level = WARNING_IS_SHOWN},
    [WARNING_EXTRA_TOKENS] = {"-Wextra-tokens", .level = WARNING_IS_SHOWN, .is_violation = true},
    [WARNING_FORMAT] = {"-Wformat", WARNING_IS_SHOWN, .group = "all"},
    [WARNING_FORMAT_EXTRA_ARGS] = {"-Wformat-extra-args", WARNING_IS_SHOWN, .group = "format"},
    [WARNING_FORMAT_INSUFFICIENT_ARGS] = {"-Wformat-insufficient-args", WARNING_IS_SHOWN, .group = "format"},
    [WARNING_FORMAT_INVALID_SPECIFIER] = {"-Wformat-invalid-specifier", WARNING_IS_SHOWN, .group = "format"},
    [WARNING_FORMAT_SECURITY] = {"-Wformat-security", WARNING_IS_SHOWN, .group = "format"},
    [WARNING_FORTIFY_SOURCE] = {"-Wfortify-source", .level = WARNING_IS_SHOWN},
    [WARNING_FREE_NONHEAP_OBJECT] = {"-Wfree-nonheap-object", .level = WARNING_IS_SHOWN},
    [WARNING_IMPLICITLY_UNSIGNED_LITERAL] = {"-Wimplicitly-unsigned-literal", .level = WARNING_IS_SHOWN,
                                             .is_violation = true},
    [WARNING_IMPLICIT_FUNCTION_DECLARATION] = {"-Wimplicit-function-declaration", WARNING_IS_ERROR, .group = "all"},
    [WARNING_IMPLICIT_INT] = {"-Wimplicit-int", WARNING_IS_ERROR, .group = "all"},
    [WARNING_INCOMPATIBLE_FUNCTION_POINTER_TYPES] = {"-Wincompatible-function-pointer-types", WARNING_IS_ERROR,
                                                     .group = "incompatible-pointer-types"},
    [WARNING_INCOMPATIBLE_POINTER_TYPES] = {"-Wincompatible-pointer-types", .level = WARNING_IS_ERROR},
    [WARNING_INCOMPATIBLE_POINTER_TYPES_DISCARDS_QUALIFIERS] = {"-Wincompatible-pointer-types-discards-qualifiers",
                                                                WARNING_IS_SHOWN, .group = "incompatible-pointer-types",
                                                                .is_violation = true},
    [WARNING_INTEGER_OVERFLOW] = {"-Winteger-overflow", .level = WARNING_IS_SHOWN},
    [WARNING_INT_CONVERSION] = {"-Wint-conversion", .level = WARNING_IS_ERROR},
    [WARNING_INT_TO_POINTER_CAST] = {"-Wint-to-pointer-cast", .level = WARNING_IS_SHOWN},
    [WARNING_INVALID_NORETURN] = {"-Winvalid-noreturn", .level = WARNING_IS_SHOWN},
    [WARNING_LITERAL_CONVERSION] = {"-Wliteral-conversion", .level = WARNING_IS_SHOWN},
    [WARNING_LITERAL_RANGE] = {"-Wliteral-range", .level = WARNING_IS_SHOWN},
    [WARNING_LOGICAL_NOT_PARENTHESES] = {"-Wlogical-not-parentheses", WARNING_IS_SHOWN, .group = "parentheses"},
    [WARNING_LOGICAL_OP_PARENTHESES] = {"-Wlogical-op-parentheses", WARNING_IS_IGNORED, .group = "parentheses"},
    [WARNING_MACRO_REDEFINED] = {"-Wmacro-redefined", .level = WARNING_IS_SHOWN, .is_violation = true},
    [WARNING_MAIN_RETURN_TYPE] = {"-Wmain-return-type", .level = WARNING_IS_SHOWN, .is_violation = true},
    [WARNING_MEMSET_TRANSPOSED_ARGS] = {"-Wmemset-transposed-args", .level = WARNING_IS_SHOWN},
    [WARNING_MEMSIZE_COMPARISON] = {"-Wmemsize-comparison", .level = WARNING_IS_SHOWN},
    [WARNING_MISLEADING_INDENTATION] = {"-Wmisleading-indentation", WARNING_IS_IGNORED, .group = "all"},
    [WARNING_MISSING_DECLARATIONS] = {"-Wmissing-declarations", .level = WARNING_IS_SHOWN, .is_violation = true},
    [WARNING_MISSING_PROTOTYPES] = {"-Wmissing-prototypes", .level = WARNING_IS_IGNORED},
    [WARNING_MULTICHAR] = {"-Wmultichar", WARNING_IS_SHOWN, .group = "all"},
    [WARNING_NONNULL] = {"-Wnonnull", .level = WARNING_IS_SHOWN},
    [WARNING_NULL_DEREFERENCE] = {"-Wnull-dereference", .level = WARNING_IS_SHOWN},
    [WARNING_OPENMP] = {"-Wopenmp", .level = WARNING_IS_SHOWN},
    [WARNING_OPENMP_TARGET] = {"-Wopenmp-target", WARNING_IS_SHOWN, .group = "openmp"},
    [WARNING_PARENTHESES] = {"-Wparentheses", WARNING_IS_SHOWN, .group = "all"},
    [WARNING_POINTER_BOOL_CONVERSION] = {"-Wpointer-bool-conversion", WARNING_IS_SHOWN, .group = "address"},
    [WARNING_POINTER_INTEGER_COMPARE] = {"-Wpointer-integer-compare", .level = WARNING_IS_SHOWN, .is_violation = true},
    [WARNING_POINTER_SIGN] = {"-Wpointer-sign", .level = WARNING_IS_SHOWN, .is_violation = true},
    [WARNING_POINTER_TO_INT_CAST] = {"-Wpointer-to-int-cast", .level = WARNING_IS_SHOWN},
    [WARNING_POINTER_TYPE_MISMATCH] = {"-Wpointer-type-mismatch", .level = WARNING_IS_SHOWN, .is_violation = true},
    [WARNING_PRAGMAS] = {"-Wpragmas", .level = WARNING_IS_SHOWN},
    [WARNING_PRAGMA_MESSAGES] = {"-W#pragma-messages", .level = WARNING_IS_SHOWN},
    [WARNING_RETURN_MISMATCH] = {"-Wreturn-mismatch", WARNING_IS_ERROR, .group = "return-type"},
    [WARNING_RETURN_STACK_ADDRESS] = {"-Wreturn-stack-address", .level = WARNING_IS_SHOWN},
    [WARNING_RETURN_TYPE] = {"-Wreturn-type", WARNING_IS_SHOWN, .group = "all"},
    [WARNING_SELF_ASSIGN] = {"-Wself-assign", WARNING_IS_IGNORED, .group = "all"},
    [WARNING_SHADOW] = {"-Wshadow", .level = WARNING_IS_IGNORED},
    [WARNING_SHIFT_COUNT_NEGATIVE] = {"-Wshift-count-negative", .level = WARNING_IS_SHOWN},
    [WARNING_SHIFT_COUNT_OVERFLOW] = {"-Wshift-count-overflow", .level = WARNING_IS_SHOWN},
    [WARNING_SHIFT_NEGATIVE_VALUE] = {"-Wshift-negative-value", .level = WARNING_IS_SHOWN},
    [WARNING_SHIFT_OP_PARENTHESES] = {"-Wshift-op-parentheses", WARNING_IS_SHOWN, .group = "parentheses"},
    [WARNING_SHIFT_OVERFLOW] = {"-Wshift-overflow", .level = WARNING_IS_SHOWN},
    [WARNING_SIGN_COMPARE] = {"-Wsign-compare", WARNING_IS_IGNORED, .group = "extra"},
    [WARNING_SIZEOF_ARRAY_ARGUMENT] = {"-Wsizeof-array-argument", .level = WARNING_IS_SHOWN},
    [WARNING_SIZEOF_POINTER_DIV] = {"-Wsizeof-pointer-div", .level = WARNING_IS_SHOWN},
    [WARNING_SIZEOF_POINTER_MEMACCESS] = {"-Wsizeof-pointer-memaccess", .level = WARNING_IS_SHOWN},
    [WARNING_SOMETIMES_UNINITIALIZED] = {"-Wsometimes-uninitialized", WARNING_IS_IGNORED, .group = "uninitialized"},
    [WARNING_SOURCE_USES_OPENMP] = {"-Wsource-uses-openmp", .level = WARNING_IS_IGNORED},
    [WARNING_STRICT_PROTOTYPES] = {"-Wstrict-prototypes", WARNING_IS_IGNORED, .group = "pedantic",
                                   .is_violation = true},
    [WARNING_STRING_COMPARE] = {"-Wstring-compare", WARNING_IS_SHOWN, .group = "address"},
    [WARNING_SWITCH] = {"-Wswitch", WARNING_IS_SHOWN, .group = "all"},
    [WARNING_TAUTOLOGICAL_COMPARE] = {"-Wtautological-compare", WARNING_IS_IGNORED, .group = "all"},
    [WARNING_TAUTOLOGICAL_CONSTANT_OUT_OF_RANGE_COMPARE] = {"-Wtautological-constant-out-of-range-compare",
                                                            WARNING_IS_SHOWN, .group = "tautological-compare"},
    [WARNING_TAUTOLOGICAL_POINTER_COMPARE] = {"-Wtautological-pointer-compare", WARNING_IS_SHOWN, .group = "address"},
    [WARNING_TENTATIVE_DEFINITION_ARRAY] = {"-Wtentative-definition-array", .level = WARNING_IS_SHOWN},
    [WARNING_UNDEF] = {"-Wundef", .level = WARNING_IS_IGNORED},
    [WARNING_UNDEFINED_INTERNAL] = {"-Wundefined-internal", .level = WARNING_IS_SHOWN},
    [WARNING_UNINITIALIZED] = {"-Wuninitialized", WARNING_IS_IGNORED, .group = "all"},
    [WARNING_UNKNOWN_ATTRIBUTES] = {"-Wunknown-attributes", WARNING_IS_SHOWN, .group = "attributes"},
    [WARNING_UNKNOWN_ESCAPE_SEQUENCE] = {"-Wunknown-escape-sequence", .level = WARNING_IS_SHOWN, .is_violation = true},
    [WARNING_UNKNOWN_PRAGMAS] = {"-Wunknown-pragmas", WARNING_IS_IGNORED, .group = "all"},
    [WARNING_UNSEQUENCED] = {"-Wunsequenced", .level = WARNING_IS_SHOWN},
    [WARNING_UNUSED_BUT_SET_VARIABLE] = {"-Wunused-but-set-variable", WARNING_IS_IGNORED, .group = "unused"},
    [WARNING_UNUSED_COMMAND_LINE_ARGUMENT] = {"-Wunused-command-line-argument", .level = WARNING_IS_SHOWN},
    [WARNING_UNUSED_COMPARISON] = {"-Wunused-comparison", WARNING_IS_SHOWN, .group = "unused-value"},
    [WARNING_UNUSED_CONST_VARIABLE] = {"-Wunused-const-variable", WARNING_IS_IGNORED, .group = "unused-variable"},
    [WARNING_UNUSED_FUNCTION] = {"-Wunused-function", WARNING_IS_IGNORED, .group = "unused"},
    [WARNING_UNUSED_LABEL] = {"-Wunused-label", WARNING_IS_IGNORED, .group = "unused"},
    [WARNING_UNUSED_LOCAL_TYPEDEF] = {"-Wunused-local-typedef", WARNING_IS_IGNORED, .group = "unused"},
    [WARNING_UNUSED_PARAMETER] = {"-Wunused-parameter", WARNING_IS_IGNORED, .group = "extra"},
    [WARNING_UNUSED_RESULT] = {"-Wunused-result", WARNING_IS_SHOWN, .group = "unused-value"},
    [WARNING_UNUSED_VALUE] = {"-Wunused-value", WARNING_IS_SHOWN, .group = "unused"},
    [WARNING_UNUSED_VARIABLE] = {"-Wunused-variable", WARNING_IS_IGNORED, .group = "unused"},
    [WARNING_VARARGS] = {"-Wvarargs", .level = WARNING_IS_SHOWN},
    [WARNING_VISIBILITY] = {"-Wvisibility", .level = WARNING_IS_SHOWN},
    [WARNING_VLA] = {"-Wvla", .level = WARNING_IS_IGNORED},
    [WARNING_C99_EXTENSIONS] = {"-Wc99-extensions", WARNING_IS_IGNORED, .group = "pedantic", .is_violation = true},
    [WARNING_C11_EXTENSIONS] = {"-Wc11-extensions", WARNING_IS_IGNORED, .group = "pedantic", .is_violation = true},
    [WARNING_C23_EXTENSIONS] = {"-Wc23-extensions", WARNING_IS_IGNORED, .group = "pedantic", .is_violation = true},
    [WARNING_C2Y_EXTENSIONS] = {"-Wc2y-extensions", WARNING_IS_IGNORED, .group = "pedantic", .is_violation = true},
    [WARNING_DECLARATION_AFTER_STATEMENT] = {"-Wdeclaration-after-statement", WARNING_IS_IGNORED, .group = "pedantic",
                                             .is_violation = true},
    [WARNING_EXTRA_SEMI] = {"-Wextra-semi", WARNING_IS_IGNORED, .group = "pedantic", .is_violation = true},
    [WARNING_LONG_LONG] = {"-Wlong-long", WARNING_IS_IGNORED, .group = "pedantic", .is_violation = true},
    [WARNING_PEDANTIC] = {"-Wpedantic", WARNING_IS_IGNORED, .is_violation = true},
    [WARNING_VLA_EXTENSION] = {"-Wvla-extension", WARNING_IS_IGNORED, .group = "pedantic", .is_violation = true},
    [WARNING_ZERO_LENGTH_ARRAY] = {"-Wzero-length-array", WARNING_IS_IGNORED, .group = "gnu", .is_violation = true},
    [WARNING_GNU_AUTO_TYPE] = {"-Wgnu-auto-type", WARNING_IS_IGNORED, .group = "gnu", .is_violation = true},
    [WARNING_GNU_CONDITIONAL_OMITTED_OPERAND] = {"-Wgnu-conditional-omitted-operand", WARNING_IS_IGNORED,
                                                 .group = "gnu", .is_violation = true},
    [WARNING_GNU_DESIGNATOR] = {"-Wgnu-designator", WARNING_IS_IGNORED, .group = "gnu", .is_violation = true},
    [WARNING_GNU_EMPTY_STRUCT] = {"-Wgnu-empty-struct", WARNING_IS_IGNORED, .group = "gnu", .is_violation = true},
    [WARNING_GNU_LABEL_AS_VALUE] = {"-Wgnu-label-as-value", WARNING_IS_IGNORED, .group = "gnu", .is_violation = true},
    [WARNING_GNU_POINTER_ARITH] = {"-Wgnu-pointer-arith", WARNING_IS_IGNORED, .group = "gnu", .is_violation = true},
    [WARNING_GNU_STATEMENT_EXPRESSION] = {"-Wgnu-statement-expression", WARNING_IS_IGNORED, .group = "gnu",
                                          .is_violation = true},
    [WARNING_GNU_UNION_CAST] = {"-Wgnu-union-cast", WARNING_IS_IGNORED, .group = "gnu", .is_violation = true},
};

static const char *name_of(const WarningInfo *info)
{
    return info->flag + strlen("-W");
}

/* A group is named after its chief warning, if it has one. */
static const char *parent_of(const char *group)
{
    if (strcmp(group, "unused") == 0)
        return "all";
    if (strcmp(group, "gnu") == 0)
        return "pedantic";
    for (Warning warning = 0; warning < WARNING_COUNT; warning++) {
        if (*name_of(&warnings[warning]) == *group && strcmp(name_of(&warnings[warning]), group) == 0)
            return warnings[warning].group;
    }
    return NULL;
}

static bool belongs_to(const WarningInfo *info, const char *name)
{
    if (strcmp(name_of(info), name) == 0 || strcmp(name, "everything") == 0)
        return true;
    const char *group = info->group;
    while (group && strcmp(group, name) != 0)
        group = parent_of(group);
    return group != NULL;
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

bool warning_state_apply(WarningState *state, const char *flag)
{
    if (strcmp(flag, "-w") == 0) {
        state->ignore_all = true;
        return true;
    }
    if (skip_prefix(&flag, "-pedantic")) {
        state->violations_are_errors |= strcmp(flag, "-errors") == 0;
        return set_group(state, "pedantic", 1, 0);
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
    bool is_promoted = state->all_are_errors || (state->violations_are_errors && warnings[warning].is_violation);
    bool is_error = state->is_error[warning] ? state->is_error[warning] > 0 : is_promoted;
    return is_error ? WARNING_IS_ERROR : WARNING_IS_SHOWN;
}

bool warning_blames_macro_use(Warning warning)
{
    switch (warning) {
    case WARNING_CONSTANT_CONVERSION:
    case WARNING_FORMAT ... WARNING_FORMAT_SECURITY:
    case WARNING_INCOMPATIBLE_POINTER_TYPES_DISCARDS_QUALIFIERS:
    case WARNING_LITERAL_CONVERSION:
    case WARNING_NONNULL:
    case WARNING_POINTER_SIGN:
    case WARNING_VARARGS: return true;
    default: return warnings[warning].level == WARNING_IS_ERROR;
    }
}

const char *warning_flag(Warning warning)
{
    return warnings[warning].flag;
}
