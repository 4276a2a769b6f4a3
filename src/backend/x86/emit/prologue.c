/* Entering and leaving a frame, with the rules that let an unwinder follow each step. */
#include "backend/x86/emit/emit.h"

static const X86Address canary_source = {.base = NO_ADDRESS_REGISTER, .thread_relative = true, .displacement = 0x28};

static X86Address canary_copy(const X86Function *function)
{
    MachineOperand slot = slot_operand(function->frame.canary_slot, 0);
    return x86_frame_address(function, &slot);
}

/* `depth` is the distance from rsp up to the arguments. */
static void note_depth(Emitter *emitter, uint64_t depth)
{
    if (!emitter->function->frame.has_frame_pointer)
        x86_put_frame_rule(&emitter->assembler, RULE_FRAME_ADDRESS, RSP, (uint32_t)depth);
}

/* Moves rsp down by the frame's `probed_size`. While it moves, the unwinder goes by where it will stop. */
static void probe_frame(Emitter *emitter, uint32_t depth)
{
    const X86Frame *frame = &emitter->function->frame;
    X86Address end = {.base = RSP, .displacement = -(int32_t)frame->probed_size};
    PUT(emitter, X86_LEA, .size = SIZE_64, .registers = {R11}, .memory = true, .address = end);
    if (!frame->has_frame_pointer)
        x86_put_frame_rule(&emitter->assembler, RULE_FRAME_ADDRESS, R11, (uint32_t)(depth + frame->probed_size));
    x86_put_probe_loop(emitter, R11);
    note_depth(emitter, depth + frame->probed_size);
}

void x86_put_prologue(Emitter *emitter)
{
    const X86Frame *frame = &emitter->function->frame;
    Assembler *assembler = &emitter->assembler;
    uint32_t depth = 8;
    emitter->is_in_frame = true;
    if (frame->has_frame_pointer) {
        depth += 8;
        PUT(emitter, X86_PUSH, .registers = {RBP});
        x86_put_frame_rule(assembler, RULE_FRAME_ADDRESS, RSP, depth);
        x86_put_frame_rule(assembler, RULE_SAVED, RBP, depth);
        PUT(emitter, X86_MOV_TO, .size = SIZE_64, .registers = {RBP, RSP});
        x86_put_frame_rule(assembler, RULE_FRAME_ADDRESS, RBP, depth);
    }
    for (uint32_t left = frame->saved_registers; left; left &= left - 1) {
        depth += 8;
        PUT(emitter, X86_PUSH, .registers = {trailing_zeros(left)});
        note_depth(emitter, depth);
        x86_put_frame_rule(assembler, RULE_SAVED, trailing_zeros(left), depth);
    }
    if (frame->probed_size)
        probe_frame(emitter, depth);
    if (frame->size != frame->probed_size) {
        PUT(emitter, X86_SUB_IMM, .size = SIZE_64, .registers = {RSP},
            .immediate = (int64_t)(frame->size - frame->probed_size));
        note_depth(emitter, depth + frame->size);
    }
    if (frame->is_realigned)
        PUT(emitter, X86_AND_IMM, .size = SIZE_64, .registers = {RSP}, .immediate = -(int64_t)frame->alignment);
    if (frame->is_realigned && frame->has_dynamic_size)
        PUT(emitter, X86_MOV_TO, .size = SIZE_64, .registers = {BASE_POINTER, RSP});
    if (frame->has_canary) {
        X86Address copy = canary_copy(emitter->function);
        PUT(emitter, X86_MOV, .size = SIZE_64, .registers = {R11}, .memory = true, .address = canary_source);
        PUT(emitter, X86_MOV_TO, .size = SIZE_64, .registers = {0, R11}, .memory = true, .address = copy);
        emitter->smashed_stack = x86_new_label(assembler);
    }
}

