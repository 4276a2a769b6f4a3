#include "ir/module.h"

#include "ir/ir.h"

#include <assert.h>
#include <string.h>

Module *module_create(Context *context, Target target, const Name *source_name)
{
    Module *module = arena_new(&context->arena, Module);
    *module = (Module){.context = context, .arena = &context->arena, .target = target, .source_name = source_name};
    return module;
}

Global *module_find(const Module *module, const Name *name)
{
    return map_get(&module->globals_by_name, name->id).pointer;
}

static void bind_name(Module *module, const Name *name, Global *global)
{
    MapValue *slot = map_slot(module->arena, &module->globals_by_name, name->id);
    assert(!global || !slot->pointer);
    slot->pointer = global;
}

Global *module_add(Module *module, GlobalKind kind, const Name *name)
{
    Global *global = arena_uninitialized(module->arena, Global, 1);
    *global = (Global){
        .id = module->globals.count, .name = name, .kind = kind, .align = 1, .init_priority = DEFAULT_INIT_PRIORITY};
    array_push(module->arena, &module->globals, global);
    bind_name(module, name, global);
    return global;
}

Global *module_find_named(const Module *module, const char *name)
{
    return module_find(module, intern_string(&module->context->names, name));
}

const Name *module_unused_name(Module *module, const char *stem)
{
    const Name *name = intern_string(&module->context->names, stem);
    for (uint32_t suffix = module->globals.count; module_find(module, name); suffix++)
        name = intern_format(&module->context->names, "%s.%u", stem, suffix);
    return name;
}

Global *module_add_internal(Module *module, GlobalKind kind, const char *stem)
{
    Global *global = module_add(module, kind, module_unused_name(module, stem));
    global->linkage = LINKAGE_INTERNAL;
    return global;
}

Global *module_declare_function(Module *module, const char *name, const Signature *signature)
{
    const Name *interned = intern_string(&module->context->names, name);
    Global *global = module_find(module, interned);
    if (!global) {
        global = module_add(module, GLOBAL_FUNCTION, interned);
        global->signature = signature;
    }
    return global;
}

Global *module_add_constant(Module *module, const char *stem, Bytes data, uint32_t align)
{
    Global *global = module_add_internal(module, GLOBAL_VARIABLE, stem);
    global->linkage = LINKAGE_PRIVATE;
    global->attributes = ATTR_CONSTANT;
    global->is_defined = true;
    global->align = align;
    global->size = data.size;
    global->data = (Bytes){arena_copy(module->arena, data.at, data.size), data.size};
    return global;
}

void module_rename(Module *module, Global *global, const Name *name)
{
    bind_name(module, global->name, NULL);
    bind_name(module, name, global);
    global->name = name;
}

void module_remove(Module *module, Global *global)
{
    if (global->body)
        function_release(global->body);
    bind_name(module, global->name, NULL);
    global->is_removed = true;
}

static uint64_t hash_params(uint64_t hash, uint32_t count, const Param *params)
{
    for (uint32_t i = 0; i < count; i++) {
        const Param *param = &params[i];
        hash = hash_mix(hash, param->type | (uint64_t)param->attributes << 16 | param->layout.size << 24);
    }
    return hash_mix(hash, count);
}

static bool same_layout(const Layout *a, const Layout *b)
{
    if (a->size != b->size || a->align != b->align || a->is_complex != b->is_complex ||
        a->field_count != b->field_count)
        return false;
    for (uint32_t i = 0; i < a->field_count; i++) {
        if (a->fields[i].offset != b->fields[i].offset || a->fields[i].type != b->fields[i].type)
            return false;
    }
    return true;
}

static bool same_params(uint32_t count, const Param *a, const Param *b)
{
    for (uint32_t i = 0; i < count; i++) {
        if (a[i].type != b[i].type || a[i].passing != b[i].passing || a[i].attributes != b[i].attributes ||
            !same_layout(&a[i].layout, &b[i].layout))
            return false;
    }
    return true;
}

static bool same_signature(const Signature *a, const Signature *b)
{
    return a->param_count == b->param_count && a->fixed_count == b->fixed_count && a->result_count == b->result_count &&
           a->is_variadic == b->is_variadic && same_params(a->param_count, a->params, b->params) &&
           same_params(a->result_count, a->results, b->results);
}

static const Param *copy_params(Arena *arena, uint32_t count, const Param *params)
{
    Param *copy = arena_copy(arena, params, count * sizeof *params);
    for (uint32_t i = 0; i < count; i++) {
        Layout *layout = &copy[i].layout;
        layout->fields = arena_copy(arena, layout->fields, layout->field_count * sizeof *layout->fields);
    }
    return copy;
}

/* Both tables below are keyed by a hash; a different entry with the same hash takes the next key. */

const Signature *intern_signature(Module *module, Signature wanted)
{
    if (!wanted.is_variadic)
        wanted.fixed_count = wanted.param_count;
    uint64_t hash = hash_params(hash_params(wanted.fixed_count, wanted.param_count, wanted.params), wanted.result_count,
                                wanted.results);
    for (uint64_t key = hash >> 1;; key++) {
        MapValue *slot = map_slot(module->arena, &module->signatures_by_hash, key);
        if (!slot->pointer) {
            wanted.id = module->signatures.count;
            wanted.params = copy_params(module->arena, wanted.param_count, wanted.params);
            wanted.results = copy_params(module->arena, wanted.result_count, wanted.results);
            slot->pointer = arena_copy(module->arena, &wanted, sizeof wanted);
            array_push(module->arena, &module->signatures, slot->pointer);
            return slot->pointer;
        }
        if (same_signature(slot->pointer, &wanted))
            return slot->pointer;
    }
}

const Signature *simple_signature(Module *module, Type result, uint32_t param_count, const Type *params)
{
    Param *direct = arena_zeroed(module->arena, Param, param_count);
    for (uint32_t i = 0; i < param_count; i++)
        direct[i].type = params[i];
    return intern_signature(module, (Signature){.param_count = param_count,
                                                .params = direct,
                                                .result_count = result != TYPE_VOID,
                                                .results = &(Param){.type = result}});
}

uint32_t intern_wide_constant(Module *module, Bytes bytes)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < bytes.size; i++)
        hash = hash_mix(hash + 1, bytes.at[i]);
    for (uint64_t key = hash >> 1;; key++) {
        MapValue *slot = map_slot(module->arena, &module->wide_constants_by_hash, key);
        if (!slot->number) {
            Bytes copy = {arena_copy(module->arena, bytes.at, bytes.size), bytes.size};
            array_push(module->arena, &module->wide_constants, copy);
            slot->number = module->wide_constants.count;
        }
        Bytes known = module->wide_constants.at[slot->number - 1];
        if (known.size == bytes.size && memcmp(known.at, bytes.at, bytes.size) == 0)
            return (uint32_t)slot->number - 1;
    }
}
