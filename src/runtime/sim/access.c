/* Loads, stores and atomic updates for the lanes of a warp, with every check that an address needs. */
#include "runtime/sim/machine.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef struct Cell {
    uint8_t *data;
    uint8_t *written;       /* null: all of it */
    Allocation *allocation; /* null: the thread's stack */
} Cell;

static void start_fault(Machine *machine, SimAccess access, AccessKind kind)
{
    const char *verb = access_writes(kind) ? "write" : "read";
    buffer_printf(&machine->fault, "%s of %u byte%s ", verb, access.size, access.size == 1 ? "" : "s");
}

static Cell locate_private(Machine *machine, SimAccess access, AccessKind kind, uint64_t lane, uint64_t address)
{
    Thread *thread = thread_of_lane(machine, lane);
    if (address < machine->stack_on_demand && address + access.size > thread->stack_size)
        thread_resize_stack(machine, thread,
                            min_u32((uint32_t)align_up(address + access.size, 256), machine->stack_on_demand));
    if (address > thread->stack_size || access.size > thread->stack_size - address) {
        start_fault(machine, access, kind);
        machine_fault(
            machine, lane_bit(lane),
            "out of bounds: at offset %" PRId64 " of the thread's stack, which has %u bytes\n"
            "  the stack has overflowed, or an index is outside a local array, or the address is another thread's",
            (int64_t)address, max_u32(thread->stack_size, machine->stack_on_demand));
    }
    return (Cell){thread->stack + address, thread->stack_written + address, NULL};
}

static const AllocationTable *table_of(const Machine *machine, SimAccess access)
{
    return access.space == MEMORY_SHARED ? &machine->shared : &machine->sim->global;
}

static _Noreturn void fault_stray(Machine *machine, SimAccess access, AccessKind kind, uint64_t lane, uint64_t address)
{
    start_fault(machine, access, kind);
    explain_stray_access(table_of(machine, access), access.space == MEMORY_SHARED, address, access.size,
                         &machine->fault);
    machine_fault(machine, lane_bit(lane), "%s", "");
}

/* An atomic operation on one or two bytes reads and exchanges the aligned word around them, which may end outside. */
static Allocation *find_allocation(Machine *machine, SimAccess access, AccessKind kind, uint64_t lane, uint64_t address)
{
    bool may_end_outside = access.size == WORD_BYTES && address % WORD_BYTES == 0 && kind != ACCESS_WRITE;
    Allocation *allocation = space_find(table_of(machine, access), address, may_end_outside ? 1 : access.size);
    if (!allocation && access.space == MEMORY_GLOBAL && machine->launch->reaches_host_memory)
        allocation = reach_host_memory(machine->sim, address);
    if (!allocation)
        fault_stray(machine, access, kind, lane, address);
    return machine->recent[access.space] = allocation;
}

static _Noreturn void fault_misaligned(Machine *machine, SimAccess access, AccessKind kind, uint64_t lane,
                                       uint64_t address)
{
    const Allocation *allocation =
        access.space == MEMORY_PRIVATE ? NULL : find_allocation(machine, access, kind, lane, address);
    start_fault(machine, access, kind);
    buffer_printf(&machine->fault, "is misaligned: 0x%" PRIx64 " is not a multiple of %u", address, access.alignment);
    if (allocation) {
        buffer_printf(&machine->fault, "\n  it is at byte %" PRIu64 " of ", address - allocation->address);
        describe_allocation(allocation, &machine->fault);
    }
    machine_fault(machine, lane_bit(lane), "%s", "");
}

ALWAYS_INLINE MemoryKind space_of_generic(uint64_t address)
{
    if (address - SHARED_WINDOW < WINDOW_SIZE)
        return MEMORY_SHARED;
    return address - PRIVATE_WINDOW < WINDOW_SIZE ? MEMORY_PRIVATE : MEMORY_GLOBAL;
}

