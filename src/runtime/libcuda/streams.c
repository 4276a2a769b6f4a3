/* Streams and events, which are the runtime's own. */
#include "runtime/libcuda/libcuda.h"

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    return IN_CONTEXT(cudaStreamCreateWithFlags(stream, flags));
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority)
{
    return IN_CONTEXT(cudaStreamCreateWithPriority(stream, flags, priority));
}

CUresult cuStreamDestroy(CUstream stream)
{
    return ANYWHERE(cudaStreamDestroy(stream));
}

CUresult cuStreamGetFlags(CUstream stream, unsigned *flags)
{
    return ON_STREAM(stream, cudaStreamGetFlags(chosen(stream), flags));
}

CUresult cuStreamGetPriority(CUstream stream, int *priority)
{
    return ON_STREAM(stream, cudaStreamGetPriority(chosen(stream), priority));
}

CUresult cuStreamGetId(CUstream stream, unsigned long long *id)
{
    Ownership ownership;
    TRY_CALL(ON_STREAM(stream, describe_stream(chosen(stream), &ownership)));
    CHECK(id);
    *id = ownership.serial;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice *device)
{
    CUcontext context;
    TRY_CALL(cuStreamGetCtx(stream, &context));
    return cuCtxGetDevice_v2(device, context);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    Ownership ownership;
    TRY_CALL(ON_STREAM(stream, describe_stream(chosen(stream), &ownership)));
    CHECK(context);
    *context = context_of(ownership);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext *context, CUgreenCtx *green_context)
{
    if (green_context)
        *green_context = NULL;
    return cuStreamGetCtx(stream, context);
}

CUresult cuStreamSynchronize(CUstream stream)
{
    return ON_STREAM(stream, cudaStreamSynchronize(chosen(stream)));
}

CUresult cuStreamQuery(CUstream stream)
{
    return ON_STREAM(stream, cudaStreamQuery(chosen(stream)));
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    return ON_STREAM(stream, cudaStreamWaitEvent(chosen(stream), event, flags));
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback function, void *data, unsigned flags)
{
    return ON_STREAM(
        stream, cudaStreamAddCallback(chosen(stream), (cudaStreamCallback_t)(void (*)(void))function, data, flags));
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data)
{
    return ON_STREAM(stream, cudaLaunchHostFunc(chosen(stream), function, data));
}

/* ---- Events ---- */

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    return IN_CONTEXT(cudaEventCreateWithFlags(event, flags));
}

CUresult cuEventDestroy(CUevent event)
{
    return ANYWHERE(cudaEventDestroy(event));
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    return ON_STREAM(stream, cudaEventRecord(event, chosen(stream)));
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags)
{
    return flags ? result_of(lack("cuEventRecordWithFlags for an external event")) : cuEventRecord(event, stream);
}

CUresult cuEventSynchronize(CUevent event)
{
    return ANYWHERE(cudaEventSynchronize(event));
}

CUresult cuEventQuery(CUevent event)
{
    return ANYWHERE(cudaEventQuery(event));
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    return ANYWHERE(cudaEventElapsedTime(milliseconds, start, end));
}
