/* AMD's HIP runtime. The numbers are those of hip_runtime_api.h. */
#include "ir/target.h"
#include "runtime/device/card.h"

#include <stdio.h>
#include <string.h>

enum {
    ERROR_NO_DEVICE = 100,
    ERROR_INVALID_DEVICE = 101,
    ATTRIBUTE_MULTIPROCESSOR_COUNT = 63,
    PRODUCT_NAME_BYTES = 256
};

enum { HOST_MEMORY_PORTABLE = 1, HOST_MEMORY_MAPPED = 2, HOST_MEMORY_COHERENT = 0x40000000 };

static const DriverFunction functions[] = {
    DRIVER_FUNCTION(initialize, "hipInit"),
    DRIVER_FUNCTION(count_devices, "hipGetDeviceCount"),
    DRIVER_FUNCTION(get_device, "hipDeviceGet"),
    DRIVER_FUNCTION(get_name, "hipDeviceGetName"),
    DRIVER_FUNCTION(get_attribute, "hipDeviceGetAttribute"),
    DRIVER_FUNCTION(get_limit, "hipDeviceGetLimit"),
    DRIVER_FUNCTION(set_limit, "hipDeviceSetLimit"),
    DRIVER_FUNCTION(synchronize, "hipDeviceSynchronize"),
    DRIVER_FUNCTION(allocate, "hipMalloc"),
    DRIVER_FUNCTION(free, "hipFree"),
    DRIVER_FUNCTION(allocate_on_host, "hipHostMalloc"),
    DRIVER_FUNCTION(get_device_address, "hipHostGetDevicePointer"),
    DRIVER_FUNCTION(free_on_host, "hipHostFree"),
    DRIVER_FUNCTION(allocate_managed, "hipMallocManaged"),
    DRIVER_FUNCTION(pin, "hipHostRegister"),
    DRIVER_FUNCTION(unpin, "hipHostUnregister"),
    DRIVER_FUNCTION(measure_memory, "hipMemGetInfo"),
    DRIVER_FUNCTION(write, "hipMemcpyHtoDAsync"),
    DRIVER_FUNCTION(read, "hipMemcpyDtoHAsync"),
    DRIVER_FUNCTION(copy, "hipMemcpyDtoDAsync"),
    DRIVER_FUNCTION(fill, "hipMemsetD8Async"),
    DRIVER_FUNCTION(call, "hipLaunchHostFunc"),
    DRIVER_FUNCTION(create_stream, "hipStreamCreateWithFlags"),
    DRIVER_FUNCTION(destroy_stream, "hipStreamDestroy"),
    DRIVER_FUNCTION(wait_for_stream, "hipStreamSynchronize"),
    DRIVER_FUNCTION(query_stream, "hipStreamQuery"),
    DRIVER_FUNCTION(follow_event, "hipStreamWaitEvent"),
    DRIVER_FUNCTION(create_event, "hipEventCreateWithFlags"),
    DRIVER_FUNCTION(destroy_event, "hipEventDestroy"),
    DRIVER_FUNCTION(record_event, "hipEventRecord"),
    DRIVER_FUNCTION(wait_for_event, "hipEventSynchronize"),
    DRIVER_FUNCTION(query_event, "hipEventQuery"),
    DRIVER_FUNCTION(time_between, "hipEventElapsedTime"),
    DRIVER_FUNCTION(load_module, "hipModuleLoadDataEx"),
    DRIVER_FUNCTION(unload_module, "hipModuleUnload"),
    DRIVER_FUNCTION(find_kernel, "hipModuleGetFunction"),
    DRIVER_FUNCTION(find_global, "hipModuleGetGlobal"),
    DRIVER_FUNCTION(get_kernel_attribute, "hipFuncGetAttribute"),
    DRIVER_FUNCTION(count_resident_blocks, "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor"),
    DRIVER_FUNCTION(launch, "hipModuleLaunchKernel"),
    DRIVER_FUNCTION(error_text, "hipGetErrorString"),
    DRIVER_FUNCTION(set_device, "hipSetDevice"),
    DRIVER_FUNCTION(get_properties, "hipGetDevicePropertiesR0600", .older_name = "hipGetDeviceProperties"),
    {0},
};

static const char *explain(const Driver *driver, Status status)
{
    return driver->error_text(status);
}

/* hipDeviceProp_t changes between releases, but always has the product's name first, and the
 * processor's somewhere after it, as in "gfx90a:sramecc+:xnack-". */
static bool identify(Card *card, DeviceError *error)
{
    _Alignas(16) char properties[4096] = {0};
    if (!card_check(card, card->driver.get_properties(properties, card->ordinal), "read the card's properties", error))
        return false;
    const char *name = memmem(properties + PRODUCT_NAME_BYTES, sizeof properties - PRODUCT_NAME_BYTES - 1, "gfx", 3);
    if (!name)
        return device_fail(error, "the card does not name its processor");
    DeviceProperties *known = &card->device.properties;
    snprintf(known->processor, sizeof known->processor, "%.*s", (int)strcspn(name, ":"), name);
    Target target;
    card->is_unsupported = !target_from_gpu_name(known->processor, &target);
    return !card->is_unsupported || device_fail(error, "the card is a %s, but Heddle writes code only for%s",
                                                known->processor, amd_processor_names());
}

static bool prepare(Card *card, DeviceError *error)
{
    DeviceProperties *properties = &card->device.properties;
    Target target;
    target_from_gpu_name(properties->processor, &target);
    properties->code = DEVICE_CODE_AMDGPU;
    properties->warp_size = target_wave_size(target);
    properties->max_threads_per_block = 1024;
    properties->max_blocks = UINT32_MAX / 1024; /* a dispatch counts threads in 32 bits */
    properties->max_shared_bytes = target.processor->shared_bytes;
    properties->max_stack_bytes = AMD_MAX_STACK_BYTES;
    Status status = card->driver.get_attribute((int *)&properties->multiprocessor_count, ATTRIBUTE_MULTIPROCESSOR_COUNT,
                                               card->ordinal);
    return card_check(card, status, "read the card's properties", error);
}

static Status bind(Card *card)
{
    return card->driver.set_device(card->ordinal);
}

static Status load_module(Card *card, const char *image, void **module, char *log, size_t log_size)
{
    (void)log, (void)log_size;
    return card->driver.load_module(module, image, 0, NULL, NULL);
}

/* HIP applies the limit only to kernels whose metadata asks for a dynamic stack. */
static bool needs_stack_limit(const char *image)
{
    (void)image;
    return true;
}

const Vendor hip_vendor = {
    .name = "hip",
    .libraries = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"},
    .root_variable = "ROCM_PATH",
    .usual_root = "/opt/rocm",
    .functions = functions,
    .no_device = {ERROR_NO_DEVICE, ERROR_INVALID_DEVICE},
    .end_of_extras = 3,
    .pinned_memory_flags = HOST_MEMORY_PORTABLE | HOST_MEMORY_MAPPED | HOST_MEMORY_COHERENT,
#define ATTRIBUTE(name, cuda, hip, simulated) hip,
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
