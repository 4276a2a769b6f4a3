/* Accesses with a small fixed stride, such as to the members of an array of structs.
 *
 * Method: the accesses of a block that fall within one stride of each other form a group. Its memory is read or written
 *         as whole registers, and shuffles sort the elements: even from odd, repeatedly, so that members share them.
 * Never:  under a mask; and stores only if the group leaves no gap, which another thread might own. */
#include "parallel/widen.h"

enum { LARGEST_GROUP = 16, FURTHEST_MEMBER = 256 };

typedef struct Group {
    uint32_t stride; /* in elements */
    uint32_t lanes;  /* of a register */
    Type type;       /* of a register */
    Access access;
    Value members[2 * LARGEST_GROUP]; /* by element, with the access that is being widened at LARGEST_GROUP */
    uint32_t first, last, count;
} Group;

static bool start_group(const Widener *w, Value access, Group *group)
{
    Type type = accessed_type(w->from, access);
    int32_t size = (int32_t)type_size(type), stride = shape_of(w->divergence, operand(w->from, access, 0)).stride;
    if (!all_lanes_run(w) || size < 4 || stride <= size || stride % size || stride / size > LARGEST_GROUP)
        return false;
    uint32_t lanes = min_u32(vector_bits(w->level) / element_bits(type), w->width);
    *group = (Group){.stride = (uint32_t)(stride / size),
                     .lanes = lanes,
                     .type = vector_type(wide_type(w, type), lanes),
                     .access = natural_access(TYPE_I8),
                     .first = LARGEST_GROUP,
                     .last = LARGEST_GROUP,
                     .count = 1};
    group->members[LARGEST_GROUP] = access;
    return true;
}

static bool join_group(const Widener *w, Group *group, Value other)
{
    Value access = group->members[LARGEST_GROUP];
    int64_t size = type_size(element_type(group->type)), distance;
    if (op_of(w->from, other) != op_of(w->from, access) ||
        accessed_type(w->from, other) != accessed_type(w->from, access) ||
        !shape_of(w->divergence, operand(w->from, other, 0)).stride ||
        !constant_distance(w->from, operand(w->from, access, 0), operand(w->from, other, 0), &distance) ||
        distance % size || distance / size <= -LARGEST_GROUP || distance / size >= LARGEST_GROUP)
        return false;
    uint32_t place = (uint32_t)(LARGEST_GROUP + distance / size);
    uint32_t first = min_u32(group->first, place), last = max_u32(group->last, place);
    if (group->members[place] || last - first >= group->stride)
        return false;
    group->members[place] = other;
    group->first = first;
    group->last = last;
    group->count++;
    return true;
}

/* Of the register that holds elements from `element` on, counted from the group's first in lane 0. */
static Value register_address(Widener *w, const Group *group, uint32_t element)
{
    int64_t offset = ((int64_t)group->first - LARGEST_GROUP + element) * type_size(element_type(group->type));
    Value address = scalar_of(w, operand(w->from, group->members[LARGEST_GROUP], 0));
    return build_ptr_add(&w->b, address, const_int(w->into, TYPE_I64, offset), 0);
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
    Value halves[LARGEST_GROUP / 2];
    for (size_t i = 0; i < count / 2; i++)
        halves[i] = sequence_shuffle(w, registers[2 * i], registers[2 * i + 1], lanes, phase % 2, 2);
    return pick_phase(w, halves, count / 2, lanes, phase / 2);
}

static Value concatenate(Widener *w, const Value *parts, uint32_t count)
{
    if (count == 1)
        return parts[0];
    Value low = concatenate(w, parts, count / 2), high = concatenate(w, parts + count / 2, count / 2);
    return sequence_shuffle(w, low, high, 2 * type_lanes(type_of(w->into, low)), 0, 1);
}

