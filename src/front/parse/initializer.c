/* Initializers, resolved to a flat list of stores.
 *
 * Method: a stack of the subobjects being filled stands for the standard's "current object"; designators reset it,
 *         and omitted braces grow it. Where a later entry may override earlier ones, the range is noted, and the
 *         entries that it covers are dropped in one sweep at the end.
 * Cost:   linear, plus a sort if anything may be overridden. */
#include "base/bits.h"
#include "front/check.h"
#include "front/declaration.h"
#include "front/literal.h"
#include "front/tree/constant.h"
#include "front/tree/input_limits.h"

#include <stdlib.h>

/* An aggregate, and the position in it of the next thing to initialize. */
typedef struct Subobject {
    const CType *type;
    uint64_t offset, position;
    uint64_t repeats; /* further positions that a range designator covers */
} Subobject;

typedef struct Override {
    uint64_t start, end;
    uint32_t item_count; /* only items before this are dropped */
} Override;

typedef struct Filling {
    Parser *parser;
    Decl *variable;
    uint32_t first_item;
    uint64_t reach;  /* the end of the furthest item */
    uint64_t length; /* of the variable, if it is an array */
    Array(Override) overrides;
    Map union_members; /* by offset and type: the position of the one that holds a value */
    bool uses_later_union_member;
    bool repeats_or_replaces_lists; /* which `union_members` does not follow */
} Filling;

static bool is_aggregate(const CType *type)
{
    return IS_AMONG(type->kind, CTYPE_VECTOR, CTYPES_AGGREGATE);
}

static Subobject *top(Filling *filling)
{
    return &array_last(&filling->parser->subobjects);
}

static uint64_t part_count(const CType *type)
{
    if (ctype_is_record(type))
        return type->tag->member_count;
    return type->kind == CTYPE_COMPLEX ? 2 : type->is_complete ? type->length : UINT64_MAX;
}

static void skip_unnamed_bit_fields(Subobject *object)
{
    const Tag *tag = ctype_is_record(object->type) ? object->type->tag : NULL;
    while (tag && object->position < tag->member_count && tag->members[object->position].is_bit_field &&
           !tag->members[object->position].name)
        object->position++;
}

static void enter(Filling *filling, InitializerItem place)
{
    Parser *parser = filling->parser;
    array_push(&parser->scratch, &parser->subobjects, (Subobject){.type = place.type, .offset = place.offset});
    skip_unnamed_bit_fields(top(filling));
}

static void step(Subobject *object)
{
    object->position = object->type->kind == CTYPE_UNION ? UINT64_MAX : object->position + 1 + object->repeats;
    object->repeats = 0;
    skip_unnamed_bit_fields(object);
}

static void override(Filling *filling, uint64_t start, const CType *type)
{
    Parser *parser = filling->parser;
    if (start < filling->reach)
        array_push(&parser->scratch, &filling->overrides,
                   (Override){start, type->is_complete ? start + type->size : UINT64_MAX, parser->item_stack.count});
}

static MapValue *union_member(Filling *filling, uint64_t offset, const CType *type)
{
    return map_slot(&filling->parser->scratch, &filling->union_members,
                    hash_mix(hash_mix(0, offset), type->tag->index) >> 1);
}

/* The place for the next value. */
static InitializerItem next_place(Filling *filling, SourceLoc loc)
{
    Parser *parser = filling->parser;
    const Subobject *object = top(filling);
    const CType *type = object->type;
    if (!ctype_is_record(type)) {
        uint64_t count = object->position + object->repeats + 1, size = max_u64(type->element->size, 1);
        if (!type->is_complete && count >= MAX_TYPE_SIZE / size)
            report_fatal(parser->diagnostics, loc, "array is too large");
        if (type == filling->variable->type)
            filling->length = max_u64(filling->length, count);
        return (InitializerItem){
            .offset = object->offset + object->position * type->element->size,
            .type = ctype_qualified(parser->types, type->element, type->qualifiers & QUALIFIER_BIG_ENDIAN)};
    }
    const Member *member = &type->tag->members[object->position];
    if (type->kind == CTYPE_UNION) {
        MapValue *active = union_member(filling, object->offset, type);
        if (active->number != object->position)
            override(filling, object->offset, type);
        active->number = object->position;
        filling->uses_later_union_member |= object->position && type->tag->has_short_pointer;
    }
    return (InitializerItem){object->offset + member->offset, member->type, member->is_bit_field ? member : NULL, NULL};
}

