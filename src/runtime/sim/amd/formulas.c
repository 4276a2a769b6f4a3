/* What AMD's arithmetic instructions compute.
 *
 * A mnemonic is a unit, a family and its types: V_ + MAD + _U64 + _U32. One row here serves a family
 * on the scalar and vector units, packed or not, in all its types. */
#include "base/text.h"
#include "runtime/sim/amd/functions.h"
#include "runtime/sim/amd/program.h"
#include "runtime/sim/floats.h"

#include <stdlib.h>
#include <string.h>

#define WIDTH ((uint32_t)d & ~1U)
#define IS_SIGNED (d & 1)

static int64_t integer_of(uint64_t x, uint64_t type)
{
    return type & 1 ? sign_extend(x, (uint32_t)type - 1) : (int64_t)(x & low_bits_mask((uint32_t)type));
}

static uint64_t field_of(uint64_t x, uint64_t start, uint32_t length, uint64_t type)
{
    uint64_t shifted = type & 1 ? (uint64_t)(integer_of(x, type) >> start) : (uint64_t)integer_of(x, type) >> start;
    return !length ? 0 : type & 1 ? (uint64_t)sign_extend(shifted, length) : shifted & low_bits_mask(length);
}

static uint64_t leading_run(uint64_t x, uint64_t type)
{
    uint32_t width = (uint32_t)type & ~1U;
    x = (type & 1 && integer_of(x, type) < 0 ? ~x : x) & low_bits_mask(width);
    return x ? leading_zeros(x) - (64 - width) : UINT32_MAX;
}

static uint64_t select_bytes(uint64_t bytes, uint64_t selectors)
{
    uint64_t result = 0;
    for (uint32_t i = 0; i < 32; i += 8) {
        uint64_t selector = selectors >> i & 255;
        uint64_t byte = selector < 8     ? bytes >> 8 * selector
                        : selector < 12  ? -(bytes >> (16 * (selector - 7) - 1) & 1)
                        : selector == 12 ? 0
                                         : 255;
        result |= (byte & 255) << i;
    }
    return result;
}

static uint64_t dot_product(uint64_t a, uint64_t b, uint64_t sum, uint64_t type)
{
    for (uint32_t i = 0; i < 32; i += (uint32_t)type & ~1U)
        sum += (uint64_t)(integer_of(a >> i, type) * integer_of(b >> i, type));
    return sum;
}

static uint64_t narrow_to_half(uint64_t x, uint64_t type)
{
    return (uint16_t)(type & 1 ? max_i64(INT16_MIN, min_i64(integer_of(x, type), INT16_MAX))
                               : min_i64(integer_of(x, type), UINT16_MAX));
}

static uint64_t narrow_to_byte(uint64_t x)
{
    return (uint64_t)max_i64(0, min_i64(sign_extend(x, 16), UINT8_MAX));
}

static uint64_t float_to_half_integer(uint64_t x, NumberKind kind)
{
    Operation convert = {LANE_CONVERT, 1, {NUMBER_FLOAT, 32}, {(uint8_t)kind, 16}, .rounding = ROUND_TO_ZERO};
    return (uint16_t)lane_compute(&convert, x, 0, 0, 0);
}

static uint64_t shift_to_byte(uint64_t x, uint64_t count, int64_t least, int64_t most)
{
    return (uint8_t)max_i64(least, min_i64(sign_extend(x, 32) >> (count & 31), most));
}

/* Bit 4a + 2b + c of the table is the result for those bits. */
static uint64_t look_up_bits(uint64_t a, uint64_t b, uint64_t c, uint64_t table)
{
    uint64_t result = 0;
    for_each_lane (table &UINT8_MAX, entry)
        result |= (entry & 4 ? a : ~a) & (entry & 2 ? b : ~b) & (entry & 1 ? c : ~c);
    return result;
}

static uint64_t joined(uint64_t high, uint64_t low)
{
    return high << 32 | (uint32_t)low;
}

