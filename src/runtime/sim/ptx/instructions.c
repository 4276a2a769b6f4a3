/* Reads one instruction: gathers its modifiers, and hands over to its mnemonic's decoder. */
#include "runtime/sim/ptx/reader.h"

#include <string.h>

static void remove_modifier(PtxReader *reader, uint32_t index)
{
    reader->modifier_count--;
    memmove(reader->modifiers + index, reader->modifiers + index + 1,
            (reader->modifier_count - index) * sizeof(char *));
}

bool ptx_take(PtxReader *reader, const char *modifier)
{
    for (uint32_t i = 0; i < reader->modifier_count; i++) {
        if (reader->modifiers[i][1] == modifier[1] && strcmp(reader->modifiers[i], modifier) == 0) {
            remove_modifier(reader, i);
            return true;
        }
    }
    return false;
}

int ptx_take_choice(PtxReader *reader, const char *const *choices)
{
    for (int i = 0; choices[i]; i++) {
        if (ptx_take(reader, choices[i]))
            return i;
    }
    return -1;
}

int ptx_require_choice(PtxReader *reader, const char *const *choices)
{
    int choice = ptx_take_choice(reader, choices);
    if (choice < 0)
        ptx_refuse(reader, "'%s' needs a modifier such as '%s'", reader->mnemonic, choices[0]);
    return choice;
}

PtxType ptx_take_type(PtxReader *reader, PtxTypeSet allowed)
{
    PtxType type;
    for (uint32_t i = 0; i < reader->modifier_count; i++) {
        if (ptx_type_named(reader->modifiers[i], &type)) {
            remove_modifier(reader, i);
            ptx_check_instruction_type(reader, type, allowed);
            return type;
        }
    }
    ptx_refuse(reader, "'%s' lacks a type that the simulator supports", reader->mnemonic);
}

PtxValue ptx_next_source(PtxReader *reader, PtxType type, PtxValue temporary)
{
    ptx_expect(reader, ",");
    return ptx_read_source(reader, type, temporary);
}

static const PtxMnemonic *find_mnemonic(const char *name)
{
    static const PtxMnemonic *const tables[] = {ptx_memory_mnemonics, ptx_arithmetic_mnemonics, ptx_control_mnemonics,
                                                ptx_matrix_mnemonics, ptx_texture_mnemonics};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const PtxMnemonic *row = tables[i]; row->name; row++) {
            if (row->name[0] == name[0] && strcmp(row->name, name) == 0)
                return row;
        }
    }
    return NULL;
}

void ptx_read_instruction(PtxReader *reader, const Name *mnemonic)
{
    const PtxMnemonic *row = find_mnemonic(mnemonic->text);
    if (!row)
        ptx_refuse(reader, "the simulator does not model the instruction '%s'", mnemonic->text);
    reader->mnemonic = row->name;
    reader->modifier_count = 0;
    while (reader->token.kind == PTX_TOKEN_DOTTED && reader->modifier_count < PTX_MAX_MODIFIERS)
        reader->modifiers[reader->modifier_count++] = ptx_advance(reader).name->text;
    row->decode(reader, row);
    if (reader->modifier_count)
        ptx_refuse(reader, "the simulator does not model '%s' with '%s'", row->name, reader->modifiers[0]);
    ptx_expect(reader, ";");
}
