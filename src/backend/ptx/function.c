/* A function's body in PTX.
 *
 * Each phi has a second register, which its predecessors write before they branch. So no edge needs splitting and no
 * copy can overwrite another's source; the driver's compiler removes the moves. */
#include "backend/ptx/emitter.h"
#include "ir/analysis/loops.h"
#include "ir/cfg.h"

#include <assert.h>

enum { VERSION_WITH_ALLOCA = 73 };

static void emit_position(Emitter *e, Value value)
{
    SourceLoc loc = loc_of(e->fn, value);
    if (!e->has_line_tables || !loc)
        return;
    SourcePosition position = source_position(e->module->context->sources, loc);
    if (!position.file || (position.file == e->position.file && position.line == e->position.line &&
                           position.column == e->position.column))
        return;
    uint32_t file = 0;
    while (file < e->files.count && e->files.at[file] != position.file)
        file++;
    if (file == e->files.count)
        array_push(e->module->arena, &e->files, position.file);
    ptx_write(e, "\t.loc %u %u %u\n", file + 1, position.line, position.column);
    e->position = position;
}

static PtxRegister phi_input_register(Emitter *e, Value phi)
{
    if (!e->phi_inputs[phi])
        e->phi_inputs[phi] = new_register(e, type_of(e->fn, phi));
    return e->phi_inputs[phi];
}

static void emit_phi_inputs(Emitter *e, Block block)
{
    const Function *fn = e->fn;
    BlockArray successors = successors_of(fn, block);
    for (uint32_t i = 0; i < successors.count; i++) {
        uint32_t edge =
            op_of(fn, first_value(fn, successors.at[i])) == OP_PHI ? predecessor_index(fn, successors.at[i], block) : 0;
        for_each_phi (fn, successors.at[i], phi)
            ptx_statement(e, "mov.%t %r, %v", type_of(fn, phi), phi_input_register(e, phi), operand(fn, phi, edge));
    }
}

/* A binary search, down to a few cases that are tested in turn. */
static void emit_cases(Emitter *e, Block block, PtxRegister x, uint32_t bits, uint32_t first, uint32_t count)
{
    enum { MAX_TESTED_IN_TURN = 4 };
    const SwitchCase *cases = block_info(e->fn, block)->cases.at;
    PtxRegister test = new_register(e, TYPE_I1);
    if (count > MAX_TESTED_IN_TURN) {
        uint32_t middle = first + count / 2;
        ptx_statement(e, "setp.ge.u%u %r, %r, %D", bits, test, x, (int64_t)cases[middle].value);
        ptx_statement(e, "@%r bra %b_%u", test, block, middle);
        emit_cases(e, block, x, bits, first, middle - first);
        ptx_write(e, "%b_%u:\n", block, middle);
        emit_cases(e, block, x, bits, middle, first + count - middle);
        return;
    }
    for (uint32_t i = first; i < first + count; i++) {
        ptx_statement(e, "setp.eq.u%u %r, %r, %D", bits, test, x, (int64_t)cases[i].value);
        ptx_statement(e, "@%r bra %b", test, cases[i].target);
    }
    ptx_statement(e, "bra %b", successors_of(e->fn, block).at[0]);
}

static void emit_switch(Emitter *e, Block block, Value x)
{
    uint32_t bits = element_bits(type_of(e->fn, x));
    PtxRegister tested = bits < 32 ? new_register(e, TYPE_I32) : register_of(e, x);
    if (bits == 1)
        ptx_statement(e, "selp.b32 %r, 1, 0, %v", tested, x);
    else if (bits < 32)
        ptx_statement(e, "and.b32 %r, %v, %u", tested, x, (uint32_t)low_bits_mask(bits));
    emit_cases(e, block, tested, max_u32(bits, 32), 0, block_info(e->fn, block)->cases.count);
}

static void emit_terminator(Emitter *e, Value value, Block next)
{
    const Function *fn = e->fn;
    Block block = block_of(fn, value);
    const Block *to = successors_of(fn, block).at;
    emit_phi_inputs(e, block);
    switch (op_of(fn, value)) {
    case OP_RETURN: emit_return(e, value); break;
    case OP_SWITCH: emit_switch(e, block, operand(fn, value, 0)); break;
    case OP_UNREACHABLE: ptx_statement(e, "trap"); break;
    case OP_BRANCH: {
        bool is_negated = to[0] == next;
        ptx_statement(e, "@%s%v bra %b", is_negated ? "!" : "", operand(fn, value, 0), to[is_negated]);
        if (to[!is_negated] != next)
            ptx_statement(e, "bra %b", to[!is_negated]);
        break;
    }
    default:
        assert(op_of(fn, value) == OP_JUMP);
        if (to[0] != next)
            ptx_statement(e, "bra %b", to[0]);
        break;
    }
}

static void emit_stack_operation(Emitter *e, Value value)
{
    const Inst *inst = inst_of(e->fn, value);
    e->version = max_u32(e->version, VERSION_WITH_ALLOCA);
    if (inst->op == OP_STACK_RESTORE) {
        ptx_statement(e, "stackrestore.u64 %r", register_of(e, operand(e->fn, value, 0)));
        return;
    }
    PtxRegister result = register_of(e, value);
    if (inst->op == OP_STACK_SAVE) {
        ptx_statement(e, "stacksave.u64 %r", result);
        return;
    }
    ptx_statement(e, "alloca.u64 %r, %r, %u", result, register_of(e, operand(e->fn, value, 0)),
                  max_u32(1U << inst->detail, 8));
    if (inst->type == TYPE_PTR)
        ptx_statement(e, "cvta.local.u64 %r, %r", result, result);
}

