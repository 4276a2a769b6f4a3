/* Events. One that is recorded in a capture stands for that capture, and draws the streams that wait for it in. */
#include "runtime/cuda/runtime.h"

#include <stdlib.h>

typedef struct CUevent_st {
    LIST_ENTRY(CUevent_st) link;
    Gpu *gpu;
    DeviceEvent *event;
    bool is_timed;
    _Atomic bool is_recorded;
    Graph *_Atomic capture;
} Event;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, CUevent_st) events;
static HandleSet event_set;

static cudaError_t check_event(const Event *event)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    if (!has_handle(&event_set, event))
        return refuse_aloud(gpu, cudaErrorInvalidResourceHandle, "the event %p was never created, or was destroyed",
                            (const void *)event);
    return cudaSuccess;
}

static cudaError_t check_running_event(const Event *event)
{
    TRY(check_event(event));
    Graph *capture = event->capture;
    return capture ? spoil_capture(capture, cudaErrorCapturedEvent) : cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *result, unsigned flags)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    REQUIRE(result && flags < 2 * cudaEventDisableTiming, cudaErrorInvalidValue);
    Event event = {.gpu = gpu, .is_timed = !(flags & cudaEventDisableTiming)};
    DeviceError error;
    event.event = device_create_event(gpu->device, event.is_timed, &error);
    TRY(check_call(gpu, event.event, &error));
    *result = duplicate_memory(&event, sizeof event);
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&events, *result, link);
    add_handle(&event_set, *result);
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

/* With the lock held. */
static void destroy_event(Event *event)
{
    LIST_REMOVE(event, link);
    remove_handle(&event_set, event);
    device_destroy_event(event->gpu->device, event->event);
    free(event);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    TRY(check_event(event));
    pthread_mutex_lock(&lock);
    destroy_event(event);
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

void destroy_all_events(const Gpu *gpu)
{
    pthread_mutex_lock(&lock);
    for (Event *event = LIST_FIRST(&events), *next; event; event = next) {
        next = LIST_NEXT(event, link);
        if (event->gpu == gpu)
            destroy_event(event);
    }
    pthread_mutex_unlock(&lock);
}

void forget_captured_events(const Graph *capture)
{
    pthread_mutex_lock(&lock);
    Event *event;
    LIST_FOREACH(event, &events, link)
    {
        if (event->capture == capture)
            event->capture = NULL;
    }
    pthread_mutex_unlock(&lock);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle)
{
    CudaStream *stream;
    TRY(find_stream(handle, &stream));
    TRY(check_event(event));
    REQUIRE(event->gpu == stream->gpu, cudaErrorInvalidResourceHandle);
    event->capture = stream->capture;
    event->is_recorded = !stream->capture;
    if (stream->capture) {
        stream->has_loose_work = false;
        return cudaSuccess;
    }
    DeviceError error;
    return check_call(event->gpu, device_record_event(event->gpu->device, stream->queue, event->event, &error), &error);
}

static cudaError_t join_capture(CudaStream *stream, Graph *capture)
{
    if (!stream->queue)
        return spoil_capture(capture, cudaErrorStreamCaptureImplicit);
    if (stream->capture && stream->capture != capture)
        return spoil_capture(stream->capture, cudaErrorStreamCaptureMerge);
    stream->capture = capture;
    return cudaSuccess;
}

/* The host waits for an event of another device. */
cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags)
{
    CudaStream *stream;
    TRY(find_stream(handle, &stream));
    TRY(check_event(event));
    REQUIRE(!flags, cudaErrorInvalidValue);
    if (event->capture)
        return join_capture(stream, event->capture);
    if (!event->is_recorded)
        return cudaSuccess;
    if (stream->capture)
        return spoil_capture(stream->capture, cudaErrorStreamCaptureIsolation);
    if (event->gpu != stream->gpu)
        return cudaEventSynchronize(event);
    DeviceError error;
    return check_call(event->gpu, device_follow_event(event->gpu->device, stream->queue, event->event, &error), &error);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    TRY(check_running_event(event));
    DeviceError error;
    return check_call(event->gpu, device_wait_for_event(event->gpu->device, event->event, &error), &error);
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    TRY(check_running_event(event));
    bool is_done;
    DeviceError error;
    TRY(check_call(event->gpu, device_query_event(event->gpu->device, event->event, &is_done, &error), &error));
    return is_done ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    REQUIRE(milliseconds, cudaErrorInvalidValue);
    TRY(check_running_event(start));
    TRY(check_running_event(end));
    Gpu *gpu = start->gpu;
    REQUIRE(start->is_timed && start->is_recorded && end->is_timed && end->is_recorded && end->gpu == gpu,
            cudaErrorInvalidResourceHandle);
    cudaError_t status = cudaEventQuery(start);
    if (!status)
        status = cudaEventQuery(end);
    if (status == cudaErrorNotReady)
        return refuse_aloud(gpu, status, "cudaEventElapsedTime came before anything had waited for its events");
    TRY(status);
    DeviceError error;
    return check_call(gpu, device_time_between(gpu->device, start->event, end->event, milliseconds, &error), &error);
}
