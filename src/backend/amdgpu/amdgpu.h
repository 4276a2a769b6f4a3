/* The AMDGPU back end: from a whole module to a code object, an object file or assembly. See docs/amdgpu.md. */
#ifndef HEDDLE_BACKEND_AMDGPU_AMDGPU_H
#define HEDDLE_BACKEND_AMDGPU_AMDGPU_H

#include "opt/pipeline.h"

typedef enum { AMDGPU_CODE_OBJECT, AMDGPU_OBJECT, AMDGPU_ASSEMBLY } AmdgpuOutput;

typedef struct AmdgpuOptions {
    AmdgpuOutput output;
    OptOptions opt;
    bool checks_allocation;
    bool has_line_tables;
} AmdgpuOptions;

/* Before optimization: turns builtins that the IR has its own words for into those, and the reverse for the
 * library functions that are one instruction. */
void amdgpu_translate_builtins(Function *fn);

/* Needs the legalization of opt/gpu. Returns false after an error. */
bool amdgpu_compile(Module *module, const AmdgpuOptions *options, Buffer *out);

#endif
