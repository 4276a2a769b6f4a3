/* Copying one iteration of a loop into a function of its own, where it can be inlined into, optimized and analysed
 * while the loop itself stays as it is, for processors without vector lanes.
 *
 * Method: the header's phis and the values from outside become parameters, the exits are dropped, and the back edge
 *         returns, and says whether an early exit was due. Slots whose life begins in the loop are the copy's own.
 *         Calls to libm go to the bundled math.
 * Cost:   linear in the loop and in what is inlined, which has a budget. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"
#include "ir/edit/clone.h"
#include "ir/edit/ssa_update.h"
#include "opt/calls/math_calls.h"

enum { INLINING_BUDGET = 20000, DEEPEST_INLINING = 8, DEEPEST_HOISTED_ADDRESS = 6 };

typedef enum { OUTSIDE_UNSEEN, OUTSIDE_INPUT, OUTSIDE_PRIVATE } OutsideValue;

typedef struct Extractor {
    LaneLoop *loop;
    Function *fn;
    const LoopForest *forest;
    const Loop *natural;
    Map outside;        /* OutsideValue, by value */
    ValueArray hoisted; /* computed outside the loop from a private slot; each after its operands */
    ValueArray assumed; /* from outside, and constant in this version */
    Cloner cloner;
} Extractor;

/* ---- Inputs ---- */

static bool uses_private_slot(const Extractor *e, Value value, uint32_t depth)
{
    if (map_get(&e->outside, value).number == OUTSIDE_PRIVATE)
        return true;
    if (!depth || !opcode_has(op_of(e->fn, value), TRAIT_PURE) || opcode_has(op_of(e->fn, value), TRAIT_MAY_TRAP))
        return false;
    for (uint32_t i = 0; i < operand_count(e->fn, value); i++) {
        if (uses_private_slot(e, operand(e->fn, value, i), depth - 1))
            return true;
    }
    return false;
}

static void note_use(Extractor *e, Value value)
{
    Opcode op = op_of(e->fn, value);
    bool is_rebuilt = is_floating(e->fn, value) && op != OP_PARAM && op != OP_SLOT && op != OP_BLOCK_ADDRESS;
    if (is_rebuilt || !is_loop_invariant(e->fn, e->forest, e->natural, value) || map_get(&e->outside, value).number)
        return;
    if (as_assumed(e->loop, value) != value) {
        array_push(e->loop->arena, &e->assumed, value);
        return;
    }
    bool is_private = uses_private_slot(e, value, DEEPEST_HOISTED_ADDRESS);
    for (uint32_t i = 0; is_private && i < operand_count(e->fn, value); i++)
        note_use(e, operand(e->fn, value, i));
    map_slot(e->loop->arena, &e->outside, value)->number = is_private ? OUTSIDE_PRIVATE : OUTSIDE_INPUT;
    ValueArray *list = is_private ? &e->hoisted : &e->loop->inputs;
    array_push(e->loop->arena, list, value);
}

/* A thread's variable that only this loop touches, as with a `private` clause. Each lane stands for a thread. */
static void find_unshared_slots(Extractor *e)
{
    const Function *fn = e->fn;
    BitSet is_shared = bitset_make(e->loop->arena, fn->value_count);
    BitSet is_used = bitset_make(e->loop->arena, fn->value_count);
    for_each_block (fn, block) {
        BitSet touched = loop_contains(e->forest, e->natural, block) ? is_used : is_shared;
        for_each_value (fn, block, user) {
            Opcode op = op_of(fn, user);
            for (uint32_t i = op == OP_PTR_ADD || op == OP_SLOT_BEGIN || op == OP_SLOT_END; i < operand_count(fn, user);
                 i++)
                bitset_add(touched, address_root(fn, operand(fn, user, i)));
        }
    }
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        Value slot = fn->slots.at[i];
        if (op_of(fn, slot) != OP_SLOT || bitset_has(is_shared, slot) || map_get(&e->outside, slot).number)
            continue;
        map_slot(e->loop->arena, &e->outside, slot)->number = OUTSIDE_PRIVATE;
        e->loop->has_thread_slots |= bitset_has(is_used, slot);
    }
}

