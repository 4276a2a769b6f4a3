/* The public calls on an open device: each takes its lock and hands over to its backend. */
#include "base/bits.h"
#include "runtime/device/backend.h"

#include <stdio.h>
#include <string.h>

bool device_fail(DeviceError *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->located = false;
    return false;
}

Device *device_open(const DeviceEntry *entry, DeviceError *error)
{
    if (entry->kind == DEVICE_CPU || !entry->present) {
        device_fail(error, "'%s' is not a GPU that can be opened", entry->name);
        return NULL;
    }
    Device *device = (entry->kind == DEVICE_SIMULATOR ? open_simulator : open_card)(entry, error);
    if (device) {
        memcpy(device->properties.name, entry->name, sizeof entry->name);
        pthread_mutex_init(&device->lock, NULL);
    }
    return device;
}

void device_close(Device *device)
{
    pthread_mutex_destroy(&device->lock);
    release_services(device);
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

bool device_write(Device *device, DeviceAddress to, const void *from, size_t size, DeviceError *error)
{
    RETURN_LOCKED(bool, device->backend->write, to, from, size, error);
}

bool device_read(Device *device, void *to, DeviceAddress from, size_t size, DeviceError *error)
{
    RETURN_LOCKED(bool, device->backend->read, to, from, size, error);
}

bool device_copy(Device *device, DeviceAddress to, DeviceAddress from, size_t size, DeviceError *error)
{
    RETURN_LOCKED(bool, device->backend->copy, to, from, size, error);
}

bool device_fill(Device *device, DeviceAddress to, uint8_t byte, size_t size, DeviceError *error)
{
    RETURN_LOCKED(bool, device->backend->fill, to, byte, size, error);
}

size_t device_heap_size(Device *device)
{
    pthread_mutex_lock(&device->lock);
    size_t size = device->services.heap.size;
    pthread_mutex_unlock(&device->lock);
    return size;
}

DeviceModule *device_load_module(Device *device, Bytes image, DeviceError *error)
{
    RETURN_LOCKED(DeviceModule *, load_with_services, image, error);
}

void device_unload_module(Device *device, DeviceModule *module)
{
    if (device->loss)
        return;
    pthread_mutex_lock(&device->lock);
    device->backend->unload_module(device, module);
    pthread_mutex_unlock(&device->lock);
}

DeviceKernel *device_find_kernel(Device *device, DeviceModule *module, const char *name, KernelProperties *properties,
                                 DeviceError *error)
{
    KernelProperties unwanted;
    RETURN_LOCKED(DeviceKernel *, device->backend->find_kernel, module, name, properties ? properties : &unwanted,
                  error);
}

bool device_find_global(Device *device, DeviceModule *module, const char *name, DeviceAddress *address, size_t *size,
                        DeviceError *error)
{
    size_t unwanted;
    RETURN_LOCKED(bool, device->backend->find_global, module, name, address, size ? size : &unwanted, error);
}

bool device_launch(Device *device, const DeviceLaunch *launch, DeviceError *error)
{
    RETURN_LOCKED(bool, launch_with_services, launch, error);
}

uint32_t stack_limit_for(const Device *device, const DeviceLaunch *launch, uint32_t frame_bytes)
{
    if (launch->stack_bytes)
        return (uint32_t)min_u64((uint64_t)frame_bytes + launch->stack_bytes, UINT32_MAX);
    return min_u32(frame_bytes + DEVICE_DEFAULT_STACK_BYTES, device->properties.max_stack_bytes);
}
