/* Where values are, and bringing them to where an instruction wants them.
 *
 * Constants, copies between files and addresses are made once, outside as many loops as possible, and reused
 * wherever that place dominates. The allocator makes constants afresh if registers run short. */
#include "backend/amdgpu/select/selector.h"
#include "backend/object/globals.h"

/* In blocks. Farther than this a register would not be kept, and the allocator pays for each block that a
 * value lives through. */
enum { LONGEST_REUSE = 128 };

typedef struct Cursor {
    PlanStep step;
    uint32_t block;
    bool is_in_finished_block;
} Cursor;

static Source register_source(const Selector *s, VirtualRegister value)
{
    VirtualRegisterInfo shape = s->machine->values.at[value];
    return (Source){
        .kind = shape.file == SCALAR_FILE ? SOURCE_SCALAR : SOURCE_VECTOR, .width = shape.width, .value = value};
}

static bool find_cached(const Selector *s, CacheKind kind, uint64_t key, Source *found)
{
    VirtualRegister value = (VirtualRegister)map_get(&s->caches[kind], key).number;
    if (!value)
        return false;
    PlanStep made = s->step_of_register.at[value];
    const StepInfo *steps = s->divergence->steps;
    if (made > s->step || s->step > steps[made].last_dominated || s->step - made > LONGEST_REUSE)
        return false;
    /* Outside loops, one move is cheaper than a VGPR that stays busy from block to block. */
    if (kind != CACHE_PAIR && s->machine->values.at[value].file == VECTOR_FILE && made != s->step &&
        !steps[s->step].loop)
        return false;
    *found = register_source(s, value);
    return true;
}

static PlanStep step_of_source(const Selector *s, Source source)
{
    return is_register_source(source) ? s->step_of_register.at[source.value] : NO_STEP;
}

/* Moves to the preheader of the outermost loop that began after `available`. */
static Cursor hoist(Selector *s, PlanStep available)
{
    Cursor saved = {s->step, s->block, s->is_in_finished_block};
    const Divergence *divergence = s->divergence;

    for (const Loop *loop = divergence->steps[s->step].loop; loop && divergence->step_of[loop->header] > available;
         loop = loop->parent) {
        if (loop->blocks.count > LONGEST_REUSE)
            break;
        s->step = divergence->steps[divergence->step_of[loop->header]].dominator;
        s->block = s->body_of_step[s->step];
        s->is_in_finished_block = true;
    }
    return saved;
}

static Source cache_and_return(Selector *s, Cursor saved, CacheKind kind, uint64_t key, Source made)
{
    map_slot(s->arena, &s->caches[kind], key)->number = made.value;
    s->step = saved.step;
    s->block = saved.block;
    s->is_in_finished_block = saved.is_in_finished_block;
    return made;
}

static uint32_t word_key(Source word)
{
    return word.kind == SOURCE_FIXED ? UINT32_MAX - 1 - word.value : word.value * MAX_WORDS + word.part;
}

Source part_of(Source source, uint32_t first, uint32_t width)
{
    assert(first + width <= source.width || source.kind == SOURCE_NONE);
    if (width == source.width)
        return source;
    if (source.kind == SOURCE_CONSTANT)
        return constant_source(source.bits >> 32 * first, width);
    if (source.kind == SOURCE_FIXED)
        return fixed_source(source.value + first, width);
    return (Source){
        .kind = source.kind, .part = (uint8_t)(source.part + first), .width = (uint8_t)width, .value = source.value};
}

static Source emit_move(Selector *s, AmdOpcode opcode, uint32_t file, Source from, uint32_t flags)
{
    Draft draft;
    draft_begin(&draft, s);
    draft_code(&draft, opcode);
    Source result = draft_define(&draft, FIELD_DST, file, from.width, 0);
    draft_read(&draft, 0, unflagged(from));
    draft_commit(&draft, flags);
    return result;
}

