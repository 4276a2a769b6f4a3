/* Widening loads and stores, by how their lanes lie: as one vector where they are side by side, else from a shared
 * base with indices as narrow as the source allows. */
#include "parallel/lanes/widen/widen.h"

#include <assert.h>

enum { CACHE_LINE = 64, LONGEST_PREFETCHED_STEP = 1536, MOST_PREFETCHED_STREAMS = 12 };

Access lane_access(const Widener *w, Value access)
{
    Access how = inst_of(w->from, access)->access;
    how.align_log2 = min_u32(how.align_log2, log2_floor(type_size(accessed_type(w->from, access)))) & 31;
    return how;
}

static Value reversed(Widener *w, Value vector)
{
    int32_t lanes[MOST_LANES];
    for (uint32_t i = 0; i < w->width; i++)
        lanes[i] = (int32_t)(w->width - 1 - i);
    return is_const(w->into, vector) ? vector : build_shuffle(&w->b, vector, vector, w->width, lanes);
}

Value access_vector(Widener *w, Value access, Value address, Value mask, Value stored)
{
    Type type = wide_type(w, accessed_type(w->from, access));
    Access how = lane_access(w, access);
    if (const_equals(w->into, mask, 1))
        return stored ? build_store(&w->b, address, stored, how) : build_load(&w->b, type, address, how);
    if (stored)
        return build_memory(&w->b, OP_MASKED_STORE, TYPE_VOID, how, VALUES(address, stored, mask));
    return build_memory(&w->b, OP_MASKED_LOAD, type, how, VALUES(address, mask));
}

static Value access_reversed(Widener *w, Value access, Value stored)
{
    Value first = operand(w->from, access, 0);
    Value back = const_int(w->into, TYPE_I64, (int64_t)shape_of(w->divergence, first).stride * (w->width - 1));
    Value lowest = build_ptr_add(&w->b, scalar_of(w, first), back, 0), mask = reversed(w, w->mask);
    Value result = access_vector(w, access, lowest, mask, stored ? reversed(w, stored) : NO_VALUE);
    return stored ? result : reversed(w, result);
}

Value shared_address(Widener *w, const LaneAddress *address, Value (*term_image)(Widener *, Value))
{
    Affine image = address->shared;
    for (uint32_t i = 0; i < image.count; i++)
        image.terms[i].factors[0].value = term_image(w, image.terms[i].factors[0].value);
    return build_affine(&w->b, &image);
}

static bool is_shared(const void *divergence, AffineFactor part)
{
    return is_uniform(divergence, part.value);
}

/* All the copies of a slot take far less than 2 GB, so the offset of a lane that runs is right in 32 bits. */
Value private_offsets(Widener *w, Value address, Value *slot)
{
    Value root = address_root(w->from, address);
    if (op_of(w->from, root) != OP_SLOT)
        return NO_VALUE;
    Affine form;
    read_affine(w->from, address, &(AffineRules){.context = w->divergence, .keeps_whole = is_shared}, &form);
    if (form.terms[0].factors[0].value != root)
        return NO_VALUE;
    assert(!is_varying(w->divergence, root));
    form.type = wide_type(w, TYPE_I32);
    form.terms[0].factors[0].value = lane_numbers(w, TYPE_I32, shape_of(w->divergence, root).stride);
    for (uint32_t i = 1; i < form.count; i++)
        form.terms[i].factors[0].value = vector_of(w, form.terms[i].factors[0].value);
    *slot = scalar_of(w, root);
    return build_affine(&w->b, &form);
}

Value index_vector(Widener *w, const LaneAddress *address)
{
    assert(address->index);
    Value index = vector_of(w, address->index);
    if (!address->extension)
        return index;
    bool is_signed = address->extension == OP_SEXT;
    bool fits = is_signed || element_bits(type_of(w->into, index)) < 32;
    return build_resize(&w->b, wide_type(w, fits ? TYPE_I32 : TYPE_I64), index, is_signed);
}

static Value access_indexed(Widener *w, Value access, Value base, Value indices, uint32_t shift, Value stored)
{
    Access how = lane_access(w, access);
    assert(shift <= 3);
    how.operation = shift & 3;
    if (stored)
        return build_memory(&w->b, OP_SCATTER, TYPE_VOID, how, VALUES(base, indices, stored, w->mask));
    return build_memory(&w->b, OP_GATHER, wide_type(w, accessed_type(w->from, access)), how,
                        VALUES(base, indices, w->mask));
}

