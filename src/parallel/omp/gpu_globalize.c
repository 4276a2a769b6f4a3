/* Globalization: a thread's stack is invisible to other threads, so the locals that a team's main thread may share with
 * its workers move to the team's stack.
 *
 * Needs:  an optimized function that may start a parallel region; the fewer slots are left, the fewer move.
 * Method: an object escapes if its address, or one derived from it, is used as anything but the place of an access.
 *         The slots that escape become one frame, which every return pops. If workers run the function too, they keep
 *         using their own stacks, since their regions have no other threads.
 * Cost:   linear. */
#include "ir/affine/form.h"
#include "parallel/omp/calls.h"
#include "parallel/omp/gpu.h"

bool omp_is_place_of_access(Opcode op, uint32_t position)
{
    if (op == OP_MEMCPY || op == OP_MEMMOVE || op == OP_ICMP)
        return true;
    return position == 0 && (op == OP_LOAD || op == OP_STORE || op == OP_MEMSET || op == OP_PTR_ADD ||
                             op == OP_SLOT_BEGIN || op == OP_SLOT_END || op == OP_VA_START || op == OP_VA_ARG);
}

/* Of the operations, only a fork hands an address to other threads. */
static bool keeps_to_itself(const Function *fn, Value value, uint32_t position)
{
    if (op_of(fn, value) != OP_CALL)
        return omp_is_place_of_access(op_of(fn, value), position);
    if (position && signature_of(fn, value)->params[position - 1].passing == PASS_BY_VALUE)
        return true;
    return omp_called_operation(fn, value) && omp_fork_of(fn, value) == NOT_A_FORK &&
           !omp_traits_of_call(fn, value).starts_task;
}

static bool *find_escapes(const Function *fn, Arena *arena)
{
    bool *escapes = arena_zeroed(arena, bool, fn->value_count);
    for_each_block (fn, block) {
        for_each_value (fn, block, value) {
            for (uint32_t i = 0; i < operand_count(fn, value); i++) {
                Value object = operand(fn, value, i);
                if (is_pointer(type_of(fn, object)) && !keeps_to_itself(fn, value, i))
                    escapes[address_root(fn, object)] = true;
            }
        }
    }
    return escapes;
}

typedef struct Globalizer {
    Function *fn;
    Value is_main; /* an i1 */
    const bool *escapes;
} Globalizer;

static Value push(Builder *b, Value size, uint64_t align)
{
    return omp_build_operation(b, "push_team_stack", TYPE_PTR, VALUES(size, const_bits(b->fn, TYPE_I64, align)));
}

/* Gives the main thread's object, and any other thread a slot in place of the one that it had. */
static Value choose_object(const Globalizer *globalizer, Builder *b, Value shared, uint64_t size, uint32_t align)
{
    return is_const(b->fn, globalizer->is_main)
               ? shared
               : build_select(b, globalizer->is_main, shared, add_slot(b->fn, size, align));
}

static void move_slots(const Globalizer *globalizer, Builder *b)
{
    Function *fn = globalizer->fn;
    uint32_t slot_count = fn->slots.count;
    uint64_t size = 0, frame_align = 1;
    for (uint32_t i = 0; i < slot_count; i++) {
        Value slot = fn->slots.at[i];
        if (op_of(fn, slot) == OP_SLOT && globalizer->escapes[slot]) {
            size = align_up(size, 1U << inst_of(fn, slot)->detail) + immediate_of(fn, slot);
            frame_align = max_u64(frame_align, 1U << inst_of(fn, slot)->detail);
        }
    }
    Value frame = size ? push(b, const_bits(fn, TYPE_I64, size), frame_align) : NO_VALUE;
    for (uint64_t i = 0, offset = 0; frame && i < slot_count; i++) {
        Value slot = fn->slots.at[i];
        if (op_of(fn, slot) != OP_SLOT || !globalizer->escapes[slot])
            continue;
        uint32_t align = 1U << inst_of(fn, slot)->detail;
        offset = align_up(offset, align);
        Value shared = build_ptr_add(b, frame, const_bits(fn, TYPE_I64, offset), 0);
        offset += size = immediate_of(fn, slot);
        replace_value(fn, slot, choose_object(globalizer, b, shared, size, align));
    }
}

