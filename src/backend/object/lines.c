#include "backend/object/lines.h"

#include "backend/object/dwarf.h"
#include "base/prefix_map.h"

enum {
    LINE_EXTENDED = 0,
    LINE_ADVANCE_PC = 2,
    LINE_ADVANCE_LINE = 3,
    LINE_SET_FILE = 4,
    LINE_SET_COLUMN = 5,
    LINE_SET_PROLOGUE_END = 10,
    LINE_FIRST_SPECIAL = 13,
    LINE_END_SEQUENCE = 1,
    LINE_SET_ADDRESS = 2,
    LINE_STEP_BASE = -5,
    LINE_STEP_RANGE = 14,
};

uint32_t line_table_file(Object *object, const Name *file)
{
    MapValue *number = map_slot(object->arena, &object->number_of_file, file->id);
    if (!number->number) {
        array_push(object->arena, &object->files, map_path_prefix(object->arena, object->prefix_maps, file->text));
        number->number = object->files.count;
    }
    return (uint32_t)number->number;
}

static void write_row(Buffer *out, uint32_t address_step, int64_t line_step)
{
    if (line_step < LINE_STEP_BASE || line_step >= LINE_STEP_BASE + LINE_STEP_RANGE) {
        buffer_u8(out, LINE_ADVANCE_LINE);
        buffer_sleb128(out, line_step);
        line_step = 0;
    }
    uint32_t opcode = (uint32_t)(line_step - LINE_STEP_BASE) + LINE_FIRST_SPECIAL;
    if (address_step > (UINT8_MAX - opcode) / LINE_STEP_RANGE) {
        buffer_u8(out, LINE_ADVANCE_PC);
        buffer_uleb128(out, address_step);
        address_step = 0;
    }
    buffer_u8(out, (uint8_t)(opcode + address_step * LINE_STEP_RANGE));
}

static void write_sequence(Object *object, Section *section, const CodeRange *function, const SourcePosition *positions)
{
    Buffer *out = &section->data;
    uint32_t offset = 0, file = 1, line = 1, column = 0;
    bool is_in_prologue = true;

    buffer_append(out, (uint8_t[]){LINE_EXTENDED, 9, LINE_SET_ADDRESS}, 3);
    dwarf_address(object, section, function->symbol, 0);
    for (uint32_t i = function->first_row, end = i + function->row_count; i < end; i++) {
        SourcePosition position = positions[i];
        uint32_t row_offset = object->line_rows.at[i].offset;
        if (!position.file ||
            (i + 1 < end && object->line_rows.at[i + 1].offset == row_offset && i != function->first_row))
            continue;
        if (line_table_file(object, position.file) != file) {
            buffer_u8(out, LINE_SET_FILE);
            buffer_uleb128(out, file = line_table_file(object, position.file));
        }
        if (position.column != column) {
            buffer_u8(out, LINE_SET_COLUMN);
            buffer_uleb128(out, column = position.column);
        }
        if (is_in_prologue && i != function->first_row) {
            buffer_u8(out, LINE_SET_PROLOGUE_END);
            is_in_prologue = false;
        }
        write_row(out, row_offset - offset, (int64_t)position.line - line);
        offset = row_offset;
        line = position.line;
    }
    buffer_u8(out, LINE_ADVANCE_PC);
    buffer_uleb128(out, object->symbols.at[function->symbol].size - offset);
    buffer_append(out, (uint8_t[]){LINE_EXTENDED, 1, LINE_END_SEQUENCE}, 3);
}

static void write_line_header(const Object *object, Buffer *out)
{
    static const uint8_t operand_counts[LINE_FIRST_SPECIAL - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    buffer_u16(out, DWARF_VERSION);
    buffer_u32(out, 0);
    size_t start = out->size;
    buffer_fill(out, 1, 3); /* an instruction's least size, operations in one, and whether rows start statements */
    buffer_append(out, (uint8_t[]){(uint8_t)LINE_STEP_BASE, LINE_STEP_RANGE, LINE_FIRST_SPECIAL}, 3);
    buffer_append(out, operand_counts, sizeof operand_counts);
    buffer_u8(out, 0); /* no directories */
    for (uint32_t i = 0; i < object->files.count; i++) {
        dwarf_string(out, object->files.at[i]);
        buffer_fill(out, 0, 3); /* directory, time and size */
    }
    buffer_u8(out, 0);
    dwarf_patch_length(out, start);
}

void emit_line_table(Object *object)
{
    Section *lines = dwarf_section(object, ".debug_line");
    SourcePosition *positions = arena_uninitialized(object->arena, SourcePosition, object->line_rows.count);

    for (uint32_t i = 0; i < object->line_rows.count; i++) {
        positions[i] = source_position(object->context->sources, object->line_rows.at[i].loc);
        if (positions[i].file)
            line_table_file(object, positions[i].file);
    }
    buffer_u32(&lines->data, 0);
    size_t start = lines->data.size;
    write_line_header(object, &lines->data);
    for (const CodeRange *function = object->functions.at; function < object->functions.at + object->functions.count;
         function++) {
        if (function->row_count)
            write_sequence(object, lines, function, positions);
    }
    dwarf_patch_length(&lines->data, start);
}
