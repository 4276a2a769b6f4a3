/* The part of <ctype.h> that GPU C has. */
#ifndef __HEDDLE_CTYPE_H
#define __HEDDLE_CTYPE_H

int isalnum(int), isalpha(int), isblank(int), iscntrl(int), isdigit(int), isgraph(int), islower(int), isprint(int);
int ispunct(int), isspace(int), isupper(int), isxdigit(int), tolower(int), toupper(int), isascii(int), toascii(int);

#endif
