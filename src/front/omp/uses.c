/* Finds which variables a construct takes from outside, and what it does with them.
 *
 * A nested construct is not walked again: its own list of variables stands for it, so the cost is linear. */
#include "front/omp/omp_parser.h"
#include "front/tree/walk.h"

typedef enum { USE_READS = 0, USE_WRITES = 1, USE_EXPOSES = 2 } Use;

typedef struct Walk {
    void (*visit)(struct Walk *walk, Decl *variable, unsigned use, SourceLoc loc);
    Parser *parser;
    OmpDirective *directive;
    bool is_in_clause, enters_constructs;
    const Decl *wanted;
    const CType *summed; /* if set, a statement that adds to such an element of `wanted` is no use of it */
    bool is_found;
} Walk;

static void walk_expression(Walk *walk, const Expr *expr);
static void walk_statements(Walk *walk, const Stmt *stmt);

static void walk_type(Walk *walk, const CType *type, SourceLoc loc)
{
    for (; type && type->is_variably_modified; type = type->element) {
        if (type->kind == CTYPE_ARRAY && type->length_variable)
            walk->visit(walk, type->length_variable, USE_READS, loc);
    }
}

static void walk_initializer(Walk *walk, const Decl *variable)
{
    if (variable->storage != STORAGE_AUTOMATIC || !variable->initializer)
        return;
    for (uint32_t i = 0; i < variable->initializer->count; i++)
        walk_expression(walk, variable->initializer->items[i].value);
}

/* An access to an element of an array takes its address, but only for the moment. */
static void walk_place(Walk *walk, const Expr *expr, unsigned use)
{
    walk_type(walk, expr->type, expr->loc);
    switch (expr->kind) {
    case EXPR_DECL:
        if (expr->decl->kind == DECL_VARIABLE)
            walk->visit(walk, expr->decl, use, expr->loc);
        return;
    case EXPR_MEMBER:
    case EXPR_REAL:
    case EXPR_IMAG:
    case EXPR_SWIZZLE: walk_place(walk, expr->operand, use); return;
    case EXPR_ELEMENT:
        walk_place(walk, expr->left, use);
        walk_expression(walk, expr->right);
        return;
    case EXPR_DEREF: {
        const Expr *address = expr->operand;
        for (; address->kind == EXPR_POINTER_ADD; address = address->left)
            walk_expression(walk, address->right);
        if (address->kind == EXPR_ADDRESS)
            walk_place(walk, address->operand, use);
        else
            walk_expression(walk, address);
        return;
    }
    default: walk_expression(walk, expr);
    }
}

static void walk_all(Walk *walk, Expr *const *exprs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        walk_expression(walk, exprs[i]);
}

#define WALK_ALL(walk, ...) walk_all(walk, (Expr *[]){__VA_ARGS__}, sizeof((Expr *[]){__VA_ARGS__}) / sizeof(Expr *))

static void walk_expression(Walk *walk, const Expr *expr)
{
    /* Chains of binary operators grow to the left without bound. */
    for (; expr && IS_AMONG(expr->kind, EXPRS_BINARY); expr = expr->left)
        walk_expression(walk, expr->right);
    if (!expr)
        return;
    walk_type(walk, expr->type, expr->loc);
    switch (expr->kind) {
    case EXPR_DECL:
    case EXPR_DEREF:
    case EXPR_MEMBER:
    case EXPR_REAL:
    case EXPR_IMAG:
    case EXPR_ELEMENT:
    case EXPR_SWIZZLE: walk_place(walk, expr, USE_READS); break;
    case EXPR_COMPOUND_LITERAL: walk_initializer(walk, expr->decl); break;
    case EXPR_ADDRESS: walk_place(walk, expr->operand, USE_EXPOSES); break;
    case EXPR_ASSIGN:
    case EXPR_UPDATE:
        walk_place(walk, expr->left, USE_WRITES);
        walk_expression(walk, expr->right);
        break;
    case EXPR_BUILTIN:
        for (uint32_t i = 0; i < expr->argument_count; i++)
            walk_place(walk, expr->arguments[i], USE_EXPOSES); /* an lvalue here is a va_list or the like */
        break;
    case EXPR_STATEMENTS:
        walk_statements(walk, expr->block);
        walk_expression(walk, expr->result);
        break;
    case EXPR_VARIABLE_SIZE: walk_type(walk, expr->sized_type, expr->loc); break;
    default: for_each_operand (expr, operand) walk_expression(walk, operand);
    }
}

static void walk_iterators(Walk *walk, const OmpIterator *iterator)
{
    for (; iterator; iterator = iterator->next)
        WALK_ALL(walk, iterator->begin, iterator->end, iterator->step);
}

static void walk_item(Walk *walk, const OmpItem *item, unsigned use)
{
    walk_iterators(walk, item->iterators);
    walk_place(walk, item->first, use);
    walk_expression(walk, item->size);
    for (uint32_t i = 0; i < item->dimensions.count; i++)
        walk_expression(walk, item->dimensions.at[i].stride);
}

