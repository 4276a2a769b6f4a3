/* Instructions to bytes: first to the values of their format's fields, then through its layout. */
#include "backend/amdgpu/isa/layout.h"
#include "backend/amdgpu/isa/matrix.h"
#include "base/bits.h"

#include <assert.h>

typedef struct Encoding {
    const AmdProcessor *processor;
    const AmdInstruction *instruction;
    const AmdRow *row;
    uint32_t fields[FIELD_COUNT];
    bool has_extra_word;
    uint32_t extra_word; /* a literal, or the controls of DPP or SDWA */
} Encoding;

static bool is_accumulator(uint32_t code)
{
    return code >= AMD_AGPR0 && code != AMD_ABSENT;
}

static uint32_t operand_field(const AmdProcessor *processor, uint32_t code)
{
    return code == AMD_ABSENT ? 0 : is_accumulator(code) ? code - AMD_AGPR0 + AMD_VGPR0 : amd_swap_m0(processor, code);
}

static void fill_common_fields(Encoding *encoding)
{
    const AmdInstruction *instruction = encoding->instruction;
    uint32_t *fields = encoding->fields;
    fields[FIELD_OPCODE] = encoding->row->codes[encoding->processor->family].number;
    fields[FIELD_DST] = operand_field(encoding->processor, instruction->dst);
    fields[FIELD_CARRY] = operand_field(encoding->processor, instruction->carry);
    for (uint32_t i = 0; i < AMD_MAX_SOURCES; i++) {
        fields[FIELD_SRC0 + i] = operand_field(encoding->processor, instruction->src[i]);
        encoding->has_extra_word |= instruction->src[i] == AMD_LITERAL;
    }
    encoding->extra_word = instruction->literal;
    fields[FIELD_OFFSET] = (uint32_t)instruction->offset;
    fields[FIELD_NEG] = instruction->neg;
    fields[FIELD_ABS] = instruction->abs;
    fields[FIELD_OP_SEL] = instruction->op_sel;
    fields[FIELD_OP_SEL_HI] = instruction->op_sel_hi;
    fields[FIELD_OMOD] = instruction->omod;
    fields[FIELD_CLAMP] = instruction->clamp;
    fields[FIELD_CACHE] = instruction->cache;
    fields[FIELD_SCOPE] = instruction->scope;
    fields[FIELD_CONTROL] = instruction->control;
    fields[FIELD_ACCUMULATORS] = is_accumulator(instruction->dst) || is_accumulator(instruction->src[1]);
}

static void fill_scalar_load(Encoding *encoding)
{
    uint32_t *fields = encoding->fields;
    bool has_register = encoding->instruction->src[1] != AMD_ABSENT;
    if (encoding->row->sources[0] == AMD_TYPE_NONE)
        return;
    if (!is_cdna(encoding->processor)) {
        fields[FIELD_SRC1] = has_register ? fields[FIELD_SRC1] : amd_swap_m0(encoding->processor, AMD_NULL);
    } else if (has_register && !fields[FIELD_OFFSET]) {
        fields[FIELD_OFFSET] = fields[FIELD_SRC1];
        fields[FIELD_SRC1] = 0;
    } else {
        fields[FIELD_HAS_OFFSET] = 1;
        fields[FIELD_HAS_SCALAR_OFFSET] = has_register;
    }
}

/* Moves the first source, and the modifiers, into the word that follows. */
static void fill_extension(Encoding *encoding, AmdFormat format)
{
    const AmdInstruction *instruction = encoding->instruction;
    uint32_t *fields = encoding->fields, word = instruction->control | (fields[FIELD_SRC0] & 255);
    uint32_t first = (instruction->neg & 1) | (instruction->abs & 1) << 1,
             second = (instruction->neg >> 1 & 1) | (instruction->abs & 2);
    if (instruction->form == AMD_FORM_DPP8) {
        fields[FIELD_SRC0] = SOURCE_DPP8;
    } else if (instruction->form == AMD_FORM_DPP) {
        fields[FIELD_SRC0] = SOURCE_DPP;
        word |= format == AMD_VOP3 ? 0 : first << 20 | second << 22;
    } else {
        fields[FIELD_SRC0] = SOURCE_SDWA;
        word |= first << 20 | (uint32_t)(instruction->src[0] < AMD_VGPR0) << 23 | second << 28 |
                (uint32_t)(instruction->src[1] < AMD_VGPR0) << 31;
        if (format != AMD_VOPC)
            word |= (uint32_t)instruction->clamp << 13 | (uint32_t)instruction->omod << 14;
        else if (instruction->dst != AMD_VCC)
            word |= 1U << 15 | (uint32_t)instruction->dst << 8;
    }
    encoding->has_extra_word = true;
    encoding->extra_word = word;
}