ALWAYS_INLINE Cell locate(Machine *machine, SimAccess access, AccessKind kind, uint64_t lane, uint64_t address)
{
    if (access.space == MEMORY_GENERIC) {
        access.space = space_of_generic(address);
        if (access.space != MEMORY_GLOBAL)
            address %= WINDOW_SIZE;
    }
    if (address & (access.alignment - 1U))
        fault_misaligned(machine, access, kind, lane, address);
    if (access.space == MEMORY_PRIVATE)
        return locate_private(machine, access, kind, lane, address);

    Allocation *allocation = machine->recent[access.space];
    if (!allocation_holds(allocation, address, access.size))
        allocation = find_allocation(machine, access, kind, lane, address);
    uint64_t offset = address - allocation->address;
    return (Cell){allocation->data + offset, allocation->written ? allocation->written + offset : NULL, allocation};
}

ALWAYS_INLINE uint64_t read_bytes(const uint8_t *from, uint32_t size)
{
    uint64_t value = 0;
    memcpy(&value, from, size);
    return value;
}

ALWAYS_INLINE uint64_t undefined_in(Cell cell, uint32_t size)
{
    return cell.written ? ~read_bytes(cell.written, size) & low_bits_mask(8 * size) : 0;
}

static void observe_touch(Machine *machine, Touch *touch, LaneMask unchanged)
{
    const Allocation *allocation = touch->allocation;
    if (allocation->read_only_bytes >= allocation->size)
        return;
    if (machine->profiles && touch->width)
        machine_profile_access(machine, touch);
    if (machine->looks_for_staleness && allocation->host && !access_writes(touch->kind))
        machine_check_staleness(machine, touch);
    touch->lanes &= ~unchanged;
    if (machine->checks_races && touch->lanes)
        machine_check_races(machine, touch);
}

/* As if all the lanes accessed the allocation that the first does. That is null if the first accesses its stack. */
ALWAYS_INLINE Touch touch_like_first(Machine *machine, SimAccess access, AccessKind kind, LaneMask lanes,
                                     const uint64_t *addresses, uint64_t offset)
{
    uint64_t first = trailing_zeros(lanes);
    Cell cell = locate(machine, access, kind, first, addresses[first] + offset);
    uint64_t shift = cell.allocation ? (uint64_t)(cell.data - cell.allocation->data) - addresses[first] : 0;
    return (Touch){cell.allocation, lanes, addresses, shift, access.size, access.width, kind, access.may_be_atomic};
}

/* The usual case: each lane's access is aligned, and wholly inside the first lane's allocation. */
ALWAYS_INLINE bool is_regular(const Touch *touch, uint64_t alignment)
{
    const Allocation *allocation = touch->allocation;
    if (!allocation || allocation->size < touch->size)
        return false;
    const uint64_t *addresses = touch->addresses;
    uint64_t shift = touch->shift, last = allocation->size - touch->size, offsets = allocation->address, room = 0;
    do_for_each_lane(touch->lanes, lane, offsets |= addresses[lane] + shift, room |= last - (addresses[lane] + shift));
    return !(offsets & (alignment - 1)) && (int64_t)(offsets | room) >= 0;
}

/* Shows the checks what the lanes have just accessed, one allocation at a time. */
static void observe(Machine *machine, SimAccess access, AccessKind kind, LaneMask lanes, LaneMask unchanged,
                    const uint64_t *addresses, uint64_t offset)
{
    bool is_watched = machine->checks_races || machine->looks_for_staleness || machine->profiles;
    while (lanes && is_watched && access.space != MEMORY_PRIVATE) {
        Touch touch = touch_like_first(machine, access, kind, lanes, addresses, offset);
        if (!touch.allocation) {
            lanes &= lanes - 1;
            continue;
        }
        for_each_lane (lanes, lane) {
            if (addresses[lane] + touch.shift >= touch.allocation->size)
                touch.lanes &= ~lane_bit(lane);
        }
        lanes &= ~touch.lanes;
        observe_touch(machine, &touch, unchanged);
    }
}

static _Noreturn void fault_read_only(Machine *machine, const Allocation *allocation, uint64_t lane)
{
    buffer_puts(&machine->fault, "write to ");
    describe_allocation(allocation, &machine->fault);
    machine_fault(machine, lane_bit(lane), ", which is read-only");
}

