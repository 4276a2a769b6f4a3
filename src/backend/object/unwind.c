#include "backend/object/unwind.h"

#include "backend/object/assembly.h"
#include "base/bits.h"

#include <assert.h>
#include <string.h>

enum {
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEFINE = 0x0c,
    CFA_ADVANCE_SHORT = 0x40,
    CFA_SAVED_AT = 0x80,
    CFA_UNSAVED = 0xc0,
    CFA_SHORT_LIMIT = 0x40,
    POINTER_UNSIGNED_4 = 0x03,
    POINTER_RELATIVE_SIGNED_4 = 0x1b,
    POINTER_INDIRECT = 0x80,
    POINTER_OMITTED = 0xff,
    SAVED_REGISTER_SIZE = 8,
};

static void begin_rule(UnwindRules *rules, uint32_t offset, uint32_t opcode)
{
    assert(offset >= rules->offset);
    uint32_t step = offset - rules->offset;
    rules->offset = offset;

    if (step > UINT16_MAX) {
        buffer_u8(&rules->bytes, CFA_ADVANCE_4);
        buffer_u32(&rules->bytes, step);
    } else if (step > UINT8_MAX) {
        buffer_u8(&rules->bytes, CFA_ADVANCE_2);
        buffer_u16(&rules->bytes, (uint16_t)step);
    } else if (step >= CFA_SHORT_LIMIT) {
        buffer_u8(&rules->bytes, CFA_ADVANCE_1);
        buffer_u8(&rules->bytes, (uint8_t)step);
    } else if (step) {
        buffer_u8(&rules->bytes, (uint8_t)(CFA_ADVANCE_SHORT | step));
    }
    buffer_u8(&rules->bytes, (uint8_t)opcode);
}

void unwind_frame_address(UnwindRules *rules, uint32_t offset, uint32_t reg, uint64_t distance)
{
    begin_rule(rules, offset, CFA_DEFINE);
    buffer_uleb128(&rules->bytes, reg);
    buffer_uleb128(&rules->bytes, distance);
}

void unwind_saved_register(UnwindRules *rules, uint32_t offset, uint32_t reg, uint64_t below)
{
    assert(reg < CFA_SHORT_LIMIT && below % SAVED_REGISTER_SIZE == 0);
    begin_rule(rules, offset, CFA_SAVED_AT | reg);
    buffer_uleb128(&rules->bytes, below / SAVED_REGISTER_SIZE);
}

void unwind_unsaved_register(UnwindRules *rules, uint32_t offset, uint32_t reg)
{
    assert(reg < CFA_SHORT_LIMIT);
    begin_rule(rules, offset, CFA_UNSAVED | reg);
}

void unwind_remember(UnwindRules *rules, uint32_t offset)
{
    begin_rule(rules, offset, CFA_REMEMBER_STATE);
}

void unwind_restore(UnwindRules *rules, uint32_t offset)
{
    begin_rule(rules, offset, CFA_RESTORE_STATE);
}

/* ---- Call sites, in the form that C's personality routine reads. An entry is a range of code, a landing pad and an
 * action, which is none. The routine looks up the last byte of the call, so that is the whole range. ---- */

enum { CALL_SITE_SIZE = 13 };

static const uint8_t call_site_header[] = {POINTER_OMITTED, POINTER_OMITTED, POINTER_UNSIGNED_4};

static SymbolId personality_address(Object *object)
{
    const Name *routine = intern_string(&object->context->names, "__gcc_personality_v0");
    return object_address_cell(object, object_symbol(object, routine));
}

SymbolId write_call_sites(Object *object, const char *name, CallSiteArray sites)
{
    Section *section = object_section(object, name, SHT_PROGBITS, SHF_ALLOC);
    Buffer *out = &section->data;
    SymbolId table = object_label(object);
    object_define(object, table, section, out->size, 0);
    buffer_append(out, call_site_header, sizeof call_site_header);
    buffer_uleb128(out, (uint64_t)sites.count * CALL_SITE_SIZE);
    for (uint32_t i = 0; i < sites.count; i++) {
        buffer_u32(out, sites.at[i].end - 1);
        buffer_u32(out, 1);
        buffer_u32(out, sites.at[i].landing_pad);
        buffer_u8(out, 0);
    }
    return table;
}

static const char *symbol_text(Object *object, SymbolId symbol)
{
    Buffer text = buffer_make(object->arena);
    print_symbol(object, symbol, &text);
    return buffer_string(&text);
}

