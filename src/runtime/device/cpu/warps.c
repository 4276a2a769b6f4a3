#include "runtime/device/cpu/warps.h"

#include "base/bits.h"

#include <assert.h>

enum { YIELDS_IN_TURN = 16 };

#define for_each_lane(mask, lane) \
    for (uint32_t rest = (mask), lane; rest && ((lane) = trailing_zeros(rest), true); rest &= rest - 1)

void start_warps(Warps *warps, uint32_t thread_count)
{
    assert(thread_count && thread_count <= MOST_BLOCK_THREADS);
    warps->count = (thread_count + BLOCK_WARP_SIZE - 1) / BLOCK_WARP_SIZE;
    warps->current = warps->yields = 0;
    warps->live_threads = thread_count;
    for (uint32_t i = 0; i < warps->count; i++) {
        uint32_t lanes = (uint32_t)low_bits_mask(thread_count - i * BLOCK_WARP_SIZE);
        warps->at[i] = (Warp){.live = lanes, .ready = lanes};
    }
}

void note_request(Warps *warps, uint32_t thread, Request request, uint32_t first, uint32_t second, uint32_t third)
{
    Warp *warp = &warps->at[thread / BLOCK_WARP_SIZE];
    uint32_t lane = 1U << thread % BLOCK_WARP_SIZE;
    if (request == REQUEST_BARRIER)
        return;
    if (request == REQUEST_EXIT) {
        warp->live &= ~lane;
        warps->live_threads--;
    } else if (request == REQUEST_YIELD) {
        warp->yielded |= lane;
        warps->yields++;
    } else {
        /* The convention defines only the low byte of a vote. */
        uint32_t word = request == REQUEST_BALLOT ? second & 1 : third;
        warps->meetings[thread] = (Meeting){request, first, second, word, 0};
        *(request == REQUEST_CONVERGE ? &warp->converging : &warp->meeting) |= lane;
    }
}

static void hold_meeting(Warp *warp, Meeting *lanes, Request request, uint32_t present)
{
    if (request == REQUEST_BALLOT) {
        uint32_t votes = 0;
        for_each_lane (present, lane)
            votes |= lanes[lane].word << lane;
        for_each_lane (present, lane)
            lanes[lane].result = votes & lanes[lane].mask;
    } else if (request == REQUEST_SHUFFLE) {
        for_each_lane (present, lane) {
            uint32_t source = lanes[lane].source;
            bool is_present = source < BLOCK_WARP_SIZE && present >> source & 1;
            lanes[lane].result = lanes[is_present ? source : lane].word;
        }
    }
    warp->meeting &= ~present;
    warp->ready |= present;
}

/* Lanes belong together if they name the same mask. Programs that are careless about that work on a card, so as a
 * last resort the routine alone decides. */
static void hold_meetings(Warp *warp, Meeting *lanes, bool compares_masks)
{
    for (uint32_t unseen = warp->meeting; unseen;) {
        const Meeting *first = &lanes[trailing_zeros(unseen)];
        uint32_t present = 0, awaited = 0;
        for_each_lane (unseen, lane) {
            if (lanes[lane].request == first->request && (!compares_masks || lanes[lane].mask == first->mask)) {
                present |= 1U << lane;
                awaited |= lanes[lane].mask;
            }
        }
        unseen &= ~present;
        if (!(awaited & warp->live & ~present))
            hold_meeting(warp, lanes, first->request, present);
    }
}

static void release_lowest_place(Warp *warp, Meeting *lanes)
{
    uint32_t lowest = UINT32_MAX;
    for_each_lane (warp->converging, lane)
        lowest = min_u32(lowest, lanes[lane].mask);
    for_each_lane (warp->converging, lane)
        warp->ready |= (uint32_t)(lanes[lane].mask == lowest) << lane;
    for_each_lane (warp->ready, lane)
        lanes[lane].result = warp->ready;
    warp->converging &= ~warp->ready;
}

static Meeting *lanes_of(Warps *warps, uint32_t index)
{
    return &warps->meetings[(size_t)index * BLOCK_WARP_SIZE];
}

/* Once every warp has had its turn. False if no thread can ever go on. */
static bool start_round(Warps *warps)
{
    uint32_t ready = 0, meeting = 0;
    for (Warp *warp = warps->at; warp < warps->at + warps->count; warp++) {
        ready |= warp->ready |= warp->yielded;
        meeting |= warp->meeting;
        warp->yielded = 0;
    }
    if (ready)
        return true;
    for (uint32_t i = 0; i < warps->count; i++) {
        Warp *warp = &warps->at[i];
        if (meeting)
            hold_meetings(warp, lanes_of(warps, i), false);
        else
            warp->ready = warp->live; /* all are at the barrier */
        ready |= warp->ready;
    }
    return ready;
}

uint32_t choose_thread(Warps *warps)
{
    while (warps->live_threads) {
        Warp *warp = &warps->at[warps->current];
        if (!warp->ready && warp->meeting)
            hold_meetings(warp, lanes_of(warps, warps->current), true);
        if (!warp->ready && warp->converging)
            release_lowest_place(warp, lanes_of(warps, warps->current));
        if (warp->ready) {
            uint32_t lane = trailing_zeros(warp->ready);
            warp->ready &= warp->ready - 1;
            return warps->current * BLOCK_WARP_SIZE + lane;
        }
        if (++warps->current < warps->count)
            continue;
        warps->current = 0;
        if (!start_round(warps))
            return BLOCK_IS_DEADLOCKED;
        if (warps->yields >= YIELDS_IN_TURN) {
            warps->yields = 0;
            return BLOCK_PAUSES;
        }
    }
    return BLOCK_HAS_ENDED;
}

uint32_t find_stranded_thread(const Warps *warps)
{
    uint32_t index = 0;
    while (index + 1 < warps->count && !warps->at[index].meeting)
        index++;
    assert(warps->at[index].meeting);
    return index * BLOCK_WARP_SIZE + trailing_zeros(warps->at[index].meeting);
}
