/* The driver's errors, and the calls that Heddle lacks. */
#include "base/text.h"
#include "runtime/libcuda/libcuda.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory) {
        fputs("heddle: error: out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return memory;
}

static const char *name_of(CUresult result)
{
    switch (result) {
#define __HEDDLE_RESULT(name, number) \
    case name:                        \
        return #name;
#include "../../../lib/include/cuda/heddle/results.h"
#undef __HEDDLE_RESULT
    }
    return NULL;
}

/* The runtime's other errors are finer kinds of bad argument. */
CUresult result_of(cudaError_t status)
{
    if (status == cudaErrorInvalidDeviceFunction)
        return CUDA_ERROR_INVALID_HANDLE;
    return name_of((CUresult)status) ? (CUresult)status : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
    CHECK(name);
    *name = name_of(error);
    CHECK(*name);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    TRY_CALL(cuGetErrorName(error, text));
    bool is_runtimes_too = starts_with(cudaGetErrorName((cudaError_t)error), "cuda");
    if (is_runtimes_too)
        *text = cudaGetErrorString((cudaError_t)error);
    return CUDA_SUCCESS;
}

cudaError_t lack(const char *format, ...)
{
    char subject[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(subject, sizeof subject, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "heddle: error: %s is not supported\n", subject);
    return cudaErrorNotSupported;
}

static CUresult lack_once(const char *name, atomic_bool *was_said)
{
    if (atomic_exchange(was_said, true))
        return CUDA_ERROR_NOT_SUPPORTED;
    const char *suffix = find_suffix(name, DRIVER_VERSION);
    if (*suffix)
        lack("the old symbol %s, in place of %s%s,", name, name, suffix);
    else
        lack("%s", name);
    return CUDA_ERROR_NOT_SUPPORTED;
}

/* A client that merely links such a call must still load. The symbol may be a macro of cuda.h. */
#define LACK(symbol)                                        \
    EXPORTED CUresult lack_##symbol(void) __asm__(#symbol); \
    CUresult lack_##symbol(void)                            \
    {                                                       \
        static atomic_bool was_said;                        \
        return lack_once(#symbol, &was_said);               \
    }
#include "runtime/libcuda/lacking.def"

EXPORTED CUresult cuGetExportTable(const void **table, const CUuuid *id);

CUresult cuGetExportTable(const void **table, const CUuuid *id)
{
    static atomic_bool was_said;
    (void)id;
    if (table)
        *table = NULL;
    return lack_once("NVIDIA's own CUDA runtime, which CuPy, PyTorch and NVIDIA's libraries hold, needs the driver's "
                     "undocumented tables: cuGetExportTable",
                     &was_said);
}
