/* A template's parameters. They are read from the tokens alone, since a type among them may depend on the others. */
#ifndef HEDDLE_FRONT_CXX_OUTLINE_HEADER_H
#define HEDDLE_FRONT_CXX_OUTLINE_HEADER_H

#include "front/cxx/outline/outline.h"

typedef enum {
    ARGUMENT_NONE,
    ARGUMENT_TYPE,
    ARGUMENT_VALUE,
    ARGUMENT_TEMPLATE,
    ARGUMENT_PACK,
    /* Only in patterns: a parameter that is no type, and a value that depends on parameters. */
    ARGUMENT_PARAMETER,
    ARGUMENT_OPAQUE,
} ArgumentKind;

typedef struct TemplateParameter {
    ArgumentKind kind; /* a type, a value or a template */
    bool is_pack;
    Identifier *name; /* or null */
    TokenIndex start, default_at;
} TemplateParameter;

typedef Array(TemplateParameter) TemplateParameters;

/* Appends those of the header at this `template`. Returns the token after it. */
TokenIndex read_template_header(const CxxTokens *tokens, TokenIndex keyword, TemplateParameters *parameters);

#endif
