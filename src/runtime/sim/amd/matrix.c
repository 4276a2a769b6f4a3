/* Matrix instructions: D = A * B + C, with each matrix spread over the registers of a whole wave.
 *
 * A lane holds part of one row of A, of one column of B, and of one column of C and D. The layouts are those of AMD's
 * instruction set guides. AMD does not say how the sums are rounded inside an instruction. Here products of floats and
 * doubles are fused in the order of k, and narrower ones are added as doubles and rounded once. */
#include "backend/amdgpu/isa/matrix.h"
#include "runtime/sim/amd/wave.h"
#include "runtime/sim/floats.h"

#include <assert.h>
#include <math.h>

enum { MATRIX_A, MATRIX_B, MATRIX_C };
enum { MOST_FACTORS = 2048, MOST_SUMS = 2048, TERMS_IN_A_SCALE = 32 };

/* A double holds every element exactly. */
typedef struct Entry {
    double value;
    bool is_undefined;
} Entry;

/* A lane, and a bit of its registers counted from the operand's first. */
typedef struct Place {
    uint32_t lane, bit;
} Place;

typedef struct Product {
    AmdWave *wave;
    const AmdStep *step;
    const AmdInstruction *instruction;
    AmdMatrix shape;
    bool is_mfma, is_sparse;
    bool has_copies;  /* each 16 lanes have A and B to themselves */
    bool is_halved;   /* the layout is for 32 lanes, and 32 more take over the upper half of their registers */
    uint32_t tiles;   /* independent products, or else copies of one */
    uint32_t negated; /* a bit for each matrix, and the same for high halves or C's absolute value */
    uint32_t negated_high;
    Entry factors[2][MOST_FACTORS]; /* by tile, row of A or column of B, and k */
} Product;

/* ---- Elements ---- */

static bool is_integer_element(AmdElement element)
{
    return element == AMD_ELEMENT_I4 || element == AMD_ELEMENT_I8 || element == AMD_ELEMENT_I32;
}

/* The formats that came before the Open Compute Project's have a larger bias, and their only NaN in place of -0. */
static double byte_float_value(const AmdWave *wave, AmdElement element, uint64_t bits)
{
    if (!amd_supports(wave->processor, AMD_FEATURE_OCP_FLOATS)) {
        if (bits == 0x80)
            return NAN;
        return element == AMD_ELEMENT_FP8 ? finite_value(bits, 4, 3, 8) : finite_value(bits, 5, 2, 16);
    }
    return element == AMD_ELEMENT_FP8 ? e4m3_value(bits) : e5m2_value(bits);
}

static double element_value(const AmdWave *wave, AmdElement element, uint64_t bits)
{
    switch (element) {
    case AMD_ELEMENT_FP8:
    case AMD_ELEMENT_BF8: return byte_float_value(wave, element, bits);
    case AMD_ELEMENT_FP6: return finite_value(bits, 2, 3, 1);
    case AMD_ELEMENT_BF6: return finite_value(bits, 3, 2, 3);
    case AMD_ELEMENT_FP4: return finite_value(bits, 2, 1, 1);
    case AMD_ELEMENT_F16: return f16_value(bits);
    case AMD_ELEMENT_BF16: return bf16_value(bits);
    case AMD_ELEMENT_F32: return f32_value(bits);
    case AMD_ELEMENT_F64: return f64_value(bits);
    default: assert(is_integer_element(element)); return (double)sign_extend(bits, amd_element_bits(element));
    }
}

static uint64_t sum_bits(const Product *product, double value)
{
    switch (product->shape.sum) {
    case AMD_ELEMENT_F16: return f16_bits(value);
    case AMD_ELEMENT_BF16: return bf16_bits(value);
    case AMD_ELEMENT_F32: return f32_bits((float)value);
    case AMD_ELEMENT_F64: return f64_bits(value);
    default:
        assert(product->shape.sum == AMD_ELEMENT_I32);
        return (uint32_t)(int64_t)(product->instruction->clamp ? fmax(INT32_MIN, fmin(value, INT32_MAX)) : value);
    }
}

