/* The unit's functions, static variables and strings as globals.
 *
 * Only what is visible outside the unit is defined at first. Everything else is defined when something refers to
 * it, so the static and inline functions of headers cost nothing unless they are used. */
#include "front/check.h"
#include "front/tree/input_limits.h"
#include "lower/lowering.h"

static uint32_t lower_attributes(const UnitLowering *unit, const Decl *decl)
{
    static const struct {
        uint32_t in_c, in_ir;
    } pairs[] = {
        {CATTR_ALWAYS_INLINE, ATTR_ALWAYS_INLINE},
        {CATTR_NOINLINE | CATTR_OPTNONE, ATTR_NOINLINE},
        {CATTR_NORETURN, ATTR_NORETURN},
        {CATTR_CONST, ATTR_NO_MEMORY},
        {CATTR_PURE, ATTR_READS_ONLY},
        {CATTR_MALLOC, ATTR_MALLOC},
        {CATTR_COLD, ATTR_COLD},
        {CATTR_RETURNS_TWICE, ATTR_RETURNS_TWICE},
        {CATTR_KERNEL, ATTR_KERNEL},
        {CATTR_LOADER_UNINITIALIZED, ATTR_UNINITIALIZED},
    };
    uint32_t attributes = decl->storage == STORAGE_THREAD ? ATTR_THREAD_LOCAL : 0;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        attributes |= decl->attributes & pairs[i].in_c ? pairs[i].in_ir : 0;
    if (decl->kind == DECL_VARIABLE) {
        bool is_read_only =
            (decl->type->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE | QUALIFIER_ATOMIC)) == QUALIFIER_CONST;
        return attributes | (is_read_only || decl->is_constexpr ? ATTR_CONSTANT : 0);
    }
    if (decl->type->is_noreturn)
        attributes |= ATTR_NORETURN;
    /* Such a function does write: its result. And one that never returns must be called. */
    if (is_aggregate(decl->type->element) || attributes & ATTR_NORETURN)
        attributes &= ~(uint32_t)(ATTR_NO_MEMORY | ATTR_READS_ONLY);
    bool is_own = decl->is_defined && !decl->is_inline_only;
    return attributes | (is_own || !names_library_function(unit, decl) ? ATTR_NO_BUILTIN : 0);
}

static Linkage lower_linkage(const UnitLowering *unit, const Decl *decl)
{
    if (decl->linkage != CLINKAGE_EXTERNAL)
        return LINKAGE_INTERNAL;
    if (decl->attributes & CATTR_WEAK)
        return LINKAGE_WEAK;
    bool may_be_common = decl->kind == DECL_VARIABLE && decl->is_tentative && decl->storage == STORAGE_STATIC &&
                         !(decl->type->qualifiers & QUALIFIER_CONST) && !(decl->details && decl->details->section);
    may_be_common &= !(decl->details && decl->details->is_never_common);
    return may_be_common && (unit->options->common || decl->attributes & CATTR_COMMON) ? LINKAGE_COMMON
                                                                                       : LINKAGE_EXTERNAL;
}

static Visibility lower_visibility(const UnitLowering *unit, const Decl *decl)
{
    if (decl->linkage != CLINKAGE_EXTERNAL)
        return VISIBILITY_DEFAULT;
    switch (decl->visibility) {
    case CVISIBILITY_UNSET:
        return decl->is_defined && !decl->is_inline_only ? unit->options->visibility : VISIBILITY_DEFAULT;
    case CVISIBILITY_HIDDEN: return VISIBILITY_HIDDEN;
    case CVISIBILITY_PROTECTED: return VISIBILITY_PROTECTED;
    default: return VISIBILITY_DEFAULT;
    }
}

static TlsModel lower_tls_model(const UnitLowering *unit, const Decl *decl)
{
    return decl->details && decl->details->tls_model ? decl->details->tls_model - 1U : unit->options->host.tls_model;
}

