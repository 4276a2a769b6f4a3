/* .debug_info: one entry for each debug record. Abbreviations are made as entries of new shapes appear. */
#include "backend/object/debug_info.h"

#include "backend/object/debug_spans.h"
#include "backend/object/dwarf.h"
#include "backend/object/lines.h"
#include "base/bits.h"
#include "base/prefix_map.h"

#include <assert.h>

enum { TAG_COMPILE_UNIT = 0x11, LANGUAGE_CXX = 0x04, LANGUAGE_C11 = 0x1d, WAS_INLINED = 1 };

static const uint8_t tags[] = {
    [DEBUG_BASE_TYPE] = 0x24,    [DEBUG_POINTER] = 0x0f,  [DEBUG_CONST] = 0x26,       [DEBUG_VOLATILE] = 0x35,
    [DEBUG_RESTRICT] = 0x37,     [DEBUG_ATOMIC] = 0x47,   [DEBUG_TYPEDEF] = 0x16,     [DEBUG_ARRAY] = 0x01,
    [DEBUG_STRUCT] = 0x13,       [DEBUG_UNION] = 0x17,    [DEBUG_ENUMERATION] = 0x04, [DEBUG_FUNCTION_TYPE] = 0x15,
    [DEBUG_DIMENSION] = 0x21,    [DEBUG_MEMBER] = 0x0d,   [DEBUG_ENUMERATOR] = 0x28,  [DEBUG_MORE_PARAMETERS] = 0x18,
    [DEBUG_PARAMETER] = 0x05,    [DEBUG_VARIABLE] = 0x34, [DEBUG_SCOPE] = 0x0b,       [DEBUG_FUNCTION] = 0x2e,
    [DEBUG_INLINED_CALL] = 0x1d,
};

typedef enum {
    AT_LOCATION = 0x02,
    AT_NAME = 0x03,
    AT_BYTE_SIZE = 0x0b,
    AT_BIT_SIZE = 0x0d,
    AT_STATEMENT_LIST = 0x10,
    AT_LOW_PC = 0x11,
    AT_HIGH_PC = 0x12,
    AT_LANGUAGE = 0x13,
    AT_DIRECTORY = 0x1b,
    AT_CONST_VALUE = 0x1c,
    AT_INLINE = 0x20,
    AT_PRODUCER = 0x25,
    AT_PROTOTYPED = 0x27,
    AT_ORIGIN = 0x31,
    AT_COUNT = 0x37,
    AT_MEMBER_LOCATION = 0x38,
    AT_FILE = 0x3a,
    AT_LINE = 0x3b,
    AT_DECLARATION = 0x3c,
    AT_ENCODING = 0x3e,
    AT_EXTERNAL = 0x3f,
    AT_FRAME_BASE = 0x40,
    AT_TYPE = 0x49,
    AT_RANGES = 0x55,
    AT_CALL_FILE = 0x58,
    AT_CALL_LINE = 0x59,
    AT_BIT_OFFSET = 0x6b,
    AT_LINKAGE_NAME = 0x6e,
    AT_VECTOR = 0x2107,
} Attribute;

typedef enum {
    FORM_ADDRESS = 0x01,
    FORM_STRING = 0x08,
    FORM_SIGNED = 0x0d,
    FORM_UNSIGNED = 0x0f,
    FORM_REFERENCE = 0x13,
    FORM_SECTION_OFFSET = 0x17,
    FORM_EXPRESSION = 0x18,
    FORM_PRESENT = 0x19,
} Form;

enum {
    PUSH_ADDRESS = 0x03,
    DEREFERENCE = 0x06,
    PUSH_8_BYTES = 0x0e,
    PUSH_REGISTER_PLUS = 0x70,
    PUSH_FRAME_ADDRESS = 0x9c,
    THREAD_ADDRESS = 0xe0
};

typedef struct Reference {
    size_t at;
    DebugId target;
} Reference;

typedef struct Writer {
    Object *object;
    const Module *module;
    Arena arena;
    Section *info, *abbreviations, *ranges;
    Buffer shape; /* the abbreviation of the entry being written */
    size_t entry_start;
    Map code_of_shape;
    uint32_t *offsets; /* by DebugId */
    Array(Reference) references;
    const CodeRange *function;
    FunctionSpans spans; /* of that function */
    BitSet is_inlined;   /* by DebugId */
} Writer;

/* ---- Entries and attributes ---- */

static void begin_entry(Writer *w, uint8_t tag, bool has_children)
{
    w->shape.size = 0;
    buffer_u8(&w->shape, tag);
    buffer_u8(&w->shape, has_children);
    w->entry_start = w->info->data.size;
    buffer_u8(&w->info->data, 0);
}

