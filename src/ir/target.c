#include "ir/target.h"

#include "base/bits.h"
#include "base/buffer.h"
#include "base/text.h"

#include <string.h>

/* From Volta on: earlier cards have no independent progress of lanes, and no scoped atomics. */
static const struct {
    uint32_t sm;
    const char *name;
} nvidia_names[] = {
    {70, "sm_70"}, {72, "sm_72"},   {75, "sm_75"},   {80, "sm_80"},   {86, "sm_86"},   {87, "sm_87"},   {89, "sm_89"},
    {90, "sm_90"}, {100, "sm_100"}, {103, "sm_103"}, {110, "sm_110"}, {120, "sm_120"}, {121, "sm_121"},
};

enum { DEFAULT_SM = 75 };

/* Heddle's code objects say "any" for both features, so each setting of them is served. */
static bool is_amd_feature_list(const char *text)
{
    while (*text) {
        const char *sign = after_prefix(text, ":xnack") ? after_prefix(text, ":xnack") : after_prefix(text, ":sramecc");
        if (!sign || (*sign != '+' && *sign != '-'))
            return false;
        text = sign + 1;
    }
    return true;
}

/* Heddle uses none of the instructions that the suffixes add, to one architecture (a) or to its family (f). */
static bool is_nvidia_suffix(const char *text, uint32_t sm)
{
    return !*text || (sm >= 90 && strcmp(text, "a") == 0) || (sm >= 100 && strcmp(text, "f") == 0);
}

bool target_from_gpu_name(const char *name, Target *target)
{
    const char *number = after_prefix(name, "sm_") ? after_prefix(name, "sm_") : after_prefix(name, "compute_");
    for (uint32_t i = 0; number && i < COUNT_OF(nvidia_names); i++) {
        const char *suffix = after_prefix(number, after_prefix(nvidia_names[i].name, "sm_"));
        if (suffix && is_nvidia_suffix(suffix, nvidia_names[i].sm)) {
            *target = (Target){.arch = ARCH_NVPTX, .sm = nvidia_names[i].sm};
            return true;
        }
    }
    for (uint32_t i = 0; amd_processor(i); i++) {
        const char *features = after_prefix(name, amd_processor(i)->name);
        if (features && is_amd_feature_list(features)) {
            *target = (Target){.arch = ARCH_AMDGPU, .processor = amd_processor(i)};
            return true;
        }
    }
    return false;
}

const char *target_gpu_names(Arena *arena, Arch arch)
{
    if (arch == ARCH_AMDGPU)
        return amd_processor_names();
    Buffer names = buffer_make(arena);
    for (uint32_t i = 0; i < COUNT_OF(nvidia_names); i++)
        buffer_printf(&names, " %s", nvidia_names[i].name);
    return buffer_string(&names);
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
    if (strcmp(triple, target_triple((Target){.arch = ARCH_BLOCKS})) == 0)
        *target = (Target){.arch = ARCH_BLOCKS};
    else if (has_architecture(triple, "x86_64") || has_architecture(triple, "amd64"))
        *target = (Target){.arch = ARCH_X86_64};
    else if (has_architecture(triple, "nvptx64"))
        *target = (Target){.arch = ARCH_NVPTX, .sm = DEFAULT_SM};
    else if (has_architecture(triple, "amdgcn"))
        *target = (Target){.arch = ARCH_AMDGPU, .processor = amd_processor(0)};
    else
        return false;
    return true;
}

const char *target_triple(Target target)
{
    static const char *const triples[] = {[ARCH_X86_64] = "x86_64-pc-linux-gnu",
                                          [ARCH_NVPTX] = "nvptx64-nvidia-cuda",
                                          [ARCH_AMDGPU] = "amdgcn-amd-amdhsa",
                                          [ARCH_BLOCKS] = "x86_64-heddle-blocks"};
    return triples[target.arch];
}

const char *target_processor_name(Target target)
{
    if (target.arch == ARCH_X86_64)
        return standard_processor_within(target.cpu.assumed);
    if (target.arch == ARCH_BLOCKS)
        return "cpu";
    if (target.arch == ARCH_AMDGPU)
        return target.processor->name;
    /* A card runs the code of any earlier one. */
    uint32_t i = COUNT_OF(nvidia_names) - 1;
    while (i > 0 && nvidia_names[i].sm > target.sm)
        i--;
    return nvidia_names[i].name;
}
