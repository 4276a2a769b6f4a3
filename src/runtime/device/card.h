/* Real cards. CUDA's driver and HIP's runtime have nearly the same calls under different names, so
 * the card*.c files make those, and cuda.c and hip.c each hold the names and the differences. */
#ifndef HEDDLE_RUNTIME_DEVICE_CARD_H
#define HEDDLE_RUNTIME_DEVICE_CARD_H

#include "runtime/device/backend.h"

typedef int Status; /* 0 is success */

typedef struct Driver {
    Status (*initialize)(unsigned flags);
    Status (*count_devices)(int *count);
    Status (*get_device)(int *device, int ordinal);
    Status (*get_name)(char *name, int size, int device);
    Status (*get_attribute)(int *value, int attribute, int device);
    Status (*get_limit)(size_t *value, int limit);
    Status (*set_limit)(int limit, size_t value);
    Status (*synchronize)(void);
    Status (*allocate)(DeviceAddress *address, size_t size);
    Status (*free)(DeviceAddress address);
    Status (*allocate_on_host)(void **memory, size_t size, unsigned flags);
    Status (*get_device_address)(DeviceAddress *address, void *memory, unsigned flags);
    Status (*free_on_host)(void *memory);
    Status (*write)(DeviceAddress to, const void *from, size_t size);
    Status (*read)(void *to, DeviceAddress from, size_t size);
    Status (*copy)(DeviceAddress to, DeviceAddress from, size_t size);
    Status (*fill)(DeviceAddress to, unsigned char byte, size_t size);
    Status (*load_module)(void **module, const void *image, unsigned count, int *options, void **values);
    Status (*unload_module)(void *module);
    Status (*find_kernel)(void **kernel, void *module, const char *name);
    Status (*find_global)(DeviceAddress *address, size_t *size, void *module, const char *name);
    Status (*get_kernel_attribute)(int *value, int attribute, void *kernel);
    Status (*count_resident_blocks)(int *count, void *kernel, int block_size, size_t dynamic_shared_bytes);
    Status (*launch)(void *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                     unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **parameters,
                     void **extra);
    /* CUDA only. */
    Status (*get_error_text)(Status status, const char **text);
    Status (*get_total_memory)(size_t *bytes, int device);
    Status (*retain_context)(void **context, int device);
    Status (*release_context)(int device);
    Status (*set_context)(void *context);
    Status (*set_kernel_attribute)(void *kernel, int attribute, int value);
    /* HIP only. */
    const char *(*error_text)(Status status);
    Status (*set_device)(int ordinal);
    Status (*get_properties)(void *properties, int ordinal);
} Driver;

typedef struct Vendor Vendor;

typedef struct CardBlock {
    DeviceAddress address;
    size_t size;
} CardBlock;

enum { MAX_SPARE_BLOCKS = 64 };

/* Starts zeroed. */
typedef struct CardMemory {
    void *live;                         /* a tsearch tree of CardBlock, by address */
    CardBlock spares[MAX_SPARE_BLOCKS]; /* freed, oldest first, and not yet given back to the driver */
    size_t spare_count, spare_bytes;
} CardMemory;

typedef struct Card {
    Device device;
    const Vendor *vendor;
    Driver driver;
    int ordinal, handle;
    bool is_unsupported;
    void *context;
    size_t stack_bytes; /* known to be allowed */
    CardMemory memory;
    struct CardModule *modules;
} Card;

typedef struct DriverFunction {
    size_t offset; /* in Driver */
    const char *name, *older_name;
} DriverFunction;

#define DRIVER_FUNCTION(field, ...)                            \
    {                                                          \
        .offset = offsetof(Driver, field), .name = __VA_ARGS__ \
    }

struct Vendor {
    const char *name;
    const char *libraries[4];               /* tried in turn, up to a null */
    const char *root_variable, *usual_root; /* an installation, whose lib folder may have them; or null */
    const DriverFunction *functions;        /* up to one without a name */
    Status no_device[2];                    /* what `initialize` says when there is simply no card */
    uintptr_t end_of_extras;
    unsigned visible_memory_flags;
    const char *(*explain)(const Driver *driver, Status status);
    /* Fills in the processor to compile for. If the card is one that Heddle has no code for, sets `is_unsupported`. */
    bool (*identify)(Card *card, DeviceError *error);
    /* Fills in the other properties, and gets the card ready for `bind`. */
    bool (*prepare)(Card *card, DeviceError *error);
    /* Makes the card the calling thread's. */
    Status (*bind)(Card *card);
    /* `image` has a NUL after it. */
    Status (*load_module)(Card *card, const char *image, void **module, char *log, size_t log_size);
    /* Whether the driver should be told how large a stack this code may need. */
    bool (*needs_stack_limit)(const char *image);
};

extern const Vendor cuda_vendor, hip_vendor;

/* `action` finishes "cannot ...". */
bool card_check(const Card *card, Status status, const char *action, DeviceError *error);

static inline bool card_bind(Card *card, DeviceError *error)
{
    return card_check(card, card->vendor->bind(card), "select the card", error);
}

/* Makes a driver call on the card, from whichever thread this is. */
#define CARD_CALL(card, error, action, function, ...) \
    (card_bind(card, error) && card_check(card, (card)->driver.function(__VA_ARGS__), action, error))

/* ---- card_memory.c ---- */

bool card_allocate(Device *device, size_t size, DeviceLabel label, DeviceAddress *address, DeviceError *error);
bool card_free(Device *device, DeviceAddress address, DeviceError *error);
/* The card must be bound. */
void card_release_memory(Card *card);

/* ---- card_code.c ---- */

DeviceModule *card_load_module(Device *device, Bytes image, DeviceError *error);
void card_unload_module(Device *device, DeviceModule *module);
DeviceKernel *card_find_kernel(Device *device, DeviceModule *module, const char *name, KernelProperties *properties,
                               DeviceError *error);
bool card_find_global(Device *device, DeviceModule *module, const char *name, DeviceAddress *address, size_t *size,
                      DeviceError *error);
bool card_launch(Device *device, const DeviceLaunch *launch, DeviceError *error);

#endif
