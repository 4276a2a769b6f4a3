/* One interface over CUDA, HIP, the simulators and the CPU. (OpenMP uses the CPU as its host, and not through this.)
 *
 * A function that can fail returns false or null and fills `error`; nothing here exits, and only kernels print.
 * Any number of host threads may use a device at once. A card holds no lock while it works or is waited for.
 *
 * Work goes on a queue, which runs it in order. Different queues run side by side. A simulator runs work only when
 * something waits for it. A failure of queued work is reported by a later wait, which on a card may be any thread's. */
#ifndef HEDDLE_RUNTIME_DEVICE_DEVICE_H
#define HEDDLE_RUNTIME_DEVICE_DEVICE_H

#include "abi/cuda.h"
#include "abi/texture.h"
#include "base/buffer.h"
#include "ir/target.h"
#include "runtime/sim/counters.h"

typedef struct Device Device;
typedef struct DeviceModule DeviceModule;
typedef struct DeviceKernel DeviceKernel;
typedef struct DeviceQueue DeviceQueue;
typedef struct DeviceEvent DeviceEvent;
typedef uint64_t DeviceAddress;

/* Text without a final newline. The simulator's reports have several lines; if `located`, they
 * already start with "file:line:column: error: ". */
typedef struct DeviceError {
    bool located;
    bool is_assertion;  /* of a kernel */
    bool is_refusal;    /* the kernel exists, but the device cannot run it */
    int status;         /* the driver's number for it, or 0 */
    const void *origin; /* of the queued work that failed, if a simulator knows it; see device_set_origin */
    char message[2048];
} DeviceError;

/* Some of the drivers' numbers, which the CPU uses too. */
enum {
    STATUS_INVALID_VALUE = 1,
    STATUS_OUT_OF_MEMORY = 2,
    STATUS_NOT_INITIALIZED = 3,
    STATUS_INVALID_CODE = 218,
    STATUS_NO_SUCH_NAME = 500,
    STATUS_ILLEGAL_ADDRESS = 700,
    STATUS_ILLEGAL_INSTRUCTION = 715,
    STATUS_LAUNCH_FAILURE = 719,
};

/* ---- Finding devices ---- */

/* A symbol of Heddle's own libcuda, which is no card's driver. */
#define OWN_LIBCUDA_MARK "__heddle_libcuda"

typedef enum { DEVICE_CPU, DEVICE_CUDA, DEVICE_HIP, DEVICE_SIMULATOR } DeviceKind;

typedef struct DeviceEntry {
    DeviceKind kind;
    uint32_t ordinal; /* among the cards of its kind */
    uint32_t place;   /* among the devices that a program uses together; keeps simulators' addresses apart */
    bool present;
    bool failed;           /* absent because a driver is there but does not work */
    bool is_unsupported;   /* absent because Heddle has no code for this card */
    char name[24];         /* "cpu", "cuda:0", "sim:gfx942"; "cuda" or "hip" when there is no card */
    char description[320]; /* the product's name, or why it is absent */
} DeviceEntry;

extern const DeviceEntry cpu_entry;

typedef struct DeviceList {
    DeviceEntry *at;
    uint32_t count;
    char left_out[1024]; /* a line on the unsupported cards that were passed over, or empty */
} DeviceList;

/* Every device, present or not. */
bool device_list_all(DeviceList *list, DeviceError *error);
/* What a program uses, given HEDDLE_DEVICE or --device: one name, or several with commas between.
 * For null or "", every supported card, or else `cpu` alone. The list is never empty, and holds `cpu` only alone.
 * An unknown or absent device is an error, and so is a driver that is there but fails. */
bool device_list_chosen(const char *request, DeviceList *list, DeviceError *error);
void device_list_release(DeviceList *list);

/* ---- Opening one ---- */

typedef enum { DEVICE_CODE_PTX, DEVICE_CODE_AMDGPU, DEVICE_CODE_BLOCKS } DeviceCode;

/* The CPU's. To libheddle, "cpu" means host code. */
#define BLOCKS_PROCESSOR_NAME "cpu-kernels"

