/* libheddle: compiles C, CUDA, HIP or LLVM IR in memory for NVIDIA, AMD or x86-64, and runs the result.
 *
 * The library starts no process, never exits or prints, and frees all that it takes. Any function may be called from
 * many threads at once; only freeing an object must wait until the other uses of it have ended.
 * docs/library.md is the manual. */
#ifndef HEDDLE_H
#define HEDDLE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HD_API __attribute__((visibility("default")))

typedef enum hd_status { HD_OK, HD_ERROR, HD_OUT_OF_MEMORY } hd_status;

/* Filled in by a call that fails. A function that takes one also takes null. */
typedef struct hd_error {
    char message[2048];
} hd_error;

/* Such as "0.1.0". */
HD_API const char *hd_version(void);

/* ---- Compiling ---- */

typedef struct hd_file {
    const char *name; /* for messages, and for #include */
    const char *text;
    size_t size; /* 0: up to the first NUL */
} hd_file;

typedef enum hd_severity { HD_NOTE, HD_REMARK, HD_WARNING, HD_ERROR_SEVERITY } hd_severity;

typedef struct hd_diagnostic {
    hd_severity severity;
    const char *file; /* null if it has no position */
    uint32_t line, column;
    const char *message;
    const char *option; /* the flag that controls it, such as "-Wformat"; or null */
} hd_diagnostic;

typedef struct hd_program hd_program;

/* Compiles files[0]; the other files are headers that it may include. A name that ends in ".ll" is LLVM IR.
 *
 * `target` is "cpu" for this machine, "x86-64" for any, or a GPU such as "sm_90" or "gfx942". The code is an ELF
 * object, PTX, or an AMD code object. `flags` are the command's, such as "-O2", "-DN=4" or "-S", and end with a null;
 * `flags` itself may be null.
 *
 * Unless the status is HD_OUT_OF_MEMORY, sets `*program`, which holds the diagnostics and must be freed. */
HD_API hd_status hd_compile(const hd_file *files, size_t file_count, const char *target, const char *const *flags,
                            hd_program **program);
/* The same for the first `source_count` files, which are linked into one piece of code. */
HD_API hd_status hd_compile_sources(const hd_file *files, size_t file_count, size_t source_count, const char *target,
                                    const char *const *flags, hd_program **program);

/* A source whose name ends in ".cu" or ".hip" is CUDA or HIP, of which only the device code is compiled. Its code loads
 * on every device, whatever the target, which may also be "any".
 *
 * This is hd_compile for such a source, with C++ expressions that each name a kernel or a device variable, such as
 * "scale<float>". They end with a null; `expressions` itself may be null. */
HD_API hd_status hd_compile_named(const hd_file *files, size_t file_count, const char *const *expressions,
                                  const char *target, const char *const *flags, hd_program **program);
/* The symbol of what that expression names. Null past the last one, and after an error. */
HD_API const char *hd_program_symbol(const hd_program *program, size_t index);

/* Null after an error. A NUL follows the code, so PTX is a C string. `size` may be null. */
HD_API const void *hd_program_code(const hd_program *program, size_t *size);
/* Null past the last one. */
HD_API const hd_diagnostic *hd_program_diagnostic(const hd_program *program, size_t index);
/* All the diagnostics, as the command would print them. */
HD_API const char *hd_program_log(const hd_program *program);
HD_API void hd_program_free(hd_program *program);

/* ---- Running on the host ---- */

typedef struct hd_symbol {
    const char *name;
    void *address;
} hd_symbol;

typedef struct hd_host_module hd_host_module;

/* Loads an x86-64 object into this process and runs its constructors. What it does not define is looked for in
 * `symbols`, then among the process's own symbols, libm's and libgomp's. The object's bytes are not kept. */
HD_API hd_status hd_host_load(const void *object, size_t size, const hd_symbol *symbols, size_t symbol_count,
                              hd_host_module **module, hd_error *error);
/* The address of an external function or variable; or null. */
HD_API void *hd_host_find(const hd_host_module *module, const char *name);
/* Runs its destructors, and frees it. */
HD_API void hd_host_unload(hd_host_module *module);

/* ---- Running on a GPU ---- */

typedef struct hd_device hd_device;
typedef struct hd_module hd_module;
typedef struct hd_kernel hd_kernel;
typedef uint64_t hd_address;

/* `name` is as `heddle devices` lists it, such as "cuda:0" or "sim:gfx942". Null is the first card, or "cpu". */
HD_API hd_status hd_device_open(const char *name, hd_device **device, hd_error *error);
/* What to compile for. The CPU's is "cpu-kernels". */
HD_API const char *hd_device_target(const hd_device *device);
/* Also frees the device's remaining memory and modules. */
HD_API void hd_device_close(hd_device *device);

HD_API hd_status hd_allocate(hd_device *device, size_t size, hd_address *address, hd_error *error);
/* No queued work may still use the memory. */
HD_API hd_status hd_free(hd_device *device, hd_address address, hd_error *error);
HD_API hd_status hd_write(hd_device *device, hd_address to, const void *from, size_t size, hd_error *error);
HD_API hd_status hd_read(hd_device *device, void *to, hd_address from, size_t size, hd_error *error);

/* Loads PTX or an AMD code object, whose bytes are not kept. */
HD_API hd_status hd_module_load(hd_device *device, const void *code, size_t size, hd_module **module, hd_error *error);
/* The kernel lives as long as its module. */
HD_API hd_status hd_module_kernel(hd_device *device, hd_module *module, const char *name, hd_kernel **kernel,
                                  hd_error *error);