static uint64_t item_end(const InitializerItem *item)
{
    return item->offset +
           (item->bit_field ? (item->bit_field->bit_offset + item->bit_field->bit_width + 7U) / 8 : item->type->size);
}

static void add_item(Filling *filling, InitializerItem item)
{
    Parser *parser = filling->parser;
    if (is_error(item.value))
        return;
    if (parser->item_stack.count >= MAX_INITIALIZER_ITEMS)
        report_fatal(parser->diagnostics, item.value->loc, "an initializer cannot have more than %d elements",
                     MAX_INITIALIZER_ITEMS);
    if (!item.bit_field)
        override(filling, item.offset, item.type);
    filling->reach = max_u64(filling->reach, item_end(&item));
    array_push(&parser->scratch, &parser->item_stack, item);
}

/* ---- Values ---- */

static bool is_string_for(const CType *type, const Expr *value)
{
    if (type->kind != CTYPE_ARRAY || value->kind != EXPR_STRING || type->qualifiers & QUALIFIER_BIG_ENDIAN)
        return false;
    CTypeKind kind = type->element->kind;
    return value->string->element_size == 1 ? IS_AMONG(kind, CTYPES_CHARACTER) : kind == value->type->element->kind;
}

static void add_value(Filling *filling, InitializerItem place, Expr *value)
{
    Parser *parser = filling->parser;
    place.value = value;
    if (is_string_for(place.type, value)) {
        if (place.type == filling->variable->type)
            filling->length = value->type->length;
        if (!place.type->is_complete)
            place.type = ctype_array(parser->types, place.type->element, value->type->length);
        else if (place.type->length + 1 < value->type->length)
            warn_at(parser, WARNING_EXCESS_INITIALIZERS, value->loc, "initializer-string for the array is too long");
    } else if (place.type->kind == CTYPE_ARRAY) {
        place.value = is_error(value)
                          ? value
                          : fail_at(parser, start_of(value),
                                    "an array needs an initializer list or a string literal of its element type");
    } else {
        value = make_rvalue(parser, value);
        place.value = convert_as_assigned(parser, value, place.type, INITIALIZING);
        if (filling->variable->is_constexpr)
            check_constexpr_value(parser, value, place.value);
    }
    add_item(filling, place);
}

static bool takes_whole(const CType *type, const Expr *value)
{
    if (type->kind == CTYPE_VECTOR)
        return value->type->kind == CTYPE_VECTOR;
    return !is_aggregate(type) || type->plain == value->type->plain
               ? type->kind != CTYPE_ARRAY || is_string_for(type, value)
               : is_string_for(type, value);
}

/* Goes down through omitted braces to the first subobject that can take the value. */
static void place_value(Filling *filling, InitializerItem place, Expr *value)
{
    while (!takes_whole(place.type, value) && !is_error(value)) {
        enter(filling, place);
        if (top(filling)->position >= part_count(place.type)) {
            error_at(filling->parser, start_of(value),
                     "the initializer for an aggregate with no elements needs its own braces");
            return;
        }
        place = next_place(filling, value->loc);
    }
    add_value(filling, place, value);
}

static bool at_plain_number(Parser *parser)
{
    return at(parser, TOKEN_NUMBER) && peek(parser)->kind == TOKEN_COMMA;
}

/* A run of plain numbers in a static array of integers becomes one item, since such tables can be huge. Stops
 * before the comma after the last one. */
