/* Scalar loads, and LDS, flat, global, scratch and buffer instructions. They take effect at once;
 * waits.c sees that no result is used before the code has waited for it. */
#include "runtime/sim/amd/wave.h"

#include <string.h>

typedef struct Addresses {
    SimAccess access;
    LaneMask lanes; /* the active ones, but for those outside a buffer's range */
    uint64_t at[MAX_WARP_SIZE];
} Addresses;

static uint64_t address_operand(AmdWave *wave, const AmdStep *step, uint32_t code, AmdType type)
{
    Scalar value = amd_read_scalar(wave, step, code, type);
    if (type == AMD_TYPE_B32)
        value = (Scalar){(uint32_t)value.bits, (uint32_t)value.undefined};
    if (value.undefined)
        machine_fault_undefined(wave->machine, active_lanes(wave), "an address");
    return value.bits;
}

/* Compilers round a scalar load up to whole words and powers of two, so only its start must be valid. */
static void load_scalars(AmdWave *wave, const AmdStep *step)
{
    const AmdInstruction *instruction = &step->instruction;
    Machine *machine = wave->machine;
    uint64_t address = address_operand(wave, step, instruction->src[0], AMD_TYPE_B64) +
                       address_operand(wave, step, instruction->src[1], AMD_TYPE_B32) + (uint64_t)instruction->offset;
    uint32_t lane = trailing_zeros(active_lanes(wave)) % MAX_WARP_SIZE;
    /* Every active lane reads the value, and two of them are enough to show a race. */
    LaneMask readers = lane_bit(lane) | (active_lanes(wave) ? lane_bit(63 - leading_zeros(active_lanes(wave))) : 0);
    const Allocation *allocation = space_find(&machine->sim->global, address, 1);
    static const uint64_t zeros[MAX_WARP_SIZE];
    for (uint32_t i = 0; i < step->element_count; i++, address += 4) {
        SimAccess access = step->access;
        access.may_be_unused = !active_lanes(wave) || i > step->element_count / 2U;
        LaneStorage value;
        Scalar word = {GARBAGE_BYTE * 0x01010101U, 0};
        if (!allocation || allocation_holds(allocation, address, access.size) || address % access.size) {
            machine_load(machine, access, readers, zeros, address, lanes_in(&value));
            word = (Scalar){value.bits[lane], lane_undefined(&value.lanes, lane)};
            if (allocation)
                amd_record_scalar_load(wave, step, instruction->dst + i,
                                       allocation->data + (address - allocation->address));
        } else if (allocation_holds(allocation, address, 1)) {
            memcpy(&word.bits, allocation->data + (address - allocation->address),
                   allocation->address + allocation->size - address);
        }
        amd_write_scalar(wave, instruction->dst + i, 1, word);
    }
}

static void require_scratch_base(AmdWave *wave, uint64_t base, const char *what)
{
    if (base != SCRATCH_BASE + SCRATCH_WAVE_OFFSET)
        machine_fault(wave->machine, active_lanes(wave), "scratch memory is used, but %s does not point to this wave's",
                      what);
}

static void require_flat_scratch(AmdWave *wave, const AmdStep *step)
{
    if (amd_supports(wave->processor, AMD_FEATURE_READY_SCRATCH))
        return;
    uint64_t base = wave->flat_scratch[0] | (uint64_t)wave->flat_scratch[1] << 32;
    if (is_cdna(wave->processor))
        base = amd_read_scalar(wave, step, AMD_FLAT_SCRATCH, AMD_TYPE_B64).bits;
    require_scratch_base(wave, base, "flat_scratch");
}

static void place_in_buffer(AmdWave *wave, const AmdStep *step, Addresses *addresses)
{
    uint32_t resource = step->instruction.src[2];
    uint64_t base = address_operand(wave, step, resource, AMD_TYPE_B64) & low_bits_mask(48);
    uint64_t shape = address_operand(wave, step, resource + 2, AMD_TYPE_B64);
    uint64_t offset = address_operand(wave, step, step->instruction.src[3], AMD_TYPE_B32);
    bool is_scratch = !amd_supports(wave->processor, AMD_FEATURE_READY_SCRATCH) && shape >> 32 & RESOURCE_IS_SWIZZLED;
    if (is_scratch) {
        require_scratch_base(wave, base, "the buffer resource");
        addresses->access.space = MEMORY_PRIVATE;
    }
    for_each_lane (addresses->lanes, lane) {
        if (!is_scratch && addresses->at[lane] + (uint64_t)step->access.size * step->element_count > (uint32_t)shape)
            addresses->lanes &= ~lane_bit(lane);
        /* The scalar offset into scratch counts the bytes of the whole wave. */
        addresses->at[lane] = is_scratch ? (uint32_t)(addresses->at[lane] + offset / wave->machine->warp_size)
                                         : addresses->at[lane] + base + offset;
    }
}

