/* How GPU code gets the bundled library. lib/libc/libc.h has the other side of these conventions. */
#ifndef HEDDLE_COMPILE_GPU_LIBRARY_H
#define HEDDLE_COMPILE_GPU_LIBRARY_H

#include "compile/job.h"

/* ---- gpu_library.c ---- */

/* Under which name the library has what a target region declares, or null. */
const char *library_name_in_region(StoredImage *library, Arena *arena, const Global *global);
/* Whether such a name is of the C library, apart from math and what is a pure function of strings. */
bool stands_in_for_libc(const char *name);
/* Links the declaration if it is one of the functions that call their argument, such as qsort. */
void link_if_calling_back(StoredImage *library, Arena *arena, Global *declaration);

/* Whether NVIDIA's driver has it. */
bool is_supplied_by_driver(const Module *module, const Global *global);
/* These say whether they linked anything. The second is for what depends on the whole module, so it comes once the
 * first has nothing to add. */
bool link_declarations(Job *job);
bool link_dependent_declarations(Job *job);

/* Defines the variables of abi/kernel_services.h that the module uses. */
void define_service_variables(Module *module);

/* ---- gpu_print.c ---- */

/* Before printf is linked: leaves the formatting to the host where the program cannot tell. */
void leave_formatting_to_host(Module *module);

/* Before the library is linked: lets estimating instructions do for the calls of <math.h> that allow it. */
void choose_gpu_math(Module *module);

#endif
