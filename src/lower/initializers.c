/* Initializers of automatic objects: zero what the items leave out, then store the items. A long constant list is
 * copied from read-only data instead. */
#include "front/tree/constant.h"
#include "lower/lowering.h"

#include <assert.h>

enum { FEWEST_COPIED_ITEMS = 17, MOST_COPIED_BYTES_PER_ITEM = 32 };

static void fill_with_zeros(FunctionLowering *fl, Place place, Value size)
{
    Access access = {.align_log2 = place.access.align_log2, .is_volatile = place.access.is_volatile};
    if (!const_equals(fl->fn, size, 0))
        build_memory(&fl->b, OP_MEMSET, TYPE_VOID, access, VALUES(place.address, const_int(fl->fn, TYPE_I8, 0), size));
}

/* As a pointer it cannot be followed, and as a floating-point number it is a NaN. A bool must stay 0 or 1. */
static uint8_t pattern_byte(const CType *type)
{
    while (type && (type->kind == CTYPE_ARRAY || type->kind == CTYPE_COMPLEX || type->kind == CTYPE_VECTOR))
        type = type->element;
    if (type && type->kind == CTYPE_BOOL)
        return 0;
    return type && ctype_is_floating(type) ? 0xff : 0xaa;
}

void fill_uninitialized(FunctionLowering *fl, Value address, Value size, const CType *type)
{
    LocalFilling filling = fl->unit->options->host.local_filling;
    if (filling == LOCALS_UNINITIALIZED || const_equals(fl->fn, size, 0))
        return;
    Value byte = const_bits(fl->fn, TYPE_I8, filling == LOCALS_ZERO ? 0 : pattern_byte(type));
    uint32_t align = op_of(fl->fn, address) == OP_SLOT ? 1U << inst_of(fl->fn, address)->detail : 1;
    build_memory(&fl->b, OP_MEMSET, TYPE_VOID, aligned_access(align), VALUES(address, byte, size));
}

static void store_string(FunctionLowering *fl, Place array, const StringLiteral *string)
{
    uint64_t size = min_u64(string->bytes.size, array.type->size);
    Value text = const_global(fl->fn, global_for_string(fl->unit, string), 0);
    if (size)
        build_memcpy(&fl->b, array.address, text, size, min_u32(string->element_size, access_align(array.access)));
    fill_with_zeros(fl, place_inside(fl, array, size, array.type),
                    const_bits(fl->fn, TYPE_I64, array.type->size - size));
}

static bool covers_object(const Initializer *initializer, uint64_t size)
{
    uint64_t covered = 0;
    for (const InitializerItem *item = initializer->items; item < initializer->items + initializer->count; item++) {
        if (item->bit_field || item->offset > covered)
            return false;
        covered = max_u64(covered, item->offset + item->type->size);
    }
    return covered >= size;
}

static bool copy_from_constant(FunctionLowering *fl, Place object, const Initializer *initializer)
{
    if (initializer->count < FEWEST_COPIED_ITEMS || object.type->size / initializer->count > MOST_COPIED_BYTES_PER_ITEM)
        return false;
    const Expr *culprit;
    const StaticData *data = evaluate_initializer(&fl->arena, initializer, &culprit);
    /* An address may be that of a label yet to come, or of a variable that OpenMP has moved. */
    for (uint32_t i = 0; data && i < data->address_count; i++) {
        if (!data->addresses[i].address.string)
            return false;
    }
    if (!data)
        return false;
    Global *constant = module_add_constant(fl->unit->module, ".initializer", (Bytes){(const uint8_t *)"", 0},
                                           access_align(object.access));
    constant->size = object.type->size;
    set_initial_data(fl->unit, constant, data);
    build_memcpy(&fl->b, object.address, const_global(fl->fn, constant, 0), constant->size, constant->align);
    return true;
}

static void store_item(FunctionLowering *fl, Place object, const InitializerItem *item, bool is_zeroed)
{
    const Member *field = item->bit_field;
    Place place = plain_place(
        field ? bit_field_place(fl, object, item->offset - field->offset + field->run_offset, field, item->type)
              : place_inside(fl, object, item->offset, item->type));
    if (item->type->kind == CTYPE_ARRAY && item->value->kind == EXPR_STRING) {
        store_string(fl, place, item->value->string);
    } else if (is_aggregate(item->type)) {
        lower_into(fl, item->value, place);
    } else {
        Rvalue value = lower_rvalue(fl, item->value);
        if (!is_zeroed || !const_equals(fl->fn, value.value, 0))
            store_place(fl, place, value);
    }
}

void lower_initializer(FunctionLowering *fl, Place object, const Initializer *initializer)
{
    assert(!initializer->is_whole || initializer->count == 1);
    if (initializer->is_whole && object.type->kind != CTYPE_ARRAY) {
        lower_into(fl, initializer->items[0].value, plain_place(object));
        return;
    }
    if (copy_from_constant(fl, object, initializer))
        return;
    /* The items do not say whether they lie in a union. */
    object.may_alias = true;
    bool is_zeroed = !initializer->leaves_rest_unset &&
                     (object.type->has_variable_size || !covers_object(initializer, object.type->size));
    if (is_zeroed)
        fill_with_zeros(fl, object, lower_size(fl, object.type));
    if (initializer->self)
        store_place(fl, variable_place(fl, initializer->self), (Rvalue){.value = object.address});
    uint64_t written = 0;
    for (const InitializerItem *item = initializer->items; item < initializer->items + initializer->count; item++) {
        store_item(fl, object, item, is_zeroed && item->offset >= written);
        written = max_u64(written, item->offset + item->type->size + (item->bit_field != NULL));
    }
    if (initializer->construction)
        lower_for_effect(fl, initializer->construction);
}
