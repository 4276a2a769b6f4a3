/* Slot promotion: stack objects become SSA values, aggregates piece by piece.
 *
 *     store s+4, x;  memcpy t, s, 8;  y = load t+4   =>   uses of y read x
 *
 * Needs:  dominators, and slots that are only loaded, stored, copied and filled, at constant offsets.
 * Keeps:  the control-flow graph.
 * Method: slot_layout.c cuts slots into variables. Each gets phis on the iterated dominance frontier of its stores,
 *         where it is live (Cytron and others, 1991), and one walk of the dominator tree renames them all.
 * Cost:   linear in the accesses, plus the live ranges of the variables that may need a phi. */
#include "opt/bytes.h"
#include "opt/memory/slot_layout.h"
#include "opt/memory/vector_phis.h"

/* Singly linked lists of numbers, in one array. 0 is the empty list. */
typedef struct Link {
    uint32_t item, detail, next;
} Link;

typedef struct Variable {
    uint32_t stores;  /* the blocks that write it */
    uint32_t exposed; /* the blocks that read it before they write it */
    Value current;
} Variable;

typedef struct BlockState {
    uint32_t frontier;
    uint32_t phis;                  /* variables, with their phis */
    uint32_t edges;                 /* successors that have such phis, with this block's position there */
    uint32_t stored, live, has_phi; /* hold the number of the variable at hand, plus one */
    uint32_t undo_count;            /* at the end of the block */
} BlockState;

typedef struct Undo {
    uint32_t variable;
    Value value;
} Undo;

typedef struct Promoter {
    Function *fn;
    Arena *arena;
    const Dominators *dominators;
    SlotPlan plan;
    Variable *variables;
    BlockState *blocks;
    Array(Link) links;
    Array(Undo) undo;
    BlockArray pending;
    bool has_retaken_lanes;
    ValueArray assembled; /* vectors that were read lane by lane */
} Promoter;

#define for_each_link(promoter, list, link) \
    for (Link link = (promoter)->links.at[list]; (link).item != UINT32_MAX; (link) = (promoter)->links.at[(link).next])

static void prepend(Promoter *promoter, uint32_t *list, uint32_t item, uint32_t detail)
{
    array_push(promoter->arena, &promoter->links, (Link){item, detail, *list});
    *list = promoter->links.count - 1;
}

static bool starts_with(const Promoter *promoter, uint32_t list, uint32_t item)
{
    return promoter->links.at[list].item == item;
}

static void find_frontiers(Promoter *promoter)
{
    BlockArray order = promoter->dominators->order;
    for (uint32_t i = 0; i < order.count; i++) {
        Block join = order.at[i], above = immediate_dominator(promoter->dominators, join);
        BlockArray predecessors = predecessors_of(promoter->fn, join);
        for (uint32_t j = 0; j < predecessors.count; j++) {
            for (Block block = predecessors.at[j];
                 block != above && !starts_with(promoter, promoter->blocks[block].frontier, join);
                 block = immediate_dominator(promoter->dominators, block))
                prepend(promoter, &promoter->blocks[block].frontier, join, 0);
        }
    }
}

static const SlotByte *first_byte(const Promoter *promoter, Value user)
{
    Value pointer = left_of(promoter->fn, user);
    return layout_at(&promoter->plan, pointer)->bytes + promoter->plan.places.at[pointer].offset;
}

static void note_blocks(Promoter *promoter, Value user)
{
    const Function *fn = promoter->fn;
    Opcode op = op_of(fn, user);
    if (op == OP_PTR_ADD || op == OP_SLOT_END)
        return;
    Block block = block_of(fn, user);
    const SlotByte *bytes = first_byte(promoter, user);
    uint32_t size =
        op == OP_SLOT_BEGIN ? layout_at(&promoter->plan, left_of(fn, user))->size : type_size(accessed_type(fn, user));
    for (uint32_t offset = 0; offset < size; offset += type_size(bytes[offset].type)) {
        Variable *variable = &promoter->variables[bytes[offset].variable];
        uint32_t *list = op == OP_LOAD ? &variable->exposed : &variable->stores;
        if (!starts_with(promoter, variable->stores, block) && !starts_with(promoter, *list, block))
            prepend(promoter, list, block, 0);
    }
}

static void mark_live_blocks(Promoter *promoter, const Variable *variable, uint32_t stamp)
{
    for_each_link(promoter, variable->exposed, link)
    {
        promoter->blocks[link.item].live = stamp;
        array_push(promoter->arena, &promoter->pending, link.item);
    }
    while (promoter->pending.count) {
        BlockArray predecessors = predecessors_of(promoter->fn, array_pop(&promoter->pending));
        for (uint32_t i = 0; i < predecessors.count; i++) {
            BlockState *state = &promoter->blocks[predecessors.at[i]];
            if (state->live != stamp && state->stored != stamp) {
                state->live = stamp;
                array_push(promoter->arena, &promoter->pending, predecessors.at[i]);
            }
        }
    }
}