static bool parse_number_run(Filling *filling)
{
    Parser *parser = filling->parser;
    Subobject *array = top(filling);
    const CType *element = array->type->element;
    if (array->type->kind != CTYPE_ARRAY || !IS_AMONG(element->kind, CTYPES_STANDARD_INTEGER) ||
        filling->variable->storage == STORAGE_AUTOMATIC || filling->variable->is_constexpr ||
        element->qualifiers & QUALIFIER_BIG_ENDIAN || !at_plain_number(parser))
        return false;
    SourceLoc loc = parser->token.loc;
    InitializerItem place = next_place(filling, loc);
    if (place.offset < filling->reach)
        return false;
    Buffer bytes = buffer_make(parser->arena);
    do {
        Number number = read_number(parser->diagnostics, &parser->token);
        if (IS_AMONG(number.kind, CTYPES_INT128, CTYPES_FLOATING) || number.is_imaginary ||
            number.integer > low_bits_mask(8 * (uint32_t)element->size))
            break;
        buffer_append(&bytes, &number.integer, element->size);
        array->position++;
        advance(parser);
        advance(parser);
    } while (array->position < part_count(array->type) && at_plain_number(parser));
    if (!bytes.size)
        return false;
    if (array->type == filling->variable->type)
        filling->length = max_u64(filling->length, array->position);
    place.value = make_string(parser, buffer_bytes(&bytes), element, loc);
    place.type = place.value->type;
    add_item(filling, place);
    return true;
}

/* ---- Designators ---- */

static bool parse_index_designator(Filling *filling)
{
    Parser *parser = filling->parser;
    SourceLoc loc = parser->token.loc;
    Int128 first = 0, last;
    advance(parser);
    bool is_valid = parse_integer_constant(parser, &first);
    last = first;
    if (at(parser, TOKEN_ELLIPSIS))
        note_extension(parser, WARNING_GNU_DESIGNATOR, parser->token.loc, "a range in a designator");
    if (accept_token(parser, TOKEN_ELLIPSIS))
        is_valid &= parse_integer_constant(parser, &last);
    expect_closing(parser, TOKEN_RIGHT_BRACKET, loc);
    Subobject *array = top(filling);
    if (!is_valid)
        return false;
    if (array->type->kind != CTYPE_ARRAY) {
        error_at(parser, loc, "an array designator cannot initialize type %s", quoted(parser, array->type));
    } else if (first < 0 || last < first || last >= part_count(array->type)) {
        error_at(parser, loc, "array designator is outside the bounds of %s", quoted(parser, array->type));
    } else {
        array->position = (uint64_t)first;
        array->repeats = (uint64_t)(last - first);
        return true;
    }
    return false;
}

static bool parse_member_designator(Filling *filling)
{
    Parser *parser = filling->parser;
    bool has_dot = accept_token(parser, TOKEN_DOT);
    SourceLoc loc = parser->token.loc;
    const Identifier *name = expect_identifier(parser);
    if (!has_dot)
        advance(parser);
    if (!name || !ctype_is_record(top(filling)->type)) {
        error_at(parser, loc, "a field designator cannot initialize type %s", quoted(parser, top(filling)->type));
        return false;
    }
    for (;; enter(filling, next_place(filling, loc))) {
        Subobject *record = top(filling);
        const Member *member = find_member(parser, record->type->tag, name->name);
        if (!member) {
            report_no_member(parser, record->type, name->name, loc);
            return false;
        }
        record->position = (uint64_t)(member - record->type->tag->members);
        note_reference(parser->references, member->name,
                       (Reference){loc, ACTION_WRITES, ENTITY_MEMBER, .tag = record->type->tag}, NULL);
        if (member->name)
            return true;
    }
}

static bool at_designator(Parser *parser)
{
    return at(parser, TOKEN_DOT) || at(parser, TOKEN_LEFT_BRACKET) ||
           (at(parser, TOKEN_IDENTIFIER) && peek(parser)->kind == TOKEN_COLON);
}

