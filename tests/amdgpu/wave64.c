// -mwavefrontsize64 gives waves of 64 on RDNA, where a shuffle reaches every lane, whichever lanes are active.
// RUN: for gpu in $(%S/Inputs/processors %command); do for level in -O0 -O2; do \
// RUN:   %command launch %s check -mwavefrontsize64 $level -fverify --device sim:$gpu --block 128 || exit 1; \
// RUN: done; done
// RUN: not %command launch %s check --device sim:gfx1100 --block 128
// RUN: not %command launch %s check -mwavefrontsize64 -mno-wavefrontsize64 --device sim:gfx1100 --block 128

// RUN: not %heddle -fopenmp -mwavefrontsize64 -c %s 2>&1 | FileCheck %s --check-prefix=HOST
// HOST: error: '-mwavefrontsize64' needs --target=amdgcn-amd-amdhsa
// RUN: not %heddle --target=amdgcn-amd-amdhsa -mcpu=gfx1234 -c %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: unknown target CPU 'gfx1234' {{.*}} Heddle knows {{.*}} gfx1151 gfx1200 gfx1201
#include <gpuintrin.h>

static void require(_Bool condition)
{
    if (!condition)
        __builtin_trap();
}

static void shuffle_from(uint64_t lanes, unsigned source)
{
    unsigned lane = __gpu_lane_id();
    require(__gpu_shuffle_idx_u32(lanes, source, lane * 7 + 1, 64) == source * 7 + 1);
}

__gpu_kernel void check(void)
{
    unsigned lane = __gpu_lane_id();
    require(__gpu_num_lanes() == 64 && lane == __gpu_thread_id(0) % 64);
    require(__builtin_amdgcn_ballot_w64(lane % 2) == 0xaaaaaaaaaaaaaaaa);
    shuffle_from(-1, 63 - lane);
    shuffle_from(-1, lane * 5 % 64);

    /* No lane opposite an active one is active. Those that sit out keep their values. */
    unsigned kept = lane * lane;
    if (lane % 3 == 0)
        shuffle_from(__gpu_lane_mask(), 63 - lane);
    else
        kept += 1;
    require(kept == lane * lane + (lane % 3 != 0));
    if (lane < 40)
        shuffle_from(__gpu_lane_mask(), 39 - lane);

#if __has_builtin(__builtin_amdgcn_permlane64)
    require(__builtin_amdgcn_permlane64(lane) == (lane ^ 32));
    require(__builtin_amdgcn_permlanex16(0, lane, 0x76543210, 0xfedcba98, 0, 0) == (lane ^ 16));
#endif
#if defined(__GFX10__) || defined(__GFX11__)
    require(__builtin_amdgcn_ds_bpermute(4 * (lane ^ 33), lane) == (lane ^ 1));
#else
    require(__builtin_amdgcn_ds_bpermute(4 * (lane ^ 33), lane) == (lane ^ 33));
#endif
}
