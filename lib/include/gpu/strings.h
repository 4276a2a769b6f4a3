/* The part of <strings.h> that GPU C has. */
#ifndef __HEDDLE_STRINGS_H
#define __HEDDLE_STRINGS_H

#include <stddef.h>

int strcasecmp(const char *, const char *), strncasecmp(const char *, const char *, size_t);
void bzero(void *, size_t), explicit_bzero(void *, size_t);

#endif