/* A constant fills each element of its operand. */
static Scalar read_field(const Product *product, uint32_t code, Place place, uint32_t width)
{
    if (code >= AMD_VGPR0)
        return amd_read_field(vector_register(product->wave, code), place.lane, place.bit, width);
    AmdType type = width == 64 ? AMD_TYPE_F64 : AMD_TYPE_F32;
    if (product->shape.sum == AMD_ELEMENT_F16)
        type = AMD_TYPE_F16;
    Scalar value = amd_read_scalar(product->wave, product->step, code, type);
    if (product->shape.sum == AMD_ELEMENT_BF16 && code >= AMD_FLOAT_HALF)
        value.bits >>= 16;
    return (Scalar){value.bits & low_bits_mask(width), value.undefined & low_bits_mask(width)};
}

/* ---- A and B ---- */

static uint32_t layout_lanes(const Product *product)
{
    return product->wave->machine->warp_size >> product->is_halved;
}

static uint32_t stored_depth(const Product *product, uint32_t matrix)
{
    return product->shape.depth >> (matrix == MATRIX_A && product->is_sparse);
}

/* The lanes that share a row take turns to hold a run of it. */
static Place factor_place(const Product *product, uint32_t matrix, uint32_t tile, uint32_t row, uint32_t k)
{
    uint32_t bits = amd_element_bits(amd_factor_element(product->instruction, matrix));
    uint32_t stride = product->shape.size * product->tiles, sharers = layout_lanes(product) / stride;
    uint32_t run = stored_depth(product, matrix) / sharers, held_bits = run * bits;
    if (bits != 6)
        run = min_u32(run, (product->is_mfma || (product->is_sparse && matrix == MATRIX_B) ? 128 : 64) / bits);
    Place place = {k / run % sharers * stride + tile * product->shape.size + row,
                   (k / run / sharers * run + k % run) * bits};
    if (product->is_halved && held_bits > 32)
        return (Place){place.lane + place.bit / (held_bits / 2) * 32, place.bit % (held_bits / 2)};
    return place;
}

/* MFMA can give several tiles the same A, and rearrange B in groups of 16 lanes. */
static uint32_t broadcast_lane(const Product *product, uint32_t matrix, uint32_t lane)
{
    static const uint8_t groups[8][4] = {{0, 1, 2, 3}, {0, 1, 0, 1}, {2, 3, 2, 3}, {1, 2, 3, 0},
                                         {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}};
    if (!product->is_mfma || product->shape.a == AMD_ELEMENT_CHOSEN || product->shape.a == AMD_ELEMENT_F64)
        return lane;
    AmdMatrixControls controls = amd_matrix_controls(product->instruction);
    if (matrix == MATRIX_B)
        return groups[controls.blgp][lane / 16] * 16U + lane % 16;
    uint32_t shared = (uint32_t)low_bits_mask(controls.cbsz) & (product->tiles - 1), size = product->shape.size;
    return (lane & ~(shared * size)) | (controls.abid & shared) * size;
}

/* A scale is a byte that holds a power of two. A constant gives the exponent of its float. */
static void apply_scale(const Product *product, uint32_t matrix, uint32_t row, uint32_t k, Entry *entry)
{
    enum { BIAS = 127, NOT_A_NUMBER = 255, EXPONENT_SHIFT = 23 };
    const AmdInstruction *instruction = product->instruction;
    uint32_t code = instruction->src[AMD_FIRST_SCALE + matrix];
    uint32_t byte = (instruction->op_sel >> matrix & 1) | (instruction->op_sel_hi >> matrix & 1) << 1;
    Place place = {k / TERMS_IN_A_SCALE * product->shape.size + row, 8 * byte};
    Scalar scale = read_field(product, code, place, code >= AMD_VGPR0 ? 8 : 32);
    uint8_t exponent = (uint8_t)(code >= AMD_VGPR0 ? scale.bits : scale.bits >> EXPONENT_SHIFT);
    entry->value = exponent == NOT_A_NUMBER ? NAN : ldexp(entry->value, exponent - BIAS);
    entry->is_undefined |= scale.undefined != 0;
}

