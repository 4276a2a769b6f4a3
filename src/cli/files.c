#include "cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

const char *path_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_suffix(const char *path)
{
    const char *dot = strrchr(path_file_name(path), '.');
    return dot ? dot : path + strlen(path);
}

const char *path_with_suffix(Arena *arena, const char *path, const char *suffix)
{
    return arena_printf(arena, "%.*s%s", (int)(path_suffix(path) - path), path, suffix);
}

/* ---- Temporary files ---- */

typedef struct Temporary {
    const char *path;
    const struct Temporary *next;
} Temporary;

/* A signal handler has no other way to reach these. */
static const Temporary *volatile temporaries;
static volatile pid_t running_tool;

void remove_temporary_files(void)
{
    for (const Temporary *file = temporaries; file; file = file->next)
        unlink(file->path);
    temporaries = NULL;
}

static void clean_up_and_stop(int number)
{
    if (running_tool) {
        kill(running_tool, SIGTERM);
        waitpid(running_tool, NULL, 0);
    }
    remove_temporary_files();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXFSZ, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (signal(numbers[i], clean_up_and_stop) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
    }
}

/* Creates an empty file named `stem`-XXXXXX`suffix`, with the usual permissions. On failure: null, and errno. */
static const char *create_temporary(Command *command, const char *stem, const char *suffix)
{
    if (!temporaries)
        catch_signals();
    char *path = arena_printf(command_arena(command), "%s-XXXXXX%s", stem, suffix);
    Temporary *file = arena_new(command_arena(command), Temporary);
    *file = (Temporary){path, temporaries};
    temporaries = file;
    int descriptor = mkstemps(path, (int)strlen(suffix));
    if (descriptor < 0)
        return NULL;
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, 0666 & ~mask);
    close(descriptor);
    return path;
}

const char *scratch_file(Command *command, const char *like, const char *suffix)
{
    const char *folder = getenv("TMPDIR"), *name = path_with_suffix(command_arena(command), path_file_name(like), "");
    const char *stem = arena_printf(command_arena(command), "%s/%.100s", folder && *folder ? folder : "/tmp", name);
    const char *path = create_temporary(command, stem, suffix);
    if (!path)
        command_error(command, "unable to make temporary file '%s': %s", stem, strerror(errno));
    return path;
}

/* ---- Reading and writing ---- */

static bool is_standard_stream(const char *path)
{
    return strcmp(path, "-") == 0;
}

bool read_input(Command *command, const char *path, Buffer *contents)
{
    enum { STEP = 1 << 16 };
    FILE *file = is_standard_stream(path) ? stdin : fopen(path, "rb");
    while (file && !feof(file) && !ferror(file)) {
        uint8_t *room = buffer_extend(contents, STEP);
        contents->size -= STEP - fread(room, 1, STEP, file);
    }
    bool succeeded = file && !ferror(file);
    if (!succeeded)
        command_error(command, "cannot read '%s': %s", path, strerror(errno));
    if (file && file != stdin)
        fclose(file);
    return succeeded;
}

bool file_mentions(const char *path, const char *text)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    size_t size = (size_t)status.st_size;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    void *contents = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (contents == MAP_FAILED)
        return false;
    bool is_found = memmem(contents, size, text, strlen(text)) != NULL;
    munmap(contents, size);
    return is_found;
}

static bool write_bytes(const char *path, Bytes contents)
{
    FILE *file = is_standard_stream(path) ? stdout : fopen(path, "wb");
    if (!file)
        return false;
    bool is_written = !contents.size || fwrite(contents.at, 1, contents.size, file) == contents.size;
    return (file == stdout ? fflush(file) : fclose(file)) == 0 && is_written;
}

static bool cannot_write(Command *command, const char *path)
{
    command_error(command, "unable to write output file '%s': %s", path, strerror(errno));
    return false;
}

bool write_scratch_file(Command *command, const char *path, Bytes contents)
{
    return write_bytes(path, contents) || cannot_write(command, path);
}

