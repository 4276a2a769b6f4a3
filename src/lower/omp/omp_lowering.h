/* What the files that lower OpenMP share.
 *
 * Regions are outlined, and all that depends on the machine is left as calls to the operations of
 * lib/omp/operations.h, which src/parallel expands once it knows the machine. */
#ifndef HEDDLE_LOWER_OMP_OMP_LOWERING_H
#define HEDDLE_LOWER_OMP_OMP_LOWERING_H

#include "abi/omp.h"
#include "front/tree/omp.h"
#include "lower/lowering.h"

/* Where a cancelled construct goes on. */
typedef struct CancelTarget {
    Block block;
    const Decl *guarded;
} CancelTarget;

/* How many teams and threads a construct asks for: i32s, where 0 leaves it open. */
typedef struct LeagueShape {
    Value teams, thread_limit, threads;
} LeagueShape;

typedef struct ReductionPlace {
    Value first, size;
} ReductionPlace;

/* What the host has worked out of a target region's loop. */
typedef struct HostCounts {
    const OmpDirective *loop; /* or null */
    ValueArray values;        /* i32s */
} HostCounts;

/* For one function. */
typedef struct OmpRegionLowering {
    Map stability;           /* by Decl, for rebound variables: a Stability */
    Map reduction_originals; /* by Decl: the binding that tasks which join its reduction see */
    Map table_sums;          /* by Decl: whether it is one */

    /* In a target region: what the host worked out, and for which directive `shape.threads` is. */
    LeagueShape shape;
    const OmpDirective *shaped;
    bool is_kernel; /* every thread of a GPU may run this function */
    HostCounts host_counts;

    /* In a task: its directive, and where the originals of that one's reductions are. */
    const OmpDirective *task;
    const ReductionPlace *reduction_places;

    Value team, teams; /* if they were handed down */
    CancelTarget *cancelled_parallel, *cancelled_workshare, *cancelled_task;
    struct LoopSpace *space; /* of the innermost loop construct */
} OmpRegionLowering;

/* ---- omp/support.c ---- */

OmpRegionLowering *omp_region(FunctionLowering *fl);
Value omp_call(FunctionLowering *fl, const char *operation, Type result, ValueList arguments);
/* The same, for an operation that gives a C truth value. Gives an i1. */
Value omp_test(FunctionLowering *fl, const char *operation, ValueList arguments);
Value omp_is_on_gpu(FunctionLowering *fl);
/* The value of an optional clause. */
Value omp_value_or(FunctionLowering *fl, const Expr *expr, Type type, int64_t otherwise);
Value omp_function_address(FunctionLowering *fl, const Decl *function);
Global *omp_string(UnitLowering *unit, const char *text);

static inline Value omp_i32(FunctionLowering *fl, int64_t number)
{
    return const_int(fl->fn, TYPE_I32, number);
}
static inline Value omp_i64(FunctionLowering *fl, uint64_t number)
{
    return const_bits(fl->fn, TYPE_I64, number);
}
static inline Value omp_null(FunctionLowering *fl)
{
    return const_bits(fl->fn, TYPE_PTR, 0);
}

/* Fields of the runtime's records, and scalars of lowering's own, which are kept in slots. */
void omp_put(FunctionLowering *fl, Value record, size_t offset, Value value);
Value omp_get(FunctionLowering *fl, Type type, Value record, size_t offset);
Value omp_new_cell(FunctionLowering *fl, Value initial);
void omp_copy_object(FunctionLowering *fl, Value to, Value from, const CType *type);

/* `for (index = 0; index < count; index++)`, around the code built between the two calls. */
typedef struct CountedLoop {
    Value cell, index;
    Block head, done;
} CountedLoop;

CountedLoop omp_begin_counted(FunctionLowering *fl, Value count);
void omp_end_counted(FunctionLowering *fl, CountedLoop *loop);

/* Code that one thread at a time runs. */
typedef struct Exclusive {
    Value lock; /* a critical region's, which is null if it has no name; or none, for the lock of atomics */
    Value turns;
    Block head, next;
} Exclusive;

Exclusive omp_begin_exclusive(FunctionLowering *fl, Value lock);
void omp_end_exclusive(FunctionLowering *fl, Exclusive *exclusive);

