/* Instructions as LLVM's text. One that LLVM lacks prints as a few, with temporaries named %vN.1 and so on. */
#include "ir/fold/builder.h"
#include "ir/text/printer.h"
#include "ir/text/spelling.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

static void print_flags(Buffer *out, const Inst *inst)
{
    Opcode op = inst->op;
    if (op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_SHL)
        print_ir(out, NULL, "%s%s", inst->flags & FLAG_NUW ? " nuw" : "", inst->flags & FLAG_NSW ? " nsw" : "");
    else if ((op == OP_SDIV || op == OP_UDIV || op == OP_LSHR || op == OP_ASHR) && (inst->flags & FLAG_EXACT))
        buffer_puts(out, " exact");
    else if (opcode_has(op, TRAIT_FLOAT_ARITHMETIC) || op == OP_FCMP)
        print_ir(out, NULL, "%s%s", inst->flags & FLAG_REASSOCIATE ? " reassoc nsz" : "",
                 inst->flags & FLAG_FINITE ? " nnan ninf" : "");
}

static void print_list(Buffer *out, const Function *fn, ValueList values)
{
    for (uint32_t i = 0; i < values.count; i++)
        print_ir(out, fn, "%s%V", i ? ", " : "", values.at[i]);
}

static void print_as_intrinsic(Buffer *out, const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    print_ir(out, fn, "%v = call", value);
    print_flags(out, inst);
    print_ir(out, fn, " %t @llvm.%s.%m(", inst->type, opcode_table[inst->op].name, inst->type);
    print_list(out, fn, operands_of(fn, value));
    if (inst->op == OP_ABS || inst->op == OP_CLZ || inst->op == OP_CTZ)
        buffer_puts(out, inst->op != OP_ABS && (inst->flags & FLAG_NONZERO) ? ", i1 true" : ", i1 false");
    buffer_u8(out, ')');
}

static void print_high_product(Buffer *out, const Function *fn, Value value, Arena *scratch)
{
    Type type = type_of(fn, value);
    uint32_t bits = element_bits(type);
    const char *extend = op_of(fn, value) == OP_SMULH ? "sext" : "zext";
    const char *wide = is_vector(type) ? arena_printf(scratch, "<%u x i%u>", type_lanes(type), 2 * bits)
                                       : arena_printf(scratch, "i%u", 2 * bits);
    const char *shift =
        is_vector(type) ? arena_printf(scratch, "splat (i%u %u)", 2 * bits, bits) : arena_printf(scratch, "%u", bits);
    for (uint32_t i = 0; i < 2; i++)
        print_ir(out, fn, "%v.%u = %s %V to %s\n  ", value, i + 1, extend, operand(fn, value, i), wide);
    print_ir(out, fn, "%v.3 = mul %s %v.1, %v.2\n  ", value, wide, value, value);
    print_ir(out, fn, "%v.4 = lshr %s %v.3, %s\n  ", value, wide, value, shift);
    print_ir(out, fn, "%v = trunc %s %v.4 to %t", value, wide, value, type);
}

static void print_shuffle(Buffer *out, const Function *fn, Value value)
{
    Value selector = operand(fn, value, 2);
    print_ir(out, fn, "%v = shufflevector %V, %V, %t ", value, operand(fn, value, 0), operand(fn, value, 1),
             type_of(fn, selector));
    for (uint32_t lane = 0; lane < type_lanes(type_of(fn, value)); lane++) {
        uint32_t source = (uint32_t)const_lane(fn, selector, lane);
        print_ir(out, fn, source == UINT32_MAX ? "%si32 poison" : "%si32 %u", lane ? ", " : "<", source);
    }
    buffer_u8(out, '>');
}

static void print_reduction(Buffer *out, const Function *fn, Value value)
{
    Opcode combine = (Opcode)inst_of(fn, value)->detail;
    Type type = type_of(fn, value);
    Value vector = operand(fn, value, 0);
    bool has_start = combine == OP_FADD || combine == OP_FMUL;
    print_ir(out, fn, "%v = call %s%t @llvm.vector.reduce.%s.%m(", value, has_start ? "reassoc " : "", type,
             reduction_word(combine), type_of(fn, vector));
    if (has_start)
        print_ir(out, fn, "%t %s, ", type, combine == OP_FADD ? "-0.0" : "1.0");
    print_ir(out, fn, "%V)", vector);
}

