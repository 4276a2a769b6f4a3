/* Where hardware wants one value for the whole wave but lanes may differ, a loop takes them in turn: the target
 * of a call, a buffer's descriptor, and the stack pointer of a function that allocates. */
#include "backend/amdgpu/backend.h"
#include "ir/cfg.h"
#include "ir/match.h"
#include "parallel/lockstep/mask_plan.h"

enum { STACK_ALIGNMENT = 16 };

/* Raises a candidate to the value of some lane that exceeds it, until none does. */
static Value wave_maximum(Function *fn, Value x, Value before)
{
    Builder b = builder_before(fn, before);
    Block start = b.block, after = split_block(fn, before), test = add_block(fn), raise = add_block(fn);

    builder_move_to_end(&b, start);
    Value first = build_amdgcn(&b, AMDGCN_READFIRSTLANE, TYPE_I32, VALUES(x));
    build_jump(&b, test);

    builder_move_to_end(&b, test);
    Value maximum = add_phi(fn, test, TYPE_I32);
    Value greater = build_intrinsic(&b, INTRINSIC_BALLOT, TYPE_I64,
                                    VALUES(const_int(fn, TYPE_I64, -1), build_compare(&b, ICMP_UGT, x, maximum)));
    build_branch(&b, build_compare_const(&b, ICMP_NE, greater, 0), raise, after);

    builder_move_to_end(&b, raise);
    Value raised = build_amdgcn(&b, AMDGCN_READLANE, TYPE_I32,
                                VALUES(x, build_convert(&b, OP_TRUNC, TYPE_I32, build_unary(&b, OP_CTZ, greater))));
    build_jump(&b, test);
    append_operand(fn, maximum, first);
    append_operand(fn, maximum, raised);
    return maximum;
}

static Value aligned_up(Builder *b, Value x, int64_t alignment)
{
    return build_binary_const(b, OP_AND, build_binary_const(b, OP_ADD, x, alignment - 1), -alignment);
}

static Value as_pointer(Builder *b, Type type, Value offset)
{
    Value pointer = build_reinterpret(b, pointer_type(b->fn->module->target, SPACE_PRIVATE), offset);
    return type == type_of(b->fn, pointer)
               ? pointer
               : build_inst(b, (Inst){.op = OP_SPACE_CAST, .flags = FLAG_NONNULL, .type = type}, VALUES(pointer));
}

static void expand_stack_operation(Function *fn, Value value, Value top_slot)
{
    Builder b = builder_before(fn, value);
    Access access = natural_access(TYPE_I32);
    Type type = type_of(fn, value);

    if (op_of(fn, value) == OP_STACK_RESTORE) {
        Value saved = left_of(fn, value);
        build_store(&b, top_slot,
                    build_resize(&b, TYPE_I32, build_reinterpret(&b, as_integer(type_of(fn, saved)), saved), false),
                    access);
        remove_value(fn, value);
        return;
    }
    Value start = build_load(&b, TYPE_I32, top_slot, access);
    if (op_of(fn, value) == OP_ALLOCA) {
        start = aligned_up(&b, start, (int64_t)1 << inst_of(fn, value)->detail);
        Value size = aligned_up(&b, build_resize(&b, TYPE_I32, left_of(fn, value), false), STACK_ALIGNMENT);
        build_store(&b, top_slot, build_binary(&b, OP_ADD, start, size), access);
    }
    replace_value(fn, value, as_pointer(&b, type, start));
}

/* Each lane keeps its own top of the stack, as a variable. A callee's frame starts above them all. */
void expand_allocations(Function *fn)
{
    Value top_slot = NO_VALUE;
    uint32_t count = fn->value_count;

    for (Value value = 1; value < count; value++) {
        if (!IS_AMONG(op_of(fn, value), OP_ALLOCA, OP_STACK_SAVE, OP_STACK_RESTORE) || !block_of(fn, value))
            continue;
        top_slot = top_slot ? top_slot : add_slot(fn, 4, 4);
        expand_stack_operation(fn, value, top_slot);
    }
    if (!top_slot)
        return;

    Builder b = builder_before(fn, first_value(fn, ENTRY_BLOCK));
    build_store(&b, top_slot, build_amdgcn(&b, AMDGCN_STACK_TOP, TYPE_I32, NO_VALUES), natural_access(TYPE_I32));
    for (Value call = 1; call < count; call++) {
        if (op_of(fn, call) != OP_CALL || !block_of(fn, call))
            continue;
        b = builder_before(fn, call);
        Value maximum = wave_maximum(fn, build_load(&b, TYPE_I32, top_slot, natural_access(TYPE_I32)), call);
        b = builder_before(fn, call);
        build_amdgcn(&b, AMDGCN_SET_CALL_STACK, TYPE_VOID, VALUES(maximum));
    }
}

