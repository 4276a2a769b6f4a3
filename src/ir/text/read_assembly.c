/* Inline assembly, turned back from LLVM's notation to GCC's. */
#include "ir/text/reader.h"

#include <string.h>

static const char *gcc_template(Reader *r, const char *text)
{
    Buffer out = buffer_make(r->module->arena);
    for (; *text; text++) {
        size_t length = strcspn(text, "}"),
               digits = text[0] == '$' && text[1] == '{' ? strspn(text + 2, "0123456789") : 0;
        if (*text != '$') {
            buffer_printf(&out, *text == '%' ? "%%%c" : "%c", *text);
        } else if (text[1] == '{' && text[length]) {
            buffer_printf(&out, "%%%.*s%.*s", text[2 + digits] == ':', digits ? text + 3 + digits : "=", (int)digits,
                          text + 2);
            text += length;
        } else if (text[1] && strchr("$(|)", text[1])) {
            text++;
            buffer_u8(&out, *text == '(' ? '{' : *text == ')' ? '}' : (uint8_t)*text);
        } else {
            buffer_u8(&out, '%');
        }
    }
    return buffer_string(&out);
}

static const char *gcc_constraint(Reader *r, const char *constraint)
{
    static const char *const letters[][2] = {{"{ax}", "a"}, {"{bx}", "b"}, {"{cx}", "c"}, {"{dx}", "d"},
                                             {"{si}", "S"}, {"{di}", "D"}, {"{st}", "t"}, {"{st(1)}", "u"}};
    int prefix = (int)strspn(constraint, "=&");
    const char *rest = constraint + prefix + (constraint[prefix] == '*');
    for (size_t i = 0; i < COUNT_OF(letters); i++)
        rest = strcmp(rest, letters[i][0]) == 0 ? letters[i][1] : rest;
    return arena_printf(r->module->arena, "%.*s%s", prefix, constraint, rest);
}

static void add_clobber(Reader *r, Assembly *assembly, const char *constraint)
{
    const char *name = constraint + strspn(constraint, "~{");
    name = arena_printf(r->module->arena, "%.*s", (int)strcspn(name, "}"), name);
    /* clang adds these to every statement, and GCC has no names for them. */
    if (strcmp(name, "dirflag") != 0 && strcmp(name, "fpsr") != 0)
        array_push(r->module->arena, &assembly->clobbers, strcmp(name, "flags") == 0 ? "cc" : name);
}

Operand read_assembly(Reader *r, CallText *call)
{
    Module *module = r->module;
    Assembly *assembly = arena_new(module->arena, Assembly);
    assembly->is_volatile = accept_text(r, "sideeffect");
    accept_text(r, "alignstack");
    assembly->text = gcc_template(r, expect_lexeme(r, LEXEME_STRING, "an assembly template in AT&T syntax").name->text);
    expect_text(r, ",");
    char *constraints = arena_printf(r->arena, "%s", expect_lexeme(r, LEXEME_STRING, "constraints").name->text);
    read_arguments(r, call);

    Leaves results = leaves_of(r, call->result);
    ValueArray inputs = {0};
    uint32_t result_count = 0;
    for (const char *constraint; (constraint = strsep(&constraints, ",")) && *constraint;) {
        if (*constraint == '~') {
            add_clobber(r, assembly, constraint);
            continue;
        }
        AsmOperand added = {gcc_constraint(r, constraint), .is_output = *constraint == '=',
                            .is_indirect = strchr(constraint, '*')};
        bool is_result = added.is_output && !added.is_indirect;
        if (is_result ? result_count == results.count : inputs.count == call->arguments.count)
            refuse_at(r, call->callee.loc, "the assembly has more constraints than operands");
        if (!is_result)
            array_push(r->arena, &inputs, leaf_value(r, call->arguments.at[inputs.count]));
        added.type = is_result ? results.at[result_count++].type->leaf : type_of(r->fn, array_last(&inputs));
        array_push(module->arena, &assembly->operands, added);
    }
    if (result_count != results.count || inputs.count != call->arguments.count)
        refuse_at(r, call->callee.loc, "the assembly has more operands than constraints");
    array_push(module->arena, &module->assemblies, assembly);
    Type type = results.count > 1 ? TYPE_TUPLE : results.count ? results.at[0].type->leaf : TYPE_VOID;
    Inst inst = {.op = OP_ASM, .type = type, .detail = module->assemblies.count - 1};
    return results_operand(r, call->result, build_inst(&r->b, inst, (ValueList){inputs.at, inputs.count}));
}
