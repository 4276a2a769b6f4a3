/* The search for races in a kernel's accesses to shared and global memory.
 *
 * Method: each word remembers two accesses, with their times on one clock. Each thread has a horizon: the time of its
 *         last barrier, or of the latest write that it has seen through an atomic. An earlier access is ordered before
 *         the present one if it is older than this thread's horizon, and its own thread has released since. Between
 *         blocks, the horizon must have come from outside, and the release must have been a fence. All this is implied
 *         by happening before, so a report is always a real race; some among threads that synchronize go unseen.
 * Cost:   constant for each word accessed, and four bytes of history for each byte. */
#include "runtime/sim/machine.h"

#include <inttypes.h>

/* ---- Order ---- */

/* The block of this launch that was running at that time. */
static uint64_t block_at(const Machine *machine, uint64_t time)
{
    uint32_t low = 0, high = machine->blocks.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (machine->blocks.at[middle].start <= time)
            low = middle;
        else
            high = middle;
    }
    return machine->blocks.at[low].block;
}

static uint64_t horizon_of(const Machine *machine, uint32_t thread)
{
    return max_u64(machine->threads[thread].horizon, machine->warp->horizon);
}

static bool is_ordered_in_block(const Machine *machine, const Allocation *allocation, PastAccess past, uint32_t thread)
{
    const Thread *earlier = &machine->threads[past.thread], *later = &machine->threads[thread];
    const Warp *earlier_warp = &machine->warps[past.thread >> trailing_zeros(machine->warp_size)];
    bool has_released = max_u64(earlier->released, earlier_warp->released) > past.time ||
                        min_u64(earlier->met_warp, earlier_warp->any_released) > past.time;
    /* In shared memory AMD's atomic loads look plain, so there any fence counts as having seen all before it. */
    uint64_t horizon = allocation->kind == ALLOCATION_SHARED ? max_u64(later->acquired, machine->warp->acquired)
                                                             : horizon_of(machine, thread);
    if (has_released && horizon > past.time)
        return true;
    if (earlier_warp != machine->warp)
        return false;
    return (machine->sim->engine->lockstep && !machine->launch->has_independent_lanes) ||
           min_u64(earlier->met_warp, later->met_warp) > past.time;
}

static bool is_ordered(const Machine *machine, const Allocation *allocation, PastAccess past, uint32_t thread)
{
    if (past.time >= machine->block_start_time)
        return past.thread == thread || is_ordered_in_block(machine, allocation, past, thread);
    bool is_seen = past.time < min_u64(horizon_of(machine, thread), machine->imported);
    if (past.time >= machine->launch_start_time) {
        uint64_t block = block_at(machine, past.time);
        bool is_earlier_turn = machine->residents && block == block_at(machine, machine->time);
        return is_earlier_turn || (is_seen && machine->blocks.at[block].published > past.time);
    }
    return is_seen || allocation->is_internal || !concurrent_work_at(&machine->sim->checker, past.time);
}

static bool is_atomic(PastAccess access)
{
    return access.kind >= ACCESS_ATOMIC_READ;
}

/* Whether `a` may be a part of an atomic operation that `b` does not disturb. */
static bool excuses(const Machine *machine, const Allocation *allocation, PastAccess a, PastAccess b)
{
    /* The word around a narrow atomic is read and exchanged, whatever happens to its other bytes. */
    if (a.bytes == WHOLE_WORD && b.bytes != WHOLE_WORD && a.kind != ACCESS_WRITE && a.kind != ACCESS_ATOMIC_WRITE)
        return true;
    /* A loop around compare-and-exchange may start with a plain load. The heap peeks at blocks that others may own. */
    bool hides_atomics = allocation->kind == ALLOCATION_SHARED && machine->sim->engine->lockstep;
    return is_atomic(a) && (is_atomic(b) || hides_atomics || allocation->is_internal ||
                            (a.kind == ACCESS_COMPARE_EXCHANGE && b.kind == ACCESS_READ));
}

/* The thread has read what `write` stored, in a way that may be atomic. */
static void acquire_from(Machine *machine, PastAccess write, uint32_t thread)
{
    Warp *warp = machine->warp;
    uint64_t *horizon = machine->sim->engine->lockstep ? &warp->horizon : &machine->threads[thread].horizon;
    *horizon = max_u64(*horizon, write.time);
    warp->any_horizon = max_u64(warp->any_horizon, write.time);
    if (write.time < machine->block_start_time)
        machine->imported = max_u64(machine->imported, write.time);
}

/* ---- Reports ---- */

static void start_report(Machine *machine, const Touch *touch, uint64_t lane)
{
    const Allocation *allocation = touch->allocation;
    Buffer *out = &machine->fault;
    buffer_printf(out, "data race: %s ", access_writes(touch->kind) ? "write" : "read");
    /* The runtime lays out this memory, so its names and offsets would mean nothing to a user. */
    if (allocation->kind == ALLOCATION_SHARED && machine->launch->has_independent_lanes) {
        buffer_puts(out, "of a team's variable in shared memory");
    } else if (allocation->is_internal) {
        buffer_puts(out, "of a team's variable or a block from malloc");
    } else {
        buffer_printf(out, "at byte %" PRIu64 " of ", touch->addresses[lane] + touch->shift);
        describe_allocation(allocation, out);
    }
}

