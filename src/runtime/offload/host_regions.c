/* Runs a target region on the CPU, which shares the program's memory: only firstprivate variables are copied. */
#include "base/bits.h"
#include "runtime/offload/libgomp.h"
#include "runtime/offload/runtime.h"

#include <stdlib.h>
#include <string.h>

static void call_region(void *context)
{
    const HeddleRequest *request = context;
    request->site->run_on_host(request->arguments);
}

static void call_with_limit(const HeddleRequest *request)
{
    void *context = (void *)request;
    if (request->thread_limit && !(request->site->flags & HEDDLE_SITE_HAS_TEAMS))
        libgomp_run_teams(call_region, context, 1, (unsigned)request->thread_limit);
    else
        call_region(context);
}

typedef struct FreshStart {
    const HeddleRequest *request;
    int threads; /* for its parallel regions; 0: as the environment has it */
} FreshStart;

static void *start_afresh(void *context)
{
    const FreshStart *start = context;
    if (start->threads)
        omp_set_num_threads(start->threads);
    call_with_limit(start->request);
    return NULL;
}

/* To libgomp, a thread that it did not make is outside any team, with settings and workers of its own. */
static void call_on_new_thread(const HeddleRequest *request, int threads)
{
    pthread_t thread;
    int error = pthread_create(&thread, NULL, start_afresh, &(FreshStart){request, threads});
    if (error)
        fail_at(request->site, "cannot start a thread for the target region: %s", strerror(error));
    pthread_join(thread, NULL);
}

static bool is_initial_thread(void)
{
    return omp_get_level() == 0 && omp_get_num_teams() == 1;
}

/* A region starts outside any team, and what it sets does not outlast it. */
static void call_as_initial_thread(const HeddleRequest *request)
{
    if (has_lost_its_threads()) {
        call_on_new_thread(request, is_initial_thread() ? omp_get_max_threads() : 0);
    } else if (request->site->flags & HEDDLE_SITE_SELF_CONTAINED) {
        call_with_limit(request);
    } else if (is_initial_thread()) {
        int threads = omp_get_max_threads();
        call_with_limit(request);
        omp_set_num_threads(threads);
    } else {
        call_on_new_thread(request, 0);
    }
}

void run_on_host(const HeddleRequest *request)
{
    const HeddleSite *site = request->site;
    uint64_t start = start_trace();
    for (uint32_t i = 0; i < site->argument_count; i++) {
        const HeddleMap *copied = private_map_of(request, i);
        if (!copied)
            continue;
        size_t align = site->maps[copied - request->maps].element_size;
        void *copy = aligned_alloc(align, align_up(copied->size + 1, align));
        if (!copy)
            fail_at(site, "out of memory");
        request->arguments[i] = (uintptr_t)memcpy(copy, copied->begin, copied->size);
    }
    call_as_initial_thread(request);
    for (uint32_t i = 0; i < site->argument_count; i++) {
        if (private_map_of(request, i))
            free((void *)(uintptr_t)request->arguments[i]);
    }
    finish_trace(start,
                 (TraceEvent){"launch", "cpu", site, site->region, .bytes = site->argument_count * sizeof(uint64_t)});
}
