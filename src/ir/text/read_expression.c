/* Constant expressions that are more than an address plus a number. They run as instructions on entry. */
#include "ir/text/reader.h"

static bool at_arithmetic(const Reader *r)
{
    static const char *const words[] = {"add",  "sub",    "mul",   "sdiv", "udiv",   "srem",   "urem",
                                        "and",  "or",     "xor",   "shl",  "lshr",   "ashr",   "icmp",
                                        "zext", "select", "trunc", "sext", "sitofp", "uitofp", "extractelement"};
    return find_one_of(r, words, COUNT_OF(words)) >= 0;
}

bool at_computed_constant(const Reader *r)
{
    static const char *const wrappers[] = {"getelementptr", "bitcast", "addrspacecast", "ptrtoint", "inttoptr"};
    if (r->next.kind != LEXEME_WORD)
        return false;
    if (find_one_of(r, wrappers, COUNT_OF(wrappers)) < 0)
        return at_arithmetic(r);
    Reader ahead = *r;
    for (uint32_t depth = 0; ahead.next.kind != LEXEME_END; take_lexeme(&ahead)) {
        if (at_arithmetic(&ahead) || at_text(&ahead, "<"))
            return true;
        depth += at_text(&ahead, "(");
        if (at_text(&ahead, ")") && depth-- <= 1)
            break;
    }
    return false;
}

void open_operands(Reader *r)
{
    if (r->in_expression)
        expect_text(r, "(");
}

Operand read_computed_constant(Reader *r, TextType *type)
{
    Builder outer = r->b;
    bool was_in_expression = r->in_expression;
    enter_nesting(r);
    r->b = r->prologue;
    r->b.loc = r->next.loc;
    r->in_expression = true;

    Operand result = leaf_operand(r, type, leaf_value(r, read_instruction(r)));
    expect_text(r, ")");

    r->in_expression = was_in_expression;
    r->b = outer;
    r->depth--;
    return result;
}
