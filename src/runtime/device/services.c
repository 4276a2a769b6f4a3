#include "runtime/device/services.h"

#include "runtime/device/backend.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool allocate_zeroed(Device *device, size_t size, size_t zeroed, const char *name, DeviceAddress *address,
                            DeviceError *error)
{
    static const uint8_t zeros[HEAP_STATE_SIZE];
    assert(zeroed <= sizeof zeros);
    DeviceAddress made;
    if (!device->backend->allocate(device, size, (DeviceLabel){.name = name}, &made, error) ||
        !device->backend->write(device, made, zeros, zeroed, error))
        return false;
    *address = made;
    return true;
}

static bool make_heap(Device *device, DeviceError *error)
{
    enum { USUAL_MIB = 256, SIMULATED_MIB = 32, MOST_MIB = 65535 };
    KernelHeap *heap = &device->services.heap;
    if (heap->address)
        return true;
    const char *setting = getenv("HEDDLE_HEAP");
    size_t mebibytes = device->properties.simulated ? SIMULATED_MIB : USUAL_MIB;
    if (setting && *setting) {
        char *end;
        mebibytes = strtoul(setting, &end, 10);
        if (*end || !mebibytes || mebibytes > MOST_MIB)
            return device_fail(error, "HEDDLE_HEAP must be a number of MiB from 1 to %d, not '%s'", MOST_MIB, setting);
    }
    heap->size = mebibytes << 20;
    return allocate_zeroed(device, heap->size, HEAP_STATE_SIZE, "the device's heap", &heap->address, error);
}

static bool make_console(Device *device, DeviceError *error)
{
    Services *services = &device->services;
    KernelConsole *console = &services->console;
    console->host_stdout = (uintptr_t)stdout;
    console->host_stderr = (uintptr_t)stderr;
    if (!console->counters &&
        !allocate_zeroed(device, sizeof(ConsoleCounters), sizeof(ConsoleCounters), NULL, &console->counters, error))
        return false;
    if (!services->buffer)
        services->buffer = device->backend->allocate_visible(device, sizeof(ConsoleBuffer), &console->buffer, error);
    return services->buffer;
}

/* 0 if the module has no such variable. */
static DeviceAddress find_variable(Device *device, DeviceModule *module, const char *name)
{
    DeviceAddress address;
    DeviceError absence;
    return device->backend->find_global(device, module, name, &address, &(size_t){0}, &absence) ? address : 0;
}

static bool provide_services(Device *device, DeviceModule *module, DeviceError *error)
{
    const Backend *backend = device->backend;
    Services *services = &device->services;
    DeviceAddress console = find_variable(device, module, KERNEL_CONSOLE_NAME);
    if (console && !(make_console(device, error) &&
                     backend->write(device, console, &services->console, sizeof services->console, error)))
        return false;
    DeviceAddress heap = find_variable(device, module, KERNEL_HEAP_NAME);
    return !heap ||
           (make_heap(device, error) && backend->write(device, heap, &services->heap, sizeof services->heap, error));
}

DeviceModule *load_with_services(Device *device, Bytes image, DeviceError *error)
{
    DeviceModule *module = device->backend->load_module(device, image, error);
    if (!module || provide_services(device, module, error))
        return module;
    device->backend->unload_module(device, module);
    return NULL;
}

/* The reason takes the place of the words about a trap. A simulator's report keeps its position and further lines. */
static void explain_stop(DeviceError *error, const char *reason)
{
    DeviceError trap = *error;
    const char *label = trap.located ? strstr(trap.message, ": error: ") : NULL;
    int kept = label ? (int)(label - trap.message + strlen(": error: ")) : 0;
    device_fail(error, "%.*s%s%s", kept, trap.message, reason, trap.message + strcspn(trap.message, "\n"));
    error->located = label;
}

bool launch_with_services(Device *device, const DeviceLaunch *launch, DeviceError *error)
{
    ConsoleBuffer *buffer = device->services.buffer;
    if (!buffer)
        return device->backend->launch(device, launch, error);
    AbortWatch watch;
    bool may_abort = !device->properties.simulated && device->properties.code == DEVICE_CODE_AMDGPU;
    if (may_abort)
        watch_for_abort(&watch, buffer);
    bool has_finished = device->backend->launch(device, launch, error);
    if (may_abort)
        stop_watching_for_abort(&watch);

    if (!has_finished && buffer->has_stopped)
        explain_stop(error, stop_reason(buffer).text);
    if (!drain_console(buffer, !has_finished))
        return has_finished;
    /* A simulator goes on after a fault. On a card this fails then, and the fault is what gets reported. */
    DeviceError later;
    return device->backend->write(device, device->services.console.counters, &(ConsoleCounters){0},
                                  sizeof(ConsoleCounters), has_finished ? error : &later) &&
           has_finished;
}

void release_services(Device *device)
{
    if (device->services.buffer && !device->loss)
        device->backend->free_visible(device, device->services.buffer);
}