typedef struct DeviceProperties {
    char name[24];      /* as in DeviceEntry */
    char processor[16]; /* to compile for: "sm_90", "gfx942" */
    DeviceCode code;
    bool simulated;
    uint32_t warp_size;
    uint32_t multiprocessor_count; /* small on a simulator, so that default launches stay quick */
    uint32_t max_threads_per_block;
    uint32_t max_blocks;       /* along x */
    uint32_t max_shared_bytes; /* of a block */
    uint32_t max_stack_bytes;  /* of a thread, as far as the device can afford it */
} DeviceProperties;

static inline bool describes_card(const DeviceProperties *properties)
{
    return !properties->simulated && properties->code != DEVICE_CODE_BLOCKS;
}

/* The newest compute capability without tensor cores, so that a CUDA program chooses no such kernel on other devices.
 */
enum { PLAIN_CAPABILITY_MAJOR = 6, PLAIN_CAPABILITY_MINOR = 1 };

/* `entry` is present. Each opening of a simulator or of the CPU has its own memory. */
Device *device_open(const DeviceEntry *entry, DeviceError *error);
/* Also frees the device's remaining modules and its own memory. Queues, events and host memory go before. */
void device_close(Device *device);
/* For when the driver must not be called again. Freeing then does nothing, and all else fails with `reason`, which is
 * kept. */
void device_abandon(Device *device, const char *reason);
const DeviceProperties *device_properties(const Device *device);
/* Reads a device's `processor`. False if Heddle cannot compile for it. */
bool target_of_processor(const char *processor, Target *target);
/* On a simulator under HEDDLE_TRACE=summary, the lines that have paid a cost, the most wasteful first; else none.
 * The caller frees the array. */
SimLineCost *device_list_costly_lines(Device *device, SimCost cost, size_t *count);

typedef enum {
#define ATTRIBUTE(name, cuda, hip, simulated) DEVICE_##name,
#include "runtime/device/attributes.def"
#undef ATTRIBUTE
    DEVICE_ATTRIBUTE_COUNT
} DeviceAttribute;

bool device_attribute(Device *device, DeviceAttribute attribute, int *value, DeviceError *error);

/* ---- Memory ---- */

/* What the simulator's reports call an allocation. The name is copied. */
typedef struct DeviceLabel {
    const char *name; /* as the user wrote it, such as "in[0:n]"; null for the runtime's own memory */
    const void
        *host; /* the host's copy of the first byte, or null: explains a stray host pointer, and shows a stale copy */
    bool names_call; /* the name is that of the call that allocated it */
} DeviceLabel;

/* Aligned to 256 bytes, with contents that nothing wrote. Ask for exactly the bytes that are valid:
 * the simulator reports an access one byte outside. Zero bytes are allowed. */
bool device_allocate(Device *device, size_t size, DeviceLabel label, DeviceAddress *address, DeviceError *error);
/* Does not wait: no queued work may still use the memory. */
bool device_free(Device *device, DeviceAddress address, DeviceError *error);
/* Whether it points into memory that the device's `device_allocate` gave, or on a simulator could have. */
bool device_holds(Device *device, DeviceAddress address);
bool device_measure_memory(Device *device, size_t *free_bytes, size_t *total_bytes, DeviceError *error);

/* Memory that the host and kernels both use. */
typedef enum {
    DEVICE_MEMORY_PINNED,  /* stays on the host, and is mapped for kernels */
    DEVICE_MEMORY_MANAGED, /* moves to whichever uses it; has one address for both */
} DeviceHostMemory;

/* `size` is not 0, and `name` is as in DeviceLabel. Sets `address` to what kernels use. Null on failure. */
void *device_allocate_host(Device *device, DeviceHostMemory kind, size_t size, const char *name, DeviceAddress *address,
                           DeviceError *error);
bool device_free_host(Device *device, DeviceHostMemory kind, void *memory, DeviceError *error);
/* Pins and maps memory that the caller has. */
bool device_pin(Device *device, void *memory, size_t size, DeviceAddress *address, DeviceError *error);
bool device_unpin(Device *device, void *memory, DeviceError *error);

