/* Graphs. A node depends only on earlier ones, so a graph runs them in the order that they were added in.
 *
 * A node's handle is its place, counted from 1. It gets its work from the usual call, diverted by the CudaThread. */
#include "runtime/libcuda/libcuda.h"

/* ---- Capture ---- */

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
{
    return ON_STREAM(stream, cudaStreamBeginCapture(chosen(stream), (enum cudaStreamCaptureMode)mode));
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    return ON_STREAM(stream, cudaStreamEndCapture(chosen(stream), graph));
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    return ON_STREAM(stream, cudaStreamIsCapturing(chosen(stream), (enum cudaStreamCaptureStatus *)status));
}

/* A node that is added to the graph follows all that was captured, so it need be told of none. */
CUresult cuStreamGetCaptureInfo_v3(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                   const CUgraphNode **latest, const CUgraphEdgeData **edges, size_t *count)
{
    CUgraph capture;
    TRY_CALL(cuStreamIsCapturing(stream, status));
    TRY_CALL(ON_STREAM(stream, find_capture(chosen(stream), &capture)));
    if (id)
        *id = (uintptr_t)capture;
    if (graph)
        *graph = capture;
    if (latest)
        *latest = NULL;
    if (edges)
        *edges = NULL;
    if (count)
        *count = 0;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                const CUgraphNode **latest, size_t *count)
{
    return cuStreamGetCaptureInfo_v3(stream, status, id, graph, latest, NULL, count);
}

/* Every mode is as lenient as the relaxed one. */
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    static _Thread_local CUstreamCaptureMode current;
    CHECK(mode && (unsigned)*mode <= CU_STREAM_CAPTURE_MODE_RELAXED);
    CUstreamCaptureMode previous = current;
    current = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}

/* ---- A node's work ---- */

static bool has_node(CUgraph graph, CUgraphNode node)
{
    return is_graph(graph) && (uintptr_t)node - 1 < count_nodes(graph);
}

/* The call's next operation becomes the node's. */
static cudaError_t divert_to(CUgraph graph, CUgraphNode node, const void *work)
{
    if (!has_node(graph, node) || !work)
        return cudaErrorInvalidValue;
    calling_thread()->graph = graph;
    calling_thread()->node = (uintptr_t)node - 1;
    return cudaSuccess;
}

/* The first version of the structure ends before `kern`, and always has `func`. */
static cudaError_t set_launch(CUgraph graph, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch)
{
    TRY(divert_to(graph, node, launch));
    CUfunction function = launch->func ? launch->func : (CUfunction)launch->kern;
    if (!launch->func)
        TRY(use_context(launch->ctx));
    TRY(use_function(&function, &(FunctionFacts){0}));
    CUlaunchConfig shape = {launch->gridDimX,  launch->gridDimY,  launch->gridDimZ,       launch->blockDimX,
                            launch->blockDimY, launch->blockDimZ, launch->sharedMemBytes, .hStream = NULL};
    return launch_function(&shape, function, launch->kernelParams, launch->extra);
}

static cudaError_t set_copy(CUgraph graph, CUgraphNode node, const CUDA_MEMCPY3D *box, CUcontext context)
{
    TRY(use_context(context));
    TRY(divert_to(graph, node, box));
    if (!box->WidthInBytes || !box->Height || !box->Depth)
        return cudaErrorInvalidValue;
    return copy_box(box, NULL, true);
}

static cudaError_t set_fill(CUgraph graph, CUgraphNode node, const Fill *fill, CUcontext context)
{
    TRY(use_context(context));
    TRY(divert_to(graph, node, fill));
    if (!fill->width || !fill->height)
        return cudaErrorInvalidValue;
    return fill_rows(*fill, NULL, true);
}

static cudaError_t set_call(CUgraph graph, CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call)
{
    TRY(divert_to(graph, node, call));
    return cudaLaunchHostFunc(NULL, call->fn, call->userData);
}

/* ---- Building ---- */

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    CHECK(graph && !flags);
    *graph = create_graph();
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph)
{
    release_user_objects(graph, false);
    return ANYWHERE(cudaGraphDestroy(graph));
}

CUresult cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *earlier, size_t count)
{
    CHECK(node && is_graph(graph) && (earlier || !count));
    for (size_t i = 0; i < count; i++)
        CHECK(has_node(graph, earlier[i]));
    add_node(graph);
    *node = (CUgraphNode)count_nodes(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *earlier, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS *launch)
{
    TRY_CALL(cuGraphAddEmptyNode(node, graph, earlier, count));
    return ANYWHERE(set_launch(graph, *node, launch));
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *earlier, size_t count,
                              const CUDA_MEMCPY3D *box, CUcontext context)
{
    TRY_CALL(cuGraphAddEmptyNode(node, graph, earlier, count));
    return ANYWHERE(set_copy(graph, *node, box, context));
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *earlier, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context)
{
    TRY_CALL(cuGraphAddEmptyNode(node, graph, earlier, count));
    return ANYWHERE(set_fill(graph, *node, fill, context));
}

CUresult cuGraphAddHostNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *earlier, size_t count,
                            const CUDA_HOST_NODE_PARAMS *call)
{
    TRY_CALL(cuGraphAddEmptyNode(node, graph, earlier, count));
    return ANYWHERE(set_call(graph, *node, call));
}

/* ---- Running ---- */

CUresult cuGraphInstantiateWithFlags(CUgraphExec *runnable, CUgraph graph, unsigned long long flags)
{
    /* The other flags concern only speed, and nodes that Heddle lacks. */
    enum { FOR_LAUNCH_BY_KERNEL = 4 };
    if (flags & FOR_LAUNCH_BY_KERNEL)
        return result_of(lack("a graph that a kernel launches"));
    TRY_CALL(ANYWHERE(cudaGraphInstantiate(runnable, graph, 0)));
    share_user_objects(*runnable, graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithParams(CUgraphExec *runnable, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *settings)
{
    CHECK(settings);
    CUresult result = cuGraphInstantiateWithFlags(runnable, graph, settings->flags);
    settings->hErrNode_out = NULL;
    settings->result_out = result ? CUDA_GRAPH_INSTANTIATE_ERROR : CUDA_GRAPH_INSTANTIATE_SUCCESS;
    return result;
}

/* A graph lives on the host. */
CUresult cuGraphUpload(CUgraphExec runnable, CUstream stream)
{
    CHECK(is_graph((CUgraph)runnable));
    return ON_STREAM(stream, describe_stream(chosen(stream), &(Ownership){0}));
}

CUresult cuGraphInstantiate_v2(CUgraphExec *runnable, CUgraph graph, CUgraphNode *culprit, char *log, size_t size)
{
    if (culprit)
        *culprit = NULL;
    if (log && size)
        *log = '\0';
    return cuGraphInstantiateWithFlags(runnable, graph, 0);
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec runnable, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch)
{
    return ANYWHERE(set_launch((CUgraph)runnable, node, launch));
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec runnable, CUgraphNode node, const CUDA_MEMCPY3D *box,
                                        CUcontext context)
{
    return ANYWHERE(set_copy((CUgraph)runnable, node, box, context));
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec runnable, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill,
                                        CUcontext context)
{
    return ANYWHERE(set_fill((CUgraph)runnable, node, fill, context));
}

CUresult cuGraphLaunch(CUgraphExec runnable, CUstream stream)
{
    return ON_STREAM(stream, cudaGraphLaunch(runnable, chosen(stream)));
}

CUresult cuGraphExecDestroy(CUgraphExec runnable)
{
    release_user_objects(runnable, true);
    return ANYWHERE(cudaGraphExecDestroy(runnable));
}
