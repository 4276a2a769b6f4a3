/* The intrinsics that every GPU has. */
#include "backend/amdgpu/select/selector.h"

enum {
    THREAD_ID_BITS = 10,
    BLOCK_BARRIER = -1,
};

Source hidden_address(Selector *s)
{
    if (!s->unit->is_kernel)
        return s->inputs[INPUT_HIDDEN];
    return add_wide(s, s->inputs[INPUT_ARGUMENTS], constant_source(align_up(s->unit->routine->argument_size, 8), 2));
}

static Source read_geometry(Selector *s, Value value)
{
    uint32_t offset = geometry_offset(s->fn, value);
    Source word = s->unit->is_kernel ? s->hidden_words[offset / 4]
                                     : scalar_load(s, s->inputs[INPUT_HIDDEN], offset & ~3U, 1, true);
    return offset < HIDDEN_BLOCK_SIZE ? word : extract_bits(s, word, offset % 4 * 8, 16, false);
}

bool has_separate_thread_ids(const Selector *s)
{
    return s->unit->is_kernel && amd_supports(s->processor, AMD_FEATURE_SEPARATE_THREAD_IDS);
}

Source packed_thread_ids(Selector *s)
{
    Source ids = s->inputs[INPUT_THREAD_X];
    for (uint32_t i = 1; has_separate_thread_ids(s) && s->unit->routine->inputs >> (INPUT_THREAD_X + i); i++)
        ids = shift_and_or(s, s->inputs[INPUT_THREAD_X + i], THREAD_ID_BITS * i, ids);
    return ids;
}

static Source thread_id(Selector *s, uint32_t dimension)
{
    if (has_separate_thread_ids(s))
        return s->inputs[INPUT_THREAD_X + dimension];
    /* The hardware fills in only as many ids as a kernel asks for. */
    if (s->unit->is_kernel && !(s->unit->routine->inputs >> INPUT_THREAD_Y))
        return s->inputs[INPUT_THREAD_X];
    return extract_bits(s, s->inputs[INPUT_THREAD_X], THREAD_ID_BITS * dimension, THREAD_ID_BITS, false);
}

static Source block_id(Selector *s, uint32_t dimension)
{
    if (!amd_supports(s->processor, AMD_FEATURE_READY_BLOCK_IDS))
        return s->inputs[INPUT_BLOCK_X + dimension];
    return dimension ? extract_bits(s, fixed_source(AMD_TTMP0 + 7, 1), 16 * (dimension - 1), 16, false)
                     : fixed_source(AMD_TTMP0 + 9, 1);
}

static Source lane_id(Selector *s)
{
    Source low = vector_binary(s, V_MBCNT_LO_U32_B32, constant_word(-1), constant_word(0));
    return s->mask_width == 1 ? low : vector_binary(s, V_MBCNT_HI_U32_B32, constant_word(-1), low);
}

static void hold_mask_as_integer(Selector *s, Value value, Source mask)
{
    Source words[] = {part_of(mask, 0, 1), s->mask_width == 2 ? part_of(mask, 1, 1) : constant_word(0)};
    hold_words(s, value, (Source[]){unflagged(words[0]), words[1]}, word_count(type_of(s->fn, value)));
}

void emit_barrier(Selector *s)
{
    Draft draft;
    if (!amd_has(s->processor, S_BARRIER_SIGNAL)) {
        emit_simple(s, S_BARRIER, 0);
        return;
    }
    draft_begin(&draft, s);
    draft_code(&draft, S_BARRIER_SIGNAL);
    draft_read(&draft, 0, constant_word(BLOCK_BARRIER));
    draft_code(&draft, S_BARRIER_WAIT)->instruction.offset = (uint16_t)BLOCK_BARRIER;
    draft_commit(&draft, 0);
}

Source send_message(Selector *s, uint32_t message, uint32_t width)
{
    Draft draft;
    draft_begin(&draft, s);
    draft_code(&draft, by_width(width, S_SENDMSG_RTN_B32, S_SENDMSG_RTN_B64))->instruction.offset = (int32_t)message;
    Source result = draft_define(&draft, FIELD_DST, SCALAR_FILE, width, 0);
    draft_commit(&draft, 0);
    return result;
}