void omp_barrier(FunctionLowering *fl);
void omp_leave_if(FunctionLowering *fl, Value condition, CancelTarget *target);
/* With no iterators there is one combination of their values. */
Value omp_count_combinations(FunctionLowering *fl, const OmpIterator *iterator);
void omp_set_iterators(FunctionLowering *fl, const OmpIterator *iterator, Value combination);
/* On the stack until the directive ends. Only one with iterators may give a count that is not constant. */
Value omp_new_array(FunctionLowering *fl, Value count, size_t element_size);
Value omp_element(FunctionLowering *fl, Value array, Value index, size_t element_size);
/* In libgomp's form, or null. */
Value omp_dependences(FunctionLowering *fl, const OmpDirective *directive);

/* ---- omp/directives.c ---- */

/* Lowers the given leaves of a directive, from the outermost in, and then its statement. */
void omp_lower_leaves(FunctionLowering *fl, const OmpDirective *directive, OmpLeaves leaves);

/* ---- omp/outline.c ---- */

/* Whether anything but the code in sight may change a variable. */
typedef enum { STABILITY_AS_DECLARED, STABLE, UNSTABLE } Stability;

bool omp_is_stable(FunctionLowering *fl, const Decl *variable);
Stability omp_set_stability(FunctionLowering *fl, const Decl *variable, Stability stability); /* gives the old one */
/* Whether a variable's value can travel as one word. */
bool omp_fits_word(const CType *type);
bool omp_is_worth_a_snapshot(const CType *type);
/* False for a static variable that is in its usual place, which any function can name. */
bool omp_is_rebound(FunctionLowering *fl, const Decl *variable);

typedef enum {
    CAPTURE_VALUE,
    CAPTURE_ADDRESS,
    CAPTURE_SNAPSHOT, /* by address, and the region reads it once, at its start */
    CAPTURE_COPY,     /* the record holds a copy */
    CAPTURE_HEAP_COPY /* the address of a copy, which the region frees */
} CaptureKind;

typedef struct Capture {
    const OmpVariable *variable; /* null for a value of lowering's own */
    CaptureKind kind;
    Value value;
    uint64_t offset; /* in the record */
} Capture;

/* A region on its way into a function of its own. That has a parameter for each capture; its `entry` takes a record
 * of them. */
typedef struct Outline {
    FunctionLowering *outer, inner;
    const OmpDirective *directive;
    Array(Capture) captures;
    uint64_t record_size;
    uint32_t record_align;
    Global *body, *entry;
} Outline;

Outline *omp_new_outline(FunctionLowering *outer, const OmpDirective *directive);
/* Gives the capture's position. */
uint32_t omp_capture(Outline *outline, const OmpVariable *variable, CaptureKind kind, Value value);
void omp_capture_value(Outline *outline, const OmpVariable *variable);
/* Starts the function, with the captured variables bound. */
FunctionLowering *omp_open_outline(Outline *outline, const char *name);
Value omp_captured(const Outline *outline, uint32_t position);
/* The same for an integer, which stays a constant if it was one. */
Value omp_captured_or_constant(Outline *outline, uint32_t position);
void omp_close_outline(Outline *outline);
Value omp_fill_record(Outline *outline);

void omp_lower_fork(FunctionLowering *fl, const OmpDirective *directive, OmpLeaves leaves);
Value omp_lower_thread_count(FunctionLowering *fl, const OmpDirective *directive);

/* ---- omp/tasks.c ---- */

void omp_lower_task(FunctionLowering *fl, const OmpDirective *directive);
void omp_lower_taskloop(FunctionLowering *fl, const OmpDirective *directive);

/* ---- omp/private.c ---- */

/* Where a table sum lies among those of its construct, in bytes. */
typedef struct TableSum {
    Value offset, size;
} TableSum;

typedef struct PrivateCopy {
    const OmpVariable *variable;
    const OmpReduction *reduction; /* or null */
    Value original, copy;          /* for a reduction, the first elements */
    Value count;                   /* of a reduction's elements */
    Value binding;                 /* where the variable lives inside */
    TableSum table;                /* if it is one; then on a GPU `count` is 0 */
    Value linear_start, linear_step;
    Value old_binding, old_reduction_original;
    Stability old_stability;
    enum { IN_SLOT, IN_PLACE, ON_STACK, IN_SCRATCH, FROM_ALLOCATOR } storage;
} PrivateCopy;

