/* Entries, calls and returns. See backend.h for the convention. */
#include "backend/amdgpu/select/selector.h"

#include <string.h>

/* Where a function that is not a kernel finds each input. */
static const Register input_registers[INPUT_COUNT] = {
    [INPUT_ARGUMENTS] = 2, [INPUT_DISPATCH] = 4,     [INPUT_QUEUE] = 6,
    [INPUT_HIDDEN] = 8,    [INPUT_DISPATCH_ID] = 10, [INPUT_BLOCK_X] = 12,
    [INPUT_BLOCK_Y] = 13,  [INPUT_BLOCK_Z] = 14,     [INPUT_THREAD_X] = AMD_VGPR0 + ARGUMENT_VGPRS,
};

typedef Array(Source) Words;

static const Access stack_access = {.align_log2 = 2};

/* The three thread ids share a register, and gfx1200 keeps block ids where any function can read them. */
static bool is_passed(const Selector *s, uint32_t inputs, Input input)
{
    if (input >= INPUT_THREAD_X)
        return input == INPUT_THREAD_X && inputs >> INPUT_THREAD_X;
    return inputs >> input & 1 && (input < INPUT_BLOCK_X || !amd_supports(s->processor, AMD_FEATURE_READY_BLOCK_IDS));
}

static Source define_fixed(Draft *draft, Register reg, uint32_t width)
{
    Source result = fresh_register(draft->selector, is_vgpr(reg) ? VECTOR_FILE : SCALAR_FILE, width);
    draft_operand(draft, fixed_to(def_operand(result.value), reg));
    return result;
}

static void use_fixed(Draft *draft, Register reg, Source source)
{
    if (source.kind != SOURCE_NONE)
        draft_operand(draft, fixed_to(source_operand(draft->selector, source), reg));
}

static void hold_passed(Selector *s, Value value, const Source *words)
{
    Type type = type_of(s->fn, value);
    if (type == TYPE_I1)
        hold(s, value,
             vector_compare(s, V_CMP_NE_U32, constant_word(0), word_op(s, OP_AND, words[0], constant_word(1))));
    else
        hold_words(s, value, words, word_count(type));
}

static Words words_to_pass(Selector *s, ValueList values)
{
    Words words = {0};
    for (uint32_t i = 0; i < values.count; i++) {
        Type type = type_of(s->fn, values.at[i]);
        for (uint32_t j = 0; j < word_count(type); j++) {
            Source word =
                op_of(s->fn, values.at[i]) == OP_UNDEF
                    ? NO_SOURCE
                    : in_vgpr(s, type == TYPE_I1 ? extended(s, values.at[i], false) : word_of(s, values.at[i], j));
            array_push(s->arena, &words, word);
        }
    }
    return words;
}

static void store_overflow(Selector *s, Words words, Source frame)
{
    for (uint32_t i = ARGUMENT_VGPRS; i < words.count; i++) {
        if (words.at[i].kind != SOURCE_NONE)
            store_piece(s, private_address(s, frame, 4 * (i - ARGUMENT_VGPRS)), words.at[i], 4, stack_access);
    }
}

static void use_words(Draft *draft, Words words)
{
    for (uint32_t i = 0; i < min_u32(words.count, ARGUMENT_VGPRS); i++)
        use_fixed(draft, (Register)(AMD_VGPR0 + i), words.at[i]);
}

static Words define_words(Draft *draft, uint32_t count, const Param *params)
{
    Words words = {0};
    for (uint32_t i = 0; i < count; i++)
        array_extend_zeroed(draft->selector->arena, &words, words.count + word_count(params[i].type));
    for (uint32_t i = 0; i < min_u32(words.count, ARGUMENT_VGPRS); i++)
        words.at[i] = define_fixed(draft, (Register)(AMD_VGPR0 + i), 1);
    return words;
}

static void load_overflow(Selector *s, Words words, Source frame)
{
    for (uint32_t i = ARGUMENT_VGPRS; i < words.count; i++)
        words.at[i] = load_piece(s, private_address(s, frame, 4 * (i - ARGUMENT_VGPRS)), 4, false, stack_access, false);
}

static void define_inputs(Draft *draft, const KernelRegisters *kernel)
{
    Selector *s = draft->selector;
    for (Input input = 0; input < INPUT_COUNT; input++) {
        if (!is_passed(s, s->unit->routine->inputs, input) || (kernel && input == INPUT_HIDDEN))
            continue;
        Register reg = !kernel ? input_registers[input] : input == INPUT_THREAD_X ? AMD_VGPR0 : kernel->of_input[input];
        s->inputs[input] = define_fixed(draft, reg, input < INPUT_BLOCK_X ? 2 : 1);
    }
    for (uint32_t i = 1; has_separate_thread_ids(s) && s->unit->routine->inputs >> (INPUT_THREAD_X + i); i++)
        s->inputs[INPUT_THREAD_X + i] = define_fixed(draft, (Register)(AMD_VGPR0 + i), 1);
}

