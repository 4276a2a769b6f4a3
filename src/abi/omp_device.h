/* What a kernel, the GPU side of OpenMP in lib, and the offload runtime agree on. All three come from one release, so
 * unlike abi/omp.h this may change freely. Heddle compiles this header too. */
#ifndef HEDDLE_ABI_OMP_DEVICE_H
#define HEDDLE_ABI_OMP_DEVICE_H

#include "abi/kernel_services.h"

typedef enum {
    KERNEL_SERIAL,  /* there is no parallel region, so each thread is a team */
    KERNEL_PLAIN,   /* each block is a team, and all of its threads are in the one parallel region from the start */
    KERNEL_GENERIC, /* a block's last thread, alone in its wave, runs the team's code; the others wait for work */
} KernelMode;

/* Beside HEDDLE_AMONG_TEAMS: a reduction among teams for which only each one's first thread has come. */
enum { AMONG_FIRST_THREADS = 2 };

enum { MAX_TEAM_THREADS = 1024 };

/* The variables that a team shares are in this much shared memory, and the rest on the heap. */
enum { TEAM_STACK_BYTES = 4096 };

/* On the CPU, a plain kernel has this much room for them. */
enum { CPU_TEAM_BYTES = 192 << 10 };

/* A kernel with more arguments takes the address of an array of them. */
enum { MAX_KERNEL_ARGUMENTS = 256 };

/* A variable of each kernel's module, which the runtime writes. */
typedef struct DeviceEnvironment {
    uint64_t team_results; /* room for each team's part of the reductions */
    uint64_t stack_bytes;  /* what a thread may take beyond the kernel's frame */
    int32_t device_number, device_count;
    int32_t thread_limit, max_teams;
    uint64_t bindings[]; /* the addresses of the variables and functions that the kernel names */
} DeviceEnvironment;

#define CRITICAL_LOCK_NAME "__heddle_critical_lock"
#define ATOMIC_LOCK_NAME "__heddle_atomic_lock"
#define DEVICE_ENVIRONMENT_NAME "__heddle_environment"

#endif
