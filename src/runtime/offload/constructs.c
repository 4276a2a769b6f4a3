/* Carries out the constructs that compiled code submits: now, or if they need not be waited for, as a task
 * of libgomp's or a job that stays queued. */
#include "runtime/offload/libgomp.h"
#include "runtime/offload/runtime.h"

#include <stdlib.h>

enum { ARGUMENTS_IN_PLACE = 32 };

static void launch_on(Accelerator *accelerator, const HeddleRequest *request)
{
    const HeddleSite *site = request->site;
    uint32_t count = site->argument_count;
    uint64_t in_place[ARGUMENTS_IN_PLACE] = {0};
    uint64_t *arguments = count > ARGUMENTS_IN_PLACE ? resize_memory(NULL, count * sizeof *arguments) : in_place;
    enter_maps(accelerator, request);
    for (uint32_t i = 0; i < count; i++) {
        const HeddleMap *copied = private_map_of(request, i);
        if (!copied) {
            arguments[i] = translate_argument(accelerator, request, i);
            continue;
        }
        const char *text = site->maps[copied - request->maps].text;
        arguments[i] = allocate_for_construct(accelerator, copied->size, text, NULL);
        write_to(accelerator, arguments[i], copied->begin, copied->size, text);
    }
    launch_region(accelerator, request, arguments);
    for (uint32_t i = 0; i < count; i++) {
        if (private_map_of(request, i))
            free_on(accelerator, arguments[i]);
    }
    exit_maps(accelerator, request);
    if (arguments != in_place)
        free(arguments);
}

static void queue_work(Accelerator *accelerator, HeddleRequest *request)
{
    const HeddleSite *site = request->site;
    if (site->action == HEDDLE_LAUNCH)
        launch_on(accelerator, request);
    else if (site->action == HEDDLE_BEGIN_DATA || site->action == HEDDLE_ENTER_DATA)
        enter_maps(accelerator, request);
    else if (site->action == HEDDLE_EXIT_DATA)
        exit_maps(accelerator, request);
    else
        update_maps(accelerator, request);
    for (uint32_t i = 0; site->action == HEDDLE_BEGIN_DATA && i < site->argument_count; i++)
        request->arguments[i] = translate_argument(accelerator, request, i);
}

static void carry_out(HeddleRequest *request)
{
    if (request->device == count_accelerators()) {
        if (request->site->action == HEDDLE_LAUNCH)
            run_on_host(request);
        return;
    }
    Accelerator *accelerator = lock_accelerator(request->device, request->site);
    queue_work(accelerator, request);
    unlock_accelerator(accelerator);
}

/* ---- Deferral. The submitter may have moved on, so the task takes a copy of all that the request names. ---- */

static void run_deferred(void *record)
{
    HeddleRequest *request = record;
    carry_out(request);
    for (uint32_t i = 0; i < request->site->map_count; i++) {
        if (request->site->maps[i].type & (HEDDLE_MAP_PRIVATE | HEDDLE_MAP_LIST))
            free(request->maps[i].begin);
        if (request->site->maps[i].dimension_count)
            free(request->maps[i].pointer);
    }
    free(request->maps);
    free(request->arguments);
}

static void defer(HeddleRequest request)
{
    const HeddleSite *site = request.site;
    request.maps = duplicate_memory(request.maps, site->map_count * sizeof(HeddleMap));
    request.arguments = duplicate_memory(request.arguments, site->argument_count * sizeof(uint64_t));
    for (uint32_t i = 0; i < site->map_count; i++) {
        HeddleMap *map = &request.maps[i];
        if (site->maps[i].type & (HEDDLE_MAP_PRIVATE | HEDDLE_MAP_LIST))
            map->begin = duplicate_memory(map->begin, map->size);
        if (site->maps[i].dimension_count)
            map->pointer = duplicate_memory(map->dimensions, site->maps[i].dimension_count * sizeof(HeddleDimension));
    }
    libgomp_add_task(run_deferred, &request, sizeof request, _Alignof(HeddleRequest), true, 0, request.dependences, 0,
                     NULL);
}

void OFFLOAD_ENTRY(submit)(HeddleRequest *request)
{
    request->device = resolve_device(request->device, request->site);
    if (may_stay_queued(request)) {
        Accelerator *accelerator = begin_queued_construct(request);
        queue_work(accelerator, request);
        end_queued_construct(accelerator);
    } else if (request->site->flags & HEDDLE_SITE_NOWAIT) {
        if (request->dependences)
            OFFLOAD_ENTRY(wait_for_jobs)();
        defer(*request);
    } else {
        if (request->dependences)
            wait_for_dependences(request->dependences);
        carry_out(request);
    }
}

void OFFLOAD_ENTRY(end_data)(HeddleRequest *request)
{
    if (request->device == count_accelerators())
        return;
    Accelerator *accelerator = lock_accelerator(request->device, request->site);
    exit_maps(accelerator, request);
    unlock_accelerator(accelerator);
}
