/* The modules that a client of the driver API loads as text, and their kernels. */
#include "compile/portable.h"
#include "runtime/cuda/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct CUmod_st ClientModule;

typedef struct CUfunc_st {
    SLIST_ENTRY(CUfunc_st) link;
    ClientModule *module;
    Kernel kernel;
    char name[];
} ClientFunction;

struct CUmod_st {
    LIST_ENTRY(CUmod_st) link;
    Gpu *gpu;
    const struct CUctx_st *context;
    DeviceModule *code;
    SLIST_HEAD(, CUfunc_st) functions; /* that have been asked for */
    DeviceAddress *variables;          /* the same */
    size_t variable_count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, CUmod_st) modules;
static HandleSet module_set, function_set;

/* To the log, if it has room. */
static void explain(const char *reason, char *log, size_t log_size)
{
    char *message = demangle_names(reason);
    fflush(stdout);
    if (log_size)
        snprintf(log, log_size, "%s", message);
    else
        fprintf(stderr, "heddle: error: %s\n", message);
    free(message);
}

/* ---- Modules ---- */

char *read_image_file(const char *path)
{
    FILE *file = path ? fopen(path, "rbe") : NULL;
    if (!file)
        return NULL;
    char *text = NULL;
    size_t room;
    ssize_t length = getdelim(&text, &room, '\0', file);
    fclose(file);
    if (length >= 0)
        return text;
    free(text);
    return NULL;
}

cudaError_t load_client_module(const char *text, ClientModule **result, char *log, size_t log_size)
{
    Gpu *gpu;
    TRY(current_gpu(&gpu));
    uint64_t start = start_trace();
    Bytes image = {(const uint8_t *)text, strlen(text)};
    DeviceError error;
    DeviceModule *code = device_load_module(gpu->device, image, &error);
    if (!code) {
        explain(error.message, log, log_size);
        return refuse(cudaErrorInvalidPtx);
    }
    outlast_driver(gpu->accelerator);
    finish_trace(start, (TraceEvent){"compile", gpu->properties->name, NULL, "a module", .bytes = image.size});
    *result = duplicate_memory(&(ClientModule){.gpu = gpu, .context = calling_thread()->context, .code = code},
                               sizeof **result);
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&modules, *result, link);
    add_handle(&module_set, *result);
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

/* With the lock held. None of its kernels may be queued. */
static void destroy_module(ClientModule *module)
{
    for (ClientFunction *function; (function = SLIST_FIRST(&module->functions));) {
        SLIST_REMOVE_HEAD(&module->functions, link);
        remove_handle(&function_set, function);
        forget_kernel_in_graphs(function->kernel.code);
        free(function->kernel.parameters);
        free(function);
    }
    for (size_t i = 0; i < module->variable_count; i++)
        remove_variable_block(module->variables[i]);
    free(module->variables);
    LIST_REMOVE(module, link);
    remove_handle(&module_set, module);
    device_unload_module(module->gpu->device, module->code);
    free(module);
}

cudaError_t unload_client_module(ClientModule *module)
{
    REQUIRE(has_handle(&module_set, module), cudaErrorInvalidResourceHandle);
    cudaError_t status = wait_for_gpu(module->gpu);
    pthread_mutex_lock(&lock);
    destroy_module(module);
    pthread_mutex_unlock(&lock);
    return status;
}

void unload_modules_of(const struct CUctx_st *context)
{
    pthread_mutex_lock(&lock);
    for (ClientModule *module = LIST_FIRST(&modules), *next; module; module = next) {
        next = LIST_NEXT(module, link);
        if (module->context == context)
            destroy_module(module);
    }
    pthread_mutex_unlock(&lock);
}

