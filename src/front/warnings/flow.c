/* Warnings that follow the flow of control: a missing return, and a variable read before it is set.
 *
 * Method: forward data flow finds, for 64 variables at a time, whether each may be set and whether it may be unset.
 *         A read that can only find it unset is reported. Where it may be either, the conditions are often related
 *         in ways that cannot be seen, so the read is reported only if one outcome of one test must lead to it with
 *         the variable unset.
 * Cost:   linear, since the variables followed and the backward searches have budgets. */
#include "base/bits.h"
#include "front/check.h"
#include "front/warnings/flow_graph.h"

#include <string.h>

enum { VARIABLES_AT_ONCE = 64, MAX_VARIABLES = 1024, SEARCH_STEPS_PER_EDGE = 16 };

typedef struct Settings {
    uint64_t may_be_set, may_be_unset;
} Settings;

typedef struct Flow {
    Parser *parser;
    Arena arena;
    FlowGraph graph;
    IndexArray pending;

    uint32_t first_variable; /* of those being followed */
    uint64_t reported;
    Settings *at_start, *at_end; /* of each block */

    uint32_t *ways_in;   /* for each block, how many of its edges must lead to the read */
    IndexArray searched; /* the blocks where that is not 0 */
    uint64_t steps_left;
} Flow;

static bool can_reach_end(Flow *flow)
{
    const FlowGraph *graph = &flow->graph;
    bool *is_reached = arena_zeroed(&flow->arena, bool, graph->blocks.count);
    is_reached[ENTRY_BLOCK] = true;
    array_push(&flow->arena, &flow->pending, ENTRY_BLOCK);
    while (flow->pending.count) {
        for (uint32_t e = graph->blocks.at[array_pop(&flow->pending)].first_out; e; e = graph->edges.at[e].next_out) {
            uint32_t next = graph->edges.at[e].to;
            if (!is_reached[next])
                array_push(&flow->arena, &flow->pending, next);
            is_reached[next] = true;
        }
    }
    return is_reached[graph->last_block];
}

/* 0 for a variable that is not being followed. */
static uint64_t bit_of(const Flow *flow, const FlowEvent *event)
{
    uint32_t position = event->variable - flow->first_variable;
    return event->kind == EVENT_MAY_WRITE_ALL ? UINT64_MAX : position < VARIABLES_AT_ONCE ? (uint64_t)1 << position : 0;
}

static Settings after_event(const Flow *flow, Settings now, const FlowEvent *event)
{
    uint64_t bit = bit_of(flow, event);
    if (event->kind == EVENT_DECLARES)
        return (Settings){now.may_be_set & ~bit, now.may_be_unset | bit};
    return event->kind == EVENT_READS ? now : (Settings){now.may_be_set | bit, now.may_be_unset & ~bit};
}

static void propagate(Flow *flow)
{
    const FlowGraph *graph = &flow->graph;
    memset(flow->at_start, 0, graph->blocks.count * sizeof(Settings));
    memset(flow->at_end, 0, graph->blocks.count * sizeof(Settings));
    flow->at_start[ENTRY_BLOCK].may_be_unset = UINT64_MAX;
    array_push(&flow->arena, &flow->pending, ENTRY_BLOCK);
    while (flow->pending.count) {
        uint32_t index = array_pop(&flow->pending);
        const FlowBlock *block = &graph->blocks.at[index];
        Settings now = flow->at_start[index];
        for (uint32_t i = block->first_event; i < block->end_event; i++)
            now = after_event(flow, now, &graph->events.at[i]);
        flow->at_end[index] = now;
        for (uint32_t e = block->first_out; e; e = graph->edges.at[e].next_out) {
            Settings *next = &flow->at_start[graph->edges.at[e].to];
            if ((now.may_be_set & ~next->may_be_set) | (now.may_be_unset & ~next->may_be_unset))
                array_push(&flow->arena, &flow->pending, graph->edges.at[e].to);
            next->may_be_set |= now.may_be_set;
            next->may_be_unset |= now.may_be_unset;
        }
    }
}

