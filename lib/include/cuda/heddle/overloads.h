/* The C++ forms of the runtime's calls, which take typed pointers, variables and kernels. */
#ifndef __HEDDLE_OVERLOADS_H
#define __HEDDLE_OVERLOADS_H

/* ---- Memory ---- */

#ifdef __HEDDLE_CUDA__
#define __HEDDLE_CALLER const char *file = __builtin_FILE(), int line = __builtin_LINE()

inline cudaError_t cudaMalloc(void **pointer, size_t size, __HEDDLE_CALLER)
{
    __heddle_note_caller(file, line);
    return __heddle_malloc(pointer, size);
}

template <class T> inline cudaError_t cudaMalloc(T **pointer, size_t size, __HEDDLE_CALLER)
{
    return cudaMalloc((void **)(void *)pointer, size, file, line);
}

/* No call chooses this one. It is for a program that takes the function's address. */
template <class = void> inline cudaError_t cudaMalloc(void **pointer, size_t size)
{
    return __heddle_malloc(pointer, size);
}
#else
template <class T> inline cudaError_t cudaMalloc(T **pointer, size_t size)
{
    return cudaMalloc((void **)(void *)pointer, size);
}
#endif

template <class T> inline cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height)
{
    return cudaMallocPitch((void **)(void *)pointer, pitch, width, height);
}

template <class T> inline cudaError_t cudaMallocManaged(T **pointer, size_t size, unsigned flags = cudaMemAttachGlobal)
{
    return cudaMallocManaged((void **)(void *)pointer, size, flags);
}

template <class T> inline cudaError_t cudaMallocAsync(T **pointer, size_t size, cudaStream_t stream)
{
    return cudaMallocAsync((void **)(void *)pointer, size, stream);
}

template <class T>
inline cudaError_t cudaMallocFromPoolAsync(T **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream)
{
    return cudaMallocFromPoolAsync((void **)(void *)pointer, size, pool, stream);
}

template <class T> inline cudaError_t cudaHostAlloc(T **pointer, size_t size, unsigned flags = 0)
{
    return cudaHostAlloc((void **)(void *)pointer, size, flags);
}

template <class T> inline cudaError_t cudaMallocHost(T **pointer, size_t size, unsigned flags = 0)
{
    return cudaHostAlloc((void **)(void *)pointer, size, flags);
}

template <class T> inline cudaError_t cudaHostGetDevicePointer(T **on_device, void *on_host, unsigned flags)
{
    return cudaHostGetDevicePointer((void **)(void *)on_device, on_host, flags);
}

/* CUDA 13 names a place with a structure. */
inline int __heddle_device_at(cudaMemLocation place)
{
    return place.type == cudaMemLocationTypeHost ? (int)cudaCpuDeviceId : place.id;
}

inline cudaError_t cudaMemAdvise(const void *pointer, size_t size, cudaMemoryAdvise advice, cudaMemLocation place)
{
    return cudaMemAdvise(pointer, size, advice, __heddle_device_at(place));
}

inline cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, cudaMemLocation place, unsigned,
                                        cudaStream_t stream = 0)
{
    return cudaMemPrefetchAsync(pointer, size, __heddle_device_at(place), stream);
}

/* ---- Variables on the device ---- */

#define __HEDDLE_SHADOW(symbol) ((const void *)__builtin_addressof(symbol))

template <class T> inline cudaError_t cudaGetSymbolAddress(void **address, const T &symbol)
{
    return cudaGetSymbolAddress(address, __HEDDLE_SHADOW(symbol));
}

template <class T> inline cudaError_t cudaGetSymbolSize(size_t *size, const T &symbol)
{
    return cudaGetSymbolSize(size, __HEDDLE_SHADOW(symbol));
}

template <class T>
inline cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t size, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice)
{
    return cudaMemcpyToSymbol(__HEDDLE_SHADOW(symbol), from, size, offset, kind);
}

template <class T>
inline cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t size, size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
{
    return cudaMemcpyFromSymbol(to, __HEDDLE_SHADOW(symbol), size, offset, kind);
}

