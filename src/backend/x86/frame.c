/* The registers that a function may use, and the layout of its frame.
 *
 *     arguments on the stack
 *     return address
 *     rbp, with a frame pointer       <- rbp
 *     other saved registers
 *     padding, canary
 *     large slots, small slots, spills
 *     what alloca takes
 *     outgoing arguments              <- rsp
 *
 * Slots are reached from rsp, so the small ones get short displacements. A frame of variable size reaches them from
 * rbp, or from a base pointer if it is also realigned. A leaf keeps a small frame in the red zone. */
#include "backend/x86/function.h"

enum { STACK_ALIGNMENT = 16, RED_ZONE_SIZE = 128, SMALL_SLOT_SIZE = 32, LARGEST_FRAME = INT32_MAX - (1 << 24) };
enum { CALLEE_SAVED = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15 };

static bool has_base_pointer(const X86Frame *frame)
{
    return frame->is_realigned && frame->has_dynamic_size;
}

void x86_choose_registers(X86Function *function)
{
    static const Register general[] = {RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, RBP, R14, R15, R12, R13};
    static const Register vector[] = {16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
                                      32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47};
    static const Register mask[] = {K0 + 1, K0 + 2, K0 + 3, K0 + 4, K0 + 5, K0 + 6, K0 + 7};

    X86Frame *frame = &function->frame;
    const MachineFunction *machine = function->machine;
    frame->is_realigned = function->uses_wide_vectors || frame->alignment > STACK_ALIGNMENT;
    for (uint32_t i = 0; i < machine->slots.count; i++)
        frame->is_realigned |= machine->slots.at[i].alignment > STACK_ALIGNMENT;
    frame->has_frame_pointer |= frame->is_realigned || frame->has_dynamic_size;

    uint16_t count = 0;
    for (uint32_t i = 0; i < COUNT_OF(general); i++) {
        if (!(general[i] == RBP && frame->has_frame_pointer) &&
            !(general[i] == BASE_POINTER && has_base_pointer(frame)))
            function->general_order[count++] = general[i];
    }
    uint16_t vector_count = function->level == CPU_AVX512 && !function->keeps_to_vex_registers ? 32 : 16;
    function->registers = (RegisterInfo){
        .files =
            {[FILE_GENERAL] = {.order = function->general_order, .order_count = count, .can_swap = true},
             [FILE_VECTOR] = {.order = vector, .order_count = vector_count, .first_high = XMM0 + 16, .can_swap = true},
             [FILE_MASK] = {.order = mask, .order_count = COUNT_OF(mask), .can_swap = true}},
        .file_count = FILE_COUNT,
        .register_count = REGISTER_COUNT,
        .callee_saved = {{CALLEE_SAVED}},
    };
    function->call_clobbers = (RegisterSet){{low_bits_mask(REGISTER_COUNT) & ~(uint64_t)(CALLEE_SAVED | 1 << RSP)}};
}

typedef enum { RANK_SPILL, RANK_SMALL, RANK_LARGE, RANK_CANARY, RANK_COUNT } SlotRank;

static SlotRank rank_of(const X86Function *function, uint32_t index)
{
    const FrameSlot *slot = &function->machine->slots.at[index];
    if (function->frame.has_canary && index == function->frame.canary_slot)
        return RANK_CANARY;
    return slot->is_spill ? RANK_SPILL : slot->size <= SMALL_SLOT_SIZE ? RANK_SMALL : RANK_LARGE;
}

/* A wide vector that straddles two lines of the cache costs two accesses. */
static uint32_t alignment_of(const X86Function *function, const FrameSlot *slot)
{
    enum { CACHE_LINE = 64, SMALLEST_ALIGNED_ARRAY = 4 * CACHE_LINE };
    bool may_hold_vectors = function->uses_wide_vectors && slot->size >= SMALLEST_ALIGNED_ARRAY;
    return may_hold_vectors ? max_u32(slot->alignment, CACHE_LINE) : slot->alignment;
}

/* Gives each slot its distance from the bottom of the fixed frame, and returns that frame's size. */
static uint64_t place_slots(X86Function *function)
{
    X86Frame *frame = &function->frame;
    uint64_t end = frame->outgoing_size;
    for (SlotRank rank = 0; rank < RANK_COUNT; rank++) {
        for (uint32_t i = 0; i < function->machine->slots.count && end <= LARGEST_FRAME; i++) {
            FrameSlot *slot = &function->machine->slots.at[i];
            if (rank_of(function, i) != rank)
                continue;
            uint32_t alignment = alignment_of(function, slot);
            frame->alignment = max_u32(frame->alignment, alignment);
            slot->offset = (int64_t)align_up(end, alignment);
            end = (uint64_t)slot->offset + min_u64(slot->size, UINT32_MAX);
        }
    }
    return end;
}

static uint32_t pushed_bytes(const X86Frame *frame)
{
    return 8 * (1 + frame->has_frame_pointer + count_ones(frame->saved_registers));
}

bool x86_lay_out_frame(X86Function *function)
{
    X86Frame *frame = &function->frame;
    MachineFunction *machine = function->machine;
    frame->saved_registers |= machine->used_registers.words[0] & CALLEE_SAVED;
    frame->alignment = max_u32(frame->alignment, frame->makes_calls || frame->has_dynamic_size ? STACK_ALIGNMENT : 8);
    frame->outgoing_size = align_up(frame->outgoing_size, STACK_ALIGNMENT);
    uint64_t size = place_slots(function);

    frame->is_realigned = frame->alignment > STACK_ALIGNMENT;
    if (has_base_pointer(frame))
        frame->saved_registers |= 1 << BASE_POINTER;
    frame->saved_registers &= CALLEE_SAVED & ~(frame->has_frame_pointer << RBP);
    uint32_t pushed = pushed_bytes(frame);
    frame->size = align_up(pushed + size, min_u32(frame->alignment, STACK_ALIGNMENT)) - pushed;

    /* Less than a page is left over, so whatever is touched next cannot be beyond a guard. */
    uint64_t deepest = frame->size + (frame->is_realigned ? frame->alignment : 0);
    if (x86_rules(function)->probes_stack)
        frame->probed_size = deepest - deepest % X86_PAGE_SIZE;

    bool is_plain_leaf = !frame->makes_calls && !frame->has_dynamic_size && !frame->is_realigned;
    if (is_plain_leaf && frame->size <= RED_ZONE_SIZE && !x86_rules(function)->has_no_red_zone) {
        for (uint32_t i = 0; i < machine->slots.count; i++)
            machine->slots.at[i].offset -= (int64_t)frame->size;
        frame->size = 0;
    }
    return size <= LARGEST_FRAME && frame->probed_size <= INT32_MAX;
}

X86Address x86_frame_address(const X86Function *function, const MachineOperand *operand)
{
    const X86Frame *frame = &function->frame;
    int64_t depth = (int64_t)(pushed_bytes(frame) + frame->size); /* of rsp, under the arguments */
    bool is_argument = operand->kind == OPERAND_ARGUMENT;
    int64_t offset = operand->offset + (is_argument ? depth : function->machine->slots.at[operand->index].offset);
    if (!is_argument && has_base_pointer(frame))
        return (X86Address){.base = BASE_POINTER, .displacement = (int32_t)offset};
    if (frame->has_dynamic_size || (is_argument && frame->has_frame_pointer))
        return (X86Address){.base = RBP, .displacement = (int32_t)(offset - depth + 16)};
    return (X86Address){.base = RSP, .displacement = (int32_t)offset};
}
