/* The x86 intrinsics, by the extension that brought their narrowest form. table.h explains a row. */
#include "front/builtins/x86/table.h"

#include "base/bits.h"

#include <stddef.h>

// clang-format off
enum { NARROW = W128 | W256, WIDE = W256 | W512, ANY = NARROW | W512, FULL = ANY | MASKS };

#define PACKED "ps pd"
#define SCALAR "ss sd"
#define FLOATS PACKED " " SCALAR
#define SMALL "epi8 epi16"
#define LARGE "epi32 epi64"
#define SIGNED SMALL " " LARGE
#define UNSIGNED "epu8 epu16 epu32 epu64"
#define SHIFTED "epi16 " LARGE

#define INSTRUCTION(mnemonic) mnemonic, NULL
#define BODY(text) NULL, text

/* Parts of vectors, chosen by the index of their first 8 bytes. */
#define PICK(x, y, ...) "__builtin_shufflevector((f64" x ")a, (f64" x ")" y ", " #__VA_ARGS__ ")"
#define PAIR_OF_A(index) "__builtin_shufflevector((f64v)a, (f64v)a, " index ", " index " + 1)"
#define FOUR_OF_A(index) "__builtin_shufflevector((f64v)a, (f64v)a, " index ", " index " + 1, " index " + 2, " index " + 3)"
#define ZEROS(shape) "(f64" shape "){0}"

#define COMPARISON(name, code) {"cmp" name "_#", FLOATS, W128, "V V V", INSTRUCTION("cmp#(a, b, " #code ")")}
#define SWAPPED_COMPARISON(name, opposite)                                       \
    {"cmp" name "_#", PACKED, W128, "V V V", BODY("_mm_cmp" opposite "_#(b, a)")}, \
    {"cmp" name "_#", SCALAR, W128, "V V V", BODY("_mm_move_#(a, _mm_cmp" opposite "_#(b, a))")}
#define SCALAR_TEST(name, operator) {"comi" name "_# ucomi" name "_#", SCALAR, W128, "i32 V V", BODY("a[0] " operator " b[0]")}
/* A count that is too large shifts everything out. */
#define SHIFT_OUT(operator) "(a " operator " (E)(b % BITS)) & (U)((I){0} - (E)(b < BITS))"

