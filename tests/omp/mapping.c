// What is on a device, and when it is copied.
// RUN: %check_on_every_device
#include "check.h"

static int is_present(const void *pointer)
{
    return omp_target_is_present(pointer, omp_get_default_device());
}

static void reference_counts(void)
{
    int a[4] = {1, 2, 3, 4}, seen;
#pragma omp target enter data map(to : a)
#pragma omp target enter data map(to : a)
    a[0] = 10;
#pragma omp target map(a) map(from : seen)
    seen = a[0]++;
    CHECK_EQUAL(seen, has_own_memory() ? 1 : 10);
#pragma omp target exit data map(from : a)
    CHECK_EQUAL(a[0], has_own_memory() ? 10 : 11);
#pragma omp target map(always, to : a[0 : 1])
    a[1] = a[0];
#pragma omp target exit data map(from : a)
    CHECK_EQUAL(a[1], a[0]);
    CHECK_EQUAL(is_present(a), !has_own_memory());

#pragma omp target enter data map(alloc : a)
#pragma omp target enter data map(alloc : a)
#pragma omp target exit data map(delete : a)
    CHECK_EQUAL(is_present(a), !has_own_memory());
}

typedef struct Vector {
    int length;
    double *values;
} Vector;

typedef struct Mesh {
    char name[100];
    int cells;
    Vector *field;
    double scale;
} Mesh;

static void members_and_pointers(void)
{
    double values[5] = {0, 1, 2, 3, 4};
    Vector field = {5, values};
    Mesh mesh = {.cells = 3, .field = &field, .scale = 2};
#pragma omp target map(mesh.cells, mesh.scale) map(to : mesh.field[0 : 1]) map(mesh.field->values[1 : 3])
    for (int i = 1; i <= mesh.cells; i++)
        mesh.field->values[i] *= mesh.scale;
    CHECK(values[1] == 2 && values[3] == 6 && values[4] == 4);
    CHECK(mesh.field == &field && field.values == values);

    Vector *p = &field;
#pragma omp target data map(p[0 : 1]) map(p->values[0 : p->length])
    {
#pragma omp target
        p->values[--p->length] = 40;
#pragma omp target update from(p[0 : 1])
        CHECK(p->values == values && p->length == 4);
        p->length = 5;
    }
    CHECK_EQUAL(values[4], 40);
}

static void rows_of_pointers(void)
{
    int storage[3][4] = {0}, *pointers[3] = {storage[2], storage[0], storage[1]}, **rows = pointers;
#pragma omp target enter data map(to : rows[0 : 3])
    for (int i = 0; i < 3; i++) {
#pragma omp target enter data map(to : rows[i][0 : 4])
    }
#pragma omp target teams loop
    for (int i = 0; i < 3; i++)
        rows[i][3] = i + 1;
    for (int i = 0; i < 3; i++) {
#pragma omp target exit data map(from : rows[i][0 : 4])
    }
#pragma omp target exit data map(from : rows[0 : 3])
    CHECK(rows[0] == storage[2] && storage[2][3] == 1 && storage[1][3] == 3);
}

static void iterators(int count)
{
    int first[2] = {1, 2}, second[2] = {3, 4}, *pointers[] = {first, second}, **rows = pointers;
#pragma omp target map(iterator(i = 0 : count), tofrom : rows[i][0 : 2]) nowait
    rows[0][1] += rows[1][0];
#pragma omp taskwait
    CHECK(first[1] == 5 && rows[0] == first);

    int grid[3][3] = {0};
#pragma omp target data map(to : grid)
    {
#pragma omp target
        for (int i = 0; i < 9; i++)
            grid[i / 3][i % 3] = 1;
#pragma omp target update from(iterator(i = 0 : count, long j = 2 : -1 : -2) : grid[i][j])
    }
    for (int i = 0; i < 9; i++)
        CHECK_EQUAL(grid[i / 3][i % 3], !has_own_memory() || (i < 6 && i % 3 != 1));
}