Source make_scalar_constant(Selector *s, Source constant)
{
    if (constant.width == 1 || inline_constant(constant.bits, 64) != AMD_LITERAL)
        return emit_move(s, by_width(constant.width, S_MOV_B32, S_MOV_B64), SCALAR_FILE, constant,
                         INSTRUCTION_REMATERIALIZES);

    Draft draft;
    Source result = fresh_register(s, SCALAR_FILE, 2);
    draft_begin(&draft, s);
    draft_operand(&draft, def_operand(result.value));
    for (uint32_t i = 0; i < 2; i++) {
        draft_code(&draft, S_MOV_B32);
        draft_refer(&draft, FIELD_DST, 0, i, 1);
        draft_read(&draft, 0, part_of(constant, i, 1));
    }
    draft_commit(&draft, INSTRUCTION_REMATERIALIZES);
    return result;
}

/* The words are in registers of the file, or undefined. */
static Source emit_collect(Selector *s, uint32_t file, const Source *words, uint32_t count)
{
    Source result = fresh_register(s, file, count);
    MachineOperand operands[1 + MAX_WORDS] = {def_operand(result.value)};
    uint32_t operand_count = 1;

    for (uint32_t i = 0; i < count; i++) {
        Source piece = words[i];
        while (piece.kind != SOURCE_NONE && i + 1 < count && words[i + 1].value == piece.value &&
               words[i + 1].part == piece.part + piece.width)
            piece.width++, i++;
        operands[operand_count++] = source_operand(s, piece);
    }
    append_instruction(s, machine_instruction(s->machine, MACHINE_COLLECT, s->loc, operands, operand_count));
    return result;
}

Source copy_to_vgpr(Selector *s, Source source)
{
    Source words[MAX_WORDS];
    if (source.width == 2 && amd_has(s->processor, V_MOV_B64) &&
        (source.kind != SOURCE_CONSTANT || inline_constant(source.bits, 64) != AMD_LITERAL))
        return emit_move(s, V_MOV_B64, VECTOR_FILE, source, INSTRUCTION_PURE);
    for (uint32_t i = 0; i < source.width; i++)
        words[i] = emit_move(s, V_MOV_B32, VECTOR_FILE, part_of(source, i, 1), INSTRUCTION_PURE);
    return source.width == 1 ? words[0] : emit_collect(s, VECTOR_FILE, words, source.width);
}

static Source word_in_file(Selector *s, Source word, uint32_t file)
{
    if (word.kind == SOURCE_NONE)
        return word;
    return file == VECTOR_FILE ? in_vgpr(s, word) : in_sgpr(s, word);
}

static Source join_in_file(Selector *s, uint32_t file, const Source *words, uint32_t count)
{
    Source placed[MAX_WORDS], result;
    bool is_cached = count == 2 && words[0].kind != SOURCE_NONE && words[1].kind != SOURCE_NONE;

    for (uint32_t i = 0; i < count; i++)
        placed[i] = word_in_file(s, words[i], file);
    if (!is_cached)
        return emit_collect(s, file, placed, count);

    uint64_t key = pair_key(word_key(placed[0]), word_key(placed[1]));
    if (find_cached(s, CACHE_PAIR, key, &result))
        return result;
    Cursor saved = hoist(s, max_u32(step_of_source(s, placed[0]), step_of_source(s, placed[1])));
    return cache_and_return(s, saved, CACHE_PAIR, key, emit_collect(s, file, placed, 2));
}

static Source tuple_in_file(Selector *s, Source source, uint32_t file)
{
    Source words[MAX_WORDS];
    for (uint32_t i = 0; i < source.width; i++)
        words[i] = part_of(source, i, 1);
    return join_in_file(s, file, words, source.width);
}

