/* The text of faults: where, what, and in which thread. */
#include "runtime/sim/machine.h"

#include <inttypes.h>
#include <stdio.h>

bool report_failure(SimReport *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report->message, sizeof report->message, format, arguments);
    va_end(arguments);
    report->located = false;
    return false;
}

typedef struct Composition {
    Pool pool;
    SimReport *report;
    void (*compose)(const void *context, Buffer *out);
    const void *context;
} Composition;

static void compose_report(void *argument)
{
    Composition *composition = argument;
    Arena arena = arena_make(&composition->pool);
    Buffer text = buffer_make(&arena);
    composition->compose(composition->context, &text);
    report_failure(composition->report, "%s", buffer_string(&text));
}

bool report_composed(SimReport *report, void (*compose)(const void *context, Buffer *out), const void *context)
{
    Composition composition = {.report = report, .compose = compose, .context = context};
    if (pool_guard(&composition.pool, compose_report, &composition) != ESCAPE_NONE)
        report_failure(report, "out of memory while describing a mistake");
    pool_release(&composition.pool);
    return false;
}

void module_refuse(SimModule *module, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(module->report->message, sizeof module->report->message, format, arguments);
    va_end(arguments);
    module->report->located = false;
    pool_escape(&module->pool, ESCAPE_FATAL_ERROR);
}

void machine_fault(Machine *machine, LaneMask lanes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&machine->fault, format, arguments);
    va_end(arguments);
    machine->faulting_thread = machine->warp->first_thread + (lanes ? trailing_zeros(lanes) : 0);
    pool_escape(&machine->pool, ESCAPE_FATAL_ERROR);
}

void machine_warn(Machine *machine)
{
    Buffer text = buffer_make(&machine->arena);
    if (machine->site->file)
        describe_site(machine->sim, machine->site, &text);
    else
        buffer_puts(&text, "heddle");
    buffer_printf(&text, ": warning: %s\n  in kernel '%s' on sim:%s; no more such warnings will follow\n",
                  buffer_string(&machine->fault), machine->launch->kernel->name, machine->sim->processor->name);
    if (machine->sim->checker.options.warn)
        machine->sim->checker.options.warn(buffer_string(&text));
    machine->fault = buffer_make(&machine->arena);
}

void machine_fault_undefined(Machine *machine, LaneMask lanes, const char *use)
{
    buffer_printf(&machine->fault, "an uninitialized value decides %s", use);
    if (machine->unwritten_read.site) {
        buffer_puts(&machine->fault, "\n  the latest read of bytes that nothing wrote was at ");
        describe_site(machine->sim, machine->unwritten_read.site, &machine->fault);
        buffer_puts(&machine->fault, ", from ");
        if (machine->unwritten_read.allocation)
            describe_allocation(machine->unwritten_read.allocation, &machine->fault);
        else
            buffer_puts(&machine->fault, "a local variable");
    }
    machine_fault(machine, lanes, "%s", "");
}

static void describe_stray_shuffle(Machine *machine, const Site *shuffle, uint64_t lane, const char *use)
{
    buffer_puts(&machine->fault, "a shuffle reads a lane that has exited, does not exist or is not in its mask\n  in ");
    describe_thread(machine, machine->warp->first_thread + (uint32_t)lane, &machine->fault);
    buffer_printf(&machine->fault, ", the value %s at ", use);
    describe_site(machine->sim, machine->site, &machine->fault);
    machine->site = shuffle;
}

void machine_check_shuffle(Machine *machine, const Lanes *value, uint64_t lane, const char *use)
{
    if (!lane_stray_shuffle(value, lane))
        return;
    describe_stray_shuffle(machine, value->stray_shuffle, lane, use);
    machine_fault(machine, lane_bit(lane), "%s", "");
}

void machine_warn_of_shuffle(Machine *machine, const Site *shuffle, uint64_t lane)
{
    if (machine->sim->checker.has_warned_of_shuffle)
        return;
    const Site *store = machine->site;
    describe_stray_shuffle(machine, shuffle, lane, "is stored");
    machine_warn(machine);
    machine->site = store;
    machine->sim->checker.has_warned_of_shuffle = true;
}

