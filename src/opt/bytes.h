/* Values seen as the little-endian bytes that they would be in memory. */
#ifndef HEDDLE_OPT_BYTES_H
#define HEDDLE_OPT_BYTES_H

#include "ir/fold/builder.h"

/* Whether `extract_part` can take a `part` from `offset` bytes into a `whole` that covers it. */
bool can_extract_part(Type whole, uint64_t offset, Type part);
Value extract_part(Builder *b, Value whole, uint64_t offset, Type part);

/* A value whose every byte is the i8 `byte`; NO_VALUE if that is no constant and the type is over 64 bits wide. */
Value repeat_byte(Builder *b, Value byte, Type type);

#endif