/* ds_bpermute may not reach every lane, and then a shuffle is one instruction only if its lane is uniform. */
static bool is_shuffle_beyond_reach(const Function *fn, Value value)
{
    const AmdProcessor *processor = fn->module->target.processor;
    return op_of(fn, value) == OP_INTRINSIC && inst_of(fn, value)->detail == INTRINSIC_SHUFFLE &&
           amd_permute_reach(processor) < processor->wave_size;
}

/* The operands of an instruction that must be in SGPRs, as a bit for each. */
static uint32_t scalar_operands(const Function *fn, Value value)
{
    if (op_of(fn, value) == OP_CALL)
        return !direct_callee(fn, value);
    if (is_shuffle_beyond_reach(fn, value))
        return 1 << 1;
    uint32_t intrinsic = op_of(fn, value) == OP_INTRINSIC ? inst_of(fn, value)->detail : 0;
    if (intrinsic >= AMDGCN_RAW_BUFFER_LOAD_B8 && intrinsic <= AMDGCN_RAW_BUFFER_LOAD_B128)
        return 1 << 0 | 1 << 2;
    if (intrinsic >= AMDGCN_RAW_BUFFER_STORE_B8 && intrinsic <= AMDGCN_RAW_BUFFER_STORE_B128)
        return 1 << 1 | 1 << 3;
    if (intrinsic >= AMDGCN_IMAGE_BVH_INTERSECT_RAY && intrinsic <= AMDGCN_IMAGE_BVH_DUAL_INTERSECT_RAY)
        return 1U << (operand_count(fn, value) - 1);
    return 0;
}

/* The first active lane's value, and whether this lane has it too. */
static Value first_lanes_value(Builder *b, Value x, Value *matches)
{
    Type type = type_of(b->fn, x);
    Value first = build_amdgcn(b, AMDGCN_READFIRSTLANE_ANY, type, VALUES(x));
    for (uint32_t lane = 0; lane < type_lanes(type); lane++) {
        Value same = is_vector(type)
                         ? build_compare(b, ICMP_EQ, build_extract(b, x, lane), build_extract(b, first, lane))
                         : build_compare(b, ICMP_EQ, x, first);
        *matches = *matches ? build_binary(b, OP_AND, *matches, same) : same;
    }
    return first;
}

static void carry_out_of_loop(Function *fn, Value result, Block turn, Block latch)
{
    Value copy = add_inst(fn, *inst_of(fn, result), operands_of(fn, result), loc_of(fn, result));
    Value phi = add_phi(fn, latch, type_of(fn, result));
    place_value(fn, copy, turn, terminator_of(fn, turn));
    append_operand(fn, phi, const_undef(fn, type_of(fn, result)));
    append_operand(fn, phi, copy);
    replace_value(fn, result, phi);
}

/* Lanes that agree with the first one run the instruction and leave; the others go round again. */
static void take_in_turns(Function *fn, Value value, uint32_t operands)
{
    Builder b = builder_before(fn, value);
    Block before = b.block, after = split_block(fn, value), header = add_block(fn), turn = add_block(fn),
          latch = add_block(fn);
    Value matches = NO_VALUE;

    b.is_verbatim = true;
    builder_move_to_end(&b, before);
    build_jump(&b, header);
    builder_move_to_end(&b, header);
    for (; operands; operands &= operands - 1) {
        Value x = operand(fn, value, trailing_zeros(operands));
        if (!is_constant(fn, x))
            set_operand(fn, value, trailing_zeros(operands), first_lanes_value(&b, x, &matches));
    }
    build_branch(&b, matches, turn, latch);
    builder_move_to_end(&b, turn);
    build_jump(&b, latch);
    builder_move_to_end(&b, latch);
    build_branch(&b, matches, after, header);

    if (type_of(fn, value) != TYPE_VOID && type_of(fn, value) != TYPE_TUPLE) {
        carry_out_of_loop(fn, value, turn, latch);
        return;
    }
    detach_value(fn, value);
    place_value(fn, value, turn, terminator_of(fn, turn));
    for_each_value (fn, after, result) {
        if (op_of(fn, result) == OP_RESULT && left_of(fn, result) == value)
            carry_out_of_loop(fn, result, turn, latch);
    }
}

static Value lanes_where(Builder *b, Value condition)
{
    return build_intrinsic(b, INTRINSIC_BALLOT, TYPE_I64, VALUES(const_bits(b->fn, TYPE_I64, UINT64_MAX), condition));
}

/* A lane reads its own half of the wave directly. It reads the other half from the lane opposite its source, which
 * must be active to hold the swapped word. `missed` is true in the lanes that this does not serve. */