void machine_require_defined(Machine *machine, const Lanes *value, LaneMask lanes, uint64_t bits, const char *use)
{
    LaneMask undefined = value->tainted & lanes ? lanes_undefined(value, lanes, bits) : 0;
    if (!undefined)
        return;
    machine_check_shuffle(machine, value, trailing_zeros(undefined), arena_printf(&machine->arena, "decides %s", use));
    machine_fault_undefined(machine, undefined, use);
}

void machine_note_guess(Machine *machine, LaneMask lanes)
{
    UnwrittenRead read = machine->unwritten_read;
    if (read.site && read.allocation && read.allocation->host)
        machine->warp->guess = (Guess){lanes, machine->site, read};
}

void machine_check_guess(Machine *machine, uint64_t lane)
{
    const Guess *guess = &machine->warp->guess;
    if (!(guess->lanes >> lane & 1))
        return;
    machine->site = guess->site;
    machine->unwritten_read = guess->read;
    machine_fault_undefined(machine, lane_bit(lane), "a branch");
}

void machine_fault_call(Machine *machine, LaneMask lanes, uint64_t target)
{
    if (!target)
        machine_fault(machine, lanes, "call through a null pointer");
    machine_fault(machine, lanes,
                  "call to 0x%" PRIx64 ", which is not a function of this device's code\n"
                  "  a function pointer from the host is not valid on the device",
                  target);
}

static void describe_coordinates(const uint32_t at[3], const uint32_t extent[3], Buffer *out)
{
    if (extent[1] == 1 && extent[2] == 1)
        buffer_printf(out, "%u", at[0]);
    else
        buffer_printf(out, "(%u,%u,%u)", at[0], at[1], at[2]);
}

void describe_thread(const Machine *machine, uint32_t thread, Buffer *out)
{
    uint32_t coordinates[3];
    thread_coordinates(machine, thread, coordinates);
    buffer_puts(out, "thread ");
    describe_coordinates(coordinates, machine->launch->block, out);
}

void describe_block(const Machine *machine, uint64_t index, Buffer *out)
{
    const uint32_t *grid = machine->launch->grid;
    uint32_t coordinates[3] = {(uint32_t)(index % grid[0]), (uint32_t)(index / grid[0] % grid[1]),
                               (uint32_t)(index / grid[0] / grid[1])};
    buffer_puts(out, "block ");
    describe_coordinates(coordinates, grid, out);
}

void describe_site(const Simulator *sim, const Site *site, Buffer *out)
{
    if (!site->file)
        buffer_printf(out, sim->processor->runs_ptx ? "line %u of the PTX" : "address 0x%x of the code object",
                      site->place);
    else if (site->column)
        buffer_printf(out, "%s:%u:%u", site->file, site->line, site->column);
    else
        buffer_printf(out, "%s:%u", site->file, site->line);
}

void compose_fault_report(Machine *machine, SimReport *report)
{
    const Site *sites[MAX_CALLERS + 1] = {machine->site};
    const Engine *engine = machine->sim->engine;
    uint32_t count =
        1 + (engine->list_callers ? engine->list_callers(machine, machine->faulting_thread, sites + 1) : 0);
    /* Library code has no source lines, so the report starts at the innermost call that has. */
    uint32_t first = 0;
    while (first < count && !sites[first]->file)
        first++;
    report->located = first < count;

    Buffer text = buffer_make(&machine->arena);
    if (report->located) {
        describe_site(machine->sim, sites[first], &text);
        buffer_puts(&text, ": error: ");
    }
    buffer_printf(&text, "%s\n  in ", buffer_string(&machine->fault));
    describe_thread(machine, machine->faulting_thread, &text);
    buffer_puts(&text, " of block ");
    describe_coordinates(machine->block, machine->launch->grid, &text);
    buffer_printf(&text, ", kernel '%s' on sim:%s", machine->launch->kernel->name, machine->sim->processor->name);
    if (!report->located) {
        buffer_puts(&text, ", at ");
        describe_site(machine->sim, machine->site, &text);
    }
    for (uint32_t i = report->located ? first + 1 : 1; i < count; i++) {
        buffer_puts(&text, "\n  called from ");
        describe_site(machine->sim, sites[i], &text);
    }
    snprintf(report->message, sizeof report->message, "%s", buffer_string(&text));
}
