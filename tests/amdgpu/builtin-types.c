// A builtin's result has the type that clang gives it.
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx1200 -fsyntax-only %s
typedef unsigned Words __attribute__((ext_vector_type(8)));
typedef unsigned long long Pair __attribute__((ext_vector_type(2)));

void pop(Words nodes)
{
    _Static_assert(_Generic(__builtin_amdgcn_ds_bvh_stack_push8_pop2_rtn(0, 0, nodes, 0), Pair: 1, default: 0), "");
}