static void fill_short_vector(Encoding *encoding)
{
    const AmdInstruction *instruction = encoding->instruction;
    uint32_t *fields = encoding->fields;
    if (encoding->row->traits & AMD_LITERAL_MIDDLE)
        fields[FIELD_SRC1] = fields[FIELD_SRC2];
    else
        assert(instruction->form == AMD_FORM_SDWA || instruction->src[1] >= AMD_VGPR0);
    assert(instruction->form != AMD_FORM_NATIVE ||
           !(instruction->neg | instruction->abs | instruction->clamp | instruction->omod));
    assert(instruction->carry == AMD_ABSENT || instruction->carry == AMD_VCC);
    assert(encoding->row->sources[2] != AMD_TYPE_MASK || instruction->src[2] == AMD_VCC);
    assert(encoding->row->result != AMD_TYPE_MASK || instruction->form == AMD_FORM_SDWA ||
           instruction->dst == AMD_VCC || encoding->row->traits & AMD_WRITES_EXEC);
    if (!amd_supports(encoding->processor, AMD_FEATURE_REGISTER_HALVES))
        return;
    const struct {
        AmdField field;
        AmdType type;
        uint32_t selector;
    } halves[] = {{FIELD_DST, encoding->row->result, 8},
                  {FIELD_SRC0, encoding->row->sources[0], 1},
                  {FIELD_SRC1, encoding->row->sources[1], 2}};
    for (size_t i = 0; i < COUNT_OF(halves); i++) {
        assert(!amd_is_half(halves[i].type) || fields[halves[i].field] < AMD_VGPR0 + 128);
        fields[halves[i].field] |= instruction->op_sel & halves[i].selector ? 128 : 0;
    }
}

static void fill_packed(Encoding *encoding)
{
    const AmdInstruction *instruction = encoding->instruction;
    const AmdRow *row = encoding->row;
    uint32_t *fields = encoding->fields;
    if (row->traits & AMD_MFMA) {
        /* cbsz, abid, blgp and the choice of register file take the places of the modifiers. */
        fields[FIELD_ABS] = instruction->control & 7;
        fields[FIELD_OP_SEL] = amd_is_scaled(row) ? 1 : instruction->control >> 3 & 7;
        fields[FIELD_OP_SEL_HI] = (instruction->control >> 4 & 4) | is_accumulator(instruction->src[0]) |
                                  (uint32_t)is_accumulator(instruction->src[1]) << 1;
        fields[FIELD_NEG] = instruction->control >> 7 & 7;
        fields[FIELD_CLAMP] = is_accumulator(instruction->dst);
    } else if (row->traits & AMD_WMMA ||
               (!(row->traits & AMD_MIXED) && row->sources[0] != AMD_TYPE_PAIR_F32 &&
                row->sources[0] != AMD_TYPE_PAIR_F16 && row->sources[0] != AMD_TYPE_PAIR_B16)) {
        fields[FIELD_OP_SEL_HI] = 7;
    } else if (row->sources[2] == AMD_TYPE_NONE) {
        fields[FIELD_OP_SEL_HI] |= 4;
    }
}

static uint32_t absent_scalar_address(const Encoding *encoding, AmdFormat format)
{
    const AmdProcessor *processor = encoding->processor;
    if (is_cdna(processor))
        return format == AMD_FLAT ? 0 : ADDRESS_OFF;
    /* On RDNA 2, null would ask for the vector address instead. */
    if (processor->family == AMD_RDNA2 && encoding->instruction->src[0] == AMD_ABSENT)
        return ADDRESS_OFF;
    return amd_swap_m0(processor, AMD_NULL);
}

static void fill_truth_table(Encoding *encoding)
{
    uint32_t table = encoding->instruction->control;
    encoding->fields[FIELD_NEG] = table & 7;
    encoding->fields[FIELD_ABS] = table >> 3 & 7;
    encoding->fields[FIELD_OMOD] = table >> 6;
}

static void fill_flat(Encoding *encoding, AmdFormat format)
{
    const AmdInstruction *instruction = encoding->instruction;
    const AmdProcessor *processor = encoding->processor;
    if (instruction->src[2] == AMD_ABSENT)
        encoding->fields[FIELD_SRC2] = absent_scalar_address(encoding, format);
    encoding->fields[FIELD_HAS_ADDRESS] = format == AMD_SCRATCH && amd_supports(processor, AMD_FEATURE_READY_SCRATCH) &&
                                          instruction->src[0] != AMD_ABSENT;
    assert(fits_signed(instruction->offset, amd_flat_offset_bits(processor)));
}

static void fill_buffer(Encoding *encoding)
{
    encoding->fields[FIELD_SRC1] |= encoding->fields[FIELD_DST];
    encoding->fields[FIELD_HAS_ADDRESS] = encoding->instruction->src[0] != AMD_ABSENT;
    encoding->fields[FIELD_CONTROL] = 1; /* gfx1200's data format, which untyped accesses ignore */
}

