/* Exclusion on a GPU. A lock holds across the whole device. */
#include "omp/gpu.h"

#include <omp.h>

uint32_t __heddle_critical_lock, __heddle_atomic_lock;
static SHARED uint64_t broadcast_words[8];

INLINE bool try_lock(uint32_t *lock)
{
    return __scoped_atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE) == 0;
}

/* For one lane of a wave at a time. */
INLINED void OPERATION(lock)(uint32_t *lock)
{
    while (!try_lock(lock))
        __builtin_heddle_sleep();
}

INLINED void OPERATION(unlock)(uint32_t *lock)
{
    __scoped_atomic_store_n(lock, 0, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
}

INLINED uint64_t OPERATION(turns)(void)
{
    return __builtin_heddle_active_lanes();
}

INLINED int OPERATION(has_turn)(uint64_t turns)
{
    return __builtin_ctzll(turns) == __builtin_heddle_lane_id();
}

INLINED uint64_t OPERATION(pass_turn)(uint64_t turns)
{
    return turns & (turns - 1);
}

INLINED void OPERATION(enter_critical)(void *lock)
{
    OPERATION(lock)(lock ? lock : &__heddle_critical_lock);
}

INLINED void OPERATION(leave_critical)(void *lock)
{
    OPERATION(unlock)(lock ? lock : &__heddle_critical_lock);
}

INLINED void OPERATION(enter_atomic)(void)
{
    OPERATION(lock)(&__heddle_atomic_lock);
}

INLINED void OPERATION(leave_atomic)(void)
{
    OPERATION(unlock)(&__heddle_atomic_lock);
}

INLINED int OPERATION(single)(void)
{
    return OPERATION(thread)() == 0;
}

void OPERATION(broadcast)(void *object, size_t size)
{
    if (OPERATION(threads)() == 1)
        return;
    for (size_t done = 0; done < size; done += sizeof broadcast_words) {
        size_t part = size - done < sizeof broadcast_words ? size - done : sizeof broadcast_words;
        if (OPERATION(thread)() == 0)
            __builtin_memcpy((void *)broadcast_words, (char *)object + done, part);
        OPERATION(barrier)();
        if (OPERATION(thread)() != 0)
            __builtin_memcpy((char *)object + done, (void *)broadcast_words, part);
        OPERATION(barrier)();
    }
}

/* Cancellation is never enabled on a GPU. */

INLINED int OPERATION(cancellable_barrier)(void)
{
    OPERATION(barrier)();
    return false;
}

INLINED int OPERATION(cancel)(int construct, int cancels)
{
    return false;
}

/* ---- The lock routines. Where src/parallel finds a lock set and then unset, it makes the lanes take turns. ---- */

static void set_user_lock(uint32_t *lock)
{
    if (!is_nvidia()) {
        uint64_t lanes = __builtin_heddle_active_lanes();
        uint32_t low = (uint32_t)(uintptr_t)lock;
        for (uint64_t rest = lanes; rest; rest &= rest - 1) {
            uint32_t lane = __builtin_ctzll(rest);
            if (__builtin_heddle_shuffle(lanes, lane, low) == low && lane != __builtin_heddle_lane_id() &&
                !__builtin_heddle_is_private(lock))
                OPERATION(stop)
            ("lanes of one wave wait for the same lock: unset it in the block that sets it", "", 0, "");
        }
    }
    OPERATION(lock)(lock);
}

void ROUTINE(omp_init_lock)(omp_lock_t *lock)
{
    lock->__state = 0;
}

void ROUTINE(omp_init_lock_with_hint)(omp_lock_t *lock, omp_sync_hint_t hint)
{
    ROUTINE(omp_init_lock)(lock);
}

void ROUTINE(omp_destroy_lock)(omp_lock_t *lock)
{
}

void ROUTINE(omp_set_lock)(omp_lock_t *lock)
{
    set_user_lock(&lock->__state);
}

void ROUTINE(omp_unset_lock)(omp_lock_t *lock)
{

    OPERATION(unlock)(&lock->__state);
}

int ROUTINE(omp_test_lock)(omp_lock_t *lock)
{
    return try_lock(&lock->__state);
}

INLINE uintptr_t owner_number(void)
{
    return (uintptr_t)__builtin_heddle_block_id(0) * MAX_TEAM_THREADS + thread_index() + 1;
}

INLINE bool is_owner(omp_nest_lock_t *lock)
{

    return __scoped_atomic_load_n(&lock->__owner, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE) == owner_number();
}

INLINE void set_owner(omp_nest_lock_t *lock, uintptr_t owner)
{
    __scoped_atomic_store_n(&lock->__owner, owner, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

void ROUTINE(omp_init_nest_lock)(omp_nest_lock_t *lock)
{
    *lock = (omp_nest_lock_t){0};
}

void ROUTINE(omp_init_nest_lock_with_hint)(omp_nest_lock_t *lock, omp_sync_hint_t hint)
{
    ROUTINE(omp_init_nest_lock)(lock);
}

void ROUTINE(omp_destroy_nest_lock)(omp_nest_lock_t *lock)
{
}

void ROUTINE(omp_set_nest_lock)(omp_nest_lock_t *lock)
{
    if (!is_owner(lock))
        set_user_lock(&lock->__state);
    set_owner(lock, owner_number());
    lock->__depth++;
}

void ROUTINE(omp_unset_nest_lock)(omp_nest_lock_t *lock)
{
    if (--lock->__depth)
        return;
    set_owner(lock, 0);
    ROUTINE(omp_unset_lock)((omp_lock_t *)&lock->__state);
}

int ROUTINE(omp_test_nest_lock)(omp_nest_lock_t *lock)
{
    if (!is_owner(lock) && !try_lock(&lock->__state))
        return 0;
    set_owner(lock, owner_number());
    return ++lock->__depth;
}
