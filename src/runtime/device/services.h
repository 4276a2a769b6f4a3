/* The console and the heap that a device gives the C library in its kernels. Each is made when the first module that
 * asks for it is loaded. */
#ifndef HEDDLE_RUNTIME_DEVICE_SERVICES_H
#define HEDDLE_RUNTIME_DEVICE_SERVICES_H

#include "abi/kernel_services.h"
#include "runtime/device/device.h"

/* Starts zeroed. */
typedef struct Services {
    ConsoleBuffer *buffer;
    KernelConsole console;
    KernelHeap heap;
} Services;

/* ---- services.c. The device's lock is held. ---- */

DeviceModule *load_with_services(Device *device, Bytes image, DeviceError *error);
/* Launches, and then shows what the kernel printed, whether or not it finished. */
bool launch_with_services(Device *device, const DeviceLaunch *launch, DeviceError *error);
void release_services(Device *device);

/* ---- console.c ---- */

/* Empty unless the kernel stopped itself. */
typedef struct StopReason {
    char text[2 * STOP_TEXT_SIZE + 64];
} StopReason;

StopReason stop_reason(const ConsoleBuffer *buffer);
/* Writes the records to the process's streams, and clears the buffer. Says whether the counters need clearing too. */
bool drain_console(ConsoleBuffer *buffer, bool has_faulted);

/* ---- last_words.c ---- */

typedef struct AbortWatch {
    struct AbortWatch *next;
    ConsoleBuffer *buffer;
} AbortWatch;

/* Between these, the console is shown if the process aborts. */
void watch_for_abort(AbortWatch *watch, ConsoleBuffer *buffer);
void stop_watching_for_abort(AbortWatch *watch);

#endif
