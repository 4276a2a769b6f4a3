/* Heddle's builtins as clang-tidy needs to see them. src/ir/intrinsics/intrinsic.c defines them. */
_Noreturn void __builtin_heddle_trap(void);
_Noreturn void __builtin_heddle_exit(void);
unsigned __builtin_heddle_arch(void);
unsigned __builtin_heddle_thread_id(unsigned dimension);
unsigned __builtin_heddle_block_id(unsigned dimension);
unsigned __builtin_heddle_block_size(unsigned dimension);
unsigned __builtin_heddle_grid_size(unsigned dimension);
unsigned __builtin_heddle_lane_id(void);
unsigned __builtin_heddle_lane_count(void);
unsigned long __builtin_heddle_active_lanes(void);
unsigned long __builtin_heddle_ballot(unsigned long lanes, _Bool vote);
unsigned long __builtin_heddle_vote(unsigned long lanes, _Bool vote);
unsigned __builtin_heddle_shuffle(unsigned long lanes, unsigned source, unsigned x);
unsigned __builtin_heddle_read_first_lane(unsigned long lanes, unsigned x);
void __builtin_heddle_sync_lanes(unsigned long lanes);
void __builtin_heddle_sync_threads(void);
void __builtin_heddle_sync_threads_unaligned(void);
void __builtin_heddle_sync_some_threads(unsigned barrier, unsigned count);
_Bool __builtin_heddle_is_shared(const volatile void *pointer);
_Bool __builtin_heddle_is_private(const volatile void *pointer);
void __builtin_heddle_sleep(void);
unsigned long __builtin_heddle_clock(void);
float __builtin_heddle_estimate_reciprocal(float x);
float __builtin_heddle_estimate_exp2(float x);
float __builtin_heddle_estimate_log2(float x);
float __builtin_heddle_estimate_sine(float x);
float __builtin_heddle_estimate_cosine(float x);

/* clang-tidy 14 predates scoped atomics. */
enum { __MEMORY_SCOPE_SYSTEM, __MEMORY_SCOPE_DEVICE, __MEMORY_SCOPE_WRKGRP, __MEMORY_SCOPE_WVFRNT };
#define __scoped_atomic_load_n(pointer, order, scope) __atomic_load_n(pointer, order)
#define __scoped_atomic_store_n(pointer, value, order, scope) __atomic_store_n(pointer, value, order)
#define __scoped_atomic_exchange_n(pointer, value, order, scope) __atomic_exchange_n(pointer, value, order)
#define __scoped_atomic_fetch_add(pointer, value, order, scope) __atomic_fetch_add(pointer, value, order)
#define __scoped_atomic_compare_exchange_n(pointer, expected, value, weak, success, failure, scope) \
    __atomic_compare_exchange_n(pointer, expected, value, weak, success, failure)
#define __scoped_atomic_thread_fence(order, scope) __atomic_thread_fence(order)
