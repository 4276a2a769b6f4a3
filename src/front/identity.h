/* The release of clang whose command line and extensions Heddle follows. Headers and build files know only a few
 * compilers, and choose what to use by these numbers. */
#ifndef HEDDLE_FRONT_IDENTITY_H
#define HEDDLE_FRONT_IDENTITY_H

#define CLANG_MAJOR "22"
#define CLANG_MINOR "1"
#define CLANG_VERSION CLANG_MAJOR "." CLANG_MINOR ".0"

#endif
