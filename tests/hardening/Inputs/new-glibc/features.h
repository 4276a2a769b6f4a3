/* These three headers ask what glibc 2.41's ask about the compiler. */
#ifndef _FEATURES_H
#define _FEATURES_H
#define __glibc_clang_prereq(major, minor) (__clang_major__ * 100 + __clang_minor__ >= (major) * 100 + (minor))
#define __USE_FORTIFY_LEVEL _FORTIFY_SOURCE
#ifndef _SYS_CDEFS_H
#include <sys/cdefs.h>
#endif
#endif
