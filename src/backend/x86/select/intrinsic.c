/* The intrinsics that the host has. */
#include "backend/x86/select/selector.h"

static Virtual frame_address(Selector *s, uint64_t level)
{
    s->function->frame.has_frame_pointer = true;
    Virtual frame = x86_read_frame_register(s, RBP);
    while (level--)
        frame = x86_load_integer(s, (Address){.base = frame}, SIZE_64);
    return frame;
}

void x86_select_intrinsic(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Intrinsic intrinsic = inst_of(fn, value)->detail;
    ValueList operands = operands_of(fn, value);
    uint64_t last = operands.count ? immediate_of(fn, operands.at[operands.count - 1]) : 0;
    switch (intrinsic) {
    case INTRINSIC_TRAP: EMIT(s, X86_UD2); break;
    case INTRINSIC_DEBUG_TRAP: EMIT(s, X86_INT3); break;
    case INTRINSIC_SLEEP: EMIT(s, X86_PAUSE); break;
    case INTRINSIC_PREFETCH:
        EMIT(s, X86_PREFETCHNTA + last % 4, .rm = in_memory(x86_match_address(s, operands.at[0])));
        break;
    case INTRINSIC_STORE_MXCSR: EMIT(s, X86_STMXCSR, .rm = in_memory(x86_match_address(s, operands.at[0]))); break;
    case INTRINSIC_X86_COMPUTE:
    case INTRINSIC_X86_LOAD:
    case INTRINSIC_X86_ACT: x86_select_instruction(s, value); break;
    case INTRINSIC_CLEANUP_BEGIN:
    case INTRINSIC_CLEANUP_END: x86_select_cleanup_marker(s, value); break;
    case INTRINSIC_IS_CONSTANT: x86_define(s, value, x86_constant_register(s, 0)); break;
    case INTRINSIC_ARCH: x86_define(s, value, x86_constant_register(s, ARCH_X86_64)); break;
    case INTRINSIC_FRAME_ADDRESS: x86_define(s, value, frame_address(s, last)); break;
    case INTRINSIC_RETURN_ADDRESS: {
        Address saved = last ? (Address){.base = frame_address(s, last), .offset = 8}
                             : (Address){.anchor = OPERAND_ARGUMENT, .offset = -8};
        x86_define(s, value, x86_load_integer(s, saved, SIZE_64));
        break;
    }
    default: x86_report_unsupported(s, arena_printf(s->scratch, "'%s'", intrinsic_info(intrinsic)->builtin)); break;
    }
}
