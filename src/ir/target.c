#include "ir/target.h"

#include "base/bits.h"

#include <string.h>

static const char *const amd_names[AMD_PROCESSOR_COUNT] = {
    [GFX90A] = "gfx90a", [GFX942] = "gfx942", [GFX1100] = "gfx1100", [GFX1200] = "gfx1200"};

/* From Volta on: earlier cards have no independent progress of lanes, and no scoped atomics. */
static const struct {
    uint32_t sm;
    const char *name;
} nvidia_names[] = {
    {70, "sm_70"}, {72, "sm_72"},   {75, "sm_75"},   {80, "sm_80"},   {86, "sm_86"},   {87, "sm_87"},   {89, "sm_89"},
    {90, "sm_90"}, {100, "sm_100"}, {103, "sm_103"}, {110, "sm_110"}, {120, "sm_120"}, {121, "sm_121"},
};

enum { DEFAULT_SM = 75 };

bool target_from_gpu_name(const char *name, Target *target)
{
    for (uint32_t i = 0; i < COUNT_OF(nvidia_names); i++) {
        if (strcmp(name, nvidia_names[i].name) == 0) {
            *target = (Target){.arch = ARCH_NVPTX, .sm = nvidia_names[i].sm};
            return true;
        }
    }
    for (uint32_t i = 0; i < AMD_PROCESSOR_COUNT; i++) {
        if (strcmp(name, amd_names[i]) == 0) {
            *target = (Target){.arch = ARCH_AMDGPU, .processor = (AmdProcessor)i};
            return true;
        }
    }
    return false;
}

static bool has_architecture(const char *triple, const char *architecture)
{
    size_t length = strcspn(triple, "-");
    return length == strlen(architecture) && memcmp(triple, architecture, length) == 0;
}

bool target_from_triple(const char *triple, Target *target)
{
    static const char *const other_conventions[] = {"windows", "mingw", "cygwin", "apple", "darwin", "gnux32", "uefi"};
    for (uint32_t i = 0; i < COUNT_OF(other_conventions); i++) {
        if (strstr(triple, other_conventions[i]))
            return false;
    }
    if (has_architecture(triple, "x86_64") || has_architecture(triple, "amd64"))
        *target = (Target){.arch = ARCH_X86_64};
    else if (has_architecture(triple, "nvptx64"))
        *target = (Target){.arch = ARCH_NVPTX, .sm = DEFAULT_SM};
    else if (has_architecture(triple, "amdgcn"))
        *target = (Target){.arch = ARCH_AMDGPU, .processor = GFX90A};
    else
        return false;
    return true;
}

const char *target_triple(Target target)
{
    static const char *const triples[] = {[ARCH_X86_64] = "x86_64-pc-linux-gnu",
                                          [ARCH_NVPTX] = "nvptx64-nvidia-cuda",
                                          [ARCH_AMDGPU] = "amdgcn-amd-amdhsa"};
    return triples[target.arch];
}

const char *target_processor_name(Target target)
{
    if (target.arch == ARCH_X86_64)
        return standard_processor_within(target.cpu.assumed);
    if (target.arch == ARCH_AMDGPU)
        return amd_names[target.processor];
    /* A card runs the code of any earlier one. */
    uint32_t i = COUNT_OF(nvidia_names) - 1;
    while (i > 0 && nvidia_names[i].sm > target.sm)
        i--;
    return nvidia_names[i].name;
}
