/* C++, CUDA and HIP sources, whose host code the system's C++ compiler compiles. Each function is false after an error.
 */
#ifndef HEDDLE_CLI_CXX_H
#define HEDDLE_CLI_CXX_H

#include "cli/driver.h"

const char *host_compiler(const Command *command);
/* It and its flags, for an input of this kind. */
StringArray host_compiler_arguments(const Command *command, const char *toolkit, InputKind kind);

typedef struct CxxSource {
    Command *command;
    Context *context;
    Input input;
    const char *own_folder;
    Buffer piped;  /* the source, if it came from the standard input */
    Buffer text;   /* preprocessed for the host */
    CSource files; /* its dependencies */
} CxxSource;

/* Fills in a source that has only its first three members. It comes before the others. */
bool preprocess_cxx(CxxSource *source);
/* The assembly of a whole object, with any device code in it. */
bool compile_cxx(CxxSource *source, Buffer *assembly);
/* The device code, as PTX that every device loads. */
bool compile_portable_code(CxxSource *source, Buffer *out);
/* Only the device code, for the first GPU that the command names; or null. */
Module *read_device_module(CxxSource *source);

#endif
