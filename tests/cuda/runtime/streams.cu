// The order of streams, events, host functions and graphs. A simulator reports any race that a wrong order leaves.
// RUN: %openmp %s -o %t && %everywhere %t
#include "Inputs/expect.h"

__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }

static int *number;

static int take()
{
    int value;
    OK(cudaMemcpy(&value, number, sizeof value, cudaMemcpyDeviceToHost));
    OK(cudaMemset(number, 0, sizeof value));
    return value;
}

static void count(void *calls) { ++*(int *)calls; }
static void count_back(cudaStream_t, cudaError_t status, void *calls) { *(int *)calls += 10 * (status == cudaSuccess); }

static void order(cudaStream_t joined, cudaStream_t apart, cudaEvent_t event)
{
    append<<<1, 1, 0, joined>>>(number, 1);
    append<<<1, 1>>>(number, 2);
    append<<<1, 1, 0, cudaStreamPerThread>>>(number, 3);
    OK(cudaEventRecord(event, cudaStreamPerThread));
    OK(cudaStreamWaitEvent(apart, event));
    append<<<1, 1, 0, apart>>>(number, 4);
    int value = 0, calls = 0;
    OK(cudaMemcpyAsync(&value, number, sizeof value, cudaMemcpyDeviceToHost, apart));
    EXPECT(value == 1234 && take() == 1234);

    OK(cudaLaunchHostFunc(apart, count, &calls));
    OK(cudaStreamAddCallback(apart, count_back, &calls, 0));
    while (cudaStreamQuery(apart) == cudaErrorNotReady) {}
    OK(cudaGetLastError());
    EXPECT(calls == 11);
    float time;
    FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&time, event, event));

    int *scratch;
    OK(cudaMallocAsync(&scratch, sizeof *scratch, joined));
    OK(cudaMemsetAsync(scratch, 0, sizeof *scratch, joined));
    append<<<1, 1, 0, joined>>>(scratch, 7);
    OK(cudaMemcpyAsync(number, scratch, sizeof *scratch, cudaMemcpyDeviceToDevice, joined));
    OK(cudaFreeAsync(scratch, joined));
    EXPECT(take() == 7);

    // A blocking stream follows the default one even while it is idle.
    int *pinned;
    OK(cudaMallocHost(&pinned, 2 * sizeof *pinned));
    *pinned = 0;
    append<<<1, 1>>>(pinned, 8);
    OK(cudaMemcpyAsync(pinned + 1, pinned, sizeof *pinned, cudaMemcpyDefault, joined));
    append<<<1, 1>>>(pinned, 9);
    OK(cudaStreamSynchronize(joined));
    EXPECT(pinned[0] == 89 && pinned[1] == 8);
    OK(cudaFreeHost(pinned));
}

static void graphs(cudaStream_t main, cudaStream_t side, cudaEvent_t event)
{
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    OK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, main>>>(number, 1);
    OK(cudaEventRecord(event, main));
    OK(cudaStreamWaitEvent(side, event));
    append<<<1, 1, 0, side>>>(number, 2);
    OK(cudaEventRecord(event, side));
    OK(cudaStreamWaitEvent(main, event));
    append<<<1, 1, 0, main>>>(number, 3);
    OK(cudaStreamEndCapture(main, &graph));
    OK(cudaGraphInstantiate(&runnable, graph, NULL, NULL, 0));
    OK(cudaGraphDestroy(graph));
    EXPECT(take() == 0);
    OK(cudaGraphLaunch(runnable, main));
    OK(cudaGraphLaunch(runnable, 0));
    OK(cudaGraphExecDestroy(runnable));
    EXPECT(take() == 123123);

    OK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
    OK(cudaEventRecord(event, main));
    OK(cudaStreamWaitEvent(side, event));
    append<<<1, 1, 0, side>>>(number, 2);
    FAILS(cudaErrorStreamCaptureUnjoined, cudaStreamEndCapture(main, &graph));

    OK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
    FAILS(cudaErrorStreamCaptureImplicit, cudaMemset(number, 1, 4));
    FAILS(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(main));
    FAILS(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(main, &graph));
    EXPECT(!graph && take() == 0);
}

int main()
{
    cudaStream_t joined, apart;
    cudaEvent_t event;
    OK(cudaMalloc(&number, sizeof *number));
    OK(cudaMemset(number, 0, sizeof *number));
    OK(cudaStreamCreate(&joined));
    OK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
    OK(cudaEventCreate(&event, cudaEventDisableTiming));
    order(joined, apart, event);
    graphs(joined, apart, event);
    OK(cudaEventDestroy(event));
    OK(cudaStreamDestroy(joined));
    OK(cudaStreamDestroy(apart));
    FAILS(cudaErrorInvalidResourceHandle, cudaStreamSynchronize(apart));
    FAILS(cudaErrorInvalidResourceHandle, cudaEventQuery(event));
    OK(cudaFree(number));
}
