#include "ir/fold/builder.h"

#include "ir/cfg.h"
#include "ir/fold/fold.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Folds build through the builder, so this bounds their recursion. */
enum { MAX_FOLD_DEPTH = 8 };

static Value place(Builder *b, Inst inst, ValueList operands)
{
    Value value = add_inst(b->fn, inst, operands, b->loc);
    place_value(b->fn, value, b->block, b->before);
    return value;
}

static Value reuse_or_place(Builder *b, Inst inst, ValueList operands)
{
    Value *recent = &b->recent[(inst.op + 3 * inst.args[0] + 7 * inst.args[1]) % BUILDER_RECENT_SIZE];
    if (block_of(b->fn, *recent) != b->block || memcmp(inst_of(b->fn, *recent), &inst, sizeof inst) != 0)
        *recent = place(b, inst, operands);
    return *recent;
}

Value build_inst(Builder *b, Inst inst, ValueList operands)
{
    Function *fn = b->fn;
    if (b->is_verbatim || opcode_table[inst.op].operand_count == POOLED_OPERANDS)
        return place(b, inst, operands);

    assert(operands.count == opcode_table[inst.op].operand_count);
    for (uint32_t i = 0; i < INLINE_OPERANDS; i++)
        inst.args[i] = i < operands.count ? resolve(fn, operands.at[i]) : NO_VALUE;
    bool is_strict = opcode_has(inst.op, TRAIT_ROUNDS) && function_has(fn, ATTR_STRICT_FP);
    if (!is_strict && b->fold_depth < MAX_FOLD_DEPTH) {
        b->fold_depth++;
        Value folded = fold_inst(b, &inst);
        b->fold_depth--;
        if (folded)
            return folded;
    }
    operands = (ValueList){inst.args, opcode_table[inst.op].operand_count};
    if (is_strict || !opcode_has(inst.op, TRAIT_PURE))
        return place(b, inst, operands);
    for (uint32_t i = operands.count; i < INLINE_OPERANDS; i++)
        inst.args[i] = NO_VALUE;
    return reuse_or_place(b, inst, operands);
}

Value build_unary(Builder *b, Opcode op, Value x)
{
    return build_inst(b, (Inst){.op = op, .type = type_of(b->fn, x)}, VALUES(x));
}

Value build_binary_flagged(Builder *b, Opcode op, uint8_t flags, Value x, Value y)
{
    Type type = type_of(b->fn, x);
    if (opcode_has(op, TRAIT_OVERFLOW_TEST))
        type = with_element(type, TYPE_I1);
    return build_inst(b, (Inst){.op = op, .flags = flags, .type = type}, VALUES(x, y));
}

Value build_binary(Builder *b, Opcode op, Value x, Value y)
{
    return build_binary_flagged(b, op, 0, x, y);
}

Value build_binary_const(Builder *b, Opcode op, Value x, int64_t y)
{
    return build_binary(b, op, x, const_int(b->fn, type_of(b->fn, x), y));
}

Value build_ternary(Builder *b, Opcode op, Value x, Value y, Value z)
{
    return build_inst(b, (Inst){.op = op, .type = type_of(b->fn, op == OP_SELECT ? y : x)}, VALUES(x, y, z));
}

Value build_not(Builder *b, Value x)
{
    return build_binary_const(b, OP_XOR, x, -1);
}

Value build_negate(Builder *b, Value x)
{
    return build_binary(b, OP_SUB, const_int(b->fn, type_of(b->fn, x), 0), x);
}

Value build_compare(Builder *b, Predicate predicate, Value x, Value y)
{
    Type type = with_element(type_of(b->fn, x), TYPE_I1);
    return build_inst(b, (Inst){.op = predicate >= ICMP_EQ ? OP_ICMP : OP_FCMP, .type = type, .detail = predicate},
                      VALUES(x, y));
}

Value build_compare_const(Builder *b, Predicate predicate, Value x, int64_t y)
{
    Type type = type_of(b->fn, x);
    return build_compare(b, predicate, x,
                         is_float(type) ? const_float(b->fn, type, (double)y) : const_int(b->fn, type, y));
}

Value build_select(Builder *b, Value condition, Value if_true, Value if_false)
{
    return build_ternary(b, OP_SELECT, condition, if_true, if_false);
}

Value build_convert(Builder *b, Opcode op, Type to, Value x)
{
    return type_of(b->fn, x) == to ? x : build_inst(b, (Inst){.op = op, .type = to}, VALUES(x));
}

