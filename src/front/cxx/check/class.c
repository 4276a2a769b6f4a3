/* Classes: opening one indexes its members, and completing it lays it out as the Itanium ABI does. Nothing that shapes
 * the layout is skipped, and what is not known is refused. */
#include "front/cxx/cxx.h"

/* ---- Opening ---- */

static void add_base(Parser *parser, Class *record)
{
    for (; IS_AMONG(parser->token.kind, KEYWORD_ACCESS, KEYWORD_MEMBER_SPECIFIER); advance(parser)) {
        if (keyword_bit(&parser->token) == WORD_VIRTUAL)
            error_at(parser, parser->token.loc, "virtual bases are not supported in device code");
    }
    NameUse name = parse_cxx_name(parser, NAME_OF_TAG, NULL);
    Class *base = name.is_type ? class_of(name.type) : NULL;
    if (base && (base == record || base->opening == UNDER_WAY))
        error_at(parser, name.loc, "base %s is incomplete", quoted(parser, name.type));
    else if (base && open_class(parser, base))
        array_push(&parser->scratch, &record->bases, base);
    else if (name.is_type && name.type->kind != CTYPE_ERROR)
        error_at(parser, name.loc, "%s cannot be a base, since it is no complete class", quoted(parser, name.type));
    else if (!name.is_type)
        report_unknown_name(parser, &name, "type");
}

static void parse_bases(Parser *parser, Class *record)
{
    do {
        PackExpansion expansion;
        TokenIndex end = position(parser);
        while (
            !IS_AMONG(kind_at(&parser->cxx->tokens, end), TOKEN_ELLIPSIS, TOKEN_COMMA, TOKEN_LEFT_BRACE, TOKEN_END)) {
            TokenIndex after =
                kind_at(&parser->cxx->tokens, end) == TOKEN_LESS ? after_angles(&parser->cxx->tokens, end) : 0;
            end = after ? after : after_group(&parser->cxx->tokens, end);
        }
        if (kind_at(&parser->cxx->tokens, end) != TOKEN_ELLIPSIS ||
            !begin_expansion(parser, position(parser), end, &expansion))
            add_base(parser, record);
        else
            while (next_expansion(parser, &expansion, end + 1))
                add_base(parser, record);
    } while (accept_token(parser, TOKEN_COMMA));
}

static void parse_class_head(Parser *parser, Class *record)
{
    const CxxTokens *tokens = &parser->cxx->tokens;
    TokenIndex body = outline_declaration(tokens, record->head).tag_body;
    advance(parser);
    for (parse_attributes(parser, &record->attributes); at(parser, KEYWORD_ALIGNAS);
         parse_attributes(parser, &record->attributes))
        parse_alignas(parser, &record->attributes);
    while (position(parser) < body && !at(parser, TOKEN_COLON) && !at(parser, TOKEN_END))
        skip_group(parser);
    if (accept_token(parser, TOKEN_COLON))
        parse_bases(parser, record);
    seek(parser, after_group(tokens, body));
    if (at(parser, KEYWORD_ATTRIBUTE))
        parse_attributes(parser, &record->attributes);
    if (record->name)
        declare_name(parser, record->scope, record->name, (Entity){ENTITY_TYPE, .type = record->tag->type});
    index_declarations(parser, record->scope, body + 1, tokens->partners.at[body]);
}

static void find_body(Parser *parser, Class *record)
{
    if (record->generic) {
        NameScope *bindings = choose_specialization(parser, record->generic, record->arguments, record->request->loc);
        if (!bindings)
            return;
        record->head = bindings->bound->source->outline.tag_keyword;
        record->scope->parent = bindings;
        record->scope->has_packs = bindings->has_packs;
    } else if (record->name) {
        look_up_everywhere(parser, record->home, record->name);
        PendingList outside = qualified_declarations(parser, record->name);
        for (uint32_t i = 0; i < outside.count && !record->head; i++) {
            if (outside.at[i]->outline.tag_body && !outside.at[i]->outline.header)
                record->head = outside.at[i]->outline.tag_keyword;
        }
    }
}

bool open_class(Parser *parser, Class *record)
{
    if (record->opening != NOT_BEGUN || record->tag->is_enum)
        return repeat_failure(parser, record->failure);
    record->opening = UNDER_WAY;
    Detour detour = begin_apart(parser, record->home, record->head, record->request);
    if (!record->head)
        find_body(parser, record);
    if (record->head) {
        parser->cxx->context.scope = record->scope->parent;
        seek(parser, record->head);
        parse_class_head(parser, record);
    }
    if (has_failed_since(parser, detour.mark))
        explain_request(parser, record->request);
    record->failure = end_detour(parser, &detour);
    record->opening = record->head || record->failure.count ? FINISHED : NOT_BEGUN;
    return record->head && !record->failure.count;
}

/* ---- Layout ---- */

