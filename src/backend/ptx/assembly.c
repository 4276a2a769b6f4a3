/* Inline PTX. Its text goes to the driver as written, with registers in the place of its operands. */
#include "backend/gpu/inline_ptx.h"
#include "backend/ptx/emitter.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Which version the text needs is not known. These two are those of CUDA 12.0, and of products of 8-bit floats. */
enum { VERSION_FOR_INLINE_PTX = 80, VERSION_WITH_BYTE_FLOATS = 84 };

/* What stands for an operand in the text: a register, or else an immediate. */
typedef struct Substitute {
    PtxRegister held;
    Value constant;
} Substitute;

static PtxRegister new_operand_register(Emitter *e, Type type)
{
    return type_size(type) == 2 ? new_half_register(e) : new_register(e, type);
}

static void move_in(Emitter *e, PtxRegister to, Value input)
{
    Type type = type_of(e->fn, input);
    if (type_size(type) == 2)
        ptx_statement(e, "cvt.u16.u32 %r, %r", to, register_of(e, input));
    else
        ptx_statement(e, "mov.%t %r, %v", type, to, input);
}

static PtxRegister move_out(Emitter *e, PtxRegister from, Type type)
{
    if (type_size(type) != 2)
        return from;
    PtxRegister word = new_register(e, type);
    ptx_statement(e, "cvt.u32.u16 %r, %r", word, from);
    return word;
}

static Substitute place_input(Emitter *e, const AsmOperand *described, Value input, const Substitute *outputs)
{
    if (is_immediate_constraint(described->constraint))
        return (Substitute){.constant = input};
    bool is_tied = isdigit((unsigned char)described->constraint[0]);
    if (!is_tied && type_size(described->type) != 2)
        return (Substitute){.held = register_of(e, input)};
    PtxRegister held =
        is_tied ? outputs[strtoul(described->constraint, NULL, 10)].held : new_operand_register(e, described->type);
    move_in(e, held, input);
    return (Substitute){.held = held};
}

static void write_text(Emitter *e, Value value, const char *text, const Substitute *substitutes)
{
    buffer_u8(e->out, '\t');
    for (const char *at = text; *at; at++) {
        if (at[0] == '%' && isdigit((unsigned char)at[1])) {
            char *end;
            Substitute substitute = substitutes[strtoul(at + 1, &end, 10)];
            if (substitute.constant)
                ptx_write(e, "%v", substitute.constant);
            else
                ptx_write(e, "%r", substitute.held);
            at = end - 1;
        } else if (at[0] == '%' && at[1] == '=') {
            ptx_write(e, "%u", value);
            at++;
        } else {
            at += at[0] == '%' && at[1] == '%';
            buffer_u8(e->out, (uint8_t)*at);
        }
    }
    buffer_u8(e->out, '\n');
}

void emit_assembly(Emitter *e, Value value)
{
    const Function *fn = e->fn;
    const Assembly *assembly = e->module->assemblies.at[inst_of(fn, value)->detail];
    const AsmOperand *operands = assembly->operands.at;
    Arena *arena = e->prologue.arena;
    Substitute *substitutes = arena_zeroed(arena, Substitute, assembly->operands.count);
    uint32_t output_count = assembly->operands.count - operand_count(fn, value);
    for (uint32_t i = 0; i < output_count; i++)
        substitutes[i].held = new_operand_register(e, operands[i].type);
    for (uint32_t i = output_count; i < assembly->operands.count; i++)
        substitutes[i] = place_input(e, &operands[i], operand(fn, value, i - output_count), substitutes);

    bool has_byte_floats = strstr(assembly->text, ".e4m3") || strstr(assembly->text, ".e5m2");
    e->version = max_u32(e->version, has_byte_floats ? VERSION_WITH_BYTE_FLOATS : VERSION_FOR_INLINE_PTX);
    write_text(e, value, assembly->text, substitutes);

    PtxRegister *results = arena_uninitialized(arena, PtxRegister, output_count);
    for (uint32_t i = 0; i < output_count; i++)
        results[i] = move_out(e, substitutes[i].held, operands[i].type);
    if (type_of(fn, value) == TYPE_TUPLE)
        map_slot(arena, &e->tuples, value)->pointer = results;
    else if (output_count)
        ptx_statement(e, "mov.%t %r, %r", operands[0].type, register_of(e, value), results[0]);
}
