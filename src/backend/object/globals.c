#include "backend/object/globals.h"

#include "base/bits.h"

#include <string.h>

enum { WRITABLE = SHF_ALLOC | SHF_WRITE };

static uint8_t symbol_type(const Global *global)
{
    for (; global->kind == GLOBAL_ALIAS; global = global->aliasee) {
        if (global->attributes & ATTR_RESOLVED)
            return STT_GNU_IFUNC;
    }
    if (global->attributes & ATTR_THREAD_LOCAL)
        return STT_TLS;
    if (!global->is_defined || global->linkage == LINKAGE_INLINE_ONLY)
        return STT_NOTYPE;
    return global->kind == GLOBAL_FUNCTION ? STT_FUNC : STT_OBJECT;
}

SymbolId global_symbol(Object *object, const Global *global)
{
    static const uint8_t visibilities[] = {
        [VISIBILITY_DEFAULT] = STV_DEFAULT, [VISIBILITY_HIDDEN] = STV_HIDDEN, [VISIBILITY_PROTECTED] = STV_PROTECTED};

    array_extend_zeroed(object->arena, &object->symbol_of_global, global->id + 1);
    SymbolId *known = &object->symbol_of_global.at[global->id];
    if (*known)
        return *known;

    bool is_nameless = global->linkage == LINKAGE_PRIVATE && global->kind == GLOBAL_VARIABLE &&
                       !(global->attributes & ATTR_THREAD_LOCAL);
    *known = is_nameless ? object_label(object) : object_symbol(object, global->name);
    ObjectSymbol *symbol = &object->symbols.at[*known];
    symbol->binding = global_is_local(global) ? STB_LOCAL : global->linkage == LINKAGE_WEAK ? STB_WEAK : STB_GLOBAL;
    symbol->visibility = global_is_local(global) ? STV_DEFAULT : visibilities[global->visibility];
    symbol->type = symbol_type(global);
    return *known;
}

SymbolId block_symbol(Object *object, const Global *function, Block block)
{
    MapValue *known = map_slot(object->arena, &object->symbol_of_block, pair_key(function->id, block));
    if (!known->number)
        known->number = object_label(object);
    return (SymbolId)known->number;
}

static uint64_t retention_of(const Global *global)
{
    return global->attributes & ATTR_RETAINED ? SECTION_IS_RETAINED : 0;
}

static Section *section_for(Object *object, const char *kind, const Global *global, bool is_separate, uint32_t type,
                            uint64_t flags)
{
    is_separate |= retention_of(global) != 0;
    return object_section(object, is_separate ? arena_printf(object->arena, "%s.%s", kind, global->name->text) : kind,
                          type, flags | retention_of(global));
}

