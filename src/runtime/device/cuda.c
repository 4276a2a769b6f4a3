/* NVIDIA's driver. The numbers are those of cuda.h. */
#include "abi/kernel_services.h"
#include "base/bits.h"
#include "base/text.h"
#include "ir/analysis/stack_use.h"
#include "ir/target.h"
#include "runtime/device/card.h"

#include <stdio.h>
#include <string.h>

enum { ERROR_STUB_LIBRARY = 34, ERROR_NO_DEVICE = 100 };
enum { HOST_MEMORY_PORTABLE = 1, HOST_MEMORY_MAPPED = 2 };
enum { JIT_ERROR_LOG = 5, JIT_ERROR_LOG_SIZE = 6 };
enum { OLDEST_CAPABILITY = 70, NEWEST_PTX_TARGET = 90 };

enum {
    ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
    ATTRIBUTE_MAX_GRID_X = 5,
    ATTRIBUTE_WARP_SIZE = 10,
    ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
    ATTRIBUTE_CAPABILITY_MAJOR = 75,
    ATTRIBUTE_CAPABILITY_MINOR = 76,
    ATTRIBUTE_MAX_SHARED_BYTES_ON_REQUEST = 97,
};

/* Without _v2, the calls that take addresses are an old 32-bit interface. */
static const DriverFunction functions[] = {
    DRIVER_FUNCTION(initialize, "cuInit"),
    DRIVER_FUNCTION(count_devices, "cuDeviceGetCount"),
    DRIVER_FUNCTION(get_device, "cuDeviceGet"),
    DRIVER_FUNCTION(get_name, "cuDeviceGetName"),
    DRIVER_FUNCTION(get_attribute, "cuDeviceGetAttribute"),
    DRIVER_FUNCTION(get_limit, "cuCtxGetLimit"),
    DRIVER_FUNCTION(set_limit, "cuCtxSetLimit"),
    DRIVER_FUNCTION(synchronize, "cuCtxSynchronize"),
    DRIVER_FUNCTION(allocate, "cuMemAlloc_v2"),
    DRIVER_FUNCTION(free, "cuMemFree_v2"),
    DRIVER_FUNCTION(allocate_on_host, "cuMemHostAlloc"),
    DRIVER_FUNCTION(get_device_address, "cuMemHostGetDevicePointer_v2"),
    DRIVER_FUNCTION(free_on_host, "cuMemFreeHost"),
    DRIVER_FUNCTION(allocate_managed, "cuMemAllocManaged"),
    DRIVER_FUNCTION(pin, "cuMemHostRegister_v2"),
    DRIVER_FUNCTION(unpin, "cuMemHostUnregister"),
    DRIVER_FUNCTION(measure_memory, "cuMemGetInfo_v2"),
    DRIVER_FUNCTION(write, "cuMemcpyHtoDAsync_v2"),
    DRIVER_FUNCTION(read, "cuMemcpyDtoHAsync_v2"),
    DRIVER_FUNCTION(copy, "cuMemcpyDtoDAsync_v2"),
    DRIVER_FUNCTION(fill, "cuMemsetD8Async"),
    DRIVER_FUNCTION(call, "cuLaunchHostFunc"),
    DRIVER_FUNCTION(create_stream, "cuStreamCreate"),
    DRIVER_FUNCTION(destroy_stream, "cuStreamDestroy_v2"),
    DRIVER_FUNCTION(wait_for_stream, "cuStreamSynchronize"),
    DRIVER_FUNCTION(query_stream, "cuStreamQuery"),
    DRIVER_FUNCTION(follow_event, "cuStreamWaitEvent"),
    DRIVER_FUNCTION(create_event, "cuEventCreate"),
    DRIVER_FUNCTION(destroy_event, "cuEventDestroy_v2"),
    DRIVER_FUNCTION(record_event, "cuEventRecord"),
    DRIVER_FUNCTION(wait_for_event, "cuEventSynchronize"),
    DRIVER_FUNCTION(query_event, "cuEventQuery"),
    DRIVER_FUNCTION(time_between, "cuEventElapsedTime_v2", .older_name = "cuEventElapsedTime"),
    DRIVER_FUNCTION(load_module, "cuModuleLoadDataEx"),
    DRIVER_FUNCTION(unload_module, "cuModuleUnload"),
    DRIVER_FUNCTION(find_kernel, "cuModuleGetFunction"),
    DRIVER_FUNCTION(find_global, "cuModuleGetGlobal_v2"),
    DRIVER_FUNCTION(get_kernel_attribute, "cuFuncGetAttribute"),
    DRIVER_FUNCTION(set_kernel_attribute, "cuFuncSetAttribute"),
    DRIVER_FUNCTION(count_resident_blocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor"),
    DRIVER_FUNCTION(launch, "cuLaunchKernel"),
    DRIVER_FUNCTION(get_error_text, "cuGetErrorString"),
    DRIVER_FUNCTION(get_total_memory, "cuDeviceTotalMem_v2"),
    DRIVER_FUNCTION(retain_context, "cuDevicePrimaryCtxRetain"),
    DRIVER_FUNCTION(release_context, "cuDevicePrimaryCtxRelease_v2"),
    DRIVER_FUNCTION(set_context, "cuCtxSetCurrent"),
    DRIVER_FUNCTION(create_texture, "cuTexObjectCreate"),
    DRIVER_FUNCTION(destroy_texture, "cuTexObjectDestroy"),
    {0},
};

static const char *explain(const Driver *driver, Status status)
{
    const char *text = NULL;
    return driver->get_error_text(status, &text) || !text ? "unknown error" : text;
}

static bool read_attribute(Card *card, int attribute, uint32_t *value, DeviceError *error)
{
    return card_check(card, card->driver.get_attribute((int *)value, attribute, card->handle),
                      "read the card's properties", error);
}

static bool identify(Card *card, DeviceError *error)
{
    DeviceProperties *properties = &card->device.properties;
    uint32_t major, minor;
    if (!read_attribute(card, ATTRIBUTE_CAPABILITY_MAJOR, &major, error) ||
        !read_attribute(card, ATTRIBUTE_CAPABILITY_MINOR, &minor, error))
        return false;
    uint32_t capability = 10 * major + minor;
    card->is_unsupported = capability < OLDEST_CAPABILITY;
    if (card->is_unsupported)
        return device_fail(error, "the card is an sm_%u, but sm_70 or later is needed", capability);
    /* The driver compiles PTX for an older target to any newer card. */
    Target target;
    capability = min_u32(capability, NEWEST_PTX_TARGET);
    do
        snprintf(properties->processor, sizeof properties->processor, "sm_%u", capability--);
    while (!target_from_gpu_name(properties->processor, &target));
    return true;
}

static bool prepare(Card *card, DeviceError *error)
{
    DeviceProperties *properties = &card->device.properties;
    uint32_t threads_each;
    size_t memory;
    if (!read_attribute(card, ATTRIBUTE_WARP_SIZE, &properties->warp_size, error) ||
        !read_attribute(card, ATTRIBUTE_MULTIPROCESSOR_COUNT, &properties->multiprocessor_count, error) ||
        !read_attribute(card, ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &threads_each, error) ||
        !read_attribute(card, ATTRIBUTE_MAX_THREADS_PER_BLOCK, &properties->max_threads_per_block, error) ||
        !read_attribute(card, ATTRIBUTE_MAX_GRID_X, &properties->max_blocks, error) ||
        !read_attribute(card, ATTRIBUTE_MAX_SHARED_BYTES_ON_REQUEST, &properties->max_shared_bytes, error) ||
        !card_check(card, card->driver.get_total_memory(&memory, card->handle), "read the card's properties", error))
        return false;
    /* The driver reserves a stack for every thread that the card can hold. They get a quarter of its memory at most. */
    uint64_t threads = max_u64((uint64_t)properties->multiprocessor_count * threads_each, 1);
    properties->max_stack_bytes = (uint32_t)min_u64(memory / 4 / threads, NVIDIA_MAX_STACK_BYTES);
    properties->code = DEVICE_CODE_PTX;
    /* The primary context is the one that other CUDA libraries in the process use. */
    return card_check(card, card->driver.retain_context(&card->context, card->handle), "open the card", error);
}

static Status bind(Card *card)
{
    return card->driver.set_context(card->context);
}

/* The driver refuses once a kernel has printed, and then its buffer stays as it is. */
static void make_room_for_output(Card *card)
{
    enum { LIMIT_OUTPUT_SIZE = 1 };
    size_t limit;
    if (!card->driver.get_limit(&limit, LIMIT_OUTPUT_SIZE) && limit < OUTPUT_CAPACITY)
        card->driver.set_limit(LIMIT_OUTPUT_SIZE, OUTPUT_CAPACITY);
}

static Status load_module(Card *card, const char *image, void **module, char *log, size_t log_size)
{
    if (strstr(image, "vprintf"))
        make_room_for_output(card);
    int options[] = {JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE};
    void *values[] = {log, (void *)log_size};
    return card->driver.load_module(module, image, COUNT_OF(options), options, values);
}

/* Raising the limit takes gigabytes. Another compiler's PTX does not say whether it needs that. */
static bool needs_stack_limit(const char *image)
{
    return !starts_with(image, PTX_FIXED_STACK_NOTE);
}

const Vendor cuda_vendor = {
    .name = "cuda",
    .libraries = {"libcuda.so.1"},
    .functions = functions,
    .no_device = {ERROR_NO_DEVICE, ERROR_STUB_LIBRARY},
    .end_of_extras = 0,
    .pinned_memory_flags = HOST_MEMORY_PORTABLE | HOST_MEMORY_MAPPED,
#define ATTRIBUTE(name, cuda, hip, simulated) cuda,
    .attributes =
        {
#include "runtime/device/attributes.def"
        },
#undef ATTRIBUTE
    .explain = explain,
    .identify = identify,
    .prepare = prepare,
    .bind = bind,
    .load_module = load_module,
    .needs_stack_limit = needs_stack_limit,
};