/* These use the default queue, and wait for it. */
bool device_write(Device *device, DeviceAddress to, const void *from, size_t size, DeviceError *error);
bool device_read(Device *device, void *to, DeviceAddress from, size_t size, DeviceError *error);
bool device_copy(Device *device, DeviceAddress to, DeviceAddress from, size_t size, DeviceError *error);
bool device_fill(Device *device, DeviceAddress to, uint8_t byte, size_t size, DeviceError *error);

/* Of the heap that kernels draw on; 0 until a module that uses it is loaded. */
size_t device_heap_size(Device *device);
/* Asks for a heap of at least this size, unless it has been made. Gives the size that it has or will have. */
size_t device_plan_heap(Device *device, size_t size);

/* ---- Textures. Only an NVIDIA card makes them. Elsewhere, a texture is the address of a Texture. ---- */

static inline bool makes_textures(const DeviceProperties *properties)
{
    return properties->code == DEVICE_CODE_PTX && !properties->simulated;
}

/* Linear memory has no `row_bytes`. */
bool device_create_texture(Device *device, const Texture *texture, uint64_t *handle, DeviceError *error);
bool device_destroy_texture(Device *device, uint64_t handle, DeviceError *error);

/* ---- Code ---- */

/* `image` is PTX text (no NUL needed) or an AMD code object, and is not kept. PTX that carries stored IR loads on
 * every device. */
DeviceModule *device_load_module(Device *device, Bytes image, DeviceError *error);
void device_unload_module(Device *device, DeviceModule *module);

typedef struct KernelProperties {
    uint32_t max_threads_per_block; /* as its registers and launch bounds allow */
    uint32_t shared_bytes;          /* static */
    uint32_t registers;             /* a thread's vector registers; 0 on sim:sm_90, as PTX does not say */
    uint32_t resident_threads;      /* on a multiprocessor at once, as its registers and shared memory allow */
    uint32_t frame_bytes;           /* the part of a thread's stack that the driver can work out */
} KernelProperties;

/* CUDA gives a block more than 48 KiB only on request. */
static inline uint32_t usual_dynamic_shared_bytes(const KernelProperties *kernel)
{
    enum { USUAL_SHARED_BYTES = 48 << 10 };
    return kernel->shared_bytes < USUAL_SHARED_BYTES ? USUAL_SHARED_BYTES - kernel->shared_bytes : 0;
}

/* The kernel lives as long as its module. `properties` may be null. */
DeviceKernel *device_find_kernel(Device *device, DeviceModule *module, const char *name, KernelProperties *properties,
                                 DeviceError *error);
KernelProperties device_kernel_properties(Device *device, const DeviceKernel *kernel);

/* What stored IR tells of a kernel. */
typedef struct KernelDescription {
    const KernelParameter *parameters;
    uint32_t parameter_count;
    uint32_t flags; /* as a CudaUnit's */
} KernelDescription;

/* Null unless the module was PTX that carries stored IR. Lives as long as the module. Takes a search. */
const KernelDescription *device_describe_kernel(Device *device, const DeviceKernel *kernel);
/* Also knows those of any PTX on a simulator. False if it does not know them. */
bool device_list_parameters(Device *device, const DeviceKernel *kernel, const KernelParameter **parameters,
                            uint32_t *count);
/* How many such blocks a multiprocessor holds at once. */
bool device_count_resident_blocks(Device *device, const DeviceKernel *kernel, uint32_t block_size,
                                  size_t dynamic_shared_bytes, uint32_t *count, DeviceError *error);
/* A variable of the module in global or constant memory. `size` may be null. */
bool device_find_global(Device *device, DeviceModule *module, const char *name, DeviceAddress *address, size_t *size,
                        DeviceError *error);

enum { DEVICE_DEFAULT_STACK_BYTES = 8192 };

typedef struct DeviceLaunch {
    DeviceKernel *kernel;
    uint32_t grid[3], block[3];    /* in blocks and in threads; each at least 1 */
    Bytes arguments;               /* the explicit ones, in order, each at its natural alignment */
    uint32_t dynamic_shared_bytes; /* after the static ones */
    uint32_t stack_bytes;          /* beyond the frame, for recursion, calls by pointer and alloca; 0: the default */
    bool has_independent_lanes;    /* as in OpenMP: lets a simulator report races within an AMD wave too */
    bool reaches_host_memory;      /* lets a simulator do as a card with DEVICE_REACHES_HOST_MEMORY does */
    bool forgives_exits;      /* as in CUDA: to a simulator, a thread that has returned has reached every barrier */
    bool is_cooperative;      /* has a simulator keep all blocks resident, as a card does if they fit */
    LaunchCounters *counters; /* added to by simulators; may be null */
} DeviceLaunch;

