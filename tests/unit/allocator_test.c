/* Seeded random machine functions, under every kind of constraint, against the allocation checker. */
#include "backend/codegen/checker.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { COMPUTE = MACHINE_FIRST_TARGET_OPCODE, CONSTANT, CALL, BRANCH, RETURN };
enum { SCALARS, TUPLES, FIRST_TUPLE_REGISTER = 16, VARIABLES = 24, MAX_BLOCKS = 24 };

typedef struct Generator {
    Pool pool;
    Arena arena;
    uint64_t state;
    RegisterInfo registers;
    RegisterSet clobbers;
    MachineFunction *fn;
    uint32_t variable_count;
    VirtualRegister current[MAX_BLOCKS][VARIABLES];
} Generator;

static uint32_t random_below(Generator *generator, uint32_t limit)
{
    generator->state = hash_mix(generator->state, 0x5bd1e995);
    return (uint32_t)(generator->state >> 24) % limit;
}

static void describe_registers(Generator *generator, uint32_t scalar_count)
{
    static const Register scalars[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    static const Register tuples[] = {16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

    generator->registers = (RegisterInfo){
        .files =
            {[SCALARS] = {.order = scalars, .order_count = (uint16_t)scalar_count, .can_swap = true},
             [TUPLES] = {.order = tuples, .order_count = COUNT_OF(tuples), .pair_alignment = 2, .tuple_alignment = 4}},
        .file_count = 2,
        .register_count = 32,
    };
    for (Register reg = 0; reg < 32; reg++)
        register_set_add(reg % FIRST_TUPLE_REGISTER < 4 || reg >= 24 ? &generator->clobbers
                                                                     : &generator->registers.callee_saved,
                         reg);
}

/* Every third variable is in the file of tuples, with a width of 1, 2 or 4. */
static VirtualRegister new_value(Generator *generator, uint32_t variable)
{
    if (variable % 3 != 2)
        return machine_add_value(generator->fn, SCALARS, 1, 8);
    return machine_add_value(generator->fn, TUPLES, 1U << (variable / 3 % 3), 4);
}

/* A use of the first `width` registers, or a later aligned part, of some variable of the file. */
static MachineOperand random_use(Generator *generator, uint32_t block, uint32_t file, uint32_t width)
{
    for (;;) {
        MachineOperand use = use_operand(generator->current[block][random_below(generator, generator->variable_count)]);
        VirtualRegisterInfo shape = generator->fn->values.at[use.value];
        if (shape.file != file || shape.width < width)
            continue;
        if (shape.width > width) {
            use.part = (uint8_t)(random_below(generator, shape.width / width) * width);
            use.width = (uint8_t)width;
        }
        return use;
    }
}

static void add_instruction(Generator *generator, uint32_t block)
{
    MachineFunction *fn = generator->fn;
    uint32_t variable = random_below(generator, generator->variable_count);
    VirtualRegister result = new_value(generator, variable);
    VirtualRegisterInfo shape = fn->values.at[result];
    MachineOperand def = def_operand(result), a = random_use(generator, block, shape.file, shape.width),
                   b = random_use(generator, block, shape.file, shape.width),
                   scalar = random_use(generator, block, SCALARS, 1);
    Register first = shape.file == SCALARS ? 0 : FIRST_TUPLE_REGISTER;

    switch (random_below(generator, 10)) {
    case 0: machine_emit(fn, block, MACHINE_COPY, 0, def, a); break;
    case 1:
        if (shape.width > 1)
            machine_emit(fn, block, MACHINE_COLLECT, 0, def, random_use(generator, block, TUPLES, shape.width / 2),
                         random_use(generator, block, TUPLES, shape.width / 2));
        else
            machine_emit(fn, block, MACHINE_UNDEFINED, 0, def);
        break;
    case 2: machine_emit(fn, block, CONSTANT, 0, def)->flags = shape.width <= 2 ? INSTRUCTION_REMATERIALIZES : 0; break;
    case 3:
        machine_emit(fn, block, CALL, 0, fixed_to(def, first), fixed_to(a, first), fixed_to(scalar, 2))->clobbers =
            &generator->clobbers;
        break;
    case 4: machine_emit(fn, block, COMPUTE, 0, with_flags(def, OPERAND_EARLY), a, with_flags(b, OPERAND_FOLDS)); break;
    case 5:
        machine_emit(fn, block, COMPUTE, 0, with_flags(tied_def_operand(result, 1), OPERAND_FOLDS), a,
                     fixed_to(scalar, 1));
        break;
    case 6:
        machine_emit(fn, block, COMPUTE, 0, tied_def_operand(result, 1), with_flags(a, OPERAND_COMMUTES),
                     with_flags(b, OPERAND_COMMUTES | OPERAND_FOLDS));
        break;
    case 7: machine_emit(fn, block, COMPUTE, 0, with_flags(def, OPERAND_FOLDS), with_flags(a, OPERAND_FOLDS)); break;
    default: machine_emit(fn, block, COMPUTE, 0, def, a, b, scalar);
    }
    generator->current[block][variable] = result;
}

/* A chain with random further edges, so every block is reached and loops may be irreducible. */
static void add_blocks(Generator *generator, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        machine_add_block(generator->fn, i ? (float)(1U << random_below(generator, 10)) / 8 : 1);
    for (uint32_t i = 0; i + 1 < count; i++) {
        uint32_t extra = random_below(generator, 3);
        machine_add_edge(generator->fn, EDGES_LINEAR, i, i + 1, 1 / (float)(extra + 1));
        for (uint32_t j = 0; j < extra; j++)
            machine_add_edge(generator->fn, EDGES_LINEAR, i, 1 + random_below(generator, count - 1),
                             1 / (float)(extra + 1));
    }
}

static void fill_block(Generator *generator, uint32_t block, uint32_t changing_count)
{
    MachineFunction *fn = generator->fn;
    for (uint32_t variable = 0; variable < generator->variable_count; variable++) {
        if (block && variable >= changing_count) {
            generator->current[block][variable] = generator->current[0][variable];
            continue;
        }
        MachineOperand def = def_operand(generator->current[block][variable] = new_value(generator, variable));
        if (block)
            machine_append(fn, block, MACHINE_PHI, 0, NULL, 1 + fn->blocks.at[block].predecessors[EDGES_LINEAR].count)
                ->operands[0] = def;
        else
            machine_emit(fn, block, COMPUTE, 0, def);
    }
    for (uint32_t i = random_below(generator, 12); i > 0; i--)
        add_instruction(generator, block);

    uint32_t successor_count = fn->blocks.at[block].successors[EDGES_LINEAR].count;
    if (successor_count == 1)
        machine_append(fn, block, MACHINE_JUMP, 0, NULL, 0);
    else
        machine_emit(fn, block, successor_count ? BRANCH : RETURN, 0, random_use(generator, block, SCALARS, 1));
}

static void generate(Generator *generator, uint64_t seed)
{
    *generator = (Generator){.state = seed};
    generator->arena = arena_make(&generator->pool);
    describe_registers(generator, 5 + random_below(generator, 8));
    MachineFunction *fn = generator->fn = machine_function_create(&generator->arena, &generator->registers);
    generator->variable_count = 9 + random_below(generator, VARIABLES - 8);
    uint32_t changing_count = random_below(generator, generator->variable_count + 1);

    fn->calls_setjmp = random_below(generator, 16) == 0;
    add_blocks(generator, 1 + random_below(generator, MAX_BLOCKS));
    for (uint32_t block = 0; block < fn->blocks.count; block++)
        fill_block(generator, block, changing_count);
    for (uint32_t block = 1; block < fn->blocks.count; block++) {
        const MachineEdgeArray *predecessors = &fn->blocks.at[block].predecessors[EDGES_LINEAR];
        for (uint32_t variable = 0; variable < changing_count; variable++) {
            for (uint32_t i = 0; i < predecessors->count; i++) {
                uint32_t from = predecessors->at[i].block;
                fn->blocks.at[block].instructions.at[variable].operands[1 + i] =
                    phi_operand(generator->current[from][variable], from);
            }
        }
    }
    if (random_below(generator, 4))
        remove_dead_instructions(fn);
}

static void random_functions_pass_the_checker(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 1500; seed++) {
        Generator generator;
        SourceLoc failure;
        generate(&generator, seed);
        AllocationChecker *checker = record_before_allocation(&generator.arena, generator.fn);
        const char *fault =
            allocate_registers(generator.fn, &failure) ? find_allocation_fault(checker) : "out of registers";
        if (fault)
            fail_msg("seed %u: %s", (unsigned)seed, fault);
        place_blocks(generator.fn);
        assert_int_equal(generator.fn->layout.at[0], 0);
        pool_release(&generator.pool);
    }
}

static void the_checker_finds_a_misdirected_use(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 50; seed++) {
        Generator generator;
        SourceLoc failure;
        generate(&generator, seed);
        MachineFunction *fn = generator.fn;
        uint32_t last = fn->blocks.count - 1;
        VirtualRegister value = machine_add_value(fn, SCALARS, 1, 8);
        array_last(&fn->blocks.at[last].instructions).opcode = COMPUTE;
        machine_emit(fn, last, COMPUTE, 0, def_operand(value));
        MachineOperand *use = machine_emit(fn, last, RETURN, 0, use_operand(value))->operands;

        AllocationChecker *checker = record_before_allocation(&generator.arena, fn);
        assert_true(allocate_registers(fn, &failure));
        use->reg = use->reg ? 0 : 1;
        assert_non_null(find_allocation_fault(checker));
        pool_release(&generator.pool);
    }
}

