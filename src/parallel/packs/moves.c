/* Loading lanes, and moving them about.
 *
 * Loads at constant distances become a few whole windows and a shuffle. A window may take in bytes that no lane wants,
 * but only between two accesses that do run and that lie close together, so it cannot fault. */
#include "parallel/packs/packer.h"

enum { WIDEST_GAP = 128, NEARBY_PLACES = 96, STENCIL_REGISTERS = 4 };

/* A load that spans a store which is still on its way must wait for it. */
static const float failed_forwarding = 14;

Value build_slice(Builder *b, Value vector, uint32_t first, uint32_t count)
{
    int32_t lanes[MAX_LANES];
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = (int32_t)(first + i);
    return count == 1 ? build_extract(b, vector, first) : build_shuffle(b, vector, vector, count, lanes);
}

typedef enum { END_TO_END, EVEN_LANES, ODD_LANES, INTERLEAVED } Pairing;

/* The packs of one step often want the same pair. */
static Value build_pair(Packer *p, Builder *b, Pairing pairing, Value x, Value y)
{
    bool is_kept = p->step && b == &p->step->body;
    uint64_t key = pair_key(x, y) << 2 | pairing;
    Value pair = is_kept ? (Value)map_get(&p->step->pairs, key).number : NO_VALUE;
    if (pair)
        return pair;
    Type type = type_of(p->fn, x);
    uint32_t each = type_lanes(type), count = pairing == END_TO_END || pairing == INTERLEAVED ? 2 * each : each;
    int32_t lanes[MAX_LANES];
    for (uint32_t i = 0; i < count; i++) {
        if (pairing == INTERLEAVED)
            lanes[i] = (int32_t)(i % 2 * each + i / 2);
        else
            lanes[i] = (int32_t)(pairing == END_TO_END ? i : 2 * i + (pairing == ODD_LANES));
    }
    if (is_vector(type))
        pair = build_shuffle(b, x, y, count, lanes);
    else
        pair = build_insert(b, build_insert(b, const_undef(p->fn, vector_type(type, 2)), x, 0), y, 1);
    if (is_kept)
        map_slot(p->arena, &p->step->pairs, key)->number = pair;
    return pair;
}

Value build_joined(Packer *p, Builder *b, Value low, Value high)
{
    return build_pair(p, b, END_TO_END, low, high);
}

static bool is_interleaving(uint32_t source_count, uint32_t each, uint32_t count, const int32_t *picks)
{
    for (uint32_t i = 0; i < count; i++) {
        if ((uint32_t)picks[i] != i % source_count * each + i / source_count)
            return false;
    }
    return count == source_count * each;
}

/* Lanes that are all even or all odd need only half of each source. */
static Pairing choose_pairing(const Packer *p, Type source, uint32_t count, const int32_t *picks)
{
    for (uint32_t i = 1; i < count; i++) {
        if (picks[i] % 2 != picks[0] % 2)
            return END_TO_END;
    }
    if (type_bits(source) < vector_bits(p->level) || (element_bits(source) < 32 && p->level < CPU_AVX512))
        return END_TO_END;
    return picks[0] % 2 ? ODD_LANES : EVEN_LANES;
}

/* Bytes and shorts that are members of words come out by shifts, which every processor has. Gives one member of each
 * word, once or in every place of the word; or NO_VALUE if the picks are not those. */
static Value pick_members(Packer *p, Builder *b, Value vector, uint32_t count, const int32_t *picks)
{
    Type type = type_of(p->fn, vector);
    uint32_t bits = element_bits(type), total = type_lanes(type), members = total / count, repeats = 1;
    if (total == count && p->level == CPU_BASELINE) {
        while (repeats < count && picks[repeats] == picks[0])
            repeats++;
        members = repeats;
    }
    if (members < 2 || !is_power_of_two(members) || members * bits > 32 || members == total ||
        (uint32_t)picks[0] >= members)
        return NO_VALUE;
    for (uint32_t i = 0; i < count; i++) {
        if ((uint32_t)picks[i] != (uint32_t)picks[0] + i / repeats * members)
            return NO_VALUE;
    }
    Value words = build_convert(b, OP_BITCAST, vector_type(integer_type(members * bits), total / members), vector);
    words = build_binary_const(b, OP_LSHR, words, (int64_t)picks[0] * bits);
    if (repeats == 1)
        return build_convert(b, OP_TRUNC, vector_type(type, count), words);
    words = build_binary_const(b, OP_AND, words, (int64_t)low_bits_mask(bits));
    for (uint32_t shift = bits; shift < members * bits; shift *= 2)
        words = build_binary(b, OP_OR, words, build_binary_const(b, OP_SHL, words, shift));
    return build_convert(b, OP_BITCAST, type, words);
}

