/* Modules, kernels and launches on a card. */
#include "runtime/device/card.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The same numbers in both drivers. */
enum { LIMIT_STACK_SIZE = 0, EXTRA_BUFFER = 1, EXTRA_BUFFER_SIZE = 2 };
enum {
    KERNEL_MAX_THREADS = 0,
    KERNEL_SHARED_BYTES = 1,
    KERNEL_FRAME_BYTES = 3,
    KERNEL_REGISTERS = 4,
    KERNEL_MAX_DYNAMIC_SHARED_BYTES = 8
};

enum { OCCUPANCY_BLOCK_SIZE = 128 };

typedef struct CardKernel {
    struct CardKernel *next;
    void *handle;
    KernelProperties properties;
    _Atomic uint32_t dynamic_shared_bytes; /* known to be allowed */
    bool needs_stack_limit;
} CardKernel;

typedef struct CardModule {
    struct CardModule *next;
    void *handle;
    CardKernel *kernels;
    _Alignas(16) char image[]; /* HIP may go on reading it */
} CardModule;

DeviceModule *card_load_module(Device *device, Bytes image, DeviceError *error)
{
    Card *card = (Card *)device;
    if (!card_bind(card, error))
        return NULL;
    CardModule *module = calloc(1, sizeof *module + image.size + 1);
    if (!module) {
        device_fail_for_memory(error);
        return NULL;
    }
    if (image.size)
        memcpy(module->image, image.at, image.size);
    char log[1536] = "";
    Status status = card->vendor->load_module(card, module->image, &module->handle, log, sizeof log - 1);
    if (!card_check(card, status, "load the code", error)) {
        size_t length = strlen(error->message);
        snprintf(error->message + length, sizeof error->message - length, "%s%s", *log ? "\n" : "", log);
        free(module);
        return NULL;
    }
    module->next = card->modules;
    card->modules = module;
    return (DeviceModule *)module;
}

void card_unload_module(Device *device, DeviceModule *module)
{
    Card *card = (Card *)device;
    CardModule *loaded = (CardModule *)module, **link = &card->modules;
    while (*link != loaded)
        link = &(*link)->next;
    *link = loaded->next;
    if (!card->vendor->bind(card))
        card->driver.unload_module(loaded->handle);
    for (CardKernel *kernel = loaded->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        free(kernel);
    }
    free(loaded);
}

static bool read_properties(Card *card, void *kernel, KernelProperties *properties, DeviceError *error)
{
    const char *action = "read the kernel's properties";
    int threads, shared_bytes, frame_bytes, registers, blocks;
    if (!CARD_CALL(card, error, action, get_kernel_attribute, &threads, KERNEL_MAX_THREADS, kernel) ||
        !CARD_CALL(card, error, action, get_kernel_attribute, &shared_bytes, KERNEL_SHARED_BYTES, kernel) ||
        !CARD_CALL(card, error, action, get_kernel_attribute, &frame_bytes, KERNEL_FRAME_BYTES, kernel) ||
        !CARD_CALL(card, error, action, get_kernel_attribute, &registers, KERNEL_REGISTERS, kernel))
        return false;
    int block_size = threads < OCCUPANCY_BLOCK_SIZE ? threads : OCCUPANCY_BLOCK_SIZE;
    if (!CARD_CALL(card, error, action, count_resident_blocks, &blocks, kernel, block_size, 0))
        return false;
    *properties = (KernelProperties){(uint32_t)threads, (uint32_t)shared_bytes, (uint32_t)registers,
                                     (uint32_t)(blocks * block_size), (uint32_t)frame_bytes};
    return true;
}

static CardKernel *add_kernel(Card *card, CardModule *module, void *handle, DeviceError *error)
{
    KernelProperties properties;
    if (!read_properties(card, handle, &properties, error))
        return NULL;
    CardKernel *kernel = malloc(sizeof *kernel);
    if (!kernel) {
        device_fail_for_memory(error);
        return NULL;
    }
    *kernel = (CardKernel){module->kernels, handle, properties,
                           .dynamic_shared_bytes = usual_dynamic_shared_bytes(&properties),
                           .needs_stack_limit = card->vendor->needs_stack_limit(module->image)};
    return module->kernels = kernel;
}

