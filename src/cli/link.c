/* Linking, by running the system's linker. Heddle's support library takes the place of libgcc and crtbegin.o. */
#include "abi/libgomp.h"
#include "cli/files.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A linker script that names the runtime and what it needs. CMake links what it saw in a trial program in place of
 * passing -fopenmp, so as an input this file means that flag. */
#define OPENMP_SCRIPT "libheddle-openmp.a"

typedef struct LinkLine {
    Command *command;
    const LinkOptions *options;
    StringArray arguments;
    const char *libc_folder, *own_folder;
    bool is_static, uses_openmp, uses_cuda, names_driver, has_gcc_folder, has_cxx_library;
} LinkLine;

__attribute__((format(printf, 2, 3))) static void add(LinkLine *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(command_arena(line->command), format, arguments);
    va_end(arguments);
    array_push(command_arena(line->command), &line->arguments, text);
}

/* The first of the folders under `root` that holds `file`. */
static const char *find_folder(Command *command, const char *root, const char *const *folders, const char *file)
{
    Arena *arena = command_arena(command);
    for (; *folders; folders++) {
        const char *folder = arena_printf(arena, "%s/%s", root, *folders);
        char resolved[PATH_MAX];
        if (access(arena_printf(arena, "%s/%s", folder, file), R_OK) == 0 && realpath(folder, resolved))
            return arena_printf(arena, "%s", resolved);
    }
    return NULL;
}

const char *find_own_folder(Command *command)
{
    static const char *const own_folders[] = {"lib", "../lib/heddle", NULL}; /* as built, and as installed */
    char program[PATH_MAX] = "";
    if (realpath("/proc/self/exe", program))
        program[path_file_name(program) - program] = '\0';
    const char *folder = find_folder(command, program, own_folders, "libheddle-support.a");
    if (!folder)
        command_error(command, "cannot find libheddle-support.a in '%slib' or '%s../lib/heddle'", program, program);
    return folder;
}

static bool find_libraries(LinkLine *line)
{
    static const char *const libc_folders[] = {"usr/lib/x86_64-linux-gnu", "usr/lib64", "usr/lib", NULL};
    Command *command = line->command;
    line->own_folder = find_own_folder(command);
    for (uint32_t i = 0; i < line->options->tool_folders.count && !line->libc_folder; i++)
        line->libc_folder =
            find_folder(command, line->options->tool_folders.at[i], (const char *[]){".", NULL}, "crt1.o");
    if (!line->libc_folder)
        line->libc_folder = find_folder(command, command->sysroot, libc_folders, "crt1.o");
    if (!line->libc_folder)
        command_error(command, "cannot find crt1.o; install the C library's development files (libc6-dev)");
    return line->own_folder && line->libc_folder;
}

/* The folder of the latest gcc under the prefix, or null. */
static const char *find_gcc_folder(Arena *arena, const char *prefix)
{
    glob_t found;
    const char *latest = NULL;
    if (glob(arena_printf(arena, "%s/lib/gcc/x86_64-*linux*/*/libgcc.a", prefix), 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            const char *path = found.gl_pathv[i];
            if (!latest || strverscmp(path, latest) > 0)
                latest = arena_printf(arena, "%.*s", (int)(path_file_name(path) - path - 1), path);
        }
    }
    globfree(&found);
    return latest;
}

/* Heddle needs nothing of gcc's, but -latomic, -lstdc++ and the static libgomp are in its folder. */
static void add_gcc_folder(LinkLine *line)
{
    Arena *arena = command_arena(line->command);
    const char *prefix = line->options->gcc_prefix, *folder = line->options->gcc_folder;
    if (!folder)
        folder = find_gcc_folder(arena, prefix ? prefix : arena_printf(arena, "%s/usr", line->command->sysroot));
    line->has_gcc_folder = folder != NULL;
    line->has_cxx_library = folder && access(arena_printf(arena, "%s/libstdc++.so", folder), R_OK) == 0;
    if (folder)
        add(line, "-L%s", folder);
    /* A gcc that was built from source keeps its shared libraries there. */
    if (prefix)
        add(line, "-L%s/lib64", prefix);
}

