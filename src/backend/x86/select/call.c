/* Parameters, calls and returns, and the operations on the stack. Aggregates left by now travel in memory. */
#include "backend/object/globals.h"
#include "backend/x86/convention.h"
#include "backend/x86/select/selector.h"

static const Register argument_registers[GENERAL_ARGUMENT_REGISTERS] = {RDI, RSI, RDX, RCX, R8, R9};
static const Register result_registers[] = {RAX, RDX, RCX};

typedef Array(MachineOperand) OperandArray;

/* What the arguments so far have taken. */
typedef struct Assignment {
    uint32_t general, vector;
    uint64_t stack;
    uint32_t stack_alignment;
} Assignment;

typedef struct Place {
    bool is_on_stack, is_general;
    uint32_t first; /* among the argument registers of its kind */
    int32_t offset;
} Place;

static Place assign_argument(const Selector *s, Assignment *taken, const Param *param, bool is_named)
{
    Type type = param->type;
    VectorShape shape = x86_register_shape(s, type);
    uint64_t size = (uint64_t)shape.count << shape.part, alignment = size;
    uint32_t *used = is_general(type) ? &taken->general : &taken->vector;
    if (param->passing == PASS_BY_VALUE) {
        size = param->layout.size;
        alignment = param->layout.align;
    } else if (type != TYPE_F80 && (is_named || shape.part <= SIZE_128) &&
               *used + shape.count <= (is_general(type) ? GENERAL_ARGUMENT_REGISTERS : VECTOR_ARGUMENT_REGISTERS)) {
        *used += shape.count;
        return (Place){.is_general = is_general(type), .first = *used - shape.count};
    }
    uint64_t offset = align_up(taken->stack, max_u64(alignment, 8));
    taken->stack = offset + align_up(size, 8);
    taken->stack_alignment = max_u32(taken->stack_alignment, (uint32_t)alignment);
    return (Place){.is_on_stack = true, .offset = (int32_t)offset};
}

static Assignment assign_all(const Selector *s, const Signature *signature)
{
    Assignment taken = {0};
    for (uint32_t i = 0; i < signature->param_count; i++)
        assign_argument(s, &taken, &signature->params[i], !signature->is_variadic || i < signature->fixed_count);
    return taken;
}

static Register register_at(Place place, uint32_t part)
{
    return place.is_general ? argument_registers[place.first + part] : (Register)(XMM0 + place.first + part);
}

static bool check_signature(Selector *s, const Signature *signature)
{
    uint32_t general = 0, vector = 0;
    bool has_mask = false;
    for (uint32_t i = 0; i < signature->param_count; i++)
        has_mask |= is_mask(signature->params[i].type);
    for (uint32_t i = 0; i < signature->result_count; i++) {
        Type type = signature->results[i].type;
        has_mask |= is_mask(type);
        *(is_general(type) ? &general : &vector) += x86_register_shape(s, type).count;
    }
    if (has_mask)
        x86_report_unsupported(s, "passing or returning a vector of i1");
    else if (general > COUNT_OF(result_registers) || vector > VECTOR_ARGUMENT_REGISTERS)
        x86_report_unsupported(s, "a result that does not fit the registers");
    return !s->failed;
}

/* Other compilers leave anything above the low byte of a _Bool. */
static void define_incoming(Selector *s, Value value, uint32_t part, Virtual reg)
{
    if (value && s->values[value].first)
        x86_define_whole_register(s, value, part,
                                  type_of(s->fn, value) == TYPE_I1 ? x86_emit_immediate(s, X86_AND_IMM, SIZE_32, reg, 1)
                                                                   : reg);
}

/* ---- The function's own parameters ---- */

void x86_locate_parameters(Selector *s)
{
    const Signature *signature = s->fn->global->signature;
    Assignment taken = {0};
    for (uint32_t i = 0; i < signature->param_count; i++) {
        Place place = assign_argument(s, &taken, &signature->params[i], true);
        if (signature->params[i].passing == PASS_BY_VALUE)
            s->values[resolve(s->fn, s->fn->params.at[i])].place = 1 + (uint32_t)place.offset;
    }
}

