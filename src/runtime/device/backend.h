/* What a kind of device supplies. Calls on one device are made one at a time. */
#ifndef HEDDLE_RUNTIME_DEVICE_BACKEND_H
#define HEDDLE_RUNTIME_DEVICE_BACKEND_H

#include "runtime/device/services.h"

#include <pthread.h>

typedef struct Backend {
    void (*close)(Device *device);
    bool (*allocate)(Device *device, size_t size, DeviceLabel label, DeviceAddress *address, DeviceError *error);
    bool (*free)(Device *device, DeviceAddress address, DeviceError *error);
    /* Zeroed memory of the host that kernels can write, and that a fault leaves readable. Null on failure. */
    void *(*allocate_visible)(Device *device, size_t size, DeviceAddress *address, DeviceError *error);
    void (*free_visible)(Device *device, void *memory);
    bool (*write)(Device *device, DeviceAddress to, const void *from, size_t size, DeviceError *error);
    bool (*read)(Device *device, void *to, DeviceAddress from, size_t size, DeviceError *error);
    bool (*copy)(Device *device, DeviceAddress to, DeviceAddress from, size_t size, DeviceError *error);
    bool (*fill)(Device *device, DeviceAddress to, uint8_t byte, size_t size, DeviceError *error);
    DeviceModule *(*load_module)(Device *device, Bytes image, DeviceError *error);
    void (*unload_module)(Device *device, DeviceModule *module);
    DeviceKernel *(*find_kernel)(Device *device, DeviceModule *module, const char *name, KernelProperties *properties,
                                 DeviceError *error);
    bool (*find_global)(Device *device, DeviceModule *module, const char *name, DeviceAddress *address, size_t *size,
                        DeviceError *error);
    bool (*launch)(Device *device, const DeviceLaunch *launch, DeviceError *error);
} Backend;

/* The first member of each backend's own structure. */
struct Device {
    const Backend *backend;
    DeviceProperties properties;
    pthread_mutex_t lock;
    Services services;
    const char *_Atomic loss; /* why it was abandoned, or null */
};

/* The most that the hardware can give a thread. */
enum { NVIDIA_MAX_STACK_BYTES = 511 << 10, AMD_MAX_STACK_BYTES = (128 << 10) - 16 };

/* Returns false. */
bool device_fail(DeviceError *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The limit that gives a launch its stack. A driver gives the larger of the limit and the frame, not their sum. */
uint32_t stack_limit_for(const Device *device, const DeviceLaunch *launch, uint32_t frame_bytes);
bool device_list_add(DeviceList *list, DeviceEntry entry, DeviceError *error);

bool list_simulators(DeviceList *list, DeviceError *error);
Device *open_simulator(const DeviceEntry *entry, DeviceError *error);
/* Adds each card of the kind, or else one absent entry with the reason. */
bool list_cards(DeviceKind kind, DeviceList *list, DeviceError *error);
Device *open_card(const DeviceEntry *entry, DeviceError *error);

#endif
