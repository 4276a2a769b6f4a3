/* Launches, and what can be asked and said of a kernel. */
#include "base/bits.h"
#include "runtime/cuda/runtime.h"

#include <string.h>

enum { MOST_ARGUMENT_BYTES = 32764, DEEPEST_LAUNCH = 16 };

typedef struct Configuration {
    CudaExtents grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    bool is_cooperative;
} Configuration;

static uint32_t most_dynamic_shared_bytes(const Gpu *gpu, const Kernel *kernel)
{
    return gpu->properties->max_shared_bytes -
           min_u32(kernel->properties.shared_bytes, gpu->properties->max_shared_bytes);
}

static uint32_t allowed_dynamic_shared_bytes(const Gpu *gpu, const Kernel *kernel)
{
    if (kernel->is_hip)
        return most_dynamic_shared_bytes(gpu, kernel);
    return max_u32(usual_dynamic_shared_bytes(&kernel->properties), kernel->allowed_shared_bytes);
}

static cudaError_t count_resident_blocks(Gpu *gpu, const Kernel *kernel, uint32_t block_size, size_t shared_bytes,
                                         uint32_t *count)
{
    *count = 0;
    if (block_size > kernel->properties.max_threads_per_block ||
        shared_bytes > allowed_dynamic_shared_bytes(gpu, kernel))
        return cudaSuccess;
    DeviceError error;
    return check_call(
        gpu, device_count_resident_blocks(gpu->device, kernel->code, block_size, shared_bytes, count, &error), &error);
}

static bool is_within(CudaExtents extents, const int *limits)
{
    return extents.x - 1 < (uint32_t)limits[0] && extents.y - 1 < (uint32_t)limits[1] &&
           extents.z - 1 < (uint32_t)limits[2];
}

static cudaError_t check_configuration(Gpu *gpu, const Kernel *kernel, Configuration launch)
{
    TRY(describe_gpu(gpu));
    const struct cudaDeviceProp *limits = gpu->description;
    CudaExtents grid = launch.grid, block = launch.block;
    uint32_t threads = block.x * block.y * block.z;
    if (!is_within(grid, limits->maxGridSize))
        return refuse_aloud(gpu, cudaErrorInvalidConfiguration,
                            "'%s' was not launched: a grid of %u x %u x %u blocks is out of range", kernel->name,
                            grid.x, grid.y, grid.z);
    if (!is_within(block, limits->maxThreadsDim) || threads > gpu->properties->max_threads_per_block)
        return refuse_aloud(gpu, cudaErrorInvalidConfiguration,
                            "'%s' was not launched: a block of %u x %u x %u threads is out of range", kernel->name,
                            block.x, block.y, block.z);
    if (threads > kernel->properties.max_threads_per_block)
        return refuse_aloud(gpu, cudaErrorLaunchOutOfResources,
                            "'%s' was not launched: it takes at most %u threads in a block, not %u", kernel->name,
                            kernel->properties.max_threads_per_block, threads);
    if (launch.shared_bytes > allowed_dynamic_shared_bytes(gpu, kernel))
        return refuse_aloud(gpu, cudaErrorInvalidValue,
                            "'%s' was not launched: it is allowed %u bytes of dynamic shared memory, not %zu",
                            kernel->name, allowed_dynamic_shared_bytes(gpu, kernel), launch.shared_bytes);
    if (!launch.is_cooperative)
        return cudaSuccess;
    uint32_t resident;
    TRY(count_resident_blocks(gpu, kernel, threads, launch.shared_bytes, &resident));
    resident *= gpu->properties->multiprocessor_count;
    if ((uint64_t)grid.x * grid.y * grid.z > resident)
        return refuse_aloud(gpu, cudaErrorCooperativeLaunchTooLarge,
                            "'%s' was not launched: only %u of its blocks can be resident at once", kernel->name,
                            resident);
    return cudaSuccess;
}

typedef struct Launch {
    CudaStream *stream;
    Kernel *kernel;
    size_t argument_bytes;
} Launch;

