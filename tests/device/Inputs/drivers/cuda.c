/* A stand-in for libcuda.so.1. With VENDOR_HEADER, compiling it checks its prototypes and numbers against cuda.h. */
#include "abi/texture.h"
#include "stand_in.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef VENDOR_HEADER
#include VENDOR_HEADER
#define CONSTANT(name, value) _Static_assert((name) == (value), #name)
#else
#define CONSTANT(name, value) enum { name = (value) }
typedef int CUresult, CUdevice, CUdevice_attribute, CUfunction_attribute, CUlimit, CUjit_option;
typedef unsigned long long CUdeviceptr;
typedef void *CUcontext, *CUmodule, *CUfunction, *CUstream, *CUevent;
typedef void (*CUhostFn)(void *argument);
typedef unsigned long long CUtexObject;
typedef void CUDA_RESOURCE_VIEW_DESC;
typedef struct {
    int resType;
    union {
        struct {
            CUdeviceptr devPtr;
            int format;
            unsigned numChannels;
            size_t sizeInBytes;
        } linear;
        struct {
            CUdeviceptr devPtr;
            int format;
            unsigned numChannels;
            size_t width, height, pitchInBytes;
        } pitch2D;
        int reserved[32];
    } res;
    unsigned flags;
} CUDA_RESOURCE_DESC;
typedef struct {
    int addressMode[3], filterMode;
    unsigned flags, unused[5];
    float borderColor[4];
} CUDA_TEXTURE_DESC;
#endif

CONSTANT(CUDA_ERROR_OUT_OF_MEMORY, OUT_OF_MEMORY);
CONSTANT(CUDA_ERROR_NO_DEVICE, NO_DEVICE);
CONSTANT(CUDA_ERROR_INVALID_PTX, 218);
CONSTANT(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1);
CONSTANT(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5);
CONSTANT(CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10);
CONSTANT(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16);
CONSTANT(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39);
CONSTANT(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75);
CONSTANT(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76);
CONSTANT(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97);
CONSTANT(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0);
CONSTANT(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1);
CONSTANT(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3);
CONSTANT(CU_FUNC_ATTRIBUTE_NUM_REGS, 4);
CONSTANT(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8);
CONSTANT(CU_JIT_ERROR_LOG_BUFFER, 5);
CONSTANT(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6);
CONSTANT(CUDA_ERROR_NOT_READY, NOT_READY);
CONSTANT(CU_STREAM_NON_BLOCKING, 1);
CONSTANT(CU_EVENT_DISABLE_TIMING, 2);
CONSTANT(CU_MEM_ATTACH_GLOBAL, 1);
CONSTANT(CU_MEMHOSTREGISTER_PORTABLE, 1);
CONSTANT(CU_MEMHOSTREGISTER_DEVICEMAP, 2);
CONSTANT(CU_MEMHOSTALLOC_PORTABLE, 1);
CONSTANT(CU_MEMHOSTALLOC_DEVICEMAP, 2);
CONSTANT(CU_RESOURCE_TYPE_LINEAR, 2);
CONSTANT(CU_RESOURCE_TYPE_PITCH2D, 3);
CONSTANT(CU_AD_FORMAT_UNSIGNED_INT8, 1);
CONSTANT(CU_AD_FORMAT_SIGNED_INT8, 8);
CONSTANT(CU_AD_FORMAT_HALF, 16);
CONSTANT(CU_AD_FORMAT_FLOAT, 32);
CONSTANT(CU_TR_ADDRESS_MODE_BORDER, EDGE_BORDER);
CONSTANT(CU_TR_FILTER_MODE_LINEAR, 1);
CONSTANT(CU_TRSF_READ_AS_INTEGER, 1);
CONSTANT(CU_TRSF_NORMALIZED_COORDINATES, 2);
_Static_assert(offsetof(CUDA_RESOURCE_DESC, res.pitch2D.pitchInBytes) == 40 && sizeof(CUDA_RESOURCE_DESC) == 144, "");
_Static_assert(offsetof(CUDA_TEXTURE_DESC, flags) == 16 && offsetof(CUDA_TEXTURE_DESC, borderColor) == 40, "");
CONSTANT(CU_LIMIT_STACK_SIZE, 0);
CONSTANT(CU_LIMIT_PRINTF_FIFO_SIZE, 1);
CONSTANT(CU_LAUNCH_PARAM_END_AS_INT, 0);
CONSTANT(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, 1);
CONSTANT(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, 2);

