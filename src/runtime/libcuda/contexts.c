/* Contexts, each thread's stack of them, and the start and end of a call.
 *
 * The contexts of a device share its addresses and its default stream. Each owns the memory and the modules that were
 * made in it. The top of the stack and the runtime's current device follow each other. */
#include "runtime/libcuda/libcuda.h"

#include <pthread.h>
#include <stdatomic.h>

enum { DEEPEST_STACK = 128, CONTEXT_API_VERSION = 3020 };

/* Never freed, so that a stale handle is still known. */
struct CUctx_st {
    CUcontext older;
    CUdevice device;
    bool is_primary;
    unsigned long long id;
    atomic_uint flags;
    atomic_int users; /* with none it is destroyed, unless it is primary: the runtime API may be using that */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for adding to the list */
static _Atomic CUcontext newest;

static _Thread_local CUcontext stack[DEEPEST_STACK];
static _Thread_local unsigned depth;
static _Thread_local CudaThread before_call;

/* With the lock held. */
static CUcontext add_context(CUdevice device, bool is_primary, unsigned flags)
{
    CUcontext context = allocate(sizeof *context), older = newest;
    *context = (struct CUctx_st){older, device, is_primary, older ? older->id + 1 : 1, flags, !is_primary};
    newest = context;
    return context;
}

static CUcontext primary_context(CUdevice device)
{
    pthread_mutex_lock(&lock);
    CUcontext context = newest;
    while (context && !(context->is_primary && context->device == device))
        context = context->older;
    if (!context)
        context = add_context(device, true, 0);
    pthread_mutex_unlock(&lock);
    return context;
}

CUcontext context_of(Ownership ownership)
{
    return ownership.context ? ownership.context : primary_context(ownership.device);
}

static bool is_alive(CUcontext context)
{
    return context->is_primary || context->users > 0;
}

static bool is_usable(CUcontext context)
{
    CUcontext known = newest;
    while (known && known != context)
        known = known->older;
    return known && is_alive(context);
}

/* ---- The stack ---- */

static CUcontext top(void)
{
    return depth ? stack[depth - 1] : NULL;
}

static void replace_top(CUcontext context)
{
    depth += !depth;
    stack[depth - 1] = context;
}

/* The runtime API makes the primary context current when it chooses or first uses a device. */
static CUcontext current_context(void)
{
    const CudaThread *thread = calling_thread();
    if (thread->has_used_device && (!depth || top()->device != thread->device))
        replace_top(primary_context(thread->device));
    return top();
}

static void tell_runtime(void)
{
    CudaThread *thread = calling_thread();
    thread->has_used_device = depth;
    thread->device = depth ? top()->device : 0;
}

static bool has_started(void)
{
    return count_gpus_if_known() > 0;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    CHECK(context);
    *context = current_context();
    return has_started() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    if (!has_started() || (context && !is_usable(context)))
        return explain_false_start();
    if (context)
        replace_top(context);
    else if (current_context())
        depth--;
    tell_runtime();
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    if (!is_usable(context))
        return explain_false_start();
    current_context();
    if (depth == DEEPEST_STACK)
        return CUDA_ERROR_OUT_OF_MEMORY;
    stack[depth++] = context;
    tell_runtime();
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    if (!current_context())
        return explain_false_start();
    if (context)
        *context = top();
    return cuCtxSetCurrent(NULL);
}

/* ---- Calls ---- */

bool begin_call(const char *call, bool needs_context)
{
    CUcontext context = current_context();
    if (context && !is_alive(context))
        context = NULL;
    if (!context && (needs_context || !has_started()))
        return false;
    CudaThread *thread = calling_thread();
    before_call = *thread;
    thread->call = call;
    thread->context = context;
    return true;
}

CUresult end_call(cudaError_t status)
{
    *calling_thread() = before_call;
    return result_of(status);
}

CUresult explain_false_start(void)
{
    if (!has_started())
        return CUDA_ERROR_NOT_INITIALIZED;
    return depth && !is_alive(top()) ? CUDA_ERROR_CONTEXT_IS_DESTROYED : CUDA_ERROR_INVALID_CONTEXT;
}

cudaError_t use_device(CUdevice device)
{
    if (device < 0 || device >= count_gpus_if_known())
        return cudaErrorInvalidDevice;
    calling_thread()->device = device;
    return cudaSuccess;
}

cudaError_t use_context(CUcontext context)
{
    CudaThread *thread = calling_thread();
    if (context ? !is_usable(context) : !thread->context)
        return cudaErrorDeviceUninitialized;
    if (context)
        thread->context = context;
    return use_device(thread->context->device);
}

/* Gives the context, or the current one for null. */
static CUresult find_context(CUcontext *context)
{
    if (!*context)
        *context = current_context();
    return is_usable(*context) ? CUDA_SUCCESS : explain_false_start();
}

/* ---- Primary contexts ---- */

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    CHECK(context);
    TRY_CALL(ANYWHERE(cudaSetDevice(device)));
    *context = primary_context(device);
    (*context)->users++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    TRY_CALL(ANYWHERE(use_device(device)));
    CUcontext context = primary_context(device);
    if (context->users-- > 0)
        return CUDA_SUCCESS;
    context->users++;
    return CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuDevicePrimaryCtxReset(CUdevice device)
{
    TRY_CALL(ANYWHERE(use_device(device)));
    return ANYWHERE(release_context(device, primary_context(device)));
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags)
{
    TRY_CALL(ANYWHERE(use_device(device)));
    CHECK(flags <= CU_CTX_FLAGS_MASK);
    primary_context(device)->flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *is_active)
{
    TRY_CALL(ANYWHERE(use_device(device)));
    CHECK(flags && is_active);
    CUcontext context = primary_context(device);
    *flags = context->flags;
    *is_active = context->users > 0 || context == top();
    return CUDA_SUCCESS;
}

/* ---- Other contexts ---- */

CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device)
{
    CHECK(context && flags <= CU_CTX_FLAGS_MASK);
    TRY_CALL(ANYWHERE(cudaSetDevice(device)));
    pthread_mutex_lock(&lock);
    *context = add_context(device, false, flags);
    pthread_mutex_unlock(&lock);
    return cuCtxPushCurrent(*context);
}

