/* Each thread's last error, the names of errors, and what a device's failure becomes. */
#include "runtime/cuda/runtime.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cudaError_t refuse(cudaError_t error)
{
    return calling_thread()->last_error = error;
}

cudaError_t refuse_aloud(const Gpu *gpu, cudaError_t error, const char *format, ...)
{
    if (gpu->properties->simulated) {
        char text[512];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        char *message = demangle_names(text);
        fflush(stdout);
        const char *call = calling_thread()->call;
        fprintf(stderr, "heddle: warning: %s (%s)\n", message, call ? call : cudaGetErrorName(error));
        free(message);
    }
    return refuse(error);
}

cudaError_t refuse_call(cudaError_t error, const char *reason)
{
    Gpu *gpu;
    TRY(find_gpu(calling_thread()->device, &gpu));
    return refuse_aloud(gpu, error, "%s", reason);
}

typedef char *Demangler(const char *name, char *buffer, size_t *size, int *status);

/* Many programs do not load the C++ library, and only a message needs it. Null if there is none. */
static Demangler *find_demangler(void)
{
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NODELETE);
    return library ? (Demangler *)dlsym(library, "__cxa_demangle") : NULL;
}

char *demangle_names(const char *text)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    Demangler *demangle = strstr(text, "_Z") ? find_demangler() : NULL;
    char *result = NULL;
    size_t size;
    FILE *out = open_memstream(&result, &size);
    for (const char *start; out && demangle && (start = strstr(text, "_Z"));) {
        int length = (int)strspn(start, letters);
        char *name = strndup(start, (size_t)length), *plain = name ? demangle(name, NULL, NULL, NULL) : NULL;
        fprintf(out, "%.*s%s", (int)(start - text) + (plain ? 0 : length), text, plain ? plain : "");
        free(plain);
        free(name);
        text = start + length;
    }
    if (!out || fputs(text, out) < 0 || fclose(out) != 0)
        fail_at(NULL, "out of memory");
    return result;
}

void fail_readably(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    fail_at(NULL, "%s", length < 0 ? "out of memory" : demangle_names(text));
}

typedef struct ErrorRow {
    cudaError_t error;
    const char *name, *hip_name, *text;
} ErrorRow;

static const char unrecognized[] = "unrecognized error code";

static ErrorRow find_row(cudaError_t error)
{
    switch (error) {
#define __HEDDLE_ERROR(cuda, hip, number, text) \
    case cuda:                                  \
        return (ErrorRow){cuda, #cuda, #hip, text};
#include "../../../lib/include/cuda/heddle/errors.h"
#undef __HEDDLE_ERROR
    }
    return (ErrorRow){cudaErrorUnknown, unrecognized, unrecognized, unrecognized};
}

/* Both drivers number their errors as the runtime does. A failure with no number has only its message to explain it. */
cudaError_t check_call(Gpu *gpu, bool succeeded, DeviceError *error)
{
    if (succeeded)
        return cudaSuccess;
    char *message = demangle_names(error->message);
    snprintf(error->message, sizeof error->message, "%s", message);
    free(message);
    bool is_cpu = gpu->properties->code == DEVICE_CODE_BLOCKS;
    if ((gpu->properties->simulated && !error->is_assertion) || (is_cpu && error->status == STATUS_INVALID_CODE))
        fail_in_construct(gpu->accelerator, NULL, error);
    if (is_exiting() && gpu->accelerator->loss)
        return refuse(cudaErrorCudartUnloading);
    cudaError_t status = error->status ? find_row((cudaError_t)error->status).error : cudaErrorUnknown;
    if (error->is_assertion)
        status = cudaErrorAssert;
    bool is_explained_fault = error->is_assertion || (is_cpu && error->status >= STATUS_ILLEGAL_ADDRESS);
    if (is_explained_fault)
        gpu->fault = status;
    if (status == cudaErrorUnknown || is_explained_fault || status == cudaErrorInvalidPtx) {
        fflush(stdout);
        fprintf(stderr, "%s%s\n", error->located ? "" : "heddle: error: ", error->message);
    }
    return refuse(status);
}

cudaError_t cudaPeekAtLastError(void)
{
    return calling_thread()->last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = cudaPeekAtLastError();
    calling_thread()->last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error)
{
    return find_row(error).name;
}

const char *__heddle_hip_error_name(cudaError_t error)
{
    return find_row(error).hip_name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return find_row(error).text;
}
