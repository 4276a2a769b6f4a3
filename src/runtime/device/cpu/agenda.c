#include "runtime/device/cpu/agenda.h"

#include "base/clock.h"

#include <assert.h>
#include <stdlib.h>

void start_agenda(Agenda *agenda)
{
    *agenda = (Agenda){0};
    TAILQ_INIT(&agenda->default_queue.tasks);
    TAILQ_INIT(&agenda->busy);
}

void release_agenda(Agenda *agenda)
{
    assert(TAILQ_EMPTY(&agenda->busy));
    for (Queue *queue = SLIST_FIRST(&agenda->queues), *next; queue; queue = next) {
        next = SLIST_NEXT(queue, link);
        free(queue);
    }
}

Queue *open_queue(Agenda *agenda, bool is_joined)
{
    Queue *queue = SLIST_FIRST(&agenda->queues);
    while (queue && (!queue->is_closed || queue->length))
        queue = SLIST_NEXT(queue, link);
    if (!queue) {
        queue = calloc(1, sizeof *queue);
        if (!queue)
            return NULL;
        TAILQ_INIT(&queue->tasks);
        SLIST_INSERT_HEAD(&agenda->queues, queue, link);
    }
    queue->is_joined = is_joined;
    queue->is_closed = queue->has_lost_work = false;
    return queue;
}

void release_event(Event *event)
{
    if (!--event->references)
        free(event);
}

/* ---- Order ---- */

static bool is_reached(Mark mark)
{
    const Task *first = mark.queue ? TAILQ_FIRST(&mark.queue->tasks) : NULL;
    return !first || first->own.serial > mark.serial;
}

Task *ready_task_of(const Queue *queue)
{
    Task *first = TAILQ_FIRST(&queue->tasks);
    return first->kind == TASK_FOLLOW ? NULL : first;
}

/* The default queue and those that are joined to it wait for each other's earlier work. */
static bool are_tied(const Agenda *agenda, const Queue *a, const Queue *b)
{
    return (a == &agenda->default_queue && b->is_joined) || (b == &agenda->default_queue && a->is_joined);
}

Task *find_obstacle(const Agenda *agenda, Mark mark, bool is_whole)
{
    for (Queue *queue = TAILQ_FIRST(&agenda->busy); queue; queue = TAILQ_NEXT(queue, busy_link)) {
        bool is_meant = !mark.queue || queue == mark.queue || (is_whole && are_tied(agenda, queue, mark.queue));
        if (!is_meant || is_reached((Mark){queue, mark.serial}))
            continue;
        Task *task = TAILQ_FIRST(&queue->tasks);
        while (task->kind == TASK_FOLLOW)
            task = TAILQ_FIRST(&task->followed.queue->tasks);
        return task;
    }
    return NULL;
}

static void remove_first_task(Agenda *agenda, Queue *queue)
{
    Task *task = TAILQ_FIRST(&queue->tasks);
    TAILQ_REMOVE(&queue->tasks, task, link);
    if (!--queue->length)
        TAILQ_REMOVE(&agenda->busy, queue, busy_link);
    if (task->kind == TASK_RECORD) {
        if (task->event->mark.serial == task->own.serial)
            task->event->time = read_clock();
        release_event(task->event);
    }
    free(task);
}

static bool needs_no_thread(const Agenda *agenda, const Task *task)
{
    if (task->kind == TASK_FOLLOW)
        return is_reached(task->followed);
    return task->kind == TASK_RECORD || (task->own.serial <= agenda->cancelled && !task->attendants);
}

static void advance(Agenda *agenda)
{
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (Queue *queue = TAILQ_FIRST(&agenda->busy), *next; queue; queue = next) {
            next = TAILQ_NEXT(queue, busy_link);
            while (queue->length && needs_no_thread(agenda, TAILQ_FIRST(&queue->tasks))) {
                remove_first_task(agenda, queue);
                has_moved = true;
            }
        }
    }
}

/* ---- Adding tasks ---- */

