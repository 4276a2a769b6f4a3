/* Loads whose lanes lie apart, grouped with their neighbours: the members of a struct, or a few elements of a row.
 *
 * Method: a load joins a recent group of its block if their addresses differ by a small constant and nothing is written
 *         in between. A group is read in windows of up to 16 bytes, each with one load for each lane.
 * Cost:   linear, since only the latest groups are tried. */
#include "parallel/lane_loop.h"

enum { OPEN_GROUPS = 24 };

uint32_t group_span(const LoadGroup *group)
{
    return (uint32_t)(array_last(&group->members).offset - group->members.at[0].offset) + group->element_size;
}

static bool join_group(const LaneLoop *loop, LoadGroup *group, Value load)
{
    const Function *fn = loop->iteration;
    Value from = operand(fn, group->leader, 0), to = operand(fn, load, 0);
    int64_t size = group->element_size, offset, stride = shape_of(&loop->plan.divergence, from).stride;
    if (type_size(type_of(fn, load)) != size || shape_of(&loop->plan.divergence, to).stride != stride ||
        !constant_distance(fn, from, to, &offset) || offset % size || !fits_signed(offset, 16))
        return false;
    int64_t span = max_i64(offset, array_last(&group->members).offset) - min_i64(offset, group->members.at[0].offset);
    if (span >= (stride > size ? min_i64(stride, LONGEST_GROUP) : LONGEST_GROUP))
        return false;

    uint32_t place = group->members.count;
    array_push(loop->arena, &group->members, (Member){0});
    for (; place && group->members.at[place - 1].offset > offset; place--)
        group->members.at[place] = group->members.at[place - 1];
    group->members.at[place] = (Member){load, (int32_t)offset};
    return true;
}

static void group_block(LaneLoop *loop, Block block)
{
    const Function *fn = loop->iteration;
    LoadGroup *open[OPEN_GROUPS];
    uint32_t opened = 0;
    for_each_value (fn, block, value) {
        if (may_write_memory(fn, value))
            opened = 0;
        if (op_of(fn, value) != OP_LOAD || access_pattern(loop, value) < PATTERN_STRIDED)
            continue;
        LoadGroup *group = NULL;
        for (uint32_t i = 0; !group && i < min_u32(opened, OPEN_GROUPS); i++)
            group = join_group(loop, open[i], value) ? open[i] : NULL;
        if (!group) {
            group = open[opened++ % OPEN_GROUPS] = arena_new(loop->arena, LoadGroup);
            *group = (LoadGroup){.leader = value, .element_size = type_size(type_of(fn, value))};
            array_push(loop->arena, &group->members, (Member){value, 0});
        }
        map_slot(loop->arena, &loop->load_groups, value)->pointer = group;
    }
}

void find_load_groups(LaneLoop *loop)
{
    loop->load_groups = (Map){0};
    for_each_block (loop->iteration, block)
        group_block(loop, block);
}

/* What lies between two members is safe to read, but what lies outside them is not. */
Window next_window(const LoadGroup *group, uint32_t first)
{
    const Member *members = group->members.at;
    int32_t size = (int32_t)group->element_size, end = array_last(&group->members).offset + size;
    uint32_t largest = min_u32(LARGEST_WINDOW, 1U << log2_floor(group_span(group))), count = 1;
    while (first + count < group->members.count &&
           members[first + count].offset - members[first].offset < (int32_t)largest)
        count++;
    uint32_t needed = (uint32_t)(members[first + count - 1].offset - members[first].offset + size);
    uint32_t length = 1U << log2_floor(2 * needed - 1);
    return (Window){(int32_t)min_i64(members[first].offset, end - (int32_t)length), length, first, count};
}