static bool find_private_slots(Extractor *e)
{
    for (uint32_t b = 0; b < e->natural->blocks.count; b++) {
        if (block_info(e->fn, e->natural->blocks.at[b])->is_address_taken)
            return refuse(e->loop, "it has a label whose address is taken");
        for_each_value (e->fn, e->natural->blocks.at[b], value) {
            if (op_of(e->fn, value) == OP_SLOT_BEGIN)
                map_slot(e->loop->arena, &e->outside, operand(e->fn, value, 0))->number = OUTSIDE_PRIVATE;
            if (op_of(e->fn, value) == OP_INDIRECT_JUMP)
                return refuse(e->loop, "it has a computed goto");
        }
    }
    if (e->loop->permission == LANES_IF_UNTIED)
        find_unshared_slots(e);
    return true;
}

static bool is_dropped(const Extractor *e, Value value)
{
    if (op_of(e->fn, value) == OP_SLOT_END)
        return map_get(&e->outside, operand(e->fn, value, 0)).number != OUTSIDE_PRIVATE;
    return value == terminator_of(e->fn, e->loop->exit.block);
}

static bool find_inputs(Extractor *e)
{
    LaneLoop *loop = e->loop;
    Block latch = loop_latch(e->fn, e->forest, e->natural);
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        Carried *carried = &loop->carried.at[i];
        note_use(e, carried->kind == CARRY_INDUCTION ? carried->step : phi_input(e->fn, carried->phi, latch));
        for (uint32_t input = 0; input < loop->inputs.count; input++) {
            if (loop->inputs.at[input] == carried->step)
                carried->step_param = loop->carried.count + input;
        }
        bool has_step = carried->kind != CARRY_INDUCTION || carried->step_param || is_const(e->fn, carried->step);
        if (!has_step || uses_private_slot(e, phi_input(e->fn, carried->phi, loop->preheader), DEEPEST_HOISTED_ADDRESS))
            return refuse(loop, "an iteration uses an address from the one before");
    }
    for (uint32_t b = 0; b < e->natural->blocks.count; b++) {
        for_each_value (e->fn, e->natural->blocks.at[b], value) {
            if ((b == 0 && op_of(e->fn, value) == OP_PHI) || is_dropped(e, value))
                continue;
            for (uint32_t i = 0; i < operand_count(e->fn, value); i++)
                note_use(e, operand(e->fn, value, i));
        }
    }
    return true;
}

/* ---- The copy ---- */

static Function *declare_iteration(const LaneLoop *loop)
{
    Function *fn = loop->fn;
    Param *params = arena_zeroed(loop->arena, Param, loop->carried.count + loop->inputs.count);
    Param *results = arena_zeroed(loop->arena, Param, loop->carried.count);
    Signature signature = {.params = params, .results = results};
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        params[signature.param_count++].type = type_of(fn, loop->carried.at[i].phi);
        if (loop->carried.at[i].kind != CARRY_INDUCTION)
            results[signature.result_count++].type = type_of(fn, loop->carried.at[i].phi);
    }
    for (uint32_t i = 0; i < loop->inputs.count; i++)
        params[signature.param_count++].type = type_of(fn, loop->inputs.at[i]);

    Global *global = module_add_internal(fn->module, GLOBAL_FUNCTION,
                                         arena_printf(loop->arena, "%s.iteration", fn->global->name->text));
    global->signature = intern_signature(fn->module, signature);
    global->cpu = fn->global->cpu;
    global->loc = loop->loc;
    return function_create(fn->module, global);
}

/* The back edge leads to `last`, which returns. */
static Block target_image(const Extractor *e, Block target, Block last)
{
    return target == e->natural->header ? last : block_image(&e->cloner, target);
}

