#include "runtime/offload/jobs.h"

#include <assert.h>

void *grow_list(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    *capacity = 2 * *capacity + 8;
    return resize_memory(items, *capacity * item_size);
}

static Job *take_idle_job(Accelerator *accelerator)
{
    Job *job = accelerator->idle_jobs;
    if (job) {
        accelerator->idle_jobs = job->next;
        return job;
    }
    job = resize_memory(NULL, sizeof *job);
    *job = (Job){.older = accelerator->newest_job, .accelerator = accelerator, .completing = PTHREAD_MUTEX_INITIALIZER};
    accelerator->newest_job = job;
    return job;
}

Job *current_job(Accelerator *accelerator)
{
    if (accelerator->job)
        return accelerator->job;
    Job *job = accelerator->job = take_idle_job(accelerator);
    job->serial = ++accelerator->job_count;
    job->site = accelerator->site;
    job->is_complete = false;
    job->has_work = job->has_end = job->has_unread_data = job->stays_queued = false;
    job->dependences.count = job->followed.count = job->deliveries.count = job->garbage.count = 0;
    job->parcel = (Parcel){.address = job->parcel.address};
    return job;
}

void check_job(const Job *job, bool has_succeeded, const DeviceError *error)
{
    if (!has_succeeded)
        fail_in_construct(job->accelerator, job->site, error);
}

/* The queue is joined to the default one, which is where a program's calls of the vendor's libraries go. */
DeviceQueue *current_queue(Accelerator *accelerator)
{
    Job *job = current_job(accelerator);
    if (!job->queue) {
        DeviceError error;
        job->queue = device_create_queue(accelerator->device, DEVICE_QUEUE_JOINED, &error);
        check_job(job, job->queue, &error);
    }
    if (!job->has_work)
        device_set_origin(accelerator->device, job->queue, job->site);
    job->has_work = true;
    return job->queue;
}

/* ---- Order ---- */

static bool is_ahead(const Job *job, const Job *earlier)
{
    for (size_t i = 0; i < job->followed.count; i++) {
        if (job->followed.at[i] == earlier->serial)
            return false;
    }
    return earlier->has_work && !earlier->is_complete;
}

void follow_job(Job *earlier)
{
    Accelerator *accelerator = earlier->accelerator;
    Job *job = current_job(accelerator);
    if (!is_ahead(job, earlier))
        return;
    if (earlier->has_unread_data) {
        complete_job(earlier);
        return;
    }
    Device *device = accelerator->device;
    DeviceError error;
    if (!earlier->end)
        earlier->end = device_create_event(device, false, &error);
    if (earlier->end && !earlier->has_end)
        earlier->has_end = device_record_event(device, earlier->queue, earlier->end, &error);
    check_job(job, earlier->has_end, &error);
    check_job(job, device_follow_event(device, current_queue(accelerator), earlier->end, &error), &error);
    list_push(&job->followed, earlier->serial);
    for (size_t i = 0; i < earlier->followed.count; i++) {
        for (const Job *other = accelerator->jobs_in_flight; other; other = other->next) {
            if (other->serial == earlier->followed.at[i] && is_ahead(job, other))
                list_push(&job->followed, other->serial);
        }
    }
}

static void follow_jobs_between(Accelerator *accelerator, uint64_t first, uint64_t last)
{
    for (Job *job = accelerator->jobs_in_flight; job; job = job->next) {
        if (first <= job->serial && job->serial <= last)
            follow_job(job);
    }
}

void use_resource(Accelerator *accelerator, Resource *resource)
{
    follow_jobs_between(accelerator, resource->changed, resource->changed);
    resource->last_used = current_job(accelerator)->serial;
    if (!resource->first_used)
        resource->first_used = resource->last_used;
}

void change_resource(Accelerator *accelerator, Resource *resource)
{
    follow_jobs_between(accelerator, resource->changed, resource->changed);
    follow_jobs_between(accelerator, resource->first_used, resource->last_used);
    *resource = (Resource){.changed = current_job(accelerator)->serial};
}

bool is_resource_busy(Accelerator *accelerator, const Resource *resource)
{
    for (const Job *job = accelerator->jobs_in_flight; job; job = job->next) {
        if (job->serial == resource->changed)
            return is_ahead(current_job(accelerator), job);
    }
    return false;
}

/* ---- The end of a job ---- */

Job *send_job(Accelerator *accelerator)
{
    Job *job = accelerator->job;
    if (!job)
        return NULL;
    finish_copies(job);
    accelerator->job = NULL;
    job->next = accelerator->jobs_in_flight;
    return accelerator->jobs_in_flight = job;
}

void complete_job(Job *job)
{
    pthread_mutex_lock(&job->completing);
    if (!job->is_complete) {
        Device *device = job->accelerator->device;
        DeviceError error;
        read_remaining_data(job);
        if (job->has_work)
            check_job(job, device_wait_for_queue(device, job->queue, &error), &error);
        job->kernel_site = NULL;
        deliver_data(job);
        for (size_t i = 0; i < job->garbage.count; i++)
            check_job(job, device_free(device, job->garbage.at[i], &error), &error);
        job->is_complete = true;
    }
    pthread_mutex_unlock(&job->completing);
}

bool complete_jobs_in_flight(Accelerator *accelerator)
{
    for (Job *job = accelerator->jobs_in_flight; job; job = job->next)
        complete_job(job);
    return accelerator->jobs_in_flight;
}

void retire_job(Job *job)
{
    assert(job->is_complete);
    Accelerator *accelerator = job->accelerator;
    Job **link = &accelerator->jobs_in_flight;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    release_stages(job);
    job->next = accelerator->idle_jobs;
    accelerator->idle_jobs = job;
}

/* ---- Launches ---- */

DeviceAddress provide_team_results(Accelerator *accelerator, size_t size)
{
    Job *job = current_job(accelerator);
    if (size <= job->team_results_size)
        return size ? job->team_results : 0;
    if (job->team_results)
        free_on(accelerator, job->team_results);
    job->team_results_size = size;
    return job->team_results = allocate_on(accelerator, size, NULL, NULL);
}

bool launch_on_queue(Accelerator *accelerator, const DeviceLaunch *launch, bool waits, DeviceError *error)
{
    send_parcel(accelerator);
    DeviceQueue *queue = current_queue(accelerator);
    accelerator->job->kernel_site = accelerator->site;
    return device_launch_async(accelerator->device, queue, launch, error) &&
           (!waits || device_wait_for_queue(accelerator->device, queue, error));
}
