/* Streams, and the operations that go on them. The device layer keeps the rules of the default stream. */
#include "runtime/cuda/runtime.h"

#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, CudaStream) streams;
static uint64_t streams_made;

static cudaError_t create_stream(Gpu *gpu, unsigned flags, bool is_per_thread, CudaStream **result)
{
    DeviceError error;
    DeviceQueueKind kind = flags & cudaStreamNonBlocking ? DEVICE_QUEUE_APART : DEVICE_QUEUE_JOINED;
    DeviceQueue *queue = device_create_queue(gpu->device, kind, &error);
    TRY(check_call(gpu, queue, &error));
    CudaStream *stream = *result = resize_memory(NULL, sizeof *stream);
    void *native = device_native_queue(gpu->device, queue);
    *stream = (CudaStream){.gpu = gpu,
                           .queue = queue,
                           .handle = native ? native : stream,
                           .flags = flags,
                           .is_per_thread = is_per_thread,
                           .thread = pthread_self(),
                           .context = calling_thread()->context};
    pthread_mutex_lock(&lock);
    stream->serial = ++streams_made;
    LIST_INSERT_HEAD(&streams, stream, link);
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

static bool answers_to(const CudaStream *stream, cudaStream_t handle, const Gpu *current)
{
    if (handle == cudaStreamPerThread)
        return stream->is_per_thread && stream->gpu == current && pthread_equal(stream->thread, pthread_self());
    return stream->handle == handle;
}

cudaError_t find_stream(cudaStream_t handle, CudaStream **result)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    *result = &gpu->default_stream;
    if (!handle || handle == cudaStreamLegacy)
        return cudaSuccess;
    pthread_mutex_lock(&lock);
    CudaStream *stream = LIST_FIRST(&streams);
    while (stream && !answers_to(stream, handle, gpu))
        stream = LIST_NEXT(stream, link);
    pthread_mutex_unlock(&lock);
    if (!stream && handle == cudaStreamPerThread)
        return create_stream(gpu, cudaStreamDefault, true, result);
    if (!stream)
        return refuse_aloud(gpu, cudaErrorInvalidResourceHandle, "the stream %p was never created, or was destroyed",
                            (void *)handle);
    *result = stream;
    return cudaSuccess;
}

cudaError_t describe_stream(cudaStream_t handle, Ownership *ownership)
{
    CudaStream *stream;
    TRY(find_stream(handle, &stream));
    bool is_implicit = !stream->queue || stream->is_per_thread;
    *ownership = (Ownership){stream->gpu->number, is_implicit ? calling_thread()->context : stream->context,
                             stream->serial * (uint64_t)count_gpus_if_known() + (uint64_t)stream->gpu->number};
    return cudaSuccess;
}

