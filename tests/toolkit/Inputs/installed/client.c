/* Compiles a kernel with NVRTC and runs it through the driver API. */
#include <assert.h>
#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    const char *source = "extern \"C\" __global__ void store(int *out) { *out = 42; }";
    nvrtcProgram program;
    size_t size;
    assert(!nvrtcCreateProgram(&program, source, "store.cu", 0, NULL, NULL));
    assert(!nvrtcCompileProgram(program, 0, NULL) && !nvrtcGetPTXSize(program, &size));
    char *ptx = malloc(size);
    assert(!nvrtcGetPTX(program, ptx));

    CUcontext context;
    CUmodule module;
    CUfunction store;
    CUdeviceptr out;
    int value;
    assert(!cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxSetCurrent(context));
    assert(!cuModuleLoadData(&module, ptx) && !cuModuleGetFunction(&store, module, "store"));
    assert(!cuMemAlloc(&out, sizeof value));
    assert(!cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&out}, NULL));
    assert(!cuMemcpyDtoH(&value, out, sizeof value) && !cuMemFree(out));
    printf("%d\n", value);
}
