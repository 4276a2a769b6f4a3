/* Bytes to instructions: the reverse of isa/encode.c. */
#include "backend/amdgpu/isa/layout.h"
#include "backend/amdgpu/isa/matrix.h"
#include "base/bits.h"

#include <string.h>

typedef struct Decoding {
    const AmdProcessor *processor;
    AmdInstruction *instruction;
    const AmdRow *row;
    uint32_t fields[FIELD_COUNT];
    uint32_t extra_word;
} Decoding;

void amd_decoder_init(AmdDecoder *decoder, const AmdProcessor *processor)
{
    memset(decoder, 0, sizeof *decoder);
    decoder->processor = processor;
    for (uint32_t opcode = 1; opcode < AMD_OPCODE_COUNT; opcode++) {
        if (!amd_has(processor, opcode))
            continue;
        AmdCode code = amd_rows[opcode].codes[processor->family];
        decoder->opcodes[code.format][code.number] = (uint16_t)opcode;
        if (code.format >= AMD_VOP1 && code.format <= AMD_VOPC &&
            !(amd_rows[opcode].traits & (AMD_LITERAL_MIDDLE | AMD_LITERAL_LAST)))
            decoder->opcodes[AMD_VOP3][code.number + amd_long_form_base(processor, code.format)] = (uint16_t)opcode;
    }
}

static uint16_t any_operand(const Decoding *decoding, AmdField field)
{
    return (uint16_t)amd_swap_m0(decoding->processor, decoding->fields[field]);
}

static uint16_t vector_operand(const Decoding *decoding, AmdField field, bool is_accumulator)
{
    return (uint16_t)((is_accumulator ? AMD_AGPR0 : AMD_VGPR0) + (decoding->fields[field] & 255));
}

static void read_scalar(Decoding *decoding, AmdFormat format)
{
    AmdInstruction *instruction = decoding->instruction;
    instruction->dst = any_operand(decoding, FIELD_DST);
    instruction->src[0] = any_operand(decoding, format == AMD_SOPK ? FIELD_DST : FIELD_SRC0);
    instruction->src[1] = any_operand(decoding, FIELD_SRC1);
    instruction->offset = (format == AMD_SOP1 || format == AMD_SOPC) && decoding->row->traits & AMD_IMMEDIATE
                              ? (int32_t)decoding->fields[format == AMD_SOP1 ? FIELD_SRC0 : FIELD_SRC1]
                              : (int16_t)decoding->fields[FIELD_OFFSET];
}

static void read_scalar_load(Decoding *decoding)
{
    AmdInstruction *instruction = decoding->instruction;
    const uint32_t *fields = decoding->fields;
    read_scalar(decoding, AMD_SMEM);
    instruction->offset =
        (int32_t)sign_extend(fields[FIELD_OFFSET], decoding->processor->family == AMD_RDNA4 ? 24 : 21);
    if (!is_cdna(decoding->processor) ? instruction->src[1] == AMD_NULL : !fields[FIELD_HAS_SCALAR_OFFSET])
        instruction->src[1] = AMD_ABSENT;
    if (is_cdna(decoding->processor) && !fields[FIELD_HAS_OFFSET]) {
        instruction->src[1] = fields[FIELD_OFFSET] & 127;
        instruction->offset = 0;
    }
}

static void read_extension(Decoding *decoding, AmdFormat format)
{
    AmdInstruction *instruction = decoding->instruction;
    uint32_t word = decoding->extra_word, code = instruction->src[0];
    instruction->form = code == SOURCE_DPP8 ? AMD_FORM_DPP8 : code == SOURCE_DPP ? AMD_FORM_DPP : AMD_FORM_SDWA;
    instruction->src[0] = (uint16_t)(AMD_VGPR0 + (word & 255));
    instruction->control = word & (code == SOURCE_DPP8 ? 0xffffff00 : code == SOURCE_DPP ? 0xff0fff00 : 0x0f0f1f00);
    if (code == SOURCE_DPP8 || format == AMD_VOP3)
        return;
    uint32_t second = code == SOURCE_DPP ? word >> 22 : word >> 28;
    instruction->neg = (uint8_t)((word >> 20 & 1) | (second & 1) << 1);
    instruction->abs = (uint8_t)((word >> 21 & 1) | (second & 2));
    if (code == SOURCE_DPP)
        return;
    instruction->src[0] -= word >> 23 & 1 ? AMD_VGPR0 : 0;
    instruction->src[1] -= word >> 31 ? AMD_VGPR0 : 0;
    if (format == AMD_VOPC) {
        instruction->dst = word >> 15 & 1 ? word >> 8 & 127 : AMD_VCC;
        instruction->control &= 0xffff0000;
    } else {
        instruction->clamp = word >> 13 & 1;
        instruction->omod = word >> 14 & 3;
    }
}