void print_call_sites(Object *object, const char *name, SymbolId function, CallSiteArray sites, Buffer *out)
{
    const char *start = symbol_text(object, function), *table = symbol_text(object, object_label(object));
    buffer_printf(out, "\t.cfi_personality %#x, %s\n", POINTER_INDIRECT | POINTER_RELATIVE_SIGNED_4,
                  symbol_text(object, personality_address(object)));
    buffer_printf(out, "\t.cfi_lsda %#x, %s\n", POINTER_RELATIVE_SIGNED_4, table);
    print_section_switch(object_section(object, name, SHT_PROGBITS, SHF_ALLOC), out);
    buffer_printf(out, "%s:\n", table);
    for (size_t i = 0; i < sizeof call_site_header; i++)
        buffer_printf(out, "\t.byte %#x\n", call_site_header[i]);
    buffer_printf(out, "\t.uleb128 %u\n", sites.count * CALL_SITE_SIZE);
    for (uint32_t i = 0; i < sites.count; i++)
        buffer_printf(out, "\t.long %s-1-%s, 1, %s-%s\n\t.byte 0\n", symbol_text(object, sites.at[i].end), start,
                      symbol_text(object, sites.at[i].landing_pad), start);
    buffer_puts(out, "\t.previous\n");
}

/* ---- .eh_frame ---- */

static void write_pointer(Object *object, Section *section, SymbolId symbol, uint64_t offset)
{
    object_relocate(object, section, section->data.size, object->format.relative_32, symbol, (int64_t)offset);
    buffer_u32(&section->data, 0);
}

static size_t begin_record(Buffer *out)
{
    buffer_u32(out, 0);
    return out->size;
}

static void end_record(Buffer *out, size_t start)
{
    buffer_align(out, 8);
    uint32_t length = (uint32_t)(out->size - start);
    memcpy(out->at + start - sizeof length, &length, sizeof length);
}

static void write_common_record(Object *object, Section *section, bool has_call_sites, uint32_t stack_pointer,
                                uint32_t return_address)
{
    Buffer *out = &section->data;
    size_t start = begin_record(out);
    buffer_u32(out, 0); /* marks the common record */
    buffer_u8(out, 1);  /* version */
    buffer_puts(out, has_call_sites ? "zPLR" : "zR");
    buffer_u8(out, 0);
    buffer_uleb128(out, 1); /* unit of code offsets */
    buffer_sleb128(out, -SAVED_REGISTER_SIZE);
    buffer_u8(out, (uint8_t)return_address);
    buffer_uleb128(out, has_call_sites ? 7 : 1); /* size of what the letters after "z" add: */
    if (has_call_sites) {
        buffer_u8(out, POINTER_INDIRECT | POINTER_RELATIVE_SIGNED_4);
        write_pointer(object, section, personality_address(object), 0);
        buffer_u8(out, POINTER_RELATIVE_SIGNED_4);
    }
    buffer_u8(out, POINTER_RELATIVE_SIGNED_4);

    UnwindRules on_entry = {.bytes = *out};
    unwind_frame_address(&on_entry, 0, stack_pointer, SAVED_REGISTER_SIZE);
    unwind_saved_register(&on_entry, 0, return_address, SAVED_REGISTER_SIZE);
    *out = on_entry.bytes;
    end_record(out, start);
}

void emit_unwind_tables(Object *object, uint32_t stack_pointer, uint32_t return_address)
{
    if (!object->functions.count)
        return;
    Section *section = object_section(object, ".eh_frame", SHT_X86_64_UNWIND, SHF_ALLOC);
    Buffer *out = &section->data;
    uint64_t plain_common = section_align(section, 8), common_with_sites = 0;

    write_common_record(object, section, false, stack_pointer, return_address);
    for (uint32_t i = 0; i < object->functions.count; i++) {
        const CodeRange *function = &object->functions.at[i];
        if (function->call_sites && !common_with_sites) {
            common_with_sites = out->size;
            write_common_record(object, section, true, stack_pointer, return_address);
        }
        const ObjectSymbol *symbol = &object->symbols.at[function->symbol];
        size_t start = begin_record(out);

        buffer_u32(out, (uint32_t)(start - (function->call_sites ? common_with_sites : plain_common)));
        write_pointer(object, section, symbol->section->symbol, symbol->offset);
        buffer_u32(out, (uint32_t)symbol->size);
        buffer_uleb128(out, function->call_sites ? 4 : 0); /* size of what "L" adds */
        if (function->call_sites)
            write_pointer(object, section, function->call_sites, 0);
        if (function->unwind.size)
            buffer_append(out, function->unwind.at, function->unwind.size);
        end_record(out, start);
    }
}
