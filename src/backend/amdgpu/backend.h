/* What the stages of the AMDGPU back end share. For each function, callees first:
 *
 *     expand.c               rewrite IR that no instruction matches
 *     ../gpu/accesses.h      take constants out of addresses, and merge neighbouring accesses
 *     select/                machine IR, with exec masks from the mask plan
 *     tuples.c, schedule.c   shorten the lives of tuples, and start loads early
 *     (codegen)              allocate registers
 *     finish.c, tidy.c       real instructions, with spills and prologue; drop needless mask updates
 *     waits.c, hazards.c     what the hardware leaves to software
 *     assemble.c             bytes or text
 *
 * Then kernel.c describes the kernels, and code_object.c links. */
#ifndef HEDDLE_BACKEND_AMDGPU_BACKEND_H
#define HEDDLE_BACKEND_AMDGPU_BACKEND_H

#include "backend/amdgpu/amdgpu.h"
#include "backend/amdgpu/isa/isa.h"
#include "backend/codegen/machine.h"
#include "backend/object/object.h"
#include "ir/fold/builder.h"
#include "ir/intrinsics/amdgcn.h"

/* The allocator's register numbers are operand codes. */
enum { SCALAR_FILE, VECTOR_FILE };

/* Calls. A module is compiled whole, so this convention is Heddle's own. Almost no register is callee-saved: a
 * caller avoids those that its callee turned out to use. The stack grows up, in bytes of one lane. */
enum {
    LAST_INPUT_SGPR = 14,
    RETURN_ADDRESS = 30, /* a pair */
    STACK_POINTER = 32,  /* the base of the frame, which starts with any words that registers cannot carry */
    SPILL_ADDRESS = 33,
    SPARE_PAIR = 34,    /* for far branches, and for exec while all lanes are saved */
    FRAME_POINTER = 36, /* keeps the stack pointer across calls in a function that allocates; callee-saved */
    FIRST_UNRESERVED_SGPR = 38,
    ARGUMENT_VGPRS = 31, /* from v0, for results too */
};

/* What the hardware gives a kernel, which hands it on to the functions that need it. */
typedef enum {
    INPUT_DISPATCH,
    INPUT_QUEUE,
    INPUT_ARGUMENTS,
    INPUT_DISPATCH_ID,
    INPUT_HIDDEN, /* the address of the hidden arguments */
    INPUT_BLOCK_X,
    INPUT_BLOCK_Y,
    INPUT_BLOCK_Z,
    INPUT_THREAD_X, /* one register has all three */
    INPUT_THREAD_Y,
    INPUT_THREAD_Z,
    INPUT_COUNT
} Input;

enum { HIDDEN_ARGUMENT_BYTES = 256, HIDDEN_GRID_SIZE = 0, HIDDEN_BLOCK_SIZE = 12, LARGEST_BLOCK_SIZE = 1024 };

enum {
    R_AMDGPU_ABS64 = 3,
    R_AMDGPU_REL32 = 4,
    R_AMDGPU_REL64 = 5,
    R_AMDGPU_ABS32 = 6,
    R_AMDGPU_REL32_LO = 10,
    R_AMDGPU_REL32_HI = 11,
    R_AMDGPU_RELATIVE64 = 13,
};

typedef enum { COUNTER_LOAD, COUNTER_STORE, COUNTER_SHARED, COUNTER_SCALAR, COUNTER_KINDS } Counter;
enum { ALL_COUNTERS = (1 << COUNTER_KINDS) - 1 };

/* The fields of s_waitcnt_depctr. One that is zero waits for all writes of its kind. */
enum {
    DEPENDENCY_SCALAR_SGPRS = 1 << 0,
    DEPENDENCY_VCC = 1 << 1,
    DEPENDENCY_VECTOR_SGPRS = 7 << 9,
    DEPENDENCY_VGPRS = 15 << 12,
    DEPENDENCY_ALL = 0xff9f,
};

typedef enum { FIELD_DST, FIELD_CARRY, FIELD_SRC0, FIELD_COUNT = FIELD_SRC0 + AMD_MAX_SOURCES } Field;