static void copy_terminator(Extractor *e, Builder *b, Block block, Block last)
{
    Value end = terminator_of(e->fn, block);
    BlockArray successors = successors_of(e->fn, block);
    b->loc = loc_of(e->fn, end);
    if (!loop_contains(e->forest, e->natural, successors.at[0]) ||
        !loop_contains(e->forest, e->natural, array_last(&successors)) || op_of(e->fn, end) == OP_JUMP) {
        build_jump(b, target_image(e, successors.at[!loop_contains(e->forest, e->natural, successors.at[0])], last));
        return;
    }
    Value tested = value_image(&e->cloner, operand(e->fn, end, 0));
    Block first = target_image(e, successors.at[0], last);
    if (op_of(e->fn, end) == OP_BRANCH) {
        Value branch = build_branch(b, tested, first, target_image(e, successors.at[1], last));
        inst_of(b->fn, branch)->flags = inst_of(e->fn, end)->flags;
        return;
    }
    uint32_t count = block_info(e->fn, block)->cases.count;
    SwitchCase *cases = arena_copy(e->loop->arena, block_info(e->fn, block)->cases.at, count * sizeof *cases);
    for (uint32_t i = 0; i < count; i++)
        cases[i].target = target_image(e, cases[i].target, last);
    build_switch(b, tested, first, count, cases);
}

static void copy_blocks(Extractor *e, Builder *b, Block last)
{
    Function *into = b->fn;
    BlockArray blocks = e->natural->blocks;
    for (uint32_t i = 0; i < blocks.count; i++)
        set_block_image(&e->cloner, blocks.at[i], i ? add_block(into) : ENTRY_BLOCK);
    Block *originals = arena_zeroed(e->loop->arena, Block, into->blocks.count);
    for (uint32_t i = 0; i < blocks.count; i++) {
        builder_move_to_end(b, block_image(&e->cloner, blocks.at[i]));
        originals[b->block] = blocks.at[i];
        for_each_value (e->fn, blocks.at[i], value) {
            Value settled = (Value)map_get(&e->loop->settled, value).number;
            if (op_of(e->fn, value) == OP_PHI && i)
                set_value_image(&e->cloner, value, add_phi(into, b->block, type_of(e->fn, value)));
            else if (value == terminator_of(e->fn, blocks.at[i]))
                copy_terminator(e, b, blocks.at[i], last);
            else if (settled)
                set_value_image(&e->cloner, value, value_image(&e->cloner, settled));
            else if (op_of(e->fn, value) != OP_PHI && !is_dropped(e, value))
                clone_value(&e->cloner, b, value);
        }
    }
    for (uint32_t i = 1; i < blocks.count; i++) {
        BlockArray predecessors = predecessors_of(into, block_image(&e->cloner, blocks.at[i]));
        for_each_phi (e->fn, blocks.at[i], phi) {
            for (uint32_t p = 0; p < predecessors.count; p++) {
                Value input = value_image(&e->cloner, phi_input(e->fn, phi, originals[predecessors.at[p]]));
                append_operand(into, value_image(&e->cloner, phi), input);
            }
        }
    }
}

/* Whether the iteration would have left by the edge. */
static Value build_exit_flag(Extractor *e, Edge exit, Block last)
{
    Function *into = e->loop->iteration;
    Block block = block_image(&e->cloner, exit.from);
    Builder b = builder_before(into, terminator_of(into, block));
    Value test = value_image(&e->cloner, operand(e->fn, terminator_of(e->fn, exit.from), 0));
    SsaVariable leaves = {.fn = into, .arena = e->loop->arena, .type = TYPE_I1};
    if (block != ENTRY_BLOCK)
        ssa_define(&leaves, ENTRY_BLOCK, const_bits(into, TYPE_I1, 0));
    ssa_define(&leaves, block, successors_of(e->fn, exit.from).at[0] == exit.to ? test : build_not(&b, test));
    return ssa_value_at_start(&leaves, last);
}

