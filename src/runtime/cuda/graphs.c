/* Graphs, made by capture or node by node.
 *
 * A graph is its operations in the order that they were added in, which agrees with every dependence among them.
 * A launch puts them on one stream in that order. */
#include "runtime/cuda/runtime.h"

#include <assert.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CUgraph_st {
    LIST_ENTRY(CUgraph_st) link;
    Gpu *gpu;                 /* null unless it was captured */
    const CudaStream *origin; /* where its capture began, until that ends */
    _Atomic bool is_spoiled;
    Operation *operations;
    size_t count, capacity;
};

struct CUgraphExec_st {
    Graph graph;
};

/* For the list, and for changing operations: several threads may add to a capture, or unload a kernel. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, CUgraph_st) graphs; /* runnable or not */
static HandleSet graph_set, runnable_set;

static Operation copy_operation(Operation operation)
{
    if (operation.kind == OPERATION_LAUNCH)
        operation.launch.arguments.at =
            duplicate_memory(operation.launch.arguments.at, operation.launch.arguments.size);
    return operation;
}

static void release_operation(const Operation *operation)
{
    if (operation->kind == OPERATION_LAUNCH)
        free((void *)operation->launch.arguments.at);
}

static void add_operation(Graph *graph, Operation operation)
{
    pthread_mutex_lock(&lock);
    if (graph->count == graph->capacity) {
        graph->capacity = 2 * graph->capacity + 8;
        graph->operations = resize_memory(graph->operations, graph->capacity * sizeof operation);
    }
    graph->operations[graph->count++] = copy_operation(operation);
    pthread_mutex_unlock(&lock);
}

static void enlist(Graph *graph, HandleSet *set)
{
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&graphs, graph, link);
    pthread_mutex_unlock(&lock);
    add_handle(set, graph);
}

void forget_kernel_in_graphs(const DeviceKernel *kernel)
{
    pthread_mutex_lock(&lock);
    for (Graph *graph = LIST_FIRST(&graphs); graph; graph = LIST_NEXT(graph, link)) {
        for (size_t i = 0; i < graph->count; i++) {
            Operation *operation = &graph->operations[i];
            if (operation->kind == OPERATION_LAUNCH && operation->launch.kernel == kernel)
                operation->launch.kernel = NULL;
        }
    }
    pthread_mutex_unlock(&lock);
}

static void release_graph(Graph *graph)
{
    pthread_mutex_lock(&lock);
    LIST_REMOVE(graph, link);
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < graph->count; i++)
        release_operation(&graph->operations[i]);
    free(graph->operations);
}

/* ---- Node by node ---- */

Graph *create_graph(void)
{
    Graph *graph = duplicate_memory(&(Graph){0}, sizeof(Graph));
    enlist(graph, &graph_set);
    return graph;
}

bool is_graph(const Graph *graph)
{
    return has_handle(&graph_set, graph) || has_handle(&runnable_set, graph);
}

size_t count_nodes(Graph *graph)
{
    return graph->count;
}

static void do_nothing(void *data)
{
    (void)data;
}

void add_node(Graph *graph)
{
    add_operation(graph, (Operation){OPERATION_CALL, .function = do_nothing});
}

void set_node(Graph *graph, size_t node, Gpu *gpu, const Operation *operation)
{
    assert(node < graph->count);
    pthread_mutex_lock(&lock);
    release_operation(&graph->operations[node]);
    graph->operations[node] = copy_operation(*operation);
    if (operation->kind == OPERATION_LAUNCH)
        graph->operations[node].gpu = gpu;
    pthread_mutex_unlock(&lock);
}

/* ---- Capturing ---- */

cudaError_t spoil_capture(Graph *capture, cudaError_t error)
{
    capture->is_spoiled = true;
    return refuse_aloud(capture->gpu, error, "the capture of a graph failed: %s", cudaGetErrorString(error));
}

cudaError_t capture_operation(CudaStream *stream, const Operation *operation)
{
    Graph *capture = stream->capture;
    REQUIRE(!capture->is_spoiled, cudaErrorStreamCaptureInvalidated);
    if (stream->gpu != capture->gpu)
        return spoil_capture(capture, cudaErrorStreamCaptureUnsupported);
    add_operation(capture, *operation);
    stream->has_loose_work = true;
    return cudaSuccess;
}

