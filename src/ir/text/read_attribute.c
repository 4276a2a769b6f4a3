/* The words around globals, parameters and calls. Those that only permit optimizations may be dropped; those that
 * change the meaning are kept or refused. */
#include "ir/text/reader.h"
#include "ir/text/spelling.h"

#include <stdlib.h>
#include <string.h>

static Layout read_layout(Reader *r)
{
    expect_text(r, "(");
    const TextType *type = measure_type(r, read_type(r));
    expect_text(r, ")");
    return (Layout){.size = type->size, .align = type->align};
}

void read_param_attributes(Reader *r, Param *param)
{
    static const char *const kept[] = {"signext", "zeroext", "noalias", "nonnull"};
    static const uint8_t bits[] = {PARAM_SIGN_EXTENDED, PARAM_ZERO_EXTENDED, PARAM_NOALIAS, PARAM_NONNULL};
    static const char *const dropped[] = {
        "noundef",        "nocapture",      "captures",    "readonly", "readnone",        "writeonly",
        "returned",       "immarg",         "nofree",      "writable", "dereferenceable", "dereferenceable_or_null",
        "dead_on_unwind", "dead_on_return", "initializes", "range",    "nofpclass",       "allocptr",
        "allocalign",     "elementtype",    "alignstack",  "inreg"};
    uint32_t align = 0;

    for (int32_t found;;) {
        bool is_result = at_text(r, "sret");
        if ((found = accept_one_of(r, kept, COUNT_OF(kept))) >= 0) {
            param->attributes |= bits[found];
        } else if (accept_text(r, "sret") || accept_text(r, "byval") || accept_text(r, "byref")) {
            param->passing = is_result ? PASS_RESULT : PASS_BY_VALUE;
            param->layout = read_layout(r);
        } else if (accept_text(r, "align")) {
            align = read_alignment(r);
        } else if (accept_one_of(r, dropped, COUNT_OF(dropped)) < 0) {
            break;
        } else if (at_text(r, "(")) {
            skip_brackets(r);
        }
    }
    if (align)
        param->layout.align = align;
}

void append_params(Reader *r, Params *params, TextType *type, Param attributes)
{
    Leaves leaves = leaves_of(r, type);
    if (attributes.passing == PASS_DIRECT)
        attributes.layout = (Layout){0};
    else if (!is_pointer(type->leaf) || (attributes.passing == PASS_RESULT && params->count))
        refuse(r, "byval needs a pointer, and sret needs one that comes first");
    for (uint32_t i = 0; i < leaves.count; i++) {
        attributes.type = type_in_call(leaves.at[i].type->leaf);
        array_push(r->arena, params, attributes);
    }
}

/* LLVM's lists also hold a GPU's features and hints on tuning, which are passed over. */
static void read_features(Reader *r, const char *list, Cpu *switches)
{
    char *rest = arena_printf(r->arena, "%s", list);
    for (const char *item; (item = strsep(&rest, ",")) && *item;)
        switch_feature(switches, arena_printf(r->arena, "%s%s", *item == '-' ? "no-" : "", item + 1));
}

static void read_string_attribute(Reader *r, FunctionAttributes *found)
{
    const char *key = take_lexeme(r).name->text;
    const char *value = accept_text(r, "=") ? expect_lexeme(r, LEXEME_STRING, "a string").name->text : "";
    const char *comma = strchr(value, ',');

    if (strcmp(key, "amdgpu-flat-work-group-size") == 0 && comma)
        found->max_threads = (uint32_t)strtoul(comma + 1, NULL, 10);
    else if (strcmp(key, "nvvm.maxntid") == 0 && !comma)
        found->max_threads = (uint32_t)strtoul(value, NULL, 10);
    else if (strcmp(key, "target-cpu") == 0)
        features_of_processor(value, &found->processor);
    else if (strcmp(key, "target-features") == 0)
        read_features(r, value, &found->switches);
}

void apply_cpu_attributes(Reader *r, Global *global, const FunctionAttributes *found)
{
    Cpu cpu = cpu_of(r->module, global);
    cpu.assumed |= found->processor;
    if (found->processor || found->switches.assumed || found->switches.forbidden)
        set_cpu(r->module, global, cpu_with_switches(cpu, found->switches));
}

