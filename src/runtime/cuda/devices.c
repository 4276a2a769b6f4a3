/* Each thread's current device, and the calls on a device as a whole. */
#include "abi/kernel_services.h"
#include "runtime/cuda/runtime.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_once_t discovery = PTHREAD_ONCE_INIT;
static Gpu *_Atomic *gpus; /* each null until it is first used */
static atomic_int gpu_count;
static pid_t process;
static _Thread_local CudaThread caller;

CudaThread *calling_thread(void)
{
    return &caller;
}

static void discover(void)
{
    int count = count_kernel_devices();
    gpus = resize_memory(NULL, (size_t)count * sizeof *gpus);
    for (int i = 0; i < count; i++)
        atomic_init(&gpus[i], NULL);
    process = getpid();
    gpu_count = count;
}

static cudaError_t check_number(int number)
{
    pthread_once(&discovery, discover);
    REQUIRE(number >= 0 && number < gpu_count, cudaErrorInvalidDevice);
    return cudaSuccess;
}

static void open_gpu(int number)
{
    Accelerator *accelerator = lock_accelerator(number, NULL);
    if (!gpus[number]) {
        Gpu *gpu = resize_memory(NULL, sizeof *gpu);
        *gpu = (Gpu){number, accelerator, accelerator->device, device_properties(accelerator->device),
                     .default_stream.gpu = gpu};
        gpus[number] = gpu;
        lend_host_memory(gpu);
    }
    unlock_accelerator(accelerator);
}

cudaError_t find_gpu(int number, Gpu **gpu)
{
    TRY(check_number(number));
    if (!gpus[number])
        open_gpu(number);
    *gpu = gpus[number];
    return cudaSuccess;
}

cudaError_t current_gpu(Gpu **gpu)
{
    TRY(find_gpu(caller.device, gpu));
    caller.has_used_device = true;
    REQUIRE(!(*gpu)->fault, (*gpu)->fault);
    return cudaSuccess;
}

int count_gpus_if_known(void)
{
    return gpu_count;
}

Gpu *gpu_if_open(int number)
{
    return number < gpu_count ? gpus[number] : NULL;
}

cudaError_t wait_for_gpu(Gpu *gpu)
{
    DeviceError error;
    TRY(check_call(gpu, device_wait_for_all(gpu->device, &error), &error));
    finish_frees(gpu);
    return cudaSuccess;
}

cudaError_t wait_for_open_gpus(void)
{
    for (int i = 0; i < gpu_count; i++) {
        if (gpus[i])
            TRY(wait_for_gpu(gpus[i]));
    }
    return cudaSuccess;
}

/* After the program's own exit handlers and destructors. A simulator has yet to run what nothing waited for. */
__attribute__((destructor(101))) static void finish_simulators(void)
{
    for (int i = 0; i < gpu_count && process == getpid(); i++) {
        Gpu *gpu = gpus[i];
        if (gpu && gpu->properties->simulated && wait_for_gpu(gpu) == cudaSuccess)
            report_leaks(gpu);
    }
}

/* ---- Choosing one ---- */

cudaError_t cudaGetDeviceCount(int *count)
{
    REQUIRE(count, cudaErrorInvalidValue);
    *count = 0;
    TRY(check_number(0));
    *count = gpu_count;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device)
{
    REQUIRE(device, cudaErrorInvalidValue);
    TRY(check_number(caller.device));
    *device = caller.device;
    return cudaSuccess;
}

/* A call that reaches the driver makes the card's context the thread's, which is how other libraries choose theirs. */
cudaError_t cudaSetDevice(int device)
{
    Gpu *gpu;
    TRY(find_gpu(device, &gpu));
    caller.device = device;
    caller.has_used_device = true;
    size_t free_bytes, total_bytes;
    return gpu_count > 1 ? cudaMemGetInfo(&free_bytes, &total_bytes) : cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    return wait_for_gpu(gpu);
}

/* The device stays open, since OpenMP may be using it. */
cudaError_t cudaDeviceReset(void)
{
    Gpu *gpu;
    TRY(find_gpu(caller.device, &gpu));
    wait_for_gpu(gpu);
    unload_all_units(gpu);
    free_all_memory(gpu);
    destroy_all_events(gpu);
    destroy_all_streams(gpu);
    gpu->fault = cudaSuccess;
    gpu->flags = 0;
    gpu->stack_bytes = 0;
    return cudaSuccess;
}

