/* Reads a PTX module: its directives, variables and functions. */
#include "runtime/sim/ptx/reader.h"

#include <ctype.h>
#include <string.h>

enum { SHARED_GAP_BYTES = 4096, MAX_FRAME_BYTES = 512 << 10, MAX_NESTING = 256, WIDEST_ACCESS = 16 };

typedef struct Declaration {
    const Name *name;
    PtxType type;
    uint32_t element_bytes, alignment;
    uint64_t size; /* 0 for `[]` */
} Declaration;

static PtxSymbol *declare(PtxReader *reader, PtxSymbolKind kind, const Name *name)
{
    PtxSymbol *symbol = arena_new(&reader->scratch, PtxSymbol);
    MapValue *slot = map_slot(&reader->scratch, &reader->symbols, name->id);
    *symbol = (PtxSymbol){kind, name, .shadowed = slot->pointer, .serial = reader->symbol_count++};
    slot->pointer = symbol;
    array_push(&reader->scratch, &reader->declared, symbol);
    return symbol;
}

static void leave_scope(PtxReader *reader, uint32_t outer_count)
{
    while (reader->declared.count > outer_count) {
        const PtxSymbol *symbol = array_pop(&reader->declared);
        map_slot(&reader->scratch, &reader->symbols, symbol->name->id)->pointer = symbol->shadowed;
    }
}

static const char *keep_name(PtxReader *reader, const Name *name)
{
    return arena_copy(reader->arena, name->text, name->length + 1);
}

/* A function's variable is called `function.variable`, perhaps with a number after another dot. PTX spells a dot $2E.
 */
static const char *name_in_source(PtxReader *reader, const Name *name)
{
    static const char dot[] = "$2E";
    const char *start = name->text, *end;
    while ((end = strstr(start, dot)) && !isdigit((unsigned char)end[strlen(dot)]))
        start = end + strlen(dot);
    return arena_printf(reader->arena, "%.*s", (int)(end ? (size_t)(end - start) : strlen(start)), start);
}

/* ---- Variables ---- */

static Declaration read_declaration(PtxReader *reader)
{
    Declaration declaration = {0};
    uint32_t vector_length = 1;
    bool describes_pointee = false;
    while (reader->token.kind == PTX_TOKEN_DOTTED) {
        const char *word = ptx_advance(reader).name->text;
        if (strcmp(word, ".align") == 0) {
            uint32_t alignment = ptx_expect_count(reader);
            if (!is_power_of_two(alignment) || alignment > 1 << 16)
                ptx_refuse(reader, "an alignment of %u is not a power of two up to 65536", alignment);
            declaration.alignment = describes_pointee ? declaration.alignment : alignment;
        } else if (strcmp(word, ".v2") == 0 || strcmp(word, ".v4") == 0) {
            vector_length = (uint32_t)(word[2] - '0');
        } else if (strcmp(word, ".ptr") == 0) {
            describes_pointee = true;
        } else if (!describes_pointee && !ptx_type_named(word, &declaration.type)) {
            ptx_refuse(reader, "'%s' is not supported in a declaration", word);
        }
    }
    if (!declaration.type.lane.bits)
        ptx_refuse_token(reader, "a type");
    declaration.element_bytes = max_u32(1, ptx_type_bits(declaration.type) / 8);
    declaration.size = (uint64_t)declaration.element_bytes * vector_length;
    declaration.alignment = max_u32(declaration.alignment, (uint32_t)declaration.size);
    declaration.name = ptx_expect_kind(reader, PTX_TOKEN_WORD, "a name").name;
    while (ptx_accept(reader, "[")) {
        uint64_t length = ptx_at(reader, "]") ? 0 : ptx_expect_kind(reader, PTX_TOKEN_INTEGER, "a length").bits;
        if (__builtin_mul_overflow(declaration.size, length, &declaration.size) || declaration.size >> 40)
            ptx_refuse(reader, "'%s' is too large", declaration.name->text);
        ptx_expect(reader, "]");
    }
    return declaration;
}