typedef Array(Field) FieldList;

static bool starts_with_class(const CType *type, const Tag *tag)
{
    type = innermost_element(type);
    for (uint32_t i = 0; ctype_is_record(type) && i < type->tag->member_count; i++) {
        if (!type->tag->members[i].offset && starts_with_class(type->tag->members[i].type, tag))
            return true;
    }
    return type->tag == tag;
}

static bool shares_empty_class(const CType *base, const CType *other)
{
    for (uint32_t i = 0; i < base->tag->member_count; i++) {
        if (base->tag->members[i].is_base && shares_empty_class(base->tag->members[i].type, other))
            return true;
    }
    return !base->tag->data_size && starts_with_class(other, base->tag);
}

/* Two objects of one type may not share an address, and the ABI would move one. */
static void check_empty_bases(Parser *parser, const Tag *tag)
{
    for (uint32_t i = 0; i < tag->member_count; i++) {
        const Member *base = &tag->members[i];
        for (uint32_t k = 0; base->is_base && k < tag->member_count; k++) {
            if (k != i && tag->members[k].offset == base->offset &&
                shares_empty_class(base->type, tag->members[k].type))
                error_at(parser, tag->loc,
                         "the layout of %s, which repeats an empty base, is not supported in device code",
                         quoted(parser, tag->type));
        }
    }
}

static uint32_t packing_at(const Parser *parser, TokenIndex at)
{
    const IndexArray *changes = &parser->cxx->packing;
    uint32_t pack = 0;
    for (uint32_t i = 0; i < changes->count && changes->at[i] <= at; i += 2)
        pack = changes->at[i + 1];
    return pack;
}

void lay_out_class(Parser *parser, Class *record, const Field *fields, uint32_t count)
{
    Tag *tag = record->tag;
    uint32_t first = parser->member_stack.count;
    for (uint32_t i = 0; i < count; i++) {
        const Class *inner = class_of(innermost_element(fields[i].member.type));
        record->is_plain_data &=
            !fields[i].initializer && !fields[i].member.type->reference && (!inner || inner->is_plain_data);
        record->has_mutable_part |= has_mutable_part(fields[i].member.type);
        array_push(&parser->scratch, &parser->member_stack, fields[i].member);
        array_push(&parser->scratch, &record->initializers, fields[i].initializer);
    }
    complete_record(parser, tag, first, &record->attributes, packing_at(parser, record->head));
    if (!tag->type->size && (!count || !tag->data_size))
        tag->type->size = tag->type->alignment;
    ctype_complete_tag(tag);
    record->completion = FINISHED;
    check_empty_bases(parser, tag);
    declare_special_members(parser, record);
    for (uint32_t i = 0; tag->data_size && i < tag->member_count; i++) {
        if (tag->members[i].is_base && !tag->members[i].type->tag->data_size)
            tag->data_size = max_u64(tag->data_size, tag->members[i].type->size);
    }
    /* A derived class may use the padding at the end of one that is not plain data. */
    if (record->is_plain_data && tag->data_size)
        tag->data_size = tag->type->size;
}

static void add_bases(Parser *parser, Class *record, FieldList *fields, SourceLoc loc)
{
    bool has_table = false;
    for (uint32_t i = 0; i < record->members.count; i++)
        record->is_polymorphic |= (record->members.at[i]->outline.words & WORD_VIRTUAL) != 0;
    for (uint32_t i = 0; i < record->bases.count; i++) {
        Class *base = record->bases.at[i];
        if (!require_complete(parser, base->tag->type, loc, "base"))
            continue;
        if (base->is_polymorphic && i && !has_table)
            error_at(parser, record->tag->loc, "in device code, a base with virtual functions must come first");
        has_table |= base->is_polymorphic;
    }
    if (record->is_polymorphic && !has_table) {
        Member table = {.name = intern_string(&parser->context->names, "(virtual functions)"),
                        .type = ctype_pointer(parser->types, basic_type(parser, CTYPE_VOID))};
        array_push(&parser->scratch, fields, (Field){.member = table});
    }
    record->is_polymorphic |= has_table;
    for (uint32_t i = 0; i < record->bases.count; i++)
        array_push(&parser->scratch, fields,
                   (Field){.member = {.type = record->bases.at[i]->tag->type, .loc = loc, .is_base = true}});
}

static bool may_declare_fields(const Outline *outline)
{
    return outline->kind == OUTLINE_OTHER && !outline->header && !(outline->words & (WORD_STATIC | WORD_TYPEDEF)) &&
           (outline->name || !outline->tag_keyword);
}

