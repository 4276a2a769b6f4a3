/* Shuffles and ballots within groups of 32 lanes, whatever the width of the wave. */
#include <gpuintrin.h>
#include <stdint.h>

static uint64_t whole_wave(void)
{
    return ~0ull >> (64 - __gpu_num_lanes());
}

static uint32_t shuffle(uint32_t x, uint32_t from)
{
    return __gpu_shuffle_idx_u32(whole_wave(), from & 31, x, 32);
}

static uint32_t ballot(int vote)
{
    return (uint32_t)(__gpu_ballot(whole_wave(), vote) >> (__gpu_lane_id() & 32));
}

__gpu_kernel void run(const uint32_t *in, uint32_t *out, uint32_t n)
{
    uint32_t i = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
    uint32_t lane = __gpu_lane_id() & 31, x = in[i];

    out[i] = shuffle(x, 5) + 3 * shuffle(x, lane + 1);
    out[i + n] = shuffle(x, in[i + n] >> 7);

    uint32_t sum = x;
    for (uint32_t d = 16; d; d /= 2)
        sum += shuffle(sum, lane ^ d);
    out[i + 2 * n] = sum;

    uint32_t prefix = x;
    for (uint32_t d = 1; d < 32; d *= 2) {
        uint32_t below = shuffle(prefix, lane - d);
        if (lane >= d)
            prefix += below;
    }
    out[i + 3 * n] = prefix;

    uint32_t votes = ballot(x % 3 == 0);
    out[i + 4 * n] = votes;
    out[i + 5 * n] = (uint32_t)__builtin_popcount(votes & ((1u << lane) - 1));

    /* The lanes must be together again after a divergent loop. */
    uint32_t v = x;
    while (v % 5)
        v = v / 2 + (v & 1) * (v / 4);
    out[i + 6 * n] = shuffle(v, 31 - lane) ^ ballot(v > 1000000);

    uint64_t wide = __gpu_shuffle_idx_u64(whole_wave(), (lane + 3) & 7, (uint64_t)x * sum, 8);
    out[i + 7 * n] = (uint32_t)(wide >> 20);
}
