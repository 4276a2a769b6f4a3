/* The console and the heap that a device gives the C library in its kernels. Each is made when the first module that
 * asks for it is loaded. */
#ifndef HEDDLE_RUNTIME_DEVICE_SERVICES_H
#define HEDDLE_RUNTIME_DEVICE_SERVICES_H

#include "abi/kernel_services.h"
#include "runtime/device/device.h"

#include <pthread.h>

typedef struct Services {
    ConsoleBuffer *_Atomic buffer;
    size_t shown_bytes; /* of its records, while the device was too busy to have it emptied */
    KernelConsole console;
    KernelHeap heap;
    size_t wanted_heap_size;
    void *queue;                   /* the backend's, so that setting these up waits for no other work */
    pthread_rwlock_t console_lock; /* shared while a launch is queued, and exclusive while the console is emptied */
} Services;

/* Starts zeroed. */
typedef struct AbortWatch {
    struct AbortWatch *next;
    ConsoleBuffer *_Atomic buffer; /* null unless it is on */
} AbortWatch;

/* ---- services.c ---- */

void start_services(Device *device);
/* For these two, the device's lock is held. */
size_t plan_heap(Device *device, size_t size);
DeviceModule *load_with_services(Device *device, Bytes image, DeviceError *error);
/* Around the queueing of a launch. */
void begin_using_console(Device *device, AbortWatch *watch);
void end_using_console(Device *device);
/* After a wait: shows what kernels have printed, and improves on `error`. Gives the wait's result. */
bool show_console(Device *device, bool has_succeeded, DeviceError *error);
void release_services(Device *device);

/* ---- console.c ---- */

/* Empty unless the kernel stopped itself. */
typedef struct StopReason {
    char text[2 * STOP_TEXT_SIZE + 64];
} StopReason;

StopReason stop_reason(const ConsoleBuffer *buffer);
/* Writes the finished records from `offset` on to the process's streams. Gives where they end. */
size_t print_records(const ConsoleBuffer *buffer, size_t offset, bool has_faulted);
/* The same, and then clears the buffer. Says whether the counters need clearing too. */
bool drain_console(ConsoleBuffer *buffer, size_t offset, bool has_faulted);

/* ---- last_words.c ---- */

/* Between these, the console is shown if the process aborts. Either may be repeated. */
void watch_for_abort(AbortWatch *watch, ConsoleBuffer *buffer);
void stop_watching_for_abort(AbortWatch *watch);

#endif
