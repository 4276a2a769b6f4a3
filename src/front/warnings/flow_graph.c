#include "front/warnings/flow_graph.h"

#include "front/check.h"
#include "front/tree/constant.h"
#include "front/tree/walk.h"
#include "ir/intrinsics/intrinsic.h"

/* After the entry come one block for each label, and one through which computed gotos pass. */
enum { FIRST_LABEL_BLOCK = ENTRY_BLOCK + 1 };

typedef struct Walk {
    Arena *arena;
    FlowGraph graph;
    uint32_t *positions; /* of the variables, from 1, by index; null unless they are tracked */
    uint32_t current, break_block, continue_block, indirect_block;
} Walk;

static uint32_t new_block(Walk *walk)
{
    array_push(walk->arena, &walk->graph.blocks, (FlowBlock){0});
    return walk->graph.blocks.count - 1;
}

static void add_edge(Walk *walk, uint32_t from, uint32_t to, SourceLoc loc, const char *when)
{
    FlowGraph *graph = &walk->graph;
    FlowBlock *source = &graph->blocks.at[from], *target = &graph->blocks.at[to];
    array_push(walk->arena, &graph->edges, (FlowEdge){from, to, source->first_out, target->first_in, loc, when});
    source->first_out = target->first_in = graph->edges.count - 1;
    source->out_count++;
}

static void start_block(Walk *walk, uint32_t block)
{
    walk->current = block;
    walk->graph.blocks.at[block].first_event = walk->graph.blocks.at[block].end_event = walk->graph.events.count;
}

static void leave_for(Walk *walk, uint32_t block)
{
    add_edge(walk, walk->current, block, 0, NULL);
}

static void run_into(Walk *walk, uint32_t block)
{
    leave_for(walk, block);
    start_block(walk, block);
}

static void start_unreachable(Walk *walk)
{
    start_block(walk, new_block(walk));
}

static uint32_t block_of(const Label *label)
{
    return FIRST_LABEL_BLOCK + label->index;
}

static void add_event(Walk *walk, FlowEvent event)
{
    array_push(walk->arena, &walk->graph.events, event);
    walk->graph.blocks.at[walk->current].end_event++;
}

static void note_use(Walk *walk, FlowEventKind kind, const Decl *decl, SourceLoc loc)
{
    if (decl && walk->positions && decl->storage == STORAGE_AUTOMATIC && walk->positions[decl->index])
        add_event(walk, (FlowEvent){kind, walk->positions[decl->index] - 1, loc});
}

/* ---- Expressions ---- */

static void walk_expr(Walk *walk, const Expr *expr);
static void walk_statements(Walk *walk, const Stmt *stmt);

/* A missing condition is true. */
static void walk_condition(Walk *walk, const Expr *condition, uint32_t if_true, uint32_t if_false)
{
    bool truth = true;
    while (condition && (condition->kind == EXPR_CONVERT || condition->kind == EXPR_BUILTIN)) {
        bool is_hint = condition->kind == EXPR_BUILTIN && condition->builtin == BUILTIN_EXPECT;
        if (!is_hint && (condition->kind == EXPR_BUILTIN || !is_truth_value(condition->operand)))
            break;
        condition = is_hint ? condition->arguments[0] : condition->operand;
    }
    if (condition && condition->kind == EXPR_NOT) {
        walk_condition(walk, condition->operand, if_false, if_true);
    } else if (condition && (condition->kind == EXPR_AND || condition->kind == EXPR_OR)) {
        uint32_t second = new_block(walk);
        bool is_and = condition->kind == EXPR_AND;
        walk_condition(walk, condition->left, is_and ? second : if_true, is_and ? if_false : second);
        start_block(walk, second);
        walk_condition(walk, condition->right, if_true, if_false);
    } else if (!condition || evaluate_condition(condition, &truth)) {
        leave_for(walk, truth ? if_true : if_false);
    } else {
        walk_expr(walk, condition);
        add_edge(walk, walk->current, if_true, start_of(condition), "this condition is true");
        add_edge(walk, walk->current, if_false, start_of(condition), "this condition is false");
    }
}

static void walk_choice(Walk *walk, const Expr *condition, const Expr *left, const Expr *right)
{
    uint32_t if_true = new_block(walk), if_false = new_block(walk), end = new_block(walk);
    walk_condition(walk, condition, if_true, if_false);
    start_block(walk, if_true);
    walk_expr(walk, left);
    leave_for(walk, end);
    start_block(walk, if_false);
    walk_expr(walk, right);
    run_into(walk, end);
}