static bool parse_designators(Filling *filling)
{
    Parser *parser = filling->parser;
    for (bool is_first = true;; enter(filling, next_place(filling, parser->token.loc)), is_first = false) {
        /* GNU C has `member: value` and `[index] value`. */
        bool is_old_style = at(parser, TOKEN_IDENTIFIER), may_omit_sign = is_first && !at(parser, TOKEN_DOT);
        if (!(at(parser, TOKEN_LEFT_BRACKET) ? parse_index_designator(filling) : parse_member_designator(filling)))
            break;
        if (is_old_style || (!at(parser, TOKEN_DOT) && !at(parser, TOKEN_LEFT_BRACKET))) {
            if (!accept_token(parser, TOKEN_ASSIGN) && !may_omit_sign)
                error_at(parser, parser->token.loc, "expected '=' or another designator");
            return true;
        }
    }
    while (!at(parser, TOKEN_END) && !at(parser, TOKEN_RIGHT_BRACE) && !accept_token(parser, TOKEN_ASSIGN))
        advance(parser);
    return false;
}

/* Copies the items from `first` on to the other positions of each range designator. Each value is computed once. */
static void repeat_ranges(Filling *filling, uint32_t outermost, uint32_t first, InitializerItem place)
{
    Parser *parser = filling->parser;
    for (uint32_t level = parser->subobjects.count; level-- > outermost;) {
        Subobject *array = &parser->subobjects.at[level];
        uint32_t end = parser->item_stack.count;
        filling->repeats_or_replaces_lists |= array->repeats && ctype_holds_short_pointer(array->type);
        for (uint64_t copy = 1; copy <= array->repeats && (end > first || place.offset < filling->reach); copy++) {
            uint64_t shift = copy * array->type->element->size;
            if (!place.bit_field)
                override(filling, place.offset + shift, place.type);
            for (uint32_t i = first; i < end; i++) {
                InitializerItem item = parser->item_stack.at[i];
                if (filling->variable->storage == STORAGE_AUTOMATIC && has_side_effects(item.value)) {
                    bool is_saved = item.value->kind == EXPR_LOAD && item.value->operand->kind == EXPR_COMPOUND_LITERAL;
                    if (!is_saved)
                        parser->item_stack.at[i].value =
                            make_rvalue(parser, make_temporary(parser, item.value->type, item.value));
                    item.value = make_rvalue(
                        parser, make_reference(parser, parser->item_stack.at[i].value->operand->decl, item.value->loc));
                }
                item.offset += shift;
                add_item(filling, item);
            }
        }
        array->position += array->repeats;
        array->repeats = 0;
    }
}

/* ---- Lists ---- */

static void parse_list(Filling *filling, InitializerItem place);

static void skip_entry(Parser *parser)
{
    if (at(parser, TOKEN_LEFT_BRACE))
        skip_balanced(parser);
    else
        parse_assignment(parser);
}

/* Leaves the subobjects that are full, down to the list's own. False if that is full too. */
static bool find_room(Filling *filling, uint32_t level)
{
    Parser *parser = filling->parser;
    while (top(filling)->position >= part_count(top(filling)->type)) {
        if (parser->subobjects.count == level + 1)
            return false;
        parser->subobjects.count--;
        step(top(filling));
    }
    return true;
}

/* Returns whether it also read the comma after the entry. */
static bool parse_entry(Filling *filling, uint32_t level)
{
    Parser *parser = filling->parser;
    bool is_designated = at_designator(parser);
    if (is_designated)
        parser->subobjects.count = level + 1;
    if (is_designated ? !parse_designators(filling) : !find_room(filling, level)) {
        if (is_designated)
            parser->subobjects.count = level + 1;
        else
            warn_at(parser, WARNING_EXCESS_INITIALIZERS, parser->token.loc, "excess elements in initializer");
        skip_entry(parser);
        return false;
    }
    if (!is_designated && parse_number_run(filling))
        return true;
    uint32_t first = parser->item_stack.count;
    InitializerItem place = next_place(filling, parser->token.loc);
    if (at(parser, TOKEN_LEFT_BRACE)) {
        parse_list(filling, place);
    } else {
        Expr *value = parse_assignment(parser);
        const Subobject *object = top(filling);
        if (parser->subobjects.count == level + 1 && !is_designated && !object->position &&
            takes_whole(object->type, value) && !ctype_is_record(object->type) &&
            (object->type->kind != CTYPE_COMPLEX || !at(parser, TOKEN_COMMA) ||
             peek(parser)->kind == TOKEN_RIGHT_BRACE)) {
            add_value(filling, (InitializerItem){.offset = object->offset, .type = object->type}, value);
            top(filling)->position = UINT64_MAX;
            return false;
        }
        place_value(filling, place, value);
    }
    if (is_designated)
        repeat_ranges(filling, level, first, place);
    step(top(filling));
    return false;
}

