/* A loaded AMD code object, and its instructions as the simulator runs them. */
#ifndef HEDDLE_RUNTIME_SIM_AMD_PROGRAM_H
#define HEDDLE_RUNTIME_SIM_AMD_PROGRAM_H

#include "backend/amdgpu/isa/isa.h"
#include "runtime/sim/machine.h"

extern const Engine amd_engine;

/* As it lies in the code object. */
typedef struct KernelDescriptor {
    uint32_t shared_bytes, private_bytes, argument_bytes, reserved_0;
    int64_t entry_offset;
    uint32_t reserved_1[5];
    uint32_t resources_3, resources_1, resources_2;
    uint16_t properties, preloaded_arguments;
    uint32_t reserved_2;
} KernelDescriptor;

enum { PROPERTY_WAVE32 = 1 << 10, PROPERTY_DYNAMIC_STACK = 1 << 11 };

/* A thread's vector and accumulator registers together. */
static inline uint32_t allotted_registers(const AmdProcessor *processor, const KernelDescriptor *descriptor)
{
    return ((descriptor->resources_1 & 63) + 1) * amd_descriptor_granule(processor);
}

typedef struct HiddenArgument {
    const char *kind; /* such as "hidden_block_count_x" */
    uint64_t offset, size;
} HiddenArgument;

/* What the metadata says of a kernel, and then its descriptor. */
typedef struct AmdKernel {
    const char *name, *symbol;
    uint64_t explicit_bytes, argument_bytes, shared_bytes, private_bytes, wave_size, max_threads;
    uint64_t workgroup_processor_mode;
    Array(HiddenArgument) hidden;
    KernelDescriptor descriptor;
    uint64_t entry;
} AmdKernel;

typedef Array(AmdKernel) AmdKernels;

/* Registers that an instruction reads or writes. */
typedef struct RegisterRun {
    uint16_t first;
    uint8_t count;
    uint8_t halves; /* bit 0 for the low 16 bits, bit 1 for the high */
} RegisterRun;

/* The meaning of an arithmetic instruction: `first` of its sources, perhaps `then` with one more. */
typedef struct Formula {
    Operation first, then;
    Operation flag; /* of the same sources: a carry, or SCC */
    bool is_reversed;
    bool tests_result; /* SCC is whether the result is nonzero */
    bool reads_scc;    /* as the third source */
    bool flushes;      /* whatever the mode says */
} Formula;

/* As in gfx9's index mode, whose second and third bits are for the other sources. */
enum { INDEXED_SOURCE = 1, INDEXED_RESULT = 8 };

typedef struct AmdWave AmdWave;
typedef struct AmdStep AmdStep;
typedef void StepAction(AmdWave *wave, const AmdStep *step);

struct AmdStep {
    AmdInstruction instruction;
    const AmdRow *row;
    AmdFormat format;
    uint32_t size;
    StepAction *action; /* null: not modelled */
    AmdStep *partner;   /* issued together with this one */
    const char *flaw;   /* why hardware would not run it as written, or null */
    uint8_t indexed;    /* the operands that M0 is added to: INDEXED_SOURCE... */
    RegisterRun reads[AMD_MAX_SOURCES + 1], writes[2];
    uint8_t read_count, write_count;
    uint16_t scalar_end, vector_end, accumulator_end; /* of the registers it uses */
    Formula formula;                                  /* of memory instructions too, if they are atomic */
    SimAccess access;
    uint8_t element_count;
    bool high_half, low_half; /* a 16-bit transfer to or from part of a register */
    Site site;
};

typedef struct AmdProgram {
    const AmdProcessor *processor;
    bool may_replay; /* XNACK is not switched off */
    Allocation *image;
    uint64_t text_start, text_end; /* offsets in the image */
    AmdStep **steps;               /* for each word of the text, decoded when first reached */
    const Site **sites;            /* for each word; null where there is no line */
    AmdDecoder decoder;
} AmdProgram;

void amd_load_code_object(SimModule *module, Bytes file);
AmdKernels amd_read_metadata(SimModule *module, Bytes note);
/* Fills `sites` from DWARF 2 to 5. What cannot be read is left without lines. */
void amd_read_lines(AmdProgram *program, Arena *arena, Bytes lines, Bytes line_strings);

/* Null if the bytes are no instruction of the table. */
AmdStep *amd_prepare_step(const AmdProgram *program, uint64_t offset, Arena *arena);
/* Fills in the registers that the step and its partner touch. */
void amd_list_registers(AmdStep *step, const AmdProcessor *processor);
/* False if the instruction is not plain arithmetic. */
bool amd_find_formula(const AmdInstruction *instruction, Formula *formula);
/* The update that an atomic instruction makes. */
bool amd_find_update(const AmdRow *row, Operation *update);

#endif