Source read_real_time(Selector *s)
{
    Draft draft;
    if (!amd_supports(s->processor, AMD_FEATURE_REAL_TIME_READ))
        return send_message(s, AMD_MESSAGE_GET_REAL_TIME, 2);
    draft_begin(&draft, s);
    draft_code(&draft, S_MEMREALTIME);
    Source ticks = draft_define(&draft, FIELD_DST, SCALAR_FILE, 2, 0);
    draft_commit(&draft, 0);
    return ticks;
}

static void select_clock(Selector *s, Value value)
{
    Source ticks = read_real_time(s), scale = constant_word(s->processor->nanoseconds_per_tick);
    Source low = part_of(ticks, 0, 1), carried = word_op(s, OP_UMULH, low, scale);
    Source high = word_op(s, OP_ADD, word_op(s, OP_MUL, part_of(ticks, 1, 1), scale), carried);
    hold_pair(s, value, word_op(s, OP_MUL, low, scale), high);
}

/* Where `s_trap` may do nothing, the wave does the trap handler's work: it interrupts the driver, which then stops its
 * queue, and halts for good. */
static void emit_abort(Selector *s)
{
    enum { FATAL_HALT = 5, BACK_TO_THE_HALT = -2 };
    Draft draft;
    emit_simple(s, S_TRAP, AMD_TRAP_ABORT);
    if (!amd_suffers(s->processor, AMD_ERRATUM_IGNORED_TRAP))
        return;

    Source doorbell = send_message(s, AMD_MESSAGE_GET_DOORBELL, 1);
    Source queue = word_op(s, OP_AND, doorbell, constant_word(AMD_INTERRUPT_ABORTS - 1));
    Source request = in_sgpr(s, word_op(s, OP_OR, queue, constant_word(AMD_INTERRUPT_ABORTS)));
    draft_begin(&draft, s);
    set_field(draft_code(&draft, S_MOV_B32), FIELD_DST, AMD_M0, 1);
    draft_read(&draft, 0, request);
    Code *interrupt = draft_code(&draft, S_SENDMSG);
    interrupt->instruction.offset = AMD_MESSAGE_INTERRUPT;
    interrupt->traits |= CODE_READS_M0;
    draft_code(&draft, S_SETHALT)->instruction.offset = FATAL_HALT;
    draft_code(&draft, S_BRANCH)->instruction.offset = BACK_TO_THE_HALT;
    draft_commit(&draft, 0);
}

Source read_one_lane(Selector *s, Source word, Source lane)
{
    Draft draft;
    if (!is_vector_source(word))
        return word;
    lane = lane.kind == SOURCE_CONSTANT ? constant_word((int64_t)(lane.bits % (32 * s->mask_width))) : in_sgpr(s, lane);
    draft_begin(&draft, s);
    draft_code(&draft, V_READLANE_B32);
    Source result = draft_define(&draft, FIELD_DST, SCALAR_FILE, 1, 0);
    draft_read(&draft, 0, word);
    draft_read(&draft, 1, lane);
    draft_commit(&draft, INSTRUCTION_PURE);
    return result;
}

/* Unlike `in_sgpr`, this stays with the lanes that run it. */
Source read_first_lane(Selector *s, Source word)
{
    Draft draft;
    if (!is_vector_source(word))
        return word;
    draft_begin(&draft, s);
    draft_code(&draft, V_READFIRSTLANE_B32);
    Source result = draft_define(&draft, FIELD_DST, SCALAR_FILE, 1, 0);
    draft_read(&draft, 0, word);
    draft_commit(&draft, INSTRUCTION_PURE);
    return result;
}

Source permute_lanes(Selector *s, AmdOpcode opcode, Source address, Source word)
{
    Draft draft;
    address = in_vgpr(s, address);
    word = in_vgpr(s, word);
    draft_begin(&draft, s);
    draft_code(&draft, opcode);
    Source result = draft_define(&draft, FIELD_DST, VECTOR_FILE, 1, 0);
    draft_read(&draft, 0, address);
    draft_read(&draft, 1, word);
    draft_commit(&draft, INSTRUCTION_PURE | INSTRUCTION_LOADS);
    return result;
}

static Source shuffle(Selector *s, Value lane, Source word)
{
    if (!is_vector_source(word) || is_uniform(s->divergence, lane))
        return read_one_lane(s, word, word_of(s, lane, 0));
    return permute_lanes(s, DS_BPERMUTE_B32, word_op(s, OP_SHL, word_of(s, lane, 0), constant_word(2)), word);
}

