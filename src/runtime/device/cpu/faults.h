/* Turns a fault on a kernel stack into REQUEST_FAULT. Any other goes where it went before. */
#ifndef HEDDLE_RUNTIME_DEVICE_CPU_FAULTS_H
#define HEDDLE_RUNTIME_DEVICE_CPU_FAULTS_H

#include "runtime/device/cpu/stack.h"

#include <signal.h>

/* These nest. */
void start_catching_faults(void);
void stop_catching_faults(void);

/* Takes the signals of faults out of the set. */
void spare_fault_signals(sigset_t *set);
/* Gives this thread a stack for signals if it has none. False if its faults cannot be caught. */
bool prepare_thread_for_faults(void);
void run_catching_faults(KernelStack *stack);

#endif
