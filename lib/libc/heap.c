/* The heap of a device.
 *
 * Sizes are rounded up to a class, of which each doubling has eight. A freed block goes on its class's list, and a new
 * one comes from there or from the unused end of the heap. Neither takes a lock. When both fail, the thread locks the
 * heap and cuts its block from a gap. If no gap is large enough, it first empties all the lists into the gaps, joining
 * neighbours. Only then does it give up. */
#include "libc/libc.h"

enum { CLASS_BITS = 3, CLASS_COUNT = (32 - CLASS_BITS + 1) << CLASS_BITS };

/* Where a block starts, in grains from the start of the heap. 0 is none. */
typedef uint32_t Place;

typedef struct Heap {
    uint64_t used; /* the grains before the unused end. Requests that do not fit may push it past the heap. */
    uint32_t lock;
    Place gaps;                  /* in order of address; guarded by the lock */
    uint64_t lists[CLASS_COUNT]; /* the first block, and above it a count of changes, so that a stale swap fails */
} Heap;

/* The first grain of a block on a list, or of a gap. */
typedef struct Free {
    Place next;
    uint32_t grains;
} Free;

/* Just before the memory that a caller gets. */
typedef struct Header {
    Place place;
    uint32_t size_class;
    uint64_t size;
} Header;

_Static_assert(sizeof(Heap) <= HEAP_STATE_SIZE, "the device layer zeroes the state");
_Static_assert(sizeof(Header) == HEAP_GRAIN, "a header keeps the alignment");

enum { FIRST_PLACE = HEAP_STATE_SIZE / HEAP_GRAIN };

extern KernelHeap __heddle_heap;

#define LOAD(address, order) __scoped_atomic_load_n(address, __ATOMIC_##order, __MEMORY_SCOPE_DEVICE)
#define STORE(address, value, order) __scoped_atomic_store_n(address, value, __ATOMIC_##order, __MEMORY_SCOPE_DEVICE)
#define EXCHANGE(address, value) __scoped_atomic_exchange_n(address, value, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_DEVICE)

INLINE Heap *heap(void)
{
    return (Heap *)__heddle_heap.address;
}

INLINE Free *free_at(Place place)
{
    return (Free *)(__heddle_heap.address + (uint64_t)place * HEAP_GRAIN);
}

INLINE uint32_t capacity(void)
{
    return __heddle_heap.size / HEAP_GRAIN - FIRST_PLACE;
}

/* ---- Classes. Like a float, a class is an exponent and a few bits of fraction. ---- */

INLINE uint32_t class_that_holds(uint32_t grains)
{
    uint32_t shift = 31 - CLASS_BITS - __builtin_clz(grains | 1 << CLASS_BITS);
    return (shift << CLASS_BITS) + (grains >> shift) + (grains % (1U << shift) != 0);
}

/* With its header. */
INLINE uint64_t grains_of_class(uint32_t size_class)
{
    uint32_t exponent = size_class >> CLASS_BITS, shift = exponent ? exponent - 1 : 0;
    return ((uint64_t)(size_class - (shift << CLASS_BITS)) << shift) + 1;
}

/* ---- Without the lock ---- */

INLINE bool swap_first(uint64_t *list, uint64_t *seen, Place first)
{
    uint64_t changed = ((*seen >> 32) + 1) << 32 | first;
    return __scoped_atomic_compare_exchange_n(list, seen, changed, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE,
                                              __MEMORY_SCOPE_DEVICE);
}

/* The link that is read may be another thread's data by then, but the swap fails if it is. */
INLINE Place take_listed(uint32_t size_class)
{
    uint64_t *list = &heap()->lists[size_class], seen = LOAD(list, ACQUIRE);
    while ((Place)seen && !swap_first(list, &seen, LOAD(&free_at((Place)seen)->next, RELAXED)))
        continue;
    return (Place)seen;
}