static void end_entry(Writer *w)
{
    buffer_u16(&w->shape, 0);
    const Name *shape = intern(&w->object->context->names, (const char *)w->shape.at, w->shape.size);
    MapValue *code = map_slot(&w->arena, &w->code_of_shape, shape->id);
    if (!code->number) {
        code->number = w->code_of_shape.count;
        assert(code->number < 128 && "there are too few shapes to need a second byte");
        buffer_u8(&w->abbreviations->data, (uint8_t)code->number);
        buffer_append(&w->abbreviations->data, w->shape.at, w->shape.size);
    }
    w->info->data.at[w->entry_start] = (uint8_t)code->number;
}

/* Returns where the value goes. */
static Buffer *attribute(Writer *w, Attribute name, Form form)
{
    buffer_uleb128(&w->shape, name);
    buffer_u8(&w->shape, (uint8_t)form);
    return &w->info->data;
}

static void add_number(Writer *w, Attribute name, uint64_t number)
{
    buffer_uleb128(attribute(w, name, FORM_UNSIGNED), number);
}

static void add_flag(Writer *w, Attribute name, bool is_set)
{
    if (is_set)
        attribute(w, name, FORM_PRESENT);
}

static void add_reference(Writer *w, Attribute name, DebugId target)
{
    if (!target)
        return;
    array_push(&w->arena, &w->references, (Reference){w->info->data.size, target});
    buffer_u32(attribute(w, name, FORM_REFERENCE), 0);
}

static void write_section_offset(Writer *w, const Section *target, uint64_t offset)
{
    object_relocate(w->object, w->info, w->info->data.size, w->object->format.absolute_32, target->symbol,
                    (int64_t)offset);
    buffer_u32(&w->info->data, 0);
}

static void write_code_address(Writer *w, Section *section, const CodeRange *function, CodeOffset offset)
{
    if (w->object->is_text)
        dwarf_address(w->object, section, offset, 0);
    else
        dwarf_address(w->object, section, function->symbol, offset);
}

static void add_range(Writer *w, const CodeRange *function, Extent extent)
{
    write_code_address(w, w->ranges, function, extent.start);
    write_code_address(w, w->ranges, function, extent.end);
}

static void begin_ranges(Writer *w)
{
    attribute(w, AT_RANGES, FORM_SECTION_OFFSET);
    write_section_offset(w, w->ranges, w->ranges->data.size);
}

static void end_ranges(Writer *w)
{
    buffer_fill(&w->ranges->data, 0, 2 * sizeof(uint64_t));
}

static void add_extents(Writer *w, ExtentArray extents)
{
    begin_ranges(w);
    for (uint32_t i = 0; i < extents.count; i++)
        add_range(w, w->function, extents.at[i]);
    end_ranges(w);
}

static void add_position(Writer *w, Attribute file, Attribute line, SourceLoc loc)
{
    SourcePosition position = source_position(w->object->context->sources, loc);
    if (position.file) {
        add_number(w, file, line_table_file(w->object, position.file));
        add_number(w, line, position.line);
    }
}

/* ---- Inlined calls ---- */

static void write_inlined_call(Writer *w, InlinedFrame *frame)
{
    DebugId callee = debug_record(w->module, frame->call)->type;
    frame->is_written = true;
    bitset_add(w->is_inlined, callee);
    begin_entry(w, tags[DEBUG_INLINED_CALL], frame->children.count);
    add_reference(w, AT_ORIGIN, callee);
    add_extents(w, frame->extents);
    add_position(w, AT_CALL_FILE, AT_CALL_LINE, frame->call_loc);
    end_entry(w);
    for (uint32_t i = 0; i < frame->children.count; i++)
        write_inlined_call(w, frame->children.at[i]);
    if (frame->children.count)
        buffer_u8(&w->info->data, 0);
}

/* Scopes end from the inside out, so each call goes to the innermost one that holds it. */
static void write_inlined_calls(Writer *w, SpanList spans)
{
    for (uint32_t i = 0; i < spans.count; i++) {
        if (spans.at[i].outermost_call && !spans.at[i].outermost_call->is_written)
            write_inlined_call(w, spans.at[i].outermost_call);
    }
}

/* What the inlined calls of a function refer to. */
static void write_origin(Writer *w, const DebugRecord *function, DebugId id)
{
    w->offsets[id] = (uint32_t)w->info->data.size;
    begin_entry(w, tags[DEBUG_FUNCTION], false);
    dwarf_string(attribute(w, AT_NAME, FORM_STRING), function->name->text);
    add_position(w, AT_FILE, AT_LINE, function->loc);
    add_reference(w, AT_TYPE, function->type);
    add_number(w, AT_INLINE, WAS_INLINED);
    end_entry(w);
}

