/* How the host's side of OpenMP in lib, and the offload runtime, work with every libgomp from GCC 8 on. A program
 * that names a later entry point does not even start with an earlier library, so those are looked up as it runs, and
 * done without if need be. Heddle compiles this header too. */
#ifndef HEDDLE_ABI_LIBGOMP_H
#define HEDDLE_ABI_LIBGOMP_H

#include "abi/omp.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void LibgompRegion(void *record);

void GOMP_task(LibgompRegion *region, void *record, void *copy, long size, long align, bool may_defer, unsigned flags,
               void **dependences, int priority, void *event);
void GOMP_teams(unsigned teams, unsigned thread_limit);
int omp_get_thread_limit(void);

/* ---- Later entry points ---- */

#define FOR_EACH_LATER_ENTRY(X) \
    X(GOMP_teams_reg)           \
    X(omp_pause_resource_all)   \
    X(GOMP_alloc)               \
    X(GOMP_free)                \
    X(omp_get_max_teams)        \
    X(omp_get_teams_thread_limit)

/* Where dlsym cannot see libgomp, as in a static program, whoever links gives each entry point this name too. */
#define LINKED_ENTRY_PREFIX "__heddle_linked_"

/* lib is built without the C library's headers. */
#if __STDC_HOSTED__
#include <dlfcn.h>
#include <stdlib.h>
#else
void *dlsym(void *library, const char *name);
char *getenv(const char *name);
long strtol(const char *text, char **end, int base);
#endif

static inline void *find_later_entry(const char *name, void **cache)
{
    void *found = __atomic_load_n(cache, __ATOMIC_RELAXED), *absent = (void *)cache;
    if (!found) {
        found = dlsym(NULL, name);
        found = found ? found : absent;
        __atomic_store_n(cache, found, __ATOMIC_RELAXED);
    }
    return found == absent ? NULL : found;
}

/* Defines find_NAME, which gives the entry point or null. */
#define DEFINE_FINDER(name)                                                                       \
    extern char __heddle_linked_##name[] __attribute__((weak));                                   \
    static inline void *find_##name(void)                                                         \
    {                                                                                             \
        static void *cache;                                                                       \
        return __heddle_linked_##name ? __heddle_linked_##name : find_later_entry(#name, &cache); \
    }

FOR_EACH_LATER_ENTRY(DEFINE_FINDER)

/* ---- Teams ---- */

/* 0 if it is not set. Where libgomp lacks the routine that reads a setting, it lacks the one that changes it too. */
static inline int read_teams_setting(void *routine, const char *variable)
{
    if (routine)
        return ((int (*)(void))routine)();
    const char *text = getenv(variable);
    long number = text ? strtol(text, NULL, 10) : 0;
    return number > 0 && number <= INT32_MAX ? (int)number : 0;
}

static inline int libgomp_max_teams(void)
{
    return read_teams_setting(find_omp_get_max_teams(), "OMP_NUM_TEAMS");
}

static inline int libgomp_teams_thread_limit(void)
{
    return read_teams_setting(find_omp_get_teams_thread_limit(), "OMP_TEAMS_THREAD_LIMIT");
}

/* libgomp 8 has one team only. */
static inline void libgomp_run_teams(LibgompRegion *region, void *record, unsigned teams, unsigned thread_limit)
{
    void *run_teams = find_GOMP_teams_reg();
    thread_limit = thread_limit ? thread_limit : (unsigned)libgomp_teams_thread_limit();
    if (run_teams) {
        ((void (*)(LibgompRegion *, void *, unsigned, unsigned, unsigned))run_teams)(region, record, teams,
                                                                                     thread_limit, 0);
        return;
    }
    int outer_limit = omp_get_thread_limit();
    GOMP_teams(1, thread_limit);
    region(record);
    GOMP_teams(1, outer_limit == INT32_MAX ? UINT32_MAX : (unsigned)outer_limit);
}

/* ---- Dependences ---- */

/* Rewrites a list in the form that every libgomp reads: the total, the count of those that write, and the addresses
 * with the writers first. `mutexinoutset` becomes `inout`, as it does within libgomp. Gives null for an empty list. */
static inline void **libgomp_dependences(void **list)
{
    enum { TOTAL = 1, OUT, MUTEX, IN, DEPEND_IN = 1 };
    if (!list || !list[TOTAL])
        return NULL;
    uintptr_t total = (uintptr_t)list[TOTAL], writers = (uintptr_t)list[OUT] + (uintptr_t)list[MUTEX];
    void **addresses = list + HEDDLE_DEPENDENCE_HEADER;
    for (uintptr_t i = writers + (uintptr_t)list[IN]; i < total; i++) {
        void *const *object = (void *const *)addresses[i]; /* an omp_depend_t: the address and the kind */
        addresses[i] = object[0];
        if ((uintptr_t)object[1] != DEPEND_IN) {
            addresses[i] = addresses[writers];
            addresses[writers++] = object[0];
        }
    }
    addresses[-2] = (void *)total;
    addresses[-1] = (void *)writers;
    return addresses - 2;
}

/* Consumes the list of dependences, which may be null. */
static inline void libgomp_add_task(LibgompRegion *region, void *record, size_t size, size_t align, bool may_defer,
                                    uint32_t flags, void **dependences, int priority, void *event)
{
    dependences = libgomp_dependences(dependences);
    flags = dependences ? flags | HEDDLE_TASK_DEPENDS : flags & ~(uint32_t)HEDDLE_TASK_DEPENDS;
    GOMP_task(region, record, NULL, (long)size, (long)align, may_defer, flags, dependences, priority, event);
}

static inline void libgomp_empty_task(void *record)
{
    (void)record;
}

static inline void libgomp_wait_for(void **dependences)
{
    libgomp_add_task(libgomp_empty_task, NULL, 0, 1, false, 0, dependences, 0, NULL);
}

#endif