static void copy_iteration(Extractor *e)
{
    LaneLoop *loop = e->loop;
    Function *into = loop->iteration = declare_iteration(loop);
    e->cloner = cloner_make(e->fn, into, loop->arena);
    for (uint32_t i = 0; i < into->params.count; i++) {
        Value original = i < loop->carried.count ? loop->carried.at[i].phi : loop->inputs.at[i - loop->carried.count];
        set_value_image(&e->cloner, original, into->params.at[i]);
    }
    for (uint32_t i = 0; i < e->assumed.count; i++)
        set_value_image(&e->cloner, e->assumed.at[i], copy_constant(e->fn, as_assumed(loop, e->assumed.at[i]), into));
    Builder b = builder_at_end(into, ENTRY_BLOCK);
    for (uint32_t i = 0; i < e->hoisted.count; i++)
        clone_value(&e->cloner, &b, e->hoisted.at[i]);
    Block last = add_block(into), latch = loop_latch(e->fn, e->forest, e->natural);
    copy_blocks(e, &b, last);

    ValueList results = {arena_zeroed(loop->arena, Value, loop->carried.count), 0};
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        if (loop->carried.at[i].kind != CARRY_INDUCTION)
            results.at[results.count++] = value_image(&e->cloner, phi_input(e->fn, loop->carried.at[i].phi, latch));
    }
    builder_move_to_end(&b, last);
    build_return(&b, results);
    for (uint32_t i = 0; i < loop->early_exits.count; i++)
        array_push(loop->arena, &loop->stops, add_result(loop, build_exit_flag(e, loop->early_exits.at[i], last)));
    if (loop->bound_load) {
        loop->bound_result = add_result(loop, value_image(&e->cloner, loop->bound_load));
        add_result(loop, value_image(&e->cloner, operand(e->fn, loop->bound_load, 0)));
    }
}

/* ---- Parameters and results ---- */

Value iteration_return(const Function *fn)
{
    for_each_block (fn, block) {
        if (op_of(fn, terminator_of(fn, block)) == OP_RETURN)
            return terminator_of(fn, block);
    }
    return NO_VALUE;
}

Value iteration_result(const LaneLoop *loop, uint32_t position)
{
    return operand(loop->iteration, iteration_return(loop->iteration), position);
}

uint32_t add_result(const LaneLoop *loop, Value value)
{
    Function *fn = loop->iteration;
    Signature signature = *fn->global->signature;
    Param *results = arena_zeroed(loop->arena, Param, signature.result_count + 1);
    for (uint32_t i = 0; i < signature.result_count; i++)
        results[i] = signature.results[i];
    results[signature.result_count++].type = type_of(fn, value);
    signature.results = results;
    fn->global->signature = intern_signature(fn->module, signature);
    append_operand(fn, iteration_return(fn), value);
    return signature.result_count - 1;
}

const Carried *carried_as(const LaneLoop *loop, Value value)
{
    const Inst *inst = inst_of(loop->iteration, value);
    return inst->op == OP_PARAM && inst->detail < loop->carried.count ? &loop->carried.at[inst->detail] : NULL;
}

Value feed_of(const LaneLoop *loop, const Carried *carried)
{
    return carried->kind == CARRY_PREVIOUS ? iteration_result(loop, carried->result) : NO_VALUE;
}

/* ---- Calls ---- */

bool suits_plain_loop(const Function *fn, Value call)
{
    const Global *callee = direct_callee(fn, call);
    return callee && (callee->has_loose_bits || is_math_call(fn, call, "sqrt", 1));
}

/* A loop with no pragma keeps errno right. */
static void inline_square_roots(Function *fn)
{
    for (Value value = fn->value_count; --value;) {
        if (block_of(fn, value) && is_math_call(fn, value, "sqrt", 1))
            inline_square_root(fn, value);
    }
}

static void use_bundled_math(LaneLoop *loop, Value call)
{
    Function *fn = loop->iteration;
    const Global *callee = direct_callee(fn, call);
    if (!callee || (callee->is_defined && callee->linkage != LINKAGE_INLINE_ONLY) ||
        callee->attributes & ATTR_NO_BUILTIN || (loop->is_plain_c && !callee->has_loose_bits))
        return;
    /* Of the bundled functions, only those of <math.h> and <complex.h> begin with a floating-point or complex number;
     * and the helpers for complex arithmetic, which take the place for a result and four parts. */
    const Signature *signature = signature_of(fn, call);
    if (!signature->param_count || !(is_float(signature->params[0].type) || signature->params[0].layout.is_complex))
        return;
    const char *name = callee->name->text;
    bool is_helper = name[0] == '_' && signature->param_count == 5;
    Global *ours = loop->options->link_bundled(loop->options->context,
                                               is_helper ? name : arena_printf(loop->arena, "__heddle_%s", name));
    if (ours && ours->signature == signature) {
        Value address = const_global(fn, ours, 0);
        set_operand(fn, call, 0, address);
        loop->has_bundled_math = true;
    }
}

