/* Inlining: chooses the calls of one function that are worth replacing with their callees.
 *
 * Needs:  summaries of the callees, which are simplified first.
 * Method: a callee's size, less what the call costs and what its arguments are likely to fold away, must be under a
 *         limit that depends on how often it runs. The only call of a local function is inlined at almost any size.
 *         On a GPU, and in a loop that may be widened, a call costs so much that nearly all are inlined.
 * Cost:   linear in the code copied, which a cap on the caller's size bounds. */
#include "ir/analysis/frequency.h"
#include "opt/calls/summary.h"

#include <string.h>

enum {
    USUAL_LIMIT = 20,
    HINTED_LIMIT = 60,
    LOOP_BONUS = 40,
    WHOLE_LOOP_BONUS = 80, /* for the only call in a small loop, which then has none */
    LEAF_BONUS = 36,       /* with no call left, the caller's values need no saved registers */
    CONSTANT_BONUS = 6,
    ADDRESS_BONUS = 16, /* for a slot that may become values, or a function that may be inlined in turn */
    EAGER_LIMIT = 2500,
    ONLY_CALL_LIMIT = 1500,
    LARGEST_CALLER = 6000,
    LARGEST_EAGER_CALLER = 30000,
    LARGEST_FORCED_CALLER = 2000000,
    LARGEST_FRAME = 512,
};

/* The limit shrinks for a call that is made less often than this, for each call of its caller. */
static const float rare_frequency = 0.125F;

typedef struct Site {
    Value call;
    float frequency; /* for each call of the caller */
    bool is_in_loop, is_cold;
    bool is_whole_loop; /* the only call of a small loop, made on every trip */
} Site;

typedef struct Inliner {
    Optimizer *opt;
    Summary caller;
    Array(Site) sites;
    Map computations; /* the latest call, by a hash of its operands */
    bool has_reused;
} Inliner;

static uint32_t argument_bonus(const Function *fn, Value call)
{
    uint32_t bonus = 0;
    for (uint32_t i = 1; i < operand_count(fn, call); i++) {
        Value argument = operand(fn, call, i);
        if (op_of(fn, argument) == OP_PTR_ADD)
            argument = left_of(fn, argument);
        bool is_function = op_of(fn, argument) == OP_GLOBAL && global_of(fn, argument)->kind == GLOBAL_FUNCTION;
        if (op_of(fn, argument) == OP_SLOT || is_function ||
            signature_of(fn, call)->params[i - 1].passing != PASS_DIRECT)
            bonus += ADDRESS_BONUS;
        else if (is_const(fn, argument))
            bonus += CONSTANT_BONUS;
    }
    return bonus;
}

static bool is_eager_site(const Optimizer *opt, Site site)
{
    return is_for_gpu(opt->fn) || (opt->has_lane_loops && site.is_in_loop);
}

static uint32_t allowed_growth(const Optimizer *opt, Site site, const Global *callee, const Summary *summary)
{
    uint32_t limit = callee->attributes & ATTR_INLINE_HINT ? HINTED_LIMIT : USUAL_LIMIT;
    limit += argument_bonus(opt->fn, site.call) + (summary->has_calls ? 0 : LEAF_BONUS);
    limit += site.frequency > 1 ? LOOP_BONUS : 0;
    limit += site.is_whole_loop && site.frequency > 1 && !summary->has_calls ? WHOLE_LOOP_BONUS : 0;
    if (site.frequency < rare_frequency)
        limit = (uint32_t)((float)limit * site.frequency / rare_frequency);
    return opt->options->level > 2 ? 2 * limit : limit;
}

static bool is_worth_inlining(const Inliner *inliner, Site site, const Global *callee, const Summary *summary)
{
    const Function *fn = inliner->opt->fn;
    uint32_t call_size = size_of_value(fn, site.call), total = inliner->caller.size + summary->size;
    if (callee->attributes & ATTR_NOINLINE || summary->is_recursive || summary->has_alloca ||
        (callee->attributes & ATTR_STRICT_FP) != (fn->global->attributes & ATTR_STRICT_FP))
        return false;
    if (fn->global->refuses_canary && callee->attributes & ATTR_STACK_PROTECTOR)
        return false;
    if (summary->size <= call_size + 2 && summary->frame_size <= LARGEST_FRAME)
        return true;
    bool is_only_call = has_only_one_use(callee, summary);
    bool is_cold =
        (site.is_cold && callee->linkage != LINKAGE_INLINE_ONLY) || callee->attributes & (ATTR_COLD | ATTR_NORETURN);
    if (is_eager_site(inliner->opt, site))
        return is_only_call || (!is_cold && summary->size <= EAGER_LIMIT && total <= LARGEST_EAGER_CALLER);

    /* A copy would lose what `restrict` says about the callee's loops. */
    if (is_cold || total > LARGEST_CALLER || summary->frame_size > LARGEST_FRAME || summary->needs_restrict)
        return false;
    if (is_only_call)
        return summary->size <= ONLY_CALL_LIMIT;
    if (inliner->opt->options->prefers_size)
        return false;
    return summary->size <= call_size + allowed_growth(inliner->opt, site, callee, summary);
}

static const Summary *candidate_summary(Optimizer *opt, Value call)
{
    Global *callee = direct_callee(opt->fn, call);
    if (!callee || !callee->body || (!opt->options->level && !(callee->attributes & ATTR_ALWAYS_INLINE)))
        return NULL;
    Summary *summary = summary_of(opt->summaries, callee);
    if (!summary->is_ready && (opt->summaries->is_on_demand || callee->attributes & ATTR_ALWAYS_INLINE)) {
        int32_t references = summary->references;
        *summary = summarize(callee->body);
        summary->references = references;
    }
    return summary->is_ready && summary->is_copyable && call_fits_callee(opt->fn, call, callee) ? summary : NULL;
}