static Value access_anywhere(Widener *w, Value access, Value stored)
{
    Value slot, offsets = private_offsets(w, operand(w->from, access, 0), &slot);
    if (offsets)
        return access_indexed(w, access, slot, offsets, 0, stored);
    LaneAddress address = split_address(w->loop, operand(w->from, access, 0));
    Value indices = index_vector(w, &address), base = shared_address(w, &address, scalar_of);
    uint32_t shift = min_u32(trailing_zeros((uint64_t)address.scale), 3);
    if (address.scale >> shift != 1) {
        indices = build_resize(&w->b, wide_type(w, TYPE_I64), indices, true);
        indices = build_binary_const(&w->b, OP_MUL, indices, address.scale >> shift);
    }
    return access_indexed(w, access, base, indices, shift, stored);
}

/* The shortest code for an access whose lanes lie apart. */
static Value access_apart(Widener *w, Value access, Value stored)
{
    Value address = operand(w->from, access, 0);
    if (type_size(accessed_type(w->from, access)) < 4 && (!stored || w->is_tail || !all_lanes_run(w))) {
        widen_lane_by_lane(w, access);
        return w->images[access];
    }
    if (access_pattern(w->loop, access) != PATTERN_STRIDED)
        return access_anywhere(w, access, stored);
    return access_indexed(w, access, scalar_of(w, address),
                          lane_numbers(w, TYPE_I32, shape_of(w->divergence, address).stride), 0, stored);
}

/* The lanes are side by side if their indices count up from the first without wrapping. */
static Value access_mostly_consecutive(Widener *w, Value access, Value stored)
{
    Builder *b = &w->b;
    LaneAddress address = split_address(w->loop, operand(w->from, access, 0));
    Value indices = vector_of(w, address.index);
    bool is_signed = address.extension != OP_ZEXT, is_counting = !is_varying(w->divergence, address.index);
    Value first = is_counting ? scalar_of(w, address.index) : build_extract(b, indices, 0);
    Type type = type_of(w->into, first);
    uint64_t largest = low_bits_mask(element_bits(type) - is_signed);
    Value in_line = build_compare_const(b, is_signed ? ICMP_SLE : ICMP_ULE, first, (int64_t)(largest - (w->width - 1)));
    if (!is_counting) {
        Value counted = build_binary(b, OP_ADD, broadcast(w, first), lane_numbers(w, type, 1));
        Value strays = build_binary(b, OP_AND, w->mask, build_compare(b, ICMP_NE, indices, counted));
        in_line = build_binary(b, OP_AND, in_line, build_not(b, any_lane(w, strays)));
    }
    Cases cases = begin_usual_case(w, in_line);
    Value offset = build_binary_const(b, OP_MUL, build_resize(b, TYPE_I64, first, is_signed), address.scale);
    Value usual =
        access_vector(w, access, build_ptr_add(b, shared_address(w, &address, scalar_of), offset, 0), w->mask, stored);
    begin_rare_case(w, cases);
    Value rare = access_apart(w, access, stored);
    end_cases(w, cases);
    return stored ? NO_VALUE : merge_cases(w, usual, rare);
}