static void read_high_half(AmdInstruction *instruction, uint16_t *operand, AmdType type, uint8_t selector)
{
    if (amd_is_half(type) && *operand >= AMD_VGPR0 + 128) {
        *operand -= 128;
        instruction->op_sel |= selector;
    }
}

static void read_vector(Decoding *decoding, AmdFormat format)
{
    AmdInstruction *instruction = decoding->instruction;
    const AmdRow *row = decoding->row;
    const uint32_t *fields = decoding->fields;
    bool is_short = format < AMD_VOP3,
         has_scalar_result = row->result == AMD_TYPE_MASK || row->traits & AMD_SCALAR_RESULT;
    instruction->dst = format == AMD_VOPC  ? AMD_VCC
                       : has_scalar_result ? any_operand(decoding, FIELD_DST)
                                           : vector_operand(decoding, FIELD_DST, row->result == AMD_TYPE_AGPR);
    if (row->traits & AMD_WRITES_EXEC && !is_cdna(decoding->processor))
        instruction->dst = AMD_EXEC;
    instruction->src[0] = row->sources[0] == AMD_TYPE_AGPR ? vector_operand(decoding, FIELD_SRC0, true)
                                                           : any_operand(decoding, FIELD_SRC0);
    instruction->src[1] = is_short ? vector_operand(decoding, FIELD_SRC1, false) : any_operand(decoding, FIELD_SRC1);
    instruction->src[2] = is_short ? AMD_VCC : any_operand(decoding, FIELD_SRC2);
    if (row->traits & AMD_CARRY_OUT) {
        instruction->carry = is_short ? AMD_VCC : any_operand(decoding, FIELD_CARRY);
    } else {
        instruction->abs = (uint8_t)fields[FIELD_ABS];
        instruction->op_sel = (uint8_t)fields[FIELD_OP_SEL];
    }
    instruction->neg = (uint8_t)fields[FIELD_NEG];
    instruction->op_sel_hi = (uint8_t)fields[FIELD_OP_SEL_HI];
    instruction->omod = (uint8_t)fields[FIELD_OMOD];
    instruction->clamp = fields[FIELD_CLAMP];
    if (amd_has_truth_table(instruction->opcode)) {
        instruction->control = fields[FIELD_NEG] | fields[FIELD_ABS] << 3 | fields[FIELD_OMOD] << 6;
        instruction->neg = instruction->abs = instruction->omod = 0;
    }
    if (format == AMD_VOP3 && amd_format(decoding->processor, instruction->opcode) != AMD_VOP3)
        instruction->form = AMD_FORM_E64;
    if (instruction->src[0] == SOURCE_DPP8 || instruction->src[0] == SOURCE_DPP || instruction->src[0] == SOURCE_SDWA)
        read_extension(decoding, format);
    if (is_short && amd_supports(decoding->processor, AMD_FEATURE_REGISTER_HALVES)) {
        read_high_half(instruction, &instruction->dst, row->result, 8);
        read_high_half(instruction, &instruction->src[0], row->sources[0], 1);
        read_high_half(instruction, &instruction->src[1], row->sources[1], 2);
    }
}

static void read_matrix(Decoding *decoding)
{
    AmdInstruction *instruction = decoding->instruction;
    const uint32_t *fields = decoding->fields;
    instruction->control =
        fields[FIELD_ABS] | fields[FIELD_OP_SEL] << 3 | (fields[FIELD_OP_SEL_HI] & 4) << 4 | fields[FIELD_NEG] << 7;
    instruction->dst = vector_operand(decoding, FIELD_DST, fields[FIELD_CLAMP]);
    for (uint32_t i = 0; i < 3; i++) {
        bool is_accumulator = i == 2 ? fields[FIELD_CLAMP] : fields[FIELD_OP_SEL_HI] >> i & 1;
        instruction->src[i] = fields[FIELD_SRC0 + i] < AMD_VGPR0
                                  ? any_operand(decoding, FIELD_SRC0 + i)
                                  : vector_operand(decoding, FIELD_SRC0 + i, is_accumulator);
    }
}