/* A device, a pipe or a link such as /dev/stdout must stay what it is. */
static bool is_written_in_place(const char *path)
{
    struct stat status;
    return is_standard_stream(path) || (lstat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

void remove_output(const char *path)
{
    if (!is_written_in_place(path))
        unlink(path);
}

static const char *begin_output(Command *command, const char *path)
{
    if (is_written_in_place(path))
        return path;
    int folder_length = (int)(path_file_name(path) - path);
    return create_temporary(command, arena_printf(command_arena(command), "%.*s.heddle", folder_length, path), ".tmp");
}

static bool finish_output(const char *draft, const char *path)
{
    return draft == path || rename(draft, path) == 0;
}

bool write_output(Command *command, const char *path, Bytes contents)
{
    const char *draft = begin_output(command, path);
    return (draft && write_bytes(draft, contents) && finish_output(draft, path)) || cannot_write(command, path);
}

/* ---- Other programs ---- */

/* Returns the status that `waitpid` gives, or -1 after an error. `printed` is a file for its standard output, or null.
 */
static int await_program(Command *command, const char *role, const char **arguments, const char *printed)
{
    /* CMake splits this line into words as a shell would. */
    for (const char **argument = arguments; command->is_verbose && *argument; argument++) {
        const char *quote = argument == arguments || strpbrk(*argument, " '") ? "\"" : "";
        fprintf(stderr, " %s%s%s%s", quote, *argument, quote, argument[1] ? "" : "\n");
    }
    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (printed)
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, printed, O_WRONLY, 0);
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ), status = 0;
    posix_spawn_file_actions_destroy(&actions);
    if (error) {
        command_error(command, "unable to run the %s '%s': %s", role, arguments[0], strerror(error));
        return -1;
    }
    running_tool = child;
    waitpid(child, &status, 0);
    running_tool = 0;
    if (WIFSIGNALED(status))
        command_error(command, "%s command failed: %s", role, strsignal(WTERMSIG(status)));
    return status;
}

static bool run_program(Command *command, const char *role, const char **arguments, const char *printed)
{
    int status = await_program(command, role, arguments, printed);
    if (status > 0 && WIFEXITED(status))
        command_error(command, "%s command failed with exit code %d (use -v to see invocation)", role,
                      WEXITSTATUS(status));
    return status == 0;
}

/* The first that a -B folder has; else the name, for a search of PATH. */
static const char *find_tool(Command *command, const char *name)
{
    StringArray folders = command->link.tool_folders;
    for (uint32_t i = 0; i < folders.count && !strchr(name, '/'); i++) {
        const char *path = arena_printf(command_arena(command), "%s/%s", folders.at[i], name);
        if (access(path, X_OK) == 0)
            return path;
    }
    return name;
}

bool run_tool(Command *command, const char *role, StringArray arguments, const char *output)
{
    Arena *arena = command_arena(command);
    bool is_piped = is_standard_stream(output);
    const char *draft = is_piped ? scratch_file(command, role, "") : begin_output(command, output);
    if (!draft)
        return cannot_write(command, output);
    arguments.at[0] = find_tool(command, arguments.at[0]);
    array_push(arena, &arguments, "-o");
    array_push(arena, &arguments, draft);
    array_push(arena, &arguments, NULL);
    if (!run_program(command, role, arguments.at, NULL))
        return false;
    Buffer contents = buffer_make(arena);
    if (is_piped)
        return read_input(command, draft, &contents) && write_output(command, output, buffer_bytes(&contents));
    /* A linker that was only asked for its version makes nothing. */
    struct stat status;
    if (draft != output && stat(draft, &status) == 0 && status.st_size == 0)
        return true;
    return finish_output(draft, output) || cannot_write(command, output);
}

int run_in_foreground(Command *command, const char *role, StringArray arguments)
{
    array_push(command_arena(command), &arguments, NULL);
    enum { FIRST_SIGNAL_STATUS = 128 };
    int status = await_program(command, role, arguments.at, NULL);
    if (status < 0)
        return 1;
    return WIFSIGNALED(status) ? FIRST_SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
}

bool capture_tool(Command *command, const char *role, StringArray arguments, Buffer *out)
{
    const char *printed = scratch_file(command, "output", "");
    if (!printed)
        return false;
    arguments.at[0] = find_tool(command, arguments.at[0]);
    array_push(command_arena(command), &arguments, NULL);
    bool succeeded = run_program(command, role, arguments.at, printed);
    return read_input(command, printed, out) && succeeded;
}
