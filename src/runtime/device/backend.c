/* What the backends share: their failures, and the answers of the devices that are no cards. */
#include "runtime/device/backend.h"

#include "base/bits.h"
#include "base/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void describe_failure(DeviceError *error, int status, const char *format,
                                                                   va_list arguments)
{
    vsnprintf(error->message, sizeof error->message, format, arguments);
    error->located = error->is_assertion = error->is_refusal = false;
    error->status = status;
    error->origin = NULL;
}

bool device_fail(DeviceError *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    describe_failure(error, 0, format, arguments);
    va_end(arguments);
    return false;
}

bool device_fail_as(DeviceError *error, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    describe_failure(error, status, format, arguments);
    va_end(arguments);
    return false;
}

bool device_fail_for_memory(DeviceError *error)
{
    return device_fail_as(error, STATUS_OUT_OF_MEMORY, "out of memory");
}

bool device_fail_to_compile(DeviceError *error, Context *context, const char *kernel, const char *device)
{
    char *text = context && context->diagnostics.error_count ? copy_diagnostics(context) : NULL;
    if (!text)
        return device_fail_for_memory(error);
    int length = (int)strlen(text) - 1;
    if (kernel)
        device_fail_as(error, STATUS_INVALID_CODE, "the kernel '%s' cannot be compiled for %s:\n%.*s", kernel, device,
                       length, text);
    else
        device_fail_as(error, STATUS_INVALID_CODE, "the code cannot be compiled for %s:\n%.*s", device, length, text);
    free(text);
    return false;
}

int nominal_attribute(DeviceAttribute attribute)
{
    static const int answers[] = {
#define ATTRIBUTE(name, cuda, hip, simulated) simulated,
#include "runtime/device/attributes.def"
#undef ATTRIBUTE
    };
    return answers[attribute];
}

uint32_t nominal_resident_blocks(Device *device, uint32_t most_threads, uint32_t block_size, uint64_t shared_bytes)
{
    int most_blocks;
    DeviceError none;
    device->backend->attribute(device, DEVICE_BLOCKS_PER_MULTIPROCESSOR, &most_blocks, &none);
    uint64_t by_threads = most_threads / align_up(block_size, device->properties.warp_size);
    uint64_t by_memory = device->properties.max_shared_bytes / max_u64(shared_bytes, 1);
    return (uint32_t)min_u64(min_u64(by_threads, by_memory), (uint64_t)most_blocks);
}

bool measure_time(uint64_t start, uint64_t end, float *milliseconds, DeviceError *error)
{
    if (!start || !end)
        return device_fail(error, "cannot measure the time: an event has not been recorded, or not been waited for");
    *milliseconds = (float)(int64_t)(end - start) / MILLISECOND;
    return true;
}

uint32_t stack_limit_for(const Device *device, const DeviceLaunch *launch, uint32_t frame_bytes)
{
    if (launch->stack_bytes)
        return (uint32_t)min_u64((uint64_t)frame_bytes + launch->stack_bytes, UINT32_MAX);
    return min_u32(frame_bytes + DEVICE_DEFAULT_STACK_BYTES, device->properties.max_stack_bytes);
}
