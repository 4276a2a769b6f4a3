/* The PTX engine: chooses a group of lanes, and runs it until it branches or waits.
 *
 * The group that runs is the deepest in calls, then the lowest in rank, which brings lanes together
 * at joins. A group that polls memory in a loop yields to the others, so a spin lock makes progress. */
#include "runtime/sim/ptx/warp.h"

#include <assert.h>

enum { BRANCHES_IN_A_TURN = 2048, TURNS_BEFORE_YIELDING = 64 };

void ptx_add_group(PtxLaunch *launch, PtxGroup group)
{
    PtxWarp *warp = launch->warp;
    if (!group.lanes)
        return;
    for (PtxGroup *other = warp->groups; other < warp->groups + warp->group_count; other++) {
        if (other->next == group.next && other->frame == group.frame && other->waiting == group.waiting) {
            other->lanes |= group.lanes;
            other->has_yielded |= group.has_yielded;
            return;
        }
    }
    warp->groups[warp->group_count++] = group;
}

static uint64_t special_value(const Machine *machine, const PtxInstruction *instruction, LaneMask active, uint64_t lane)
{
    uint32_t coordinates[3];
    switch ((PtxSpecial)instruction->variant) {
    case SPECIAL_THREAD:
        thread_coordinates(machine, machine->warp->first_thread + (uint32_t)lane, coordinates);
        return coordinates[instruction->axis];
    case SPECIAL_BLOCK_SIZE: return machine->launch->block[instruction->axis];
    case SPECIAL_BLOCK: return machine->block[instruction->axis];
    case SPECIAL_GRID_SIZE: return machine->launch->grid[instruction->axis];
    case SPECIAL_LANE: return lane;
    case SPECIAL_WARP: return warp_index(machine, machine->warp);
    case SPECIAL_LANE_MASK:
        return (instruction->axis & WHEN_LESS ? lane_bit(lane) - 1 : 0) |
               (instruction->axis & WHEN_EQUAL ? lane_bit(lane) : 0) |
               (instruction->axis & WHEN_GREATER ? -lane_bit(lane + 1) : 0);
    case SPECIAL_ACTIVE_MASK: return active;
    case SPECIAL_CLOCK: return machine->counters.instructions;
    default: assert(instruction->variant == SPECIAL_DYNAMIC_SHARED_SIZE); return machine->launch->dynamic_shared_bytes;
    }
}

static void change_stack(PtxLaunch *launch, PtxFrame *frame, const PtxInstruction *instruction, LaneMask active)
{
    const Lanes *operand = ptx_value(launch, frame, instruction->sources[0]);
    if (instruction->kind != PTX_STACK_SAVE)
        machine_require_defined(launch->machine, operand, active, UINT64_MAX, "the size of the stack");
    for_each_lane (active, lane) {
        uint64_t top = thread_of_lane(launch->machine, lane)->stack_size, value = operand->bits[lane];
        if (instruction->kind == PTX_STACK_RESTORE) {
            if (value > top || value < frame->registers[PTX_FRAME_BASE].bits[lane] + frame->function->frame_bytes)
                machine_fault(launch->machine, lane_bit(lane),
                              "stackrestore is given a value that is not from stacksave");
            ptx_grow_stack(launch, lane, value);
            continue;
        }
        if (instruction->kind == PTX_ALLOCA) {
            top = align_up(top, instruction->offset);
            ptx_grow_stack(launch, lane, top + min_u64(value, UINT32_MAX));
        }
        lane_set(&frame->registers[instruction->result], lane, top, 0);
    }
}

static void access_memory(PtxLaunch *launch, PtxFrame *frame, const PtxInstruction *instruction, LaneMask active)
{
    Machine *machine = launch->machine;
    const Lanes *address = ptx_value(launch, frame, instruction->sources[0]);
    const Lanes *value = ptx_value(launch, frame, instruction->sources[1]);
    Lanes *result = &frame->registers[instruction->result];
    machine->counters.memory_instructions += instruction->is_counted;
    machine_require_defined(machine, address, active, UINT64_MAX, "an address");
    if (instruction->kind == PTX_LOAD) {
        machine_load(machine, instruction->access, active, address->bits, instruction->offset, result);
    } else if (instruction->kind == PTX_STORE) {
        machine_store(machine, instruction->access, active, address->bits, instruction->offset, value);
    } else {
        uint64_t addresses[PTX_LANES];
        for_each_lane (active, lane)
            addresses[lane] = address->bits[lane] + instruction->offset;
        machine_update(machine, instruction->access, active, addresses, &instruction->op, value,
                       ptx_value(launch, frame, instruction->sources[2]), result);
    }
}