/* One request can find too little left, and yet use it up. That remnant is then its caller's. */
INLINE Place take_unused(uint32_t grains, uint32_t *remnant)
{
    if (LOAD(&heap()->used, RELAXED) + grains > capacity())
        return 0;
    uint64_t used = __scoped_atomic_fetch_add(&heap()->used, grains, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
    if (used + grains <= capacity())
        return FIRST_PLACE + used;
    *remnant = used < capacity() ? capacity() - used : 0;
    return 0;
}

/* ---- With the lock ---- */

/* Puts the last `grains` of the heap before a chain. */
INLINE Place with_end_of_heap(Place chain, uint32_t grains)
{
    if (!grains)
        return chain;
    Place place = FIRST_PLACE + capacity() - grains;
    *free_at(place) = (Free){chain, grains};
    return place;
}

/* Everything that is free but in no gap, as one chain. */
INLINE Place take_all_loose(void)
{
    uint64_t used = EXCHANGE(&heap()->used, capacity());
    Place chain = with_end_of_heap(0, used < capacity() ? capacity() - used : 0);
    for (uint32_t size_class = 0; size_class < CLASS_COUNT; size_class++) {
        uint64_t *list = &heap()->lists[size_class], seen = LOAD(list, RELAXED);
        while ((Place)seen && !swap_first(list, &seen, 0))
            continue;
        for (Place place = (Place)seen, next; place; place = next) {
            next = free_at(place)->next;
            *free_at(place) = (Free){chain, grains_of_class(size_class)};
            chain = place;
        }
    }
    return chain;
}

/* A radix sort, a bit at a time, which needs no memory. Each pass reverses the chain twice. */
INLINE Place sort_by_place(Place chain)
{
    for (uint32_t bit = 0; (uint64_t)1 << bit < FIRST_PLACE + capacity(); bit++) {
        Place low = 0, high = 0, next;
        for (Place place = chain; place; place = next) {
            next = free_at(place)->next;
            bool is_high = place >> bit & 1;
            free_at(place)->next = is_high ? high : low;
            high = is_high ? place : high;
            low = is_high ? low : place;
        }
        chain = 0;
        for (int half = 0; half < 2; half++) {
            for (Place place = half ? low : high; place; place = next) {
                next = free_at(place)->next;
                free_at(place)->next = chain;
                chain = place;
            }
        }
    }
    return chain;
}

INLINE void join_with_next(Place place)
{
    Free *gap = free_at(place);
    if (place + gap->grains == gap->next)
        *gap = (Free){free_at(gap->next)->next, gap->grains + free_at(gap->next)->grains};
}

static OUT_OF_LINE void add_gaps(Place sorted)
{
    Place *link = &heap()->gaps, before = 0;
    for (Place place = sorted, next; place; place = next) {
        next = free_at(place)->next;
        for (; *link && *link < place; link = &free_at(before)->next)
            before = *link;
        free_at(place)->next = *link;
        *link = place;
        join_with_next(place);
        if (before)
            join_with_next(before);
    }
}

/* From the first gap that is large enough. What is left of one at the end can again be had without the lock. */
INLINE Place take_from_gap(uint32_t grains)
{
    Place *link = &heap()->gaps;
    while (*link && free_at(*link)->grains < grains)
        link = &free_at(*link)->next;
    Place place = *link;
    if (!place)
        return 0;
    Free gap = *free_at(place);
    *link = gap.next;
    if (place + gap.grains == FIRST_PLACE + capacity()) {
        EXCHANGE(&heap()->used, place + grains - FIRST_PLACE);
    } else if (gap.grains > grains) {
        *link = place + grains;
        *free_at(*link) = (Free){gap.next, gap.grains - grains};
    }
    return place;
}

static OUT_OF_LINE Place take_with_lock(uint32_t size_class, uint32_t remnant)
{
    uint32_t grains = grains_of_class(size_class);
    while (LOAD(&heap()->lock, RELAXED) || EXCHANGE(&heap()->lock, 1))
        continue;
    add_gaps(with_end_of_heap(0, remnant));
    /* The thread before this one may have left something. */
    remnant = 0;
    Place place = take_listed(size_class);
    if (!place)
        place = take_unused(grains, &remnant);
    add_gaps(with_end_of_heap(0, remnant));
    for (int round = 0; round < 2 && !place; round++) {
        if (round)
            add_gaps(sort_by_place(take_all_loose()));
        place = take_from_gap(grains);
    }
    STORE(&heap()->lock, 0, RELEASE);
    return place;
}

/* ---- Blocks ---- */

INLINE Place take_block(uint32_t size_class)
{
    uint32_t remnant = 0;
    Place place = take_listed(size_class);
    if (!place)
        place = take_unused(grains_of_class(size_class), &remnant);
    if (place)
        return place;
    /* One lane at a time, so that none waits for another of its wave. */
    for (uint64_t lanes = __builtin_heddle_active_lanes(); lanes; lanes &= lanes - 1) {
        if (__builtin_ctzll(lanes) == __builtin_heddle_lane_id())
            place = take_with_lock(size_class, remnant);
    }
    return place;
}

OUT_OF_LINE void *OPERATION(heap_allocate)(size_t size, size_t align)
{
    align = align > HEAP_GRAIN ? align : HEAP_GRAIN;
    if (size >= __heddle_heap.size || align >= __heddle_heap.size - size)
        return NULL;
    uint32_t size_class = class_that_holds((size + align - 1) / HEAP_GRAIN);
    Place place = grains_of_class(size_class) <= capacity() ? take_block(size_class) : 0;
    if (!place)
        return NULL;
    Header *memory = (Header *)(((uintptr_t)free_at(place) + sizeof(Header) + align - 1) & -align);
    memory[-1] = (Header){place, size_class, size};
    return memory;
}

OUT_OF_LINE void OPERATION(heap_free)(void *memory)
{
    if (!memory)
        return;
    Header header = ((Header *)memory)[-1];
    uint64_t *list = &heap()->lists[header.size_class], seen = LOAD(list, RELAXED);
    do
        STORE(&free_at(header.place)->next, (Place)seen, RELAXED);
    while (!swap_first(list, &seen, header.place));
}

size_t OPERATION(heap_size)(const void *memory)
{
    return ((const Header *)memory)[-1].size;
}
