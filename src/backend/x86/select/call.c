/* Calls, tail calls and returns. */
#include "backend/object/globals.h"
#include "backend/x86/select/arguments.h"

/* ---- Calls ---- */

static Virtual use_argument(Selector *s, const Param *param, Value value, uint32_t part)
{
    if (param->attributes & (PARAM_SIGN_EXTENDED | PARAM_ZERO_EXTENDED) && is_general(param->type) && !part)
        return x86_use_extended(s, value, param->attributes & PARAM_SIGN_EXTENDED, SIZE_32);
    /* A member's address is as cheap to compute as to copy, and then needs no register of its own until here. */
    int64_t offset;
    if (op_of(s->fn, value) == OP_PTR_ADD && param->type == TYPE_PTR && block_of(s->fn, value) != s->block &&
        s->uses[operand(s->fn, value, 0)] > 2 && x86_is_immediate(s, operand(s->fn, value, 1), &offset))
        return x86_address_register(s, x86_match_address(s, value));
    return x86_use_whole_register(s, value, part);
}

static void store_argument(Selector *s, const Param *param, Value value, int32_t offset)
{
    Address to = {.from_stack_pointer = true, .offset = offset};
    if (param->passing == PASS_BY_VALUE)
        x86_copy_memory(s, to, x86_match_address(s, value), param->layout.size);
    else if (is_general(param->type) && element_bits(param->type) < 32)
        EMIT(s, X86_MOV_TO, .size = SIZE_32, .in = {use_argument(s, param, value, 0)}, .rm = in_memory(to));
    else
        x86_store_value(s, value, to);
}

/* Fills the stack first, so that the registers' values live briefly. Says whether any is a wide vector. */
static bool pass_arguments(Selector *s, Value call, OperandArray *operands)
{
    const Signature *signature = signature_of(s->fn, call);
    Assignment total = x86_assign_all(s, signature);
    X86Frame *frame = &s->function->frame;
    frame->outgoing_size = max_u64(frame->outgoing_size, total.stack);
    frame->alignment = max_u32(frame->alignment, total.stack_alignment);
    bool passes_wide_vectors = false;
    for (uint32_t in_registers = !total.stack; in_registers < 2; in_registers++) {
        Assignment taken = {0};
        for (uint32_t i = 0; i < signature->param_count; i++) {
            const Param *param = &signature->params[i];
            Value value = operand(s->fn, call, 1 + i);
            ArgumentPlace place =
                x86_assign_argument(s, &taken, param, !signature->is_variadic || i < signature->fixed_count);
            if (place.is_on_stack && !in_registers)
                store_argument(s, param, value, place.offset);
            if (place.is_on_stack || !in_registers)
                continue;
            VectorShape shape = x86_register_shape(s, type_of(s->fn, value));
            passes_wide_vectors |= shape.part > SIZE_128;
            for (uint32_t part = 0; part < shape.count; part++) {
                Virtual reg = use_argument(s, param, value, part);
                array_push(s->scratch, operands, fixed_use(reg, x86_argument_register(place, part)));
            }
        }
    }
    if (signature->is_variadic) {
        Virtual count = x86_constant_register(s, total.vector);
        array_push(s->scratch, operands, fixed_use(count, RAX));
    }
    return passes_wide_vectors;
}

static MachineOperand callee_operand(Selector *s, Value callee, bool is_tail_call)
{
    const Function *fn = s->fn;
    if (op_of(fn, callee) == OP_GLOBAL && !immediate_of(fn, callee) &&
        !(global_of(fn, callee)->attributes & ATTR_THREAD_LOCAL))
        return (MachineOperand){.kind = OPERAND_PLT,
                                .size = ROLE_DISPLACEMENT,
                                .index = global_symbol(s->function->owner->object, global_of(fn, callee))};
    MachineOperand target = use_operand(use(s, callee));
    return is_tail_call ? fixed_to(target, R11) : foldable(target, sizeof(uint64_t)); /* the epilogue spares r11 */
}

Value x86_result_of(const Selector *s, Value instruction, uint32_t position)
{
    if (type_of(s->fn, instruction) != TYPE_TUPLE)
        return instruction;
    return (Value)map_get(&s->tuple_results, pair_key(instruction, position)).number;
}

/* The tuple's instruction defines one value for each position, and any others stand for that one. */
void x86_select_result(Selector *s, Value value)
{
    Value tuple = operand(s->fn, value, 0);
    MapValue *first = map_slot(s->scratch, &s->tuple_results, pair_key(tuple, inst_of(s->fn, value)->detail));
    s->values[tuple].place = 1;
    if (!first->number)
        first->number = value;
    for (uint32_t part = 0; first->number != value && part < x86_shape_of(s, value).count; part++)
        x86_define_part(s, value, part, x86_use_part(s, (Value)first->number, part));
}

