/* Fences and barriers, and the times that they leave for the search for races. */
#include "runtime/sim/machine.h"

void machine_fence(Machine *machine, LaneMask lanes)
{
    machine->warp->any_released = ++machine->time;
    if (machine->sim->engine->lockstep || lanes == machine->warp->present) {
        machine->warp->released = machine->warp->acquired = machine->time;
        return;
    }
    for_each_lane (lanes, lane) {
        Thread *thread = thread_of_lane(machine, lane);
        thread->released = thread->acquired = machine->time;
    }
}

void machine_publish(Machine *machine)
{
    if (machine->checks_races)
        machine->blocks.at[machine->blocks.at[machine->blocks.count - 1].block].published = ++machine->time;
}

void machine_release(Machine *machine)
{
    machine->warp->released = ++machine->time;
}

void machine_meet_in_warp(Machine *machine, LaneMask lanes)
{
    machine->time++;
    for_each_lane (lanes, lane) {
        Thread *thread = thread_of_lane(machine, lane);
        thread->met_warp = machine->time;
        thread->horizon = machine->warp->any_horizon;
    }
}

/* ---- Barriers ---- */

/* Those that count as having arrived, because they have ended. */
static uint32_t excused_warps(const Machine *machine, const BlockBarrier *barrier)
{
    if (!machine->launch->forgives_exits || !barrier->is_for_whole_block)
        return 0;
    uint32_t warps = 0;
    for (uint32_t i = 0; i < machine->warp_count; i++)
        warps |= (uint32_t)!machine->warps[i].live << i;
    return warps;
}

static void release_if_complete(Machine *machine, BlockBarrier *barrier)
{
    uint32_t warps = barrier->warps | excused_warps(machine, barrier);
    if (count_ones(warps) != barrier->expected_warps)
        return;
    machine->time++;
    for_each_lane (warps, index) {
        Warp *warp = &machine->warps[index];
        warp->held = false;
        warp->barrier_votes = barrier->votes;
        warp->barrier_voters = barrier->voters;
        warp->released = warp->acquired = warp->horizon = machine->time;
    }
    if (barrier->expected_warps == machine->warp_count)
        machine->barrier_time = machine->time;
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
    if (!arrival.expected_warps && arrival.lanes != warp->present && !machine->launch->forgives_exits) {
        buffer_puts(&machine->fault, "not all threads of the block reach this barrier\n  ");
        describe_thread(machine, warp->first_thread + trailing_zeros(warp->present & ~arrival.lanes), &machine->fault);
        machine_fault(machine, arrival.lanes, " has taken another path");
    }
    machine->counters.barriers++;
    barrier->expected_warps = expected;
    barrier->is_for_whole_block = !arrival.expected_warps;
    barrier->warps |= 1U << warp_index(machine, warp);
    barrier->votes += count_ones(arrival.votes);
    barrier->voters += count_ones(arrival.lanes);
    warp->held = arrival.waits;
    release_if_complete(machine, barrier);
}

void machine_retire_warp(Machine *machine)
{
    for (BlockBarrier *barrier = machine->barriers; barrier < machine->barriers + BARRIER_COUNT; barrier++) {
        if (barrier->warps)
            release_if_complete(machine, barrier);
    }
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
            describe_site(machine->sim, warp->site, out);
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
