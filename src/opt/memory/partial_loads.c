/* Partially redundant loads: where paths join, a value that is known on all of them, or all but one, is not loaded
 * again.
 *
 *     store p, x;  if (c) call();  y = load p   =>   store p, x;  if (c) { call(); x' = load p }  y = phi x, x'
 *
 * A loop that reads what its last iteration stored or loaded is the same case, with the address one step on.
 * On the host only what it stored is carried on: in lanes, loading again is cheaper than shifting a vector.
 *
 * Needs:  canonical loops.
 * Method: search back from each predecessor for an access to the address as it is on that edge.
 * Cost:   linear, because each load has a budget.
 * Never:  adds a load to a path that had none, or carries a value around a loop that is marked for lanes. */
#include "ir/analysis/alias.h"
#include "ir/edit/induction.h"
#include "ir/edit/ssa_update.h"
#include "opt/pass.h"

enum { SEARCH_BUDGET = 160, MOST_PREDECESSORS = 8, LOADS_TRIED_PER_BLOCK = 24 };

typedef struct Eliminator {
    Optimizer *opt;
    Function *fn;
    Aliasing aliasing;
    uint8_t *access_counts; /* by hash of base and offset, up to 2 */
    uint32_t hash_mask;
    uint32_t *visits, visit_count, block_count;
    BlockArray pending;
    bool wants_store; /* an earlier load will not do */
    int32_t budget;
    Change change;
} Eliminator;

static uint8_t *access_count(const Eliminator *eliminator, const Location *location)
{
    return &eliminator
                ->access_counts[hash_mix(location->base, (uint64_t)location->offset << 32) & eliminator->hash_mask];
}

typedef enum { FOUND, UNTOUCHED, LOST } Outcome;

/* Looks at `last` and what precedes it in its block. The search is lost if it comes to `limit`. */
static Outcome scan_back(Eliminator *eliminator, Value last, const Location *location, Type type, Value limit,
                         Value *found)
{
    Function *fn = eliminator->fn;
    for (Value value = last; value; value = previous_value(fn, value)) {
        if (value == limit || --eliminator->budget < 0)
            return LOST;
        if (!opcode_has(op_of(fn, value), TRAIT_READS | TRAIT_WRITES))
            continue;
        int64_t offset = 0;
        if (is_plain_access(fn, value) && accessed_type(fn, value) == type &&
            address_base(fn, left_of(fn, value), &offset) == location->base && offset == location->offset) {
            *found = op_of(fn, value) == OP_STORE ? right_of(fn, value) : value;
            return op_of(fn, value) == OP_LOAD && eliminator->wants_store ? LOST : FOUND;
        }
        if (may_clobber(&eliminator->aliasing, value, location))
            return LOST;
    }
    return UNTOUCHED;
}

/* Whether the contents are known on every path to the end of the block. If so, `contents` defines them. */
static bool find_contents(Eliminator *eliminator, Block start, const Location *location, SsaVariable *contents)
{
    const Function *fn = eliminator->fn;
    uint32_t visit = ++eliminator->visit_count;
    eliminator->pending.count = 0;
    array_push(contents->arena, &eliminator->pending, start);
    while (eliminator->pending.count) {
        Block block = array_pop(&eliminator->pending);
        if (block < eliminator->block_count) { /* else it splits an edge, and has one successor */
            if (eliminator->visits[block] == visit)
                continue;
            eliminator->visits[block] = visit;
        }
        Value found = NO_VALUE;
        Outcome outcome =
            scan_back(eliminator, terminator_of(fn, block), location, contents->type, location->base, &found);
        BlockArray predecessors = predecessors_of(fn, block);
        if (outcome == FOUND) {
            ssa_define(contents, block, found);
            continue;
        }
        if (outcome == LOST || block == ENTRY_BLOCK || predecessors.count > MOST_PREDECESSORS)
            return false;
        for (uint32_t i = 0; i < predecessors.count; i++)
            array_push(contents->arena, &eliminator->pending, predecessors.at[i]);
    }
    return true;
}

typedef struct Join {
    Block block;
    Value load;
    Location location;
    SimpleLoop loop; /* if the address steps with a loop that the block heads */
    int64_t step;
} Join;

/* False if the address on that edge is not a value that exists there. */
static bool location_on_edge(const Eliminator *eliminator, const Join *join, Block from, Location *location)
{
    Function *fn = eliminator->fn;
    *location = join->location;
    if (block_of(fn, location->base) != join->block)
        return true;
    if (op_of(fn, location->base) == OP_PHI) {
        location->base = address_base(fn, phi_input(fn, location->base, from), &location->offset);
        location->object = object_of(&eliminator->aliasing, location->base);
        return true;
    }
    location->offset = (int64_t)((uint64_t)location->offset + (uint64_t)join->step);
    return from == join->loop.latch;
}

static Value load_on_edge(Eliminator *eliminator, const Join *join, Block from)
{
    Function *fn = eliminator->fn;
    Location location;
    bool exists = location_on_edge(eliminator, join, from, &location);
    if (successors_of(fn, from).count > 1) {
        from = split_edge(fn, from, join->block);
        eliminator->change = CHANGED_FLOW;
    }
    Builder b = builder_before(fn, terminator_of(fn, from));
    b.loc = loc_of(fn, join->load);
    Value address;
    if (exists) {
        address = build_offset(&b, location.base, location.offset);
    } else {
        Value start = build_affine_start(&join->loop, &b, join->location.base);
        address = build_ptr_add(&b, start, const_int(fn, as_integer(type_of(fn, start)), join->location.offset), 0);
    }
    return build_inst(&b, *inst_of(fn, join->load), VALUES(address));
}

