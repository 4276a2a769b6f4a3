/* Launches, copies and fills as tasks, and what is said when one fails. */
#ifndef HEDDLE_RUNTIME_DEVICE_CPU_TASKS_H
#define HEDDLE_RUNTIME_DEVICE_CPU_TASKS_H

#include "runtime/device/backend.h"
#include "runtime/device/cpu/agenda.h"
#include "runtime/device/cpu/code.h"

uint32_t most_threads_of(const CpuKernel *kernel);
/* Checks the launch, and compiles its kernel if need be. */
Variant *prepare_variant(const DeviceLaunch *launch, bool *is_new, DeviceError *error);

/* These give null on failure. */
Task *make_launch_task(const DeviceLaunch *launch, uint32_t cores, DeviceError *error);
/* With `is_staged`, the task has its own copy of the bytes. */
Task *make_transfer_task(const Work *work, bool is_staged, uint32_t cores, DeviceError *error);

#endif
