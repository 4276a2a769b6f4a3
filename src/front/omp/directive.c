/* OpenMP directives: their names, and the steps from a pragma and its statement to a checked node. */
#include "front/omp/omp_parser.h"

#include <string.h>

#define PARALLEL_FOR (LEAF(PARALLEL) | LEAF(FOR))
#define TARGET_TEAMS (LEAF(TARGET) | LEAF(TEAMS))
#define MASKED_TASKLOOP (LEAF(MASKED) | LEAF(TASKLOOP))

static const struct DirectiveName {
    const char *name;
    OmpLeaves leaves;
} directive_names[] = {
    {"assume", LEAF(ASSUME)},
    {"atomic", LEAF(ATOMIC)},
    {"barrier", LEAF(BARRIER)},
    {"cancel", LEAF(CANCEL)},
    {"cancellation point", LEAF(CANCELLATION_POINT)},
    {"critical", LEAF(CRITICAL)},
    {"depobj", LEAF(DEPOBJ)},
    {"dispatch", LEAF(DISPATCH)},
    {"distribute", LEAF(DISTRIBUTE)},
    {"distribute parallel for", LEAF(DISTRIBUTE) | PARALLEL_FOR},
    {"distribute parallel for simd", LEAF(DISTRIBUTE) | PARALLEL_FOR | LEAF(SIMD)},
    {"distribute simd", LEAF(DISTRIBUTE) | LEAF(SIMD)},
    {"error", LEAF(ERROR)},
    {"flush", LEAF(FLUSH)},
    {"for", LEAF(FOR)},
    {"for simd", LEAF(FOR) | LEAF(SIMD)},
    {"interop", LEAF(INTEROP)},
    {"loop", LEAF(LOOP)},
    {"masked", LEAF(MASKED)},
    {"masked taskloop", MASKED_TASKLOOP},
    {"masked taskloop simd", MASKED_TASKLOOP | LEAF(SIMD)},
    {"master", LEAF(MASKED)},
    {"master taskloop", MASKED_TASKLOOP},
    {"master taskloop simd", MASKED_TASKLOOP | LEAF(SIMD)},
    {"ordered", LEAF(ORDERED)},
    {"parallel", LEAF(PARALLEL)},
    {"parallel for", PARALLEL_FOR},
    {"parallel for simd", PARALLEL_FOR | LEAF(SIMD)},
    {"parallel loop", LEAF(PARALLEL) | LEAF(LOOP)},
    {"parallel masked", LEAF(PARALLEL) | LEAF(MASKED)},
    {"parallel masked taskloop", LEAF(PARALLEL) | MASKED_TASKLOOP},
    {"parallel masked taskloop simd", LEAF(PARALLEL) | MASKED_TASKLOOP | LEAF(SIMD)},
    {"parallel master", LEAF(PARALLEL) | LEAF(MASKED)},
    {"parallel master taskloop", LEAF(PARALLEL) | MASKED_TASKLOOP},
    {"parallel master taskloop simd", LEAF(PARALLEL) | MASKED_TASKLOOP | LEAF(SIMD)},
    {"parallel sections", LEAF(PARALLEL) | LEAF(SECTIONS)},
    {"scan", LEAF(SCAN)},
    {"scope", LEAF(SCOPE)},
    {"section", LEAF(SECTION)},
    {"sections", LEAF(SECTIONS)},
    {"simd", LEAF(SIMD)},
    {"single", LEAF(SINGLE)},
    {"target", LEAF(TARGET)},
    {"target data", LEAF(TARGET_DATA)},
    {"target enter data", LEAF(ENTER_DATA)},
    {"target exit data", LEAF(EXIT_DATA)},
    {"target parallel", LEAF(TARGET) | LEAF(PARALLEL)},
    {"target parallel for", LEAF(TARGET) | PARALLEL_FOR},
    {"target parallel for simd", LEAF(TARGET) | PARALLEL_FOR | LEAF(SIMD)},
    {"target parallel loop", LEAF(TARGET) | LEAF(PARALLEL) | LEAF(LOOP)},
    {"target simd", LEAF(TARGET) | LEAF(SIMD)},
    {"target teams", TARGET_TEAMS},
    {"target teams distribute", TARGET_TEAMS | LEAF(DISTRIBUTE)},
    {"target teams distribute parallel for", TARGET_TEAMS | LEAF(DISTRIBUTE) | PARALLEL_FOR},
    {"target teams distribute parallel for simd", TARGET_TEAMS | LEAF(DISTRIBUTE) | PARALLEL_FOR | LEAF(SIMD)},
    {"target teams distribute simd", TARGET_TEAMS | LEAF(DISTRIBUTE) | LEAF(SIMD)},
    {"target teams loop", TARGET_TEAMS | LEAF(LOOP)},
    {"target update", LEAF(UPDATE)},
    {"task", LEAF(TASK)},
    {"taskgroup", LEAF(TASKGROUP)},
    {"taskloop", LEAF(TASKLOOP)},
    {"taskloop simd", LEAF(TASKLOOP) | LEAF(SIMD)},
    {"taskwait", LEAF(TASKWAIT)},
    {"taskyield", LEAF(TASKYIELD)},
    {"teams", LEAF(TEAMS)},
    {"teams distribute", LEAF(TEAMS) | LEAF(DISTRIBUTE)},
    {"teams distribute parallel for", LEAF(TEAMS) | LEAF(DISTRIBUTE) | PARALLEL_FOR},
    {"teams distribute parallel for simd", LEAF(TEAMS) | LEAF(DISTRIBUTE) | PARALLEL_FOR | LEAF(SIMD)},
    {"teams distribute simd", LEAF(TEAMS) | LEAF(DISTRIBUTE) | LEAF(SIMD)},
    {"teams loop", LEAF(TEAMS) | LEAF(LOOP)},
    {"tile", LEAF(TILE)},
    {"unroll", LEAF(UNROLL)},
};

