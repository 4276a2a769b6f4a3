/* PTX's `mma`, `wmma`, `ldmatrix`, `stmatrix` and `movmatrix`. */
#include "runtime/sim/ptx/matrix.h"
#include "runtime/sim/ptx/reader.h"

#include <string.h>

static const struct {
    const char *name;
    uint8_t bits;
} elements[] = {
    [ELEMENT_F16] = {".f16", 16},  [ELEMENT_BF16] = {".bf16", 16}, [ELEMENT_TF32] = {".tf32", 32},
    [ELEMENT_F32] = {".f32", 32},  [ELEMENT_F64] = {".f64", 64},   [ELEMENT_E4M3] = {".e4m3", 8},
    [ELEMENT_E5M2] = {".e5m2", 8}, [ELEMENT_S4] = {".s4", 4},      [ELEMENT_U4] = {".u4", 4},
    [ELEMENT_S8] = {".s8", 8},     [ELEMENT_U8] = {".u8", 8},      [ELEMENT_S32] = {".s32", 32},
};

/* Sets of elements. */
enum {
    HALVES = 1 << ELEMENT_F16 | 1 << ELEMENT_BF16,
    TF32 = 1 << ELEMENT_TF32,
    DOUBLES = 1 << ELEMENT_F64,
    BYTE_FLOATS = 1 << ELEMENT_E4M3 | 1 << ELEMENT_E5M2,
    BYTES = 1 << ELEMENT_S8 | 1 << ELEMENT_U8,
    NIBBLES = 1 << ELEMENT_S4 | 1 << ELEMENT_U4,
    SUMS = 1 << ELEMENT_F16 | 1 << ELEMENT_F32 | DOUBLES | 1 << ELEMENT_S32,
};

typedef struct Shape {
    const char *name;
    uint8_t m, n, k;
    uint16_t factors;
} Shape;

static const Shape mma_shapes[] = {
    {".m8n8k4", 8, 8, 4, DOUBLES},
    {".m8n8k16", 8, 8, 16, BYTES},
    {".m8n8k32", 8, 8, 32, NIBBLES},
    {".m16n8k4", 16, 8, 4, TF32 | DOUBLES},
    {".m16n8k8", 16, 8, 8, HALVES | TF32 | DOUBLES},
    {".m16n8k16", 16, 8, 16, HALVES | BYTES | BYTE_FLOATS | DOUBLES},
    {".m16n8k32", 16, 8, 32, BYTES | BYTE_FLOATS | NIBBLES},
    {".m16n8k64", 16, 8, 64, NIBBLES},
    {0},
};

static const Shape wmma_shapes[] = {
    {".m16n16k16", 16, 16, 16, HALVES | BYTES},
    {".m8n32k16", 8, 32, 16, HALVES | BYTES},
    {".m32n8k16", 32, 8, 16, HALVES | BYTES},
    {".m16n16k8", 16, 16, 8, TF32},
    {".m8n8k4", 8, 8, 4, DOUBLES},
    {0},
};

static const Shape *take_shape(PtxReader *reader, const Shape *shapes)
{
    for (const Shape *shape = shapes; shape->name; shape++) {
        if (ptx_take(reader, shape->name))
            return shape;
    }
    ptx_refuse(reader, "'%s' lacks a shape that the simulator models", reader->mnemonic);
}

/* Takes the types in the order in which they are written, and returns their number. */
static uint32_t take_elements(PtxReader *reader, PtxElement *taken, uint32_t most)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < reader->modifier_count && count < most;) {
        uint32_t element = 0;
        while (element < COUNT_OF(elements) && strcmp(elements[element].name, reader->modifiers[i]) != 0)
            element++;
        if (element == COUNT_OF(elements)) {
            i++;
            continue;
        }
        ptx_take(reader, elements[element].name);
        taken[count++] = (PtxElement)element;
    }
    return count;
}

static PtxFragment describe_fragment(PtxReader *reader, const Shape *shape, uint32_t which, PtxElement element)
{
    bool is_sum = which == FRAGMENT_C;
    if (!((is_sum ? SUMS : shape->factors) >> element & 1))
        ptx_refuse(reader, "the simulator does not model '%s%s' with '%s' there", reader->mnemonic, shape->name,
                   elements[element].name);
    PtxFragment fragment = {element, elements[element].bits, .rows = which == FRAGMENT_B ? shape->n : shape->m,
                            .columns = is_sum ? shape->n : shape->k};
    fragment.run = is_sum ? 2 : elements_in_register(&fragment);
    fragment.register_count = fragment.rows * fragment.columns / PTX_LANES / elements_in_register(&fragment);
    if (!is_sum && element == ELEMENT_F16 && strcmp(reader->mnemonic, "wmma") == 0)
        fragment.register_count = MAX_FRAGMENT_REGISTERS;
    return fragment;
}