static const X86Intrinsic sse2[] = {
    /* Making vectors. */
    {"setzero_# undefined_#", PACKED " si", ANY | IN_FIRST_AVX, "V", BODY("(V){0}")},
    {"set_#", PACKED " " SIGNED " epi64x", ANY | IN_FIRST_AVX | LANES_FALLING, "V E", BODY(NULL)},
    {"setr_#", PACKED " " SIGNED " epi64x", ANY | IN_FIRST_AVX | LANES_RISING, "V E", BODY(NULL)},
    {"set1_# set_#1", PACKED " " SIGNED " epi64x " UNSIGNED, FULL | IN_FIRST_AVX, "V E", BODY("a")},
    {"set_#", SCALAR, W128, "V E", BODY("(V){a}")},
    {"cvtsi32_si128", "epi32", W128, "V E", BODY("(V){a}")},
    {"cvtsi64_si128 cvtsi64x_si128", "epi64", W128, "V E", BODY("(V){a}")},
    {"castps_#", "pd si", ANY | IN_FIRST_AVX, "V f32v", BODY("a")},
    {"castpd_#", "ps si", ANY | IN_FIRST_AVX, "V f64v", BODY("a")},
    {"cast#_ps", "si", ANY | IN_FIRST_AVX, "f32v V", BODY("a")},
    {"cast#_pd", "si", ANY | IN_FIRST_AVX, "f64v V", BODY("a")},

    /* Memory. */
    {"load_# loadu_#", PACKED " si " SIGNED, FULL | IN_FIRST_AVX, "V from", "movdqu$", "*(const Vm *)a"},
    {"store_# storeu_#", PACKED " si " SIGNED, FULL | IN_FIRST_AVX, "void to V", "movdqu$", "*(Vm *)a = b"},
    {"load_#", SCALAR, W128, "V from", BODY("(V){*(const Em *)a}")},
    {"store_#", SCALAR, W128, "void to V", BODY("*(Em *)a = b[0]")},
    {"load1_# load_#1", PACKED, W128, "V from", BODY("_mm_set1_#(*(const Em *)a)")},
    {"store1_# store_#1", PACKED, W128, "void to V", BODY("*(Vm *)a = _mm_set1_#(b[0])")},
    {"loadr_ps", "ps", W128, "V from", INSTRUCTION("pshufd(*(const Vm *)a, 0x1b)")},
    {"loadr_pd", "pd", W128, "V from", INSTRUCTION("pshufd(*(const Vm *)a, 0x4e)")},
    {"storer_#", PACKED, W128, "void to V", BODY("*(Vm *)a = _mm_loadr_#((V[]){b})")},
    {"loadl_pi", "ps", W128, "V V from", BODY("_mm_loadl_pd((f64v)a, b)")},
    {"loadh_pi", "ps", W128, "V V from", BODY("_mm_loadh_pd((f64v)a, b)")},
    {"loadl_pd", "pd", W128, "V V from", BODY("a[0] = *(const Em *)b, a")},
    {"loadh_pd", "pd", W128, "V V from", BODY("a[1] = *(const Em *)b, a")},
    {"storel_pi", "ps", W128, "void to V", BODY("*(f64m *)a = ((f64v)b)[0]")},
    {"storeh_pi", "ps", W128, "void to V", BODY("*(f64m *)a = ((f64v)b)[1]")},
    {"storel_pd", "pd", W128, "void to V", BODY("*(Em *)a = b[0]")},
    {"storeh_pd", "pd", W128, "void to V", BODY("*(Em *)a = b[1]")},
    {"loadu_si16", "epi16", W128, "V from", BODY("(u32v){*(const u16m *)a}")},
    {"loadu_si32", "epi32", W128, "V from", BODY("(V){*(const Em *)a}")},
    {"loadu_si64 loadl_epi64", "epi64", W128, "V from", BODY("(V){*(const Em *)a}")},
    {"storeu_si16", "epi16", W128, "void to V", BODY("*(Em *)a = b[0]")},
    {"storeu_si32", "epi32", W128, "void to V", BODY("*(f32m *)a = ((f32v)b)[0]")},
    {"storeu_si64 storel_epi64", "epi64", W128, "void to V", BODY("*(f64m *)a = ((f64v)b)[0]")},
    {"stream_#", PACKED " si", ANY | IN_FIRST_AVX, "void to V", INSTRUCTION("movntps")},
    {"stream_si32", "", W128, "void to i32", INSTRUCTION("movnti")},
    {"stream_si64", "", W128, "void to i64", INSTRUCTION("movnti")},
    {"maskmoveu_si128", "", W128, "void V V to", INSTRUCTION("maskmovdqu")},
    {"prefetch", "", W128, "void from imm", BODY("__builtin_prefetch(a, b >> 2 & 1, b & 3)")},
    {"clflush", "", W128, "void from", INSTRUCTION("clflush")},
    {"lfence", "", W128, "void", INSTRUCTION("lfence")},
    {"sfence", "", W128, "void", INSTRUCTION("sfence")},
    {"mfence", "", W128, "void", INSTRUCTION("mfence")},
    {"pause", "", W128, "void", INSTRUCTION("pause")},
    {"setcsr", "", W128, "void u32", INSTRUCTION("ldmxcsr(&(u32){a})")},
    {"getcsr", "", W128, "u32", BODY("({ u32 word; __builtin_heddle_store_mxcsr(&word); word; })")},

    /* Floating point. */
    {"add_#", FLOATS, FULL | ROUNDING, "V V V", "add#", "a + b"},
    {"sub_#", FLOATS, FULL | ROUNDING, "V V V", "sub#", "a - b"},
    {"mul_#", FLOATS, FULL | ROUNDING, "V V V", "mul#", "a * b"},
    {"div_#", FLOATS, FULL | ROUNDING, "V V V", "div#", "a / b"},
    {"min_#", FLOATS, FULL | ROUNDING, "V V V", INSTRUCTION("min#")},
    {"max_#", FLOATS, FULL | ROUNDING, "V V V", INSTRUCTION("max#")},
    {"sqrt_#", PACKED, FULL | ROUNDING, "V V", INSTRUCTION("sqrt#")},
    {"sqrt_ss", "ss", W128, "V V", INSTRUCTION("sqrtss(a, a)")},
    {"sqrt_#", SCALAR, FULL | ROUNDING, "V V V", INSTRUCTION("sqrt#")},
    {"rcp_ps", "ps", NARROW, "V V", INSTRUCTION("rcpps")},
    {"rcp_ss", "ss", W128, "V V", INSTRUCTION("rcpss(a, a)")},
    {"rsqrt_ps", "ps", NARROW, "V V", INSTRUCTION("rsqrtps")},
    {"rsqrt_ss", "ss", W128, "V V", INSTRUCTION("rsqrtss(a, a)")},
    {"and_#", PACKED, FULL, "V V V", INSTRUCTION("and#")},
    {"andnot_#", PACKED, FULL, "V V V", INSTRUCTION("andn#")},
    {"or_#", PACKED, FULL, "V V V", INSTRUCTION("or#")},
    {"xor_#", PACKED, FULL, "V V V", INSTRUCTION("xor#")},
    COMPARISON("eq", 0), COMPARISON("lt", 1), COMPARISON("le", 2), COMPARISON("unord", 3),
    COMPARISON("neq", 4), COMPARISON("nlt", 5), COMPARISON("nle", 6), COMPARISON("ord", 7),
    SWAPPED_COMPARISON("gt", "lt"), SWAPPED_COMPARISON("ge", "le"),
    SWAPPED_COMPARISON("ngt", "nlt"), SWAPPED_COMPARISON("nge", "nle"),
    SCALAR_TEST("eq", "=="), SCALAR_TEST("neq", "!="), SCALAR_TEST("lt", "<"),
    SCALAR_TEST("le", "<="), SCALAR_TEST("gt", ">"), SCALAR_TEST("ge", ">="),
    {"cmp_#", FLOATS, NARROW, "V V V imm", INSTRUCTION("cmp#")},

    /* Integers. */
    {"add_#", SIGNED, FULL, "U U U", "padd#", "a + b"},
    {"sub_#", SIGNED, FULL, "U U U", "psub#", "a - b"},
    {"adds_#", SMALL, FULL, "V V V", INSTRUCTION("padds#")},
    {"adds_#", "epu8 epu16", FULL, "V V V", INSTRUCTION("paddus#")},
    {"subs_#", SMALL, FULL, "V V V", INSTRUCTION("psubs#")},
    {"subs_#", "epu8 epu16", FULL, "V V V", INSTRUCTION("psubus#")},
    {"avg_#", "epu8 epu16", FULL, "V V V", INSTRUCTION("pavg#")},
    {"mullo_#", SHIFTED, FULL, "U U U", "pmull#", "a * b"},
    {"mulhi_epi16", "epi16", FULL, "V V V", INSTRUCTION("pmulhw")},
    {"mulhi_epu16", "epu16", FULL, "V V V", INSTRUCTION("pmulhuw")},
    {"mul_epu32", "epu64", FULL, "V V V", INSTRUCTION("pmuludq")},
    {"madd_epi16", "epi32", FULL, "V i16v i16v", INSTRUCTION("pmaddwd")},
    {"sad_epu8", "epu64", ANY, "V u8v u8v", INSTRUCTION("psadbw")},
    {"min_#", SIGNED, FULL, "V V V", "pmins#", "__builtin_elementwise_min(a, b)"},
    {"min_#", UNSIGNED, FULL, "V V V", "pminu#", "__builtin_elementwise_min(a, b)"},
    {"max_#", SIGNED, FULL, "V V V", "pmaxs#", "__builtin_elementwise_max(a, b)"},
    {"max_#", UNSIGNED, FULL, "V V V", "pmaxu#", "__builtin_elementwise_max(a, b)"},
    {"and_#", "si " LARGE, FULL, "V V V", "pand#", "a & b"},
    {"andnot_#", "si " LARGE, FULL, "V V V", "pandn#", "~a & b"},
    {"or_#", "si " LARGE, FULL, "V V V", "por#", "a | b"},
    {"xor_#", "si " LARGE, FULL, "V V V", "pxor#", "a ^ b"},
    {"cmpeq_#", SIGNED, NARROW, "V V V", BODY("a == b")},
    {"cmpgt_#", SIGNED, NARROW, "V V V", BODY("a > b")},
    {"cmplt_#", SMALL " epi32", W128, "V V V", BODY("a < b")},
    {"slli_#", SHIFTED, FULL, "U U u32", BODY(SHIFT_OUT("<<"))},
    {"srli_#", SHIFTED, FULL, "U U u32", BODY(SHIFT_OUT(">>"))},
    {"srai_#", SHIFTED, FULL, "V V u32", BODY("a >> (E)(b < BITS ? b : BITS - 1)")},
    {"sll_#", SHIFTED, FULL, "V V X", INSTRUCTION("psll#")},
    {"srl_#", SHIFTED, FULL, "V V X", INSTRUCTION("psrl#")},
    {"sra_#", SHIFTED, FULL, "V V X", INSTRUCTION("psra#")},
    {"slli_# bslli_# bslli_epi128", "si", ANY, "V V imm", INSTRUCTION("pslldq")},
    {"srli_# bsrli_# bsrli_epi128", "si", ANY, "V V imm", INSTRUCTION("psrldq")},

    /* Conversions. */
    {"cvtepi32_ps", "ps", FULL | ROUNDING, "V I", INSTRUCTION("cvtdq2ps")},
    {"cvtepi32_pd", "pd", FULL, "V i32h", INSTRUCTION("cvtdq2pd")},
    {"cvtps_epi32", "ps", FULL | ROUNDING, "I V", INSTRUCTION("cvtps2dq")},
    {"cvttps_epi32", "ps", FULL | ROUNDING, "I V", INSTRUCTION("cvttps2dq")},
    {"cvtpd_epi32", "pd", FULL | ROUNDING, "i32h V", INSTRUCTION("cvtpd2dq")},
    {"cvttpd_epi32", "pd", FULL | ROUNDING, "i32h V", INSTRUCTION("cvttpd2dq")},
    {"cvtps_pd", "pd", FULL | ROUNDING, "V f32h", INSTRUCTION("cvtps2pd")},
    {"cvtpd_ps", "pd", FULL | ROUNDING, "f32h V", INSTRUCTION("cvtpd2ps")},
    {"cvtss_sd", "sd", FULL | ROUNDING, "V V f32v", INSTRUCTION("cvtss2sd")},
    {"cvtsd_ss", "ss", FULL | ROUNDING, "V V f64v", INSTRUCTION("cvtsd2ss")},
    {"cvt#_si32 cvt#_i32 cvt_#2si", SCALAR, W128 | ROUNDING, "i32 V", INSTRUCTION("cvt#2si")},
    {"cvt#_si64 cvt#_i64 cvt#_si64x", SCALAR, W128 | ROUNDING, "i64 V", INSTRUCTION("cvt#2si")},
    {"cvtt#_si32 cvtt#_i32 cvtt_#2si", SCALAR, W128 | ROUNDING, "i32 V", INSTRUCTION("cvtt#2si")},
    {"cvtt#_si64 cvtt#_i64 cvtt#_si64x", SCALAR, W128 | ROUNDING, "i64 V", INSTRUCTION("cvtt#2si")},
    {"cvtsi32_ss cvti32_ss cvt_si2ss", "ss", W128 | ROUNDING, "V V i32", INSTRUCTION("cvtsi2ss")},
    {"cvtsi32_sd cvti32_sd", "sd", W128, "V V i32", INSTRUCTION("cvtsi2sd")},
    {"cvtsi64_# cvti64_# cvtsi64x_#", SCALAR, W128 | ROUNDING, "V V i64", INSTRUCTION("cvtsi2#")},
    {"packs_epi16", "epi8", FULL, "V i16v i16v", INSTRUCTION("packsswb")},
    {"packs_epi32", "epi16", FULL, "V i32v i32v", INSTRUCTION("packssdw")},
    {"packus_epi16", "epu8", FULL, "V i16v i16v", INSTRUCTION("packuswb")},

    /* Moving lanes. */
    {"cvtss_f32", "ps", ANY, "E V", BODY("a[0]")},
    {"cvtsd_f64", "pd", ANY, "E V", BODY("a[0]")},
    {"cvt#_si32", "si", ANY | IN_FIRST_AVX, "i32 i32v", BODY("a[0]")},
    {"cvtsi128_si64 cvtsi128_si64x", "epi64", W128, "E V", BODY("a[0]")},
    {"extract_#", SMALL " epi32", NARROW | IN_FIRST_AVX, "i32 U imm", BODY("a[b & LANES - 1]")},
    {"extract_epi64", "epi64", NARROW | IN_FIRST_AVX, "E V imm", BODY("a[b & LANES - 1]")},
    {"insert_#", SIGNED, NARROW | IN_FIRST_AVX, "V V E imm", BODY("a[c & LANES - 1] = b, a")},
    {"move_#", SCALAR, FULL, "V V V", INSTRUCTION("mov#")},
    {"move_epi64", "epi64", W128, "V V", INSTRUCTION("movq")},
    {"movehl_ps", "ps", W128, "V V V", INSTRUCTION("unpckhpd(b, a)")},
    {"movelh_ps", "ps", W128, "V V V", INSTRUCTION("unpcklpd")},
    {"movemask_#", PACKED, NARROW, "i32 V", INSTRUCTION("movmsk#")},
    {"movemask_epi8", "epi8", NARROW, "i32 V", INSTRUCTION("pmovmskb")},
    {"unpacklo_#", PACKED, FULL, "V V V", INSTRUCTION("unpckl#")},
    {"unpackhi_#", PACKED, FULL, "V V V", INSTRUCTION("unpckh#")},
    {"unpacklo_epi8", "epi8", FULL, "V V V", INSTRUCTION("punpcklbw")},
    {"unpackhi_epi8", "epi8", FULL, "V V V", INSTRUCTION("punpckhbw")},
    {"unpacklo_epi16", "epi16", FULL, "V V V", INSTRUCTION("punpcklwd")},
    {"unpackhi_epi16", "epi16", FULL, "V V V", INSTRUCTION("punpckhwd")},
    {"unpacklo_epi32", "epi32", FULL, "V V V", INSTRUCTION("punpckldq")},
    {"unpackhi_epi32", "epi32", FULL, "V V V", INSTRUCTION("punpckhdq")},
    {"unpacklo_epi64", "epi64", FULL, "V V V", INSTRUCTION("punpcklqdq")},
    {"unpackhi_epi64", "epi64", FULL, "V V V", INSTRUCTION("punpckhqdq")},
    {"shuffle_#", PACKED, FULL, "V V V imm", INSTRUCTION("shuf#")},
    {"shuffle_epi32", "epi32", FULL, "V V imm", INSTRUCTION("pshufd")},
    {"shufflelo_epi16", "epi16", FULL, "V V imm", INSTRUCTION("pshuflw")},
    {"shufflehi_epi16", "epi16", FULL, "V V imm", INSTRUCTION("pshufhw")},
};

