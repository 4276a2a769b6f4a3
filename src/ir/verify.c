/* The verifier. It finds dominators by itself, so that it also judges the passes that use ir/analysis/dominators.h. */
#include "ir/verify.h"

#include "ir/cfg.h"
#include "ir/intrinsics/x86.h"

#include <assert.h>

typedef struct Verifier {
    const Function *fn;
    Arena *scratch;
    uint32_t *position;      /* of each value in its block, from 1 */
    uint32_t *order;         /* of each block in reverse postorder, from 1; 0 if unreachable */
    Block *dominator;        /* the immediate one */
    uint32_t *enter, *leave; /* a block dominates those whose `enter` is in its interval */
    Block block;             /* where the check stands */
    Value value;
} Verifier;

/* Each check gives null, or what is wrong. */
#define REQUIRE(condition, fault) \
    do {                          \
        if (!(condition))         \
            return fault;         \
    } while (0)

static bool is_live_block(const Function *fn, Block block)
{
    return block < fn->blocks.count && !block_info(fn, block)->is_removed;
}

static const char *check_terminator_edges(const Function *fn, Block block, const Block *last_source)
{
    const BlockInfo *info = block_info(fn, block);
    Opcode op = op_of(fn, info->last);
    uint32_t count = info->successors.count;
    REQUIRE(op != OP_JUMP || count == 1, "a jump needs one successor");
    REQUIRE(op != OP_BRANCH || count == 2, "a branch needs two successors");
    REQUIRE(op != OP_SWITCH || count >= 1, "a switch needs a default");
    REQUIRE((op != OP_RETURN && op != OP_UNREACHABLE) || count == 0, "an exit has successors");
    REQUIRE(op == OP_SWITCH || !info->cases.count, "cases without a switch");
    for (uint32_t i = 0; i < info->cases.count; i++) {
        Block target = info->cases.at[i].target;
        REQUIRE(target < fn->blocks.count && last_source[target] == block, "a case's target is not a successor");
        REQUIRE(i == 0 || info->cases.at[i - 1].value < info->cases.at[i].value, "cases are repeated or out of order");
    }
    return NULL;
}

static const char *check_placements(Verifier *v, Block block)
{
    const Function *fn = v->fn;
    Value previous = NO_VALUE;
    uint32_t position = 0;
    for (Value value = first_value(fn, block); value; previous = value, value = next_value(fn, value)) {
        v->value = value;
        Opcode op = op_of(fn, value);
        REQUIRE(block_of(fn, value) == block && previous_value(fn, value) == previous, "broken links");
        REQUIRE(op != OP_NONE && op != OP_FORWARD && op < OPCODE_COUNT && !is_floating(fn, value),
                "this cannot be in a block");
        REQUIRE(op != OP_PHI || !previous || op_of(fn, previous) == OP_PHI, "a phi follows another instruction");
        REQUIRE(!opcode_has(op_of(fn, previous), TRAIT_TERMINATOR), "an instruction follows the terminator");
        v->position[value] = ++position;
    }
    REQUIRE(terminator_of(fn, block) == previous && is_terminated(fn, block), "no terminator");
    v->value = NO_VALUE;
    return NULL;
}

static const char *check_blocks(Verifier *v)
{
    const Function *fn = v->fn;
    Block *last_source = arena_zeroed(v->scratch, Block, fn->blocks.count);
    uint32_t *edges_in = arena_zeroed(v->scratch, uint32_t, fn->blocks.count);
    uint64_t *source_hash = arena_zeroed(v->scratch, uint64_t, fn->blocks.count);

    REQUIRE(!predecessors_of(fn, ENTRY_BLOCK).count, "the entry has predecessors");
    for_each_block (fn, block) {
        v->block = block;
        BlockArray successors = successors_of(fn, block);
        for (uint32_t i = 0; i < successors.count; i++) {
            Block successor = successors.at[i];
            REQUIRE(is_live_block(fn, successor), "a successor was removed");
            REQUIRE(last_source[successor] != block, "a successor is repeated");
            last_source[successor] = block;
            edges_in[successor]++;
            source_hash[successor] += hash_mix(0, block);
        }
        const char *fault = check_placements(v, block);
        REQUIRE(!fault, fault);
        fault = check_terminator_edges(fn, block, last_source);
        REQUIRE(!fault, fault);
    }
    for_each_block (fn, block) {
        v->block = block;
        BlockArray predecessors = predecessors_of(fn, block);
        for (uint32_t i = 0; i < predecessors.count; i++)
            source_hash[block] -= hash_mix(0, predecessors.at[i]);
        REQUIRE(predecessors.count == edges_in[block] && !source_hash[block], "predecessors do not match the edges");
    }
    return NULL;
}

