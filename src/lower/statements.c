/* Statements. Loops keep the shape of the source, with the test at the top; the optimizer rotates them. */
#include "front/tree/omp.h"
#include "lower/lowering.h"

#include <assert.h>

/* A case range of more values than this is tested before the switch. */
enum { LARGEST_EXPANDED_RANGE = 256 };

static void lower_if(FunctionLowering *fl, const Stmt *statement)
{
    Block after = NO_BLOCK;
    /* Chains of `else if` may be long, so they are not followed by recursion. */
    for (; statement && statement->kind == STMT_IF; statement = statement->otherwise) {
        Block otherwise = NO_BLOCK;
        fl->b.loc = statement->loc;
        lower_branch(fl, statement->condition, NULL, statement->otherwise ? &otherwise : &after);
        lower_statement(fl, statement->body);
        if (statement->otherwise) {
            jump_to(fl, &after);
            continue_at(fl, &otherwise);
        }
    }
    if (statement)
        lower_statement(fl, statement);
    continue_at(fl, &after);
}

static void lower_loop_body(FunctionLowering *fl, const Stmt *body, JumpTarget *exit)
{
    JumpTarget *outer_break = fl->break_target, *outer_continue = fl->continue_target;
    JumpTarget next = {.guarded = fl->guarded};
    fl->break_target = exit;
    fl->continue_target = &next;
    lower_statement(fl, body);
    fl->break_target = outer_break;
    fl->continue_target = outer_continue;
    continue_at(fl, &next.block);
}

/* Where a statement ends, as nearly as the tree says. */
static SourceLoc last_loc(const Stmt *statement)
{
    for (;;) {
        switch (statement->kind) {
        case STMT_IF: statement = statement->otherwise ? statement->otherwise : statement->body; break;
        case STMT_WHILE:
        case STMT_FOR:
        case STMT_SWITCH: statement = statement->body; break;
        case STMT_OMP:
            if (!statement->omp->body)
                return statement->loc;
            for (statement = statement->omp->body; statement->next;)
                statement = statement->next;
            break;
        case STMT_DO: return statement->condition->loc;
        case STMT_BLOCK: return statement->end_loc;
        default: return statement->loc;
        }
    }
}

static void lower_while(FunctionLowering *fl, const Stmt *loop)
{
    LocalScope scope = open_local_scope(fl);
    DebugId outer_scope = fl->debug_scope;
    if (loop->kind == STMT_FOR && loop->start) {
        if (outer_scope)
            open_debug_scope(fl, loop->loc, last_loc(loop));
        lower_statement_list(fl, loop->start);
    }
    JumpTarget exit = {.guarded = fl->guarded};
    Block top = NO_BLOCK;
    begin_block(fl, &top);
    if (loop->condition)
        lower_branch(fl, loop->condition, NULL, &exit.block);
    lower_loop_body(fl, loop->body, &exit);
    if (loop->kind == STMT_FOR && loop->step && !flow_is_dead(fl))
        lower_for_effect(fl, loop->step);
    fl->b.loc = loop->loc;
    jump_to(fl, &top);
    continue_at(fl, &exit.block);
    close_local_scope(fl, scope);
    fl->debug_scope = outer_scope;
}

static bool repeats(const Stmt *loop)
{
    return loop->kind != STMT_DO || loop->condition->kind != EXPR_INTEGER || loop->condition->integer;
}

static void lower_do(FunctionLowering *fl, const Stmt *loop)
{
    JumpTarget exit = {.guarded = fl->guarded};
    Block top = NO_BLOCK;
    if (repeats(loop))
        begin_block(fl, &top);
    lower_loop_body(fl, loop->body, &exit);
    if (repeats(loop))
        lower_branch(fl, loop->condition, &top, NULL);
    continue_at(fl, &exit.block);
}

static void lower_loop(FunctionLowering *fl, const Stmt *loop)
{
    assert(IS_AMONG(loop->kind, STMT_WHILE, STMT_DO, STMT_FOR));
    LoopHint outer = fl->loop_hint;
    if (repeats(loop))
        fl->loop_hint = (LoopHint){loop->unroll, loop->vectorize};
    if (loop->kind == STMT_DO)
        lower_do(fl, loop);
    else
        lower_while(fl, loop);
    fl->loop_hint = outer;
}

static Block *label_target(FunctionLowering *fl, const Label *label)
{
    return &fl->labels[label->index];
}

/* Labels in a row share a block, so that the switch sees which of its cases go together. */
static void share_label_blocks(FunctionLowering *fl, const Stmt *body)
{
    for (const Stmt *at = body->kind == STMT_BLOCK ? body->body : NULL; at && at->next; at = at->next) {
        if (at->kind == STMT_LABEL && at->next->kind == STMT_LABEL && !at->label->name && !at->next->label->name)
            *label_target(fl, at->next->label) = make_target(fl, label_target(fl, at->label));
    }
}