typedef enum {
    CODE_ENDS_SEQUENCE = 1 << 0,
    CODE_PURE = 1 << 1,
    CODE_READS_DST = 1 << 2,
    CODE_READS_VCC = 1 << 3,        /* without naming it */
    CODE_READS_M0 = 1 << 4,         /* likewise */
    CODE_NEEDS_FRAME_SIZE = 1 << 5, /* as src[1], or as the only source */
    CODE_ONLY_WAITS = 1 << 6,       /* not an instruction: see `drains` */
    CODE_HAS_HALVES = 1 << 7,       /* operands or a result of 16 bits */
    CODE_WRITES_ADDRESS = 1 << 8,   /* src[0] */
    CODE_WRITES_EXEC = 1 << 10,     /* without naming it */
    CODE_WRITES_RAY = 1 << 9,       /* src[2] and src[3] */
    CODE_IS_FAR = 1 << 11,          /* a branch whose distance needs more than 16 bits */
    CODE_READS_WRITABLE = 1 << 12,  /* a scalar load of memory that the launch may write later */
} CodeTraits;

/* Before allocation, a field from here on names a register of a machine operand. */
enum { FIRST_PLACEHOLDER = 1024, PLACEHOLDER_STRIDE = 64 };

/* An instruction, and what the later stages need to know about it. */
typedef struct Code {
    AmdInstruction instruction;
    uint8_t widths[FIELD_COUNT];
    uint8_t drains; /* a bit for each Counter that must reach zero first */
    uint16_t traits;
    uint8_t relocation; /* of the literal: `symbol` plus `addend` */
    SymbolId symbol;
    int32_t addend;
    uint32_t target; /* of a branch: a block; 0 if this is not one */
    SourceLoc loc;
} Code;

typedef Array(Code) CodeArray;

/* A machine instruction stands for a short sequence of codes, the first of which `modifiers` indexes. SCC is
 * never live from one to the next. A branch goes to successor 0 if its last code is taken. */
typedef enum { AMD_SEQUENCE = MACHINE_FIRST_TARGET_OPCODE, AMD_BRANCH_SEQUENCE, AMD_CALL, AMD_RETURN } AmdMachineOpcode;

enum {
    INSTRUCTION_LOADS = INSTRUCTION_TARGET_FLAG,          /* plainly; others without INSTRUCTION_PURE have effects */
    INSTRUCTION_STORES = INSTRUCTION_TARGET_FLAG << 1,    /* plainly */
    INSTRUCTION_IN_SHARED = INSTRUCTION_TARGET_FLAG << 2, /* the memory that it may touch; none if that is constant */
    INSTRUCTION_IN_PRIVATE = INSTRUCTION_TARGET_FLAG << 3,
    INSTRUCTION_IN_GLOBAL = INSTRUCTION_TARGET_FLAG << 4,
    INSTRUCTION_IN_ANY = INSTRUCTION_IN_SHARED | INSTRUCTION_IN_PRIVATE | INSTRUCTION_IN_GLOBAL,
    INSTRUCTION_NEEDS_TUPLES = INSTRUCTION_TARGET_FLAG << 5, /* relies on the alignment of the parts that it reads */
};

/* A function, as its callers and the kernel descriptors see it. */
typedef struct Routine {
    Global *global;
    Array(struct Routine *) callees;
    Array(const Global *) shared_variables; /* that it names itself */
    uint32_t inputs;                        /* a bit for each Input, its callees' included */
    uint32_t geometry_words;                /* a bit for each word of the hidden arguments that it reads itself */
    bool calls_indirectly, is_address_taken, allocates;
    bool uses_shared; /* it or a callee */
    bool is_visited, is_compiled;

    /* Once compiled, with its callees. */
    bool reaches_unknown; /* through recursion or a pointer, so the next four are incomplete */
    RegisterSet clobbers;
    uint32_t sgpr_count, vgpr_count;
    uint64_t stack_size;
    bool has_dynamic_stack;

    /* Kernels. */
    uint32_t *argument_offsets;
    uint32_t argument_size, argument_alignment; /* of the explicit ones */
    uint64_t shared_size;
    Map shared_offsets; /* of its own variables, by Global.id */
    bool sets_up_scratch;
} Routine;

