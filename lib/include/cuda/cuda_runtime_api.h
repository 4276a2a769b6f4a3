/* The CUDA runtime API, for C and C++. A call that Heddle lacks is not declared, so the compiler names it. */
#ifndef __HEDDLE_CUDA_RUNTIME_API_H
#define __HEDDLE_CUDA_RUNTIME_API_H

#include "driver_types.h"

/* Programs and libraries test for these. */
#define __CUDA_RUNTIME_API_H__
#define CUDART_VERSION 12080

#ifdef __cplusplus
#define __HEDDLE_OR(value) = value
extern "C" {
#else
#define __HEDDLE_OR(value)
#endif

/* The symbols are Heddle's own. So they never answer for NVIDIA's runtime, whose structures differ. */
#define __HEDDLE_SYMBOL(name) __asm__("__heddle_" #name)
#define __HEDDLE_CALL(name, ...) cudaError_t name(__VA_ARGS__) __asm__("__heddle_" #name)

#pragma GCC visibility push(default)

/* ---- Errors and versions ---- */

__HEDDLE_CALL(cudaGetLastError, void);
__HEDDLE_CALL(cudaPeekAtLastError, void);
const char *cudaGetErrorName(cudaError_t error) __HEDDLE_SYMBOL(cudaGetErrorName);
const char *cudaGetErrorString(cudaError_t error) __HEDDLE_SYMBOL(cudaGetErrorString);
__HEDDLE_CALL(cudaDriverGetVersion, int *version);
__HEDDLE_CALL(cudaRuntimeGetVersion, int *version);

/* ---- Devices ---- */

__HEDDLE_CALL(cudaGetDeviceCount, int *count);
__HEDDLE_CALL(cudaGetDevice, int *device);
__HEDDLE_CALL(cudaSetDevice, int device);
__HEDDLE_CALL(cudaGetDeviceFlags, unsigned *flags);
__HEDDLE_CALL(cudaSetDeviceFlags, unsigned flags);
__HEDDLE_CALL(cudaGetDeviceProperties, struct cudaDeviceProp *properties, int device);
__HEDDLE_CALL(cudaDeviceGetAttribute, int *value, enum cudaDeviceAttr attribute, int device);
__HEDDLE_CALL(cudaDeviceGetPCIBusId, char *text, int size, int device);
__HEDDLE_CALL(cudaDeviceSynchronize, void);
__HEDDLE_CALL(cudaDeviceReset, void);
__HEDDLE_CALL(cudaDeviceGetLimit, size_t *value, enum cudaLimit limit);
__HEDDLE_CALL(cudaDeviceSetLimit, enum cudaLimit limit, size_t value);
__HEDDLE_CALL(cudaDeviceGetCacheConfig, enum cudaFuncCache *preference);
__HEDDLE_CALL(cudaDeviceSetCacheConfig, enum cudaFuncCache preference);
__HEDDLE_CALL(cudaDeviceGetSharedMemConfig, enum cudaSharedMemConfig *banks);
__HEDDLE_CALL(cudaDeviceSetSharedMemConfig, enum cudaSharedMemConfig banks);
__HEDDLE_CALL(cudaDeviceCanAccessPeer, int *can, int device, int peer);
__HEDDLE_CALL(cudaDeviceEnablePeerAccess, int peer, unsigned flags);
__HEDDLE_CALL(cudaDeviceDisablePeerAccess, int peer);
__HEDDLE_CALL(cudaProfilerStart, void);
__HEDDLE_CALL(cudaProfilerStop, void);

/* Old names. */
__HEDDLE_CALL(cudaThreadSynchronize, void);
__HEDDLE_CALL(cudaThreadExit, void);
__HEDDLE_CALL(cudaThreadSetLimit, enum cudaLimit limit, size_t value);
__HEDDLE_CALL(cudaThreadSetCacheConfig, enum cudaFuncCache preference);

/* ---- Memory ---- */

#ifdef __HEDDLE_CUDA__
/* There cudaMalloc is a set of overloads, which know their caller's place. */
cudaError_t __heddle_malloc(void **pointer, size_t size) __HEDDLE_SYMBOL(cudaMalloc);
#else
__HEDDLE_CALL(cudaMalloc, void **pointer, size_t size);
#endif
__HEDDLE_CALL(cudaMallocPitch, void **pointer, size_t *pitch, size_t width, size_t height);
__HEDDLE_CALL(cudaMalloc3D, struct cudaPitchedPtr *pointer, struct cudaExtent extent);
__HEDDLE_CALL(cudaMallocManaged, void **pointer, size_t size, unsigned flags __HEDDLE_OR(cudaMemAttachGlobal));
__HEDDLE_CALL(cudaMallocAsync, void **pointer, size_t size, cudaStream_t handle);
__HEDDLE_CALL(cudaMallocFromPoolAsync, void **pointer, size_t size, cudaMemPool_t pool, cudaStream_t handle);
__HEDDLE_CALL(cudaMallocHost, void **pointer, size_t size);
__HEDDLE_CALL(cudaHostAlloc, void **pointer, size_t size, unsigned flags __HEDDLE_OR(0));
__HEDDLE_CALL(cudaFree, void *pointer);
__HEDDLE_CALL(cudaFreeAsync, void *pointer, cudaStream_t handle);
__HEDDLE_CALL(cudaFreeHost, void *pointer);
__HEDDLE_CALL(cudaHostRegister, void *pointer, size_t size, unsigned flags);
__HEDDLE_CALL(cudaHostUnregister, void *pointer);
__HEDDLE_CALL(cudaHostGetDevicePointer, void **on_device, void *on_host, unsigned flags);
__HEDDLE_CALL(cudaPointerGetAttributes, struct cudaPointerAttributes *attributes, const void *pointer);
__HEDDLE_CALL(cudaDeviceGetDefaultMemPool, cudaMemPool_t *pool, int device);
__HEDDLE_CALL(cudaDeviceGetMemPool, cudaMemPool_t *pool, int device);
__HEDDLE_CALL(cudaMemPoolGetAttribute, cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value);
__HEDDLE_CALL(cudaMemPoolSetAttribute, cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value);
__HEDDLE_CALL(cudaMemPoolTrimTo, cudaMemPool_t pool, size_t kept_bytes);
__HEDDLE_CALL(cudaMemGetInfo, size_t *free_bytes, size_t *total_bytes);
__HEDDLE_CALL(cudaMemAdvise, const void *pointer, size_t size, enum cudaMemoryAdvise advice, int device);
__HEDDLE_CALL(cudaMemPrefetchAsync, const void *pointer, size_t size, int device, cudaStream_t handle __HEDDLE_OR(0));
__HEDDLE_CALL(cudaStreamAttachMemAsync, cudaStream_t handle, void *pointer, size_t size __HEDDLE_OR(0),
              unsigned flags __HEDDLE_OR(cudaMemAttachSingle));

/* ---- Copies and fills ---- */

__HEDDLE_CALL(cudaMemcpy, void *to, const void *from, size_t size, enum cudaMemcpyKind kind);
__HEDDLE_CALL(cudaMemcpyAsync, void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
              cudaStream_t stream __HEDDLE_OR(0));
__HEDDLE_CALL(cudaMemcpyPeer, void *to, int to_device, const void *from, int from_device, size_t size);
__HEDDLE_CALL(cudaMemcpyPeerAsync, void *to, int to_device, const void *from, int from_device, size_t size,
              cudaStream_t stream __HEDDLE_OR(0));
__HEDDLE_CALL(cudaMemcpy2D, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
              enum cudaMemcpyKind kind);
__HEDDLE_CALL(cudaMemcpy2DAsync, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream __HEDDLE_OR(0));
__HEDDLE_CALL(cudaMemcpy3D, const struct cudaMemcpy3DParms *box);
__HEDDLE_CALL(cudaMemcpy3DAsync, const struct cudaMemcpy3DParms *box, cudaStream_t stream __HEDDLE_OR(0));
__HEDDLE_CALL(cudaMemset, void *to, int byte, size_t size);
__HEDDLE_CALL(cudaMemsetAsync, void *to, int byte, size_t size, cudaStream_t stream __HEDDLE_OR(0));
__HEDDLE_CALL(cudaMemset2D, void *to, size_t pitch, int byte, size_t width, size_t height);
__HEDDLE_CALL(cudaMemset2DAsync, void *to, size_t pitch, int byte, size_t width, size_t height,
              cudaStream_t stream __HEDDLE_OR(0));
__HEDDLE_CALL(cudaMemset3D, struct cudaPitchedPtr to, int byte, struct cudaExtent extent);
__HEDDLE_CALL(cudaMemset3DAsync, struct cudaPitchedPtr to, int byte, struct cudaExtent extent,
              cudaStream_t stream __HEDDLE_OR(0));

/* ---- Variables on the device ---- */

__HEDDLE_CALL(cudaGetSymbolAddress, void **address, const void *symbol);
__HEDDLE_CALL(cudaGetSymbolSize, size_t *size, const void *symbol);
__HEDDLE_CALL(cudaMemcpyToSymbol, const void *symbol, const void *from, size_t size, size_t offset __HEDDLE_OR(0),
              enum cudaMemcpyKind kind __HEDDLE_OR(cudaMemcpyHostToDevice));
__HEDDLE_CALL(cudaMemcpyFromSymbol, void *to, const void *symbol, size_t size, size_t offset __HEDDLE_OR(0),
              enum cudaMemcpyKind kind __HEDDLE_OR(cudaMemcpyDeviceToHost));
__HEDDLE_CALL(cudaMemcpyToSymbolAsync, const void *symbol, const void *from, size_t size, size_t offset,
              enum cudaMemcpyKind kind, cudaStream_t stream __HEDDLE_OR(0));
__HEDDLE_CALL(cudaMemcpyFromSymbolAsync, void *to, const void *symbol, size_t size, size_t offset,
              enum cudaMemcpyKind kind, cudaStream_t stream __HEDDLE_OR(0));

/* ---- Arrays and textures ---- */

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind kind)
    __HEDDLE_SYMBOL(cudaCreateChannelDesc);
