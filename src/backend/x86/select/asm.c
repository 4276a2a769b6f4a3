/* Inline assembly: from constraints to machine operands. */
#include "backend/object/globals.h"
#include "backend/x86/inline_asm.h"
#include "backend/x86/select/selector.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPERANDS = 60 }; /* GCC's 30, each of them split in two */

typedef struct Binding {
    AsmPlace place;
    Value value; /* an input or address; or the result, if anything uses it */
    Type type;
    uint32_t file;
    Register fixed;
    uint32_t position; /* of its first machine operand */
    X86Condition condition;
    Address temporary; /* of a value that has to be in memory */
} Binding;

typedef struct Statement {
    const Assembly *assembly;
    Binding bindings[MOST_OPERANDS];
    Array(MachineOperand) operands;
    uint64_t fixed_registers;
} Statement;

static void reject(Selector *s, const char *problem, const char *text)
{
    report_error(&s->fn->module->context->diagnostics, s->loc, "%s '%s' in inline assembly", problem, text);
    s->failed = true;
}

static Register register_named(Selector *s, const char *name, size_t length)
{
    Buffer text = buffer_make(s->scratch);
    length -= *name == '%';
    name += *name == '%';
    for (Register reg = 0; reg < REGISTER_COUNT; reg++) {
        for (X86Size size = reg < XMM0 ? SIZE_8 : SIZE_128; size <= (reg < XMM0 ? SIZE_64 : SIZE_512); size++) {
            text.size = 0;
            x86_print_register(x86_register_kind(reg), size, x86_register_number(reg), &text);
            if (text.size == length + 1 && !memcmp(text.at + 1, name, length))
                return reg;
        }
    }
    const char *high = length == 2 && name[1] == 'h' ? strchr("acdb", *name) : NULL;
    return high ? (Register)(*high == 'a' ? RAX : *high == 'c' ? RCX : *high == 'd' ? RDX : RBX) : NO_REGISTER;
}

static bool read_condition(const char *name, X86Condition *condition)
{
    static const struct {
        const char *name;
        X86Condition condition;
    } conditions[] = {{"o", CC_O}, {"b", CC_B}, {"c", CC_B}, {"ae", CC_AE}, {"e", CC_E},   {"z", CC_E},   {"be", CC_BE},
                      {"a", CC_A}, {"s", CC_S}, {"p", CC_P}, {"l", CC_L},   {"ge", CC_GE}, {"le", CC_LE}, {"g", CC_G}};
    for (uint32_t i = 0; i < COUNT_OF(conditions); i++) {
        *condition = conditions[i].condition ^ (*name == 'n');
        if (!strcmp(name + (*name == 'n'), conditions[i].name))
            return true;
    }
    return false;
}

static Register register_of_letter(const char *constraint)
{
    static const char letters[] = "acdbSD";
    static const Register registers[] = {RAX, RCX, RDX, RBX, RSI, RDI};
    const char *letter = strpbrk(constraint, letters);
    return letter ? registers[strchr(letters, *letter) - letters] : NO_REGISTER;
}

