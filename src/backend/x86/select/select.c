/* Instruction selection: IR to machine IR.
 *
 * Needs:  the convention applied, and a legalized function.
 * Method: walk the blocks and their instructions backwards, so that users come before what they use. A user either
 *         absorbs an operand (an address, a load, a comparison) or asks for its register, and an instruction without
 *         effects is selected only if someone asked. Constants are made where they are used, or before a loop.
 * Cost:   linear; each pattern looks a fixed distance into its operands. */
#include "backend/object/globals.h"
#include "backend/x86/select/selector.h"
#include "ir/cfg.h"

static bool involves_vectors(const Function *fn, Value value)
{
    return is_vector(type_of(fn, value)) || op_of(fn, value) == OP_EXTRACT || op_of(fn, value) == OP_MASKED_STORE ||
           op_of(fn, value) == OP_SCATTER;
}

static void select_computation(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Opcode op = op_of(fn, value);
    Type type = type_of(fn, value), from = type_of(fn, operand(fn, value, 0));
    if (opcode_has(op, TRAIT_FLOAT_ARITHMETIC) && type != TYPE_F80)
        x86_select_float(s, value);
    else if (involves_vectors(fn, value))
        x86_select_vector(s, value);
    else if (op == OP_SELECT)
        x86_select_choice(s, value);
    else if (opcode_has(op, TRAIT_COMPARISON | TRAIT_OVERFLOW_TEST) || op == OP_REDUCE)
        x86_select_boolean(s, value);
    else if (type == TYPE_F80 || from == TYPE_F80)
        x86_select_x87(s, value);
    else if (is_float(type) || is_float(from))
        x86_select_scalar_conversion(s, value);
    else if (type == TYPE_I128)
        x86_select_int128(s, value);
    else
        x86_select_integer(s, value);
}

static void select_value(Selector *s, Value value)
{
    switch (op_of(s->fn, value)) {
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG:
    case OP_FENCE:
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: x86_select_memory(s, value); break;
    case OP_ALLOCA:
    case OP_STACK_SAVE:
    case OP_STACK_RESTORE:
    case OP_VA_START: x86_select_stack_operation(s, value); break;
    case OP_SLOT_BEGIN:
    case OP_SLOT_END:
    case OP_LANE_LOOP: break;
    case OP_BITCAST: x86_select_bitcast(s, value); break;
    case OP_CALL: x86_select_call(s, value); break;
    case OP_INTRINSIC: x86_select_intrinsic(s, value); break;
    case OP_ASM: x86_select_asm(s, value); break;
    case OP_RESULT: x86_select_result(s, value); break;
    case OP_PHI: x86_select_phi(s, value); break;
    default: select_computation(s, value); break;
    }
}

static void reverse_code(Selector *s, uint32_t from)
{
    for (uint32_t low = from, high = s->code.count; low + 1 < high; low++, high--) {
        MachineInstruction kept = s->code.at[low];
        s->code.at[low] = s->code.at[high - 1];
        s->code.at[high - 1] = kept;
    }
}

/* Counts uses and epochs, and notes calls and the values that are more than addresses. */
static void survey_block(Selector *s, Block block)
{
    const Function *fn = s->fn;
    uint32_t epoch = 0;
    for_each_value (fn, block, value) {
        Opcode op = op_of(fn, value);
        ValueList operands = operands_of(fn, value);
        bool starts_with_address =
            op == OP_LOAD || op == OP_STORE || (op == OP_PTR_ADD && is_const(fn, operands.at[1]));
        for (uint32_t i = 0; i < operands.count; i++) {
            s->uses[operands.at[i]]++;
            s->values[operands.at[i]].escapes |= i || !starts_with_address;
        }
        if (op == OP_CALL)
            bitset_add(s->calling_blocks, block);
        s->names_instructions |= names_instruction(fn, value);
        s->values[value].epoch = epoch;
        epoch += !opcode_has(op, TRAIT_PURE) && may_write_memory(fn, value);
    }
}

static bool must_select(const Selector *s, Value value)
{
    Opcode op = op_of(s->fn, value);
    if (is_needed(s, value))
        return true;
    return !opcode_has(op, TRAIT_PURE) || opcode_has(op, TRAIT_ROUNDS) ? has_effects(s->fn, value) : false;
}

/* Nothing may come between phis, so all of theirs follow the last. */
static void convert_masks_after(Selector *s, Value value)
{
    uint32_t mark = s->code.count;
    x86_convert_mask(s, value);
    if (op_of(s->fn, value) == OP_PHI && op_of(s->fn, next_value(s->fn, value)) != OP_PHI) {
        for_each_phi (s->fn, s->block, phi)
            x86_convert_mask(s, phi);
    }
    reverse_code(s, mark);
}

