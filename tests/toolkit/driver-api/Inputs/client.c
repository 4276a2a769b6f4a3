/* A client of the driver API, which compiles with Heddle's cuda.h and with NVIDIA's. */
#include "../../../cuda/runtime/Inputs/expect.h"

#include <cuda.h>
#include <pthread.h>
#include <string.h>

#undef OK
#undef FAILS
#define OK(...) EXPECT((__VA_ARGS__) == CUDA_SUCCESS)
#define FAILS(error, ...) EXPECT((__VA_ARGS__) == CUDA_ERROR_##error)

enum { COUNT = 3000 };

typedef struct Mixed {
    char tag;
    double weight;
} Mixed;

static const char *path;
static CUmodule module;
static CUfunction scale;
static CUdeviceptr values;
static int host[COUNT];

static int value_at(int i)
{
    OK(cuMemcpyDtoH(host, values, sizeof host));
    return host[i];
}

static CUcontext create_context(CUdevice device)
{
    CUcontext context;
#if CUDA_VERSION >= 13000
    OK(cuCtxCreate(&context, NULL, 0, device));
#else
    OK(cuCtxCreate(&context, 0, device));
#endif
    return context;
}

static void *allocate_without_context(void *unused)
{
    FAILS(INVALID_CONTEXT, cuMemAlloc(&values, 4));
    return unused;
}

static void check_contexts(void)
{
    int count;
    FAILS(NOT_INITIALIZED, cuDeviceGetCount(&count));
    OK(cuInit(0));
    OK(cuDeviceGetCount(&count));
    CUdevice device;
    FAILS(INVALID_DEVICE, cuDeviceGet(&device, count));
    allocate_without_context(NULL);

    CUcontext primary, seen;
    OK(cuDevicePrimaryCtxRetain(&primary, 0));
    EXPECT(!cuCtxGetCurrent(&seen) && !seen);
    OK(cuCtxSetCurrent(primary));
    pthread_t thread;
    EXPECT(!pthread_create(&thread, NULL, allocate_without_context, NULL) && !pthread_join(thread, NULL));

    /* A context takes its own memory and modules with it. */
    OK(cuMemAlloc(&values, sizeof host));
    CUcontext brief = create_context(count - 1);
    EXPECT(!cuCtxGetDevice(&device) && device == count - 1);
    CUdeviceptr doomed;
    OK(cuMemAlloc(&doomed, 64));
    OK(cuModuleLoad(&module, path));
    EXPECT(!cuPointerGetAttribute(&seen, CU_POINTER_ATTRIBUTE_CONTEXT, doomed + 9) && seen == brief);
    OK(cuCtxDestroy(brief));
    EXPECT(!cuCtxGetCurrent(&seen) && seen == primary);
    FAILS(INVALID_CONTEXT, cuCtxPushCurrent(brief));
    FAILS(NOT_FOUND, cuMemGetAddressRange(NULL, NULL, doomed));
    FAILS(INVALID_HANDLE, cuModuleUnload(module));
    size_t size;
    EXPECT(!cuMemGetAddressRange(&doomed, &size, values + 100) && doomed == values && size == sizeof host);
}

static void check_fills_and_copies(void)
{
    OK(cuMemsetD32(values, 0x01020304, COUNT));
    EXPECT(value_at(0) == 0x01020304 && host[COUNT - 1] == 0x01020304);
    OK(cuMemsetD16(values + 2, 0xaabb, 2));
    EXPECT(value_at(0) == (int)0xaabb0304 && host[1] == 0x0102aabb);
    FAILS(INVALID_VALUE, cuMemsetD32(values + 2, 1, 1));
    OK(cuMemsetD8(values, 0, sizeof host));
    OK(cuMemsetD2D32(values, 40, 7, 2, 3));
    EXPECT(value_at(21) == 7 && !host[22] && !host[30]);

    int part[2][4] = {{0}};
    CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = values,
                          .srcPitch = 40,
                          .srcXInBytes = 4,
                          .srcY = 2,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstHost = part,
                          .dstPitch = 16,
                          .dstXInBytes = 8,
                          .WidthInBytes = 8,
                          .Height = 2};
    OK(cuMemcpy2D(&rows));
    EXPECT(part[0][2] == 7 && !part[0][3] && !part[1][2]);

    CUdeviceptr managed;
    unsigned is_managed;
    OK(cuMemAllocManaged(&managed, 8, CU_MEM_ATTACH_GLOBAL));
    OK(cuMemcpy(managed, values, 8));
    EXPECT(((int *)managed)[1] == 7);
    EXPECT(!cuPointerGetAttribute(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, managed) && is_managed);
    FAILS(INVALID_VALUE, cuPointerGetAttribute(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, (CUdeviceptr)host));
    OK(cuMemFree(managed));
}

