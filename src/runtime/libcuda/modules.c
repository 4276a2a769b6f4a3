/* Modules, and links. An image is PTX text, which is also what Heddle's compilers give for a cubin. */
#include "base/text.h"
#include "runtime/libcuda/libcuda.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

/* ---- Images ---- */

static cudaError_t check_image(const void *image)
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

typedef struct Log {
    char *text;
    size_t room;
    void **size;
} Log;

/* A log's size is the option after its buffer. It starts as the room, and ends as the length. */
static Log open_log(CUjit_option option, unsigned count, const CUjit_option *options, void **values)
{
    void **text = find_option(option, count, options, values), **size = find_option(option + 1, count, options, values);
    if (!text || !*text || !size || !(unsigned)(uintptr_t)*size)
        return (Log){0};
    *(char *)*text = '\0';
    return (Log){*text, (unsigned)(uintptr_t)*size, size};
}

static void close_log(Log log)
{
    if (log.text)
        *log.size = (void *)strlen(log.text);
}

/* The other options change only speed. */
cudaError_t load_image(CUmodule *module, const void *image, unsigned count, const CUjit_option *options, void **values)
{
    if (!module || (count && (!options || !values)))
        return cudaErrorInvalidValue;
    close_log(open_log(CU_JIT_INFO_LOG_BUFFER, count, options, values));
    Log log = open_log(CU_JIT_ERROR_LOG_BUFFER, count, options, values);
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

/* ---- Links. Clients use one to compile a single input, and that needs no work. ---- */

struct CUlinkState_st {
    char *text;
};

CUresult cuLinkCreate(unsigned count, CUjit_option *options, void **values, CUlinkState *link)
{
    CHECK(link && (!count || (options && values)));
    close_log(open_log(CU_JIT_INFO_LOG_BUFFER, count, options, values));
    close_log(open_log(CU_JIT_ERROR_LOG_BUFFER, count, options, values));
    *link = allocate(sizeof **link);
    return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void *data, size_t size, const char *name, unsigned count,
                       CUjit_option *options, void **values)
{
    (void)name, (void)count, (void)options, (void)values;
    CHECK(link && data && size);
    /* PyCUDA always adds libcudadevrt.a. An input that does need a library fails to load, and names what it lacks. */
    if (type == CU_JIT_INPUT_LIBRARY)
        return CUDA_SUCCESS;
    if (link->text || type > CU_JIT_INPUT_FATBINARY)
        return result_of(lack("a cuLink of anything but one PTX input"));
    link->text = memcpy(allocate(size + 1), data, size);
    return result_of(check_image(link->text));
}

CUresult cuLinkAddFile(CUlinkState link, CUjitInputType type, const char *path, unsigned count, CUjit_option *options,
                       void **values)
{
    char *text = read_image_file(path);
    CUresult result =
        text ? cuLinkAddData(link, type, text, strlen(text), path, count, options, values) : CUDA_ERROR_FILE_NOT_FOUND;
    free(text);
    return result;
}

CUresult cuLinkComplete(CUlinkState link, void **image, size_t *size)
{
    CHECK(link && link->text && image);
    *image = link->text;
    if (size)
        *size = strlen(link->text) + 1;
    return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState link)
{
    CHECK(link);
    free(link->text);
    free(link);
    return CUDA_SUCCESS;
}
