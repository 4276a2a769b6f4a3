/* libnvrtc. */
#include "../../lib/include/cuda/nvrtc.h"

#include "abi/cuda.h"
#include "rtc/program.h"

#include <stdlib.h>
#include <string.h>

/* As in Heddle's own table, an option that would change what a program means is honoured or refused. */
static const RtcOption known_options[] = {
    {"--gpu-architecture", "-arch", OPTION_VALUE, .flag = "-arch="},
    {"--define-macro", "-D", OPTION_VALUE, .flag = "-D"},
    {"--undefine-macro", "-U", OPTION_VALUE, .flag = "-U"},
    {"--include-path", "-I", OPTION_VALUE, .flag = "-I"},
    {"--pre-include", "-include", OPTION_VALUE, .flag = "-include"},
    {"--std", "-std", OPTION_VALUE, .flag = "-std="},
    {"--use_fast_math", "-use_fast_math", .flag = "--use_fast_math"},
    {"--fmad", "-fmad", OPTION_BOOLEAN, "-ffp-contract=on", .flag_if_false = "-ffp-contract=off"},
    {"--device-as-default-execution-space", "-default-device", .flag = "--device-as-default-execution-space"},
    {"--disable-warnings", "-w", .flag = "-w"},
    {"--fdevice-syntax-only", "-fdevice-syntax-only", .flag = "-fsyntax-only"},
    {"--device-syntax-only", "-device-syntax-only", .flag = "-fsyntax-only"},
    {"--device-c", "-dc", .flag = "-fgpu-rdc"},
    {"--relocatable-device-code", "-rdc", OPTION_BOOLEAN, "-fgpu-rdc", .flag_if_false = "-fno-gpu-rdc"},
    {"--device-debug", "-G", .flag = "-gline-tables-only"},
    {"--generate-line-info", "-lineinfo", .flag = "-gline-tables-only"},
    {"--device-int128", "-device-int128", .flag = "-D__CUDACC_RTC_INT128__"},
    {"--ptxas-options", "-Xptxas", OPTION_VALUE, .flag = "-Xptxas="},
    {"--minimal", "-minimal", .flag = "-D__CUDACC_RTC_MINIMAL__"},

    /* They allow less precise results. */
    {"--ftz", "-ftz", .form = OPTION_BOOLEAN},
    {"--prec-div", "-prec-div", .form = OPTION_BOOLEAN},
    {"--prec-sqrt", "-prec-sqrt", .form = OPTION_BOOLEAN},

    /* They tune, or concern messages. */
    {"--device-w", "-dw", .form = OPTION_FLAG},
    {"--extensible-whole-program", "-ewp", .form = OPTION_FLAG},
    {"--extra-device-vectorization", "-extra-device-vectorization", .form = OPTION_FLAG},
    {"--restrict", "-restrict", .form = OPTION_FLAG},
    {"--no-cache", "-no-cache", .form = OPTION_FLAG},
    {"--no-source-include", "-no-source-include", .form = OPTION_FLAG},
    {"--display-error-number", "-err-no", .form = OPTION_FLAG},
    {"--no-display-error-number", "-no-err-no", .form = OPTION_FLAG},
    {"--pch", "-pch", .form = OPTION_FLAG},
    {"--dopt", "-dopt", .form = OPTION_VALUE},
    {"--Ofast-compile", "-Ofc", .form = OPTION_VALUE},
    {"--maxrregcount", "-maxrregcount", .form = OPTION_VALUE},
    {"--modify-stack-limit", "-modify-stack-limit", .form = OPTION_VALUE},
    {"--jump-table-density", "-jtd", .form = OPTION_VALUE},
    {"--frandom-seed", "-frandom-seed", .form = OPTION_VALUE},
    {"--split-compile", "-split-compile", .form = OPTION_VALUE},
    {"--builtin-move-forward", "-builtin-move-forward", .form = OPTION_VALUE},
    {"--builtin-initializer-list", "-builtin-initializer-list", .form = OPTION_VALUE},
    {"--optimization-info", "-opt-info", .form = OPTION_VALUE},
    {"--warning-as-error", "-Werror", .form = OPTION_VALUE},
    {"--diag-error", "-diag-error", .form = OPTION_VALUE},
    {"--diag-suppress", "-diag-suppress", .form = OPTION_VALUE},
    {"--diag-warn", "-diag-warn", .form = OPTION_VALUE},
    {"--brief-diagnostics", "-brief-diag", .form = OPTION_VALUE},
    {"--pch-dir", "-pch-dir", .form = OPTION_VALUE},
    {"--pch-verbose", "-pch-verbose", .form = OPTION_VALUE},
    {"--pch-messages", "-pch-messages", .form = OPTION_VALUE},
    {"--instantiate-templates-in-pch", "-instantiate-templates-in-pch", .form = OPTION_VALUE},

    {"--dlink-time-opt", "-dlto", .is_refused = true},
    {"--gen-opt-lto", "-gen-opt-lto", .is_refused = true},
    {"--optix-ir", "-optix-ir", .is_refused = true},
    {"--device-float128", "-device-float128", .is_refused = true},
    {"--create-pch", "-create-pch", OPTION_VALUE, .is_refused = true},
    {"--use-pch", "-use-pch", OPTION_VALUE, .is_refused = true},
    {"--time", "-time", OPTION_VALUE, .is_refused = true},
    {0},
};