static void print_ordering(Buffer *out, const Function *fn, Access access)
{
    const char *scope = scope_word(fn->module->target, (SyncScope)access.scope);
    if (access.ordering != ORDER_NONE && scope)
        print_ir(out, fn, " syncscope(%q)", scope);
    if (access.ordering != ORDER_NONE)
        print_ir(out, fn, " %s", ordering_words[access.ordering]);
}

static void print_gather_or_scatter(Buffer *out, const Function *fn, Value value)
{
    ValueList x = operands_of(fn, value);
    Access access = inst_of(fn, value)->access;
    Type pointers = with_element(type_of(fn, x.at[1]), type_of(fn, x.at[0])), type = type_of(fn, value);
    print_ir(out, fn, "%v.1 = getelementptr [%u x i8], %V, %V\n  ", value, 1U << access.operation, x.at[0], x.at[1]);
    if (op_of(fn, value) == OP_GATHER)
        print_ir(out, fn, "%v = call %t @llvm.masked.gather.%m.%m(%t align %u %v.1, %V, %t zeroinitializer)", value,
                 type, type, pointers, pointers, access_align(access), value, x.at[2], type);
    else
        print_ir(out, fn, "call void @llvm.masked.scatter.%m.%m(%V, %t align %u %v.1, %V)", type_of(fn, x.at[2]),
                 pointers, x.at[2], pointers, access_align(access), value, x.at[3]);
}

static void print_access(Buffer *out, const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    const Value *x = operands_of(fn, value).at;
    Access access = inst->access;
    Type type = inst->type, pointer = type_of(fn, x[0]);
    uint32_t align = access_align(access);
    const char *atomic = access.ordering ? " atomic" : "", *is_volatile = access.is_volatile ? " volatile" : "";
    const char *volatile_flag = access.is_volatile ? "true" : "false";

    switch (inst->op) {
    case OP_LOAD:
        print_ir(out, fn, "%v = load%s%s %t, %V", value, atomic, is_volatile, type, x[0]);
        print_ordering(out, fn, access);
        print_ir(out, fn, ", align %u%s", align, inst->flags & FLAG_INVARIANT ? ", !invariant.load !{}" : "");
        break;
    case OP_STORE:
        print_ir(out, fn, "store%s%s %V, %V", atomic, is_volatile, x[1], x[0]);
        print_ordering(out, fn, access);
        print_ir(out, fn, ", align %u", align);
        break;
    case OP_MASKED_LOAD:
        print_ir(out, fn, "%v = call %t @llvm.masked.load.%m.%m(%t align %u %v, %V, %t zeroinitializer)", value, type,
                 type, pointer, pointer, align, x[0], x[1], type);
        break;
    case OP_MASKED_STORE:
        print_ir(out, fn, "call void @llvm.masked.store.%m.%m(%V, %t align %u %v, %V)", type_of(fn, x[1]), pointer,
                 x[1], pointer, align, x[0], x[2]);
        break;
    case OP_ATOMIC_RMW:
        print_ir(out, fn, "%v = atomicrmw%s %s %V, %V", value, is_volatile, atomic_words[access.operation], x[0], x[1]);
        print_ordering(out, fn, access);
        print_ir(out, fn, ", align %u", align);
        break;
    case OP_CMPXCHG: {
        Ordering failure = access.ordering == ORDER_RELEASE   ? ORDER_RELAXED
                           : access.ordering == ORDER_ACQ_REL ? ORDER_ACQUIRE
                                                              : (Ordering)access.ordering;
        print_ir(out, fn, "%v.1 = cmpxchg%s %V, %V, %V", value, is_volatile, x[0], x[1], x[2]);
        print_ordering(out, fn, access);
        print_ir(out, fn, " %s, align %u\n  %v = extractvalue { %t, i1 } %v.1, 0", ordering_words[failure], align,
                 value, type, value);
        break;
    }
    case OP_FENCE:
        buffer_puts(out, access.ordering == ORDER_RELAXED ? "; fence" : "fence");
        print_ordering(out, fn, access);
        break;
    case OP_MEMSET:
        print_ir(out, fn, "call void @llvm.memset.%m.i64(%t align %u %v, %V, %V, i1 %s)", pointer, pointer, align, x[0],
                 x[1], x[2], volatile_flag);
        break;
    case OP_MEMCPY:
    case OP_MEMMOVE:
        print_ir(out, fn, "call void @llvm.%s.%m.%m.i64(%t align %u %v, %t align %u %v, %V, i1 %s)",
                 opcode_table[inst->op].name, pointer, type_of(fn, x[1]), pointer, align, x[0], type_of(fn, x[1]),
                 align, x[1], x[2], volatile_flag);
        break;
    default:
        assert(IS_AMONG(inst->op, OP_GATHER, OP_SCATTER));
        print_gather_or_scatter(out, fn, value);
        break;
    }
}

