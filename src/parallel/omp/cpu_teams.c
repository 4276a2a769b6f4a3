#include "parallel/omp/cpu_teams.h"

#include "abi/omp_device.h"
#include "base/text.h"
#include "ir/affine/form.h"
#include "ir/link.h"
#include "opt/pipeline.h"
#include "parallel/omp/calls.h"
#include "parallel/omp/gpu.h"

/* ---- Which regions are meant ---- */

typedef struct Search {
    bool (*is_sought)(const Global *global);
    BitSet is_visited;
    bool is_found;
} Search;

static void search_from(void *context, Global *global, SourceLoc loc)
{
    (void)loc;
    Search *search = context;
    if (bitset_has(search->is_visited, global->id))
        return;
    bitset_add(search->is_visited, global->id);
    search->is_found |= search->is_sought(global);
    visit_references(global, search_from, search);
}

static bool reaches(const Module *module, Global *global, bool (*is_sought)(const Global *global))
{
    Arena scratch = arena_make(module->arena->pool);
    Search search = {is_sought, .is_visited = bitset_make(&scratch, module->globals.count)};
    search_from(&search, global, 0);
    arena_release(&scratch);
    return search.is_found;
}

static bool may_depend_on_thread(const Global *global)
{
    OmpTraits traits = omp_traits_of(global);
    return omp_operation_of(global) || (omp_is_routine(global) && !traits.is_same_for_all && !traits.asks_of_league);
}

bool omp_is_same_on_any_thread(const Module *module, Global *function)
{
    return !reaches(module, function, may_depend_on_thread);
}

static bool asks_of_threads(const Global *global)
{
    return omp_traits_of(global).asks_of_threads;
}

static bool calls_operation(const Function *fn, const char *name)
{
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (omp_is_operation(fn, value, name))
                return true;
        }
    }
    return false;
}

static bool is_one_loop(const Function *body)
{
    bool has_loop = calls_operation(body, "spread_begin") || calls_operation(body, "begin_loop");
    return has_loop && !calls_operation(body, "barrier");
}

bool omp_is_written_like_blocks(const Module *module)
{
    for_each_function (module, fn) {
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                if (omp_fork_of(fn, value) != FORK_THREADS)
                    continue;
                const Function *body = omp_body_of_entry(omp_fork_entry(fn, value));
                if (!is_one_loop(body) && reaches(module, body->global, asks_of_threads))
                    return true;
            }
        }
    }
    return false;
}

/* ---- What only the host's code can do ---- */

static const char *need_of_global(Arena *arena, const Global *global)
{
    const char *name = global->name->text;
    OmpTraits traits = omp_traits_of(global);
    if (global->kind == GLOBAL_VARIABLE)
        return omp_is_critical_lock(global) ? "it has a named critical section" : NULL;
    if (traits.needs_libgomp)
        return "it has a task or a cancellation";
    /* The lanes of a core would share it. */
    if (strcmp(name, "__errno_location") == 0)
        return "it uses errno";
    if (global->linkage == LINKAGE_WEAK || global->was_weak)
        return arena_printf(arena, "it uses the weak function '%s'", name);
    if (omp_is_routine(global) && !global->is_defined && !traits.needs_only_place && !traits.reads_clock)
        return arena_printf(arena, "it calls '%s'", name);
    return NULL;
}

const char *omp_find_need_of_host(const Module *module)
{
    for_each_global (module, global) {
        const char *need = need_of_global(module->arena, global);
        if (need)
            return need;
    }
    return NULL;
}

static bool is_local_address(const Function *fn, Value value)
{
    return is_pointer(type_of(fn, value)) && IS_AMONG(op_of(fn, address_root(fn, value)), OP_SLOT, OP_ALLOCA);
}

static bool hands_on_local(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    const Global *callee = op == OP_CALL ? direct_callee(fn, value) : NULL;
    if (callee && !callee->is_defined)
        return false;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        if (!omp_is_place_of_access(op, i) && is_local_address(fn, operand(fn, value, i)))
            return true;
    }
    return false;
}

bool omp_may_lend_locals(const Module *module)
{
    for_each_function (module, fn) {
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                if (hands_on_local(fn, value))
                    return true;
            }
        }
    }
    return false;
}

/* ---- Sizes. In C even `const int n = 64; int tile[n];` has a variable length. ---- */

enum { DEEPEST_FORMULA = 8 };

