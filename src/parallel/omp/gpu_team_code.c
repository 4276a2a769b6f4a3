/* Lets every thread of a block run its team's serial code, so that a kernel needs no main thread and no workers.
 *
 *     s = 0;                   if (thread == 0) s = 0;      barrier;
 *     fork(region, &s);   =>   region(&s);                  barrier;
 *     y[i] = s;                t = s;  barrier;  if (thread == 0) y[i] = t;
 *
 * Needs:  the optimized body of a target region, with its forks inlined.
 * Method: all threads compute the same values, so they take the same branches. Locals whose addresses escape move to
 *         shared memory. The first thread alone does what has an effect, and hands on any result. A barrier goes
 *         between a write and the next read, and between a read and the next write.
 * Cost:   linear.
 * Never:  if the serial code calls a function that may have effects or ask for its thread, has a stack of varying size,
 *         or starts regions of different sizes. Nor if it has a fence, beside which its threads might read a flag
 *         differently. On the CPU, the first thread can call a function that has effects. */
#include "ir/affine/form.h"
#include "ir/cfg.h"
#include "parallel/omp/calls.h"
#include "parallel/omp/cpu_teams.h"
#include "parallel/omp/gpu.h"

typedef enum {
    COMPUTES, /* touches at most the thread's own memory */
    READS,
    ACTS,
    FORKS,
    ENTERS_REDUCTION,
    UNSUITED,
} Role;

typedef struct TeamCode {
    Function *fn;
    bool *is_shared; /* by slot */
    uint8_t *roles;  /* by value */
    bool ever_reads;
    bool has_read, has_acted; /* since the last barrier */
} TeamCode;

static bool is_own(const TeamCode *code, Value address)
{
    Value object = address_root(code->fn, address);
    return op_of(code->fn, object) == OP_SLOT && !code->is_shared[object];
}

/* UNSUITED for an operation that is not listed. */
static Role role_of_operation(const char *operation)
{
    static const struct {
        const char *name;
        Role role;
    } operations[] = {
        {"team", COMPUTES},        {"teams", COMPUTES},
        {"divide", COMPUTES},      {"spread_begin", COMPUTES},
        {"spread_size", COMPUTES}, {"spread_stride", COMPUTES},
        {"begin_loop", COMPUTES},  {"next_chunk", COMPUTES},
        {"end_loop", COMPUTES},    {"fork_threads", FORKS},
        {"fork_league", FORKS},    {"leave_reduction", COMPUTES},
        {"fold_record", ACTS},     {"enter_reduction", ENTERS_REDUCTION},
    };
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (strcmp(operation, operations[i].name) == 0)
            return operations[i].role;
    }
    return UNSUITED;
}

/* Each thread fills a fork's record for itself. */
static void find_shared_slots(TeamCode *code)
{
    const Function *fn = code->fn;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            const char *operation = omp_called_operation(fn, value);
            if (operation && role_of_operation(operation) != ACTS)
                continue;
            for (uint32_t i = 0; i < operand_count(fn, value); i++) {
                if (!omp_is_place_of_access(op_of(fn, value), i))
                    code->is_shared[address_root(fn, operand(fn, value, i))] = true;
            }
        }
    }
}

/* What is still only declared comes from the bundled library, where such a function is one of <math.h>. */
static bool takes_only_numbers(const Function *fn, Value call)
{
    for (uint32_t i = 1; i < operand_count(fn, call); i++) {
        if (is_pointer(type_of(fn, operand(fn, call, i))))
            return false;
    }
    return operand_count(fn, call) > 1 && is_float(type_of(fn, operand(fn, call, 1)));
}

/* On a card, each thread has its own errno and a small stack. */
static Role role_of_other_call(const Function *fn, Value call)
{
    bool is_on_cpu = fn->module->target.arch == ARCH_BLOCKS;
    return is_on_cpu && signature_of(fn, call)->result_count <= 1 &&
                   omp_is_same_on_any_thread(fn->module, direct_callee(fn, call))
               ? ACTS
               : UNSUITED;
}

