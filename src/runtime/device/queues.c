/* Queues, events and the work that goes on them. Each wait also shows what kernels have printed. */
#include "runtime/device/backend.h"

#include <stdlib.h>

static DeviceQueue *queue_or_default(Device *device, DeviceQueue *queue)
{
    return queue ? queue : &device->default_queue;
}

/* A card's driver and the CPU have locks of their own. A simulator serves one thread at a time. */
static bool enter(Device *device, DeviceError *error)
{
    if (device->loss)
        return device_fail(error, "%s", device->loss);
    if (device->properties.simulated)
        pthread_mutex_lock(&device->lock);
    return true;
}

static bool leave(Device *device, bool result)
{
    if (device->properties.simulated)
        pthread_mutex_unlock(&device->lock);
    return result;
}

DeviceQueue *device_create_queue(Device *device, DeviceQueueKind kind, DeviceError *error)
{
    DeviceQueue *queue = calloc(1, sizeof *queue);
    if (!queue)
        device_fail_for_memory(error);
    else if (enter(device, error) && leave(device, device->backend->create_queue(device, kind, &queue->handle, error)))
        return queue;
    free(queue);
    return NULL;
}

void device_destroy_queue(Device *device, DeviceQueue *queue)
{
    DeviceError error;
    stop_watching_for_abort(&queue->watch);
    if (enter(device, &error)) {
        device->backend->destroy_queue(device, queue->handle);
        leave(device, true);
    }
    free(queue);
}

void device_set_origin(Device *device, DeviceQueue *queue, const void *origin)
{
    queue_or_default(device, queue)->origin = origin;
}

void *device_native_queue(Device *device, DeviceQueue *queue)
{
    return describes_card(&device->properties) ? queue_or_default(device, queue)->handle : NULL;
}

/* ---- Work ---- */

static bool submit(Device *device, DeviceQueue *queue, Work work, DeviceError *error)
{
    queue = queue_or_default(device, queue);
    work.origin = queue->origin;
    return enter(device, error) && leave(device, device->backend->submit(device, queue->handle, &work, error));
}

bool device_write_async(Device *device, DeviceQueue *queue, DeviceAddress to, const void *from, size_t size,
                        DeviceError *error)
{
    return !size || submit(device, queue, (Work){WORK_WRITE, .to = to, .from = (uintptr_t)from, .size = size}, error);
}

bool device_read_async(Device *device, DeviceQueue *queue, void *to, DeviceAddress from, size_t size,
                       DeviceError *error)
{
    return !size || submit(device, queue, (Work){WORK_READ, .to = (uintptr_t)to, .from = from, .size = size}, error);
}

bool device_copy_async(Device *device, DeviceQueue *queue, DeviceAddress to, DeviceAddress from, size_t size,
                       DeviceError *error)
{
    return !size || submit(device, queue, (Work){WORK_COPY, .to = to, .from = from, .size = size}, error);
}

bool device_fill_async(Device *device, DeviceQueue *queue, DeviceAddress to, uint8_t byte, size_t size,
                       DeviceError *error)
{
    return !size || submit(device, queue, (Work){WORK_FILL, .to = to, .byte = byte, .size = size}, error);
}

bool device_call_async(Device *device, DeviceQueue *queue, void (*function)(void *), void *argument, DeviceError *error)
{
    return submit(device, queue, (Work){WORK_CALL, .function = function, .argument = argument}, error);
}

bool device_prepare_launch(Device *device, const DeviceLaunch *launch, Preparation *result, DeviceError *error)
{
    *result = (Preparation){0};
    return !device->backend->prepare_launch || device->backend->prepare_launch(device, launch, result, error);
}

bool device_launch_async(Device *device, DeviceQueue *queue, const DeviceLaunch *launch, DeviceError *error)
{
    if (device->loss)
        return device_fail(error, "%s", device->loss);
    begin_using_console(device, &queue_or_default(device, queue)->watch);
    bool is_queued = submit(device, queue, (Work){WORK_LAUNCH, .launch = launch}, error);
    end_using_console(device);
    return is_queued;
}