static void dispatch_cases(FunctionLowering *fl, Value x, const SwitchCases *cases, Block *otherwise)
{
    Type type = type_of(fl->fn, x);
    Array(SwitchCase) values = {0};
    for (const CSwitchCase *entry = cases->at; entry < cases->at + cases->count; entry++) {
        Block *target = label_target(fl, entry->label);
        Uint128 span = (Uint128)entry->high - (Uint128)entry->low;
        if (span < LARGEST_EXPANDED_RANGE && type != TYPE_I128 && !is_const(fl->fn, x)) {
            for (uint64_t i = 0; i <= span; i++)
                array_push(&fl->arena, &values, (SwitchCase){(uint64_t)entry->low + i, make_target(fl, target)});
            continue;
        }
        Value distance = build_binary(&fl->b, OP_SUB, x, integer_constant(fl, type, entry->low));
        branch_to(fl, build_compare(&fl->b, ICMP_ULE, distance, integer_constant(fl, type, (Int128)span)), 0, target,
                  NULL);
    }
    if (!values.count) {
        jump_to(fl, otherwise);
    } else {
        build_switch(&fl->b, x, make_target(fl, otherwise), values.count, values.at);
        end_flow(fl);
    }
}

static void lower_switch(FunctionLowering *fl, const Stmt *statement)
{
    assert(ctype_is_integer(statement->condition->type));
    const SwitchCases *cases = statement->cases;
    JumpTarget exit = {.guarded = fl->guarded}, *outer_break = fl->break_target;
    uint32_t outer_slot_count = fl->switch_slot_count;
    Value x = lower_value(fl, statement->condition);
    fl->b.loc = statement->loc;
    if (!flow_is_dead(fl)) {
        share_label_blocks(fl, statement->body);
        dispatch_cases(fl, x, cases, cases->default_label ? label_target(fl, cases->default_label) : &exit.block);
    }
    fl->break_target = &exit;
    fl->switch_slot_count = fl->scoped_slots.count;
    lower_statement(fl, statement->body);
    fl->break_target = outer_break;
    fl->switch_slot_count = outer_slot_count;
    continue_at(fl, &exit.block);
}

Block address_taken_block(FunctionLowering *fl, const Label *label)
{
    Block block = make_target(fl, label_target(fl, label));
    if (!block_info(fl->fn, block)->is_address_taken) {
        block_info(fl->fn, block)->is_address_taken = true;
        array_push(&fl->arena, &fl->address_taken_blocks, block);
        map_slot(&fl->unit->arena, &fl->unit->label_addresses, (uintptr_t)label)->number =
            pair_key(fl->fn->global->id, block);
    }
    return block;
}

LabelAddress address_of_label(const UnitLowering *unit, const Label *label)
{
    uint64_t key = map_get(&unit->label_addresses, (uintptr_t)label).number;
    if (!key)
        report_fatal(diagnostics_of(unit), label->loc, "the address of a label in unreachable code is not supported");
    return (LabelAddress){unit->module->globals.at[key >> 32], (Block)key};
}

static void lower_label(FunctionLowering *fl, const Label *label)
{
    Block *target = label_target(fl, label);
    forget_lifetimes(fl, label->name ? 0 : fl->switch_slot_count);
    if (label->is_address_taken)
        address_taken_block(fl, label);
    if (label->name)
        begin_block(fl, target);
    else if (*target != fl->b.block)
        continue_at(fl, target);
}

/* One indirect jump serves the whole function, which keeps the number of edges linear. */
static void lower_computed_goto(FunctionLowering *fl, const Expr *target)
{
    Value address = lower_value(fl, target);
    if (flow_is_dead(fl))
        return;
    if (!fl->dispatch_block)
        add_phi(fl->fn, make_target(fl, &fl->dispatch_block), TYPE_PTR);
    append_operand(fl->fn, first_value(fl->fn, fl->dispatch_block), address);
    jump_to(fl, &fl->dispatch_block);
}

static void jump_out(FunctionLowering *fl, Block *target, const Decl *guarded)
{
    leave_guarded(fl, guarded);
    jump_to(fl, target);
}

void lower_goto(FunctionLowering *fl, const Label *label)
{
    assert(label->is_defined);
    jump_out(fl, label_target(fl, label), label->guarded);
}

void lower_return(FunctionLowering *fl, const Expr *result, SourceLoc loc)
{
    const CType *type = fl->decl->type->element;
    Value value = NO_VALUE;
    if (result && is_aggregate(type)) {
        Place place = place_at(fl, fl->fn->params.at[0], type->plain);
        place.is_private = true;
        lower_into(fl, result, place);
    } else if (result && type->kind == CTYPE_VOID) {
        lower_for_effect(fl, result);
    } else if (result) {
        value = to_passed(fl, lower_value(fl, result), type);
    } else if (!is_aggregate(type) && type->kind != CTYPE_VOID) {
        value = const_undef(fl->fn, passed_type(fl->unit, type));
    }
    fl->b.loc = loc;
    if (result && type->kind == CTYPE_POINTER && fl->decl->attributes & CATTR_RETURNS_NONNULL)
        check_nonnull(fl, value, CHECK_NONNULL_RESULTS, loc,
                      "null pointer returned from function declared to never return null");
    leave_guarded(fl, NULL);
    if (flow_is_dead(fl))
        return;
    build_return(&fl->b, (ValueList){&value, value != NO_VALUE});
    end_flow(fl);
}

