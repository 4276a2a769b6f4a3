#include "ir/text/spelling.h"

const char *const kind_words[TYPE_PTR] = {
    [TYPE_VOID] = "void",  [TYPE_I1] = "i1",        [TYPE_I8] = "i8",      [TYPE_I16] = "i16",     [TYPE_I32] = "i32",
    [TYPE_I64] = "i64",    [TYPE_I128] = "i128",    [TYPE_F16] = "half",   [TYPE_BF16] = "bfloat", [TYPE_F32] = "float",
    [TYPE_F64] = "double", [TYPE_F80] = "x86_fp80", [TYPE_F128] = "fp128",
};

const char *const predicate_words[ICMP_SLE + 1] = {
    [FCMP_FALSE] = "false", [FCMP_OEQ] = "oeq", [FCMP_OGT] = "ogt", [FCMP_OGE] = "oge", [FCMP_OLT] = "olt",
    [FCMP_OLE] = "ole",     [FCMP_ONE] = "one", [FCMP_ORD] = "ord", [FCMP_UNO] = "uno", [FCMP_UEQ] = "ueq",
    [FCMP_UGT] = "ugt",     [FCMP_UGE] = "uge", [FCMP_ULT] = "ult", [FCMP_ULE] = "ule", [FCMP_UNE] = "une",
    [FCMP_TRUE] = "true",   [ICMP_EQ] = "eq",   [ICMP_NE] = "ne",   [ICMP_UGT] = "ugt", [ICMP_UGE] = "uge",
    [ICMP_ULT] = "ult",     [ICMP_ULE] = "ule", [ICMP_SGT] = "sgt", [ICMP_SGE] = "sge", [ICMP_SLT] = "slt",
    [ICMP_SLE] = "sle",
};

const char *const ordering_words[ORDER_SEQ_CST + 1] = {
    [ORDER_NONE] = "unordered",  [ORDER_RELAXED] = "monotonic", [ORDER_ACQUIRE] = "acquire",
    [ORDER_RELEASE] = "release", [ORDER_ACQ_REL] = "acq_rel",   [ORDER_SEQ_CST] = "seq_cst",
};

const char *const tls_model_words[TLS_LOCAL_EXEC + 1] = {
    [TLS_GLOBAL_DYNAMIC] = "generaldynamic",
    [TLS_LOCAL_DYNAMIC] = "localdynamic",
    [TLS_INITIAL_EXEC] = "initialexec",
    [TLS_LOCAL_EXEC] = "localexec",
};

const char *const atomic_words[ATOMIC_OPERATION_COUNT] = {
    [ATOMIC_XCHG] = "xchg",          [ATOMIC_ADD] = "add",   [ATOMIC_SUB] = "sub",   [ATOMIC_AND] = "and",
    [ATOMIC_NAND] = "nand",          [ATOMIC_OR] = "or",     [ATOMIC_XOR] = "xor",   [ATOMIC_SMAX] = "max",
    [ATOMIC_SMIN] = "min",           [ATOMIC_UMAX] = "umax", [ATOMIC_UMIN] = "umin", [ATOMIC_FADD] = "fadd",
    [ATOMIC_FSUB] = "fsub",          [ATOMIC_FMAX] = "fmax", [ATOMIC_FMIN] = "fmin", [ATOMIC_INC_WRAP] = "uinc_wrap",
    [ATOMIC_DEC_WRAP] = "udec_wrap",
};

const AttributeSpelling function_attribute_words[] = {
    {ATTR_NORETURN, "noreturn"},      {ATTR_RETURNS_TWICE, "returns_twice"},
    {ATTR_NOINLINE, "noinline"},      {ATTR_ALWAYS_INLINE, "alwaysinline"},
    {ATTR_INLINE_HINT, "inlinehint"}, {ATTR_COLD, "cold"},
    {ATTR_STRICT_FP, "strictfp"},     {ATTR_STACK_PROTECTOR, "sspstrong"},
    {ATTR_NO_BUILTIN, "nobuiltin"},   {0, NULL},
};

const char *scope_word(Target target, SyncScope scope)
{
    static const char *const words[][SCOPE_THREAD + 1] = {
        [ARCH_X86_64] = {[SCOPE_THREAD] = "singlethread"},
        [ARCH_NVPTX] = {NULL, "device", "block", "block", "singlethread"},
        [ARCH_AMDGPU] = {NULL, "agent", "workgroup", "wavefront", "singlethread"},
        [ARCH_BLOCKS] = {[SCOPE_THREAD] = "singlethread"},
    };
    return words[target.arch][scope];
}

bool is_llvm_operator(Opcode op)
{
    return opcode_has(op, TRAIT_DIVISION | TRAIT_BITWISE | TRAIT_SHIFT | TRAIT_COMPARISON) ||
           IS_AMONG(op, OP_ADD, OP_SUB, OP_MUL, OP_FADD, OP_FSUB, OP_FMUL, OP_FDIV, OP_FNEG);
}

const char *reduction_word(Opcode combine)
{
    return combine == OP_FMIN ? "fmin" : combine == OP_FMAX ? "fmax" : opcode_table[combine].name;
}
