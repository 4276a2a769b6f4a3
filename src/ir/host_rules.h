/* What the command line asks of host code beyond its meaning: hardening, unwinding, and how data is reached. Device
 * code follows none of this, so stored IR does not hold it. All zero is the default. */
#ifndef HEDDLE_IR_HOST_RULES_H
#define HEDDLE_IR_HOST_RULES_H

#include <stdbool.h>

/* The bits are those of __CET__ and of the object's property note. */
typedef enum { FLOW_UNPROTECTED, FLOW_BRANCHES = 1, FLOW_RETURNS = 2, FLOW_FULL = 3 } FlowProtection;

typedef enum { CODE_MODEL_SMALL, CODE_MODEL_MEDIUM } CodeModel;

/* Each assumes more than the one before. */
typedef enum { TLS_GLOBAL_DYNAMIC, TLS_LOCAL_DYNAMIC, TLS_INITIAL_EXEC, TLS_LOCAL_EXEC } TlsModel;

typedef enum { LOCALS_UNINITIALIZED, LOCALS_ZERO, LOCALS_PATTERN } LocalFilling;

/* -fstrict-flex-arrays: which last members of structs may have more elements than they declare. */
typedef enum { FLEXIBLE_ANY, FLEXIBLE_UP_TO_ONE, FLEXIBLE_IF_EMPTY, FLEXIBLE_IF_UNSIZED } FlexibleArrays;

/* Which registers a function clears as it returns. */
typedef enum {
    ZEROES_NONE,
    ZEROES_USED,
    ZEROES_USED_GPR,
    ZEROES_USED_ARG,
    ZEROES_USED_GPR_ARG,
    ZEROES_ALL,
    ZEROES_ALL_GPR,
    ZEROES_ALL_ARG,
    ZEROES_ALL_GPR_ARG,
} RegisterZeroing;

typedef struct HostRules {
    bool probes_stack;    /* -fstack-clash-protection */
    bool has_no_red_zone; /* -mno-red-zone */
    bool has_exceptions;  /* -fexceptions: unwinding runs cleanups */
    bool has_intrinsics;  /* the source calls those of <immintrin.h> */
    FlowProtection flow_protection;
    FlexibleArrays flexible_arrays;
    CodeModel code_model;
    TlsModel tls_model;
    LocalFilling local_filling;
    RegisterZeroing register_zeroing;
} HostRules;

#endif
