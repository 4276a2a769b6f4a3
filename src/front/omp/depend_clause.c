/* The clauses that order tasks, or the iterations of a loop: `depend`, `doacross`, and `update` of a dependence. */
#include "front/omp/omp_parser.h"

static void parse_previous_iteration(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    Int128 offset = 0;
    if (!at(parser, TOKEN_MINUS) || (parse_integer_constant(parser, &offset) && offset != -1))
        syntax_error(parser, loc, "expected '- 1' after 'omp_cur_iteration' in a 'sink'");
}

static void parse_sink(const OmpClause *clause, const OmpDirective *loop)
{
    Parser *parser = clause->parser;
    if (!loop->open->first_sink)
        loop->open->first_sink = clause->loc;
    if (omp_accept_word(parser, "omp_cur_iteration")) {
        parse_previous_iteration(parser);
        array_push(parser->arena, &clause->directive->sinks, NULL);
        return;
    }
    int64_t *offsets = arena_zeroed(parser->arena, int64_t, OMP_MAX_DOACROSS_DEPTH);
    uint32_t count = 0;
    do {
        OmpSinkCounter counter = {.level = count, .loc = parser->token.loc};
        counter.variable = omp_parse_variable(parser);
        array_push(&parser->scratch, &loop->open->sink_counters, counter);
        Int128 offset = 0;
        if (at(parser, TOKEN_PLUS) || at(parser, TOKEN_MINUS))
            parse_integer_constant(parser, &offset);
        if (count < OMP_MAX_DOACROSS_DEPTH)
            offsets[count] = (int64_t)offset;
        count++;
    } while (accept_token(parser, TOKEN_COMMA));
    if (count != loop->nest.ordered_depth)
        error_at(parser, clause->loc, "'sink' needs one item for each of the %u ordered loops",
                 loop->nest.ordered_depth);
    array_push(parser->arena, &clause->directive->sinks, offsets);
}

static void parse_source(Parser *parser, const OmpDirective *loop)
{
    loop->open->has_source = true;
    if (accept_token(parser, TOKEN_COLON))
        omp_accept_word(parser, "omp_cur_iteration");
}

/* Since OpenMP 5.2, a dependence makes an `ordered` clause with no argument cover the loops that `collapse` does. */
static bool can_order_collapsed_loops(const OmpDirective *loop)
{
    const OmpLoopNest *nest = &loop->nest;
    return nest->is_ordered && !nest->ordered_depth && nest->collapse <= OMP_MAX_DOACROSS_DEPTH &&
           !loop->open->has_ordered_region && !(loop->leaves & LEAF(SIMD)) && !omp_find_clause(loop, "linear");
}

void omp_parse_doacross_clause(const OmpClause *clause)
{
    Parser *parser = clause->parser;
    OmpDirective *loop = clause->directive->parent;
    clause->directive->leaves = LEAF(DOACROSS);
    if (loop && can_order_collapsed_loops(loop))
        loop->nest.ordered_depth = max_u32(loop->nest.collapse, 1);
    if (!loop || !loop->nest.ordered_depth)
        syntax_error(parser, clause->loc, "this must be directly inside a loop whose 'ordered' clause has an argument");
    else if (omp_parse_keyword(parser, "kind of dependence", WORDS("source", "sink")) != 1)
        parse_source(parser, loop);
    else if (expect(parser, TOKEN_COLON))
        parse_sink(clause, loop);
}

static OmpDependKind parse_dependence_kind(Parser *parser)
{
    /* `inout` orders all that `inoutset` does, and more. */
    static const OmpDependKind kinds[] = {OMP_DEPEND_IN,    OMP_DEPEND_OUT,   OMP_DEPEND_INOUT,
                                          OMP_DEPEND_MUTEX, OMP_DEPEND_INOUT, OMP_DEPEND_OBJECT};
    int kind = omp_parse_keyword(parser, "kind of dependence",
                                 WORDS("in", "out", "inout", "mutexinoutset", "inoutset", "depobj"));
    return kinds[kind < 0 ? 0 : kind];
}

static void check_dependence(Parser *parser, OmpDependKind kind, const OmpItem *item)
{
    Int128 size;
    if (kind == OMP_DEPEND_OBJECT && (!omp_is_depend_object(item->first) || item->dimensions.count))
        error_at(parser, item->loc, "expected an lvalue of type 'omp_depend_t'");
    else if (item->has_stride)
        error_at(parser, item->loc, "only 'target update' takes an array section with a stride");
    else if (item->dimensions.count && evaluate_integer(item->size, &size) && size == 0)
        error_at(parser, item->loc, "a dependence cannot be on an empty array section");
}

void omp_parse_depend_clause(const OmpClause *clause)
{
    Parser *parser = clause->parser;
    OmpDirective *directive = clause->directive;
    if (directive->leaves & (LEAF(ORDERED) | LEAF(DOACROSS))) {
        omp_parse_doacross_clause(clause);
        return;
    }
    const OmpIterator *iterators = omp_parse_iterators(parser, directive);
    if (iterators)
        expect(parser, TOKEN_COMMA);
    OmpDependKind kind = parse_dependence_kind(parser);
    expect(parser, TOKEN_COLON);
    do {
        OmpItem item;
        if (omp_accept_word(parser, "omp_all_memory")) {
            if (kind != OMP_DEPEND_OUT && kind != OMP_DEPEND_INOUT)
                error_at(parser, clause->loc, "a dependence on 'omp_all_memory' must be 'out' or 'inout'");
            directive->depends_on_all_memory = true;
        } else if (omp_parse_item(parser, &item, true)) {
            check_dependence(parser, kind, &item);
            array_push(parser->arena, &directive->dependences, (OmpDependence){kind, item.first, iterators});
        }
    } while (accept_token(parser, TOKEN_COMMA));
}

void omp_parse_update_clause(const OmpClause *clause)
{
    if (clause->directive->leaves == LEAF(DEPOBJ) && expect(clause->parser, TOKEN_LEFT_PAREN)) {
        clause->directive->depobj.kind = parse_dependence_kind(clause->parser);
        expect(clause->parser, TOKEN_RIGHT_PAREN);
    }
}
