/* The builtins that only x86-64 has. Most are an instruction of inline assembly. */
#include "lower/lowering.h"

#include <assert.h>
#include <sys/platform/x86.h>

/* `output` is the constraint of the result, if there is one. */
static Value build_assembly(FunctionLowering *fl, const char *text, AsmOperand output, const char *const *clobbers)
{
    Module *module = fl->unit->module;
    Assembly *assembly = arena_new(module->arena, Assembly);
    *assembly = (Assembly){text, .is_volatile = true};
    output.is_output = true;
    if (output.constraint)
        array_push(module->arena, &assembly->operands, output);
    for (; clobbers && *clobbers; clobbers++)
        array_push(module->arena, &assembly->clobbers, *clobbers);
    array_push(module->arena, &module->assemblies, assembly);
    return build_inst(&fl->b, (Inst){.op = OP_ASM, .type = output.type, .detail = module->assemblies.count - 1},
                      NO_VALUES);
}

/* The processor counts nearest, down, up, toward zero; C counts toward zero, nearest, up, down. */
static Value read_rounding_mode(FunctionLowering *fl)
{
    enum { MODE_SHIFT = 13, C_MODES = 1 | 3 << 2 | 2 << 4 };
    Builder *b = &fl->b;
    Value control = build_assembly(fl, "stmxcsr %0", (AsmOperand){"=m", .type = TYPE_I32}, NULL);
    Value position = build_binary_const(b, OP_AND, build_binary_const(b, OP_LSHR, control, MODE_SHIFT - 1), 3 << 1);
    return build_binary_const(b, OP_AND, build_binary(b, OP_LSHR, const_int(fl->fn, TYPE_I32, C_MODES), position), 3);
}

/* Asks glibc, which knows what the operating system has enabled too. */
static Value test_feature(FunctionLowering *fl, uint32_t index)
{
    enum { WORD_BITS = 32, LEAF_BITS = 4 * WORD_BITS };
    Builder *b = &fl->b;
    Value leaf = build_call_named(b, "__x86_get_cpuid_feature_leaf", TYPE_PTR,
                                  VALUES(const_int(fl->fn, TYPE_I32, index / LEAF_BITS)));
    uint32_t offset = offsetof(struct cpuid_feature, active_array) + index % LEAF_BITS / WORD_BITS * sizeof(uint32_t);
    Value word = build_load(b, TYPE_I32, build_offset(b, leaf, offset), natural_access(TYPE_I32));
    return build_binary_const(b, OP_AND, build_binary_const(b, OP_LSHR, word, index % WORD_BITS), 1);
}

Value lower_host_builtin(FunctionLowering *fl, Builtin builtin, Value argument)
{
    static const char *const memory[] = {"memory", NULL};
    static const char *const callee_saved[] = {"rbx", "rbp", "r12", "r13", "r14", "r15", "memory", NULL};
    switch (builtin) {
    case BUILTIN_PAUSE: return build_assembly(fl, "pause", (AsmOperand){0}, memory);
    case BUILTIN_ROUNDING_MODE: return read_rounding_mode(fl);
    case BUILTIN_SAVE_REGISTERS: return build_assembly(fl, "", (AsmOperand){0}, callee_saved);
    case BUILTIN_THREAD_POINTER:
        return build_assembly(fl, "movq %%fs:0, %0", (AsmOperand){"=r", .type = TYPE_PTR}, NULL);
    default: assert(builtin == BUILTIN_CPU_SUPPORTS); return test_feature(fl, (uint32_t)immediate_of(fl->fn, argument));
    }
}