static void walk_operands(Walk *walk, const Expr *expr)
{
    for_each_operand (expr, operand)
        walk_expr(walk, operand);
}

static void walk_initializer(Walk *walk, const Initializer *initializer)
{
    for (uint32_t i = 0; initializer && i < initializer->count; i++)
        walk_expr(walk, initializer->items[i].value);
}

static bool never_returns(const Expr *call)
{
    if (call->kind == EXPR_INTRINSIC)
        return intrinsic_info(call->intrinsic)->traits & INTRINSIC_NORETURN;
    if (call->kind == EXPR_BUILTIN)
        return call->builtin == BUILTIN_UNREACHABLE || call->builtin == BUILTIN_TRAP ||
               call->builtin == BUILTIN_LONGJMP;
    const Decl *callee = named_callee(call);
    return call->callee->type->element->is_noreturn || (callee && callee->attributes & CATTR_NORETURN);
}

static void walk_call(Walk *walk, const Expr *call)
{
    if (call->kind == EXPR_BUILTIN &&
        (call->builtin == BUILTIN_CONSTANT_P || call->builtin == BUILTIN_ASSUME || !has_side_effects(call)))
        return;
    walk_operands(walk, call);
    if (never_returns(call))
        start_unreachable(walk);
}

static void walk_expr(Walk *walk, const Expr *expr)
{
    if (!expr)
        return;
    switch (expr->kind) {
    case EXPR_COMPOUND_LITERAL: walk_initializer(walk, expr->decl->initializer); break;
    case EXPR_LOAD:
    case EXPR_ADDRESS:
        /* Whoever gets the address may set the variable. */
        note_use(walk, expr->kind == EXPR_LOAD ? EVENT_READS : EVENT_WRITES, variable_of(expr->operand), expr->loc);
        walk_expr(walk, expr->operand);
        break;
    case EXPR_AND:
    case EXPR_OR: walk_choice(walk, expr, NULL, NULL); break;
    case EXPR_CONDITIONAL: walk_choice(walk, expr->condition, expr->left, expr->right); break;
    case EXPR_ASSIGN:
    case EXPR_UPDATE:
        walk_operands(walk, expr);
        /* An update of an unset variable leaves it unset, so that one in a loop is still found. */
        note_use(walk, expr->kind == EXPR_UPDATE ? EVENT_READS : EVENT_WRITES, variable_of(expr->left),
                 expr->left->loc);
        break;
    case EXPRS_CALL: walk_call(walk, expr); break;
    case EXPR_STATEMENTS:
        walk_statements(walk, expr->block);
        walk_operands(walk, expr);
        break;
    default: walk_operands(walk, expr);
    }
}

/* ---- Statements ---- */

static void walk_declaration(Walk *walk, const Decl *decl)
{
    if (decl->storage != STORAGE_AUTOMATIC)
        return;
    const Initializer *initializer = decl->initializer;
    bool is_simple = (ctype_is_real(decl->type) || decl->type->kind == CTYPE_POINTER) && decl->name && !decl->details;
    /* `int x = x;` is an old way to say that no value is needed. */
    bool is_excused = initializer && initializer->is_whole && variable_of(initializer->items->value) == decl;
    if (walk->positions && is_simple && (!initializer || decl->is_in_own_initializer) && !is_excused) {
        array_push(walk->arena, &walk->graph.variables, decl);
        walk->positions[decl->index] = walk->graph.variables.count;
        note_use(walk, EVENT_DECLARES, decl, decl->loc);
    }
    walk_initializer(walk, initializer);
    if (initializer)
        note_use(walk, EVENT_WRITES, decl, decl->loc);
}

static void walk_if(Walk *walk, const Stmt *stmt)
{
    uint32_t end = new_block(walk);
    for (; stmt && stmt->kind == STMT_IF; stmt = stmt->otherwise) {
        uint32_t if_true = new_block(walk), if_false = new_block(walk);
        walk_condition(walk, stmt->condition, if_true, if_false);
        start_block(walk, if_true);
        walk_statements(walk, stmt->body);
        leave_for(walk, end);
        start_block(walk, if_false);
    }
    walk_statements(walk, stmt);
    run_into(walk, end);
}

