/* A job is the work that one construct puts on a device, on a queue of its own.
 *
 * A construct changes the mapping table and queues its work while it holds the device's lock. It waits without the
 * lock. So the table is ahead of the device, and a job is ordered after another in two cases that a program cannot see:
 * one sets up or takes down what the other uses, or one copies host memory that the other has yet to deliver. */
#ifndef HEDDLE_RUNTIME_OFFLOAD_JOBS_H
#define HEDDLE_RUNTIME_OFFLOAD_JOBS_H

#include "runtime/offload/runtime.h"

/* A copy to the host that is made when its job completes. */
typedef struct Delivery {
    char *to;
    size_t size;
    const char *staged; /* where the queue leaves the bytes; if null, they are yet to be read */
    DeviceAddress from;
} Delivery;

/* Pinned memory; on a simulator, plain memory. */
typedef struct Stage {
    struct Stage *next;
    char *bytes;
    size_t used;
} Stage;

/* One block on a card for all the small data of a launch, which then takes one copy each way. */
typedef struct Parcel {
    DeviceAddress address; /* kept from one job to the next */
    char *staged;
    size_t used;
    bool is_unsent, is_wanted_back;
} Parcel;

typedef struct Dependence {
    const void *address;
    bool writes;
} Dependence;

/* Like Array, on the heap. */
#define List(T)                 \
    struct {                    \
        T *at;                  \
        size_t count, capacity; \
    }
#define list_push(list, ...)                                                                   \
    ((list)->at = grow_list((list)->at, (list)->count, &(list)->capacity, sizeof *(list)->at), \
     (list)->at[(list)->count++] = (__VA_ARGS__))

/* A device keeps its jobs for reuse, with their queues. */
struct Job {
    Job *older; /* among all the device's jobs */
    Job *next;  /* among those in flight, or the idle ones */
    Accelerator *accelerator;
    DeviceQueue *queue;
    DeviceEvent *end;
    DeviceAddress team_results;
    size_t team_results_size;
    pthread_mutex_t completing;

    uint64_t serial;
    const HeddleSite *site;
    const HeddleSite *_Atomic kernel_site; /* while its kernel may be running */
    _Atomic bool is_complete;
    bool has_work, has_end, has_unread_data;
    bool stays_queued; /* after its construct has returned */
    List(Dependence) dependences;
    List(uint64_t) followed;
    List(Delivery) deliveries;
    List(DeviceAddress) garbage;
    Stage *stages;
    Parcel parcel;
};

/* ---- jobs.c. The device's lock is held, except where it says otherwise. ---- */

void *grow_list(void *items, size_t count, size_t *capacity, size_t item_size);
/* That of the construct in progress. */
Job *current_job(Accelerator *accelerator);
/* For queueing its work, for which it will then wait. */
DeviceQueue *current_queue(Accelerator *accelerator);
/* Stops the program unless the call has succeeded. */
void check_job(const Job *job, bool has_succeeded, const DeviceError *error);
/* The current job's later work waits for all of `earlier`, which is in flight on the same device. */
void follow_job(Job *earlier);
/* Waits for a job in flight, delivers its data and frees its garbage. Any thread may, with or without the lock. */
void complete_job(Job *job);
/* Puts the current job in flight, and gives it. Null if there is none. */
Job *send_job(Accelerator *accelerator);
/* For a job that is complete. */
void retire_job(Job *job);

/* ---- memory.c ---- */

/* Queues the return of the parcel. */
void finish_copies(Job *job);
/* Before and after the job's wait. */
void read_remaining_data(Job *job);
void deliver_data(Job *job);
void release_stages(Job *job);

/* ---- nowait.c ---- */

/* Whether the address is on the stack of a thread that is ending with jobs in flight. */
bool is_in_abandoned_frame(const void *address);

#endif