static void add_variable_phi(Promoter *promoter, uint32_t variable, Block join)
{
    Function *fn = promoter->fn;
    BlockArray predecessors = predecessors_of(fn, join);
    Value phi = add_phi(fn, join, promoter->plan.variables.at[variable]);
    for (uint32_t i = 0; i < predecessors.count; i++) {
        append_operand(fn, phi, phi);
        if (!promoter->blocks[join].phis)
            prepend(promoter, &promoter->blocks[predecessors.at[i]].edges, join, i);
    }
    prepend(promoter, &promoter->blocks[join].phis, variable, phi);
}

static void place_phis(Promoter *promoter, uint32_t number)
{
    const Variable *variable = &promoter->variables[number];
    uint32_t stamp = number + 1;
    bool has_frontier = false;
    for_each_link(promoter, variable->exposed ? variable->stores : 0, link)
    {
        promoter->blocks[link.item].stored = stamp;
        has_frontier |= promoter->blocks[link.item].frontier != 0;
    }
    if (!has_frontier)
        return;
    mark_live_blocks(promoter, variable, stamp);
    for_each_link(promoter, variable->stores, link) array_push(promoter->arena, &promoter->pending, link.item);
    while (promoter->pending.count) {
        Block block = array_pop(&promoter->pending);
        for_each_link(promoter, promoter->blocks[block].frontier, link)
        {
            BlockState *join = &promoter->blocks[link.item];
            if (join->live != stamp || join->has_phi == stamp)
                continue;
            join->has_phi = stamp;
            add_variable_phi(promoter, number, link.item);
            if (join->stored != stamp)
                array_push(promoter->arena, &promoter->pending, link.item);
        }
    }
}

static void assign(Promoter *promoter, uint32_t variable, Value value)
{
    array_push(promoter->arena, &promoter->undo, (Undo){variable, promoter->variables[variable].current});
    promoter->variables[variable].current = value;
}

static Value current_value(Promoter *promoter, uint32_t variable)
{
    Value value = promoter->variables[variable].current;
    return value ? resolve(promoter->fn, value) : const_undef(promoter->fn, promoter->plan.variables.at[variable]);
}

/* A lane is taken from its vector where it is read, since the store may be in a loop that does not need it. */
static Value taken_here(Promoter *promoter, Builder *b, Value piece)
{
    if (op_of(b->fn, piece) != OP_EXTRACT || block_of(b->fn, piece) == b->block || is_for_gpu(b->fn))
        return piece;
    promoter->has_retaken_lanes = true;
    return build_inst(b, *inst_of(b->fn, piece), VALUES(left_of(b->fn, piece), right_of(b->fn, piece)));
}

/* A vector of the type's size whose lanes are the pieces, if those are all alike and narrower than its own lanes. */
static Type fitted_to_pieces(const SlotByte *bytes, Type type)
{
    uint32_t piece = type_size(bytes->type), count = type_size(type) / piece;
    bool fits = is_vector(type) && piece < type_size(element_type(type)) && count <= MAX_LANES &&
                !is_vector(bytes->type) && !is_pointer(bytes->type) && !is_pointer(type);
    for (uint32_t i = 1; fits && i < count; i++)
        fits = type_size(bytes[(size_t)i * piece].type) == piece;
    return fits ? vector_type(bytes->type, count) : type;
}

static Value read_pieces(Promoter *promoter, Builder *b, const SlotByte *bytes, Type type)
{
    uint32_t size = type_size(type);
    if (type_size(bytes->type) == size)
        return build_reinterpret(b, type, taken_here(promoter, b, current_value(promoter, bytes->variable)));
    if (fitted_to_pieces(bytes, type) != type)
        return build_reinterpret(b, type, read_pieces(promoter, b, bytes, fitted_to_pieces(bytes, type)));
    if (is_vector(type)) {
        Value vector = const_undef(b->fn, type);
        for (uint32_t lane = 0; lane < type_lanes(type); lane++) {
            Value element =
                read_pieces(promoter, b, bytes + (size_t)lane * (size / type_lanes(type)), element_type(type));
            vector = build_insert(b, vector, element, lane);
        }
        array_push(promoter->arena, &promoter->assembled, vector);
        return vector;
    }
    Value joined = const_bits(b->fn, as_integer(type), 0);
    for (uint32_t offset = 0; offset < size; offset += type_size(bytes[offset].type)) {
        Value piece = read_pieces(promoter, b, bytes + offset, integer_type(type_bits(bytes[offset].type)));
        piece = build_binary_const(b, OP_SHL, build_convert(b, OP_ZEXT, as_integer(type), piece), 8 * (int64_t)offset);
        joined = build_binary(b, OP_OR, joined, piece);
    }
    return build_reinterpret(b, type, joined);
}

static void write_pieces(Promoter *promoter, Builder *b, const SlotByte *bytes, Value value)
{
    Type type = fitted_to_pieces(bytes, type_of(b->fn, value));
    value = build_reinterpret(b, type, value);
    uint32_t size = type_size(type);
    if (is_vector(type) && type_size(bytes->type) != size) {
        for (uint32_t lane = 0; lane < type_lanes(type); lane++)
            write_pieces(promoter, b, bytes + (size_t)lane * (size / type_lanes(type)), build_extract(b, value, lane));
        return;
    }
    for (uint32_t offset = 0; offset < size; offset += type_size(bytes[offset].type))
        assign(promoter, bytes[offset].variable, extract_part(b, value, offset, bytes[offset].type));
}