static void read_memory(Decoding *decoding, AmdFormat format)
{
    AmdInstruction *instruction = decoding->instruction;
    const AmdProcessor *processor = decoding->processor;
    const uint32_t *fields = decoding->fields;
    bool in_accumulators = fields[FIELD_ACCUMULATORS], has_address = true;
    instruction->dst = vector_operand(decoding, format == AMD_MUBUF ? FIELD_SRC1 : FIELD_DST, in_accumulators);
    for (uint32_t i = 0; i < AMD_MAX_SOURCES; i++)
        instruction->src[i] = vector_operand(decoding, FIELD_SRC0 + i, i && in_accumulators);
    instruction->offset = (int32_t)fields[FIELD_OFFSET];
    if (format == AMD_MIMG) {
        instruction->control = fields[FIELD_CONTROL];
        instruction->src[4] = instruction->control ? AMD_ABSENT : instruction->src[4];
        for (uint32_t i = 1; amd_keeps_ray_together(processor) && i < 5; i++)
            instruction->src[i] = AMD_ABSENT;
        instruction->src[5] = any_operand(decoding, FIELD_SRC5);
    } else if (format == AMD_MUBUF) {
        instruction->src[2] = any_operand(decoding, FIELD_SRC2);
        instruction->src[3] = any_operand(decoding, FIELD_SRC3);
        has_address = fields[FIELD_HAS_ADDRESS];
    } else if (format != AMD_DS) {
        uint16_t base = any_operand(decoding, FIELD_SRC2), none = is_cdna(processor) ? ADDRESS_OFF : AMD_NULL;
        instruction->src[2] = base == none || base == ADDRESS_OFF ? AMD_ABSENT : base;
        instruction->offset = (int32_t)sign_extend(fields[FIELD_OFFSET], amd_flat_offset_bits(processor));
        if (format == AMD_SCRATCH)
            has_address = amd_supports(processor, AMD_FEATURE_READY_SCRATCH) ? fields[FIELD_HAS_ADDRESS] : base == none;
        if (decoding->row->traits & AMD_ATOMIC && !(fields[FIELD_CACHE] & AMD_GLC))
            instruction->dst = AMD_ABSENT;
    }
    if (!has_address)
        instruction->src[0] = AMD_ABSENT;
}

/* Drops the operands that the row lacks, and places its literal. Says whether there is one. */
static bool finish_operands(AmdInstruction *instruction, uint32_t extra_word)
{
    const AmdRow *row = &amd_rows[instruction->opcode];
    if (row->traits & AMD_LITERAL_MIDDLE) {
        instruction->src[2] = instruction->src[1];
        instruction->src[1] = AMD_LITERAL;
    }
    if (row->traits & AMD_LITERAL_LAST)
        instruction->src[row->sources[1] ? 2 : 0] = AMD_LITERAL;
    if (!row->result)
        instruction->dst = AMD_ABSENT;
    bool has_literal = false;
    for (uint32_t i = 0; i < AMD_MAX_SOURCES; i++) {
        instruction->src[i] = row->sources[i] ? instruction->src[i] : AMD_ABSENT;
        has_literal |= instruction->src[i] == AMD_LITERAL;
    }
    instruction->literal = has_literal ? extra_word : 0;
    return has_literal;
}

static uint32_t decode_dual(const uint32_t words[3], AmdInstruction pair[2])
{
    uint32_t first_result = words[1] >> 24;
    bool has_literal = false;
    for (uint32_t i = 0; i < 2; i++) {
        pair[i] = amd_instruction(amd_dual_opcodes[i ? words[0] >> 17 & 31 : words[0] >> 22 & 15]);
        if (!pair[i].opcode)
            return 0;
        pair[i].dst = (uint16_t)(AMD_VGPR0 + (i ? (words[1] >> 16 & 254) | (~first_result & 1) : first_result));
        pair[i].src[0] = (uint16_t)swapped_m0(words[i] & 511);
        pair[i].src[1] = (uint16_t)(AMD_VGPR0 + (words[i] >> 9 & 255));
        pair[i].src[2] = AMD_VCC;
        has_literal |= finish_operands(&pair[i], words[2]);
    }
    return 2U + has_literal;
}