Source in_vgpr(Selector *s, Source source)
{
    Source result;
    if (is_vector_source(source))
        return source;
    if (source.width > 1)
        return tuple_in_file(s, source, VECTOR_FILE);

    bool is_constant = source.kind == SOURCE_CONSTANT;
    CacheKind kind = is_constant ? CACHE_VECTOR_WORD : CACHE_VECTOR_COPY;
    uint64_t key = is_constant ? source.bits : word_key(source);
    if (source.kind == SOURCE_FIXED)
        return copy_to_vgpr(s, source);
    if (find_cached(s, kind, key, &result))
        return result;
    Cursor saved = hoist(s, step_of_source(s, source));
    return cache_and_return(
        s, saved, kind, key,
        emit_move(s, V_MOV_B32, VECTOR_FILE, source, is_constant ? INSTRUCTION_REMATERIALIZES : INSTRUCTION_PURE));
}

Source in_sgpr(Selector *s, Source source)
{
    Source result;
    if (source.kind == SOURCE_SCALAR)
        return source;
    if (source.kind == SOURCE_FIXED)
        return emit_move(s, by_width(source.width, S_MOV_B32, S_MOV_B64), SCALAR_FILE, source, INSTRUCTION_PURE);
    if (is_vector_source(source) && source.width > 1)
        return tuple_in_file(s, source, SCALAR_FILE);

    bool is_constant = source.kind == SOURCE_CONSTANT;
    CacheKind kind = !is_constant ? CACHE_SCALAR_COPY : source.width == 1 ? CACHE_SCALAR_WORD : CACHE_SCALAR_PAIR;
    uint64_t key = is_constant ? source.bits : word_key(source);
    if (key == UINT64_MAX)
        return make_scalar_constant(s, source);
    if (find_cached(s, kind, key, &result))
        return result;
    Cursor saved = hoist(s, step_of_source(s, source));
    result = is_constant ? make_scalar_constant(s, source)
                         : emit_move(s, V_READFIRSTLANE_B32, SCALAR_FILE, source, INSTRUCTION_PURE);
    return cache_and_return(s, saved, kind, key, result);
}

Source join_words(Selector *s, const Source *words, uint32_t count)
{
    bool has_vector = false, is_constant = count <= 2, is_contiguous = is_register_source(words[0]);
    uint64_t bits = 0;

    for (uint32_t i = 0; i < count; i++) {
        has_vector |= is_vector_source(words[i]);
        is_constant &= words[i].kind == SOURCE_CONSTANT || words[i].kind == SOURCE_NONE;
        is_contiguous &=
            words[i].kind == words[0].kind && words[i].value == words[0].value && words[i].part == words[0].part + i;
        bits |= words[i].bits << 32 * (i % 2);
    }
    uint32_t file = has_vector ? VECTOR_FILE : SCALAR_FILE;
    if (count == 1 && words[0].kind != SOURCE_NONE)
        return words[0];
    if (is_constant)
        return constant_source(bits, count);
    if (is_contiguous && words[0].part % tuple_alignment(&s->unit->registers.files[file], count) == 0)
        return (Source){.kind = words[0].kind, .part = words[0].part, .width = (uint8_t)count, .value = words[0].value};
    return join_in_file(s, file, words, count);
}

Source frame_address(Selector *s, uint32_t offset)
{
    Source result;
    if (s->unit->is_kernel)
        return constant_word(offset);
    if (!offset)
        return fixed_source(STACK_POINTER, 1);
    if (find_cached(s, CACHE_FRAME, offset, &result))
        return result;

    Cursor saved = hoist(s, NO_STEP);
    Draft draft;
    draft_begin(&draft, s);
    draft_code(&draft, S_ADD_U32);
    result = draft_define(&draft, FIELD_DST, SCALAR_FILE, 1, 0);
    draft_read(&draft, 0, fixed_source(STACK_POINTER, 1));
    draft_read(&draft, 1, constant_word(offset));
    draft_commit(&draft, INSTRUCTION_REMATERIALIZES);
    return cache_and_return(s, saved, CACHE_FRAME, offset, result);
}

Source aperture(Selector *s, AddressSpace space)
{
    Source result;
    uint32_t code = space == SPACE_SHARED ? AMD_SHARED_BASE : AMD_PRIVATE_BASE;
    uint64_t key = pair_key(1, code);

    if (!find_cached(s, CACHE_FRAME, key, &result)) {
        Cursor saved = hoist(s, NO_STEP);
        result =
            cache_and_return(s, saved, CACHE_FRAME, key,
                             emit_move(s, S_MOV_B64, SCALAR_FILE, fixed_source(code, 2), INSTRUCTION_REMATERIALIZES));
    }
    return part_of(result, 1, 1);
}