static cudaError_t prepare_launch(const void *key, Configuration configuration, Launch *launch)
{
    TRY(find_stream(configuration.stream, &launch->stream));
    TRY(find_kernel(launch->stream->gpu, key, &launch->kernel));
    const Kernel *kernel = launch->kernel;
    const DeviceProperties *device = launch->stream->gpu->properties;
    if (kernel->assumes_waves_of_32 && device->warp_size != 32)
        fail_readably("'%s' cannot run on %s: its source tests __GFX9__, which is never defined; use warpSize",
                      kernel->name, device->name);
    KernelParameter last =
        kernel->parameter_count ? kernel->parameters[kernel->parameter_count - 1] : (KernelParameter){0};
    launch->argument_bytes = (size_t)last.offset + last.size;
    if (launch->argument_bytes > MOST_ARGUMENT_BYTES)
        fail_readably("the arguments of '%s' take %zu bytes, and the most is %d", kernel->name, launch->argument_bytes,
                      MOST_ARGUMENT_BYTES);
    return check_configuration(launch->stream->gpu, kernel, configuration);
}

static cudaError_t finish_launch(Launch launch, Configuration configuration, void *const *arguments)
{
    const Kernel *kernel = launch.kernel;
    uint8_t bytes[launch.argument_bytes + 1];
    memset(bytes, 0, sizeof bytes);
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        REQUIRE(arguments[i], cudaErrorInvalidValue);
        memcpy(bytes + kernel->parameters[i].offset, arguments[i], kernel->parameters[i].size);
    }
    CudaExtents grid = configuration.grid, block = configuration.block;
    Operation operation = {OPERATION_LAUNCH,
                           .launch = {.kernel = kernel->code,
                                      .grid = {grid.x, grid.y, grid.z},
                                      .block = {block.x, block.y, block.z},
                                      .arguments = {bytes, launch.argument_bytes},
                                      .dynamic_shared_bytes = (uint32_t)configuration.shared_bytes,
                                      .stack_bytes = launch.stream->gpu->stack_bytes,
                                      .forgives_exits = true,
                                      .is_cooperative = configuration.is_cooperative},
                           .kernel_name = kernel->name};
    return submit_operation(launch.stream, &operation);
}

static CudaExtents extents_of(dim3 size)
{
    return (CudaExtents){size.x, size.y, size.z};
}

static cudaError_t launch_by_stub(const void *stub, Configuration configuration, void **arguments)
{
    Launch launch;
    TRY(prepare_launch(stub, configuration, &launch));
    REQUIRE(arguments || !launch.kernel->parameter_count, cudaErrorInvalidValue);
    return finish_launch(launch, configuration, arguments);
}

cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t stream)
{
    return launch_by_stub(stub, (Configuration){extents_of(grid), extents_of(block), shared_bytes, stream, false},
                          arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                                        cudaStream_t stream)
{
    return launch_by_stub(stub, (Configuration){extents_of(grid), extents_of(block), shared_bytes, stream, true},
                          arguments);
}

/* ---- What compiled launches call ---- */

/* A ring, since an argument that throws leaves its launch's configuration behind. */
static _Thread_local Configuration configurations[DEEPEST_LAUNCH];
static _Thread_local size_t depth;

EXPORTED int __heddle_push_launch(CudaExtents grid, CudaExtents block, size_t shared_bytes, void *stream)
{
    configurations[depth++ % DEEPEST_LAUNCH] = (Configuration){grid, block, shared_bytes, stream, false};
    return 0;
}

EXPORTED void __heddle_launch(const void *marker, unsigned count, ...)
{
    if (!depth)
        fail_at(NULL, "a kernel was called without <<<...>>>");
    Configuration configuration = configurations[--depth % DEEPEST_LAUNCH];
    Launch launch;
    if (prepare_launch(marker, configuration, &launch) != cudaSuccess)
        return;
    const Kernel *kernel = launch.kernel;
    if (count != kernel->parameter_count)
        fail_readably("'%s' has %u parameters on the device, but %u on the host", kernel->name, kernel->parameter_count,
                      count);
    void *arguments[count + 1];
    va_list list;
    va_start(list, count);
    for (unsigned i = 0; i < count; i++) {
        arguments[i] = va_arg(list, void *);
        size_t size = va_arg(list, size_t);
        if (size != kernel->parameters[i].size)
            fail_readably("parameter %u of '%s' has %u bytes on the device, but %zu on the host", i + 1, kernel->name,
                          kernel->parameters[i].size, size);
    }
    va_end(list);
    finish_launch(launch, configuration, arguments);
}

/* ---- Attributes ---- */

static cudaError_t find_current_kernel(const void *stub, Gpu **gpu, Kernel **kernel)
{
    TRY(current_gpu(gpu));
    return find_kernel(*gpu, stub, kernel);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *stub)
{
    Gpu *gpu;
    Kernel *kernel;
    TRY(find_current_kernel(stub, &gpu, &kernel));
    REQUIRE(attributes, cudaErrorInvalidValue);
    struct cudaDeviceProp device;
    TRY(cudaGetDeviceProperties(&device, gpu->number));
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = kernel->properties.shared_bytes,
        .localSizeBytes = kernel->properties.frame_bytes,
        .maxThreadsPerBlock = (int)kernel->properties.max_threads_per_block,
        .numRegs = (int)kernel->properties.registers,
        .ptxVersion = 10 * device.major + device.minor,
        .binaryVersion = 10 * device.major + device.minor,
        .maxDynamicSharedSizeBytes = (int)allowed_dynamic_shared_bytes(gpu, kernel),
        .preferredShmemCarveout = cudaSharedmemCarveoutDefault,
    };
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *stub, enum cudaFuncAttribute attribute, int value)
{
    Gpu *gpu;
    Kernel *kernel;
    TRY(find_current_kernel(stub, &gpu, &kernel));
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
        REQUIRE(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared,
                cudaErrorInvalidValue);
        return cudaSuccess;
    }
    REQUIRE(attribute == cudaFuncAttributeMaxDynamicSharedMemorySize &&
                (uint32_t)value <= most_dynamic_shared_bytes(gpu, kernel),
            cudaErrorInvalidValue);
    kernel->allowed_shared_bytes = (uint32_t)value;
    return cudaSuccess;
}

/* These two are hints, which change no result. */
cudaError_t cudaFuncSetCacheConfig(const void *stub, enum cudaFuncCache preference)
{
    Gpu *gpu;
    Kernel *kernel;
    REQUIRE(preference <= cudaFuncCachePreferEqual, cudaErrorInvalidValue);
    return find_current_kernel(stub, &gpu, &kernel);
}

cudaError_t cudaFuncSetSharedMemConfig(const void *stub, enum cudaSharedMemConfig banks)
{
    Gpu *gpu;
    Kernel *kernel;
    REQUIRE(banks <= cudaSharedMemBankSizeEightByte, cudaErrorInvalidValue);
    return find_current_kernel(stub, &gpu, &kernel);
}

/* ---- Occupancy ---- */

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *count, const void *stub, int block_size,
                                                          size_t shared_bytes)
{
    Gpu *gpu;
    Kernel *kernel;
    TRY(find_current_kernel(stub, &gpu, &kernel));
    REQUIRE(count && block_size > 0, cudaErrorInvalidValue);
    uint32_t blocks;
    TRY(count_resident_blocks(gpu, kernel, (uint32_t)block_size, shared_bytes, &blocks));
    *count = (int)blocks;
    return cudaSuccess;
}

/* The largest block among those that keep the most threads resident. */
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, const void *stub, size_t shared_bytes,
                                               int most_threads)
{
    Gpu *gpu;
    Kernel *kernel;
    TRY(find_current_kernel(stub, &gpu, &kernel));
    REQUIRE(grid_size && block_size && most_threads >= 0, cudaErrorInvalidValue);
    uint32_t warp = gpu->properties->warp_size, best_size = 0, best_count = 0;
    uint32_t size =
        min_u32(kernel->properties.max_threads_per_block, most_threads ? (uint32_t)most_threads : UINT32_MAX);
    for (; size; size = (size - 1) / warp * warp) {
        uint32_t count;
        TRY(count_resident_blocks(gpu, kernel, size, shared_bytes, &count));
        if (count * size > best_count * best_size) {
            best_size = size;
            best_count = count;
        }
    }
    *grid_size = (int)(best_count * gpu->properties->multiprocessor_count);
    *block_size = (int)best_size;
    return cudaSuccess;
}
