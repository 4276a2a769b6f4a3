/* Modules on the CPU. A module's variables are made when it is loaded, and a kernel's code at its first launch with
 * each shape of block. */
#ifndef HEDDLE_RUNTIME_DEVICE_CPU_CODE_H
#define HEDDLE_RUNTIME_DEVICE_CPU_CODE_H

#include "backend/object/loader.h"
#include "compile/blocks.h"
#include "runtime/device/cpu/grid.h"
#include "runtime/device/cpu/symbols.h"
#include "runtime/device/device.h"

#include <pthread.h>

typedef struct CpuModule CpuModule;
typedef struct CpuKernel CpuKernel;

typedef struct LoadedCode {
    LoadedObject *object; /* null if it is not loaded */
    Publication symbols;
} LoadedCode;

/* A kernel's code for one form of launch. */
typedef struct Variant {
    struct Variant *next;
    const CpuKernel *kernel;
    BlockProgram program;
    bool has_huge_grid;
    uint64_t stack_bytes;
    size_t code_bytes;
    char form[256]; /* how its threads run, in words */
    LoadedCode loaded;
} Variant;

struct CpuKernel {
    CpuModule *module;
    BlockKernel facts;
    Variant *_Atomic variants;
};

struct CpuModule {
    CpuModule *next; /* of its device */
    Cpu cpu;
    Pool pool;
    Arena arena;
    Bytes image;
    LoadedCode loaded;
    bool may_yield; /* in a function that is called by pointer */
    Array(CpuKernel) kernels;
    Array(BlockVariable) variables;
    pthread_mutex_t lock; /* held while a kernel is compiled */
};

CpuModule *load_cpu_module(Cpu cpu, Bytes image, DeviceError *error);
void unload_cpu_module(CpuModule *module);
CpuKernel *find_cpu_kernel(CpuModule *module, const char *name, DeviceError *error);
bool find_cpu_variable(const CpuModule *module, const char *name, DeviceAddress *address, size_t *size,
                       DeviceError *error);
/* Any number of threads may call it. Sets `is_new` if it had to compile. */
Variant *find_variant(CpuKernel *kernel, const LaunchForm *form, bool *is_new, DeviceError *error);

#endif
