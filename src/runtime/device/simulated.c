/* The simulators, as devices. */
#include "base/bits.h"
#include "runtime/device/backend.h"
#include "runtime/sim/memory.h"
#include "runtime/sim/schedule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct Simulated {
    Device device;
    Simulator *sim;
    SimSchedule schedule;
    SimReport report;
} Simulated;

#define SIM(device) (((Simulated *)(device))->sim)
#define SCHEDULE(device) (&((Simulated *)(device))->schedule)
#define REPORT(device) (&((Simulated *)(device))->report)

static bool forward(bool succeeded, Device *device, DeviceError *error)
{
    if (!succeeded) {
        device_fail(error, "%s", REPORT(device)->message);
        error->located = REPORT(device)->located;
    }
    return succeeded;
}

static void close_simulator(Device *device)
{
    sim_schedule_release(SCHEDULE(device));
    sim_destroy(SIM(device));
    free(device);
}

static bool allocate(Device *device, size_t size, DeviceLabel label, DeviceAddress *address, DeviceError *error)
{
    bool is_made = sim_allocate(SIM(device), size, label.name, label.host, address, REPORT(device));
    if (is_made && label.names_call)
        sim_mark_as_from_call(SIM(device), *address);
    return forward(is_made, device, error);
}

static bool holds(Device *device, DeviceAddress address)
{
    (void)device;
    return is_device_address(address);
}

static bool free_memory(Device *device, DeviceAddress address, DeviceError *error)
{
    return forward(sim_free(SIM(device), address, REPORT(device)), device, error);
}

/* A simulator has what the host has. */
static bool measure_memory(Device *device, size_t *free_bytes, size_t *total_bytes, DeviceError *error)
{
    (void)device, (void)error;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    *free_bytes = page * (size_t)sysconf(_SC_AVPHYS_PAGES);
    *total_bytes = page * (size_t)sysconf(_SC_PHYS_PAGES);
    return true;
}

static bool pin(Device *device, void *memory, size_t size, DeviceAddress *address, DeviceError *error)
{
    *address = (uintptr_t)memory;
    return forward(sim_pin(SIM(device), memory, size, NULL, REPORT(device)), device, error);
}

static bool unpin(Device *device, void *memory, DeviceError *error)
{
    return forward(sim_unpin(SIM(device), memory, REPORT(device)), device, error);
}

/* A block of host memory has its size before it. */
enum { HOST_HEADER_BYTES = 4096 };

