/* Index widening: 32-bit variables that a loop keeps sign-extending are held in 64 bits.
 *
 *     i = phi 0, i +nsw 1;  a[sext i]   =>   w = phi 0, w + 1;  a[w];  uses of i read trunc w
 *
 * Needs:  loops.
 * Keeps:  the control-flow graph. Leaves dead code behind.
 * Method: go back from an extension through phis and arithmetic that cannot wrap. That web is widened if the
 *         extensions that go run more often than those that its inputs then need.
 * Cost:   linear, because a web has a bounded size.
 * Never:  on a GPU, whose registers have 32 bits. */
#include "ir/analysis/frequency.h"
#include "opt/pass.h"

enum { LARGEST_WEB = 48 };

typedef struct Candidate {
    float saving;    /* how often it is extended */
    Value wide;      /* its 64-bit form, if it has one */
    uint32_t search; /* the last that came by */
} Candidate;

typedef struct Widener {
    Function *fn;
    const LoopForest *forest;
    const float *frequency;
    Candidate *candidates; /* by value */
    uint32_t search;
    Value web[LARGEST_WEB];
    uint32_t web_size;
    ValueArray widened;
} Widener;

static bool can_widen(const Widener *widener, Value value)
{
    const Function *fn = widener->fn;
    Opcode op = op_of(fn, value);
    bool is_exact = (op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_SHL) && flags_of(fn, value) & FLAG_NSW;
    return (is_exact || op == OP_PHI) && loop_of(widener->forest, block_of(fn, value)) &&
           !widener->candidates[value].wide;
}

/* Where an input of the web is extended: where it is made, or on the way into a phi if that is no more frequent. */
static Value extension_place(const Widener *widener, Value user, uint32_t position)
{
    const Function *fn = widener->fn;
    Value input = operand(fn, user, position);
    Block home = block_of(fn, input) ? block_of(fn, input) : ENTRY_BLOCK;
    if (op_of(fn, user) == OP_PHI && op_of(fn, input) != OP_LOAD) {
        Block from = predecessors_of(fn, block_of(fn, user)).at[position];
        if (widener->frequency[from] <= widener->frequency[home])
            return terminator_of(fn, from);
    }
    return is_floating(fn, input) || op_of(fn, input) == OP_PHI ? first_non_phi(fn, home) : next_value(fn, input);
}

static float extension_cost(const Widener *widener, Value user, uint32_t position)
{
    const Function *fn = widener->fn;
    Value input = operand(fn, user, position);
    if (is_constant(fn, input) || widener->candidates[input].wide)
        return 0;
    float frequency = widener->frequency[block_of(fn, extension_place(widener, user, position))];
    return op_of(fn, input) == OP_LOAD || is_extension(fn, input) ? frequency / 2 : frequency;
}

static bool find_profitable_web(Widener *widener, Value root)
{
    const Function *fn = widener->fn;
    float profit = 0;
    bool has_phi = false;
    widener->web[0] = root;
    widener->web_size = 1;
    widener->candidates[root].search = ++widener->search;
    for (uint32_t next = 0; next < widener->web_size; next++) {
        Value member = widener->web[next];
        if (operand_count(fn, member) > LARGEST_WEB)
            return false;
        profit += widener->candidates[member].saving;
        has_phi |= op_of(fn, member) == OP_PHI;
        for (uint32_t i = 0; i < operand_count(fn, member); i++) {
            Value input = operand(fn, member, i);
            if (!can_widen(widener, input)) {
                has_phi |= widener->candidates[input].wide && block_of(fn, input);
                profit -= extension_cost(widener, member, i);
            } else if (widener->candidates[input].search != widener->search) {
                if (widener->web_size == LARGEST_WEB)
                    return false;
                widener->candidates[input].search = widener->search;
                widener->web[widener->web_size++] = input;
            }
        }
    }
    return has_phi && profit > 0;
}