/* Takes the cheapest place that the constraint allows. False if there is none. */
static bool choose_place(Selector *s, const AsmOperand *written, Binding *binding)
{
    const char *constraint = written->constraint + strspn(written->constraint, "=+&%");
    Opcode op = written->is_output ? OP_NONE : op_of(s->fn, binding->value);
    bool fits_general = type_bits(binding->type) <= 64;
    binding->fixed = NO_REGISTER;
    if (written->is_indirect) {
        binding->place = ASM_MEMORY;
    } else if (!strncmp(constraint, "@cc", 3)) {
        binding->place = ASM_FLAGS;
        return read_condition(constraint + 3, &binding->condition);
    } else if (*constraint == '{') {
        binding->fixed = register_named(s, constraint + 1, strcspn(constraint + 1, "}"));
        binding->file = x86_register_file(binding->fixed);
        bool is_high_vector = binding->file == FILE_VECTOR && binding->fixed >= XMM0 + 16;
        return binding->fixed != NO_REGISTER && (!is_high_vector || s->level == CPU_AVX512);
    } else if ((op == OP_CONST && is_general(binding->type) && strpbrk(constraint, "ingXIJKLMNOeZ")) ||
               (op == OP_GLOBAL && strpbrk(constraint, "isX") && !strpbrk(constraint, "rg"))) {
        binding->place = ASM_CONSTANT;
    } else if (strchr(constraint, 'k') && !strchr(constraint, 'r')) {
        binding->file = FILE_MASK;
        return is_general(binding->type) && fits_general && x86_has_row(s->features, X86_KMOV);
    } else if (strpbrk(constraint, is_general(binding->type) ? "xvY" : "xvYX") && binding->type != TYPE_F80 &&
               x86_register_shape(s, binding->type).count == 1) {
        binding->file = FILE_VECTOR;
        binding->fixed = strstr(constraint, "Yz") ? XMM0 : NO_REGISTER;
        s->function->keeps_to_vex_registers |= !strchr(constraint, 'v');
    } else if (fits_general && (strpbrk(constraint, "rqQRlUgpX") || register_of_letter(constraint) != NO_REGISTER)) {
        binding->fixed = strpbrk(constraint, "rqRlg") ? NO_REGISTER : register_of_letter(constraint);
    } else if (strpbrk(constraint, "tuf") && binding->type >= TYPE_F32 && binding->type <= TYPE_F80) {
        binding->place = strchr(constraint, 'u') ? ASM_X87_SECOND : ASM_X87_TOP;
    } else {
        binding->place = ASM_MEMORY;
        return strpbrk(constraint, "moVgX");
    }
    return true;
}

static Binding *matched_output(Statement *statement, uint32_t index)
{
    const char *constraint = statement->assembly->operands.at[index].constraint;
    constraint += *constraint == '%';
    unsigned long output = isdigit((uint8_t)*constraint) ? strtoul(constraint, NULL, 10) : index;
    return output < index && statement->assembly->operands.at[output].is_output ? &statement->bindings[output] : NULL;
}

static bool bind_operands(Selector *s, Value value, Statement *statement)
{
    uint32_t results = 0, inputs = 0;
    for (uint32_t i = 0; i < statement->assembly->operands.count; i++) {
        const AsmOperand *written = &statement->assembly->operands.at[i];
        const Binding *output = matched_output(statement, i);
        Binding *binding = &statement->bindings[i];
        *binding = output ? *output : (Binding){0};
        binding->type = written->type;
        binding->value = written->is_output && !written->is_indirect ? x86_result_of(s, value, results++)
                                                                     : operand(s->fn, value, inputs++);
        if (!output && !choose_place(s, written, binding))
            reject(s, "invalid operand for constraint", written->constraint);
        else if (binding->fixed != NO_REGISTER)
            statement->fixed_registers |= (uint64_t)1 << binding->fixed;
    }
    /* "Q" wants a register with a high byte. */
    for (uint32_t i = 0; i < statement->assembly->operands.count && !s->failed; i++) {
        Binding *binding = &statement->bindings[i], *output = matched_output(statement, i);
        if (output) {
            binding->fixed = output->fixed;
        } else if (binding->place == ASM_REGISTER && binding->fixed == NO_REGISTER &&
                   strchr(statement->assembly->operands.at[i].constraint, 'Q')) {
            binding->fixed = (Register)min_u32(trailing_zeros(~statement->fixed_registers), RBX);
            statement->fixed_registers |= 1U << binding->fixed;
        }
    }
    return !s->failed;
}

static X86Size size_of(const Selector *s, Type type)
{
    return is_general(type) ? element_size(type) : x86_register_shape(s, type).part;
}

static Virtual move_between_files(Selector *s, Virtual reg, uint32_t from, uint32_t to)
{
    if (from == to)
        return reg;
    if (from == FILE_MASK || to == FILE_MASK)
        return x86_emit_unary(s, to == FILE_MASK ? X86_KMOV_IN : X86_KMOV_OUT, 0, reg);
    return to == FILE_GENERAL ? EMIT(s, X86_MOVQ_OUT, .in = {reg}) : x86_emit_unary(s, X86_MOVQ_IN, 0, reg);
}

