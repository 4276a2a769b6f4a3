/* Instructions as the text that LLVM's assembler reads. */
#include "backend/amdgpu/isa/layout.h"
#include "backend/amdgpu/isa/matrix.h"
#include "base/bits.h"

#include <string.h>

typedef struct Printer {
    const AmdProcessor *processor;
    const AmdInstruction *instruction;
    const AmdRow *row;
    AmdFormat format;
    const char *symbolic;
    Buffer *out;
    const char *separator;
} Printer;

static const char *mnemonic(const AmdProcessor *processor, const AmdRow *row)
{
    if (processor->family == AMD_RDNA4 && row->gfx12_name)
        return row->gfx12_name;
    if (has_gfx11_encodings(processor) && row->gfx11_name)
        return row->gfx11_name;
    return !is_cdna(processor) && row->gfx10_name ? row->gfx10_name : row->name;
}

static void print_name(const Printer *printer, size_t skipped)
{
    const char *name = mnemonic(printer->processor, printer->row);
    for (name += skipped; *name; name++)
        buffer_u8(printer->out, (uint8_t)(*name >= 'A' && *name <= 'Z' ? *name + 'a' - 'A' : *name));
}

static Buffer *next_operand(Printer *printer)
{
    buffer_puts(printer->out, printer->separator);
    printer->separator = ", ";
    return printer->out;
}

static void print_registers(Buffer *out, const char *file, uint32_t first, uint32_t count)
{
    if (count == 1)
        buffer_printf(out, "%s%u", file, first);
    else
        buffer_printf(out, "%s[%u:%u]", file, first, first + count - 1);
}

static void print_pair(Buffer *out, const char *name, uint32_t code, uint32_t words)
{
    buffer_printf(out, "%s%s", name, words == 2 ? "" : code & 1 ? "_hi" : "_lo");
}

static void print_value(const Printer *printer, uint32_t code, uint32_t words, AmdType type)
{
    static const char *const floats[] = {"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0"};
    static const char *const apertures[] = {"src_shared_base", "src_shared_limit", "src_private_base",
                                            "src_private_limit"};
    Buffer *out = printer->out;
    uint64_t bits;
    if (code == AMD_ABSENT)
        buffer_puts(out, "off");
    else if (code >= AMD_VGPR0)
        print_registers(out, code >= AMD_AGPR0 ? "a" : "v", code & 255, words);
    else if (code == AMD_LITERAL && printer->symbolic)
        buffer_puts(out, printer->symbolic);
    else if (code == AMD_LITERAL)
        buffer_printf(out, "0x%x", printer->instruction->literal);
    else if (code == AMD_FLOAT_HALF + 8)
        buffer_puts(out, words == 2 && type != AMD_TYPE_PAIR_F32 ? "0.15915494309189532" : "0.15915494");
    else if (amd_constant_bits(code, type, &bits) && code >= AMD_FLOAT_HALF)
        buffer_puts(out, floats[code - AMD_FLOAT_HALF]);
    else if (amd_constant_bits(code, type, &bits))
        buffer_printf(out, "%d", (int)bits);
    else if (code >= AMD_SHARED_BASE && code < AMD_SHARED_BASE + COUNT_OF(apertures))
        buffer_puts(out, apertures[code - AMD_SHARED_BASE]);
    else if ((code & ~1U) == AMD_VCC || (code & ~1U) == AMD_EXEC)
        print_pair(out, code < AMD_EXEC ? "vcc" : "exec", code, words);
    else if ((code & ~1U) == AMD_FLAT_SCRATCH && is_cdna(printer->processor))
        print_pair(out, "flat_scratch", code, words);
    else if (code >= AMD_M0)
        buffer_puts(out, code == AMD_M0 ? "m0" : code == AMD_NULL ? "null" : code == AMD_SCC ? "src_scc" : "reserved");
    else
        print_registers(out, code >= AMD_TTMP0 ? "ttmp" : "s", code >= AMD_TTMP0 ? code - AMD_TTMP0 : code, words);
}

/* Only gfx1100's syntax names the halves of a register. */
static bool names_halves(const Printer *printer)
{
    return printer->processor->family == AMD_RDNA3 && printer->format >= AMD_VOP1 && printer->format <= AMD_VOP3;
}