static void check_modules(void)
{
    FAILS(FILE_NOT_FOUND, cuModuleLoad(&module, "no such file"));
    FAILS(NO_BINARY_FOR_GPU, cuModuleLoadData(&module, "\177ELF"));
    char log[200];
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER};
    void *settings[] = {(void *)sizeof log, log};
    FAILS(INVALID_PTX, cuModuleLoadDataEx(&module, "nonsense", 2, options, settings));
    EXPECT(*log && (size_t)settings[0] == strlen(log));

    CUlinkState link;
    void *image;
    OK(cuLinkCreate(0, NULL, NULL, &link));
    OK(cuLinkAddFile(link, CU_JIT_INPUT_PTX, path, 0, NULL, NULL));
    OK(cuLinkComplete(link, &image, NULL));
    OK(cuModuleLoadData(&module, image));
    OK(cuLinkDestroy(link));
    FAILS(INVALID_VALUE, cuLinkDestroy(link));
    FAILS(NOT_FOUND, cuModuleGetFunction(&scale, module, "absent"));
    OK(cuModuleGetFunction(&scale, module, "scale"));
    size_t offset, size;
    EXPECT(!cuFuncGetParamInfo(scale, 2, &offset, &size) && offset == 16 && size == sizeof(Mixed));

    /* The compute capability says whether there are tensor cores. */
    int major;
    CUfunction function;
    OK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
    EXPECT(cuModuleGetFunction(&function, module, "on_tensor_cores") ==
           (major >= 7 ? CUDA_SUCCESS : CUDA_ERROR_NO_BINARY_FOR_GPU));
}

static struct {
    char factor;
    CUdeviceptr values;
    Mixed mixed;
    int count;
} packed;

static void *arguments[] = {&packed.factor, &packed.values, &packed.mixed, &packed.count};

static void check_launches(void)
{
    packed.factor = 2, packed.values = values, packed.mixed = (Mixed){10, 100}, packed.count = 40;
    OK(cuMemsetD32(values, 1, COUNT));
    OK(cuLaunchKernel(scale, 2, 1, 1, 32, 1, 1, 0, NULL, arguments, NULL));
    EXPECT(value_at(39) == 117 && host[40] == 1);

    CUdeviceptr bias;
    size_t size;
    int zero = 0;
    EXPECT(!cuModuleGetGlobal(&bias, &size, module, "bias") && size == sizeof zero);
    OK(cuMemcpy(bias, (CUdeviceptr)&zero, size));
    size = sizeof packed;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    OK(cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra));
    EXPECT(value_at(0) == 344);
    size = 16;
    FAILS(INVALID_VALUE, cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra));
    FAILS(INVALID_VALUE, cuLaunchKernel(scale, 1, 1, 1, 2000, 1, 1, 0, NULL, arguments, NULL));
    FAILS(INVALID_HANDLE, cuLaunchKernel((CUfunction)module, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));

    CUlibrary library;
    CUkernel kernel;
    CUstream stream;
    CUevent done;
    OK(cuLibraryLoadFromFile(&library, path, NULL, NULL, 0, NULL, NULL, 0));
    OK(cuLibraryGetKernel(&kernel, library, "reverse"));
    OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    OK(cuEventCreate(&done, CU_EVENT_DISABLE_TIMING));
    OK(cuLaunchKernelEx(&(CUlaunchConfig){1, 1, 1, 64, 1, 1, 256, stream, NULL, 0}, (CUfunction)kernel, arguments + 1,
                        NULL));
    OK(cuEventRecord(done, stream));
    OK(cuStreamWaitEvent(NULL, done, 0));
    EXPECT(value_at(63) == 344 && host[0] == 1);
    int threads;
    EXPECT(!cuKernelGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel, 0) && threads == 1024);
    FAILS(INVALID_VALUE, cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){NULL}, NULL));

    /* A graph does not keep its kernels loaded. */
    CUgraph graph;
    CUgraphExec runnable;
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
    OK(cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 64, 1, 1, 256, stream, arguments + 1, NULL));
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuGraphInstantiate(&runnable, graph, 0));
    OK(cuLibraryUnload(library));
    FAILS(INVALID_HANDLE, cuGraphLaunch(runnable, stream));
    OK(cuGraphExecDestroy(runnable));
    OK(cuGraphDestroy(graph));
    OK(cuEventDestroy(done));
    OK(cuStreamDestroy(stream));
}

