// A HIP program compiles a kernel with hipRTC, and launches it from a module.
// UNSUPPORTED: sanitized
// RUN: %heddle -O1 %s -lhiprtc -o %t
// RUN: %command exec --device sim:gfx942 %t %t.code 2>&1 | FileCheck %s -DWAVE=64
// RUN: %command exec --device sim:gfx1100 %t %t.code 2>&1 | FileCheck %s -DWAVE=32
// RUN: %command exec --device sim:sm_90 %t %t.code 2>&1 | FileCheck %s -DWAVE=32
// RUN: env HEDDLE_DEVICE=cpu %t %t.code 2>&1 | FileCheck %s -DWAVE=32
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>

#include <cassert>
#include <cstdio>
#include <string>

#define MUST(call) assert((call) == 0)

static const char source[] = R"(
__device__ int calls = 40;
template <class T> __global__ void fill(char step, T *out) {
    int2 pair = make_int2(1, 2) * step;
    out[hipThreadIdx_x] = threadIdx.x ? (T)(float)__half(pair.y * SCALE) : warpSize;
    if (!threadIdx.x)
        calls++;
})";

static std::string compile(std::string *symbol)
{
    hipDeviceProp_t properties;
    MUST(hipGetDeviceProperties(&properties, 0));
    std::string processor = std::string("--gpu-architecture=") + properties.gcnArchName + ":xnack-";
    const char *options[] = {processor.c_str(), "-O3", "-std=c++17", "-D", "SCALE=5", "-ffast-math"};
    hiprtcProgram program;
    MUST(hiprtcCreateProgram(&program, source, "fill.hip", 0, nullptr, nullptr));
    MUST(hiprtcAddNameExpression(program, "fill<int>"));
    size_t size;
    assert(hiprtcCompileProgram(program, 0, nullptr) == HIPRTC_ERROR_COMPILATION);
    MUST(hiprtcGetProgramLogSize(program, &size));
    std::string text(size, '\0');
    MUST(hiprtcGetProgramLog(program, &text[0]));
    puts(text.c_str());
    // CHECK: fill.hip:5:{{[0-9]+}}: error: use of undeclared identifier 'SCALE'

    MUST(hiprtcCompileProgram(program, 6, options));
    MUST(hiprtcGetProgramLogSize(program, &size));
    assert(size == 0);
    const char *name;
    MUST(hiprtcGetLoweredName(program, "fill<int>", &name));
    *symbol = name;
    MUST(hiprtcGetCodeSize(program, &size));
    text.resize(size);
    MUST(hiprtcGetCode(program, &text[0]));
    MUST(hiprtcDestroyProgram(&program));
    return text;
}

static void print(const int *out)
{
    int values[2];
    MUST(hipMemcpyDtoH(values, (hipDeviceptr_t)out, sizeof values));
    printf("%d %d\n", values[0], values[1]);
}

int main(int, char **argv)
{
    MUST(hipInit(0));
    std::string symbol, code = compile(&symbol);
    hipModule_t module;
    hipFunction_t fill;
    MUST(hipModuleLoadData(&module, code.data()));
    assert(hipModuleGetFunction(&fill, module, "absent") == hipErrorNotFound);
    MUST(hipModuleGetFunction(&fill, module, symbol.c_str()));

    struct {
        char step;
        int *out;
    } all = {3};
    MUST(hipMalloc(&all.out, 2 * sizeof(int)));
    void *arguments[] = {&all.step, &all.out};
    MUST(hipModuleLaunchKernel(fill, 1, 1, 1, 2, 1, 1, 0, nullptr, arguments, nullptr));
    print(all.out);
    // CHECK: [[WAVE]] 30

    all.step = 7;
    size_t size = sizeof all;
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &all, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
    MUST(hipModuleLaunchKernel(fill, 1, 1, 1, 2, 1, 1, 0, nullptr, nullptr, extra));
    print(all.out);
    // CHECK-NEXT: [[WAVE]] 70

    hipDeviceptr_t address;
    int calls, threads, blocks;
    MUST(hipModuleGetGlobal(&address, &size, module, "calls"));
    MUST(hipMemcpyDtoH(&calls, address, size));
    MUST(hipFuncGetAttribute(&threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, fill));
    MUST(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fill, 64, 0));
    printf("%d calls, %d threads, %d\n", calls, threads, blocks > 0);
    // CHECK-NEXT: 42 calls, 1024 threads, 1
    MUST(hipModuleUnload(module));
    assert(hipModuleLaunchKernel(fill, 1, 1, 1, 2, 1, 1, 0, nullptr, arguments, nullptr) == hipErrorInvalidHandle);

    FILE *file = fopen(argv[1], "wb");
    fwrite(code.data(), 1, code.size(), file);
    fclose(file);
    MUST(hipModuleLoad(&module, argv[1]));
    MUST(hipModuleUnload(module));
    assert(hipModuleLoad(&module, "") == hipErrorFileNotFound);
    assert(hipModuleLoadData(&module, "\177ELF") == hipErrorInvalidImage);
    MUST(hipFree(all.out));
}
