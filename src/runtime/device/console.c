/* Shows what a kernel has printed, and why it stopped, from what lib/libc/output.c wrote. */
#include "base/bits.h"
#include "runtime/device/services.h"

#include <stdio.h>
#include <string.h>

/* A kernel may have written anything over its records, so no read goes past `end`. */
typedef struct Reader {
    const char *at, *end;
} Reader;

static uint64_t take_word(Reader *reader)
{
    uint64_t word = 0;
    if ((size_t)(reader->end - reader->at) >= sizeof word) {
        memcpy(&word, reader->at, sizeof word);
        reader->at += sizeof word;
    }
    return word;
}

static const char *take_string(Reader *reader)
{
    const char *text = reader->at, *end = memchr(text, '\0', (size_t)(reader->end - text));
    reader->at = end ? end + 1 : reader->end;
    return end ? text : "";
}

/* `format` is just past a `%`. Gives what follows the conversion. */
static const char *print_conversion(FILE *stream, const char *format, Reader *arguments)
{
    enum { LONGEST_NUMBER = 12 };
    char specification[LONGEST_CONVERSION + 4 * LONGEST_NUMBER] = "%";
    size_t length = 1;
    bool is_long = false;
    for (; *format && strchr(" #+-.*0123456789hljzt", *format) && length + LONGEST_NUMBER + 2 < sizeof specification;
         format++) {
        int number = *format == '*' ? (int)take_word(arguments) : 0;
        is_long |= strchr("ljzt", *format) != NULL;
        if (*format != '*')
            specification[length++] = *format;
        else if (number < 0 && specification[length - 1] == '.')
            length--; /* a negative precision is none */
        else
            length += (size_t)snprintf(specification + length, LONGEST_NUMBER, "%d", number);
    }
    char letter = specification[length] = *format;
    specification[length + 1] = '\0';
    if (!letter)
        return format;
    const char *text = letter == 's' ? take_string(arguments) : "";
    uint64_t word = letter == 's' || letter == '%' ? 0 : take_word(arguments);
    double real;
    memcpy(&real, &word, sizeof real);
    if (letter == '%')
        fputc('%', stream);
    else if (letter == 's' && !is_long)
        fprintf(stream, specification, text);
    else if (strchr("aAeEfFgG", letter))
        fprintf(stream, specification, real);
    else if (letter == 'p')
        fprintf(stream, specification, (void *)(uintptr_t)word);
    else if (strchr("cdiouxX", letter) && is_long)
        fprintf(stream, specification, word);
    else if (strchr("cdiouxX", letter))
        fprintf(stream, specification, (unsigned)word);
    else
        fputs(specification, stream);
    return format + 1;
}

static void print_call(FILE *stream, Reader reader)
{
    for (const char *format = take_string(&reader); *format;) {
        size_t plain = strcspn(format, "%");
        fwrite(format, 1, plain, stream);
        format = format[plain] ? print_conversion(stream, format + plain + 1, &reader) : format + plain;
    }
}

/* After a fault there may be records that were never finished, with whole ones behind them. */
size_t print_records(const ConsoleBuffer *buffer, size_t offset, bool has_faulted)
{
    RecordHeader header;
    while (offset + sizeof header <= OUTPUT_CAPACITY) {
        const uint64_t *word = (const uint64_t *)(buffer->records + offset);
        header.word = __atomic_load_n(word, __ATOMIC_ACQUIRE);
        if (!header.word && !has_faulted)
            break;
        offset += sizeof header;
        if (header.mark != RECORD_MARK || header.size > OUTPUT_CAPACITY - offset)
            continue;
        const char *bytes = buffer->records + offset;
        FILE *stream = header.stream == STREAM_ERROR ? stderr : stdout;
        if (header.needs_formatting)
            print_call(stream, (Reader){bytes, bytes + header.size});
        else
            fwrite(bytes, 1, header.size, stream);
        offset += align_up(header.size, RECORD_ALIGN);
    }
    return offset;
}

bool drain_console(ConsoleBuffer *buffer, size_t offset, bool has_faulted)
{
    size_t size = print_records(buffer, offset, has_faulted);
    bool was_used = size || buffer->has_overflowed;
    if (has_faulted || buffer->has_overflowed)
        fflush(stdout);
    if (buffer->has_overflowed)
        fprintf(stderr, "warning: a kernel printed more than its buffer of %d MiB holds, and the rest is lost\n",
                OUTPUT_CAPACITY >> 20);
    memset(buffer, 0, offsetof(ConsoleBuffer, records) + size);
    return was_used;
}

StopReason stop_reason(const ConsoleBuffer *buffer)
{
    StopReason reason = {""};
    if (buffer->has_stopped && buffer->line)
        snprintf(reason.text, sizeof reason.text, "assertion `%.*s' failed at %.*s:%u", STOP_TEXT_SIZE, buffer->message,
                 STOP_TEXT_SIZE, buffer->file, buffer->line);
    else if (buffer->has_stopped)
        snprintf(reason.text, sizeof reason.text, "%.*s", STOP_TEXT_SIZE, buffer->message);
    return reason;
}
