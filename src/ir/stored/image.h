/* What the two halves of the stored form's reader share. Every number read is checked against a limit. */
#ifndef HEDDLE_IR_STORED_IMAGE_H
#define HEDDLE_IR_STORED_IMAGE_H

#include "base/cursor.h"
#include "ir/stored/stored.h"

typedef struct PendingDefinition {
    Global *global;
    ByteCursor cursor;
} PendingDefinition;

struct StoredImage {
    Module *module;
    Bytes bytes;
    ByteCursor cursor;
    bool keeps_positions, keeps_linkages;
    uint32_t string_count, global_count;
    const Name **names; /* each string, once it has been asked for */
    Global **globals;   /* each global's counterpart in the module, likewise */
    Array(PendingDefinition) pending;
};

_Noreturn void refuse_image(StoredImage *image);
uint64_t take_number(StoredImage *image);
uint32_t take_below(StoredImage *image, uint64_t limit);
/* A count of things that each take at least a byte. */
uint32_t take_count(StoredImage *image);
Bytes take_bytes(StoredImage *image);
const Name *take_name(StoredImage *image);
Type checked_type(StoredImage *image, uint64_t number);
SourceLoc take_position(StoredImage *image);
const Signature *take_signature(StoredImage *image);
/* The counterpart of the image's global; its definition may still be pending. */
Global *stored_global(StoredImage *image, uint64_t number);

void take_body(StoredImage *image, Global *global);

#endif