static void parse_scalar_list(Filling *filling, InitializerItem place)
{
    Parser *parser = filling->parser;
    if (at(parser, TOKEN_LEFT_BRACE))
        parse_list(filling, place);
    else if (!at(parser, TOKEN_RIGHT_BRACE))
        add_value(filling, place, parse_assignment(parser));
    while (accept_token(parser, TOKEN_COMMA) && !at(parser, TOKEN_RIGHT_BRACE)) {
        warn_at(parser, WARNING_EXCESS_INITIALIZERS, parser->token.loc, "excess elements in scalar initializer");
        skip_entry(parser);
    }
}

static void parse_list(Filling *filling, InitializerItem place)
{
    Parser *parser = filling->parser;
    SourceLoc opening = parser->token.loc;
    if (place.type->kind == CTYPE_ERROR) {
        skip_balanced(parser);
        return;
    }
    begin_nested(parser);
    advance(parser);
    if (at(parser, TOKEN_RIGHT_BRACE))
        note_later_feature(parser, STANDARD_C23, opening, "an empty initializer");
    else if (at(parser, TOKEN_DOT) || at(parser, TOKEN_LEFT_BRACKET))
        note_later_feature(parser, STANDARD_C99, parser->token.loc, "a designator");
    filling->repeats_or_replaces_lists |= place.offset < filling->reach && ctype_holds_short_pointer(place.type);
    if (!place.bit_field)
        override(filling, place.offset, place.type);
    if (is_aggregate(place.type) || place.type->kind == CTYPE_COMPLEX) {
        uint32_t level = parser->subobjects.count;
        enter(filling, place);
        while (!at(parser, TOKEN_RIGHT_BRACE) && (parse_entry(filling, level) || accept_token(parser, TOKEN_COMMA)))
            continue;
        parser->subobjects.count = level;
    } else {
        parse_scalar_list(filling, place);
    }
    if (!expect_closing(parser, TOKEN_RIGHT_BRACE, opening) && parser->stalled_kind != TOKEN_SEMICOLON)
        parser->abandoned_braces++;
    end_nested(parser);
}

/* ---- Finishing ---- */

typedef struct Placement {
    uint64_t offset;
    uint32_t item;
} Placement;

