/* The state that the files of this folder share while they build one function.
 *
 * A uniform value stays a scalar. Of a strided value only lane 0's is kept, and its vector is made where it is needed.
 * A varying value is a vector, with pointers as i64. */
#ifndef HEDDLE_PARALLEL_LANES_WIDEN_WIDEN_H
#define HEDDLE_PARALLEL_LANES_WIDEN_WIDEN_H

#include "parallel/lanes/lane_loop.h"

/* Private counters that stand in for the first `length` of a shared table until the loop ends. */
typedef struct Tally {
    Value update;                  /* in the iteration */
    Value table, counters, length; /* in the wide function; the length is an i64 */
} Tally;

typedef struct Widener {
    const LaneLoop *loop;
    const Function *from; /* the iteration */
    const Divergence *divergence;
    Arena *arena;
    CpuLevel level;
    Function *into;
    Builder b;
    uint32_t width;
    Value *images;         /* by value of the iteration */
    const uint32_t *uses;  /* likewise */
    Value mask;            /* the lanes that run the current block */
    Value entry_mask;      /* those that run the iteration: lane 0 is among them */
    bool is_tail;          /* the code runs seldom, so it should be short */
    bool fills_idle_lanes; /* with lane 0's operands, so that they spring no trap */
    Value zeros;           /* see `zeroed_memory` */
    Map index_tables;      /* by vector */
    ValueArray prefetched; /* addresses of the iteration */
    Tally tallies[MOST_TALLIES];
    Block declined;    /* returns at once, which leaves all the iterations to the scalar loop */
    Value is_watching; /* an i1: whether the proof's watched loads matter in this call */
    Bounds watched[MOST_WATCHED_STORES];
    Block abandoned;      /* leaves this step and the rest to the scalar loop; made when it is first needed */
    uint64_t stack_bytes; /* reserved so far */
    Value heap;           /* the call that allocates what the stack should not hold, if any */
    Value frame;          /* of a kernel's step: where all its reservations go */
    uint64_t frame_bytes;
} Widener;

/* ---- widen/values.c ---- */

Widener make_widener(const LaneLoop *loop, CpuLevel level, Function *into);
Type wide_type(const Widener *w, Type type);
Value lane_numbers(Widener *w, Type element, int64_t stride);
Value broadcast(Widener *w, Value scalar);
Value from_lane_type(Widener *w, Type type, Value lane); /* undoes what `wide_type` does to a pointer */
Value scalar_of(Widener *w, Value value);
Value vector_of(Widener *w, Value value);
void widen_instruction(Widener *w, Value value);
/* Builds the instruction so that it rounds as in the scalar loop. */
Value build_arithmetic(Widener *w, Inst inst, ValueList operands);
/* Begins a step, for the carried values that are fed by no instruction. */
void feed_from_inductions(Widener *w);
/* Follows the making of each image, for the carried values that it feeds and the stops that it decides. */
void use_new_image(Widener *w, Value value);

static inline bool all_lanes_run(const Widener *w)
{
    return const_equals(w->into, w->mask, 1);
}

Value mask_bits(Widener *w, Value mask); /* as an i64 */
Value any_lane(Widener *w, Value mask);
Value every_lane(Widener *w, Value mask);
Value concatenate(Widener *w, const Value *parts, uint32_t count); /* a power of two of them */
Value slice(Widener *w, Value vector, uint32_t first, uint32_t count);
Value blend(Widener *w, Value mask, Value if_set, Value if_clear);

/* A vector put in memory, so that its lanes can be read by number. */
Value spill_lanes(Widener *w, Value vector);
Value lane_address(Widener *w, Value spilled, Type type, Value lane);
Value read_lane(Widener *w, Value spilled, Type type, Value lane);

/* LONGEST_GROUP bytes. */
Value zeroed_memory(Widener *w);

/* A fast way for the usual case, and a general one. Build them in that order, each after its call. */
typedef struct Cases {
    Block rare, after;
} Cases;

Cases begin_usual_case(Widener *w, Value condition);
void begin_rare_case(Widener *w, Cases cases);
void end_cases(Widener *w, Cases cases);
Value merge_cases(Widener *w, Value usual, Value rare);

/* A loop over the set lanes of a mask, lowest first. Between the two calls, the builder is in its body. */
typedef struct LaneWalk {
    Value lane; /* an i64 */
    Value first_bits, remaining;
    Block header, after;
} LaneWalk;