#define CARRYING(name, builtin, lane) \
    {name, lane, W128, "u8 u8 E E to", BODY("({ E out; *(Em *)d = " builtin "(b, c, a != 0, &out); out; })")}

/* What any x86-64 can compute in general registers. */
static const X86Intrinsic general[] = {
    {"__rolb", "", W128, "u8 u8 i32", BODY("__builtin_rotateleft8(a, b)")},
    {"__rorb", "", W128, "u8 u8 i32", BODY("__builtin_rotateright8(a, b)")},
    {"__rolw _rotwl", "", W128, "u16 u16 i32", BODY("__builtin_rotateleft16(a, b)")},
    {"__rorw _rotwr", "", W128, "u16 u16 i32", BODY("__builtin_rotateright16(a, b)")},
    {"__rold _rotl", "", W128, "u32 u32 i32", BODY("__builtin_rotateleft32(a, b)")},
    {"__rord _rotr", "", W128, "u32 u32 i32", BODY("__builtin_rotateright32(a, b)")},
    {"__rolq _lrotl", "", W128, "u64 u64 i32", BODY("__builtin_rotateleft64(a, b)")},
    {"__rorq _lrotr", "", W128, "u64 u64 i32", BODY("__builtin_rotateright64(a, b)")},
    {"__bsfd _bit_scan_forward", "", W128, "i32 u32", BODY("__builtin_ctz(a)")},
    {"__bsfq", "", W128, "i32 u64", BODY("__builtin_ctzll(a)")},
    {"__bsrd _bit_scan_reverse", "", W128, "i32 u32", BODY("31 - __builtin_clz(a)")},
    {"__bsrq", "", W128, "i32 u64", BODY("63 - __builtin_clzll(a)")},
    {"__bswapd _bswap", "", W128, "i32 u32", BODY("__builtin_bswap32(a)")},
    {"__bswapq _bswap64", "", W128, "i64 u64", BODY("__builtin_bswap64(a)")},
    {"__popcntd _popcnt32 popcnt_u32", "", W128, "i32 u32", BODY("__builtin_popcount(a)")},
    {"__popcntq _popcnt64 popcnt_u64", "", W128, "i64 u64", BODY("__builtin_popcountll(a)")},
    {"__tzcnt_u16 _tzcnt_u16", "", W128, "u16 u16", BODY("__builtin_ctzg(a, 16)")},
    {"__tzcnt_u32 _tzcnt_u32 tzcnt_32", "", W128, "u32 u32", BODY("__builtin_ctzg(a, 32)")},
    {"__tzcnt_u64 _tzcnt_u64 tzcnt_64", "", W128, "u64 u64", BODY("__builtin_ctzg(a, 64)")},
    {"__lzcnt16", "", W128, "u16 u16", BODY("__builtin_clzg(a, 16)")},
    {"__lzcnt32 _lzcnt_u32", "", W128, "u32 u32", BODY("__builtin_clzg(a, 32)")},
    {"__lzcnt64 _lzcnt_u64", "", W128, "u64 u64", BODY("__builtin_clzg(a, 64)")},
    {"_castf32_u32", "", W128, "u32 f32", BODY("__builtin_bit_cast(u32, a)")},
    {"_castf64_u64", "", W128, "u64 f64", BODY("__builtin_bit_cast(u64, a)")},
    {"_castu32_f32", "", W128, "f32 u32", BODY("__builtin_bit_cast(f32, a)")},
    {"_castu64_f64", "", W128, "f64 u64", BODY("__builtin_bit_cast(f64, a)")},
    CARRYING("_addcarry_u32 _addcarryx_u32", "__builtin_addc", "epu32"),
    CARRYING("_addcarry_u64 _addcarryx_u64", "__builtin_addcll", "epu64"),
    CARRYING("_subborrow_u32", "__builtin_subc", "epu32"),
    CARRYING("_subborrow_u64", "__builtin_subcll", "epu64"),
    {"__rdtsc _rdtsc", "", W128, "u64", BODY("__builtin_ia32_rdtsc()")},
};