/* The assembler adds each literal's distance from the end of s_getpc_b64 to its addend. */
static Source emit_symbol_address(Selector *s, SymbolId symbol, int32_t offset)
{
    Draft draft;

    draft_begin(&draft, s);
    draft_code(&draft, S_GETPC_B64);
    Source result = draft_define(&draft, FIELD_DST, SCALAR_FILE, 2, 0);
    if (amd_suffers(s->processor, AMD_ERRATUM_SHORT_PC)) {
        draft_code(&draft, S_SEXT_I32_I16);
        draft_refer(&draft, FIELD_DST, 0, 1, 1);
        draft_refer(&draft, FIELD_SRC0, 0, 1, 1);
    }
    for (uint32_t i = 0; i < 2; i++) {
        Code *code = draft_code(&draft, i ? S_ADDC_U32 : S_ADD_U32);
        draft_refer(&draft, FIELD_DST, 0, i, 1);
        draft_refer(&draft, FIELD_SRC0, 0, i, 1);
        set_field(code, FIELD_SRC0 + 1, AMD_LITERAL, 1);
        code->relocation = i ? R_AMDGPU_REL32_HI : R_AMDGPU_REL32_LO;
        code->symbol = symbol;
        code->addend = offset;
    }
    draft_commit(&draft, INSTRUCTION_REMATERIALIZES);
    return result;
}

static Source symbol_address(Selector *s, const Global *global, int64_t offset)
{
    Source result;
    if (!global->is_defined && global->linkage == LINKAGE_WEAK)
        return constant_source((uint64_t)offset, 2);
    if (!fits_signed(offset, 31))
        return add_wide(s, symbol_address(s, global, 0), constant_source((uint64_t)offset, 2));

    uint64_t key = pair_key(global->id, (uint32_t)offset);
    if (find_cached(s, CACHE_ADDRESS, key, &result))
        return result;
    Cursor saved = hoist(s, NO_STEP);
    return cache_and_return(s, saved, CACHE_ADDRESS, key,
                            emit_symbol_address(s, global_symbol(s->program->object, global), (int32_t)offset));
}

static Source literal_word(const Selector *s, Value value, uint32_t index)
{
    Type type = type_of(s->fn, value);
    uint32_t bits = element_bits(type);
    uint64_t word = 0;

    if (bits == 64)
        return constant_word((int64_t)(const_lane(s->fn, value, index / 2) >> 32 * (index % 2)));
    if (!is_vector(type))
        return is_float(type) ? constant_word((int64_t)immediate_of(s->fn, value))
                              : flagged(constant_word(signed_const(s->fn, value)), SOURCE_SIGN_EXTENDED);
    for (uint32_t lane = index * 32 / bits; lane < min_u32(type_lanes(type), (index + 1) * 32 / bits); lane++)
        word |= const_lane(s->fn, value, lane) << lane * bits % 32;
    return constant_word((int64_t)word);
}

Source word_of(Selector *s, Value value, uint32_t index)
{
    const Function *fn = s->fn;
    switch (op_of(fn, value)) {
    case OP_CONST:
    case OP_WIDE_CONST: return literal_word(s, value, index);
    case OP_UNDEF: return constant_word(0);
    case OP_SLOT: return index ? aperture(s, SPACE_PRIVATE) : frame_address(s, s->slot_offsets[value]);
    case OP_GLOBAL:
        if (global_of(fn, value)->space != SPACE_SHARED)
            return part_of(symbol_address(s, global_of(fn, value), (int64_t)immediate_of(fn, value)), index, 1);
        if (index)
            return aperture(s, SPACE_SHARED);
        return constant_word(shared_offset(s->program, s->unit->routine, global_of(fn, value)) +
                             (int64_t)immediate_of(fn, value));
    default: return s->held[value].words ? s->held[value].words[index] : part_of(s->held[value].whole, index, 1);
    }
}

