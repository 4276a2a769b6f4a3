#include "compile/embedded.h"

#include "backend/object/elf_reader.h"
#include "base/cursor.h"
#include "ir/stored/stored.h"

#include <stdlib.h>
#include <string.h>

static bool open_host_file(ElfFile *file, Bytes bytes)
{
    return elf_open(file, bytes) == ELF_VALID && file->header.e_machine == EM_X86_64;
}

bool is_elf_file(Bytes file)
{
    return open_host_file(&(ElfFile){0}, file);
}

ImageArray find_embedded_images(Context *context, Bytes file, const char *section)
{
    ElfFile elf;
    ImageArray images = {0};
    if (!open_host_file(&elf, file))
        return images;
    for (ByteCursor cursor = {.rest = elf_named_contents(&elf, section)}; cursor.rest.size;) {
        uint64_t size;
        cursor_copy(&cursor, &size, sizeof size);
        /* The reader reports an image that is cut off. */
        if (size)
            array_push(&context->arena, &images, cursor_take(&cursor, size));
        cursor_take(&cursor, -size % sizeof size);
    }
    return images;
}

static ImageArray with_first(Arena *arena, ImageArray images, uint32_t first)
{
    ImageArray ordered = {0};
    array_push(arena, &ordered, images.at[first]);
    for (uint32_t i = 0; i < images.count; i++) {
        if (i != first)
            array_push(arena, &ordered, images.at[i]);
    }
    return ordered;
}

static int compare_positions(const void *left, const void *right)
{
    const EmbeddedRegion *a = left, *b = right;
    if (a->position.line != b->position.line)
        return a->position.line < b->position.line ? -1 : 1;
    return strcmp(a->source.name, b->source.name);
}

RegionArray list_regions(Context *context, ImageArray images)
{
    Arena *arena = &context->arena;
    RegionArray regions = {0};
    StringArray functions = {0};
    for (uint32_t i = 0; i < images.count; i++) {
        Module *module = read_stored_module(context, (Target){0}, images.at[i]);
        if (!module)
            continue;
        ImageArray ordered = with_first(arena, images, i);
        uint32_t first = regions.count;
        for_each_global (module, global) {
            if (global->attributes & ATTR_TARGET_REGION)
                array_push(arena, &regions,
                           (EmbeddedRegion){{.name = global->name->text, .images = ordered},
                                            source_position(context->sources, global->loc)});
            else if (global->body)
                array_push(arena, &functions, global->name->text);
        }
        if (regions.count > first)
            qsort(regions.at + first, regions.count - first, sizeof *regions.at, compare_positions);
        for_each_function (module, fn)
            function_release(fn);
    }
    for (uint32_t i = 0; i < regions.count; i++)
        regions.at[i].source.pointed_functions = functions;
    return regions;
}

static int compare_kernels(const void *left, const void *right)
{
    const EmbeddedKernel *a = left, *b = right;
    if (a->position.line != b->position.line)
        return a->position.line < b->position.line ? -1 : 1;
    return strcmp(a->name, b->name);
}

EmbeddedKernels list_cuda_kernels(Context *context, Bytes image)
{
    EmbeddedKernels kernels = {0};
    Module *module = read_stored_module(context, (Target){0}, image);
    if (!module)
        return kernels;
    for_each_global (module, global) {
        if (global->body && global->attributes & ATTR_KERNEL)
            array_push(&context->arena, &kernels,
                       (EmbeddedKernel){global->name->text, source_position(context->sources, global->loc)});
    }
    for_each_function (module, fn)
        function_release(fn);
    if (kernels.count)
        qsort(kernels.at, kernels.count, sizeof *kernels.at, compare_kernels);
    return kernels;
}
