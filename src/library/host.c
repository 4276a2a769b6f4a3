/* Running compiled code in this process. An hd_host_module is a LoadedObject. */
#include "backend/object/loader.h"
#include "compile/compile.h"
#include "heddle.h"

#include <string.h>

typedef struct GivenSymbols {
    const hd_symbol *at;
    size_t count;
} GivenSymbols;

static void *find_given(const void *context, const char *name)
{
    const GivenSymbols *given = context;
    for (size_t i = 0; i < given->count; i++) {
        if (strcmp(given->at[i].name, name) == 0)
            return given->at[i].address;
    }
    return NULL;
}

hd_status hd_host_load(const void *object, size_t size, const hd_symbol *symbols, size_t symbol_count,
                       hd_host_module **module, hd_error *error)
{
    hd_error unread;
    LoadRequest request = {.object = {object, size},
                           .support = bundled_support(),
                           .find_symbol = find_given,
                           .context = &(GivenSymbols){symbols, symbol_count},
                           .message = error ? error->message : unread.message,
                           .message_size = sizeof unread.message};
    LoadedObject *loaded;
    Escape escape = load_object(&request, &loaded);
    *module = (hd_host_module *)loaded;
    if (escape == ESCAPE_NONE)
        return HD_OK;
    return escape == ESCAPE_OUT_OF_MEMORY ? HD_OUT_OF_MEMORY : HD_ERROR;
}

void *hd_host_find(const hd_host_module *module, const char *name)
{
    return find_loaded_symbol((const LoadedObject *)module, name);
}

void hd_host_unload(hd_host_module *module)
{
    unload_object((LoadedObject *)module);
}