/* The hardware chooses the aperture before it adds the offset. */
static void check_flat(AmdWave *wave, const AmdStep *step, const Addresses *addresses)
{
    for_each_lane (addresses->lanes, lane) {
        uint64_t window = addresses->at[lane] & -WINDOW_SIZE,
                 before = (addresses->at[lane] - (uint64_t)step->instruction.offset) & -WINDOW_SIZE;
        if (window == PRIVATE_WINDOW)
            require_flat_scratch(wave, step);
        if (window != before && (window == PRIVATE_WINDOW || window == SHARED_WINDOW))
            machine_fault(wave->machine, lane_bit(lane),
                          "a flat address reaches LDS or scratch only once its offset is added");
    }
}

static void find_addresses(AmdWave *wave, const AmdStep *step, int64_t offset, Addresses *addresses)
{
    const AmdInstruction *instruction = &step->instruction;
    AmdFormat format = step->format;
    bool is_wide = amd_source_words(wave->processor, instruction, 0) == 2;
    uint64_t mask = is_wide ? UINT64_MAX : UINT32_MAX, base = (uint64_t)offset;
    uint64_t wrap = format == AMD_GLOBAL || format == AMD_FLAT ? UINT64_MAX : UINT32_MAX;
    addresses->access = step->access;
    addresses->lanes = active_lanes(wave);
    if (!addresses->lanes)
        return;
    LaneStorage room;
    const Lanes *vector =
        amd_read_lanes(wave, step, instruction->src[0], is_wide ? AMD_TYPE_B64 : AMD_TYPE_B32, addresses->lanes, &room);
    machine_require_defined(wave->machine, vector, addresses->lanes, mask, "an address");
    if (format == AMD_GLOBAL || format == AMD_SCRATCH)
        base += address_operand(wave, step, instruction->src[2], step->row->sources[2]);
    for (size_t lane = trailing_zeros(addresses->lanes), end = 64 - leading_zeros(addresses->lanes); lane < end; lane++)
        addresses->at[lane] = ((vector->bits[lane] & mask) + base) & wrap;
    if (format == AMD_MUBUF)
        place_in_buffer(wave, step, addresses);
    else if (format == AMD_SCRATCH)
        require_flat_scratch(wave, step);
    else if (format == AMD_FLAT)
        check_flat(wave, step, addresses);
}

/* The distance of each word from the address, for instructions with two offsets or with one. */
static uint64_t word_offset(const AmdStep *step, uint32_t word)
{
    if (!(step->row->traits & AMD_TWO_OFFSETS))
        return 4 * (uint64_t)word;
    uint32_t words = step->element_count / 2, stride = step->row->traits & AMD_STRIDES_64 ? 256 * words : 4 * words;
    return (uint64_t)(step->instruction.offset >> 8 * (word / words) & 255) * stride + 4 * (word % words);
}

static void find_word_addresses(AmdWave *wave, const AmdStep *step, Addresses *addresses)
{
    find_addresses(wave, step,
                   step->row->traits & AMD_TWO_OFFSETS ? (int64_t)word_offset(step, 0) : step->instruction.offset,
                   addresses);
}

static void load_vectors(AmdWave *wave, const AmdStep *step)
{
    Addresses addresses;
    LaneStorage loaded;
    find_word_addresses(wave, step, &addresses);
    Lanes *to = vector_register(wave, step->instruction.dst);
    if (step->high_half || step->low_half) {
        machine_load(wave->machine, addresses.access, addresses.lanes, addresses.at, 0, lanes_in(&loaded));
        /* With ECC, which code for gfx9 must allow for, the other half is lost. */
        amd_write_part(to, addresses.lanes, &loaded.lanes, step->high_half ? 16 : 0, 16,
                       amd_supports(wave->processor, AMD_FEATURE_SRAM_ECC) ? 0 : UINT32_MAX);
        return;
    }
    for (uint32_t i = 0; i < step->element_count; i++) {
        machine_load(wave->machine, addresses.access, addresses.lanes, addresses.at,
                     word_offset(step, i) - word_offset(step, 0), to + i);
        addresses.access.width = 0;
        for_each_lane (active_lanes(wave) & ~addresses.lanes, lane)
            lane_set(to + i, lane, 0, 0);
    }
}