static Role role_of_call(const Function *fn, Value call)
{
    const Global *callee = direct_callee(fn, call);
    if (!callee)
        return UNSUITED;
    if (callee->is_defined)
        return role_of_other_call(fn, call);
    if (omp_operation_of(callee))
        return role_of_operation(omp_operation_of(callee));
    if (omp_traits_of(callee).asks_of_league)
        return COMPUTES;
    return takes_only_numbers(fn, call) ? COMPUTES : role_of_other_call(fn, call);
}

static Role role_of(const TeamCode *code, Value value)
{
    const Function *fn = code->fn;
    const Inst *inst = inst_of(fn, value);
    switch (inst->op) {
    case OP_CALL: return role_of_call(fn, value);
    case OP_LOAD:
        if (is_own(code, operand(fn, value, 0)) || inst->flags & FLAG_INVARIANT)
            return COMPUTES;
        return access_is_plain(inst->access) ? READS : ACTS;
    case OP_STORE:
    case OP_MEMSET: return is_own(code, operand(fn, value, 0)) ? COMPUTES : ACTS;
    case OP_MEMCPY:
    case OP_MEMMOVE:
        if (!is_own(code, operand(fn, value, 0)))
            return ACTS;
        return access_is_plain(inst->access) ? READS : UNSUITED;
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG: return ACTS;
    case OP_PHI:
    case OP_SLOT_BEGIN:
    case OP_SLOT_END:
    case OP_LANE_LOOP:
    case OP_LANE_PARTIAL: return COMPUTES;
    default: return opcode_has(inst->op, TRAIT_PURE | TRAIT_DIVISION | TRAIT_TERMINATOR) ? COMPUTES : UNSUITED;
    }
}

/* Says whether the code is suited, and how many threads its regions ask for. */
static bool assign_roles(TeamCode *code, uint32_t *threads)
{
    const Function *fn = code->fn;
    Value size = NO_VALUE;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            Role role = role_of(code, value);
            code->roles[value] = (uint8_t)role;
            code->ever_reads |= role == READS || (role == ACTS && type_of(fn, value));
            if (role == UNSUITED)
                return false;
            if (role != FORKS)
                continue;
            Value asked = operand(fn, value, operand_count(fn, value) - 1);
            if (!is_const(fn, asked) || (size && asked != size))
                return false;
            size = asked;
        }
    }
    *threads = size ? (uint32_t)immediate_of(fn, size) : 0;
    return size;
}

static bool is_shared_slot(const TeamCode *code, Value slot)
{
    return op_of(code->fn, slot) == OP_SLOT && code->is_shared[slot];
}

static uint64_t shared_bytes(const TeamCode *code)
{
    const Function *fn = code->fn;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        Value slot = fn->slots.at[i];
        if (is_shared_slot(code, slot))
            bytes += immediate_of(fn, slot) + (1U << inst_of(fn, slot)->detail);
    }
    return bytes;
}

static Value add_team_variable(Builder *b, uint64_t size, uint32_t align)
{
    Global *variable = module_add_internal(b->fn->module, GLOBAL_VARIABLE, "omp.team");
    variable->space = SPACE_SHARED;
    variable->attributes |= ATTR_UNINITIALIZED;
    variable->is_defined = true;
    variable->size = max_u64(size, 1);
    variable->align = align;
    return build_convert(b, OP_SPACE_CAST, TYPE_PTR, const_global(b->fn, variable, 0));
}

static void move_shared_slots(const TeamCode *code)
{
    Function *fn = code->fn;
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            bool is_marker = op_of(fn, value) == OP_SLOT_BEGIN || op_of(fn, value) == OP_SLOT_END;
            if (is_marker && !is_own(code, operand(fn, value, 0)))
                remove_value(fn, value);
        }
    }
    Builder b = builder_before(fn, first_value(fn, ENTRY_BLOCK));
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        Value slot = fn->slots.at[i];
        if (is_shared_slot(code, slot))
            replace_value(fn, slot, add_team_variable(&b, immediate_of(fn, slot), 1U << inst_of(fn, slot)->detail));
    }
}