static bool stands_alone(const OmpDirective *directive)
{
    return directive->leaves >= LEAF(ENTER_DATA);
}

static void start_openmp(Parser *parser)
{
    if (!parser->omp)
        parser->omp = arena_new(&parser->scratch, OmpParser);
}

OmpDirective *omp_new_directive(Parser *parser, OmpLeaves leaves, const char *name, SourceLoc loc)
{
    OmpDirective *directive = arena_new(parser->arena, OmpDirective);
    directive->leaves = leaves;
    directive->name = name;
    directive->loc = loc;
    directive->parent = parser->omp->current;
    directive->open = arena_new(&parser->scratch, OmpOpenDirective);
    directive->open->first_local = directive->open->first_static = UINT32_MAX;
    return directive;
}

Stmt *omp_statement(Parser *parser, OmpDirective *directive)
{
    Stmt *stmt = new_stmt(parser, STMT_OMP, directive->loc);
    stmt->omp = directive;
    return stmt;
}

const Stmt *omp_sole_statement(const Stmt *stmt)
{
    while (stmt && stmt->kind == STMT_BLOCK) {
        const Stmt *sole = NULL;
        for (const Stmt *item = stmt->body; item; item = item->next) {
            if (item->kind == STMT_EMPTY)
                continue;
            if (sole)
                return NULL;
            sole = item;
        }
        stmt = sole;
    }
    return stmt;
}

OmpDirective *omp_sole_directive(const Stmt *stmt)
{
    stmt = omp_sole_statement(stmt);
    return stmt && stmt->kind == STMT_OMP ? stmt->omp : NULL;
}

void omp_end_pragma(Parser *parser)
{
    if (!at_pragma_end(parser))
        syntax_error(parser, parser->token.loc, "unexpected text at the end of the OpenMP directive");
    skip_pragma(parser);
}

/* The first name that starts with these words. */
static const struct DirectiveName *find_name_starting(const char *words)
{
    size_t length = strlen(words);
    for (size_t i = 0; i < COUNT_OF(directive_names); i++) {
        const char *name = directive_names[i].name;
        if (strncmp(name, words, length) == 0 && (name[length] == '\0' || name[length] == ' '))
            return &directive_names[i];
    }
    return NULL;
}

