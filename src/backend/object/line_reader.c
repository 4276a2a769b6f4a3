#include "backend/object/line_reader.h"

#include "base/array.h"
#include "base/cursor.h"

enum { FORM_STRING = 0x08, FORM_DATA1 = 0x0b, FORM_UDATA = 0x0f, FORM_DATA16 = 0x1e, FORM_LINE_STRP = 0x1f };
enum { CONTENT_PATH = 1, CONTENT_DIRECTORY = 2 };
enum { EXTENDED_END_SEQUENCE = 1, EXTENDED_SET_ADDRESS = 2 };
enum {
    LINE_EXTENDED,
    LINE_COPY,
    LINE_ADVANCE_PC,
    LINE_ADVANCE_LINE,
    LINE_SET_FILE,
    LINE_SET_COLUMN,
    LINE_CONST_ADD_PC = 8,
    LINE_FIXED_ADVANCE_PC
};

typedef struct LineTable {
    LineVisitor *visit;
    void *context;
    Arena *arena;
    Bytes strings;
    ByteCursor cursor;
    StringArray folders, files;
    uint32_t instruction_length, line_range, opcode_base;
    int32_t line_base;
    Bytes operand_counts;
    /* The row being built, and the last that was finished. */
    uint64_t address, file, line, column;
    LineSpan previous;
} LineTable;

static uint64_t read_fixed(LineTable *table, uint32_t size)
{
    return cursor_number(&table->cursor, size, false);
}

/* Folder 0 is where the compiler ran, and is left out. */
static void add_path(LineTable *table, StringArray *paths, const char *name, uint64_t folder)
{
    bool is_inside = folder && folder < table->folders.count && name[0] != '/';
    const char *path =
        arena_printf(table->arena, "%s%s%s", is_inside ? table->folders.at[folder] : "", is_inside ? "/" : "", name);
    array_push(table->arena, paths, path);
}

static void read_described_paths(LineTable *table, StringArray *paths)
{
    uint64_t count = read_fixed(table, 1), contents[UINT8_MAX], forms[UINT8_MAX];
    for (uint64_t i = 0; i < count; i++) {
        contents[i] = cursor_leb128(&table->cursor, false);
        forms[i] = cursor_leb128(&table->cursor, false);
    }
    for (uint64_t entries = cursor_leb128(&table->cursor, false); entries && count && !table->cursor.overran;
         entries--) {
        const char *name = "";
        uint64_t folder = 0;
        for (uint64_t i = 0; i < count; i++) {
            const char *text = "";
            uint64_t number = 0;
            switch (forms[i]) {
            case FORM_STRING: text = cursor_string(&table->cursor); break;
            case FORM_LINE_STRP: text = string_in_table(table->strings, read_fixed(table, 4)); break;
            case FORM_DATA1: number = read_fixed(table, 1); break;
            case FORM_UDATA: number = cursor_leb128(&table->cursor, false); break;
            default: cursor_take(&table->cursor, forms[i] == FORM_DATA16 ? 16 : UINT64_MAX); break;
            }
            name = contents[i] == CONTENT_PATH ? text : name;
            folder = contents[i] == CONTENT_DIRECTORY ? number : folder;
        }
        add_path(table, paths, name, folder);
    }
}

static void read_listed_paths(LineTable *table)
{
    add_path(table, &table->folders, "", 0);
    add_path(table, &table->files, "", 0);
    for (const char *name; *(name = cursor_string(&table->cursor));)
        add_path(table, &table->folders, name, 0);
    for (const char *name; *(name = cursor_string(&table->cursor));) {
        add_path(table, &table->files, name, cursor_leb128(&table->cursor, false));
        cursor_leb128(&table->cursor, false); /* its time */
        cursor_leb128(&table->cursor, false); /* its size */
    }
}

