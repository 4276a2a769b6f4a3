/* Loads a relocatable x86-64 object into this process. */
#ifndef HEDDLE_BACKEND_OBJECT_LOADER_H
#define HEDDLE_BACKEND_OBJECT_LOADER_H

#include "backend/object/symbol_file.h"

typedef struct LoadedObject LoadedObject;

typedef struct LoadRequest {
    Bytes object;  /* not kept */
    Bytes support; /* Heddle's support library as one object, for what a link would take from it; or empty */
    /* Is asked first for each symbol that the object does not define. It may be null, or give null. */
    void *(*find_symbol)(const void *context, const char *name);
    const void *context;
    char *message; /* gets the reason for a failure */
    size_t message_size;
    SymbolFile *symbol_file; /* if not null, gets one that lives as long as the loaded object */
} LoadRequest;

/* Also runs the object's constructors. `result` is null unless it returns ESCAPE_NONE. */
Escape load_object(const LoadRequest *request, LoadedObject **result);
/* The address of an external function or variable; or null. */
void *find_loaded_symbol(const LoadedObject *loaded, const char *name);
/* Runs the destructors first. `loaded` may be null. */
void unload_object(LoadedObject *loaded);

#endif