static void read_fragment(PtxReader *reader, PtxFragment *fragment, bool is_result)
{
    PtxType type = {{NUMBER_UNSIGNED, (uint8_t)max_u32(fragment->element_bits, 32)}, .is_untyped = true};
    PtxOperand operands[MAX_FRAGMENT_REGISTERS];
    uint32_t emitted = reader->function->code.count;
    ptx_expect(reader, "{");
    for (uint32_t i = 0; i < fragment->register_count; i++) {
        if (i)
            ptx_expect(reader, ",");
        operands[i] =
            is_result ? ptx_read_unchecked_result(reader) : ptx_read_unchecked_source(reader, type.lane, PTX_SINK);
        fragment->registers[i] = operands[i].value;
    }
    if (reader->function->code.count != emitted)
        ptx_refuse(reader, "a matrix is made of registers and constants");
    ptx_check_elements(reader, operands, fragment->register_count, type);
    ptx_expect(reader, "}");
}

/* The warp meets first, as `.sync` says. */
static PtxInstruction *emit_matrix(PtxReader *reader, PtxMatrixOperation operation, const PtxMatrix *matrix)
{
    ptx_require_choice(reader, PTX_CHOICES(".sync"));
    ptx_require_choice(reader, PTX_CHOICES(".aligned"));
    PtxInstruction *meeting = ptx_emit(reader, PTX_COLLECTIVE, PTX_SINK);
    meeting->variant = COLLECTIVE_SYNC;
    meeting->sources[3] = PTX_ALL_ONES;
    PtxInstruction *instruction = ptx_emit(reader, PTX_MATRIX, PTX_SINK);
    instruction->variant = (uint8_t)operation;
    instruction->matrix = arena_copy(reader->arena, matrix, sizeof *matrix);
    return instruction;
}

static bool is_sum_of(PtxElement sum, PtxElement factor)
{
    if ((BYTES | NIBBLES) >> factor & 1)
        return sum == ELEMENT_S32;
    if (factor == ELEMENT_F64)
        return sum == ELEMENT_F64;
    return sum == ELEMENT_F32 || (sum == ELEMENT_F16 && factor != ELEMENT_BF16 && factor != ELEMENT_TF32);
}

static void decode_product(PtxReader *reader, const Shape *shape, bool has_implied_halves)
{
    enum { D, A, B, C, TYPE_COUNT };
    PtxElement types[TYPE_COUNT];
    uint32_t count = take_elements(reader, types, TYPE_COUNT);
    if (count == 2 && has_implied_halves) {
        types[C] = types[A];
        types[A] = types[B] = ELEMENT_F16;
    } else if (count != TYPE_COUNT) {
        ptx_refuse(reader, "'%s' lacks types that the simulator supports", reader->mnemonic);
    }
    uint32_t bits = elements[types[A]].bits;
    bool factors_agree = types[A] == types[B] || (bits <= 8 && bits == elements[types[B]].bits);
    if (!factors_agree || !is_sum_of(types[D], types[A]) || !is_sum_of(types[C], types[B]))
        ptx_refuse(reader, "the types of '%s' do not suit each other", reader->mnemonic);

    PtxMatrix matrix = {.result = describe_fragment(reader, shape, FRAGMENT_C, types[D]),
                        .saturates = types[D] == ELEMENT_S32 && ptx_take(reader, ".satfinite")};
    if (types[D] == ELEMENT_F64)
        ptx_take(reader, ".rn");
    read_fragment(reader, &matrix.result, true);
    for (uint32_t i = 0; i < FRAGMENT_COUNT; i++) {
        matrix.sources[i] = describe_fragment(reader, shape, i, types[A + i]);
        ptx_expect(reader, ",");
        read_fragment(reader, &matrix.sources[i], false);
    }
    emit_matrix(reader, MATRIX_MULTIPLY, &matrix);
}

