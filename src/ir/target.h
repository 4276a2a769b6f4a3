/* The machines that a module can be compiled for. */
#ifndef HEDDLE_IR_TARGET_H
#define HEDDLE_IR_TARGET_H

#include "base/arena.h"
#include "ir/amd_processor.h"
#include "ir/cpu.h"
#include "ir/type.h"

typedef enum {
    ARCH_X86_64,
    ARCH_NVPTX,
    ARCH_AMDGPU,
    ARCH_BLOCKS, /* the CPU as a device for kernels. It counts as a GPU until parallel/blocks has turned them into loops
                  */
} Arch;

/* Zero is baseline x86-64. */
typedef struct Target {
    Arch arch;
    Cpu cpu;                       /* x86-64 */
    uint32_t sm;                   /* NVPTX: the compute capability, such as 90 */
    const AmdProcessor *processor; /* AMDGPU */
} Target;

static inline bool target_is_gpu(Target target)
{
    return target.arch != ARCH_X86_64;
}

/* The lanes of a warp or wave; 1 on the host. */
static inline uint32_t target_wave_size(Target target)
{
    if (target.arch == ARCH_AMDGPU)
        return target.processor->wave_size;
    return target_is_gpu(target) ? 32 : 1;
}

static inline Type pointer_type(Target target, AddressSpace space)
{
    bool is_short = target.arch == ARCH_AMDGPU && (space == SPACE_SHARED || space == SPACE_PRIVATE);
    if (target.arch == ARCH_BLOCKS)
        return TYPE_PTR;
    return (Type)((is_short ? TYPE_PTR32 : TYPE_PTR) | space << 4);
}

/* Reads a GPU's name, such as "sm_90" or "gfx942". False if Heddle has no back end for it. */
bool target_from_gpu_name(const char *name, Target *target);
/* The names of an architecture's GPUs, each after a space. */
const char *target_gpu_names(Arena *arena, Arch arch);
/* Reads the architecture of a target triple, and sets its default processor. */
bool target_from_triple(const char *triple, Target *target);
const char *target_triple(Target target);
/* "sm_90", "gfx942", "x86-64-v3"... */
const char *target_processor_name(Target target);

#endif
