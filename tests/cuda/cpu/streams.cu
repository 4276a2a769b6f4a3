// On the CPU, queued work starts by itself and streams run side by side, however few the cores are.
// RUN: %openmp -O2 %s -o %t
// RUN: env OMP_NUM_THREADS=1 timeout 60 %t && env OMP_NUM_THREADS=2 OMP_WAIT_POLICY= timeout 60 %t
// RUN: env OMP_NUM_THREADS=7 timeout 60 %t | FileCheck %s --match-full-lines
#include "../runtime/Inputs/expect.h"
#include <atomic>
#include <string.h>
#include <thread>
#include <unistd.h>
#include <vector>

__global__ void await(volatile int *flag, int value, int *count)
{
    while (*flag != value) {
    }
    atomicAdd(count, 1);
}
__global__ void set(volatile int *flag, int value) { *flag = value; }
__global__ void say(int number) { printf("kernel %d\n", number); }
__global__ void step(unsigned *words, unsigned by)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    words[i] = 3 * words[i] + by;
}

static int *flag, *count;
static cudaStream_t first, second;

__attribute__((no_sanitize("thread"))) static void write_flag(int value) { *(volatile int *)flag = value; }
__attribute__((no_sanitize("thread"))) static int read_flag() { return *(volatile int *)flag; }

static void expect_all_arrive()
{
    OK(cudaDeviceSynchronize());
    EXPECT(*count == 20 * 40);
    *count = 0;
}

static void wait_for_flags()
{
    await<<<20, 40, 0, first>>>(flag, 1, count);
    EXPECT(cudaStreamQuery(first) == cudaErrorNotReady);
    write_flag(1);
    expect_all_arrive();

    await<<<20, 40, 0, first>>>(flag, 2, count);
    set<<<1, 1, 0, second>>>(flag, 2);
    expect_all_arrive();

    await<<<20, 40, 0, first>>>(flag, 0x03030303, count);
    usleep(5000);
    OK(cudaMemsetAsync(flag, 3, sizeof *flag, second));
    expect_all_arrive();

    // A wait for one stream does not get caught in another's kernel.
    await<<<20, 40, 0, first>>>(flag, 5, count);
    set<<<1, 1, 0, second>>>(flag, 4);
    OK(cudaStreamSynchronize(second));
    write_flag(5);
    expect_all_arrive();

    // Nothing waits for this one.
    set<<<1, 1, 0, first>>>(flag, 6);
    while (read_flag() != 6)
        usleep(100);
    OK(cudaDeviceSynchronize());
}

// The console is shown while a kernel waits for the host, and each line once.
static void print_while_busy()
{
    await<<<20, 40, 0, first>>>(flag, 8, count);
    for (int i = 0; i < 2; i++) {
        say<<<1, 1, 0, second>>>(i);
        OK(cudaStreamSynchronize(second));
        printf("host %d\n", i);
    }
    write_flag(8);
    say<<<1, 1, 0, second>>>(2);
    expect_all_arrive();
    // CHECK: kernel 0
    // CHECK-NEXT: host 0
    // CHECK-NEXT: kernel 1
    // CHECK-NEXT: host 1
    // CHECK-NEXT: kernel 2
    // CHECK-EMPTY:
}

static void block_in_host_function()
{
    static std::atomic<bool> is_released;
    OK(cudaLaunchHostFunc(first, [](void *) { while (!is_released) usleep(100); }, NULL));
    OK(cudaLaunchHostFunc(second, [](void *) { is_released = true; }, NULL));
    OK(cudaDeviceSynchronize());
}

// Each step depends on the last, through the default stream's rule or through an event.
static void keep_order(bool uses_events)
{
    enum { WORDS = 64 * 1024, STEPS = 300 };
    cudaStream_t streams[3] = {};
    for (int i = !uses_events; i < 3; i++)
        OK(cudaStreamCreateWithFlags(&streams[i], uses_events ? cudaStreamNonBlocking : cudaStreamDefault));
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    unsigned *words, expected = 0;
    OK(cudaMalloc(&words, WORDS * sizeof *words));
    OK(cudaMemsetAsync(words, 0, WORDS * sizeof *words, streams[0]));
    OK(cudaEventRecord(event, streams[0]));
    for (unsigned i = 0; i < STEPS; i++) {
        cudaStream_t stream = streams[uses_events ? i % 3 : i % 2 * (1 + i / 2 % 2)];
        if (uses_events)
            OK(cudaStreamWaitEvent(stream, event));
        step<<<WORDS / 128, 128, 0, stream>>>(words, i);
        OK(cudaEventRecord(event, stream));
        expected = 3 * expected + i;
    }
    if (uses_events)
        OK(cudaEventSynchronize(event));
    OK(cudaEventDestroy(event));
    for (int i = !uses_events; i < 3; i++)
        OK(cudaStreamDestroy(streams[i]));
    std::vector<unsigned> results(WORDS);
    OK(cudaMemcpy(results.data(), words, WORDS * sizeof *words, cudaMemcpyDeviceToHost));
    EXPECT(results == std::vector<unsigned>(WORDS, expected));
    OK(cudaFree(words));
}

// Pageable memory has been read when the call returns, and pinned memory is read in the stream's order.
static void read_sources_in_time()
{
    enum { LARGE = 3 << 20 };
    std::vector<char> source(LARGE, 1), result(LARGE);
    char *block, *pinned;
    OK(cudaMalloc(&block, LARGE));
    OK(cudaMallocHost(&pinned, 1));
    OK(cudaMemcpyAsync(block, source.data(), LARGE, cudaMemcpyHostToDevice, first));
    source.assign(LARGE, 2);
    await<<<20, 40, 0, first>>>(flag, 7, count);
    OK(cudaMemcpyAsync(block, source.data(), 1, cudaMemcpyHostToDevice, first));
    source[0] = 9;
    OK(cudaLaunchHostFunc(first, [](void *byte) { *(char *)byte = 3; }, pinned));
    OK(cudaMemcpyAsync(block + 1, pinned, 1, cudaMemcpyHostToDevice, first));
    write_flag(7);
    expect_all_arrive();
    OK(cudaMemcpy(result.data(), block, LARGE, cudaMemcpyDeviceToHost));
    source.assign(LARGE, 1);
    source[0] = 2, source[1] = 3;
    EXPECT(result == source);
}

int main()
{
    OK(cudaMallocManaged(&flag, sizeof *flag));
    OK(cudaMallocManaged(&count, sizeof *count));
    *flag = *count = 0;
    OK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
    OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    wait_for_flags();
    print_while_busy();
    block_in_host_function();
    read_sources_in_time();
    std::thread others[] = {std::thread(keep_order, true), std::thread(keep_order, false)};
    keep_order(true);
    for (std::thread &other : others)
        other.join();
}
