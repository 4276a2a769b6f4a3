/* What a pass is, and the one way to run it. Each pipeline has a table of its passes, and compile/passes.c registers
 * the tables. Verifying, printing and timing all hang on the observer. */
#ifndef HEDDLE_OPT_RUNNER_H
#define HEDDLE_OPT_RUNNER_H

#include "ir/ir.h"

struct Job;
struct Optimizer;

typedef enum { UNCHANGED, CHANGED_VALUES, CHANGED_FLOW } Change;

/* A name, and at most one way to run. A pass with none works on a back end's own state, so only that can run it. */
typedef struct Pass {
    const char *name; /* null at the end of a table */
    Change (*optimize)(struct Optimizer *opt);
    bool (*try_rewrite)(Function *fn); /* says whether it changed the function */
    void (*rewrite)(Function *fn);
    void (*rewrite_module)(Module *module);
    void (*advance_job)(struct Job *job); /* needs the compilation's options or its library */
} Pass;

/* What a pass has left. */
typedef struct PassResult {
    Module *module;
    Function *fn; /* null after a pass over the module */
    /* Set once a back end has the function in a form of its own, which the IR's verifier cannot check. */
    void (*print_code)(const void *code, Buffer *out);
    const void *code;
} PassResult;

typedef struct PassObserver {
    void (*after_pass)(void *context, const Pass *pass, const PassResult *result); /* may be null */
    void *context;
} PassObserver;

static inline void report_pass(PassObserver observer, const Pass *pass, PassResult result)
{
    if (observer.after_pass)
        observer.after_pass(observer.context, pass, &result);
}

/* These two say whether the function may have changed. */
bool run_optimizer_pass(struct Optimizer *opt, const Pass *pass);
bool run_function_pass(PassObserver observer, const Pass *pass, Function *fn);
void run_module_pass(PassObserver observer, const Pass *pass, Module *module);

#endif
