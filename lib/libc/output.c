/* Output from a kernel. A call appends a record to a buffer, and the host formats it after the launch. */
#include "omp/gpu.h"

void *const ROUTINE(stdout) = (void *)STREAM_OUTPUT;
void *const ROUTINE(stderr) = (void *)STREAM_ERROR;

/* NVIDIA's driver supplies this. */
void __assertfail(const char *message, const char *file, uint32_t line, const char *function, size_t char_size);

/* Only counts if `at` is null. */
typedef struct Writer {
    char *at;
    size_t size;
} Writer;

INLINE void write_byte(Writer *writer, char byte)
{
    if (writer->at)
        writer->at[writer->size] = byte;
    writer->size++;
}

INLINE void write_string(Writer *writer, const char *text, uint32_t most)
{
    text = text ? text : "(null)";
    for (uint32_t i = 0; i < most && text[i]; i++)
        write_byte(writer, text[i]);
    write_byte(writer, '\0');
}

INLINE bool is_modifier(char letter)
{
    return letter == ' ' || letter == '#' || letter == '\'' || letter == '+' || letter == '-' || letter == 'h' ||
           letter == 'l' || letter == 'j' || letter == 'z' || letter == 't';
}

static OUT_OF_LINE size_t write_record(char *at, const char *format, const uint64_t *arguments)
{
    Writer writer = {at, sizeof(OutputRecord)};
    write_string(&writer, format, UINT32_MAX);
    bool is_in_conversion = false, has_precision = false;
    uint32_t number = 0;
    for (char letter; (letter = *format); format++) {
        if (!is_in_conversion || letter == '%') {
            is_in_conversion = letter == '%' && !is_in_conversion;
            has_precision = false;
        } else if (letter == '.') {
            has_precision = true;
            number = 0;
        } else if (letter >= '0' && letter <= '9') {
            number = number * 10 + (letter - '0');
        } else if (!is_modifier(letter)) {
            uint64_t argument = *arguments++;
            if (letter == 's')
                write_string(&writer, (const char *)argument, has_precision ? number : UINT32_MAX);
            for (int i = 0; letter != 's' && i < 8; i++)
                write_byte(&writer, (char)(argument >> 8 * i));
            number = (uint32_t)argument;
            is_in_conversion = letter == '*';
        }
    }
    return (writer.size + 7) & -8;
}

/* The text is not formatted here, so the result says only whether the record fitted. */
OUT_OF_LINE int OPERATION(print)(uint32_t stream, const char *format, const uint64_t *arguments)
{
    DeviceOutput *output = (DeviceOutput *)__heddle_environment.output;
    size_t size = write_record(NULL, format, arguments);
    uint64_t used = __scoped_atomic_fetch_add(&output->used, size, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    if (used + size > OUTPUT_CAPACITY) {
        if (used <= OUTPUT_CAPACITY)
            output->limit = used;
        return -1;
    }
    OutputRecord *record = (OutputRecord *)((char *)(output + 1) + used);
    write_record((char *)record, format, arguments);
    *record = (OutputRecord){size, stream};
    return 0;
}

/* A trap leaves a card's memory unreadable, so NVIDIA's driver is asked to show the message. */
OUT_OF_LINE _Noreturn void OPERATION(stop)(const char *message, const char *file, uint32_t line, const char *function)
{
    uint64_t arguments[] = {(uintptr_t)file, line, (uintptr_t)function, (uintptr_t)message};
    if (is_nvidia())
        __assertfail(message, file, line, function, 1);
    else if (line)
        OPERATION(print)(STREAM_ERROR, "%s:%u: %s: Assertion `%s' failed.\n", arguments);
    else
        OPERATION(print)(STREAM_ERROR, "error: %s\n", &arguments[3]);
    __builtin_trap();
}

/* src/parallel turns the variable arguments of these into an array. */

int ROUTINE(printf)(const char *format, const uint64_t *arguments)
{
    return OPERATION(print)(STREAM_OUTPUT, format, arguments);
}

int ROUTINE(fprintf)(void *stream, const char *format, const uint64_t *arguments)
{
    if (stream != ROUTINE(stdout) && stream != ROUTINE(stderr))
        OPERATION(stop)("a kernel can write only to 'stdout' and 'stderr'", "", 0, "");
    return OPERATION(print)((uintptr_t)stream, format, arguments);
}

int ROUTINE(__printf_chk)(int level, const char *format, const uint64_t *arguments)
{
    return ROUTINE(printf)(format, arguments);
}

int ROUTINE(__fprintf_chk)(void *stream, int level, const char *format, const uint64_t *arguments)
{
    return ROUTINE(fprintf)(stream, format, arguments);
}

int ROUTINE(puts)(const char *text)
{
    return ROUTINE(printf)("%s\n", &(uint64_t){(uintptr_t)text});
}

int ROUTINE(fputs)(const char *text, void *stream)
{
    return ROUTINE(fprintf)(stream, "%s", &(uint64_t){(uintptr_t)text});
}

int ROUTINE(fputc)(int letter, void *stream)
{
    return ROUTINE(fprintf)(stream, "%c", &(uint64_t){letter}) < 0 ? -1 : (unsigned char)letter;
}

int ROUTINE(putc)(int letter, void *stream)
{
    return ROUTINE(fputc)(letter, stream);
}

int ROUTINE(putchar)(int letter)
{
    return ROUTINE(fputc)(letter, ROUTINE(stdout));
}

/* Everything is written when the launch ends. */
int ROUTINE(fflush)(void *stream)
{
    return 0;
}

_Noreturn void ROUTINE(__assert_fail)(const char *condition, const char *file, uint32_t line, const char *function)
{
    OPERATION(stop)(condition, file, line, function);
}

_Noreturn void ROUTINE(abort)(void)
{
    __builtin_trap();
}

/* Error paths call this. No kernel can end its program in good order, so any status is a failure. */
_Noreturn void ROUTINE(exit)(int status)
{
    OPERATION(stop)("a kernel called 'exit'", "", 0, "");
}

void ROUTINE(__heddle_report_error)(const char *line)
{
    ROUTINE(fputs)(line, ROUTINE(stderr));
}
