#include "runtime/sim/schedule.h"

#include "base/bits.h"
#include "base/clock.h"
#include "runtime/sim/machine.h"

#include <stdlib.h>
#include <string.h>

/* A driver's queues are not endless either. */
enum { MAX_PENDING = 4096 };
/* The oldest pending work is checked for races with the host. */
enum { MOST_WATCHED = 16 };

/* The list is in the order of submission, which agrees with the clocks. */
typedef struct PendingWork {
    struct PendingWork *next;
    SimWork work;
    SimOrder order;
    _Alignas(16) uint8_t bytes[];
} PendingWork;

static void join(SimClock *clock, const SimClock *other)
{
    for (uint32_t i = 0; i < SIM_QUEUE_COUNT; i++)
        clock->at[i] = max_u64(clock->at[i], other->at[i]);
}

/* What the host does next comes after all that it has submitted or waited for so far. */
static void advance_host(SimSchedule *schedule)
{
    schedule->clocks[SIM_HOST_QUEUE].at[SIM_HOST_QUEUE]++;
    schedule->sim->order = (SimOrder){SIM_HOST_QUEUE, schedule->clocks[SIM_HOST_QUEUE]};
}

void sim_schedule_start(SimSchedule *schedule, Simulator *sim)
{
    *schedule = (SimSchedule){.sim = sim, .default_queue.number = SIM_DEFAULT_QUEUE, .last = &schedule->first};
    advance_host(schedule);
}

void sim_schedule_release(SimSchedule *schedule)
{
    for (PendingWork *pending = schedule->first, *next; pending; pending = next) {
        next = pending->next;
        free(pending);
    }
}

/* ---- Running ---- */

static bool perform(Simulator *sim, const SimWork *work, SimReport *report)
{
    switch (work->action) {
    case SIM_WRITE: return sim_write(sim, work->to, (const void *)(uintptr_t)work->from, work->size, report);
    case SIM_READ: return sim_read(sim, (void *)(uintptr_t)work->to, work->from, work->size, report);
    case SIM_COPY: return sim_copy(sim, work->to, work->from, work->size, report);
    case SIM_FILL: return sim_fill(sim, work->to, work->byte, work->size, report);
    case SIM_LAUNCH: return sim_launch(sim, &work->launch, report);
    case SIM_CALL: work->function(work->argument); break;
    case SIM_RECORD:
        if (work->event) {
            work->event->nanoseconds = read_clock();
            work->event->recording = NULL;
        }
        break;
    }
    return true;
}

/* Any argument of a kernel may be a pointer. */
static void visit_arguments(Simulator *sim, const SimWork *work, void (*visit)(Simulator *sim, uint64_t pointer))
{
    Bytes arguments = work->action == SIM_LAUNCH ? work->launch.arguments : (Bytes){0};
    for (uint64_t at = 0, pointer; at + sizeof pointer <= arguments.size; at += sizeof pointer) {
        memcpy(&pointer, arguments.at + at, sizeof pointer);
        visit(sim, pointer);
    }
}

static void watch_pointee(Simulator *sim, uint64_t pointer)
{
    watch_host_writes(sim, pointer, UINT64_MAX);
}

static void watch_what_work_reads(Simulator *sim, const SimWork *work)
{
    if (work->action == SIM_WRITE || work->action == SIM_COPY)
        watch_host_writes(sim, work->from, work->size);
    visit_arguments(sim, work, watch_pointee);
}

/* As control returns to the host. A host function may wait for anything, so the work after one is left out. */
static void watch_host(SimSchedule *schedule)
{
    const PendingWork *end = schedule->first;
    for (uint32_t count = 0; end && end->work.action != SIM_CALL && count < MOST_WATCHED; count++, end = end->next)
        watch_what_work_reads(schedule->sim, &end->work);
    for (const PendingWork *pending = schedule->first; pending != end; pending = pending->next) {
        if (pending->work.action == SIM_READ || pending->work.action == SIM_COPY)
            forbid_host_access(schedule->sim, pending->work.to, pending->work.size);
        visit_arguments(schedule->sim, &pending->work, set_tripwire);
    }
}

static void run_until(SimSchedule *schedule, const SimClock *until)
{
    end_host_watch(schedule->sim);
    PendingWork **link = &schedule->first;
    for (PendingWork *pending; (pending = *link);) {
        if (!sim_precedes(&pending->order, until)) {
            link = &pending->next;
            continue;
        }
        const SimWork *work = &pending->work;
        bool is_skipped = schedule->has_failed && work->action != SIM_CALL && work->action != SIM_RECORD;
        schedule->sim->order = pending->order;
        if (!is_skipped && !perform(schedule->sim, work, &schedule->failure)) {
            schedule->has_failed = true;
            schedule->failed_origin = work->origin;
        }
        *link = pending->next;
        schedule->pending_count--;
        free(pending);
    }
    schedule->last = link;
    advance_host(schedule);
    watch_host(schedule);
}

