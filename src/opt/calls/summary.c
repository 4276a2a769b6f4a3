#include "opt/calls/summary.h"

#include "ir/link.h"

static void summarize_value(const Function *fn, Value value, Summary *summary)
{
    summary->size += size_of_value(fn, value);
    switch (op_of(fn, value)) {
    case OP_CALL: {
        const Global *callee = direct_callee(fn, value);
        summary->indirect_calls += !callee;
        summary->has_calls |= !callee || !(callee->attributes & (ATTR_NORETURN | ATTR_COLD));
        summary->is_recursive |= callee == fn->global;
        summary->is_copyable &= !callee || !(callee->attributes & ATTR_RETURNS_TWICE);
        break;
    }
    case OP_INTRINSIC: {
        Intrinsic intrinsic = (Intrinsic)inst_of(fn, value)->detail;
        bool asks_for_frame = intrinsic == INTRINSIC_FRAME_ADDRESS || intrinsic == INTRINSIC_RETURN_ADDRESS;
        summary->is_copyable &= !asks_for_frame || function_has(fn, ATTR_ALWAYS_INLINE);
        break;
    }
    case OP_VA_START:
    case OP_INDIRECT_JUMP: summary->is_copyable = false; break;
    case OP_ALLOCA: summary->has_alloca = true; break;
    case OP_LANE_LOOP: summary->has_lane_loop = true; break;
    default: break;
    }
}

Summary summarize(const Function *fn)
{
    Summary summary = {.is_ready = true, .is_copyable = true};
    for (Block block = ENTRY_BLOCK; block < fn->blocks.count; block++) { /* a removed block's address counts too */
        summary.is_copyable &= !block_info(fn, block)->is_address_taken;
        for_each_value (fn, block, value)
            summarize_value(fn, value, &summary);
    }
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        if (op_of(fn, fn->slots.at[i]) == OP_SLOT)
            summary.frame_size += immediate_of(fn, fn->slots.at[i]);
    }
    return summary;
}

Summary *summary_of(Summaries *summaries, const Global *global)
{
    array_extend_zeroed(summaries->arena, &summaries->by_global, global->id + 1);
    return &summaries->by_global.at[global->id];
}

typedef struct Counting {
    Summaries *summaries;
    int32_t change;
} Counting;

static void count_reference(void *context, Global *target, SourceLoc loc)
{
    (void)loc;
    Counting *counting = context;
    summary_of(counting->summaries, target)->references += counting->change;
}

void count_references(Summaries *summaries, const Global *global, int32_t change)
{
    visit_references(global, count_reference, &(Counting){summaries, change});
}

typedef enum { UNSEEN, OPEN, CLOSED } Progress;

typedef struct CallSearch {
    Arena *arena;
    uint8_t *progress; /* by global */
    GlobalArray stack;
} CallSearch;

static void push_unseen(CallSearch *search, Global *target)
{
    if (target->body && search->progress[target->id] == UNSEEN)
        array_push(search->arena, &search->stack, target);
}

static void push_named_functions(CallSearch *search, const Function *fn)
{
    for (uint32_t i = 0; i < fn->constant_capacity; i++) {
        if (op_of(fn, fn->constants[i]) == OP_GLOBAL)
            push_unseen(search, global_of(fn, fn->constants[i]));
    }
}

GlobalArray order_callees_first(Module *module, Arena *arena)
{
    CallSearch search = {.arena = arena, .progress = arena_zeroed(arena, uint8_t, module->globals.count)};
    GlobalArray order = {0};
    for_each_function (module, fn) {
        push_unseen(&search, fn->global);
        while (search.stack.count) {
            Global *global = array_last(&search.stack);
            uint8_t *progress = &search.progress[global->id];
            if (*progress == UNSEEN) {
                *progress = OPEN;
                push_named_functions(&search, global->body);
                continue;
            }
            if (*progress == OPEN)
                array_push(arena, &order, global);
            *progress = CLOSED;
            search.stack.count--;
        }
    }
    return order;
}

static bool addresses_own_frame(const Function *fn, Value pointer)
{
    while (op_of(fn, pointer) == OP_PTR_ADD)
        pointer = left_of(fn, pointer);
    return op_of(fn, pointer) == OP_SLOT ||
           (op_of(fn, pointer) == OP_GLOBAL && global_of(fn, pointer)->attributes & ATTR_CONSTANT);
}

bool needs_restrict(Optimizer *opt)
{
    const Function *fn = opt->fn;
    if (!require_dominators(opt)->has_cycles || !has_restrict_parameter(fn->global->signature))
        return false;
    const LoopForest *forest = &require_loops(opt)->forest;
    for_each_block (fn, block) {
        for (Value value = first_value(fn, block); value && loop_of(forest, block); value = next_value(fn, value)) {
            if (may_write_memory(fn, value) && !IS_AMONG(op_of(fn, value), OP_SLOT_BEGIN, OP_SLOT_END))
                return true;
        }
    }
    return false;
}

/* Those of ATTR_NO_MEMORY and ATTR_READS_ONLY that an instruction allows. */
static uint32_t allowed_attributes(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    if (opcode_has(op, TRAIT_TERMINATOR) || op == OP_SLOT_BEGIN || op == OP_SLOT_END)
        return ATTR_NO_MEMORY | ATTR_READS_ONLY;
    if ((op == OP_LOAD || op == OP_STORE) && access_is_plain(inst_of(fn, value)->access) &&
        addresses_own_frame(fn, left_of(fn, value)))
        return ATTR_NO_MEMORY | ATTR_READS_ONLY;
    if (has_effects(fn, value) || is_convergent(fn, value) || op == OP_INTRINSIC)
        return 0;
    return may_read_memory(fn, value) ? ATTR_READS_ONLY : ATTR_NO_MEMORY | ATTR_READS_ONLY;
}

/* A call with one of the memory attributes may be dropped, so a function that might loop for ever gets neither. */
void infer_attributes(Optimizer *opt)
{
    Function *fn = opt->fn;
    Global *global = fn->global;
    bool is_replaceable = fn->module->is_pic && !global_is_local(global) && global->visibility == VISIBILITY_DEFAULT;
    if (!definition_is_final(global) || is_replaceable || global->linkage == LINKAGE_INLINE_ONLY ||
        global->attributes & ATTR_KERNEL)
        return;
    uint32_t allowed = ATTR_NO_MEMORY | ATTR_READS_ONLY;
    bool returns = false;
    for_each_block (fn, block) {
        returns |= op_of(fn, terminator_of(fn, block)) == OP_RETURN;
        for (Value value = first_value(fn, block); value && allowed; value = next_value(fn, value))
            allowed &= allowed_attributes(fn, value);
    }
    summary_of(opt->summaries, global)->only_computes = allowed & ATTR_NO_MEMORY;
    if (!returns)
        global->attributes |= function_has(fn, ATTR_NOINLINE) ? 0 : ATTR_NORETURN;
    else if (!require_dominators(opt)->has_cycles)
        global->attributes |= allowed & ATTR_NO_MEMORY ? ATTR_NO_MEMORY : allowed;
}
