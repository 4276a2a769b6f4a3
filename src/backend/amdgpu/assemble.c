/* Bytes, and assembly text that gives the same bytes. */
#include "backend/amdgpu/backend.h"
#include "backend/object/assembly.h"
#include "backend/object/globals.h"

#include <stdlib.h>
#include <string.h>

enum { KERNEL_ALIGNMENT = 256, FUNCTION_ALIGNMENT = 4, BRANCH_BITS = 16, LONGEST_FAR_BRANCH = 32 };

typedef struct Assembler {
    Unit *unit;
    Object *object;
    Section *section;
    Buffer *text;
    size_t start;
    size_t after_getpc;
    uint32_t *block_offsets; /* from the last attempt */
} Assembler;

static uint32_t encoded_word(const AmdProcessor *processor, Arena *arena, AmdOpcode opcode)
{
    Buffer bytes = buffer_make(arena);
    Code code = make_code(opcode);
    uint32_t word;
    amd_encode(processor, &code.instruction, &bytes);
    memcpy(&word, bytes.at, sizeof word);
    return word;
}

static void pad_with(Program *program, Section *section, AmdOpcode filler, uint32_t alignment, uint32_t extra_words)
{
    uint32_t word = encoded_word(program->processor, program->arena, filler);
    section->alignment = max_u32(section->alignment, alignment);
    while (section->data.size % alignment)
        buffer_u32(&section->data, word);
    for (uint32_t i = 0; i < extra_words; i++)
        buffer_u32(&section->data, word);
    if (program->text)
        buffer_printf(program->text, "\t.p2alignl %u, %#x\n", log2_floor(alignment), word);
    if (program->text && extra_words)
        buffer_printf(program->text, "\t.fill %u, 4, %#x\n", extra_words, word);
}

/* Instruction fetch runs ahead of the last instruction. */
void pad_code(Program *program)
{
    Section *section = object_text_section(program->object);
    if (is_cdna(program->processor))
        pad_with(program, section, S_NOP, 64, 256);
    else
        pad_with(program, section, S_CODE_END, 128, 96);
}

static void put(Assembler *assembler, const Code *code, const char *symbolic)
{
    amd_encode(assembler->unit->processor, &code->instruction, &assembler->section->data);
    if (code->instruction.opcode == S_GETPC_B64)
        assembler->after_getpc = assembler->section->data.size;
    if (!assembler->text)
        return;
    buffer_u8(assembler->text, '\t');
    amd_print(assembler->unit->processor, &code->instruction, symbolic, assembler->text);
    buffer_u8(assembler->text, '\n');
}

static void put_relocated(Assembler *assembler, const Code *code)
{
    size_t literal = assembler->section->data.size + 4;
    int64_t addend = code->addend + (int64_t)(literal - assembler->after_getpc);
    Buffer name = buffer_make(assembler->unit->arena);

    if (assembler->text) {
        print_symbol(assembler->object, code->symbol, &name);
        buffer_printf(&name, "@rel32@%s%+lld", code->relocation == R_AMDGPU_REL32_LO ? "lo" : "hi", (long long)addend);
    }
    object_relocate(assembler->object, assembler->section, literal, code->relocation, code->symbol, addend);
    put(assembler, code, assembler->text ? buffer_string(&name) : NULL);
}

static const char *label_of(const Assembler *assembler, uint32_t block)
{
    return assembler->text ? arena_printf(assembler->unit->arena, ".LBB%u_%u", assembler->unit->fn->global->id, block)
                           : NULL;
}

static void put_far_branch(Assembler *assembler, const Code *branch, int64_t target)
{
    bool extends = amd_suffers(assembler->unit->processor, AMD_ERRATUM_SHORT_PC);
    Code code;

    if (branch->instruction.opcode != S_BRANCH) {
        code = immediate_code(inverse_branch(branch->instruction.opcode), extends ? 6 : 5);
        put(assembler, &code, NULL);
    }
    code = make_code(S_GETPC_B64);
    code.instruction.dst = SPARE_PAIR;
    put(assembler, &code, NULL);
    int64_t distance = target - (int64_t)assembler->after_getpc;
    if (extends) {
        code = make_code(S_SEXT_I32_I16);
        code.instruction.dst = code.instruction.src[0] = SPARE_PAIR + 1;
        put(assembler, &code, NULL);
    }
    for (uint16_t i = 0; i < 2; i++) {
        code = make_code(i ? S_ADDC_U32 : S_ADD_U32);
        code.instruction.dst = code.instruction.src[0] = SPARE_PAIR + i;
        set_constant_field(&code, FIELD_SRC0 + 1, (uint32_t)(distance >> 32 * i));
        put(assembler, &code, NULL);
    }
    code = make_code(S_SETPC_B64);
    code.instruction.src[0] = SPARE_PAIR;
    put(assembler, &code, NULL);
    assembler->unit->routine->sgpr_count = max_u32(assembler->unit->routine->sgpr_count, SPARE_PAIR + 2);
}

