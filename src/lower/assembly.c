/* GNU inline assembly. The template keeps GCC's form; operands become values or addresses. */
#include "lower/lowering.h"

#include <ctype.h>
#include <string.h>

typedef struct AsmLowering {
    FunctionLowering *fl;
    const CAssembly *source;
    SourceLoc loc;
    Assembly *assembly;
    ValueArray inputs;
    Place *outputs;
} AsmLowering;

/* Appends the number of the operand whose name follows `[` at `text`, and returns the closing bracket. */
static const char *append_operand_number(const AsmLowering *al, const char *text, Buffer *out)
{
    int length = (int)strcspn(text + 1, "]");
    for (uint32_t i = 0; text[length + 1] && i < al->source->output_count + al->source->input_count; i++) {
        const Name *name = al->source->operands[i].name;
        if (name && name->length == (uint32_t)length && memcmp(name->text, text + 1, name->length) == 0) {
            buffer_printf(out, "%u", i);
            return text + length + 1;
        }
    }
    report_fatal(diagnostics_of(al->fl->unit), al->loc, "unknown symbolic operand name '%.*s' in inline assembly",
                 length, text + 1);
}

static const char *lower_template(const AsmLowering *al)
{
    Buffer text = buffer_make(al->fl->unit->module->arena);
    for (const char *at = al->source->text; *at; at++) {
        buffer_u8(&text, (uint8_t)*at);
        if (*at != '%')
            continue;
        if (al->source->is_basic || at[1] == '%') {
            buffer_u8(&text, '%');
            at += !al->source->is_basic;
            continue;
        }
        if (isalpha((unsigned char)at[1]))
            buffer_u8(&text, (uint8_t) * ++at);
        if (at[1] == '[')
            at = append_operand_number(al, at + 1, &text);
    }
    return buffer_string(&text);
}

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
            at = append_operand_number(al, at, &text);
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

static void store_outputs(const AsmLowering *al, Value instruction)
{
    FunctionLowering *fl = al->fl;
    ValueArray results = {0};
    for (uint32_t i = 0, position = 0; i < al->source->output_count; i++) {
        AsmOperand operand = al->assembly->operands.at[i];
        bool is_part = !operand.is_indirect && type_of(fl->fn, instruction) == TYPE_TUPLE;
        array_push(&fl->arena, &results,
                   is_part ? build_result(&fl->b, operand.type, instruction, position++) : instruction);
    }
    for (uint32_t i = 0; i < results.count; i++) {
        Place place = al->outputs[i];
        if (al->assembly->operands.at[i].is_indirect)
            continue;
        if (is_aggregate(place.type))
            build_store(&fl->b, place.address, results.at[i], aligned_access(access_align(place.access)));
        else
            store_place(fl, place, (Rvalue){.value = results.at[i]});
    }
}

void lower_assembly(FunctionLowering *fl, const Stmt *statement)
{
    const CAssembly *source = statement->assembly;
    Module *module = fl->unit->module;
    if (source->labels.count) {
        report_error(diagnostics_of(fl->unit), statement->loc, "'asm goto' is not supported");
        return;
    }
    Assembly *assembly = arena_new(module->arena, Assembly);
    AsmLowering al = {fl, source, statement->loc, assembly,
                      .outputs = arena_zeroed(&fl->arena, Place, source->output_count)};
    assembly->text = lower_template(&al);
    assembly->is_volatile = source->is_volatile || !source->output_count;
    for (uint32_t i = 0; i < source->clobbers.count; i++)
        array_push(module->arena, &assembly->clobbers, arena_printf(module->arena, "%s", source->clobbers.at[i]));
    for (uint32_t i = 0; i < source->output_count + source->input_count; i++)
        add_source_operand(&al, i);

    Type type = TYPE_VOID;
    for (uint32_t i = 0; i < source->output_count; i++) {
        if (strchr(source->operands[i].constraint, '+'))
            add_matching_input(&al, i);
        if (!assembly->operands.at[i].is_indirect)
            type = type ? TYPE_TUPLE : assembly->operands.at[i].type;
    }
    Inst inst = {.op = OP_ASM, .type = type, .detail = module->assemblies.count};
    array_push(module->arena, &module->assemblies, assembly);
    fl->b.loc = statement->loc;
    store_outputs(&al, build_inst(&fl->b, inst, (ValueList){al.inputs.at, al.inputs.count}));
}