static void mappers(void)
{
#pragma omp declare mapper(Vector v) map(v, v.values[0 : v.length])
    double first[2] = {1, 2}, second[3] = {3, 4, 5};
    Vector vectors[2] = {{2, first}, {3, second}};
#pragma omp target
    vectors[0].values[1] += vectors[1].values[2];
    CHECK_EQUAL(first[1], 7);

    struct {
        int tag;
        Vector inner;
    } outer = {1, {3, second}};
#pragma omp target map(outer)
    outer.inner.values[0] += outer.tag;
    CHECK_EQUAL(second[0], 4);
}

static void defaults(void)
{
    int scalar = 1, array[1] = {1};
#pragma omp target
    scalar = array[0] = 2;
    CHECK(scalar == 1 && array[0] == 2);
#pragma omp target defaultmap(tofrom : scalar) defaultmap(firstprivate : aggregate)
    scalar = array[0] = 3;
    CHECK(scalar == 3 && array[0] == 2);
}

static void strided_updates(void)
{
    int grid[4][6] = {0};
#pragma omp target data map(to : grid)
    {
#pragma omp target
        for (int i = 0; i < 24; i++)
            grid[i / 6][i % 6] = 1;
#pragma omp target update from(grid[1 : 2 : 2][0 : 2 : 3])
    }
    for (int i = 0; i < 24; i++)
        CHECK_EQUAL(grid[i / 6][i % 6], !has_own_memory() || (i / 6 % 2 && i % 3 == 0));
}

static void device_pointers(void)
{
    int device = omp_get_default_device(), host = omp_get_initial_device(), values[4] = {1, 2, 3, 4}, *alias = values;
    int *memory = omp_target_alloc(sizeof values, device);
    CHECK_EQUAL(omp_target_memcpy(memory, values, sizeof values, 0, 0, device, host), 0);
#pragma omp target data map(from : values) use_device_ptr(alias)
#pragma omp target is_device_ptr(memory, alias)
    for (int i = 0; i < 4; i++)
        alias[i] = memory[3 - i];
    CHECK(values[0] == 4 && values[3] == 1);
    if (has_own_memory()) {
        CHECK_EQUAL(omp_target_associate_ptr(values, memory, sizeof values, 0, device), 0);
        CHECK(omp_get_mapped_ptr(&values[1], device) == memory + 1);
#pragma omp target update from(values)
        CHECK_EQUAL(values[0], 1);
        CHECK_EQUAL(omp_target_disassociate_ptr(values, device), 0);
    }
    omp_target_free(memory, device);
}

int resident[2] = {5, 6}, *into_resident = &resident[1], *attached, linked[3];
#pragma omp declare target to(resident, into_resident, attached) link(linked)

static int read_globals(void)
{
    static int calls;
    return *into_resident + attached[1] + linked[2] + 1000 * ++calls;
}

static void globals(void)
{
    int values[2] = {0, 20}, sum;
    attached = values;
    linked[2] = 300;
    for (int call = 1; call <= 2; call++) {
#pragma omp target map(to : attached[0 : 2], linked) map(from : sum)
        sum = read_globals();
        CHECK_EQUAL(sum, 1000 * call + 320 + resident[1]);
        resident[1] = 9;
#pragma omp target update to(resident)
    }
}

static void deferred_and_from_several_threads(void)
{
    int results[4][2];
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < 4; i++) {
        int *own = results[i], seed[1] = {i};
#pragma omp target enter data map(alloc : own[0 : 2]) nowait depend(out : own[0])
#pragma omp target nowait depend(inout : own[0]) firstprivate(seed) map(own[0 : 2])
        own[0] = seed[0];
        seed[0] = -1;
#pragma omp target nowait depend(inout : own[0]) map(own[0 : 2])
        own[1] = 10 * own[0];
#pragma omp target exit data map(from : own[0 : 2]) nowait depend(in : own[0])
    }
    for (int i = 0; i < 4; i++)
        CHECK_EQUAL(results[i][1], 10 * i);
}