enum { MAX_SHARED_BYTES = 227 << 10, MAX_STACK_BYTES = 512 << 10, THREADS_PER_MULTIPROCESSOR = 2048 };

/* A context is the address of its count. */
static int retentions[MAX_CARDS];

static int capability(int card)
{
    return (int)strtol(stand_in_processor(card, "sm_90") + strlen("sm_"), NULL, 10);
}

EXPORT CUresult cuInit(unsigned flags)
{
    ENTER(NEEDS_NOTHING);
    REQUIRE(flags == 0);
    return stand_in_start("cuda", "sm_90");
}

EXPORT CUresult cuGetErrorString(CUresult status, const char **text)
{
    *text = stand_in_error_text((int)status);
    return SUCCESS;
}

EXPORT CUresult cuDeviceGetCount(int *count)
{
    ENTER(NEEDS_DRIVER);
    *count = stand_in_card_count();
    return SUCCESS;
}

/* A handle is not its ordinal, so that mixing them up shows. */
enum { FIRST_HANDLE = 40 };

static int card_of(CUdevice device)
{
    REQUIRE(device >= FIRST_HANDLE && device < FIRST_HANDLE + stand_in_card_count());
    return device - FIRST_HANDLE;
}

EXPORT CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER(NEEDS_DRIVER);
    *device = FIRST_HANDLE + ordinal;
    return ordinal < stand_in_card_count() ? SUCCESS : INVALID_DEVICE;
}

EXPORT CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    ENTER(NEEDS_DRIVER);
    return stand_in_name_card(name, size, card_of(device));
}

EXPORT CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    ENTER(NEEDS_DRIVER);
    int card = card_of(device);
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = SIM_MAX_THREADS; break;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: *value = INT32_MAX; break;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: *value = 32; break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = MULTIPROCESSORS; break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: *value = THREADS_PER_MULTIPROCESSOR; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = capability(card) / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = capability(card) % 10; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = MAX_SHARED_BYTES; break;
    default: *value = stand_in_attribute(0, (int)attribute);
    }
    return SUCCESS;
}

EXPORT CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device)
{
    ENTER(NEEDS_DRIVER);
    card_of(device);
    *bytes = stand_in_memory();
    return SUCCESS;
}

EXPORT CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    ENTER(NEEDS_DRIVER);
    retentions[card_of(device)]++;
    *context = (CUcontext)&retentions[card_of(device)];
    return SUCCESS;
}

EXPORT CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    ENTER(NEEDS_DRIVER);
    REQUIRE(retentions[card_of(device)] > 0);
    if (--retentions[card_of(device)] == 0)
        stand_in_require_empty(card_of(device));
    return SUCCESS;
}

EXPORT CUresult cuCtxSetCurrent(CUcontext context)
{
    const int *count = (const int *)context;
    REQUIRE(count >= retentions && count<retentions + MAX_CARDS && * count> 0);
    current_card = (int)(count - retentions);
    return SUCCESS;
}

static size_t output_limit = 1 << 20;

EXPORT CUresult cuCtxGetLimit(size_t *value, CUlimit limit)
{
    ENTER(NEEDS_CARD);
    REQUIRE(limit == CU_LIMIT_STACK_SIZE || limit == CU_LIMIT_PRINTF_FIFO_SIZE);
    *value = limit == CU_LIMIT_STACK_SIZE ? stand_in_stack_limit() : output_limit;
    return SUCCESS;
}

EXPORT CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    ENTER(NEEDS_CARD);
    if (limit == CU_LIMIT_PRINTF_FIFO_SIZE) {
        output_limit = value;
        return SUCCESS;
    }
    REQUIRE(limit == CU_LIMIT_STACK_SIZE);
    return stand_in_set_stack_limit(value, MAX_STACK_BYTES);
}

EXPORT CUresult cuCtxSynchronize(void)
{
    ENTER(NEEDS_CARD);
    return stand_in_await_all();
}

/* ---- Memory ---- */

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    ENTER(NEEDS_CARD);
    return stand_in_allocate((uint64_t *)address, size);
}

EXPORT CUresult cuMemFree_v2(CUdeviceptr address)
{
    ENTER(NEEDS_CARD);
    return stand_in_free(address);
}

