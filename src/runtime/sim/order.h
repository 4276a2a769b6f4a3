/* What a launch or a copy is ordered after, as a vector clock.
 *
 * A clock has a count for the host, whose threads are taken as one, and a count for each queue. Work adds one to its
 * own queue's count. A wait takes the larger of each pair of counts. */
#ifndef HEDDLE_RUNTIME_SIM_ORDER_H
#define HEDDLE_RUNTIME_SIM_ORDER_H

#include <stdbool.h>
#include <stdint.h>

/* Further queues share these numbers, as they share a card's connections. That only adds order. */
enum { SIM_HOST_QUEUE, SIM_DEFAULT_QUEUE, SIM_FIRST_OTHER_QUEUE, SIM_QUEUE_COUNT = 32 };

typedef struct SimClock {
    uint64_t at[SIM_QUEUE_COUNT];
} SimClock;

typedef struct SimOrder {
    uint32_t queue;
    SimClock clock;
} SimOrder;

/* Whether the work has finished by the time of `clock`. */
static inline bool sim_precedes(const SimOrder *work, const SimClock *clock)
{
    return work->clock.at[work->queue] <= clock->at[work->queue];
}

#endif