static void describe_global(UnitLowering *unit, const Decl *decl, Global *global)
{
    global->kind = decl->kind == DECL_FUNCTION ? GLOBAL_FUNCTION : GLOBAL_VARIABLE;
    global->linkage =
        decl->is_defined || decl->linkage == CLINKAGE_EXTERNAL ? lower_linkage(unit, decl) : LINKAGE_EXTERNAL;
    global->visibility = lower_visibility(unit, decl);
    global->attributes |= lower_attributes(unit, decl);
    global->loc = decl->loc;
    if (decl->kind == DECL_FUNCTION) {
        global->signature = signature_for_decl(unit, decl);
        global->align = decl->alignment > 1 ? decl->alignment : 0;
        global->is_in_c_library = !decl->is_defined && is_library_function(decl->name->text);
        describe_math_function(unit, decl, global);
        global->refuses_canary = decl->attributes & CATTR_NO_STACK_PROTECTOR;
        if (decl->details)
            global->allocated_size = (SizeParameters){decl->details->size_parameter, decl->details->count_parameter};
    } else {
        global->space = (AddressSpace)decl->type->address_space;
        global->size = max_u64(decl->size, decl->type->size);
        global->align = max_u32(global->align, max_u32(decl->alignment, 1)); /* of all that name it */
        global->tls_model = lower_tls_model(unit, decl);
    }
}

static bool wants_definition(const UnitLowering *unit, const Decl *decl)
{
    /* A device has no library that would supply an inline function's external definition. */
    bool has_device_code = target_is_gpu(unit->module->target) || unit->tree->omp;
    if (decl->is_inline_only)
        return decl->body && (unit->options->optimize || decl->attributes & CATTR_ALWAYS_INLINE || has_device_code);
    return decl->is_defined || (!decl->symbol && decl->kind == DECL_VARIABLE);
}

static const Decl *definition_of_symbol(UnitLowering *unit, const Name *symbol)
{
    return map_get(&unit->definitions_by_symbol, symbol->id).pointer;
}

static Global *global_for_weak_reference(UnitLowering *unit, const Decl *decl)
{
    const Name *symbol = decl->details->alias_target;
    const Decl *definition = definition_of_symbol(unit, symbol);
    Global *global =
        definition && definition != decl ? global_for_decl(unit, definition) : module_find(unit->module, symbol);
    if (!global) {
        global = module_add(unit->module, GLOBAL_VARIABLE, symbol);
        describe_global(unit, decl, global);
        global->linkage = LINKAGE_WEAK;
    }
    return global;
}

static Global *add_nameless_global(UnitLowering *unit, const Decl *decl)
{
    const char *stem = ".literal";
    if (decl->name)
        stem = arena_printf(&unit->arena, "%s.%s", decl->function ? decl->function->name->text : "", decl->name->text);
    return module_add_internal(unit->module, GLOBAL_VARIABLE, stem);
}

Global *global_for_decl(UnitLowering *unit, const Decl *decl)
{
    Global **known = &unit->globals[decl->index];
    if (*known)
        return *known;
    if (decl->attributes & CATTR_WEAKREF && decl->details && decl->details->alias_target)
        return *known = global_for_weak_reference(unit, decl);
    /* Asm labels and builtins let several declarations name one symbol. */
    const Decl *definition = decl->symbol ? definition_of_symbol(unit, decl->symbol) : NULL;
    if (definition && definition != decl)
        return *known = global_for_decl(unit, definition);

    Global *global = decl->symbol ? module_find(unit->module, decl->symbol) : add_nameless_global(unit, decl);
    *known = global = global ? global : module_add(unit->module, GLOBAL_VARIABLE, decl->symbol);
    describe_global(unit, decl, global);
    if (wants_definition(unit, decl))
        array_push(&unit->arena, &unit->pending, decl);
    if (decl->omp)
        omp_lower_decl(unit, decl, global);
    return global;
}

Global *global_for_string(UnitLowering *unit, const StringLiteral *string)
{
    Global **known = &unit->strings[string->index];
    if (*known)
        return *known;
    const Name *text = intern(&unit->context->names, (const char *)string->bytes.at, string->bytes.size);
    MapValue *equal = map_slot(&unit->arena, &unit->strings_by_text, pair_key(text->id, string->element_size));
    if (!equal->pointer)
        equal->pointer = module_add_constant(unit->module, ".str", string->bytes, string->element_size);
    return *known = equal->pointer;
}

