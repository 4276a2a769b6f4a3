#include "ir/cfg.h"
#include "ir/intrinsics/intrinsic.h"
#include "ir/stored/format.h"
#include "ir/stored/stored.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct Writer {
    const Module *module;
    Arena *arena;
    Buffer records;
    Array(const Name *) strings;
    Map string_numbers;
    uint32_t *global_numbers;
    uint8_t opcode_numbers[OPCODE_COUNT];
    const Function *fn;
    uint32_t *value_numbers, value_count;
} Writer;

static void put(Writer *w, uint64_t number)
{
    buffer_uleb128(&w->records, number);
}

static void put_bytes(Writer *w, Bytes bytes)
{
    put(w, bytes.size);
    buffer_append(&w->records, bytes.at, bytes.size);
}

/* From 1; 0 is none. */
static void put_name(Writer *w, const Name *name)
{
    MapValue none = {0}, *number = name ? map_slot(w->arena, &w->string_numbers, name->id) : &none;
    if (name && !number->number) {
        array_push(w->arena, &w->strings, name);
        number->number = w->strings.count;
    }
    put(w, number->number);
}

static void put_string(Writer *w, const char *text)
{
    put_name(w, intern_string(&w->module->context->names, text));
}

static Type generic_form(Type type)
{
    assert(type_kind(type) != TYPE_PTR32);
    return is_pointer(type) ? with_element(type, TYPE_PTR) : type;
}

static void put_position(Writer *w, SourceLoc loc)
{
    SourcePosition position = loc ? source_position(w->module->context->sources, loc) : (SourcePosition){0};
    put_name(w, position.file);
    if (position.file) {
        put(w, position.line);
        put(w, position.column);
    }
}

static void put_params(Writer *w, uint32_t count, const Param *params)
{
    put(w, count);
    for (const Param *param = params; param < params + count; param++) {
        put(w, generic_form(param->type));
        put(w, param->passing | (uint32_t)param->attributes << 2);
        if (param->passing == PASS_DIRECT)
            continue;
        put(w, param->layout.size);
        put(w, log2_ceil(param->layout.align) << 1 | param->layout.is_complex);
        put(w, param->layout.field_count);
        for (uint32_t i = 0; i < param->layout.field_count; i++) {
            put(w, param->layout.fields[i].offset);
            put(w, generic_form(param->layout.fields[i].type));
        }
    }
}

static void put_signature(Writer *w, const Signature *signature)
{
    put_params(w, signature->param_count, signature->params);
    put_params(w, signature->result_count, signature->results);
    put(w, signature->is_variadic ? signature->fixed_count + 1 : 0);
}

static void put_operand(Writer *w, Value value)
{
    const Function *fn = w->fn;
    while (op_of(fn, value) == OP_SPACE_CAST)
        value = operand(fn, value, 0);
    uint64_t type = (uint64_t)generic_form(type_of(fn, value)) << STORED_OPERAND_BITS;
    switch (op_of(fn, value)) {
    case OP_CONST:
        put(w, type | STORED_CONST);
        put(w, immediate_of(fn, value));
        break;
    case OP_WIDE_CONST:
        put(w, type | STORED_WIDE_CONST);
        put_bytes(w, wide_const_bytes(fn, value));
        break;
    case OP_UNDEF: put(w, type | STORED_UNDEF); break;
    case OP_GLOBAL:
        put(w, (uint64_t)w->global_numbers[global_of(fn, value)->id] << STORED_OPERAND_BITS | STORED_GLOBAL);
        put(w, immediate_of(fn, value));
        break;
    case OP_BLOCK_ADDRESS:
        put(w, (uint64_t)inst_of(fn, value)->detail << STORED_OPERAND_BITS | STORED_BLOCK_ADDRESS);
        break;
    default: put(w, (uint64_t)(w->value_count - w->value_numbers[value]) << STORED_OPERAND_BITS | STORED_VALUE); break;
    }
}

static void put_assembly(Writer *w, const Assembly *assembly)
{
    put_string(w, assembly->text);
    put(w, assembly->is_volatile);
    put(w, assembly->operands.count);
    for (uint32_t i = 0; i < assembly->operands.count; i++) {
        const AsmOperand *described = &assembly->operands.at[i];
        put_string(w, described->constraint);
        put(w, generic_form(described->type));
        put(w, (uint32_t)described->is_indirect << 1 | described->is_output);
    }
    put(w, assembly->clobbers.count);
    for (uint32_t i = 0; i < assembly->clobbers.count; i++)
        put_string(w, assembly->clobbers.at[i]);
}

