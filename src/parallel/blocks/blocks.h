/* Running a GPU's kernel on the CPU: one call for each block, with the block's threads in lanes.
 *
 *   needs.c        finds what each function asks of the threads beside it
 *   geometry.c     puts the block's shape into the kernel, and reads the rest from the BlockThread
 *   steps.c        widens the kernel, so that one run of it is a step of several threads
 *     runs.c         shows which values count up along a step's lanes
 *     full_steps.c   adds unmasked copies of what whole steps run
 *     leavers.c      sees to it that threads which return do so before the others pass a barrier
 *   cut.c          cuts that at its barriers and waits, and loops over the steps
 *   tallies.c      saves up atomic additions to global memory while that runs
 *   fibers.c       or else leaves all meetings of threads to the device
 *   shared.c       places the shared variables
 *
 * compile/blocks.c puts these in order. docs/cpu-kernels.md gives the reasons. */
#ifndef HEDDLE_PARALLEL_BLOCKS_BLOCKS_H
#define HEDDLE_PARALLEL_BLOCKS_BLOCKS_H

#include "abi/blocks.h"
#include "ir/analysis/loops.h"
#include "ir/fold/builder.h"
#include "ir/intrinsics/match.h"
#include "opt/pipeline.h"

static inline uint32_t thread_count(const LaunchForm *form)
{
    return form->shape[0] * form->shape[1] * form->shape[2];
}

/* ---- needs.c ---- */

typedef enum {
    NEEDS_BARRIER = 1 << 0,
    NEEDS_WARP = 1 << 1,     /* it exchanges values with its warp, or counts on that to run in step */
    NEEDS_PROGRESS = 1 << 2, /* it may wait in a loop for what another thread does */
    NEEDS_EXIT = 1 << 3,
    NEEDS_THREAD_ID = 1 << 4,
    NEEDS_NEWS = 1 << 5, /* it reads what another thread may be writing */
    NEEDS_OTHERS = NEEDS_BARRIER | NEEDS_WARP | NEEDS_PROGRESS | NEEDS_EXIT,
} Need;

/* Each is a set of Need bits. */
typedef struct Needs {
    Arena *arena;
    uint8_t *by_global; /* with those of all that it calls */
    uint32_t global_count;
    uint8_t by_pointer; /* of the functions whose addresses are taken */
    BitSet is_address_taken;
} Needs;

Needs find_needs(const Module *module, Arena *arena);
/* For a function that has changed. */
void update_needs(Needs *needs, const Function *fn);
/* Of one instruction, with its callee. A wait is a matter of loops, so only a call can have that one. */
uint32_t needs_of(const Needs *needs, const Function *fn, Value value);
/* Whether it is a volatile access of shared memory, or of a reduction: the old way for a warp's threads to talk. */
bool counts_on_lockstep(const Function *fn, Value value);
bool is_in_shared_memory(const Function *fn, Value address); /* for certain */
/* Puts a sleep wherever a waiting thread passes again and again, and leaves no other. */
void mark_waits(const Needs *needs, Function *fn);

/* ---- geometry.c ---- */

/* Gives the kernel the block's size as constants, and the bounds of the grid's. Its parameters become direct. */
void specialize_kernel(Function *kernel, const LaunchForm *form);
/* For a kernel that runs a whole block: has each call that needs it record which thread makes it. */
void pass_thread_ids(Function *kernel, const Needs *needs);
/* The function's BlockThread, which is available everywhere in it. */
Value thread_of(Function *fn);
Value build_thread_field(Builder *b, Type type, size_t offset);
/* Leaves no intrinsic that asks for a place, a size or the time. */
void read_geometry(Function *fn);
/* Makes the kernel a BlockEntry. `declared` is the signature that it had at first. */
void make_block_entry(Function *kernel, const Signature *declared, uint32_t static_shared_bytes);

/* ---- steps.c ---- */

