/* The lambdas that are marked `__device__`. Those of host code can be passed to kernels, and both sides find them so.
 */
#ifndef HEDDLE_FRONT_CXX_OUTLINE_DEVICE_LAMBDA_H
#define HEDDLE_FRONT_CXX_OUTLINE_DEVICE_LAMBDA_H

#include "front/cxx/outline/block.h"

typedef struct DeviceLambda {
    TokenIndex first, body, end; /* its `[`, its `{`, and the token after it */
    bool is_also_for_host;
    uint64_t key; /* from its file and line, so that it is the same in the text of either side */
} DeviceLambda;

typedef Array(DeviceLambda) DeviceLambdas;
typedef Array(Outline) OutlineList;

DeviceLambdas find_device_lambdas(const CxxTokens *tokens, Sources *sources);
/* The namespaces, classes and any function that the token lies in, outermost first. */
OutlineList outlines_around(const CxxTokens *tokens, TokenIndex at);
/* What stands for a name in a symbol. It is never 0. */
uint64_t key_of_text(Bytes text);
uint64_t key_of_name(const Identifier *name);

#endif