void x86_select_call(Selector *s, Value call)
{
    const Signature *signature = signature_of(s->fn, call);
    if (!x86_check_signature(s, signature))
        return;
    OperandArray operands = {0};
    bool passes_wide_vectors = pass_arguments(s, call, &operands);
    Value callee = operand(s->fn, call, 0);
    bool is_in_memory = x86_is_foldable_load(s, callee);
    Address address = is_in_memory ? x86_match_address(s, operand(s->fn, callee, 0)) : (Address){0};
    if (!is_in_memory) {
        MachineOperand target = callee_operand(s, callee, false);
        array_push(s->scratch, &operands, target);
    }

    uint32_t next_def = operands.count;
    Assignment taken = {0};
    for (uint32_t i = 0; i < signature->result_count; i++) {
        Type type = signature->results[i].type;
        VectorShape shape = x86_register_shape(s, type);
        for (uint32_t part = 0; part < shape.count && type != TYPE_F80; part++) {
            Virtual reg = x86_new_register(s, x86_file_of(s, type), shape.part);
            array_push(s->scratch, &operands, fixed_def(reg, x86_next_result_register(&taken, type)));
        }
    }
    const Global *global = direct_callee(s->fn, call);
    bool returns_twice = global && global->attributes & ATTR_RETURNS_TWICE;
    x86_emit_raw(s, PSEUDO_CALL, (X86Modifiers){.variant = passes_wide_vectors, .returns_twice = returns_twice},
                 (OperandList){operands.at, operands.count}, is_in_memory ? &address : NULL)
        ->clobbers = &s->function->call_clobbers;
    for (uint32_t i = 0; i < signature->result_count; i++) {
        Type type = signature->results[i].type;
        if (type == TYPE_F80)
            x86_pop_x87(s, x86_result_of(s, call, i));
        for (uint32_t part = 0; part < x86_register_shape(s, type).count && type != TYPE_F80; part++)
            x86_define_incoming(s, x86_result_of(s, call, i), part, operands.at[next_def++].value);
    }

    s->machine->calls_setjmp |= returns_twice;
    s->function->frame.makes_calls = true;
}

/* ---- Returns ---- */

static bool returns_in_memory(const Signature *signature)
{
    return signature->param_count && signature->params[0].passing == PASS_RESULT;
}

static Value find_tail_call(const Selector *s, Value exit)
{
    const Function *fn = s->fn;
    Value call = previous_value(fn, exit);
    if (op_of(fn, call) == OP_CALL && inst_of(fn, call)->flags & FLAG_MUST_TAIL)
        return call;
    while (op_of(fn, call) == OP_SLOT_END)
        call = previous_value(fn, call);
    if (op_of(fn, call) != OP_CALL || !(inst_of(fn, call)->flags & FLAG_TAIL) || s->function->frame.has_canary ||
        returns_in_memory(fn->global->signature) || x86_assign_all(s, signature_of(fn, call)).stack)
        return NO_VALUE;
    Type type = type_of(fn, call);
    ValueList results = operands_of(fn, exit);
    bool passes_result_on =
        results.count ? results.count == 1 && results.at[0] == call : type != TYPE_F80 && type != TYPE_TUPLE;
    return passes_result_on ? call : NO_VALUE;
}

static void select_tail_call(Selector *s, Value call)
{
    s->root = call;
    s->loc = loc_of(s->fn, call);
    OperandArray operands = {0};
    bool passes_wide_vectors = pass_arguments(s, call, &operands);
    MachineOperand callee = callee_operand(s, operand(s->fn, call, 0), true);
    array_push(s->scratch, &operands, callee);
    uint64_t stack_size = x86_assign_all(s, signature_of(s->fn, call)).stack;
    if (stack_size > x86_assign_all(s, s->fn->global->signature).stack)
        x86_report_unsupported(s, "a 'musttail' call with more arguments on the stack than its caller has");
    if (stack_size) {
        MachineOperand size = immediate_operand((int64_t)stack_size);
        size.size = ROLE_IMMEDIATE;
        array_push(s->scratch, &operands, size);
        s->function->frame.makes_calls = true;
    }
    x86_emit_raw(s, PSEUDO_TAIL_CALL, (X86Modifiers){.variant = passes_wide_vectors},
                 (OperandList){operands.at, operands.count}, NULL);
}

Value x86_select_return(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Value call = find_tail_call(s, value);
    if (!x86_check_signature(s, call ? signature_of(fn, call) : fn->global->signature)) {
        x86_emit_raw(s, PSEUDO_UNREACHABLE, (X86Modifiers){0}, (OperandList){0}, NULL);
        return call;
    }
    if (call) {
        select_tail_call(s, call);
        return call;
    }
    ValueList results = operands_of(fn, value);
    for (uint32_t i = results.count; i--;) {
        if (type_of(fn, results.at[i]) == TYPE_F80)
            x86_push_x87(s, results.at[i]);
    }
    if (returns_in_memory(fn->global->signature) && !results.count)
        results = (ValueList){fn->params.at, 1};
    OperandArray operands = {0};
    Assignment taken = {0};
    bool passes_wide_vectors = false;
    for (uint32_t i = 0; i < results.count; i++) {
        Type type = type_of(fn, results.at[i]);
        VectorShape shape = x86_register_shape(s, type);
        passes_wide_vectors |= shape.part > SIZE_128;
        for (uint32_t part = 0; part < shape.count && type != TYPE_F80; part++) {
            Virtual reg = x86_use_whole_register(s, results.at[i], part);
            array_push(s->scratch, &operands, fixed_use(reg, x86_next_result_register(&taken, type)));
        }
    }
    x86_emit_raw(s, PSEUDO_RETURN, (X86Modifiers){.variant = passes_wide_vectors},
                 (OperandList){operands.at, operands.count}, NULL);
    return NO_VALUE;
}
