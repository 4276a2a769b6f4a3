/* Instructions that move values between lanes, or depend on a lane's number. */
#include "runtime/sim/amd/wave.h"

enum { NO_LANE = -1, DPP_FETCHES_INACTIVE = 1 << 18, DPP_READS_ZERO = 1 << 19 };

static int32_t within_row(int32_t lane, int32_t position)
{
    return position < 0 || position > 15 ? NO_LANE : (lane & ~15) | position;
}

static int32_t dpp_source(uint32_t control, int32_t lane)
{
    int32_t amount = control & 15, position = lane & 15;
    if (control < 0x100)
        return (lane & ~3) | (int32_t)(control >> 2 * (lane & 3) & 3);
    switch (control & ~15U) {
    case 0x100: return within_row(lane, position + amount);
    case 0x110: return within_row(lane, position - amount);
    case 0x120: return within_row(lane, (position - amount) & 15);
    case 0x150: return within_row(lane, amount);
    case 0x160: return lane ^ amount;
    default: break;
    }
    switch (control) {
    case 0x130: return lane < 63 ? lane + 1 : NO_LANE;
    case 0x134: return (lane + 1) & 63;
    case 0x138: return lane - 1;
    case 0x13c: return (lane - 1) & 63;
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return (lane & ~15) - 1;
    case 0x143: return lane >= 32 ? 31 : NO_LANE;
    default: return NO_LANE;
    }
}

static void move_lane(Lanes *to, uint64_t lane, const Lanes *from, uint64_t source, LaneMask readable)
{
    bool is_readable = readable >> source & 1;
    lane_set(to, lane, is_readable ? from->bits[source] : 0, is_readable ? lane_undefined(from, source) : 0);
}

static LaneMask all_lanes(const AmdWave *wave)
{
    return low_bits_mask(wave->machine->warp_size);
}

const Lanes *amd_read_moved_lanes(AmdWave *wave, const AmdStep *step, LaneMask *active, LaneStorage *room)
{
    LaneStorage whole;
    const Lanes *from =
        amd_read_lanes(wave, step, step->instruction.src[0], step->row->sources[0], all_lanes(wave), &whole);
    uint32_t word = step->instruction.control;
    bool is_dpp8 = step->instruction.form == AMD_FORM_DPP8;
    LaneMask readable = !is_dpp8 && word & DPP_FETCHES_INACTIVE ? all_lanes(wave) : *active;
    Lanes *to = amd_broadcast((Scalar){0}, *active, room);
    for_each_lane (*active, lane) {
        int32_t source = is_dpp8 ? (int32_t)((lane & ~7U) | (word >> (8 + 3 * (lane & 7)) & 7))
                                 : dpp_source(word >> 8 & 511, (int32_t)lane);
        bool is_valid = source != NO_LANE && readable >> source & 1;
        bool is_enabled = word >> (28 + lane / 16) & word >> (24 + lane / 4 % 4) & 1;
        if (!is_dpp8 && (!is_enabled || (!is_valid && !(word & DPP_READS_ZERO))))
            *active &= ~lane_bit(lane);
        else if (is_valid)
            move_lane(to, lane, from, (uint64_t)source, readable);
    }
    return to;
}

static uint64_t scalar_operand(AmdWave *wave, const AmdStep *step, uint32_t index)
{
    return (uint32_t)amd_read_scalar(wave, step, step->instruction.src[index], AMD_TYPE_B32).bits;
}

static const Lanes *whole_operand(AmdWave *wave, const AmdStep *step, uint32_t index, LaneStorage *room)
{
    return amd_read_lanes(wave, step, step->instruction.src[index], AMD_TYPE_B32, all_lanes(wave), room);
}

static void read_lane(AmdWave *wave, const AmdStep *step)
{
    LaneStorage room;
    const Lanes *from = whole_operand(wave, step, 0, &room);
    uint64_t lane =
        step->instruction.opcode == V_READLANE_B32 ? scalar_operand(wave, step, 1) : trailing_zeros(active_lanes(wave));
    lane %= wave->machine->warp_size;
    amd_write_scalar(wave, step->instruction.dst, 1, (Scalar){from->bits[lane], lane_undefined(from, lane)});
}

static void write_lane(AmdWave *wave, const AmdStep *step)
{
    Scalar value = amd_read_scalar(wave, step, step->instruction.src[0], AMD_TYPE_B32);
    lane_set(vector_register(wave, step->instruction.dst), scalar_operand(wave, step, 1) % wave->machine->warp_size,
             value.bits, value.undefined);
}

static void count_lanes_below(AmdWave *wave, const AmdStep *step)
{
    LaneStorage rooms[2];
    const Lanes *mask = whole_operand(wave, step, 0, &rooms[0]), *addend = whole_operand(wave, step, 1, &rooms[1]);
    for_each_lane (active_lanes(wave), lane) {
        uint32_t below = (uint32_t)((lane_bit(lane) - 1) >> (step->instruction.opcode == V_MBCNT_HI_U32_B32 ? 32 : 0));
        bool is_undefined = lane_undefined(mask, lane) & below || (uint32_t)lane_undefined(addend, lane);
        lane_set(vector_register(wave, step->instruction.dst), lane,
                 count_ones(mask->bits[lane] & below) + addend->bits[lane], is_undefined ? UINT32_MAX : 0);
    }
}

