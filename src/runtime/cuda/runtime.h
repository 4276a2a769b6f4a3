/* The CUDA runtime API, which is also HIP's: what its files share. The devices are the offload runtime's.
 *
 * A function that returns an error has made it the thread's last one. What a simulator finds ends the program.
 * Each file guards its own tables with its own lock, and holds none while a device works. */
#ifndef HEDDLE_RUNTIME_CUDA_RUNTIME_H
#define HEDDLE_RUNTIME_CUDA_RUNTIME_H

#include "compile/cuda.h"
#include "runtime/cuda/bridge.h"
#include "runtime/offload/runtime.h"

#define REQUIRE(condition, error) \
    do {                          \
        if (!(condition))         \
            return refuse(error); \
    } while (0)

enum { TEXTURE_ROW_ALIGNMENT = 32 };

typedef struct Gpu Gpu;
typedef struct CUgraph_st Graph;

typedef struct CudaStream {
    LIST_ENTRY(CudaStream) link;
    Gpu *gpu;
    DeviceQueue *queue;  /* null for the default stream */
    cudaStream_t handle; /* on a card, the driver's own, so that other libraries can use it */
    unsigned flags;
    Graph *_Atomic capture; /* that takes its work, or null */
    bool has_loose_work;    /* captured since it last recorded an event */
    bool is_per_thread;
    pthread_t thread;
    struct CUctx_st *context; /* as in Ownership */
    uint64_t serial;
} CudaStream;

struct Gpu {
    int number;
    Accelerator *accelerator;
    Device *device;
    const DeviceProperties *properties;
    CudaStream default_stream;
    struct cudaDeviceProp *_Atomic description; /* null until it is asked for */
    _Atomic cudaError_t fault;                  /* of a kernel; it stays until the device is reset */
    DeviceEvent *cooperation;                   /* follows the latest cooperative launch */
    _Atomic unsigned flags, stack_bytes;
    _Atomic enum cudaFuncCache cache_preference;
    _Atomic uint64_t pool_threshold;
    _Atomic bool pool_forbids[cudaMemPoolAttrReleaseThreshold]; /* by kind of reuse */
};

/* ---- errors.c ---- */

