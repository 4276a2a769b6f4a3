/* The code for several trips of a loop at once: first all that it loads and computes, and then its stores. */
#include "parallel/packs/short_loop.h"

typedef struct PendingStore {
    Value address, value;
    Access access;
} PendingStore;

typedef Array(PendingStore) PendingStores;

void find_stream_pointer(const ShortLoop *loop, const Stream *stream, const Value *carried, Affine *form)
{
    *form = stream->form;
    for (AffineTerm *term = form->terms; term < form->terms + form->count; term++) {
        for (uint32_t position = term->factor_count; position--;) {
            uint32_t i = 0;
            while (i < loop->phis.count && loop->phis.at[i].phi != term->factors[position].value)
                i++;
            if (i < loop->phis.count)
                substitute_factor(loop->simple.fn, term, position, carried[i]);
        }
    }
    tidy_affine(form);
}

Value build_stream_pointer(const ShortLoop *loop, Builder *b, const Stream *stream, const Value *carried)
{
    Affine form;
    find_stream_pointer(loop, stream, carried, &form);
    return build_affine(b, &form);
}

/* A pixel's channels go into one word by shifts, which every processor does well. */
static Value build_words(Packer *p, const Pack *pack, uint32_t members, Type element)
{
    Builder *b = &p->step->body;
    Pack member = {.count = pack->count / members};
    Type type = vector_type(integer_type(members * element_bits(element)), member.count);
    Value words = const_bits(p->fn, type, 0);
    for (uint32_t i = 0; i < members; i++) {
        for (uint32_t j = 0; j < member.count; j++)
            member.lanes[j] = pack->lanes[j * members + i];
        Value channel = build_convert(b, OP_ZEXT, type, build_pack(p, &member, element, NO_VALUE));
        words = build_binary(b, OP_OR, words, build_binary_const(b, OP_SHL, channel, i * element_bits(element)));
    }
    return build_convert(b, OP_BITCAST, vector_type(element, pack->count), words);
}

/* The group's values in the order of memory, from one lane of the step on. */
static Value build_stored(Packer *p, StoreGroup group, uint32_t first, uint32_t count, bool goes_down)
{
    Pack pack = {.count = count};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t trip = (first + i) / group.count;
        pack.lanes[i].value = right_of(p->fn, group.members[(first + i) % group.count]->access);
        pack.lanes[i].trip = goes_down ? p->step->trips - 1 - trip : trip;
    }
    Type element = type_of(p->fn, pack.lanes[0].value);
    bool is_pixel =
        is_integer(element) && (group.count == 2 || group.count == 4) && group.count * type_size(element) <= 4;
    if (p->step->is_by_member && is_pixel)
        return build_words(p, &pack, group.count, element);
    return build_pack(p, &pack, element, NO_VALUE);
}

/* The trips leave no gaps. */
static void store_densely(Packer *p, StoreGroup group, bool goes_down, PendingStores *stores)
{
    uint32_t trips = p->step->trips, total = trips * group.count, lanes = min_u32(total & -total, MOST_PACKED);
    Value start = build_step_address(p, group.members[0], goes_down ? trips - 1 : 0);
    for (uint32_t first = 0; first < total; first += lanes) {
        Value value = build_stored(p, group, first, lanes, goes_down);
        Value address = build_offset(&p->step->body, start, (int64_t)first * group.members[0]->size);
        array_push(p->arena, stores, (PendingStore){address, value, access_for_all(p->fn, group.members, group.count)});
    }
}

