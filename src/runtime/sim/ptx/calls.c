/* Calls and returns. Parameters and results are copied between the two frames on each lane's stack. */
#include "runtime/sim/ptx/warp.h"

#include <string.h>

enum { RETURN_ADDRESS_BYTES = 8 };

static PtxFrame *make_frame(Arena *arena, const PtxFunction *function)
{
    uint32_t count = function->register_count;
    PtxFrame *frame = arena_new(arena, PtxFrame);
    frame->function = function;
    frame->registers = arena_uninitialized(arena, Lanes, count);
    /* Apart, so that the undefined bits stay out of the cache while nothing is tainted. */
    uint64_t *bits = arena_zeroed(arena, uint64_t, (size_t)count * PTX_LANES);
    uint64_t *undefined = arena_uninitialized(arena, uint64_t, (size_t)count * PTX_LANES);
    for (size_t i = 0; i < count; i++)
        frame->registers[i] = (Lanes){.bits = bits + i * PTX_LANES, .undefined = undefined + i * PTX_LANES};
    return frame;
}

void ptx_grow_stack(PtxLaunch *launch, uint64_t lane, uint64_t size)
{
    if (size > launch->stack_limit)
        machine_fault(launch->machine, lane_bit(lane), "stack overflow: the thread needs more than its %u bytes",
                      (uint32_t)launch->stack_limit);
    thread_resize_stack(launch->machine, thread_of_lane(launch->machine, lane), (uint32_t)size);
}

PtxFrame *ptx_enter(PtxLaunch *launch, const PtxFunction *function, LaneMask lanes)
{
    PtxFrame **spare = &launch->spare_frames[function->index];
    PtxFrame *frame = *spare ? *spare : make_frame(&launch->machine->arena, function);
    *spare = frame->caller;
    frame->caller = NULL;
    frame->depth = 0;
    frame->lanes = lanes;
    for (uint32_t i = 0; i < function->maybe_unset.count; i++) {
        Lanes *unset = &frame->registers[function->maybe_unset.at[i]];
        memset(unset->bits, GARBAGE_BYTE, PTX_LANES * sizeof *unset->bits);
        memset(unset->undefined, 0xff, PTX_LANES * sizeof *unset->undefined);
        unset->tainted = UINT32_MAX;
        unset->strays = 0;
    }
    for_each_lane (lanes, lane) {
        uint32_t below = frame->caller_stack_size[lane] = thread_of_lane(launch->machine, lane)->stack_size;
        uint64_t base = align_up(below + RETURN_ADDRESS_BYTES, function->frame_alignment);
        frame->registers[PTX_FRAME_BASE].bits[lane] = base;
        ptx_grow_stack(launch, lane, base + function->frame_bytes);
    }
    return frame;
}

static void leave_frame(PtxLaunch *launch, PtxFrame *frame, LaneMask lanes)
{
    frame->lanes &= ~lanes;
    if (!frame->lanes) {
        frame->caller = launch->spare_frames[frame->function->index];
        launch->spare_frames[frame->function->index] = frame;
    }
}

static uint64_t slot_address(const PtxFrame *frame, PtxSlot slot, uint64_t lane)
{
    return frame->registers[PTX_FRAME_BASE].bits[lane] + slot.offset;
}

typedef struct Scalar {
    uint64_t bits, undefined;
} Scalar;

/* Of a larger slot, the first eight bytes. */
static Scalar read_slot(Machine *machine, const PtxFrame *frame, PtxSlot slot, uint64_t lane)
{
    if (slot.value)
        return (Scalar){frame->registers[slot.value].bits[lane] & low_bits_mask(8 * slot.size),
                        lane_undefined(&frame->registers[slot.value], lane)};
    const Thread *thread = thread_of_lane(machine, lane);
    uint64_t bits = 0, written = UINT64_MAX;
    memcpy(&bits, thread->stack + slot_address(frame, slot, lane), min_u32(slot.size, sizeof bits));
    memcpy(&written, thread->stack_written + slot_address(frame, slot, lane), min_u32(slot.size, sizeof bits));
    return (Scalar){bits, ~written};
}

static void write_slot(Machine *machine, const PtxFrame *frame, PtxSlot slot, uint64_t lane, Scalar scalar)
{
    if (slot.value) {
        lane_set(&frame->registers[slot.value], lane, scalar.bits, scalar.undefined);
        return;
    }
    const Thread *thread = thread_of_lane(machine, lane);
    uint64_t written = ~scalar.undefined;
    memcpy(thread->stack + slot_address(frame, slot, lane), &scalar.bits, min_u32(slot.size, sizeof written));
    memcpy(thread->stack_written + slot_address(frame, slot, lane), &written, min_u32(slot.size, sizeof written));
}

