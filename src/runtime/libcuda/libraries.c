/* Libraries, which belong to no context. One becomes a module on each device that uses it, and its kernels functions.
 */
#include "runtime/libcuda/libcuda.h"

#include <pthread.h>
#include <string.h>

struct CUkern_st {
    CUkernel next;
    CUlibrary library;
    char name[];
};

struct CUlib_st {
    char *text;
    CUkernel kernels;   /* that have been asked for */
    CUmodule modules[]; /* by device; null until it is used there */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HandleSet library_set, kernel_set;

/* On the call's device. */
static cudaError_t find_module(CUlibrary library, CUmodule *result)
{
    if (!has_handle(&library_set, library))
        return cudaErrorInvalidResourceHandle;
    CudaThread *thread = calling_thread();
    CUcontext context = thread->context;
    CUmodule *module = &library->modules[thread->device];
    thread->context = NULL;
    pthread_mutex_lock(&lock);
    cudaError_t status = *module ? cudaSuccess : load_image(module, library->text, 0, NULL, NULL);
    *result = *module;
    pthread_mutex_unlock(&lock);
    thread->context = context;
    return status;
}

static cudaError_t load_library(CUlibrary *result, const char *image, CUjit_option *options, void **values,
                                unsigned count)
{
    CudaThread *thread = calling_thread();
    thread->context = NULL;
    CUmodule module;
    TRY(load_image(&module, image, count, options, values));
    CUlibrary library = *result = allocate(sizeof *library + (size_t)count_gpus_if_known() * sizeof(CUmodule));
    library->text = memcpy(allocate(strlen(image) + 1), image, strlen(image));
    library->modules[thread->device] = module;
    add_handle(&library_set, library);
    return cudaSuccess;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *options, void **values, unsigned count,
                           CUlibraryOption *hints, void **hint_values, unsigned hint_count)
{
    (void)hints, (void)hint_values, (void)hint_count;
    CHECK(library);
    return ANYWHERE(load_library(library, image, options, values, count));
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *options, void **values,
                               unsigned count, CUlibraryOption *hints, void **hint_values, unsigned hint_count)
{
    char *text = read_image_file(path);
    CUresult result = text ? cuLibraryLoadData(library, text, options, values, count, hints, hint_values, hint_count)
                           : CUDA_ERROR_FILE_NOT_FOUND;
    free(text);
    return result;
}

CUresult cuLibraryUnload(CUlibrary library)
{
    if (!remove_handle(&library_set, library))
        return CUDA_ERROR_INVALID_HANDLE;
    pthread_mutex_lock(&lock);
    for (CUkernel kernel = library->kernels, next; kernel; kernel = next) {
        next = kernel->next;
        remove_handle(&kernel_set, kernel);
        free(kernel);
    }
    pthread_mutex_unlock(&lock);
    CUresult result = CUDA_SUCCESS;
    for (int i = 0; i < count_gpus_if_known(); i++) {
        CUresult unloaded = library->modules[i] ? cuModuleUnload(library->modules[i]) : CUDA_SUCCESS;
        result = result ? result : unloaded;
    }
    free(library->text);
    free(library);
    return result;
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library)
{
    CHECK(module);
    return IN_CONTEXT(find_module(library, module));
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name)
{
    CUmodule module;
    TRY_CALL(cuLibraryGetModule(&module, library));
    return cuModuleGetGlobal(address, size, module, name);
}

/* ---- Kernels ---- */

static cudaError_t find_function(CUlibrary library, const char *name, CUfunction *function)
{
    CUmodule module;
    TRY(find_module(library, &module));
    return find_client_function(module, name, function);
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name)
{
    CHECK(kernel && name);
    TRY_CALL(ANYWHERE(find_function(library, name, &(CUfunction){0})));
    pthread_mutex_lock(&lock);
    CUkernel found = library->kernels;
    while (found && strcmp(found->name, name) != 0)
        found = found->next;
    if (!found) {
        found = allocate(sizeof *found + strlen(name) + 1);
        *found = (struct CUkern_st){library->kernels, library};
        memcpy(found->name, name, strlen(name) + 1);
        library->kernels = found;
        add_handle(&kernel_set, found);
    }
    pthread_mutex_unlock(&lock);
    *kernel = found;
    return CUDA_SUCCESS;
}

cudaError_t resolve_function(CUfunction *function, FunctionFacts *facts)
{
    if (describe_function(*function, facts))
        return cudaSuccess;
    CUkernel kernel = (CUkernel)*function;
    if (!has_handle(&kernel_set, kernel))
        return refuse_call(cudaErrorInvalidResourceHandle, "the function was never loaded, or its module was unloaded");
    TRY(find_function(kernel->library, kernel->name, function));
    describe_function(*function, facts);
    return cudaSuccess;
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel)
{
    CHECK(function);
    *function = (CUfunction)kernel;
    return IN_CONTEXT(resolve_function(function, &(FunctionFacts){0}));
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel)
{
    CHECK(library && has_handle(&kernel_set, kernel));
    *library = kernel->library;
    return CUDA_SUCCESS;
}