static Value pick_from_two(Packer *p, Builder *b, ValueList sources, uint32_t count, const int32_t *picks)
{
    Value x = sources.at[0], y = sources.at[sources.count - 1];
    Type type = type_of(p->fn, x);
    if (element_bits(type) >= 8 && element_bits(type) < 32 && sources.count * type_lanes(type) <= MAX_LANES &&
        p->level < CPU_AVX512) {
        Value members = pick_members(p, b, sources.count > 1 ? build_joined(p, b, x, y) : x, count, picks);
        if (members)
            return members;
    }
    return build_shuffle(b, x, sources.count > 1 ? y : const_undef(p->fn, type), count, picks);
}

/* A table is turned in rounds, each of which pairs its vectors off. */
Value build_picked(Packer *p, Builder *b, ValueList sources, uint32_t count, int32_t *picks)
{
    Type type = type_of(p->fn, sources.at[0]);
    if (sources.count == 1 && !is_vector(type))
        return build_splat(b, count, sources.at[0]);
    if (is_vector(type) && is_interleaving(sources.count, type_lanes(type), count, picks)) {
        for (uint32_t half = sources.count / 2; half; half /= 2) {
            for (uint32_t i = 0; i < half; i++)
                sources.at[i] = build_pair(p, b, INTERLEAVED, sources.at[i], sources.at[half + i]);
        }
        return sources.at[0];
    }
    for (; sources.count > 2 || !is_vector(type); type = type_of(p->fn, sources.at[0])) {
        Pairing pairing = choose_pairing(p, type, count, picks);
        if (pairing == END_TO_END && 2 * type_lanes(type) > MAX_LANES) {
            p->has_failed = true;
            return const_undef(p->fn, vector_type(type, count));
        }
        for (uint32_t i = 0; i < sources.count; i += 2)
            sources.at[i / 2] = build_pair(p, b, pairing, sources.at[i], sources.at[min_u32(i + 1, sources.count - 1)]);
        sources.count = (sources.count + 1) / 2;
        for (uint32_t i = 0; pairing != END_TO_END && i < count; i++)
            picks[i] /= 2;
    }
    return pick_from_two(p, b, sources, count, picks);
}

/* ---- Addresses ---- */

/* Whether the trips of a step lie so close that one load may span several. Otherwise each is a row of its own. */
static bool is_dense(const Stream *stream)
{
    return !stream->stride.count && stream->stride.constant >= -WIDEST_GAP && stream->stride.constant <= WIDEST_GAP;
}

static Value build_row_address(Packer *p, uint32_t base, uint32_t row, int64_t offset)
{
    Builder *b = &p->step->body;
    const Stream *stream = &p->step->streams[base];
    Value distance = build_binary_const(&p->step->setup, OP_MUL, stream->row_step, row);
    return build_ptr_add(b, build_ptr_add(b, stream->pointer, distance, 0), const_int(p->fn, TYPE_I64, offset), 0);
}

Value build_step_address(Packer *p, const Place *place, uint32_t trip)
{
    return build_row_address(p, place->base, trip, place->offset);
}

/* ---- Loads ---- */

/* The lanes of a pack of loads with one base. */
typedef struct Loads {
    const Place *first;
    uint32_t count, size;
    uint32_t rows[MOST_PACKED];
    int64_t offsets[MOST_PACKED];
    int64_t low, high;                   /* of what the lanes want */
    int64_t readable_low, readable_high; /* in each row */
} Loads;

static bool locate_loads(const Packer *p, const Pack *pack, Loads *loads)
{
    const Place *first = place_of(p, pack->lanes[0].value);
    if (!first)
        return false;
    *loads = (Loads){.first = first, .count = pack->count, .size = first->size, .low = INT64_MAX, .high = INT64_MIN};
    const Stream *stream = p->step ? &p->step->streams[first->base] : NULL;
    for (uint32_t i = 0; i < pack->count; i++) {
        const Place *place = place_of(p, pack->lanes[i].value);
        if (!place || place->base != first->base || place->stretch != first->stretch)
            return false;
        loads->offsets[i] = place->offset;
        if (stream && is_dense(stream))
            loads->offsets[i] += pack->lanes[i].trip * stream->stride.constant;
        else
            loads->rows[i] = pack->lanes[i].trip;
        loads->low = min_i64(loads->low, loads->offsets[i]);
        loads->high = max_i64(loads->high, loads->offsets[i] + place->size);
        if ((loads->offsets[i] - first->offset) % first->size)
            return false;
    }
    return loads->high - loads->low <= (int64_t)WIDEST_GAP * pack->count / 2 + WIDEST_GAP;
}