typedef struct Program {
    Module *module;
    const AmdgpuOptions *options;
    Arena *arena;
    const AmdProcessor *processor;
    uint32_t mask_width; /* the SGPRs in a lane mask */
    Object *object;
    Buffer *text;             /* assembly; or null */
    Routine *routines;        /* by Global.id */
    Array(Routine *) order;   /* callees first */
    Map shared_offsets;       /* of the variables that functions name, by Global.id */
    uint32_t indirect_inputs; /* of all functions whose address is taken */
    uint32_t stack_alignment;
    uint32_t function_vgpr_limit;
    RegisterSet all_registers;
} Program;

typedef struct CodeBlock {
    CodeArray codes;
    IndexArray predecessors;
    uint32_t successors[2]; /* with two, the last code branches to the first */
    uint32_t successor_count;
} CodeBlock;

/* The function being compiled. */
typedef struct Unit {
    Program *program;
    Routine *routine;
    Function *fn;
    Arena *arena;
    const AmdProcessor *processor;
    bool is_kernel;
    Register vector_order[MAX_FILE_REGISTERS], scalar_order[AMD_INTEGER_0];
    RegisterInfo registers;
    MachineFunction *machine;
    CodeArray templates;
    uint64_t frame_size;     /* of its IR slots, until `finish_code` adds the spills */
    Array(CodeBlock) blocks; /* from `finish_code`, in their final order */
} Unit;

static inline bool is_vgpr(uint32_t code)
{
    return code >= AMD_VGPR0 && code < AMD_AGPR0;
}
/* vcc, m0 and exec count. */
static inline bool is_sgpr(uint32_t code)
{
    return code < AMD_INTEGER_0 && code != AMD_NULL;
}
static inline Diagnostics *program_diagnostics(const Program *program)
{
    return &program->module->context->diagnostics;
}
static inline Routine *routine_of(const Program *program, const Global *function)
{
    return &program->routines[function->id];
}
static inline bool is_kernel(const Routine *routine)
{
    return routine->global->attributes & ATTR_KERNEL;
}

static inline uint16_t *field_of(Code *code, uint32_t field)
{
    AmdInstruction *instruction = &code->instruction;
    return field == FIELD_DST     ? &instruction->dst
           : field == FIELD_CARRY ? &instruction->carry
                                  : &instruction->src[field - FIELD_SRC0];
}

static inline uint32_t field_at(const Code *code, uint32_t field)
{
    return *field_of((Code *)code, field);
}
static inline bool field_is_read(const Code *code, uint32_t field)
{
    return field >= FIELD_SRC0 || (field == FIELD_DST && code->traits & CODE_READS_DST);
}

static inline bool field_is_written(const Code *code, uint32_t field)
{
    return field < FIELD_SRC0 || (code->traits & CODE_WRITES_ADDRESS && field == FIELD_SRC0) ||
           (code->traits & CODE_WRITES_RAY && (field == FIELD_SRC0 + 2 || field == FIELD_SRC0 + 3));
}

static inline void set_field(Code *code, uint32_t field, uint32_t operand, uint32_t width)
{
    *field_of(code, field) = (uint16_t)operand;
    code->widths[field] = (uint8_t)width;
}

static inline Code make_code(AmdOpcode opcode)
{
    return (Code){.instruction = amd_instruction(opcode)};
}

static inline Code immediate_code(AmdOpcode opcode, int32_t immediate)
{
    Code code = make_code(opcode);
    code.instruction.offset = immediate;
    return code;
}

static inline AmdFormat code_format(const Unit *unit, const Code *code)
{
    return amd_format(unit->processor, code->instruction.opcode);
}

static inline bool is_vector_memory_format(AmdFormat format)
{
    return format >= AMD_FLAT;
}

static inline bool code_leaves_function(const Code *code)
{
    return code->instruction.opcode == S_SWAPPC_B64 || code->instruction.opcode == S_SETPC_B64;
}

static inline bool field_overlaps(const Code *code, uint32_t field, uint32_t first, uint32_t width)
{
    return field_at(code, field) < first + width && first < field_at(code, field) + code->widths[field];
}

static inline Code make_move(AmdOpcode opcode, uint32_t to, uint32_t from, uint32_t width)
{
    Code code = make_code(opcode);
    set_field(&code, FIELD_DST, to, width);
    set_field(&code, FIELD_SRC0, from, width);
    return code;
}

