#include "runtime/sim/memory.h"

#include "base/bits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NULL_PAGE_BYTES = 1 << 20, NEAR_MISS_BYTES = 4096, MOST_GARBAGE_BYTES = 1 << 20 };

/* The number of allocations that start at or below `address`. */
static size_t count_at_or_below(const AllocationTable *space, uint64_t address)
{
    size_t low = 0, high = space->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (space->sorted[middle]->address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Allocation *space_find(const AllocationTable *space, uint64_t address, uint64_t size)
{
    size_t below = count_at_or_below(space, address);
    return below && allocation_holds(space->sorted[below - 1], address, size) ? space->sorted[below - 1] : NULL;
}

static void destroy_allocation(Allocation *allocation)
{
    if (allocation->kind != ALLOCATION_PINNED && allocation->kind != ALLOCATION_HOST)
        free(allocation->data);
    free(allocation->written);
    free(allocation->history);
    free(allocation->read_log);
    free(allocation);
}

/* Null if memory is short. */
static Allocation *insert(AllocationTable *space, Allocation contents, const char *name)
{
    if (space->count == space->capacity) {
        Allocation **grown = reallocarray(space->sorted, 2 * space->capacity + 8, sizeof(Allocation *));
        if (!grown)
            return NULL;
        space->sorted = grown;
        space->capacity = 2 * space->capacity + 8;
    }
    Allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return NULL;
    *allocation = contents;
    snprintf(allocation->name, sizeof allocation->name, "%s", name ? name : "");

    size_t index = count_at_or_below(space, contents.address);
    memmove(space->sorted + index + 1, space->sorted + index, (space->count++ - index) * sizeof(Allocation *));
    return space->sorted[index] = allocation;
}

Allocation *space_allocate_at(AllocationTable *space, uint64_t address, AllocationKind kind, uint64_t size,
                              const char *name)
{
    Allocation contents = {address, size, calloc(size + WORD_BYTES, 1), calloc(size + WORD_BYTES, 1), .kind = kind};
    Allocation *allocation = contents.data && contents.written ? insert(space, contents, name) : NULL;
    if (!allocation) {
        free(contents.data);
        free(contents.written);
        return NULL;
    }
    /* The rest stays untouched, so that a large heap costs only the pages that a kernel uses. */
    memset(allocation->data, GARBAGE_BYTE, min_u64(size, MOST_GARBAGE_BYTES));
    return allocation;
}

Allocation *space_borrow(AllocationTable *space, AllocationKind kind, void *memory, uint64_t size, const char *name)
{
    return insert(space, (Allocation){(uintptr_t)memory, size, memory, .kind = kind}, name);
}

bool space_clip_to_gap(const AllocationTable *space, uint64_t address, uint64_t *begin, uint64_t *end)
{
    size_t below = count_at_or_below(space, address);
    if (below)
        *begin = max_u64(*begin, space->sorted[below - 1]->address + space->sorted[below - 1]->size);
    if (below < space->count)
        *end = min_u64(*end, space->sorted[below]->address);
    return *begin <= address;
}

static uint64_t address_after(uint64_t address, uint64_t size)
{
    return align_up(address + size, GAP_BYTES) + GAP_BYTES;
}

/* The first address from `address` on with room for `size` bytes and a gap. */
static uint64_t find_room(const AllocationTable *space, uint64_t address, uint64_t size)
{
    size_t below = count_at_or_below(space, address);
    for (size_t i = below ? below - 1 : 0; i < space->count && space->sorted[i]->address < address_after(address, size);
         i++)
        address = max_u64(address, address_after(space->sorted[i]->address, space->sorted[i]->size));
    return address;
}

Allocation *space_allocate(AllocationTable *space, AllocationKind kind, uint64_t size, const char *name)
{
    const uint64_t largest = UINT64_C(1) << 36;
    if (size > largest)
        return NULL;
    /* Addresses are reused as late as possible, so that a dangling pointer stays one. */
    uint64_t address = find_room(space, max_u64(space->next_address, GLOBAL_START), size);
    if (address + size >= GLOBAL_END)
        address = find_room(space, GLOBAL_START, size);
    if (address + size >= GLOBAL_END)
        return NULL;
    space->next_address = address_after(address, size);
    return space_allocate_at(space, address, kind, size, name);
}

void space_free(AllocationTable *space, Allocation *allocation)
{
    size_t index = count_at_or_below(space, allocation->address) - 1;
    memmove(space->sorted + index, space->sorted + index + 1, (--space->count - index) * sizeof(Allocation *));
    if (allocation->kind != ALLOCATION_ARGUMENTS && allocation->kind != ALLOCATION_HOST)
        space->freed[space->free_count++ % REMEMBERED_FREES] = *allocation;
    destroy_allocation(allocation);
}

void space_release(AllocationTable *space)
{
    for (size_t i = 0; i < space->count; i++)
        destroy_allocation(space->sorted[i]);
    free(space->sorted);
}

void allocation_write(Allocation *allocation, uint64_t offset, const void *from, uint8_t fill, uint64_t size)
{
    if (from)
        memmove(allocation->data + offset, from, size);
    else
        memset(allocation->data + offset, fill, size);
    if (size == allocation->size) {
        free(allocation->written);
        allocation->written = NULL;
    } else if (allocation->written) {
        memset(allocation->written + offset, 0xff, size);
    }
}

void allocation_start_zeroed(Allocation *allocation)
{
    memset(allocation->data, 0, min_u64(allocation->size, MOST_GARBAGE_BYTES));
    free(allocation->written);
    allocation->written = NULL;
}

void allocation_forget_contents(Allocation *allocation)
{
    memset(allocation->data, GARBAGE_BYTE, allocation->size);
    memset(allocation->written, 0, allocation->size);
}

/* ---- Explanations ---- */

void describe_allocation(const Allocation *allocation, Buffer *out)
{
    static const char *const named[] = {
        [ALLOCATION_MAPPED] = "the mapped section",
        [ALLOCATION_VARIABLE] = "the variable",
        [ALLOCATION_SHARED] = "the shared variable",
        [ALLOCATION_PINNED] = "the block from",
    };
    static const char *const unnamed[] = {
        [ALLOCATION_MAPPED] = "a device allocation", [ALLOCATION_VARIABLE] = "the module's memory",
        [ALLOCATION_HEAP] = "a block from malloc",   [ALLOCATION_ARGUMENTS] = "the kernel's arguments",
        [ALLOCATION_SHARED] = "shared memory",       [ALLOCATION_PINNED] = "pinned memory",
        [ALLOCATION_HOST] = "the host's memory",
    };
    if (allocation->name[0])
        buffer_printf(out, "%s '%s'", named[allocation->is_from_call ? ALLOCATION_PINNED : allocation->kind],
                      allocation->name);
    else
        buffer_puts(out, unnamed[allocation->kind]);
}

static uint64_t distance_to(uint64_t start, uint64_t size, uint64_t address)
{
    if (address < start)
        return start - address;
    return address - start < size ? 0 : address - start - size + 1;
}

static const Allocation *nearest_allocation(const AllocationTable *space, uint64_t address, bool on_host,
                                            uint64_t *distance)
{
    const Allocation *nearest = NULL;
    *distance = UINT64_MAX;
    for (size_t i = 0; i < space->count; i++) {
        const Allocation *candidate = space->sorted[i];
        uint64_t away = distance_to(on_host ? candidate->host : candidate->address, candidate->size, address);
        if ((candidate->host || !on_host) && away < *distance) {
            nearest = candidate;
            *distance = away;
        }
    }
    return nearest;
}

static void describe_position(const Allocation *allocation, uint64_t start, uint64_t address, Buffer *out)
{
    if (address < start)
        buffer_printf(out, "%" PRIu64 " bytes before the start of ", start - address);
    else if (address - start >= allocation->size)
        buffer_printf(out, "%" PRIu64 " bytes past the end of ", address - start - allocation->size);
    else
        buffer_printf(out, "at byte %" PRIu64 " of ", address - start);
    describe_allocation(allocation, out);
    buffer_printf(out, " (%" PRIu64 " bytes)", allocation->size);
}

static void explain_host_pointer(const AllocationTable *space, uint64_t address, Buffer *out)
{
    uint64_t distance;
    const Allocation *nearest = nearest_allocation(space, address, true, &distance);
    buffer_printf(out, "through a host pointer: 0x%" PRIx64 " is not mapped to the device", address);
    if (nearest) {
        buffer_puts(out, "\n  on the host, that address is ");
        if (distance < GAP_BYTES) {
            describe_position(nearest, nearest->host, address, out);
        } else {
            buffer_puts(out, "far from all mapped data; the nearest is ");
            describe_allocation(nearest, out);
        }
    }
    buffer_puts(out,
                "\n  a pointer inside mapped data keeps its host value unless what it points to is mapped through it");
}

static bool explain_dangling_pointer(const AllocationTable *space, uint64_t address, Buffer *out)
{
    for (uint32_t i = 0; i < min_u32(space->free_count, REMEMBERED_FREES); i++) {
        if (allocation_holds(&space->freed[i], address, 1)) {
            buffer_puts(out, "in ");
            describe_allocation(&space->freed[i], out);
            buffer_puts(out, ", which has been unmapped or freed");
            return true;
        }
    }
    return false;
}

void explain_stray_access(const AllocationTable *space, bool is_shared, uint64_t address, uint64_t size, Buffer *out)
{
    uint64_t distance;
    const Allocation *nearest = nearest_allocation(space, address, false, &distance);
    /* Managed and pinned memory have the host's addresses. */
    bool is_on_device = is_shared || is_device_address(address) || (nearest && distance < NEAR_MISS_BYTES);

    if (!is_shared && (address < NULL_PAGE_BYTES || -address < NULL_PAGE_BYTES)) {
        buffer_printf(out, "through a null pointer (address 0x%" PRIx64 ")", address);
    } else if (!is_shared && address >= SHARED_WINDOW && address < PRIVATE_WINDOW + WINDOW_SIZE) {
        buffer_printf(out, "in global memory, but 0x%" PRIx64 " is the address of %s memory", address,
                      address < PRIVATE_WINDOW ? "shared" : "private");
    } else if (!is_on_device && address >> 47 == 0) {
        explain_host_pointer(space, address, out);
    } else if (explain_dangling_pointer(space, address, out)) {
        return;
    } else if (nearest && is_on_device) {
        buffer_puts(out, "out of bounds: ");
        if (distance == 0)
            buffer_printf(out, "it ends %" PRIu64 " bytes outside, starting ",
                          address + size - nearest->address - nearest->size);
        describe_position(nearest, nearest->address, address, out);
    } else {
        buffer_printf(out, "at 0x%" PRIx64 ", outside all of the device's %smemory", address,
                      is_shared ? "shared " : "");
    }
}