/* A number, `name+8`, `generic(name)+8`, or one byte of those, as in `0xff00(name)`. */
static uint64_t read_initial_value(PtxReader *reader, LaneType type)
{
    uint64_t byte_mask = 0;
    if (reader->token.kind != PTX_TOKEN_WORD) {
        byte_mask = ptx_read_literal(reader, type);
        if (!ptx_accept(reader, "("))
            return byte_mask;
    }
    bool is_generic = ptx_accept(reader, "generic") && ptx_accept(reader, "(");
    const PtxSymbol *symbol = ptx_expect_symbol(reader);
    if (is_generic)
        ptx_expect(reader, ")");
    uint64_t address = symbol->address + ptx_read_offset(reader);
    if (is_generic && symbol->kind == PTX_SYMBOL_SHARED)
        address += SHARED_WINDOW;
    if (!byte_mask)
        return address;
    ptx_expect(reader, ")");
    return (address & byte_mask) >> trailing_zeros(byte_mask);
}

static Buffer read_initializer(PtxReader *reader, const Declaration *declaration)
{
    Buffer bytes = buffer_make(&reader->scratch);
    uint32_t depth = 0;
    do {
        while (ptx_accept(reader, "{"))
            depth++;
        uint64_t value = read_initial_value(reader, declaration->type.lane);
        buffer_append(&bytes, &value, declaration->element_bytes);
        while (depth && ptx_accept(reader, "}"))
            depth--;
    } while (depth && ptx_accept(reader, ","));
    if (depth)
        ptx_refuse_token(reader, "'}'");
    return bytes;
}

static void read_global(PtxReader *reader, bool is_external, bool is_constant)
{
    Declaration declaration = read_declaration(reader);
    Buffer initial = ptx_accept(reader, "=") ? read_initializer(reader, &declaration) : (Buffer){0};
    uint64_t size = declaration.size ? declaration.size : initial.size;
    PtxSymbol *symbol = ptx_find_symbol(reader, declaration.name);
    if (initial.size > size)
        ptx_refuse(reader, "'%s' has too many initial values", declaration.name->text);
    if (!symbol || !symbol->is_external) {
        symbol = declare(reader, PTX_SYMBOL_GLOBAL, declaration.name);
        symbol->allocation = module_allocate(reader->module, size, declaration.name->text);
        symbol->address = symbol->allocation->address;
        symbol->size = size;
        array_push(reader->arena, &reader->module->globals,
                   (SimGlobal){keep_name(reader, symbol->name), symbol->address, size});
    } else if (symbol->size != size) {
        ptx_refuse(reader, "'%s' was declared with another size", declaration.name->text);
    }
    symbol->type = declaration.type;
    symbol->is_external = is_external;
    symbol->allocation->read_only_bytes = is_constant ? size : 0;
    allocation_start_zeroed(symbol->allocation);
    allocation_write(symbol->allocation, 0, initial.at, 0, initial.size);
}

static void read_shared(PtxReader *reader, bool is_external)
{
    Declaration declaration = read_declaration(reader);
    PtxSymbol *symbol = declare(reader, PTX_SYMBOL_SHARED, declaration.name);
    symbol->type = declaration.type;
    if (is_external) {
        symbol->address = PTX_DYNAMIC_SHARED_ADDRESS;
        return;
    }
    if (declaration.size > PTX_MAX_STATIC_SHARED_BYTES || reader->shared_end > PTX_DYNAMIC_SHARED_ADDRESS / 2)
        ptx_refuse(reader, "'%s' is larger than the 48 KiB of static shared memory", declaration.name->text);
    /* The first starts shared memory, as on a card. The others are aligned as declared and no better, so that code
     * which assumes more is caught. */
    symbol->address = align_up(reader->shared_end, 2 * (uint64_t)declaration.alignment);
    if (reader->program->shared.count)
        symbol->address += max_u32(declaration.alignment, 4);
    symbol->size = declaration.size;
    symbol->shared_index = reader->program->shared.count;
    reader->shared_end = (uint32_t)(symbol->address + symbol->size + SHARED_GAP_BYTES);
    array_push(reader->arena, &reader->program->shared,
               (PtxShared){name_in_source(reader, symbol->name), (uint32_t)symbol->address, (uint32_t)symbol->size});
}

