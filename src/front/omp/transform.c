/* `tile` and `unroll`, which become ordinary loops that an enclosing directive may then apply to.
 *
 *     for (i = a; i < b; i += s) body   =>   for (tile = 0; tile < count; tile += size)
 *                                                for (n = tile; n < min(tile + size, count); n++) { i = a + n * s; body
 * }
 */
#include "front/omp/omp_parser.h"

typedef struct Tiler {
    Parser *parser;
    SourceLoc loc;
} Tiler;

static Expr *as_long(const Tiler *tiler, Expr *expr)
{
    return make_cast(tiler->parser, expr, basic_type(tiler->parser, CTYPE_LONG), tiler->loc);
}

static Expr *number(const Tiler *tiler, int64_t value)
{
    return make_integer(tiler->parser, value, basic_type(tiler->parser, CTYPE_LONG), tiler->loc);
}

static Expr *binary(const Tiler *tiler, Expr *left, ExprKind kind, Expr *right)
{
    return make_binary(tiler->parser, kind, left, right, tiler->loc);
}

static Expr *refer(const Tiler *tiler, Decl *variable)
{
    return make_reference(tiler->parser, variable, tiler->loc);
}

static Expr *signed_step(const Tiler *tiler, const OmpLoop *loop)
{
    return loop->step_is_negated ? binary(tiler, number(tiler, 0), EXPR_SUBTRACT, loop->step) : loop->step;
}

static Expr *count_iterations(const Tiler *tiler, const OmpLoop *loop)
{
    bool is_pointer = loop->counter->type->kind == CTYPE_POINTER;
    Expr *distance = is_pointer
                         ? binary(tiler, loop->bound, EXPR_SUBTRACT, loop->start)
                         : binary(tiler, as_long(tiler, loop->bound), EXPR_SUBTRACT, as_long(tiler, loop->start));
    Expr *step = signed_step(tiler, loop);
    distance = binary(tiler, distance, EXPR_ADD, step);
    if (!loop->includes_bound)
        distance = binary(tiler, distance, EXPR_ADD, number(tiler, loop->counts_down ? 1 : -1));
    Expr *count = binary(tiler, distance, EXPR_DIVIDE, step);
    return make_conditional(tiler->parser, binary(tiler, count, EXPR_GREATER, number(tiler, 0)), count,
                            number(tiler, 0), tiler->loc);
}

static Expr *counter_at(const Tiler *tiler, const OmpLoop *loop, Expr *iteration)
{
    Expr *value =
        binary(tiler, loop->start, EXPR_ADD, binary(tiler, iteration, EXPR_MULTIPLY, signed_step(tiler, loop)));
    return make_cast(tiler->parser, value, loop->counter->type->plain, tiler->loc);
}

static Stmt *declare(const Tiler *tiler, Decl *variable, Expr *value)
{
    Parser *parser = tiler->parser;
    InitializerItem item = {.type = variable->type, .value = make_rvalue(parser, value)};
    Initializer initializer = {.items = arena_copy(parser->arena, &item, sizeof item), .count = 1, .is_whole = true};
    variable->initializer = arena_copy(parser->arena, &initializer, sizeof initializer);
    Stmt *declaration = new_stmt(parser, STMT_DECLARATION, tiler->loc);
    declaration->decl = variable;
    return declaration;
}

static Stmt *set_counter(const Tiler *tiler, const OmpLoop *loop, Expr *iteration)
{
    Expr *value = counter_at(tiler, loop, iteration);
    if (loop->stmt->start->kind == STMT_DECLARATION)
        return declare(tiler, loop->counter, value);
    return omp_expression_statement(tiler->parser,
                                    make_assignment(tiler->parser, refer(tiler, loop->counter), value, tiler->loc));
}

/* Puts a loop at `*place`, and leaves there where its body goes. */
static Decl *add_loop(const Tiler *tiler, Stmt ***place, const Name *name, Expr *begin, Expr *end, uint32_t step)
{
    Parser *parser = tiler->parser;
    Decl *counter = new_variable(parser, name, basic_type(parser, CTYPE_LONG), STORAGE_AUTOMATIC, tiler->loc);
    Stmt *loop = **place = new_stmt(parser, STMT_FOR, tiler->loc);
    loop->start = declare(tiler, counter, begin);
    loop->condition = binary(tiler, refer(tiler, counter), EXPR_LESS, end);
    loop->step = make_update(parser, EXPR_ADD, refer(tiler, counter), number(tiler, step), tiler->loc);
    *place = &loop->body;
    return counter;
}

