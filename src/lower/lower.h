/* Lowering: a typed C tree to one module of IR, with OpenMP still target-neutral. */
#ifndef HEDDLE_LOWER_LOWER_H
#define HEDDLE_LOWER_LOWER_H

#include "front/tree/ast.h"
#include "ir/module.h"

typedef enum { PROTECT_NONE, PROTECT_BUFFERS, PROTECT_STRONG, PROTECT_ALL } StackProtection;

enum { CHECK_NONNULL_ARGUMENTS = 1, CHECK_NONNULL_RESULTS = 2, ALL_CHECKS = 3 };

/* All zero gives clang's defaults at -O0. */
typedef struct LowerOptions {
    Target target;
    bool optimize;
    bool is_pic; /* for a shared library */
    bool wraps;  /* -fwrapv */
    bool traps_on_overflow;
    bool no_strict_aliasing;
    bool keeps_null_checks; /* -fno-delete-null-pointer-checks */
    bool no_contraction;    /* -ffp-contract=off */
    bool reassociates, uses_reciprocals, finite_math, limited_complex_range, no_math_errno, rounding_math;
    bool clamps_shifts; /* a count past the width shifts all bits out, as on NVIDIA */
    bool no_builtins;
    StringArray no_builtin_names;
    bool no_inlining;
    bool keeps_loops;   /* none becomes a call of memset or memcpy */
    LoopHint loop_hint; /* for loops with no pragma; it only forbids */
    bool common;
    bool debug_info; /* types and variables; lines are always there */
    Visibility visibility;
    StackProtection stack_protection;
    HostRules host;
    uint8_t checks, trapping_checks, fatal_checks; /* -fsanitize, -fsanitize-trap, -fno-sanitize-recover */
} LowerOptions;

/* Null after an error. The module does not point into the tree. */
Module *lower_unit(Context *context, const TranslationUnit *tree, const LowerOptions *options);

#endif