static const char *likely_cure(const Machine *machine, const WordHistory *word, PastAccess past, PastAccess now)
{
    bool is_openmp = machine->launch->has_independent_lanes, is_other_block = past.time < machine->block_start_time;
    bool both_write = access_writes(past.kind) && access_writes(now.kind);
    const Site *here = machine->site, *there = past.site ? &machine->sim->checker.sites[past.site].site : here;
    bool is_one_line = here->file && here->line == there->line;
    bool is_shared_by_readers = !access_writes(word->first.kind) && word->first.time >= machine->launch_start_time;
    if (past.kind >= ACCESS_ATOMIC_UPDATE || now.kind >= ACCESS_ATOMIC_UPDATE)
        return "only one of the two is atomic: make the other atomic too";
    if (machine->warp->has_updated && !is_one_line)
        return "if locks guard the two, they must be the same one; if atomics order them, they need fences";
    if (both_write && word->read.time < machine->launch_start_time)
        return is_openmp ? "if each thread needs its own copy, make it private; else let one thread write it"
                         : "give each thread its own place, or let one thread write it";
    if (is_one_line && (both_write || is_shared_by_readers))
        return is_openmp ? "if all threads add to it, use a reduction clause or 'omp atomic'"
                         : "if all threads add to it, use an atomic operation";
    if (is_one_line)
        return is_openmp ? "if an iteration needs another's result, the loop is not parallel; else write to a second "
                           "array, or use a reduction clause or 'omp atomic'"
                         : "use an atomic operation, or write to a second array";
    if (is_other_block)
        return is_openmp ? "teams cannot wait for each other: split the region in two, or make the variable private"
                         : "blocks cannot wait for each other: split the kernel in two, or use atomics with fences";
    return is_openmp ? "put a barrier between them, guard both with one lock, or make the variable private"
                     : "put a barrier between them";
}

static void describe_race(Machine *machine, const Touch *touch, const WordHistory *word, PastAccess past,
                          PastAccess now)
{
    const Simulator *sim = machine->sim;
    Buffer *out = &machine->fault;
    uint64_t lane = now.thread - machine->warp->first_thread;
    start_report(machine, touch, lane);
    if (past.time < machine->launch_start_time) {
        describe_other_work(sim, concurrent_work_at(&sim->checker, past.time), access_writes(past.kind), past.site,
                            out);
        return;
    }
    bool is_other_block = past.time < machine->block_start_time;
    buffer_puts(out, "\n  ");
    describe_thread(machine, past.thread, out);
    if (is_other_block) {
        buffer_puts(out, " of ");
        describe_block(machine, block_at(machine, past.time), out);
    }
    buffer_printf(out, " %s it at ", access_writes(past.kind) ? "wrote" : "read");
    describe_kept_site(sim, past.site, out);
    buffer_printf(out, ", and %s the two\n  %s", is_other_block ? "nothing orders" : "no barrier lies between",
                  likely_cure(machine, word, past, now));
}

/* ---- Accesses ---- */

/* Code that uses atomics may accept any order, where no update can be lost: it may look at a counter that another
 * queue is still advancing, or let any one of its threads' stores win. */
static bool may_be_meant(const Machine *machine, const Allocation *allocation, const WordHistory *word, PastAccess past,
                         PastAccess now)
{
    if (past.time < machine->launch_start_time)
        return (now.kind == ACCESS_READ && past.kind >= ACCESS_ATOMIC_UPDATE) ||
               (past.kind == ACCESS_READ && now.kind >= ACCESS_ATOMIC_UPDATE);
    bool is_unread = word->read.time < machine->launch_start_time && allocation->kind != ALLOCATION_SHARED;
    return machine->warp->has_updated && is_unread && past.site == now.site && past.kind == ACCESS_WRITE &&
           now.kind == ACCESS_WRITE;
}

static __attribute__((noinline)) void check_pair(Machine *machine, const Touch *touch, const WordHistory *word,
                                                 PastAccess past, PastAccess now)
{
    const Allocation *allocation = touch->allocation;
    if (!(past.bytes & now.bytes) || excuses(machine, allocation, past, now) ||
        excuses(machine, allocation, now, past) || is_ordered(machine, allocation, past, now.thread))
        return;
    Checker *checker = &machine->sim->checker;
    bool only_warns = may_be_meant(machine, allocation, word, past, now);
    if (only_warns && checker->has_warned_of_race)
        return;
    describe_race(machine, touch, word, past, now);
    if (!only_warns)
        machine_fault(machine, lane_bit(now.thread - machine->warp->first_thread), "%s", "");
    machine_warn(machine);
    checker->has_warned_of_race = true;
}

