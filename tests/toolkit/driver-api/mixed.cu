// A program that uses both APIs has one set of devices, pointers, streams and events.
// UNSUPPORTED: sanitized
// RUN: %command exec nvcc %s -lcuda -lnvrtc -o %t
// RUN: %command exec --device sim:sm_90,sim:gfx1100 %t 2>&1 | count 0
// RUN: %command exec --device cpu %t 2>&1 | count 0
#include "../../cuda/runtime/Inputs/expect.h"

#include <cuda.h>
#include <nvrtc.h>
#include <string>

__global__ void count(int *values)
{
    values[threadIdx.x] = threadIdx.x;
}

static std::string compile(const char *source)
{
    nvrtcProgram program;
    size_t size;
    EXPECT(!nvrtcCreateProgram(&program, source, "reverse.cu", 0, NULL, NULL) && !nvrtcCompileProgram(program, 0, NULL));
    EXPECT(!nvrtcGetPTXSize(program, &size));
    std::string text(size, 0);
    EXPECT(!nvrtcGetPTX(program, &text[0]) && !nvrtcDestroyProgram(&program));
    return text;
}

int main()
{
    std::string text = compile("extern \"C\" __global__ void reverse(int *v) { v[threadIdx.x] = 7 - v[threadIdx.x]; }");

    // The runtime starts the driver, and makes a primary context current.
    CUcontext context, primary;
    CUdevice device;
    int last;
    OK(cudaGetDeviceCount(&last));
    OK(cudaSetDevice(--last));
    EXPECT(!cuCtxGetCurrent(&context) && !cuDevicePrimaryCtxRetain(&primary, last) && context == primary);

    int *values, seen[8];
    cudaStream_t stream;
    CUevent done;
    CUmodule module;
    CUfunction reverse;
    OK(cudaMalloc(&values, sizeof seen));
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    EXPECT(!cuModuleLoadData(&module, text.c_str()) && !cuModuleGetFunction(&reverse, module, "reverse"));
    void *arguments[] = {&values};
    count<<<1, 8, 0, stream>>>(values);
    EXPECT(!cuLaunchKernel(reverse, 1, 1, 1, 8, 1, 1, 0, stream, arguments, NULL));
    EXPECT(!cuEventCreate(&done, 0) && !cuEventRecord(done, stream));
    OK(cudaEventSynchronize(done));
    OK(cudaMemcpy(seen, values, sizeof seen, cudaMemcpyDefault));
    EXPECT(seen[0] == 7 && seen[7] == 0);

    // Each follows the other's choice of a device.
    EXPECT(!cuCtxCreate(&context, 0, 0) && !cudaGetDevice(&device) && device == 0);
    EXPECT(!cuCtxPopCurrent(&context) && !cudaGetDevice(&device) && device == last);
    EXPECT(!cudaSetDevice(0) && !cuCtxGetDevice(&device) && device == 0);

    // The driver's errors are not the runtime's last one.
    EXPECT(cuModuleGetFunction(&reverse, module, "absent") == CUDA_ERROR_NOT_FOUND);
    OK(cudaGetLastError());
    EXPECT(!cuMemFree((CUdeviceptr)values));
}
