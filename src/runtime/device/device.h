/* One interface over CUDA, HIP and the simulators. (`cpu` is OpenMP's host device, and is not opened.)
 *
 * A function that can fail returns false or null and fills `error`; nothing here exits, and only kernels print.
 * Any number of host threads may use a device at once. Copies and launches return when complete. */
#ifndef HEDDLE_RUNTIME_DEVICE_DEVICE_H
#define HEDDLE_RUNTIME_DEVICE_DEVICE_H

#include "base/buffer.h"
#include "runtime/sim/counters.h"

typedef struct Device Device;
typedef struct DeviceModule DeviceModule;
typedef struct DeviceKernel DeviceKernel;
typedef uint64_t DeviceAddress;

/* Text without a final newline. The simulator's reports have several lines; if `located`, they
 * already start with "file:line:column: error: ". */
typedef struct DeviceError {
    bool located;
    char message[2048];
} DeviceError;

/* ---- Finding devices ---- */

typedef enum { DEVICE_CPU, DEVICE_CUDA, DEVICE_HIP, DEVICE_SIMULATOR } DeviceKind;

typedef struct DeviceEntry {
    DeviceKind kind;
    uint32_t ordinal; /* among the cards of its kind */
    bool present;
    bool failed;           /* absent because a driver is there but does not work */
    bool is_unsupported;   /* absent because Heddle has no code for this card */
    char name[24];         /* "cpu", "cuda:0", "sim:gfx942"; "cuda" or "hip" when there is no card */
    char description[320]; /* the product's name, or why it is absent */
} DeviceEntry;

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

typedef enum { DEVICE_CODE_PTX, DEVICE_CODE_AMDGPU } DeviceCode;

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

/* `entry` is present and not `cpu`. Each opening of a simulator has its own memory. */
Device *device_open(const DeviceEntry *entry, DeviceError *error);
/* Also frees the device's remaining modules and memory. */
void device_close(Device *device);
/* For when the driver must not be called again. Freeing then does nothing, and all else fails with `reason`, which is
 * kept. */
void device_abandon(Device *device, const char *reason);
const DeviceProperties *device_properties(const Device *device);

/* ---- Memory ---- */

/* What the simulator's reports call an allocation. The name is copied. */
typedef struct DeviceLabel {
    const char *name; /* as the user wrote it, such as "in[0:n]"; null for the runtime's own memory */
    const void *host; /* the host's copy of the first byte, or null: explains a stray host pointer */
} DeviceLabel;

/* Aligned to 256 bytes, with contents that nothing wrote. Ask for exactly the bytes that are valid:
 * the simulator reports an access one byte outside. Zero bytes are allowed. */
bool device_allocate(Device *device, size_t size, DeviceLabel label, DeviceAddress *address, DeviceError *error);
bool device_free(Device *device, DeviceAddress address, DeviceError *error);
bool device_write(Device *device, DeviceAddress to, const void *from, size_t size, DeviceError *error);
bool device_read(Device *device, void *to, DeviceAddress from, size_t size, DeviceError *error);
bool device_copy(Device *device, DeviceAddress to, DeviceAddress from, size_t size, DeviceError *error);
bool device_fill(Device *device, DeviceAddress to, uint8_t byte, size_t size, DeviceError *error);

/* Of the heap that kernels draw on; 0 until a module that uses it is loaded. */
size_t device_heap_size(Device *device);

/* ---- Code ---- */

/* `image` is PTX text (no NUL needed) or an AMD code object, and is not kept. */
DeviceModule *device_load_module(Device *device, Bytes image, DeviceError *error);
void device_unload_module(Device *device, DeviceModule *module);

typedef struct KernelProperties {
    uint32_t max_threads_per_block; /* as its registers and launch bounds allow */
    uint32_t shared_bytes;          /* static */
    uint32_t registers;             /* a thread's vector registers; 0 on sim:sm_90, as PTX does not say */
    uint32_t resident_threads;      /* on a multiprocessor at once, as its registers and shared memory allow */
    uint32_t frame_bytes;           /* the part of a thread's stack that the driver can work out */
} KernelProperties;

/* The kernel lives as long as its module. `properties` may be null. */
DeviceKernel *device_find_kernel(Device *device, DeviceModule *module, const char *name, KernelProperties *properties,
                                 DeviceError *error);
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
    LaunchCounters *counters;      /* added to by simulators; may be null */
} DeviceLaunch;

/* What the kernel prints goes to the process's streams, even if it fails. If it stops itself, `error` has its reason.
 */
bool device_launch(Device *device, const DeviceLaunch *launch, DeviceError *error);

#endif