Section *function_section(Object *object, const Global *function, bool is_separate)
{
    if (!function->section)
        return section_for(object, ".text", function, is_separate, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
    Section *section = object_section(object, function->section->text, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
    section->flags |= retention_of(function);
    return section;
}

static bool is_all_zero(const Global *variable)
{
    for (size_t i = 0; i < variable->data.size; i++) {
        if (variable->data.at[i])
            return false;
    }
    return !variable->addresses.count;
}

static bool is_plain_string(const Global *variable)
{
    return variable->linkage == LINKAGE_PRIVATE && variable->align <= 1 && !variable->addresses.count &&
           variable->data.size && strnlen((const char *)variable->data.at, variable->data.size) + 1 == variable->size;
}

/* Whether `name` is `family`, or that and a dotted suffix. */
static bool is_in_family(const char *name, const char *family)
{
    size_t length = strlen(family);
    return strncmp(name, family, length) == 0 && (name[length] == '.' || !name[length]);
}

static Section *named_section(Object *object, const Global *variable, uint64_t flags)
{
    static const struct {
        const char *family;
        uint32_t type;
    } special[] = {
        {".init_array", SHT_INIT_ARRAY},
        {".fini_array", SHT_FINI_ARRAY},
        {".preinit_array", SHT_PREINIT_ARRAY},
        {".note", SHT_NOTE},
        {".bss", SHT_NOBITS},
        {".tbss", SHT_NOBITS},
    };
    uint32_t type = SHT_PROGBITS;
    for (size_t i = 0; i < COUNT_OF(special); i++) {
        if (is_in_family(variable->section->text, special[i].family))
            type = special[i].type;
    }
    Section *section = object_section(object, variable->section->text, type, flags);
    section->flags |= flags | retention_of(variable);
    return section;
}

static bool is_large_data(const Module *module, const Global *variable)
{
    enum { LARGEST_SMALL_DATA = 65536 }; /* as gcc and clang have it */
    return module->host.code_model == CODE_MODEL_MEDIUM && variable->size > LARGEST_SMALL_DATA &&
           variable->linkage != LINKAGE_PRIVATE && !(variable->attributes & ATTR_THREAD_LOCAL);
}

bool may_be_far(const Module *module, const Global *global)
{
    while (global->kind == GLOBAL_ALIAS)
        global = global->aliasee;
    if (module->host.code_model == CODE_MODEL_SMALL || global->kind != GLOBAL_VARIABLE)
        return false;
    /* Another file may give it more elements than this one declares. */
    return is_large_data(module, global) || !definition_is_final(global);
}

static Section *large_section(Object *object, const Global *variable, bool is_separate)
{
    if (variable->attributes & ATTR_CONSTANT && !variable->addresses.count)
        return section_for(object, ".lrodata", variable, is_separate, SHT_PROGBITS, SHF_ALLOC | SECTION_IS_LARGE);
    if (is_all_zero(variable))
        return section_for(object, ".lbss", variable, is_separate, SHT_NOBITS, WRITABLE | SECTION_IS_LARGE);
    return section_for(object, ".ldata", variable, is_separate, SHT_PROGBITS, WRITABLE | SECTION_IS_LARGE);
}

static Section *variable_section(Object *object, const Global *variable, bool is_separate, bool is_large)
{
    bool is_thread_local = variable->attributes & ATTR_THREAD_LOCAL;
    bool is_constant = variable->attributes & ATTR_CONSTANT && !is_thread_local;
    uint64_t flags = is_constant && !variable->addresses.count ? SHF_ALLOC : WRITABLE | (is_thread_local ? SHF_TLS : 0);

    if (variable->section)
        return named_section(object, variable, flags);
    if (is_large)
        return large_section(object, variable, is_separate);
    if (is_constant && is_plain_string(variable)) {
        Section *strings = object_section(object, ".rodata.str1.1", SHT_PROGBITS, SHF_ALLOC | SHF_MERGE | SHF_STRINGS);
        strings->entry_size = 1;
        return strings;
    }
    if (is_constant)
        return section_for(object, variable->addresses.count ? ".data.rel.ro" : ".rodata", variable, is_separate,
                           SHT_PROGBITS, flags);
    if (is_all_zero(variable))
        return section_for(object, is_thread_local ? ".tbss" : ".bss", variable, is_separate, SHT_NOBITS, flags);
    return section_for(object, is_thread_local ? ".tdata" : ".data", variable, is_separate, SHT_PROGBITS, flags);
}

static void emit_address(Object *object, Section *section, uint64_t offset, const DataAddress *address)
{
    SymbolId symbol =
        address->block ? block_symbol(object, address->target, address->block) : global_symbol(object, address->target);

    if (address->minus_block) {
        SymbolId base = block_symbol(object, address->target, address->minus_block);
        uint64_t distance =
            object->symbols.at[symbol].offset - object->symbols.at[base].offset + (uint64_t)address->addend;
        memcpy(section->data.at + offset, &distance, address->size);
        array_push(object->arena, &section->differences,
                   (Difference){offset, address->addend, symbol, base, address->size});
        return;
    }
    memset(section->data.at + offset, 0, address->size);
    object_relocate(object, section, offset,
                    address->size == 8 ? object->format.absolute_64 : object->format.absolute_32, symbol,
                    address->addend);
}

static void emit_variable(Object *object, const Global *variable, bool is_separate, bool is_large)
{
    SymbolId symbol = global_symbol(object, variable);
    uint32_t alignment = max_u32(variable->align, 1);

    if (variable->linkage == LINKAGE_COMMON && !variable->section && !(variable->attributes & ATTR_THREAD_LOCAL)) {
        object->symbols.at[symbol].is_common = true;
        object_define(object, symbol, NULL, alignment, variable->size);
        return;
    }
    Section *section = variable_section(object, variable, is_separate, is_large);
    uint64_t offset = section_align(section, alignment);
    /* Distinct objects have distinct addresses, even empty ones; but a named section may be read as an array. */
    uint64_t size = variable->section ? variable->size : max_u64(variable->size, 1);

    object_define(object, symbol, section, offset, variable->size);
    if (section->type == SHT_NOBITS) {
        if (!is_all_zero(variable))
            report_error(&object->context->diagnostics, variable->loc,
                         "'%s' has a nonzero initializer, but section '%s' holds only zeros", variable->name->text,
                         section->name->text);
        section->zero_size += size;
        return;
    }
    if (variable->data.size)
        buffer_append(&section->data, variable->data.at, variable->data.size);
    buffer_fill(&section->data, 0, size - variable->data.size);
    for (uint32_t i = 0; i < variable->addresses.count; i++)
        emit_address(object, section, offset + variable->addresses.at[i].offset, &variable->addresses.at[i]);
}

static void list_function(Object *object, const Global *function, const char *list, uint32_t type)
{
    if (function->init_priority != DEFAULT_INIT_PRIORITY)
        list = arena_printf(object->arena, "%s.%05u", list, function->init_priority);
    Section *section = object_section(object, list, type, WRITABLE);
    object_relocate(object, section, section_align(section, 8), object->format.absolute_64,
                    global_symbol(object, function), 0);
    buffer_u64(&section->data, 0);
}

static void emit_alias(Object *object, const Global *alias)
{
    const Global *target = alias;
    while (target->kind == GLOBAL_ALIAS)
        target = target->aliasee;
    SymbolId symbol = global_symbol(object, alias), original = global_symbol(object, target);
    ObjectSymbol definition = object->symbols.at[original];

    if (!target->is_defined || definition.is_common)
        report_error(&object->context->diagnostics, alias->loc,
                     "alias '%s' must point to a defined variable or function", alias->name->text);
    object_define(object, symbol, definition.section, definition.offset, definition.size);
    object->symbols.at[symbol].alias_of = original;
}

void emit_variables(Object *object, const Module *module, bool is_separate)
{
    for_each_global (module, global) {
        if (!global->is_defined || global->linkage == LINKAGE_INLINE_ONLY)
            continue;
        bool is_in_shared_memory = global->space == SPACE_SHARED && target_is_gpu(module->target);
        if (global->kind == GLOBAL_VARIABLE && !is_in_shared_memory)
            emit_variable(object, global, is_separate, is_large_data(module, global));
        if (global->attributes & ATTR_CONSTRUCTOR)
            list_function(object, global, ".init_array", SHT_INIT_ARRAY);
        if (global->attributes & ATTR_DESTRUCTOR)
            list_function(object, global, ".fini_array", SHT_FINI_ARRAY);
    }
    for_each_global (module, global) {
        if (global->kind == GLOBAL_ALIAS)
            emit_alias(object, global);
    }
}
