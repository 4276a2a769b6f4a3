/* Landing pads: the code that runs a function's cleanups while an exception or a cancelled thread unwinds it.
 *
 * Needs:  markers that nest along every path, as the scopes of C do.
 * Method: a walk over the blocks finds the innermost cleanup that is owed at the start of each; emission follows the
 *         markers from there. A pad calls its cleanup and goes on to the pad of the one around it, and the outermost
 *         resumes the unwinding. No pad is in the flow graph: they read only the frame.
 * Cost:   linear, and nothing in a function without cleanups. */
#include "backend/x86/emit/emit.h"

static uint32_t cleanup_after(Emitter *emitter, uint32_t owed, const MachineInstruction *instruction)
{
    Cleanups *cleanups = &emitter->cleanups;
    if (x86_opcode_of(instruction) == PSEUDO_CLEANUP_END)
        return cleanups->all.at[owed].outer;
    if (x86_opcode_of(instruction) != PSEUDO_CLEANUP_BEGIN)
        return owed;

    /* Unrolling and jump threading copy markers, and the copies share a pad. */
    uint32_t slot = instruction->operands[0].index;
    MapValue *known = map_slot(emitter->assembler.arena, &cleanups->by_slot, pair_key(slot + 1, owed));
    if (!known->number) {
        known->number = cleanups->all.count;
        Cleanup added = {slot, instruction->operands[1].index, owed, x86_new_label(&emitter->assembler),
                         object_label(emitter->function->owner->object)};
        array_push(emitter->assembler.arena, &cleanups->all, added);
    }
    return (uint32_t)known->number;
}

void x86_find_cleanups(Emitter *emitter)
{
    const MachineFunction *fn = emitter->function->machine;
    Cleanups *cleanups = &emitter->cleanups;
    array_push(fn->arena, &cleanups->all, (Cleanup){0});
    cleanups->owed_on_entry = arena_zeroed(fn->arena, uint32_t, fn->blocks.count);
    BitSet is_seen = bitset_make(fn->arena, fn->blocks.count);
    IndexArray pending = {0};
    array_push(fn->arena, &pending, 0);
    while (pending.count) {
        uint32_t index = array_pop(&pending), owed = cleanups->owed_on_entry[index];
        const MachineBlock *block = &fn->blocks.at[index];
        for_each_instruction (block, instruction)
            owed = cleanup_after(emitter, owed, instruction);
        for (uint32_t i = 0; i < block->successors[EDGES_LINEAR].count; i++) {
            uint32_t next = block->successors[EDGES_LINEAR].at[i].block;
            if (bitset_has(is_seen, next))
                continue;
            bitset_add(is_seen, next);
            cleanups->owed_on_entry[next] = owed;
            array_push(fn->arena, &pending, next);
        }
    }
}

void x86_pass_cleanup_marker(Emitter *emitter, const MachineInstruction *marker)
{
    emitter->cleanups.owed = cleanup_after(emitter, emitter->cleanups.owed, marker);
}

void x86_put_call(Emitter *emitter, const X86Instruction *call, Reference callee)
{
    Assembler *assembler = &emitter->assembler;
    x86_put(assembler, call, callee);
    if (emitter->cleanups.owed)
        x86_note_landing_pad(assembler, emitter->cleanups.all.at[emitter->cleanups.owed].pad_symbol);
}

/* The unwinder leaves the exception in rax. */
static void put_landing_pad(Emitter *emitter, Cleanup cleanup)
{
    const X86Function *function = emitter->function;
    MachineOperand exception_slot = slot_operand(function->frame.exception_slot, 0),
                   slot = slot_operand(cleanup.slot, 0);
    X86Address exception = x86_frame_address(function, &exception_slot), holder = x86_frame_address(function, &slot);
    const X86Instruction call = {.opcode = X86_CALL};

    x86_bind_label(&emitter->assembler, cleanup.pad);
    x86_define_here(&emitter->assembler, cleanup.pad_symbol);
    x86_mark_indirect_target(emitter);
    PUT(emitter, X86_MOV_TO, .size = SIZE_64, .registers = {0, RAX}, .memory = true, .address = exception);
    PUT(emitter, X86_LEA, .size = SIZE_64, .registers = {RDI}, .memory = true, .address = holder);
    emitter->cleanups.owed = cleanup.outer;
    x86_put_call(emitter, &call, (Reference){cleanup.function, OPERAND_PLT});
    PUT(emitter, X86_MOV, .size = SIZE_64, .registers = {cleanup.outer ? RAX : RDI}, .memory = true,
        .address = exception);
    if (cleanup.outer) {
        x86_put_jump(&emitter->assembler, emitter->cleanups.all.at[cleanup.outer].pad);
        return;
    }
    Object *object = function->owner->object;
    SymbolId resume = object_symbol(object, intern_string(&object->context->names, "_Unwind_Resume"));
    x86_put(&emitter->assembler, &call, (Reference){resume, OPERAND_PLT});
}

void x86_put_landing_pads(Emitter *emitter)
{
    x86_describe_frame(emitter, true);
    for (uint32_t i = 1; i < emitter->cleanups.all.count; i++)
        put_landing_pad(emitter, emitter->cleanups.all.at[i]);
}
