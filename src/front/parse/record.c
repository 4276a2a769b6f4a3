/* Tags; the members of structs and unions, and their layout under the System V ABI. */
#include "base/bits.h"
#include "front/check.h"
#include "front/declaration.h"
#include "front/tree/input_limits.h"

/* ---- Tags ---- */

static Tag *resolve_tag(Parser *parser, TagHead *head, Identifier *identifier, CTypeKind kind, SourceLoc loc)
{
    bool defines = at(parser, TOKEN_LEFT_BRACE), declares = defines || at(parser, TOKEN_SEMICOLON);
    Tag *tag = look_up_tag(identifier);
    if (tag && (!declares || look_up_innermost_tag(parser, identifier))) {
        bool is_same_kind = tag->is_enum ? kind == CTYPE_UINT : kind == tag->type->kind;
        if (is_same_kind && defines && tag->is_defined && parser->standard >= STANDARD_C23) {
            head->repeated = tag;
            return ctype_new_tag(parser->types, kind, identifier->name, loc);
        }
        if (!is_same_kind)
            error_at(parser, loc, "'%s' was declared as a different kind of tag ('%s')", tag->name->text,
                     ctype_tag_word(tag));
        else if (defines && (tag->is_defined || tag->is_being_defined))
            error_at(parser, loc, "redefinition of '%s %s'", ctype_tag_word(tag), tag->name->text);
        else
            return tag;
        note_at(parser, tag->loc, "previous declaration is here");
        return ctype_new_tag(parser->types, kind, identifier->name, loc);
    }
    tag = ctype_new_tag(parser->types, kind, identifier->name, loc);
    if (parser->prototype_depth && (!defines || parser->standard < STANDARD_C23))
        warn_at(parser, WARNING_VISIBILITY, loc, "declaration of '%s %s' will not be visible outside of this function",
                ctype_tag_word(tag), tag->name->text);
    bind_tag(parser, identifier, tag);
    return tag;
}

TagHead parse_tag_head(Parser *parser)
{
    TagHead head = {0};
    CTypeKind kind = at(parser, KEYWORD_ENUM) ? CTYPE_UINT : at(parser, KEYWORD_UNION) ? CTYPE_UNION : CTYPE_STRUCT;
    SourceLoc loc = parser->token.loc;
    advance(parser);
    parse_attributes(parser, &head.attributes);
    Identifier *identifier = NULL;
    if (at(parser, TOKEN_IDENTIFIER)) {
        loc = parser->token.loc;
        identifier = expect_identifier(parser);
    }
    if (kind == CTYPE_UINT && at(parser, TOKEN_COLON) && !parser->in_generic_type && starts_type_name(peek(parser))) {
        advance(parser);
        Specifiers specifiers = {0};
        parse_specifiers(parser, &specifiers, IN_TYPE_NAME);
        head.fixed_type = specifiers.type;
    }
    if (!identifier && !at(parser, TOKEN_LEFT_BRACE))
        syntax_error(parser, parser->token.loc, "expected a tag name or '{'");
    head.tag =
        identifier ? resolve_tag(parser, &head, identifier, kind, loc) : ctype_new_tag(parser->types, kind, NULL, loc);
    if (at(parser, TOKEN_LEFT_BRACE))
        head.tag->loc = loc;
    Action action = at(parser, TOKEN_LEFT_BRACE) || at(parser, TOKEN_SEMICOLON) ? ACTION_DECLARES : ACTION_READS;
    note_reference(parser->references, head.tag->name, (Reference){loc, action, ENTITY_TAG, .tag = head.tag}, NULL);
    return head;
}

static bool have_same_contents(const Tag *a, const Tag *b);

static bool are_same_member(const Member *a, const Member *b)
{
    const Tag *inner = a->type->tag, *other = b->type->tag;
    if (a->name != b->name || a->offset != b->offset || a->alignment != b->alignment || a->bit_width != b->bit_width)
        return false;
    if (!a->name && inner && other)
        return have_same_contents(inner, other);
    return ctypes_compatible(a->type, b->type);
}