static Virtual add_entry_register(Selector *s, uint32_t entry, OperandArray *defs, Register reg, X86Size size)
{
    Virtual value = x86_new_register(s, reg < XMM0 ? FILE_GENERAL : FILE_VECTOR, size);
    array_push(s->machine->arena, defs, fixed_def(value, reg));
    s->code.at[entry].operands = defs->at;
    s->code.at[entry].operand_count = defs->count;
    return value;
}

static void save_variadic_registers(Selector *s, uint32_t entry, OperandArray *defs, Assignment named)
{
    Address area = slot_address(s->register_save_slot - 1);
    for (uint32_t i = named.general; i < GENERAL_ARGUMENT_REGISTERS; i++)
        EMIT(s, X86_MOV_TO, .size = SIZE_64, .in = {add_entry_register(s, entry, defs, argument_registers[i], SIZE_64)},
             .rm = in_memory(address_plus(area, 8 * i)));
    for (uint32_t i = named.vector; i < VECTOR_ARGUMENT_REGISTERS; i++)
        x86_store_vector(s, address_plus(area, GENERAL_SAVE_SIZE + 16 * i), SIZE_128,
                         add_entry_register(s, entry, defs, XMM0 + i, SIZE_128));
}

void x86_select_entry(Selector *s)
{
    const Signature *signature = s->fn->global->signature;
    if (!check_signature(s, signature))
        return;
    uint32_t entry = s->code.count;
    array_push(s->scratch, &s->code, machine_instruction(s->machine, MACHINE_ENTRY, 0, NULL, 0));
    OperandArray defs = {0};
    Assignment taken = {0};
    for (uint32_t i = 0; i < signature->param_count; i++) {
        Place place = assign_argument(s, &taken, &signature->params[i], true);
        Value param = s->fn->params.at[i];
        if (!s->values[param].first)
            continue;
        VectorShape shape = x86_register_shape(s, type_of(s->fn, param));
        bool is_scalar = is_general(type_of(s->fn, param));
        for (uint32_t part = 0; part < shape.count; part++) {
            Address address = {.anchor = OPERAND_ARGUMENT, .offset = place.offset + (int32_t)(part << shape.part)};
            X86Size size = is_scalar ? min_u32(element_size(type_of(s->fn, param)), SIZE_64) : shape.part;
            Virtual reg = place.is_on_stack ? (is_scalar ? x86_load_integer : x86_load_vector)(s, address, size)
                                            : add_entry_register(s, entry, &defs, register_at(place, part), size);
            define_incoming(s, param, part, reg);
        }
    }
    if (s->register_save_slot)
        save_variadic_registers(s, entry, &defs, taken);
}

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
    Assignment total = assign_all(s, signature);
    X86Frame *frame = &s->function->frame;
    frame->outgoing_size = max_u64(frame->outgoing_size, total.stack);
    frame->alignment = max_u32(frame->alignment, total.stack_alignment);
    bool passes_wide_vectors = false;
    for (uint32_t in_registers = !total.stack; in_registers < 2; in_registers++) {
        Assignment taken = {0};
        for (uint32_t i = 0; i < signature->param_count; i++) {
            const Param *param = &signature->params[i];
            Value value = operand(s->fn, call, 1 + i);
            Place place = assign_argument(s, &taken, param, !signature->is_variadic || i < signature->fixed_count);
            if (place.is_on_stack && !in_registers)
                store_argument(s, param, value, place.offset);
            if (place.is_on_stack || !in_registers)
                continue;
            VectorShape shape = x86_register_shape(s, type_of(s->fn, value));
            passes_wide_vectors |= shape.part > SIZE_128;
            for (uint32_t part = 0; part < shape.count; part++) {
                Virtual reg = use_argument(s, param, value, part);
                array_push(s->scratch, operands, fixed_use(reg, register_at(place, part)));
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

static Register next_result_register(Assignment *taken, Type type)
{
    return is_general(type) ? result_registers[taken->general++] : (Register)(XMM0 + taken->vector++);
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
    if (!check_signature(s, signature))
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
            array_push(s->scratch, &operands, fixed_def(reg, next_result_register(&taken, type)));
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
            define_incoming(s, x86_result_of(s, call, i), part, operands.at[next_def++].value);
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
        returns_in_memory(fn->global->signature) || assign_all(s, signature_of(fn, call)).stack)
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
    uint64_t stack_size = assign_all(s, signature_of(s->fn, call)).stack;
    if (stack_size > assign_all(s, s->fn->global->signature).stack)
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
    if (!check_signature(s, call ? signature_of(fn, call) : fn->global->signature)) {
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
            array_push(s->scratch, &operands, fixed_use(reg, next_result_register(&taken, type)));
        }
    }
    x86_emit_raw(s, PSEUDO_RETURN, (X86Modifiers){.variant = passes_wide_vectors},
                 (OperandList){operands.at, operands.count}, NULL);
    return NO_VALUE;
}

/* ---- The stack ---- */

static void select_va_start(Selector *s, Address list)
{
    if (!s->register_save_slot)
        s->register_save_slot = 1 + x86_new_temporary(s, REGISTER_SAVE_SIZE, 16).target;
    Assignment named = assign_all(s, s->fn->global->signature);
    Virtual stack = x86_address_register(s, (Address){.anchor = OPERAND_ARGUMENT, .offset = (int32_t)named.stack});
    Virtual saved = x86_address_register(s, slot_address(s->register_save_slot - 1));
    EMIT(s, X86_MOV_IMM, .size = SIZE_32, .rm = in_memory(address_plus(list, VA_GENERAL_OFFSET)),
         .immediate = 8 * named.general);
    EMIT(s, X86_MOV_IMM, .size = SIZE_32, .rm = in_memory(address_plus(list, VA_VECTOR_OFFSET)),
         .immediate = GENERAL_SAVE_SIZE + 16 * named.vector);
    EMIT(s, X86_MOV_TO, .size = SIZE_64, .in = {stack}, .rm = in_memory(address_plus(list, VA_STACK_AREA)));
    EMIT(s, X86_MOV_TO, .size = SIZE_64, .in = {saved}, .rm = in_memory(address_plus(list, VA_SAVE_AREA)));
}

static void update_stack_pointer(Selector *s, X86Opcode opcode, Virtual x)
{
    MachineOperand rsp = physical_operand(RSP);
    x86_emit_raw(s, opcode, (X86Modifiers){.size = SIZE_64}, OPERAND_LIST(rsp, with_role(use_operand(x), 1)), NULL);
    s->function->frame.has_dynamic_size = true;
}

static Virtual read_frame_register(Selector *s, Register reg)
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
            s->stack_step = max_u32(s->stack_step, assign_all(s, signature_of(s->fn, value)).stack_alignment);
    }
    return s->stack_step;
}

/* Takes the whole pages of `size` from the stack, one at a time, and returns the rest. */
static Virtual take_probed_pages(Selector *s, Virtual size)
{
    Virtual pages = x86_emit_immediate(s, X86_AND_IMM, SIZE_64, size, -X86_PAGE_SIZE);
    Virtual end = x86_emit_binary(s, X86_SUB, SIZE_64, read_frame_register(s, RSP), pages);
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
    case OP_STACK_SAVE: x86_define(s, value, read_frame_register(s, RSP)); break;
    case OP_STACK_RESTORE: update_stack_pointer(s, X86_MOV, use(s, operand(fn, value, 0))); break;
    default: select_va_start(s, x86_match_address(s, operand(fn, value, 0))); break;
    }
}

static Virtual frame_address(Selector *s, uint64_t level)
{
    s->function->frame.has_frame_pointer = true;
    Virtual frame = read_frame_register(s, RBP);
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
