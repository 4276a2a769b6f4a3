/* The library's GPU functions: the device interface under its public names. */
#include "heddle.h"
#include "runtime/device/device.h"

#include <stdio.h>

static hd_status finish(bool succeeded, const DeviceError *cause, hd_error *error)
{
    if (!succeeded && error)
        snprintf(error->message, sizeof error->message, "%s", cause->message);
    return succeeded ? HD_OK : HD_ERROR;
}

hd_status hd_device_open(const char *name, hd_device **device, hd_error *error)
{
    DeviceError cause;
    DeviceList list;
    *device = NULL;
    if (device_list_chosen(name, &list, &cause)) {
        *device = (hd_device *)device_open(list.at, &cause);
        device_list_release(&list);
    }
    return finish(*device, &cause, error);
}

const char *hd_device_target(const hd_device *device)
{
    return device_properties((const Device *)device)->processor;
}

void hd_device_close(hd_device *device)
{
    if (device)
        device_close((Device *)device);
}

hd_status hd_allocate(hd_device *device, size_t size, hd_address *address, hd_error *error)
{
    DeviceError cause;
    return finish(device_allocate((Device *)device, size, (DeviceLabel){.name = "hd_allocate"}, address, &cause),
                  &cause, error);
}

hd_status hd_free(hd_device *device, hd_address address, hd_error *error)
{
    DeviceError cause;
    return finish(device_free((Device *)device, address, &cause), &cause, error);
}

hd_status hd_write(hd_device *device, hd_address to, const void *from, size_t size, hd_error *error)
{
    DeviceError cause;
    return finish(device_write((Device *)device, to, from, size, &cause), &cause, error);
}

hd_status hd_read(hd_device *device, void *to, hd_address from, size_t size, hd_error *error)
{
    DeviceError cause;
    return finish(device_read((Device *)device, to, from, size, &cause), &cause, error);
}

hd_status hd_module_load(hd_device *device, const void *code, size_t size, hd_module **module, hd_error *error)
{
    DeviceError cause;
    *module = (hd_module *)device_load_module((Device *)device, (Bytes){code, size}, &cause);
    return finish(*module, &cause, error);
}

hd_status hd_module_kernel(hd_device *device, hd_module *module, const char *name, hd_kernel **kernel, hd_error *error)
{
    DeviceError cause;
    *kernel = (hd_kernel *)device_find_kernel((Device *)device, (DeviceModule *)module, name, NULL, &cause);
    return finish(*kernel, &cause, error);
}

hd_status hd_module_variable(hd_device *device, hd_module *module, const char *name, hd_address *address,
                             hd_error *error)
{
    DeviceError cause;
    return finish(device_find_global((Device *)device, (DeviceModule *)module, name, address, NULL, &cause), &cause,
                  error);
}

void hd_module_unload(hd_device *device, hd_module *module)
{
    if (module)
        device_unload_module((Device *)device, (DeviceModule *)module);
}

hd_status hd_launch(hd_device *device, hd_kernel *kernel, const uint32_t grid[3], const uint32_t block[3],
                    uint32_t shared_bytes, const void *arguments, size_t size, hd_error *error)
{
    hd_status status = hd_launch_async(device, NULL, kernel, grid, block, shared_bytes, arguments, size, error);
    return status == HD_OK ? hd_queue_wait(device, NULL, error) : status;
}

/* ---- More memory ---- */

hd_status hd_copy(hd_device *device, hd_address to, hd_address from, size_t size, hd_error *error)
{
    DeviceError cause;
    return finish(device_copy((Device *)device, to, from, size, &cause), &cause, error);
}

hd_status hd_fill(hd_device *device, hd_address to, uint8_t byte, size_t size, hd_error *error)
{
    DeviceError cause;
    return finish(device_fill((Device *)device, to, byte, size, &cause), &cause, error);
}

hd_status hd_allocate_pinned(hd_device *device, size_t size, void **memory, hd_address *address, hd_error *error)
{
    DeviceError cause;
    hd_address unwanted;
    *memory = device_allocate_host((Device *)device, DEVICE_MEMORY_PINNED, size ? size : 1, "hd_allocate_pinned",
                                   address ? address : &unwanted, &cause);
    return finish(*memory, &cause, error);
}

