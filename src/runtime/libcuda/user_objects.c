/* User objects: what a client wants kept for as long as a graph, or anything made from it, may run. */
#include "runtime/libcuda/libcuda.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

struct CUuserObject_st {
    atomic_uint references;
    CUhostFn destroy;
    void *data;
};

/* A graph's references to an object. */
typedef struct Hold {
    struct Hold *next;
    const void *graph;
    CUuserObject object;
    unsigned count;
} Hold;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Hold *holds;
static HandleSet object_set;

CUresult cuUserObjectCreate(CUuserObject *object, void *data, CUhostFn destroy, unsigned count, unsigned flags)
{
    CHECK(object && destroy && count && count <= INT_MAX && flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    *object = allocate(sizeof **object);
    **object = (struct CUuserObject_st){count, destroy, data};
    add_handle(&object_set, *object);
    return CUDA_SUCCESS;
}

CUresult cuUserObjectRetain(CUuserObject object, unsigned count)
{
    CHECK(has_handle(&object_set, object) && count && count <= INT_MAX);
    object->references += count;
    return CUDA_SUCCESS;
}

CUresult cuUserObjectRelease(CUuserObject object, unsigned count)
{
    CHECK(has_handle(&object_set, object) && count && count <= object->references);
    if (atomic_fetch_sub(&object->references, count) == count) {
        remove_handle(&object_set, object);
        object->destroy(object->data);
        free(object);
    }
    return CUDA_SUCCESS;
}

/* With the lock held. */
static void add_hold(const void *graph, CUuserObject object, unsigned count)
{
    Hold *hold = allocate(sizeof *hold);
    *hold = (Hold){holds, graph, object, count};
    holds = hold;
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count, unsigned flags)
{
    CHECK(is_graph(graph) && has_handle(&object_set, object) && count && flags <= CU_GRAPH_USER_OBJECT_MOVE);
    if (!flags)
        TRY_CALL(cuUserObjectRetain(object, count));
    pthread_mutex_lock(&lock);
    add_hold(graph, object, count);
    pthread_mutex_unlock(&lock);
    return CUDA_SUCCESS;
}

/* Takes at most `most` references, to the object or for null to any. Gives none if the graph has none. */
static Hold take_references(const void *graph, CUuserObject object, unsigned most)
{
    pthread_mutex_lock(&lock);
    Hold **link = &holds, taken = {0};
    while (*link && ((*link)->graph != graph || (object && (*link)->object != object)))
        link = &(*link)->next;
    Hold *hold = *link;
    if (hold) {
        taken = (Hold){.object = hold->object, .count = hold->count < most ? hold->count : most};
        hold->count -= taken.count;
    }
    if (hold && !hold->count) {
        *link = hold->next;
        free(hold);
    }
    pthread_mutex_unlock(&lock);
    return taken;
}

CUresult cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned count)
{
    CHECK(object);
    while (count) {
        unsigned taken = take_references(graph, object, count).count;
        TRY_CALL(cuUserObjectRelease(object, taken));
        count -= taken;
    }
    return CUDA_SUCCESS;
}

void share_user_objects(CUgraphExec runnable, CUgraph graph)
{
    pthread_mutex_lock(&lock);
    for (const Hold *hold = holds; hold; hold = hold->next) {
        if (hold->graph == graph) {
            hold->object->references++;
            add_hold(runnable, hold->object, 1);
        }
    }
    pthread_mutex_unlock(&lock);
}

void release_user_objects(const void *graph, bool may_be_running)
{
    for (Hold taken; (taken = take_references(graph, NULL, UINT_MAX)).count; may_be_running = false) {
        if (may_be_running)
            (void)ANYWHERE(wait_for_open_gpus());
        cuUserObjectRelease(taken.object, taken.count);
    }
}