static PtxSlot read_frame_variable(PtxReader *reader, PtxSymbolKind kind)
{
    Declaration declaration = read_declaration(reader);
    PtxFunction *fn = reader->function;
    PtxSymbol *symbol = declare(reader, kind, declaration.name);
    symbol->address = align_up(reader->frame_end, declaration.alignment);
    symbol->size = declaration.size;
    symbol->type = declaration.type;
    if (symbol->address + symbol->size > MAX_FRAME_BYTES)
        ptx_refuse(reader, "'%s' does not fit in the 512 KiB of a thread's local memory", symbol->name->text);
    reader->frame_end = (uint32_t)(symbol->address + symbol->size);
    /* A vector access may take in the padding that the alignment implies. */
    uint32_t padded_end = (uint32_t)align_up(reader->frame_end, min_u32(declaration.alignment, WIDEST_ACCESS));
    if (kind == PTX_SYMBOL_LOCAL) {
        reader->frame_end = padded_end;
        fn->frame_bytes = max_u32(fn->frame_bytes, padded_end);
        fn->frame_alignment = max_u32(fn->frame_alignment, declaration.alignment);
    } else {
        fn->padded_argument_bytes = max_u32(fn->padded_argument_bytes, padded_end);
    }
    return (PtxSlot){(uint32_t)symbol->address, .size = (uint32_t)symbol->size};
}

typedef struct RegisterType {
    PtxType element;
    uint32_t vector_length;
} RegisterType;

static RegisterType read_register_type(PtxReader *reader)
{
    RegisterType type = {0};
    if (ptx_at(reader, ".v2") || ptx_at(reader, ".v4")) {
        type.vector_length = (uint32_t)(ptx_advance(reader).name->text[2] - '0');
        reader->has_vector_registers = true;
    }
    if (!ptx_type_named(reader->token.name->text, &type.element))
        ptx_refuse_token(reader, "a scalar type");
    ptx_advance(reader);
    return type;
}

/* Stays at the name. */
static PtxSymbol *declare_register(PtxReader *reader, RegisterType type)
{
    if (reader->token.kind != PTX_TOKEN_WORD)
        ptx_refuse_token(reader, "a name");
    PtxSymbol *symbol = declare(reader, PTX_SYMBOL_REGISTER, reader->token.name);
    symbol->type = type.element;
    symbol->vector_length = type.vector_length;
    return symbol;
}

static void read_registers(PtxReader *reader)
{
    RegisterType type = read_register_type(reader);
    do {
        PtxSymbol *symbol = declare_register(reader, type);
        ptx_advance(reader);
        if (ptx_accept(reader, "<")) {
            symbol->numbered = ptx_expect_count(reader);
            ptx_expect(reader, ">");
        }
    } while (ptx_accept(reader, ","));
}

/* ---- Function bodies ---- */

static void skip_past(PtxReader *reader, const char *spelling)
{
    while (!ptx_at(reader, spelling) && reader->token.kind != PTX_TOKEN_END)
        ptx_advance(reader);
    ptx_expect(reader, spelling);
}

static void read_location(PtxReader *reader, uint32_t line)
{
    uint32_t file = ptx_expect_count(reader);
    reader->pattern.site.line = ptx_expect_count(reader);
    reader->pattern.site.column = ptx_expect_count(reader);
    array_push(&reader->scratch, &reader->file_uses,
               (PtxFileUse){reader->function, reader->function->code.count, file});
    ptx_skip_line(reader, line);
}

static void read_labelled(PtxReader *reader, const Name *name)
{
    if (ptx_accept(reader, ".callprototype") || ptx_accept(reader, ".calltargets")) {
        skip_past(reader, ";");
    } else if (ptx_accept(reader, ".branchtargets")) {
        IndexArray *targets = declare(reader, PTX_SYMBOL_TARGETS, name)->targets =
            arena_new(&reader->scratch, IndexArray);
        do {
            uint32_t label = ptx_label_number(reader, ptx_expect_kind(reader, PTX_TOKEN_WORD, "a label").name);
            array_push(&reader->scratch, targets, label);
        } while (ptx_accept(reader, ","));
        ptx_expect(reader, ";");
    } else {
        uint32_t label = ptx_label_number(reader, name);
        if (reader->labels.at[label].instruction != UINT32_MAX)
            ptx_refuse(reader, "the label '%s' is defined twice", name->text);
        reader->labels.at[label].instruction = reader->function->code.count;
        array_push(&reader->scratch, &reader->labels_in_scope, label);
    }
}

