/* `heddle launch`: runs one kernel of a file on a device, with files and numbers as its arguments. */
#include "base/floats.h"
#include "cli/device_commands.h"
#include "cli/files.h"
#include "compile/portable.h"
#include "driver/cuda_unit.h"
#include "runtime/device/device.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: heddle launch FILE KERNEL [OPTION...] [ARG...]\n"
    "Runs one kernel of a .c, .cu, .hip, .ll, .ptx or code object file.\n"
    "In CUDA and HIP, KERNEL is C++, such as 'scale<float>'.\n\n"
    "  --device NAME       as 'heddle devices' lists it; else HEDDLE_DEVICE, the first card, or cpu\n"
    "  --grid X[,Y[,Z]]    blocks (1)\n"
    "  --block X[,Y[,Z]]   threads in a block (1)\n"
    "  --shared BYTES      dynamic shared memory (0)\n"
    "  --stack BYTES       a thread's stack, for recursion and alloca (8192)\n"
    "  --stats             print what a simulated device counted\n"
    "  -O, -D, -I, -f...   passed to the compiler, each as one word (-O2)\n\n"
    "An ARG is in:PATH, out:PATH:BYTES (zeroed first), inout:PATH, or a number with its type:\n"
    "u8, u16, u32, u64, i8, i16, i32, i64, f16, f32 or f64, as in u32:512.\n";

typedef struct Output {
    const char *path;
    DeviceAddress address;
    size_t size;
} Output;

typedef struct Launcher {
    Command command;
    int count;
    char **words;
    StringArray operands, compiler_flags; /* the operands are the file, the kernel and its arguments */
    const char *device_name;
    bool prints_counters, succeeded;
    DeviceLaunch launch;
    Device *device;
    DeviceError error;
    Buffer arguments;
    Array(Output) outputs;
} Launcher;

#define refuse(launcher, ...) (command_error(&(launcher)->command, __VA_ARGS__), false)

static Arena *arena_of(const Launcher *launcher)
{
    return command_arena(&launcher->command);
}

static bool check(Launcher *launcher, bool succeeded)
{
    if (!succeeded) {
        fflush(stdout);
        fprintf(stderr, "%s%s\n", launcher->error.located ? "" : "heddle: error: ", launcher->error.message);
    }
    return succeeded;
}

/* ---- The command line ---- */

/* Returns the end of the number, or null if there is none or it is above `highest`. */
static const char *read_unsigned(const char *text, uint64_t highest, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return *text >= '0' && *text <= '9' && !errno && *value <= highest ? end : NULL;
}

static bool read_numbers(Launcher *launcher, const char *option, const char *text, uint32_t *numbers, uint32_t most)
{
    const char *at = text;
    for (uint32_t i = 0; i < most; i++) {
        uint64_t value;
        if (!(at = read_unsigned(at, UINT32_MAX, &value)) || (!value && most > 1))
            break;
        numbers[i] = (uint32_t)value;
        if (!*at)
            return true;
        if (*at++ != ',')
            break;
    }
    return refuse(launcher, "invalid value '%s' for '%s'; expected %s", text, option,
                  most > 1 ? "X[,Y[,Z]], each at least 1" : "a number of bytes");
}

static bool read_option(Launcher *launcher, const char *option, const char *value)
{
    DeviceLaunch *launch = &launcher->launch;
    const struct {
        const char *name;
        uint32_t *numbers, most;
    } options[] = {
        {"--device", NULL, 0},
        {"--grid", launch->grid, 3},
        {"--block", launch->block, 3},
        {"--shared", &launch->dynamic_shared_bytes, 1},
        {"--stack", &launch->stack_bytes, 1},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (strcmp(option, options[i].name) != 0)
            continue;
        if (!value)
            return refuse(launcher, "argument to '%s' is missing", option);
        if (options[i].numbers)
            return read_numbers(launcher, option, value, options[i].numbers, options[i].most);
        launcher->device_name = value;
        return true;
    }
    return refuse(launcher, "unknown option '%s'; see 'heddle launch --help'", option);
}

