/* Joins neighbouring stores, and does an update of a narrow variable in its own width.
 *
 *     p[0] = 1;  p[1] = 2       =>   store i16 p, 0x201           p[0] = x >> 8;  p[1] = x   =>   store i16 p, bswap x
 *     a = b = c = 0, adjacent   =>   memset                       trunc (zext (load p) | 2)  =>   load p | 2
 *
 * This comes late, because forwarding works best on the accesses as they were written.
 *
 * Keeps:  the control-flow graph. Leaves dead code behind.
 * Method: a run is a sequence of stores to one base that do not overlap, with no other access among them, so their
 *         order is free. A joined store takes the place of the run's last one.
 * Cost:   linear, because a run has a bounded length.
 * Never:  volatile or atomic stores, or on a GPU, whose back end knows what alignment each width needs. */
#include "ir/affine/neighbours.h"
#include "opt/pass.h"

enum { LONGEST_RUN = 32, WORD_BYTES = 8, SHORTEST_FILL = 16, LONGEST_FILL = 64 };

typedef struct Run {
    Function *fn;
    Value base, last;
    uint32_t count;
    Neighbour stores[LONGEST_RUN];
    bool has_changed;
} Run;

/* The bits of a value from `shift` up. */
typedef struct StoredBits {
    Value source;
    uint32_t shift;
} StoredBits;

static StoredBits trace_source(const Function *fn, Neighbour store)
{
    StoredBits bits = {right_of(fn, store.access), 0};
    for (;;) {
        Opcode op = op_of(fn, bits.source);
        uint64_t count = 0;
        bool is_shift = (op == OP_LSHR || op == OP_ASHR) && match_const(fn, right_of(fn, bits.source), &count);
        if (!is_shift && op != OP_TRUNC && !is_extension(fn, bits.source))
            return bits;
        Value whole = left_of(fn, bits.source);
        if (is_constant(fn, whole) || count >= 64 ||
            bits.shift + count + 8 * (uint64_t)store.size > type_bits(type_of(fn, whole)))
            return bits;
        bits = (StoredBits){whole, bits.shift + (uint32_t)count};
    }
}

static Value joined_constant(Function *fn, const Neighbour *stores, uint32_t count, Type type)
{
    uint64_t word = 0, bits;
    for (uint32_t i = 0; i < count; i++) {
        if (!match_const(fn, right_of(fn, stores[i].access), &bits))
            return NO_VALUE;
        word |= bits << 8 * (stores[i].offset - stores->offset);
    }
    bool is_worthwhile = count > 2 || type != TYPE_I64 || fits_signed((int64_t)word, 32);
    return is_worthwhile ? const_bits(fn, type, word) : NO_VALUE;
}

static Value joined_value(Builder *b, const Neighbour *stores, uint32_t count, Type type)
{
    StoredBits first = trace_source(b->fn, *stores), latest = first;
    bool is_ascending = true, is_descending = stores->size == 1;
    for (uint32_t i = 1; i < count; i++) {
        latest = trace_source(b->fn, stores[i]);
        if (latest.source != first.source)
            return NO_VALUE;
        is_ascending &= latest.shift == first.shift + 8 * (uint32_t)(stores[i].offset - stores->offset);
        is_descending &= stores[i].size == 1 && latest.shift + 8 * i == first.shift;
    }
    if (!is_ascending && !is_descending)
        return NO_VALUE;
    Value word = build_binary_const(b, OP_LSHR, first.source, is_ascending ? first.shift : latest.shift);
    word = build_convert(b, OP_TRUNC, type, word);
    return is_ascending ? word : build_unary(b, OP_BSWAP, word);
}

/* These return how many stores, from the first on, they have made one access for. */

