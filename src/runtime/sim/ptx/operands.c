/* The operands of PTX instructions: registers, constants and addresses. */
#include "runtime/sim/floats.h"
#include "runtime/sim/ptx/reader.h"

#include <stdlib.h>

PtxSymbol *ptx_find_symbol(const PtxReader *reader, const Name *name)
{
    return map_get(&reader->symbols, name->id).pointer;
}

PtxSymbol *ptx_expect_symbol(PtxReader *reader)
{
    if (reader->token.kind != PTX_TOKEN_WORD)
        ptx_refuse_token(reader, "a name");
    PtxSymbol *symbol = ptx_find_symbol(reader, reader->token.name);
    if (!symbol)
        ptx_refuse(reader, "'%s' is not declared", reader->token.name->text);
    ptx_advance(reader);
    symbol->is_used = true;
    return symbol;
}

PtxValue ptx_constant(PtxReader *reader, uint64_t bits)
{
    PtxProgram *program = reader->program;
    if (bits == UINT64_MAX && program->constants.count > PTX_ALL_ONES - PTX_CONSTANT)
        return PTX_ALL_ONES;
    MapValue unused = {0}, *known = bits == UINT64_MAX ? &unused : map_slot(&reader->scratch, &reader->constants, bits);
    if (!known->number) {
        Lanes lanes = {.bits = arena_uninitialized(reader->arena, uint64_t, PTX_LANES)};
        for (uint32_t lane = 0; lane < PTX_LANES; lane++)
            lanes.bits[lane] = bits;
        known->number = PTX_CONSTANT + program->constants.count;
        array_push(reader->arena, &program->constants, lanes);
    }
    return (PtxValue)known->number;
}

uint32_t ptx_label_number(PtxReader *reader, const Name *name)
{
    MapValue *number = map_slot(&reader->scratch, &reader->label_numbers, name->id);
    if (!number->number) {
        array_push(&reader->scratch, &reader->labels, (PtxLabel){name, UINT32_MAX});
        number->number = reader->labels.count;
    }
    return (uint32_t)number->number - 1;
}

static uint64_t read_signed_literal(PtxReader *reader, LaneType type, bool is_negative)
{
    if (reader->token.kind != PTX_TOKEN_FLOAT32 && reader->token.kind != PTX_TOKEN_FLOAT64) {
        uint64_t bits = ptx_expect_kind(reader, PTX_TOKEN_INTEGER, "an operand").bits;
        return is_negative ? -bits : bits;
    }
    PtxToken token = ptx_advance(reader);
    uint32_t written_bits = token.kind == PTX_TOKEN_FLOAT32 ? 32 : 64;
    uint64_t bits = token.bits ^ (is_negative ? lane_bit(written_bits - 1) : 0);
    if (type.bits == 32 && written_bits == 64)
        return f32_bits((float)f64_value(bits));
    return type.bits == 64 && written_bits == 32 ? f64_bits(f32_value(bits)) : bits;
}

uint64_t ptx_read_literal(PtxReader *reader, LaneType type)
{
    return read_signed_literal(reader, type, ptx_accept(reader, "-"));
}

uint64_t ptx_read_offset(PtxReader *reader)
{
    return ptx_accept(reader, "+") || ptx_at(reader, "-") ? ptx_read_literal(reader, PTX_U64) : 0;
}

/* ---- Adding instructions ---- */

PtxInstruction *ptx_emit(PtxReader *reader, PtxKind kind, PtxValue result)
{
    array_push(reader->arena, &reader->function->code, reader->pattern);
    reader->pattern.is_counted = false;
    PtxInstruction *instruction = &array_last(&reader->function->code);
    instruction->kind = (uint8_t)kind;
    instruction->result = result;
    return instruction;
}

PtxValue ptx_emit_compute(PtxReader *reader, Operation op, PtxValue result, const PtxValue *sources)
{
    PtxInstruction *instruction = ptx_emit(reader, PTX_COMPUTE, result);
    instruction->op = op;
    memcpy(instruction->sources, sources, op.source_count * sizeof *sources);
    return result;
}

PtxValue ptx_emit_binary(PtxReader *reader, LaneOpcode code, PtxValue result, PtxValue a, PtxValue b)
{
    Operation op = {(uint8_t)code, .source_count = 2, .type = PTX_U64, .result = PTX_U64};
    return ptx_emit_compute(reader, op, result, (PtxValue[]){a, b});
}

