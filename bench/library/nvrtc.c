/* Times two NVRTC libraries in one process, from a source in memory to its PTX.
 *
 *     nvrtc OURS PEER HEADERS ROUNDS FILE...
 *
 * HEADERS is the folder of the peer's CUDA headers. A line `// name: EXPRESSION` in a file is a name expression.
 * Prints each library's best time for each file, and the medians. The peer's PTX is not assembled. */
#include <dlfcn.h>
#include <nvrtc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CALL(library, function, ...) ((__typeof__(&function))dlsym((library)->handle, #function))(__VA_ARGS__)

typedef struct Library {
    void *handle;
    double opening; /* all times are in milliseconds */
    double first;
    double *best; /* by file */
} Library;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static _Noreturn void fail(const char *subject, const char *message)
{
    fprintf(stderr, "%s: %s\n", subject, message);
    exit(1);
}

static Library open_library(const char *path, int file_count)
{
    double start = now();
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        fail(path, dlerror());
    return (Library){handle, now() - start, .best = calloc((size_t)file_count, sizeof(double))};
}

static char *read_file(const char *path)
{
    FILE *file = fopen(path, "r");
    char *text = NULL;
    if (!file || getdelim(&text, &(size_t){0}, '\0', file) < 0)
        fail(path, "cannot be read");
    fclose(file);
    return text;
}

static void add_names(const Library *library, nvrtcProgram program, const char *source)
{
    static const char marker[] = "// name: ";
    for (const char *at = source; (at = strstr(at, marker));) {
        at += strlen(marker);
        char *expression = strndup(at, strcspn(at, "\n"));
        CALL(library, nvrtcAddNameExpression, program, expression);
        free(expression);
    }
}

static double compile(const Library *library, const char *path, const char *source, const char *headers)
{
    char library_headers[4096];
    snprintf(library_headers, sizeof library_headers, "-I%s/cccl", headers);
    const char *options[] = {
        "--gpu-architecture=compute_90", "--std=c++17", "--minimal", "-I", headers, library_headers};
    double start = now();
    nvrtcProgram program;
    CALL(library, nvrtcCreateProgram, &program, source, path, 0, NULL, NULL);
    add_names(library, program, source);
    bool has_failed = CALL(library, nvrtcCompileProgram, program, sizeof options / sizeof *options, options);
    size_t size;
    if (has_failed)
        CALL(library, nvrtcGetProgramLogSize, program, &size);
    else
        CALL(library, nvrtcGetPTXSize, program, &size);
    char *text = malloc(size);
    if (has_failed) {
        CALL(library, nvrtcGetProgramLog, program, text);
        fail(path, text);
    }
    CALL(library, nvrtcGetPTX, program, text);
    CALL(library, nvrtcDestroyProgram, &program);
    free(text);
    return now() - start;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

int main(int argc, char **argv)
{
    if (argc < 6)
        fail("usage", "nvrtc OURS PEER HEADERS ROUNDS FILE...");
    char **paths = argv + 5;
    int count = argc - 5, rounds = (int)strtol(argv[4], NULL, 10);
    Library libraries[] = {open_library(argv[1], count), open_library(argv[2], count)};
    Library *ours = &libraries[0], *peer = &libraries[1];
    double *ratios = calloc((size_t)count, sizeof *ratios);
    printf("| Source | Heddle, ms | NVIDIA, ms | Ratio |\n|---|--:|--:|--:|\n");
    for (int i = 0; i < count; i++) {
        char *source = read_file(paths[i]);
        for (int turn = 0; turn < 2 * rounds; turn++) {
            Library *library = &libraries[turn / rounds];
            double time = compile(library, paths[i], source, argv[3]);
            if (!library->first)
                library->first = time;
            if (!library->best[i] || time < library->best[i])
                library->best[i] = time;
        }
        free(source);
        ratios[i] = peer->best[i] / ours->best[i];
        printf("| %s | %.2f | %.1f | %.0f |\n", basename(paths[i]), ours->best[i], peer->best[i], ratios[i]);
    }
    printf("| median | %.2f | %.1f | %.0f |\n", median(ours->best, count), median(peer->best, count),
           median(ratios, count));
    double our_start = ours->opening + ours->first, their_start = peer->opening + peer->first;
    printf("| opening the library, and then %s once | %.2f | %.1f | %.0f |\n", basename(paths[0]), our_start,
           their_start, their_start / our_start);
    return 0;
}
