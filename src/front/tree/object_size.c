/* Sizes that follow from how a pointer is written. The optimizer finds the others: see opt/calls/object_sizes.c. */
#include "front/tree/object_size.h"

#include "base/bits.h"
#include "front/tree/constant.h"

static Int128 bytes_after(Int128 offset, uint64_t size)
{
    return offset >= 0 && offset < size ? size - offset : 0;
}

/* The size of a variable with a flexible array member follows from its initializer, which may be elsewhere. */
static bool has_known_size(const Decl *decl, const CType *type)
{
    bool is_open = type->tag && type->tag->has_flexible_array && !decl->data;
    return type->is_complete && !type->has_variable_size && !is_open;
}

Int128 bytes_left_in_variable(const Expr *pointer, bool in_subobject)
{
    Int128 offset = 0, limit = INT64_MAX, index;
    for (bool is_object = false;; pointer = pointer->operand) {
        const CType *type = pointer->type;
        if (pointer->kind == EXPR_DECL && is_object && has_known_size(pointer->decl, type)) {
            Int128 left = bytes_after(offset, max_u64(pointer->decl->size, type->size));
            return left < limit ? left : limit;
        }
        /* The address of an element stays within its array. A step back from a member leads to its struct. */
        if (in_subobject && pointer->kind == EXPR_ADDRESS &&
            (pointer->is_implicit || pointer->operand->kind != EXPR_DEREF)) {
            const CType *part = pointer->operand->type;
            if (part->is_complete && pointer->operand->kind != EXPR_DECL && offset >= 0)
                limit = bytes_after(offset, part->size);
            in_subobject = false;
        }
        if (pointer->kind == EXPR_MEMBER)
            offset += pointer->member->offset;
        else if ((pointer->kind == EXPR_POINTER_ADD || pointer->kind == EXPR_POINTER_SUBTRACT) &&
                 !type->element->has_variable_size && evaluate_integer(pointer->right, &index))
            offset += (pointer->kind == EXPR_POINTER_ADD ? index : -index) * type->element->size;
        else if (pointer->kind == EXPR_ADDRESS || pointer->kind == EXPR_DEREF)
            is_object = pointer->kind == EXPR_ADDRESS;
        else if (pointer->kind != EXPR_CONVERT)
            return -1;
    }
}

static bool has_firm_end(const Expr *access, FlexibleArrays flexible)
{
    const CType *record = access->operand->type;
    bool is_last = access->member == &record->tag->members[record->tag->member_count - 1];
    if (record->kind != CTYPE_STRUCT)
        return false;
    if (!is_last)
        return access->type->size; /* an empty one marks a place */
    if (access->type->kind != CTYPE_ARRAY || !access->type->is_complete || flexible == FLEXIBLE_ANY)
        return false;
    return flexible == FLEXIBLE_IF_UNSIZED || access->type->length > (flexible == FLEXIBLE_UP_TO_ONE ? 1 : 0);
}

uint64_t most_bytes_left_in_member(const Expr *pointer, FlexibleArrays flexible)
{
    Int128 offset = 0, index;
    bool is_offset_known = true;
    for (;;) {
        if (pointer->kind == EXPR_CONVERT && pointer->operand->type->kind == CTYPE_POINTER) {
            pointer = pointer->operand;
        } else if (pointer->kind == EXPR_ADDRESS && pointer->operand->kind == EXPR_DEREF) {
            pointer = pointer->operand->operand;
        } else if (pointer->kind == EXPR_POINTER_ADD) {
            if (evaluate_integer(pointer->right, &index))
                offset += index * pointer->type->element->size;
            else
                is_offset_known = false;
            pointer = pointer->left;
        } else {
            break;
        }
    }
    if (pointer->kind != EXPR_ADDRESS || pointer->operand->kind != EXPR_MEMBER ||
        !has_firm_end(pointer->operand, flexible))
        return UINT64_MAX;

    /* Arithmetic that may leave the member is how programs get from it to its struct. */
    const CType *member = pointer->operand->type;
    if (!is_offset_known)
        return member->kind == CTYPE_ARRAY ? member->size : UINT64_MAX;
    return offset < 0 ? UINT64_MAX : (uint64_t)bytes_after(offset, member->size);
}
