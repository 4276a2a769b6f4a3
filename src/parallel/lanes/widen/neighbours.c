/* Loads of a stencil's neighbours share their registers.
 *
 *     a[i - 1], a[i], a[i + 1], each of n registers   =>   n + 1 loads, and shuffles that shift them
 *
 * An AVX-512 load that is not aligned straddles two lines of the cache, and most of a stencil's cannot be aligned.
 * Needs:  a wide function.
 * Method: gather the loads between one effect and the next into rows, which lie within a register's lanes of each
 *         other.
 * Cost:   linear, because the number of open rows is bounded. */
#include "parallel/lanes/lane_loop.h"

#include "ir/affine/form.h"

enum { REGISTER_BYTES = 64, FEWEST_NEIGHBOURS = 3, MOST_NEIGHBOURS = 16, MOST_ROWS = 16 };

typedef struct Row {
    uint32_t count;
    Value loads[MOST_NEIGHBOURS];
    int64_t offsets[MOST_NEIGHBOURS], lowest, highest; /* in bytes from the first load */
} Row;

typedef struct Rows {
    uint32_t count;
    Row at[MOST_ROWS];
} Rows;

static bool is_long_load(const Function *fn, Value value)
{
    Type type = type_of(fn, value);
    return op_of(fn, value) == OP_LOAD && is_vector(type) && element_bits(type) >= 32 &&
           type_size(type) > REGISTER_BYTES && type_lanes(type) <= MOST_LANES &&
           access_is_plain(inst_of(fn, value)->access);
}

static bool join_row(const Function *fn, Row *row, Value load)
{
    Type type = type_of(fn, load);
    int64_t offset;
    if (row->count == MOST_NEIGHBOURS || type != type_of(fn, row->loads[0]) ||
        !constant_distance(fn, left_of(fn, row->loads[0]), left_of(fn, load), &offset))
        return false;
    bool is_near = offset > row->highest - REGISTER_BYTES && offset < row->lowest + REGISTER_BYTES;
    if (!is_near || offset % (element_bits(type) / 8))
        return false;
    row->lowest = min_i64(row->lowest, offset);
    row->highest = max_i64(row->highest, offset);
    row->offsets[row->count] = offset;
    row->loads[row->count++] = load;
    return true;
}

static void add_to_rows(const Function *fn, Rows *rows, Value load)
{
    for (uint32_t i = 0; i < rows->count; i++) {
        if (join_row(fn, &rows->at[i], load))
            return;
    }
    if (rows->count < MOST_ROWS)
        rows->at[rows->count++] = (Row){.count = 1, .loads = {load}};
}

/* Reads the same bytes as the row did: all that its lowest load does, and the last register of its highest. */
static void shift_row(Function *fn, const Row *row)
{
    Type type = type_of(fn, row->loads[0]);
    int32_t size = (int32_t)element_bits(type) / 8, count = (int32_t)type_lanes(type);
    int32_t per_register = REGISTER_BYTES / size, reach = (int32_t)(row->highest - row->lowest) / size;
    Builder b = builder_before(fn, row->loads[0]);
    Value start = build_offset(&b, left_of(fn, row->loads[0]), row->lowest);
    Value head = build_load(&b, type, start, aligned_access(1));
    int32_t tail_start = count + reach - per_register, lanes[MOST_LANES];
    Value tail = build_load(&b, vector_type(type, per_register), build_offset(&b, start, (int64_t)tail_start * size),
                            aligned_access(1));
    for (int32_t lane = 0; lane < count; lane++)
        lanes[lane] = lane % per_register;
    tail = build_shuffle(&b, tail, tail, count, lanes);
    for (uint32_t i = 0; i < row->count; i++) {
        int32_t shift = (int32_t)(row->offsets[i] - row->lowest) / size;
        for (int32_t lane = 0; lane < count; lane++) {
            bool is_in_tail = shift == reach ? lane + shift >= tail_start : lane + shift >= count;
            lanes[lane] = is_in_tail ? count + lane + shift - tail_start : lane + shift;
        }
        b = builder_before(fn, row->loads[i]);
        replace_value(fn, row->loads[i], build_shuffle(&b, head, tail, count, lanes));
    }
}

void share_neighbouring_loads(Function *wide)
{
    Rows rows;
    rows.count = 0;
    for_each_block (wide, block) {
        for_each_value (wide, block, value) {
            if (is_long_load(wide, value))
                add_to_rows(wide, &rows, value);
            if (!has_effects(wide, value) && value != terminator_of(wide, block))
                continue;
            for (uint32_t i = 0; i < rows.count; i++) {
                if (rows.at[i].count >= FEWEST_NEIGHBOURS)
                    shift_row(wide, &rows.at[i]);
            }
            rows.count = 0;
        }
    }
}
