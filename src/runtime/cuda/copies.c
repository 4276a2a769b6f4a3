/* Copies and fills, of one to three dimensions.
 *
 * A pointer that the runtime knows says itself where it points. The copy's kind decides only for other pointers. */
#include "base/bits.h"
#include "runtime/cuda/runtime.h"

#include <stdlib.h>
#include <string.h>

/* ---- Queueing ---- */

typedef struct Side {
    MemoryBlock block;
    Gpu *gpu; /* null for the host's memory */
} Side;

static bool is_pinned(Side side)
{
    return side.block.kind == BLOCK_PINNED || side.block.kind == BLOCK_REGISTERED;
}

static Side find_side(Gpu *usual, const void *pointer, bool is_said_to_be_on_device)
{
    Side side = {.block = find_block(pointer)};
    if (side.block.kind == BLOCK_UNKNOWN)
        side.gpu = is_said_to_be_on_device ? usual : NULL;
    else if (side.block.kind == BLOCK_FOREIGN && device_holds(usual->device, (uintptr_t)pointer))
        side.gpu = usual;
    else if (!is_pinned(side))
        side.gpu = side.block.gpu;
    return side;
}

typedef struct Route {
    Side to, from;
} Route;

static Route find_route(Gpu *gpu, const Transfer *transfer)
{
    enum cudaMemcpyKind kind = transfer->kind;
    bool is_within_device = kind == cudaMemcpyDeviceToDevice;
    Route route = {.to = find_side(gpu, transfer->to.start, is_within_device || kind == cudaMemcpyHostToDevice)};
    if (!transfer->is_fill)
        route.from = find_side(gpu, transfer->from.start, is_within_device || kind == cudaMemcpyDeviceToHost);
    return route;
}

/* Between two devices, the bytes rest on the host. */
static cudaError_t move_between_devices(Route route, char *to, const char *from, size_t size)
{
    void *bytes = malloc(size);
    REQUIRE(bytes, cudaErrorMemoryAllocation);
    DeviceError error;
    Gpu *source = route.from.gpu, *goal = route.to.gpu;
    cudaError_t status = check_call(source, device_read(source->device, bytes, (uintptr_t)from, size, &error), &error);
    if (!status)
        status = check_call(goal, device_write(goal->device, (uintptr_t)to, bytes, size, &error), &error);
    free(bytes);
    return status;
}

enum { IN_EACH_BYTE = 0x01010101 };

static void fill_on_host(char *to, uint32_t pattern, size_t size)
{
    size_t whole = size - size % sizeof pattern;
    for (size_t i = 0; i < whole; i += sizeof pattern)
        memcpy(to + i, &pattern, sizeof pattern);
    memcpy(to + whole, &pattern, size - whole);
}

/* A device fills only with bytes. A wider pattern is written once, and then doubled. */
static bool queue_fill(Device *device, DeviceQueue *queue, DeviceAddress to, uint32_t pattern, size_t size,
                       DeviceError *error)
{
    if (pattern == (uint32_t)(uint8_t)pattern * IN_EACH_BYTE)
        return device_fill_async(device, queue, to, (uint8_t)pattern, size, error);
    char seed[4096];
    size_t done = min_u64(size, sizeof seed);
    fill_on_host(seed, pattern, done);
    bool is_queued = device_write_async(device, queue, to, seed, done, error);
    for (; is_queued && done < size; done *= 2)
        is_queued = device_copy_async(device, queue, to + done, to, min_u64(done, size - done), error);
    return is_queued;
}

/* On the default queue of the device that has the memory, unless that is the stream's device. */
static cudaError_t move_row(CudaStream *stream, const Transfer *transfer, Route route, char *to, const char *from,
                            size_t size)
{
    if (route.to.gpu && route.from.gpu && route.to.gpu != route.from.gpu)
        return move_between_devices(route, to, from, size);
    Gpu *gpu = route.to.gpu ? route.to.gpu : route.from.gpu;
    if (!gpu) {
        if (transfer->is_fill)
            fill_on_host(to, transfer->pattern, size);
        else
            memmove(to, from, size);
        return cudaSuccess;
    }
    DeviceQueue *queue = gpu == stream->gpu ? stream->queue : NULL;
    DeviceError error;
    bool is_queued;
    if (transfer->is_fill)
        is_queued = queue_fill(gpu->device, queue, (uintptr_t)to, transfer->pattern, size, &error);
    else if (!route.from.gpu && !queue && transfer->is_awaited && transfer->extent.height * transfer->extent.depth == 1)
        is_queued = device_write(gpu->device, (uintptr_t)to, from, size, &error);
    else if (!route.from.gpu)
        is_queued = device_write_async(gpu->device, queue, (uintptr_t)to, from, size, &error);
    else if (!route.to.gpu)
        is_queued = device_read_async(gpu->device, queue, to, (uintptr_t)from, size, &error);
    else
        is_queued = device_copy_async(gpu->device, queue, (uintptr_t)to, (uintptr_t)from, size, &error);
    return check_call(gpu, is_queued && (gpu == stream->gpu || device_wait_for_queue(gpu->device, NULL, &error)),
                      &error);
}

