#include "opt/runner.h"

#include "opt/pass.h"

#include <assert.h>

bool run_optimizer_pass(Optimizer *opt, const Pass *pass)
{
    Change change = pass->optimize(opt);
    arena_release(&opt->scratch);
    if (change == CHANGED_FLOW)
        forget_analyses(opt);
    report_pass(opt->options->observer, pass, (PassResult){.module = opt->fn->module, .fn = opt->fn});
    return change != UNCHANGED;
}

bool run_function_pass(PassObserver observer, const Pass *pass, Function *fn)
{
    assert(pass->try_rewrite || pass->rewrite);
    bool has_changed = true;
    if (pass->try_rewrite)
        has_changed = pass->try_rewrite(fn);
    else
        pass->rewrite(fn);
    report_pass(observer, pass, (PassResult){.module = fn->module, .fn = fn});
    return has_changed;
}

void run_module_pass(PassObserver observer, const Pass *pass, Module *module)
{
    assert(pass->rewrite_module);
    pass->rewrite_module(module);
    report_pass(observer, pass, (PassResult){.module = module});
}
