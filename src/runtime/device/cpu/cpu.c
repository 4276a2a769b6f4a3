/* The CPU as a device for kernels. Its addresses are the host's. */
#include "runtime/device/cpu/core.h"
#include "runtime/device/cpu/memory.h"
#include "runtime/device/cpu/pool.h"
#include "runtime/device/cpu/tasks.h"
#include "runtime/device/cpu/warps.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LARGEST_STAGED = 64 << 10,
    LONGEST_QUEUE = 1 << 14,
    THREADS_IN_CORE = 2048,
    BLOCKS_IN_CORE = 32,
};

typedef struct CpuDevice {
    Device device;
    LIST_ENTRY(CpuDevice) link;
    Cpu cpu;
    ThreadPool *pool;
    CpuModule *modules;
    pthread_mutex_t memory_lock; /* the device's own is not held while work is queued */
    CpuMemory memory;
} CpuDevice;

static CpuDevice *as_cpu(Device *device)
{
    return (CpuDevice *)device;
}

/* ---- Memory ---- */

static void *take(Device *device, size_t size, MemoryUse use, DeviceAddress *address, DeviceError *error)
{
    CpuDevice *cpu = as_cpu(device);
    pthread_mutex_lock(&cpu->memory_lock);
    void *memory = take_memory(&cpu->memory, size, use);
    pthread_mutex_unlock(&cpu->memory_lock);
    *address = (uintptr_t)memory;
    if (!memory)
        device_fail_as(error, STATUS_OUT_OF_MEMORY, "out of memory: cannot allocate %zu bytes", size);
    return memory;
}

static bool give_back(Device *device, const void *memory, MemoryUse use, DeviceError *error)
{
    CpuDevice *cpu = as_cpu(device);
    pthread_mutex_lock(&cpu->memory_lock);
    bool is_known = give_back_memory(&cpu->memory, memory, use);
    pthread_mutex_unlock(&cpu->memory_lock);
    if (!is_known)
        device_fail_as(error, STATUS_INVALID_VALUE, "cannot free %p: it is not the start of an allocation of that kind",
                       memory);
    return is_known;
}

static MemoryUse use_of(Device *device, DeviceAddress address)
{
    CpuDevice *cpu = as_cpu(device);
    pthread_mutex_lock(&cpu->memory_lock);
    MemoryUse use = use_of_memory(&cpu->memory, (void *)address);
    pthread_mutex_unlock(&cpu->memory_lock);
    return use;
}

static bool allocate(Device *device, size_t size, DeviceLabel label, DeviceAddress *address, DeviceError *error)
{
    (void)label;
    return take(device, size, USE_DEVICE, address, error);
}

static bool free_memory(Device *device, DeviceAddress address, DeviceError *error)
{
    return give_back(device, (void *)address, USE_DEVICE, error);
}

static bool holds(Device *device, DeviceAddress address)
{
    return use_of(device, address) == USE_DEVICE;
}

static bool measure_memory(Device *device, size_t *free_bytes, size_t *total_bytes, DeviceError *error)
{
    (void)device, (void)error;
    measure_host_memory(free_bytes, total_bytes);
    return true;
}

static void *allocate_host(Device *device, DeviceHostMemory kind, size_t size, const char *name, DeviceAddress *address,
                           DeviceError *error)
{
    (void)kind, (void)name;
    return take(device, size, USE_HOST, address, error);
}

static void wait_for_all(CpuDevice *cpu)
{
    const Agenda *agenda = lock_pool(cpu->pool);
    wait_for_mark(cpu->pool, (Mark){NULL, agenda->serial}, false);
    unlock_pool(cpu->pool);
}

static bool free_host(Device *device, DeviceHostMemory kind, void *memory, DeviceError *error)
{
    (void)kind;
    wait_for_all(as_cpu(device));
    return give_back(device, memory, USE_HOST, error);
}