static void note_undefined_store(Machine *machine, Cell cell, uint32_t size, uint64_t lane, uint64_t undefined)
{
    machine_check_guess(machine, lane);
    bool is_update = machine->warp->spoiled >> lane & 1 && machine->unwritten_read.allocation == cell.allocation;
    if (is_update && (undefined & undefined_in(cell, size)) == low_bits_mask(8 * size))
        machine_note_spoiled(machine, cell.allocation, (uint64_t)(cell.data - cell.allocation->data));
}

static void follow_stray_shuffle(Machine *machine, Cell cell, uint64_t lane, const Site *shuffle)
{
    bool is_global = cell.allocation && cell.allocation->kind != ALLOCATION_SHARED;
    if (is_global && shuffle)
        machine_warn_of_shuffle(machine, shuffle, lane);
    else if (!is_global && (shuffle || machine->stray_shuffles.count))
        map_slot(&machine->arena, &machine->stray_shuffles, (uintptr_t)cell.data)->pointer = (void *)shuffle;
}

ALWAYS_INLINE void note_store(Machine *machine, Allocation *allocation, bool changes)
{
    if (!allocation->diverged_at)
        allocation->diverged_at = machine->time;
    machine->memory_changed |= changes;
}

/* Says whether the bytes changed. */
ALWAYS_INLINE bool write_cell(Machine *machine, Cell cell, uint32_t size, uint64_t lane, uint64_t bits,
                              uint64_t undefined)
{
    bool changes = (read_bytes(cell.data, size) ^ bits) & low_bits_mask(8 * size);
    if (cell.allocation) {
        if ((uint64_t)(cell.data - cell.allocation->data) < cell.allocation->read_only_bytes)
            fault_read_only(machine, cell.allocation, lane);
        if (undefined & low_bits_mask(8 * size) && cell.allocation->kind == ALLOCATION_MAPPED)
            note_undefined_store(machine, cell, size, lane, undefined);
        note_store(machine, cell.allocation, changes);
    }
    memcpy(cell.data, &bits, size);
    uint64_t written = ~undefined;
    if (cell.written)
        memcpy(cell.written, &written, size);
    return changes;
}

ALWAYS_INLINE bool is_all_written(const Touch *touch, uint32_t size)
{
    const uint8_t *written = touch->allocation->written;
    const uint64_t *addresses = touch->addresses;
    uint64_t shift = touch->shift, common = low_bits_mask(8 * size);
    if (written)
        do_for_each_lane(touch->lanes, lane, common &= read_bytes(written + (addresses[lane] + shift), size));
    return common == low_bits_mask(8 * size);
}

ALWAYS_INLINE void load_lanes(Machine *machine, SimAccess access, uint8_t size, LaneMask lanes,
                              const uint64_t *addresses, uint64_t offset, Lanes *result)
{
    access.size = size;
    AccessKind kind = access.is_atomic ? ACCESS_ATOMIC_READ : ACCESS_READ;
    uint64_t sign = access.sign_extends ? lane_bit(8U * size - 1) : 0, *bits = result->bits;
    Touch touch = touch_like_first(machine, access, kind, lanes, addresses, offset);
    result->tainted &= ~lanes;
    if (is_regular(&touch, access.alignment) && is_all_written(&touch, size)) {
        const uint8_t *data = touch.allocation->data;
        uint64_t shift = touch.shift;
        do_for_each_lane(lanes, lane, bits[lane] = (read_bytes(data + (addresses[lane] + shift), size) ^ sign) - sign);
        if (!access.may_be_unused)
            observe_touch(machine, &touch, 0);
        return;
    }
    for_each_lane (lanes, lane) {
        Cell cell = locate(machine, access, kind, lane, addresses[lane] + offset);
        uint64_t undefined = undefined_in(cell, size);
        bits[lane] = (read_bytes(cell.data, size) ^ sign) - sign;
        if (undefined) {
            lane_set(result, lane, bits[lane], (undefined ^ sign) - sign);
            lane_set_stray_shuffle(result, lane, map_get(&machine->stray_shuffles, (uintptr_t)cell.data).pointer);
            machine->unwritten_read = (UnwrittenRead){machine->site, cell.allocation};
            machine->warp->spoiled &= ~lane_bit(lane);
        }
    }
    if (!access.may_be_unused)
        observe(machine, access, kind, lanes, 0, addresses, offset);
}

