/* Mistakes in keeping a device's copy of the host's memory: a range that the host cannot read or write, a result that
 * was computed from a copy that nothing filled, and a copy that has gone stale. */
#include "runtime/sim/machine.h"

#include <inttypes.h>
#include <string.h>

/* ---- The host's end of a copy ---- */

typedef struct Probe {
    const Allocation *allocation; /* at the other end, or null */
    uint64_t host, size;
    bool is_written;
    volatile uint64_t reached;
} Probe;

static PEEKS void touch_pages(void *context)
{
    Probe *probe = context;
    for (; probe->reached < probe->size; probe->reached += PAGE_BYTES - (probe->host + probe->reached) % PAGE_BYTES) {
        volatile uint8_t *byte = (volatile uint8_t *)(uintptr_t)(probe->host + probe->reached);
        uint8_t value = *byte;
        if (probe->is_written)
            __atomic_compare_exchange_n(byte, &value, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    }
}

static void describe_bad_range(const void *context, Buffer *out)
{
    const Probe *probe = context;
    buffer_printf(out, "cannot copy %" PRIu64 " bytes %s ", probe->size, probe->is_written ? "back from" : "to");
    if (probe->allocation)
        describe_allocation(probe->allocation, out);
    else
        buffer_puts(out, "the device");
    Probe reading = {.host = probe->host + probe->reached, .size = 1};
    if (is_device_address(probe->host))
        buffer_printf(out, ": 0x%" PRIx64 " is a device pointer, where the host's memory is needed", probe->host);
    else if (probe->is_written && try_on_host_memory(touch_pages, &reading))
        buffer_puts(out,
                    ": the host's memory is read-only\n  map a constant with 'to', and not with 'tofrom' or 'from'");
    else if (probe->reached)
        buffer_printf(out,
                      ": the host's memory ends within the first %" PRIu64 "\n"
                      "  the length goes past the host's block; a section counts elements, and a copy counts bytes",
                      probe->reached);
    else
        buffer_printf(out, ": the host has no memory at 0x%" PRIx64, probe->host);
}

bool sim_check_host_range(const Simulator *sim, uint64_t host, uint64_t address, uint64_t size, bool is_written,
                          SimReport *report)
{
    if (space_find(&sim->global, host, size) && !is_device_address(host))
        return true;
    Probe probe = {space_find(&sim->global, address, 1), host, size, .is_written = is_written};
    return try_on_host_memory(touch_pages, &probe) || report_composed(report, describe_bad_range, &probe);
}

/* ---- Results of what nothing wrote ---- */

void machine_note_spoiled(Machine *machine, Allocation *allocation, uint64_t offset)
{
    bool is_users = allocation->kind == ALLOCATION_MAPPED && !allocation->is_internal;
    if (!is_users || (allocation->is_spoiled && !allocation->written[allocation->spoiled_offset]))
        return;
    allocation->is_spoiled = true;
    allocation->spoiled_offset = offset;
    allocation->spoiled_site = machine_site_number(machine);
}

typedef struct Spoiling {
    const Simulator *sim;
    const Allocation *allocation;
    bool is_located;
} Spoiling;

static void describe_update(const Allocation *allocation, Buffer *out)
{
    buffer_printf(out, "an uninitialized value is updated at byte %" PRIu64 " of ", allocation->spoiled_offset);
    describe_allocation(allocation, out);
    buffer_puts(out, ", and then copied back\n");
}

static void describe_spoiling(const void *context, Buffer *out)
{
    const Spoiling *spoiling = context;
    const Allocation *allocation = spoiling->allocation;
    if (spoiling->is_located) {
        describe_kept_site(spoiling->sim, allocation->spoiled_site, out);
        buffer_puts(out, ": error: ");
    }
    describe_update(allocation, out);
    buffer_puts(out,
                "  the host's value never came to the device: map it with 'tofrom', and not with 'from' or 'alloc'");
}

static void describe_reliance_on_zeros(const void *context, Buffer *out)
{
    const Spoiling *spoiling = context;
    if (spoiling->is_located)
        describe_kept_site(spoiling->sim, spoiling->allocation->spoiled_site, out);
    else
        buffer_puts(out, "heddle");
    buffer_puts(out, ": warning: ");
    describe_update(spoiling->allocation, out);
    buffer_puts(out, "  new memory need not hold zeros: clear it first; no more such warnings will follow\n");
}

static void warn_of_spoiling(Checker *checker, const Spoiling *spoiling)
{
    if (checker->has_warned_of_spoiling || !checker->options.warn)
        return;
    SimReport warning;
    report_composed(&warning, describe_reliance_on_zeros, spoiling);
    checker->options.warn(warning.message);
    checker->has_warned_of_spoiling = true;
}

/* Scratch memory may be spoiled harmlessly, so the report waits until the host gets the result. */
bool check_copy_to_host(Simulator *sim, Allocation *allocation, uint64_t offset, uint64_t size, const void *to,
                        SimReport *report)
{
    if (size == allocation->size && (uintptr_t)to == allocation->host)
        allocation->diverged_at = 0;
    if (!allocation->is_spoiled || allocation->spoiled_offset - offset >= size || !allocation->written ||
        allocation->written[allocation->spoiled_offset])
        return true;
    uint32_t site = allocation->spoiled_site;
    Spoiling spoiling = {sim, allocation, site && sim->checker.sites[site].site.file};
    /* No value of the host's was lost, and a benchmark may ignore the result. */
    if (!allocation->host) {
        warn_of_spoiling(&sim->checker, &spoiling);
        return true;
    }
    report_composed(report, describe_spoiling, &spoiling);
    report->located = spoiling.is_located;
    return false;
}

/* ---- Stale copies. Until the device changes a copy, a difference from the host's memory is the host's doing. ---- */

/* An attached pointer has another value on the device. */
static bool is_in_device_pointer(const Allocation *allocation, uint64_t offset)
{
    uint64_t pointer = 0, start = offset - offset % sizeof pointer;
    if (start + sizeof pointer <= allocation->size)
        memcpy(&pointer, allocation->data + start, sizeof pointer);
    return is_device_address(pointer);
}

static inline PEEKS bool differs_from_host(const Allocation *allocation, uint64_t offset, uint64_t size)
{
    const uint8_t *host = (const uint8_t *)(uintptr_t)allocation->host, *data = allocation->data;
    uint64_t end = min_u64(offset + size, allocation->size);
    while (offset + sizeof(LoosePair) <= end &&
           *(const LoosePair *)(host + offset) == *(const LoosePair *)(data + offset))
        offset += sizeof(LoosePair);
    while (offset + WORD_BYTES <= end && *(const LooseWord *)(host + offset) == *(const LooseWord *)(data + offset))
        offset += WORD_BYTES;
    for (; offset < end; offset++) {
        bool is_written = !allocation->written || allocation->written[offset];
        if (is_written && host[offset] != data[offset] && !is_in_device_pointer(allocation, offset))
            return true;
    }
    return false;
}

typedef struct Comparison {
    const Allocation *allocation;
    uint64_t offset, size;
    bool differs;
} Comparison;

static PEEKS void compare_range(void *context)
{
    Comparison *comparison = context;
    comparison->differs = differs_from_host(comparison->allocation, comparison->offset, comparison->size);
}

void note_copy_to_device(Allocation *allocation, uint64_t offset, uint64_t size)
{
    if (!allocation->host)
        return;
    Comparison comparison = {allocation, offset, size, .differs = true};
    if (can_survive_host_faults())
        try_on_host_memory(compare_range, &comparison);
    if (comparison.differs)
        allocation->diverged_at = 1;
    else if (size == allocation->size)
        allocation->diverged_at = 0;
}

typedef struct StaleSearch {
    const Machine *machine;
    const Touch *touch;
    bool is_found;
    uint64_t offset;
} StaleSearch;

static bool was_written_in_launch(const Machine *machine, const Touch *touch, uint64_t offset)
{
    for (uint64_t word = offset / WORD_BYTES; word * WORD_BYTES < offset + touch->size; word++) {
        PastAccess last = touch->allocation->history[word].first;
        if (access_writes(last.kind) && last.time >= machine->launch_start_time)
            return true;
    }
    return false;
}

static PEEKS void find_stale_lane(void *context)
{
    StaleSearch *search = context;
    const Touch *touch = search->touch;
    for_each_lane (touch->lanes, lane) {
        uint64_t offset = touch->addresses[lane] + touch->shift;
        if (differs_from_host(touch->allocation, offset, touch->size) &&
            !(touch->allocation->diverged_at && was_written_in_launch(search->machine, touch, offset))) {
            search->is_found = true;
            search->offset = offset;
            return;
        }
    }
}

static void warn_of_staleness(Machine *machine, const Allocation *allocation, uint64_t offset)
{
    buffer_printf(&machine->fault, "read of a stale copy: the host has changed byte %" PRIu64 " of ", offset);
    describe_allocation(allocation, &machine->fault);
    buffer_puts(&machine->fault, " since it was copied\n  if the kernel needs the new value, add 'target update to'");
    machine_warn(machine);
    machine->sim->checker.has_warned_of_staleness = true;
    machine->looks_for_staleness = false;
}

/* One comparison of the whole is far quicker than one for each lane, unless the launch is small beside it. */
static bool is_wholly_fresh(const Machine *machine, Allocation *allocation)
{
    enum { BYTES_FOR_A_THREAD = 1024 };
    if (allocation->compared_at == machine->launch_start_time)
        return allocation->was_fresh;
    const uint32_t *grid = machine->launch->grid;
    uint64_t blocks = (uint64_t)grid[0] * grid[1] * grid[2];
    Comparison comparison = {allocation, 0, allocation->size, .differs = true};
    if (!allocation->written && allocation->size / BYTES_FOR_A_THREAD / machine->thread_count <= blocks)
        try_on_host_memory(compare_range, &comparison);
    allocation->compared_at = machine->launch_start_time;
    return allocation->was_fresh = !comparison.differs;
}

void machine_check_staleness(Machine *machine, const Touch *touch)
{
    Allocation *allocation = touch->allocation;
    /* The history tells which words this launch has written, but not those of earlier ones. */
    if (allocation->diverged_at && (allocation->diverged_at < machine->launch_start_time || !allocation->history))
        return;
    if (is_wholly_fresh(machine, allocation))
        return;
    StaleSearch search = {machine, touch, .is_found = false};
    if (!try_on_host_memory(find_stale_lane, &search))
        allocation->diverged_at = 1;
    else if (search.is_found)
        warn_of_staleness(machine, allocation, search.offset);
}
