/* Loads whose lanes lie apart, done with one ordinary load for each lane.
 *
 * On many processors that is two to five times faster than the gather instructions, and it lets one load bring in
 * several members of a group. Those are then sorted by shuffles that stay within 128-bit blocks. */
#include "parallel/lanes/widen/widen.h"

#include <assert.h>

enum { BLOCK_BYTES = 16 };

/* A lane's address is `base + lane * stride`, or with a table, `base + table[lane] * stride`. */
typedef struct Places {
    Value base, table;
    int64_t stride;
    Type entry;
    bool is_signed;
} Places;

static Value address_vector(Widener *w, Value load)
{
    if (access_pattern(w->loop, load) == PATTERN_STRIDED)
        return vector_of(w, operand(w->from, load, 0));
    LaneAddress address = split_address(w->loop, operand(w->from, load, 0));
    Value indices =
        build_resize(&w->b, wide_type(w, TYPE_I64), vector_of(w, address.index), address.extension == OP_SEXT);
    return build_binary(&w->b, OP_ADD, broadcast(w, shared_address(w, &address, scalar_of)),
                        build_binary_const(&w->b, OP_MUL, indices, address.scale));
}

/* It is written where the indices are made, which may be outside the loop that reads it. */
static Value table_of_indices(Widener *w, Value indices)
{
    Function *fn = w->into;
    Value known = (Value)map_get(&w->index_tables, indices).number;
    if (known)
        return known;
    /* A kernel's other steps use the same table while this one waits at a barrier. */
    if (!block_of(fn, indices) || w->loop->is_kernel)
        return spill_lanes(w, indices);
    Builder here = w->b;
    Block block = block_of(fn, indices);
    if (block != here.block)
        builder_move(&w->b, block, is_terminated(fn, block) ? terminator_of(fn, block) : NO_VALUE);
    Value table = spill_lanes(w, indices);
    w->b = here;
    map_slot(w->arena, &w->index_tables, indices)->number = table;
    return table;
}

static Places find_places(Widener *w, const AccessGroup *group)
{
    Value first = operand(w->from, group->leader, 0);
    if (all_lanes_run(w) && access_pattern(w->loop, group->leader) == PATTERN_STRIDED)
        return (Places){.base = scalar_of(w, first), .stride = shape_of(w->divergence, first).stride};
    Value slot, offsets = all_lanes_run(w) ? private_offsets(w, first, &slot) : NO_VALUE;
    if (offsets)
        return (Places){
            .base = slot, .table = table_of_indices(w, offsets), .stride = 1, .entry = TYPE_I32, .is_signed = true};
    LaneAddress address = split_address(w->loop, first);
    Type index = type_of(w->from, address.index);
    if (all_lanes_run(w) && is_power_of_two((uint64_t)address.scale) && (uint64_t)address.scale <= 8 &&
        is_integer(index) && index != TYPE_I1)
        return (Places){shared_address(w, &address, scalar_of), table_of_indices(w, vector_of(w, address.index)),
                        address.scale, index, address.extension == OP_SEXT};

    Value pointers = address_vector(w, group->leader);
    if (!all_lanes_run(w)) {
        /* Idle lanes read zeros, which are never slow to compute with. */
        Value spare =
            build_ptr_add(&w->b, zeroed_memory(w), const_int(w->into, TYPE_I64, -group->members.at[0].offset), 0);
        pointers = blend(w, w->mask, pointers, broadcast(w, spare));
    }
    return (Places){.table = spill_lanes(w, pointers), .entry = TYPE_PTR};
}

static Value load_piece(Widener *w, const Places *places, uint32_t lane, int64_t offset, Type type)
{
    Builder *b = &w->b;
    Value address = places->base;
    if (places->table) {
        Value entry = read_lane(w, places->table, places->entry, const_int(w->into, TYPE_I64, lane));
        if (places->base)
            entry = build_binary_const(b, OP_MUL, build_resize(b, TYPE_I64, entry, places->is_signed), places->stride);
        address = places->base ? build_ptr_add(b, places->base, entry, 0) : entry;
    } else {
        offset += lane * places->stride;
    }
    return build_load(b, type, build_ptr_add(b, address, const_int(w->into, TYPE_I64, offset), 0), aligned_access(1));
}

