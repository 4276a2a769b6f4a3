/* Lists of strings on the heap. */
#include "rtc/program.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void add_word(Words *words, const char *format, ...)
{
    char **longer = realloc(words->at, (words->count + 2) * sizeof *longer);
    if (!longer) {
        words->is_short = true;
        return;
    }
    words->at = longer;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&longer[words->count], format, arguments) < 0)
        words->is_short = true;
    else
        words->count++;
    va_end(arguments);
    longer[words->count] = NULL;
}

void release_words(Words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->at[i]);
    free(words->at);
    *words = (Words){0};
}
