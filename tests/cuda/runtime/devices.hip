// HIP's own answers, and two devices used from several threads.
// RUN: %openmp %s -o %t
// RUN: env HEDDLE_DEVICE=sim:gfx942,sim:sm_90 %t | FileCheck %s
// RUN: %with_hip STAND_IN_CARDS=2 STAND_IN_PROCESSOR=gfx942 %t | FileCheck %s
// CHECK: gfx942 has waves of 64; hipErrorOutOfMemory
#include "Inputs/expect.h"
#include <hip/hip_runtime.h>
#include <pthread.h>

__device__ int calls;

template <class T, int step> __global__ void count(T *total)
{
    atomicAdd(total + hipThreadIdx_x, step);
    atomicAdd(&calls, 1);
}

static int *totals[2], *pinned;

static void *work(void *number)
{
    int device = (size_t)number % 2;
    hipStream_t stream;
    OK(hipSetDevice(device));
    OK(hipStreamCreate(&stream));
    for (int i = 0; i < 5; i++)
        hipLaunchKernelGGL(HIP_KERNEL_NAME(count<int, 3>), 1, 1, 0, stream, totals[device]);
    OK(hipStreamSynchronize(stream));
    OK(hipStreamDestroy(stream));
    return NULL;
}

int main()
{
    hipDeviceProp_t properties;
    int lanes, value;
    OK(hipGetDeviceProperties(&properties, 0));
    OK(hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0));
    printf("%s has waves of %d; %s\n", properties.gcnArchName, lanes, hipGetErrorName(hipErrorOutOfMemory));

    OK(hipHostMalloc(&pinned, sizeof *pinned, hipHostMallocPortable | hipHostMallocMapped));
    for (int device = 0; device < 2; device++) {
        OK(hipSetDevice(device));
        OK(hipMalloc(&totals[device], sizeof value));
        OK(hipMemset(totals[device], 0, sizeof value));
    }
    EXPECT(totals[0] != totals[1]);
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    for (pthread_t thread : threads)
        pthread_join(thread, NULL);

    OK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(calls), sizeof value));
    EXPECT(value == 5);
    OK(hipMemcpyPeer(totals[1], 1, totals[0], 0, sizeof value));
    OK(hipMemcpy(pinned, totals[1], sizeof value, hipMemcpyDefault));
    EXPECT(*pinned == 30);
    count<int, 4><<<1, 1>>>(pinned);
    OK(hipDeviceSynchronize());
    EXPECT(*pinned == 34);
    OK(hipFree(totals[0]));
    OK(hipFree(totals[1]));
    OK(hipHostFree(pinned));
}