cudaError_t release_context(int device, const struct CUctx_st *context)
{
    Gpu *gpu;
    TRY(find_gpu(device, &gpu));
    wait_for_gpu(gpu);
    unload_modules_of(context);
    free_memory_of(context);
    gpu->fault = cudaSuccess;
    return cudaSuccess;
}

/* ---- Settings. The flags and preferences are hints, which change no result. ---- */

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    REQUIRE(flags, cudaErrorInvalidValue);
    *flags = gpu->flags | cudaDeviceMapHost;
    return cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    REQUIRE(flags < 2 * cudaDeviceLmemResizeToMax, cudaErrorInvalidValue);
    gpu->flags = flags;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    REQUIRE(value, cudaErrorInvalidValue);
    switch (limit) {
    case cudaLimitStackSize: *value = gpu->stack_bytes ? gpu->stack_bytes : DEVICE_DEFAULT_STACK_BYTES; break;
    case cudaLimitPrintfFifoSize: *value = OUTPUT_CAPACITY; break;
    case cudaLimitMallocHeapSize: *value = device_plan_heap(gpu->device, 0); break;
    default: return refuse(cudaErrorUnsupportedLimit);
    }
    return cudaSuccess;
}

/* CUDA lets a limit be rounded or clamped, and has programs read it back. */
cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    switch (limit) {
    case cudaLimitStackSize:
        REQUIRE(value <= gpu->properties->max_stack_bytes, cudaErrorInvalidValue);
        gpu->stack_bytes = value > DEVICE_DEFAULT_STACK_BYTES ? (unsigned)value : 0;
        break;
    case cudaLimitPrintfFifoSize: break;
    case cudaLimitMallocHeapSize: REQUIRE(device_plan_heap(gpu->device, value) >= value, cudaErrorInvalidValue); break;
    default: return refuse(cudaErrorUnsupportedLimit);
    }
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    REQUIRE(preference, cudaErrorInvalidValue);
    *preference = gpu->cache_preference;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    REQUIRE(preference <= cudaFuncCachePreferEqual, cudaErrorInvalidValue);
    gpu->cache_preference = preference;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *banks)
{
    REQUIRE(banks, cudaErrorInvalidValue);
    *banks = cudaSharedMemBankSizeFourByte;
    return check_number(caller.device);
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig banks)
{
    REQUIRE(banks <= cudaSharedMemBankSizeEightByte, cudaErrorInvalidValue);
    return check_number(caller.device);
}

/* ---- Peers. No kernel reaches another device's memory, although copies do. ---- */

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer)
{
    TRY(check_number(device));
    TRY(check_number(peer));
    REQUIRE(can, cudaErrorInvalidValue);
    *can = 0;
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags)
{
    TRY(check_number(peer));
    REQUIRE(!flags, cudaErrorInvalidValue);
    return refuse(peer == caller.device ? cudaErrorInvalidDevice : cudaErrorPeerAccessUnsupported);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer)
{
    TRY(check_number(peer));
    return refuse(cudaErrorPeerAccessNotEnabled);
}

/* ---- Versions, profilers and old names ---- */

cudaError_t cudaRuntimeGetVersion(int *version)
{
    REQUIRE(version, cudaErrorInvalidValue);
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    return cudaRuntimeGetVersion(version);
}

/* HEDDLE_TRACE covers the whole run, so these have nothing to switch. */
cudaError_t cudaProfilerStart(void)
{
    return check_number(caller.device);
}

cudaError_t cudaProfilerStop(void)
{
    return check_number(caller.device);
}

cudaError_t cudaThreadSynchronize(void)
{
    return cudaDeviceSynchronize();
}

cudaError_t cudaThreadExit(void)
{
    return cudaDeviceReset();
}

cudaError_t cudaThreadSetLimit(enum cudaLimit limit, size_t value)
{
    return cudaDeviceSetLimit(limit, value);
}

cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache preference)
{
    return cudaDeviceSetCacheConfig(preference);
}
