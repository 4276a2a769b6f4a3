/* Source lines from a code object's .debug_line section. */
#include "backend/object/line_reader.h"
#include "runtime/sim/amd/program.h"

typedef struct SiteWriter {
    AmdProgram *program;
    Arena *arena;
} SiteWriter;

static void note_span(void *context, const LineSpan *span)
{
    const SiteWriter *writer = context;
    AmdProgram *program = writer->program;
    const Site *shared = arena_copy(writer->arena, &(Site){span->file, span->line, span->column, 0}, sizeof(Site));
    uint64_t end = min_u64(span->end, program->text_end);
    for (uint64_t at = max_u64(span->start, program->text_start); at < end; at += 4) {
        const Site **site = &program->sites[(at - program->text_start) / 4];
        if (*site)
            break;
        *site = shared;
    }
}

void amd_read_lines(AmdProgram *program, Arena *arena, Bytes lines, Bytes line_strings)
{
    read_line_spans(arena, lines, line_strings, note_span, &(SiteWriter){program, arena});
}
