/* Transposing loads. Each lane loads a piece of a row, and the lanes then exchange elements so that each holds a piece
 * of a column, as a matrix instruction wants it. */
#include "runtime/sim/amd/wave.h"

#include <assert.h>

enum { MOST_WORDS = 4 };

/* An element of what a lane loaded. */
typedef struct Origin {
    uint32_t lane, index;
} Origin;

/* The element that a lane ends with at `index`, of the `count` that it has. */
static Origin origin_of(AmdOpcode opcode, uint32_t lane, uint32_t index, uint32_t count)
{
    switch (opcode) {
    case GLOBAL_LOAD_TR_B64:
    case GLOBAL_LOAD_TR_B128: return (Origin){lane / count * count + index, lane % count};
    default:
        assert(opcode >= DS_READ_B64_TR_B16 && opcode <= DS_READ_B96_TR_B6);
        /* Sixteen lanes load `count` rows of 16 elements. */
        return (Origin){lane / 16 * 16 + (index * 16 + lane % 16) / count, lane % count};
    }
}

void amd_transpose_result(AmdWave *wave, const AmdStep *step)
{
    LaneMask all = low_bits_mask(wave->machine->warp_size), active = active_lanes(wave);
    if (!active)
        return;
    if (active != all)
        machine_fault(wave->machine, active, "'%s' needs every lane of the wave", amd_step_text(wave, step));

    Lanes *result = vector_register(wave, step->instruction.dst), loaded[MOST_WORDS];
    LaneStorage rooms[MOST_WORDS];
    assert(step->element_count <= MOST_WORDS);
    for (uint32_t i = 0; i < step->element_count; i++) {
        loaded[i] = *lanes_in(&rooms[i]);
        lanes_copy(all, &loaded[i], &result[i]);
    }
    uint32_t bits = step->row->transposed_bits, count = 32 * step->element_count / bits;
    for_each_lane (all, lane) {
        for (uint32_t i = 0; i < count; i++) {
            Origin origin = origin_of(step->instruction.opcode, (uint32_t)lane, i, count);
            amd_write_field(result, lane, i * bits, bits,
                            amd_read_field(loaded, origin.lane, origin.index * bits, bits));
        }
    }
}
