/* Links. Clients also use one to compile a single input, which needs no work and so may be anyone's PTX. */
#include "runtime/libcuda/libcuda.h"

#include <string.h>

struct CUlinkState_st {
    Log log;
    char **inputs;
    size_t count;
    char *linked;
};

static HandleSet link_set;

CUresult cuLinkCreate(unsigned count, CUjit_option *options, void **values, CUlinkState *link)
{
    CHECK(link && (!count || (options && values)));
    *link = allocate(sizeof **link);
    (*link)->log = open_error_log(count, options, values);
    close_log((*link)->log);
    add_handle(&link_set, *link);
    return CUDA_SUCCESS;
}

static void add_input(CUlinkState link, char *text)
{
    char **inputs = allocate((link->count + 1) * sizeof *inputs);
    for (size_t i = 0; i < link->count; i++)
        inputs[i] = link->inputs[i];
    inputs[link->count++] = text;
    free(link->inputs);
    link->inputs = inputs;
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void *data, size_t size, const char *name, unsigned count,
                       CUjit_option *options, void **values)
{
    (void)name, (void)count, (void)options, (void)values;
    CHECK(has_handle(&link_set, link) && !link->linked && data && size);
    /* PyCUDA always adds libcudadevrt.a. An input that does need a library fails, and names what it lacks. */
    if (type == CU_JIT_INPUT_LIBRARY)
        return CUDA_SUCCESS;
    if (type > CU_JIT_INPUT_FATBINARY)
        return result_of(lack("a cuLink of an input that is not PTX"));
    char *text = memcpy(allocate(size + 1), data, size);
    cudaError_t status = check_image(text);
    if (status == cudaSuccess)
        add_input(link, text);
    else
        free(text);
    return result_of(status);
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
    CHECK(has_handle(&link_set, link) && link->count && image);
    if (link->count > 1 && !link->linked) {
        CUresult result =
            ANYWHERE(link_client_modules(link->inputs, link->count, &link->linked, link->log.text, link->log.room));
        close_log(link->log);
        TRY_CALL(result);
    }
    *image = link->linked ? link->linked : link->inputs[0];
    if (size)
        *size = strlen(*image) + 1;
    return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState link)
{
    CHECK(remove_handle(&link_set, link));
    for (size_t i = 0; i < link->count; i++)
        free(link->inputs[i]);
    free(link->inputs);
    free(link->linked);
    free(link);
    return CUDA_SUCCESS;
}
