/* Accesses with a small fixed stride, such as to the members of an array of structs.
 *
 * Method: the memory of a group is read or written as whole registers, and shuffles sort the elements: even from odd,
 *         repeatedly, so that members share them.
 * Never:  under a mask; and stores only if the group leaves no gap, which another thread might own. */
#include "parallel/widen.h"

enum { LARGEST_STRIDE = 16, LARGEST_STORED_STRIDE = 8, FURTHEST_MEMBER = 256 };

/* Shuffles of small elements are cheap only within 128 bits. */
static Type register_type(const Widener *w, Value access)
{
    Type type = wide_type(w, accessed_type(w->from, access));
    uint32_t bits = element_bits(type);
    return vector_type(type, min_u32((bits < 32 ? 128 : vector_bits(w->level)) / bits, w->width));
}

/* Counted in elements; or 0. */
static uint32_t small_stride(const Widener *w, Value access)
{
    int32_t size = (int32_t)type_size(accessed_type(w->from, access));
    int32_t stride = shape_of(w->divergence, operand(w->from, access, 0)).stride;
    return stride <= size || stride % size || stride / size > LARGEST_STRIDE ? 0 : (uint32_t)(stride / size);
}

static Value address_beside(Widener *w, Value access, int64_t offset)
{
    return build_ptr_add(&w->b, scalar_of(w, operand(w->from, access, 0)), const_int(w->into, TYPE_I64, offset), 0);
}

static Value sequence_shuffle(Widener *w, Value x, Value y, uint32_t count, uint32_t start, uint32_t step)
{
    int32_t lanes[MOST_LANES];
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = (int32_t)(start + i * step);
    return build_shuffle(&w->b, x, y, count, lanes);
}

