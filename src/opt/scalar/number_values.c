/* Value numbering: folds each instruction, and replaces it with an equal one that dominates it.
 *
 * Needs:  dominators.
 * Method: one preorder walk of the dominator tree. Conditions that the branches above prove (facts.c) and values that
 *         memory is known to hold (forward_loads.c) are used on the way. A branch on a constant is folded at once,
 *         so that what it cuts off does not blur the phis below. Leaves dead code behind.
 * Cost:   linear. */
#include "ir/fold/fold.h"
#include "opt/calls/library_calls.h"
#include "opt/memory/forward_loads.h"
#include "opt/scalar/facts.h"

#include <string.h>

typedef struct Numberer {
    Function *fn;
    Arena *arena;
    const Dominators *dominators;
    Facts facts;
    Forwarder *forwarder;
    Value *table; /* open addressing */
    uint32_t table_mask, table_room;
    Builder builder;
    Change change;
} Numberer;

static void note_change(Numberer *numberer, Change change)
{
    numberer->change = larger_change(numberer->change, change);
}

static uint32_t hash_value(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    uint64_t hash = (uint64_t)inst->detail << 32 | (uint32_t)inst->type << 8 | inst->op;
    if (opcode_table[inst->op].operand_count != POOLED_OPERANDS) /* the sum lets operands commute */
        return (uint32_t)hash_mix(hash_mix(hash, inst->args[2]),
                                  (uint64_t)inst->args[0] * inst->args[0] + (uint64_t)inst->args[1] * inst->args[1]);
    ValueList operands = raw_operands(fn, value);
    hash = hash_mix(hash, inst->op == OP_PHI ? block_of(fn, value) : 0);
    for (uint32_t i = 0; i < operands.count; i++)
        hash = hash_mix(hash, operands.at[i]);
    return (uint32_t)hash;
}

static bool are_equal(const Function *fn, Value a, Value b)
{
    const Inst *x = inst_of(fn, a), *y = inst_of(fn, b);
    if (x->op != y->op || x->type != y->type || x->detail != y->detail)
        return false;
    ValueList left = raw_operands(fn, a), right = raw_operands(fn, b);
    if (left.count != right.count || (x->op == OP_PHI && block_of(fn, a) != block_of(fn, b)))
        return false;
    if (opcode_has((Opcode)x->op, TRAIT_COMMUTES) && left.at[0] == right.at[1])
        return left.at[1] == right.at[0] && x->args[2] == y->args[2];
    return !left.count || memcmp(left.at, right.at, left.count * sizeof(Value)) == 0;
}

/* An equal value that does not dominate this one is of no more use in a preorder walk, so it gives up its entry. */
static Value find_or_add(Numberer *numberer, Value value, bool reads_memory)
{
    Function *fn = numberer->fn;
    for (uint32_t i = hash_value(fn, value);; i++) {
        Value *entry = &numberer->table[i & numberer->table_mask];
        if (!*entry && !numberer->table_room)
            return NO_VALUE;
        if (*entry && !are_equal(fn, *entry, value))
            continue;
        if (*entry && dominates(numberer->dominators, block_of(fn, *entry), block_of(fn, value)) &&
            (!reads_memory || see_same_memory(numberer->forwarder, *entry, value))) {
            inst_of(fn, *entry)->flags &= flags_of(fn, value);
            return *entry;
        }
        numberer->table_room -= !*entry;
        *entry = value;
        return NO_VALUE;
    }
}

static Value only_input(const Numberer *numberer, Value phi)
{
    Function *fn = numberer->fn;
    ValueList inputs = operands_of(fn, phi);
    Value only = NO_VALUE;
    bool has_undef = false;
    for (uint32_t i = 0; i < inputs.count; i++) {
        if (op_of(fn, inputs.at[i]) == OP_UNDEF)
            has_undef = true;
        else if (only && inputs.at[i] != only && inputs.at[i] != phi)
            return NO_VALUE;
        else if (inputs.at[i] != phi)
            only = inputs.at[i];
    }
    if (!only)
        return const_undef(fn, type_of(fn, phi));
    Block home = block_of(fn, only), block = block_of(fn, phi);
    const Dominators *tree = numberer->dominators;
    /* Branches that have been folded may have left only the way through `home`; or a cycle with no way in. */
    bool is_earlier = tree->nodes[home].position < tree->nodes[block].position;
    return is_earlier && (!has_undef || dominates(tree, home, block)) ? only : NO_VALUE;
}

static Value simplify_phi(Numberer *numberer, Value phi)
{
    Value only = only_input(numberer, phi);
    return only ? only : find_or_add(numberer, phi, false);
}