/* An aggregate that is passed by value, or a result that is being built, is in memory that its caller chose. */
static void move_parameters(const Globalizer *globalizer, Builder *b, Value first)
{
    Function *fn = globalizer->fn;
    for (uint32_t i = 0; i < fn->params.count; i++) {
        const Param *param = &fn->global->signature->params[i];
        Value own = fn->params.at[i];
        if (param->passing != PASS_BY_VALUE || !globalizer->escapes[own])
            continue;
        Value shared = push(b, const_bits(fn, TYPE_I64, param->layout.size), param->layout.align);
        Value moved = choose_object(globalizer, b, shared, param->layout.size, param->layout.align);
        for_each_block (fn, block) {
            for (Value value = block == ENTRY_BLOCK ? first : first_value(fn, block); value;
                 value = next_value(fn, value)) {
                for (uint32_t k = 0; k < operand_count(fn, value); k++)
                    set_operand(fn, value, k, operand(fn, value, k) == own ? moved : operand(fn, value, k));
            }
        }
        build_memcpy(b, moved, own, param->layout.size, param->layout.align);
    }
}

/* Every variable-length array moves, so that one mark says how far to pop. */
static void move_stack_operation(const Globalizer *globalizer, Value value)
{
    Function *fn = globalizer->fn;
    Builder b = builder_before(fn, value);
    Inst inst = *inst_of(fn, value);
    Value is_main = globalizer->is_main, input = operand_count(fn, value) ? operand(fn, value, 0) : NO_VALUE;
    Inst save = {.op = OP_STACK_SAVE, .type = TYPE_PTR};
    bool is_always_main = is_const(fn, is_main);
    if (inst.op == OP_STACK_RESTORE) {
        omp_build_operation(&b, "pop_team_stack", TYPE_VOID, VALUES(build_reinterpret(&b, TYPE_I64, input)));
        if (is_always_main)
            remove_value(fn, value);
        else
            set_operand(fn, value, 0, build_select(&b, is_main, build_inst(&b, save, NO_VALUES), input));
        return;
    }
    Value shared =
        inst.op == OP_ALLOCA
            ? push(&b, input, 1U << inst.detail)
            : build_reinterpret(&b, TYPE_PTR, omp_build_operation(&b, "team_stack_mark", TYPE_I64, NO_VALUES));
    if (!is_always_main && inst.op == OP_ALLOCA)
        shared =
            build_select(&b, is_main, shared,
                         build_inst(&b, inst, VALUES(build_select(&b, is_main, const_bits(fn, TYPE_I64, 0), input))));
    else if (!is_always_main)
        shared = build_select(&b, is_main, shared, build_inst(&b, save, NO_VALUES));
    replace_value(fn, value, shared);
}

void omp_globalize(Function *fn, bool workers_run_it_too)
{
    Arena scratch = scratch_arena(fn);
    Value first = first_value(fn, ENTRY_BLOCK), end = fn->value_count;
    Builder b = builder_before(fn, first);
    Globalizer globalizer = {fn, const_int(fn, TYPE_I1, 1), NULL};
    globalizer.escapes = find_escapes(fn, &scratch);
    if (workers_run_it_too)
        globalizer.is_main =
            build_compare_const(&b, ICMP_NE, omp_build_operation(&b, "is_main_thread", TYPE_I32, NO_VALUES), 0);
    Value mark = omp_build_operation(&b, "team_stack_mark", TYPE_I64, NO_VALUES);
    move_parameters(&globalizer, &b, first);
    move_slots(&globalizer, &b);

    for (Value value = 1; value < end; value++) {
        Opcode op = block_of(fn, value) ? op_of(fn, value) : OP_NONE;
        if (op == OP_ALLOCA || op == OP_STACK_SAVE || op == OP_STACK_RESTORE) {
            move_stack_operation(&globalizer, value);
        } else if ((op == OP_SLOT_BEGIN || op == OP_SLOT_END) && op_of(fn, operand(fn, value, 0)) != OP_SLOT) {
            remove_value(fn, value);
        } else if (op == OP_RETURN) {
            Builder at_return = builder_before(fn, value);
            omp_build_operation(&at_return, "pop_team_stack", TYPE_VOID, VALUES(mark));
        }
    }
    arena_release(&scratch);
}