DeviceKernel *card_find_kernel(Device *device, DeviceModule *module, const char *name, DeviceError *error)
{
    Card *card = (Card *)device;
    CardModule *loaded = (CardModule *)module;
    void *handle;
    char action[256];
    snprintf(action, sizeof action, "find the kernel '%s'", name);
    if (!CARD_CALL(card, error, action, find_kernel, &handle, loaded->handle, name))
        return NULL;
    CardKernel *kernel = loaded->kernels;
    while (kernel && kernel->handle != handle)
        kernel = kernel->next;
    return (DeviceKernel *)(kernel ? kernel : add_kernel(card, loaded, handle, error));
}

KernelProperties card_kernel_properties(const DeviceKernel *kernel)
{
    return ((const CardKernel *)kernel)->properties;
}

bool card_count_resident_blocks(Device *device, const DeviceKernel *kernel, uint32_t block_size,
                                size_t dynamic_shared_bytes, uint32_t *count, DeviceError *error)
{
    return CARD_CALL((Card *)device, error, "read the kernel's properties", count_resident_blocks, (int *)count,
                     ((const CardKernel *)kernel)->handle, (int)block_size, dynamic_shared_bytes);
}

bool card_find_global(Device *device, DeviceModule *module, const char *name, DeviceAddress *address, size_t *size,
                      DeviceError *error)
{
    char action[256];
    snprintf(action, sizeof action, "find the variable '%s'", name);
    return CARD_CALL((Card *)device, error, action, find_global, address, size, ((CardModule *)module)->handle, name);
}

/* The limit is the whole process's, so it is never lowered. */
static bool allow_stack(Card *card, size_t bytes, DeviceError *error)
{
    if (bytes <= card->stack_bytes)
        return true;
    size_t limit;
    if (!CARD_CALL(card, error, "read the stack size", get_limit, &limit, LIMIT_STACK_SIZE) ||
        (limit < bytes && !CARD_CALL(card, error, "set the stack size", set_limit, LIMIT_STACK_SIZE, bytes)))
        return false;
    card->stack_bytes = bytes;
    return true;
}

static bool allow_dynamic_shared(Card *card, CardKernel *kernel, uint32_t bytes, DeviceError *error)
{
    if (bytes <= kernel->dynamic_shared_bytes || !card->driver.set_kernel_attribute)
        return true;
    if (!CARD_CALL(card, error, "reserve shared memory", set_kernel_attribute, kernel->handle,
                   KERNEL_MAX_DYNAMIC_SHARED_BYTES, (int)bytes))
        return false;
    kernel->dynamic_shared_bytes = bytes;
    return true;
}

/* Takes the lock only if a limit has to grow. */
static bool raise_limits(Card *card, CardKernel *kernel, const DeviceLaunch *launch, DeviceError *error)
{
    size_t stack_bytes =
        kernel->needs_stack_limit ? stack_limit_for(&card->device, launch, kernel->properties.frame_bytes) : 0;
    if (stack_bytes <= card->stack_bytes && launch->dynamic_shared_bytes <= kernel->dynamic_shared_bytes)
        return true;
    pthread_mutex_lock(&card->device.lock);
    bool are_raised = allow_stack(card, stack_bytes, error) &&
                      allow_dynamic_shared(card, kernel, launch->dynamic_shared_bytes, error);
    pthread_mutex_unlock(&card->device.lock);
    return are_raised;
}

bool card_launch(Card *card, void *queue, const DeviceLaunch *launch, DeviceError *error)
{
    CardKernel *kernel = (CardKernel *)launch->kernel;
    size_t size = launch->arguments.size;
    void *extra[] = {(void *)EXTRA_BUFFER, (void *)launch->arguments.at, (void *)EXTRA_BUFFER_SIZE, &size,
                     (void *)card->vendor->end_of_extras};
    const uint32_t *grid = launch->grid, *block = launch->block;
    return raise_limits(card, kernel, launch, error) &&
           CARD_CALL(card, error, "launch the kernel", launch, kernel->handle, grid[0], grid[1], grid[2], block[0],
                     block[1], block[2], launch->dynamic_shared_bytes, queue, NULL, size ? extra : NULL);
}
