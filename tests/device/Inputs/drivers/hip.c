/* A stand-in for libamdhip64.so. With VENDOR_HEADER, compiling it checks its prototypes and numbers against
 * hip_runtime_api.h. With WITHOUT_LIMITS, it lacks a function, as ROCm 5.2 does. */
#include "stand_in.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

#ifdef VENDOR_HEADER
#include VENDOR_HEADER
#define CONSTANT(name, value) _Static_assert((name) == (value), #name)
#else
#define CONSTANT(name, value) enum { name = (value) }
#define HIP_LAUNCH_PARAM_END ((void *)3)
typedef int hipError_t, hipDevice_t, hipDeviceAttribute_t, hipFunction_attribute, hipJitOption;
typedef void *hipDeviceptr_t, *hipModule_t, *hipFunction_t, *hipStream_t, *hipEvent_t;
typedef void (*hipHostFn_t)(void *argument);
typedef struct {
    char name[256];
    int numbers[35];
    char gcnArchName[256];
} hipDeviceProp_t;
enum hipLimit_t { hipLimitStackSize };
#endif

CONSTANT(hipErrorOutOfMemory, OUT_OF_MEMORY);
CONSTANT(hipErrorInvalidDevice, INVALID_DEVICE);
CONSTANT(hipErrorNoBinaryForGpu, 209);
CONSTANT(hipDeviceAttributeMultiprocessorCount, 63);
CONSTANT(hipErrorNotReady, NOT_READY);
CONSTANT(hipStreamNonBlocking, 1);
CONSTANT(hipEventDisableTiming, 2);
CONSTANT(hipMemAttachGlobal, 1);
CONSTANT(hipHostRegisterPortable, 1);
CONSTANT(hipHostRegisterMapped, 2);
CONSTANT(hipHostMallocPortable, 1);
CONSTANT(hipHostMallocMapped, 2);
CONSTANT(hipHostMallocCoherent, 0x40000000);
CONSTANT(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0);
CONSTANT(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1);
CONSTANT(HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3);
CONSTANT(HIP_FUNC_ATTRIBUTE_NUM_REGS, 4);

static const char *processor(void)
{
    return stand_in_setting("STAND_IN_PROCESSOR", "gfx942");
}

/* Without a card, HIP's start fails with a status that says something else. */
EXPORT hipError_t hipInit(unsigned flags)
{
    ENTER(NEEDS_NOTHING);
    REQUIRE(flags == 0);
    return stand_in_start("hip", sim_processor_named(processor()) ? processor() : "gfx942") ? hipErrorInvalidDevice
                                                                                            : SUCCESS;
}

EXPORT const char *hipGetErrorString(hipError_t status)
{
    return stand_in_error_text((int)status);
}

EXPORT hipError_t hipGetDeviceCount(int *count)
{
    ENTER(NEEDS_DRIVER);
    *count = stand_in_card_count();
    return SUCCESS;
}

EXPORT hipError_t hipDeviceGet(hipDevice_t *device, int ordinal)
{
    ENTER(NEEDS_DRIVER);
    *device = ordinal;
    return ordinal < stand_in_card_count() ? SUCCESS : hipErrorInvalidDevice;
}

EXPORT hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device)
{
    ENTER(NEEDS_DRIVER);
    return stand_in_name_card(name, size, device);
}

EXPORT hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int ordinal)
{
    ENTER(NEEDS_DRIVER);
    memset(properties, 0, sizeof *properties);
    snprintf(properties->name, sizeof properties->name, "Stand-in gfx card");
    snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s:sramecc+:xnack-",
             stand_in_processor(ordinal, processor()));
    return ordinal < stand_in_card_count() ? SUCCESS : hipErrorInvalidDevice;
}

EXPORT hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int ordinal)
{
    ENTER(NEEDS_DRIVER);
    REQUIRE(ordinal < stand_in_card_count());
    *value =
        attribute == hipDeviceAttributeMultiprocessorCount ? MULTIPROCESSORS : stand_in_attribute(1, (int)attribute);
    return SUCCESS;
}

