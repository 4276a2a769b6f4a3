/* One instruction as a line of AT&T assembly. */
#include "backend/x86/isa/instructions.h"
#include "base/bits.h"

#include <inttypes.h>

void x86_print_register(X86Kind kind, X86Size size, uint32_t number, Buffer *out)
{
    static const char *const classic[][8] = {
        [SIZE_8] = {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"},
        [SIZE_16] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"},
        [SIZE_32] = {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"},
        [SIZE_64] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"},
    };
    static const char *const suffixes[] = {"b", "w", "d", ""};
    if (kind == KIND_MASK)
        buffer_printf(out, "%%k%u", number);
    else if (kind >= KIND_VECTOR)
        buffer_printf(out, "%%%cmm%u", "xyz"[max_u32(size, SIZE_128) - SIZE_128], number);
    else if (number < R8)
        buffer_printf(out, "%%%s", classic[size][number]);
    else
        buffer_printf(out, "%%r%u%s", number, suffixes[size]);
}

static void print_address(const X86Address *address, const char *symbol, X86Kind index_kind, X86Size index_size,
                          Buffer *out)
{
    bool has_registers = address->base != NO_ADDRESS_REGISTER || address->has_index;
    if (address->thread_relative)
        buffer_puts(out, "%fs:");
    if (address->symbolic)
        buffer_puts(out, symbol);
    if (address->displacement || (!has_registers && !address->symbolic))
        buffer_printf(out, address->symbolic ? "%+d" : "%d", address->displacement);
    if (!has_registers)
        return;
    buffer_u8(out, '(');
    if (address->base == RIP)
        buffer_puts(out, "%rip");
    else if (address->base != NO_ADDRESS_REGISTER)
        x86_print_register(KIND_GPR, SIZE_64, address->base, out);
    if (address->has_index) {
        buffer_u8(out, ',');
        x86_print_register(index_kind, index_size, address->index, out);
        if (address->scale)
            buffer_printf(out, ",%d", 1 << address->scale);
    }
    buffer_u8(out, ')');
}

void x86_print_address(const X86Address *address, const char *symbol, Buffer *out)
{
    print_address(address, symbol, KIND_GPR, SIZE_64, out);
}

static void print_mnemonic(const X86Instruction *instruction, const X86Row *row, X86Form form, Buffer *out)
{
    static const char *const conditions[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                             "s", "ns", "p", "np", "l", "ge", "le", "g"};
    buffer_puts(out, instruction->lock ? "\tlock " : "\t");
    if (form != LEGACY && row->traits & V_NAMED)
        buffer_u8(out, 'v');
    buffer_puts(out, form == EVEX && row->evex_mnemonic ? row->evex_mnemonic : row->mnemonic);
    if (row->immediate == IMMEDIATE_FULL && instruction->size == SIZE_64)
        buffer_puts(out, "abs");
    if (row->traits & CONDITIONAL)
        buffer_puts(out, conditions[instruction->condition]);
    bool destination_shows_size = row->traits & V_NAMED && row->operands[0].kind == KIND_GPR;
    if (row->traits & SIZED && !destination_shows_size)
        buffer_u8(out, "bwlq"[instruction->size]);
    if (row->traits & LENGTH_SUFFIX && form != LEGACY && instruction->memory && !instruction->broadcast &&
        instruction->length < SIZE_512)
        buffer_u8(out, instruction->length == SIZE_256 ? 'y' : 'x');
}

static void print_operand(const X86Instruction *instruction, const X86Row *row, uint32_t position, const char *symbol,
                          Buffer *out)
{
    X86OperandForm operand = row->operands[position];
    X86Size size = x86_operand_size(instruction, operand.kind);
    if (row->traits & INDIRECT)
        buffer_u8(out, '*');
    if (operand.field != FIELD_RM || !instruction->memory)
        x86_print_register(operand.kind, size, instruction->registers[position], out);
    else if (row->traits & VECTOR_INDEX)
        print_address(&instruction->address, symbol, KIND_VECTOR, size, out);
    else
        x86_print_address(&instruction->address, symbol, out);
    if (operand.field == FIELD_RM && instruction->broadcast)
        buffer_printf(out, "{1to%d}", (1 << size) / row->element);
}

void x86_print(const X86Instruction *instruction, const char *symbol, Buffer *out)
{
    const X86Row *row = &x86_rows[instruction->opcode];
    X86Form form = x86_form_of(instruction);
    print_mnemonic(instruction, row, form, out);

    static const char *const directions[] = {[ROUNDING_TO_NEAREST] = "rn-",
                                             [ROUNDING_DOWN] = "rd-",
                                             [ROUNDING_UP] = "ru-",
                                             [ROUNDING_TO_ZERO] = "rz-",
                                             [ROUNDING_QUIETLY] = ""};
    X86Rounding rounding = instruction->rounding;
    const char *separator = "\t";
    if (row->immediate == IMMEDIATE_RELATIVE) {
        buffer_printf(out, "\t%s", symbol);
    } else if (row->immediate) {
        buffer_printf(out, "\t$%" PRId64, instruction->immediate);
        separator = ", ";
    }
    for (uint32_t position = X86_MAX_OPERANDS; position--;) {
        X86Field field = row->operands[position].field;
        if (field == FIELD_NONE || (field == FIELD_VVVV && form == LEGACY))
            continue;
        buffer_puts(out, separator);
        /* The rounding comes before the first vector. */
        if (rounding && row->operands[position].kind > KIND_GPR) {
            buffer_printf(out, "{%ssae}, ", directions[rounding]);
            rounding = ROUNDING_OF_MXCSR;
        }
        print_operand(instruction, row, position, symbol, out);
        separator = ", ";
    }
    if (instruction->mask)
        buffer_printf(out, "{%%k%d}%s", instruction->mask, instruction->zeroing ? "{z}" : "");
    buffer_u8(out, '\n');
}
