/* A running PTX warp. Its lanes are in groups, each at one instruction of one call. Groups split at
 * divergent branches and merge when they meet, but none has to wait for another. */
#ifndef HEDDLE_RUNTIME_SIM_PTX_WARP_H
#define HEDDLE_RUNTIME_SIM_PTX_WARP_H

#include "runtime/sim/ptx/program.h"

/* The registers of a call that some lanes made together. */
typedef struct PtxFrame {
    const PtxFunction *function;
    struct PtxFrame *caller; /* or the next spare frame */
    const PtxInstruction *call;
    uint32_t depth;
    LaneMask lanes; /* that have not returned */
    uint32_t caller_stack_size[PTX_LANES];
    Lanes *registers;
} PtxFrame;

typedef struct PtxGroup {
    PtxFrame *frame;
    const PtxInstruction *next; /* or the one it waits in */
    LaneMask lanes;
    Waiting waiting;
    bool has_yielded; /* lets the others run first */
} PtxGroup;

typedef struct PtxWarp {
    PtxGroup groups[PTX_LANES];
    uint32_t group_count;
    uint32_t full_turns;
    bool has_arrived; /* at the barrier where its groups wait */
} PtxWarp;

typedef struct PtxLaunch {
    Machine *machine;
    const PtxProgram *program;
    uint64_t stack_limit;
    PtxFrame **spare_frames; /* for each function */
    PtxWarp *warp;           /* running now */
    PtxFrame *running;       /* the frame of the group that is out of its warp */
    PtxWarp warps[MAX_WARPS];
} PtxLaunch;

static inline Lanes *ptx_value(const PtxLaunch *launch, const PtxFrame *frame, PtxValue value)
{
    return value & PTX_CONSTANT ? &launch->program->constants.at[value - PTX_CONSTANT] : &frame->registers[value];
}

/* Adds lanes to the running warp, merging them with any that are ready at the same place. */
void ptx_add_group(PtxLaunch *launch, PtxGroup group);

/* ---- calls.c ---- */

/* A frame with unwritten registers, and stack space in each lane. */
PtxFrame *ptx_enter(PtxLaunch *launch, const PtxFunction *function, LaneMask lanes);
void ptx_grow_stack(PtxLaunch *launch, uint64_t lane, uint64_t size);
/* These take the lanes of `group`, and add the groups that they become. */
void ptx_call(PtxLaunch *launch, PtxGroup group);
void ptx_return(PtxLaunch *launch, PtxGroup group);
void ptx_exit(PtxLaunch *launch, PtxGroup group);

/* ---- matrix.c ---- */

void ptx_run_matrix(PtxLaunch *launch, PtxFrame *frame, const PtxInstruction *instruction, LaneMask active);

/* ---- texture.c ---- */

void ptx_run_texture(PtxLaunch *launch, PtxFrame *frame, const PtxInstruction *instruction, LaneMask active);

/* ---- collectives.c ---- */

/* Lets waiting groups go on, where all the lanes that they wait for have come. */
void ptx_complete_collectives(PtxLaunch *launch);
void ptx_arrive_at_barrier(PtxLaunch *launch);
void ptx_leave_barrier(PtxLaunch *launch);

#endif
