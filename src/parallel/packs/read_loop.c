/* Reading a loop of one block: what it carries from trip to trip, and how its addresses move. */
#include "parallel/packs/short_loop.h"

#include "ir/cfg.h"

enum { LARGEST_LOOP = 600, MOST_STREAMS = 32, MOST_PLACES = 160, OFFSET_BITS = 24 };

static bool find_stream(Packer *p, ShortLoop *loop, const Affine *form, Place *place)
{
    int64_t constant = form->constant;
    for (place->base = 0; place->base < loop->streams.count; place->base++) {
        const Affine *known = &loop->streams.at[place->base].form;
        place->offset = (int64_t)((uint64_t)constant - (uint64_t)known->constant);
        if (fits_signed(place->offset, OFFSET_BITS) && have_same_terms(known, form))
            return true;
    }
    if (loop->streams.count == MOST_STREAMS)
        return false;
    Stream stream = {.form = *form, .high = place->size};
    find_stride(&loop->simple, form, &stream.stride);
    array_push(p->arena, &loop->streams, stream);
    place->offset = 0;
    return fits_signed(stream.stride.constant, OFFSET_BITS);
}

static void add_to_stream(Packer *p, ShortLoop *loop, Place place)
{
    Stream *stream = &loop->streams.at[place.base];
    stream->low = min_i64(stream->low, place.offset);
    stream->high = max_i64(stream->high, place.offset + place.size);
    stream->is_written |= op_of(p->fn, place.access) == OP_STORE;
    stream->is_reloaded |= op_of(p->fn, place.access) == OP_PHI;
    add_place(p, place);
}

static bool read_access(Packer *p, ShortLoop *loop, Value access)
{
    Type type = accessed_type(p->fn, access);
    Place place = {.access = access, .size = type_size(type)};
    Affine form;
    if (!access_is_plain(inst_of(p->fn, access)->access) || !is_packable_type(type) || p->places.count > MOST_PLACES ||
        !read_in_nest(&loop->simple, left_of(p->fn, access), &form) || !find_stream(p, loop, &form, &place))
        return false;
    add_to_stream(p, loop, place);
    return true;
}

static bool read_body(Packer *p, ShortLoop *loop)
{
    Function *fn = p->fn;
    Block block = loop->simple.latch;
    uint32_t size = 0;
    for (Value value = first_non_phi(fn, block); value != terminator_of(fn, block); value = next_value(fn, value)) {
        if (++size > LARGEST_LOOP || value >= p->value_count || is_vector(type_of(fn, value)))
            return false;
        bool is_arithmetic = opcode_has(op_of(fn, value), TRAIT_LANEWISE) || op_of(fn, value) == OP_PTR_ADD;
        if (is_load_or_store(fn, value) ? !read_access(p, loop, value) : !is_arithmetic)
            return false;
    }
    return true;
}

/* ---- Phis ---- */

static bool is_last_word_on_memory(const Function *fn, Value load, Block preheader)
{
    if (block_of(fn, load) != preheader)
        return false;
    for (Value later = next_value(fn, load); later; later = next_value(fn, later)) {
        if (may_write_memory(fn, later))
            return false;
    }
    return true;
}

/* The optimizer keeps `a[i + 1]` for the next trip's `a[i]`, and lanes would rather load it again. */
static bool read_reloaded(Packer *p, ShortLoop *loop, const LoopPhi *phi)
{
    Function *fn = p->fn;
    Value start = phi_input(fn, phi->phi, loop->simple.preheader);
    const Place *source = varies_in(&loop->simple, phi->next) ? place_of(p, phi->next) : NULL;
    if (!source || op_of(fn, start) != OP_LOAD || !access_is_plain(inst_of(fn, start)->access) ||
        !is_last_word_on_memory(fn, start, loop->simple.preheader))
        return false;
    const Stream *stream = &loop->streams.at[source->base];
    Place place = {.access = phi->phi, .base = source->base, .size = source->size};
    place.offset = source->offset - stream->stride.constant;
    Affine expected;
    find_start(&loop->simple, &stream->form, &expected);
    expected.constant += place.offset;
    Affine difference;
    read_affine(fn, left_of(fn, start), &(AffineRules){0}, &difference);
    for (uint32_t i = 0; i < expected.count; i++) {
        const AffineTerm *term = &expected.terms[i];
        Affine part;
        if (term->factor_count != 1)
            return false;
        read_extended_affine(fn, term->factors[0], &(AffineRules){0}, &part);
        if (!add_affine(&difference, &part, -term->scale))
            return false;
    }
    if (stream->stride.count || difference.count || difference.constant != expected.constant)
        return false;
    add_to_stream(p, loop, place);
    return true;
}

