/* Constants: in registers, in the module's pool, and hoisted out of loops. */
#include "backend/x86/select/selector.h"

#include <string.h>

enum { LARGEST_REGISTER = 64 };

/* A constant leaves a loop if at least this share of its iterations use it. */
static const float HOISTING_SHARE = 0.3F;

static void mark_rematerializable(Selector *s)
{
    array_last(&s->code).flags |= INSTRUCTION_PURE | INSTRUCTION_REMATERIALIZES;
}

static bool make_same_constant(const MachineInstruction *a, const MachineInstruction *b)
{
    if (a->opcode != b->opcode || a->modifiers != b->modifiers || a->operand_count != b->operand_count)
        return false;
    return a->operand_count == 1 ||
           (a->operands[1].kind == b->operands[1].kind && a->operands[1].immediate == b->operands[1].immediate);
}

Virtual x86_hoist_constant(Selector *s)
{
    mark_rematerializable(s);
    MachineInstruction made = array_last(&s->code);
    const Loop *loop = loop_of(&s->loops, s->block);
    const float *frequency = s->frequencies.of_block;
    if (!loop || frequency[s->block] < HOISTING_SHARE * frequency[loop->header])
        return made.operands[0].value;

    Block home = immediate_dominator(&s->dominators, loop->header);
    InstructionArray *hoisted = &s->hoisted[home];
    uint64_t hash = hash_mix(pair_key(home, made.opcode), (uint64_t)made.operands[1].immediate + made.modifiers);
    MapValue *known = map_slot(s->scratch, &s->hoisted_registers, hash >> 1);
    s->code.count--;
    if (!known->number || known->number > hoisted->count ||
        !make_same_constant(&hoisted->at[known->number - 1], &made)) {
        made.loc = 0;
        array_push(s->scratch, hoisted, made);
        known->number = hoisted->count;
    }
    return hoisted->at[known->number - 1].operands[0].value;
}

/* Code that is written in intrinsics is often bound by its loads, and has been planned to leave registers for these. */
bool x86_hoists_operands(const Selector *s)
{
    return x86_rules(s->function)->has_intrinsics && loop_of(&s->loops, s->block);
}

Virtual x86_constant_register(Selector *s, int64_t x)
{
    Virtual reg = x86_new_register(s, FILE_GENERAL, SIZE_64);
    x86_emit_raw(s, PSEUDO_CONSTANT, (X86Modifiers){0},
                 OPERAND_LIST(def_operand(reg), with_role(immediate_operand(x), ROLE_IMMEDIATE)), NULL);
    if (x >> 32 && !fits_signed(x, 32))
        return x86_hoist_constant(s);
    mark_rematerializable(s);
    return reg;
}

Virtual x86_filled_register(Selector *s, uint32_t file, X86Size length, bool ones)
{
    Virtual reg = x86_new_register(s, file, length);
    x86_emit_raw(s, ones ? PSEUDO_ONES : PSEUDO_ZEROS, (X86Modifiers){.length = length}, OPERAND_LIST(def_operand(reg)),
                 NULL);
    mark_rematerializable(s);
    return reg;
}

Address x86_pooled_constant(Selector *s, const void *bytes, uint32_t size)
{
    X86Module *owner = s->function->owner;
    Object *object = owner->object;
    Section *pool = object_rodata_section(object);
    uint64_t hash = size;
    for (uint32_t i = 0; i < size; i++)
        hash = hash_mix(hash, ((const uint8_t *)bytes)[i]);
    MapValue *known = map_slot(object->arena, &owner->constants_by_hash, hash >> 1);
    const ObjectSymbol *symbol = known->number ? &object->symbols.at[known->number] : NULL;
    if (!symbol || symbol->size != size || memcmp(pool->data.at + symbol->offset, bytes, size) != 0) {
        known->number = object_label(object);
        object_define(object, (SymbolId)known->number, pool, section_align(pool, size), size);
        buffer_append(&pool->data, bytes, size);
    }
    return (Address){.anchor = OPERAND_SYMBOL, .target = (uint32_t)known->number};
}

static bool repeats_every(const uint8_t *bytes, X86Size size, uint32_t period)
{
    return period >= 1U << size || !memcmp(bytes, bytes + period, (1U << size) - period);
}

