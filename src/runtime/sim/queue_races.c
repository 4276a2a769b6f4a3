/* Races between launches and copies that no queue, event or wait orders.
 *
 * Method: work runs one piece at a time, so the time of an access tells which work made it. When work begins, its
 * vector clock says which of the latest works are concurrent with it. Kernels leave their accesses in the words'
 *         history, and a copy leaves only its ranges.
 * Cost:   a copy reads the history only while some other work is concurrent. */
#include "runtime/sim/machine.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t remembered_works(const Checker *checker)
{
    return min_u64(checker->work_count, REMEMBERED_WORKS);
}

/* The history has room for only so many bits of time. */
static void restart_clock(Simulator *sim)
{
    for (size_t i = 0; i < sim->global.count; i++) {
        Allocation *allocation = sim->global.sorted[i];
        free(allocation->history);
        free(allocation->read_log);
        allocation->history = NULL;
        allocation->read_log = NULL;
        allocation->last_write_time = allocation->compared_at = 0;
        allocation->diverged_at = min_u64(allocation->diverged_at, 1);
    }
    sim->checker.time = sim->checker.work_count = 0;
}

/* The work's own record, which is never taken for concurrent. */
static PastWork *begin_work(Simulator *sim)
{
    Checker *checker = &sim->checker;
    if (checker->time >> (TIME_BITS - 1))
        restart_clock(sim);
    checker->time += 2; /* 1 stands for long ago */
    checker->settled = checker->time;
    checker->concurrent_copy_count = 0;
    PastWork *own = &checker->works[checker->work_count++ % REMEMBERED_WORKS];
    *own = (PastWork){checker->time, sim->order.queue, .turn = sim->order.clock.at[sim->order.queue]};
    for (PastWork *work = checker->works; work < checker->works + remembered_works(checker); work++) {
        work->is_concurrent = work->turn > sim->order.clock.at[work->queue];
        if (work->is_concurrent && work->is_copy)
            checker->concurrent_copies[checker->concurrent_copy_count++] = work;
        else if (work->is_concurrent)
            checker->settled = min_u64(checker->settled, work->start);
    }
    return own;
}

void begin_launch(Simulator *sim, const char *kernel)
{
    PastWork *work = begin_work(sim);
    snprintf(work->kernel, sizeof work->kernel, "%s", kernel);
}

void record_host_access(Simulator *sim, AddressRange range, bool writes)
{
    assert(sim->order.queue == SIM_HOST_QUEUE);
    PastWork *work = begin_work(sim);
    work->is_copy = true;
    *(writes ? &work->changed : &work->read) = range;
}

const PastWork *concurrent_work_at(const Checker *checker, uint64_t time)
{
    uint64_t low = checker->work_count - remembered_works(checker), high = checker->work_count;
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        if (checker->works[middle % REMEMBERED_WORKS].start <= time)
            low = middle;
        else
            high = middle;
    }
    const PastWork *work = &checker->works[low % REMEMBERED_WORKS];
    return work->start <= time && work->is_concurrent ? work : NULL;
}

static bool overlap(AddressRange a, AddressRange b)
{
    return max_u64(a.begin, b.begin) < min_u64(a.end, b.end);
}

const PastWork *racing_copy(const Checker *checker, AddressRange range, bool writes)
{
    for (uint32_t i = 0; i < checker->concurrent_copy_count; i++) {
        const PastWork *copy = checker->concurrent_copies[i];
        if (overlap(copy->changed, range) || (writes && overlap(copy->read, range)))
            return copy;
    }
    return NULL;
}

void describe_other_work(const Simulator *sim, const PastWork *work, bool wrote, uint32_t site, Buffer *out)
{
    const char *verb = wrote ? "wrote" : "read";
    if (work->is_copy && work->queue == SIM_HOST_QUEUE) {
        buffer_printf(out,
                      "\n  the host %s it after it had queued this work\n"
                      "  wait for the queue, or synchronize the stream, before the host %s the memory",
                      wrote ? verb : "used", wrote ? "changes" : "uses");
        return;
    }
    if (work->is_copy) {
        buffer_printf(out, "\n  a copy on another queue %s it", verb);
    } else {
        buffer_printf(out, "\n  kernel '%s', on another queue, %s it at ", work->kernel, verb);
        describe_kept_site(sim, site, out);
    }
    buffer_puts(out, ", and nothing orders the two\n"
                     "  make one wait for the other: by 'depend' or 'taskwait' after 'nowait', or by an event between "
                     "streams");
}

