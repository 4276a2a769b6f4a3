/* From -march and the -m switches to the target's features. A switch wins over -march wherever it stands. */
#include "driver/cpu_options.h"

#include <string.h>

void switch_cpu_feature(Command *command, Use use)
{
    SwitchResult result = switch_feature(&command->cpu_switches, use.value);
    if (result == SWITCH_UNSUPPORTED)
        command_error(command, "unsupported option '%s'", use.text);
    else if (result == SWITCH_UNKNOWN)
        command_error(command, "unknown argument: '%s'", use.text);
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
