/* A debugger moves a breakpoint to the next line that has code, and device code has none until its launch. So the
 * host's assembly gets code that never runs at the end of each device function. A breakpoint waits there, and not in
 * a host function that happens to follow. */
#include "driver/cuda_unit.h"
#include "ir/ir.h"

#include <stdlib.h>
#include <string.h>

/* From a line such as `.file 3 "app.cu"`. 0 if the assembly has none, as without -g. */
static uint32_t find_file_number(Arena *arena, Bytes assembly, const Name *file)
{
    static const char directive[] = "\t.file ";
    const char *text = (const char *)assembly.at, *end = text + assembly.size;
    const char *ending = arena_printf(arena, " \"%s\"\n", file->text);
    while ((text = memmem(text, (size_t)(end - text), directive, strlen(directive)))) {
        char *rest;
        uint32_t number = (uint32_t)strtoul(text + strlen(directive), &rest, 10);
        if (number && (size_t)(end - rest) >= strlen(ending) && memcmp(rest, ending, strlen(ending)) == 0)
            return number;
        text = rest;
    }
    return 0;
}

static uint32_t last_line_of(const Function *fn, SourcePosition start)
{
    uint32_t last = start.line;
    for (Value value = 1; value < fn->value_count; value++) {
        SourcePosition position = source_position(fn->module->context->sources, loc_of(fn, value));
        if (position.file == start.file)
            last = max_u32(last, position.line);
    }
    return last;
}

void hold_breakpoints(Module *module, Buffer *assembly)
{
    Arena *arena = assembly->arena;
    Map numbers = {0}; /* by a file's name, plus 1 */
    for_each_function (module, fn) {
        SourcePosition start = source_position(module->context->sources, fn->global->loc);
        if (!start.file)
            continue;
        MapValue *known = map_slot(arena, &numbers, start.file->id);
        if (!known->number)
            known->number = find_file_number(arena, buffer_bytes(assembly), start.file) + 1;
        if (known->number == 1)
            continue;
        /* A kernel's stub may have the very last line. */
        uint32_t last = last_line_of(fn, start);
        for (uint32_t line = max_u32(last - 1, start.line + 1); line <= last; line++)
            buffer_printf(assembly, "\t.pushsection .text\n\t.loc %u %u 0 is_stmt 1\n\tud2\n\t.popsection\n",
                          (uint32_t)known->number - 1, line);
    }
}
