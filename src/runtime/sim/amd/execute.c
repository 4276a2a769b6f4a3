/* The AMD engine: starts each wave from the kernel's descriptor, as hardware does, and steps through it. */
#include "runtime/sim/amd/wave.h"

#include <string.h>

enum {
    STEPS_IN_A_TURN = 16384,
    GARBAGE_WORD = 0x5bad5bad,
    TTMP_BLOCK_YZ = AMD_TTMP0 + 7,
    TTMP_BLOCK_X = AMD_TTMP0 + 9
};

/* HSA's, as far as a kernel has use for it. */
typedef struct DispatchPacket {
    uint16_t header, dimensions, block[3], reserved;
    uint32_t threads[3], private_bytes, shared_bytes;
    uint64_t kernel, arguments, unused[2];
} DispatchPacket;

static const AmdKernel *kernel_of(const Machine *machine)
{
    return machine->launch->kernel->code;
}

static AmdWave *wave_of(const Machine *machine, const Warp *warp)
{
    return (AmdWave *)machine->engine_state + warp_index(machine, warp);
}

const char *amd_step_text(const AmdWave *wave, const AmdStep *step)
{
    Buffer text = buffer_make(&wave->machine->arena);
    if (step->partner)
        amd_print_dual(wave->processor, (AmdInstruction[]){step->instruction, step->partner->instruction}, &text);
    else
        amd_print(wave->processor, &step->instruction, NULL, &text);
    return buffer_string(&text);
}

/* ---- Starting ---- */

static uint16_t dimensions_of(const SimLaunch *launch)
{
    return launch->grid[2] * launch->block[2] > 1 ? 3 : launch->grid[1] * launch->block[1] > 1 ? 2 : 1;
}