static const char *obstacle_to_tail_call(const FunctionLowering *fl, const Expr *call)
{
    if (!call || call->kind != EXPR_CALL)
        return "the result must be that of a call";
    if (fl->guarded)
        return "a variable-length array or a variable with 'cleanup' is in scope";
    const CType *own = fl->decl->type, *callee = call->callee->type->element;
    if (own->is_variadic || callee->is_variadic || own->parameter_count != call->argument_count)
        return "both functions must take the same, fixed number of arguments";
    return NULL;
}

static void lower_tail_return(FunctionLowering *fl, const Stmt *statement)
{
    const Expr *call = statement->expr;
    while (call && call->kind == EXPR_CONVERT && call->type->kind == call->operand->type->kind &&
           call->type->kind != CTYPE_COMPLEX)
        call = call->operand;
    const char *obstacle = obstacle_to_tail_call(fl, call);
    if (obstacle)
        report_error(diagnostics_of(fl->unit), statement->loc, "cannot honour 'musttail': %s", obstacle);
    fl->tail_call = call;
    lower_return(fl, statement->expr, statement->loc);
}

static void lower_expression_statement(FunctionLowering *fl, const Expr *expr)
{
    LocalScope scope = open_local_scope(fl);
    lower_for_effect(fl, expr);
    close_local_scope(fl, scope);
}

static void lower_block(FunctionLowering *fl, const Stmt *block)
{
    LocalScope scope = open_local_scope(fl);
    DebugId outer_scope = open_debug_scope(fl, block->loc, block->end_loc);
    uint8_t outer_liberties = obey_float_pragmas(fl, block);
    lower_statement_list(fl, block->body);
    fl->liberties = outer_liberties;
    fl->b.loc = block->end_loc;
    close_local_scope(fl, scope);
    fl->debug_scope = outer_scope;
}

/* A construct may take its outermost blocks apart, so what their pragmas forbid is forbidden in all of it. */
static uint8_t forbidden_in_construct(const Stmt *body)
{
    uint8_t forbidden = 0;
    for (; body && (body->kind == STMT_BLOCK || body->kind == STMT_FOR); body = body->body) {
        if (body->kind == STMT_BLOCK)
            forbidden |= body->floats.forbidden;
    }
    return forbidden;
}

static void lower_construct(FunctionLowering *fl, const Stmt *statement)
{
    SourceSpan outer = fl->construct;
    fl->construct = (SourceSpan){statement->loc, last_loc(statement)};
    DebugId outer_scope = open_debug_scope(fl, fl->construct.first, fl->construct.last);
    LoopHint outer_hint = fl->loop_hint;
    fl->loop_hint = (LoopHint){0};
    uint8_t outer_liberties = fl->liberties;
    fl->liberties &= ~forbidden_in_construct(statement->omp->body);
    lower_omp(fl, statement);
    fl->liberties = outer_liberties;
    fl->loop_hint = outer_hint;
    fl->debug_scope = outer_scope;
    fl->construct = outer;
}

/* Nothing can jump into these, so they are skipped where the flow is dead. */
static void lower_simple_statement(FunctionLowering *fl, const Stmt *statement)
{
    switch (statement->kind) {
    case STMT_EXPRESSION:
        if (!fl->omp || !omp_lower_table_update(fl, statement->expr))
            lower_expression_statement(fl, statement->expr);
        break;
    case STMT_GOTO: lower_goto(fl, statement->label); break;
    case STMT_COMPUTED_GOTO: lower_computed_goto(fl, statement->expr); break;
    case STMT_BREAK: jump_out(fl, &fl->break_target->block, fl->break_target->guarded); break;
    case STMT_CONTINUE: jump_out(fl, &fl->continue_target->block, fl->continue_target->guarded); break;
    case STMT_RETURN:
        if (statement->is_musttail)
            lower_tail_return(fl, statement);
        else
            lower_return(fl, statement->expr, statement->loc);
        break;
    case STMT_ASM: lower_assembly(fl, statement); break;
    case STMT_OMP: lower_construct(fl, statement); break;
    default: break;
    }
}

void lower_statement(FunctionLowering *fl, const Stmt *statement)
{
    fl->b.loc = statement->loc;
    switch (statement->kind) {
    case STMT_DECLARATION: lower_declaration(fl, statement->decl); break;
    case STMT_BLOCK: lower_block(fl, statement); break;
    case STMT_IF: lower_if(fl, statement); break;
    case STMT_WHILE:
    case STMT_DO:
    case STMT_FOR: lower_loop(fl, statement); break;
    case STMT_SWITCH: lower_switch(fl, statement); break;
    case STMT_LABEL: lower_label(fl, statement->label); break;
    default:
        if (!flow_is_dead(fl))
            lower_simple_statement(fl, statement);
        break;
    }
}

void lower_statement_list(FunctionLowering *fl, const Stmt *first)
{
    for (const Stmt *statement = first; statement; statement = statement->next)
        lower_statement(fl, statement);
}