Value build_resize(Builder *b, Type to, Value x, bool is_signed)
{
    Opcode extend = is_signed ? OP_SEXT : OP_ZEXT;
    return build_convert(b, element_bits(to) < element_bits(type_of(b->fn, x)) ? OP_TRUNC : extend, to, x);
}

Value build_reinterpret(Builder *b, Type to, Value x)
{
    Type from = type_of(b->fn, x);
    if (from == to)
        return x;
    if (is_pointer(from))
        x = build_convert(b, OP_PTRTOINT, as_integer(from), x);
    if (is_pointer(to))
        return build_convert(b, OP_INTTOPTR, to, build_convert(b, OP_BITCAST, as_integer(to), x));
    return build_convert(b, OP_BITCAST, to, x);
}

Value build_splat(Builder *b, uint32_t lanes, Value x)
{
    return build_convert(b, OP_SPLAT, vector_type(type_of(b->fn, x), lanes), x);
}

Value build_extract(Builder *b, Value vector, uint32_t lane)
{
    Type type = type_of(b->fn, vector);
    if (!is_vector(type))
        return vector;
    return build_inst(b, (Inst){.op = OP_EXTRACT, .type = element_type(type)},
                      VALUES(vector, const_bits(b->fn, TYPE_I32, lane)));
}

Value build_insert(Builder *b, Value vector, Value x, uint32_t lane)
{
    if (!is_vector(type_of(b->fn, vector)))
        return x;
    return build_ternary(b, OP_INSERT, vector, x, const_bits(b->fn, TYPE_I32, lane));
}

Value build_shuffle(Builder *b, Value x, Value y, uint32_t lane_count, const int32_t *lanes)
{
    Type source = type_of(b->fn, x);
    if (lane_count == 1) {
        uint32_t lane = lanes[0] < 0 ? 0 : (uint32_t)lanes[0];
        return build_extract(b, lane < type_lanes(source) ? x : y, lane % type_lanes(source));
    }
    Value selector = const_from_bytes(b->fn, vector_type(TYPE_I32, lane_count), lanes);
    return build_inst(b, (Inst){.op = OP_SHUFFLE, .type = vector_type(source, lane_count)}, VALUES(x, y, selector));
}

Value build_reduce(Builder *b, Opcode combine, Value vector)
{
    Type type = type_of(b->fn, vector);
    if (!is_vector(type))
        return vector;
    return build_inst(b, (Inst){.op = OP_REDUCE, .type = element_type(type), .detail = combine}, VALUES(vector));
}

Value build_ptr_add(Builder *b, Value pointer, Value offset, uint8_t flags)
{
    return build_inst(b, (Inst){.op = OP_PTR_ADD, .flags = flags, .type = type_of(b->fn, pointer)},
                      VALUES(pointer, offset));
}

Value build_offset(Builder *b, Value pointer, int64_t offset)
{
    if (!offset)
        return pointer;
    return build_ptr_add(b, pointer, const_int(b->fn, as_integer(type_of(b->fn, pointer)), offset), FLAG_INBOUNDS);
}

Value build_memory(Builder *b, Opcode op, Type type, Access access, ValueList operands)
{
    return build_inst(b, (Inst){.op = op, .type = type, .access = access}, operands);
}

Value build_load(Builder *b, Type type, Value address, Access access)
{
    return build_memory(b, OP_LOAD, type, access, VALUES(address));
}

Value build_store(Builder *b, Value address, Value x, Access access)
{
    return build_memory(b, OP_STORE, TYPE_VOID, access, VALUES(address, x));
}

Value build_memcpy(Builder *b, Value to, Value from, uint64_t size, uint32_t align)
{
    return build_memory(b, OP_MEMCPY, TYPE_VOID, aligned_access(align),
                        VALUES(to, from, const_bits(b->fn, TYPE_I64, size)));
}

Value build_call(Builder *b, const Signature *signature, Value callee, ValueList arguments)
{
    assert(arguments.count == signature->param_count);
    Value call =
        place(b, (Inst){.op = OP_CALL, .type = signature_result(signature), .detail = signature->id}, VALUES(callee));
    for (uint32_t i = 0; i < arguments.count; i++)
        append_operand(b->fn, call, arguments.at[i]);
    return call;
}

