/* A loop on its way to vector lanes: what the stages of widening hand to each other.
 *
 *   lane_loop.c   reads the loop: its trip count, and what it carries between iterations
 *   partial.c     checks that nothing reads a reduction's running value
 *   iteration.c   copies one iteration into a function of its own, with its callees inlined
 *   idioms/       readies what is not independent work, such as searches, cursors and tests for the loop's ends
 *   private.c     lays out the arrays that each lane has to itself
 *   order.c       reorders the iteration, so that what lanes need from each other comes first
 *   legality.c    decides whether iterations may run side by side, with ties.c and proof.c
 *   groups.c      groups neighbouring accesses whose lanes lie apart
 *   cost.c        decides whether they should, and how many
 *   short_runs.c  decides how many trips are too few
 *   narrow.c, unroll.c and refill.c rewrite an accepted iteration to suit lanes
 *   widen/        builds the function that runs them
 *   call.c        calls it from the scalar loop */
#ifndef HEDDLE_PARALLEL_LANES_LANE_LOOP_H
#define HEDDLE_PARALLEL_LANES_LANE_LOOP_H

#include "ir/affine/neighbours.h"
#include "ir/analysis/alias.h"
#include "ir/edit/induction.h"
#include "parallel/lanes/lanes.h"
#include "parallel/lockstep/mask_plan.h"
#include "parallel/packs/costs.h"

typedef enum {
    LANES_IF_PROVEN, /* no pragma */
    LANES_IF_UNTIED, /* a combined parallel loop: if nothing ties its iterations to a thread or an order */
    LANES_ASSERTED,  /* simd, loop or order(concurrent) */
} Permission;

typedef enum {
    CARRY_INDUCTION,
    CARRY_REDUCTION,
    CARRY_LAST,     /* only the code after the loop reads it */
    CARRY_PREVIOUS, /* what the iteration before computed without it */
    CARRY_CHOICE,   /* kept or replaced: see idioms/choices.c */
    CARRY_CURSOR,   /* kept or moved on: see idioms/cursors.c */
} CarryKind;

/* A phi of the loop's header. */
typedef struct Carried {
    Value phi;
    CarryKind kind;
    uint32_t result;     /* unless it is an induction: the position of its next value among the iteration's results */
    uint32_t helper;     /* of a choice: that of the flag which says that it is replaced. Of a cursor: moved */
    int32_t pace;        /* of a cursor: what a move adds */
    uint32_t leader;     /* of a choice: the one that it is replaced together with, or itself */
    Predicate beats;     /* of a leader: how a rival must compare with it; or 0, and the latest choice wins */
    Opcode combine;      /* of a reduction */
    bool must_be_exact;  /* of a floating-point minimum or maximum that no flag lets lanes reorder */
    Value step;          /* of an induction: a constant, or one of the loop's inputs */
    uint32_t step_param; /* the position of that input among the parameters */
    uint8_t no_wrap;
} Carried;

/* Two accesses of an iteration that must be shown at run time not to meet: in their order, or a tally and another. */
typedef struct OverlapCheck {
    Value first, second;
    bool is_turned;   /* the source has them in the other order, so they must not meet in one iteration either */
    bool is_crossing; /* they move through one object at different speeds, so they meet only for a while */
} OverlapCheck;

typedef Array(OverlapCheck) OverlapChecks;

enum { MOST_WATCHED_STORES = 8 };

/* That lanes give what running the iterations in order would. */
typedef struct Proof {
    const char *flaw;     /* why there is no proof, or null */
    OverlapChecks checks; /* what is left for run time */
    bool needs_lockstep;  /* it fails if a lane runs ahead of the others */
    bool has_crossing;    /* some check is of such a pair */
    uint8_t safe_lanes;   /* the most that it holds for, or 0 for any number */
    /* If set, makes the checks, since the iteration has changed. It takes the wide function's arguments. */
    Global *overlap_test;
    /* Loads whose addresses cannot be bounded, and that come before every write, are watched as they run. One that
     * strays into what a store may write hands its whole step to the scalar loop. */
    ValueArray watched_stores;
    Map watched_loads; /* by load: a bit for each of those stores that it must keep clear of */
} Proof;

