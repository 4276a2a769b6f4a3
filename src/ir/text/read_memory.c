/* Instructions that address or access memory. */
#include "base/text.h"
#include "ir/text/reader.h"
#include "ir/text/spelling.h"

#include <string.h>

static Value read_address(Reader *r)
{
    Value address = leaf_value(r, read_typed_operand(r));
    if (!is_pointer(type_of(r->fn, address)))
        refuse_at(r, r->b.loc, "expected a pointer operand");
    return address;
}

static Ordering read_ordering(Reader *r)
{
    int32_t found = accept_one_of(r, ordering_words, COUNT_OF(ordering_words));
    if (found < 0)
        refuse(r, "expected an atomic ordering");
    return (Ordering)max_u32((uint32_t)found, ORDER_RELAXED);
}

static void read_atomicity(Reader *r, Access *access)
{
    if (accept_text(r, "syncscope")) {
        expect_text(r, "(");
        const char *name = expect_lexeme(r, LEXEME_STRING, "a scope's name").name->text;
        expect_text(r, ")");
        /* A suffix such as -one-as only weakens the ordering, and an unknown scope is within the system's. */
        for (SyncScope scope = SCOPE_THREAD; scope > SCOPE_SYSTEM; scope--) {
            const char *word = scope_word(r->module->target, scope);
            if (word && starts_with(name, word))
                access->scope = scope;
        }
    }
    access->ordering = read_ordering(r);
}

static void read_access_alignment(Reader *r, Access *access, TextType *type)
{
    access->align_log2 = log2_floor(accept_comma_and(r, "align") ? read_alignment(r) : measure_type(r, type)->align);
}

static Value load_packed(Reader *r, const TextType *type, Value address, Access access)
{
    BitString bytes = {arena_uninitialized(r->arena, Value, packed_size(type)), packed_size(type), .width = 8};
    for (uint32_t i = 0; i < bytes.count; i++)
        bytes.pieces[i] = build_load(&r->b, TYPE_I8, build_offset(&r->b, address, i), access_at_offset(access, i));
    return lanes_from_bits(r, type, bytes);
}

static void store_packed(Reader *r, const TextType *type, Value address, Value value, Access access)
{
    BitString lanes = bits_of_lanes(r, type, value);
    for (uint32_t i = 0; i < packed_size(type); i++) {
        Value byte = bits_at(r, lanes, 8 * i, 8);
        build_store(&r->b, build_offset(&r->b, address, i), byte, access_at_offset(access, i));
    }
}

/* An odd-width integer moves in pieces, the largest first, so that no byte beyond it is touched. */
static Value load_leaf(Reader *r, const TextType *type, Value address, Access access)
{
    Builder *b = &r->b;
    uint32_t size = packed_size(type);
    if (is_bit_packed(type))
        return load_packed(r, type, address, access);
    if (!type->odd_bits && type->leaf != TYPE_I1)
        return build_load(b, type->leaf, address, access);
    Value whole = NO_VALUE;
    for (uint32_t offset = 0, piece; offset < size; offset += piece) {
        piece = 1U << log2_floor(size - offset);
        Value part =
            build_load(b, integer_type(8 * piece), build_offset(b, address, offset), access_at_offset(access, offset));
        part = build_resize(b, type->leaf, part, false);
        whole = whole ? build_binary(b, OP_OR, whole, build_binary_const(b, OP_SHL, part, 8 * (int64_t)offset)) : part;
    }
    return whole;
}

static void store_leaf(Reader *r, const TextType *type, Value address, Value value, Access access)
{
    Builder *b = &r->b;
    uint32_t size = packed_size(type);
    if (is_bit_packed(type)) {
        store_packed(r, type, address, value, access);
        return;
    }
    if (!type->odd_bits && type->leaf != TYPE_I1) {
        build_store(b, address, value, access);
        return;
    }
    for (uint32_t offset = 0, piece; offset < size; offset += piece) {
        piece = 1U << log2_floor(size - offset);
        Value part = offset ? build_binary_const(b, OP_LSHR, value, 8 * (int64_t)offset) : value;
        build_store(b, build_offset(b, address, offset), build_resize(b, integer_type(8 * piece), part, false),
                    access_at_offset(access, offset));
    }
}

