/* Finding, reading, entering and leaving files. A path is looked for among the headers that the library was given,
 * and then, only once, on disk. */
#include "base/bits.h"
#include "front/preprocessor/preprocessor.h"
#include "front/tree/input_limits.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- The search path ---- */

static uint64_t file_identity(const struct stat *status)
{
    return hash_mix(hash_mix(0, status->st_dev), status->st_ino) >> 1;
}

/* Without its empty and `.` parts, and with each `..` applied. Every part is followed by a slash. */
static char *simplified_path(Arena *arena, const char *path)
{
    Buffer text = buffer_make(arena);
    buffer_puts(&text, *path == '/' ? "/" : "");
    uint32_t depth = 0;
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        bool goes_up = length == 2 && memcmp(path, "..", 2) == 0;
        if (goes_up && depth) {
            depth--;
            do
                text.size--;
            while (text.size && text.at[text.size - 1] != '/');
        } else if (length > 1 || (length && *path != '.')) {
            depth += !goes_up;
            buffer_printf(&text, "%.*s/", (int)length, path);
        }
    }
    return buffer_string(&text);
}

static const MemoryHeader *given_header_at(Preprocessor *pp, const char *path)
{
    if (!pp->given_headers.count)
        return NULL;
    const Name *simplified = intern_string(&pp->context->names, simplified_path(pp->arena, path));
    return map_get(&pp->given_headers, simplified->id).pointer;
}

static void index_given_headers(Preprocessor *pp)
{
    MemoryHeaders headers = pp->options->user_headers;
    for (uint32_t i = headers.count; i-- > 0;) {
        const Name *simplified = intern_string(&pp->context->names, simplified_path(pp->arena, headers.at[i].name));
        map_slot(pp->arena, &pp->given_headers, simplified->id)->pointer = (void *)&headers.at[i];
    }
}

/* Folders that cannot hold a header, and those already in `seen`, are left out. */
static void add_folders(Preprocessor *pp, const StringArray *paths, bool is_system, Map *seen)
{
    for (uint32_t i = 0; i < paths->count; i++) {
        struct stat status;
        bool is_on_disk = stat(paths->at[i], &status) == 0;
        if (is_on_disk ? map_slot(pp->arena, seen, file_identity(&status))->number++ : !pp->given_headers.count)
            continue;
        array_push(pp->arena, &pp->folders, (SearchFolder){.path = paths->at[i], .is_system = is_system});
    }
}

static void mark_folders(Preprocessor *pp, const StringArray *paths, Map *seen)
{
    uint32_t count = pp->folders.count;
    add_folders(pp, paths, true, seen);
    pp->folders.count = count;
}

void set_up_search(Preprocessor *pp)
{
    const COptions *options = pp->options;
    index_given_headers(pp);
    add_folders(pp, &options->quote_folders, false, &(Map){0});
    pp->first_angled_folder = pp->folders.count;
    array_push(pp->arena, &pp->folders, (SearchFolder){.is_system = false});
    /* Clients of NVRTC name the folders of NVIDIA's headers, and the C library's. */
    if (options->has_no_host)
        array_push(pp->arena, &pp->folders, (SearchFolder){.is_system = true});
    /* A system folder keeps its own place even if -I names it too. */
    Map system_and_user = {0}, system = {0};
    if (options->folders.count) {
        mark_folders(pp, &options->system_folders, &system_and_user);
        mark_folders(pp, &options->default_folders, &system_and_user);
    }
    add_folders(pp, &options->folders, false, &system_and_user);
    add_folders(pp, &options->system_folders, true, &system);
    array_push(pp->arena, &pp->folders, (SearchFolder){.is_system = true});
    add_folders(pp, &options->default_folders, true, &system);
}

/* ---- Finding ---- */

typedef struct Found {
    SourceFile *file; /* or null */
    uint32_t next_folder;
    bool is_system;
} Found;

static SourceFile *new_file(Preprocessor *pp, const Name *path)
{
    SourceFile *file = arena_new(pp->arena, SourceFile);
    file->path = path;
    file->identity = path->id;
    return file;
}

static uint64_t memory_key(const MemoryHeader *header)
{
    return (uintptr_t)header | (uint64_t)1 << 63;
}