static char *row_of(Region region, size_t y, size_t z)
{
    return (char *)((uintptr_t)region.start + z * region.slice_pitch + y * region.row_pitch);
}

/* Rows that follow each other on both sides go as one. */
static struct cudaExtent join_rows(const Transfer *transfer)
{
    struct cudaExtent extent = transfer->extent;
    Region to = transfer->to, from = transfer->is_fill ? to : transfer->from;
    if (to.row_pitch == extent.width && from.row_pitch == extent.width)
        extent = make_cudaExtent(extent.width * extent.height, 1, extent.depth);
    if (extent.height == 1 && to.slice_pitch == extent.width && from.slice_pitch == extent.width)
        extent = make_cudaExtent(extent.width * extent.depth, 1, 1);
    return extent;
}

static void trace_transfer(uint64_t start, const CudaStream *stream, const Transfer *transfer, Route route)
{
    struct cudaExtent extent = transfer->extent;
    const char *direction = route.to.gpu ? "to" : "from";
    if (!route.to.gpu == !route.from.gpu)
        direction = "within";
    finish_trace(start, (TraceEvent){"copy", stream->gpu->properties->name, NULL,
                                     transfer->is_fill ? "cudaMemset" : "cudaMemcpy",
                                     extent.width * extent.height * extent.depth, direction, .blocks = 0});
}

cudaError_t queue_transfer(CudaStream *stream, const Transfer *transfer)
{
    Route route = find_route(stream->gpu, transfer);
    bool is_on_stream = (route.to.gpu || route.from.gpu) && (!route.to.gpu || route.to.gpu == stream->gpu) &&
                        (!route.from.gpu || route.from.gpu == stream->gpu);
    if (!is_on_stream)
        TRY(wait_for_stream(stream));
    uint64_t start = start_trace();
    struct cudaExtent extent = join_rows(transfer);
    for (size_t z = 0; z < extent.depth; z++) {
        for (size_t y = 0; y < extent.height; y++)
            TRY(move_row(stream, transfer, route, row_of(transfer->to, y, z), row_of(transfer->from, y, z),
                         extent.width));
    }
    /* Programs count on a copy to pageable memory being complete, even an asynchronous one. */
    if (start || (!route.to.gpu && !is_pinned(route.to)))
        TRY(wait_for_stream(stream));
    trace_transfer(start, stream, transfer, route);
    return cudaSuccess;
}

/* A simulator has a better report for its own memory. */
static bool stays_inside(Side side, Region region, struct cudaExtent extent)
{
    if (!side.block.size || (side.gpu && side.gpu->properties->simulated))
        return true;
    size_t last_row = (size_t)(row_of(region, extent.height - 1, extent.depth - 1) - side.block.start);
    return last_row <= side.block.size && extent.width <= side.block.size - last_row;
}