/* Intrinsics and inline assembly declare several results only through the instructions that read them. */
static void print_result_type(Buffer *out, const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    uint32_t count = 0;
    if (inst->op == OP_CALL) {
        print_results(out, signature_of(fn, value), false);
        return;
    }
    if (inst->type != TYPE_TUPLE) {
        print_ir(out, fn, "%t", inst->type);
        return;
    }
    if (inst->op == OP_ASM) {
        const Assembly *assembly = fn->module->assemblies.at[inst->detail];
        for (uint32_t i = 0; i < assembly->operands.count; i++) {
            if (assembly->operands.at[i].is_output && !assembly->operands.at[i].is_indirect)
                print_ir(out, fn, "%s%t", count++ ? ", " : "{ ", assembly->operands.at[i].type);
        }
    } else {
        const IntrinsicInfo *info = intrinsic_info((Intrinsic)inst->detail);
        print_ir(out, fn, "{ %t", info->result.type);
        for (uint32_t i = 0; i < intrinsic_operand_count(info); i++) {
            if (info->operands[i].traits & OPERAND_OUTPUT)
                print_ir(out, fn, ", %t", info->operands[i].type);
        }
    }
    buffer_puts(out, " }");
}

static void print_call(Buffer *out, const Function *fn, Value call)
{
    const Signature *signature = signature_of(fn, call);
    uint8_t flags = inst_of(fn, call)->flags;
    if (flags & FLAG_MUST_TAIL && op_of(fn, next_value(fn, call)) == OP_RETURN)
        buffer_puts(out, "musttail call ");
    else
        buffer_puts(out, flags ? "tail call " : "call ");
    print_results(out, signature, true);
    if (signature->is_variadic) {
        buffer_puts(out, " (");
        for (uint32_t i = 0; i < signature->fixed_count; i++)
            print_ir(out, fn, "%t, ", signature->params[i].type);
        buffer_puts(out, "...)");
    }
    print_ir(out, fn, " %v(", operand(fn, call, 0));
    for (uint32_t i = 0; i < signature->param_count; i++) {
        buffer_puts(out, i ? ", " : "");
        print_param(out, &signature->params[i]);
        print_ir(out, fn, " %v", operand(fn, call, i + 1));
    }
    buffer_u8(out, ')');
}

static const char *llvm_template(const char *text, Arena *scratch)
{
    Buffer out = buffer_make(scratch);
    while (*text) {
        char c = *text++;
        if (c == '$') {
            buffer_puts(&out, "$$");
        } else if (c != '%' || !*text) {
            buffer_u8(&out, (uint8_t)c);
        } else if (!isalnum((uint8_t)*text)) {
            buffer_puts(&out, *text == '=' ? "${:uid}" : (char[]){*text, 0});
            text++;
        } else {
            const char *modifier = isalpha((uint8_t)*text) ? (char[]){':', *text++, 0} : "";
            int digits = (int)strspn(text, "0123456789");
            buffer_printf(&out, "${%.*s%s}", digits, text, modifier);
            text += digits;
        }
    }
    return buffer_string(&out);
}