static bool is_whole_loop(const Function *fn, const LoopAnalysis *analysis, Value call)
{
    enum { LARGEST_LOOP_OF_ONE_CALL = 100 };
    const Loop *loop = loop_of(&analysis->forest, block_of(fn, call));
    Block latch = loop ? loop_latch(fn, &analysis->forest, loop) : NO_BLOCK;
    if (!latch || !dominates(&analysis->dominators, block_of(fn, call), latch))
        return false;
    uint32_t size = 0;
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        for_each_value (fn, loop->blocks.at[i], value) {
            if ((op_of(fn, value) == OP_CALL && value != call) || ++size > LARGEST_LOOP_OF_ONE_CALL)
                return false;
        }
    }
    return true;
}

/* Value numbering could not tell afterwards that two copies of a loop give one result. */
static bool reuse_earlier_call(Inliner *inliner, Value call)
{
    Optimizer *opt = inliner->opt;
    Function *fn = opt->fn;
    Summary *summary = summary_of(opt->summaries, direct_callee(fn, call));
    if (!summary->only_computes || signature_of(fn, call)->result_count != 1 || function_has(fn, ATTR_STRICT_FP))
        return false;
    ValueList operands = operands_of(fn, call);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < operands.count; i++)
        hash = hash_mix(hash, operands.at[i]);
    MapValue *latest = map_slot(&opt->scratch, &inliner->computations, hash >> 1);
    Value earlier = (Value)latest->number;
    if (!earlier || operand_count(fn, earlier) != operands.count ||
        memcmp(operands_of(fn, earlier).at, operands.at, operands.count * sizeof(Value)) != 0 ||
        !dominates(require_dominators(opt), block_of(fn, earlier), block_of(fn, call))) {
        latest->number = call;
        return false;
    }
    replace_value(fn, call, earlier);
    summary->references--;
    inliner->has_reused = true;
    return true;
}

static void find_sites(Inliner *inliner)
{
    Optimizer *opt = inliner->opt;
    const Function *fn = opt->fn;
    BlockArray order = require_dominators(opt)->order;
    Frequencies frequencies = {0};
    for (uint32_t i = 0; i < order.count; i++) {
        Block block = order.at[i];
        for_each_value (fn, block, value) {
            if (op_of(fn, value) != OP_CALL || !candidate_summary(opt, value) || reuse_earlier_call(inliner, value))
                continue;
            const LoopForest *forest = &require_loops(opt)->forest;
            if (!frequencies.of_block)
                frequencies = estimate_frequencies(fn, forest, &opt->scratch);
            Site site = {value, frequencies.of_block[block], loop_of(forest, block) != NULL,
                         op_of(fn, terminator_of(fn, block)) == OP_UNREACHABLE,
                         is_whole_loop(fn, &opt->analysis, value)};
            array_push(&opt->scratch, &inliner->sites, site);
        }
    }
}

/* The callee's references now come from this function too, or only from it. */
static void account_for_copy(Summaries *summaries, Global *callee)
{
    Summary *summary = summary_of(summaries, callee);
    if (--summary->references || !global_is_local(callee))
        count_references(summaries, callee, 1);
}

Change inline_calls(Optimizer *opt)
{
    Function *fn = opt->fn;
    Inliner inliner = {.opt = opt};
    opt->may_inline_copies = false;
    find_sites(&inliner);
    if (!inliner.sites.count)
        return UNCHANGED;
    inliner.caller = summarize(fn);

    /* From the last call back, so that splitting a block moves little. Calls in loops get the room first. */
    Change change = inliner.has_reused ? CHANGED_VALUES : UNCHANGED;
    for (uint32_t i = 2 * inliner.sites.count; i--;) {
        Site site = inliner.sites.at[i % inliner.sites.count];
        if (site.is_in_loop != (i >= inliner.sites.count))
            continue;
        Global *callee = direct_callee(fn, site.call);
        Summary summary = *summary_of(opt->summaries, callee);
        bool is_forced = callee->attributes & ATTR_ALWAYS_INLINE && !summary.is_recursive &&
                         inliner.caller.size + summary.size <= LARGEST_FORCED_CALLER;
        if (!is_forced && !(opt->options->level && is_worth_inlining(&inliner, site, callee, &summary)))
            continue;
        opt->may_inline_copies |= summary.indirect_calls || summary.has_lane_loop ||
                                  (summary.has_calls && (is_forced || is_eager_site(opt, site)));
        inline_call(fn, site.call);
        account_for_copy(opt->summaries, callee);
        inliner.caller.size += summary.size;
        opt->has_lane_loops |= summary.has_lane_loop;
        change = CHANGED_FLOW;
    }
    return change;
}

/* After the last inlining, what is not constant yet is taken never to be. */
Change settle_constant_queries(Optimizer *opt)
{
    Function *fn = opt->fn;
    Change change = UNCHANGED;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (op_of(fn, value) == OP_INTRINSIC && inst_of(fn, value)->detail == INTRINSIC_IS_CONSTANT) {
                replace_value(fn, value, const_bits(fn, type_of(fn, value), is_literal(fn, operand(fn, value, 0))));
                change = CHANGED_VALUES;
            }
        }
    }
    return change;
}
