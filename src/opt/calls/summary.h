/* What is known of whole functions, and the order in which to visit them. */
#ifndef HEDDLE_OPT_CALLS_SUMMARY_H
#define HEDDLE_OPT_CALLS_SUMMARY_H

#include "opt/pass.h"

/* Measures a body. Leaves `references` zero. */
Summary summarize(const Function *fn);

static inline bool has_only_one_use(const Global *function, const Summary *summary)
{
    return global_is_local(function) && summary->references == 1 && !(function->attributes & ATTR_USED);
}

Summary *summary_of(Summaries *summaries, const Global *global);
/* Adds `change` to the reference count of everything that the global names. */
void count_references(Summaries *summaries, const Global *global, int32_t change);

typedef Array(Global *) GlobalArray;

/* The functions with bodies, each after those that it names, except in cycles. */
GlobalArray order_callees_first(Module *module, Arena *arena);

bool needs_restrict(Optimizer *opt);
/* Marks a function that never returns, or that only reads or never touches its callers' memory. */
void infer_attributes(Optimizer *opt);

/* Whether the call agrees with the definition, and this caller may hold the callee's code. */
bool call_fits_callee(const Function *fn, Value call, const Global *callee);

#endif