/* The math library's bounds hold either way, so it fuses even where the program's own arithmetic may not. */
static void fuse_from(Function *fn, Value first)
{
    for (Value value = first; value < fn->value_count; value++) {
        if (op_of(fn, value) == OP_FMULADD)
            inst_of(fn, value)->op = OP_FMA;
    }
}

/* Returns whether it inlined any. */
static bool inline_one_level(LaneLoop *loop)
{
    Function *fn = loop->iteration;
    bool has_inlined = false;
    for (Value call = 1, count = fn->value_count; call < count; call++) {
        if (op_of(fn, call) != OP_CALL || !block_of(fn, call))
            continue;
        use_bundled_math(loop, call);
        if (!can_inline_call(fn, call))
            continue;
        const Global *callee = direct_callee(fn, call);
        bool is_rare = callee->attributes & ATTR_NOINLINE && callee->attributes & ATTR_NO_MEMORY;
        if (!is_rare && fn->value_count + callee->body->value_count <= INLINING_BUDGET) {
            Value first_copied = fn->value_count;
            inline_call(fn, call);
            if (callee->id >= loop->first_bundled)
                fuse_from(fn, first_copied);
            has_inlined = true;
        }
    }
    return has_inlined;
}

void remove_lane_markers(Function *fn)
{
    for (Value value = 1; value < fn->value_count; value++) {
        if (op_of(fn, value) == OP_LANE_LOOP)
            remove_value(fn, value);
        else if (op_of(fn, value) == OP_LANE_PARTIAL)
            replace_value(fn, value, operand(fn, value, 0));
    }
}

/* A reduction that lives in memory would be updated by all lanes at once. */
static bool reductions_are_carried(const Extractor *e)
{
    for (uint32_t b = 0; b < e->natural->blocks.count; b++) {
        for_each_value (e->fn, e->natural->blocks.at[b], value) {
            if (op_of(e->fn, value) == OP_LANE_PARTIAL && loop_of(e->forest, block_of(e->fn, value)) == e->natural &&
                op_of(e->fn, operand(e->fn, value, 0)) == OP_LOAD)
                return refuse(e->loop, "the address of a reduction variable is taken");
        }
    }
    return true;
}

static bool is_straight(const Extractor *e)
{
    for (uint32_t b = 0; b < e->natural->blocks.count; b++) {
        Block block = e->natural->blocks.at[b];
        if (block != e->loop->exit.block && successors_of(e->fn, block).count != 1)
            return false;
        for_each_value (e->fn, block, value) {
            if (op_of(e->fn, value) == OP_CALL)
                return false;
        }
    }
    return true;
}

static OptOptions options_for_lanes(const LaneLoop *loop)
{
    OptOptions options = *loop->options->optimizer;
    options.is_for_lanes = true;
    return options;
}

void clean_up_iteration(const LaneLoop *loop)
{
    OptOptions options = options_for_lanes(loop);
    clean_up_function(loop->iteration, &options);
}

static uint32_t count_returns(const Function *fn)
{
    uint32_t count = 0;
    for_each_block (fn, block)
        count += op_of(fn, terminator_of(fn, block)) == OP_RETURN;
    return count;
}

bool extract_iteration(LaneLoop *loop, const LoopForest *forest, const Loop *natural)
{
    Extractor e = {.loop = loop, .fn = loop->fn, .forest = forest, .natural = natural};
    if (!reductions_are_carried(&e) || !find_private_slots(&e) || !find_inputs(&e))
        return false;
    copy_iteration(&e);
    loop->is_straight = is_straight(&e);

    if (loop->is_plain_c)
        inline_square_roots(loop->iteration);
    uint32_t depth = 0;
    while (depth < DEEPEST_INLINING && inline_one_level(loop))
        depth++;
    remove_lane_markers(loop->iteration);
    OptOptions options = options_for_lanes(loop);
    if (depth || natural->blocks.count > 1)
        optimize_function(loop->iteration, &options);
    else
        clean_up_iteration(loop);
    if (natural->blocks.count > 1 && join_stores(loop))
        clean_up_iteration(loop);
    return loop->permission != LANES_IF_PROVEN || count_returns(loop->iteration) == 1 ||
           refuse(loop, "it can be left early");
}
