/* A copy for each lane of the slots that belong to one iteration.
 *
 * Method: where a slot is only ever read and written as elements of one size, the copies are interleaved, so that
 *         lanes with the same index touch one vector. Any other slot has its copies one after another.
 * Cost:   linear, times the length of chains of offsets. */
#include "parallel/lanes/lane_loop.h"

#include <assert.h>

enum { LARGEST_PRIVATE_BYTES = 16384, LONGEST_EXPANDED_FILL = 32 };

/* In a table of element sizes by slot; 0 is a slot with no access yet. */
enum { NOT_INTERLEAVED = UINT32_MAX };

static bool is_constant_fill(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_MEMSET && is_const(fn, operand(fn, value, 1)) &&
           is_const(fn, operand(fn, value, 2)) && access_is_plain(inst_of(fn, value)->access);
}

static void note_element(const Function *fn, Value user, uint32_t position, uint32_t *element)
{
    Opcode op = op_of(fn, user);
    if (position == 0 && (op == OP_PTR_ADD || op == OP_SLOT_BEGIN || op == OP_SLOT_END || is_constant_fill(fn, user)))
        return;
    uint32_t size = position == 0 && (op == OP_LOAD || op == OP_STORE) ? type_size(accessed_type(fn, user)) : 0;
    bool is_element = size && size <= 8 && access_align(inst_of(fn, user)->access) >= size;
    *element = is_element && (!*element || *element == size) ? size : NOT_INTERLEAVED;
}

static uint32_t *find_element_sizes(const Function *fn, Arena *arena)
{
    uint32_t *elements = arena_zeroed(arena, uint32_t, fn->value_count);
    for_each_block (fn, block) {
        for_each_value (fn, block, user) {
            for (uint32_t i = 0; i < operand_count(fn, user); i++) {
                Value root = address_root(fn, operand(fn, user, i));
                if (op_of(fn, root) == OP_SLOT)
                    note_element(fn, user, i, &elements[root]);
            }
        }
    }
    for (Value fill = 1; fill < fn->value_count; fill++) {
        if (!is_constant_fill(fn, fill))
            continue;
        uint32_t *element = &elements[address_root(fn, operand(fn, fill, 0))];
        uint64_t size = immediate_of(fn, operand(fn, fill, 2));
        if (!*element || (size % *element || size / *element > LONGEST_EXPANDED_FILL ||
                          access_align(inst_of(fn, fill)->access) < *element))
            *element = NOT_INTERLEAVED;
    }
    return elements;
}

static void expand_fill(Function *fn, Value fill, uint32_t element, uint32_t lanes)
{
    assert(is_constant_fill(fn, fill) && immediate_of(fn, operand(fn, fill, 2)) % element == 0);
    Builder b = builder_before(fn, fill);
    Type type = integer_type(8 * element);
    Value pattern = const_bits(fn, type, immediate_of(fn, operand(fn, fill, 1)) * 0x0101010101010101U);
    for (uint64_t offset = 0; offset < immediate_of(fn, operand(fn, fill, 2)); offset += element)
        build_store(&b, build_offset(&b, operand(fn, fill, 0), (int64_t)offset * lanes), pattern, natural_access(type));
    remove_value(fn, fill);
}

static void interleave(Function *fn, const uint32_t *elements, uint32_t lanes)
{
    for (Value value = 1, count = fn->value_count; value < count; value++) {
        if (op_of(fn, value) != OP_PTR_ADD && op_of(fn, value) != OP_MEMSET)
            continue;
        Value root = address_root(fn, operand(fn, value, 0));
        if (op_of(fn, root) != OP_SLOT || !elements[root] || elements[root] == NOT_INTERLEAVED)
            continue;
        if (op_of(fn, value) == OP_MEMSET) {
            expand_fill(fn, value, elements[root], lanes);
        } else {
            Builder b = builder_before(fn, value);
            Value spread = build_binary_const(&b, OP_MUL, operand(fn, value, 1), lanes);
            set_operand(fn, value, 1, spread);
            inst_of(fn, value)->flags = 0;
        }
    }
}

bool lay_out_private_slots(LaneLoop *loop)
{
    Function *fn = loop->iteration;
    if (!fn->slots.count)
        return true;
    uint32_t *elements = find_element_sizes(fn, loop->arena);
    uint64_t total = 0;
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        Value slot = fn->slots.at[i];
        if (op_of(fn, slot) != OP_SLOT)
            continue;
        uint64_t size = align_up(max_u64(immediate_of(fn, slot), 1), (uint64_t)1 << inst_of(fn, slot)->detail);
        bool is_interleaved = elements[slot] && elements[slot] != NOT_INTERLEAVED;
        map_slot(loop->arena, &loop->slot_strides, slot)->number = is_interleaved ? elements[slot] : size;
        loop->has_private_slots |= elements[slot] != 0;
        total += size;
    }
    if (total > LARGEST_PRIVATE_BYTES)
        return refuse(loop, "its private variables take more than %d bytes", LARGEST_PRIVATE_BYTES);
    interleave(fn, elements, loop->slot_lanes);
    return true;
}
