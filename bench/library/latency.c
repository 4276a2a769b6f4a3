/* Source to PTX in one process, by libheddle and by NVRTC, for a short and a long kernel. Then the time that the
 * driver's own compile adds, measured with the same compiler as a library (nvJitLink).
 *
 * Both get the same text, but for three lines that say how a kernel is marked and finds its thread. */
#include <heddle.h>
#include <nvJitLink.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LEAST_ROUNDS = 5, LEAST_MILLISECONDS = 700, LONG_KERNEL_STAGES = 14, TEXT_SIZE = 1 << 16 };

static const char heddle_prelude[] =
    "#include <gpuintrin.h>\n#include <math.h>\n#define KERNEL __gpu_kernel\n"
    "#define THREAD (__gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x())\n";
static const char nvrtc_prelude[] =
    "#define KERNEL extern \"C\" __global__\n#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)\n";

static const char kernel_start[] = "KERNEL void run(const float *in, float *out, int n, float a) {\n"
                                   "    int i = THREAD;\n"
                                   "    if (i >= n)\n"
                                   "        return;\n"
                                   "    float x = in[i], sum = 0;\n"
                                   "    for (int k = 0; k < n; k += 64)\n"
                                   "        sum += a * in[k] * x;\n";
static const char kernel_stage[] = "    {\n"
                                   "        int j = (i * %d + 1) %% n;\n"
                                   "        float y = in[j] - x, r = sqrtf(y * y + a);\n"
                                   "        if (r > %d.5f)\n"
                                   "            sum += y / r;\n"
                                   "        else\n"
                                   "            for (int k = j; k < n; k += 97)\n"
                                   "                x = fmaxf(x * a, in[k] - sum);\n"
                                   "        out[j] = x;\n"
                                   "    }\n";
static const char kernel_end[] = "    sum = sum > 0 ? sqrtf(sum) : 0;\n    out[i] = sum + x;\n}\n";

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void write_source(char *text, const char *prelude, int stage_count)
{
    text += sprintf(text, "%s%s", prelude, kernel_start);
    for (int stage = 0; stage < stage_count; stage++)
        text += sprintf(text, kernel_stage, stage + 2, stage);
    sprintf(text, "%s", kernel_end);
}

static void require(int holds, const char *step)
{
    if (!holds) {
        fprintf(stderr, "%s failed\n", step);
        exit(1);
    }
}

static void by_heddle(const char *source, char *ptx)
{
    hd_program *program;
    require(hd_compile(&(hd_file){"kernel.c", source, 0}, 1, "sm_90", (const char *[]){"-O2", NULL}, &program) == HD_OK,
            "hd_compile");
    snprintf(ptx, TEXT_SIZE, "%s", (const char *)hd_program_code(program, NULL));
    hd_program_free(program);
}

static void by_nvrtc(const char *source, char *ptx)
{
    nvrtcProgram program;
    size_t size;
    require(!nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL), "nvrtcCreateProgram");
    require(!nvrtcCompileProgram(program, 1, (const char *[]){"-arch=compute_90"}), "nvrtcCompileProgram");
    require(!nvrtcGetPTXSize(program, &size) && size <= TEXT_SIZE && !nvrtcGetPTX(program, ptx), "nvrtcGetPTX");
    nvrtcDestroyProgram(&program);
}

static void by_ptx_compiler(const char *ptx, char *unused)
{
    (void)unused;
    nvJitLinkHandle linker;
    require(!nvJitLinkCreate(&linker, 2, (const char *[]){"-arch=sm_90", "-no-cache"}), "nvJitLinkCreate");
    require(!nvJitLinkAddData(linker, NVJITLINK_INPUT_PTX, ptx, strlen(ptx) + 1, "kernel"), "nvJitLinkAddData");
    require(!nvJitLinkComplete(linker), "nvJitLinkComplete");
    nvJitLinkDestroy(&linker);
}

static double best_time(void (*compile)(const char *input, char *output), const char *input, char *output)
{
    double best = 1e9, end = now() + LEAST_MILLISECONDS;
    for (int round = 0; round < LEAST_ROUNDS || now() < end; round++) {
        double start = now();
        compile(input, output);
        double spent = now() - start;
        best = spent < best ? spent : best;
    }
    return best;
}

int main(void)
{
    static char source[TEXT_SIZE], ptx[TEXT_SIZE];
    printf("lines   heddle ms   NVRTC ms   ratio   then PTX to SASS, ms: ours   NVRTC's   ratio of both steps\n");
    for (int stage_count = 0; stage_count <= LONG_KERNEL_STAGES; stage_count += LONG_KERNEL_STAGES) {
        write_source(source, heddle_prelude, stage_count);
        double ours = best_time(by_heddle, source, ptx), our_rest = best_time(by_ptx_compiler, ptx, NULL);
        write_source(source, nvrtc_prelude, stage_count);
        double theirs = best_time(by_nvrtc, source, ptx), their_rest = best_time(by_ptx_compiler, ptx, NULL);
        printf("%5d %11.3f %10.1f %7.1f %28.1f %9.1f %21.2f\n", 10 + 10 * stage_count, ours, theirs, theirs / ours,
               our_rest, their_rest, (theirs + their_rest) / (ours + our_rest));
    }
    return 0;
}
