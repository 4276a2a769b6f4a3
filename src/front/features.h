/* What others ask of the parser's tables, as for __has_attribute and __has_builtin. */
#ifndef HEDDLE_FRONT_FEATURES_H
#define HEDDLE_FRONT_FEATURES_H

#include "front/frontend.h"

bool has_attribute(const char *name);
bool is_ignored_attribute(const char *name);
/* For a standard attribute, the date that __has_c_attribute gives; else 0. */
uint32_t standard_attribute_version(const char *name);
bool has_builtin(const COptions *options, const char *name);

/* For --help-ignored: each reason on a line, and under it what it excuses. */
void list_ignored_attributes(Buffer *out);
void list_ignored_pragmas(Buffer *out);

#endif
