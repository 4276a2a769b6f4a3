/* Warnings that follow the flow of control: a missing return, and a variable read before it is set.
 *
 * Method: one walk over a function's tree, in the order of execution. It errs toward silence: a label can be reached
 *         from anywhere, and a variable whose address is taken is set.
 * Cost:   linear, times the nesting of `if` statements. Without -Wuninitialized, expressions are not entered. */
#include "c/check.h"
#include "c/constant.h"
#include "c/declaration.h"
#include "ir/intrinsic.h"

#include <string.h>

typedef enum { UNTRACKED, UNSET, PARTLY_SET } Setting;

typedef struct Local {
    const Decl *decl;
    Setting setting;
    uint32_t loop_depth, label_count; /* at its declaration */
    uint32_t branches;                /* of the present `if` chain, that set it */
    uint32_t depth, jump_count;       /* where it became partly set */
    SourceLoc branch, suspect;        /* the `if` that may skip setting it; a read that may come too early */
    uint32_t excuse_until;            /* the loop depth within which a later write excuses that read */
} Local;

typedef struct Flow {
    Parser *parser;
    Arena arena;
    Local *locals; /* null unless variables are tracked */
    IndexArray newly_set, suspects;
    bool is_reachable, has_break, has_continue, is_switch_reachable;
    uint32_t depth, depth_at_loop, loop_depth, label_count, jump_count;
} Flow;

static void walk_statements(Flow *flow, const Stmt *stmt);

/* ---- Variables ---- */

static Local *local_of(Flow *flow, const Expr *expr)
{
    bool is_local = expr->kind == EXPR_DECL && expr->decl->storage == STORAGE_AUTOMATIC;
    return is_local && flow->locals[expr->decl->index].decl == expr->decl ? &flow->locals[expr->decl->index] : NULL;
}

static void note_write(Flow *flow, const Expr *target)
{
    Local *local = local_of(flow, target);
    if (!local)
        return;
    if (local->suspect && local->excuse_until <= flow->loop_depth)
        local->suspect = 0;
    if (local->setting != UNTRACKED)
        array_push(&flow->arena, &flow->newly_set, target->decl->index);
    local->setting = UNTRACKED;
}

static void note_read(Flow *flow, const Expr *source)
{
    Local *local = local_of(flow, source);
    if (!local || local->setting == UNTRACKED || !flow->is_reachable)
        return;
    const char *name = local->decl->name->text;
    bool may_repeat = flow->loop_depth > local->loop_depth, follows_label = flow->label_count != local->label_count;
    if (local->setting == UNSET) {
        local->suspect = source->loc;
        local->excuse_until = follows_label                                     ? 0
                              : may_repeat && flow->depth > flow->depth_at_loop ? local->loop_depth + 1
                                                                                : UINT32_MAX;
        array_push(&flow->arena, &flow->suspects, local->decl->index);
    } else if (flow->depth <= local->depth && flow->jump_count == local->jump_count && !may_repeat && !follows_label) {
        warn_at(flow->parser, WARNING_SOMETIMES_UNINITIALIZED, source->loc,
                "variable '%s' may be uninitialized when used here", name);
        note_at(flow->parser, local->branch, "a path through this 'if' does not set it");
    }
    local->setting = UNTRACKED;
}

static void report_suspects(Flow *flow)
{
    for (uint32_t i = 0; i < flow->suspects.count; i++) {
        Local *local = &flow->locals[flow->suspects.at[i]];
        if (!local->suspect)
            continue;
        warn_at(flow->parser, WARNING_UNINITIALIZED, local->suspect, "variable '%s' is uninitialized when used here",
                local->decl->name->text);
        note_at(flow->parser, local->decl->loc, "variable '%s' is declared here", local->decl->name->text);
        local->suspect = 0;
    }
}

/* For code whose reads and writes are not followed. */
static void forget_all(Flow *flow)
{
    flow->label_count++;
    flow->locals = NULL;
}

/* ---- Expressions ---- */

static void walk_expr(Flow *flow, const Expr *expr);