static void count_call(void *count)
{
    ++*(int *)count;
}

static void check_graphs(void)
{
    CUgraph graph;
    CUgraphNode fill, launch;
    CUgraphExec runnable;
    CUcontext context;
    OK(cuCtxGetCurrent(&context));
    OK(cuGraphCreate(&graph, 0));
    OK(cuGraphAddMemsetNode(&fill, graph, NULL, 0, &(CUDA_MEMSET_NODE_PARAMS){values, 0, 1000, 4, 2, 1}, context));
    CUDA_KERNEL_NODE_PARAMS shape = {scale, 1, 1, 1, 1, 1, 1, 0, .kernelParams = arguments};
    OK(cuGraphAddKernelNode(&launch, graph, &fill, 1, &shape));
    int calls = 0;
    CUuserObject kept;
    OK(cuUserObjectCreate(&kept, &calls, count_call, 2, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    OK(cuGraphRetainUserObject(graph, kept, 2, CU_GRAPH_USER_OBJECT_MOVE));
    OK(cuGraphReleaseUserObject(graph, kept, 1));
    OK(cuGraphAddHostNode(&fill, graph, &launch, 1, &(CUDA_HOST_NODE_PARAMS){count_call, &calls}));
    OK(cuGraphInstantiate(&runnable, graph, 0));
    OK(cuGraphDestroy(graph));
    FAILS(INVALID_VALUE, cuGraphDestroy(graph));
    FAILS(INVALID_VALUE, cuGraphAddEmptyNode(&fill, graph, NULL, 0));
    EXPECT(value_at(0) == 1);
    packed.factor = 3;
    OK(cuGraphLaunch(runnable, NULL));
    EXPECT(value_at(0) == 2110 && host[1] == 1000);
    shape.blockDimX = 2;
    OK(cuGraphExecKernelNodeSetParams(runnable, launch, &shape));
    OK(cuGraphLaunch(runnable, NULL));
    EXPECT(value_at(1) == 3110);
    OK(cuGraphLaunch(runnable, NULL));
    OK(cuGraphExecDestroy(runnable));
    EXPECT(calls == 3 + 1);
    FAILS(INVALID_VALUE, cuGraphLaunch(runnable, NULL));
    FAILS(INVALID_VALUE, cuUserObjectRelease(kept, 1));
}

static void check_pools(void)
{
    CUmemoryPool pool, current;
    OK(cuDeviceGetDefaultMemPool(&pool, 0));
    EXPECT(!cuDeviceGetMemPool(&current, 0) && current == pool);
    cuuint64_t threshold = 1ULL << 40, seen;
    int may_reuse;
    OK(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold));
    EXPECT(!cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &seen) && seen == threshold);
    EXPECT(!cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC, &may_reuse) && may_reuse);
    CUdeviceptr brief;
    OK(cuMemAllocFromPoolAsync(&brief, 4, pool, NULL));
    OK(cuMemsetD32Async(brief, 77, 1, NULL));
    OK(cuMemcpyDtoDAsync(values, brief, 4, NULL));
    OK(cuMemFreeAsync(brief, NULL));
    EXPECT(value_at(0) == 77);
    OK(cuMemPoolTrimTo(pool, 0));
    FAILS(INVALID_VALUE, cuMemPoolTrimTo((CUmemoryPool)module, 0));
}

