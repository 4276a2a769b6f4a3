/* What the engines share: modules, the state of a running block, memory accesses, barriers and faults.
 * An engine decodes one instruction set and runs a warp; the machine does the rest. */
#ifndef HEDDLE_RUNTIME_SIM_MACHINE_H
#define HEDDLE_RUNTIME_SIM_MACHINE_H

#include "base/array.h"
#include "base/map.h"
#include "runtime/sim/checker.h"

typedef struct Engine Engine;

struct Simulator {
    const SimProcessor *processor;
    const Engine *engine;
    AllocationTable global;
    SimModule *modules;
    uint32_t modules_loaded;
    uint64_t heap_bytes;
    Checker checker;
    Simulator *next_watched;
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
    uint64_t horizon;                       /* of all its threads: see races.c */
    uint64_t any_released, any_horizon;     /* the latest of any of its threads */
    bool has_updated;                       /* global memory atomically, perhaps to take a lock */
    LaneMask spoiled; /* those that have done arithmetic on what nothing wrote, since they last read such */
    Guess guess;      /* the latest */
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
    uint64_t horizon;
} Thread;

typedef struct BlockBarrier {
    uint32_t warps; /* a bit for each that has arrived */
    uint32_t expected_warps;
    bool is_for_whole_block;
    uint32_t votes, voters;
} BlockBarrier;

/* A stretch of time in which one block ran. Only a block of a cooperative launch has several. */
typedef struct BlockTimes {
    uint64_t start;
    uint64_t published; /* by its last fence; kept in the block's first stretch */
    uint64_t block;     /* counted in the order in which they start, so it is also the index of that stretch */
} BlockTimes;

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
    struct ResidentBlock *residents; /* of a cooperative launch; else null */
    uint32_t resident_count;

    Warp *warp;       /* running now */
    const Site *site; /* of the instruction running now */
    uint64_t time;    /* advances at each synchronization */
    uint64_t launch_start_time, block_start_time;
    uint64_t barrier_time;    /* of the last that the whole block passed, or of its start */
    uint64_t imported;        /* the time of the latest write from outside that the block has seen through an atomic */
    Array(BlockTimes) blocks; /* so far */
    Map site_numbers;
    bool hears_host; /* through an atomic in pinned memory, so the host may be signalling */
    bool checks_races, looks_for_staleness, profiles;
    bool memory_changed; /* in a way that another thread could see */
    bool polled;         /* the warp looked at memory as a waiting loop would */

    UnwrittenRead unwritten_read; /* the latest, as a hint in reports */
    Map stray_shuffles;           /* as in Lanes, by where the block's shared or private memory holds the value */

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
/* Gives the text in `machine->fault` as a warning instead, and goes on. */
void machine_warn(Machine *machine);
/* `use` finishes "an uninitialized value decides ...". */
_Noreturn void machine_fault_undefined(Machine *machine, LaneMask lanes, const char *use);
void machine_require_defined(Machine *machine, const Lanes *value, LaneMask lanes, uint64_t bits, const char *use);
/* If a shuffle from a lane that took no part gave this lane's value, blames that. `use` finishes "the value ...". */
void machine_check_shuffle(Machine *machine, const Lanes *value, uint64_t lane, const char *use);
/* The same, but only a warning: the value goes to global memory, where nothing need read it. */
void machine_warn_of_shuffle(Machine *machine, const Site *shuffle, uint64_t lane);
/* In these lanes, undefined bits decide the comparison that is running. */
void machine_note_guess(Machine *machine, LaneMask lanes);
/* After the running instruction has computed `result`. */
static inline void machine_note_arithmetic(Machine *machine, const Operation *op, const Lanes *result, LaneMask lanes)
{
    if (result->tainted & lanes && op->code >= LANE_ADD && op->code <= LANE_MAXIMUM)
        machine->warp->spoiled |= lanes_undefined(result, lanes, 1);
}
/* A guess is harmless, and may have been speculated, until undefined bits reach global memory. */
void machine_check_guess(Machine *machine, uint64_t lane);
_Noreturn void machine_fault_call(Machine *machine, LaneMask lanes, uint64_t target);
void describe_thread(const Machine *machine, uint32_t thread, Buffer *out);
/* `index` counts the blocks in the order in which they run. */
void describe_block(const Machine *machine, uint64_t index, Buffer *out);
void describe_site(const Simulator *sim, const Site *site, Buffer *out);
void compose_fault_report(Machine *machine, SimReport *report);
bool report_failure(SimReport *report, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The same, with the text that `compose` writes. */
bool report_composed(SimReport *report, void (*compose)(const void *context, Buffer *out), const void *context);

/* ---- Memory accesses (access.c) ---- */

typedef enum { MEMORY_GLOBAL, MEMORY_SHARED, MEMORY_PRIVATE, MEMORY_GENERIC } MemoryKind;

typedef struct SimAccess {
    uint8_t space;     /* MemoryKind */
    uint8_t size;      /* 1, 2, 4 or 8 bytes */
    uint8_t alignment; /* required of the address */
    bool sign_extends : 1;
    bool may_be_unused : 1; /* a load that the source program need not make */
    bool is_atomic : 1;     /* or volatile: may be how threads signal each other */
    bool may_be_atomic : 1; /* a store of a processor on which atomic ones look plain */
    bool publishes : 1;     /* to other blocks, what the thread wrote before */
    uint8_t width;          /* all the bytes of a lane, in the first of an instruction's accesses; else 0 */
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

/* The lanes publish what they wrote, and may see what others published. */
void machine_fence(Machine *machine, LaneMask lanes);
/* What the block has written so far may now be seen by others. */
void machine_publish(Machine *machine);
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
/* The running warp has just ended, which may be what a barrier waited for. */
void machine_retire_warp(Machine *machine);
/* Reports why no warp can run. */
_Noreturn void machine_fault_stalled(Machine *machine);

#endif
