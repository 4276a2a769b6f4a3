#include "backend/object/object.h"

#include "base/bits.h"

Object *object_create(Context *context, Arena *arena, ObjectFormat format)
{
    Object *object = arena_new(arena, Object);
    *object = (Object){.context = context, .arena = arena, .format = format};
    array_push(arena, &object->symbols, (ObjectSymbol){0});
    return object;
}

Section *object_section(Object *object, const char *name, uint32_t type, uint64_t flags)
{
    const Name *interned = intern_string(&object->context->names, name);
    MapValue *known = map_slot(object->arena, &object->section_of_name, interned->id);
    if (known->pointer)
        return known->pointer;

    Section *section = known->pointer = arena_new(object->arena, Section);
    *section = (Section){
        .name = interned,
        .index = object->sections.count,
        .type = type,
        .flags = flags,
        .alignment = 1,
        .data = buffer_make(object->arena),
        .symbol = object->symbols.count,
    };
    array_push(object->arena, &object->sections, section);
    array_push(object->arena, &object->symbols, (ObjectSymbol){.section = section, .type = STT_SECTION});
    return section;
}

Section *object_text_section(Object *object)
{
    return object_section(object, ".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
}

Section *object_rodata_section(Object *object)
{
    return object_section(object, ".rodata", SHT_PROGBITS, SHF_ALLOC);
}

uint64_t section_align(Section *section, uint32_t alignment)
{
    section->alignment = max_u32(section->alignment, alignment);
    if (section->type == SHT_NOBITS)
        section->zero_size = align_up(section->zero_size, alignment);
    else
        buffer_align(&section->data, alignment);
    return section_size(section);
}

SymbolId object_symbol(Object *object, const Name *name)
{
    MapValue *known = map_slot(object->arena, &object->symbol_of_name, name->id);
    if (!known->number) {
        known->number = object->symbols.count;
        array_push(object->arena, &object->symbols, (ObjectSymbol){.name = name, .binding = STB_GLOBAL});
    }
    return (SymbolId)known->number;
}

SymbolId object_label(Object *object)
{
    array_push(object->arena, &object->symbols, (ObjectSymbol){.binding = STB_LOCAL});
    return object->symbols.count - 1;
}

void object_define(Object *object, SymbolId symbol, Section *section, uint64_t offset, uint64_t size)
{
    ObjectSymbol *entry = &object->symbols.at[symbol];
    entry->section = section;
    entry->offset = offset;
    entry->size = size;
}

void object_relocate(Object *object, Section *section, uint64_t offset, uint32_t type, SymbolId symbol, int64_t addend)
{
    array_push(object->arena, &section->relocations, (Relocation){offset, addend, symbol, type});
}

SymbolId object_address_cell(Object *object, SymbolId symbol)
{
    MapValue *known = map_slot(object->arena, &object->cell_of_symbol, symbol);
    if (known->number)
        return (SymbolId)known->number;
    Section *section = object_section(object, ".data.rel.ro", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE);
    uint64_t offset = section_align(section, 8);
    object_relocate(object, section, offset, object->format.absolute_64, symbol, 0);
    buffer_u64(&section->data, 0);
    SymbolId cell = object_label(object);
    object_define(object, cell, section, offset, 8);
    known->number = cell;
    return cell;
}

void object_add_line(Object *object, CodeOffset offset, SourceLoc loc)
{
    LineRow *last = object->line_rows.count > object->finished_rows ? &array_last(&object->line_rows) : NULL;
    if (!loc || (last && last->loc == loc))
        return;
    array_push(object->arena, &object->line_rows, (LineRow){offset, loc});
}

CodeRange *object_finish_function(Object *object, SymbolId symbol, Bytes unwind)
{
    CodeRange range = {
        .symbol = symbol,
        .end = (CodeOffset)object->symbols.at[symbol].size,
        .unwind = {unwind.size ? arena_copy(object->arena, unwind.at, unwind.size) : NULL, unwind.size},
        .first_row = object->finished_rows,
        .row_count = object->line_rows.count - object->finished_rows,
    };
    array_push(object->arena, &object->functions, range);
    object->finished_rows = object->line_rows.count;
    return &array_last(&object->functions);
}