static Operand read_load_or_store(Reader *r, bool is_store)
{
    bool is_atomic = accept_text(r, "atomic");
    Access access = {.is_volatile = accept_text(r, "volatile")};
    TextType *type = read_type(r);
    Leaves leaves = leaves_of(r, type);
    Operand data =
        is_store ? read_operand(r, type) : (Operand){type, arena_uninitialized(r->arena, Value, leaves.count)};
    expect_text(r, ",");
    Value base = read_address(r);
    if (is_atomic && (is_bit_packed(type) || type->odd_bits))
        refuse_at(r, r->b.loc, "an atomic access needs a type whose size is a power of two bytes");
    if (is_atomic)
        read_atomicity(r, &access);
    read_access_alignment(r, &access, type);

    for (uint32_t i = 0; i < leaves.count; i++) {
        Leaf leaf = leaves.at[i];
        Value address = build_offset(&r->b, base, (int64_t)leaf.offset);
        if (is_store)
            store_leaf(r, leaf.type, address, data.leaves[i], access_at_offset(access, leaf.offset));
        else
            data.leaves[i] = load_leaf(r, leaf.type, address, access_at_offset(access, leaf.offset));
    }
    return is_store ? (Operand){0} : data;
}

static Operand read_alloca(Reader *r)
{
    Function *fn = r->fn;
    const TextType *type = measure_type(r, read_type(r));
    Value count = accept_operand_comma(r) ? leaf_value(r, read_typed_operand(r)) : const_bits(fn, TYPE_I64, 1);
    uint32_t align = accept_comma_and(r, "align") ? read_alignment(r) : type->align;
    Type pointer =
        pointer_type(r->module->target, accept_comma_and(r, "addrspace") ? read_address_space(r) : SPACE_GENERIC);
    Value address;
    uint64_t size;

    if (is_const(fn, count) && r->b.block == r->first_block &&
        !__builtin_mul_overflow(type->size, immediate_of(fn, count), &size)) {
        address = add_slot(fn, size, align);
        inst_of(fn, address)->type = pointer;
    } else {
        Value bytes =
            build_binary_const(&r->b, OP_MUL, build_resize(&r->b, TYPE_I64, count, false), (int64_t)type->size);
        address =
            build_inst(&r->b, (Inst){.op = OP_ALLOCA, .type = pointer, .detail = log2_floor(align)}, VALUES(bytes));
    }
    return leaf_operand(r, leaf_type(r, pointer), address);
}

static Value add_scaled_index(Reader *r, Value pointer, Operand index, uint64_t scale, uint8_t flags)
{
    Builder *b = &r->b;
    Value offset = signed_form(r, index);
    uint32_t lanes = max_u32(type_lanes(type_of(r->fn, pointer)), type_lanes(index.type->leaf));
    if (!is_vector(type_of(r->fn, pointer)))
        pointer = build_splat(b, lanes, pointer);
    if (!is_vector(index.type->leaf))
        offset = build_splat(b, lanes, offset);
    Type type = as_integer(type_of(r->fn, pointer));
    offset = build_resize(b, type, offset, true);
    if (scale != 1)
        offset = build_binary_flagged(b, OP_MUL, flags ? FLAG_NSW : 0, offset, const_bits(r->fn, type, scale));
    return build_ptr_add(b, pointer, offset, flags);
}

static Operand read_element_pointer(Reader *r)
{
    Function *fn = r->fn;
    uint8_t flags = read_flags(r) & FLAG_INBOUNDS;
    open_operands(r);
    TextType *type = measure_type(r, read_type(r));
    expect_text(r, ",");
    Value pointer = read_address(r);
    uint64_t offset = 0;

    for (bool is_first = true; accept_operand_comma(r); is_first = false) {
        Operand index = read_typed_operand(r);
        Value value = leaf_value(r, index);
        bool is_known = is_const(fn, value) && !index.type->odd_bits &&
                        (!is_vector(index.type->leaf) || is_vector(type_of(fn, pointer)));
        uint64_t position = is_known ? (uint64_t)signed_const(fn, value) : 0;
        if (is_first)
            offset = position * type->size;
        else if (type->form == FORM_STRUCT && !is_known)
            refuse_at(r, r->b.loc, "an index into a struct must be constant");
        else
            type = member_type(r, type, position, &offset);
        if (!is_known)
            pointer = add_scaled_index(r, pointer, index, type->size, flags);
    }
    if (offset)
        pointer = build_ptr_add(&r->b, pointer, const_bits(fn, as_integer(type_of(fn, pointer)), offset), flags);
    return leaf_operand(r, leaf_type(r, type_of(fn, pointer)), pointer);
}