/* A global one loads the same tile in a wave of any size, through its first 32 lanes. */
static void load_transposed(AmdWave *wave, const AmdStep *step)
{
    enum { MOST_WORDS = 4 };
    Addresses addresses;
    LaneStorage rooms[MOST_WORDS];
    Lanes loaded[MOST_WORDS];
    find_word_addresses(wave, step, &addresses);
    if (!addresses.lanes)
        return;
    if (addresses.lanes != low_bits_mask(wave->machine->warp_size))
        machine_fault(wave->machine, addresses.lanes, "'%s' needs every lane of the wave", amd_step_text(wave, step));
    LaneMask loaders = step->format == AMD_GLOBAL ? UINT32_MAX : addresses.lanes;
    for (uint32_t i = 0; i < step->element_count; i++) {
        loaded[i] = *lanes_in(&rooms[i]);
        machine_load(wave->machine, addresses.access, loaders, addresses.at, word_offset(step, i), &loaded[i]);
        addresses.access.width = 0;
    }
    amd_write_transposed(wave, step, loaded);
}

static void store_vectors(AmdWave *wave, const AmdStep *step)
{
    Addresses addresses;
    LaneStorage shifted;
    find_word_addresses(wave, step, &addresses);
    /* A store that releases a lock can look like any other. */
    if (step->format != AMD_DS && step->format != AMD_SCRATCH)
        machine_release(wave->machine);
    uint32_t words = step->row->traits & AMD_TWO_OFFSETS ? step->element_count / 2 : step->element_count;
    for (uint32_t i = 0; i < step->element_count; i++) {
        const Lanes *value = vector_register(wave, step->instruction.src[1 + i / words] + i % words);
        if (step->high_half) {
            lanes_in(&shifted);
            for_each_lane (addresses.lanes, lane)
                lane_set(&shifted.lanes, lane, value->bits[lane] >> 16, lane_undefined(value, lane) >> 16);
            value = &shifted.lanes;
        }
        machine_store(wave->machine, addresses.access, addresses.lanes, addresses.at,
                      word_offset(step, i) - word_offset(step, 0), value);
        addresses.access.width = 0;
    }
}

static void update_memory(AmdWave *wave, const AmdStep *step)
{
    const AmdInstruction *instruction = &step->instruction;
    Addresses addresses;
    LaneStorage rooms[2], old;
    find_addresses(wave, step, instruction->offset, &addresses);
    uint32_t words = step->access.size / 4, operand = instruction->src[1], second = AMD_ABSENT;
    if (step->formula.first.source_count == 3) {
        /* The new value comes first, except in gfx9's LDS instructions. */
        bool compares_first = step->format == AMD_DS && !has_gfx11_encodings(wave->processor);
        uint32_t other = step->format == AMD_DS ? instruction->src[2] : operand + words;
        second = compares_first ? other : operand;
        operand = compares_first ? operand : other;
    }
    AmdType type = words == 2 ? AMD_TYPE_B64 : AMD_TYPE_B32;
    machine_update(wave->machine, addresses.access, addresses.lanes, addresses.at, &step->formula.first,
                   amd_read_lanes(wave, step, operand, type, addresses.lanes, &rooms[0]),
                   amd_read_lanes(wave, step, second, type, addresses.lanes, &rooms[1]), lanes_in(&old));
    if (instruction->dst != AMD_ABSENT)
        amd_write_lanes(wave, instruction->dst, words, addresses.lanes, &old.lanes);
}

