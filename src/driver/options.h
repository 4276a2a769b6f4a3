/* The table of command-line options. */
#ifndef HEDDLE_DRIVER_OPTIONS_H
#define HEDDLE_DRIVER_OPTIONS_H

#include "driver/command.h"

typedef enum {
    FORM_FLAG,     /* -c */
    FORM_TOGGLE,   /* -fwrapv, and -fno-wrapv for the opposite */
    FORM_JOINED,   /* -std=c17 */
    FORM_SEPARATE, /* -Xlinker x */
    FORM_EITHER,   /* -Ifolder or -I folder */
    FORM_BOTH,     /* -Xopenmp-target=triple x, whose value is x */
} OptionForm;

typedef struct Option Option;

/* One option as it was written. */
typedef struct Use {
    const Option *option;
    const char *text;  /* the whole first argument */
    const char *value; /* or null */
    bool is_on;        /* false for the opposite of a toggle */
} Use;

struct Option {
    const char *name;
    OptionForm form;
    void (*apply)(Command *command, Use use); /* null: accepted, and of no effect */
    size_t field;                             /* for `apply`: an offset in Command */
    int number;                               /* for `apply` */
    const char *choices;                      /* for `apply`: values in order, each followed by a space */
    const char *value_name, *help;            /* null: not listed by --help */
};

/* Finds the longest match for `text`. False if there is none. */
bool find_option(const char *text, Use *use);

void refuse_value(Command *command, Use use);
/* For a value that is a list with commas. */
void for_each_item(Command *command, Use use, void (*apply)(Command *, Use));

/* float_flags.c */
bool is_float_flag(const char *text);
/* Settles what `Command.float_flags` mean together. */
void apply_float_flags(Command *command);

/* offload_flags.c */
void add_offload_gpus(Command *command, Use use);
void set_block_shape(Command *command, Use use);
void check_offload_triples(Command *command, Use use);
/* Takes a flag that is meant for device code alone. */
void add_device_flag(Command *command, Use use);
/* Takes TRIPLES, FLAGS or TRIPLES=FLAGS. */
void add_gcc_offload_flags(Command *command, Use use);

/* cuda_flags.c */
/* Takes the one or two arguments of any option. */
void share_with_host_compiler(Command *command, const char *const *words, uint32_t count);
void add_host_compiler_flags(Command *command, Use use);
void check_assembler_hints(Command *command, Use use);
void set_cuda_architecture(Command *command, Use use);
/* Once the inputs and the target are known. */
void settle_cuda_options(Command *command);

/* ignored_flags.c */
bool is_ignored_flag(const char *text);
/* Each word ends with a space. One that ends in `=` takes any value. */
bool is_listed_flag(const char *text, const char *words);
void list_ignored_flags(Buffer *out);
/* What follows "-fno-", or null. */
const char *negated_flag_name(const char *text);

#endif
