/* Modules. An image is PTX text, which is also what Heddle's compilers give for a cubin. */
#include "base/text.h"
#include "runtime/libcuda/libcuda.h"

#include <elf.h>
#include <string.h>

/* ---- Images ---- */

cudaError_t check_image(const void *image)
{
    static const char fat_binary[] = "\x50\xed\x55\xba", fat_binary_wrapper[] = "\xb1\x43\x62\x46";
    if (!image)
        return cudaErrorInvalidValue;
    if (strncmp(image, ELFMAG, SELFMAG) != 0 && !starts_with(image, fat_binary) &&
        !starts_with(image, fat_binary_wrapper))
        return cudaSuccess;
    lack("a cubin or fatbin from NVIDIA's compilers, in place of PTX,");
    return cudaErrorNoKernelImageForDevice;
}

/* The slot for the option's value, or null. */
static void **find_option(CUjit_option option, unsigned count, const CUjit_option *options, void **values)
{
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == option)
            return &values[i];
    }
    return NULL;
}

/* A log's size is the option after its buffer. It starts as the room, and ends as the length. */
static Log open_log(CUjit_option option, unsigned count, const CUjit_option *options, void **values)
{
    void **text = find_option(option, count, options, values), **size = find_option(option + 1, count, options, values);
    if (!text || !*text || !size || !(unsigned)(uintptr_t)*size)
        return (Log){0};
    *(char *)*text = '\0';
    return (Log){*text, (unsigned)(uintptr_t)*size, size};
}

void close_log(Log log)
{
    if (log.text)
        *log.size = (void *)strlen(log.text);
}

/* The other options change only speed. */
Log open_error_log(unsigned count, const CUjit_option *options, void **values)
{
    close_log(open_log(CU_JIT_INFO_LOG_BUFFER, count, options, values));
    return open_log(CU_JIT_ERROR_LOG_BUFFER, count, options, values);
}

cudaError_t load_image(CUmodule *module, const void *image, unsigned count, const CUjit_option *options, void **values)
{
    if (!module || (count && (!options || !values)))
        return cudaErrorInvalidValue;
    Log log = open_error_log(count, options, values);
    cudaError_t status = check_image(image);
    if (status == cudaSuccess)
        status = load_client_module(image, module, log.text, log.room);
    close_log(log);
    return status;
}

/* ---- Modules ---- */

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values)
{
    return IN_CONTEXT(load_image(module, image, count, options, values));
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image)
{
    return cuModuleLoadData(module, image);
}

CUresult cuModuleLoad(CUmodule *module, const char *path)
{
    char *text = read_image_file(path);
    CUresult result = text ? cuModuleLoadData(module, text) : CUDA_ERROR_FILE_NOT_FOUND;
    free(text);
    return result;
}

CUresult cuModuleUnload(CUmodule module)
{
    return ANYWHERE(unload_client_module(module));
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    CHECK(function && name);
    return ANYWHERE(find_client_function(module, name, function));
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    CHECK(name && (address || size));
    uint64_t start;
    TRY_CALL(ANYWHERE(find_client_variable(module, name, &start, size ? size : &(size_t){0})));
    if (address)
        *address = start;
    return CUDA_SUCCESS;
}
