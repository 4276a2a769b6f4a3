/* Instructions that a program names through <immintrin.h>. See ir/intrinsics/x86.h for their form.
 *
 * The mnemonic and the operands' types choose a row of the table, and the row says where each operand goes. */
#include "backend/x86/select/vector/vector.h"
#include "ir/intrinsics/x86.h"

#include <string.h>

typedef struct Call {
    Value value;
    char mnemonic[X86_MNEMONIC_SIZE + 1];
    X86Use use;
    ValueList sources;
    Value mask, merged;
    X86Size length, size; /* of its widest vector, and of its widest integer */
} Call;

static void note_width(Call *call, Type type)
{
    if (is_vector(type) && !is_mask(type))
        call->length = max_u32(call->length, log2_ceil(type_size(type)));
    else if (type == TYPE_I64)
        call->size = SIZE_64;
}

static Call read_call(const Function *fn, Value value)
{
    ValueList operands = operands_of(fn, value);
    Call call = {.value = value,
                 .use.bits = (uint32_t)immediate_of(fn, operands.at[X86_USE_OPERAND]),
                 .length = SIZE_128,
                 .size = SIZE_32};
    for (uint32_t i = 0; i < X86_MNEMONIC_SIZE; i++)
        call.mnemonic[i] = (char)const_lane(fn, operands.at[X86_MNEMONIC_OPERAND], i);
    call.merged = call.use.merges ? operands.at[--operands.count] : NO_VALUE;
    call.mask = call.use.is_masked ? operands.at[--operands.count] : NO_VALUE;
    call.sources = (ValueList){operands.at + X86_FIRST_SOURCE, operands.count - X86_FIRST_SOURCE};
    note_width(&call, type_of(fn, value));
    for (uint32_t i = 0; i < call.sources.count; i++)
        note_width(&call, type_of(fn, call.sources.at[i]));
    return call;
}

/* ---- Finding the row ---- */

static bool needs_evex(const Call *call)
{
    return call->mask || call->use.rounding || call->length == SIZE_512;
}

static bool is_store(const Function *fn, const Call *call)
{
    return type_of(fn, call->value) == TYPE_VOID && call->sources.count && is_pointer(type_of(fn, call->sources.at[0]));
}

/* A gather's or scatter's sources are the base, the indices, the scale, and the data or a mask of signs. */
enum { INDEXED_BASE, INDEXED_INDICES, INDEXED_SCALE, INDEXED_VECTOR };

static bool fits_indexed(const Selector *s, const Call *call, const X86Row *row)
{
    if (call->sources.count <= INDEXED_SCALE || !is_const(s->fn, call->sources.at[INDEXED_SCALE]))
        return false;
    if (is_store(s->fn, call))
        return call->sources.count > INDEXED_VECTOR;
    bool wants_evex = call->sources.count == INDEXED_VECTOR && (s->level == CPU_AVX512 || call->length == SIZE_512);
    return (row->forms == EVEX) == wants_evex;
}

static bool fits_operand(X86OperandForm form, const X86Row *row, Type type)
{
    if (is_pointer(type))
        return form.field == FIELD_RM && !(row->traits & REGISTER_ONLY);
    if (form.field == FIELD_RM && row->traits & MEMORY_ONLY)
        return false;
    return is_general(type) == (form.kind <= KIND_GPR);
}

static bool fits(const Selector *s, const Call *call, const X86Row *row)
{
    const Function *fn = s->fn;
    if (needs_evex(call) && !(row->forms & EVEX))
        return false;
    if (row->traits & VECTOR_INDEX)
        return fits_indexed(s, call, row);
    /* A row that takes a direction cannot be quiet without one. */
    if (row->traits & ROUNDS && call->use.rounding == (X86_ROUND_QUIETLY | X86_ROUND_BY_MODE))
        return false;
    if ((row->operands[0].kind == KIND_MASK) != call->use.gives_mask)
        return false;
    uint32_t taken = 0;
    for (uint32_t i = 0; i < X86_MAX_OPERANDS && row->operands[i].field; i++) {
        X86OperandForm form = row->operands[i];
        if (form.access == ACCESS_WRITE && !is_store(fn, call))
            continue;
        if (taken == call->sources.count || !fits_operand(form, row, type_of(fn, call->sources.at[taken++])))
            return false;
    }
    if (row->traits & (READS_XMM0 | READS_RDI))
        taken++;
    else if (row->traits & READS_EAX_EDX)
        taken += 2;
    if (!row->immediate)
        return taken == call->sources.count;
    return taken + 1 == call->sources.count && is_const(fn, call->sources.at[taken]) &&
           is_general(type_of(fn, call->sources.at[taken]));
}