static void meet_before(TeamCode *code, Value value)
{
    Builder b = builder_before(code->fn, value);
    omp_build_operation(&b, "barrier", TYPE_VOID, NO_VALUES);
    code->has_read = code->has_acted = false;
}

static void leave_to_first_thread(TeamCode *code, Value action)
{
    Function *fn = code->fn;
    Type type = type_of(fn, action);
    if (omp_called_operation(fn, action))
        set_operand(fn, action, operand_count(fn, action) - 1, const_int(fn, TYPE_I32, AMONG_FIRST_THREADS));
    Builder b = builder_before(fn, action);
    Value cell = type ? add_team_variable(&b, type_size(type), (uint32_t)type_size(type)) : NO_VALUE;
    Value is_first = build_compare_const(&b, ICMP_EQ, omp_build_operation(&b, "thread", TYPE_I32, NO_VALUES), 0);
    Block before = block_of(fn, action), alone = add_block(fn), after = split_block(fn, action);
    builder_move_to_end(&b, before);
    build_branch(&b, is_first, alone, after);

    builder_move_to_end(&b, alone);
    ValueList operands = operands_of(fn, action);
    operands.at = arena_copy(&fn->arena, operands.at, operands.count * sizeof(Value));
    Value result = build_inst(&b, *inst_of(fn, action), operands);
    if (cell)
        build_store(&b, cell, result, natural_access(type));
    build_jump(&b, after);
    code->has_acted = true;
    if (!cell) {
        remove_value(fn, action);
        return;
    }
    meet_before(code, action);
    b = builder_before(fn, action);
    replace_value(fn, action, build_load(&b, type, cell, natural_access(type)));
    code->has_read = true;
}

static void rewrite(TeamCode *code, Value value)
{
    Function *fn = code->fn;
    switch ((Role)code->roles[value]) {
    case READS:
        if (code->has_acted)
            meet_before(code, value);
        code->has_read = true;
        break;
    case ACTS:
        if (code->has_read)
            meet_before(code, value);
        leave_to_first_thread(code, value);
        break;
    case FORKS:
        if (code->has_read || code->has_acted)
            meet_before(code, value);
        meet_before(code, next_value(fn, value));
        omp_call_entry_instead(fn, value);
        break;
    case ENTERS_REDUCTION: replace_value(fn, value, const_int(fn, TYPE_I32, 1)); break;
    default:
        if (!opcode_has(op_of(fn, value), TRAIT_TERMINATOR))
            break;
        if (code->has_acted && op_of(fn, value) != OP_RETURN)
            meet_before(code, value);
        code->has_read = code->ever_reads;
        code->has_acted = false;
    }
}

static void rewrite_all(TeamCode *code, Arena *scratch)
{
    ValueArray values = {0};
    for_each_block (code->fn, block) {
        for_each_value (code->fn, block, value)
            array_push(scratch, &values, value);
    }
    for (uint32_t i = 0; i < values.count; i++)
        rewrite(code, values.at[i]);
    move_shared_slots(code);
}

bool omp_share_team_code(Function *fn, uint64_t most_shared_bytes, uint32_t *threads)
{
    Arena scratch = scratch_arena(fn);
    TeamCode code = {.fn = fn,
                     .is_shared = arena_zeroed(&scratch, bool, fn->value_count),
                     .roles = arena_zeroed(&scratch, uint8_t, fn->value_count)};
    find_shared_slots(&code);
    bool is_suited = shared_bytes(&code) <= most_shared_bytes && assign_roles(&code, threads);
    if (is_suited)
        rewrite_all(&code, &scratch);
    arena_release(&scratch);
    return is_suited;
}