/* A region finds a section by its base pointer, which points outside it. */
static void sections_that_start_late(void)
{
    struct {
        int unmapped[4], mapped[4];
    } parts = {0}, *whole = &parts;
    int storage[40] = {0}, *cells = storage + 10, *inside = cells + 2, *end = storage + 40;
#pragma omp target data map(cells[5 : 10]) map(end[-8 : 4]) map(parts.mapped)
#pragma omp target
    {
        cells[5] = 1;
        inside[4] = 2;
        end[-6] = 3;
        whole->mapped[1] = 4;
    }
    CHECK_EQUAL(storage[15], 1);
    CHECK_EQUAL(storage[16], 2);
    CHECK_EQUAL(storage[34], 3);
    CHECK_EQUAL(parts.mapped[1], 4);
}

static void sections_before_their_struct(void)
{
    int first[4] = {1}, second[4] = {0};
    struct {
        int count, *from, *to;
    } pair = {4, first, second};
#pragma omp target data map(pair.from[0 : 4], pair.to[0 : 4])
    for (int round = 0; round < 3; round++) {
#pragma omp target
        pair.to[0] = pair.from[0] + pair.count;
        int *older = pair.from;
        pair.from = pair.to;
        pair.to = older;
    }
    CHECK(pair.from == second);
    CHECK_EQUAL(first[0], 9);
    CHECK_EQUAL(second[0], 13);
}

static void sections_of_no_length(void)
{
    int *cells = calloc(8, sizeof *cells), *middle = cells + 5, *nowhere = NULL, absent = !has_own_memory();
#pragma omp target enter data map(to : cells[0 : 8])
#pragma omp target enter data map(to : cells[0 : 8])
#pragma omp target exit data map(delete : middle[: 0], nowhere[: 0])
    CHECK_EQUAL(is_present(cells), absent);

    /* Each counts as a reference, and copies nothing. */
#pragma omp target enter data map(to : cells[0 : 8])
    cells[5] = 1;
#pragma omp target enter data map(always, present, to : middle[: 0])
#pragma omp target update to(middle[: 0]) from(cells[: 0])
#pragma omp target data map(cells[: 0])
#pragma omp target map(always, tofrom : middle[: 0])
    *middle += 10;
#pragma omp target exit data map(release : cells[: 0])
    CHECK(is_present(cells));
#pragma omp target update from(cells[5])
    CHECK_EQUAL(cells[5], has_own_memory() ? 10 : 11);
#pragma omp target exit data map(from : cells[7 : 0])
    CHECK_EQUAL(is_present(cells), absent);

#pragma omp target enter data map(alloc : cells[: 0])
    CHECK_EQUAL(is_present(cells), absent);
    free(cells);
}

static void members_beside_sections(void)
{
    double values[4] = {0}, others[4] = {0};
    Vector vector = {4, values}, other = {3, others}, *pointer = &other;
#pragma omp target enter data map(to : pointer->length, pointer->values[0 : 4])
#pragma omp target data map(to : vector.length) map(vector.values[0 : 4])
#pragma omp target
    for (int i = 0; i < vector.length; i++)
        vector.values[i] = pointer->values[i] = i * pointer->length;
#pragma omp target exit data map(from : pointer->length, pointer->values[0 : 4])
    CHECK(vector.values == values && other.values == others);
    CHECK_EQUAL(values[3] + others[2], 15);
    CHECK_EQUAL(is_present(&other.values) + is_present(&vector.values), 2 * !has_own_memory());
}

static void constants(void)
{
    static const int table[3] = {1, 2, 3};
    int read = 0;
#pragma omp target map(tofrom : table, read)
    read = table[read + 1];
    CHECK_EQUAL(read, 2);

    const struct view {
        int *at;
    } view = {&read};
#pragma omp declare mapper(struct view v) map(v, v.at[0 : 1])
#pragma omp target
    *view.at = 5;
    CHECK_EQUAL(read, 5);
}

int main(void)
{
    reference_counts();
    members_and_pointers();
    rows_of_pointers();
    sections_that_start_late();
    sections_before_their_struct();
    sections_of_no_length();
    members_beside_sections();
    constants();
    iterators(2);
    mappers();
    defaults();
    strided_updates();
    device_pointers();
    globals();
    deferred_and_from_several_threads();
}
