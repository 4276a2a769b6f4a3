/* The threads that run the agenda's tasks.
 *
 * There is a seat for each core. All but the first have a worker. The first is for a thread of the program that waits:
 * it runs what it waits for, so a short launch and its wait need no other thread. While work is queued, a watcher looks
 * every millisecond. If no thread has come to wait, it gives the first seat to a deputy. If a ready task gets no
 * thread, because the others may be waiting for it, it adds one beyond the seats. */
#ifndef HEDDLE_RUNTIME_DEVICE_CPU_POOL_H
#define HEDDLE_RUNTIME_DEVICE_CPU_POOL_H

#include "runtime/device/cpu/agenda.h"
#include "runtime/device/cpu/machine.h"

typedef struct ThreadPool ThreadPool;

/* Starts no thread yet. Null if memory is short. */
ThreadPool *create_pool(const Processors *processors);
/* Its agenda is empty. */
void destroy_pool(ThreadPool *pool);

Agenda *lock_pool(ThreadPool *pool);
void unlock_pool(ThreadPool *pool);

/* For the rest, the caller holds the lock. */

/* After a task is added. False if no thread can be started. */
bool announce_work(ThreadPool *pool);
/* For a caller that wants work done, but will not wait for it. */
void hasten_work(ThreadPool *pool);
/* `is_whole` is as for `find_obstacle`. */
void wait_for_mark(ThreadPool *pool, Mark mark, bool is_whole);
/* In the child of a fork, which has no other threads. */
void forget_threads(ThreadPool *pool);

#endif
