#include "runtime/device/cpu/pool.h"

#include "base/bits.h"
#include "base/clock.h"
#include "runtime/device/cpu/core.h"
#include "runtime/device/cpu/faults.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    TIME_FOR_THREAD = 3 * MICROSECOND, /* the least work that repays one more */
    SPIN_TIME = 200 * MICROSECOND,
    SHORTEST_NAP = MILLISECOND,
    LONGEST_NAP = 16 * MILLISECOND,
    LOOKS_BEFORE_RELIEF = 4,
    MOST_RELIEVERS = 128,
    MOST_WAKINGS = 2, /* by one thread: those that it wakes do the rest */
    MOST_GUEST_CORES = 4,
};

/* What a thread waits on. */
typedef struct Bell {
    pthread_cond_t condition;
    atomic_bool has_rung;
    bool is_asleep;
} Bell;

/* The deputy, a seat's own, or a reliever. */
typedef struct Worker {
    _Alignas(CACHE_LINE_BYTES) Bell bell;
    ThreadPool *pool;
    uint32_t number;
    pthread_t thread;
    bool is_started, is_busy;
    Core *core;
} Worker;

/* A thread of the program's, while it waits. */
typedef struct Guest {
    LIST_ENTRY(Guest) link;
    Bell bell;
    Mark mark;
    bool is_whole, is_busy;
    Core *core; /* null if it cannot run tasks */
} Guest;

struct ThreadPool {
    pthread_mutex_t lock;
    Agenda agenda;
    Processors processors;
    bool is_closing;
    uint64_t tasks_finished;

    Worker *workers; /* the seats', and then the relievers */
    bool is_deputy_seated;
    Guest *seated_guest;
    bool has_had_guest; /* since the watcher's last look */
    LIST_HEAD(, Guest) guests;
    Core *guest_cores[MOST_GUEST_CORES];
    uint32_t guest_core_count;

    Worker watcher;
    uint64_t nap;
};

static uint32_t count_seats(const ThreadPool *pool)
{
    return pool->processors.count;
}

static uint32_t count_workers(const ThreadPool *pool)
{
    return count_seats(pool) + MOST_RELIEVERS;
}

static bool is_first_seat_free(const ThreadPool *pool)
{
    return !pool->seated_guest && !pool->is_deputy_seated;
}

Agenda *lock_pool(ThreadPool *pool)
{
    pthread_mutex_lock(&pool->lock);
    return &pool->agenda;
}

void unlock_pool(ThreadPool *pool)
{
    pthread_mutex_unlock(&pool->lock);
}

/* ---- Bells ---- */

static bool has_rung(const Bell *bell)
{
    return atomic_load_explicit(&bell->has_rung, memory_order_relaxed);
}

static void ring(Bell *bell)
{
    if (has_rung(bell))
        return;
    atomic_store_explicit(&bell->has_rung, true, memory_order_relaxed);
    if (bell->is_asleep)
        pthread_cond_signal(&bell->condition);
}

/* The thread that will ring may need this processor, so it is offered now and then. */
static void spin(const Bell *bell)
{
    enum { PAUSES = 256 };
    for (uint64_t start = read_clock(); read_clock() - start < SPIN_TIME; sched_yield()) {
        for (uint32_t i = 0; i < PAUSES; i++) {
            if (has_rung(bell))
                return;
            __builtin_ia32_pause();
        }
    }
}

static void await_bell(ThreadPool *pool, Bell *bell, bool has_seat)
{
    if (has_seat && pool->processors.may_spin) {
        unlock_pool(pool);
        spin(bell);
        lock_pool(pool);
    }
    bell->is_asleep = true;
    while (!has_rung(bell))
        pthread_cond_wait(&bell->condition, &pool->lock);
    bell->is_asleep = false;
    atomic_store_explicit(&bell->has_rung, false, memory_order_relaxed);
}

/* ---- Finding threads for tasks ---- */

/* The program's signals are for its own threads. Profilers' are for all. */
static bool start_thread(Worker *worker, void *(*work)(void *), const char *name)
{
    sigset_t blocked, earlier;
    sigfillset(&blocked);
    spare_fault_signals(&blocked);
    sigdelset(&blocked, SIGPROF);
    pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
    worker->is_started = pthread_create(&worker->thread, NULL, work, worker) == 0;
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    if (worker->is_started) {
        pthread_setname_np(worker->thread, name);
        place_thread(&worker->pool->processors, worker->thread);
    }
    return worker->is_started;
}