/* An edge that is taken only with the variable unset, and from which every path comes to `block` with no write. */
static const FlowEdge *find_fatal_edge(Flow *flow, uint32_t block, uint64_t bit)
{
    const FlowGraph *graph = &flow->graph;
    IndexArray candidates = {0};
    flow->ways_in[block] = graph->blocks.at[block].out_count;
    array_push(&flow->arena, &flow->searched, block);
    array_push(&flow->arena, &flow->pending, block);
    while (flow->pending.count) {
        uint32_t e = graph->blocks.at[array_pop(&flow->pending)].first_in;
        for (; e && flow->steps_left; e = graph->edges.at[e].next_in, flow->steps_left--) {
            const FlowEdge *edge = &graph->edges.at[e];
            Settings settings = flow->at_end[edge->from];
            if (!(settings.may_be_unset & bit))
                continue;
            if (edge->when && !(settings.may_be_set & bit))
                array_push(&flow->arena, &candidates, e);
            array_push(&flow->arena, &flow->searched, edge->from);
            if (++flow->ways_in[edge->from] == graph->blocks.at[edge->from].out_count)
                array_push(&flow->arena, &flow->pending, edge->from);
        }
    }
    const FlowEdge *found = NULL;
    for (uint32_t i = 0; i < candidates.count && !found; i++) {
        const FlowEdge *edge = &graph->edges.at[candidates.at[i]];
        found = flow->ways_in[edge->from] < graph->blocks.at[edge->from].out_count ? edge : NULL;
    }
    while (flow->searched.count)
        flow->ways_in[array_pop(&flow->searched)] = 0;
    return found;
}

static void check_read(Flow *flow, uint32_t block, Settings now, const FlowEvent *read)
{
    uint64_t bit = bit_of(flow, read);
    const Decl *decl = flow->graph.variables.at[read->variable];
    const char *name = decl->name->text;
    if (now.may_be_set & bit) {
        const FlowEdge *edge = find_fatal_edge(flow, block, bit);
        if (!edge)
            return;
        warn_at(flow->parser, WARNING_SOMETIMES_UNINITIALIZED, edge->loc,
                "variable '%s' is used uninitialized whenever %s", name, edge->when);
        note_at(flow->parser, read->loc, "the uninitialized use is here");
    } else {
        warn_at(flow->parser, WARNING_UNINITIALIZED, read->loc, "variable '%s' is uninitialized when used here", name);
    }
    note_at(flow->parser, decl->loc, "variable '%s' is declared here", name);
    flow->reported |= bit;
}

static void check_reads(Flow *flow)
{
    const FlowGraph *graph = &flow->graph;
    for (uint32_t index = 0; index < graph->blocks.count; index++) {
        const FlowBlock *block = &graph->blocks.at[index];
        Settings now = flow->at_start[index];
        if (!(now.may_be_set | now.may_be_unset))
            continue;
        for (uint32_t i = block->first_event; i < block->end_event; i++) {
            const FlowEvent *event = &graph->events.at[i];
            if (event->kind == EVENT_READS && bit_of(flow, event) & now.may_be_unset & ~flow->reported)
                check_read(flow, index, now, event);
            now = after_event(flow, now, event);
        }
    }
}

static void check_variables(Flow *flow)
{
    const FlowGraph *graph = &flow->graph;
    flow->at_start = arena_uninitialized(&flow->arena, Settings, graph->blocks.count);
    flow->at_end = arena_uninitialized(&flow->arena, Settings, graph->blocks.count);
    flow->ways_in = arena_zeroed(&flow->arena, uint32_t, graph->blocks.count);
    flow->steps_left = (uint64_t)SEARCH_STEPS_PER_EDGE * graph->edges.count;
    for (; flow->first_variable < min_u32(graph->variables.count, MAX_VARIABLES);
         flow->first_variable += VARIABLES_AT_ONCE) {
        flow->reported = 0;
        propagate(flow);
        check_reads(flow);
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
    const char *name = function->name->text;
    bool is_noreturn = function->attributes & CATTR_NORETURN;
    bool needs_result = function->type->element->kind != CTYPE_VOID && strcmp(name, "main") != 0;
    Warning at_end = is_noreturn ? WARNING_INVALID_NORETURN : WARNING_RETURN_TYPE;
    bool checks_end = (is_noreturn || needs_result) && warns(parser, at_end) && !ends_in_return(body->block);
    bool tracks_variables =
        warns(parser, WARNING_UNINITIALIZED) && !body->calls_returns_twice && !body->allows_uninitialized;
    if ((!checks_end && !tracks_variables) || source_is_system(parser->context->sources, function->loc))
        return;
    Flow flow = {.parser = parser, .arena = arena_make(parser->arena->pool)};
    flow.graph = build_flow_graph(&flow.arena, body, tracks_variables);
    check_variables(&flow);
    if (checks_end && can_reach_end(&flow))
        warn_at(parser, at_end, body->block->end_loc,
                is_noreturn ? "function '%s' is declared not to return, but can reach its end"
                            : "non-void function '%s' does not return a value in all control paths",
                name);
    arena_release(&flow.arena);
}