static MachineOperand register_operand(Selector *s, Statement *statement, uint32_t index)
{
    const AsmOperand *written = &statement->assembly->operands.at[index];
    const Binding *binding = &statement->bindings[index], *output = matched_output(statement, index);
    if (binding->fixed == RSP)
        return physical_operand(RSP);
    MachineOperand made;
    if (written->is_output)
        made = with_flags(def_operand(x86_new_register(s, binding->file, size_of(s, binding->type))),
                          strchr(written->constraint, '&') ? OPERAND_EARLY : 0);
    else
        made = use_operand(move_between_files(s, x86_use_whole_register(s, binding->value, 0),
                                              x86_file_of(s, binding->type), binding->file));
    if (output && binding->fixed == NO_REGISTER) {
        statement->operands.at[output->position].flags |= OPERAND_TIED;
        statement->operands.at[output->position].partner = (uint8_t)binding->position;
    } else if (output) {
        statement->operands.at[output->position].flags &= ~OPERAND_EARLY;
    }
    return binding->fixed == NO_REGISTER ? made : fixed_to(made, binding->fixed);
}

static Address memory_address(Selector *s, Statement *statement, uint32_t index)
{
    const AsmOperand *written = &statement->assembly->operands.at[index];
    Binding *binding = &statement->bindings[index], *output = matched_output(statement, index);
    if (written->is_indirect)
        return x86_match_address(s, binding->value);
    binding->temporary = output && output->temporary.anchor
                             ? output->temporary
                             : x86_new_temporary(s, align_up(type_size(binding->type), 16), 16);
    if (!written->is_output)
        x86_store_value(s, binding->value, binding->temporary);
    return binding->temporary;
}

static void add_operand(Selector *s, Statement *statement, uint32_t index)
{
    Binding *binding = &statement->bindings[index];
    binding->position = statement->operands.count + 1;
    AsmOperandInfo info = {.bits = 0};
    info.place = binding->place;
    info.size = size_of(s, binding->type);
    MachineOperand parts[MAX_ADDRESS_OPERANDS];
    if (binding->place == ASM_REGISTER) {
        parts[info.operand_count++] = register_operand(s, statement, index);
    } else if (binding->place == ASM_CONSTANT && is_const(s->fn, binding->value)) {
        parts[info.operand_count++] =
            immediate_operand(binding->type == TYPE_I1 ? (int64_t)immediate_of(s->fn, binding->value)
                                                       : signed_const(s->fn, binding->value));
    } else if (binding->place == ASM_CONSTANT) {
        SymbolId symbol = global_symbol(s->function->owner->object, global_of(s->fn, binding->value));
        parts[info.operand_count++] = symbol_operand(symbol, (int32_t)immediate_of(s->fn, binding->value));
    } else if (binding->place == ASM_MEMORY) {
        Address address = memory_address(s, statement, index);
        info.scale = address.scale;
        info.thread_relative = address.thread_relative;
        info.operand_count = (uint8_t)x86_address_operands(&address, parts);
    }
    array_push(s->scratch, &statement->operands, immediate_operand(info.bits));
    for (uint32_t i = 0; i < info.operand_count; i++)
        array_push(s->scratch, &statement->operands, parts[i]);
}

/* What holds no value across a statement, so that clobbering it takes no action. */
static bool is_untracked_clobber(const char *name)
{
    static const char *const starts[] = {"memory", "cc", "flags", "dirflag", "fpsr", "fpcr", "redzone", "st", "mm"};
    name += *name == '%';
    for (uint32_t i = 0; i < COUNT_OF(starts); i++) {
        if (starts_with(name, starts[i]))
            return true;
    }
    return false;
}