static bool pin(Device *device, void *memory, size_t size, DeviceAddress *address, DeviceError *error)
{
    CpuDevice *cpu = as_cpu(device);
    *address = (uintptr_t)memory;
    pthread_mutex_lock(&cpu->memory_lock);
    bool is_new = register_memory(&cpu->memory, memory, size);
    pthread_mutex_unlock(&cpu->memory_lock);
    return is_new || device_fail(error, "cannot pin the %zu bytes at %p: the device has some already", size, memory);
}

static bool unpin(Device *device, void *memory, DeviceError *error)
{
    return give_back(device, memory, USE_REGISTERED, error);
}

/* ---- Attributes and code ---- */

static bool read_attribute(Device *device, DeviceAttribute attribute, int *value, DeviceError *error)
{
    (void)device, (void)error;
    long cache_bytes = attribute == DEVICE_L2_CACHE_BYTES ? sysconf(_SC_LEVEL2_CACHE_SIZE) : 0;
    switch (attribute) {
    case DEVICE_CAPABILITY_MAJOR: *value = PLAIN_CAPABILITY_MAJOR; break;
    case DEVICE_CAPABILITY_MINOR: *value = PLAIN_CAPABILITY_MINOR; break;
    case DEVICE_THREADS_PER_MULTIPROCESSOR: *value = THREADS_IN_CORE; break;
    case DEVICE_BLOCKS_PER_MULTIPROCESSOR: *value = BLOCKS_IN_CORE; break;
    case DEVICE_IS_INTEGRATED: *value = 1; break;
    default: *value = cache_bytes > 0 ? (int)cache_bytes : nominal_attribute(attribute); break;
    }
    return true;
}

static DeviceModule *load_module(Device *device, Bytes image, DeviceError *error)
{
    CpuDevice *cpu = as_cpu(device);
    CpuModule *module = load_cpu_module(cpu->cpu, image, error);
    if (module) {
        module->next = cpu->modules;
        cpu->modules = module;
    }
    return (DeviceModule *)module;
}

static void unload_module(Device *device, DeviceModule *handle)
{
    CpuModule *module = (CpuModule *)handle, **link = &as_cpu(device)->modules;
    wait_for_all(as_cpu(device));
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    unload_cpu_module(module);
}

static DeviceKernel *find_kernel(Device *device, DeviceModule *module, const char *name, DeviceError *error)
{
    (void)device;
    return (DeviceKernel *)find_cpu_kernel((CpuModule *)module, name, error);
}

static KernelProperties kernel_properties(const DeviceKernel *handle)
{
    const CpuKernel *kernel = (const CpuKernel *)handle;
    return (KernelProperties){most_threads_of(kernel), kernel->facts.shared_bytes, .resident_threads = THREADS_IN_CORE};
}

static bool count_resident_blocks(Device *device, const DeviceKernel *kernel, uint32_t block_size,
                                  size_t dynamic_shared_bytes, uint32_t *count, DeviceError *error)
{
    (void)error;
    uint64_t shared_bytes = kernel_properties(kernel).shared_bytes + dynamic_shared_bytes;
    *count = nominal_resident_blocks(device, THREADS_IN_CORE, block_size, shared_bytes);
    return true;
}

static bool find_global(Device *device, DeviceModule *module, const char *name, DeviceAddress *address, size_t *size,
                        DeviceError *error)
{
    (void)device;
    return find_cpu_variable((CpuModule *)module, name, address, size, error);
}

static bool prepare_launch(Device *device, const DeviceLaunch *launch, Preparation *result, DeviceError *error)
{
    (void)device;
    bool is_new;
    const Variant *variant = prepare_variant(launch, &is_new, error);
    if (variant)
        *result = (Preparation){is_new ? variant->code_bytes : 0, variant->form};
    return variant;
}

/* ---- Queues and events ---- */

static Queue *queue_of(Agenda *agenda, void *handle)
{
    return handle ? handle : &agenda->default_queue;
}

static bool create_queue(Device *device, DeviceQueueKind kind, void **queue, DeviceError *error)
{
    ThreadPool *pool = as_cpu(device)->pool;
    *queue = open_queue(lock_pool(pool), kind == DEVICE_QUEUE_JOINED);
    unlock_pool(pool);
    return *queue || device_fail_for_memory(error);
}

