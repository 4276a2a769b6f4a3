/* Races between the host and queued work, in pinned and managed memory.
 *
 * Method: the simulator sees the host only when it is called. Between calls it keeps a snapshot of what queued work may
 *         use; bytes that differ are the host's writes, and count as a copy on the host's own queue. The pages that a
 *         queued copy will fill are closed, since any access to them is too soon. Reads leave no trace, so the
 *         page of managed memory that a queued kernel is pointed to gets a tripwire. Only that one does, since a
 *         system call fails on a closed page.
 * Cost:   bounded for each call, since only the first bytes of the first few ranges are watched. */
#include "runtime/sim/machine.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MOST_WATCHED_BYTES = 256 << 10, MOST_CHANGES = 8 };

static const Allocation *find_watchable(const Simulator *sim, uint64_t address)
{
    const SimOptions *options = &sim->checker.options;
    const Allocation *allocation =
        options->watches_host && !options->ignores_races ? space_find(&sim->global, address, 1) : NULL;
    return allocation && allocation->kind == ALLOCATION_PINNED && !allocation->is_internal ? allocation : NULL;
}

/* Other threads of the host may be using other parts of the range. */
static PEEKS void take_snapshot(HostWatch *watch)
{
    const volatile LooseWord *host = (const volatile LooseWord *)(uintptr_t)watch->range.begin;
    for (uint64_t i = 0; i < (watch->range.end - watch->range.begin) / WORD_BYTES; i++)
        watch->snapshot[i] = host[i];
}

void watch_host_writes(Simulator *sim, uint64_t address, uint64_t size)
{
    Checker *checker = &sim->checker;
    const Allocation *allocation = find_watchable(sim, address);
    if (!allocation || checker->watch_count == MOST_HOST_RANGES)
        return;
    size = min_u64(min_u64(size, MOST_WATCHED_BYTES), allocation->address + allocation->size - address);
    for (const HostWatch *watch = checker->watches; watch < checker->watches + checker->watch_count; watch++) {
        if (watch->range.begin <= address && address + size <= watch->range.end)
            return;
    }
    HostWatch watch = {{address, address + size}, malloc(size)};
    if (!watch.snapshot)
        return;
    take_snapshot(&watch);
    checker->watches[checker->watch_count++] = watch;
}

/* Records the first runs of bytes that have changed. */
static PEEKS void note_host_writes(Simulator *sim, const HostWatch *watch)
{
    const volatile uint8_t *host = (const volatile uint8_t *)(uintptr_t)watch->range.begin;
    const uint8_t *snapshot = (const uint8_t *)watch->snapshot;
    uint64_t size = (watch->range.end - watch->range.begin) / WORD_BYTES * WORD_BYTES;
    for (uint64_t at = 0, changes = 0; at < size && changes < MOST_CHANGES;) {
        if (at % WORD_BYTES == 0 && *(const volatile LooseWord *)(host + at) == watch->snapshot[at / WORD_BYTES]) {
            at += WORD_BYTES;
            continue;
        }
        uint64_t start = at;
        while (at < size && host[at] != snapshot[at])
            at++;
        if (at > start) {
            record_host_access(sim, (AddressRange){watch->range.begin + start, watch->range.begin + at}, true);
            changes++;
        } else {
            at++;
        }
    }
}

/* With other threads, one could fault just as another takes the tripwire away. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): the name is that of glibc 2.32 and later.
extern char __libc_single_threaded __attribute__((weak));

void set_tripwire(Simulator *sim, uint64_t address)
{
    Checker *checker = &sim->checker;
    const Allocation *allocation = find_watchable(sim, address);
    bool is_alone = &__libc_single_threaded && __libc_single_threaded;
    if (!allocation || !allocation->is_managed || !is_alone || checker->tripwire_count == MOST_HOST_RANGES)
        return;
    uint64_t page = address / PAGE_BYTES * PAGE_BYTES;
    for (uint32_t i = 0; i < checker->tripwire_count; i++) {
        if (checker->tripwires[i].page == page)
            return;
    }
    if (can_survive_host_faults() && mprotect((void *)(uintptr_t)page, PAGE_BYTES, PROT_NONE) == 0)
        checker->tripwires[checker->tripwire_count++] = (Tripwire){page, 0};
}

void forbid_host_access(Simulator *sim, uint64_t address, uint64_t size)
{
    Checker *checker = &sim->checker;
    const Allocation *allocation = find_watchable(sim, address);
    if (!allocation || !allocation_holds(allocation, address, size) || checker->closed_count == MOST_HOST_RANGES)
        return;
    bool owns_last_page = allocation->owns_pages && address + size == allocation->address + allocation->size;
    AddressRange pages = {align_up(address, PAGE_BYTES), owns_last_page ? align_up(address + size, PAGE_BYTES)
                                                                        : (address + size) / PAGE_BYTES * PAGE_BYTES};
    if (pages.begin < pages.end && can_survive_host_faults() &&
        mprotect((void *)(uintptr_t)pages.begin, pages.end - pages.begin, PROT_NONE) == 0)
        checker->closed[checker->closed_count++] = pages;
}

void end_host_watch(Simulator *sim)
{
    Checker *checker = &sim->checker;
    while (checker->closed_count) {
        AddressRange pages = checker->closed[--checker->closed_count];
        mprotect((void *)(uintptr_t)pages.begin, pages.end - pages.begin, PROT_READ | PROT_WRITE);
    }
    while (checker->tripwire_count) {
        Tripwire tripwire = checker->tripwires[--checker->tripwire_count];
        mprotect((void *)(uintptr_t)tripwire.page, PAGE_BYTES, PROT_READ | PROT_WRITE);
        if (tripwire.touched)
            record_host_access(sim, (AddressRange){tripwire.touched, tripwire.touched + 1}, false);
    }
    while (checker->watch_count) {
        const HostWatch *watch = &checker->watches[--checker->watch_count];
        note_host_writes(sim, watch);
        free(watch->snapshot);
    }
}