static void read_format(int format, Texture *texture)
{
    if (format >= CU_AD_FORMAT_HALF) {
        texture->kind = CHANNEL_FLOAT;
        texture->channel_bytes = format == CU_AD_FORMAT_FLOAT ? 4 : 2;
        return;
    }
    bool is_signed = format >= CU_AD_FORMAT_SIGNED_INT8;
    texture->kind = is_signed ? CHANNEL_SIGNED : CHANNEL_UNSIGNED;
    texture->channel_bytes = 1 << (format - (is_signed ? CU_AD_FORMAT_SIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT8));
}

/* To the simulator, a texture is the address of its description. */
EXPORT CUresult cuTexObjectCreate(CUtexObject *object, const CUDA_RESOURCE_DESC *resource,
                                  const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view)
{
    ENTER(NEEDS_CARD);
    REQUIRE(!view && !resource->flags && resource->res.linear.devPtr % 512 == 0);
    Texture texture = {resource->res.linear.devPtr, .extent = {1, 1, 1}, .channels = resource->res.linear.numChannels};
    read_format(resource->res.linear.format, &texture);
    if (resource->resType == CU_RESOURCE_TYPE_LINEAR) {
        texture.extent[0] = resource->res.linear.sizeInBytes / texture.channels / texture.channel_bytes;
    } else {
        REQUIRE(resource->resType == CU_RESOURCE_TYPE_PITCH2D && resource->res.pitch2D.pitchInBytes % 32 == 0);
        texture.extent[0] = resource->res.pitch2D.width;
        texture.extent[1] = resource->res.pitch2D.height;
        texture.row_bytes = resource->res.pitch2D.pitchInBytes;
    }
    for (int axis = 0; axis < TEXTURE_AXES; axis++)
        texture.edge[axis] = sampling->addressMode[axis];
    memcpy(texture.border, sampling->borderColor, sizeof texture.border);
    texture.interpolates = sampling->filterMode == CU_TR_FILTER_MODE_LINEAR;
    texture.has_unit_coordinates = (sampling->flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
    texture.reads_unit_floats = texture.kind != CHANNEL_FLOAT && !(sampling->flags & CU_TRSF_READ_AS_INTEGER);
    int status = stand_in_allocate((uint64_t *)object, sizeof texture);
    if (!status)
        status = stand_in_transfer(NULL, SIM_WRITE, *object, (uintptr_t)&texture, sizeof texture);
    return status ? status : stand_in_await_stream(NULL, true);
}

EXPORT CUresult cuTexObjectDestroy(CUtexObject object)
{
    ENTER(NEEDS_CARD);
    return stand_in_free(object);
}

EXPORT CUresult cuMemHostAlloc(void **memory, size_t size, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(flags == (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
    return stand_in_allocate_on_host(memory, size);
}

EXPORT CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *memory, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(flags == 0);
    *address = stand_in_device_address(memory);
    return SUCCESS;
}

EXPORT CUresult cuMemFreeHost(void *memory)
{
    ENTER(NEEDS_CARD);
    return stand_in_free(stand_in_device_address(memory));
}

EXPORT CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(flags == CU_MEM_ATTACH_GLOBAL);
    return stand_in_allocate_on_host((void **)address, size);
}

EXPORT CUresult cuMemHostRegister_v2(void *memory, size_t size, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(flags == (CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP));
    return stand_in_pin(memory, size);
}

EXPORT CUresult cuMemHostUnregister(void *memory)
{
    ENTER(NEEDS_CARD);
    return stand_in_free(stand_in_device_address(memory));
}

EXPORT CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes)
{
    ENTER(NEEDS_CARD);
    return stand_in_measure_memory(free_bytes, total_bytes);
}

/* ---- Streams and events ---- */

EXPORT CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_transfer(stream, SIM_WRITE, to, (uintptr_t)from, size);
}

EXPORT CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_transfer(stream, SIM_READ, (uintptr_t)to, from, size);
}

EXPORT CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_transfer(stream, SIM_COPY, to, from, size);
}

EXPORT CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t size, CUstream stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_fill(stream, to, byte, size);
}

EXPORT CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *argument)
{
    ENTER(NEEDS_CARD);
    return stand_in_call(stream, function, argument);
}

EXPORT CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(!flags || flags == CU_STREAM_NON_BLOCKING);
    return stand_in_create_stream((void **)stream, !flags);
}

EXPORT CUresult cuStreamDestroy_v2(CUstream stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_destroy_stream(stream);
}