static Value wide_input(const Widener *widener, Value user, uint32_t position)
{
    Function *fn = widener->fn;
    Value input = operand(fn, user, position);
    if (widener->candidates[input].wide)
        return widener->candidates[input].wide;
    Builder b = builder_before(fn, extension_place(widener, user, position));
    b.is_verbatim = !is_constant(fn, input) && !is_extension(fn, input); /* folds must not meet the unfinished web */
    return build_convert(&b, OP_SEXT, TYPE_I64, input);
}

static void widen_web(Widener *widener, Arena *arena)
{
    Function *fn = widener->fn;
    for (uint32_t i = 0; i < widener->web_size; i++) {
        Value member = widener->web[i], wide;
        if (op_of(fn, member) == OP_PHI) {
            wide = add_phi(fn, block_of(fn, member), TYPE_I64);
        } else {
            Inst inst = {.op = op_of(fn, member), .flags = FLAG_NSW, .type = TYPE_I64};
            wide = add_inst(fn, inst, VALUES(member, member), loc_of(fn, member));
            place_value(fn, wide, block_of(fn, member), member);
        }
        widener->candidates[member].wide = wide;
        array_push(arena, &widener->widened, member);
    }
    for (uint32_t i = 0; i < widener->web_size; i++) {
        Value member = widener->web[i];
        for (uint32_t j = 0; j < operand_count(fn, member); j++) {
            Value input = wide_input(widener, member, j);
            if (op_of(fn, member) == OP_PHI)
                append_operand(fn, widener->candidates[member].wide, input);
            else
                set_operand(fn, widener->candidates[member].wide, j, input);
        }
    }
}

static ValueArray find_extensions(const Function *fn, const LoopForest *forest, Arena *arena)
{
    ValueArray extensions = {0};
    for (uint32_t i = 0; i < forest->order.count; i++) {
        for_each_value (fn, forest->order.at[i], value) {
            if (op_of(fn, value) == OP_SEXT && type_of(fn, value) == TYPE_I64 &&
                type_of(fn, left_of(fn, value)) == TYPE_I32 && loop_of(forest, block_of(fn, left_of(fn, value))))
                array_push(arena, &extensions, value);
        }
    }
    return extensions;
}

Change widen_indices(Optimizer *opt)
{
    Function *fn = opt->fn;
    const LoopForest *forest = &require_canonical_loops(opt)->forest;
    ValueArray extensions = is_for_gpu(fn) ? (ValueArray){0} : find_extensions(fn, forest, &opt->scratch);
    if (!extensions.count)
        return UNCHANGED;
    Widener widener = {.fn = fn,
                       .forest = forest,
                       .frequency = estimate_frequencies(fn, forest, &opt->scratch).of_block,
                       .candidates = arena_zeroed(&opt->scratch, Candidate, fn->value_count)};
    for (uint32_t i = 0; i < extensions.count; i++)
        widener.candidates[left_of(fn, extensions.at[i])].saving += widener.frequency[block_of(fn, extensions.at[i])];
    for (uint32_t i = 0; i < extensions.count; i++) {
        Value narrow = left_of(fn, extensions.at[i]);
        if (can_widen(&widener, narrow) && find_profitable_web(&widener, narrow))
            widen_web(&widener, &opt->scratch);
    }
    for (uint32_t i = 0; i < extensions.count; i++) {
        Value wide = widener.candidates[left_of(fn, extensions.at[i])].wide;
        if (wide)
            replace_value(fn, extensions.at[i], wide);
    }
    for (uint32_t i = 0; i < widener.widened.count; i++) {
        Value narrow = widener.widened.at[i];
        Builder b = builder_before(fn, op_of(fn, narrow) == OP_PHI ? first_non_phi(fn, block_of(fn, narrow)) : narrow);
        b.is_verbatim = true;
        replace_value(fn, narrow, build_convert(&b, OP_TRUNC, TYPE_I32, widener.candidates[narrow].wide));
    }
    return widener.widened.count ? CHANGED_VALUES : UNCHANGED;
}
