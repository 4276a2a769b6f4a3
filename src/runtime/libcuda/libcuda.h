/* libcuda, the CUDA driver API over the runtime: what its files share.
 *
 * The two APIs number most errors, flags and attributes alike. So a call is the runtime's, between `begin_call` and
 * `end_call`, and the functions here speak in the runtime's errors. */
#ifndef HEDDLE_RUNTIME_LIBCUDA_LIBCUDA_H
#define HEDDLE_RUNTIME_LIBCUDA_LIBCUDA_H

#include "../../../lib/include/cuda/cuda.h"
#include "runtime/cuda/bridge.h"

#define EXPORTED __attribute__((visibility("default")))

enum { DRIVER_VERSION = 13000 };

#define CHECK(condition)                     \
    do {                                     \
        if (!(condition))                    \
            return CUDA_ERROR_INVALID_VALUE; \
    } while (0)

#define TRY_CALL(call)                    \
    do {                                  \
        CUresult tried_result = (call);   \
        if (tried_result != CUDA_SUCCESS) \
            return tried_result;          \
    } while (0)

/* ---- contexts.c ---- */

/* Unless it is false, `end_call` must follow. That undoes any change to the `calling_thread`. */
bool begin_call(const char *call, bool needs_context);
CUresult end_call(cudaError_t status);
/* Why a call could not begin. */
CUresult explain_false_start(void);
/* The primary context for null. */
CUcontext context_of(Ownership ownership);
/* For the rest of the call. Null stands for the current one. */
cudaError_t use_context(CUcontext context);
cudaError_t use_device(CUdevice device);

/* Each evaluates `work` as the function that it stands in, and gives a CUresult. */
#define AS_CALL(call, needs_context, work) (begin_call(call, needs_context) ? end_call(work) : explain_false_start())
#define IN_CONTEXT(work) AS_CALL(__func__, true, (work))
#define ANYWHERE(work) AS_CALL(__func__, false, (work))
#define ON_STREAM(stream, work) AS_CALL(__func__, is_implicit(stream), (work))

static inline bool is_implicit(CUstream stream)
{
    return (uintptr_t)stream <= (uintptr_t)CU_STREAM_PER_THREAD;
}

/* ---- errors.c ---- */

CUresult result_of(cudaError_t status);
/* Zeroed. Stops the program if memory is short, as the runtime does. */
void *allocate(size_t size);
/* Says that Heddle lacks it. */
cudaError_t lack(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* ---- names.c ---- */

/* What the null stream stands for depends on the name by which the call was made. */
CUstream chosen(CUstream stream);
/* Such as "_v2". Empty for a first version, and for a call that Heddle lacks. */
const char *find_suffix(const char *name, int version);

/* ---- modules.c, libraries.c ---- */

/* Where a client wants messages. It may have no room. */
typedef struct Log {
    char *text;
    size_t room;
    void **size;
} Log;

Log open_error_log(unsigned count, const CUjit_option *options, void **values);
/* Tells the client the length. */
void close_log(Log log);
cudaError_t check_image(const void *image);
cudaError_t load_image(CUmodule *module, const void *image, unsigned count, const CUjit_option *options, void **values);
/* Turns a CUkernel into its function on the call's device, and leaves a function as it is. */
cudaError_t resolve_function(CUfunction *function, FunctionFacts *facts);

/* ---- launches.c, copies.c ---- */

/* Resolves it. The rest of the call is on its device. */
cudaError_t use_function(CUfunction *function, FunctionFacts *facts);
cudaError_t launch_function(const CUlaunchConfig *shape, CUfunction function, void **arguments, void **extra);
cudaError_t copy_box(const CUDA_MEMCPY3D *box, CUstream stream, bool is_async);

typedef CUDA_MEMSET_NODE_PARAMS Fill;

cudaError_t fill_rows(Fill fill, CUstream stream, bool is_async);

/* ---- user_objects.c ---- */

void share_user_objects(CUgraphExec runnable, CUgraph graph);
/* Of a graph or a runnable one. Not during a call. */
void release_user_objects(const void *graph, bool may_be_running);

/* ---- Old calls that cuda.h leaves out ---- */

EXPORTED CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z);
EXPORTED CUresult cuGraphInstantiate_v2(CUgraphExec *runnable, CUgraph graph, CUgraphNode *culprit, char *log,
                                        size_t size);

#endif
