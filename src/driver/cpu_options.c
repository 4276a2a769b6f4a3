/* From -march and the -m switches to the target's features. A switch wins over -march wherever it stands. */
#include "driver/cpu_options.h"

#include <string.h>
#include <sys/platform/x86.h>

void switch_cpu_feature(Command *command, Use use)
{
    SwitchResult result = switch_feature(&command->cpu_switches, use.value);
    if (result == SWITCH_UNSUPPORTED)
        command_error(command, "unsupported option '%s'", use.text);
    else if (result == SWITCH_UNKNOWN)
        command_error(command, "unknown argument: '%s'", use.text);
}

/* glibc's own test overflows an int at a register's last bit. */
static bool is_active(uint32_t cpuid_bit)
{
    return __x86_get_cpuid_feature_leaf(cpuid_bit / 128)->active_array[cpuid_bit / 32 % 4] >> cpuid_bit % 32 & 1;
}

static FeatureSet native_features(void)
{
    FeatureSet features = 0;
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (is_active(feature_rows[feature].cpuid_bit) && has_features(features, feature_rows[feature].implies))
            features |= feature_bit(feature);
    }
    return features;
}

bool choose_cpu(Command *command)
{
    Cpu processor = {0};
    if (command->processor && strcmp(command->processor, "native") == 0)
        processor.assumed = native_features();
    else if (command->processor && !features_of_processor(command->processor, &processor.assumed))
        return false;
    command->target.cpu = cpu_with_switches(processor, command->cpu_switches);
    return true;
}