static bool have_same_contents(const Tag *a, const Tag *b)
{
    if (a->type->kind != b->type->kind || a->type->size != b->type->size || a->member_count != b->member_count ||
        a->enumerators.count != b->enumerators.count)
        return false;
    for (uint32_t i = 0; i < a->member_count; i++) {
        if (!are_same_member(&a->members[i], &b->members[i]))
            return false;
    }
    for (uint32_t i = 0; i < a->enumerators.count; i++) {
        const Decl *left = a->enumerators.at[i], *right = b->enumerators.at[i];
        if (left->name != right->name || left->value != right->value)
            return false;
    }
    return true;
}

/* Says whether the two are the same, and if so leaves them one type. Members that refer back must see that. */
static bool try_to_unify(Tag *tag, const Tag *earlier)
{
    tag->type->plain = earlier->type->plain;
    for (uint32_t i = 0; i < tag->incomplete_copies.count; i++)
        tag->incomplete_copies.at[i]->plain = tag->type->plain;
    if (have_same_contents(tag, earlier))
        return true;
    tag->type->plain = tag->type;
    return false;
}

void match_earlier_definition(Parser *parser, const TagHead *head)
{
    Tag *tag = head->tag;
    if (parser->standard < STANDARD_C23 || !tag->name)
        return;
    MapValue *latest = map_slot(&parser->scratch, &parser->latest_tags, tag->name->id);
    const Tag *earlier = head->repeated ? head->repeated : latest->pointer;
    if (!earlier || !parser->scope_depth)
        latest->pointer = tag;
    if (earlier && !try_to_unify(tag, earlier) && head->repeated) {
        error_at(parser, tag->loc, "redefinition of '%s %s' with other contents", ctype_tag_word(tag), tag->name->text);
        note_at(parser, earlier->loc, "previous definition is here");
    }
}

/* ---- Layout ---- */

typedef struct Layout {
    bool is_union, is_packed;
    uint32_t pack; /* from the pragma; 0: no limit */
    uint32_t alignment;
    Uint128 end; /* in bits */
} Layout;

static Uint128 align_bits(Uint128 bits, uint32_t bytes)
{
    Uint128 unit = (Uint128)8 * bytes;
    return (bits + unit - 1) & -unit;
}

/* An empty base takes no room, and what follows any other may lie in the padding at its end. */
static void place_base(Layout *layout, Member *base)
{
    const CType *type = base->type;
    base->alignment = layout->pack && type->tag->data_size ? min_u32(type->alignment, layout->pack) : type->alignment;
    layout->alignment = max_u32(layout->alignment, base->alignment);
    if (!type->tag->data_size)
        return;
    base->offset = (uint64_t)(align_bits(layout->end, base->alignment) / 8);
    layout->end = (Uint128)8 * (base->offset + type->tag->data_size);
}

/* On entry `member->alignment` is what its attributes asked for, or 0. */
static void place_member(Layout *layout, Member *member)
{
    const CType *type = member->type;
    bool is_empty_field = member->is_bit_field && !member->bit_width;
    bool is_packed = (layout->is_packed || member->is_packed) && !is_empty_field;
    uint32_t requested = member->alignment, alignment = max_u32(requested, is_packed ? 1 : type->alignment);
    if (layout->pack && !is_empty_field)
        alignment = min_u32(member->is_bit_field ? max_u32(alignment, type->alignment) : alignment, layout->pack);

    Uint128 start = layout->is_union ? 0 : layout->end,
            width = member->is_bit_field ? member->bit_width : (Uint128)8 * type->size;
    bool straddles =
        !is_packed && !layout->pack && (start & ((Uint128)8 * alignment - 1)) + width > (Uint128)8 * type->size;
    if (!member->is_bit_field || is_empty_field || straddles)
        start = align_bits(start, alignment);
    else if (requested && (!layout->pack || requested <= layout->pack))
        start = align_bits(start, requested);

    member->offset = (uint64_t)(start / 8);
    member->bit_offset = (uint8_t)(start % 8);
    member->alignment = alignment;
    layout->end = start + width > layout->end ? start + width : layout->end;
    if (member->name || !member->is_bit_field)
        layout->alignment = max_u32(layout->alignment, alignment);
}

