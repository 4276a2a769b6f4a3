/* Stack checks: a card does not notice when a thread outgrows its stack, so a kernel that could do so checks.
 *
 * Needs:  the kernel, before the library is linked.
 * Method: the kernel notes where its stack starts. Each alloca, and one function in each cycle of calls, first
 *         compares the distance from there with what the launch allows. The launch reserves more than it allows, for
 *         the fixed frames that lie between one check and the next.
 * Cost:   linear. */
#include "ir/analysis/stack_use.h"
#include "parallel/omp/calls.h"
#include "parallel/omp/gpu.h"

static Value stack_position(Builder *b)
{
    return build_reinterpret(b, TYPE_I64, build_inst(b, (Inst){.op = OP_STACK_SAVE, .type = TYPE_PTR}, NO_VALUES));
}

static Builder builder_at_start(Function *fn)
{
    Builder b = builder_before(fn, first_value(fn, ENTRY_BLOCK));
    b.loc = fn->global->loc;
    return b;
}

static void check_room(Builder b, Value size, uint64_t align)
{
    omp_build_operation(&b, "check_stack", TYPE_VOID,
                        VALUES(stack_position(&b), size, const_bits(b.fn, TYPE_I64, align)));
}

static bool check_function(Function *fn, bool is_recursive)
{
    bool has_checks = is_recursive;
    if (is_recursive)
        check_room(builder_at_start(fn), const_bits(fn, TYPE_I64, 0), 0);
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (op_of(fn, value) != OP_ALLOCA)
                continue;
            check_room(builder_before(fn, value), operand(fn, value, 0), 1U << inst_of(fn, value)->detail);
            has_checks = true;
        }
    }
    return has_checks;
}

void omp_check_stack(Module *module)
{
    Arena scratch = arena_make(module->arena->pool);
    const bool *is_recursive = find_recursion(module, &scratch);
    bool has_checks = false;
    for_each_function (module, fn)
        has_checks |= check_function(fn, is_recursive[fn->global->id]);
    for_each_function (module, fn) {
        if (!has_checks || !function_has(fn, ATTR_KERNEL))
            continue;
        Builder b = builder_at_start(fn);
        omp_build_operation(&b, "note_stack_start", TYPE_VOID, VALUES(stack_position(&b)));
    }
    arena_release(&scratch);
}