LANE_FUNCTION(and_not, a & ~b)
LANE_FUNCTION(not_and, ~a &b)
LANE_FUNCTION(or_not, a | ~b)
LANE_FUNCTION(nand, ~(a &b))
LANE_FUNCTION(nor, ~(a | b))
LANE_FUNCTION(xnor, ~(a ^ b))
LANE_FUNCTION(add_with_carry, a + b + (c & 1))
LANE_FUNCTION(subtract_with_borrow, a - b - (c & 1))
LANE_FUNCTION(add_carries, ((uint64_t)(uint32_t)a + (uint32_t)b + (c & 1)) >> 32)
LANE_FUNCTION(subtract_borrows, (uint32_t)a < (uint64_t)(uint32_t)b + (c & 1))
LANE_FUNCTION(add_overflows, (~(a ^ b) & (a ^ (a + b))) >> 31 & 1)
LANE_FUNCTION(subtract_overflows, ((a ^ b) & (a ^ (a - b))) >> 31 & 1)
LANE_FUNCTION(multiply_add_carries, (uint64_t)(((__int128)integer_of(a, d) * integer_of(b, d) +
                                                (IS_SIGNED ? (__int128)(int64_t)c : (__int128)c)) >>
                                               64) &
                                        1)
LANE_FUNCTION(first_is_less, integer_of(a, d) < integer_of(b, d))
LANE_FUNCTION(first_is_greater, integer_of(a, d) > integer_of(b, d))
LANE_FUNCTION(median_integer, (uint64_t)max_i64(min_i64(integer_of(a, d), integer_of(b, d)),
                                                min_i64(max_i64(integer_of(a, d), integer_of(b, d)), integer_of(c, d))))
LANE_FUNCTION(multiply_high_24, (uint64_t)(integer_of(a, d) * integer_of(b, d) >> 32))
LANE_FUNCTION(vector_field, field_of(a, b & 31, c & 31, d))
LANE_FUNCTION(scalar_field, field_of(a, b &(WIDTH - 1), b >> 16 & 127, d))
LANE_FUNCTION(field_mask, low_bits_mask(a &(WIDTH - 1)) << (b & (WIDTH - 1)))
LANE_FUNCTION(merge_bits, (a & b) | (~a & c))
LANE_FUNCTION(align_bits, joined(a, b) >> (c & 31))
LANE_FUNCTION(align_bytes, joined(a, b) >> 8 * (c & 3))
LANE_FUNCTION(permute, select_bytes(joined(a, b), c))
LANE_FUNCTION(first_from_top, leading_run(a, d))
LANE_FUNCTION(first_from_bottom, a &low_bits_mask(WIDTH) ? trailing_zeros(a) : UINT32_MAX)
LANE_FUNCTION(bit_is_set, a >> (b & (WIDTH - 1)) & 1)
LANE_FUNCTION(bit_is_clear, ~a >> (b & (WIDTH - 1)) & 1)
LANE_FUNCTION(set_bit, b | lane_bit(a & (WIDTH - 1)))
LANE_FUNCTION(clear_bit, b & ~lane_bit(a & (WIDTH - 1)))
LANE_FUNCTION(pack_low_low, (a & 0xffff) | b << 16)
LANE_FUNCTION(pack_low_high, (a & 0xffff) | (b & 0xffff0000))
LANE_FUNCTION(pack_high_low, (a >> 16 & 0xffff) | b << 16)
LANE_FUNCTION(pack_high_high, (a >> 16 & 0xffff) | (b & 0xffff0000))
LANE_FUNCTION(pack_saturated, narrow_to_half(a, d) | narrow_to_half(b, d) << 16)
LANE_FUNCTION(pack_bytes, narrow_to_byte(a) | narrow_to_byte(a >> 16) << 8)
LANE_FUNCTION(pack_signed, float_to_half_integer(a, NUMBER_SIGNED) | float_to_half_integer(b, NUMBER_SIGNED) << 16)
LANE_FUNCTION(pack_unsigned, float_to_half_integer(a, NUMBER_UNSIGNED) | float_to_half_integer(b, NUMBER_UNSIGNED)
                                                                             << 16)