/* The same for each row by itself. */
static Value access_by_rows(Widener *w, Value access, Value stored)
{
    Builder *b = &w->b;
    const uint32_t width = w->width, row = w->loop->row_lanes;
    LaneAddress address = split_address(w->loop, operand(w->from, access, 0));
    Value indices = index_vector(w, &address), mask = w->mask, base = shared_address(w, &address, scalar_of);
    int64_t stride = type_size(accessed_type(w->from, access)) / address.scale;
    Type type = element_type(type_of(w->into, indices));

    /* A row's first lane may be idle, with any index, so the lanes must also be seen not to wrap. */
    Value firsts[MOST_LANES / FEWEST_LANES], parts[MOST_LANES / FEWEST_LANES],
        in_line = const_bits(w->into, TYPE_I1, 1);
    w->width = row;
    for (uint32_t i = 0; i < width / row; i++) {
        firsts[i] = build_extract(b, indices, i * row);
        parts[i] = build_binary(b, OP_ADD, broadcast(w, firsts[i]), lane_numbers(w, type, stride));
        int64_t last_start = (int64_t)low_bits_mask(element_bits(type) - 1) - stride * row;
        in_line = build_binary(b, OP_AND, in_line, build_compare_const(b, ICMP_SLE, firsts[i], last_start));
    }
    Value strays =
        build_binary(b, OP_AND, mask, build_compare(b, ICMP_NE, indices, concatenate(w, parts, width / row)));
    Cases cases = begin_usual_case(w, build_binary(b, OP_AND, in_line, build_not(b, any_lane(w, strays))));
    for (uint32_t i = 0; i < width / row; i++) {
        Value offset = build_binary_const(b, OP_MUL, build_resize(b, TYPE_I64, firsts[i], true), address.scale);
        parts[i] = access_vector(w, access, build_ptr_add(b, base, offset, 0), slice(w, mask, i * row, row),
                                 stored ? slice(w, stored, i * row, row) : NO_VALUE);
    }
    w->width = width;
    Value usual = stored ? NO_VALUE : concatenate(w, parts, width / row);
    begin_rare_case(w, cases);
    Value rare = access_apart(w, access, stored);
    end_cases(w, cases);
    return stored ? NO_VALUE : merge_cases(w, usual, rare);
}

/* Inner loops may walk more streams than the processor follows, but only slow ones have time to ask for them.
 * The widened loop's own streams are left to the processor: prefetching those costs up to a fifth on Zen. */
static void prefetch_stream(Widener *w, Value access)
{
    const LaneLoop *loop = w->loop;
    bool is_in_slow_inner_loop = loop_of(&loop->analysis.forest, block_of(w->from, access)) &&
                                 loop->access_groups.count && !loop->has_private_slots;
    Value address = operand(w->from, access, 0);
    uint32_t bytes = w->width * (uint32_t)shape_of(w->divergence, address).stride;
    if (!is_in_slow_inner_loop || loop->is_plain_c || !all_lanes_run(w) || w->is_tail || bytes < CACHE_LINE ||
        bytes > LONGEST_PREFETCHED_STEP || w->prefetched.count == MOST_PREFETCHED_STREAMS)
        return;
    for (uint32_t i = 0; i < w->prefetched.count; i++) {
        int64_t distance;
        if (constant_distance(w->from, w->prefetched.at[i], address, &distance) && fits_signed(distance, 10))
            return;
    }
    array_push(w->arena, &w->prefetched, address);
    for (uint32_t offset = 0; offset < bytes; offset += CACHE_LINE) {
        Value ahead = const_int(w->into, TYPE_I64, 2 * bytes + offset);
        build_intrinsic(&w->b, INTRINSIC_PREFETCH, TYPE_VOID,
                        VALUES(build_ptr_add(&w->b, scalar_of(w, address), ahead, 0), const_int(w->into, TYPE_I32, 0),
                               const_int(w->into, TYPE_I32, 3)));
    }
}

static Value access_lanes(Widener *w, Value access, Value stored)
{
    switch (access_pattern(w->loop, access)) {
    case PATTERN_CONSECUTIVE:
        prefetch_stream(w, access);
        return access_vector(w, access, scalar_of(w, operand(w->from, access, 0)), w->mask, stored);
    case PATTERN_REVERSED: return access_reversed(w, access, stored);
    case PATTERN_MOSTLY_CONSECUTIVE:
        return (w->loop->row_lanes ? access_by_rows : access_mostly_consecutive)(w, access, stored);
    default: return access_apart(w, access, stored);
    }
}

static void widen_group(Widener *w, const AccessGroup *group)
{
    Value *results = arena_zeroed(w->arena, Value, group->members.count);
    if (!is_dense(w, group)) {
        gather_group(w, group, results);
    } else if (all_lanes_run(w)) {
        prefetch_stream(w, group->leader);
        load_dense_group(w, group, results);
    } else {
        Value *rare = arena_zeroed(w->arena, Value, group->members.count);
        Cases cases = begin_usual_case(w, every_lane(w, w->mask));
        load_dense_group(w, group, results);
        begin_rare_case(w, cases);
        gather_group(w, group, rare);
        end_cases(w, cases);
        for (uint32_t i = 0; i < group->members.count; i++)
            results[i] = merge_cases(w, results[i], rare[i]);
    }
    for (uint32_t i = 0; i < group->members.count; i++)
        w->images[group->members.at[i].access] = results[i];
}

