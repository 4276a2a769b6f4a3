/* Reading an image's header, strings and globals. */
#include "ir/link.h"
#include "ir/stored/format.h"
#include "ir/stored/image.h"

#include <string.h>

enum { MAX_ALIGN_LOG2 = 30 };

static Diagnostics *diagnostics_of(const StoredImage *image)
{
    return &image->module->context->diagnostics;
}

_Noreturn void refuse_image(StoredImage *image)
{
    report_fatal(diagnostics_of(image), 0, "the embedded device code is corrupt");
}

uint64_t take_number(StoredImage *image)
{
    uint64_t number = cursor_leb128(&image->cursor, false);
    if (image->cursor.overran)
        refuse_image(image);
    return number;
}

uint32_t take_below(StoredImage *image, uint64_t limit)
{
    uint64_t number = take_number(image);
    if (number >= limit)
        refuse_image(image);
    return (uint32_t)number;
}

uint32_t take_count(StoredImage *image)
{
    uint64_t count = take_number(image);
    if (count > image->cursor.rest.size)
        refuse_image(image);
    return (uint32_t)count;
}

Bytes take_bytes(StoredImage *image)
{
    return cursor_take(&image->cursor, take_count(image));
}

static uint32_t word_at(const StoredImage *image, size_t index)
{
    uint32_t word;
    memcpy(&word, image->bytes.at + STORED_MAGIC_SIZE + index * sizeof word, sizeof word);
    return word;
}

/* Moves to an entry of the offset tables, and returns the position to come back to. */
static ByteCursor seek_entry(StoredImage *image, size_t entry)
{
    ByteCursor before = image->cursor;
    image->cursor =
        cursor_at(image->bytes, word_at(image, (STORED_HEADER_SIZE - STORED_MAGIC_SIZE) / sizeof(uint32_t) + entry));
    return before;
}

static Bytes string_bytes(StoredImage *image, uint32_t number)
{
    if (!number)
        refuse_image(image);
    ByteCursor before = seek_entry(image, number - 1);
    Bytes text = take_bytes(image);
    image->cursor = before;
    return text;
}

static const Name *string_name(StoredImage *image, uint32_t number)
{
    if (!image->names[number]) {
        Bytes text = string_bytes(image, number);
        image->names[number] = intern(&image->module->context->names, (const char *)text.at, text.size);
    }
    return image->names[number];
}

static uint32_t take_string_number(StoredImage *image)
{
    return take_below(image, (uint64_t)image->string_count + 1);
}

const Name *take_name(StoredImage *image)
{
    return string_name(image, take_string_number(image));
}

Type checked_type(StoredImage *image, uint64_t number)
{
    Type type = (Type)number;
    bool has_valid_lanes =
        !is_vector(type) || (type_lanes(type) > 1 && type_lanes(type) <= MAX_LANES && element_bits(type));
    if (type != number || type_space(type) || type_kind(type) == TYPE_PTR32 || !has_valid_lanes)
        refuse_image(image);
    return type;
}

static Type take_value_type(StoredImage *image)
{
    Type type = checked_type(image, take_number(image));
    if (!element_bits(type))
        refuse_image(image);
    return type;
}

SourceLoc take_position(StoredImage *image)
{
    uint32_t file = take_string_number(image);
    if (!file)
        return 0;
    uint32_t line = take_below(image, UINT32_MAX), column = take_below(image, UINT32_MAX);
    if (!image->keeps_positions)
        return 0;
    return sources_add_position(image->module->context->sources,
                                (SourcePosition){string_name(image, file), line, column});
}

static Layout take_layout(StoredImage *image)
{
    Layout layout = {.size = take_number(image)};
    uint32_t word = take_below(image, 2 * MAX_ALIGN_LOG2);
    layout.align = 1U << (word >> 1);
    layout.is_complex = word & 1;
    layout.field_count = take_count(image);
    LayoutField *fields = arena_uninitialized(image->module->arena, LayoutField, layout.field_count);
    for (uint32_t i = 0; i < layout.field_count; i++) {
        fields[i].offset = take_below(image, LARGEST_LAYOUT_WITH_FIELDS + 1);
        fields[i].type = take_value_type(image);
    }
    layout.fields = fields;
    return layout;
}