static bool read_line_header(LineTable *table)
{
    uint64_t version = read_fixed(table, 2);
    cursor_take(&table->cursor, version >= 5 ? 2 : 0);
    uint64_t header_length = read_fixed(table, 4);
    ByteCursor body = table->cursor;
    cursor_take(&body, header_length);
    table->instruction_length = (uint32_t)read_fixed(table, 1);
    cursor_take(&table->cursor, version >= 4 ? 2 : 1);
    table->line_base = (int32_t)sign_extend(read_fixed(table, 1), 8);
    table->line_range = (uint32_t)read_fixed(table, 1);
    table->opcode_base = (uint32_t)read_fixed(table, 1);
    table->operand_counts = cursor_take(&table->cursor, table->opcode_base - 1);
    if (version >= 5) {
        read_described_paths(table, &table->folders);
        read_described_paths(table, &table->files);
    } else {
        read_listed_paths(table);
    }
    bool is_whole = !table->cursor.overran && table->line_range;
    table->cursor = body;
    return is_whole;
}

static void finish_row(LineTable *table)
{
    table->previous.end = table->address;
    if (table->previous.file && table->previous.start < table->previous.end)
        table->visit(table->context, &table->previous);
    const char *file = table->line && table->file < table->files.count ? table->files.at[table->file] : NULL;
    table->previous = (LineSpan){table->address, 0, file, (uint32_t)table->line, (uint32_t)table->column};
}

static void start_sequence(LineTable *table)
{
    table->address = table->column = 0;
    table->file = table->line = 1;
    table->previous = (LineSpan){0};
}

static void run_extended_opcode(LineTable *table)
{
    ByteCursor operands = {.rest = cursor_take(&table->cursor, cursor_leb128(&table->cursor, false))};
    uint64_t opcode = cursor_number(&operands, 1, false);
    if (opcode == EXTENDED_SET_ADDRESS)
        table->address = cursor_number(&operands, 8, false);
    if (opcode == EXTENDED_END_SEQUENCE) {
        finish_row(table);
        start_sequence(table);
    }
}

static void run_line_opcode(LineTable *table)
{
    uint32_t opcode = (uint32_t)read_fixed(table, 1);
    if (opcode >= table->opcode_base) {
        table->address += (uint64_t)((opcode - table->opcode_base) / table->line_range) * table->instruction_length;
        table->line += (uint64_t)table->line_base + (opcode - table->opcode_base) % table->line_range;
        finish_row(table);
        return;
    }
    switch (opcode) {
    case LINE_EXTENDED: run_extended_opcode(table); break;
    case LINE_COPY: finish_row(table); break;
    case LINE_ADVANCE_PC: table->address += cursor_leb128(&table->cursor, false) * table->instruction_length; break;
    case LINE_ADVANCE_LINE: table->line += cursor_leb128(&table->cursor, true); break;
    case LINE_SET_FILE: table->file = cursor_leb128(&table->cursor, false); break;
    case LINE_SET_COLUMN: table->column = cursor_leb128(&table->cursor, false); break;
    case LINE_CONST_ADD_PC:
        table->address += (uint64_t)((255 - table->opcode_base) / table->line_range) * table->instruction_length;
        break;
    case LINE_FIXED_ADVANCE_PC: table->address += read_fixed(table, 2); break;
    default:
        for (uint32_t i = 0; i < table->operand_counts.at[opcode - 1]; i++)
            cursor_leb128(&table->cursor, false);
    }
}

void read_line_spans(Arena *arena, Bytes lines, Bytes line_strings, LineVisitor *visit, void *context)
{
    for (ByteCursor units = {.rest = lines}; units.rest.size;) {
        LineTable table = {visit, context, arena, line_strings,
                           .cursor.rest = cursor_take(&units, cursor_number(&units, 4, false))};
        start_sequence(&table);
        for (bool is_readable = read_line_header(&table); is_readable && table.cursor.rest.size;)
            run_line_opcode(&table);
    }
}
