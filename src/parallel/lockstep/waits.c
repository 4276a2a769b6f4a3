/* Finds the loops that may wait.
 *
 * Method: a loop may wait if it polls: it reads what other threads write, and might read the same again. It cannot if
 *         it also counts its way to an exit, unless that is only a limit on its patience. Three kinds of atomic
 *         update are known to make progress by themselves.
 * Cost:   linear, times the depth of loops; and a walk of the function for each ticket and probe. */
#include "parallel/lockstep/waits.h"

#include "ir/affine/form.h"
#include "ir/cfg.h"
#include "ir/intrinsics/match.h"
#include "ir/match.h"

enum { DEEPEST_SLICE = 12, DEEPEST_CONDITION = 3 };

typedef struct Search {
    const Function *fn;
    const Dominators *dominators;
    const LoopForest *forest;
    const Loop *loop;
} Search;

/* How a value goes from one iteration to the next. The later outranks the earlier. */
typedef enum { COURSE_FIXED, COURSE_OWN, COURSE_UNKNOWN } Course;

static bool is_header_phi(const Search *s, Value value)
{
    return op_of(s->fn, value) == OP_PHI && block_of(s->fn, value) == s->loop->header;
}

static bool is_inside(const Search *s, Block block)
{
    return loop_contains(s->forest, s->loop, block);
}

/* `open_phi` is the phi of the header whose next value this is a part of, if any. */
static Course course_of(const Search *s, Value value, Value open_phi, uint32_t depth)
{
    const Function *fn = s->fn;
    if (is_loop_invariant(fn, s->forest, s->loop, value))
        return COURSE_FIXED;
    if (is_header_phi(s, value) && open_phi)
        return value == open_phi ? COURSE_OWN : COURSE_UNKNOWN;
    Opcode op = op_of(fn, value);
    bool is_plain = opcode_has(op, TRAIT_PURE) || (op == OP_INTRINSIC && !has_effects(fn, value)) ||
                    (op == OP_LOAD && access_is_plain(inst_of(fn, value)->access));
    if (!depth || (!is_plain && !is_header_phi(s, value)))
        return COURSE_UNKNOWN;
    Course course = COURSE_FIXED;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        Value used = operand(fn, value, i);
        if (used == value)
            return COURSE_UNKNOWN;
        course = max_u32(course, course_of(s, used, op == OP_PHI ? value : open_phi, depth - 1));
    }
    return course;
}

static bool moves_on(const Search *s, Value value)
{
    return course_of(s, value, NO_VALUE, DEEPEST_SLICE) == COURSE_OWN;
}

static bool runs_every_time(const Search *s, Block block)
{
    BlockArray predecessors = predecessors_of(s->fn, s->loop->header);
    for (uint32_t i = 0; i < predecessors.count; i++) {
        if (is_inside(s, predecessors.at[i]) && !dominates(s->dominators, block, predecessors.at[i]))
            return false;
    }
    return true;
}

static bool counts_to_exit(const Search *s, Block block)
{
    Value end = terminator_of(s->fn, block);
    BlockArray successors = successors_of(s->fn, block);
    return op_of(s->fn, end) == OP_BRANCH && !(is_inside(s, successors.at[0]) && is_inside(s, successors.at[1])) &&
           runs_every_time(s, block) && moves_on(s, left_of(s->fn, end));
}

static bool is_work(const Search *s, Value value)
{
    const Function *fn = s->fn;
    Opcode op = op_of(fn, value);
    if (op != OP_FENCE && opcode_has(op, TRAIT_ACCESS))
        return !reads_news(fn, value) || !is_loop_invariant(fn, s->forest, s->loop, operand(fn, value, 0));
    return op == OP_CALL || op == OP_MUL || opcode_has(op, TRAIT_DIVISION | TRAIT_FLOAT_ARITHMETIC);
}

