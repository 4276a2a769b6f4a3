/* Barriers, and the search for races in shared memory.
 *
 * Method: each word remembers its last write and two reads, with their times. An earlier access is
 *         ordered before the present one if its thread has released since, and this thread has acquired
 *         since. That is implied by happening before, so a report is always a real race; some races
 *         among threads that also use atomics go unseen.
 * Cost:   constant for each word accessed. */
#include "runtime/sim/machine.h"

#include <inttypes.h>

typedef struct PastAccess {
    uint64_t time;
    const Site *site;
    uint16_t thread;
    uint8_t bytes; /* a mask */
    uint8_t kind;  /* AccessKind */
} PastAccess;

struct WordHistory {
    PastAccess write, reads[2];
};

void machine_track_races(Machine *machine, Allocation *allocation)
{
    allocation->history = arena_zeroed(&machine->arena, WordHistory, allocation->size / 4 + 1);
}

void machine_fence(Machine *machine, LaneMask lanes)
{
    machine->time++;
    if (machine->sim->engine->lockstep || lanes == machine->warp->present) {
        machine->warp->released = machine->warp->acquired = machine->time;
        return;
    }
    for_each_lane (lanes, lane) {
        Thread *thread = thread_of_lane(machine, lane);
        thread->released = thread->acquired = machine->time;
    }
}

void machine_release(Machine *machine)
{
    machine->warp->released = ++machine->time;
}

void machine_meet_in_warp(Machine *machine, LaneMask lanes)
{
    machine->time++;
    for_each_lane (lanes, lane)
        thread_of_lane(machine, lane)->met_warp = machine->time;
}

static bool is_ordered(const Machine *machine, const PastAccess *past, uint32_t thread)
{
    const Thread *earlier = &machine->threads[past->thread], *later = &machine->threads[thread];
    if (past->thread == thread || past->time < machine->block_start_time)
        return true;
    const Warp *earlier_warp = &machine->warps[past->thread >> trailing_zeros(machine->warp_size)];
    if (max_u64(earlier->released, earlier_warp->released) > past->time &&
        max_u64(later->acquired, machine->warp->acquired) > past->time)
        return true;
    if ((past->thread ^ thread) >= machine->warp_size)
        return false;
    return (machine->sim->engine->lockstep && !machine->launch->has_independent_lanes) ||
           (earlier->met_warp > past->time && later->met_warp > past->time);
}

static bool is_atomic(const PastAccess *access)
{
    return access->kind >= ACCESS_ATOMIC_READ;
}

/* Whether `a` may be a part of an atomic operation that `b` does not disturb. */
static bool excuses(const Machine *machine, const PastAccess *a, const PastAccess *b)
{
    enum { WHOLE_WORD = 15 };
    /* The word around a narrow atomic is read and exchanged, whatever happens to its other bytes. */
    if (a->bytes == WHOLE_WORD && b->bytes != WHOLE_WORD && a->kind != ACCESS_WRITE)
        return true;
    /* A loop around compare-and-exchange may start with a plain load. In AMD's code, atomic loads and stores look
     * plain. */
    return is_atomic(a) && (is_atomic(b) || machine->sim->engine->lockstep ||
                            (a->kind == ACCESS_COMPARE_EXCHANGE && b->kind == ACCESS_READ));
}

static bool conflicts(const Machine *machine, const PastAccess *past, const PastAccess *now)
{
    return past->bytes & now->bytes && !is_ordered(machine, past, now->thread) && !excuses(machine, past, now) &&
           !excuses(machine, now, past);
}

static _Noreturn void fault_race(Machine *machine, const Allocation *allocation, uint64_t offset, uint64_t lane,
                                 bool writes, const PastAccess *past, bool past_wrote)
{
    Buffer *out = &machine->fault;
    buffer_printf(out, "data race: %s ", writes ? "write" : "read");
    if (machine->launch->has_independent_lanes) {
        /* OpenMP's runtime lays out this memory, so its names and offsets would mean nothing to a user. */
        buffer_puts(out, "of a team's variable in shared memory");
    } else {
        buffer_printf(out, "at byte %" PRIu64 " of ", offset);
        describe_allocation(allocation, out);
    }
    buffer_puts(out, "\n  ");
    describe_thread(machine, past->thread, out);
    buffer_printf(out, " %s it at ", past_wrote ? "wrote" : "read");
    describe_site(machine, past->site, out);
    machine_fault(machine, lane_bit(lane), ", and no barrier lies between the two");
}