/* A run reaches to the next member, so that an access may use the padding before it. */
static void find_bit_field_runs(Tag *tag)
{
    bool is_union = tag->type->kind == CTYPE_UNION;
    for (uint32_t first = 0, last; first < tag->member_count; first = last + 1) {
        for (last = first; last < tag->member_count && tag->members[last].bit_width;)
            last++;
        uint64_t end = last < tag->member_count && !is_union ? tag->members[last].offset : tag->type->size;
        for (uint32_t i = first; i < last; i++) {
            tag->members[i].run_offset = tag->members[first].offset;
            tag->members[i].run_size = end - tag->members[first].offset;
        }
    }
}

static void index_names(Parser *parser, const Tag *tag, uint32_t position, const Member *member)
{
    if (member->is_base)
        return;
    if (member->name) {
        MapValue *slot = map_slot(&parser->scratch, &parser->members, pair_key(tag->index, member->name->id));
        if (slot->number) {
            error_at(parser, member->loc, "duplicate member '%s'", member->name->text);
            note_at(parser, tag->members[slot->number - 1].loc, "previous declaration is here");
        }
        slot->number = position + 1;
    }
    for (uint32_t i = 0; !member->name && ctype_is_record(member->type) && i < member->type->tag->member_count; i++)
        index_names(parser, tag, position, &member->type->tag->members[i]);
}

static void summarize_member(Parser *parser, Tag *tag, uint32_t position)
{
    const Member *member = &tag->members[position];
    const CType *type = member->type;
    bool is_last = position + 1 == tag->member_count || tag->type->kind == CTYPE_UNION;
    if (!type->is_complete && !is_last)
        error_at(parser, member->loc, "flexible array member '%s' is not at the end of the struct", member->name->text);
    tag->has_flexible_array |= !type->is_complete;
    note_reference(parser->references, member->name,
                   (Reference){member->loc, ACTION_DECLARES, ENTITY_MEMBER, .tag = tag}, NULL);
    if (!member->name && !member->is_base && ctype_is_record(type))
        type->tag->holder = tag;
    uint32_t depth = type->depth;
    while (type->kind == CTYPE_ARRAY)
        type = type->element;
    bool is_record = ctype_is_record(type);
    tag->has_const_member |= type->qualifiers & QUALIFIER_CONST || (is_record && type->tag->has_const_member);
    tag->has_volatile_member |= type->qualifiers & QUALIFIER_VOLATILE || (is_record && type->tag->has_volatile_member);
    tag->has_short_pointer |= ctype_holds_short_pointer(type);
    tag->depth = max_u32(tag->depth, is_record ? depth + type->tag->depth + 1 : 0);
    if (tag->depth > MAX_TYPE_DEPTH)
        report_fatal(parser->diagnostics, member->loc, "the type is nested more than %d levels deep", MAX_TYPE_DEPTH);
    index_names(parser, tag, position, member);
}

/* Pointers, vectors and inner structs keep their own order. */
static void make_big_endian(Parser *parser, Member *member)
{
    const CType *type = member->type;
    while (type->kind == CTYPE_ARRAY)
        type = type->element;
    const CType *part = type->kind == CTYPE_COMPLEX ? type->element : type;
    if (!ctype_is_real(part) || (part->size == 1 && !member->is_bit_field))
        return;
    if (part->size > sizeof(uint64_t) || type->qualifiers & QUALIFIER_ATOMIC)
        error_at(parser, member->loc, "a big-endian member of type %s is not supported", quoted(parser, type));
    member->type = ctype_qualified(parser->types, member->type, QUALIFIER_BIG_ENDIAN);
}