static DataAddress lower_static_address(UnitLowering *unit, const StaticAddress *slot)
{
    const AddressConstant *address = &slot->address;
    DataAddress result = {.offset = slot->offset, .addend = address->offset, .size = (uint8_t)slot->type->size};
    if (slot->type->kind == CTYPE_POINTER)
        result.space = slot->type->element->address_space;
    if (address->label) {
        LabelAddress label = address_of_label(unit, address->label);
        result.target = label.function;
        result.block = label.block;
        result.minus_block = address->minus_label ? address_of_label(unit, address->minus_label).block : NO_BLOCK;
    } else {
        result.target = address->decl ? global_for_decl(unit, address->decl) : global_for_string(unit, address->string);
    }
    return result;
}

void set_initial_data(UnitLowering *unit, Global *global, const StaticData *data)
{
    Arena *arena = unit->module->arena;
    size_t size = data->bytes.size;
    while (size && !data->bytes.at[size - 1])
        size--;
    global->data = (Bytes){size ? arena_copy(arena, data->bytes.at, size) : NULL, size};
    array_reserve(arena, &global->addresses, data->address_count);
    for (uint32_t i = 0; i < data->address_count; i++)
        global->addresses.at[global->addresses.count++] = lower_static_address(unit, &data->addresses[i]);
}

static void define_alias(UnitLowering *unit, const Decl *decl, Global *global)
{
    const Decl *target = decl;
    for (uint32_t steps = 0; target && target->details && target->details->alias_target; steps++) {
        global->attributes |= target->details->target_is_resolver ? ATTR_RESOLVED : 0;
        target =
            steps < unit->tree->definitions.count ? definition_of_symbol(unit, target->details->alias_target) : NULL;
    }
    if (global->attributes & ATTR_RESOLVED && target_is_gpu(unit->module->target))
        report_error(diagnostics_of(unit), decl->loc, "the 'ifunc' attribute is not supported on GPUs");
    if (!target || target->is_inline_only) {
        report_error(diagnostics_of(unit), decl->loc, "alias must point to a defined variable or function");
        return;
    }
    global->kind = GLOBAL_ALIAS;
    global->aliasee = global_for_decl(unit, target);
    global->is_defined = true;
}

/* Appends zeros up to each short pointer of an object with no initializer, and then its null. */
static void append_null_pointers(Buffer *bytes, uint64_t offset, const CType *type)
{
    if (!type->size || !ctype_holds_short_pointer(type))
        return;
    if (type->kind == CTYPE_POINTER) {
        buffer_fill(bytes, 0, offset - bytes->size);
        buffer_fill(bytes, UINT8_MAX, type->size);
    } else if (type->kind == CTYPE_ARRAY) {
        for (uint64_t at = 0; at < type->size; at += type->element->size)
            append_null_pointers(bytes, offset + at, type->element);
    } else {
        for (const Member *member = type->tag->members; member < type->tag->members + type->tag->member_count;
             member++) {
            append_null_pointers(bytes, offset + member->offset, member->type);
            if (type->kind == CTYPE_UNION && (member->name || !member->is_bit_field))
                break;
        }
    }
}

static void set_implicit_data(UnitLowering *unit, Global *global, const CType *type)
{
    if (type->size > MAX_STATIC_DATA_SIZE)
        report_fatal(diagnostics_of(unit), global->loc, "an initializer cannot reach past 2 GiB");
    Buffer bytes = buffer_make(unit->module->arena);
    append_null_pointers(&bytes, 0, type);
    global->data = buffer_bytes(&bytes);
}

