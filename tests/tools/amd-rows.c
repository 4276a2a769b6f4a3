/* Writes sample instructions for every row of AMD's table, in each form: `amd-rows PROCESSOR TEXT BYTES [wave64]`.
 * An assembler must turn the text into the bytes. Each sample must also survive decoding. */
#include "backend/amdgpu/isa/matrix.h"
#include "base/bits.h"

#include <stdio.h>
#include <string.h>

typedef struct Sampler {
    const AmdProcessor *processor;
    AmdDecoder decoder;
    Pool pool;
    Arena arena;
    Buffer text, bytes;
    bool failed;
} Sampler;

static void add(Sampler *sampler, const AmdInstruction *instruction)
{
    size_t start = sampler->bytes.size, line = sampler->text.size;
    amd_encode(sampler->processor, instruction, &sampler->bytes);
    amd_print(sampler->processor, instruction, NULL, &sampler->text);

    AmdInstruction decoded[2];
    Bytes code = {sampler->bytes.at + start, sampler->bytes.size - start};
    Buffer again = buffer_make(&sampler->arena);
    if (amd_decode(&sampler->decoder, code, decoded) == code.size)
        amd_print(sampler->processor, decoded, NULL, &again);
    if (strcmp(buffer_string(&again), buffer_string(&sampler->text) + line) != 0) {
        fprintf(stderr, "'%s' decodes as '%s'\n", buffer_string(&sampler->text) + line, buffer_string(&again));
        sampler->failed = true;
    }
    buffer_puts(&sampler->text, " ;");
    for (size_t i = 0; i < code.size; i++)
        buffer_printf(&sampler->text, " %02x", code.at[i]);
    buffer_u8(&sampler->text, '\n');
}

static bool takes_modifiers(AmdType type)
{
    return type == AMD_TYPE_F16 || type == AMD_TYPE_F32 || type == AMD_TYPE_F64;
}

static bool has_word(AmdOpcode opcode, const char *word)
{
    return strstr(amd_rows[opcode].name, word) != NULL;
}

/* Distinct, aligned registers from one file. */
static AmdInstruction with_registers(AmdOpcode opcode, uint16_t file)
{
    const AmdRow *row = &amd_rows[opcode];
    AmdInstruction instruction = amd_instruction(opcode);
    uint16_t spacing = file ? 16 : 8;
    instruction.dst = !row->result ? AMD_ABSENT : (row->result == AMD_TYPE_AGPR ? AMD_AGPR0 : file) + (file ? 96 : 32);
    for (uint16_t i = 0; i < AMD_MAX_SOURCES; i++) {
        if (row->sources[i])
            instruction.src[i] = (uint16_t)((row->sources[i] == AMD_TYPE_AGPR ? AMD_AGPR0 : file) + 4 + spacing * i);
    }
    if (row->traits & (AMD_LITERAL_MIDDLE | AMD_LITERAL_LAST))
        instruction.src[row->traits & AMD_LITERAL_MIDDLE ? 1 : row->sources[1] ? 2 : 0] = AMD_LITERAL;
    instruction.literal = 0x1234;
    return instruction;
}

static void sample_scalar(Sampler *sampler, AmdOpcode opcode, AmdFormat format)
{
    AmdInstruction instruction = with_registers(opcode, 0);
    if (format == AMD_SOPK || amd_rows[opcode].traits & (AMD_BRANCH | AMD_IMMEDIATE))
        instruction.offset = opcode == S_WAITCNT ? amd_wait_immediate(sampler->processor, (AmdWaitCounts){35, 2}) : 3;
    if (opcode == S_WAITCNT_VSCNT || opcode == S_BARRIER_SIGNAL)
        instruction.src[0] = opcode == S_WAITCNT_VSCNT ? AMD_NULL : AMD_INTEGER_MINUS_1;
    add(sampler, &instruction);
    if (format == AMD_SOP2 || format == AMD_SOPC) {
        instruction.src[0] = AMD_LITERAL;
        add(sampler, &instruction);
        instruction.src[0] = amd_source_words(sampler->processor, &instruction, 0) == 1 ? AMD_M0 : AMD_EXEC;
        add(sampler, &instruction);
    }
}

static void sample_lane_forms(Sampler *sampler, AmdInstruction instruction)
{
    bool is_gfx9 = is_cdna(sampler->processor);
    instruction.form = AMD_FORM_DPP;
    for (uint32_t control = 0x11; control < (is_gfx9 ? 0x130 : 0x170); control += control == 0x121 ? 0x30 : 0x10) {
        instruction.control = 0xa5080000 | control << 8;
        add(sampler, &instruction);
    }
    instruction.form = AMD_FORM_SDWA;
    instruction.control = instruction.src[1] == AMD_ABSENT ? 0x00011500 : 0x0c011500;
    if (!has_gfx11_encodings(sampler->processor))
        add(sampler, &instruction);
    instruction.form = AMD_FORM_DPP8;
    instruction.control = 0x53977a00;
    if (!is_gfx9)
        add(sampler, &instruction);
}

