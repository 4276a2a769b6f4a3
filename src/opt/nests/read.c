/* Reading a nest into a tree.
 *
 * Needs:  canonical loops that are not rotated yet.
 * Method: a loop's body must be a series of inner loops and of code without cycles. Each value is classed by how freely
 *         it can be computed again.
 * Cost:   linear, in a nest of bounded size.
 * Never:  volatile or atomic accesses, calls other than of math under -ffast-math, a loop under a condition, or one
 *         with a second way out. */
#include "opt/nests/nest.h"

enum { LARGEST_NEST = 1500, MOST_REFERENCES = 96, LARGEST_FREE_EXPRESSION = 100 };

typedef struct Fact {
    Freedom freedom;
    uint32_t size;      /* of its expression, as a tree */
    const Level *level; /* the innermost whose counter it uses, or null */
} Fact;

typedef struct NestReader {
    Nest *nest;
    Function *fn;
    const LoopForest *forest;
    ValueArray stores;
} NestReader;

static Fact fact_of(const Nest *nest, Value value)
{
    if (is_loop_invariant(nest->fn, &nest->analysis->forest, nest->loop, value))
        return (Fact){.freedom = VALUE_STEADY};
    const Fact *fact = map_get(&nest->facts, value).pointer;
    return fact ? *fact : (Fact){.freedom = VALUE_BOUND};
}

static void set_fact(Nest *nest, Value value, Fact fact)
{
    map_slot(nest->arena, &nest->facts, value)->pointer = arena_copy(nest->arena, &fact, sizeof fact);
}

Freedom freedom_of(const Nest *nest, Value value)
{
    return fact_of(nest, value).freedom;
}

/* ---- A first look ---- */

static bool is_supported(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    Type type = op == OP_STORE ? accessed_type(fn, value) : type_of(fn, value);
    if (is_vector(type) || element_bits(type) > 64)
        return false;
    if (op == OP_LOAD || op == OP_STORE)
        return access_is_plain(inst_of(fn, value)->access);
    /* Lanes may give other last bits than libm does. */
    if (op == OP_CALL) {
        const Global *callee = direct_callee(fn, value);
        return callee && callee->has_loose_bits && !has_effects(fn, value) && !may_read_memory(fn, value) &&
               operand_count(fn, value) <= INLINE_OPERANDS;
    }
    if (op == OP_BRANCH)
        return inst_of(fn, value)->loop_hint.vectorize != VECTORIZE_NEVER;
    return IS_AMONG(op, OP_PHI, OP_JUMP, OP_LANE_LOOP) || (op != OP_LANE_PARTIAL && opcode_has(op, TRAIT_PURE));
}

static bool survey(NestReader *r)
{
    uint32_t size = 0, references = 0;
    BlockArray blocks = r->nest->loop->blocks;
    for (uint32_t i = 0; i < blocks.count; i++) {
        if (block_info(r->fn, blocks.at[i])->is_address_taken)
            return false;
        for_each_value (r->fn, blocks.at[i], value) {
            references += opcode_has(op_of(r->fn, value), TRAIT_ACCESS);
            if (++size > LARGEST_NEST || references > MOST_REFERENCES || !is_supported(r->fn, value))
                return false;
            if (op_of(r->fn, value) == OP_STORE)
                array_push(r->nest->arena, &r->stores, value);
        }
    }
    return r->stores.count;
}

/* ---- Values ---- */

bool demand_to_run(const Nest *nest, const Level *level, Block block)
{
    uint32_t count = level->depth + (block != level->exit.block);
    if (!dominates(&nest->analysis->dominators, block, level->simple.latch))
        return false;
    for (uint32_t inner = 0; inner < count; inner++) {
        for (uint32_t outer = 0; outer < inner; outer++) {
            if (has_bound_in(level->around[inner], level->around[outer]))
                return false;
        }
    }
    for (uint32_t depth = 0; depth < count; depth++)
        level->around[depth]->must_run = true;
    return true;
}

/* Whether the two will count as one array: they have one pointer, or row pointers from one table. */
static bool have_same_origin(const Nest *nest, Value load, Value store)
{
    Function *fn = nest->fn;
    Value x = array_base(fn, left_of(fn, load)), y = array_base(fn, left_of(fn, store));
    if (op_of(fn, x) == OP_LOAD && op_of(fn, y) == OP_LOAD && freedom_of(nest, x) != VALUE_STEADY)
        return array_base(fn, left_of(fn, x)) == array_base(fn, left_of(fn, y));
    return x == y;
}