void complete_record(Parser *parser, Tag *tag, uint32_t first, const Attributes *attributes, uint32_t pack)
{
    CType *type = tag->type;
    tag->member_count = parser->member_stack.count - first;
    if (tag->member_count)
        tag->members = arena_copy(parser->arena, parser->member_stack.at + first, tag->member_count * sizeof(Member));
    parser->member_stack.count = first;
    Layout layout = {.is_union = type->kind == CTYPE_UNION,
                     .is_packed = attributes->flags & CATTR_PACKED,
                     .pack = pack,
                     .alignment = max_u32(attributes->alignment, 1)};
    for (uint32_t i = 0; i < tag->member_count; i++) {
        if (attributes->is_big_endian)
            make_big_endian(parser, &tag->members[i]);
        (tag->members[i].is_base ? place_base : place_member)(&layout, &tag->members[i]);
        summarize_member(parser, tag, i);
    }
    if (layout.end / 8 >= MAX_TYPE_SIZE)
        report_fatal(parser->diagnostics, tag->loc, "type %s is too large", quoted(parser, type));
    tag->data_size = (uint64_t)(align_bits(layout.end, 1) / 8);
    type->size = (uint64_t)(align_bits(layout.end, layout.alignment) / 8);
    type->alignment = layout.alignment;
    type->may_alias = attributes->flags & CATTR_MAY_ALIAS;
    tag->is_transparent_union = layout.is_union && attributes->flags & CATTR_TRANSPARENT_UNION;
    tag->is_defined = true;
    find_bit_field_runs(tag);
}

/* ---- Members ---- */

void parse_bit_width(Parser *parser, Member *member)
{
    const CType *type = member->type;
    Int128 width;
    if (!parse_integer_constant(parser, &width) || type->kind == CTYPE_ERROR)
        width = -1;
    else if (!ctype_is_integer(type) || type->qualifiers & QUALIFIER_ATOMIC)
        error_at(parser, member->loc, "bit-field has non-integral type %s", quoted(parser, type));
    else if (width < 0 || (!width && member->name))
        error_at(parser, member->loc, "the width of a named bit-field must be positive");
    else if (width > (type->kind == CTYPE_BOOL ? 1 : 8 * type->size))
        error_at(parser, member->loc, "the width of the bit-field exceeds that of its type %s", quoted(parser, type));
    else
        member->is_bit_field = true;
    member->bit_width = member->is_bit_field ? (uint8_t)width : 0;
}

static bool check_member_type(Parser *parser, const Member *member)
{
    const CType *type = member->type;
    if (type->kind == CTYPE_FUNCTION)
        error_at(parser, member->loc, "field is declared as a function");
    else if (type->is_variably_modified)
        error_at(parser, member->loc,
                 "fields must have a constant size: a variable-length array in a structure is not supported");
    else
        return type->kind == CTYPE_ARRAY || require_complete(parser, type, member->loc, "field");
    return false;
}

static void add_member(Parser *parser, Member member, const Attributes *attributes)
{
    if (member.type->kind == CTYPE_ARRAY && !member.type->is_complete)
        note_later_feature(parser, STANDARD_C99, member.loc, "a flexible array member");
    if (!member.name && !member.is_bit_field)
        note_later_feature(parser, STANDARD_C11, member.loc, "an anonymous struct or union");
    check_alignas(parser, attributes, member.type, member.is_bit_field ? "a bit-field" : NULL);
    member.alignment = attributes->alignment;
    member.is_packed = attributes->flags & CATTR_PACKED;
    if (!check_member_type(parser, &member))
        member = (Member){.name = member.name, .type = basic_type(parser, CTYPE_ERROR), .loc = member.loc};
    array_push(&parser->scratch, &parser->member_stack, member);
}

static void parse_member_declaration(Parser *parser)
{
    Specifiers specifiers = {0};
    parse_specifiers(parser, &specifiers, IN_TYPE_NAME);
    if (specifiers.is_implicit_int && parser->token.loc == specifiers.loc) {
        syntax_error(parser, specifiers.loc, "expected the type of a member");
        return;
    }
    const CType *type = specifiers.type;
    if (at(parser, TOKEN_SEMICOLON) || specifiers.lacks_semicolon) {
        if (ctype_is_record(type) && !type->tag->name && !type->alias)
            add_member(parser, (Member){.type = type, .loc = specifiers.loc}, &specifiers.attributes);
        else if (!ctype_is_enum(type))
            warn_at(parser, WARNING_MISSING_DECLARATIONS, specifiers.loc, "declaration does not declare anything");
        expect_semicolon(parser, "member declaration");
        return;
    }
    do {
        Declarator declarator = {.type = type, .loc = parser->token.loc, .attributes = specifiers.attributes};
        if (!at(parser, TOKEN_COLON))
            parse_declarator(parser, &specifiers, NAME_REQUIRED, &declarator);
        Member member = {.name = declarator.identifier ? declarator.identifier->name : NULL,
                         .type = declarator.type,
                         .loc = declarator.loc};
        if (accept_token(parser, TOKEN_COLON))
            parse_bit_width(parser, &member);
        parse_attributes(parser, &declarator.attributes);
        if (member.name || member.is_bit_field)
            add_member(parser, member, &declarator.attributes);
    } while (accept_token(parser, TOKEN_COMMA));
    if (!at(parser, TOKEN_RIGHT_BRACE))
        expect_semicolon(parser, "member declaration");
}