static const char *llvm_constraints(const Assembly *assembly, Arena *scratch)
{
    static const char *const registers[128] = {
        ['a'] = "{ax}", ['b'] = "{bx}", ['c'] = "{cx}", ['d'] = "{dx}", ['S'] = "{si}", ['D'] = "{di}", ['g'] = "imr"};
    Buffer out = buffer_make(scratch);
    for (uint32_t i = 0; i < assembly->operands.count; i++) {
        const AsmOperand *asm_operand = &assembly->operands.at[i];
        const char *letters = asm_operand->constraint + strspn(asm_operand->constraint, "=+");
        buffer_printf(&out, "%s%s%s", out.size ? "," : "", asm_operand->is_output ? "=" : "",
                      asm_operand->is_indirect ? "*" : "");
        for (bool is_named = strchr(letters, '{'); *letters && *letters != ','; letters++) {
            const char *spelled = is_named ? NULL : registers[*letters & 127];
            buffer_puts(&out, spelled ? spelled : (char[]){*letters, 0});
        }
    }
    for (uint32_t i = 0; i < assembly->clobbers.count; i++)
        buffer_printf(&out, "%s~{%s}", out.size ? "," : "",
                      assembly->clobbers.at[i] + (assembly->clobbers.at[i][0] == '%'));
    return buffer_string(&out);
}

static void print_assembly(Buffer *out, const Function *fn, Value value, Arena *scratch)
{
    const Assembly *assembly = fn->module->assemblies.at[inst_of(fn, value)->detail];
    buffer_puts(out, "call ");
    print_result_type(out, fn, value);
    print_ir(out, fn, " asm %s%q, %q(", assembly->is_volatile ? "sideeffect " : "",
             llvm_template(assembly->text, scratch), llvm_constraints(assembly, scratch));
    for (uint32_t i = 0, given = 0; i < assembly->operands.count; i++) {
        const AsmOperand *asm_operand = &assembly->operands.at[i];
        if (asm_operand->is_output && !asm_operand->is_indirect)
            continue;
        Value x = operand(fn, value, given);
        print_ir(out, fn, "%s%t %s%v", given++ ? ", " : "", type_of(fn, x),
                 asm_operand->is_indirect ? "elementtype(i8) " : "", x);
    }
    buffer_u8(out, ')');
}

static void print_any_call(Buffer *out, const Function *fn, Value value, Arena *scratch)
{
    if (type_of(fn, value) != TYPE_VOID)
        print_ir(out, fn, "%v = ", value);
    if (op_of(fn, value) == OP_CALL) {
        print_call(out, fn, value);
    } else if (op_of(fn, value) == OP_ASM) {
        print_assembly(out, fn, value, scratch);
    } else {
        const IntrinsicInfo *info = intrinsic_info((Intrinsic)inst_of(fn, value)->detail);
        buffer_puts(out, "call ");
        print_result_type(out, fn, value);
        print_ir(out, fn, " @%s(", info->llvm ? info->llvm : info->builtin);
        print_list(out, fn, operands_of(fn, value));
        /* LLVM also asks which cache: the one for data. */
        buffer_puts(out, inst_of(fn, value)->detail == INTRINSIC_PREFETCH ? ", i32 1)" : ")");
    }
}

/* LLVM counts each case of a switch as an edge. */
static uint32_t edge_count(const Function *fn, Block from, Block to)
{
    const BlockInfo *info = block_info(fn, from);
    uint32_t count = op_of(fn, info->last) != OP_SWITCH || info->successors.at[0] == to;
    for (uint32_t i = 0; i < info->cases.count; i++)
        count += info->cases.at[i].target == to;
    return count;
}

