/* Makes a kernel of one target region. The module holds that region, and only the code that it reaches. */
#ifndef HEDDLE_PARALLEL_OMP_GPU_H
#define HEDDLE_PARALLEL_OMP_GPU_H

#include "abi/omp.h"
#include "abi/omp_device.h"
#include "ir/ir.h"
#include "parallel/omp/gpu_sizes.h"

/* What a launch must know of a kernel. */
typedef struct KernelTraits {
    KernelMode mode;
    HeddleFit fit; /* what its code assumes */
    bool has_teams;
    bool has_team_code;      /* it is plain, but its threads also run serial code around their regions */
    uint32_t region_threads; /* that those regions ask for; or 0 */
    bool has_environment, uses_heap;
    bool has_own_locks; /* which keep out no other kernel */
    bool calls_by_pointer;
    SizeTerms sizes;
} KernelTraits;

/* The names of the variables and functions whose addresses the environment holds, in order. */
typedef StringArray Bindings;

#define DEVICE_ROUTINE_PREFIX "__heddle_device_"

/* ---- omp/gpu_calls.c. The steps are in the order in which they run. ---- */

/* Answers the questions about which machine this is, and drops the code that the answers rule out. */
void omp_specialize(Module *module);
/* Whether the module has a call through a pointer. */
bool omp_calls_by_pointer(const Module *module);
/* A function's address is the host's on every device, so such a call compares it with that of each function that
 * could be meant, and calls that one directly. */
void omp_resolve_pointer_calls(Module *module, Global **candidates, uint32_t count);
/* Makes the uses of each variable that is only declared, and of each function's address, read the environment. */
Bindings omp_bind_symbols(Module *module, bool (*is_supplied)(void *context, const Global *global), void *context);

Global *omp_environment(Module *module);

/* ---- omp/gpu_locks.c ---- */

/* Where a lock is set and then unset on every path, makes the lanes of a wave go through in turn. */
void omp_take_turns_at_locks(Module *module);

/* ---- omp/gpu_kernel.c ---- */

/* Chooses the mode, expands the forks and adds the kernel, which takes the region's name. It leaves calls to the
 * bundled library. The kernel assumes no more of its launches than `fit`. */
KernelTraits omp_build_kernel(Global *region, HeddleFit fit);
/* Once the library is linked: defines the environment if anything uses it, and completes the traits. */
void omp_finish_kernel(Module *module, uint32_t binding_count, KernelTraits *traits);

/* ---- omp/gpu_stack.c ---- */

/* Makes a thread stop before it outgrows its stack. It leaves calls to the bundled library. */
void omp_check_stack(Module *module);

/* ---- omp/gpu_team_code.c ---- */

/* Rewrites a region with forks so that all threads can run it. False, and no change, if it is not suited. */
bool omp_share_team_code(Function *fn, uint64_t most_shared_bytes, uint32_t *threads);

/* ---- omp/gpu_globalize.c ---- */

/* Whether that operand is an address which the instruction uses, and does not hand on. */
bool omp_is_place_of_access(Opcode op, uint32_t position);
/* Moves the locals whose addresses escape to the team's stack, for the main thread. */
void omp_globalize(Function *fn, bool workers_run_it_too);

#endif
