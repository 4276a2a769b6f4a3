/* Transposing loads. Each lane loads a piece of a row, and the lanes then exchange elements so that each holds a piece
 * of a column, as a matrix instruction wants it. */
#include "runtime/sim/amd/wave.h"

#include <assert.h>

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

/* Where only 32 of 64 lanes have loaded, the others take over the upper half of each one's elements. */
void amd_write_transposed(AmdWave *wave, const AmdStep *step, const Lanes *loaded)
{
    uint32_t bits = step->row->transposed_bits, count = 32 * step->element_count / bits;
    uint32_t kept = 32 * amd_result_words(wave->processor, &step->instruction) / bits;
    uint32_t lanes = wave->machine->warp_size, loaders = lanes * kept / count;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        for (uint32_t i = 0; i < kept; i++) {
            Origin origin = origin_of(step->instruction.opcode, lane % loaders, lane / loaders * kept + i, count);
            amd_write_field(vector_register(wave, step->instruction.dst), lane, i * bits, bits,
                            amd_read_field(loaded, origin.lane, origin.index * bits, bits));
        }
    }
}
