/* Instruction selection for AMDGPU.
 *
 * Needs:  legal IR, and a mask plan for it.
 * Method: one walk in the plan's order. A value is held as 32-bit words, each a constant or part of a virtual
 *         register. An operation runs on the scalar unit if its operands are all there and that unit has
 *         it, and otherwise on the vector unit. An i1 is a lane mask. A pattern looks through its operands
 *         freely, and what it leaves unused is removed afterwards.
 * Cost:   linear. */
#ifndef HEDDLE_BACKEND_AMDGPU_SELECT_SELECTOR_H
#define HEDDLE_BACKEND_AMDGPU_SELECT_SELECTOR_H

#include "backend/amdgpu/backend.h"
#include "ir/analysis/known_bits.h"
#include "ir/cfg.h"
#include "ir/match.h"
#include "parallel/lockstep/mask_plan.h"

#include <assert.h>

typedef enum { SOURCE_NONE, SOURCE_CONSTANT, SOURCE_SCALAR, SOURCE_VECTOR, SOURCE_FIXED } SourceKind;

typedef enum {
    SOURCE_NEGATED = 1 << 0,
    SOURCE_ABSOLUTE = 1 << 1,
    SOURCE_HALF = 1 << 2,   /* the instruction reads 16 bits */
    SOURCE_DOUBLE = 1 << 3, /* the instruction reads a double, whose high half may be a literal */
    SOURCE_MASK = 1 << 4,   /* the instruction reads a lane mask, which must stay scalar */
    /* The bits above a narrow integer are garbage, unless: */
    SOURCE_ZERO_EXTENDED = 1 << 5,
    SOURCE_SIGN_EXTENDED = 1 << 6,
    SOURCE_EXTENDED = SOURCE_ZERO_EXTENDED | SOURCE_SIGN_EXTENDED,
    SOURCE_WITHIN_EXEC = 1 << 7, /* a mask with no lanes but those that ran its block */
} SourceFlags;

typedef struct Source {
    uint8_t kind, flags;
    uint8_t part, width;
    uint32_t value; /* a virtual register, or a fixed operand code */
    uint64_t bits;
} Source;

#define NO_SOURCE ((Source){0})

enum { MAX_WORDS = 32, REVERSED_BYTES = 0x00010203 /* for v_perm_b32 */ };

/* An IR value: one source, or a word at a time. */
typedef struct Held {
    Source whole;
    Source *words;
} Held;

/* What is made once and reused wherever that dominates. */
typedef enum {
    CACHE_SCALAR_WORD,
    CACHE_SCALAR_PAIR,
    CACHE_VECTOR_WORD,
    CACHE_VECTOR_COPY,
    CACHE_SCALAR_COPY,
    CACHE_PAIR,
    CACHE_ADDRESS,
    CACHE_FRAME,
    CACHE_EXTENSION,
    CACHE_KINDS
} CacheKind;

struct Flow {
    LoopAnalysis loops;
    MaskPlan plan;
};

typedef struct Selector {
    Unit *unit;
    Program *program;
    Function *fn;
    MachineFunction *machine;
    Arena *arena;
    const AmdProcessor *processor;
    uint32_t mask_width;
    const Divergence *divergence;
    const uint32_t *use_counts;
    Held *held;
    bool *is_sign_extended; /* by value: some user extends its sign */
    bool *has_absorbed;     /* by value: its instruction computes an operand too */
    bool *is_unwritten;     /* by value: a load of what the kernel cannot have written yet */
    bool *is_invariant;     /* by value: and will not write later */
    uint32_t *slot_offsets; /* by value */
    Map results;            /* by tuple and position */
    Source inputs[INPUT_COUNT];
    const Source *hidden_words; /* a kernel's, if it reads them itself */
    Source return_address, saved_frame_pointer;
    Source call_stack; /* where the next call's frame starts, in a function that allocates */

    uint32_t *body_of_step;
    IndexArray step_of_register;
    Map caches[CACHE_KINDS];
    PlanStep step;
    uint32_t block; /* the machine block being filled */
    bool is_in_finished_block;
    bool is_rounding; /* the value being selected depends on the floating-point environment */
    SourceLoc loc;
} Selector;

enum { LONGEST_SEQUENCE = 5, MAX_DRAFT_OPERANDS = 96 };

/* A machine instruction in the making. Start it with `draft_begin`. */
typedef struct Draft {
    Selector *selector;
    uint32_t code_count, operand_count;
    Code codes[LONGEST_SEQUENCE];
    MachineOperand operands[MAX_DRAFT_OPERANDS];
} Draft;

static inline Source constant_source(uint64_t bits, uint32_t width)
{
    return (Source){.kind = SOURCE_CONSTANT, .width = (uint8_t)width, .bits = bits & low_bits_mask(32 * width)};
}