static bool is_named(const Call *call, const X86Row *row)
{
    const char *name = call->mask && row->evex_mnemonic ? row->evex_mnemonic : row->mnemonic;
    return name && *name == *call->mnemonic && strcmp(name, call->mnemonic) == 0;
}

static FeatureSet missing_features(const Selector *s, const Call *call, X86Opcode opcode)
{
    const X86Row *row = &x86_rows[opcode];
    if (needs_evex(call) || row->forms == EVEX)
        return (AVX512_CORE | feature_bit(row->evex_feature)) & ~s->features;
    X86Instruction instruction = {.opcode = opcode, .length = call->length, .avx = call->length > SIZE_128};
    return x86_needed_features(&instruction) & ~s->features;
}

/* Reports why if there is none. */
static X86Opcode find_row(Selector *s, const Call *call)
{
    FeatureSet missing = 0;
    for (X86Opcode opcode = 0; opcode < X86_ROW_COUNT; opcode++) {
        const X86Row *row = &x86_rows[opcode];
        if (!is_named(call, row) || !fits(s, call, row))
            continue;
        missing = missing_features(s, call, opcode);
        if (!missing)
            return opcode;
    }
    if (missing) {
        report_error(&s->fn->module->context->diagnostics, s->loc, "the instruction '%s' needs the target feature '%s'",
                     call->mnemonic, feature_rows[trailing_zeros(missing)].name);
        s->failed = true;
    } else {
        x86_report_unsupported(s, arena_printf(s->scratch, "this form of the instruction '%s'", call->mnemonic));
    }
    return X86_NO_OPCODE;
}

/* ---- Operands ---- */

static Virtual whole(Selector *s, Value value)
{
    return x86_use_whole_register(s, value, 0);
}

static Virtual mask_register(Selector *s, Value mask)
{
    return mask ? x86_use_mask_part(s, mask, SIZE_8, 0) : 0;
}

static Source source_of(Selector *s, const Request *request, X86OperandForm form, Value value)
{
    Type type = type_of(s->fn, value);
    if (is_pointer(type))
        return in_memory(x86_match_address(s, value));
    if (request->stays_in_registers || x86_shape_of(s, value).count > 1)
        return in_register(whole(s, value));
    if (is_general(type))
        return x86_source_of(s, value, form.kind == KIND_GPR ? request->size : form.kind);
    Value only = x86_only_lane(s, value);
    bool reads_one_lane = only && form.kind != KIND_XMM && !(x86_rows[request->opcode].traits & REGISTER_ONLY) &&
                          request->length <= element_size(type_of(s->fn, only)) + (form.kind - KIND_VECTOR);
    if (reads_one_lane && x86_is_foldable_load(s, only))
        return in_memory(x86_match_address(s, operand(s->fn, only, 0)));
    return x86_piece_source(s, value, 0, x86_shape_of(s, value).part, request->opcode);
}

/* Returns the number of sources that the row's own operands take. */
static uint32_t place_sources(Selector *s, const Call *call, Request *request)
{
    const X86Row *row = &x86_rows[request->opcode];
    const Value *sources = call->sources.at;
    Value swapped[2];
    if (row->traits & COMMUTES && !request->keeps_order && x86_is_memory_piece(s, sources[0]) &&
        !x86_is_memory_piece(s, sources[1])) {
        assert(call->sources.count == COUNT_OF(swapped));
        swapped[0] = sources[1];
        swapped[1] = sources[0];
        sources = swapped;
    }
    uint32_t taken = 0, registers = 0;
    for (uint32_t i = 0; i < X86_MAX_OPERANDS && row->operands[i].field; i++) {
        X86OperandForm form = row->operands[i];
        if (form.access == ACCESS_WRITE && !is_store(s->fn, call))
            continue;
        if (form.field == FIELD_RM)
            request->rm = source_of(s, request, form, sources[taken++]);
        else
            request->in[registers++] = whole(s, sources[taken++]);
    }
    return taken;
}

enum { MOST_IMPLIED = 3 };

/* Lists the registers that the row reads and writes without naming them. Returns the one that it writes, if any. */
static Virtual list_implied(Selector *s, const X86Row *row, const Value *sources, MachineOperand *list, uint32_t *count)
{
    if (row->traits & (READS_XMM0 | READS_RDI))
        list[(*count)++] = fixed_use(use(s, sources[0]), row->traits & READS_XMM0 ? XMM0 : RDI);
    if (row->traits & READS_EAX_EDX) {
        list[(*count)++] = fixed_use(use(s, sources[0]), RAX);
        list[(*count)++] = fixed_use(use(s, sources[1]), RDX);
    }
    if (!(row->traits & (WRITES_XMM0 | WRITES_ECX)))
        return 0;
    bool is_vector_result = row->traits & WRITES_XMM0;
    Virtual result = x86_new_register(s, is_vector_result ? FILE_VECTOR : FILE_GENERAL, SIZE_128);
    list[(*count)++] = fixed_def(result, is_vector_result ? XMM0 : RCX);
    return result;
}

