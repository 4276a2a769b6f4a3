/* The __builtin_amdgcn_* family, which also serves llvm.amdgcn.* in IR input. */
#ifndef HEDDLE_IR_INTRINSIC_AMDGCN_H
#define HEDDLE_IR_INTRINSIC_AMDGCN_H

#include "ir/intrinsic.h"

enum { AMDGCN_WORKITEM_ID_X = FIRST_AMDGCN_INTRINSIC, INTRINSIC_COUNT };

extern const IntrinsicInfo amdgcn_intrinsics[INTRINSIC_COUNT - FIRST_AMDGCN_INTRINSIC];

#endif
