/* Sizes the stacks of a launch. */
#ifndef HEDDLE_RUNTIME_OFFLOAD_ROOM_H
#define HEDDLE_RUNTIME_OFFLOAD_ROOM_H

#include "ir/analysis/stack_use.h"
#include "parallel/omp/gpu_sizes.h"
#include "runtime/offload/runtime.h"

/* What is known of a kernel once it is loaded. */
typedef struct RoomNeeds {
    StackUse stack;
    uint32_t frame_bytes;
    SizeTerms sizes;
    const HeddleSymbol **bindings; /* null if the kernel turned out to use none */
} RoomNeeds;

typedef struct StackTotal {
    uint64_t bytes;
    bool has_unknown_part;
} StackTotal;

typedef struct Room {
    uint32_t reserved_stack; /* what the driver must give each thread beyond the kernel's frame */
    uint32_t allowed_stack;  /* how far the kernel's checks let it go */
    StackTotal team;         /* the variables that each team shares */
} Room;

/* The request's data must be mapped already. */
Room choose_room(Accelerator *accelerator, const HeddleRequest *request, const RoomNeeds *needs);

#endif