/* It does nothing but watch a place, and its count only tells it when to give up. */
static bool has_timeout(const Search *s, Arena *arena)
{
    for (uint32_t i = 0; i < s->loop->blocks.count; i++) {
        for_each_value (s->fn, s->loop->blocks.at[i], value) {
            if (is_work(s, value))
                return false;
        }
    }
    EdgeArray exits = loop_exits(s->fn, s->forest, s->loop, arena);
    for (uint32_t i = 0; i < exits.count; i++) {
        if (!counts_to_exit(s, exits.at[i].from))
            return true;
    }
    return false;
}

static Value without_casts(const Function *fn, Value value)
{
    while (op_of(fn, value) == OP_BITCAST)
        value = left_of(fn, value);
    return value;
}

static bool tests_success(const Function *fn, Value value, Value exchange)
{
    if (op_of(fn, value) != OP_ICMP || !is_equality(predicate_of(fn, value)))
        return false;
    Value x = left_of(fn, value), y = right_of(fn, value), expected = right_of(fn, exchange);
    return (x == exchange && y == expected) || (y == exchange && x == expected);
}

/* Whether the exchange's success is enough to give the condition that truth. */
static bool success_decides(const Function *fn, Value exchange, Value condition, bool truth, uint32_t depth)
{
    if (tests_success(fn, condition, exchange))
        return (predicate_of(fn, condition) == ICMP_EQ) == truth;
    return depth && op_of(fn, condition) == (truth ? OP_OR : OP_AND) &&
           (success_decides(fn, exchange, left_of(fn, condition), truth, depth - 1) ||
            success_decides(fn, exchange, right_of(fn, condition), truth, depth - 1));
}

/* The loop asks whether the exchange succeeded, and wants more than that: say, that a lock's bit was clear. */
static bool wants_more_than_success(const Search *s, Value exchange)
{
    const Function *fn = s->fn;
    bool is_tested = false;
    for (uint32_t i = 0; i < s->loop->blocks.count; i++) {
        Block block = s->loop->blocks.at[i];
        for_each_value (fn, block, value)
            is_tested |= tests_success(fn, value, exchange);
        Value end = terminator_of(fn, block);
        for (uint32_t side = 0; op_of(fn, end) == OP_BRANCH && side < 2; side++) {
            if (!is_inside(s, successors_of(fn, block).at[side]) &&
                success_decides(fn, exchange, left_of(fn, end), side == 0, DEEPEST_CONDITION))
                return false;
        }
    }
    return is_tested && loop_of(s->forest, block_of(fn, exchange)) == s->loop;
}

/* It expects what it found the last time, or has just read, so it fails only if another thread has succeeded. */
static bool is_retry(const Search *s, Value exchange)
{
    Value expected = without_casts(s->fn, right_of(s->fn, exchange));
    if (op_of(s->fn, expected) == OP_LOAD && left_of(s->fn, expected) == left_of(s->fn, exchange))
        return is_inside(s, block_of(s->fn, expected)) && runs_every_time(s, block_of(s->fn, exchange));
    if (!is_header_phi(s, expected))
        return false;
    BlockArray predecessors = predecessors_of(s->fn, s->loop->header);
    for (uint32_t i = 0; i < predecessors.count; i++) {
        if (is_inside(s, predecessors.at[i]) && without_casts(s->fn, operand(s->fn, expected, i)) != exchange)
            return false;
    }
    return true;
}

/* It draws the next number from a counter, which nothing here puts back. */
static bool takes_ticket(const Search *s, Value update)
{
    const Function *fn = s->fn;
    Value amount = right_of(fn, update);
    if (!IS_AMONG(inst_of(fn, update)->access.operation, ATOMIC_ADD, ATOMIC_SUB, ATOMIC_INC_WRAP) ||
        !is_loop_invariant(fn, s->forest, s->loop, amount) || const_equals(fn, amount, 0))
        return false;
    for (Value other = 1; other < fn->value_count; other++) {
        if (other == update || !IS_AMONG(op_of(fn, other), OP_STORE, OP_ATOMIC_RMW) || !block_of(fn, other) ||
            left_of(fn, other) != left_of(fn, update))
            continue;
        bool draws_too = op_of(fn, other) == OP_ATOMIC_RMW && right_of(fn, other) == amount &&
                         inst_of(fn, other)->access.operation == inst_of(fn, update)->access.operation;
        if (!draws_too || is_inside(s, block_of(fn, other)))
            return false;
    }
    return true;
}

