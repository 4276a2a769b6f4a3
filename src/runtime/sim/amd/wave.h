/* A running wave: its registers, the loads it has not waited for, and what makes a hazard. */
#ifndef HEDDLE_RUNTIME_SIM_AMD_WAVE_H
#define HEDDLE_RUNTIME_SIM_AMD_WAVE_H

#include "runtime/sim/amd/program.h"

enum { SCALAR_CODES = 128, REGISTER_CODES = AMD_AGPR0 + 256 };

/* Where a prologue must point flat_scratch and the scratch resource, before the wave's offset. */
#define SCRATCH_BASE UINT64_C(0x0c00ffffc000)
enum { SCRATCH_WAVE_OFFSET = 0x8000, RESOURCE_IS_SWIZZLED = 1 << 23 };

/* A value with the bits of it that are undefined. */
typedef struct Scalar {
    uint64_t bits, undefined;
} Scalar;

/* Results return in order within a queue; but those of the last three, in any order. */
typedef enum { QUEUE_VECTOR, QUEUE_LDS, QUEUE_SCALAR, QUEUE_FLAT_VECTOR, QUEUE_FLAT_LDS, QUEUE_COUNT } Queue;

typedef struct PendingLoad {
    uint64_t tickets[QUEUE_COUNT]; /* 0: not in that queue */
    const AmdStep *step;           /* null once it is known to have arrived */
    uint8_t halves;
} PendingLoad;

/* The memory that a scalar register was loaded from. */
typedef struct ScalarOrigin {
    const AmdStep *step;
    const uint8_t *data;
} ScalarOrigin;

typedef struct Waits {
    uint64_t issued[QUEUE_COUNT], arrived[QUEUE_COUNT];
    bool is_loading; /* false only if every load has arrived */
    PendingLoad registers[REGISTER_CODES];
    /* A bit for each scalar register: its load is in flight; its load's memory was written before the wait. */
    unsigned __int128 loading_scalars, overtaken_scalars;
    ScalarOrigin origins[SCALAR_CODES];
} Waits;

/* An instruction that ran, and the clock just after it. */
typedef struct Event {
    const AmdStep *step;
    uint64_t time;
} Event;

enum { CLAUSE_LIMIT = 5 };

typedef struct Hazards {
    uint64_t clock; /* in wait states on gfx9; in vector instructions on gfx1100 */
    Event vector_writes[REGISTER_CODES];
    Event wide_stores[2], set_register;
    const AmdStep *clause[CLAUSE_LIMIT], *last_vector;
    uint32_t clause_length;
    Event transcendentals[2];                     /* gfx1100: the latest, while their results are in flight */
    uint64_t pairs_read_by_vector;                /* gfx1200 */
    unsigned __int128 scalar_wrote, vector_wrote; /* gfx1200: since the last s_wait_alu */
    unsigned __int128 read_as_mask;               /* and not written since */
    Event exec_write;                             /* by the scalar unit, timed by `vector_count` */
    uint64_t vector_count, drained_at; /* vector instructions so far, and when their results were last all in */
} Hazards;

typedef struct CallRecord {
    uint64_t return_offset;
    const Site *site;
} CallRecord;

enum { REMEMBERED_CALLS = 64 };

struct AmdWave {
    Machine *machine;
    AmdProgram *program;
    const AmdProcessor *processor;
    uint64_t next; /* the offset of the next instruction in the image */
    uint32_t scalars[SCALAR_CODES + 1], scalars_undefined[SCALAR_CODES + 1];
    Scalar scc;
    uint32_t mode, trap_status;
    uint32_t flat_scratch[2]; /* on RDNA, where they are hardware registers */
    Lanes *vectors;           /* the accumulators follow, from `vector_count` */
    uint32_t scalar_count, vector_count, accumulator_count;
    bool has_signalled, ends_turn;
    uint8_t index_mode;   /* gfx9: the operands of vector instructions that are indexed */
    AmdStep indexed_step; /* the latest, with the index added */
    uint32_t call_depth;
    CallRecord calls[REMEMBERED_CALLS];
    Waits waits;
    Hazards hazards;
};