static void start_instruction(PtxReader *reader)
{
    Site site = reader->pattern.site;
    site.place = reader->token.line;
    reader->pattern = (PtxInstruction){.is_counted = true,
                                       .guard = PTX_ALL_ONES,
                                       .second_result = PTX_SINK,
                                       .sources = {PTX_ZERO, PTX_ZERO, PTX_ZERO, PTX_ZERO},
                                       .site = site};
}

static void read_statement(PtxReader *reader)
{
    start_instruction(reader);
    if (ptx_accept(reader, "@")) {
        reader->mnemonic = "@";
        reader->pattern.guard_negated = ptx_accept(reader, "!");
        reader->pattern.guard = ptx_read_result(reader, PTX_FLAG);
    }
    const Name *word = ptx_expect_kind(reader, PTX_TOKEN_WORD, "an instruction").name;
    if (ptx_accept(reader, ":"))
        read_labelled(reader, word);
    else
        ptx_read_instruction(reader, word);
}

static void read_local_directive(PtxReader *reader)
{
    uint32_t line = reader->token.line;
    if (ptx_accept(reader, ".loc")) {
        read_location(reader, line);
        return;
    }
    if (ptx_accept(reader, ".reg"))
        read_registers(reader);
    else if (ptx_accept(reader, ".local") || ptx_accept(reader, ".param"))
        read_frame_variable(reader, PTX_SYMBOL_LOCAL);
    else if (ptx_accept(reader, ".shared"))
        read_shared(reader, false);
    else if (ptx_at(reader, ".global") || ptx_at(reader, ".const"))
        read_global(reader, false, ptx_advance(reader).name->text[1] == 'c');
    else if (ptx_accept(reader, ".pragma"))
        ptx_expect_kind(reader, PTX_TOKEN_STRING, "a string");
    else
        ptx_refuse(reader, "the directive '%s' is not supported in a function", reader->token.name->text);
    ptx_expect(reader, ";");
}

static void read_block(PtxReader *reader, uint32_t depth)
{
    uint32_t outer_count = reader->declared.count, outer_frame_end = reader->frame_end;
    uint32_t outer_labels = reader->labels_in_scope.count;
    if (depth > MAX_NESTING)
        ptx_refuse(reader, "braces are nested too deeply");
    ptx_expect(reader, "{");
    while (!ptx_accept(reader, "}")) {
        if (ptx_at(reader, "{"))
            read_block(reader, depth + 1);
        else if (reader->token.kind == PTX_TOKEN_DOTTED)
            read_local_directive(reader);
        else
            read_statement(reader);
    }
    leave_scope(reader, outer_count);
    reader->frame_end = outer_frame_end;
    while (reader->labels_in_scope.count > outer_labels) {
        const Name *label = reader->labels.at[array_pop(&reader->labels_in_scope)].name;
        map_slot(&reader->scratch, &reader->label_numbers, label->id)->number = 0;
    }
}

static uint32_t resolve_label(PtxReader *reader, uint32_t number)
{
    const PtxLabel *label = &reader->labels.at[number];
    if (label->instruction == UINT32_MAX)
        ptx_refuse(reader, "the label '%s' is not defined in '%s'", label->name->text, reader->function->name);
    return label->instruction;
}

static void read_body(PtxReader *reader)
{
    PtxFunction *fn = reader->function;
    reader->label_numbers = (Map){0};
    reader->labels.count = 0;
    reader->pattern.site = (Site){0};
    read_block(reader, 0);
    start_instruction(reader);
    ptx_emit(reader, PTX_RETURN, PTX_SINK);

    for (PtxInstruction *instruction = fn->code.at; instruction < fn->code.at + fn->code.count; instruction++) {
        if (instruction->kind == PTX_BRANCH)
            instruction->target = resolve_label(reader, instruction->target);
        if (instruction->kind == PTX_BRANCH_INDEXED) {
            const IndexArray *labels = instruction->targets;
            instruction->targets = arena_new(reader->arena, IndexArray);
            for (uint32_t i = 0; i < labels->count; i++)
                array_push(reader->arena, instruction->targets, resolve_label(reader, labels->at[i]));
        }
    }
    ptx_analyze_function(fn, reader->arena, &reader->scratch);
    reader->program->all_frames_bytes += fn->frame_bytes + 2 * fn->frame_alignment;
}

/* ---- Functions ---- */