static void copy_slots(Machine *machine, LaneMask lanes, const PtxFrame *to, const PtxSlots *to_slots,
                       const PtxFrame *from, const PtxSlots *from_slots)
{
    for (uint32_t i = 0; i < to_slots->count; i++) {
        for_each_lane (lanes, lane) {
            if (to_slots->at[i].value || from_slots->at[i].value) {
                write_slot(machine, to, to_slots->at[i], lane, read_slot(machine, from, from_slots->at[i], lane));
                continue;
            }
            Thread *thread = thread_of_lane(machine, lane);
            uint64_t target = slot_address(to, to_slots->at[i], lane),
                     source = slot_address(from, from_slots->at[i], lane);
            memcpy(thread->stack + target, thread->stack + source, to_slots->at[i].size);
            memcpy(thread->stack_written + target, thread->stack_written + source, to_slots->at[i].size);
        }
    }
}

static bool slots_agree(const PtxSlots *a, const PtxSlots *b)
{
    for (uint32_t i = 0; i < a->count && i < b->count; i++) {
        if (a->at[i].size != b->at[i].size)
            return false;
    }
    return a->count == b->count;
}

static void call_service(PtxLaunch *launch, PtxGroup group, PtxService *service)
{
    const PtxCall *call = group.next->call;
    for_each_lane (group.lanes, lane) {
        uint64_t arguments[PTX_MAX_SERVICE_ARGUMENTS] = {0};
        for (uint32_t i = 0; i < call->arguments.count; i++)
            arguments[i] = read_slot(launch->machine, group.frame, call->arguments.at[i], lane).bits;
        Scalar result = {.bits = service(launch->machine, lane, arguments)};
        if (call->results.count)
            write_slot(launch->machine, group.frame, call->results.at[0], lane, result);
    }
    group.next++;
    ptx_add_group(launch, group);
}

static void call_function(PtxLaunch *launch, PtxGroup group, const PtxFunction *callee)
{
    const PtxCall *call = group.next->call;
    if (callee->is_kernel || (!callee->code.count && !callee->service))
        machine_fault(launch->machine, group.lanes, "'%s' is not a function that can be called", callee->name);
    if (!slots_agree(&call->arguments, &callee->parameters) || !slots_agree(&call->results, &callee->results))
        machine_fault(launch->machine, group.lanes, "the call's arguments or result do not match those of '%s'",
                      callee->name);
    if (callee->service) {
        call_service(launch, group, callee->service);
        return;
    }
    PtxFrame *frame = ptx_enter(launch, callee, group.lanes);
    frame->caller = group.frame;
    frame->call = group.next;
    frame->depth = group.frame->depth + 1;
    copy_slots(launch->machine, group.lanes, frame, &callee->parameters, group.frame, &call->arguments);
    ptx_add_group(launch, (PtxGroup){frame, callee->code.at, .lanes = group.lanes});
}

void ptx_call(PtxLaunch *launch, PtxGroup group)
{
    if (group.next->call->callee) {
        call_function(launch, group, group.next->call->callee);
        return;
    }
    const PtxProgram *program = launch->program;
    const Lanes *targets = ptx_value(launch, group.frame, group.next->sources[0]);
    machine_require_defined(launch->machine, targets, group.lanes, UINT64_MAX, "which function is called");
    for (LaneMask remaining = group.lanes; remaining; remaining &= ~group.lanes) {
        uint64_t target = targets->bits[trailing_zeros(remaining)], offset = target - program->code_address;
        group.lanes = 0;
        for_each_lane (remaining, lane)
            group.lanes |= targets->bits[lane] == target ? lane_bit(lane) : 0;
        if (offset % PTX_FUNCTION_SPACING || offset / PTX_FUNCTION_SPACING >= program->functions.count)
            machine_fault_call(launch->machine, group.lanes, target);
        call_function(launch, group, program->functions.at[offset / PTX_FUNCTION_SPACING]);
    }
}

void ptx_return(PtxLaunch *launch, PtxGroup group)
{
    PtxFrame *frame = group.frame;
    if (!frame->caller) {
        ptx_exit(launch, group);
        return;
    }
    copy_slots(launch->machine, group.lanes, frame->caller, &frame->call->call->results, frame,
               &frame->function->results);
    for_each_lane (group.lanes, lane)
        thread_of_lane(launch->machine, lane)->stack_size = frame->caller_stack_size[lane];
    ptx_add_group(launch, (PtxGroup){frame->caller, frame->call + 1, .lanes = group.lanes});
    leave_frame(launch, frame, group.lanes);
}

void ptx_exit(PtxLaunch *launch, PtxGroup group)
{
    for (PtxFrame *frame = group.frame, *caller; frame; frame = caller) {
        caller = frame->caller;
        leave_frame(launch, frame, group.lanes);
    }
    launch->machine->warp->live &= ~group.lanes;
}