static inline uint32_t mask_words(const AmdWave *wave)
{
    return wave->machine->warp_size / 32;
}

static inline LaneMask active_lanes(const AmdWave *wave)
{
    return wave->scalars[AMD_EXEC] |
           (wave->processor->wave_size == 64 ? (uint64_t)wave->scalars[AMD_EXEC + 1] << 32 : 0);
}

/* Time passes at a nanosecond for each instruction. */
static inline uint64_t real_time_ticks(const AmdWave *wave)
{
    return wave->machine->counters.instructions / wave->processor->nanoseconds_per_tick;
}

static inline Lanes *vector_register(const AmdWave *wave, uint32_t code)
{
    return &wave->vectors[code >= AMD_AGPR0 ? code - AMD_AGPR0 + wave->vector_count : code - AMD_VGPR0];
}

/* ---- operands.c ---- */

/* A scalar register or pair, or a constant, as an operand of `type`. */
Scalar amd_read_scalar(AmdWave *wave, const AmdStep *step, uint32_t code, AmdType type);
void amd_write_scalar(AmdWave *wave, uint32_t code, uint32_t words, Scalar value);
/* Any operand of one or two words, in the lanes of `active`. The result is the register itself, or `room`. */
const Lanes *amd_read_lanes(AmdWave *wave, const AmdStep *step, uint32_t code, AmdType type, LaneMask active,
                            LaneStorage *room);
Lanes *amd_broadcast(Scalar value, LaneMask active, LaneStorage *room);
void amd_write_lanes(AmdWave *wave, uint32_t code, uint32_t words, LaneMask active, const Lanes *value);
/* Puts the low `width` bits at `position`. The register's bits in `kept` stay, and the others are cleared. */
void amd_write_part(Lanes *to, LaneMask active, const Lanes *value, uint32_t position, uint32_t width, uint64_t kept);
/* `width` bits, from bit `position` of one lane of a run of registers. */
Scalar amd_read_field(const Lanes *registers, uint64_t lane, uint32_t position, uint32_t width);
void amd_write_field(Lanes *registers, uint64_t lane, uint32_t position, uint32_t width, Scalar value);
/* Sets the rounding and flushing of `op` as the mode register has them. */
Operation amd_in_mode(const AmdWave *wave, const Formula *formula, Operation op);

/* ---- scalar.c, vector.c, cross_lane.c, memory.c: each sets a step's action, or leaves it null ---- */

void amd_prepare_scalar(AmdStep *step);
void amd_prepare_vector(AmdStep *step);
void amd_prepare_memory(AmdStep *step, const AmdProcessor *processor);
StepAction *amd_cross_lane_action(AmdOpcode opcode);
/* The first source as DPP moves it between lanes. Drops from `active` the lanes that write nothing. */
const Lanes *amd_read_moved_lanes(AmdWave *wave, const AmdStep *step, LaneMask *active, LaneStorage *room);

/* ---- matrix.c, transpose.c ---- */

StepAction amd_multiply_matrices;
/* `loaded` are the words that each lane of a transposing load has read. */
void amd_write_transposed(AmdWave *wave, const AmdStep *step, const Lanes *loaded);

/* ---- waits.c, hazards.c ---- */

void amd_check_waits(AmdWave *wave, const AmdStep *step);
void amd_record_issue(AmdWave *wave, const AmdStep *step);
void amd_record_scalar_load(AmdWave *wave, const AmdStep *step, uint32_t code, const uint8_t *data);
StepAction amd_wait;
void amd_check_hazards(AmdWave *wave, const AmdStep *step);
void amd_forget_hazards(Hazards *hazards);

/* ---- execute.c ---- */

/* The instruction's text, for reports. */
const char *amd_step_text(const AmdWave *wave, const AmdStep *step);

#endif
