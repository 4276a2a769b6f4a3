/* Shuffles, votes and barriers: where lanes wait for each other, perhaps in different groups. */
#include "runtime/sim/ptx/warp.h"

#include <assert.h>
#include <string.h>

/* What the waiting lanes have brought. */
typedef struct Exchange {
    LaneStorage values;
    LaneMask waiting;
    uint32_t members[PTX_LANES];
    uint8_t collective[PTX_LANES];
} Exchange;

static void gather(PtxLaunch *launch, Exchange *exchange)
{
    Lanes *values = lanes_in(&exchange->values);
    exchange->waiting = 0;
    for (const PtxGroup *group = launch->warp->groups; group < launch->warp->groups + launch->warp->group_count;
         group++) {
        if (group->waiting != WAITS_FOR_LANES)
            continue;
        const Lanes *members = ptx_value(launch, group->frame, group->next->sources[3]);
        lanes_copy(group->lanes, values, ptx_value(launch, group->frame, group->next->sources[0]));
        exchange->waiting |= group->lanes;
        for_each_lane (group->lanes, lane) {
            exchange->members[lane] = (uint32_t)(members->bits[lane] & launch->machine->warp->live);
            exchange->collective[lane] = group->next->variant;
            if (!(members->bits[lane] >> lane & 1)) {
                launch->machine->site = &group->next->site;
                machine_fault(launch->machine, lane_bit(lane), "lane %u is not in its own member mask, 0x%08x",
                              (uint32_t)lane, (uint32_t)members->bits[lane]);
            }
        }
    }
}

/* The lanes whose members all wait with the same mask, for the same kind of operation. */
static LaneMask find_complete(const Exchange *exchange)
{
    LaneMask complete = 0;
    for (LaneMask remaining = exchange->waiting; remaining;) {
        uint32_t first = trailing_zeros(remaining);
        LaneMask alike = 0;
        for_each_lane (remaining, lane) {
            if (exchange->members[lane] == exchange->members[first] &&
                exchange->collective[lane] == exchange->collective[first])
                alike |= lane_bit(lane);
        }
        complete |= alike == exchange->members[first] ? alike : 0;
        remaining &= ~alike;
    }
    return complete;
}

/* The lane to read, or -1 if it is out of range. */
static int32_t shuffle_source(PtxCollective collective, int32_t lane, uint64_t operand, uint64_t bounds)
{
    int32_t amount = operand & 31, segment = bounds >> 8 & 31;
    int32_t limit = (lane & segment) | ((int32_t)(bounds & 31) & ~segment);
    if (collective == COLLECTIVE_SHUFFLE_UP)
        return lane - amount >= limit ? lane - amount : -1;
    int32_t source = collective == COLLECTIVE_SHUFFLE_DOWN        ? lane + amount
                     : collective == COLLECTIVE_SHUFFLE_BUTTERFLY ? lane ^ amount
                                                                  : (lane & segment) | (amount & ~segment);
    return source <= limit ? source : -1;
}

static void shuffle(PtxLaunch *launch, const Exchange *exchange, PtxGroup group)
{
    const PtxInstruction *instruction = group.next;
    const Lanes *values = &exchange->values.lanes, *operand = ptx_value(launch, group.frame, instruction->sources[1]);
    const Lanes *bounds = ptx_value(launch, group.frame, instruction->sources[2]);
    for_each_lane (group.lanes, lane) {
        int32_t in_range = shuffle_source(instruction->variant, (int32_t)lane, operand->bits[lane], bounds->bits[lane]);
        uint64_t source = in_range < 0 ? lane : (uint64_t)in_range;
        Lanes *result = &group.frame->registers[instruction->result];
        bool takes_part = exchange->members[lane] >> source & 1;
        if (takes_part)
            lane_set(result, lane, values->bits[source], lane_undefined(values, source));
        else
            lane_set(result, lane, GARBAGE_BYTE * 0x01010101U, UINT32_MAX);
        lane_set_stray_shuffle(result, lane, takes_part ? lane_stray_shuffle(values, source) : &instruction->site);
        lane_set(&group.frame->registers[instruction->second_result], lane, in_range >= 0, 0);
    }
}

static uint64_t combine(const PtxInstruction *instruction, const Lanes *values, LaneMask members, uint64_t lane)
{
    uint64_t own = values->bits[lane], result = instruction->variant == COLLECTIVE_REDUCE ? own : 0;
    if (IS_AMONG(instruction->variant, COLLECTIVE_MATCH_ANY, COLLECTIVE_MATCH_ALL, COLLECTIVE_REDUCE)) {
        for_each_lane (members, other) {
            if (instruction->variant != COLLECTIVE_REDUCE)
                result |= (values->bits[other] ^ own) & low_bits_mask(instruction->op.type.bits) ? 0 : lane_bit(other);
            else if (other != lane)
                result = lane_compute(&instruction->op, result, values->bits[other], 0, 0);
        }
        return instruction->variant == COLLECTIVE_MATCH_ALL && result != members ? 0 : result;
    }
    LaneMask votes = lanes_true(values, members);
    switch (instruction->variant) {
    case COLLECTIVE_ALL: return votes == members;
    case COLLECTIVE_ANY: return votes != 0;
    case COLLECTIVE_UNIFORM: return votes == members || !votes;
    default: assert(instruction->variant == COLLECTIVE_BALLOT); return votes;
    }
}

