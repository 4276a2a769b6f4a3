/* The storage of functions: values, their places in blocks, and their operands. */
#include "ir/ir.h"

#include <assert.h>
#include <string.h>

enum { INITIAL_VALUE_CAPACITY = 48 };

static void grow_values(Function *fn)
{
    if (fn->value_capacity > UINT32_MAX / 2)
        pool_escape(fn->arena.pool, ESCAPE_OUT_OF_MEMORY);
    uint32_t capacity = max_u32(2 * fn->value_capacity, INITIAL_VALUE_CAPACITY);
    fn->insts = arena_grow(&fn->arena, fn->insts, fn->value_capacity * sizeof(Inst), capacity * sizeof(Inst));
    fn->placements =
        arena_grow(&fn->arena, fn->placements, fn->value_capacity * sizeof(Placement), capacity * sizeof(Placement));
    fn->value_capacity = capacity;
}

/* Outgrown arrays stay in the arena, so `operands` is still readable after the pool has moved. */
static void pool_operands(Function *fn, Inst *inst, ValueList operands, uint32_t capacity)
{
    array_reserve(&fn->arena, &fn->operand_pool, capacity);
    Value *stored = fn->operand_pool.at + fn->operand_pool.count;
    for (uint32_t i = 0; i < operands.count; i++)
        stored[i] = operands.at[i];
    inst->pooled.first = fn->operand_pool.count;
    inst->pooled.count = operands.count;
    inst->pooled.capacity = capacity;
    fn->operand_pool.count += capacity;
}

Value add_inst(Function *fn, Inst inst, ValueList operands, SourceLoc loc)
{
    const OpcodeInfo *info = &opcode_table[inst.op];
    if (info->operand_count == POOLED_OPERANDS) {
        pool_operands(fn, &inst, operands, operands.count);
    } else if (!(info->traits & TRAIT_FLOATING)) {
        assert(operands.count == info->operand_count);
        for (uint32_t i = 0; i < INLINE_OPERANDS; i++)
            inst.args[i] = i < operands.count ? operands.at[i] : NO_VALUE;
    }
    if (fn->value_count == fn->value_capacity)
        grow_values(fn);
    fn->insts[fn->value_count] = inst;
    fn->placements[fn->value_count] = (Placement){.loc = loc};
    return fn->value_count++;
}

void append_operand(Function *fn, Value value, Value added)
{
    Inst *inst = inst_of(fn, value);
    assert(opcode_table[inst->op].operand_count == POOLED_OPERANDS);
    if (inst->pooled.count == inst->pooled.capacity)
        pool_operands(fn, inst, raw_operands(fn, value), max_u32(2 * inst->pooled.count, 2));
    fn->operand_pool.at[inst->pooled.first + inst->pooled.count++] = added;
}

void function_set_signature(Function *fn, const Signature *signature)
{
    fn->global->signature = signature;
    fn->params = (ValueArray){0};
    array_reserve(&fn->arena, &fn->params, signature->param_count);
    for (uint32_t i = 0; i < signature->param_count; i++) {
        Inst param = {.op = OP_PARAM, .type = signature->params[i].type, .detail = i};
        fn->params.at[fn->params.count++] = add_inst(fn, param, NO_VALUES, fn->global->loc);
    }
}

Function *function_create(Module *module, Global *global)
{
    assert(global->kind == GLOBAL_FUNCTION && global->signature && !global->body);
    Function *fn = arena_uninitialized(module->arena, Function, 1);
    *fn = (Function){.module = module, .global = global, .arena = arena_make(module->arena->pool)};
    global->body = fn;
    global->is_defined = true;
    add_inst(fn, (Inst){.op = OP_NONE}, NO_VALUES, 0);
    array_reserve(&fn->arena, &fn->operand_pool, 8);
    array_reserve(&fn->arena, &fn->blocks, 4);
    array_push(&fn->arena, &fn->blocks, (BlockInfo){.is_removed = true});
    add_block(fn);
    function_set_signature(fn, global->signature);
    return fn;
}

void function_release(Function *fn)
{
    arena_release(&fn->arena);
    fn->global->body = NULL;
    *fn = (Function){.module = fn->module, .global = fn->global, .arena = fn->arena};
}

Value follow_forwarding(const Function *fn, Value value)
{
    Value final = value;
    while (fn->insts[final].op == OP_FORWARD)
        final = fn->insts[final].args[0];
    while (value != final) {
        Value next = fn->insts[value].args[0];
        fn->insts[value].args[0] = final;
        value = next;
    }
    return final;
}

void place_value(Function *fn, Value value, Block block, Value before)
{
    assert(block && !is_floating(fn, value));
    BlockInfo *info = block_info(fn, block);
    Placement *placement = &fn->placements[value];
    assert(!placement->block && (!before || block_of(fn, before) == block));
    placement->block = block;
    placement->next = before;
    placement->previous = before ? previous_value(fn, before) : info->last;
    *(placement->previous ? &fn->placements[placement->previous].next : &info->first) = value;
    *(before ? &fn->placements[before].previous : &info->last) = value;
}

void detach_value(Function *fn, Value value)
{
    Placement *placement = &fn->placements[value];
    if (!placement->block)
        return;
    BlockInfo *info = block_info(fn, placement->block);
    *(placement->previous ? &fn->placements[placement->previous].next : &info->first) = placement->next;
    *(placement->next ? &fn->placements[placement->next].previous : &info->last) = placement->previous;
    *placement = (Placement){.loc = placement->loc};
}

void remove_value(Function *fn, Value value)
{
    assert(!is_constant(fn, value));
    detach_value(fn, value);
    fn->insts[value] = (Inst){.op = OP_NONE, .type = type_of(fn, value)};
}

void replace_value(Function *fn, Value value, Value with)
{
    with = resolve(fn, with);
    assert(value && with && value != with && !is_constant(fn, value));
    detach_value(fn, value);
    fn->insts[value] = (Inst){.op = OP_FORWARD, .type = type_of(fn, with), .args = {with}};
}

uint32_t *count_uses(const Function *fn, Arena *arena)
{
    uint32_t *uses = arena_zeroed(arena, uint32_t, fn->value_count);
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            ValueList operands = operands_of(fn, value);
            for (uint32_t i = 0; i < operands.count; i++)
                uses[operands.at[i]]++;
        }
    }
    return uses;
}

Value add_slot(Function *fn, uint64_t size, uint32_t align)
{
    Inst slot = {.op = OP_SLOT,
                 .type = TYPE_PTR,
                 .immediate = {(uint32_t)size, (uint32_t)(size >> 32), 0},
                 .detail = log2_ceil(align)};
    Value value = add_inst(fn, slot, NO_VALUES, 0);
    array_push(&fn->arena, &fn->slots, value);
    return value;
}

Block add_block(Function *fn)
{
    array_push(&fn->arena, &fn->blocks, (BlockInfo){0});
    return fn->blocks.count - 1;
}

Value add_phi(Function *fn, Block block, Type type)
{
    assert(type != TYPE_VOID && !block_info(fn, block)->is_removed);
    Value phi = add_inst(fn, (Inst){.op = OP_PHI, .type = type}, NO_VALUES, 0);
    pool_operands(fn, inst_of(fn, phi), NO_VALUES, predecessors_of(fn, block).count);
    place_value(fn, phi, block, first_value(fn, block));
    return phi;
}

Value first_non_phi(const Function *fn, Block block)
{
    Value value = first_value(fn, block);
    while (op_of(fn, value) == OP_PHI)
        value = next_value(fn, value);
    return value;
}