/* The gaps between members are safe to read, but nothing after the last lane's last member is. */
static Value load_register(Widener *w, const Group *group, uint32_t element)
{
    uint32_t end = (w->width - 1) * group->stride + group->last - group->first + 1;
    Value address = register_address(w, group, element);
    if (element + group->lanes <= end)
        return build_load(&w->b, group->type, address, group->access);
    uint64_t wanted[MOST_LANES];
    for (uint32_t i = 0; i < group->lanes; i++)
        wanted[i] = element + i < end;
    Value mask = const_from_lanes(w->into, with_element(group->type, TYPE_I1), wanted);
    return build_memory(&w->b, OP_MASKED_LOAD, group->type, group->access, VALUES(address, mask));
}

bool widen_load_group(Widener *w, Value load)
{
    Group group;
    if (w->images[load])
        return true;
    if (!start_group(w, load, &group))
        return false;
    Value other = next_value(w->from, load);
    for (uint32_t i = 0; other && i < FURTHEST_MEMBER && !may_write_memory(w->from, other); i++) {
        if (!w->images[other])
            join_group(w, &group, other);
        other = next_value(w->from, other);
    }
    if (group.stride > 4 && group.stride > 2 * group.count)
        return false;

    uint32_t part_count = w->width / group.lanes;
    Value parts[LARGEST_GROUP][MOST_LANES / FEWEST_LANES], registers[LARGEST_GROUP];
    for (uint32_t part = 0; part < part_count; part++) {
        for (uint32_t i = 0; i < group.stride; i++)
            registers[i] = load_register(w, &group, (part * group.stride + i) * group.lanes);
        for (uint32_t phase = 0; phase <= group.last - group.first; phase++) {
            if (group.members[group.first + phase])
                parts[phase][part] = pick_phase(w, registers, group.stride, group.lanes, phase);
        }
    }
    for (uint32_t place = group.first; place <= group.last; place++) {
        if (group.members[place])
            w->images[group.members[place]] = concatenate(w, parts[place - group.first], part_count);
    }
    return true;
}

/* Completes the group with later stores, if no other access to memory comes between, and returns the last of them. */
static Value complete_store_group(const Widener *w, Group *group)
{
    Value other = group->members[LARGEST_GROUP];
    for (uint32_t i = 0; group->count < group->stride; i++) {
        other = next_value(w->from, other);
        if (!other || i == FURTHEST_MEMBER)
            return NO_VALUE;
        if ((may_read_memory(w->from, other) || may_write_memory(w->from, other)) && !join_group(w, group, other))
            return NO_VALUE;
    }
    return other;
}

static void store_group(Widener *w, const Group *group)
{
    for (uint32_t start = 0; start < w->width; start += group->lanes) {
        Value sources[LARGEST_GROUP];
        for (uint32_t phase = 0; phase < group->stride; phase++) {
            Value whole = vector_of(w, operand(w->from, group->members[group->first + phase], 1));
            sources[phase] = sequence_shuffle(w, whole, whole, group->lanes, start, 1);
        }
        for (uint32_t element = 0; element < group->stride * group->lanes; element += group->lanes) {
            uint32_t wanted[MOST_LANES];
            for (uint32_t i = 0; i < group->lanes; i++)
                wanted[i] = (element + i) % group->stride * group->lanes + (element + i) / group->stride;
            Value sorted = collect(w, sources, group->stride, group->lanes, wanted);
            build_store(&w->b, register_address(w, group, start * group->stride + element), sorted, group->access);
        }
    }
}

/* The stores of a group wait for the last of them. */
bool widen_store_group(Widener *w, Value store)
{
    Group group;
    Value first = w->first_waiting_store ? w->first_waiting_store : store;
    Value last = start_group(w, first, &group) && group.stride <= 4 ? complete_store_group(w, &group) : NO_VALUE;
    w->first_waiting_store = last && last != store ? first : NO_VALUE;
    if (last == store)
        store_group(w, &group);
    return last;
}
