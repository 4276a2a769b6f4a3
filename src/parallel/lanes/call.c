/* Calling a loop's wide functions from the scalar loop, which goes on from where they stop. */
#include "parallel/lanes/lane_loop.h"
#include "parallel/lanes/versions.h"

#include "ir/analysis/alias.h"
#include "ir/cfg.h"

/* lib/support/cpu_level.c sets the variable. The reference is weak, so that an object links without that library. */
static Value build_cpu_level(const LaneLoop *loop, Builder *b, Block unknown)
{
    Module *module = loop->fn->module;
    const Name *name = intern_string(&module->context->names, "__heddle_cpu_level");
    Global *variable = module_find(module, name);
    if (!variable) {
        variable = module_add(module, GLOBAL_VARIABLE, name);
        variable->size = variable->align = 4;
        variable->linkage = LINKAGE_WEAK;
    }
    Value address = const_global(b->fn, variable, 0);
    Block present = add_block(b->fn);
    build_branch(b, build_compare_const(b, ICMP_NE, address, 0), present, unknown);
    builder_move_to_end(b, present);
    return build_load(b, TYPE_I32, address, natural_access(TYPE_I32));
}

static Value wide_loop_address(const LaneLoop *loop, CpuLevel level)
{
    const OptOptions *optimizer = loop->options->optimizer;
    Function *wide = build_wide_loop(loop, level);
    LaneVersions versions = lane_versions(loop->fn);
    set_cpu(wide->module, wide->global, versions.cpu[level]);
    wide->global->is_chosen_at_run_time = versions.needs_check;
    report_pass(optimizer->observer, loop->options->pass, (PassResult){.module = wide->module, .fn = wide});
    OptOptions for_lanes = *optimizer;
    for_lanes.is_for_lanes = true;
    clean_up_function(wide, &for_lanes);
    /* A step may load just what the one before has stored, which is better kept in a register. */
    if (loop->proof.safe_lanes)
        optimize_function(wide, &for_lanes);
    else if (level == CPU_AVX512)
        share_neighbouring_loads(wide);
    return const_global(loop->fn, wide->global, 0);
}

/* Goes to `scalar` if the processor has no lanes. */
static Value build_callee(const LaneLoop *loop, Builder *b, Block scalar, const Signature **signature)
{
    LaneVersions versions = lane_versions(loop->fn);
    Value callee = wide_loop_address(loop, versions.lowest);
    *signature = global_of(b->fn, callee)->signature;
    if (!versions.needs_check)
        return callee;
    Value level = build_cpu_level(loop, b, scalar);
    Block wide = add_block(b->fn);
    build_branch(b, build_compare_const(b, ICMP_NE, level, CPU_BASELINE), wide, scalar);
    builder_move_to_end(b, wide);
    if (versions.highest == versions.lowest)
        return callee;
    return build_select(b, build_compare_const(b, ICMP_EQ, level, CPU_AVX2), callee,
                        wide_loop_address(loop, CPU_AVX512));
}

/* Then a local array that the loop uses still overlaps nothing, for the steps in place and for later loops. */
static bool only_borrows_pointers(const LaneLoop *loop)
{
    Function *iteration = loop->iteration;
    Aliasing aliasing = analyze_aliasing(iteration, loop->arena);
    for (uint32_t i = 0; i < loop->carried.count + loop->inputs.count; i++) {
        Value param = iteration->params.at[i];
        bool is_handed_back = i < loop->carried.count && loop->carried.at[i].kind != CARRY_INDUCTION;
        if (is_pointer(type_of(iteration, param)) && (is_handed_back || has_escaped(&aliasing, param)))
            return false;
    }
    return true;
}

/* Gives the number of trips that it has run, and advances `values` past them. */
static Value build_one_call(const LaneLoop *loop, Builder *b, const Signature *signature, Value callee, Value trips,
                            Value *values)
{
    Function *fn = loop->fn;
    uint32_t count = loop->carried.count;
    Value cells = add_slot(fn, (uint64_t)count * RESULT_CELL, RESULT_CELL);
    ValueList arguments = {arena_zeroed(loop->arena, Value, signature->param_count), 0};
    for (uint32_t i = 0; i < count + loop->inputs.count; i++)
        arguments.at[arguments.count++] = i < count ? values[i] : resolve(fn, loop->inputs.at[i - count]);
    arguments.at[arguments.count++] = trips;
    arguments.at[arguments.count++] = cells;
    Value done = build_call(b, signature, callee, arguments);
    if (loop->has_steps_in_place && only_borrows_pointers(loop))
        inst_of(fn, done)->flags |= FLAG_BORROWS;

    for (uint32_t i = 0; i < count; i++) {
        Type type = type_of(fn, values[i]);
        if (loop->carried.at[i].kind == CARRY_INDUCTION) {
            values[i] = build_induction(b, values[i], resolve(fn, loop->carried.at[i].step), done);
        } else {
            Value cell = build_offset(b, cells, (int64_t)i * RESULT_CELL);
            Value stored = build_load(b, type_in_memory(type), cell, aligned_access(RESULT_CELL));
            values[i] = build_convert(b, OP_TRUNC, type, stored);
        }
    }
    return done;
}

