/* The functions that NVIDIA's driver supplies to PTX: vprintf, malloc, free and __assertfail. */
#include "runtime/sim/floats.h"
#include "runtime/sim/ptx/program.h"

#include <inttypes.h>
#include <stdlib.h>

enum { HEAP_BYTES = 8 << 20, MAX_FIELD_WIDTH = 1 << 16 };

static uint64_t load(Machine *machine, uint64_t lane, uint64_t address, uint8_t size)
{
    static const uint64_t zeros[PTX_LANES];
    LaneStorage value;
    SimAccess access = {MEMORY_GENERIC, size, .alignment = size};
    machine_load(machine, access, lane_bit(lane), zeros, address, lanes_in(&value));
    return value.bits[lane];
}

static const char *load_string(Machine *machine, uint64_t lane, uint64_t address, uint64_t limit, Arena *arena)
{
    Buffer text = buffer_make(arena);
    for (uint8_t byte; text.size < limit && (byte = (uint8_t)load(machine, lane, address + text.size, 1));)
        buffer_u8(&text, byte);
    return buffer_string(&text);
}

typedef struct Printing {
    Machine *machine;
    uint64_t lane, arguments, count;
    Arena arena;
    Buffer out;
} Printing;

static uint64_t next_argument(Printing *printing, uint8_t size)
{
    printing->count++;
    printing->arguments = align_up(printing->arguments, size) + size;
    return load(printing->machine, printing->lane, printing->arguments - size, size);
}

static int read_field(Printing *printing, const char **format)
{
    char *end = (char *)*format + 1;
    long field = **format == '*' ? (int32_t)next_argument(printing, 4) : (long)strtoul(*format, &end, 10);
    *format = end;
    return (int)max_i64(-MAX_FIELD_WIDTH, min_i64(field, MAX_FIELD_WIDTH));
}

/* `format` is just after a percent sign. Returns the end of the conversion. */
static const char *print_conversion(Printing *printing, const char *format)
{
    int flag_count = (int)strspn(format, "-+ #0");
    const char *flags = format;
    format += flag_count;
    int width = *format == '*' || (*format >= '1' && *format <= '9') ? read_field(printing, &format) : 0,
        precision = -1;
    if (*format == '.') {
        format++;
        precision = *format == '*' || (*format >= '0' && *format <= '9') ? read_field(printing, &format) : 0;
    }
    uint32_t bits = *format == 'h' ? (format[1] == 'h' ? 8 : 16) : strspn(format, "lzjt") ? 64 : 32;
    format += strspn(format, "hlzjt");
    if (!*format)
        return format;

    Buffer *out = &printing->out;
    bool is_integer = strchr("diouxX", *format) != NULL;
    const char *specifier =
        arena_printf(&printing->arena, "%%%.*s*.*%s%c", flag_count, flags, is_integer ? "ll" : "", *format);
    if (is_integer) {
        uint64_t value = next_argument(printing, bits == 64 ? 8 : 4);
        buffer_printf(out, specifier, width, precision,
                      strchr("di", *format) ? (long long)sign_extend(value, bits)
                                            : (long long)(value & low_bits_mask(bits)));
    } else if (strchr("aAeEfFgG", *format)) {
        buffer_printf(out, specifier, width, precision, f64_value(next_argument(printing, 8)));
    } else if (*format == 'c') {
        buffer_printf(out, specifier, width, -1, (int)next_argument(printing, 4));
    } else if (*format == 'p') {
        buffer_printf(out, specifier, width, -1, (void *)(uintptr_t)next_argument(printing, 8));
    } else if (*format == 's') {
        uint64_t address = next_argument(printing, 8), limit = precision < 0 ? UINT64_MAX : (uint64_t)precision;
        buffer_printf(out, specifier, width, precision,
                      address ? load_string(printing->machine, printing->lane, address, limit, &printing->arena)
                              : "(null)");
    } else {
        buffer_u8(out, (uint8_t)*format);
    }
    return format + 1;
}

/* Returns the number of arguments, as NVIDIA's does. */
static uint64_t service_vprintf(Machine *machine, uint64_t lane, const uint64_t *arguments)
{
    Printing printing = {machine, lane, arguments[1], .arena = arena_make(&machine->pool)};
    printing.out = buffer_make(&printing.arena);
    for (const char *format = load_string(machine, lane, arguments[0], UINT64_MAX, &printing.arena); *format;) {
        if (*format == '%')
            format = print_conversion(&printing, format + 1);
        else
            buffer_u8(&printing.out, (uint8_t)*format++);
    }
    if (machine->launch->print && printing.out.size)
        machine->launch->print(buffer_bytes(&printing.out));
    arena_release(&printing.arena);
    return printing.count;
}

static uint64_t service_malloc(Machine *machine, uint64_t lane, const uint64_t *arguments)
{
    (void)lane;
    Simulator *sim = machine->sim;
    Allocation *block = arguments[0] > HEAP_BYTES - sim->heap_bytes
                            ? NULL
                            : space_allocate(&sim->global, ALLOCATION_HEAP, arguments[0], NULL);
    sim->heap_bytes += block ? block->size : 0;
    return block ? block->address : 0;
}

static uint64_t service_free(Machine *machine, uint64_t lane, const uint64_t *arguments)
{
    Allocation *block = space_find(&machine->sim->global, arguments[0], 0);
    if (!arguments[0])
        return 0;
    if (!block || block->address != arguments[0] || block->kind != ALLOCATION_HEAP)
        machine_fault(machine, lane_bit(lane), "free of 0x%" PRIx64 ", which is not a live block from malloc",
                      arguments[0]);
    machine->sim->heap_bytes -= block->size;
    machine->recent[MEMORY_GLOBAL] = &machine->nothing;
    if (machine->unwritten_read.allocation == block)
        machine->unwritten_read.site = NULL;
    machine->memory_changed = true;
    space_free(&machine->sim->global, block);
    return 0;
}

static uint64_t service_assert(Machine *machine, uint64_t lane, const uint64_t *arguments)
{
    const char *condition = load_string(machine, lane, arguments[0], UINT64_MAX, &machine->arena);
    const char *file = load_string(machine, lane, arguments[1], UINT64_MAX, &machine->arena);
    if (!*file) /* Heddle's library stops a kernel this way, with a message for the condition */
        machine_fault(machine, lane_bit(lane), "%s", condition);
    machine_fault(machine, lane_bit(lane), "assertion `%s' failed at %s:%u", condition, file, (uint32_t)arguments[2]);
}

PtxService *ptx_find_service(const char *name, uint32_t parameter_count)
{
    static const struct {
        const char *name;
        uint32_t parameter_count;
        PtxService *service;
    } services[] = {
        {"vprintf", 2, service_vprintf},
        {"malloc", 1, service_malloc},
        {"free", 1, service_free},
        {"__assertfail", 5, service_assert},
    };
    for (size_t i = 0; i < COUNT_OF(services); i++) {
        if (strcmp(services[i].name, name) == 0 && services[i].parameter_count == parameter_count)
            return services[i].service;
    }
    return NULL;
}
