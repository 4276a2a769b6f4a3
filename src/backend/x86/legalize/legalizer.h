/* What the parts of legalization share. See legalize.c for the method. */
#ifndef HEDDLE_BACKEND_X86_LEGALIZE_LEGALIZER_H
#define HEDDLE_BACKEND_X86_LEGALIZE_LEGALIZER_H

#include "backend/legalize/rules.h"
#include "backend/x86/function.h"

/* One instruction under review, and a builder in front of it. */
typedef struct Rewrite {
    Builder *b;
    Function *fn;
    FeatureSet features;
    CpuLevel level;
    Value value;
    Inst inst;
    Value x, y, z;  /* its first operands */
    bool is_unused; /* known only of atomic updates */
    Type from;      /* the type of x */
} Rewrite;

/* Each gives what replaces the instruction, or NO_VALUE if it can be selected as it is. */
Value x86_legalize_integer(const Rewrite *r);
Value x86_legalize_float(const Rewrite *r);
Value x86_legalize_conversion(const Rewrite *r);
Value x86_legalize_lanes(const Rewrite *r);
Value x86_legalize_memory(const Rewrite *r);

/* Whether all lanes are known to be equal. */
static inline bool x86_is_uniform(const Function *fn, Value value)
{
    return is_const(fn, value) || op_of(fn, value) == OP_SPLAT;
}

#endif