/* That stores through other pointers keep clear of the load is left to the checks. */
static Freedom freedom_of_load(const NestReader *r, const Level *level, Value load)
{
    Function *fn = r->fn;
    for (uint32_t i = 0; i < r->stores.count; i++) {
        if (have_same_origin(r->nest, load, r->stores.at[i]))
            return VALUE_BOUND;
    }
    if (freedom_of(r->nest, left_of(fn, load)) != VALUE_STEADY)
        return VALUE_FREE;
    /* The checks follow pointers and bounds before they have compared any addresses, so the first must be right. */
    for (uint32_t i = 0; i < r->nest->references.count; i++) {
        const Reference *earlier = &r->nest->references.at[i];
        if (earlier->is_store && may_share_object(r->nest->aliasing, load, earlier->access))
            return VALUE_FREE;
    }
    Location location = location_of(r->nest->aliasing, load);
    bool is_safe_early = is_always_readable(fn, &location) || demand_to_run(r->nest, level, block_of(fn, load));
    return is_safe_early ? VALUE_STEADY : VALUE_FREE;
}

static Freedom own_freedom(const NestReader *r, const Level *level, Value value)
{
    if (op_of(r->fn, value) == OP_LOAD)
        return freedom_of_load(r, level, value);
    if (!opcode_has(op_of(r->fn, value), TRAIT_PURE) || op_of(r->fn, value) == OP_PHI)
        return VALUE_BOUND;
    return is_speculatable(r->fn, value) ? VALUE_STEADY : VALUE_FREE;
}

/* False if it uses the counter of a loop that has ended. */
static bool read_value(const NestReader *r, const Level *level, Value value)
{
    Fact fact = {.freedom = own_freedom(r, level, value), .size = 1};
    for (uint32_t i = 0; i < operand_count(r->fn, value); i++) {
        Fact input = fact_of(r->nest, operand(r->fn, value, i));
        if (input.level && !is_within(level, input.level))
            return false;
        if (input.level && (!fact.level || input.level->depth > fact.level->depth))
            fact.level = input.level;
        fact.freedom = (Freedom)min_u32(fact.freedom, input.freedom);
        fact.size += input.size;
    }
    if (fact.freedom != VALUE_BOUND && fact.size <= LARGEST_FREE_EXPRESSION)
        set_fact(r->nest, value, fact);
    if (opcode_has(op_of(r->fn, value), TRAIT_ACCESS)) {
        bool is_sure = dominates(&r->nest->analysis->dominators, block_of(r->fn, value), level->simple.latch);
        array_push(r->nest->arena, &r->nest->references,
                   (Reference){.access = value,
                               .level = level,
                               .size = type_size(accessed_type(r->fn, value)),
                               .is_store = op_of(r->fn, value) == OP_STORE,
                               .is_conditional = !is_sure});
    }
    return true;
}

/* ---- The tree ---- */

static Node *start_node(const NestReader *r, NodeKind kind, const Level *level, BlockArray blocks)
{
    Node *node = arena_new(r->nest->arena, Node);
    *node = (Node){.kind = kind, .level = level, .blocks = blocks, .first = r->nest->references.count};
    return node;
}

/* Whether control enters only at the first block, and leaves only by a jump from the last to `next`. */
static bool is_one_piece(const NestReader *r, BlockArray blocks, Block next)
{
    const uint32_t *position = r->forest->position;
    Block last = array_last(&blocks);
    for (const Block *block = blocks.at; *block != last; block++) {
        BlockArray successors = successors_of(r->fn, *block);
        for (uint32_t i = 0; i < successors.count; i++) {
            if (position[successors.at[i]] <= position[*block] || position[successors.at[i]] > position[last])
                return false;
        }
    }
    return op_of(r->fn, first_value(r->fn, blocks.at[0])) != OP_PHI && successors_of(r->fn, last).count == 1 &&
           successors_of(r->fn, last).at[0] == next;
}

static void read_marker(const Function *fn, Level *level, Value value)
{
    if (op_of(fn, value) != OP_LANE_LOOP)
        return;
    LaneHint hint = inst_of(fn, value)->hint;
    level->is_marked = true;
    level->needs_proof = !hint.is_asserted && !hint.is_in_teams;
}