LANE_FUNCTION(count_zeros, count_ones(~a &low_bits_mask(WIDTH)))
LANE_FUNCTION(scalar_distance, (uint64_t)llabs(sign_extend(a - b, 32)))
LANE_FUNCTION(add_distance, (uint64_t)llabs(integer_of(a, d) - integer_of(b, d)) + c)
LANE_FUNCTION(high_half_to_float, f32_bits((float)f16_value(a >> 16)))
LANE_FUNCTION(bfloat_to_float, a << 16)
LANE_FUNCTION(pack_halves, f16_bits(f32_value(a)) | f16_bits(f32_value(b)) << 16)
LANE_FUNCTION(pack_bfloats, bf16_bits(f32_value(a)) | bf16_bits(f32_value(b)) << 16)
LANE_FUNCTION(shift_to_signed_bytes, shift_to_byte(a, c, INT8_MIN, INT8_MAX) | shift_to_byte(b, c, INT8_MIN, INT8_MAX)
                                                                                   << 8)
LANE_FUNCTION(shift_to_bytes, shift_to_byte(a, c, 0, UINT8_MAX) | shift_to_byte(b, c, 0, UINT8_MAX) << 8)
LANE_FUNCTION(truth_table, look_up_bits(a, b, c, d))
LANE_FUNCTION(next_random, a << 1 ^ (a >> 31 & 1 ? 197 : 0))
LANE_FUNCTION(dot_integers, dot_product(a, b, c, d))