/* Formats, the bytes of scales, truth tables and the controls of swaps. */
static void sample_controls(Sampler *sampler, AmdInstruction instruction)
{
    const AmdRow *row = &amd_rows[instruction.opcode];
    for (uint8_t i = 0; i < 4; i++) {
        if (row->matrix.a == AMD_ELEMENT_CHOSEN) {
            instruction.control = amd_matrix_control_word((AmdMatrixControls){.cbsz = i, .blgp = 4U - i});
            instruction.op_sel = amd_is_scaled(row) ? i : 0;
            instruction.op_sel_hi = amd_is_scaled(row) ? 3 - i : 0;
        } else if (amd_has_truth_table(instruction.opcode)) {
            instruction.control = 0x1bU << i;
        } else if (amd_swaps_lanes(instruction.opcode)) {
            instruction.form = AMD_FORM_E64;
            instruction.op_sel = i;
        } else {
            return;
        }
        add(sampler, &instruction);
    }
}

static void sample_vector(Sampler *sampler, AmdOpcode opcode, AmdFormat format)
{
    const AmdRow *row = &amd_rows[opcode];
    AmdInstruction instruction = with_registers(opcode, AMD_VGPR0);
    bool writes_only_exec = row->traits & AMD_WRITES_EXEC && !is_cdna(sampler->processor);
    if (row->result == AMD_TYPE_MASK || row->traits & AMD_SCALAR_RESULT)
        instruction.dst = writes_only_exec ? AMD_EXEC : row->result == AMD_TYPE_MASK ? AMD_VCC : 6;
    instruction.carry = row->traits & AMD_CARRY_OUT ? AMD_VCC : AMD_ABSENT;
    instruction.src[2] = row->sources[2] == AMD_TYPE_MASK ? AMD_VCC : instruction.src[2];
    if (opcode == V_READLANE_B32 || opcode == V_WRITELANE_B32 || opcode == V_PERMLANE16_B32 ||
        opcode == V_PERMLANEX16_B32)
        instruction.src[1] = AMD_INTEGER_0 + 5;
    if (opcode == V_PERMLANE16_B32 || opcode == V_PERMLANEX16_B32)
        instruction.src[2] = 9;
    if (opcode == V_WRITELANE_B32 || strncmp(row->name, "V_S_", 4) == 0)
        instruction.src[0] = 3;
    if (has_word(opcode, "DIV_SCALE"))
        instruction.src[1] = instruction.src[0];
    instruction.op_sel_hi = row->traits & AMD_MFMA ? 0 : has_word(opcode, "DOT") ? 7 : 6;
    add(sampler, &instruction);
    sample_controls(sampler, instruction);
    if (has_word(opcode, "V_CMP_"))
        sampler->failed |=
            strcmp(amd_rows[amd_exec_compare(opcode)].name + strlen("V_CMPX"), row->name + strlen("V_CMP")) != 0;
    if (opcode == V_MOV_B32 || opcode == V_XOR_B32)
        sample_lane_forms(sampler, instruction);
    if (row->traits & AMD_MFMA) {
        instruction.dst += AMD_AGPR0 - AMD_VGPR0;
        instruction.src[2] = instruction.dst;
        instruction.control = has_word(opcode, "F64") || row->matrix.a == AMD_ELEMENT_CHOSEN ? 0 : 1 | 1 << 3;
        add(sampler, &instruction);
    }
    if (format == AMD_VOP3P || !row->result || row->result == AMD_TYPE_AGPR ||
        row->traits & (AMD_ONE_FORM | AMD_SCALAR_RESULT) || has_word(opcode, "LANE"))
        return;

    if (sampler->processor->family == AMD_RDNA3 && row->sources[0] == AMD_TYPE_F16) {
        instruction.op_sel = 1;
        add(sampler, &instruction);
    }
    instruction.op_sel = 0;
    instruction.form = format == AMD_VOP3 ? AMD_FORM_NATIVE : AMD_FORM_E64;
    instruction.dst = instruction.dst == AMD_VCC ? 10 : instruction.dst;
    instruction.carry = instruction.carry == AMD_VCC ? 12 : AMD_ABSENT;
    instruction.neg = takes_modifiers(row->sources[0]);
    instruction.abs = takes_modifiers(row->sources[1]) && instruction.carry == AMD_ABSENT ? 2 : 0;
    if (!has_word(opcode, "DIV_SCALE"))
        instruction.src[0] = takes_modifiers(row->sources[0]) ? AMD_FLOAT_HALF + 3 : AMD_INTEGER_MINUS_1 + 6;
    add(sampler, &instruction);
}