/* The clauses that a combined construct may evaluate inside its outer leaves. */
static void walk_inner_clauses(Walk *walk, const OmpDirective *directive)
{
    const OmpLoopNest *nest = &directive->nest;
    WALK_ALL(walk, directive->filter, nest->chunk, nest->team_chunk, nest->grain_size, nest->task_count,
             nest->simd_condition);
    if (directive->leaves & LEAF(TASKLOOP))
        WALK_ALL(walk, directive->condition, directive->final, directive->priority);
    for (uint32_t i = 0; i < nest->loops.count; i++)
        WALK_ALL(walk, nest->loops.at[i].start, nest->loops.at[i].bound, nest->loops.at[i].step);
    for (uint32_t i = 0; i < directive->reductions.count; i++)
        walk_item(walk, &directive->reductions.at[i].item, USE_READS);
    for (uint32_t i = 0; i < directive->variables.count; i++) {
        OmpVariable variable = directive->variables.at[i];
        WALK_ALL(walk, variable.step, variable.allocator);
        walk_type(walk, variable.decl->type, variable.loc);
    }
}

static void walk_nested_directive(Walk *walk, const OmpDirective *directive)
{
    WALK_ALL(walk, directive->condition, directive->parallel_condition, directive->final, directive->thread_count,
             directive->team_count, directive->thread_limit, directive->device, directive->priority);
    if (directive->event)
        walk_place(walk, directive->event, USE_WRITES | USE_EXPOSES);
    if (directive->leaves == LEAF(DEPOBJ))
        walk_place(walk, directive->depobj.object, USE_WRITES | USE_EXPOSES);
    for (uint32_t i = 0; directive->leaves == LEAF(INTEROP) && i < directive->interops.count; i++)
        walk_place(walk, directive->interops.at[i].object, USE_WRITES | USE_EXPOSES);
    if (directive->leaves == LEAF(ALIAS))
        walk_expression(walk, directive->alias.address);
    if (directive->leaves == LEAF(ATOMIC))
        walk_place(walk, directive->atomic->target, USE_WRITES); /* even a read expects others to write */
    for (uint32_t i = 0; i < directive->dependences.count; i++) {
        walk_iterators(walk, directive->dependences.at[i].iterators);
        walk_place(walk, directive->dependences.at[i].object, USE_EXPOSES);
    }
    for (uint32_t i = 0; i < directive->maps.count; i++)
        walk_item(walk, &directive->maps.at[i].item, USE_WRITES | USE_EXPOSES);

    for (uint32_t i = 0; i < directive->variables.count; i++) {
        const OmpVariable *variable = &directive->variables.at[i];
        bool is_copied = variable->entry == OMP_ENTERS_COPIED || variable->entry == OMP_ENTERS_POINTING;
        unsigned use = omp_changes_original(variable) || variable->sharing & OMP_COPYPRIVATE ? USE_WRITES : USE_READS;
        if (!(variable->sharing & OMP_OWN_COPY) && (variable->is_exposed || variable->sharing & OMP_DEVICE_ADDRESS))
            use |= USE_EXPOSES;
        if (omp_needs_original(variable) || variable->sharing & (OMP_COPYPRIVATE | OMP_DEVICE_POINTER))
            walk->visit(walk, variable->decl, is_copied ? USE_READS : use, variable->loc);
    }
}

/* Gives the variable of `a[i][j]`, or null. With a walk, visits the subscripts. */
static const Decl *follow_subscripts(Walk *walk, const Expr *element)
{
    while (element->kind == EXPR_DEREF) {
        const Expr *address = element->operand;
        for (; address->kind == EXPR_POINTER_ADD; address = address->left) {
            if (walk)
                walk_expression(walk, address->right);
        }
        if (address->kind != EXPR_ADDRESS && address->kind != EXPR_LOAD)
            return NULL;
        element = address->operand;
        if (element->kind == EXPR_DECL)
            return element->decl;
        if (address->kind == EXPR_LOAD)
            return NULL;
    }
    return NULL;
}

const Decl *omp_array_added_to(const Expr *expr)
{
    if (expr->kind != EXPR_UPDATE || (expr->operation != EXPR_ADD && expr->operation != EXPR_SUBTRACT))
        return NULL;
    return ctype_is_integer(expr->operation_type) ? follow_subscripts(NULL, expr->left) : NULL;
}

static void walk_expression_statement(Walk *walk, const Expr *expr)
{
    if (walk->summed && omp_array_added_to(expr) == walk->wanted && expr->left->type == walk->summed) {
        follow_subscripts(walk, expr->left);
        walk_expression(walk, expr->right);
    } else {
        walk_expression(walk, expr);
    }
}