/* Returns the format of the bytes. */
static AmdFormat fill_fields(Encoding *encoding)
{
    const AmdInstruction *instruction = encoding->instruction;
    AmdFormat format = amd_format(encoding->processor, instruction->opcode);
    uint32_t *fields = encoding->fields;
    fill_common_fields(encoding);
    switch (format) {
    case AMD_SOP1: fields[FIELD_SRC0] |= encoding->row->traits & AMD_IMMEDIATE ? fields[FIELD_OFFSET] : 0; break;
    case AMD_SOPC: fields[FIELD_SRC1] |= encoding->row->traits & AMD_IMMEDIATE ? fields[FIELD_OFFSET] : 0; break;
    case AMD_SOP2:
        fields[FIELD_SRC1] = fields[encoding->row->traits & AMD_LITERAL_MIDDLE ? FIELD_SRC2 : FIELD_SRC1];
        break;
    case AMD_SOPK: fields[FIELD_DST] |= instruction->src[0] == AMD_LITERAL ? 0 : fields[FIELD_SRC0]; break;
    case AMD_SMEM: fill_scalar_load(encoding); break;
    case AMD_VOP1:
    case AMD_VOP2:
    case AMD_VOPC:
        if (instruction->form == AMD_FORM_E64) {
            fields[FIELD_OPCODE] += amd_long_form_base(encoding->processor, format);
            return AMD_VOP3;
        }
        fill_short_vector(encoding);
        break;
    case AMD_VOP3:
        if (amd_has_truth_table(instruction->opcode))
            fill_truth_table(encoding);
        break;
    case AMD_VOP3P: fill_packed(encoding); break;
    case AMD_FLAT:
    case AMD_GLOBAL:
    case AMD_SCRATCH: fill_flat(encoding, format); break;
    case AMD_MUBUF: fill_buffer(encoding); break;
    default: assert(format != AMD_NO_FORMAT); break;
    }
    if (instruction->form >= AMD_FORM_DPP)
        fill_extension(encoding, format);
    return format;
}

static void put_fields(const AmdLayout *layout, const uint32_t fields[FIELD_COUNT], Buffer *out)
{
    uint32_t words[3] = {layout->match};
    for (const AmdSlice *slice = layout->slices; slice->field; slice++)
        words[slice->at / 32] |= (fields[slice->field] >> slice->shift & ((1U << slice->width) - 1)) << slice->at % 32;
    for (uint32_t i = 0; i < layout->words; i++)
        buffer_u32(out, words[i]);
}

static void put_scales(const AmdLayout *layout, const Encoding *encoding, Buffer *out)
{
    uint32_t fields[FIELD_COUNT] = {[FIELD_OPCODE] = SCALE_NUMBER,
                                    [FIELD_SRC0] = encoding->fields[FIELD_SRC3],
                                    [FIELD_SRC1] = encoding->fields[FIELD_SRC4],
                                    [FIELD_OP_SEL] = encoding->instruction->op_sel,
                                    [FIELD_OP_SEL_HI] = encoding->instruction->op_sel_hi};
    put_fields(layout, fields, out);
}

void amd_encode(const AmdProcessor *processor, const AmdInstruction *instruction, Buffer *out)
{
    Encoding encoding = {processor, instruction, .row = &amd_rows[instruction->opcode]};
    const AmdLayout *layout = amd_layout(processor, fill_fields(&encoding));
    if (amd_is_scaled(encoding.row))
        put_scales(layout, &encoding, out);
    put_fields(layout, encoding.fields, out);
    if (encoding.has_extra_word)
        buffer_u32(out, encoding.extra_word);
}

bool amd_encode_dual(const AmdProcessor *processor, const AmdInstruction pair[2], Buffer *out)
{
    uint32_t numbers[2] = {0}, sources[2];
    const AmdInstruction *with_literal = NULL;
    for (uint32_t i = 0; i < 2; i++) {
        while (amd_dual_opcodes[numbers[i]] != pair[i].opcode) {
            if (++numbers[i] == (i ? 32 : 16))
                return false;
        }
        uint32_t second = pair[i].src[pair[i].opcode == V_FMAMK_F32 ? 2 : 1];
        sources[i] = operand_field(processor, pair[i].src[0]) | (operand_field(processor, second) & 255) << 9;
        if (pair[i].src[0] == AMD_LITERAL || pair[i].src[1] == AMD_LITERAL || pair[i].src[2] == AMD_LITERAL)
            with_literal = &pair[i];
    }
    assert((pair[0].dst ^ pair[1].dst) & 1);
    buffer_u32(out, (uint32_t)DUAL_MATCH << 26 | numbers[0] << 22 | numbers[1] << 17 | sources[0]);
    buffer_u32(out, (uint32_t)(pair[0].dst & 255) << 24 | (uint32_t)(pair[1].dst & 254) << 16 | sources[1]);
    if (with_literal)
        buffer_u32(out, with_literal->literal);
    return true;
}