/* That a value from outside the loop is a certain number. */
typedef struct Assumption {
    Value value;
    int64_t number;
} Assumption;

typedef Array(Assumption) Assumptions;

/* A store of a reduction's running value. */
typedef struct MemorySum {
    Value store;
    Opcode combine;          /* or none, if lanes update places of their own in turn */
    uint32_t loaded_operand; /* then: which operand of the stored value is what was there */
    const Carried
        *carried; /* the total; or null, and the store is of each lane's share, to combine with what is there */
} MemorySum;

typedef struct LastTrip {
    bool is_in_lanes;
    BlockArray blocks;  /* the loop's */
    IndexArray results; /* the carried values whose next values are read after the loop */
} LastTrip;

typedef struct LaneLoop {
    Arena *arena;
    const LaneOptions *options;
    const char *refusal; /* why it stays scalar */

    Function *fn;
    Aliasing *aliasing; /* of `fn`; filled in when a loop first needs it */
    Block preheader;
    SourceLoc loc, test_loc;
    Permission permission;
    bool is_plain_c;        /* it is neither marked nor inside a marked loop */
    bool is_in_target;      /* it, or the marked loop around it, is in a target region */
    bool is_kernel;         /* there is no loop: the iteration is a kernel, and lanes are its threads */
    uint32_t first_bundled; /* the id from which on globals are the bundled library's */
    LaneHint hint;
    Array(Carried) carried;
    CountedExit exit;
    EdgeArray early_exits;     /* the other ways out */
    Assumptions assumptions;   /* under which this version of the loop is called */
    struct LaneLoop *fallback; /* a version without them, which is called next */
    /* If the test reads its bound from memory: that load, and its place among the iteration's results. Its address is
     * the next result. */
    Value bound_load;
    uint32_t bound_result;
    Map bound_parts;                        /* the values that compute that bound in the loop */
    uint32_t leading_trips, trailing_trips; /* that lanes leave to the scalar loop */
    Map settled;                            /* by test for those ends: what it gives in between */
    uint32_t copying_stores;                /* how many store a reduction that the loop carries */
    LastTrip last_trip;
    ValueArray inputs; /* what it uses from outside */

    /* One trip from the header to the back edge. Its parameters are the carried values and then the inputs; its results
     * are the next values of those carried that are not inductions, and then what `add_result` has added. */
    Function *iteration;
    /* The results that, if true in any lane, hand the step and the rest to the scalar loop; early exits' come first. */
    IndexArray stops;
    Array(MemorySum) memory_sums;
    Map packed_accesses;    /* those of cursors */
    ValueArray early_loads; /* those that lanes make before they know that their iteration runs */
    uint32_t *ranks;        /* by value: its place before the iteration was reordered */
    LoopAnalysis analysis;
    MaskPlan plan;
    bool has_bundled_math;
    bool is_straight; /* the loop has no call, and no branch but its test, so the iteration speculates nothing */
    /* Set if lanes are refilled: two more parameters, both i32. The function then runs every `batch_width`-th of the
     * next `batch_left` iterations. */
    Value batch_left, batch_width;
    Map access_groups;      /* by access whose lanes lie apart */
    Map slot_strides;       /* by slot: the distance between two lanes' copies */
    uint32_t row_lanes;     /* of a kernel whose steps span several rows of its block: the lanes in each. Else 0 */
    uint32_t slot_lanes;    /* how many copies they have */
    bool has_private_slots; /* then it has no more lanes than that */
    Map resumed_from;       /* by phi at which an inner loop takes over from its unrolled copy: where that began */
    Proof proof;            /* if `wants_proof` */
    bool has_thread_slots;  /* some private slots are the thread's, and last from one iteration to the next */
    OverlapChecks tally_checks;
    /* Loads of one place, as of `grid->cells`, that can be made before the loop. The proof shows that nothing changes
     * what they read, so it may use them in its checks. */
    Map steady_loads;
    ValueArray tallies;           /* atomic updates that may be summed up in private memory first */
    float *step_costs;            /* by step: the cost for a lane of all earlier steps, each run once */
    BitSet rare_steps;            /* those behind a branch that is known to be seldom taken */
    float scalar_cost, wide_cost; /* of an iteration, without lanes and with them */
    int64_t fewest_trips;         /* that go to the wide function */
    bool has_steps_in_place;      /* parallel/packs is expected to take shorter runs */
    uint32_t most_lanes;
    uint32_t lanes_bits; /* the width of the elements that most of the work is on */
    uint32_t live_bits;  /* the most that one lane keeps in registers where it spends its time */
} LaneLoop;

