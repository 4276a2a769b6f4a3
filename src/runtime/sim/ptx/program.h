/* PTX, decoded once into a form that is quick to run. One instruction of the text may become several. */
#ifndef HEDDLE_RUNTIME_SIM_PTX_PROGRAM_H
#define HEDDLE_RUNTIME_SIM_PTX_PROGRAM_H

#include "base/enum_class.h"
#include "runtime/sim/machine.h"

extern const Engine ptx_engine;

enum { PTX_LANES = 32, PTX_MAX_TRANSFERRED = 8 /* elements, by one load or store */ };

/* A register of the running function, or with PTX_CONSTANT added, a constant of the program. */
typedef uint32_t PtxValue;

enum {
    PTX_FRAME_BASE,     /* the stack address of the function's .local and .param variables */
    PTX_ARGUMENTS_BASE, /* in a kernel, the address of its parameters */
    PTX_CARRY,
    PTX_SINK,
    PTX_TEMPORARY,
    PTX_FIRST_DECLARED = PTX_TEMPORARY + 1 + PTX_MAX_TRANSFERRED, /* a store may compute its address and each element */
    PTX_CONSTANT = 1 << 30,
    PTX_ZERO = PTX_CONSTANT,
    PTX_ALL_ONES,
};

enum {
    PTX_FIRST_SHARED_ADDRESS = 1024,
    PTX_MAX_STATIC_SHARED_BYTES = 48 << 10,
    PTX_DYNAMIC_SHARED_ADDRESS = 1 << 30,
    PTX_FUNCTION_SPACING = 16
};

typedef enum {
    PTX_COMPUTE,
    PTX_SPECIAL,
    PTX_LOAD,   /* sources: address */
    PTX_STORE,  /* address, value */
    PTX_ATOMIC, /* address, operands */
    PTX_FENCE,
    PTX_PAUSE,
    PTX_ALLOCA,
    PTX_STACK_SAVE,
    PTX_STACK_RESTORE,
    PTX_TRAP,
    PTX_MATRIX,
    PTX_TEXTURE, /* texture, coordinates. `axis` counts those, or is 0 for an index; `variant` is the channel */
    /* These may change which lanes run next. */
    PTX_BRANCH,
    PTX_BRANCH_INDEXED,
    PTX_CALL,
    PTX_RETURN,
    PTX_EXIT,
    PTX_BARRIER,    /* number, thread count, vote */
    PTX_COLLECTIVE, /* value, lane, bounds, member mask */
} PtxKind;

#define PTX_TRANSFERS ANY_OF(PTX_BRANCH, PTX_BRANCH_INDEXED, PTX_CALL, PTX_RETURN)
/* After one of these, a group of lanes may not go on to the next instruction. */
#define PTX_CONTROLS ANY_OF(PTX_TRANSFERS, PTX_EXIT, PTX_BARRIER, PTX_COLLECTIVE)

typedef enum {
    SPECIAL_THREAD,
    SPECIAL_BLOCK_SIZE,
    SPECIAL_BLOCK,
    SPECIAL_GRID_SIZE,
    SPECIAL_LANE,
    SPECIAL_WARP,
    SPECIAL_LANE_MASK, /* `axis` is a comparison with the lane */
    SPECIAL_ACTIVE_MASK,
    SPECIAL_CLOCK,
    SPECIAL_DYNAMIC_SHARED_SIZE,
} PtxSpecial;

typedef enum { BARRIER_SYNC, BARRIER_ARRIVE, BARRIER_COUNT_VOTES, BARRIER_ALL, BARRIER_ANY } PtxBarrier;

typedef enum {
    COLLECTIVE_SYNC,
    COLLECTIVE_SHUFFLE_UP,
    COLLECTIVE_SHUFFLE_DOWN,
    COLLECTIVE_SHUFFLE_BUTTERFLY,
    COLLECTIVE_SHUFFLE_INDEX,
    COLLECTIVE_ALL,
    COLLECTIVE_ANY,
    COLLECTIVE_UNIFORM,
    COLLECTIVE_BALLOT,
    COLLECTIVE_MATCH_ANY,
    COLLECTIVE_MATCH_ALL,
    COLLECTIVE_REDUCE,
} PtxCollective;

typedef struct PtxFunction PtxFunction;
typedef struct PtxMatrix PtxMatrix;

/* An argument or result: a .param variable in its function's frame, or a register. */
typedef struct PtxSlot {
    uint32_t offset, size;
    PtxValue value; /* 0 if it is in the frame */
} PtxSlot;

typedef Array(PtxSlot) PtxSlots;

typedef struct PtxCall {
    PtxFunction *callee; /* null: through the pointer in the first source */
    PtxSlots arguments, results;
} PtxCall;

typedef struct PtxInstruction {
    uint8_t kind;    /* PtxKind */
    uint8_t variant; /* PtxSpecial, PtxBarrier, PtxCollective or PtxMatrixOperation */
    uint8_t axis;
    bool is_counted : 1;   /* the first of those that one line of text became */
    bool starts_block : 1; /* lanes that took different paths may meet here */
    bool is_uniform : 1;   /* bra.uni, or an aligned barrier */
    bool guard_negated : 1;
    PtxValue guard; /* PTX_ALL_ONES if there is none */
    PtxValue result, second_result, sources[MAX_SOURCES];
    uint32_t rank; /* of diverged lanes, those at the lowest rank run first */
    SimAccess access;
    Operation op;
    union {
        uint64_t offset;
        uint32_t target;
        IndexArray *targets;
        PtxCall *call;
        const PtxMatrix *matrix;
    };
    Site site;
} PtxInstruction;

/* A function that the driver supplies. It runs for one lane, and takes its arguments as numbers. */
typedef uint64_t PtxService(Machine *machine, uint64_t lane, const uint64_t *arguments);

enum { PTX_MAX_SERVICE_ARGUMENTS = 5 };

struct PtxFunction {
    const char *name;
    uint32_t index;
    bool is_kernel;
    PtxService *service;
    PtxSlots parameters, results;
    uint32_t frame_bytes, frame_alignment;
    uint32_t padded_argument_bytes; /* of a kernel */
    uint32_t register_count;
    Array(PtxInstruction) code;
    IndexArray maybe_unset; /* registers that might be read before they are written */
    IndexArray shared_used; /* by the function itself; in a kernel, by its callees too */
};

typedef struct PtxShared {
    const char *name;
    uint32_t address, size;
} PtxShared;

typedef struct PtxProgram {
    Array(PtxFunction *) functions;
    Array(Lanes) constants;
    Array(PtxShared) shared;
    uint64_t code_address;
    uint64_t all_frames_bytes; /* bounds the stack of a kernel that does not recurse */
} PtxProgram;

void ptx_load(SimModule *module, Bytes text);
/* Sets `rank`, `starts_block` and `maybe_unset`. */
void ptx_analyze_function(PtxFunction *fn, Arena *arena, Arena *scratch);
/* Finds the shared variables that each kernel can reach. */
void ptx_measure_shared_memory(SimModule *module, Arena *scratch);
/* Null if the driver has none of that name and parameter count. */
PtxService *ptx_find_service(const char *name, uint32_t parameter_count);

#endif