static uint32_t fill_with_zeros(Builder *b, const Neighbour *stores, uint32_t available, Access access)
{
    uint32_t adjacent = count_adjacent(stores, available, LONGEST_FILL), count = 0;
    while (count < adjacent && const_equals(b->fn, right_of(b->fn, stores[count].access), 0))
        count++;
    if (count < 3 || neighbours_span(stores, count) < SHORTEST_FILL)
        return 0;
    Value zero = const_bits(b->fn, TYPE_I8, 0), length = const_bits(b->fn, TYPE_I64, neighbours_span(stores, count));
    build_memory(b, OP_MEMSET, TYPE_VOID, access, VALUES(left_of(b->fn, stores->access), zero, length));
    return count;
}

static uint32_t store_word(Builder *b, const Neighbour *stores, uint32_t available, Access access)
{
    Function *fn = b->fn;
    for (uint32_t width = WORD_BYTES; width > stores->size; width /= 2) {
        uint32_t count = count_adjacent(stores, available, width);
        if (neighbours_span(stores, count) != width)
            continue;
        Type type = integer_type(8 * width);
        Value word = is_const(fn, right_of(fn, stores->access)) ? joined_constant(fn, stores, count, type)
                                                                : joined_value(b, stores, count, type);
        if (word) {
            build_store(b, left_of(fn, stores->access), word, access);
            return count;
        }
    }
    return 0;
}

static void finish_run(Run *run)
{
    Function *fn = run->fn;
    Value end = next_value(fn, run->last);
    for (uint32_t first = 0; first + 1 < run->count;) {
        const Neighbour *stores = &run->stores[first];
        Builder b = builder_before(fn, end);
        b.loc = loc_of(fn, stores->access);
        Access access = aligned_access(access_align(inst_of(fn, stores->access)->access));
        uint32_t joined = fill_with_zeros(&b, stores, run->count - first, access);
        if (!joined)
            joined = store_word(&b, stores, run->count - first, access);
        for (uint32_t i = 0; i < joined; i++)
            remove_value(fn, stores[i].access);
        run->has_changed |= joined != 0;
        first += max_u32(joined, 1);
    }
    run->count = 0;
}

static void add_to_run(Run *run, Value store)
{
    Value base;
    Neighbour added = locate_access(run->fn, store, &base);
    if (base != run->base || run->count == LONGEST_RUN || overlaps_neighbour(run->stores, run->count, added))
        finish_run(run);
    add_neighbour(run->stores, &run->count, added);
    run->base = base;
    run->last = store;
}

/* The low bits of these operations depend only on the low bits of their operands. */
static bool narrow_update(Function *fn, Value store)
{
    Value result = match_unary(fn, right_of(fn, store), OP_TRUNC);
    Opcode op = op_of(fn, result);
    if (op != OP_ADD && op != OP_SUB && op != OP_AND && op != OP_OR && op != OP_XOR)
        return false;
    Type type = accessed_type(fn, store);
    Value old = is_extension(fn, left_of(fn, result)) ? left_of(fn, left_of(fn, result)) : NO_VALUE;
    if (op_of(fn, old) != OP_LOAD || type_of(fn, old) != type || left_of(fn, old) != left_of(fn, store))
        return false;
    Value narrow = right_of(fn, store), other = right_of(fn, result);
    Builder b = builder_before(fn, narrow);
    replace_value(fn, narrow, build_binary(&b, op, old, build_convert(&b, OP_TRUNC, type, other)));
    return true;
}

Change shape_stores(Optimizer *opt)
{
    Function *fn = opt->fn;
    if (is_for_gpu(fn))
        return UNCHANGED;
    Run run = {.fn = fn};
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (op_of(fn, value) == OP_STORE && access_is_plain(inst_of(fn, value)->access) &&
                !is_vector(accessed_type(fn, value))) {
                run.has_changed |= narrow_update(fn, value);
                add_to_run(&run, value);
            } else if (run.count && !opcode_has(op_of(fn, value), TRAIT_PURE)) {
                finish_run(&run);
            }
        }
    }
    return run.has_changed ? CHANGED_VALUES : UNCHANGED;
}