EXPORT CUresult cuStreamSynchronize(CUstream stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_await_stream(stream, true);
}

EXPORT CUresult cuStreamQuery(CUstream stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_await_stream(stream, false);
}

EXPORT CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(flags == 0);
    return stand_in_follow(stream, event);
}

EXPORT CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(!flags || flags == CU_EVENT_DISABLE_TIMING);
    return stand_in_create_event((void **)event, !flags);
}

EXPORT CUresult cuEventDestroy_v2(CUevent event)
{
    ENTER(NEEDS_CARD);
    return stand_in_destroy_event(event);
}

EXPORT CUresult cuEventRecord(CUevent event, CUstream stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_record(event, stream);
}

EXPORT CUresult cuEventSynchronize(CUevent event)
{
    ENTER(NEEDS_CARD);
    return stand_in_await_event(event, true);
}

EXPORT CUresult cuEventQuery(CUevent event)
{
    ENTER(NEEDS_CARD);
    return stand_in_await_event(event, false);
}

EXPORT CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end)
{
    ENTER(NEEDS_CARD);
    return stand_in_time_between(milliseconds, start, end);
}

/* ---- Code ---- */

EXPORT CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options,
                                   void **values)
{
    ENTER(NEEDS_CARD);
    REQUIRE(count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER && options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
    SimReport report = {.message = "the PTX is for a later card"};
    const char *target = strstr(image, ".target sm_");
    long needed = target ? strtol(target + strlen(".target sm_"), NULL, 10) : 0;
    stand_in_log("  for sm_%ld\n", needed);
    *module =
        needed > capability(current_card) ? NULL : (CUmodule)stand_in_load((Bytes){image, strlen(image)}, &report);
    if (*module)
        return SUCCESS;
    snprintf(values[0], (size_t)values[1], "%s", report.message);
    return CUDA_ERROR_INVALID_PTX;
}

EXPORT CUresult cuModuleUnload(CUmodule module)
{
    ENTER(NEEDS_DRIVER);
    return stand_in_unload((StandInModule *)module);
}

EXPORT CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module, const char *name)
{
    ENTER(NEEDS_CARD);
    return stand_in_find_kernel((StandInKernel **)kernel, (StandInModule *)module, name);
}

EXPORT CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    ENTER(NEEDS_CARD);
    return stand_in_find_global((uint64_t *)address, size, (StandInModule *)module, name);
}

EXPORT CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction kernel)
{
    ENTER(NEEDS_CARD);
    const SimKernel *code = ((StandInKernel *)kernel)->code;
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        *value = code->max_threads < RESIDENT_THREADS ? (int)code->max_threads : RESIDENT_THREADS;
        break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = (int)code->shared_bytes; break;
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *value = (int)code->frame_bytes; break;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: *value = PTX_REGISTERS; break;
    default: stand_in_abort(__func__, "a known attribute");
    }
    return SUCCESS;
}

EXPORT CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    ENTER(NEEDS_CARD);
    StandInKernel *kernel = (StandInKernel *)function;
    REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    if (value < 0 || (uint32_t)value + kernel->code->shared_bytes > MAX_SHARED_BYTES)
        return INVALID_VALUE;
    kernel->max_dynamic_shared_bytes = (uint32_t)value;
    return SUCCESS;
}

EXPORT CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *count, CUfunction kernel, int block_size,
                                                            size_t shared_bytes)
{
    ENTER(NEEDS_CARD);
    REQUIRE(shared_bytes <= MAX_SHARED_BYTES);
    return stand_in_count_resident_blocks(count, (StandInKernel *)kernel, block_size);
}

/* Each kernel is taken to need so many registers that a full block does not fit. */
EXPORT CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                               unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream,
                               void **parameters, void **extra)
{
    ENTER(NEEDS_CARD);
    const StandInKernel *kernel = (StandInKernel *)function;
    REQUIRE(!parameters);
    if (shared_bytes > kernel->max_dynamic_shared_bytes || (uint64_t)block_x * block_y * block_z > RESIDENT_THREADS)
        return INVALID_VALUE;
    SimLaunch launch = {
        .grid = {grid_x, grid_y, grid_z}, .block = {block_x, block_y, block_z}, .dynamic_shared_bytes = shared_bytes};
    return stand_in_launch(stream, kernel, launch, extra, (void *)CU_LAUNCH_PARAM_END_AS_INT);
}