void sim_run_all(SimSchedule *schedule)
{
    SimClock end = sim_end_of_all(schedule);
    run_until(schedule, &end);
}

bool sim_wait(SimSchedule *schedule, SimClock until)
{
    join(&schedule->clocks[SIM_HOST_QUEUE], &until);
    run_until(schedule, &until);
    bool has_failed = schedule->has_failed;
    schedule->has_failed = false;
    return !has_failed;
}

bool sim_keeps_waiting(const SimSchedule *schedule, SimClock until, bool *was_asked)
{
    const PendingWork *pending = schedule->first;
    while (pending && !sim_precedes(&pending->order, &until))
        pending = pending->next;
    *was_asked = pending && !*was_asked;
    return *was_asked;
}

uint32_t sim_count_pending(const SimSchedule *schedule, SimAction action)
{
    uint32_t count = 0;
    for (const PendingWork *pending = schedule->first; pending; pending = pending->next)
        count += pending->work.action == action;
    return count;
}

/* ---- Queues ---- */

SimQueue sim_open_queue(SimSchedule *schedule, bool joins_default)
{
    uint32_t best = SIM_FIRST_OTHER_QUEUE;
    for (uint32_t i = best; i < SIM_QUEUE_COUNT; i++) {
        if (schedule->users[i] < schedule->users[best])
            best = i;
    }
    schedule->users[best]++;
    return (SimQueue){.number = best, .joins_default = joins_default};
}

void sim_close_queue(SimSchedule *schedule, const SimQueue *queue)
{
    schedule->users[queue->number]--;
}

SimClock sim_end_of_queue(const SimSchedule *schedule, const SimQueue *queue)
{
    SimClock end = schedule->clocks[queue->number];
    if (queue->number == SIM_DEFAULT_QUEUE)
        join(&end, &schedule->joined);
    else if (queue->joins_default)
        join(&end, &schedule->clocks[SIM_DEFAULT_QUEUE]);
    return end;
}

SimClock sim_end_of_all(const SimSchedule *schedule)
{
    SimClock end = {0};
    for (uint32_t i = 0; i < SIM_QUEUE_COUNT; i++)
        join(&end, &schedule->clocks[i]);
    return end;
}

static SimOrder take_turn(SimSchedule *schedule, const SimQueue *queue)
{
    SimOrder order = {queue->number, sim_end_of_queue(schedule, queue)};
    join(&order.clock, &schedule->clocks[SIM_HOST_QUEUE]);
    order.clock.at[queue->number]++;
    schedule->clocks[queue->number] = order.clock;
    if (queue->joins_default)
        join(&schedule->joined, &order.clock);
    advance_host(schedule);
    return order;
}

/* What the caller may change as soon as the work is submitted. */
static Bytes fleeting_bytes(const Simulator *sim, const SimWork *work)
{
    if (work->action == SIM_WRITE && !work->is_awaited && !space_find(&sim->global, work->from, work->size))
        return (Bytes){(const uint8_t *)(uintptr_t)work->from, work->size};
    return work->action == SIM_LAUNCH ? work->launch.arguments : (Bytes){0};
}

bool sim_submit(SimSchedule *schedule, SimQueue *queue, SimWork work)
{
    if (schedule->pending_count == MAX_PENDING)
        sim_run_all(schedule);
    end_host_watch(schedule->sim);
    Bytes fleeting = fleeting_bytes(schedule->sim, &work);
    PendingWork *pending = fleeting.size < PTRDIFF_MAX / 2 ? malloc(sizeof *pending + fleeting.size) : NULL;
    if (!pending)
        return false;
    *pending = (PendingWork){.work = work, .order = take_turn(schedule, queue)};
    if (fleeting.size) {
        memcpy(pending->bytes, fleeting.at, fleeting.size);
        pending->work.launch.arguments.at = pending->bytes;
        pending->work.from = (uintptr_t)pending->bytes;
    }
    if (work.action == SIM_RECORD) {
        sim_forget_event(work.event);
        *work.event = (SimEvent){.clock = pending->order.clock, .recording = pending};
    }
    *schedule->last = pending;
    schedule->last = &pending->next;
    schedule->pending_count++;
    watch_host(schedule);
    return true;
}

void sim_queue_follow(SimSchedule *schedule, SimQueue *queue, const SimEvent *event)
{
    join(&schedule->clocks[queue->number], &event->clock);
    if (queue->joins_default)
        join(&schedule->joined, &event->clock);
}

void sim_forget_event(SimEvent *event)
{
    if (event->recording)
        event->recording->work.event = NULL;
    event->recording = NULL;
}
