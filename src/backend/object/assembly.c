#include "backend/object/assembly.h"

#include "base/bits.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES_PER_LINE = 48, SHORTEST_ZERO_RUN = 8 };

/* Something at an offset in a section that is not plain bytes. */
typedef struct Mark {
    uint32_t section;
    uint64_t offset;
    enum { MARK_SYMBOL, MARK_RELOCATION, MARK_DIFFERENCE } kind;
    uint32_t index;
} Mark;

typedef Array(Mark) MarkArray;

static void print_quoted(Bytes text, Buffer *out)
{
    buffer_u8(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = text.at[i];
        if (c == '"' || c == '\\')
            buffer_u8(out, '\\');
        if (c < ' ' || c > '~')
            buffer_printf(out, "\\%03o", c);
        else
            buffer_u8(out, c);
    }
    buffer_u8(out, '"');
}

static void print_name(const Name *name, Buffer *out)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
    if (strspn(name->text, plain) == name->length && (name->text[0] < '0' || name->text[0] > '9')) {
        buffer_append(out, name->text, name->length);
        return;
    }
    buffer_u8(out, '"');
    for (const char *c = name->text; *c; c++) {
        if (*c == '"' || *c == '\\' || *c == '\n')
            buffer_u8(out, '\\');
        buffer_u8(out, *c == '\n' ? 'n' : (uint8_t)*c);
    }
    buffer_u8(out, '"');
}

void print_symbol(const Object *object, SymbolId symbol, Buffer *out)
{
    const ObjectSymbol *entry = &object->symbols.at[symbol];
    if (entry->name || entry->type == STT_SECTION)
        print_name(entry->name ? entry->name : entry->section->name, out);
    else
        buffer_printf(out, ".Lh%u", symbol);
}

void print_line_files(const Object *object, uint32_t *printed_count, Buffer *out)
{
    while (*printed_count < object->files.count) {
        const char *path = object->files.at[(*printed_count)++];
        buffer_printf(out, "\t.file\t%u ", *printed_count);
        print_quoted((Bytes){(const uint8_t *)path, strlen(path)}, out);
        buffer_u8(out, '\n');
    }
}

void print_section_switch(const Section *section, Buffer *out)
{
    static const char *const types[] = {
        [SHT_NOBITS] = "nobits",
        [SHT_NOTE] = "note",
        [SHT_INIT_ARRAY] = "init_array",
        [SHT_FINI_ARRAY] = "fini_array",
        [SHT_PREINIT_ARRAY] = "preinit_array",
    };
    static const struct {
        uint64_t flag;
        char letter;
    } letters[] = {{SHF_ALLOC, 'a'},   {SHF_WRITE, 'w'}, {SHF_EXECINSTR, 'x'},    {SHF_MERGE, 'M'},
                   {SHF_STRINGS, 'S'}, {SHF_TLS, 'T'},   {SECTION_IS_LARGE, 'l'}, {SECTION_IS_RETAINED, 'R'}};

    buffer_puts(out, "\t.section ");
    print_name(section->name, out);
    buffer_puts(out, ",\"");
    for (size_t i = 0; i < COUNT_OF(letters); i++) {
        if (section->flags & letters[i].flag)
            buffer_u8(out, (uint8_t)letters[i].letter);
    }
    buffer_printf(out, "\",@%s",
                  section->type < COUNT_OF(types) && types[section->type] ? types[section->type] : "progbits");
    if (section->flags & SHF_MERGE)
        buffer_printf(out, ",%u", section->entry_size);
    buffer_u8(out, '\n');
}

static void print_directive(const Object *object, const char *directive, SymbolId symbol, const char *rest, Buffer *out)
{
    buffer_printf(out, "\t%s ", directive);
    print_symbol(object, symbol, out);
    buffer_puts(out, rest);
}

static void print_attributes(const Object *object, SymbolId symbol, Buffer *out)
{
    static const char *const types[] = {[STT_OBJECT] = ",@object\n",
                                        [STT_FUNC] = ",@function\n",
                                        [STT_TLS] = ",@tls_object\n",
                                        [STT_GNU_IFUNC] = ",@gnu_indirect_function\n"};
    const ObjectSymbol *entry = &object->symbols.at[symbol];
    bool is_function = entry->type == STT_FUNC || entry->type == STT_GNU_IFUNC;
    if (entry->binding == STB_WEAK || (entry->binding == STB_GLOBAL && (entry->section || is_function)))
        print_directive(object, entry->binding == STB_WEAK ? ".weak" : ".globl", symbol, "\n", out);
    if (entry->visibility != STV_DEFAULT)
        print_directive(object, entry->visibility == STV_HIDDEN ? ".hidden" : ".protected", symbol, "\n", out);
    if (entry->name && entry->type != STT_NOTYPE)
        print_directive(object, ".type", symbol, types[entry->type], out);
}

void print_symbol_definition(const Object *object, SymbolId symbol, Buffer *out)
{
    print_attributes(object, symbol, out);
    print_symbol(object, symbol, out);
    buffer_puts(out, ":\n");
}

