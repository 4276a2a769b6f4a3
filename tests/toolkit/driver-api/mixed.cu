// A program that uses both APIs has one set of devices, pointers, streams and events.
// UNSUPPORTED: sanitized
// RUN: %command exec nvcc -ptx -arch=sm_90 %S/Inputs/kernels.cu -o %t.ptx
// RUN: %command exec nvcc %s -lcuda -o %t
// RUN: %command exec --device sim:sm_90,sim:gfx1100 %t %t.ptx 2>&1 | not grep .
#include "../../cuda/runtime/Inputs/expect.h"

#include <cuda.h>

__global__ void count(int *values)
{
    values[threadIdx.x] = threadIdx.x;
}

int main(int, char **words)
{
    // The runtime starts the driver, and makes a primary context current.
    CUcontext context, primary;
    CUdevice device;
    OK(cudaSetDevice(1));
    EXPECT(!cuCtxGetCurrent(&context) && !cuDevicePrimaryCtxRetain(&primary, 1) && context == primary);

    int *values, seen[8];
    cudaStream_t stream;
    CUevent done;
    CUmodule module;
    CUfunction reverse;
    OK(cudaMalloc(&values, sizeof seen));
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    EXPECT(!cuModuleLoad(&module, words[1]) && !cuModuleGetFunction(&reverse, module, "reverse"));
    void *arguments[] = {&values};
    count<<<1, 8, 0, stream>>>(values);
    EXPECT(!cuLaunchKernel(reverse, 1, 1, 1, 8, 1, 1, sizeof seen, stream, arguments, NULL));
    EXPECT(!cuEventCreate(&done, 0) && !cuEventRecord(done, stream));
    OK(cudaEventSynchronize(done));
    OK(cudaMemcpy(seen, values, sizeof seen, cudaMemcpyDefault));
    EXPECT(seen[0] == 7 && seen[7] == 0);

    // Each follows the other's choice of a device.
    EXPECT(!cuCtxCreate(&context, 0, 0) && !cudaGetDevice(&device) && device == 0);
    EXPECT(!cuCtxPopCurrent(&context) && !cudaGetDevice(&device) && device == 1);
    EXPECT(!cudaSetDevice(0) && !cuCtxGetDevice(&device) && device == 0);

    // The driver's errors are not the runtime's last one.
    EXPECT(cuModuleGetFunction(&reverse, module, "absent") == CUDA_ERROR_NOT_FOUND);
    OK(cudaGetLastError());
    EXPECT(!cuMemFree((CUdeviceptr)values));
}
