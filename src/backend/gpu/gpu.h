/* Passes that bring a GPU's module down to what its back ends select. */
#ifndef HEDDLE_BACKEND_GPU_GPU_H
#define HEDDLE_BACKEND_GPU_GPU_H

#include "backend/legalize/rules.h"

/* NVPTX: where a kernel's by-value aggregate lies. On AMDGPU that is SPACE_CONSTANT. */
enum { SPACE_KERNEL_PARAM = 6 };

/* ---- Before optimization ---- */

/* Answers what depends on the device, drops the lane markers, and turns 128-bit division and conversions into calls. */
void specialize_for_gpu(Function *fn);
/* Variadic arguments travel in a buffer, whose address is one more parameter. Leaves no OP_VA_START or OP_VA_ARG. */
void expand_variadics(Module *module);
/* A kernel's by-value parameter becomes a pointer to read-only argument memory, from which it is copied. */
void copy_kernel_aggregates(Function *fn);

/* ---- After it, in this order. Each returns whether it changed the function ---- */

/* Leaves only PASS_DIRECT parameters, kernels' aside, and no i128 ones. Small aggregates travel as several parameters
 * or results; large ones by generic address, copied by the caller. */
bool apply_gpu_convention(Function *fn);
/* Removes a kernel's copy of a by-value parameter, if it only reads it. */
bool read_arguments_in_place(Function *fn);
/* Leaves no OP_MEMCPY, OP_MEMMOVE or OP_MEMSET. */
bool expand_bulk_memory(Function *fn);
/* Leaves no masked access, gather, scatter, or atomic on a vector. */
bool expand_vector_memory(Function *fn);
/* Turns arithmetic on vectors of halves into intrinsics on pairs. */
bool pack_halves(Function *fn);
/* Sets FLAG_INVARIANT on a kernel's loads through restrict arguments that it never writes through. */
bool mark_read_only_loads(Function *fn);
/* Leaves no i128, and vectors only in parameters, constants, loads, stores, calls, intrinsics, returns, and OP_EXTRACT
 * and OP_INSERT of a constant lane. */
bool split_wide_values(Function *fn);
/* Accesses memory through a specific address space wherever that is known. Slots, variables and kernel parameters keep
 * their generic type, and are reached through an OP_SPACE_CAST. No atomic on known private memory is left. */
bool infer_address_spaces(Function *fn);
/* Makes each atomic through a generic pointer test for private memory. Needed only if the module may meet any. */
bool guard_private_atomics(Function *fn);
bool has_private_memory(const Module *module);

/* ---- For kernels on the CPU (on_cpu.c), in this order ---- */

/* Leaves no estimate, arithmetic on pairs of halves, or prefetch. May add calls of the bundled library. */
bool replace_gpu_instructions(Function *fn);
/* After `split_wide_values`: leaves no load or store of a vector. */
bool split_vector_accesses(Function *fn);
void round_as_gpu(Function *fn);
/* Makes plain what is atomic only for SCOPE_THREAD, and a block's fences free. */
void relax_block_atomics(Function *fn);
void guard_divisions(Function *fn);

static inline bool is_plain_load(const Function *fn, Value value)
{
    return op_of(fn, value) == OP_LOAD && access_is_plain(inst_of(fn, value)->access);
}

/* Replaces an atomic access with plain ones. */
void drop_atomicity(Function *fn, Value value);
/* Replaces an atomic update with a loop. No GPU exchanges less than a word. */
static inline void expand_atomic(Function *fn, Value atomic)
{
    Builder b = builder_before(fn, atomic);
    replace_value(fn, atomic, build_atomic_loop(&b, atomic, TYPE_I32));
}

#endif
