/* The GPU simulator: runs PTX text or AMD machine code in memory of its own, and stops at mistakes
 * that hardware would let pass. One thread uses a simulator at a time. */
#ifndef HEDDLE_RUNTIME_SIM_SIM_H
#define HEDDLE_RUNTIME_SIM_SIM_H

#include "abi/cuda.h"
#include "base/buffer.h"
#include "runtime/sim/counters.h"
#include "runtime/sim/order.h"

typedef struct Simulator Simulator;
typedef struct SimModule SimModule;

typedef struct SimProcessor {
    const char *name;
    const char *description;
    bool runs_ptx;
    uint32_t warp_size;
    uint32_t max_shared_bytes;
} SimProcessor;

enum { SIM_MAX_THREADS = 1024 };

/* The processors in turn, then null. */
const SimProcessor *sim_processor(uint32_t index);
const SimProcessor *sim_processor_named(const char *name);

/* Why a call failed. If `located`, the message starts with "file:line:column: error: ". */
typedef struct SimReport {
    bool located;
    char message[2048];
} SimReport;

/* Null if memory is short. */
Simulator *sim_create(const SimProcessor *processor);
void sim_destroy(Simulator *sim);

/* A new simulator has none of these. */
typedef struct SimOptions {
    bool ignores_races;
    bool watches_host;              /* for races with queued work in pinned memory */
    bool profiles;                  /* for sim_list_costly_lines */
    void (*warn)(const char *text); /* receives whole lines, about what may be a mistake */
} SimOptions;

void sim_set_options(Simulator *sim, SimOptions options);
/* Before it allocates. Simulators of different places start far apart in the address space. */
void sim_set_place(Simulator *sim, uint32_t place);

/* `name` and `host`, the host's copy of the first byte, are for reports and may be null. */
bool sim_allocate(Simulator *sim, size_t size, const char *name, const void *host, uint64_t *address,
                  SimReport *report);
/* Lets kernels use memory of the host in place, at the host's address. */
bool sim_pin(Simulator *sim, void *memory, size_t size, const char *name, SimReport *report);
/* The pinned memory has its pages to itself. */
void sim_own_pages(Simulator *sim, void *memory, bool is_managed);
bool sim_unpin(Simulator *sim, void *memory, SimReport *report);
/* The allocation at `address` is the runtime's, so only plain accesses within one launch can race in it. */
void sim_mark_internal(Simulator *sim, uint64_t address);
/* Its name is that of the call that allocated it. */
void sim_mark_as_from_call(Simulator *sim, uint64_t address);
/* Whether the host's end of a copy can be read, or written. `address` is the other end. */
bool sim_check_host_range(const Simulator *sim, uint64_t host, uint64_t address, uint64_t size, bool is_written,
                          SimReport *report);
bool sim_free(Simulator *sim, uint64_t address, SimReport *report);
bool sim_write(Simulator *sim, uint64_t to, const void *from, size_t size, SimReport *report);
bool sim_read(Simulator *sim, void *to, uint64_t from, size_t size, SimReport *report);
bool sim_copy(Simulator *sim, uint64_t to, uint64_t from, size_t size, SimReport *report);
bool sim_fill(Simulator *sim, uint64_t to, uint8_t byte, size_t size, SimReport *report);

typedef struct SimKernel {
    const char *name;
    SimModule *module;
    uint32_t argument_bytes; /* up to the end of the last explicit argument */
    uint32_t shared_bytes;
    uint32_t max_threads;
    void *code;           /* the engine's */
    uint32_t registers;   /* of a thread; 0 for PTX, which does not say */
    uint32_t frame_bytes; /* what a driver knows of a thread's stack */
    uint32_t warp_size;   /* 0 for the processor's own */
    uint32_t parameter_count;
    const KernelParameter *parameters; /* known only in PTX */
} SimKernel;

SimModule *sim_load(Simulator *sim, Bytes image, SimReport *report);
void sim_unload(Simulator *sim, SimModule *module);
SimKernel *sim_find_kernel(SimModule *module, const char *name, SimReport *report);
bool sim_find_global(SimModule *module, const char *name, uint64_t *address, size_t *size, SimReport *report);

typedef struct SimLaunch {
    const SimKernel *kernel;
    uint32_t grid[3], block[3];
    Bytes arguments;
    uint32_t dynamic_shared_bytes;
    uint32_t stack_bytes;       /* the driver's limit: a thread gets this or what its code is known to need, if more */
    bool has_independent_lanes; /* the kernel does not count on the lanes of an AMD wave running in lockstep */
    bool reaches_host_memory;   /* all of it, as under unified shared memory */
    bool forgives_exits;        /* a thread that has returned has reached every barrier */
    bool is_cooperative;        /* all blocks are resident, so they may wait for each other */
    LaunchCounters *counters;   /* added to; may be null */
    void (*print)(Bytes text);  /* receives what the kernel prints */
} SimLaunch;

bool sim_launch(Simulator *sim, const SimLaunch *launch, SimReport *report);

/* The lines that have paid a cost in all launches so far, the most wasteful first. The caller frees the array, whose
 * names are the simulator's. Null if memory is short. */
SimLineCost *sim_list_costly_lines(const Simulator *sim, SimCost cost, size_t *count);

#endif
