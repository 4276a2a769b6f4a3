// RDNA 4's transposing loads give each lane a piece of a column, in waves of 32 and of 64. They need every lane.
// RUN: %command launch %s run --device sim:gfx1200 -O2 --block 32 out:%t.tile:512 out:%t.out:256
// RUN: cmp -n 256 %t.out /dev/zero
// RUN: %command launch %s run --device sim:gfx1200 -O2 -mwavefrontsize64 --block 64 out:%t.tile:512 out:%t.out:256
// RUN: cmp -n 256 %t.out /dev/zero
// RUN: not %command launch %s run --device sim:gfx1200 -O2 --block 16 out:%t.tile:512 out:%t.out:256 2>&1 | FileCheck %s
// CHECK: 'global_load_tr_b128 {{.*}}' needs every lane of the wave
#define GLOBAL __attribute__((address_space(1)))

__attribute__((amdgpu_kernel)) void run(short *tile, int *wrong)
{
    int lane = __builtin_amdgcn_workitem_id_x(), loader = lane % 32;
    for (int i = 0; i < 8 && lane < 32; i++)
        tile[8 * lane + i] = (short)(100 * lane + i);
#if __has_builtin(__builtin_amdgcn_global_load_tr_b128_v8i16)
    __auto_type column = __builtin_amdgcn_global_load_tr_b128_v8i16((GLOBAL void *)(tile + 8 * loader));
#else
    __auto_type column = __builtin_amdgcn_global_load_tr_b128_v4i16((GLOBAL void *)(tile + 8 * loader));
#endif
    int count = sizeof column / sizeof(short);
    for (int i = 0; i < count; i++)
        wrong[lane] += column[i] != 100 * (loader / 8 * 8 + lane / 32 * count + i) + lane % 8;
}
