/* Address modes: base + index * scale + displacement, where the displacement may name a slot or a symbol. */
#include "backend/object/globals.h"
#include "backend/x86/select/selector.h"

/* Leaves room for the size of an access, and for a slot's place in the frame. */
enum { LARGEST_OFFSET_BITS = 24, LARGEST_SCALE = 3, PHI_INPUTS_INSPECTED = 4, STEPS_INSPECTED = 8 };
enum { MOST_REPEATS = 4, BLOCKS_INSPECTED = 4 };

/* An address in terms of values. */
typedef struct Terms {
    Value base, index;
    uint32_t scale;
    int64_t factor; /* by which a lea multiplies the index first; or 0 */
    int64_t offset;
} Terms;

static bool is_resolved_locally(const Module *module, const Global *global)
{
    if (global_is_local(global))
        return true;
    bool is_defined = global->is_defined && global->linkage != LINKAGE_INLINE_ONLY;
    if (global->visibility == VISIBILITY_HIDDEN)
        return is_defined || global->linkage != LINKAGE_WEAK;
    return is_defined && !module->is_pic;
}

/* Folding a loop's increment would keep the old value alive beside the new one. */
static bool is_increment(const Selector *s, Value value)
{
    Value from = operand(s->fn, value, 0);
    if (op_of(s->fn, from) != OP_PHI || operand_count(s->fn, from) > PHI_INPUTS_INSPECTED)
        return false;
    for (uint32_t i = 0; i < operand_count(s->fn, from); i++) {
        if (operand(s->fn, from, i) == value)
            return true;
    }
    return false;
}

static bool is_sum(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_PTR_ADD || op_of(fn, value) == OP_ADD;
}

/* Whether computing `value` again here takes no work out of a colder place, and stretches few live ranges. */
static bool is_near(const Selector *s, Value value)
{
    Block block = block_of(s->fn, value);
    return block == s->block || (s->uses[value] == 1 && loop_of(&s->loops, block) == loop_of(&s->loops, s->block));
}

/* Whether a sum serves only a few accesses, and this one follows it closely, with no call between. */
static bool is_repeatable(const Selector *s, Value sum)
{
    if (s->values[sum].escapes || s->uses[sum] > MOST_REPEATS)
        return false;
    Block block = s->block;
    for (uint32_t step = 0; step < BLOCKS_INSPECTED && !bitset_has(s->calling_blocks, block); step++) {
        if (block == block_of(s->fn, sum))
            return true;
        if (predecessors_of(s->fn, block).count != 1)
            break;
        block = predecessors_of(s->fn, block).at[0];
    }
    return false;
}

/* Strips additions of constants from a term that will be shifted by `scale`. */
static Value strip_offsets(const Selector *s, Value value, uint32_t scale, int64_t *offset)
{
    const Function *fn = s->fn;
    int64_t added;
    for (uint32_t step = 0; step < STEPS_INSPECTED && is_sum(fn, value); step++) {
        if (!x86_is_immediate(s, operand(fn, value, 1), &added) || is_increment(s, value) ||
            !fits_signed(*offset + added * (1 << scale), LARGEST_OFFSET_BITS))
            break;
        *offset += added * (1 << scale);
        value = operand(fn, value, 0);
    }
    return value;
}

static uint32_t scale_of(const Selector *s, Value value)
{
    int64_t count;
    bool scales = op_of(s->fn, value) == OP_SHL && x86_is_immediate(s, operand(s->fn, value, 1), &count) && count > 0 &&
                  count <= LARGEST_SCALE && (is_near(s, value) || !is_needed(s, value));
    return scales ? (uint32_t)count : 0;
}

/* Takes an index times 6, 24, 40 and the like apart into a lea and a scale. */
static void split_product(const Selector *s, Terms *terms)
{
    int64_t factor;
    if (!is_absorbable(s, terms->index, OP_MUL) || type_of(s->fn, terms->index) != TYPE_I64 ||
        !x86_is_immediate(s, operand(s->fn, terms->index, 1), &factor))
        return;
    uint32_t scale = trailing_zeros((uint64_t)factor);
    if (scale && scale <= LARGEST_SCALE && is_lea_factor(factor >> scale))
        *terms = (Terms){terms->base, operand(s->fn, terms->index, 0), scale, factor >> scale, terms->offset};
}