Virtual x86_vector_from_bytes(Selector *s, const void *bytes, X86Size size)
{
    uint8_t first = *(const uint8_t *)bytes;
    bool has_avx2 = has_feature(s->features, FEATURE_AVX2), can_set_all = has_avx2 || size <= SIZE_128;
    if ((first == 0 || (first == UINT8_MAX && can_set_all)) && repeats_every(bytes, size, 1))
        return x86_filled_register(s, FILE_VECTOR, max_u32(size, SIZE_128), first);
    X86Size stored = max_u32(size, SIZE_32);
    X86Opcode load = stored == SIZE_32 ? X86_MOVSS : stored == SIZE_64 ? X86_MOVSD : X86_MOVUPS;
    if (has_avx2 && size >= SIZE_128 && repeats_every(bytes, size, 8)) {
        stored = repeats_every(bytes, size, 4) ? SIZE_32 : SIZE_64;
        load = X86_PBROADCASTB + stored;
    }
    EMIT(s, load, .length = size, .rm = in_memory(x86_pooled_constant(s, bytes, 1U << stored)));
    return x86_hoist_constant(s);
}

static void fill_lanes(uint8_t *bytes, X86Size lane, uint64_t bits)
{
    for (uint32_t i = 0; i < LARGEST_REGISTER; i += 1U << lane)
        memcpy(bytes + i, &bits, 1U << lane);
}

Virtual x86_splat_register(Selector *s, X86Size length, X86Size lane, uint64_t bits)
{
    uint8_t bytes[LARGEST_REGISTER];
    fill_lanes(bytes, lane, bits);
    return x86_vector_from_bytes(s, bytes, length);
}

Source x86_splat_source(Selector *s, X86Opcode user, X86Size length, X86Size lane, uint64_t bits)
{
    const X86Row *row = &x86_rows[user];
    if (bits == 0 || bits == low_bits_mask(8U << lane) || row->traits & REGISTER_ONLY || x86_hoists_operands(s))
        return in_register(x86_splat_register(s, length, lane, bits));
    uint8_t bytes[LARGEST_REGISTER];
    fill_lanes(bytes, lane, bits);
    bool broadcasts = s->level == CPU_AVX512 && row->traits & BROADCASTS && row->element >= 1U << lane;
    Source source =
        in_memory(x86_pooled_constant(s, bytes, broadcasts ? row->element : 1U << max_u32(length, SIZE_128)));
    source.broadcasts = broadcasts;
    return source;
}

const uint8_t *x86_constant_bytes(Selector *s, Value value, X86Size mask_size)
{
    const Function *fn = s->fn;
    Type type = type_of(fn, value);
    uint32_t lane_bytes = 1U << (is_mask(type) ? mask_size : element_size(type));
    uint8_t *bytes = arena_zeroed(s->scratch, uint8_t, max_u32(16, lane_bytes << log2_ceil(type_lanes(type))));
    if (op_of(fn, value) == OP_WIDE_CONST && !is_mask(type))
        return memcpy(bytes, wide_const_bytes(fn, value).at, wide_const_bytes(fn, value).size);
    for (uint32_t lane = 0; lane < type_lanes(type) && op_of(fn, value) != OP_UNDEF; lane++) {
        uint64_t bits = is_mask(type) ? -const_lane(fn, value, lane) : const_lane(fn, value, lane);
        memcpy(bytes + lane * lane_bytes, &bits, min_u32(lane_bytes, 8));
    }
    return bytes;
}

Virtual x86_materialize(Selector *s, Value value, uint32_t part)
{
    const Function *fn = s->fn;
    Opcode op = op_of(fn, value);
    Type type = type_of(fn, value);
    if (op != OP_CONST && op != OP_WIDE_CONST && op != OP_UNDEF)
        return x86_floating_address(s, value);
    if (is_general(type) && op != OP_WIDE_CONST)
        return x86_constant_register(s, op == OP_CONST && !part ? (int64_t)immediate_of(fn, value) : 0);
    VectorShape shape = x86_shape_of(s, value);
    const uint8_t *bytes = x86_constant_bytes(s, value, shape.lane) + (part << shape.part);
    if (is_general(type)) {
        int64_t half;
        memcpy(&half, bytes, sizeof half);
        return x86_constant_register(s, half);
    }
    return x86_vector_from_bytes(s, bytes, shape.part);
}