static Node *read_code(const NestReader *r, Level *level, BlockArray blocks)
{
    Node *node = start_node(r, NODE_CODE, level, blocks);
    node->is_free = true;
    for (uint32_t i = 0; i < blocks.count; i++) {
        for_each_value (r->fn, blocks.at[i], value) {
            read_marker(r->fn, level, value);
            if (IS_AMONG(op_of(r->fn, value), OP_JUMP, OP_LANE_LOOP))
                continue;
            if (!read_value(r, level, value))
                return NULL;
            node->is_free &= freedom_of(r->nest, value) != VALUE_BOUND;
        }
    }
    node->end = r->nest->references.count;
    return node;
}

/* The bound may still be computed in the header, so this is looser than `match_exit_test`. */
static bool read_test(const NestReader *r, Level *level)
{
    const Loop *loop = level->simple.loop;
    CountedExit *exit = &level->exit;
    return loop->blocks.count > 1 && match_counter_test(&level->simple, loop->header, exit) && !exit->is_after_step &&
           is_integer(type_of(r->fn, exit->counter.phi)) && is_const(r->fn, exit->counter.step);
}

static bool read_header(const NestReader *r, Level *level)
{
    Block header = level->simple.loop->header;
    if (!read_test(r, level))
        return false;
    set_fact(r->nest, level->exit.counter.phi, (Fact){VALUE_FREE, 1, level});
    for_each_value (r->fn, header, value) {
        Opcode op = op_of(r->fn, value);
        level->carries_values |= op == OP_PHI && value != level->exit.counter.phi;
        read_marker(r->fn, level, value);
        if (IS_AMONG(op, OP_PHI, OP_LANE_LOOP, OP_BRANCH))
            continue;
        if (!read_value(r, level, value) || freedom_of(r->nest, value) == VALUE_BOUND)
            return false;
        /* A header runs once more than its body, so nothing bounds an address there that steps. */
        if (op == OP_LOAD && freedom_of(r->nest, value) != VALUE_STEADY)
            return false;
    }
    return read_bounds(r->nest, level);
}

static bool hands_on_no_ended_counter(const NestReader *r, const Level *level)
{
    for_each_phi (r->fn, level->simple.loop->header, phi) {
        for (uint32_t i = 0; i < operand_count(r->fn, phi); i++) {
            const Level *used = fact_of(r->nest, operand(r->fn, phi, i)).level;
            if (used && !is_within(level, used))
                return false;
        }
    }
    return true;
}

static Node *read_loop_node(const NestReader *r, const Loop *loop, const Level *parent);

/* The inner loop or the code that starts at `position` among the blocks of the level. */
static Node *read_child(const NestReader *r, Level *level, uint32_t position)
{
    const Loop *loop = level->simple.loop;
    BlockArray all = loop->blocks, blocks = {all.at + position, 0, 0};
    const Loop *inner = loop_of(r->forest, all.at[position]);
    if (inner != loop) {
        Node *child = read_loop_node(r, inner, level);
        uint32_t after = position + inner->blocks.count;
        return child && after < all.count && child->level->exit.exit == all.at[after] ? child : NULL;
    }
    while (position + blocks.count < all.count && loop_of(r->forest, blocks.at[blocks.count]) == loop)
        blocks.count++;
    Block next = position + blocks.count < all.count ? blocks.at[blocks.count] : loop->header;
    return is_one_piece(r, blocks, next) ? read_code(r, level, blocks) : NULL;
}

static Node *read_loop_node(const NestReader *r, const Loop *loop, const Level *parent)
{
    Level *level = arena_new(r->nest->arena, Level);
    level->depth = parent ? parent->depth + 1 : 0;
    if (level->depth == MOST_LEVELS || !match_simple_loop(r->fn, r->forest, loop, &level->simple))
        return NULL;
    for (uint32_t depth = 0; depth < level->depth; depth++)
        level->around[depth] = parent->around[depth];
    level->around[level->depth] = level;
    array_push(r->nest->arena, &r->nest->levels, level);

    Node *node = start_node(r, NODE_LOOP, level, loop->blocks);
    if (!read_header(r, level))
        return NULL;
    for (uint32_t position = 1; position < loop->blocks.count;) {
        Node *child = read_child(r, level, position);
        if (!child)
            return NULL;
        array_push(r->nest->arena, &node->children, child);
        position += child->blocks.count;
    }
    node->end = r->nest->references.count;
    return hands_on_no_ended_counter(r, level) ? node : NULL;
}

bool read_nest(Nest *nest)
{
    NestReader r = {.nest = nest, .fn = nest->fn, .forest = &nest->analysis->forest};
    if (!survey(&r))
        return false;
    nest->root = read_loop_node(&r, nest->loop, NULL);
    return nest->root && read_subscripts(nest);
}