bool has_included(const Preprocessor *pp, const MemoryHeader *header)
{
    const SourceFile *file = map_get(&pp->files_by_path, memory_key(header)).pointer;
    return file && file->is_loaded;
}

static SourceFile *file_in_memory(Preprocessor *pp, const MemoryHeader *header, bool is_own)
{
    MapValue *slot = map_slot(pp->arena, &pp->files_by_path, memory_key(header));
    if (!slot->pointer) {
        /* Tools that read line markers know that a name in angle brackets is no file. */
        NameTable *names = &pp->context->names;
        SourceFile *file =
            new_file(pp, is_own ? intern_format(names, "<%s>", header->name) : intern_string(names, header->name));
        file->text = header->text;
        file->is_own = is_own;
        slot->pointer = file;
    }
    return slot->pointer;
}

static SourceFile *find_by_path(Preprocessor *pp, const char *folder, size_t folder_length, const char *name)
{
    Buffer *text = &pp->spelling;
    text->size = 0;
    buffer_append(text, folder, folder_length);
    buffer_puts(text, folder_length && folder[folder_length - 1] != '/' ? "/" : "");
    buffer_puts(text, name);
    const Name *path = intern_string(&pp->context->names, buffer_string(text));
    const MemoryHeader *given = given_header_at(pp, path->text);
    if (given)
        return file_in_memory(pp, given, false);
    MapValue *slot = map_slot(pp->arena, &pp->files_by_path, path->id);
    if (!slot->pointer) {
        SourceFile *file = slot->pointer = new_file(pp, path);
        struct stat status;
        file->is_on_disk = stat(path->text, &status) == 0 && !S_ISDIR(status.st_mode);
        if (file->is_on_disk) {
            file->identity = file_identity(&status);
            file->text.size = (size_t)status.st_size;
        }
    }
    SourceFile *file = slot->pointer;
    return file->is_on_disk ? file : NULL;
}

static SourceFile *find_own(Preprocessor *pp, const char *name)
{
    MemoryHeaders own = pp->options->own_headers;
    for (uint32_t i = 0; i < own.count; i++) {
        if (*own.at[i].name == *name && strcmp(own.at[i].name, name) == 0)
            return file_in_memory(pp, &own.at[i], true);
    }
    return NULL;
}

static SourceFile *find_in_memory(Preprocessor *pp, const SearchFolder *folder, const char *name)
{
    if (folder->is_system)
        return find_own(pp, name);
    const MemoryHeader *given = given_header_at(pp, name);
    return given ? file_in_memory(pp, given, false) : NULL;
}

static SourceFile *find_beside_own(Preprocessor *pp, const SourceFile *includer, const char *name)
{
    const char *path = includer->path->text + strlen("<"), *slash = strrchr(path, '/');
    if (!slash)
        return find_own(pp, name);
    char *joined = simplified_path(pp->arena, arena_printf(pp->arena, "%.*s/%s", (int)(slash - path), path, name));
    *strrchr(joined, '/') = '\0';
    return find_own(pp, joined);
}

static Found find_header(Preprocessor *pp, HeaderName name, bool is_next)
{
    const OpenFile *includer = &array_last(&pp->files);
    if (*name.text == '/')
        return (Found){.file = find_by_path(pp, "", 0, name.text)};
    uint32_t first = name.is_angled ? pp->first_angled_folder : 0;
    if (is_next && includer->next_folder) {
        first = includer->next_folder;
    } else if (!name.is_angled && includer->file->is_own) {
        SourceFile *file = find_beside_own(pp, includer->file, name.text);
        if (file)
            return (Found){file, includer->next_folder, true};
    } else if (!name.is_angled) {
        const char *path = includer->file->path->text, *slash = strrchr(path, '/');
        SourceFile *file = find_by_path(pp, path, slash ? (size_t)(slash + 1 - path) : 0, name.text);
        if (file && !(is_next && file == includer->file))
            return (Found){file, includer->next_folder, includer->is_system};
    }
    for (uint32_t i = first; i < pp->folders.count; i++) {
        const SearchFolder *folder = &pp->folders.at[i];
        SourceFile *file = folder->path ? find_by_path(pp, folder->path, strlen(folder->path), name.text)
                                        : find_in_memory(pp, folder, name.text);
        if (file)
            return (Found){file, i + 1, folder->is_system || includer->is_system};
    }
    return (Found){0};
}

