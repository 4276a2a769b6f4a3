/* The operations that lowering leaves in place of OpenMP constructs. Each machine has its own versions: a file defines
 * OPERATION to give them their names, and includes this one.
 *
 * Objects hold calls to these in their device code, so a signature never changes. */
#ifndef HEDDLE_OMP_OPERATIONS_H
#define HEDDLE_OMP_OPERATIONS_H

#include "abi/omp.h"

#include <stdbool.h>
#include <stddef.h>

#define INLINED __attribute__((always_inline))
#define INLINE static inline INLINED

typedef void Region(void *record);
typedef void Combiner(void *out, void *in);

/* Three more start regions, and src/parallel replaces them as the machine needs:
 *   fork_teams(region, record, flags, teams, thread_limit)
 *   fork_league(region, record, flags, teams, thread_limit, threads)
 *   fork_threads(region, record, flags, threads)
 * It also folds architecture(), which gives the IR's Arch, and launch_fit(best), which gives a HeddleFit. */

int OPERATION(team)(void);
int OPERATION(teams)(void);
int OPERATION(thread)(void);
int OPERATION(threads)(void);

/* A loop with no schedule: a worker runs `size` iterations from `begin`, and again every `stride`. */
uint64_t OPERATION(spread_begin)(uint64_t count, uint32_t worker, uint32_t workers, int is_distributed);
uint64_t OPERATION(spread_size)(uint64_t count, uint32_t worker, uint32_t workers, int is_distributed);
uint64_t OPERATION(spread_stride)(uint64_t count, uint32_t worker, uint32_t workers, int is_distributed);
uint64_t OPERATION(divide)(uint64_t dividend, uint64_t divisor);

/* Any other loop. A chunk may be empty. */
void OPERATION(begin_loop)(HeddleLoop *loop);
int OPERATION(next_chunk)(HeddleLoop *loop);
void OPERATION(end_loop)(HeddleLoop *loop);
void OPERATION(enter_ordered)(void);
void OPERATION(leave_ordered)(void);
void OPERATION(keep_lanes_apart)(void);
void OPERATION(wait_for_iteration)(const uint64_t *name);
void OPERATION(finish_iteration)(const uint64_t *name);

void OPERATION(barrier)(void);
int OPERATION(cancellable_barrier)(void);
/* With `cancels` 0, a cancellation point. Says whether the construct is cancelled. */
int OPERATION(cancel)(int construct, int cancels);
int OPERATION(single)(void);
/* From the first thread to the others. */
void OPERATION(broadcast)(void *object, size_t size);

/* `turns` are the lanes that have yet to go through an exclusive region; the lowest has the turn. */
uint64_t OPERATION(turns)(void);
int OPERATION(has_turn)(uint64_t turns);
uint64_t OPERATION(pass_turn)(uint64_t turns);
void OPERATION(enter_critical)(void *lock);
void OPERATION(leave_critical)(void *lock);
void OPERATION(enter_atomic)(void);
void OPERATION(leave_atomic)(void);

/* `mine` is `count` elements of `size` bytes, and `other` has room for one. `offset` is where the item starts among
 * those of its construct. Only threads for which `enter_reduction` holds combine their copies into the original. */
void OPERATION(fold_in_team)(Combiner *combine, char *mine, char *other, size_t size, size_t align, size_t count,
                             size_t offset, int among);
int OPERATION(is_last_team)(void);
void OPERATION(fold_teams)(Combiner *combine, char *mine, char *other, size_t size, size_t align, size_t count,
                           size_t offset, int among);
/* All three for a construct whose only item is one element. Says whether this team goes on. */
int OPERATION(fold_record)(Combiner *combine, char *mine, char *other, size_t size, size_t align, int among);
int OPERATION(enter_reduction)(int among);
void OPERATION(leave_reduction)(void);
/* For a team to sum integers of 4 or 8 bytes into, atomically. The first may give the original itself. */
void *OPERATION(open_table)(void *original, size_t offset, size_t size, size_t element_size);
void OPERATION(close_table)(void *original, size_t offset, size_t size, size_t element_size);

void OPERATION(task)(Region *region, void *record, size_t size, size_t align, int may_defer, uint32_t flags,
                     void **dependences, int priority, void *event);
/* For all children if `dependences` is null. */
void OPERATION(wait_for_tasks)(void **dependences);
void OPERATION(yield)(void);
void OPERATION(begin_taskgroup)(void);
void OPERATION(end_taskgroup)(void);
/* For a task loop. A clause that was not given is 0; `fixed_grain` is a strict `grainsize`. */
uint64_t OPERATION(count_tasks)(uint64_t count, uint64_t grain, uint64_t wanted, uint64_t fixed_grain);
uint64_t OPERATION(task_begin)(uint64_t count, uint64_t task, uint64_t tasks, uint64_t fixed_grain);

/* These never give null. */
void *OPERATION(allocate_scratch)(size_t size);
void OPERATION(free_scratch)(void *memory);
void *OPERATION(allocate)(size_t size, size_t align, uintptr_t allocator);
void *OPERATION(move_to_allocator)(const void *object, size_t size, size_t align, uintptr_t allocator);
void OPERATION(free)(void *memory);

void OPERATION(error)(const char *message, int is_fatal);

#endif