static const Param *take_params(StoredImage *image, uint32_t *count)
{
    *count = take_count(image);
    Param *params = arena_zeroed(image->module->arena, Param, *count);
    for (Param *param = params; param < params + *count; param++) {
        param->type = take_value_type(image);
        uint32_t word = take_below(image, 1 << 10);
        param->passing = word & 3;
        param->attributes = (uint8_t)(word >> 2);
        if (param->passing > PASS_RESULT || (param->passing != PASS_DIRECT && param->type != TYPE_PTR))
            refuse_image(image);
        if (param->passing != PASS_DIRECT)
            param->layout = take_layout(image);
    }
    return params;
}

const Signature *take_signature(StoredImage *image)
{
    Signature signature = {0};
    signature.params = take_params(image, &signature.param_count);
    signature.results = take_params(image, &signature.result_count);
    uint32_t word = take_below(image, (uint64_t)signature.param_count + 2);
    signature.is_variadic = word;
    signature.fixed_count = word ? word - 1 : 0;
    return intern_signature(image->module, signature);
}

/* Leaves the image at the global's definition. */
static Global take_properties(StoredImage *image, uint32_t number)
{
    seek_entry(image, (size_t)image->string_count + number);
    Global global = {.name = take_name(image), .init_priority = DEFAULT_INIT_PRIORITY};
    uint32_t word = take_below(image, 2 * (GLOBAL_ALIAS + 1));
    global.kind = (GlobalKind)(word >> 1);
    global.is_defined = word & 1;
    global.linkage = (Linkage)take_below(image, LINKAGE_INLINE_ONLY + 1);
    global.visibility = (Visibility)take_below(image, VISIBILITY_PROTECTED + 1);
    global.space = (AddressSpace)take_below(image, SPACE_PRIVATE + 1);
    global.attributes = take_below(image, UINT32_MAX);
    global.align = 1U << take_below(image, MAX_ALIGN_LOG2);
    global.size = take_number(image);
    global.max_threads = take_below(image, UINT32_MAX);
    global.loc = take_position(image);
    if (global.kind == GLOBAL_FUNCTION)
        global.signature = take_signature(image);
    if (global.kind == GLOBAL_ALIAS && !global.is_defined)
        refuse_image(image);
    return global;
}

static Global *add_counterpart(StoredImage *image, uint32_t number, Global *declaration)
{
    Module *module = image->module;
    ByteCursor before = image->cursor;
    uint32_t known_count = module->globals.count;
    Global stored = take_properties(image, number);
    Global *global =
        declaration ? declaration : module_join_name(module, stored.kind, stored.name, global_is_local(&stored));

    if (global->id >= known_count || (stored.is_defined && !global->is_defined)) {
        stored.id = global->id;
        stored.name = global->name;
        stored.attributes |= global->attributes & ATTR_USED;
        if (stored.is_defined && !global_is_local(&stored) && !image->keeps_linkages) {
            stored.was_weak = stored.linkage == LINKAGE_WEAK;
            stored.linkage = LINKAGE_INTERNAL;
            stored.is_linked_in = true;
        }
        *global = stored;
        if (stored.is_defined)
            array_push(module->arena, &image->pending, (PendingDefinition){global, image->cursor});
    }
    image->cursor = before;
    return image->globals[number] = global;
}

Global *stored_global(StoredImage *image, uint64_t number)
{
    if (number >= image->global_count)
        refuse_image(image);
    Global *known = image->globals[number];
    return known && !known->is_removed ? known : add_counterpart(image, (uint32_t)number, NULL);
}

static void take_initial_value(StoredImage *image, Global *global)
{
    global->data = take_bytes(image);
    uint64_t end = 0;
    for (uint32_t count = take_count(image); count; count--) {
        DataAddress address = {.offset = take_number(image)};
        address.target = stored_global(image, take_number(image));
        address.addend = (int64_t)take_number(image);
        address.block = take_below(image, UINT32_MAX);
        address.minus_block = take_below(image, UINT32_MAX);
        address.size = (uint8_t)take_below(image, sizeof(uint64_t) + 1);
        if (address.offset < end || address.offset > global->size || address.size > global->size - address.offset)
            refuse_image(image);
        end = address.offset + address.size;
        array_push(image->module->arena, &global->addresses, address);
    }
    if (global->data.size > global->size)
        refuse_image(image);
}

