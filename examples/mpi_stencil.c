/* Heat spreading over a plate whose rows are split over MPI ranks, with one device for each rank.
 *
 *     OMPI_CC=heddle mpicc -O2 -fopenmp mpi_stencil.c -o stencil && mpirun -np 2 ./stencil [SIZE [STEPS]] */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

/* A rank's rows are 1 to `rows`. The rows on either side are copies of its neighbours' edges. */
typedef struct Strip {
    int rows, width;
    int above, below; /* ranks */
} Strip;

/* The ranks on one machine take its devices in turn. */
static void choose_device(void)
{
    MPI_Comm machine;
    int local_rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_free(&machine);
    if (omp_get_num_devices() > 0)
        omp_set_default_device(local_rank % omp_get_num_devices());
}

/* Sends one row, and replaces another by what a neighbour sends. With no neighbour, that row stays as it is. */
static void pass_row(double *sent, int to, double *received, int from, int width)
{
#pragma omp target update from(sent [0:width])
    MPI_Sendrecv(sent, width, MPI_DOUBLE, to, 0, received, width, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
#pragma omp target update to(received [0:width]) if (from != MPI_PROC_NULL)
}

static void advance(Strip strip, double *now, double *next)
{
    int rows = strip.rows, width = strip.width;
    pass_row(&now[width], strip.above, &now[(rows + 1) * width], strip.below, width);
    pass_row(&now[rows * width], strip.below, &now[0], strip.above, width);
#pragma omp target teams distribute parallel for collapse(2)
    for (int row = 1; row <= rows; row++)
        for (int column = 1; column < width - 1; column++) {
            int i = row * width + column;
            next[i] = 0.25 * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width]);
        }
}

/* The left edge is held at 100 degrees, and the others at 0. */
static double simulate(Strip strip, int steps)
{
    int width = strip.width, cells = (strip.rows + 2) * width;
    double *plates = calloc(2 * (size_t)cells, sizeof *plates), heat = 0;
    if (!plates)
        MPI_Abort(MPI_COMM_WORLD, 1);
    for (int i = 0; i < 2 * cells; i += width)
        plates[i] = 100;
#pragma omp target data map(to : plates [0:2 * cells])
    {
        for (int step = 0; step < steps; step++)
            advance(strip, &plates[step % 2 * cells], &plates[(step + 1) % 2 * cells]);
        const double *last = &plates[steps % 2 * cells];
#pragma omp target teams distribute parallel for reduction(+ : heat)
        for (int i = width; i < cells - width; i++)
            heat += last[i];
    }
    free(plates);
    return heat;
}

int main(int count, char **arguments)
{
    int rank, ranks;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int size = count > 1 ? atoi(arguments[1]) : 1024, steps = count > 2 ? atoi(arguments[2]) : 1000;
    if (size < ranks || size > 16384 || steps < 0) {
        fprintf(stderr, "the size must be from %d to 16384, and the steps at least 0\n", ranks);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    choose_device();

    Strip strip = {.rows = size / ranks + (rank < size % ranks),
                   .width = size + 2,
                   .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                   .below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL};
    double heat = simulate(strip, steps), total;
    MPI_Reduce(&heat, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("total heat %.6f\n", total);
    MPI_Finalize();
    return 0;
}
