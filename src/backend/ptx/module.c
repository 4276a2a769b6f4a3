/* A PTX module: its header, declarations and variables. Everything must be declared before it is used. */
#include "backend/ptx/emitter.h"
#include "backend/ptx/ptx.h"
#include "ir/link.h"

#include <string.h>

enum { WORD_SIZE = 8, MOST_STATIC_SHARED_BYTES = 48 << 10 };

/* The driver refuses a version newer than itself, so ask for the oldest that knows the target. */
static uint32_t oldest_version(uint32_t sm)
{
    static const struct {
        uint32_t sm, version;
    } firsts[] = {{121, 88}, {120, 87}, {110, 90}, {103, 88}, {100, 86},
                  {89, 78},  {87, 74},  {86, 71},  {80, 70},  {0, 63}};
    uint32_t i = 0;
    while (sm < firsts[i].sm)
        i++;
    return firsts[i].version;
}

static void write_variable_header(Emitter *e, const Global *global, bool is_definition)
{
    bool holds_addresses = global->addresses.count;
    uint64_t size = max_u64(global->size, 1);
    const char *linkage = !is_definition ? ".extern " : global_is_local(global) && !holds_addresses ? "" : ".visible ";
    ptx_write(e, "%s%s .align %u %s %g[", linkage, space_suffix(global->space ? global->space : SPACE_GLOBAL),
              max_u32(global->align, holds_addresses ? WORD_SIZE : 1), holds_addresses ? ".u64" : ".b8", global);
    ptx_write(e, global->is_defined ? "%D]" : "]",
              (int64_t)(holds_addresses ? align_up(size, WORD_SIZE) / WORD_SIZE : size));
}

static void write_stored_address(Emitter *e, const Global *owner, const DataAddress *address)
{
    const Global *target = address->target;
    bool is_variable = target->kind == GLOBAL_VARIABLE;
    if (address->offset % WORD_SIZE || target->space == SPACE_SHARED)
        report_error(&e->module->context->diagnostics, owner->loc, "PTX cannot hold %s in the initial value of '%s'",
                     target->space == SPACE_SHARED ? "an address in shared memory" : "a misaligned pointer",
                     owner->name->text);
    ptx_write(e, is_variable && !address->space ? "generic(%g)" : "%g", target);
    ptx_write(e, address->addend ? "+%D" : "", address->addend);
}

static void write_initial_value(Emitter *e, const Global *global)
{
    uint32_t unit = global->addresses.count ? WORD_SIZE : 1, next = 0;
    uint64_t end = global->data.size;
    while (end && !global->data.at[end - 1])
        end--;
    if (global->addresses.count)
        end = max_u64(end, array_last(&global->addresses).offset + WORD_SIZE);
    for (uint64_t offset = 0; offset < end; offset += unit) {
        ptx_write(e, offset ? ", " : " = {");
        if (next < global->addresses.count && global->addresses.at[next].offset < offset + unit) {
            write_stored_address(e, global, &global->addresses.at[next++]);
            continue;
        }
        int64_t bits = 0;
        if (offset < global->data.size)
            memcpy(&bits, global->data.at + offset, min_u64(unit, global->data.size - offset));
        ptx_write(e, "%D", bits);
    }
    ptx_write(e, end ? "}" : "");
}

static void write_variable(Emitter *e, const Global *global, bool *is_declared)
{
    for (uint32_t i = 0; i < global->addresses.count; i++) {
        const Global *target = global->addresses.at[i].target;
        if (!is_declared[target->id]) {
            write_variable_header(e, target, false);
            ptx_write(e, ";\n");
            is_declared[target->id] = true;
        }
    }
    write_variable_header(e, global, global->is_defined);
    write_initial_value(e, global);
    ptx_write(e, ";\n");
}

static void write_declarations(Emitter *e, Arena *scratch)
{
    bool *is_declared = arena_zeroed(scratch, bool, e->module->globals.count);
    for_each_global (e->module, global) {
        is_declared[global->id] = !global->addresses.count;
        if (global->kind == GLOBAL_FUNCTION && !(global->attributes & ATTR_KERNEL)) {
            write_function_header(e, global);
            ptx_write(e, ";\n");
        } else if (global->kind == GLOBAL_VARIABLE && !global->addresses.count) {
            write_variable(e, global, is_declared);
        }
    }
    for_each_global (e->module, global) {
        if (global->addresses.count) {
            write_variable(e, global, is_declared);
            is_declared[global->id] = true;
        }
    }
    ptx_write(e, "\n");
}

/* PTX's strings hold only printable ASCII, and ptxas reads no escape for a quote. */
static void write_file_table(Emitter *e)
{
    for (uint32_t i = 0; i < e->files.count; i++) {
        ptx_write(e, ".file %u \"", i + 1);
        for (const char *c = e->files.at[i]->text; *c; c++)
            buffer_printf(e->out, *c < ' ' || *c > '~' || *c == '"' || *c == '\\' ? "\\%03o" : "%c", (uint8_t)*c);
        ptx_write(e, "\"\n");
    }
}

typedef struct SharedUse {
    const Global *kernel;
    const Global **counted_for; /* by global */
    uint64_t bytes;
} SharedUse;

static void count_shared_bytes(void *context, Global *target, SourceLoc loc)
{
    (void)loc;
    SharedUse *use = context;
    if (target->space != SPACE_SHARED || !target->is_defined || use->counted_for[target->id] == use->kernel)
        return;
    use->counted_for[target->id] = use->kernel;
    use->bytes += min_u64(target->size, UINT32_MAX);
}

/* Counts what a kernel names itself, and leaves its callees to the driver. Autotuners look for ptxas's words. */
static void check_shared_memory(Module *module, Arena *scratch)
{
    SharedUse use = {.counted_for = arena_zeroed(scratch, const Global *, module->globals.count)};
    for_each_function (module, fn) {
        if (!(fn->global->attributes & ATTR_KERNEL))
            continue;
        use.kernel = fn->global;
        use.bytes = 0;
        visit_references(use.kernel, count_shared_bytes, &use);
        if (use.bytes > MOST_STATIC_SHARED_BYTES)
            report_error(&module->context->diagnostics, use.kernel->loc,
                         "'%s' uses too much shared data: %llu static bytes, and the limit is %d",
                         use.kernel->name->text, (unsigned long long)use.bytes, MOST_STATIC_SHARED_BYTES);
    }
}

bool ptx_compile_module(Module *module, bool has_line_tables, Buffer *out)
{
    Arena scratch = arena_make(module->arena->pool);
    Buffer body = buffer_make(&scratch);
    Emitter e = {.module = module,
                 .out = &body,
                 .has_line_tables = has_line_tables,
                 .version = oldest_version(module->target.sm)};

    check_shared_memory(module, &scratch);
    write_declarations(&e, &scratch);
    for_each_function (module, fn)
        write_function(&e, fn);
    e.out = out;
    ptx_write(&e, "// Written by Heddle\n.version %u.%u\n.target %s\n.address_size 64\n\n", e.version / 10,
              e.version % 10, target_processor_name(module->target));
    write_file_table(&e);
    buffer_append(out, body.at, body.size);
    arena_release(&scratch);
    return !module->context->diagnostics.error_count;
}
