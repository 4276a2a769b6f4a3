#include "ir/link.h"

#include <assert.h>

void visit_references(const Global *global, void (*visit)(void *context, Global *target, SourceLoc loc), void *context)
{
    if (global->aliasee)
        visit(context, global->aliasee, global->loc);
    for (uint32_t i = 0; i < global->addresses.count; i++)
        visit(context, global->addresses.at[i].target, global->loc);
    const Function *fn = global->body;
    if (!fn)
        return;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            ValueList operands = operands_of(fn, value);
            for (uint32_t i = 0; i < operands.count; i++) {
                if (op_of(fn, operands.at[i]) == OP_GLOBAL)
                    visit(context, global_of(fn, operands.at[i]), loc_of(fn, value));
            }
        }
    }
}

/* Gives an array that was copied by assignment storage of its own. */
#define unshare(arena, array)                                                            \
    ((array)->at = arena_copy(arena, (array)->at, (array)->count * sizeof *(array)->at), \
     (array)->capacity = (array)->count)

static Function *copy_storage(Module *module, Global *to, const Function *from)
{
    assert(!to->body);
    Function *fn = arena_copy(module->arena, from, sizeof *from);
    fn->module = module;
    fn->global = to;
    fn->arena = arena_make(module->arena->pool);
    fn->value_capacity = fn->value_count;
    fn->insts = arena_copy(&fn->arena, fn->insts, fn->value_count * sizeof(Inst));
    fn->placements = arena_copy(&fn->arena, fn->placements, fn->value_count * sizeof(Placement));
    fn->constants = arena_copy(&fn->arena, fn->constants, fn->constant_capacity * sizeof(Value));
    unshare(&fn->arena, &fn->operand_pool);
    unshare(&fn->arena, &fn->params);
    unshare(&fn->arena, &fn->slots);
    unshare(&fn->arena, &fn->blocks);
    for (Block block = 0; block < fn->blocks.count; block++) {
        BlockInfo *info = block_info(fn, block);
        unshare(&fn->arena, &info->predecessors);
        unshare(&fn->arena, &info->successors);
        unshare(&fn->arena, &info->cases);
    }
    to->body = fn;
    to->is_defined = true;
    return fn;
}

static bool brings_definition(const Importer *importer, const Global *global)
{
    return global->is_defined && (!importer->wants_definition || importer->wants_definition(importer->context, global));
}

static void copy_properties(Module *module, Global *to, const Global *from)
{
    *to = (Global){
        .id = to->id,
        .name = to->name,
        .kind = from->kind,
        .linkage = from->linkage,
        .visibility = from->visibility,
        .space = from->space,
        .attributes = from->attributes | (to->attributes & (ATTR_USED | ATTR_DECLARE_TARGET)),
        .align = from->align,
        .section = from->section,
        .loc = from->loc,
        .size = from->size,
        .signature = from->signature ? intern_signature(module, *from->signature) : NULL,
        .max_threads = from->max_threads,
        .init_priority = from->init_priority,
    };
}

/* Whether an arriving definition replaces what is present. Two strong definitions are an error. */
static bool definition_takes_over(const Module *module, const Global *present, const Global *arriving)
{
    if (!present->is_defined)
        return true;
    if (arriving->linkage != LINKAGE_EXTERNAL)
        return present->linkage == LINKAGE_INLINE_ONLY && arriving->linkage != LINKAGE_INLINE_ONLY;
    if (present->linkage != LINKAGE_EXTERNAL)
        return true;
    report_error(&module->context->diagnostics, arriving->loc, "'%s' is defined more than once", present->name->text);
    report_note(&module->context->diagnostics, present->loc, "the other definition is here");
    return false;
}

Global *module_join_name(Module *module, GlobalKind kind, const Name *name, bool is_local)
{
    Global *present = module_find(module, name);
    if (is_local)
        return module_add_internal(module, kind, name->text);
    if (present && (!global_is_local(present) || present->is_linked_in))
        return present;
    if (present)
        module_rename(module, present, module_unused_name(module, name->text));
    return module_add(module, kind, name);
}

/* The global's counterpart. Its definition, if it brings one, is left pending. */
static Global *counterpart(Importer *importer, const Global *global)
{
    Module *into = importer->into;
    array_extend_zeroed(into->arena, &importer->copies, importer->from->globals.count);
    if (importer->copies.at[global->id])
        return importer->copies.at[global->id];

    bool is_definition = brings_definition(importer, global);
    uint32_t known_count = into->globals.count;
    Global *copy = module_join_name(into, global->kind, global->name, global_is_local(global));
    importer->copies.at[global->id] = copy;
    if (is_definition && definition_takes_over(into, copy, global)) {
        if (copy->body)
            function_release(copy->body);
        copy_properties(into, copy, global);
        copy->is_defined = true;
        array_push(into->arena, &importer->pending, global->id);
    } else if (copy->id >= known_count) {
        copy_properties(into, copy, global);
        if (global->is_defined)
            copy->linkage = LINKAGE_EXTERNAL;
        if (global->kind == GLOBAL_ALIAS)
            copy->kind = global->signature ? GLOBAL_FUNCTION : GLOBAL_VARIABLE;
    } else if (!copy->is_defined && copy->space == SPACE_SHARED) {
        copy->align = max_u32(copy->align, global->align); /* all files' dynamic arrays start at one address */
    }
    return copy;
}