/* Calls again as long as that gets anywhere. Gives the number of trips that are left. */
static Value build_repeated_call(const LaneLoop *loop, Builder *b, const Signature *signature, Value callee,
                                 Value trips, Value *values)
{
    Function *fn = loop->fn;
    Block again = add_block(fn), goes_on = add_block(fn), after = add_block(fn);
    build_jump(b, again);
    builder_move_to_end(b, again);
    Value left = add_phi(fn, again, TYPE_I64), *phis = arena_zeroed(loop->arena, Value, loop->carried.count);
    append_operand(fn, left, trips);
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        phis[i] = add_phi(fn, again, type_of(fn, values[i]));
        append_operand(fn, phis[i], values[i]);
        values[i] = phis[i];
    }
    Value done = build_one_call(loop, b, signature, callee, left, values);
    Value still_left = build_binary(b, OP_SUB, left, done);
    build_branch(b, build_compare_const(b, ICMP_NE, done, 0), goes_on, after);
    builder_move_to_end(b, goes_on);
    build_branch(b, build_compare_const(b, ICMP_NE, still_left, 0), again, after);
    append_operand(fn, left, still_left);
    for (uint32_t i = 0; i < loop->carried.count; i++)
        append_operand(fn, phis[i], values[i]);
    builder_move_to_end(b, after);
    return still_left;
}

/* Leaves in `starts` what the scalar loop starts from. */
static void build_wide_call(const LaneLoop *loop, Builder *b, Value trips, Block scalar, Value *starts)
{
    const Signature *signature;
    Value callee = build_callee(loop, b, scalar, &signature), has_run_all;
    if (runs_in_parts(loop))
        has_run_all =
            build_compare_const(b, ICMP_EQ, build_repeated_call(loop, b, signature, callee, trips, starts), 0);
    else
        has_run_all = build_compare(b, ICMP_EQ, build_one_call(loop, b, signature, callee, trips, starts), trips);
    if (loop->last_trip.is_in_lanes)
        leave_after_last_trip(loop, b, has_run_all, starts);
}

static void go_on_if(Builder *b, Value condition, uint8_t flags, Block otherwise)
{
    Block next = add_block(b->fn);
    Value branch = build_branch(b, condition, next, otherwise);
    inst_of(b->fn, branch)->flags = flags;
    builder_move_to_end(b, next);
}

/* Makes a place for the call on the back edge, and leaves the builder where that is due. Gives the way back. */
static Block open_back_edge(const LaneLoop *loop, Builder *b)
{
    Function *fn = loop->fn;
    const Counter *counter = &loop->exit.counter;
    Value due = build_induction(b, phi_input(fn, counter->phi, loop->preheader), counter->step,
                                const_int(fn, TYPE_I64, loop->leading_trips));
    Block header = block_of(fn, counter->phi);
    BlockArray entries = predecessors_of(fn, header);
    Block edge = split_edge(fn, entries.at[entries.at[0] == loop->preheader], header);
    Block scalar = split_block(fn, terminator_of(fn, edge));
    builder_move_to_end(b, edge);
    go_on_if(b, build_compare(b, ICMP_EQ, phi_input(fn, counter->phi, scalar), due), FLAG_UNLIKELY, scalar);
    return scalar;
}

static Value build_trips(const LaneLoop *loop, Builder *b, Block from)
{
    return build_binary_const(b, OP_ADD, build_trip_count(loop, b, from),
                              (int64_t)loop->last_trip.is_in_lanes - loop->trailing_trips);
}

bool call_wide_loop(LaneLoop *loop)
{
    Function *fn = loop->fn;
    Builder b = builder_before(fn, terminator_of(fn, loop->preheader));
    b.loc = loop->loc;
    Value trips = build_trips(loop, &b, loop->preheader);
    int64_t fewest = loop->fewest_trips + loop->leading_trips;
    if (is_const(fn, trips) && signed_const(fn, trips) < fewest)
        return false;
    if (is_const(fn, trips) && !loop->assumptions.count) {
        inst_of(fn, terminator_of(fn, loop->exit.block))->loop_hint.vectorize = VECTORIZE_NEVER;
        loop->has_steps_in_place = false;
        loop->fewest_trips = 1;
    }

    Block scalar;
    if (loop->leading_trips) {
        scalar = open_back_edge(loop, &b);
        trips = build_trips(loop, &b, scalar);
    } else {
        scalar = split_block(fn, terminator_of(fn, loop->preheader));
        builder_move_to_end(&b, loop->preheader);
    }
    if (loop->fallback && !loop->leading_trips)
        loop->fallback->preheader = scalar;
    for (uint32_t i = 0; i < loop->assumptions.count; i++) {
        Assumption assumed = loop->assumptions.at[i];
        go_on_if(&b, build_compare_const(&b, ICMP_EQ, resolve(fn, assumed.value), assumed.number), 0, scalar);
    }
    /* A long run can afford to save registers round the call. */
    go_on_if(&b, build_compare_const(&b, ICMP_SGE, trips, loop->fewest_trips),
             loop->has_steps_in_place ? FLAG_UNLIKELY : 0, scalar);
    Value *starts = arena_zeroed(loop->arena, Value, loop->carried.count);
    for (uint32_t i = 0; i < loop->carried.count; i++)
        starts[i] = phi_input(fn, loop->carried.at[i].phi, scalar);
    build_wide_call(loop, &b, trips, scalar, starts);
    build_jump(&b, scalar);

    for (uint32_t i = 0; i < loop->carried.count; i++) {
        Value phi = loop->carried.at[i].phi, start = add_phi(fn, scalar, type_of(fn, phi));
        for (uint32_t p = 1; p < predecessors_of(fn, scalar).count; p++)
            append_operand(fn, start, phi_input(fn, phi, scalar));
        append_operand(fn, start, starts[i]);
        set_operand(fn, phi, predecessor_index(fn, block_of(fn, phi), scalar), start);
    }
    return true;
}
