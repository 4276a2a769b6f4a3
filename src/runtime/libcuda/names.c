/* The other symbols of a call, and finding a call by its name and a version of CUDA. */
#include "base/bits.h"
#include "runtime/libcuda/libcuda.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static _Thread_local CUstream default_stream;

CUstream chosen(CUstream stream)
{
    return stream ? stream : default_stream;
}

/* These calls have at most 11 parameters, each of which x86-64 passes as one word. So one type forwards them all. */
#define WORDS                                                                                               \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g, uintptr_t h, \
        uintptr_t i, uintptr_t j, uintptr_t k

typedef CUresult AnyCall(WORDS);

#define FORWARD(name, symbol, call, stream)                           \
    EXPORTED AnyCall name __asm__(symbol);                            \
    CUresult name(WORDS)                                              \
    {                                                                 \
        AnyCall *volatile target = (AnyCall *)(void (*)(void))(call); \
        default_stream = stream;                                      \
        CUresult result = target(a, b, c, d, e, f, g, h, i, j, k);    \
        default_stream = NULL;                                        \
        return result;                                                \
    }

#define VERSION(name, suffix, since)
#define SAME(symbol, call) FORWARD(same_##symbol, #symbol, call, NULL)
#define PER_THREAD(call, suffix) FORWARD(call##suffix, #call #suffix, call, CU_STREAM_PER_THREAD)
#include "runtime/libcuda/names.def"
#undef VERSION
#undef SAME
#undef PER_THREAD

typedef struct Version {
    const char *name, *suffix;
    int since;
} Version;

static const Version versions[] = {
#define VERSION(name, suffix, since) {#name, #suffix, since},
#define SAME(symbol, call)
#define PER_THREAD(call, suffix)
#include "runtime/libcuda/names.def"
};

const char *find_suffix(const char *name, int version)
{
    const char *suffix = "";
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (versions[i].since <= version && strcmp(versions[i].name, name) == 0)
            suffix = versions[i].suffix;
    }
    return suffix;
}

/* This library's own table of symbols is the list of calls. */
static void *find_symbol(const char *name, const char *suffix, const char *stream_suffix)
{
    char symbol[128];
    Dl_info self;
    bool is_call = strncmp(name, "cu", 2) == 0 && isupper((unsigned char)name[2]);
    if (!is_call || !dladdr(versions, &self) ||
        snprintf(symbol, sizeof symbol, "%s%s%s", name, suffix, stream_suffix) >= (int)sizeof symbol)
        return NULL;
    void *library = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD), *address = library ? dlsym(library, symbol) : NULL;
    if (library)
        dlclose(library);
    return address;
}

CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *outcome)
{
    CHECK(name && function);
    *function = NULL;
    CHECK(version <= DRIVER_VERSION && flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    static const char *const stream_suffixes[] = {"", "_ptds", "_ptsz"};
    const char *suffix = find_suffix(name, version);
    size_t count = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM ? COUNT_OF(stream_suffixes) : 1;
    while (count && !*function)
        *function = find_symbol(name, suffix, stream_suffixes[--count]);
    if (outcome)
        *outcome = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return CUDA_SUCCESS;
}

EXPORTED CUresult first_get_address(const char *name, void **function, int version,
                                    cuuint64_t flags) __asm__("cuGetProcAddress");

CUresult first_get_address(const char *name, void **function, int version, cuuint64_t flags)
{
    TRY_CALL(cuGetProcAddress(name, function, version, flags, NULL));
    return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
