/* The host's memory that kernels use in place, at the host's own addresses. */
#include "runtime/sim/machine.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

bool sim_pin(Simulator *sim, void *memory, size_t size, const char *name, SimReport *report)
{
    uint64_t address = (uintptr_t)memory, begin = address, end = address + size;
    if (!memory || !size || !space_clip_to_gap(&sim->global, address, &begin, &end) || end != address + size)
        return report_failure(report, "cannot pin %zu bytes at %p: that is no memory, or is pinned already", size,
                              memory);
    return space_borrow(&sim->global, ALLOCATION_PINNED, memory, size, name) || report_failure(report, "out of memory");
}

void sim_own_pages(Simulator *sim, void *memory, bool is_managed)
{
    Allocation *allocation = space_find(&sim->global, (uintptr_t)memory, 1);
    allocation->owns_pages = true;
    allocation->is_managed = is_managed;
}

bool sim_unpin(Simulator *sim, void *memory, SimReport *report)
{
    end_host_watch(sim);
    Allocation *allocation = space_find(&sim->global, (uintptr_t)memory, 1);
    if (!allocation || allocation->data != memory || allocation->kind != ALLOCATION_PINNED)
        return report_failure(report, "cannot unpin %p: no pinned memory starts there", memory);
    space_free(&sim->global, allocation);
    return true;
}

Allocation *reach_host_memory(Simulator *sim, uint64_t address)
{
    FILE *regions = fopen("/proc/self/maps", "re");
    if (!regions)
        return NULL;
    uint64_t begin = 0, end = 0;
    char *line = NULL, *rights = NULL;
    for (size_t room = 0; end <= address && getline(&line, &room, regions) > 0;) {
        begin = strtoull(line, &rights, 16);
        end = strtoull(rights + 1, &rights, 16);
    }
    fclose(regions);
    bool is_readable = begin <= address && address < end && rights[1] == 'r';
    bool is_writable = is_readable && rights[2] == 'w';
    free(line);
    if (!is_readable || !space_clip_to_gap(&sim->global, address, &begin, &end))
        return NULL;
    Allocation *allocation = space_borrow(&sim->global, ALLOCATION_HOST, (void *)(uintptr_t)begin, end - begin, NULL);
    if (allocation && !is_writable)
        allocation->read_only_bytes = allocation->size;
    return allocation;
}

void forget_host_memory(Simulator *sim)
{
    for (size_t i = sim->global.count; i-- > 0;) {
        if (sim->global.sorted[i]->kind == ALLOCATION_HOST)
            space_free(&sim->global, sim->global.sorted[i]);
    }
}