/* The windows of as many lanes as fit in a block, from `lane` on, as a vector of `element`. */
static Value load_block(Widener *w, const Places *places, Window window, uint32_t lane, uint32_t bytes, Type element)
{
    Type type = vector_type(element, bytes / type_size(element));
    if (window.size == BLOCK_BYTES)
        return load_piece(w, places, lane, window.offset, type);
    Type piece = window.size == type_size(element) ? element : integer_type(8 * window.size);
    Value block = const_undef(w->into, vector_type(piece, bytes / window.size));
    for (uint32_t i = 0; i < bytes / window.size; i++)
        block = build_insert(&w->b, block, load_piece(w, places, lane + i, window.offset, piece), i);
    return build_convert(&w->b, OP_BITCAST, type, block);
}

/* Element `column` of each window, out of `count` registers whose blocks hold successive lanes in turn. */
static Value pick_column(Widener *w, const Value *registers, uint32_t count, uint32_t column)
{
    if (count == 1)
        return registers[0];
    Type type = type_of(w->into, registers[0]);
    uint32_t lanes = type_lanes(type), half = BLOCK_BYTES / 2 / type_size(element_type(type));
    int32_t picks[MOST_LANES];
    for (uint32_t i = 0; i < lanes; i++)
        picks[i] = (int32_t)(i / half % 2 * lanes + i / (2 * half) * (2 * half) + i % half * 2 + column % 2);
    Value halves[2];
    for (size_t i = 0; i < count / 2; i++)
        halves[i] = build_shuffle(&w->b, registers[2 * i], registers[2 * i + 1], lanes, picks);
    return pick_column(w, halves, count / 2, column / 2);
}

/* A window is cut into columns of this type. Small members that share one are separated by shifts. */
static Type column_type(const Widener *w, const AccessGroup *group, Window window)
{
    if (group->element_size >= 4)
        return element_type(wide_type(w, type_of(w->from, group->members.at[window.first].access)));
    return integer_type(8 * min_u32(window.size, 4));
}

static void load_window(Widener *w, const AccessGroup *group, const Places *places, Window window, Value *results)
{
    enum { MOST_COLUMNS = 4, MOST_PARTS = MOST_LANES / FEWEST_LANES };
    Type element = column_type(w, group, window);
    uint32_t size = type_size(element), column_count = window.size / size;
    uint32_t lanes = min_u32(vector_bits(w->level) / 8 / size, w->width),
             per_block = min_u32(BLOCK_BYTES / size, lanes);
    assert(column_count <= MOST_COLUMNS && w->width / lanes <= MOST_PARTS);
    Value columns[MOST_COLUMNS][MOST_PARTS];
    for (uint32_t part = 0; part < w->width / lanes; part++) {
        Value registers[MOST_COLUMNS], blocks[4];
        for (uint32_t r = 0; r < column_count; r++) {
            for (uint32_t i = 0; i < lanes / per_block; i++) {
                uint32_t lane = part * lanes + i * per_block + r * per_block / column_count;
                blocks[i] = load_block(w, places, window, lane, per_block * size, element);
            }
            registers[r] = concatenate(w, blocks, lanes / per_block);
        }
        for (uint32_t column = 0; column < column_count; column++)
            columns[column][part] = pick_column(w, registers, column_count, column);
    }
    for (uint32_t i = window.first; i < window.first + window.count; i++) {
        uint32_t offset = (uint32_t)(group->members.at[i].offset - window.offset);
        Value column = concatenate(w, columns[offset / size], w->width / lanes);
        if (offset % size)
            column = build_binary_const(&w->b, OP_LSHR, column, 8 * (offset % size));
        results[i] = build_convert(&w->b, group->element_size < size ? OP_TRUNC : OP_BITCAST,
                                   wide_type(w, type_of(w->from, group->members.at[i].access)), column);
    }
}

void gather_group(Widener *w, const AccessGroup *group, Value *results)
{
    Places places = find_places(w, group);
    for (uint32_t first = 0; first < group->members.count;) {
        Window window = next_window(group, first);
        load_window(w, group, &places, window, results);
        first += window.count;
    }
}