/* `code` holds the block backwards, so each instruction's sequence is reversed once it is complete. */
static void select_block(Selector *s, Block block)
{
    const Function *fn = s->fn;
    Value last = terminator_of(fn, block), tail_call = NO_VALUE;
    s->block = block;
    s->root = last;
    s->loc = loc_of(fn, last);
    if (op_of(fn, last) == OP_RETURN)
        tail_call = x86_select_return(s, last);
    else
        x86_select_terminator(s, last);
    reverse_code(s, 0);
    for (uint32_t i = 0; i < s->hoisted[block].count; i++)
        array_push(s->scratch, &s->code, s->hoisted[block].at[i]);

    for (Value value = previous_value(fn, last); value; value = previous_value(fn, value)) {
        if (s->function->has_vectors)
            convert_masks_after(s, value);
        if (value == tail_call || !must_select(s, value))
            continue;
        uint32_t mark = s->code.count;
        s->root = value;
        s->loc = loc_of(fn, value);
        s->level = x86_level_for(s, value);
        select_value(s, value);
        s->level = s->function->level;
        reverse_code(s, mark);
    }
    if (block == ENTRY_BLOCK) {
        uint32_t mark = s->code.count;
        s->loc = 0;
        x86_select_entry(s);
        reverse_code(s, mark);
    }
    reverse_code(s, 0);
    x86_move_code(s, 0, machine_block_of(s, block));
}

static void resolve_aliases(Selector *s)
{
    uint32_t *aliases = s->aliases.at, count = s->aliases.count;
    for (uint32_t i = 0; i < s->machine->blocks.count && count; i++) {
        for_each_instruction (&s->machine->blocks.at[i], instruction) {
            for_each_machine_operand (instruction, operand) {
                while (operand->kind == OPERAND_REGISTER && operand->value < count && aliases[operand->value])
                    operand->value = aliases[operand->value];
            }
        }
    }
}

static void create_blocks(Selector *s)
{
    for (uint32_t i = 0; i < s->loops.order.count; i++) {
        s->block = s->loops.order.at[i];
        x86_add_machine_block(s, s->frequencies.of_block[s->block]);
    }
    for (Block block = ENTRY_BLOCK; block < s->fn->blocks.count; block++) {
        if (!block_info(s->fn, block)->is_address_taken)
            continue;
        SymbolId label = block_symbol(s->function->owner->object, s->fn->global, block);
        if (is_reachable(&s->dominators, block))
            s->machine->blocks.at[machine_block_of(s, block)].label = label;
        else
            array_push(s->machine->arena, &s->function->stray_labels, label);
    }
}

static void place_canary(Selector *s)
{
    X86Frame *frame = &s->function->frame;
    frame->has_canary = frame->makes_calls = true;
    frame->canary_slot = x86_new_temporary(s, 8, 8).target;
}

bool x86_select(X86Function *function, Function *fn)
{
    Arena scratch = scratch_arena(fn);
    Selector s = {
        .function = function,
        .machine = function->machine,
        .fn = fn,
        .features = function->features,
        .level = function->level,
        .scratch = &scratch,
        .dominators = compute_dominators(fn, &scratch),
        .uses = arena_zeroed(&scratch, uint32_t, fn->value_count),
        .calling_blocks = bitset_make(&scratch, fn->blocks.count),
        .values = arena_zeroed(&scratch, ValueState, fn->value_count),
        .hoisted = arena_zeroed(&scratch, InstructionArray, fn->blocks.count),
    };
    s.loops = find_loops(fn, &s.dominators, &scratch);
    s.frequencies = estimate_frequencies(fn, &s.loops, &scratch);
    for_each_block (fn, block)
        survey_block(&s, block);
    create_blocks(&s);
    x86_locate_parameters(&s);
    x86_choose_whole_values(&s);
    if (function->has_vectors)
        x86_choose_mask_sizes(&s);
    if (function_has(fn, ATTR_STACK_PROTECTOR))
        place_canary(&s);

    for (uint32_t i = s.loops.order.count; i--;)
        select_block(&s, s.loops.order.at[i]);
    if (!s.failed) {
        x86_complete_phis(&s);
        resolve_aliases(&s);
        if (s.names_instructions && s.level == CPU_AVX512)
            x86_limit_to_low_registers(s.machine);
        if (s.may_have_dead_code)
            remove_dead_instructions(s.machine);
    }
    arena_release(&scratch);
    return !s.failed;
}
