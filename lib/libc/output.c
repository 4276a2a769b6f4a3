/* Output from a kernel, and its ways to stop. Each call adds a record to the console, which
 * src/runtime/device/console.c shows when the launch has ended. */
#include "libc/libc.h"

enum { END_OF_FILE = -1 };

extern KernelConsole __heddle_console;

void *const LIBC_VARIABLE(stdout) = (void *)STREAM_OUTPUT;
void *const LIBC_VARIABLE(stderr) = (void *)STREAM_ERROR;

/* NVIDIA's driver supplies this. On AMD it is the next function. */
void __assertfail(const char *message, const char *file, uint32_t line, const char *function, size_t char_size);

void __heddle_trap_instead(const char *message, const char *file, uint32_t line, const char *function, size_t char_size)
{
    __builtin_trap();
}

INLINE ConsoleBuffer *buffer(void)
{
    return (ConsoleBuffer *)__heddle_console.buffer;
}

INLINE ConsoleCounters *counters(void)
{
    return (ConsoleCounters *)__heddle_console.counters;
}

INLINE void write_string(Writer *writer, const char *text, uint32_t most)
{
    text = text ? text : "(null)";
    for (uint32_t i = 0; i < most && text[i]; i++)
        write_byte(writer, text[i]);
    write_byte(writer, '\0');
}

/* ---- Stopping ---- */

/* The first thread to come leaves its message. A trap ends all threads, so the others wait for that. */
OUT_OF_LINE _Noreturn void OPERATION(stop)(const char *message, const char *file, uint32_t line, const char *function)
{
    if (!buffer()) { /* another program than Heddle loaded the module */
        __assertfail(message, file, line, function, 1);
        __builtin_trap();
    }
    if (!__scoped_atomic_exchange_n(&counters()->is_stopping, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)) {
        write_string(&(Writer){buffer()->message, STOP_TEXT_SIZE - 1}, message, STOP_TEXT_SIZE);
        write_string(&(Writer){buffer()->file, STOP_TEXT_SIZE - 1}, file, STOP_TEXT_SIZE);
        buffer()->line = line;
        __scoped_atomic_store_n(&buffer()->has_stopped, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_SYSTEM);
        __scoped_atomic_store_n(&counters()->has_stopped, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_SYSTEM);
    }
    while (!__scoped_atomic_load_n(&counters()->has_stopped, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE))
        continue;
    __builtin_trap();
}

_Noreturn void LIBC(__assert_fail)(const char *condition, const char *file, uint32_t line, const char *function)
{
    OPERATION(stop)(condition, file, line, function);
}

_Noreturn void LIBC(abort)(void)
{
    __builtin_trap();
}

/* Error paths call this. No kernel can end its program in good order, so any status is a failure. */
_Noreturn void LIBC(exit)(int status)
{
    stop_kernel("a kernel called 'exit'");
}

_Noreturn void LIBC(_Exit)(int status)
{
    LIBC(exit)(status);
}

/* ---- Records ---- */

static Stream stream_of(const void *file)
{
    uint64_t address = (uintptr_t)file;
    if (address == STREAM_OUTPUT || address == STREAM_ERROR)
        return address;
    if (address != __heddle_console.host_stdout && address != __heddle_console.host_stderr)
        stop_kernel("a kernel can write only to 'stdout' and 'stderr'");
    return address == __heddle_console.host_stdout ? STREAM_OUTPUT : STREAM_ERROR;
}

