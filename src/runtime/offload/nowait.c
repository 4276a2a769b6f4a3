/* `nowait` outside a parallel region. libgomp has no team there, and would run a task at once. So the construct's job
 * stays on its queue, and dependences become events. Compiled code calls `wait_for_jobs` wherever it waits for tasks,
 * and before it passes control to code that it does not know. */
#include "runtime/offload/jobs.h"
#include "runtime/offload/libgomp.h"

#include <stdlib.h>
#include <string.h>

/* Each holds a queue, and the memory of its construct. */
enum { MOST_QUEUED_JOBS = 16 };

/* A thread's jobs, oldest first. */
static _Thread_local Job *queued[MOST_QUEUED_JOBS];
static _Thread_local size_t queued_count;
static _Thread_local struct {
    void *begin;
    size_t size;
} abandoned_stack;

static pthread_key_t thread_end;

static void finish_oldest(size_t count)
{
    for (size_t i = 0; i < count; i++)
        finish_job(queued[i]);
    queued_count -= count;
    memmove(queued, queued + count, queued_count * sizeof(Job *));
}

void OFFLOAD_ENTRY(wait_for_jobs)(void)
{
    if (queued_count)
        finish_oldest(queued_count);
}

/* ---- The end of a thread, or of the process. The variables of the functions that have returned get no data. ---- */

bool is_in_abandoned_frame(const void *address)
{
    return (uintptr_t)address - (uintptr_t)abandoned_stack.begin < abandoned_stack.size;
}

void wait_at_end(void)
{
    pthread_attr_t attributes;
    if (queued_count && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &abandoned_stack.begin, &abandoned_stack.size);
        pthread_attr_destroy(&attributes);
    }
    OFFLOAD_ENTRY(wait_for_jobs)();
    abandoned_stack.size = 0;
}

static void finish_with_thread(void *value)
{
    (void)value;
    wait_at_end();
}

/* For a library that is unloaded while threads live on. */
static void forget_threads(void)
{
    wait_at_end();
    pthread_key_delete(thread_end);
}

static void watch_for_ends(void)
{
    if (pthread_key_create(&thread_end, finish_with_thread) || atexit(forget_threads))
        fail_at(NULL, "out of memory");
}

/* ---- Dependences, in the form of `libgomp_dependences` ---- */

enum { TOTAL, WRITERS, ADDRESSES };

static size_t count_dependences(void **list)
{
    return list ? (uintptr_t)list[TOTAL] : 0;
}

static Dependence dependence_at(void **list, size_t index)
{
    return (Dependence){list[ADDRESSES + index], index < (uintptr_t)list[WRITERS]};
}

static bool depends_on(void **list, const Job *job)
{
    for (size_t i = 0; i < count_dependences(list); i++) {
        Dependence own = dependence_at(list, i);
        for (size_t k = 0; k < job->dependences.count; k++) {
            if (job->dependences.at[k].address == own.address && (own.writes || job->dependences.at[k].writes))
                return true;
        }
    }
    return false;
}

/* Waits for all that the list depends on, apart from jobs on `device`. The older jobs include what those depend on. */
static void wait_apart_from(void **list, int device)
{
    size_t count = queued_count;
    while (count && (queued[count - 1]->accelerator->number == device || !depends_on(list, queued[count - 1])))
        count--;
    finish_oldest(count);
    if (list)
        GOMP_task(libgomp_empty_task, NULL, NULL, 0, 1, false, HEDDLE_TASK_DEPENDS, list, 0, NULL);
}

void wait_for_dependences(void **dependences)
{
    wait_apart_from(libgomp_dependences(dependences), HEDDLE_HOST_DEVICE);
}

/* ---- Constructs ---- */

bool may_stay_queued(const HeddleRequest *request)
{
    return request->site->flags & HEDDLE_SITE_MAY_STAY_QUEUED && request->device != count_accelerators() &&
           omp_get_level() == 0 && !omp_in_final() && !is_exiting();
}

Accelerator *begin_queued_construct(const HeddleRequest *request)
{
    void **list = libgomp_dependences(request->dependences);
    wait_apart_from(list, request->device);
    if (queued_count == MOST_QUEUED_JOBS)
        finish_oldest(1);
    Accelerator *accelerator = lock_accelerator(request->device, request->site);
    Job *job = current_job(accelerator);
    job->stays_queued = true;
    for (size_t i = 0; i < count_dependences(list); i++)
        list_push(&job->dependences, dependence_at(list, i));
    for (size_t i = queued_count; i-- > 0;) {
        if (depends_on(list, queued[i]))
            follow_job(queued[i]);
    }
    return accelerator;
}

void end_queued_construct(Accelerator *accelerator)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    queued[queued_count++] = leave_accelerator(accelerator);
    pthread_once(&once, watch_for_ends);
    pthread_setspecific(thread_end, queued);
}