static void permute_rows(AmdWave *wave, const AmdStep *step)
{
    LaneStorage room, moved;
    const Lanes *from = whole_operand(wave, step, 0, &room);
    uint64_t selectors = scalar_operand(wave, step, 1) | scalar_operand(wave, step, 2) << 32;
    LaneMask active = active_lanes(wave), readable = step->instruction.op_sel & 1 ? all_lanes(wave) : active;
    lanes_in(&moved);
    for_each_lane (active, lane) {
        uint64_t source = ((lane & ~15U) ^ (step->instruction.opcode == V_PERMLANEX16_B32 ? 16 : 0)) |
                          (selectors >> 4 * (lane & 15) & 15);
        move_lane(&moved.lanes, lane, from, source, readable);
        if (!(readable >> source & 1) && !(step->instruction.op_sel & 2))
            active &= ~lane_bit(lane);
    }
    lanes_copy(active, vector_register(wave, step->instruction.dst), &moved.lanes);
}

static uint64_t swizzle_source(uint32_t pattern, uint64_t lane)
{
    if (pattern & 0x8000)
        return (lane & ~3U) | (pattern >> 2 * (lane & 3) & 3);
    return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

static void permute_through_lds(AmdWave *wave, const AmdStep *step)
{
    const AmdInstruction *instruction = &step->instruction;
    LaneMask active = active_lanes(wave),
             readable = instruction->opcode == DS_BPERMUTE_FI_B32 ? all_lanes(wave) : active;
    uint64_t reach = amd_permute_reach(wave->processor);
    const Lanes *first = vector_register(wave, instruction->src[0]);
    LaneStorage room;
    Lanes *moved = amd_broadcast((Scalar){0}, all_lanes(wave), &room);
    if (instruction->opcode == DS_SWIZZLE_B32 && instruction->offset >= 0xc000)
        machine_fault(wave->machine, active,
                      "the simulator does not model the rotating and FFT patterns of ds_swizzle");
    for_each_lane (active, lane) {
        uint64_t other = lane / reach * reach + (first->bits[lane] + (uint32_t)instruction->offset) / 4 % reach;
        if (instruction->opcode == DS_SWIZZLE_B32)
            move_lane(moved, lane, first, swizzle_source((uint32_t)instruction->offset, lane), readable);
        else if (instruction->opcode == DS_PERMUTE_B32)
            move_lane(moved, other, vector_register(wave, instruction->src[1]), lane, readable);
        else
            move_lane(moved, lane, vector_register(wave, instruction->src[1]), other, readable);
    }
    lanes_copy(active, vector_register(wave, instruction->dst), moved);
}

static void swap_registers(AmdWave *wave, const AmdStep *step)
{
    LaneStorage room, kept;
    Lanes *first = vector_register(wave, step->instruction.dst);
    lanes_copy(active_lanes(wave), lanes_in(&kept), first);
    lanes_copy(active_lanes(wave), first, whole_operand(wave, step, 0, &room));
    if (step->instruction.src[0] >= AMD_VGPR0)
        lanes_copy(active_lanes(wave), vector_register(wave, step->instruction.src[0]), &kept.lanes);
}

/* The upper half of each group of lanes in `dst` trades places with the lower half in src[0]. */
static void swap_halves(AmdWave *wave, const AmdStep *step)
{
    const AmdInstruction *instruction = &step->instruction;
    if (instruction->src[0] < AMD_VGPR0)
        machine_fault(wave->machine, active_lanes(wave), "'%s' needs two vector registers", amd_step_text(wave, step));
    uint64_t distance = instruction->opcode == V_PERMLANE16_SWAP_B32 ? 16 : 32;
    Lanes *first = vector_register(wave, instruction->dst), *second = vector_register(wave, instruction->src[0]);
    LaneMask active = active_lanes(wave), readable = instruction->op_sel & 1 ? all_lanes(wave) : active;
    LaneStorage old_first, old_second;
    lanes_copy(all_lanes(wave), lanes_in(&old_first), first);
    lanes_copy(all_lanes(wave), lanes_in(&old_second), second);
    for_each_lane (active, lane) {
        if (!(readable >> (lane ^ distance) & 1) && !(instruction->op_sel & 2))
            continue;
        if (lane & distance)
            move_lane(first, lane, &old_second.lanes, lane ^ distance, readable);
        else
            move_lane(second, lane, &old_first.lanes, lane ^ distance, readable);
    }
}

/* In a wave of 32 this does nothing. */
static void swap_wave_halves(AmdWave *wave, const AmdStep *step)
{
    LaneStorage room, moved;
    if (wave->machine->warp_size == 32)
        return;
    const Lanes *from = whole_operand(wave, step, 0, &room);
    lanes_in(&moved);
    for_each_lane (active_lanes(wave), lane)
        move_lane(&moved.lanes, lane, from, lane ^ 32, all_lanes(wave));
    lanes_copy(active_lanes(wave), vector_register(wave, step->instruction.dst), &moved.lanes);
}

static void do_nothing(AmdWave *wave, const AmdStep *step)
{
    (void)wave, (void)step;
}

StepAction *amd_cross_lane_action(AmdOpcode opcode)
{
    switch (opcode) {
    case V_READLANE_B32:
    case V_READFIRSTLANE_B32: return read_lane;
    case V_WRITELANE_B32: return write_lane;
    case V_MBCNT_LO_U32_B32:
    case V_MBCNT_HI_U32_B32: return count_lanes_below;
    case V_PERMLANE16_B32:
    case V_PERMLANEX16_B32: return permute_rows;
    case DS_PERMUTE_B32:
    case DS_BPERMUTE_B32:
    case DS_BPERMUTE_FI_B32:
    case DS_SWIZZLE_B32: return permute_through_lds;
    case V_PERMLANE16_SWAP_B32:
    case V_PERMLANE32_SWAP_B32: return swap_halves;
    case V_SWAP_B32: return swap_registers;
    case V_PERMLANE64_B32: return swap_wave_halves;
    case V_NOP: return do_nothing;
    default: return NULL;
    }
}
