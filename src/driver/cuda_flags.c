/* The flags of CUDA and HIP builds: those of nvcc and hipcc, and those that the C++ compiler must see too. */
#include "base/text.h"
#include "driver/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_CAPABILITY = 75 };

static bool starts_with_any(const char *text, const char *words)
{
    for (size_t length; *words; words += length + 1) {
        length = strcspn(words, " ");
        if (strncmp(text, words, length) == 0)
            return true;
    }
    return false;
}

/* Whether g++ has the flag, with the same meaning. */
static bool concerns_host_compiler(const char *text)
{
    static const char starts[] =
        "-D -U -I -iquote -isystem -idirafter -include --sysroot -isysroot -nostdinc -O -std=c++ -std=gnu++ --std=c++ "
        "-g0 -g1 -g2 -g3 -ggdb -gdwarf -pthread -march= -mtune= -mcmodel= -mavx -mno-avx -msse -mno-sse -mssse -mfma "
        "-mno-fma -mbmi -mf16c -mpopcnt -mlzcnt -mno-red-zone -Wall -Wextra -Wno- -Wp,-D -Wp,-U -Wfatal-errors ";
    static const char toggles[] =
        "PIC pic PIE pie wrapv trapv strict-aliasing strict-overflow delete-null-pointer-checks signed-char "
        "unsigned-char short-enums visibility fast-math math-errno finite-math-only unsafe-math associative-math "
        "reciprocal-math rounding-math signed-zeros trapping-math fp-contract=off fp-contract=fast unroll-loops "
        "stack-protector stack-clash-protection cf-protection exceptions omit-frame-pointer function-sections "
        "data-sections file-prefix-map debug-prefix-map macro-prefix-map permissive builtin tls-model "
        "trivial-auto-var-init zero-call-used-regs diagnostics-color ";
    const char *negated = negated_flag_name(text);
    if (strncmp(text, "-f", 2) == 0)
        return starts_with_any(negated ? negated : text + 2, toggles);
    if (starts_with(text, "-Wno-error="))
        return false;
    return starts_with_any(text, starts) || strcmp(text, "-g") == 0 || strcmp(text, "-w") == 0 ||
           strcmp(text, "-Werror") == 0;
}

void share_with_host_compiler(Command *command, const char *const *words, uint32_t count)
{
    for (uint32_t i = 0; i < count && concerns_host_compiler(words[0]); i++)
        array_push(command_arena(command), &command->cuda.host_flags, words[i]);
}

/* Both sides of a source must lay out data alike. */
static void follow_host_layout(Command *command, const char *flag)
{
    if (starts_with_any(flag, "-fpack-struct -fshort-wchar -m32 -mx32 -mms-bitfields -funsigned-bitfields "))
        command_error(command, "unsupported option '%s' for the host's compiler", flag);
    Use use;
    bool is_shared = find_choice("-funsigned-char -fsigned-char -fno-unsigned-char -fno-signed-char -fshort-enums "
                                 "-fno-short-enums ",
                                 flag) >= 0;
    if (is_shared && find_option(flag, &use))
        use.option->apply(command, use);
}

void add_host_compiler_flag(Command *command, const char *flag)
{
    /* These reach the link too. */
    command->c.openmp |= strcmp(flag, "-fopenmp") == 0;
    command->c.pthread |= strcmp(flag, "-pthread") == 0;
    command->lower.is_pic |= strcasecmp(flag, "-fpic") == 0;
    follow_host_layout(command, flag);
    array_push(command_arena(command), &command->cuda.host_flags, flag);
}

void add_host_compiler_flags(Command *command, Use use)
{
    char *rest = arena_printf(command_arena(command), "%s", use.value);
    for (const char *flag; (flag = strsep(&rest, ", "));) {
        if (*flag)
            add_host_compiler_flag(command, flag);
    }
}

static void check_assembler_hint(Command *command, Use use)
{
    static const char hints[] = "v verbose O opt-level w disable-warnings Werror maxrregcount dlcm def-load-cache dscm "
                                "def-store-cache suppress- allow-expensive-optimizations lineinfo generate-line-info "
                                "regUsageLevel register-usage-level ";
    size_t dashes = strspn(use.value, "-");
    if (dashes && !starts_with_any(use.value + dashes, hints))
        refuse_value(command, use);
}

/* No ptxas runs, so only flags that tune it or ask for its reports can be passed over. */
void check_assembler_hints(Command *command, Use use)
{
    for_each_item(command, use, check_assembler_hint);
}

/* Takes `sm_80`, `compute_80`, `arch=compute_80,code=sm_80`, `native` or `all`. */
void set_cuda_architecture(Command *command, Use use)
{
    const char *number = strchr(use.value, '_');
    if (number && isdigit((unsigned char)number[1]))
        command->cuda.capability = max_u32(command->cuda.capability, (uint32_t)strtoul(number + 1, NULL, 10));
    else if (!starts_with_any(use.value, "native all "))
        refuse_value(command, use);
}

uint32_t cuda_capability(const Command *command)
{
    uint32_t named = command->cuda.capability ? command->cuda.capability : command->target.sm;
    for (uint32_t i = 0; i < command->offload_targets.count; i++) {
        if (command->offload_targets.at[i].arch == ARCH_NVPTX)
            named = max_u32(named, command->offload_targets.at[i].sm);
    }
    return named ? named : DEFAULT_CAPABILITY;
}

/* Code for an older processor is written for the oldest that Heddle knows, and so on. */
Target device_code_target(const Command *command)
{
    enum { OLDEST_CAPABILITY = 70, MOST_CAPABILITY = 999 };
    if (command->offload_targets.count)
        return command->offload_targets.at[0];
    Target target = {.arch = ARCH_NVPTX, .sm = OLDEST_CAPABILITY};
    uint32_t capability = min_u32(cuda_capability(command), MOST_CAPABILITY);
    while (capability > OLDEST_CAPABILITY &&
           !target_from_gpu_name(arena_printf(command_arena(command), "sm_%u", capability), &target))
        capability--;
    return target;
}

void settle_cuda_options(Command *command)
{
    CudaOptions *cuda = &command->cuda;
    bool has_c = false;
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        if (cuda->dialect == DIALECT_NVCC && command->inputs.at[i].kind == INPUT_C)
            command->inputs.at[i].kind = INPUT_HOST_C;
        cuda->has_sources |= IS_AMONG(command->inputs.at[i].kind, INPUTS_CXX);
        has_c |= command->inputs.at[i].kind <= INPUT_PREPROCESSED;
    }
    if (cuda->standard && has_c && !cuda->has_sources)
        command_error(command, "unsupported argument '%s' to option '-std=' for C", cuda->standard);
    if (cuda->has_sources && target_is_gpu(command->target))
        command_error(command, "CUDA and HIP take no GPU as '--target'; use '--cuda-device-only --offload-arch=GPU'");
    else if (cuda->has_sources && !cuda->is_device_only && (command->emits_llvm || command->emits_stored_ir))
        command_error(command, "only device code has IR here; add '--cuda-device-only'");
    if (!cuda->is_device_only)
        return;
    /* The code is to be what a program would load, whatever the level of the host's. */
    command->compile.opt_level = 2;
    if (command->offload_targets.count != 1 || command->step == STEP_LINK)
        command_error(command, "'--cuda-device-only' needs '-S' or '-c', and one GPU in '--offload-arch='");
}