Value build_call_named(Builder *b, const char *name, Type result, ValueList arguments)
{
    Function *fn = b->fn;
    Type *types = arena_uninitialized(&fn->arena, Type, arguments.count);
    for (uint32_t i = 0; i < arguments.count; i++)
        types[i] = type_of(fn, arguments.at[i]);
    const Signature *signature = simple_signature(fn->module, result, arguments.count, types);
    return build_call(b, signature, const_global(fn, module_declare_function(fn->module, name, signature), 0),
                      arguments);
}

Value build_intrinsic(Builder *b, Intrinsic intrinsic, Type result, ValueList arguments)
{
    if (intrinsic_info(intrinsic)->traits & INTRINSIC_MAKES_STRICT)
        b->fn->global->attributes |= ATTR_STRICT_FP;
    return place(b, (Inst){.op = OP_INTRINSIC, .type = result, .detail = intrinsic}, arguments);
}

Value build_x86_instruction(Builder *b, const char *mnemonic, X86Use use, Type result, ValueList sources)
{
    char padded[X86_MNEMONIC_SIZE] = {0};
    assert(strlen(mnemonic) < sizeof padded && X86_FIRST_SOURCE + sources.count <= X86_MOST_OPERANDS);
    memcpy(padded, mnemonic, strlen(mnemonic) + 1);
    Value operands[X86_MOST_OPERANDS] = {[X86_MNEMONIC_OPERAND] =
                                             const_from_bytes(b->fn, vector_type(TYPE_I8, sizeof padded), padded),
                                         [X86_USE_OPERAND] = const_bits(b->fn, TYPE_I32, use.bits)};
    memcpy(operands + X86_FIRST_SOURCE, sources.at, sources.count * sizeof(Value));
    return build_intrinsic(b, INTRINSIC_X86_COMPUTE, result, (ValueList){operands, X86_FIRST_SOURCE + sources.count});
}

Value build_result(Builder *b, Type type, Value tuple, uint32_t position)
{
    return place(b, (Inst){.op = OP_RESULT, .type = type, .detail = position}, VALUES(tuple));
}

static Value terminate(Builder *b, Opcode op, ValueList operands)
{
    assert(!b->before && !is_terminated(b->fn, b->block));
    return place(b, (Inst){.op = op}, operands);
}

Value build_jump(Builder *b, Block target)
{
    add_edge(b->fn, b->block, target);
    return terminate(b, OP_JUMP, NO_VALUES);
}

Value build_branch(Builder *b, Value condition, Block if_true, Block if_false)
{
    if (if_true == if_false)
        return build_jump(b, if_true);
    add_edge(b->fn, b->block, if_true);
    add_edge(b->fn, b->block, if_false);
    return terminate(b, OP_BRANCH, VALUES(condition));
}

static int compare_cases(const void *left, const void *right)
{
    uint64_t a = ((const SwitchCase *)left)->value, b = ((const SwitchCase *)right)->value;
    return (a > b) - (a < b);
}

Value build_switch(Builder *b, Value x, Block otherwise, uint32_t case_count, const SwitchCase *cases)
{
    Function *fn = b->fn;
    BlockInfo *info = block_info(fn, b->block);
    uint64_t mask = low_bits_mask(element_bits(type_of(fn, x)));

    add_edge(fn, b->block, otherwise);
    array_reserve(&fn->arena, &info->cases, case_count);
    for (uint32_t i = 0; i < case_count; i++) {
        Block target = cases[i].target;
        if (target == otherwise)
            continue;
        BlockArray predecessors = predecessors_of(fn, target);
        if (!predecessors.count || array_last(&predecessors) != b->block)
            add_edge(fn, b->block, target);
        info->cases.at[info->cases.count++] = (SwitchCase){cases[i].value & mask, target};
    }
    if (!info->cases.count)
        return terminate(b, OP_JUMP, NO_VALUES);
    qsort(info->cases.at, info->cases.count, sizeof(SwitchCase), compare_cases);
    return terminate(b, OP_SWITCH, VALUES(x));
}

Value build_indirect_jump(Builder *b, Value address, BlockArray targets)
{
    for (uint32_t i = 0; i < targets.count; i++)
        add_edge(b->fn, b->block, targets.at[i]);
    return terminate(b, OP_INDIRECT_JUMP, VALUES(address));
}

Value build_return(Builder *b, ValueList results)
{
    return terminate(b, OP_RETURN, results);
}

Value build_unreachable(Builder *b)
{
    return terminate(b, OP_UNREACHABLE, NO_VALUES);
}