static void commit_entry(Draft *draft)
{
    Selector *s = draft->selector;
    machine_append(s->machine, s->block, MACHINE_ENTRY, s->loc, draft->operands, draft->operand_count);
}

/* Loads each run of wanted words with as few instructions as can be, reading nothing past the arguments. */
static Source *load_argument_words(Selector *s, const bool *is_wanted, uint32_t count)
{
    enum { WIDEST_LOAD = 16 };
    Source *words = arena_zeroed(s->arena, Source, count);
    uint32_t readable = s->unit->routine->inputs >> INPUT_HIDDEN & 1 ? count + WIDEST_LOAD : count;

    for (uint32_t first = 0; first < count;) {
        uint32_t needed = 0;
        for (uint32_t i = 0; is_wanted[first] && i < WIDEST_LOAD && first + i < count; i++)
            needed = is_wanted[first + i] ? i + 1 : needed;
        if (!needed) {
            first++;
            continue;
        }
        /* Starting at an even word keeps pointers in aligned pairs. */
        if (first % 2 && needed > 1)
            first--, needed++;
        uint32_t width = 1U << min_u32(log2_ceil(min_u32(needed, WIDEST_LOAD)), log2_floor(readable - first));
        Source loaded = scalar_load(s, s->inputs[INPUT_ARGUMENTS], 4 * first, width, true);
        for (uint32_t i = 0; i < width && first < count; i++)
            words[first++] = part_of(loaded, i, 1);
    }
    return words;
}

static void enter_kernel(Selector *s)
{
    const Function *fn = s->fn;
    const Routine *routine = s->unit->routine;
    const Param *params = fn->global->signature->params;
    KernelRegisters registers = kernel_registers(s->program, routine);
    uint32_t first_hidden = (uint32_t)align_up(routine->argument_size, 8) / 4;
    uint32_t count = routine->geometry_words ? first_hidden + log2_floor(routine->geometry_words) + 1
                                             : (routine->argument_size + 3) / 4;
    bool *is_wanted = arena_zeroed(s->arena, bool, count);
    Draft draft;

    draft_begin(&draft, s);
    define_inputs(&draft, &registers);
    commit_entry(&draft);
    for (uint32_t i = 0; i < fn->params.count; i++) {
        for (uint32_t j = 0;
             params[i].passing == PASS_DIRECT && s->use_counts[fn->params.at[i]] && j < word_count(params[i].type); j++)
            is_wanted[routine->argument_offsets[i] / 4 + j] = true;
    }
    for (uint32_t i = first_hidden; i < count; i++)
        is_wanted[i] = routine->geometry_words >> (i - first_hidden) & 1;
    const Source *words = load_argument_words(s, is_wanted, count);
    s->hidden_words = routine->geometry_words ? words + first_hidden : NULL;
    for (uint32_t i = 0; i < fn->params.count; i++) {
        uint32_t offset = routine->argument_offsets[i];
        if (!s->use_counts[fn->params.at[i]])
            continue;
        if (params[i].passing != PASS_DIRECT)
            hold(s, fn->params.at[i], add_wide(s, s->inputs[INPUT_ARGUMENTS], constant_source(offset, 2)));
        else if (offset % 4)
            hold_passed(s, fn->params.at[i],
                        (Source[]){word_op(s, OP_LSHR, words[offset / 4], constant_word(offset % 4 * 8))});
        else
            hold_passed(s, fn->params.at[i], words + offset / 4);
    }
}

static void draft_register_move(Draft *draft, Register to, Source from)
{
    set_field(draft_code(draft, S_MOV_B32), FIELD_DST, to, 1);
    draft_read(draft, 0, from);
}

static void enter_function(Selector *s)
{
    const Signature *signature = s->fn->global->signature;
    Draft draft;

    draft_begin(&draft, s);
    define_inputs(&draft, NULL);
    s->return_address = define_fixed(&draft, RETURN_ADDRESS, 2);
    if (s->unit->routine->allocates)
        s->saved_frame_pointer = define_fixed(&draft, FRAME_POINTER, 1);
    Words words = define_words(&draft, signature->param_count, signature->params);
    commit_entry(&draft);

    if (s->unit->routine->allocates) {
        draft_begin(&draft, s);
        draft_register_move(&draft, FRAME_POINTER, fixed_source(STACK_POINTER, 1));
        draft_commit(&draft, 0);
    }
    load_overflow(s, words, frame_address(s, 0));
    for (uint32_t i = 0, at = 0; i < signature->param_count; at += word_count(signature->params[i++].type))
        hold_passed(s, s->fn->params.at[i], words.at + at);
}