static void walk_conditionally(Flow *flow, const Expr *expr)
{
    flow->depth++;
    walk_expr(flow, expr);
    flow->depth--;
}

static void walk_initializer(Flow *flow, const Initializer *initializer)
{
    for (uint32_t i = 0; initializer && i < initializer->count; i++)
        walk_expr(flow, initializer->items[i].value);
}

static void walk_expr(Flow *flow, const Expr *expr)
{
    if (!expr || !flow->locals)
        return;
    bool truth;
    switch (expr->kind) {
    case EXPR_COMPOUND_LITERAL: walk_initializer(flow, expr->decl->initializer); break;
    case EXPR_LOAD: note_read(flow, expr->operand); /* fall through */
    case EXPR_DEREF ... EXPR_IMAG:
    case EXPR_SWIZZLE:
    case EXPR_ADDRESS ... EXPR_NOT: walk_expr(flow, expr->operand); break;
    case EXPR_AND:
    case EXPR_OR:
        walk_expr(flow, expr->left);
        if (expr->left->kind != EXPR_INTEGER || (expr->left->integer != 0) == (expr->kind == EXPR_AND))
            walk_conditionally(flow, expr->right);
        break;
    case EXPR_CONDITIONAL:
        walk_expr(flow, expr->condition);
        truth = expr->condition->kind == EXPR_INTEGER && expr->condition->integer;
        walk_conditionally(flow, truth || expr->condition->kind != EXPR_INTEGER ? expr->left : NULL);
        walk_conditionally(flow, truth ? NULL : expr->right);
        break;
    case EXPR_UPDATE: note_read(flow, expr->left); /* fall through */
    case EXPR_ELEMENT:
    case EXPR_MULTIPLY ... EXPR_POINTER_DIFFERENCE:
    case EXPR_COMMA:
    case EXPR_ASSIGN:
        walk_expr(flow, expr->left);
        walk_expr(flow, expr->right);
        if (expr->kind == EXPR_ASSIGN && flow->locals)
            note_write(flow, expr->left);
        break;
    case EXPR_CALL: walk_expr(flow, expr->callee); /* fall through */
    case EXPR_INTRINSIC:
        for (uint32_t i = 0; i < expr->argument_count; i++)
            walk_expr(flow, expr->arguments[i]);
        break;
    case EXPR_BUILTIN: walk_expr(flow, expr->builtin == BUILTIN_EXPECT ? expr->arguments[0] : NULL); break;
    case EXPR_STATEMENTS:
        walk_statements(flow, expr->block);
        walk_expr(flow, expr->result);
        break;
    default: break;
    }
}

static bool never_returns(const Expr *expr)
{
    bool truth;
    switch (expr->kind) {
    case EXPR_CALL:
        return expr->callee->type->element->is_noreturn ||
               (named_callee(expr) && named_callee(expr)->attributes & CATTR_NORETURN);
    case EXPR_BUILTIN:
        return expr->builtin == BUILTIN_UNREACHABLE || expr->builtin == BUILTIN_TRAP ||
               expr->builtin == BUILTIN_LONGJMP;
    case EXPR_INTRINSIC: return intrinsic_info(expr->intrinsic)->traits & INTRINSIC_NORETURN;
    case EXPR_CONVERT: return never_returns(expr->operand);
    case EXPR_COMMA: return never_returns(expr->right) || never_returns(expr->left);
    case EXPR_CONDITIONAL:
        if (evaluate_condition(expr->condition, &truth))
            return never_returns(truth ? expr->left : expr->right);
        return never_returns(expr->left) && never_returns(expr->right);
    case EXPR_STATEMENTS: {
        Flow inner = {.is_reachable = true};
        walk_statements(&inner, expr->block);
        return !inner.is_reachable;
    }
    default: return false;
    }
}

/* ---- Statements ---- */

/* Whether the condition can have this value. A missing one is true. */
static bool may_be(const Expr *condition, bool value)
{
    bool truth = true;
    return (condition && !evaluate_condition(condition, &truth)) || truth == value;
}

