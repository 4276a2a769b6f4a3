/* The simulators, as devices. */
#include "runtime/device/backend.h"
#include "runtime/sim/sim.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Simulated {
    Device device;
    Simulator *sim;
    SimReport report;
} Simulated;

#define SIM(device) (((Simulated *)(device))->sim)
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
    sim_destroy(SIM(device));
    free(device);
}

static bool allocate(Device *device, size_t size, DeviceLabel label, DeviceAddress *address, DeviceError *error)
{
    return forward(sim_allocate(SIM(device), size, label.name, label.host, address, REPORT(device)), device, error);
}

static bool free_memory(Device *device, DeviceAddress address, DeviceError *error)
{
    return forward(sim_free(SIM(device), address, REPORT(device)), device, error);
}

static void *allocate_visible(Device *device, size_t size, DeviceAddress *address, DeviceError *error)
{
    void *memory = sim_allocate_visible(SIM(device), size, address, REPORT(device));
    forward(memory, device, error);
    return memory;
}

/* It goes with the simulator. */
static void free_visible(Device *device, void *memory)
{
    (void)device, (void)memory;
}

static bool write_memory(Device *device, DeviceAddress to, const void *from, size_t size, DeviceError *error)
{
    return forward(sim_write(SIM(device), to, from, size, REPORT(device)), device, error);
}

static bool read_memory(Device *device, void *to, DeviceAddress from, size_t size, DeviceError *error)
{
    return forward(sim_read(SIM(device), to, from, size, REPORT(device)), device, error);
}

static bool copy_memory(Device *device, DeviceAddress to, DeviceAddress from, size_t size, DeviceError *error)
{
    return forward(sim_copy(SIM(device), to, from, size, REPORT(device)), device, error);
}

static bool fill_memory(Device *device, DeviceAddress to, uint8_t byte, size_t size, DeviceError *error)
{
    return forward(sim_fill(SIM(device), to, byte, size, REPORT(device)), device, error);
}

static DeviceModule *load_module(Device *device, Bytes image, DeviceError *error)
{
    SimModule *module = sim_load(SIM(device), image, REPORT(device));
    forward(module, device, error);
    return (DeviceModule *)module;
}

static void unload_module(Device *device, DeviceModule *module)
{
    sim_unload(SIM(device), (SimModule *)module);
}

static DeviceKernel *find_kernel(Device *device, DeviceModule *module, const char *name, KernelProperties *properties,
                                 DeviceError *error)
{
    SimKernel *kernel = sim_find_kernel((SimModule *)module, name, REPORT(device));
    if (forward(kernel, device, error))
        *properties = (KernelProperties){kernel->max_threads, kernel->shared_bytes, kernel->registers, SIM_MAX_THREADS,
                                         kernel->frame_bytes};
    return (DeviceKernel *)kernel;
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

static bool launch_kernel(Device *device, const DeviceLaunch *launch, DeviceError *error)
{
    const SimKernel *kernel = (const SimKernel *)launch->kernel;
    SimLaunch request = {
        .kernel = kernel,
        .arguments = launch->arguments,
        .dynamic_shared_bytes = launch->dynamic_shared_bytes,
        .stack_bytes = stack_limit_for(device, launch, kernel->frame_bytes),
        .has_independent_lanes = launch->has_independent_lanes,
        .counters = launch->counters,
        .print = print_for_kernel,
    };
    memcpy(request.grid, launch->grid, sizeof request.grid);
    memcpy(request.block, launch->block, sizeof request.block);
    return forward(sim_launch(SIM(device), &request, REPORT(device)), device, error);
}

static const Backend backend = {
    .close = close_simulator,
    .allocate = allocate,
    .free = free_memory,
    .allocate_visible = allocate_visible,
    .free_visible = free_visible,
    .write = write_memory,
    .read = read_memory,
    .copy = copy_memory,
    .fill = fill_memory,
    .load_module = load_module,
    .unload_module = unload_module,
    .find_kernel = find_kernel,
    .find_global = find_global,
    .launch = launch_kernel,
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

Device *open_simulator(const DeviceEntry *entry, DeviceError *error)
{
    const SimProcessor *processor = sim_processor(entry->ordinal);
    Simulated *simulated = calloc(1, sizeof *simulated);
    if (!simulated || !(simulated->sim = sim_create(processor))) {
        free(simulated);
        device_fail(error, "out of memory");
        return NULL;
    }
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