typedef struct PlaceRange {
    const Place *first, *end;
} PlaceRange;

static PlaceRange places_near(const Packer *p, const Place *place)
{
    uint32_t index = (uint32_t)(place - p->places.at);
    return (PlaceRange){p->places.at + max_u32(index, NEARBY_PLACES + 1) - NEARBY_PLACES,
                        p->places.at + min_u32(index + NEARBY_PLACES, p->places.count)};
}

static void find_readable(const Packer *p, Loads *loads)
{
    const Stream *stream = p->step ? &p->step->streams[loads->first->base] : NULL;
    int64_t travel = stream && is_dense(stream) ? stream->stride.constant * (p->step->trips - 1) : 0;
    int64_t low = loads->low, high = loads->high;
    PlaceRange near = places_near(p, loads->first);
    for (const Place *other = near.first; other < near.end; other++) {
        int64_t start = other->offset + min_i64(travel, 0), end = other->offset + other->size + max_i64(travel, 0);
        bool is_close = start <= loads->high + WIDEST_GAP && end >= loads->low - WIDEST_GAP;
        if (other->base == loads->first->base && other->stretch == loads->first->stretch && is_close &&
            (start - loads->low) % loads->size == 0 && (end - loads->low) % loads->size == 0) {
            low = min_i64(low, start);
            high = max_i64(high, end);
        }
    }
    loads->readable_low = low;
    loads->readable_high = high;
}

/* Whether each lane still finds its value in memory just before the last of them. */
static bool can_wait_for(const Packer *p, const Pack *pack, Value last)
{
    uint32_t end = p->place_of[last];
    for (uint32_t i = 0; i < pack->count; i++) {
        uint32_t start = p->place_of[pack->lanes[i].value];
        if (end - start > MOST_PACKED * MOST_PACKED / 4)
            return false;
        for (const Place *other = &p->places.at[start + 1]; other < &p->places.at[end]; other++) {
            if (op_of(p->fn, other->access) == OP_STORE && other->moved_to < end &&
                places_may_meet(p, other, &p->places.at[start]))
                return false;
        }
    }
    return true;
}

/* In a loop, a store later in the block comes before the load as well. */
static bool spans_recent_store(const Packer *p, const Loads *loads, Value last, int64_t low, int64_t high)
{
    Block block = block_of(p->fn, last);
    const Loop *loop = loop_of(&p->analysis.forest, block);
    bool is_repeated = loop && is_loop_invariant(p->fn, &p->analysis.forest, loop, loads->first->base);
    PlaceRange near = places_near(p, place_of(p, last));
    for (const Place *other = near.first; other < near.end; other++) {
        if (other->base == loads->first->base && op_of(p->fn, other->access) == OP_STORE && !other->moved_to &&
            other->offset < high && low < other->offset + other->size && other->size < high - low &&
            (is_repeated || other < place_of(p, last)))
            return true;
    }
    return false;
}

static Access access_for(const Packer *p, const Pack *pack, bool reads_only_lanes)
{
    Access access = aligned_access(1);
    for (uint32_t i = 0; reads_only_lanes && i < pack->count; i++) {
        Value value = pack->lanes[i].value;
        uint32_t own = op_of(p->fn, value) == OP_LOAD ? inst_of(p->fn, value)->access.alias_type : ALIAS_ANY;
        access.alias_type = (!i || own == access.alias_type ? own : ALIAS_ANY) & 15;
    }
    return access;
}

typedef struct Windows {
    uint32_t count, lanes;
    uint32_t rows[MOST_PACKED];
    int64_t starts[MOST_PACKED];
    int32_t picks[MOST_PACKED];
} Windows;

static void lay_windows(const Loads *loads, int64_t origin, uint32_t lanes, Windows *windows)
{
    int64_t bytes = (int64_t)lanes * loads->size;
    windows->count = 0;
    windows->lanes = lanes;
    for (uint32_t i = 0; i < loads->count; i++) {
        int64_t start = min_i64(origin + (loads->offsets[i] - origin) / bytes * bytes, loads->readable_high - bytes);
        uint32_t position = 0;
        while (position < windows->count &&
               (windows->starts[position] != start || windows->rows[position] != loads->rows[i]))
            position++;
        windows->starts[position] = start;
        windows->rows[position] = loads->rows[i];
        windows->count += position == windows->count;
        windows->picks[i] = (int32_t)(position * lanes + (loads->offsets[i] - start) / loads->size);
    }
}