static void split_sum(const Selector *s, Value sum, Terms *terms)
{
    const Function *fn = s->fn;
    bool swaps = op_of(fn, sum) == OP_ADD && scale_of(s, operand(fn, sum, 0)) && !scale_of(s, operand(fn, sum, 1));
    terms->base = strip_offsets(s, operand(fn, sum, swaps), 0, &terms->offset);
    terms->index = strip_offsets(s, operand(fn, sum, !swaps), 0, &terms->offset);
    terms->scale = scale_of(s, terms->index);
    if (terms->scale)
        terms->index = strip_offsets(s, operand(fn, terms->index, 0), terms->scale, &terms->offset);
    else
        split_product(s, terms);
}

static Address symbol_address(uint32_t kind, SymbolId symbol)
{
    return (Address){.anchor = (uint8_t)kind, .target = symbol};
}

static Virtual load_address(Selector *s, uint32_t kind, SymbolId symbol)
{
    EMIT(s, X86_MOV, .size = SIZE_64, .rm = in_memory(symbol_address(kind, symbol)));
    return x86_hoist_constant(s);
}

/* A program's own code can assume more than a library's, whatever was asked for. */
static TlsModel tls_model_of(const Module *module, const Global *global)
{
    if (module->is_pic || global->tls_model == TLS_LOCAL_EXEC)
        return global->tls_model;
    return is_resolved_locally(module, global) ? TLS_LOCAL_EXEC : TLS_INITIAL_EXEC;
}

static Address thread_local_address(Selector *s, const Global *global, SymbolId symbol)
{
    TlsModel model = tls_model_of(s->fn->module, global);
    if (model == TLS_LOCAL_EXEC)
        return (Address){.thread_relative = true, .anchor = OPERAND_TLS_OFFSET, .target = symbol};
    if (model == TLS_INITIAL_EXEC)
        return (Address){.thread_relative = true, .base = load_address(s, OPERAND_TLS_GOT, symbol)};
    Virtual result = x86_new_register(s, FILE_GENERAL, SIZE_64);
    Address index = symbol_address(OPERAND_TLS_INDEX, symbol);
    x86_emit_raw(s, PSEUDO_TLS_ADDRESS, (X86Modifiers){.size = SIZE_64}, OPERAND_LIST(fixed_def(result, RAX)), &index)
        ->clobbers = &s->function->call_clobbers;
    s->function->frame.makes_calls = true;
    return (Address){.base = result};
}

static Address global_address(Selector *s, Value value)
{
    const Global *global = global_of(s->fn, value);
    Object *object = s->function->owner->object;
    SymbolId symbol = global_symbol(object, global);
    Address address = symbol_address(OPERAND_SYMBOL, symbol);
    if (global->attributes & ATTR_THREAD_LOCAL)
        address = thread_local_address(s, global, symbol);
    else if (may_be_far(s->fn->module, global))
        address = (Address){.base = load_address(s, OPERAND_SYMBOL, object_address_cell(object, symbol))};
    else if (!is_resolved_locally(s->fn->module, global))
        address = (Address){.base = load_address(s, OPERAND_GOT, symbol)};

    int64_t offset = (int64_t)immediate_of(s->fn, value);
    if (fits_signed(offset, LARGEST_OFFSET_BITS))
        return address_plus(address, offset);
    Virtual start = x86_address_register(s, address);
    return (Address){.base = x86_emit_binary(s, X86_ADD, SIZE_64, start, x86_constant_register(s, offset))};
}

static uint32_t place_slot(Selector *s, Value value)
{
    const Inst *inst = inst_of(s->fn, value);
    uint32_t slot = x86_new_temporary(s, max_u64(immediate_of(s->fn, value), 1), 1U << inst->detail).target;
    if (inst->immediate.debug_record)
        array_push(s->machine->arena, &s->function->described_slots,
                   (DescribedSlot){slot, inst->immediate.debug_record});
    return slot;
}

