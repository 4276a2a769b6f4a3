/* Runs: values that are the lane's number plus a multiple of the step's width, as a thread's index mostly is.
 *
 *     i = base + lane      i / 32  =>  base / 32      i % 64  =>  base % 64 + lane      i < 128  =>  base < 128
 *
 * The sum cannot wrap, whatever its type and flags, so an address made from it has a unit stride. And what depends only
 * on the base is the same in all lanes, as the number of a warp is.
 *
 * Method: an optimistic fixed point finds the runs, through phis too. Each then gets its base built, and is itself
 *         rebuilt from that.
 * Cost:   linear, times the depth of loops. */
#include "parallel/blocks/blocks.h"

#include "ir/analysis/known_bits.h"
#include "ir/cfg.h"
#include "ir/match.h"

/* ---- Arithmetic that is too small to wrap ---- */

static uint8_t provable_flags(const Function *fn, Value value)
{
    Range x = known_range(fn, left_of(fn, value)), y = known_range(fn, right_of(fn, value));
    int64_t low = range_signed_min(x), high = range_signed_max(x);
    bool are_positive = low >= 0 && range_signed_min(y) >= 0, fits;
    if (op_of(fn, value) == OP_ADD)
        fits = fits_signed(low + range_signed_min(y), 32) && fits_signed(high + range_signed_max(y), 32);
    else if (op_of(fn, value) == OP_MUL)
        fits = are_positive && fits_signed(high * range_signed_max(y), 32);
    else
        fits = are_positive && range_signed_max(y) < 31 && fits_signed(high << range_signed_max(y), 32);
    if (!fits && !(flags_of(fn, value) & FLAG_NSW))
        return 0;
    return are_positive ? FLAG_NSW | FLAG_NUW : FLAG_NSW;
}

void mark_small_arithmetic(Function *fn)
{
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (type_of(fn, value) == TYPE_I32 && IS_AMONG(op_of(fn, value), OP_ADD, OP_MUL, OP_SHL))
                inst_of(fn, value)->flags |= provable_flags(fn, value);
        }
    }
}

/* ---- Rows that a kernel makes for itself ---- */

enum { DEEPEST_INDEX = 3 };

static bool counts_threads(const Function *fn, Value value, uint32_t depth)
{
    if (is_intrinsic(fn, value, INTRINSIC_THREAD_ID))
        return const_equals(fn, operand(fn, value, 0), 0);
    if (!depth || !IS_AMONG(op_of(fn, value), OP_ADD, OP_OR, OP_ZEXT, OP_SEXT))
        return false;
    return counts_threads(fn, left_of(fn, value), depth - 1) ||
           (operand_count(fn, value) > 1 && counts_threads(fn, right_of(fn, value), depth - 1));
}

uint32_t shortest_own_row(const Function *fn, uint32_t least)
{
    uint32_t shortest = UINT32_MAX;
    for (Value value = 1; value < fn->value_count; value++) {
        Opcode op = op_of(fn, value);
        uint64_t number;
        if (!IS_AMONG(op, OP_LSHR, OP_ASHR, OP_UDIV, OP_SDIV) || !match_const(fn, right_of(fn, value), &number) ||
            !counts_threads(fn, left_of(fn, value), DEEPEST_INDEX))
            continue;
        uint64_t row_log2 = opcode_has(op, TRAIT_SHIFT) ? number : trailing_zeros(number);
        if (row_log2 < 31 && 1U << row_log2 >= least)
            shortest = min_u32(shortest, 1U << row_log2);
    }
    return shortest;
}

/* ---- Finding runs ---- */

typedef struct Runs {
    Function *fn;
    Value lane;
    uint64_t low_bits; /* that the lane's number takes */
    Value count;
    bool *is_run;
    Value *bases;
} Runs;

static bool is_run(const Runs *runs, Value value)
{
    return value < runs->count && runs->is_run[value];
}

static bool is_multiple(const Runs *runs, Value value)
{
    return (known_bits(runs->fn, value).zeros & runs->low_bits) == runs->low_bits;
}

static bool is_one_below_multiple(const Runs *runs, Value value)
{
    return (known_bits(runs->fn, value).ones & runs->low_bits) == runs->low_bits;
}

static bool makes_run(const Runs *runs, Value value)
{
    const Function *fn = runs->fn;
    Value x = left_of(fn, value), y = right_of(fn, value);
    switch (op_of(fn, value)) {
    case OP_ADD:
    case OP_OR:
    case OP_XOR: return (is_run(runs, x) && is_multiple(runs, y)) || (is_run(runs, y) && is_multiple(runs, x));
    case OP_SUB:
    case OP_UREM: return is_run(runs, x) && is_multiple(runs, y);
    case OP_AND: return is_run(runs, x) && is_one_below_multiple(runs, y);
    default: return is_run(runs, x);
    }
}