void machine_load(Machine *machine, SimAccess access, LaneMask lanes, const uint64_t *addresses, uint64_t offset,
                  Lanes *result)
{
    switch (lanes ? access.size : 0) {
    case 0: break;
    case 1: load_lanes(machine, access, 1, lanes, addresses, offset, result); break;
    case 2: load_lanes(machine, access, 2, lanes, addresses, offset, result); break;
    case 4: load_lanes(machine, access, 4, lanes, addresses, offset, result); break;
    default:
        assert(access.size == 8);
        load_lanes(machine, access, 8, lanes, addresses, offset, result);
        break;
    }
    if (access.is_atomic) {
        machine->polled = true;
        machine_fence(machine, lanes);
    }
}

/* Stores defined values in memory that may be written. Returns the lanes that changed it. */
ALWAYS_INLINE LaneMask store_regularly(Machine *machine, const Touch *touch, uint32_t size, const uint64_t *bits)
{
    Allocation *allocation = touch->allocation;
    uint8_t *data = allocation->data, *written = allocation->written;
    const uint64_t *addresses = touch->addresses;
    uint64_t shift = touch->shift;
    LaneMask changed = 0;
    for_each_lane (touch->lanes, lane) {
        uint64_t at = addresses[lane] + shift, value = bits[lane];
        changed |= (LaneMask)(read_bytes(data + at, size) != (value & low_bits_mask(8 * size))) << lane;
        memcpy(data + at, &value, size);
        if (written)
            memset(written + at, 0xff, size);
    }
    note_store(machine, allocation, changed);
    return changed;
}

ALWAYS_INLINE void store_lanes(Machine *machine, SimAccess access, uint8_t size, LaneMask lanes,
                               const uint64_t *addresses, uint64_t offset, const Lanes *value)
{
    access.size = size;
    AccessKind kind = access.is_atomic ? ACCESS_ATOMIC_WRITE : ACCESS_WRITE;
    /* Storing what is already there is no race: many threads may raise one flag. */
    LaneMask harmless = access.is_atomic ? 0 : lanes;
    Touch touch = touch_like_first(machine, access, kind, lanes, addresses, offset);
    if (!(value->tainted & lanes) && is_regular(&touch, access.alignment) && !touch.allocation->read_only_bytes) {
        harmless &= ~store_regularly(machine, &touch, size, value->bits);
        observe_touch(machine, &touch, harmless);
        return;
    }
    for_each_lane (lanes, lane) {
        Cell cell = locate(machine, access, kind, lane, addresses[lane] + offset);
        uint64_t undefined = lane_undefined(value, lane);
        if (undefined & low_bits_mask(8U * size))
            follow_stray_shuffle(machine, cell, lane, lane_stray_shuffle(value, lane));
        if (write_cell(machine, cell, size, lane, value->bits[lane], undefined))
            harmless &= ~lane_bit(lane);
    }
    observe(machine, access, kind, lanes, harmless, addresses, offset);
}

void machine_store(Machine *machine, SimAccess access, LaneMask lanes, const uint64_t *addresses, uint64_t offset,
                   const Lanes *value)
{
    if (access.is_atomic)
        machine_fence(machine, lanes);
    if (access.publishes)
        machine_publish(machine);
    switch (lanes ? access.size : 0) {
    case 0: break;
    case 1: store_lanes(machine, access, 1, lanes, addresses, offset, value); break;
    case 2: store_lanes(machine, access, 2, lanes, addresses, offset, value); break;
    case 4: store_lanes(machine, access, 4, lanes, addresses, offset, value); break;
    default:
        assert(access.size == 8);
        store_lanes(machine, access, 8, lanes, addresses, offset, value);
        break;
    }
}