/* A function that runs some of a block's threads from start to end. Its parameters are the kernel's and then these. */
typedef struct Step {
    Function *fn;
    uint32_t width, count; /* the threads in a step, and the steps in a block */
    uint32_t visit;        /* how many of them run before the next block has its turn */
    Value number;          /* an i32, below `count` */
    Value frame;           /* the address of memory that is this step's alone, from one barrier to the next */
    Value lane;            /* an i32, below `width`. Only until the function is widened */
    uint64_t frame_bytes;  /* in use so far */
    uint32_t frame_align;  /* that the kernel's slots ask for */
} Step;

typedef struct StepOptions {
    const OptOptions *optimizer;
    const Pass *pass; /* as which the widened function is reported */
    LaunchForm form;
    uint32_t needs;
    bool is_transposed; /* the form has x and y swapped. Only steps.c sets this */
} StepOptions;

/* Both leave the kernel as it was. The first gives the reason if lanes cannot run it, or should not; else null. */
const char *make_wide_step(const Function *kernel, const StepOptions *options, Step *step);
Step make_scalar_step(const Function *kernel, const StepOptions *options);

/* ---- runs.c, full_steps.c, leavers.c ---- */

typedef struct LaneLoop LaneLoop;

/* Flags the arithmetic that cannot wrap, while the bounds of the threads' coordinates are still plain to see. */
void mark_small_arithmetic(Function *fn);
/* The smallest power of two, from `least` on, by which the kernel divides a thread's index; or UINT32_MAX. */
uint32_t shortest_own_row(const Function *fn, uint32_t least);
void expose_runs(Function *fn, Value lane, uint32_t width);
/* Says whether it changed the iteration. `tested` starts empty, and keeps a branch from being treated twice. */
bool copy_for_full_steps(const LaneLoop *loop, const Step *step, Map *tested);
/* Orders branches so that lanes which will meet no barrier run first. */
void let_leavers_go_first(Function *fn);
/* Whether lanes may still be held back, with work to do before they return, while others pass a barrier. */
bool holds_leavers_back(const LaneLoop *loop);
/* The same for lanes that are on their way to a barrier themselves, while others pass one of this kind. */
bool holds_comers_back(const LaneLoop *loop, Intrinsic barrier);

/* ---- cut.c ---- */

/* Makes the step's function run whole blocks. Gives the bytes that it needs at BlockThread.frames. */
uint64_t run_all_steps(Step *step);

/* ---- tallies.c ---- */

/* Atomic additions to one of the kernel's arguments, which go to a core's own counters first. */
typedef struct KernelTally {
    Inst update;
    uint32_t table, counters; /* positions among the parameters. The counters' size in bytes is the next */
    uint32_t most_bytes;
} KernelTally;

typedef Array(KernelTally) KernelTallies;

/* Before the kernel becomes a step. It gains parameters. */
KernelTallies divert_to_tallies(Function *kernel, Arena *arena);
/* After `run_all_steps`: clears the counters first, and adds them to their tables last. They go after the frames. */
void keep_tallies(Function *body, KernelTallies tallies, uint32_t threads, uint64_t *frame_bytes);

/* ---- fibers.c ---- */

/* Turns what the module's functions need of other threads into calls of the device's routines. */
void meet_in_fibers(Module *module, const Needs *needs);
/* The same for traps and sleeps, which all forms of a kernel share. */
void route_traps_and_sleeps(Function *fn);

/* ---- shared.c ---- */

typedef struct SharedLayout {
    uint32_t *offsets;     /* by global */
    uint32_t static_bytes; /* where the dynamic ones start */
} SharedLayout;

/* Of the variables that the kernel reaches, which may be null, after those that calls by pointer can reach. */
SharedLayout lay_out_shared_memory(const Module *module, const Needs *needs, Global *kernel, Arena *arena);
bool uses_shared_memory(const Function *fn); /* by name */
void place_shared_variables(Function *fn, const SharedLayout *layout);

#endif