void widen_load(Widener *w, Value load)
{
    const AccessGroup *group = group_of(w->loop, load);
    if (!group || (w->is_tail && group->members.count == 1))
        w->images[load] = access_lanes(w, load, NO_VALUE);
    else if (group->leader == load)
        widen_group(w, group);
}

void widen_store(Widener *w, Value store)
{
    Builder *b = &w->b;
    const AccessGroup *group = group_of(w->loop, store);
    if (group && is_stored_as_registers(group, small_stride(w->loop, store), w->level, all_lanes_run(w))) {
        if (group->leader == store) {
            prefetch_stream(w, store);
            store_dense_group(w, group);
        }
        return;
    }
    Value stored = vector_of(w, operand(w->from, store, 1));
    if (access_pattern(w->loop, store) != PATTERN_UNIFORM) {
        access_lanes(w, store, stored);
        return;
    }
    /* The latest iteration wins. */
    Value last = build_binary_const(b, OP_XOR, build_unary(b, OP_CLZ, mask_bits(w, w->mask)), 63);
    Value x = read_lane(w, spill_lanes(w, stored), accessed_type(w->from, store), last);
    build_store(b, scalar_of(w, operand(w->from, store, 0)), x, inst_of(w->from, store)->access);
}

LanePlaces spill_places(Widener *w, Value address)
{
    LaneAddress parts = split_address(w->loop, address);
    Value indices = index_vector(w, &parts), base = shared_address(w, &parts, scalar_of);
    return (LanePlaces){base, spill_lanes(w, indices), element_type(type_of(w->into, indices)), parts.scale};
}

Value place_of_lane(Widener *w, const LanePlaces *places, Value lane)
{
    Value index = build_resize(&w->b, TYPE_I64, read_lane(w, places->indices, places->index_type, lane), true);
    return build_ptr_add(&w->b, places->base, build_binary_const(&w->b, OP_MUL, index, places->scale), 0);
}

static void update_in_turn(Widener *w, const MemorySum *sum)
{
    Builder *b = &w->b;
    Value update = operand(w->from, sum->store, 1), spilled[INLINE_OPERANDS], operands[INLINE_OPERANDS];
    Type type = type_of(w->from, update);
    Access access = inst_of(w->from, sum->store)->access;
    uint32_t count = operand_count(w->from, update);
    for (uint32_t i = 0; i < count; i++) {
        Value x = operand(w->from, update, i);
        spilled[i] = is_uniform(w->divergence, x) ? NO_VALUE : spill_lanes(w, vector_of(w, x));
    }
    LanePlaces places = spill_places(w, operand(w->from, sum->store, 0));

    LaneWalk walk = begin_lane_walk(w, w->mask);
    Value address = place_of_lane(w, &places, walk.lane);
    for (uint32_t i = 0; i < count; i++) {
        if (i == sum->loaded_operand)
            operands[i] = build_load(b, type, address, access);
        else
            operands[i] =
                spilled[i] ? read_lane(w, spilled[i], type, walk.lane) : scalar_of(w, operand(w->from, update, i));
    }
    build_store(b, address, build_arithmetic(w, *inst_of(w->from, update), (ValueList){operands, count}), access);
    end_lane_walk(w, walk);
}

void widen_memory_sum(Widener *w, const MemorySum *sum)
{
    if (!sum->combine) {
        update_in_turn(w, sum);
        return;
    }
    Builder *b = &w->b;
    Type type = accessed_type(w->from, sum->store);
    Access access = inst_of(w->from, sum->store)->access;
    Value address = scalar_of(w, operand(w->from, sum->store, 0));
    Value idle = sum->carried ? w->images[w->from->params.at[sum->carried - w->loop->carried.at]]
                              : reduction_identity(w->into, sum->combine, wide_type(w, type));
    Value total = build_reduce(b, sum->combine, blend(w, w->mask, vector_of(w, operand(w->from, sum->store, 1)), idle));
    if (!sum->carried)
        total = build_binary(b, sum->combine, build_load(b, type, address, access), total);
    build_store(b, address, total, access);
}
