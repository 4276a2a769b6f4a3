#include "runtime/device/cpu/symbols.h"

#include "backend/object/line_reader.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* ---- Debuggers. One stops at the function, and then reads the descriptor. ---- */

enum { JIT_VERSION = 1, JIT_REGISTER = 1, JIT_UNREGISTER = 2 };

typedef struct JitDescriptor {
    uint32_t version, action;
    Publication *subject, *first;
} JitDescriptor;

/* gdb looks for global names in each loaded file. Another compiler may have them in the same one. */
#define FOR_DEBUGGERS __attribute__((weak, visibility("protected")))

// NOLINTBEGIN(bugprone-reserved-identifier): the names are gdb's.
FOR_DEBUGGERS JitDescriptor __jit_debug_descriptor = {JIT_VERSION, 0, NULL, NULL};
FOR_DEBUGGERS void __jit_debug_register_code(void);

__attribute__((noinline)) void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}
// NOLINTEND(bugprone-reserved-identifier)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void tell_debugger(uint32_t action, Publication *subject)
{
    __jit_debug_descriptor.action = action;
    __jit_debug_descriptor.subject = subject;
    __jit_debug_register_code();
}

/* ---- Profilers. They know code by the file that it is mapped from, and read that after the run. ---- */

/* perf sets that variable for the command that it starts. */
static const char *folder_for_profiler(void)
{
    const char *named = secure_getenv("HEDDLE_KEEP_CODE"), *temporary = secure_getenv("TMPDIR");
    if (named && *named)
        return named;
    if (!secure_getenv("PERF_BUILDID_DIR"))
        return NULL;
    return temporary && *temporary ? temporary : "/tmp";
}

/* If this fails, the code stays where it is, and only has no names. */
static void map_from_file(SymbolFile file, const char *folder)
{
    static const char suffix[] = ".elf";
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/heddle-%d-XXXXXX%s", folder, getpid(), suffix);
    int descriptor = mkstemps(path, (int)strlen(suffix));
    if (descriptor < 0)
        return;
    if (write(descriptor, file.contents.at, file.contents.size) != (ssize_t)file.contents.size ||
        mmap((void *)file.code.at, file.code.size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, descriptor,
             SYMBOL_FILE_CODE_OFFSET) == MAP_FAILED)
        unlink(path);
    close(descriptor);
}

void publish_symbols(Publication *publication, SymbolFile file)
{
    const char *folder = folder_for_profiler();
    if (folder)
        map_from_file(file, folder);
    pthread_mutex_lock(&lock);
    *publication = (Publication){.next = __jit_debug_descriptor.first, .file = file.contents};
    if (publication->next)
        publication->next->previous = publication;
    __jit_debug_descriptor.first = publication;
    tell_debugger(JIT_REGISTER, publication);
    pthread_mutex_unlock(&lock);
}

void withdraw_symbols(Publication *publication)
{
    pthread_mutex_lock(&lock);
    if (publication->next)
        publication->next->previous = publication->previous;
    *(publication->previous ? &publication->previous->next : &__jit_debug_descriptor.first) = publication->next;
    tell_debugger(JIT_UNREGISTER, publication);
    pthread_mutex_unlock(&lock);
}

/* ---- Lines ---- */

typedef struct LineSearch {
    Pool pool;
    Bytes lines;
    uintptr_t address;
    LineSpan found;
} LineSearch;

static void test_span(void *context, const LineSpan *span)
{
    LineSearch *search = context;
    if (search->address >= span->start && search->address < span->end)
        search->found = *span;
}

static void search_lines(void *context)
{
    LineSearch *search = context;
    Arena arena = arena_make(&search->pool);
    read_line_spans(&arena, search->lines, (Bytes){0}, test_span, search);
}

bool locate_instruction(const Publication *publication, uintptr_t address, char *text, size_t size)
{
    ElfFile file;
    if (elf_open(&file, publication->file) != ELF_VALID)
        return false;
    LineSearch search = {.lines = elf_named_contents(&file, ".debug_line"), .address = address};
    pool_guard(&search.pool, search_lines, &search);
    if (search.found.file)
        snprintf(text, size, "%s:%u:%u", search.found.file, search.found.line, search.found.column);
    pool_release(&search.pool);
    return search.found.line;
}