static Block common_dominator(const Verifier *v, Block a, Block b)
{
    while (a != b) {
        if (v->order[a] > v->order[b])
            a = v->dominator[a];
        else
            b = v->dominator[b];
    }
    return a;
}

/* Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". */
static void find_dominators(Verifier *v)
{
    const Function *fn = v->fn;
    BlockArray blocks = reverse_postorder(fn, v->scratch);
    for (uint32_t i = 0; i < blocks.count; i++)
        v->order[blocks.at[i]] = i + 1;
    v->dominator[ENTRY_BLOCK] = ENTRY_BLOCK;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < blocks.count; i++) {
            BlockArray predecessors = predecessors_of(fn, blocks.at[i]);
            Block found = NO_BLOCK;
            for (uint32_t p = predecessors.count; p-- > 0;) {
                if (v->dominator[predecessors.at[p]])
                    found = found ? common_dominator(v, predecessors.at[p], found) : predecessors.at[p];
            }
            changed |= found != v->dominator[blocks.at[i]];
            v->dominator[blocks.at[i]] = found;
        }
    }
    uint32_t *descendants = arena_zeroed(v->scratch, uint32_t, fn->blocks.count);
    for (uint32_t i = blocks.count; i-- > 1;)
        descendants[v->dominator[blocks.at[i]]] += descendants[blocks.at[i]] + 1;
    v->leave[ENTRY_BLOCK] = 1;
    for (uint32_t i = 1; i < blocks.count; i++) {
        Block block = blocks.at[i], parent = v->dominator[block];
        v->enter[block] = v->leave[parent];
        v->leave[block] = v->enter[block] + 1;
        v->leave[parent] += descendants[block] + 1;
    }
}

static const char *check_floating(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    const Module *module = fn->module;
    switch (inst->op) {
    case OP_PARAM:
        REQUIRE(inst->detail < fn->params.count && fn->params.at[inst->detail] == value, "uses an old parameter");
        return NULL;
    case OP_GLOBAL:
        REQUIRE(inst->detail < module->globals.count && !global_of(fn, value)->is_removed, "uses a removed global");
        return NULL;
    default: return NULL;
    }
}

static const char *check_uses(const Verifier *v, Value user)
{
    const Function *fn = v->fn;
    bool is_phi = op_of(fn, user) == OP_PHI;
    ValueList operands = raw_operands(fn, user);
    BlockArray predecessors = predecessors_of(fn, v->block);

    REQUIRE(!is_phi || operands.count == predecessors.count, "a phi needs one operand for each predecessor");
    for (uint32_t i = 0; i < operands.count; i++) {
        REQUIRE(operands.at[i] && operands.at[i] < fn->value_count, "an operand is missing");
        Value used = resolve(fn, operands.at[i]);
        Block at = is_phi ? predecessors.at[i] : v->block, home = block_of(fn, used);
        if (!v->order[at])
            continue;
        if (is_floating(fn, used)) {
            const char *fault = check_floating(fn, used);
            REQUIRE(!fault, fault);
            continue;
        }
        REQUIRE(home && v->position[used], "uses a value that is removed or in no block");
        REQUIRE(type_of(fn, used) != TYPE_VOID, "uses an instruction that has no result");
        REQUIRE((type_of(fn, used) == TYPE_TUPLE) == (op_of(fn, user) == OP_RESULT), "only results read tuples");
        REQUIRE(v->order[home] && v->enter[home] <= v->enter[at] && v->enter[at] < v->leave[home] &&
                    (is_phi || home != at || v->position[used] < v->position[user]),
                "an operand's definition does not dominate its use");
    }
    return NULL;
}