/* Some formats use codes that another leaves free, and have the longer mask. */
static AmdFormat find_format(const AmdProcessor *processor, uint32_t word)
{
    AmdFormat found = AMD_NO_FORMAT;
    uint32_t longest = 0;
    for (AmdFormat format = AMD_SOP1; format < AMD_FORMAT_COUNT; format++) {
        const AmdLayout *layout = amd_layout(processor, format);
        if (layout && (word & layout->mask) == layout->match && layout->mask > longest) {
            found = format;
            longest = layout->mask;
        }
    }
    return found;
}

static void take_fields(const AmdLayout *layout, const uint32_t *words, uint32_t fields[FIELD_COUNT])
{
    for (const AmdSlice *slice = layout->slices; slice->field; slice++)
        fields[slice->field] |= (words[slice->at / 32] >> slice->at % 32 & ((1U << slice->width) - 1)) << slice->shift;
}

static bool chooses_known_formats(const AmdInstruction *instruction)
{
    return amd_rows[instruction->opcode].matrix.a != AMD_ELEMENT_CHOSEN ||
           (amd_factor_element(instruction, 0) <= AMD_ELEMENT_FP4 &&
            amd_factor_element(instruction, 1) <= AMD_ELEMENT_FP4);
}

/* `scales` are the fields of the first two words. */
static uint32_t decode_scaled(const AmdDecoder *decoder, const Decoding *scales, const uint32_t words[4])
{
    const AmdLayout *layout = amd_layout(decoder->processor, AMD_VOP3P);
    AmdInstruction *instruction = scales->instruction;
    Decoding product = {decoder->processor, .instruction = instruction};
    take_fields(layout, words + layout->words, product.fields);
    *instruction = amd_instruction(decoder->opcodes[AMD_VOP3P][SCALED_NUMBER + product.fields[FIELD_OPCODE]]);
    if (!instruction->opcode || find_format(decoder->processor, words[layout->words]) != AMD_VOP3P)
        return 0;
    product.fields[FIELD_OP_SEL] = 0;
    read_matrix(&product);
    instruction->src[AMD_FIRST_SCALE] = any_operand(scales, FIELD_SRC0);
    instruction->src[AMD_FIRST_SCALE + 1] = any_operand(scales, FIELD_SRC1);
    instruction->op_sel = scales->fields[FIELD_OP_SEL] & 3;
    instruction->op_sel_hi = scales->fields[FIELD_OP_SEL_HI] & 3;
    return 2U * layout->words;
}

static uint32_t decode_single(const AmdDecoder *decoder, const uint32_t words[4], AmdInstruction *instruction)
{
    AmdFormat format = find_format(decoder->processor, words[0]);
    if (!format)
        return 0;
    const AmdLayout *layout = amd_layout(decoder->processor, format);
    Decoding decoding = {decoder->processor, instruction, .extra_word = words[layout->words]};
    take_fields(layout, words, decoding.fields);
    if (format == AMD_VOP3P && decoding.fields[FIELD_OPCODE] == SCALE_NUMBER)
        return decode_scaled(decoder, &decoding, words);
    *instruction = amd_instruction(decoder->opcodes[format][decoding.fields[FIELD_OPCODE]]);
    if (!instruction->opcode || decoding.fields[FIELD_UNSUPPORTED])
        return 0;
    decoding.row = &amd_rows[instruction->opcode];
    instruction->cache = (uint8_t)decoding.fields[FIELD_CACHE];
    instruction->scope = (uint8_t)decoding.fields[FIELD_SCOPE];
    if (format < AMD_SMEM)
        read_scalar(&decoding, format);
    else if (format == AMD_SMEM)
        read_scalar_load(&decoding);
    else if (decoding.row->traits & AMD_MFMA)
        read_matrix(&decoding);
    else if (amd_is_vector_alu(format))
        read_vector(&decoding, format);
    else
        read_memory(&decoding, format);
    return layout->words + (finish_operands(instruction, decoding.extra_word) || instruction->form >= AMD_FORM_DPP);
}

uint32_t amd_decode(const AmdDecoder *decoder, Bytes code, AmdInstruction decoded[2])
{
    uint32_t words[4] = {0};
    memcpy(words, code.at, min_u64(code.size, sizeof words));
    decoded[1].opcode = AMD_NO_OPCODE;
    bool is_dual = amd_supports(decoder->processor, AMD_FEATURE_DUAL_ISSUE) && words[0] >> 26 == DUAL_MATCH;
    uint32_t size = 4 * (is_dual ? decode_dual(words, decoded) : decode_single(decoder, words, decoded));
    return size && size <= code.size && chooses_known_formats(decoded) ? size : 0;
}
