/* One module on its way to finished code: what the host's and the GPUs' pipelines share. */
#ifndef HEDDLE_COMPILE_JOB_H
#define HEDDLE_COMPILE_JOB_H

#include "compile/compile.h"
#include "ir/stored/stored.h"
#include "opt/pipeline.h"

typedef struct PassTime {
    const char *pass;
    uint64_t nanoseconds;
} PassTime;

typedef struct Job {
    Module *module;
    const CompileOptions *options;
    OptOptions optimizer;
    StoredImage *library; /* opened when first needed */
    Array(PassTime) times;
    uint64_t last_tick;
} Job;

/* Times, prints and verifies the module as the options ask. Returns false once there has been an error. */
bool finish_stage(Job *job, const char *stage);

/* As `link_stored_global`, from the bundled library. */
Global *link_bundled(Job *job, const char *name, Global *declaration);

bool compile_for_host(Job *job, Buffer *out);
bool compile_for_gpu(Job *job, Buffer *out);

#endif