static void add_output_kind(LinkLine *line)
{
    const LinkOptions *options = line->options;
    if (options->is_relocatable) {
        add(line, "-r");
        return;
    }
    add(line, "--eh-frame-hdr");
    add(line, "--build-id");
    add(line, "--hash-style=gnu");
    add(line, "-zrelro");
    if (line->is_static)
        add(line, "-static");
    if (options->is_shared)
        add(line, "-shared");
    else if (options->is_static_pie || !(options->is_static || options->no_pie))
        add(line, "-pie");
    if (options->is_static_pie && !options->is_shared)
        add(line, "--no-dynamic-linker");
    else if (!options->is_shared && !line->is_static)
        add(line, "--dynamic-linker=/lib64/ld-linux-x86-64.so.2");
}

static void add_start_files(LinkLine *line)
{
    const LinkOptions *options = line->options;
    if (options->is_shared)
        add(line, "--undefined=__dso_handle");
    else if (options->is_static_pie)
        add(line, "%s/rcrt1.o", line->libc_folder);
    else
        add(line, options->is_static || options->no_pie ? "%s/crt1.o" : "%s/Scrt1.o", line->libc_folder);
    add(line, "%s/crti.o", line->libc_folder);
    if (options->flushes_to_zero) {
        add(line, "--undefined=__heddle_flush_to_zero");
        add(line, "%s/libheddle-fast-math.a", line->own_folder);
    }
}

/* A static program cannot look up what its libgomp has, so the linker does. mold has no expressions, and so needs all
 * of the entry points to be there. */
static void add_later_libgomp_entries(LinkLine *line)
{
#define NAME_OF(entry) #entry,
    static const char *const names[] = {FOR_EACH_LATER_ENTRY(NAME_OF)};
    bool is_mold = line->options->linker && strcmp(path_file_name(line->options->linker), "mold") == 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        add(line, "--undefined=%s", names[i]);
        if (is_mold)
            add(line, "--defsym=" LINKED_ENTRY_PREFIX "%s=%s", names[i], names[i]);
        else
            add(line, "--defsym=" LINKED_ENTRY_PREFIX "%s=DEFINED(%s) ? %s : 0", names[i], names[i], names[i]);
    }
}

/* A program holds the offload runtime and exports its entry, which overrides that of the shared one. A Python module
 * holds it too, since it is made to be taken elsewhere. The first file that holds it can never be unloaded, but Python
 * unloads no module. */
static void add_openmp_libraries(LinkLine *line)
{
    if (line->options->is_shared && !line->options->has_static_runtime && !links_python_module(line->command)) {
        add(line, "%s/libheddle-offload.so", line->own_folder);
        add(line, "-rpath=%s", line->own_folder);
        add(line, "-l:libgomp.so.1");
        add(line, "-lm");
    } else if (line->is_static) {
        add(line, "%s/libheddle-offload.a", line->own_folder);
        add(line, "%s/libheddle-core.a", line->own_folder);
        add(line, "-lgomp");
        add(line, "-lm");
        add_later_libgomp_entries(line);
    } else {
        add(line, "%s/" OPENMP_SCRIPT, line->own_folder);
        if (!line->options->is_shared)
            add(line, "--dynamic-list=%s/" RUNTIME_EXPORTS, line->own_folder);
    }
}

/* Heddle's runtime takes their place. */
static bool is_vendor_runtime(const char *library)
{
    static const char *const names[] = {"cuda", "cudart", "cudart_static", "cudadevrt", "amdhip64"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(library, names[i]) == 0)
            return true;
    }
    return false;
}

static void add_inputs(LinkLine *line)
{
    const Command *command = line->command;
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        const char *input = command->inputs.at[i].text;
        bool names_library = strcmp(input, "-l") == 0 && i + 1 < command->inputs.count;
        if (strcmp(path_file_name(input), OPENMP_SCRIPT) == 0)
            line->uses_openmp = true;
        else if (line->uses_cuda && names_library && is_vendor_runtime(command->inputs.at[i + 1].text))
            line->names_driver |= strcmp(command->inputs.at[++i].text, "cuda") == 0;
        else
            add(line, "%s", input);
    }
}