static const struct DirectiveName *parse_name(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    const struct DirectiveName *found = NULL;
    const char *words = "";
    while (*word_of(parser)) {
        const char *longer = arena_printf(&parser->scratch, "%s%s%s", words, found ? " " : "", word_of(parser));
        const struct DirectiveName *next = find_name_starting(longer);
        if (!next)
            break;
        found = next;
        words = longer;
        advance(parser);
    }
    if (!found && !*word_of(parser))
        syntax_error(parser, loc, "expected an OpenMP directive");
    else if (!found || strcmp(found->name, words) != 0)
        syntax_error(parser, loc, "unknown OpenMP directive '%s%s%s'", words, found && *word_of(parser) ? " " : "",
                     word_of(parser));
    else
        return found;
    return NULL;
}

/* What some directives have between their name and their clauses. */
static void parse_argument(Parser *parser, OmpDirective *directive)
{
    if (directive->leaves & (LEAF(CANCEL) | LEAF(CANCELLATION_POINT))) {
        static const OmpLeaf kinds[] = {OMP_PARALLEL, OMP_FOR, OMP_SECTIONS, OMP_TASKGROUP};
        int kind = omp_parse_keyword(parser, "construct to cancel", WORDS("parallel", "for", "sections", "taskgroup"));
        directive->cancelled = kinds[kind < 0 ? 0 : kind];
    } else if (directive->leaves == LEAF(CRITICAL) && accept_token(parser, TOKEN_LEFT_PAREN)) {
        Identifier *name = expect_identifier(parser);
        directive->label = name ? name->name : NULL;
        expect(parser, TOKEN_RIGHT_PAREN);
    } else if (directive->leaves == LEAF(DEPOBJ) && expect(parser, TOKEN_LEFT_PAREN)) {
        Expr *object = parse_expression(parser);
        if (!is_error(object) && !omp_is_depend_object(object))
            error_at(parser, object->loc, "expected an lvalue of type 'omp_depend_t'");
        directive->depobj.object = object;
        expect(parser, TOKEN_RIGHT_PAREN);
    } else if (directive->leaves == LEAF(FLUSH) && accept_token(parser, TOKEN_LEFT_PAREN)) {
        do /* flushing everything is always allowed */
            omp_parse_variable(parser);
        while (accept_token(parser, TOKEN_COMMA));
        expect(parser, TOKEN_RIGHT_PAREN);
    }
}

OmpDirective *omp_parse_directive(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    const struct DirectiveName *name = parse_name(parser);
    if (!name)
        return NULL;
    OmpDirective *directive = omp_new_directive(parser, name->leaves, name->name, loc);
    uint32_t errors = parser->diagnostics->error_count;
    parse_argument(parser, directive);
    omp_parse_clauses(parser, directive);
    directive->open->has_errors = parser->diagnostics->error_count != errors;
    return directive;
}

/* Makes the directive's body a list with one OMP_SECTION statement for each section. */
static void split_sections(Parser *parser, OmpDirective *directive)
{
    if (directive->body->kind != STMT_BLOCK) {
        error_at(parser, directive->body->loc, "the statement after '#pragma omp %s' must be in braces",
                 directive->name);
        return;
    }
    Stmt *item = directive->body->body, **link = &directive->body->body;
    Stmt **tail = NULL; /* of the statements of the section so far */
    while (item) {
        Stmt *next = item->next;
        item->next = NULL;
        bool starts = item->kind == STMT_OMP && item->omp->leaves == LEAF(SECTION);
        if (starts || !tail) {
            OmpDirective *section = omp_new_directive(parser, LEAF(SECTION), "section", item->loc);
            section->parent = directive;
            section->body = new_stmt(parser, STMT_BLOCK, item->loc);
            tail = &section->body->body;
            *link = omp_statement(parser, section);
            link = &(*link)->next;
        }
        *tail = starts ? item->omp->body : item;
        tail = &(*tail)->next;
        item = next;
    }
}

