/* `heddle refs`: lists the uses of a name, as the compiler resolves it. */
#include "cli/files.h"
#include "cli/subcommands.h"
#include "front/references.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char usage[] = "usage: heddle refs [OWNER.]NAME [OPTION...] FILE...\n"
                            "Lists where a name is declared, read, written and called. OWNER is the struct, union or\n"
                            "function that the name belongs to; '.NAME' means the name at file scope. The options are\n"
                            "the compiler's, such as -I and -D.\n";

typedef struct Search {
    Command command;
    int count;
    char **arguments;
    const char *owner; /* null: any; empty: none */
    const char *name;
    Buffer out;
    Map listed; /* by line of output, since files share headers and macros repeat their arguments */
    bool succeeded;

    /* The file being read. */
    Context *context;
    Input input;
} Search;

static const Tag *outermost_holder(const Tag *tag)
{
    while (tag->holder)
        tag = tag->holder;
    return tag;
}

static const Name *tag_name(const Tag *tag)
{
    return tag->name ? tag->name : tag->first_alias;
}

static bool is_named(const Name *name, const char *text)
{
    return name && strcmp(name->text, text) == 0;
}

static bool has_owner(const Reference *reference, const char *owner)
{
    if (reference->entity == ENTITY_MEMBER) {
        const Tag *tag = outermost_holder(reference->tag);
        return is_named(tag->name, owner) || is_named(tag->first_alias, owner);
    }
    bool is_local =
        reference->entity == ENTITY_LABEL || (reference->entity == ENTITY_DECL && !reference->decl->is_file_scope);
    return is_local ? reference->function && is_named(reference->function->name, owner) : !*owner;
}

static const char *entity_word(const Reference *reference)
{
    switch (reference->entity) {
    case ENTITY_MEMBER: return "member";
    case ENTITY_TAG: return ctype_tag_word(reference->tag);
    case ENTITY_LABEL: return "label";
    case ENTITY_MACRO: return "macro";
    case ENTITY_DECL: break;
    }
    const Decl *decl = reference->decl;
    if (decl->kind == DECL_VARIABLE)
        return decl->is_parameter ? "parameter" : decl->is_file_scope ? "variable" : "local";
    return decl->kind == DECL_FUNCTION ? "function" : decl->kind == DECL_TYPEDEF ? "typedef" : "enumerator";
}

static void list_reference(Search *search, const Reference *reference)
{
    static const char *const actions[] = {
        [ACTION_DECLARES] = "declares", [ACTION_READS] = "reads", [ACTION_WRITES] = "writes", [ACTION_CALLS] = "calls"};
    Sources *sources = search->context->sources;
    SourcePosition position = source_position(sources, reference->loc);
    if (!position.file)
        return;
    Buffer *out = &search->out;
    size_t start = out->size;
    const Name *holder = reference->entity == ENTITY_MEMBER ? tag_name(outermost_holder(reference->tag)) : NULL;
    buffer_printf(out, "%s:%u:%u: %s %s %s%s%s", position.file->text, position.line, position.column,
                  actions[reference->action], entity_word(reference), holder ? holder->text : "", holder ? "." : "",
                  search->name);
    if (reference->function)
        buffer_printf(out, " in %s", reference->function->name->text);
    if (source_is_from_macro(reference->loc))
        buffer_printf(out, " through %s", source_macro_step(sources, reference->loc).macro->text);

    Bytes text = source_line_text(sources, reference->loc);
    while (text.size && isspace(*text.at))
        text.at++, text.size--;
    while (text.size && isspace(text.at[text.size - 1]))
        text.size--;
    buffer_printf(out, ": %.*s\n", (int)text.size, (const char *)text.at);

    const Name *line = intern(&search->command.context->names, (const char *)out->at + start, out->size - start);
    if (map_slot(out->arena, &search->listed, line->id)->number++)
        out->size = start;
}

static void search_file(void *data)
{
    Search *search = data;
    Context *context = search->context;
    References references = {.context = context, .name = intern_string(&context->names, search->name)};
    CSource source = {.path = search->input.text, .references = &references};
    COptions options = options_for_input(&search->command, search->input.kind);
    c_parse(context, &context->arena, &options, &source);
    for (uint32_t i = 0; i < references.list.count; i++) {
        if (!search->owner || has_owner(&references.list.at[i], search->owner))
            list_reference(search, &references.list.at[i]);
    }
}

/* False after an error; what was found around it is still listed. */
static bool search_input(Search *search, Input input)
{
    Command *command = &search->command;
    if (input.kind > INPUT_PREPROCESSED) {
        if (input.kind != INPUT_LINKER_FLAG)
            command_error(command, "'%s' is not a C source or header", input.text);
        return input.kind == INPUT_LINKER_FLAG;
    }
    Context *context = search->context = context_create();
    if (!context)
        pool_escape(&command->context->pool, ESCAPE_OUT_OF_MEMORY);
    search->input = input;
    configure_diagnostics(command, &context->diagnostics);
    bool is_read = pool_guard(&context->pool, search_file, search) != ESCAPE_OUT_OF_MEMORY;
    if (is_read)
        print_diagnostics(command, context);
    else
        command_error(command, "out of memory while reading '%s'", input.text);
    is_read &= !context->diagnostics.error_count;
    context_destroy(context);
    return is_read;
}

static void run_search(void *data)
{
    Search *search = data;
    Command *command = &search->command;
    Arena *arena = command_arena(command);
    const char *query = search->arguments[0], *dot = strchr(query, '.');
    search->name = dot ? dot + 1 : query;
    search->owner = dot ? arena_printf(arena, "%.*s", (int)(dot - query), query) : NULL;
    search->out = buffer_make(arena);

    StringArray words = {0};
    array_push(arena, &words, "-fopenmp");
    array_push(arena, &words, "-w");
    for (int i = 1; i < search->count; i++)
        array_push(arena, &words, search->arguments[i]);
    if (!parse_process_command(command, (int)words.count, (char **)words.at))
        return;
    if (!command->inputs.count)
        command_error(command, "no input files");
    bool is_complete = command->inputs.count > 0;
    for (uint32_t i = 0; i < command->inputs.count; i++)
        is_complete &= search_input(search, command->inputs.at[i]);
    if (is_complete && !search->out.size)
        command_error(command, "found no use of '%s'", query);
    search->succeeded = search->out.size && write_output(command, "-", buffer_bytes(&search->out)) && is_complete;
}

int run_refs_command(int count, char **arguments)
{
    bool wants_help = count && strcmp(arguments[0], "--help") == 0;
    if (count < 2 || *arguments[0] == '-')
        return fputs(usage, wants_help ? stdout : stderr) == EOF || !wants_help;
    Search search = {.count = count, .arguments = arguments};
    with_command(&search.command, run_search, &search);
    return !search.succeeded;
}
