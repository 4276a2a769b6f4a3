/* Vectors in place: straight-line code, and the loops that are too short to repay a call to a widened function. */
#ifndef HEDDLE_PARALLEL_PACKS_PACKS_H
#define HEDDLE_PARALLEL_PACKS_PACKS_H

#include "ir/analysis/loops.h"
#include "opt/pipeline.h"

/* What -Rpass or -Rpass-missed will say, once every way into vectors has been tried. */
typedef struct VectorRemark {
    SourceLoc loc, test_loc; /* the second is of a loop's test, by which later stages know it */
    bool is_missed;
    const char *text;
} VectorRemark;

typedef Array(VectorRemark) VectorRemarks;

typedef struct PackOptions {
    const OptOptions *optimizer;
    const Pass *pass;             /* as which its changes are reported */
    VectorRemarks *remarks;       /* in the module's arena; null if nobody asked */
    bool keeps_statements_scalar; /* packs only loops */
} PackOptions;

static inline bool may_pack(const OptOptions *optimizer)
{
    return optimizer->level >= 2 && !optimizer->prefers_size;
}

/* Whether lanes may hold it. */
static inline bool is_packable_type(Type type)
{
    return (type >= TYPE_I8 && type <= TYPE_I64) || type == TYPE_F32 || type == TYPE_F64;
}

/* Whether lanes can do the operation with the same results and the same traps. */
bool has_packed_form(const Function *fn, Value value, CpuLevel level);
/* The operation of the sum that the value could be part of, or OP_NONE. */
Opcode sum_operation(const Function *fn, Value value);

typedef struct Packer Packer;

Packer *packer_make(Function *fn, const PackOptions *options, const LoopAnalysis *analysis, Arena *arena);
typedef struct PackedLoop {
    float trip_cost; /* in the units of costs.h; infinite if the loop would stay scalar */
    uint64_t trips;  /* or 0 if they are not known */
} PackedLoop;

/* What would become of a canonical loop. Changes nothing. */
PackedLoop estimate_packed_loop(Packer *p, const Loop *natural);

/* For an optimized function without lane markers. Uses only the instructions that the function may assume. */
void pack_function(Function *fn, const PackOptions *options);

#endif