static void require_change_inside(Machine *machine, SimAccess access, Cell cell, uint64_t lane, uint64_t change)
{
    const Allocation *allocation = cell.allocation;
    uint64_t offset = (uint64_t)(cell.data - allocation->data), inside = allocation->size - offset;
    access.space = allocation->kind == ALLOCATION_SHARED ? MEMORY_SHARED : MEMORY_GLOBAL;
    if (inside < access.size && (uint32_t)change >> 8 * inside)
        fault_stray(machine, access, ACCESS_WRITE, lane, allocation->address + offset);
}

ALWAYS_INLINE void update_lanes(Machine *machine, SimAccess access, uint8_t size, LaneMask lanes,
                                const uint64_t *addresses, const Operation *update, const Lanes *operand,
                                const Lanes *second, Lanes *result)
{
    access.size = size;
    AccessKind kind = update->source_count == 3 ? ACCESS_COMPARE_EXCHANGE : ACCESS_ATOMIC_UPDATE;
    machine_fence(machine, lanes);
    if (access.publishes)
        machine_publish(machine);
    for_each_lane (lanes, lane) {
        Cell cell = locate(machine, access, kind, lane, addresses[lane]);
        if (!cell.allocation)
            machine_fault(machine, lane_bit(lane),
                          "atomic operation on a thread's private memory, where it does not work");
        uint64_t old = read_bytes(cell.data, access.size);
        uint64_t updated = lane_compute(update, old, operand->bits[lane], second->bits[lane], 0);
        require_change_inside(machine, access, cell, lane, old ^ updated);
        if (lane_undefined(operand, lane) & low_bits_mask(8U * access.size)) {
            machine_check_shuffle(machine, operand, lane, "goes into an atomic update");
            if (update->code == LANE_ADD)
                machine_check_guess(machine, lane);
        }
        /* A counter that nothing initialized stays unwritten. Other updates may be replacing just some bytes. */
        uint64_t undefined = update->code == LANE_ADD ? undefined_in(cell, access.size) : 0;
        if (undefined == low_bits_mask(8U * access.size))
            machine_note_spoiled(machine, cell.allocation, (uint64_t)(cell.data - cell.allocation->data));
        if (!write_cell(machine, cell, access.size, lane, updated, undefined))
            machine->polled = true;
        lane_set(result, lane, old, undefined);
    }
    observe(machine, access, kind, lanes, 0, addresses, 0);
}

void machine_update(Machine *machine, SimAccess access, LaneMask lanes, const uint64_t *addresses,
                    const Operation *update, const Lanes *operand, const Lanes *second, Lanes *result)
{
    if (access.size == 4)
        update_lanes(machine, access, 4, lanes, addresses, update, operand, second, result);
    else if (access.size == 8)
        update_lanes(machine, access, 8, lanes, addresses, update, operand, second, result);
    else
        update_lanes(machine, access, access.size, lanes, addresses, update, operand, second, result);
}

#define UPDATE(name, T, expression)                                                  \
    uint64_t name(uint64_t memory, uint64_t first, uint64_t second, uint64_t unused) \
    {                                                                                \
        T old = (T)memory, operand = (T)first;                                       \
        (void)old, (void)second, (void)unused;                                       \
        return expression;                                                           \
    }

UPDATE(atomic_exchange, uint64_t, operand)
UPDATE(atomic_increment_32, uint32_t, old >= operand ? 0 : old + 1)
UPDATE(atomic_increment_64, uint64_t, old >= operand ? 0 : old + 1)
UPDATE(atomic_decrement_32, uint32_t, old == 0 || old > operand ? operand : old - 1)
UPDATE(atomic_decrement_64, uint64_t, old == 0 || old > operand ? operand : old - 1)
UPDATE(atomic_compare_exchange_16, uint16_t, old == operand ? second : old)
UPDATE(atomic_compare_exchange_32, uint32_t, old == operand ? second : old)
UPDATE(atomic_compare_exchange_64, uint64_t, old == operand ? second : old)
