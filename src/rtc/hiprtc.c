/* libhiprtc. */
#include "../../lib/include/cuda/hip/hiprtc.h"

#include "rtc/program.h"

/* The others are clang's, and so Heddle's. */
static const RtcOption known_options[] = {
    {"--offload-arch", "--gpu-architecture", OPTION_PROCESSOR, .flag = "--offload-arch="},
    {"--std", .form = OPTION_VALUE, .flag = "-std="},
    {"-ffast-math", .flag = "--use_fast_math"},
    {"-mllvm", .form = OPTION_VALUE},
    {"--rocm-path", "--hip-path", .form = OPTION_VALUE},
    {"-fgpu-flush-denormals-to-zero", "-fno-gpu-flush-denormals-to-zero", .form = OPTION_FLAG},
    {"-munsafe-fp-atomics", "-mno-unsafe-fp-atomics", .form = OPTION_FLAG},
    {"-mcumode", "-mno-cumode", .form = OPTION_FLAG},
    {"-nogpuinc", "-fno-gpu-rdc", .form = OPTION_FLAG},
    {"-fgpu-rdc", .is_refused = true},
    {0},
};

static const RtcDialect dialect = {
    known_options, .forwards_unknown = true,
    .flags = (const char *const[]){"-xhip", "-D__HIPCC_RTC__", "-D__HEDDLE_RTC__", "-includehip/hip_fp16.h", NULL},
    .default_name = "CompileSource"};

const char *hiprtcGetErrorString(hiprtcResult result)
{
    static const char *const names[] = {RTC_RESULT_NAMES("HIPRTC_")};
    if (result == HIPRTC_ERROR_LINKING)
        return "HIPRTC_ERROR_LINKING";
    return (size_t)result < sizeof names / sizeof *names ? names[result] : "Invalid HIPRTC error code";
}

/* The version of the interface, which ROCm's has kept for many releases. */
hiprtcResult hiprtcVersion(int *major, int *minor)
{
    if (!major || !minor)
        return HIPRTC_ERROR_INVALID_INPUT;
    *major = 9;
    *minor = 0;
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *name, int header_count,
                                 const char *const *headers, const char *const *header_names)
{
    return (hiprtcResult)rtc_create((RtcProgram **)program, &dialect, source, name, header_count, headers,
                                    header_names);
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program)
{
    return (hiprtcResult)rtc_destroy((RtcProgram **)program);
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char *expression)
{
    return (hiprtcResult)rtc_add_expression((RtcProgram *)program, expression);
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int option_count, const char *const *options)
{
    return (hiprtcResult)rtc_compile((RtcProgram *)program, option_count, options);
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char *expression, const char **name)
{
    return (hiprtcResult)rtc_lowered_name((RtcProgram *)program, expression, name);
}

/* Clients take any size but 0 to mean that there are messages. */
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *size)
{
    RtcResult result = rtc_output_size((RtcProgram *)program, RTC_LOG, size);
    if (result == RTC_SUCCESS && *size == 1)
        *size = 0;
    return (hiprtcResult)result;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log)
{
    size_t size = 0;
    hiprtcResult result = hiprtcGetProgramLogSize(program, &size);
    return size ? (hiprtcResult)rtc_copy_output((RtcProgram *)program, RTC_LOG, log) : result;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *size)
{
    return (hiprtcResult)rtc_output_size((RtcProgram *)program, RTC_CODE, size);
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char *code)
{
    return (hiprtcResult)rtc_copy_output((RtcProgram *)program, RTC_CODE, code);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define REFUSED(name, ...)                      \
    hiprtcResult name(__VA_ARGS__)              \
    {                                           \
        return (hiprtcResult)rtc_refuse(#name); \
    }

/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */
REFUSED(hiprtcGetBitcodeSize, hiprtcProgram program, size_t *size)
REFUSED(hiprtcGetBitcode, hiprtcProgram program, char *code)
REFUSED(hiprtcLinkCreate, unsigned option_count, void *options, void **values, hiprtcLinkState *link)
REFUSED(hiprtcLinkAddFile, hiprtcLinkState link, int kind, const char *path, unsigned option_count, void *options,
        void **values)
REFUSED(hiprtcLinkAddData, hiprtcLinkState link, int kind, void *code, size_t size, const char *name,
        unsigned option_count, void *options, void **values)
REFUSED(hiprtcLinkComplete, hiprtcLinkState link, void **code, size_t *size)
REFUSED(hiprtcLinkDestroy, hiprtcLinkState link)
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