static bool conversion_is_valid(Opcode op, Type from, Type to)
{
    uint32_t before = element_bits(from), after = element_bits(to);
    if (op == OP_BITCAST)
        return type_bits(from) == type_bits(to) && !is_pointer(from) && !is_pointer(to);
    if (type_lanes(from) != type_lanes(to))
        return false;
    switch (op) {
    case OP_TRUNC: return is_integer(from) && is_integer(to) && after < before;
    case OP_ZEXT:
    case OP_SEXT: return is_integer(from) && is_integer(to) && after > before;
    case OP_FPTRUNC: return is_float(from) && is_float(to) && after < before;
    case OP_FPEXT: return is_float(from) && is_float(to) && after > before;
    case OP_FPTOSI:
    case OP_FPTOUI: return is_float(from) && is_integer(to);
    case OP_SITOFP:
    case OP_UITOFP: return is_integer(from) && is_float(to);
    case OP_PTRTOINT: return is_pointer(from) && to == as_integer(from);
    case OP_INTTOPTR: return is_pointer(to) && from == as_integer(to);
    default: assert(op == OP_SPACE_CAST); return is_pointer(from) && is_pointer(to) && from != to;
    }
}

static bool is_address(Type type)
{
    return is_pointer(type) && !is_vector(type);
}

static bool is_storable(Type type)
{
    return element_bits(type) >= 8;
}

static bool is_mask_for(Type mask, Type vector)
{
    return mask == with_element(vector, TYPE_I1);
}

static bool are_indices_for(Type indices, Type vector)
{
    return indices == with_element(vector, TYPE_I32) || indices == with_element(vector, TYPE_I64);
}

/* `t` holds the types of the first operands. */
static bool access_is_valid(const Inst *inst, uint32_t count, const Type *t)
{
    if (inst->access.ordering > ORDER_SEQ_CST || inst->access.scope > SCOPE_THREAD)
        return false;
    bool is_atomic = inst->access.ordering != ORDER_NONE;
    if (inst->op == OP_FENCE)
        return is_atomic;
    if (!is_address(t[0]))
        return false;
    switch (inst->op) {
    case OP_LOAD: return is_storable(inst->type);
    case OP_STORE: return is_storable(t[1]);
    case OP_MASKED_LOAD: return is_storable(inst->type) && is_mask_for(t[1], inst->type);
    case OP_MASKED_STORE: return is_storable(t[1]) && is_mask_for(t[2], t[1]);
    case OP_GATHER:
        return is_storable(inst->type) && are_indices_for(t[1], inst->type) && is_mask_for(t[2], inst->type);
    case OP_SCATTER: return count == 4 && is_storable(t[2]) && are_indices_for(t[1], t[2]) && is_mask_for(t[3], t[2]);
    case OP_ATOMIC_RMW:
        return is_atomic && t[1] == inst->type && is_storable(t[1]) && inst->access.operation < ATOMIC_OPERATION_COUNT;
    case OP_CMPXCHG:
        return is_atomic && t[1] == inst->type && t[2] == inst->type && is_storable(t[1]) && !is_float(t[1]);
    case OP_MEMSET: return t[1] == TYPE_I8 && t[2] == TYPE_I64;
    default: assert(IS_AMONG(inst->op, OP_MEMCPY, OP_MEMMOVE)); return is_address(t[1]) && t[2] == TYPE_I64;
    }
}

static bool match_params(const Function *fn, ValueList values, uint32_t count, const Param *params)
{
    if (values.count != count)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (type_of(fn, values.at[i]) != params[i].type)
            return false;
    }
    return true;
}

static bool all_have_type(const Function *fn, ValueList values, Type type)
{
    for (uint32_t i = 0; i < values.count; i++) {
        if (type_of(fn, values.at[i]) != type)
            return false;
    }
    return true;
}

static bool call_is_valid(const Function *fn, Value call, ValueList operands)
{
    if (!operands.count || inst_of(fn, call)->detail >= fn->module->signatures.count)
        return false;
    const Signature *signature = signature_of(fn, call);
    return is_address(type_of(fn, operands.at[0])) && type_of(fn, call) == signature_result(signature) &&
           match_params(fn, (ValueList){operands.at + 1, operands.count - 1}, signature->param_count,
                        signature->params);
}