static void destroy_queue(Device *device, void *queue)
{
    lock_pool(as_cpu(device)->pool);
    ((Queue *)queue)->is_closed = true;
    unlock_pool(as_cpu(device)->pool);
}

static Task *make_task(const Device *device, const Work *work, bool is_staged, DeviceError *error)
{
    static const TaskKind kinds[] = {[WORK_CALL] = TASK_CALL, [WORK_RECORD] = TASK_RECORD, [WORK_FOLLOW] = TASK_FOLLOW};
    uint32_t cores = device->properties.multiprocessor_count;
    if (work->kind == WORK_LAUNCH)
        return make_launch_task(work->launch, cores, error);
    if (work->size)
        return make_transfer_task(work, is_staged, cores, error);
    Task *task = create_task(kinds[work->kind], sizeof *task);
    if (!task) {
        device_fail_for_memory(error);
        return NULL;
    }
    task->function = work->function;
    task->argument = work->argument;
    task->event = (Event *)work->event;
    return task;
}

static bool submit(Device *device, void *handle, const Work *work, DeviceError *error)
{
    bool is_borrowed = work->kind == WORK_WRITE && use_of(device, work->from) == USE_NONE;
    bool is_staged = is_borrowed && work->size <= LARGEST_STAGED;
    Task *task = make_task(device, work, is_staged, error);
    if (!task)
        return false;
    task->origin = work->origin;
    ThreadPool *pool = as_cpu(device)->pool;
    Agenda *agenda = lock_pool(pool);
    Queue *queue = queue_of(agenda, handle);
    bool is_queued = add_task(agenda, queue, task) || device_fail_for_memory(error);
    /* Without a watcher, nothing would start the work. */
    bool is_watched = announce_work(pool);
    if (!is_watched || (is_borrowed && !is_staged) || queue->length > LONGEST_QUEUE)
        wait_for_mark(pool, (Mark){queue, agenda->serial}, false);
    unlock_pool(pool);
    return is_queued;
}

static bool await(Device *device, Goal goal, bool *is_done, DeviceError *error)
{
    ThreadPool *pool = as_cpu(device)->pool;
    Agenda *agenda = lock_pool(pool);
    bool is_whole = goal.kind == GOAL_QUEUE;
    Mark mark = {is_whole ? queue_of(agenda, goal.handle) : NULL, agenda->serial};
    if (goal.kind == GOAL_EVENT)
        mark = ((Event *)goal.handle)->mark;
    if (!is_done)
        wait_for_mark(pool, mark, is_whole);
    bool is_reached = !find_obstacle(agenda, mark, is_whole);
    if (!is_reached)
        hasten_work(pool);
    bool succeeded = !is_reached || check_for_failure(agenda, mark, error);
    unlock_pool(pool);
    if (is_done)
        *is_done = is_reached;
    return succeeded;
}

static bool create_event(Device *device, bool is_timed, DeviceEvent **result, DeviceError *error)
{
    (void)device, (void)is_timed;
    Event *event = malloc(sizeof *event);
    if (!event)
        return device_fail_for_memory(error);
    *event = (Event){.references = 1};
    *result = (DeviceEvent *)event;
    return true;
}

static void destroy_event(Device *device, DeviceEvent *event)
{
    lock_pool(as_cpu(device)->pool);
    release_event((Event *)event);
    unlock_pool(as_cpu(device)->pool);
}

static bool time_between(Device *device, DeviceEvent *start, DeviceEvent *end, float *milliseconds, DeviceError *error)
{
    lock_pool(as_cpu(device)->pool);
    uint64_t first = ((Event *)start)->time, last = ((Event *)end)->time;
    unlock_pool(as_cpu(device)->pool);
    return measure_time(first, last, milliseconds, error);
}

/* ---- Fork. The child starts threads of its own. ---- */

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, CpuDevice) open_devices;