template <class T>
inline cudaError_t cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t size, size_t offset = 0,
                                           cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0)
{
    return cudaMemcpyToSymbolAsync(__HEDDLE_SHADOW(symbol), from, size, offset, kind, stream);
}

template <class T>
inline cudaError_t cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t size, size_t offset = 0,
                                             cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0)
{
    return cudaMemcpyFromSymbolAsync(to, __HEDDLE_SHADOW(symbol), size, offset, kind, stream);
}

/* ---- The formats of textures ---- */

template <class T> struct __heddle_channels {
    enum { bits = 0, count = 0, kind = cudaChannelFormatKindNone };
};

#define __HEDDLE_CHANNELS(T, element, channels, format)                                              \
    template <> struct __heddle_channels<T> {                                                        \
        enum { bits = 8 * sizeof(element), count = channels, kind = cudaChannelFormatKind##format }; \
    };
#define __HEDDLE_CHANNEL_FAMILY(element, stem, format) \
    __HEDDLE_CHANNELS(element, element, 1, format)     \
    __HEDDLE_CHANNELS(stem##1, element, 1, format)     \
    __HEDDLE_CHANNELS(stem##2, element, 2, format)     \
    __HEDDLE_CHANNELS(stem##4, element, 4, format)

__HEDDLE_CHANNELS(char, char, 1, Signed)
__HEDDLE_CHANNEL_FAMILY(signed char, char, Signed)
__HEDDLE_CHANNEL_FAMILY(unsigned char, uchar, Unsigned)
__HEDDLE_CHANNEL_FAMILY(short, short, Signed)
__HEDDLE_CHANNEL_FAMILY(unsigned short, ushort, Unsigned)
__HEDDLE_CHANNEL_FAMILY(int, int, Signed)
__HEDDLE_CHANNEL_FAMILY(unsigned, uint, Unsigned)
__HEDDLE_CHANNEL_FAMILY(float, float, Float)

template <class T> inline cudaChannelFormatDesc cudaCreateChannelDesc()
{
    const int bits = __heddle_channels<T>::bits, count = __heddle_channels<T>::count;
    return cudaCreateChannelDesc(bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0,
                                 (cudaChannelFormatKind)__heddle_channels<T>::kind);
}

/* ---- Events and graphs ---- */

inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags)
{
    return cudaEventCreateWithFlags(event, flags);
}

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *runnable, cudaGraph_t graph, cudaGraphNode_t *, char *, size_t)
{
    return cudaGraphInstantiateWithFlags(runnable, graph, 0);
}

/* ---- Kernels ---- */

template <class T>
inline cudaError_t cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0,
                                    cudaStream_t stream = 0)
{
    return cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}

template <class T>
inline cudaError_t cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                               size_t shared_bytes = 0, cudaStream_t stream = 0)
{
    return cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}

template <class T> inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel)
{
    return cudaFuncGetAttributes(attributes, (const void *)kernel);
}

template <class T> inline cudaError_t cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value)
{
    return cudaFuncSetAttribute((const void *)kernel, attribute, value);
}

template <class T> inline cudaError_t cudaFuncSetCacheConfig(T *kernel, cudaFuncCache preference)
{
    return cudaFuncSetCacheConfig((const void *)kernel, preference);
}

template <class T> inline cudaError_t cudaFuncSetSharedMemConfig(T *kernel, cudaSharedMemConfig banks)
{
    return cudaFuncSetSharedMemConfig((const void *)kernel, banks);
}

template <class T>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *count, T *kernel, int block_size,
                                                                 size_t shared_bytes)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(count, (const void *)kernel, block_size, shared_bytes);
}

template <class T>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *count, T *kernel, int block_size,
                                                                          size_t shared_bytes, unsigned)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(count, (const void *)kernel, block_size, shared_bytes);
}

template <class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, T *kernel,
                                                      size_t shared_bytes = 0, int most_threads = 0)
{
    return cudaOccupancyMaxPotentialBlockSize(grid_size, block_size, (const void *)kernel, shared_bytes, most_threads);
}

#endif
