/* Fewer and cheaper loads and stores, for both kinds of GPU. These run once wide values are split. */
#ifndef HEDDLE_BACKEND_GPU_ACCESSES_H
#define HEDDLE_BACKEND_GPU_ACCESSES_H

#include "ir/ir.h"

/* offsets.c */
bool split_address_offsets(Function *fn);
/* Where more addresses are shared between blocks than registers could hold, each access adds its own constant. */
bool repeat_address_offsets(Function *fn);

/* merge.c */
bool merge_accesses(Function *fn);

#endif
