/* Prefetching for searches by halving, whose next probe depends on what the present one loads.
 *
 * With branches, a processor guesses its way ahead and is wrong half the time. With selects, it waits for each miss of
 * the cache in turn. So the selects stay, and each trip prefetches all the places that a later probe may have, if
 * the table is larger than the nearest cache.
 *
 * Needs:  canonical loops, with branches converted.
 * Method: the probe's address and the loop's step are pure functions of the header's phis and of one comparison. They
 *         are copied for each sequence of that comparison's outcomes.
 * Cost:   linear, in small innermost loops. */
#include "ir/affine/nest.h"
#include "ir/edit/clone.h"
#include "opt/pass.h"

enum { PROBES_AHEAD = 2, LARGEST_SEARCH = 48, LONGEST_SLICE = 16, MOST_BOUNDS = 4, LARGEST_CACHED_TABLE = 32 << 10 };

/* The instructions that some values are computed by, each after its operands. */
typedef struct Slice {
    Value values[LONGEST_SLICE];
    uint32_t count;
} Slice;

typedef struct Search {
    SimpleLoop loop;
    Value comparison, address;
    Slice to_address, to_bounds;
    Value bounds[MOST_BOUNDS]; /* the header's phis that the address depends on */
    Value next_bounds[MOST_BOUNDS];
    uint32_t bound_count;
    bool halves, uses_comparison;
} Search;

static bool is_among(const Value *values, uint32_t count, Value value)
{
    while (count && values[count - 1] != value)
        count--;
    return count;
}

static bool add_to_slice(Search *search, Slice *slice, Value value, uint32_t depth)
{
    const Function *fn = search->loop.fn;
    if (!varies_in(&search->loop, value) || is_among(slice->values, slice->count, value) ||
        is_among(search->bounds, search->bound_count, value))
        return true;
    if (value == search->comparison)
        return search->uses_comparison = true;
    if (op_of(fn, value) == OP_PHI && block_of(fn, value) == search->loop.loop->header) {
        if (search->bound_count == MOST_BOUNDS)
            return false;
        search->bounds[search->bound_count++] = value;
        return true;
    }
    if (depth == LONGEST_SLICE || !is_speculatable(fn, value) || opcode_has(op_of(fn, value), TRAIT_ROUNDS))
        return false;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        if (!add_to_slice(search, slice, operand(fn, value, i), depth + 1))
            return false;
    }
    if (slice->count == LONGEST_SLICE)
        return false;
    slice->values[slice->count++] = value;
    Opcode op = op_of(fn, value);
    search->halves |= (IS_AMONG(op, OP_LSHR, OP_ASHR) && const_equals(fn, right_of(fn, value), 1)) ||
                      (IS_AMONG(op, OP_SDIV, OP_UDIV) && const_equals(fn, right_of(fn, value), 2));
    return true;
}

static bool is_in_small_table(const Function *fn, Value address)
{
    Value root = address_root(fn, address);
    if (op_of(fn, root) == OP_GLOBAL)
        return global_of(fn, root)->size && global_of(fn, root)->size <= LARGEST_CACHED_TABLE;
    return op_of(fn, root) == OP_SLOT;
}

static bool match_search(Search *search, Value probe)
{
    const Function *fn = search->loop.fn;
    if (is_extension(fn, probe) || op_of(fn, probe) == OP_FPEXT)
        probe = left_of(fn, probe);
    if (op_of(fn, probe) != OP_LOAD || !access_is_plain(inst_of(fn, probe)->access))
        return false;
    search->address = left_of(fn, probe);
    if (is_in_small_table(fn, search->address) || !add_to_slice(search, &search->to_address, search->address, 0))
        return false;
    for (uint32_t i = 0; i < search->bound_count; i++) {
        search->next_bounds[i] = phi_input(fn, search->bounds[i], search->loop.latch);
        if (!add_to_slice(search, &search->to_bounds, search->next_bounds[i], 0))
            return false;
    }
    return search->halves && search->uses_comparison;
}

static void copy_slice(const Search *search, const Slice *slice, const Value *bounds, Cloner *cloner, Builder *b)
{
    for (uint32_t i = 0; i < search->bound_count; i++)
        set_value_image(cloner, search->bounds[i], bounds[i]);
    for (uint32_t i = 0; i < slice->count; i++)
        clone_value(cloner, b, slice->values[i]);
}

