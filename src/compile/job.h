/* One module on its way to finished code: what the host's and the GPUs' pipelines share. */
#ifndef HEDDLE_COMPILE_JOB_H
#define HEDDLE_COMPILE_JOB_H

#include "compile/compile.h"
#include "ir/stored/stored.h"
#include "parallel/packs/packs.h"

typedef struct PassTime {
    const Pass *pass;
    uint64_t nanoseconds;
} PassTime;

typedef struct Job {
    Module *module;
    const CompileOptions *options;
    OptOptions optimizer;
    StoredImage *library; /* opened when first needed */
    Array(PassTime) times;
    VectorRemarks remarks;
    uint64_t last_tick;
    bool prints_all;
    const Pass *printed_pass; /* by -fprint-after */
    const Pass *last_pass;    /* a back end's, that ends -fpasses */
    Buffer *last_result;      /* where what it leaves goes */
} Job;

Job make_job(Module *module, const CompileOptions *options);

/* passes.c. Each bool is false once there has been an error. */
bool start_passes(Job *job);
/* Runs a pass over the job, or reports one that the caller has just done. */
bool run_stage(Job *job, const Pass *pass);
/* -fpasses: the names are separated by commas. */
bool run_listed_passes(Job *job, const char *list, Buffer *out);
void report_times(Job *job);

/* As `link_stored_global`, from the bundled library. */
Global *link_bundled(Job *job, const char *name, Global *declaration);

extern const Pass host_passes[], gpu_passes[], ptx_passes[], block_passes[];

bool compile_for_target(Job *job, Buffer *out);
bool compile_for_host(Job *job, Buffer *out);
bool compile_for_gpu(Job *job, Buffer *out);
/* The end of the host's pipeline, from its calling convention on. */
bool finish_for_host(Job *job, Buffer *out);
/* The end of a GPU's for ARCH_BLOCKS: the loadable image, or each kernel's code as text. */
bool emit_blocks(Job *job, Buffer *out);

#endif