static void print_half(const Printer *printer, uint32_t code, AmdType type, uint32_t selector)
{
    if (names_halves(printer) && amd_is_half(type) && code >= AMD_VGPR0)
        buffer_puts(printer->out, printer->instruction->op_sel & selector ? ".h" : ".l");
}

static void print_result(Printer *printer)
{
    const AmdInstruction *instruction = printer->instruction;
    if (instruction->dst == AMD_ABSENT ||
        (printer->format == AMD_VOPC && printer->row->traits & AMD_WRITES_EXEC && !is_cdna(printer->processor)))
        return;
    next_operand(printer);
    print_value(printer, instruction->dst, amd_result_words(printer->processor, instruction), printer->row->result);
    print_half(printer, instruction->dst, printer->row->result, 8);
    if (instruction->carry != AMD_ABSENT) {
        next_operand(printer);
        print_value(printer, instruction->carry, amd_type_words(printer->processor, AMD_TYPE_MASK), AMD_TYPE_MASK);
    }
}

static void print_source(Printer *printer, uint32_t index)
{
    const AmdInstruction *instruction = printer->instruction;
    uint32_t code = instruction->src[index];
    bool has_modifiers = printer->format != AMD_VOP3P || printer->row->traits & AMD_MIXED;
    bool negates = has_modifiers && instruction->neg >> index & 1,
         is_absolute = has_modifiers && instruction->abs >> index & 1;
    bool extends = instruction->form == AMD_FORM_SDWA && index < 2 && instruction->control >> (19 + 8 * index) & 1;
    /* A minus sign would become part of a constant. */
    bool wraps = extends || (negates && !is_absolute && code >= AMD_INTEGER_0 && code < AMD_VGPR0);
    Buffer *out = next_operand(printer);
    buffer_puts(out, extends ? "sext(" : wraps ? "neg(" : negates ? "-" : "");
    buffer_puts(out, is_absolute ? "|" : "");
    print_value(printer, code, amd_source_words(printer->processor, instruction, index), printer->row->sources[index]);
    print_half(printer, code, printer->row->sources[index], 1U << index);
    buffer_puts(out, is_absolute ? "|" : wraps ? ")" : "");
}

/* Returns their number. */
static uint32_t print_sources(Printer *printer)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < AMD_MAX_SOURCES; i++) {
        if (printer->row->sources[i]) {
            print_source(printer, i);
            count++;
        }
    }
    return count;
}

/* ---- Scalar instructions ---- */

static void print_wait(Printer *printer)
{
    int32_t immediate = (uint16_t)printer->instruction->offset;
    AmdWaitCounts counts = amd_wait_counts(printer->processor, immediate),
                  none = amd_wait_counts(printer->processor, -1);
    if (amd_wait_immediate(printer->processor, counts) != immediate ||
        (counts.vm == none.vm && counts.lgkm == none.lgkm)) {
        buffer_printf(printer->out, " %d", immediate);
        return;
    }
    if (counts.vm != none.vm)
        buffer_printf(printer->out, " vmcnt(%u)", counts.vm);
    if (counts.lgkm != none.lgkm)
        buffer_printf(printer->out, " lgkmcnt(%u)", counts.lgkm);
}

static void print_immediate(Printer *printer)
{
    AmdOpcode opcode = printer->instruction->opcode;
    uint32_t bits = (uint16_t)printer->instruction->offset;
    if (opcode == S_WAITCNT)
        print_wait(printer);
    else if (opcode == S_GETREG_B32 || opcode == S_SETREG_B32 || opcode == S_SETREG_IMM32_B32)
        buffer_printf(next_operand(printer), "hwreg(%u, %u, %u)", bits & 63, bits >> 6 & 31, (bits >> 11) + 1);
    else if (printer->row->traits & AMD_BRANCH && printer->symbolic)
        buffer_puts(next_operand(printer), printer->symbolic);
    else
        buffer_printf(next_operand(printer), bits < 64 || printer->row->traits & AMD_BRANCH ? "%u" : "0x%x", bits);
}

