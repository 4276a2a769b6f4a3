/* An access through a choice between slots becomes a choice between accesses, so that the slots can be promoted.
 *
 *     p = c ? &a : &b;  x = *p   =>   if (c) x = a; else x = b;
 *
 * C++ does this whenever `max` or `?:` gives a reference, and on a GPU a slot in memory is dear.
 *
 * Needs:  no unreachable blocks.
 * Method: each select or phi of such addresses gets a list of the places that it may stand for, and a value that
 *         numbers the one chosen. An address that is no slot's is one place, whose pointer a second value carries.
 *         Slots that would stay in memory for some other reason count as such addresses. Leaves dead code behind.
 * Cost:   linear, because the lists are bounded. */
#include "ir/cfg.h"
#include "opt/pass.h"

enum { MOST_PLACES = 8 };

typedef struct Place {
    Value slot; /* none: wherever `other` points */
    int64_t offset;
} Place;

typedef struct Choice {
    uint32_t count;
    Place places[MOST_PLACES];
    Value number, other;
} Choice;

typedef struct Chooser {
    Function *fn;
    Arena *arena;
    uint32_t value_count;
    uint8_t *place_counts; /* by value; 0 unless it may be an address in a slot */
    BitSet stays;          /* has a use that keeps its slots in memory */
    ValueArray derived;    /* the sums, selects and phis that have places, each after its operands */
    ValueArray accesses;
    Choice **choices; /* by value, unless it is just some pointer */
} Chooser;

/* ---- Which addresses to follow ---- */

static bool is_address_operand(const Function *fn, Value user, uint32_t i)
{
    Opcode op = op_of(fn, user);
    if (IS_AMONG(op, OP_LOAD, OP_STORE))
        return i == 0 && access_is_plain(inst_of(fn, user)->access);
    if (IS_AMONG(op, OP_MEMCPY, OP_MEMMOVE))
        return is_const(fn, operand(fn, user, 2));
    return IS_AMONG(op, OP_MEMSET, OP_SLOT_BEGIN, OP_SLOT_END);
}

static uint32_t first_pointer_operand(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_SELECT;
}

/* A phi at the head of a loop has an input that has not been seen yet, and is not followed. */
static uint32_t count_places(const Chooser *chooser, Value value, BitSet is_seen)
{
    const Function *fn = chooser->fn;
    if (op_of(fn, value) == OP_PTR_ADD)
        return is_const(fn, right_of(fn, value)) ? chooser->place_counts[left_of(fn, value)] : 0;
    if (!IS_AMONG(op_of(fn, value), OP_SELECT, OP_PHI) || type_of(fn, value) != TYPE_PTR)
        return 0;
    uint32_t count = 0;
    bool is_in_slot = false;
    for (uint32_t i = first_pointer_operand(fn, value); i < operand_count(fn, value); i++) {
        Value input = operand(fn, value, i);
        if (block_of(fn, input) && !bitset_has(is_seen, input))
            return 0;
        is_in_slot |= chooser->place_counts[input] != 0;
        count += max_u32(chooser->place_counts[input], 1);
    }
    return is_in_slot && count <= MOST_PLACES ? count : 0;
}

/* Says whether there is any choice. */
static bool find_addresses(Chooser *chooser, BlockArray order)
{
    const Function *fn = chooser->fn;
    BitSet is_seen = bitset_make(chooser->arena, fn->value_count);
    bool has_choice = false;
    for (uint32_t i = 0; i < fn->slots.count; i++)
        chooser->place_counts[fn->slots.at[i]] = op_of(fn, fn->slots.at[i]) == OP_SLOT;
    for (uint32_t i = 0; i < order.count; i++) {
        for_each_value (fn, order.at[i], value) {
            chooser->place_counts[value] = (uint8_t)count_places(chooser, value, is_seen);
            bitset_add(is_seen, value);
            has_choice |= chooser->place_counts[value] > 1;
            if (chooser->place_counts[value])
                array_push(chooser->arena, &chooser->derived, value);
        }
    }
    return has_choice;
}

static void find_uses(Chooser *chooser)
{
    const Function *fn = chooser->fn;
    for (Value user = 1; user < fn->value_count; user++) {
        for (uint32_t i = 0; block_of(fn, user) && !chooser->place_counts[user] && i < operand_count(fn, user); i++) {
            if (!is_address_operand(fn, user, i))
                bitset_add(chooser->stays, operand(fn, user, i));
            else if (i == 0)
                array_push(chooser->arena, &chooser->accesses, user);
        }
    }
    for (uint32_t i = chooser->derived.count; i--;) {
        Value value = chooser->derived.at[i];
        for (uint32_t k = 0; bitset_has(chooser->stays, value) && k < operand_count(fn, value); k++)
            bitset_add(chooser->stays, operand(fn, value, k));
    }
}

/* ---- Numbering the places ---- */

static Choice *own_choice(const Chooser *chooser, Value pointer)
{
    return pointer < chooser->value_count ? chooser->choices[pointer] : NULL;
}

static Choice choice_of(const Chooser *chooser, Value pointer)
{
    Function *fn = chooser->fn;
    if (own_choice(chooser, pointer))
        return *own_choice(chooser, pointer);
    if (op_of(fn, pointer) == OP_SLOT && !bitset_has(chooser->stays, pointer))
        return (Choice){1, {{pointer, 0}}, const_int(fn, TYPE_I32, 0), const_undef(fn, TYPE_PTR)};
    return (Choice){.count = 1, .number = const_int(fn, TYPE_I32, 0), .other = pointer};
}

