/* A simulator's queues and events. Work runs as late as is allowed: when the host waits for it, or for something that
 * is ordered after it. So a program that lacks a wait gets stale data every time, and not just now and then.
 *
 * A failure is kept until a wait reports it. Until then only host functions and events still run. */
#ifndef HEDDLE_RUNTIME_SIM_SCHEDULE_H
#define HEDDLE_RUNTIME_SIM_SCHEDULE_H

#include "runtime/sim/sim.h"

typedef struct SimQueue {
    uint32_t number;
    bool joins_default; /* its work and the default queue's wait for each other */
    bool was_asked;
} SimQueue;

/* Starts zeroed. */
typedef struct SimEvent {
    SimClock clock;
    uint64_t nanoseconds;
    struct PendingWork *recording;
    bool was_asked;
} SimEvent;

typedef enum { SIM_WRITE, SIM_READ, SIM_COPY, SIM_FILL, SIM_LAUNCH, SIM_CALL, SIM_RECORD } SimAction;

typedef struct SimWork {
    SimAction action;
    uint8_t byte;
    uint64_t to, from, size; /* one address of a write or a read is the host's */
    SimLaunch launch;
    void (*function)(void *argument);
    void *argument;
    SimEvent *event;
    const void *origin; /* the caller's name for it */
    bool is_awaited;    /* before the host can change what it reads */
} SimWork;

typedef struct SimSchedule {
    Simulator *sim;
    SimQueue default_queue;
    SimClock clocks[SIM_QUEUE_COUNT]; /* of the host, and of the end of each queue */
    SimClock joined;                  /* of all the work that the default queue must follow */
    uint32_t users[SIM_QUEUE_COUNT];
    struct PendingWork *first, **last;
    uint32_t pending_count;
    bool has_failed;
    SimReport failure;
    const void *failed_origin;
} SimSchedule;

void sim_schedule_start(SimSchedule *schedule, Simulator *sim);
/* Drops the work that has not run. */
void sim_schedule_release(SimSchedule *schedule);

SimQueue sim_open_queue(SimSchedule *schedule, bool joins_default);
void sim_close_queue(SimSchedule *schedule, const SimQueue *queue);
/* Takes a copy of a launch's arguments, and of what a write reads unless that is pinned. False if memory is short. */
bool sim_submit(SimSchedule *schedule, SimQueue *queue, SimWork work);
void sim_queue_follow(SimSchedule *schedule, SimQueue *queue, const SimEvent *event);
/* Before an event's memory goes. */
void sim_forget_event(SimEvent *event);

/* The times for which the host can wait. */
SimClock sim_end_of_queue(const SimSchedule *schedule, const SimQueue *queue);
SimClock sim_end_of_all(const SimSchedule *schedule);
/* On failure, `failure` and `failed_origin` say why. */
bool sim_wait(SimSchedule *schedule, SimClock until);
/* Whether a question about unfinished work is to get "not yet". Only the first does, so that polling ends. */
bool sim_keeps_waiting(const SimSchedule *schedule, SimClock until, bool *was_asked);
/* Runs all work, but leaves a failure to the next wait, and orders nothing. */
void sim_run_all(SimSchedule *schedule);
uint32_t sim_count_pending(const SimSchedule *schedule, SimAction action);

#endif