/* Records why the loop stays scalar, and returns false. */
bool refuse(LaneLoop *loop, const char *format, ...) REPORT_FORMAT(2);

bool read_loop(LaneLoop *loop, const LoopAnalysis *analysis, const Loop *natural);
void settle_end_tests(LaneLoop *loop, const SimpleLoop *simple, const Dominators *dominators);
/* The operation of the reduction that `user` could be a link of, with the running value as operand `i`; or OP_NONE. */
Opcode reduction_link(const Function *fn, Value user, uint32_t i);
Value reduction_identity(Function *fn, Opcode combine, Type type);
bool check_partial_results(LaneLoop *loop, const LoopAnalysis *analysis, const Loop *natural);
/* Lets the inner loops reorder the marked loop's floating-point reductions, unless something reads a running value. */
void free_inner_reductions(Function *fn, const LoopAnalysis *analysis, const Loop *marked, Arena *arena);
/* As an i64: at most the number of times that the back edge is taken, and exactly that unless the induction wraps. */
Value build_trip_count(const LaneLoop *loop, Builder *b, Block preheader);
bool carries(const LaneLoop *loop, CarryKind kind);
/* For a function whose parameters begin as the iteration's do. */
Value induction_step(const LaneLoop *loop, const Carried *carried, Function *in);

bool extract_iteration(LaneLoop *loop, const LoopForest *forest, const Loop *natural);
Value iteration_return(const Function *fn); /* none if it never returns */
Value iteration_result(const LaneLoop *loop, uint32_t position);
uint32_t add_result(const LaneLoop *loop, Value value); /* gives its position */
void clean_up_iteration(const LaneLoop *loop);
/* What a value of the iteration carries, if it is such a parameter; else null. */
const Carried *carried_as(const LaneLoop *loop, Value value);
/* The value of the iteration whose lanes must be ready before those of the carried value are, if any. */
Value feed_of(const LaneLoop *loop, const Carried *carried);
/* Whether a loop with no pragma may have this call, and still get lanes. */
bool suits_plain_loop(const Function *fn, Value call);
void remove_lane_markers(Function *fn);

/* None unless they would make the loop's variable strides small. */
Assumptions guess_unit_strides(Function *fn, const LoopForest *forest, const Loop *natural, Arena *arena);
/* For a value of the loop's own function: the constant that it is assumed to be, or else itself. */
Value as_assumed(const LaneLoop *loop, Value value);

bool prepare_choices(LaneLoop *loop);
bool prepare_cursors(LaneLoop *loop);
static inline bool is_packed(const LaneLoop *loop, Value access)
{
    return map_get(&loop->packed_accesses, access).number;
}
bool join_stores(const LaneLoop *loop); /* says whether it changed the iteration */
bool find_memory_sums(LaneLoop *loop);
const MemorySum *memory_sum_of(const LaneLoop *loop, Value store); /* or null */
enum { LONGEST_EARLY_STRIDE = 64, MOST_PROVEN_ACCESSES = 128 };
bool order_iteration(LaneLoop *loop);

enum { INTERLEAVED_LANES = 16 };
bool lay_out_private_slots(LaneLoop *loop);

