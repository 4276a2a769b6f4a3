/* A device's memory, and the copies of the current job. A failure stops the program.
 *
 * A driver queues a copy without waiting only if the host's side is pinned, so copies pass through stages of pinned
 * memory. A large copy that is about to be waited for goes directly, since the driver's own staging overlaps more. */
#include "base/bits.h"
#include "runtime/offload/jobs.h"

#include <stdlib.h>
#include <string.h>

enum { STAGE_BYTES = 1 << 20, MOST_STAGES = 256, SMALL_COPY_BYTES = 256 << 10, STAGE_ALIGNMENT = 16 };

/* Each item has the alignment of a block of its own. */
enum { PARCEL_ITEM_BYTES = 256, PARCEL_BYTES = 32 * PARCEL_ITEM_BYTES };

static bool is_simulated(const Accelerator *accelerator)
{
    return accelerator->entry.kind == DEVICE_SIMULATOR;
}

/* ---- Stages ---- */

static Stage *take_stage(Accelerator *accelerator)
{
    Stage *stage = accelerator->idle_stages;
    if (stage) {
        accelerator->idle_stages = stage->next;
        return stage;
    }
    if (accelerator->stage_count == MOST_STAGES)
        return NULL;
    DeviceAddress address;
    DeviceError error;
    char *bytes = is_simulated(accelerator) ? malloc(STAGE_BYTES)
                                            : device_allocate_host(accelerator->device, DEVICE_MEMORY_PINNED,
                                                                   STAGE_BYTES, NULL, &address, &error);
    if (!bytes)
        return NULL;
    accelerator->stage_count++;
    return duplicate_memory(&(Stage){.bytes = bytes}, sizeof(Stage));
}

/* Room until the job is retired. Null if no more can be pinned, and the copy then goes directly. */
static char *stage_bytes(Job *job, size_t size)
{
    if (!job->stages || size > STAGE_BYTES - job->stages->used) {
        Stage *stage = take_stage(job->accelerator);
        if (!stage)
            return NULL;
        *stage = (Stage){job->stages, stage->bytes, 0};
        job->stages = stage;
    }
    char *room = job->stages->bytes + job->stages->used;
    job->stages->used += align_up(size, STAGE_ALIGNMENT);
    return room;
}

void release_stages(Job *job)
{
    for (Stage *stage; (stage = job->stages);) {
        job->stages = stage->next;
        stage->next = job->accelerator->idle_stages;
        job->accelerator->idle_stages = stage;
    }
}

/* ---- Blocks ---- */

bool try_to_allocate(Accelerator *accelerator, size_t size, DeviceLabel label, DeviceAddress *address,
                     DeviceError *error)
{
    return device_allocate(accelerator->device, size, label, address, error) ||
           (complete_jobs_in_flight(accelerator) && device_allocate(accelerator->device, size, label, address, error));
}

DeviceAddress allocate_on(Accelerator *accelerator, size_t size, const char *text, const void *host)
{
    DeviceAddress address;
    DeviceError error;
    if (!try_to_allocate(accelerator, size, (DeviceLabel){.name = text, .host = host}, &address, &error))
        fail_on_device(accelerator, &error);
    return address;
}

/* A simulator checks the bounds of each block, and a trace times each copy, so neither has parcels. */
DeviceAddress allocate_for_construct(Accelerator *accelerator, size_t size, const char *text, const void *host)
{
    Job *job = current_job(accelerator);
    Parcel *parcel = &job->parcel;
    bool fits =
        size <= PARCEL_ITEM_BYTES && parcel->used < PARCEL_BYTES && !is_simulated(accelerator) && !start_trace();
    if (fits && !parcel->staged)
        parcel->staged = stage_bytes(job, PARCEL_BYTES);
    if (!fits || !parcel->staged)
        return allocate_on(accelerator, size, text, host);
    if (!parcel->address)
        parcel->address = allocate_on(accelerator, PARCEL_BYTES, NULL, NULL);
    parcel->used += PARCEL_ITEM_BYTES;
    return parcel->address + parcel->used - PARCEL_ITEM_BYTES;
}

/* The host's side of an address in the parcel, or null. */
static char *find_in_parcel(const Parcel *parcel, DeviceAddress address)
{
    return address - parcel->address < parcel->used ? parcel->staged + (address - parcel->address) : NULL;
}

void free_on(Accelerator *accelerator, DeviceAddress address)
{
    Job *job = current_job(accelerator);
    if (!find_in_parcel(&job->parcel, address))
        list_push(&job->garbage, address);
}

/* ---- Copies ---- */

static void queue_write(Job *job, DeviceAddress to, const void *from, size_t size)
{
    DeviceError error;
    DeviceQueue *queue = current_queue(job->accelerator);
    check_job(job, device_write_async(job->accelerator->device, queue, to, from, size, &error), &error);
}

static void queue_read(Job *job, DeviceQueue *queue, void *to, DeviceAddress from, size_t size)
{
    DeviceError error;
    check_job(job, device_read_async(job->accelerator->device, queue, to, from, size, &error), &error);
}