static void print_bytes(const Section *section, uint64_t from, uint64_t to, Buffer *out)
{
    while (from < to) {
        uint64_t end = section->type == SHT_NOBITS ? to : from;
        while (end < to && !section->data.at[end])
            end++;
        if (end == to || end - from >= SHORTEST_ZERO_RUN) {
            buffer_printf(out, "\t.zero %" PRIu64 "\n", end - from);
        } else {
            end = min_u64(to, from + BYTES_PER_LINE);
            buffer_puts(out, "\t.ascii ");
            print_quoted((Bytes){section->data.at + from, end - from}, out);
            buffer_u8(out, '\n');
        }
        from = end;
    }
}

/* Returns the bytes that it stands for. */
static uint32_t print_mark(const Object *object, const Section *section, const Mark *mark, Buffer *out)
{
    static const char *const data_directives[] = {[1] = ".byte", [2] = ".short", [4] = ".long", [8] = ".quad"};

    if (mark->kind == MARK_SYMBOL) {
        const ObjectSymbol *symbol = &object->symbols.at[mark->index];
        if (symbol->name) {
            print_directive(object, ".size", mark->index, ", ", out);
            buffer_printf(out, "%" PRIu64 "\n", symbol->size);
        }
        print_symbol_definition(object, mark->index, out);
        return 0;
    }
    Difference item;
    if (mark->kind == MARK_DIFFERENCE) {
        item = section->differences.at[mark->index];
        print_directive(object, data_directives[item.size], item.symbol, "-", out);
        print_symbol(object, item.base, out);
    } else {
        Relocation relocation = section->relocations.at[mark->index];
        bool is_relative =
            relocation.type == object->format.relative_32 || relocation.type == object->format.relative_64;
        bool is_per_thread = relocation.type == object->format.thread_offset_64;
        item.addend = relocation.addend;
        item.size =
            relocation.type == object->format.absolute_32 || relocation.type == object->format.relative_32 ? 4 : 8;
        assert(is_relative || is_per_thread || item.size == 4 || relocation.type == object->format.absolute_64);
        const char *suffix = is_per_thread ? "@dtpoff" : "";
        print_directive(object, data_directives[item.size], relocation.symbol, is_relative ? "-." : suffix, out);
    }
    if (item.addend)
        buffer_printf(out, "%+" PRId64, item.addend);
    buffer_u8(out, '\n');
    return item.size;
}

static int compare_marks(const void *left, const void *right)
{
    const Mark *a = left, *b = right;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return a->index < b->index ? -1 : a->index > b->index;
}

static MarkArray list_marks(const Object *object, Arena *arena)
{
    MarkArray marks = {0};
    for (SymbolId i = 1; i < object->symbols.count; i++) {
        const ObjectSymbol *symbol = &object->symbols.at[i];
        if (symbol->section && !(symbol->section->flags & SHF_EXECINSTR) && symbol->type != STT_SECTION &&
            !symbol->alias_of)
            array_push(arena, &marks, (Mark){symbol->section->index, symbol->offset, MARK_SYMBOL, i});
    }
    for (uint32_t i = 0; i < object->sections.count; i++) {
        const Section *section = object->sections.at[i];
        for (uint32_t j = 0; !(section->flags & SHF_EXECINSTR) && j < section->relocations.count; j++)
            array_push(arena, &marks, (Mark){i, section->relocations.at[j].offset, MARK_RELOCATION, j});
        for (uint32_t j = 0; j < section->differences.count; j++)
            array_push(arena, &marks, (Mark){i, section->differences.at[j].offset, MARK_DIFFERENCE, j});
    }
    array_push(arena, &marks, (Mark){.section = UINT32_MAX});
    qsort(marks.at, marks.count, sizeof *marks.at, compare_marks);
    return marks;
}

static void print_symbols_without_data(const Object *object, Buffer *out)
{
    for (SymbolId i = 1; i < object->symbols.count; i++) {
        const ObjectSymbol *symbol = &object->symbols.at[i];
        if (symbol->alias_of) {
            print_attributes(object, i, out);
            print_directive(object, ".set", i, ", ", out);
            print_symbol(object, symbol->alias_of, out);
            buffer_u8(out, '\n');
        } else if (!symbol->section && symbol->type != STT_FUNC) {
            print_attributes(object, i, out);
        }
        if (symbol->is_common) {
            print_directive(object, ".comm", i, ",", out);
            buffer_printf(out, "%" PRIu64 ",%" PRIu64 "\n", symbol->size, symbol->offset);
        }
    }
}

void print_data(const Object *object, Buffer *out)
{
    Arena scratch = arena_make(object->arena->pool);
    const Mark *mark = list_marks(object, &scratch).at;

    if (object->file_name) {
        buffer_puts(out, "\t.file\t");
        print_quoted((Bytes){(const uint8_t *)object->file_name, strlen(object->file_name)}, out);
        buffer_u8(out, '\n');
    }
    for (uint32_t i = 0; i < object->sections.count; i++) {
        const Section *section = object->sections.at[i];
        uint64_t offset = 0;
        if (section->flags & SHF_EXECINSTR)
            continue;
        print_section_switch(section, out);
        if (section->alignment > 1)
            buffer_printf(out, "\t.p2align %u\n", log2_floor(section->alignment));
        for (; mark->section == i; mark++) {
            print_bytes(section, offset, mark->offset, out);
            offset = mark->offset + print_mark(object, section, mark, out);
        }
        print_bytes(section, offset, section_size(section), out);
    }
    print_symbols_without_data(object, out);
    arena_release(&scratch);
}
