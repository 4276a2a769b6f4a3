#include "ir/opcode.h"

#include <assert.h>

enum {
    CONSTANT = TRAIT_FLOATING | TRAIT_CONSTANT,
    PURE = TRAIT_PURE,
    INTEGER = PURE | TRAIT_LANEWISE | TRAIT_INTEGER_ARITHMETIC,
    OVERFLOWS = PURE | TRAIT_LANEWISE | TRAIT_OVERFLOW_TEST,
    FLOAT = PURE | TRAIT_LANEWISE | TRAIT_FLOAT_ARITHMETIC,
    COMPARES = PURE | TRAIT_LANEWISE | TRAIT_COMPARISON,
    CONVERTS = PURE | TRAIT_LANEWISE | TRAIT_CONVERSION,
    COMMUTES = TRAIT_COMMUTES,
    DIVIDES = TRAIT_DIVISION | TRAIT_MAY_TRAP,
    ROUNDS = TRAIT_ROUNDS,
    LOADS = TRAIT_ACCESS | TRAIT_READS | TRAIT_MAY_TRAP,
    STORES = TRAIT_ACCESS | TRAIT_WRITES | TRAIT_MAY_TRAP | TRAIT_KEPT,
    UPDATES = TRAIT_READS | TRAIT_WRITES | TRAIT_KEPT,
    ENDS = TRAIT_TERMINATOR | TRAIT_KEPT,
    POOLED = POOLED_OPERANDS,
};

