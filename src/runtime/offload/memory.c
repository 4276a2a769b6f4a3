/* A device's memory. A failure stops the program. */
#include "runtime/offload/runtime.h"

void free_on(Accelerator *accelerator, DeviceAddress address)
{
    DeviceError error;
    if (!device_free(accelerator->device, address, &error))
        fail_on_device(accelerator, &error);
}

DeviceAddress allocate_on(Accelerator *accelerator, size_t size, const char *text, const void *host)
{
    DeviceAddress address;
    DeviceError error;
    if (!device_allocate(accelerator->device, size, (DeviceLabel){text, host}, &address, &error))
        fail_on_device(accelerator, &error);
    return address;
}

static void trace_copy(const Accelerator *accelerator, uint64_t start, const char *direction, const char *text,
                       size_t size)
{
    finish_trace(start,
                 (TraceEvent){"copy", accelerator->entry.name, accelerator->site, text, size, .direction = direction});
}

void write_to(Accelerator *accelerator, DeviceAddress to, const void *from, size_t size, const char *text)
{
    DeviceError error;
    uint64_t start = text ? start_trace() : 0;
    if (!device_write(accelerator->device, to, from, size, &error))
        fail_on_device(accelerator, &error);
    trace_copy(accelerator, start, "to", text, size);
}

void read_from(Accelerator *accelerator, void *to, DeviceAddress from, size_t size, const char *text)
{
    DeviceError error;
    uint64_t start = text ? start_trace() : 0;
    if (!device_read(accelerator->device, to, from, size, &error))
        fail_on_device(accelerator, &error);
    trace_copy(accelerator, start, "from", text, size);
}
