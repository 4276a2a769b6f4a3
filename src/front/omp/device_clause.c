/* The clauses that choose a device and move data. */
#include "front/omp/omp_parser.h"

#include <string.h>

void omp_parse_device_clause(const OmpClause *clause)
{
    if (omp_accept_modifier(clause->parser, "ancestor"))
        error_at(clause->parser, clause->loc, "'device(ancestor: ...)' is not supported");
    omp_accept_modifier(clause->parser, "device_num");
    clause->directive->device = omp_parse_integer(clause->parser, CTYPE_INT);
}

static const char *parse_mapper_name(Parser *parser)
{
    const char *name = word_of(parser);
    if (*name)
        advance(parser);
    else
        expect_identifier(parser);
    expect(parser, TOKEN_RIGHT_PAREN);
    return name;
}

static void parse_map_items(const OmpClause *clause, uint32_t type, const char *mapper, const OmpIterator *iterators)
{
    Parser *parser = clause->parser;
    mapper = mapper && strcmp(mapper, "default") == 0 ? NULL : mapper;
    do {
        OmpMap map = {.type = type};
        if (!omp_parse_item(parser, &map.item, clause->directive->leaves == LEAF(UPDATE) && !iterators))
            continue;
        map.item.iterators = iterators;
        if (map.item.spans_pointers)
            error_at(parser, map.item.loc, "an array section cannot span several pointers");
        if (map.item.variable && map.item.variable->storage == STORAGE_THREAD && !omp_base_pointer(map.item.first))
            error_at(parser, map.item.loc, "the thread-local '%s' cannot be mapped", map.item.text);
        const CType *element = omp_element_type(map.item.first->type);
        map.mapper = omp_find_mapper(parser, mapper, element);
        map.element_size = element->size;
        if (mapper && !map.mapper)
            error_at(parser, map.item.loc, "there is no mapper '%s' for %s", mapper, quoted(parser, element));
        omp_add_map(parser, clause->directive, map);
    } while (accept_token(parser, TOKEN_COMMA));
}

/* Whether the word here starts the modifiers of a map clause, although a variable could have its name. */
static bool at_map_modifier(Parser *parser, const char *word)
{
    if (!token_is(&parser->token, word))
        return false;
    TokenKind next = peek(parser)->kind;
    return next == TOKEN_COLON || token_is_word(peek(parser)) ||
           (next == TOKEN_COMMA && !look_up(parser->token.identifier));
}

void omp_parse_map_clause(const OmpClause *clause)
{
    enum { TO = OMP_MAP_TO, FROM = OMP_MAP_FROM };
    static const struct {
        uint32_t type;
        OmpLeaves refused;
    } types[] = {
        {TO, LEAF(EXIT_DATA)}, {FROM, LEAF(ENTER_DATA)}, {TO | FROM, 0},
        {0, LEAF(EXIT_DATA)},  {0, ~LEAF(EXIT_DATA)},    {OMP_MAP_DELETE, ~LEAF(EXIT_DATA)},
    };
    Parser *parser = clause->parser;
    const char *mapper = NULL;
    const OmpIterator *iterators = NULL;
    uint32_t modifiers = 0, type = TO | FROM;
    for (;; accept_token(parser, TOKEN_COMMA)) {
        if (!iterators && (iterators = omp_parse_iterators(parser, clause->directive)))
            continue;
        if (omp_accept_word_before(parser, "mapper", TOKEN_LEFT_PAREN)) {
            mapper = parse_mapper_name(parser);
            continue;
        }
        if (at_map_modifier(parser, "always"))
            modifiers |= OMP_MAP_ALWAYS;
        else if (at_map_modifier(parser, "present"))
            modifiers |= OMP_MAP_PRESENT;
        else if (!at_map_modifier(parser, "close"))
            break;
        advance(parser);
    }
    if (*word_of(parser) && peek(parser)->kind == TOKEN_COLON) {
        const char *word = word_of(parser);
        int found = omp_parse_keyword(parser, "map type", WORDS("to", "from", "tofrom", "alloc", "release", "delete"));
        if (found < 0)
            return;
        if (types[found].refused & clause->directive->leaves)
            error_at(parser, clause->loc, "'%s' does not take the map type '%s'", clause->directive->name, word);
        type = types[found].type;
    }
    accept_token(parser, TOKEN_COLON);
    parse_map_items(clause, type | modifiers, mapper, iterators);
}