static Stmt *tile_loops(const Tiler *tiler, const OmpDirective *directive)
{
    Parser *parser = tiler->parser;
    const OmpLoop *loops = directive->nest.loops.at;
    IndexArray sizes = directive->open->tile_sizes;
    Decl **tiles = arena_zeroed(&parser->scratch, Decl *, sizes.count);
    Stmt *outermost = NULL, **place = &outermost, *block = new_stmt(parser, STMT_BLOCK, tiler->loc),
         **tail = &block->body;
    for (uint32_t i = 0; i < sizes.count; i++)
        tiles[i] = add_loop(tiler, &place, loops[i].counter->name, number(tiler, 0), count_iterations(tiler, &loops[i]),
                            sizes.at[i]);
    for (uint32_t i = 0; i < sizes.count; i++) {
        Expr *count = count_iterations(tiler, &loops[i]);
        Expr *full = binary(tiler, refer(tiler, tiles[i]), EXPR_ADD, number(tiler, sizes.at[i]));
        Expr *end = make_conditional(parser, binary(tiler, full, EXPR_LESS, count), full, count, tiler->loc);
        Decl *iteration = add_loop(tiler, &place, loops[i].counter->name, refer(tiler, tiles[i]), end, 1);
        *tail = set_counter(tiler, &loops[i], refer(tiler, iteration));
        tail = &(*tail)->next;
    }
    *tail = loops[sizes.count - 1].stmt->body;
    *place = block;
    return outermost;
}

/* A counter from outside ends as the untiled loop would leave it. */
static Stmt *add_final_values(const Tiler *tiler, const OmpDirective *directive, Stmt *tiled)
{
    Stmt *block = new_stmt(tiler->parser, STMT_BLOCK, tiler->loc), *last = block->body = tiled;
    for (uint32_t i = 0; i < directive->nest.loops.count; i++) {
        const OmpLoop *loop = &directive->nest.loops.at[i];
        if (loop->stmt->start->kind != STMT_DECLARATION)
            last = last->next = set_counter(tiler, loop, count_iterations(tiler, loop));
    }
    return block;
}

static void make_counters_private(Parser *parser, const OmpDirective *directive, OmpDirective *outer)
{
    while (outer->leaves & TRANSFORM_LEAVES && outer->parent)
        outer = outer->parent;
    for (uint32_t i = 0; outer->leaves & LOOP_LEAVES && i < directive->nest.loops.count; i++) {
        Decl *counter = directive->nest.loops.at[i].counter;
        if (!omp_is_declared_inside(outer, counter) && !omp_find_variable(outer, counter))
            omp_variable(parser, outer, counter, directive->loc)->sharing = OMP_PRIVATE;
    }
}

Stmt *omp_transform_loops(Parser *parser, OmpDirective *directive)
{
    const OmpOpenDirective *open = directive->open;
    const OmpLoopNest *nest = &directive->nest;
    Tiler tiler = {parser, directive->loc};
    OmpDirective *outer = directive->parent;
    bool feeds_outer = outer && outer->leaves & (LOOP_LEAVES | TRANSFORM_LEAVES) && outer->open->starts_with_directive;
    if (directive->leaves == LEAF(UNROLL) && !feeds_outer) {
        uint32_t factor = open->tile_sizes.count ? min_u32(open->tile_sizes.at[0], UNROLL_FULLY - 1) : UNROLL_UNSET;
        directive->body->unroll = (uint16_t)(open->unrolls_fully ? UNROLL_FULLY : factor);
        return directive->body;
    }
    if (!open->tile_sizes.count) {
        error_at(parser, directive->loc, "'unroll' leaves a loop for '%s' only with the clause 'partial'", outer->name);
        return directive->body;
    }
    bool is_regular = nest->loops.count == open->tile_sizes.count;
    for (uint32_t i = 0; i < nest->loops.count; i++)
        is_regular &= !ctype_is_floating(nest->loops.at[i].bound->type);
    if (!is_regular) {
        error_at(parser, directive->loc, "these loops must be rectangular and perfectly nested, with integer bounds");
        return directive->body;
    }
    if (!feeds_outer)
        return add_final_values(&tiler, directive, tile_loops(&tiler, directive));
    make_counters_private(parser, directive, outer);
    return tile_loops(&tiler, directive);
}
