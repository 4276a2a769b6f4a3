/* long double.
 *
 * The x87 stack is empty between operations. Each result is popped into a frame slot of its own, where x87 users find
 * it; only phis, choices and the like need it in a vector register as well. */
#include "backend/x86/select/selector.h"

#include <assert.h>

enum { X87_SLOT_SIZE = 16, CONTROL_ROUND_TO_ZERO = 0xc00 };

static bool is_computed_on_x87(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    return op == OP_LOAD || op == OP_CALL || opcode_has(op, TRAIT_FLOAT_ARITHMETIC) || op == OP_FPEXT ||
           op == OP_SITOFP;
}

static Address home_of(Selector *s, Value value)
{
    if (!s->values[value].place)
        s->values[value].place = 1 + x86_new_temporary(s, X87_SLOT_SIZE, X87_SLOT_SIZE).target;
    return slot_address(s->values[value].place - 1);
}

void x86_push_x87(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Type type = type_of(fn, value);
    Address address;
    if (x86_is_foldable_load(s, value)) {
        address = x86_match_address(s, operand(fn, value, 0));
    } else if (op_of(fn, value) == OP_WIDE_CONST) {
        address = x86_pooled_constant(s, x86_constant_bytes(s, value, 0), X87_SLOT_SIZE);
    } else if (type == TYPE_F80 && is_computed_on_x87(fn, value)) {
        address = home_of(s, value);
    } else {
        address = x86_new_temporary(s, X87_SLOT_SIZE, X87_SLOT_SIZE);
        x86_store_vector(s, address, element_size(type), use(s, value));
    }
    EMIT(s, type == TYPE_F80 ? X86_FLDT : type == TYPE_F64 ? X86_FLDL : X86_FLDS, .rm = in_memory(address));
}

void x86_pop_x87(Selector *s, Value value)
{
    if (!value || !is_needed(s, value)) {
        EMIT(s, X86_FPOP);
        return;
    }
    Type type = type_of(s->fn, value);
    Address home = type == TYPE_F80 && is_computed_on_x87(s->fn, value)
                       ? home_of(s, value)
                       : x86_new_temporary(s, X87_SLOT_SIZE, X87_SLOT_SIZE);
    EMIT(s, type == TYPE_F80 ? X86_FSTPT : type == TYPE_F64 ? X86_FSTPL : X86_FSTPS, .rm = in_memory(home));
    if (s->values[value].first)
        x86_define(s, value, x86_load_vector(s, home, element_size(type)));
}

/* SSE2 has no truncating store, so the rounding mode changes for one instruction. */
static Virtual truncate_to_integer(Selector *s, Value x)
{
    Address result = x86_new_temporary(s, 12, 8), saved = address_plus(result, 8), changed = address_plus(result, 10);
    EMIT(s, X86_FNSTCW, .rm = in_memory(saved));
    Virtual control =
        x86_emit_immediate(s, X86_OR_IMM, SIZE_32, x86_load_integer(s, saved, SIZE_16), CONTROL_ROUND_TO_ZERO);
    EMIT(s, X86_MOV_TO, .size = SIZE_16, .in = {control}, .rm = in_memory(changed));
    x86_push_x87(s, x);
    EMIT(s, X86_FLDCW, .rm = in_memory(changed));
    EMIT(s, X86_FISTPQ, .rm = in_memory(result));
    EMIT(s, X86_FLDCW, .rm = in_memory(saved));
    return x86_load_integer(s, result, SIZE_64);
}

void x86_select_x87(Selector *s, Value value)
{
    static const X86Opcode opcodes[OPCODE_COUNT] = {
        [OP_FADD] = X86_FADDP, [OP_FSUB] = X86_FSUBP, [OP_FMUL] = X86_FMULP, [OP_FDIV] = X86_FDIVP,
        [OP_FNEG] = X86_FCHS,  [OP_FABS] = X86_FABS,  [OP_SQRT] = X86_FSQRT,
    };
    Opcode op = op_of(s->fn, value);
    ValueList operands = operands_of(s->fn, value);
    if (op == OP_FPTOSI) {
        x86_define(s, value, truncate_to_integer(s, operands.at[0]));
        return;
    }
    if (op == OP_SITOFP) {
        Address integer = x86_new_temporary(s, 8, 8);
        EMIT(s, X86_MOV_TO, .size = SIZE_64, .in = {x86_use_extended(s, operands.at[0], true, SIZE_64)},
             .rm = in_memory(integer));
        EMIT(s, X86_FILDQ, .rm = in_memory(integer));
    } else {
        assert(opcodes[op] || op == OP_FPEXT || op == OP_FPTRUNC);
        for (uint32_t i = operands.count; i--;)
            x86_push_x87(s, operands.at[i]);
        if (opcodes[op])
            EMIT(s, opcodes[op]);
    }
    x86_pop_x87(s, value);
}