static void add_kernel(PtxReader *reader, PtxFunction *fn, uint32_t max_threads)
{
    KernelParameter *parameters = arena_zeroed(reader->arena, KernelParameter, fn->parameters.count);
    for (uint32_t i = 0; i < fn->parameters.count; i++)
        parameters[i] = (KernelParameter){fn->parameters.at[i].offset, fn->parameters.at[i].size};
    array_push(reader->arena, &reader->module->kernels,
               (SimKernel){fn->name, reader->module, reader->frame_end, .max_threads = max_threads, .code = fn,
                           .parameter_count = fn->parameters.count, .parameters = parameters});
}

static void read_parameters(PtxReader *reader, PtxSlots *slots)
{
    if (!ptx_accept(reader, "(") || ptx_accept(reader, ")"))
        return;
    do {
        if (!reader->function->is_kernel && ptx_accept(reader, ".reg")) {
            declare_register(reader, read_register_type(reader));
            ptx_read_register_slots(reader, slots);
            continue;
        }
        ptx_expect(reader, ".param");
        PtxSlot slot =
            read_frame_variable(reader, reader->function->is_kernel ? PTX_SYMBOL_ARGUMENT : PTX_SYMBOL_LOCAL);
        array_push(reader->arena, slots, slot);
    } while (ptx_accept(reader, ","));
    ptx_expect(reader, ")");
}

/* Returns the most threads that a block may have. */
static uint32_t read_function_attributes(PtxReader *reader)
{
    uint64_t max_threads = SIM_MAX_THREADS;
    for (;;) {
        if (ptx_accept(reader, ".maxntid") || ptx_accept(reader, ".reqntid")) {
            max_threads = 1;
            do
                max_threads = min_u64(max_threads * ptx_expect_count(reader), SIM_MAX_THREADS);
            while (ptx_accept(reader, ","));
        } else if (ptx_accept(reader, ".minnctapersm") || ptx_accept(reader, ".maxnreg")) {
            ptx_expect_count(reader);
        } else if (!ptx_accept(reader, ".noreturn")) {
            return (uint32_t)max_threads;
        }
    }
}

static PtxSymbol *function_named(PtxReader *reader, const Name *name)
{
    PtxSymbol *symbol = ptx_find_symbol(reader, name);
    if (symbol && symbol->kind == PTX_SYMBOL_FUNCTION)
        return symbol;
    PtxProgram *program = reader->program;
    symbol = declare(reader, PTX_SYMBOL_FUNCTION, name);
    symbol->address = program->code_address + (uint64_t)program->functions.count * PTX_FUNCTION_SPACING;
    symbol->function = arena_new(reader->arena, PtxFunction);
    *symbol->function = (PtxFunction){keep_name(reader, name), .index = program->functions.count};
    array_push(reader->arena, &program->functions, symbol->function);
    return symbol;
}

static void read_function(PtxReader *reader, bool is_kernel)
{
    /* The results come before the name, which belongs to the outer scope: look ahead for it. */
    PtxToken token = reader->token;
    const char *next = reader->next;
    if (ptx_at(reader, "("))
        skip_past(reader, ")");
    PtxSymbol *symbol = function_named(reader, ptx_expect_kind(reader, PTX_TOKEN_WORD, "a function's name").name);
    reader->token = token;
    reader->next = next;
    reader->line = token.line;

    PtxFunction *fn = symbol->function;
    PtxFunction header = {fn->name, fn->index, is_kernel, .frame_alignment = 16, .register_count = PTX_FIRST_DECLARED};
    uint32_t outer_count = reader->declared.count;
    reader->function = &header;
    reader->registers = (Map){0};
    reader->frame_end = 0;
    read_parameters(reader, &header.results);
    ptx_advance(reader);
    read_parameters(reader, &header.parameters);
    uint32_t max_threads = read_function_attributes(reader);
    if (!fn->code.count) {
        *fn = header;
        fn->service = ptx_find_service(fn->name, fn->parameters.count);
        symbol->is_external = !fn->service;
    }
    reader->function = fn;
    if (!ptx_accept(reader, ";")) {
        if (fn->code.count)
            ptx_refuse(reader, "'%s' is defined twice", fn->name);
        symbol->is_external = false;
        fn->service = NULL;
        if (is_kernel) {
            add_kernel(reader, fn, max_threads);
            reader->frame_end = 0;
        }
        read_body(reader);
        if (is_kernel)
            array_last(&reader->module->kernels).frame_bytes = fn->frame_bytes + fn->frame_alignment;
    }
    leave_scope(reader, outer_count);
}

