/* Finds what a target region reaches that no GPU can do.
 *
 * Needs:  the region's code, specialized, so that a branch for the host alone does not count.
 * Method: breadth first from the region, so that each report has the shortest chain of calls. */
#include "parallel/omp/calls.h"
#include "parallel/omp/gpu.h"

typedef struct Visit {
    const Function *fn;
    uint32_t caller; /* its visit */
    SourceLoc call;
} Visit;

typedef struct Checker {
    const DeviceCheck *check;
    Context *context;
    Arena arena;
    Array(Visit) visits;
    bool *is_visited;
} Checker;

/* A static function's name may have gained a suffix, and an outlined region's has. */
static int plain_length(const Global *global)
{
    return (int)strcspn(global->name->text, ".");
}

static void report(Checker *checker, uint32_t visit, SourceLoc loc, const char *message)
{
    Diagnostics *diagnostics = &checker->context->diagnostics;
    SourcePosition position = source_position(checker->context->sources, loc);
    uint64_t key = hash_mix(hash_mix(position.file ? position.file->id : 0, position.line),
                            intern_string(&checker->context->names, message)->id);
    MapValue *is_reported = map_slot(&checker->context->arena, checker->check->reported, key >> 1);
    if (is_reported->number++)
        return;
    if (checker->check->is_warning)
        report_warning(diagnostics, WARNING_OPENMP_TARGET, loc, "%s", message);
    else
        report_error(diagnostics, loc, "%s", message);
    for (; visit; visit = checker->visits.at[visit].caller) {
        const Global *global = checker->visits.at[visit].fn->global;
        const char *suffix = global->name->text + plain_length(global);
        if (strncmp(suffix, ".parallel", 9) != 0 && strncmp(suffix, ".teams", 6) != 0 &&
            strncmp(suffix, ".task", 5) != 0 && strncmp(global->name->text, "omp.", 4) != 0)
            report_note(diagnostics, checker->visits.at[visit].call, "in '%.*s', which is called here",
                        plain_length(global), global->name->text);
    }
    report_note(diagnostics, checker->visits.at[0].fn->global->loc, "in this target region");
}

static void check_global(Checker *checker, uint32_t visit, const Global *global, SourceLoc loc, bool is_called)
{
    const DeviceCheck *check = checker->check;
    const char *name = global->name->text;
    if (global->attributes & ATTR_THREAD_LOCAL) {
        report(checker, visit, loc,
               arena_printf(&checker->arena, "a GPU cannot use the thread-local '%.*s'", plain_length(global), name));
    } else if (!is_called || global->kind == GLOBAL_VARIABLE || omp_operation_of(global) ||
               check->is_supplied(check->context, global)) {
        return;
    } else if (strcmp(name, OFFLOAD_ENTRY_PREFIX "submit") == 0) {
        report(checker, visit, loc, "a GPU cannot run a target construct of its own");
    } else if (global->aliasee) {
        check_global(checker, visit, global->aliasee, loc, true);
    } else if (!global->body && !(check->is_partial && global->attributes & ATTR_DECLARE_TARGET)) {
        report(checker, visit, loc,
               arena_printf(&checker->arena, "a GPU cannot call '%.*s', which has no device code", plain_length(global),
                            name));
    } else if (global->body && !checker->is_visited[global->id]) {
        checker->is_visited[global->id] = true;
        array_push(&checker->arena, &checker->visits, (Visit){global->body, visit, loc});
    }
}

static bool is_wide_float(Type type)
{
    return type_kind(type) == TYPE_F80 || type_kind(type) == TYPE_F128;
}

static void check_function(Checker *checker, uint32_t visit)
{
    const Function *fn = checker->visits.at[visit].fn;
    bool has_wide_floats = false;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            SourceLoc loc = loc_of(fn, value);
            bool is_call = op_of(fn, value) == OP_CALL, is_wide = is_wide_float(type_of(fn, value));
            for (uint32_t i = 0; i < operand_count(fn, value); i++) {
                Value used = operand(fn, value, i);
                is_wide |= is_wide_float(type_of(fn, used));
                if (op_of(fn, used) == OP_GLOBAL)
                    check_global(checker, visit, global_of(fn, used), loc,
                                 is_call && (i == 0 || omp_called_operation(fn, value)));
            }
            if (is_wide && loc && !has_wide_floats)
                report(checker, visit, loc, "a GPU cannot compute with 'long double'");
            has_wide_floats |= is_wide && loc;
            if (op_of(fn, value) == OP_ASM)
                report(checker, visit, loc, "a GPU cannot run the host's inline assembly");
        }
    }
}

void omp_check_device_code(Global *region, const DeviceCheck *check)
{
    Module *module = region->body->module;
    Checker checker = {.check = check, .context = module->context, .arena = arena_make(module->arena->pool)};
    checker.is_visited = arena_zeroed(&checker.arena, bool, module->globals.count);
    array_push(&checker.arena, &checker.visits, (Visit){.fn = region->body});
    for (uint32_t visit = 0; visit < checker.visits.count; visit++)
        check_function(&checker, visit);
    arena_release(&checker.arena);
}
