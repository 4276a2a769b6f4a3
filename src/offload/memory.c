/* A device's memory. Allocating on a card takes longer than a short kernel, so freed blocks are kept for the next
 * construct that needs their size. A simulator gets its blocks back at once, so that it can report a late access. */
#include "offload/runtime.h"

#include <string.h>

enum { MOST_SPARE_BYTES = 256 << 20 };

static DeviceAddress take_spare(SpareBlocks *spares, uint32_t position)
{
    SpareBlock block = spares->at[position];
    spares->bytes -= block.size;
    spares->count--;
    memmove(&spares->at[position], &spares->at[position + 1], (spares->count - position) * sizeof block);
    return block.address;
}

void free_on(Accelerator *accelerator, DeviceAddress address)
{
    DeviceError error;
    if (!device_free(accelerator->device, address, &error))
        fail_on_device(accelerator, &error);
}

void recycle_on(Accelerator *accelerator, DeviceAddress address, size_t size)
{
    SpareBlocks *spares = &accelerator->spares;
    if (size > MOST_SPARE_BYTES || device_properties(accelerator->device)->simulated) {
        free_on(accelerator, address);
        return;
    }
    while (spares->count == MOST_SPARE_BLOCKS || spares->bytes + size > MOST_SPARE_BYTES)
        free_on(accelerator, take_spare(spares, 0));
    spares->at[spares->count++] = (SpareBlock){address, size};
    spares->bytes += size;
}

bool try_allocate_on(Accelerator *accelerator, size_t size, DeviceLabel label, DeviceAddress *address,
                     DeviceError *error)
{
    SpareBlocks *spares = &accelerator->spares;
    for (uint32_t i = spares->count; i-- > 0;) {
        if (spares->at[i].size == size) {
            *address = take_spare(spares, i);
            return true;
        }
    }
    while (!device_allocate(accelerator->device, size, label, address, error)) {
        if (!spares->count)
            return false;
        free_on(accelerator, take_spare(spares, 0));
    }
    return true;
}

DeviceAddress allocate_on(Accelerator *accelerator, size_t size, const char *text, const void *host)
{
    DeviceAddress address;
    DeviceError error;
    if (!try_allocate_on(accelerator, size, (DeviceLabel){text, host}, &address, &error))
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