static void walk_statement(Walk *walk, const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_EXPRESSION: walk_expression_statement(walk, stmt->expr); break;
    case STMT_COMPUTED_GOTO:
    case STMT_RETURN: walk_expression(walk, stmt->expr); break;
    case STMT_DECLARATION:
        walk_type(walk, stmt->decl->type, stmt->loc);
        walk_initializer(walk, stmt->decl);
        break;
    case STMT_BLOCK: walk_statements(walk, stmt->body); break;
    case STMT_IF:
    case STMT_WHILE:
    case STMT_DO:
    case STMT_FOR:
    case STMT_SWITCH:
        if (stmt->kind == STMT_FOR)
            walk_statements(walk, stmt->start);
        WALK_ALL(walk, stmt->condition, stmt->kind == STMT_FOR ? stmt->step : NULL);
        walk_statements(walk, stmt->body);
        if (stmt->kind == STMT_IF)
            walk_statements(walk, stmt->otherwise);
        break;
    case STMT_ASM:
        for (uint32_t i = 0; i < stmt->assembly->output_count + stmt->assembly->input_count; i++)
            walk_place(walk, stmt->assembly->operands[i].expr, USE_WRITES | USE_EXPOSES);
        break;
    case STMT_OMP:
        if (stmt->omp->leaves == LEAF(SECTION))
            walk_statements(walk, stmt->omp->body);
        else if (walk->enters_constructs)
            walk_nested_directive(walk, stmt->omp);
        break;
    default: break;
    }
}

static void walk_statements(Walk *walk, const Stmt *stmt)
{
    for (; stmt; stmt = stmt->next)
        walk_statement(walk, stmt);
}

static void record_use(Walk *walk, Decl *decl, unsigned use, SourceLoc loc)
{
    if (omp_is_declared_inside(walk->directive, decl))
        return;
    OmpVariable *variable = omp_variable(walk->parser, walk->directive, decl, loc);
    variable->needs_original |= walk->is_in_clause;
    variable->is_used |= !walk->is_in_clause;
    variable->is_written |= (use & USE_WRITES) != 0;
    variable->is_exposed |= (use & USE_EXPOSES) != 0;
}

void omp_collect_uses(Parser *parser, OmpDirective *directive)
{
    Walk walk = {.visit = record_use, .parser = parser, .directive = directive, .enters_constructs = true};
    walk_statements(&walk, directive->body);
    walk.is_in_clause = true;
    walk_inner_clauses(&walk, directive);
}

static void match_use(Walk *walk, Decl *decl, unsigned use, SourceLoc loc)
{
    (void)use, (void)loc;
    walk->is_found |= decl == walk->wanted;
}

bool omp_mentions(const Expr *expr, const Decl *decl)
{
    Walk walk = {.visit = match_use, .wanted = decl};
    walk_expression(&walk, expr);
    return walk.is_found;
}

bool omp_only_adds_to_elements(const OmpDirective *directive, const OmpReduction *reduction)
{
    const Decl *variable = reduction->item.variable;
    if (ctype_is_arithmetic(variable->type))
        return false;
    Walk walk = {.visit = match_use, .wanted = variable, .summed = reduction->reducer->type, .enters_constructs = true};
    walk_statements(&walk, directive->body);
    return !walk.is_found;
}

Expr *omp_as_written(Expr *expr)
{
    while (expr->kind == EXPR_LOAD || ((expr->kind == EXPR_CONVERT || expr->kind == EXPR_ADDRESS) && expr->is_implicit))
        expr = expr->operand;
    return expr;
}

bool omp_same_expression(const Expr *a, const Expr *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind)
        return false;
    if (IS_AMONG(a->kind, EXPRS_BINARY))
        return omp_same_expression(a->left, b->left) && omp_same_expression(a->right, b->right);
    switch (a->kind) {
    case EXPR_INTEGER: return a->integer == b->integer;
    case EXPR_FLOAT: return a->real == b->real;
    case EXPR_DECL: return a->decl == b->decl;
    case EXPR_VARIABLE_SIZE: return a->sized_type == b->sized_type;
    case EXPR_MEMBER: return a->member == b->member && omp_same_expression(a->operand, b->operand);
    case EXPR_CONVERT: return a->type->kind == b->type->kind && omp_same_expression(a->operand, b->operand);
    case EXPR_DEREF:
    case EXPR_REAL:
    case EXPR_IMAG:
    case EXPR_LOAD:
    case EXPR_ADDRESS:
    case EXPR_NEGATE:
    case EXPR_COMPLEMENT:
    case EXPR_NOT: return omp_same_expression(a->operand, b->operand);
    case EXPR_CONDITIONAL:
        return omp_same_expression(a->condition, b->condition) && omp_same_expression(a->left, b->left) &&
               omp_same_expression(a->right, b->right);
    case EXPR_CALL:
        for (uint32_t i = 0; a->argument_count == b->argument_count && i < a->argument_count; i++) {
            if (!omp_same_expression(a->arguments[i], b->arguments[i]))
                return false;
        }
        return a->argument_count == b->argument_count && omp_same_expression(a->callee, b->callee);
    default: return false;
    }
}