void select_entry(Selector *s)
{
    if (s->unit->is_kernel)
        enter_kernel(s);
    else
        enter_function(s);
}

/* A kernel's frame starts at zero. */
static Code *draft_frame_step(Draft *draft, AmdOpcode opcode)
{
    bool is_at_zero = draft->selector->unit->is_kernel;
    Code *code = draft_code(draft, is_at_zero ? S_MOV_B32 : opcode);
    code->traits = CODE_NEEDS_FRAME_SIZE;
    set_field(code, FIELD_DST, STACK_POINTER, 1);
    if (!is_at_zero)
        set_field(code, FIELD_SRC0, STACK_POINTER, 1);
    return code;
}

Source stack_top(Selector *s)
{
    Draft draft;
    draft_begin(&draft, s);
    draft_frame_step(&draft, S_ADD_U32);
    Source top = draft_define(&draft, FIELD_DST, SCALAR_FILE, 1, 0);
    draft_commit(&draft, INSTRUCTION_REMATERIALIZES);
    return top;
}

static void draft_transfer(Draft *draft, Source target, bool moves_stack)
{
    const Selector *s = draft->selector;
    bool allocates = s->unit->routine->allocates;

    if (moves_stack && allocates)
        draft_register_move(draft, STACK_POINTER, s->call_stack);
    else if (moves_stack)
        draft_frame_step(draft, S_ADD_U32);
    set_field(draft_code(draft, S_SWAPPC_B64), FIELD_DST, RETURN_ADDRESS, 2);
    draft_read(draft, 0, target);
    if (!moves_stack || s->unit->is_kernel)
        return;
    if (allocates)
        draft_register_move(draft, STACK_POINTER, fixed_source(FRAME_POINTER, 1));
    else
        draft_frame_step(draft, S_SUB_U32);
}

void select_call(Selector *s, Value call)
{
    const Function *fn = s->fn;
    const Signature *signature = signature_of(fn, call);
    const Routine *callee = direct_callee(fn, call) ? routine_of(s->program, direct_callee(fn, call)) : NULL;
    bool is_known = callee && callee->is_compiled;
    uint32_t inputs = callee ? callee->inputs : s->program->indirect_inputs;
    ValueList operands = operands_of(fn, call);
    Words arguments = words_to_pass(s, (ValueList){operands.at + 1, operands.count - 1});
    Source target = in_sgpr(s, whole_of(s, operands.at[0]));
    Source frame = s->unit->routine->allocates ? s->call_stack : stack_top(s);
    Source passed[INPUT_COUNT];
    Draft draft;

    memcpy(passed, s->inputs, sizeof passed);
    if (is_passed(s, inputs, INPUT_HIDDEN))
        passed[INPUT_HIDDEN] = hidden_address(s);
    if (is_passed(s, inputs, INPUT_THREAD_X))
        passed[INPUT_THREAD_X] = packed_thread_ids(s);

    store_overflow(s, arguments, frame);
    draft_begin(&draft, s);
    draft_transfer(&draft, target, !is_known || callee->stack_size || callee->has_dynamic_stack);
    use_words(&draft, arguments);
    for (Input input = 0; input < INPUT_COUNT; input++) {
        if (is_passed(s, inputs, input))
            use_fixed(&draft, input_registers[input], passed[input]);
    }
    Words results = define_words(&draft, signature->result_count, signature->results);
    MachineInstruction *instruction = draft_commit(&draft, 0);
    instruction->opcode = AMD_CALL;
    instruction->clobbers = is_known ? &callee->clobbers : &s->program->all_registers;

    load_overflow(s, results, frame);
    for (uint32_t i = 0, at = 0; i < signature->result_count; at += word_count(signature->results[i++].type)) {
        Value result = signature->result_count == 1 ? call : result_of(s, call, i);
        if (result)
            hold_passed(s, result, results.at + at);
    }
}

void select_return(Selector *s, Value value)
{
    Words results = words_to_pass(s, operands_of(s->fn, value));
    Draft draft;

    store_overflow(s, results, frame_address(s, 0));
    draft_begin(&draft, s);
    draft_code(&draft, s->unit->is_kernel ? S_ENDPGM : S_SETPC_B64);
    draft_read(&draft, 0, s->return_address);
    use_words(&draft, results);
    use_fixed(&draft, FRAME_POINTER, s->saved_frame_pointer);
    draft_commit(&draft, 0)->opcode = AMD_RETURN;
}
