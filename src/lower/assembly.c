/* GNU inline assembly. The template keeps GCC's form; operands become values or addresses. */
#include "lower/lowering.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct AsmLowering {
    FunctionLowering *fl;
    const CAssembly *source;
    SourceLoc loc;
    Assembly *assembly;
    ValueArray inputs;
    Place *outputs;
} AsmLowering;

/* ---- The template ----
 *
 * `asm goto` becomes ordinary assembly with one more output. Each label is a stub that sets that output to its
 * number, and the flow branches on it afterwards. */

static uint32_t source_operand_count(const CAssembly *source)
{
    return source->output_count + source->input_count;
}

/* Labels are numbered after the operands, among which each `+` counts twice. */
static uint32_t first_label_number(const CAssembly *source)
{
    uint32_t number = source_operand_count(source);
    for (uint32_t i = 0; i < source->output_count; i++)
        number += strchr(source->operands[i].constraint, '+') != NULL;
    return number;
}

static bool is_named(const Name *name, const char *text, size_t length)
{
    return name && name->length == length && memcmp(name->text, text, length) == 0;
}

/* Reads `N` or `[name]`, and leaves the cursor on its last character. */
static uint32_t read_operand_number(const AsmLowering *al, const char **cursor)
{
    const CAssembly *source = al->source;
    const char *text = *cursor + 1;
    if (**cursor != '[') {
        char *end;
        uint32_t number = (uint32_t)min_u64(strtoul(*cursor, &end, 10), UINT16_MAX);
        *cursor = end - 1;
        return number;
    }
    size_t length = strcspn(text, "]");
    *cursor = text + length;
    for (uint32_t i = 0; text[length] && i < source_operand_count(source); i++) {
        if (is_named(source->operands[i].name, text, length))
            return i;
    }
    for (uint32_t i = 0; text[length] && i < source->labels.count; i++) {
        if (is_named(source->labels.at[i]->name, text, length))
            return first_label_number(source) + i;
    }
    report_fatal(diagnostics_of(al->fl->unit), al->loc, "unknown symbolic operand name '%.*s' in inline assembly",
                 (int)length, text);
}

/* Appends what follows a `%`, and returns its last character. */
static const char *append_reference(const AsmLowering *al, const char *at, Buffer *out)
{
    const CAssembly *source = al->source;
    int modifier_length = isalpha((unsigned char)*at) ? 1 : 0;
    const char *end = at + modifier_length;
    if (*end != '[' && !isdigit((unsigned char)*end)) {
        buffer_printf(out, "%%%.1s", at);
        return *at ? at : at - 1;
    }
    uint32_t number = read_operand_number(al, &end), label = number - first_label_number(source);
    if (label < source->labels.count)
        buffer_printf(out, ".Lgoto%%=_%u", label + 1);
    else
        buffer_printf(out, "%%%.*s%u", modifier_length, at,
                      number + (source->labels.count && number >= source->output_count));
    return end;
}

static const char *lower_template(const AsmLowering *al)
{
    const CAssembly *source = al->source;
    Buffer text = buffer_make(al->fl->unit->module->arena);
    for (const char *at = source->text; *at; at++) {
        if (*at != '%')
            buffer_u8(&text, (uint8_t)*at);
        else if (source->is_basic)
            buffer_puts(&text, "%%");
        else
            at = append_reference(al, at + 1, &text);
    }
    for (uint32_t i = 0; source->labels.count && i <= source->labels.count; i++)
        buffer_printf(&text, "\n.Lgoto%%=_%u: movl $%u, %%%u\njmp .Lgoto%%=_end", i, i, source->output_count);
    if (source->labels.count)
        buffer_puts(&text, "\n.Lgoto%=_end:");
    return buffer_string(&text);
}

/* ---- Operands ---- */

/* Of `register int x asm("rax")`. */
static const Name *named_register(const Expr *expr)
{
    while (expr->kind == EXPR_LOAD || expr->kind == EXPR_CONVERT)
        expr = expr->operand;
    return expr->kind == EXPR_DECL && expr->decl->details ? expr->decl->details->register_name : NULL;
}

static const char *lower_constraint(const AsmLowering *al, const CAsmOperand *operand, bool is_indirect)
{
    Buffer text = buffer_make(al->fl->unit->module->arena);
    const Name *name = is_indirect ? NULL : named_register(operand->expr);
    for (const char *at = operand->constraint; *at && (!name || strchr("=+&", *at)); at++) {
        if (*at == '[')
            buffer_printf(&text, "%u", read_operand_number(al, &at));
        else
            buffer_u8(&text, (uint8_t)(*at == '+' ? '=' : *at));
    }
    if (name)
        buffer_printf(&text, "{%s}", name->text + (name->text[0] == '%'));
    return buffer_string(&text);
}

static bool fits_register(const CType *type)
{
    return !is_aggregate(type) || (is_power_of_two(type->size) && type->size <= 16);
}

static bool is_in_memory(const CAsmOperand *operand)
{
    bool allows_register = operand->constraint[strspn(operand->constraint, "=+&%,*?!#<>moV")] != '\0';
    return !allows_register || !fits_register(operand->expr->type);
}

/* A small aggregate goes in a register as an integer. */
static Type register_type(const FunctionLowering *fl, const CType *type)
{
    return is_aggregate(type) ? integer_type((uint32_t)type->size * 8) : lower_type(fl->unit, type);
}