static uint32_t threads_asked_for(const OmpDirective *directive)
{
    enum { GUESS = 256, MOST = 1 << 16 };
    Int128 count = GUESS;
    if (directive->thread_count)
        evaluate_integer(directive->thread_count, &count);
    return max_u32(directive->most_threads, !directive->thread_count ? 0 : count < MOST ? (uint32_t)count : MOST);
}

/* `parent` may be null. */
static void adopt(Parser *parser, OmpDirective *parent, OmpDirective *child)
{
    child->parent = parent;
    if (!parent) {
        omp_share_in_context(parser, child);
        return;
    }
    array_push(&parser->scratch, &parent->open->children, child);
    parent->has_distribute |= (child->leaves & LEAF(DISTRIBUTE)) != 0;
    parent->most_threads = max_u32(parent->most_threads, threads_asked_for(child));
    parent->open->has_nested_workers |= child->open->has_nested_workers || child->open->has_parallel;
}

static Stmt *finish_directive(Parser *parser, OmpDirective *directive, bool is_sound)
{
    uint32_t errors = parser->diagnostics->error_count;
    if (is_sound && directive->leaves & (LOOP_LEAVES | TRANSFORM_LEAVES))
        omp_check_loops(parser, directive);
    else if (is_sound && directive->leaves & LEAF(SECTIONS))
        split_sections(parser, directive);
    else if (is_sound && directive->leaves == LEAF(ATOMIC))
        omp_check_atomic(parser, directive);
    else if (is_sound && directive->leaves == LEAF(DISPATCH))
        omp_check_dispatch(parser, directive);
    else if (is_sound && directive->open->teams && parser->options->openmp)
        omp_check_teams_stand_alone(parser, directive);
    if (!is_sound || parser->diagnostics->error_count != errors)
        return new_stmt(parser, STMT_EMPTY, directive->loc);

    if (directive->leaves & TRANSFORM_LEAVES) {
        for (uint32_t i = 0; i < directive->open->children.count; i++)
            adopt(parser, directive->parent, directive->open->children.at[i]);
        return omp_transform_loops(parser, directive);
    }
    omp_bind_loop(directive);
    if (!parser->options->openmp) {
        /* Under -fopenmp-simd, a directive keeps only what concerns lanes. */
        directive->leaves &= LEAF(SIMD) | LEAF(SCAN);
        if (!directive->leaves)
            return directive->body ? directive->body : new_stmt(parser, STMT_EMPTY, directive->loc);
    }
    parser->omp->has_device_constructs |= (directive->leaves & DEVICE_USERS) != 0;
    if (directive->leaves & (LEAF(TASKWAIT) | LEAF(TASKGROUP)) ||
        (directive->dependences.count && !directive->is_nowait))
        omp_unit_info(parser)->waits_for_tasks = true;
    omp_collect_uses(parser, directive);
    omp_share_implicitly(parser, directive);
    omp_merge_teams(directive);
    adopt(parser, directive->parent, directive);
    return directive->leaves ? omp_statement(parser, directive) : directive->body;
}

static Stmt *parse_structured_block(Parser *parser, OmpDirective *directive)
{
    if (at(parser, TOKEN_RIGHT_BRACE) || starts_type_name(&parser->token)) {
        error_at(parser, parser->token.loc, "expected a statement after '#pragma omp %s'", directive->name);
        return new_stmt(parser, STMT_EMPTY, directive->loc);
    }
    Jumps outer = parser->function.jumps;
    parser->function.jumps = (Jumps){.omp_region = directive};
    parser->omp->current = directive;
    directive->open->starts_with_directive = at(parser, TOKEN_PRAGMA_OMP);
    Stmt *body = parse_statement(parser);
    parser->omp->current = directive->parent;
    parser->function.jumps = outer;
    return body;
}

