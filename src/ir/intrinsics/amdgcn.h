/* The __builtin_amdgcn_* family, which also serves llvm.amdgcn.* in IR input. */
#ifndef HEDDLE_IR_INTRINSICS_AMDGCN_H
#define HEDDLE_IR_INTRINSICS_AMDGCN_H

#include "ir/intrinsics/intrinsic.h"

enum {
    LAST_COMMON_INTRINSIC = FIRST_AMDGCN_INTRINSIC - 1,
#define BUILTIN(id, ...) AMDGCN_##id,
#include "ir/intrinsics/amdgcn.def"
#undef BUILTIN
    INTRINSIC_COUNT
};

extern const IntrinsicInfo amdgcn_intrinsics[INTRINSIC_COUNT - FIRST_AMDGCN_INTRINSIC];

#endif