static bool may_load_on_edge(const Eliminator *eliminator, const Join *join, Block from)
{
    const Function *fn = eliminator->fn;
    const LoopForest *forest = &eliminator->opt->analysis.forest;
    bool is_back_edge =
        is_loop_header(forest, join->block) && loop_contains(forest, loop_of(forest, join->block), from);
    if (is_back_edge || block_of(fn, join->load) != join->block ||
        op_of(fn, terminator_of(fn, from)) == OP_INDIRECT_JUMP)
        return false;
    for (Value value = previous_value(fn, join->load); value; value = previous_value(fn, value)) {
        if (!always_continues(fn, value))
            return false;
    }
    return true;
}

static void eliminate_at_join(Eliminator *eliminator, const Join *join)
{
    Function *fn = eliminator->fn;
    Type type = type_of(fn, join->load);
    uint32_t count = predecessors_of(fn, join->block).count, missing = count;
    SsaVariable contents[MOST_PREDECESSORS];
    for (uint32_t i = 0; i < count; i++) {
        Block from = predecessors_of(fn, join->block).at[i];
        Location location;
        contents[i] = (SsaVariable){.fn = fn, .arena = &eliminator->opt->scratch, .type = type};
        if (location_on_edge(eliminator, join, from, &location) && *access_count(eliminator, &location) &&
            find_contents(eliminator, from, &location, &contents[i]))
            continue;
        if (missing < count || !may_load_on_edge(eliminator, join, from))
            return;
        missing = i;
    }
    Value inputs[MOST_PREDECESSORS];
    for (uint32_t i = 0; i < count; i++) {
        if (i != missing)
            inputs[i] = ssa_value_at_end(&contents[i], predecessors_of(fn, join->block).at[i]);
    }
    if (missing < count)
        inputs[missing] = load_on_edge(eliminator, join, predecessors_of(fn, join->block).at[missing]);
    Value phi = add_phi(fn, join->block, type);
    for (uint32_t i = 0; i < count; i++)
        append_operand(fn, phi, inputs[i]);
    replace_value(fn, join->load, phi);
    eliminator->change = larger_change(eliminator->change, CHANGED_VALUES);
}

/* Whether the address is known at the top of the join's block, perhaps as a function of the way in. */
static bool can_translate_address(Eliminator *eliminator, Join *join)
{
    Function *fn = eliminator->fn;
    const LoopForest *forest = &eliminator->opt->analysis.forest;
    Value base = join->location.base;
    bool is_header = is_loop_header(forest, join->block);
    if (is_header && is_lane_loop(eliminator->opt, loop_of(forest, join->block)))
        return false;
    if (block_of(fn, base) != join->block)
        return *access_count(eliminator, &join->location) > 1;
    if (op_of(fn, base) == OP_PHI)
        return true;
    return is_header && match_simple_loop(fn, forest, loop_of(forest, join->block), &join->loop) &&
           match_constant_step(&join->loop, base, &join->step);
}

static void try_load(Eliminator *eliminator, Value load)
{
    Function *fn = eliminator->fn;
    Join join = {.block = block_of(fn, load), .load = load, .location = location_of(&eliminator->aliasing, load)};
    bool is_at_join = predecessors_of(fn, join.block).count > 1;
    if (!is_at_join && *access_count(eliminator, &join.location) < 2)
        return;

    /* Inside the join's block the base may be computed; that is for the translation to deal with. */
    Value found, last = previous_value(fn, load);
    eliminator->budget = SEARCH_BUDGET;
    eliminator->wants_store = false;
    for (;; last = terminator_of(fn, join.block)) {
        is_at_join = predecessors_of(fn, join.block).count != 1;
        if (is_at_join && (join.block == ENTRY_BLOCK || predecessors_of(fn, join.block).count > MOST_PREDECESSORS ||
                           !can_translate_address(eliminator, &join)))
            return;
        Outcome outcome = scan_back(eliminator, last, &join.location, type_of(fn, load),
                                    is_at_join ? NO_VALUE : join.location.base, &found);
        if (outcome != UNTOUCHED)
            return;
        if (is_at_join)
            break;
        join.block = predecessors_of(fn, join.block).at[0];
    }
    eliminator->wants_store = join.step && !is_for_gpu(fn);
    eliminate_at_join(eliminator, &join);
}

Change eliminate_partial_loads(Optimizer *opt)
{
    Function *fn = opt->fn;
    BlockArray order = require_canonical_loops(opt)->forest.order;
    if (order.count < 3)
        return UNCHANGED;
    uint32_t table_size = 1U << log2_ceil(2 * (uint64_t)fn->value_count);
    Eliminator eliminator = {.opt = opt,
                             .fn = fn,
                             .aliasing = analyze_aliasing(fn, &opt->scratch),
                             .access_counts = arena_zeroed(&opt->scratch, uint8_t, table_size),
                             .hash_mask = table_size - 1,
                             .visits = arena_zeroed(&opt->scratch, uint32_t, fn->blocks.count),
                             .block_count = fn->blocks.count};
    ValueArray loads = {0};
    for (uint32_t i = 0; i < order.count; i++) {
        uint32_t tried = 0;
        for_each_value (fn, order.at[i], value) {
            if (!is_plain_access(fn, value))
                continue;
            Location location = {0};
            location.base = address_base(fn, left_of(fn, value), &location.offset);
            uint8_t *count = access_count(&eliminator, &location);
            *count += *count < 2;
            if (op_of(fn, value) == OP_LOAD && tried++ < LOADS_TRIED_PER_BLOCK)
                array_push(&opt->scratch, &loads, value);
        }
    }
    for (uint32_t i = 0; i < loads.count; i++)
        try_load(&eliminator, loads.at[i]);
    return eliminator.change;
}
