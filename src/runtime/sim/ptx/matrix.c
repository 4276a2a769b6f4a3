/* Runs PTX's matrix instructions.
 *
 * A matrix is cut into tiles of eight rows, taken downward and then across. Four lanes share each row of a tile. That
 * is the layout which the PTX ISA gives for `mma`. It leaves that of `wmma` open, and the same is used here. Nor does
 * it say how sums are rounded: here they are fused as doubles in the order of k, and rounded to their type once. */
#include "runtime/sim/ptx/matrix.h"
#include "runtime/sim/floats.h"
#include "runtime/sim/ptx/warp.h"

#include <assert.h>
#include <math.h>

enum { TILE_ROWS = 8, LANES_IN_A_ROW = 4, ROW_BYTES = 16, TF32_IGNORED_BITS = 0x1fff };

#define WHOLE_WARP ((LaneMask)UINT32_MAX)

typedef struct Running {
    PtxLaunch *launch;
    PtxFrame *frame;
    const PtxInstruction *instruction;
} Running;

typedef struct Position {
    uint32_t row, column;
} Position;

/* A double holds every element exactly. */
typedef struct Entry {
    double value;
    bool is_undefined;
} Entry;

static uint32_t distinct_elements(const PtxFragment *fragment)
{
    return fragment->rows * fragment->columns / PTX_LANES;
}

/* Registers beyond those that the matrix needs repeat the first ones. */
static Position position_of(const PtxFragment *fragment, uint32_t lane, uint32_t index)
{
    uint32_t tile = index % distinct_elements(fragment) / fragment->run, tiles_down = fragment->rows / TILE_ROWS;
    uint32_t run_number = tile / tiles_down * LANES_IN_A_ROW + lane % LANES_IN_A_ROW;
    return (Position){tile % tiles_down * TILE_ROWS + lane / LANES_IN_A_ROW,
                      run_number * fragment->run + index % fragment->run};
}

static Lanes *register_of_element(Running running, const PtxFragment *fragment, uint32_t index)
{
    return ptx_value(running.launch, running.frame, fragment->registers[index / elements_in_register(fragment)]);
}

static uint32_t shift_of_element(const PtxFragment *fragment, uint32_t index)
{
    return index % elements_in_register(fragment) * fragment->element_bits;
}

static void read_element(Running running, const PtxFragment *fragment, uint32_t index, Lanes *element)
{
    const Lanes *from = register_of_element(running, fragment, index);
    uint64_t shift = shift_of_element(fragment, index), mask = low_bits_mask(fragment->element_bits);
    for_each_lane (WHOLE_WARP, lane)
        lane_set(element, lane, from->bits[lane] >> shift & mask, lane_undefined(from, lane) >> shift & mask);
}

/* The elements of a register must be written from the lowest up. */
static void write_element(Running running, const PtxFragment *fragment, uint32_t index, const Lanes *element)
{
    Lanes *to = register_of_element(running, fragment, index);
    uint64_t shift = shift_of_element(fragment, index), earlier = lane_bit(shift) - 1;
    for_each_lane (WHOLE_WARP, lane)
        lane_set(to, lane, (to->bits[lane] & earlier) | element->bits[lane] << shift,
                 (lane_undefined(to, lane) & earlier) | lane_undefined(element, lane) << shift);
}

/* ---- Products ---- */

static double element_value(const PtxFragment *fragment, uint64_t bits)
{
    switch (fragment->element) {
    case ELEMENT_F16: return f16_value(bits);
    case ELEMENT_BF16: return bf16_value(bits);
    case ELEMENT_TF32: return f32_value(bits & ~(uint64_t)TF32_IGNORED_BITS);
    case ELEMENT_F32: return f32_value(bits);
    case ELEMENT_F64: return f64_value(bits);
    case ELEMENT_E4M3: return e4m3_value(bits);
    case ELEMENT_E5M2: return e5m2_value(bits);
    case ELEMENT_U4:
    case ELEMENT_U8: return (double)bits;
    default: return (double)sign_extend(bits, fragment->element_bits);
    }
}

static uint64_t sum_bits(const PtxMatrix *matrix, double sum)
{
    switch (matrix->result.element) {
    case ELEMENT_F16: return f16_bits(sum);
    case ELEMENT_F32: return f32_bits((float)sum);
    case ELEMENT_F64: return f64_bits(sum);
    default: assert(matrix->result.element == ELEMENT_S32);
    }
    return (uint64_t)(int64_t)(matrix->saturates ? fmax(fmin(sum, INT32_MAX), INT32_MIN) : sum);
}

static void gather(Running running, const PtxFragment *fragment, Entry entries[MAX_MATRIX_ELEMENTS])
{
    assert(fragment->rows * fragment->columns <= MAX_MATRIX_ELEMENTS);
    LaneStorage storage;
    Lanes *element = lanes_in(&storage);
    for (uint32_t i = 0; i < distinct_elements(fragment); i++) {
        read_element(running, fragment, i, element);
        for (uint32_t lane = 0; lane < PTX_LANES; lane++) {
            Position at = position_of(fragment, lane, i);
            entries[at.row * fragment->columns + at.column] =
                (Entry){element_value(fragment, element->bits[lane]), lane_undefined(element, lane) != 0};
        }
    }
}

static Entry add_products(Entry sum, const Entry *row, const Entry *column, uint32_t depth)
{
    for (uint32_t k = 0; k < depth; k++) {
        sum.value = fma(row[k].value, column[k].value, sum.value);
        sum.is_undefined |= row[k].is_undefined || column[k].is_undefined;
    }
    return sum;
}

