/* What the offload runtime uses of libgomp. */
#ifndef HEDDLE_OFFLOAD_LIBGOMP_H
#define HEDDLE_OFFLOAD_LIBGOMP_H

#include <stdbool.h>

int omp_get_default_device(void);
int omp_get_level(void);
int omp_get_max_teams(void);
int omp_get_max_threads(void);
int omp_get_num_teams(void);
int omp_get_teams_thread_limit(void);
int omp_pause_resource_all(int kind);
void omp_set_num_threads(int threads);

void GOMP_task(void (*run)(void *), void *record, void (*copy)(void *, void *), long size, long align, bool may_defer,
               unsigned flags, void **dependences, int priority, void *event);
void GOMP_taskwait_depend(void **dependences);
void GOMP_teams_reg(void (*run)(void *), void *record, unsigned teams, unsigned thread_limit, unsigned flags);

#endif