__HEDDLE_CALL(cudaMallocArray, cudaArray_t *array, const struct cudaChannelFormatDesc *format, size_t width,
              size_t height __HEDDLE_OR(0), unsigned flags __HEDDLE_OR(0));
__HEDDLE_CALL(cudaMalloc3DArray, cudaArray_t *array, const struct cudaChannelFormatDesc *format,
              struct cudaExtent extent, unsigned flags __HEDDLE_OR(0));
__HEDDLE_CALL(cudaFreeArray, cudaArray_t array);
__HEDDLE_CALL(cudaGetChannelDesc, struct cudaChannelFormatDesc *format, cudaArray_const_t array);
__HEDDLE_CALL(cudaMemcpyToArray, cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
              enum cudaMemcpyKind kind);
__HEDDLE_CALL(cudaMemcpyFromArray, void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
              enum cudaMemcpyKind kind);
__HEDDLE_CALL(cudaMemcpy2DToArray, cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
              size_t height, enum cudaMemcpyKind kind);
__HEDDLE_CALL(cudaMemcpy2DToArrayAsync, cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
              size_t width, size_t height, enum cudaMemcpyKind kind, cudaStream_t stream __HEDDLE_OR(0));
__HEDDLE_CALL(cudaMemcpy2DFromArray, void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
              size_t height, enum cudaMemcpyKind kind);