enum { FEWEST_LANES = 4, MOST_LANES = 64, MOST_TALLIES = 2, TALLY_BYTES = 32768 };
bool check_legality(LaneLoop *loop);
bool fits_a_lane(Type type);
/* Whether the value is of a thread-local variable, or a call that may be asking which thread this is. */
bool depends_on_thread(const Function *fn, Value value);
/* Whether what the loop uses from outside is computed from such a value. */
bool inputs_depend_on_thread(const LaneLoop *loop);
/* The values of the iteration that may point into the stack frame of the thread that runs the loop. */
BitSet find_frame_pointers(const LaneLoop *loop);

/* A host team of one thread runs its iterations in order, so there a lane cannot count as one more thread. */
static inline bool may_have_lone_thread(const LaneLoop *loop)
{
    return loop->permission == LANES_IF_UNTIED && !loop->hint.is_in_teams;
}

static inline bool wants_proof(const LaneLoop *loop)
{
    return loop->permission == LANES_IF_PROVEN || may_have_lone_thread(loop);
}

/* `accesses` are all of the iteration's, in the order in which lanes run them. */
Proof prove_independence(LaneLoop *loop, ValueArray accesses);
/* Lanes run `first` for later iterations before `second` for earlier ones. Gives the fewest iterations apart at which
 * those two touch the same bytes, or 0 if they never do. */
int64_t nearest_conflict(int64_t distance, int64_t stride, int64_t first_size, int64_t second_size);
bool is_counter_update(const LaneLoop *loop, Value access);
/* What the loop's own function passes for a parameter of the iteration. */
Value argument_of(const LaneLoop *loop, Value param);
/* Whether two accesses of the iteration are known to touch different memory, in any iterations. */
bool never_meet(const LaneLoop *loop, Value first, Value second);
bool are_in_different_objects(const LaneLoop *loop, Value first, Value second);

enum { LOOP_TRIPS = 32 }; /* assumed of an inner loop */
enum { CALL_COST = 40 };  /* of a wide function, in the units of lanes/cost.c */
void estimate_costs(LaneLoop *loop);
bool is_worth_widening(LaneLoop *loop);
bool may_be_better_in_place(const LaneLoop *loop);
void plan_short_runs(LaneLoop *loop);
uint32_t register_lanes(const LaneLoop *loop, CpuLevel level);
uint32_t choose_width(const LaneLoop *loop, CpuLevel level);

/* These say whether they changed the iteration. */
bool narrow_arithmetic(LaneLoop *loop);
bool unroll_row_loops(LaneLoop *loop);
bool refill_lanes(LaneLoop *loop);
/* Whether unrolling will group the load with its own next ROW_TRIPS - 1 executions. */
bool walks_along_row(const LaneLoop *loop, Value load);
enum { ROW_TRIPS = 4 };

/* For a wide function that uses AVX-512. */
void share_neighbouring_loads(Function *wide);
/* Builds `i64 (carried..., inputs..., i64 trips, ptr results)`, which runs the first trips and returns how many.
 * It leaves each result of the iteration in a cell of RESULT_CELL bytes. */
enum { RESULT_CELL = 8 };
Function *build_wide_loop(const LaneLoop *loop, CpuLevel level);
/* Fills a function with the iteration's parameters, to run it once for all lanes. `lane` is the iteration's parameter
 * that numbers them. Private slots go at the address `frame`; gives their size. */
uint64_t build_wide_step(const LaneLoop *loop, CpuLevel level, Function *into, Value lane, Value frame);
/* Whether a wide loop may stop short of the trips that it could run, and should then be called again. */
static inline bool runs_in_parts(const LaneLoop *loop)
{
    return loop->early_exits.count || loop->proof.has_crossing || carries(loop, CARRY_CHOICE);
}
/* Builds those functions, and calls them from the loop's own. False if the loop is always too short for that. */
bool call_wide_loop(LaneLoop *loop);
/* For Proof.overlap_test: gives an i1 that says whether two accesses may meet, in whatever order iterations run. */
Global *build_overlap_function(const LaneLoop *loop);

/* Builds a loop that applies the atomic update for each of the first `length` (an i64) counters that is not zero. */
void flush_counters(Builder *b, Inst update, Value table, Value counters, Value length);