static const X86Intrinsic sse3[] = {
    {"addsub_#", PACKED, NARROW, "V V V", INSTRUCTION("addsub#")},
    {"hadd_#", PACKED, NARROW, "V V V", INSTRUCTION("hadd#")},
    {"hsub_#", PACKED, NARROW, "V V V", INSTRUCTION("hsub#")},
    {"lddqu_#", "si", NARROW | IN_FIRST_AVX, "V from", BODY("*(const Vm *)a")},
    {"loaddup_pd", "pd", W128, "V from", BODY("_mm_load1_pd(a)")},
    {"movedup_pd", "pd", FULL, "V V", INSTRUCTION("movddup")},
    {"moveldup_ps", "ps", FULL, "V V", INSTRUCTION("movsldup")},
    {"movehdup_ps", "ps", FULL, "V V", INSTRUCTION("movshdup")},
};

static const X86Intrinsic ssse3[] = {
    {"abs_#", SIGNED, FULL, "V V", INSTRUCTION("pabs#")},
    {"sign_#", SMALL " epi32", NARROW, "V V V", INSTRUCTION("psign#")},
    {"hadd_#", "epi16 epi32", NARROW, "V V V", INSTRUCTION("phadd#")},
    {"hsub_#", "epi16 epi32", NARROW, "V V V", INSTRUCTION("phsub#")},
    {"hadds_epi16", "epi16", NARROW, "V V V", INSTRUCTION("phaddsw")},
    {"hsubs_epi16", "epi16", NARROW, "V V V", INSTRUCTION("phsubsw")},
    {"maddubs_epi16", "epi16", FULL, "V u8v i8v", INSTRUCTION("pmaddubsw")},
    {"mulhrs_epi16", "epi16", FULL, "V V V", INSTRUCTION("pmulhrsw")},
    {"shuffle_epi8", "epi8", FULL, "V V V", INSTRUCTION("pshufb")},
    {"alignr_epi8", "epi8", FULL, "V V V imm", INSTRUCTION("palignr")},
};

#define EXTENSIONS(sign, mnemonic)                                                           \
    {"cvtep" sign "8_epi16", "epi16", FULL, "V i8h", INSTRUCTION(mnemonic "bw")},              \
    {"cvtep" sign "8_#", LARGE, FULL, "V i8x", INSTRUCTION(mnemonic "b#")},                    \
    {"cvtep" sign "16_epi32", "epi32", FULL, "V i16h", INSTRUCTION(mnemonic "wd")},            \
    {"cvtep" sign "16_epi64", "epi64", FULL, "V i16x", INSTRUCTION(mnemonic "wq")},            \
    {"cvtep" sign "32_epi64", "epi64", FULL, "V i32h", INSTRUCTION(mnemonic "dq")}