/* Walks one branch, then takes back what it set and counts that instead. Says whether its end is reached. */
static bool walk_branch(Flow *flow, const Stmt *branch, bool is_reachable, IndexArray *touched)
{
    uint32_t mark = flow->newly_set.count;
    flow->is_reachable = is_reachable;
    flow->depth++;
    walk_statements(flow, branch);
    flow->depth--;
    while (flow->locals && flow->newly_set.count > mark) {
        uint32_t index = array_pop(&flow->newly_set);
        Local *local = &flow->locals[index];
        if (local->setting != UNTRACKED)
            continue;
        local->setting = UNSET;
        array_push(&flow->arena, touched, index << 1 | flow->is_reachable);
    }
    return flow->is_reachable;
}

static void merge_branches(Flow *flow, const IndexArray *touched, uint32_t open_branches, SourceLoc loc)
{
    for (uint32_t i = 0; i < touched->count; i++)
        flow->locals[touched->at[i] >> 1].branches += touched->at[i] & 1;
    for (uint32_t i = 0; i < touched->count; i++) {
        Local *local = &flow->locals[touched->at[i] >> 1];
        if (local->setting == UNSET) {
            local->setting = local->branches && local->branches < open_branches ? PARTLY_SET : UNTRACKED;
            local->depth = flow->depth;
            local->jump_count = flow->jump_count;
            local->branch = loc;
            array_push(&flow->arena, &flow->newly_set, touched->at[i] >> 1);
        }
        local->branches = 0;
    }
}

static void walk_if(Flow *flow, const Stmt *stmt)
{
    IndexArray touched = {0};
    SourceLoc loc = stmt->loc;
    uint32_t open_branches = 0, depth = flow->depth;
    bool is_reachable = flow->is_reachable;
    for (; stmt && stmt->kind == STMT_IF; stmt = stmt->otherwise, flow->depth = depth + 1) {
        flow->is_reachable = is_reachable;
        walk_expr(flow, stmt->condition);
        open_branches += walk_branch(flow, stmt->body, is_reachable && may_be(stmt->condition, true), &touched);
        is_reachable &= may_be(stmt->condition, false);
    }
    flow->depth = depth;
    open_branches += walk_branch(flow, stmt, is_reachable, &touched);
    flow->is_reachable = open_branches > 0;
    if (flow->locals)
        merge_branches(flow, &touched, open_branches, loc);
}

static void walk_loop(Flow *flow, const Stmt *loop)
{
    if (loop->kind == STMT_FOR)
        walk_statements(flow, loop->start);
    bool had_break = flow->has_break, had_continue = flow->has_continue,
         is_entered = flow->is_reachable && loop->kind != STMT_DO;
    uint32_t depth_at_loop = flow->depth_at_loop;
    flow->has_break = flow->has_continue = false;
    flow->depth++;
    flow->depth_at_loop = flow->loop_depth++ ? depth_at_loop + 1 : flow->depth;
    walk_expr(flow, loop->kind == STMT_DO ? NULL : loop->condition);
    flow->is_reachable &= loop->kind == STMT_DO || may_be(loop->condition, true);
    walk_statements(flow, loop->body);
    flow->is_reachable |= flow->has_continue;
    walk_expr(flow, loop->kind == STMT_DO ? loop->condition : loop->step);
    flow->is_reachable = flow->has_break || ((is_entered || flow->is_reachable) && may_be(loop->condition, false));
    flow->has_break = had_break;
    flow->has_continue = had_continue;
    flow->depth_at_loop = depth_at_loop;
    flow->loop_depth--;
    flow->depth--;
}

static void walk_switch(Flow *flow, const Stmt *stmt)
{
    bool had_break = flow->has_break, was_reachable = flow->is_switch_reachable;
    walk_expr(flow, stmt->condition);
    flow->is_switch_reachable = flow->is_reachable;
    flow->has_break = flow->is_reachable && !stmt->cases->default_label && !stmt->cases->covers_enumeration;
    flow->is_reachable = false;
    flow->depth++;
    walk_statements(flow, stmt->body);
    flow->depth--;
    flow->is_reachable |= flow->has_break;
    flow->has_break = had_break;
    flow->is_switch_reachable = was_reachable;
}