hd_status hd_free_pinned(hd_device *device, void *memory, hd_error *error)
{
    DeviceError cause;
    return finish(!memory || device_free_host((Device *)device, DEVICE_MEMORY_PINNED, memory, &cause), &cause, error);
}

/* ---- Queues ---- */

hd_status hd_queue_create(hd_device *device, hd_queue **queue, hd_error *error)
{
    DeviceError cause;
    *queue = (hd_queue *)device_create_queue((Device *)device, DEVICE_QUEUE_JOINED, &cause);
    return finish(*queue, &cause, error);
}

void hd_queue_destroy(hd_device *device, hd_queue *queue)
{
    if (queue)
        device_destroy_queue((Device *)device, (DeviceQueue *)queue);
}

hd_status hd_queue_wait(hd_device *device, hd_queue *queue, hd_error *error)
{
    DeviceError cause;
    return finish(device_wait_for_queue((Device *)device, (DeviceQueue *)queue, &cause), &cause, error);
}

hd_status hd_queue_query(hd_device *device, hd_queue *queue, int *is_done, hd_error *error)
{
    DeviceError cause;
    bool answer = false, succeeded = device_query_queue((Device *)device, (DeviceQueue *)queue, &answer, &cause);
    *is_done = answer;
    return finish(succeeded, &cause, error);
}

void *hd_queue_stream(hd_device *device, hd_queue *queue)
{
    return device_native_queue((Device *)device, (DeviceQueue *)queue);
}

hd_status hd_write_async(hd_device *device, hd_queue *queue, hd_address to, const void *from, size_t size,
                         hd_error *error)
{
    DeviceError cause;
    return finish(device_write_async((Device *)device, (DeviceQueue *)queue, to, from, size, &cause), &cause, error);
}

hd_status hd_read_async(hd_device *device, hd_queue *queue, void *to, hd_address from, size_t size, hd_error *error)
{
    DeviceError cause;
    return finish(device_read_async((Device *)device, (DeviceQueue *)queue, to, from, size, &cause), &cause, error);
}

hd_status hd_copy_async(hd_device *device, hd_queue *queue, hd_address to, hd_address from, size_t size,
                        hd_error *error)
{
    DeviceError cause;
    return finish(device_copy_async((Device *)device, (DeviceQueue *)queue, to, from, size, &cause), &cause, error);
}

hd_status hd_fill_async(hd_device *device, hd_queue *queue, hd_address to, uint8_t byte, size_t size, hd_error *error)
{
    DeviceError cause;
    return finish(device_fill_async((Device *)device, (DeviceQueue *)queue, to, byte, size, &cause), &cause, error);
}

hd_status hd_launch_async(hd_device *device, hd_queue *queue, hd_kernel *kernel, const uint32_t grid[3],
                          const uint32_t block[3], uint32_t shared_bytes, const void *arguments, size_t size,
                          hd_error *error)
{
    DeviceError cause;
    DeviceLaunch launch = {
        .kernel = (DeviceKernel *)kernel,
        .grid = {grid[0], grid[1], grid[2]},
        .block = {block[0], block[1], block[2]},
        .dynamic_shared_bytes = shared_bytes,
        .arguments = {arguments, size},
        .forgives_exits = device_properties((Device *)device)->simulated &&
                          device_describe_kernel((Device *)device, (DeviceKernel *)kernel),
    };
    return finish(device_launch_async((Device *)device, (DeviceQueue *)queue, &launch, &cause), &cause, error);
}

/* ---- Events ---- */

hd_status hd_event_create(hd_device *device, hd_event **event, hd_error *error)
{
    DeviceError cause;
    *event = (hd_event *)device_create_event((Device *)device, true, &cause);
    return finish(*event, &cause, error);
}

void hd_event_destroy(hd_device *device, hd_event *event)
{
    if (event)
        device_destroy_event((Device *)device, (DeviceEvent *)event);
}

hd_status hd_event_record(hd_device *device, hd_queue *queue, hd_event *event, hd_error *error)
{
    DeviceError cause;
    return finish(device_record_event((Device *)device, (DeviceQueue *)queue, (DeviceEvent *)event, &cause), &cause,
                  error);
}

