#include "ir/opcode.h"

enum {
    CONSTANT = TRAIT_FLOATING | TRAIT_CONSTANT,
    PURE = TRAIT_PURE,
    COMMUTES = TRAIT_PURE | TRAIT_COMMUTES,
    DIVIDES = TRAIT_PURE | TRAIT_MAY_TRAP,
    ROUNDS = TRAIT_PURE | TRAIT_ROUNDS,
    CONVERTS = TRAIT_PURE | TRAIT_CONVERSION,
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

    [OP_ADD] = {"add", 2, COMMUTES},
    [OP_SUB] = {"sub", 2, PURE},
    [OP_MUL] = {"mul", 2, COMMUTES},
    [OP_SDIV] = {"sdiv", 2, DIVIDES},
    [OP_UDIV] = {"udiv", 2, DIVIDES},
    [OP_SREM] = {"srem", 2, DIVIDES},
    [OP_UREM] = {"urem", 2, DIVIDES},
    [OP_SMULH] = {"smulh", 2, COMMUTES},
    [OP_UMULH] = {"umulh", 2, COMMUTES},
    [OP_AND] = {"and", 2, COMMUTES},
    [OP_OR] = {"or", 2, COMMUTES},
    [OP_XOR] = {"xor", 2, COMMUTES},
    [OP_SHL] = {"shl", 2, PURE},
    [OP_LSHR] = {"lshr", 2, PURE},
    [OP_ASHR] = {"ashr", 2, PURE},
    [OP_SMIN] = {"smin", 2, COMMUTES},
    [OP_SMAX] = {"smax", 2, COMMUTES},
    [OP_UMIN] = {"umin", 2, COMMUTES},
    [OP_UMAX] = {"umax", 2, COMMUTES},
    [OP_FSHL] = {"fshl", 3, PURE},
    [OP_FSHR] = {"fshr", 3, PURE},
    [OP_ABS] = {"abs", 1, PURE},
    [OP_POPCOUNT] = {"ctpop", 1, PURE},
    [OP_CLZ] = {"ctlz", 1, PURE},
    [OP_CTZ] = {"cttz", 1, PURE},
    [OP_BSWAP] = {"bswap", 1, PURE},
    [OP_BITREVERSE] = {"bitreverse", 1, PURE},
    [OP_SADD_OVERFLOWS] = {"sadd.with.overflow", 2, COMMUTES},
    [OP_UADD_OVERFLOWS] = {"uadd.with.overflow", 2, COMMUTES},
    [OP_SSUB_OVERFLOWS] = {"ssub.with.overflow", 2, PURE},
    [OP_USUB_OVERFLOWS] = {"usub.with.overflow", 2, PURE},
    [OP_SMUL_OVERFLOWS] = {"smul.with.overflow", 2, COMMUTES},
    [OP_UMUL_OVERFLOWS] = {"umul.with.overflow", 2, COMMUTES},

    [OP_FADD] = {"fadd", 2, ROUNDS | COMMUTES},
    [OP_FSUB] = {"fsub", 2, ROUNDS},
    [OP_FMUL] = {"fmul", 2, ROUNDS | COMMUTES},
    [OP_FDIV] = {"fdiv", 2, ROUNDS},
    [OP_FMIN] = {"minnum", 2, ROUNDS | COMMUTES},
    [OP_FMAX] = {"maxnum", 2, ROUNDS | COMMUTES},
    [OP_COPYSIGN] = {"copysign", 2, PURE},
    [OP_FMA] = {"fma", 3, ROUNDS | COMMUTES},
    [OP_FMULADD] = {"fmuladd", 3, ROUNDS | COMMUTES},
    [OP_FNEG] = {"fneg", 1, PURE},
    [OP_FABS] = {"fabs", 1, PURE},
    [OP_SQRT] = {"sqrt", 1, ROUNDS},
    [OP_FLOOR] = {"floor", 1, ROUNDS},
    [OP_CEIL] = {"ceil", 1, ROUNDS},
    [OP_FTRUNC] = {"trunc", 1, ROUNDS},
    [OP_RINT] = {"rint", 1, ROUNDS},

    [OP_ICMP] = {"icmp", 2, PURE},
    [OP_FCMP] = {"fcmp", 2, ROUNDS},
    [OP_SELECT] = {"select", 3, PURE},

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

    [OP_SPLAT] = {"splat", 1, PURE},
    [OP_EXTRACT] = {"extractelement", 2, PURE},
    [OP_INSERT] = {"insertelement", 3, PURE},
    [OP_SHUFFLE] = {"shufflevector", 3, PURE},
    [OP_REDUCE] = {"vector.reduce", 1, PURE},
    [OP_PTR_ADD] = {"getelementptr", 2, PURE},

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

    [OP_ALLOCA] = {"alloca", 1, TRAIT_KEPT},
    [OP_STACK_SAVE] = {"stacksave", 0, TRAIT_KEPT},
    [OP_STACK_RESTORE] = {"stackrestore", 1, UPDATES},
    [OP_SLOT_BEGIN] = {"lifetime.start", 1, TRAIT_WRITES | TRAIT_KEPT},
    [OP_SLOT_END] = {"lifetime.end", 1, TRAIT_WRITES | TRAIT_KEPT},
    [OP_VA_START] = {"va_start", 1, UPDATES},
    [OP_VA_ARG] = {"va_arg", POOLED, UPDATES},

    [OP_CALL] = {"call", POOLED, UPDATES | TRAIT_MAY_TRAP},
    [OP_INTRINSIC] = {"intrinsic", POOLED, UPDATES},
    [OP_ASM] = {"asm", POOLED, UPDATES | TRAIT_MAY_TRAP},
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
    default: return (Predicate)(predicate ^ FCMP_TRUE);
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
        return (Predicate)((predicate & FCMP_UEQ) | (predicate & FCMP_OGT ? FCMP_OLT : 0) |
                           (predicate & FCMP_OLT ? FCMP_OGT : 0));
    }
}
