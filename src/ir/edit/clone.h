/* Copying instructions and blocks through the builder, so that copies are folded as they are made. */
#ifndef HEDDLE_IR_EDIT_CLONE_H
#define HEDDLE_IR_EDIT_CLONE_H

#include "ir/fold/builder.h"

/* Within one function, whatever has no image stands for itself. Between two functions of one module, constants and
 * slots get their images on demand, and the caller gives the parameters theirs. */
typedef struct Cloner {
    const Function *from;
    Function *into;
    Arena *arena;
    ValueArray values;     /* images, by value of `from` */
    BlockArray blocks;     /* images, by block of `from` */
    SourceLoc loc;         /* for copies of what has no location */
    uint32_t inlined_call; /* if set, the debug record that marks the copies' locations */
    Map marked_locations;
    ValueArray operands; /* scratch */
} Cloner;

/* Costs the size of `from`, so make one cloner and use it for many copies. */
Cloner cloner_make(const Function *from, Function *into, Arena *arena);

void set_value_image(Cloner *cloner, Value value, Value image);
Value value_image(Cloner *cloner, Value value);
void set_block_image(Cloner *cloner, Block block, Block image);
Block block_image(const Cloner *cloner, Block block);

/* A constant or a global's address, for another function of the module. */
Value copy_constant(const Function *from, Value value, Function *into);

/* Copies an instruction that is neither a phi nor a terminator with successors; records and returns its image. */
Value clone_value(Cloner *cloner, Builder *b, Value value);

/* Copies a region that is entered only at its first block, and returns that block's copy, which has no predecessor.
 * `blocks` lists each block after its dominators, as a Loop or a reverse postorder does. No block may end in an
 * indirect jump.
 *
 * - The first block's phis are not copied: give them images beforehand. Edges back to it lead to the original.
 * - An edge that leaves the region (or goes back) leads from the copy to the original target, whose phis gain the
 *   images of their inputs. Other uses of the region's values outside it are the caller's concern.
 * - A branch on a constant becomes a jump. A block that is then unreachable may get no copy: its image is NO_BLOCK.
 *
 * To copy a whole loop with its back edge, start the region at its preheader. */
Block clone_region(Cloner *cloner, BlockArray blocks);

/* Clears the images of these blocks and their values. */
void forget_images(Cloner *cloner, BlockArray blocks);

#endif