/* A constant that names a table of the module is made anew, and the copied one forwards to it. */
static void translate_constant(Importer *importer, const Function *from, Function *fn, Value value)
{
    Inst *inst = inst_of(fn, value);
    Value translated;
    if (inst->op == OP_GLOBAL)
        translated =
            const_global(fn, counterpart(importer, global_of(from, value)), (int64_t)immediate_of(from, value));
    else if (inst->op == OP_WIDE_CONST)
        translated = const_from_bytes(fn, inst->type, wide_const_bytes(from, value).at);
    else if (inst->op == OP_CONST)
        translated = const_bits(fn, inst->type, immediate_of(from, value));
    else if (inst->op == OP_UNDEF)
        translated = const_undef(fn, inst->type);
    else
        translated = const_block_address(fn, inst->detail);
    fn->insts[value] = (Inst){.op = OP_FORWARD, .type = type_of(fn, translated), .args = {translated}};
}

static void import_body(Importer *importer, Global *to, const Function *from)
{
    Module *into = importer->into;
    Function *fn = copy_storage(into, to, from);
    fn->constant_count = fn->constant_capacity = 0;
    for (uint32_t i = 0; i < fn->slots.count; i++)
        inst_of(fn, fn->slots.at[i])->immediate.debug_record = 0;
    for_each_block (from, block) {
        for_each_value (from, block, value) {
            ValueList operands = operands_of(from, value);
            for (uint32_t i = 0; i < operands.count; i++) {
                if (is_constant(fn, operands.at[i]))
                    translate_constant(importer, from, fn, operands.at[i]);
            }
            Inst *inst = inst_of(fn, value);
            if (inst->op == OP_CALL || inst->op == OP_VA_ARG) {
                inst->detail = intern_signature(into, *signature_of(from, value))->id;
            } else if (inst->op == OP_ASM) {
                array_push(into->arena, &into->assemblies, from->module->assemblies.at[inst->detail]);
                inst->detail = into->assemblies.count - 1;
            }
        }
    }
    for (Value value = 0; value < from->value_count; value++) {
        if (is_constant(fn, value))
            fn->insts[value] = (Inst){.op = OP_NONE};
    }
}

Global *import_global(Importer *importer, const Global *global)
{
    Global *result = counterpart(importer, global);
    while (importer->pending.count) {
        const Global *from = importer->from->globals.at[array_pop(&importer->pending)];
        Global *to = importer->copies.at[from->id];
        to->data = from->data;
        to->addresses = from->addresses;
        unshare(importer->into->arena, &to->addresses);
        for (uint32_t i = 0; i < to->addresses.count; i++)
            to->addresses.at[i].target = counterpart(importer, from->addresses.at[i].target);
        if (from->aliasee)
            to->aliasee = counterpart(importer, from->aliasee);
        if (from->body)
            import_body(importer, to, from->body);
    }
    return result;
}

static bool is_root(const Global *global)
{
    bool is_exported = !global_is_local(global) && global->linkage != LINKAGE_INLINE_ONLY;
    return (global->attributes & ATTR_USED) ||
           (global->is_defined && (is_exported || (global->attributes & (ATTR_CONSTRUCTOR | ATTR_DESTRUCTOR))));
}

void link_module(Module *into, const Module *from)
{
    Importer importer = {.into = into, .from = from};
    for_each_global (from, global) {
        if (is_root(global))
            import_global(&importer, global);
    }
    /* What an import for another target leaves behind. */
    for_each_global (from, global) {
        Global *copy = global->id < importer.copies.count ? importer.copies.at[global->id] : NULL;
        if (copy && global->is_defined && copy->loc == global->loc) {
            copy->cpu = global->cpu;
            copy->refuses_canary = global->refuses_canary;
        }
    }
}

typedef struct Reach {
    bool *is_reached;
    Global **pending;
    uint32_t pending_count;
} Reach;

static void reach(void *context, Global *global, SourceLoc loc)
{
    (void)loc;
    Reach *state = context;
    if (!state->is_reached[global->id]) {
        state->is_reached[global->id] = true;
        state->pending[state->pending_count++] = global;
    }
}

void remove_unused_globals(Module *module)
{
    Arena scratch = arena_make(module->arena->pool);
    Reach state = {.is_reached = arena_zeroed(&scratch, bool, module->globals.count),
                   .pending = arena_uninitialized(&scratch, Global *, module->globals.count)};
    for_each_global (module, global) {
        if (is_root(global))
            reach(&state, global, 0);
    }
    while (state.pending_count)
        visit_references(state.pending[--state.pending_count], reach, &state);
    for_each_global (module, global) {
        if (!state.is_reached[global->id])
            module_remove(module, global);
    }
    arena_release(&scratch);
}

void expose_global(Global *global)
{
    global->linkage = LINKAGE_EXTERNAL;
    global->visibility = VISIBILITY_DEFAULT;
}

void hide_global(Global *global)
{
    global->attributes &= ~(uint32_t)ATTR_USED;
    if (global->is_defined && !global_is_local(global))
        global->linkage = LINKAGE_INTERNAL;
}