static void choose_windows(const Packer *p, const Loads *loads, Windows *windows)
{
    uint32_t wanted = (uint32_t)(loads->high - loads->low) / loads->size;
    uint32_t readable = (uint32_t)(loads->readable_high - loads->readable_low) / loads->size;
    bool is_contiguous = wanted == loads->count;
    for (uint32_t i = 0; i < loads->count; i++)
        is_contiguous &= loads->offsets[i] == loads->low + (int64_t)i * loads->size;
    uint32_t lanes = min_u32(1U << log2_ceil(wanted), vector_bits(p->level) / 8 / loads->size);
    /* An array of the frame was probably just written, by stores no wider than these lanes. */
    Value load = loads->first->access;
    if (op_of(p->fn, load) == OP_LOAD && op_of(p->fn, address_root(p->fn, left_of(p->fn, load))) == OP_SLOT)
        lanes = min_u32(lanes, loads->count);
    /* A long stencil loads each register once, since such loads straddle the cache's lines. */
    bool is_stencil = p->step && p->level == CPU_AVX512 && loads->size >= 4 && wanted == lanes &&
                      lanes * loads->size * 8 == vector_bits(p->level) && readable > STENCIL_REGISTERS * lanes &&
                      readable % lanes;
    is_contiguous &= !is_stencil;
    /* Rows of a table are loaded whole, and then turned. */
    if (loads->rows[0] != loads->rows[loads->count - 1] && wanted == 1 && readable <= loads->count)
        lanes = readable;
    lanes = is_contiguous ? wanted : 1U << log2_floor(min_u32(lanes, readable));
    lay_windows(loads, loads->low, lanes, windows);
    if (is_contiguous)
        return;
    /* Windows that start where the readable bytes do serve other packs too. */
    Windows shared;
    lay_windows(loads, loads->readable_low, lanes, &shared);
    if (shared.count <= windows->count || is_stencil)
        *windows = shared;
}

static bool wants_every_lane(const Windows *windows, uint32_t count)
{
    uint32_t total = windows->count * windows->lanes;
    uint64_t wanted = 0;
    for (uint32_t i = 0; total <= count && i < count; i++)
        wanted |= (uint64_t)1 << windows->picks[i];
    return count_ones(wanted) == total;
}

static Value load_in_step(Packer *p, const Loads *loads, uint32_t row, int64_t start, Type type, Access access)
{
    /* A stream's offsets are small. */
    uint64_t key = pair_key(loads->first->base << 24 | row << 16 | type, (uint32_t)start);
    Value known = (Value)map_get(&p->step->loads, key).number;
    if (known && inst_of(p->fn, known)->access.alias_type == access.alias_type)
        return known;
    Value load = build_load(&p->step->body, type, build_row_address(p, loads->first->base, row, start), access);
    map_slot(p->arena, &p->step->loads, key)->number = load;
    return load;
}

static Value load_apart(Packer *p, const Pack *pack, Value last)
{
    Type element = type_of(p->fn, last);
    Value after = next_value(p->fn, last);
    while (after >= p->value_count)
        after = next_value(p->fn, after);
    if (pack->count > 2)
        return build_by_halves(p, pack, element, after);
    Value scalars[2];
    for (uint32_t i = 0; i < 2; i++) {
        Lane lane = pack->lanes[i];
        scalars[i] = lane.value;
        if (p->step)
            scalars[i] = build_load(&p->step->body, element, build_step_address(p, place_of(p, lane.value), lane.trip),
                                    access_for(p, pack, true));
    }
    Builder storage;
    return build_joined(p, builder_for(p, after, &storage), scalars[0], scalars[1]);
}

Value build_loads(Packer *p, const Pack *pack, Value last)
{
    Function *fn = p->fn;
    Loads loads;
    if (!locate_loads(p, pack, &loads) || (!p->step && !can_wait_for(p, pack, last)))
        return load_apart(p, pack, last);
    find_readable(p, &loads);
    Windows windows;
    choose_windows(p, &loads, &windows);
    if (!p->step && 2 * windows.count > pack->count)
        return load_apart(p, pack, last);

    Builder storage, *b = builder_for(p, last, &storage);
    Type type = vector_type(type_of(fn, last), windows.lanes);
    Access access = access_for(p, pack, wants_every_lane(&windows, pack->count));
    Value vectors[MOST_PACKED];
    for (uint32_t i = 0; i < windows.count; i++) {
        int64_t start = windows.starts[i];
        if (p->step) {
            vectors[i] = load_in_step(p, &loads, windows.rows[i], start, type, access);
            continue;
        }
        if (spans_recent_store(p, &loads, last, start, start + type_size(type)))
            p->penalty += failed_forwarding;
        Value address =
            build_ptr_add(b, left_of(fn, loads.first->access), const_int(fn, TYPE_I64, start - loads.first->offset), 0);
        vectors[i] = build_load(b, type, address, access);
    }
    return build_picked(p, b, (ValueList){vectors, windows.count}, pack->count, windows.picks);
}