LaneWalk begin_lane_walk(Widener *w, Value mask);
void end_lane_walk(Widener *w, LaneWalk walk);
/* Runs an instruction once for each lane of the current mask. */
void widen_lane_by_lane(Widener *w, Value value);

/* ---- widen/memory.c ---- */

Access lane_access(const Widener *w, Value access); /* aligned as no more than one element is */
/* Loads, or with `stored` stores, one vector. */
Value access_vector(Widener *w, Value access, Value address, Value mask, Value stored);
void widen_load(Widener *w, Value load);
void widen_store(Widener *w, Value store);
void widen_memory_sum(Widener *w, const MemorySum *sum);
/* The lanes of `split_address`'s index, extended to at least 32 bits so that they can be read as signed. */
Value index_vector(Widener *w, const LaneAddress *address);
/* The rest of that address. `term_image` gives the scalar for a term. */
Value shared_address(Widener *w, const LaneAddress *address, Value (*term_image)(Widener *, Value));
/* In a private slot: sets `*slot` to lane 0's copy, and gives each lane's i32 offset from that. Else gives none. */
Value private_offsets(Widener *w, Value address, Value *slot);

/* An address that is not uniform, put by so that a walk can take one lane's at a time. */
typedef struct LanePlaces {
    Value base, indices;
    Type index_type;
    int64_t scale;
} LanePlaces;

LanePlaces spill_places(Widener *w, Value address);
Value place_of_lane(Widener *w, const LanePlaces *places, Value lane);

/* ---- widen/packed.c ---- */

void widen_packed_access(Widener *w, Value access);

/* ---- widen/groups.c, widen/gather.c ---- */

/* These give a vector for each member. The first reads whole registers, for all lanes. */
bool is_dense(const Widener *w, const AccessGroup *group);
void load_dense_group(Widener *w, const AccessGroup *group, Value *results);
void gather_group(Widener *w, const AccessGroup *group, Value *results);
void store_dense_group(Widener *w, const AccessGroup *group);

/* ---- widen/checks.c ---- */

/* Only before the first iteration, while there is nothing to free. */
void decline_if(Widener *w, Value condition);
/* Declines unless lanes are as good as the scalar loop, in this call. Gives how many of the trips they may run. */
Value build_entry_checks(Widener *w, Value trips);
/* Abandons the step if the condition holds in any lane. */
void stop_if(Widener *w, Value condition);
/* Goes before each load. Abandons the step if the load is watched, and strays. */
void watch_load(Widener *w, Value load);
/* How many bytes from `address` (an i64) on are touched by no iteration's access. */
Value build_room_before(Widener *w, Value access, Value trips, Value address);

/* ---- widen/parts.c ---- */

Value limit_trips(Widener *w, Value trips);
/* Gives `trips`; or fewer, if the scalar loop would be faster than a last step of that many lanes with some idle. */
Value limit_tail(Widener *w, Value done, Value trips, uint32_t lanes);

/* ---- widen/choices.c ---- */

Value first_marks(Widener *w);
Value next_marks(Widener *w, Value marks, Value has_chosen, Value trips_run);
Value winning_lane(Widener *w, const Carried *leader, Value values, Value marks); /* an i64 */

/* ---- widen/traps.c ---- */

/* Declines if an enabled trap could be sprung, or else sets `fills_idle_lanes` if that prevents it. */
void check_environment(Widener *w);
/* The vector for an operand of an instruction that works lane by lane. */
Value vector_operand(Widener *w, Value user, uint32_t i);

/* ---- widen/frame.c ---- */

/* Memory that lasts until `release_memory`. Both are for code that runs once: before the steps, and after them. */
Value reserve_memory(Widener *w, uint64_t size, uint32_t align);
void reserve_private_slots(Widener *w);
void release_memory(Widener *w);

/* ---- widen/tally.c ---- */

void open_tallies(Widener *w, Value trips);
void widen_atomic_update(Widener *w, Value update);
void close_tallies(Widener *w);

/* ---- widen/step.c, widen/atomics.c: for kernels ---- */

/* Of a barrier, or an intrinsic that works across a warp. Gives its image. */
Value widen_meeting(Widener *w, Value meeting);
void widen_thread_update(Widener *w, Value update);

/* ---- widen/loop.c ---- */

/* An empty function whose parameters are the carried values, the inputs, the number of trips and the result cells. */
Function *declare_for_loop(const LaneLoop *loop, const char *suffix, Type result);

/* ---- widen/control.c ---- */

/* Builds the iteration for the lanes of `entry_mask`, given images for its parameters. Fills `results` with vectors. */
void widen_iteration(Widener *w, Value *results);

#endif
