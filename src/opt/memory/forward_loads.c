/* Load forwarding: replace a load whose result is already in an SSA value.
 *
 *     store p, x;  y = load p   =>   store p, x;  uses of y read x
 *
 * Method: each base address has a stack of the accesses that dominate the place at hand. If one covers a load, a
 *         search back along the chains of writes, through joins, checks that none in between may alias it.
 * Cost:   linear, because a query inspects a bounded number of accesses and writes.
 * Never:  volatile or atomic accesses, or across an acquire or a barrier: another thread may write. */
#include "opt/memory/forward_loads.h"

#include "ir/analysis/alias.h"
#include "ir/fold/fold.h"
#include "opt/bytes.h"

enum { ACCESSES_SEARCHED = 40, WRITES_SEARCHED = 120 };

/* The contents of memory: the last write, or a block where different contents meet. */
typedef uint32_t State;
static const State join_bit = 1U << 31;

typedef struct Known {
    Value access;
    Block block;
    uint32_t earlier;
    State state; /* just after the access */
    int64_t offset;
    uint64_t size;
} Known;

struct Forwarder {
    Function *fn;
    Arena *arena;
    const Dominators *dominators;
    Aliasing aliasing;
    uint32_t value_count;
    State *before;            /* by write or read */
    State *at_start, *at_end; /* by block */
    uint32_t *visited;        /* by write, then by join: the number of the last search that came by */
    uint32_t search_count;
    IndexArray pending;
    Array(Known) known;
    IndexArray latest; /* by base */
    Block block;
    State state;
};

static bool writes(const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    if (inst->op == OP_LOAD)
        return !access_is_plain(inst->access);
    return opcode_has(inst->op, TRAIT_WRITES | TRAIT_READS) && (inst->op == OP_STORE || may_write_memory(fn, value));
}

static void chain_writes(Forwarder *forwarder, Block block)
{
    const Function *fn = forwarder->fn;
    BlockArray predecessors = predecessors_of(fn, block);
    State state = predecessors.count ? forwarder->at_end[predecessors.at[0]] : 0;
    for (uint32_t i = 1; i < predecessors.count; i++) {
        if (forwarder->at_end[predecessors.at[i]] != state)
            state = 0;
    }
    state = state ? state : join_bit | block;
    forwarder->at_start[block] = state;
    for_each_value (fn, block, value) {
        forwarder->before[value] = state;
        if (writes(fn, value))
            state = value;
    }
    forwarder->at_end[block] = state;
}

Forwarder *forwarder_create(Function *fn, const Dominators *dominators, Arena *arena)
{
    Forwarder *forwarder = arena_uninitialized(arena, Forwarder, 1);
    *forwarder = (Forwarder){.fn = fn,
                             .arena = arena,
                             .dominators = dominators,
                             .aliasing = analyze_aliasing(fn, arena),
                             .value_count = fn->value_count,
                             .before = arena_zeroed(arena, State, fn->value_count),
                             .at_start = arena_uninitialized(arena, State, fn->blocks.count),
                             .at_end = arena_zeroed(arena, State, fn->blocks.count),
                             .visited = arena_zeroed(arena, uint32_t, fn->value_count + fn->blocks.count)};
    array_push(arena, &forwarder->known, (Known){0});
    array_extend_zeroed(arena, &forwarder->latest, fn->value_count);
    for (uint32_t i = 0; i < dominators->order.count; i++)
        chain_writes(forwarder, dominators->order.at[i]);
    return forwarder;
}

void forwarder_enter_block(Forwarder *forwarder, Block block)
{
    forwarder->block = block;
    forwarder->state = forwarder->at_start[block];
}

/* Every path back from here reaches `since`, which belongs to a dominating access. */
static bool is_unchanged_since(Forwarder *forwarder, State since, const Location *location)
{
    uint32_t search = ++forwarder->search_count, steps = 0;
    forwarder->pending.count = 0;
    array_push(forwarder->arena, &forwarder->pending, forwarder->state);
    while (forwarder->pending.count) {
        State state = array_pop(&forwarder->pending);
        uint32_t *visited = &forwarder->visited[state & join_bit ? forwarder->value_count + (state ^ join_bit) : state];
        if (state == since || *visited == search)
            continue;
        *visited = search;
        if (!(state & join_bit)) {
            if (++steps > WRITES_SEARCHED || may_clobber(&forwarder->aliasing, state, location))
                return false;
            array_push(forwarder->arena, &forwarder->pending, forwarder->before[state]);
            continue;
        }
        BlockArray predecessors = predecessors_of(forwarder->fn, state ^ join_bit);
        steps += predecessors.count;
        if (steps > WRITES_SEARCHED || (state ^ join_bit) == ENTRY_BLOCK)
            return false;
        for (uint32_t i = 0; i < predecessors.count; i++)
            array_push(forwarder->arena, &forwarder->pending, forwarder->at_end[predecessors.at[i]]);
    }
    return true;
}

/* In a preorder walk, an access that no longer dominates never will again. */
static uint32_t *dominating_accesses(Forwarder *forwarder, Value base)
{
    array_extend_zeroed(forwarder->arena, &forwarder->latest, base + 1);
    uint32_t *top = &forwarder->latest.at[base];
    while (*top && !dominates(forwarder->dominators, forwarder->known.at[*top].block, forwarder->block))
        *top = forwarder->known.at[*top].earlier;
    return top;
}

