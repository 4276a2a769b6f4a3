/* A function's control flow, with the reads and writes of the variables that start without a value. */
#ifndef HEDDLE_FRONT_WARNINGS_FLOW_GRAPH_H
#define HEDDLE_FRONT_WARNINGS_FLOW_GRAPH_H

#include "front/tree/ast.h"

typedef enum { EVENT_DECLARES, EVENT_READS, EVENT_WRITES, EVENT_MAY_WRITE_ALL } FlowEventKind;

typedef struct FlowEvent {
    FlowEventKind kind;
    uint32_t variable; /* a position in `variables` */
    SourceLoc loc;
} FlowEvent;

/* Edges are numbered from 1, and chained from the blocks at their ends. */
typedef struct FlowEdge {
    uint32_t from, to, next_out, next_in;
    SourceLoc loc;    /* of the test that chooses it; or 0 */
    const char *when; /* how that test turns out */
} FlowEdge;

typedef struct FlowBlock {
    uint32_t first_event, end_event;
    uint32_t first_out, first_in, out_count;
} FlowBlock;

enum { ENTRY_BLOCK };

typedef struct FlowGraph {
    Array(FlowBlock) blocks;
    Array(FlowEdge) edges;
    Array(FlowEvent) events;
    Array(const Decl *) variables;
    uint32_t last_block; /* runs into the closing brace */
} FlowGraph;

/* Edges that a constant condition never takes are left out. */
FlowGraph build_flow_graph(Arena *arena, const FunctionBody *body, bool tracks_variables);

#endif
