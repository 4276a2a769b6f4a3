/* What instructions cost on the host, in issue slots. The widener and the packer both weigh code with this. */
#ifndef HEDDLE_PARALLEL_PACKS_COSTS_H
#define HEDDLE_PARALLEL_PACKS_COSTS_H

#include "ir/match.h"

static inline uint32_t vector_bits(CpuLevel level)
{
    if (level == CPU_BASELINE)
        return 128;
    return level == CPU_AVX512 ? 512 : 256;
}

/* On scalars, or on one register of lanes. */
float operation_cost(const Function *fn, Value value);
/* Of a scalar or vector instruction, with what the back end will make of it at this level. */
float cost_at_level(const Function *fn, Value value, CpuLevel level);

#endif