hd_status hd_queue_follow(hd_device *device, hd_queue *queue, hd_event *event, hd_error *error)
{
    DeviceError cause;
    return finish(device_follow_event((Device *)device, (DeviceQueue *)queue, (DeviceEvent *)event, &cause), &cause,
                  error);
}

hd_status hd_event_wait(hd_device *device, hd_event *event, hd_error *error)
{
    DeviceError cause;
    return finish(device_wait_for_event((Device *)device, (DeviceEvent *)event, &cause), &cause, error);
}

hd_status hd_event_query(hd_device *device, hd_event *event, int *is_done, hd_error *error)
{
    DeviceError cause;
    bool answer = false, succeeded = device_query_event((Device *)device, (DeviceEvent *)event, &answer, &cause);
    *is_done = answer;
    return finish(succeeded, &cause, error);
}

hd_status hd_event_elapsed(hd_device *device, hd_event *start, hd_event *end, float *milliseconds, hd_error *error)
{
    DeviceError cause;
    return finish(device_time_between((Device *)device, (DeviceEvent *)start, (DeviceEvent *)end, milliseconds, &cause),
                  &cause, error);
}

/* ---- Attributes ---- */

static const DeviceError unknown_property = {.message = "there is no such property"};

static bool ask_device(Device *device, DeviceAttribute attribute, uint64_t *value, DeviceError *error)
{
    int answer = 0;
    bool succeeded = device_attribute(device, attribute, &answer, error);
    *value = (uint64_t)answer;
    return succeeded;
}

static bool read_property(Device *device, hd_device_property property, uint64_t *value, DeviceError *error)
{
    const DeviceProperties *known = device_properties(device);
    size_t other;
    switch (property) {
    case HD_DEVICE_WARP_SIZE: *value = known->warp_size; return true;
    case HD_DEVICE_MULTIPROCESSORS: *value = known->multiprocessor_count; return true;
    case HD_DEVICE_MAX_THREADS_PER_BLOCK: *value = known->max_threads_per_block; return true;
    case HD_DEVICE_MAX_BLOCKS: *value = known->max_blocks; return true;
    case HD_DEVICE_MAX_SHARED_BYTES: *value = known->max_shared_bytes; return true;
    case HD_DEVICE_IS_SIMULATED: *value = known->simulated; return true;
    case HD_DEVICE_THREADS_PER_MULTIPROCESSOR:
        return ask_device(device, DEVICE_THREADS_PER_MULTIPROCESSOR, value, error);
    case HD_DEVICE_CLOCK_KHZ: return ask_device(device, DEVICE_CLOCK_KHZ, value, error);
    case HD_DEVICE_L2_CACHE_BYTES: return ask_device(device, DEVICE_L2_CACHE_BYTES, value, error);
    case HD_DEVICE_TOTAL_BYTES: return device_measure_memory(device, &other, value, error);
    case HD_DEVICE_FREE_BYTES: return device_measure_memory(device, value, &other, error);
    }
    *error = unknown_property;
    return false;
}

hd_status hd_device_attribute(hd_device *device, hd_device_property property, uint64_t *value, hd_error *error)
{
    DeviceError cause;
    return finish(read_property((Device *)device, property, value, &cause), &cause, error);
}

hd_status hd_kernel_attribute(hd_device *device, hd_kernel *kernel, hd_kernel_property property, uint64_t *value,
                              hd_error *error)
{
    KernelProperties known = device_kernel_properties((Device *)device, (DeviceKernel *)kernel);
    switch (property) {
    case HD_KERNEL_MAX_THREADS_PER_BLOCK: *value = known.max_threads_per_block; return HD_OK;
    case HD_KERNEL_SHARED_BYTES: *value = known.shared_bytes; return HD_OK;
    case HD_KERNEL_REGISTERS: *value = known.registers; return HD_OK;
    case HD_KERNEL_STACK_BYTES: *value = known.frame_bytes; return HD_OK;
    case HD_KERNEL_RESIDENT_THREADS: *value = known.resident_threads; return HD_OK;
    }
    return finish(false, &unknown_property, error);
}