/* A name is LLVM's where LLVM has such an instruction or intrinsic. */
const OpcodeInfo opcode_table[OPCODE_COUNT] = {
    [OP_NONE] = {"none", 0, 0},
    [OP_FORWARD] = {"forward", 0, 0},
    [OP_CONST] = {"const", 0, CONSTANT},
    [OP_WIDE_CONST] = {"wide_const", 0, CONSTANT},
    [OP_UNDEF] = {"undef", 0, CONSTANT},
    [OP_GLOBAL] = {"global", 0, CONSTANT},
    [OP_BLOCK_ADDRESS] = {"blockaddress", 0, CONSTANT},
    [OP_PARAM] = {"param", 0, TRAIT_FLOATING},
    [OP_SLOT] = {"slot", 0, TRAIT_FLOATING},

    [OP_ADD] = {"add", 2, INTEGER | COMMUTES},
    [OP_SUB] = {"sub", 2, INTEGER},
    [OP_MUL] = {"mul", 2, INTEGER | COMMUTES},
    [OP_SDIV] = {"sdiv", 2, INTEGER | DIVIDES},
    [OP_UDIV] = {"udiv", 2, INTEGER | DIVIDES},
    [OP_SREM] = {"srem", 2, INTEGER | DIVIDES},
    [OP_UREM] = {"urem", 2, INTEGER | DIVIDES},
    [OP_SMULH] = {"smulh", 2, INTEGER | COMMUTES},
    [OP_UMULH] = {"umulh", 2, INTEGER | COMMUTES},
    [OP_AND] = {"and", 2, INTEGER | COMMUTES | TRAIT_BITWISE},
    [OP_OR] = {"or", 2, INTEGER | COMMUTES | TRAIT_BITWISE},
    [OP_XOR] = {"xor", 2, INTEGER | COMMUTES | TRAIT_BITWISE},
    [OP_SHL] = {"shl", 2, INTEGER | TRAIT_SHIFT},
    [OP_LSHR] = {"lshr", 2, INTEGER | TRAIT_SHIFT},
    [OP_ASHR] = {"ashr", 2, INTEGER | TRAIT_SHIFT},
    [OP_SMIN] = {"smin", 2, INTEGER | COMMUTES | TRAIT_MIN_MAX},
    [OP_SMAX] = {"smax", 2, INTEGER | COMMUTES | TRAIT_MIN_MAX},
    [OP_UMIN] = {"umin", 2, INTEGER | COMMUTES | TRAIT_MIN_MAX},
    [OP_UMAX] = {"umax", 2, INTEGER | COMMUTES | TRAIT_MIN_MAX},
    [OP_FSHL] = {"fshl", 3, INTEGER | TRAIT_BIT_POSITIONS},
    [OP_FSHR] = {"fshr", 3, INTEGER | TRAIT_BIT_POSITIONS},
    [OP_ABS] = {"abs", 1, INTEGER},
    [OP_POPCOUNT] = {"ctpop", 1, INTEGER},
    [OP_CLZ] = {"ctlz", 1, INTEGER | TRAIT_BIT_POSITIONS},
    [OP_CTZ] = {"cttz", 1, INTEGER | TRAIT_BIT_POSITIONS},
    [OP_BSWAP] = {"bswap", 1, INTEGER | TRAIT_BIT_POSITIONS},
    [OP_BITREVERSE] = {"bitreverse", 1, INTEGER | TRAIT_BIT_POSITIONS},
    [OP_SADD_OVERFLOWS] = {"sadd.with.overflow", 2, OVERFLOWS | COMMUTES},
    [OP_UADD_OVERFLOWS] = {"uadd.with.overflow", 2, OVERFLOWS | COMMUTES},
    [OP_SSUB_OVERFLOWS] = {"ssub.with.overflow", 2, OVERFLOWS},
    [OP_USUB_OVERFLOWS] = {"usub.with.overflow", 2, OVERFLOWS},
    [OP_SMUL_OVERFLOWS] = {"smul.with.overflow", 2, OVERFLOWS | COMMUTES},
    [OP_UMUL_OVERFLOWS] = {"umul.with.overflow", 2, OVERFLOWS | COMMUTES},

    [OP_FADD] = {"fadd", 2, FLOAT | ROUNDS | COMMUTES},
    [OP_FSUB] = {"fsub", 2, FLOAT | ROUNDS},
    [OP_FMUL] = {"fmul", 2, FLOAT | ROUNDS | COMMUTES},
    [OP_FDIV] = {"fdiv", 2, FLOAT | ROUNDS},
    [OP_FMIN] = {"minnum", 2, FLOAT | ROUNDS | COMMUTES},
    [OP_FMAX] = {"maxnum", 2, FLOAT | ROUNDS | COMMUTES},
    [OP_COPYSIGN] = {"copysign", 2, FLOAT},
    [OP_FMA] = {"fma", 3, FLOAT | ROUNDS | COMMUTES},
    [OP_FMULADD] = {"fmuladd", 3, FLOAT | ROUNDS | COMMUTES},
    [OP_FNEG] = {"fneg", 1, FLOAT},
    [OP_FABS] = {"fabs", 1, FLOAT},
    [OP_SQRT] = {"sqrt", 1, FLOAT | ROUNDS},
    [OP_FLOOR] = {"floor", 1, FLOAT | ROUNDS | TRAIT_TO_WHOLE},
    [OP_CEIL] = {"ceil", 1, FLOAT | ROUNDS | TRAIT_TO_WHOLE},
    [OP_FTRUNC] = {"trunc", 1, FLOAT | ROUNDS | TRAIT_TO_WHOLE},
    [OP_RINT] = {"rint", 1, FLOAT | ROUNDS | TRAIT_TO_WHOLE},

    [OP_ICMP] = {"icmp", 2, COMPARES},
    [OP_FCMP] = {"fcmp", 2, COMPARES | ROUNDS},
    [OP_SELECT] = {"select", 3, PURE | TRAIT_LANEWISE},

    [OP_TRUNC] = {"trunc", 1, CONVERTS},
    [OP_ZEXT] = {"zext", 1, CONVERTS},
    [OP_SEXT] = {"sext", 1, CONVERTS},
    [OP_FPTRUNC] = {"fptrunc", 1, CONVERTS | ROUNDS},
    [OP_FPEXT] = {"fpext", 1, CONVERTS | ROUNDS},
    [OP_FPTOSI] = {"fptosi", 1, CONVERTS | ROUNDS},
    [OP_FPTOUI] = {"fptoui", 1, CONVERTS | ROUNDS},
    [OP_SITOFP] = {"sitofp", 1, CONVERTS | ROUNDS},
    [OP_UITOFP] = {"uitofp", 1, CONVERTS | ROUNDS},
    [OP_BITCAST] = {"bitcast", 1, CONVERTS},
    [OP_PTRTOINT] = {"ptrtoint", 1, CONVERTS},
    [OP_INTTOPTR] = {"inttoptr", 1, CONVERTS},
    [OP_SPACE_CAST] = {"addrspacecast", 1, CONVERTS},

    [OP_SPLAT] = {"splat", 1, PURE | TRAIT_ACROSS_LANES},
    [OP_EXTRACT] = {"extractelement", 2, PURE | TRAIT_ACROSS_LANES},
    [OP_INSERT] = {"insertelement", 3, PURE | TRAIT_ACROSS_LANES},
    [OP_SHUFFLE] = {"shufflevector", 3, PURE | TRAIT_ACROSS_LANES},
    [OP_REDUCE] = {"vector.reduce", 1, PURE | TRAIT_ACROSS_LANES},
    [OP_PTR_ADD] = {"getelementptr", 2, PURE | TRAIT_LANEWISE},

    [OP_LOAD] = {"load", 1, LOADS},
    [OP_STORE] = {"store", 2, STORES},
    [OP_MASKED_LOAD] = {"masked.load", 2, LOADS},
    [OP_MASKED_STORE] = {"masked.store", 3, STORES},
    [OP_GATHER] = {"masked.gather", 3, LOADS},
    [OP_SCATTER] = {"masked.scatter", POOLED, STORES},
    [OP_ATOMIC_RMW] = {"atomicrmw", 2, LOADS | STORES},
    [OP_CMPXCHG] = {"cmpxchg", 3, LOADS | STORES},
    [OP_FENCE] = {"fence", 0, TRAIT_ACCESS | UPDATES},
    [OP_MEMCPY] = {"memcpy", 3, LOADS | STORES},
    [OP_MEMMOVE] = {"memmove", 3, LOADS | STORES},
    [OP_MEMSET] = {"memset", 3, STORES},

    [OP_ALLOCA] = {"alloca", 1, TRAIT_KEPT | TRAIT_STACK},
    [OP_STACK_SAVE] = {"stacksave", 0, TRAIT_KEPT | TRAIT_STACK},
    [OP_STACK_RESTORE] = {"stackrestore", 1, UPDATES | TRAIT_STACK},
    [OP_SLOT_BEGIN] = {"lifetime.start", 1, TRAIT_WRITES | TRAIT_KEPT | TRAIT_STACK},
    [OP_SLOT_END] = {"lifetime.end", 1, TRAIT_WRITES | TRAIT_KEPT | TRAIT_STACK},
    [OP_VA_START] = {"va_start", 1, UPDATES | TRAIT_STACK},
    [OP_VA_ARG] = {"va_arg", POOLED, UPDATES | TRAIT_STACK},

    [OP_CALL] = {"call", POOLED, UPDATES | TRAIT_MAY_TRAP | TRAIT_CALL},
    [OP_INTRINSIC] = {"intrinsic", POOLED, UPDATES | TRAIT_CALL},
    [OP_ASM] = {"asm", POOLED, UPDATES | TRAIT_MAY_TRAP | TRAIT_CALL},
    [OP_RESULT] = {"extractvalue", 1, 0},
    [OP_PHI] = {"phi", POOLED, 0},

    [OP_LANE_LOOP] = {"lane.loop", 0, TRAIT_KEPT},
    [OP_LANE_PARTIAL] = {"lane.partial", 1, TRAIT_KEPT},

    [OP_JUMP] = {"br", 0, ENDS},
    [OP_BRANCH] = {"br", 1, ENDS},
    [OP_SWITCH] = {"switch", 1, ENDS},
    [OP_INDIRECT_JUMP] = {"indirectbr", 1, ENDS},
    [OP_RETURN] = {"ret", POOLED, ENDS},
    [OP_UNREACHABLE] = {"unreachable", 0, ENDS},
};