static void walk_loop(Walk *walk, const Stmt *loop)
{
    uint32_t outer_break = walk->break_block, outer_continue = walk->continue_block;
    uint32_t test = new_block(walk), body = new_block(walk), step = new_block(walk), end = new_block(walk);
    walk_statements(walk, loop->kind == STMT_FOR ? loop->start : NULL);
    leave_for(walk, loop->kind == STMT_DO ? body : test);
    start_block(walk, test);
    walk_condition(walk, loop->condition, body, end);
    walk->break_block = end;
    walk->continue_block = step;
    start_block(walk, body);
    walk_statements(walk, loop->body);
    walk->break_block = outer_break;
    walk->continue_block = outer_continue;
    run_into(walk, step);
    walk_expr(walk, loop->kind == STMT_FOR ? loop->step : NULL);
    leave_for(walk, test);
    start_block(walk, end);
}

static void walk_switch(Walk *walk, const Stmt *stmt)
{
    const SwitchCases *cases = stmt->cases;
    uint32_t outer_break = walk->break_block, end = new_block(walk);
    walk_expr(walk, stmt->condition);
    for (uint32_t i = 0; i < cases->count; i++)
        add_edge(walk, walk->current, block_of(cases->at[i].label), cases->at[i].label->loc, "this case is taken");
    if (cases->default_label)
        add_edge(walk, walk->current, block_of(cases->default_label), cases->default_label->loc,
                 "the default case is taken");
    else if (!cases->covers_enumeration)
        leave_for(walk, end);
    walk->break_block = end;
    start_unreachable(walk);
    walk_statements(walk, stmt->body);
    walk->break_block = outer_break;
    run_into(walk, end);
}

static void walk_assembly(Walk *walk, const CAssembly *assembly)
{
    for (uint32_t i = 0; i < assembly->output_count + assembly->input_count; i++) {
        const Expr *operand = assembly->operands[i].expr;
        walk_expr(walk, operand);
        if (operand->is_lvalue)
            note_use(walk, EVENT_WRITES, variable_of(operand), operand->loc);
    }
    for (uint32_t i = 0; i < assembly->labels.count; i++)
        leave_for(walk, block_of(assembly->labels.at[i]));
    run_into(walk, new_block(walk));
}

static void walk_jump(Walk *walk, const Stmt *jump)
{
    walk_expr(walk, jump->kind == STMT_RETURN || jump->kind == STMT_COMPUTED_GOTO ? jump->expr : NULL);
    if (jump->kind == STMT_GOTO)
        leave_for(walk, block_of(jump->label));
    else if (jump->kind == STMT_COMPUTED_GOTO)
        leave_for(walk, walk->indirect_block);
    else if (jump->kind != STMT_RETURN)
        leave_for(walk, jump->kind == STMT_BREAK ? walk->break_block : walk->continue_block);
    start_unreachable(walk);
}

static void walk_statements(Walk *walk, const Stmt *stmt)
{
    for (; stmt; stmt = stmt->next) {
        switch (stmt->kind) {
        case STMT_EMPTY: break;
        case STMT_EXPRESSION: walk_expr(walk, stmt->expr); break;
        case STMT_DECLARATION: walk_declaration(walk, stmt->decl); break;
        case STMT_BLOCK: walk_statements(walk, stmt->body); break;
        case STMT_IF: walk_if(walk, stmt); break;
        case STMTS_LOOP: walk_loop(walk, stmt); break;
        case STMT_SWITCH: walk_switch(walk, stmt); break;
        case STMT_LABEL: run_into(walk, block_of(stmt->label)); break;
        case STMTS_JUMP: walk_jump(walk, stmt); break;
        case STMT_ASM: walk_assembly(walk, stmt->assembly); break;
        case STMT_OMP: add_event(walk, (FlowEvent){.kind = EVENT_MAY_WRITE_ALL}); break;
        }
    }
}

FlowGraph build_flow_graph(Arena *arena, const FunctionBody *body, bool tracks_variables)
{
    Walk walk = {.arena = arena,
                 .positions = tracks_variables ? arena_zeroed(arena, uint32_t, body->local_count) : NULL};
    array_extend_zeroed(arena, &walk.graph.blocks, FIRST_LABEL_BLOCK + body->label_count);
    array_push(arena, &walk.graph.edges, (FlowEdge){0});
    walk.indirect_block = new_block(&walk);
    for (uint32_t i = 0; i < body->address_taken_labels.count; i++)
        add_edge(&walk, walk.indirect_block, block_of(body->address_taken_labels.at[i]), 0, NULL);
    walk_statements(&walk, body->block);
    walk.graph.last_block = walk.current;
    return walk.graph;
}
