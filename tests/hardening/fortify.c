// Each level of _FORTIFY_SOURCE stops the overflows that it promises to, and no call that fits.
// RUN: %heddle -O2 -Wall -Werror -D_FORTIFY_SOURCE=1 %s -o %t && %t
// RUN: %heddle -O2 -g -D_FORTIFY_SOURCE=2 %s -o %t && %t
// RUN: %heddle -Os -D_FORTIFY_SOURCE=3 -include sys/cdefs.h -D_GNU_SOURCE= %s -o %t && %t
// RUN: %heddle -O2 -D_FORTIFY_SOURCE=3 -S %s -o - | FileCheck %s
#define _GNU_SOURCE
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct record {
    char name[8];
    char rest[32];
};

static volatile size_t eight = 8;
void *volatile kept;

// CHECK-LABEL: safe_calls:
// CHECK-NOT: _chk
// CHECK: .size safe_calls
int safe_calls(char *unknown, const char *text, size_t size)
{
    char local[16], *block = malloc(size);
    int word;
    memcpy(&word, text, sizeof word);
    memset(unknown, 0, size);
    kept = strcpy(local, "fits");
    kept = memcpy(block, text, size);
    kept = strcat(unknown, text);
    return word + (int)read(0, local, sizeof local);
}

__attribute__((noinline)) static void fill_member(struct record *record, const char *text)
{
    strcpy(record->name, text);
}

/* Writes `size` bytes into 8. */
static void write_bytes(int way, size_t size)
{
    const char *text = &"0123456789"[11 - size];
    char buffer[8] = "";
    struct record record;
    switch (way) {
    case 0: kept = memcpy(buffer, text, size); break;
    case 1: kept = memset(malloc(8), 0, size); break;
    case 2: kept = stpcpy(buffer, text); break;
    case 3: kept = strcat(buffer, text); break;
    case 4: kept = buffer + sprintf(buffer, "%s", text); break;
    case 5: kept = buffer + read(-1, buffer, size); break;
    case 6: fill_member(kept = &record, text); break;
    case 7: kept = strcpy(malloc(eight), text); break;
    }
}

static int is_stopped(int way, size_t size)
{
    if (fork() == 0) {
        close(STDERR_FILENO);
        write_bytes(way, size);
        _exit(0);
    }
    int status;
    wait(&status);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
}

int main(void)
{
    static const int levels[] = {1, 1, 1, 1, 1, 1, 2, 3};
    for (int way = 0; way < 8; way++) {
        assert(!is_stopped(way, eight));
        assert(is_stopped(way, eight + 1) == (__USE_FORTIFY_LEVEL >= levels[way]));
    }
#if __USE_FORTIFY_LEVEL < 3
    char *(*volatile copy)(char *, const char *) = strcpy, text[4];
    assert(strcmp(copy(text, "abc"), "abc") == 0);
#endif
}
