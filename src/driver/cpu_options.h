/* The options that choose x86-64 features: -march, and -mFEATURE and -mno-FEATURE. */
#ifndef HEDDLE_DRIVER_CPU_OPTIONS_H
#define HEDDLE_DRIVER_CPU_OPTIONS_H

#include "driver/options.h"

/* For any -m option that has no row of its own. */
void switch_cpu_feature(Command *command, Use use);
/* Sets the target's features, once all options are read. False if the processor is unknown. */
bool choose_cpu(Command *command);

#endif