cudaError_t find_client_variable(ClientModule *module, const char *name, uint64_t *address, size_t *size)
{
    REQUIRE(has_handle(&module_set, module), cudaErrorInvalidResourceHandle);
    DeviceError error;
    REQUIRE(device_find_global(module->gpu->device, module->code, name, address, size, &error),
            cudaErrorSymbolNotFound);
    pthread_mutex_lock(&lock);
    if (*size && find_block((void *)*address).kind != BLOCK_VARIABLE) {
        add_variable_block(module->gpu, *address, *size);
        module->variables = resize_memory(module->variables, (module->variable_count + 1) * sizeof *address);
        module->variables[module->variable_count++] = *address;
    }
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

/* ---- Links ---- */

typedef struct Link {
    Context *context;
    char *const *texts;
    size_t count;
    char *result;
} Link;

static void link_texts(void *argument)
{
    Link *link = argument;
    Bytes *codes = arena_uninitialized(&link->context->arena, Bytes, link->count);
    for (size_t i = 0; i < link->count; i++) {
        codes[i] = (Bytes){(const uint8_t *)link->texts[i], strlen(link->texts[i])};
        if (!is_portable_ptx(codes[i]))
            report_fatal(&link->context->diagnostics, 0,
                         "input %zu is not the unchanged PTX of Heddle's nvcc or NVRTC, and no other can be linked",
                         i + 1);
    }
    Buffer out = buffer_make(&link->context->arena);
    if (!link_portable_ptx(link->context, codes, link->count, &out))
        return;
    const char *text = buffer_string(&out);
    link->result = duplicate_memory(text, out.size + 1);
}

cudaError_t link_client_modules(char *const *texts, size_t count, char **result, char *log, size_t log_size)
{
    Link link = {context_create(), texts, .count = count};
    if (!link.context || context_guard(link.context, link_texts, &link) == ESCAPE_OUT_OF_MEMORY)
        fail_at(NULL, "out of memory");
    if (!link.result) {
        char *reasons = diagnostics_text(link.context), *message;
        if (asprintf(&message, "the link failed:\n%.*s", (int)strlen(reasons) - 1, reasons) < 0)
            fail_at(NULL, "out of memory");
        explain(message, log, log_size);
        free(message);
        free(reasons);
    }
    context_destroy(link.context);
    *result = link.result;
    return link.result ? cudaSuccess : refuse(cudaErrorInvalidPtx);
}

/* ---- Functions ---- */

/* Clients may probe for a name, so its absence is not printed. */
static cudaError_t add_function(ClientModule *module, const char *name, ClientFunction **result)
{
    Device *device = module->gpu->device;
    Kernel kernel = {0};
    DeviceError error;
    kernel.code = device_find_kernel(device, module->code, name, &kernel.properties, &error);
    if (!kernel.code) {
        REQUIRE(error.is_refusal, cudaErrorSymbolNotFound);
        explain(error.message, NULL, 0);
        return refuse(cudaErrorNoKernelImageForDevice);
    }
    const KernelParameter *parameters;
    REQUIRE(device_list_parameters(device, kernel.code, &parameters, &kernel.parameter_count), cudaErrorNotSupported);
    const KernelDescription *description = device_describe_kernel(device, kernel.code);
    kernel.is_hip = description && description->flags & CUDA_UNIT_HIP;
    kernel.parameters = duplicate_memory(parameters, kernel.parameter_count * sizeof *parameters);

    size_t name_size = strlen(name) + 1;
    ClientFunction *function = *result = resize_memory(NULL, sizeof *function + name_size);
    function->module = module;
    function->kernel = kernel;
    function->kernel.name = memcpy(function->name, name, name_size);
    SLIST_INSERT_HEAD(&module->functions, function, link);
    add_handle(&function_set, function);
    return cudaSuccess;
}

cudaError_t find_client_function(ClientModule *module, const char *name, ClientFunction **result)
{
    REQUIRE(has_handle(&module_set, module), cudaErrorInvalidResourceHandle);
    pthread_mutex_lock(&lock);
    *result = SLIST_FIRST(&module->functions);
    while (*result && strcmp((*result)->name, name) != 0)
        *result = SLIST_NEXT(*result, link);
    cudaError_t status = *result ? cudaSuccess : add_function(module, name, result);
    pthread_mutex_unlock(&lock);
    return status;
}

Kernel *find_client_kernel(const Gpu *gpu, const void *handle)
{
    ClientFunction *function = (ClientFunction *)handle;
    return has_handle(&function_set, function) && function->module->gpu == gpu ? &function->kernel : NULL;
}

bool describe_function(const ClientFunction *function, FunctionFacts *facts)
{
    if (!has_handle(&function_set, function))
        return false;
    *facts = (FunctionFacts){function->name, function->module, function->module->gpu->number,
                             function->kernel.parameter_count, function->kernel.parameters};
    return true;
}

/* A buffer may end with padding. */
cudaError_t split_argument_buffer(const FunctionFacts *facts, void **extra, const void *end, void **arguments)
{
    enum { BUFFER_POINTER = 1, BUFFER_SIZE, MOST_PADDING = 15 };
    char *buffer = NULL;
    size_t size = 0, wanted = 0;
    for (; *extra != end; extra += 2) {
        if ((uintptr_t)*extra == BUFFER_POINTER)
            buffer = extra[1];
        else if ((uintptr_t)*extra == BUFFER_SIZE && extra[1])
            size = *(size_t *)extra[1];
        else
            return refuse(cudaErrorInvalidValue);
    }
    size = buffer ? size : 0;
    for (uint32_t i = 0; i < facts->parameter_count; i++) {
        arguments[i] = (void *)((uintptr_t)buffer + facts->parameters[i].offset);
        wanted = (size_t)facts->parameters[i].offset + facts->parameters[i].size;
    }
    if (size >= wanted && size <= wanted + MOST_PADDING)
        return cudaSuccess;
    char reason[512];
    snprintf(reason, sizeof reason, "'%.400s' was not launched: its arguments take %zu bytes, not %zu", facts->name,
             wanted, size);
    return refuse_call(size < wanted ? cudaErrorInvalidValue : cudaErrorLaunchOutOfResources, reason);
}

/* The later ones are those of clusters. */
int numbered_attribute(const struct cudaFuncAttributes *all, unsigned number)
{
    const int values[] = {all->maxThreadsPerBlock,
                          (int)all->sharedSizeBytes,
                          (int)all->constSizeBytes,
                          (int)all->localSizeBytes,
                          all->numRegs,
                          all->ptxVersion,
                          all->binaryVersion,
                          all->cacheModeCA,
                          all->maxDynamicSharedSizeBytes,
                          all->preferredShmemCarveout};
    return number < sizeof values / sizeof *values ? values[number] : 0;
}