EXPORT hipError_t hipSetDevice(int ordinal)
{
    REQUIRE(ordinal >= 0 && ordinal < stand_in_card_count());
    current_card = ordinal;
    return SUCCESS;
}

#ifndef WITHOUT_LIMITS
EXPORT hipError_t hipDeviceGetLimit(size_t *value, enum hipLimit_t limit)
{
    ENTER(NEEDS_CARD);
    REQUIRE(limit == hipLimitStackSize);
    *value = stand_in_stack_limit();
    return SUCCESS;
}

EXPORT hipError_t hipDeviceSetLimit(enum hipLimit_t limit, size_t value)
{
    ENTER(NEEDS_CARD);
    REQUIRE(limit == hipLimitStackSize);
    return stand_in_set_stack_limit(value, (128 << 10) - 16);
}
#endif

EXPORT hipError_t hipDeviceSynchronize(void)
{
    ENTER(NEEDS_CARD);
    return stand_in_await_all();
}

/* ---- Memory ---- */

EXPORT hipError_t hipMalloc(void **address, size_t size)
{
    ENTER(NEEDS_CARD);
    return stand_in_allocate((uint64_t *)address, size);
}

EXPORT hipError_t hipFree(void *address)
{
    ENTER(NEEDS_CARD);
    return stand_in_free((uintptr_t)address);
}

/* Memory that is not coherent gets a kernel's writes only when the kernel ends well. */
EXPORT hipError_t hipHostMalloc(void **memory, size_t size, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(flags == (hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent));
    return stand_in_allocate_on_host(memory, size);
}

EXPORT hipError_t hipHostGetDevicePointer(void **address, void *memory, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(flags == 0);
    *address = (void *)(uintptr_t)stand_in_device_address(memory);
    return SUCCESS;
}

EXPORT hipError_t hipHostFree(void *memory)
{
    ENTER(NEEDS_CARD);
    return stand_in_free(stand_in_device_address(memory));
}

EXPORT hipError_t hipMallocManaged(void **address, size_t size, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(flags == hipMemAttachGlobal);
    return stand_in_allocate_on_host(address, size);
}

EXPORT hipError_t hipHostRegister(void *memory, size_t size, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(flags == (hipHostRegisterPortable | hipHostRegisterMapped));
    return stand_in_pin(memory, size);
}

EXPORT hipError_t hipHostUnregister(void *memory)
{
    ENTER(NEEDS_CARD);
    return stand_in_free(stand_in_device_address(memory));
}

EXPORT hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    ENTER(NEEDS_CARD);
    return stand_in_measure_memory(free_bytes, total_bytes);
}

/* ---- Streams and events ---- */

EXPORT hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t size, hipStream_t stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_transfer(stream, SIM_WRITE, (uintptr_t)to, (uintptr_t)from, size);
}

EXPORT hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t size, hipStream_t stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_transfer(stream, SIM_READ, (uintptr_t)to, (uintptr_t)from, size);
}

EXPORT hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size, hipStream_t stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_transfer(stream, SIM_COPY, (uintptr_t)to, (uintptr_t)from, size);
}

EXPORT hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char byte, size_t size, hipStream_t stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_fill(stream, (uintptr_t)to, byte, size);
}

EXPORT hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *argument)
{
    ENTER(NEEDS_CARD);
    return stand_in_call(stream, function, argument);
}

EXPORT hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(!flags || flags == hipStreamNonBlocking);
    return stand_in_create_stream((void **)stream, !flags);
}

EXPORT hipError_t hipStreamDestroy(hipStream_t stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_destroy_stream(stream);
}

EXPORT hipError_t hipStreamSynchronize(hipStream_t stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_await_stream(stream, true);
}

EXPORT hipError_t hipStreamQuery(hipStream_t stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_await_stream(stream, false);
}

EXPORT hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(flags == 0);
    return stand_in_follow(stream, event);
}

