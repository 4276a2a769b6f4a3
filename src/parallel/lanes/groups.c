/* Accesses whose lanes lie apart, grouped with their neighbours: the members of a struct, or a few elements of a row.
 *
 * Method: an access joins a recent group of its block if their addresses differ by a small constant, and nothing in
 *         between keeps the two apart. Loads move up to the first of their group, and stores down to the last.
 * Cost:   linear, since only the latest groups are tried. */
#include "parallel/lanes/lane_loop.h"

#include <assert.h>
#include <string.h>

enum { OPEN_GROUPS = 24, LARGEST_STORED_STRIDE = 8 };

static void add_member(const LaneLoop *loop, AccessGroup *group, Value access, int32_t offset)
{
    array_reserve(loop->arena, &group->members, 1);
    add_neighbour(group->members.at, &group->members.count,
                  (Neighbour){.access = access, .offset = offset, .size = group->element_size});
}

uint32_t small_stride(const LaneLoop *loop, Value access)
{
    int32_t size = (int32_t)type_size(accessed_type(loop->iteration, access));
    int32_t stride = shape_of(&loop->plan.divergence, operand(loop->iteration, access, 0)).stride;
    bool is_small = stride > size && stride % size == 0 && stride / size <= LARGEST_SMALL_STRIDE;
    return is_small ? (uint32_t)(stride / size) : 0;
}

static bool join_group(const LaneLoop *loop, AccessGroup *group, Value access)
{
    const Function *fn = loop->iteration;
    Value from = operand(fn, group->leader, 0), to = operand(fn, access, 0);
    int64_t size = group->element_size, offset, stride = shape_of(&loop->plan.divergence, from).stride;
    if (op_of(fn, access) != op_of(fn, group->leader) || type_size(accessed_type(fn, access)) != size ||
        shape_of(&loop->plan.divergence, to).stride != stride || !constant_distance(fn, from, to, &offset) ||
        offset % size || !fits_signed(offset, 16))
        return false;
    int64_t span = max_i64(offset, array_last(&group->members).offset) - min_i64(offset, group->members.at[0].offset);
    if (span >= (stride > size ? min_i64(stride, LONGEST_GROUP) : LONGEST_GROUP))
        return false;

    add_member(loop, group, access, (int32_t)offset);
    if (op_of(fn, access) == OP_STORE) {
        group->leader = access;
        for (uint32_t i = 0; i < group->members.count; i++)
            group->members.at[i].offset -= (int32_t)offset;
    }
    return true;
}

static bool can_be_grouped(const LaneLoop *loop, Value value)
{
    Opcode op = op_of(loop->iteration, value);
    if (!IS_AMONG(op, OP_LOAD, OP_STORE) || !access_is_plain(inst_of(loop->iteration, value)->access))
        return false;
    if (op == OP_STORE)
        return small_stride(loop, value) && small_stride(loop, value) <= LARGEST_STORED_STRIDE;
    return access_pattern(loop, value) >= PATTERN_STRIDED;
}

/* Whether members on both sides of the instruction could not be done together. */
static bool divides_group(const LaneLoop *loop, Value value, const AccessGroup *group)
{
    const Function *fn = loop->iteration;
    bool group_writes = op_of(fn, group->leader) == OP_STORE;
    if (!may_write_memory(fn, value) && !(group_writes && may_read_memory(fn, value)))
        return false;
    bool is_plain = op_of(fn, value) == OP_LOAD || op_of(fn, value) == OP_STORE;
    return !is_plain || !are_in_different_objects(loop, value, group->leader);
}

static bool is_exit_test(const LaneLoop *loop, Value value)
{
    for (uint32_t i = 0; i < loop->early_exits.count; i++) {
        if (iteration_result(loop, loop->stops.at[i]) == value)
            return true;
    }
    return false;
}

static void group_block(LaneLoop *loop, Block block)
{
    const Function *fn = loop->iteration;
    AccessGroup *open[OPEN_GROUPS] = {0};
    uint32_t opened = 0;
    for_each_value (fn, block, value) {
        /* What an iteration reads after that test need not exist for one that leaves. */
        if (is_exit_test(loop, value))
            memset((void *)open, 0, sizeof open);
        if (!opcode_has(op_of(fn, value), TRAIT_ACCESS | TRAIT_CALL))
            continue;
        bool is_member = can_be_grouped(loop, value);
        AccessGroup *group = NULL;
        for (uint32_t i = 0; i < OPEN_GROUPS; i++) {
            if (open[i] && is_member && !group && join_group(loop, open[i], value))
                group = open[i];
            else if (open[i] && divides_group(loop, value, open[i]))
                open[i] = NULL;
        }
        if (is_member && !group) {
            group = open[opened++ % OPEN_GROUPS] = arena_new(loop->arena, AccessGroup);
            *group = (AccessGroup){.leader = value, .element_size = type_size(accessed_type(fn, value))};
            add_member(loop, group, value, 0);
        }
        if (group)
            map_slot(loop->arena, &loop->access_groups, value)->pointer = group;
    }
}

void find_access_groups(LaneLoop *loop)
{
    loop->access_groups = (Map){0};
    for_each_block (loop->iteration, block)
        group_block(loop, block);
}

/* What lies between two members is safe to read, but what lies outside them is not. */
Window next_window(const AccessGroup *group, uint32_t first)
{
    assert(first < group->members.count);
    const Neighbour *members = group->members.at;
    int32_t size = (int32_t)group->element_size, end = array_last(&group->members).offset + size;
    uint32_t largest = min_u32(LARGEST_WINDOW, 1U << log2_floor(neighbours_span(members, group->members.count))),
             count = 1;
    while (first + count < group->members.count &&
           members[first + count].offset - members[first].offset < (int32_t)largest)
        count++;
    uint32_t needed = neighbours_span(members + first, count);
    uint32_t length = 1U << log2_floor(2 * needed - 1);
    return (Window){(int32_t)min_i64(members[first].offset, end - (int32_t)length), length, first, count};
}
