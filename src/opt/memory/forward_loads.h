/* Load forwarding, done during value numbering's walk so that each feeds the other. */
#ifndef HEDDLE_OPT_MEMORY_FORWARD_LOADS_H
#define HEDDLE_OPT_MEMORY_FORWARD_LOADS_H

#include "opt/pass.h"

typedef struct Forwarder Forwarder;

Forwarder *forwarder_create(Function *fn, const Dominators *dominators, Arena *arena);
void forwarder_enter_block(Forwarder *forwarder, Block block);

/* Takes the instructions that may read or write memory, in the order of the walk. For a load, may return a value to
 * replace it, built just before it. For a store that changes nothing, returns the store. */
Value forward_access(Forwarder *forwarder, Value access);

/* Whether nothing is written between two instructions that `forward_access` has seen, the first dominating. */
bool see_same_memory(const Forwarder *forwarder, Value first, Value second);

#endif