/* ---- The module ---- */

static void read_header(PtxReader *reader)
{
    ptx_expect(reader, ".version");
    ptx_expect_kind(reader, PTX_TOKEN_FLOAT64, "a version");
    ptx_expect(reader, ".target");
    do {
        const char *target = reader->token.name->text;
        if (strncmp(target, "sm_", 3) == 0 && strverscmp(target, "sm_91") >= 0)
            ptx_refuse(reader, "the target %s is newer than the device, sm_90", target);
        ptx_expect_kind(reader, PTX_TOKEN_WORD, "a target");
    } while (ptx_accept(reader, ","));
    ptx_expect(reader, ".address_size");
    ptx_expect(reader, "64");
}

static void read_file_name(PtxReader *reader, uint32_t line)
{
    uint32_t number = ptx_expect_count(reader);
    const Name *path = ptx_expect_kind(reader, PTX_TOKEN_STRING, "a file's name").name;
    map_slot(&reader->scratch, &reader->files, number)->pointer = (void *)keep_name(reader, path);
    ptx_skip_line(reader, line);
}

static void read_module_directive(PtxReader *reader)
{
    uint32_t line = reader->token.line;
    bool is_external = ptx_at(reader, ".extern");
    if (is_external || ptx_at(reader, ".visible") || ptx_at(reader, ".weak") || ptx_at(reader, ".common"))
        ptx_advance(reader);

    if (ptx_at(reader, ".entry") || ptx_at(reader, ".func")) {
        read_function(reader, ptx_advance(reader).name->text[1] == 'e');
    } else if (ptx_at(reader, ".global") || ptx_at(reader, ".const")) {
        read_global(reader, is_external, ptx_advance(reader).name->text[1] == 'c');
        ptx_expect(reader, ";");
    } else if (ptx_accept(reader, ".shared")) {
        read_shared(reader, is_external);
        ptx_expect(reader, ";");
    } else if (ptx_accept(reader, ".file")) {
        read_file_name(reader, line);
    } else if (ptx_accept(reader, ".section")) {
        skip_past(reader, "}");
    } else if (ptx_accept(reader, ".pragma")) {
        skip_past(reader, ";");
    } else {
        ptx_refuse_token(reader, "a variable or a function");
    }
}

static void name_files(PtxReader *reader)
{
    for (uint32_t i = 0; i < reader->file_uses.count; i++) {
        const PtxFileUse *use = &reader->file_uses.at[i];
        bool is_last = i + 1 == reader->file_uses.count || use[1].function != use->function;
        const char *file = map_get(&reader->files, use->file).pointer;
        for (uint32_t k = use->first_instruction; k < (is_last ? use->function->code.count : use[1].first_instruction);
             k++) {
            Site *site = &use->function->code.at[k].site;
            site->file = site->line ? file : NULL;
        }
    }
}

void ptx_load(SimModule *module, Bytes text)
{
    PtxProgram *program = module->code = arena_new(&module->arena, PtxProgram);
    program->code_address = CODE_WINDOW + ((uint64_t)(module->sim->modules_loaded & 0xffff) << 24);
    PtxReader reader = {
        module, program, &module->arena, arena_make(&module->pool), .line = 1, .shared_end = PTX_FIRST_SHARED_ADDRESS};
    reader.names.arena = &reader.scratch;
    Buffer terminated = buffer_make(&reader.scratch);
    buffer_append(&terminated, text.at, text.size);
    reader.next = buffer_string(&terminated);
    if (strncmp(reader.next, "\xef\xbb\xbf", 3) == 0)
        reader.next += 3;
    ptx_constant(&reader, 0);
    ptx_constant(&reader, UINT64_MAX);

    ptx_advance(&reader);
    read_header(&reader);
    while (reader.token.kind != PTX_TOKEN_END)
        read_module_directive(&reader);
    for (uint32_t i = 0; i < reader.declared.count; i++) {
        if (reader.declared.at[i]->is_external && reader.declared.at[i]->is_used)
            module_refuse(module, "the PTX uses '%s', which nothing defines", reader.declared.at[i]->name->text);
    }
    name_files(&reader);
    ptx_measure_shared_memory(module, &reader.scratch);
    arena_release(&reader.scratch);
}
