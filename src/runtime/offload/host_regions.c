/* Runs a target region on the CPU, which shares the program's memory: only firstprivate variables are copied. */
#include "base/bits.h"
#include "runtime/offload/deputy.h"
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
    if (run_like_blocks(request))
        return;
    const HeddleSite *site = request->site;
    uint64_t start = start_trace();
    void *context = (void *)request;
    if (request->thread_limit && !(site->flags & HEDDLE_SITE_HAS_TEAMS))
        libgomp_run_teams(call_region, context, 1, (unsigned)request->thread_limit);
    else
        call_region(context);
    finish_trace(start,
                 (TraceEvent){"launch", "cpu", site, site->region, .bytes = site->argument_count * sizeof(uint64_t)});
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

/* After a fork, only a new thread is sure to have no lost workers. */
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

/* What a region sets does not outlast it. */
static void call_and_restore(void *request)
{
    int threads = omp_get_max_threads();
    call_with_limit(request);
    omp_set_num_threads(threads);
}

/* Whether the work takes less time than waking another thread would. */
static bool is_brief(const HeddleRequest *request)
{
    enum { MOST_BRIEF_ITERATIONS = 4096 };
    return request->site->flags & HEDDLE_SITE_IS_LIGHT && request->iterations &&
           request->iterations <= MOST_BRIEF_ITERATIONS;
}

/* A region starts outside any team. */
static void call_as_initial_thread(const HeddleRequest *request)
{
    if (has_lost_its_threads()) {
        call_on_new_thread(request, is_initial_thread() ? omp_get_max_threads() : 0);
    } else if (request->site->flags & HEDDLE_SITE_SELF_CONTAINED || is_brief(request)) {
        call_with_limit(request);
    } else if (is_initial_thread()) {
        call_and_restore((void *)request);
    } else {
        int error = call_on_deputy(call_and_restore, (void *)request);
        if (error)
            fail_at(request->site, "cannot start a thread for the target region: %s", strerror(error));
    }
}

void run_on_host(const HeddleRequest *request)
{
    const HeddleSite *site = request->site;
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
}