/* Zero for a device that compiles nothing at a launch. */
typedef struct Preparation {
    size_t compiled_bytes; /* 0 if the code was there */
    const char *form;      /* how the threads run, such as "in lanes". Lives as long as the module */
} Preparation;

/* Does now what the launch would have to compile. */
bool device_prepare_launch(Device *device, const DeviceLaunch *launch, Preparation *result, DeviceError *error);
/* Uses the default queue, and waits for it. */
bool device_launch(Device *device, const DeviceLaunch *launch, DeviceError *error);

/* ---- Queues. Null stands for the default queue, which on a card is the driver's null stream. ---- */

typedef enum {
    DEVICE_QUEUE_JOINED, /* its work and the default queue's wait for each other, as with CUDA's blocking streams */
    DEVICE_QUEUE_APART,
} DeviceQueueKind;

DeviceQueue *device_create_queue(Device *device, DeviceQueueKind kind, DeviceError *error);
/* Does not wait. The queue's work still runs. */
void device_destroy_queue(Device *device, DeviceQueue *queue);
/* The caller's name for the work that it queues from now on. */
void device_set_origin(Device *device, DeviceQueue *queue, const void *origin);
/* The CUstream or hipStream_t. Null unless the device is a card. */
void *device_native_queue(Device *device, DeviceQueue *queue);

/* Pinned memory is read in the queue's order. Any other has been read on return, for which a card may wait. */
bool device_write_async(Device *device, DeviceQueue *queue, DeviceAddress to, const void *from, size_t size,
                        DeviceError *error);
/* The bytes are there after a wait. Unless `to` is pinned, a card may wait in this call. */
bool device_read_async(Device *device, DeviceQueue *queue, void *to, DeviceAddress from, size_t size,
                       DeviceError *error);
bool device_copy_async(Device *device, DeviceQueue *queue, DeviceAddress to, DeviceAddress from, size_t size,
                       DeviceError *error);
bool device_fill_async(Device *device, DeviceQueue *queue, DeviceAddress to, uint8_t byte, size_t size,
                       DeviceError *error);
/* The arguments are copied. */
bool device_launch_async(Device *device, DeviceQueue *queue, const DeviceLaunch *launch, DeviceError *error);
/* The function runs on any thread, and must not use a device. */
bool device_call_async(Device *device, DeviceQueue *queue, void (*function)(void *), void *argument,
                       DeviceError *error);

/* A wait sends what kernels have printed to the process's streams, even after a failure. If a kernel stopped itself,
 * `error` has its reason. */
bool device_wait_for_queue(Device *device, DeviceQueue *queue, DeviceError *error);
bool device_wait_for_all(Device *device, DeviceError *error);
/* An answer of "done" counts as a wait. A simulator says "not yet" once, and runs the work when it is asked again. */
bool device_query_queue(Device *device, DeviceQueue *queue, bool *is_done, DeviceError *error);

/* ---- Events. One that was never recorded is done. ---- */

DeviceEvent *device_create_event(Device *device, bool is_timed, DeviceError *error);
void device_destroy_event(Device *device, DeviceEvent *event);
/* The event now stands for the work that is on the queue. */
bool device_record_event(Device *device, DeviceQueue *queue, DeviceEvent *event, DeviceError *error);
/* The queue's later work waits for what the event stands for now. Both are of this device. */
bool device_follow_event(Device *device, DeviceQueue *queue, DeviceEvent *event, DeviceError *error);
bool device_wait_for_event(Device *device, DeviceEvent *event, DeviceError *error);
bool device_query_event(Device *device, DeviceEvent *event, bool *is_done, DeviceError *error);
/* Both are timed, recorded and done. */
bool device_time_between(Device *device, DeviceEvent *start, DeviceEvent *end, float *milliseconds, DeviceError *error);

#endif
