/* What the engines share: modules, the state of a running block, memory accesses, barriers and faults.
 * An engine decodes one instruction set and runs a warp; the machine does the rest. */
#ifndef HEDDLE_RUNTIME_SIM_MACHINE_H
#define HEDDLE_RUNTIME_SIM_MACHINE_H

#include "base/array.h"
#include "runtime/sim/lanes.h"
#include "runtime/sim/memory.h"
#include "runtime/sim/sim.h"

typedef struct Engine Engine;
typedef struct Machine Machine;

struct Simulator {
    const SimProcessor *processor;
    const Engine *engine;
    AllocationTable global;
    SimModule *modules;
    uint32_t modules_loaded;
    uint64_t heap_bytes;
    SimOrder order; /* of the work in progress, or else of the host */
};

/* Makes the region of the host's memory around the address an allocation, until it is forgotten. Null if none is there.
 */
Allocation *reach_host_memory(Simulator *sim, uint64_t address);
void forget_host_memory(Simulator *sim);

/* ---- Modules ---- */

typedef struct SimGlobal {
    const char *name;
    uint64_t address, size;
} SimGlobal;

struct SimModule {
    Simulator *sim;
    SimModule *next;
    Pool pool;
    Arena arena;
    SimReport *report; /* while loading */
    Array(SimKernel) kernels;
    Array(SimGlobal) globals;
    Array(Allocation *) allocations;
    void *code; /* the engine's */
};

