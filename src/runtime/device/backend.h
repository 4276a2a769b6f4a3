/* What a kind of device supplies. Calls on a simulator are made one at a time. So are those on a card or the
 * CPU, except for the ones on queues and events. */
#ifndef HEDDLE_RUNTIME_DEVICE_BACKEND_H
#define HEDDLE_RUNTIME_DEVICE_BACKEND_H

#include "base/context.h"
#include "runtime/device/portable.h"
#include "runtime/device/services.h"

#include <pthread.h>

typedef enum { WORK_WRITE, WORK_READ, WORK_COPY, WORK_FILL, WORK_LAUNCH, WORK_CALL, WORK_RECORD, WORK_FOLLOW } WorkKind;

typedef struct Work {
    WorkKind kind;
    uint8_t byte;
    bool is_awaited;         /* a wait follows at once, so a write's bytes need not be set aside */
    uint64_t to, from, size; /* one address of a write or a read is the host's */
    const DeviceLaunch *launch;
    void (*function)(void *argument);
    void *argument;
    DeviceEvent *event;
    const void *origin;
} Work;

/* What a wait is for. */
typedef struct Goal {
    enum { GOAL_QUEUE, GOAL_EVENT, GOAL_ALL } kind;
    void *handle;
} Goal;

/* Its queues are handles of its own, with null for the default one. */
typedef struct Backend {
    void (*close)(Device *device);
    bool (*allocate)(Device *device, size_t size, DeviceLabel label, DeviceAddress *address, DeviceError *error);
    bool (*free)(Device *device, DeviceAddress address, DeviceError *error);
    bool (*holds)(Device *device, DeviceAddress address);
    bool (*measure_memory)(Device *device, size_t *free_bytes, size_t *total_bytes, DeviceError *error);
    /* A fault leaves pinned memory readable. */
    void *(*allocate_host)(Device *device, DeviceHostMemory kind, size_t size, const char *name, DeviceAddress *address,
                           DeviceError *error);
    bool (*free_host)(Device *device, DeviceHostMemory kind, void *memory, DeviceError *error);
    bool (*pin)(Device *device, void *memory, size_t size, DeviceAddress *address, DeviceError *error);
    bool (*unpin)(Device *device, void *memory, DeviceError *error);
    bool (*attribute)(Device *device, DeviceAttribute attribute, int *value, DeviceError *error);
    DeviceModule *(*load_module)(Device *device, Bytes image, DeviceError *error);
    void (*unload_module)(Device *device, DeviceModule *module);
    DeviceKernel *(*find_kernel)(Device *device, DeviceModule *module, const char *name, DeviceError *error);
    KernelProperties (*kernel_properties)(const DeviceKernel *kernel);
    bool (*count_resident_blocks)(Device *device, const DeviceKernel *kernel, uint32_t block_size,
                                  size_t dynamic_shared_bytes, uint32_t *count, DeviceError *error);
    bool (*find_global)(Device *device, DeviceModule *module, const char *name, DeviceAddress *address, size_t *size,
                        DeviceError *error);

    bool (*create_queue)(Device *device, DeviceQueueKind kind, void **queue, DeviceError *error);
    void (*destroy_queue)(Device *device, void *queue);
    bool (*submit)(Device *device, void *queue, const Work *work, DeviceError *error);
    /* With `is_done` it only asks, except that a card waits for GOAL_ALL. */
    bool (*await)(Device *device, Goal goal, bool *is_done, DeviceError *error);
    bool (*create_event)(Device *device, bool is_timed, DeviceEvent **event, DeviceError *error);
    void (*destroy_event)(Device *device, DeviceEvent *event);
    bool (*time_between)(Device *device, DeviceEvent *start, DeviceEvent *end, float *milliseconds, DeviceError *error);

    /* Only a card has these. */
    bool (*create_texture)(Device *device, const Texture *texture, uint64_t *handle, DeviceError *error);
    bool (*destroy_texture)(Device *device, uint64_t handle, DeviceError *error);

    /* Only the CPU has this. */
    bool (*prepare_launch)(Device *device, const DeviceLaunch *launch, Preparation *result, DeviceError *error);

    /* Only a simulator has these. */
    bool (*list_parameters)(Device *device, const DeviceKernel *kernel, const KernelParameter **parameters,
                            uint32_t *count);
    void (*mark_internal)(Device *device, DeviceAddress address);
    SimLineCost *(*list_costly_lines)(Device *device, SimCost cost, size_t *count);
} Backend;

struct DeviceQueue {
    void *handle;
    const void *_Atomic origin;
    AbortWatch watch;
};

/* The first member of each backend's own structure. */
struct Device {
    const Backend *backend;
    DeviceProperties properties;
    pthread_mutex_t lock;
    DeviceQueue default_queue;
    Services services;
    PortableModule *portable_modules;
    const char *_Atomic loss; /* why it was abandoned, or null */
};

/* The most that the hardware can give a thread. */
enum { NVIDIA_MAX_STACK_BYTES = 511 << 10, AMD_MAX_STACK_BYTES = (128 << 10) - 16 };

/* These return false. */
bool device_fail(DeviceError *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool device_fail_as(DeviceError *error, int status, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool device_fail_for_memory(DeviceError *error);
/* With the errors that `context` has reported. If it has none, or is null, memory was short. `kernel` may be null. */
bool device_fail_to_compile(DeviceError *error, Context *context, const char *kernel, const char *device);
/* The limit that gives a launch its stack. A driver gives the larger of the limit and the frame, not their sum. */
uint32_t stack_limit_for(const Device *device, const DeviceLaunch *launch, uint32_t frame_bytes);
bool device_list_add(DeviceList *list, DeviceEntry entry, DeviceError *error);

/* The answer of a device that is no card, as attributes.def has it. */
int nominal_attribute(DeviceAttribute attribute);
/* How many blocks one of its multiprocessors holds, which has room for `most_threads`. */
uint32_t nominal_resident_blocks(Device *device, uint32_t most_threads, uint32_t block_size, uint64_t shared_bytes);
/* Between two of its events, which have their times in nanoseconds once they are reached, and until then 0. */
bool measure_time(uint64_t start, uint64_t end, float *milliseconds, DeviceError *error);

Device *open_cpu(DeviceError *error);
bool list_simulators(DeviceList *list, DeviceError *error);
Device *open_simulator(const DeviceEntry *entry, DeviceError *error);
/* Adds each card of the kind, or else one absent entry with the reason. */
bool list_cards(DeviceKind kind, DeviceList *list, DeviceError *error);
Device *open_card(const DeviceEntry *entry, DeviceError *error);

#endif