static void complete(PtxLaunch *launch, const Exchange *exchange, PtxGroup group)
{
    const PtxInstruction *instruction = group.next;
    if (instruction->variant == COLLECTIVE_SYNC)
        return;
    if (IS_AMONG(instruction->variant, COLLECTIVE_SYNC, COLLECTIVE_SHUFFLE_UP, COLLECTIVE_SHUFFLE_DOWN,
                 COLLECTIVE_SHUFFLE_BUTTERFLY, COLLECTIVE_SHUFFLE_INDEX)) {
        shuffle(launch, exchange, group);
        return;
    }
    uint64_t result = 0, members = 0;
    for_each_lane (group.lanes, lane) {
        if (exchange->members[lane] != members || instruction->variant == COLLECTIVE_MATCH_ANY)
            result = combine(instruction, &exchange->values.lanes, members = exchange->members[lane], lane);
        LaneMask undefined =
            instruction->variant == COLLECTIVE_BALLOT ? lanes_undefined(&exchange->values.lanes, members, 1) : 0;
        lane_set(&group.frame->registers[instruction->result], lane, result, undefined);
        lane_set(&group.frame->registers[instruction->second_result], lane, result != 0, 0);
    }
}

/* Empties the running warp into `groups`, so that they can be added back changed. */
static uint32_t take_groups(PtxWarp *warp, PtxGroup groups[PTX_LANES])
{
    uint32_t count = warp->group_count;
    memcpy(groups, warp->groups, count * sizeof *groups);
    warp->group_count = 0;
    return count;
}

void ptx_complete_collectives(PtxLaunch *launch)
{
    Exchange exchange;
    gather(launch, &exchange);
    LaneMask ready = find_complete(&exchange);
    if (!ready)
        return;
    machine_meet_in_warp(launch->machine, ready);
    PtxGroup groups[PTX_LANES];
    for (uint32_t i = 0, count = take_groups(launch->warp, groups); i < count; i++) {
        PtxGroup going = {groups[i].frame, groups[i].next, .lanes = groups[i].lanes & ready};
        groups[i].lanes &= ~ready;
        ptx_add_group(launch, groups[i]);
        if (going.lanes)
            complete(launch, &exchange, going);
        going.next++;
        ptx_add_group(launch, going);
    }
}

static uint32_t barrier_operand(const PtxLaunch *launch, const PtxGroup *group, uint32_t source)
{
    return (uint32_t)ptx_value(launch, group->frame, group->next->sources[source])->bits[trailing_zeros(group->lanes)];
}

void ptx_arrive_at_barrier(PtxLaunch *launch)
{
    Machine *machine = launch->machine;
    PtxWarp *warp = launch->warp;
    const PtxGroup *first = warp->groups;
    Arrival arrival = {.lanes = machine->warp->live};
    for (const PtxGroup *group = first; group < first + warp->group_count; group++) {
        if (group->waiting != WAITS_AT_BARRIER ||
            barrier_operand(launch, group, 0) != barrier_operand(launch, first, 0))
            return;
        if (group->next != first->next && (group->next->is_uniform || first->next->is_uniform)) {
            machine->site = &first->next->site;
            buffer_puts(&machine->fault, "not all threads of the warp reach this barrier\n  ");
            describe_thread(machine, machine->warp->first_thread + trailing_zeros(group->lanes), &machine->fault);
            buffer_puts(&machine->fault, " waits at another, at ");
            describe_site(machine->sim, &group->next->site, &machine->fault);
            machine_fault(machine, first->lanes, "%s", "");
        }
        arrival.votes |= lanes_true(ptx_value(launch, group->frame, group->next->sources[2]), group->lanes);
        arrival.waits |= group->next->variant != BARRIER_ARRIVE;
    }
    uint32_t threads = barrier_operand(launch, first, 1);
    machine->site = &first->next->site;
    if (threads % PTX_LANES)
        machine_fault(machine, first->lanes, "a barrier's thread count, %u, is not a multiple of 32", threads);
    arrival.barrier = barrier_operand(launch, first, 0);
    arrival.expected_warps = threads / PTX_LANES;
    warp->has_arrived = true;
    machine_arrive(machine, arrival);
}

void ptx_leave_barrier(PtxLaunch *launch)
{
    uint32_t votes = launch->machine->warp->barrier_votes, voters = launch->machine->warp->barrier_voters;
    PtxGroup groups[PTX_LANES];
    for (uint32_t i = 0, count = take_groups(launch->warp, groups); i < count; i++) {
        const PtxInstruction *barrier = groups[i].next;
        uint64_t result = barrier->variant == BARRIER_ALL   ? votes == voters
                          : barrier->variant == BARRIER_ANY ? votes != 0
                                                            : votes;
        for_each_lane (barrier->result == PTX_SINK ? 0 : groups[i].lanes, lane)
            lane_set(&groups[i].frame->registers[barrier->result], lane, result, 0);
        ptx_add_group(launch, (PtxGroup){groups[i].frame, barrier + 1, .lanes = groups[i].lanes});
    }
    launch->warp->has_arrived = false;
}
