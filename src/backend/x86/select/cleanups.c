/* The markers of the cleanups that unwinding runs. They make no code where they stand: see landing_pads.c. */
#include "backend/object/globals.h"
#include "backend/x86/select/selector.h"

void x86_select_cleanup_marker(Selector *s, Value marker)
{
    const Function *fn = s->fn;
    X86Frame *frame = &s->function->frame;
    if (!frame->has_cleanups)
        frame->exception_slot = x86_new_temporary(s, sizeof(uint64_t), sizeof(uint64_t)).target;
    frame->has_cleanups = frame->makes_calls = true;

    if (inst_of(fn, marker)->detail == INTRINSIC_CLEANUP_END) {
        x86_emit_raw(s, PSEUDO_CLEANUP_END, (X86Modifiers){0}, (OperandList){0}, NULL);
        return;
    }
    Value holder = operand(fn, marker, 0), function = operand(fn, marker, 1);
    if (op_of(fn, holder) != OP_SLOT || op_of(fn, function) != OP_GLOBAL) {
        x86_report_unsupported(s, "a cleanup of anything but a slot by a named function");
        return;
    }
    MachineOperand slot = with_role(slot_operand(x86_match_address(s, holder).target, 0), ROLE_IMPLIED);
    MachineOperand callee = {.kind = OPERAND_PLT,
                             .size = ROLE_IMPLIED,
                             .index = global_symbol(s->function->owner->object, global_of(fn, function))};
    x86_emit_raw(s, PSEUDO_CLEANUP_BEGIN, (X86Modifiers){0}, OPERAND_LIST(slot, callee), NULL);
}
