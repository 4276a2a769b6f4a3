/* The start and end of a function: attributes, parameters, and the blocks that its flow leaves open. */
#include "ir/cfg.h"
#include "lower/lowering.h"

#include <string.h>

static uint8_t liberties_of(const LowerOptions *options)
{
    return (options->no_contraction ? 0 : MAY_FUSE) | (options->reassociates ? MAY_REASSOCIATE : 0) |
           (options->uses_reciprocals ? MAY_USE_RECIPROCALS : 0) | (options->finite_math ? MAY_ASSUME_FINITE : 0) |
           (options->limited_complex_range ? MAY_LIMIT_COMPLEX_RANGE : 0);
}

uint8_t obey_float_pragmas(FunctionLowering *fl, const Stmt *block)
{
    uint8_t outer = fl->liberties;
    fl->liberties = (outer | block->floats.allowed) & ~block->floats.forbidden;
    return outer;
}

void begin_function(FunctionLowering *fl, UnitLowering *unit, const Decl *decl, Global *global)
{
    const FunctionBody *body = decl->body;
    const LowerOptions *options = unit->options;
    bool is_strict = body->is_strict_fp || options->rounding_math;
    if (is_strict)
        global->attributes |= ATTR_STRICT_FP;
    if (options->keeps_loops)
        global->attributes |= ATTR_KEEPS_LOOPS;
    Function *fn = function_create(unit->module, global);
    *fl = (FunctionLowering){
        .unit = unit,
        .decl = decl,
        .fn = fn,
        .b = builder_at_end(fn, ENTRY_BLOCK),
        .arena = scratch_arena(fn),
        .liberties = liberties_of(options),
        .marks_lifetimes = options->optimize && !body->calls_returns_twice,
    };
    fl->b.loc = decl->loc;
    protect_stack_from(fl, PROTECT_ALL);
    fl->locals = arena_zeroed(&fl->arena, Local, body->local_count);
    fl->labels = arena_zeroed(&fl->arena, Block, body->label_count);
    if (options->debug_info)
        describe_function(fl);
}

void end_function(FunctionLowering *fl)
{
    Function *fn = fl->fn;
    if (fl->dispatch_block && fl->address_taken_blocks.count) {
        builder_move_to_end(&fl->b, fl->dispatch_block);
        build_indirect_jump(&fl->b, first_value(fn, fl->dispatch_block), fl->address_taken_blocks);
    }
    bool may_have_dead_blocks = fl->has_entries_by_jump;
    for_each_block (fn, block) {
        if (block != ENTRY_BLOCK && !predecessors_of(fn, block).count)
            may_have_dead_blocks = true;
        if (!is_terminated(fn, block)) {
            builder_move_to_end(&fl->b, block);
            build_unreachable(&fl->b);
        }
    }
    if (may_have_dead_blocks)
        remove_unreachable_blocks(fn);
    arena_release(&fl->arena);
}

static void bind_parameters(FunctionLowering *fl)
{
    const CType *type = fl->decl->type;
    const FunctionBody *body = fl->decl->body;
    uint32_t first = is_aggregate(type->element);
    for (uint32_t i = 0; i < body->parameter_count; i++) {
        const Decl *parameter = body->parameters[i];
        const CType *passed = type->parameters[i];
        Rvalue value = {.value = from_passed(fl, fl->fn->params.at[first + i], passed)};
        if (is_aggregate(passed)) {
            if (parameter->alignment <= passed->plain->alignment) {
                bind_variable(fl, parameter, value.value);
                continue;
            }
            value = load_place(fl, place_at(fl, value.value, passed->plain));
        }
        value = convert_rvalue(fl, value, passed, parameter->type);
        store_place(fl, plain_place(variable_place(fl, parameter)), value);
    }
}

static void set_function_attributes(const UnitLowering *unit, const Decl *decl, Global *global)
{
    if (decl->is_inline)
        global->attributes |= ATTR_INLINE_HINT;
    if (unit->options->no_inlining && !(decl->attributes & CATTR_ALWAYS_INLINE))
        global->attributes |= ATTR_NOINLINE;
    if (decl->is_inline_only)
        global->linkage = target_is_gpu(unit->module->target) ? LINKAGE_INTERNAL : LINKAGE_INLINE_ONLY;
    if (decl->details)
        global->max_threads = decl->details->max_threads;
    if (decl->attributes & CATTR_DESTRUCTOR) {
        global->attributes |= ATTR_DESTRUCTOR | ATTR_USED;
        global->init_priority = decl->details ? decl->details->destructor_priority : DEFAULT_INIT_PRIORITY;
    }
    if (decl->attributes & CATTR_CONSTRUCTOR) {
        global->attributes |= ATTR_CONSTRUCTOR | ATTR_USED;
        global->init_priority = decl->details ? decl->details->constructor_priority : DEFAULT_INIT_PRIORITY;
    }
}

/* Code with no lines takes those of the call that it replaces. */
static void merge_into_callers(Function *fn)
{
    fn->global->attributes = (fn->global->attributes & ~(uint32_t)ATTR_NOINLINE) | ATTR_ALWAYS_INLINE;
    fn->global->loc = 0;
    for (Value value = 1; value < fn->value_count; value++)
        fn->placements[value].loc = 0;
}

void lower_function(UnitLowering *unit, const Decl *decl, Global *global)
{
    const Stmt *block = decl->body->block;
    FunctionLowering fl;
    const LowerOptions *outer_options = unit->options;
    LowerOptions options = options_of_function(unit, decl);
    bool is_artificial = decl->attributes & CATTR_ARTIFICIAL && target_is_gpu(unit->module->target);
    options.debug_info &= !is_artificial;
    unit->options = &options;
    apply_function_options(unit, decl, global);
    set_function_attributes(unit, decl, global);
    begin_function(&fl, unit, decl, global);
    obey_float_pragmas(&fl, block);
    bind_parameters(&fl);
    lower_statement_list(&fl, block->body);

    fl.b.loc = block->end_loc;
    if (!flow_is_dead(&fl) && strcmp(decl->name->text, "main") == 0 && decl->type->element->kind == CTYPE_INT) {
        leave_guarded(&fl, NULL);
        build_return(&fl.b, VALUES(const_int(fl.fn, TYPE_I32, 0)));
    } else if (!flow_is_dead(&fl)) {
        lower_return(&fl, NULL, block->end_loc);
    }
    end_function(&fl);
    unit->options = outer_options;
    if (is_artificial)
        merge_into_callers(fl.fn);

    /* glibc's inline wrappers reach the real function through another name for the same symbol. */
    if (decl->is_inline_only && fl.calls_own_symbol) {
        function_release(fl.fn);
        global->is_defined = false;
        global->linkage = LINKAGE_EXTERNAL;
        global->attributes &= ~(uint32_t)ATTR_ALWAYS_INLINE;
    }
}