static void check_copies(Machine *machine, const Touch *touch)
{
    bool writes = access_writes(touch->kind);
    AddressRange whole = {touch->allocation->address,
                          touch->allocation->address + touch->allocation->size + WORD_BYTES};
    if (!racing_copy(&machine->sim->checker, whole, writes))
        return;
    for_each_lane (touch->lanes, lane) {
        uint64_t address = touch->allocation->address + touch->addresses[lane] + touch->shift;
        AddressRange range = {address, address + touch->size};
        const PastWork *copy = racing_copy(&machine->sim->checker, range, writes);
        if (!copy || (copy->queue == SIM_HOST_QUEUE && machine->hears_host))
            continue;
        start_report(machine, touch, lane);
        bool wrote = copy->changed.begin < range.end && range.begin < copy->changed.end;
        describe_other_work(machine->sim, copy, wrote, 0, &machine->fault);
        machine_fault(machine, lane_bit(lane), "%s", "");
    }
}

/* Before the accesses are checked, since a lock's own word may be what orders them. */
static void acquire(Machine *machine, const Touch *touch)
{
    for_each_lane (touch->lanes, lane) {
        PastAccess write = touch->allocation->history[(touch->addresses[lane] + touch->shift) / WORD_BYTES].first;
        bool is_hidden = touch->kind == ACCESS_READ;
        if (!access_writes(write.kind) || (is_hidden && !is_atomic(write)))
            continue;
        acquire_from(machine, write, machine->warp->first_thread + lane);
        if (is_hidden)
            machine->warp->acquired = ++machine->time;
    }
}

/* Whether it is recent, and another thread's. */
static inline bool matters(PastAccess past, PastAccess now, uint64_t settled, uint64_t block_start)
{
    return past.time >= settled && (past.thread != now.thread || past.time < block_start);
}

static inline __attribute__((always_inline)) void check_word(Machine *machine, const Touch *touch, bool writes,
                                                             WordHistory *word, PastAccess now, uint64_t settled)
{
    PastAccess first = word->first, read = word->read;
    if (first.time >= settled || read.time >= settled) {
        uint64_t block_start = machine->block_start_time;
        bool are_both_atomic = is_atomic(first) && is_atomic(now);
        if (matters(first, now, settled, block_start) && (writes || access_writes(first.kind)) && !are_both_atomic)
            check_pair(machine, touch, word, first, now);
        if (writes && matters(read, now, settled, block_start))
            check_pair(machine, touch, word, read, now);
        if (!writes && first.time < settled && matters(read, now, settled, block_start))
            word->first = read;
    }
    *(writes ? &word->first : &word->read) = now;
}

static inline __attribute__((always_inline)) void check_lanes(Machine *machine, const Touch *touch, bool writes,
                                                              PastAccess now, uint64_t settled)
{
    WordHistory *history = touch->allocation->history;
    const uint64_t *addresses = touch->addresses;
    uint64_t shift = touch->shift;
    uint32_t all_bytes = (1U << touch->size) - 1;
    for_each_lane (touch->lanes, lane) {
        uint64_t offset = addresses[lane] + shift;
        WordHistory *word = &history[offset / WORD_BYTES];
        for (uint32_t bytes = all_bytes << offset % WORD_BYTES; bytes; bytes >>= WORD_BYTES, word++)
            check_word(machine, touch, writes, word, access_of_lane(now, lane, bytes), settled);
    }
}

void machine_check_races(Machine *machine, const Touch *touch)
{
    const Checker *checker = &machine->sim->checker;
    Allocation *allocation = touch->allocation;
    bool is_shared = allocation->kind == ALLOCATION_SHARED;
    if (machine->time >> TIME_BITS)
        return;
    machine->hears_host |= allocation->kind == ALLOCATION_PINNED && touch->kind >= ACCESS_ATOMIC_READ;
    if (checker->concurrent_copy_count && !is_shared && !allocation->is_internal)
        check_copies(machine, touch);
    machine->warp->has_updated |= touch->kind >= ACCESS_ATOMIC_UPDATE && !is_shared;
    uint64_t settled = is_shared ? machine->barrier_time : checker->settled;
    PastAccess now = {.kind = touch->may_be_atomic && !is_shared ? ACCESS_ATOMIC_WRITE : touch->kind,
                      .thread = machine->warp->first_thread,
                      .site = machine_site_number(machine),
                      .time = machine->time};
    if (!access_writes(touch->kind) && allocation->last_write_time < settled) {
        log_reads(touch, now, settled);
        return;
    }
    if (!update_history(allocation, settled))
        return;
    bool may_acquire = touch->kind == ACCESS_READ ? is_shared && machine->sim->engine->lockstep
                                                  : touch->kind != ACCESS_WRITE && touch->kind != ACCESS_ATOMIC_WRITE;
    if (may_acquire)
        acquire(machine, touch);
    if (access_writes(touch->kind))
        allocation->last_write_time = now.time;
    if (access_writes(touch->kind))
        check_lanes(machine, touch, true, now, settled);
    else
        check_lanes(machine, touch, false, now, settled);
}