/* The default stream would have to wait for captured work, which never runs. */
static cudaError_t check_for_implied_capture(const CudaStream *user)
{
    if (user->queue)
        return cudaSuccess;
    cudaError_t status = cudaSuccess;
    pthread_mutex_lock(&lock);
    const CudaStream *stream;
    LIST_FOREACH(stream, &streams, link)
    {
        if (stream->capture && stream->gpu == user->gpu && !(stream->flags & cudaStreamNonBlocking))
            status = spoil_capture(stream->capture, cudaErrorStreamCaptureImplicit);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

cudaError_t find_running_stream(cudaStream_t handle, CudaStream **stream)
{
    TRY(find_stream(handle, stream));
    Graph *capture = (*stream)->capture;
    return capture ? spoil_capture(capture, cudaErrorStreamCaptureUnsupported) : check_for_implied_capture(*stream);
}

cudaError_t wait_for_stream(CudaStream *stream)
{
    DeviceError error;
    return check_call(stream->gpu, device_wait_for_queue(stream->gpu->device, stream->queue, &error), &error);
}

bool release_captured_streams(const Graph *capture, const CudaStream *origin)
{
    bool has_loose_work = false;
    pthread_mutex_lock(&lock);
    CudaStream *stream;
    LIST_FOREACH(stream, &streams, link)
    {
        if (stream->capture == capture) {
            has_loose_work |= stream != origin && stream->has_loose_work;
            stream->capture = NULL;
            stream->has_loose_work = false;
        }
    }
    pthread_mutex_unlock(&lock);
    return has_loose_work;
}

/* With the lock held. */
static void destroy_stream(CudaStream *stream)
{
    LIST_REMOVE(stream, link);
    device_destroy_queue(stream->gpu->device, stream->queue);
    free(stream);
}

void destroy_all_streams(const Gpu *gpu)
{
    pthread_mutex_lock(&lock);
    for (CudaStream *stream = LIST_FIRST(&streams), *next; stream; stream = next) {
        next = LIST_NEXT(stream, link);
        if (stream->gpu == gpu)
            destroy_stream(stream);
    }
    pthread_mutex_unlock(&lock);
}

/* ---- Operations ---- */

/* Two at once could each hold a part of the card and wait for the rest. They would also share the grid's barrier. */
static bool queue_cooperative_launch(CudaStream *stream, const DeviceLaunch *launch, DeviceError *error)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    Gpu *gpu = stream->gpu;
    pthread_mutex_lock(&turn);
    if (!gpu->cooperation)
        gpu->cooperation = device_create_event(gpu->device, false, error);
    bool is_queued = gpu->cooperation && device_follow_event(gpu->device, stream->queue, gpu->cooperation, error) &&
                     device_launch_async(gpu->device, stream->queue, launch, error) &&
                     device_record_event(gpu->device, stream->queue, gpu->cooperation, error);
    pthread_mutex_unlock(&turn);
    return is_queued;
}

/* The CPU compiles a kernel for each shape of block. That is an event of its own. */
static cudaError_t trace_preparation(Gpu *gpu, const DeviceLaunch *launch, const char *name, Preparation *preparation)
{
    DeviceError error;
    uint64_t start = start_trace();
    TRY(check_call(gpu, device_prepare_launch(gpu->device, launch, preparation, &error), &error));
    if (!preparation->compiled_bytes)
        return cudaSuccess;
    char *plain_name = demangle_names(name);
    finish_trace(start, (TraceEvent){"compile", gpu->properties->name, NULL, plain_name, preparation->compiled_bytes,
                                     .form = preparation->form});
    free(plain_name);
    return cudaSuccess;
}

/* While tracing, each launch is waited for, so that its time is real. */
static cudaError_t queue_launch(CudaStream *stream, const DeviceLaunch *launch, const char *name)
{
    Gpu *gpu = stream->gpu;
    DeviceError error;
    Preparation preparation = {0};
    if (start_trace())
        TRY(trace_preparation(gpu, launch, name, &preparation));
    uint64_t start = start_trace();
    bool is_queued = launch->is_cooperative ? queue_cooperative_launch(stream, launch, &error)
                                            : device_launch_async(gpu->device, stream->queue, launch, &error);
    TRY(check_call(gpu, is_queued, &error));
    if (!start)
        return cudaSuccess;
    TRY(wait_for_stream(stream));
    const uint32_t *grid = launch->grid, *block = launch->block;
    char *plain_name = demangle_names(name);
    finish_trace(start, (TraceEvent){"launch", gpu->properties->name, NULL, plain_name, launch->arguments.size,
                                     .blocks = grid[0] * grid[1] * grid[2],
                                     .block_size = block[0] * block[1] * block[2], .form = preparation.form});
    free(plain_name);
    return cudaSuccess;
}

cudaError_t submit_operation(CudaStream *stream, const Operation *operation)
{
    const CudaThread *caller = calling_thread();
    if (caller->graph) {
        set_node(caller->graph, caller->node, stream->gpu, operation);
        return cudaSuccess;
    }
    if (stream->capture)
        return capture_operation(stream, operation);
    TRY(check_for_implied_capture(stream));
    if (operation->kind == OPERATION_TRANSFER)
        return queue_transfer(stream, &operation->transfer);
    if (operation->kind == OPERATION_LAUNCH)
        return queue_launch(stream, &operation->launch, operation->kernel_name);
    DeviceError error;
    Gpu *gpu = stream->gpu;
    return check_call(gpu, device_call_async(gpu->device, stream->queue, operation->function, operation->data, &error),
                      &error);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void *data)
{
    CudaStream *stream;
    TRY(find_stream(handle, &stream));
    REQUIRE(function, cudaErrorInvalidValue);
    return submit_operation(stream, &(Operation){OPERATION_CALL, .function = function, .data = data});
}

typedef struct Callback {
    cudaStreamCallback_t function;
    cudaStream_t stream;
    void *data;
} Callback;

static void run_callback(void *argument)
{
    Callback callback = *(Callback *)argument;
    free(argument);
    callback.function(callback.stream, cudaSuccess, callback.data);
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t function, void *data, unsigned flags)
{
    CudaStream *stream;
    TRY(find_running_stream(handle, &stream));
    REQUIRE(function && !flags, cudaErrorInvalidValue);
    Callback *callback = duplicate_memory(&(Callback){function, handle, data}, sizeof *callback);
    cudaError_t status = cudaLaunchHostFunc(handle, run_callback, callback);
    if (status)
        free(callback);
    return status;
}

/* ---- The calls on streams ---- */

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned flags)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    REQUIRE(handle && flags <= cudaStreamNonBlocking, cudaErrorInvalidValue);
    CudaStream *stream;
    TRY(create_stream(gpu, flags, false, &stream));
    *handle = stream->handle;
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *handle)
{
    return cudaStreamCreateWithFlags(handle, cudaStreamDefault);
}

/* There is one priority, to which CUDA has all others clamped. */
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority)
{
    (void)priority;
    return cudaStreamCreateWithFlags(handle, flags);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = 0;
    if (greatest)
        *greatest = 0;
    return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int *priority)
{
    CudaStream *stream;
    TRY(find_stream(handle, &stream));
    REQUIRE(priority, cudaErrorInvalidValue);
    *priority = 0;
    return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned *flags)
{
    CudaStream *stream;
    TRY(find_stream(handle, &stream));
    REQUIRE(flags, cudaErrorInvalidValue);
    *flags = stream->flags;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t handle)
{
    CudaStream *stream;
    TRY(find_stream(handle, &stream));
    REQUIRE(stream->queue && !stream->is_per_thread, cudaErrorInvalidResourceHandle);
    pthread_mutex_lock(&lock);
    destroy_stream(stream);
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle)
{
    CudaStream *stream;
    TRY(find_running_stream(handle, &stream));
    return wait_for_stream(stream);
}

/* "Not ready" is an answer, and does not become the last error. */
cudaError_t cudaStreamQuery(cudaStream_t handle)
{
    CudaStream *stream;
    TRY(find_running_stream(handle, &stream));
    bool is_done;
    DeviceError error;
    TRY(check_call(stream->gpu, device_query_queue(stream->gpu->device, stream->queue, &is_done, &error), &error));
    return is_done ? cudaSuccess : cudaErrorNotReady;
}
