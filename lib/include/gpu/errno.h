/* The part of <errno.h> that GPU C has. */
#ifndef __HEDDLE_ERRNO_H
#define __HEDDLE_ERRNO_H

#define ENOMEM 12
#define EINVAL 22
#define EDOM 33
#define ERANGE 34
#define EOVERFLOW 75
#define EILSEQ 84

int *__errno_location(void);
#define errno (*__errno_location())

#endif
