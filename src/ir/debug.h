/* What a debugger needs to know of types and variables: a tree of records, shaped like DWARF's.
 *
 * Globals and slots name their records. Only unoptimized functions describe their variables. */
#ifndef HEDDLE_IR_DEBUG_H
#define HEDDLE_IR_DEBUG_H

#include "ir/module.h"

typedef uint32_t DebugId; /* 0: none, or void */

typedef enum {
    DEBUG_BASE_TYPE, /* size, encoding */
    DEBUG_POINTER,   /* size, type */
    DEBUG_CONST,     /* type; likewise the next four */
    DEBUG_VOLATILE,
    DEBUG_RESTRICT,
    DEBUG_ATOMIC,
    DEBUG_TYPEDEF,
    DEBUG_ARRAY,         /* type, is_vector; one DEBUG_DIMENSION */
    DEBUG_STRUCT,        /* size; members */
    DEBUG_UNION,         /* size; members */
    DEBUG_ENUMERATION,   /* size, type; enumerators */
    DEBUG_FUNCTION_TYPE, /* type; parameters */

    DEBUG_DIMENSION,  /* number, or length_variable */
    DEBUG_MEMBER,     /* type, number: its offset, in bits if it has a bit_width */
    DEBUG_ENUMERATOR, /* number */
    DEBUG_MORE_PARAMETERS,
    DEBUG_PARAMETER, /* type */
    DEBUG_VARIABLE,  /* type */
    DEBUG_SCOPE,     /* the code from loc to end_loc; variables and scopes */
    DEBUG_FUNCTION,  /* type; parameters, variables and scopes */

    DEBUG_INLINED_CALL, /* loc: the call; type: the callee's record. It marks the locations of the copy */
} DebugKind;

/* DWARF's numbers. */
typedef enum {
    DEBUG_BOOLEAN = 2,
    DEBUG_COMPLEX = 3,
    DEBUG_FLOAT = 4,
    DEBUG_SIGNED = 5,
    DEBUG_SIGNED_CHAR = 6,
    DEBUG_UNSIGNED = 7,
    DEBUG_UNSIGNED_CHAR = 8,
} DebugEncoding;

typedef struct DebugRecord {
    DebugKind kind : 8;
    DebugEncoding encoding : 8;
    uint8_t bit_width, frame_register;
    bool is_incomplete : 1, is_vector : 1, has_prototype : 1;
    bool is_in_frame : 1; /* a variable at `number` bytes from `frame_register` */
    bool is_indirect : 1; /* what lies there is its address */
    const Name *name;     /* or null */
    SourceLoc loc, end_loc;
    DebugId type, length_variable;
    DebugId parent, first_child, last_child, next;
    uint64_t size;
    int64_t number;
    const Global *global; /* of a static variable */
} DebugRecord;

typedef struct DebugInfo {
    Array(DebugRecord) records; /* the first is not used */
} DebugInfo;

/* Valid until the next record is added. */
static inline DebugRecord *debug_record(const Module *module, DebugId id)
{
    return &module->debug_info->records.at[id];
}

/* Adds the last child of `parent`; or, if that is 0, a record of the unit. */
DebugId debug_add(Module *module, DebugId parent, DebugRecord record);
/* Says where a variable's slot is. The register has DWARF's number, and keeps its value through the body. */
void debug_locate(const Module *module, DebugId variable, uint32_t frame_register, int64_t offset);

#endif
