/* The instruction table. The selector, the encoder and the printer read it, and a test checks each row with llvm-mc. */
#include "backend/x86/isa/instructions.h"

// clang-format off
#define READS(where, what) {.field = FIELD_##where, .kind = KIND_##what, .access = ACCESS_READ}
#define WRITES(where, what) {.field = FIELD_##where, .kind = KIND_##what, .access = ACCESS_WRITE}
#define UPDATES(where, what) {.field = FIELD_##where, .kind = KIND_##what, .access = ACCESS_UPDATE}
#define OPERANDS(...) .operands = {__VA_ARGS__}

#define UNARY(to, from) OPERANDS(WRITES(REG, to), READS(RM, from))
#define STORES(to, from) OPERANDS(WRITES(RM, to), READS(REG, from))
#define BINARY(to, first, second) OPERANDS(WRITES(REG, to), READS(VVVV, first), READS(RM, second))
#define TERNARY(kind) OPERANDS(UPDATES(REG, kind), READS(VVVV, kind), READS(RM, kind))
#define VECTOR_UNARY UNARY(VECTOR, VECTOR)
#define VECTOR_BINARY BINARY(VECTOR, VECTOR, VECTOR)
#define SCALAR_BINARY BINARY(XMM, XMM, XMM)
#define TO_MASK BINARY(MASK, VECTOR, VECTOR)
#define ACCUMULATES OPERANDS(UPDATES(REG, GPR), READS(RM, GPR))

#define CODE(prefix_, map_, opcode_) .prefix = PREFIX_##prefix_, .map = MAP_##map_, .opcode = (opcode_)
#define PLAIN(opcode_) CODE(NONE, PLAIN, opcode_)
#define IMM8 .immediate = IMMEDIATE_BYTE

enum {
    WORD_UP = SIZED | WORD_FORM,
    ALL_SIZES = WORD_UP | BYTE_FORM,
    LANES = MASKABLE | BROADCASTS,
};

/* Where a vector row comes from: its forms, and the features that they need. */
#define NEEDS(feature) (FEATURE_##feature << 8)
#define EVEX_NEEDS(feature) (FEATURE_##feature << 16)
#define ORIGIN(origin) .forms = (origin) & 0xff, .feature = (origin) >> 8 & 0xff, .evex_feature = (origin) >> 16
enum {
    SSE2 = LEGACY | VEX | EVEX,
    SSE2_NO_EVEX = LEGACY | VEX,
    SSSE3 = SSE2 | NEEDS(SSSE3),
    SSE4_1 = SSE2 | NEEDS(SSE4_1),
    SSE4_1_NO_EVEX = SSE2_NO_EVEX | NEEDS(SSE4_1),
    SSE4_2_NO_EVEX = SSE2_NO_EVEX | NEEDS(SSE4_2),
    AVX = VEX | EVEX | NEEDS(AVX),
    AVX_NO_EVEX = VEX | NEEDS(AVX),
    AVX2 = VEX | EVEX | NEEDS(AVX2),
    F16C = VEX | EVEX | NEEDS(F16C),
    FMA3 = VEX | EVEX | NEEDS(FMA),
    BW = EVEX | EVEX_NEEDS(AVX512BW),
    DQ = EVEX | EVEX_NEEDS(AVX512DQ),
    CD = EVEX | EVEX_NEEDS(AVX512CD),
    VBMI = EVEX | EVEX_NEEDS(AVX512VBMI),
};
/* The EVEX forms for bytes and words came later than the rest. */
#define BY_ELEMENT(origin, element) ((origin) | ((element) < 4 ? EVEX_NEEDS(AVX512BW) : 0))