static void multiply(Running running)
{
    const PtxMatrix *matrix = running.instruction->matrix;
    const PtxFragment *result = &matrix->result;
    Entry entries[FRAGMENT_COUNT][MAX_MATRIX_ELEMENTS];
    for (uint32_t i = 0; i < FRAGMENT_COUNT; i++)
        gather(running, &matrix->sources[i], entries[i]);

    LaneStorage storage;
    Lanes *element = lanes_in(&storage);
    size_t depth = matrix->sources[FRAGMENT_A].columns;
    for (uint32_t i = 0; i < distinct_elements(result); i++) {
        for (uint32_t lane = 0; lane < PTX_LANES; lane++) {
            Position at = position_of(result, lane, i);
            Entry sum = add_products(entries[FRAGMENT_C][at.row * result->columns + at.column],
                                     &entries[FRAGMENT_A][at.row * depth], &entries[FRAGMENT_B][at.column * depth],
                                     (uint32_t)depth);
            lane_set(element, lane, sum_bits(matrix, sum.value), sum.is_undefined ? UINT64_MAX : 0);
        }
        write_element(running, result, i, element);
    }
}

/* Of one tile of halves. */
static void transpose(Running running)
{
    const PtxMatrix *matrix = running.instruction->matrix;
    LaneStorage halves[2], storage;
    Lanes *element = lanes_in(&storage);
    for (uint32_t i = 0; i < COUNT_OF(halves); i++)
        read_element(running, &matrix->sources[0], i, lanes_in(&halves[i]));
    for (uint32_t i = 0; i < COUNT_OF(halves); i++) {
        for (uint32_t lane = 0; lane < PTX_LANES; lane++) {
            Position at = position_of(&matrix->result, lane, i);
            const Lanes *from = &halves[at.row % 2].lanes;
            uint32_t holder = at.column * LANES_IN_A_ROW + at.row / 2;
            lane_set(element, lane, from->bits[holder], lane_undefined(from, holder));
        }
        write_element(running, &matrix->result, i, element);
    }
}

/* ---- Loads and stores ---- */

/* Where each row of the matrix in memory starts. The rows of several tiles follow each other. */
static void find_rows(Running running, const PtxFragment *fragment, bool is_strided, uint64_t rows[PTX_LANES])
{
    Machine *machine = running.launch->machine;
    const PtxInstruction *instruction = running.instruction;
    const Lanes *address = ptx_value(running.launch, running.frame, instruction->sources[0]);
    const Lanes *stride = ptx_value(running.launch, running.frame, instruction->sources[1]);
    LaneMask givers = is_strided ? WHOLE_WARP : low_bits_mask(fragment->rows);
    machine_require_defined(machine, address, givers, UINT64_MAX, "an address");
    machine_require_defined(machine, stride, givers, UINT32_MAX, "an address");
    for_each_lane (givers, lane) {
        uint32_t elements = (uint32_t)stride->bits[lane];
        rows[lane] = address->bits[lane] + instruction->matrix->offset + lane * elements * fragment->element_bits / 8;
        if (is_strided && (address->bits[lane] != address->bits[0] || elements != (uint32_t)stride->bits[0]))
            machine_fault(machine, lane_bit(lane), "the lanes of a warp disagree on a matrix's address or stride");
        if (!is_strided && rows[lane] % ROW_BYTES)
            machine_fault(machine, lane_bit(lane), "a row of a matrix is misaligned: 0x%llx is not a multiple of 16",
                          (unsigned long long)rows[lane]);
    }
}

static Position position_in_memory(Position at, bool is_transposed, bool is_strided)
{
    if (!is_transposed)
        return at;
    if (is_strided)
        return (Position){at.column, at.row};
    return (Position){at.row / TILE_ROWS * TILE_ROWS + at.column, at.row % TILE_ROWS};
}

static void transfer(Running running)
{
    Machine *machine = running.launch->machine;
    const PtxInstruction *instruction = running.instruction;
    const PtxMatrix *matrix = instruction->matrix;
    bool loads = IS_AMONG(instruction->variant, MATRIX_LOAD, MATRIX_LOAD_ROWS);
    bool is_strided = IS_AMONG(instruction->variant, MATRIX_LOAD, MATRIX_STORE);
    const PtxFragment *fragment = loads ? &matrix->result : &matrix->sources[0];
    uint64_t rows[PTX_LANES], addresses[PTX_LANES];
    find_rows(running, fragment, is_strided, rows);

    LaneStorage storage;
    Lanes *element = lanes_in(&storage);
    machine->counters.memory_instructions++;
    for (uint32_t i = 0; i < fragment->register_count * elements_in_register(fragment); i++) {
        for (uint32_t lane = 0; lane < PTX_LANES; lane++) {
            Position at = position_in_memory(position_of(fragment, lane, i), matrix->is_transposed, is_strided);
            assert(at.row < PTX_LANES);
            addresses[lane] = rows[at.row] + (uint64_t)at.column * instruction->access.size;
        }
        if (loads) {
            machine_load(machine, instruction->access, WHOLE_WARP, addresses, 0, element);
            write_element(running, fragment, i, element);
        } else {
            read_element(running, fragment, i, element);
            machine_store(machine, instruction->access, WHOLE_WARP, addresses, 0, element);
        }
    }
    /* Which lane accesses which element is not the program's concern. */
    machine_meet_in_warp(machine, WHOLE_WARP);
}

void ptx_run_matrix(PtxLaunch *launch, PtxFrame *frame, const PtxInstruction *instruction, LaneMask active)
{
    if (active != WHOLE_WARP)
        machine_fault(launch->machine, active, "a matrix instruction needs all 32 lanes of a warp, but has %u",
                      count_ones(active));
    Running running = {launch, frame, instruction};
    if (instruction->variant == MATRIX_MULTIPLY)
        multiply(running);
    else if (instruction->variant == MATRIX_TRANSPOSE)
        transpose(running);
    else
        transfer(running);
}
