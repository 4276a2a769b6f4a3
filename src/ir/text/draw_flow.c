/* A function's control flow in Graphviz's language. */
#include "ir/text/printer.h"
#include "ir/text/text.h"

static void print_label_text(Buffer *out, Bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (text.at[i] == '"' || text.at[i] == '\\' || text.at[i] == '\n')
            buffer_u8(out, '\\');
        buffer_u8(out, text.at[i] == '\n' ? 'l' : text.at[i]);
    }
}

void draw_flow(const Function *fn, Buffer *out)
{
    Arena scratch = scratch_arena(fn);
    Buffer text = buffer_make(&scratch);
    buffer_puts(out, "digraph {\n  node [shape=box, fontname=monospace];\n");
    for_each_block (fn, block) {
        text.size = 0;
        print_ir(&text, fn, "b%u:\n", block);
        for_each_value (fn, block, value)
            print_instruction(&text, fn, value);
        print_ir(out, fn, "  b%u [label=\"", block);
        print_label_text(out, buffer_bytes(&text));
        buffer_puts(out, "\"];\n");

        BlockArray successors = successors_of(fn, block);
        bool is_branch = op_of(fn, terminator_of(fn, block)) == OP_BRANCH;
        for (uint32_t i = 0; i < successors.count; i++)
            print_ir(out, fn, "  b%u -> b%u%s;\n", block, successors.at[i],
                     !is_branch ? ""
                     : i        ? " [label=false]"
                                : " [label=true]");
    }
    buffer_puts(out, "}\n");
    arena_release(&scratch);
}
