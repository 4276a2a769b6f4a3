#include "compile/embedded.h"

#include "abi/omp.h"
#include "ir/stored/stored.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

static Bytes part_of(Bytes whole, uint64_t offset, uint64_t size)
{
    return offset <= whole.size && size <= whole.size - offset ? (Bytes){whole.at + offset, size} : (Bytes){0};
}

/* Zeros if it is not all there. */
static void read_part(void *into, size_t size, Bytes whole, uint64_t offset)
{
    Bytes part = part_of(whole, offset, size);
    if (part.at)
        memcpy(into, part.at, size);
    else
        memset(into, 0, size);
}

static Bytes find_offload_section(Bytes file)
{
    Elf64_Ehdr header;
    Elf64_Shdr names, section;
    read_part(&header, sizeof header, file, 0);
    read_part(&names, sizeof names, file, header.e_shoff + header.e_shstrndx * sizeof names);
    for (uint32_t i = 0; i < header.e_shnum; i++) {
        char name[sizeof OFFLOAD_SECTION];
        read_part(&section, sizeof section, file, header.e_shoff + i * sizeof section);
        read_part(name, sizeof name, file, names.sh_offset + section.sh_name);
        if (memcmp(name, OFFLOAD_SECTION, sizeof name) == 0)
            return part_of(file, section.sh_offset, section.sh_size);
    }
    return (Bytes){0};
}

bool is_elf_file(Bytes file)
{
    Elf64_Ehdr header;
    read_part(&header, sizeof header, file, 0);
    bool has_sections = part_of(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)).at;
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_X86_64 && has_sections;
}

ImageArray find_embedded_images(Context *context, Bytes file)
{
    Bytes section = is_elf_file(file) ? find_offload_section(file) : (Bytes){0};
    ImageArray images = {0};
    for (uint64_t offset = 0, size; offset < section.size; offset = align_up(offset + size, sizeof size)) {
        read_part(&size, sizeof size, section, offset);
        offset += sizeof size;
        if (!size)
            continue;
        /* The reader reports an image that is cut off. */
        size = size < section.size - offset ? size : section.size - offset;
        array_push(&context->arena, &images, part_of(section, offset, size));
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
