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
#include "ir/analysis/alias.h"
#include "opt/pass.h"

enum { LONGEST_RUN = 32, WORD_BYTES = 8, SHORTEST_FILL = 16, LONGEST_FILL = 64 };

/* A store of bits from `shift` up of `source`, or of a constant. */
typedef struct Piece {
    Value store, source;
    uint32_t size, shift;
    int64_t offset;
} Piece;

typedef struct Run {
    Function *fn;
    Value base, last;
    uint32_t count;
    Piece pieces[LONGEST_RUN]; /* by ascending offset */
    bool has_changed;
} Run;

static void trace_source(const Function *fn, Piece *piece)
{
    for (;;) {
        Opcode op = op_of(fn, piece->source);
        uint64_t count = 0;
        if (op == OP_LSHR || op == OP_ASHR ? !match_const(fn, right_of(fn, piece->source), &count)
                                           : op != OP_TRUNC && !is_extension(fn, piece->source))
            return;
        Value whole = left_of(fn, piece->source);
        if (is_constant(fn, whole) || count >= 64 ||
            piece->shift + count + 8 * (uint64_t)piece->size > type_bits(type_of(fn, whole)))
            return;
        piece->source = whole;
        piece->shift += (uint32_t)count;
    }
}

static Value joined_constant(const Run *run, const Piece *pieces, uint32_t count, Type type)
{
    uint64_t bits = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_const(run->fn, pieces[i].source))
            return NO_VALUE;
        bits |= immediate_of(run->fn, pieces[i].source) << 8 * (pieces[i].offset - pieces->offset);
    }
    bool is_worthwhile = count > 2 || type != TYPE_I64 || fits_signed((int64_t)bits, 32);
    return is_worthwhile ? const_bits(run->fn, type, bits) : NO_VALUE;
}

static Value joined_value(Builder *b, const Piece *pieces, uint32_t count, Type type)
{
    bool is_ascending = true, is_descending = true;
    for (uint32_t i = 0; i < count; i++) {
        if (pieces[i].source != pieces->source)
            return NO_VALUE;
        is_ascending &= pieces[i].shift == pieces->shift + 8 * (pieces[i].offset - pieces->offset);
        is_descending &= pieces[i].size == 1 && pieces[i].shift + 8 * i == pieces->shift;
    }
    if (!is_ascending && !is_descending)
        return NO_VALUE;
    Value word = build_binary_const(b, OP_LSHR, pieces->source, pieces[is_ascending ? 0 : count - 1].shift);
    word = build_convert(b, OP_TRUNC, type, word);
    return is_ascending ? word : build_unary(b, OP_BSWAP, word);
}

static bool follows(const Piece *piece)
{
    return piece->offset == piece[-1].offset + piece[-1].size;
}

/* These return how many pieces, from the first on, they have made one access for. */

static uint32_t fill_with_zeros(const Run *run, Builder *b, const Piece *pieces, uint32_t available, Access access)
{
    uint32_t count = 0, size = 0;
    while (count < available && size + pieces[count].size <= LONGEST_FILL &&
           const_equals(run->fn, pieces[count].source, 0) && (!count || follows(&pieces[count])))
        size += pieces[count++].size;
    if (count < 3 || size < SHORTEST_FILL)
        return 0;
    Value zero = const_bits(b->fn, TYPE_I8, 0), length = const_bits(b->fn, TYPE_I64, size);
    build_memory(b, OP_MEMSET, TYPE_VOID, access, VALUES(left_of(b->fn, pieces->store), zero, length));
    return count;
}

static uint32_t store_word(const Run *run, Builder *b, const Piece *pieces, uint32_t available, Access access)
{
    for (uint32_t width = WORD_BYTES; width > pieces->size; width /= 2) {
        uint32_t count = 1, size = pieces->size;
        while (size < width && count < available && follows(&pieces[count]))
            size += pieces[count++].size;
        if (size != width)
            continue;
        Type type = integer_type(8 * width);
        Value word = is_const(b->fn, pieces->source) ? joined_constant(run, pieces, count, type)
                                                     : joined_value(b, pieces, count, type);
        if (word) {
            build_store(b, left_of(b->fn, pieces->store), word, access);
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
        const Piece *pieces = &run->pieces[first];
        Builder b = builder_before(fn, end);
        b.loc = loc_of(fn, pieces->store);
        Access access = aligned_access(access_align(inst_of(fn, pieces->store)->access));
        uint32_t joined = fill_with_zeros(run, &b, pieces, run->count - first, access);
        joined = joined ? joined : store_word(run, &b, pieces, run->count - first, access);
        for (uint32_t i = 0; i < joined; i++)
            remove_value(fn, pieces[i].store);
        run->has_changed |= joined != 0;
        first += max_u32(joined, 1);
    }
    run->count = 0;
}

static bool overlaps_run(const Run *run, const Piece *piece)
{
    for (uint32_t i = 0; i < run->count; i++) {
        const Piece *other = &run->pieces[i];
        if (other->offset < piece->offset + piece->size && piece->offset < other->offset + other->size)
            return true;
    }
    return false;
}

static void add_to_run(Run *run, Value store)
{
    Function *fn = run->fn;
    Piece piece = {.store = store, .source = right_of(fn, store), .size = type_size(accessed_type(fn, store))};
    Value base = address_base(fn, left_of(fn, store), &piece.offset);
    bool is_near = fits_signed(piece.offset, 32);
    if (base != run->base || run->count == LONGEST_RUN || !is_near || overlaps_run(run, &piece))
        finish_run(run);
    if (!is_near)
        return;
    trace_source(fn, &piece);
    uint32_t position = run->count++;
    for (; position && run->pieces[position - 1].offset > piece.offset; position--)
        run->pieces[position] = run->pieces[position - 1];
    run->pieces[position] = piece;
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
