/* Calls to the support routines, by the names that libgcc gave them: a verb, the operands' modes, and an ending. */
#include "backend/legalize/rules.h"

#include <assert.h>

static const char *mode_of(Type type)
{
    static const char *const modes[] = {[TYPE_I64] = "di", [TYPE_I128] = "ti", [TYPE_F16] = "hf", [TYPE_F32] = "sf",
                                        [TYPE_F64] = "df", [TYPE_F80] = "xf",  [TYPE_F128] = "tf"};
    assert(type < COUNT_OF(modes) && modes[type]);
    return modes[type];
}

Value build_support_call(Builder *b, Opcode op, Type result, ValueList operands)
{
    static const struct {
        const char *verb, *ending;
    } routines[OPCODE_COUNT] = {
        [OP_SDIV] = {"div", "3"},      [OP_UDIV] = {"udiv", "3"},     [OP_SREM] = {"mod", "3"},
        [OP_UREM] = {"umod", "3"},     [OP_FADD] = {"add", "3"},      [OP_FSUB] = {"sub", "3"},
        [OP_FMUL] = {"mul", "3"},      [OP_FDIV] = {"div", "3"},      [OP_FPEXT] = {"extend", "2"},
        [OP_FPTRUNC] = {"trunc", "2"}, [OP_FPTOSI] = {"fix", ""},     [OP_FPTOUI] = {"fixuns", ""},
        [OP_SITOFP] = {"float", ""},   [OP_UITOFP] = {"floatun", ""},
    };
    assert(routines[op].verb);
    const char *from = opcode_has(op, TRAIT_CONVERSION) ? mode_of(type_of(b->fn, operands.at[0])) : "";
    const char *name =
        arena_printf(&b->fn->arena, "__%s%s%s%s", routines[op].verb, from, mode_of(result), routines[op].ending);
    return build_call_named(b, name, result, operands);
}
