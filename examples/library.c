/* Compiles kernels at run time with libheddle: one for a GPU, and one that the host calls directly.
 *
 *     cc library.c $(pkg-config --cflags --libs heddle) -o library
 *     ./library sim:sm_90 */
#include <heddle.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 256, BLOCK = 64 };

static const hd_file shared_header = {
    "wave.h", "#include <math.h>\nstatic float wave(int i) { return GAIN * sinf(i / 10.0f); }\n", 0};

static const hd_file gpu_source = {"gpu.c",
                                   "#include <gpuintrin.h>\n"
                                   "#include \"wave.h\"\n"
                                   "__gpu_kernel void fill(float *out, int count) {\n"
                                   "    int i = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();\n"
                                   "    if (i < count) out[i] = wave(i);\n"
                                   "}\n",
                                   0};

static const hd_file host_source = {"host.c", "#include \"wave.h\"\nfloat sample(int i) { return wave(i); }\n", 0};

static hd_error error;

static void check(hd_status status)
{
    if (status != HD_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static hd_program *compile(hd_file source, const char *target)
{
    hd_program *program;
    if (hd_compile((hd_file[]){source, shared_header}, 2, target, (const char *[]){"-O2", "-DGAIN=3", NULL},
                   &program) != HD_OK) {
        fputs(program ? hd_program_log(program) : "out of memory\n", stderr);
        exit(1);
    }
    return program;
}

static void run_on_gpu(const char *name)
{
    hd_device *device;
    check(hd_device_open(name, &device, &error));
    hd_program *program = compile(gpu_source, hd_device_target(device));
    size_t size;
    const void *code = hd_program_code(program, &size);

    hd_module *module;
    hd_kernel *kernel;
    struct {
        hd_address out;
        int count;
    } arguments = {.count = COUNT};
    float results[COUNT];
    check(hd_module_load(device, code, size, &module, &error));
    check(hd_module_kernel(device, module, "fill", &kernel, &error));
    check(hd_allocate(device, sizeof results, &arguments.out, &error));
    check(hd_launch(device, kernel, (uint32_t[]){COUNT / BLOCK, 1, 1}, (uint32_t[]){BLOCK, 1, 1}, 0, &arguments,
                    sizeof arguments, &error));
    check(hd_read(device, results, arguments.out, sizeof results, &error));
    printf("%s: %.4f\n", hd_device_target(device), results[200]);

    hd_program_free(program);
    hd_device_close(device);
}

static void run_on_host(void)
{
    hd_program *program = compile(host_source, "cpu");
    size_t size;
    const void *object = hd_program_code(program, &size);

    hd_host_module *module;
    check(hd_host_load(object, size, NULL, 0, &module, &error));
    float (*sample)(int) = (float (*)(int))hd_host_find(module, "sample");
    printf("cpu: %.4f\n", sample(200));

    hd_host_unload(module);
    hd_program_free(program);
}

int main(int count, char **arguments)
{
    run_on_gpu(count > 1 ? arguments[1] : NULL);
    run_on_host();
    return 0;
}