static bool is_nonnegative_here(const Numberer *numberer, Value value)
{
    return range_signed_min(refined_range(&numberer->facts, value)) >= 0;
}

/* Uses what is known at this place. A division that this changes may not be moved above the place, but only the
 * result would be wrong, and nothing up there uses it. */
static Value apply_facts(Numberer *numberer, Inst *inst)
{
    Function *fn = numberer->fn;
    Value x = inst->args[0], y = inst->args[1];
    if (is_vector(inst->type))
        return NO_VALUE;
    if ((inst->op == OP_ICMP || inst->op == OP_FCMP) && facts_may_decide(&numberer->facts, x, y)) {
        Truth truth = decide_compare(&numberer->facts, (Predicate)inst->detail, x, y);
        return truth == UNKNOWN ? NO_VALUE : const_bits(fn, TYPE_I1, truth == KNOWN_TRUE);
    }
    if ((inst->op == OP_SDIV || inst->op == OP_SREM) && element_bits(inst->type) <= 64 &&
        is_nonnegative_here(numberer, x) && is_nonnegative_here(numberer, y))
        inst->op = inst->op == OP_SDIV ? OP_UDIV : OP_UREM;
    return NO_VALUE;
}

static void visit_value(Numberer *numberer, Value value);

/* Numbers what has been built between two instructions. */
static void visit_new_values(Numberer *numberer, Value previous, Value value)
{
    const Function *fn = numberer->fn;
    Value added = previous ? next_value(fn, previous) : first_value(fn, block_of(fn, value));
    for (Value next; added != value; added = next) {
        next = next_value(fn, added);
        visit_value(numberer, added);
    }
}

static Value fold_in_place(Numberer *numberer, Value value)
{
    Function *fn = numberer->fn;
    Inst inst = *inst_of(fn, value);
    Value previous = previous_value(fn, value);
    Builder *b = &numberer->builder;
    b->block = block_of(fn, value);
    b->before = value;
    b->loc = loc_of(fn, value);
    Value folded = apply_facts(numberer, &inst);
    if (!folded && inst.op == OP_ICMP)
        folded = simplify_memory_test(fn, value);
    if (!folded)
        folded = fold_inst(b, &inst);
    if (!folded && memcmp(&inst, inst_of(fn, value), sizeof inst) != 0) {
        *inst_of(fn, value) = inst;
        note_change(numberer, CHANGED_VALUES);
    }
    if (previous_value(fn, value) != previous) {
        memset(b->recent, 0, sizeof b->recent);
        visit_new_values(numberer, previous, value);
        operands_of(fn, value);
    }
    return folded;
}

static Value visit_memory_user(Numberer *numberer, Value value)
{
    Function *fn = numberer->fn;
    Opcode op = op_of(fn, value);
    Value previous = previous_value(fn, value), replacement = NO_VALUE;
    if (op == OP_CALL)
        replacement = simplify_library_call(fn, value);
    else if (op == OP_INTRINSIC && inst_of(fn, value)->detail == INTRINSIC_IS_CONSTANT)
        return is_literal(fn, operand(fn, value, 0)) ? const_bits(fn, type_of(fn, value), true) : NO_VALUE;
    else if (op == OP_MEMCPY || op == OP_MEMMOVE || op == OP_MEMSET)
        replacement = simplify_transfer(fn, value) ? NO_VALUE : value;
    if (previous_value(fn, value) != previous) {
        visit_new_values(numberer, previous, value);
        previous = previous_value(fn, value);
    }
    if (replacement)
        return replacement;
    replacement = forward_access(numberer->forwarder, value);
    if (replacement) {
        visit_new_values(numberer, previous, value);
        return replacement;
    }
    bool is_repeatable = (op == OP_CALL || op == OP_INTRINSIC || op == OP_GATHER || op == OP_MASKED_LOAD) &&
                         type_of(fn, value) != TYPE_TUPLE && !has_effects(fn, value) && !is_convergent(fn, value);
    return is_repeatable ? find_or_add(numberer, value, may_read_memory(fn, value)) : NO_VALUE;
}

/* A constant in place of a tested value helps folding; a condition is replaced wherever it is known. */
static void refine_operands(Numberer *numberer, Value value)
{
    ValueList operands = raw_operands(numberer->fn, value);
    for (uint32_t i = 0; i < operands.count; i++) {
        Value used = resolve(numberer->fn, operands.at[i]);
        operands.at[i] = has_facts(&numberer->facts, used) ? refined_value(&numberer->facts, used) : used;
    }
}