static void wait_for_queue(Job *job)
{
    DeviceError error;
    DeviceQueue *queue = current_queue(job->accelerator);
    check_job(job, device_wait_for_queue(job->accelerator->device, queue, &error), &error);
}

static void trace_copy(const Accelerator *accelerator, uint64_t start, const char *direction, const char *text,
                       size_t size)
{
    finish_trace(start,
                 (TraceEvent){"copy", accelerator->entry.name, accelerator->site, text, size, .direction = direction});
}

void await_host_memory(Accelerator *accelerator, const void *begin, size_t size)
{
    for (Job *job = accelerator->jobs_in_flight; job; job = job->next) {
        for (size_t i = 0; i < job->deliveries.count && !job->is_complete; i++) {
            uintptr_t to = (uintptr_t)job->deliveries.at[i].to;
            if (to < (uintptr_t)begin + size && (uintptr_t)begin < to + job->deliveries.at[i].size)
                complete_job(job);
        }
    }
}

static void write_through_stages(Job *job, DeviceAddress to, const char *from, size_t size)
{
    bool is_staged = !is_simulated(job->accelerator) && (job->stays_queued || size <= SMALL_COPY_BYTES);
    for (size_t done = 0, part; done < size; done += part) {
        part = min_u64(size - done, STAGE_BYTES);
        char *staged = is_staged ? stage_bytes(job, part) : NULL;
        if (!staged)
            part = size - done;
        queue_write(job, to + done, staged ? memcpy(staged, from + done, part) : from + done, part);
    }
}

void write_to(Accelerator *accelerator, DeviceAddress to, const void *from, size_t size, const char *text)
{
    Job *job = current_job(accelerator);
    await_host_memory(accelerator, from, size);
    char *in_parcel = find_in_parcel(&job->parcel, to);
    if (in_parcel) {
        memcpy(in_parcel, from, size);
        job->parcel.is_unsent = true;
        return;
    }
    uint64_t start = text ? start_trace() : 0;
    write_through_stages(job, to, from, size);
    if (start)
        wait_for_queue(job);
    trace_copy(accelerator, start, "to", text, size);
}

void send_parcel(Accelerator *accelerator)
{
    Job *job = current_job(accelerator);
    if (job->parcel.is_unsent)
        queue_write(job, job->parcel.address, job->parcel.staged, job->parcel.used);
    job->parcel.is_unsent = false;
}

void read_now(Accelerator *accelerator, void *to, DeviceAddress from, size_t size, const char *text)
{
    uint64_t start = text ? start_trace() : 0;
    send_parcel(accelerator);
    queue_read(current_job(accelerator), current_queue(accelerator), to, from, size);
    wait_for_queue(current_job(accelerator));
    trace_copy(accelerator, start, "from", text, size);
}

static void read_through_stages(Job *job, char *to, DeviceAddress from, size_t size)
{
    DeviceQueue *queue = current_queue(job->accelerator);
    bool is_staged = job->stays_queued || (size <= SMALL_COPY_BYTES && !is_simulated(job->accelerator));
    for (size_t done = 0, part; done < size; done += part) {
        part = min_u64(size - done, STAGE_BYTES);
        char *staged = is_staged ? stage_bytes(job, part) : NULL;
        if (staged) {
            queue_read(job, queue, staged, from + done, part);
        } else {
            part = size - done;
            job->has_unread_data = true;
        }
        list_push(&job->deliveries, (Delivery){to + done, part, staged, from + done});
    }
}

void read_from(Accelerator *accelerator, void *to, DeviceAddress from, size_t size, const char *text)
{
    Job *job = current_job(accelerator);
    await_host_memory(accelerator, to, size);
    const char *in_parcel = find_in_parcel(&job->parcel, from);
    if (in_parcel) {
        list_push(&job->deliveries, (Delivery){to, size, in_parcel, from});
        job->parcel.is_wanted_back = true;
    } else if (start_trace()) {
        read_now(accelerator, to, from, size, text);
    } else {
        read_through_stages(job, to, from, size);
    }
}

void finish_copies(Job *job)
{
    const Parcel *parcel = &job->parcel;
    if (parcel->is_wanted_back)
        queue_read(job, current_queue(job->accelerator), parcel->staged, parcel->address, parcel->used);
}

/* A driver waits in such a copy, so it is left until the device's lock is free. */
void read_remaining_data(Job *job)
{
    for (size_t i = 0; i < job->deliveries.count; i++) {
        const Delivery *delivery = &job->deliveries.at[i];
        if (!delivery->staged && !is_in_abandoned_frame(delivery->to))
            queue_read(job, job->queue, delivery->to, delivery->from, delivery->size);
    }
}

void deliver_data(Job *job)
{
    for (size_t i = 0; i < job->deliveries.count; i++) {
        const Delivery *delivery = &job->deliveries.at[i];
        if (delivery->staged && !is_in_abandoned_frame(delivery->to))
            memcpy(delivery->to, delivery->staged, delivery->size);
    }
}