static void add_fields(Parser *parser, Class *record, Pending *pending, FieldList *fields)
{
    if (pending->anonymous) {
        const Tag *tag = pending->anonymous->tag;
        array_push(&parser->scratch, fields, (Field){.member = {.type = tag->type, .loc = tag->loc}});
    } else if (may_declare_fields(&pending->outline)) {
        parse_pending(parser, pending);
        if (pending->progress != FINISHED)
            error_at(parser, record->tag->loc, "%s depends on its own layout", quoted(parser, record->tag->type));
    }
    for (uint32_t i = 0; i < pending->fields.count; i++)
        array_push(&parser->scratch, fields, pending->fields.at[i]);
    record->has_mutable_part |= (pending->outline.words & WORD_MUTABLE) != 0;
    if (pending->is_private && pending->fields.count)
        record->is_plain_data = record->is_aggregate = false;
}

static void complete_opened_class(Parser *parser, Class *record)
{
    Mark start = mark(parser);
    FieldList fields = {0};
    add_bases(parser, record, &fields, record->tag->loc);
    record->is_aggregate = !record->is_polymorphic;
    record->is_plain_data = !fields.count;
    for (uint32_t i = 0; i < record->members.count; i++)
        add_fields(parser, record, record->members.at[i], &fields);
    for (uint32_t i = 0; i < fields.count && !has_failed_since(parser, start); i++) {
        const Member *member = &fields.at[i].member;
        if (member->type->kind != CTYPE_ARRAY)
            require_complete(parser, member->type, member->loc, "field");
    }
    if (has_failed_since(parser, start))
        return;
    lay_out_class(parser, record, fields.at, fields.count);
    for (uint32_t i = 0; i < record->members.count; i++) {
        /* The host's compiler has checked those of a class that is no instance. */
        if (record->generic && record->members.at[i]->outline.kind == OUTLINE_STATIC_ASSERT)
            parse_pending(parser, record->members.at[i]);
    }
}

bool complete_class(Parser *parser, Class *record, SourceLoc loc)
{
    if (record->completion != NOT_BEGUN)
        return repeat_failure(parser, record->failure) && record->tag->type->is_complete;
    if (record->generic && record->opening == NOT_BEGUN)
        record->request = new_request(parser, record->tag->name->text, loc);
    if (record->opening == UNDER_WAY || !open_class(parser, record))
        return false;
    record->completion = UNDER_WAY;
    Detour detour = begin_apart(parser, record->scope, record->head, record->request);
    complete_opened_class(parser, record);
    record->failure = end_detour(parser, &detour);
    record->completion = FINISHED;
    return !record->failure.count;
}

bool cxx_complete_type(Parser *parser, const CType *type, SourceLoc loc)
{
    Mark start = mark(parser);
    if (class_of(type))
        complete_class(parser, class_of(type), loc);
    return has_failed_since(parser, start);
}

/* ---- Bases and members of an object ---- */

int base_distance(Parser *parser, Class *derived, const Class *base)
{
    if (derived == base)
        return 0;
    Mark start = mark(parser);
    open_class(parser, derived);
    take_errors(parser, start);
    for (uint32_t i = 0; i < derived->bases.count; i++) {
        int distance = base_distance(parser, derived->bases.at[i], base);
        if (distance >= 0)
            return distance + 1;
    }
    return -1;
}

/* A reference stays its pointer. */
Expr *raw_member(Parser *parser, Expr *object, const Member *member)
{
    const CType *type = object->is_lvalue ? qualified(parser, member->type, cv_of(object->type)) : member->type;
    Expr *part = new_unary(parser, EXPR_MEMBER, type, object, object->loc);
    part->member = member;
    part->is_lvalue = object->is_lvalue;
    part->is_expiring = object->is_expiring;
    return part;
}

Expr *member_of(Parser *parser, Expr *object, const Member *member)
{
    Expr *part = raw_member(parser, object, member);
    return member->type->reference ? through_reference(parser, part) : part;
}

static const Member *step_towards(Parser *parser, const Class *derived, const Class *base)
{
    for (uint32_t i = 0; i < derived->tag->member_count; i++) {
        const Member *member = &derived->tag->members[i];
        if (member->is_base && base_distance(parser, class_of(member->type), base) >= 0)
            return member;
    }
    return NULL;
}

Expr *as_base(Parser *parser, Expr *object, Class *base)
{
    while (class_of(object->type) != base) {
        const Member *step = class_of(object->type) && require_complete(parser, object->type, object->loc, "object")
                                 ? step_towards(parser, class_of(object->type), base)
                                 : NULL;
        if (!step)
            return is_error(object) ? object
                                    : fail_at(parser, object->loc, "%s is no base of %s",
                                              quoted(parser, base->tag->type), quoted(parser, object->type));
        object = raw_member(parser, object, step);
    }
    return object;
}

uint64_t base_offset(Parser *parser, Class *derived, Class *base)
{
    if (derived == base || !complete_class(parser, derived, parser->token.loc))
        return 0;
    const Member *step = step_towards(parser, derived, base);
    return step->offset + base_offset(parser, class_of(step->type), base);
}
