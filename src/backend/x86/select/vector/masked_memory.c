/* Masked loads and stores, gathers and scatters. */
#include "backend/x86/select/vector/vector.h"

/* For a vector shorter than a register, the lanes after its end are disabled. */
static Virtual exact_mask(Selector *s, Value mask, VectorShape shape, uint32_t part)
{
    Virtual reg = x86_use_mask_part(s, mask, shape.lane, part);
    if (shape.part >= SIZE_128)
        return reg;
    return x86_emit_immediate(s, X86_KSHIFTR, 0, x86_emit_immediate(s, X86_KSHIFTL, 0, reg, 64 - shape.lanes),
                              64 - shape.lanes);
}

void x86_select_masked_access(Selector *s, Value value)
{
    const Function *fn = s->fn;
    bool stores = op_of(fn, value) == OP_MASKED_STORE;
    Value data = stores ? operand(fn, value, 1) : value, mask = operand(fn, value, 1 + stores);
    VectorShape shape = x86_shape_of(s, data);
    Address address = x86_match_address(s, operand(fn, value, 0));
    for (uint32_t part = 0; part < shape.count; part++) {
        Request request = {.length = shape.part, .rm = in_memory(address_plus(address, part << shape.part))};
        Virtual enabled = exact_mask(s, mask, shape, part), stored = stores ? x86_use_part(s, data, part) : 0;
        if (s->level == CPU_AVX512) {
            request.opcode = (stores ? X86_MOVDQU8_TO : X86_MOVDQU8) + shape.lane;
            request.mask = enabled;
            request.in[0] = stored;
        } else {
            request.opcode = (stores ? X86_MASKMOVPS_TO : X86_MASKMOVPS) + (shape.lane == SIZE_64);
            request.in[0] = enabled;
            request.in[1] = stored;
        }
        x86_define_part(s, value, part, x86_emit(s, &request));
    }
}

static Virtual piece_register(Selector *s, Value value, VectorShape wider, uint32_t step)
{
    VectorShape shape = x86_shape_of(s, value);
    X86Size size = wider.part - (wider.lane - shape.lane);
    uint32_t offset = step << size;
    return x86_extract_piece(s, x86_use_part(s, value, offset >> shape.part), shape.part, offset % (1U << shape.part),
                             size);
}

/* AVX2 wants the mask in lanes as wide as the data's. */
static Virtual enabled_lanes(Selector *s, Value mask, VectorShape data, VectorShape wider, uint32_t step)
{
    if (const_equals(s->fn, mask, 1))
        return 0;
    if (s->level == CPU_AVX512)
        return x86_use_mask_part(s, mask, wider.lane, step);
    X86Size size = wider.part - (wider.lane - data.lane);
    Virtual reg = x86_use_mask_part(s, mask, data.lane, (step << size) >> data.part);
    return x86_extract_piece(s, reg, data.part, (step << size) % (1U << data.part), size);
}

Address x86_indexed_base(Selector *s, Value pointer)
{
    Address address = x86_match_address(s, pointer);
    if (address.index || address.anchor == OPERAND_SYMBOL)
        return (Address){.base = x86_address_register(s, address)};
    return address;
}

static MachineOperand optional_use(Virtual reg, uint32_t role)
{
    return reg ? with_role(use_operand(reg), role) : (MachineOperand){.size = ROLE_IMPLIED};
}

Virtual x86_emit_indexed_access(Selector *s, const IndexedAccess *access)
{
    const X86Row *row = &x86_rows[access->row];
    bool has_mask_register = row->forms == EVEX;
    X86Size size = access->length - (row->operands[access->stored != 0].kind == KIND_HALF);
    Virtual data = access->stored ? access->stored : x86_new_register(s, FILE_VECTOR, size);
    MachineOperand transferred =
        access->stored ? with_role(use_operand(data), 1) : with_flags(def_operand(data), OPERAND_EARLY);
    MachineOperand pending =
        with_flags(def_operand(x86_new_register(s, has_mask_register ? FILE_MASK : FILE_VECTOR, size)), OPERAND_EARLY);
    x86_emit_raw(s, access->stored ? PSEUDO_SCATTER : PSEUDO_GATHER, (X86Modifiers){.length = access->length},
                 OPERAND_LIST(transferred, with_role(pending, has_mask_register ? ROLE_MASK : 2),
                              optional_use(access->enabled, ROLE_IMPLIED), optional_use(access->merged, ROLE_TIED),
                              with_role(immediate_operand(access->row), ROLE_IMMEDIATE)),
                 &access->address);
    return data;
}

/* Each instruction covers as many lanes as the wider of the data and the indices has in a register. */
void x86_select_indexed_access(Selector *s, Value value)
{
    const Function *fn = s->fn;
    bool stores = op_of(fn, value) == OP_SCATTER, has_mask_registers = s->level == CPU_AVX512;
    Value indices = operand(fn, value, 1), data = stores ? operand(fn, value, 2) : value;
    VectorShape shape = x86_shape_of(s, data), index_shape = x86_shape_of(s, indices);
    VectorShape wider = index_shape.lane > shape.lane ? index_shape : shape;
    X86Size size = wider.part - (wider.lane - shape.lane);
    X86Opcode row = (stores               ? X86_SCATTERDPS
                     : has_mask_registers ? X86_GATHERDPS_K
                                          : X86_GATHERDPS) +
                    2 * (index_shape.lane == SIZE_64) + (shape.lane == SIZE_64);
    IndexedAccess access = {.row = row, .length = wider.part, .address = x86_indexed_base(s, operand(fn, value, 0))};
    access.address.scale = inst_of(fn, value)->access.operation;

    Virtual *pieces = new_parts(s, wider).at;
    for (uint32_t step = 0; step < wider.count; step++) {
        access.address.index = piece_register(s, indices, wider, step);
        access.enabled = enabled_lanes(s, operand(fn, value, 2 + stores), shape, wider, step);
        access.stored = stores ? piece_register(s, data, wider, step) : 0;
        pieces[step] = x86_emit_indexed_access(s, &access);
    }
    if (!stores)
        x86_define_parts(s, value, x86_join_pieces(s, pieces, size, shape));
}