/* A register whose lane `i` is element `wanted[i]` of the registers in `sources`, taken as one sequence. */
static Value collect(Widener *w, const Value *sources, uint32_t count, uint32_t lanes, const uint32_t *wanted)
{
    Value result = sources[0];
    for (uint32_t source = 1; source < max_u32(count, 2); source++) {
        int32_t choice[MOST_LANES];
        for (uint32_t i = 0; i < lanes; i++) {
            uint32_t from = wanted[i] / lanes, lane = wanted[i] % lanes;
            choice[i] = from > source ? -1 : (int32_t)(from == source ? lanes + lane : source == 1 ? lane : i);
        }
        result = build_shuffle(&w->b, result, sources[min_u32(source, count - 1)], lanes, choice);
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
    Value halves[LARGEST_STRIDE / 2];
    for (size_t i = 0; i < count / 2; i++)
        halves[i] = sequence_shuffle(w, registers[2 * i], registers[2 * i + 1], lanes, phase % 2, 2);
    return pick_phase(w, halves, count / 2, lanes, phase / 2);
}

/* ---- Loads ---- */

bool is_dense(const Widener *w, const LoadGroup *group)
{
    uint32_t stride = small_stride(w, group->leader);
    if (!stride || w->is_tail)
        return false;
    if (group->element_size < 4)
        return stride <= 4;
    return stride <= 3 || (w->level == CPU_AVX512 && stride <= max_u32(2 * group->members.count, 4));
}

/* The register from `element` on. Nothing after the last lane's last member is safe to read. */
static Value load_register(Widener *w, const LoadGroup *group, uint32_t element)
{
    Type type = register_type(w, group->leader);
    uint32_t size = group->element_size, lanes = type_lanes(type);
    uint32_t end = (w->width - 1) * small_stride(w, group->leader) + group_span(group) / size;
    uint32_t start = min_u32(element, end - lanes);
    Value loaded =
        build_load(&w->b, type, address_beside(w, group->leader, group->members.at[0].offset + (int64_t)start * size),
                   aligned_access(1));
    if (start == element)
        return loaded;
    return sequence_shuffle(w, loaded, loaded, lanes, min_u32(element - start, lanes), 1);
}

void load_dense_group(Widener *w, const LoadGroup *group, Value *results)
{
    uint32_t stride = small_stride(w, group->leader), lanes = type_lanes(register_type(w, group->leader));
    uint32_t part_count = w->width / lanes;
    Value registers[LARGEST_STRIDE], *parts = arena_zeroed(w->arena, Value, group->members.count * part_count);
    for (uint32_t part = 0; part < part_count; part++) {
        for (uint32_t i = 0; i < stride; i++)
            registers[i] = load_register(w, group, (part * stride + i) * lanes);
        for (uint32_t i = 0; i < group->members.count; i++) {
            uint32_t phase =
                (uint32_t)(group->members.at[i].offset - group->members.at[0].offset) / group->element_size;
            parts[i * part_count + part] = pick_phase(w, registers, stride, lanes, phase);
        }
    }
    for (size_t i = 0; i < group->members.count; i++)
        results[i] = build_convert(&w->b, OP_BITCAST, wide_type(w, type_of(w->from, group->members.at[i].load)),
                                   concatenate(w, parts + i * part_count, part_count));
}

/* ---- Stores ---- */

typedef struct StoreGroup {
    Value leader;
    uint32_t stride;
    Value members[2 * LARGEST_STRIDE]; /* by element, with the leader at LARGEST_STRIDE */
    uint32_t first, last;
} StoreGroup;

static bool join_store_group(const Widener *w, StoreGroup *group, Value other)
{
    Type type = accessed_type(w->from, group->leader);
    int64_t size = type_size(type), distance;
    if (op_of(w->from, other) != OP_STORE || accessed_type(w->from, other) != type ||
        small_stride(w, other) != group->stride ||
        !constant_distance(w->from, operand(w->from, group->leader, 0), operand(w->from, other, 0), &distance) ||
        distance % size || distance / size <= -LARGEST_STRIDE || distance / size >= LARGEST_STRIDE)
        return false;
    uint32_t place = (uint32_t)(LARGEST_STRIDE + distance / size);
    group->first = min_u32(group->first, place);
    group->last = max_u32(group->last, place);
    bool fits = !group->members[place] && group->last - group->first < group->stride;
    group->members[place] = other;
    return fits;
}

/* Completes the group with later stores, if no other access to memory comes between, and returns the last of them. */
static Value complete_store_group(const Widener *w, StoreGroup *group)
{
    Value other = group->leader;
    for (uint32_t i = 0, count = 1; count < group->stride; i++) {
        other = next_value(w->from, other);
        if (!other || i == FURTHEST_MEMBER)
            return NO_VALUE;
        if (!may_read_memory(w->from, other) && !may_write_memory(w->from, other))
            continue;
        if (!join_store_group(w, group, other))
            return NO_VALUE;
        count++;
    }
    return other;
}

static void store_group(Widener *w, const StoreGroup *group)
{
    Type type = register_type(w, group->leader);
    uint32_t lanes = type_lanes(type);
    for (uint32_t start = 0; start < w->width; start += lanes) {
        Value sources[LARGEST_STRIDE];
        for (uint32_t phase = 0; phase < group->stride; phase++) {
            Value whole = vector_of(w, operand(w->from, group->members[group->first + phase], 1));
            sources[phase] = sequence_shuffle(w, whole, whole, lanes, start, 1);
        }
        for (uint32_t element = 0; element < group->stride * lanes; element += lanes) {
            uint32_t wanted[MOST_LANES];
            for (uint32_t i = 0; i < lanes; i++)
                wanted[i] = (element + i) % group->stride * lanes + (element + i) / group->stride;
            int64_t place = (int64_t)group->first - LARGEST_STRIDE + start * group->stride + element;
            build_store(&w->b, address_beside(w, group->leader, place * type_size(element_type(type))),
                        collect(w, sources, group->stride, lanes, wanted), aligned_access(1));
        }
    }
}

/* The stores of a group wait for the last of them. */
bool widen_store_group(Widener *w, Value store)
{
    Value first = w->first_waiting_store ? w->first_waiting_store : store;
    StoreGroup group = {first, small_stride(w, first), {[LARGEST_STRIDE] = first}, LARGEST_STRIDE, LARGEST_STRIDE};
    bool is_possible = all_lanes_run(w) && group.stride && group.stride <= LARGEST_STORED_STRIDE;
    Value last = is_possible ? complete_store_group(w, &group) : NO_VALUE;
    w->first_waiting_store = last && last != store ? first : NO_VALUE;
    if (last == store)
        store_group(w, &group);
    return last;
}
