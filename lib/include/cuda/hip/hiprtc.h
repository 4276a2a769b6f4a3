/* hipRTC: compiles HIP device code from memory, for hipModuleLoadData. Link with -lhiprtc. */
#ifndef __HEDDLE_HIPRTC_H
#define __HEDDLE_HIPRTC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hiprtcResult {
    HIPRTC_SUCCESS,
    HIPRTC_ERROR_OUT_OF_MEMORY,
    HIPRTC_ERROR_PROGRAM_CREATION_FAILURE,
    HIPRTC_ERROR_INVALID_INPUT,
    HIPRTC_ERROR_INVALID_PROGRAM,
    HIPRTC_ERROR_INVALID_OPTION,
    HIPRTC_ERROR_COMPILATION,
    HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE,
    HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION,
    HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION,
    HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID,
    HIPRTC_ERROR_INTERNAL_ERROR,
    HIPRTC_ERROR_LINKING = 100
} hiprtcResult;

typedef struct _hiprtcProgram *hiprtcProgram;
typedef struct ihiprtcLinkState *hiprtcLinkState;

#pragma GCC visibility push(default)

const char *hiprtcGetErrorString(hiprtcResult result);
hiprtcResult hiprtcVersion(int *major, int *minor);

/* Everything is copied. */
hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *name, int header_count,
                                 const char *const *headers, const char *const *header_names);
hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program);
hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char *expression);
hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int option_count, const char *const *options);

/* The name lives as long as the program. */
hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char *expression, const char **name);
/* An empty log has the size 0. Any other size counts a final NUL. */
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *size);
hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log);
hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *size);
hiprtcResult hiprtcGetCode(hiprtcProgram program, char *code);

/* These are not supported. Each fails, and writes its name to the standard error stream. */
hiprtcResult hiprtcGetBitcodeSize(hiprtcProgram program, size_t *size);
hiprtcResult hiprtcGetBitcode(hiprtcProgram program, char *code);
hiprtcResult hiprtcLinkCreate(unsigned option_count, void *options, void **values, hiprtcLinkState *link);
hiprtcResult hiprtcLinkAddFile(hiprtcLinkState link, int kind, const char *path, unsigned option_count, void *options,
                               void **values);
hiprtcResult hiprtcLinkAddData(hiprtcLinkState link, int kind, void *code, size_t size, const char *name,
                               unsigned option_count, void *options, void **values);
hiprtcResult hiprtcLinkComplete(hiprtcLinkState link, void **code, size_t *size);
hiprtcResult hiprtcLinkDestroy(hiprtcLinkState link);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
