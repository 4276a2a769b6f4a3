// A C client of libnvrtc, which runs what it compiles through libheddle.
// RUN: %cc %sanitize -isystem %build/lib/toolkit/include -I%root/include %s -L%build/lib/toolkit/lib64 -L%build/lib \
// RUN:   -Wl,-rpath,%build/lib/toolkit/lib64:%build/lib -lnvrtc -lheddle -pthread -o %t
// No other compiler is within reach.
// RUN: env PATH= %t 2>&1 | FileCheck %s
#include <assert.h>
#include <heddle.h>
#include <nvrtc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MUST(call) assert((call) == 0)

static int count_of(const char *const *list)
{
    int count = 0;
    while (list && list[count])
        count++;
    return count;
}

static const char source[] = "#include \"math/factor.h\"\n"
                             "#include <cuda_fp16.h>\n"
                             "#include <cooperative_groups.h>\n"
                             "typedef unsigned long long uint64_t;\n"
                             "#define INFINITY __int_as_float(0x7f800000)\n"
                             "namespace space { __constant__ int offsets[2] = {100, 200}; }\n"
                             "template <class T, int N> __global__ void scale(T *out, unsigned count) {\n"
                             "    auto block = cooperative_groups::this_thread_block();\n"
                             "    if (block.thread_rank() >= count) return;\n"
                             "    block.sync();\n"
                             "    out[threadIdx.x] = (T)(float)half(factor() * N * threadIdx.x) + space::offsets[1];\n"
                             "}\n"
                             "__global__ void pick(int *out, unsigned) { *out = EXTRA; }\n"
                             "__global__ void pick(float *out, unsigned) { *out = INFINITY; }\n";

static const char *const expressions[] = {"scale<int, FOUR>", "&scale<float, 1 + 1>", "&space::offsets",
                                          "(void (*)(int *, unsigned))pick", NULL};