Task *create_task(TaskKind kind, size_t size)
{
    Task *task = malloc(size);
    if (task)
        *task = (Task){.kind = kind};
    return task;
}

static void append(Agenda *agenda, Queue *queue, Task *task)
{
    task->own = (Mark){queue, ++agenda->serial};
    TAILQ_INSERT_TAIL(&queue->tasks, task, link);
    if (!queue->length++)
        TAILQ_INSERT_TAIL(&agenda->busy, queue, busy_link);
}

/* Work that is older than the queue's last task has been seen to. */
static bool follow_joined_queues(Agenda *agenda, Queue *queue)
{
    uint64_t seen = queue->length ? TAILQ_LAST(&queue->tasks, TaskList)->own.serial : 0;
    for (Queue *other = TAILQ_FIRST(&agenda->busy); other; other = TAILQ_NEXT(other, busy_link)) {
        Mark end = TAILQ_LAST(&other->tasks, TaskList)->own;
        if (!are_tied(agenda, queue, other) || end.serial < seen)
            continue;
        Task *task = create_task(TASK_FOLLOW, sizeof *task);
        if (!task)
            return false;
        task->followed = end;
        append(agenda, queue, task);
    }
    return true;
}

bool add_task(Agenda *agenda, Queue *queue, Task *task)
{
    if (!follow_joined_queues(agenda, queue)) {
        free(task);
        return false;
    }
    if (task->kind == TASK_FOLLOW)
        task->followed = task->event->mark;
    append(agenda, queue, task);
    if (task->kind == TASK_RECORD)
        *task->event = (Event){task->own, 0, task->event->references + 1};
    if (agenda->is_halted) {
        agenda->cancelled = agenda->serial;
        queue->has_lost_work = true;
    }
    if (queue->length == 1)
        advance(agenda);
    return true;
}

/* ---- Failures ---- */

/* Other kernels may be waiting for the one that failed. */
static void cancel_all(Agenda *agenda)
{
    agenda->cancelled = agenda->serial;
    agenda->is_halted = true;
    for (Queue *queue = TAILQ_FIRST(&agenda->busy); queue; queue = TAILQ_NEXT(queue, busy_link)) {
        queue->has_lost_work = true;
        stop_grid(&TAILQ_FIRST(&queue->tasks)->grid, &(Stop){.kind = STOP_CANCELLED});
    }
}

void finish_task(Agenda *agenda, Task *task)
{
    assert(!task->attendants && task == TAILQ_FIRST(&task->own.queue->tasks));
    if (has_stopped(&task->grid) && task->own.serial > agenda->cancelled) {
        agenda->has_failure = true;
        if (task->explain(task, &agenda->failure))
            cancel_all(agenda);
        agenda->failure.origin = task->origin;
    }
    remove_first_task(agenda, task->own.queue);
    advance(agenda);
}

bool check_for_failure(Agenda *agenda, Mark mark, DeviceError *error)
{
    bool has_failed = agenda->has_failure || (mark.queue && mark.queue->has_lost_work);
    if (has_failed)
        *error = agenda->failure;
    agenda->has_failure = agenda->is_halted = false;
    if (mark.queue) {
        mark.queue->has_lost_work = false;
    } else if (agenda->cancelled) {
        agenda->default_queue.has_lost_work = false;
        for (Queue *queue = SLIST_FIRST(&agenda->queues); queue; queue = SLIST_NEXT(queue, link))
            queue->has_lost_work = false;
    }
    return !has_failed;
}

void lose_all_tasks(Agenda *agenda, const DeviceError *reason)
{
    if (TAILQ_EMPTY(&agenda->busy))
        return;
    for (Queue *queue = TAILQ_FIRST(&agenda->busy); queue; queue = TAILQ_NEXT(queue, busy_link))
        TAILQ_FIRST(&queue->tasks)->attendants = 0;
    agenda->has_failure = true;
    agenda->failure = *reason;
    cancel_all(agenda);
    advance(agenda);
}
