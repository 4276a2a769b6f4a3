/* The device's side of a CUDA source, which needs no C++ compiler once it is preprocessed. */
#include "base/context.h"
#include "compile/compile.h"
#include "front/frontend.h"
#include "fuzz.h"
#include "lower/lower.h"

typedef struct Trial {
    Context *context;
    Bytes text;
} Trial;

static void translate(void *argument)
{
    Trial *trial = argument;
    Arena arena = arena_make(&trial->context->pool);
    LowerOptions lowering = {.target = {.arch = ARCH_X86_64}};
    COptions options = {.target = &lowering.target, .standard = STANDARD_C23, .is_cxx = true};
    /* Half the inputs are all device code, so that more of them is parsed. */
    options.defaults_to_device = trial->text.size % 2;
    options.packed = (const struct PackedHeaders *)bundled_cuda_headers().at;
    const TranslationUnit *tree = c_parse(trial->context, &arena, &options, &(CSource){"fuzz.cu", .text = trial->text});
    if (tree)
        lower_unit(trial->context, tree, &lowering);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Trial trial = {context_create(), {size ? data : (const uint8_t *)"", size}};
    pool_guard(&trial.context->pool, translate, &trial);
    context_destroy(trial.context);
    return 0;
}