static bool read_command_line(Launcher *launcher)
{
    Arena *arena = arena_of(launcher);
    for (char **word = launcher->words, **end = word + launcher->count; word < end; word++) {
        const char *text = *word, *equals = strchr(text, '=');
        if (text[0] != '-') {
            array_push(arena, &launcher->operands, text);
        } else if (text[1] != '-') {
            array_push(arena, &launcher->compiler_flags, text);
        } else if (strcmp(text, "--stats") == 0) {
            launcher->prints_counters = true;
        } else {
            const char *option = equals ? arena_printf(arena, "%.*s", (int)(equals - text), text) : text;
            if (!read_option(launcher, option, equals ? equals + 1 : word + 1 < end ? *++word : NULL))
                return false;
        }
    }
    return launcher->operands.count >= 2 ||
           refuse(launcher, "a file and a kernel are needed; see 'heddle launch --help'");
}

/* ---- The kernel's arguments ---- */

static void add_argument(Launcher *launcher, uint64_t bits, uint32_t size)
{
    buffer_align(&launcher->arguments, size);
    buffer_append(&launcher->arguments, &bits, size);
}

static bool read_scalar(char kind, uint32_t bits, const char *text, uint64_t *value)
{
    if (kind == 'f') {
        char *end;
        double number = bits == 32 ? strtof(text, &end) : strtod(text, &end);
        *value = bits == 64 ? double_to_bits(number) : narrow_float(number, bits == 32 ? SINGLE_FORMAT : HALF_FORMAT);
        return bits > 8 && *text && !*end;
    }
    bool is_negative = kind == 'i' && *text == '-';
    const char *end = read_unsigned(text + is_negative, low_bits_mask(bits - (kind == 'i')) + is_negative, value);
    *value = is_negative ? -*value : *value;
    return end && !*end;
}

static bool add_scalar(Launcher *launcher, const char *text)
{
    uint64_t bits, value;
    const char *colon = *text && strchr("uif", *text) ? read_unsigned(text + 1, 64, &bits) : NULL;
    if (!colon || *colon != ':' || bits < 8 || !is_power_of_two(bits) ||
        !read_scalar(*text, (uint32_t)bits, colon + 1, &value))
        return refuse(launcher,
                      "invalid argument '%s'; expected in:PATH, out:PATH:BYTES, inout:PATH or a number such as u32:512",
                      text);
    add_argument(launcher, value, (uint32_t)bits / 8);
    return true;
}

static bool add_buffer(Launcher *launcher, const char *text)
{
    bool is_read = text[0] == 'i', is_written = strncmp(text, "in:", 3) != 0;
    Output output = {.path = strchr(text, ':') + 1};
    Buffer contents = buffer_make(arena_of(launcher));
    if (is_read) {
        if (!read_input(&launcher->command, output.path, &contents))
            return false;
        output.size = contents.size;
    } else {
        const char *colon = strrchr(output.path, ':'),
                   *end = colon ? read_unsigned(colon + 1, INT64_MAX, &output.size) : NULL;
        if (!end || *end)
            return refuse(launcher, "invalid argument '%s'; expected out:PATH:BYTES", text);
        output.path = arena_printf(arena_of(launcher), "%.*s", (int)(colon - output.path), output.path);
    }
    Device *device = launcher->device;
    DeviceLabel label = {.name = path_file_name(output.path)};
    if (!check(launcher, device_allocate(device, output.size, label, &output.address, &launcher->error) &&
                             (is_read ? device_write(device, output.address, contents.at, output.size, &launcher->error)
                                      : device_fill(device, output.address, 0, output.size, &launcher->error))))
        return false;
    add_argument(launcher, output.address, sizeof output.address);
    if (is_written)
        array_push(arena_of(launcher), &launcher->outputs, output);
    return true;
}