static bool has_slot(const Choice *choice)
{
    bool is_found = false;
    for (uint32_t i = 0; i < choice->count; i++)
        is_found |= choice->places[i].slot != NO_VALUE;
    return is_found;
}

/* Gives the number that the input's place has among all of them. */
static Value add_input(Builder *b, Choice *whole, const Choice *input)
{
    Value number = build_binary_const(b, OP_ADD, input->number, whole->count);
    for (uint32_t i = 0; i < input->count; i++)
        whole->places[whole->count++] = input->places[i];
    return number;
}

static Choice follow(const Chooser *chooser, Value value)
{
    Function *fn = chooser->fn;
    Builder b = builder_before(fn, value);
    Choice whole = {0};
    if (op_of(fn, value) == OP_PTR_ADD) {
        whole = choice_of(chooser, left_of(fn, value));
        for (uint32_t i = 0; i < whole.count; i++)
            whole.places[i].offset += signed_const(fn, right_of(fn, value));
    } else if (op_of(fn, value) == OP_SELECT) {
        Choice x = choice_of(chooser, operand(fn, value, 1)), y = choice_of(chooser, operand(fn, value, 2));
        Value first = add_input(&b, &whole, &x), second = add_input(&b, &whole, &y);
        whole.number = build_select(&b, left_of(fn, value), first, second);
        whole.other = build_select(&b, left_of(fn, value), x.other, y.other);
    } else {
        whole.number = add_phi(fn, b.block, TYPE_I32);
        whole.other = add_phi(fn, b.block, TYPE_PTR);
        for (uint32_t i = 0; i < operand_count(fn, value); i++) {
            Builder before = builder_before(fn, terminator_of(fn, predecessors_of(fn, b.block).at[i]));
            Choice input = choice_of(chooser, operand(fn, value, i));
            append_operand(fn, whole.number, add_input(&before, &whole, &input));
            append_operand(fn, whole.other, input.other);
        }
    }
    return whole;
}

/* ---- Rewriting ---- */

static void branch_on_place(Chooser *chooser, Value access, uint32_t position, const Choice *choice)
{
    Function *fn = chooser->fn;
    Builder b = builder_at_end(fn, block_of(fn, access));
    b.loc = loc_of(fn, access);
    Block rest = split_block(fn, access);
    Value result = op_of(fn, access) == OP_LOAD ? add_phi(fn, rest, type_of(fn, access)) : NO_VALUE;
    for (uint32_t i = 0; i < choice->count; i++) {
        Block next = NO_BLOCK;
        if (i + 1 < choice->count) {
            Block arm = add_block(fn);
            next = add_block(fn);
            build_branch(&b, build_compare_const(&b, ICMP_EQ, choice->number, i), arm, next);
            builder_move_to_end(&b, arm);
        }
        Place place = choice->places[i];
        Value address =
            build_ptr_add(&b, place.slot ? place.slot : choice->other, const_int(fn, TYPE_I64, place.offset), 0);
        Value copy = add_inst(fn, *inst_of(fn, access), operands_of(fn, access), b.loc);
        set_operand(fn, copy, position, address);
        place_value(fn, copy, b.block, NO_VALUE);
        array_push(chooser->arena, &chooser->accesses, copy);
        build_jump(&b, rest);
        if (result)
            append_operand(fn, result, copy);
        builder_move_to_end(&b, next);
    }
    if (result)
        replace_value(fn, access, result);
    else
        remove_value(fn, access);
}

/* A copy between two choices takes two turns. */
static void rewrite_access(Chooser *chooser, Value access)
{
    const Function *fn = chooser->fn;
    for (uint32_t i = 0; i < min_u32(operand_count(fn, access), 2); i++) {
        const Choice *choice = own_choice(chooser, operand(fn, access, i));
        if (choice && choice->count > 1 && is_address_operand(fn, access, i)) {
            branch_on_place(chooser, access, i, choice);
            return;
        }
    }
}

Change access_chosen_slots(Optimizer *opt)
{
    Function *fn = opt->fn;
    if (!fn->slots.count)
        return UNCHANGED;
    Chooser chooser = {.fn = fn, .arena = &opt->scratch, .value_count = fn->value_count};
    chooser.place_counts = arena_zeroed(chooser.arena, uint8_t, fn->value_count);
    if (!find_addresses(&chooser, require_dominators(opt)->order))
        return UNCHANGED;
    chooser.stays = bitset_make(chooser.arena, fn->value_count);
    chooser.choices = arena_zeroed(chooser.arena, Choice *, fn->value_count);
    find_uses(&chooser);
    for (uint32_t i = 0; i < chooser.derived.count; i++) {
        Choice choice = follow(&chooser, chooser.derived.at[i]);
        if (has_slot(&choice))
            chooser.choices[chooser.derived.at[i]] = arena_copy(chooser.arena, &choice, sizeof choice);
    }
    for (uint32_t i = 0; i < chooser.accesses.count; i++)
        rewrite_access(&chooser, chooser.accesses.at[i]);
    return CHANGED_FLOW;
}