/* ---- Registers ---- */

/* Finds `%r12` under `%r<N>` too. */
static PtxSymbol *find_register(PtxReader *reader, const Name *name, uint32_t *number)
{
    PtxSymbol *symbol = ptx_find_symbol(reader, name);
    *number = 0;
    if (symbol && !symbol->numbered)
        return symbol->kind == PTX_SYMBOL_REGISTER ? symbol : NULL;
    uint32_t stem = name->length;
    while (stem > 0 && name->length - stem < 9 && name->text[stem - 1] >= '0' && name->text[stem - 1] <= '9')
        stem--;
    symbol = ptx_find_symbol(reader, intern(&reader->names, name->text, stem));
    *number = (uint32_t)strtoul(name->text + stem, NULL, 10);
    return stem < name->length && symbol && *number < symbol->numbered ? symbol : NULL;
}

/* Registers get their places at first use, since declarations are often generous. */
static PtxOperand place_register(PtxReader *reader, const PtxSymbol *symbol, const Name *name, uint32_t number,
                                 uint32_t element)
{
    uint64_t key = pair_key(symbol->serial * PTX_MAX_VECTOR_LENGTH + element, number);
    MapValue *place = map_slot(&reader->scratch, &reader->registers, key);
    if (!place->number)
        place->number = reader->function->register_count++;
    return (PtxOperand){(PtxValue)place->number, PTX_TOKEN_WORD, symbol->type, name};
}

static uint32_t read_element_name(PtxReader *reader, const PtxSymbol *symbol)
{
    static const char *const names[][2] = {{".x", ".r"}, {".y", ".g"}, {".z", ".b"}, {".w", ".a"}};
    for (uint32_t i = 0; i < symbol->vector_length; i++) {
        if (ptx_accept(reader, names[i][0]) || ptx_accept(reader, names[i][1]))
            return i;
    }
    ptx_refuse_token(reader, "an element of the vector");
}

static bool accept_register(PtxReader *reader, PtxOperand *operand)
{
    uint32_t number;
    PtxSymbol *symbol =
        reader->token.kind == PTX_TOKEN_WORD ? find_register(reader, reader->token.name, &number) : NULL;
    if (!symbol)
        return false;
    const Name *name = ptx_advance(reader).name;
    *operand =
        place_register(reader, symbol, name, number, symbol->vector_length ? read_element_name(reader, symbol) : 0);
    return true;
}

uint32_t ptx_accept_vector(PtxReader *reader, PtxOperand elements[PTX_MAX_VECTOR_LENGTH])
{
    if (!reader->has_vector_registers || reader->token.kind != PTX_TOKEN_WORD || *reader->next == '.')
        return 0;
    uint32_t number;
    const PtxSymbol *symbol = find_register(reader, reader->token.name, &number);
    if (!symbol || !symbol->vector_length)
        return 0;
    const Name *name = ptx_advance(reader).name;
    for (uint32_t i = 0; i < symbol->vector_length; i++)
        elements[i] = place_register(reader, symbol, name, number, i);
    return symbol->vector_length;
}

PtxOperand ptx_read_unchecked_result(PtxReader *reader)
{
    PtxOperand operand = {.value = PTX_SINK};
    if (!accept_register(reader, &operand) && !ptx_accept(reader, "_"))
        ptx_refuse_token(reader, "a declared register");
    return operand;
}

PtxValue ptx_read_result(PtxReader *reader, PtxType type)
{
    PtxOperand operand = ptx_read_unchecked_result(reader);
    ptx_check_operand(reader, operand, type);
    return operand.value;
}