_Noreturn void module_refuse(SimModule *module, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Unwritten global memory that lives as long as the module. */
Allocation *module_allocate(SimModule *module, uint64_t size, const char *name);

/* ---- A launch ---- */

/* Where an instruction comes from. */
typedef struct Site {
    const char *file; /* null if the code does not say */
    uint32_t line, column;
    uint32_t place; /* a line of PTX, or an address in a code object */
} Site;

typedef enum { WAITS_FOR_NOTHING, WAITS_AT_BARRIER, WAITS_FOR_LANES } Waiting;

typedef struct UnwrittenRead {
    const Site *site;
    const Allocation *allocation; /* null: a stack */
} UnwrittenRead;

/* A comparison of mapped data that nothing wrote. An optimizer may have made a select of the branch that it decides. */
typedef struct Guess {
    LaneMask lanes;
    const Site *site;
    UnwrittenRead read;
} Guess;

typedef struct Warp {
    uint32_t first_thread;
    LaneMask present, live;                 /* at the start, and not yet exited */
    bool held;                              /* by a barrier, until the machine releases it */
    uint32_t barrier_votes, barrier_voters; /* of the barrier that released it last */
    uint64_t released, acquired;            /* the times at which all its threads last did so */
    Guess guess;                            /* the latest */
    /* For reports: what keeps some of its lanes from running. */
    Waiting waiting;
    LaneMask waiting_lanes;
    LaneMask looping_lanes; /* those that ran last */
    const Site *site;
} Warp;

typedef struct Thread {
    uint8_t *stack, *stack_written;
    uint32_t stack_size, stack_capacity;
    uint64_t released, acquired, met_warp; /* the times of its latest synchronizations */
} Thread;

typedef struct BlockBarrier {
    uint32_t warps; /* a bit for each that has arrived */
    uint32_t expected_warps;
    uint32_t votes, voters;
} BlockBarrier;

enum { BARRIER_COUNT = 16, MAX_WARPS = SIM_MAX_THREADS / 32 };

struct Machine {
    Simulator *sim;
    const SimLaunch *launch;
    Pool pool;
    Arena arena;
    void *engine_state;
    LaunchCounters counters;

    AllocationTable shared;
    Allocation *arguments;
    Allocation *recent[2]; /* the last global and shared ones that were accessed */
    Allocation nothing;    /* what `recent` points to otherwise */

    uint32_t block[3];
    uint32_t thread_count, warp_count, warp_size;
    Thread *threads;
    uint32_t stack_on_demand; /* how far an access may grow a stack */
    Warp warps[MAX_WARPS];
    BlockBarrier barriers[BARRIER_COUNT];

    Warp *warp;       /* running now */
    const Site *site; /* of the instruction running now */
    uint64_t time;    /* advances at each synchronization */
    uint64_t block_start_time;
    bool memory_changed; /* in a way that another thread could see */
    bool polled;         /* the warp looked at memory as a waiting loop would */

    UnwrittenRead unwritten_read; /* the latest, as a hint in reports */

    Buffer fault;
    uint32_t faulting_thread;
};

enum { MAX_CALLERS = 8 };

struct Engine {
    void (*load)(SimModule *module, Bytes image);
    /* Sets up the arguments and shared memory. */
    void (*start_launch)(Machine *machine);
    void (*start_warp)(Machine *machine, Warp *warp);
    /* Runs `machine->warp` for a while. False if it could not execute anything. */
    bool (*run_warp)(Machine *machine);
    /* Covers all that decides what the warp does next, but memory. */
    uint64_t (*hash_warp)(Machine *machine, const Warp *warp);
    /* The calls that a thread is in, innermost first. May be null. */
    uint32_t (*list_callers)(Machine *machine, uint32_t thread, const Site *callers[MAX_CALLERS]);
    /* Whether a warp's lanes run in lockstep, and atomic loads look like any other. */
    bool lockstep;
};

static inline uint32_t warp_index(const Machine *machine, const Warp *warp)
{
    return (uint32_t)(warp - machine->warps);
}

static inline Thread *thread_of_lane(Machine *machine, uint64_t lane)
{
    return &machine->threads[machine->warp->first_thread + lane];
}

void thread_coordinates(const Machine *machine, uint32_t thread, uint32_t coordinates[3]);

/* Read-only memory of `size` bytes that starts with the launch's arguments, and is zero after them. */
Allocation *machine_allocate_arguments(Machine *machine, uint32_t size);
void machine_allocate_shared(Machine *machine, uint32_t address, uint32_t size, const char *name);
/* Growing a stack adds unwritten bytes. */
void thread_resize_stack(Machine *machine, Thread *thread, uint32_t size);

/* ---- Faults (report.c) ---- */

/* Ends the launch, blaming the first of `lanes` in the running warp. Continues the text in `machine->fault`. */
_Noreturn void machine_fault(Machine *machine, LaneMask lanes, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* `use` finishes "an uninitialized value decides ...". */
_Noreturn void machine_fault_undefined(Machine *machine, LaneMask lanes, const char *use);
void machine_require_defined(Machine *machine, const Lanes *value, LaneMask lanes, uint64_t bits, const char *use);
/* In these lanes, undefined bits decide the comparison that is running. */
void machine_note_guess(Machine *machine, LaneMask lanes);
/* A guess is harmless, and may have been speculated, until undefined bits reach global memory. */
void machine_check_guess(Machine *machine, uint64_t lane);
_Noreturn void machine_fault_call(Machine *machine, LaneMask lanes, uint64_t target);
void describe_thread(const Machine *machine, uint32_t thread, Buffer *out);
void describe_site(const Machine *machine, const Site *site, Buffer *out);
void compose_fault_report(Machine *machine, SimReport *report);
bool report_failure(SimReport *report, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* ---- Memory accesses (access.c) ---- */

typedef enum { MEMORY_GLOBAL, MEMORY_SHARED, MEMORY_PRIVATE, MEMORY_GENERIC } MemoryKind;

typedef struct SimAccess {
    uint8_t space;     /* MemoryKind */
    uint8_t size;      /* 1, 2, 4 or 8 bytes */
    uint8_t alignment; /* required of the address */
    bool sign_extends;
    bool is_atomic; /* or volatile: may be how threads signal each other */
} SimAccess;

/* Each lane accesses its address plus `offset`. */
void machine_load(Machine *machine, SimAccess access, LaneMask lanes, const uint64_t *addresses, uint64_t offset,
                  Lanes *result);
void machine_store(Machine *machine, SimAccess access, LaneMask lanes, const uint64_t *addresses, uint64_t offset,
                   const Lanes *value);
/* Memory becomes `update(old, operand, second)`, one lane after another. `result` receives the old values. */
void machine_update(Machine *machine, SimAccess access, LaneMask lanes, const uint64_t *addresses,
                    const Operation *update, const Lanes *operand, const Lanes *second, Lanes *result);

LaneFunction atomic_exchange, atomic_increment_32, atomic_decrement_32, atomic_increment_64, atomic_decrement_64;
/* (old, expected, desired) */
LaneFunction atomic_compare_exchange_16, atomic_compare_exchange_32, atomic_compare_exchange_64;

/* ---- Synchronization (synchronize.c) ---- */

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC_READ, ACCESS_ATOMIC_WRITE, ACCESS_COMPARE_EXCHANGE } AccessKind;

void machine_track_races(Machine *machine, Allocation *allocation);
void machine_check_race(Machine *machine, Allocation *allocation, uint64_t offset, uint32_t size, uint64_t lane,
                        AccessKind kind);
/* The lanes publish what they wrote, and may see what others published. */
void machine_fence(Machine *machine, LaneMask lanes);
/* The running warp may have published what it wrote. */
void machine_release(Machine *machine);
/* The lanes have met within their warp. */
void machine_meet_in_warp(Machine *machine, LaneMask lanes);

typedef struct Arrival {
    uint32_t barrier;
    uint32_t expected_warps; /* 0: every thread of the block */
    LaneMask lanes, votes;
    bool waits;
} Arrival;

/* The running warp arrives at a barrier, and is `held` if it waits and others are still to come. */
void machine_arrive(Machine *machine, Arrival arrival);
/* Reports why no warp can run. */
_Noreturn void machine_fault_stalled(Machine *machine);

#endif