static void add_if_present(LinkLine *line, const char *library)
{
    if (access(arena_printf(command_arena(line->command), "%s/%s", line->libc_folder, library), R_OK) == 0)
        add(line, "-l:%s", library);
}

/* For objects that gcc built, the unwinder, and atomic objects over 8 bytes. */
static void add_gcc_libraries(LinkLine *line)
{
    bool has_static_unwinder = line->is_static || line->options->has_static_libgcc;
    if (line->has_gcc_folder)
        add(line, "-lgcc");
    /* The static C library refers to the unwinder. */
    if (line->is_static || (has_static_unwinder && line->has_gcc_folder))
        add(line, "-lgcc_eh");
    if (!has_static_unwinder)
        add_if_present(line, "libgcc_s.so.1");
    if (!line->is_static)
        add_if_present(line, "libatomic.so.1");
}

/* Only the static libraries need each other. In a group, the linker would read each unused shared one several times. */
static void add_default_libraries(LinkLine *line)
{
    add(line, "--push-state");
    add(line, "--as-needed");
    if (line->is_static)
        add(line, "--start-group");
    if (line->uses_cuda && (line->has_cxx_library || line->command->cuda.has_sources))
        add(line, "-lstdc++");
    if (line->uses_cuda)
        add(line, "%s/libheddle-plain-names.a", line->own_folder);
    if (line->uses_openmp || line->uses_cuda)
        add_openmp_libraries(line);
    /* Many programs name it and call none of it. Those must not need it to start. */
    if (line->names_driver && !line->is_static)
        add(line, "%s/toolkit/lib64/stubs/libcuda.so", line->own_folder);
    if (line->command->c.pthread)
        add(line, "-lpthread");
    /* Widened loops refer to it weakly, which alone would not take it from the archive. */
    add(line, "--undefined=__heddle_cpu_level");
    add(line, "%s/libheddle-support.a", line->own_folder);
    add_gcc_libraries(line);
    add(line, "--no-as-needed");
    add(line, "-lc");
    /* For the part of the C library that is always static. */
    add(line, "%s/libheddle-support.a", line->own_folder);
    if (line->is_static)
        add(line, "--end-group");
    add(line, "--pop-state");
}

bool link_inputs(Command *command, const char *output)
{
    const LinkOptions *options = &command->link;
    LinkLine line = {command, options, .is_static = options->is_static || options->is_static_pie,
                     .uses_openmp = command->c.openmp,
                     .uses_cuda = command->cuda.has_sources || command->cuda.dialect == DIALECT_HIPCC ||
                                  links_cuda_objects(command)};
    bool has_start_files = !options->no_start_files && !options->is_relocatable;
    if (!find_libraries(&line))
        return false;
    if (options->linker_path)
        add(&line, "%s", options->linker_path);
    else if (options->linker && *options->linker && strcmp(options->linker, "ld") != 0)
        add(&line, options->linker[0] == '/' ? "%s" : "ld.%s", options->linker);
    else
        add(&line, "ld");
    if (*command->sysroot)
        add(&line, "--sysroot=%s", command->sysroot);
    add_output_kind(&line);
    if (has_start_files)
        add_start_files(&line);
    if (line.uses_cuda)
        add(&line, "-L%s/toolkit/lib64", line.own_folder);
    if (line.uses_cuda && links_runtime_compiler(command))
        add(&line, "-rpath=%s/toolkit/lib64", line.own_folder);
    for (uint32_t i = 0; i < options->folders.count; i++)
        add(&line, "-L%s", options->folders.at[i]);
    for (uint32_t i = 0; i < options->tool_folders.count; i++)
        add(&line, "-L%s", options->tool_folders.at[i]);
    add_gcc_folder(&line);
    add(&line, "-L%s", line.libc_folder);
    add_inputs(&line);
    if (!options->no_default_libraries && !options->is_relocatable)
        add_default_libraries(&line);
    if (has_start_files)
        add(&line, "%s/crtn.o", line.libc_folder);
    return run_tool(command, "linker", line.arguments, output);
}