cudaError_t start_transfer(Transfer transfer, cudaStream_t handle, bool is_async)
{
    CudaStream *stream;
    TRY(find_stream(handle, &stream));
    REQUIRE(transfer.kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    struct cudaExtent extent = transfer.extent;
    if (!extent.width || !extent.height || !extent.depth)
        return cudaSuccess;
    REQUIRE(extent.width <= transfer.to.row_pitch && (transfer.is_fill || extent.width <= transfer.from.row_pitch),
            cudaErrorInvalidPitchValue);
    if (!transfer.to.start || (!transfer.is_fill && !transfer.from.start))
        return refuse_aloud(stream->gpu, cudaErrorInvalidValue, "a copy or fill was given a null pointer");
    Route route = find_route(stream->gpu, &transfer);
    if (!stays_inside(route.to, transfer.to, extent) || !stays_inside(route.from, transfer.from, extent))
        return refuse_aloud(stream->gpu, cudaErrorInvalidValue, "a copy or fill runs past the end of its block");
    bool involves_host = !route.to.gpu || route.to.block.kind == BLOCK_MANAGED ||
                         (!transfer.is_fill && (!route.from.gpu || route.from.block.kind == BLOCK_MANAGED));
    transfer.is_awaited = !is_async && involves_host;
    TRY(submit_operation(stream, &(Operation){OPERATION_TRANSFER, .transfer = transfer}));
    return transfer.is_awaited ? wait_for_stream(stream) : cudaSuccess;
}

/* ---- Copies ---- */

static Transfer rows_copy(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                          enum cudaMemcpyKind kind)
{
    return (Transfer){{to, to_pitch, 0}, {(char *)from, from_pitch, 0}, {width, height, 1}, .kind = kind};
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                         enum cudaMemcpyKind kind)
{
    return start_transfer(rows_copy(to, to_pitch, from, from_pitch, width, height, kind), NULL, false);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return start_transfer(rows_copy(to, to_pitch, from, from_pitch, width, height, kind), stream, true);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t size,
                                cudaStream_t stream)
{
    Gpu *gpu;
    TRY(find_gpu(to_device, &gpu));
    TRY(find_gpu(from_device, &gpu));
    return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size)
{
    return cudaMemcpyPeerAsync(to, to_device, from, from_device, size, NULL);
}

/* ---- Fills ---- */

static cudaError_t fill(struct cudaPitchedPtr to, int byte, struct cudaExtent extent, cudaStream_t stream,
                        bool is_async)
{
    Transfer transfer = {.to = {to.ptr, to.pitch, to.pitch * to.ysize},
                         .extent = extent,
                         .kind = cudaMemcpyHostToDevice,
                         .is_fill = true,
                         .pattern = (uint32_t)(uint8_t)byte * IN_EACH_BYTE};
    return start_transfer(transfer, stream, is_async);
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int byte, struct cudaExtent extent)
{
    return fill(to, byte, extent, NULL, false);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr to, int byte, struct cudaExtent extent, cudaStream_t stream)
{
    return fill(to, byte, extent, stream, true);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height)
{
    return fill(make_cudaPitchedPtr(to, pitch, width, height), byte, make_cudaExtent(width, height, 1), NULL, false);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height, cudaStream_t stream)
{
    return fill(make_cudaPitchedPtr(to, pitch, width, height), byte, make_cudaExtent(width, height, 1), stream, true);
}

cudaError_t cudaMemset(void *to, int byte, size_t size)
{
    return cudaMemset2D(to, size, byte, size, 1);
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream)
{
    return cudaMemset2DAsync(to, size, byte, size, 1, stream);
}

/* ---- Variables on the device ---- */

static cudaError_t find_part(const void *symbol, size_t offset, size_t size, char **part, size_t *whole_size)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    TRY(find_variable(gpu, symbol, part, whole_size));
    if (offset > *whole_size || size > *whole_size - offset)
        return refuse_aloud(gpu, cudaErrorInvalidValue, "a copy of %zu bytes at offset %zu leaves a variable of %zu",
                            size, offset, *whole_size);
    *part += offset;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol)
{
    REQUIRE(address, cudaErrorInvalidValue);
    char *start;
    size_t size;
    TRY(find_part(symbol, 0, 0, &start, &size));
    *address = start;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    REQUIRE(size, cudaErrorInvalidValue);
    char *start;
    return find_part(symbol, 0, 0, &start, size);
}

static cudaError_t find_part_to_copy(const void *symbol, size_t offset, size_t size, enum cudaMemcpyKind kind,
                                     enum cudaMemcpyKind usual_kind, char **part)
{
    REQUIRE(kind == usual_kind || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    size_t whole_size;
    return find_part(symbol, offset, size, part, &whole_size);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind)
{
    char *part;
    TRY(find_part_to_copy(symbol, offset, size, kind, cudaMemcpyHostToDevice, &part));
    return cudaMemcpy(part, from, size, kind);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind)
{
    char *part;
    TRY(find_part_to_copy(symbol, offset, size, kind, cudaMemcpyDeviceToHost, &part));
    return cudaMemcpy(to, part, size, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream)
{
    char *part;
    TRY(find_part_to_copy(symbol, offset, size, kind, cudaMemcpyHostToDevice, &part));
    return cudaMemcpyAsync(part, from, size, kind, stream);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    char *part;
    TRY(find_part_to_copy(symbol, offset, size, kind, cudaMemcpyDeviceToHost, &part));
    return cudaMemcpyAsync(to, part, size, kind, stream);
}
