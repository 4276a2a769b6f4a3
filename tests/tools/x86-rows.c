/* Writes every row of the x86 table, in every form and with seeded random operands, as assembly or as bytes. With
 * "features", each line of assembly comes after directives that allow only what the table says it needs. */
#include "backend/x86/isa/instructions.h"
#include "base/bits.h"

#include <stdio.h>
#include <string.h>

enum { SAMPLES_PER_FORM = 24 };

static uint32_t pick(uint64_t *state, uint32_t bound)
{
    *state = hash_mix(*state, 1);
    return (uint32_t)(*state >> 8) % bound;
}

static X86Address random_address(uint64_t *state, const X86Row *row, uint32_t vector_registers)
{
    static const int32_t displacements[] = {0, 1, -4, 8, 64, 127, -128, 128, 512, -8192, 8128, 100000};
    X86Address address = {.base = pick(state, NO_ADDRESS_REGISTER + 1),
                          .displacement = displacements[pick(state, COUNT_OF(displacements))],
                          .thread_relative = pick(state, 8) == 0};
    if (row->traits & VECTOR_INDEX && address.base == RIP)
        address.base = RAX;
    uint32_t index = pick(state, row->traits & VECTOR_INDEX ? vector_registers : 16);
    if (row->traits & VECTOR_INDEX || (address.base != RIP && index != RSP && pick(state, 2))) {
        address.has_index = true;
        address.index = index;
        address.scale = pick(state, 4);
    }
    return address;
}

static int64_t random_immediate(uint64_t *state, const X86Row *row, X86Size size)
{
    if (row->immediate == IMMEDIATE_BYTE)
        return 2 + pick(state, 6);
    uint32_t bits = pick(state, 2) ? 8 : 8U << (row->immediate == IMMEDIATE_FULL ? size : min_u32(size, SIZE_32));
    return sign_extend(*state, bits);
}

static void pick_operands(uint64_t *state, X86Instruction *instruction, X86Form form)
{
    const X86Row *row = &x86_rows[instruction->opcode];
    uint32_t vector_registers = form == EVEX ? 32 : 16;
    for (uint32_t i = 0; i < X86_MAX_OPERANDS && row->operands[i].field; i++) {
        X86OperandForm operand = row->operands[i];
        uint32_t count = operand.kind == KIND_MASK ? 8 : operand.kind >= KIND_VECTOR ? vector_registers : 16;
        instruction->registers[i] = operand.field == FIELD_CL ? RCX : pick(state, count);
        /* Assemblers may swap the registers of an xchg. */
        bool wants_memory = row->traits & MEMORY_ONLY || instruction->opcode == X86_XCHG || pick(state, 2);
        if (operand.field == FIELD_RM && !(row->traits & REGISTER_ONLY) && wants_memory) {
            instruction->memory = true;
            instruction->registers[i] = 0;
            instruction->address = random_address(state, row, vector_registers);
        }
        if (operand.kind >= KIND_VECTOR && operand.kind < KIND_XMM && form != LEGACY) {
            uint32_t least = row->traits & ONLY_512 ? SIZE_512 : row->traits & NOT_128 ? SIZE_256 : SIZE_128;
            instruction->length = least + pick(state, (form == EVEX ? SIZE_512 : SIZE_256) + 1 - least);
        }
    }
}

static X86Instruction random_instruction(uint64_t *state, X86Opcode opcode, X86Form form)
{
    const X86Row *row = &x86_rows[opcode];
    uint32_t least = row->traits & BYTE_FORM ? SIZE_8 : row->traits & WORD_FORM ? SIZE_16 : SIZE_32;
    X86Instruction instruction = {.opcode = opcode, .avx = form != LEGACY, .condition = pick(state, 16)};
    instruction.size = least + pick(state, SIZE_64 + 1 - least);
    instruction.immediate = random_immediate(state, row, instruction.size);
    pick_operands(state, &instruction, form);
    /* Assemblers exchange the sources where that allows the short VEX prefix. */
    if (form != LEGACY && instruction.registers[1] < 8 &&
        (row->traits & COMMUTES || (opcode >= X86_CMPPS && opcode <= X86_CMPSD)))
        instruction.registers[2] %= 8;
    instruction.lock = instruction.memory && (opcode == X86_XADD || opcode == X86_ADD_IMM);
    if (form == EVEX) {
        instruction.broadcast = instruction.memory && row->traits & BROADCASTS && pick(state, 2);
        if (row->traits & VECTOR_INDEX || (row->traits & MASKABLE && pick(state, 2)))
            instruction.mask = 1 + pick(state, 7);
        bool is_exact = row->traits & SIZED && instruction.size < SIZE_64 && row->operands[0].kind != KIND_GPR;
        bool can_round = !instruction.memory && !is_exact && (!instruction.length || instruction.length == SIZE_512);
        if (can_round && row->traits & (ROUNDS | QUIETS))
            instruction.rounding = row->traits & ROUNDS ? ROUNDING_TO_NEAREST + pick(state, 4) : ROUNDING_QUIETLY;
        bool can_zero = row->operands[0].field != FIELD_RM && row->operands[0].kind != KIND_MASK;
        instruction.zeroing = instruction.mask && can_zero && !(row->traits & VECTOR_INDEX) && pick(state, 2);
    }
    return instruction;
}

static void print_bytes(const X86Instruction *instruction, Buffer *out)
{
    uint8_t bytes[X86_MAX_LENGTH + 8];
    uint32_t length = x86_encode(instruction, bytes).length;
    for (uint32_t i = 0; i < length; i++)
        buffer_printf(out, "%s%d", i ? "," : ".byte ", bytes[i]);
    buffer_u8(out, '\n');
}

static const char *name_for_assembler(Feature feature)
{
    if (feature == FEATURE_CRC32)
        return "sse4.2";
    return feature == FEATURE_AVX512VNNI ? "avx512_vnni" : feature_rows[feature].name;
}

static void print_allowed_features(const X86Instruction *instruction, Buffer *out)
{
    /* Processors without IBT take its one instruction as a no-op. */
    buffer_puts(out, ".arch generic64\n.arch .cx16\n.arch .ibt\n");
    for (FeatureSet rest = x86_needed_features(instruction); rest; rest &= rest - 1)
        buffer_printf(out, ".arch .%s\n", name_for_assembler(trailing_zeros(rest)));
}

int main(int argc, char **argv)
{
    bool as_bytes = argc > 1 && !strcmp(argv[1], "bytes");
    bool with_features = argc > 1 && !strcmp(argv[1], "features");
    Pool pool = {0};
    Arena arena = arena_make(&pool);
    Buffer out = buffer_make(&arena);
    uint64_t state = 1;
    for (X86Opcode opcode = 0; opcode < X86_ROW_COUNT; opcode++) {
        const X86Row *row = &x86_rows[opcode];
        for (X86Form form = LEGACY; form <= EVEX && row->immediate != IMMEDIATE_RELATIVE; form *= 2) {
            for (uint32_t i = 0; row->forms & form && i < SAMPLES_PER_FORM; i++) {
                X86Instruction instruction = random_instruction(&state, opcode, form);
                if (with_features)
                    print_allowed_features(&instruction, &out);
                if (as_bytes)
                    print_bytes(&instruction, &out);
                else
                    x86_print(&instruction, NULL, &out);
            }
        }
    }
    fputs(buffer_string(&out), stdout);
    pool_release(&pool);
    return 0;
}