static void print_phi(Buffer *out, const Function *fn, Value phi)
{
    Block block = block_of(fn, phi);
    BlockArray predecessors = predecessors_of(fn, block);
    const char *separator = " ";
    print_ir(out, fn, "%v = phi %t", phi, type_of(fn, phi));
    for (uint32_t i = 0; i < min_u32(predecessors.count, operand_count(fn, phi)); i++) {
        for (uint32_t n = edge_count(fn, predecessors.at[i], block); n; n--, separator = ", ")
            print_ir(out, fn, "%s[ %v, %b ]", separator, operand(fn, phi, i), predecessors.at[i]);
    }
}

static void print_return(Buffer *out, const Function *fn, Value value)
{
    ValueList results = operands_of(fn, value);
    if (results.count <= 1) {
        print_ir(out, fn, results.count ? "ret %V" : "ret void", results.count ? results.at[0] : NO_VALUE);
        return;
    }
    for (uint32_t i = 0; i < results.count; i++) {
        print_ir(out, fn, "%v.%u = insertvalue ", value, i + 1);
        print_results(out, fn->global->signature, false);
        print_ir(out, fn, i ? " %v.%u" : " undef", value, i);
        print_ir(out, fn, ", %V, %u\n  ", results.at[i], i);
    }
    buffer_puts(out, "ret ");
    print_results(out, fn->global->signature, false);
    print_ir(out, fn, " %v.%u", value, results.count);
}

static void print_terminator(Buffer *out, const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    const BlockInfo *info = block_info(fn, block_of(fn, value));
    const Block *to = info->successors.at;
    switch (inst->op) {
    case OP_JUMP: print_ir(out, fn, "br label %b", to[0]); break;
    case OP_BRANCH:
        print_ir(out, fn, "br %V, label %b, label %b", inst->args[0], to[0], to[1]);
        if (inst->flags)
            print_ir(out, fn, ", !prof !{!\"branch_weights\", %s}",
                     inst->flags & FLAG_LIKELY ? "i32 2000, i32 1" : "i32 1, i32 2000");
        break;
    case OP_SWITCH: {
        Type type = type_of(fn, inst->args[0]);
        print_ir(out, fn, "switch %V, label %b [\n", inst->args[0], to[0]);
        for (uint32_t i = 0; i < info->cases.count; i++)
            print_ir(out, fn, "    %t %D, label %b\n", type, sign_extend(info->cases.at[i].value, element_bits(type)),
                     info->cases.at[i].target);
        buffer_puts(out, "  ]");
        break;
    }
    case OP_INDIRECT_JUMP:
        print_ir(out, fn, "indirectbr %V, [", inst->args[0]);
        for (uint32_t i = 0; i < info->successors.count; i++)
            print_ir(out, fn, "%slabel %b", i ? ", " : "", to[i]);
        buffer_u8(out, ']');
        break;
    case OP_RETURN: print_return(out, fn, value); break;
    default:
        assert(inst->op == OP_UNREACHABLE);
        buffer_puts(out, "unreachable");
        break;
    }
}

static void print_stack_operation(Buffer *out, const Function *fn, Value value)
{
    const Inst *inst = inst_of(fn, value);
    Value x = inst->op == OP_STACK_SAVE ? NO_VALUE : operand(fn, value, 0);
    if (inst->op == OP_ALLOCA) {
        print_ir(out, fn, "%v = alloca i8, %V, align %u", value, x, 1U << inst->detail);
        print_ir(out, fn, type_space(inst->type) ? ", addrspace(%u)" : "", type_space(inst->type));
    } else if (inst->op == OP_STACK_SAVE) {
        print_ir(out, fn, "%v = call %t @llvm.stacksave.%m()", value, inst->type, inst->type);
    } else if (inst->op != OP_VA_ARG) {
        print_ir(out, fn, "call void @llvm.%s.%m(%V)", opcode_table[inst->op].name, type_of(fn, x), x);
    } else if (inst->type != TYPE_VOID) {
        print_ir(out, fn, "%v = va_arg %V, %t", value, x, inst->type);
    } else {
        uint64_t size = signature_of(fn, value)->params[0].layout.size;
        print_ir(out, fn, "%v.1 = va_arg %V, [%U x i8]\n  store [%U x i8] %v.1, %V", value, x, size, size, value,
                 operand(fn, value, 1));
    }
}

