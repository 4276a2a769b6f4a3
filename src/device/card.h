/* Real cards. CUDA's driver and HIP's runtime have nearly the same calls under different names, so
 * card.c makes those, and cuda.c and hip.c each hold the names and the differences. */
#ifndef HEDDLE_DEVICE_CARD_H
#define HEDDLE_DEVICE_CARD_H

#include "device/backend.h"

typedef int Status; /* 0 is success */

typedef struct Driver {
    Status (*initialize)(unsigned flags);
    Status (*count_devices)(int *count);
    Status (*get_device)(int *device, int ordinal);
    Status (*get_name)(char *name, int size, int device);
    Status (*get_attribute)(int *value, int attribute, int device);
    Status (*set_limit)(int limit, size_t value);
    Status (*synchronize)(void);
    Status (*allocate)(DeviceAddress *address, size_t size);
    Status (*free)(DeviceAddress address);
    Status (*write)(DeviceAddress to, const void *from, size_t size);
    Status (*read)(void *to, DeviceAddress from, size_t size);
    Status (*copy)(DeviceAddress to, DeviceAddress from, size_t size);
    Status (*fill)(DeviceAddress to, unsigned char byte, size_t size);
    Status (*load_module)(DeviceModule **module, const void *image, unsigned count, int *options, void **values);
    Status (*unload_module)(DeviceModule *module);
    Status (*find_kernel)(DeviceKernel **kernel, DeviceModule *module, const char *name);
    Status (*find_global)(DeviceAddress *address, size_t *size, DeviceModule *module, const char *name);
    Status (*get_kernel_attribute)(int *value, int attribute, DeviceKernel *kernel);
    Status (*launch)(DeviceKernel *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                     unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **parameters,
                     void **extra);
    /* CUDA only. */
    Status (*get_error_text)(Status status, const char **text);
    Status (*retain_context)(void **context, int device);
    Status (*release_context)(int device);
    Status (*set_context)(void *context);
    Status (*set_kernel_attribute)(DeviceKernel *kernel, int attribute, int value);
    /* HIP only. */
    const char *(*error_text)(Status status);
    Status (*set_device)(int ordinal);
    Status (*get_properties)(void *properties, int ordinal);
} Driver;

typedef struct Vendor Vendor;

/* Memory, or a module, that the device still holds. */
typedef struct Holding {
    DeviceAddress address;
    DeviceModule *module;
} Holding;

typedef struct Card {
    Device device;
    const Vendor *vendor;
    Driver driver;
    int ordinal, handle;
    void *context;
    uint32_t stack_bytes;
    Holding *holdings;
    size_t holding_count, holding_capacity;
} Card;

typedef struct DriverFunction {
    const char *name;
    size_t offset; /* in Driver */
} DriverFunction;

#define DRIVER_FUNCTION(field, name)  \
    {                                 \
        name, offsetof(Driver, field) \
    }

struct Vendor {
    const char *name;
    const char *libraries[4];        /* tried in turn, up to a null */
    const DriverFunction *functions; /* up to one without a name */
    Status no_device[2];             /* what `initialize` says when there is simply no card */
    uintptr_t end_of_extras;
    const char *(*explain)(const Driver *driver, Status status);
    /* Fills in the properties, and gets the card ready for `bind`. */
    bool (*prepare)(Card *card, DeviceError *error);
    /* Makes the card the calling thread's. */
    Status (*bind)(Card *card);
    Status (*load_module)(Card *card, const void *image, DeviceModule **module, char *log, size_t log_size);
};

extern const Vendor cuda_vendor, hip_vendor;

/* `action` finishes "cannot ...". */
bool card_check(const Card *card, Status status, const char *action, DeviceError *error);

#endif