/* The driver knows nothing of a capture, so such a library's work would run at once and be missing from the graph. */
static int refuse_vendor_library(struct dl_phdr_info *file, size_t size, void *context)
{
    (void)size, (void)context;
    static const char *const stems[] = {"libcublas",   "libcudnn",    "libcufft", "libcurand",
                                        "libcusolver", "libcusparse", "libnccl",  "librccl",
                                        "librocblas",  "librocfft",   "libMIOpen"};
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        if (strstr(file->dlpi_name, stems[i])) {
            fprintf(stderr, "heddle: error: graphs cannot be captured in a program that uses %s\n", stems[i]);
            return 1;
        }
    }
    return 0;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, enum cudaStreamCaptureMode mode)
{
    CudaStream *stream;
    TRY(find_stream(handle, &stream));
    REQUIRE(mode <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue);
    REQUIRE(stream->queue, cudaErrorStreamCaptureUnsupported);
    REQUIRE(!stream->capture, cudaErrorIllegalState);
    REQUIRE(!dl_iterate_phdr(refuse_vendor_library, NULL), cudaErrorNotSupported);
    Graph *capture = create_graph();
    capture->gpu = stream->gpu;
    capture->origin = stream;
    stream->capture = capture;
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *graph)
{
    CudaStream *stream;
    TRY(find_stream(handle, &stream));
    Graph *capture = stream->capture;
    REQUIRE(graph, cudaErrorInvalidValue);
    *graph = NULL;
    REQUIRE(capture, cudaErrorIllegalState);
    REQUIRE(capture->origin == stream, cudaErrorStreamCaptureUnmatched);
    forget_captured_events(capture);
    cudaError_t status = cudaSuccess;
    if (release_captured_streams(capture, stream))
        status = spoil_capture(capture, cudaErrorStreamCaptureUnjoined);
    else if (capture->is_spoiled)
        status = refuse(cudaErrorStreamCaptureInvalidated);
    capture->origin = NULL;
    if (status)
        cudaGraphDestroy(capture);
    else
        *graph = capture;
    return status;
}

cudaError_t find_capture(cudaStream_t handle, Graph **graph)
{
    CudaStream *stream;
    TRY(find_stream(handle, &stream));
    *graph = stream->capture;
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, enum cudaStreamCaptureStatus *status)
{
    Graph *capture;
    TRY(find_capture(handle, &capture));
    REQUIRE(status, cudaErrorInvalidValue);
    *status = cudaStreamCaptureStatusNone;
    if (capture)
        *status = capture->is_spoiled ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
    return cudaSuccess;
}

/* ---- Running ---- */

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *runnable, cudaGraph_t graph, unsigned long long flags)
{
    REQUIRE(runnable && has_handle(&graph_set, graph), cudaErrorInvalidValue);
    REQUIRE(!flags, cudaErrorNotSupported);
    *runnable = duplicate_memory(&(struct CUgraphExec_st){.graph.gpu = graph->gpu}, sizeof **runnable);
    for (size_t i = 0; i < graph->count; i++)
        add_operation(&(*runnable)->graph, graph->operations[i]);
    enlist(&(*runnable)->graph, &runnable_set);
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *runnable, cudaGraph_t graph, unsigned long long flags)
{
    return cudaGraphInstantiateWithFlags(runnable, graph, flags);
}

/* The host waits for a kernel of another device. */
static cudaError_t run_node(CudaStream *stream, const Operation *node)
{
    if (node->kind == OPERATION_LAUNCH && !node->launch.kernel)
        return refuse_aloud(stream->gpu, cudaErrorInvalidResourceHandle, "a graph has a kernel that was unloaded");
    if (node->kind != OPERATION_LAUNCH || !node->gpu || node->gpu == stream->gpu)
        return submit_operation(stream, node);
    REQUIRE(!stream->capture, cudaErrorStreamCaptureUnsupported);
    TRY(wait_for_stream(stream));
    TRY(submit_operation(&node->gpu->default_stream, node));
    return wait_for_stream(&node->gpu->default_stream);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t handle)
{
    CudaStream *stream;
    TRY(find_stream(handle, &stream));
    REQUIRE(has_handle(&runnable_set, runnable), cudaErrorInvalidValue);
    REQUIRE(!runnable->graph.gpu || runnable->graph.gpu == stream->gpu, cudaErrorInvalidValue);
    for (size_t i = 0; i < runnable->graph.count; i++)
        TRY(run_node(stream, &runnable->graph.operations[i]));
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    REQUIRE(has_handle(&graph_set, graph), cudaErrorInvalidValue);
    REQUIRE(!graph->origin, cudaErrorIllegalState);
    remove_handle(&graph_set, graph);
    release_graph(graph);
    free(graph);
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable)
{
    REQUIRE(remove_handle(&runnable_set, runnable), cudaErrorInvalidValue);
    release_graph(&runnable->graph);
    free(runnable);
    return cudaSuccess;
}
