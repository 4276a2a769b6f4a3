// The lane functions of <gpuintrin.h>, on a mask with gaps, against sums worked out one lane at a time.
// RUN: for device in sim:sm_90 sim:gfx942 sim:gfx1200; do \
// RUN:   %command launch %s run --device $device --block 64 out:%t.out:256 && od -An -v -tu4 -w4 %t.out | sort -u | FileCheck %s || exit 1; \
// RUN: done
// CHECK-NOT: {{[0-9]}}
// CHECK: {{^ *}}63{{$}}
// CHECK-NOT: {{[0-9]}}
#include <gpuintrin.h>

static _Bool takes_part(uint32_t lane) { return lane % 3 != 0; }

__gpu_kernel void run(uint32_t *passed)
{
    uint32_t lane = __gpu_lane_id(), below = 0, all = 0, result = 63;
    uint64_t lanes = __gpu_ballot(~0ull >> (64 - __gpu_num_lanes()), takes_part(lane)), alike = 0;
    for (uint32_t other = 0; other < __gpu_num_lanes(); other++) {
        all += takes_part(other) ? other * other : 0;
        below += takes_part(other) && other <= lane ? other * other : 0;
        alike |= (uint64_t)(takes_part(other) && other % 5 == lane % 5) << other;
    }
    if (takes_part(lane)) {
        result = __gpu_lane_scan_u32(lanes, lane * lane) == below;
        result |= (__gpu_lane_sum_f64(lanes, lane * lane) == all) << 1;
        result |= (__gpu_match_any_u64(lanes, (uint64_t)(lane % 5) << 40) == alike) << 2;
        result |= (__gpu_match_all_u32(lanes, 7) == lanes) << 3;
        result |= (__gpu_read_first_lane_f32(lanes, lane + 0.5f) == 1.5f) << 4;
        result |= (__gpu_is_first_in_lane(lanes) == (lane == 1)) << 5;
    }
    passed[__gpu_thread_id_x()] = result;
}