/* Makes it the thread's last error, and returns it. */
cudaError_t refuse(cudaError_t error);
/* The same, with a warning on a simulator: programs seldom look at these errors. */
cudaError_t refuse_aloud(const Gpu *gpu, cudaError_t error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* A copy in which C++'s mangled names are readable. The caller frees it. */
char *demangle_names(const char *text);
/* Stops the program, with such names in the message. */
_Noreturn void fail_readably(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Turns the outcome of a call on the device into a status. */
cudaError_t check_call(Gpu *gpu, bool succeeded, DeviceError *error);

/* ---- devices.c ---- */

cudaError_t find_gpu(int number, Gpu **gpu);
cudaError_t current_gpu(Gpu **gpu);
cudaError_t wait_for_gpu(Gpu *gpu);
/* Null if it has not been used, or there is no such device. */
Gpu *gpu_if_open(int number);

/* ---- properties.c ---- */

/* Fills in its description. */
cudaError_t describe_gpu(Gpu *gpu);

/* ---- memory.c ---- */

typedef enum {
    BLOCK_UNKNOWN,
    BLOCK_DEVICE,
    BLOCK_MANAGED,
    BLOCK_PINNED,
    BLOCK_REGISTERED,
    BLOCK_VARIABLE,
    BLOCK_FOREIGN, /* on a device, and of unknown extent: OpenMP's */
} BlockKind;

typedef struct MemoryBlock {
    BlockKind kind;
    char *start;
    size_t size;
    Gpu *gpu;
    DeviceAddress address; /* of `start`, for kernels */
} MemoryBlock;

/* The one that holds the byte. */
MemoryBlock find_block(const void *pointer);
/* On the current device. `call` names the block in reports. */
cudaError_t allocate_here(BlockKind kind, const char *call, void **pointer, size_t size);
void add_variable_block(Gpu *gpu, DeviceAddress address, size_t size);
void remove_variable_block(DeviceAddress address);
/* For a device that is being opened. */
void lend_host_memory(Gpu *gpu);
/* Frees what cudaFreeAsync was given, as far as the streams have got. */
void finish_frees(Gpu *gpu);
void free_all_memory(Gpu *gpu);
void free_memory_of(const struct CUctx_st *context);
void report_leaks(Gpu *gpu);

/* ---- streams.c ---- */

typedef enum { OPERATION_TRANSFER, OPERATION_LAUNCH, OPERATION_CALL } OperationKind;

/* What a stream runs, or a graph keeps. */
typedef struct Operation {
    OperationKind kind;
    union {
        Transfer transfer;
        struct {
            DeviceLaunch launch;
            const char *kernel_name;
            Gpu *gpu; /* set only in a graph that was made node by node */
        };
        struct {
            cudaHostFn_t function;
            void *data;
        };
    };
} Operation;

cudaError_t find_stream(cudaStream_t handle, CudaStream **result);
/* For a call that a capture cannot hold, and which spoils one. */
cudaError_t find_running_stream(cudaStream_t handle, CudaStream **stream);
/* Queues it, or adds it to the stream's capture. */
cudaError_t submit_operation(CudaStream *stream, const Operation *operation);
cudaError_t wait_for_stream(CudaStream *stream);
/* Takes every stream out of the capture. Says whether one other than `origin` had loose work. */
bool release_captured_streams(const Graph *capture, const CudaStream *origin);
void destroy_all_streams(const Gpu *gpu);

/* ---- events.c, graphs.c, copies.c ---- */

void forget_captured_events(const Graph *capture);
void destroy_all_events(const Gpu *gpu);

cudaError_t capture_operation(CudaStream *stream, const Operation *operation);
/* Before it is unloaded. A graph that has it can then not be launched. */
void forget_kernel_in_graphs(const DeviceKernel *kernel);
void set_node(Graph *graph, size_t node, Gpu *gpu, const Operation *operation);
/* The capture can no longer succeed. Returns `error`, as `refuse` does. */
cudaError_t spoil_capture(Graph *capture, cudaError_t error);

cudaError_t queue_transfer(CudaStream *stream, const Transfer *transfer);

/* ---- units.c ---- */

typedef struct Kernel {
    const char *name;
    bool is_hip, assumes_waves_of_32;
    DeviceKernel *code; /* null if the device cannot run it */
    char *refusal;      /* the compiler's reasons for that */
    KernelProperties properties;
    KernelParameter *parameters;
    uint32_t parameter_count;
    _Atomic uint32_t allowed_shared_bytes; /* dynamic ones; 0 until the program sets it */
} Kernel;

/* `address` is the kernel's stub or marker. These compile and load its unit if need be. */
cudaError_t find_kernel(Gpu *gpu, const void *address, Kernel **result);
cudaError_t find_variable(Gpu *gpu, const void *shadow, char **address, size_t *size);
/* The one that holds the byte, or null. */
const CudaVariableEntry *find_managed_variable(const void *pointer);
void unload_all_units(Gpu *gpu);

/* ---- client_modules.c ---- */

/* Null unless the handle is a function of that device. */
Kernel *find_client_kernel(const Gpu *gpu, const void *handle);
/* None of their kernels may be queued. */
void unload_modules_of(const struct CUctx_st *context);

/* ---- modules.c ---- */

typedef struct SharedModule {
    DeviceModule *module;
    uint32_t user_count;
} SharedModule;

/* A unit on one device. */
typedef struct LoadedUnit {
    struct LoadedUnit *next;
    Gpu *gpu;
    SharedModule *shared;
    Kernel *kernels;          /* as in its table */
    DeviceAddress *variables; /* the same; 0 for one that its code lacks */
} LoadedUnit;

typedef struct Unit {
    struct Unit *next;
    const CudaUnit *table;
    LoadedUnit *loaded;
} Unit;

LoadedUnit *find_loaded_unit(const Unit *unit, const Gpu *gpu);
/* Also loads those of `all` that it is linked to. */
void load_unit(Gpu *gpu, Unit *unit, Unit *all);
/* Does nothing if it is not loaded. None of its kernels may be queued. */
void unload_unit(Gpu *gpu, Unit *unit);

#endif
