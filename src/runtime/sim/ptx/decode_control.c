/* PTX's branches, calls, barriers and operations across a warp. */
#include "runtime/sim/ptx/reader.h"

#include <string.h>

static void decode_bare(PtxReader *reader, const PtxMnemonic *row)
{
    ptx_take(reader, ".uni");
    ptx_emit(reader, row->code, PTX_SINK);
}

static void decode_sleep(PtxReader *reader, const PtxMnemonic *row)
{
    ptx_read_source(reader, ptx_take_type(reader, PTX_U32_TYPE), PTX_TEMPORARY);
    ptx_emit(reader, row->code, PTX_SINK);
}

static void decode_branch(PtxReader *reader, const PtxMnemonic *row)
{
    PtxInstruction *instruction = ptx_emit(reader, row->code, PTX_SINK);
    instruction->is_uniform = ptx_take(reader, ".uni");
    instruction->target = ptx_label_number(reader, ptx_expect_kind(reader, PTX_TOKEN_WORD, "a label").name);
}

static void decode_indexed_branch(PtxReader *reader, const PtxMnemonic *row)
{
    ptx_require_choice(reader, PTX_CHOICES(".idx"));
    ptx_take(reader, ".uni");
    PtxValue index = ptx_read_source(reader, PTX_WORD, PTX_TEMPORARY);
    ptx_expect(reader, ",");
    const PtxSymbol *list = ptx_expect_symbol(reader);
    if (list->kind != PTX_SYMBOL_TARGETS)
        ptx_refuse(reader, "'%s' is not a list of branch targets", list->name->text);
    PtxInstruction *instruction = ptx_emit(reader, row->code, PTX_SINK);
    instruction->sources[0] = index;
    instruction->targets = list->targets;
}

/* After the opening parenthesis. */
static void read_slots(PtxReader *reader, PtxSlots *slots)
{
    if (ptx_accept(reader, ")"))
        return;
    do {
        const PtxSymbol *symbol = ptx_find_symbol(reader, reader->token.name);
        if (!symbol || symbol->kind != PTX_SYMBOL_LOCAL) {
            ptx_read_register_slots(reader, slots);
            continue;
        }
        ptx_advance(reader);
        array_push(reader->arena, slots, (PtxSlot){(uint32_t)symbol->address, .size = (uint32_t)symbol->size});
    } while (ptx_accept(reader, ","));
    ptx_expect(reader, ")");
}

static void decode_call(PtxReader *reader, const PtxMnemonic *row)
{
    PtxCall *call = arena_new(reader->arena, PtxCall);
    ptx_take(reader, ".uni");
    if (ptx_accept(reader, "(")) {
        read_slots(reader, &call->results);
        ptx_expect(reader, ",");
    }
    const PtxSymbol *symbol = ptx_find_symbol(reader, reader->token.name);
    call->callee = symbol ? symbol->function : NULL;
    PtxValue target = ptx_read_source(reader, PTX_ADDRESS, PTX_TEMPORARY);
    /* The prototype of an indirect call is not needed: the callee is checked against the call itself. */
    while (ptx_accept(reader, ",")) {
        if (ptx_accept(reader, "("))
            read_slots(reader, &call->arguments);
        else
            ptx_expect_kind(reader, PTX_TOKEN_WORD, "arguments or a prototype");
    }
    PtxInstruction *instruction = ptx_emit(reader, row->code, PTX_SINK);
    instruction->sources[0] = target;
    instruction->call = call;
}

static PtxValue emit_active_mask(PtxReader *reader, PtxValue result)
{
    ptx_emit(reader, PTX_SPECIAL, result)->variant = SPECIAL_ACTIVE_MASK;
    return result;
}

/* The sources are read in order, and the last is the member mask. Old shuffles and votes take the active lanes. */
static PtxInstruction *emit_collective(PtxReader *reader, PtxCollective collective, PtxType result_type, PtxType type,
                                       uint32_t source_count)
{
    PtxValue result = PTX_SINK, second = PTX_SINK, sources[MAX_SOURCES] = {PTX_ZERO, PTX_ZERO, PTX_ZERO};
    bool has_mask = ptx_take(reader, ".sync");
    if (!has_mask && (collective < COLLECTIVE_SHUFFLE_UP || collective > COLLECTIVE_BALLOT))
        ptx_refuse(reader, "'%s' needs the modifier '.sync'", reader->mnemonic);
    if (source_count) {
        result = ptx_read_result(reader, result_type);
        second = ptx_accept(reader, "|") ? ptx_read_result(reader, PTX_FLAG) : PTX_SINK;
        for (uint32_t i = 0; i < source_count; i++)
            sources[i] = ptx_next_source(reader, type, PTX_TEMPORARY + i);
        if (has_mask)
            ptx_expect(reader, ",");
    }
    sources[3] =
        has_mask ? ptx_read_source(reader, PTX_WORD, PTX_TEMPORARY + 3) : emit_active_mask(reader, PTX_TEMPORARY + 3);
    PtxInstruction *instruction = ptx_emit(reader, PTX_COLLECTIVE, result);
    instruction->variant = (uint8_t)collective;
    instruction->second_result = second;
    instruction->op = (Operation){.source_count = 2, .type = type.lane, .result = type.lane};
    memcpy(instruction->sources, sources, sizeof sources);
    return instruction;
}

