/* Stopping the program with a message, and the allocations that do so when memory is short. */
#include "runtime/offload/jobs.h"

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

/* In both drivers. */
enum { FIRST_FAULT_STATUS = 700 };

/* A card reports a fault to whoever asks next, and does not say which kernel it was in. */
static void note_other_kernels(const Accelerator *accelerator, const HeddleSite *site)
{
    for (const Job *job = accelerator->newest_job; job; job = job->older) {
        const HeddleSite *other = job->kernel_site;
        if (other && other != site) {
            print_place(other);
            fputs("note: this region was also in flight, and may be the cause\n", stderr);
        }
    }
}

void fail_in_construct(const Accelerator *accelerator, const HeddleSite *site, const DeviceError *error)
{
    site = error->origin ? error->origin : site;
    fflush(stdout);
    flockfile(stderr);
    if (error->located) {
        fprintf(stderr, "%s\n", error->message);
        print_place(site);
        fprintf(stderr, "note: %son %s\n", site ? "in this construct, " : "", accelerator->entry.name);
    } else {
        print_place(site);
        fprintf(stderr, "error: %s: %s\n", accelerator->entry.name, error->message);
    }
    if (error->status >= FIRST_FAULT_STATUS)
        note_other_kernels(accelerator, site);
    stop_program();
}

void fail_on_device(const Accelerator *accelerator, const DeviceError *error)
{
    fail_in_construct(accelerator, accelerator->site, error);
}

char *diagnostics_text(Context *context)
{
    char *text = copy_diagnostics(context);
    if (!text)
        fail_at(NULL, "out of memory");
    return text;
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
