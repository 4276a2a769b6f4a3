/* The toolkit's `hipcc`. AMD's is a wrapper around clang, so Heddle's own options serve for all but a few. */
#include "cli/cxx.h"
#include "cli/files.h"
#include "cli/subcommands.h"
#include "driver/options.h"

#include <stdlib.h>
#include <string.h>

static const char version_text[] = "HIP version: 7.0.0-heddle\n" VERSION_TEXT "\n";

/* In these lists, a flag that ends in `=` takes any value. */
static const struct {
    const char *flag, *own;
} spellings[] = {{"--amdgpu-target=", "--offload-arch="}, {"-fgpu-default-stream=", "--default-stream="}};

/* They concern parts of C++ that only host code has. */
static const char host_flags[] = "-frtti -fno-rtti -fthreadsafe-statics -fno-threadsafe-statics -fsized-deallocation "
                                 "-faligned-new -fcoroutines -ftemplate-depth= -fconstexpr-depth= ";

/* They tune, allow a liberty, are about AMD's own tools, or ask for what Heddle always does. */
static const char needless_flags[] =
    "--hip-path= --hip-device-lib-path= --gpu-max-threads-per-block= --offload-compress --no-offload-compress "
    "-parallel-jobs= -save-temps --save-temps -stdlib=libstdc++ -fconstexpr-steps= -fcxx-exceptions "
    "-fhip-new-launch-api -fgpu-flush-denormals-to-zero "
    "-fno-gpu-flush-denormals-to-zero -fgpu-approx-transcendentals -fhip-fp32-correctly-rounded-divide-sqrt "
    "-fno-hip-fp32-correctly-rounded-divide-sqrt -mcode-object-version= -mcumode -mno-cumode ";

typedef struct Hipcc {
    Command command;
    StringArray arguments;
    bool succeeded;
} Hipcc;

static const char *own_spelling(Arena *arena, const char *argument)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        size_t length = strlen(spellings[i].flag);
        if (strncmp(argument, spellings[i].flag, length) == 0)
            return arena_printf(arena, "%s%s", spellings[i].own, argument + length);
    }
    return argument;
}

/* Of LLVM's options, these only steer its optimizer. */
static bool is_tuning(const char *option)
{
    static const char *const topics[] = {"inline", "unroll", "function-calls", "sched", "internalize", "preload"};
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (strstr(option, topics[i]))
            return true;
    }
    return false;
}

static StringArray translate(Command *command, StringArray arguments)
{
    Arena *arena = command_arena(command);
    StringArray words = {0};
    add_words(arena, &words, "-O3");
    for (uint32_t i = 0; i < arguments.count; i++) {
        const char *word = own_spelling(arena, arguments.at[i]);
        bool has_next = i + 1 < arguments.count;
        if (strcmp(word, "--genco") == 0) {
            command->cuda.portable_suffix = ".hsaco";
            add_words(arena, &words, "-S");
        } else if (strcmp(word, "-mllvm") == 0 && has_next && is_tuning(arguments.at[i + 1])) {
            i++;
        } else if (strcmp(word, "-Xarch_host") == 0 && has_next) {
            add_host_compiler_flag(command, arguments.at[++i]);
        } else if (is_listed_flag(word, host_flags)) {
            add_host_compiler_flag(command, word);
        } else if (!is_listed_flag(word, needless_flags)) {
            array_push(arena, &words, word);
        }
    }
    return words;
}

static void run_hipcc(void *data)
{
    Hipcc *hipcc = data;
    Command *command = &hipcc->command;
    command->cuda.dialect = DIALECT_HIPCC;
    StringArray words = translate(command, hipcc->arguments);
    if (!parse_process_command(command, (int)words.count, (char **)words.at))
        return;
    if (command->answer && strcmp(command->answer, VERSION_TEXT "\n") == 0)
        command->answer = version_text;
    hipcc->succeeded = answer_or_run(command);
}

int run_hipcc_command(int count, char **arguments)
{
    Hipcc hipcc = {.arguments = {(const char **)arguments, .count = (uint32_t)count}};
    with_command(&hipcc.command, run_hipcc, &hipcc);
    return !hipcc.succeeded;
}
