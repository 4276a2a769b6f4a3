/* Mappers. Each is a function that hands the runtime the maps for one object. */
#include "front/omp/omp_parser.h"

static const char *mapper_key(Parser *parser, const char *name)
{
    return arena_printf(&parser->scratch, "mapper %s", name ? name : "default");
}

typedef struct OpenMapper {
    OmpHelper helper;
    OmpDirective *directive;
    Decl *object;
} OpenMapper;

/* The function is a HeddleMapper. */
static void begin_mapper(Parser *parser, OpenMapper *mapper, const CType *type, const char *object_name, SourceLoc loc)
{
    const CType *nothing = basic_type(parser, CTYPE_VOID);
    const CType *listed[] = {ctype_pointer(parser->types, nothing), ctype_pointer(parser->types, type->plain)};
    const CType **parameters = arena_copy(parser->arena, listed, sizeof listed);
    omp_begin_helper(parser, &mapper->helper, "omp.mapper", ctype_function(parser->types, nothing, parameters, 2), loc);
    Decl *list = add_parameter(parser, NULL, parameters[0], loc);
    mapper->object =
        omp_helper_alias(parser, &mapper->helper, object_name, add_parameter(parser, NULL, parameters[1], loc));
    mapper->directive = omp_new_directive(parser, LEAF(MAPPER), "declare mapper", loc);
    mapper->directive->list = make_rvalue(parser, make_reference(parser, list, loc));
}

static Decl *end_mapper(Parser *parser, OpenMapper *mapper)
{
    omp_helper_add(&mapper->helper, omp_statement(parser, mapper->directive));
    return omp_end_helper(parser, &mapper->helper);
}

static bool has_mapper_inside(Parser *parser, const CType *type);

static bool needs_mapper(Parser *parser, const Member *member)
{
    const CType *element = omp_element_type(member->type);
    return ctype_is_record(element) && member->type->is_complete && element->size &&
           (omp_find_typed(parser, mapper_key(parser, NULL), element) || has_mapper_inside(parser, element));
}

static bool has_mapper_inside(Parser *parser, const CType *type)
{
    for (uint32_t i = 0; type->kind == CTYPE_STRUCT && i < type->tag->member_count; i++) {
        if (needs_mapper(parser, &type->tag->members[i]))
            return true;
    }
    return false;
}

static void add_map(Parser *parser, OpenMapper *mapper, Expr *lvalue, const char *text, Decl *inner)
{
    OmpMap map = {omp_whole_item(parser, lvalue, text, lvalue->loc), OMP_MAP_TO | OMP_MAP_FROM, inner,
                  omp_element_type(lvalue->type)->size};
    array_push(parser->arena, &mapper->directive->maps, map);
}

/* Maps a whole struct, and applies the default mappers of its members. Null if none has one. */
static Decl *make_member_mapper(Parser *parser, const CType *type, SourceLoc loc)
{
    if (!has_mapper_inside(parser, type))
        return NULL;
    OpenMapper mapper;
    begin_mapper(parser, &mapper, type, "omp object", loc);
    Expr *object = make_reference(parser, mapper.object, loc);
    add_map(parser, &mapper, object, ctype_text(parser->arena, type->plain), NULL);
    for (const Member *member = type->tag->members; member < type->tag->members + type->tag->member_count; member++) {
        if (!needs_mapper(parser, member))
            continue;
        Expr *part = new_expr(parser, EXPR_MEMBER, member->type, loc);
        part->operand = object;
        part->member = member;
        part->is_lvalue = true;
        add_map(parser, &mapper, part, member->name ? member->name->text : "an unnamed member",
                omp_find_mapper(parser, NULL, omp_element_type(member->type)));
    }
    return end_mapper(parser, &mapper);
}

Decl *omp_find_mapper(Parser *parser, const char *name, const CType *type)
{
    if (!ctype_is_record(type) || !parser->omp->has_mappers)
        return NULL;
    Decl *declared = omp_find_typed(parser, mapper_key(parser, name), type);
    return declared || name ? declared : make_member_mapper(parser, type, parser->previous_loc);
}

/* The type and the name in `struct vector v`. A type name cannot be read with a name after it, so the name is set
 * apart first. */
static const CType *parse_mapper_variable(Parser *parser, const char **name)
{
    TokenArray tokens = {0};
    for (; !at_pragma_end(parser) && peek(parser)->kind != TOKEN_RIGHT_PAREN; advance(parser))
        array_push(&parser->scratch, &tokens, parser->token);
    Identifier *variable = expect_identifier(parser);
    if (!variable)
        return NULL;
    *name = variable->name->text;
    replay_tokens(parser, tokens);
    return parse_type_name(parser);
}

void omp_parse_declare_mapper(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    const char *name = NULL, *variable_name = NULL;
    if (!expect(parser, TOKEN_LEFT_PAREN))
        return;
    if (*word_of(parser) && peek(parser)->kind == TOKEN_COLON) {
        name = word_of(parser);
        advance(parser);
        advance(parser);
    }
    const CType *type = parse_mapper_variable(parser, &variable_name);
    if (!type || !expect(parser, TOKEN_RIGHT_PAREN))
        return;
    if (!ctype_is_record(type) || !type->is_complete) {
        syntax_error(parser, loc, "a mapper needs a complete struct or union type");
        return;
    }

    OpenMapper mapper;
    begin_mapper(parser, &mapper, type, variable_name, loc);
    omp_parse_clauses(parser, mapper.directive);
    for (uint32_t i = 0; i < mapper.directive->maps.count; i++) {
        OmpMap *map = &mapper.directive->maps.at[i];
        /* The object itself must not be mapped by its default mapper too. */
        if (map->item.first->kind == EXPR_DECL && map->item.variable == mapper.object)
            map->mapper = make_member_mapper(parser, type, loc);
    }
    omp_bind_typed(parser, mapper_key(parser, name), type, end_mapper(parser, &mapper), loc);
    parser->omp->has_mappers = true;
}
