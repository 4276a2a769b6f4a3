/* Runs a target region on the CPU, which shares the program's memory: only firstprivate variables are copied. */
#include "base/bits.h"
#include "offload/libgomp.h"
#include "offload/runtime.h"

#include <stdlib.h>
#include <string.h>

static void call_region(void *context)
{
    const HeddleRequest *request = context;
    request->site->run_on_host(request->arguments);
}

static void *call_with_limit(void *context)
{
    const HeddleRequest *request = context;
    if (request->thread_limit && !(request->site->flags & HEDDLE_SITE_HAS_TEAMS))
        GOMP_teams_reg(call_region, context, 1, (unsigned)request->thread_limit, 0);
    else
        call_region(context);
    return NULL;
}

/* A region starts outside any team, with settings of its own. To libgomp, a thread that it did not make is just that.
 */
static void call_as_initial_thread(const HeddleRequest *request)
{
    if (omp_get_level() == 0 && omp_get_num_teams() == 1) {
        int threads = omp_get_max_threads();
        call_with_limit((void *)request);
        omp_set_num_threads(threads);
        return;
    }
    pthread_t thread;
    int error = pthread_create(&thread, NULL, call_with_limit, (void *)request);
    if (error)
        fail_at(request->site, "cannot start a thread for the target region: %s", strerror(error));
    pthread_join(thread, NULL);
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
    if (site->flags & HEDDLE_SITE_SELF_CONTAINED)
        call_with_limit((void *)request);
    else
        call_as_initial_thread(request);
    for (uint32_t i = 0; i < site->argument_count; i++) {
        if (private_map_of(request, i))
            free((void *)(uintptr_t)request->arguments[i]);
    }
    finish_trace(start,
                 (TraceEvent){"launch", "cpu", site, site->region, .bytes = site->argument_count * sizeof(uint64_t)});
}
