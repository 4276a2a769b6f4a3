/* Inline assembly: the template, with its operands written in. */
#include "backend/x86/emit/emit.h"
#include "backend/x86/inline_asm.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const MachineOperand *find_operand(const MachineInstruction *instruction, uint32_t position)
{
    const MachineOperand *header = instruction->operands + 1;
    while (position--)
        header += 1 + (AsmOperandInfo){.bits = header->immediate}.operand_count;
    return header;
}

static void print_register(Register reg, X86Size size, char modifier, Buffer *out)
{
    static const char by_size[] = "bwkqxtg";
    const char *chosen = modifier ? strchr(by_size, modifier) : NULL;
    if (chosen && (chosen - by_size >= SIZE_128) == (reg >= XMM0))
        size = (X86Size)(chosen - by_size);
    if (modifier == 'h' && reg <= RBX) {
        buffer_printf(out, "%%%ch", "acdb"[reg]);
    } else if (modifier == 'a') {
        x86_print_address(&(X86Address){.base = (uint8_t)reg}, NULL, out);
    } else {
        x86_print_register(x86_register_kind(reg), size, x86_register_number(reg), out);
    }
}

static void print_constant(const Emitter *emitter, const MachineOperand *operand, char modifier, Buffer *out)
{
    if (!modifier || !strchr("cPpna", modifier))
        buffer_u8(out, '$');
    if (operand->kind == OPERAND_IMMEDIATE) {
        buffer_printf(out, "%" PRId64, modifier == 'n' ? (int64_t) - (uint64_t)operand->immediate : operand->immediate);
        return;
    }
    buffer_puts(out, x86_reference_text(&emitter->assembler, (Reference){operand->index, OPERAND_SYMBOL}));
    if (operand->offset)
        buffer_printf(out, "%+d", operand->offset);
    if (modifier == 'a')
        buffer_puts(out, "(%rip)");
}

static void print_memory(const Emitter *emitter, const MachineOperand *parts, AsmOperandInfo info, char modifier,
                         Buffer *out)
{
    Decoded decoded = {.instruction.address = {
                           .base = NO_ADDRESS_REGISTER, .scale = info.scale, .thread_relative = info.thread_relative}};
    for (uint32_t i = 0; i < info.operand_count; i++)
        x86_decode_address_part(emitter, &parts[i], &decoded);
    decoded.instruction.address.displacement += modifier == 'H' ? 8 : 0;
    x86_print_address(&decoded.instruction.address, x86_reference_text(&emitter->assembler, decoded.reference), out);
}

static void print_operand(const Emitter *emitter, const MachineOperand *header, char modifier, Buffer *out)
{
    AsmOperandInfo info = {.bits = header->immediate};
    if (modifier == 'z')
        buffer_u8(out, "bwlq"[min_u32(info.size, SIZE_64)]);
    else if (info.place == ASM_REGISTER)
        print_register(header[1].reg, info.size, modifier, out);
    else if (info.place == ASM_CONSTANT)
        print_constant(emitter, header + 1, modifier, out);
    else if (info.place == ASM_MEMORY)
        print_memory(emitter, header + 1, info, modifier, out);
    else
        buffer_puts(out, info.place == ASM_X87_SECOND ? "%st(1)" : "%st");
}

/* Prints what follows a percent sign, and returns the rest. */
static const char *print_escape(const Emitter *emitter, const MachineInstruction *instruction, const Assembly *assembly,
                                const char *text)
{
    X86Module *owner = emitter->function->owner;
    char modifier = isalpha((uint8_t)*text) ? *text : 0;
    if (*text == '=') {
        buffer_printf(owner->text, "%u", owner->asm_count);
        return text + 1;
    }
    char *end;
    const char *digits = text + !!modifier;
    unsigned long position = strtoul(digits, &end, 10);
    if (isdigit((uint8_t)*digits) && position < assembly->operands.count) {
        print_operand(emitter, find_operand(instruction, (uint32_t)position), modifier, owner->text);
        return end;
    }
    bool is_literal = *text && strchr("%{|}", *text);
    buffer_u8(owner->text, is_literal ? *text : '%'); /* the assembler reports what makes no sense */
    return text + is_literal;
}

void x86_put_inline_assembly(Emitter *emitter, const MachineInstruction *instruction)
{
    X86Module *owner = emitter->function->owner;
    const Assembly *assembly = owner->module->assemblies.at[instruction->operands[0].immediate];
    if (!owner->text) /* then the template is blank */
        return;
    owner->asm_count++;
    buffer_u8(owner->text, '\t');
    /* Of {AT&T|Intel}, the first is taken. */
    bool has_dialects = false;
    for (const char *text = assembly->text; *text;) {
        char c = *text++;
        if (c == '%')
            text = print_escape(emitter, instruction, assembly, text);
        else if (c == '|' && has_dialects)
            text += strcspn(text, "}");
        else if ((c == '{' && text[strcspn(text, "|}")] == '|') || (c == '}' && has_dialects))
            has_dialects = c == '{';
        else
            buffer_u8(owner->text, c);
    }
    buffer_u8(owner->text, '\n');
}