void x86_describe_frame(Emitter *emitter, bool is_in_frame)
{
    const X86Frame *frame = &emitter->function->frame;
    Assembler *assembler = &emitter->assembler;
    if (emitter->is_in_frame == is_in_frame)
        return;
    emitter->is_in_frame = is_in_frame;
    FrameRule rule = is_in_frame ? RULE_SAVED : RULE_UNSAVED;
    uint32_t depth = 8;
    if (frame->has_frame_pointer)
        x86_put_frame_rule(assembler, rule, RBP, depth += 8);
    for (uint32_t left = frame->saved_registers; left; left &= left - 1)
        x86_put_frame_rule(assembler, rule, trailing_zeros(left), depth += 8);
    if (!is_in_frame)
        x86_put_frame_rule(assembler, RULE_FRAME_ADDRESS, RSP, 8);
    else if (frame->has_frame_pointer)
        x86_put_frame_rule(assembler, RULE_FRAME_ADDRESS, RBP, 16);
    else
        note_depth(emitter, depth + frame->size);
}

static void check_canary(Emitter *emitter)
{
    X86Address copy = canary_copy(emitter->function);
    PUT(emitter, X86_MOV, .size = SIZE_64, .registers = {R10}, .memory = true, .address = copy);
    PUT(emitter, X86_SUB, .size = SIZE_64, .registers = {R10}, .memory = true, .address = canary_source);
    x86_put_branch(&emitter->assembler, CC_NE, emitter->smashed_stack);
}

void x86_put_canary_failure(Emitter *emitter)
{
    Object *object = emitter->function->owner->object;
    SymbolId handler = object_symbol(object, intern_string(&object->context->names, "__stack_chk_fail"));
    x86_bind_label(&emitter->assembler, emitter->smashed_stack);
    x86_put(&emitter->assembler, &(X86Instruction){.opcode = X86_CALL}, (Reference){handler, OPERAND_PLT});
}

/* Says whether an unlikely return has jumped to an earlier epilogue. */
static bool share_epilogue(Emitter *emitter)
{
    static const float sharing_frequency = 0.15F;
    const X86Function *function = emitter->function;
    if (count_ones(function->frame.saved_registers) + function->frame.has_frame_pointer < 3)
        return false;
    if (emitter->epilogue && function->machine->blocks.at[emitter->block].frequency < sharing_frequency) {
        x86_put_jump(&emitter->assembler, emitter->epilogue);
        return true;
    }
    emitter->epilogue = x86_new_label(&emitter->assembler);
    x86_bind_label(&emitter->assembler, emitter->epilogue);
    return false;
}

void x86_put_epilogue(Emitter *emitter, const Decoded *exit, uint64_t cleared)
{
    if (!emitter->is_in_frame) {
        x86_clear_registers(emitter, cleared);
        x86_put(&emitter->assembler, &exit->instruction, exit->reference);
        return;
    }
    if (exit->instruction.opcode == X86_RET && !cleared && share_epilogue(emitter))
        return;
    const X86Frame *frame = &emitter->function->frame;
    Assembler *assembler = &emitter->assembler;
    int32_t saved_bytes = 8 * (int32_t)count_ones(frame->saved_registers);
    bool keeps_rules = (frame->size || saved_bytes || frame->has_frame_pointer) &&
                       (emitter->next_block != UINT32_MAX || frame->has_canary || frame->has_cleanups);
    if (frame->has_canary)
        check_canary(emitter);
    if (keeps_rules)
        x86_put_frame_rule(assembler, RULE_REMEMBER, 0, 0);

    uint32_t depth = 8 + (uint32_t)saved_bytes;
    if (frame->has_dynamic_size || frame->is_realigned) {
        X86Address saved = {.base = RBP, .displacement = -saved_bytes};
        PUT(emitter, X86_LEA, .size = SIZE_64, .registers = {RSP}, .memory = true, .address = saved);
    } else if (frame->size) {
        PUT(emitter, X86_ADD_IMM, .size = SIZE_64, .registers = {RSP}, .immediate = (int64_t)frame->size);
        note_depth(emitter, depth);
    }
    for (uint32_t left = frame->saved_registers; left; left ^= 1U << log2_floor(left)) {
        depth -= 8;
        PUT(emitter, X86_POP, .registers = {log2_floor(left)});
        note_depth(emitter, depth);
    }
    if (frame->has_frame_pointer) {
        PUT(emitter, X86_POP, .registers = {RBP});
        x86_put_frame_rule(assembler, RULE_FRAME_ADDRESS, RSP, depth);
    }
    x86_clear_registers(emitter, cleared);
    x86_put(assembler, &exit->instruction, exit->reference);
    if (keeps_rules)
        x86_put_frame_rule(assembler, RULE_RESTORE, 0, 0);
}
