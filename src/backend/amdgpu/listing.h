/* A function between two machine passes, for people and tests. */
#ifndef HEDDLE_BACKEND_AMDGPU_LISTING_H
#define HEDDLE_BACKEND_AMDGPU_LISTING_H

#include "backend/amdgpu/backend.h"

/* `code` is a Unit. It is shown as machine IR until `finish_code`, and as instructions after. */
void print_unit(const void *code, Buffer *out);

#endif
