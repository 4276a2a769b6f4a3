// A builtin's vector result converts to another vector of its size, as in clang. Other ext_vector values do not.
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx1200 -fsyntax-only %s
// RUN: not %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx1200 -fsyntax-only %s -DPLAIN 2>&1 | FileCheck %s
typedef short Signed __attribute__((ext_vector_type(8)));
typedef unsigned short Unsigned __attribute__((ext_vector_type(8)));

Unsigned product(Signed a)
{
#ifdef PLAIN
    // CHECK: [[@LINE+1]]:{{.*}} incompatible types
    return a;
#endif
    return __builtin_amdgcn_wmma_bf16_16x16x16_bf16_w32_gfx12(a, a, a);
}
