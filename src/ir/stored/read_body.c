/* Reading a function's body from an image. The verifier judges what the checks here do not. */
#include "ir/cfg.h"
#include "ir/intrinsics/intrinsic.h"
#include "ir/stored/format.h"
#include "ir/stored/image.h"
#include "ir/verify.h"

enum { MAX_BLOCKS_PER_BYTE = 64, MAX_SLOT_ALIGN_LOG2 = 30 };

typedef struct BodyReader {
    StoredImage *image;
    Function *fn;
    Arena *scratch;
    ValueArray values; /* parameters, slots, then instructions */
    ValueArray operands;
    SourceLoc loc;
} BodyReader;

static Block checked_block(BodyReader *r, uint64_t number)
{
    if (!number || number >= r->fn->blocks.count)
        refuse_image(r->image);
    return (Block)number;
}

static Value generic_address(BodyReader *r, const Global *global, int64_t offset)
{
    Value address = const_global(r->fn, global, offset);
    if (type_of(r->fn, address) == TYPE_PTR)
        return address;
    Value cast =
        add_inst(r->fn, (Inst){.op = OP_SPACE_CAST, .flags = FLAG_NONNULL, .type = TYPE_PTR}, VALUES(address), r->loc);
    place_value(r->fn, cast, ENTRY_BLOCK, first_value(r->fn, ENTRY_BLOCK));
    return cast;
}

static Value take_constant(BodyReader *r, StoredOperand kind, Type type)
{
    if (!element_bits(type) || (kind == STORED_CONST && element_bits(type) > 64))
        refuse_image(r->image);
    if (kind != STORED_WIDE_CONST)
        return kind == STORED_CONST ? const_bits(r->fn, type, take_number(r->image)) : const_undef(r->fn, type);
    Bytes bytes = take_bytes(r->image);
    if (bytes.size != wide_const_size(type))
        refuse_image(r->image);
    return const_from_bytes(r->fn, type, bytes.at);
}

static Value take_operand(BodyReader *r)
{
    uint64_t word = take_number(r->image), number = word >> STORED_OPERAND_BITS;
    StoredOperand kind = (StoredOperand)(word & low_bits_mask(STORED_OPERAND_BITS));
    switch (kind) {
    case STORED_VALUE:
        if (!number || number > r->values.count)
            refuse_image(r->image);
        return r->values.at[r->values.count - number];
    case STORED_CONST:
    case STORED_WIDE_CONST:
    case STORED_UNDEF: return take_constant(r, kind, checked_type(r->image, number));
    case STORED_GLOBAL: {
        const Global *global = stored_global(r->image, number);
        return generic_address(r, global, (int64_t)take_number(r->image));
    }
    case STORED_BLOCK_ADDRESS: return const_block_address(r->fn, checked_block(r, number));
    default: refuse_image(r->image);
    }
}

static Opcode take_opcode(BodyReader *r)
{
    return (Opcode)stored_opcodes[take_below(r->image, stored_opcode_count)];
}

static void take_assembly_operands(StoredImage *image, Arena *arena, Assembly *assembly)
{
    assembly->is_volatile = take_below(image, 2);
    for (uint32_t count = take_count(image); count; count--) {
        AsmOperand described = {.constraint = take_name(image)->text};
        described.type = checked_type(image, take_number(image));
        uint32_t word = take_below(image, 4);
        described.is_output = word & 1;
        described.is_indirect = word >> 1;
        array_push(arena, &assembly->operands, described);
    }
    for (uint32_t count = take_count(image); count; count--) {
        const char *clobber = take_name(image)->text;
        array_push(arena, &assembly->clobbers, clobber);
    }
}

static uint32_t take_assembly(BodyReader *r, bool has_operands)
{
    Module *module = r->fn->module;
    Assembly *assembly = arena_new(module->arena, Assembly);
    *assembly = (Assembly){.text = take_name(r->image)->text, .is_volatile = true};
    if (has_operands)
        take_assembly_operands(r->image, module->arena, assembly);
    array_push(module->arena, &module->assemblies, assembly);
    return module->assemblies.count - 1;
}