bool header_exists(Preprocessor *pp, HeaderName name, bool is_next)
{
    return find_header(pp, name, is_next).file != NULL;
}

/* ---- Reading ---- */

/* Returns a padded copy that lives as long as the context, since diagnostics quote it. */
static Buffer read_contents(Preprocessor *pp, const SourceFile *file, uint64_t limit, SourceLoc loc)
{
    Buffer text = buffer_make(&pp->context->arena);
    if (min_u64(file->text.size, limit) > MAX_SOURCE_SIZE)
        report_fatal(pp->diagnostics, loc, "'%s' is larger than 1 GiB", file->path->text);
    text.capacity = min_u64(file->text.size, limit) + 2 * TEXT_PADDING;
    text.at = arena_allocate(text.arena, text.capacity);
    if (file->is_on_disk) {
        int descriptor = open(file->path->text, O_RDONLY | O_CLOEXEC);
        ssize_t count = descriptor < 0 ? -1 : 1;
        while (count > 0 && text.size < limit && text.size <= MAX_SOURCE_SIZE) {
            if (text.size == text.capacity)
                buffer_grow(&text, text.size);
            count = read(descriptor, text.at + text.size, min_u64(text.capacity, limit) - text.size);
            text.size += count > 0 ? (size_t)count : 0;
        }
        int problem = count < 0 ? errno : text.size > MAX_SOURCE_SIZE ? EFBIG : 0;
        if (descriptor >= 0)
            close(descriptor);
        if (problem)
            report_fatal(pp->diagnostics, loc, "cannot read '%s': %s", file->path->text, strerror(problem));
    } else {
        buffer_append(&text, file->text.at, min_u64(file->text.size, limit));
    }
    buffer_fill(&text, 0, TEXT_PADDING);
    text.size -= TEXT_PADDING;
    return text;
}

