/* Sizes are rounded up to classes, four to each power of two, and what is freed waits in its class for reuse: fresh
 * pages cost more than most kernels do. */
#include "runtime/device/cpu/memory.h"

#include "base/bits.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 512,
    HUGE_PAGE_BYTES = 2 << 20,
    MARGIN_BYTES = HUGE_PAGE_BYTES,
    LARGEST_SMALL = 1 << 20,
    SEGMENT_BYTES = 32 << 20,
    /* Arrays that are used together must not meet in the same sets of the caches. */
    COLOUR_STEP = 9 * ALIGNMENT,
    COLOUR_COUNT = 29,
    SPARE_FRACTION = 16, /* of the limit */
};

struct Extent {
    char *start;
    size_t size;
    MemoryUse use; /* its latest */
    uint32_t size_class;
    char *mapping; /* null unless it has one to itself */
    size_t mapping_bytes;
    Extent *next;
};

/* Extents that overlap are equal. */
static int compare_extents(const void *left, const void *right)
{
    const Extent *a = left, *b = right;
    return ((uintptr_t)a->start >= (uintptr_t)b->start + b->size) -
           ((uintptr_t)b->start >= (uintptr_t)a->start + a->size);
}

static Extent *find_extent(const CpuMemory *memory, const void *address)
{
    Extent **found = tfind(&(Extent){.start = (char *)address, .size = 1}, &memory->live, compare_extents);
    return found ? *found : NULL;
}

static void destroy_extent(void *argument)
{
    Extent *extent = argument;
    if (extent->mapping)
        munmap(extent->mapping, extent->mapping_bytes);
    free(extent);
}

static void destroy_list(Extent **list)
{
    for (Extent *extent; (extent = *list);) {
        *list = extent->next;
        destroy_extent(extent);
    }
}

static void drop_large_spares(CpuMemory *memory)
{
    for (Extent **list = memory->spares; list < memory->spares + SIZE_CLASS_COUNT; list++) {
        if (*list && (*list)->mapping)
            destroy_list(list);
    }
    memory->spare_bytes = 0;
}

static Extent *map_extent(size_t size)
{
    Extent *extent = malloc(sizeof *extent);
    size_t whole = size + HUGE_PAGE_BYTES + (size_t)2 * MARGIN_BYTES;
    char *mapping = extent ? mmap(NULL, whole, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : MAP_FAILED;
    if (mapping == MAP_FAILED) {
        free(extent);
        return NULL;
    }
    char *start = (char *)align_up((uintptr_t)mapping + MARGIN_BYTES, HUGE_PAGE_BYTES);
    *extent = (Extent){start, .mapping = mapping, .mapping_bytes = whole};
    return extent;
}

static Extent *make_large(CpuMemory *memory, size_t size)
{
    size_t colour = (size_t)(memory->colour++ % COLOUR_COUNT) * COLOUR_STEP;
    Extent *extent = map_extent(colour + size);
    if (!extent)
        return NULL;
    madvise(extent->start, colour + size, MADV_HUGEPAGE);
    extent->start += colour;
    return extent;
}

static Extent *make_small(CpuMemory *memory, size_t size)
{
    size += size > COLOUR_STEP ? ALIGNMENT : 0;
    if (size > (size_t)(memory->end - memory->next)) {
        Extent *segment = map_extent(SEGMENT_BYTES);
        if (!segment)
            return NULL;
        segment->next = memory->segments;
        memory->segments = segment;
        memory->next = segment->start;
        memory->end = segment->start + SEGMENT_BYTES;
    }
    Extent *extent = calloc(1, sizeof *extent);
    if (extent) {
        extent->start = memory->next;
        memory->next += size;
    }
    return extent;
}

static Extent *obtain_extent(CpuMemory *memory, size_t size)
{
    uint32_t shift = max_u32(log2_floor(size), log2_floor(ALIGNMENT) + 2) - 2;
    size_t steps = align_up(size, (size_t)1 << shift) >> shift, capacity = steps << shift;
    uint32_t size_class = 4 * (shift - log2_floor(ALIGNMENT)) + (uint32_t)steps;
    Extent *extent = memory->spares[size_class];
    if (extent) {
        memory->spares[size_class] = extent->next;
        memory->spare_bytes -= extent->mapping_bytes;
        return extent;
    }
    extent = (capacity > LARGEST_SMALL ? make_large : make_small)(memory, capacity);
    if (extent)
        extent->size_class = size_class;
    return extent;
}

static void keep_spare(CpuMemory *memory, Extent *extent)
{
    size_t most = memory->limit / SPARE_FRACTION;
    if (extent->use == USE_REGISTERED || extent->mapping_bytes > most) {
        destroy_extent(extent);
        return;
    }
    if (memory->spare_bytes + extent->mapping_bytes > most)
        drop_large_spares(memory);
    memory->spare_bytes += extent->mapping_bytes;
    extent->next = memory->spares[extent->size_class];
    memory->spares[extent->size_class] = extent;
}

static bool enter_extent(CpuMemory *memory, Extent *extent)
{
    Extent **node = tsearch(extent, &memory->live, compare_extents);
    if (node && *node == extent)
        return true;
    keep_spare(memory, extent);
    return false;
}

void *take_memory(CpuMemory *memory, size_t size, MemoryUse use)
{
    if (size > memory->limit)
        return NULL;
    size = max_u64(size, 1);
    Extent *extent = obtain_extent(memory, size);
    if (!extent) {
        drop_large_spares(memory);
        extent = obtain_extent(memory, size);
    }
    if (!extent)
        return NULL;
    if (use == USE_HOST && extent->use != USE_NONE)
        memset(extent->start, 0, size);
    extent->size = size;
    extent->use = use;
    return enter_extent(memory, extent) ? extent->start : NULL;
}

bool register_memory(CpuMemory *memory, void *start, size_t size)
{
    Extent *extent = malloc(sizeof *extent);
    if (!extent)
        return false;
    *extent = (Extent){start, max_u64(size, 1), .use = USE_REGISTERED};
    return enter_extent(memory, extent);
}

bool give_back_memory(CpuMemory *memory, const void *start, MemoryUse use)
{
    Extent *extent = find_extent(memory, start);
    if (!extent || extent->start != start || extent->use != use)
        return false;
    tdelete(extent, &memory->live, compare_extents);
    keep_spare(memory, extent);
    return true;
}

MemoryUse use_of_memory(const CpuMemory *memory, const void *address)
{
    const Extent *extent = find_extent(memory, address);
    return extent ? extent->use : USE_NONE;
}

void release_cpu_memory(CpuMemory *memory)
{
    tdestroy(memory->live, destroy_extent);
    for (uint32_t i = 0; i < SIZE_CLASS_COUNT; i++)
        destroy_list(&memory->spares[i]);
    destroy_list(&memory->segments);
}
