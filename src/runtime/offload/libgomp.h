/* What the offload runtime uses of libgomp. */
#ifndef HEDDLE_RUNTIME_OFFLOAD_LIBGOMP_H
#define HEDDLE_RUNTIME_OFFLOAD_LIBGOMP_H

#include "abi/libgomp.h"

void GOMP_parallel(LibgompRegion *region, void *record, unsigned threads, unsigned flags);
int omp_get_default_device(void);
int omp_get_level(void);
int omp_get_max_threads(void);
int omp_get_num_teams(void);
int omp_get_thread_num(void);
int omp_in_final(void);
void omp_set_num_threads(int threads);

#endif