static void *work(void *argument);

/* If it cannot be started, the others do without it. */
static void call_worker(Worker *worker)
{
    if (!worker->core)
        worker->core = create_core(worker->number);
    if (worker->core && (worker->is_started || start_thread(worker, work, "heddle-worker")))
        ring(&worker->bell);
}

static void plan_task(const ThreadPool *pool, Task *task)
{
    if (task->kind == TASK_CALL) {
        task->wanted = 1;
        task->is_light = true;
        return;
    }
    uint64_t worth = task->grid.is_cooperative ? UINT64_MAX : estimate_grid(&task->grid) / TIME_FOR_THREAD;
    task->wanted = (uint32_t)max_u64(min_u64(worth, min_u64(count_seats(pool), task->grid.block_count)), 1);
    task->is_light = worth < 2;
    divide_grid(&task->grid, task->wanted, count_seats(pool));
}

static bool has_room(const Task *task)
{
    if (!task->attendants)
        return true;
    return !task->is_light && task->kind == TASK_GRID && has_blocks_left(&task->grid);
}

static bool is_first_seat_busy(const ThreadPool *pool)
{
    return pool->seated_guest ? pool->seated_guest->is_busy : pool->workers[0].is_busy;
}

/* After any change. */
static void call_for_help(ThreadPool *pool)
{
    uint32_t lacking = 0;
    for (Queue *queue = TAILQ_FIRST(&pool->agenda.busy); queue; queue = TAILQ_NEXT(queue, busy_link)) {
        Task *task = ready_task_of(queue);
        if (task && !task->wanted)
            plan_task(pool, task);
        if (task && !task->is_light && task->attendants < task->wanted && has_room(task))
            lacking += task->wanted - task->attendants;
    }
    if (lacking && !is_first_seat_busy(pool))
        lacking--;
    for (uint32_t seat = 1, wakings = 0; lacking && wakings < MOST_WAKINGS && seat < count_seats(pool); seat++) {
        Worker *worker = &pool->workers[seat];
        if (worker->is_busy)
            continue;
        wakings += (worker->bell.is_asleep || !worker->is_started) && !has_rung(&worker->bell);
        call_worker(worker);
        lacking--;
    }
}

static void tell_first_seat(ThreadPool *pool)
{
    if (pool->seated_guest && !pool->seated_guest->is_busy)
        ring(&pool->seated_guest->bell);
    if (pool->is_deputy_seated && !pool->workers[0].is_busy)
        ring(&pool->workers[0].bell);
}

void hasten_work(ThreadPool *pool)
{
    if (is_first_seat_free(pool) && !TAILQ_EMPTY(&pool->agenda.busy))
        call_worker(&pool->workers[0]);
}

/* ---- Running tasks ---- */

static void conclude(ThreadPool *pool, Task *task)
{
    if (task->blocks_run && !has_stopped(&task->grid))
        atomic_store_explicit(&task->grid.program->block_time, task->time_spent / task->blocks_run + 1,
                              memory_order_relaxed);
    finish_task(&pool->agenda, task);
    pool->tasks_finished++;
    call_for_help(pool);
    tell_first_seat(pool);
    for (Guest *guest = LIST_FIRST(&pool->guests); guest; guest = LIST_NEXT(guest, link)) {
        if (!guest->is_busy && !find_obstacle(&pool->agenda, guest->mark, guest->is_whole))
            ring(&guest->bell);
    }
}

static void attend(ThreadPool *pool, Task *task, Core *core, bool *is_busy)
{
    *is_busy = true;
    task->attendants++;
    call_for_help(pool);
    unlock_pool(pool);
    uint64_t start = read_clock(), blocks = 0;
    if (task->kind == TASK_CALL)
        task->function(task->argument);
    else
        blocks = run_blocks(core, &task->grid);
    uint64_t time = read_clock() - start;
    lock_pool(pool);
    *is_busy = false;
    task->blocks_run += blocks;
    task->time_spent += time;
    if (!--task->attendants)
        conclude(pool, task);
}

static bool suits(const Worker *worker, const Task *task)
{
    if (worker->number >= count_seats(worker->pool))
        return !task->attendants;
    return has_room(task) && (worker->number == 0 || (!task->is_light && task->attendants < task->wanted));
}