Source words_of(Selector *s, Value value, uint32_t first, uint32_t count)
{
    Source words[MAX_WORDS];
    assert(count <= MAX_WORDS);
    for (uint32_t i = 0; i < count; i++)
        words[i] = word_of(s, value, first + i);
    return join_words(s, words, count);
}

Source whole_of(Selector *s, Value value)
{
    Type type = type_of(s->fn, value);
    if (type == TYPE_I1 && is_constant(s->fn, value))
        return constant_source(const_equals(s->fn, value, 1) ? UINT64_MAX : 0, s->mask_width);
    if (!is_constant(s->fn, value) && op_of(s->fn, value) != OP_SLOT && !s->held[value].words)
        return s->held[value].whole;
    return words_of(s, value, 0, word_count(type));
}

bool is_scalar_value(Selector *s, Value value)
{
    const Held *held = &s->held[value];
    if (is_constant(s->fn, value))
        return true;
    if (type_of(s->fn, value) == TYPE_I1)
        return is_uniform(s->divergence, value);
    for (uint32_t i = 0; held->words && i < word_count(type_of(s->fn, value)); i++) {
        if (is_vector_source(held->words[i]))
            return false;
    }
    return !is_vector_source(held->whole);
}

static Source mask_as_word(Selector *s, Value condition, int32_t one)
{
    Draft draft;
    if (!is_uniform(s->divergence, condition))
        return choose_word(s, whole_of(s, condition), constant_word(one), constant_word(0));
    draft_test(&draft, s, condition);
    draft_code(&draft, S_CSELECT_B32);
    Source result = draft_define(&draft, FIELD_DST, SCALAR_FILE, 1, 0);
    draft_read(&draft, 0, constant_word(one));
    draft_read(&draft, 1, constant_word(0));
    draft_commit(&draft, INSTRUCTION_PURE);
    return result;
}

Source extended(Selector *s, Value value, bool is_signed)
{
    uint32_t bits = type_bits(type_of(s->fn, value));
    uint32_t wanted = is_signed ? SOURCE_SIGN_EXTENDED : SOURCE_ZERO_EXTENDED;
    Source result;

    if (bits == 1)
        return mask_as_word(s, value, is_signed ? -1 : 1);
    Source word = word_of(s, value, 0);
    if (bits >= 32 || word.flags & wanted)
        return word;
    if (word.kind == SOURCE_CONSTANT)
        return flagged(extract_bits(s, word, 0, bits, is_signed), wanted);
    if (word.flags & SOURCE_EXTENDED && is_known_nonnegative(s->fn, value))
        return flagged(word, wanted);

    uint64_t key = pair_key(value, is_signed);
    if (!find_cached(s, CACHE_EXTENSION, key, &result)) {
        Cursor saved = hoist(s, step_of_source(s, word));
        result = cache_and_return(s, saved, CACHE_EXTENSION, key, extract_bits(s, word, 0, bits, is_signed));
    }
    return flagged(result, wanted);
}

/* A fixed register may change, so only what lasts for the whole function is held as one. */
void hold(Selector *s, Value value, Source source)
{
    assert(source.kind != SOURCE_FIXED || source.value != AMD_EXEC);
    source.flags &= SOURCE_EXTENDED | SOURCE_WITHIN_EXEC;
    s->held[value] = (Held){.whole = source};
}

void hold_words(Selector *s, Value value, const Source *words, uint32_t count)
{
    if (count == 1) {
        hold(s, value, words[0]);
        return;
    }
    s->held[value] = (Held){.words = arena_uninitialized(s->arena, Source, count)};
    for (uint32_t i = 0; i < count; i++)
        s->held[value].words[i] = unflagged(words[i]);
}

void hold_pair(Selector *s, Value value, Source low, Source high)
{
    hold_words(s, value, (Source[]){low, high}, 2);
}
