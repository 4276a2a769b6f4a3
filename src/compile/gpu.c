#include "compile/job.h"

bool compile_for_gpu(Job *job, Buffer *out)
{
    (void)out;
    report_error(&job->module->context->diagnostics, 0, "this target has no back end yet");
    return false;
}
