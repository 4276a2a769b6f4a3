/* Operations that read or move the stack pointer. */
#include "backend/x86/select/arguments.h"

static void update_stack_pointer(Selector *s, X86Opcode opcode, Virtual x)
{
    MachineOperand rsp = physical_operand(RSP);
    x86_emit_raw(s, opcode, (X86Modifiers){.size = SIZE_64}, OPERAND_LIST(rsp, with_role(use_operand(x), 1)), NULL);
    s->function->frame.has_dynamic_size = true;
}

Virtual x86_read_frame_register(Selector *s, Register reg)
{
    Virtual copy = x86_new_register(s, FILE_GENERAL, SIZE_64);
    x86_emit_raw(s, X86_MOV, (X86Modifiers){.size = SIZE_64},
                 OPERAND_LIST(def_operand(copy), with_role(physical_operand(reg), 1)), NULL);
    return copy;
}

/* The prologue aligns rsp for every argument of the function's calls, and it must stay so. */
static int64_t stack_step(Selector *s)
{
    if (s->stack_step)
        return s->stack_step;
    s->stack_step = 16;
    for (Value value = 1; value < s->fn->value_count; value++) {
        if (op_of(s->fn, value) == OP_CALL && block_of(s->fn, value))
            s->stack_step = max_u32(s->stack_step, x86_assign_all(s, signature_of(s->fn, value)).stack_alignment);
    }
    return s->stack_step;
}

/* Takes the whole pages of `size` from the stack, one at a time, and returns the rest. */
static Virtual take_probed_pages(Selector *s, Virtual size)
{
    Virtual pages = x86_emit_immediate(s, X86_AND_IMM, SIZE_64, size, -X86_PAGE_SIZE);
    Virtual end = x86_emit_binary(s, X86_SUB, SIZE_64, x86_read_frame_register(s, RSP), pages);
    x86_emit_raw(s, PSEUDO_PROBE, (X86Modifiers){0}, OPERAND_LIST(use_operand(end)), NULL);
    return x86_emit_immediate(s, X86_AND_IMM, SIZE_64, size, X86_PAGE_SIZE - 1);
}

static Virtual allocate_on_stack(Selector *s, Virtual size, int64_t alignment)
{
    int64_t step = stack_step(s);
    int64_t slack = alignment > 16 ? alignment - 1 : 0;
    size = x86_emit_immediate(s, X86_ADD_IMM, SIZE_64, size, slack + step - 1);
    size = x86_emit_immediate(s, X86_AND_IMM, SIZE_64, size, -step);
    if (x86_rules(s->function)->probes_stack)
        size = take_probed_pages(s, size);
    update_stack_pointer(s, X86_SUB, size);
    Virtual start = x86_new_register(s, FILE_GENERAL, SIZE_64);
    x86_emit_raw(s, PSEUDO_ALLOCA_START, (X86Modifiers){0},
                 OPERAND_LIST(def_operand(start), with_role(immediate_operand(slack), ROLE_IMMEDIATE)), NULL);
    return slack ? x86_emit_immediate(s, X86_AND_IMM, SIZE_64, start, -alignment) : start;
}

void x86_select_stack_operation(Selector *s, Value value)
{
    const Function *fn = s->fn;
    switch (op_of(fn, value)) {
    case OP_ALLOCA:
        x86_define(s, value,
                   allocate_on_stack(s, use(s, operand(fn, value, 0)), (int64_t)1 << inst_of(fn, value)->detail));
        break;
    case OP_STACK_SAVE: x86_define(s, value, x86_read_frame_register(s, RSP)); break;
    case OP_STACK_RESTORE: update_stack_pointer(s, X86_MOV, use(s, operand(fn, value, 0))); break;
    default:
        assert(op_of(fn, value) == OP_VA_START);
        x86_select_va_start(s, x86_match_address(s, operand(fn, value, 0)));
        break;
    }
}
