#include "runtime/device/portable.h"

#include "abi/cuda.h"
#include "backend/ptx/ptx.h"
#include "compile/portable.h"
#include "runtime/device/backend.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

typedef struct PortableKernel {
    const char *name;
    const char *refusal; /* the compiler's reasons, if the device cannot run it */
    DeviceKernel *code;  /* null until it is looked for */
    KernelDescription description;
} PortableKernel;

struct PortableModule {
    PortableModule *next;
    DeviceModule *module;
    Pool pool;
    Arena arena;
    Array(PortableKernel) kernels;
};

typedef struct Load {
    Bytes text;
    Context *lists; /* holds the image and the symbols */
    uint32_t flags;
    bool is_built;
    CudaBuild build;
    PortableModule *result;
} Load;

static void build_code(void *argument)
{
    Load *load = argument;
    PortableCode code = read_portable_ptx(&load->lists->arena, load->text);
    load->flags = code.flags;
    array_push(&load->lists->arena, &load->build.source.images, code.image);
    load->build.source.listing = &load->lists->arena;
    load->is_built = build_cuda(&load->build);
}

static void keep_kernels(void *argument)
{
    const Load *load = argument;
    Arena *arena = &load->result->arena;
    for (uint32_t i = 0; i < load->build.source.symbols.count; i++) {
        const CudaSymbol *symbol = &load->build.source.symbols.at[i];
        if (!symbol->is_kernel)
            continue;
        PortableKernel kernel = {.name = arena_printf(arena, "%s", symbol->name)};
        if (symbol->refusal) {
            kernel.refusal = arena_printf(arena, "%.*s", (int)strlen(symbol->refusal) - 1, symbol->refusal);
        } else {
            kernel.description = (KernelDescription){
                arena_copy(arena, symbol->parameters, symbol->parameter_count * sizeof *symbol->parameters),
                symbol->parameter_count, load->flags};
        }
        array_push(arena, &load->result->kernels, kernel);
    }
}

static bool compile_and_load(Device *device, Load *load, DeviceError *error)
{
    PortableModule *result = load->result;
    if (!target_of_processor(device->properties.processor, &load->build.source.target))
        return device_fail(error, "Heddle cannot compile for %s", device->properties.processor);
    if (!load->lists || !result)
        return device_fail_for_memory(error);
    result->arena = arena_make(&result->pool);
    context_guard(load->lists, build_code, load);
    if (!load->is_built)
        return device_fail_to_compile(error, load->build.context, NULL, device->properties.name);
    if (load->flags & CUDA_UNIT_ASSUMES_WAVES_OF_32 && device->properties.warp_size != 32)
        return device_fail(error, "the code cannot run on %s: its source tests __GFX9__, which is never defined",
                           device->properties.name);
    if (pool_guard(&result->pool, keep_kernels, load) != ESCAPE_NONE)
        return device_fail_for_memory(error);
    result->module = load_with_services(device, load->build.code, error);
    return result->module;
}

static void release_module(PortableModule *portable)
{
    if (portable)
        pool_release(&portable->pool);
    free(portable);
}

static DeviceModule *load_portable(Device *device, Bytes text, DeviceError *error)
{
    Load load = {text, context_create(), .result = calloc(1, sizeof *load.result)};
    bool is_loaded = compile_and_load(device, &load, error);
    for (uint32_t i = 0; i < load.build.source.symbols.count; i++)
        free(load.build.source.symbols.at[i].refusal);
    context_destroy(load.build.context);
    context_destroy(load.lists);
    if (!is_loaded) {
        release_module(load.result);
        return NULL;
    }
    load.result->next = device->portable_modules;
    device->portable_modules = load.result;
    return load.result->module;
}

static bool is_ptx(Bytes code)
{
    bool is_elf = code.size >= SELFMAG && memcmp(code.at, ELFMAG, SELFMAG) == 0;
    return !is_elf && code.size && memmem(code.at, code.size, ".address_size", strlen(".address_size"));
}

DeviceModule *load_any_code(Device *device, Bytes code, DeviceError *error)
{
    if (is_portable_ptx(code))
        return load_portable(device, code, error);
    if (device->properties.code == DEVICE_CODE_PTX || !is_ptx(code))
        return load_with_services(device, code, error);
    device_fail(error,
                "this PTX runs only on NVIDIA cards and sim:sm_90, and not on %s: only the unchanged PTX of Heddle's "
                "nvcc and NVRTC runs everywhere",
                device->properties.name);
    return NULL;
}

void forget_portable_module(Device *device, const DeviceModule *module)
{
    for (PortableModule **link = &device->portable_modules; *link;) {
        PortableModule *portable = *link;
        if (module && portable->module != module) {
            link = &portable->next;
            continue;
        }
        *link = portable->next;
        release_module(portable);
    }
}

static PortableKernel *find_by_name(const Device *device, const DeviceModule *module, const char *name)
{
    for (const PortableModule *portable = device->portable_modules; portable; portable = portable->next) {
        for (uint32_t i = 0; portable->module == module && i < portable->kernels.count; i++) {
            if (strcmp(portable->kernels.at[i].name, name) == 0)
                return &portable->kernels.at[i];
        }
    }
    return NULL;
}

/* Null unless the device would know the name by another spelling, had Heddle written its code. The caller frees it. */
static char *find_other_spelling(const Device *device, const char *name)
{
    char *spelling = device->properties.code == DEVICE_CODE_PTX ? malloc(PTX_ESCAPE_LENGTH * strlen(name) + 1) : NULL;
    if (spelling && spell_for_ptx(name, spelling) != strlen(name))
        return spelling;
    free(spelling);
    return NULL;
}

static DeviceKernel *find_loaded_kernel(Device *device, DeviceModule *module, const char *name, DeviceError *error)
{
    char *spelling = find_other_spelling(device, name);
    DeviceKernel *kernel = spelling ? device->backend->find_kernel(device, module, spelling, &(DeviceError){0}) : NULL;
    free(spelling);
    return kernel ? kernel : device->backend->find_kernel(device, module, name, error);
}

bool find_any_global(Device *device, DeviceModule *module, const char *name, DeviceAddress *address, size_t *size,
                     DeviceError *error)
{
    char *spelling = find_other_spelling(device, name);
    bool is_found =
        spelling && device->backend->find_global(device, module, spelling, address, size, &(DeviceError){0});
    free(spelling);
    return is_found || device->backend->find_global(device, module, name, address, size, error);
}

DeviceKernel *find_any_kernel(Device *device, DeviceModule *module, const char *name, DeviceError *error)
{
    PortableKernel *kernel = find_by_name(device, module, name);
    if (!kernel)
        return find_loaded_kernel(device, module, name, error);
    if (kernel->refusal) {
        device_fail(error, "the kernel '%s' cannot run on %s:\n%s", name, device->properties.name, kernel->refusal);
        error->is_refusal = true;
    } else if (!kernel->code) {
        kernel->code = find_loaded_kernel(device, module, name, error);
    }
    return kernel->code;
}

const KernelDescription *device_describe_kernel(Device *device, const DeviceKernel *kernel)
{
    const KernelDescription *found = NULL;
    pthread_mutex_lock(&device->lock);
    for (const PortableModule *portable = device->portable_modules; portable && !found; portable = portable->next) {
        for (uint32_t i = 0; i < portable->kernels.count; i++) {
            if (portable->kernels.at[i].code == kernel)
                found = &portable->kernels.at[i].description;
        }
    }
    pthread_mutex_unlock(&device->lock);
    return found;
}