static bool result_is_valid(const Function *fn, Value result)
{
    Value tuple = operand(fn, result, 0);
    uint32_t position = inst_of(fn, result)->detail;
    if (op_of(fn, tuple) != OP_CALL)
        return op_of(fn, tuple) == OP_INTRINSIC || op_of(fn, tuple) == OP_ASM;
    const Signature *signature = signature_of(fn, tuple);
    return position < signature->result_count && signature->results[position].type == type_of(fn, result);
}

static bool fits_x86_register(Type type)
{
    if (!is_vector(type))
        return IS_AMONG(type, TYPE_VOID, TYPE_I8, TYPE_I32, TYPE_I64, TYPE_PTR);
    return is_power_of_two(type_bits(type)) && type_bits(type) >= 128 && type_bits(type) <= 512;
}

static bool x86_instruction_is_valid(const Function *fn, const Inst *inst, ValueList operands)
{
    X86Use use = {.bits = (uint32_t)immediate_of(fn, operands.at[X86_USE_OPERAND])};
    if (!is_constant(fn, operands.at[X86_MNEMONIC_OPERAND]) || use.flag > X86_OVERFLOW_FLAG ||
        operands.count < (uint32_t)(X86_FIRST_SOURCE + use.is_masked + use.merges))
        return false;
    for (uint32_t i = X86_FIRST_SOURCE; i < operands.count; i++) {
        Type type = type_of(fn, operands.at[i]);
        bool is_write_mask = use.is_masked && i + 1 + use.merges == operands.count;
        if (is_write_mask ? type_kind(type) != TYPE_I1 || !is_vector(type) : !fits_x86_register(type))
            return false;
    }
    return use.gives_mask ? type_kind(inst->type) == TYPE_I1 && is_vector(inst->type) : fits_x86_register(inst->type);
}

static bool intrinsic_is_valid(const Function *fn, const Inst *inst, ValueList operands)
{
    if (inst->detail >= intrinsic_count())
        return false;
    const IntrinsicInfo *info = intrinsic_info((Intrinsic)inst->detail);
    uint32_t seen = 0;
    for (uint32_t i = 0; i < intrinsic_operand_count(info); i++) {
        IntrinsicOperand wanted = info->operands[i];
        if (wanted.traits & OPERAND_OUTPUT)
            continue;
        if (seen == operands.count)
            return false;
        Value given = operands.at[seen++];
        if ((wanted.traits & (OPERAND_CONSTANT | OPERAND_WORD)) && !is_const(fn, given))
            return false;
        if (is_pointer(wanted.type) ? !is_address(type_of(fn, given))
                                    : !(wanted.traits & OPERAND_ANY_TYPE) && type_of(fn, given) != wanted.type)
            return false;
    }
    return IS_AMONG(inst->detail, INTRINSICS_X86) ? x86_instruction_is_valid(fn, inst, operands)
                                                  : seen == operands.count;
}

