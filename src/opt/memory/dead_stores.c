/* Dead-store removal: a write goes if nothing can read it before it is overwritten or its object dies.
 *
 * Keeps:  the control-flow graph.
 * Method: a private slot that is never read loses all its writes. Then each block is walked backwards with a short
 *         list of the locations that are dead there, which starts as what all its successors agree on.
 * Cost:   linear, because the list is bounded.
 * Never:  volatile or atomic stores. */
#include "ir/analysis/alias.h"
#include "opt/pass.h"

enum { MOST_DEAD_LOCATIONS = 12 };

typedef struct DeadList {
    uint32_t count;
    Location at[MOST_DEAD_LOCATIONS];
} DeadList;

typedef struct DeadAtStart {
    uint32_t count;
    const Location *at;
} DeadAtStart;

typedef struct Remover {
    Function *fn;
    Aliasing aliasing;
    BitSet read_objects;
    DeadAtStart *at_start; /* by block */
    bool has_changed;
} Remover;

static bool is_plain_write(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    return (op == OP_STORE || op == OP_MEMSET || op == OP_MEMCPY || op == OP_MEMMOVE) &&
           access_is_plain(inst_of(fn, value)->access);
}

static void find_read_objects(Remover *remover, BlockArray order)
{
    const Function *fn = remover->fn;
    for (uint32_t i = 0; i < order.count; i++) {
        for_each_value (fn, order.at[i], value) {
            if (!opcode_has(op_of(fn, value), TRAIT_READS | TRAIT_ACCESS))
                continue;
            ValueList operands = operands_of(fn, value);
            for (uint32_t j = is_plain_write(fn, value); j < operands.count; j++) {
                if (is_pointer(type_of(fn, operands.at[j])))
                    bitset_add(remover->read_objects, object_of(&remover->aliasing, operands.at[j]));
            }
        }
    }
}

/* Reads were checked against the later write's type, so that must say no more than the earlier one's. */
static bool hides(const Location *later, const Location *earlier)
{
    return location_covers(later, earlier) &&
           (!later->access.alias_type || later->access.alias_type == earlier->access.alias_type) &&
           (!later->access.alias_member || later->access.alias_member == earlier->access.alias_member);
}

static bool is_dead(const Location *dead, uint32_t count, const Location *location)
{
    for (uint32_t i = 0; i < count; i++) {
        if (hides(&dead[i], location))
            return true;
    }
    return false;
}

static void add_dead(DeadList *list, Location location)
{
    if (list->count == MOST_DEAD_LOCATIONS)
        __builtin_memmove(list->at, list->at + 1, --list->count * sizeof *list->at);
    list->at[list->count++] = location;
}

static void start_list(const Remover *remover, Block block, DeadList *list)
{
    const Function *fn = remover->fn;
    BlockArray successors = successors_of(fn, block);
    list->count = 0;
    if (op_of(fn, terminator_of(fn, block)) == OP_RETURN) {
        for (uint32_t i = 0; i < fn->slots.count && i < MOST_DEAD_LOCATIONS; i++) {
            if (op_of(fn, fn->slots.at[i]) == OP_SLOT)
                add_dead(list, location_at(&remover->aliasing, fn->slots.at[i], immediate_of(fn, fn->slots.at[i]),
                                           (Access){0}));
        }
    }
    /* The target of a back edge has not been seen yet, so its list is empty. */
    DeadAtStart first = successors.count ? remover->at_start[successors.at[0]] : (DeadAtStart){0};
    for (uint32_t i = 0; i < first.count; i++) {
        bool is_agreed = true;
        for (uint32_t j = 1; is_agreed && j < successors.count; j++)
            is_agreed = is_dead(remover->at_start[successors.at[j]].at, remover->at_start[successors.at[j]].count,
                                &first.at[i]);
        if (is_agreed)
            add_dead(list, first.at[i]);
    }
}

static void visit_access(Remover *remover, Value value, DeadList *list)
{
    Function *fn = remover->fn;
    if (is_plain_write(fn, value) || op_of(fn, value) == OP_SLOT_END) {
        Location location = location_of(&remover->aliasing, value);
        bool is_unread = op_of(fn, location.object) == OP_SLOT &&
                         is_private_object(&remover->aliasing, location.object) &&
                         !bitset_has(remover->read_objects, location.object);
        if (op_of(fn, value) != OP_SLOT_END && (is_unread || is_dead(list->at, list->count, &location))) {
            remove_value(fn, value);
            remover->has_changed = true;
            return;
        }
        if (location.size != UNKNOWN_SIZE)
            add_dead(list, location);
    }
    uint32_t kept = 0;
    if (!list->count || !may_read_memory(fn, value))
        return;
    for (uint32_t i = 0; i < list->count; i++) {
        if (!may_observe(&remover->aliasing, value, &list->at[i]))
            list->at[kept++] = list->at[i];
    }
    list->count = kept;
}

Change remove_dead_stores(Optimizer *opt)
{
    Function *fn = opt->fn;
    BlockArray order = require_dominators(opt)->order;
    Remover remover = {.fn = fn,
                       .aliasing = analyze_aliasing(fn, &opt->scratch),
                       .read_objects = bitset_make(&opt->scratch, fn->value_count),
                       .at_start = arena_zeroed(&opt->scratch, DeadAtStart, fn->blocks.count)};
    if (fn->slots.count)
        find_read_objects(&remover, order);
    for (uint32_t i = order.count; i--;) {
        DeadList list;
        start_list(&remover, order.at[i], &list);
        for_each_value_reversed (fn, order.at[i], value) {
            if (opcode_has(op_of(fn, value), TRAIT_READS | TRAIT_WRITES))
                visit_access(&remover, value, &list);
        }
        remover.at_start[order.at[i]] =
            (DeadAtStart){list.count, arena_copy(&opt->scratch, list.at, list.count * sizeof *list.at)};
    }
    return remover.has_changed ? CHANGED_VALUES : UNCHANGED;
}
