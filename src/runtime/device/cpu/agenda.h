/* The work that is queued on the CPU, and the order in which it may run. The caller has a lock around all of this.
 *
 * The first task of each queue is ready, unless it follows a mark that has not been reached. */
#ifndef HEDDLE_RUNTIME_DEVICE_CPU_AGENDA_H
#define HEDDLE_RUNTIME_DEVICE_CPU_AGENDA_H

#include "runtime/device/cpu/grid.h"
#include "runtime/device/device.h"

#include <sys/queue.h>

typedef struct Task Task;

typedef struct Queue {
    TAILQ_HEAD(TaskList, Task) tasks;
    TAILQ_ENTRY(Queue) busy_link;
    SLIST_ENTRY(Queue) link;
    uint32_t length;
    bool is_joined, is_closed;
    bool has_lost_work; /* through a failure, which its next wait reports */
} Queue;

/* A queue's tasks up to a serial number. With no queue, those of all; or none, if the number is 0. */
typedef struct Mark {
    Queue *queue;
    uint64_t serial;
} Mark;

typedef struct Event {
    Mark mark;
    uint64_t time; /* at which that was reached, or 0 */
    uint32_t references;
} Event;

typedef enum { TASK_GRID, TASK_CALL, TASK_RECORD, TASK_FOLLOW } TaskKind;

/* It is the start of one block from malloc. */
struct Task {
    TaskKind kind;
    TAILQ_ENTRY(Task) link;
    Mark own, followed;
    Event *event;
    void (*function)(void *argument);
    void *argument;
    const void *origin;
    /* Says why the grid stopped, and whether the device's other work must stop too. */
    bool (*explain)(const Task *task, DeviceError *error);

    /* For the pool. */
    uint32_t attendants, wanted; /* threads; none is wanted until it has been ready */
    uint32_t looks;              /* that the watcher has had at it */
    bool is_light;               /* too short to be worth handing to another thread */
    uint64_t blocks_run, time_spent;

    Grid grid;
};

typedef struct Agenda {
    Queue default_queue;
    SLIST_HEAD(, Queue) queues; /* the others. They are reused and not freed, since marks outlive them */
    TAILQ_HEAD(, Queue) busy;
    uint64_t serial;    /* of the latest task */
    uint64_t cancelled; /* the tasks up to this one are dropped */
    bool has_failure;   /* that has not been reported */
    bool is_halted;     /* by that failure, so that new tasks are dropped too */
    DeviceError failure;
} Agenda;

void start_agenda(Agenda *agenda);
/* It has no tasks. */
void release_agenda(Agenda *agenda);
/* Null if memory is short. */
Queue *open_queue(Agenda *agenda, bool is_joined);
void release_event(Event *event);

/* Zeroed, with room for `size` bytes in all. Null if memory is short. */
Task *create_task(TaskKind kind, size_t size);
/* Takes the task. False if memory is short. */
bool add_task(Agenda *agenda, Queue *queue, Task *task);
/* Null if it has none. The queue is busy. */
Task *ready_task_of(const Queue *queue);
/* Frees it. */
void finish_task(Agenda *agenda, Task *task);

/* A ready task that must end before the mark is reached; null if it has been. `is_whole` adds the queues that new
 * work on the mark's queue would follow. */
Task *find_obstacle(const Agenda *agenda, Mark mark, bool is_whole);
/* False if a wait for the mark has a failure to report. */
bool check_for_failure(Agenda *agenda, Mark mark, DeviceError *error);
/* Gives up all tasks, whose threads are gone. */
void lose_all_tasks(Agenda *agenda, const DeviceError *reason);

#endif
