/* What the C library in a kernel and the device layer agree on: a console for its output, and a heap.
 *
 * A module asks for each by having a variable of the name given here, which the device layer fills in when it loads
 * the module. Users keep compiled modules, so a change of layout needs a new name. Heddle compiles this header too. */
#ifndef HEDDLE_ABI_KERNEL_SERVICES_H
#define HEDDLE_ABI_KERNEL_SERVICES_H

#include <stdint.h>

/* ---- The console ---- */

typedef enum { STREAM_OUTPUT = 1, STREAM_ERROR = 2 } Stream;

enum { OUTPUT_CAPACITY = 8 << 20, RECORD_ALIGN = 8, RECORD_MARK = 0xf8c1, STOP_TEXT_SIZE = 512 };

/* Between the `%` and the letter, in a format that is left to the host. */
enum { LONGEST_CONVERSION = 16 };

/* Before the bytes of one call. It is stored last and at once, so a record that a fault cut short has none. */
typedef union RecordHeader {
    struct {
        uint32_t size; /* of the bytes that follow */
        uint8_t stream;
        /* Then they are a format with its NUL, and each argument: a string with its NUL, or 8 bytes. */
        uint8_t needs_formatting;
        uint16_t mark;
    };
    uint64_t word;
} RecordHeader;

/* In the host's memory, since a fault leaves a card's unreadable. It is zero at the start of each launch. */
typedef struct ConsoleBuffer {
    uint32_t has_overflowed;
    uint32_t has_stopped;
    uint32_t line; /* if not 0, `message` is the condition of an assertion */
    char message[STOP_TEXT_SIZE], file[STOP_TEXT_SIZE];
    _Alignas(RECORD_ALIGN) char records[OUTPUT_CAPACITY];
} ConsoleBuffer;

/* In the card's memory, since atomic updates do not cross every bus. They too are zero at the start. */
typedef struct ConsoleCounters {
    uint64_t used; /* goes on counting once records no longer fit */
    uint32_t is_stopping, has_stopped;
} ConsoleCounters;

typedef struct KernelConsole {
    uint64_t buffer, counters;
    uint64_t host_stdout, host_stderr; /* a target region that names a stream gets the host's pointer */
} KernelConsole;

#define KERNEL_CONSOLE_NAME "__heddle_console"

/* ---- The heap ---- */

/* The first HEAP_STATE_SIZE bytes are the allocator's, and start zeroed. */
enum { HEAP_GRAIN = 16, HEAP_STATE_SIZE = 2048 };

typedef struct KernelHeap {
    uint64_t address, size;
} KernelHeap;

#define KERNEL_HEAP_NAME "__heddle_heap"

#endif
