/* The kernels' entries in a code object's MessagePack note. */
#include "base/cursor.h"
#include "base/text.h"
#include "runtime/sim/amd/program.h"

typedef enum { ITEM_NUMBER, ITEM_TEXT, ITEM_LIST, ITEM_MAP } ItemKind;

typedef struct Item {
    ItemKind kind;
    uint64_t value; /* or the count of bytes, elements or pairs */
    Bytes text;
} Item;

typedef struct MetadataReader {
    SimModule *module;
    ByteCursor cursor;
} MetadataReader;

static _Noreturn void refuse_metadata(MetadataReader *reader)
{
    module_refuse(reader->module, "the code object's metadata is malformed");
}

static Item read_head(MetadataReader *reader)
{
    ByteCursor *cursor = &reader->cursor;
    uint32_t tag = (uint32_t)cursor_number(cursor, 1, true);
    if (tag < 0x80 || tag >= 0xe0 || tag == 0xc0 || tag == 0xc2 || tag == 0xc3)
        return (Item){ITEM_NUMBER, .value = tag < 0x80 ? tag : tag == 0xc3};
    if (tag < 0xc0)
        return (Item){tag < 0x90   ? ITEM_MAP
                      : tag < 0xa0 ? ITEM_LIST
                                   : ITEM_TEXT,
                      .value = tag & (tag < 0xa0 ? 15 : 31)};
    if (tag >= 0xca && tag <= 0xd3)
        return (Item){ITEM_NUMBER, .value = cursor_number(cursor, 1U << (tag & 3), true)};
    if (tag >= 0xd9 && tag <= 0xdb)
        return (Item){ITEM_TEXT, .value = cursor_number(cursor, 1U << (tag - 0xd9), true)};
    if (tag >= 0xdc)
        return (Item){tag < 0xde ? ITEM_LIST : ITEM_MAP, .value = cursor_number(cursor, 2U << (tag & 1), true)};
    refuse_metadata(reader);
}

static Item read_item(MetadataReader *reader)
{
    Item item = read_head(reader);
    if (item.kind == ITEM_TEXT)
        item.text = cursor_take(&reader->cursor, item.value);
    if (reader->cursor.overran)
        refuse_metadata(reader);
    return item;
}

static Item expect_item(MetadataReader *reader, ItemKind kind)
{
    Item item = read_item(reader);
    if (item.kind != kind || item.value > UINT32_MAX)
        refuse_metadata(reader);
    return item;
}

static const char *expect_text(MetadataReader *reader)
{
    Bytes text = expect_item(reader, ITEM_TEXT).text;
    return arena_printf(&reader->module->arena, "%.*s", (int)text.size, (const char *)text.at);
}

static void skip_value(MetadataReader *reader)
{
    for (uint64_t pending = 1; pending; pending--) {
        Item item = read_item(reader);
        pending += item.kind == ITEM_MAP ? 2 * item.value : item.kind == ITEM_LIST ? item.value : 0;
    }
}

static void read_argument(MetadataReader *reader, AmdKernel *kernel)
{
    HiddenArgument argument = {.kind = ""};
    for (uint64_t pairs = expect_item(reader, ITEM_MAP).value; pairs; pairs--) {
        const char *key = expect_text(reader);
        if (strcmp(key, ".offset") == 0)
            argument.offset = expect_item(reader, ITEM_NUMBER).value;
        else if (strcmp(key, ".size") == 0)
            argument.size = expect_item(reader, ITEM_NUMBER).value;
        else if (strcmp(key, ".value_kind") == 0)
            argument.kind = expect_text(reader);
        else
            skip_value(reader);
    }
    if (starts_with(argument.kind, "hidden_"))
        array_push(&reader->module->arena, &kernel->hidden, argument);
    else
        kernel->explicit_bytes = max_u64(kernel->explicit_bytes, argument.offset + argument.size);
}

static void read_kernel_entry(MetadataReader *reader, AmdKernel *kernel)
{
    const struct {
        const char *key;
        uint64_t *value;
    } numbers[] = {
        {".kernarg_segment_size", &kernel->argument_bytes},
        {".group_segment_fixed_size", &kernel->shared_bytes},
        {".private_segment_fixed_size", &kernel->private_bytes},
        {".wavefront_size", &kernel->wave_size},
        {".max_flat_workgroup_size", &kernel->max_threads},
        {".workgroup_processor_mode", &kernel->workgroup_processor_mode},
    };
    const char *key = expect_text(reader);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (strcmp(key, numbers[i].key) == 0) {
            *numbers[i].value = expect_item(reader, ITEM_NUMBER).value;
            return;
        }
    }
    if (strcmp(key, ".name") == 0) {
        kernel->name = expect_text(reader);
    } else if (strcmp(key, ".symbol") == 0) {
        kernel->symbol = expect_text(reader);
    } else if (strcmp(key, ".args") == 0) {
        for (uint64_t count = expect_item(reader, ITEM_LIST).value; count; count--)
            read_argument(reader, kernel);
    } else {
        skip_value(reader);
    }
}

AmdKernels amd_read_metadata(SimModule *module, Bytes note)
{
    MetadataReader reader = {module, .cursor.rest = note};
    AmdKernels kernels = {0};
    for (uint64_t pairs = expect_item(&reader, ITEM_MAP).value; pairs; pairs--) {
        if (strcmp(expect_text(&reader), "amdhsa.kernels") != 0) {
            skip_value(&reader);
            continue;
        }
        for (uint64_t count = expect_item(&reader, ITEM_LIST).value; count; count--) {
            AmdKernel kernel = {0};
            for (uint64_t entries = expect_item(&reader, ITEM_MAP).value; entries; entries--)
                read_kernel_entry(&reader, &kernel);
            if (!kernel.name || !kernel.symbol)
                refuse_metadata(&reader);
            array_push(&module->arena, &kernels, kernel);
        }
    }
    return kernels;
}