static void execute_in_place(PtxLaunch *launch, PtxFrame *frame, const PtxInstruction *instruction, LaneMask active)
{
    Machine *machine = launch->machine;
    switch (instruction->kind) {
    case PTX_SPECIAL:
        for_each_lane (active, lane)
            lane_set(&frame->registers[instruction->result], lane, special_value(machine, instruction, active, lane),
                     0);
        break;
    case PTX_LOAD:
    case PTX_STORE:
    case PTX_ATOMIC: access_memory(launch, frame, instruction, active); break;
    case PTX_FENCE:
        machine_fence(machine, active);
        machine_publish(machine);
        break;
    case PTX_MATRIX: ptx_run_matrix(launch, frame, instruction, active); break;
    case PTX_TEXTURE: ptx_run_texture(launch, frame, instruction, active); break;
    case PTX_PAUSE: machine->polled = true; break;
    case PTX_TRAP: machine_fault(machine, active, "the kernel stopped at a trap");
    default:
        assert(IS_AMONG(instruction->kind, PTX_ALLOCA, PTX_STACK_SAVE, PTX_STACK_RESTORE));
        change_stack(launch, frame, instruction, active);
        break;
    }
}

static void jump(PtxLaunch *launch, PtxGroup group, uint32_t target)
{
    const PtxInstruction *from = group.next;
    group.next = group.frame->function->code.at + target;
    if (group.next <= from && group.lanes) {
        group.has_yielded = launch->machine->polled;
        launch->machine->polled = false;
    }
    ptx_add_group(launch, group);
}

static void jump_indexed(PtxLaunch *launch, PtxGroup group)
{
    const Lanes *index = ptx_value(launch, group.frame, group.next->sources[0]);
    const IndexArray *targets = group.next->targets;
    machine_require_defined(launch->machine, index, group.lanes, UINT32_MAX, "a branch");
    for_each_lane (group.lanes, lane) {
        if ((uint32_t)index->bits[lane] >= targets->count)
            machine_fault(launch->machine, lane_bit(lane), "the index of a branch is outside its list of targets");
        jump(launch, (PtxGroup){group.frame, group.next, .lanes = lane_bit(lane)},
             targets->at[(uint32_t)index->bits[lane]]);
    }
}

static void transfer_control(PtxLaunch *launch, PtxGroup group, LaneMask active)
{
    Machine *machine = launch->machine;
    const PtxInstruction *instruction = group.next;
    if (instruction->kind == PTX_BRANCH && instruction->is_uniform && active != group.lanes)
        machine_fault(machine, active, "the lanes of a warp disagree at a branch that is marked uniform");
    ptx_add_group(launch, (PtxGroup){group.frame, instruction + 1, .lanes = group.lanes & ~active});
    group.lanes = active;
    machine->counters.branches += IS_AMONG(instruction->kind, PTX_TRANSFERS);
    switch (instruction->kind) {
    case PTX_BRANCH: jump(launch, group, instruction->target); break;
    case PTX_BRANCH_INDEXED: jump_indexed(launch, group); break;
    case PTX_CALL: ptx_call(launch, group); break;
    case PTX_RETURN: ptx_return(launch, group); break;
    case PTX_EXIT: ptx_exit(launch, group); break;
    default:
        assert(instruction->kind == PTX_BARRIER || instruction->kind == PTX_COLLECTIVE);
        group.waiting = instruction->kind == PTX_BARRIER ? WAITS_AT_BARRIER : WAITS_FOR_LANES;
        ptx_add_group(launch, group);
    }
}

static LaneMask guarded_lanes(PtxLaunch *launch, const PtxGroup *group, const PtxInstruction *instruction)
{
    const Lanes *guard = &group->frame->registers[instruction->guard];
    machine_require_defined(launch->machine, guard, group->lanes, 1, "a branch");
    return lanes_true(guard, group->lanes) ^ (instruction->guard_negated ? group->lanes : 0);
}