static void prepare_to_fork(void)
{
    pthread_mutex_lock(&list_lock);
    for (CpuDevice *cpu = LIST_FIRST(&open_devices); cpu; cpu = LIST_NEXT(cpu, link))
        lock_pool(cpu->pool);
}

static void resume_parent(void)
{
    for (CpuDevice *cpu = LIST_FIRST(&open_devices); cpu; cpu = LIST_NEXT(cpu, link))
        unlock_pool(cpu->pool);
    pthread_mutex_unlock(&list_lock);
}

static void enter_child(void)
{
    static const DeviceError loss = {.status = STATUS_NOT_INITIALIZED,
                                     .message = "work that was unfinished at a fork is lost to the child"};
    resume_parent();
    for (CpuDevice *cpu = LIST_FIRST(&open_devices); cpu; cpu = LIST_NEXT(cpu, link)) {
        lose_all_tasks(lock_pool(cpu->pool), &loss);
        forget_threads(cpu->pool);
        unlock_pool(cpu->pool);
    }
}

static bool prepare_for_forks(CpuDevice *cpu)
{
    static bool has_handlers;
    pthread_mutex_lock(&list_lock);
    bool is_prepared = has_handlers = has_handlers || !pthread_atfork(prepare_to_fork, resume_parent, enter_child);
    LIST_INSERT_HEAD(&open_devices, cpu, link);
    pthread_mutex_unlock(&list_lock);
    return is_prepared;
}

/* ---- The device as a whole ---- */

static void close_cpu(Device *device)
{
    CpuDevice *cpu = as_cpu(device);
    pthread_mutex_lock(&list_lock);
    LIST_REMOVE(cpu, link);
    pthread_mutex_unlock(&list_lock);
    while (cpu->modules)
        unload_module(device, (DeviceModule *)cpu->modules);
    destroy_pool(cpu->pool);
    release_cpu_memory(&cpu->memory);
    pthread_mutex_destroy(&cpu->memory_lock);
    free(cpu);
}

static const Backend backend = {
    .close = close_cpu,
    .allocate = allocate,
    .free = free_memory,
    .holds = holds,
    .measure_memory = measure_memory,
    .allocate_host = allocate_host,
    .free_host = free_host,
    .pin = pin,
    .unpin = unpin,
    .attribute = read_attribute,
    .load_module = load_module,
    .unload_module = unload_module,
    .find_kernel = find_kernel,
    .find_global = find_global,
    .kernel_properties = kernel_properties,
    .count_resident_blocks = count_resident_blocks,
    .create_queue = create_queue,
    .destroy_queue = destroy_queue,
    .submit = submit,
    .await = await,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .time_between = time_between,
    .prepare_launch = prepare_launch,
};

Device *open_cpu(DeviceError *error)
{
    Cpu instructions;
    if (!find_instructions(&instructions, error))
        return NULL;
    if (has_shadow_stack()) {
        device_fail(error, "kernels cannot run on the CPU in a process that has shadow stacks");
        return NULL;
    }
    Processors processors = find_processors();
    CpuDevice *cpu = calloc(1, sizeof *cpu);
    if (!cpu || !(cpu->pool = create_pool(&processors))) {
        free(cpu);
        device_fail_for_memory(error);
        return NULL;
    }
    cpu->cpu = instructions;
    pthread_mutex_init(&cpu->memory_lock, NULL);
    measure_host_memory(&(size_t){0}, &cpu->memory.limit);
    cpu->device.backend = &backend;
    cpu->device.properties = (DeviceProperties){
        .processor = BLOCKS_PROCESSOR_NAME,
        .code = DEVICE_CODE_BLOCKS,
        .warp_size = BLOCK_WARP_SIZE,
        .multiprocessor_count = processors.count,
        .max_threads_per_block = MOST_BLOCK_THREADS,
        .max_blocks = INT32_MAX,
        .max_shared_bytes = MOST_SHARED_BYTES,
        .max_stack_bytes = NVIDIA_MAX_STACK_BYTES,
    };
    if (prepare_for_forks(cpu))
        return &cpu->device;
    close_cpu(&cpu->device);
    device_fail_for_memory(error);
    return NULL;
}
