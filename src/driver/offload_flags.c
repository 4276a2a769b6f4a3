/* The flags with which build files tell clang and gcc what to offload to.
 *
 * Device code is compiled when the program runs, for whatever card it finds. So naming a GPU only has its code checked
 * now, and options for a vendor's tools have nothing to act on. One that would change what device code means is
 * refused, since host and device code come from one parse. */
#include "base/text.h"
#include "driver/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* What follows the first of the prefixes that `text` has, or null. */
static const char *after_any_prefix(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++) {
        if (starts_with(text, *prefixes))
            return text + strlen(*prefixes);
    }
    return NULL;
}

static void add_gpu(Command *command, Use use)
{
    static const char *const families[] = {"sm_", "compute_", "gfx", NULL};
    const char *number = after_any_prefix(use.value, families);
    Target target;
    if (target_from_gpu_name(use.value, &target))
        array_push(command_arena(command), &command->offload_targets, target);
    else if (strcmp(use.value, "cpu") == 0)
        array_push(command_arena(command), &command->offload_targets, (Target){.arch = ARCH_BLOCKS});
    else if (number && isdigit((unsigned char)*number) && !strchr(number, ':'))
        array_push(command_arena(command), &command->unserved_gpus, use.value);
    else if (strcmp(use.value, "native") != 0)
        refuse_value(command, use);
}

void add_offload_gpus(Command *command, Use use)
{
    for_each_item(command, use, add_gpu);
}

void set_block_shape(Command *command, Use use)
{
    enum { LARGEST_BLOCK = 1024 };
    uint32_t *shape = command->compile.block_shape;
    uint64_t threads = 1;
    char *rest = (char *)use.value;
    for (uint32_t i = 0; i < 3; i++) {
        shape[i] = i && *rest != ',' ? 1 : (uint32_t)min_u64(strtoul(rest + (i != 0), &rest, 10), LARGEST_BLOCK + 1);
        threads *= shape[i];
    }
    if (*rest || !threads || threads > LARGEST_BLOCK)
        refuse_value(command, use);
}

static void check_triple(Command *command, Use use)
{
    static const char *const served[] = {"nvptx", "amdgcn", "x86_64", "default", NULL};
    if (!after_any_prefix(use.value, served))
        refuse_value(command, use);
}

void check_offload_triples(Command *command, Use use)
{
    for_each_item(command, use, check_triple);
}

/* Whether device code means the same without it: it tunes, relaxes, or names a library that Heddle's stands in for. */
static bool is_needless_on_device(const char *flag)
{
    static const char *const needless[] = {"-O0",
                                           "-O1",
                                           "-O2",
                                           "-O3",
                                           "-Os",
                                           "-Ofast",
                                           "-g",
                                           "-lm",
                                           "-latomic",
                                           "-lgfortran",
                                           "-mgomp",
                                           "-ffast-math",
                                           "-fno-math-errno",
                                           "-fno-stack-protector",
                                           "-fcf-protection=none"};
    for (size_t i = 0; i < COUNT_OF(needless); i++) {
        if (strcmp(flag, needless[i]) == 0)
            return true;
    }
    return starts_with(flag, "-mptx=") || is_ignored_flag(flag);
}

void add_device_flag(Command *command, Use use)
{
    static const char *const naming_gpus[] = {"-march=", "-march-map=", "-misa=", "-mcpu=", "--offload-arch=", NULL};
    const char *gpus = after_any_prefix(use.value, naming_gpus);
    if (gpus) {
        use.value = gpus;
        add_offload_gpus(command, use);
    } else if (!is_needless_on_device(use.value)) {
        refuse_value(command, use);
    }
}

void add_gcc_offload_flags(Command *command, Use use)
{
    char *rest = arena_printf(command_arena(command), "%s", use.value);
    if (*rest != '-') {
        use.value = strsep(&rest, "=");
        check_offload_triples(command, use);
    }
    while ((use.value = strsep(&rest, " "))) {
        if (*use.value)
            add_device_flag(command, use);
    }
}
