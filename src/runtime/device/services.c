#include "runtime/device/services.h"
#include "base/bits.h"

#include "runtime/device/backend.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SHOWN_BYTES = OUTPUT_CAPACITY / 8 };

void start_services(Device *device)
{
    pthread_rwlock_init(&device->services.console_lock, NULL);
}

static bool write_now(Device *device, DeviceAddress to, const void *from, size_t size, DeviceError *error)
{
    const Backend *backend = device->backend;
    void **queue = &device->services.queue;
    Work work = {WORK_WRITE, .to = to, .from = (uintptr_t)from, .size = size};
    return (*queue || backend->create_queue(device, DEVICE_QUEUE_APART, queue, error)) &&
           backend->submit(device, *queue, &work, error) &&
           backend->await(device, (Goal){GOAL_QUEUE, *queue}, NULL, error);
}

static void mark_internal(Device *device, DeviceAddress address)
{
    if (device->backend->mark_internal)
        device->backend->mark_internal(device, address);
}

static bool allocate_zeroed(Device *device, size_t size, size_t zeroed, const char *name, DeviceAddress *address,
                            DeviceError *error)
{
    static const uint8_t zeros[HEAP_STATE_SIZE];
    assert(zeroed <= sizeof zeros);
    DeviceAddress made;
    if (!device->backend->allocate(device, size, (DeviceLabel){.name = name}, &made, error) ||
        !write_now(device, made, zeros, zeroed, error))
        return false;
    mark_internal(device, made);
    *address = made;
    return true;
}

static bool choose_heap_size(const Device *device, size_t *size, DeviceError *error)
{
    enum { USUAL_MIB = 256, SIMULATED_MIB = 32, MOST_MIB = 65535 };
    const char *setting = getenv("HEDDLE_HEAP");
    size_t mebibytes = device->properties.simulated ? SIMULATED_MIB : USUAL_MIB;
    if (setting && *setting) {
        char *end;
        mebibytes = strtoul(setting, &end, 10);
        if (*end || !mebibytes || mebibytes > MOST_MIB)
            return device_fail(error, "HEDDLE_HEAP must be a number of MiB from 1 to %d, not '%s'", MOST_MIB, setting);
    }
    size_t wanted = align_up(min_u64(device->services.wanted_heap_size, (size_t)MOST_MIB << 20), 1 << 20);
    *size = max_u64(mebibytes << 20, wanted);
    return true;
}

size_t plan_heap(Device *device, size_t size)
{
    Services *services = &device->services;
    if (services->heap.address)
        return services->heap.size;
    services->wanted_heap_size = max_u64(services->wanted_heap_size, size);
    DeviceError error;
    return choose_heap_size(device, &size, &error) ? size : 0;
}

static bool make_heap(Device *device, DeviceError *error)
{
    KernelHeap *heap = &device->services.heap;
    if (heap->address)
        return true;
    if (!choose_heap_size(device, &heap->size, error))
        return false;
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
    if (services->buffer)
        return true;
    void *buffer = device->backend->allocate_host(device, DEVICE_MEMORY_PINNED, sizeof(ConsoleBuffer), NULL,
                                                  &console->buffer, error);
    if (!buffer)
        return false;
    mark_internal(device, console->buffer);
    /* Only a card's does not come zeroed. Most of its pages are never touched. */
    if (describes_card(&device->properties))
        memset(buffer, 0, sizeof(ConsoleBuffer));
    services->buffer = buffer;
    return true;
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
    Services *services = &device->services;
    DeviceAddress console = find_variable(device, module, KERNEL_CONSOLE_NAME);
    if (console && !(make_console(device, error) &&
                     write_now(device, console, &services->console, sizeof services->console, error)))
        return false;
    DeviceAddress heap = find_variable(device, module, KERNEL_HEAP_NAME);
    return !heap ||
           (make_heap(device, error) && write_now(device, heap, &services->heap, sizeof services->heap, error));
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
    error->status = trap.status;
    error->origin = trap.origin;
}

/* A simulator runs nothing behind the host's back, so its console needs no lock. */
void begin_using_console(Device *device, AbortWatch *watch)
{
    if (device->properties.simulated)
        return;
    pthread_rwlock_rdlock(&device->services.console_lock);
    ConsoleBuffer *buffer = device->services.buffer;
    if (buffer && device->properties.code == DEVICE_CODE_AMDGPU)
        watch_for_abort(watch, buffer);
}

void end_using_console(Device *device)
{
    if (!device->properties.simulated)
        pthread_rwlock_unlock(&device->services.console_lock);
}

static bool empty_console(Device *device, bool has_succeeded, DeviceError *error)
{
    ConsoleBuffer *buffer = device->services.buffer;
    if (!has_succeeded && buffer->has_stopped) {
        explain_stop(error, stop_reason(buffer).text);
        error->is_assertion = buffer->line != 0;
    }
    bool was_used = drain_console(buffer, device->services.shown_bytes, !has_succeeded);
    device->services.shown_bytes = 0;
    if (!was_used)
        return has_succeeded;
    /* A simulator goes on after a fault. On a card this fails then, and the fault is what gets reported. */
    DeviceError later;
    return write_now(device, device->services.console.counters, &(ConsoleCounters){0}, sizeof(ConsoleCounters),
                     has_succeeded ? error : &later) &&
           has_succeeded;
}

/* A first record that is not finished is of a kernel that still runs, whose own wait will come. */
static bool has_output(Services *services)
{
    pthread_rwlock_rdlock(&services->console_lock);
    const ConsoleBuffer *buffer = services->buffer;
    bool has_any = __atomic_load_n((const uint64_t *)buffer->records, __ATOMIC_ACQUIRE) ||
                   __atomic_load_n(&buffer->has_overflowed, __ATOMIC_RELAXED);
    pthread_rwlock_unlock(&services->console_lock);
    return has_any;
}

/* All kernels share the console, so the device has to be idle while it is emptied. But one of them may be waiting for
 * the caller. So where the device can say that it is busy, it is waited for only when the console fills up. */
static bool show_shared_console(Device *device, DeviceError *error)
{
    Services *services = &device->services;
    const Goal all = {.kind = GOAL_ALL};
    bool is_idle = false, has_succeeded = device->backend->await(device, all, &is_idle, error);
    if (has_succeeded && !is_idle) {
        services->shown_bytes = print_records(services->buffer, services->shown_bytes, false);
        if (services->shown_bytes < MOST_SHOWN_BYTES)
            return true;
        has_succeeded = device->backend->await(device, all, NULL, error);
    }
    return empty_console(device, has_succeeded, error);
}
bool show_console(Device *device, bool has_succeeded, DeviceError *error)
{
    Services *services = &device->services;
    if (!services->buffer || (has_succeeded && !has_output(services)))
        return has_succeeded;
    if (device->properties.simulated)
        return empty_console(device, has_succeeded, error);
    pthread_rwlock_wrlock(&services->console_lock);
    has_succeeded = has_succeeded ? show_shared_console(device, error) : empty_console(device, false, error);
    pthread_rwlock_unlock(&services->console_lock);
    return has_succeeded;
}

void release_services(Device *device)
{
    Services *services = &device->services;
    DeviceError ignored;
    if (services->buffer && !device->loss)
        device->backend->free_host(device, DEVICE_MEMORY_PINNED, services->buffer, &ignored);
    if (services->queue && !device->loss)
        device->backend->destroy_queue(device, services->queue);
    pthread_rwlock_destroy(&services->console_lock);
}