__HEDDLE_CALL(cudaCreateTextureObject, cudaTextureObject_t *object, const struct cudaResourceDesc *resource,
              const struct cudaTextureDesc *sampling, const struct cudaResourceViewDesc *view);
__HEDDLE_CALL(cudaDestroyTextureObject, cudaTextureObject_t object);

/* ---- Streams ---- */

__HEDDLE_CALL(cudaStreamCreate, cudaStream_t *handle);
__HEDDLE_CALL(cudaStreamCreateWithFlags, cudaStream_t *handle, unsigned flags);
__HEDDLE_CALL(cudaStreamCreateWithPriority, cudaStream_t *handle, unsigned flags, int priority);
__HEDDLE_CALL(cudaDeviceGetStreamPriorityRange, int *least, int *greatest);
__HEDDLE_CALL(cudaStreamGetFlags, cudaStream_t handle, unsigned *flags);
__HEDDLE_CALL(cudaStreamGetPriority, cudaStream_t handle, int *priority);
__HEDDLE_CALL(cudaStreamDestroy, cudaStream_t handle);
__HEDDLE_CALL(cudaStreamSynchronize, cudaStream_t handle);
__HEDDLE_CALL(cudaStreamQuery, cudaStream_t handle);
__HEDDLE_CALL(cudaStreamWaitEvent, cudaStream_t handle, cudaEvent_t event, unsigned flags __HEDDLE_OR(0));
__HEDDLE_CALL(cudaLaunchHostFunc, cudaStream_t handle, cudaHostFn_t function, void *data);
__HEDDLE_CALL(cudaStreamAddCallback, cudaStream_t handle, cudaStreamCallback_t function, void *data, unsigned flags);

