/* Initializers evaluated to bytes and addresses. */
#include "base/bits.h"
#include "front/tree/constant.h"

#include <stdlib.h>
#include <string.h>

typedef struct Image {
    Buffer bytes;
    Array(StaticAddress) addresses;
    const Expr *culprit;
} Image;

static uint8_t *bytes_at(Image *image, uint64_t offset, uint64_t size)
{
    if (offset + size > image->bytes.size)
        buffer_fill(&image->bytes, 0, offset + size - image->bytes.size);
    return image->bytes.at + offset;
}

/* Zeros past the end are left implicit. */
static void write_bytes(Image *image, uint64_t offset, const void *bytes, uint64_t size)
{
    while (size && offset + size > image->bytes.size && !((const uint8_t *)bytes)[size - 1])
        size--;
    if (size)
        memcpy(bytes_at(image, offset, size), bytes, size);
}

static void write_bit_field(Image *image, uint64_t offset, const Member *member, Uint128 value)
{
    uint8_t *bytes = bytes_at(image, offset, (member->bit_offset + member->bit_width + 7U) / 8);
    bool is_big_endian = member->type->qualifiers & QUALIFIER_BIG_ENDIAN;
    for (uint32_t i = 0, bit = member->bit_offset; i < member->bit_width; i++, bit++) {
        uint32_t from = is_big_endian ? member->bit_width - 1 - i : i, to = is_big_endian ? 7 - bit % 8 : bit % 8;
        bytes[bit / 8] = (uint8_t)((bytes[bit / 8] & ~(1U << to)) | (uint32_t)(value >> from & 1) << to);
    }
}

static void write_number(Image *image, const InitializerItem *item, const CConstant *value, bool is_imaginary)
{
    const CType *type = item->type->kind == CTYPE_COMPLEX ? item->type->element : item->type;
    uint8_t bytes[sizeof(Int128)];
    if (value->kind == CCONSTANT_FLOAT)
        encode_float(is_imaginary ? value->imaginary : value->real, type, bytes);
    else
        memcpy(bytes, is_imaginary ? &value->imaginary_integer : &value->integer, sizeof bytes);
    for (uint64_t i = 0; item->type->qualifiers & QUALIFIER_BIG_ENDIAN && i < type->size / 2; i++) {
        uint8_t byte = bytes[i];
        bytes[i] = bytes[type->size - 1 - i];
        bytes[type->size - 1 - i] = byte;
    }
    write_bytes(image, item->offset + is_imaginary * type->size, bytes, type->size);
}

static bool write_scalar(Image *image, const InitializerItem *item)
{
    CConstant value;
    const CType *type = item->type;
    if (!evaluate_scalar(item->value, &value))
        return false;
    if (value.kind == CCONSTANT_ADDRESS) {
        array_push(image->bytes.arena, &image->addresses, (StaticAddress){item->offset, type, value.address});
        return !item->bit_field && !(type->qualifiers & QUALIFIER_BIG_ENDIAN);
    }
    if (item->bit_field)
        write_bit_field(image, item->offset, item->bit_field, (Uint128)value.integer);
    else
        write_number(image, item, &value, false);
    if (type->kind == CTYPE_COMPLEX)
        write_number(image, item, &value, true);
    return true;
}

static bool write_initializer(Image *image, uint64_t offset, const Initializer *initializer);
static bool write_item(Image *image, InitializerItem item);

static bool copy_object(Image *image, uint64_t offset, const Expr *object)
{
    if (object->kind == EXPR_COMPOUND_LITERAL)
        return object->decl->initializer && write_initializer(image, offset, object->decl->initializer);
    CConstant place;
    if (!evaluate_lvalue(object, &place) || place.kind != CCONSTANT_ADDRESS)
        return false;
    const Decl *decl = place.address.decl;
    uint64_t start = (uint64_t)place.address.offset, size = object->type->size;
    if (!decl || !constant_initializer(decl) || !decl->data || start > decl->size)
        return false;
    const StaticData *data = decl->data;
    if (start < data->bytes.size)
        write_bytes(image, offset, data->bytes.at + start, min_u64(size, data->bytes.size - start));
    for (uint32_t i = 0; i < data->address_count; i++) {
        StaticAddress slot = data->addresses[i];
        slot.offset += offset - start;
        if (slot.offset - offset < size)
            array_push(image->bytes.arena, &image->addresses, slot);
    }
    return true;
}