static void take_pending_definitions(StoredImage *image)
{
    for (uint32_t i = 0; i < image->pending.count; i++) {
        Global *global = image->pending.at[i].global;
        image->cursor = image->pending.at[i].cursor;
        if (global->kind == GLOBAL_FUNCTION)
            take_body(image, global);
        else if (global->kind == GLOBAL_ALIAS)
            global->aliasee = stored_global(image, take_number(image));
        else
            take_initial_value(image, global);
    }
    image->pending.count = 0;
}

StoredImage *open_stored_image(Module *module, Bytes bytes, bool keeps_positions)
{
    StoredImage *image = arena_new(module->arena, StoredImage);
    *image = (StoredImage){.module = module, .bytes = bytes, .keeps_positions = keeps_positions};
    if (bytes.size >= STORED_MAGIC_SIZE && memcmp(bytes.at, STORED_MAGIC, STORED_MAGIC_SIZE) != 0)
        refuse_image(image);
    if (bytes.size >= STORED_HEADER_SIZE && word_at(image, 0) > STORED_IR_VERSION)
        report_fatal(diagnostics_of(image), 0,
                     "the embedded device code has format %u, but this release of Heddle reads only up to %d; link "
                     "with a newer one",
                     word_at(image, 0), STORED_IR_VERSION);
    if (bytes.size < STORED_HEADER_SIZE || word_at(image, 1) > bytes.size)
        report_fatal(diagnostics_of(image), 0, "the embedded device code is cut off");
    image->bytes.size = word_at(image, 1);
    image->string_count = word_at(image, 2);
    image->global_count = word_at(image, 3);
    if (STORED_HEADER_SIZE + sizeof(uint32_t) * ((uint64_t)image->string_count + image->global_count) >
        image->bytes.size)
        refuse_image(image);
    image->names = arena_zeroed(module->arena, const Name *, image->string_count + 1);
    image->globals = arena_zeroed(module->arena, Global *, image->global_count);
    return image;
}

static bool find_global(StoredImage *image, const char *name, uint32_t *number)
{
    size_t length = strlen(name);
    for (uint32_t low = 0, high = image->global_count; low < high;) {
        *number = low + (high - low) / 2;
        seek_entry(image, (size_t)image->string_count + *number);
        Bytes text = string_bytes(image, take_string_number(image));
        int order = memcmp(name, text.at, min_u64(length, text.size));
        if (!order && length == text.size)
            return true;
        if (order < 0 || (!order && length < text.size))
            high = *number;
        else
            low = *number + 1;
    }
    return false;
}

static bool find_definition(StoredImage *image, const char *name, uint32_t *number)
{
    if (!find_global(image, name, number))
        return false;
    Global stored = take_properties(image, *number);
    return stored.is_defined && !global_is_local(&stored);
}

bool stored_image_defines(StoredImage *image, const char *name)
{
    return find_definition(image, name, &(uint32_t){0});
}

Global *link_stored_global(StoredImage *image, const char *name, Global *declaration)
{
    uint32_t number;
    if (!find_definition(image, name, &number))
        return NULL;
    Global *global = declaration ? add_counterpart(image, number, declaration) : stored_global(image, number);
    take_pending_definitions(image);
    return global;
}

Global *declare_stored_global(StoredImage *image, const char *name)
{
    uint32_t number;
    return find_global(image, name, &number) && !take_properties(image, number).is_defined
               ? stored_global(image, number)
               : NULL;
}

typedef struct Request {
    Module *module;
    Bytes bytes;
} Request;

static bool run_request(void (*work)(void *request), Module *module, Bytes bytes)
{
    Pool *pool = &module->context->pool;
    Escape escape = pool_guard(pool, work, &(Request){module, bytes});
    if (escape == ESCAPE_OUT_OF_MEMORY)
        pool_escape(pool, escape);
    return escape == ESCAPE_NONE;
}

static void read_everything(void *argument)
{
    const Request *request = argument;
    StoredImage *image = open_stored_image(request->module, request->bytes, true);
    image->keeps_linkages = true;
    for (uint32_t number = 0; number < image->global_count; number++)
        stored_global(image, number);
    take_pending_definitions(image);
}

Module *read_stored_module(Context *context, Target target, Bytes bytes)
{
    Module *module = module_create(context, target, intern_string(&context->names, "stored IR"));
    return run_request(read_everything, module, bytes) ? module : NULL;
}
