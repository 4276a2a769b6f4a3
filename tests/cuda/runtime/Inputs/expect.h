/* Checks that end the program at the first failure. */
#include <stdio.h>
#include <stdlib.h>

static inline void expect_at(int holds, const char *text, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d: %s\n", line, text);
        exit(1);
    }
}

#define EXPECT(...) expect_at(!!(__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define OK(...) expect_at((__VA_ARGS__) == cudaSuccess, #__VA_ARGS__, __LINE__)
#define FAILS(error, ...) expect_at((__VA_ARGS__) == (error) && cudaGetLastError() == (error), #__VA_ARGS__, __LINE__)