/* Whether the write may make a place free again for the exchange. */
static bool gives_back(const Function *fn, Value write, Value exchange)
{
    Opcode op = op_of(fn, write);
    if (!IS_AMONG(op, OP_STORE, OP_ATOMIC_RMW, OP_CMPXCHG))
        return false;
    Value root = address_root(fn, operand(fn, write, 0));
    if (root != address_root(fn, operand(fn, exchange, 0)) && op_of(fn, root) != OP_PHI)
        return false;
    if (op == OP_ATOMIC_RMW && inst_of(fn, write)->access.operation != ATOMIC_XCHG)
        return IS_AMONG(inst_of(fn, write)->access.operation, ATOMIC_SUB, ATOMIC_AND);
    return operand(fn, write, operand_count(fn, write) - 1) == operand(fn, exchange, 1);
}

/* It tries one place after another, as in a hash table. In a pool, whose places are given back, all may be taken. */
static bool is_probe(const Search *s, Value exchange)
{
    if (!moves_on(s, left_of(s->fn, exchange)))
        return false;
    for (Value write = 1; write < s->fn->value_count; write++) {
        if (write != exchange && block_of(s->fn, write) && gives_back(s->fn, write, exchange))
            return false;
    }
    return true;
}

bool reads_news(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    return IS_AMONG(op, OP_ATOMIC_RMW, OP_CMPXCHG, OP_FENCE) ||
           (op == OP_LOAD && !access_is_plain(inst_of(fn, value)->access));
}

/* Whether it is a retry, or the load of what one expects. */
static bool serves_retry(const Search *s, Value value)
{
    const Function *fn = s->fn;
    Value exchange = value;
    while (exchange && op_of(fn, exchange) != OP_CMPXCHG)
        exchange = next_value(fn, exchange);
    return exchange && (exchange == value || without_casts(fn, right_of(fn, exchange)) == value) &&
           is_retry(s, exchange) && !wants_more_than_success(s, exchange);
}

static bool polls(const Search *s, Value value, const uint32_t *uses)
{
    const Function *fn = s->fn;
    Opcode op = op_of(fn, value);
    if (op == OP_CALL || op == OP_FENCE)
        return op == OP_FENCE || may_read_memory(fn, value);
    if (!reads_news(fn, value) || !uses[value] || serves_retry(s, value))
        return false;
    if (op == OP_CMPXCHG)
        return !is_probe(s, value);
    return op == OP_LOAD || !takes_ticket(s, value);
}

static void add_polls(const Search *s, const uint32_t *uses, PollArray *found, Arena *arena)
{
    BlockArray blocks = s->loop->blocks;
    bool has_barrier = false, is_counted = false;
    for (uint32_t i = 0; i < blocks.count; i++) {
        is_counted = is_counted || counts_to_exit(s, blocks.at[i]);
        for_each_value (s->fn, blocks.at[i], value)
            has_barrier |= is_barrier(s->fn, value) && runs_every_time(s, blocks.at[i]);
    }
    if (is_counted && !has_timeout(s, arena))
        return;
    for (uint32_t i = 0; i < blocks.count; i++) {
        for_each_value (s->fn, blocks.at[i], value) {
            if (polls(s, value, uses))
                array_push(arena, found, (Poll){value, s->loop, has_barrier});
        }
    }
}

PollArray find_polls(const Function *fn, const LoopAnalysis *analysis, Arena *arena)
{
    const LoopForest *forest = &analysis->forest;
    const uint32_t *uses = count_uses(fn, arena);
    PollArray found = {0};
    for (uint32_t i = 0; i < forest->loops.count; i++)
        add_polls(&(Search){fn, &analysis->dominators, forest, forest->loops.at[i]}, uses, &found, arena);
    return found;
}