/* ---- Events ---- */

__HEDDLE_CALL(cudaEventCreate, cudaEvent_t *event);
__HEDDLE_CALL(cudaEventCreateWithFlags, cudaEvent_t *result, unsigned flags);
__HEDDLE_CALL(cudaEventDestroy, cudaEvent_t event);
__HEDDLE_CALL(cudaEventRecord, cudaEvent_t event, cudaStream_t handle __HEDDLE_OR(0));
__HEDDLE_CALL(cudaEventSynchronize, cudaEvent_t event);
__HEDDLE_CALL(cudaEventQuery, cudaEvent_t event);
__HEDDLE_CALL(cudaEventElapsedTime, float *milliseconds, cudaEvent_t start, cudaEvent_t end);

/* ---- Graphs ---- */

__HEDDLE_CALL(cudaStreamBeginCapture, cudaStream_t handle, enum cudaStreamCaptureMode mode);
__HEDDLE_CALL(cudaStreamEndCapture, cudaStream_t handle, cudaGraph_t *graph);
__HEDDLE_CALL(cudaStreamIsCapturing, cudaStream_t handle, enum cudaStreamCaptureStatus *status);
__HEDDLE_CALL(cudaGraphInstantiateWithFlags, cudaGraphExec_t *runnable, cudaGraph_t graph,
              unsigned long long flags __HEDDLE_OR(0));
__HEDDLE_CALL(cudaGraphInstantiate, cudaGraphExec_t *runnable, cudaGraph_t graph,
              unsigned long long flags __HEDDLE_OR(0));
__HEDDLE_CALL(cudaGraphLaunch, cudaGraphExec_t runnable, cudaStream_t handle);
__HEDDLE_CALL(cudaGraphDestroy, cudaGraph_t graph);
__HEDDLE_CALL(cudaGraphExecDestroy, cudaGraphExec_t runnable);

/* ---- Kernels ---- */

__HEDDLE_CALL(cudaLaunchKernel, const void *stub, dim3 grid, dim3 block, void **arguments,
              size_t shared_bytes __HEDDLE_OR(0), cudaStream_t stream __HEDDLE_OR(0));
__HEDDLE_CALL(cudaLaunchCooperativeKernel, const void *stub, dim3 grid, dim3 block, void **arguments,
              size_t shared_bytes __HEDDLE_OR(0), cudaStream_t stream __HEDDLE_OR(0));
__HEDDLE_CALL(cudaFuncGetAttributes, struct cudaFuncAttributes *attributes, const void *stub);
__HEDDLE_CALL(cudaFuncSetAttribute, const void *stub, enum cudaFuncAttribute attribute, int value);
__HEDDLE_CALL(cudaFuncSetCacheConfig, const void *stub, enum cudaFuncCache preference);
__HEDDLE_CALL(cudaFuncSetSharedMemConfig, const void *stub, enum cudaSharedMemConfig banks);
__HEDDLE_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int *count, const void *stub, int block_size,
              size_t shared_bytes);
__HEDDLE_CALL(cudaOccupancyMaxPotentialBlockSize, int *grid_size, int *block_size, const void *stub,
              size_t shared_bytes __HEDDLE_OR(0), int most_threads __HEDDLE_OR(0));

/* Has a simulator name the next allocation after this place. */
void __heddle_note_caller(const char *file, int line);

/* ---- Where HIP answers otherwise ---- */

const char *__heddle_hip_error_name(cudaError_t error);
cudaError_t __heddle_hip_properties(struct cudaDeviceProp *properties, int device);
cudaError_t __heddle_hip_attribute(int *value, enum cudaDeviceAttr attribute, int device);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

static inline struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth)
{
    struct cudaExtent extent = {width, height, depth};
    return extent;
}

static inline struct cudaPos make_cudaPos(size_t x, size_t y, size_t z)
{
    struct cudaPos position = {x, y, z};
    return position;
}

static inline struct cudaPitchedPtr make_cudaPitchedPtr(void *start, size_t pitch, size_t width, size_t height)
{
    struct cudaPitchedPtr pointer = {start, pitch, width, height};
    return pointer;
}

#endif