#define GENERAL(name, traits_, ...) {.mnemonic = name, .forms = LEGACY, .traits = (traits_), __VA_ARGS__}
#define BMI(name, feature_, ...) {.mnemonic = name, .forms = VEX, .feature = FEATURE_##feature_, .traits = SIZED, __VA_ARGS__}
#define MASK(name, feature_, traits_, ...) \
    {.mnemonic = name, .forms = VEX, .feature = FEATURE_AVX512##feature_, .element = 8, .traits = (traits_), __VA_ARGS__}
#define VECTOR(name, origin, element_, traits_, ...) \
    {.mnemonic = name, ORIGIN(origin), .element = (element_), .traits = V_NAMED | (traits_), __VA_ARGS__}

#define ARITHMETIC(NAME, name, number, FIRST, traits)                                                                  \
    [X86_##NAME] = GENERAL(name, ALL_SIZES | (traits), PLAIN((number) * 8 + 3), OPERANDS(FIRST(REG, GPR), READS(RM, GPR))), \
    [X86_##NAME##_TO] = GENERAL(name, ALL_SIZES, PLAIN((number) * 8 + 1), OPERANDS(FIRST(RM, GPR), READS(REG, GPR))),  \
    [X86_##NAME##_IMM] = GENERAL(name, ALL_SIZES, PLAIN(0x81), .digit = (number), OPERANDS(FIRST(RM, GPR)),            \
                                 .immediate = IMMEDIATE_SHRINKING)
#define GROUP_F7(name, number, ACCESS) GENERAL(name, ALL_SIZES, PLAIN(0xf7), .digit = (number), OPERANDS(ACCESS(RM, GPR)))
#define SHIFT(NAME, name, number)                                                                                      \
    [X86_##NAME] = GENERAL(name, ALL_SIZES, PLAIN(0xd3), .digit = (number), OPERANDS(UPDATES(RM, GPR), READS(CL, GPR8))), \
    [X86_##NAME##_IMM] = GENERAL(name, ALL_SIZES, PLAIN(0xc1), .digit = (number), OPERANDS(UPDATES(RM, GPR)), IMM8)
#define DOUBLE_SHIFT(NAME, name, opcode)                                                                               \
    [X86_##NAME] = GENERAL(name, WORD_UP, CODE(NONE, 0F, (opcode) + 1),                                                \
                           OPERANDS(UPDATES(RM, GPR), READS(REG, GPR), READS(CL, GPR8))),                              \
    [X86_##NAME##_IMM] = GENERAL(name, WORD_UP, CODE(NONE, 0F, opcode), OPERANDS(UPDATES(RM, GPR), READS(REG, GPR)), IMM8)
#define BMI_SHIFT(name, prefix) BMI(name, BMI2, CODE(prefix, 0F38, 0xf7), OPERANDS(WRITES(REG, GPR), READS(RM, GPR), READS(VVVV, GPR)))
#define ON_MEMORY(name, ACCESS, code, number) GENERAL(name, MEMORY_ONLY, code, .digit = (number), OPERANDS(ACCESS(RM, GPR64)))
#define X87_STACK(name, opcode, modrm) GENERAL(name, FIXED_MODRM, PLAIN(opcode), .digit = (modrm))

#define PACKED_FLOATS(NAME, name, origin, opcode, traits, ...)                                      \
    [X86_##NAME##PS] = VECTOR(name "ps", origin, 4, LANES | (traits), CODE(NONE, 0F, opcode), __VA_ARGS__), \
    [X86_##NAME##PD] = VECTOR(name "pd", origin, 8, LANES | (traits), CODE(66, 0F, opcode), __VA_ARGS__)
#define SCALAR_FLOATS(NAME, name, opcode, traits)                                                          \
    [X86_##NAME##SS] = VECTOR(name "ss", SSE2, 4, MASKABLE | (traits), CODE(F3, 0F, opcode), SCALAR_BINARY), \
    [X86_##NAME##SD] = VECTOR(name "sd", SSE2, 8, MASKABLE | (traits), CODE(F2, 0F, opcode), SCALAR_BINARY)
#define FLOATS(NAME, name, opcode, traits) \
    PACKED_FLOATS(NAME, name, SSE2, opcode, traits, VECTOR_BINARY), SCALAR_FLOATS(NAME, name, opcode, traits)
#define FMA(NAME, name, opcode)                                                                                   \
    [X86_##NAME##PS] = VECTOR(name "ps", FMA3, 4, LANES | ROUNDS, CODE(66, 0F38, opcode), TERNARY(VECTOR)),                 \
    [X86_##NAME##PD] = VECTOR(name "pd", FMA3, 8, LANES | ROUNDS | SETS_W, CODE(66, 0F38, opcode), TERNARY(VECTOR)),        \
    [X86_##NAME##SS] = VECTOR(name "ss", FMA3, 4, MASKABLE | ROUNDS, CODE(66, 0F38, (opcode) + 1), TERNARY(XMM)),           \
    [X86_##NAME##SD] = VECTOR(name "sd", FMA3, 8, MASKABLE | ROUNDS | SETS_W, CODE(66, 0F38, (opcode) + 1), TERNARY(XMM))
#define FMA_SIGNS(order, opcode)                                                              \
    FMA(FMADD##order, "fmadd" #order, opcode), FMA(FMSUB##order, "fmsub" #order, (opcode) + 2), \
    FMA(FNMADD##order, "fnmadd" #order, (opcode) + 4), FMA(FNMSUB##order, "fnmsub" #order, (opcode) + 6)

/* Only 4-byte and 8-byte lanes can be broadcast from memory. */
#define INTEGERS(name, origin, element, traits, map, opcode, ...) \
    VECTOR(name, BY_ELEMENT(origin, element), element, \
           ((element) >= 4 ? LANES : MASKABLE) | WIDE_NEEDS_AVX2 | (traits), CODE(66, map, opcode), __VA_ARGS__)
#define INTEGER_BINARY(name, origin, element, traits, map, opcode) \
    INTEGERS(name, origin, element, traits, map, opcode, VECTOR_BINARY)
#define BITWISE(NAME, name, opcode, traits)                                                             \
    [X86_##NAME] = INTEGERS(name, SSE2, 4, traits, 0F, opcode, VECTOR_BINARY, .evex_mnemonic = name "d"), \
    [X86_##NAME##Q] = INTEGERS(name, SSE2, 8, traits, 0F, opcode, VECTOR_BINARY, .evex_mnemonic = name "q")
#define SHIFT_BY_IMMEDIATE(name, origin, element, opcode, number)                                 \
    VECTOR(name, BY_ELEMENT(origin, element), element, MASKABLE | REGISTER_ONLY | WIDE_NEEDS_AVX2, \
           CODE(66, 0F, opcode), .digit = (number), IMM8, \
           OPERANDS(WRITES(VVVV, VECTOR), READS(RM, VECTOR)))
#define SHIFT_BY_SCALAR(name, origin, element, opcode) \
    VECTOR(name, BY_ELEMENT(origin, element), element, MASKABLE | REGISTER_ONLY | WIDE_NEEDS_AVX2, \
           CODE(66, 0F, opcode), BINARY(VECTOR, VECTOR, XMM))
#define EXTENSION(name, origin, opcode, KIND) \
    VECTOR(name, origin, 0, MASKABLE | WIDE_NEEDS_AVX2, CODE(66, 0F38, opcode), UNARY(VECTOR, KIND))
#define EXTENDS(NAME, name, origin, opcode, KIND)                        \
    [X86_PMOVSX##NAME] = EXTENSION("pmovsx" name, origin, opcode, KIND), \
    [X86_PMOVZX##NAME] = EXTENSION("pmovzx" name, origin, (opcode) + 0x10, KIND)
#define CONVERTS(name, origin, element, traits, code) VECTOR(name, origin, element, LANES | (traits), code, VECTOR_UNARY)
#define WIDENS(name, origin, traits, code) VECTOR(name, origin, 4, LANES | (traits), code, UNARY(VECTOR, HALF))
#define NARROWS(name, origin, traits, code) VECTOR(name, origin, 8, LANES | LENGTH_SUFFIX | (traits), code, UNARY(HALF, VECTOR))
#define GATHERS(NAME, name, element, opcode, DATA, INDEX)                                                        \
    [X86_GATHER##NAME] = VECTOR("gather" name, VEX | NEEDS(AVX2), element, VECTOR_INDEX | MEMORY_ONLY | ((element) == 8 ? SETS_W : 0), \
        CODE(66, 0F38, opcode), OPERANDS(UPDATES(REG, DATA), READS(RM, INDEX), UPDATES(VVVV, DATA))),            \
    [X86_GATHER##NAME##_K] = VECTOR("gather" name, EVEX, element, VECTOR_INDEX | MEMORY_ONLY | MASKABLE,         \
        CODE(66, 0F38, opcode), OPERANDS(UPDATES(REG, DATA), READS(RM, INDEX))),                                 \
    [X86_SCATTER##NAME] = VECTOR("scatter" name, EVEX, element, VECTOR_INDEX | MEMORY_ONLY | MASKABLE,           \
        CODE(66, 0F38, (opcode) + 0x10), STORES(INDEX, DATA))
#define MASKED_MOVES(bits, origin, prefix, traits)                                                                           \
    [X86_MOVDQU##bits] = VECTOR("movdqu" #bits, origin, (bits) / 8, MASKABLE | (traits), CODE(prefix, 0F, 0x6f), VECTOR_UNARY), \
    [X86_MOVDQU##bits##_TO] = VECTOR("movdqu" #bits, origin, (bits) / 8, MASKABLE | (traits), CODE(prefix, 0F, 0x7f),  \
                                     STORES(VECTOR, VECTOR))
#define MASK_BINARY(name, traits, opcode) \
    MASK(name, BW, SETS_W | SETS_L | REGISTER_ONLY | (traits), CODE(NONE, 0F, opcode), BINARY(MASK, MASK, MASK))
#define MASK_TEST(name, feature, traits, prefix) \
    MASK(name, feature, REGISTER_ONLY | (traits), CODE(prefix, 0F, 0x98), OPERANDS(READS(REG, MASK), READS(RM, MASK)))
#define BLEND_BY_SIGN(name, traits, opcode)           \
    VECTOR(name, AVX_NO_EVEX, 0, traits, CODE(66, 0F3A, opcode), \
           OPERANDS(WRITES(REG, VECTOR), READS(VVVV, VECTOR), READS(RM, VECTOR), READS(IMMEDIATE, VECTOR)))
#define COMPARES_SCALARS OPERANDS(READS(REG, XMM), READS(RM, XMM))
#define STORES_UNDER_SIGN OPERANDS(WRITES(RM, VECTOR), READS(VVVV, VECTOR), READS(REG, VECTOR))

const X86Row x86_rows[X86_ROW_COUNT] = {
    ARITHMETIC(ADD, "add", 0, UPDATES, COMMUTES),
    ARITHMETIC(OR, "or", 1, UPDATES, COMMUTES),
    ARITHMETIC(ADC, "adc", 2, UPDATES, COMMUTES),
    ARITHMETIC(SBB, "sbb", 3, UPDATES, 0),
    ARITHMETIC(AND, "and", 4, UPDATES, COMMUTES),
    ARITHMETIC(SUB, "sub", 5, UPDATES, 0),
    ARITHMETIC(XOR, "xor", 6, UPDATES, COMMUTES),
    ARITHMETIC(CMP, "cmp", 7, READS, 0),
    [X86_TEST] = GENERAL("test", ALL_SIZES, PLAIN(0x85), OPERANDS(READS(RM, GPR), READS(REG, GPR))),
    [X86_TEST_IMM] = GENERAL("test", ALL_SIZES, PLAIN(0xf7), OPERANDS(READS(RM, GPR)), .immediate = IMMEDIATE_SIZED),
    [X86_NOT] = GROUP_F7("not", 2, UPDATES),
    [X86_NEG] = GROUP_F7("neg", 3, UPDATES),
    [X86_MUL_WIDE] = GROUP_F7("mul", 4, READS),
    [X86_IMUL_WIDE] = GROUP_F7("imul", 5, READS),
    [X86_DIV] = GROUP_F7("div", 6, READS),
    [X86_IDIV] = GROUP_F7("idiv", 7, READS),
    [X86_IMUL] = GENERAL("imul", WORD_UP | COMMUTES, CODE(NONE, 0F, 0xaf), ACCUMULATES),
    [X86_IMUL_IMM] = GENERAL("imul", WORD_UP, PLAIN(0x69), UNARY(GPR, GPR), .immediate = IMMEDIATE_SHRINKING),
    [X86_CLTD] = GENERAL("cltd", 0, PLAIN(0x99)),
    [X86_CQTO] = GENERAL("cqto", SETS_W, PLAIN(0x99)),

    SHIFT(ROL, "rol", 0),
    SHIFT(ROR, "ror", 1),
    SHIFT(SHL, "shl", 4),
    SHIFT(SHR, "shr", 5),
    SHIFT(SAR, "sar", 7),
    DOUBLE_SHIFT(SHLD, "shld", 0xa4),
    DOUBLE_SHIFT(SHRD, "shrd", 0xac),
    [X86_SHLX] = BMI_SHIFT("shlx", 66),
    [X86_SHRX] = BMI_SHIFT("shrx", F2),
    [X86_SARX] = BMI_SHIFT("sarx", F3),
    [X86_RORX] = BMI("rorx", BMI2, CODE(F2, 0F3A, 0xf0), UNARY(GPR, GPR), IMM8),
    [X86_ANDN] = BMI("andn", BMI, CODE(NONE, 0F38, 0xf2), BINARY(GPR, GPR, GPR)),
    [X86_BT] = GENERAL("bt", WORD_UP | REGISTER_ONLY, CODE(NONE, 0F, 0xa3), OPERANDS(READS(RM, GPR), READS(REG, GPR))),
    [X86_BT_IMM] = GENERAL("bt", WORD_UP, CODE(NONE, 0F, 0xba), .digit = 4, OPERANDS(READS(RM, GPR)), IMM8),
    [X86_BSF] = GENERAL("bsf", WORD_UP, CODE(NONE, 0F, 0xbc), UNARY(GPR, GPR)),
    [X86_BSR] = GENERAL("bsr", WORD_UP, CODE(NONE, 0F, 0xbd), UNARY(GPR, GPR)),
    [X86_TZCNT] = GENERAL("tzcnt", WORD_UP, CODE(F3, 0F, 0xbc), UNARY(GPR, GPR), .feature = FEATURE_BMI),
    [X86_LZCNT] = GENERAL("lzcnt", WORD_UP, CODE(F3, 0F, 0xbd), UNARY(GPR, GPR), .feature = FEATURE_LZCNT),
    [X86_POPCNT] = GENERAL("popcnt", WORD_UP, CODE(F3, 0F, 0xb8), UNARY(GPR, GPR), .feature = FEATURE_POPCNT),
    [X86_BSWAP] = GENERAL("bswap", SIZED, CODE(NONE, 0F, 0xc8), OPERANDS(UPDATES(OPCODE, GPR))),

    [X86_MOV] = GENERAL("mov", ALL_SIZES, PLAIN(0x8b), UNARY(GPR, GPR)),
    [X86_MOV_TO] = GENERAL("mov", ALL_SIZES, PLAIN(0x89), STORES(GPR, GPR)),
    [X86_MOV_IMM] = GENERAL("mov", ALL_SIZES, PLAIN(0xc7), OPERANDS(WRITES(RM, GPR)), .immediate = IMMEDIATE_SIZED),
    [X86_MOV_LITERAL] = GENERAL("mov", SIZED, PLAIN(0xb8), OPERANDS(WRITES(OPCODE, GPR)), .immediate = IMMEDIATE_FULL),
    [X86_LEA] = GENERAL("lea", SIZED | MEMORY_ONLY, PLAIN(0x8d), UNARY(GPR, GPR)),
    [X86_MOVZB] = GENERAL("movzb", SIZED, CODE(NONE, 0F, 0xb6), UNARY(GPR, GPR8)),
    [X86_MOVZW] = GENERAL("movzw", SIZED, CODE(NONE, 0F, 0xb7), UNARY(GPR, GPR16)),
    [X86_MOVSB] = GENERAL("movsb", SIZED, CODE(NONE, 0F, 0xbe), UNARY(GPR, GPR8)),
    [X86_MOVSW] = GENERAL("movsw", SIZED, CODE(NONE, 0F, 0xbf), UNARY(GPR, GPR16)),
    [X86_MOVSL] = GENERAL("movslq", SETS_W, PLAIN(0x63), UNARY(GPR64, GPR32)),
    [X86_CMOV] = GENERAL("cmov", WORD_UP | CONDITIONAL, CODE(NONE, 0F, 0x40), ACCUMULATES),
    [X86_SET] = GENERAL("set", CONDITIONAL, CODE(NONE, 0F, 0x90), OPERANDS(WRITES(RM, GPR8))),
    [X86_XCHG] = GENERAL("xchg", ALL_SIZES, PLAIN(0x87), OPERANDS(UPDATES(RM, GPR), UPDATES(REG, GPR))),
    [X86_XADD] = GENERAL("xadd", ALL_SIZES, CODE(NONE, 0F, 0xc1), OPERANDS(UPDATES(RM, GPR), UPDATES(REG, GPR))),
    [X86_CMPXCHG] = GENERAL("cmpxchg", ALL_SIZES, CODE(NONE, 0F, 0xb1), OPERANDS(UPDATES(RM, GPR), READS(REG, GPR))),
    [X86_CMPXCHG16B] = GENERAL("cmpxchg16b", SETS_W | MEMORY_ONLY, CODE(NONE, 0F, 0xc7), .digit = 1,
                               OPERANDS(UPDATES(RM, GPR64))),
    [X86_PUSH] = GENERAL("pushq", 0, PLAIN(0x50), OPERANDS(READS(OPCODE, GPR64))),
    [X86_POP] = GENERAL("popq", 0, PLAIN(0x58), OPERANDS(WRITES(OPCODE, GPR64))),
    [X86_LEAVE] = GENERAL("leave", 0, PLAIN(0xc9)),
    [X86_REP_MOVSB] = GENERAL("rep movsb", 0, CODE(F3, PLAIN, 0xa4)),
    [X86_REP_STOSB] = GENERAL("rep stosb", 0, CODE(F3, PLAIN, 0xaa)),
    [X86_JMP] = GENERAL("jmp", 0, PLAIN(0xe9), .immediate = IMMEDIATE_RELATIVE),
    [X86_JCC] = GENERAL("j", CONDITIONAL, CODE(NONE, 0F, 0x80), .immediate = IMMEDIATE_RELATIVE),
    [X86_CALL] = GENERAL("call", 0, PLAIN(0xe8), .immediate = IMMEDIATE_RELATIVE),
    [X86_JMP_INDIRECT] = GENERAL("jmp", INDIRECT, PLAIN(0xff), .digit = 4, OPERANDS(READS(RM, GPR64))),
    [X86_CALL_INDIRECT] = GENERAL("call", INDIRECT, PLAIN(0xff), .digit = 2, OPERANDS(READS(RM, GPR64))),
    [X86_RET] = GENERAL("ret", 0, PLAIN(0xc3)),
    [X86_UD2] = GENERAL("ud2", 0, CODE(NONE, 0F, 0x0b)),
    [X86_INT3] = GENERAL("int3", 0, PLAIN(0xcc)),
    [X86_MFENCE] = GENERAL("mfence", FIXED_MODRM, CODE(NONE, 0F, 0xae), .digit = 0xf0),
    [X86_PAUSE] = GENERAL("pause", 0, CODE(F3, PLAIN, 0x90)),
    [X86_ENDBR64] = GENERAL("endbr64", FIXED_MODRM, CODE(F3, 0F, 0x1e), .digit = 0xfa),
    [X86_RDTSC] = GENERAL("rdtsc", 0, CODE(NONE, 0F, 0x31)),
    [X86_PREFETCHNTA] = ON_MEMORY("prefetchnta", READS, CODE(NONE, 0F, 0x18), 0),
    [X86_PREFETCHT2] = ON_MEMORY("prefetcht2", READS, CODE(NONE, 0F, 0x18), 3),
    [X86_PREFETCHT1] = ON_MEMORY("prefetcht1", READS, CODE(NONE, 0F, 0x18), 2),
    [X86_PREFETCHT0] = ON_MEMORY("prefetcht0", READS, CODE(NONE, 0F, 0x18), 1),

    [X86_FLDS] = ON_MEMORY("flds", READS, PLAIN(0xd9), 0),
    [X86_FLDL] = ON_MEMORY("fldl", READS, PLAIN(0xdd), 0),
    [X86_FLDT] = ON_MEMORY("fldt", READS, PLAIN(0xdb), 5),
    [X86_FILDQ] = ON_MEMORY("fildll", READS, PLAIN(0xdf), 5),
    [X86_FSTPS] = ON_MEMORY("fstps", WRITES, PLAIN(0xd9), 3),
    [X86_FSTPL] = ON_MEMORY("fstpl", WRITES, PLAIN(0xdd), 3),
    [X86_FSTPT] = ON_MEMORY("fstpt", WRITES, PLAIN(0xdb), 7),
    [X86_FISTPQ] = ON_MEMORY("fistpll", WRITES, PLAIN(0xdf), 7),
    [X86_FLDCW] = ON_MEMORY("fldcw", READS, PLAIN(0xd9), 5),
    [X86_FNSTCW] = ON_MEMORY("fnstcw", WRITES, PLAIN(0xd9), 7),
    /* These compute st(0) op st(1). */
    [X86_FADDP] = X87_STACK("faddp %st, %st(1)", 0xde, 0xc1),
    [X86_FMULP] = X87_STACK("fmulp %st, %st(1)", 0xde, 0xc9),
    [X86_FSUBP] = X87_STACK("fsubp %st, %st(1)", 0xde, 0xe1),
    [X86_FDIVP] = X87_STACK("fdivp %st, %st(1)", 0xde, 0xf1),
    [X86_FUCOMIP] = X87_STACK("fucomip %st(1), %st", 0xdf, 0xe9),
    [X86_FCHS] = X87_STACK("fchs", 0xd9, 0xe0),
    [X86_FABS] = X87_STACK("fabs", 0xd9, 0xe1),
    [X86_FSQRT] = X87_STACK("fsqrt", 0xd9, 0xfa),
    [X86_FPOP] = X87_STACK("fstp %st(0)", 0xdd, 0xd8),

    [X86_MOVUPS] = VECTOR("movups", SSE2, 4, MASKABLE, CODE(NONE, 0F, 0x10), VECTOR_UNARY),
    [X86_MOVUPD] = VECTOR("movupd", SSE2, 8, MASKABLE, CODE(66, 0F, 0x10), VECTOR_UNARY),
    [X86_MOVSS] = VECTOR("movss", SSE2, 4, MEMORY_ONLY | MASKABLE, CODE(F3, 0F, 0x10), UNARY(XMM, XMM)),
    [X86_MOVSD] = VECTOR("movsd", SSE2, 8, MEMORY_ONLY | MASKABLE, CODE(F2, 0F, 0x10), UNARY(XMM, XMM)),
    [X86_MOVUPS_TO] = VECTOR("movups", SSE2, 4, MASKABLE, CODE(NONE, 0F, 0x11), STORES(VECTOR, VECTOR)),
    [X86_MOVUPD_TO] = VECTOR("movupd", SSE2, 8, MASKABLE, CODE(66, 0F, 0x11), STORES(VECTOR, VECTOR)),
    [X86_MOVSS_TO] = VECTOR("movss", SSE2, 4, MEMORY_ONLY | MASKABLE, CODE(F3, 0F, 0x11), STORES(XMM, XMM)),
    [X86_MOVSD_TO] = VECTOR("movsd", SSE2, 8, MEMORY_ONLY | MASKABLE, CODE(F2, 0F, 0x11), STORES(XMM, XMM)),
    [X86_MOVAPS] = VECTOR("movaps", SSE2, 4, MASKABLE, CODE(NONE, 0F, 0x28), VECTOR_UNARY),
    [X86_MOVSS_MERGE] = VECTOR("movss", SSE2, 4, REGISTER_ONLY | MASKABLE, CODE(F3, 0F, 0x10), SCALAR_BINARY),
    [X86_MOVSD_MERGE] = VECTOR("movsd", SSE2, 8, REGISTER_ONLY | MASKABLE, CODE(F2, 0F, 0x10), SCALAR_BINARY),
    [X86_MOVQ] = VECTOR("movq", SSE2, 8, 0, CODE(F3, 0F, 0x7e), UNARY(XMM, XMM)),
    MASKED_MOVES(8, BW, F2, 0),
    MASKED_MOVES(16, BW, F2, EVEX_SETS_W),
    MASKED_MOVES(32, EVEX, F3, 0),
    MASKED_MOVES(64, EVEX, F3, 0),
    [X86_MOVD_IN] = VECTOR("movd", SSE2, 4, 0, CODE(66, 0F, 0x6e), UNARY(XMM, GPR32)),
    [X86_MOVQ_IN] = VECTOR("movq", SSE2, 8, SETS_W, CODE(66, 0F, 0x6e), UNARY(XMM, GPR64)),
    [X86_MOVD_OUT] = VECTOR("movd", SSE2, 4, 0, CODE(66, 0F, 0x7e), STORES(GPR32, XMM)),
    [X86_MOVQ_OUT] = VECTOR("movq", SSE2, 8, SETS_W | REGISTER_ONLY, CODE(66, 0F, 0x7e), STORES(GPR64, XMM)),
    [X86_MASKMOVPS] = VECTOR("maskmovps", AVX_NO_EVEX, 4, MEMORY_ONLY, CODE(66, 0F38, 0x2c), VECTOR_BINARY),
    [X86_MASKMOVPD] = VECTOR("maskmovpd", AVX_NO_EVEX, 8, MEMORY_ONLY, CODE(66, 0F38, 0x2d), VECTOR_BINARY),
    [X86_MASKMOVPS_TO] = VECTOR("maskmovps", AVX_NO_EVEX, 4, MEMORY_ONLY, CODE(66, 0F38, 0x2e), STORES_UNDER_SIGN),
    [X86_MASKMOVPD_TO] = VECTOR("maskmovpd", AVX_NO_EVEX, 8, MEMORY_ONLY, CODE(66, 0F38, 0x2f), STORES_UNDER_SIGN),
    GATHERS(DPS, "dps", 4, 0x92, VECTOR, VECTOR),
    GATHERS(DPD, "dpd", 8, 0x92, VECTOR, HALF),
    GATHERS(QPS, "qps", 4, 0x93, HALF, VECTOR),
    GATHERS(QPD, "qpd", 8, 0x93, VECTOR, VECTOR),
    [X86_VZEROUPPER] = VECTOR("zeroupper", AVX_NO_EVEX, 0, 0, CODE(NONE, 0F, 0x77)),
    [X86_LDMXCSR] = ON_MEMORY("ldmxcsr", READS, CODE(NONE, 0F, 0xae), 2),
    [X86_STMXCSR] = ON_MEMORY("stmxcsr", WRITES, CODE(NONE, 0F, 0xae), 3),

    FLOATS(ADD, "add", 0x58, COMMUTES | ROUNDS),
    FLOATS(MUL, "mul", 0x59, COMMUTES | ROUNDS),
    FLOATS(SUB, "sub", 0x5c, ROUNDS),
    FLOATS(DIV, "div", 0x5e, ROUNDS),
    FLOATS(MIN, "min", 0x5d, QUIETS),
    FLOATS(MAX, "max", 0x5f, QUIETS),
    PACKED_FLOATS(SQRT, "sqrt", SSE2, 0x51, ROUNDS, VECTOR_UNARY),
    SCALAR_FLOATS(SQRT, "sqrt", 0x51, ROUNDS),
    [X86_ROUNDPS] = VECTOR("roundps", SSE4_1, 4, LANES, CODE(66, 0F3A, 0x08),
                           VECTOR_UNARY, IMM8, .evex_mnemonic = "rndscaleps"),
    [X86_ROUNDPD] = VECTOR("roundpd", SSE4_1, 8, LANES, CODE(66, 0F3A, 0x09),
                           VECTOR_UNARY, IMM8, .evex_mnemonic = "rndscalepd"),
    [X86_ROUNDSS] = VECTOR("roundss", SSE4_1, 4, 0, CODE(66, 0F3A, 0x0a),
                           SCALAR_BINARY, IMM8, .evex_mnemonic = "rndscaless"),
    [X86_ROUNDSD] = VECTOR("roundsd", SSE4_1, 8, 0, CODE(66, 0F3A, 0x0b),
                           SCALAR_BINARY, IMM8, .evex_mnemonic = "rndscalesd"),
    [X86_CMPPS] = VECTOR("cmpps", SSE2_NO_EVEX, 4, 0, CODE(NONE, 0F, 0xc2), VECTOR_BINARY, IMM8),
    [X86_CMPPD] = VECTOR("cmppd", SSE2_NO_EVEX, 8, 0, CODE(66, 0F, 0xc2), VECTOR_BINARY, IMM8),
    [X86_CMPSS] = VECTOR("cmpss", SSE2_NO_EVEX, 4, 0, CODE(F3, 0F, 0xc2), SCALAR_BINARY, IMM8),
    [X86_CMPSD] = VECTOR("cmpsd", SSE2_NO_EVEX, 8, 0, CODE(F2, 0F, 0xc2), SCALAR_BINARY, IMM8),
    [X86_CMPPS_K] = VECTOR("cmpps", EVEX, 4, LANES | QUIETS, CODE(NONE, 0F, 0xc2), TO_MASK, IMM8),
    [X86_CMPPD_K] = VECTOR("cmppd", EVEX, 8, LANES | QUIETS, CODE(66, 0F, 0xc2), TO_MASK, IMM8),
    [X86_CMPSS_K] = VECTOR("cmpss", EVEX, 4, MASKABLE | QUIETS, CODE(F3, 0F, 0xc2), BINARY(MASK, XMM, XMM), IMM8),
    [X86_CMPSD_K] = VECTOR("cmpsd", EVEX, 8, MASKABLE | QUIETS, CODE(F2, 0F, 0xc2), BINARY(MASK, XMM, XMM), IMM8),
    [X86_UCOMISS] = VECTOR("ucomiss", SSE2, 4, 0, CODE(NONE, 0F, 0x2e), COMPARES_SCALARS),
    [X86_UCOMISD] = VECTOR("ucomisd", SSE2, 8, 0, CODE(66, 0F, 0x2e), COMPARES_SCALARS),
    [X86_COMISS] = VECTOR("comiss", SSE2, 4, 0, CODE(NONE, 0F, 0x2f), COMPARES_SCALARS),
    [X86_COMISD] = VECTOR("comisd", SSE2, 8, 0, CODE(66, 0F, 0x2f), COMPARES_SCALARS),
    PACKED_FLOATS(AND, "and", SSE2 | DQ, 0x54, COMMUTES, VECTOR_BINARY),
    PACKED_FLOATS(ANDN, "andn", SSE2 | DQ, 0x55, 0, VECTOR_BINARY),
    PACKED_FLOATS(OR, "or", SSE2 | DQ, 0x56, COMMUTES, VECTOR_BINARY),
    PACKED_FLOATS(XOR, "xor", SSE2 | DQ, 0x57, COMMUTES, VECTOR_BINARY),
    FMA_SIGNS(132, 0x98),
    FMA_SIGNS(213, 0xa8),
    FMA_SIGNS(231, 0xb8),

    [X86_CVTSI2SS] = VECTOR("cvtsi2ss", SSE2, 0, SIZED | ROUNDS, CODE(F3, 0F, 0x2a), BINARY(XMM, XMM, GPR)),
    [X86_CVTSI2SD] = VECTOR("cvtsi2sd", SSE2, 0, SIZED | ROUNDS, CODE(F2, 0F, 0x2a), BINARY(XMM, XMM, GPR)),
    [X86_CVTUSI2SS] = VECTOR("cvtusi2ss", EVEX, 0, SIZED | ROUNDS, CODE(F3, 0F, 0x7b), BINARY(XMM, XMM, GPR)),
    [X86_CVTUSI2SD] = VECTOR("cvtusi2sd", EVEX, 0, SIZED | ROUNDS, CODE(F2, 0F, 0x7b), BINARY(XMM, XMM, GPR)),
    [X86_CVTTSS2SI] = VECTOR("cvttss2si", SSE2, 4, SIZED | QUIETS, CODE(F3, 0F, 0x2c), UNARY(GPR, XMM)),
    [X86_CVTTSD2SI] = VECTOR("cvttsd2si", SSE2, 8, SIZED | QUIETS, CODE(F2, 0F, 0x2c), UNARY(GPR, XMM)),
    [X86_CVTTSS2USI] = VECTOR("cvttss2usi", EVEX, 4, SIZED | QUIETS, CODE(F3, 0F, 0x78), UNARY(GPR, XMM)),
    [X86_CVTTSD2USI] = VECTOR("cvttsd2usi", EVEX, 8, SIZED | QUIETS, CODE(F2, 0F, 0x78), UNARY(GPR, XMM)),
    [X86_CVTSS2SD] = VECTOR("cvtss2sd", SSE2, 4, MASKABLE | QUIETS, CODE(F3, 0F, 0x5a), SCALAR_BINARY),
    [X86_CVTSD2SS] = VECTOR("cvtsd2ss", SSE2, 8, MASKABLE | ROUNDS, CODE(F2, 0F, 0x5a), SCALAR_BINARY),
    [X86_CVTPS2PD] = WIDENS("cvtps2pd", SSE2, QUIETS, CODE(NONE, 0F, 0x5a)),
    [X86_CVTPD2PS] = NARROWS("cvtpd2ps", SSE2, ROUNDS, CODE(66, 0F, 0x5a)),
    [X86_CVTPH2PS] = VECTOR("cvtph2ps", F16C, 2, MASKABLE | QUIETS, CODE(66, 0F38, 0x13), UNARY(VECTOR, HALF)),
    [X86_CVTPS2PH] = VECTOR("cvtps2ph", F16C, 2, MASKABLE, CODE(66, 0F3A, 0x1d), STORES(HALF, VECTOR), IMM8),
    [X86_CVTDQ2PS] = CONVERTS("cvtdq2ps", SSE2, 4, ROUNDS, CODE(NONE, 0F, 0x5b)),
    [X86_CVTDQ2PD] = WIDENS("cvtdq2pd", SSE2, 0, CODE(F3, 0F, 0xe6)),
    [X86_CVTQQ2PS] = NARROWS("cvtqq2ps", DQ, ROUNDS, CODE(NONE, 0F, 0x5b)),
    [X86_CVTQQ2PD] = CONVERTS("cvtqq2pd", DQ, 8, ROUNDS, CODE(F3, 0F, 0xe6)),
    [X86_CVTUDQ2PS] = CONVERTS("cvtudq2ps", EVEX, 4, ROUNDS, CODE(F2, 0F, 0x7a)),
    [X86_CVTUDQ2PD] = WIDENS("cvtudq2pd", EVEX, 0, CODE(F3, 0F, 0x7a)),
    [X86_CVTUQQ2PS] = NARROWS("cvtuqq2ps", DQ, ROUNDS, CODE(F2, 0F, 0x7a)),
    [X86_CVTUQQ2PD] = CONVERTS("cvtuqq2pd", DQ, 8, ROUNDS, CODE(F3, 0F, 0x7a)),
    [X86_CVTTPS2DQ] = CONVERTS("cvttps2dq", SSE2, 4, QUIETS, CODE(F3, 0F, 0x5b)),
    [X86_CVTTPD2DQ] = NARROWS("cvttpd2dq", SSE2, QUIETS, CODE(66, 0F, 0xe6)),
    [X86_CVTTPS2QQ] = WIDENS("cvttps2qq", DQ, QUIETS, CODE(66, 0F, 0x7a)),
    [X86_CVTTPD2QQ] = CONVERTS("cvttpd2qq", DQ, 8, QUIETS, CODE(66, 0F, 0x7a)),
    [X86_CVTTPS2UDQ] = CONVERTS("cvttps2udq", EVEX, 4, QUIETS, CODE(NONE, 0F, 0x78)),
    [X86_CVTTPD2UDQ] = NARROWS("cvttpd2udq", EVEX, QUIETS, CODE(NONE, 0F, 0x78)),
    [X86_CVTTPS2UQQ] = WIDENS("cvttps2uqq", DQ, QUIETS, CODE(66, 0F, 0x78)),
    [X86_CVTTPD2UQQ] = CONVERTS("cvttpd2uqq", DQ, 8, QUIETS, CODE(66, 0F, 0x78)),
    EXTENDS(BW, "bw", SSE4_1 | BW, 0x20, HALF),
    EXTENDS(BD, "bd", SSE4_1, 0x21, QUARTER),
    EXTENDS(BQ, "bq", SSE4_1, 0x22, EIGHTH),
    EXTENDS(WD, "wd", SSE4_1, 0x23, HALF),
    EXTENDS(WQ, "wq", SSE4_1, 0x24, QUARTER),
    EXTENDS(DQ, "dq", SSE4_1, 0x25, HALF),
    [X86_PMOVWB] = VECTOR("pmovwb", BW, 1, MASKABLE, CODE(F3, 0F38, 0x30), STORES(HALF, VECTOR)),
    [X86_PMOVDW] = VECTOR("pmovdw", EVEX, 2, MASKABLE, CODE(F3, 0F38, 0x33), STORES(HALF, VECTOR)),
    [X86_PMOVQD] = VECTOR("pmovqd", EVEX, 4, MASKABLE, CODE(F3, 0F38, 0x35), STORES(HALF, VECTOR)),
    [X86_PACKSSWB] = INTEGER_BINARY("packsswb", SSE2, 2, 0, 0F, 0x63),
    [X86_PACKSSDW] = INTEGER_BINARY("packssdw", SSE2 | BW, 4, 0, 0F, 0x6b),

    [X86_PADDB] = INTEGER_BINARY("paddb", SSE2, 1, COMMUTES, 0F, 0xfc),
    [X86_PADDW] = INTEGER_BINARY("paddw", SSE2, 2, COMMUTES, 0F, 0xfd),
    [X86_PADDD] = INTEGER_BINARY("paddd", SSE2, 4, COMMUTES, 0F, 0xfe),
    [X86_PADDQ] = INTEGER_BINARY("paddq", SSE2, 8, COMMUTES, 0F, 0xd4),
    [X86_PSUBB] = INTEGER_BINARY("psubb", SSE2, 1, 0, 0F, 0xf8),
    [X86_PSUBW] = INTEGER_BINARY("psubw", SSE2, 2, 0, 0F, 0xf9),
    [X86_PSUBD] = INTEGER_BINARY("psubd", SSE2, 4, 0, 0F, 0xfa),
    [X86_PSUBQ] = INTEGER_BINARY("psubq", SSE2, 8, 0, 0F, 0xfb),
    [X86_PMULLW] = INTEGER_BINARY("pmullw", SSE2, 2, COMMUTES, 0F, 0xd5),
    [X86_PMULLD] = INTEGER_BINARY("pmulld", SSE4_1, 4, COMMUTES, 0F38, 0x40),
    [X86_PMULLQ] = INTEGER_BINARY("pmullq", DQ, 8, COMMUTES, 0F38, 0x40),
    [X86_PMINSB] = INTEGER_BINARY("pminsb", SSE4_1, 1, COMMUTES, 0F38, 0x38),
    [X86_PMINSW] = INTEGER_BINARY("pminsw", SSE2, 2, COMMUTES, 0F, 0xea),
    [X86_PMINSD] = INTEGER_BINARY("pminsd", SSE4_1, 4, COMMUTES, 0F38, 0x39),
    [X86_PMINSQ] = INTEGER_BINARY("pminsq", EVEX, 8, COMMUTES, 0F38, 0x39),
    [X86_PMAXSB] = INTEGER_BINARY("pmaxsb", SSE4_1, 1, COMMUTES, 0F38, 0x3c),
    [X86_PMAXSW] = INTEGER_BINARY("pmaxsw", SSE2, 2, COMMUTES, 0F, 0xee),
    [X86_PMAXSD] = INTEGER_BINARY("pmaxsd", SSE4_1, 4, COMMUTES, 0F38, 0x3d),
    [X86_PMAXSQ] = INTEGER_BINARY("pmaxsq", EVEX, 8, COMMUTES, 0F38, 0x3d),
    [X86_PMINUB] = INTEGER_BINARY("pminub", SSE2, 1, COMMUTES, 0F, 0xda),
    [X86_PMINUW] = INTEGER_BINARY("pminuw", SSE4_1, 2, COMMUTES, 0F38, 0x3a),
    [X86_PMINUD] = INTEGER_BINARY("pminud", SSE4_1, 4, COMMUTES, 0F38, 0x3b),
    [X86_PMINUQ] = INTEGER_BINARY("pminuq", EVEX, 8, COMMUTES, 0F38, 0x3b),
    [X86_PMAXUB] = INTEGER_BINARY("pmaxub", SSE2, 1, COMMUTES, 0F, 0xde),
    [X86_PMAXUW] = INTEGER_BINARY("pmaxuw", SSE4_1, 2, COMMUTES, 0F38, 0x3e),
    [X86_PMAXUD] = INTEGER_BINARY("pmaxud", SSE4_1, 4, COMMUTES, 0F38, 0x3f),
    [X86_PMAXUQ] = INTEGER_BINARY("pmaxuq", EVEX, 8, COMMUTES, 0F38, 0x3f),
    [X86_PABSB] = INTEGERS("pabsb", SSSE3, 1, 0, 0F38, 0x1c, VECTOR_UNARY),
    [X86_PABSW] = INTEGERS("pabsw", SSSE3, 2, 0, 0F38, 0x1d, VECTOR_UNARY),
    [X86_PABSD] = INTEGERS("pabsd", SSSE3, 4, 0, 0F38, 0x1e, VECTOR_UNARY),
    [X86_PABSQ] = INTEGERS("pabsq", EVEX, 8, 0, 0F38, 0x1f, VECTOR_UNARY),
    [X86_PSLLW_IMM] = SHIFT_BY_IMMEDIATE("psllw", SSE2, 2, 0x71, 6),
    [X86_PSLLD_IMM] = SHIFT_BY_IMMEDIATE("pslld", SSE2, 4, 0x72, 6),
    [X86_PSLLQ_IMM] = SHIFT_BY_IMMEDIATE("psllq", SSE2, 8, 0x73, 6),
    [X86_PSRLW_IMM] = SHIFT_BY_IMMEDIATE("psrlw", SSE2, 2, 0x71, 2),
    [X86_PSRLD_IMM] = SHIFT_BY_IMMEDIATE("psrld", SSE2, 4, 0x72, 2),
    [X86_PSRLQ_IMM] = SHIFT_BY_IMMEDIATE("psrlq", SSE2, 8, 0x73, 2),
    [X86_PSRAW_IMM] = SHIFT_BY_IMMEDIATE("psraw", SSE2, 2, 0x71, 4),
    [X86_PSRAD_IMM] = SHIFT_BY_IMMEDIATE("psrad", SSE2, 4, 0x72, 4),
    [X86_PSRAQ_IMM] = SHIFT_BY_IMMEDIATE("psraq", EVEX, 8, 0x72, 4),
    [X86_PROLD] = SHIFT_BY_IMMEDIATE("prold", EVEX, 4, 0x72, 1),
    [X86_PROLQ] = SHIFT_BY_IMMEDIATE("prolq", EVEX, 8, 0x72, 1),
    [X86_PSRLDQ] = VECTOR("psrldq", SSE2 | BW, 0, REGISTER_ONLY | WIDE_NEEDS_AVX2, CODE(66, 0F, 0x73), .digit = 3, IMM8,
                          OPERANDS(WRITES(VVVV, VECTOR), READS(RM, VECTOR))),
    [X86_PSLLW] = SHIFT_BY_SCALAR("psllw", SSE2, 2, 0xf1),
    [X86_PSLLD] = SHIFT_BY_SCALAR("pslld", SSE2, 4, 0xf2),
    [X86_PSLLQ] = SHIFT_BY_SCALAR("psllq", SSE2, 8, 0xf3),
    [X86_PSRLW] = SHIFT_BY_SCALAR("psrlw", SSE2, 2, 0xd1),
    [X86_PSRLD] = SHIFT_BY_SCALAR("psrld", SSE2, 4, 0xd2),
    [X86_PSRLQ] = SHIFT_BY_SCALAR("psrlq", SSE2, 8, 0xd3),
    [X86_PSRAW] = SHIFT_BY_SCALAR("psraw", SSE2, 2, 0xe1),
    [X86_PSRAD] = SHIFT_BY_SCALAR("psrad", SSE2, 4, 0xe2),
    [X86_PSRAQ] = SHIFT_BY_SCALAR("psraq", EVEX, 8, 0xe2),
    [X86_PSLLVW] = INTEGER_BINARY("psllvw", EVEX, 2, SETS_W, 0F38, 0x12),
    [X86_PSLLVD] = INTEGER_BINARY("psllvd", AVX2, 4, 0, 0F38, 0x47),
    [X86_PSLLVQ] = INTEGER_BINARY("psllvq", AVX2, 8, SETS_W, 0F38, 0x47),
    [X86_PSRLVW] = INTEGER_BINARY("psrlvw", EVEX, 2, SETS_W, 0F38, 0x10),
    [X86_PSRLVD] = INTEGER_BINARY("psrlvd", AVX2, 4, 0, 0F38, 0x45),
    [X86_PSRLVQ] = INTEGER_BINARY("psrlvq", AVX2, 8, SETS_W, 0F38, 0x45),
    [X86_PSRAVW] = INTEGER_BINARY("psravw", EVEX, 2, SETS_W, 0F38, 0x11),
    [X86_PSRAVD] = INTEGER_BINARY("psravd", AVX2, 4, 0, 0F38, 0x46),
    [X86_PSRAVQ] = INTEGER_BINARY("psravq", EVEX, 8, SETS_W, 0F38, 0x46),
    [X86_PROLVD] = INTEGER_BINARY("prolvd", EVEX, 4, 0, 0F38, 0x15),
    [X86_PROLVQ] = INTEGER_BINARY("prolvq", EVEX, 8, 0, 0F38, 0x15),
    [X86_PLZCNTD] = INTEGERS("plzcntd", CD, 4, 0, 0F38, 0x44, VECTOR_UNARY),
    [X86_PLZCNTQ] = INTEGERS("plzcntq", CD, 8, 0, 0F38, 0x44, VECTOR_UNARY),
    [X86_PCMPEQB] = INTEGER_BINARY("pcmpeqb", SSE2_NO_EVEX, 1, COMMUTES, 0F, 0x74),
    [X86_PCMPEQW] = INTEGER_BINARY("pcmpeqw", SSE2_NO_EVEX, 2, COMMUTES, 0F, 0x75),
    [X86_PCMPEQD] = INTEGER_BINARY("pcmpeqd", SSE2_NO_EVEX, 4, COMMUTES, 0F, 0x76),
    [X86_PCMPEQQ] = INTEGER_BINARY("pcmpeqq", SSE4_1_NO_EVEX, 8, COMMUTES, 0F38, 0x29),
    [X86_PCMPGTB] = INTEGER_BINARY("pcmpgtb", SSE2_NO_EVEX, 1, 0, 0F, 0x64),
    [X86_PCMPGTW] = INTEGER_BINARY("pcmpgtw", SSE2_NO_EVEX, 2, 0, 0F, 0x65),
    [X86_PCMPGTD] = INTEGER_BINARY("pcmpgtd", SSE2_NO_EVEX, 4, 0, 0F, 0x66),
    [X86_PCMPGTQ] = INTEGER_BINARY("pcmpgtq", SSE4_2_NO_EVEX, 8, 0, 0F38, 0x37),
    [X86_PCMPB_K] = INTEGERS("pcmpb", EVEX, 1, 0, 0F3A, 0x3f, TO_MASK, IMM8),
    [X86_PCMPW_K] = INTEGERS("pcmpw", EVEX, 2, SETS_W, 0F3A, 0x3f, TO_MASK, IMM8),
    [X86_PCMPD_K] = INTEGERS("pcmpd", EVEX, 4, 0, 0F3A, 0x1f, TO_MASK, IMM8),
    [X86_PCMPQ_K] = INTEGERS("pcmpq", EVEX, 8, 0, 0F3A, 0x1f, TO_MASK, IMM8),
    [X86_PCMPUB_K] = INTEGERS("pcmpub", EVEX, 1, 0, 0F3A, 0x3e, TO_MASK, IMM8),
    [X86_PCMPUW_K] = INTEGERS("pcmpuw", EVEX, 2, SETS_W, 0F3A, 0x3e, TO_MASK, IMM8),
    [X86_PCMPUD_K] = INTEGERS("pcmpud", EVEX, 4, 0, 0F3A, 0x1e, TO_MASK, IMM8),
    [X86_PCMPUQ_K] = INTEGERS("pcmpuq", EVEX, 8, 0, 0F3A, 0x1e, TO_MASK, IMM8),
    [X86_PTESTMB] = INTEGERS("ptestmb", EVEX, 1, COMMUTES, 0F38, 0x26, TO_MASK),
    [X86_PTESTMW] = INTEGERS("ptestmw", EVEX, 2, COMMUTES | SETS_W, 0F38, 0x26, TO_MASK),
    [X86_PTESTMD] = INTEGERS("ptestmd", EVEX, 4, COMMUTES, 0F38, 0x27, TO_MASK),
    [X86_PTESTMQ] = INTEGERS("ptestmq", EVEX, 8, COMMUTES, 0F38, 0x27, TO_MASK),
    [X86_PTESTNMB] = VECTOR("ptestnmb", BW, 1, MASKABLE | COMMUTES, CODE(F3, 0F38, 0x26), TO_MASK),
    [X86_PTESTNMW] = VECTOR("ptestnmw", BW, 2, MASKABLE | COMMUTES | SETS_W, CODE(F3, 0F38, 0x26), TO_MASK),
    [X86_PTESTNMD] = VECTOR("ptestnmd", EVEX, 4, LANES | COMMUTES, CODE(F3, 0F38, 0x27), TO_MASK),
    [X86_PTESTNMQ] = VECTOR("ptestnmq", EVEX, 8, LANES | COMMUTES, CODE(F3, 0F38, 0x27), TO_MASK),
    BITWISE(PAND, "pand", 0xdb, COMMUTES),
    BITWISE(PANDN, "pandn", 0xdf, 0),
    BITWISE(POR, "por", 0xeb, COMMUTES),
    BITWISE(PXOR, "pxor", 0xef, COMMUTES),
    [X86_PMULUDQ] = INTEGER_BINARY("pmuludq", SSE2, 8, COMMUTES, 0F, 0xf4),
    [X86_PMULDQ] = INTEGER_BINARY("pmuldq", SSE4_1, 8, COMMUTES, 0F38, 0x28),
    [X86_PSADBW] = VECTOR("psadbw", SSE2 | BW, 1, COMMUTES | WIDE_NEEDS_AVX2, CODE(66, 0F, 0xf6), VECTOR_BINARY),
    [X86_PTERNLOGD] = INTEGERS("pternlogd", EVEX, 4, 0, 0F3A, 0x25, TERNARY(VECTOR), IMM8),

    [X86_PUNPCKLBW] = INTEGER_BINARY("punpcklbw", SSE2, 1, 0, 0F, 0x60),
    [X86_PUNPCKLWD] = INTEGER_BINARY("punpcklwd", SSE2, 2, 0, 0F, 0x61),
    [X86_PUNPCKLDQ] = INTEGER_BINARY("punpckldq", SSE2, 4, 0, 0F, 0x62),
    [X86_PUNPCKLQDQ] = INTEGER_BINARY("punpcklqdq", SSE2, 8, 0, 0F, 0x6c),
    [X86_PUNPCKHBW] = INTEGER_BINARY("punpckhbw", SSE2, 1, 0, 0F, 0x68),
    [X86_PUNPCKHWD] = INTEGER_BINARY("punpckhwd", SSE2, 2, 0, 0F, 0x69),
    [X86_PUNPCKHDQ] = INTEGER_BINARY("punpckhdq", SSE2, 4, 0, 0F, 0x6a),
    [X86_PUNPCKHQDQ] = INTEGER_BINARY("punpckhqdq", SSE2, 8, 0, 0F, 0x6d),
    [X86_PBROADCASTB] = VECTOR("pbroadcastb", AVX2 | BW, 1, MASKABLE, CODE(66, 0F38, 0x78), UNARY(VECTOR, XMM)),
    [X86_PBROADCASTW] = VECTOR("pbroadcastw", AVX2 | BW, 2, MASKABLE, CODE(66, 0F38, 0x79), UNARY(VECTOR, XMM)),
    [X86_PBROADCASTD] = VECTOR("pbroadcastd", AVX2, 4, MASKABLE, CODE(66, 0F38, 0x58), UNARY(VECTOR, XMM)),
    [X86_PBROADCASTQ] = VECTOR("pbroadcastq", AVX2, 8, MASKABLE, CODE(66, 0F38, 0x59), UNARY(VECTOR, XMM)),
    [X86_PBROADCASTB_IN] = VECTOR("pbroadcastb", BW, 1, REGISTER_ONLY, CODE(66, 0F38, 0x7a), UNARY(VECTOR, GPR32)),
    [X86_PBROADCASTW_IN] = VECTOR("pbroadcastw", BW, 2, REGISTER_ONLY, CODE(66, 0F38, 0x7b), UNARY(VECTOR, GPR32)),
    [X86_PBROADCASTD_IN] = VECTOR("pbroadcastd", EVEX, 4, REGISTER_ONLY, CODE(66, 0F38, 0x7c), UNARY(VECTOR, GPR32)),
    [X86_PBROADCASTQ_IN] = VECTOR("pbroadcastq", EVEX, 8, REGISTER_ONLY, CODE(66, 0F38, 0x7c), UNARY(VECTOR, GPR64)),
    [X86_PINSRB] = VECTOR("pinsrb", SSE4_1 | BW, 1, 0, CODE(66, 0F3A, 0x20), BINARY(XMM, XMM, GPR32), IMM8),
    [X86_PINSRW] = VECTOR("pinsrw", SSE2 | BW, 2, 0, CODE(66, 0F, 0xc4), BINARY(XMM, XMM, GPR32), IMM8),
    [X86_PINSRD] = VECTOR("pinsrd", SSE4_1 | DQ, 4, 0, CODE(66, 0F3A, 0x22), BINARY(XMM, XMM, GPR32), IMM8),
    [X86_PINSRQ] = VECTOR("pinsrq", SSE4_1 | DQ, 8, SETS_W, CODE(66, 0F3A, 0x22), BINARY(XMM, XMM, GPR64), IMM8),
    [X86_PEXTRB] = VECTOR("pextrb", SSE4_1 | BW, 1, 0, CODE(66, 0F3A, 0x14), STORES(GPR32, XMM), IMM8),
    [X86_PEXTRW] = VECTOR("pextrw", SSE2 | BW, 2, REGISTER_ONLY, CODE(66, 0F, 0xc5), UNARY(GPR32, XMM), IMM8),
    [X86_PEXTRD] = VECTOR("pextrd", SSE4_1 | DQ, 4, 0, CODE(66, 0F3A, 0x16), STORES(GPR32, XMM), IMM8),
    [X86_PEXTRQ] = VECTOR("pextrq", SSE4_1 | DQ, 8, SETS_W, CODE(66, 0F3A, 0x16), STORES(GPR64, XMM), IMM8),
    [X86_PBLENDMB] = INTEGER_BINARY("pblendmb", EVEX, 1, 0, 0F38, 0x66),
    [X86_PBLENDMW] = INTEGER_BINARY("pblendmw", EVEX, 2, SETS_W, 0F38, 0x66),
    [X86_PBLENDMD] = INTEGER_BINARY("pblendmd", EVEX, 4, 0, 0F38, 0x64),
    [X86_PBLENDMQ] = INTEGER_BINARY("pblendmq", EVEX, 8, 0, 0F38, 0x64),
    [X86_PERMB] = VECTOR("permb", VBMI, 1, MASKABLE, CODE(66, 0F38, 0x8d), VECTOR_BINARY),
    [X86_PERMW] = INTEGER_BINARY("permw", EVEX, 2, SETS_W, 0F38, 0x8d),
    [X86_PERMT2B] = VECTOR("permt2b", VBMI, 1, MASKABLE, CODE(66, 0F38, 0x7d), TERNARY(VECTOR)),
    [X86_PERMT2W] = INTEGERS("permt2w", EVEX, 2, SETS_W, 0F38, 0x7d, TERNARY(VECTOR)),
    [X86_PERMT2D] = INTEGERS("permt2d", EVEX, 4, 0, 0F38, 0x7e, TERNARY(VECTOR)),
    [X86_PERMT2Q] = INTEGERS("permt2q", EVEX, 8, 0, 0F38, 0x7e, TERNARY(VECTOR)),
    [X86_ALIGND] = INTEGERS("alignd", EVEX, 4, 0, 0F3A, 0x03, VECTOR_BINARY, IMM8),
    [X86_ALIGNQ] = INTEGERS("alignq", EVEX, 8, 0, 0F3A, 0x03, VECTOR_BINARY, IMM8),
    [X86_PSHUFB] = INTEGER_BINARY("pshufb", SSSE3, 1, 0, 0F38, 0x00),
    [X86_PSHUFD] = INTEGERS("pshufd", SSE2, 4, 0, 0F, 0x70, VECTOR_UNARY, IMM8),
    [X86_PSHUFLW] = VECTOR("pshuflw", SSE2 | BW, 2, MASKABLE | WIDE_NEEDS_AVX2, CODE(F2, 0F, 0x70), VECTOR_UNARY, IMM8),
    [X86_SHUFPS] = VECTOR("shufps", SSE2, 4, LANES, CODE(NONE, 0F, 0xc6), VECTOR_BINARY, IMM8),
    [X86_INSERTPS] = VECTOR("insertps", SSE4_1, 4, 0, CODE(66, 0F3A, 0x21), SCALAR_BINARY, IMM8),
    [X86_PERMD] = INTEGER_BINARY("permd", AVX2, 4, NOT_128, 0F38, 0x36),
    [X86_PERMQ] = INTEGERS("permq", AVX2, 8, NOT_128 | SETS_W, 0F3A, 0x00, VECTOR_UNARY, IMM8),
    [X86_PERM2F128] = VECTOR("perm2f128", AVX_NO_EVEX, 0, NOT_128, CODE(66, 0F3A, 0x06), VECTOR_BINARY, IMM8),
    [X86_INSERT128] = VECTOR("insertf128", AVX, 16, NOT_128, CODE(66, 0F3A, 0x18), BINARY(VECTOR, VECTOR, XMM), IMM8,
                             .evex_mnemonic = "insertf32x4"),
    [X86_INSERT256] = VECTOR("insertf64x4", EVEX, 8, MASKABLE | ONLY_512, CODE(66, 0F3A, 0x1a), BINARY(VECTOR, VECTOR, HALF), IMM8),
    [X86_EXTRACT128] = VECTOR("extractf128", AVX, 16, NOT_128, CODE(66, 0F3A, 0x19), STORES(XMM, VECTOR), IMM8,
                              .evex_mnemonic = "extractf32x4"),
    [X86_EXTRACT256] = VECTOR("extractf64x4", EVEX, 8, ONLY_512, CODE(66, 0F3A, 0x1b), STORES(HALF, VECTOR), IMM8),
    [X86_BLENDPS] = VECTOR("blendps", SSE4_1_NO_EVEX, 4, 0, CODE(66, 0F3A, 0x0c), VECTOR_BINARY, IMM8),
    [X86_PBLENDVB] = BLEND_BY_SIGN("pblendvb", WIDE_NEEDS_AVX2, 0x4c),
    [X86_BLENDVPS] = BLEND_BY_SIGN("blendvps", 0, 0x4a),
    [X86_BLENDVPD] = BLEND_BY_SIGN("blendvpd", 0, 0x4b),
    [X86_BROADCASTSS] = VECTOR("broadcastss", AVX_NO_EVEX, 4, MEMORY_ONLY, CODE(66, 0F38, 0x18), UNARY(VECTOR, XMM)),
    [X86_BROADCAST128] = VECTOR("broadcastf128", AVX, 16, MEMORY_ONLY | NOT_128, CODE(66, 0F38, 0x1a), UNARY(VECTOR, XMM),
                                .evex_mnemonic = "broadcastf32x4"),
    [X86_BROADCASTSD] = VECTOR("broadcastsd", AVX_NO_EVEX, 8, MEMORY_ONLY | NOT_128, CODE(66, 0F38, 0x19), UNARY(VECTOR, XMM)),
    [X86_PMOVMSKB] = VECTOR("pmovmskb", SSE2_NO_EVEX, 1, REGISTER_ONLY | WIDE_NEEDS_AVX2, CODE(66, 0F, 0xd7),
                            UNARY(GPR32, VECTOR)),
    [X86_MOVMSKPS] = VECTOR("movmskps", SSE2_NO_EVEX, 4, REGISTER_ONLY, CODE(NONE, 0F, 0x50), UNARY(GPR32, VECTOR)),
    [X86_MOVMSKPD] = VECTOR("movmskpd", SSE2_NO_EVEX, 8, REGISTER_ONLY, CODE(66, 0F, 0x50), UNARY(GPR32, VECTOR)),

    [X86_PMOVM2B] = VECTOR("pmovm2b", BW, 1, REGISTER_ONLY, CODE(F3, 0F38, 0x28), UNARY(VECTOR, MASK)),
    [X86_PMOVM2W] = VECTOR("pmovm2w", BW, 2, REGISTER_ONLY | SETS_W, CODE(F3, 0F38, 0x28), UNARY(VECTOR, MASK)),
    [X86_PMOVM2D] = VECTOR("pmovm2d", DQ, 4, REGISTER_ONLY, CODE(F3, 0F38, 0x38), UNARY(VECTOR, MASK)),
    [X86_PMOVM2Q] = VECTOR("pmovm2q", DQ, 8, REGISTER_ONLY, CODE(F3, 0F38, 0x38), UNARY(VECTOR, MASK)),
    [X86_KORTESTB] = MASK_TEST("kortestb", DQ, 0, 66),
    [X86_KORTESTW] = MASK_TEST("kortestw", F, 0, NONE),
    [X86_KORTESTD] = MASK_TEST("kortestd", BW, SETS_W, 66),
    [X86_KORTESTQ] = MASK_TEST("kortestq", BW, SETS_W, NONE),
    [X86_KUNPCKBW] = MASK("kunpckbw", F, SETS_L | REGISTER_ONLY, CODE(66, 0F, 0x4b), BINARY(MASK, MASK, MASK)),
    [X86_KUNPCKWD] = MASK("kunpckwd", BW, SETS_L | REGISTER_ONLY, CODE(NONE, 0F, 0x4b), BINARY(MASK, MASK, MASK)),
    [X86_KUNPCKDQ] = MASK_BINARY("kunpckdq", 0, 0x4b),
    [X86_KMOV] = MASK("kmovq", BW, SETS_W, CODE(NONE, 0F, 0x90), UNARY(MASK, MASK)),
    [X86_KMOV_TO] = MASK("kmovq", BW, SETS_W | MEMORY_ONLY, CODE(NONE, 0F, 0x91), STORES(MASK, MASK)),
    [X86_KMOV_IN] = MASK("kmovq", BW, SETS_W | REGISTER_ONLY, CODE(F2, 0F, 0x92), UNARY(MASK, GPR64)),
    [X86_KMOV_OUT] = MASK("kmovq", BW, SETS_W | REGISTER_ONLY, CODE(F2, 0F, 0x93), UNARY(GPR64, MASK)),
    [X86_KAND] = MASK_BINARY("kandq", COMMUTES, 0x41),
    [X86_KANDN] = MASK_BINARY("kandnq", 0, 0x42),
    [X86_KOR] = MASK_BINARY("korq", COMMUTES, 0x45),
    [X86_KXOR] = MASK_BINARY("kxorq", COMMUTES, 0x47),
    [X86_KXNOR] = MASK_BINARY("kxnorq", COMMUTES, 0x46),
    [X86_KNOT] = MASK("knotq", BW, SETS_W | REGISTER_ONLY, CODE(NONE, 0F, 0x44), UNARY(MASK, MASK)),
    [X86_KSHIFTL] = MASK("kshiftlq", BW, SETS_W | REGISTER_ONLY, CODE(66, 0F3A, 0x33), UNARY(MASK, MASK), IMM8),
    [X86_KSHIFTR] = MASK("kshiftrq", BW, SETS_W | REGISTER_ONLY, CODE(66, 0F3A, 0x31), UNARY(MASK, MASK), IMM8),

    [X86_FIRST_UNNAMED] =
#include "backend/x86/isa/unnamed_rows.def"
};
// clang-format on