static void read_memory_attribute(Reader *r, FunctionAttributes *found)
{
    bool reads = false, writes = false;
    expect_text(r, "(");
    while (!accept_text(r, ")") && r->next.kind != LEXEME_END) {
        reads |= at_text(r, "read");
        writes |= at_text(r, "write") || at_text(r, "readwrite");
        take_lexeme(r);
    }
    if (!writes)
        found->attributes |= reads ? ATTR_READS_ONLY : ATTR_NO_MEMORY;
}

bool read_function_attribute(Reader *r, FunctionAttributes *found)
{
    if (r->next.kind == LEXEME_STRING) {
        read_string_attribute(r, found);
        return true;
    }
    if (r->next.kind != LEXEME_WORD)
        return false;
    if (at_text(r, "naked") || at_text(r, "personality") || at_text(r, "prefix") || at_text(r, "prologue"))
        refuse(r, "'%s' is not supported", r->next.name->text);
    for (const AttributeSpelling *spelling = function_attribute_words; spelling->word; spelling++) {
        if (at_text(r, spelling->word))
            found->attributes |= spelling->attribute;
    }
    found->attributes |= at_text(r, "readnone") ? ATTR_NO_MEMORY : at_text(r, "readonly") ? ATTR_READS_ONLY : 0;
    if (accept_text(r, "memory")) {
        read_memory_attribute(r, found);
        return true;
    }
    take_lexeme(r);
    if (at_text(r, "("))
        skip_brackets(r);
    else if (accept_text(r, "="))
        take_lexeme(r);
    return true;
}

static bool read_linkage(Reader *r, Global *global)
{
    static const struct {
        const char *word;
        Linkage linkage;
    } linkages[] = {
        {"internal", LINKAGE_INTERNAL},  {"private", LINKAGE_INTERNAL},
        {"common", LINKAGE_COMMON},      {"weak", LINKAGE_WEAK},
        {"weak_odr", LINKAGE_WEAK},      {"linkonce", LINKAGE_WEAK},
        {"linkonce_odr", LINKAGE_WEAK},  {"available_externally", LINKAGE_INLINE_ONLY},
        {"appending", LINKAGE_INTERNAL},
    };
    for (uint32_t i = 0; i < COUNT_OF(linkages); i++) {
        if (accept_text(r, linkages[i].word)) {
            global->linkage = linkages[i].linkage;
            return true;
        }
    }
    bool is_weak = accept_text(r, "extern_weak");
    if (!is_weak && !accept_text(r, "external"))
        return false;
    global->linkage = is_weak ? LINKAGE_WEAK : LINKAGE_EXTERNAL;
    global->is_defined = false;
    return true;
}

void read_prefix_words(Reader *r, Global *global)
{
    static const char *const visibilities[] = {
        [VISIBILITY_DEFAULT] = "default", [VISIBILITY_HIDDEN] = "hidden", [VISIBILITY_PROTECTED] = "protected"};
    static const char *const dropped[] = {
        "dso_local", "dso_preemptable", "local_unnamed_addr", "externally_initialized", "ccc",
        "fastcc",    "coldcc",          "ptx_device"};
    Global unused = {0};
    global = global ? global : &unused;

    for (int32_t found;;) {
        if ((found = accept_one_of(r, visibilities, COUNT_OF(visibilities))) >= 0) {
            global->visibility = (Visibility)found;
        } else if (accept_text(r, "amdgpu_kernel") || accept_text(r, "ptx_kernel")) {
            global->attributes |= ATTR_KERNEL;
        } else if (accept_text(r, "addrspace")) {
            global->space = read_address_space(r);
        } else if (accept_text(r, "thread_local")) {
            global->attributes |= ATTR_THREAD_LOCAL;
            if (accept_text(r, "(")) {
                global->tls_model = (TlsModel)max_i64(accept_one_of(r, tls_model_words, COUNT_OF(tls_model_words)), 0);
                expect_text(r, ")");
            }
        } else if (accept_text(r, "unnamed_addr")) {
            global->linkage = global->linkage == LINKAGE_INTERNAL ? LINKAGE_PRIVATE : global->linkage;
        } else if (!read_linkage(r, global) && accept_one_of(r, dropped, COUNT_OF(dropped)) < 0) {
            return;
        }
    }
}
