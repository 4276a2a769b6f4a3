/* HEDDLE_TRACE: a line on standard error for each event, tables there at the end, or a file in the JSON form that
 * Perfetto reads. */
#include "base/clock.h"
#include "runtime/offload/summary.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Each event is written over the file's end, so the file is whole however the program stops. */
static const char json_end[] = "\n]}\n";

static FILE *stream; /* null unless tracing */
static const char *path;
static uint64_t origin;
static pid_t summarized; /* the process that is to print a summary, or 0 */

static _Noreturn void fail_to_write(void)
{
    fail_at(NULL, "cannot write the trace '%s': %s", path, strerror(errno));
}

/* A full disk shows only here. */
static void flush_file(void)
{
    if (fflush(stream) != 0 || ferror(stream))
        fail_to_write();
}

void open_trace(const char *setting)
{
    if (!setting || !*setting || strcmp(setting, "0") == 0)
        return;
    const char *extension = strrchr(setting, '.');
    if (strcmp(setting, "summary") == 0)
        summarized = getpid();
    else if (strcmp(setting, "1") != 0 && !(extension && strcmp(extension, ".json") == 0))
        fail_at(NULL, "HEDDLE_TRACE must be 0, 1, summary or the name of a .json file, not '%s'", setting);
    path = setting;
    origin = read_clock();
    stream = extension ? fopen(setting, "we") : stderr;
    if (!stream)
        fail_to_write();
    if (stream == stderr)
        return;
    fprintf(stream,
            "{\"traceEvents\": [\n{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, \"args\": {\"name\": "
            "\"heddle\"}}%s",
            getpid(), json_end);
    flush_file();
}

uint64_t start_trace(void)
{
    return stream ? read_clock() : 0;
}

static void print_line(const TraceEvent *event, uint64_t elapsed)
{
    fprintf(stream, "heddle: %s %s ", event->action, event->device);
    if (event->site)
        fprintf(stream, "%s:%u ", event->site->file, event->site->line);
    if (event->direction)
        fprintf(stream, "%s(%s), ", event->direction, event->subject);
    else
        fprintf(stream, "%s, ", event->subject);
    if (event->blocks)
        fprintf(stream, "%u blocks of %u threads, ", event->blocks, event->block_size);
    if (event->form)
        fprintf(stream, "%s, ", event->form);
    fprintf(stream, "%zu bytes, %.1f us\n", event->bytes, (double)elapsed / 1e3);
}

static void print_escaped(const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            fprintf(stream, "\\u%04x", *text);
        else
            fputc(*text, stream);
    }
}

/* Not with %f, whose decimal point is the locale's. */
static void print_microseconds(const char *key, uint64_t time)
{
    fprintf(stream, "\"%s\": %llu.%03u, ", key, (unsigned long long)time / 1000, (unsigned)(time % 1000));
}

static void print_json(const TraceEvent *event, uint64_t start, uint64_t elapsed)
{
    fseek(stream, -(long)strlen(json_end), SEEK_END);
    fprintf(stream, ",\n{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s ", event->action,
            event->direction ? event->direction : event->action);
    print_escaped(event->subject);
    fprintf(stream, "\", \"pid\": %d, \"tid\": %d, ", getpid(), gettid());
    print_microseconds("ts", start - origin);
    print_microseconds("dur", elapsed);
    fprintf(stream, "\"args\": {\"device\": \"%s\", \"bytes\": %zu", event->device, event->bytes);
    if (event->blocks)
        fprintf(stream, ", \"blocks\": %u, \"threads\": %u", event->blocks, event->block_size);
    if (event->form) {
        fputs(", \"form\": \"", stream);
        print_escaped(event->form);
        fputc('"', stream);
    }
    if (event->site) {
        fputs(", \"source\": \"", stream);
        print_escaped(event->site->file);
        fprintf(stream, ":%u\"", event->site->line);
    }
    fprintf(stream, "}}%s", json_end);
    flush_file();
}

void finish_trace(uint64_t start, TraceEvent event)
{
    if (!start)
        return;
    uint64_t elapsed = read_clock() - start;
    flockfile(stream);
    if (summarized)
        add_to_summary(&event, elapsed);
    else if (stream == stderr)
        print_line(&event, elapsed);
    else
        print_json(&event, start, elapsed);
    funlockfile(stream);
}

static void summarize_accelerator(Accelerator *accelerator, const void *context)
{
    (void)context;
    print_costly_lines(accelerator->device);
}

/* After the program's own exit handlers and destructors, which may have constructs. */
__attribute__((destructor(101))) static void finish_summary(void)
{
    if (!summarized || summarized != getpid())
        return;
    fflush(stdout);
    flockfile(stderr);
    print_summary();
    funlockfile(stderr);
    visit_open_accelerators(summarize_accelerator, NULL);
}