static void take_detail(BodyReader *r, Inst *inst, uint32_t stored_number)
{
    StoredImage *image = r->image;
    switch (inst->op) {
    case OP_ICMP:
    case OP_FCMP:
    case OP_RESULT: inst->detail = take_below(image, UINT32_MAX); break;
    case OP_ALLOCA: inst->detail = take_below(image, MAX_SLOT_ALIGN_LOG2); break;
    case OP_REDUCE:
    case OP_LANE_PARTIAL: inst->detail = take_opcode(r); break;
    case OP_LANE_LOOP: {
        uint64_t word = take_number(image);
        inst->hint =
            (LaneHint){.is_asserted = word & 1, .safe_lanes = word >> 1 & 255, .wanted_lanes = word >> 9 & 255};
        break;
    }
    case OP_CALL:
    case OP_VA_ARG: inst->detail = take_signature(image)->id; break;
    case OP_INTRINSIC: {
        Intrinsic intrinsic;
        if (!intrinsic_from_builtin(take_name(image)->text, &intrinsic))
            refuse_image(image);
        inst->detail = intrinsic;
        break;
    }
    case OP_ASM: inst->detail = take_assembly(r, stored_number != STORED_ASSEMBLY_TEXT); break;
    default:
        if (opcode_has(inst->op, TRAIT_ACCESS))
            inst->access = unpack_access(take_number(image));
        break;
    }
}

static void take_instruction(BodyReader *r, Block block)
{
    StoredImage *image = r->image;
    uint32_t number = take_below(image, stored_opcode_count);
    Inst inst = {.op = stored_opcodes[number]};
    uint32_t word = take_below(image, inst.op == OP_BRANCH ? 1 << 27 : 1 << 9),
             count = opcode_table[inst.op].operand_count;
    inst.flags = (uint8_t)(word >> 1);
    if (inst.op == OP_BRANCH)
        inst.loop_hint = (LoopHint){.unroll = (uint16_t)(word >> 11), .vectorize = word >> 9 & 3};
    if (word & 1)
        r->loc = take_position(image);
    inst.type = checked_type(image, take_number(image));
    take_detail(r, &inst, number);

    r->operands.count = 0;
    for (count = count == POOLED_OPERANDS ? take_count(image) : count; count; count--) {
        Value value = take_operand(r);
        array_push(r->scratch, &r->operands, value);
    }
    Value value = add_inst(r->fn, inst, (ValueList){r->operands.at, r->operands.count}, r->loc);
    place_value(r->fn, value, block, NO_VALUE);
    array_push(r->scratch, &r->values, value);
}

static Block take_block(BodyReader *r)
{
    Function *fn = r->fn;
    uint64_t word = take_number(r->image);
    Block block = checked_block(r, word >> 1);
    if (is_terminated(fn, block))
        refuse_image(r->image);
    block_info(fn, block)->is_removed = false;
    block_info(fn, block)->is_address_taken |= word & 1;
    while (!is_terminated(fn, block))
        take_instruction(r, block);

    for (uint32_t count = take_count(r->image); count; count--)
        add_edge(fn, block, checked_block(r, take_number(r->image)));
    for (uint32_t count = op_of(fn, terminator_of(fn, block)) == OP_SWITCH ? take_count(r->image) : 0; count; count--) {
        SwitchCase added = {.value = take_number(r->image)};
        added.target = checked_block(r, take_number(r->image));
        array_push(&fn->arena, &block_info(fn, block)->cases, added);
    }
    return block;
}

void take_body(StoredImage *image, Global *global)
{
    Function *fn = function_create(image->module, global);
    Arena scratch = scratch_arena(fn);
    BodyReader r = {.image = image, .fn = fn, .scratch = &scratch};

    for (uint32_t i = 0; i < fn->params.count; i++)
        array_push(&scratch, &r.values, fn->params.at[i]);
    for (uint32_t word; (word = take_below(image, MAX_SLOT_ALIGN_LOG2 + 1));)
        array_push(&scratch, &r.values, add_slot(fn, take_number(image), 1U << (word - 1)));
    for (uint32_t count = take_below(image, MAX_BLOCKS_PER_BYTE * image->bytes.size); fn->blocks.count < count;)
        block_info(fn, add_block(fn))->is_removed = true;

    uint32_t count = take_count(image);
    Block *order = arena_uninitialized(&scratch, Block, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = take_block(&r);
    for (uint32_t i = 0; i < count; i++) {
        BlockArray successors = successors_of(fn, order[i]);
        for (uint32_t s = 0; s < successors.count; s++) {
            for_each_phi (fn, successors.at[s], phi)
                append_operand(fn, phi, take_operand(&r));
        }
    }
    arena_release(&scratch);
    if (!verify_function(fn, "reading embedded device code"))
        refuse_image(image);
}