void omp_parse_motion_clause(const OmpClause *clause)
{
    Parser *parser = clause->parser;
    const char *mapper = NULL;
    const OmpIterator *iterators = NULL;
    uint32_t type = clause->value;
    for (;; accept_token(parser, TOKEN_COMMA)) {
        if (!iterators && (iterators = omp_parse_iterators(parser, clause->directive)))
            continue;
        if (omp_accept_word_before(parser, "mapper", TOKEN_LEFT_PAREN))
            mapper = parse_mapper_name(parser);
        else if (at_map_modifier(parser, "present") && omp_accept_word(parser, "present"))
            type |= OMP_MAP_PRESENT;
        else
            break;
    }
    if (mapper || iterators || type != clause->value)
        expect(parser, TOKEN_COLON);
    parse_map_items(clause, type, mapper, iterators);
}

void omp_parse_defaultmap_clause(const OmpClause *clause)
{
    static const OmpDefaultMap behaviours[] = {
        {DEFAULTMAP_MAP, 0},
        {DEFAULTMAP_MAP, OMP_MAP_TO},
        {DEFAULTMAP_MAP, OMP_MAP_FROM},
        {DEFAULTMAP_MAP, OMP_MAP_TO | OMP_MAP_FROM},
        {DEFAULTMAP_MAP, OMP_MAP_PRESENT},
        {DEFAULTMAP_FIRSTPRIVATE, 0},
        {DEFAULTMAP_NONE, 0},
        {DEFAULTMAP_USUAL, 0},
    };
    Parser *parser = clause->parser;
    int behaviour = omp_parse_keyword(
        parser, "behaviour", WORDS("alloc", "to", "from", "tofrom", "present", "firstprivate", "none", "default"));
    int category = CATEGORY_COUNT;
    if (accept_token(parser, TOKEN_COLON))
        category = omp_parse_keyword(parser, "category", WORDS("scalar", "aggregate", "pointer", "all"));
    if (behaviour < 0 || category < 0)
        return;
    OmpOpenDirective *open = clause->directive->open;
    uint32_t categories = category == CATEGORY_COUNT ? (1U << CATEGORY_COUNT) - 1 : 1U << category;
    if (open->default_map_categories & categories)
        error_at(parser, clause->loc, "more than one 'defaultmap' clause applies to the same category");
    open->default_map_categories |= categories;
    for (int i = 0; i < CATEGORY_COUNT; i++) {
        if (categories >> i & 1)
            open->default_maps[i] = behaviours[behaviour];
    }
}

void omp_parse_uses_allocators_clause(const OmpClause *clause)
{
    do {
        Parser *parser = clause->parser;
        const Decl *allocator = *word_of(parser) ? look_up(parser->token.identifier) : NULL;
        if (allocator && allocator->kind == DECL_ENUMERATOR)
            advance(parser);
        else
            syntax_error(parser, parser->token.loc, "'uses_allocators' supports only the predefined allocators");
    } while (accept_token(clause->parser, TOKEN_COMMA));
}

/* A card has one runtime to offer, so preferences change nothing. */
static OmpInteropAction parse_interop_types(Parser *parser)
{
    OmpInteropAction action = OMP_INIT_TARGET;
    if (omp_accept_word(parser, "prefer_type")) {
        omp_skip_argument(parser);
        expect(parser, TOKEN_COMMA);
    }
    do {
        if (omp_parse_keyword(parser, "interop type", WORDS("target", "targetsync")) == 1)
            action = OMP_INIT_TARGETSYNC;
    } while (accept_token(parser, TOKEN_COMMA));
    expect(parser, TOKEN_COLON);
    return action;
}

void omp_parse_interop_clause(const OmpClause *clause)
{
    Parser *parser = clause->parser;
    OmpInteropAction action = clause->value == OMP_INIT_TARGET ? parse_interop_types(parser) : clause->value;
    Expr *object = parse_assignment(parser);
    if (is_error(object))
        return;
    if (!object->is_lvalue || !ctype_is_integer(object->type) || object->type->size != sizeof(void *))
        error_at(parser, object->loc, "expected an lvalue of type 'omp_interop_t'");
    else if (action != OMP_USE_INTEROP && object->type->qualifiers & QUALIFIER_CONST)
        error_at(parser, object->loc, "this clause changes its object, which cannot be const");
    else
        array_push(parser->arena, &clause->directive->interops, (OmpInterop){action, object});
}
