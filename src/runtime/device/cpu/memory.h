/* The CPU device's memory. It lies in mappings of its own with wide margins, so an access a little outside an
 * allocation neither faults nor harms the program's heap. The caller has a lock around all of this. */
#ifndef HEDDLE_RUNTIME_DEVICE_CPU_MEMORY_H
#define HEDDLE_RUNTIME_DEVICE_CPU_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { USE_NONE, USE_DEVICE, USE_HOST, USE_REGISTERED } MemoryUse;

typedef struct Extent Extent;

enum { SIZE_CLASS_COUNT = 4 * 64 };

/* Starts zeroed, but for `limit`. */
typedef struct CpuMemory {
    size_t limit; /* of one allocation */
    void *live;   /* a tree of <search.h> */
    Extent *spares[SIZE_CLASS_COUNT];
    size_t spare_bytes; /* of those that have a mapping to themselves */
    Extent *segments;   /* that the small ones are cut from */
    char *next, *end;   /* of the latest */
    uint32_t colour;
} CpuMemory;

/* Aligned to 256 bytes, and zeroed if it is for the host. Null if memory is short. */
void *take_memory(CpuMemory *memory, size_t size, MemoryUse use);
/* Notes memory that the program has. False if it overlaps other memory that is known, or memory is short. */
bool register_memory(CpuMemory *memory, void *start, size_t size);
/* False unless memory of that use starts there. */
bool give_back_memory(CpuMemory *memory, const void *start, MemoryUse use);
MemoryUse use_of_memory(const CpuMemory *memory, const void *address);
void release_cpu_memory(CpuMemory *memory);

#endif