/* The kinds that are not listed are 0. */
static uint64_t hidden_value(const SimLaunch *launch, const char *kind)
{
    const struct {
        const char *kind;
        uint64_t value;
    } values[] = {
        {"hidden_block_count_x", launch->grid[0]},   {"hidden_group_size_x", launch->block[0]},
        {"hidden_block_count_y", launch->grid[1]},   {"hidden_group_size_y", launch->block[1]},
        {"hidden_block_count_z", launch->grid[2]},   {"hidden_group_size_z", launch->block[2]},
        {"hidden_grid_dims", dimensions_of(launch)}, {"hidden_dynamic_lds_size", launch->dynamic_shared_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (strcmp(kind, values[i].kind) == 0)
            return values[i].value;
    }
    return 0;
}

static uint64_t packet_offset(const AmdKernel *kernel)
{
    return align_up(kernel->argument_bytes, 64) + 64;
}

/* Like HIP, this fills only the hidden arguments that the metadata lists. */
static void place_arguments(Machine *machine)
{
    const AmdKernel *kernel = kernel_of(machine);
    const SimLaunch *launch = machine->launch;
    Allocation *arguments =
        machine_allocate_arguments(machine, (uint32_t)(packet_offset(kernel) + sizeof(DispatchPacket)));
    allocation_write(arguments, kernel->explicit_bytes, NULL, GARBAGE_BYTE,
                     packet_offset(kernel) - kernel->explicit_bytes);
    for (uint32_t i = 0; i < kernel->hidden.count; i++) {
        uint64_t value = hidden_value(launch, kernel->hidden.at[i].kind);
        allocation_write(arguments, kernel->hidden.at[i].offset, &value, 0,
                         min_u64(kernel->hidden.at[i].size, sizeof value));
    }
    DispatchPacket packet = {.dimensions = dimensions_of(launch),
                             .private_bytes = machine->stack_on_demand,
                             .shared_bytes = kernel->descriptor.shared_bytes + launch->dynamic_shared_bytes,
                             .arguments = arguments->address};
    for (uint32_t axis = 0; axis < 3; axis++) {
        packet.block[axis] = (uint16_t)launch->block[axis];
        packet.threads[axis] = launch->grid[axis] * launch->block[axis];
    }
    allocation_write(arguments, packet_offset(kernel), &packet, 0, sizeof packet);
}

static void make_wave(Machine *machine, AmdWave *wave)
{
    const KernelDescriptor *descriptor = &kernel_of(machine)->descriptor;
    wave->machine = machine;
    wave->program = machine->launch->kernel->module->code;
    wave->processor = wave->program->processor;
    bool is_gfx9 = is_cdna(wave->processor);
    uint32_t total = allotted_registers(wave->processor, descriptor);
    wave->vector_count = min_u32(total, 256);
    wave->accumulator_count = is_gfx9 ? wave->vector_count : 0;
    if (amd_supports(wave->processor, AMD_FEATURE_UNIFIED_REGISTERS)) {
        wave->vector_count = min_u32(wave->vector_count, ((descriptor->resources_3 & 63) + 1) * 4);
        wave->accumulator_count = min_u32(total - wave->vector_count, 256);
    }
    wave->scalar_count =
        is_gfx9 ? min_u32(((descriptor->resources_1 >> 6 & 15) + 1) * 8, AMD_FLAT_SCRATCH) : AMD_SGPR_COUNT;

    size_t count = wave->vector_count + wave->accumulator_count;
    uint64_t *bits = arena_uninitialized(&machine->arena, uint64_t, 2 * count * machine->warp_size);
    wave->vectors = arena_uninitialized(&machine->arena, Lanes, count);
    for (size_t i = 0; i < count; i++)
        wave->vectors[i] =
            (Lanes){.bits = bits + i * machine->warp_size, .undefined = bits + (count + i) * machine->warp_size};
}

static void start_launch(Machine *machine)
{
    const KernelDescriptor *descriptor = &kernel_of(machine)->descriptor;
    uint32_t shared_bytes = descriptor->shared_bytes + machine->launch->dynamic_shared_bytes;
    if (descriptor->resources_2 & 1)
        machine->stack_on_demand = max_u32(
            descriptor->private_bytes,
            descriptor->properties & PROPERTY_DYNAMIC_STACK ? min_u32(machine->launch->stack_bytes, 1 << 30) : 0);
    place_arguments(machine);
    if (shared_bytes)
        machine_allocate_shared(machine, 0, shared_bytes, NULL);
    AmdWave *waves = machine->engine_state = arena_zeroed(&machine->arena, AmdWave, machine->warp_count);
    for (uint32_t i = 0; i < machine->warp_count; i++)
        make_wave(machine, &waves[i]);
}

static void initialize_scalars(AmdWave *wave)
{
    const Machine *machine = wave->machine;
    const AmdKernel *kernel = kernel_of(machine);
    /* In the order of their bits in the descriptor. */
    const struct {
        uint32_t words;
        uint64_t values[2];
    } user[] = {
        {4, {SCRATCH_BASE | UINT64_C(1) << 63, UINT32_MAX | (uint64_t)RESOURCE_IS_SWIZZLED << 32}},
        {2, {machine->arguments->address + packet_offset(kernel)}},
        {2, {0}}, /* the queue */
        {2, {machine->arguments->address}},
        {2, {0}}, /* the dispatch's number */
        {2, {SCRATCH_BASE}},
        {1, {machine->stack_on_demand}},
    };
    uint32_t enabled = kernel->descriptor.resources_2, user_count = enabled >> 1 & 31, next = 0;
    for (uint32_t i = 0; i < COUNT_OF(user); i++) {
        for (uint32_t word = 0; kernel->descriptor.properties >> i & 1 && word < user[i].words && next < user_count;
             word++)
            wave->scalars[next++] = (uint32_t)(user[i].values[word / 2] >> 32 * (word % 2));
    }
    next = user_count;
    if (amd_supports(wave->processor, AMD_FEATURE_READY_BLOCK_IDS)) {
        wave->scalars[TTMP_BLOCK_X] = machine->block[0];
        wave->scalars[TTMP_BLOCK_YZ] = machine->block[1] | machine->block[2] << 16;
        return;
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (enabled >> (7 + axis) & 1)
            wave->scalars[next++] = machine->block[axis];
    }
    if (!amd_supports(wave->processor, AMD_FEATURE_READY_SCRATCH) && enabled & 1)
        wave->scalars[next + (enabled >> 10 & 1)] = SCRATCH_WAVE_OFFSET;
}

static void initialize_thread_ids(AmdWave *wave, const Warp *warp)
{
    enum { PACKED_ID_BITS = 10 };
    uint32_t last_axis = min_u32(kernel_of(wave->machine)->descriptor.resources_2 >> 11 & 3, 2);
    bool are_separate = amd_supports(wave->processor, AMD_FEATURE_SEPARATE_THREAD_IDS);
    for_each_lane (warp->present, lane) {
        uint32_t at[3];
        thread_coordinates(wave->machine, warp->first_thread + (uint32_t)lane, at);
        wave->vectors[0].bits[lane] = at[0];
        for (uint32_t axis = 1; axis <= last_axis; axis++) {
            if (are_separate)
                wave->vectors[axis].bits[lane] = at[axis];
            else
                wave->vectors[0].bits[lane] |= at[axis] << PACKED_ID_BITS * axis;
        }
    }
}

static void start_warp(Machine *machine, Warp *warp)
{
    AmdWave *wave = wave_of(machine, warp);
    const KernelDescriptor *descriptor = &kernel_of(machine)->descriptor;
    wave->next = kernel_of(machine)->entry;
    wave->mode = (descriptor->resources_1 >> 12 & 255) | (descriptor->resources_1 >> 21 & 1) << 8 |
                 (descriptor->resources_1 >> 23 & 1) << 9;
    wave->scc = (Scalar){.bits = 1};
    wave->trap_status = wave->call_depth = 0;
    wave->flat_scratch[0] = wave->flat_scratch[1] = GARBAGE_WORD;
    wave->has_signalled = false;
    wave->index_mode = 0;
    memcpy(wave->waits.arrived, wave->waits.issued, sizeof wave->waits.issued);
    wave->waits.loading_scalars = wave->waits.overtaken_scalars = 0;
    amd_forget_hazards(&wave->hazards);
    for (uint32_t i = 0; i < SCALAR_CODES; i++) {
        wave->scalars[i] = GARBAGE_WORD;
        wave->scalars_undefined[i] = 0;
    }
    for (uint32_t i = 0; i < wave->vector_count + wave->accumulator_count; i++) {
        memset(wave->vectors[i].bits, GARBAGE_BYTE, machine->warp_size * sizeof(uint64_t));
        wave->vectors[i].tainted = 0;
    }
    initialize_scalars(wave);
    amd_write_scalar(wave, AMD_EXEC, 2, (Scalar){.bits = warp->present});
    initialize_thread_ids(wave, warp);
}

/* ---- Running ---- */

typedef struct Preparation {
    AmdProgram *program;
    uint64_t offset;
    Arena *arena;
} Preparation;

static void prepare(void *context)
{
    const Preparation *work = context;
    work->program->steps[(work->offset - work->program->text_start) / 4] =
        amd_prepare_step(work->program, work->offset, work->arena);
}

static const AmdStep *next_step(AmdWave *wave)
{
    AmdProgram *program = wave->program;
    Machine *machine = wave->machine;
    if (wave->next - program->text_start >= program->text_end - program->text_start)
        machine_fault(machine, active_lanes(wave), "the wave has left the code");
    AmdStep *const *slot = &program->steps[(wave->next - program->text_start) / 4];
    if (*slot)
        return *slot;
    SimModule *module = machine->launch->kernel->module;
    if (pool_guard(&module->pool, prepare, &(Preparation){program, wave->next, &module->arena}) != ESCAPE_NONE)
        pool_escape(&machine->pool, ESCAPE_OUT_OF_MEMORY);
    if (*slot)
        return *slot;
    uint32_t word = 0;
    memcpy(&word, program->image->data + wave->next, min_u64(sizeof word, program->text_end - wave->next));
    machine_fault(machine, active_lanes(wave), "the simulator does not know the instruction 0x%08x at address 0x%x",
                  word, (uint32_t)wave->next);
}

static const AmdStep *add_index(AmdWave *wave, const AmdStep *step)
{
    bool is_vector = amd_is_vector_alu(step->format);
    uint32_t operands = step->indexed ? step->indexed : is_vector ? wave->index_mode : 0;
    if (!operands)
        return step;
    if (wave->scalars_undefined[AMD_M0])
        machine_fault_undefined(wave->machine, active_lanes(wave), "an address");
    AmdStep *copy = &wave->indexed_step;
    *copy = *step;
    uint32_t first = is_vector ? AMD_VGPR0 : 0, count = is_vector ? wave->vector_count : wave->scalar_count;
    for_each_lane (operands, i) {
        uint16_t *code = lane_bit(i) == INDEXED_RESULT ? &copy->instruction.dst : &copy->instruction.src[i];
        if (*code - first >= count)
            continue;
        if ((uint64_t)*code - first + wave->scalars[AMD_M0] >= count)
            machine_fault(wave->machine, active_lanes(wave), "out of bounds: the index %d is outside a local array",
                          (int32_t)wave->scalars[AMD_M0]);
        *code += (uint16_t)wave->scalars[AMD_M0];
    }
    amd_list_registers(copy, wave->processor);
    return copy;
}

static void check_step(AmdWave *wave, const AmdStep *step)
{
    if (!step->action)
        machine_fault(wave->machine, active_lanes(wave), "the simulator does not model '%s'",
                      amd_step_text(wave, step));
    if (step->flaw)
        machine_fault(wave->machine, active_lanes(wave), "'%s' %s", amd_step_text(wave, step), step->flaw);
    if (step->scalar_end > wave->scalar_count || step->vector_end > wave->vector_count ||
        step->accumulator_end > wave->accumulator_count)
        machine_fault(
            wave->machine, active_lanes(wave),
            "'%s' uses a register beyond the descriptor's count: %u scalar, %u vector and %u accumulator registers",
            amd_step_text(wave, step), wave->scalar_count, wave->vector_count, wave->accumulator_count);
    amd_check_waits(wave, step);
    amd_check_hazards(wave, step);
}

/* Lanes part where the mask narrows. */
static void profile_divergence(AmdWave *wave, const AmdStep *step, LaneMask before)
{
    LaneMask after = active_lanes(wave);
    bool narrows = after && after != before && !(after & ~before);
    if (narrows || step->row->traits & AMD_WRITES_EXEC)
        machine_profile_branch(wave->machine, before, before & after);
}

static bool run_warp(Machine *machine)
{
    AmdWave *wave = wave_of(machine, machine->warp);
    wave->ends_turn = machine->polled = false;
    /* A turn ends at a branch, so that a loop's state can be seen to repeat. */
    for (uint32_t steps = 0; !wave->ends_turn; steps++) {
        const AmdStep *step = next_step(wave);
        LaneMask active = active_lanes(wave);
        machine->site = &step->site;
        machine->counters.instructions++;
        machine->counters.lane_instructions += count_ones(active);
        if (step->indexed | wave->index_mode)
            step = add_index(wave, step);
        check_step(wave, step);
        wave->next += step->size;
        step->action(wave, step);
        if (machine->profiles && active)
            profile_divergence(wave, step, active);
        bool is_memory = step->format == AMD_SMEM || step->format >= AMD_DS;
        machine->counters.memory_instructions += is_memory;
        if (is_memory || step->instruction.opcode == S_SENDMSG_RTN_B32 || step->instruction.opcode == S_SENDMSG_RTN_B64)
            amd_record_issue(wave, step);
        wave->ends_turn |= steps >= STEPS_IN_A_TURN && step->row->traits & AMD_BRANCH;
    }
    machine->warp->looping_lanes = active_lanes(wave);
    return true;
}

static uint64_t hash_warp(Machine *machine, const Warp *warp)
{
    const AmdWave *wave = wave_of(machine, warp);
    uint64_t hash = hash_mix(wave->next, wave->scc.bits << 1 | warp->held);
    for (uint32_t i = 0; i < SCALAR_CODES; i++)
        hash = hash_mix(hash, wave->scalars[i]);
    for (uint32_t i = 0; i < (wave->vector_count + wave->accumulator_count) * machine->warp_size; i++)
        hash = hash_mix(hash, (uint32_t)wave->vectors[0].bits[i]);
    return hash;
}

static uint32_t list_callers(Machine *machine, uint32_t thread, const Site *callers[MAX_CALLERS])
{
    const AmdWave *wave = wave_of(machine, &machine->warps[thread / machine->warp_size]);
    uint32_t count = min_u32(wave->call_depth, MAX_CALLERS);
    for (uint32_t i = 0; i < count; i++)
        callers[i] = wave->calls[(wave->call_depth - 1 - i) % REMEMBERED_CALLS].site;
    return count;
}

const Engine amd_engine = {
    .load = amd_load_code_object,
    .start_launch = start_launch,
    .start_warp = start_warp,
    .run_warp = run_warp,
    .hash_warp = hash_warp,
    .list_callers = list_callers,
    .lockstep = true,
};
