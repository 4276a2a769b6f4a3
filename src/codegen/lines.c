#include "codegen/lines.h"

#include <string.h>

enum {
    DWARF_VERSION = 4,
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

enum { TAG_COMPILE_UNIT = 0x11, TAG_SUBPROGRAM = 0x2e, LANGUAGE_C11 = 0x1d };
enum {
    AT_NAME = 0x03,
    AT_STATEMENT_LIST = 0x10,
    AT_LOW_PC = 0x11,
    AT_HIGH_PC = 0x12,
    AT_LANGUAGE = 0x13,
    AT_DIRECTORY = 0x1b,
    AT_PRODUCER = 0x25,
    AT_RANGES = 0x55
};
enum { FORM_ADDRESS = 0x01, FORM_DATA_4 = 0x06, FORM_STRING = 0x08, FORM_DATA_1 = 0x0b, FORM_SECTION_OFFSET = 0x17 };

uint32_t line_table_file(Object *object, const Name *file)
{
    MapValue *number = map_slot(object->arena, &object->number_of_file, file->id);
    if (!number->number) {
        array_push(object->arena, &object->files, file->text);
        number->number = object->files.count;
    }
    return (uint32_t)number->number;
}

static void write_string(Buffer *out, const char *text)
{
    buffer_append(out, text, strlen(text) + 1);
}

static void write_code_address(Object *object, Section *section, const CodeRange *function, uint64_t offset)
{
    const ObjectSymbol *symbol = &object->symbols.at[function->symbol];
    object_relocate(object, section, section->data.size, object->format.absolute_64, symbol->section->symbol,
                    (int64_t)(symbol->offset + offset));
    buffer_u64(&section->data, 0);
}

static void write_section_offset(Object *object, Section *section, const char *target)
{
    object_relocate(object, section, section->data.size, object->format.absolute_32,
                    object_section(object, target, SHT_PROGBITS, 0)->symbol, 0);
    buffer_u32(&section->data, 0);
}

/* Fills in the 4 bytes before `start` with the size of what follows them. */
static void patch_length(Buffer *out, size_t start)
{
    uint32_t length = (uint32_t)(out->size - start);
    memcpy(out->at + start - sizeof length, &length, sizeof length);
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
    write_code_address(object, section, function, 0);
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
    static const uint8_t parameters[] = {
        1,
        1,
        1, /* an instruction's least size, operations in one, and whether rows start statements */
        (uint8_t)LINE_STEP_BASE,
        LINE_STEP_RANGE,
        LINE_FIRST_SPECIAL,
        0,
        1,
        1,
        1,
        1,
        0,
        0,
        0,
        1,
        0,
        0,
        1, /* operands of each standard opcode */
        0, /* no directories */
    };
    buffer_u16(out, DWARF_VERSION);
    buffer_u32(out, 0);
    size_t start = out->size;
    buffer_append(out, parameters, sizeof parameters);
    for (uint32_t i = 0; i < object->files.count; i++) {
        write_string(out, object->files.at[i]);
        buffer_fill(out, 0, 3); /* directory, time and size */
    }
    buffer_u8(out, 0);
    patch_length(out, start);
}

void emit_line_table(Object *object)
{
    Section *lines = object_section(object, ".debug_line", SHT_PROGBITS, 0);
    Section *ranges = object_section(object, ".debug_ranges", SHT_PROGBITS, 0);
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
        if (object->symbols.at[function->symbol].size) {
            write_code_address(object, ranges, function, 0);
            write_code_address(object, ranges, function, object->symbols.at[function->symbol].size);
        }
    }
    patch_length(&lines->data, start);
    buffer_fill(&ranges->data, 0, 16);
}

void emit_line_tables_only(Object *object, const Name *source_name, const char *directory)
{
    enum { UNIT = 1, FUNCTION = 2 };
    static const uint8_t abbreviations[] = {
        UNIT,
        TAG_COMPILE_UNIT,
        true,
        AT_PRODUCER,
        FORM_STRING,
        AT_LANGUAGE,
        FORM_DATA_1,
        AT_NAME,
        FORM_STRING,
        AT_DIRECTORY,
        FORM_STRING,
        AT_STATEMENT_LIST,
        FORM_SECTION_OFFSET,
        AT_LOW_PC,
        FORM_ADDRESS,
        AT_RANGES,
        FORM_SECTION_OFFSET,
        0,
        0,
        FUNCTION,
        TAG_SUBPROGRAM,
        false,
        AT_NAME,
        FORM_STRING,
        AT_LOW_PC,
        FORM_ADDRESS,
        AT_HIGH_PC,
        FORM_DATA_4,
        0,
        0,
        0,
    };
    emit_line_table(object);
    buffer_append(&object_section(object, ".debug_abbrev", SHT_PROGBITS, 0)->data, abbreviations, sizeof abbreviations);

    Section *info = object_section(object, ".debug_info", SHT_PROGBITS, 0);
    Buffer *out = &info->data;
    buffer_u32(out, 0);
    size_t start = out->size;
    buffer_u16(out, DWARF_VERSION);
    write_section_offset(object, info, ".debug_abbrev");
    buffer_u8(out, 8); /* the size of an address */

    buffer_u8(out, UNIT);
    write_string(out, "Heddle");
    buffer_u8(out, LANGUAGE_C11);
    write_string(out, source_name->text);
    write_string(out, directory);
    write_section_offset(object, info, ".debug_line");
    buffer_u64(out, 0);
    write_section_offset(object, info, ".debug_ranges");
    for (uint32_t i = 0; i < object->functions.count; i++) {
        const CodeRange *function = &object->functions.at[i];
        buffer_u8(out, FUNCTION);
        write_string(out, object->symbols.at[function->symbol].name->text);
        write_code_address(object, info, function, 0);
        buffer_u32(out, (uint32_t)object->symbols.at[function->symbol].size);
    }
    buffer_u8(out, 0);
    patch_length(out, start);
}
