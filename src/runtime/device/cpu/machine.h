/* What this machine has, and what the environment allows of it. */
#ifndef HEDDLE_RUNTIME_DEVICE_CPU_MACHINE_H
#define HEDDLE_RUNTIME_DEVICE_CPU_MACHINE_H

#include "ir/cpu.h"
#include "runtime/device/device.h"

#include <pthread.h>
#include <sched.h>

typedef struct Processors {
    uint32_t count; /* of threads to use */
    bool may_spin;
    cpu_set_t allowed; /* empty if it is not known */
} Processors;

/* Obeys the affinity mask, OMP_NUM_THREADS and OMP_WAIT_POLICY. */
Processors find_processors(void);
void place_thread(const Processors *processors, pthread_t thread);
/* Obeys HEDDLE_CPU. */
bool find_instructions(Cpu *cpu, DeviceError *error);
/* Fibers cannot switch under one. */
bool has_shadow_stack(void);
void measure_host_memory(size_t *free_bytes, size_t *total_bytes);

#endif
