/* A local variable that the module only ever loads from is a constant.
 *
 * Needs:  promoted slots, so that addresses are seen where they are used.
 * Cost:   linear in the module. */
#include "opt/pass.h"

/* A large variable that is all zero would only move from no space in the file to a lot. */
enum { LARGEST_BLANK_CONSTANT = 256 };

static bool is_candidate(const Global *global)
{
    uint32_t excluded =
        ATTR_USED | ATTR_CONSTANT | ATTR_THREAD_LOCAL | ATTR_UNINITIALIZED | ATTR_DECLARE_TARGET | ATTR_TARGET_LINK;
    return global->kind == GLOBAL_VARIABLE && global->is_defined && global_is_local(global) && !global->section &&
           !(global->attributes & excluded) && global->size - global->data.size <= LARGEST_BLANK_CONSTANT;
}

static bool only_reads(const Function *fn, Value user, uint32_t position)
{
    Opcode op = op_of(fn, user);
    if (op == OP_LOAD || ((op == OP_MEMCPY || op == OP_MEMMOVE) && position == 1))
        return access_is_plain(inst_of(fn, user)->access);
    return op == OP_PTR_ADD || op == OP_ICMP;
}

static void note_uses(const Function *fn, BitSet is_changeable)
{
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            ValueList operands = operands_of(fn, value);
            for (uint32_t i = 0; i < operands.count; i++) {
                Value root = operands.at[i];
                if (!is_pointer(type_of(fn, root)) || only_reads(fn, value, i))
                    continue;
                while (op_of(fn, root) == OP_PTR_ADD)
                    root = left_of(fn, root);
                if (op_of(fn, root) == OP_GLOBAL)
                    bitset_add(is_changeable, global_of(fn, root)->id);
            }
        }
    }
}

void find_constant_globals(Module *module)
{
    if (target_is_gpu(module->target) || module->file_assembly.count)
        return;
    Arena arena = arena_make(module->arena->pool);
    BitSet is_changeable = bitset_make(&arena, module->globals.count);
    bool has_candidate = false;
    for_each_global (module, global) {
        has_candidate |= is_candidate(global);
        for (uint32_t i = 0; i < global->addresses.count; i++)
            bitset_add(is_changeable, global->addresses.at[i].target->id);
        if (global->aliasee)
            bitset_add(is_changeable, global->aliasee->id);
    }
    for (Function *fn = has_candidate ? next_function(module, 0) : NULL; fn;
         fn = next_function(module, fn->global->id + 1))
        note_uses(fn, is_changeable);
    for_each_global (module, global) {
        if (is_candidate(global) && !bitset_has(is_changeable, global->id))
            global->attributes |= ATTR_CONSTANT;
    }
    arena_release(&arena);
}