static void check_textures(void)
{
    unsigned char texels[2][2] = {{0, 0}, {0, 255}};
    CUarray array;
    OK(cuArrayCreate(&array, &(CUDA_ARRAY_DESCRIPTOR){2, 2, CU_AD_FORMAT_UNSIGNED_INT8, 1}));
    OK(cuMemcpy2D(&(CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_HOST,
                                   .srcHost = texels,
                                   .srcPitch = 2,
                                   .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                                   .dstArray = array,
                                   .WidthInBytes = 2,
                                   .Height = 2}));
    CUtexObject texture;
    CUfunction sample;
    float seen;
    OK(cuTexObjectCreate(&texture, &(CUDA_RESOURCE_DESC){.res.array.hArray = array}, &(CUDA_TEXTURE_DESC){.flags = 0},
                         NULL));
    OK(cuModuleGetFunction(&sample, module, "sample"));
    OK(cuLaunchKernel(sample, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&values, &texture}, NULL));
    EXPECT(!cuMemcpyDtoH(&seen, values, sizeof seen) && seen == 1);
    OK(cuTexObjectDestroy(texture));
    OK(cuArrayDestroy(array));
    FAILS(INVALID_VALUE, cuArrayDestroy(array));
}

static void *find(const char *name, int version, int flags)
{
    void *function;
    CUdriverProcAddressQueryResult outcome;
    OK(cuGetProcAddress(name, &function, version, flags, &outcome));
    EXPECT(outcome == (function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND));
    return function;
}

static void check_names(void)
{
    EXPECT(find("cuMemAlloc", 12000, 0) == cuMemAlloc && find("cuMemAlloc", 3000, 0) != cuMemAlloc);
    EXPECT(find("cuInit", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) == cuInit);
    EXPECT(!find("cuNothing", 12000, 0) && !find("malloc", 12000, 0));

    CUresult (*get_id)(CUstream, unsigned long long *) =
        find("cuStreamGetId", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    unsigned long long own, per_thread, legacy;
    EXPECT(!get_id(NULL, &own) && !cuStreamGetId(CU_STREAM_PER_THREAD, &per_thread) && !cuStreamGetId(NULL, &legacy));
    EXPECT(own == per_thread && own != legacy);
    __typeof__(cuLaunchKernel) *launch = find("cuLaunchKernel", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    OK(cuMemsetD32(values, 0, 1));
    OK(launch(scale, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
    EXPECT(value_at(0) == 110);

    CUresult (*lacking)(void) = find("cuMemAlloc", 3000, 0);
    FAILS(NOT_SUPPORTED, lacking());
    lacking = find("cuMemCreate", 12000, 0);
    const char *text;
    FAILS(NOT_SUPPORTED, lacking());
    FAILS(NOT_SUPPORTED, lacking());
    EXPECT(!cuGetErrorName(CUDA_ERROR_NOT_SUPPORTED, &text) && !strcmp(text, "CUDA_ERROR_NOT_SUPPORTED"));
    EXPECT(!cuGetErrorString(CUDA_ERROR_OUT_OF_MEMORY, &text) && !strcmp(text, "out of memory"));
}

int main(int count, char **words)
{
    EXPECT(count == 2);
    path = words[1];
    check_contexts();
    check_fills_and_copies();
    check_modules();
    check_launches();
    check_graphs();
    check_pools();
    check_textures();
    check_names();
    puts("all is well");
}