static bool add_arguments(Launcher *launcher)
{
    launcher->arguments = buffer_make(arena_of(launcher));
    for (uint32_t i = 2; i < launcher->operands.count; i++) {
        const char *text = launcher->operands.at[i];
        bool is_buffer =
            strncmp(text, "in:", 3) == 0 || strncmp(text, "out:", 4) == 0 || strncmp(text, "inout:", 6) == 0;
        if (!(is_buffer ? add_buffer : add_scalar)(launcher, text))
            return false;
    }
    launcher->launch.arguments = buffer_bytes(&launcher->arguments);
    return true;
}

/* ---- Running ---- */

static bool open_device(Launcher *launcher)
{
    DeviceList list;
    if (!check(launcher, device_list_chosen(launcher->device_name, &list, &launcher->error)))
        return false;
    DeviceEntry entry = list.at[0];
    device_list_release(&list);
    if (launcher->prints_counters && entry.kind != DEVICE_SIMULATOR)
        return refuse(launcher, "'--stats' needs a simulated device");
    launcher->device = device_open(&entry, &launcher->error);
    return check(launcher, launcher->device);
}

/* Returns the path of the compiled code, or null. */
static const char *compile_for_device(Launcher *launcher, const char *path)
{
    Arena *arena = arena_of(launcher);
    const DeviceProperties *device = device_properties(launcher->device);
    static const struct {
        const char *target, *processor_option, *suffix;
    } kinds[] = {
        [DEVICE_CODE_PTX] = {"--target=nvptx64-nvidia-cuda", "-march", ".ptx"},
        [DEVICE_CODE_AMDGPU] = {"--target=amdgcn-amd-amdhsa", "-mcpu", ".hsaco"},
        [DEVICE_CODE_BLOCKS] = {"--target=x86_64-heddle-blocks", NULL, ".hir"},
    };
    const char *output = scratch_file(&launcher->command, path, kinds[device->code].suffix);
    if (!output)
        return NULL;
    const char *fixed[] = {kinds[device->code].target, "-O2", "-gline-tables-only", path, "-o", output};
    StringArray words = {0};
    if (kinds[device->code].processor_option)
        array_push(arena, &words,
                   arena_printf(arena, "%s=%s", kinds[device->code].processor_option, device->processor));
    for (size_t i = 0; i < COUNT_OF(fixed) + launcher->compiler_flags.count; i++)
        array_push(arena, &words, i < COUNT_OF(fixed) ? fixed[i] : launcher->compiler_flags.at[i - COUNT_OF(fixed)]);
    return parse_command(&launcher->command, (int)words.count, (char **)words.at) && run_command(&launcher->command)
               ? output
               : NULL;
}

/* Puts the kernel's symbol in the place of its name. */
static bool compile_cxx_kernel(Launcher *launcher, const char *path, Buffer *image)
{
    Command *command = &launcher->command;
    Buffer text = buffer_make(arena_of(launcher));
    if (!parse_command(command, (int)launcher->compiler_flags.count, (char **)launcher->compiler_flags.at) ||
        !read_input(command, path, &text))
        return false;
    configure_diagnostics(command, &command->context->diagnostics);
    DeviceSource source = {path,
                           {(const uint8_t *)buffer_string(&text), text.size},
                           .is_hip = strcmp(path_suffix(path), ".hip") == 0,
                           .is_compiled_later = true};
    array_push(arena_of(launcher), &source.expressions, launcher->operands.at[1]);
    if (command->step != STEP_LINK)
        return refuse(launcher, "the flags may not stop the compilation early");
    if (!compile_device_source(command, &source, image))
        return false;
    launcher->operands.at[1] = source.symbols.at[0];
    return true;
}