static void print_scalar(Printer *printer)
{
    bool immediate_leads =
        printer->instruction->opcode == S_SETREG_B32 || printer->instruction->opcode == S_SETREG_IMM32_B32;
    print_result(printer);
    if (immediate_leads)
        print_immediate(printer);
    print_sources(printer);
    if (!immediate_leads && (printer->format == AMD_SOPK || printer->row->traits & (AMD_BRANCH | AMD_IMMEDIATE)))
        print_immediate(printer);
}

/* ---- Vector arithmetic ---- */

static void print_bits(Printer *printer, const char *name, uint32_t bits, uint32_t count, uint32_t usual)
{
    if (((bits ^ usual) & low_bits_mask(count)) == 0)
        return;
    buffer_printf(printer->out, " %s:", name);
    for (uint32_t i = 0; i < count; i++)
        buffer_printf(printer->out, "%c%u", i ? ',' : '[', bits >> i & 1);
    buffer_u8(printer->out, ']');
}

static void print_number(Printer *printer, const char *name, int32_t number)
{
    if (number)
        buffer_printf(printer->out, " %s:%d", name, number);
}

static void print_dpp(Printer *printer)
{
    static const char *const by_row[] = {"row_shl", "row_shr", "row_ror"};
    static const char *const by_wave[] = {"wave_shl:1", "wave_rol:1", "wave_shr:1", "wave_ror:1"};
    static const char *const fixed[] = {"row_mirror", "row_half_mirror", "row_bcast:15", "row_bcast:31"};
    uint32_t word = printer->instruction->control, control = word >> 8 & 511;
    Buffer *out = printer->out;
    if (control < 0x100)
        buffer_printf(out, " quad_perm:[%u,%u,%u,%u]", control & 3, control >> 2 & 3, control >> 4 & 3, control >> 6);
    else if (control < 0x130)
        buffer_printf(out, " %s:%u", by_row[control >> 4 & 3], control & 15);
    else if (control < 0x150)
        buffer_printf(out, " %s", control < 0x140 ? by_wave[control >> 2 & 3] : fixed[control & 3]);
    else
        buffer_printf(out, " %s:%u",
                      control >= 0x160              ? "row_xmask"
                      : is_cdna(printer->processor) ? "row_newbcast"
                                                    : "row_share",
                      control & 15);
    buffer_printf(out, " row_mask:0x%x bank_mask:0x%x", word >> 28, word >> 24 & 15);
    print_number(printer, "bound_ctrl", word >> 19 & 1);
    print_number(printer, "fi", word >> 18 & 1);
}

static void print_extension(Printer *printer, uint32_t source_count)
{
    static const char *const parts[8] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                         "WORD_0", "WORD_1", "DWORD",  "reserved"};
    static const char *const rests[4] = {"PAD", "SEXT", "PRESERVE", "reserved"};
    uint32_t word = printer->instruction->control;
    if (printer->instruction->form == AMD_FORM_DPP) {
        print_dpp(printer);
    } else if (printer->instruction->form == AMD_FORM_DPP8) {
        for (uint32_t i = 0; i < 8; i++)
            buffer_printf(printer->out, "%s%u%s", i ? "," : " dpp8:[", word >> (8 + 3 * i) & 7, i == 7 ? "]" : "");
    } else if (printer->instruction->form == AMD_FORM_SDWA) {
        if (printer->format != AMD_VOPC)
            buffer_printf(printer->out, " dst_sel:%s dst_unused:UNUSED_%s", parts[word >> 8 & 7],
                          rests[word >> 11 & 3]);
        for (uint32_t i = 0; i < min_u32(source_count, 2); i++)
            buffer_printf(printer->out, " src%u_sel:%s", i, parts[word >> (16 + 8 * i) & 7]);
    }
}

