#include "codegen/unwind.h"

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
    POINTER_RELATIVE_SIGNED_4 = 0x1b,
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

static void write_common_record(Buffer *out, uint32_t stack_pointer, uint32_t return_address)
{
    size_t start = begin_record(out);
    buffer_u32(out, 0); /* marks the common record */
    buffer_u8(out, 1);  /* version */
    buffer_append(out, "zR", 3);
    buffer_uleb128(out, 1); /* unit of code offsets */
    buffer_sleb128(out, -SAVED_REGISTER_SIZE);
    buffer_u8(out, (uint8_t)return_address);
    buffer_uleb128(out, 1); /* size of what "R" adds: */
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
    uint64_t common = section_align(section, 8);

    write_common_record(out, stack_pointer, return_address);
    for (uint32_t i = 0; i < object->functions.count; i++) {
        const CodeRange *function = &object->functions.at[i];
        const ObjectSymbol *symbol = &object->symbols.at[function->symbol];
        size_t start = begin_record(out);

        buffer_u32(out, (uint32_t)(start - common));
        object_relocate(object, section, out->size, object->format.relative_32, symbol->section->symbol,
                        (int64_t)symbol->offset);
        buffer_u32(out, 0);
        buffer_u32(out, (uint32_t)symbol->size);
        buffer_uleb128(out, 0); /* no augmentation data */
        if (function->unwind.size)
            buffer_append(out, function->unwind.at, function->unwind.size);
        end_record(out, start);
    }
}
