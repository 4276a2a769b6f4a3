/* Sets of the handles that are valid, so that a stale or wrong one gets an error. */
#include "runtime/cuda/runtime.h"

#include <search.h>

/* No other is taken while it is held. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare_handles(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void add_handle(HandleSet *set, const void *handle)
{
    pthread_mutex_lock(&lock);
    bool is_added = tsearch(handle, &set->tree, compare_handles);
    pthread_mutex_unlock(&lock);
    if (!is_added)
        fail_at(NULL, "out of memory");
}

bool has_handle(HandleSet *set, const void *handle)
{
    pthread_mutex_lock(&lock);
    bool is_known = tfind(handle, &set->tree, compare_handles);
    pthread_mutex_unlock(&lock);
    return is_known;
}

bool remove_handle(HandleSet *set, const void *handle)
{
    pthread_mutex_lock(&lock);
    bool was_known = tdelete(handle, &set->tree, compare_handles);
    pthread_mutex_unlock(&lock);
    return was_known;
}