static bool may_be_run(const Function *fn, Value value)
{
    return IS_AMONG(type_of(fn, value), TYPE_I32, TYPE_I64) &&
           IS_AMONG(op_of(fn, value), OP_ADD, OP_OR, OP_XOR, OP_SUB, OP_UREM, OP_AND, OP_ZEXT, OP_SEXT, OP_TRUNC,
                    OP_PHI);
}

static bool stays_run(const Runs *runs, Value value)
{
    if (op_of(runs->fn, value) != OP_PHI)
        return makes_run(runs, value);
    for (uint32_t i = 0; i < operand_count(runs->fn, value); i++) {
        if (!is_run(runs, operand(runs->fn, value, i)))
            return false;
    }
    return true;
}

static void find_runs(Runs *runs, BlockArray order)
{
    for (Value value = 1; value < runs->count; value++)
        runs->is_run[value] = value == runs->lane || may_be_run(runs->fn, value);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = 0; i < order.count; i++) {
            for_each_value (runs->fn, order.at[i], value) {
                if (runs->is_run[value] && !stays_run(runs, value)) {
                    runs->is_run[value] = false;
                    has_changed = true;
                }
            }
        }
    }
}

/* ---- Rewriting ---- */

/* Whether the instruction gives the same for the run's base, in all its lanes. */
static bool ignores_lane(const Runs *runs, Value value)
{
    const Function *fn = runs->fn;
    Opcode op = op_of(fn, value);
    if (!IS_AMONG(op, OP_AND, OP_UDIV, OP_LSHR, OP_ASHR, OP_ICMP))
        return false;
    bool is_swapped = op == OP_ICMP && !is_run(runs, left_of(fn, value));
    Value run = operand(fn, value, is_swapped), other = operand(fn, value, !is_swapped);
    if (!is_run(runs, run) || is_run(runs, other))
        return false;
    if (op == OP_LSHR || op == OP_ASHR)
        return is_const(fn, other) && immediate_of(fn, other) >= log2_floor(runs->low_bits + 1);
    if (op != OP_ICMP)
        return is_multiple(runs, other);
    Predicate predicate = predicate_as_unsigned(predicate_of(fn, value));
    if (is_equality(predicate))
        return false;
    bool is_below = IS_AMONG(is_swapped ? predicate_swapped(predicate) : predicate, ICMP_ULT, ICMP_UGE);
    return is_below ? is_multiple(runs, other) : is_one_below_multiple(runs, other);
}

/* The same instruction, on the bases of its operands. */
static Value build_on_bases(const Runs *runs, Value value)
{
    Function *fn = runs->fn;
    Value operands[INLINE_OPERANDS];
    uint32_t count = operand_count(fn, value);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = is_run(runs, operand(fn, value, i)) ? runs->bases[operand(fn, value, i)] : operand(fn, value, i);
    Builder b = builder_before(fn, value);
    return build_inst(&b, *inst_of(fn, value), (ValueList){operands, count});
}

static void rebuild_from_base(const Runs *runs, Value run)
{
    Function *fn = runs->fn;
    Builder b = builder_before(fn, op_of(fn, run) == OP_PHI ? first_non_phi(fn, block_of(fn, run)) : run);
    b.is_verbatim = true;
    Value lane = build_resize(&b, type_of(fn, run), runs->lane, false);
    replace_value(fn, run, build_binary_flagged(&b, OP_ADD, FLAG_NSW | FLAG_NUW, lane, runs->bases[run]));
}

void expose_runs(Function *fn, Value lane, uint32_t width)
{
    Arena arena = scratch_arena(fn);
    Value count = fn->value_count;
    Runs runs = {fn, lane, width - 1, count, arena_zeroed(&arena, bool, count), arena_zeroed(&arena, Value, count)};
    BlockArray order = reverse_postorder(fn, &arena);
    find_runs(&runs, order);
    runs.bases[lane] = const_int(fn, TYPE_I32, 0);

    ValueArray found = {0};
    for (uint32_t i = 0; i < order.count; i++) {
        for_each_value (fn, order.at[i], value) {
            if (!is_run(&runs, value) && (value >= count || !ignores_lane(&runs, value)))
                continue;
            bool is_phi = op_of(fn, value) == OP_PHI;
            runs.bases[value] = is_phi ? add_phi(fn, order.at[i], type_of(fn, value)) : build_on_bases(&runs, value);
            array_push(&arena, &found, value);
        }
    }
    for (uint32_t i = 0; i < found.count; i++) {
        for (uint32_t k = 0; op_of(fn, found.at[i]) == OP_PHI && k < operand_count(fn, found.at[i]); k++)
            append_operand(fn, runs.bases[found.at[i]], runs.bases[operand(fn, found.at[i], k)]);
    }
    for (uint32_t i = 0; i < found.count; i++) {
        if (runs.is_run[found.at[i]])
            rebuild_from_base(&runs, found.at[i]);
        else
            replace_value(fn, found.at[i], runs.bases[found.at[i]]);
    }
    arena_release(&arena);
}
