/* The devices of a process: finds them, opens them on first use, and holds their locks. */
#include "runtime/offload/jobs.h"
#include "runtime/offload/libgomp.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static pthread_once_t discovery = PTHREAD_ONCE_INIT;
static Accelerator *accelerators;
static atomic_int accelerator_count;
static Accelerator host = {.lock = PTHREAD_MUTEX_INITIALIZER};
static bool lacks_mandatory_device;

static bool is_offload_policy(const char *policy)
{
    const char *chosen = getenv("OMP_TARGET_OFFLOAD");
    return chosen && strcasecmp(chosen, policy) == 0;
}

static void open_accelerator(Accelerator *accelerator)
{
    DeviceError error;
    accelerator->entry.place = (uint32_t)accelerator->number;
    accelerator->device = device_open(&accelerator->entry, &error);
    if (!accelerator->device)
        fail_on_device(accelerator, &error);
    outlast_driver(accelerator);
}

/* OpenMP says that a device which cannot meet a requirement is not available. */
static bool meet_requirements(Accelerator *accelerator)
{
    static const char reason[] = "the program requires unified shared memory, which is not to be had on";
    if (!any_piece_requires(HEDDLE_REQUIRES_SHARED_MEMORY))
        return true;
    open_accelerator(accelerator);
    int reaches_host;
    DeviceError error;
    if (!device_attribute(accelerator->device, DEVICE_REACHES_HOST_MEMORY, &reaches_host, &error))
        fail_on_device(accelerator, &error);
    accelerator->shares_host_memory = reaches_host;
    if (reaches_host)
        return true;
    if (is_offload_policy("mandatory"))
        fail_at(NULL, "%s %s", reason, accelerator->entry.name);
    fprintf(stderr, "heddle: warning: %s %s; it is not used\n", reason, accelerator->entry.name);
    device_close(accelerator->device);
    return false;
}

static void discover(void)
{
    watch_for_fork();
    host.entry = cpu_entry;
    open_trace(getenv("HEDDLE_TRACE"));
    if (is_offload_policy("disabled"))
        return;
    DeviceList list;
    DeviceError error;
    const char *named = getenv("HEDDLE_DEVICE");
    if (!device_list_chosen(named, &list, &error))
        fail_at(NULL, "%s", error.message);
    if (*list.left_out)
        fprintf(stderr, "heddle: warning: %s\n", list.left_out);
    lacks_mandatory_device = list.at[0].kind == DEVICE_CPU && !(named && *named) && is_offload_policy("mandatory");
    if (list.at[0].kind != DEVICE_CPU) {
        accelerators = resize_memory(NULL, list.count * sizeof *accelerators);
        int count = 0;
        for (uint32_t i = 0; i < list.count; i++) {
            accelerators[count] =
                (Accelerator){.lock = PTHREAD_MUTEX_INITIALIZER, .number = count, .entry = list.at[i]};
            outlast_driver(&accelerators[count]);
            count += meet_requirements(&accelerators[count]);
        }
        accelerator_count = count;
    }
    device_list_release(&list);
}

int count_accelerators(void)
{
    pthread_once(&discovery, discover);
    return accelerator_count;
}

int count_kernel_devices(void)
{
    return count_accelerators() ? accelerator_count : 1;
}

bool shares_host_memory(int number)
{
    int count = count_accelerators();
    return number >= 0 && number < count ? accelerators[number].shares_host_memory
                                         : number == HEDDLE_HOST_DEVICE || number == count;
}

int resolve_device(int number, const HeddleSite *site)
{
    int count = count_accelerators();
    if (number == HEDDLE_DEFAULT_DEVICE && lacks_mandatory_device)
        fail_at(site, "OMP_TARGET_OFFLOAD is 'mandatory', but there is no card; 'heddle devices' says why");
    number = number == HEDDLE_DEFAULT_DEVICE ? omp_get_default_device() : number;
    if (number < HEDDLE_HOST_DEVICE || number > count)
        fail_at(site, "there is no device %d: the program has %d, and number %d is the host", number, count, count);
    return number == HEDDLE_HOST_DEVICE ? count : number;
}

Accelerator *lock_accelerator(int number, const HeddleSite *site)
{
    Accelerator *accelerator = accelerator_count ? &accelerators[number] : &host;
    pthread_mutex_lock(&accelerator->lock);
    accelerator->site = site;
    if (!accelerator->device && accelerator->loss)
        fail_at(site, "%s: %s", accelerator->entry.name, accelerator->loss);
    if (!accelerator->device)
        open_accelerator(accelerator);
    if (accelerator != &host)
        load_new_pieces(accelerator);
    return accelerator;
}

Job *leave_accelerator(Accelerator *accelerator)
{
    Job *job = send_job(accelerator);
    accelerator->site = NULL;
    pthread_mutex_unlock(&accelerator->lock);
    return job;
}

void finish_job(Job *job)
{
    if (!job)
        return;
    Accelerator *accelerator = job->accelerator;
    complete_job(job);
    pthread_mutex_lock(&accelerator->lock);
    retire_job(job);
    pthread_mutex_unlock(&accelerator->lock);
}

void unlock_accelerator(Accelerator *accelerator)
{
    finish_job(leave_accelerator(accelerator));
}

void visit_open_accelerators(void (*visit)(Accelerator *accelerator, const void *context), const void *context)
{
    for (int i = 0; i < accelerator_count && !is_exiting(); i++) {
        pthread_mutex_lock(&accelerators[i].lock);
        if (accelerators[i].device)
            visit(&accelerators[i], context);
        unlock_accelerator(&accelerators[i]);
    }
}

void abandon_cards(const char *reason)
{
    for (int i = 0; i < accelerator_count; i++) {
        Accelerator *accelerator = &accelerators[i];
        if (!is_card(accelerator) || accelerator->loss)
            continue;
        accelerator->loss = reason;
        if (accelerator->device)
            device_abandon(accelerator->device, reason);
    }
}

void abandon_busy_accelerators(void)
{
    for (int i = 0; i < accelerator_count; i++) {
        Accelerator *accelerator = &accelerators[i];
        if (!accelerator->jobs_in_flight && pthread_mutex_trylock(&accelerator->lock) == 0) {
            pthread_mutex_unlock(&accelerator->lock);
            continue;
        }
        *accelerator = (Accelerator){.lock = PTHREAD_MUTEX_INITIALIZER,
                                     .number = accelerator->number,
                                     .entry = accelerator->entry,
                                     .shares_host_memory = accelerator->shares_host_memory,
                                     .loss = "a child of fork cannot use a device that another thread was using"};
    }
}