/* Spares the folder the commonest instructions: a member's address, and a load through a pointer. */
static bool may_fold(const Function *fn, const Inst *inst)
{
    Opcode base = op_of(fn, inst->args[0]);
    if (inst->op == OP_LOAD)
        return base == OP_GLOBAL || base == OP_SPACE_CAST;
    return inst->op != OP_PTR_ADD || base == OP_PTR_ADD || opcode_has(base, TRAIT_CONSTANT) ||
           !is_const(fn, inst->args[1]) || !immediate_of(fn, inst->args[1]);
}

static Value find_replacement(Numberer *numberer, Value value)
{
    Function *fn = numberer->fn;
    Opcode op = op_of(fn, value);
    uint32_t traits = opcode_table[op].traits;
    if (op == OP_PHI)
        return simplify_phi(numberer, value);
    refine_operands(numberer, value);
    if (traits & TRAIT_ROUNDS && function_has(fn, ATTR_STRICT_FP))
        return NO_VALUE;
    bool has_rules = traits & TRAIT_PURE || op == OP_LOAD || op == OP_MASKED_LOAD || op == OP_MASKED_STORE;
    Value folded = has_rules && may_fold(fn, inst_of(fn, value)) ? fold_in_place(numberer, value) : NO_VALUE;
    if (folded)
        return folded;
    if (traits & TRAIT_PURE)
        return find_or_add(numberer, value, false);
    return traits & (TRAIT_READS | TRAIT_WRITES) ? visit_memory_user(numberer, value) : NO_VALUE;
}

static void visit_value(Numberer *numberer, Value value)
{
    Function *fn = numberer->fn;
    Value replacement = find_replacement(numberer, value);
    if (!replacement)
        return;
    note_change(numberer, CHANGED_VALUES);
    if (replacement == value)
        remove_value(fn, value);
    else
        replace_value(fn, value, replacement);
}

static void fold_terminator(Numberer *numberer, Block block)
{
    Function *fn = numberer->fn;
    Value terminator = terminator_of(fn, block);
    if (op_of(fn, terminator) != OP_BRANCH && op_of(fn, terminator) != OP_SWITCH)
        return;
    Value tested = left_of(fn, terminator);
    if (is_const(fn, tested)) {
        keep_only_edge(fn, block, successor_for(fn, block, immediate_of(fn, tested)));
        note_change(numberer, CHANGED_FLOW);
    }
}

static bool is_cut_off(const Numberer *numberer, Block block)
{
    const Function *fn = numberer->fn;
    Block above = immediate_dominator(numberer->dominators, block);
    if (!above)
        return false;
    if (!is_terminated(fn, above))
        return true;
    BlockArray predecessors = predecessors_of(fn, block);
    for (uint32_t i = 0; i < predecessors.count; i++) {
        if (!dominates(numberer->dominators, block, predecessors.at[i]))
            return false;
    }
    return true;
}

Change number_values(Optimizer *opt)
{
    Function *fn = opt->fn;
    const Dominators *dominators = require_dominators(opt);
    uint32_t table_size = 2U << log2_ceil(fn->value_count);
    Numberer numberer = {.fn = fn,
                         .arena = &opt->scratch,
                         .dominators = dominators,
                         .facts = facts_make(fn, dominators, &opt->scratch),
                         .forwarder = forwarder_create(fn, dominators, &opt->scratch),
                         .table = arena_zeroed(&opt->scratch, Value, table_size),
                         .table_mask = table_size - 1,
                         .table_room = table_size / 4 * 3,
                         .builder = builder_at_end(fn, ENTRY_BLOCK)};
    BlockArray preorder = dominator_preorder(dominators, &opt->scratch);
    for (uint32_t i = 0; i < preorder.count; i++) {
        Block block = preorder.at[i];
        if (numberer.change == CHANGED_FLOW && is_cut_off(&numberer, block)) {
            remove_terminator(fn, block);
            continue;
        }
        facts_enter_block(&numberer.facts, block);
        forwarder_enter_block(numberer.forwarder, block);
        for_each_value (fn, block, value)
            visit_value(&numberer, value);
        fold_terminator(&numberer, block);
    }
    if (numberer.change == CHANGED_FLOW)
        remove_unreachable_blocks(fn);
    /* What comes round a loop is only numbered after the phi that it feeds. */
    for (uint32_t i = 0; dominators->has_cycles && i < preorder.count; i++) {
        for_each_phi (fn, preorder.at[i], phi) {
            Value only = only_input(&numberer, phi);
            if (only) {
                replace_value(fn, phi, only);
                note_change(&numberer, CHANGED_VALUES);
            }
        }
    }
    return numberer.change;
}