static bool accept_special(PtxReader *reader, PtxValue result)
{
    static const struct {
        const char *name;
        PtxSpecial special;
        uint8_t lanes;
    } specials[] = {
        {"%tid", .special = SPECIAL_THREAD},
        {"%ntid", .special = SPECIAL_BLOCK_SIZE},
        {"%ctaid", .special = SPECIAL_BLOCK},
        {"%nctaid", .special = SPECIAL_GRID_SIZE},
        {"%laneid", .special = SPECIAL_LANE},
        {"%warpid", .special = SPECIAL_WARP},
        {"%lanemask_eq", SPECIAL_LANE_MASK, .lanes = WHEN_EQUAL},
        {"%lanemask_lt", SPECIAL_LANE_MASK, .lanes = WHEN_LESS},
        {"%lanemask_le", SPECIAL_LANE_MASK, .lanes = WHEN_LESS | WHEN_EQUAL},
        {"%lanemask_gt", SPECIAL_LANE_MASK, .lanes = WHEN_GREATER},
        {"%lanemask_ge", SPECIAL_LANE_MASK, .lanes = WHEN_GREATER | WHEN_EQUAL},
        {"%clock", .special = SPECIAL_CLOCK},
        {"%clock64", .special = SPECIAL_CLOCK},
        {"%globaltimer", .special = SPECIAL_CLOCK},
        {"%dynamic_smem_size", .special = SPECIAL_DYNAMIC_SHARED_SIZE},
    };
    for (size_t i = 0; i < COUNT_OF(specials); i++) {
        if (!ptx_accept(reader, specials[i].name))
            continue;
        uint8_t axis = specials[i].lanes;
        if (specials[i].special <= SPECIAL_GRID_SIZE && !ptx_accept(reader, ".x")) {
            axis = ptx_at(reader, ".y") ? 1 : 2;
            ptx_expect(reader, axis == 1 ? ".y" : ".z");
        }
        PtxInstruction *instruction = ptx_emit(reader, PTX_SPECIAL, result);
        instruction->variant = (uint8_t)specials[i].special;
        instruction->axis = axis;
        return true;
    }
    return false;
}

static PtxAddress address_of(PtxReader *reader, const PtxSymbol *symbol)
{
    switch (symbol->kind) {
    case PTX_SYMBOL_LOCAL: return (PtxAddress){PTX_FRAME_BASE, symbol->address, MEMORY_PRIVATE};
    case PTX_SYMBOL_ARGUMENT: return (PtxAddress){PTX_ARGUMENTS_BASE, symbol->address, MEMORY_GLOBAL};
    case PTX_SYMBOL_SHARED:
        if (symbol->address != PTX_DYNAMIC_SHARED_ADDRESS)
            array_push(reader->arena, &reader->function->shared_used, symbol->shared_index);
        return (PtxAddress){PTX_ZERO, symbol->address, MEMORY_SHARED};
    case PTX_SYMBOL_GLOBAL:
    case PTX_SYMBOL_FUNCTION: return (PtxAddress){PTX_ZERO, symbol->address, MEMORY_GLOBAL};
    default: ptx_refuse(reader, "'%s' has no address", symbol->name->text);
    }
}

/* The simulator has one multiprocessor, and runs one grid at a time. */
static bool accept_fixed_special(PtxReader *reader, PtxValue *value)
{
    static const struct {
        const char *name;
        uint32_t number;
    } specials[] = {{"WARP_SZ", PTX_LANES}, {"%smid", 0}, {"%nsmid", 1}, {"%nwarpid", 64}, {"%gridid", 1}};
    for (size_t i = 0; i < COUNT_OF(specials); i++) {
        if (ptx_accept(reader, specials[i].name)) {
            *value = ptx_constant(reader, specials[i].number);
            return true;
        }
    }
    return false;
}

/* After a variable's name: `[2]` counts elements, and `+8` bytes. */
static PtxAddress read_variable_address(PtxReader *reader, const PtxSymbol *symbol)
{
    PtxAddress address = address_of(reader, symbol);
    if (ptx_accept(reader, "[")) {
        uint32_t element_bytes = ptx_type_bits(symbol->type) / 8;
        PtxOperand index;
        if (accept_register(reader, &index)) {
            Operation scale = {LANE_MULTIPLY_ADD, 3, PTX_U64, .result = PTX_U64};
            Operation extend = {LANE_CONVERT, 1, index.type.lane, .result = PTX_U64};
            ptx_emit_compute(reader, extend, PTX_TEMPORARY, &index.value);
            address.base =
                ptx_emit_compute(reader, scale, PTX_TEMPORARY,
                                 (PtxValue[]){PTX_TEMPORARY, ptx_constant(reader, element_bytes), address.base});
        } else {
            address.offset += ptx_read_literal(reader, PTX_U64) * element_bytes;
        }
        address.offset += ptx_read_offset(reader) * element_bytes;
        ptx_expect(reader, "]");
    }
    address.offset += ptx_read_offset(reader);
    return address;
}

