#include "ir/debug.h"

DebugId debug_add(Module *module, DebugId parent, DebugRecord record)
{
    if (!module->debug_info) {
        module->debug_info = arena_new(module->arena, DebugInfo);
        array_push(module->arena, &module->debug_info->records, (DebugRecord){0});
    }
    DebugId id = module->debug_info->records.count;
    record.parent = parent;
    array_push(module->arena, &module->debug_info->records, record);
    if (parent) {
        DebugRecord *above = debug_record(module, parent);
        *(above->last_child ? &debug_record(module, above->last_child)->next : &above->first_child) = id;
        above->last_child = id;
    }
    return id;
}

void debug_locate(const Module *module, DebugId variable, uint32_t frame_register, int64_t offset)
{
    DebugRecord *record = debug_record(module, variable);
    record->is_in_frame = true;
    record->frame_register = (uint8_t)frame_register;
    record->number = offset;
}
