/* LLVM's types and their layout, which is the target's whatever the text's data layout says. */
#include "ir/text/reader.h"
#include "ir/text/spelling.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_VALUE_LEAVES = 4096 };
static const uint64_t max_type_size = (uint64_t)1 << 47;

static TextType *new_type(Reader *r, TypeForm form)
{
    TextType *type = arena_new(r->arena, TextType);
    type->form = form;
    return type;
}

static TextType *interned_leaf(Reader *r, Type leaf, uint32_t odd_bits)
{
    MapValue *slot = map_slot(r->arena, &r->leaf_types, pair_key(odd_bits, leaf));
    if (!slot->pointer) {
        TextType *type = new_type(r, FORM_LEAF);
        type->leaf = leaf;
        type->odd_bits = odd_bits;
        type->is_measured = true;
        type->leaf_count = leaf != TYPE_VOID;
        type->align = 1U << log2_ceil(is_bit_packed(type) ? packed_size(type) : type_size(leaf));
        type->size = leaf == TYPE_VOID ? 0 : type->align;
        slot->pointer = type;
    }
    return slot->pointer;
}

TextType *leaf_type(Reader *r, Type type)
{
    return interned_leaf(r, type, 0);
}

TextType *with_lane_count(Reader *r, const TextType *type, uint32_t lanes)
{
    return interned_leaf(r, vector_type(type->leaf, lanes), type->odd_bits);
}

TextType *named_type(Reader *r, const Name *name)
{
    MapValue *slot = map_slot(r->arena, &r->named_types, name->id);
    if (!slot->pointer)
        slot->pointer = new_type(r, FORM_OPAQUE);
    return slot->pointer;
}

/* LLVM types AMD's buffer descriptors, which are four words, as pointers into this space. */
enum { DESCRIPTOR_SPACE = 8 };

static uint64_t read_space_number(Reader *r, bool allows_descriptor)
{
    expect_text(r, "(");
    SourceLoc loc = r->next.loc;
    uint64_t space = read_count(r);
    if ((space > SPACE_PRIVATE || space == 2) && !(allows_descriptor && space == DESCRIPTOR_SPACE))
        refuse_at(r, loc, "address space %llu is not supported", (unsigned long long)space);
    expect_text(r, ")");
    return space;
}

AddressSpace read_address_space(Reader *r)
{
    return (AddressSpace)read_space_number(r, false);
}

static uint32_t integer_width(const Name *word)
{
    bool is_integer_type = word->text[0] == 'i' && word->length > 1 && word->length < 9 &&
                           strspn(word->text + 1, "0123456789") == word->length - 1;
    return is_integer_type ? (uint32_t)strtoul(word->text + 1, NULL, 10) : 0;
}

static TextType *read_struct(Reader *r, bool is_packed)
{
    TextType *type = new_type(r, FORM_STRUCT);
    type->is_packed = is_packed;
    while (!accept_text(r, "}")) {
        if (type->members.count)
            expect_text(r, ",");
        TextType *member = read_type(r);
        array_push(r->arena, &type->members, member);
    }
    if (is_packed)
        expect_text(r, ">");
    return type;
}

static TextType *read_vector(Reader *r)
{
    SourceLoc loc = r->next.loc;
    uint64_t lanes = read_count(r);
    expect_text(r, "x");
    TextType *element = read_type(r);
    expect_text(r, ">");
    if (element->form != FORM_LEAF || is_vector(element->leaf) || element->leaf == TYPE_VOID ||
        element->leaf == TYPE_F80)
        refuse_at(r, loc, "vectors of this element type are not supported");
    if (lanes == 0 || lanes > MAX_LANES)
        refuse_at(r, loc, "a vector must have from 1 to %d elements", MAX_LANES);
    return with_lane_count(r, element, (uint32_t)lanes);
}

static TextType *read_array(Reader *r)
{
    TextType *type = new_type(r, FORM_ARRAY);
    type->length = read_count(r);
    expect_text(r, "x");
    type->element = read_type(r);
    expect_text(r, "]");
    return type;
}

static TextType *read_pointer(Reader *r)
{
    Target target = r->module->target;
    uint64_t space = accept_text(r, "addrspace") ? read_space_number(r, target.arch == ARCH_AMDGPU) : SPACE_GENERIC;
    return leaf_type(r,
                     space == DESCRIPTOR_SPACE ? vector_type(TYPE_I32, 4) : pointer_type(target, (AddressSpace)space));
}

