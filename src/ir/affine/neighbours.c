#include "ir/affine/neighbours.h"

#include "ir/analysis/alias.h"

#include <assert.h>

static int64_t end_of(Neighbour neighbour)
{
    return (int64_t)neighbour.offset + neighbour.size;
}

Neighbour locate_access(Function *fn, Value access, Value *base)
{
    assert(op_of(fn, access) == OP_LOAD || op_of(fn, access) == OP_STORE);
    int64_t offset = 0;
    *base = address_base(fn, left_of(fn, access), &offset);
    if (!fits_signed(offset, 32)) {
        *base = left_of(fn, access);
        offset = 0;
    }
    return (Neighbour){.access = access, .offset = (int32_t)offset, .size = type_size(accessed_type(fn, access))};
}

void add_neighbour(Neighbour *all, uint32_t *count, Neighbour added)
{
    uint32_t place = added.order = (*count)++;
    for (; place && all[place - 1].offset > added.offset; place--)
        all[place] = all[place - 1];
    all[place] = added;
}

bool overlaps_neighbour(const Neighbour *all, uint32_t count, Neighbour other)
{
    for (uint32_t i = 0; i < count; i++) {
        if (all[i].offset < end_of(other) && other.offset < end_of(all[i]))
            return true;
    }
    return false;
}

uint32_t count_adjacent(const Neighbour *all, uint32_t count, uint32_t most_bytes)
{
    assert(count);
    uint32_t taken = 1;
    while (taken < count && all[taken].offset == end_of(all[taken - 1]) &&
           neighbours_span(all, taken + 1) <= most_bytes)
        taken++;
    return taken;
}