static void decode_shuffle(PtxReader *reader, const PtxMnemonic *row)
{
    int mode = ptx_require_choice(reader, PTX_CHOICES(".up", ".down", ".bfly", ".idx"));
    PtxType type = ptx_take_type(reader, PTX_B32_TYPE);
    emit_collective(reader, row->code + mode, type, type, 3);
}

static void decode_vote(PtxReader *reader, const PtxMnemonic *row)
{
    int mode = ptx_require_choice(reader, PTX_CHOICES(".all", ".any", ".uni", ".ballot"));
    PtxType type = ptx_take_type(reader, row->code + mode == COLLECTIVE_BALLOT ? PTX_B32_TYPE : PTX_PREDICATE_TYPE);
    emit_collective(reader, row->code + mode, type, PTX_FLAG, 1);
}

static void decode_match(PtxReader *reader, const PtxMnemonic *row)
{
    int mode = ptx_require_choice(reader, PTX_CHOICES(".any", ".all"));
    emit_collective(reader, row->code + mode, PTX_WORD, ptx_take_type(reader, PTX_LONG_BIT_TYPES), 1);
}

static void decode_reduce(PtxReader *reader, const PtxMnemonic *row)
{
    static const LaneOpcode codes[] = {LANE_ADD, LANE_AND, LANE_OR, LANE_XOR, LANE_MINIMUM, LANE_MAXIMUM};
    int choice = ptx_require_choice(reader, PTX_CHOICES(".add", ".and", ".or", ".xor", ".min", ".max"));
    bool is_logic = codes[choice] == LANE_AND || codes[choice] == LANE_OR || codes[choice] == LANE_XOR;
    PtxType type = ptx_take_type(reader, is_logic ? PTX_B32_TYPE : PTX_WORD_TYPES);
    emit_collective(reader, row->code, type, type, 1)->op.code = (uint8_t)codes[choice];
}

static void decode_active_mask(PtxReader *reader, const PtxMnemonic *row)
{
    emit_active_mask(reader, ptx_read_result(reader, ptx_take_type(reader, row->types)));
}

static void decode_barrier(PtxReader *reader, const PtxMnemonic *row)
{
    if (ptx_take(reader, ".warp")) {
        emit_collective(reader, COLLECTIVE_SYNC, PTX_WORD, PTX_WORD, 0);
        return;
    }
    ptx_take(reader, ".cta");
    int variant = ptx_require_choice(reader, PTX_CHOICES(".sync", ".arrive", ".popc", ".and", ".or"));
    bool reduces = variant >= BARRIER_COUNT_VOTES;
    PtxValue result = PTX_SINK, operands[3];
    if (reduces) {
        ptx_take(reader, ".red");
        result = ptx_read_result(
            reader, ptx_take_type(reader, variant == BARRIER_COUNT_VOTES ? PTX_U32_TYPE : PTX_PREDICATE_TYPE));
        ptx_expect(reader, ",");
    }
    uint32_t count = 0;
    do {
        PtxOperand operand = ptx_read_unchecked_source(reader, PTX_U32, PTX_TEMPORARY + count);
        ptx_check_operand(reader, operand, reduces && !ptx_at(reader, ",") ? PTX_FLAG : PTX_WORD);
        operands[count] = operand.value;
    } while (++count < 2U + reduces && ptx_accept(reader, ","));

    PtxInstruction *instruction = ptx_emit(reader, row->code, result);
    instruction->variant = (uint8_t)variant;
    instruction->is_uniform = ptx_take(reader, ".aligned") || strcmp(row->name, "bar") == 0;
    instruction->sources[0] = operands[0];
    instruction->sources[1] = count == 2U + reduces ? operands[1] : PTX_ZERO;
    instruction->sources[2] = reduces ? operands[count - 1] : PTX_ZERO;
}

const PtxMnemonic ptx_control_mnemonics[] = {
    {"bra", decode_branch, .code = PTX_BRANCH},
    {"brx", decode_indexed_branch, .code = PTX_BRANCH_INDEXED},
    {"call", decode_call, .code = PTX_CALL},
    {"ret", decode_bare, .code = PTX_RETURN},
    {"exit", decode_bare, .code = PTX_EXIT},
    {"trap", decode_bare, .code = PTX_TRAP},
    {"brkpt", decode_bare, .code = PTX_TRAP},
    {"nanosleep", decode_sleep, .code = PTX_PAUSE},
    {"bar", decode_barrier, .code = PTX_BARRIER},
    {"barrier", decode_barrier, .code = PTX_BARRIER},
    {"shfl", decode_shuffle, .code = COLLECTIVE_SHUFFLE_UP},
    {"vote", decode_vote, .code = COLLECTIVE_ALL},
    {"match", decode_match, .code = COLLECTIVE_MATCH_ANY},
    {"redux", decode_reduce, .code = COLLECTIVE_REDUCE},
    {"activemask", decode_active_mask, .types = PTX_B32_TYPE},
    {0},
};
