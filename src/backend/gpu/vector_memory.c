/* Vector accesses that no GPU has: masked ones, gathers, scatters and atomics.
 *
 * Leaves: a branch around a scalar access for each lane; atomics on integers as wide as the vector.
 * Cost:   linear in the number of lanes. */
#include "backend/gpu/gpu.h"
#include "ir/cfg.h"

static void access_enabled_lanes(Function *fn, Value value)
{
    VectorAccess vector = vector_access_of(fn, value);
    Type element = element_type(vector.type);
    Builder b = builder_at_end(fn, block_of(fn, value));
    b.loc = loc_of(fn, value);
    Block rest = split_block(fn, value);
    Value result = const_bits(fn, vector.type, 0);

    for (uint32_t lane = 0; lane < type_lanes(vector.type); lane++) {
        Access access = access_at_offset(vector.access, vector.indices ? 0 : (uint64_t)lane * type_size(element));
        access.operation = 0;
        Block enabled = add_block(fn), next = add_block(fn);
        build_branch(&b, build_extract(&b, vector.mask, lane), enabled, next);

        builder_move_to_end(&b, enabled);
        Value address = build_lane_address(&b, &vector, lane);
        Value done = vector.stored ? build_store(&b, address, build_extract(&b, vector.stored, lane), access)
                                   : build_load(&b, element, address, access);
        build_jump(&b, next);

        builder_move_to_end(&b, next);
        if (!vector.stored) {
            Value loaded = add_phi(fn, next, element);
            append_operand(fn, loaded, const_bits(fn, element, 0));
            append_operand(fn, loaded, done);
            result = build_insert(&b, result, loaded, lane);
        }
    }
    build_jump(&b, rest);
    if (vector.stored)
        remove_value(fn, value);
    else
        replace_value(fn, value, result);
}

static void access_as_integer(Function *fn, Value value, VectorAccess vector)
{
    Builder b = builder_before(fn, value);
    Type integer = integer_type(type_bits(vector.type));
    if (vector.stored) {
        build_store(&b, vector.base, build_reinterpret(&b, integer, vector.stored), vector.access);
        remove_value(fn, value);
    } else {
        replace_value(fn, value,
                      build_reinterpret(&b, vector.type, build_load(&b, integer, vector.base, vector.access)));
    }
}

bool expand_vector_memory(Function *fn)
{
    Value end = fn->value_count;
    for (Value value = 1; value < end; value++) {
        if (!block_of(fn, value))
            continue;
        switch (op_of(fn, value)) {
        case OP_MASKED_LOAD:
        case OP_MASKED_STORE:
        case OP_GATHER:
        case OP_SCATTER: access_enabled_lanes(fn, value); break;
        case OP_ATOMIC_RMW:
            if (is_vector(type_of(fn, value)))
                expand_atomic(fn, value);
            break;
        case OP_LOAD:
        case OP_STORE:
            if (inst_of(fn, value)->access.ordering && is_vector(vector_access_of(fn, value).type))
                access_as_integer(fn, value, vector_access_of(fn, value));
            break;
        default: break;
        }
    }
    return fn->value_count != end;
}