static bool types_are_valid(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    Opcode op = inst->op;
    ValueList operands = operands_of(fn, value);
    Type type = inst->type, t[4] = {0};
    for (uint32_t i = 0; i < min_u32(operands.count, COUNT_OF(t)); i++)
        t[i] = type_of(fn, operands.at[i]);

    if (opcode_has(op, TRAIT_INTEGER_ARITHMETIC))
        return is_integer(type) && all_have_type(fn, operands, type);
    if (opcode_has(op, TRAIT_OVERFLOW_TEST))
        return is_integer(t[0]) && t[0] == t[1] && is_mask_for(type, t[0]);
    if (opcode_has(op, TRAIT_FLOAT_ARITHMETIC))
        return is_float(type) && all_have_type(fn, operands, type);
    if (opcode_has(op, TRAIT_CONVERSION))
        return conversion_is_valid(op, t[0], type);
    if (opcode_has(op, TRAIT_ACCESS))
        return access_is_valid(inst, operands.count, t);

    switch (op) {
    case OP_ICMP:
        return !is_float(t[0]) && t[0] == t[1] && is_mask_for(type, t[0]) &&
               predicate_is_integer((Predicate)inst->detail);
    case OP_FCMP: return is_float(t[0]) && t[0] == t[1] && is_mask_for(type, t[0]) && inst->detail <= FCMP_TRUE;
    case OP_SELECT: return (t[0] == TYPE_I1 || is_mask_for(t[0], type)) && t[1] == type && t[2] == type;
    case OP_SPLAT: return is_vector(type) && t[0] == element_type(type);
    case OP_EXTRACT: return is_vector(t[0]) && type == element_type(t[0]) && t[1] == TYPE_I32;
    case OP_INSERT: return is_vector(type) && t[0] == type && t[1] == element_type(type) && t[2] == TYPE_I32;
    case OP_SHUFFLE:
        return is_vector(t[0]) && t[0] == t[1] && element_type(t[0]) == element_type(type) &&
               t[2] == with_element(type, TYPE_I32) &&
               (is_const(fn, operands.at[2]) || op_of(fn, operands.at[2]) == OP_WIDE_CONST);
    case OP_REDUCE:
        return is_vector(t[0]) && type == element_type(t[0]) && inst->detail < OPCODE_COUNT &&
               opcode_has((Opcode)inst->detail, TRAIT_COMMUTES) && opcode_table[inst->detail].operand_count == 2 &&
               !opcode_has((Opcode)inst->detail, TRAIT_OVERFLOW_TEST);
    case OP_PTR_ADD: return is_pointer(type) && t[0] == type && t[1] == as_integer(type);
    case OP_ALLOCA: return is_address(type) && t[0] == TYPE_I64;
    case OP_STACK_SAVE: return is_address(type);
    case OP_STACK_RESTORE:
    case OP_VA_START:
    case OP_INDIRECT_JUMP: return is_address(t[0]);
    case OP_SLOT_BEGIN:
    case OP_SLOT_END: return op_of(fn, operands.at[0]) == OP_SLOT;
    case OP_VA_ARG: return is_address(t[0]) && inst->detail < fn->module->signatures.count;
    case OP_CALL: return call_is_valid(fn, value, operands);
    case OP_INTRINSIC: return intrinsic_is_valid(fn, inst, operands);
    case OP_ASM: return inst->detail < fn->module->assemblies.count;
    case OP_RESULT: return result_is_valid(fn, value);
    case OP_PHI:
    case OP_LANE_PARTIAL: return element_bits(type) && all_have_type(fn, operands, type);
    case OP_BRANCH: return t[0] == TYPE_I1;
    case OP_SWITCH: return t[0] >= TYPE_I1 && t[0] <= TYPE_I64;
    case OP_RETURN:
        return match_params(fn, operands, fn->global->signature->result_count, fn->global->signature->results);
    default: return true;
    }
}

static const char *check_function(Verifier *v)
{
    const Function *fn = v->fn;
    const char *fault = check_blocks(v);
    REQUIRE(!fault, fault);
    find_dominators(v);
    for_each_block (fn, block) {
        v->block = block;
        for_each_value (fn, block, value) {
            v->value = value;
            fault = check_uses(v, value);
            REQUIRE(!fault, fault);
            REQUIRE(!v->order[block] || types_are_valid(fn, value), "the operands do not suit the operation");
        }
    }
    return NULL;
}

bool verify_function(const Function *fn, const char *stage)
{
    Arena scratch = scratch_arena(fn);
    Verifier v = {
        .fn = fn,
        .scratch = &scratch,
        .position = arena_zeroed(&scratch, uint32_t, fn->value_count),
        .order = arena_zeroed(&scratch, uint32_t, fn->blocks.count),
        .dominator = arena_zeroed(&scratch, Block, fn->blocks.count),
        .enter = arena_zeroed(&scratch, uint32_t, fn->blocks.count),
        .leave = arena_zeroed(&scratch, uint32_t, fn->blocks.count),
    };
    const char *fault = check_function(&v);
    if (fault) {
        SourceLoc loc = loc_of(fn, v.value) ? loc_of(fn, v.value) : fn->global->loc;
        const char *place =
            v.value ? arena_printf(&scratch, ", %%v%u (%s)", v.value, opcode_table[op_of(fn, v.value)].name) : "";
        report_error(&fn->module->context->diagnostics, loc, "invalid IR after %s, in '%s', b%u%s: %s", stage,
                     fn->global->name->text, v.block, place, fault);
    }
    arena_release(&scratch);
    return !fault;
}

bool verify_module(const Module *module, const char *stage)
{
    for_each_function (module, fn) {
        if (!verify_function(fn, stage))
            return false;
    }
    return true;
}