CUresult cuCtxCreate_v3(CUcontext *context, CUexecAffinityParam *affinities, int count, unsigned flags, CUdevice device)
{
    return cuCtxCreate_v4(context, &(CUctxCreateParams){affinities, count, NULL}, flags, device);
}

CUresult cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *parameters, unsigned flags, CUdevice device)
{
    if (parameters && (parameters->numExecAffinityParams || parameters->cigParams))
        return result_of(lack("cuCtxCreate for a part of a device"));
    return cuCtxCreate(context, flags, device);
}

CUresult cuCtxDestroy(CUcontext context)
{
    if (!is_usable(context) || context->is_primary)
        return explain_false_start();
    context->users = 0;
    if (context == current_context())
        cuCtxSetCurrent(NULL);
    return ANYWHERE(release_context(context->device, context));
}

CUresult cuCtxAttach(CUcontext *context, unsigned flags)
{
    CHECK(context && !flags);
    *context = NULL;
    TRY_CALL(find_context(context));
    (*context)->users++;
    return CUDA_SUCCESS;
}

CUresult cuCtxDetach(CUcontext context)
{
    if (!is_usable(context))
        return explain_false_start();
    if (context->is_primary)
        return cuDevicePrimaryCtxRelease(context->device);
    if (context->users == 1)
        return cuCtxDestroy(context);
    context->users--;
    return CUDA_SUCCESS;
}

/* ---- Questions ---- */

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context)
{
    TRY_CALL(find_context(&context));
    CHECK(device);
    *device = context->device;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    return cuCtxGetDevice_v2(device, NULL);
}

CUresult cuCtxGetFlags(unsigned *flags)
{
    CUcontext context = NULL;
    TRY_CALL(find_context(&context));
    CHECK(flags);
    *flags = context->flags;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
    TRY_CALL(find_context(&context));
    CHECK(id);
    *id = context->id;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned *version)
{
    TRY_CALL(find_context(&context));
    CHECK(version);
    *version = CONTEXT_API_VERSION;
    return CUDA_SUCCESS;
}
