/* The parts of the C library that need the offload runtime. In a target region, a call of NAME goes to LIBC(NAME). */
#ifndef HEDDLE_LIBC_H
#define HEDDLE_LIBC_H

#include "omp/gpu.h"

#define LIBC(name) __heddle_libc_##name

#endif