void machine_check_race(Machine *machine, Allocation *allocation, uint64_t offset, uint32_t size, uint64_t lane,
                        AccessKind kind)
{
    bool writes = kind != ACCESS_READ && kind != ACCESS_ATOMIC_READ;
    PastAccess now = {machine->time, machine->site, (uint16_t)(machine->warp->first_thread + lane),
                      .kind = (uint8_t)kind};
    WordHistory *word = &allocation->history[offset / 4];
    for (uint32_t bytes = ((1U << size) - 1) << offset % 4; bytes; bytes >>= 4, word++) {
        now.bytes = bytes & 15;
        if (conflicts(machine, &word->write, &now))
            fault_race(machine, allocation, offset, lane, writes, &word->write, true);
        if (!writes) {
            if (is_atomic(&word->write) && machine->sim->engine->lockstep)
                machine->warp->acquired = ++machine->time;
            /* Keep readers from two warps if there are any, since a writer can be ordered with its own. */
            if ((uint32_t)(word->reads[0].thread ^ now.thread) >= machine->warp_size ||
                (word->reads[0].thread != now.thread && word->reads[1].time < word->reads[0].time))
                word->reads[1] = word->reads[0];
            word->reads[0] = now;
            continue;
        }
        for (uint32_t i = 0; i < COUNT_OF(word->reads); i++) {
            if (conflicts(machine, &word->reads[i], &now))
                fault_race(machine, allocation, offset, lane, true, &word->reads[i], false);
        }
        word->write = now;
    }
}

/* ---- Barriers ---- */

static void release_barrier(Machine *machine, BlockBarrier *barrier)
{
    machine->time++;
    for_each_lane (barrier->warps, index) {
        Warp *warp = &machine->warps[index];
        warp->held = false;
        warp->barrier_votes = barrier->votes;
        warp->barrier_voters = barrier->voters;
        warp->released = warp->acquired = machine->time;
    }
    *barrier = (BlockBarrier){0};
}

void machine_arrive(Machine *machine, Arrival arrival)
{
    Warp *warp = machine->warp;
    if (arrival.barrier >= BARRIER_COUNT)
        machine_fault(machine, arrival.lanes, "there is no barrier number %u", arrival.barrier);
    BlockBarrier *barrier = &machine->barriers[arrival.barrier];
    uint32_t expected = arrival.expected_warps ? arrival.expected_warps : machine->warp_count;
    if (barrier->warps && barrier->expected_warps != expected)
        machine_fault(machine, arrival.lanes, "this barrier expects %u warps, but others arrived expecting %u",
                      expected, barrier->expected_warps);
    if (!arrival.expected_warps && arrival.lanes != warp->present) {
        buffer_puts(&machine->fault, "not all threads of the block reach this barrier\n  ");
        describe_thread(machine, warp->first_thread + trailing_zeros(warp->present & ~arrival.lanes), &machine->fault);
        machine_fault(machine, arrival.lanes, " has taken another path");
    }
    machine->counters.barriers++;
    barrier->expected_warps = expected;
    barrier->warps |= 1U << warp_index(machine, warp);
    barrier->votes += count_ones(arrival.votes);
    barrier->voters += count_ones(arrival.lanes);
    warp->held = arrival.waits;
    if (count_ones(barrier->warps) == expected)
        release_barrier(machine, barrier);
}

/* Names a thread that is not waiting where `stalled` is, and says where it is instead. */
static void describe_absent_thread(Machine *machine, const Warp *stalled)
{
    Buffer *out = &machine->fault;
    for (uint32_t i = 0; i < machine->warp_count; i++) {
        const Warp *warp = &machine->warps[(warp_index(machine, stalled) + i) % machine->warp_count];
        bool waits_here = warp->live && warp->site == stalled->site;
        LaneMask absent = warp->present & ~(waits_here ? warp->waiting_lanes : 0);
        if (!absent)
            continue;
        LaneMask named = absent & warp->live ? absent & warp->live : absent;
        buffer_puts(out, "\n  ");
        describe_thread(machine, warp->first_thread + trailing_zeros(named), out);
        if (!(named & warp->live)) {
            buffer_puts(out, " has left the kernel");
        } else if (waits_here) {
            buffer_puts(out, " waits somewhere else");
        } else {
            buffer_puts(out, " waits at ");
            describe_site(machine, warp->site, out);
        }
        return;
    }
}

void machine_fault_stalled(Machine *machine)
{
    Warp *warp = machine->warps;
    while (!warp->live)
        warp++;
    machine->warp = warp;
    machine->site = warp->site;
    buffer_puts(&machine->fault, warp->waiting == WAITS_AT_BARRIER
                                     ? "deadlock: not all threads reach this barrier"
                                     : "deadlock: not all lanes in the mask reach this warp-wide operation");
    describe_absent_thread(machine, warp);
    machine_fault(machine, warp->waiting_lanes, "%s", "");
}