Predicate min_max_predicate(Opcode op)
{
    switch (op) {
    case OP_SMIN: return ICMP_SLE;
    case OP_SMAX: return ICMP_SGE;
    case OP_UMIN: return ICMP_ULE;
    default: assert(op == OP_UMAX); return ICMP_UGE;
    }
}

Opcode overflow_tested_operation(Opcode op)
{
    if (op == OP_SADD_OVERFLOWS || op == OP_UADD_OVERFLOWS)
        return OP_ADD;
    if (op == OP_SSUB_OVERFLOWS || op == OP_USUB_OVERFLOWS)
        return OP_SUB;
    assert(op == OP_SMUL_OVERFLOWS || op == OP_UMUL_OVERFLOWS);
    return OP_MUL;
}

Predicate predicate_negated(Predicate predicate)
{
    switch (predicate) {
    case ICMP_EQ: return ICMP_NE;
    case ICMP_NE: return ICMP_EQ;
    case ICMP_UGT: return ICMP_ULE;
    case ICMP_UGE: return ICMP_ULT;
    case ICMP_ULT: return ICMP_UGE;
    case ICMP_ULE: return ICMP_UGT;
    case ICMP_SGT: return ICMP_SLE;
    case ICMP_SGE: return ICMP_SLT;
    case ICMP_SLT: return ICMP_SGE;
    case ICMP_SLE: return ICMP_SGT;
    default: assert(!predicate_is_integer(predicate)); return (Predicate)(predicate ^ FCMP_TRUE);
    }
}

Predicate predicate_swapped(Predicate predicate)
{
    switch (predicate) {
    case ICMP_EQ:
    case ICMP_NE: return predicate;
    case ICMP_UGT: return ICMP_ULT;
    case ICMP_UGE: return ICMP_ULE;
    case ICMP_ULT: return ICMP_UGT;
    case ICMP_ULE: return ICMP_UGE;
    case ICMP_SGT: return ICMP_SLT;
    case ICMP_SGE: return ICMP_SLE;
    case ICMP_SLT: return ICMP_SGT;
    case ICMP_SLE: return ICMP_SGE;
    default:
        assert(!predicate_is_integer(predicate));
        return (Predicate)((predicate & FCMP_UEQ) | (predicate & FCMP_OGT ? FCMP_OLT : 0) |
                           (predicate & FCMP_OLT ? FCMP_OGT : 0));
    }
}
