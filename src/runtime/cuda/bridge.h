/* What libcuda needs of the runtime beyond its API.
 *
 * libcuda reaches the runtime only by exported names, which lead to the process's one copy of it. So a program that
 * uses both APIs has one set of devices, memory and streams. */
#ifndef HEDDLE_RUNTIME_CUDA_BRIDGE_H
#define HEDDLE_RUNTIME_CUDA_BRIDGE_H

#include "../../../lib/include/cuda/cuda_runtime_api.h"
#include "abi/cuda.h"

#include <stdbool.h>

#define TRY(call)                          \
    do {                                   \
        cudaError_t tried_status = (call); \
        if (tried_status != cudaSuccess)   \
            return tried_status;           \
    } while (0)

struct CUctx_st;
struct CUfunc_st;
struct CUmod_st;

typedef struct CudaThread {
    int device;
    bool has_used_device; /* so that it has a context */
    cudaError_t last_error;

    /* During a call of the driver API. */
    const char *call;
    struct CUctx_st *context; /* owns what the call makes */
    cudaGraph_t graph;        /* if not null, the call's operation is not run, but becomes this graph's `node` */
    size_t node;
} CudaThread;

/* One end of a copy. The pitches are in bytes. */
typedef struct Region {
    char *start;
    size_t row_pitch, slice_pitch;
} Region;

typedef struct Transfer {
    Region to, from;
    struct cudaExtent extent; /* its width is in bytes */
    enum cudaMemcpyKind kind;
    bool is_fill;     /* and not from `from` */
    uint32_t pattern; /* that each row of a fill repeats */
    bool is_awaited;  /* set by `start_transfer` */
} Transfer;

/* Of a stream or a block of memory. */
typedef struct Ownership {
    int device;
    struct CUctx_st *context; /* null if the runtime API made it */
    uint64_t serial;          /* no other of its kind ever has it */
} Ownership;

typedef struct FunctionFacts {
    const char *name;
    struct CUmod_st *module;
    int device;
    uint32_t parameter_count;
    const KernelParameter *parameters;
} FunctionFacts;

#define BRIDGE(type, name, ...) \
    __attribute__((visibility("default"))) type name(__VA_ARGS__) __asm__("__heddle_bridge_" #name)

/* ---- devices.c ---- */

BRIDGE(CudaThread *, calling_thread, void);
BRIDGE(int, count_gpus_if_known, void);
BRIDGE(cudaError_t, wait_for_open_gpus, void);
/* Frees its memory and its modules, and clears the device's fault. */
BRIDGE(cudaError_t, release_context, int device, const struct CUctx_st *context);

/* ---- errors.c ---- */

/* On a simulator, warns that the call in progress is refused. Returns `error`. */
BRIDGE(cudaError_t, refuse_call, cudaError_t error, const char *reason);

/* ---- memory.c, streams.c, copies.c, textures.c ---- */

/* Of the block that holds the byte. False if its extent is not known. */
BRIDGE(bool, describe_block, const void *pointer, void **start, size_t *size, Ownership *ownership);
BRIDGE(cudaError_t, describe_stream, cudaStream_t handle, Ownership *ownership);
/* With `is_async` false, waits where CUDA's synchronous calls do. */
BRIDGE(cudaError_t, start_transfer, Transfer transfer, cudaStream_t handle, bool is_async);
/* A part of an array. `at.x` and the width are in bytes. */
BRIDGE(cudaError_t, find_box, cudaArray_const_t array, struct cudaPos at, struct cudaExtent extent, Region *box);

/* ---- handles.c ---- */

/* It starts zeroed. */
typedef struct HandleSet {
    void *tree;
} HandleSet;

BRIDGE(void, add_handle, HandleSet *set, const void *handle);
BRIDGE(bool, has_handle, HandleSet *set, const void *handle);
/* False if it was not there. */
BRIDGE(bool, remove_handle, HandleSet *set, const void *handle);

/* ---- graphs.c. A runnable graph may stand for a graph, and has the same nodes. ---- */

BRIDGE(cudaGraph_t, create_graph, void);
BRIDGE(bool, is_graph, const struct CUgraph_st *graph);
/* The graph that takes the stream's work, or null. */
BRIDGE(cudaError_t, find_capture, cudaStream_t handle, cudaGraph_t *graph);
BRIDGE(size_t, count_nodes, cudaGraph_t graph);
/* One that does nothing, after all the others. */
BRIDGE(void, add_node, cudaGraph_t graph);

/* ---- client_modules.c. A function may stand where the runtime API takes a kernel. ---- */

/* On the current device. The reason for a failure goes to `log`, or is printed if there is no room. */
BRIDGE(cudaError_t, load_client_module, const char *text, struct CUmod_st **result, char *log, size_t log_size);
/* The caller frees `result`. The log is as above. */
BRIDGE(cudaError_t, link_client_modules, char *const *texts, size_t count, char **result, char *log, size_t log_size);
BRIDGE(cudaError_t, unload_client_module, struct CUmod_st *module);
BRIDGE(cudaError_t, find_client_function, struct CUmod_st *module, const char *name, struct CUfunc_st **result);
BRIDGE(cudaError_t, find_client_variable, struct CUmod_st *module, const char *name, uint64_t *address, size_t *size);
/* False if it is not a function. */
BRIDGE(bool, describe_function, const struct CUfunc_st *function, FunctionFacts *facts);
/* Points `arguments` into the one buffer that a launch's `extra` names, which stops at `end`. */
BRIDGE(cudaError_t, split_argument_buffer, const FunctionFacts *facts, void **extra, const void *end, void **arguments);
/* As the driver API and HIP both number them. */
BRIDGE(int, numbered_attribute, const struct cudaFuncAttributes *all, unsigned number);
/* Its text up to the first NUL, which the caller frees; or null. */
BRIDGE(char *, read_image_file, const char *path);

#undef BRIDGE

#endif
