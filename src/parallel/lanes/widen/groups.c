/* Accesses with a small fixed stride, such as to the members of an array of structs.
 *
 * Method: the memory of a group is read or written as whole registers, and shuffles sort the elements: even from odd,
 *         repeatedly, so that members share them.
 * Never:  a load under a mask, nor a store to a gap between members, which another thread might own. */
#include "parallel/lanes/widen/widen.h"

#include <assert.h>

/* Small elements are cheap to shuffle only within 128-bit blocks, so a register is then two blocks that work apart. */
typedef struct Blocking {
    Type block;
    uint32_t lanes, blocks; /* of a block; of a register */
} Blocking;

static Blocking blocking_of(const Widener *w, Value access)
{
    Type type = wide_type(w, accessed_type(w->from, access));
    uint32_t bits = element_bits(type), lanes = min_u32((bits < 32 ? 128 : vector_bits(w->level)) / bits, w->width);
    return (Blocking){vector_type(type, lanes), lanes, bits < 32 && lanes < w->width ? 2 : 1};
}

static Value address_beside(Widener *w, Value access, int64_t offset)
{
    return build_ptr_add(&w->b, scalar_of(w, operand(w->from, access, 0)), const_int(w->into, TYPE_I64, offset), 0);
}

/* The same shuffle of `lanes` lanes in each block. */
static Value shuffle_blocks(Widener *w, Value x, Value y, uint32_t lanes, const int32_t *picks)
{
    uint32_t total = type_lanes(type_of(w->into, x));
    int32_t all[MOST_LANES];
    for (uint32_t i = 0; i < total; i++) {
        int32_t pick = picks[i % lanes];
        all[i] =
            pick < 0 ? pick : (int32_t)((uint32_t)pick / lanes * total + i / lanes * lanes + (uint32_t)pick % lanes);
    }
    return build_shuffle(&w->b, x, y, total, all);
}

static Value sequence_shuffle(Widener *w, Value x, Value y, uint32_t lanes, uint32_t start, uint32_t step)
{
    int32_t picks[MOST_LANES];
    for (uint32_t i = 0; i < lanes; i++)
        picks[i] = (int32_t)(start + i * step);
    return shuffle_blocks(w, x, y, lanes, picks);
}

/* A register whose lane `i` is element `wanted[i]` of the registers in `sources`, taken as one sequence. Any source but
 * the first may be absent, if what it would give does not matter. */
static Value collect(Widener *w, const Value *sources, uint32_t count, uint32_t lanes, const uint32_t *wanted)
{
    Value result = NO_VALUE;
    for (uint32_t source = 1; source < count; source++) {
        if (!sources[source] && (result || source + 1 < count))
            continue;
        int32_t choice[MOST_LANES];
        for (uint32_t i = 0; i < lanes; i++) {
            uint32_t from = wanted[i] / lanes, lane = wanted[i] % lanes;
            if (from > source || !sources[from])
                choice[i] = -1;
            else if (from == source)
                choice[i] = (int32_t)(lanes + lane);
            else
                choice[i] = (int32_t)(result ? i : lane);
        }
        result = shuffle_blocks(w, result ? result : sources[0], sources[sources[source] ? source : 0], lanes, choice);
    }
    return result;
}

/* Every `count`-th element of `count` registers, from element `phase` on. */
static Value pick_phase(Widener *w, const Value *registers, uint32_t count, uint32_t lanes, uint32_t phase)
{
    if (count == 1)
        return registers[0];
    if (count % 2) {
        uint32_t wanted[MOST_LANES];
        for (uint32_t i = 0; i < lanes; i++)
            wanted[i] = phase + i * count;
        return collect(w, registers, count, lanes, wanted);
    }
    Value halves[LARGEST_SMALL_STRIDE / 2];
    for (size_t i = 0; i < count / 2; i++)
        halves[i] = sequence_shuffle(w, registers[2 * i], registers[2 * i + 1], lanes, phase % 2, 2);
    return pick_phase(w, halves, count / 2, lanes, phase / 2);
}

/* ---- Loads ---- */

bool is_dense(const Widener *w, const AccessGroup *group)
{
    uint32_t stride = small_stride(w->loop, group->leader);
    if (!stride || w->is_tail)
        return false;
    if (group->element_size < 4)
        return stride <= 4;
    return stride <= 3 || (w->level == CPU_AVX512 && stride <= max_u32(2 * group->members.count, 4));
}

/* The block from `element` on. Nothing after the last lane's last member is safe to read. */
static Value load_block(Widener *w, const AccessGroup *group, uint32_t element)
{
    Type type = blocking_of(w, group->leader).block;
    uint32_t size = group->element_size, lanes = type_lanes(type);
    uint32_t end = (w->width - 1) * small_stride(w->loop, group->leader) +
                   neighbours_span(group->members.at, group->members.count) / size;
    uint32_t start = min_u32(element, end - lanes);
    Value loaded =
        build_load(&w->b, type, address_beside(w, group->leader, group->members.at[0].offset + (int64_t)start * size),
                   aligned_access(1));
    if (start == element)
        return loaded;
    return sequence_shuffle(w, loaded, loaded, lanes, min_u32(element - start, lanes), 1);
}