/* ---- The last trip (lanes/last_trip.c) ---- */

BitSet find_values_leaving_loops(const Function *fn, const LoopForest *forest, Arena *arena);
void plan_last_trip(LaneLoop *loop, const LoopForest *forest, const Loop *natural, BitSet leaving);
/* Branches to the loop's exit if nothing is left to do, and leaves the builder on the other way. */
void leave_after_last_trip(const LaneLoop *loop, Builder *b, Value has_run_all, const Value *finals);

/* ---- Addresses (lanes/address.c) ---- */

/* The part that lanes share, plus `scale` times the index. */
typedef struct LaneAddress {
    Affine shared; /* each term has one factor, which is uniform */
    int64_t scale;
    Value index;      /* not uniform, or none; a pointer only if no shared term is */
    Opcode extension; /* OP_SEXT or OP_ZEXT if the index is narrow */
} LaneAddress;

typedef enum {
    PATTERN_UNIFORM,
    PATTERN_CONSECUTIVE,
    PATTERN_REVERSED,
    PATTERN_MOSTLY_CONSECUTIVE, /* except where the index wraps or is clamped; or along each of a step's rows */
    PATTERN_STRIDED,
    PATTERN_INDEXED,
} AccessPattern;

LaneAddress split_address(const LaneLoop *loop, Value address);
AccessPattern access_pattern(const LaneLoop *loop, Value access);

/* Whether some lanes may skip the instruction. */
bool is_masked(const LaneLoop *loop, Value value);
/* Whether the instruction must run once for each lane, in turn. */
bool runs_lane_by_lane(const LaneLoop *loop, Value value);

/* ---- Groups of accesses (lanes/groups.c) ---- */

typedef struct AccessGroup {
    Value leader; /* where the whole group is done: at its first load, or at its last store */
    uint32_t element_size;
    Array(Neighbour) members; /* with offsets from the leader's address */
} AccessGroup;

/* The bytes that one load reads for `count` members, from member `first` on. */
typedef struct Window {
    int32_t offset;
    uint32_t size, first, count;
} Window;

enum { LARGEST_WINDOW = 16, LONGEST_GROUP = 128 };

void find_access_groups(LaneLoop *loop);
Window next_window(const AccessGroup *group, uint32_t first);

/* In elements, if it is a few of them; else 0. */
uint32_t small_stride(const LaneLoop *loop, Value access);
enum { LARGEST_SMALL_STRIDE = 16 };

/* Whether stores with that small stride are better sorted into whole registers, which gaps or idle lanes must mask. */
static inline bool is_stored_as_registers(const AccessGroup *group, uint32_t stride, CpuLevel level, bool all_lanes_run)
{
    bool can_mask = group->element_size >= 4 || level == CPU_AVX512;
    return (all_lanes_run && group->members.count == stride) || (can_mask && stride <= 4 * group->members.count);
}

/* Null unless the value is a strided or indexed load, or a store with a small stride. */
static inline const AccessGroup *group_of(const LaneLoop *loop, Value value)
{
    return map_get(&loop->access_groups, value).pointer;
}

/* ---- Bounds of addresses (lanes/bounds.c) ---- */

/* Whether the value is the result of arithmetic on the iteration's parameters. */
bool is_known_in_advance(const Function *fn, Value value);
/* The same, but it may also come from the loop's steady loads. */
bool is_known_to_checks(const LaneLoop *loop, Value value);
/* Such a value in the first iteration, built in a function whose parameters begin as the iteration's do. */
Value build_first_value(const LaneLoop *loop, Builder *b, Value value);

typedef struct Bounds {
    Value low, high; /* i64, both included */
} Bounds;

/* Whether the addresses that an access may have can be bounded before the loop starts. */
bool has_known_bounds(const LaneLoop *loop, Value access);
/* Of the bytes that it may touch in the first `trips` iterations. */
Bounds build_bounds(const LaneLoop *loop, Builder *b, Value access, Value trips);

#endif