static Value permute_in_halves(Builder *b, Value source, Value word, Value *missed)
{
    enum { HALF = 32 };
    Value address = build_binary_const(b, OP_SHL, source, 2);
    Value apart = build_binary(b, OP_XOR, source, build_intrinsic(b, INTRINSIC_LANE_ID, TYPE_I32, NO_VALUES));
    Value crosses = build_compare_const(b, ICMP_UGE, apart, HALF);
    Value near = build_amdgcn(b, AMDGCN_DS_BPERMUTE, TYPE_I32, VALUES(address, word));

    *missed = crosses;
    if (!amd_supports(b->fn->module->target.processor, AMD_FEATURE_HALF_SWAP))
        return near;
    Value swapped = build_amdgcn(b, AMDGCN_PERMLANE64, TYPE_I32, VALUES(word));
    Value far = build_amdgcn(b, AMDGCN_DS_BPERMUTE, TYPE_I32, VALUES(address, swapped));
    Value opposite = build_convert(b, OP_ZEXT, TYPE_I64, build_binary_const(b, OP_XOR, source, HALF));
    Value active = build_binary(b, OP_LSHR, build_intrinsic(b, INTRINSIC_ACTIVE_LANES, TYPE_I64, NO_VALUES), opposite);
    Value is_held = build_binary_const(b, OP_AND, build_convert(b, OP_TRUNC, TYPE_I32, active), 1);
    *missed = build_binary(b, OP_AND, crosses, build_compare_const(b, ICMP_EQ, is_held, 0));
    return build_select(b, crosses, far, near);
}

/* A uniform loop reads the sources that `permute_in_halves` missed, one at a time. */
static void shuffle_across_halves(Function *fn, Value shuffle)
{
    Builder b = builder_before(fn, shuffle);
    b.is_verbatim = true;
    Value word = operand(fn, shuffle, 2), source = build_binary_const(&b, OP_AND, operand(fn, shuffle, 1), 63), missed;
    Value permuted = permute_in_halves(&b, source, word, &missed), first_waiting = lanes_where(&b, missed);
    Block before = b.block, after = split_block(fn, shuffle), loop = add_block(fn);

    builder_move_to_end(&b, before);
    build_branch(&b, build_compare_const(&b, ICMP_NE, first_waiting, 0), loop, after);

    Value waiting = add_phi(fn, loop, TYPE_I64), so_far = add_phi(fn, loop, TYPE_I32);
    builder_move_to_end(&b, loop);
    Value reader = build_convert(&b, OP_TRUNC, TYPE_I32, build_unary(&b, OP_CTZ, waiting));
    Value wanted = build_amdgcn(&b, AMDGCN_READLANE, TYPE_I32, VALUES(source, reader));
    Value is_served = build_compare(&b, ICMP_EQ, source, wanted);
    Value served =
        build_select(&b, is_served, build_amdgcn(&b, AMDGCN_READLANE, TYPE_I32, VALUES(word, wanted)), so_far);
    Value rest = build_binary(&b, OP_AND, waiting, lanes_where(&b, build_compare(&b, ICMP_NE, source, wanted)));
    build_branch(&b, build_compare_const(&b, ICMP_NE, rest, 0), loop, after);

    Value result = add_phi(fn, after, TYPE_I32);
    const Value phis[][3] = {{waiting, first_waiting, rest}, {so_far, permuted, served}, {result, permuted, served}};
    for (size_t i = 0; i < COUNT_OF(phis); i++) {
        append_operand(fn, phis[i][0], phis[i][1]);
        append_operand(fn, phis[i][0], phis[i][2]);
    }
    replace_value(fn, shuffle, result);
}

void make_operands_uniform(Function *fn)
{
    Arena scratch = scratch_arena(fn);
    MaskPlan plan = {0};

    for (Value value = 1, count = fn->value_count; value < count; value++) {
        uint32_t operands = block_of(fn, value) ? scalar_operands(fn, value) : 0;
        if (operands && !plan.blocks) {
            LoopAnalysis loops = prepare_for_masks(fn, false, &scratch);
            plan = plan_masks(fn, &loops, gpu_divergence_source, NULL, &scratch);
        }
        for (uint32_t rest = operands; rest; rest &= rest - 1) {
            Value x = block_of(fn, value) ? operand(fn, value, trailing_zeros(rest)) : NO_VALUE;
            if (!x || is_constant(fn, x) || (x < plan.divergence.value_count && is_uniform(&plan.divergence, x)))
                operands &= ~(rest & -rest);
        }
        if (operands && is_shuffle_beyond_reach(fn, value))
            shuffle_across_halves(fn, value);
        else if (operands)
            take_in_turns(fn, value, operands);
    }
    arena_release(&scratch);
}
