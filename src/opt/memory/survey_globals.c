/* What the whole module shows about its local variables: one that is only ever loaded from is a constant, and one that
 * is only addressed directly cannot be reached through a pointer from elsewhere.
 *
 * Needs:  promoted slots, so that addresses are seen where they are used.
 * Cost:   linear in the module. */
#include "opt/pass.h"

/* A large variable that is all zero would only move from no space in the file to a lot. */
enum { LARGEST_BLANK_CONSTANT = 256 };

typedef enum { USE_READS, USE_WRITES, USE_LEAKS } Use;

static bool is_candidate(const Global *global)
{
    uint32_t excluded =
        ATTR_USED | ATTR_CONSTANT | ATTR_THREAD_LOCAL | ATTR_UNINITIALIZED | ATTR_DECLARE_TARGET | ATTR_TARGET_LINK;
    return global->kind == GLOBAL_VARIABLE && global->is_defined && global_is_local(global) && !global->section &&
           !(global->attributes & excluded);
}

static Use use_of(const Function *fn, Value user, uint32_t position)
{
    Opcode op = op_of(fn, user);
    if (op == OP_PTR_ADD || op == OP_ICMP)
        return USE_READS;
    bool is_source = op == OP_LOAD || ((op == OP_MEMCPY || op == OP_MEMMOVE) && position == 1);
    if (is_source && access_is_plain(inst_of(fn, user)->access))
        return USE_READS;
    return is_source || (opcode_has(op, TRAIT_ACCESS) && position == 0) ? USE_WRITES : USE_LEAKS;
}

static bool names_candidate(const Function *fn)
{
    for (uint32_t i = 0; i < fn->constant_capacity; i++) {
        if (op_of(fn, fn->constants[i]) == OP_GLOBAL && is_candidate(global_of(fn, fn->constants[i])))
            return true;
    }
    return false;
}

static void note_uses(const Function *fn, uint8_t *uses, Arena *arena)
{
    Global **roots = arena_zeroed(arena, Global *, fn->value_count);
    BlockArray order = reverse_postorder(fn, arena);
    /* Only a phi can use an address before it is seen, so phis wait for a second round. */
    for (uint32_t step = 0; step < 2 * order.count; step++) {
        for_each_value (fn, order.at[step % order.count], value) {
            if (step >= order.count && op_of(fn, value) != OP_PHI)
                break;
            ValueList operands = operands_of(fn, value);
            for (uint32_t i = 0; i < operands.count; i++) {
                Global *root =
                    op_of(fn, operands.at[i]) == OP_GLOBAL ? global_of(fn, operands.at[i]) : roots[operands.at[i]];
                if (root && op_of(fn, value) == OP_PTR_ADD)
                    roots[value] = root;
                else if (root)
                    uses[root->id] = (uint8_t)max_u32(uses[root->id], use_of(fn, value, i));
            }
        }
    }
}

void survey_globals(Module *module)
{
    if (target_is_gpu(module->target) || module->file_assembly.count)
        return;
    Arena arena = arena_make(module->arena->pool), scratch = arena_make(module->arena->pool);
    uint8_t *uses = arena_zeroed(&arena, uint8_t, module->globals.count);
    for_each_global (module, global) {
        for (uint32_t i = 0; i < global->addresses.count; i++)
            uses[global->addresses.at[i].target->id] = USE_LEAKS;
        if (global->aliasee)
            uses[global->aliasee->id] = USE_LEAKS;
        if (global->body && names_candidate(global->body))
            note_uses(global->body, uses, &scratch);
        arena_release(&scratch);
    }
    for_each_global (module, global) {
        if (!is_candidate(global))
            continue;
        global->has_hidden_address = uses[global->id] != USE_LEAKS;
        if (uses[global->id] == USE_READS && global->size - global->data.size <= LARGEST_BLANK_CONSTANT)
            global->attributes |= ATTR_CONSTANT;
    }
    arena_release(&arena);
}