/* Returns how many x87 inputs the statement says that it pops. */
static uint32_t add_clobbers(Selector *s, Statement *statement)
{
    uint32_t popped = 0;
    for (uint32_t i = 0; i < statement->assembly->clobbers.count; i++) {
        const char *name = statement->assembly->clobbers.at[i];
        Register reg = register_named(s, name, strlen(name));
        popped += !strcmp(name, "st") || !strcmp(name, "st(1)");
        if (reg == NO_REGISTER && !is_untracked_clobber(name))
            reject(s, "unknown register name", name);
        if (reg == NO_REGISTER || reg == RSP || statement->fixed_registers >> reg & 1)
            continue;
        statement->fixed_registers |= (uint64_t)1 << reg;
        Virtual unused = x86_new_register(s, x86_register_file(reg), SIZE_64);
        array_push(s->scratch, &statement->operands, with_flags(fixed_def(unused, reg), OPERAND_EARLY));
    }
    return popped;
}

/* Returns how many inputs stay on the stack unless a clobber says otherwise. */
static uint32_t push_x87_inputs(Selector *s, Statement *statement)
{
    uint32_t staying = 0;
    for (AsmPlace place = ASM_X87_SECOND; place >= ASM_X87_TOP; place--) {
        for (uint32_t i = 0; i < statement->assembly->operands.count; i++) {
            if (statement->bindings[i].place != place || statement->assembly->operands.at[i].is_output)
                continue;
            x86_push_x87(s, statement->bindings[i].value);
            staying += !matched_output(statement, i);
        }
    }
    return staying;
}

static void read_output(Selector *s, const Statement *statement, const Binding *binding)
{
    if (binding->place == ASM_X87_TOP || binding->place == ASM_X87_SECOND) {
        x86_pop_x87(s, binding->value);
        return;
    }
    if (!binding->value || !is_needed(s, binding->value))
        return;
    if (binding->place == ASM_MEMORY) {
        x86_load_value(s, binding->value, binding->temporary);
        return;
    }
    Virtual reg;
    if (binding->place == ASM_FLAGS)
        reg = x86_read_flags(s, binding->condition);
    else if (binding->fixed == RSP)
        reg = x86_address_register(s, (Address){.from_stack_pointer = true});
    else
        reg = move_between_files(s, statement->operands.at[binding->position].value, binding->file,
                                 x86_file_of(s, binding->type));
    x86_define_whole_register(s, binding->value, 0,
                              binding->type == TYPE_I1 ? x86_emit_immediate(s, X86_AND_IMM, SIZE_32, reg, 1) : reg);
}

void x86_select_asm(Selector *s, Value value)
{
    uint32_t number = inst_of(s->fn, value)->detail;
    Statement statement = {.assembly = s->fn->module->assemblies.at[number]};
    uint32_t count = statement.assembly->operands.count;
    if (count > MOST_OPERANDS) {
        x86_report_unsupported(s, "inline assembly with so many operands");
        return;
    }
    if (!bind_operands(s, value, &statement))
        return;
    array_push(s->scratch, &statement.operands, immediate_operand(number));
    for (uint32_t i = 0; i < count; i++)
        add_operand(s, &statement, i);
    uint32_t popped = add_clobbers(s, &statement), pushed = push_x87_inputs(s, &statement);
    x86_emit_raw(s, PSEUDO_ASM, (X86Modifiers){0}, (OperandList){statement.operands.at, statement.operands.count}, NULL)
        ->flags = INSTRUCTION_UNIQUE;
    s->function->frame.makes_calls |= *statement.assembly->text != 0; /* it may push, or call */

    static const AsmPlace reading_order[] = {ASM_FLAGS, ASM_X87_TOP, ASM_X87_SECOND, ASM_REGISTER, ASM_MEMORY};
    for (uint32_t turn = 0; turn < COUNT_OF(reading_order); turn++) {
        for (uint32_t i = 0; i < count; i++) {
            const AsmOperand *written = &statement.assembly->operands.at[i];
            if (statement.bindings[i].place == reading_order[turn] && written->is_output && !written->is_indirect)
                read_output(s, &statement, &statement.bindings[i]);
        }
    }
    for (; pushed > popped; pushed--)
        EMIT(s, X86_FPOP);
}
