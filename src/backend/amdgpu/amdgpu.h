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

typedef enum {
    AMDGPU_BUILTINS,
    AMDGPU_EXPAND,
    AMDGPU_OFFSETS,
    AMDGPU_MERGE,
    AMDGPU_REPEAT_OFFSETS,
    AMDGPU_LEGALIZE,
    AMDGPU_SELECT,
    AMDGPU_DEAD_CODE,
    AMDGPU_SCHEDULE,
    AMDGPU_TUPLES,
    AMDGPU_VCC,
    AMDGPU_ALLOCATE,
    AMDGPU_FINISH,
    AMDGPU_TIDY,
    AMDGPU_WAITS,
    AMDGPU_HAZARDS,
    AMDGPU_ASSEMBLE,
    AMDGPU_OUTPUT,
    AMDGPU_PASS_COUNT
} AmdgpuPass;

extern const Pass amdgpu_passes[AMDGPU_PASS_COUNT + 1];

/* Before optimization: turns builtins that the IR has its own words for into those, and the reverse for the
 * library functions that are one instruction. */
void amdgpu_translate_builtins(Function *fn);

/* Needs the legalization of backend/gpu. Returns false after an error. */
bool amdgpu_compile(Module *module, const AmdgpuOptions *options, Buffer *out);

#endif