/* ---- Records ---- */

static void add_static_location(Writer *w, const Global *global)
{
    add_flag(w, AT_EXTERNAL, !global_is_local(global));
    if (global->is_removed || !global->is_defined)
        return;
    SymbolId symbol = object_symbol(w->object, global->name);
    bool is_per_thread = global->attributes & ATTR_THREAD_LOCAL;
    Buffer *out = attribute(w, AT_LOCATION, FORM_EXPRESSION);
    buffer_u8(out, 1 + sizeof(uint64_t) + is_per_thread);
    buffer_u8(out, is_per_thread ? PUSH_8_BYTES : PUSH_ADDRESS);
    if (!is_per_thread) {
        dwarf_address(w->object, w->info, symbol, 0);
        return;
    }
    object_relocate(w->object, w->info, out->size, w->object->format.thread_offset_64, symbol, 0);
    buffer_u64(out, 0);
    buffer_u8(out, THREAD_ADDRESS);
}

static void add_frame_location(Writer *w, const DebugRecord *variable)
{
    Buffer *out = attribute(w, AT_LOCATION, FORM_EXPRESSION);
    buffer_u8(out, 0);
    size_t start = out->size;
    buffer_u8(out, PUSH_REGISTER_PLUS + variable->frame_register);
    buffer_sleb128(out, variable->number);
    if (variable->is_indirect)
        buffer_u8(out, DEREFERENCE);
    out->at[start - 1] = (uint8_t)(out->size - start);
}

static void add_code(Writer *w)
{
    const ObjectSymbol *symbol = &w->object->symbols.at[w->function->symbol];
    add_flag(w, AT_EXTERNAL, symbol->binding != STB_LOCAL);
    attribute(w, AT_LOW_PC, FORM_ADDRESS);
    write_code_address(w, w->info, w->function, w->function->start);
    if (w->object->is_text) {
        attribute(w, AT_HIGH_PC, FORM_ADDRESS);
        write_code_address(w, w->info, w->function, w->function->end);
    } else {
        add_number(w, AT_HIGH_PC, w->function->end);
    }
    buffer_append(attribute(w, AT_FRAME_BASE, FORM_EXPRESSION), (uint8_t[]){1, PUSH_FRAME_ADDRESS}, 2);
}

static void add_own_attributes(Writer *w, const DebugRecord *record)
{
    switch (record->kind) {
    case DEBUG_BASE_TYPE: add_number(w, AT_ENCODING, record->encoding); break;
    case DEBUG_ARRAY: add_flag(w, AT_VECTOR, record->is_vector); break;
    case DEBUG_STRUCT:
    case DEBUG_UNION:
    case DEBUG_ENUMERATION: add_flag(w, AT_DECLARATION, record->is_incomplete); break;
    case DEBUG_DIMENSION:
        add_reference(w, AT_COUNT, record->length_variable);
        if (!record->is_incomplete)
            add_number(w, AT_COUNT, (uint64_t)record->number);
        break;
    case DEBUG_MEMBER:
        add_number(w, record->bit_width ? AT_BIT_OFFSET : AT_MEMBER_LOCATION, (uint64_t)record->number);
        if (record->bit_width)
            add_number(w, AT_BIT_SIZE, record->bit_width);
        break;
    case DEBUG_ENUMERATOR: buffer_sleb128(attribute(w, AT_CONST_VALUE, FORM_SIGNED), record->number); break;
    case DEBUG_PARAMETER:
    case DEBUG_VARIABLE:
        if (record->global)
            add_static_location(w, record->global);
        else if (record->is_in_frame)
            add_frame_location(w, record);
        break;
    case DEBUG_SCOPE: add_extents(w, extents_of_spans(spans_in_scope(w->object, &w->spans, record), &w->arena)); break;
    case DEBUG_FUNCTION: add_code(w); break;
    default: break;
    }
}

/* Device code from C++ has no records, only its symbols. A debugger decodes those if it is told the language. */
static bool is_mangled(const Module *module, const Name *name)
{
    return !module->debug_info && strncmp(name->text, "_Z", 2) == 0;
}