/* `group` has been taken out of the warp. Returns the instruction that ended its run. */
static const PtxInstruction *run_group(PtxLaunch *launch, PtxGroup group)
{
    Machine *machine = launch->machine;
    PtxFrame *frame = group.frame;
    bool stops_at_joins = launch->warp->group_count != 0;
    uint64_t lane_count = count_ones(group.lanes);
    launch->running = frame;
    machine->warp->looping_lanes = group.lanes;
    for (const PtxInstruction *instruction = group.next;;) {
        machine->site = &instruction->site;
        machine->counters.instructions += instruction->is_counted;
        machine->counters.lane_instructions += instruction->is_counted * lane_count;
        LaneMask active = instruction->guard == PTX_ALL_ONES ? group.lanes : guarded_lanes(launch, &group, instruction);
        if (machine->profiles && instruction->kind == PTX_BRANCH && instruction->guard != PTX_ALL_ONES)
            machine_profile_branch(machine, group.lanes, active);
        if (!active) {
            machine->counters.branches += instruction->kind == PTX_BRANCH;
        } else if (instruction->kind == PTX_COMPUTE) {
            const PtxValue *from = instruction->sources;
            const Lanes *const sources[] = {ptx_value(launch, frame, from[0]), ptx_value(launch, frame, from[1]),
                                            ptx_value(launch, frame, from[2]), ptx_value(launch, frame, from[3])};
            Lanes *result = &frame->registers[instruction->result];
            lanes_apply(&instruction->op, active, result, sources);
            machine_note_arithmetic(machine, &instruction->op, result, active);
            if (result->tainted & active && instruction->op.code == LANE_COMPARE)
                machine_note_guess(machine, result->tainted & active);
        } else if (!IS_AMONG(instruction->kind, PTX_CONTROLS)) {
            execute_in_place(launch, frame, instruction, active);
        } else {
            group.next = instruction;
            transfer_control(launch, group, active);
            return instruction;
        }
        /* Another group may be next in rank at a join, or after a branch that no lane took. */
        if (stops_at_joins && (instruction[1].starts_block || IS_AMONG(instruction->kind, PTX_CONTROLS))) {
            group.next = instruction + 1;
            ptx_add_group(launch, group);
            return instruction;
        }
        instruction++;
    }
}

static PtxGroup *choose_group(PtxWarp *warp)
{
    PtxGroup *best = NULL;
    for (PtxGroup *group = warp->groups; group < warp->groups + warp->group_count; group++) {
        if (group->waiting || group->has_yielded)
            continue;
        if (!best || group->frame->depth > best->frame->depth ||
            (group->frame->depth == best->frame->depth && group->next->rank < best->next->rank))
            best = group;
    }
    return best;
}

static void end_turn(PtxWarp *state, Warp *warp, bool used_up)
{
    if (used_up) {
        /* A loop may be waiting for other lanes without looking like it. */
        PtxGroup *next = choose_group(state);
        if (next && ++state->full_turns % TURNS_BEFORE_YIELDING == 0)
            next->has_yielded = true;
        return;
    }
    warp->waiting_lanes = 0;
    for (PtxGroup *group = state->groups; group < state->groups + state->group_count; group++) {
        group->has_yielded = false;
        if (group->waiting && (!warp->waiting_lanes || warp->site == &group->next->site)) {
            warp->waiting = group->waiting;
            warp->waiting_lanes |= group->lanes;
            warp->site = &group->next->site;
        }
    }
}

static bool run_warp(Machine *machine)
{
    PtxLaunch *launch = machine->engine_state;
    PtxWarp *warp = launch->warp = &launch->warps[warp_index(machine, machine->warp)];
    uint32_t runs = 0;
    bool can_run = warp->has_arrived;
    machine->polled = false;
    if (warp->has_arrived)
        ptx_leave_barrier(launch);
    for (uint32_t i = 0; i < warp->group_count; i++)
        can_run |= !warp->groups[i].waiting;

    for (PtxGroup *chosen; runs < BRANCHES_IN_A_TURN && (chosen = choose_group(warp)); runs++) {
        PtxGroup group = *chosen;
        *chosen = warp->groups[--warp->group_count];
        LaneMask live = machine->warp->live;
        PtxKind last = run_group(launch, group)->kind;
        launch->running = NULL;
        bool some_exited = machine->warp->live != live && machine->warp->live;
        if (last == PTX_COLLECTIVE || some_exited)
            ptx_complete_collectives(launch);
        if (last == PTX_BARRIER || some_exited)
            ptx_arrive_at_barrier(launch);
    }
    end_turn(warp, machine->warp, runs == BRANCHES_IN_A_TURN);
    return can_run;
}