static PtxOperand read_literal_operand(PtxReader *reader, LaneType type)
{
    bool is_negative = ptx_accept(reader, "-");
    PtxOperand literal = {.kind = reader->token.kind, .name = reader->token.name};
    literal.value = ptx_constant(reader, read_signed_literal(reader, type, is_negative));
    return literal;
}

PtxOperand ptx_read_unchecked_source(PtxReader *reader, LaneType type, PtxValue temporary)
{
    PtxOperand operand = {.value = temporary};
    if (ptx_accept(reader, "!")) {
        operand = ptx_read_unchecked_result(reader);
        ptx_check_operand(reader, operand, PTX_FLAG);
        operand.value = ptx_emit_binary(reader, LANE_XOR, temporary, operand.value, PTX_ALL_ONES);
        return operand;
    }
    if (reader->token.kind != PTX_TOKEN_WORD)
        return read_literal_operand(reader, type);
    if (accept_register(reader, &operand)) {
        if (ptx_at(reader, "+") && !lane_type_is_float(type))
            operand.value = ptx_emit_binary(reader, LANE_ADD, temporary, operand.value,
                                            ptx_constant(reader, ptx_read_offset(reader)));
        return operand;
    }
    if (accept_special(reader, temporary) || accept_fixed_special(reader, &operand.value))
        return operand;

    PtxAddress address = read_variable_address(reader, ptx_expect_symbol(reader));
    operand.value = ptx_constant(reader, address.offset);
    if (address.base != PTX_ZERO)
        operand.value = ptx_emit_binary(reader, LANE_ADD, temporary, address.base, operand.value);
    return operand;
}

PtxValue ptx_read_source(PtxReader *reader, PtxType type, PtxValue temporary)
{
    PtxOperand operand = ptx_read_unchecked_source(reader, type.lane, temporary);
    ptx_check_operand(reader, operand, type);
    return operand.value;
}

void ptx_read_register_slots(PtxReader *reader, PtxSlots *slots)
{
    PtxOperand elements[PTX_MAX_VECTOR_LENGTH];
    uint32_t count = ptx_accept_vector(reader, elements);
    if (!count)
        elements[count++] = ptx_read_unchecked_result(reader);
    for (uint32_t i = 0; i < count; i++) {
        PtxSlot slot = {.size = (ptx_type_bits(elements[i].type) + 7) / 8, .value = elements[i].value};
        array_push(reader->arena, slots, slot);
    }
}

static PtxAddress read_register_address(PtxReader *reader, PtxOperand base, MemoryKind space)
{
    ptx_check_operand(reader, base, (PtxType){{NUMBER_UNSIGNED, 8}, .may_be_wider = true});
    PtxAddress address = {base.value, ptx_read_offset(reader), space};
    if (ptx_type_bits(base.type) == 64)
        return address;
    ptx_emit_binary(reader, LANE_ADD, PTX_TEMPORARY, address.base, ptx_constant(reader, address.offset));
    ptx_emit_binary(reader, LANE_AND, PTX_TEMPORARY, PTX_TEMPORARY, ptx_constant(reader, UINT32_MAX));
    return (PtxAddress){PTX_TEMPORARY, 0, space};
}

PtxAddress ptx_read_address(PtxReader *reader, MemoryKind space, bool is_parameter)
{
    if (is_parameter)
        space = reader->function->is_kernel ? MEMORY_GLOBAL : MEMORY_PRIVATE;
    PtxAddress address = {PTX_ZERO, 0, space};
    PtxOperand base;
    /* An array's element needs no brackets around it. */
    bool has_brackets = ptx_accept(reader, "[");
    if (has_brackets && reader->token.kind != PTX_TOKEN_WORD) {
        address.offset = ptx_read_literal(reader, PTX_U64);
        address.offset += ptx_read_offset(reader);
    } else if (has_brackets && accept_register(reader, &base)) {
        address = read_register_address(reader, base, space);
    } else {
        const PtxSymbol *symbol = ptx_expect_symbol(reader);
        address = read_variable_address(reader, symbol);
        if (address.space != space && space != MEMORY_GENERIC && !is_parameter)
            ptx_refuse(reader, "'%s' is in another state space than the instruction names", symbol->name->text);
    }
    if (has_brackets)
        ptx_expect(reader, "]");
    return address;
}