static Value load_for_register(FunctionLowering *fl, Place place)
{
    if (!is_aggregate(place.type))
        return load_place(fl, place).value;
    return build_load(&fl->b, register_type(fl, place.type), place.address, aligned_access(access_align(place.access)));
}

static void add_operand(AsmLowering *al, AsmOperand operand, Value input)
{
    if (input) {
        operand.type = type_of(al->fl->fn, input);
        array_push(&al->fl->arena, &al->inputs, input);
    }
    array_push(al->fl->unit->module->arena, &al->assembly->operands, operand);
}

static void add_source_operand(AsmLowering *al, uint32_t position)
{
    FunctionLowering *fl = al->fl;
    const CAsmOperand *source = &al->source->operands[position];
    AsmOperand operand = {.is_output = position < al->source->output_count, .is_indirect = is_in_memory(source)};
    operand.constraint = lower_constraint(al, source, operand.is_indirect);
    Value input = NO_VALUE;
    if (operand.is_indirect) {
        input = lower_address(fl, source->expr);
        if (operand.is_output)
            al->outputs[position].address = input;
    } else if (operand.is_output) {
        al->outputs[position] = lower_place(fl, source->expr);
        operand.type = register_type(fl, source->expr->type);
    } else {
        input = is_aggregate(source->expr->type) ? load_for_register(fl, lower_place(fl, source->expr))
                                                 : lower_value(fl, source->expr);
    }
    add_operand(al, operand, input);
}

static void add_matching_input(AsmLowering *al, uint32_t position)
{
    if (al->assembly->operands.at[position].is_indirect)
        add_operand(al, (AsmOperand){.constraint = "m", .is_indirect = true}, al->outputs[position].address);
    else
        add_operand(al, (AsmOperand){.constraint = arena_printf(al->fl->unit->module->arena, "%u", position)},
                    load_for_register(al->fl, al->outputs[position]));
}

/* Returns the last output. */
static Value store_outputs(const AsmLowering *al, Value instruction)
{
    FunctionLowering *fl = al->fl;
    ValueArray results = {0};
    for (uint32_t i = 0, position = 0; i < al->assembly->operands.count && al->assembly->operands.at[i].is_output;
         i++) {
        AsmOperand operand = al->assembly->operands.at[i];
        bool is_part = !operand.is_indirect && type_of(fl->fn, instruction) == TYPE_TUPLE;
        array_push(&fl->arena, &results,
                   is_part ? build_result(&fl->b, operand.type, instruction, position++) : instruction);
    }
    for (uint32_t i = 0; i < al->source->output_count; i++) {
        Place place = al->outputs[i];
        if (al->assembly->operands.at[i].is_indirect)
            continue;
        if (is_aggregate(place.type))
            build_store(&fl->b, place.address, results.at[i], aligned_access(access_align(place.access)));
        else
            store_place(fl, place, (Rvalue){.value = results.at[i]});
    }
    return results.count ? array_last(&results) : NO_VALUE;
}

/* Returns the instruction's type. */
static Type add_operands(AsmLowering *al)
{
    const CAssembly *source = al->source;
    for (uint32_t i = 0; i < source->output_count; i++)
        add_source_operand(al, i);
    if (source->labels.count)
        add_operand(al, (AsmOperand){"=r", TYPE_I32, .is_output = true}, NO_VALUE);
    Type type = TYPE_VOID;
    for (uint32_t i = 0; i < al->assembly->operands.count; i++) {
        if (!al->assembly->operands.at[i].is_indirect)
            type = type ? TYPE_TUPLE : al->assembly->operands.at[i].type;
    }
    for (uint32_t i = source->output_count; i < source_operand_count(source); i++)
        add_source_operand(al, i);
    for (uint32_t i = 0; i < source->output_count; i++) {
        if (strchr(source->operands[i].constraint, '+'))
            add_matching_input(al, i);
    }
    return type;
}

void lower_assembly(FunctionLowering *fl, const Stmt *statement)
{
    const CAssembly *source = statement->assembly;
    Module *module = fl->unit->module;
    Assembly *assembly = arena_new(module->arena, Assembly);
    AsmLowering al = {fl, source, statement->loc, assembly,
                      .outputs = arena_zeroed(&fl->arena, Place, source->output_count)};
    assembly->text = lower_template(&al);
    assembly->is_volatile = source->is_volatile || !source->output_count || source->labels.count;
    for (uint32_t i = 0; i < source->clobbers.count; i++)
        array_push(module->arena, &assembly->clobbers, arena_printf(module->arena, "%s", source->clobbers.at[i]));
    Inst inst = {.op = OP_ASM, .type = add_operands(&al)};
    inst.detail = module->assemblies.count;
    array_push(module->arena, &module->assemblies, assembly);

    fl->b.loc = statement->loc;
    Value chosen = store_outputs(&al, build_inst(&fl->b, inst, (ValueList){al.inputs.at, al.inputs.count}));
    for (uint32_t i = 0; i < source->labels.count; i++) {
        Block other = NO_BLOCK;
        branch_to(fl, build_compare_const(&fl->b, ICMP_EQ, chosen, i + 1), 0, NULL, &other);
        lower_goto(fl, source->labels.at[i]);
        continue_at(fl, &other);
    }
}