/* A value that a call pushes out of its register, and is then read as `size` bytes. Returns that read. */
static MachineOperand *read_after_a_call(Generator *generator, uint32_t size)
{
    *generator = (Generator){0};
    generator->arena = arena_make(&generator->pool);
    describe_registers(generator, 4);
    MachineFunction *fn = generator->fn = machine_function_create(&generator->arena, &generator->registers);
    uint32_t block = machine_add_block(fn, 1);
    VirtualRegister value = machine_add_value(fn, SCALARS, 1, 8);
    machine_emit(fn, block, COMPUTE, 0, def_operand(value));
    machine_append(fn, block, CALL, 0, NULL, 0)->clobbers = &generator->clobbers;
    return machine_emit(fn, block, RETURN, 0, foldable(use_operand(value), size))->operands;
}

static void a_slot_is_not_read_beyond_its_value(void **state)
{
    Generator generator;
    SourceLoc failure;
    (void)state;

    MachineOperand *use = read_after_a_call(&generator, 16);
    assert_true(allocate_registers_checked(generator.fn, &failure));
    assert_int_equal(use->kind, OPERAND_REGISTER);
    pool_release(&generator.pool);

    /* The checker notices if the allocator is told less than the truth. */
    use = read_after_a_call(&generator, 16);
    AllocationChecker *checker = record_before_allocation(&generator.arena, generator.fn);
    use->folded_size = 8;
    assert_true(allocate_registers(generator.fn, &failure));
    assert_int_equal(use->kind, OPERAND_SLOT);
    assert_non_null(find_allocation_fault(checker));
    pool_release(&generator.pool);
}

