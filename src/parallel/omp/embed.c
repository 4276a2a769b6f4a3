/* Copies the device code out of a module, and embeds it as a piece that registers itself with the offload runtime.
 *
 * Needs:  the module as lowering left it: no pass that knows the host has run.
 * Method: the device code is what target regions and `declare target` reach. Its functions and plain constants are
 *         copied. Every other variable stays a declaration, which the runtime binds by its address on the host, and so
 *         does the address of a function. Those that are static get names that no other piece has.
 * Cost:   linear in the device code. */
#include "parallel/omp/omp.h"

#include "base/text.h"
#include "ir/link.h"
#include "ir/stored/stored.h"
#include "parallel/omp/calls.h"

/* Before the constructors of programs, whose priorities start at 101. */
enum { REGISTRATION_PRIORITY = 100 };

enum { REACHED = 1, IS_SYMBOL = 2, IS_RESIDENT = 4 };

typedef struct Embedding {
    Module *module;
    Arena arena;
    uint8_t *states; /* by global */
    Array(Global *) reached;
    Importer importer;
    bool has_regions;
} Embedding;

static bool is_copied(void *context, const Global *global)
{
    (void)context;
    if (global->kind != GLOBAL_VARIABLE)
        return !(global->attributes & ATTR_HOST_ONLY);
    if (global->space == SPACE_SHARED || omp_is_critical_lock(global))
        return true;
    return global->attributes & ATTR_CONSTANT && definition_is_final(global) && !global->addresses.count &&
           !(global->attributes & ATTR_TARGET_LINK);
}

/* A static local has a name that C could not give it, and goes wherever its function does. */
static bool lives_on_devices(const Global *global)
{
    return global->attributes & (ATTR_DECLARE_TARGET | ATTR_CONSTANT) ||
           (global_is_local(global) && strchr(global->name->text, '.'));
}

static void reach(Embedding *embedding, Global *global, unsigned state)
{
    uint8_t *known = &embedding->states[global->id];
    /* Device code goes past an alias, in whichever piece it names one. */
    if (omp_original_of(global))
        reach(embedding, omp_original_of(global), IS_SYMBOL);
    if (global->kind == GLOBAL_VARIABLE && !(global->attributes & ATTR_THREAD_LOCAL)) {
        bool is_needed = state & IS_SYMBOL || global->attributes & ATTR_DECLARE_TARGET || !is_copied(NULL, global);
        bool may_reside = global->is_defined && !(global->attributes & ATTR_TARGET_LINK);
        state |= (is_needed ? IS_SYMBOL : 0) |
                 (is_needed && may_reside && (state & IS_SYMBOL || lives_on_devices(global)) ? IS_RESIDENT : 0);
    }
    if (!*known)
        array_push(&embedding->arena, &embedding->reached, global);
    bool becomes_resident = state & IS_RESIDENT && !(*known & IS_RESIDENT);
    *known |= (uint8_t)(state | REACHED);
    for (uint32_t i = 0; becomes_resident && i < global->addresses.count; i++)
        reach(embedding, global->addresses.at[i].target, IS_SYMBOL);
}

static void reach_from_body(Embedding *embedding, const Function *fn)
{
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            bool is_operation = omp_called_operation(fn, value) != NULL;
            for (uint32_t i = 0; i < operand_count(fn, value); i++) {
                if (op_of(fn, operand(fn, value, i)) != OP_GLOBAL)
                    continue;
                Global *global = global_of(fn, operand(fn, value, i));
                bool is_called = op_of(fn, value) == OP_CALL && (i == 0 || is_operation);
                reach(embedding, global, global->kind != GLOBAL_VARIABLE && !is_called ? IS_SYMBOL : 0);
            }
        }
    }
}

static void find_device_code(Embedding *embedding, Global *piece)
{
    for_each_global (embedding->module, global) {
        embedding->has_regions |= (global->attributes & ATTR_TARGET_REGION) != 0;
        if (global->is_defined && global->attributes & (ATTR_TARGET_REGION | ATTR_DECLARE_TARGET))
            reach(embedding, global, 0);
    }
    for (uint32_t i = 0; piece && i < piece->addresses.count; i++)
        reach(embedding, piece->addresses.at[i].target, IS_SYMBOL);
    for (uint32_t i = 0; i < embedding->reached.count; i++) {
        const Global *global = embedding->reached.at[i];
        if (global->body && is_copied(NULL, global))
            reach_from_body(embedding, global->body);
        else if (global->aliasee)
            reach(embedding, global->aliasee, 0);
    }
}