static void load(Preprocessor *pp, SourceFile *file, SourceLoc loc)
{
    Buffer text = read_contents(pp, file, UINT64_MAX, loc);
    if (memcmp(text.at, "\xff\xfe", 2) == 0 || memcmp(text.at, "\xfe\xff", 2) == 0) {
        SourceLoc start = sources_add_position(pp->context->sources, (SourcePosition){file->path, 1, 1});
        report_fatal(pp->diagnostics, start, "the file starts with a UTF-16 byte order mark; save it as UTF-8");
    }
    size_t mark = memcmp(text.at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    bool has_trigraphs = pp->options->is_strict && pp->standard < STANDARD_C23;
    file->text = (Bytes){text.at + mark, prepare_text(text.at + mark, text.size - mark, has_trigraphs)};
    file->is_loaded = true;
}

static void list_dependency(Preprocessor *pp, SourceFile *file, bool is_system)
{
    if (file->is_on_disk && !file->is_listed)
        array_push(&pp->context->arena, &pp->source->dependencies, (Dependency){file->path, is_system});
    file->is_listed = true;
}

Bytes read_resource(Preprocessor *pp, HeaderName name, uint64_t limit)
{
    Found found = find_header(pp, name, false);
    if (!found.file)
        return (Bytes){0};
    list_dependency(pp, found.file, found.is_system);
    Buffer contents = read_contents(pp, found.file, limit, name.loc);
    return buffer_bytes(&contents);
}

/* ---- Entering and leaving ---- */

static void enter_file(Preprocessor *pp, Found found, SourceLoc included_from)
{
    SourceFile *file = found.file;
    if (!file->is_loaded)
        load(pp, file, included_from);
    SourceLoc start = sources_add_text(pp->context->sources, file->path, file->text, included_from);
    if (!start)
        report_fatal(pp->diagnostics, included_from, "the included files add up to more than 2 GiB");
    if (found.is_system)
        sources_mark_system(pp->context->sources, start);
    OpenFile open = {.file = file,
                     .includer = pp->lexer,
                     .next_folder = found.next_folder,
                     .conditional_count = pp->conditionals.count,
                     .is_system = found.is_system};
    Lexer *lexer = &pp->lexer;
    lexer->at = lexer->start = file->text.at;
    lexer->end = file->text.at + file->text.size;
    lexer->start_loc = start;

    /* An include guard must start at the first token. */
    Token first;
    lex(lexer, &first);
    open.first_token = first.loc;
    lexer->at = lexer->start + (first.loc - start);
    lexer->flags = TOKEN_STARTS_LINE | TOKEN_AFTER_SPACE;
    array_push(pp->arena, &pp->files, open);
}

void enter_text(Preprocessor *pp, const char *name, Bytes text)
{
    SourceFile *file = new_file(pp, intern_string(&pp->context->names, name));
    file->text = text;
    enter_file(pp, (Found){.file = file}, 0);
}

void enter_main_file(Preprocessor *pp)
{
    const CSource *source = pp->source;
    if (source->text.at) {
        enter_text(pp, source->path, source->text);
        return;
    }
    SourceFile *file = find_by_path(pp, "", 0, source->path);
    if (!file)
        report_fatal(pp->diagnostics, 0, "no such file: '%s'", source->path);
    list_dependency(pp, file, false);
    enter_file(pp, (Found){.file = file}, 0);
}

bool leave_file(Preprocessor *pp)
{
    while (pp->conditionals.count > array_last(&pp->files).conditional_count)
        report_error(pp->diagnostics, array_pop(&pp->conditionals).loc, "unterminated conditional directive");
    if (pp->files.count == 1)
        return false;
    pp->lexer = array_pop(&pp->files).includer;
    print_file_change(pp, pp->lexer.flags ? FILE_STARTED : FILE_RESUMED);
    return true;
}

void include_only_once(Preprocessor *pp, const SourceFile *file)
{
    map_slot(pp->arena, &pp->included_once, file->identity)->number = true;
}

void include_header(Preprocessor *pp, HeaderName name, bool is_next, bool only_once)
{
    Found found = find_header(pp, name, is_next);
    SourceFile *file = found.file;
    if (!file && pp->options->allow_missing_headers) {
        Dependency missing = {.path = intern_string(&pp->context->names, name.text)};
        array_push(&pp->context->arena, &pp->source->dependencies, missing);
        return;
    }
    if (!file)
        report_fatal(pp->diagnostics, name.loc, "'%s' file not found", name.text);
    list_dependency(pp, file, found.is_system);
    if ((file->guard && file->guard->macro) || map_get(&pp->included_once, file->identity).number)
        return;
    if (only_once)
        include_only_once(pp, file);
    if (pp->files.count > MAX_INCLUDE_DEPTH)
        report_fatal(pp->diagnostics, name.loc, "#include nested more than %d deep", MAX_INCLUDE_DEPTH);
    if (++pp->include_count > MAX_INCLUDES)
        report_fatal(pp->diagnostics, name.loc, "more than %d files are included", MAX_INCLUDES);
    enter_file(pp, found, source_outermost(pp->context->sources, name.loc));
    print_file_change(pp, FILE_ENTERED);
}

static HeaderName header_name(Preprocessor *pp, Bytes delimited, SourceLoc loc)
{
    if (delimited.size <= 2) {
        report_error(pp->diagnostics, loc, "expected \"FILENAME\" or <FILENAME>");
        return (HeaderName){0};
    }
    char *text = arena_copy(pp->arena, delimited.at + 1, delimited.size - 1);
    text[delimited.size - 2] = '\0';
    return (HeaderName){text, *delimited.at == '<', loc};
}

HeaderName read_header_name(Preprocessor *pp)
{
    Bytes written = pp->runs.count ? (Bytes){0} : lex_header_name(&pp->lexer);
    if (written.at)
        return header_name(pp, written, lexer_loc(&pp->lexer, written.at));
    Token token;
    next_token(pp, &token);
    SourceLoc loc = token.loc;
    if (token.kind != TOKEN_LESS)
        return header_name(pp, token.kind == TOKEN_STRING ? token_spelling(&token) : (Bytes){0}, loc);
    Buffer text = buffer_make(pp->arena);
    for (; token.kind != TOKEN_NEWLINE && token.kind != TOKEN_END; next_token(pp, &token)) {
        if (token.flags & TOKEN_AFTER_SPACE && text.size > 1 && token.kind != TOKEN_GREATER)
            buffer_u8(&text, ' ');
        append_spelling(&text, &token);
        if (token.kind == TOKEN_GREATER)
            return header_name(pp, buffer_bytes(&text), loc);
    }
    return header_name(pp, (Bytes){0}, loc);
}