static void select_space_test(Selector *s, Value value, AddressSpace space)
{
    hold(s, value, vector_compare(s, V_CMP_EQ_U32, aperture(s, space), word_of(s, operand(s->fn, value, 0), 1)));
}

static void select_halves(Selector *s, Value value, AmdOpcode opcode)
{
    ValueList operands = operands_of(s->fn, value);
    Source sources[3];
    Draft draft;

    for (uint32_t i = 0; i < operands.count; i++)
        sources[i] = unflagged(in_vgpr(s, word_of(s, operands.at[i], 0)));
    draft_begin(&draft, s);
    draft_code(&draft, opcode)->instruction.op_sel_hi = (uint8_t)low_bits_mask(operands.count);
    hold(s, value, draft_define(&draft, FIELD_DST, VECTOR_FILE, 1, 0));
    for (uint32_t i = 0; i < operands.count; i++)
        draft_read(&draft, i, sources[i]);
    draft_commit(&draft, arithmetic_flags(s));
}

void select_intrinsic(Selector *s, Value value)
{
    const Function *fn = s->fn;
    ValueList operands = operands_of(fn, value);
    Access block_fence = {.ordering = ORDER_ACQ_REL, .scope = SCOPE_BLOCK};

    switch ((Intrinsic)inst_of(fn, value)->detail) {
    case INTRINSIC_TRAP: emit_abort(s); break;
    case INTRINSIC_DEBUG_TRAP: emit_simple(s, S_TRAP, AMD_TRAP_DEBUG); break;
    case INTRINSIC_PREFETCH: break;
    case INTRINSIC_THREAD_ID: hold(s, value, thread_id(s, dimension_of(fn, value))); break;
    case INTRINSIC_BLOCK_ID: hold(s, value, block_id(s, dimension_of(fn, value))); break;
    case INTRINSIC_BLOCK_SIZE:
    case INTRINSIC_GRID_SIZE: hold(s, value, read_geometry(s, value)); break;
    case INTRINSIC_LANE_ID: hold(s, value, lane_id(s)); break;
    case INTRINSIC_ACTIVE_LANES: hold_mask_as_integer(s, value, in_sgpr(s, exec_source(s))); break;
    case INTRINSIC_BALLOT:
        hold_mask_as_integer(
            s, value,
            mask_op(s, OP_AND, active_mask(s, operands.at[1]), words_of(s, operands.at[0], 0, s->mask_width)));
        break;
    case INTRINSIC_SHUFFLE: hold(s, value, shuffle(s, operands.at[1], word_of(s, operands.at[2], 0))); break;
    case INTRINSIC_READ_FIRST_LANE: hold(s, value, read_first_lane(s, word_of(s, operands.at[1], 0))); break;
    case INTRINSIC_SYNC_LANES: emit_drain(s, 0); break;
    case INTRINSIC_SYNC_THREADS:
    case INTRINSIC_SYNC_THREADS_UNALIGNED:
        fence_before(s, block_fence, FENCE_ALL_MEMORY);
        emit_barrier(s);
        fence_after(s, block_fence, FENCE_ALL_MEMORY);
        break;
    case INTRINSIC_IS_SHARED: select_space_test(s, value, SPACE_SHARED); break;
    case INTRINSIC_IS_PRIVATE: select_space_test(s, value, SPACE_PRIVATE); break;
    case INTRINSIC_ADD_HALVES: select_halves(s, value, V_PK_ADD_F16); break;
    case INTRINSIC_MULTIPLY_HALVES: select_halves(s, value, V_PK_MUL_F16); break;
    case INTRINSIC_FUSE_HALVES: select_halves(s, value, V_PK_FMA_F16); break;
    case INTRINSIC_SLEEP: emit_simple(s, S_SLEEP, 2); break;
    case INTRINSIC_CLOCK: select_clock(s, value); break;
    case INTRINSIC_EXIT:
        /* In a kernel the lanes go on to its return, and the others are spared. */
        if (!s->unit->is_kernel)
            emit_simple(s, S_ENDPGM, 0);
        break;
    default: select_builtin(s, value);
    }
}