static Operand read_atomic_update(Reader *r)
{
    Access access = {.is_volatile = accept_text(r, "volatile")};
    int32_t operation = accept_one_of(r, atomic_words, COUNT_OF(atomic_words));
    if (operation < 0)
        refuse(r, "the atomic operation '%s' is not supported", r->next.name->text);
    access.operation = (uint32_t)operation;
    Value address = read_address(r);
    expect_text(r, ",");
    Operand x = read_typed_operand(r);
    read_atomicity(r, &access);
    read_access_alignment(r, &access, x.type);
    return leaf_operand(r, x.type,
                        build_memory(&r->b, OP_ATOMIC_RMW, x.type->leaf, access, VALUES(address, leaf_value(r, x))));
}

static Operand read_compare_exchange(Reader *r)
{
    accept_text(r, "weak");
    Access access = {.is_volatile = accept_text(r, "volatile")};
    Value address = read_address(r);
    expect_text(r, ",");
    Operand expected = read_typed_operand(r);
    expect_text(r, ",");
    Value desired = leaf_value(r, read_typed_operand(r));
    read_atomicity(r, &access);
    Ordering on_failure = read_ordering(r);
    bool needs_both = access.ordering == ORDER_RELEASE && on_failure == ORDER_ACQUIRE;
    access.ordering = needs_both ? ORDER_ACQ_REL : max_u32(access.ordering, on_failure);
    read_access_alignment(r, &access, expected.type);

    TextType *pair = arena_new(r->arena, TextType);
    pair->form = FORM_STRUCT;
    array_push(r->arena, &pair->members, expected.type);
    array_push(r->arena, &pair->members, leaf_type(r, TYPE_I1));
    Operand result = {measure_type(r, pair), arena_uninitialized(r->arena, Value, 2)};
    result.leaves[0] =
        build_memory(&r->b, OP_CMPXCHG, expected.type->leaf, access, VALUES(address, leaf_value(r, expected), desired));
    result.leaves[1] = build_compare(&r->b, ICMP_EQ, result.leaves[0], leaf_value(r, expected));
    return result;
}

static Operand read_va_arg(Reader *r)
{
    Value list = read_address(r);
    expect_text(r, ",");
    TextType *type = read_type(r);
    if (type->form != FORM_LEAF)
        refuse_at(r, r->b.loc, "va_arg of an aggregate is not supported");
    Inst inst = {.op = OP_VA_ARG, .type = type->leaf, .detail = simple_signature(r->module, type->leaf, 0, NULL)->id};
    return leaf_operand(r, type, build_inst(&r->b, inst, VALUES(list)));
}

bool read_memory_instruction(Reader *r, const char *word, Operand *result)
{
    if (strcmp(word, "load") == 0 || strcmp(word, "store") == 0) {
        *result = read_load_or_store(r, word[0] == 's');
    } else if (strcmp(word, "getelementptr") == 0) {
        *result = read_element_pointer(r);
    } else if (strcmp(word, "alloca") == 0) {
        *result = read_alloca(r);
    } else if (strcmp(word, "atomicrmw") == 0) {
        *result = read_atomic_update(r);
    } else if (strcmp(word, "cmpxchg") == 0) {
        *result = read_compare_exchange(r);
    } else if (strcmp(word, "va_arg") == 0) {
        *result = read_va_arg(r);
    } else if (strcmp(word, "fence") == 0) {
        Access access = {0};
        read_atomicity(r, &access);
        build_memory(&r->b, OP_FENCE, TYPE_VOID, access, NO_VALUES);
    } else {
        return false;
    }
    return true;
}