const CType *parse_record(Parser *parser)
{
    TagHead head = parse_tag_head(parser);
    if (!at(parser, TOKEN_LEFT_BRACE))
        return head.tag->type;
    uint32_t first = parser->member_stack.count, pack = parser->pragmas.pack;
    SourceLoc opening = parser->token.loc;
    head.tag->is_being_defined = true;
    advance(parser);
    while (!at(parser, TOKEN_RIGHT_BRACE) && !at(parser, TOKEN_END)) {
        uint32_t outer_extension_depth = parser->extension_depth;
        while (accept_token(parser, KEYWORD_EXTENSION))
            parser->extension_depth++;
        if (at(parser, KEYWORD_STATIC_ASSERT))
            parse_static_assert(parser);
        else if (accept_token(parser, TOKEN_SEMICOLON))
            note_extension(parser, WARNING_EXTRA_SEMI, parser->previous_loc, "an extra ';'");
        else
            parse_member_declaration(parser);
        parser->extension_depth = outer_extension_depth;
        recover(parser);
    }
    if (parser->member_stack.count == first)
        note_extension(parser, WARNING_GNU_EMPTY_STRUCT, opening, "a struct or union with no members");
    expect_closing(parser, TOKEN_RIGHT_BRACE, opening);
    if (at(parser, KEYWORD_ATTRIBUTE))
        parse_attributes(parser, &head.attributes);
    complete_record(parser, head.tag, first, &head.attributes, pack);
    match_earlier_definition(parser, &head);
    ctype_complete_tag(head.tag);
    head.tag->is_being_defined = head.attributes.is_big_endian = false;
    return apply_type_attributes(parser, head.tag->type, &head.attributes);
}

const CType *make_va_list_type(Parser *parser)
{
    static const char *const names[] = {"gp_offset", "fp_offset", "overflow_arg_area", "reg_save_area"};
    NameTable *table = &parser->context->names;
    const CType *pointer = ctype_pointer(parser->types, basic_type(parser, CTYPE_VOID));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Member member = {.name = intern_string(table, names[i]),
                         .type = i < 2 ? basic_type(parser, CTYPE_UINT) : pointer};
        add_member(parser, member, &(Attributes){0});
    }
    Tag *tag = ctype_new_tag(parser->types, CTYPE_STRUCT, intern_string(table, "__va_list_tag"), 0);
    complete_record(parser, tag, 0, &(Attributes){0}, 0);
    ctype_complete_tag(tag);
    return ctype_array(parser->types, tag->type, 1);
}

const Member *find_member(const Parser *parser, const Tag *tag, const Name *name)
{
    uint64_t position = map_get(&parser->members, pair_key(tag->index, name->id)).number;
    return position ? &tag->members[position - 1] : NULL;
}

static void consider_members(Suggestion *suggestion, const Tag *tag)
{
    for (uint32_t i = 0; i < tag->member_count; i++) {
        const Member *member = &tag->members[i];
        if (member->name)
            consider_suggestion(suggestion, member->name);
        else if (ctype_is_record(member->type))
            consider_members(suggestion, member->type->tag);
    }
}

void report_no_member(Parser *parser, const CType *record, const Name *name, SourceLoc loc)
{
    Suggestion suggestion = start_suggestion(name);
    consider_members(&suggestion, record->tag);
    error_at(parser, loc, "no member named '%s' in %s%s", name->text, quoted(parser, record),
             suggestion_text(parser, &suggestion));
}