static TextType *read_base_type(Reader *r)
{
    if (r->next.kind == LEXEME_LOCAL)
        return named_type(r, take_lexeme(r).name);
    if (accept_text(r, "ptr"))
        return read_pointer(r);
    if (accept_text(r, "{"))
        return read_struct(r, false);
    if (accept_text(r, "<"))
        return accept_text(r, "{") ? read_struct(r, true) : read_vector(r);
    if (accept_text(r, "["))
        return read_array(r);
    if (accept_text(r, "opaque") || accept_text(r, "metadata"))
        return new_type(r, FORM_OPAQUE);
    int32_t kind = accept_one_of(r, kind_words, COUNT_OF(kind_words));
    if (kind >= 0)
        return leaf_type(r, (Type)kind);
    uint32_t bits = r->next.kind == LEXEME_WORD ? integer_width(r->next.name) : 0;
    if (bits > 128)
        refuse(r, "integers wider than 128 bits are not supported");
    if (!bits)
        refuse(r, "expected a supported type, not '%s'", r->next.name->text);
    take_lexeme(r);
    return interned_leaf(r, integer_type(bits), bits);
}

static TextType *read_function_type(Reader *r, TextType *result)
{
    TextType *type = new_type(r, FORM_FUNCTION);
    type->element = result;
    while (!accept_text(r, ")")) {
        if (type->members.count)
            expect_text(r, ",");
        type->is_variadic = accept_text(r, "...");
        if (!type->is_variadic) {
            TextType *param = read_type(r);
            array_push(r->arena, &type->members, param);
        }
    }
    return type;
}

TextType *read_type(Reader *r)
{
    enter_nesting(r);
    TextType *type = read_base_type(r);
    while (at_text(r, "(") || at_text(r, "*") || at_text(r, "addrspace")) {
        if (accept_text(r, "(")) {
            type = read_function_type(r, type);
        } else {
            type = read_pointer(r);
            expect_text(r, "*");
        }
    }
    r->depth--;
    return type;
}

static void measure_struct(Reader *r, TextType *type)
{
    type->offsets = arena_uninitialized(r->arena, uint64_t, type->members.count);
    type->align = 1;
    for (uint32_t i = 0; i < type->members.count && type->size <= max_type_size; i++) {
        const TextType *member = measure_type(r, type->members.at[i]);
        uint32_t align = type->is_packed ? 1 : member->align;
        type->offsets[i] = align_up(type->size, align);
        type->size = type->offsets[i] + member->size;
        type->align = max_u32(type->align, align);
        type->leaf_count += member->leaf_count;
    }
    type->size = align_up(type->size, type->align);
}

TextType *measure_type(Reader *r, TextType *type)
{
    if (type->is_measured)
        return type;
    enter_nesting(r);
    if (type->form == FORM_STRUCT) {
        measure_struct(r, type);
    } else if (type->form == FORM_ARRAY) {
        const TextType *element = measure_type(r, type->element);
        type->align = element->align;
        type->leaf_count = element->leaf_count * type->length;
        if (__builtin_mul_overflow(element->size, type->length, &type->size))
            type->size = UINT64_MAX;
    } else {
        refuse(r, "a type with no size is used where one is needed");
    }
    if (type->size > max_type_size)
        refuse(r, "the type is too large");
    r->depth--;
    type->is_measured = true;
    return type;
}

TextType *member_type(Reader *r, TextType *aggregate, uint64_t index, uint64_t *offset)
{
    measure_type(r, aggregate);
    if (aggregate->form == FORM_STRUCT && index < aggregate->members.count) {
        *offset += aggregate->offsets[index];
        return aggregate->members.at[index];
    }
    if (aggregate->form != FORM_ARRAY && !is_vector(aggregate->leaf))
        refuse(r, "the index does not suit the type");
    TextType *element = aggregate->form == FORM_ARRAY ? aggregate->element : with_lane_count(r, aggregate, 1);
    *offset += index * element->size;
    return element;
}

static void collect_leaves(Reader *r, TextType *type, uint64_t offset, Leaves *leaves)
{
    if (!type->leaf_count)
        return;
    if (type->form == FORM_LEAF) {
        array_push(r->arena, leaves, (Leaf){type, offset});
        return;
    }
    enter_nesting(r);
    for (uint64_t i = 0; i < (type->form == FORM_ARRAY ? type->length : type->members.count); i++) {
        uint64_t member_offset = offset;
        TextType *member = member_type(r, type, i, &member_offset);
        collect_leaves(r, member, member_offset, leaves);
    }
    r->depth--;
}

Leaves leaves_of(Reader *r, TextType *type)
{
    Leaves leaves = {0};
    if (measure_type(r, type)->leaf_count > MAX_VALUE_LEAVES)
        refuse(r, "values of more than %d scalars are not supported outside memory", MAX_VALUE_LEAVES);
    collect_leaves(r, type, 0, &leaves);
    return leaves;
}