void omp_parse_alternatives(Parser *parser, OmpDirective **directives, uint32_t count, Stmt **results)
{
    OmpDirective *owner = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (!directives[i])
            continue;
        omp_check_nesting(parser, directives[i]);
        if (stands_alone(directives[i]))
            continue;
        directives[i]->open->first_local = parser->function.body->local_count;
        directives[i]->open->first_static = parser->unit->decl_count;
        owner = owner ? owner : directives[i];
    }

    uint32_t errors = parser->diagnostics->error_count;
    Stmt *body = owner ? parse_structured_block(parser, owner) : NULL;
    bool body_is_sound = parser->diagnostics->error_count == errors;
    for (uint32_t i = 0; i < count; i++) {
        OmpDirective *directive = directives[i];
        if (!directive) {
            results[i] = body ? body : new_stmt(parser, STMT_EMPTY, 0);
            continue;
        }
        if (body && stands_alone(directive))
            error_at(parser, directive->loc, "'%s' cannot be an alternative to a directive that has a statement",
                     directive->name);
        else if (body)
            directive->body = body;
        if (owner) {
            directive->open->breaks = owner->open->breaks;
            directive->open->children = owner->open->children;
        }
        results[i] = finish_directive(parser, directive, body_is_sound && !directive->open->has_errors);
    }
}

static void report_error_directive(Parser *parser, const OmpDirective *directive)
{
    const char *message = directive->label ? directive->label->text : "'#pragma omp error' was met";
    if (directive->is_fatal)
        error_at(parser, directive->loc, "%s", message);
    else
        warn_at(parser, WARNING_PRAGMA_MESSAGES, directive->loc, "%s", message);
}

Stmt *omp_parse_statement(Parser *parser, bool is_block_item)
{
    SourceLoc loc = parser->token.loc;
    start_openmp(parser);
    advance(parser);

    Stmt *stmt = NULL;
    if (omp_accept_word(parser, "metadirective"))
        return omp_parse_metadirective(parser);
    if (omp_parse_declaration(parser, &stmt)) {
        if (!stmt && !is_block_item)
            return parse_statement(parser);
        return stmt ? stmt : new_stmt(parser, STMT_EMPTY, loc);
    }

    OmpDirective *directive = omp_parse_directive(parser);
    omp_end_pragma(parser);
    if (directive && directive->leaves == LEAF(ERROR) && !directive->open->is_at_execution) {
        report_error_directive(parser, directive);
        directive = NULL;
    }
    if (!directive)
        return is_block_item ? new_stmt(parser, STMT_EMPTY, loc) : parse_statement(parser);
    if (stands_alone(directive) && !is_block_item)
        error_at(parser, directive->loc, "'#pragma omp %s' is not a statement: put it in braces", directive->name);
    omp_parse_alternatives(parser, &directive, 1, &stmt);
    return stmt;
}

void omp_parse_declarative(Parser *parser)
{
    start_openmp(parser);
    advance(parser);
    Stmt *stmt = NULL;
    if (omp_parse_declaration(parser, &stmt))
        return;

    SourceLoc loc = parser->token.loc;
    if (token_is(&parser->token, "error")) {
        OmpDirective *directive = omp_parse_directive(parser);
        if (directive->open->is_at_execution)
            error_at(parser, loc, "'at(execution)' is allowed only inside a function");
        else
            report_error_directive(parser, directive);
    } else {
        const struct DirectiveName *name = parse_name(parser);
        if (name)
            syntax_error(parser, loc, "'#pragma omp %s' is allowed only inside a function", name->name);
    }
    omp_end_pragma(parser);
}

void omp_note_jump(Parser *parser, const Stmt *jump)
{
    OmpDirective *directive = parser->omp->current;
    if (!directive || !(directive->leaves & (LOOP_LEAVES | TRANSFORM_LEAVES)) || jump->kind != STMT_BREAK)
        return;
    /* Which loops are associated is known only once the statement is complete. */
    array_push(&parser->scratch, &directive->open->breaks, (OmpBreak){parser->function.jumps.break_target, jump->loc});
}
