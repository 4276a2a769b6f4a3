#include "runtime/device/cpu/machine.h"

#include "base/bits.h"
#include "base/text.h"
#include "runtime/device/backend.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Under OMP_PROC_BIND, libgomp has narrowed the program's first thread to one place before `main`. */
static void add_openmp_places(cpu_set_t *set)
{
    int (*count_places)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "omp_get_num_places");
    int (*count_members)(int) = (int (*)(int))dlsym(RTLD_DEFAULT, "omp_get_place_num_procs");
    void (*list_members)(int, int *) = (void (*)(int, int *))dlsym(RTLD_DEFAULT, "omp_get_place_proc_ids");
    for (int place = 0; count_places && count_members && list_members && place < count_places(); place++) {
        int members[CPU_SETSIZE], count = count_members(place);
        if (count > CPU_SETSIZE)
            continue;
        list_members(place, members);
        for (int i = 0; i < count; i++)
            CPU_SET((size_t)members[i], set);
    }
}

Processors find_processors(void)
{
    Processors processors = {0};
    long present = sysconf(_SC_NPROCESSORS_ONLN);
    if (sched_getaffinity(getpid(), sizeof processors.allowed, &processors.allowed) == 0) {
        add_openmp_places(&processors.allowed);
        present = CPU_COUNT(&processors.allowed);
    }
    /* As in libgomp, a setting that is no positive number is ignored. */
    const char *threads = getenv("OMP_NUM_THREADS"), *policy = getenv("OMP_WAIT_POLICY");
    long asked = threads ? strtol(threads, NULL, 10) : 0;
    processors.count = (uint32_t)min_i64(max_i64(asked > 0 ? asked : present, 1), CPU_SETSIZE);
    processors.may_spin = processors.count <= present && !(policy && strcasecmp(policy, "passive") == 0);
    return processors;
}

void place_thread(const Processors *processors, pthread_t thread)
{
    if (CPU_COUNT(&processors->allowed))
        pthread_setaffinity_np(thread, sizeof processors->allowed, &processors->allowed);
}

bool find_instructions(Cpu *cpu, DeviceError *error)
{
    static const char *const names[] = {[CPU_BASELINE] = "scalar", [CPU_AVX2] = "avx2", [CPU_AVX512] = "avx512"};
    FeatureSet present = native_features();
    const char *wanted = getenv("HEDDLE_CPU");
    *cpu = (Cpu){.assumed = present, .forbidden = ~present};
    if (!wanted || !*wanted)
        return true;
    for (CpuLevel level = CPU_BASELINE; level <= CPU_AVX512; level++) {
        if (strcmp(wanted, names[level]) != 0)
            continue;
        FeatureSet features = cpu_at_level((Cpu){0}, level).assumed;
        *cpu = (Cpu){.assumed = features, .forbidden = ~features};
        return has_features(present, features) ||
               device_fail(error, "HEDDLE_CPU=%s: this processor lacks those instructions", wanted);
    }
    return device_fail(error, "HEDDLE_CPU=%s: expected scalar, avx2 or avx512", wanted);
}

/* The instruction does nothing unless there is one. */
bool has_shadow_stack(void)
{
    uint64_t pointer = 0;
    __asm__ volatile("rdsspq %0" : "+r"(pointer));
    return pointer;
}

/* Pages that only cache files count as free. */
void measure_host_memory(size_t *free_bytes, size_t *total_bytes)
{
    static const char label[] = "MemAvailable:";
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    *free_bytes = page * (size_t)sysconf(_SC_AVPHYS_PAGES);
    *total_bytes = page * (size_t)sysconf(_SC_PHYS_PAGES);
    FILE *file = fopen("/proc/meminfo", "re");
    if (!file)
        return;
    for (char line[128]; fgets(line, sizeof line, file);) {
        if (starts_with(line, label))
            *free_bytes = min_u64(strtoull(line + strlen(label), NULL, 10) << 10, *total_bytes);
    }
    fclose(file);
}
