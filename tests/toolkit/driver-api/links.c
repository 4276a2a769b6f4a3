// A client links what NVRTC and nvcc have compiled apart. Code that was damaged on its way never runs.
// RUN: echo '__device__ int offset = 100; extern "C" __device__ int twice(int x) { return 2 * x; }' > %t.cu
// RUN: %command exec nvcc -ptx -rdc=true %t.cu -o %t.ptx
// RUN: %command exec %cc %sanitize %s -lnvrtc -lcuda -o %t
// RUN: for device in cpu sim:sm_90 sim:gfx942; do %command exec --device $device %t %t.ptx | FileCheck %s || exit; done
#include <assert.h>
#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call) assert((call) == 0)

/* Each source has its own `own`, and they share one `calls`. */
#define COMMON                                                            \
    "static __device__ int own;"                                          \
    "inline __device__ int count() { static int calls; return ++calls; }" \
    "template <class T> __global__ void fill(T *to) { *to = 1; } template __global__ void fill(int *);"

static char *compile(const char *source)
{
    nvrtcProgram program;
    size_t size;
    MUST(nvrtcCreateProgram(&program, source, "part.cu", 0, NULL, NULL));
    MUST(nvrtcCompileProgram(program, 1, (const char *[]){"-rdc=true"}));
    MUST(nvrtcGetPTXSize(program, &size));
    char *code = malloc(size);
    MUST(nvrtcGetPTX(program, code));
    MUST(nvrtcDestroyProgram(&program));
    return code;
}

static int run(CUmodule module)
{
    CUfunction kernel;
    CUdeviceptr result;
    int value;
    MUST(cuModuleGetFunction(&kernel, module, "kérnel"));
    MUST(cuModuleGetGlobal(&result, NULL, module, "résult"));
    MUST(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    MUST(cuMemcpyDtoH(&value, result, sizeof value));
    MUST(cuModuleUnload(module));
    return value;
}

static void link_and_run(char *first, char *second, const char *path)
{
    char log[1000];
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *settings[] = {log, (void *)sizeof log}, *image;
    CUlinkState link;
    MUST(cuLinkCreate(2, options, settings, &link));
    MUST(cuLinkAddData(link, CU_JIT_INPUT_PTX, first, strlen(first), NULL, 0, NULL, NULL));
    MUST(cuLinkAddData(link, CU_JIT_INPUT_PTX, second, strlen(second), NULL, 0, NULL, NULL));
    if (path)
        MUST(cuLinkAddFile(link, CU_JIT_INPUT_PTX, path, 0, NULL, NULL));
    CUmodule module;
    if (cuLinkComplete(link, &image, NULL)) {
        puts(log);
    } else {
        MUST(cuModuleLoadData(&module, image));
        printf("result %d\n", run(module));
    }
    MUST(cuLinkDestroy(link));
}

static void damage_each_digit(void)
{
    char *code = compile("__device__ int résult; extern \"C\" __global__ void kérnel() { résult = 123456; }"), log[8];
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    for (char *digit = strstr(code, "Heddle IR:"); digit[1]; digit++) {
        CUmodule module;
        *digit ^= 1;
        /* NVIDIA's simulator still has the text. */
        if (!cuModuleLoadDataEx(&module, code, 2, options, (void *[]){log, (void *)sizeof log}))
            assert(run(module) == 123456);
        *digit ^= 1;
    }
    free(code);
}

int main(int count, char **words)
{
    assert(count == 2);
    CUcontext context;
    MUST(cuInit(0));
    MUST(cuCtxCreate(&context, 0, 0));
    char *user = compile(COMMON "extern __device__ int offset; extern \"C\" __device__ int twice(int);"
                                "__device__ int helper(); __device__ int résult;"
                                "extern \"C\" __global__ void kérnel()"
                                "{ own += 1000; count(); résult = twice(helper()) + offset + own; }");
    char *helper = compile(COMMON "__device__ int helper() { own += 10; return own + count(); }");
    link_and_run(user, helper, words[1]);
    // CHECK: result 1124
    link_and_run(user, helper, NULL);
    // CHECK: part.cu:1:{{.*}}'twice' has no definition
    link_and_run(helper, helper, NULL);
    // CHECK: 'helper()' is defined more than once
    link_and_run(user, ".version 8.0\n.target sm_90\n.address_size 64\n", NULL);
    // CHECK: input 2 is not the unchanged PTX
    free(user);
    free(helper);
    damage_each_digit();
    puts("done");
    // CHECK: done
}
