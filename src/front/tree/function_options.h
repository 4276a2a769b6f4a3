/* Options that the source gives to single functions: the attributes and GCC pragmas `target` and `optimize`. */
#ifndef HEDDLE_FRONT_TREE_FUNCTION_OPTIONS_H
#define HEDDLE_FRONT_TREE_FUNCTION_OPTIONS_H

#include "ir/cpu.h"

/* Each is named as gcc's -f option is. */
enum {
    RULE_WRAPV = 1 << 0,
    RULE_TRAPV = 1 << 1,
    RULE_STRICT_ALIASING = 1 << 2,
    RULE_DELETE_NULL_POINTER_CHECKS = 1 << 3,
    RULE_FP_CONTRACT = 1 << 4,
    RULE_ASSOCIATIVE_MATH = 1 << 5,
    RULE_RECIPROCAL_MATH = 1 << 6,
    RULE_FINITE_MATH_ONLY = 1 << 7,
    RULE_CX_LIMITED_RANGE = 1 << 8,
    RULE_MATH_ERRNO = 1 << 9,
    RULE_ROUNDING_MATH = 1 << 10,
    RULE_STACK_PROTECTOR = 1 << 11,
    RULE_LOOP_PATTERNS = 1 << 12, /* a loop may become a call of memset or its kin */
    RULE_OPTIMIZE = 1 << 13,
    RULE_UNROLL = 1 << 14,
    RULE_VECTORIZE = 1 << 15,
    RULE_CHECK_NONNULL_ARGUMENTS = 1 << 16,
    RULE_CHECK_NONNULL_RESULTS = 1 << 17,
};

/* Changes to what the command line says. */
typedef struct FunctionOptions {
    bool has_processor;
    FeatureSet processor; /* "arch=" */
    Cpu switches;
    uint32_t rules_on, rules_off;
} FunctionOptions;

#endif