static void define_variable(UnitLowering *unit, const Decl *decl, Global *global)
{
    global->is_defined = true;
    if (decl->type->kind == CTYPE_ARRAY && global->size >= LARGE_ARRAY_ALIGNMENT && !global->section &&
        !target_is_gpu(unit->module->target))
        global->align = max_u32(global->align, LARGE_ARRAY_ALIGNMENT);
    if (decl->data)
        set_initial_data(unit, global, decl->data);
    else if (ctype_holds_short_pointer(decl->type) && global->space != SPACE_SHARED &&
             !(global->attributes & ATTR_UNINITIALIZED))
        set_implicit_data(unit, global, decl->type);
    if (unit->options->debug_info)
        describe_static_variable(unit, NULL, decl);
}

static void define_global(UnitLowering *unit, const Decl *decl)
{
    Global *global = unit->globals[decl->index];
    if (decl->attributes & CATTR_USED)
        global->attributes |= ATTR_USED;
    if (decl->attributes & CATTR_RETAIN)
        global->attributes |= ATTR_RETAINED;
    if (decl->details)
        global->section = decl->details->section;
    if (decl->details && decl->details->alias_target)
        define_alias(unit, decl, global);
    else if (decl->kind == DECL_FUNCTION)
        lower_function(unit, decl, global);
    else
        define_variable(unit, decl, global);
}

static void define_pending(UnitLowering *unit)
{
    for (uint32_t i = 0; i < unit->pending.count; i++)
        define_global(unit, unit->pending.at[i]);
    unit->pending.count = 0;
}

static bool is_always_defined(const UnitLowering *unit, const Decl *decl)
{
    if (decl->is_inline_only || decl->attributes & CATTR_WEAKREF)
        return false;
    /* A debugger should find the variables that the code never reads. */
    bool is_for_debugger = unit->options->debug_info && !unit->options->optimize && decl->kind == DECL_VARIABLE;
    return decl->linkage == CLINKAGE_EXTERNAL ||
           decl->attributes & (CATTR_USED | CATTR_CONSTRUCTOR | CATTR_DESTRUCTOR) || is_for_debugger;
}

static void index_definitions(UnitLowering *unit)
{
    for (uint32_t i = 0; i < unit->tree->definitions.count; i++) {
        Decl *decl = unit->tree->definitions.at[i];
        if (!decl->symbol || decl->attributes & CATTR_WEAKREF)
            continue;
        MapValue *known = map_slot(&unit->arena, &unit->definitions_by_symbol, decl->symbol->id);
        const Decl *earlier = known->pointer;
        if (!earlier || earlier->is_inline_only)
            known->pointer = decl;
        else if (earlier != decl && !decl->is_inline_only)
            report_error(diagnostics_of(unit), decl->loc, "symbol '%s' is already defined", decl->symbol->text);
    }
}

Module *lower_unit(Context *context, const TranslationUnit *tree, const LowerOptions *options)
{
    Module *module = module_create(context, options->target, tree->path);
    if (tree->uses_x86_intrinsics)
        module->target.cpu = cpu_for_intrinsics(module->target.cpu);
    module->is_pic = options->is_pic;
    module->host = options->host;
    module->host.has_intrinsics = tree->uses_x86_intrinsics;
    UnitLowering unit = {
        context, module, tree, .command_options = options, .options = options, .arena = arena_make(&context->pool)};
    unit.globals = arena_zeroed(&unit.arena, Global *, tree->decl_count);
    unit.signatures = arena_zeroed(&unit.arena, const Signature *, tree->decl_count);
    unit.strings = arena_zeroed(&unit.arena, Global *, tree->string_count);
    unit.layouts = arena_zeroed(&unit.arena, Layout, tree->types.tag_count);
    index_definitions(&unit);
    index_library_functions(&unit);

    for (uint32_t i = 0; i < tree->definitions.count; i++) {
        if (is_always_defined(&unit, tree->definitions.at[i]))
            global_for_decl(&unit, tree->definitions.at[i]);
    }
    define_pending(&unit);
    if (tree->omp) {
        omp_lower_unit(&unit);
        define_pending(&unit);
    }
    describe_tags(&unit);
    for (uint32_t i = 0; i < tree->assembly.count; i++)
        array_push(module->arena, &module->file_assembly, arena_printf(module->arena, "%s", tree->assembly.at[i]));
    arena_release(&unit.arena);
    return context->diagnostics.error_count ? NULL : module;
}