static void insist_on_inlining(Global *function)
{
    function->attributes = (function->attributes & ~(uint32_t)ATTR_NOINLINE) | ATTR_ALWAYS_INLINE;
}

/* So that a team's serial code and its forks are all in the region's own function. */
static void gather_team_code(Module *module)
{
    for_each_function (module, fn) {
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                ForkKind kind = omp_fork_of(fn, value);
                if (kind == FORK_THREADS)
                    insist_on_inlining(fn->global);
                if (kind != FORK_TEAMS)
                    continue;
                insist_on_inlining(omp_fork_entry(fn, value));
                omp_call_entry_instead(fn, value);
            }
        }
    }
}

/* NO_VALUE unless it is an array or a parallel region. */
static Value size_given_to(const Function *fn, Value value)
{
    if (op_of(fn, value) == OP_ALLOCA)
        return operand(fn, value, 0);
    return omp_fork_of(fn, value) ? operand(fn, value, operand_count(fn, value) - 1) : NO_VALUE;
}

static void fix_arguments_behind(Function *region, Value value, uint32_t depth, const uint64_t *arguments,
                                 IndexArray *fixed)
{
    Type type = type_of(region, value);
    if (op_of(region, value) == OP_PARAM && is_integer(type)) {
        uint32_t position = inst_of(region, value)->detail;
        array_push(region->module->arena, fixed, position);
        replace_value(region, value, const_int(region, type, (int64_t)arguments[position]));
    } else if (depth && opcode_has(op_of(region, value), TRAIT_PURE | TRAIT_DIVISION)) {
        for (uint32_t i = 0; i < operand_count(region, value); i++)
            fix_arguments_behind(region, operand(region, value, i), depth - 1, arguments, fixed);
    }
}

static IndexArray fix_arguments(Function *region, const uint64_t *arguments)
{
    IndexArray fixed = {0};
    for_each_block (region, block) {
        for_each_value (region, block, value) {
            Value size = size_given_to(region, value);
            if (size)
                fix_arguments_behind(region, size, DEEPEST_FORMULA, arguments, &fixed);
        }
    }
    return fixed;
}

/* One is given up before it is made again if it is made only once, or at the start of a scope. */
static void place_arrays(Function *fn)
{
    bool has_others = false;
    for_each_block (fn, block) {
        bool is_scoped = block == ENTRY_BLOCK;
        for_each_value (fn, block, value) {
            Opcode op = op_of(fn, value);
            if (block != ENTRY_BLOCK && IS_AMONG(op, OP_STACK_SAVE, OP_STACK_RESTORE))
                is_scoped = op == OP_STACK_SAVE;
            if (op != OP_ALLOCA)
                continue;
            Value size = operand(fn, value, 0);
            if (is_scoped && is_const(fn, size) && immediate_of(fn, size) <= CPU_TEAM_BYTES)
                replace_value(fn, value, add_slot(fn, immediate_of(fn, size), 1U << inst_of(fn, value)->detail));
            else
                has_others = true;
        }
    }
    for (Value value = 1, end = fn->value_count; value < end && !has_others; value++) {
        if (block_of(fn, value) && op_of(fn, value) == OP_STACK_RESTORE)
            remove_value(fn, value);
        else if (block_of(fn, value) && op_of(fn, value) == OP_STACK_SAVE)
            replace_value(fn, value, const_undef(fn, TYPE_PTR));
    }
}

/* So that regions which get the same number of threads also ask for the same. */
static void apply_thread_limit(Function *region, uint32_t limit)
{
    for_each_block (region, block) {
        for_each_value (region, block, value) {
            Value size = omp_fork_of(region, value) ? size_given_to(region, value) : NO_VALUE;
            if (size && is_const(region, size) && immediate_of(region, size) >= limit)
                set_operand(region, value, operand_count(region, value) - 1, const_int(region, TYPE_I32, 0));
        }
    }
}

IndexArray omp_fix_sizes(Function *region, const uint64_t *arguments, uint32_t thread_limit)
{
    static const OptOptions options = {.level = 1};
    Module *module = region->module;
    gather_team_code(module);
    optimize_module(module, &options);
    IndexArray fixed = arguments ? fix_arguments(region, arguments) : (IndexArray){0};
    if (fixed.count)
        optimize_function(region, &options);
    if (thread_limit)
        apply_thread_limit(region, thread_limit);
    for_each_function (module, fn)
        place_arrays(fn);
    return fixed;
}