static void put_branch(Assembler *assembler, Code branch)
{
    int64_t target = (int64_t)(assembler->start + assembler->block_offsets[branch.target]);
    if (branch.traits & CODE_IS_FAR) {
        put_far_branch(assembler, &branch, target);
        return;
    }
    branch.instruction.offset = (uint16_t)((target - (int64_t)assembler->section->data.size - 4) / 4);
    put(assembler, &branch, label_of(assembler, branch.target));
}

static uint32_t size_of(const Unit *unit, const Code *code, Buffer *scratch)
{
    if (code->traits & CODE_IS_FAR)
        return 20 + (amd_suffers(unit->processor, AMD_ERRATUM_SHORT_PC) ? 4 : 0) +
               (code->instruction.opcode != S_BRANCH ? 4 : 0);
    scratch->size = 0;
    amd_encode(unit->processor, &code->instruction, scratch);
    return (uint32_t)scratch->size;
}

static void measure_blocks(Assembler *assembler)
{
    const Unit *unit = assembler->unit;
    Buffer scratch = buffer_make(unit->arena);

    for (uint32_t index = 0; index < unit->blocks.count; index++) {
        const CodeArray *codes = &unit->blocks.at[index].codes;
        assembler->block_offsets[index + 1] = assembler->block_offsets[index];
        for (uint32_t i = 0; i < codes->count; i++)
            assembler->block_offsets[index + 1] += size_of(unit, &codes->at[i], &scratch);
    }
}

/* Branches end their block, so its end stands for where they are, within a margin. */
static bool lengthen_branches(const Assembler *assembler)
{
    const Unit *unit = assembler->unit;
    bool has_changed = false;

    for (uint32_t index = 0; index < unit->blocks.count; index++) {
        const CodeArray *codes = &unit->blocks.at[index].codes;
        for (Code *code = codes->at; code < codes->at + codes->count; code++) {
            int64_t distance = (int64_t)assembler->block_offsets[code->target] - assembler->block_offsets[index + 1];
            if (code->target && !(code->traits & CODE_IS_FAR) &&
                !fits_signed((llabs(distance) + 4 * LONGEST_FAR_BRANCH) / 4, BRANCH_BITS)) {
                code->traits |= CODE_IS_FAR;
                has_changed = true;
            }
        }
    }
    return has_changed;
}

static void put_block(Assembler *assembler, uint32_t index)
{
    const CodeArray *codes = &assembler->unit->blocks.at[index].codes;
    if (assembler->text && index)
        buffer_printf(assembler->text, "%s:\n", label_of(assembler, index));
    for (const Code *code = codes->at; code < codes->at + codes->count; code++) {
        object_add_line(assembler->object, (uint32_t)(assembler->section->data.size - assembler->start), code->loc);
        if (code->target)
            put_branch(assembler, *code);
        else if (code->relocation)
            put_relocated(assembler, code);
        else
            put(assembler, code, NULL);
    }
}

void assemble_function(Unit *unit)
{
    Program *program = unit->program;
    Object *object = program->object;
    SymbolId symbol = global_symbol(object, unit->fn->global);
    Assembler assembler = {
        .unit = unit,
        .object = object,
        .section = object_text_section(object),
        .text = program->text,
        .block_offsets = arena_zeroed(unit->arena, uint32_t, unit->blocks.count + 1),
    };
    if (unit->blocks.count > 1) {
        do
            measure_blocks(&assembler);
        while (lengthen_branches(&assembler));
    }
    pad_with(program, assembler.section, S_NOP, unit->is_kernel ? KERNEL_ALIGNMENT : FUNCTION_ALIGNMENT, 0);
    assembler.start = assembler.section->data.size;
    object_define(object, symbol, assembler.section, assembler.start, 0);
    if (program->text)
        print_symbol_definition(object, symbol, program->text);
    object_add_line(object, 0, unit->fn->global->loc);
    for (uint32_t index = 0; index < unit->blocks.count; index++)
        put_block(&assembler, index);

    size_t size = object->symbols.at[symbol].size = assembler.section->data.size - assembler.start;
    object_finish_function(object, symbol, (Bytes){0});
    if (program->text) {
        buffer_puts(program->text, "\t.size ");
        print_symbol(object, symbol, program->text);
        buffer_printf(program->text, ", %zu\n\t; %u VGPRs, %u SGPRs, %llu bytes of stack\n\n", size,
                      unit->routine->vgpr_count, unit->routine->sgpr_count,
                      (unsigned long long)unit->routine->stack_size);
    }
}
