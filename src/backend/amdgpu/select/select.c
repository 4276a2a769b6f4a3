#include "backend/amdgpu/select/selector.h"

#include <assert.h>

void refuse_to_select(Selector *s, Value value, const char *what)
{
    const Function *fn = s->fn;
    report_fatal(program_diagnostics(s->program), loc_of(fn, value) ? loc_of(fn, value) : fn->global->loc, "%s", what);
}

Value result_of(const Selector *s, Value tuple, uint32_t position)
{
    return (Value)map_get(&s->results, pair_key(tuple, position)).number;
}

static uint32_t stack_words(uint32_t count, const Param *params)
{
    uint32_t words = 0;
    for (uint32_t i = 0; i < count; i++)
        words += word_count(params[i].type);
    return words > ARGUMENT_VGPRS ? words - ARGUMENT_VGPRS : 0;
}

/* Small slots first, so that most offsets fit an instruction. */
static void lay_out_slots(Selector *s)
{
    enum { SMALL_SLOT = 256 };
    const Function *fn = s->fn;
    const Signature *signature = fn->global->signature;
    uint64_t size = 0;

    if (!s->unit->is_kernel)
        size = 4 * (uint64_t)max_u32(stack_words(signature->param_count, signature->params),
                                     stack_words(signature->result_count, signature->results));
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < fn->slots.count; i++) {
            Value slot = fn->slots.at[i];
            if (op_of(fn, slot) != OP_SLOT || !s->use_counts[slot] || (immediate_of(fn, slot) > SMALL_SLOT) != round)
                continue;
            size = align_up(size, max_u64(4, (uint64_t)1 << inst_of(fn, slot)->detail));
            s->slot_offsets[slot] = (uint32_t)size;
            size += min_u64(max_u64(immediate_of(fn, slot), 1), UINT32_MAX);
        }
    }
    s->unit->frame_size = size;
}

/* Uses by dead code would keep patterns from absorbing their operands. */
static uint32_t *count_live_uses(Selector *s)
{
    const Function *fn = s->fn;
    uint32_t *counts = count_uses(fn, s->arena);

    for (PlanStep step = s->divergence->step_count; step-- > FIRST_STEP;) {
        for_each_value_reversed (fn, s->divergence->steps[step].block, value) {
            bool is_marker = op_of(fn, value) == OP_SLOT_BEGIN || op_of(fn, value) == OP_SLOT_END;
            ValueList operands = operands_of(fn, value);
            for (uint32_t i = 0;
                 (is_marker || (!counts[value] && opcode_has(op_of(fn, value), TRAIT_PURE))) && i < operands.count; i++)
                counts[operands.at[i]]--;
        }
    }
    return counts;
}

void prepare_selection(Selector *s)
{
    const Function *fn = s->fn;
    s->use_counts = count_live_uses(s);
    s->held = arena_zeroed(s->arena, Held, fn->value_count);
    s->is_sign_extended = arena_zeroed(s->arena, bool, fn->value_count);
    s->has_absorbed = arena_zeroed(s->arena, bool, fn->value_count);
    s->is_unwritten = arena_zeroed(s->arena, bool, fn->value_count);
    s->is_invariant = arena_zeroed(s->arena, bool, fn->value_count);
    s->slot_offsets = arena_zeroed(s->arena, uint32_t, fn->value_count);

    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            Opcode op = op_of(fn, value);
            if (op == OP_SEXT || op == OP_SITOFP || (op == OP_ICMP && predicate_is_signed(predicate_of(fn, value))))
                s->is_sign_extended[left_of(fn, value)] = true;
            if (op != OP_RESULT)
                continue;
            MapValue *first = map_slot(s->arena, &s->results, pair_key(left_of(fn, value), inst_of(fn, value)->detail));
            if (!first->number)
                first->number = value;
        }
    }
    lay_out_slots(s);
    find_unwritten_loads(s);
}

static void select_arithmetic(Selector *s, Value value)
{
    Type type = type_of(s->fn, value);
    assert(!is_vector(type));
    if (is_float(type))
        select_float(s, value);
    else if (type == TYPE_I1)
        select_mask_logic(s, value);
    else if (word_count(type) == 2)
        select_wide_integer(s, value);
    else
        select_integer(s, value);
}

void select_value(Selector *s, Value value)
{
    const Function *fn = s->fn;
    Opcode op = op_of(fn, value);

    if (!s->use_counts[value] && opcode_has(op, TRAIT_PURE))
        return;
    s->loc = loc_of(fn, value);
    s->is_rounding = opcode_has(op, TRAIT_ROUNDS) ||
                     (op == OP_INTRINSIC && intrinsic_info(inst_of(fn, value)->detail)->traits & INTRINSIC_ROUNDS);
    switch (op) {
    case OP_ICMP:
    case OP_FCMP: select_compare(s, value); break;
    case OP_SELECT: select_choice(s, value); break;
    case OP_EXTRACT:
    case OP_INSERT: select_element(s, value); break;
    case OP_LOAD: select_load(s, value); break;
    case OP_STORE: select_store(s, value); break;
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG: select_atomic(s, value); break;
    case OP_FENCE: select_fence(s, inst_of(fn, value)->access); break;
    case OP_CALL: select_call(s, value); break;
    case OP_INTRINSIC: select_intrinsic(s, value); break;
    case OP_RESULT: s->held[value] = s->held[result_of(s, left_of(fn, value), inst_of(fn, value)->detail)]; break;
    case OP_SLOT_BEGIN:
    case OP_SLOT_END: break;
    default:
        assert(opcode_has(op, TRAIT_LANEWISE | TRAIT_ACROSS_LANES));
        if (opcode_has(op, TRAIT_CONVERSION))
            select_conversion(s, value);
        else
            select_arithmetic(s, value);
    }
    s->is_rounding = false;
}
