/* The public calls on an open device, apart from those on queues: each takes its lock and hands over to its backend. */
#include "runtime/device/backend.h"

#include <assert.h>
#include <string.h>

bool target_of_processor(const char *processor, Target *target)
{
    *target = (Target){.arch = ARCH_BLOCKS};
    return strcmp(processor, BLOCKS_PROCESSOR_NAME) == 0 || target_from_gpu_name(processor, target);
}

static Device *open_backend(const DeviceEntry *entry, DeviceError *error)
{
    if (entry->kind == DEVICE_CPU)
        return open_cpu(error);
    return entry->kind == DEVICE_SIMULATOR ? open_simulator(entry, error) : open_card(entry, error);
}

Device *device_open(const DeviceEntry *entry, DeviceError *error)
{
    if (!entry->present) {
        device_fail(error, "'%s' is not a device that can be opened", entry->name);
        return NULL;
    }
    Device *device = open_backend(entry, error);
    if (device) {
        memcpy(device->properties.name, entry->name, sizeof entry->name);
        pthread_mutex_init(&device->lock, NULL);
        start_services(device);
    }
    return device;
}

void device_close(Device *device)
{
    DeviceError ignored;
    device_wait_for_all(device, &ignored);
    stop_watching_for_abort(&device->default_queue.watch);
    release_services(device);
    forget_portable_module(device, NULL);
    pthread_mutex_destroy(&device->lock);
    device->backend->close(device);
}

void device_abandon(Device *device, const char *reason)
{
    device->loss = reason;
}

const DeviceProperties *device_properties(const Device *device)
{
    return &device->properties;
}

SimLineCost *device_list_costly_lines(Device *device, SimCost cost, size_t *count)
{
    *count = 0;
    if (!device->backend->list_costly_lines || device->loss)
        return NULL;
    pthread_mutex_lock(&device->lock);
    SimLineCost *lines = device->backend->list_costly_lines(device, cost, count);
    pthread_mutex_unlock(&device->lock);
    return lines;
}

#define RETURN_LOCKED(T, function, ...)         \
    if (device->loss) {                         \
        device_fail(error, "%s", device->loss); \
        return 0;                               \
    }                                           \
    pthread_mutex_lock(&device->lock);          \
    T result = function(device, __VA_ARGS__);   \
    pthread_mutex_unlock(&device->lock);        \
    return result

bool device_allocate(Device *device, size_t size, DeviceLabel label, DeviceAddress *address, DeviceError *error)
{
    RETURN_LOCKED(bool, device->backend->allocate, size, label, address, error);
}

bool device_free(Device *device, DeviceAddress address, DeviceError *error)
{
    if (device->loss)
        return true;
    RETURN_LOCKED(bool, device->backend->free, address, error);
}

bool device_holds(Device *device, DeviceAddress address)
{
    pthread_mutex_lock(&device->lock);
    bool holds = device->backend->holds(device, address);
    pthread_mutex_unlock(&device->lock);
    return holds;
}

bool device_measure_memory(Device *device, size_t *free_bytes, size_t *total_bytes, DeviceError *error)
{
    RETURN_LOCKED(bool, device->backend->measure_memory, free_bytes, total_bytes, error);
}

void *device_allocate_host(Device *device, DeviceHostMemory kind, size_t size, const char *name, DeviceAddress *address,
                           DeviceError *error)
{
    assert(size);
    RETURN_LOCKED(void *, device->backend->allocate_host, kind, size, name, address, error);
}

bool device_free_host(Device *device, DeviceHostMemory kind, void *memory, DeviceError *error)
{
    if (device->loss)
        return true;
    RETURN_LOCKED(bool, device->backend->free_host, kind, memory, error);
}

bool device_pin(Device *device, void *memory, size_t size, DeviceAddress *address, DeviceError *error)
{
    RETURN_LOCKED(bool, device->backend->pin, memory, size, address, error);
}

bool device_unpin(Device *device, void *memory, DeviceError *error)
{
    if (device->loss)
        return true;
    RETURN_LOCKED(bool, device->backend->unpin, memory, error);
}

bool device_attribute(Device *device, DeviceAttribute attribute, int *value, DeviceError *error)
{
    assert(attribute < DEVICE_ATTRIBUTE_COUNT);
    RETURN_LOCKED(bool, device->backend->attribute, attribute, value, error);
}

size_t device_heap_size(Device *device)
{
    pthread_mutex_lock(&device->lock);
    size_t size = device->services.heap.size;
    pthread_mutex_unlock(&device->lock);
    return size;
}

size_t device_plan_heap(Device *device, size_t size)
{
    pthread_mutex_lock(&device->lock);
    size = plan_heap(device, size);
    pthread_mutex_unlock(&device->lock);
    return size;
}

bool device_create_texture(Device *device, const Texture *texture, uint64_t *handle, DeviceError *error)
{
    assert(makes_textures(&device->properties));
    RETURN_LOCKED(bool, device->backend->create_texture, texture, handle, error);
}

bool device_destroy_texture(Device *device, uint64_t handle, DeviceError *error)
{
    assert(makes_textures(&device->properties));
    RETURN_LOCKED(bool, device->backend->destroy_texture, handle, error);
}

DeviceModule *device_load_module(Device *device, Bytes image, DeviceError *error)
{
    RETURN_LOCKED(DeviceModule *, load_any_code, image, error);
}

void device_unload_module(Device *device, DeviceModule *module)
{
    if (device->loss)
        return;
    pthread_mutex_lock(&device->lock);
    forget_portable_module(device, module);
    device->backend->unload_module(device, module);
    pthread_mutex_unlock(&device->lock);
}

static DeviceKernel *find_kernel(Device *device, DeviceModule *module, const char *name, DeviceError *error)
{
    RETURN_LOCKED(DeviceKernel *, find_any_kernel, module, name, error);
}

DeviceKernel *device_find_kernel(Device *device, DeviceModule *module, const char *name, KernelProperties *properties,
                                 DeviceError *error)
{
    DeviceKernel *kernel = find_kernel(device, module, name, error);
    if (kernel && properties)
        *properties = device_kernel_properties(device, kernel);
    return kernel;
}

KernelProperties device_kernel_properties(Device *device, const DeviceKernel *kernel)
{
    return device->backend->kernel_properties(kernel);
}

bool device_list_parameters(Device *device, const DeviceKernel *kernel, const KernelParameter **parameters,
                            uint32_t *count)
{
    const KernelDescription *description = device_describe_kernel(device, kernel);
    if (!description)
        return device->backend->list_parameters && device->backend->list_parameters(device, kernel, parameters, count);
    *parameters = description->parameters;
    *count = description->parameter_count;
    return true;
}

bool device_count_resident_blocks(Device *device, const DeviceKernel *kernel, uint32_t block_size,
                                  size_t dynamic_shared_bytes, uint32_t *count, DeviceError *error)
{
    if (!block_size)
        return device_fail(error, "a block needs at least one thread");
    RETURN_LOCKED(bool, device->backend->count_resident_blocks, kernel, block_size, dynamic_shared_bytes, count, error);
}

bool device_find_global(Device *device, DeviceModule *module, const char *name, DeviceAddress *address, size_t *size,
                        DeviceError *error)
{
    size_t unwanted;
    RETURN_LOCKED(bool, find_any_global, module, name, address, size ? size : &unwanted, error);
}
