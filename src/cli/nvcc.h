/* nvcc's command line, read into the terms of Heddle's own. */
#ifndef HEDDLE_CLI_NVCC_H
#define HEDDLE_CLI_NVCC_H

#include "cli/driver.h"

/* What nvcc can be asked to make, beyond what Heddle's options say. */
typedef enum {
    GOAL_USUAL,
    GOAL_DEVICE_CODE,
    GOAL_DEVICE_LINK,
    GOAL_ARCHIVE,
    GOAL_RUN,
    GOAL_VERSION,
    GOAL_HELP,
    GOAL_REAL_GPUS,
    GOAL_VIRTUAL_GPUS,
} NvccGoal;

typedef struct NvccLine {
    Command *command;  /* takes the errors, and what Heddle has no option for */
    StringArray words; /* Heddle's options, and the inputs */
    NvccGoal goal;
    const char *language; /* of every source, or null */
    StringArray unknown;
    StringArray program_arguments;
    bool forwards_unknown, is_verbose;
    uint32_t file_depth;
} NvccLine;

void read_nvcc_arguments(NvccLine *line, StringArray arguments);
void list_nvcc_options(Buffer *out);

#endif