/* ---- Waiting ---- */

/* With no `is_done`, blocks. */
static bool await(Device *device, Goal goal, bool *is_done, DeviceError *error)
{
    if (!enter(device, error))
        return false;
    bool succeeded = device->backend->await(device, goal, is_done, error);
    if (!succeeded || !is_done || *is_done)
        succeeded = show_console(device, succeeded, error);
    return leave(device, succeeded);
}

bool device_wait_for_queue(Device *device, DeviceQueue *queue, DeviceError *error)
{
    queue = queue_or_default(device, queue);
    bool succeeded = await(device, (Goal){GOAL_QUEUE, queue->handle}, NULL, error);
    stop_watching_for_abort(&queue->watch);
    return succeeded;
}

bool device_wait_for_event(Device *device, DeviceEvent *event, DeviceError *error)
{
    return await(device, (Goal){GOAL_EVENT, event}, NULL, error);
}

bool device_wait_for_all(Device *device, DeviceError *error)
{
    return await(device, (Goal){.kind = GOAL_ALL}, NULL, error);
}

bool device_query_queue(Device *device, DeviceQueue *queue, bool *is_done, DeviceError *error)
{
    return await(device, (Goal){GOAL_QUEUE, queue_or_default(device, queue)->handle}, is_done, error);
}

bool device_query_event(Device *device, DeviceEvent *event, bool *is_done, DeviceError *error)
{
    return await(device, (Goal){GOAL_EVENT, event}, is_done, error);
}

/* ---- Events ---- */

DeviceEvent *device_create_event(Device *device, bool is_timed, DeviceError *error)
{
    DeviceEvent *event = NULL;
    bool is_made =
        enter(device, error) && leave(device, device->backend->create_event(device, is_timed, &event, error));
    return is_made ? event : NULL;
}

void device_destroy_event(Device *device, DeviceEvent *event)
{
    DeviceError error;
    if (enter(device, &error)) {
        device->backend->destroy_event(device, event);
        leave(device, true);
    }
}

bool device_record_event(Device *device, DeviceQueue *queue, DeviceEvent *event, DeviceError *error)
{
    return submit(device, queue, (Work){WORK_RECORD, .event = event}, error);
}

bool device_follow_event(Device *device, DeviceQueue *queue, DeviceEvent *event, DeviceError *error)
{
    return submit(device, queue, (Work){WORK_FOLLOW, .event = event}, error);
}

bool device_time_between(Device *device, DeviceEvent *start, DeviceEvent *end, float *milliseconds, DeviceError *error)
{
    return enter(device, error) &&
           leave(device, device->backend->time_between(device, start, end, milliseconds, error));
}

/* ---- Work that has finished on return ---- */

bool device_write(Device *device, DeviceAddress to, const void *from, size_t size, DeviceError *error)
{
    Work work = {WORK_WRITE, .is_awaited = true, .to = to, .from = (uintptr_t)from, .size = size};
    return (!size || submit(device, NULL, work, error)) && device_wait_for_queue(device, NULL, error);
}

bool device_read(Device *device, void *to, DeviceAddress from, size_t size, DeviceError *error)
{
    return device_read_async(device, NULL, to, from, size, error) && device_wait_for_queue(device, NULL, error);
}

bool device_copy(Device *device, DeviceAddress to, DeviceAddress from, size_t size, DeviceError *error)
{
    return device_copy_async(device, NULL, to, from, size, error) && device_wait_for_queue(device, NULL, error);
}

bool device_fill(Device *device, DeviceAddress to, uint8_t byte, size_t size, DeviceError *error)
{
    return device_fill_async(device, NULL, to, byte, size, error) && device_wait_for_queue(device, NULL, error);
}

bool device_launch(Device *device, const DeviceLaunch *launch, DeviceError *error)
{
    return device_launch_async(device, NULL, launch, error) && device_wait_for_queue(device, NULL, error);
}