static uint32_t hash_of_unit(const Module *module)
{
    uint64_t hash = module->source_name ? module->source_name->hash : 0;
    for_each_global (module, global)
        hash = hash_mix(hash_mix(hash, global->name->hash), global->size);
    return (uint32_t)hash;
}

static Global *copy_of(const Embedding *embedding, const Global *global)
{
    return embedding->importer.copies.at[global->id];
}

static Bytes write_device_code(Embedding *embedding)
{
    Module *module = embedding->module;
    Module *device = module_create(module->context, module->target, module->source_name);
    embedding->importer = (Importer){.into = device, .from = module, .wants_definition = is_copied};
    uint32_t hash = hash_of_unit(module);
    for (uint32_t i = 0; i < embedding->reached.count; i++)
        import_global(&embedding->importer, embedding->reached.at[i]);
    for (uint32_t i = 0; i < embedding->reached.count; i++) {
        const Global *global = embedding->reached.at[i];
        Global *copy = copy_of(embedding, global);
        bool is_symbol = embedding->states[global->id] & IS_SYMBOL;
        if (is_symbol && global_is_local(global))
            module_rename(device, copy, intern_format(&module->context->names, "%s.%08x", global->name->text, hash));
        if (global_is_local(copy) && (is_symbol || global->attributes & ATTR_TARGET_REGION))
            copy->linkage = LINKAGE_EXTERNAL;
        copy->section = NULL;
        copy->attributes &= ~(uint32_t)(ATTR_USED | ATTR_CONSTRUCTOR | ATTR_DESTRUCTOR | ATTR_STACK_PROTECTOR);
    }
    Buffer image = buffer_make(module->arena);
    buffer_u64(&image, 0);
    write_stored_module(device, &image);
    uint64_t size = image.size - sizeof size;
    memcpy(image.at, &size, sizeof size);
    for_each_function (device, fn)
        function_release(fn);
    return buffer_bytes(&image);
}

/* ---- Tables for the runtime ---- */

static Global *add_table(Module *module, const char *stem, Bytes data, uint64_t size)
{
    Global *table = module_add_internal(module, GLOBAL_VARIABLE, stem);
    table->is_defined = true;
    table->attributes |= ATTR_CONSTANT;
    table->align = 8;
    table->data = data;
    table->size = size;
    return table;
}

static void add_address(Module *module, Global *table, size_t offset, Global *target, int64_t addend)
{
    array_push(module->arena, &table->addresses,
               (DataAddress){.offset = offset, .target = target, .addend = addend, .size = 8});
}

/* The program may change a variable before a device is first used, so its first contents are kept apart. */
static void describe_contents(Module *module, Global *table, size_t offset, Global *variable)
{
    Global *initial = variable;
    if (!variable->data.size && !variable->addresses.count)
        return;
    if (!(variable->attributes & ATTR_CONSTANT)) {
        initial = add_table(module, "omp.initial", variable->data, variable->size);
        for (uint32_t i = 0; i < variable->addresses.count; i++)
            array_push(module->arena, &initial->addresses, variable->addresses.at[i]);
    }
    add_address(module, table, offset + offsetof(HeddleSymbol, initial), initial, 0);
    Buffer pointers = buffer_make(module->arena);
    for (uint32_t i = 0; i < variable->addresses.count; i++)
        buffer_u64(&pointers, variable->addresses.at[i].offset);
    if (pointers.size)
        add_address(module, table, offset + offsetof(HeddleSymbol, pointers),
                    module_add_constant(module, "omp.pointers", buffer_bytes(&pointers), 8), 0);
}