static const Known *find_covering_access(Forwarder *forwarder, const Location *location)
{
    uint32_t index = *dominating_accesses(forwarder, location->base);
    for (uint32_t i = 0; index && i < ACCESSES_SEARCHED; i++) {
        const Known *known = &forwarder->known.at[index];
        Location covered = {.base = location->base, .offset = known->offset, .size = known->size};
        if (location_covers(&covered, location))
            return known;
        index = known->earlier;
    }
    return NULL;
}

static void remember(Forwarder *forwarder, Value access, const Location *location)
{
    uint32_t *top = dominating_accesses(forwarder, location->base);
    Known known = {access, forwarder->block, *top, forwarder->state, location->offset, location->size};
    *top = forwarder->known.count;
    array_push(forwarder->arena, &forwarder->known, known);
}

/* Reads what a copy put there from where it came from. */
static Value load_from_source(Forwarder *forwarder, Builder *b, const Known *copy, uint64_t offset, Type type)
{
    Function *fn = forwarder->fn;
    Location source = source_of(&forwarder->aliasing, copy->access);
    source.offset += (int64_t)offset;
    source.size = type_size(type);
    if (op_of(fn, source.base) == OP_GLOBAL) {
        Value constant = fold_constant_load(fn, type, global_of(fn, source.base), source.offset);
        if (constant)
            return constant;
    }
    Value temporary = object_of(&forwarder->aliasing, left_of(fn, copy->access));
    if (op_of(fn, copy->access) != OP_MEMCPY || !is_frame_object(fn, temporary) || source.object == temporary ||
        !is_unchanged_since(forwarder, copy->state, &source))
        return NO_VALUE;
    Access access = access_at_offset(aligned_access(access_align(source.access)), offset);
    return build_load(b, type, build_offset(b, right_of(fn, copy->access), (int64_t)offset), access);
}

static Value value_of(const Function *fn, const Known *known)
{
    Opcode op = op_of(fn, known->access);
    return op == OP_STORE ? right_of(fn, known->access) : op == OP_LOAD ? known->access : NO_VALUE;
}

static Value forward_load(Forwarder *forwarder, Value load, const Location *location)
{
    Function *fn = forwarder->fn;
    const Known *known = find_covering_access(forwarder, location);
    if (!known || !(flags_of(fn, load) & FLAG_INVARIANT || is_unchanged_since(forwarder, known->state, location)))
        return NO_VALUE;
    Builder b = builder_before(fn, load);
    Type type = type_of(fn, load);
    uint64_t offset = (uint64_t)(location->offset - known->offset);
    switch (op_of(fn, known->access)) {
    case OP_MEMSET: return repeat_byte(&b, right_of(fn, known->access), type);
    case OP_MEMCPY:
    case OP_MEMMOVE: return load_from_source(forwarder, &b, known, offset, type);
    default: {
        Value whole = value_of(fn, known);
        return can_extract_part(type_of(fn, whole), offset, type) ? extract_part(&b, whole, offset, type) : NO_VALUE;
    }
    }
}

static bool stores_what_is_there(Forwarder *forwarder, Value store, const Location *location)
{
    const Function *fn = forwarder->fn;
    Value stored = right_of(fn, store);
    if (op_of(fn, stored) == OP_UNDEF)
        return true;
    const Known *known = find_covering_access(forwarder, location);
    if (!known)
        return false;
    bool is_same = op_of(fn, known->access) == OP_MEMSET
                       ? const_equals(fn, stored, 0) && const_equals(fn, right_of(fn, known->access), 0)
                       : value_of(fn, known) == stored;
    /* The store may give the memory a new type, which later queries rely on, so any write counts here. */
    Location untyped = *location;
    untyped.access = (Access){0};
    return is_same && is_unchanged_since(forwarder, known->state, &untyped);
}

Value forward_access(Forwarder *forwarder, Value access)
{
    const Function *fn = forwarder->fn;
    Opcode op = op_of(fn, access);
    bool is_tracked = (op == OP_LOAD || op == OP_STORE || op == OP_MEMCPY || op == OP_MEMMOVE || op == OP_MEMSET) &&
                      access_is_plain(inst_of(fn, access)->access);
    Location location = is_tracked ? location_of(&forwarder->aliasing, access) : (Location){0};
    if (is_tracked && op == OP_LOAD) {
        Value forwarded = forward_load(forwarder, access, &location);
        if (forwarded)
            return forwarded;
    } else if (is_tracked && op == OP_STORE && stores_what_is_there(forwarder, access, &location)) {
        return access;
    }
    if (access < forwarder->value_count && writes(fn, access))
        forwarder->state = access;
    if (location.size != UNKNOWN_SIZE)
        remember(forwarder, access, &location);
    return NO_VALUE;
}

bool see_same_memory(const Forwarder *forwarder, Value first, Value second)
{
    return first < forwarder->value_count && second < forwarder->value_count &&
           forwarder->before[first] == forwarder->before[second];
}