static void write_record(Writer *w, const DebugRecord *record, DebugId id)
{
    if (record->kind == DEBUG_SCOPE && !record->first_child)
        return;
    w->offsets[id] = (uint32_t)w->info->data.size;
    bool has_children = record->first_child || (record->kind == DEBUG_FUNCTION && w->spans.frame->children.count);
    begin_entry(w, tags[record->kind], has_children);
    if (record->name)
        dwarf_string(attribute(w, AT_NAME, FORM_STRING), record->name->text);
    if (record->name && is_mangled(w->module, record->name))
        dwarf_string(attribute(w, AT_LINKAGE_NAME, FORM_STRING), record->name->text);
    add_position(w, AT_FILE, AT_LINE, record->name ? record->loc : 0);
    if (record->size || (record->kind == DEBUG_STRUCT && !record->is_incomplete))
        add_number(w, AT_BYTE_SIZE, record->size);
    add_reference(w, AT_TYPE, record->type);
    add_flag(w, AT_PROTOTYPED, record->has_prototype);
    add_own_attributes(w, record);
    end_entry(w);
    for (DebugId child = record->first_child; child; child = debug_record(w->module, child)->next)
        write_record(w, debug_record(w->module, child), child);
    if (record->kind == DEBUG_SCOPE || record->kind == DEBUG_FUNCTION)
        write_inlined_calls(w, record->kind == DEBUG_SCOPE ? spans_in_scope(w->object, &w->spans, record)
                                                           : w->spans.spans);
    if (has_children)
        buffer_u8(&w->info->data, 0);
}

static void write_function(Writer *w, const CodeRange *function)
{
    const Name *name = w->object->symbols.at[function->symbol].name;
    const Global *global = module_find(w->module, name);
    DebugId id = global && w->module->debug_info ? global->debug_record : 0;
    w->function = function;
    Arena arena = arena_make(w->arena.pool);
    w->spans = find_spans(w->object, w->module, function, &arena);
    write_record(w, id ? debug_record(w->module, id) : &(DebugRecord){.kind = DEBUG_FUNCTION, .name = name}, id);
    arena_release(&arena);
}

static void write_unit_entry(Writer *w, const char *directory)
{
    const Object *object = w->object;
    begin_entry(w, TAG_COMPILE_UNIT, true);
    dwarf_string(attribute(w, AT_PRODUCER, FORM_STRING), "Heddle");
    bool is_cxx = false;
    for (uint32_t i = 0; i < object->functions.count; i++)
        is_cxx |= is_mangled(w->module, object->symbols.at[object->functions.at[i].symbol].name);
    add_number(w, AT_LANGUAGE, is_cxx ? LANGUAGE_CXX : LANGUAGE_C11);
    dwarf_string(attribute(w, AT_NAME, FORM_STRING),
                 map_path_prefix(&w->arena, object->prefix_maps, w->module->source_name->text));
    if (directory)
        dwarf_string(attribute(w, AT_DIRECTORY, FORM_STRING),
                     map_path_prefix(&w->arena, object->prefix_maps, directory));
    attribute(w, AT_STATEMENT_LIST, FORM_SECTION_OFFSET);
    write_section_offset(w, dwarf_section(w->object, ".debug_line"), 0);
    buffer_u64(attribute(w, AT_LOW_PC, FORM_ADDRESS), 0);
    begin_ranges(w);
    for (uint32_t i = 0; i < object->functions.count; i++) {
        const CodeRange *function = &object->functions.at[i];
        add_range(w, function, (Extent){function->start, function->end});
    }
    end_ranges(w);
    end_entry(w);
}

void emit_debug_info(Object *object, const Module *module, const char *directory)
{
    uint32_t record_count = module->debug_info ? module->debug_info->records.count : 1;
    Writer w = {object, module, .arena = arena_make(object->arena->pool)};
    w.info = dwarf_section(object, ".debug_info");
    w.abbreviations = dwarf_section(object, ".debug_abbrev");
    w.ranges = dwarf_section(object, ".debug_ranges");
    w.shape = buffer_make(&w.arena);
    w.offsets = arena_zeroed(&w.arena, uint32_t, record_count);
    w.is_inlined = bitset_make(&w.arena, record_count);

    Buffer *out = &w.info->data;
    buffer_u32(out, 0);
    size_t start = out->size;
    buffer_u16(out, DWARF_VERSION);
    write_section_offset(&w, w.abbreviations, 0);
    buffer_u8(out, sizeof(uint64_t));
    write_unit_entry(&w, directory);
    for (uint32_t i = 0; i < object->functions.count; i++)
        write_function(&w, &object->functions.at[i]);
    for (DebugId id = 1; id < record_count; id++) {
        const DebugRecord *record = debug_record(module, id);
        if (bitset_has(w.is_inlined, id))
            write_origin(&w, record, id);
        else if (!record->parent && record->kind < DEBUG_FUNCTION)
            write_record(&w, record, id);
    }
    buffer_u8(out, 0);
    dwarf_patch_length(out, start);
    buffer_u8(&w.abbreviations->data, 0);
    for (uint32_t i = 0; i < w.references.count; i++)
        memcpy(out->at + w.references.at[i].at, &w.offsets[w.references.at[i].target], sizeof(uint32_t));
    if (!object->is_text)
        emit_line_table(object);
    arena_release(&w.arena);
}