void load_dense_group(Widener *w, const AccessGroup *group, Value *results)
{
    Blocking blocking = blocking_of(w, group->leader);
    uint32_t stride = small_stride(w->loop, group->leader), lanes = blocking.lanes,
             part_count = w->width / lanes / blocking.blocks;
    assert(stride && stride <= LARGEST_SMALL_STRIDE);
    Value registers[LARGEST_SMALL_STRIDE], *parts = arena_zeroed(w->arena, Value, group->members.count * part_count);
    for (uint32_t part = 0; part < part_count; part++) {
        for (uint32_t i = 0; i < stride; i++) {
            Value blocks[2];
            for (uint32_t k = 0; k < blocking.blocks; k++)
                blocks[k] = load_block(w, group, ((part * blocking.blocks + k) * stride + i) * lanes);
            registers[i] = concatenate(w, blocks, blocking.blocks);
        }
        for (uint32_t i = 0; i < group->members.count; i++) {
            uint32_t phase =
                (uint32_t)(group->members.at[i].offset - group->members.at[0].offset) / group->element_size;
            parts[i * part_count + part] = pick_phase(w, registers, stride, lanes, phase);
        }
    }
    for (size_t i = 0; i < group->members.count; i++)
        results[i] = build_convert(&w->b, OP_BITCAST, wide_type(w, type_of(w->from, group->members.at[i].access)),
                                   concatenate(w, parts + i * part_count, part_count));
}

/* ---- Stores ---- */

/* The gap after a lane's last member counts as the next lane's, so that no register reaches beyond the step's last
 * member: the next step's loads would wait for it. Gives the length of that gap. */
static uint32_t leading_gap(const Value *phases, uint32_t stride)
{
    uint32_t gap = 0;
    while (!phases[stride - 1 - gap])
        gap++;
    return gap;
}

static uint32_t phase_of(const Value *phases, uint32_t stride, uint32_t element)
{
    return (element + stride - leading_gap(phases, stride)) % stride;
}

/* Register `index` of those that hold the members in the order of memory. */
static Value interleave(Widener *w, const Value *phases, uint32_t stride, uint32_t lanes, uint32_t index)
{
    uint32_t wanted[MOST_LANES];
    for (uint32_t i = 0; i < lanes; i++) {
        uint32_t element = index * lanes + i;
        wanted[i] = phase_of(phases, stride, element) * lanes + element / stride;
    }
    return collect(w, phases, stride, lanes, wanted);
}

/* Which elements of block `index`, counted from the group's first, are to be stored. */
static Value block_mask(Widener *w, const Value *phases, uint32_t stride, uint32_t lanes, uint32_t index)
{
    uint64_t is_member[MOST_LANES];
    int32_t owners[MOST_LANES];
    for (uint32_t i = 0; i < lanes; i++) {
        is_member[i] = phases[phase_of(phases, stride, index * lanes + i)] != NO_VALUE;
        owners[i] = (int32_t)((index * lanes + i) / stride);
    }
    Value members = const_from_lanes(w->into, vector_type(TYPE_I1, lanes), is_member);
    if (all_lanes_run(w))
        return members;
    return build_binary(&w->b, OP_AND, members, build_shuffle(&w->b, w->mask, w->mask, lanes, owners));
}

void store_dense_group(Widener *w, const AccessGroup *group)
{
    Builder *b = &w->b;
    Blocking blocking = blocking_of(w, group->leader);
    uint32_t stride = small_stride(w->loop, group->leader), lanes = blocking.lanes, size = group->element_size;
    Value whole[LARGEST_SMALL_STRIDE] = {0}, phases[LARGEST_SMALL_STRIDE];
    for (uint32_t i = 0; i < group->members.count; i++) {
        Neighbour member = group->members.at[i];
        whole[(uint32_t)(member.offset - group->members.at[0].offset) / size] = build_convert(
            b, OP_BITCAST, vector_type(blocking.block, w->width), vector_of(w, right_of(w->from, member.access)));
    }
    for (uint32_t start = 0; start < w->width; start += lanes * blocking.blocks) {
        for (uint32_t i = 0; i < stride; i++)
            phases[i] = whole[i] ? slice(w, whole[i], start, lanes * blocking.blocks) : NO_VALUE;
        for (uint32_t index = 0; index < stride; index++) {
            Value sorted = interleave(w, phases, stride, lanes, index);
            for (uint32_t k = 0; k < blocking.blocks; k++) {
                uint32_t block = (start / lanes + k) * stride + index;
                int64_t element = (int64_t)block * lanes - leading_gap(whole, stride);
                Value address = address_beside(w, group->leader, group->members.at[0].offset + element * size);
                Value mask = block_mask(w, whole, stride, lanes, block), stored = slice(w, sorted, k * lanes, lanes);
                if (const_equals(w->into, mask, 1))
                    build_store(b, address, stored, aligned_access(1));
                else if (!const_equals(w->into, mask, 0))
                    build_memory(b, OP_MASKED_STORE, TYPE_VOID, aligned_access(1), VALUES(address, stored, mask));
            }
        }
    }
}
