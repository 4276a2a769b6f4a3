/* Keeps the history of an allocation's words.
 *
 * Most data is only read during a launch, and reads cannot race with each other. So while an allocation has no recent
 * write, its reads go to a log, one entry for each run of evenly spaced lanes. They reach the words only if a write
 * follows. The log is no larger than the allocation, or than a small minimum; reads beyond that are forgotten. */
#include "runtime/sim/machine.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { LEAST_LOG_BYTES = 256 << 10, HUGE_PAGE_BYTES = 2 << 20 };

typedef struct ReadRun {
    PastAccess first; /* each later lane is the next thread */
    uint64_t offset;
    int64_t stride;
    uint32_t count, size;
} ReadRun;

struct ReadLog {
    size_t count, capacity;
    uint64_t last_time;
    ReadRun runs[];
};

/* Null once the log is full. */
static ReadRun *add_run(Allocation *allocation)
{
    ReadLog *log = allocation->read_log;
    size_t count = log ? log->count : 0, most = max_u64(allocation->size, LEAST_LOG_BYTES) / sizeof(ReadRun);
    if (count == most)
        return NULL;
    if (!log || count == log->capacity) {
        size_t capacity = min_u64(2 * count + 16, most);
        if (!(log = realloc(log, sizeof *log + capacity * sizeof(ReadRun))))
            return NULL;
        *log = (ReadLog){count, .capacity = capacity};
        allocation->read_log = log;
    }
    return &log->runs[log->count++];
}

static void drop_settled_reads(Allocation *allocation, uint64_t settled)
{
    if (allocation->read_log && allocation->read_log->last_time < settled)
        allocation->read_log->count = 0;
}

/* Whether the lanes are neighbours, with `stride` between the addresses of each two. */
static bool is_one_run(LaneMask lanes, const uint64_t *addresses, uint64_t stride)
{
    uint64_t first = trailing_zeros(lanes), last = 63 - leading_zeros(lanes), deviation = 0;
    if (!lanes_are_first(lanes >> first))
        return false;
    for (uint64_t lane = first; lane < last; lane++)
        deviation |= addresses[lane + 1] - addresses[lane] - stride;
    return !deviation;
}

void log_reads(const Touch *touch, PastAccess now, uint64_t settled)
{
    Allocation *allocation = touch->allocation;
    const uint64_t *addresses = touch->addresses;
    drop_settled_reads(allocation, settled);
    ReadRun *run;
    for (LaneMask rest = touch->lanes; rest && (run = add_run(allocation));) {
        uint32_t first = trailing_zeros(rest), end = first + 1;
        uint64_t stride = rest >> first & 2 ? addresses[end] - addresses[first] : 0;
        if (rest == touch->lanes && is_one_run(rest, addresses, stride))
            end = 64 - leading_zeros(rest);
        while (end < MAX_WARP_SIZE && rest >> end & 1 && addresses[end] - addresses[end - 1] == stride)
            end++;
        *run = (ReadRun){access_of_lane(now, first, 0), addresses[first] + touch->shift, (int64_t)stride, end - first,
                         touch->size};
        allocation->read_log->last_time = now.time;
        rest &= ~low_bits_mask(end);
    }
}

static void replay_run(WordHistory *history, const ReadRun *run, uint64_t settled)
{
    for (uint64_t i = 0, offset = run->offset; i < run->count; i++, offset += (uint64_t)run->stride) {
        WordHistory *word = &history[offset / WORD_BYTES];
        for (uint32_t bytes = ((1U << run->size) - 1) << offset % WORD_BYTES; bytes; bytes >>= WORD_BYTES, word++) {
            if (word->read.time >= settled && word->first.time < settled)
                word->first = word->read;
            word->read = access_of_lane(run->first, i, bytes);
        }
    }
}

static WordHistory *make_history(const Allocation *allocation)
{
    size_t count = allocation->size / WORD_BYTES + 2;
    WordHistory *history = calloc(count, sizeof *history);
    /* Faulting in small pages would take longer than the search. Heaps are used too sparsely for large ones. */
    uint64_t begin = align_up((uintptr_t)history, HUGE_PAGE_BYTES), end = (uintptr_t)history + count * sizeof *history;
    if (history && begin + HUGE_PAGE_BYTES <= end && !allocation->is_internal && allocation->kind != ALLOCATION_HOST)
        madvise((void *)(uintptr_t)begin, (end - begin) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return history;
}

bool update_history(Allocation *allocation, uint64_t settled)
{
    if (!allocation->history)
        allocation->history = make_history(allocation);
    ReadLog *log = allocation->read_log;
    if (!allocation->history || !log)
        return allocation->history;
    for (const ReadRun *run = log->runs; run < log->runs + log->count; run++) {
        if (run->first.time >= settled)
            replay_run(allocation->history, run, settled);
    }
    free(log);
    allocation->read_log = NULL;
    return true;
}
