#include "ir/analysis/stack_use.h"

#include "ir/link.h"

typedef struct CycleSearch {
    bool *is_visited, *is_on_path, *closes_cycle; /* by global */
} CycleSearch;

static void search_from(void *context, Global *global, SourceLoc loc)
{
    (void)loc;
    CycleSearch *search = context;
    search->closes_cycle[global->id] |= search->is_on_path[global->id];
    if (!global->body || search->is_visited[global->id])
        return;
    search->is_visited[global->id] = search->is_on_path[global->id] = true;
    visit_references(global, search_from, search);
    search->is_on_path[global->id] = false;
}

bool *find_recursion(const Module *module, Arena *arena)
{
    uint32_t count = module->globals.count;
    CycleSearch search = {arena_zeroed(arena, bool, count), arena_zeroed(arena, bool, count),
                          arena_zeroed(arena, bool, count)};
    for_each_global (module, global)
        search_from(&search, global, 0);
    return search.closes_cycle;
}

static bool has_dynamic_frame(const Function *fn)
{
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (op_of(fn, value) == OP_ALLOCA || (op_of(fn, value) == OP_CALL && !direct_callee(fn, value)))
                return true;
        }
    }
    return false;
}

static uint64_t frame_bytes(const Function *fn)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        Value slot = fn->slots.at[i];
        if (op_of(fn, slot) == OP_SLOT)
            bytes += immediate_of(fn, slot) + (1U << inst_of(fn, slot)->detail);
    }
    const Signature *signature = fn->global->signature;
    for (uint32_t i = 0; i < signature->param_count; i++)
        bytes += max_u64(signature->params[i].layout.size, type_size(signature->params[i].type));
    return bytes;
}

static void mark_reached(void *context, Global *global, SourceLoc loc)
{
    (void)loc;
    bool *is_reached = context;
    if (!global->body || is_reached[global->id])
        return;
    is_reached[global->id] = true;
    visit_references(global, mark_reached, is_reached);
}

StackUse measure_stack_use(const Module *module)
{
    Arena scratch = arena_make(module->arena->pool);
    const bool *is_recursive = find_recursion(module, &scratch);
    bool *is_deep = arena_zeroed(&scratch, bool, module->globals.count);
    StackUse use = {0};
    for_each_function (module, fn) {
        if (!is_recursive[fn->global->id] && !has_dynamic_frame(fn))
            continue;
        use.is_dynamic = true;
        visit_references(fn->global, mark_reached, is_deep);
    }
    for_each_function (module, fn) {
        uint64_t bytes = function_has(fn, ATTR_KERNEL) ? 0 : frame_bytes(fn);
        use.callee_bytes += bytes;
        use.deep_bytes += is_deep[fn->global->id] ? bytes : 0;
    }
    arena_release(&scratch);
    return use;
}