static void print_operation(Buffer *out, const Function *fn, Value value, Arena *scratch)
{
    const Inst *inst = inst_of(fn, value);
    const Value *x = operands_of(fn, value).at;
    const char *name = opcode_table[inst->op].name;
    Opcode op = inst->op;
    Type type = inst->type;

    if (op == OP_SMULH || op == OP_UMULH) {
        print_high_product(out, fn, value, scratch);
    } else if (is_llvm_operator(op)) {
        print_ir(out, fn, "%v = %s", value, name);
        print_flags(out, inst);
        if (opcode_has(op, TRAIT_COMPARISON))
            print_ir(out, fn, " %s", predicate_words[inst->detail]);
        print_ir(out, fn, op == OP_FNEG ? " %V" : " %V, %v", x[0], x[1]);
    } else if (opcode_has(op, TRAIT_OVERFLOW_TEST)) {
        Type number = type_of(fn, x[0]);
        print_ir(out, fn, "%v.1 = call { %t, %t } @llvm.%s.%m(%V, %V)\n  ", value, number, type, name, number, x[0],
                 x[1]);
        print_ir(out, fn, "%v = extractvalue { %t, %t } %v.1, 1", value, number, type, value);
    } else if (opcode_has(op, TRAIT_ARITHMETIC)) {
        print_as_intrinsic(out, fn, value);
    } else if (opcode_has(op, TRAIT_CONVERSION)) {
        print_ir(out, fn, "%v = %s %V to %t", value, name, x[0], type);
    } else if (opcode_has(op, TRAIT_ACCESS)) {
        print_access(out, fn, value);
    } else if (opcode_has(op, TRAIT_TERMINATOR)) {
        print_terminator(out, fn, value);
    } else if (opcode_has(op, TRAIT_STACK)) {
        print_stack_operation(out, fn, value);
    } else if (opcode_has(op, TRAIT_CALL)) {
        print_any_call(out, fn, value, scratch);
    } else if (op == OP_SPLAT) {
        print_ir(out, fn, "%v.1 = insertelement %t undef, %V, i32 0\n  ", value, type, x[0]);
        print_ir(out, fn, "%v = shufflevector %t %v.1, %t undef, %t zeroinitializer", value, type, value, type,
                 with_element(type, TYPE_I32));
    } else if (op == OP_SHUFFLE) {
        print_shuffle(out, fn, value);
    } else if (op == OP_REDUCE) {
        print_reduction(out, fn, value);
    } else if (op == OP_PTR_ADD) {
        print_ir(out, fn, "%v = getelementptr %si8, %V, %V", value, inst->flags & FLAG_INBOUNDS ? "inbounds " : "",
                 x[0], x[1]);
    } else if (op == OP_RESULT) {
        print_ir(out, fn, "%v = extractvalue ", value);
        print_result_type(out, fn, x[0]);
        print_ir(out, fn, " %v, %u", x[0], inst->detail);
    } else if (op == OP_PHI) {
        print_phi(out, fn, value);
    } else if (op == OP_LANE_LOOP) {
        print_ir(out, fn, "call void @heddle.lane.loop(i32 %u, i32 %u, i32 %u)",
                 inst->hint.is_asserted | inst->hint.is_in_teams << 1 | inst->hint.is_in_target << 2,
                 inst->hint.safe_lanes, inst->hint.wanted_lanes);
    } else if (op == OP_LANE_PARTIAL) {
        print_ir(out, fn, "%v = call %t @heddle.lane.partial.%s(%V)", value, type, reduction_word((Opcode)inst->detail),
                 x[0]);
    } else {
        print_ir(out, fn, "%v = %s ", value, name);
        print_list(out, fn, operands_of(fn, value));
    }
}

void print_instruction(Buffer *out, const Function *fn, Value value)
{
    Arena scratch = scratch_arena(fn);
    buffer_puts(out, "  ");
    print_operation(out, fn, value, &scratch);
    buffer_u8(out, '\n');
    arena_release(&scratch);
}
