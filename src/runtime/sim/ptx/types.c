/* PTX's types, and which operands suit them. The rules are those that ptxas applies. */
#include "runtime/sim/ptx/reader.h"

#include <stdlib.h>
#include <string.h>

static NumberKind kind_of_letter(char letter)
{
    if (letter == 'f')
        return NUMBER_FLOAT;
    return letter == 's' ? NUMBER_SIGNED : NUMBER_UNSIGNED;
}

bool ptx_type_named(const char *spelling, PtxType *type)
{
    if (strcmp(spelling, ".pred") == 0) {
        *type = PTX_FLAG;
        return true;
    }
    bool is_bfloat = strncmp(spelling, ".bf", 3) == 0;
    if (spelling[0] != '.' || !spelling[1] || !strchr("busf", spelling[1]))
        return false;
    char *end;
    unsigned long bits = strtoul(spelling + 2 + is_bfloat, &end, 10);
    NumberKind kind = is_bfloat ? NUMBER_BFLOAT : kind_of_letter(spelling[1]);
    *type = (PtxType){{(uint8_t)kind, (uint8_t)bits},
                      .paired = bits == 16 && strcmp(end, "x2") == 0,
                      .is_untyped = spelling[1] == 'b' && !is_bfloat};
    return (!*end || type->paired) && is_power_of_two(bits) && bits >= (kind >= NUMBER_FLOAT ? 16 : 8) &&
           bits <= (is_bfloat ? 16 : 64);
}

static bool is_predicate(PtxType type)
{
    return type.lane.bits == 1;
}

static PtxTypeSet type_set(PtxType type)
{
    static const PtxTypeSet bytes[] = {[NUMBER_UNSIGNED] = PTX_U8_TYPE,
                                       [NUMBER_SIGNED] = PTX_S8_TYPE,
                                       [NUMBER_FLOAT] = PTX_F16_TYPE >> 1,
                                       [NUMBER_BFLOAT] = PTX_F16_TYPE >> 1};
    if (is_predicate(type))
        return PTX_PREDICATE_TYPE;
    if (type.paired && type.is_untyped)
        return 0;
    if (type.paired && !lane_type_is_float(type.lane))
        return PTX_INTEGER_PAIR_TYPES;
    if (type.paired)
        return PTX_HALF_PAIR_TYPES;
    return (type.is_untyped ? PTX_B8_TYPE : bytes[type.lane.kind]) << log2_floor(type.lane.bits / 8);
}

static const char *type_text(PtxReader *reader, PtxType type)
{
    static const char *const letters[] = {
        [NUMBER_UNSIGNED] = "u", [NUMBER_SIGNED] = "s", [NUMBER_FLOAT] = "f", [NUMBER_BFLOAT] = "bf"};
    if (is_predicate(type))
        return ".pred";
    return arena_printf(&reader->scratch, ".%s%u%s", type.is_untyped ? "b" : letters[type.lane.kind], type.lane.bits,
                        type.paired ? "x2" : "");
}

static bool register_suits(PtxType held, PtxType wanted)
{
    if (is_predicate(held) || is_predicate(wanted))
        return is_predicate(held) && is_predicate(wanted);
    if (ptx_type_bits(held) < ptx_type_bits(wanted) ||
        (ptx_type_bits(held) > ptx_type_bits(wanted) && !wanted.may_be_wider))
        return false;
    if (held.is_untyped || wanted.is_untyped)
        return true;
    if (lane_type_is_float(wanted.lane))
        return held.lane.kind == wanted.lane.kind && held.lane.bits == wanted.lane.bits && held.paired == wanted.paired;
    /* A pair of halves passes for an integer. */
    return held.paired || (!lane_type_is_float(held.lane) && !wanted.paired);
}

static bool literal_suits(PtxTokenKind literal, PtxType wanted)
{
    if (literal == PTX_TOKEN_INTEGER)
        return !lane_type_is_float(wanted.lane) && !wanted.paired;
    if (wanted.is_untyped)
        return wanted.lane.bits == (literal == PTX_TOKEN_FLOAT32 ? 32 : 64);
    return wanted.lane.kind == NUMBER_FLOAT && wanted.lane.bits >= 32;
}

void ptx_check_operand(PtxReader *reader, PtxOperand operand, PtxType wanted)
{
    if (operand.kind == PTX_TOKEN_WORD && !register_suits(operand.type, wanted))
        ptx_refuse(reader, "'%s' needs an operand of type %s, but '%s' is %s", reader->mnemonic,
                   type_text(reader, wanted), operand.name->text, type_text(reader, operand.type));
    bool is_literal = operand.kind != PTX_TOKEN_WORD && operand.kind != PTX_TOKEN_END;
    if (is_literal && !literal_suits(operand.kind, wanted))
        ptx_refuse(reader, "'%s' needs an operand of type %s, not '%s'", reader->mnemonic, type_text(reader, wanted),
                   operand.name->text);
}

/* In braces, a constant of any kind passes for bits. */
void ptx_check_elements(PtxReader *reader, const PtxOperand *elements, uint32_t count, PtxType wanted)
{
    uint32_t register_bits = 0;
    for (const PtxOperand *element = elements; element < elements + count; element++) {
        if (element->kind == PTX_TOKEN_WORD || !wanted.is_untyped)
            ptx_check_operand(reader, *element, wanted);
        if (element->kind != PTX_TOKEN_WORD)
            continue;
        if (register_bits && register_bits != ptx_type_bits(element->type))
            ptx_refuse(reader, "the registers of a vector differ in size");
        register_bits = ptx_type_bits(element->type);
    }
}

void ptx_check_instruction_type(PtxReader *reader, PtxType type, PtxTypeSet allowed)
{
    if (!(type_set(type) & allowed))
        ptx_refuse(reader, "'%s' does not take the type %s", reader->mnemonic, type_text(reader, type));
}