static inline Source constant_word(int64_t bits)
{
    return constant_source((uint64_t)bits, 1);
}
static inline Source fixed_source(uint32_t code, uint32_t width)
{
    return (Source){.kind = SOURCE_FIXED, .width = (uint8_t)width, .value = code};
}
static inline Source exec_source(const Selector *s)
{
    return fixed_source(AMD_EXEC, s->mask_width);
}
static inline bool is_vector_source(Source source)
{
    return source.kind == SOURCE_VECTOR;
}
static inline bool is_register_source(Source source)
{
    return source.kind == SOURCE_SCALAR || source.kind == SOURCE_VECTOR;
}
static inline bool source_equals(Source source, uint64_t bits)
{
    return source.kind == SOURCE_CONSTANT && source.bits == bits;
}

static inline Source flagged(Source source, uint32_t flags)
{
    source.flags |= (uint8_t)flags;
    return source;
}

static inline Source unflagged(Source source)
{
    source.flags = 0;
    return source;
}

/* AMD's assembly language has no way to write a modifier on a double's literal bits. */
static inline bool is_double_literal(Source source)
{
    return source.kind == SOURCE_CONSTANT && source.flags & SOURCE_DOUBLE &&
           inline_constant(source.bits, 64) == AMD_LITERAL;
}

static inline Source negated(Source source)
{
    if (is_double_literal(source))
        source.bits ^= UINT64_C(1) << 63;
    else
        source.flags ^= SOURCE_NEGATED;
    return source;
}

static inline bool same_source(Source a, Source b)
{
    return a.kind == b.kind && a.value == b.value && a.part == b.part && a.width == b.width && a.bits == b.bits;
}

static inline uint32_t word_count(Type type)
{
    return (type_size(type) + 3) / 4;
}
static inline AmdOpcode by_width(uint32_t width, AmdOpcode single, AmdOpcode pair)
{
    return width == 1 ? single : pair;
}

/* Constant memory is global memory. */
static inline AddressSpace space_of(const Function *fn, Value pointer)
{
    AddressSpace space = type_space(type_of(fn, pointer));
    return space == SPACE_CONSTANT ? SPACE_GLOBAL : space;
}

/* Whether the value's one use, the instruction being selected, may compute it instead. */
static inline bool can_absorb(const Selector *s, Value value, Opcode op)
{
    return op_of(s->fn, value) == op && s->use_counts[value] == 1 &&
           block_of(s->fn, value) == s->divergence->steps[s->step].block;
}

/* ---- emit.c: machine instructions ---- */

Source fresh_register(Selector *s, uint32_t file, uint32_t width);
MachineOperand source_operand(const Selector *s, Source source);

void draft_begin(Draft *draft, Selector *s);
/* The following calls fill in this code. */
Code *draft_code(Draft *draft, AmdOpcode opcode);
uint32_t draft_operand(Draft *draft, MachineOperand operand);
/* Makes a field name `width` registers of an operand, from `offset` on. */
void draft_refer(Draft *draft, Field field, uint32_t operand, uint32_t offset, uint32_t width);
Source draft_define(Draft *draft, Field field, uint32_t file, uint32_t width, uint32_t flags);
/* The source must be legal there. An undefined one is left absent. */
void draft_read(Draft *draft, uint32_t position, Source source);
MachineInstruction *draft_commit(Draft *draft, uint32_t flags);
void append_instruction(Selector *s, MachineInstruction instruction);

/* In a strict function, rounding and exceptions keep an instruction in its place. */
uint32_t arithmetic_flags(const Selector *s);
void emit_simple(Selector *s, AmdOpcode opcode, int32_t immediate);
void emit_drain(Selector *s, uint32_t counters);
void legalize_scalar_sources(Selector *s, Source *a, Source *b);
/* May exchange the first two sources, and returns the opcode to use. */
AmdOpcode legalize_vector_sources(Selector *s, AmdOpcode opcode, Source sources[3], bool is_long);
Source scalar_op(Selector *s, AmdOpcode opcode, uint32_t width, Source a, Source b);
Source vector_op(Selector *s, AmdOpcode opcode, uint32_t width, Source a, Source b, Source c);
/* With a second result, a lane mask; `carry` may be null. */
Source vector_op_with_carry(Selector *s, AmdOpcode opcode, uint32_t width, Source a, Source b, Source c, Source *carry);
Source vector_compare(Selector *s, AmdOpcode opcode, Source a, Source b);

static inline Source vector_unary(Selector *s, AmdOpcode opcode, uint32_t width, Source a)
{
    return vector_op(s, opcode, width, a, NO_SOURCE, NO_SOURCE);
}
static inline Source vector_binary(Selector *s, AmdOpcode opcode, Source a, Source b)
{
    return vector_op(s, opcode, 1, a, b, NO_SOURCE);
}

/* ---- sources.c: where values are ---- */