static void walk_declaration(Flow *flow, const Decl *decl)
{
    if (!flow->locals || decl->storage != STORAGE_AUTOMATIC)
        return;
    bool is_simple = ctype_is_real(decl->type) || decl->type->kind == CTYPE_POINTER;
    if (is_simple && decl->name && !decl->initializer && !decl->is_address_taken && !decl->details &&
        !(decl->type->qualifiers & QUALIFIER_VOLATILE))
        flow->locals[decl->index] = (Local){decl, UNSET, flow->loop_depth, .label_count = flow->label_count};
    walk_initializer(flow, decl->initializer);
}

static void walk_assembly(Flow *flow, const CAssembly *assembly)
{
    for (uint32_t i = 0; i < assembly->output_count && flow->locals; i++)
        note_write(flow, assembly->operands[i].expr);
}

static void walk_statements(Flow *flow, const Stmt *stmt)
{
    for (; stmt; stmt = stmt->next) {
        switch (stmt->kind) {
        case STMT_EMPTY: break;
        case STMT_EXPRESSION:
            walk_expr(flow, stmt->expr);
            flow->is_reachable &= !never_returns(stmt->expr);
            flow->jump_count += !flow->is_reachable;
            break;
        case STMT_DECLARATION: walk_declaration(flow, stmt->decl); break;
        case STMT_BLOCK: walk_statements(flow, stmt->body); break;
        case STMT_IF: walk_if(flow, stmt); break;
        case STMT_WHILE ... STMT_FOR: walk_loop(flow, stmt); break;
        case STMT_SWITCH: walk_switch(flow, stmt); break;
        case STMT_LABEL:
            flow->is_reachable |= stmt->label->name ? stmt->label->is_used : flow->is_switch_reachable;
            flow->label_count += stmt->label->name != NULL;
            break;
        case STMT_GOTO ... STMT_RETURN:
            walk_expr(flow, stmt->kind == STMT_RETURN || stmt->kind == STMT_COMPUTED_GOTO ? stmt->expr : NULL);
            flow->has_break |= flow->is_reachable && stmt->kind == STMT_BREAK;
            flow->has_continue |= flow->is_reachable && stmt->kind == STMT_CONTINUE;
            flow->is_reachable = false;
            flow->jump_count++;
            /* What follows in a loop may not run on its first round. */
            flow->depth_at_loop = 0;
            break;
        case STMT_ASM: walk_assembly(flow, stmt->assembly); break;
        case STMT_OMP: forget_all(flow); break;
        }
    }
}

static bool ends_in_return(const Stmt *block)
{
    const Stmt *last = block->body;
    while (last && last->next)
        last = last->next;
    return last && last->kind == STMT_RETURN;
}

void check_flow(Parser *parser, const Decl *function)
{
    const FunctionBody *body = function->body;
    bool needs_result = function->type->element->kind != CTYPE_VOID && strcmp(function->name->text, "main") != 0;
    bool tracks_variables = warns(parser, WARNING_UNINITIALIZED) && !body->calls_returns_twice;
    if (!tracks_variables && (!needs_result || !warns(parser, WARNING_RETURN_TYPE) || ends_in_return(body->block)))
        return;
    Flow flow = {.parser = parser, .arena = arena_make(parser->arena->pool), .is_reachable = true};
    Local *locals = flow.locals = tracks_variables ? arena_zeroed(&flow.arena, Local, body->local_count) : NULL;
    walk_statements(&flow, body->block);
    flow.locals = locals;
    report_suspects(&flow);
    if (needs_result && flow.is_reachable)
        warn_at(parser, WARNING_RETURN_TYPE, body->block->end_loc,
                "non-void function '%s' does not return a value in all control paths", function->name->text);
    arena_release(&flow.arena);
}