/* The one with the fewest threads, and of those the oldest. */
static Task *choose_task(const Worker *worker)
{
    Task *best = NULL;
    for (Queue *queue = TAILQ_FIRST(&worker->pool->agenda.busy); queue; queue = TAILQ_NEXT(queue, busy_link)) {
        Task *task = ready_task_of(queue);
        if (!task || !suits(worker, task))
            continue;
        if (!best || task->attendants < best->attendants ||
            (task->attendants == best->attendants && task->own.serial < best->own.serial))
            best = task;
    }
    return best;
}

static void *work(void *argument)
{
    Worker *worker = argument;
    ThreadPool *pool = worker->pool;
    prepare_thread_for_faults();
    lock_pool(pool);
    while (!pool->is_closing) {
        bool has_seat = worker->number < count_seats(pool), may_work = true;
        if (worker->number == 0)
            may_work = has_seat = pool->is_deputy_seated = !pool->seated_guest && !TAILQ_EMPTY(&pool->agenda.busy);
        atomic_store_explicit(&worker->bell.has_rung, false, memory_order_relaxed);
        Task *task = may_work ? choose_task(worker) : NULL;
        if (task)
            attend(pool, task, worker->core, &worker->is_busy);
        else
            await_bell(pool, &worker->bell, has_seat);
    }
    unlock_pool(pool);
    return NULL;
}

/* ---- Guests ---- */

static void wait_as_guest(ThreadPool *pool, Guest *guest)
{
    for (Task *task; (task = find_obstacle(&pool->agenda, guest->mark, guest->is_whole));) {
        if (guest->core && is_first_seat_free(pool)) {
            pool->seated_guest = guest;
            pool->has_had_guest = true;
        }
        bool has_seat = pool->seated_guest == guest;
        atomic_store_explicit(&guest->bell.has_rung, false, memory_order_relaxed);
        if (guest->core && (has_seat || task->is_light) && has_room(task)) {
            attend(pool, task, guest->core, &guest->is_busy);
        } else {
            hasten_work(pool);
            await_bell(pool, &guest->bell, has_seat);
        }
    }
}

void wait_for_mark(ThreadPool *pool, Mark mark, bool is_whole)
{
    if (!find_obstacle(&pool->agenda, mark, is_whole))
        return;
    Guest guest = {.bell.condition = PTHREAD_COND_INITIALIZER, .mark = mark, .is_whole = is_whole};
    if (prepare_thread_for_faults())
        guest.core = pool->guest_core_count ? pool->guest_cores[--pool->guest_core_count] : create_core(0);
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    LIST_INSERT_HEAD(&pool->guests, &guest, link);
    wait_as_guest(pool, &guest);
    LIST_REMOVE(&guest, link);
    pthread_setcancelstate(cancel_state, NULL);
    if (guest.core && pool->guest_core_count < MOST_GUEST_CORES)
        pool->guest_cores[pool->guest_core_count++] = guest.core;
    else
        destroy_core(guest.core);
    if (pool->seated_guest == &guest)
        pool->seated_guest = NULL;
    hasten_work(pool);
}

/* ---- The watcher ---- */

static void call_reliever(ThreadPool *pool)
{
    Worker *worker = pool->workers + count_seats(pool), *end = pool->workers + count_workers(pool);
    while (worker < end && worker->is_busy)
        worker++;
    if (worker < end)
        call_worker(worker);
}

/* `idle_looks` counts those since a task last ended. Says whether every ready task has its threads. */
static bool look_at_tasks(ThreadPool *pool, uint32_t idle_looks)
{
    bool is_any_old = false, is_any_unattended = false, is_any_starved = false;
    for (Queue *queue = TAILQ_FIRST(&pool->agenda.busy); queue; queue = TAILQ_NEXT(queue, busy_link)) {
        Task *task = ready_task_of(queue);
        if (!task)
            continue;
        if (task->looks++ && task->kind == TASK_GRID) { /* whatever its estimate was */
            task->is_light = false;
            task->wanted = (uint32_t)min_u64(count_seats(pool), task->grid.block_count);
        }
        is_any_old |= task->looks > 1;
        is_any_unattended |= !task->attendants;
        is_any_starved |= !task->attendants && task->looks > LOOKS_BEFORE_RELIEF && idle_looks >= LOOKS_BEFORE_RELIEF;
    }
    call_for_help(pool);
    if (is_any_old || !pool->has_had_guest)
        hasten_work(pool);
    pool->has_had_guest = false;
    if (is_any_starved)
        call_reliever(pool);
    return !is_any_unattended;
}