static bool read_running_sum(Packer *p, const ShortLoop *loop, LoopPhi *phi)
{
    if (!varies_in(&loop->simple, phi->next) || !sum_operation(p->fn, phi->next) || p->near_uses[phi->phi] != 1 ||
        p->near_uses[phi->next] != 1)
        return false;
    phi->sum = read_sum(p, phi->next);
    uint32_t kept = 0, count = phi->sum.terms.count;
    for (uint32_t i = 0; i < count; i++) {
        Term term = phi->sum.terms.at[i];
        if (term.value != phi->phi || term.factor)
            phi->sum.terms.at[kept++] = term;
    }
    phi->sum.terms.count = kept;
    return kept + 1 == count;
}

static bool read_phis(Packer *p, ShortLoop *loop)
{
    uint32_t unplaced = 0;
    for_each_phi (p->fn, loop->simple.latch, value) {
        LoopPhi phi = {.phi = value, .next = phi_input(p->fn, value, loop->simple.latch)};
        Counter counter;
        if (value >= p->value_count || loop->phis.count == MOST_PLACES)
            return false;
        if (match_counter(&loop->simple, value, &counter))
            phi.step = counter.step;
        else
            phi.kind = read_running_sum(p, loop, &phi) ? PHI_SUM : PHI_RELOADED;
        unplaced += phi.kind == PHI_RELOADED;
        array_push(p->arena, &loop->phis, phi);
    }
    /* One may pass its value on to the next. */
    for (uint32_t before = 0; unplaced && unplaced != before;) {
        before = unplaced;
        for (const LoopPhi *phi = loop->phis.at; phi < loop->phis.at + loop->phis.count; phi++)
            unplaced -= phi->kind == PHI_RELOADED && !place_of(p, phi->phi) && read_reloaded(p, loop, phi);
    }
    return !unplaced;
}

/* ---- Stores ---- */

static bool comes_before(const Place *x, const Place *y)
{
    return x->base != y->base ? x->base < y->base : x->offset < y->offset;
}

static void group_stores(Packer *p, ShortLoop *loop)
{
    const Place **sorted = arena_zeroed(p->arena, const Place *, p->places.count);
    uint32_t count = 0;
    for (const Place *place = p->places.at + 1; place < p->places.at + p->places.count; place++) {
        if (op_of(p->fn, place->access) != OP_STORE)
            continue;
        uint32_t position = count++;
        for (; position && comes_before(place, sorted[position - 1]); position--)
            sorted[position] = sorted[position - 1];
        sorted[position] = place;
    }
    for (uint32_t i = 0; i < count; i++) {
        const Place *before = sorted[i ? i - 1 : 0];
        if (i && before->base == sorted[i]->base && before->offset + before->size == sorted[i]->offset &&
            accessed_type(p->fn, before->access) == accessed_type(p->fn, sorted[i]->access))
            array_last(&loop->groups).count++;
        else
            array_push(p->arena, &loop->groups, (StoreGroup){sorted + i, 1});
    }
}

bool read_short_loop(Packer *p, const Loop *natural, ShortLoop *loop)
{
    const LoopForest *forest = &p->analysis.forest;
    *loop = (ShortLoop){0};
    while (p->places.count > 1)
        p->place_of[array_pop(&p->places).access] = 0;
    if (natural->blocks.count != 1 || block_info(p->fn, natural->header)->is_address_taken ||
        hint_of_loop(p->fn, forest, natural).vectorize == VECTORIZE_NEVER ||
        !match_simple_loop(p->fn, forest, natural, &loop->simple) || !match_counted_exit(&loop->simple, &loop->exit) ||
        element_bits(type_of(p->fn, loop->exit.bound)) < 32 || !read_body(p, loop) || !read_phis(p, loop) ||
        !loop->streams.count)
        return false;
    group_stores(p, loop);
    return find_overlaps(p, loop);
}