/* ds_append and ds_consume step one counter by the number of active lanes. */
static void step_counter(AmdWave *wave, const AmdStep *step)
{
    LaneMask active = active_lanes(wave), first = active & -active;
    if (!active)
        return;
    LaneStorage address, amount, old;
    uint64_t count = count_ones(active);
    Operation add = {LANE_ADD, 2, {NUMBER_UNSIGNED, 32}, .result = {NUMBER_UNSIGNED, 32}};
    amd_broadcast((Scalar){.bits = (uint16_t)wave->scalars[AMD_M0] + (uint64_t)step->instruction.offset}, first,
                  &address);
    amd_broadcast((Scalar){.bits = step->instruction.opcode == DS_APPEND ? count : -count}, first, &amount);
    machine_update(wave->machine, step->access, first, address.bits, &add, &amount.lanes, &amount.lanes,
                   lanes_in(&old));
    Scalar result = {old.bits[trailing_zeros(first)], lane_undefined(&old.lanes, trailing_zeros(first))};
    amd_write_lanes(wave, step->instruction.dst, 1, active, amd_broadcast(result, active, &amount));
}

static void read_clock(AmdWave *wave, const AmdStep *step)
{
    bool is_real_time = step->instruction.opcode == S_MEMREALTIME;
    uint64_t ticks = is_real_time ? real_time_ticks(wave) : wave->machine->counters.instructions;
    amd_write_scalar(wave, step->instruction.dst, 2, (Scalar){.bits = ticks});
}

static void control_cache(AmdWave *wave, const AmdStep *step)
{
    (void)step;
    machine_fence(wave->machine, wave->machine->warp->present);
    machine_publish(wave->machine);
}

static void describe_transfer(AmdStep *step)
{
    const AmdRow *row = step->row;
    uint32_t words = amd_fixed_words(row->result ? row->result : row->sources[1]);
    step->element_count = (uint8_t)(!row->result && row->traits & AMD_TWO_OFFSETS ? 2 * words : words);
    step->high_half = row->traits & AMD_HIGH_HALF;
    step->low_half = row->traits & AMD_LOW_HALF;
    if (row->narrow_bytes)
        step->access.size = row->narrow_bytes;
    step->access.sign_extends = row->sign_extends;
    /* Vector memory takes any alignment; scalar memory would drop the low bits. */
    step->access.alignment = step->format == AMD_SMEM ? step->access.size : 1;
    step->access.is_atomic = step->instruction.cache & (AMD_GLC | AMD_SC1) || step->instruction.scope;
}

static StepAction *memory_action(AmdStep *step)
{
    const AmdRow *row = step->row;
    AmdOpcode opcode = step->instruction.opcode;
    if (opcode == DS_APPEND || opcode == DS_CONSUME)
        return step_counter;
    if (opcode == S_MEMTIME || opcode == S_MEMREALTIME)
        return read_clock;
    if (!row->sources[0])
        return control_cache;
    if (row->traits & AMD_ATOMIC) {
        bool is_known = amd_find_update(row, &step->formula.first);
        step->access.size = step->access.alignment = step->formula.first.type.bits == 64 ? 8 : 4;
        return is_known ? update_memory : NULL;
    }
    if (row->transposed_bits) {
        step->element_count = (uint8_t)amd_fixed_words(row->result);
        return load_transposed;
    }
    if (row->traits & AMD_TRACES_RAYS)
        return NULL;
    describe_transfer(step);
    return step->format == AMD_SMEM ? load_scalars : row->result ? load_vectors : store_vectors;
}

void amd_prepare_memory(AmdStep *step, const AmdProcessor *processor)
{
    MemoryKind space = step->format == AMD_DS        ? MEMORY_SHARED
                       : step->format == AMD_SCRATCH ? MEMORY_PRIVATE
                       : step->format == AMD_FLAT    ? MEMORY_GENERIC
                                                     : MEMORY_GLOBAL;
    step->access = (SimAccess){(uint8_t)space, .size = 4, .alignment = 4};
    step->action = amd_cross_lane_action(step->instruction.opcode);
    if (!step->action)
        step->action = memory_action(step);
    /* Only some families mark an atomic store, and only CDNA 3 has an instruction for each release. */
    bool marks_stores = processor->family == AMD_CDNA3 || processor->family == AMD_RDNA4;
    bool may_be_global = space == MEMORY_GLOBAL || space == MEMORY_GENERIC;
    step->access.may_be_atomic = may_be_global && !marks_stores && step->action == store_vectors;
    step->access.publishes = may_be_global && processor->family != AMD_CDNA3;
    uint32_t parts = step->row->traits & AMD_TWO_OFFSETS ? step->element_count / 2U : step->element_count;
    step->access.width = step->format == AMD_SMEM ? 0 : (uint8_t)(step->access.size * max_u32(parts, 1));
}
