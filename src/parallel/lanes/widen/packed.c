/* The accesses of a cursor: the lanes that run one have their elements side by side. See idioms/cursors.c.
 *
 * AVX-512 packs and spreads a register in one instruction. Otherwise the lanes take turns, unless all of them run. */
#include "parallel/lanes/widen/widen.h"

enum { FEWEST_PACKED_LANES = 8 }; /* whose mask is an integer */

/* Lanes that get no element become zero. */
static Value move_lanes(Widener *w, const char *mnemonic, Value vector, Value mask)
{
    X86Use use = {.is_masked = true, .zeroes = true};
    return build_x86_instruction(&w->b, mnemonic, use, type_of(w->into, vector), VALUES(vector, mask));
}

static Value mask_from_bits(Widener *w, Value bits, uint32_t lanes)
{
    return build_convert(&w->b, OP_BITCAST, vector_type(TYPE_I1, lanes),
                         build_resize(&w->b, integer_type(lanes), bits, false));
}

static Value access_by_registers(Widener *w, Value access, Value address, Value stored)
{
    Builder *b = &w->b;
    Type element = element_type(wide_type(w, accessed_type(w->from, access)));
    uint32_t size = type_size(element), lanes = min_u32(w->width, vector_bits(w->level) / element_bits(element));
    Value parts[MOST_LANES / FEWEST_PACKED_LANES], all_bits = mask_bits(w, w->mask);
    for (uint32_t first = 0; first < w->width; first += lanes) {
        Value bits = build_binary_const(b, OP_AND, build_binary_const(b, OP_LSHR, all_bits, first),
                                        (int64_t)low_bits_mask(lanes));
        Value mask = mask_from_bits(w, bits, lanes), count = build_unary(b, OP_POPCOUNT, bits);
        Value packed =
            mask_from_bits(w, build_not(b, build_binary(b, OP_SHL, const_int(w->into, TYPE_I64, -1), count)), lanes);
        if (stored) {
            Value part = move_lanes(w, size == 4 ? "pcompressd" : "pcompressq", slice(w, stored, first, lanes), mask);
            build_memory(b, OP_MASKED_STORE, TYPE_VOID, lane_access(w, access), VALUES(address, part, packed));
        } else {
            Value part = build_memory(b, OP_MASKED_LOAD, vector_type(element, lanes), lane_access(w, access),
                                      VALUES(address, packed));
            parts[first / lanes] = move_lanes(w, size == 4 ? "pexpandd" : "pexpandq", part, mask);
        }
        address = build_ptr_add(b, address, build_binary_const(b, OP_MUL, count, size), 0);
    }
    return stored ? NO_VALUE : concatenate(w, parts, w->width / lanes);
}

static Value access_in_turn(Widener *w, Value access, Value address, Value stored)
{
    Builder *b = &w->b;
    Type type = accessed_type(w->from, access), wide = wide_type(w, type);
    Value lanes = stored ? spill_lanes(w, stored) : add_slot(w->into, type_size(wide), 16);
    LaneWalk walk = begin_lane_walk(w, w->mask);
    Value next = add_phi(w->into, walk.header, type_of(w->into, address));
    Value in_lanes = lane_address(w, lanes, type, walk.lane);
    if (stored)
        build_store(b, next, build_load(b, type, in_lanes, natural_access(type)), lane_access(w, access));
    else
        build_store(b, in_lanes, build_load(b, type, next, lane_access(w, access)), natural_access(type));
    append_operand(w->into, next, address);
    append_operand(w->into, next, build_offset(b, next, type_size(type)));
    end_lane_walk(w, walk);
    return stored ? NO_VALUE : build_load(b, wide, lanes, natural_access(wide));
}

void widen_packed_access(Widener *w, Value access)
{
    Value address = scalar_of(w, operand(w->from, access, 0));
    Value stored = op_of(w->from, access) == OP_STORE ? vector_of(w, operand(w->from, access, 1)) : NO_VALUE;
    if (w->level == CPU_AVX512 && w->width >= FEWEST_PACKED_LANES && type_size(accessed_type(w->from, access)) >= 4) {
        w->images[access] = access_by_registers(w, access, address, stored);
        return;
    }
    Cases cases = begin_usual_case(w, every_lane(w, w->mask));
    Value whole = access_vector(w, access, address, const_bits(w->into, wide_type(w, TYPE_I1), 1), stored);
    begin_rare_case(w, cases);
    Value some = access_in_turn(w, access, address, stored);
    end_cases(w, cases);
    if (!stored)
        w->images[access] = merge_cases(w, whole, some);
}