/* ---- Instructions ---- */

static X86Rounding rounding_of(const Call *call, const X86Row *row)
{
    if (!(call->use.rounding & X86_ROUND_QUIETLY))
        return ROUNDING_OF_MXCSR;
    return row->traits & ROUNDS ? ROUNDING_TO_NEAREST + call->use.rounding % 4 : ROUNDING_QUIETLY;
}

static Virtual emit_row(Selector *s, const Call *call, X86Opcode opcode)
{
    static const X86Condition conditions[] = {[X86_ZERO_FLAG] = CC_E,
                                              [X86_CARRY_FLAG] = CC_B,
                                              [X86_NEITHER_FLAG] = CC_A,
                                              [X86_SIGN_FLAG] = CC_S,
                                              [X86_OVERFLOW_FLAG] = CC_O};
    const X86Row *row = &x86_rows[opcode];
    Request request = {.opcode = opcode,
                       .size = call->size,
                       .length = row->traits & V_NAMED ? call->length : 0,
                       .sets_flags = call->use.flag,
                       .rounding = rounding_of(call, row),
                       .keeps_order = row->operands[0].kind == KIND_XMM,
                       .keeps_disabled_lanes = !call->use.zeroes};
    /* From memory, insertps ignores its choice of a lane. */
    request.stays_in_registers = request.rounding || opcode == X86_INSERTPS;
    uint32_t taken = place_sources(s, call, &request);
    MachineOperand implied[MOST_IMPLIED];
    Virtual implied_result = list_implied(s, row, call->sources.at + taken, implied, &request.implied.count);
    request.implied.at = implied;
    if (row->immediate)
        request.immediate = (uint8_t)immediate_of(s->fn, call->sources.at[call->sources.count - 1]);
    request.mask = mask_register(s, call->mask);
    request.merge = call->merged ? whole(s, call->merged) : 0;
    Virtual result = x86_emit(s, &request);
    if (call->use.flag)
        return x86_read_flags(s, conditions[call->use.flag]);
    return implied_result ? implied_result : result;
}

static Virtual emit_indexed(Selector *s, const Call *call, X86Opcode opcode)
{
    const Value *sources = call->sources.at;
    bool stores = is_store(s->fn, call), has_signs = !stores && call->sources.count > INDEXED_VECTOR;
    IndexedAccess access = {.row = opcode, .length = call->length};
    access.address = x86_indexed_base(s, sources[INDEXED_BASE]);
    access.address.index = whole(s, sources[INDEXED_INDICES]);
    access.address.scale = log2_floor(immediate_of(s->fn, sources[INDEXED_SCALE]));
    access.enabled = has_signs ? whole(s, sources[INDEXED_VECTOR]) : mask_register(s, call->mask);
    access.stored = stores ? whole(s, sources[INDEXED_VECTOR]) : 0;
    access.merged = call->merged ? whole(s, call->merged) : 0;
    return x86_emit_indexed_access(s, &access);
}

/* Of a machine instruction. */
static bool lacks_evex_form(const MachineInstruction *instruction)
{
    uint32_t opcode = x86_opcode_of(instruction);
    if (opcode == PSEUDO_GATHER)
        return instruction->operands[1].size != ROLE_MASK;
    return opcode < X86_ROW_COUNT && x86_rows[opcode].traits & V_NAMED && !(x86_rows[opcode].forms & EVEX);
}

void x86_limit_to_low_registers(MachineFunction *machine)
{
    for (uint32_t i = 0; i < machine->blocks.count; i++) {
        for_each_instruction (&machine->blocks.at[i], instruction) {
            if (!lacks_evex_form(instruction))
                continue;
            for_each_machine_operand (instruction, operand) {
                if (operand->kind == OPERAND_REGISTER && machine->values.at[operand->value].file == FILE_VECTOR)
                    machine->values.at[operand->value].stays_low = true;
            }
        }
    }
}

void x86_select_instruction(Selector *s, Value value)
{
    Call call = read_call(s->fn, value);
    X86Opcode opcode = find_row(s, &call);
    if (!opcode)
        return;
    Virtual result = (x86_rows[opcode].traits & VECTOR_INDEX ? emit_indexed : emit_row)(s, &call, opcode);
    if (call.use.gives_mask)
        x86_define_part(s, value, 0, result);
    else if (type_of(s->fn, value) != TYPE_VOID)
        x86_define_whole_register(s, value, 0, result);
}