static void *allocate_host(Device *device, DeviceHostMemory kind, size_t size, const char *name, DeviceAddress *address,
                           DeviceError *error)
{
    size_t whole = max_u64(size, size + HOST_HEADER_BYTES);
    char *header = mmap(NULL, whole, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (header == MAP_FAILED) {
        device_fail(error, "out of memory: cannot allocate %zu bytes", size);
        return NULL;
    }
    memcpy(header, &whole, sizeof whole);
    char *memory = header + HOST_HEADER_BYTES;
    *address = (uintptr_t)memory;
    if (forward(sim_pin(SIM(device), memory, size, name, REPORT(device)), device, error)) {
        sim_own_pages(SIM(device), memory, kind == DEVICE_MEMORY_MANAGED);
        return memory;
    }
    munmap(header, whole);
    return NULL;
}

static bool free_host(Device *device, DeviceHostMemory kind, void *memory, DeviceError *error)
{
    (void)kind;
    sim_run_all(SCHEDULE(device));
    if (!unpin(device, memory, error))
        return false;
    char *header = (char *)memory - HOST_HEADER_BYTES;
    size_t whole;
    memcpy(&whole, header, sizeof whole);
    munmap(header, whole);
    return true;
}

static bool read_attribute(Device *device, DeviceAttribute attribute, int *value, DeviceError *error)
{
    (void)error;
    bool is_shared_size =
        attribute == DEVICE_USUAL_SHARED_BYTES_PER_BLOCK || attribute == DEVICE_SHARED_BYTES_PER_MULTIPROCESSOR;
    bool is_amd = device->properties.code == DEVICE_CODE_AMDGPU;
    *value = is_shared_size && is_amd ? (int)device->properties.max_shared_bytes : nominal_attribute(attribute);
    return true;
}

/* ---- Code ---- */

static DeviceModule *load_module(Device *device, Bytes image, DeviceError *error)
{
    SimModule *module = sim_load(SIM(device), image, REPORT(device));
    forward(module, device, error);
    return (DeviceModule *)module;
}

static void unload_module(Device *device, DeviceModule *module)
{
    sim_run_all(SCHEDULE(device));
    sim_unload(SIM(device), (SimModule *)module);
}

static DeviceKernel *find_kernel(Device *device, DeviceModule *module, const char *name, DeviceError *error)
{
    SimKernel *kernel = sim_find_kernel((SimModule *)module, name, REPORT(device));
    forward(kernel, device, error);
    return (DeviceKernel *)kernel;
}

static KernelProperties kernel_properties(const DeviceKernel *kernel)
{
    const SimKernel *code = (const SimKernel *)kernel;
    return (KernelProperties){code->max_threads, code->shared_bytes, code->registers, SIM_MAX_THREADS,
                              code->frame_bytes};
}

static bool list_parameters(Device *device, const DeviceKernel *kernel, const KernelParameter **parameters,
                            uint32_t *count)
{
    *parameters = ((const SimKernel *)kernel)->parameters;
    *count = ((const SimKernel *)kernel)->parameter_count;
    return device->properties.code == DEVICE_CODE_PTX;
}

static bool count_resident_blocks(Device *device, const DeviceKernel *kernel, uint32_t block_size,
                                  size_t dynamic_shared_bytes, uint32_t *count, DeviceError *error)
{
    (void)error;
    uint64_t shared_bytes = kernel_properties(kernel).shared_bytes + dynamic_shared_bytes;
    *count = nominal_resident_blocks(device, SIM_MAX_THREADS, block_size, shared_bytes);
    return true;
}

static bool find_global(Device *device, DeviceModule *module, const char *name, DeviceAddress *address, size_t *size,
                        DeviceError *error)
{
    return forward(sim_find_global((SimModule *)module, name, address, size, REPORT(device)), device, error);
}

static void print_for_kernel(Bytes text)
{
    fwrite(text.at, 1, text.size, stdout);
}

static SimLaunch describe_launch(const Device *device, const DeviceLaunch *launch)
{
    const SimKernel *kernel = (const SimKernel *)launch->kernel;
    SimLaunch request = {
        .kernel = kernel,
        .arguments = launch->arguments,
        .dynamic_shared_bytes = launch->dynamic_shared_bytes,
        .stack_bytes = stack_limit_for(device, launch, kernel->frame_bytes),
        .has_independent_lanes = launch->has_independent_lanes,
        .reaches_host_memory = launch->reaches_host_memory,
        .forgives_exits = launch->forgives_exits,
        .is_cooperative = launch->is_cooperative,
        .counters = launch->counters,
        .print = print_for_kernel,
    };
    memcpy(request.grid, launch->grid, sizeof request.grid);
    memcpy(request.block, launch->block, sizeof request.block);
    return request;
}

/* ---- Queues and events ---- */

static SimQueue *queue_of(Device *device, void *handle)
{
    return handle ? handle : &SCHEDULE(device)->default_queue;
}

static bool create_queue(Device *device, DeviceQueueKind kind, void **handle, DeviceError *error)
{
    SimQueue *queue = *handle = malloc(sizeof *queue);
    if (!queue)
        return device_fail_for_memory(error);
    *queue = sim_open_queue(SCHEDULE(device), kind == DEVICE_QUEUE_JOINED);
    return true;
}

static void destroy_queue(Device *device, void *queue)
{
    sim_close_queue(SCHEDULE(device), queue);
    free(queue);
}

static bool submit(Device *device, void *queue, const Work *work, DeviceError *error)
{
    static const SimAction actions[] = {
        [WORK_WRITE] = SIM_WRITE,   [WORK_READ] = SIM_READ, [WORK_COPY] = SIM_COPY,     [WORK_FILL] = SIM_FILL,
        [WORK_LAUNCH] = SIM_LAUNCH, [WORK_CALL] = SIM_CALL, [WORK_RECORD] = SIM_RECORD,
    };
    if (work->kind == WORK_FOLLOW) {
        sim_queue_follow(SCHEDULE(device), queue_of(device, queue), (SimEvent *)work->event);
        return true;
    }
    SimWork request = {actions[work->kind],
                       work->byte,
                       work->to,
                       work->from,
                       work->size,
                       .function = work->function,
                       .argument = work->argument,
                       .event = (SimEvent *)work->event,
                       .origin = work->origin,
                       .is_awaited = work->is_awaited};
    bool is_read = work->kind == WORK_READ;
    uint64_t host = is_read ? work->to : work->from, address = is_read ? work->from : work->to;
    if ((is_read || work->kind == WORK_WRITE) &&
        !forward(sim_check_host_range(SIM(device), host, address, work->size, is_read, REPORT(device)), device, error))
        return false;
    if (work->launch)
        request.launch = describe_launch(device, work->launch);
    return sim_submit(SCHEDULE(device), queue_of(device, queue), request) || device_fail_for_memory(error);
}

static bool await(Device *device, Goal goal, bool *is_done, DeviceError *error)
{
    SimSchedule *schedule = SCHEDULE(device);
    SimClock until;
    bool *was_asked = NULL;
    if (goal.kind == GOAL_QUEUE) {
        until = sim_end_of_queue(schedule, queue_of(device, goal.handle));
        was_asked = &queue_of(device, goal.handle)->was_asked;
    } else if (goal.kind == GOAL_EVENT) {
        until = ((SimEvent *)goal.handle)->clock;
        was_asked = &((SimEvent *)goal.handle)->was_asked;
    } else {
        until = sim_end_of_all(schedule);
    }
    if (is_done && !(*is_done = !sim_keeps_waiting(schedule, until, was_asked)))
        return true;
    if (sim_wait(schedule, until))
        return true;
    *REPORT(device) = schedule->failure;
    forward(false, device, error);
    error->origin = schedule->failed_origin;
    return false;
}

static bool create_event(Device *device, bool is_timed, DeviceEvent **event, DeviceError *error)
{
    (void)device, (void)is_timed;
    *event = (DeviceEvent *)calloc(1, sizeof(SimEvent));
    return *event || device_fail_for_memory(error);
}

static void destroy_event(Device *device, DeviceEvent *event)
{
    (void)device;
    sim_forget_event((SimEvent *)event);
    free(event);
}

static bool time_between(Device *device, DeviceEvent *start, DeviceEvent *end, float *milliseconds, DeviceError *error)
{
    (void)device;
    return measure_time(((SimEvent *)start)->nanoseconds, ((SimEvent *)end)->nanoseconds, milliseconds, error);
}

static void mark_internal(Device *device, DeviceAddress address)
{
    sim_mark_internal(SIM(device), address);
}

static SimLineCost *list_costly_lines(Device *device, SimCost cost, size_t *count)
{
    return sim_list_costly_lines(SIM(device), cost, count);
}

static const Backend backend = {
    .close = close_simulator,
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
    .list_parameters = list_parameters,
    .mark_internal = mark_internal,
    .list_costly_lines = list_costly_lines,
};

bool list_simulators(DeviceList *list, DeviceError *error)
{
    for (uint32_t i = 0; sim_processor(i); i++) {
        DeviceEntry entry = {DEVICE_SIMULATOR, i, .present = true};
        snprintf(entry.name, sizeof entry.name, "sim:%s", sim_processor(i)->name);
        snprintf(entry.description, sizeof entry.description, "%s", sim_processor(i)->description);
        if (!device_list_add(list, entry, error))
            return false;
    }
    return true;
}

static void print_warning(const char *text)
{
    fflush(stdout);
    fputs(text, stderr);
}

static bool read_options(SimOptions *options, DeviceError *error)
{
    const char *races = getenv("HEDDLE_RACES"), *trace = getenv("HEDDLE_TRACE");
    *options = (SimOptions){.ignores_races = races && strcmp(races, "0") == 0,
                            .profiles = trace && strcmp(trace, "summary") == 0,
                            .watches_host = true,
                            .warn = print_warning};
    return !races || !*races || options->ignores_races || strcmp(races, "1") == 0 ||
           device_fail(error, "HEDDLE_RACES must be 0 or 1, not '%s'", races);
}

Device *open_simulator(const DeviceEntry *entry, DeviceError *error)
{
    SimOptions options;
    if (!read_options(&options, error))
        return NULL;
    const SimProcessor *processor = sim_processor(entry->ordinal);
    Simulated *simulated = calloc(1, sizeof *simulated);
    if (!simulated || !(simulated->sim = sim_create(processor))) {
        free(simulated);
        device_fail_for_memory(error);
        return NULL;
    }
    sim_set_options(simulated->sim, options);
    sim_set_place(simulated->sim, entry->place);
    sim_schedule_start(&simulated->schedule, simulated->sim);
    simulated->device.backend = &backend;
    DeviceProperties *properties = &simulated->device.properties;
    *properties = (DeviceProperties){
        .code = processor->runs_ptx ? DEVICE_CODE_PTX : DEVICE_CODE_AMDGPU,
        .simulated = true,
        .warp_size = processor->warp_size,
        .multiprocessor_count = 2,
        .max_threads_per_block = SIM_MAX_THREADS,
        .max_blocks = INT32_MAX,
        .max_shared_bytes = processor->max_shared_bytes,
        .max_stack_bytes = processor->runs_ptx ? NVIDIA_MAX_STACK_BYTES : AMD_MAX_STACK_BYTES,
    };
    snprintf(properties->processor, sizeof properties->processor, "%s", processor->name);
    return &simulated->device;
}
