// libheddle's queues, events, pinned memory and attributes, with a kernel that is linked from two sources.
// RUN: %cc %sanitize -I%root/include %s -L%build/lib -Wl,-rpath,%build/lib -lheddle -o %t
// RUN: for d in cpu sim:sm_90 sim:gfx90a; do %t $d || exit 1; done
// RUN: %with_cuda %t
// RUN: %with_hip %t
// RUN: not --crash %with_cuda STAND_IN_IGNORE=cuStreamWaitEvent %t 2>&1 | grep Assertion
#include <assert.h>
#include <heddle.h>
#include <stdio.h>
#include <string.h>

enum { N = 64 };

static hd_error error;
#define OK(call) ((call) == HD_OK || (puts(error.message), fflush(stdout), assert(!#call), 0))

static const hd_file files[] = {
    {"kernel.c", "#include <gpuintrin.h>\n#include \"both.h\"\nstatic int step = 1;\n"
                 "__gpu_kernel void scale(int *a) { a += __gpu_thread_id_x(); *a = times(*a) + step + offset; }\n"
                 "__gpu_kernel void hold(volatile int *is_open) { while (!*is_open) continue; }"},
    {"times.c", "#include \"both.h\"\nstatic int step = 3;\nint offset = 100;\nint times(int x) { return x * step; }"},
    {"both.h", "#pragma once\nint times(int);\nextern int offset;"},
};

static void check_linking(void)
{
    hd_program *program;
    hd_file twice[] = {{"a.c", "int f(void) { return 1; }"}, {"b.c", "\nint f(void) { return 2; }"}};
    assert(hd_compile_sources(twice, 2, 2, "sm_90", NULL, &program) == HD_ERROR);
    assert(strstr(hd_program_log(program), "b.c:2:5: error: 'f' is defined more than once"));
    hd_program_free(program);
    assert(hd_compile_sources(twice, 1, 2, "sm_90", NULL, &program) == HD_ERROR);
    hd_program_free(program);

    hd_file host[] = {{"a.c", "#define K 2\ntypedef int T; int g(void); T f(void) { return K * g(); }"},
                      {"b.c", "static int K, T = 20;\n__attribute__((constructor)) static void start(void) { K = 1; }\n"
                              "int h(void); int g(void) { return K + T + h(); }"},
                      {"c.ll", "define i32 @h() {\n  ret i32 4\n}\n"}};
    hd_host_module *module;
    size_t size;
    assert(hd_compile_sources(host, 3, 3, "cpu", (const char *[]){"-g", NULL}, &program) == HD_OK);
    const void *code = hd_program_code(program, &size);
    OK(hd_host_load(code, size, NULL, 0, &module, &error));
    assert(((int (*)(void))hd_host_find(module, "f"))() == 50);
    hd_host_unload(module);
    hd_program_free(program);
}

static hd_kernel *load_kernel(hd_device *device, hd_kernel **hold)
{
    hd_program *program;
    hd_module *module;
    hd_kernel *kernel;
    size_t size;
    assert(hd_compile_sources(files, 3, 2, hd_device_target(device), (const char *[]){"-O2", NULL}, &program) == HD_OK);
    const void *code = hd_program_code(program, &size);
    OK(hd_module_load(device, code, size, &module, &error));
    OK(hd_module_kernel(device, module, "scale", &kernel, &error));
    OK(hd_module_kernel(device, module, "hold", hold, &error));
    hd_program_free(program);
    return kernel;
}

static void check_attributes(hd_device *device, hd_kernel *kernel)
{
    uint64_t value, total;
    OK(hd_device_attribute(device, HD_DEVICE_WARP_SIZE, &value, &error));
    assert(value == (hd_device_target(device)[0] == 'g' ? 64 : 32));
    OK(hd_device_attribute(device, HD_DEVICE_CLOCK_KHZ, &value, &error));
    assert(value == 1000000);
    OK(hd_device_attribute(device, HD_DEVICE_FREE_BYTES, &value, &error));
    OK(hd_device_attribute(device, HD_DEVICE_TOTAL_BYTES, &total, &error));
    assert(0 < value && value < total);
    OK(hd_kernel_attribute(device, kernel, HD_KERNEL_MAX_THREADS_PER_BLOCK, &value, &error));
    assert(N <= value && value <= 1024);
    assert(hd_device_attribute(device, 99, &value, &error) == HD_ERROR && strstr(error.message, "no such property"));
}

int main(int count, char **words)
{
    check_linking();
    hd_device *device;
    OK(hd_device_open(words[1], &device, &error));
    hd_kernel *hold, *kernel = load_kernel(device, &hold);

    hd_queue *upload, *compute;
    hd_event *start, *arrived, *end;
    hd_address data, copy, mapped;
    int *pinned, is_done;
    const uint32_t grid[] = {1, 1, 1}, block[] = {N, 1, 1};
    const size_t size = N * sizeof(int);
    OK(hd_queue_create(device, &upload, &error) || hd_queue_create(device, &compute, &error));
    OK(hd_event_create(device, &start, &error) || hd_event_create(device, &arrived, &error) ||
       hd_event_create(device, &end, &error));
    OK(hd_allocate(device, size, &data, &error) || hd_allocate(device, size, &copy, &error));
    OK(hd_allocate_pinned(device, size, (void **)&pinned, &mapped, &error));
    OK(hd_fill(device, data, 0, size, &error));
    check_attributes(device, kernel);
    for (int i = 0; i < N; i++)
        pinned[i] = i;

    OK(hd_event_record(device, upload, start, &error));
    OK(hd_write_async(device, upload, data, pinned, size, &error));
    OK(hd_event_record(device, upload, arrived, &error));
    OK(hd_queue_follow(device, compute, arrived, &error));
    OK(hd_launch_async(device, compute, kernel, grid, block, 0, &data, sizeof data, &error));
    OK(hd_copy_async(device, compute, copy, data, size, &error));
    OK(hd_fill_async(device, compute, copy, 0, sizeof(int), &error));
    OK(hd_read_async(device, compute, pinned, copy, size, &error));
    /* The simulators put work off until it is waited for. The CPU might be done already, unless it is held. */
    static volatile int is_open;
    volatile int *gate = &is_open;
    if (strcmp(hd_device_target(device), "cpu-kernels") == 0)
        OK(hd_launch_async(device, compute, hold, grid, block, 0, (const void *)&gate, sizeof gate, &error));
    OK(hd_event_record(device, compute, end, &error));

    float milliseconds;
    OK(hd_event_query(device, end, &is_done, &error));
    assert(!is_done && hd_event_elapsed(device, start, end, &milliseconds, &error) == HD_ERROR);
    is_open = 1;
    OK(hd_event_wait(device, start, &error));
    do
        OK(hd_queue_query(device, compute, &is_done, &error));
    while (!is_done);
    assert(pinned[0] == 0 && pinned[5] == 116);
    OK(hd_event_elapsed(device, start, end, &milliseconds, &error));
    assert(milliseconds >= 0);

    /* A kernel uses pinned memory in place. The null queue follows the others, even one that is gone. */
    int result;
    OK(hd_launch_async(device, upload, kernel, grid, block, 0, &mapped, sizeof mapped, &error));
    hd_queue_destroy(device, upload);
    OK(hd_copy(device, data, mapped, size, &error) || hd_read(device, &result, data, sizeof result, &error));
    assert(result == 101 && pinned[5] == 449);

    hd_queue_destroy(device, compute);
    hd_event_destroy(device, start);
    hd_event_destroy(device, arrived);
    hd_event_destroy(device, end);
    OK(hd_free_pinned(device, pinned, &error));
    hd_device_close(device);
}