static Entry read_factor(const Product *product, uint32_t matrix, Place place)
{
    AmdElement element = amd_factor_element(product->instruction, matrix);
    Scalar field = read_field(product, product->instruction->src[matrix], place, amd_element_bits(element));
    Entry entry = {element_value(product->wave, element, field.bits), field.undefined != 0};
    bool is_marked = (place.bit % 32 ? product->negated_high : product->negated) >> matrix & 1;
    if (!is_integer_element(element))
        entry.value = is_marked ? -entry.value : entry.value;
    else if (!product->is_mfma && !(product->negated >> matrix & 1)) /* here the mark says that it is signed */
        entry.value = (double)field.bits;
    return entry;
}

static Entry *factor_row(Product *product, uint32_t matrix, uint32_t tile, uint32_t row)
{
    return &product->factors[matrix][(size_t)(tile * product->shape.size + row) * product->shape.depth];
}

static void read_factors(Product *product, uint32_t matrix)
{
    assert(product->tiles * product->shape.size * product->shape.depth <= MOST_FACTORS);
    for (uint32_t tile = 0; tile < product->tiles; tile++) {
        for (uint32_t row = 0; row < product->shape.size; row++) {
            Entry *entries = factor_row(product, matrix, tile, row);
            for (uint32_t k = 0; k < stored_depth(product, matrix); k++) {
                Place place = factor_place(product, matrix, tile, row, k);
                place.lane = broadcast_lane(product, matrix, place.lane);
                entries[k] = read_factor(product, matrix, place);
                if (amd_is_scaled(product->step->row))
                    apply_scale(product, matrix, row, k, &entries[k]);
            }
        }
    }
}

/* A sparse A stores two of each four elements. Two bits of the index, in the same lane, say where each belongs. */
static uint32_t dense_position(const Product *product, uint32_t row, uint32_t k, Entry *sum)
{
    if (!product->is_sparse)
        return k;
    Place place = factor_place(product, MATRIX_A, 0, row, k);
    uint32_t bits = amd_element_bits(product->shape.a);
    uint32_t held = 32 * amd_source_words(product->wave->processor, product->instruction, MATRIX_A) / bits;
    place.bit =
        2 * (product->instruction->op_sel * held + place.bit / bits) % 32; /* op_sel picks one of several indexes */
    Scalar index = read_field(product, product->instruction->src[2], place, 2);
    sum->is_undefined |= index.undefined != 0;
    return k / 2 * 4 + (uint32_t)index.bits;
}

/* ---- C and D ---- */

typedef struct Cell {
    uint32_t tile, row, column;
} Cell;

static uint32_t sums_in_a_lane(const Product *product)
{
    return (uint32_t)product->shape.tiles * product->shape.size * product->shape.size /
           product->wave->machine->warp_size;
}

/* The lanes that share a column take turns to hold a run of it, and the tiles' columns follow each other. */
static Cell cell_at(const Product *product, uint32_t lane, uint32_t index)
{
    if (product->is_halved) {
        index += lane / 32 * sums_in_a_lane(product);
        lane %= 32;
    }
    uint32_t size = product->shape.size, sharers = layout_lanes(product) / size;
    uint32_t sharer = lane / size, column = lane % size, run = product->is_mfma ? 4 : 8;
    if (product->has_copies)
        return (Cell){sharer, index * sharers + sharer, column};
    if (product->shape.sum == AMD_ELEMENT_F64 && product->tiles > 1)
        return (Cell){sharer % product->tiles, sharer / product->tiles, column};
    if (product->shape.sum == AMD_ELEMENT_F64)
        run = 1;
    uint32_t position = (index / run * sharers + sharer) * run + index % run;
    return (Cell){position / size, position % size, column};
}

