/* Formats what kernels have printed, from the records that lib/libc/output.c wrote. */
#include "offload/runtime.h"
#include "parallel/omp_device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A kernel may have written anything over its records, so no read goes past `end`, where a NUL is. */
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
    const char *text = reader->at;
    reader->at += strlen(text);
    reader->at += reader->at < reader->end;
    return text;
}

/* `format` is just past a `%`. Gives what follows the conversion. */
static const char *print_conversion(FILE *stream, const char *format, Reader *arguments)
{
    enum { LONGEST_NUMBER = 12 };
    char specification[64] = "%";
    size_t length = 1;
    bool is_long = false;
    for (; *format && strchr(" #'+-.*0123456789hljzt", *format) && length + LONGEST_NUMBER + 2 < sizeof specification;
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

static void print_record(FILE *stream, Reader reader)
{
    for (const char *format = take_string(&reader); *format;) {
        size_t plain = strcspn(format, "%");
        fwrite(format, 1, plain, stream);
        format = format[plain] ? print_conversion(stream, format + plain + 1, &reader) : format + plain;
    }
}

/* After a fault a card's memory cannot be read, and then the fault is what gets reported. */
void flush_device_output(Accelerator *accelerator)
{
    DeviceOutput output;
    DeviceError error;
    if (!device_read(accelerator->device, &output, accelerator->output, sizeof output, &error) || !output.used)
        return;
    size_t size = output.used <= OUTPUT_CAPACITY ? output.used : output.limit <= OUTPUT_CAPACITY ? output.limit : 0;
    char *records = resize_memory(NULL, size + 1);
    read_from(accelerator, records, accelerator->output + sizeof output, size, NULL);
    records[size] = '\0';
    OutputRecord record;
    for (size_t offset = 0; offset + sizeof record <= size; offset += record.size) {
        memcpy(&record, records + offset, sizeof record);
        if (record.size <= sizeof record || record.size > size - offset)
            break;
        print_record(record.stream == STREAM_ERROR ? stderr : stdout,
                     (Reader){records + offset + sizeof record, records + size});
    }
    free(records);
    if (output.used > OUTPUT_CAPACITY)
        fprintf(stderr,
                "%s:%u:%u: warning: a kernel printed more than its buffer of %d MiB holds, and the rest is lost\n",
                accelerator->site->file, accelerator->site->line, accelerator->site->column, OUTPUT_CAPACITY >> 20);
    write_to(accelerator, accelerator->output, &(DeviceOutput){0}, sizeof output, NULL);
}
