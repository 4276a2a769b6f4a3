/* OpenMP in the IR, from the target-neutral calls that lowering leaves to code for one machine. */
#ifndef HEDDLE_PARALLEL_OMP_OMP_H
#define HEDDLE_PARALLEL_OMP_OMP_H

#include "ir/ir.h"

/* ---- The host. All run before any optimization, in this order, and return at once without OpenMP. ---- */

/* Takes `restrict` from each outlined region that might find another copy of the pointer. */
void omp_limit_restrict(Module *module);

/* Tells each outlined region what is known of its arguments where it is started. Only when optimizing. */
void omp_carry_facts(Module *module);

/* Copies out what target regions and `declare target` reach, and adds it to the module as stored IR, with a
 * constructor that registers it. Returns that image, which is empty if there is no device code. */
Bytes omp_embed_device_code(Module *module);

/* Makes the `nowait` constructs that stay on a device's queue finish before any code of another module can run. */
void omp_confine_queued_jobs(Module *module);

/* Leaves calls to libgomp, to the offload runtime, and to functions of the bundled library whose names start with
 * HOST_LIBRARY_PREFIX. Returns whether there are any of the last kind. */
bool omp_expand_for_host(Module *module);

#define HOST_LIBRARY_PREFIX "__heddle_host_"

#endif
