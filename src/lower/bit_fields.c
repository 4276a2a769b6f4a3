/* Bit-fields. A run of adjacent ones is cut, from its start, into the largest pieces of 8, 4, 2 or 1 bytes that
 * fit. So all its fields agree on the accesses, and none touches a byte outside the run. */
#include "lower/lowering.h"

#include <assert.h>

/* The part of a field that lies in one piece. */
typedef struct Piece {
    uint64_t offset; /* in the run */
    Type type;
    uint32_t first_in_piece, first_in_field, width;
} Piece;

/* Finds the part that starts `done` bits into the field. Big-endian bits are counted from the top. */
static Piece piece_holding(Place place, uint32_t done)
{
    assert(done < place.bit_field->bit_width);
    const Member *field = place.bit_field;
    uint64_t bit = (field->offset - field->run_offset) * 8 + field->bit_offset + done;
    assert(bit / 8 < field->run_size);
    uint64_t offset = bit / 64 * 8, size = 8;
    for (; offset + size > field->run_size || bit >= (offset + size) * 8; size /= 2) {
        if (offset + size <= field->run_size)
            offset += size;
    }
    uint32_t first_in_piece = (uint32_t)(bit - offset * 8), bits = (uint32_t)size * 8;
    uint32_t width = min_u32(bits - first_in_piece, field->bit_width - done);
    if (place.is_big_endian)
        return (Piece){offset, integer_type(bits), bits - first_in_piece - width, field->bit_width - done - width,
                       width};
    return (Piece){offset, integer_type(bits), first_in_piece, done, width};
}

Place bit_field_place(FunctionLowering *fl, Place record, uint64_t run_offset, const Member *member, const CType *type)
{
    assert(member->is_bit_field);
    Place place = place_inside(fl, record, run_offset, type);
    place.access.alias_type = ALIAS_ANY;
    place.bit_field = member;
    return place;
}

static Value shift(FunctionLowering *fl, Opcode op, Value x, uint32_t count)
{
    return count ? build_binary_const(&fl->b, op, x, count) : x;
}

/* Extends the field's bits, which are the lowest of `bits`. */
static Value extend_field(FunctionLowering *fl, Place place, Value bits)
{
    uint32_t width = place.bit_field->bit_width, spare = element_bits(type_of(fl->fn, bits)) - width;
    if (!place.type->is_signed && spare && width < 64)
        return build_binary_const(&fl->b, OP_AND, bits, (int64_t)low_bits_mask(width));
    return shift(fl, place.type->is_signed ? OP_ASHR : OP_LSHR, shift(fl, OP_SHL, bits, spare), spare);
}

Value load_bit_field(FunctionLowering *fl, Place place)
{
    Builder *b = &fl->b;
    Type type = lower_type(fl->unit, place.type);
    Value bits = NO_VALUE;
    for (uint32_t done = 0; done < place.bit_field->bit_width;) {
        Piece piece = piece_holding(place, done);
        Value part = build_load(b, piece.type, build_offset(b, place.address, (int64_t)piece.offset),
                                access_at_offset(place.access, piece.offset));
        part = build_resize(b, type, shift(fl, OP_LSHR, reorder_bytes(fl, place, part), piece.first_in_piece), false);
        part = shift(fl, OP_SHL, part, piece.first_in_field);
        bits = bits ? build_binary(b, OP_OR, bits, part) : part;
        done += piece.width;
    }
    return extend_field(fl, place, bits);
}

Value store_bit_field(FunctionLowering *fl, Place place, Value value)
{
    Builder *b = &fl->b;
    for (uint32_t done = 0; done < place.bit_field->bit_width;) {
        Piece piece = piece_holding(place, done);
        Value address = build_offset(b, place.address, (int64_t)piece.offset);
        Access access = access_at_offset(place.access, piece.offset);
        Value part = build_resize(b, piece.type, shift(fl, OP_LSHR, value, piece.first_in_field), false);
        if (piece.width < element_bits(piece.type)) {
            uint64_t mask = low_bits_mask(piece.width);
            Value others =
                build_binary_const(b, OP_AND, reorder_bytes(fl, place, build_load(b, piece.type, address, access)),
                                   (int64_t) ~(mask << piece.first_in_piece));
            part = shift(fl, OP_SHL, build_binary_const(b, OP_AND, part, (int64_t)mask), piece.first_in_piece);
            part = build_binary(b, OP_OR, others, part);
        }
        build_store(b, address, reorder_bytes(fl, place, part), access);
        done += piece.width;
    }
    return extend_field(fl, place, value);
}