HD_API hd_status hd_module_variable(hd_device *device, hd_module *module, const char *name, hd_address *address,
                                    hd_error *error);
HD_API void hd_module_unload(hd_device *device, hd_module *module);

/* Runs a kernel and waits for it. `arguments` holds its parameters, laid out as the members of a struct would be. */
HD_API hd_status hd_launch(hd_device *device, hd_kernel *kernel, const uint32_t grid[3], const uint32_t block[3],
                           uint32_t shared_bytes, const void *arguments, size_t size, hd_error *error);

/* ---- More memory ---- */

HD_API hd_status hd_copy(hd_device *device, hd_address to, hd_address from, size_t size, hd_error *error);
HD_API hd_status hd_fill(hd_device *device, hd_address to, uint8_t byte, size_t size, hd_error *error);
/* Host memory that copies need not wait for. Kernels can use it at `*address`; `address` may be null. Free it before
 * the device is closed. */
HD_API hd_status hd_allocate_pinned(hd_device *device, size_t size, void **memory, hd_address *address,
                                    hd_error *error);
HD_API hd_status hd_free_pinned(hd_device *device, void *memory, hd_error *error);

/* ---- Queues. Each runs its work in order, beside the others. A null queue is the one that the calls above use:
 * its work waits for that of all queues, and they wait for it. A failure is reported by a later wait. ---- */

typedef struct hd_queue hd_queue;
typedef struct hd_event hd_event;

/* Destroy queues and events before their device is closed. */
HD_API hd_status hd_queue_create(hd_device *device, hd_queue **queue, hd_error *error);
/* Does not wait. The work still runs. */
HD_API void hd_queue_destroy(hd_device *device, hd_queue *queue);
HD_API hd_status hd_queue_wait(hd_device *device, hd_queue *queue, hd_error *error);
HD_API hd_status hd_queue_query(hd_device *device, hd_queue *queue, int *is_done, hd_error *error);
/* The CUstream or hipStream_t, for a vendor's library. Null unless the device is a card. */
HD_API void *hd_queue_stream(hd_device *device, hd_queue *queue);

/* Keep the host's memory until a wait. Unless it is pinned, a card may wait in these two. */
HD_API hd_status hd_write_async(hd_device *device, hd_queue *queue, hd_address to, const void *from, size_t size,
                                hd_error *error);
HD_API hd_status hd_read_async(hd_device *device, hd_queue *queue, void *to, hd_address from, size_t size,
                               hd_error *error);
HD_API hd_status hd_copy_async(hd_device *device, hd_queue *queue, hd_address to, hd_address from, size_t size,
                               hd_error *error);
HD_API hd_status hd_fill_async(hd_device *device, hd_queue *queue, hd_address to, uint8_t byte, size_t size,
                               hd_error *error);
/* The arguments are copied. */
HD_API hd_status hd_launch_async(hd_device *device, hd_queue *queue, hd_kernel *kernel, const uint32_t grid[3],
                                 const uint32_t block[3], uint32_t shared_bytes, const void *arguments, size_t size,
                                 hd_error *error);

/* ---- Events ---- */

HD_API hd_status hd_event_create(hd_device *device, hd_event **event, hd_error *error);
HD_API void hd_event_destroy(hd_device *device, hd_event *event);
/* The event now stands for the work that is on the queue. */
HD_API hd_status hd_event_record(hd_device *device, hd_queue *queue, hd_event *event, hd_error *error);
/* The queue's later work waits for that. The host does not. */
HD_API hd_status hd_queue_follow(hd_device *device, hd_queue *queue, hd_event *event, hd_error *error);
HD_API hd_status hd_event_wait(hd_device *device, hd_event *event, hd_error *error);
HD_API hd_status hd_event_query(hd_device *device, hd_event *event, int *is_done, hd_error *error);
/* Both have been recorded, and are done. */
HD_API hd_status hd_event_elapsed(hd_device *device, hd_event *start, hd_event *end, float *milliseconds,
                                  hd_error *error);

/* ---- Attributes ---- */

typedef enum hd_device_property {
    HD_DEVICE_WARP_SIZE,
    HD_DEVICE_MULTIPROCESSORS,
    HD_DEVICE_MAX_THREADS_PER_BLOCK,
    HD_DEVICE_MAX_BLOCKS,       /* along x */
    HD_DEVICE_MAX_SHARED_BYTES, /* of a block */
    HD_DEVICE_THREADS_PER_MULTIPROCESSOR,
    HD_DEVICE_CLOCK_KHZ,
    HD_DEVICE_L2_CACHE_BYTES,
    HD_DEVICE_TOTAL_BYTES,
    HD_DEVICE_FREE_BYTES,
    HD_DEVICE_IS_SIMULATED
} hd_device_property;

typedef enum hd_kernel_property {
    HD_KERNEL_MAX_THREADS_PER_BLOCK,
    HD_KERNEL_SHARED_BYTES,    /* static */
    HD_KERNEL_REGISTERS,       /* of a thread; 0 on sim:sm_90 */
    HD_KERNEL_STACK_BYTES,     /* of a thread, as far as the driver knows */
    HD_KERNEL_RESIDENT_THREADS /* on one multiprocessor at once */
} hd_kernel_property;

HD_API hd_status hd_device_attribute(hd_device *device, hd_device_property property, uint64_t *value, hd_error *error);
HD_API hd_status hd_kernel_attribute(hd_device *device, hd_kernel *kernel, hd_kernel_property property, uint64_t *value,
                                     hd_error *error);

#ifdef __cplusplus
}
#endif

#endif