static void sample_memory(Sampler *sampler, AmdOpcode opcode, AmdFormat format)
{
    const AmdRow *row = &amd_rows[opcode];
    AmdInstruction instruction = with_registers(opcode, format == AMD_SMEM ? 0 : AMD_VGPR0);
    if (!row->sources[0] && format != AMD_DS) {
        add(sampler, &instruction);
        return;
    }
    instruction.offset = format == AMD_DS ? 0x0408 : format == AMD_MIMG ? 0 : format == AMD_GLOBAL ? -24 : 24;
    instruction.cache = format == AMD_DS || format == AMD_MIMG ? 0 : AMD_GLC;
    instruction.scope = sampler->processor->family == AMD_RDNA4 && instruction.cache ? 2 : 0;
    if (format == AMD_GLOBAL || format == AMD_SCRATCH)
        instruction.src[2] = AMD_ABSENT;
    if (format == AMD_MUBUF) {
        instruction.src[2] = 8;
        instruction.src[3] = 5;
    }
    instruction.src[5] = format == AMD_MIMG ? 12 : AMD_ABSENT;
    /* Without this feature, an addition of floats to global memory returns nothing. */
    if (format == AMD_GLOBAL && has_word(opcode, "ADD_F") &&
        !amd_supports(sampler->processor, AMD_FEATURE_GLOBAL_F32_ADD)) {
        instruction.dst = AMD_ABSENT;
        instruction.cache = 0;
    }
    for (uint32_t i = 1; format == AMD_MIMG && amd_keeps_ray_together(sampler->processor) && i < 5; i++)
        instruction.src[i] = AMD_ABSENT;
    add(sampler, &instruction);

    if (format == AMD_GLOBAL || format == AMD_SCRATCH)
        instruction.src[2] = 14;
    if (format == AMD_SCRATCH || format == AMD_MUBUF)
        instruction.src[0] = AMD_ABSENT;
    if (format == AMD_SMEM)
        instruction.src[1] = AMD_ABSENT;
    if (format == AMD_MIMG && amd_rows[opcode].codes[AMD_RDNA3].format) {
        instruction.src[4] = AMD_ABSENT;
        instruction.control = 1;
    }
    if (row->traits & AMD_ATOMIC && format != AMD_DS)
        instruction.dst = AMD_ABSENT;
    instruction.cache = instruction.cache && format != AMD_SMEM ? AMD_SLC : 0;
    add(sampler, &instruction);
    if (format == AMD_SCRATCH && !is_cdna(sampler->processor)) {
        instruction.src[2] = AMD_ABSENT;
        instruction.cache = sampler->processor->family == AMD_RDNA4 ? 0 : AMD_DLC;
        add(sampler, &instruction);
    }
}

static void sample_duals(Sampler *sampler)
{
    static const AmdOpcode firsts[] = {V_FMAC_F32,   V_FMAAK_F32, V_FMAMK_F32,   V_MUL_F32,
                                       V_SUBREV_F32, V_MOV_B32,   V_CNDMASK_B32, V_MIN_F32};
    for (size_t i = 0; i < COUNT_OF(firsts); i++) {
        AmdInstruction pair[2] = {with_registers(firsts[i], AMD_VGPR0),
                                  with_registers(i % 2 ? V_ADD_U32 : V_LSHLREV_B32, AMD_VGPR0 + 1)};
        sampler->failed |= !amd_encode_dual(sampler->processor, pair, &sampler->bytes);
        amd_print_dual(sampler->processor, pair, &sampler->text);
        buffer_u8(&sampler->text, '\n');
    }
}

static bool write_file(const char *path, const Buffer *contents)
{
    FILE *file = fopen(path, "wb");
    return file && (fwrite(contents->at, 1, contents->size, file) == contents->size) & (fclose(file) == 0);
}

int main(int count, char **arguments)
{
    static Sampler sampler;
    Target target;
    if (count < 4 || !target_from_gpu_name(arguments[1], &target))
        return 2;
    if (count > 4)
        target.processor = amd_in_wave64(target.processor);
    sampler.processor = target.processor;
    sampler.arena = arena_make(&sampler.pool);
    sampler.text = sampler.bytes = buffer_make(&sampler.arena);
    amd_decoder_init(&sampler.decoder, target.processor);
    for (AmdOpcode opcode = 1; opcode < AMD_OPCODE_COUNT; opcode++) {
        AmdFormat format = amd_format(target.processor, opcode);
        if (amd_has(target.processor, opcode))
            (format < AMD_SMEM           ? sample_scalar
             : amd_is_vector_alu(format) ? sample_vector
                                         : sample_memory)(&sampler, opcode, format);
    }
    if (amd_supports(target.processor, AMD_FEATURE_DUAL_ISSUE) && target.processor->wave_size == 32)
        sample_duals(&sampler);
    bool written = write_file(arguments[2], &sampler.text) && write_file(arguments[3], &sampler.bytes);
    pool_release(&sampler.pool);
    return sampler.failed || !written;
}
