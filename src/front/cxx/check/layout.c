/* Completes a class, and lays it out as the Itanium ABI does. Nothing that shapes the layout is skipped, and what is
 * not known is refused. */
#include "front/cxx/cxx.h"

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

static uint32_t primary_base(FieldList fields)
{
    for (uint32_t i = 0; i < fields.count && fields.at[i].member.is_base; i++) {
        if (class_of(fields.at[i].member.type)->is_polymorphic)
            return i;
    }
    return 0;
}

void lay_out_class(Parser *parser, Class *record, FieldList fields)
{
    Tag *tag = record->tag;
    uint32_t first = parser->member_stack.count;
    /* The first base that has virtual functions is placed first, and shares its table. */
    uint32_t primary = primary_base(fields);
    if (primary)
        array_push(&parser->scratch, &parser->member_stack, fields.at[primary].member);
    for (uint32_t i = 0; i < fields.count; i++) {
        const Class *inner = class_of(innermost_element(fields.at[i].member.type));
        record->is_plain_data &=
            !fields.at[i].initializer && !fields.at[i].member.type->reference && (!inner || inner->is_plain_data);
        record->has_mutable_part |= has_mutable_part(fields.at[i].member.type);
        if (!primary || i != primary)
            array_push(&parser->scratch, &parser->member_stack, fields.at[i].member);
        array_push(&parser->scratch, &record->initializers, fields.at[i].initializer);
    }
    complete_record(parser, tag, first, &record->attributes, packing_at(parser, record->head));
    for (uint32_t i = 0; i < primary; i++) {
        Member placed_first = tag->members[i];
        tag->members[i] = tag->members[i + 1];
        tag->members[i + 1] = placed_first;
    }
    if (!tag->type->size && (!fields.count || !tag->data_size))
        tag->type->size = tag->type->alignment;
    ctype_complete_tag(tag);
    record->completion = FINISHED;
    check_empty_bases(parser, tag);
    declare_special_members(parser, record);
    for (uint32_t i = 0; tag->data_size && i < tag->member_count; i++) {
        if (tag->members[i].is_base && !tag->members[i].type->tag->data_size)
            tag->data_size = max_u64(tag->data_size, tag->members[i].type->size);
    }
    record->is_plain_data |= member_pointed_to(tag->type) != NULL;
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
        has_table |= require_complete(parser, base->tag->type, loc, "base") && base->is_polymorphic;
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
    record->first_field = fields->count;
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
    if (pending->access != MEMBER_PUBLIC && !record->holder && pending->fields.count)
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
        if (fields.at[i].may_overlap && class_of(member->type) && member->type->tag->data_size < member->type->size)
            error_at(parser, member->loc,
                     "a layout that '[[no_unique_address]]' changes is not supported in device code");
    }
    if (has_failed_since(parser, start))
        return;
    lay_out_class(parser, record, fields);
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

bool try_completing(Parser *parser, Class *record, SourceLoc loc)
{
    Mark start = mark(parser);
    bool is_complete = complete_class(parser, record, loc);
    take_errors(parser, start);
    return is_complete;
}

bool cxx_complete_type(Parser *parser, const CType *type, SourceLoc loc)
{
    Mark start = mark(parser);
    if (class_of(type))
        complete_class(parser, class_of(type), loc);
    return has_failed_since(parser, start);
}
