/* A function that assumes enough for good lanes gets one version of each loop. Any other gets one for each level that
 * is not forbidden. AVX2 without FMA is not enough, since the vector math is built on FMA. Nor is a part of AVX-512. */
#include "parallel/lanes/versions.h"

LaneVersions lane_versions(const Function *fn)
{
    Cpu own = cpu_of(fn->module, fn->global);
    CpuLevel level = cpu_level_of(own.assumed);
    LaneVersions versions = {.lowest = level, .highest = level};
    Cpu widest = cpu_at_level(own, CPU_AVX512);
    bool may_gain_fma = !has_feature(own.assumed | own.forbidden, FEATURE_FMA);
    bool may_complete_avx512 = has_feature(own.assumed, FEATURE_AVX512F) && cpu_level_of(widest.assumed) > level;
    if (level > CPU_BASELINE && !may_gain_fma && !may_complete_avx512) {
        versions.cpu[level] = own;
        return versions;
    }
    versions.needs_check = true;
    versions.cpu[CPU_AVX2] = cpu_at_level(own, CPU_AVX2);
    versions.cpu[CPU_AVX512] = widest;
    versions.lowest = cpu_level_of(versions.cpu[CPU_AVX2].assumed);
    versions.highest = cpu_level_of(versions.cpu[CPU_AVX512].assumed);
    return versions;
}

const char *missing_lane_features(const Function *fn, bool has_bundled_math)
{
    LaneVersions versions = lane_versions(fn);
    if (versions.lowest == CPU_BASELINE)
        return "lanes need AVX2, which is switched off";
    if (has_bundled_math && !has_feature(versions.cpu[versions.lowest].assumed, FEATURE_FMA))
        return "vector math needs FMA, which is switched off";
    return NULL;
}