static void print_packed_modifiers(Printer *printer, uint32_t count)
{
    const AmdInstruction *instruction = printer->instruction;
    AmdType type = printer->row->sources[0];
    bool is_mixed = printer->row->traits & AMD_MIXED;
    if (printer->row->traits & AMD_MFMA) {
        if (amd_is_scaled(printer->row)) {
            print_bits(printer, "op_sel", instruction->op_sel, 3, 0);
            print_bits(printer, "op_sel_hi", instruction->op_sel_hi, 3, 0);
        }
        print_number(printer, "cbsz", instruction->control & 7);
        print_number(printer, "abid", instruction->control >> 3 & 15);
        if (amd_negates_by_blgp(printer->processor, instruction))
            print_bits(printer, "neg", instruction->control >> 7, 3, 0);
        else
            print_number(printer, "blgp", instruction->control >> 7 & 7);
        return;
    }
    if (printer->row->traits & AMD_WMMA && printer->row->traits & AMD_READS_RESULT)
        print_number(printer, "index_key", instruction->op_sel);
    else
        print_bits(printer, "op_sel", instruction->op_sel, count, 0);
    if (is_mixed || type == AMD_TYPE_PAIR_B16 || type == AMD_TYPE_PAIR_F16 || type == AMD_TYPE_PAIR_F32)
        print_bits(printer, "op_sel_hi", instruction->op_sel_hi, count, is_mixed ? 0 : 7);
    if (!is_mixed) {
        print_bits(printer, "neg_lo", instruction->neg, count, 0);
        print_bits(printer, "neg_hi", instruction->abs, count, 0);
    }
}

static void print_vector(Printer *printer)
{
    static const char *const suffixes[] = {"_e32", "_e64", "_dpp", "_dpp", "_sdwa"};
    static const char *const scalings[] = {"", " mul:2", " mul:4", " div:2"};
    const AmdInstruction *instruction = printer->instruction;
    bool is_short = printer->format < AMD_VOP3;
    if (is_short
            ? printer->row->result && !(printer->row->traits & AMD_ONE_FORM) && printer->row->result != AMD_TYPE_AGPR
            : instruction->form >= AMD_FORM_DPP)
        buffer_printf(printer->out, "%s%s", is_short ? "" : "_e64", suffixes[instruction->form]);
    print_result(printer);
    uint32_t count = print_sources(printer);
    if (amd_has_truth_table(instruction->opcode))
        print_number(printer, "bitop3", (int32_t)instruction->control);
    if (amd_swaps_lanes(instruction->opcode)) {
        print_number(printer, "bound_ctrl", instruction->op_sel >> 1 & 1);
        print_number(printer, "fi", instruction->op_sel & 1);
        return;
    }
    if (printer->format == AMD_VOP3P)
        print_packed_modifiers(printer, count);
    else if (instruction->opcode == V_PERMLANE16_B32 || instruction->opcode == V_PERMLANEX16_B32)
        print_bits(printer, "op_sel", instruction->op_sel, 2, 0);
    else if (!names_halves(printer))
        print_bits(printer, "op_sel", (instruction->op_sel & 7) | (uint32_t)(instruction->op_sel >> 3) << count,
                   count + 1, 0);
    buffer_puts(printer->out, instruction->clamp ? " clamp" : "");
    buffer_puts(printer->out, scalings[instruction->omod & 3]);
    print_extension(printer, count);
}

/* ---- Memory ---- */

