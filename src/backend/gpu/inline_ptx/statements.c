/* Replaces inline PTX with IR, for a GPU that is not NVIDIA's. Each instruction is built as it is read. */
#include "backend/gpu/inline_ptx.h"
#include "backend/gpu/inline_ptx/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static Value unset_register(Function *fn, Type type)
{
    return const_undef(fn, integer_type(type_bits(type)));
}

static void read_declaration(InlineReader *r)
{
    InlineType type;
    if (!inline_type_named(r->token, &type)) {
        inline_fail(r, "a register of type '%s' is not supported", r->token);
        return;
    }
    inline_advance(r);
    do {
        InlineRegister declared = {inline_advance(r), .depth = r->depth, .value = unset_register(r->b.fn, type.type)};
        if (inline_accept(r, "<")) {
            declared.numbered = (uint32_t)strtoul(inline_advance(r), NULL, 10);
            inline_expect(r, ">");
        }
        array_push(r->arena, &r->registers, declared);
    } while (inline_accept(r, ","));
}

static void leave_scope(InlineReader *r)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < r->registers.count; i++) {
        if (r->registers.at[i].depth < r->depth)
            r->registers.at[kept++] = r->registers.at[i];
    }
    r->registers.count = kept;
    r->depth--;
}

static void read_instruction(InlineReader *r)
{
    r->mnemonic = "@";
    r->flushes = false;
    r->guard = inline_accept(r, "@") ? inline_read_source(r, INLINE_FLAG) : NO_VALUE;
    r->mnemonic = inline_advance(r);
    r->modifiers.count = 0;
    while (r->token[0] == '.')
        array_push(r->arena, &r->modifiers, inline_advance(r));
    if (!inline_read_arithmetic(r) && !inline_read_effect(r))
        inline_fail(r, "'%s' is not supported", r->mnemonic);
    if (r->modifiers.count)
        inline_fail(r, "'%s' with '%s' is not supported", r->mnemonic, r->modifiers.at[0]);
}

static void read_statements(InlineReader *r)
{
    while (!r->fault && r->token[0]) {
        if (inline_accept(r, "{")) {
            r->depth++;
        } else if (r->depth && inline_accept(r, "}")) {
            leave_scope(r);
        } else if (!inline_accept(r, ";")) {
            if (inline_accept(r, ".reg"))
                read_declaration(r);
            else
                read_instruction(r);
            inline_expect(r, ";");
        }
    }
}

static void declare_operands(InlineReader *r, Value value, const Assembly *assembly)
{
    Builder *b = &r->b;
    uint32_t output_count = assembly->operands.count - operand_count(b->fn, value);
    for (uint32_t i = 0; i < assembly->operands.count; i++) {
        const AsmOperand *described = &assembly->operands.at[i];
        Value held =
            i < output_count ? unset_register(b->fn, described->type) : operand(b->fn, value, i - output_count);
        if (!is_immediate_constraint(described->constraint))
            held = build_reinterpret(b, as_integer(described->type), held);
        else if (is_integer(described->type))
            held = build_resize(b, TYPE_I64, held, true);
        array_push(r->arena, &r->registers, (InlineRegister){arena_printf(r->arena, "%%%u", i), .value = held});
        if (isdigit((unsigned char)described->constraint[0]))
            r->registers.at[strtoul(described->constraint, NULL, 10)].value = held;
    }
}

static Value output_as(InlineReader *r, uint32_t position, Value replaced)
{
    return build_reinterpret(&r->b, type_of(r->b.fn, replaced), r->registers.at[position].value);
}

static void replace_assembly(InlineReader *r, Value value)
{
    Function *fn = r->b.fn;
    Type type = type_of(fn, value);
    for (Value later = next_value(fn, value), next; later && type == TYPE_TUPLE; later = next) {
        next = next_value(fn, later);
        if (op_of(fn, later) == OP_RESULT && operand(fn, later, 0) == value)
            replace_value(fn, later, output_as(r, inst_of(fn, later)->detail, later));
    }
    if (type == TYPE_VOID || type == TYPE_TUPLE)
        remove_value(fn, value);
    else
        replace_value(fn, value, output_as(r, 0, value));
}

/* Returns the fault, if it cannot. */
static const char *read_assembly(Function *fn, Value value, Value *carry, Arena *scratch)
{
    const Assembly *assembly = fn->module->assemblies.at[inst_of(fn, value)->detail];
    InlineReader r = {builder_before(fn, value), scratch, assembly->text, .carry = *carry};
    declare_operands(&r, value, assembly);
    inline_advance(&r);
    read_statements(&r);
    if (r.fault)
        return r.fault;
    /* With no instruction, it is there to keep accesses on their side of it. */
    if (!r.mnemonic && assembly->clobbers.count)
        build_memory(&r.b, OP_FENCE, TYPE_VOID, (Access){.ordering = ORDER_SEQ_CST, .scope = SCOPE_THREAD},
                     (ValueList){0});
    *carry = r.carry;
    replace_assembly(&r, value);
    return NULL;
}

bool read_inline_ptx(Function *fn)
{
    Module *module = fn->module;
    Arena scratch = scratch_arena(fn);
    bool has_changed = false;
    for_each_block (fn, block) {
        ValueArray found = {0};
        for_each_value (fn, block, value) {
            if (op_of(fn, value) == OP_CALL || (op_of(fn, value) == OP_ASM && !inline_ptx_operand_fault(fn, value)))
                array_push(&scratch, &found, value);
        }
        Value carry = NO_VALUE;
        for (uint32_t i = 0; i < found.count; i++) {
            if (op_of(fn, found.at[i]) == OP_CALL) {
                carry = NO_VALUE;
                continue;
            }
            const char *fault = read_assembly(fn, found.at[i], &carry, &scratch);
            if (fault)
                report_error(&module->context->diagnostics, loc_of(fn, found.at[i]), "in inline PTX for %s: %s",
                             target_processor_name(module->target), fault);
            has_changed = true;
        }
    }
    arena_release(&scratch);
    return has_changed;
}
