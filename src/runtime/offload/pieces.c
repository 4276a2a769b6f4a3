/* The pieces of device code that objects have registered, and the variables that they define on each device. */
#include "compile/offload.h"
#include "runtime/offload/jobs.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct Registration {
    const HeddlePiece *piece;
    const void *file; /* where its program or library is loaded */
    uint64_t serial;
} Registration;

/* Taken after a device's lock, never before. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Registration *registrations;
static size_t registration_count;
static atomic_uint_least64_t newest_serial;

void lock_pieces(void)
{
    pthread_mutex_lock(&lock);
}

void unlock_pieces(void)
{
    pthread_mutex_unlock(&lock);
}

void OFFLOAD_ENTRY(register)(const HeddlePiece *piece)
{
    watch_for_fork();
    Dl_info file = {0};
    dladdr(piece, &file);
    pthread_mutex_lock(&lock);
    registrations = resize_memory(registrations, (registration_count + 1) * sizeof *registrations);
    registrations[registration_count++] = (Registration){piece, file.dli_fbase, ++newest_serial};
    pthread_mutex_unlock(&lock);
}

static void unload_piece(Accelerator *accelerator, const void *context)
{
    const HeddlePiece *piece = context;
    forget_kernels(accelerator, piece);
    for (uint32_t i = 0; i < piece->symbol_count; i++) {
        Mapping *mapping = find_mapping(accelerator, piece->symbols[i].address, 0);
        if (mapping && mapping->owner == piece)
            remove_mapping(accelerator, mapping);
    }
}

void OFFLOAD_ENTRY(unregister)(const HeddlePiece *piece)
{
    pthread_mutex_lock(&lock);
    size_t kept = 0;
    for (size_t i = 0; i < registration_count; i++) {
        if (registrations[i].piece != piece)
            registrations[kept++] = registrations[i];
    }
    registration_count = kept;
    pthread_mutex_unlock(&lock);
    OFFLOAD_ENTRY(wait_for_jobs)();
    visit_open_accelerators(unload_piece, piece);
    forget_team_kernels(piece);
}

bool any_piece_requires(uint32_t requirement)
{
    bool is_required = false;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < registration_count; i++)
        is_required |= (registrations[i].piece->requirements & requirement) != 0;
    pthread_mutex_unlock(&lock);
    return is_required;
}

SymbolText symbol_text(const HeddleSymbol *symbol)
{
    SymbolText text;
    const char *suffix = strrchr(symbol->name, '.');
    size_t length = suffix ? (size_t)(suffix - symbol->name) : strlen(symbol->name);
    length = length < sizeof text.text ? length : sizeof text.text - 1;
    memcpy(text.text, symbol->name, length);
    text.text[length] = '\0';
    return text;
}

static void add_residents(Accelerator *accelerator, const HeddlePiece *piece)
{
    if (accelerator->shares_host_memory)
        return;
    if (piece->requirements & HEDDLE_REQUIRES_SHARED_MEMORY)
        fail_at(accelerator->site, "a library requires unified shared memory, but the program began without it on %s",
                accelerator->entry.name);
    for (const HeddleSymbol *symbol = piece->symbols; symbol < piece->symbols + piece->symbol_count; symbol++) {
        /* Several pieces may define one weak or common variable. */
        if (!(symbol->flags & HEDDLE_SYMBOL_RESIDENT) || !symbol->size ||
            find_mapping(accelerator, symbol->address, symbol->size))
            continue;
        Mapping *mapping = add_mapping(accelerator, symbol->address, symbol->size, symbol_text(symbol).text, 0);
        mapping->references = PERMANENT;
        mapping->owner = piece;
    }
}

/* An address of a function stays the host's. */
static void initialize_resident(Accelerator *accelerator, const HeddleSymbol *symbol, const Mapping *mapping)
{
    DeviceError error;
    if (symbol->initial)
        write_to(accelerator, mapping->copy, symbol->initial, symbol->size, mapping->text);
    else if (!device_fill_async(accelerator->device, current_queue(accelerator), mapping->copy, 0, symbol->size,
                                &error))
        fail_on_device(accelerator, &error);
    for (uint32_t i = 0; symbol->initial && i < symbol->pointer_count; i++) {
        const char *pointer;
        memcpy(&pointer, (const char *)symbol->initial + symbol->pointers[i], sizeof pointer);
        const Mapping *target = find_pointee(accelerator, pointer);
        if (target)
            write_to(accelerator, mapping->copy + symbol->pointers[i],
                     &(DeviceAddress){device_address(target, pointer)}, sizeof pointer, NULL);
    }
}

static void initialize_residents(Accelerator *accelerator, const HeddlePiece *piece)
{
    for (const HeddleSymbol *symbol = piece->symbols; symbol < piece->symbols + piece->symbol_count; symbol++) {
        const Mapping *mapping =
            symbol->flags & HEDDLE_SYMBOL_RESIDENT ? find_mapping(accelerator, symbol->address, 0) : NULL;
        if (mapping && mapping->owner == piece && mapping->begin == symbol->address)
            initialize_resident(accelerator, symbol, mapping);
    }
}

void load_new_pieces(Accelerator *accelerator)
{
    if (accelerator->newest_piece == newest_serial)
        return;
    pthread_mutex_lock(&lock);
    size_t first = registration_count;
    while (first && registrations[first - 1].serial > accelerator->newest_piece)
        first--;
    for (size_t i = first; i < registration_count; i++)
        add_residents(accelerator, registrations[i].piece);
    for (size_t i = first; i < registration_count; i++)
        initialize_residents(accelerator, registrations[i].piece);
    accelerator->newest_piece = newest_serial;
    pthread_mutex_unlock(&lock);
    forget_kernels(accelerator, NULL);
}

const HeddlePiece **list_pieces(const HeddlePiece *first, size_t *count)
{
    pthread_mutex_lock(&lock);
    const void *file = NULL;
    for (size_t i = 0; i < registration_count; i++)
        file = registrations[i].piece == first ? registrations[i].file : file;
    const HeddlePiece **pieces = resize_memory(NULL, (registration_count + 1) * sizeof(HeddlePiece *));
    pieces[0] = first;
    *count = 1;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < registration_count; i++) {
            if (registrations[i].piece != first && (registrations[i].file == file) == (round == 0))
                pieces[(*count)++] = registrations[i].piece;
        }
    }
    pthread_mutex_unlock(&lock);
    return pieces;
}

void add_images(RegionSource *source, Arena *arena, const HeddlePiece **pieces, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const HeddlePiece *piece = pieces[i];
        array_push(arena, &source->images, (Bytes){piece->image, piece->image_size});
        for (uint32_t k = 0; k < piece->symbol_count; k++) {
            if (piece->symbols[k].flags & HEDDLE_SYMBOL_FUNCTION)
                array_push(arena, &source->pointed_functions, piece->symbols[k].name);
        }
    }
}

const HeddleSymbol *find_piece_symbol(const HeddleSite *site, const HeddlePiece **pieces, size_t count,
                                      const char *name)
{
    for (size_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < pieces[i]->symbol_count; k++) {
            if (strcmp(pieces[i]->symbols[k].name, name) == 0)
                return &pieces[i]->symbols[k];
        }
    }
    fail_at(site, "the region uses '%s', which no device code defines", name);
}