static bool read_image(Launcher *launcher, Buffer *image)
{
    const char *path = launcher->operands.at[0], *suffix = path_suffix(path);
    if (strcmp(suffix, ".cu") == 0 || strcmp(suffix, ".hip") == 0)
        return compile_cxx_kernel(launcher, path, image);
    if (strcmp(suffix, ".c") == 0 || strcmp(suffix, ".ll") == 0)
        path = compile_for_device(launcher, path);
    else if (launcher->compiler_flags.count)
        return refuse(launcher, "'%s' is for the compiler, but '%s' is not compiled", launcher->compiler_flags.at[0],
                      path);
    return path && read_input(&launcher->command, path, image);
}

static bool load_kernel(Launcher *launcher)
{
    Buffer image = buffer_make(arena_of(launcher));
    if (!read_image(launcher, &image))
        return false;
    DeviceLaunch *launch = &launcher->launch;
    DeviceModule *module = device_load_module(launcher->device, buffer_bytes(&image), &launcher->error);
    if (module)
        launch->kernel = device_find_kernel(launcher->device, module, launcher->operands.at[1], NULL, &launcher->error);
    if (!launch->kernel)
        return refuse(launcher, "%s: %s", launcher->operands.at[0], launcher->error.message);
    launch->forgives_exits = is_portable_ptx(buffer_bytes(&image));
    return true;
}

static bool write_outputs(Launcher *launcher)
{
    for (uint32_t i = 0; i < launcher->outputs.count; i++) {
        const Output *output = &launcher->outputs.at[i];
        uint8_t *contents = arena_allocate(arena_of(launcher), output->size);
        if (!check(launcher,
                   device_read(launcher->device, contents, output->address, output->size, &launcher->error)) ||
            !write_output(&launcher->command, output->path, (Bytes){contents, output->size}))
            return false;
    }
    return true;
}

static void print_counters(const LaunchCounters *counters)
{
    printf("instructions: %" PRIu64 "\nlane instructions: %" PRIu64 "\nmemory instructions: %" PRIu64 "\n",
           counters->instructions, counters->lane_instructions, counters->memory_instructions);
    printf("branches: %" PRIu64 "\nbarriers: %" PRIu64 "\nwaves: %" PRIu64 "\n", counters->branches, counters->barriers,
           counters->warps);
}

/* Of HEDDLE_TRACE's events, only the CPU's choice is news here. */
static bool trace_form(Launcher *launcher)
{
    const char *trace = getenv("HEDDLE_TRACE");
    if (!trace || strcmp(trace, "1") != 0)
        return true;
    Preparation preparation;
    if (!check(launcher, device_prepare_launch(launcher->device, &launcher->launch, &preparation, &launcher->error)))
        return false;
    if (preparation.form)
        fprintf(stderr, "heddle: compile cpu %s, %s, %zu bytes\n", launcher->operands.at[1], preparation.form,
                preparation.compiled_bytes);
    return true;
}

static void run(void *context)
{
    Launcher *launcher = context;
    LaunchCounters counters = {0};
    launcher->launch = (DeviceLaunch){.grid = {1, 1, 1}, .block = {1, 1, 1}, .counters = &counters};
    launcher->succeeded = read_command_line(launcher) && open_device(launcher) && load_kernel(launcher) &&
                          add_arguments(launcher) && trace_form(launcher) &&
                          check(launcher, device_launch(launcher->device, &launcher->launch, &launcher->error)) &&
                          write_outputs(launcher);
    if (launcher->succeeded && launcher->prints_counters)
        print_counters(&counters);
}

int run_launch_command(int count, char **arguments)
{
    if (count && strcmp(arguments[0], "--help") == 0)
        return fputs(usage, stdout) == EOF;
    Context *context = context_create();
    Launcher launcher = {
        .command.context = context, .count = count, .words = arguments, .device_name = getenv("HEDDLE_DEVICE")};
    if (!context || pool_guard(&context->pool, run, &launcher) == ESCAPE_OUT_OF_MEMORY)
        fputs("heddle: error: out of memory\n", stderr);
    else
        print_diagnostics(&launcher.command, context);
    remove_temporary_files();
    if (launcher.device)
        device_close(launcher.device);
    if (context)
        context_destroy(context);
    return !launcher.succeeded;
}