static void print_cache_policy(Printer *printer)
{
    static const char *const bits[AMD_FAMILY_COUNT][4] = {[AMD_CDNA2] = {" glc", " slc", "", " scc"},
                                                          [AMD_CDNA3] = {" sc0", " nt", "", " sc1"},
                                                          [AMD_RDNA2] = {" glc", " slc", " dlc", ""},
                                                          [AMD_RDNA3] = {" glc", " slc", " dlc", ""}};
    static const char *const loads[] = {"", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", "RESERVED"};
    static const char *const stores[] = {"", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"};
    static const char *const atomics[] = {"",           "RETURN",   "NT",         "NT_RETURN",
                                          "CASCADE_RT", "RESERVED", "CASCADE_NT", "RESERVED"};
    static const char *const scopes[] = {"", " scope:SCOPE_SE", " scope:SCOPE_DEV", " scope:SCOPE_SYS"};
    uint32_t cache = printer->instruction->cache, scope = printer->instruction->scope & 3;
    if (printer->processor->family != AMD_RDNA4) {
        for (uint32_t i = 0; i < 4; i++)
            buffer_puts(printer->out,
                        cache >> i & 1
                            ? bits[printer->format == AMD_SMEM && !i ? AMD_CDNA2 : printer->processor->family][i]
                            : "");
        return;
    }
    bool is_atomic = printer->row->traits & AMD_ATOMIC, is_store = !printer->row->result && printer->row->sources[1];
    if (cache & 7)
        buffer_printf(printer->out, " th:TH_%s_%s",
                      is_atomic  ? "ATOMIC"
                      : is_store ? "STORE"
                                 : "LOAD",
                      !is_atomic && cache == 3 && scope == 3 ? "BYPASS"
                                                             : (is_atomic  ? atomics
                                                                : is_store ? stores
                                                                           : loads)[cache & 7]);
    buffer_puts(printer->out, scopes[scope]);
}

static void print_scalar_load(Printer *printer)
{
    int32_t offset = printer->instruction->offset;
    print_source(printer, 0);
    if (printer->instruction->src[1] != AMD_ABSENT) {
        print_source(printer, 1);
        print_number(printer, "offset", offset);
    } else {
        buffer_printf(next_operand(printer), "%s0x%x", offset < 0 ? "-" : "",
                      (uint32_t)(offset < 0 ? -offset : offset));
    }
}

static void print_image(Printer *printer)
{
    bool is_a16 = printer->instruction->control;
    if (amd_keeps_ray_together(printer->processor)) {
        print_source(printer, 0);
    } else {
        buffer_puts(next_operand(printer), "[");
        printer->separator = "";
        for (uint32_t i = 0; i < 5U - is_a16; i++)
            print_source(printer, i);
        buffer_puts(printer->out, "]");
    }
    print_source(printer, 5);
    buffer_puts(printer->out, is_a16 ? " a16" : "");
}

static void print_memory(Printer *printer)
{
    const AmdInstruction *instruction = printer->instruction;
    print_result(printer);
    if (printer->format == AMD_MIMG) {
        print_image(printer);
    } else if (printer->format == AMD_SMEM && printer->row->sources[0]) {
        print_scalar_load(printer);
    } else if (printer->format == AMD_MUBUF && printer->row->sources[0]) {
        if (printer->row->sources[1])
            print_source(printer, 1);
        print_source(printer, 0);
        print_source(printer, 2);
        print_source(printer, 3);
        buffer_puts(printer->out, instruction->src[0] == AMD_ABSENT ? "" : " offen");
        print_number(printer, "offset", instruction->offset);
    } else if (print_sources(printer) && printer->row->traits & AMD_TWO_OFFSETS) {
        print_number(printer, "offset0", instruction->offset & 255);
        print_number(printer, "offset1", instruction->offset >> 8);
    } else {
        print_number(printer, "offset", instruction->offset);
    }
    print_cache_policy(printer);
}

static Printer start_printing(const AmdProcessor *processor, const AmdInstruction *instruction, const char *symbolic,
                              Buffer *out)
{
    return (Printer){processor,
                     instruction,
                     &amd_rows[instruction->opcode],
                     amd_format(processor, instruction->opcode),
                     symbolic,
                     out,
                     .separator = " "};
}

void amd_print(const AmdProcessor *processor, const AmdInstruction *instruction, const char *symbolic, Buffer *out)
{
    Printer printer = start_printing(processor, instruction, symbolic, out);
    print_name(&printer, 0);
    if (printer.format < AMD_SMEM)
        print_scalar(&printer);
    else if (amd_is_vector_alu(printer.format))
        print_vector(&printer);
    else
        print_memory(&printer);
}

void amd_print_dual(const AmdProcessor *processor, const AmdInstruction pair[2], Buffer *out)
{
    for (uint32_t i = 0; i < 2; i++) {
        Printer printer = start_printing(processor, &pair[i], NULL, out);
        buffer_puts(out, i ? " :: v_dual_" : "v_dual_");
        print_name(&printer, strlen("v_"));
        print_result(&printer);
        for (uint32_t k = 0; printer.row->sources[k] && printer.row->sources[k] != AMD_TYPE_MASK; k++)
            print_source(&printer, k);
    }
}