static void emit_result(Emitter *e, Value value)
{
    const PtxRegister *results = map_get(&e->tuples, operand(e->fn, value, 0)).pointer;
    Type type = type_of(e->fn, value);
    for (uint32_t lane = 0; results && lane < type_lanes(type); lane++)
        ptx_statement(e, "mov.%t %r, %r", type, lane_register(register_of(e, value), lane),
                      lane_register(results[inst_of(e->fn, value)->detail], lane));
}

static void emit_value(Emitter *e, Value value, Block next)
{
    Opcode op = op_of(e->fn, value);
    if (op == OP_INSERT || op == OP_SLOT_BEGIN || op == OP_SLOT_END)
        return;
    emit_position(e, value);
    if (op == OP_PHI)
        ptx_statement(e, "mov.%t %r, %r", type_of(e->fn, value), register_of(e, value), phi_input_register(e, value));
    else if (opcode_has(op, TRAIT_CONVERSION))
        emit_conversion(e, value);
    else if (opcode_has(op, TRAIT_PURE))
        emit_arithmetic(e, value);
    else if (opcode_has(op, TRAIT_ACCESS))
        emit_access(e, value);
    else if (opcode_has(op, TRAIT_TERMINATOR))
        emit_terminator(e, value, next);
    else if (op == OP_CALL)
        emit_call(e, value);
    else if (op == OP_INTRINSIC)
        emit_intrinsic(e, value);
    else if (op == OP_ASM)
        emit_assembly(e, value);
    else if (op == OP_RESULT)
        emit_result(e, value);
    else
        emit_stack_operation(e, value);
}

/* Leaves out pure instructions that nothing reads, such as offsets that became part of an address. */
static bool *find_needed(const Function *fn, BlockArray order, Arena *arena)
{
    bool *is_needed = arena_zeroed(arena, bool, fn->value_count);
    ValueArray pending = {0};
    for (uint32_t i = 0; i < order.count; i++) {
        for_each_value (fn, order.at[i], value) {
            is_needed[value] = !opcode_has(op_of(fn, value), TRAIT_PURE);
            if (is_needed[value])
                array_push(arena, &pending, value);
        }
    }
    while (pending.count) {
        Value user = array_pop(&pending);
        for (uint32_t i = 0; i < operand_count(fn, user); i++) {
            Value used = i == 0 && opcode_has(op_of(fn, user), TRAIT_ACCESS) ? address_of(fn, operand(fn, user, 0)).base
                                                                             : operand(fn, user, i);
            if (!is_needed[used])
                array_push(arena, &pending, used);
            is_needed[used] = true;
        }
    }
    return is_needed;
}

static void write_declarations(Emitter *e, const bool *is_needed)
{
    static const char *const banks[] = {
        [BANK_PREDICATE] = ".pred %p", [BANK_HALF] = ".b16 %h", [BANK_WORD] = ".b32 %r", [BANK_DOUBLE] = ".b64 %rd"};
    const Function *fn = e->fn;
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        Value slot = fn->slots.at[i];
        if (op_of(fn, slot) == OP_SLOT && is_needed[slot])
            ptx_statement(e, ".local .align %u .b8 $slot%u[%D]", 1U << inst_of(fn, slot)->detail, slot,
                          (int64_t)max_u64(immediate_of(fn, slot), 1));
    }
    for (Bank bank = 0; bank < BANK_COUNT; bank++) {
        if (e->register_counts[bank])
            ptx_statement(e, ".reg %s<%u>", banks[bank], e->register_counts[bank] + 1);
        e->register_counts[bank] = 0;
    }
}

/* Whether the block starts a loop that the driver's compiler is not to unroll. */
static bool must_stay_rolled(const Function *fn, const LoopForest *forest, Block block)
{
    return is_loop_header(forest, block) && hint_of_loop(fn, forest, loop_of(forest, block)).unroll == UNROLL_NEVER;
}

void write_function(Emitter *e, Function *fn)
{
    remove_unreachable_blocks(fn);
    Arena scratch = scratch_arena(fn);
    Buffer *out = e->out, body = buffer_make(&scratch), parameters = buffer_make(&scratch);
    Dominators dominators = compute_dominators(fn, &scratch);
    LoopForest forest = find_loops(fn, &dominators, &scratch);
    BlockArray order = forest.order;
    const bool *is_needed = find_needed(fn, order, &scratch);

    e->fn = fn;
    e->prologue = buffer_make(&scratch);
    e->registers = arena_zeroed(&scratch, PtxRegister, fn->value_count);
    e->phi_inputs = arena_zeroed(&scratch, PtxRegister, fn->value_count);
    e->tuples = (Map){0};
    e->position = (SourcePosition){0};
    e->out = &body;
    for (uint32_t i = 0; i < order.count; i++) {
        ptx_write(e, i ? "%b:\n" : "", order.at[i]);
        if (must_stay_rolled(fn, &forest, order.at[i]))
            ptx_statement(e, ".pragma \"nounroll\"");
        for_each_value (fn, order.at[i], value) {
            if (is_needed[value])
                emit_value(e, value, i + 1 < order.count ? order.at[i + 1] : NO_BLOCK);
        }
    }
    e->out = &parameters;
    emit_parameter_loads(e);

    e->out = out;
    write_function_header(e, fn->global);
    ptx_write(e, function_has(fn, ATTR_KERNEL) && fn->global->max_threads ? "\n.maxntid %u\n{\n" : "\n{\n",
              fn->global->max_threads);
    write_declarations(e, is_needed);
    buffer_append(out, parameters.at, parameters.size);
    buffer_append(out, e->prologue.at, e->prologue.size);
    buffer_append(out, body.at, body.size);
    ptx_write(e, "}\n\n");
    arena_release(&scratch);
}