EXPORT hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags)
{
    ENTER(NEEDS_CARD);
    REQUIRE(!flags || flags == hipEventDisableTiming);
    return stand_in_create_event((void **)event, !flags);
}

EXPORT hipError_t hipEventDestroy(hipEvent_t event)
{
    ENTER(NEEDS_CARD);
    return stand_in_destroy_event(event);
}

EXPORT hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    ENTER(NEEDS_CARD);
    return stand_in_record(event, stream);
}

EXPORT hipError_t hipEventSynchronize(hipEvent_t event)
{
    ENTER(NEEDS_CARD);
    return stand_in_await_event(event, true);
}

EXPORT hipError_t hipEventQuery(hipEvent_t event)
{
    ENTER(NEEDS_CARD);
    return stand_in_await_event(event, false);
}

EXPORT hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t end)
{
    ENTER(NEEDS_CARD);
    return stand_in_time_between(milliseconds, start, end);
}

/* ---- Code ---- */

/* HIP is given no size, and takes the section headers to be the end of the file. */
EXPORT hipError_t hipModuleLoadDataEx(hipModule_t *module, const void *image, unsigned count, hipJitOption *options,
                                      void **values)
{
    ENTER(NEEDS_CARD);
    REQUIRE(!count && !options && !values);
    if (strncmp(image, ELFMAG, SELFMAG) != 0)
        return hipErrorNoBinaryForGpu;
    const Elf64_Ehdr *header = image;
    SimReport report;
    *module =
        (hipModule_t)stand_in_load((Bytes){image, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)}, &report);
    return *module ? SUCCESS : hipErrorNoBinaryForGpu;
}

EXPORT hipError_t hipModuleUnload(hipModule_t module)
{
    ENTER(NEEDS_DRIVER);
    return stand_in_unload((StandInModule *)module);
}

/* HIP keeps a pointer to the image. */
EXPORT hipError_t hipModuleGetFunction(hipFunction_t *kernel, hipModule_t module, const char *name)
{
    ENTER(NEEDS_CARD);
    REQUIRE(memcmp(((StandInModule *)module)->image.at, ELFMAG, SELFMAG) == 0);
    return stand_in_find_kernel((StandInKernel **)kernel, (StandInModule *)module, name);
}

EXPORT hipError_t hipModuleGetGlobal(hipDeviceptr_t *address, size_t *size, hipModule_t module, const char *name)
{
    ENTER(NEEDS_CARD);
    return stand_in_find_global((uint64_t *)address, size, (StandInModule *)module, name);
}

EXPORT hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t kernel)
{
    ENTER(NEEDS_CARD);
    const SimKernel *code = ((StandInKernel *)kernel)->code;
    switch (attribute) {
    case HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = (int)code->max_threads; break;
    case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = (int)code->shared_bytes; break;
    case HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *value = (int)code->frame_bytes; break;
    case HIP_FUNC_ATTRIBUTE_NUM_REGS: *value = (int)code->registers; break;
    default: stand_in_abort(__func__, "a known attribute");
    }
    return SUCCESS;
}

EXPORT hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *count, hipFunction_t kernel, int block_size,
                                                                     size_t shared_bytes)
{
    ENTER(NEEDS_CARD);
    REQUIRE(shared_bytes <= 64 << 10);
    return stand_in_count_resident_blocks(count, (StandInKernel *)kernel, block_size);
}

EXPORT hipError_t hipModuleLaunchKernel(hipFunction_t kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                        hipStream_t stream, void **parameters, void **extra)
{
    ENTER(NEEDS_CARD);
    REQUIRE(!parameters && (uint64_t)grid_x * block_x <= UINT32_MAX);
    SimLaunch launch = {
        .grid = {grid_x, grid_y, grid_z}, .block = {block_x, block_y, block_z}, .dynamic_shared_bytes = shared_bytes};
    return stand_in_launch(stream, (StandInKernel *)kernel, launch, extra, HIP_LAUNCH_PARAM_END);
}