/* Builds the addresses of the probe that is `probes` trips on, and returns the end of them in `addresses`. */
static Value *build_addresses(const Search *search, const Value *bounds, uint32_t probes, Cloner *cloner, Builder *b,
                              Value *addresses)
{
    if (!probes) {
        copy_slice(search, &search->to_address, bounds, cloner, b);
        *addresses = value_image(cloner, search->address);
        return addresses + 1;
    }
    for (uint32_t outcome = 0; outcome < 2; outcome++) {
        Value next[MOST_BOUNDS];
        set_value_image(cloner, search->comparison, const_bits(b->fn, TYPE_I1, outcome));
        copy_slice(search, &search->to_bounds, bounds, cloner, b);
        for (uint32_t i = 0; i < search->bound_count; i++)
            next[i] = value_image(cloner, search->next_bounds[i]);
        addresses = build_addresses(search, next, probes - 1, cloner, b, addresses);
    }
    return addresses;
}

/* The two places of the second probe are half the table apart. */
static Value build_size_test(const Search *search, Cloner *cloner)
{
    Function *fn = search->loop.fn;
    Builder b = builder_before(fn, terminator_of(fn, search->loop.preheader));
    Value starts[MOST_BOUNDS], second[2];
    for (uint32_t i = 0; i < search->bound_count; i++)
        starts[i] = phi_input(fn, search->bounds[i], search->loop.preheader);
    build_addresses(search, starts, 1, cloner, &b, second);
    Value low = build_reinterpret(&b, TYPE_I64, second[0]), high = build_reinterpret(&b, TYPE_I64, second[1]);
    Value distance = build_unary(&b, OP_ABS, build_binary(&b, OP_SUB, high, low));
    return build_compare_const(&b, ICMP_UGT, distance, LARGEST_CACHED_TABLE / 2);
}

static void add_prefetches(const Search *search, Arena *arena)
{
    enum { FOR_READING = 0, EVERY_CACHE = 3 };
    Function *fn = search->loop.fn;
    Cloner cloner = cloner_make(fn, fn, arena);
    Value is_large = build_size_test(search, &cloner), addresses[1 << PROBES_AHEAD];
    Block header = search->loop.loop->header;
    Builder b = builder_before(fn, first_non_phi(fn, header));
    Block rest = split_block(fn, b.before), ahead = add_block(fn);
    builder_move_to_end(&b, header);
    build_branch(&b, is_large, ahead, rest);
    builder_move_to_end(&b, ahead);
    build_addresses(search, search->bounds, PROBES_AHEAD, &cloner, &b, addresses);
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        build_intrinsic(
            &b, INTRINSIC_PREFETCH, TYPE_VOID,
            VALUES(addresses[i], const_int(fn, TYPE_I32, FOR_READING), const_int(fn, TYPE_I32, EVERY_CACHE)));
    build_jump(&b, rest);
}

static bool find_search(const SimpleLoop *loop, Search *search)
{
    const Function *fn = loop->fn;
    uint32_t size = 0;
    for (uint32_t i = 0; i < loop->loop->blocks.count; i++) {
        for_each_value (fn, loop->loop->blocks.at[i], value) {
            if (++size > LARGEST_SEARCH || op_of(fn, value) == OP_INTRINSIC)
                return false;
            if (!opcode_has(op_of(fn, value), TRAIT_COMPARISON) || type_of(fn, value) != TYPE_I1)
                continue;
            for (uint32_t side = 0; side < 2; side++) {
                *search = (Search){.loop = *loop, .comparison = value};
                if (match_search(search, operand(fn, value, side)))
                    return true;
            }
        }
    }
    return false;
}

Change prefetch_searches(Optimizer *opt)
{
    Function *fn = opt->fn;
    const LoopForest *forest = &require_canonical_loops(opt)->forest;
    Change change = UNCHANGED;
    for (uint32_t i = 0; i < forest->loops.count; i++) {
        const Loop *loop = forest->loops.at[i];
        SimpleLoop simple;
        Search search;
        if (loop->first_child || !match_simple_loop(fn, forest, loop, &simple) || !find_search(&simple, &search))
            continue;
        add_prefetches(&search, &opt->scratch);
        change = CHANGED_FLOW;
    }
    return change;
}