/* A writer with no room if the buffer is full. */
static Writer begin_record(size_t size)
{
    if (!buffer())
        stop_kernel("a kernel that prints must be run by 'heddle launch' or libheddle");
    uint64_t taken = sizeof(RecordHeader) + (size < OUTPUT_CAPACITY ? size + RECORD_ALIGN - 1 : OUTPUT_CAPACITY);
    taken &= -(uint64_t)RECORD_ALIGN;
    uint64_t used = __scoped_atomic_fetch_add(&counters()->used, taken, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    if (used + taken <= OUTPUT_CAPACITY)
        return (Writer){buffer()->records + used + sizeof(RecordHeader), size};
    buffer()->has_overflowed = true;
    return (Writer){0};
}

/* Says whether there was room. The fence sends the header on its way before any later fault. */
INLINE bool end_record(const Writer *writer, Stream stream, bool needs_formatting)
{
    if (!writer->at)
        return false;
    RecordHeader header = {{writer->room, stream, needs_formatting, RECORD_MARK}};
    __scoped_atomic_store_n((uint64_t *)writer->at - 1, header.word, __ATOMIC_RELEASE, __MEMORY_SCOPE_SYSTEM);
    __scoped_atomic_thread_fence(__ATOMIC_RELEASE, __MEMORY_SCOPE_SYSTEM);
    return true;
}

static OUT_OF_LINE bool print_bytes(Stream stream, const char *bytes, size_t size, bool ends_line)
{
    Writer writer = begin_record(size + ends_line);
    for (size_t i = 0; i < writer.room; i++)
        writer.at[i] = i < size ? bytes[i] : '\n';
    return end_record(&writer, stream, false);
}

/* ---- Calls that the host formats ---- */

INLINE bool is_modifier(char letter)
{
    return letter == ' ' || letter == '#' || letter == '+' || letter == '-' || letter == 'h' || letter == 'l' ||
           letter == 'j' || letter == 'z' || letter == 't';
}

INLINE void write_call(Writer *writer, const char *format, const uint64_t *arguments)
{
    write_string(writer, format, UINT32_MAX);
    bool is_in_conversion = false, has_precision = false;
    uint32_t number = 0;
    for (char letter; (letter = *format); format++) {
        if (!is_in_conversion || letter == '%') {
            is_in_conversion = letter == '%' && !is_in_conversion;
            has_precision = false;
        } else if (letter == '.') {
            has_precision = true;
            number = 0;
        } else if (is_digit(letter)) {
            number = number * 10 + (letter - '0');
        } else if (!is_modifier(letter)) {
            uint64_t argument = *arguments++;
            if (letter == 's')
                write_string(writer, (const char *)argument, has_precision ? number : UINT32_MAX);
            for (int i = 0; letter != 's' && i < 8; i++)
                write_byte(writer, (char)(argument >> 8 * i));
            number = (uint32_t)argument;
            is_in_conversion = letter == '*';
        }
    }
}

static OUT_OF_LINE size_t write_call_to(char *at, size_t room, const char *format, const uint64_t *arguments)
{
    Writer writer = {at, room};
    write_call(&writer, format, arguments);
    return writer.size;
}

OUT_OF_LINE void OPERATION(print)(uint32_t stream, const char *format, const uint64_t *arguments)
{
    Writer writer = begin_record(write_call_to(NULL, 0, format, arguments));
    write_call_to(writer.at, writer.room, format, arguments);
    end_record(&writer, stream, true);
}

/* src/compile/gpu_print.c turns most calls of printf into this, which keeps their kernels small. */
void __heddle_print_on_host(void *file, const char *format, const uint64_t *arguments)
{
    OPERATION(print)(stream_of(file), format, arguments);
}

/* ---- <stdio.h> ---- */

int LIBC(vfprintf)(void *file, const char *format, va_list arguments)
{
    Stream stream = stream_of(file);
    Writer writer = {0};
    int result = __heddle_format(&writer, format, arguments);
    writer = begin_record(writer.size);
    __heddle_format(&writer, format, arguments);
    return end_record(&writer, stream, false) ? result : -1;
}

int LIBC(vprintf)(const char *format, va_list arguments)
{
    return LIBC(vfprintf)(LIBC_VARIABLE(stdout), format, arguments);
}

int LIBC(fprintf)(void *file, const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, LIBC(vfprintf)(file, format, arguments));
}

int LIBC(printf)(const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, LIBC(vprintf)(format, arguments));
}

int LIBC_WITH_CURSOR(vfprintf)(void *file, const char *format, char *cursor)
{
    RETURN_WITH_CURSOR(cursor, LIBC(vfprintf)(file, format, arguments));
}

int LIBC_WITH_CURSOR(vprintf)(const char *format, char *cursor)
{
    RETURN_WITH_CURSOR(cursor, LIBC(vprintf)(format, arguments));
}

int LIBC(puts)(const char *text)
{
    size_t length = strlen(text);
    return print_bytes(STREAM_OUTPUT, text, length, true) ? (int)length + 1 : END_OF_FILE;
}

int LIBC(fputs)(const char *text, void *file)
{
    return print_bytes(stream_of(file), text, strlen(text), false) ? 1 : END_OF_FILE;
}

size_t LIBC(fwrite)(const void *items, size_t size, size_t count, void *file)
{
    return size && print_bytes(stream_of(file), items, size * count, false) ? count : 0;
}

int LIBC(fputc)(int letter, void *file)
{
    return print_bytes(stream_of(file), &(char){letter}, 1, false) ? (unsigned char)letter : END_OF_FILE;
}

int LIBC(putc)(int letter, void *file)
{
    return LIBC(fputc)(letter, file);
}

int LIBC(putchar)(int letter)
{
    return LIBC(fputc)(letter, LIBC_VARIABLE(stdout));
}

/* Everything is written when the launch ends. */
int LIBC(fflush)(void *file)
{
    return 0;
}

/* glibc's headers call these under _FORTIFY_SOURCE. */

int LIBC(__vfprintf_chk)(void *file, int level, const char *format, va_list arguments)
{
    return LIBC(vfprintf)(file, format, arguments);
}

int LIBC(__vprintf_chk)(int level, const char *format, va_list arguments)
{
    return LIBC(vprintf)(format, arguments);
}

int LIBC(__fprintf_chk)(void *file, int level, const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, LIBC(vfprintf)(file, format, arguments));
}

int LIBC(__printf_chk)(int level, const char *format, ...)
{
    RETURN_WITH_ARGUMENTS(format, LIBC(vprintf)(format, arguments));
}

/* Compiled checks call this. */
void LIBC(__heddle_report_error)(const char *line)
{
    LIBC(fputs)(line, LIBC_VARIABLE(stderr));
}
