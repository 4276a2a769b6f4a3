/* What copy.c and emit.c share while they build the code of a plan. */
#ifndef HEDDLE_OPT_NESTS_EMITTER_H
#define HEDDLE_OPT_NESTS_EMITTER_H

#include "opt/nests/nest.h"

typedef struct Emitter {
    const Nest *nest;
    Function *fn;
    Builder *b;
    const Level *rows;           /* the loop that is jammed, or null */
    uint32_t first_row, end_row; /* the copies of the code that are being made */
    Map images, slots;           /* by row and value. A slot holds a phi, or the cell of an access */
    Map steady_loads;            /* their images, which are made once */
    Value panels;
    /* In a tile: by load, the start of its panel; and the first values of the counters that index the panels. */
    Map panel_of;
    const Node *tile;
    Value first_lane, first_depth;
} Emitter;

/* A counter goes from `start` while `counter stays bound`. */
typedef struct Course {
    Value start, bound;
    Predicate stays;
    int64_t step;
} Course;

typedef struct OpenLoop {
    Value counter;
    Block header, exit;
    Course course;
} OpenLoop;

#define for_each_row(e, row) for (uint32_t row = (e)->first_row; (row) < (e)->end_row; (row)++)

/* ---- copy.c ---- */

/* What stands for a value of the nest in that row. A free one is computed here if need be. */
Value image_of(Emitter *e, uint32_t row, Value value);
Value narrow_counter(const Emitter *e, const Level *level, Value value);
Value wide_counter(Emitter *e, const Level *level);
void set_counter(Emitter *e, const Level *level, Value value);
/* One of the level's bounds, as an i64. */
Value build_bound(Emitter *e, const Level *level, const Linear *bound);
Value build_lowest(Emitter *e, const Level *level);
Value build_end(Emitter *e, const Level *level);
Value panel_address(Emitter *e, Value load);

void emit_code(Emitter *e, uint32_t row, BlockArray blocks);
void emit_children(Emitter *e, const Node *node);
/* Elsewhere, the free values of a body are computed afresh. */
void forget_body(Emitter *e, const Node *node);
void emit_body(Emitter *e, const Node *node);

/* Gives the block at which `close_if` goes on. */
Block open_if(const Emitter *e, Value condition);
void close_if(const Emitter *e, Block after);
OpenLoop open_loop(const Emitter *e, const Level *level, Course course, bool has_lanes);
void close_loop_by(const Emitter *e, const OpenLoop *loop, Value step);
void close_loop(const Emitter *e, const OpenLoop *loop);
Course written_course(Emitter *e, const Level *level);
/* Over the i64 values from `low` up to `end`, in the level's own type. Both must fit that, or be equal. */
Course ascending_course(const Emitter *e, const Level *level, Value low, Value end);

/* With what its phis hold already. */
void resume_loop(Emitter *e, const Node *node, Course course);
void emit_loop(Emitter *e, const Node *node, Course course);
/* From here on, code is copied for `count` iterations of the level, the first of which has this counter. */
void start_rows(Emitter *e, const Level *level, Value first, uint32_t count, int64_t step);
void end_rows(Emitter *e);

/* ---- emit.c ---- */

void emit_node(Emitter *e, const Node *node);

#endif
