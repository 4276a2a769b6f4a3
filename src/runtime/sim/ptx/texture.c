/* Decodes and runs PTX's `tex` on texture objects. Each of its four channels becomes one instruction. */
#include "abi/texture_sampling.h"
#include "runtime/sim/floats.h"
#include "runtime/sim/ptx/reader.h"
#include "runtime/sim/ptx/warp.h"

#include <string.h>

static const PtxValue UNUSED_TEMPORARY = PTX_TEMPORARY + TEXTURE_CHANNELS;

static PtxValue read_plain_source(PtxReader *reader, PtxType type)
{
    PtxValue value = ptx_read_source(reader, type, UNUSED_TEMPORARY);
    if (value == UNUSED_TEMPORARY)
        ptx_refuse(reader, "the operands of 'tex' must be registers or numbers");
    return value;
}

static void decode_texture(PtxReader *reader, const PtxMnemonic *row)
{
    uint32_t axes = 1 + (uint32_t)ptx_require_choice(reader, PTX_CHOICES(".1d", ".2d", ".3d"));
    ptx_require_choice(reader, PTX_CHOICES(".v4"));
    PtxType channel_type = ptx_take_type(reader, PTX_WORD_TYPES | PTX_F32_TYPE);
    PtxType coordinate_type = ptx_take_type(reader, axes == 1 ? PTX_S32_TYPE | PTX_F32_TYPE : PTX_F32_TYPE);
    PtxValue results[TEXTURE_CHANNELS], sources[MAX_SOURCES] = {PTX_ZERO, PTX_ZERO, PTX_ZERO, PTX_ZERO};
    for (uint32_t i = 0; i < TEXTURE_CHANNELS; i++) {
        ptx_expect(reader, i ? "," : "{");
        results[i] = ptx_read_result(reader, channel_type);
    }
    ptx_expect(reader, "}");
    ptx_expect(reader, ",");
    ptx_expect(reader, "[");
    sources[0] = read_plain_source(reader, PTX_ADDRESS);
    ptx_expect(reader, ",");
    for (uint32_t i = 0; i < axes; i++) {
        ptx_expect(reader, i ? "," : "{");
        sources[1 + i] = read_plain_source(reader, coordinate_type);
    }
    /* Three coordinates come as a vector of four. */
    if (axes == TEXTURE_AXES)
        ptx_next_source(reader, coordinate_type, UNUSED_TEMPORARY);
    ptx_expect(reader, "}");
    ptx_expect(reader, "]");

    /* A result may be a coordinate too. */
    for (uint32_t i = 0; i < TEXTURE_CHANNELS; i++) {
        PtxInstruction *instruction = ptx_emit(reader, row->code, PTX_TEMPORARY + i);
        instruction->variant = (uint8_t)i;
        instruction->axis = coordinate_type.lane.kind == NUMBER_SIGNED ? 0 : (uint8_t)axes;
        memcpy(instruction->sources, sources, sizeof sources);
    }
    Operation move = {LANE_MOVE, .source_count = 1, .type = PTX_U32, .result = PTX_U32};
    for (uint32_t i = 0; i < TEXTURE_CHANNELS; i++)
        ptx_emit_compute(reader, move, results[i], (PtxValue[]){PTX_TEMPORARY + i});
}

const PtxMnemonic ptx_texture_mnemonics[] = {{"tex", decode_texture, .code = PTX_TEXTURE}, {0}};

struct TexelReader {
    Machine *machine;
    uint64_t lane;
    bool has_met_undefined;
};

/* Texels are loaded as any memory is, so that the checker sees them. */
static uint32_t load_channel(TexelReader *reader, uint64_t address, uint32_t bytes)
{
    uint64_t addresses[PTX_LANES];
    addresses[reader->lane] = address;
    LaneStorage storage;
    Lanes *loaded = lanes_in(&storage);
    SimAccess access = {.space = MEMORY_GLOBAL, .size = (uint8_t)bytes, .alignment = (uint8_t)bytes};
    machine_load(reader->machine, access, lane_bit(reader->lane), addresses, 0, loaded);
    reader->has_met_undefined |= lane_undefined(loaded, reader->lane) != 0;
    return (uint32_t)loaded->bits[reader->lane];
}

static float widen_half(uint16_t bits)
{
    return (float)f16_value(bits);
}

static const Texture *find_texture(Machine *machine, uint64_t lane, uint64_t handle)
{
    const Allocation *allocation = space_find(&machine->sim->global, handle, sizeof(Texture));
    const Texture *texture = allocation ? (const Texture *)allocation->data : NULL;
    if (!texture || allocation->address != handle || allocation->size != sizeof(Texture) ||
        !IS_AMONG(texture->channel_bytes, 1, 2, 4))
        machine_fault(machine, lane_bit(lane), "the kernel reads a texture object that does not exist");
    return texture;
}

void ptx_run_texture(PtxLaunch *launch, PtxFrame *frame, const PtxInstruction *instruction, LaneMask active)
{
    Machine *machine = launch->machine;
    const Lanes *sources[MAX_SOURCES];
    for (uint32_t i = 0; i < MAX_SOURCES; i++) {
        sources[i] = ptx_value(launch, frame, instruction->sources[i]);
        machine_require_defined(machine, sources[i], active, i ? UINT32_MAX : UINT64_MAX, "an address");
    }
    machine->counters.memory_instructions += instruction->is_counted;
    for_each_lane (active, lane) {
        TexelReader reader = {machine, lane, false};
        const Texture *texture = find_texture(machine, lane, sources[0]->bits[lane]);
        uint64_t x = sources[1]->bits[lane], y = sources[2]->bits[lane], z = sources[3]->bits[lane];
        uint32_t bits = instruction->axis ? sample_texture(&reader, texture, instruction->axis, f32_value(x),
                                                           f32_value(y), f32_value(z), instruction->variant)
                                          : fetch_texture(&reader, texture, (uint32_t)x, instruction->variant);
        lane_set(&frame->registers[instruction->result], lane, bits, reader.has_met_undefined ? UINT32_MAX : 0);
    }
}
