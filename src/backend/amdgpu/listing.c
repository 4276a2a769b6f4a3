#include "backend/amdgpu/listing.h"

static void print_sequence(const void *target, const MachineInstruction *instruction, Buffer *out)
{
    const Unit *unit = target;
    if (instruction->opcode == AMD_CALL || instruction->opcode == AMD_RETURN) {
        buffer_puts(out, instruction->opcode == AMD_CALL ? "call" : "return");
        return;
    }
    for (const Code *code = &unit->templates.at[instruction->modifiers];; code++) {
        buffer_puts(out, code->traits & CODE_ONLY_WAITS ? "wait" : amd_rows[code->instruction.opcode].name);
        if (code->traits & CODE_ENDS_SEQUENCE)
            return;
        buffer_u8(out, '+');
    }
}

static void print_block(const Unit *unit, uint32_t index, Buffer *out)
{
    const CodeBlock *block = &unit->blocks.at[index];
    buffer_printf(out, "b%u:", index);
    for (uint32_t i = 0; i < block->successor_count; i++)
        buffer_printf(out, " -> b%u", block->successors[i]);
    for (uint32_t i = 0; i < block->codes.count; i++) {
        const Code *code = &block->codes.at[i];
        buffer_puts(out, "\n    ");
        if (code->traits & CODE_ONLY_WAITS)
            buffer_puts(out, "wait");
        else
            amd_print(unit->processor, &code->instruction, NULL, out);
    }
    buffer_u8(out, '\n');
}

void print_unit(const void *code, Buffer *out)
{
    const Unit *unit = code;
    if (!unit->blocks.count)
        print_machine_function(unit->machine, print_sequence, unit, out);
    for (uint32_t i = 0; i < unit->blocks.count; i++)
        print_block(unit, i, out);
}