/* ---- Copies ---- */

/* One end of a copy, and what it was found to race with. */
typedef struct CopyEnd {
    const Simulator *sim;
    const Copy *copy;
    Allocation *allocation; /* null if kernels cannot reach it, or if it is the runtime's */
    uint64_t offset;
    bool writes;
    const PastWork *rival;
    bool rival_wrote;
    uint32_t rival_site;
    uint64_t raced_offset;
} CopyEnd;

static CopyEnd find_end(const Simulator *sim, const Copy *copy, bool writes)
{
    uint64_t address = writes ? copy->to : copy->from;
    Allocation *allocation = space_find(&sim->global, address, copy->size);
    if (!allocation || allocation->is_internal)
        return (CopyEnd){0};
    return (CopyEnd){sim, copy, allocation, address - allocation->address, .writes = writes};
}

/* Whether the copy reads its byte `index`, or gives it a new value. */
static bool disturbs(const CopyEnd *end, uint64_t index)
{
    const Copy *copy = end->copy;
    return !end->writes ||
           end->allocation->data[end->offset + index] != (copy->bytes ? copy->bytes[index] : copy->fill);
}

static AddressRange disturbed_range(const CopyEnd *end)
{
    if (!end->allocation)
        return (AddressRange){0};
    const Copy *copy = end->copy;
    if (end->writes && copy->bytes && memcmp(end->allocation->data + end->offset, copy->bytes, copy->size) == 0)
        return (AddressRange){0};
    uint64_t first = 0, last = copy->size, start = end->allocation->address + end->offset;
    while (first < last && !disturbs(end, first))
        first++;
    while (first < last && !disturbs(end, last - 1))
        last--;
    return (AddressRange){start + first, start + last};
}

static bool races_with_access(CopyEnd *end, PastAccess past, uint64_t word)
{
    const Checker *checker = &end->sim->checker;
    if (past.time < checker->settled || !(end->writes || access_writes(past.kind)))
        return false;
    for_each_lane (past.bytes, byte) {
        uint64_t offset = word * WORD_BYTES + byte, index = offset - end->offset;
        if (index >= end->copy->size || !disturbs(end, index))
            continue;
        end->rival = concurrent_work_at(checker, past.time);
        end->rival_wrote = access_writes(past.kind);
        end->rival_site = past.site;
        end->raced_offset = offset;
        return end->rival;
    }
    return false;
}

static bool find_rival(CopyEnd *end, AddressRange range)
{
    if (range.begin == range.end)
        return false;
    const Checker *checker = &end->sim->checker;
    Allocation *allocation = end->allocation;
    if ((end->rival = racing_copy(checker, range, end->writes))) {
        end->rival_wrote = overlap(end->rival->changed, range);
        uint64_t rival_begin = end->rival_wrote ? end->rival->changed.begin : end->rival->read.begin;
        end->raced_offset = max_u64(range.begin, rival_begin) - allocation->address;
        return true;
    }
    bool may_race = allocation->last_write_time >= checker->settled ||
                    (end->writes && (allocation->read_log || allocation->history));
    if (checker->settled == checker->time || !may_race || !update_history(allocation, checker->settled))
        return false;
    uint64_t last = (range.end - 1 - allocation->address) / WORD_BYTES;
    for (uint64_t word = (range.begin - allocation->address) / WORD_BYTES; word <= last; word++) {
        const WordHistory *history = &allocation->history[word];
        if (races_with_access(end, history->first, word) || races_with_access(end, history->read, word))
            return true;
    }
    return false;
}

static void describe_race(const void *context, Buffer *out)
{
    const CopyEnd *end = context;
    buffer_printf(out, "data race: a copy %s byte %" PRIu64 " of ", end->writes ? "writes" : "reads",
                  end->raced_offset);
    describe_allocation(end->allocation, out);
    describe_other_work(end->sim, end->rival, end->rival_wrote, end->rival_site, out);
}

bool check_copy_for_races(Simulator *sim, const Copy *copy, SimReport *report)
{
    if (sim->checker.options.ignores_races)
        return true;
    CopyEnd source = find_end(sim, copy, false), target = find_end(sim, copy, true);
    PastWork *work = begin_work(sim);
    work->is_copy = true;
    work->read = disturbed_range(&source);
    work->changed = disturbed_range(&target);
    if (find_rival(&source, work->read))
        return report_composed(report, describe_race, &source);
    return !find_rival(&target, work->changed) || report_composed(report, describe_race, &target);
}