/* The stride is that of `wmma` when none is written, and 0 for the others. */
static void decode_transfer(PtxReader *reader, PtxMatrixOperation operation, PtxFragment fragment, bool is_transposed,
                            uint32_t stride)
{
    PtxMatrix matrix = {.is_transposed = is_transposed};
    bool loads = operation == MATRIX_LOAD || operation == MATRIX_LOAD_ROWS;
    if (loads) {
        read_fragment(reader, &fragment, true);
        ptx_expect(reader, ",");
        matrix.result = fragment;
    }
    PtxAddress address = ptx_read_address(reader, ptx_take_space(reader), false);
    if (!loads) {
        ptx_expect(reader, ",");
        read_fragment(reader, &fragment, false);
        matrix.sources[0] = fragment;
    }
    PtxValue stride_value = stride && ptx_at(reader, ",") ? ptx_next_source(reader, PTX_WORD, PTX_TEMPORARY + 1)
                                                          : ptx_constant(reader, stride);
    matrix.offset = address.offset;
    uint8_t size = (uint8_t)(fragment.element_bits / 8);
    PtxInstruction *instruction = emit_matrix(reader, operation, &matrix);
    instruction->access = (SimAccess){(uint8_t)address.space, size, .alignment = size};
    instruction->sources[0] = address.base;
    instruction->sources[1] = stride_value;
}

static bool take_column_major(PtxReader *reader)
{
    return ptx_require_choice(reader, PTX_CHOICES(".row", ".col"));
}

static void decode_wmma(PtxReader *reader, const PtxMnemonic *row)
{
    const Shape *shape = take_shape(reader, wmma_shapes);
    bool is_column_major = take_column_major(reader);
    if (ptx_take(reader, ".mma")) {
        take_column_major(reader); /* a fragment's layout here is the same whichever way it was loaded */
        decode_product(reader, shape, true);
        return;
    }
    bool stores = ptx_require_choice(reader, PTX_CHOICES(".load", ".store"));
    uint32_t which = stores ? FRAGMENT_C : (uint32_t)ptx_require_choice(reader, PTX_CHOICES(".a", ".b", ".c"));
    if (stores)
        ptx_require_choice(reader, PTX_CHOICES(".d"));
    PtxElement element;
    if (!take_elements(reader, &element, 1))
        ptx_refuse(reader, "'%s' lacks a type that the simulator supports", row->name);
    PtxFragment fragment = describe_fragment(reader, shape, which, element);
    bool is_transposed = is_column_major != (which == FRAGMENT_B);
    decode_transfer(reader, stores ? MATRIX_STORE : MATRIX_LOAD, fragment, is_transposed,
                    is_transposed ? fragment.rows : fragment.columns);
}

static void decode_mma(PtxReader *reader, const PtxMnemonic *row)
{
    const Shape *shape = take_shape(reader, mma_shapes);
    if (!ptx_take(reader, ".row") || !ptx_take(reader, ".col"))
        ptx_refuse(reader, "the simulator models '%s' only with '.row.col'", row->name);
    decode_product(reader, shape, false);
}

/* Tiles of 8 by 8 halves, one in each register. */
static PtxFragment take_tiles(PtxReader *reader, uint32_t count)
{
    ptx_require_choice(reader, PTX_CHOICES(".m8n8"));
    ptx_require_choice(reader, PTX_CHOICES(".b16"));
    return (PtxFragment){ELEMENT_F16, 16, .rows = 8 * count, .columns = 8, .run = 2, .register_count = count};
}

static void decode_rows(PtxReader *reader, const PtxMnemonic *row)
{
    PtxFragment tiles = take_tiles(reader, 1U << ptx_require_choice(reader, PTX_CHOICES(".x1", ".x2", ".x4")));
    decode_transfer(reader, row->code, tiles, ptx_take(reader, ".trans"), 0);
}

static void decode_transposition(PtxReader *reader, const PtxMnemonic *row)
{
    ptx_require_choice(reader, PTX_CHOICES(".trans"));
    PtxFragment tile = take_tiles(reader, 1);
    PtxMatrix matrix = {tile, .sources = {tile}};
    PtxType bits = {PTX_U32, .is_untyped = true};
    matrix.result.registers[0] = ptx_read_result(reader, bits);
    matrix.sources[0].registers[0] = ptx_next_source(reader, bits, PTX_TEMPORARY);
    emit_matrix(reader, row->code, &matrix);
}

const PtxMnemonic ptx_matrix_mnemonics[] = {
    {"mma", .decode = decode_mma},
    {"wmma", .decode = decode_wmma},
    {"ldmatrix", decode_rows, .code = MATRIX_LOAD_ROWS},
    {"movmatrix", decode_transposition, .code = MATRIX_TRANSPOSE},
    {"stmatrix", decode_rows, .code = MATRIX_STORE_ROWS},
    {0},
};
