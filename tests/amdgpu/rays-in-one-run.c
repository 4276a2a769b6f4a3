// RDNA 2 takes a ray test's operands as one run of registers. The simulator does not run it.
// RUN: %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -O2 -S %s -o - | FileCheck %s
// RUN: %if llvm22 %{ %S/Inputs/same-bytes %command gfx1030 %t -O2 %s %}
typedef unsigned Words __attribute__((ext_vector_type(4)));
typedef float Floats __attribute__((ext_vector_type(4)));
typedef _Float16 Halves __attribute__((ext_vector_type(4)));

// CHECK-LABEL: floats:
// CHECK:       image_bvh_intersect_ray v[{{[0-9:]+}}], v[{{[0-9:]+}}], s[{{[0-9:]+}}]{{$}}
__attribute__((amdgpu_kernel)) void floats(Words *out, const Floats *ray, unsigned node, Words tree)
{
    unsigned i = __builtin_amdgcn_workitem_id_x();
    out[i] = __builtin_amdgcn_image_bvh_intersect_ray(node, 2, ray[i], ray[i + 64], ray[i + 128], tree);
}

// The three halves of the direction come first, and those of its inverse follow without a gap.
// CHECK-LABEL: halves:
// CHECK-DAG:   v_perm_b32
// CHECK-DAG:   v_alignbit_b32 {{.*}}, 16
// CHECK:       image_bvh64_intersect_ray v[{{[0-9:]+}}], v[{{[0-9:]+}}], s[{{[0-9:]+}}] a16
__attribute__((amdgpu_kernel)) void halves(Words *out, const Halves *ray, Floats origin, unsigned long node, Words tree)
{
    unsigned i = __builtin_amdgcn_workitem_id_x();
    out[i] = __builtin_amdgcn_image_bvh_intersect_ray_lh(node, 2, origin, ray[i], ray[i + 64], tree);
}
