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
    Status (*allocate_managed)(DeviceAddress *address, size_t size, unsigned flags);
    Status (*pin)(void *memory, size_t size, unsigned flags);
    Status (*unpin)(void *memory);
    Status (*measure_memory)(size_t *free_bytes, size_t *total_bytes);
    Status (*write)(DeviceAddress to, const void *from, size_t size, void *stream);
    Status (*read)(void *to, DeviceAddress from, size_t size, void *stream);
    Status (*copy)(DeviceAddress to, DeviceAddress from, size_t size, void *stream);
    Status (*fill)(DeviceAddress to, unsigned char byte, size_t size, void *stream);
    Status (*call)(void *stream, void (*function)(void *), void *argument);
    Status (*create_stream)(void **stream, unsigned flags);
    Status (*destroy_stream)(void *stream);
    Status (*wait_for_stream)(void *stream);
    Status (*query_stream)(void *stream);
    Status (*follow_event)(void *stream, DeviceEvent *event, unsigned flags);
    Status (*create_event)(DeviceEvent **event, unsigned flags);
    Status (*destroy_event)(DeviceEvent *event);
    Status (*record_event)(DeviceEvent *event, void *stream);
    Status (*wait_for_event)(DeviceEvent *event);
    Status (*query_event)(DeviceEvent *event);
    Status (*time_between)(float *milliseconds, DeviceEvent *start, DeviceEvent *end);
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
    Status (*create_texture)(uint64_t *handle, const void *resource, const void *sampling, const void *view);
    Status (*destroy_texture)(uint64_t handle);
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

enum { MAX_SPARE_BLOCKS = 128 };

/* Starts zeroed. */
typedef struct CardMemory {
    void *live;                         /* a tsearch tree of CardBlock, by address */
    CardBlock spares[MAX_SPARE_BLOCKS]; /* freed, oldest first, and not yet given back to the driver */
    size_t spare_count, spare_bytes;
    size_t max_spare_bytes;
} CardMemory;

typedef struct Card {
    Device device;
    const Vendor *vendor;
    Driver driver;
    int ordinal, handle;
    bool is_unsupported;
    void *context;
    _Atomic size_t stack_bytes; /* known to be allowed */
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
    unsigned pinned_memory_flags;
    int attributes[DEVICE_ATTRIBUTE_COUNT];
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
bool card_holds(Device *device, DeviceAddress address);
bool card_measure_memory(Device *device, size_t *free_bytes, size_t *total_bytes, DeviceError *error);
void *card_allocate_host(Device *device, DeviceHostMemory kind, size_t size, const char *name, DeviceAddress *address,
                         DeviceError *error);
bool card_free_host(Device *device, DeviceHostMemory kind, void *memory, DeviceError *error);
bool card_pin(Device *device, void *memory, size_t size, DeviceAddress *address, DeviceError *error);
bool card_unpin(Device *device, void *memory, DeviceError *error);
/* Sizes the pool for the card. */
bool card_prepare_memory(Card *card, DeviceError *error);
/* The card must be bound. */
void card_release_memory(Card *card);

/* ---- card_code.c ---- */

DeviceModule *card_load_module(Device *device, Bytes image, DeviceError *error);
void card_unload_module(Device *device, DeviceModule *module);
DeviceKernel *card_find_kernel(Device *device, DeviceModule *module, const char *name, DeviceError *error);
KernelProperties card_kernel_properties(const DeviceKernel *kernel);
bool card_count_resident_blocks(Device *device, const DeviceKernel *kernel, uint32_t block_size,
                                size_t dynamic_shared_bytes, uint32_t *count, DeviceError *error);
bool card_find_global(Device *device, DeviceModule *module, const char *name, DeviceAddress *address, size_t *size,
                      DeviceError *error);
/* Called without the device's lock. */
bool card_launch(Card *card, void *queue, const DeviceLaunch *launch, DeviceError *error);

/* ---- card_queues.c ---- */

bool card_create_queue(Device *device, DeviceQueueKind kind, void **queue, DeviceError *error);
void card_destroy_queue(Device *device, void *queue);
bool card_submit(Device *device, void *queue, const Work *work, DeviceError *error);
bool card_await(Device *device, Goal goal, bool *is_done, DeviceError *error);
bool card_create_event(Device *device, bool is_timed, DeviceEvent **event, DeviceError *error);
void card_destroy_event(Device *device, DeviceEvent *event);
bool card_time_between(Device *device, DeviceEvent *start, DeviceEvent *end, float *milliseconds, DeviceError *error);

/* ---- card_textures.c ---- */

bool card_create_texture(Device *device, const Texture *texture, uint64_t *handle, DeviceError *error);
bool card_destroy_texture(Device *device, uint64_t handle, DeviceError *error);

#endif