static inline Value build_amdgcn(Builder *b, uint32_t builtin, Type type, ValueList arguments)
{
    return build_intrinsic(b, (Intrinsic)builtin, type, arguments);
}

/* A set of scalar registers. */
typedef struct Scalars {
    uint64_t words[2];
} Scalars;

/* Empty for an operand of another kind. */
static inline Scalars scalars(uint32_t first, uint32_t width)
{
    Scalars set = {0};
    if (is_sgpr(first))
        set.words[first / 64] = low_bits_mask(width) << first % 64;
    if (first < 64 && first + width > 64)
        set.words[1] = low_bits_mask(first + width - 64);
    return set;
}

static inline Scalars scalars_in_either(Scalars a, Scalars b)
{
    return (Scalars){{a.words[0] | b.words[0], a.words[1] | b.words[1]}};
}
static inline Scalars scalars_in_both(Scalars a, Scalars b)
{
    return (Scalars){{a.words[0] & b.words[0], a.words[1] & b.words[1]}};
}
static inline Scalars scalars_without(Scalars a, Scalars b)
{
    return (Scalars){{a.words[0] & ~b.words[0], a.words[1] & ~b.words[1]}};
}
static inline bool scalars_meet(Scalars a, Scalars b)
{
    return (a.words[0] & b.words[0]) | (a.words[1] & b.words[1]);
}

/* code.c. These count what an instruction reads without naming it, exec aside. */
bool code_reads(const Code *code, uint32_t first, uint32_t width);
bool code_writes(const Code *code, uint32_t first, uint32_t width);
bool code_depends_on_exec(const Unit *unit, const Code *code);
/* Whether `later` reads or overwrites what `earlier` writes, or overwrites what it reads. */
bool codes_conflict(const Code *earlier, const Code *later);
AmdOpcode inverse_branch(AmdOpcode branch);
/* The code for a constant of 16, 32 or 64 bits that needs no literal; else AMD_LITERAL. */
uint32_t inline_constant(uint64_t bits, uint32_t size);
void set_constant_field(Code *code, uint32_t field, uint32_t bits);

/* program.c */
void survey_program(Program *program);
/* The input whose address or value a builtin gives; else INPUT_COUNT. */
Input input_of_builtin(uint32_t builtin);
/* Of an intrinsic that has one. */
uint32_t dimension_of(const Function *fn, Value intrinsic);
/* Where INTRINSIC_BLOCK_SIZE or INTRINSIC_GRID_SIZE is among the hidden arguments. */
uint32_t geometry_offset(const Function *fn, Value intrinsic);
uint32_t shared_offset(const Program *program, const Routine *routine, const Global *variable);
uint32_t vgpr_limit(const Program *program, const Routine *routine);

/* expand.c. The first leaves work for the optimizer, and says whether it did; it must not see the second's. */
bool expand_for_speed(Function *fn);
void expand_for_selection(Function *fn);
/* divide.c */
Value build_division(Builder *b, Value value);
/* serialize.c */
void expand_allocations(Function *fn);
void make_operands_uniform(Function *fn);

/* select/flow.c */
typedef struct Flow Flow;
Flow *plan_flow(Function *fn, Arena *arena);
void select_instructions(Unit *unit, const Flow *flow);

void shorten_tuples(Unit *unit);
/* schedule.c */
void schedule_loads(Unit *unit);
/* Leaves vcc, which the short encodings need, to the masks that do not live long. */
void reserve_vcc(Unit *unit);

/* finish.c */
uint32_t vgprs_for_scalar_spills(const Unit *unit);
void finish_code(Unit *unit);

void tidy_code(Unit *unit);
void insert_waits(Unit *unit);
void resolve_hazards(Unit *unit);
void resolve_sgpr_hazards(Unit *unit);
void assemble_function(Unit *unit);
void pad_code(Program *program);

/* kernel.c */
typedef struct KernelRegisters {
    uint8_t of_input[INPUT_COUNT];
    uint8_t scratch_base, wave_offset; /* gfx90a */
    uint8_t user_count, total_count;
} KernelRegisters;

void lay_out_arguments(Program *program, Routine *kernel);
KernelRegisters kernel_registers(const Program *program, const Routine *kernel);
void describe_kernels(Program *program);

/* code_object.c */
void write_code_object(Object *object, Buffer *out);

#endif
