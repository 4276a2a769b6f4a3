/* A card's queues and events, which are its driver's own. No lock of ours is held in these calls. */
#include "runtime/device/card.h"

/* The same numbers in both drivers. */
enum { STREAM_NON_BLOCKING = 1, EVENT_WITHOUT_TIMING = 2, ERROR_NOT_READY = 600 };

bool card_create_queue(Device *device, DeviceQueueKind kind, void **queue, DeviceError *error)
{
    return CARD_CALL((Card *)device, error, "make a queue", create_stream, queue,
                     kind == DEVICE_QUEUE_APART ? STREAM_NON_BLOCKING : 0);
}

void card_destroy_queue(Device *device, void *queue)
{
    Card *card = (Card *)device;
    if (!card->vendor->bind(card))
        card->driver.destroy_stream(queue);
}

bool card_submit(Device *device, void *queue, const Work *work, DeviceError *error)
{
    Card *card = (Card *)device;
    DeviceAddress to = work->to, from = work->from;
    switch (work->kind) {
    case WORK_WRITE:
        return CARD_CALL(card, error, "copy to the card", write, to, (const void *)(uintptr_t)from, work->size, queue);
    case WORK_READ:
        return CARD_CALL(card, error, "copy from the card", read, (void *)(uintptr_t)to, from, work->size, queue);
    case WORK_COPY: return CARD_CALL(card, error, "copy within the card", copy, to, from, work->size, queue);
    case WORK_FILL: return CARD_CALL(card, error, "fill memory", fill, to, work->byte, work->size, queue);
    case WORK_CALL: return CARD_CALL(card, error, "queue a function", call, queue, work->function, work->argument);
    case WORK_RECORD: return CARD_CALL(card, error, "record an event", record_event, work->event, queue);
    case WORK_FOLLOW: return CARD_CALL(card, error, "order two queues", follow_event, queue, work->event, 0);
    case WORK_LAUNCH: break;
    }
    return card_launch(card, queue, work->launch, error);
}

static Status ask_driver(const Driver *driver, Goal goal, bool blocks)
{
    if (goal.kind == GOAL_QUEUE)
        return blocks ? driver->wait_for_stream(goal.handle) : driver->query_stream(goal.handle);
    if (goal.kind == GOAL_EVENT)
        return blocks ? driver->wait_for_event(goal.handle) : driver->query_event(goal.handle);
    return driver->synchronize();
}

bool card_await(Device *device, Goal goal, bool *is_done, DeviceError *error)
{
    Card *card = (Card *)device;
    if (!card_bind(card, error))
        return false;
    Status status = ask_driver(&card->driver, goal, !is_done);
    if (is_done)
        *is_done = !status;
    return (is_done && status == ERROR_NOT_READY) || card_check(card, status, "run the kernel", error);
}

bool card_create_event(Device *device, bool is_timed, DeviceEvent **event, DeviceError *error)
{
    return CARD_CALL((Card *)device, error, "make an event", create_event, event, is_timed ? 0 : EVENT_WITHOUT_TIMING);
}

void card_destroy_event(Device *device, DeviceEvent *event)
{
    Card *card = (Card *)device;
    if (!card->vendor->bind(card))
        card->driver.destroy_event(event);
}

bool card_time_between(Device *device, DeviceEvent *start, DeviceEvent *end, float *milliseconds, DeviceError *error)
{
    return CARD_CALL((Card *)device, error, "measure the time", time_between, milliseconds, start, end);
}