static void rewrite_user(Promoter *promoter, Value user)
{
    Function *fn = promoter->fn;
    Opcode op = op_of(fn, user);
    if (op == OP_LOAD || op == OP_STORE) {
        Builder b = builder_before(fn, user);
        if (op == OP_LOAD) {
            replace_value(fn, user, read_pieces(promoter, &b, first_byte(promoter, user), type_of(fn, user)));
            return;
        }
        write_pieces(promoter, &b, first_byte(promoter, user), right_of(fn, user));
    } else if (op == OP_SLOT_BEGIN) {
        const SlotLayout *layout = layout_at(&promoter->plan, left_of(fn, user));
        for (uint32_t i = 0; i < layout->variable_count; i++)
            assign(promoter, layout->first_variable + i, NO_VALUE);
    }
    remove_value(fn, user);
}

static void rename_variables(Promoter *promoter, BlockArray preorder)
{
    ValueArray users = promoter->plan.users;
    for (uint32_t i = 0, next_user = 0; i < preorder.count; i++) {
        Block block = preorder.at[i];
        BlockState *state = &promoter->blocks[block];
        while (promoter->undo.count > promoter->blocks[immediate_dominator(promoter->dominators, block)].undo_count) {
            Undo undo = array_pop(&promoter->undo);
            promoter->variables[undo.variable].current = undo.value;
        }
        for_each_link(promoter, state->phis, phi) assign(promoter, phi.item, phi.detail);
        while (next_user < users.count && block_of(promoter->fn, users.at[next_user]) == block)
            rewrite_user(promoter, users.at[next_user++]);
        for_each_link(promoter, state->edges, edge)
        {
            for_each_link(promoter, promoter->blocks[edge.item].phis, phi)
                set_operand(promoter->fn, phi.detail, edge.detail, current_value(promoter, phi.item));
        }
        state->undo_count = promoter->undo.count;
    }
}

/* Says whether a pointer was promoted: if it held the address of another slot, that one may be promotable now. */
static bool promote_planned(Promoter *promoter, BlockArray preorder)
{
    Function *fn = promoter->fn;
    SlotPlan *plan = &promoter->plan;
    promoter->variables = arena_zeroed(promoter->arena, Variable, plan->variables.count);
    promoter->blocks = arena_zeroed(promoter->arena, BlockState, fn->blocks.count);
    array_push(promoter->arena, &promoter->links, (Link){.item = UINT32_MAX});
    find_frontiers(promoter);

    bool frees_address = false;
    for (uint32_t i = 0; i < plan->users.count; i++) {
        Value user = plan->users.at[i];
        note_blocks(promoter, user);
        if (op_of(fn, user) == OP_STORE && is_pointer(accessed_type(fn, user))) {
            Value stored = right_of(fn, user);
            frees_address |= op_of(fn, op_of(fn, stored) == OP_PTR_ADD ? left_of(fn, stored) : stored) == OP_SLOT;
        }
    }
    for (uint32_t i = 0; i < plan->variables.count; i++)
        place_phis(promoter, i);
    rename_variables(promoter, preorder);
    if (!is_for_gpu(fn))
        join_lane_phis(fn, &promoter->assembled, promoter->arena);
    return frees_address;
}

enum { MOST_ROUNDS = 4 };

Change promote_slots(Optimizer *opt)
{
    Function *fn = opt->fn;
    Change change = UNCHANGED;
    bool tries_again = fn->slots.count;
    for (uint32_t round = 0; tries_again && round < MOST_ROUNDS; round++) {
        Promoter promoter = {.fn = fn, .arena = &opt->scratch, .dominators = require_dominators(opt)};
        BlockArray preorder = dominator_preorder(promoter.dominators, &opt->scratch);
        SlotPlan *plan = &promoter.plan;
        *plan = plan_slots(fn, preorder, &opt->scratch);

        uint32_t kept = 0;
        for (uint32_t i = 0; i < plan->users.count; i++) {
            if (layout_at(plan, left_of(fn, plan->users.at[i])))
                plan->users.at[kept++] = plan->users.at[i];
        }
        plan->users.count = kept;
        tries_again = kept && promote_planned(&promoter, preorder);

        kept = 0;
        for (uint32_t i = 0; i < fn->slots.count; i++) {
            if (layout_at(plan, fn->slots.at[i])) {
                remove_value(fn, fn->slots.at[i]);
                change = CHANGED_VALUES;
            } else if (op_of(fn, fn->slots.at[i]) == OP_SLOT) {
                fn->slots.at[kept++] = fn->slots.at[i];
            }
        }
        fn->slots.count = kept;
        /* Else numbering would put the lanes that a store took out in the place of those taken where they are read. */
        if (promoter.has_retaken_lanes)
            remove_dead_code(opt);
    }
    return change;
}