typedef struct Privates {
    const OmpDirective *directive;
    Array(PrivateCopy) copies;
    Value saved_stack;
    Value table_bytes; /* of its table sums so far; or none */
} Privates;

bool omp_has_sharing(const OmpDirective *directive, uint32_t all_of);
/* Gives the directive's private variables their copies. With `are_joined`, only those of `in_reduction`. */
Privates omp_begin_privates(FunctionLowering *fl, const OmpDirective *directive, bool are_joined);
/* Copies lastprivate and linear variables out. */
void omp_keep_last_values(FunctionLowering *fl, const Privates *privates);
/* Finishes the reductions, and puts the old bindings back. */
void omp_end_privates(FunctionLowering *fl, Privates *privates);
/* The room that a team's result of this size takes on its way to the last team. */
Value omp_reduction_bytes(FunctionLowering *fl, Value size);
/* Calls one of a reducer's functions on each pair of elements. */
void omp_call_reducer(FunctionLowering *fl, const PrivateCopy *copy, const Decl *function, Value first, Value second);

/* ---- omp/table_sums.c ---- */

bool omp_is_table_sum(const OmpDirective *directive, const PrivateCopy *copy);
void omp_begin_table_sum(FunctionLowering *fl, Privates *privates, PrivateCopy *copy, Value size);
/* Only for a GPU. The first gives the team's copy, and the second adds that to the original. */
Value omp_open_table(FunctionLowering *fl, const PrivateCopy *copy);
void omp_close_table(FunctionLowering *fl, const PrivateCopy *copy);

/* ---- omp/loops.c ---- */

/* One of the loops of a nest, with its bounds evaluated. */
typedef struct Axis {
    const OmpLoop *loop;
    Value start;
    Value step;  /* an i64; in bytes for a pointer */
    Value count; /* an i64 */
} Axis;

typedef struct LoopSpace {
    const OmpDirective *directive;
    Axis *axes;
    Value count; /* of the iterations that are shared out */
    Privates privates;
    Value is_single;             /* an i1: each chunk is one iteration; or none */
    Value is_narrow, is_covered; /* i1s: the launch has that HeddleFit; or none */
} LoopSpace;

LoopSpace omp_measure_loops(FunctionLowering *fl, const OmpDirective *directive);
/* Runs the iterations from `begin` up to `end`, of which there is at least one. */
void omp_run_chunk(FunctionLowering *fl, LoopSpace *space, Value begin, Value end);
void omp_lower_scan(FunctionLowering *fl, const OmpDirective *directive);
void omp_lower_doacross(FunctionLowering *fl, const OmpDirective *directive);

/* ---- omp/host_counts.c ---- */

HostCounts omp_count_on_host(FunctionLowering *fl, const LoopSpace *space);
/* Gives the position of the first capture, from which the opened outline receives them. */
uint32_t omp_capture_counts(Outline *outline, const HostCounts *counts);
void omp_receive_counts(Outline *outline, const HostCounts *counts, uint32_t position);
/* Sets `is_narrow` and `is_covered`, and takes the host's count where the first holds. */
void omp_fit_to_launch(FunctionLowering *fl, LoopSpace *space);

/* A position in the space of the loops down to one axis, taken apart. Both are i64s. */
typedef struct AxisPlace {
    Value index;
    Value above; /* the position in the space of the loops around it */
} AxisPlace;

AxisPlace omp_place_on_axis(FunctionLowering *fl, const LoopSpace *space, uint32_t axis, Value position);

/* ---- omp/schedule.c ---- */

/* Whether the machine chooses who runs which iterations. */
bool omp_is_spread(const OmpDirective *directive);
/* Loops and sections, apart from task loops. */
void omp_lower_workshare(FunctionLowering *fl, const OmpDirective *directive);

/* ---- omp/target.c, omp_atomic.c ---- */

Global *omp_piece(UnitLowering *unit);
void omp_lower_target(FunctionLowering *fl, const OmpDirective *directive);
/* The other constructs that have map clauses. */
void omp_lower_data(FunctionLowering *fl, const OmpDirective *directive);
void omp_lower_atomic(FunctionLowering *fl, const OmpDirective *directive);
Ordering omp_ordering(OmpOrder order);

#endif