static const RtcDialect dialect = {
    known_options, .flags = (const char *const[]){"-xcuda", "-D__CUDACC_RTC__", "-D__HEDDLE_RTC__", NULL},
    .default_name = "default_program"};

/* Any other is accepted too. */
static const int known_capabilities[] = {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 120};

const char *nvrtcGetErrorString(nvrtcResult result)
{
    static const char *const names[] = {RTC_RESULT_NAMES("NVRTC_"),
                                        "NVRTC_ERROR_TIME_FILE_WRITE_FAILED",
                                        "NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED",
                                        "NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED",
                                        "NVRTC_ERROR_PCH_CREATE",
                                        "NVRTC_ERROR_CANCELLED"};
    return (size_t)result < sizeof names / sizeof *names ? names[result] : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int *major, int *minor)
{
    if (!major || !minor)
        return NVRTC_ERROR_INVALID_INPUT;
    *major = (int)strtol(CUDA_MAJOR, NULL, 10);
    *minor = (int)strtol(CUDA_MINOR, NULL, 10);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count)
{
    if (!count)
        return NVRTC_ERROR_INVALID_INPUT;
    *count = sizeof known_capabilities / sizeof *known_capabilities;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *capabilities)
{
    if (!capabilities)
        return NVRTC_ERROR_INVALID_INPUT;
    memcpy(capabilities, known_capabilities, sizeof known_capabilities);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name, int header_count,
                               const char *const *headers, const char *const *header_names)
{
    return (nvrtcResult)rtc_create((RtcProgram **)program, &dialect, source, name, header_count, headers, header_names);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program)
{
    return (nvrtcResult)rtc_destroy((RtcProgram **)program);
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression)
{
    return (nvrtcResult)rtc_add_expression((RtcProgram *)program, expression);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char *const *options)
{
    return (nvrtcResult)rtc_compile((RtcProgram *)program, option_count, options);
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **name)
{
    return (nvrtcResult)rtc_lowered_name((RtcProgram *)program, expression, name);
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size)
{
    return (nvrtcResult)rtc_output_size((RtcProgram *)program, RTC_LOG, size);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log)
{
    return (nvrtcResult)rtc_copy_output((RtcProgram *)program, RTC_LOG, log);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size)
{
    return (nvrtcResult)rtc_output_size((RtcProgram *)program, RTC_CODE, size);
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *ptx)
{
    return (nvrtcResult)rtc_copy_output((RtcProgram *)program, RTC_CODE, ptx);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size)
{
    return nvrtcGetPTXSize(program, size);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin)
{
    return nvrtcGetPTX(program, cubin);
}

nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram program)
{
    return program ? NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED : NVRTC_ERROR_INVALID_PROGRAM;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define REFUSED(name, ...)                     \
    nvrtcResult name(__VA_ARGS__)              \
    {                                          \
        return (nvrtcResult)rtc_refuse(#name); \
    }

/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */
REFUSED(nvrtcGetLTOIRSize, nvrtcProgram program, size_t *size)
REFUSED(nvrtcGetLTOIR, nvrtcProgram program, char *code)
REFUSED(nvrtcGetNVVMSize, nvrtcProgram program, size_t *size)
REFUSED(nvrtcGetNVVM, nvrtcProgram program, char *code)
REFUSED(nvrtcGetOptiXIRSize, nvrtcProgram program, size_t *size)
REFUSED(nvrtcGetOptiXIR, nvrtcProgram program, char *code)
REFUSED(nvrtcGetPCHHeapSize, size_t *size)
REFUSED(nvrtcSetPCHHeapSize, size_t size)
REFUSED(nvrtcGetPCHHeapSizeRequired, nvrtcProgram program, size_t *size)
REFUSED(nvrtcSetFlowCallback, nvrtcProgram program, int (*callback)(void *, void *), void *argument)
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
