/* What the passes know of each operation that lowering calls, and of the routines of <omp.h>. */
#ifndef HEDDLE_PARALLEL_OMP_OPERATIONS_H
#define HEDDLE_PARALLEL_OMP_OPERATIONS_H

#include "ir/ir.h"

typedef enum { NOT_A_FORK, FORK_TEAMS, FORK_LEAGUE, FORK_THREADS } ForkKind;

typedef struct OmpTraits {
    ForkKind fork;
    bool starts_task;
    bool asks_of_teams;    /* for its team's number, or for how many there are */
    bool asks_of_threads;  /* a routine that does the same for threads */
    bool binds;            /* it works together with the other threads of its region */
    bool needs_no_team;    /* on the host, it is the same in a team of one as outside any */
    bool is_same_for_all;  /* a routine that cannot tell which team or thread calls it */
    bool is_own_on_host;   /* a routine that the bundled library supplies in place of libgomp's */
    bool knows_devices;    /* one that the offload runtime supplies. libgomp's would answer for its own devices */
    bool needs_libgomp;    /* an operation that does more on the host than in a kernel */
    bool needs_only_place; /* a routine whose answer follows from the launch, and the thread's place in it */
    bool asks_of_league;   /* a routine that gives the number of the team, or of teams */
    bool reads_clock;
} OmpTraits;

/* The name after the prefix, or null. */
const char *omp_operation_of(const Global *global);
bool omp_is_routine(const Global *global);

/* What is not listed has no traits. */
OmpTraits omp_traits_of(const Global *global);
OmpTraits omp_traits_of_call(const Function *fn, Value value);

#endif