/* With copies, a 16-bit sum has a register to itself, and op_sel chooses the half. */
static Place sum_place(const Product *product, uint32_t lane, uint32_t index)
{
    uint32_t bits = amd_element_bits(product->shape.sum);
    if (product->has_copies && bits == 16)
        return (Place){lane, 32 * index + (product->instruction->op_sel & 4 ? 16 : 0)};
    return (Place){lane, index * bits};
}

static Entry compute_sum(Product *product, uint32_t lane, uint32_t index)
{
    Cell cell = cell_at(product, lane, index);
    const Entry *a = factor_row(product, MATRIX_A, cell.tile, cell.row);
    const Entry *b = factor_row(product, MATRIX_B, cell.tile, cell.column);
    uint32_t code = product->is_sparse ? product->instruction->dst : product->instruction->src[MATRIX_C];
    Scalar field = read_field(product, code, sum_place(product, lane, index), amd_element_bits(product->shape.sum));
    Entry sum = {element_value(product->wave, product->shape.sum, field.bits), field.undefined != 0};

    if (product->negated_high >> MATRIX_C & 1)
        sum.value = fabs(sum.value);
    if (product->negated >> MATRIX_C & 1)
        sum.value = -sum.value;
    for (uint32_t k = 0; k < stored_depth(product, MATRIX_A); k++) {
        Entry x = a[k], y = b[dense_position(product, cell.row, k, &sum)];
        if (product->shape.a == AMD_ELEMENT_F32)
            sum.value = fmaf((float)x.value, (float)y.value, (float)sum.value);
        else if (product->shape.a == AMD_ELEMENT_F64)
            sum.value = fma(x.value, y.value, sum.value);
        else
            sum.value += x.value * y.value;
        sum.is_undefined |= x.is_undefined || y.is_undefined;
    }
    return sum;
}

static void start_product(Product *product, AmdWave *wave, const AmdStep *step)
{
    const AmdInstruction *instruction = &step->instruction;
    product->wave = wave;
    product->step = step;
    product->instruction = instruction;
    product->shape = step->row->matrix;
    product->is_mfma = step->row->traits & AMD_MFMA;
    product->is_sparse = step->row->traits & AMD_READS_RESULT;
    product->has_copies = product->shape.has_copies;
    product->tiles = product->has_copies ? wave->machine->warp_size / 16 : product->shape.tiles;
    product->is_halved = !product->is_mfma && !product->has_copies && wave->machine->warp_size == 64;
    product->negated = instruction->neg;
    product->negated_high = instruction->abs;
    if (amd_negates_by_blgp(wave->processor, instruction))
        product->negated = amd_matrix_controls(instruction).blgp;
}

/* MFMA ignores exec, so it overwrites the registers of idle lanes too. */
void amd_multiply_matrices(AmdWave *wave, const AmdStep *step)
{
    Product product;
    Entry sums[MOST_SUMS];
    uint32_t lanes = wave->machine->warp_size;

    start_product(&product, wave, step);
    LaneMask written = product.is_mfma ? low_bits_mask(lanes) : active_lanes(wave);
    uint32_t count = sums_in_a_lane(&product);
    assert(count * lanes <= MOST_SUMS);
    read_factors(&product, MATRIX_A);
    read_factors(&product, MATRIX_B);
    for_each_lane (written, lane) {
        for (uint32_t i = 0; i < count; i++)
            sums[lane * count + i] = compute_sum(&product, (uint32_t)lane, i);
    }
    for_each_lane (written, lane) {
        for (uint32_t i = 0; i < count; i++) {
            Entry sum = sums[lane * count + i];
            amd_write_field(vector_register(wave, step->instruction.dst), lane,
                            sum_place(&product, (uint32_t)lane, i).bit, amd_element_bits(product.shape.sum),
                            (Scalar){sum_bits(&product, sum.value), sum.is_undefined ? UINT64_MAX : 0});
        }
    }
}