/* An operator on vectors, one lane at a time. */
static bool write_lanes(Image *image, InitializerItem item)
{
    const Expr *value = item.value, *operands[] = {value->left, value->right};
    uint32_t count = IS_AMONG(value->kind, EXPRS_BINARY) ? 2 : 1;
    const CType *element = value->left->type->element, *result = item.type->element;
    Image parts[2] = {{.bytes = buffer_make(image->bytes.arena)}, {.bytes = buffer_make(image->bytes.arena)}};
    for (uint32_t i = 0; i < count; i++) {
        Expr *operand = (Expr *)operands[i];
        if (!write_item(&parts[i], (InitializerItem){0, operand->type, NULL, operand}) || parts[i].addresses.count)
            return false;
    }
    for (uint64_t lane = 0; lane < item.type->length; lane++) {
        Expr literals[2] = {{.type = element}, {.type = element}};
        for (uint32_t i = 0; i < count; i++) {
            CConstant part;
            if (!read_constant(buffer_bytes(&parts[i].bytes), lane * element->size, element, &part))
                return false;
            literals[i].kind = part.kind == CCONSTANT_FLOAT ? EXPR_FLOAT : EXPR_INTEGER;
            memcpy(&literals[i].integer, &part.integer, sizeof part.integer);
        }
        Expr scalar = {.kind = value->kind, .type = result, .left = &literals[0], .right = &literals[1]};
        Expr mask = {.kind = EXPR_NEGATE, .type = result, .operand = &scalar};
        Expr *part = IS_AMONG(value->kind, EXPRS_COMPARISON) ? &mask : &scalar;
        if (!write_scalar(image, &(InitializerItem){item.offset + lane * result->size, result, NULL, part}))
            return false;
    }
    return true;
}

/* A struct, union or vector. */
static bool write_aggregate(Image *image, InitializerItem item)
{
    const Expr *value = item.value;
    bool truth;
    switch (value->kind) {
    case EXPR_LOAD: return copy_object(image, item.offset, value->operand);
    case EXPR_BITCAST:
        return write_item(image, (InitializerItem){item.offset, value->operand->type, NULL, value->operand});
    case EXPR_CONDITIONAL:
        if (!evaluate_condition(value->condition, &truth))
            return false;
        item.value = truth ? value->left : value->right;
        return write_aggregate(image, item);
    case EXPR_NEGATE:
    case EXPR_COMPLEMENT:
    case EXPRS_COMPUTING:
    case EXPRS_COMPARISON: return write_lanes(image, item);
    case EXPR_CONVERT:
        if (value->operand->type->kind == CTYPE_VECTOR)
            return write_lanes(image, item);
        for (uint64_t i = 0; i < item.type->length; i++) {
            const CType *element = item.type->element;
            if (!write_scalar(image,
                              &(InitializerItem){item.offset + i * element->size, element, NULL, value->operand}))
                return false;
        }
        return true;
    default: return false;
    }
}

static bool write_item(Image *image, InitializerItem item)
{
    if (item.type->kind == CTYPE_ARRAY && item.value->kind == EXPR_STRING) {
        Bytes text = item.value->string->bytes;
        write_bytes(image, item.offset, text.at, min_u64(text.size, item.type->size));
        return true;
    }
    bool keeps_bytes = item.value->kind == EXPR_BITCAST && !(item.type->qualifiers & QUALIFIER_BIG_ENDIAN);
    if (keeps_bytes || !ctype_is_scalar(item.type))
        return write_aggregate(image, item);
    return write_scalar(image, &item);
}

static bool write_initializer(Image *image, uint64_t offset, const Initializer *initializer)
{
    for (uint32_t i = 0; i < initializer->count; i++) {
        InitializerItem item = initializer->items[i];
        item.offset += offset;
        if (!write_item(image, item)) {
            image->culprit = image->culprit ? image->culprit : item.value;
            return false;
        }
    }
    return !initializer->construction;
}

static int compare_offsets(const void *left, const void *right)
{
    const StaticAddress *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

StaticData *evaluate_initializer(Arena *arena, const Initializer *initializer, const Expr **culprit)
{
    Image image = {.bytes = buffer_make(arena)};
    if (!write_initializer(&image, 0, initializer)) {
        *culprit = image.culprit;
        return NULL;
    }
    if (image.addresses.count > 1)
        qsort(image.addresses.at, image.addresses.count, sizeof *image.addresses.at, compare_offsets);
    StaticData *data = arena_new(arena, StaticData);
    *data = (StaticData){buffer_bytes(&image.bytes), image.addresses.at, image.addresses.count};
    return data;
}