#define TO_WHOLE(name, code)                                                       \
    {name "_#", PACKED, NARROW, "V V", INSTRUCTION("round#(a, " #code ")")}, \
    {name "_#", PACKED, W512 | MASKS, "V V", INSTRUCTION("rndscale#(a, " #code ")")}, \
    {name "_#", SCALAR, W128, "V V V", INSTRUCTION("round#(a, b, " #code ")")}

static const X86Intrinsic sse4_1[] = {
    EXTENSIONS("i", "pmovsx"), EXTENSIONS("u", "pmovzx"),
    TO_WHOLE("floor", 1), TO_WHOLE("ceil", 2),
    {"round_#", PACKED, NARROW, "V V imm", INSTRUCTION("round#")},
    {"round_#", SCALAR, W128, "V V V imm", INSTRUCTION("round#")},
    {"blend_#", PACKED, NARROW, "V V V imm", INSTRUCTION("blend#")},
    {"blend_epi16", "epi16", NARROW, "V V V imm", INSTRUCTION("pblendw")},
    {"blendv_#", PACKED, NARROW, "V V V V", INSTRUCTION("blendv#")},
    {"blendv_epi8", "epi8", NARROW, "V V V V", INSTRUCTION("pblendvb")},
    {"dp_ps", "ps", NARROW, "V V V imm", INSTRUCTION("dpps")},
    {"dp_pd", "pd", W128, "V V V imm", INSTRUCTION("dppd")},
    {"mul_epi32", "epi64", FULL, "V V V", INSTRUCTION("pmuldq")},
    {"packus_epi32", "epu16", FULL, "V i32v i32v", INSTRUCTION("packusdw")},
    {"minpos_epu16", "epu16", W128, "V V", INSTRUCTION("phminposuw")},
    {"mpsadbw_epu8", "epu16", NARROW, "V u8v u8v imm", INSTRUCTION("mpsadbw")},
    {"extract_ps", "ps", W128, "i32 V imm", BODY("((I)a)[b & 3]")},
    {"insert_ps", "ps", W128, "V V V imm", INSTRUCTION("insertps")},
    {"stream_load_#", "si", ANY, "V from", INSTRUCTION("movntdqa")},
    {"testz_# test_all_zeros", "si", NARROW | IN_FIRST_AVX, "ZF V V", INSTRUCTION("ptest")},
    {"testc_#", "si", NARROW | IN_FIRST_AVX, "CF V V", INSTRUCTION("ptest")},
    {"testnzc_# test_mix_ones_zeros", "si", NARROW | IN_FIRST_AVX, "NF V V", INSTRUCTION("ptest")},
    {"test_all_ones", "si", W128, "CF V", INSTRUCTION("ptest(a, ~(V){0})")},
};

#define STRINGS(letter, result, mnemonic)                                                           \
    {"cmpistr" letter, "", W128, result " V V imm", INSTRUCTION("pcmpistr" mnemonic)},                 \
    {"cmpestr" letter, "", W128, result " V i32 V i32 imm", INSTRUCTION("pcmpestr" mnemonic "(a, c, b, d, e)")}

static const X86Intrinsic sse4_2[] = {
    STRINGS("m", "V", "m"), STRINGS("i", "i32", "i"), STRINGS("a", "NF", "i"), STRINGS("c", "CF", "i"),
    STRINGS("o", "OF", "i"), STRINGS("s", "SF", "i"), STRINGS("z", "ZF", "i"),
};

static const X86Intrinsic crc32[] = {
    {"crc32_u8 __crc32b", "", W128, "u32 u32 u8", INSTRUCTION("crc32b")},
    {"crc32_u16 __crc32w", "", W128, "u32 u32 u16", BODY("_mm_crc32_u8(_mm_crc32_u8(a, b), b >> 8)")},
    {"crc32_u32 __crc32d", "", W128, "u32 u32 u32", INSTRUCTION("crc32")},
    {"crc32_u64 __crc32q", "", W128, "u64 u64 u64", INSTRUCTION("crc32")},
};

static const X86Intrinsic aes[] = {
    {"aesenc_si128", "", W128, "V V V", INSTRUCTION("aesenc")},
    {"aesenclast_si128", "", W128, "V V V", INSTRUCTION("aesenclast")},
    {"aesdec_si128", "", W128, "V V V", INSTRUCTION("aesdec")},
    {"aesdeclast_si128", "", W128, "V V V", INSTRUCTION("aesdeclast")},
    {"aesimc_si128", "", W128, "V V", INSTRUCTION("aesimc")},
    {"aeskeygenassist_si128", "", W128, "V V imm", INSTRUCTION("aeskeygenassist")},
};

static const X86Intrinsic pclmul[] = {
    {"clmulepi64_si128", "", W128, "V V V imm", INSTRUCTION("pclmulqdq")},
};

static const X86Intrinsic sha[] = {
    {"sha1rnds4_epu32", "", W128, "V V V imm", INSTRUCTION("sha1rnds4")},
    {"sha1nexte_epu32", "", W128, "V V V", INSTRUCTION("sha1nexte")},
    {"sha1msg1_epu32", "", W128, "V V V", INSTRUCTION("sha1msg1")},
    {"sha1msg2_epu32", "", W128, "V V V", INSTRUCTION("sha1msg2")},
    {"sha256rnds2_epu32", "", W128, "V V V V", INSTRUCTION("sha256rnds2")},
    {"sha256msg1_epu32", "", W128, "V V V", INSTRUCTION("sha256msg1")},
    {"sha256msg2_epu32", "", W128, "V V V", INSTRUCTION("sha256msg2")},
};

#define FIRST_BITS(bits, lane)                                                                                          \
    {"_andn_u" bits " __andn_u" bits, lane, W128, "E E E", BODY("~a & b")},                                                \
    {"_blsi_u" bits " __blsi_u" bits, lane, W128, "E E", BODY("a & -a")},                                                  \
    {"_blsmsk_u" bits " __blsmsk_u" bits, lane, W128, "E E", BODY("a ^ a - 1")},                                           \
    {"_blsr_u" bits " __blsr_u" bits, lane, W128, "E E", BODY("a & a - 1")},                                               \
    {"__bextr_u" bits " _bextr2_u" bits, lane, W128, "E E E", INSTRUCTION("bextr")},                                       \
    {"_bextr_u" bits, lane, W128, "E E u8 u8", INSTRUCTION("bextr(a, (E)(b | c << 8))")}
#define SECOND_BITS(bits, lane, wider)                                  \
    {"_bzhi_u" bits, lane, W128, "E E E", INSTRUCTION("bzhi")},          \
    {"_pdep_u" bits, lane, W128, "E E E", INSTRUCTION("pdep")},          \
    {"_pext_u" bits, lane, W128, "E E E", INSTRUCTION("pext")},          \
    {"_mulx_u" bits, lane, W128, "E E E to", BODY("*(Em *)c = (" wider ")a * b >> BITS, a * b")}

static const X86Intrinsic bmi[] = {FIRST_BITS("32", "epu32"), FIRST_BITS("64", "epu64")};
static const X86Intrinsic bmi2[] = {SECOND_BITS("32", "epu32", "u64"), SECOND_BITS("64", "epu64", "unsigned __int128")};

/* Between 16 and 32 bytes. */
#define HALVES(type, lane, short_name, long_name)                                                                        \
    {"cast" long_name "_" short_name, lane, W256 | IN_FIRST_AVX, "X V", BODY(PAIR_OF_A("0"))},                             \
    {"cast" short_name "_" long_name, lane, W256 | IN_FIRST_AVX, "V X", BODY(PICK("x", "a", 0, 1, -1, -1))},               \
    {"zext" short_name "_" long_name, lane, W256 | IN_FIRST_AVX, "V X", BODY(PICK("x", ZEROS("x"), 0, 1, 2, 3))},          \
    {"set_" type, lane, W256 | IN_FIRST_AVX, "V X X", BODY(PICK("x", "b", 2, 3, 0, 1))},                                   \
    {"setr_" type, lane, W256 | IN_FIRST_AVX, "V X X", BODY(PICK("x", "b", 0, 1, 2, 3))},                                  \
    {"loadu2_" type, lane, W256 | IN_FIRST_AVX, "V from from", BODY("@_set_" type "(*(const Xm *)a, *(const Xm *)b)")},    \
    {"storeu2_" type, lane, W256 | IN_FIRST_AVX, "void to to V",                                                           \
     BODY("*(Xm *)b = @_extractf128_#(c, 0), *(Xm *)a = @_extractf128_#(c, 1)")}

static const X86Intrinsic avx[] = {
    HALVES("m128", "ps", "ps128", "ps256"), HALVES("m128d", "pd", "pd128", "pd256"), HALVES("m128i", "si", "si128", "si256"),
    {"extractf128_# extracti128_#", PACKED " si", W256 | IN_FIRST_AVX, "X V imm", BODY(PAIR_OF_A("(b & 1) * 2"))},
    {"insertf128_# inserti128_#", PACKED " si", W256 | IN_FIRST_AVX, "V V X imm",
     BODY("c & 1 ? @_set_m128d((f64x)b, " PAIR_OF_A("0") ") : @_set_m128d(" PAIR_OF_A("2") ", (f64x)b)")},
    {"permute2f128_# permute2x128_#", PACKED " si", W256 | IN_FIRST_AVX, "V V V imm", INSTRUCTION("perm2f128")},
    {"permute_#", PACKED, FULL, "V V imm", INSTRUCTION("permil#")},
    {"permutevar_#", PACKED, FULL, "V V I", INSTRUCTION("permil#")},
    {"broadcast_ss", "ps", NARROW, "V from", BODY("@_set1_ps(*(const Em *)a)")},
    {"broadcast_sd", "pd", W256, "V from", BODY("@_set1_pd(*(const Em *)a)")},
    {"broadcast_#", PACKED, W256, "V from", BODY("@_set_m128d(*(const f64xm *)a, *(const f64xm *)a)")},
    {"maskload_#", "ps epi32", NARROW, "V from I", INSTRUCTION("maskmovps(b, a)")},
    {"maskload_#", "pd epi64", NARROW, "V from I", INSTRUCTION("maskmovpd(b, a)")},
    {"maskstore_#", "ps epi32", NARROW, "void to I V", INSTRUCTION("maskmovps")},
    {"maskstore_#", "pd epi64", NARROW, "void to I V", INSTRUCTION("maskmovpd")},
    {"testz_#", PACKED, NARROW, "ZF V V", INSTRUCTION("test#")},
    {"testc_#", PACKED, NARROW, "CF V V", INSTRUCTION("test#")},
    {"testnzc_#", PACKED, NARROW, "NF V V", INSTRUCTION("test#")},
};

static const X86Intrinsic f16c[] = {
    {"cvtph_ps", "ps", FULL | ROUNDING, "V i16h", INSTRUCTION("cvtph2ps")},
    {"cvtps_ph cvt_roundps_ph", "ps", FULL, "i16h V imm", INSTRUCTION("cvtps2ph")},
    {"_cvtsh_ss", "", W128, "f32 u16", BODY("_mm_cvtph_ps(_mm_cvtsi32_si128(a))[0]")},
    {"_cvtss_sh", "", W128, "u16 f32 imm", BODY("((u16x)_mm_cvtps_ph(_mm_set_ss(a), b))[0]")},
};

#define FUSED(name, lanes, body)                                                       \
    {name "_#", lanes, ANY | UPDATES | ROUNDING, "V V V V", name "213#", body},         \
    {"mask3_" name "_#", lanes, ANY | ROUNDING, "V V V V K", INSTRUCTION(name "231#(c, a, b)")}

static const X86Intrinsic fused[] = {
    FUSED("fmadd", FLOATS, "__builtin_elementwise_fma(a, b, c)"),
    FUSED("fmsub", FLOATS, "__builtin_elementwise_fma(a, b, -c)"),
    FUSED("fnmadd", FLOATS, "__builtin_elementwise_fma(-a, b, c)"),
    FUSED("fnmsub", FLOATS, "__builtin_elementwise_fma(-a, b, -c)"),
    FUSED("fmaddsub", PACKED, NULL),
    FUSED("fmsubadd", PACKED, NULL),
};

/* Before AVX-512, the signs of a vector choose the lanes to gather. */
#define INDEXED(bits, lanes, data, indices, letters)                                                                     \
    {"i" bits "gather_#", lanes, NARROW, data " from " indices " scale", INSTRUCTION("gather" letters)},                   \
    {"mask_i" bits "gather_#", lanes, NARROW, data " =" data " from " indices " " data " scale",                            \
     INSTRUCTION("gather" letters "(a, b, d, c)")},                                                                     \
    {"i" bits "gather_#", lanes, W512 | MASKS, data " " indices " from scale", INSTRUCTION("gather" letters "(b, a, c)")}, \
    {"mmask_i" bits "gather_#", lanes, NARROW, data " =" data " K " indices " from scale",                                  \
     INSTRUCTION("gather" letters "(b, a, c)")},                                                                        \
    {"i" bits "scatter_#", lanes, FULL, "void to " indices " " data " scale", INSTRUCTION("scatter" letters "(a, b, d, c)")}

static const X86Intrinsic avx2[] = {
    INDEXED("32", "ps epi32", "V", "i32v", "dps"), INDEXED("32", "pd epi64", "V", "i32h", "dpd"),
    INDEXED("64", "ps epi32", "H", "i64v", "qps"), INDEXED("64", "pd epi64", "V", "i64v", "qpd"),
    {"sllv_#", SHIFTED, FULL, "V V V", INSTRUCTION("psllv#")},
    {"srlv_#", SHIFTED, FULL, "V V V", INSTRUCTION("psrlv#")},
    {"srav_#", SHIFTED, FULL, "V V V", INSTRUCTION("psrav#")},
    {"blend_epi32", "epi32", NARROW, "V V V imm", INSTRUCTION("pblendd")},
    {"broadcastb_epi8", "epi8", FULL, "V X", INSTRUCTION("pbroadcastb")},
    {"broadcastw_epi16", "epi16", FULL, "V X", INSTRUCTION("pbroadcastw")},
    {"broadcastd_# broadcastss_#", "epi32 ps", FULL, "V X", INSTRUCTION("pbroadcastd")},
    {"broadcastq_# broadcastsd_#", "epi64 pd", FULL, "V X", INSTRUCTION("pbroadcastq")},
    {"broadcastsi128_si256", "", W256, "V X", BODY(PICK("x", "a", 0, 1, 0, 1))},
    {"broadcastsi128_si256", "", W128, "i64y X", BODY("_mm256_broadcastsi128_si256(a)")},
    {"permute4x64_# permutex_#", "pd epi64", WIDE | MASKS, "V V imm", INSTRUCTION("permq")},
    {"permutevar8x32_#", "ps epi32", W256, "V V I", INSTRUCTION("permd(b, a)")},
};

#define WIDEST(lane, x, y, z)                                                                                  \
    {"cast" z "_" x, lane, W512, "X V", BODY(PAIR_OF_A("0"))},                                                  \
    {"cast" z "_" y, lane, W512, "H V", BODY(FOUR_OF_A("0"))},                                                  \
    {"cast" x "_" z, lane, W512, "V X", BODY(PICK("x", "a", 0, 1, -1, -1, -1, -1, -1, -1))},                    \
    {"cast" y "_" z, lane, W512, "V H", BODY(PICK("y", "a", 0, 1, 2, 3, -1, -1, -1, -1))},                      \
    {"zext" x "_" z, lane, W512, "V X", BODY(PICK("x", ZEROS("x"), 0, 1, 2, 3, 2, 3, 2, 3))},                   \
    {"zext" y "_" z, lane, W512, "V H", BODY(PICK("y", ZEROS("y"), 0, 1, 2, 3, 4, 5, 6, 7))}
/* Blocks of 16 and of 32 bytes, which are named like f32x4 and f32x8. */
#define BLOCKS(lane, kind, block, double_block)                                                             \
    {"extract" kind block "_#", lane, WIDE | MASKS, "X V imm", BODY(PAIR_OF_A("(b & sizeof a / 16 - 1) * 2"))},      \
    {"extract" kind double_block "_#", lane, W512 | MASKS, "H V imm", BODY(FOUR_OF_A("(b & 1) * 4"))},               \
    {"insert" kind block, lane, WIDE | MASKS, "V V X imm", INSTRUCTION("insertf" block)},         \
    {"insert" kind double_block, lane, W512 | MASKS, "V V H imm", INSTRUCTION("insertf" double_block)},          \
    {"broadcast_" kind block, lane, W256 | MASKS, "V X", BODY(PICK("x", "a", 0, 1, 0, 1))},                          \
    {"broadcast_" kind block, lane, W512 | MASKS, "V X", BODY(PICK("x", "a", 0, 1, 0, 1, 0, 1, 0, 1))},              \
    {"broadcast_" kind double_block, lane, W512 | MASKS, "V H", BODY(PICK("y", "a", 0, 1, 2, 3, 0, 1, 2, 3))},       \
    {"shuffle_" kind block, lane, WIDE | MASKS, "V V V imm", INSTRUCTION("shuff" block)}
#define INTEGER_TEST(name, code)                                                            \
    {"cmp" name "_#_mask", SIGNED, FULL, "K V V", INSTRUCTION("pcmp#(a, b, " #code ")")},    \
    {"cmp" name "_#_mask", UNSIGNED, FULL, "K V V", INSTRUCTION("pcmpu#(a, b, " #code ")")}
#define FLOAT_TEST(name, code) {"cmp" name "_#_mask", PACKED, W512 | MASKS, "K V V", INSTRUCTION("cmp#(a, b, " #code ")")}
#define NARROWING(name, mnemonic, from_bits, from, to_lane, result)                                                 \
    {"cvt" name from_bits "_#", to_lane, FULL, result " i" from_bits "v", INSTRUCTION(mnemonic from "#")},          \
    {"cvt" name from_bits "_storeu_#", to_lane, ANY | ONLY_MASKED, "void to i" from_bits "v", INSTRUCTION(mnemonic from "#")}
#define NARROWINGS(name, mnemonic)                                                                                   \
    NARROWING(name, mnemonic, "16", "w", "epi8", "H"), NARROWING(name, mnemonic, "32", "d", "epi8", "X"),             \
    NARROWING(name, mnemonic, "32", "d", "epi16", "H"), NARROWING(name, mnemonic, "64", "q", "epi8 epi16", "X"),      \
    NARROWING(name, mnemonic, "64", "q", "epi32", "H")
#define TO_INTEGERS(cvt)                                                                      \
    {cvt "ps_epu32", "ps", FULL | ROUNDING, "U V", INSTRUCTION(cvt "ps2udq")},                 \
    {cvt "pd_epu32", "pd", FULL | ROUNDING, "u32h V", INSTRUCTION(cvt "pd2udq")},              \
    {cvt "ps_epi64", "epi64", FULL | ROUNDING, "V f32h", INSTRUCTION(cvt "ps2qq")},            \
    {cvt "ps_epu64", "epu64", FULL | ROUNDING, "V f32h", INSTRUCTION(cvt "ps2uqq")},           \
    {cvt "pd_epi64", "pd", FULL | ROUNDING, "I V", INSTRUCTION(cvt "pd2qq")},                  \
    {cvt "pd_epu64", "pd", FULL | ROUNDING, "U V", INSTRUCTION(cvt "pd2uqq")},                 \
    {cvt "#_u32", SCALAR, W128 | ROUNDING, "u32 V", INSTRUCTION(cvt "#2usi")},                 \
    {cvt "#_u64", SCALAR, W128 | ROUNDING, "u64 V", INSTRUCTION(cvt "#2usi")}
/* The scalar forms take their other lanes from one more vector. */
#define ON_FLOATS(name, forms, more, mnemonic)                                     \
    {name "_#", PACKED, FULL | (forms), "V V" more, INSTRUCTION(mnemonic "#")},     \
    {name "_#", SCALAR, FULL | (forms), "V V V" more, INSTRUCTION(mnemonic "#")}
#define MASKED_REDUCTION(name, lanes, neutral) \
    {"mask_reduce_" name "_#", lanes, ANY, "E K V", BODY("@_reduce_" name "_#(@_mask_mov_#(@_set1_#(" neutral "), k, a))")}
#define REDUCTION(name, lanes, neutral) \
    {"reduce_" name "_#", lanes, ANY, "E V", BODY("__builtin_reduce_" name "(a)")}, MASKED_REDUCTION(name, lanes, neutral)
/* Halves are combined until one lane is left, which fixes the rounding. */
#define FLOAT_REDUCTION(name, neutral)                                                                                \
    {"reduce_" name "_#", PACKED, W512, "E V",                                                                        \
     BODY("({ H half = _mm256_" name "_#((H)" FOUR_OF_A("4") ", (H)" FOUR_OF_A("0") ");"                               \
          "X rest = _mm_" name "_#(_mm256_extractf128_#(half, 1), _mm256_extractf128_#(half, 0));"                     \
          "rest = _mm_" name "_#(rest, (X)_mm_permute_pd((f64x)rest, 1));"                                             \
          "(BITS == 64 ? rest : _mm_" name "_#(rest, (X)_mm_movehdup_ps((f32x)rest)))[0]; })")},                       \
    MASKED_REDUCTION(name, PACKED, neutral)

static const X86Intrinsic avx512[] = {
    /* Making vectors, and memory. */
    {"setzero undefined", "ps", W512, "V", BODY("(V){0}")},
    {"setzero_epi32 undefined_epi32", "", W512, "V", BODY("(V){0}")},
    {"set4_#", "ps epi32", W512, "V E E E E", BODY("(V){d, c, b, a, d, c, b, a, d, c, b, a, d, c, b, a}")},
    {"set4_#", "pd epi64", W512, "V E E E E", BODY("(V){d, c, b, a, d, c, b, a}")},
    {"setr4_#", PACKED " " LARGE, W512, "V E E E E", BODY("@_set4_#(d, c, b, a)")},
    {"load_#", SCALAR, W128 | ONLY_MASKED, "V from", INSTRUCTION("mov#")},
    {"store_#", SCALAR, W128 | ONLY_MASKED, "void to V", INSTRUCTION("mov#")},
    {"compressstoreu_#", PACKED " " LARGE, ANY | ONLY_MASKED, "void to V", INSTRUCTION("pcompress%")},
    {"expandloadu_#", PACKED " " LARGE, ANY | ONLY_MASKED, "V from", INSTRUCTION("pexpand%")},
    {"i32logather_#", "pd epi64", W512 | MASKS, "V I from scale", INSTRUCTION("gatherdpd(b, @_castsi512_si256(a), c)")},
    {"i32loscatter_#", "pd epi64", W512 | MASKS, "void to I V scale",
     INSTRUCTION("scatterdpd(a, @_castsi512_si256(b), d, c)")},

    /* Arithmetic. */
    ON_FLOATS("rcp14", 0, "", "rcp14"), ON_FLOATS("rsqrt14", 0, "", "rsqrt14"), ON_FLOATS("getexp", ROUNDING, "", "getexp"),
    ON_FLOATS("roundscale", ROUNDING, " imm", "rndscale"), ON_FLOATS("reduce", ROUNDING, " imm", "reduce"),
    {"getmant_#", PACKED, FULL | ROUNDING, "V V imm imm", INSTRUCTION("getmant#(a, c << 2 | b)")},
    {"getmant_#", SCALAR, FULL | ROUNDING, "V V V imm imm", INSTRUCTION("getmant#(a, b, d << 2 | c)")},
    {"scalef_#", FLOATS, FULL | ROUNDING, "V V V", INSTRUCTION("scalef#")},
    {"range_#", FLOATS, FULL | ROUNDING, "V V V imm", INSTRUCTION("range#")},
    {"fixupimm_#", FLOATS, ANY | UPDATES | ROUNDING, "V V V I imm", INSTRUCTION("fixupimm#")},
    {"abs_#", PACKED, W512 | MASKS, "V V", BODY("(I)a & MOST")},
    {"mullox_epi64", "epi64", W512 | MASKS, "U U U", "pmullq", "a * b"},
    {"dbsad_epu8", "epu16", FULL, "V u8v u8v imm", INSTRUCTION("dbpsadbw")},
    {"rol_#", LARGE, FULL, "V V imm", INSTRUCTION("prol#")},
    {"ror_#", LARGE, FULL, "V V imm", INSTRUCTION("pror#")},
    {"rolv_#", LARGE, FULL, "V V V", INSTRUCTION("prolv#")},
    {"rorv_#", LARGE, FULL, "V V V", INSTRUCTION("prorv#")},
    {"ternarylogic_#", LARGE, ANY | UPDATES, "V V V V imm", INSTRUCTION("pternlog#")},
    {"lzcnt_#", LARGE, FULL, "V V", INSTRUCTION("plzcnt#")},
    {"conflict_#", LARGE, FULL, "V V", INSTRUCTION("pconflict#")},
    REDUCTION("add", SIGNED, "0"), REDUCTION("mul", SIGNED, "1"), REDUCTION("and", SIGNED, "-1"), REDUCTION("or", SIGNED, "0"),
    REDUCTION("min", SIGNED " " UNSIGNED, "MOST"), REDUCTION("max", SIGNED " " UNSIGNED, "LEAST"),
    FLOAT_REDUCTION("add", "0"), FLOAT_REDUCTION("mul", "1"),
    FLOAT_REDUCTION("min", "__builtin_inf()"), FLOAT_REDUCTION("max", "-__builtin_inf()"),

    /* Comparisons. */
    INTEGER_TEST("eq", 0), INTEGER_TEST("lt", 1), INTEGER_TEST("le", 2),
    INTEGER_TEST("neq", 4), INTEGER_TEST("ge", 5), INTEGER_TEST("gt", 6),
    FLOAT_TEST("eq", 0), FLOAT_TEST("lt", 1), FLOAT_TEST("le", 2), FLOAT_TEST("unord", 3),
    FLOAT_TEST("neq", 4), FLOAT_TEST("nlt", 5), FLOAT_TEST("nle", 6), FLOAT_TEST("ord", 7),
    {"cmp_#_mask", SIGNED, FULL, "K V V imm", INSTRUCTION("pcmp#")},
    {"cmp_#_mask", UNSIGNED, FULL, "K V V imm", INSTRUCTION("pcmpu#")},
    {"cmp_#_mask", FLOATS, FULL | ROUNDING, "K V V imm", INSTRUCTION("cmp#")},
    {"comi_round_#", SCALAR, W128, "i32 V V imm imm", BODY("_mm_cmp_round_#_mask(a, b, c, d)")},
    {"test_#_mask", SIGNED, FULL, "K V V", INSTRUCTION("ptestm#")},
    {"testn_#_mask", SIGNED, FULL, "K V V", INSTRUCTION("ptestnm#")},
    {"fpclass_#_mask", FLOATS, FULL, "K V imm", INSTRUCTION("fpclass#")},
    {"mov#_mask", SIGNED, ANY, "K V", INSTRUCTION("pcmp#(a, (V){0}, 1)")},

    /* Conversions. */
    NARROWINGS("epi", "pmov"), NARROWINGS("sepi", "pmovs"), NARROWINGS("usepi", "pmovus"),
    TO_INTEGERS("cvt"), TO_INTEGERS("cvtt"),
    {"cvtepu32_ps", "ps", FULL | ROUNDING, "V U", INSTRUCTION("cvtudq2ps")},
    {"cvtepu32_pd", "pd", FULL, "V u32h", INSTRUCTION("cvtudq2pd")},
    {"cvtepi64_ps", "ps", FULL | ROUNDING, "H i64v", INSTRUCTION("cvtqq2ps")},
    {"cvtepu64_ps", "ps", FULL | ROUNDING, "H u64v", INSTRUCTION("cvtuqq2ps")},
    {"cvtepi64_pd", "pd", FULL | ROUNDING, "V I", INSTRUCTION("cvtqq2pd")},
    {"cvtepu64_pd", "pd", FULL | ROUNDING, "V U", INSTRUCTION("cvtuqq2pd")},
    {"cvtu32_ss", "ss", W128 | ROUNDING, "V V u32", INSTRUCTION("cvtusi2ss")},
    {"cvtu32_sd", "sd", W128, "V V u32", INSTRUCTION("cvtusi2sd")},
    {"cvtu64_#", SCALAR, W128 | ROUNDING, "V V u64", INSTRUCTION("cvtusi2#")},
    {"cvtepi32lo_pd", "pd", W512 | MASKS, "V I", INSTRUCTION("cvtdq2pd(@_castsi512_si256(a))")},
    {"cvtepu32lo_pd", "pd", W512 | MASKS, "V I", INSTRUCTION("cvtudq2pd(@_castsi512_si256(a))")},
    {"cvtpslo_pd", "pd", W512 | MASKS, "V f32v", INSTRUCTION("cvtps2pd(@_castps512_ps256(a))")},
    {"cvtpd_pslo", "ps", W512, "V f64v", BODY("@_zextps256_ps512(@_cvtpd_ps(a))")},
    {"mask_cvtpd_pslo", "pd", W512, "f32v f32v K V", BODY("@_zextps256_ps512(@_mask_cvtpd_ps(@_castps512_ps256(a), k, b))")},

    /* Moving lanes. */
    WIDEST("ps", "ps128", "ps256", "ps512"), WIDEST("pd", "pd128", "pd256", "pd512"), WIDEST("si", "si128", "si256", "si512"),
    BLOCKS("ps", "f", "32x4", "32x8"), BLOCKS("pd", "f", "64x2", "64x4"),
    BLOCKS("epi32", "i", "32x4", "32x8"), BLOCKS("epi64", "i", "64x2", "64x4"),
    {"broadcast_f32x2", "ps", WIDE | MASKS, "V X", BODY("@_broadcastsd_pd((f64x)a)")},
    {"broadcast_i32x2", "epi32", FULL, "V X", BODY("@_broadcastq_epi64((i64x)a)")},
    {"broadcastmb_epi64", "epi64", ANY, "V u8", BODY("a")},
    {"broadcastmw_epi32", "epi32", ANY, "V u16", BODY("a")},
    {"mov_#", PACKED " " SIGNED " " UNSIGNED, ANY | ONLY_MASKED, "V V", BODY("a")},
    {"movm_#", SIGNED, ANY, "V K", BODY("@_maskz_mov_#(k, ~(V){0})")},
    {"mask_blend_#", PACKED " " SIGNED, ANY, "V K V V", INSTRUCTION("pblendm%")},
    {"compress_#", PACKED " " LARGE, ANY | ONLY_MASKED, "V V", INSTRUCTION("pcompress%")},
    {"expand_#", PACKED " " LARGE, ANY | ONLY_MASKED, "V V", INSTRUCTION("pexpand%")},
    {"alignr_#", LARGE, FULL, "V V V imm", INSTRUCTION("align#")},
    {"permutexvar_epi16", "epi16", FULL, "V V V", INSTRUCTION("permw")},
    {"permutexvar_# permutevar_epi32", "epi32 epi64 " PACKED, WIDE | MASKS, "V I V", INSTRUCTION("perm%")},
    {"permutex2var_#", PACKED " " SHIFTED, ANY | UPDATES, "V V I V", INSTRUCTION("permt2%")},
    {"mask2_permutex2var_#", PACKED " " SHIFTED, ANY, "V V I K V", INSTRUCTION("permi2%(b, a, c)")},
};

/* `old` starts the names that a mask of 16 bits had first. */
#define MASK_LOGIC(name, lane, bits, old, signature, body) {"_k" name "_mask" bits old, lane, W128 | W512, signature, BODY(body)}
#define ON_MASKS(lane, bits, OLD)                                                                                   \
    MASK_LOGIC("and", lane, bits, OLD("and"), "E E E", "a & b"), MASK_LOGIC("andn", lane, bits, OLD("andn"), "E E E", "~a & b"), \
    MASK_LOGIC("or", lane, bits, OLD("or"), "E E E", "a | b"), MASK_LOGIC("xor", lane, bits, OLD("xor"), "E E E", "a ^ b"),     \
    MASK_LOGIC("xnor", lane, bits, OLD("xnor"), "E E E", "~a ^ b"), MASK_LOGIC("not", lane, bits, OLD("not"), "E E", "~a"),     \
    MASK_LOGIC("add", lane, bits, "", "E E E", "a + b"),                                                             \
    MASK_LOGIC("shiftli", lane, bits, "", "E E u8", "b < BITS ? (u64)a << b % BITS : 0"),                            \
    MASK_LOGIC("shiftri", lane, bits, "", "E E u8", "b < BITS ? a >> b % BITS : 0"),                                 \
    MASK_LOGIC("ortestz", lane, bits "_u8", OLD("ortestz"), "u8 E E", "!(a | b)"),                                   \
    MASK_LOGIC("ortestc", lane, bits "_u8", OLD("ortestc"), "u8 E E", "(a | b) == MOST"),                            \
    MASK_LOGIC("ortest", lane, bits "_u8", "", "u8 E E to", "*(u8 *)c = (a | b) == MOST, !(a | b)"),                 \
    MASK_LOGIC("testz", lane, bits "_u8", "", "u8 E E", "!(a & b)"),                                                 \
    MASK_LOGIC("testc", lane, bits "_u8", "", "u8 E E", "!(~a & b)"),                                                \
    MASK_LOGIC("test", lane, bits "_u8", "", "u8 E E to", "*(u8 *)c = !(~a & b), !(a & b)"),                         \
    {"_load_mask" bits, lane, W128, "E from", BODY("*(const Em *)a")},                                               \
    {"_store_mask" bits, lane, W128, "void to E", BODY("*(Em *)a = b")}
#define OLD_NAME(name) " k" name
#define NO_OLD_NAME(name) ""

static const X86Intrinsic masks[] = {
    ON_MASKS("epu8", "8", NO_OLD_NAME), ON_MASKS("epu16", "16", OLD_NAME),
    ON_MASKS("epu32", "32", NO_OLD_NAME), ON_MASKS("epu64", "64", NO_OLD_NAME),
    {"_cvtu32_mask8", "", W128, "u8 u8", BODY("a")},
    {"_cvtmask8_u32", "", W128, "u32 u8", BODY("a")},
    {"_cvtu32_mask16 int2mask kmov", "", W128 | W512, "u16 u16", BODY("a")},
    {"_cvtmask16_u32", "", W128, "u32 u16", BODY("a")},
    {"mask2int", "", W512, "i32 u16", BODY("a")},
    {"_cvtu32_mask32 _cvtmask32_u32", "", W128, "u32 u32", BODY("a")},
    {"_cvtu64_mask64 _cvtmask64_u64", "", W128, "u64 u64", BODY("a")},
    {"kunpackb _kunpackb_mask16", "", W128 | W512, "u16 u8 u8", BODY("a << 8 | b")},
    {"kunpackw _kunpackw_mask32", "", W128 | W512, "u32 u16 u16", BODY("(u32)a << 16 | b")},
    {"kunpackd _kunpackd_mask64", "", W128 | W512, "u64 u32 u32", BODY("(u64)a << 32 | b")},
};

static const X86Intrinsic vnni[] = {
    {"dpbusd_epi32", "epi32", ANY | UPDATES, "V V u8v i8v", INSTRUCTION("pdpbusd")},
    {"dpbusds_epi32", "epi32", ANY | UPDATES, "V V u8v i8v", INSTRUCTION("pdpbusds")},
    {"dpwssd_epi32", "epi32", ANY | UPDATES, "V V i16v i16v", INSTRUCTION("pdpwssd")},
    {"dpwssds_epi32", "epi32", ANY | UPDATES, "V V i16v i16v", INSTRUCTION("pdpwssds")},
};

#define FAMILY(feature, rows) {FEATURE_##feature, rows, COUNT_OF(rows)}

const X86Family x86_families[] = {
    FAMILY(SSE2, sse2), FAMILY(SSE2, general), FAMILY(SSE3, sse3), FAMILY(SSSE3, ssse3), FAMILY(SSE4_1, sse4_1),
    FAMILY(SSE4_2, sse4_2), FAMILY(CRC32, crc32), FAMILY(AES, aes), FAMILY(PCLMUL, pclmul), FAMILY(SHA, sha),
    FAMILY(BMI, bmi), FAMILY(BMI2, bmi2), FAMILY(AVX, avx), FAMILY(F16C, f16c), FAMILY(FMA, fused), FAMILY(AVX2, avx2),
    FAMILY(AVX512F, avx512), FAMILY(AVX512F, masks), FAMILY(AVX512VNNI, vnni), {0},
};
// clang-format on