static void start_launch(Machine *machine)
{
    const SimLaunch *request = machine->launch;
    const PtxProgram *program = request->kernel->module->code;
    const PtxFunction *kernel = request->kernel->code;
    PtxLaunch *launch = machine->engine_state = arena_new(&machine->arena, PtxLaunch);
    launch->machine = machine;
    launch->program = program;
    launch->stack_limit = min_u64(max_u64(program->all_frames_bytes, request->stack_bytes), INT32_MAX);
    launch->spare_frames = arena_zeroed(&machine->arena, PtxFrame *, program->functions.count);
    machine_allocate_arguments(machine, kernel->padded_argument_bytes);
    for (uint32_t i = 0; i < kernel->shared_used.count; i++) {
        const PtxShared *variable = &program->shared.at[kernel->shared_used.at[i]];
        machine_allocate_shared(machine, variable->address, variable->size, variable->name);
    }
    if (request->dynamic_shared_bytes)
        machine_allocate_shared(machine, PTX_DYNAMIC_SHARED_ADDRESS, request->dynamic_shared_bytes, NULL);
}

static void start_warp(Machine *machine, Warp *warp)
{
    PtxLaunch *launch = machine->engine_state;
    const PtxFunction *kernel = machine->launch->kernel->code;
    launch->warp = &launch->warps[warp_index(machine, warp)];
    launch->warp->full_turns = 0;
    PtxFrame *frame = ptx_enter(launch, kernel, warp->present);
    for_each_lane (warp->present, lane)
        frame->registers[PTX_ARGUMENTS_BASE].bits[lane] = machine->arguments->address;
    ptx_add_group(launch, (PtxGroup){frame, kernel->code.at, .lanes = warp->present});
}

static uint64_t hash_warp(Machine *machine, const Warp *warp)
{
    const PtxWarp *state = &((const PtxLaunch *)machine->engine_state)->warps[warp_index(machine, warp)];
    /* With one group, yielding changes nothing. */
    uint64_t sum = warp->held + 2 * (state->group_count > 1 ? state->full_turns % TURNS_BEFORE_YIELDING : 0);
    for (const PtxGroup *group = state->groups; group < state->groups + state->group_count; group++) {
        uint64_t hash = hash_mix((uintptr_t)group->next + group->has_yielded, group->lanes);
        for (const PtxFrame *frame = group->frame; frame; frame = frame->caller) {
            hash = hash_mix(hash, frame->caller ? (uintptr_t)frame->call : 0);
            for (uint32_t i = 0; i < frame->function->register_count; i++) {
                for_each_lane (group->lanes, lane)
                    hash = hash_mix(hash, frame->registers[i].bits[lane]);
            }
        }
        sum += hash;
    }
    return sum;
}

static uint32_t list_callers(Machine *machine, uint32_t thread, const Site *callers[MAX_CALLERS])
{
    const PtxLaunch *launch = machine->engine_state;
    const PtxWarp *warp = &launch->warps[thread / PTX_LANES];
    const PtxFrame *frame = launch->running;
    for (uint32_t i = 0; i < warp->group_count && !launch->running; i++) {
        if (warp->groups[i].lanes >> thread % PTX_LANES & 1)
            frame = warp->groups[i].frame;
    }
    uint32_t count = 0;
    for (; frame && frame->caller && count < MAX_CALLERS; frame = frame->caller)
        callers[count++] = &frame->call->site;
    return count;
}

const Engine ptx_engine = {
    .load = ptx_load,
    .start_launch = start_launch,
    .start_warp = start_warp,
    .run_warp = run_warp,
    .hash_warp = hash_warp,
    .list_callers = list_callers,
};
