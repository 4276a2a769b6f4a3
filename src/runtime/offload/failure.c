/* Stopping the program with a message, and the allocations that do so when memory is short. */
#include "runtime/offload/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Other threads may hold locks that exit handlers would need. */
_Noreturn static void stop_program(void)
{
    fflush(NULL);
    _Exit(EXIT_FAILURE);
}

static void print_place(const HeddleSite *site)
{
    if (site)
        fprintf(stderr, "%s:%u:%u: ", site->file, site->line, site->column);
    else
        fputs("heddle: ", stderr);
}

void fail_at(const HeddleSite *site, const char *format, ...)
{
    fflush(stdout);
    flockfile(stderr);
    print_place(site);
    fputs("error: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    stop_program();
}

void fail_on_device(const Accelerator *accelerator, const DeviceError *error)
{
    if (!error->located)
        fail_at(accelerator->site, "%s: %s", accelerator->entry.name, error->message);
    fflush(stdout);
    fprintf(stderr, "%s\n", error->message);
    print_place(accelerator->site);
    fprintf(stderr, "note: in this construct, on %s\n", accelerator->entry.name);
    stop_program();
}

void *resize_memory(void *memory, size_t size)
{
    void *resized = realloc(memory, size ? size : 1);
    if (!resized)
        fail_at(NULL, "out of memory");
    return resized;
}

void *duplicate_memory(const void *bytes, size_t size)
{
    void *copy = resize_memory(NULL, size);
    return size ? memcpy(copy, bytes, size) : copy;
}