static uint32_t count_moves(const MachineBlock *block)
{
    uint32_t count = 0;
    for_each_instruction (block, instruction)
        count += instruction->opcode == MACHINE_MOVE;
    return count;
}

/* Four values live through a loop whose cold side calls; only one register survives a call. */
static void spills_stay_on_the_cold_path(void **state)
{
    enum { ENTRY, HEADER, COLD, LATCH, EXIT, COUNT = 4 };
    Generator generator = {0};
    SourceLoc failure;
    VirtualRegister start[COUNT], carried[COUNT], next[COUNT];
    (void)state;

    generator.arena = arena_make(&generator.pool);
    describe_registers(&generator, 5);
    MachineFunction *fn = machine_function_create(&generator.arena, &generator.registers);
    static const float frequencies[] = {1, 100, 0.5F, 100, 1};
    for (uint32_t i = 0; i < COUNT_OF(frequencies); i++)
        machine_add_block(fn, frequencies[i]);
    machine_add_edge(fn, EDGES_LINEAR, ENTRY, HEADER, 1);
    machine_add_edge(fn, EDGES_LINEAR, HEADER, COLD, 0.005F);
    machine_add_edge(fn, EDGES_LINEAR, HEADER, LATCH, 0.995F);
    machine_add_edge(fn, EDGES_LINEAR, COLD, LATCH, 1);
    machine_add_edge(fn, EDGES_LINEAR, LATCH, HEADER, 0.99F);
    machine_add_edge(fn, EDGES_LINEAR, LATCH, EXIT, 0.01F);
    for (uint32_t i = 0; i < COUNT; i++) {
        start[i] = machine_add_value(fn, SCALARS, 1, 8);
        carried[i] = machine_add_value(fn, SCALARS, 1, 8);
        next[i] = machine_add_value(fn, SCALARS, 1, 8);
        machine_emit(fn, ENTRY, COMPUTE, 0, def_operand(start[i]));
        machine_emit(fn, HEADER, MACHINE_PHI, 0, def_operand(carried[i]), phi_operand(start[i], ENTRY),
                     phi_operand(next[i], LATCH));
        machine_emit(fn, LATCH, COMPUTE, 0, tied_def_operand(next[i], 1), use_operand(carried[i]));
    }
    machine_append(fn, COLD, CALL, 0, NULL, 0)->clobbers = &generator.clobbers;
    static const uint16_t terminators[] = {MACHINE_JUMP, BRANCH, MACHINE_JUMP, BRANCH, RETURN};
    for (uint32_t i = 0; i < COUNT_OF(terminators); i++)
        machine_append(fn, i, terminators[i], 0, NULL, 0);

    assert_true(allocate_registers_checked(fn, &failure));
    assert_int_equal(fn->blocks.count, COUNT_OF(frequencies));
    assert_int_equal(count_moves(&fn->blocks.at[HEADER]) + count_moves(&fn->blocks.at[LATCH]), 0);
    assert_int_equal(count_moves(&fn->blocks.at[COLD]), 2 * (COUNT - 1));
    pool_release(&generator.pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_functions_pass_the_checker),
        cmocka_unit_test(the_checker_finds_a_misdirected_use),
        cmocka_unit_test(a_slot_is_not_read_beyond_its_value),
        cmocka_unit_test(spills_stay_on_the_cold_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