static nvrtcProgram compile_source(void)
{
    nvrtcProgram program;
    MUST(nvrtcCreateProgram(&program, source, "k.cu", 2,
                            LIST("#include \"three.h\"\n#define FOUR 4", "__device__ int factor() { return 3; }"),
                            LIST("math/factor.h", "math/three.h")));
    for (int i = 0; expressions[i]; i++)
        MUST(nvrtcAddNameExpression(program, expressions[i]));
    const char *name;
    assert(nvrtcGetLoweredName(program, expressions[0], &name) == NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
    const char *const *options = LIST("--gpu-architecture=sm_90", "-std", "c++17", "--define-macro EXTRA=7",
                                      "--minimal", "-I/usr/include", "-ftz=true", "--use_fast_math", "-lineinfo");
    MUST(nvrtcCompileProgram(program, count_of(options), options));
    assert(nvrtcAddNameExpression(program, "pick") == NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
    assert(nvrtcGetLoweredName(program, "pick", &name) == NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
    return program;
}

static char *code_of(nvrtcProgram program)
{
    size_t size;
    MUST(nvrtcGetCUBINSize(program, &size));
    char *code = malloc(size);
    MUST(nvrtcGetCUBIN(program, code));
    assert(strlen(code) + 1 == size);
    return code;
}

static void run(const char *device_name, const char *code, const char *name, unsigned count)
{
    hd_device *device;
    hd_module *module;
    hd_kernel *kernel;
    hd_error error;
    int results[3];
    struct {
        hd_address out;
        unsigned count;
    } arguments = {.count = count};
    MUST(hd_device_open(device_name, &device, NULL));
    MUST(hd_allocate(device, sizeof results, &arguments.out, NULL));
    if (hd_module_load(device, code, strlen(code), &module, &error) ||
        hd_module_kernel(device, module, name, &kernel, &error) ||
        hd_launch(device, kernel, (uint32_t[]){1, 1, 1}, (uint32_t[]){count, 1, 1}, 0, &arguments, 12, &error) ||
        hd_read(device, results, arguments.out, sizeof results, &error))
        printf("%s: %s\n", device_name, error.message);
    else
        printf("%s: %d %d %d\n", device_name, results[0], results[1], results[2]);
    hd_device_close(device);
}

static char *with_crlf(const char *text)
{
    char *copy = calloc(2, strlen(text) + 1);
    for (char *to = copy; *text; *to++ = *text++) {
        if (*text == '\n')
            *to++ = '\r';
    }
    return copy;
}

static void test_devices(void)
{
    nvrtcProgram program = compile_source();
    const char *names[4];
    for (int i = 0; expressions[i]; i++) {
        MUST(nvrtcGetLoweredName(program, expressions[i], &names[i]));
        puts(names[i]);
    }
    // CHECK:      _Z5scaleIiLi4EEvPT_j
    // CHECK-NEXT: _Z5scaleIfLi2EEvPT_j
    // CHECK-NEXT: _ZN5space7offsetsE
    // CHECK-NEXT: _Z4pickPij

    char *code = code_of(program), *converted = with_crlf(code);
    run("sim:sm_90", code, names[0], 3);
    run("sim:gfx942", code, names[0], 3);
    run("cpu", code, names[0], 3);
    run("sim:gfx1100", converted, names[0], 3);
    // CHECK-NEXT: sim:sm_90: 200 212 224
    // CHECK-NEXT: sim:gfx942: 200 212 224
    // CHECK-NEXT: cpu: 200 212 224
    // CHECK-NEXT: sim:gfx1100: 200 212 224
    run("sim:gfx1100", code, names[0], 4);
    // CHECK-NEXT: sim:gfx1100: k.cu:11:{{[0-9]+}}: error: write of 4 bytes out of bounds

    // Once it is edited, the text is what runs.
    strstr(code, "200")[1] = '5';
    run("sim:sm_90", code, names[0], 3);
    run("cpu", code, names[0], 3);
    // CHECK:      sim:sm_90: 250 262 274
    // CHECK-NEXT: cpu: this PTX runs only on NVIDIA cards and sim:sm_90

    converted[strlen(converted) - 40] = '\0';
    run("cpu", converted, names[0], 3);
    // CHECK-NEXT: cpu: this PTX runs only on
    free(code);
    free(converted);
    MUST(nvrtcDestroyProgram(&program));
    assert(!program && nvrtcDestroyProgram(&program) == NVRTC_ERROR_INVALID_PROGRAM);
}

static void report(const char *text, const char *expression, const char *const *options)
{
    nvrtcProgram program;
    MUST(nvrtcCreateProgram(&program, text, NULL, 0, NULL, NULL));
    if (expression)
        MUST(nvrtcAddNameExpression(program, expression));
    nvrtcResult result = nvrtcCompileProgram(program, count_of(options), options);
    size_t size;
    MUST(nvrtcGetProgramLogSize(program, &size));
    char *log = malloc(size);
    MUST(nvrtcGetProgramLog(program, log));
    printf("%s: %.*s\n", nvrtcGetErrorString(result), (int)strcspn(log, "\n"), log);
    free(log);
    MUST(nvrtcDestroyProgram(&program));
}

static void test_logs(void)
{
    report("__global__ void k() {\n    missing();\n}", NULL, NULL);
    // CHECK:      NVRTC_ERROR_COMPILATION: default_program:2:5: error: {{.*}}'missing'
    report("static_assert(__CUDA_ARCH__ == 750, \"default\");", NULL, LIST("-arch=compute_86"));
    // CHECK-NEXT: NVRTC_ERROR_COMPILATION: default_program:1:15: error: static assertion failed
    report("__global__ void k(half *p) {}", NULL, NULL);
    // CHECK-NEXT: NVRTC_ERROR_COMPILATION: default_program:1:19: error: {{.*}}'half'
    report("__global_ void k() {}", NULL, NULL);
    // CHECK-NEXT: NVRTC_ERROR_COMPILATION: default_program:1:1: error: {{.*}}'__global_'
    report("#include <vector>", NULL, NULL);
    // CHECK-NEXT: NVRTC_ERROR_COMPILATION: default_program:1:10: fatal error: 'vector' file not found
    report("#warning careful", NULL, NULL);
    // CHECK-NEXT: NVRTC_SUCCESS: default_program:1:2: warning: careful
    report("__device__ void f() {}", "f", NULL);
    // CHECK-NEXT: NVRTC_ERROR_COMPILATION: <name expressions>:1:{{.*}} must name one __global__ function
    report("template <class T> __global__ void k() {}", "k<int>; k<long>; __heddle_name k<char>", NULL);
    // CHECK-NEXT: NVRTC_ERROR_COMPILATION

    const char *unmarked = "int total; int one() { return 1; } __global__ void k() { total = one(); }";
    report(unmarked, NULL, NULL);
    report(unmarked, "&total", LIST("-default-device"));
    // CHECK-NEXT: NVRTC_ERROR_COMPILATION: {{.*}} 'total' is a host variable
    // CHECK-NEXT: NVRTC_SUCCESS: {{$}}

    report("#include <cstdint>\n#include <cmath>\n#include <cfloat>\n#include <climits>\n#include <type_traits>\n"
           "#include <cuda_bf16.h>\n#include <mma.h>\n#include <cuda_runtime.h>\n"
           "static_assert(std::is_same<std::uint64_t, uint64_t>::value && __cplusplus == 201402L && LLONG_MAX > 0);\n"
           "__global__ void k(float *p) { assert(p != NULL); *p = std::isnan(*p) ? FLT_MAX : M_PI; }",
           NULL, LIST("--std=c++14", "-arch=sm_52"));
    // CHECK-NEXT: NVRTC_SUCCESS: {{$}}

    report("#include <cuda/std/type_traits>\n#include <cuda/std/cstdint>\n"
           "static_assert(cuda::std::is_same_v<cuda::std::int32_t, int>);\n"
           "__global__ void k(clock_t *p) { *p = clock(); }",
           NULL, NULL);
    // CHECK-NEXT: NVRTC_SUCCESS: {{$}}

    // A client's own `std` leaves Heddle's library working.
    report("namespace std {\n"
           "template <bool> struct enable_if { static const int value = 7; };\n"
           "template <class T> struct is_arithmetic;\n"
           "typedef int true_type;\n"
           "typedef unsigned long size_t;\n"
           "}\n"
           "static_assert(std::enable_if<true>::value == 7 && sizeof(std::true_type) == 4);\n"
           "__global__ void k(double *p, std::size_t n) { *p = sqrt(n); }",
           NULL, NULL);
    // CHECK-NEXT: NVRTC_SUCCESS: {{$}}

    report("#if defined __CUDACC_RDC__ || __cplusplus != 202002L\n#error\n#endif", NULL,
           LIST("-rdc=true", "-rdc=false", "-std=c++2a", "-Xptxas", "-v"));
    report("", NULL, LIST("-Xptxas", "-fmad=false"));
    // CHECK-NEXT: NVRTC_SUCCESS: {{$}}
    // CHECK-NEXT: NVRTC_ERROR_COMPILATION: {{.*}}unsupported argument '-fmad=false'

    report("", NULL, LIST("--frobnicate"));
    report("", NULL, LIST("--fmad=maybe"));
    report("", NULL, LIST("-dlto"));
    report("", NULL, LIST("-I"));
    // CHECK-NEXT: NVRTC_ERROR_INVALID_OPTION: error: unknown option '--frobnicate'
    // CHECK-NEXT: NVRTC_ERROR_INVALID_OPTION: error: the option '--fmad' takes true or false, and not 'maybe'
    // CHECK-NEXT: NVRTC_ERROR_INVALID_OPTION: error: the option '--dlink-time-opt' is not supported
    // CHECK-NEXT: NVRTC_ERROR_INVALID_OPTION: error: the option '--include-path' needs a value

    fflush(stdout);
    assert(nvrtcGetLTOIRSize(NULL, &(size_t){0}) != NVRTC_SUCCESS);
    // CHECK-NEXT: heddle: error: nvrtcGetLTOIRSize is not supported
}

static void *compile_in_thread(void *unused)
{
    nvrtcProgram program = compile_source();
    char *code = code_of(program);
    MUST(nvrtcDestroyProgram(&program));
    return code;
}

static void test_threads(void)
{
    pthread_t threads[4];
    char *expected = compile_in_thread(NULL);
    for (int i = 0; i < 4; i++)
        MUST(pthread_create(&threads[i], NULL, compile_in_thread, NULL));
    for (int i = 0; i < 4; i++) {
        void *code;
        MUST(pthread_join(threads[i], &code));
        MUST(strcmp(code, expected));
        free(code);
    }
    free(expected);
}

int main(void)
{
    test_devices();
    test_logs();
    test_threads();
    return 0;
}