static void put_detail(Writer *w, Value value)
{
    const Inst *inst = inst_of(w->fn, value);
    switch (inst->op) {
    case OP_ICMP:
    case OP_FCMP:
    case OP_ALLOCA:
    case OP_RESULT: put(w, inst->detail); break;
    case OP_REDUCE:
    case OP_LANE_PARTIAL: put(w, w->opcode_numbers[inst->detail]); break;
    case OP_LANE_LOOP:
        put(w, (uint32_t)(inst->hint.is_asserted | inst->hint.safe_lanes << 1 | inst->hint.wanted_lanes << 9));
        break;
    case OP_CALL:
    case OP_VA_ARG: put_signature(w, signature_of(w->fn, value)); break;
    case OP_INTRINSIC: put_string(w, intrinsic_info((Intrinsic)inst->detail)->builtin); break;
    case OP_ASM: put_assembly(w, w->module->assemblies.at[inst->detail]); break;
    default:
        if (opcode_has(inst->op, TRAIT_ACCESS))
            put(w, pack_access(inst->access));
        break;
    }
}

static void put_instruction(Writer *w, Value value, SourceLoc *last_loc)
{
    const Inst *inst = inst_of(w->fn, value);
    bool has_moved = loc_of(w->fn, value) != *last_loc;
    put(w, w->opcode_numbers[inst->op]);
    LoopHint hint = inst->op == OP_BRANCH ? inst->loop_hint : (LoopHint){0};
    put(w, (uint32_t)hint.unroll << 11 | (uint32_t)hint.vectorize << 9 | (uint32_t)inst->flags << 1 | has_moved);
    if (has_moved)
        put_position(w, *last_loc = loc_of(w->fn, value));
    put(w, generic_form(inst->type));
    put_detail(w, value);

    ValueList operands = inst->op == OP_PHI ? NO_VALUES : operands_of(w->fn, value);
    if (opcode_table[inst->op].operand_count == POOLED_OPERANDS)
        put(w, operands.count);
    for (uint32_t i = 0; i < operands.count; i++)
        put_operand(w, operands.at[i]);
    w->value_numbers[value] = w->value_count++;
}

static void put_edges(Writer *w, const BlockInfo *info)
{
    put(w, info->successors.count);
    for (uint32_t i = 0; i < info->successors.count; i++)
        put(w, info->successors.at[i]);
    if (op_of(w->fn, info->last) != OP_SWITCH)
        return;
    put(w, info->cases.count);
    for (uint32_t i = 0; i < info->cases.count; i++) {
        put(w, info->cases.at[i].value);
        put(w, info->cases.at[i].target);
    }
}

static void put_slots(Writer *w)
{
    const Function *fn = w->fn;
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        Value slot = fn->slots.at[i];
        if (op_of(fn, slot) == OP_SLOT) {
            put(w, inst_of(fn, slot)->detail + 1);
            put(w, immediate_of(fn, slot));
            w->value_numbers[slot] = w->value_count++;
        }
    }
    put(w, 0);
}

/* Inputs come edge by edge, in the order in which the reader adds predecessors. */
static void put_phi_inputs(Writer *w, BlockArray order)
{
    const Function *fn = w->fn;
    for (uint32_t i = 0; i < order.count; i++) {
        BlockArray successors = successors_of(fn, order.at[i]);
        for (uint32_t s = 0; s < successors.count; s++) {
            for_each_phi (fn, successors.at[s], phi)
                put_operand(w, phi_input(fn, phi, order.at[i]));
        }
    }
}

/* In reverse postorder, only phis use values that come later. */
static void put_body(Writer *w, const Function *fn)
{
    Arena scratch = scratch_arena(fn);
    BlockArray order = reverse_postorder(fn, &scratch);
    SourceLoc last_loc = 0;
    w->fn = fn;
    w->value_numbers = arena_zeroed(&scratch, uint32_t, fn->value_count);
    w->value_count = 0;
    for (uint32_t i = 0; i < fn->params.count; i++)
        w->value_numbers[fn->params.at[i]] = w->value_count++;
    put_slots(w);
    put(w, fn->blocks.count);
    put(w, order.count);
    for (uint32_t i = 0; i < order.count; i++) {
        const BlockInfo *info = block_info(fn, order.at[i]);
        put(w, (uint64_t)order.at[i] << 1 | info->is_address_taken);
        for_each_value (fn, order.at[i], value) {
            if (op_of(fn, value) != OP_SPACE_CAST)
                put_instruction(w, value, &last_loc);
        }
        put_edges(w, info);
    }
    put_phi_inputs(w, order);
    arena_release(&scratch);
}

