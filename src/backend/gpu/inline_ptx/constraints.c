/* The operands of inline PTX, and their constraints. */
#include "backend/gpu/inline_ptx.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool is_immediate_constraint(const char *constraint)
{
    return strcmp(constraint, "n") == 0 || strcmp(constraint, "i") == 0;
}

/* 0 if the constraint names no register. */
static uint32_t register_bytes(const Assembly *assembly, const char *constraint)
{
    if (isdigit((unsigned char)constraint[0])) {
        uint64_t tied = strtoul(constraint, NULL, 10);
        bool is_output = tied < assembly->operands.count && assembly->operands.at[tied].is_output;
        return is_output ? type_size(assembly->operands.at[tied].type) : 0;
    }
    constraint += strspn(constraint, "=&");
    switch (strlen(constraint) == 1 ? constraint[0] : 0) {
    case 'h': return 2;
    case 'r':
    case 'f': return 4;
    case 'l':
    case 'd': return 8;
    default: return 0;
    }
}

static bool names_missing_operand(const Assembly *assembly)
{
    for (const char *at = strchr(assembly->text, '%'); at && at[1]; at = strchr(at + 2, '%')) {
        if (isdigit((unsigned char)at[1]) && strtoul(at + 1, NULL, 10) >= assembly->operands.count)
            return true;
    }
    return false;
}

/* Stored IR may lack the description. */
static bool describes_instruction(const Assembly *assembly, const Function *fn, Value value)
{
    uint32_t inputs = 0;
    for (uint32_t i = 0; i < assembly->operands.count; i++)
        inputs += !assembly->operands.at[i].is_output || assembly->operands.at[i].is_indirect;
    return inputs == operand_count(fn, value) &&
           (inputs == assembly->operands.count) == (type_of(fn, value) == TYPE_VOID);
}

const char *inline_ptx_operand_fault(const Function *fn, Value value)
{
    const Assembly *assembly = fn->module->assemblies.at[inst_of(fn, value)->detail];
    uint32_t inputs = 0;
    if (!describes_instruction(assembly, fn, value))
        return "inline assembly whose operands are unknown cannot be used";
    for (uint32_t i = 0; i < assembly->operands.count; i++) {
        const AsmOperand *described = &assembly->operands.at[i];
        Value input = described->is_output ? NO_VALUE : operand(fn, value, inputs++);
        uint32_t bytes = register_bytes(assembly, described->constraint);
        if (input && is_immediate_constraint(described->constraint)) {
            if (!is_const(fn, input))
                return "an 'n' operand of inline assembly must be a constant";
        } else if (!bytes || described->is_indirect) {
            return "inline assembly takes only the constraints h, r, l, f, d and n";
        } else if (type_lanes(described->type) > 1 || type_size(described->type) != bytes) {
            return "an operand of inline assembly must be a scalar of its constraint's size";
        }
    }
    return names_missing_operand(assembly) ? "inline assembly cannot name an operand that it lacks" : NULL;
}
