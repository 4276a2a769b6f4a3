/* The heap of a device: blocks whose sizes are powers of two, from a list for each size or else from unused memory.
 * It is lock-free, since lanes of one wave may call it together. */
#include "omp/gpu.h"

/* Just before the memory that a caller gets. */
typedef struct Header {
    uint32_t size_class;
    uint32_t block; /* where it starts, in grains from the start of the heap */
    uint64_t size;
} Header;

_Static_assert(sizeof(Header) == HEAP_GRAIN, "a header keeps the alignment");

enum { FIRST_BLOCK = sizeof(DeviceHeap) / HEAP_GRAIN + 1 };

INLINE DeviceHeap *heap(void)
{
    return (DeviceHeap *)__heddle_environment.heap;
}

INLINE uint32_t *link_of(uint32_t block)
{
    return (uint32_t *)(__heddle_environment.heap + (uint64_t)block * HEAP_GRAIN);
}

/* A list's low half is its first block. Its high half counts changes, so that a stale swap fails. */
INLINE bool swap_first(uint64_t *list, uint64_t *seen, uint32_t block)
{
    uint64_t changed = ((*seen >> 32) + 1) << 32 | block;
    return __scoped_atomic_compare_exchange_n(list, seen, changed, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE,
                                              __MEMORY_SCOPE_DEVICE);
}

/* 0 if there is none. */
static uint32_t take_block(uint32_t size_class)
{
    uint64_t *list = &heap()->free_lists[size_class];
    uint64_t seen = __scoped_atomic_load_n(list, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
    while ((uint32_t)seen) {
        uint32_t block = (uint32_t)seen;
        if (swap_first(list, &seen, __scoped_atomic_load_n(link_of(block), __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)))
            return block;
    }
    uint64_t grains = ((uint64_t)1 << size_class) + 1,
             capacity = __heddle_environment.heap_size / HEAP_GRAIN - FIRST_BLOCK;
    if (__scoped_atomic_load_n(&heap()->used, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE) + grains > capacity)
        return 0;
    uint64_t used = __scoped_atomic_fetch_add(&heap()->used, grains, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    return used + grains <= capacity ? FIRST_BLOCK + used : 0;
}

OUT_OF_LINE void *OPERATION(heap_allocate)(size_t size, size_t align)
{
    align = align > HEAP_GRAIN ? align : HEAP_GRAIN;
    if (size > __heddle_environment.heap_size || align > __heddle_environment.heap_size)
        return NULL;
    uint64_t grains = (size + align - 1) / HEAP_GRAIN;
    uint32_t size_class = grains > 1 ? 64 - __builtin_clzll(grains - 1) : 0;
    uint32_t block = size_class < HEAP_SIZE_CLASSES ? take_block(size_class) : 0;
    if (!block)
        return NULL;
    Header *memory = (Header *)(((uintptr_t)link_of(block) + sizeof(Header) + align - 1) & -align);
    memory[-1] = (Header){size_class, block, size};
    return memory;
}

OUT_OF_LINE void OPERATION(heap_free)(void *memory)
{
    if (!memory)
        return;
    Header header = ((Header *)memory)[-1];
    uint64_t *list = &heap()->free_lists[header.size_class];
    uint64_t seen = __scoped_atomic_load_n(list, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    do
        __scoped_atomic_store_n(link_of(header.block), (uint32_t)seen, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    while (!swap_first(list, &seen, header.block));
}

size_t OPERATION(heap_size)(const void *memory)
{
    return ((const Header *)memory)[-1].size;
}

void *ROUTINE(malloc)(size_t size)
{
    return OPERATION(heap_allocate)(size, HEAP_GRAIN);
}

void *ROUTINE(aligned_alloc)(size_t align, size_t size)
{
    return OPERATION(heap_allocate)(size, align);
}

void ROUTINE(free)(void *memory)
{
    OPERATION(heap_free)(memory);
}

void *ROUTINE(calloc)(size_t count, size_t size)
{
    void *memory = __builtin_mul_overflow(count, size, &size) ? NULL : ROUTINE(malloc)(size);
    return memory ? __builtin_memset(memory, 0, size) : NULL;
}

void *ROUTINE(realloc)(void *memory, size_t size)
{
    void *moved = ROUTINE(malloc)(size);
    if (moved && memory) {
        size_t old_size = OPERATION(heap_size)(memory);
        __builtin_memcpy(moved, memory, size < old_size ? size : old_size);
        OPERATION(heap_free)(memory);
    }
    return moved;
}