static void take_nap(ThreadPool *pool)
{
    pthread_cond_t *condition = &pool->watcher.bell.condition;
    if (pool->nap == LONGEST_NAP && TAILQ_EMPTY(&pool->agenda.busy))
        pthread_cond_wait(condition, &pool->lock);
    /* New work shortens the nap, and starts it again. */
    for (uint64_t nap = 0; nap != pool->nap && !pool->is_closing;) {
        nap = pool->nap;
        uint64_t end = read_clock() + nap;
        pthread_cond_clockwait(condition, &pool->lock, CLOCK_MONOTONIC,
                               &(struct timespec){(time_t)(end / SECOND), (long)(end % SECOND)});
    }
}

static void *watch(void *argument)
{
    ThreadPool *pool = ((Worker *)argument)->pool;
    lock_pool(pool);
    for (uint32_t idle_looks = 0; !pool->is_closing;) {
        uint64_t serial = pool->agenda.serial, finished = pool->tasks_finished;
        take_nap(pool);
        idle_looks = finished == pool->tasks_finished ? idle_looks + 1 : 0;
        bool is_calm = look_at_tasks(pool, idle_looks) && serial == pool->agenda.serial;
        pool->nap = is_calm ? min_u64(2 * pool->nap, LONGEST_NAP) : SHORTEST_NAP;
    }
    unlock_pool(pool);
    return NULL;
}

bool announce_work(ThreadPool *pool)
{
    if (TAILQ_EMPTY(&pool->agenda.busy))
        return true;
    call_for_help(pool);
    tell_first_seat(pool);
    if (pool->nap > SHORTEST_NAP)
        pthread_cond_signal(&pool->watcher.bell.condition);
    pool->nap = SHORTEST_NAP;
    return pool->watcher.is_started || start_thread(&pool->watcher, watch, "heddle-watcher");
}

/* ---- The pool as a whole ---- */

static void reset_worker(ThreadPool *pool, Worker *worker, uint32_t number)
{
    *worker = (Worker){.bell.condition = PTHREAD_COND_INITIALIZER, .pool = pool, .number = number};
}

/* A core that was in use is left as it is, for good. */
void forget_threads(ThreadPool *pool)
{
    for (uint32_t i = 0; i < count_workers(pool); i++) {
        Core *kept = pool->workers[i].is_busy ? NULL : pool->workers[i].core;
        reset_worker(pool, &pool->workers[i], i);
        pool->workers[i].core = kept;
    }
    reset_worker(pool, &pool->watcher, 0);
    pool->is_deputy_seated = false;
    pool->seated_guest = NULL;
    LIST_INIT(&pool->guests);
}

ThreadPool *create_pool(const Processors *processors)
{
    ThreadPool *pool = aligned_alloc(_Alignof(ThreadPool), sizeof *pool);
    if (!pool)
        return NULL;
    *pool = (ThreadPool){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, .processors = *processors};
    pool->workers = aligned_alloc(_Alignof(Worker), count_workers(pool) * sizeof(Worker));
    if (!pool->workers) {
        free(pool);
        return NULL;
    }
    for (uint32_t i = 0; i < count_workers(pool); i++)
        reset_worker(pool, &pool->workers[i], i);
    reset_worker(pool, &pool->watcher, 0);
    start_agenda(&pool->agenda);
    start_catching_faults();
    /* Any other core can be done without. */
    pool->workers[0].core = create_core(0);
    pool->guest_cores[pool->guest_core_count++] = create_core(0);
    if (pool->workers[0].core && pool->guest_cores[0])
        return pool;
    destroy_pool(pool);
    return NULL;
}

static void dismiss(Worker *worker)
{
    if (worker->is_started)
        pthread_join(worker->thread, NULL);
    destroy_core(worker->core);
}

void destroy_pool(ThreadPool *pool)
{
    lock_pool(pool);
    pool->is_closing = true;
    for (uint32_t i = 0; i < count_workers(pool); i++)
        ring(&pool->workers[i].bell);
    pthread_cond_signal(&pool->watcher.bell.condition);
    unlock_pool(pool);
    dismiss(&pool->watcher);
    for (uint32_t i = 0; i < count_workers(pool); i++)
        dismiss(&pool->workers[i]);
    while (pool->guest_core_count)
        destroy_core(pool->guest_cores[--pool->guest_core_count]);
    stop_catching_faults();
    release_agenda(&pool->agenda);
    pthread_mutex_destroy(&pool->lock);
    free(pool->workers);
    free(pool);
}