#define SHIFT_AND_ADD(count)                                                             \
    LANE_FUNCTION(shift_##count##_add, ((uint64_t)(uint32_t)a << (count)) + (uint32_t)b) \
    LANE_FUNCTION(shift_##count##_add_carries, shift_##count##_add(a, b, c, d) >> 32 != 0)
SHIFT_AND_ADD(1)
SHIFT_AND_ADD(2)
SHIFT_AND_ADD(3)
SHIFT_AND_ADD(4)

#define BYTE_TO_FLOAT(index) LANE_FUNCTION(byte_##index##_to_float, f32_bits((float)(a >> 8 * (index)&255)))
BYTE_TO_FLOAT(0)
BYTE_TO_FLOAT(1)
BYTE_TO_FLOAT(2)
BYTE_TO_FLOAT(3)

typedef enum { ANY_UNIT, SCALAR_UNIT, VECTOR_UNIT } Unit;
typedef enum { ANY_NUMBERS, INTEGERS, FLOATS } Numbers;

typedef struct Family {
    const char *name;
    uint8_t code, then; /* LaneOpcode; `then` is 0 if there is no second step */
    uint8_t unit, numbers;
    uint8_t rounding;
    bool is_reversed, keeps_nan, flushes, estimates;
    bool tests_result, reads_scc;
    LaneFunction *function, *flag;
    LaneFunction *signed_flag; /* in place of `flag`, for signed types */
} Family;

#define BITS(name) .code = LANE_CUSTOM_BITWISE, .function = (name)
#define MIXING(name) .code = LANE_CUSTOM, .function = (name)

/* The first row that fits is used. */
static const Family families[] = {
    {"MOV", .code = LANE_MOVE},
    {"MOVK", .code = LANE_MOVE},
    {"MOVRELS", .code = LANE_MOVE},
    {"MOVRELD", .code = LANE_MOVE},
    {"ACCVGPR_MOV", .code = LANE_MOVE},
    {"ACCVGPR_READ", .code = LANE_MOVE},
    {"ACCVGPR_WRITE", .code = LANE_MOVE},
    {"CNDMASK", LANE_SELECT, .is_reversed = true},
    {"CSELECT", LANE_SELECT, .reads_scc = true},
    {"CMOV", LANE_SELECT, .reads_scc = true},

    {"AND", LANE_AND, .tests_result = true},
    {"OR", LANE_OR, .tests_result = true},
    {"XOR", LANE_XOR, .tests_result = true},
    {"NOT", LANE_NOT, .tests_result = true},
    {"ANDN1", BITS(not_and), .tests_result = true},
    {"ANDN2", BITS(and_not), .tests_result = true},
    {"ORN2", BITS(or_not), .tests_result = true},
    {"NAND", BITS(nand), .tests_result = true},
    {"NOR", BITS(nor), .tests_result = true},
    {"XNOR", BITS(xnor), .tests_result = true},
    {"LSHL", LANE_SHIFT_LEFT, .tests_result = true},
    {"LSHR", LANE_SHIFT_RIGHT, .tests_result = true},
    {"ASHR", LANE_SHIFT_RIGHT, .tests_result = true},
    {"LSHLREV", LANE_SHIFT_LEFT, .is_reversed = true},
    {"LSHRREV", LANE_SHIFT_RIGHT, .is_reversed = true},
    {"ASHRREV", LANE_SHIFT_RIGHT, .is_reversed = true},
    {"AND_OR", LANE_AND, .then = LANE_OR},
    {"OR3", LANE_OR, .then = LANE_OR},
    {"XOR3", LANE_XOR, .then = LANE_XOR},
    {"LSHL_OR", LANE_SHIFT_LEFT, .then = LANE_OR},

    {"BITOP3", BITS(truth_table)},
    {"PRNG", BITS(next_random)},
    {"BFE", BITS(scalar_field), .unit = SCALAR_UNIT, .tests_result = true},
    {"BFE", BITS(vector_field)},
    {"BFM", BITS(field_mask)},
    {"BFI", BITS(merge_bits)},
    {"ALIGNBIT", BITS(align_bits)},
    {"ALIGNBYTE", BITS(align_bytes)},
    {"PERM", BITS(permute)},
    {"BREV", .code = LANE_REVERSE_BITS},
    {"BFREV", .code = LANE_REVERSE_BITS},
    {"BCNT0", MIXING(count_zeros), .tests_result = true},
    {"BCNT1", LANE_COUNT_ONES, .tests_result = true},
    {"BCNT", LANE_COUNT_ONES, .then = LANE_ADD},
    {"FLBIT", MIXING(first_from_top)},
    {"FFBH", MIXING(first_from_top)},
    {"FF1", MIXING(first_from_bottom)},
    {"FFBL", MIXING(first_from_bottom)},
    {"BITCMP0", BITS(bit_is_clear)},
    {"BITCMP1", BITS(bit_is_set)},
    {"BITSET0", BITS(clear_bit)},
    {"BITSET1", BITS(set_bit)},
    {"PACK", BITS(pack_low_low)},
    {"PACK_LL", BITS(pack_low_low)},
    {"PACK_LH", BITS(pack_low_high)},
    {"PACK_HL", BITS(pack_high_low)},
    {"PACK_HH", BITS(pack_high_high)},

    {"ADD", LANE_ADD, .unit = SCALAR_UNIT, .numbers = INTEGERS, .flag = add_carries, .signed_flag = add_overflows},
    {"SUB", LANE_SUBTRACT, .unit = SCALAR_UNIT, .numbers = INTEGERS, .flag = subtract_borrows,
     .signed_flag = subtract_overflows},
    {"ADDK", LANE_ADD, .flag = add_overflows},
    {"ADD", .code = LANE_ADD},
    {"SUB", .code = LANE_SUBTRACT},
    {"SUBREV", LANE_SUBTRACT, .is_reversed = true},
    {"ADD_CO", LANE_ADD, .flag = add_carries},
    {"SUB_CO", LANE_SUBTRACT, .flag = subtract_borrows},
    {"SUBREV_CO", LANE_SUBTRACT, .flag = subtract_borrows, .is_reversed = true},
    {"ADDC", MIXING(add_with_carry), .flag = add_carries, .reads_scc = true},
    {"SUBB", MIXING(subtract_with_borrow), .flag = subtract_borrows, .reads_scc = true},
    {"ADDC_CO", MIXING(add_with_carry), .flag = add_carries},
    {"SUBB_CO", MIXING(subtract_with_borrow), .flag = subtract_borrows},
    {"SUBBREV_CO", MIXING(subtract_with_borrow), .flag = subtract_borrows, .is_reversed = true},
    {"ADD3", LANE_ADD, .then = LANE_ADD},
    {"XAD", LANE_XOR, .then = LANE_ADD},
    {"ADD_LSHL", LANE_ADD, .then = LANE_SHIFT_LEFT},
    {"LSHL_ADD", LANE_SHIFT_LEFT, .then = LANE_ADD},
    {"LSHL1_ADD", MIXING(shift_1_add), .flag = shift_1_add_carries},
    {"LSHL2_ADD", MIXING(shift_2_add), .flag = shift_2_add_carries},
    {"LSHL3_ADD", MIXING(shift_3_add), .flag = shift_3_add_carries},
    {"LSHL4_ADD", MIXING(shift_4_add), .flag = shift_4_add_carries},
    {"ABSDIFF", MIXING(scalar_distance), .tests_result = true},
    {"SAD", MIXING(add_distance)},
    {"ABS", LANE_ABSOLUTE, .tests_result = true},

    {"MUL", LANE_MULTIPLY_WIDE, .numbers = INTEGERS},
    {"MUL", .code = LANE_MULTIPLY},
    {"MULK", .code = LANE_MULTIPLY},
    {"MUL_LO", .code = LANE_MULTIPLY},
    {"MUL_HI_I32_I24", MIXING(multiply_high_24)},
    {"MUL_HI_U32_U24", MIXING(multiply_high_24)},
    {"MUL_HI", .code = LANE_MULTIPLY_HIGH},
    {"MAD", LANE_MULTIPLY_WIDE, .then = LANE_ADD, .numbers = INTEGERS, .flag = multiply_add_carries},
    {"MAD_LEGACY", LANE_MULTIPLY_WIDE, .then = LANE_ADD},
    {"MAD", LANE_MULTIPLY, .then = LANE_ADD, .flushes = true},
    {"MAC", LANE_MULTIPLY, .then = LANE_ADD, .flushes = true},
    {"MADAK", LANE_MULTIPLY, .then = LANE_ADD, .flushes = true},
    {"MADMK", LANE_MULTIPLY, .then = LANE_ADD, .flushes = true},
    {"FMA", .code = LANE_MULTIPLY_ADD},
    {"FMAC", .code = LANE_MULTIPLY_ADD},
    {"FMAAK", .code = LANE_MULTIPLY_ADD},
    {"FMAMK", .code = LANE_MULTIPLY_ADD},
    {"FMA_MIX", .code = LANE_MULTIPLY_ADD},
    {"FMA_MIXLO", .code = LANE_MULTIPLY_ADD},
    {"FMA_MIXHI", .code = LANE_MULTIPLY_ADD},
    {"DOT2", MIXING(amd_dot_halves), .numbers = FLOATS},
    {"DOT2C", MIXING(amd_dot_halves), .numbers = FLOATS},
    {"DOT2C", MIXING(dot_integers)},
    {"DOT4C", MIXING(dot_integers)},
    {"DOT2", MIXING(dot_integers)},
    {"DOT4", MIXING(dot_integers)},

    {"MIN", LANE_MINIMUM, .unit = SCALAR_UNIT, .numbers = INTEGERS, .flag = first_is_less},
    {"MAX", LANE_MAXIMUM, .unit = SCALAR_UNIT, .numbers = INTEGERS, .flag = first_is_greater},
    {"MIN", .code = LANE_MINIMUM},
    {"MAX", .code = LANE_MAXIMUM},
    {"MIN3", LANE_MINIMUM, .then = LANE_MINIMUM},
    {"MAX3", LANE_MAXIMUM, .then = LANE_MAXIMUM},
    {"MINMAX", LANE_MINIMUM, .then = LANE_MAXIMUM},
    {"MAXMIN", LANE_MAXIMUM, .then = LANE_MINIMUM},
    {"MINIMUM", LANE_MINIMUM, .keeps_nan = true},
    {"MAXIMUM", LANE_MAXIMUM, .keeps_nan = true},
    {"MINIMUM3", LANE_MINIMUM, .then = LANE_MINIMUM, .keeps_nan = true},
    {"MAXIMUM3", LANE_MAXIMUM, .then = LANE_MAXIMUM, .keeps_nan = true},
    {"MINIMUMMAXIMUM", LANE_MINIMUM, .then = LANE_MAXIMUM, .keeps_nan = true},
    {"MAXIMUMMINIMUM", LANE_MAXIMUM, .then = LANE_MINIMUM, .keeps_nan = true},
    {"MED3", MIXING(amd_median_float), .numbers = FLOATS},
    {"MED3", MIXING(median_integer)},

    {"CVT", .code = LANE_CONVERT},
    {"SEXT", .code = LANE_CONVERT},
    {"CVT_FLR", LANE_CONVERT, .rounding = ROUND_DOWN},
    {"CVT_RPI", MIXING(amd_round_half_up)},
    {"CVT_HI", MIXING(high_half_to_float)},
    {"CVT_F32_UBYTE0", MIXING(byte_0_to_float)},
    {"CVT_F32_UBYTE1", MIXING(byte_1_to_float)},
    {"CVT_F32_UBYTE2", MIXING(byte_2_to_float)},
    {"CVT_F32_UBYTE3", MIXING(byte_3_to_float)},
    {"CVT_PKRTZ", BITS(amd_pack_truncated_halves)},
    {"CVT_PK_RTZ", BITS(amd_pack_truncated_halves)},
    {"CVT_PK_I16_F32", BITS(pack_signed)},
    {"CVT_PK_U16_F32", BITS(pack_unsigned)},
    {"CVT_F32_BF16", BITS(bfloat_to_float)},
    {"CVT_PK_F16_F32", BITS(pack_halves)},
    {"CVT_PK_BF16_F32", BITS(pack_bfloats)},
    {"ASHR_PK_I8_I32", BITS(shift_to_signed_bytes)},
    {"ASHR_PK_U8_I32", BITS(shift_to_bytes)},
    {"SAT_PK", BITS(pack_bytes)},
    {"CVT_PK", BITS(pack_saturated), .numbers = INTEGERS},
    {"RNDNE", LANE_ROUND, .rounding = ROUND_NEAREST},
    {"CEIL", LANE_ROUND, .rounding = ROUND_UP},
    {"FLOOR", LANE_ROUND, .rounding = ROUND_DOWN},
    {"TRUNC", LANE_ROUND, .rounding = ROUND_TO_ZERO},
    {"FRACT", MIXING(amd_fraction)},
    {"LDEXP", MIXING(amd_load_exponent)},
    {"FREXP_EXP", MIXING(amd_exponent_of)},
    {"FREXP_MANT", MIXING(amd_mantissa_of)},

    {"RCP", LANE_RECIPROCAL, .flushes = true},
    {"RCP_IFLAG", LANE_RECIPROCAL, .flushes = true},
    {"RSQ", LANE_RECIPROCAL_ROOT, .flushes = true},
    {"SQRT", LANE_SQUARE_ROOT, .flushes = true},
    {"EXP", LANE_EXP2, .flushes = true, .estimates = true},
    {"LOG", LANE_LOG2, .flushes = true, .estimates = true},
    {"SIN", MIXING(amd_sine)},
    {"COS", MIXING(amd_cosine)},
    {"DIV_SCALE", MIXING(amd_divide_scale), .flag = amd_divide_scale_flag},
    {"DIV_FMAS_F32", MIXING(amd_divide_fma_32)},
    {"DIV_FMAS_F64", MIXING(amd_divide_fma_64)},
    {"DIV_FIXUP", MIXING(amd_divide_fix_up)},
};

typedef struct Mnemonic {
    const char *rest; /* after the unit */
    size_t family_length;
    LaneType source, result;
} Mnemonic;

static bool read_type_suffix(const char *text, LaneType *type)
{
    char *end;
    unsigned long bits = strchr("BUIF", *text) ? strtoul(text + 1, &end, 10) : 0;
    if (bits < 8 || (*end && *end != '_'))
        return false;
    *type = (LaneType){*text == 'F' ? NUMBER_FLOAT : *text == 'I' ? NUMBER_SIGNED : NUMBER_UNSIGNED, (uint8_t)bits};
    return true;
}

/* The first type is the result's, and the last the sources'. */
static Mnemonic split_mnemonic(const char *rest)
{
    Mnemonic mnemonic = {rest, .family_length = strlen(rest)};
    for (const char *at = strchr(rest, '_'); at; at = strchr(at + 1, '_')) {
        if (read_type_suffix(at + 1, &mnemonic.source) && !mnemonic.result.bits) {
            mnemonic.result = mnemonic.source;
            mnemonic.family_length = (size_t)(at - rest);
        }
    }
    return mnemonic;
}

static bool family_is(const Mnemonic *mnemonic, const char *name)
{
    return strlen(name) == mnemonic->family_length && strncmp(name, mnemonic->rest, mnemonic->family_length) == 0;
}

static const Family *find_family(const Mnemonic *mnemonic, Unit unit)
{
    Numbers numbers = lane_type_is_float(mnemonic->source) ? FLOATS : INTEGERS;
    for (const Family *family = families; family < families + COUNT_OF(families); family++) {
        if (strcmp(family->name, mnemonic->rest) == 0)
            return family;
    }
    for (const Family *family = families; family < families + COUNT_OF(families); family++) {
        if (family_is(mnemonic, family->name) && (!family->unit || family->unit == unit) &&
            (!family->numbers || family->numbers == numbers))
            return family;
    }
    return NULL;
}

static bool find_comparison(const char *rest, Formula *formula)
{
    /* By their sets of outcomes. */
    static const char *const names[] = {"NE", "LT",  "EQ",  "LE",  "GT",  "LG",  "GE",  "O",
                                        "U",  "NGE", "NLG", "NGT", "NLE", "NEQ", "NLT", "CLASS"};
    Mnemonic mnemonic = split_mnemonic(rest);
    uint8_t index = 0;
    while (index < COUNT_OF(names) && !family_is(&mnemonic, names[index]))
        index++;
    formula->first = (Operation){index == 15 ? LANE_CLASSIFY : LANE_COMPARE,
                                 2,
                                 mnemonic.source,
                                 {NUMBER_UNSIGNED, 1},
                                 .condition = index ? index : WHEN_LESS | WHEN_GREATER};
    return index < COUNT_OF(names);
}

static void follow_family(const Family *family, const Mnemonic *mnemonic, const AmdInstruction *instruction,
                          Formula *formula)
{
    const AmdRow *row = &amd_rows[instruction->opcode];
    bool is_scalar = row->name[0] == 'S', is_signed = mnemonic->source.kind == NUMBER_SIGNED;
    LaneType result = mnemonic->result;
    if (row->result == AMD_TYPE_B32)
        result.bits = 32;
    else if (row->result == AMD_TYPE_B16 && family->function)
        result.bits = 16;
    Operation op = {family->code,
                    MAX_SOURCES,
                    mnemonic->source,
                    result,
                    family->rounding,
                    .wraps = true,
                    .keeps_nan = family->keeps_nan,
                    .estimate = family->estimates ? ESTIMATE_AS_AMD : NO_ESTIMATE,
                    .custom = family->function};
    if (!family->function)
        op.source_count = family->code == LANE_MULTIPLY_ADD || family->code == LANE_SELECT ? 3 : 2;
    if (op.code == LANE_CONVERT && lane_type_is_float(op.type) && !lane_type_is_float(op.result) && !op.rounding)
        op.rounding = ROUND_TO_ZERO;
    *formula = (Formula){.first = op,
                         .is_reversed = family->is_reversed,
                         .tests_result = is_scalar && family->tests_result,
                         .reads_scc = family->reads_scc,
                         .flushes = family->flushes && op.type.bits == 32};
    if (family->then)
        formula->then = (Operation){family->then, 2, result, result, .wraps = true, .keeps_nan = family->keeps_nan};
    (family->then ? &formula->then : &formula->first)->saturates = instruction->clamp && !lane_type_is_float(result);
    /* gfx1200's 64-bit scalar additions leave SCC alone. */
    if (family->flag && (is_scalar ? op.type.bits == 32 : row->traits & AMD_CARRY_OUT))
        formula->flag = (Operation){LANE_CUSTOM,
                                    MAX_SOURCES,
                                    op.type,
                                    {NUMBER_UNSIGNED, 1},
                                    .custom = is_signed && family->signed_flag ? family->signed_flag : family->flag};
}

bool amd_find_formula(const AmdInstruction *instruction, Formula *formula)
{
    const AmdRow *row = &amd_rows[instruction->opcode];
    const char *rest = row->name + strlen("V_");
    if (skip_prefix(&rest, "CMP_") || skip_prefix(&rest, "CMPX_") || skip_prefix(&rest, "CMPK_"))
        return find_comparison(rest, formula);
    if (!skip_prefix(&rest, "PK_"))
        skip_prefix(&rest, "S_");
    Mnemonic mnemonic = split_mnemonic(rest);
    if (strstr(rest, "_SAVEEXEC"))
        mnemonic.family_length = strcspn(rest, "_");
    if (instruction->opcode == S_FLBIT_I32_B32 || instruction->opcode == S_FLBIT_I32_B64)
        mnemonic.source.kind = NUMBER_UNSIGNED;
    if (instruction->opcode == V_DOT4_I32_IU8) {
        /* Here `neg` marks the signed sources. */
        if (instruction->neg != 0 && instruction->neg != 3)
            return false;
        mnemonic.source = (LaneType){instruction->neg ? NUMBER_SIGNED : NUMBER_UNSIGNED, 8};
    }
    if (row->traits & AMD_MIXED)
        mnemonic.source = mnemonic.result = (LaneType){NUMBER_FLOAT, 32};
    const Family *family = find_family(&mnemonic, row->name[0] == 'S' ? SCALAR_UNIT : VECTOR_UNIT);
    if (!family || (instruction->clamp && family->function && !lane_type_is_float(mnemonic.result)))
        return false;
    follow_family(family, &mnemonic, instruction, formula);
    return true;
}

bool amd_find_update(const AmdRow *row, Operation *update)
{
    static const struct {
        const char *name;
        LaneOpcode code;
        LaneFunction *narrow, *wide;
    } updates[] = {
        {"ADD", .code = LANE_ADD},
        {"SUB", .code = LANE_SUBTRACT},
        {"AND", .code = LANE_AND},
        {"OR", .code = LANE_OR},
        {"XOR", .code = LANE_XOR},
        {"MIN", .code = LANE_MINIMUM},
        {"MAX", .code = LANE_MAXIMUM},
        {"SWAP", LANE_CUSTOM, atomic_exchange, atomic_exchange},
        {"WRXCHG", LANE_CUSTOM, atomic_exchange, atomic_exchange},
        {"CMPS", LANE_CUSTOM, atomic_compare_exchange_32, atomic_compare_exchange_64},
        {"INC", LANE_CUSTOM, atomic_increment_32, atomic_increment_64},
        {"DEC", LANE_CUSTOM, atomic_decrement_32, atomic_decrement_64},
    };
    const char *rest = row->name;
    if (!skip_prefix(&rest, "DS_"))
        rest = strstr(rest, "ATOMIC_") + strlen("ATOMIC_");
    bool is_paired = skip_prefix(&rest, "PK_"), is_wide = strstr(rest, "64") || strstr(rest, "_X2");
    LaneType type = is_paired && strstr(rest, "BF16") ? (LaneType){NUMBER_BFLOAT, 16} : split_mnemonic(rest).source;
    if (!type.bits)
        type = (LaneType){strncmp(rest, "SM", 2) == 0 ? NUMBER_SIGNED : NUMBER_UNSIGNED, is_wide ? 64 : 32};
    rest += strncmp(rest, "SM", 2) == 0 || strncmp(rest, "UM", 2) == 0;
    for (size_t i = 0; i < COUNT_OF(updates); i++) {
        if (skip_prefix(&rest, updates[i].name)) {
            *update = (Operation){
                (uint8_t)updates[i].code, strcmp(updates[i].name, "CMPS") == 0 ? 3 : 2,           type, type,
                .paired = is_paired,      .custom = is_wide ? updates[i].wide : updates[i].narrow};
            return true;
        }
    }
    return false;
}
