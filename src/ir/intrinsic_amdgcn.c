#include "ir/intrinsic_amdgcn.h"

const IntrinsicInfo amdgcn_intrinsics[INTRINSIC_COUNT - FIRST_AMDGCN_INTRINSIC] = {
    {"__builtin_amdgcn_workitem_id_x", "llvm.amdgcn.workitem.id.x", {TYPE_I32, 0}, {{0}}, INTRINSIC_VARIES, ON_AMDGPU},
};
