/* A card's memory. Allocating and freeing through a driver can cost more than a launch, and a program maps
 * the same data again and again, so the latest blocks are kept for reuse. Libraries in the process cannot take those
 * back, so they fill at most a part of the card. */
#include "base/bits.h"
#include "runtime/device/card.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { GRAIN_BYTES = 256, SPARE_FRACTION = 8, LEAST_SPARE_BYTES = 64 << 20 };

/* The same numbers in both drivers. */
enum { ATTACH_GLOBAL = 1, PIN_PORTABLE = 1, PIN_MAPPED = 2 };

static int compare_blocks(const void *a, const void *b)
{
    DeviceAddress left = ((const CardBlock *)a)->address, right = ((const CardBlock *)b)->address;
    return (left > right) - (left < right);
}

static CardBlock take_spare(CardMemory *memory, size_t index)
{
    CardBlock block = memory->spares[index];
    memmove(&memory->spares[index], &memory->spares[index + 1], (--memory->spare_count - index) * sizeof block);
    memory->spare_bytes -= block.size;
    return block;
}

static bool free_oldest_spare(Card *card, DeviceError *error)
{
    DeviceAddress address = take_spare(&card->memory, 0).address;
    return CARD_CALL(card, error, "free memory", free, address);
}

/* Fills in the address of `block`. */
static bool find_block(Card *card, CardBlock *block, DeviceError *error)
{
    CardMemory *memory = &card->memory;
    for (size_t i = memory->spare_count; i-- > 0;) {
        if (memory->spares[i].size >= block->size && memory->spares[i].size - block->size <= block->size / 4) {
            *block = take_spare(memory, i);
            return true;
        }
    }
    if (!card_bind(card, error))
        return false;
    Status status = card->driver.allocate(&block->address, block->size);
    if (status == STATUS_OUT_OF_MEMORY && memory->spare_count) {
        while (memory->spare_count) {
            if (!free_oldest_spare(card, error))
                return false;
        }
        status = card->driver.allocate(&block->address, block->size);
    }
    return card_check(card, status, "allocate memory", error);
}

bool card_allocate(Device *device, size_t size, DeviceLabel label, DeviceAddress *address, DeviceError *error)
{
    (void)label;
    Card *card = (Card *)device;
    CardBlock *block = malloc(sizeof *block);
    if (!block)
        return device_fail_for_memory(error);
    block->size = max_u64(size, align_up(size + !size, GRAIN_BYTES));
    if (!find_block(card, block, error)) {
        free(block);
        return false;
    }
    if (!tsearch(block, &card->memory.live, compare_blocks)) {
        if (card_bind(card, error))
            card->driver.free(block->address);
        free(block);
        return device_fail_for_memory(error);
    }
    *address = block->address;
    return true;
}

static CardBlock remove_block(CardMemory *memory, CardBlock *live)
{
    CardBlock block = *live;
    tdelete(&block, &memory->live, compare_blocks);
    free(live);
    return block;
}

bool card_free(Device *device, DeviceAddress address, DeviceError *error)
{
    Card *card = (Card *)device;
    CardMemory *memory = &card->memory;
    CardBlock **node = tfind(&(CardBlock){.address = address}, &memory->live, compare_blocks);
    if (!node)
        return device_fail(error, "cannot free 0x%" PRIx64 ": no allocation starts there", address);
    CardBlock block = remove_block(memory, *node);
    if (block.size > memory->max_spare_bytes)
        return CARD_CALL(card, error, "free memory", free, address);
    while (memory->spare_count == MAX_SPARE_BLOCKS || memory->spare_bytes + block.size > memory->max_spare_bytes) {
        if (!free_oldest_spare(card, error))
            return false;
    }
    memory->spares[memory->spare_count++] = block;
    memory->spare_bytes += block.size;
    return true;
}

static int compare_with_block(const void *key, const void *element)
{
    DeviceAddress address = *(const DeviceAddress *)key;
    const CardBlock *block = element;
    return (address >= block->address + block->size) - (address < block->address);
}

bool card_holds(Device *device, DeviceAddress address)
{
    return tfind(&address, &((Card *)device)->memory.live, compare_with_block);
}

bool card_measure_memory(Device *device, size_t *free_bytes, size_t *total_bytes, DeviceError *error)
{
    Card *card = (Card *)device;
    if (!CARD_CALL(card, error, "measure the card's memory", measure_memory, free_bytes, total_bytes))
        return false;
    *free_bytes += card->memory.spare_bytes;
    return true;
}

bool card_prepare_memory(Card *card, DeviceError *error)
{
    size_t free_bytes, total_bytes;
    if (!card_measure_memory(&card->device, &free_bytes, &total_bytes, error))
        return false;
    card->memory.max_spare_bytes = max_u64(free_bytes / SPARE_FRACTION, LEAST_SPARE_BYTES);
    return true;
}

void card_release_memory(Card *card)
{
    CardMemory *memory = &card->memory;
    while (memory->spare_count)
        card->driver.free(take_spare(memory, 0).address);
    while (memory->live)
        card->driver.free(remove_block(memory, *(CardBlock **)memory->live).address);
}

/* ---- Memory that the host uses too ---- */

void *card_allocate_host(Device *device, DeviceHostMemory kind, size_t size, const char *name, DeviceAddress *address,
                         DeviceError *error)
{
    (void)name;
    Card *card = (Card *)device;
    if (kind == DEVICE_MEMORY_MANAGED) {
        bool is_made =
            CARD_CALL(card, error, "allocate managed memory", allocate_managed, address, size, ATTACH_GLOBAL);
        return is_made ? (void *)(uintptr_t)*address : NULL;
    }
    void *memory;
    if (!CARD_CALL(card, error, "pin host memory", allocate_on_host, &memory, size, card->vendor->pinned_memory_flags))
        return NULL;
    if (CARD_CALL(card, error, "map host memory", get_device_address, address, memory, 0))
        return memory;
    card->driver.free_on_host(memory);
    return NULL;
}

bool card_free_host(Device *device, DeviceHostMemory kind, void *memory, DeviceError *error)
{
    if (kind == DEVICE_MEMORY_MANAGED)
        return CARD_CALL((Card *)device, error, "free managed memory", free, (uintptr_t)memory);
    return CARD_CALL((Card *)device, error, "free pinned memory", free_on_host, memory);
}

bool card_pin(Device *device, void *memory, size_t size, DeviceAddress *address, DeviceError *error)
{
    Card *card = (Card *)device;
    if (!CARD_CALL(card, error, "pin host memory", pin, memory, size, PIN_PORTABLE | PIN_MAPPED))
        return false;
    if (CARD_CALL(card, error, "map host memory", get_device_address, address, memory, 0))
        return true;
    card->driver.unpin(memory);
    return false;
}

bool card_unpin(Device *device, void *memory, DeviceError *error)
{
    return CARD_CALL((Card *)device, error, "unpin host memory", unpin, memory);
}
