/* va_arg, without branches: each address is a choice between the saved registers and the stack. */
#include "backend/x86/convention.h"

enum { WIDEST_UNNAMED_VECTOR = 16 };

/* The position of the next argument in one kind of saved register. */
typedef struct Cursor {
    Value address, offset;
    uint32_t step, count;
} Cursor;

static Cursor read_cursor(Builder *b, Value address, uint32_t step, uint32_t count, uint32_t limit, Value *fits)
{
    if (!count)
        return (Cursor){0};
    Value offset = build_load(b, TYPE_I32, address, natural_access(TYPE_I32));
    *fits = build_binary(b, OP_AND, *fits, build_compare_const(b, ICMP_ULE, offset, limit - step * count));
    return (Cursor){address, offset, step, count};
}

static void advance_cursor(Builder *b, Cursor cursor, Value fits)
{
    if (!cursor.count)
        return;
    Value advanced = build_binary_const(b, OP_ADD, cursor.offset, cursor.step * cursor.count);
    build_store(b, cursor.address, build_select(b, fits, advanced, cursor.offset), natural_access(TYPE_I32));
}

static Value align_pointer(Builder *b, Value pointer, uint32_t alignment)
{
    if (alignment <= 8)
        return pointer;
    Value negated = build_negate(b, build_reinterpret(b, TYPE_I64, pointer));
    return build_ptr_add(b, pointer, build_binary_const(b, OP_AND, negated, alignment - 1), 0);
}

/* Advances the list, and gives the address of each piece; or of the whole, if it is in memory. */
static void locate_argument(Builder *b, Value list, Layout layout, Pieces pieces, Value *addresses)
{
    Access access = natural_access(TYPE_PTR);
    Value fits = const_bits(b->fn, TYPE_I1, !pieces.in_memory);
    Cursor general =
        read_cursor(b, build_offset(b, list, VA_GENERAL_OFFSET), 8, pieces.general, GENERAL_SAVE_SIZE, &fits);
    Cursor vector =
        read_cursor(b, build_offset(b, list, VA_VECTOR_OFFSET), 16, pieces.vector, REGISTER_SAVE_SIZE, &fits);
    Value stack_member = build_offset(b, list, VA_STACK_AREA), stack = build_load(b, TYPE_PTR, stack_member, access);
    Value start = addresses[0] = align_pointer(b, stack, layout.align);
    Value end = build_ptr_add(b, start, const_bits(b->fn, TYPE_I64, align_up(layout.size, 8)), 0);
    Value saved = pieces.count ? build_load(b, TYPE_PTR, build_offset(b, list, VA_SAVE_AREA), access) : NO_VALUE;
    for (uint32_t i = 0; i < pieces.count; i++) {
        Cursor cursor = x86_is_general_type(pieces.at[i].type) ? general : vector;
        Value offset = build_binary_const(b, OP_ADD, build_resize(b, TYPE_I64, cursor.offset, false),
                                          cursor.count == 2 ? i * cursor.step : 0);
        Value on_stack = build_ptr_add(b, start, const_bits(b->fn, TYPE_I64, pieces.at[i].offset), 0);
        addresses[i] = build_select(b, fits, build_ptr_add(b, saved, offset, 0), on_stack);
    }
    advance_cursor(b, general, fits);
    advance_cursor(b, vector, fits);
    build_store(b, stack_member, build_select(b, fits, stack, end), access);
}

void x86_expand_va_arg(Function *fn, Value va_arg)
{
    const Signature *signature = signature_of(fn, va_arg);
    LayoutField storage;
    Layout layout = x86_layout_of(signature->result_count ? signature->results : signature->params, &storage);
    Pieces pieces = x86_classify(layout, WIDEST_UNNAMED_VECTOR, false);
    Builder b = builder_before(fn, va_arg);
    Value addresses[COUNT_OF(pieces.at)];
    locate_argument(&b, operand(fn, va_arg, 0), layout, pieces, addresses);
    if (signature->result_count) {
        replace_value(fn, va_arg, build_load(&b, type_of(fn, va_arg), addresses[0], aligned_access(8)));
        return;
    }
    Value to = operand(fn, va_arg, 1);
    if (pieces.in_memory)
        build_memcpy(&b, to, addresses[0], layout.size, 1);
    for (uint32_t i = 0; i < pieces.count; i++) {
        LayoutField piece = pieces.at[i];
        build_memcpy(&b, build_offset(&b, to, piece.offset), addresses[i],
                     min_u64(type_size(piece.type), layout.size - piece.offset), 1);
    }
    remove_value(fn, va_arg);
}
