/* libFuzzer's entry, which each file here defines for one reader of untrusted input. scripts/fuzz runs them. */
#ifndef HEDDLE_TESTS_FUZZ_H
#define HEDDLE_TESTS_FUZZ_H

#include "heddle.h"
#include "runtime/sim/sim.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_compile(const char *name, const uint8_t *data, size_t size, const char *const *flags)
{
    hd_program *program;
    hd_compile(&(hd_file){name, size ? (const char *)data : "", size}, 1, "x86-64", flags, &program);
    hd_program_free(program);
}

static inline void fuzz_load(const char *processor, const uint8_t *data, size_t size)
{
    SimReport report;
    Simulator *sim = sim_create(sim_processor_named(processor));
    sim_load(sim, (Bytes){data, size}, &report);
    sim_destroy(sim);
}

#endif