Source part_of(Source source, uint32_t first, uint32_t width);
Source in_vgpr(Selector *s, Source source);
/* From a VGPR, takes the first active lane's value. */
Source in_sgpr(Selector *s, Source source);
/* Uncached, and never rematerialized. */
Source copy_to_vgpr(Selector *s, Source source);
/* Uncached. */
Source make_scalar_constant(Selector *s, Source constant);
Source join_words(Selector *s, const Source *words, uint32_t count);
Source word_of(Selector *s, Value value, uint32_t index);
Source words_of(Selector *s, Value value, uint32_t first, uint32_t count);
Source whole_of(Selector *s, Value value);
bool is_scalar_value(Selector *s, Value value);
/* A narrow integer or an i1 as a whole word. */
Source extended(Selector *s, Value value, bool is_signed);
Source frame_address(Selector *s, uint32_t offset);
/* The high word of a generic pointer into shared or private memory. */
Source aperture(Selector *s, AddressSpace space);
void hold(Selector *s, Value value, Source source);
void hold_words(Selector *s, Value value, const Source *words, uint32_t count);
void hold_pair(Selector *s, Value value, Source low, Source high);

static inline Source join_pair(Selector *s, Source low, Source high)
{
    return join_words(s, (Source[]){low, high}, 2);
}

/* ---- The operations ---- */

/* integer.c. `op` is an IR opcode on 32 bits. */
Source word_op(Selector *s, Opcode op, Source a, Source b);
Source extract_bits(Selector *s, Source word, uint32_t first, uint32_t count, bool is_signed);
Source shift_and_or(Selector *s, Source shifted, uint32_t count, Source other);
Source word_unary(Selector *s, AmdOpcode scalar, AmdOpcode vector, Source x);
Source count_bits(Selector *s, Source word, Source addend);
Source permute_word(Selector *s, AmdOpcode opcode, Source a, Source b, Source c);
void select_integer(Selector *s, Value value);
/* wide.c */
Source add_wide(Selector *s, Source a, Source b);
void select_wide_integer(Selector *s, Value value);

/* condition.c. `op` is OP_AND, OP_OR or OP_XOR. */
Source mask_op(Selector *s, Opcode op, Source a, Source b);
Source mask_without(Selector *s, Source a, Source b);
/* The active lanes for which an i1 is true. */
Source active_mask(Selector *s, Value condition);
Source choose_word(Selector *s, Source mask, Source if_true, Source if_false);
/* Starts a draft that sets SCC to a uniform condition. */
void draft_test(Draft *draft, Selector *s, Value condition);
void select_compare(Selector *s, Value value);
void select_choice(Selector *s, Value value);
void select_mask_logic(Selector *s, Value value);

/* float.c */
/* The second folds a negation or an absolute value into the flags. */
Source plain_float_source(Selector *s, Value value);
Source float_source(Selector *s, Value value);
Source divide_scale(Selector *s, Source numerator, Source denominator, bool scales_numerator, Source *flag);
Source divide_fmas(Selector *s, uint32_t width, Source a, Source b, Source c, Source flag);
void select_float(Selector *s, Value value);
/* convert.c */
void select_conversion(Selector *s, Value value);
void select_element(Selector *s, Value value);

/* memory.c */
typedef struct Address {
    AddressSpace space;
    Source vector, scalar; /* either may be absent */
    int32_t offset;
} Address;

Address match_address(Selector *s, Value pointer, uint32_t size);
Address private_address(Selector *s, Source base, uint32_t offset);
void draft_address(Draft *draft, Address address);
Source scalar_load(Selector *s, Source base, uint32_t offset, uint32_t width, bool is_invariant);
Source load_piece(Selector *s, Address address, uint32_t size, bool is_signed, Access access, bool is_invariant);
void store_piece(Selector *s, Address address, Source data, uint32_t size, Access access);
void find_unwritten_loads(Selector *s);
void select_load(Selector *s, Value value);
void select_store(Selector *s, Value value);

/* atomic.c */
void set_cache_policy(const Selector *s, Code *code, Access access, bool is_load);
void fence_before(Selector *s, Access access, FenceMemory memory);
void fence_after(Selector *s, Access access, FenceMemory memory);
/* `second` is for shared memory's compare-and-swap. */
void emit_atomic(Selector *s, Value value, AmdOpcode opcode, bool returns, Access access, Source data, Source second);
void select_atomic(Selector *s, Value value);
void select_fence(Selector *s, Access access);

/* call.c */
void select_entry(Selector *s);
void select_call(Selector *s, Value call);
Source stack_top(Selector *s);
void select_return(Selector *s, Value value);

/* intrinsic.c, builtin.c */
void select_intrinsic(Selector *s, Value value);
void select_builtin(Selector *s, Value value);
bool has_separate_thread_ids(const Selector *s);
/* In one register, as a callee takes them. */
Source packed_thread_ids(Selector *s);
void emit_barrier(Selector *s);
Source read_one_lane(Selector *s, Source word, Source lane);
Source read_first_lane(Selector *s, Source word);
Source permute_lanes(Selector *s, AmdOpcode opcode, Source address, Source word);

Source hidden_address(Selector *s);
Source send_message(Selector *s, uint32_t message, uint32_t width);
Source read_real_time(Selector *s);

/* select.c */
void prepare_selection(Selector *s);
/* The results of a tuple are held by its OP_RESULT values. */
Value result_of(const Selector *s, Value tuple, uint32_t position);
void select_value(Selector *s, Value value);
_Noreturn void refuse_to_select(Selector *s, Value value, const char *what);

#endif