static Address base_address(Selector *s, Value value)
{
    const Function *fn = s->fn;
    ValueState *state = &s->values[value];
    switch (op_of(fn, value)) {
    case OP_GLOBAL: return global_address(s, value);
    case OP_BLOCK_ADDRESS:
        return symbol_address(OPERAND_SYMBOL,
                              block_symbol(s->function->owner->object, fn->global, inst_of(fn, value)->detail));
    case OP_SLOT:
        if (!state->place)
            state->place = 1 + place_slot(s, value);
        return slot_address(state->place - 1);
    case OP_PARAM:
        if (state->place)
            return (Address){.anchor = OPERAND_ARGUMENT, .offset = (int32_t)(state->place - 1)};
        break;
    default: break;
    }
    return (Address){.base = use(s, value)};
}

static Address address_of_terms(Selector *s, Terms terms)
{
    Address address = base_address(s, terms.base);
    if (terms.index) {
        if (address.anchor == OPERAND_SYMBOL) /* an address relative to rip takes no index */
            address = (Address){.base = x86_address_register(s, address)};
        address.index = use(s, terms.index);
        if (terms.factor)
            address.index = x86_multiply_by_lea(s, SIZE_64, address.index, terms.factor);
        address.scale = (uint8_t)terms.scale;
    }
    return address_plus(address, terms.offset);
}

Address x86_match_address(Selector *s, Value pointer)
{
    Terms terms = {0};
    terms.base = strip_offsets(s, pointer, 0, &terms.offset);
    if (op_of(s->fn, terms.base) == OP_PTR_ADD && (is_near(s, terms.base) || is_repeatable(s, terms.base)) &&
        !is_increment(s, terms.base) && !is_needed(s, terms.base))
        split_sum(s, terms.base, &terms);
    return address_of_terms(s, terms);
}

bool x86_match_sum(Selector *s, Value sum, Address *address)
{
    const Function *fn = s->fn;
    Terms terms = {.base = operand(fn, sum, 0)};
    if (x86_is_immediate(s, operand(fn, sum, 1), &terms.offset)) {
        if (!fits_signed(terms.offset, LARGEST_OFFSET_BITS))
            return false;
        if (is_sum(fn, terms.base) && is_absorbable(s, terms.base, op_of(fn, terms.base)) &&
            !is_const(fn, operand(fn, terms.base, 1)) && !x86_is_foldable_load(s, operand(fn, terms.base, 1)) &&
            !x86_is_foldable_load(s, operand(fn, terms.base, 0)))
            split_sum(s, terms.base, &terms);
    } else {
        terms.offset = 0;
        split_sum(s, sum, &terms);
    }
    bool is_in_frame = op_of(fn, terms.base) == OP_SLOT;
    if (!is_in_frame && !(terms.index && (terms.scale || terms.offset)))
        return false;
    *address = address_of_terms(s, terms);
    return true;
}

Virtual x86_address_register(Selector *s, Address address)
{
    if (address.thread_relative) {
        Virtual thread = EMIT(s, X86_MOV, .size = SIZE_64, .rm = in_memory((Address){.thread_relative = true}));
        address.thread_relative = false;
        address.base = address.base ? x86_emit_binary(s, X86_ADD, SIZE_64, thread, address.base) : thread;
    }
    if (address.base && !address.index && !address.offset && !address.anchor)
        return address.base;
    Virtual reg = EMIT(s, X86_LEA, .size = SIZE_64, .rm = in_memory(address));
    if (address.base || address.index || address.from_stack_pointer)
        return reg;
    array_last(&s->code).flags |= INSTRUCTION_PURE | INSTRUCTION_REMATERIALIZES;
    return address.anchor == OPERAND_SYMBOL ? x86_hoist_constant(s) : reg;
}

Virtual x86_floating_address(Selector *s, Value value)
{
    return x86_address_register(s, base_address(s, value));
}