static int compare_placements(const void *left, const void *right)
{
    const Placement *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static Placement *sort_items(Filling *filling)
{
    Parser *parser = filling->parser;
    uint32_t first = filling->first_item, count = parser->item_stack.count - first;
    Placement *sorted = arena_uninitialized(&parser->scratch, Placement, count);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = (Placement){parser->item_stack.at[first + i].offset, first + i};
    if (count > 1)
        qsort(sorted, count, sizeof *sorted, compare_placements);
    return sorted;
}

static void drop_overridden(Filling *filling)
{
    Parser *parser = filling->parser;
    InitializerItem *items = parser->item_stack.at;
    uint32_t count = parser->item_stack.count - filling->first_item, kept = filling->first_item;
    const Placement *sorted = sort_items(filling);
    for (const Override *range = filling->overrides.at; range < filling->overrides.at + filling->overrides.count;
         range++) {
        uint32_t low = 0;
        for (uint32_t high = count, middle; middle = (low + high) / 2, low < high;) {
            if (sorted[middle].offset < range->start)
                low = middle + 1;
            else
                high = middle;
        }
        for (; low < count && sorted[low].offset < range->end; low++) {
            if (sorted[low].item < range->item_count && item_end(&items[sorted[low].item]) <= range->end)
                items[sorted[low].item].value = NULL;
        }
    }
    for (uint32_t i = kept; i < parser->item_stack.count; i++) {
        if (items[i].value)
            items[kept++] = items[i];
    }
    parser->item_stack.count = kept;
}

/* The items, for a walk by rising offset. */
typedef struct Coverage {
    const Placement *next;
    uint32_t left;
    uint64_t end; /* of the furthest item that has been passed */
} Coverage;

static bool is_covered(const Filling *filling, Coverage *coverage, uint64_t offset, uint64_t size)
{
    for (; coverage->left && coverage->next->offset <= offset; coverage->left--, coverage->next++)
        coverage->end = max_u64(coverage->end, item_end(&filling->parser->item_stack.at[coverage->next->item]));
    return coverage->end >= offset + size;
}

/* What the items leave out becomes zero bytes, so a short pointer needs an item to be null. */
static void add_null_pointers(Filling *filling, Coverage *coverage, uint64_t offset, const CType *type)
{
    Parser *parser = filling->parser;
    const Decl *variable = filling->variable;
    uint64_t size = type->is_complete ? type->size : variable->size - offset;
    /* A flexible array member has only the elements that were given. */
    if (!type->is_complete && filling->reach <= offset)
        return;
    if (!size || !ctype_holds_short_pointer(type) || is_covered(filling, coverage, offset, size))
        return;
    if (type->kind == CTYPE_POINTER) {
        Expr *zero = make_integer(parser, 0, basic_type(parser, CTYPE_INT), variable->loc);
        add_item(filling, (InitializerItem){offset, type, NULL, convert_to(parser, zero, type->plain)});
    } else if (type->kind == CTYPE_ARRAY) {
        for (uint64_t at = 0; at < size && type->element->size; at += type->element->size)
            add_null_pointers(filling, coverage, offset + at, type->element);
    } else if (type->kind == CTYPE_STRUCT) {
        for (uint32_t i = 0; i < type->tag->member_count; i++)
            add_null_pointers(filling, coverage, offset + type->tag->members[i].offset, type->tag->members[i].type);
    } else if (filling->uses_later_union_member && filling->repeats_or_replaces_lists) {
        report_fatal(parser->diagnostics, variable->loc,
                     "a range or an out-of-order list is not supported in the initializer of a union that holds a "
                     "pointer to local or private memory");
    } else {
        Subobject chosen = {.type = type, .position = union_member(filling, offset, type)->number};
        skip_unnamed_bit_fields(&chosen);
        add_null_pointers(filling, coverage, offset, type->tag->members[chosen.position].type);
    }
}

static void complete_short_pointers(Filling *filling)
{
    Parser *parser = filling->parser;
    Decl *variable = filling->variable;
    if (variable->type->has_variable_size)
        error_at(parser, variable->loc,
                 "initializing a variable-length array of pointers to local or private memory is not supported");
    Coverage coverage = {.next = sort_items(filling), .left = parser->item_stack.count - filling->first_item};
    add_null_pointers(filling, &coverage, 0, variable->type);
    variable->size = max_u64(variable->size, filling->reach);
}

/* So that later uses of a named constant need not evaluate it again. */
static void fold_named_constant(Parser *parser, InitializerItem *item)
{
    CConstant value;
    const CType *type = item->value->type;
    if (!ctype_is_real(type) || parser->pragmas.floats.is_strict || !evaluate_scalar(item->value, &value) ||
        value.kind == CCONSTANT_ADDRESS)
        return;
    SourceLoc loc = item->value->loc;
    item->value = value.kind == CCONSTANT_FLOAT ? make_float(parser, value.real, type, loc)
                                                : make_integer(parser, value.integer, type, loc);
}

static void evaluate(Filling *filling, const Initializer *initializer)
{
    Parser *parser = filling->parser;
    Decl *variable = filling->variable;
    const Expr *culprit;
    if (filling->reach > MAX_STATIC_DATA_SIZE)
        report_fatal(parser->diagnostics, variable->loc, "an initializer cannot reach past 2 GiB");
    variable->data = evaluate_initializer(parser->arena, initializer, &culprit);
    if (!variable->data)
        error_at(parser, start_of(culprit), "initializer element is not a compile-time constant");
}

static void finish(Filling *filling)
{
    Parser *parser = filling->parser;
    Decl *variable = filling->variable;
    if (variable->type->kind == CTYPE_ARRAY && !variable->type->is_complete)
        variable->type = ctype_array(parser->types, variable->type->element, filling->length);
    variable->size = max_u64(variable->type->size, filling->reach);
    if (variable->size > variable->type->size && variable->storage == STORAGE_AUTOMATIC)
        error_at(parser, variable->loc, "a flexible array member can be initialized only in a static variable");
    if (filling->overrides.count)
        drop_overridden(filling);
    if (ctype_holds_short_pointer(variable->type))
        complete_short_pointers(filling);

    Initializer *initializer = arena_new(parser->arena, Initializer);
    initializer->count = parser->item_stack.count - filling->first_item;
    if (initializer->count)
        initializer->items = arena_copy(parser->arena, parser->item_stack.at + filling->first_item,
                                        initializer->count * sizeof(InitializerItem));
    parser->item_stack.count = filling->first_item;
    initializer->is_whole = initializer->count == 1 && initializer->items->type->plain == variable->type->plain &&
                            variable->type->kind != CTYPE_ARRAY;
    if (initializer->is_whole && variable->type->qualifiers & QUALIFIER_CONST)
        fold_named_constant(parser, initializer->items);
    if (variable->storage != STORAGE_AUTOMATIC || variable->is_constexpr)
        evaluate(filling, initializer);
    variable->initializer = initializer;
}

static Filling start_filling(Parser *parser, Decl *variable)
{
    return (Filling){.parser = parser, .variable = variable, .first_item = parser->item_stack.count};
}

/* GNU C lets a compound literal stand for the list of an array. */
static void copy_array_literal(Filling *filling, const Decl *literal)
{
    filling->length = literal->type->length;
    for (uint32_t i = 0; i < literal->initializer->count; i++)
        add_item(filling, literal->initializer->items[i]);
}

void set_whole_initializer(Parser *parser, Decl *variable, Expr *value)
{
    Filling filling = start_filling(parser, variable);
    const CType *type = variable->type;
    if (type->kind == CTYPE_ARRAY && value->kind == EXPR_COMPOUND_LITERAL && !is_error(value) &&
        ctypes_compatible_unqualified(type, value->type))
        copy_array_literal(&filling, value->decl);
    else
        add_value(&filling, (InitializerItem){.type = type}, value);
    finish(&filling);
}

void parse_initializer(Parser *parser, Decl *variable)
{
    const CType *type = variable->type;
    bool is_empty = at(parser, TOKEN_LEFT_BRACE) && peek(parser)->kind == TOKEN_RIGHT_BRACE;
    if (type->kind == CTYPE_FUNCTION || (type->has_variable_size && (!is_empty || !variable->name))) {
        error_at(parser, variable->loc, "an object of type %s cannot be initialized", quoted(parser, type));
        variable->type = basic_type(parser, CTYPE_ERROR);
    } else if (type->kind != CTYPE_ARRAY && !require_complete(parser, type, variable->loc, "variable")) {
        variable->type = basic_type(parser, CTYPE_ERROR);
    }
    if (!at(parser, TOKEN_LEFT_BRACE)) {
        set_whole_initializer(parser, variable, parse_assignment(parser));
        return;
    }
    Filling filling = start_filling(parser, variable);
    parse_list(&filling, (InitializerItem){.type = variable->type});
    finish(&filling);
}