static Global *list_symbols(Embedding *embedding, uint32_t *count)
{
    Module *module = embedding->module;
    Global *table = add_table(module, "omp.symbols", (Bytes){0}, 0);
    Buffer rows = buffer_make(module->arena);
    for (uint32_t i = 0; i < embedding->reached.count; i++) {
        Global *global = embedding->reached.at[i];
        unsigned state = embedding->states[global->id];
        if (!(state & IS_SYMBOL))
            continue;
        const Name *name = copy_of(embedding, global)->name;
        HeddleSymbol symbol = {.size = global->size,
                               .pointer_count = state & IS_RESIDENT ? global->addresses.count : 0};
        symbol.flags = (global->kind != GLOBAL_VARIABLE ? HEDDLE_SYMBOL_FUNCTION : 0) |
                       (state & IS_RESIDENT ? HEDDLE_SYMBOL_RESIDENT : 0) |
                       (global->attributes & ATTR_TARGET_LINK ? HEDDLE_SYMBOL_LINKED : 0);
        Bytes text = {(const uint8_t *)name->text, name->length + 1};
        add_address(module, table, rows.size + offsetof(HeddleSymbol, name),
                    module_add_constant(module, "omp.text", text, 1), 0);
        add_address(module, table, rows.size + offsetof(HeddleSymbol, address), global, 0);
        if (state & IS_RESIDENT)
            describe_contents(module, table, rows.size, global);
        /* The host must use the one object that the table names, even if it is a constant. */
        if (global->linkage == LINKAGE_PRIVATE)
            global->linkage = LINKAGE_INTERNAL;
        buffer_append(&rows, &symbol, sizeof symbol);
        ++*count;
    }
    table->data = buffer_bytes(&rows);
    table->size = max_u64(rows.size, 1);
    return table;
}

/* Without regions of its own, a piece registers only if something else has brought the runtime in. */
static void add_registration(Embedding *embedding, Global *piece, const char *entry_name, uint32_t attribute)
{
    Module *module = embedding->module;
    Global *function =
        module_add_internal(module, GLOBAL_FUNCTION, attribute == ATTR_CONSTRUCTOR ? "omp.register" : "omp.unregister");
    function->signature = simple_signature(module, TYPE_VOID, 0, NULL);
    function->attributes |= attribute;
    function->init_priority = REGISTRATION_PRIORITY;
    Global *entry =
        module_declare_function(module, entry_name, simple_signature(module, TYPE_VOID, 1, (Type[]){TYPE_PTR}));
    Function *fn = function_create(module, function);
    Builder b = builder_at_end(fn, ENTRY_BLOCK);
    if (!embedding->has_regions) {
        entry->linkage = LINKAGE_WEAK;
        Block present = add_block(fn), absent = add_block(fn);
        build_branch(&b, build_compare(&b, ICMP_NE, const_global(fn, entry, 0), const_bits(fn, TYPE_PTR, 0)), present,
                     absent);
        builder_move_to_end(&b, absent);
        build_return(&b, NO_VALUES);
        builder_move_to_end(&b, present);
    }
    build_call(&b, entry->signature, const_global(fn, entry, 0), VALUES(const_global(fn, piece, 0)));
    build_return(&b, NO_VALUES);
}

static Bytes add_piece(Embedding *embedding, Global *piece)
{
    Module *module = embedding->module;
    Bytes sized_image = write_device_code(embedding), image = {sized_image.at + 8, sized_image.size - 8};
    Global *stored = add_table(module, "omp.image", sized_image, sized_image.size);
    stored->section = intern_string(&module->context->names, OFFLOAD_SECTION);

    HeddlePiece *fixed = arena_new(module->arena, HeddlePiece);
    if (!piece)
        piece = add_table(module, OFFLOAD_PIECE_NAME, (Bytes){0}, sizeof *fixed);
    if (piece->data.size)
        memcpy(fixed, piece->data.at, sizeof *fixed);
    fixed->image_size = image.size;
    piece->data = (Bytes){(const uint8_t *)fixed, sizeof *fixed};
    piece->addresses.count = 0;
    add_address(module, piece, offsetof(HeddlePiece, image), stored, 8);
    add_address(module, piece, offsetof(HeddlePiece, symbols), list_symbols(embedding, &fixed->symbol_count), 0);
    add_registration(embedding, piece, OFFLOAD_ENTRY_PREFIX "register", ATTR_CONSTRUCTOR);
    add_registration(embedding, piece, OFFLOAD_ENTRY_PREFIX "unregister", ATTR_DESTRUCTOR);
    return image;
}

Bytes omp_embed_device_code(Module *module)
{
    Embedding embedding = {.module = module, .arena = arena_make(module->arena->pool)};
    Global *piece = module_find_named(module, OFFLOAD_PIECE_NAME);
    embedding.states = arena_zeroed(&embedding.arena, uint8_t, module->globals.count);
    find_device_code(&embedding, piece);
    Bytes image = embedding.reached.count || piece ? add_piece(&embedding, piece) : (Bytes){0};
    arena_release(&embedding.arena);
    return image;
}