static void put_initial_value(Writer *w, const Global *global)
{
    Bytes data = global->data;
    while (data.size && !data.at[data.size - 1])
        data.size--;
    put_bytes(w, data);
    put(w, global->addresses.count);
    for (uint32_t i = 0; i < global->addresses.count; i++) {
        const DataAddress *address = &global->addresses.at[i];
        put(w, address->offset);
        put(w, w->global_numbers[address->target->id]);
        put(w, (uint64_t)address->addend);
        put(w, address->block);
        put(w, address->minus_block);
        put(w, address->size);
    }
}

static void put_global(Writer *w, const Global *global)
{
    bool is_defined = global->kind == GLOBAL_FUNCTION ? global->body != NULL : global->is_defined;
    put_name(w, global->name);
    put(w, global->kind << 1 | is_defined);
    put(w, global->linkage);
    put(w, global->visibility);
    put(w, global->space);
    put(w, global->attributes);
    put(w, log2_ceil(global->align));
    put(w, global->size);
    put(w, global->max_threads);
    put_position(w, global->loc);
    if (global->kind == GLOBAL_FUNCTION)
        put_signature(w, global->signature);
    if (global->body)
        put_body(w, global->body);
    else if (is_defined && global->kind == GLOBAL_ALIAS)
        put(w, w->global_numbers[global->aliasee->id]);
    else if (is_defined)
        put_initial_value(w, global);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const Global *const *)a)->name->text, (*(const Global *const *)b)->name->text);
}

void write_stored_module(const Module *module, Buffer *out)
{
    Arena scratch = arena_make(module->arena->pool);
    Writer w = {.module = module,
                .arena = &scratch,
                .records = buffer_make(&scratch),
                .global_numbers = arena_zeroed(&scratch, uint32_t, module->globals.count)};
    for (uint32_t i = 0; i < stored_opcode_count; i++)
        w.opcode_numbers[stored_opcodes[i]] = (uint8_t)i;

    /* Sorted by name, so that a reader finds one without reading the rest. */
    const Global **globals = arena_uninitialized(&scratch, const Global *, module->globals.count);
    uint32_t count = 0;
    for_each_global (module, global)
        globals[count++] = global;
    qsort(globals, count, sizeof(const Global *), compare_names);
    for (uint32_t i = 0; i < count; i++)
        w.global_numbers[globals[i]->id] = i;

    uint64_t *global_offsets = arena_uninitialized(&scratch, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        global_offsets[i] = w.records.size;
        put_global(&w, globals[i]);
    }
    uint64_t *string_offsets = arena_uninitialized(&scratch, uint64_t, w.strings.count);
    for (uint32_t i = 0; i < w.strings.count; i++) {
        string_offsets[i] = w.records.size;
        put_bytes(&w, (Bytes){(const uint8_t *)w.strings.at[i]->text, w.strings.at[i]->length});
    }

    uint64_t start = STORED_HEADER_SIZE + sizeof(uint32_t) * ((uint64_t)w.strings.count + count);
    if (start + w.records.size > UINT32_MAX)
        report_fatal(&module->context->diagnostics, 0, "device code and its initial values exceed 4 GiB");
    buffer_append(out, STORED_MAGIC, STORED_MAGIC_SIZE);
    buffer_u32(out, STORED_IR_VERSION);
    buffer_u32(out, (uint32_t)(start + w.records.size));
    buffer_u32(out, w.strings.count);
    buffer_u32(out, count);
    for (uint32_t i = 0; i < w.strings.count; i++)
        buffer_u32(out, (uint32_t)(start + string_offsets[i]));
    for (uint32_t i = 0; i < count; i++)
        buffer_u32(out, (uint32_t)(start + global_offsets[i]));
    buffer_append(out, w.records.at, w.records.size);
    arena_release(&scratch);
}
