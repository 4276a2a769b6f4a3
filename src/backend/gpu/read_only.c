/* Marks a kernel's loads of memory that nothing writes while it runs, which may use a GPU's read-only or scalar cache.
 *
 * Method: every thread of a launch has the same arguments, so memory read through a restrict argument is written, if at
 *         all, only through pointers derived from it. If those are only ever loaded from or compared, it is constant.
 * Cost:   a walk for each level of loop nesting. */
#include "backend/gpu/gpu.h"
#include "ir/cfg.h"

/* A set of arguments has a bit for each of the first ones; the last bit stands for any other origin. */
enum { TRACKED_ARGUMENTS = 63 };
static const uint64_t other_origin = (uint64_t)1 << TRACKED_ARGUMENTS;

static bool derives_pointer(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    return is_pointer(type_of(fn, value)) &&
           (op == OP_PTR_ADD || op == OP_SPACE_CAST || op == OP_SELECT || op == OP_PHI);
}

static uint64_t origins_of_operands(const Function *fn, const uint64_t *origins, Value value)
{
    uint64_t found = 0;
    ValueList operands = operands_of(fn, value);
    for (uint32_t i = 0; i < operands.count; i++)
        found |= is_pointer(type_of(fn, operands.at[i])) ? origins[operands.at[i]] : 0;
    return found;
}

static uint64_t *find_origins(const Function *fn, Arena *arena)
{
    uint64_t *origins = arena_uninitialized(arena, uint64_t, fn->value_count);
    for (Value value = 0; value < fn->value_count; value++)
        origins[value] = derives_pointer(fn, value) ? 0 : other_origin;
    for (uint32_t i = 0; i < min_u32(fn->params.count, TRACKED_ARGUMENTS); i++) {
        if (fn->global->signature->params[i].attributes & PARAM_NOALIAS)
            origins[fn->params.at[i]] = (uint64_t)1 << i;
    }
    BlockArray order = reverse_postorder(fn, arena);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = 0; i < order.count; i++) {
            for_each_value (fn, order.at[i], value) {
                uint64_t found = derives_pointer(fn, value) ? origins_of_operands(fn, origins, value) : other_origin;
                has_changed |= found != origins[value];
                origins[value] = found;
            }
        }
    }
    return origins;
}

bool mark_read_only_loads(Function *fn)
{
    if (!function_has(fn, ATTR_KERNEL))
        return false;
    Arena scratch = scratch_arena(fn);
    const uint64_t *origins = find_origins(fn, &scratch);
    uint64_t writable = other_origin;
    bool has_changed = false;

    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (!derives_pointer(fn, value) && !is_plain_load(fn, value) && op_of(fn, value) != OP_ICMP)
                writable |= origins_of_operands(fn, origins, value);
        }
    }
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            if (is_plain_load(fn, value) && !(origins[operand(fn, value, 0)] & writable)) {
                inst_of(fn, value)->flags |= FLAG_INVARIANT;
                has_changed = true;
            }
        }
    }
    arena_release(&scratch);
    return has_changed;
}