/* For a group whose size is a power of two. */
static void store_by_rows(Packer *p, StoreGroup group, PendingStores *stores)
{
    Builder *b = &p->step->body;
    uint32_t bits = 8 * group.count * group.members[0]->size, rows = min_u32(p->step->trips, MOST_PACKED / group.count);
    if (!p->step->is_by_member && bits >= vector_bits(p->level))
        rows = 1;
    for (uint32_t first = 0; first < p->step->trips; first += rows) {
        Value vector = build_stored(p, group, first * group.count, rows * group.count, false);
        if (group.count > 1 && bits <= 64)
            vector = build_convert(b, OP_BITCAST, vector_type(integer_type(bits), rows), vector);
        uint32_t lanes = type_lanes(type_of(p->fn, vector)) / rows;
        for (uint32_t row = 0; row < rows; row++) {
            Value address = build_step_address(p, group.members[0], first + row);
            Value value = rows > 1 ? build_slice(b, vector, row * lanes, lanes) : vector;
            array_push(p->arena, stores,
                       (PendingStore){address, value, access_for_all(p->fn, group.members, group.count)});
        }
    }
}

static void store_group(Packer *p, StoreGroup group, PendingStores *stores)
{
    const Affine *stride = &p->step->streams[group.members[0]->base].stride;
    int64_t size = (int64_t)group.count * group.members[0]->size;
    if (!stride->count && (stride->constant == size || stride->constant == -size)) {
        store_densely(p, group, stride->constant < 0, stores);
        return;
    }
    while (group.count) {
        StoreGroup piece = {group.members, min_u32(1U << log2_floor(group.count), LONGEST_ROW)};
        store_by_rows(p, piece, stores);
        group = (StoreGroup){group.members + piece.count, group.count - piece.count};
    }
}

static Value add_step_to_sum(Packer *p, const Sum *sum, Value total)
{
    uint32_t count = sum->terms.count, together = min_u32(count & -count, MOST_PACKED / p->step->trips);
    for (uint32_t i = 1; i < count; i++) {
        if (p->step->is_by_member || !sum->terms.at[i].factor != !sum->terms.at[0].factor)
            together = 1;
    }
    Value partial = NO_VALUE;
    for (uint32_t first = 0; first < count; first += together)
        partial = add_terms(p, sum, sum->terms.at + first, together, partial);
    return finish_sum(&p->step->body, sum, total, partial);
}

static Value advance_counter(Packer *p, const LoopPhi *phi, Value counter)
{
    Value step = build_binary_const(&p->step->setup, OP_MUL, phi->step, p->step->trips);
    /* The scalar counter gets there too, so it keeps its promise if the longer step itself does not wrap. */
    bool is_small = is_const(p->fn, phi->step) && element_bits(type_of(p->fn, step)) >= 32 &&
                    fits_signed(signed_const(p->fn, phi->step), 24);
    uint8_t flags = is_small ? flags_of(p->fn, phi->next) : 0;
    if (is_small && signed_const(p->fn, step) < 0 && op_of(p->fn, phi->next) == OP_ADD)
        flags &= FLAG_NSW;
    return build_binary_flagged(&p->step->body, op_of(p->fn, phi->next), flags, counter, step);
}

void build_step(Packer *p, const ShortLoop *loop, Value *carried)
{
    Step *step = p->step;
    for (uint32_t i = 0; i < loop->streams.count; i++) {
        Stream *stream = &step->streams[i];
        stream->pointer = build_stream_pointer(loop, &step->body, stream, carried);
        stream->row_step = build_affine(&step->setup, &stream->stride);
    }
    for (uint32_t i = 0; i < loop->phis.count; i++)
        map_slot(p->arena, &step->counters, loop->phis.at[i].phi)->number = carried[i];
    PendingStores stores = {0};
    for (uint32_t i = 0; i < loop->groups.count; i++)
        store_group(p, loop->groups.at[i], &stores);
    for (uint32_t i = 0; i < loop->phis.count; i++) {
        if (loop->phis.at[i].kind == PHI_SUM)
            carried[i] = add_step_to_sum(p, &loop->phis.at[i].sum, carried[i]);
    }
    for (uint32_t i = 0; i < stores.count; i++)
        build_store(&step->body, stores.at[i].address, stores.at[i].value, stores.at[i].access);
    for (uint32_t i = 0; i < loop->phis.count; i++) {
        if (loop->phis.at[i].kind == PHI_COUNTER)
            carried[i] = advance_counter(p, &loop->phis.at[i], carried[i]);
    }
}
