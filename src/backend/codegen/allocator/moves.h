/* The moves that allocation adds, collected by where they go and then written into the blocks. */
#ifndef HEDDLE_BACKEND_CODEGEN_ALLOCATOR_MOVES_H
#define HEDDLE_BACKEND_CODEGEN_ALLOCATOR_MOVES_H

#include "backend/codegen/allocator/allocator.h"

/* A register's number, or from FIRST_CELL on, one register's worth of a spill slot. */
typedef uint32_t Location;

enum { FIRST_CELL = MAX_REGISTERS, FROM_RECIPE = INT32_MAX };

typedef struct Move {
    Location to, from; /* from a recipe, `to` is the first of the whole tuple */
    VirtualRegister value;
    uint32_t next;
} Move;

/* A list is the index of its first move, or 0. Lists are numbered: one for each gap, where a label's holds
 * the moves on the way into its block; then one for the way out of each block; then the critical edges. */
typedef struct Moves {
    Allocator *allocator;
    Array(Move) moves;
    IndexArray lists;
    uint32_t first_exit_list;
    Map list_of_edge;
    Array(MachineOperand) cells;
} Moves;

Moves moves_make(Allocator *allocator);
/* Returns the first cell. */
Location add_spill_slot(Moves *moves, VirtualRegisterInfo shape);

static inline uint32_t gap_list(Position position)
{
    return position / 2;
}
uint32_t edge_list(Moves *moves, EdgeKind kind, uint32_t from, uint32_t to);

/* Moves `width` consecutive locations, unless they are in place. */
void add_move(Moves *moves, uint32_t list, Location to, Location from, VirtualRegister value, uint32_t width);

/* Rebuilds each block with its moves, and without phis, copies and unwanted rematerializable definitions. */
void insert_moves(Moves *moves);

#endif
